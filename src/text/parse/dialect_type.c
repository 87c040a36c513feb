/* The types that start with `!spirv.` */
#include "ir/debug.h"
#include "ir/decoration.h"
#include "spelling/spell.h"
#include "text/parse/node.h"

static spr_type parse_part_type(spr_parser *parser)
{
    sprig_context *context = parser->context;
    spr_peek(parser);
    const char *at = parser->at;
    spr_type type = spr_parse_type(parser);
    if ((spr_node_at(context, type)->traits & SPR_HOLDS_FOREIGN) ||
        spr_type_width(context, type) > 64) {
        spr_parse_fail(parser, at, "%s is not a SPIR-V type, so it cannot be part of one",
                       spr_quote(context, type));
    }
    return type;
}

/* MLIR sorts the decorations of a struct, unless it has an identifier. */
static spr_node note_written_order(spr_parser *parser, spr_node attributes, spr_ref key)
{
    sprig_context *context = parser->context;
    spr_refs order =
        spr_node_operands(context, spr_dictionary_get(context, attributes, SPR_KEY_WRITTEN_ORDER));
    spr_refs entries = spr_node_operands(context, attributes);
    uint32_t base = parser->stack.count;
    spr_words_append(parser->pool, &parser->stack, order.items, order.count);
    bool is_sorted = order.count == 0;
    for (uint32_t index = 0; order.count == 0 && index < entries.count; index += 2) {
        if (spr_key_is_decoration(entries.items[index]) &&
            entries.items[index] != SPR_DECORATION_KEY(Offset)) {
            spr_stack_push(parser, entries.items[index]);
            is_sorted = entries.items[index] < key;
        }
    }
    spr_stack_push(parser, key);
    if (is_sorted || spr_dictionary_get(context, attributes, key)) {
        parser->stack.count = base;
        return attributes;
    }
    return spr_dictionary_with(context, attributes, SPR_KEY_WRITTEN_ORDER,
                               spr_stack_to_node(parser, SPR_NODE_ARRAY, 0, base));
}

static bool accept_assignment(spr_parser *parser, const char *word)
{
    const char *start = parser->at;
    bool is_there = spr_accept_word(parser, word) && spr_accept(parser, '=');
    parser->at = is_there ? parser->at : start;
    return is_there;
}

static spr_node parse_type_decoration(spr_parser *parser, spr_node attributes, bool keeps_order)
{
    sprig_context *context = parser->context;
    if (accept_assignment(parser, "other_names")) {
        return spr_dictionary_with(context, attributes, SPR_KEY_OTHER_NAMES,
                                   spr_parse_nested(parser, SPR_TYPE_I32));
    }
    spr_ref key = SPR_LITERAL(spr_parse_enum(parser, SPR_KIND_Decoration));
    spr_ref value = spr_accept(parser, '=') ? spr_parse_nested(parser, SPR_TYPE_I32) : SPR_UNIT;
    attributes = keeps_order ? note_written_order(parser, attributes, key) : attributes;
    return spr_dictionary_with(context, attributes, key, value);
}

static spr_node parse_type_extra(spr_parser *parser, spr_node attributes)
{
    sprig_context *context = parser->context;
    bool is_stride = accept_assignment(parser, "stride");
    if (is_stride || accept_assignment(parser, "distinct")) {
        return spr_dictionary_with(context, attributes,
                                   is_stride ? SPR_DECORATION_KEY(ArrayStride) : SPR_KEY_DISTINCT,
                                   spr_i32(context, spr_parse_word(parser)));
    }
    if (accept_assignment(parser, "name")) {
        spr_node name = spr_string(context, spr_parse_string(parser));
        return spr_dictionary_with(context, attributes, SPR_KEY_NAME, name);
    }
    return parse_type_decoration(parser, attributes,
                                 spr_dictionary_get(context, attributes, SPR_KEY_IDENTIFIER));
}

/* What follows a type's own parameters, and the closing bracket. */
static spr_node parse_type_extras(spr_parser *parser, spr_node attributes, bool is_first)
{
    for (; spr_list_continues(parser, '>', is_first); is_first = false) {
        attributes = parse_type_extra(parser, attributes);
    }
    return attributes;
}

