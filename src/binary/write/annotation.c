/* Names, lines and decorations. */
#include "binary/write/writer.h"
#include "ir/decoration.h"

static void emit_target(spr_writer *writer, spr_words *out, uint32_t id, uint32_t member)
{
    spr_emit_word(writer, out, id);
    if (member != SPR_NO_MEMBER) {
        spr_emit_word(writer, out, member);
    }
}

static void emit_name(spr_writer *writer, uint32_t id, uint32_t member, spr_node name)
{
    spr_words *out = &writer->sections[SPR_SECTION_NAMES];
    uint32_t start = spr_begin_instruction(
        writer, out, member == SPR_NO_MEMBER ? SPR_OP_Name : SPR_OP_MemberName);
    emit_target(writer, out, id, member);
    spr_emit_string(writer, out, spr_string_text(writer->context, name));
    spr_end_instruction(writer, out, start);
}

static void emit_other_names(spr_writer *writer, uint32_t id, uint32_t member, spr_ref list)
{
    sprig_context *context = writer->context;
    spr_refs names = spr_kind_of(context, list) == SPR_NODE_ARRAY ? spr_node_operands(context, list)
                                                                  : (spr_refs){&list, 1};
    for (uint32_t index = 0; index < names.count; index++) {
        if (spr_kind_of(context, names.items[index]) != SPR_NODE_STRING) {
            spr_write_fail(writer, "has %s among its other names, which must be strings",
                           spr_quote(context, names.items[index]));
        }
        emit_name(writer, id, member, names.items[index]);
    }
}

void spr_emit_names(spr_writer *writer, uint32_t id, uint32_t member, spr_node name, spr_ref others)
{
    if (!id || writer->options.strips_debug) {
        return;
    }
    if (others) {
        emit_other_names(writer, id, member, others);
    }
    if (name) {
        emit_name(writer, id, member, name);
    }
}

static void reject_unknown_attributes(spr_writer *writer, spr_node attributes)
{
    spr_refs entries = spr_node_operands(writer->context, attributes);
    for (uint32_t index = 0; index < entries.count && spr_is_node(entries.items[index]);
         index += 2) {
        spr_suggestion suggestion = {.misspelt =
                                         spr_string_text(writer->context, entries.items[index])};
        if (!spr_is_harmless_attribute(suggestion.misspelt)) {
            spr_key_suggest(&suggestion);
            spr_write_fail(writer, "has the attribute %s, which is no decoration%s",
                           spr_quote(writer->context, entries.items[index]),
                           spr_suggestion_phrase(&suggestion, ""));
        }
    }
}

_Noreturn static void fail_on_decoration(spr_writer *writer, spr_node attributes,
                                         uint32_t decoration)
{
    sprig_context *context = writer->context;
    spr_ref value = spr_dictionary_get(context, attributes, SPR_LITERAL(decoration));
    spr_suggestion suggestion = {.misspelt = spr_string_text(context, value)};
    if (decoration == SPR_Decoration_BuiltIn) {
        spr_enum_suggest(SPR_KIND_BuiltIn, &suggestion);
    }
    spr_write_fail(writer, "gives the decoration %s the value %s, which it does not take%s",
                   spr_enumerant_string(SPR_KIND_Decoration, decoration),
                   spr_quote(context, value ? value : SPR_UNIT),
                   spr_suggestion_phrase(&suggestion, ""));
}

void spr_define_decoration_operands(spr_writer *writer, spr_node attributes)
{
    if (!spr_has_decoration_with_ids(writer->context, attributes)) {
        return;
    }
    spr_decorations walk = {.dictionary = attributes, .pool = writer->pool};
    while (spr_decorations_next(writer->context, &walk)) {
        if (!walk.is_malformed && spr_decoration_takes_ids(walk.decoration)) {
            spr_define_operands(writer, walk.parameters);
        }
    }
}

void spr_define_decorated_node(spr_writer *writer, spr_ref target, spr_refs parameters)
{
    spr_define_operands(writer, parameters);
    for (uint32_t index = 0; spr_is_node(target) && index < parameters.count; index++) {
        spr_ref parameter = parameters.items[index];
        uint32_t id =
            spr_is_node(parameter) ? spr_node_id(writer, parameter) : spr_own_id(writer, parameter);
        if (id >= spr_node_id(writer, target)) {
            spr_write_fail(writer, "needs %s to be defined before its target, %s",
                           spr_quote(writer->context, parameter),
                           spr_quote(writer->context, target));
        }
    }
}

void spr_emit_decorations(spr_writer *writer, uint32_t id, uint32_t member, spr_node attributes)
{
    spr_words *out = &writer->sections[SPR_SECTION_ANNOTATIONS];
    bool is_member = member != SPR_NO_MEMBER;
    reject_unknown_attributes(writer, attributes);
    spr_decorations walk = {.dictionary = attributes, .pool = writer->pool};
    while (spr_decorations_next(writer->context, &walk)) {
        if (walk.is_malformed) {
            fail_on_decoration(writer, attributes, walk.decoration);
        }
        if (!id) {
            spr_write_fail(writer, "has no id of its own in a binary, so it cannot be decorated %s",
                           spr_enumerant_string(SPR_KIND_Decoration, walk.decoration));
        }
        spr_define_operands(writer, walk.parameters);
        uint32_t start =
            spr_begin_instruction(writer, out, spr_decorating_opcode(walk.decoration, is_member));
        emit_target(writer, out, id, member);
        spr_emit_word(writer, out, walk.decoration);
        for (uint32_t index = 0; index < walk.parameters.count; index++) {
            spr_emit_operand(writer, out, walk.parameters.items[index]);
        }
        spr_end_instruction(writer, out, start);
    }
}

void spr_emit_annotations(spr_writer *writer, spr_op op, uint32_t id)
{
    spr_op outer = writer->current_op;
    writer->current_op = op;
    spr_emit_names(writer, id, SPR_NO_MEMBER, spr_debug_name(writer->context, op),
                   spr_other_names(writer->context, op));
    if (spr_attributes(writer->context, op)) {
        spr_emit_decorations(writer, id, SPR_NO_MEMBER, spr_attributes(writer->context, op));
    }
    writer->current_op = outer;
}

spr_node spr_line_of(spr_writer *writer, spr_op op)
{
    sprig_context *context = writer->context;
    if (writer->options.strips_debug) {
        return 0;
    }
    spr_node location = spr_debug_location(context, op);
    if (!location && writer->options.has_source_lines) {
        location = spr_source_location(context, op);
    }
    return spr_location_line(context, location);
}

void spr_emit_line(spr_writer *writer, spr_words *out, spr_node *current, spr_node line)
{
    sprig_context *context = writer->context;
    if (line == *current) {
        return;
    }
    *current = line;
    if (!line) {
        spr_emit(writer, out, SPR_OP_NoLine, SPR_NO_REFS);
        return;
    }
    spr_refs parts = spr_node_operands(context, line);
    uint32_t file = spr_node_id(
        writer, spr_node_make(context, SPR_NODE_DEBUG_STRING, 0, SPR_REFS(parts.items[0])));
    spr_emit(writer, out, SPR_OP_Line,
             SPR_REFS(file, spr_literal_value(context, parts.items[1]),
                      spr_literal_value(context, parts.items[2])));
}
