/* MLIR's builtin types, aliases, and the cache from spellings to types. */
#include "spelling/spell.h"
#include "text/parse/node.h"

enum {
    DEEPEST_LOOKED_UP = 4
};

/* Builtin types that mean nothing to SPIR-V. */
static const char foreign_type_words[][14] = {
    "index",      "memref",     "complex",       "tuple",     "tf32",     "f80",
    "f128",       "f8E4M3",     "f8E3M4",        "f8E8M0FNU", "f6E2M3FN", "f6E3M2FN",
    "f8E5M2FNUZ", "f8E4M3FNUZ", "f8E4M3B11FNUZ", "f4E2M1FN",
};

static bool is_foreign_type_word(spr_text word)
{
    for (size_t index = 0; index < SPR_COUNT(foreign_type_words); index++) {
        if (spr_text_is(word, foreign_type_words[index])) {
            return true;
        }
    }
    return false;
}

/* Whether `word` is `prefix` and then a width. */
static bool has_width(spr_text word, const char *prefix, uint32_t *width)
{
    size_t skipped = strlen(prefix);
    bool matches = spr_text_starts_with(word, prefix) && word.length > skipped && word.length < 10;
    *width = 0;
    for (size_t index = skipped; matches && index < word.length; index++) {
        matches = spr_is_digit(word.bytes[index]);
        *width = *width * 10 + (uint32_t)(word.bytes[index] - '0');
    }
    return matches;
}

/* With no context, says only whether the word is a scalar type, by returning the void type. */
static spr_type scalar_type_named(sprig_context *context, spr_text word)
{
    static const char *const prefixes[] = {"i", "si", "ui"};
    uint32_t width = 0;
    for (unsigned signedness = 0; signedness < SPR_COUNT(prefixes); signedness++) {
        if (has_width(word, prefixes[signedness], &width)) {
            return !context                  ? SPR_TYPE_VOID
                   : spr_text_is(word, "i1") ? SPR_TYPE_BOOL
                                             : spr_integer_type(context, width, signedness);
        }
    }
    if (has_width(word, "f", &width) && (width == 16 || width == 32 || width == 64)) {
        return context ? spr_float_type(context, width) : SPR_TYPE_VOID;
    }
    for (size_t index = 0; index < SPR_COUNT(spr_encoded_floats); index++) {
        const spr_float_name *known = &spr_encoded_floats[index];
        if (spr_text_is(word, known->name)) {
            spr_refs operands = SPR_REFS(SPR_LITERAL(known->width), SPR_LITERAL(known->encoding));
            return context ? spr_node_make(context, SPR_OP_TypeFloat, 0, operands) : SPR_TYPE_VOID;
        }
    }
    return spr_text_is(word, "none") ? SPR_TYPE_VOID : 0;
}

bool spr_starts_builtin_type(spr_text word)
{
    return spr_text_is(word, "vector") || spr_text_is(word, "tensor") ||
           scalar_type_named(NULL, word) || is_foreign_type_word(word);
}

spr_node spr_parse_foreign_node(spr_parser *parser, unsigned kind, const char *start)
{
    if (*parser->at == '<') {
        spr_skip_balanced(parser);
    }
    spr_text text = {start, (size_t)(parser->at - start)};
    parser->nodes.needs_alias_text |=
        memchr(start + 1, '#', text.length - 1) || memchr(start + 1, '!', text.length - 1);
    spr_node string = spr_string(parser->context, text);
    return spr_node_make(parser->context, kind, 0, SPR_REFS(string));
}

bool spr_accept_dimension(spr_parser *parser, uint32_t *size)
{
    if (!spr_is_digit(spr_peek(parser))) {
        return false;
    }
    const char *at = parser->at;
    uint64_t value = spr_parse_unsigned(parser, false);
    if (value > UINT32_MAX) {
        spr_parse_fail(parser, at, "this size does not fit 32 bits");
    }
    spr_expect(parser, 'x');
    *size = (uint32_t)value;
    return true;
}

/* Only a plain shape is understood; one that is dynamic, scalable or encoded is kept as text. */
static spr_type parse_shaped_type(spr_parser *parser, spr_text word)
{
    sprig_context *context = parser->context;
    uint32_t base = parser->stack.count;
    spr_peek(parser);
    const char *opening = parser->at;
    spr_expect(parser, '<');
    spr_stack_push(parser, 0);
    bool is_vector = word.bytes[0] == 'v';
    for (uint32_t size = 0; spr_accept_dimension(parser, &size);) {
        if (is_vector && size == 0) {
            spr_parse_fail(parser, word.bytes, "a vector needs at least one element");
        }
        spr_stack_push(parser, spr_literal(context, size));
    }
    char next = spr_peek(parser);
    if (next != '?' && next != '*' && next != '[') {
        spr_type element = spr_parse_type(parser);
        parser->stack.items[base] = element;
        bool is_plain = !is_vector || (parser->stack.count == base + 2 &&
                                       spr_kind_of(context, element) != SPR_NODE_FOREIGN_TYPE);
        if (is_plain && spr_peek(parser) != ',') {
            spr_expect(parser, '>');
            return spr_stack_to_node(parser, is_vector ? SPR_OP_TypeVector : SPR_NODE_TENSOR, 0,
                                     base);
        }
    }
    parser->stack.count = base;
    parser->at = opening;
    return spr_parse_foreign_node(parser, SPR_NODE_FOREIGN_TYPE, word.bytes);
}

