/* The attributes that start with `#spirv.` */
#include "ir/record.h"
#include "text/parse/node.h"

static spr_node parse_requirement_list(spr_parser *parser, spr_kind kind)
{
    uint32_t base = parser->stack.count;
    spr_expect_tokens(parser, ", [");
    while (spr_list_continues(parser, ']', parser->stack.count == base)) {
        if (kind != SPR_KIND_Extension || !spr_peek_string(parser)) {
            spr_stack_push(parser, SPR_LITERAL(spr_parse_enum(parser, kind)));
            continue;
        }
        spr_text name = spr_parse_string(parser);
        const spr_enumerant *known = spr_enumerant_by_name(kind, name);
        spr_stack_push(parser,
                       known ? SPR_LITERAL(known->value) : spr_string(parser->context, name));
    }
    return spr_stack_to_node(parser, SPR_NODE_ARRAY, 0, base);
}

static spr_node parse_inner_record(spr_parser *parser, spr_record record)
{
    spr_peek(parser);
    const char *at = parser->at;
    spr_ref attribute = spr_parse_attribute(parser);
    if (!spr_is_record(parser->context, attribute, record)) {
        spr_parse_fail(parser, at, "expected '#spirv.%s<...>'", spr_records[record].name);
    }
    return attribute;
}

static void parse_target_env(spr_parser *parser, spr_ref *fields)
{
    fields[0] = parse_inner_record(parser, SPR_RECORD_VCE);
    fields[1] = fields[2] = fields[3] = SPR_LITERAL(0);
    spr_expect(parser, ',');
    if (spr_accept_tokens(parser, "api=")) {
        fields[1] = SPR_LITERAL(spr_parse_enum(parser, SPR_KIND_ClientAPI));
        spr_expect(parser, ',');
    }
    if (spr_peek_word(parser).length > 0) {
        fields[2] = SPR_LITERAL(spr_parse_enum(parser, SPR_KIND_Vendor));
        if (spr_accept(parser, ':')) {
            fields[3] = SPR_LITERAL(spr_parse_enum(parser, SPR_KIND_DeviceType));
        }
        if (spr_accept(parser, ':')) {
            fields[4] = spr_literal(parser->context, spr_parse_word(parser));
        }
        spr_expect(parser, ',');
    }
    fields[5] = parse_inner_record(parser, SPR_RECORD_RESOURCE_LIMITS);
}

static void parse_interface_abi(spr_parser *parser, spr_ref *fields)
{
    spr_expect(parser, '(');
    fields[0] = spr_literal(parser->context, spr_parse_word(parser));
    spr_expect(parser, ',');
    fields[1] = spr_literal(parser->context, spr_parse_word(parser));
    spr_expect(parser, ')');
    if (spr_accept(parser, ',')) {
        fields[2] = SPR_LITERAL(spr_parse_enum(parser, SPR_KIND_StorageClass));
    }
}

static spr_node parse_integer_list(spr_parser *parser)
{
    sprig_context *context = parser->context;
    uint32_t base = parser->stack.count;
    if (spr_accept_word(parser, "dense")) { /* The older spelling. */
        spr_node dense = spr_parse_dense(parser);
        spr_refs numbers = spr_node_operands(context, dense);
        uint32_t count = spr_type_lane_count(context, spr_node_link(context, dense));
        for (uint32_t index = 0; index < count && index < 3; index++) {
            spr_node number = spr_refs_at(numbers, numbers.count > 1 ? index : 0);
            spr_stack_push(parser,
                           spr_literal(context, (uint32_t)spr_number_bits(context, number)));
        }
        return spr_stack_to_node(parser, SPR_NODE_ARRAY, 0, base);
    }
    spr_expect(parser, '[');
    while (spr_list_continues(parser, ']', parser->stack.count == base)) {
        spr_stack_push(parser, spr_literal(context, spr_parse_word(parser)));
    }
    return spr_stack_to_node(parser, SPR_NODE_ARRAY, 0, base);
}

static spr_ref parse_field_enum(spr_parser *parser, spr_kind kind)
{
    if (spr_peek(parser) == '#') {
        spr_parse_sigil_name(parser);
    }
    return SPR_LITERAL(spr_peek(parser) == '<' ? spr_parse_angled_enum(parser, kind)
                                               : spr_parse_enum(parser, kind));
}

static spr_ref parse_field(spr_parser *parser, const spr_field *field)
{
    switch (field->form) {
    case SPR_FIELD_INTEGER:
        return spr_literal(parser->context, spr_parse_word(parser));
    case SPR_FIELD_INTEGERS:
        return parse_integer_list(parser);
    case SPR_FIELD_BOOL:
        return spr_parse_number_of(parser, SPR_TYPE_BOOL);
    case SPR_FIELD_STRING:
        return spr_string(parser->context, spr_parse_string(parser));
    case SPR_FIELD_TYPE:
        return spr_parse_type(parser);
    case SPR_FIELD_ARRAY:
        if (spr_peek(parser) != '[') {
            spr_parse_expected_character(parser, '[');
        }
        return spr_parse_attribute(parser);
    default:
        return parse_field_enum(parser, field->kind);
    }
}

