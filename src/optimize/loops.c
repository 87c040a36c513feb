/* Moves invariant instructions out of loops, and unrolls loops. */
#include "optimize/simplify.h"

/* The one block from which a loop is entered, or 0. */
static uint32_t loop_entry(const spr_optimizer *optimizer, uint32_t header)
{
    const spr_edge *edges = optimizer->cfg.edges.items;
    const spr_edge *first = &edges[spr_block_at(optimizer, header)->first_incoming];
    return edges[first->next_incoming].from >= header ? first->from : 0;
}

/* The blocks of a loop stand together, so an operand from an earlier block is invariant. */
static bool hoist_invariant(spr_optimizer *optimizer, spr_op op, uint32_t loop)
{
    sprig_context *context = optimizer->context;
    spr_refs operands = spr_current_operands(context, op);
    uint32_t latest = 0;
    if (!spr_op_has(context, op, SPR_IS_CHEAP) && spr_opcode(context, op) != SPR_OP_Load) {
        return false;
    }
    for (uint32_t index = 0; index < operands.count && latest < loop; index++) {
        uint32_t home = spr_is_value(operands.items[index])
                            ? spr_cfg_block_of(&optimizer->cfg, operands.items[index])
                            : 0;
        latest = home > latest ? home : latest;
    }
    uint32_t target = 0;
    while (loop > latest && loop_entry(optimizer, loop)) {
        target = loop_entry(optimizer, loop);
        loop = spr_nesting_at(optimizer, loop)->loop;
    }
    if (!target || !spr_may_speculate(optimizer, op)) {
        return false;
    }
    spr_move_before(context, op, spr_block_end(context, spr_block_at(optimizer, target)->label));
    return true;
}

spr_progress spr_hoist_invariants(spr_optimizer *optimizer)
{
    spr_analyze(optimizer, SPR_ANALYSIS_CONSTRUCTS);
    bool has_changed = false;
    for (uint32_t block = 1; optimizer->is_structured && block < optimizer->cfg.blocks.count;
         block++) {
        uint32_t loop = spr_repeating_loop(&optimizer->constructs, &optimizer->cfg, block);
        if (loop) {
            SPR_FOR_OPS(optimizer->context, op, spr_block_at(optimizer, block)->label)
            {
                has_changed |= hoist_invariant(optimizer, op, loop);
            }
        }
    }
    return spr_changed_instructions(has_changed);
}

/* Counting iterations */

enum {
    MOST_COUNTERS = 8,
    DEEPEST_COUNTER_EXPRESSION = 4,
    MOST_TRIPS = 1024,
    LOOP_OVERHEAD = 9, /* The instructions of a counted loop with an empty body. */
};

/* The phis of a header that start as constants. */
typedef struct loop_counters {
    uint32_t count;
    spr_op phis[MOST_COUNTERS];
    spr_node values[MOST_COUNTERS]; /* In this iteration; 0 once one is unknown. */
} loop_counters;

typedef struct unrolling {
    uint32_t header;
    uint32_t test;       /* The block whose branch leaves the loop. */
    uint32_t copy_count; /* How often that branch is reached. */
} unrolling;

static spr_node value_in_iteration(spr_optimizer *optimizer, const loop_counters *counters,
                                   spr_ref value, unsigned depth)
{
    sprig_context *context = optimizer->context;
    if (!spr_is_value(value)) {
        return spr_is_literal(context, value) ? value : spr_constant_of(context, value);
    }
    for (uint32_t index = 0; index < counters->count; index++) {
        if (counters->phis[index] == value) {
            return counters->values[index];
        }
    }
    spr_ref operands[SPR_INLINE_OPERANDS];
    uint32_t count = spr_current_operands(context, value).count;
    if (depth == DEEPEST_COUNTER_EXPRESSION || count > SPR_COUNT(operands) ||
        !spr_op_has(context, value, SPR_IS_PURE)) {
        return 0;
    }
    for (uint32_t index = 0; index < count; index++) {
        operands[index] =
            value_in_iteration(optimizer, counters, spr_operand(context, value, index), depth + 1);
        if (!operands[index]) {
            return 0;
        }
    }
    return spr_fold_constants(optimizer, value, (spr_refs){operands, count});
}

