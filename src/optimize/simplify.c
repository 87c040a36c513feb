/* One walk in reverse postorder that folds instructions and branches, gives equal values one
 * instruction, and forwards memory. Blocks that folded branches cut off are passed over, so a
 * constant reaches through any number of branches and phis at once. */
#include "optimize/simplify.h"

#include "optimize/variables.h"

typedef struct numbered_value {
    spr_op op;
    uint32_t version; /* Of the memory that it reads. */
    uint32_t hash;
} numbered_value;

/* The optimizer's `marks` say of a condition: twice the block from which on it is known, plus its
 * value there. */
typedef struct simplifier {
    spr_optimizer *optimizer;
    sprig_context *context;
    spr_memory memory;
    numbered_value *values; /* Open addressing, with a power of two of them. */
    uint32_t value_count, value_capacity;
    bool *is_live; /* By edge. */
    uint32_t block;
    bool has_changed, has_folded_branch;
} simplifier;

/* Value numbering */

static uint32_t hash_value(const sprig_context *context, spr_op op, uint32_t version)
{
    const spr_op_record *record = spr_op_at(context, op);
    spr_refs operands = spr_operands(context, op);
    uint64_t hash = spr_pair(record->opcode + (version << 12), record->type);
    for (uint32_t index = 0; index < operands.count; index++) {
        hash = (hash << 23 | hash >> 41) * UINT64_C(0x9E3779B97F4A7C15) + operands.items[index];
    }
    return (uint32_t)spr_hash_mix(0, hash);
}

static bool is_same_value(const sprig_context *context, spr_op op, spr_op other)
{
    const spr_op_record *record = spr_op_at(context, op);
    const spr_op_record *other_record = spr_op_at(context, other);
    spr_refs operands = spr_operands(context, op);
    spr_refs others = spr_operands(context, other);
    return record->opcode == other_record->opcode && record->type == other_record->type &&
           record->attributes == other_record->attributes && operands.count == others.count &&
           memcmp(operands.items, others.items, operands.count * sizeof(spr_ref)) == 0;
}

static void grow_values(simplifier *state)
{
    numbered_value *old = state->values;
    uint32_t old_capacity = state->value_capacity;
    state->value_capacity = old_capacity ? 4 * old_capacity : 256;
    state->values = spr_pool_zeroed(state->optimizer->scratch, state->value_capacity, sizeof *old);
    uint32_t mask = state->value_capacity - 1;
    for (uint32_t index = 0; index < old_capacity; index++) {
        uint32_t slot = old[index].hash & mask;
        while (old[index].op && state->values[slot].op) {
            slot = (slot + 1) & mask;
        }
        state->values[slot] = old[index].op ? old[index] : state->values[slot];
    }
}

/* Moves an op that an earlier branch computes to where it serves this block too. Its operands
 * dominate both places, and so their common dominator. */
static bool hoist_shared_value(simplifier *state, spr_op known, uint32_t home)
{
    enum {
        FURTHEST_HOIST = 32
    };
    spr_optimizer *optimizer = state->optimizer;
    if (!spr_does(optimizer, SPR_OPTIMIZE_HOIST) || !optimizer->is_structured ||
        state->has_folded_branch || !spr_may_speculate(optimizer, known)) {
        return false;
    }
    uint32_t above = home;
    for (unsigned step = 0; !spr_dominates(&optimizer->dominance, above, state->block); step++) {
        if (step == FURTHEST_HOIST) {
            return false;
        }
        above = optimizer->dominance.blocks.items[above].parent;
    }
    uint32_t loop = spr_repeating_loop(&optimizer->constructs, &optimizer->cfg, above);
    if (loop && spr_block_at(optimizer, loop)->merge <= home) {
        return false;
    }
    spr_move_before(state->context, known,
                    spr_block_end(state->context, spr_block_at(optimizer, above)->label));
    return true;
}

static bool is_available(simplifier *state, spr_op known)
{
    const spr_optimizer *optimizer = state->optimizer;
    uint32_t home = spr_cfg_block_of(&optimizer->cfg, known);
    if (home == state->block || spr_op_has(state->context, known, SPR_IS_CONVERGENT) ||
        spr_opcode(state->context, known) == SPR_OP_Phi) {
        return home == state->block;
    }
    return spr_dominates(&optimizer->dominance, home, state->block) ||
           hoist_shared_value(state, known, home);
}

