/* An op's results and name, and the default syntax. */
#include "text/parse/op.h"

enum {
    MOST_RESULTS = 65535
};

static void parse_result_names(spr_parser *parser)
{
    do {
        spr_peek(parser);
        const char *at = parser->at;
        spr_result_name first = {spr_parse_value_name(parser), at};
        spr_text name = {at, (size_t)(parser->at - at)};
        SPR_PUSH(parser->pool, &parser->names.results, first);
        if (SPR_LIKELY(memcmp(parser->at, " = ", 3) == 0)) {
            parser->at += 3;
            return;
        }
        uint32_t count = spr_accept(parser, ':') ? spr_parse_word(parser) : 1;
        if (count == 0 || count > MOST_RESULTS) {
            spr_parse_fail(parser, at, "a group of results has 1 to %d of them", MOST_RESULTS);
        }
        for (uint32_t index = 1; index < count; index++) {
            spr_result_name member = {spr_group_member_name(parser, name, index), at};
            SPR_PUSH(parser->pool, &parser->names.results, member);
        }
    } while (spr_accept(parser, ','));
    spr_expect(parser, '=');
}

/* Ops that MLIR lets go without their dialect, and the `func` of 2019. */
static unsigned opcode_of_short_name(spr_text name, spr_spelling *spelling)
{
    *spelling = spr_text_is(name, "func") ? SPR_SPELLING_OLDEST : SPR_SPELLING_TODAY;
    return spr_text_is(name, "func")     ? SPR_OP_FUNC_FUNC
           : spr_text_is(name, "module") ? SPR_OP_BUILTIN_MODULE
           : spr_text_is(name, "return") ? SPR_OP_FUNC_RETURN
           : spr_text_is(name, "call")   ? SPR_OP_FUNC_CALL
                                         : SPR_NO_INSTRUCTION;
}

/* The opcode plus 1, above the spelling. Only names that exist are entered in the table. */
static uint32_t code_of_op_name(spr_parser *parser, spr_text name)
{
    spr_formats *formats = parser->formats;
    uint32_t code = spr_text_map_get(&formats->op_names, name);
    if (code) {
        return code;
    }
    spr_spelling spelling = SPR_SPELLING_TODAY;
    unsigned opcode = opcode_of_short_name(name, &spelling);
    if (opcode == SPR_NO_INSTRUCTION) {
        opcode = spr_opcode_by_name(parser->pool, name, &spelling);
    }
    code = (opcode + 1) << 8 | spelling;
    if (opcode != SPR_NO_INSTRUCTION) {
        name.bytes = spr_pool_copy(formats->pool, name.bytes, name.length);
        *spr_text_map_slot(formats->pool, &formats->op_names, name) = code;
    }
    return code;
}

SPR_INLINE spr_op_spelling decode_op_name(spr_parser *parser, uint32_t code)
{
    spr_op_spelling found = {.opcode = (uint16_t)((code >> 8) - 1), .spelling = (uint8_t)code};
    if (SPR_UNLIKELY(found.spelling != SPR_SPELLING_TODAY)) {
        parser->context->has_older_spelling = true;
    }
    if (SPR_LIKELY(found.opcode != SPR_NO_INSTRUCTION)) {
        found.format = spr_format_of(parser->formats, found.opcode, (spr_spelling)found.spelling);
    }
    return found;
}

spr_op_spelling spr_look_up_op(spr_parser *parser, spr_text name)
{
    return decode_op_name(parser, code_of_op_name(parser, name));
}

void spr_unknown_op(spr_parser *parser, spr_text name, const char *at)
{
    spr_text stem = name;
    bool is_older = false;
    bool is_foreign =
        !spr_strip_dialect_prefix(&stem, &is_older) && memchr(name.bytes, '.', name.length);
    spr_suggestion suggestion = {.misspelt = name};
    if (is_foreign && spr_may_keep_as_text(parser)) {
        longjmp(*parser->on_foreign_op, 1);
    }
    spr_opcode_suggest(parser->pool, (spr_spelling)spr_look_up_op(parser, name).spelling,
                       &suggestion);
    spr_parse_fail(parser, at, "unknown op '%.*s'%s", SPR_TEXT_ARGUMENTS(name),
                   spr_suggestion_phrase(&suggestion, ""));
}

