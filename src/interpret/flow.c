/* Decoding functions, branches and calls. No function may call itself, so each has its own
 * registers for its parameters, its result and the label to return to. */
#include "analysis/call_graph.h"
#include "interpret/decoder.h"
#include "interpret/order.h"

typedef struct flow_decoder {
    spr_decoder *decoder;
    spr_block_order order;
    spr_op function;
    spr_map labels;     /* By block, or by the two blocks of an edge: 1 + the label. */
    spr_map phi_inputs; /* By phi and predecessor. */
    spr_words edges;    /* The targets of the branch at hand whose phis need steps. */
} flow_decoder;

static uint32_t new_label(spr_decoder *decoder)
{
    spr_words_push(decoder->pool, &decoder->program->labels, 0);
    return decoder->program->labels.count - 1;
}

static uint32_t label_for(flow_decoder *flow, uint64_t key)
{
    uint32_t *label = spr_map_slot(flow->decoder->pool, &flow->labels, key);
    *label = *label ? *label : new_label(flow->decoder) + 1;
    return *label - 1;
}

static void place_label(spr_decoder *decoder, uint32_t label)
{
    decoder->program->labels.items[label] = decoder->program->steps.count;
}

static spr_step *add_branch(spr_decoder *decoder, spr_step_function *run, spr_cell cell,
                            uint32_t label)
{
    spr_step *step = spr_add_step(decoder, run, cell, 0, 0);
    step->labels[0] = label;
    step->cost = decoder->cost + 1;
    decoder->cost = 0;
    return step;
}

/* Phis. */

static spr_op phi_from(const sprig_context *context, spr_op op)
{
    while (op && spr_opcode_is_information(spr_opcode(context, op))) {
        op = spr_next(context, op);
    }
    return spr_opcode(context, op) == SPR_OP_Phi ? op : 0;
}

#define FOR_PHIS(context, phi, block)                                          \
    for (spr_op phi = phi_from(context, spr_first_child(context, block)); phi; \
         (phi) = phi_from(context, spr_next(context, phi)))

static void index_phi_inputs(flow_decoder *flow)
{
    const sprig_context *context = flow->decoder->context;
    SPR_FOR_CHILDREN (context, block, flow->function) {
        FOR_PHIS(context, phi, block)
        {
            spr_value_of(flow->decoder, phi); /* Gives the block's phis neighbouring registers. */
            spr_refs operands = spr_operands(context, phi);
            for (uint32_t index = 0; index + 1 < operands.count; index += 2) {
                *spr_map_slot(flow->decoder->pool, &flow->phi_inputs,
                              spr_pair(phi, spr_index(operands.items[index + 1]))) =
                    operands.items[index];
            }
        }
    }
}

/* All phis take their values at once, so one that another reads is saved first. */
static void jump_along_edge(flow_decoder *flow, spr_op from, spr_op to)
{
    spr_decoder *decoder = flow->decoder;
    const sprig_context *context = decoder->context;
    SPR_ARRAY(spr_decoded) inputs = {0};
    spr_cell first = 0;
    FOR_PHIS(context, phi, to)
    {
        spr_decoded own = spr_value_of(decoder, phi);
        spr_decoded input =
            spr_value_of(decoder, spr_map_get(&flow->phi_inputs, spr_pair(phi, from)));
        first = first ? first : own.cells[0];
        bool is_overwritten = false;
        for (uint32_t index = 0; index < input.count && index < own.count; index++) {
            is_overwritten |= input.cells[index] >= first && input.cells[index] < own.cells[index];
        }
        SPR_PUSH(decoder->pool, &inputs, is_overwritten ? spr_copy_of(decoder, input) : input);
    }
    spr_op phi = phi_from(context, spr_first_child(context, to));
    for (uint32_t index = 0; index < inputs.count; index++) {
        spr_assign(decoder, spr_value_of(decoder, phi), inputs.items[index]);
        phi = phi_from(context, spr_next(context, phi));
    }
    spr_pool_free(decoder->pool, inputs.items);
    add_branch(decoder, spr_step_jump, 0, label_for(flow, to));
}

/* Branches. */

