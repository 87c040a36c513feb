/* Removes all that no effect depends on: instructions, lanes and members, stores to variables that
 * are never read, and whole selections and loops. Debug information keeps nothing alive. */
#include "optimize/simplify.h"

#define ALL_PARTS UINT32_MAX

/* The optimizer's `marks` have a bit for each live part of a value, the last standing for the rest.
 * Its `links` lead from a variable through its stores. */
typedef struct liveness {
    spr_optimizer *optimizer;
    sprig_context *context;
    spr_words worklist;
    bool removes_constructs;
    /* By header: a list of the blocks whose branches count as long as its construct does. */
    uint32_t *first_members, *next_members;
} liveness;

static uint32_t part_bit(const sprig_context *context, spr_ref literal)
{
    uint32_t index = spr_literal_value(context, literal);
    return UINT32_C(1) << (index < 31 ? index : 31);
}

SPR_INLINE void mark_parts(liveness *state, spr_ref value, uint32_t parts)
{
    spr_optimizer *optimizer = state->optimizer;
    if (!spr_is_value(value)) {
        return;
    }
    uint32_t known = spr_op_map_get(&optimizer->marks, value);
    if (parts & ~known) {
        spr_op_map_set(optimizer, &optimizer->marks, value, known | parts);
        spr_words_push(optimizer->scratch, &state->worklist, value);
    }
}

static void mark_branch(liveness *state, uint32_t block)
{
    mark_parts(state, spr_block_at(state->optimizer, block)->terminator, ALL_PARTS);
}

static void mark_incoming_branches(liveness *state, uint32_t block)
{
    SPR_FOR_INCOMING (&state->optimizer->cfg, edge, block) {
        mark_branch(state, edge->from);
    }
}

/* A live construct needs its own branches, and those that break out of the constructs in it. */
static void follow_branch(liveness *state, spr_op terminator)
{
    uint32_t number = spr_cfg_block_of(&state->optimizer->cfg, terminator);
    const spr_cfg_block *block = spr_block_at(state->optimizer, number);
    for (uint32_t member = state->first_members[number]; member;
         member = state->next_members[member]) {
        mark_branch(state, member);
    }
    mark_incoming_branches(state, block->merge);
    mark_incoming_branches(state, block->continue_target);
}

static void follow_block(liveness *state, spr_op label)
{
    const spr_optimizer *optimizer = state->optimizer;
    uint32_t block = spr_cfg_number(&optimizer->cfg, label);
    mark_branch(state, spr_nesting_at(optimizer, block)->header);
    if (spr_is_loop_header(spr_block_at(optimizer, block))) {
        mark_branch(state, block);
    }
}

/* The parts of the operand at `index` that the live `parts` of a construction need. */
static uint32_t constructed_parts(const sprig_context *context, spr_op op, uint32_t index,
                                  uint32_t parts)
{
    spr_refs operands = spr_operands(context, op);
    unsigned kind = spr_kind_of(context, spr_op_type(context, op));
    if (parts == ALL_PARTS || operands.count == 1 || operands.count > 16) {
        return ALL_PARTS;
    }
    uint32_t lanes = 1;
    for (uint32_t place = 0; place <= index; place++) {
        lanes = kind == SPR_OP_TypeVector
                    ? spr_type_lane_count(context, spr_type_of(context, operands.items[place]))
                    : 1;
        parts >>= place < index ? lanes : 0;
    }
    parts &= (uint32_t)spr_width_mask(lanes);
    return parts && lanes == 1 ? ALL_PARTS : parts;
}

static void follow_shuffle(liveness *state, spr_refs operands, uint32_t parts)
{
    const sprig_context *context = state->context;
    uint32_t first_count = spr_type_lane_count(context, spr_type_of(context, operands.items[0]));
    uint32_t sides[2] = {0};
    for (uint32_t index = 2; index < operands.count; index++) {
        uint32_t lane = spr_literal_value(context, operands.items[index]);
        if ((parts & part_bit(context, SPR_LITERAL(index - 2))) && lane != UINT32_MAX) {
            sides[lane >= first_count] |=
                part_bit(context, SPR_LITERAL(lane < first_count ? lane : lane - first_count));
        }
    }
    mark_parts(state, operands.items[0], sides[0]);
    mark_parts(state, operands.items[1], sides[1]);
}

static void follow_insert(liveness *state, spr_refs operands, uint32_t parts)
{
    uint32_t bit = part_bit(state->context, operands.items[2]);
    bool covers_part = operands.count == 3 && bit >> 31 == 0;
    mark_parts(state, operands.items[0], parts & bit ? ALL_PARTS : 0);
    mark_parts(state, operands.items[1], covers_part ? parts & ~bit : parts);
}

