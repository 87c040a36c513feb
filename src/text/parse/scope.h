/* What the names of values, blocks and symbols stand for. */
#ifndef SPRIG_TEXT_PARSE_SCOPE_H
#define SPRIG_TEXT_PARSE_SCOPE_H

#include "ir/substitute.h"
#include "text/parse/token.h"

/** The heights of the parser's stacks of names. */
typedef struct spr_scope_marks {
    uint32_t live_count, undo_count, forward_count, label_count;
} spr_scope_marks;

typedef struct spr_scope {
    struct spr_scope *outer;
    spr_op first_op;       /* Ops made inside the region have this handle or a later one. */
    spr_op isolated_from;  /* Values made before this one cannot be seen. */
    spr_scope_marks marks; /* From when it opened. */
    spr_op owner;
    struct spr_scope *symbol_scope; /* The nearest that has `symbols`. */
    spr_text_map symbols;
    spr_substitution *aliases; /* From the symbols that aliases mention to `symbols`. */
    bool is_in_spirv_module;
    bool has_text_values; /* In a module: an op that is kept as text has defined values. */
} spr_scope;

static inline spr_scope_marks spr_current_marks(const spr_parser *parser)
{
    return (spr_scope_marks){parser->names.live.count, parser->names.undo.count,
                             parser->names.forward_uses.count, parser->names.labels.count};
}

static inline bool spr_may_keep_as_text(const spr_parser *parser)
{
    return !parser->scope->is_in_spirv_module;
}

void spr_scope_open(spr_parser *parser, spr_scope *scope, spr_op owner);
void spr_scope_close(spr_parser *parser);
/** Forgets, with no checks, the values and blocks that were named since. */
void spr_scope_rewind(spr_parser *parser, spr_scope_marks marks);

/** Names such as %12 are their own index, and have the even ids. This takes any other. */
spr_name_id spr_parse_worded_value_name(spr_parser *parser);

/** Takes a name of up to six digits without a branch on their number, and the rest by a call. */
SPR_INLINE spr_name_id spr_parse_value_name(spr_parser *parser)
{
    const char *at = parser->at;
    if (!spr_is_digit(at[1])) {
        return spr_parse_worded_value_name(parser);
    }
    uint32_t number = 0;
    unsigned length = spr_scan_digits(at + 1, &number);
    bool has_leading_zero = (at[1] == '0') & (length > 1);
    if (SPR_UNLIKELY((at[0] != '%') | (length > 6) | has_leading_zero)) {
        return spr_parse_worded_value_name(parser);
    }
    parser->at += 1 + length;
    return 2 * number;
}

spr_op spr_find_value(spr_parser *parser, spr_name_id id, const char *at);

SPR_INLINE spr_op spr_parse_value(spr_parser *parser)
{
    const char *at = parser->at;
    spr_name_id id = spr_parse_value_name(parser);
    uint32_t binding = spr_table_get(&parser->names.bindings, id);
    bool is_live = binding >= parser->scope->isolated_from && binding <= SPR_INDEX_MASK;
    return SPR_LIKELY(is_live && *parser->at != '#') ? binding : spr_find_value(parser, id, at);
}

/** The name of the `index`th value of `%name:count`. */
spr_name_id spr_group_member_name(spr_parser *parser, spr_text name, uint32_t index);
/** Holds a value to the type that is written for it. */
void spr_require_type(spr_parser *parser, spr_op value, spr_type type, const char *at);
void spr_define_used_name(spr_parser *parser, spr_result_name name, spr_op value);

SPR_INLINE void spr_define_value(spr_parser *parser, spr_result_name name, spr_op value)
{
    if (SPR_LIKELY(name.id < parser->names.bindings.count &&
                   !parser->names.bindings.items[name.id])) {
        parser->names.bindings.items[name.id] = value;
        SPR_PUSH(parser->pool, &parser->names.undo, (spr_old_binding){name.id, 0});
    } else {
        spr_define_used_name(parser, name, value);
    }
    spr_words_push(parser->pool, &parser->names.live, name.id);
}

spr_op spr_parse_block_use(spr_parser *parser);
spr_op spr_parse_block_definition(spr_parser *parser);

spr_text spr_parse_symbol_name(spr_parser *parser);
spr_ref spr_symbol_use(spr_parser *parser, spr_text name);
/** What an alias stands for here, where its symbols are those of the nearest table. */
spr_ref spr_localize_alias(spr_parser *parser, spr_ref meaning, const char *at);
/** The op that earlier uses of the name point to, if it is yet to be defined; otherwise 0. */
spr_op spr_awaited_symbol(spr_parser *parser, spr_text name);
/** Enters an op that has a symbol name into the nearest table. */
void spr_define_symbol(spr_parser *parser, spr_op op);

#endif
