/* Simplifies control flow, and keeps it structured. */
#include "optimize/optimizer.h"

static unsigned terminator_opcode(const spr_optimizer *optimizer, uint32_t block)
{
    return spr_opcode(optimizer->context, spr_block_at(optimizer, block)->terminator);
}

/* Whether a block other than the header has a two-way branch to `target`. Such a branch has no
 * merge instruction of its own, and is valid only while the header gives the target a meaning. */
static bool has_conditional_exit(const spr_optimizer *optimizer, uint32_t header, uint32_t target)
{
    SPR_FOR_INCOMING (&optimizer->cfg, edge, target) {
        if (edge->from != header && edge->from < target &&
            spr_block_at(optimizer, edge->from)->edge_count > 1) {
            return true;
        }
    }
    return false;
}

static bool is_selection_relied_on(const spr_optimizer *optimizer, uint32_t header)
{
    const spr_cfg_block *block = spr_block_at(optimizer, header);
    for (uint32_t index = 0; index < block->edge_count; index++) {
        uint32_t target = spr_cfg_successor(&optimizer->cfg, header, index);
        const spr_nesting *nesting = spr_nesting_at(optimizer, target);
        bool is_first_edge =
            spr_block_at(optimizer, target)->first_incoming == block->first_edge + index;
        if (nesting->owner == header && nesting->role != SPR_ROLE_MERGE && is_first_edge &&
            has_conditional_exit(optimizer, header, target)) {
            return true;
        }
    }
    return terminator_opcode(optimizer, header) != SPR_OP_Switch &&
           has_conditional_exit(optimizer, header, block->merge);
}

/* The target that a branch is sure to take, or 0. */
static spr_ref constant_target(sprig_context *context, spr_op terminator)
{
    unsigned opcode = spr_opcode(context, terminator);
    if (opcode != SPR_OP_BranchConditional && opcode != SPR_OP_Switch) {
        return 0;
    }
    spr_refs operands = spr_current_operands(context, terminator);
    if (opcode == SPR_OP_BranchConditional && operands.items[1] == operands.items[2]) {
        return operands.items[1];
    }
    spr_node selector = spr_constant_of(context, operands.items[0]);
    if (!selector || operands.count == 2 || spr_kind_of(context, selector) == SPR_NODE_UNDEFINED) {
        return 0;
    }
    uint64_t bits = spr_number_bits(context, selector);
    if (opcode == SPR_OP_BranchConditional) {
        return operands.items[bits ? 1 : 2];
    }
    for (uint32_t index = 2; index < operands.count; index += 2) {
        if (spr_number_bits(context, operands.items[index]) == bits) {
            return operands.items[index + 1];
        }
    }
    return operands.items[1];
}

/* A loop keeps its back edge, and one in a continue construct must not become endless. */
static bool may_fold_branch(const spr_optimizer *optimizer, uint32_t number, uint32_t taken)
{
    const spr_cfg_block *block = spr_block_at(optimizer, number);
    uint32_t loop = spr_repeating_loop(&optimizer->constructs, &optimizer->cfg, number);
    bool has_back_edge = spr_cfg_successor(&optimizer->cfg, number, 0) <= number ||
                         spr_cfg_successor(&optimizer->cfg, number, 1) <= number;
    if (spr_nesting_at(optimizer, loop)->is_in_continue || (has_back_edge && taken > number)) {
        return false;
    }
    return !block->merge || spr_is_loop_header(block) || !is_selection_relied_on(optimizer, number);
}

uint32_t spr_fold_branch(spr_optimizer *optimizer, uint32_t number)
{
    sprig_context *context = optimizer->context;
    const spr_cfg_block *block = spr_block_at(optimizer, number);
    spr_ref target = constant_target(context, block->terminator);
    uint32_t taken = target ? spr_cfg_number(&optimizer->cfg, target) : 0;
    if (!taken || (optimizer->is_structured && !may_fold_branch(optimizer, number, taken))) {
        return 0;
    }
    if (block->merge && taken != block->merge &&
        terminator_opcode(optimizer, number) == SPR_OP_Switch) {
        /* The case may break out of it. */
        spr_set_operands(context, block->terminator, SPR_REFS(spr_i32(context, 0), target));
    } else {
        spr_branch_to(context, block->terminator, spr_is_loop_header(block) ? 0 : block->merge_op,
                      spr_index(target));
    }
    return taken;
}

