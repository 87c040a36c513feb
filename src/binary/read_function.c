/* Functions and graphs, block by block in the order of the binary. */
#include "binary/reader.h"
#include "ir/decoration.h"

static bool heads_loop(const spr_reader *reader, const spr_binary_block *block)
{
    return block->continue_target && !reader->is_flat;
}

/* A loop that one plain branch enters stands in that branch's block, and takes the branch over. */
static bool is_entered_in_line(const spr_reader *reader, uint32_t number)
{
    const spr_binary_block *block = &reader->blocks.items[number];
    const spr_binary_block *source = &reader->blocks.items[block->entered_from];
    return heads_loop(reader, block) && block->entry_count == 1 && !block->merge_of &&
           !block->is_continue_target && block->entered_from < number &&
           source->target_count == 1 && !source->merge && source->region == block->region &&
           spr_after(reader, source->branch_at) == source->branch_at + 2;
}

static void annotate_value(spr_reader *reader, spr_op op, const spr_encoded *encoded, spr_node line)
{
    if (SPR_UNLIKELY(encoded->id && spr_has_notes(reader, encoded->id, encoded->at))) {
        spr_notes notes = spr_notes_of(reader, encoded->id, encoded->at, 0);
        spr_add_attributes(reader->context, op, notes.attributes);
        line = spr_with_other_names(reader->context, line, notes.other_names);
        line =
            spr_location_of(reader->context, reader->options.strips_debug ? 0 : notes.name, line);
    }
    if (SPR_UNLIKELY(line)) {
        spr_set_debug_location(reader->context, op, line);
    }
}

static spr_op build_at_line(spr_reader *reader, unsigned opcode, uint32_t base, spr_node line)
{
    spr_op op = spr_build(&reader->builder, opcode, 0, spr_pushed_from(reader, base));
    reader->stack.count = base;
    spr_set_debug_location(reader->context, op, line);
    return op;
}

/* Returns false if the instruction makes no op. */
SPR_RARE static bool prepare_unusual(spr_reader *reader, spr_encoded *encoded)
{
    if (spr_read_line(reader, encoded) || encoded->opcode == SPR_OP_Phi) {
        return false;
    }
    if (encoded->opcode != SPR_OP_ExtInst && encoded->opcode != SPR_OP_ExtInstWithForwardRefsKHR) {
        spr_read_fail(reader, encoded->at, "cannot stand in a block");
    }
    return spr_resolve_extended(reader, encoded);
}

static void read_instruction(spr_reader *reader, spr_encoded *encoded)
{
    bool is_unusual =
        (spr_op_traits[encoded->opcode] & (SPR_IS_ENCODING | SPR_IN_MODULE | SPR_IS_CONSTANT)) ||
        encoded->opcode == SPR_OP_ExtInst || spr_instructions[encoded->opcode].is_type;
    if (is_unusual && !prepare_unusual(reader, encoded)) {
        return;
    }
    uint32_t base = reader->stack.count;
    reader->builder.position = spr_word_position(reader, encoded->at);
    spr_push_operands(reader, encoded, spr_instructions[encoded->opcode].operands,
                      is_unusual && spr_opcode_is_information(encoded->opcode) ? SPR_USE_IN_PLACE
                                                                               : SPR_USE_VALUE);
    spr_op op = spr_instructions[encoded->opcode].has_result
                    ? spr_claim_value(reader, encoded->id, encoded->at, encoded->opcode)
                    : spr_build(&reader->builder, encoded->opcode, 0, SPR_NO_REFS);
    spr_fill_op(reader, op, encoded, base);
    annotate_value(reader, op, encoded, reader->line);
}

static void read_instructions(spr_reader *reader, uint32_t at, uint32_t end)
{
    while (at < end) {
        spr_encoded encoded = spr_decode(reader, at);
        at = encoded.end;
        read_instruction(reader, &encoded);
    }
}

