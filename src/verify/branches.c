/* Terminators, and the shapes of selections and loops. */
#include "verify/rules.h"

static bool expect_no_result(spr_op_check *check)
{
    return !check->type || spr_expect_constraint(check, SPR_THE_RESULT, T_VOID);
}

/* Checks the values at `*place` against the run of `opcode` ops at `receiver`, and steps on. */
static bool verify_handover(spr_op_check *check, uint32_t *place, spr_op receiver, unsigned opcode)
{
    const sprig_context *context = check->context;
    unsigned given = 0;
    unsigned taken = 0;
    while (spr_is_value(spr_operand_at(check, *place + given))) {
        given++;
    }
    for (; spr_opcode(context, receiver) == opcode; receiver = spr_next(context, receiver)) {
        if (taken < given &&
            !spr_expect_type(check, *place + taken, spr_op_type(context, receiver))) {
            return false;
        }
        taken++;
    }
    *place += given;
    return given == taken ||
           SPR_FAULT(check, "passes %u value%s to %s %u", given, given == 1 ? "" : "s",
                     opcode == SPR_OP_ARGUMENT ? "a block that takes" : "an op that yields", taken);
}

static bool verify_successor(spr_op_check *check, uint32_t *place)
{
    spr_ref block = spr_operand_at(check, (*place)++);
    if (!spr_is_block(block)) {
        return SPR_FAULT(check, "lacks a block to branch to");
    }
    return verify_handover(check, place, spr_first_child(check->context, block), SPR_OP_ARGUMENT);
}

static bool expect_end(spr_op_check *check, uint32_t place)
{
    return (place >= check->operands.count ||
            SPR_FAULT(check, "has more successors or operands than it can take")) &&
           expect_no_result(check);
}

bool spr_verify_branch(spr_op_check *check)
{
    uint32_t place = 0;
    return verify_successor(check, &place) && expect_end(check, place);
}

static bool verify_weights(spr_op_check *check, uint32_t place)
{
    const sprig_context *context = check->context;
    if (check->operands.count != place + 2 ||
        !spr_is_literal(context, spr_operand_at(check, place)) ||
        !spr_is_literal(context, spr_operand_at(check, place + 1))) {
        return SPR_FAULT(check, "must have two successors, and either two weights or none");
    }
    return spr_word_at(check, place) || spr_word_at(check, place + 1) ||
           SPR_FAULT(check, "must have a weight that is not zero");
}

bool spr_verify_conditional_branch(spr_op_check *check)
{
    uint32_t place = 1;
    if (!spr_expect_constraint(check, 0, T_I1) || !verify_successor(check, &place)) {
        return false;
    }
    spr_ref second = spr_operand_at(check, place);
    if (!verify_successor(check, &place) || !expect_no_result(check)) {
        return false;
    }
    if (check->is_strict && check->features.version >= 6 && second == spr_operand_at(check, 1)) {
        return SPR_FAULT(check, "must have two different successors from SPIR-V 1.6 on");
    }
    return place == check->operands.count || verify_weights(check, place);
}

static bool verify_case_value(spr_op_check *check, uint32_t place)
{
    sprig_context *context = check->context;
    spr_ref value = spr_operand_at(check, place);
    if (spr_kind_of(context, value) != SPR_NODE_NUMBER ||
        !spr_same_type(check, spr_node_link(context, value), spr_type_at(check, 0))) {
        return SPR_FAULT(check, "needs a number of its selector's type for each case");
    }
    uint32_t *last_switch =
        spr_map_slot(check->pool, &check->case_values, spr_number_bits(context, value));
    if (check->is_strict && *last_switch == check->op) {
        return SPR_FAULT(check, "has two cases for %s", spr_quote(context, value));
    }
    *last_switch = check->op;
    return true;
}

bool spr_verify_switch(spr_op_check *check)
{
    uint32_t place = 1;
    bool is_valid = spr_expect_constraint(check, 0, T_INDEX) && verify_successor(check, &place);
    while (is_valid && place < check->operands.count) {
        is_valid = verify_case_value(check, place++) && verify_successor(check, &place);
    }
    return is_valid && expect_no_result(check);
}

