/* The cache of ops. Most ops differ from an earlier one only in the values that they use, and then
 * so does their text. This knows no syntax: it notes where the printer proper put the names. */
#include "text/print/printer.h"

enum {
    PATTERN_OPERANDS = 5,
    KEPT_BYTES_PER_SLOT = 128,
    /* A longer text is mostly types, which are kept already. */
    LONGEST_KEPT_OP = 256,
};

/* All that the text of an op depends on. A value is given by its type, without the tag. */
typedef struct text_pattern {
    uint64_t words[4];
} text_pattern;

struct spr_cached_op {
    text_pattern pattern;
    uint32_t offset, length;                /* Of its text, less the names. */
    uint16_t pieces[SPR_NOTED_NAME_LIMIT];  /* The length of the text before each name. */
    uint8_t operands[SPR_NOTED_NAME_LIMIT]; /* Whose name each is. */
    uint8_t name_count;
};

_Static_assert(PATTERN_OPERANDS <= (int)SPR_NOTED_NAME_LIMIT, "each value needs its name noted");

static void clear_op_cache(spr_printer *printer)
{
    /* No pattern is all ones. */
    memset(printer->cached_ops, 0xFF, sizeof(spr_cached_op) << printer->cached_op_bits);
    printer->op_texts.length = 0;
}

void spr_start_op_cache(spr_printer *printer)
{
    printer->cached_op_bits = spr_cache_bits(printer->context->ops.count / 4, 5, 12);
    printer->cached_ops =
        spr_pool_take(printer->pool, sizeof(spr_cached_op) << printer->cached_op_bits);
    clear_op_cache(printer);
}

SPR_INLINE uint32_t pattern_word(const spr_op_record *ops, spr_ref operand)
{
    spr_op value = operand < SPR_TAG_BLOCK ? operand : 0;
    return (operand ^ value) | spr_index(ops[value].type);
}

/* As a square or a swizzle does. */
SPR_INLINE bool starts_with_twins(spr_refs operands)
{
    return operands.items[0] == operands.items[1];
}

SPR_INLINE text_pattern text_pattern_of(const spr_op_record *ops, const spr_op_record *record,
                                        spr_refs operands)
{
    uint32_t words[PATTERN_OPERANDS] = {0};
    for (unsigned index = 0; index < SPR_INLINE_OPERANDS; index++) {
        words[index] = pattern_word(ops, operands.items[index]);
    }
    if (operands.count > SPR_INLINE_OPERANDS) {
        words[3] = pattern_word(ops, operands.items[3]);
        words[4] = pattern_word(ops, spr_refs_at(operands, 4));
    }
    uint32_t head = (uint32_t)starts_with_twins(operands) << 31 | operands.count << 24 |
                    (uint32_t)record->flags << 16 | record->opcode;
    return (text_pattern){{spr_pair(record->type, head), spr_pair(words[0], words[1]),
                           spr_pair(words[2], words[3]), spr_pair(words[4], record->attributes)}};
}

/* Returns which operand the value is, or an index past them all if the pattern does not tell. */
static uint8_t operand_index_of(spr_refs operands, spr_op value)
{
    uint8_t found = PATTERN_OPERANDS;
    uint32_t count = 0;
    for (uint32_t index = starts_with_twins(operands); index < operands.count; index++) {
        if (operands.items[index] == value) {
            found = count++ ? PATTERN_OPERANDS : (uint8_t)index;
        }
    }
    return found;
}

static bool text_follows_from_pattern(spr_printer *printer, spr_op op, spr_refs operands)
{
    const sprig_context *context = printer->context;
    unsigned opcode = spr_opcode(context, op);
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_ref operand = operands.items[index];
        if (spr_is_block(operand) || (spr_is_value(operand) && !spr_op_type(context, operand))) {
            return false;
        }
    }
    const spr_format *format = spr_format_of(
        printer->formats, opcode, spr_spelling_of(context, op, printer->speller.is_older));
    return spr_opcode_is_in_dialect(opcode) && !(format && format->looks_at_constants) &&
           !spr_attribute(context, op, SPR_KEY_SYMBOL_NAME);
}