/* spirv-opt closes a function's last scope after the terminator, where no op can stand. */
static void read_after_terminator(spr_reader *reader, const spr_binary_block *block)
{
    sprig_context *context = reader->context;
    spr_node line = reader->line;
    for (uint32_t at = spr_after(reader, block->branch_at); at < block->end;
         at = spr_after(reader, at)) {
        spr_op last = spr_last_child(context, reader->builder.parent);
        read_instructions(reader, at, at + 1);
        spr_op op = spr_last_child(context, reader->builder.parent);
        if (op == last) {
            continue;
        }
        if (!spr_opcode_is_information(spr_opcode(context, op))) {
            spr_read_fail(reader, at, "stands in no block");
        }
        spr_set_attribute(context, op, SPR_KEY_AFTER_TERMINATOR, SPR_UNIT);
    }
    reader->line = line;
}

/* Branches */

static bool is_inside(const spr_reader *reader, uint32_t number, uint32_t header)
{
    while (number > header) {
        number = reader->blocks.items[number].region;
    }
    return number == header;
}

static spr_op use_as_value(spr_reader *reader, uint32_t id, uint32_t at)
{
    spr_ref value = spr_use_id(reader, id, at, SPR_USE_VALUE);
    if (!spr_is_value(value)) {
        spr_read_fail(reader, at, "needs a value where it has %%%u", (unsigned)id);
    }
    return value;
}

static void push_successor(spr_reader *reader, uint32_t from, uint32_t to, spr_op label)
{
    const spr_binary_block *target = &reader->blocks.items[to];
    spr_words_push(reader->pool, &reader->stack, spr_block_ref(label));
    uint32_t values = target->phi_count ? spr_map_get(&reader->edges, spr_pair(from, to)) : 0;
    for (uint32_t index = 0; index < target->phi_count; index++) {
        uint32_t id = reader->words[reader->phi_values.items[values + index]];
        spr_op value = use_as_value(reader, id, reader->blocks.items[from].branch_at);
        spr_words_push(reader->pool, &reader->stack, value);
    }
}

static void push_branch_operands(spr_reader *reader, uint32_t number, spr_encoded *branch)
{
    const spr_binary_block *block = &reader->blocks.items[number];
    if (block->target_count == 0) {
        spr_push_operands(reader, branch, spr_instructions[branch->opcode].operands, SPR_USE_VALUE);
        return;
    }
    if (branch->opcode != SPR_OP_Branch) {
        spr_op selector = use_as_value(reader, spr_take_word(reader, branch), branch->at);
        spr_words_push(reader->pool, &reader->stack, selector);
    }
    spr_type case_type =
        branch->opcode == SPR_OP_Switch ? spr_selector_type(reader, branch->at) : 0;
    for (uint32_t index = 0; index < block->target_count; index++) {
        if (case_type && index > 0) {
            spr_words_push(reader->pool, &reader->stack,
                           spr_take_number(reader, branch, case_type));
        }
        branch->next++;
        uint32_t to = reader->targets.items[block->first_target + index];
        const spr_binary_block *target = &reader->blocks.items[to];
        push_successor(reader, number, to,
                       target->header && is_inside(reader, number, to) ? target->header
                                                                       : target->label);
    }
    while (branch->opcode == SPR_OP_BranchConditional && branch->next < branch->end) {
        spr_words_push(reader->pool, &reader->stack,
                       spr_literal(reader->context, spr_take_word(reader, branch)));
    }
    spr_expect_end(reader, branch);
}

/* Pushes what follows the blocks in a merge instruction. */
static void push_merge_controls(spr_reader *reader, const spr_binary_block *block)
{
    spr_encoded merge = spr_decode(reader, block->merge_at);
    unsigned block_count = block->continue_target ? 2 : 1;
    merge.next += block_count;
    spr_push_operands(reader, &merge,
                      (uint16_t)(spr_instructions[merge.opcode].operands + block_count),
                      SPR_USE_GLOBAL);
}

/* Makes the construct with its first and last blocks, and moves the builder into the first. */
static void open_construct(spr_reader *reader, spr_binary_block *block)
{
    uint32_t base = reader->stack.count;
    if (block->continue_target) {
        spr_words_push(reader->pool, &reader->stack, 0);
    }
    push_merge_controls(reader, block);
    spr_binary_block *merge = &reader->blocks.items[block->merge];
    merge->body = reader->builder.parent;
    reader->builder.position = spr_word_position(reader, block->merge_at);
    block->construct =
        build_at_line(reader, block->continue_target ? SPR_OP_LOOP : SPR_OP_SELECTION, base, 0);
    reader->builder.parent = block->construct;
    reader->builder.parent = spr_build(&reader->builder, SPR_OP_Label, 0, SPR_NO_REFS);
    spr_append(reader->context, block->construct, merge->label);
}

