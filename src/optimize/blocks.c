/* Brings the blocks of a function into the normal form that SPR_ANALYSIS_CFG describes. So a pass
 * that removes an edge need not mend phis, remove blocks or keep them in order. */
#include "optimize/optimizer.h"

typedef struct sorted_block {
    uint32_t came_from, next_successor;
    uint32_t slot; /* Its place among the predecessors of `slot_owner`. */
    uint32_t slot_owner;
    bool is_reachable, is_visited, is_in_continue;
} sorted_block;

typedef struct block_sorter {
    spr_optimizer *optimizer;
    const spr_cfg *cfg;
    sorted_block *visits;
    uint32_t *postorder;
    uint32_t count;
} block_sorter;

static void build_current_cfg(spr_optimizer *optimizer)
{
    sprig_context *context = optimizer->context;
    spr_cfg_start(&optimizer->cfg, optimizer->function);
    SPR_FOR_CHILDREN (context, label, optimizer->function) {
        spr_cfg_block *block = spr_cfg_add_block(&optimizer->cfg, label);
        block->terminator = spr_last_child(context, label);
        block->merge_op = spr_merge_op_before(context, block->terminator);
        spr_current_operands(context, block->terminator);
        spr_current_operands(context, block->merge_op);
    }
    spr_cfg_connect(&optimizer->cfg);
}

static void mark_reachable_blocks(block_sorter *sorter)
{
    uint32_t *stack = sorter->postorder;
    uint32_t height = 0;
    stack[height++] = 1;
    sorter->visits[1].is_reachable = true;
    while (height > 0) {
        uint32_t block = stack[--height];
        for (uint32_t index = 0; index < sorter->cfg->blocks.items[block].edge_count; index++) {
            uint32_t target = spr_cfg_successor(sorter->cfg, block, index);
            if (!sorter->visits[target].is_reachable) {
                sorter->visits[target].is_reachable = true;
                stack[height++] = target;
            }
        }
    }
}

/* The merge block is searched first and the first target last, which the order then reverses. */
static uint32_t next_block_to_sort(block_sorter *sorter, uint32_t number)
{
    const spr_cfg_block *block = &sorter->cfg->blocks.items[number];
    sorted_block *visit = &sorter->visits[number];
    while (visit->is_reachable && visit->next_successor < block->edge_count + 2) {
        uint32_t step = visit->next_successor++;
        uint32_t next = step == 0 ? block->merge : block->continue_target;
        if (step >= 2) {
            next = spr_cfg_successor(sorter->cfg, number, block->edge_count + 1 - step);
        } else if (!sorter->optimizer->is_structured) {
            continue;
        }
        if (next && !sorter->visits[next].is_visited) {
            sorter->visits[next].is_in_continue =
                visit->is_in_continue || (step == 1 && sorter->visits[next].is_reachable);
            return next;
        }
    }
    return 0;
}

/* Every path in a continue construct leads back to the header, so none of it can be emptied. */
static bool sort_blocks(block_sorter *sorter)
{
    sorter->visits[1].is_visited = true;
    for (uint32_t block = 1; block;) {
        uint32_t next = next_block_to_sort(sorter, block);
        if (!next) {
            sorter->postorder[sorter->count++] = block;
            block = sorter->visits[block].came_from;
            continue;
        }
        sorted_block *visit = &sorter->visits[next];
        if (visit->is_in_continue && !visit->is_reachable &&
            next == sorter->cfg->blocks.items[block].merge) {
            return false;
        }
        visit->is_visited = true;
        visit->came_from = block;
        block = next;
    }
    return true;
}

/* Returns whether its edges changed. */
static bool empty_unreachable_block(block_sorter *sorter, uint32_t number)
{
    sprig_context *context = sorter->optimizer->context;
    const spr_cfg_block *block = &sorter->cfg->blocks.items[number];
    uint32_t owner = sorter->visits[number].came_from;
    const spr_cfg_block *header = &sorter->cfg->blocks.items[owner];
    while (spr_first_child(context, block->label) != block->terminator) {
        spr_erase(context, spr_first_child(context, block->label));
    }
    if (header->merge == number) {
        spr_change_op(context, block->terminator, SPR_OP_Unreachable, SPR_NO_REFS);
        return block->edge_count > 0;
    }
    spr_branch_to(context, block->terminator, 0, header->label);
    return block->merge_op || block->edge_count != 1 ||
           spr_cfg_successor(sorter->cfg, number, 0) != owner;
}

/* In a kernel a merge instruction is a hint, and is worth keeping only for its loop controls. */
static bool drop_stale_hint(block_sorter *sorter, uint32_t number)
{
    sprig_context *context = sorter->optimizer->context;
    const spr_cfg_block *block = &sorter->cfg->blocks.items[number];
    if (!block->merge_op) {
        return false;
    }
    uint32_t ways_in = 0;
    SPR_FOR_INCOMING (sorter->cfg, edge, number) {
        ways_in += sorter->visits[edge->from].is_reachable;
    }
    if (ways_in > 1 &&
        spr_operand(context, block->merge_op, SPR_LOOP_MERGE_CONTROL) > SPR_LITERAL(0) &&
        sorter->visits[block->merge].is_reachable &&
        sorter->visits[block->continue_target].is_reachable) {
        return false;
    }
    spr_erase(context, block->merge_op);
    return true;
}