static uint32_t edge_label(flow_decoder *flow, spr_op from, spr_ref target)
{
    const sprig_context *context = flow->decoder->context;
    spr_op to = spr_index(target);
    if (!phi_from(context, spr_first_child(context, to))) {
        return label_for(flow, to);
    }
    if (!spr_map_get(&flow->labels, spr_pair(from, to))) {
        spr_words_push(flow->decoder->pool, &flow->edges, to);
    }
    return label_for(flow, spr_pair(from, to));
}

static void decode_choice(flow_decoder *flow, spr_op block, bool is_switch, spr_refs operands)
{
    spr_decoder *decoder = flow->decoder;
    flow->edges.count = 0;
    spr_cell selector = spr_cell_of(decoder, operands.items[0]);
    spr_step *step = add_branch(decoder, is_switch ? spr_step_switch : spr_step_branch, selector,
                                edge_label(flow, block, operands.items[1]));
    step->labels[1] = is_switch ? 0 : edge_label(flow, block, operands.items[2]);
    for (uint32_t index = 2; is_switch && index + 1 < operands.count; index += 2) {
        uint64_t value = spr_number_bits(decoder->context, operands.items[index]);
        spr_add_detail(decoder, (uint32_t)(value >> 32));
        spr_add_detail(decoder, (uint32_t)value);
        spr_add_detail(decoder, edge_label(flow, block, operands.items[index + 1]));
    }
    for (uint32_t index = 0; index < flow->edges.count; index++) {
        place_label(decoder, label_for(flow, spr_pair(block, flow->edges.items[index])));
        jump_along_edge(flow, block, flow->edges.items[index]);
    }
}

static const spr_step *step_unreachable(spr_worker *worker, const spr_step *step)
{
    return spr_fail(worker, step, worker->first_lane,
                    "reaches code that the module says is unreachable");
}

/* Calls. A function's value is its result, and that of its first block is the label. */

static spr_decoded return_label(spr_decoder *decoder, spr_op function)
{
    return spr_value_of(decoder, spr_first_child(decoder->context, function));
}

static void call_function(flow_decoder *flow, spr_op function)
{
    spr_decoder *decoder = flow->decoder;
    uint32_t after = new_label(decoder);
    spr_assign(decoder, return_label(decoder, function),
               spr_filled_value(decoder, 1, spr_constant_cell(decoder, after)));
    spr_step *jump = add_branch(decoder, spr_step_jump, 0,
                                label_for(flow, spr_first_child(decoder->context, function)));
    jump->operands[2] = (uint32_t)decoder->return_label;
    place_label(decoder, after);
}

static void decode_call(flow_decoder *flow, spr_refs operands)
{
    spr_decoder *decoder = flow->decoder;
    const sprig_context *context = decoder->context;
    spr_op function = spr_index(operands.items[0]);
    if (spr_function_is_declaration(context, function)) {
        spr_refuse(decoder, "the function '%s' has no body; link the module first",
                   spr_symbol_name(context, function).bytes);
        return;
    }
    spr_op parameter = spr_first_child(context, spr_first_child(context, function));
    for (uint32_t index = 1; index < operands.count; index++) {
        spr_decoded argument = spr_argument_for(decoder, parameter, operands.items[index]);
        spr_assign(decoder, spr_value_of(decoder, parameter), argument);
        parameter = spr_next(context, parameter);
    }
    call_function(flow, function);
    spr_set_result(decoder, spr_copy_of(decoder, spr_value_of(decoder, function)));
}

/* Functions. */

static void decode_in_block(flow_decoder *flow, spr_op block, spr_op op)
{
    spr_decoder *decoder = flow->decoder;
    unsigned opcode = spr_opcode(decoder->context, op);
    spr_refs operands = spr_operands(decoder->context, op);
    decoder->op = op;
    switch (opcode) {
    case SPR_OP_ARGUMENT:
    case SPR_OP_Phi:
    case SPR_OP_SelectionMerge:
    case SPR_OP_LoopMerge:
        break;
    case SPR_OP_Branch:
        jump_along_edge(flow, block, spr_index(operands.items[0]));
        break;
    case SPR_OP_BranchConditional:
    case SPR_OP_Switch:
        decode_choice(flow, block, opcode == SPR_OP_Switch, operands);
        break;
    case SPR_OP_Return:
    case SPR_OP_ReturnValue:
        spr_assign(decoder, spr_value_of(decoder, flow->function),
                   spr_value_of(decoder, spr_refs_at(operands, 0)));
        add_branch(decoder, spr_step_return, return_label(decoder, flow->function).cells[0], 0);
        break;
    case SPR_OP_Unreachable:
        spr_add_step(decoder, step_unreachable, 0, 0, 0);
        break;
    case SPR_OP_FunctionCall:
        decode_call(flow, operands);
        break;
    default:
        spr_decode_instruction(decoder, opcode, operands);
    }
}

