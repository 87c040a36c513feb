/* Instructions as the grammar has them, and the ids of their operands. */
#include "binary/write/writer.h"

void spr_write_fail(spr_writer *writer, const char *format, ...)
{
    spr_buffer message = {.pool = writer->pool};
    va_list arguments;
    va_start(arguments, format);
    spr_put_format_list(&message, format, arguments);
    va_end(arguments);
    spr_op_error(writer->context, writer->current_op, "%s", spr_buffer_text(&message).bytes);
    longjmp(*writer->on_failure, 1);
}

void spr_emit(spr_writer *writer, spr_words *out, unsigned opcode, spr_refs words)
{
    SPR_RESERVE(writer->pool, out, words.count + 1);
    uint32_t start = out->count;
    out->items[start] = spr_instructions[opcode].number;
    spr_copy(out->items + start + 1, words.items, words.count * sizeof *words.items);
    out->count += words.count + 1;
    spr_end_instruction(writer, out, start);
}

void spr_emit_string(spr_writer *writer, spr_words *out, spr_text text)
{
    if (memchr(text.bytes, '\0', text.length)) {
        spr_write_fail(writer, "has a string with a NUL in it, which a binary cannot hold");
    }
    uint32_t count = (uint32_t)(text.length / 4) + 1;
    SPR_RESERVE(writer->pool, out, count);
    uint32_t *words = out->items + out->count;
    out->count += count;
    words[count - 1] = 0;
    spr_copy(words, text.bytes, text.length);
    for (uint32_t index = 0; __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ && index < count; index++) {
        words[index] = spr_swap_bytes_32(words[index]);
    }
}

void spr_emit_node(spr_writer *writer, spr_words *out, spr_node operand)
{
    const sprig_context *context = writer->context;
    uint32_t id = spr_table_get(&writer->node_ids, spr_index(operand));
    if (SPR_LIKELY(id)) {
        spr_emit_word(writer, out, id);
    } else if (spr_is_literal(context, operand)) {
        spr_emit_word(writer, out, spr_literal_value(context, operand));
    } else if (spr_kind_of(context, operand) == SPR_NODE_STRING) {
        spr_emit_string(writer, out, spr_string_text(context, operand));
    } else {
        spr_emit_word(writer, out, spr_node_id(writer, operand));
    }
}

void spr_define_operands(spr_writer *writer, spr_refs operands)
{
    const sprig_context *context = writer->context;
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_ref operand = operands.items[index];
        if (spr_is_symbol(operand)) {
            spr_define_global(writer, spr_index(operand));
        } else if (spr_is_node(operand) && !spr_is_literal(context, operand) &&
                   spr_kind_of(context, operand) != SPR_NODE_STRING) {
            spr_node_id(writer, operand);
        }
    }
}

SPR_RARE static void write_import(spr_writer *writer, spr_set set)
{
    sprig_context *context = writer->context;
    spr_node name = writer->import_names[set];
    name = name ? name : spr_string(context, spr_name_text(spr_sets[set].import_name));
    writer->import_ids[set] =
        spr_node_id(writer, spr_node_make(context, SPR_NODE_IMPORT, 0, SPR_REFS(name)));
}

static uint32_t define_constant(void *user, spr_node constant, uint32_t id)
{
    spr_writer *writer = user;
    id = spr_write_constant(writer, constant, id);
    spr_table_set(writer->pool, &writer->node_ids, spr_index(constant), id);
    return id;
}

uint32_t spr_node_id(spr_writer *writer, spr_node node)
{
    const sprig_context *context = writer->context;
    uint32_t id = spr_table_get(&writer->node_ids, spr_index(node));
    unsigned kind = spr_kind_of(context, node);
    if (id || spr_is_type(context, node)) {
        return id ? id : spr_write_type(writer, node);
    }
    if (kind != SPR_NODE_IMPORT && kind != SPR_NODE_DEBUG_STRING) {
        return spr_recurse(&writer->recursion, writer->pool, define_constant, writer, node, 0);
    }
    bool is_import = kind == SPR_NODE_IMPORT;
    spr_words *out = &writer->sections[is_import ? SPR_SECTION_IMPORTS : SPR_SECTION_STRINGS];
    uint32_t start =
        spr_begin_instruction(writer, out, is_import ? SPR_OP_ExtInstImport : SPR_OP_String);
    id = spr_new_id(writer);
    spr_emit_word(writer, out, id);
    spr_emit_operand(writer, out, spr_node_operand(context, node, 0));
    spr_end_instruction(writer, out, start);
    spr_table_set(writer->pool, &writer->node_ids, spr_index(node), id);
    return id;
}

