/* `loc(...)`. */
#include "ir/debug.h"
#include "text/parse/node.h"
#include "text/parse/scope.h"

static spr_node parse_inner_location(spr_parser *parser);

static void push_location_number(spr_parser *parser)
{
    spr_stack_push(parser, spr_literal(parser->context, spr_parse_word(parser)));
}

static unsigned parse_file_or_name(spr_parser *parser)
{
    spr_stack_push(parser, spr_string(parser->context, spr_parse_string(parser)));
    if (!spr_accept(parser, ':')) {
        bool has_child = spr_accept(parser, '(');
        spr_stack_push(parser, has_child ? parse_inner_location(parser) : 0);
        if (has_child) {
            spr_expect(parser, ')');
        }
        return SPR_NODE_NAME_LOCATION;
    }
    push_location_number(parser);
    spr_ref line = SPR_LAST(&parser->stack);
    if (!spr_accept(parser, ':')) {
        spr_stack_push(parser, SPR_LITERAL(0));
        return SPR_NODE_FILE_LOCATION;
    }
    push_location_number(parser);
    if (spr_accept_word(parser, "to")) {
        if (spr_peek(parser) == ':') {
            spr_stack_push(parser, line);
        } else {
            push_location_number(parser);
        }
        spr_expect(parser, ':');
        push_location_number(parser);
    }
    return SPR_NODE_FILE_LOCATION;
}

static unsigned push_location_operands(spr_parser *parser)
{
    if (spr_peek_string(parser)) {
        return parse_file_or_name(parser);
    }
    if (spr_accept_word(parser, "unknown")) {
        return SPR_NODE_UNKNOWN_LOCATION;
    }
    if (spr_accept_tokens(parser, "callsite(")) {
        spr_stack_push(parser, parse_inner_location(parser));
        spr_expect_tokens(parser, "at");
        spr_stack_push(parser, parse_inner_location(parser));
        spr_expect(parser, ')');
        return SPR_NODE_CALL_LOCATION;
    }
    if (spr_accept_word(parser, "fused")) {
        bool has_metadata = spr_accept(parser, '<');
        spr_stack_push(parser, has_metadata ? spr_parse_attribute(parser) : 0);
        spr_expect_tokens(parser, has_metadata ? ">[" : "[");
        for (bool is_first = true; spr_list_continues(parser, ']', is_first); is_first = false) {
            spr_stack_push(parser, parse_inner_location(parser));
        }
        return SPR_NODE_FUSED_LOCATION;
    }
    spr_parse_expected(parser, "a location");
}

static spr_node aliased_location(spr_parser *parser, spr_text name)
{
    spr_node location = spr_find_alias(parser, name);
    if (spr_kind_of(parser->context, location) < SPR_NODE_UNKNOWN_LOCATION) {
        spr_parse_fail(parser, name.bytes, "no location is called '%.*s'",
                       SPR_TEXT_ARGUMENTS(name));
    }
    return location;
}

spr_node spr_parse_location_level(spr_parser *parser)
{
    uint32_t base = parser->stack.count;
    return spr_stack_to_node(parser, push_location_operands(parser), 0, base);
}

static spr_node parse_inner_location(spr_parser *parser)
{
    if (spr_peek(parser) != '#' || spr_peek_string(parser)) {
        return spr_parse_nested(parser, SPR_SYNTAX_LOCATION);
    }
    spr_text name = spr_parse_sigil_name(parser);
    return spr_localize_alias(parser, aliased_location(parser, name), name.bytes);
}

spr_node spr_parse_location(spr_parser *parser)
{
    spr_expect(parser, '(');
    bool is_alias = spr_peek(parser) == '#';
    const char *at = parser->at;
    spr_node location = 0;
    if (is_alias && !spr_find_alias(parser, spr_parse_sigil_name(parser))) {
        location = spr_literal(parser->context, (uint32_t)(at - parser->begin));
    } else {
        parser->at = at;
        location = parse_inner_location(parser);
    }
    spr_expect(parser, ')');
    return location;
}

spr_node spr_accept_location(spr_parser *parser)
{
    return spr_accept_word(parser, "loc") ? spr_parse_location(parser) : 0;
}

void spr_attach_location(spr_parser *parser, spr_op op, spr_node location)
{
    if (spr_is_literal(parser->context, location)) {
        SPR_PUSH(parser->pool, &parser->nodes.late_locations, (spr_late_location){op, location});
    } else if (location) {
        spr_set_debug_location(parser->context, op, location);
    }
}

void spr_attach_late_locations(spr_parser *parser)
{
    sprig_context *context = parser->context;
    for (uint32_t index = 0; index < parser->nodes.late_locations.count; index++) {
        spr_late_location late = parser->nodes.late_locations.items[index];
        parser->at = parser->begin + spr_literal_value(context, late.offset);
        spr_set_debug_location(context, late.op,
                               aliased_location(parser, spr_parse_sigil_name(parser)));
    }
}
