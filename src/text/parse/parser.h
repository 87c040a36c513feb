/* The parser's state and its errors. token.h, node.h, scope.h and op.h declare its parts.
 *
 * Nothing stores a token: each function reads characters at `at`, and the zeros that pad the source
 * stop every scan. The first error ends the parse: `spr_parse_fail` reports it and jumps to
 * `spr_parse`, which frees the parser's pool. So no function of the parser returns a failure. */
#ifndef SPRIG_TEXT_PARSE_PARSER_H
#define SPRIG_TEXT_PARSE_PARSER_H

#include "ir/constant.h"
#include "ir/source.h"
#include "spelling/report.h"
#include "support/recursion.h"
#include "text/format.h"
#include "text/text.h"

/** A value's name as a dense number. */
typedef uint32_t spr_name_id;

typedef struct spr_result_name {
    spr_name_id id;
    const char *at;
} spr_result_name;

/** What a name was bound to outside the function at hand. */
typedef struct spr_old_binding {
    spr_name_id id;
    uint32_t binding;
} spr_old_binding;

typedef struct spr_parameter {
    spr_result_name name; /* Its `at` is NULL if it has none. */
    const char *at;
    spr_type type;
    spr_node attributes;
    spr_node location;
} spr_parameter;

typedef struct spr_label {
    spr_name_id id;
    spr_op block;
    uint32_t shadowed;
    bool is_defined;
    const char *at;
} spr_label;

typedef struct spr_forward_use {
    spr_name_id id;
    spr_op placeholder;
    const char *at;
} spr_forward_use;

typedef struct spr_late_location {
    spr_op op;
    spr_ref offset; /* A literal: where the text names the alias. */
} spr_late_location;

typedef struct spr_op_spelling {
    const spr_format *format;
    uint16_t opcode;
    uint8_t spelling;
} spr_op_spelling;

/** An entry of the word cache. */
typedef struct spr_cached_word {
    uint64_t head, middle, tail;
    uint32_t length_and_table;
    uint32_t value;
} spr_cached_word;

/** An entry of the type cache: a type, and a place where the source spells it. */
typedef struct spr_cached_type {
    uint32_t offset, length;
    spr_type type;
} spr_cached_type;

/** A deeply nested type, attribute or location that has been read. */
typedef struct spr_deep_node {
    spr_ref node;
    bool met_unfinished_struct;
    const char *end;
} spr_deep_node;

typedef struct spr_parser {
    const char *at;
    sprig_context *context;
    spr_pool *pool;
    spr_parse_options options;
    const char *begin, *end;
    spr_position base;
    spr_words stack; /* Lists under construction. Each user leaves it as it found it. */
    struct spr_scope *scope;
    struct spr_parsed_region *region;
    jmp_buf *on_failure;
    jmp_buf *on_foreign_op;   /* Where to go when the op at hand is to be kept as text. */
    bool is_in_foreign_value; /* What cannot be read here is not wrong, but another dialect's. */

    uint32_t region_depth, node_depth, type_depth;
    spr_recursion recursion;
    SPR_ARRAY(spr_deep_node) deep_nodes;

    spr_text_map names; /* Of values and blocks. */
    spr_words bindings; /* By name id: a value and its state. */
    spr_words live;     /* The ids that the open regions define. */
    SPR_ARRAY(spr_old_binding) undo;
    spr_words label_indices; /* By name id: an index into `labels`, plus 1. */
    SPR_ARRAY(spr_label) labels;
    SPR_ARRAY(spr_forward_use) forward_uses;
    spr_words terminators;
    bool resolves_all; /* Not only terminators may name a placeholder that was replaced. */
    SPR_ARRAY(spr_result_name) result_names;
    SPR_ARRAY(spr_parameter) parameters;

    spr_text_map aliases;       /* With their sigil. */
    spr_words numbered_aliases; /* `#loc1` and so on. */
    spr_text_map alias_symbols; /* Symbols that aliases mention, for one module to define. */
    spr_op alias_symbol_owner;
    bool is_in_alias;
    spr_text_map recursive_structs;     /* By identifier. */
    spr_sparse_table plain_identifiers; /* By string: a struct that is not recursive had it. */
    spr_words unfinished_structs;       /* Pairs: a struct and where it was first mentioned. */
    spr_words open_structs;             /* Identifiers. */
    bool met_unfinished_struct;
    SPR_ARRAY(spr_late_location) late_locations;
    bool needs_alias_text;

    spr_cached_word *word_cache;
    uint32_t word_cache_shift;
    spr_cached_type *type_cache; /* By the hash of a spelling. */
    uint32_t type_cache_mask;
    spr_text_map keys;
    spr_formats *formats;
} spr_parser;

static inline spr_position spr_position_at(const spr_parser *parser, const char *at)
{
    return parser->base + (spr_position)(at - parser->begin);
}

static inline const char *spr_text_at(const spr_parser *parser, spr_position position)
{
    return parser->begin + (position - parser->base);
}

_Noreturn SPR_PRINTF(3) void spr_parse_fail(spr_parser *parser, const char *at, const char *format,
                                            ...);
/** Ends the parse after an error that has been reported. */
_Noreturn void spr_parse_abandon(spr_parser *parser);
/** Fails with what was wanted and what was found. */
_Noreturn void spr_parse_expected(spr_parser *parser, const char *wanted);
_Noreturn void spr_parse_expected_character(spr_parser *parser, char wanted);

/** Fails if `depth` is past the limit. */
void spr_check_depth(spr_parser *parser, uint32_t depth);

static inline spr_refs spr_stack_from(const spr_parser *parser, uint32_t base)
{
    return spr_refs_after(SPR_REFS_OF(&parser->stack), base);
}

static inline void spr_stack_push(spr_parser *parser, spr_ref ref)
{
    spr_words_push(parser->pool, &parser->stack, ref);
}

#endif