static void decode_function(flow_decoder *flow, spr_op function, bool is_entry)
{
    spr_decoder *decoder = flow->decoder;
    const sprig_context *context = decoder->context;
    spr_type result = spr_node_operand(context, spr_op_type(context, function), 0);
    flow->function = decoder->op = function;
    spr_set_value(decoder, function, spr_new_registers(decoder, spr_cell_count(decoder, result)));
    spr_set_value(decoder, spr_first_child(context, function), spr_new_registers(decoder, 1));
    decoder->return_label = is_entry ? 0 : return_label(decoder, function).cells[0];
    index_phi_inputs(flow);
    spr_order_for_lanes(&flow->order, function);
    for (uint32_t index = flow->order.postorder.count; index-- > 0;) {
        spr_op block = flow->order.cfg.blocks.items[flow->order.postorder.items[index]].label;
        place_label(decoder, label_for(flow, block));
        for (spr_op op = spr_first_child(context, block); op && !decoder->has_failed;
             op = spr_next(context, op)) {
            decode_in_block(flow, block, op);
        }
    }
}

/* Comes last, when it is known which globals are used. */
static void decode_start(flow_decoder *flow, spr_op entry)
{
    spr_decoder *decoder = flow->decoder;
    const sprig_context *context = decoder->context;
    decoder->program->first_step = decoder->program->steps.count;
    for (uint32_t index = 0; index < decoder->globals.count && !decoder->has_failed; index++) {
        decoder->op = decoder->globals.items[index];
        spr_initialize_variable(decoder, decoder->op);
    }
    decoder->op = entry;
    uint32_t position = 0;
    for (spr_op parameter = spr_first_child(context, spr_first_child(context, entry));
         spr_opcode(context, parameter) == SPR_OP_ARGUMENT;
         parameter = spr_next(context, parameter)) {
        spr_decoded value = spr_parameter_value(decoder, parameter, position++);
        spr_assign(decoder, spr_value_of(decoder, parameter), value);
    }
    call_function(flow, entry);
    add_branch(decoder, spr_step_exit, 0, 0);
}

/* Those with a body that `entry` reaches, each before its callees. */
static spr_words reached_functions(spr_decoder *decoder, spr_op entry)
{
    spr_call_graph graph = {decoder->context, decoder->pool};
    spr_call_graph_build(&graph, decoder->module);
    spr_words functions = {0};
    spr_map is_reached = {0};
    *spr_map_slot(decoder->pool, &is_reached, entry) = true;
    for (uint32_t index = graph.bottom_up.count; index-- > 0;) {
        const spr_call_node *node = spr_call_node_of(&graph, graph.bottom_up.items[index]);
        if (!spr_map_get(&is_reached, node->function) ||
            spr_function_is_declaration(decoder->context, node->function)) {
            continue;
        }
        if (node->is_recursive) {
            decoder->op = node->function;
            spr_refuse(decoder, "the built-in device cannot run a function that calls itself");
        }
        spr_words_push(decoder->pool, &functions, node->function);
        for (uint32_t callee = 0; callee < node->callee_count; callee++) {
            *spr_map_slot(decoder->pool, &is_reached,
                          spr_index(graph.callees.items[node->first_callee + callee])) = true;
        }
    }
    return functions;
}

void spr_decode_functions(spr_decoder *decoder, spr_op entry)
{
    flow_decoder flow = {decoder, {.cfg = {decoder->context, decoder->pool}}};
    spr_words functions = reached_functions(decoder, entry);
    if (functions.count == 0) {
        spr_refuse(decoder, "the entry point's function has no body");
    }
    for (uint32_t index = 0; index < functions.count; index++) {
        spr_find_escapes(decoder, functions.items[index]);
    }
    for (uint32_t index = functions.count; index-- > 0 && !decoder->has_failed;) {
        decode_function(&flow, functions.items[index], index == 0);
    }
    if (!decoder->has_failed) {
        decode_start(&flow, entry);
    }
}