static void number_value(simplifier *state, spr_op op, uint32_t version)
{
    sprig_context *context = state->context;
    if (!spr_does(state->optimizer, SPR_OPTIMIZE_NUMBER | SPR_OPTIMIZE_MEMORY)) {
        return;
    }
    if (state->value_count >= state->value_capacity / 2) {
        grow_values(state);
    }
    uint32_t hash = hash_value(context, op, version);
    uint32_t mask = state->value_capacity - 1;
    numbered_value *entry = &state->values[hash & mask];
    for (uint32_t slot = hash; entry->op && !(entry->hash == hash && entry->version == version &&
                                              is_same_value(context, op, entry->op));) {
        entry = &state->values[++slot & mask];
    }
    if (entry->op && is_available(state, entry->op)) {
        spr_replace(context, op, entry->op);
        state->has_changed = true;
        return;
    }
    state->value_count += !entry->op;
    *entry = (numbered_value){op, version, hash};
}

/* Instructions */

static spr_ref known_condition(const simplifier *state, spr_ref value, uint32_t block)
{
    uint32_t fact = spr_op_map_get(&state->optimizer->marks, value);
    return fact && spr_dominates(&state->optimizer->dominance, fact / 2, block)
               ? spr_number(state->context, SPR_TYPE_BOOL, fact % 2)
               : value;
}

/* Returns whether no operand is a value. */
static bool update_operands(simplifier *state, spr_op op)
{
    sprig_context *context = state->context;
    spr_refs operands = spr_operands(context, op);
    bool are_constant = true;
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_ref operand = spr_resolve(context, operands.items[index]);
        if (spr_is_value(operand) && spr_op_type(context, operand) == SPR_TYPE_BOOL) {
            operand = known_condition(state, operand, state->block);
        } else if (spr_is_symbol(operand) && spr_opcode(context, operand) == SPR_OP_Constant &&
                   spr_type_is_scalar(context, spr_op_type(context, operand))) {
            operand = spr_operand(context, operand, 0);
        }
        ((spr_ref *)operands.items)[index] = operand;
        are_constant &= !spr_is_value(operand);
    }
    return are_constant;
}

/* Constants go to the right, and values in the order of their handles. */
static void order_operands(sprig_context *context, spr_op op)
{
    spr_ref left = spr_operand(context, op, 0);
    spr_ref right = spr_operand(context, op, 1);
    if (spr_op_has(context, op, SPR_IS_COMMUTATIVE) && left > right) {
        spr_set_operand(context, op, 0, right);
        spr_set_operand(context, op, 1, left);
    }
}

static spr_ref apply_rules(simplifier *state, spr_op op, bool are_constant)
{
    spr_optimizer *optimizer = state->optimizer;
    sprig_context *context = state->context;
    spr_node constant =
        are_constant ? spr_fold_constants(optimizer, op, spr_operands(context, op)) : 0;
    if (constant) {
        return constant;
    }
    switch (spr_opcode(context, op)) {
    case SPR_OP_Undef:
        return spr_undefined(context, spr_op_type(context, op));
    case SPR_OP_CopyObject:
        return spr_operand(context, op, 0);
    case SPR_OP_AccessChain:
    case SPR_OP_InBoundsAccessChain:
        if (spr_operands(context, op).count == 1) {
            return spr_operand(context, op, 0);
        }
        return spr_combine_chains(optimizer, op) ? op : spr_apply_algebra(optimizer, op);
    case SPR_OP_CompositeConstruct:
    case SPR_OP_CompositeExtract:
    case SPR_OP_CompositeInsert:
    case SPR_OP_VectorShuffle:
    case SPR_OP_VectorExtractDynamic:
    case SPR_OP_VectorInsertDynamic:
        return spr_simplify_composite(optimizer, op);
    default:
        return spr_apply_algebra(optimizer, op);
    }
}

/* Returns whether the op is gone. Integers may be equal and differ in signedness. */
static bool give_way(simplifier *state, spr_op op, spr_ref value)
{
    sprig_context *context = state->context;
    if (spr_type_of(context, value) == spr_op_type(context, op)) {
        bool is_gone = spr_forward(context, op, value);
        state->has_changed |= is_gone;
        return is_gone;
    }
    if (spr_kind_of(context, spr_type_lane(context, spr_op_type(context, op))) == SPR_OP_TypeInt) {
        spr_rewrite(context, op, SPR_OP_Bitcast, SPR_REFS(value));
    }
    return false;
}