/* How often the branch of `test` is reached, if that is at most `limit`; otherwise 0. */
static uint32_t count_trips(spr_optimizer *optimizer, uint32_t header, uint32_t test,
                            uint32_t limit)
{
    sprig_context *context = optimizer->context;
    loop_counters counters = {0};
    SPR_FOR_PHIS(context, phi, spr_block_at(optimizer, header)->label)
    {
        spr_node start = spr_constant_of(context, spr_current_operands(context, phi).items[0]);
        if (start && counters.count < MOST_COUNTERS &&
            spr_type_is_scalar(context, spr_op_type(context, phi))) {
            counters.phis[counters.count] = phi;
            counters.values[counters.count++] = start;
        }
    }
    spr_op branch = spr_block_at(optimizer, test)->terminator;
    spr_ref merge = spr_operand(context, spr_block_at(optimizer, header)->merge_op, 0);
    for (uint32_t trips = 1; trips <= limit; trips++) {
        spr_node condition = value_in_iteration(optimizer, &counters,
                                                spr_current_operands(context, branch).items[0], 0);
        if (!condition || spr_kind_of(context, condition) == SPR_NODE_UNDEFINED) {
            return 0;
        }
        if (spr_operand(context, branch, spr_number_bits(context, condition) ? 1 : 2) == merge) {
            return trips;
        }
        loop_counters next = counters;
        for (uint32_t index = 0; index < counters.count; index++) {
            next.values[index] = value_in_iteration(
                optimizer, &counters, spr_operand(context, counters.phis[index], 2), 0);
        }
        counters = next;
    }
    return 0;
}

/* The copies follow one another with no construct of their own, so none can `continue`. */
static bool may_unroll(spr_optimizer *optimizer, uint32_t header)
{
    const spr_cfg_block *block = spr_block_at(optimizer, header);
    uint32_t from = spr_only_incoming(optimizer, block->continue_target)->from;
    const spr_cfg_block *last = spr_block_at(optimizer, from);
    bool may_only_break =
        last->edge_count == 1 || spr_refs_hold(spr_operands(optimizer->context, last->terminator),
                                               spr_operand(optimizer->context, block->merge_op, 0));
    bool runs_straight =
        block->continue_target == header ||
        (from && may_only_break &&
         spr_construct_at_end(&optimizer->constructs, &optimizer->cfg, from) == header);
    return runs_straight && loop_entry(optimizer, header) &&
           !spr_nesting_at(optimizer, header)->is_in_continue &&
           !(spr_literal_value(optimizer->context, spr_operand(optimizer->context, block->merge_op,
                                                               SPR_LOOP_MERGE_CONTROL)) &
             SPR_LoopControl_DontUnroll) &&
           spr_may_demote_phis(optimizer, block->label) &&
           spr_may_demote_phis(optimizer, spr_block_at(optimizer, block->merge)->label);
}

/* How many copies the loop may have: as many as fit the budget if it asks to be unrolled, and
 * otherwise as many as make it no larger. */
static uint32_t copy_limit(const spr_optimizer *optimizer, uint32_t header, uint32_t size,
                           bool unrolls_all)
{
    const sprig_context *context = optimizer->context;
    uint32_t control = spr_literal_value(
        context, spr_operand(context, spr_block_at(optimizer, header)->merge_op, 2));
    int64_t limit = 1 + size / (size > LOOP_OVERHEAD ? size - LOOP_OVERHEAD : 1);
    if (unrolls_all || ((control & SPR_LoopControl_Unroll) && !optimizer->options.is_for_size)) {
        limit = optimizer->growth_budget / size;
    }
    return limit < 0 || optimizer->growth_budget <= 0
               ? 0
               : (uint32_t)(limit < MOST_TRIPS + 1 ? limit : MOST_TRIPS + 1);
}

static unrolling plan_unrolling(spr_optimizer *optimizer, uint32_t header, bool unrolls_all)
{
    enum {
        MOST_TESTS_TRIED = 4
    };
    const spr_cfg_block *block = spr_block_at(optimizer, header);
    uint32_t size = 0;
    unsigned tried = 0;
    SPR_FOR_INCOMING (&optimizer->cfg, edge, block->merge) {
        uint32_t test = edge->from;
        if (test >= block->merge ||
            spr_opcode(optimizer->context, spr_block_at(optimizer, test)->terminator) !=
                SPR_OP_BranchConditional ||
            spr_construct_at_end(&optimizer->constructs, &optimizer->cfg, test) != header ||
            !spr_dominates(&optimizer->dominance, test, block->merge - 1) ||
            tried++ >= MOST_TESTS_TRIED) {
            continue;
        }
        size = size ? size
                    : spr_count_instructions(optimizer, block->label,
                                             spr_block_at(optimizer, block->merge)->label);
        uint32_t limit = copy_limit(optimizer, header, size, unrolls_all);
        uint32_t trips = count_trips(optimizer, header, test, limit);
        /* Unless the test comes first, the last copy is as large as the others. */
        if (trips && (trips < limit || (test == header && block->continue_target != header))) {
            optimizer->growth_budget -= (int64_t)size * trips;
            return (unrolling){header, test, trips};
        }
    }
    return (unrolling){0};
}