static void parse_array_parameters(spr_parser *parser)
{
    sprig_context *context = parser->context;
    char first = spr_peek(parser);
    const char *at = parser->at;
    if (first != '@' && first != '#' && !spr_is_digit(first)) {
        spr_parse_expected(parser, "the array's length");
    }
    uint32_t count = 0;
    const char *after_digits = at;
    while (spr_is_digit(*after_digits) || *after_digits == ' ') {
        after_digits++;
    }
    spr_ref length = 0;
    if (*after_digits != ':' && spr_accept_dimension(parser, &count)) {
        length = spr_i32(context, count);
    } else {
        length = spr_parse_nested(parser, SPR_TYPE_I32);
        spr_expect(parser, 'x');
    }
    if (spr_kind_of(context, length) == SPR_NODE_NUMBER && spr_number_bits(context, length) == 0) {
        spr_parse_fail(parser, at, "an array needs at least one element");
    }
    spr_stack_push(parser, parse_part_type(parser));
    spr_stack_push(parser, length);
}

static void parse_element_parameter(spr_parser *parser)
{
    spr_stack_push(parser, parse_part_type(parser));
}

static void parse_pointer_parameters(spr_parser *parser)
{
    spr_type pointee = parse_part_type(parser);
    spr_expect(parser, ',');
    spr_stack_push(parser, SPR_LITERAL(spr_parse_enum(parser, SPR_KIND_StorageClass)));
    spr_stack_push(parser, pointee);
}

static void parse_matrix_parameters(spr_parser *parser)
{
    sprig_context *context = parser->context;
    const char *at = parser->at;
    uint32_t columns = 0;
    if (!spr_accept_dimension(parser, &columns)) {
        spr_parse_expected(parser, "the number of columns");
    }
    spr_type column = parse_part_type(parser);
    uint32_t rows = spr_type_lane_count(context, column);
    if (columns < 2 || columns > 4 || rows < 2 || rows > 4 ||
        spr_kind_of(context, spr_type_lane(context, column)) != SPR_OP_TypeFloat) {
        spr_parse_fail(parser, at,
                       "a matrix has 2 to 4 columns, each a vector of 2 to 4 floats, "
                       "not %u of %s",
                       (unsigned)columns, spr_quote(context, column));
    }
    spr_stack_push(parser, column);
    spr_stack_push(parser, SPR_LITERAL(columns));
}

static void parse_image_parameters(spr_parser *parser)
{
    parse_element_parameter(parser);
    for (unsigned operand = SPR_IMAGE_DIM; operand < SPR_IMAGE_ACCESS; operand++) {
        spr_expect(parser, ',');
        spr_stack_push(parser, SPR_LITERAL(spr_parse_enum(parser, spr_image_enums[operand - 1])));
    }
    const char *before = parser->at;
    if (spr_accept(parser, ',') &&
        spr_enumerant_by_name(SPR_KIND_AccessQualifier, spr_peek_word(parser))) {
        spr_stack_push(parser, SPR_LITERAL(spr_parse_enum(parser, SPR_KIND_AccessQualifier)));
    } else {
        parser->at = before;
    }
}

static void parse_sampled_image_parameters(spr_parser *parser)
{
    sprig_context *context = parser->context;
    const char *at = parser->at;
    spr_type image = parse_part_type(parser);
    if (spr_kind_of(context, image) != SPR_OP_TypeImage ||
        spr_type_literal(context, image, SPR_IMAGE_DIM) == SPR_Dim_SubpassData) {
        spr_parse_fail(parser, at, "%s is not an image that can be sampled",
                       spr_quote(context, image));
    }
    spr_stack_push(parser, image);
}

static void parse_cooperative_matrix_parameters(spr_parser *parser)
{
    sprig_context *context = parser->context;
    uint32_t rows = 0;
    uint32_t columns = 0;
    if (!spr_accept_dimension(parser, &rows) || !spr_accept_dimension(parser, &columns)) {
        spr_parse_expected(parser, "the numbers of rows and columns, as in '16x8x'");
    }
    parse_element_parameter(parser);
    spr_expect(parser, ',');
    spr_stack_push(parser, spr_i32(context, spr_parse_enum(parser, SPR_KIND_Scope)));
    spr_stack_push(parser, spr_i32(context, rows));
    spr_stack_push(parser, spr_i32(context, columns));
    spr_expect(parser, ',');
    spr_stack_push(parser, spr_i32(context, spr_parse_enum(parser, SPR_KIND_CooperativeMatrixUse)));
}