void spr_draft_finish_any(spr_parser *parser, spr_draft *draft, uint32_t begin, uint32_t count)
{
    sprig_context *context = parser->context;
    spr_op op = draft->op;
    spr_refs operands = {parser->stack.items + begin, count};
    if (SPR_UNLIKELY(draft->symbol_name)) {
        draft->attributes = spr_dictionary_with(context, draft->attributes, SPR_KEY_SYMBOL_NAME,
                                                draft->symbol_name);
        op = op ? op : spr_awaited_symbol(parser, spr_string_text(context, draft->symbol_name));
    }
    op = op ? op : spr_op_allocate(context, draft->opcode);
    spr_op_record *record = spr_op_at(context, op);
    record->opcode = (uint16_t)draft->opcode;
    record->flags = draft->spelling == SPR_SPELLING_OLDEST ? SPR_HAS_OLDEST_SPELLING : 0;
    record->type = draft->type;
    record->attributes = draft->attributes;
    record->position = spr_position_at(parser, draft->at);
    spr_set_operands(context, op, operands);
    if (!record->parent) {
        spr_append(context, draft->block, op);
    }
    draft->op = op;
    parser->stack.count = draft->stack_base;
    if (SPR_UNLIKELY(draft->symbol_name)) {
        spr_define_symbol(parser, op);
    }
}

void spr_draft_finish_slots(spr_parser *parser, spr_draft *draft, const spr_format *format,
                            const spr_slots *slots)
{
    uint32_t end = draft->stack_base;
    bool is_in_order = true;
    for (unsigned slot = 0; slot < format->slot_count; slot++) {
        is_in_order &= slots->count[slot] == 0 || slots->begin[slot] == end;
        end += slots->count[slot];
    }
    uint32_t begin = draft->stack_base;
    if (!is_in_order) {
        begin = parser->stack.count;
        for (unsigned slot = 0; slot < format->slot_count; slot++) {
            for (uint32_t index = 0; index < slots->count[slot]; index++) {
                spr_stack_push(parser, parser->stack.items[slots->begin[slot] + index]);
            }
        }
    }
    spr_draft_finish(parser, draft, begin, end - draft->stack_base);
}

void spr_draft_take_results(spr_parser *parser, spr_draft *draft, uint32_t base)
{
    spr_refs types = spr_stack_from(parser, base);
    if (spr_has_result_ops(draft->opcode)) {
        draft->results.items =
            spr_pool_copy(parser->pool, types.items, types.count * sizeof(spr_ref));
        draft->results.count = types.count;
    } else if (types.count > 1) {
        spr_parse_fail(parser, draft->at, "a SPIR-V instruction has at most one result");
    } else {
        draft->type = spr_refs_at(types, 0);
    }
    parser->stack.count = base;
}

void spr_parse_successor(spr_parser *parser)
{
    spr_stack_push(parser, spr_block_ref(spr_parse_block_use(parser)));
    if (!spr_accept(parser, '(')) {
        return;
    }
    const char *at = parser->at;
    uint32_t base = parser->stack.count;
    do {
        spr_stack_push(parser, spr_parse_value(parser));
    } while (spr_accept(parser, ','));
    for (uint32_t index = base; index < parser->stack.count; index++) {
        spr_op value = parser->stack.items[index];
        spr_expect(parser, index == base ? ':' : ',');
        spr_require_type(parser, value, spr_parse_type(parser), at);
    }
    spr_expect(parser, ')');
}

