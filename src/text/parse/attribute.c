/* MLIR's builtin attributes, enumerants, and operands in the default syntax. */
#include "text/parse/node.h"
#include "text/parse/scope.h"

static uint32_t enumerant_named(spr_parser *parser, spr_kind kind, spr_text name, const char *at)
{
    const spr_enumerant *enumerant = spr_enumerant_by_name(kind, name);
    if (enumerant) {
        return enumerant->value;
    }
    if (spr_kinds[kind].category == SPR_CATEGORY_MASK && spr_text_is(name, "None")) {
        return 0;
    }
    spr_suggestion suggestion = {.misspelt = name};
    spr_enum_suggest(kind, &suggestion);
    spr_parse_fail(parser, at, "unknown %s '%.*s'%s", spr_name_string(spr_kinds[kind].name),
                   SPR_TEXT_ARGUMENTS(name), spr_suggestion_phrase(&suggestion, ""));
}

uint32_t spr_parse_enum(spr_parser *parser, spr_kind kind)
{
    uint32_t value = 0;
    do {
        spr_text word = spr_peek_word(parser);
        if (word.length == 0) {
            spr_buffer wanted = {.pool = parser->pool};
            spr_put_format(&wanted, "a value of %s", spr_name_string(spr_kinds[kind].name));
            spr_parse_expected(parser, spr_buffer_text(&wanted).bytes);
        }
        parser->at += word.length;
        uint32_t *cached = spr_cached_meaning(parser, kind, word);
        *cached = *cached ? *cached : enumerant_named(parser, kind, word, word.bytes) + 1;
        value |= *cached - 1;
    } while (spr_kinds[kind].category == SPR_CATEGORY_MASK && spr_accept(parser, '|'));
    return value;
}

uint32_t spr_parse_angled_enum(spr_parser *parser, spr_kind kind)
{
    spr_expect(parser, '<');
    uint32_t value = spr_parse_enum(parser, kind);
    spr_expect(parser, '>');
    return value;
}

SPR_RARE static uint32_t parse_any_quoted_enum(spr_parser *parser, spr_kind kind)
{
    if (!spr_accept(parser, '"')) {
        spr_buffer wanted = {.pool = parser->pool};
        spr_put_format(&wanted, "a %s in quotes, such as \"%s\"",
                       spr_name_string(spr_kinds[kind].name),
                       spr_enumerant_string(
                           kind, kind == SPR_KIND_StorageClass ? SPR_StorageClass_Function : 0));
        spr_parse_expected(parser, spr_buffer_text(&wanted).bytes);
    }
    uint32_t value = spr_parse_enum(parser, kind);
    spr_expect(parser, '"');
    return value;
}

/* Each load and store has one, which is a single word that has been seen before. */
uint32_t spr_parse_quoted_enum(spr_parser *parser, spr_kind kind)
{
    const char *word = parser->at + 1;
    const char *end = spr_word_end(word);
    uint32_t cached = *spr_cached_meaning(parser, kind, (spr_text){word, (size_t)(end - word)});
    if (SPR_UNLIKELY(!cached || word[-1] != '"' || *end != '"')) {
        return parse_any_quoted_enum(parser, kind);
    }
    parser->at = end + 1;
    return cached - 1;
}

static spr_ref parse_key(spr_parser *parser)
{
    spr_text name = spr_parse_name(parser, "an attribute's name");
    spr_ref key = spr_text_map_get(&parser->nodes.keys, name);
    if (key) {
        return key;
    }
    if (name.length == 0) {
        spr_parse_fail(parser, parser->at - 2, "an attribute's name cannot be empty");
    }
    spr_buffer today = {.pool = parser->pool};
    spr_text stem = name;
    bool is_older = false;
    spr_put(&today, spr_strip_dialect_prefix(&stem, &is_older) ? spr_dialect_prefix(false) : "");
    spr_put_text(&today, stem);
    parser->context->has_older_spelling |= is_older;
    key = spr_key_by_name(parser->context, spr_buffer_text(&today));
    spr_pool_free(parser->pool, today.bytes);
    *spr_text_map_slot(parser->pool, &parser->nodes.keys, name) = key;
    return key;
}

spr_node spr_parse_dictionary(spr_parser *parser, spr_node dictionary)
{
    sprig_context *context = parser->context;
    uint32_t base = parser->stack.count;
    spr_refs earlier = spr_node_operands(context, dictionary);
    spr_words_append(parser->pool, &parser->stack, earlier.items, earlier.count);
    spr_expect(parser, '{');
    const char *at = parser->at - 1;
    for (bool is_first = true; spr_list_continues(parser, '}', is_first); is_first = false) {
        spr_stack_push(parser, parse_key(parser));
        spr_stack_push(parser, spr_accept(parser, '=') ? spr_parse_attribute(parser) : SPR_UNIT);
    }
    uint32_t count = (parser->stack.count - base) / 2;
    if (count == 0) {
        return 0;
    }
    spr_ref *entries = parser->stack.items + base;
    spr_dictionary(context, entries, count);
    for (size_t index = 1; index < count; index++) {
        if (entries[2 * index] == entries[2 * index - 2]) {
            spr_parse_fail(parser, at, "the attribute '%s' is given twice",
                           spr_key_name(context, entries[2 * index]).bytes);
        }
    }
    return spr_stack_to_node(parser, SPR_NODE_DICTIONARY, 0, base);
}