static void parse_tensor_parameters(spr_parser *parser)
{
    sprig_context *context = parser->context;
    const char *at = parser->at;
    if (spr_accept(parser, '*')) {
        spr_expect(parser, 'x');
        parse_element_parameter(parser);
        return;
    }
    uint32_t base = parser->stack.count;
    uint32_t rank = 0;
    for (uint32_t size = 0;; rank++) {
        if (spr_accept(parser, '?')) {
            spr_expect(parser, 'x');
        } else if (!spr_accept_dimension(parser, &size)) {
            break;
        } else if (size > 0) {
            spr_stack_push(parser, spr_i32(context, size));
        } else {
            spr_parse_fail(parser, at, "a tensor's dimensions cannot be 0");
        }
    }
    uint32_t known = parser->stack.count - base;
    if (rank == 0 || (known > 0 && known < rank)) {
        spr_parse_fail(parser, at, "a tensor has one or more dimensions, all numbers or all '?'");
    }
    spr_type shape_type = spr_array_type(context, SPR_TYPE_I32, rank, 0);
    spr_node shape = spr_stack_to_node(parser, SPR_NODE_ARRAY, shape_type, base);
    parse_element_parameter(parser);
    spr_stack_push(parser, spr_i32(context, rank));
    if (known > 0) {
        spr_stack_push(parser, shape);
    }
}

static spr_node parse_member_decorations(spr_parser *parser, bool keeps_order)
{
    sprig_context *context = parser->context;
    spr_node attributes = 0;
    spr_expect(parser, '[');
    if (spr_is_digit(spr_peek(parser))) {
        attributes = spr_dictionary_with(context, 0, SPR_DECORATION_KEY(Offset),
                                         spr_i32(context, spr_parse_word(parser)));
    }
    for (bool is_first = !attributes; spr_list_continues(parser, ']', is_first); is_first = false) {
        attributes = parse_type_decoration(parser, attributes, keeps_order);
    }
    return attributes;
}

/* `name: type [offset, decorations]`. Pushes the type, then the attributes. Returns whether the
 * offset is there in that short form. */
static bool parse_member(spr_parser *parser, bool keeps_order)
{
    sprig_context *context = parser->context;
    spr_node name = 0;
    spr_text word = spr_peek_word(parser);
    const char *after_word = word.bytes + word.length;
    if (*parser->at == '"' || *parser->at == '#' ||
        (word.length > 0 && *spr_spaces_end(after_word) == ':')) {
        name = spr_string(context, spr_parse_name(parser, "a name"));
        spr_expect(parser, ':');
    }
    parse_element_parameter(parser);
    spr_node attributes = 0;
    bool has_offset = false;
    if (spr_accept(parser, '[')) {
        const char *opening = parser->at - 1;
        has_offset = spr_is_digit(spr_peek(parser));
        parser->at = opening;
        attributes = parse_member_decorations(parser, keeps_order);
    }
    spr_stack_push(parser, name ? spr_dictionary_with(context, attributes, SPR_KEY_NAME, name)
                                : attributes);
    return has_offset;
}

/* Leaves the members on the stack, and returns `attributes` with theirs. */
static spr_node parse_members(spr_parser *parser, spr_node attributes)
{
    const char *at = parser->at;
    spr_words member_attributes = {0};
    uint32_t offset_count = 0;
    spr_expect(parser, '(');
    while (spr_list_continues(parser, ')', member_attributes.count == 0)) {
        offset_count += parse_member(parser, attributes != 0);
        spr_words_push(parser->pool, &member_attributes,
                       parser->stack.items[--parser->stack.count]);
    }
    if (offset_count > 0 && offset_count < member_attributes.count) {
        spr_parse_fail(parser, at,
                       "give every member an offset, or none; "
                       "'[Offset=4]' decorates just one");
    }
    attributes =
        spr_struct_attributes(parser->context, attributes, SPR_REFS_OF(&member_attributes));
    spr_pool_free(parser->pool, member_attributes.items);
    return parse_type_extras(parser, attributes, false);
}

static bool is_unfinished(const sprig_context *context, spr_type type)
{
    return type && !spr_node_at(context, type)->operands;
}

/* The one struct that an identifier stands for, once it takes part in a cycle. */
static spr_type recursive_struct(spr_parser *parser, spr_text identifier, spr_node attributes,
                                 const char *at)
{
    uint32_t *slot = spr_text_map_slot(parser->pool, &parser->nodes.recursive_structs, identifier);
    if (!*slot) {
        *slot = spr_recursive_struct_create(parser->context, attributes);
        spr_node name = spr_dictionary_get(parser->context, attributes, SPR_KEY_IDENTIFIER);
        if (spr_sparse_get(&parser->nodes.plain_identifiers, spr_index(name))) {
            /* Text that was read before now means something else. */
            spr_clear_type_cache(parser);
        }
        spr_words_append(parser->pool, &parser->nodes.unfinished_structs,
                         (uint32_t[]){*slot, spr_position_at(parser, at)}, 2);
    }
    return *slot;
}