static void parse_default_operands(spr_parser *parser, const spr_draft *draft)
{
    spr_cursor cursor;
    spr_cursor_start(&cursor, spr_instructions[draft->opcode].operands);
    for (bool is_first = true; spr_list_continues(parser, ')', is_first); is_first = false) {
        spr_kind kind = spr_cursor_kind(&cursor);
        char first = spr_peek(parser);
        const char *at = parser->at;
        if (!kind) {
            spr_parse_fail(parser, at, "this op takes no more operands");
        }
        bool is_id = spr_kinds[kind].category == SPR_CATEGORY_ID;
        parser->names.resolves_all |= first == '^';
        spr_ref operand = is_id && first == '%'   ? spr_parse_value(parser)
                          : is_id && first == '^' ? spr_block_ref(spr_parse_block_use(parser))
                                                  : spr_parse_operand(parser, kind);
        if (!spr_cursor_advance(&cursor, spr_literal_value(parser->context, operand))) {
            spr_parse_fail(parser, at, "this operand cannot stand here");
        }
        spr_stack_push(parser, operand);
    }
    if (!spr_cursor_may_end(&cursor)) {
        spr_parse_fail(parser, parser->at - 1, "this op needs another operand, of the kind %s",
                       spr_name_string(spr_kinds[spr_cursor_kind(&cursor)].name));
    }
}

/* `(operands) {attributes} : (the types of the values) -> type` */
static void parse_default_syntax(spr_parser *parser, spr_draft *draft)
{
    if (!spr_opcode_is_instruction(draft->opcode) ||
        (spr_op_traits[draft->opcode] & SPR_HAS_CHILDREN)) {
        spr_parse_fail(parser, parser->at, "this op does not take its operands in parentheses");
    }
    spr_expect(parser, '(');
    parse_default_operands(parser, draft);
    if (spr_peek(parser) == '{') {
        draft->attributes = spr_parse_dictionary(parser, 0);
    }
    uint32_t end = parser->stack.count;
    bool has_values = false;
    for (uint32_t index = draft->stack_base; index < end; index++) {
        spr_op value = parser->stack.items[index];
        if (spr_is_value(value)) {
            spr_expect_tokens(parser, has_values ? "," : ": (");
            const char *at = parser->at;
            spr_require_type(parser, value, spr_parse_type(parser), at);
            has_values = true;
        }
    }
    if (has_values) {
        spr_expect_tokens(parser, ") ->");
    }
    if (has_values || spr_accept(parser, ':')) {
        spr_parse_result_types(parser);
        spr_draft_take_results(parser, draft, end);
    }
    spr_draft_finish(parser, draft, draft->stack_base, parser->stack.count - draft->stack_base);
}

/* The header of 2019 has its enums in quotes, and the functions in it are plain `func`. */
SPR_RARE static void recognize_2019(spr_parser *parser, const spr_draft *draft,
                                    spr_op_spelling *found)
{
    if (found->opcode == SPR_OP_MODULE && spr_peek(parser) == '"') {
        found->spelling = SPR_SPELLING_OLDEST;
    } else if (found->opcode == SPR_OP_FUNC_FUNC && found->spelling == SPR_SPELLING_OLDEST &&
               spr_opcode(parser->context, spr_parent(parser->context, draft->block)) ==
                   SPR_OP_MODULE) {
        found->opcode = SPR_OP_Function;
    }
    found->format = spr_format_of(parser->formats, found->opcode, (spr_spelling)found->spelling);
}

static void parse_custom(spr_parser *parser, spr_draft *draft)
{
    spr_text name = spr_peek_word(parser);
    if (SPR_UNLIKELY(name.length == 0)) {
        spr_parse_expected(parser, "an op");
    }
    uint32_t *cached = spr_cached_meaning(parser, SPR_WORDS_OF_OPS, name);
    *cached = SPR_LIKELY(*cached) ? *cached : code_of_op_name(parser, name);
    spr_op_spelling found = decode_op_name(parser, *cached);
    if (SPR_UNLIKELY(found.opcode == SPR_NO_INSTRUCTION)) {
        spr_unknown_op(parser, name, name.bytes);
    }
    parser->at += name.length;
    if (SPR_UNLIKELY(found.spelling != SPR_SPELLING_TODAY)) {
        recognize_2019(parser, draft, &found);
    }
    draft->opcode = found.opcode;
    draft->spelling = (spr_spelling)found.spelling;
    if (SPR_LIKELY(found.format && *parser->at != '(')) {
        spr_parse_formatted(parser, draft, found.format);
    } else {
        parse_default_syntax(parser, draft);
    }
}