/* Unrolling */

static void retarget_branch(sprig_context *context, spr_op branch, spr_op from, spr_op to)
{
    for (uint32_t index = 0; index < spr_operands(context, branch).count; index++) {
        if (spr_operand(context, branch, index) == spr_block_ref(from)) {
            spr_set_operand(context, branch, index, spr_block_ref(to));
        }
    }
}

/* Makes a copy of the loop that goes on to `next`, or leaves if it is the last. Returns its start.
 */
static spr_op copy_iteration(spr_optimizer *optimizer, const unrolling *plan, spr_op next,
                             bool is_last)
{
    sprig_context *context = optimizer->context;
    spr_cloner *cloner = &optimizer->cloner;
    const spr_cfg_block *header = spr_block_at(optimizer, plan->header);
    spr_op merge = spr_block_at(optimizer, header->merge)->label;
    for (uint32_t block = plan->header; block < header->merge; block++) {
        spr_insert(context, optimizer->function, merge,
                   spr_clone(cloner, spr_block_at(optimizer, block)->label));
    }
    spr_op start = spr_clone_counterpart(cloner, header->label);
    spr_op test = spr_clone_counterpart(cloner, spr_block_at(optimizer, plan->test)->terminator);
    spr_op latch =
        spr_clone_counterpart(cloner, spr_block_at(optimizer, header->merge - 1)->terminator);
    spr_erase(context, spr_clone_counterpart(cloner, header->merge_op));
    spr_clone_finish(cloner);
    retarget_branch(context, latch, start, next);
    spr_op onward = spr_index(
        spr_operand(context, test,
                    spr_operand(context, test, SPR_IF_TRUE) == spr_block_ref(merge) ? SPR_IF_FALSE
                                                                                    : SPR_IF_TRUE));
    spr_branch_to(context, test, 0, is_last ? merge : onward);
    return start;
}

/* The header stays as that of a loop that runs once, for the sake of breaks. */
static void unroll_loop(spr_optimizer *optimizer, const unrolling *plan)
{
    sprig_context *context = optimizer->context;
    const spr_cfg_block *header = spr_block_at(optimizer, plan->header);
    spr_op unreached = spr_insert_block(context, header->label, header->label);
    spr_op next = unreached;
    for (uint32_t copy = 0; copy < plan->copy_count; copy++) {
        next = copy_iteration(optimizer, plan, next, copy == 0);
    }
    while (spr_first_child(context, header->label) != header->merge_op) {
        spr_erase(context, spr_first_child(context, header->label));
    }
    spr_set_operands(context, header->merge_op,
                     SPR_REFS(spr_operand(context, header->merge_op, 0), spr_block_ref(unreached),
                              SPR_LITERAL(0)));
    spr_branch_to(context, header->terminator, 0, next);
}

/* Outer loops go first, since they may decide how often the inner ones run. */
spr_progress spr_unroll_loops(spr_optimizer *optimizer)
{
    spr_analyze(optimizer, SPR_ANALYSIS_CONSTRUCTS);
    /* An array of resources goes only when every index into it is constant. */
    bool unrolls_all = optimizer->options.is_legalizing && optimizer->has_settled_variables &&
                       spr_has_resource_variable(optimizer);
    SPR_ARRAY(unrolling) plans = {0};
    uint32_t *regions = spr_block_table(optimizer, sizeof *regions);
    for (uint32_t number = 1; optimizer->is_structured && number < optimizer->cfg.blocks.count;
         number++) {
        if (regions[number] || !spr_is_loop_header(spr_block_at(optimizer, number)) ||
            !may_unroll(optimizer, number)) {
            continue;
        }
        spr_analyze(optimizer, SPR_ANALYSIS_DOMINANCE);
        unrolling plan = plan_unrolling(optimizer, number, unrolls_all);
        for (uint32_t block = number; plan.header && block < spr_block_at(optimizer, number)->merge;
             block++) {
            regions[block] = number;
        }
        if (plan.header) {
            SPR_PUSH(optimizer->scratch, &plans, plan);
        }
    }
    if (plans.count == 0 || !spr_may_demote_escaping_values(optimizer)) {
        return spr_changed_blocks(false);
    }
    for (uint32_t index = 0; index < plans.count; index++) {
        const spr_cfg_block *header = spr_block_at(optimizer, plans.items[index].header);
        spr_demote_phis(optimizer, header->label);
        spr_demote_phis(optimizer, spr_block_at(optimizer, header->merge)->label);
    }
    spr_demote_escaping_values(optimizer, regions);
    for (uint32_t index = 0; index < plans.count; index++) {
        unroll_loop(optimizer, &plans.items[index]);
    }
    return spr_changed_blocks(true);
}
