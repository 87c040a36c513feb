/* Turns small selections into OpSelect. */
#include "optimize/simplify.h"

enum {
    MOST_SPECULATED_OPS = 8, /* In each arm. */
    MOST_ARM_BLOCKS = 8,
};

/* Headers are visited last to first, so an arm may be a run of blocks that inner selections left.
 */
typedef struct select_maker {
    spr_optimizer *optimizer;
    bool *is_flattened; /* By block: it was a merge block, and now has one predecessor. */
} select_maker;

typedef struct selection_arm {
    spr_op first, last; /* `last` is the header if the arm is empty. */
    uint32_t end;       /* The block that it leads to. */
} selection_arm;

static spr_op branch_target_label(const sprig_context *context, spr_op label)
{
    return spr_index(spr_operand(context, spr_last_child(context, label), 0));
}

/* Moves and addresses cost next to nothing on a device. */
static uint32_t speculation_cost(const sprig_context *context, spr_op op)
{
    unsigned opcode = spr_opcode(context, op);
    return !spr_is_access_chain(opcode) && opcode != SPR_OP_Bitcast &&
           !(opcode >= SPR_OP_VectorShuffle && opcode <= SPR_OP_CopyObject);
}

static bool add_block_cost(spr_optimizer *optimizer, spr_op label, uint32_t *cost)
{
    sprig_context *context = optimizer->context;
    SPR_FOR_CHILDREN (context, op, label) {
        if (spr_opcode(context, op) == SPR_OP_Branch) {
            return true;
        }
        spr_current_operands(context, op);
        if (!spr_is_debug_op(optimizer, op) &&
            (!spr_may_speculate(optimizer, op) ||
             (*cost += speculation_cost(context, op)) > MOST_SPECULATED_OPS)) {
            return false;
        }
    }
    return false;
}

/* Follows an arm for as long as it is cheap and nothing else leads into it. */
static selection_arm follow_arm(const select_maker *maker, const spr_cfg_block *header,
                                uint32_t side)
{
    spr_optimizer *optimizer = maker->optimizer;
    spr_op label =
        spr_index(spr_operand(optimizer->context, header->terminator, SPR_IF_TRUE + side));
    selection_arm arm = {label, header->label, spr_cfg_number(&optimizer->cfg, label)};
    uint32_t cost = 0;
    for (unsigned count = 0; count < MOST_ARM_BLOCKS; count++) {
        bool is_inner = maker->is_flattened[arm.end] ||
                        (spr_only_incoming(optimizer, arm.end)->from &&
                         spr_nesting_at(optimizer, arm.end)->role == SPR_ROLE_PLAIN);
        if (!is_inner || !add_block_cost(optimizer, label, &cost)) {
            break;
        }
        arm.last = label;
        label = branch_target_label(optimizer->context, label);
        arm.end = spr_cfg_number(&optimizer->cfg, label);
    }
    return arm;
}

static bool may_select_phis(spr_optimizer *optimizer, spr_op label)
{
    const sprig_context *context = optimizer->context;
    SPR_FOR_PHIS(context, phi, label)
    {
        spr_type type = spr_op_type(context, phi);
        if (spr_type_holds(optimizer, type, SPR_NOT_PLAIN_DATA | SPR_HOLDS_COOPERATIVE) ||
            (optimizer->features.version < 4 &&
             !spr_type_is_scalar(context, spr_type_lane(context, type))) ||
            spr_type_leaf_count(optimizer, type) > MOST_SPECULATED_OPS) {
            return false;
        }
    }
    return true;
}

static void hoist_arm(spr_optimizer *optimizer, const spr_cfg_block *header,
                      const selection_arm *arm)
{
    sprig_context *context = optimizer->context;
    for (spr_op label = arm->first, previous = header->label; previous != arm->last;
         previous = label, label = branch_target_label(context, label)) {
        SPR_FOR_OPS(context, op, label)
        {
            if (spr_opcode(context, op) != SPR_OP_Branch && !spr_is_debug_op(optimizer, op)) {
                spr_move_before(context, op, header->terminator);
            }
        }
    }
}

/* Before 1.4, the condition has the lanes of the result. */
static void select_phis(spr_optimizer *optimizer, const spr_cfg_block *header,
                        const selection_arm *arms)
{
    sprig_context *context = optimizer->context;
    spr_builder builder = spr_builder_for(context, header->terminator);
    SPR_FOR_PHIS(context, phi, spr_block_at(optimizer, arms[0].end)->label)
    {
        spr_ref condition = spr_current_operands(context, header->terminator).items[0];
        if (optimizer->features.version < 4) {
            condition = spr_build_broadcast(
                &builder, spr_type_shaped_like(context, SPR_TYPE_BOOL, spr_op_type(context, phi)),
                condition);
        }
        spr_refs incoming = spr_current_operands(context, phi);
        unsigned first = incoming.items[1] == spr_block_ref(arms[0].last) ? 0 : 2;
        spr_change_op(context, phi, SPR_OP_Select,
                      SPR_REFS(condition, incoming.items[first], incoming.items[2 - first]));
    }
}

static bool flatten_selection(select_maker *maker, uint32_t number)
{
    spr_optimizer *optimizer = maker->optimizer;
    sprig_context *context = optimizer->context;
    const spr_cfg_block *header = spr_block_at(optimizer, number);
    if (spr_opcode(context, header->terminator) != SPR_OP_BranchConditional ||
        spr_is_loop_header(header) || (optimizer->is_structured && !header->merge) ||
        spr_literal_value(context,
                          spr_operand(context, header->merge_op, SPR_SELECTION_MERGE_CONTROL)) &
            SPR_SelectionControl_DontFlatten) {
        return false;
    }
    selection_arm arms[] = {follow_arm(maker, header, 0), follow_arm(maker, header, 1)};
    uint32_t join = arms[0].end;
    spr_op label = spr_block_at(optimizer, join)->label;
    if (join != arms[1].end || join <= number || arms[0].last == arms[1].last ||
        (header->merge && join != header->merge) || !may_select_phis(optimizer, label)) {
        return false;
    }
    const spr_edge *edges = optimizer->cfg.edges.items;
    if (edges[edges[spr_block_at(optimizer, join)->first_incoming].next_incoming].next_incoming) {
        return false;
    }
    if (header->merge_op) {
        spr_erase(context, header->merge_op);
    }
    hoist_arm(optimizer, header, &arms[0]);
    hoist_arm(optimizer, header, &arms[1]);
    select_phis(optimizer, header, arms);
    spr_branch_to(context, header->terminator, 0, label);
    maker->is_flattened[join] = true;
    return true;
}

spr_progress spr_make_selects(spr_optimizer *optimizer)
{
    spr_analyze(optimizer, SPR_ANALYSIS_CONSTRUCTS);
    select_maker maker = {optimizer, spr_block_table(optimizer, sizeof(bool))};
    bool has_changed = false;
    for (uint32_t number = optimizer->cfg.blocks.count; --number > 0;) {
        has_changed |= flatten_selection(&maker, number);
    }
    return spr_changed_blocks(has_changed);
}
