/* Types, attributes and locations. */
#ifndef SPRIG_TEXT_PARSE_NODE_H
#define SPRIG_TEXT_PARSE_NODE_H

#include "text/parse/token.h"

/** Interns what was pushed since `base`, and pops it. */
spr_node spr_stack_to_node(spr_parser *parser, unsigned kind, spr_node link, uint32_t base);

enum {
    SPR_SYNTAX_TYPE = 1,
    SPR_SYNTAX_LOCATION,
};

/**
 * All recursion over nodes goes through this. `syntax` is one of the above, or for an attribute the
 * type of an integer that has none. It calls one of the next three.
 */
spr_ref spr_parse_nested(spr_parser *parser, uint32_t syntax);
spr_type spr_parse_type_level(spr_parser *parser);
spr_ref spr_parse_attribute_level(spr_parser *parser, spr_type integer_type);
spr_node spr_parse_location_level(spr_parser *parser);

/* type.c, dialect_type.c */

spr_type spr_parse_type(spr_parser *parser);
void spr_clear_type_cache(spr_parser *parser);
bool spr_starts_builtin_type(spr_text word);
/** Pushes what follows the arrow of a function type. */
void spr_parse_result_types(spr_parser *parser);
/** What follows `!spirv.` */
spr_type spr_parse_dialect_type(spr_parser *parser, spr_text name);
/** Takes `digits x` if it is there. */
bool spr_accept_dimension(spr_parser *parser, uint32_t *size);
/** A type or attribute that is kept as it was written, from `start` to its closing bracket. */
spr_node spr_parse_foreign_node(spr_parser *parser, unsigned kind, const char *start);
void spr_check_structs_finished(spr_parser *parser);

/* attribute.c, number.c, record.c, location.c */

spr_ref spr_parse_attribute(spr_parser *parser);
/** Adds the entries of `{...}` to `dictionary`. */
spr_node spr_parse_dictionary(spr_parser *parser, spr_node dictionary);
/** One name, or for a mask several with bars between. */
uint32_t spr_parse_enum(spr_parser *parser, spr_kind kind);
uint32_t spr_parse_angled_enum(spr_parser *parser, spr_kind kind);
uint32_t spr_parse_quoted_enum(spr_parser *parser, spr_kind kind);
/** Any operand but a value or block, in the default syntax. */
spr_ref spr_parse_operand(spr_parser *parser, spr_kind kind);
/** The node of an alias that has been defined. */
spr_node spr_alias_node(spr_parser *parser, spr_text name);
/** 0 if no alias has that name. */
spr_ref spr_find_alias(const spr_parser *parser, spr_text name);
void spr_define_alias(spr_parser *parser, spr_text name, spr_ref meaning);

/** A number of a known type, with no type written after it. */
spr_node spr_parse_number_of(spr_parser *parser, spr_type type);
/** A number and perhaps its type. */
spr_node spr_parse_number(spr_parser *parser, spr_type integer_type);
spr_node spr_parse_dense(spr_parser *parser);
spr_node spr_parse_dense_array(spr_parser *parser);

/** What follows `#spirv.` */
spr_node spr_parse_dialect_attribute(spr_parser *parser, spr_text name);

/** `(...)` after `loc`. An alias that is not defined yet gives its offset, as a literal. */
spr_node spr_parse_location(spr_parser *parser);
/** The same, if `loc(` comes next; otherwise 0. */
spr_node spr_accept_location(spr_parser *parser);
void spr_attach_location(spr_parser *parser, spr_op op, spr_node location);
void spr_attach_late_locations(spr_parser *parser);

#endif
