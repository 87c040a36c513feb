/* `"name"(values)[blocks] <{properties}> (regions) {attributes} : type`
 *
 * The op's format says which slot each value, block and property goes to. */
#include "ir/rewrite.h"
#include "text/parse/op.h"

typedef struct generic_reader {
    spr_parser *parser;
    spr_draft *draft;
    spr_refs values, blocks; /* Those that no slot has taken yet. */
    spr_slots slots;
} generic_reader;

static spr_refs take_from_stack(spr_parser *parser, uint32_t base)
{
    spr_refs refs = spr_stack_from(parser, base);
    refs.items = spr_pool_copy(parser->pool, refs.items, refs.count * sizeof(spr_ref));
    parser->stack.count = base;
    return refs;
}

_Noreturn static void fail_on_generic_op(generic_reader *reader, const char *fault,
                                         const char *name)
{
    spr_op_error(reader->parser->context, reader->draft->op, "%s%s%s%s", fault, *name ? " '" : "",
                 name, *name ? "'" : "");
    spr_parse_abandon(reader->parser);
}

static spr_ref take_property(generic_reader *reader, const char *name)
{
    sprig_context *context = reader->parser->context;
    spr_ref key = spr_key_by_name(context, spr_text_of(name));
    spr_ref value = spr_dictionary_get(context, reader->draft->attributes, key);
    reader->draft->attributes = spr_dictionary_with(context, reader->draft->attributes, key, 0);
    return value;
}

static spr_ref take_required_property(generic_reader *reader, const char *name)
{
    spr_ref value = take_property(reader, name);
    if (!value) {
        fail_on_generic_op(reader, "needs the property", name);
    }
    return value;
}

static void take_values(generic_reader *reader, uint64_t count)
{
    if (count > reader->values.count) {
        fail_on_generic_op(reader, "has too few operands", "");
    }
    spr_words_append(reader->parser->pool, &reader->parser->stack, reader->values.items,
                     (uint32_t)count);
    reader->values = spr_refs_after(reader->values, (uint32_t)count);
}

static void take_successor(generic_reader *reader, uint64_t argument_count)
{
    if (reader->blocks.count == 0) {
        fail_on_generic_op(reader, "has too few successors", "");
    }
    spr_stack_push(reader->parser, reader->blocks.items[0]);
    reader->blocks = spr_refs_after(reader->blocks, 1);
    take_values(reader, argument_count);
}

static void take_cases(generic_reader *reader, spr_node segments)
{
    sprig_context *context = reader->parser->context;
    spr_type selector = spr_op_type(context, SPR_LAST(&reader->parser->stack));
    spr_node counts = take_property(reader, "case_operand_segments");
    spr_refs literals = spr_node_operands(context, take_property(reader, "literals"));
    take_successor(reader, spr_number_bits(context, spr_node_operand(context, segments, 1)));
    if (literals.count != reader->blocks.count) {
        fail_on_generic_op(reader, "needs a different number for each case in", "literals");
    }
    for (uint32_t index = 0; index < literals.count; index++) {
        spr_stack_push(reader->parser, spr_number(context, selector,
                                                  spr_number_bits(context, literals.items[index])));
        take_successor(reader, spr_number_bits(context, spr_node_operand(context, counts, index)));
    }
}

/* 0 if the attribute is not what the slot takes. */
static spr_ref property_to_operand(sprig_context *context, const spr_format_step *step,
                                   spr_ref value)
{
    uint32_t word = (uint32_t)spr_number_bits(context, value);
    bool is_i32 = spr_kind_of(context, value) == SPR_NODE_NUMBER &&
                  spr_node_link(context, value) == SPR_TYPE_I32;
    if (step->kind) {
        /* In the older spelling an enum is its number. */
        bool is_enum = is_i32 ? context->has_older_spelling && spr_enum_is_known(step->kind, word)
                              : spr_enum_value(context, value, step->kind, &word);
        return !is_enum ? 0 : step->is_id ? spr_i32(context, word) : spr_literal(context, word);
    }
    switch (step->directive) {
    case SPR_STEP_ALIGNMENT:
    case SPR_STEP_INTEGER:
    case SPR_STEP_INTEGERS:
    case SPR_STEP_NUMBERS:
        return is_i32 ? spr_literal(context, word) : 0;
    case SPR_STEP_SYMBOL:
        return spr_is_symbol(value) ? value : 0;
    case SPR_STEP_SYMBOLS:
        return spr_is_symbol(value) || spr_type_of(context, value) ? value : 0;
    case SPR_STEP_TYPE_OPERAND:
        return spr_is_type(context, value) ? value : 0;
    case SPR_STEP_ENTRY_NAME:
        return spr_kind_of(context, value) == SPR_NODE_STRING ? value : 0;
    default:
        return value;
    }
}