static uint32_t parse_field_name(spr_parser *parser, const spr_record_info *info)
{
    spr_peek(parser);
    const char *at = parser->at;
    spr_suggestion suggestion = {.misspelt = spr_parse_name(parser, "the name of a field")};
    for (uint32_t index = 0; index < info->field_count; index++) {
        const spr_field *field = &info->fields[index];
        if (spr_text_is(suggestion.misspelt, field->name) ||
            (field->older_name && spr_text_is(suggestion.misspelt, field->older_name))) {
            return index;
        }
    }
    for (uint32_t index = 0; index < info->field_count; index++) {
        spr_suggestion_offer(&suggestion, spr_text_of(info->fields[index].name));
    }
    spr_parse_fail(parser, at, "'%s' has no field '%.*s'%s", info->name,
                   SPR_TEXT_ARGUMENTS(suggestion.misspelt), spr_suggestion_phrase(&suggestion, ""));
}

static void parse_named_fields(spr_parser *parser, const spr_record_info *info, spr_ref *fields)
{
    for (bool is_first = true; spr_peek(parser) != '>'; is_first = false) {
        if (!is_first) {
            spr_expect(parser, ',');
        }
        uint32_t index = parse_field_name(parser, info);
        if (fields[index]) {
            spr_parse_fail(parser, parser->at, "'%s' is given twice", info->fields[index].name);
        }
        spr_expect(parser, '=');
        fields[index] = parse_field(parser, &info->fields[index]);
    }
    for (uint32_t index = 0; index < info->field_count; index++) {
        if (!fields[index] && !info->fields[index].is_optional) {
            spr_parse_fail(parser, parser->at, "'%s' needs '%s'", info->name,
                           info->fields[index].name);
        }
    }
}

static spr_node parse_record(spr_parser *parser, spr_record record)
{
    spr_ref fields[SPR_MOST_FIELDS] = {0};
    spr_expect(parser, '<');
    if (record == SPR_RECORD_VCE) {
        fields[0] = SPR_LITERAL(spr_parse_enum(parser, SPR_KIND_Version));
        fields[1] = parse_requirement_list(parser, SPR_KIND_Capability);
        fields[2] = parse_requirement_list(parser, SPR_KIND_Extension);
    } else if (record == SPR_RECORD_TARGET_ENV) {
        parse_target_env(parser, fields);
    } else if (record == SPR_RECORD_INTERFACE_ABI) {
        parse_interface_abi(parser, fields);
    } else {
        parse_named_fields(parser, &spr_records[record], fields);
    }
    spr_expect(parser, '>');
    uint32_t base = parser->stack.count;
    spr_stack_push(parser, SPR_LITERAL(record));
    spr_words_append(parser->pool, &parser->stack, fields, spr_records[record].field_count);
    return spr_stack_to_node(parser, SPR_NODE_RECORD, 0, base);
}

_Noreturn static void fail_on_unknown_attribute(spr_parser *parser, spr_text name)
{
    spr_suggestion suggestion = {.misspelt = name};
    for (int record = 0; record < SPR_RECORD_COUNT; record++) {
        spr_suggestion_offer(&suggestion, spr_text_of(spr_records[record].name));
    }
    for (int kind = 0; kind < SPR_KIND_COUNT; kind++) {
        if (spr_kind_is_enum((spr_kind)kind)) {
            spr_suggestion_offer(&suggestion, spr_name_text(spr_kinds[kind].attribute_name));
        }
    }
    spr_parse_fail(parser, name.bytes, "unknown SPIR-V attribute '%.*s'%s",
                   SPR_TEXT_ARGUMENTS(name), spr_suggestion_phrase(&suggestion, ""));
}

spr_node spr_parse_dialect_attribute(spr_parser *parser, spr_text name)
{
    for (int record = 0; record < SPR_RECORD_COUNT; record++) {
        const spr_record_info *info = &spr_records[record];
        if (spr_text_is(name, info->name) ||
            (info->older_name && spr_text_is(name, info->older_name))) {
            return parse_record(parser, (spr_record)record);
        }
    }
    if (spr_text_is(name, "null") || spr_text_is(name, "undef")) {
        spr_expect(parser, ':');
        return spr_node_make(parser->context,
                             name.bytes[0] == 'n' ? SPR_NODE_NULL : SPR_NODE_UNDEFINED,
                             spr_parse_type(parser), SPR_NO_REFS);
    }
    for (spr_kind kind = SPR_KIND_None; kind < SPR_KIND_COUNT; kind++) {
        if (spr_kind_is_enum(kind) &&
            spr_text_equal(name, spr_name_text(spr_kinds[kind].attribute_name))) {
            return spr_enum(parser->context, kind, spr_parse_angled_enum(parser, kind));
        }
    }
    fail_on_unknown_attribute(parser, name);
}
