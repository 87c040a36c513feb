/* Characters, tokens and the errors about them. */
#include "text/parse/node.h"

void spr_parse_abandon(spr_parser *parser)
{
    longjmp(*parser->on_failure, 1);
}

void spr_parse_fail(spr_parser *parser, const char *at, const char *format, ...)
{
    if (parser->is_in_foreign_value) {
        parser->is_in_foreign_value = false;
        longjmp(*parser->on_foreign_op, 1);
    }
    va_list arguments;
    va_start(arguments, format);
    spr_report(parser->context, SPRIG_SEVERITY_ERROR, spr_position_at(parser, at), format,
               arguments);
    va_end(arguments);
    spr_parse_abandon(parser);
}

static bool ends_line(char character)
{
    return character == '\r' || character == '\n';
}

static bool is_blank(char character)
{
    return character == ' ' || character == '\t' || ends_line(character);
}

/* The end of the token before `at`, past blank lines and comments. */
static const char *end_of_last_token(const spr_parser *parser, const char *at)
{
    for (bool may_be_comment = true; may_be_comment;) {
        while (at > parser->begin && is_blank(at[-1])) {
            at--;
        }
        const char *line = at;
        while (line > parser->begin && !ends_line(line[-1])) {
            line--;
        }
        may_be_comment = false;
        for (bool is_quoted = false; line + 1 < at && !may_be_comment; line++) {
            is_quoted ^= *line == '"';
            may_be_comment = !is_quoted && line[0] == '/' && line[1] == '/';
            at = may_be_comment ? line : at;
        }
    }
    return at;
}

void spr_parse_expected(spr_parser *parser, const char *wanted)
{
    enum {
        LONGEST_SHOWN = 40
    };
    unsigned char first = (unsigned char)spr_peek(parser);
    const char *found = parser->at;
    const char *last = end_of_last_token(parser, found);
    /* What is missing from the end of a line is reported there, not at the next line. */
    bool is_far = last > parser->begin && last + strcspn(last, "\r\n") < found;
    const char *at = is_far ? last : found;
    if (found >= parser->end) {
        spr_parse_fail(parser, at, "expected %s, but the text ends", wanted);
    }
    if (first < ' ' || first >= 0x7F) {
        spr_parse_fail(parser, found, "expected %s, but found the byte 0x%02X%s", wanted, first,
                       first >= 0x80 ? "; names that are not ASCII go in quotes" : "");
    }
    bool is_name = spr_character_is(*found, SPR_CHARACTER_IN_WORD) || strchr("%@^#!", first);
    int length = 1;
    while (is_name && length < LONGEST_SHOWN &&
           spr_character_is(found[length], SPR_CHARACTER_IN_WORD)) {
        length++;
    }
    spr_parse_fail(parser, at, "expected %s, but found '%.*s'", wanted, length, found);
}

void spr_parse_expected_character(spr_parser *parser, char wanted)
{
    spr_parse_expected(parser, (const char[]){'\'', wanted, '\'', '\0'});
}

const char *spr_comment_end(const spr_parser *parser, const char *at)
{
    do {
        at += 1 + strcspn(at + 1, "\r\n");
    } while (at < parser->end && *at == '\0');
    return at;
}

char spr_skip_space(spr_parser *parser)
{
    const char *at = parser->at;
    for (;;) {
        at = spr_spaces_end(at + (*at == '\n'));
        if (at[0] == '/' && at[1] == '/') {
            at = spr_comment_end(parser, at);
        } else if (*at == '\t' || *at == '\r') {
            at++;
        } else if (*at != ' ' && *at != '\n') {
            parser->at = at;
            return *at;
        }
    }
}

bool spr_accept_arrow(spr_parser *parser)
{
    bool is_there = spr_peek(parser) == '-' && parser->at[1] == '>';
    parser->at += is_there ? 2 : 0;
    return is_there;
}