static void cache_op(spr_printer *printer, spr_op op, size_t start, spr_cached_op *slot,
                     spr_cached_op entry)
{
    spr_refs operands = spr_operands(printer->context, op);
    if (printer->context->skips_caches || printer->noted_count > SPR_NOTED_NAME_LIMIT ||
        printer->out.length - start > LONGEST_KEPT_OP ||
        !text_follows_from_pattern(printer, op, operands)) {
        return;
    }
    spr_buffer *texts = &printer->op_texts;
    if (texts->length >> printer->cached_op_bits > KEPT_BYTES_PER_SLOT) {
        clear_op_cache(printer);
    }
    entry.offset = (uint32_t)texts->length;
    for (; entry.name_count < printer->noted_count; entry.name_count++) {
        const spr_noted_name *name = &printer->noted_names[entry.name_count];
        entry.operands[entry.name_count] = operand_index_of(operands, name->value);
        if (entry.operands[entry.name_count] == PATTERN_OPERANDS) {
            texts->length = entry.offset;
            return;
        }
        entry.pieces[entry.name_count] = (uint16_t)(name->start - start);
        spr_put_text(texts, (spr_text){printer->out.bytes + start, name->start - start});
        start = name->start + printer->names[name->value].text.length;
    }
    spr_put_text(texts, (spr_text){printer->out.bytes + start, printer->out.length - start});
    entry.length = (uint32_t)texts->length - entry.offset;
    spr_buffer_reserve(texts, SPR_SHORT_COPY);
    *slot = entry;
}

SPR_RARE static void print_and_cache_op(spr_printer *printer, spr_op op, spr_cached_op *slot,
                                        text_pattern pattern)
{
    size_t start = printer->out.length;
    printer->noted_count = 0;
    spr_print_op_uncached(printer, op);
    cache_op(printer, op, start, slot, (spr_cached_op){pattern});
}

SPR_INLINE void print_cached_op(spr_printer *printer, const spr_cached_op *entry,
                                const spr_ref *operands)
{
    const char *text = printer->op_texts.bytes + entry->offset;
    const char *end = text + entry->length;
    const char *names = printer->name_texts.bytes;
    size_t name_count = entry->name_count;
    char *at = spr_buffer_reserve(&printer->out, entry->length + SPR_SHORT_COPY +
                                                     name_count * printer->longest_name);
    for (size_t index = 0; index < name_count; index++) {
        size_t length = entry->pieces[index];
        spr_kept_text name = printer->names[operands[entry->operands[index]]].text;
        at = spr_copy_padded(at, text, length);
        at = spr_copy_padded(at, names + name.offset, name.length);
        text += length;
    }
    at = spr_copy_padded(at, text, (size_t)(end - text));
    printer->out.length = (size_t)(at - printer->out.bytes);
}

void spr_print_op_body(spr_printer *printer, spr_op op)
{
    const spr_op_record *ops = printer->context->ops.items;
    spr_refs operands = spr_operands(printer->context, op);
    if (SPR_UNLIKELY(
            operands.count > PATTERN_OPERANDS ||
            spr_op_traits[ops[op].opcode] & (SPR_HAS_CHILDREN | SPR_IS_SYMBOL | SPR_IN_MODULE) ||
            ops[op].opcode == SPR_OP_Branch || ops[op].opcode == SPR_OP_BranchConditional)) {
        spr_print_op_uncached(printer, op);
        return;
    }
    text_pattern pattern = text_pattern_of(ops, &ops[op], operands);
    const uint64_t *words = pattern.words;
    uint64_t hash = (words[0] * 31 + words[1] * 961 + words[2] * 29791 + words[3]) *
                    UINT64_C(0x9E3779B97F4A7C15);
    spr_cached_op *slot = &printer->cached_ops[hash >> (64 - printer->cached_op_bits)];
    const uint64_t *entry = slot->pattern.words;
    if ((entry[0] ^ words[0]) | (entry[1] ^ words[1]) | (entry[2] ^ words[2]) |
        (entry[3] ^ words[3])) {
        print_and_cache_op(printer, op, slot, pattern);
    } else {
        print_cached_op(printer, slot, operands.items);
    }
}