static void read_terminator(spr_reader *reader, uint32_t number)
{
    spr_binary_block *block = &reader->blocks.items[number];
    spr_encoded branch = spr_decode(reader, block->branch_at);
    uint32_t base = reader->stack.count;
    block->branch_line = reader->line;
    uint32_t target = block->target_count == 1 ? reader->targets.items[block->first_target] : 0;
    if (reader->blocks.items[target].entered_from == number && is_entered_in_line(reader, target)) {
        return;
    }
    reader->builder.position = spr_word_position(reader, branch.at);
    push_branch_operands(reader, number, &branch);
    if (block->merge && reader->is_flat) {
        uint32_t merge_base = reader->stack.count;
        spr_words_append(
            reader->pool, &reader->stack,
            (spr_ref[]){spr_block_ref(reader->blocks.items[block->merge].label),
                        spr_block_ref(reader->blocks.items[block->continue_target].label)},
            block->continue_target ? 2 : 1);
        push_merge_controls(reader, block);
        reader->builder.position = spr_word_position(reader, block->merge_at);
        build_at_line(reader, spr_opcode_at(reader, block->merge_at), merge_base, 0);
    } else if (block->merge && !block->continue_target) {
        open_construct(reader, block);
    }
    reader->builder.position = spr_word_position(reader, branch.at);
    build_at_line(reader, branch.opcode, base, reader->line);
    if (block->construct && reader->options.is_for_mlir) {
        spr_set_debug_location(reader->context, block->construct, reader->line);
    }
}

/* Phis */

typedef enum phi_role {
    PHI_PASSES_ON = 0,
    PHI_HAS_ID = 1 << 0,    /* Uses of the phi mean this op. */
    PHI_HAS_NOTES = 1 << 1, /* This op becomes the phi again. */
} phi_role;

/* Makes an op at the builder for each of the block's phis, and pushes them. */
static void push_phi_ops(spr_reader *reader, const spr_binary_block *block, unsigned opcode,
                         unsigned role)
{
    for (uint32_t at = block->begin, made = 0; made < block->phi_count;
         at = spr_after(reader, at)) {
        spr_encoded phi = spr_decode(reader, at);
        if (phi.opcode != SPR_OP_Phi) {
            continue;
        }
        reader->builder.position = spr_word_position(reader, at);
        spr_op op = role & PHI_HAS_ID ? spr_claim_value(reader, phi.id, at, opcode)
                                      : spr_build(&reader->builder, opcode, 0, SPR_NO_REFS);
        spr_type type = spr_type_by_id(reader, phi.type_id, at);
        spr_op_at(reader->context, op)->type = type;
        if (role & PHI_HAS_NOTES) {
            annotate_value(reader, op, &phi, 0);
        }
        spr_words_push(reader->pool, &reader->stack, op);
        made++;
    }
}

static void place_label(spr_reader *reader, const spr_binary_block *block, spr_op label,
                        uint32_t region)
{
    sprig_context *context = reader->context;
    spr_op holder = region ? reader->blocks.items[region].construct : reader->function;
    spr_op_at(context, label)->position = spr_word_position(reader, block->begin - 2);
    spr_insert(context, holder, region ? spr_last_child(context, holder) : 0, label);
    reader->builder.parent = label;
}

/* The merge block only yields its phis; its instructions follow the construct. */
static void close_construct(spr_reader *reader, const spr_binary_block *block, bool has_own_phis)
{
    sprig_context *context = reader->context;
    spr_op construct = reader->blocks.items[block->merge_of].construct;
    uint32_t base = reader->stack.count;
    reader->builder.parent = block->label;
    push_phi_ops(reader, block, SPR_OP_ARGUMENT, has_own_phis ? PHI_HAS_NOTES : PHI_PASSES_ON);
    reader->builder.position = spr_op_at(context, block->label)->position =
        spr_word_position(reader, block->begin - 2);
    build_at_line(reader, SPR_OP_MERGE, base, spr_debug_location(context, construct));
    reader->builder.parent = block->body;
    push_phi_ops(reader, block, SPR_OP_RESULT, has_own_phis ? PHI_HAS_ID : PHI_PASSES_ON);
}

