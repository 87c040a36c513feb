/* The graph that a function with regions will have once it is flat, for a job that must leave the
 * regions as they are.
 *
 * The first block of a selection or loop continues the block that holds the op, and what follows
 * the op continues its merge block. So each block of the graph is a run of ops in source order. Its
 * `merge_op` is the selection or loop that it heads. A loop's header that cannot hold the merge is
 * split: the first half has no terminator, and the second no label. */
#ifndef SPRIG_STRUCTURE_VIEW_H
#define SPRIG_STRUCTURE_VIEW_H

#include "analysis/cfg.h"

/** Set the `context` and `pool` of `cfg`, zero the rest, and build it for one function after
 * another. */
typedef struct spr_view {
    spr_cfg cfg;
    spr_words ops;    /* In source order. Blocks, and all in a SPEC_OPERATION, are left out. */
    spr_words begins; /* By block, and for one past the last: where its run in `ops` starts. */
    spr_words block_by_rank;
    spr_sparse_table ranks; /* By op. Those of earlier functions are stale. */
} spr_view;

void spr_view_build(spr_view *view, spr_op function);

/** The place of an op in `ops`; past its end if the op is not in the function. */
static inline uint32_t spr_view_rank_of(const spr_view *view, spr_ref op)
{
    uint32_t rank = spr_sparse_get(&view->ranks, spr_index(op));
    return rank < view->ops.count && view->ops.items[rank] == spr_index(op) ? rank : UINT32_MAX;
}

/** The block of an op, or the one that a label starts; 0 if it is not in the function. */
static inline uint32_t spr_view_block_of(const spr_view *view, spr_ref op)
{
    return spr_opcode(view->cfg.context, op) == SPR_OP_Label
               ? spr_cfg_number(&view->cfg, op)
               : spr_table_get(&view->block_by_rank, spr_view_rank_of(view, op));
}

/** A LoopMerge has to stand right before the header's own branch, or else the header is split. */
bool spr_can_hold_loop_merge(const sprig_context *context, spr_op header);

/** Whether the op is a selection or a loop with some blocks. */
bool spr_has_region(const sprig_context *context, spr_op op);

#endif
