#include "structure/view.h"

bool spr_has_region(const sprig_context *context, spr_op op)
{
    return spr_op_has(context, op, SPR_IS_CONSTRUCT) && spr_op_at(context, op)->first_child;
}

bool spr_can_hold_loop_merge(const sprig_context *context, spr_op header)
{
    SPR_FOR_CHILDREN (context, op, header) {
        if (spr_has_region(context, op)) {
            return false;
        }
    }
    unsigned opcode = spr_opcode(context, spr_last_child(context, header));
    return opcode == SPR_OP_Branch || opcode == SPR_OP_BranchConditional;
}

static void start_view_block(spr_view *view, spr_op label)
{
    spr_cfg_add_block(&view->cfg, label);
    spr_words_push(view->cfg.pool, &view->begins, view->ops.count);
}

static void add_view_op(spr_view *view, spr_op op)
{
    spr_cfg *cfg = &view->cfg;
    spr_sparse_set(cfg->pool, &view->ranks, op, view->ops.count);
    spr_words_push(cfg->pool, &view->ops, op);
    spr_words_push(cfg->pool, &view->block_by_rank, cfg->blocks.count - 1);
}

/* Returns the last op that it has added, or the label. */
static spr_op view_label(spr_view *view, spr_op label)
{
    const sprig_context *context = view->cfg.context;
    spr_op owner = spr_parent(context, label);
    spr_op previous = spr_previous(context, label);
    if (previous || owner == view->cfg.function) {
        start_view_block(view, label);
    }
    if (spr_opcode(context, owner) != SPR_OP_LOOP || !previous || spr_previous(context, previous)) {
        return label;
    }
    SPR_LAST(&view->cfg.blocks).merge_op = owner;
    if (spr_can_hold_loop_merge(context, label)) {
        return label;
    }
    spr_op last = label;
    for (spr_op op = spr_first_child(context, label); spr_opcode(context, op) == SPR_OP_ARGUMENT;
         op = spr_next(context, op)) {
        add_view_op(view, last = op);
    }
    start_view_block(view, 0);
    return last;
}

static void view_terminator(spr_view *view, spr_op terminator)
{
    const sprig_context *context = view->cfg.context;
    spr_cfg_block *block = &SPR_LAST(&view->cfg.blocks);
    spr_op owner = spr_owner(context, terminator);
    unsigned opcode = spr_opcode(context, terminator);
    block->terminator = terminator;
    /* A selection that starts with a plain branch has nothing to merge. */
    if (spr_opcode(context, owner) == SPR_OP_SELECTION &&
        spr_first_child(context, owner) == spr_parent(context, terminator) &&
        (opcode == SPR_OP_BranchConditional || opcode == SPR_OP_Switch)) {
        block->merge_op = owner;
    } else if (!block->merge_op) {
        block->merge_op = spr_merge_op_before(context, terminator);
    }
}

static void find_region_merges(spr_cfg *cfg)
{
    const sprig_context *context = cfg->context;
    for (spr_cfg_block *block = cfg->blocks.items; block < cfg->blocks.items + cfg->blocks.count;
         block++) {
        if (spr_op_has(context, block->merge_op, SPR_IS_CONSTRUCT)) {
            block->merge = spr_cfg_number(cfg, spr_last_child(context, block->merge_op));
        }
        if (spr_opcode(context, block->merge_op) == SPR_OP_LOOP) {
            block->continue_target =
                spr_cfg_number(cfg, spr_loop_continue_block(context, block->merge_op));
        }
    }
}

void spr_view_build(spr_view *view, spr_op function)
{
    enum {
        MOST_STALE_RANKS = 16 * 1024
    };
    const sprig_context *context = view->cfg.context;
    if (view->ranks.entries.count > MOST_STALE_RANKS) {
        spr_sparse_clear(&view->ranks);
    }
    spr_cfg_start(&view->cfg, function);
    view->ops.count = view->begins.count = view->block_by_rank.count = 0;
    spr_words_push(view->cfg.pool, &view->begins, 0);
    for (spr_op op = spr_first_child(context, function); op;) {
        unsigned opcode = spr_opcode(context, op);
        if (opcode == SPR_OP_Label) {
            op = spr_walk_next(context, function, view_label(view, op));
            continue;
        }
        add_view_op(view, op);
        bool is_construct = spr_op_traits[opcode] & SPR_IS_CONSTRUCT;
        if (!spr_next(context, op) && opcode != SPR_OP_MERGE && !is_construct) {
            view_terminator(view, op);
        }
        op = is_construct ? spr_walk_next(context, function, op)
                          : spr_walk_past(context, function, op);
    }
    spr_words_push(view->cfg.pool, &view->begins, view->ops.count);
    find_region_merges(&view->cfg);
    spr_cfg_connect(&view->cfg);
}