/* Whether the parts of a value may be told apart, and some be left undefined. */
static bool has_separate_parts(liveness *state, spr_ref value)
{
    return state->removes_constructs &&
           !spr_type_holds(state->optimizer, spr_type_of(state->context, value),
                           SPR_NOT_PLAIN_DATA | SPR_HOLDS_COOPERATIVE | SPR_HOLDS_ADDRESS);
}

static void follow_operands(liveness *state, spr_op op, uint32_t parts)
{
    const sprig_context *context = state->context;
    spr_refs operands = spr_operands(context, op);
    unsigned opcode = spr_opcode(context, op);
    if (opcode == SPR_OP_CompositeExtract && has_separate_parts(state, operands.items[0])) {
        mark_parts(state, operands.items[0], part_bit(context, operands.items[1]));
    } else if (opcode == SPR_OP_CompositeInsert && has_separate_parts(state, op)) {
        follow_insert(state, operands, parts);
    } else if (opcode == SPR_OP_VectorShuffle && has_separate_parts(state, op)) {
        follow_shuffle(state, operands, parts);
    } else if (opcode == SPR_OP_CompositeConstruct) {
        for (uint32_t index = 0; index < operands.count; index++) {
            mark_parts(state, operands.items[index], constructed_parts(context, op, index, parts));
        }
    } else {
        bool is_lanewise = parts != ALL_PARTS &&
                           (opcode == SPR_OP_Phi || spr_op_has(context, op, SPR_IS_LANEWISE));
        for (uint32_t index = 0; index < operands.count; index++) {
            spr_ref operand = operands.items[index];
            bool is_alike = is_lanewise && spr_is_value(operand) &&
                            !spr_type_is_scalar(context, spr_op_type(context, operand));
            mark_parts(state, operand, is_alike ? parts : ALL_PARTS);
        }
    }
}

static void follow_live_op(liveness *state, spr_op op)
{
    spr_optimizer *optimizer = state->optimizer;
    const sprig_context *context = state->context;
    unsigned opcode = spr_opcode(context, op);
    if (opcode == SPR_OP_Label) {
        follow_block(state, op);
        return;
    }
    follow_operands(state, op, spr_op_map_get(&optimizer->marks, op));
    if (opcode == SPR_OP_Variable || opcode == SPR_OP_Store) {
        mark_parts(state, spr_op_map_get(&optimizer->links, op), ALL_PARTS);
    }
    if (!state->removes_constructs) {
        return;
    }
    mark_parts(state, spr_parent(context, op), ALL_PARTS);
    if (opcode == SPR_OP_Phi) {
        mark_incoming_branches(state, spr_cfg_block_of(&optimizer->cfg, op));
    } else if (spr_op_has(context, op, SPR_IS_TERMINATOR)) {
        follow_branch(state, op);
    }
}

/* Whether the op is live whatever uses it. A store to a variable is left to the variable. */
static bool has_effect(liveness *state, spr_op op)
{
    spr_optimizer *optimizer = state->optimizer;
    sprig_context *context = state->context;
    unsigned opcode = spr_opcode(context, op);
    if (opcode == SPR_OP_Load) {
        return spr_is_volatile_access(optimizer, op);
    }
    if (opcode == SPR_OP_ImageRead || opcode == SPR_OP_ImageSparseRead) {
        return spr_has_volatile_flag(context, op);
    }
    if (opcode == SPR_OP_Store) {
        spr_ref root = spr_chain_root(context, spr_operand(context, op, 0));
        if (spr_source_opcode(context, root) != SPR_OP_Variable ||
            spr_is_volatile_access(optimizer, op)) {
            return true;
        }
        spr_op_map_set(optimizer, &optimizer->links, op, spr_op_map_get(&optimizer->links, root));
        spr_op_map_set(optimizer, &optimizer->links, root, op);
        return false;
    }
    if (spr_op_has(context, op, SPR_IS_CONVERGENT)) {
        return spr_op_has(context, op, SPR_READS_MEMORY | SPR_WRITES_MEMORY);
    }
    return !spr_op_has(context, op,
                       SPR_IS_PURE | SPR_ONLY_READS | SPR_IS_VARIABLE | SPR_IS_TERMINATOR |
                           SPR_IS_MERGE_HEADER) &&
           !spr_is_debug_op(optimizer, op);
}