/* Moves the builder to where the block's instructions go. */
static void open_block(spr_reader *reader, uint32_t number)
{
    spr_binary_block *block = &reader->blocks.items[number];
    const spr_binary_block *source = &reader->blocks.items[block->entered_from];
    bool is_in_line = is_entered_in_line(reader, number);
    uint32_t base = reader->stack.count;
    if (block->header && !is_in_line) {
        spr_words_push(reader->pool, &reader->stack, spr_block_ref(block->header));
    }
    if (is_in_line) {
        reader->builder.parent = source->body;
        push_successor(reader, block->entered_from, number, block->header);
    } else if (block->merge_of) {
        close_construct(reader, block, !block->header);
    } else if (number > 1) {
        place_label(reader, block, block->label, block->region);
        push_phi_ops(reader, block, SPR_OP_ARGUMENT,
                     block->header ? PHI_PASSES_ON : PHI_HAS_ID | PHI_HAS_NOTES);
    }
    if (block->header) {
        open_construct(reader, block);
        if (!is_in_line && !reader->options.is_for_mlir) {
            spr_set_attribute(reader->context, block->construct, SPR_KEY_DIRECT_ENTRY, SPR_UNIT);
        }
        build_at_line(reader, SPR_OP_Branch, base, is_in_line ? source->branch_line : 0);
        place_label(reader, block, block->header, number);
        push_phi_ops(reader, block, SPR_OP_ARGUMENT, PHI_HAS_ID | PHI_HAS_NOTES);
    }
    reader->stack.count = base;
    block->body = reader->builder.parent;
}

/* MLIR takes the last block but one to be the continue block, and wants the back edge there. */
static void name_continue_block(spr_reader *reader, const spr_binary_block *header, uint32_t number)
{
    sprig_context *context = reader->context;
    spr_op block = header->continue_target == number
                       ? header->header
                       : reader->blocks.items[header->continue_target].label;
    spr_refs operands = spr_operands(context, spr_last_child(context, block));
    bool is_implied = false;
    for (uint32_t index = 0; index < operands.count; index++) {
        is_implied |= operands.items[index] == spr_block_ref(header->header);
    }
    is_implied &= block != header->header &&
                  spr_next(context, block) == spr_last_child(context, header->construct);
    spr_set_operand(context, header->construct, 0, is_implied ? 0 : spr_block_ref(block));
}

/* Nothing reaches these values' block, so wherever they are used they are undefined. */
static void drop_block(spr_reader *reader, const spr_binary_block *block)
{
    for (uint32_t at = block->begin; at < block->end; at = spr_after(reader, at)) {
        spr_encoded encoded = spr_decode(reader, at);
        if (spr_instructions[encoded.opcode].has_result) {
            spr_type type =
                encoded.type_id ? spr_type_by_id(reader, encoded.type_id, at) : SPR_TYPE_VOID;
            spr_bind_id(reader, encoded.id, at,
                        spr_node_make(reader->context, SPR_NODE_UNDEFINED, type, SPR_NO_REFS));
        }
    }
}

static void read_blocks(spr_reader *reader)
{
    sprig_context *context = reader->context;
    spr_plan_regions(reader);
    for (uint32_t number = 2; number < reader->blocks.count; number++) {
        spr_binary_block *block = &reader->blocks.items[number];
        if (!block->is_kept) {
            drop_block(reader, block);
            continue;
        }
        block->label =
            is_entered_in_line(reader, number) ? 0 : spr_op_allocate(context, SPR_OP_Label);
        block->header = heads_loop(reader, block) ? spr_op_allocate(context, SPR_OP_Label) : 0;
    }
    reader->blocks.items[1].label = reader->builder.parent;
    for (uint32_t number = 1; number < reader->blocks.count; number++) {
        const spr_binary_block *block = &reader->blocks.items[number];
        if (block->is_kept) {
            open_block(reader, number);
            read_instructions(reader, block->lead, block->begin - 2);
            read_instructions(reader, block->begin,
                              block->merge_at ? block->merge_at : block->branch_at);
            read_after_terminator(reader, block);
            read_terminator(reader, number);
            reader->line = 0;
        }
    }
    for (uint32_t number = 1; number < reader->blocks.count; number++) {
        if (reader->blocks.items[number].header) {
            name_continue_block(reader, &reader->blocks.items[number], number);
        }
    }
}