/* Dissolving constructs */

/* Whether control comes to a block from the construct's own level, and by one plain branch. */
static bool is_reached_directly(const spr_optimizer *optimizer, uint32_t header, uint32_t block)
{
    uint32_t from = spr_only_incoming(optimizer, block)->from;
    return from && spr_block_at(optimizer, from)->edge_count == 1 &&
           spr_construct_at_end(&optimizer->constructs, &optimizer->cfg, from) == header;
}

/* Takes a construct with one way in, which serves only to be broken out of. */
static bool drop_unbroken_construct(spr_optimizer *optimizer, uint32_t header)
{
    const spr_cfg_block *block = spr_block_at(optimizer, header);
    if (block->edge_count != 1 || (spr_block_at(optimizer, block->merge)->first_incoming &&
                                   !is_reached_directly(optimizer, header, block->merge))) {
        return false;
    }
    spr_op target = spr_block_at(optimizer, spr_cfg_successor(&optimizer->cfg, header, 0))->label;
    spr_branch_to(optimizer->context, block->terminator, block->merge_op, target);
    return true;
}

/* A switch needs no continue target, but cannot be left from within another switch. */
static bool make_switch_of_loop(spr_optimizer *optimizer, uint32_t header)
{
    sprig_context *context = optimizer->context;
    const spr_cfg_block *block = spr_block_at(optimizer, header);
    if (block->edge_count != 1) {
        return false;
    }
    SPR_FOR_INCOMING (&optimizer->cfg, edge, block->merge) {
        if (spr_nesting_at(optimizer, edge->from)->breakable != header) {
            return false;
        }
    }
    spr_change_op(context, block->merge_op, SPR_OP_SelectionMerge,
                  SPR_REFS(spr_operand(context, block->merge_op, 0), SPR_LITERAL(0)));
    spr_change_op(context, block->terminator, SPR_OP_Switch,
                  SPR_REFS(spr_i32(context, 0), spr_operand(context, block->terminator, 0)));
    return true;
}

/* `do { ... } while (false)`: the continue construct becomes the end of the body. */
static bool cut_untaken_back_edge(spr_optimizer *optimizer, uint32_t header)
{
    sprig_context *context = optimizer->context;
    const spr_cfg_block *block = spr_block_at(optimizer, header);
    const spr_cfg_block *latch = spr_block_at(optimizer, block->merge - 1);
    spr_op merge = spr_block_at(optimizer, block->merge)->label;
    if (constant_target(context, latch->terminator) != spr_block_ref(merge) ||
        (block->continue_target != header &&
         !is_reached_directly(optimizer, header, block->continue_target))) {
        return false;
    }
    spr_branch_to(context, latch->terminator, 0, merge);
    spr_op unreached = spr_insert_block(context, latch->label, block->label);
    spr_set_operand(context, block->merge_op, SPR_LOOP_MERGE_CONTINUE_BLOCK,
                    spr_block_ref(unreached));
    return true;
}

/* `if (c) break;` needs no selection of its own. */
static bool drop_selection_of_exit(spr_optimizer *optimizer, uint32_t header)
{
    const spr_cfg_block *block = spr_block_at(optimizer, header);
    bool has_exit = false;
    for (uint32_t index = 0; index < 2; index++) {
        const spr_nesting *target =
            spr_nesting_at(optimizer, spr_cfg_successor(&optimizer->cfg, header, index));
        has_exit |= target->owner != header && target->role != SPR_ROLE_PLAIN;
    }
    const spr_edge *first =
        optimizer->cfg.edges.items + spr_block_at(optimizer, block->merge)->first_incoming;
    if (!has_exit || first->next_incoming || is_selection_relied_on(optimizer, header)) {
        return false;
    }
    spr_erase(optimizer->context, block->merge_op);
    return true;
}