/* Puts the words of all three inline operands, unless one is yet to get an id. Few are, and this
 * takes no loop. Returns their count, or 0. */
SPR_INLINE uint32_t put_known_ids(const spr_writer *writer, const spr_op_record *record,
                                  uint32_t *words)
{
    if (record->inline_count == SPR_POOLED) {
        return 0;
    }
    bool has_all = true;
    for (unsigned index = 0; index < SPR_INLINE_OPERANDS; index++) {
        spr_ref operand = record->operands[index];
        uint32_t word = operand < SPR_TAG_NODE ? writer->ids[spr_index(operand)]
                        : spr_is_small_literal(operand)
                            ? operand
                            : spr_table_get(&writer->node_ids, spr_index(operand));
        has_all &= word != 0;
        words[index] = word & ~SPR_TAG_LITERAL;
    }
    return has_all ? record->inline_count : 0;
}

static void emit_operands(spr_writer *writer, spr_words *out, spr_op op)
{
    spr_refs operands = spr_operands(writer->context, op);
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_emit_operand(writer, out, operands.items[index]);
    }
}

/* The few instructions whose first words are not what their row of the grammar says. */
SPR_RARE static void finish_unusual_op(spr_writer *writer, spr_words *out, uint32_t start,
                                       spr_op op, uint32_t id)
{
    uint32_t *words = out->items + start;
    if (spr_opcode(writer->context, op) == SPR_OP_SpecConstantOp) {
        words[3] = spr_instructions[words[3]].number;
    } else if (words[0] == spr_instructions[SPR_OP_ExtInst].number &&
               spr_attribute(writer->context, op, SPR_KEY_FORWARD_REFERENCES)) {
        words[0] = spr_instructions[SPR_OP_ExtInstWithForwardRefsKHR].number;
    }
    spr_end_instruction(writer, out, start);
    spr_annotate(writer, op, id);
}

void spr_emit_op(spr_writer *writer, spr_words *out, spr_op op)
{
    enum {
        MOST_LEADING_WORDS = 5 + SPR_INLINE_OPERANDS
    };
    const spr_op_record *record = &writer->context->ops.items[op];
    const spr_instruction *instruction = &spr_instructions[record->opcode];
    uint32_t id = instruction->has_result ? spr_own_id(writer, op) : 0;
    uint32_t type = instruction->has_type ? spr_type_id(writer, record->type) : 0;
    bool is_extended = instruction->set != SPR_SET_Core;
    if (SPR_UNLIKELY(!writer->import_ids[instruction->set] & is_extended)) {
        write_import(writer, (spr_set)instruction->set);
    }
    /* Whatever the operands need goes to other sections, or was written before this. */
    SPR_RESERVE(writer->pool, out, MOST_LEADING_WORDS);
    uint32_t start = out->count;
    uint32_t *word = out->items + start;
    *word++ = spr_instructions[is_extended ? SPR_OP_ExtInst : record->opcode].number;
    *word = type;
    word += type != 0;
    *word = id;
    word += id != 0;
    word[0] = writer->import_ids[instruction->set];
    word[1] = instruction->number;
    word += (size_t)2 * is_extended;
    uint32_t known_count = put_known_ids(writer, record, word);
    out->count = (uint32_t)(word - out->items) + known_count;
    if (known_count != record->inline_count) {
        emit_operands(writer, out, op);
    }
    if (SPR_UNLIKELY(record->attributes | spr_debug_location(writer->context, op) |
                     (record->opcode == SPR_OP_SpecConstantOp))) {
        finish_unusual_op(writer, out, start, op, id);
    } else {
        spr_end_instruction(writer, out, start);
    }
}