static void take_property_slot(generic_reader *reader, const spr_format_step *step)
{
    sprig_context *context = reader->parser->context;
    bool is_unused = reader->draft->opcode == SPR_OP_UNUSED; /* It takes any nodes, or none. */
    spr_ref value = step->is_optional || is_unused ? take_property(reader, step->property)
                                                   : take_required_property(reader, step->property);
    bool is_list = step->directive == SPR_STEP_INTEGERS || step->directive == SPR_STEP_NUMBERS ||
                   step->directive == SPR_STEP_SYMBOLS;
    if (value && is_list && spr_kind_of(context, value) != SPR_NODE_ARRAY) {
        fail_on_generic_op(reader, "needs an array for", step->property);
    }
    spr_refs items = is_list ? spr_node_operands(context, value) : (spr_refs){&value, value != 0};
    for (uint32_t index = 0; index < items.count; index++) {
        spr_ref operand =
            is_unused ? items.items[index] : property_to_operand(context, step, items.items[index]);
        if (!operand) {
            fail_on_generic_op(reader, "has the wrong kind of value for", step->property);
        }
        spr_stack_push(reader->parser, operand);
    }
}

static spr_ref take_continue_block(generic_reader *reader)
{
    sprig_context *context = reader->parser->context;
    spr_ref number = take_property(reader, SPR_CONTINUE_PROPERTY);
    spr_op block = spr_first_child(context, reader->draft->op);
    for (uint64_t skipped = 0; block && skipped < spr_number_bits(context, number); skipped++) {
        block = spr_next(context, block);
    }
    if (number && !block) {
        fail_on_generic_op(reader, "has no block with the number in", SPR_CONTINUE_PROPERTY);
    }
    return number ? spr_block_ref(block) : 0;
}

static void take_slot(generic_reader *reader, const spr_format_step *step, spr_node segments)
{
    spr_parser *parser = reader->parser;
    sprig_context *context = parser->context;
    switch (step->directive) {
    case SPR_STEP_VALUE:
        take_values(reader, !step->is_optional || reader->values.count > 0);
        break;
    case SPR_STEP_VALUES:
        take_values(reader, reader->values.count);
        break;
    case SPR_STEP_SUCCESSOR:
        take_successor(reader, step->slot == 0
                                   ? reader->values.count
                                   : spr_number_bits(
                                         context, spr_node_operand(context, segments, step->slot)));
        break;
    case SPR_STEP_CASES:
        take_cases(reader, segments);
        break;
    case SPR_STEP_CONTINUE:
        spr_stack_push(parser, take_continue_block(reader));
        break;
    default:
        if (!step->property[0]) {
            spr_stack_push(parser, 0);
        } else if (step->directive == SPR_STEP_ENTRY_NAME &&
                   !spr_dictionary_get(context, reader->draft->attributes,
                                       spr_key_by_name(context, spr_text_of(step->property)))) {
            spr_stack_push(parser,
                           spr_attribute(context, SPR_LAST(&parser->stack), SPR_KEY_SYMBOL_NAME));
        } else {
            take_property_slot(reader, step);
        }
    }
}

static spr_type take_type_property(generic_reader *reader, const char *name)
{
    sprig_context *context = reader->parser->context;
    spr_type type = take_required_property(reader, name);
    bool is_function = spr_op_traits[reader->draft->opcode] & SPR_IS_FUNCTION;
    if (!spr_is_type(context, type) ||
        (is_function && spr_kind_of(context, type) != SPR_OP_TypeFunction)) {
        fail_on_generic_op(reader, "has the wrong kind of value for", name);
    }
    return type;
}