static bool dissolve_construct(spr_optimizer *optimizer, uint32_t header)
{
    const spr_cfg_block *block = spr_block_at(optimizer, header);
    if (!spr_is_loop_header(block)) {
        return terminator_opcode(optimizer, header) == SPR_OP_Switch
                   ? drop_unbroken_construct(optimizer, header)
                   : drop_selection_of_exit(optimizer, header);
    }
    if (spr_block_at(optimizer, block->continue_target)->first_incoming) {
        return cut_untaken_back_edge(optimizer, header);
    }
    return drop_unbroken_construct(optimizer, header) || make_switch_of_loop(optimizer, header);
}

spr_progress spr_dissolve_constructs(spr_optimizer *optimizer)
{
    spr_analyze(optimizer, SPR_ANALYSIS_CONSTRUCTS);
    bool has_changed = false;
    SPR_FOR_BLOCKS(optimizer, number)
    {
        if (spr_fold_branch(optimizer, number)) {
            has_changed = true;
        } else if (optimizer->is_structured && spr_block_at(optimizer, number)->merge) {
            has_changed |= dissolve_construct(optimizer, number);
        }
    }
    return spr_changed_blocks(has_changed);
}

/* Skipping empty blocks */

static bool is_empty_block(const spr_optimizer *optimizer, const spr_cfg_block *block)
{
    spr_op op = spr_first_child(optimizer->context, block->label);
    while (spr_is_debug_op(optimizer, op)) {
        op = spr_next(optimizer->context, op);
    }
    return spr_opcode(optimizer->context, op) == SPR_OP_Branch;
}

static bool may_branch_directly(const spr_optimizer *optimizer, uint32_t from, uint32_t target)
{
    const sprig_context *context = optimizer->context;
    const spr_nesting *nesting = spr_nesting_at(optimizer, target);
    spr_op label = spr_block_at(optimizer, target)->label;
    if (terminator_opcode(optimizer, from) == SPR_OP_Switch) {
        return nesting->role == SPR_ROLE_MERGE && nesting->owner == from &&
               spr_opcode(context, spr_first_child(context, label)) != SPR_OP_Phi;
    }
    if (terminator_opcode(optimizer, from) != SPR_OP_BranchConditional ||
        spr_refs_hold(spr_operands(context, spr_block_at(optimizer, from)->terminator),
                      spr_block_ref(label))) {
        return false;
    }
    const spr_nesting *source = spr_nesting_at(optimizer, from);
    return !optimizer->is_structured ||
           (target > from &&
            (nesting->role == SPR_ROLE_MERGE || nesting->role == SPR_ROLE_CONTINUE) &&
            (nesting->owner == from || nesting->owner == source->loop ||
             nesting->owner == source->breakable));
}

spr_progress spr_skip_empty_blocks(spr_optimizer *optimizer)
{
    sprig_context *context = optimizer->context;
    spr_analyze(optimizer, SPR_ANALYSIS_CONSTRUCTS);
    bool has_changed = false;
    SPR_FOR_BLOCKS(optimizer, number)
    {
        const spr_cfg_block *block = spr_block_at(optimizer, number);
        const spr_edge *edge = spr_only_incoming(optimizer, number);
        unsigned role = spr_nesting_at(optimizer, number)->role;
        if (!edge->from || role == SPR_ROLE_MERGE || role == SPR_ROLE_CONTINUE ||
            !is_empty_block(optimizer, block) ||
            !may_branch_directly(optimizer, edge->from,
                                 spr_cfg_successor(&optimizer->cfg, number, 0))) {
            continue;
        }
        const spr_cfg_block *from = spr_block_at(optimizer, edge->from);
        spr_set_operand(context, from->terminator, edge->operand,
                        spr_operand(context, block->terminator, 0));
        spr_replace(context, block->label, from->label); /* For the target's phis. */
        has_changed = true;
    }
    return spr_changed_blocks(has_changed);
}