static bool has_body(const sprig_context *context, spr_type type, spr_node attributes,
                     spr_refs members)
{
    spr_refs known = spr_node_operands(context, type);
    return spr_node_link(context, type) == attributes && known.count == members.count &&
           (known.count == 0 ||
            memcmp(known.items, members.items, known.count * sizeof(spr_ref)) == 0);
}

static spr_type define_identified_struct(spr_parser *parser, spr_text identifier,
                                         spr_node attributes, const char *at)
{
    sprig_context *context = parser->context;
    spr_node name = spr_string(context, identifier);
    for (uint32_t index = 0; index < parser->nodes.open_structs.count; index++) {
        if (parser->nodes.open_structs.items[index] == name) {
            spr_parse_fail(parser, at,
                           "an enclosing struct is already called %s; to refer to it, "
                           "leave the members out",
                           spr_quote(context, name));
        }
    }
    uint32_t base = parser->stack.count;
    bool outer_met_unfinished = parser->nodes.met_unfinished_struct;
    parser->nodes.met_unfinished_struct = false;
    spr_words_push(parser->pool, &parser->nodes.open_structs, name);
    attributes = parse_members(parser, attributes);
    parser->nodes.open_structs.count--;

    spr_type type = parser->nodes.met_unfinished_struct
                        ? recursive_struct(parser, identifier, attributes, at)
                        : spr_text_map_get(&parser->nodes.recursive_structs, identifier);
    parser->nodes.met_unfinished_struct |= outer_met_unfinished;
    if (is_unfinished(context, type)) {
        spr_recursive_struct_fill(context, type, attributes, spr_stack_from(parser, base));
        if (context->recursive_depth > SPR_RECURSIVE_DEPTH_LIMIT) {
            spr_parse_fail(parser, at, "recursive structs nest more than %d levels in all",
                           SPR_RECURSIVE_DEPTH_LIMIT);
        }
    } else if (!type) {
        spr_sparse_set(parser->pool, &parser->nodes.plain_identifiers, spr_index(name), true);
        return spr_stack_to_node(parser, SPR_OP_TypeStruct, attributes, base);
    } else if (!has_body(context, type, attributes, spr_stack_from(parser, base))) {
        spr_parse_fail(parser, at, "the recursive struct %s was defined differently before",
                       spr_quote(context, name));
    }
    parser->stack.count = base;
    return type;
}

static spr_type parse_struct(spr_parser *parser)
{
    sprig_context *context = parser->context;
    if (spr_peek(parser) == '(') {
        uint32_t base = parser->stack.count;
        return spr_stack_to_node(parser, SPR_OP_TypeStruct, parse_members(parser, 0), base);
    }
    const char *at = parser->at;
    spr_text identifier = spr_parse_name(parser, "'(' or the struct's name");
    spr_node attributes =
        spr_dictionary_with(context, 0, SPR_KEY_IDENTIFIER, spr_string(context, identifier));
    if (spr_accept(parser, '>')) {
        spr_type type = recursive_struct(parser, identifier, attributes, at);
        parser->nodes.met_unfinished_struct |= is_unfinished(context, type);
        return type;
    }
    spr_expect(parser, ',');
    return define_identified_struct(parser, identifier, attributes, at);
}

void spr_check_structs_finished(spr_parser *parser)
{
    sprig_context *context = parser->context;
    for (uint32_t index = 0; index < parser->nodes.unfinished_structs.count; index += 2) {
        const uint32_t *entry = parser->nodes.unfinished_structs.items + index;
        if (is_unfinished(context, entry[0])) {
            spr_node attributes = spr_node_link(context, entry[0]);
            spr_parse_fail(
                parser, spr_text_at(parser, entry[1]), "no struct is called %s",
                spr_quote(context, spr_dictionary_get(context, attributes, SPR_KEY_IDENTIFIER)));
        }
    }
}

static bool starts_type_extra(spr_parser *parser)
{
    spr_text word = spr_peek_word(parser);
    return word.length > 0 && !spr_starts_builtin_type(word) && !spr_text_is(word, "true") &&
           !spr_text_is(word, "false") && !spr_text_is(word, "dense");
}