SPR_RARE static void define_results(spr_parser *parser, const spr_draft *draft)
{
    uint32_t first_name = draft->first_name;
    sprig_context *context = parser->context;
    bool has_own_value =
        draft->type && !draft->symbol_name && !(spr_op_traits[draft->opcode] & SPR_IS_SYMBOL);
    uint32_t count = has_own_value ? 1 : draft->results.count;
    uint32_t name_count = parser->names.results.count - first_name;
    if (SPR_UNLIKELY(name_count > 0 && name_count != count)) {
        spr_op_error(context, draft->op, "has %u result%s, but the text names %u", (unsigned)count,
                     count == 1 ? "" : "s", (unsigned)name_count);
        spr_parse_abandon(parser);
    }
    if (SPR_UNLIKELY(has_own_value && spr_attribute(context, draft->op, SPR_KEY_SYMBOL_NAME))) {
        spr_op_error(context, draft->op,
                     "defines a value, so it cannot have a 'sym_name'; a symbol starts '@name ='");
        spr_parse_abandon(parser);
    }
    for (uint32_t index = 0; index < count; index++) {
        spr_op value = draft->op;
        if (!has_own_value) {
            spr_builder builder = {context, draft->block, 0, spr_position_at(parser, draft->at)};
            value = spr_build(&builder, SPR_OP_RESULT, draft->results.items[index], SPR_NO_REFS);
        }
        if (name_count > 0) {
            spr_define_value(parser, parser->names.results.items[first_name + index], value);
        }
    }
    parser->names.results.count = first_name;
}

SPR_INLINE void end_op(spr_parser *parser, const spr_draft *draft)
{
    if (SPR_UNLIKELY(spr_peek(parser) == 'l')) {
        spr_attach_location(parser, draft->op, spr_accept_location(parser));
    }
    unsigned traits = spr_op_traits[draft->opcode];
    if (traits & SPR_IS_TERMINATOR) {
        spr_words_push(parser->pool, &parser->names.terminators, draft->op);
    }
    uint32_t name_count = parser->names.results.count - draft->first_name;
    if (SPR_UNLIKELY(draft->attributes | draft->symbol_name | draft->results.count |
                     (traits & SPR_IS_SYMBOL) | (name_count > (draft->type != 0)))) {
        define_results(parser, draft);
    } else if (name_count > 0) {
        spr_define_value(parser, parser->names.results.items[--parser->names.results.count],
                         draft->op);
    }
}

void spr_end_op(spr_parser *parser, const spr_draft *draft)
{
    end_op(parser, draft);
}

SPR_INLINE void start_op(spr_parser *parser, spr_draft *draft)
{
    if (*parser->at == '%') {
        parse_result_names(parser);
    } else if (SPR_UNLIKELY(*parser->at == '@')) {
        draft->symbol_name = spr_string(parser->context, spr_parse_symbol_name(parser));
        spr_expect(parser, '=');
    }
    char first = spr_peek(parser);
    draft->at = parser->at;
    if (SPR_UNLIKELY(first == '"')) {
        spr_parse_generic(parser, draft, true);
    } else {
        parse_custom(parser, draft);
    }
}

void spr_start_ops(spr_parser *parser, spr_op block, bool is_alone)
{
    const spr_parsed_region *region = parser->region;
    /* The printer would rename its values, of which the text knows nothing. */
    if (parser->scope->has_text_values && *parser->at == '%') {
        longjmp(*parser->on_foreign_op, 1);
    }
    char next = 0;
    do {
        spr_draft draft = {.block = block,
                           .stack_base = parser->stack.count,
                           .first_name = parser->names.results.count};
        spr_prefetch_ahead(parser->at);
        start_op(parser, &draft);
        if (parser->region != region) {
            return;
        }
        end_op(parser, &draft);
        next = spr_peek(parser);
    } while ((next != '}') & (next != '^') & (next != '\0') & !is_alone);
}