/* The number in a name like `#loc12`, or 0. Text with locations has one such alias for each op, so
 * they are found by index. A short text gets no large table. */
static uint32_t location_number(const spr_parser *parser, spr_text name)
{
    const size_t prefix = strlen("#loc");
    uint32_t number = 0;
    bool is_numbered = name.length > prefix && name.length < prefix + 8 &&
                       memcmp(name.bytes, "#loc", prefix) == 0 && name.bytes[prefix] != '0' &&
                       spr_scan_digits(name.bytes + prefix, &number) == name.length - prefix;
    return is_numbered && number < (size_t)(parser->end - parser->begin) / 8 ? number : 0;
}

spr_ref spr_find_alias(const spr_parser *parser, spr_text name)
{
    uint32_t number = location_number(parser, name);
    return number ? spr_table_get(&parser->nodes.numbered_aliases, number)
                  : spr_text_map_get(&parser->nodes.aliases, name);
}

void spr_define_alias(spr_parser *parser, spr_text name, spr_ref meaning)
{
    uint32_t number = location_number(parser, name);
    if (number) {
        spr_table_set(parser->pool, &parser->nodes.numbered_aliases, number, meaning);
    } else {
        *spr_text_map_slot(parser->pool, &parser->nodes.aliases, name) = meaning;
    }
}

spr_node spr_alias_node(spr_parser *parser, spr_text name)
{
    spr_node node = spr_find_alias(parser, name);
    if (!node) {
        spr_suggestion suggestion = {.misspelt = name};
        for (uint32_t index = 0; index < parser->nodes.aliases.capacity; index++) {
            const spr_text_map_entry *entry = &parser->nodes.aliases.entries[index];
            if (entry->bytes) {
                spr_suggestion_offer(&suggestion, (spr_text){entry->bytes, entry->length});
            }
        }
        spr_parse_fail(parser, name.bytes, "no alias is called '%.*s'%s", SPR_TEXT_ARGUMENTS(name),
                       spr_suggestion_phrase(&suggestion, ""));
    }
    return spr_localize_alias(parser, node, name.bytes);
}

/* Any attribute that sprig does not know may have a type after it. */
static spr_node parse_foreign_attribute(spr_parser *parser, const char *start)
{
    const char *end = parser->at;
    if (spr_accept(parser, ':')) {
        spr_parse_type(parser);
    } else {
        parser->at = end;
    }
    return spr_parse_foreign_node(parser, SPR_NODE_FOREIGN_ATTRIBUTE, start);
}

static spr_ref parse_named_attribute(spr_parser *parser)
{
    spr_text name = spr_parse_sigil_name(parser);
    spr_text stem = spr_text_after(name, 1);
    bool is_older = false;
    if (spr_strip_dialect_prefix(&stem, &is_older)) {
        parser->context->has_older_spelling |= is_older;
        return spr_parse_dialect_attribute(parser, stem);
    }
    if (*parser->at == '<' || memchr(name.bytes, '.', name.length)) {
        if (*parser->at == '<') {
            spr_skip_balanced(parser);
        }
        return parse_foreign_attribute(parser, name.bytes);
    }
    return spr_alias_node(parser, name);
}

static spr_ref parse_symbol_attribute(spr_parser *parser)
{
    const char *start = parser->at;
    spr_text name = spr_parse_symbol_name(parser);
    if (parser->at[0] != ':' || parser->at[1] != ':') {
        return spr_symbol_use(parser, name);
    }
    while (parser->at[0] == ':' && parser->at[1] == ':') {
        parser->at += 2;
        spr_parse_symbol_name(parser);
    }
    return spr_parse_foreign_node(parser, SPR_NODE_FOREIGN_ATTRIBUTE, start);
}

static spr_node parse_array(spr_parser *parser)
{
    uint32_t base = parser->stack.count;
    parser->at++;
    while (spr_list_continues(parser, ']', parser->stack.count == base)) {
        spr_stack_push(parser, spr_parse_attribute(parser));
    }
    spr_type type = spr_accept(parser, ':') ? spr_parse_type(parser) : 0;
    return spr_stack_to_node(parser, SPR_NODE_ARRAY, type, base);
}

/* Builtin attributes that mean nothing to SPIR-V. */
static bool is_foreign_attribute_word(spr_text word)
{
    static const char words[][16] = {"affine_map",     "affine_set", "sparse",
                                     "dense_resource", "strided",    "distinct"};
    for (size_t index = 0; index < SPR_COUNT(words); index++) {
        if (spr_text_is(word, words[index])) {
            return true;
        }
    }
    return false;
}

static spr_node parse_foreign_builtin(spr_parser *parser, const char *start)
{
    while (*parser->at == '[' || *parser->at == '<') {
        spr_skip_balanced(parser);
    }
    parser->nodes.needs_alias_text = true;
    return parse_foreign_attribute(parser, start);
}