/* Returns whether the graph changed. */
static bool apply_block_order(block_sorter *sorter)
{
    spr_optimizer *optimizer = sorter->optimizer;
    sprig_context *context = optimizer->context;
    bool has_changed = false;
    SPR_FOR_BLOCKS(optimizer, number)
    {
        if (!sorter->visits[number].is_visited) {
            spr_erase(context, spr_block_at(optimizer, number)->label);
            has_changed = true;
        } else if (!sorter->visits[number].is_reachable) {
            has_changed |= empty_unreachable_block(sorter, number);
        } else if (!optimizer->is_structured) {
            has_changed |= drop_stale_hint(sorter, number);
        }
    }
    spr_op place = spr_first_child(context, optimizer->function);
    for (uint32_t index = sorter->count; index-- > 0;) {
        spr_op label = spr_block_at(optimizer, sorter->postorder[index])->label;
        if (label == place) {
            place = spr_next(context, place);
        } else {
            spr_move_before(context, label, place);
            has_changed = true;
        }
    }
    return has_changed;
}

/* A new predecessor is an unreachable continue target, or brings no value that is used. */
static void fit_phi(block_sorter *sorter, spr_op phi, uint32_t block)
{
    spr_optimizer *optimizer = sorter->optimizer;
    sprig_context *context = optimizer->context;
    spr_words *fitted = &optimizer->operands;
    for (uint32_t index = 0; index < fitted->count; index += 2) {
        fitted->items[index] = 0;
    }
    spr_refs operands = spr_current_operands(context, phi);
    for (uint32_t index = 0; index < operands.count; index += 2) {
        const sorted_block *from =
            &sorter->visits[spr_cfg_number(sorter->cfg, operands.items[index + 1])];
        if (from->slot_owner == block) {
            fitted->items[from->slot] = operands.items[index];
        }
    }
    for (uint32_t index = 0; index < fitted->count; index += 2) {
        if (!fitted->items[index]) {
            bool is_back_edge = spr_cfg_number(sorter->cfg, fitted->items[index + 1]) >= block;
            fitted->items[index] =
                is_back_edge ? phi : spr_undefined(context, spr_op_type(context, phi));
        }
    }
    if (fitted->count > 2) {
        spr_set_operands(context, phi, SPR_REFS_OF(fitted));
    } else {
        spr_change_op(context, phi, SPR_OP_CopyObject, SPR_REFS(fitted->items[0]));
        spr_forward(context, phi, fitted->items[0]);
    }
}

static void fit_phis(block_sorter *sorter, uint32_t block)
{
    spr_optimizer *optimizer = sorter->optimizer;
    const spr_cfg *cfg = sorter->cfg;
    spr_words *fitted = &optimizer->operands;
    fitted->count = 0;
    SPR_FOR_INCOMING (cfg, edge, block) {
        if (spr_is_last_between(cfg, edge)) {
            const spr_cfg_block *from = &cfg->blocks.items[edge->from];
            bool is_reachable = edge->from == 1 || from->first_incoming;
            sorter->visits[edge->from].slot_owner = is_reachable ? block : 0;
            sorter->visits[edge->from].slot = fitted->count;
            spr_words_push(optimizer->pool, fitted, 0);
            spr_words_push(optimizer->pool, fitted, spr_block_ref(from->label));
        }
    }
    SPR_FOR_PHIS(optimizer->context, phi, cfg->blocks.items[block].label)
    {
        fit_phi(sorter, phi, block);
    }
}

bool spr_normalize_blocks(spr_optimizer *optimizer)
{
    sprig_context *context = optimizer->context;
    build_current_cfg(optimizer);
    spr_pool *pool = spr_scratch_create(context);
    uint32_t count = optimizer->cfg.blocks.count;
    block_sorter sorter = {optimizer, &optimizer->cfg,
                           spr_pool_zeroed(pool, count, sizeof(sorted_block)),
                           spr_pool_take(pool, count * sizeof(uint32_t))};
    mark_reachable_blocks(&sorter);
    bool is_sorted = sort_blocks(&sorter);
    if (is_sorted && apply_block_order(&sorter)) {
        build_current_cfg(optimizer);
    }
    for (uint32_t block = 2; is_sorted && block < optimizer->cfg.blocks.count; block++) {
        spr_op first = spr_first_child(context, spr_block_at(optimizer, block)->label);
        if (spr_opcode(context, first) == SPR_OP_Phi) {
            fit_phis(&sorter, block);
        }
    }
    spr_pool_destroy(pool);
    optimizer->valid_analyses = SPR_ANALYSIS_CFG;
    return is_sorted;
}