static void simplify_pure(simplifier *state, spr_op op, bool are_constant)
{
    enum {
        MOST_REWRITES = 8
    };
    order_operands(state->context, op);
    for (unsigned step = 0; step < MOST_REWRITES && spr_does(state->optimizer, SPR_OPTIMIZE_FOLD);
         step++) {
        spr_ref value = apply_rules(state, op, are_constant);
        if (value && value != op && give_way(state, op, value)) {
            return;
        }
        if (value != op) {
            break;
        }
        state->has_changed = true;
        are_constant = update_operands(state, op);
        order_operands(state->context, op);
    }
    number_value(state, op, 0);
}

static void simplify_load(simplifier *state, spr_op load)
{
    uint32_t version = 0;
    spr_ref value = spr_memory_load(&state->memory, load, &version);
    if (value) {
        give_way(state, load, value);
    } else if (version) {
        number_value(state, load, version);
    }
}

static void simplify_op(simplifier *state, spr_op op)
{
    sprig_context *context = state->context;
    bool are_constant = update_operands(state, op);
    unsigned opcode = spr_opcode(context, op);
    if (spr_op_has(context, op, SPR_IS_PURE)) {
        simplify_pure(state, op, are_constant);
    } else if (spr_op_has(context, op, SPR_STAYS_BESIDE_USER)) {
        spr_ref image = opcode == SPR_OP_Image ? spr_apply_algebra(state->optimizer, op) : 0;
        if (!image || !give_way(state, op, image)) {
            number_value(state, op, 0);
        }
    } else if (!spr_does(state->optimizer, SPR_OPTIMIZE_MEMORY)) {
        return;
    } else if (opcode == SPR_OP_Load) {
        simplify_load(state, op);
    } else if (spr_op_has(context, op, SPR_READS_TEXTURE | SPR_IS_CONVERGENT) &&
               !spr_op_has(context, op, SPR_READS_MEMORY | SPR_WRITES_MEMORY)) {
        /* Any effect makes a new version, demotion too, which changes who takes part. */
        uint32_t version = state->memory.state->versions[SPR_MEMORY_BUFFER];
        number_value(state, op, version);
    } else {
        state->has_changed |= spr_memory_effect(&state->memory, op);
    }
}

/* Blocks */

/* With `must_dominate` false, it dominates once the dead edges are gone. One from a later block
 * would mean a cycle that nothing leads into, and may be computed from the phi itself. */
static bool is_known_on_entry(const simplifier *state, spr_ref value, bool must_dominate)
{
    uint32_t home = spr_is_value(value) ? spr_cfg_block_of(&state->optimizer->cfg, value) : 1;
    return home < state->block &&
           (!must_dominate || spr_dominates(&state->optimizer->dominance, home, state->block));
}

/* The one value that all live edges bring, or 0. An undefined one may be any. */
static spr_ref only_incoming_value(simplifier *state, spr_op phi)
{
    sprig_context *context = state->context;
    const spr_cfg *cfg = &state->optimizer->cfg;
    spr_refs operands = spr_current_operands(context, phi);
    spr_ref only = 0;
    bool has_undefined = false;
    bool is_live = false;
    uint32_t slot = 0;
    SPR_FOR_INCOMING (cfg, edge, state->block) {
        is_live |= edge->from >= state->block || state->is_live[edge - cfg->edges.items];
        if (!spr_is_last_between(cfg, edge)) {
            continue;
        }
        spr_ref value = is_live ? operands.items[slot] : phi;
        bool is_undefined = spr_kind_of(context, value) == SPR_NODE_UNDEFINED;
        if (value != phi && !is_undefined) {
            if (only && only != value) {
                return 0;
            }
            only = value;
        }
        has_undefined |= is_undefined;
        is_live = false;
        slot += 2;
    }
    if (!only) {
        return spr_undefined(context, spr_op_type(context, phi));
    }
    return is_known_on_entry(state, only, has_undefined) ? only : 0;
}