static void parse_type_list(spr_parser *parser)
{
    spr_expect(parser, '(');
    for (bool is_first = true; spr_list_continues(parser, ')', is_first); is_first = false) {
        spr_stack_push(parser, spr_parse_type(parser));
    }
}

void spr_parse_result_types(spr_parser *parser)
{
    if (spr_peek(parser) == '(') {
        parse_type_list(parser);
    } else {
        spr_stack_push(parser, spr_parse_type(parser));
    }
}

static spr_type parse_function_type(spr_parser *parser)
{
    uint32_t base = parser->stack.count;
    spr_stack_push(parser, 0);
    parse_type_list(parser);
    spr_expect_tokens(parser, "->");
    uint32_t results = parser->stack.count;
    spr_parse_result_types(parser);
    parser->stack.items[base] = spr_results_type(parser->context, spr_stack_from(parser, results));
    parser->stack.count = results;
    return spr_stack_to_node(parser, SPR_OP_TypeFunction, 0, base);
}

static spr_type parse_named_type(spr_parser *parser)
{
    spr_text name = spr_parse_sigil_name(parser);
    spr_text stem = spr_text_after(name, 1);
    bool is_older = false;
    if (spr_strip_dialect_prefix(&stem, &is_older)) {
        parser->context->has_older_spelling |= is_older;
        return spr_parse_dialect_type(parser, stem);
    }
    if (*parser->at == '<' || memchr(name.bytes, '.', name.length)) {
        return spr_parse_foreign_node(parser, SPR_NODE_FOREIGN_TYPE, name.bytes);
    }
    return spr_alias_node(parser, name);
}

spr_type spr_parse_type_level(spr_parser *parser)
{
    char first = spr_peek(parser);
    if (first == '!' || first == '(') {
        return first == '!' ? parse_named_type(parser) : parse_function_type(parser);
    }
    spr_text word = spr_peek_word(parser);
    if (!spr_starts_builtin_type(word)) {
        spr_parse_expected(parser, "a type");
    }
    parser->at += word.length;
    if (spr_text_is(word, "vector") || spr_text_is(word, "tensor")) {
        return parse_shaped_type(parser, word);
    }
    spr_type scalar = scalar_type_named(parser->context, word);
    return scalar ? scalar : spr_parse_foreign_node(parser, SPR_NODE_FOREIGN_TYPE, word.bytes);
}

/* Where the type at `at` ends, if it is all on one line. Only a guess, for the cache's key. */
static const char *guess_type_end(const char *at)
{
    at = spr_word_end(at + (*at == '!'));
    return *at == '<' ? spr_angles_end(at) : at;
}

void spr_clear_type_cache(spr_parser *parser)
{
    memset(parser->types.entries, 0, (parser->types.mask + 1) * sizeof *parser->types.entries);
}

/* `slot` is where the type belongs if it turns out to be spelled `guess`, or NULL. */
SPR_RARE static spr_type parse_and_cache_type(spr_parser *parser, spr_text guess,
                                              spr_cached_type *slot)
{
    parser->nodes.type_depth++;
    spr_type type = spr_parse_nested(parser, SPR_SYNTAX_TYPE);
    parser->nodes.type_depth--;
    /* A symbol means something else in the next module, and inside another type, a struct's name
     * may mean one that encloses it. */
    unsigned unsettled =
        SPR_HOLDS_SYMBOL | (parser->nodes.type_depth > 0 ? SPR_HOLDS_RECURSION : 0);
    if (slot && parser->at == guess.bytes + guess.length && !parser->context->skips_caches &&
        !(spr_node_at(parser->context, type)->traits & unsettled)) {
        *slot = (spr_cached_type){(uint32_t)(guess.bytes - parser->begin), (uint32_t)guess.length,
                                  type};
    }
    return type;
}

/* A part of a type may have to be held against the structs around it. */
static bool may_reuse_as_part(const spr_parser *parser, spr_type type)
{
    return !(
        spr_node_at(parser->context, type)->traits &
        (SPR_HOLDS_RECURSION | (parser->nodes.open_structs.count > 0 ? SPR_HOLDS_IDENTIFIER : 0)));
}

SPR_RARE static spr_type look_up_type(spr_parser *parser)
{
    const char *at = parser->at;
    /* Each level of nesting that is looked up scans the text once more, and the dialect's types are
     * the long ones. */
    uint32_t depth = parser->nodes.type_depth;
    if (depth > DEEPEST_LOOKED_UP || (depth > 0 && memcmp(at, "!spirv.", strlen("!spirv.")) == 0)) {
        return parse_and_cache_type(parser, (spr_text){at, 0}, NULL);
    }
    spr_text guess = {at, (size_t)(guess_type_end(at) - at)};
    spr_cached_type *slot =
        &parser->types.entries[spr_hash_bytes(at, guess.length) & parser->types.mask];
    if (at[guess.length] == '-' || !slot->type || slot->length != guess.length ||
        !spr_memory_equal(at, parser->begin + slot->offset, guess.length) ||
        (parser->nodes.type_depth > 0 && !may_reuse_as_part(parser, slot->type))) {
        return parse_and_cache_type(parser, guess, slot);
    }
    parser->at += guess.length;
    return slot->type;
}

spr_type spr_parse_type(spr_parser *parser)
{
    char first = spr_peek(parser);
    const char *at = parser->at;
    if (memcmp(at + 1, "32", 2) == 0 && (first == 'i' || first == 'f') &&
        !spr_character_is(at[3], SPR_CHARACTER_IN_WORD)) {
        parser->at += 3;
        return first == 'i' ? SPR_TYPE_I32 : SPR_TYPE_F32;
    }
    return look_up_type(parser);
}
