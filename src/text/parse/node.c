/* What types, attributes and locations share: they nest, and their parts wait on the stack. */
#include "text/parse/node.h"

spr_node spr_stack_to_node(spr_parser *parser, unsigned kind, spr_node link, uint32_t base)
{
    spr_node node = spr_node_make(parser->context, kind, link, spr_stack_from(parser, base));
    parser->stack.count = base;
    /* Aliases can nest a node more deeply than the text nests. */
    spr_check_depth(parser, spr_node_at(parser->context, node)->depth);
    return node;
}

static spr_ref parse_level(spr_parser *parser, uint32_t syntax)
{
    spr_check_depth(parser, parser->region_depth + ++parser->nodes.depth);
    spr_ref node = syntax == SPR_SYNTAX_TYPE       ? spr_parse_type_level(parser)
                   : syntax == SPR_SYNTAX_LOCATION ? spr_parse_location_level(parser)
                                                   : spr_parse_attribute_level(parser, syntax);
    parser->nodes.depth--;
    return node;
}

/* Returns an index into `nodes.deep`, plus 1. */
static uint32_t parse_deep_level(void *user, uint32_t offset, uint32_t syntax)
{
    spr_parser *parser = user;
    parser->at = parser->begin + offset;
    parser->nodes.met_unfinished_struct = false;
    spr_ref node = parse_level(parser, syntax);
    SPR_PUSH(parser->pool, &parser->nodes.deep,
             (spr_deep_node){node, parser->nodes.met_unfinished_struct, parser->at});
    return parser->nodes.deep.count;
}

spr_ref spr_parse_nested(spr_parser *parser, uint32_t syntax)
{
    if (SPR_LIKELY(parser->nodes.depth < SPR_PLAIN_CALL_DEPTH)) {
        return parse_level(parser, syntax);
    }
    bool met_unfinished_struct = parser->nodes.met_unfinished_struct;
    uint32_t number = spr_recurse_deeply(&parser->nodes.recursion, parser->pool, parse_deep_level,
                                         parser, (uint32_t)(parser->at - parser->begin), syntax);
    spr_deep_node found = parser->nodes.deep.items[number - 1];
    parser->at = found.end;
    parser->nodes.met_unfinished_struct = met_unfinished_struct || found.met_unfinished_struct;
    return found.node;
}
