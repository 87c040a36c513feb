/* Spaces, punctuation, words, strings and integers. */
#ifndef SPRIG_TEXT_PARSE_TOKEN_H
#define SPRIG_TEXT_PARSE_TOKEN_H

#include "support/scan.h"
#include "text/parse/parser.h"

char spr_skip_space(spr_parser *parser);
/** A lone carriage return ends a comment too, or one comment could hide a whole file. */
const char *spr_comment_end(const spr_parser *parser, const char *at);

/** Moves to the next token and returns its first character, or 0 at the end. */
SPR_INLINE char spr_peek(spr_parser *parser)
{
    const char *at = parser->at;
    if (SPR_LIKELY(spr_character_is(*at, SPR_CHARACTER_STARTS_TOKEN))) {
        return *at;
    }
    at = *at == '\n' ? spr_spaces_end(at + 1) : at + (*at == ' ');
    parser->at = at;
    return SPR_LIKELY(spr_character_is(*at, SPR_CHARACTER_STARTS_TOKEN)) ? *at
                                                                         : spr_skip_space(parser);
}

SPR_INLINE bool spr_accept(spr_parser *parser, char character)
{
    bool is_there = spr_peek(parser) == character;
    parser->at += is_there;
    return is_there;
}

SPR_INLINE void spr_expect(spr_parser *parser, char character)
{
    if (SPR_UNLIKELY(!spr_accept(parser, character))) {
        spr_parse_expected_character(parser, character);
    }
}

/** Whether a list goes on: takes the comma before each item but the first, or else `closer`. */
SPR_INLINE bool spr_list_continues(spr_parser *parser, char closer, bool is_first)
{
    if (is_first) {
        return !spr_accept(parser, closer);
    }
    if (spr_accept(parser, ',')) {
        return true;
    }
    spr_expect(parser, closer);
    return false;
}

/** The word that comes next, which may be empty. */
SPR_INLINE spr_text spr_peek_word(spr_parser *parser)
{
    bool is_word = spr_character_is(spr_peek(parser), SPR_CHARACTER_STARTS_WORD);
    const char *end = is_word ? spr_word_end(parser->at) : parser->at;
    return (spr_text){parser->at, (size_t)(end - parser->at)};
}

/** As `spr_word_cache_slot`. */
SPR_INLINE uint32_t *spr_cached_meaning(spr_parser *parser, unsigned table, spr_text word)
{
    return spr_word_cache_slot(&parser->words, table, word, parser->context->skips_caches);
}

SPR_INLINE bool spr_accept_word(spr_parser *parser, const char *word)
{
    size_t length = strlen(word);
    bool is_there = spr_peek(parser) == word[0] && memcmp(parser->at, word, length) == 0 &&
                    !spr_character_is(parser->at[length], SPR_CHARACTER_IN_WORD);
    parser->at += is_there ? length : 0;
    return is_there;
}

/** Takes an integer of a few decimal digits, as most numbers are, if it starts right here. */
SPR_INLINE bool spr_accept_short_decimal(spr_parser *parser, uint32_t *value)
{
    unsigned length = spr_scan_digits(parser->at, value);
    bool is_there = length - 1 < 7 && !spr_character_is(parser->at[length], SPR_CHARACTER_IN_WORD);
    parser->at += is_there ? length : 0;
    return is_there;
}

bool spr_accept_arrow(spr_parser *parser);
/** Matches words and punctuation, with any space between them. Moves only if all match. */
bool spr_accept_tokens(spr_parser *parser, const char *tokens);
void spr_expect_tokens(spr_parser *parser, const char *tokens);
spr_text spr_parse_odd_sigil_name(spr_parser *parser);

/** The sigil at hand and the name after it. */
SPR_INLINE spr_text spr_parse_sigil_name(spr_parser *parser)
{
    const char *start = parser->at;
    const char *end = spr_word_end(start + 1);
    if (SPR_UNLIKELY(!spr_character_is(start[1], SPR_CHARACTER_STARTS_WORD) || *end == '-')) {
        return spr_parse_odd_sigil_name(parser);
    }
    parser->at = end;
    return (spr_text){start, (size_t)(end - start)};
}

bool spr_peek_string_alias(spr_parser *parser);

/** Whether a string comes next, in quotes or as an alias. */
SPR_INLINE bool spr_peek_string(spr_parser *parser)
{
    char first = spr_peek(parser);
    return first == '"' || (first == '#' && spr_peek_string_alias(parser));
}

/** The text, with escapes undone; it lasts as long as the parser. */
spr_text spr_parse_string(spr_parser *parser);
/** A word or a string. */
spr_text spr_parse_name(spr_parser *parser, const char *wanted);
/** Decimal, or hexadecimal if `allows_hexadecimal`. */
uint64_t spr_parse_unsigned(spr_parser *parser, bool allows_hexadecimal);
/** An integer that fits 32 bits, signed or not. */
uint32_t spr_parse_word(spr_parser *parser);
/** Moves past the bracket at hand and all up to its mate. */
void spr_skip_balanced(spr_parser *parser);

#endif