/* A construct whose merge block is unreachable has nowhere to be skipped to. */
static void mark_needed_branch(liveness *state, uint32_t number)
{
    const spr_optimizer *optimizer = state->optimizer;
    const spr_cfg_block *block = spr_block_at(optimizer, number);
    uint32_t header = spr_nesting_at(optimizer, number)->header;
    bool leaves = block->edge_count == 0 &&
                  spr_opcode(state->context, block->terminator) != SPR_OP_Unreachable;
    if (!state->removes_constructs || leaves ||
        (block->merge ? !spr_block_at(optimizer, block->merge)->first_incoming : !header)) {
        mark_branch(state, number);
    } else if (!block->merge) {
        state->next_members[number] = state->first_members[header];
        state->first_members[header] = number;
    }
}

static void find_live_ops(liveness *state)
{
    spr_optimizer *optimizer = state->optimizer;
    SPR_FOR_BLOCKS(optimizer, block)
    {
        SPR_FOR_CHILDREN (state->context, op, spr_block_at(optimizer, block)->label) {
            spr_current_operands(state->context, op);
            if (!spr_op_has(state->context, op, SPR_IS_PURE) && has_effect(state, op)) {
                mark_parts(state, op, ALL_PARTS);
            }
        }
        mark_needed_branch(state, block);
    }
    while (state->worklist.count > 0) {
        follow_live_op(state, state->worklist.items[--state->worklist.count]);
    }
}

static bool is_dead_value(const liveness *state, spr_ref operand)
{
    return spr_is_value(operand) && !spr_op_map_get(&state->optimizer->marks, operand);
}

/* A live composite may name a value of which it needs nothing. Returns whether it changed. */
static bool drop_dead_parts(liveness *state, spr_op op, uint32_t parts)
{
    sprig_context *context = state->context;
    spr_refs operands = spr_current_operands(context, op);
    if (spr_opcode(context, op) == SPR_OP_CompositeInsert &&
        !(parts & part_bit(context, operands.items[2]))) {
        spr_replace(context, op, operands.items[1]);
        return true;
    }
    bool has_changed = false;
    for (uint32_t index = 0; index < operands.count; index++) {
        if (is_dead_value(state, operands.items[index])) {
            spr_set_operand(context, op, index,
                            spr_undefined(context, spr_op_type(context, operands.items[index])));
            has_changed = true;
        }
    }
    return has_changed;
}

static bool describes_dead_value(const liveness *state, spr_op op)
{
    spr_refs operands = spr_operands(state->context, op);
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_ref operand = operands.items[index];
        if (is_dead_value(state, operand) && !spr_is_debug_op(state->optimizer, operand)) {
            return true;
        }
    }
    return false;
}

static bool sweep_block(liveness *state, const spr_cfg_block *block)
{
    sprig_context *context = state->context;
    bool has_changed = false;
    SPR_FOR_OPS(context, op, block->label)
    {
        uint32_t parts = spr_op_map_get(&state->optimizer->marks, op);
        unsigned opcode = spr_opcode(context, op);
        if (op == block->merge_op || op == block->terminator) {
            break;
        }
        if (parts) {
            bool is_composite = opcode >= SPR_OP_VectorShuffle && opcode <= SPR_OP_CompositeInsert;
            has_changed |= is_composite && drop_dead_parts(state, op, parts);
        } else if (!spr_is_debug_op(state->optimizer, op)) {
            spr_erase(context, op);
            has_changed = true;
        } else if (describes_dead_value(state, op)) {
            spr_erase(context, op);
        }
    }
    return has_changed;
}

spr_progress spr_sweep_dead_code(spr_optimizer *optimizer)
{
    spr_analyze(optimizer, SPR_ANALYSIS_CONSTRUCTS);
    liveness state = {optimizer, optimizer->context,
                      .removes_constructs =
                          optimizer->is_structured && spr_does(optimizer, SPR_OPTIMIZE_DEAD_CODE),
                      .first_members = spr_block_table(optimizer, sizeof(uint32_t)),
                      .next_members = spr_block_table(optimizer, sizeof(uint32_t))};
    find_live_ops(&state);
    bool has_changed = false;
    bool has_skipped_construct = false;
    SPR_FOR_BLOCKS(optimizer, number)
    {
        const spr_cfg_block *block = spr_block_at(optimizer, number);
        has_changed |= sweep_block(&state, block);
        if (block->merge && is_dead_value(&state, block->terminator)) {
            spr_branch_to(state.context, block->terminator, block->merge_op,
                          spr_block_at(optimizer, block->merge)->label);
            has_skipped_construct = true;
        }
    }
    return has_skipped_construct ? spr_changed_blocks(true) : spr_changed_instructions(has_changed);
}
