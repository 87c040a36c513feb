/* The cache of ops. Most ops differ from an earlier one only in the values and blocks that they
 * name, and then so does their text. This knows no syntax: the printer proper notes where it put
 * names. */
#include "text/print/printer.h"

enum {
    PATTERN_OPERANDS = SPR_NOTED_NAME_LIMIT,
    KEPT_BYTES_PER_SLOT = 128,
    /* A longer text is mostly types, which are kept already. */
    LONGEST_KEPT_OP = 255,
};

/* All that the text of an op depends on. */
typedef struct text_pattern {
    uint64_t words[4];
} text_pattern;

struct spr_cached_op {
    text_pattern pattern;
    uint32_t offset;                      /* Of its text, less the names. */
    uint8_t pieces[PATTERN_OPERANDS + 1]; /* The length of the text around the names. */
    uint8_t operands[PATTERN_OPERANDS];   /* Whose name each is. */
    uint8_t name_count;
};

static void clear_op_cache(spr_printer *printer)
{
    /* No pattern is all ones. */
    memset(printer->cached_ops, 0xFF, sizeof(spr_cached_op) << printer->cached_op_bits);
    printer->op_texts.length = 0;
}

void spr_start_op_cache(spr_printer *printer)
{
    printer->cached_op_bits = spr_cache_bits(printer->context->ops.count / 2, 5, 12);
    printer->cached_ops =
        spr_pool_take(printer->pool, sizeof(spr_cached_op) << printer->cached_op_bits);
    clear_op_cache(printer);
}

/* A value is given by its type, without the tag, and a block by its tag alone. */
SPR_INLINE uint32_t pattern_word(const spr_op_record *ops, spr_ref operand)
{
    spr_op named = operand < SPR_TAG_SYMBOL ? spr_index(operand) : 0;
    return (operand ^ named) | spr_index(ops[named].type);
}

/* `operands` are those of the record, and has room for SPR_INLINE_OPERANDS. */
SPR_INLINE text_pattern text_pattern_of(const spr_op_record *ops, const spr_op_record *record,
                                        spr_refs operands)
{
    uint32_t head = operands.count << 24 | (uint32_t)record->flags << 16 | record->opcode;
    text_pattern pattern = {{
        spr_pair(record->type, head),
        spr_pair(pattern_word(ops, operands.items[1]), pattern_word(ops, operands.items[0])),
        spr_pair(record->attributes, pattern_word(ops, operands.items[2])),
    }};
    if (SPR_UNLIKELY(operands.count > SPR_INLINE_OPERANDS)) {
        pattern.words[3] = spr_pair(pattern_word(ops, spr_refs_at(operands, 4)),
                                    pattern_word(ops, operands.items[3]));
    }
    return pattern;
}

SPR_INLINE spr_cached_op *slot_for(const spr_printer *printer, const text_pattern *pattern)
{
    const uint64_t *words = pattern->words;
    uint64_t hash = (words[0] * 29791 + words[1] * 961 + words[2] * 9 + words[3]) *
                    UINT64_C(0x9E3779B97F4A7C15);
    return &printer->cached_ops[hash >> (64 - printer->cached_op_bits)];
}

/* Returns false unless the noted names are those of the operands, one for each and in order. */
static bool match_noted_names(const spr_printer *printer, spr_refs operands, spr_cached_op *entry)
{
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_ref operand = operands.items[index];
        if (!spr_is_value(operand) && !spr_is_block(operand)) {
            continue;
        }
        if (entry->name_count == printer->noted_count ||
            printer->noted_names[entry->name_count].operand != operand ||
            (spr_is_value(operand) && !spr_op_type(printer->context, operand))) {
            return false;
        }
        entry->operands[entry->name_count++] = (uint8_t)index;
    }
    return entry->name_count == printer->noted_count;
}

