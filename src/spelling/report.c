#include "spelling/report.h"

#include "ir/constant.h"
#include "ir/debug.h"
#include "spelling/spell.h"

enum {
    LONGEST_QUOTE = 300
};

const char *spr_quote(sprig_context *context, spr_ref ref)
{
    spr_buffer out = {.pool = context->pool};
    spr_speller speller = {context, &out, context->has_older_spelling, .limit = LONGEST_QUOTE};
    const char *mark = spr_kind_of(context, ref) == SPR_NODE_STRING ? "" : "'";
    spr_put(&out, mark);
    spr_spell_attribute(&speller, ref ? ref : SPR_TYPE_VOID, SPR_KEEP_TYPE);
    if (spr_speller_is_full(&speller)) {
        out.length = LONGEST_QUOTE;
        spr_put(&out, "...");
    }
    spr_put(&out, mark);
    return spr_buffer_text(&out).bytes;
}

void spr_put_op_name(spr_buffer *out, const sprig_context *context, spr_op op)
{
    unsigned opcode = spr_opcode(context, op);
    size_t start = out->length;
    if (opcode == SPR_OP_FOREIGN) {
        spr_put_text(out, spr_string_text(context, spr_operand(context, op, 0)));
        return;
    }
    spr_put_opcode_name(out, opcode, spr_spelling_of(context, op, context->has_older_spelling));
    if (out->length == start) {
        spr_put(out, opcode == SPR_OP_Label      ? "block"
                     : opcode == SPR_OP_ARGUMENT ? "argument"
                                                 : "value");
    }
}

const char *spr_op_name(sprig_context *context, spr_op op)
{
    spr_buffer out = {.pool = context->pool};
    spr_put_op_name(&out, context, op);
    return spr_buffer_text(&out).bytes;
}

/* The DebugLine in force at `op`, or 0. One ends with its block of the binary, which goes on into
 * the first block of a selection. */
static spr_op debug_line_at(const sprig_context *context, spr_op op)
{
    while (op && spr_opcode(context, op) != SPR_OP_Shader_DebugNoLine) {
        if (spr_opcode(context, op) == SPR_OP_Shader_DebugLine) {
            return op;
        }
        spr_op previous = spr_previous(context, op);
        if (previous && spr_first_child(context, previous)) {
            return 0;
        }
        op = previous ? previous : spr_op_at(context, op)->parent;
    }
    return 0;
}

uint32_t spr_op_source_line(const sprig_context *context, spr_op op, spr_ref *file)
{
    enum {
        DEBUG_LINE_SOURCE,
        DEBUG_LINE_START,
    };
    spr_node location = spr_location_line(context, spr_debug_location(context, op));
    *file = spr_node_operand(context, location, SPR_LOCATION_FILE);
    uint64_t line =
        spr_literal_value(context, spr_node_operand(context, location, SPR_LOCATION_LINE));
    if (!location) {
        /* The module is invalid, so these operands may be anything. */
        spr_op marker = debug_line_at(context, op);
        spr_ref source = spr_operand(context, marker, DEBUG_LINE_SOURCE);
        if (!spr_is_symbol(source) || spr_opcode(context, source) != SPR_OP_Shader_DebugSource ||
            !spr_constant_integer(context, spr_operand(context, marker, DEBUG_LINE_START), &line)) {
            return 0;
        }
        *file = spr_operand(context, source, 0);
    }
    return (uint32_t)line;
}

/* A word offset alone tells a person little. */
static void note_origin(sprig_context *context, spr_op op)
{
    spr_op function = spr_enclosing(context, op, SPR_IS_FUNCTION);
    if (function) {
        spr_note(context, spr_op_at(context, function)->position, "in function %s",
                 spr_quote(context, spr_symbol_ref(function)));
    }
    spr_ref file = 0;
    uint32_t line = spr_op_source_line(context, op, &file);
    if (file) {
        spr_note(context, spr_op_at(context, op)->position, "compiled from line %u of %s", line,
                 spr_quote(context, file));
    }
}