/* Returns whether a live edge leads to the block. */
static bool enter_live_block(simplifier *state, uint32_t block)
{
    spr_optimizer *optimizer = state->optimizer;
    const spr_cfg *cfg = &optimizer->cfg;
    bool is_live = block == 1;
    SPR_FOR_INCOMING (cfg, edge, block) {
        /* Without structure, a later block may be another way into a cycle. */
        is_live |= state->is_live[edge - cfg->edges.items] ||
                   (edge->from > block && !optimizer->is_structured &&
                    !spr_dominates(&optimizer->dominance, block, edge->from));
    }
    if (!is_live) {
        return false;
    }
    state->block = block;
    const spr_edge *edge = spr_only_incoming(optimizer, block);
    spr_op branch = spr_block_at(optimizer, edge->from)->terminator;
    if (spr_opcode(state->context, branch) == SPR_OP_BranchConditional &&
        spr_is_value(spr_operand(state->context, branch, 0)) &&
        spr_does(optimizer, SPR_OPTIMIZE_FOLD)) {
        bool is_true = spr_operand(state->context, branch, SPR_IF_TRUE) ==
                       spr_block_ref(spr_block_at(optimizer, block)->label);
        spr_op_map_set(optimizer, &optimizer->marks, spr_operand(state->context, branch, 0),
                       2 * block + is_true);
    }
    if (spr_does(optimizer, SPR_OPTIMIZE_MEMORY)) {
        spr_memory_enter(&state->memory, block, state->is_live);
    }
    return true;
}

/* A branch on a negation swaps its targets instead. The graph's edges then name other operands. */
static bool invert_branch(sprig_context *context, spr_op branch)
{
    spr_refs operands = spr_operands(context, branch);
    if (spr_opcode(context, branch) != SPR_OP_BranchConditional || operands.count != 3 ||
        spr_source_opcode(context, operands.items[0]) != SPR_OP_LogicalNot) {
        return false;
    }
    spr_set_operands(
        context, branch,
        SPR_REFS(spr_operand(context, operands.items[0], 0), operands.items[2], operands.items[1]));
    return true;
}

static void leave_live_block(simplifier *state)
{
    spr_optimizer *optimizer = state->optimizer;
    const spr_cfg_block *block = spr_block_at(optimizer, state->block);
    spr_edge *edges = optimizer->cfg.edges.items + block->first_edge;
    update_operands(state, block->terminator);
    if (spr_does(optimizer, SPR_OPTIMIZE_FOLD) &&
        invert_branch(state->context, block->terminator)) {
        edges[0].operand = 3 - edges[0].operand;
        edges[1].operand = 3 - edges[1].operand;
    }
    uint32_t taken =
        spr_does(optimizer, SPR_OPTIMIZE_FOLD) ? spr_fold_branch(optimizer, state->block) : 0;
    state->has_folded_branch |= taken != 0;
    for (uint32_t index = 0; index < block->edge_count; index++) {
        state->is_live[block->first_edge + index] = !taken || edges[index].to == taken;
    }
}

static void simplify_block(simplifier *state)
{
    sprig_context *context = state->context;
    const spr_cfg_block *block = spr_block_at(state->optimizer, state->block);
    SPR_FOR_OPS(context, op, block->label)
    {
        if (op == block->merge_op || op == block->terminator) {
            break;
        }
        if (spr_opcode(context, op) != SPR_OP_Phi) {
            simplify_op(state, op);
            continue;
        }
        spr_ref value = only_incoming_value(state, op);
        if (!value || !give_way(state, op, value)) {
            number_value(state, op, 0);
        }
    }
    leave_live_block(state);
}

spr_progress spr_simplify_instructions(spr_optimizer *optimizer)
{
    spr_analyze(optimizer, SPR_ANALYSIS_ALL);
    simplifier state = {optimizer, optimizer->context, {optimizer}};
    state.is_live = spr_pool_zeroed(optimizer->scratch, optimizer->cfg.edges.count, sizeof(bool));
    if (spr_does(optimizer, SPR_OPTIMIZE_MEMORY)) {
        spr_memory_start(&state.memory);
    }
    SPR_FOR_BLOCKS(optimizer, block)
    {
        if (enter_live_block(&state, block)) {
            simplify_block(&state);
        }
    }
    return state.has_folded_branch ? spr_changed_blocks(true)
                                   : spr_changed_instructions(state.has_changed);
}