bool spr_verify_return(spr_op_check *check)
{
    const sprig_context *context = check->context;
    unsigned function = spr_opcode(context, check->function);
    bool is_direct = spr_owner(context, check->op) == check->function;
    if (check->opcode == SPR_OP_GRAPH_OUTPUTS) {
        if (function != SPR_OP_GraphARM || !is_direct) {
            return SPR_FAULT(check, "must stand directly in a graph");
        }
        if (spr_ends_explicit_graph(context, check->op)) {
            return expect_no_result(check);
        }
    } else if (check->opcode == SPR_OP_FUNC_RETURN) {
        if (function != SPR_OP_FUNC_FUNC || !is_direct) {
            return SPR_FAULT(check, "must stand directly in a 'func.func'");
        }
    } else if (function != SPR_OP_Function && function != SPR_OP_FUNC_FUNC) {
        return SPR_FAULT(check, "must stand in a function");
    } else if (!spr_verify_operand_kinds(check, spr_instructions[check->opcode].operands, 0)) {
        return false;
    }
    spr_refs results = spr_function_type_results(context, spr_op_type(context, check->function));
    return spr_verify_value_list(check, 0, results, "values to return") && expect_no_result(check);
}

bool spr_verify_merge(spr_op_check *check)
{
    const sprig_context *context = check->context;
    spr_op construct = spr_owner(context, check->op);
    uint32_t place = 0;
    if (!spr_op_has(context, construct, SPR_IS_CONSTRUCT)) {
        return SPR_FAULT(check, "must stand directly in a selection or a loop");
    }
    return verify_handover(check, &place, spr_next(context, construct), SPR_OP_RESULT) &&
           expect_end(check, place);
}

/* Whether it has the right blocks is seen once the function's graph is built. */
static bool is_unchoosable_handle(const spr_op_check *check)
{
    unsigned kind = spr_kind_of(check->context, check->type);
    bool is_handle = kind == SPR_OP_TypeSampledImage ||
                     ((kind == SPR_OP_TypeImage || kind == SPR_OP_TypeSampler) &&
                      spr_has_capability(&check->features, SPR_Capability_Shader));
    return is_handle && !(check->allowances & SPR_ALLOW_UNLEGALIZED_HLSL) &&
           !spr_has_capability(&check->features, SPR_Capability_BindlessTextureNV);
}

bool spr_verify_phi(spr_op_check *check)
{
    const sprig_context *context = check->context;
    if (!check->is_flat || !check->function) {
        return SPR_FAULT(check, "is only part of a binary; text has the arguments of blocks");
    }
    spr_op before = spr_previous(context, check->op);
    while (spr_opcode_may_lead_block(spr_opcode(context, before))) {
        before = spr_previous(context, before);
    }
    if (!spr_previous(context, spr_parent(context, check->op)) ||
        (before && spr_opcode(context, before) != SPR_OP_Phi)) {
        return SPR_FAULT(check,
                         "must stand at the start of a block, and not of a function's first");
    }
    if (check->is_strict && is_unchoosable_handle(check)) {
        return SPR_FAULT(check, "cannot choose between images or samplers");
    }
    bool is_valid = spr_expect_constraint(check, SPR_THE_RESULT, T_VALUE);
    for (uint32_t place = 0; is_valid && place < check->operands.count; place += 2) {
        is_valid = spr_expect_type(check, place, check->type);
    }
    return is_valid;
}

/* SelectionMerge and LoopMerge, in a function that is not made of regions. */
bool spr_verify_merge_instruction(spr_op_check *check)
{
    const sprig_context *context = check->context;
    bool is_loop = check->opcode == SPR_OP_LoopMerge;
    uint16_t blocks = is_loop ? 2 : 1;
    if (!spr_is_block(spr_operand_at(check, 0)) ||
        !spr_is_block(spr_operand_at(check, blocks - 1))) {
        return SPR_FAULT(check, "must start with its merge block%s",
                         is_loop ? " and its continue block" : "");
    }
    unsigned next = spr_opcode(context, spr_next(context, check->op));
    if (next != SPR_OP_BranchConditional && next != (is_loop ? SPR_OP_Branch : SPR_OP_Switch)) {
        return SPR_FAULT(check, "must stand right before a conditional branch or a %s",
                         is_loop ? "plain one" : "switch");
    }
    return spr_verify_operand_kinds(check, spr_instructions[check->opcode].operands + blocks,
                                    blocks) &&
           expect_no_result(check);
}