/* The id that the instruction at word `at` defines, or else its name and the ids that lead its
 * operands. */
static void put_instruction_id(spr_buffer *out, const spr_source_record *binary, uint32_t at)
{
    unsigned opcode =
        spr_instruction_by_number(SPR_SET_Core, spr_binary_word(binary, at) & UINT16_MAX);
    if (opcode == SPR_NO_INSTRUCTION) {
        return;
    }
    const spr_instruction *instruction = &spr_instructions[opcode];
    if (instruction->has_result) {
        spr_put_format(out, " (%%%u)",
                       (unsigned)spr_binary_word(binary, at + 1 + instruction->has_type));
        return;
    }
    spr_put_format(out, " (Op%s", spr_name_string(instruction->khronos_name));
    uint32_t end = at + (spr_binary_word(binary, at) >> 16);
    for (const spr_operand_rule *rule = spr_operand_rules + instruction->operands;
         ++at < end && rule->kind && rule->kind != SPR_KIND_LiteralString; rule++) {
        if (spr_kinds[rule->kind].category == SPR_CATEGORY_ID) {
            spr_put_format(out, " %%%u", (unsigned)spr_binary_word(binary, at));
        }
    }
    spr_put_char(out, ')');
}

static void put_id_at(spr_buffer *out, const sprig_context *context, spr_position position)
{
    const spr_source_record *binary = spr_binary_at(context, position);
    if (binary && position > binary->base) {
        put_instruction_id(out, binary, (position - binary->base) / 4);
    }
}

void spr_note_declaration(sprig_context *context, spr_op user, spr_node type)
{
    const spr_source_record *binary = spr_binary_at(context, spr_op_at(context, user)->position);
    for (uint32_t index = 0; binary && index < binary->declarations.count; index += 2) {
        uint32_t at = binary->declarations.items[index + 1];
        if (binary->declarations.items[index] == type && spr_is_type(context, type)) {
            spr_note(context, binary->base + 4 * at, "the type is %%%u",
                     (unsigned)spr_binary_word(binary, at + 1));
            return;
        }
    }
}

bool spr_op_error(sprig_context *context, spr_op op, const char *format, ...)
{
    spr_buffer message = {.pool = context->pool};
    va_list arguments;
    va_start(arguments, format);
    spr_put_format_list(&message, format, arguments);
    va_end(arguments);

    op = spr_index(op);
    while (spr_opcode(context, op) == SPR_OP_RESULT) {
        op = spr_previous(context, op);
    }
    spr_position position = spr_op_at(context, op)->position;
    put_id_at(&message, context, position);
    spr_error(context, position, "'%s' op %s", spr_op_name(context, op),
              spr_buffer_text(&message).bytes);
    if (spr_locate(context, position).line == 0) {
        note_origin(context, op);
    }
    spr_pool_free(context->pool, message.bytes);
    return false;
}

bool spr_op_note(sprig_context *context, spr_op op, const char *format, ...)
{
    spr_buffer message = {.pool = context->pool};
    spr_position position = spr_op_at(context, op)->position;
    va_list arguments;
    va_start(arguments, format);
    spr_put_format_list(&message, format, arguments);
    va_end(arguments);
    put_id_at(&message, context, position);
    spr_note(context, position, "%s", spr_buffer_text(&message).bytes);
    spr_pool_free(context->pool, message.bytes);
    return false;
}

bool spr_undefined_symbol_error(sprig_context *context, spr_op user, spr_ref symbol)
{
    spr_suggestion suggestion = {.misspelt = spr_symbol_name(context, symbol)};
    spr_op table = spr_enclosing(context, user, SPR_HAS_SYMBOL_TABLE);
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, table)) {
        if (spr_attribute(context, op, SPR_KEY_SYMBOL_NAME)) {
            spr_suggestion_offer(&suggestion, spr_symbol_name(context, op));
        }
    }
    return spr_op_error(context, user, "refers to %s, which its module does not define%s",
                        spr_quote(context, spr_symbol_ref(spr_index(symbol))),
                        spr_suggestion_phrase(&suggestion, "@"));
}
