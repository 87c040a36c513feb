/* Regions, blocks, and the signatures of functions. */
#include "text/parse/op.h"

/* `%name: type {attributes} loc(...)`, or the same with no name. */
static spr_parameter parse_parameter(spr_parser *parser, bool needs_name)
{
    bool has_name = spr_peek(parser) == '%' || needs_name;
    spr_parameter parameter = {.at = parser->at};
    if (has_name) {
        parameter.name = (spr_result_name){spr_parse_value_name(parser), parameter.at};
        spr_expect(parser, ':');
    }
    parameter.type = spr_parse_type(parser);
    if (spr_peek(parser) == '{') {
        parameter.attributes = spr_parse_dictionary(parser, 0);
    }
    parameter.location = spr_accept_location(parser);
    return parameter;
}

static void add_argument(spr_parser *parser, spr_op block, const spr_parameter *parameter)
{
    spr_builder builder = {parser->context, block, 0, spr_position_at(parser, parameter->at)};
    spr_op argument = spr_build(&builder, SPR_OP_ARGUMENT, parameter->type, SPR_NO_REFS);
    spr_op_at(parser->context, argument)->attributes = parameter->attributes;
    spr_attach_location(parser, argument, parameter->location);
    if (parameter->name.at) {
        spr_define_value(parser, parameter->name, argument);
    }
}

/* Pushes the result types, and gives the draft their attributes. */
static void parse_function_results(spr_parser *parser, spr_draft *draft)
{
    sprig_context *context = parser->context;
    if (!spr_accept(parser, '(')) {
        spr_stack_push(parser, spr_parse_type(parser));
        return;
    }
    spr_node nothing = spr_node_make(context, SPR_NODE_DICTIONARY, 0, SPR_NO_REFS);
    spr_words dictionaries = {0};
    bool has_any = false;
    while (spr_list_continues(parser, ')', dictionaries.count == 0)) {
        spr_stack_push(parser, spr_parse_type(parser));
        spr_node dictionary = spr_peek(parser) == '{' ? spr_parse_dictionary(parser, 0) : 0;
        spr_words_push(parser->pool, &dictionaries, dictionary ? dictionary : nothing);
        has_any |= dictionary != 0;
    }
    if (has_any) {
        draft->attributes =
            spr_dictionary_with(context, draft->attributes, SPR_KEY_RESULT_ATTRIBUTES,
                                spr_array(context, 0, SPR_REFS_OF(&dictionaries)));
    }
    spr_pool_free(parser->pool, dictionaries.items);
}

void spr_parse_signature(spr_parser *parser, spr_draft *draft)
{
    uint32_t base = parser->stack.count;
    spr_stack_push(parser, 0);
    parser->names.parameters.count = 0;
    spr_expect(parser, '(');
    while (spr_list_continues(parser, ')', parser->names.parameters.count == 0)) {
        bool needs_name =
            parser->names.parameters.count > 0 && parser->names.parameters.items[0].name.at;
        spr_parameter parameter = parse_parameter(parser, needs_name);
        SPR_PUSH(parser->pool, &parser->names.parameters, parameter);
        spr_stack_push(parser, parameter.type);
    }
    uint32_t results = parser->stack.count;
    if (spr_accept_arrow(parser)) {
        parse_function_results(parser, draft);
    }
    parser->stack.items[base] = spr_results_type(parser->context, spr_stack_from(parser, results));
    parser->stack.count = results;
    draft->type = spr_stack_to_node(parser, SPR_OP_TypeFunction, 0, base);
}

static spr_op add_block(spr_parser *parser, spr_op holder)
{
    spr_builder builder = {parser->context, holder, 0,
                           spr_op_at(parser->context, holder)->position};
    return spr_build(&builder, SPR_OP_Label, 0, SPR_NO_REFS);
}

static void parse_block_annotations(spr_parser *parser, spr_op block)
{
    if (spr_peek(parser) == '{') {
        spr_node attributes = spr_parse_dictionary(parser, 0);
        spr_op_at(parser->context, block)->attributes = attributes;
    }
    spr_attach_location(parser, block, spr_accept_location(parser));
    spr_expect(parser, ':');
}

static spr_op parse_block_header(spr_parser *parser, spr_op holder)
{
    spr_op block = spr_parse_block_definition(parser);
    spr_append(parser->context, holder, block);
    if (spr_accept(parser, '(')) {
        for (bool is_first = true; spr_list_continues(parser, ')', is_first); is_first = false) {
            spr_parameter parameter = parse_parameter(parser, true);
            add_argument(parser, block, &parameter);
        }
    }
    parse_block_annotations(parser, block);
    return block;
}

static void name_continue_block(spr_parser *parser, spr_op loop, const char *name)
{
    const char *resume = parser->at;
    parser->at = name;
    spr_op block = spr_parse_block_use(parser);
    if (spr_parent(parser->context, block) != loop) {
        spr_parse_fail(parser, name, "the continue block must be one of the loop's own");
    }
    spr_expect(parser, ')');
    spr_set_operand(parser->context, loop, SPR_LOOP_CONTINUE_BLOCK, spr_block_ref(block));
    parser->at = resume;
}