static void take_symbol_properties(generic_reader *reader)
{
    sprig_context *context = reader->parser->context;
    spr_draft *draft = reader->draft;
    unsigned traits = spr_op_traits[draft->opcode];
    spr_node name = traits & SPR_IS_SYMBOL ? take_required_property(reader, "sym_name")
                                           : take_property(reader, "sym_name");
    if (name && spr_kind_of(context, name) != SPR_NODE_STRING) {
        fail_on_generic_op(reader, "needs a string for", "sym_name");
    }
    draft->symbol_name = name ? name : draft->symbol_name;
    if (traits & SPR_IS_FUNCTION) {
        draft->type = take_type_property(reader, "function_type");
    } else if (draft->opcode == SPR_OP_SpecConstant) {
        draft->type = spr_type_of(context, SPR_LAST(&reader->parser->stack));
    } else if ((traits & SPR_IS_SYMBOL) && !(traits & SPR_HAS_SYMBOL_TABLE)) {
        draft->type = take_type_property(reader, "type");
    }
}

static void give_parameters_attributes(generic_reader *reader, spr_node list)
{
    sprig_context *context = reader->parser->context;
    spr_refs dictionaries = spr_node_operands(context, list);
    spr_op argument = spr_first_child(context, spr_first_child(context, reader->draft->op));
    for (uint32_t index = 0; index < dictionaries.count; index++) {
        spr_node dictionary = dictionaries.items[index];
        if (spr_opcode(context, argument) != SPR_OP_ARGUMENT ||
            spr_kind_of(context, dictionary) != SPR_NODE_DICTIONARY) {
            fail_on_generic_op(reader, "needs one dictionary for each parameter in", "arg_attrs");
        }
        spr_op_at(context, argument)->attributes =
            spr_node_operands(context, dictionary).count ? dictionary : 0;
        argument = spr_next(context, argument);
    }
}

static void finish_known_op(generic_reader *reader, const spr_format *format)
{
    spr_parser *parser = reader->parser;
    spr_draft *draft = reader->draft;
    if (!format) {
        take_values(reader, reader->values.count);
        spr_draft_finish(parser, draft, draft->stack_base, parser->stack.count - draft->stack_base);
        return;
    }
    spr_node segments = take_property(reader, "operandSegmentSizes");
    segments = segments ? segments : take_property(reader, "operand_segment_sizes");
    for (unsigned slot = 0; slot < format->slot_count; slot++) {
        reader->slots.begin[slot] = parser->stack.count;
        take_slot(reader, format->slots[slot], segments);
        reader->slots.count[slot] = parser->stack.count - reader->slots.begin[slot];
    }
    if (reader->values.count > 0 || reader->blocks.count > 0) {
        fail_on_generic_op(
            reader, reader->values.count ? "has too many operands" : "has too many successors", "");
    }
    if (format->has_name || draft->opcode == SPR_OP_SPEC_OPERATION) {
        take_symbol_properties(reader);
    }
    bool is_function = spr_op_traits[draft->opcode] & SPR_IS_FUNCTION;
    spr_node parameter_attributes = is_function ? take_property(reader, "arg_attrs") : 0;
    spr_complete_slots(parser, draft, format, &reader->slots);
    spr_draft_finish_slots(parser, draft, format, &reader->slots);
    if (is_function) {
        spr_match_entry_block(parser, draft->op);
        give_parameters_attributes(reader, parameter_attributes);
    }
}

static void finish_foreign_op(generic_reader *reader, spr_node name, spr_node properties)
{
    spr_parser *parser = reader->parser;
    spr_draft *draft = reader->draft;
    spr_stack_push(parser, name);
    take_values(reader, reader->values.count);
    spr_words_append(parser->pool, &parser->stack, reader->blocks.items, reader->blocks.count);
    draft->attributes =
        spr_dictionary_with(parser->context, draft->attributes, SPR_KEY_PROPERTIES, properties);
    spr_draft_finish(parser, draft, draft->stack_base, parser->stack.count - draft->stack_base);
}

static void parse_generic_type(generic_reader *reader)
{
    spr_parser *parser = reader->parser;
    sprig_context *context = parser->context;
    spr_expect(parser, ':');
    const char *at = parser->at;
    spr_type type = spr_parse_type(parser);
    spr_refs inputs = spr_function_type_parameters(context, type);
    if (spr_kind_of(context, type) != SPR_OP_TypeFunction || inputs.count != reader->values.count) {
        spr_parse_fail(parser, at, "expected a function type with %u inputs",
                       (unsigned)reader->values.count);
    }
    for (uint32_t index = 0; index < inputs.count; index++) {
        /* A region of this very op may have defined the value since. */
        spr_op value = spr_resolve(context, reader->values.items[index]);
        spr_require_type(parser, value, inputs.items[index], reader->draft->at);
    }
    uint32_t base = parser->stack.count;
    spr_refs results = spr_function_type_results(context, type);
    spr_words_append(parser->pool, &parser->stack, results.items, results.count);
    spr_draft_take_results(parser, reader->draft, base);
}