/* Functions */

static void open_function(spr_reader *reader, const spr_encoded *encoded, spr_type type,
                          spr_refs operands)
{
    sprig_context *context = reader->context;
    spr_op function = spr_claim_symbol(reader, encoded, encoded->opcode);
    spr_op_at(context, function)->type = type;
    spr_set_operands(context, function, operands);
    spr_name_symbol(reader, function, encoded);
    reader->function = function;
    reader->first_local = context->ops.count;
    reader->last_hoisted = 0;
    reader->builder = (spr_builder){context, function, 0, spr_word_position(reader, encoded->at)};
    reader->builder.parent = spr_build(&reader->builder, SPR_OP_Label, 0, SPR_NO_REFS);
}

static void close_function(spr_reader *reader)
{
    spr_finish_values(reader);
    reader->function = 0;
    reader->line = 0;
}

/* MLIR gives a parameter at most one decoration, in an attribute of its own. */
static void spell_decoration_for_mlir(sprig_context *context, spr_op parameter)
{
    spr_refs entries = spr_node_operands(context, spr_attributes(context, parameter));
    if (entries.count == 2 && entries.items[1] == SPR_UNIT) {
        spr_node decoration =
            spr_enum(context, SPR_KIND_Decoration, spr_literal_value(context, entries.items[0]));
        spr_op_at(context, parameter)->attributes =
            spr_dictionary_with(context, 0, SPR_KEY_DECORATION, decoration);
    }
}

static void add_parameter(spr_reader *reader, const spr_encoded *encoded, spr_type type)
{
    if (spr_type_by_id(reader, encoded->type_id, encoded->at) != type) {
        spr_read_fail(reader, encoded->at, "must have the type %s",
                      spr_quote(reader->context, type));
    }
    spr_op parameter = spr_claim_value(reader, encoded->id, encoded->at, SPR_OP_ARGUMENT);
    spr_op_at(reader->context, parameter)->type = type;
    annotate_value(reader, parameter, encoded, 0);
    if (reader->options.is_for_mlir) {
        spell_decoration_for_mlir(reader->context, parameter);
    }
}

static uint32_t read_parameters(spr_reader *reader, const spr_encoded *function, spr_refs types)
{
    uint32_t at = function->end;
    while (types.count > 0 && at < reader->word_count) {
        spr_encoded encoded = spr_decode(reader, at);
        if (encoded.opcode == SPR_OP_FunctionParameter) {
            spr_expect_end(reader, &encoded);
            add_parameter(reader, &encoded, types.items[0]);
            types = spr_refs_after(types, 1);
        } else if (!spr_read_line(reader, &encoded)) {
            spr_read_fail(reader, function->at, "has fewer parameters than its type");
        }
        at = encoded.end;
    }
    return at;
}

uint32_t spr_read_function(spr_reader *reader, spr_encoded *encoded)
{
    sprig_context *context = reader->context;
    uint32_t base = reader->stack.count;
    spr_push_operands(reader, encoded, spr_instructions[encoded->opcode].operands, SPR_USE_GLOBAL);
    spr_ref control = reader->stack.items[base];
    spr_type type = reader->stack.items[base + 1];
    reader->stack.count = base;
    if (spr_kind_of(context, type) != SPR_OP_TypeFunction ||
        spr_node_operand(context, type, 0) !=
            spr_type_by_id(reader, encoded->type_id, encoded->at)) {
        spr_read_fail(reader, encoded->at,
                      "needs a function type that returns its result type, not %s",
                      spr_quote(context, type));
    }
    open_function(reader, encoded, type, SPR_REFS(control));
    uint32_t end = spr_find_blocks(
        reader, read_parameters(reader, encoded, spr_function_type_parameters(context, type)));
    if (reader->blocks.count > 1) {
        read_blocks(reader);
    } else if (reader->has_definition) {
        spr_read_fail(reader, encoded->at, "declares a function after one was defined");
    }
    reader->has_definition |= reader->blocks.count > 1;
    close_function(reader);
    return spr_after(reader, end);
}