void spr_cache_op(spr_printer *printer, spr_op op, size_t start)
{
    const sprig_context *context = printer->context;
    const spr_op_record *record = spr_op_at(context, op);
    spr_refs operands = spr_operands(context, op);
    spr_cached_op entry = {0};
    if (spr_op_traits[record->opcode] & (SPR_HAS_CHILDREN | SPR_IS_SYMBOL | SPR_IN_MODULE) ||
        !spr_opcode_is_in_dialect(record->opcode) || operands.count > PATTERN_OPERANDS ||
        printer->out.length - start > LONGEST_KEPT_OP || context->skips_caches ||
        spr_attribute(context, op, SPR_KEY_SYMBOL_NAME) ||
        !match_noted_names(printer, operands, &entry)) {
        return;
    }
    spr_buffer *texts = &printer->op_texts;
    if (texts->length >> printer->cached_op_bits > KEPT_BYTES_PER_SLOT) {
        clear_op_cache(printer);
    }
    entry.pattern = text_pattern_of(context->ops.items, record, operands);
    entry.offset = (uint32_t)texts->length;
    spr_buffer_reserve(&printer->out, SPR_PADDING);
    for (size_t index = 0; index <= entry.name_count; index++) {
        const spr_noted_name *name = printer->noted_names + index;
        bool is_last = index == entry.name_count;
        size_t length = (is_last ? printer->out.length : name->start) - start;
        entry.pieces[index] = (uint8_t)length;
        spr_put_run(texts, &printer->out, (spr_run){(uint32_t)start, (uint32_t)length});
        start = is_last ? start : name->end;
    }
    *slot_for(printer, &entry.pattern) = entry;
}

SPR_INLINE char *write_name(const spr_printer *printer, char *at, spr_ref operand)
{
    const spr_printed_name *name = &printer->names[spr_index(operand)];
    if (spr_is_block(operand)) {
        return spr_write_number(at, name->number);
    }
    return spr_copy_padded(at, printer->name_texts.bytes + name->text.offset, name->text.length);
}

SPR_INLINE void print_cached_op(spr_printer *printer, spr_op op, bool has_value,
                                const spr_cached_op *entry, const spr_ref *operands)
{
    char *at = spr_begin_line(printer, LONGEST_KEPT_OP + strlen(" = ") +
                                           (PATTERN_OPERANDS + 1) * printer->longest_name);
    if (has_value) {
        at = write_name(printer, at, spr_index(op));
        memcpy(at, " = ", 4);
        at += strlen(" = ");
    }
    const char *text = printer->op_texts.bytes + entry->offset;
    size_t name_count = entry->name_count;
    for (size_t index = 0; index < name_count; index++) {
        size_t length = entry->pieces[index];
        at = spr_copy_padded(at, text, length);
        at = write_name(printer, at, operands[entry->operands[index]]);
        text += length;
    }
    at = spr_copy_padded(at, text, entry->pieces[name_count]);
    printer->out.length = (size_t)(at - printer->out.bytes);
}

spr_op spr_print_cached_ops(spr_printer *printer, spr_op op)
{
    const sprig_context *context = printer->context;
    const spr_op_record *ops = context->ops.items;
    for (; op; op = spr_stride(context, op)) {
        spr_refs operands = spr_operands(context, op);
        if (SPR_UNLIKELY(operands.count > PATTERN_OPERANDS)) {
            break;
        }
        text_pattern pattern = text_pattern_of(ops, &ops[op], operands);
        const spr_cached_op *entry = slot_for(printer, &pattern);
        const uint64_t *known = entry->pattern.words;
        if ((known[0] ^ pattern.words[0]) | (known[1] ^ pattern.words[1]) |
            (known[2] ^ pattern.words[2]) | (known[3] ^ pattern.words[3])) {
            break;
        }
        print_cached_op(printer, op, ops[op].type, entry, operands.items);
        spr_print_location_if_wanted(printer, op);
    }
    return op;
}