static spr_ref parse_word_attribute(spr_parser *parser)
{
    spr_text word = spr_peek_word(parser);
    if (spr_text_is(word, "true") || spr_text_is(word, "false")) {
        return spr_parse_number_of(parser, SPR_TYPE_BOOL);
    }
    if (spr_accept_word(parser, "dense")) {
        return spr_parse_dense(parser);
    }
    if (spr_accept_word(parser, "array")) {
        return spr_parse_dense_array(parser);
    }
    if (spr_accept_word(parser, "unit")) {
        return SPR_UNIT;
    }
    if (spr_accept_word(parser, "loc")) {
        spr_node location = spr_parse_location(parser);
        if (spr_is_literal(parser->context, location)) {
            parser->at = parser->begin + spr_literal_value(parser->context, location);
            spr_text awaited = spr_parse_sigil_name(parser);
            spr_parse_fail(parser, word.bytes, "no alias is called '%.*s' yet",
                           SPR_TEXT_ARGUMENTS(awaited));
        }
        return location;
    }
    if (is_foreign_attribute_word(word)) {
        parser->at += word.length;
        return parse_foreign_builtin(parser, word.bytes);
    }
    if (!spr_starts_builtin_type(word)) {
        spr_parse_expected(parser, "an attribute");
    }
    return spr_parse_type(parser);
}

static spr_node parse_string_attribute(spr_parser *parser)
{
    const char *start = parser->at;
    spr_text text = spr_parse_string(parser);
    const char *end = parser->at;
    if (spr_peek(parser) != ':') {
        return spr_string(parser->context, text);
    }
    parser->at = end;
    return parse_foreign_builtin(parser, start);
}

spr_ref spr_parse_attribute_level(spr_parser *parser, spr_type integer_type)
{
    char first = spr_peek(parser);
    if (spr_is_digit(first) || first == '-') {
        return spr_parse_number(parser, integer_type);
    }
    switch (first) {
    case '"':
        return parse_string_attribute(parser);
    case '[':
        return parse_array(parser);
    case '{': {
        spr_node dictionary = spr_parse_dictionary(parser, 0);
        return dictionary ? dictionary
                          : spr_node_make(parser->context, SPR_NODE_DICTIONARY, 0, SPR_NO_REFS);
    }
    case '@':
        return parse_symbol_attribute(parser);
    case '#':
        return parse_named_attribute(parser);
    case '!':
    case '(':
        return spr_parse_type(parser);
    default:
        return parse_word_attribute(parser);
    }
}

spr_ref spr_parse_attribute(spr_parser *parser)
{
    return spr_parse_nested(parser, SPR_TYPE_I64);
}

static spr_ref parse_operation_name(spr_parser *parser)
{
    const char *at = parser->at;
    spr_text name = spr_parse_name(parser, "the name of an operation");
    unsigned opcode = spr_instruction_by_name(name);
    if (opcode == SPR_NO_INSTRUCTION) {
        spr_parse_fail(parser, at, "unknown operation '%.*s'", SPR_TEXT_ARGUMENTS(name));
    }
    return SPR_LITERAL(opcode);
}

static spr_ref parse_id_operand(spr_parser *parser, spr_kind kind)
{
    sprig_context *context = parser->context;
    spr_kind held = spr_kind_held_by_id(kind);
    if (spr_peek(parser) == '<' && held) {
        return spr_i32(context, spr_parse_angled_enum(parser, held));
    }
    const char *at = parser->at;
    bool is_import = spr_accept_word(parser, "import");
    if (is_import || spr_peek_string(parser)) {
        spr_node text = spr_string(context, spr_parse_string(parser));
        return spr_node_make(context, is_import ? SPR_NODE_IMPORT : SPR_NODE_DEBUG_STRING, 0,
                             SPR_REFS(text));
    }
    spr_ref operand = spr_parse_nested(parser, SPR_TYPE_I32);
    if (!spr_is_symbol(operand) && !spr_is_type(context, operand) &&
        !spr_type_of(context, operand)) {
        spr_parse_fail(parser, at, "expected a value, a symbol, a type or a constant with a type");
    }
    return operand;
}

spr_ref spr_parse_operand(spr_parser *parser, spr_kind kind)
{
    sprig_context *context = parser->context;
    if (spr_kind_is_enum(kind)) {
        return spr_literal(context, spr_parse_angled_enum(parser, kind));
    }
    if (spr_kinds[kind].category == SPR_CATEGORY_ID) {
        return parse_id_operand(parser, kind);
    }
    switch (kind) {
    case SPR_KIND_LiteralString:
        return spr_string(context, spr_parse_string(parser));
    case SPR_KIND_LiteralFloat:
        return spr_literal(
            context, (uint32_t)spr_number_bits(context, spr_parse_number_of(parser, SPR_TYPE_F32)));
    case SPR_KIND_LiteralSpecConstantOpInteger:
        return parse_operation_name(parser);
    case SPR_KIND_LiteralContextDependentNumber:
        return spr_parse_nested(parser, SPR_TYPE_I32);
    default:
        return spr_literal(context, spr_parse_word(parser));
    }
}