static unsigned last_opcode_of(const sprig_context *context, spr_op block)
{
    return spr_opcode(context, spr_last_child(context, block));
}

/* What selections and loops share. The region is not empty. */
static bool verify_merge_block(spr_op_check *check)
{
    const sprig_context *context = check->context;
    spr_op first = spr_first_child(context, check->op);
    spr_op last = spr_last_child(context, check->op);
    if (last_opcode_of(context, last) != SPR_OP_MERGE) {
        return SPR_FAULT(check, "must end in a merge block, whose last op is 'mlir.merge'");
    }
    if (first == last) {
        return SPR_FAULT(check, "needs a block with a branch ahead of its merge block");
    }
    if (spr_opcode(context, spr_first_child(context, first)) == SPR_OP_ARGUMENT) {
        return SPR_FAULT(check, "cannot have arguments in its first block");
    }
    for (spr_op block = first; block != last; block = spr_next(context, block)) {
        if (last_opcode_of(context, block) == SPR_OP_MERGE) {
            /* The older MLIR blames the merge op, and today's the construct. */
            return context->has_older_spelling
                       ? spr_op_error(check->context, spr_last_child(context, block),
                                      "must stand in the last block of its region")
                       : SPR_FAULT(check, "may have 'mlir.merge' only in its last block");
        }
    }
    return true;
}

static bool verify_empty_construct(spr_op_check *check)
{
    return spr_opcode(check->context, spr_next(check->context, check->op)) != SPR_OP_RESULT ||
           SPR_FAULT(check, "has results, but no blocks to yield them");
}

bool spr_verify_selection(spr_op_check *check)
{
    if (!spr_verify_operand_kinds(check, spr_instructions[SPR_OP_SelectionMerge].operands + 1, 0)) {
        return false;
    }
    return spr_first_child(check->context, check->op) ? verify_merge_block(check)
                                                      : verify_empty_construct(check);
}

static bool block_names_target(const sprig_context *context, spr_op block, spr_op target)
{
    spr_refs operands = spr_operands(context, spr_last_child(context, block));
    for (uint32_t index = 0; index < operands.count; index++) {
        if (operands.items[index] == spr_block_ref(target)) {
            return true;
        }
    }
    return false;
}

/* A loop that does not name its continue block has it last but one, with the only back edge. */
static bool verify_implied_continue(spr_op_check *check, spr_op header)
{
    const sprig_context *context = check->context;
    spr_op latch = spr_loop_continue_block(context, check->op);
    if (latch == header || !block_names_target(context, latch, header)) {
        return SPR_FAULT(check, "needs a continue block, which branches back to the header, "
                                "right before its merge block");
    }
    for (spr_op block = spr_next(context, header); block != latch;
         block = spr_next(context, block)) {
        if (block_names_target(context, block, header)) {
            return SPR_FAULT(check, "may branch back to its header only from its continue block");
        }
    }
    return true;
}

bool spr_verify_loop(spr_op_check *check)
{
    const sprig_context *context = check->context;
    spr_op entry = spr_first_child(context, check->op);
    spr_ref named = spr_operand_at(check, 0);
    if (!spr_verify_operand_kinds(check, spr_instructions[SPR_OP_LoopMerge].operands + 2, 1)) {
        return false;
    }
    if (!entry) {
        return (!named || SPR_FAULT(check, "has no blocks to continue at")) &&
               verify_empty_construct(check);
    }
    if (!verify_merge_block(check)) {
        return false;
    }
    spr_op header = spr_next(context, entry);
    spr_op merge = spr_last_child(context, check->op);
    if (header == merge) {
        return SPR_FAULT(check, "needs a header block between its first and its merge block");
    }
    if (spr_opcode(context, spr_first_child(context, entry)) != SPR_OP_Branch ||
        !block_names_target(context, entry, header)) {
        return SPR_FAULT(check, "must have nothing in its first block but a branch to the second");
    }
    if (!named) {
        return verify_implied_continue(check, header);
    }
    return (spr_is_block(named) && spr_parent(context, named) == check->op &&
            spr_index(named) != merge) ||
           SPR_FAULT(check, "must continue at one of its own blocks other than the merge block");
}
