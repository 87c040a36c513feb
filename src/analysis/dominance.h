/* Dominators of a flattened function. */
#ifndef SPRIG_ANALYSIS_DOMINANCE_H
#define SPRIG_ANALYSIS_DOMINANCE_H

#include "analysis/cfg.h"

typedef struct spr_dominator {
    uint32_t parent;      /* The immediate dominator; 0 for the entry. */
    uint32_t enter, exit; /* Its subtree's range in a preorder of the tree. 0 if unreachable. */
} spr_dominator;

/** Zero it, and build it for one function after another. It uses the graph's pool. */
typedef struct spr_dominance {
    SPR_ARRAY(spr_dominator) blocks;
    spr_words preorder; /* The reachable blocks, each after its dominators. */
    spr_words scratch;
} spr_dominance;

/** With `is_structural`, a header also leads to its merge block and its continue target. */
void spr_dominance_build(spr_dominance *dominance, const spr_cfg *cfg, bool is_structural);

/**
 * Faster for a function with a body whose blocks mostly follow their predecessors. `preorder` may
 * differ from that of `spr_dominance_build`. Returns what `spr_first_misplaced_block` would.
 */
uint32_t spr_dominance_build_in_order(spr_dominance *dominance, const spr_cfg *cfg);

/** The first block that stands before its dominator, or 0. */
uint32_t spr_first_misplaced_block(const spr_dominance *dominance);

static inline bool spr_is_reachable(const spr_dominance *dominance, uint32_t block)
{
    return dominance->blocks.items[block].enter != 0;
}

/** A reachable block dominates itself. False if either is unreachable. */
static inline bool spr_dominates(const spr_dominance *dominance, uint32_t above, uint32_t below)
{
    const spr_dominator *blocks = dominance->blocks.items;
    return blocks[above].enter <= blocks[below].enter && blocks[below].enter < blocks[above].exit;
}

#endif