/* Joining blocks */

typedef struct joined_block {
    uint32_t head; /* The first block of the run that it has become part of. */
    uint8_t role;
} joined_block;

static bool holds_convergent_op(const sprig_context *context, spr_op label)
{
    SPR_FOR_CHILDREN (context, op, label) {
        unsigned opcode = spr_opcode(context, op);
        bool is_known = spr_op_has(context, op, SPR_IS_PURE | SPR_ONLY_READS | SPR_IS_TERMINATOR) ||
                        opcode == SPR_OP_Store || spr_opcode_is_debug_info(opcode);
        if (!is_known || spr_op_has(context, op, SPR_IS_CONVERGENT)) {
            return true;
        }
    }
    return false;
}

/* Whether the run from `head` may become the merge block `number`. Invocations that break in
 * different iterations would then run it together. */
static bool may_become_merge(const spr_optimizer *optimizer, uint32_t head, uint32_t number)
{
    uint32_t owner = spr_nesting_at(optimizer, number)->owner;
    uint32_t from = spr_only_incoming(optimizer, head)->from;
    if (terminator_opcode(optimizer, owner) != SPR_OP_Switch &&
        !spr_is_loop_header(spr_block_at(optimizer, owner))) {
        return from == owner;
    }
    return from && !holds_convergent_op(optimizer->context, spr_block_at(optimizer, head)->label);
}

static bool may_join(const spr_optimizer *optimizer, const joined_block *joined, uint32_t head,
                     uint32_t number)
{
    const spr_cfg_block *block = spr_block_at(optimizer, number);
    const spr_nesting *nesting = spr_nesting_at(optimizer, number);
    bool is_loop_header = spr_is_loop_header(spr_block_at(optimizer, head));
    if (is_loop_header && (block->merge_op || block->edge_count == 0 ||
                           terminator_opcode(optimizer, number) == SPR_OP_Switch)) {
        return false;
    }
    if (nesting->role == SPR_ROLE_PLAIN || !optimizer->is_structured) {
        return nesting->role == SPR_ROLE_PLAIN;
    }
    if (nesting->role == SPR_ROLE_CONTINUE && head == nesting->owner) {
        return number + 1 == spr_block_at(optimizer, head)->merge;
    }
    if (is_loop_header || joined[head].role != SPR_ROLE_PLAIN) {
        return false;
    }
    return nesting->role == SPR_ROLE_CONTINUE
               ? spr_nesting_at(optimizer, head)->header == nesting->owner
               : nesting->role == SPR_ROLE_MERGE && may_become_merge(optimizer, head, number);
}

spr_progress spr_join_blocks(spr_optimizer *optimizer)
{
    sprig_context *context = optimizer->context;
    spr_analyze(optimizer, SPR_ANALYSIS_CONSTRUCTS);
    joined_block *joined = spr_block_table(optimizer, sizeof *joined);
    bool has_changed = false;
    SPR_FOR_BLOCKS(optimizer, number)
    {
        joined[number] = (joined_block){number, spr_nesting_at(optimizer, number)->role};
        uint32_t from = spr_only_incoming(optimizer, number)->from;
        uint32_t head = joined[from].head;
        if (!from || terminator_opcode(optimizer, from) != SPR_OP_Branch ||
            !may_join(optimizer, joined, head, number)) {
            continue;
        }
        const spr_cfg_block *first = spr_block_at(optimizer, head);
        const spr_cfg_block *block = spr_block_at(optimizer, number);
        spr_erase(context, spr_block_at(optimizer, from)->terminator);
        spr_move_rest(context, spr_first_child(context, block->label), first->label);
        if (spr_is_loop_header(first)) {
            spr_move_before(context, first->merge_op, block->terminator);
        }
        spr_replace(context, block->label, first->label);
        joined[head].role |= joined[number].role;
        joined[number].head = head;
        has_changed = true;
    }
    return spr_changed_blocks(has_changed);
}