/* Graphs */

static uint32_t take_graph_index(spr_reader *reader, spr_encoded *encoded, uint32_t count)
{
    uint64_t index = 0;
    spr_ref operand = spr_global_by_id(reader, spr_take_word(reader, encoded), encoded->at);
    if (!spr_constant_integer(reader->context, operand, &index) || index >= count ||
        encoded->next < encoded->end) {
        spr_read_fail(reader, encoded->at, "needs one constant index below %u", (unsigned)count);
    }
    return (uint32_t)index;
}

/* The first of each input's ids becomes the graph's parameter. */
static void read_graph_input(spr_reader *reader, spr_encoded *encoded, spr_refs parameters)
{
    spr_op parameter = parameters.items[take_graph_index(reader, encoded, parameters.count)];
    if (spr_type_by_id(reader, encoded->type_id, encoded->at) !=
        spr_op_type(reader->context, parameter)) {
        spr_read_fail(reader, encoded->at, "must have the type of the graph's input");
    }
    spr_bind_id(reader, encoded->id, encoded->at, parameter);
    annotate_value(reader, parameter, encoded, 0);
}

static uint32_t read_graph_body(spr_reader *reader, uint32_t at, spr_refs inputs,
                                uint32_t output_count)
{
    spr_words parameters = {0};
    spr_words outputs = {0};
    for (uint32_t index = 0; index < inputs.count; index++) {
        spr_words_push(
            reader->pool, &parameters,
            spr_build(&reader->builder, SPR_OP_ARGUMENT, inputs.items[index], SPR_NO_REFS));
    }
    spr_words_resize(reader->pool, &outputs, output_count);
    for (; at < reader->word_count && spr_opcode_at(reader, at) != SPR_OP_GraphEndARM;
         at = spr_after(reader, at)) {
        spr_encoded encoded = spr_decode(reader, at);
        if (encoded.opcode == SPR_OP_GraphInputARM) {
            read_graph_input(reader, &encoded, SPR_REFS_OF(&parameters));
        } else if (encoded.opcode == SPR_OP_GraphSetOutputARM) {
            spr_op value = use_as_value(reader, spr_take_word(reader, &encoded), at);
            outputs.items[take_graph_index(reader, &encoded, output_count)] = value;
        } else {
            read_instruction(reader, &encoded);
        }
    }
    for (uint32_t index = 0; index <= output_count; index++) {
        if (at == reader->word_count || (index < output_count && !outputs.items[index])) {
            spr_read_fail(reader, at, "ends a graph that has not set all of its outputs");
        }
    }
    spr_build(&reader->builder, SPR_OP_GRAPH_OUTPUTS, 0, SPR_REFS_OF(&outputs));
    return spr_after(reader, at);
}

uint32_t spr_read_graph(spr_reader *reader, spr_encoded *encoded)
{
    sprig_context *context = reader->context;
    spr_type graph_type = spr_type_by_id(reader, encoded->type_id, encoded->at);
    spr_refs types = spr_refs_after(spr_node_operands(context, graph_type), 1);
    spr_refs inputs = {types.items, spr_type_literal(context, graph_type, 0)};
    if (spr_kind_of(context, graph_type) != SPR_OP_TypeGraphARM || inputs.count >= types.count) {
        spr_read_fail(reader, encoded->at, "needs a graph type with an output, not %s",
                      spr_quote(context, graph_type));
    }
    spr_refs outputs = spr_refs_after(types, inputs.count);
    open_function(reader, encoded,
                  spr_function_type(context, spr_results_type(context, outputs), inputs),
                  SPR_NO_REFS);
    spr_set_attribute(
        context, reader->function, SPR_KEY_ENTRY_POINT,
        spr_number(context, SPR_TYPE_BOOL, spr_map_get(&reader->entry_names, encoded->id) != 0));
    uint32_t end = read_graph_body(reader, encoded->end, inputs, outputs.count);
    close_function(reader);
    return end;
}