/* Returns the first token that does not match, or nothing. */
static spr_text match_tokens(spr_parser *parser, const char *tokens)
{
    while (*(tokens = spr_spaces_end_portable(tokens))) {
        spr_text token = {tokens, tokens[0] == '-' ? 2 : 1};
        bool is_word = spr_character_is(tokens[0], SPR_CHARACTER_STARTS_WORD);
        while (is_word && spr_character_is(tokens[token.length], SPR_CHARACTER_IN_WORD)) {
            token.length++;
        }
        if (spr_peek(parser) != tokens[0] ||
            !spr_text_equal(token, is_word ? spr_peek_word(parser)
                                           : (spr_text){parser->at, token.length})) {
            return token;
        }
        parser->at += token.length;
        tokens += token.length;
    }
    return (spr_text){tokens, 0};
}

bool spr_accept_tokens(spr_parser *parser, const char *tokens)
{
    const char *start = parser->at;
    bool is_there = match_tokens(parser, tokens).length == 0;
    parser->at = is_there ? parser->at : start;
    return is_there;
}

void spr_expect_tokens(spr_parser *parser, const char *tokens)
{
    spr_text missing = match_tokens(parser, tokens);
    if (missing.length > 0) {
        spr_buffer wanted = {.pool = parser->pool};
        spr_put_format(&wanted, "'%.*s'", SPR_TEXT_ARGUMENTS(missing));
        spr_parse_expected(parser, spr_buffer_text(&wanted).bytes);
    }
}

spr_text spr_parse_odd_sigil_name(spr_parser *parser)
{
    const char *start = parser->at;
    const char *end = start + 1;
    bool is_number = spr_is_digit(*end);
    while (is_number ? spr_is_digit(*end) : spr_character_is(*end, SPR_CHARACTER_IN_NAME)) {
        end++;
    }
    if (end == start + 1) {
        spr_parse_fail(parser, start, "expected a name of ASCII letters or digits after '%c'",
                       *start);
    }
    parser->at = end;
    return (spr_text){start, (size_t)(end - start)};
}

static int hexadecimal_digit(char character)
{
    if (spr_is_digit(character)) {
        return character - '0';
    }
    character |= 0x20;
    return character >= 'a' && character <= 'f' ? character - 'a' + 10 : -1;
}

static const char *end_of_string(spr_parser *parser, const char *quote)
{
    const char *at = quote + 1;
    for (; *at != '"'; at += *at == '\\' && at[1] && !ends_line(at[1]) ? 2 : 1) {
        if (at >= parser->end || ends_line(*at)) {
            spr_parse_fail(parser, quote, "this string has no closing quote on its line");
        }
    }
    return at;
}

static char unescape(spr_parser *parser, const char **at)
{
    const char *escape = *at;
    *at += 2;
    if (escape[1] == '"' || escape[1] == '\\') {
        return escape[1];
    }
    if (escape[1] == 'n' || escape[1] == 't') {
        return escape[1] == 'n' ? '\n' : '\t';
    }
    if (hexadecimal_digit(escape[1]) < 0 || hexadecimal_digit(escape[2]) < 0) {
        spr_parse_fail(parser, escape, "unknown escape; write '\\\\' for a backslash");
    }
    ++*at;
    return (char)(hexadecimal_digit(escape[1]) * 16 + hexadecimal_digit(escape[2]));
}

bool spr_peek_string_alias(spr_parser *parser)
{
    const char *start = parser->at;
    spr_ref meaning = spr_find_alias(parser, spr_parse_sigil_name(parser));
    parser->at = start;
    return spr_kind_of(parser->context, meaning) == SPR_NODE_STRING;
}