static void parse_generic_operands(generic_reader *reader)
{
    spr_parser *parser = reader->parser;
    uint32_t base = parser->stack.count;
    spr_expect(parser, '(');
    while (spr_list_continues(parser, ')', parser->stack.count == base)) {
        spr_stack_push(parser, spr_parse_value(parser));
    }
    reader->values = take_from_stack(parser, base);
    if (spr_accept(parser, '[')) {
        parser->names.resolves_all = true;
        while (spr_list_continues(parser, ']', parser->stack.count == base)) {
            spr_stack_push(parser, spr_block_ref(spr_parse_block_use(parser)));
        }
        reader->blocks = take_from_stack(parser, base);
    }
}

static void begin_generic_region(generic_reader *reader, spr_generic_op generic)
{
    spr_parser *parser = reader->parser;
    spr_op holder = reader->draft->op;
    if (reader->draft->opcode == SPR_OP_FOREIGN) {
        spr_builder builder = {parser->context, holder, 0, spr_position_at(parser, parser->at)};
        holder = spr_build(&builder, SPR_OP_REGION, 0, SPR_NO_REFS);
    }
    spr_expect(parser, '{');
    spr_begin_region(parser, reader->draft, holder)->generic = generic;
}

/* All that follows the regions. */
static void finish_generic_op(generic_reader *reader, spr_generic_op generic)
{
    spr_parser *parser = reader->parser;
    spr_draft *draft = reader->draft;
    bool is_foreign = draft->opcode == SPR_OP_FOREIGN;
    draft->attributes = is_foreign ? 0 : generic.properties;
    if (spr_peek(parser) == '{') {
        draft->attributes = spr_parse_dictionary(parser, draft->attributes);
    }
    parse_generic_type(reader);
    if (is_foreign) {
        finish_foreign_op(reader, generic.name, generic.properties);
    } else {
        finish_known_op(reader, generic.format);
    }
}

void spr_resume_generic(spr_parser *parser, spr_draft *draft, spr_generic_op generic)
{
    generic_reader reader = {parser, draft, generic.values, generic.blocks};
    if (!spr_list_continues(parser, ')', false)) {
        finish_generic_op(&reader, generic);
    } else if (draft->opcode == SPR_OP_FOREIGN) {
        begin_generic_region(&reader, generic);
    } else {
        fail_on_generic_op(&reader, "has too many regions", "");
    }
}

void spr_parse_generic(spr_parser *parser, spr_draft *draft, bool may_have_regions)
{
    sprig_context *context = parser->context;
    generic_reader reader = {.parser = parser, .draft = draft};
    spr_text name = spr_parse_string(parser);
    spr_op_spelling found = spr_look_up_op(parser, name);
    bool is_foreign = found.opcode == SPR_NO_INSTRUCTION;
    if (is_foreign &&
        spr_text_starts_with(name, spr_dialect_prefix(found.spelling != SPR_SPELLING_TODAY))) {
        spr_unknown_op(parser, name, draft->at);
    }
    draft->opcode = is_foreign ? SPR_OP_FOREIGN : found.opcode;
    draft->spelling = (spr_spelling)found.spelling;
    spr_builder builder = {context, draft->block, 0, spr_position_at(parser, draft->at)};
    spr_node name_string = spr_string(context, name);
    draft->op = spr_build(&builder, draft->opcode, 0, (spr_refs){&name_string, is_foreign});

    parse_generic_operands(&reader);
    spr_generic_op generic = {found.format, name_string, 0, reader.values, reader.blocks};
    if (spr_accept(parser, '<')) {
        generic.properties = spr_parse_dictionary(parser, 0);
        spr_expect(parser, '>');
    }
    bool has_children = spr_op_has(context, draft->op, SPR_HAS_CHILDREN);
    if (spr_accept(parser, '(') && spr_list_continues(parser, ')', true)) {
        if (!may_have_regions || !(is_foreign || has_children)) {
            fail_on_generic_op(&reader, "has too many regions", "");
        }
        begin_generic_region(&reader, generic);
    } else if (!is_foreign && has_children) {
        fail_on_generic_op(&reader, "needs a region", "");
    } else {
        finish_generic_op(&reader, generic);
    }
}
