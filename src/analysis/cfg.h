/* The control-flow graph of a flat function. structure/view.h gives the same for one with regions.
 */
#ifndef SPRIG_ANALYSIS_CFG_H
#define SPRIG_ANALYSIS_CFG_H

#include "ir/op.h"

/** Blocks are numbered from 1, the entry, in the function's order. 0 is "no block". */
typedef struct spr_cfg_block {
    spr_op label;
    spr_op terminator;
    spr_op merge_op; /* Its SelectionMerge or LoopMerge, or 0. */
    uint32_t merge, continue_target;
    uint32_t first_edge, edge_count; /* The edges that leave it, in operand order. */
    uint32_t first_incoming;         /* Follow `next_incoming`; 0 ends the list. */
} spr_cfg_block;

typedef struct spr_edge {
    uint32_t from, to;
    uint32_t operand; /* Where the terminator names the target. */
    uint32_t next_incoming;
} spr_edge;

/** Set `context` and `pool`, zero the rest, and build it for one function after another. */
typedef struct spr_cfg {
    sprig_context *context;
    spr_pool *pool;
    spr_op function;
    SPR_ARRAY(spr_cfg_block) blocks;
    SPR_ARRAY(spr_edge) edges; /* Edge 0 is unused. Those from one block stand together. */
    spr_sparse_table numbers;  /* By label. Those of earlier functions are stale. */
} spr_cfg;

#define SPR_FOR_INCOMING(cfg, edge, block)                                                      \
    for (const spr_edge *edge = (cfg)->edges.items + (cfg)->blocks.items[block].first_incoming; \
         (edge)->to; (edge) = (cfg)->edges.items + (edge)->next_incoming)

/** The function's blocks must end in terminators. Branches to blocks of no function are skipped. */
void spr_cfg_build(spr_cfg *cfg, spr_op function);

/** The same in steps: start, add each block and fill it in, then connect them. */
void spr_cfg_start(spr_cfg *cfg, spr_op function);
spr_cfg_block *spr_cfg_add_block(spr_cfg *cfg, spr_op label);
/** A block with no terminator falls into the next. */
void spr_cfg_connect(spr_cfg *cfg);

/** 0 if `label` is no block of the function. */
static inline uint32_t spr_cfg_number(const spr_cfg *cfg, spr_ref label)
{
    uint32_t number = spr_sparse_get(&cfg->numbers, spr_index(label));
    bool is_current =
        number < cfg->blocks.count && cfg->blocks.items[number].label == spr_index(label);
    return is_current ? number : 0;
}

static inline uint32_t spr_cfg_block_of(const spr_cfg *cfg, spr_op op)
{
    return spr_cfg_number(cfg, spr_parent(cfg->context, op));
}

static inline uint32_t spr_cfg_successor(const spr_cfg *cfg, uint32_t block, uint32_t index)
{
    return cfg->edges.items[cfg->blocks.items[block].first_edge + index].to;
}

/** Whether no later edge has the same two ends. A phi has one value for each such edge. */
static inline bool spr_is_last_between(const spr_cfg *cfg, const spr_edge *edge)
{
    return cfg->edges.items[edge->next_incoming].from != edge->from;
}

/** How many different blocks branch to one. */
uint32_t spr_cfg_predecessor_count(const spr_cfg *cfg, uint32_t block);

/** Whether each block but the first has a predecessor before it, and so its dominators too. */
bool spr_cfg_is_in_order(const spr_cfg *cfg);

static inline bool spr_is_loop_header(const spr_cfg_block *block)
{
    return block->continue_target != 0;
}

/** The SelectionMerge or LoopMerge ahead of a terminator, or 0. */
static inline spr_op spr_merge_op_before(const sprig_context *context, spr_op terminator)
{
    spr_op previous = spr_previous(context, terminator);
    return spr_op_has(context, previous, SPR_IS_MERGE_HEADER) ? previous : 0;
}

#endif
