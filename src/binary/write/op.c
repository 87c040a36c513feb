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

static void emit_operands(spr_writer *writer, spr_words *out, spr_op op)
{
    spr_refs operands = spr_operands(writer->context, op);
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_emit_operand(writer, out, operands.items[index]);
    }
}

/* The first words of a few instructions are not what their row of the grammar says. */
static void finish_op(spr_writer *writer, spr_words *out, uint32_t start, spr_op op, uint32_t id)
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

SPR_RARE static void emit_any_op(spr_writer *writer, spr_words *out, spr_op op)
{
    const spr_op_record *record = &writer->context->ops.items[op];
    const spr_instruction *instruction = &spr_instructions[record->opcode];
    uint32_t id = instruction->has_result ? spr_own_id(writer, op) : 0;
    uint32_t type = instruction->has_type ? spr_type_id(writer, record->type) : 0;
    bool is_extended = instruction->set != SPR_SET_Core;
    if (is_extended && !writer->import_ids[instruction->set]) {
        write_import(writer, (spr_set)instruction->set);
    }
    /* Whatever the operands need goes to other sections, or was written before this. */
    uint32_t start =
        spr_begin_instruction(writer, out, is_extended ? SPR_OP_ExtInst : record->opcode);
    if (type) {
        spr_emit_word(writer, out, type);
    }
    if (id) {
        spr_emit_word(writer, out, id);
    }
    if (is_extended) {
        spr_emit_word(writer, out, writer->import_ids[instruction->set]);
        spr_emit_word(writer, out, instruction->number);
    }
    emit_operands(writer, out, op);
    finish_op(writer, out, start, op, id);
}

/* 0 if the operand has no id yet. A literal keeps its tag. */
SPR_INLINE uint32_t known_word(const spr_writer *writer, spr_ref operand)
{
    return operand < SPR_TAG_NODE          ? writer->ids[spr_index(operand)]
           : spr_is_small_literal(operand) ? operand
                                           : spr_table_get(&writer->node_ids, spr_index(operand));
}

/* Most ops are core instructions with a few operands, all of which have their ids. Writes such an
 * op but for its annotations. Returns false, having written nothing, for any other. */
SPR_INLINE bool emit_routine_op(spr_writer *writer, spr_words *out, spr_op op)
{
    enum {
        MOST_WORDS = 3 + SPR_INLINE_OPERANDS
    };
    const spr_op_record *record = &writer->context->ops.items[op];
    const spr_instruction *instruction = &spr_instructions[record->opcode];
    if (SPR_UNLIKELY(record->inline_count == SPR_POOLED || instruction->set != SPR_SET_Core ||
                     out->capacity - out->count < MOST_WORDS || record->opcode == SPR_OP_ExtInst ||
                     record->opcode == SPR_OP_SpecConstantOp)) {
        return false;
    }
    uint32_t *words = out->items + out->count;
    size_t first = 1 + instruction->has_type + instruction->has_result;
    size_t count = record->inline_count;
    words[1] = spr_table_get(&writer->node_ids, spr_index(record->type));
    if (SPR_UNLIKELY(!words[1] && instruction->has_type)) {
        return false;
    }
    for (size_t index = 0; index < count; index++) {
        uint32_t word = known_word(writer, record->operands[index]);
        if (SPR_UNLIKELY(!word)) {
            return false;
        }
        words[first + index] = word & ~SPR_TAG_LITERAL;
    }
    if (instruction->has_result) {
        words[first - 1] = spr_own_id(writer, op);
    }
    words[0] = (uint32_t)(first + count) << 16 | instruction->number;
    out->count += (uint32_t)(first + count);
    return true;
}

void spr_emit_op(spr_writer *writer, spr_words *out, spr_op op)
{
    if (emit_routine_op(writer, out, op)) {
        spr_annotate(writer, op,
                     spr_instructions[spr_opcode(writer->context, op)].has_result ? writer->ids[op]
                                                                                  : 0);
    } else {
        emit_any_op(writer, out, op);
    }
}

spr_op spr_emit_routine_ops(spr_writer *writer, spr_op op, spr_op end)
{
    const sprig_context *context = writer->context;
    spr_words *out = writer->code;
    while (op != end && !(spr_attributes(context, op) | spr_debug_location(context, op)) &&
           emit_routine_op(writer, out, op)) {
        op = spr_next(context, op);
    }
    return op;
}
