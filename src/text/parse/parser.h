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
#include "text/format.h"
#include "text/parse/caches.h"
#include "text/parse/name_tables.h"
#include "text/parse/node_tables.h"
#include "text/text.h"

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

    uint32_t region_depth;

    spr_formats *formats;
    spr_name_tables names;
    spr_node_tables nodes;
    spr_word_cache words;
    spr_type_cache types;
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