void spr_match_entry_block(spr_parser *parser, spr_op function)
{
    sprig_context *context = parser->context;
    spr_refs types = spr_function_type_parameters(context, spr_op_type(context, function));
    const char *at = spr_text_at(parser, spr_op_at(context, function)->position);
    if (!spr_first_child(context, function)) {
        spr_op block = add_block(parser, function);
        for (uint32_t index = 0; index < types.count; index++) {
            add_argument(parser, block, &(spr_parameter){.at = at, .type = types.items[index]});
        }
        return;
    }
    spr_op op = spr_first_child(context, spr_first_child(context, function));
    uint32_t count = 0;
    for (; spr_opcode(context, op) == SPR_OP_ARGUMENT &&
           spr_op_type(context, op) == spr_refs_at(types, count);
         count++) {
        op = spr_next(context, op);
    }
    if (count != types.count || spr_opcode(context, op) == SPR_OP_ARGUMENT) {
        spr_parse_fail(parser, at, "the first block's arguments must be the parameters of %s",
                       spr_quote(context, spr_op_type(context, function)));
    }
    if (spr_function_is_declaration(context, function)) {
        spr_parse_fail(parser, at, "this body is empty; a declaration has no braces");
    }
}

spr_parsed_region *spr_begin_region(spr_parser *parser, const spr_draft *draft, spr_op holder)
{
    spr_parsed_region *outer = parser->region;
    spr_check_depth(parser, ++parser->region_depth);
    if (!outer->inner) {
        outer->inner = spr_pool_take(parser->pool, sizeof *outer);
        outer->inner->inner = NULL;
    }
    spr_parsed_region *region = parser->region = outer->inner;
    region->outer = outer;
    region->draft = *draft;
    region->holder = holder;
    region->block = region->generic.name = 0;
    region->continue_name = NULL;
    region->parameter_attributes = SPR_NO_REFS;
    spr_scope_open(parser, &region->scope, draft->op);
    return region;
}

static void leave_region(spr_parser *parser)
{
    spr_scope_close(parser);
    parser->region = parser->region->outer;
    parser->region_depth--;
}

/* A signature with no names leaves them to the first block, but keeps the attributes. */
static void begin_labelled_body(spr_parser *parser, spr_parsed_region *body)
{
    uint32_t count = parser->names.parameters.count;
    spr_node *attributes = spr_pool_take(parser->pool, count * sizeof *attributes);
    for (uint32_t index = 0; index < count; index++) {
        attributes[index] = parser->names.parameters.items[index].attributes;
    }
    body->parameter_attributes = (spr_refs){attributes, count};
    body->block = spr_peek(parser) == '^' ? 0 : add_block(parser, body->holder);
}

void spr_begin_body(spr_parser *parser, const spr_draft *draft)
{
    bool has_body = spr_peek(parser) == '{' && parser->at[1] != '-';
    parser->at += has_body;
    spr_parsed_region *body = spr_begin_region(parser, draft, draft->op);
    if (has_body &&
        (parser->names.parameters.count == 0 || !parser->names.parameters.items[0].name.at)) {
        begin_labelled_body(parser, body);
        return;
    }
    bool has_label = has_body && spr_peek(parser) == '^';
    body->block = has_label ? spr_parse_block_definition(parser) : add_block(parser, draft->op);
    if (has_label) {
        spr_append(parser->context, draft->op, body->block);
        parse_block_annotations(parser, body->block);
    }
    for (uint32_t index = 0; index < parser->names.parameters.count; index++) {
        add_argument(parser, body->block, &parser->names.parameters.items[index]);
    }
    if (!has_body) {
        leave_region(parser);
    }
}

static void end_body(spr_parser *parser, spr_op function, spr_refs attributes)
{
    sprig_context *context = parser->context;
    spr_match_entry_block(parser, function);
    spr_op argument = spr_first_child(context, spr_first_child(context, function));
    for (uint32_t index = 0; index < attributes.count; index++) {
        if (attributes.items[index]) {
            spr_op_at(context, argument)->attributes = attributes.items[index];
        }
        argument = spr_next(context, argument);
    }
}

/* After the closing brace. */
static void end_region(spr_parser *parser, const spr_parsed_region *region)
{
    const sprig_context *context = parser->context;
    spr_draft draft = region->draft;
    if (region->continue_name) {
        name_continue_block(parser, draft.op, region->continue_name);
    }
    if (!region->generic.name && spr_op_has(context, draft.op, SPR_IS_FUNCTION)) {
        end_body(parser, draft.op, region->parameter_attributes);
    }
    leave_region(parser);
    if (spr_op_has(context, draft.op, SPR_HAS_SYMBOL_TABLE) &&
        !spr_first_child(context, draft.op)) {
        add_block(parser, draft.op);
    }
    if (region->generic.name) {
        spr_resume_generic(parser, &draft, region->generic);
    }
    if (parser->region != region) {
        spr_end_op(parser, &draft);
    }
}

/* Reads on until `outermost` is the region at hand again. */
SPR_RARE static void parse_regions(spr_parser *parser, const spr_parsed_region *outermost)
{
    for (spr_parsed_region *region = NULL; (region = parser->region) != outermost;) {
        char next = spr_peek(parser);
        if (next == '}') {
            parser->at++;
            end_region(parser, region);
        } else if (next == '^') {
            region->block = parse_block_header(parser, region->holder);
        } else if (SPR_UNLIKELY(parser->at >= parser->end)) {
            spr_parse_expected_character(parser, '}');
        } else {
            bool may_be_foreign =
                region->scope.symbol_scope == &region->scope && spr_may_keep_as_text(parser);
            region->block = region->block ? region->block : add_block(parser, region->holder);
            if (may_be_foreign) {
                spr_set_checkpoint(parser);
            }
            spr_start_ops(parser, region->block, may_be_foreign);
        }
    }
}

void spr_parse_op(spr_parser *parser, spr_op block)
{
    const spr_parsed_region *const outermost = parser->region;
    jmp_buf *const outer_handler = parser->on_foreign_op;
    jmp_buf handler;
    parser->on_foreign_op = &handler;
    if (setjmp(handler) == 0) {
        spr_start_ops(parser, block, true);
    } else {
        spr_keep_op_as_text(parser);
    }
    parse_regions(parser, outermost);
    parser->on_foreign_op = outer_handler;
}