/* `Name<operands>`, straight from the grammar. */
static spr_type parse_default_type(spr_parser *parser, unsigned opcode)
{
    uint32_t base = parser->stack.count;
    spr_cursor cursor;
    spr_cursor_start(&cursor, spr_instructions[opcode].operands);
    spr_node attributes = 0;
    bool has_list = *parser->at == '<';
    parser->at += has_list;
    for (bool is_first = true; has_list && spr_list_continues(parser, '>', is_first);
         is_first = false) {
        if (!spr_cursor_kind(&cursor) || starts_type_extra(parser)) {
            attributes = parse_type_extra(parser, attributes);
            continue;
        }
        spr_ref operand = spr_parse_operand(parser, spr_cursor_kind(&cursor));
        spr_cursor_advance(&cursor, spr_literal_value(parser->context, operand));
        spr_stack_push(parser, operand);
    }
    if (!spr_cursor_may_end(&cursor)) {
        spr_parse_fail(parser, parser->at, "this type needs more operands");
    }
    return spr_stack_to_node(parser, opcode, attributes, base);
}

static const struct dialect_type {
    char name[14];
    uint16_t opcode;
    void (*parse_parameters)(spr_parser *parser);
} dialect_types[] = {
    {"ptr", SPR_OP_TypePointer, parse_pointer_parameters},
    {"struct", SPR_OP_TypeStruct, NULL},
    {"array", SPR_OP_TypeArray, parse_array_parameters},
    {"rtarray", SPR_OP_TypeRuntimeArray, parse_element_parameter},
    {"matrix", SPR_OP_TypeMatrix, parse_matrix_parameters},
    {"image", SPR_OP_TypeImage, parse_image_parameters},
    {"sampled_image", SPR_OP_TypeSampledImage, parse_sampled_image_parameters},
    {"coopmatrix", SPR_OP_TypeCooperativeMatrixKHR, parse_cooperative_matrix_parameters},
    {"arm.tensor", SPR_OP_TypeTensorARM, parse_tensor_parameters},
};

/* The types that always have a form of their own have no default one. */
static bool has_default_type_syntax(unsigned opcode)
{
    return spr_instructions[opcode].is_type && opcode != SPR_OP_TypeVoid &&
           opcode != SPR_OP_TypeBool && opcode != SPR_OP_TypeInt && opcode != SPR_OP_TypeVector &&
           opcode != SPR_OP_TypeMatrix && opcode != SPR_OP_TypeSampledImage &&
           opcode != SPR_OP_TypeArray && opcode != SPR_OP_TypeRuntimeArray &&
           opcode != SPR_OP_TypeStruct && opcode != SPR_OP_TypePointer &&
           opcode != SPR_OP_TypeFunction;
}

static spr_text default_type_name(unsigned opcode)
{
    return spr_text_after(spr_name_text(spr_instructions[opcode].khronos_name), strlen("Type"));
}

_Noreturn static void fail_on_unknown_type(spr_parser *parser, spr_text name)
{
    spr_suggestion suggestion = {.misspelt = name};
    for (size_t index = 0; index < SPR_COUNT(dialect_types); index++) {
        spr_suggestion_offer(&suggestion, spr_text_of(dialect_types[index].name));
    }
    for (unsigned opcode = 0; opcode < SPR_INSTRUCTION_COUNT; opcode++) {
        if (has_default_type_syntax(opcode)) {
            spr_suggestion_offer(&suggestion, default_type_name(opcode));
        }
    }
    spr_parse_fail(parser, name.bytes, "unknown SPIR-V type '%.*s'%s", SPR_TEXT_ARGUMENTS(name),
                   spr_suggestion_phrase(&suggestion, ""));
}

spr_type spr_parse_dialect_type(spr_parser *parser, spr_text name)
{
    for (size_t index = 0; index < SPR_COUNT(dialect_types); index++) {
        const struct dialect_type *row = &dialect_types[index];
        if (!spr_text_is(name, row->name)) {
            continue;
        }
        spr_expect(parser, '<');
        if (!row->parse_parameters) {
            return parse_struct(parser);
        }
        uint32_t base = parser->stack.count;
        row->parse_parameters(parser);
        return spr_stack_to_node(parser, row->opcode, parse_type_extras(parser, 0, false), base);
    }
    for (unsigned opcode = 0; opcode < SPR_INSTRUCTION_COUNT; opcode++) {
        if (has_default_type_syntax(opcode) && spr_text_equal(name, default_type_name(opcode))) {
            return parse_default_type(parser, opcode);
        }
    }
    fail_on_unknown_type(parser, name);
}
