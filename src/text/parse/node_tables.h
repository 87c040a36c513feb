/* What the parser keeps about types, attributes and locations. node.h has the functions. */
#ifndef SPRIG_TEXT_PARSE_NODE_TABLES_H
#define SPRIG_TEXT_PARSE_NODE_TABLES_H

#include "ir/op.h"
#include "support/recursion.h"

typedef struct spr_late_location {
    spr_op op;
    spr_ref offset; /* A literal: where the text names the alias. */
} spr_late_location;

/** A deeply nested type, attribute or location that has been read. */
typedef struct spr_deep_node {
    spr_ref node;
    bool met_unfinished_struct;
    const char *end;
} spr_deep_node;

typedef struct spr_node_tables {
    uint32_t depth, type_depth;
    spr_recursion recursion;
    SPR_ARRAY(spr_deep_node) deep;
    spr_text_map keys; /* Of attributes, by name. */

    spr_text_map aliases;       /* With their sigil. */
    spr_words numbered_aliases; /* `#loc1` and so on. */
    spr_text_map alias_symbols; /* Symbols that aliases mention, for one module to define. */
    spr_op alias_symbol_owner;
    bool is_in_alias;
    bool needs_alias_text;
    SPR_ARRAY(spr_late_location) late_locations;

    spr_text_map recursive_structs;     /* By identifier. */
    spr_sparse_table plain_identifiers; /* By string: a struct that is not recursive had it. */
    spr_words unfinished_structs;       /* Pairs: a struct and where it was first mentioned. */
    spr_words open_structs;             /* Identifiers. */
    bool met_unfinished_struct;
} spr_node_tables;

#endif
