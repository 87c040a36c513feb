/* A function's control flow with its regions flattened: the graph that a binary has.
 *
 * The first block of a selection or loop continues the block that holds the op, and what follows
 * the op continues its merge block. So each flat block is a run of ops in source order, and MERGE
 * ends none. */
#ifndef SPRIG_ANALYSIS_CFG_H
#define SPRIG_ANALYSIS_CFG_H

#include "ir/op.h"

/** Blocks are numbered from 1, the entry, in source order. 0 is "no block". */
typedef struct spr_flat_block {
    /** 0 for the second half of a loop header, which is split if it cannot hold the loop's merge.
     */
    spr_op label;
    spr_op terminator;   /* 0 for the first half of such a header, which falls into the second. */
    uint32_t begin, end; /* Its run in `ops`. */
    /** The SELECTION or LOOP that it heads, or its own SelectionMerge or LoopMerge op, or 0. */
    spr_op construct;
    uint32_t merge, continue_target;
    uint32_t first_edge, edge_count; /* The edges that leave it, in operand order. */
    uint32_t first_incoming;         /* Follow `next_incoming`; 0 ends the list. */
} spr_flat_block;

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
    spr_words ops;       /* In source order. Blocks, and all in a SPEC_OPERATION, are left out. */
    spr_words variables; /* Those among `ops`. */
    SPR_ARRAY(spr_flat_block) blocks;
    SPR_ARRAY(spr_edge) edges; /* Edge 0 is unused. */
    spr_words block_by_rank;
    /* By op: `base` plus its rank, or for a block its number, plus 1. Raising `base` clears it. */
    spr_sparse_table places;
    uint32_t base;
} spr_cfg;

/** Lets one job share another's walk over the functions of a module, while each is in the cache. */
typedef struct spr_function_visitor {
    bool (*visit)(void *user, const spr_cfg *cfg); /* Returns false to stop the walk. */
    void *user;
} spr_function_visitor;

/** The function's blocks must end in terminators. Branches to blocks of no function are skipped. */
void spr_cfg_build(spr_cfg *cfg, spr_op function);

/** The place of an op in `ops`; past its end if the op is not in the function. */
static inline uint32_t spr_cfg_rank_of(const spr_cfg *cfg, spr_ref op)
{
    return spr_sparse_get(&cfg->places, spr_index(op)) - cfg->base - 1;
}

/** The flat block of an op, or the one that a block starts in; 0 if it is not in the function. */
static inline uint32_t spr_cfg_block_of(const spr_cfg *cfg, spr_ref op)
{
    uint32_t place = spr_cfg_rank_of(cfg, op);
    if (spr_opcode(cfg->context, op) == SPR_OP_Label) {
        return place < cfg->blocks.count ? place : 0;
    }
    return spr_table_get(&cfg->block_by_rank, place);
}

static inline bool spr_flat_block_is_loop(const spr_flat_block *block)
{
    return block->continue_target != 0;
}

#endif