spr_text spr_parse_string(spr_parser *parser)
{
    if (!spr_peek_string(parser)) {
        spr_parse_expected(parser, "a string");
    }
    if (*parser->at == '#') {
        return spr_string_text(parser->context,
                               spr_find_alias(parser, spr_parse_sigil_name(parser)));
    }
    const char *at = parser->at + 1;
    const char *end = at + strcspn(at, "\"\\\r\n");
    if (SPR_LIKELY(*end == '"')) {
        parser->at = end + 1;
        return (spr_text){at, (size_t)(end - at)};
    }
    end = end_of_string(parser, parser->at);
    parser->at = end + 1;
    char *bytes = spr_pool_take(parser->pool, (size_t)(end - at));
    size_t length = 0;
    while (at < end) {
        bytes[length++] = (char)(*at == '\\' ? unescape(parser, &at) : *at++);
    }
    return (spr_text){bytes, length};
}

spr_text spr_parse_name(spr_parser *parser, const char *wanted)
{
    if (spr_peek_string(parser)) {
        return spr_parse_string(parser);
    }
    spr_text word = spr_peek_word(parser);
    if (word.length == 0) {
        spr_parse_expected(parser, wanted);
    }
    parser->at += word.length;
    return word;
}

uint64_t spr_parse_unsigned(spr_parser *parser, bool allows_hexadecimal)
{
    if (!spr_is_digit(spr_peek(parser))) {
        spr_parse_expected(parser, "an integer");
    }
    const char *at = parser->at;
    bool is_hexadecimal =
        allows_hexadecimal && at[0] == '0' && at[1] == 'x' && hexadecimal_digit(at[2]) >= 0;
    int radix = is_hexadecimal ? 16 : 10;
    uint32_t short_value = 0;
    unsigned length = spr_scan_digits(at, &short_value);
    if (SPR_LIKELY(length < 8 && !is_hexadecimal)) {
        parser->at += length;
        return short_value;
    }
    uint64_t value = 0;
    at += is_hexadecimal ? 2 : 0;
    for (int digit = 0; (digit = hexadecimal_digit(*at)) >= 0 && digit < radix; at++) {
        if (!spr_append_digit(&value, (unsigned)radix, (unsigned)digit)) {
            spr_parse_fail(parser, parser->at, "this integer does not fit 64 bits");
        }
    }
    parser->at = at;
    return value;
}

uint32_t spr_parse_word(spr_parser *parser)
{
    uint32_t word = 0;
    if (SPR_LIKELY(spr_accept_short_decimal(parser, &word))) {
        return word;
    }
    bool is_negative = spr_accept(parser, '-');
    const char *at = parser->at;
    uint64_t magnitude = spr_parse_unsigned(parser, true);
    if (magnitude > (is_negative ? UINT32_C(1) << 31 : UINT32_MAX)) {
        spr_parse_fail(parser, at, "this integer does not fit 32 bits");
    }
    return (uint32_t)(is_negative ? 0 - magnitude : magnitude);
}

void spr_skip_balanced(spr_parser *parser)
{
    const char *opening = parser->at;
    const char *at = opening;
    size_t depth = 0;
    do {
        at += strcspn(at, "\"<>()[]{}");
        if (at >= parser->end) {
            spr_parse_fail(parser, opening, "this '%c' is never closed", *opening);
        }
        if (*at == '"') {
            at = end_of_string(parser, at);
        } else if ((*at == '>' || *at == '<') && at[1] == '=' && at[-1] == ' ') {
            at++;
        } else if (*at == '<' || *at == '(' || *at == '[' || *at == '{') {
            depth++;
        } else if ((*at == '>' && at[-1] != '-') || *at == ')' || *at == ']' || *at == '}') {
            depth--;
        }
        at++;
    } while (depth > 0);
    parser->at = at;
}

void spr_check_depth(spr_parser *parser, uint32_t depth)
{
    if (depth > SPR_DEPTH_LIMIT) {
        spr_parse_fail(parser, parser->at, "this is nested too deeply: the limit is %d levels",
                       SPR_NESTING_LIMIT);
    }
}
