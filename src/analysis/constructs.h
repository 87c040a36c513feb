/* The selections and loops of a flat function with structured control flow. */
#ifndef SPRIG_ANALYSIS_CONSTRUCTS_H
#define SPRIG_ANALYSIS_CONSTRUCTS_H

#include "analysis/cfg.h"

typedef enum spr_block_role {
    SPR_ROLE_PLAIN,
    SPR_ROLE_MERGE,
    SPR_ROLE_CONTINUE,
    SPR_ROLE_CASE,
} spr_block_role;

/** Where a block stands. A construct goes by its header, which lies outside it; 0 is none. */
typedef struct spr_nesting {
    uint32_t header;    /* The innermost construct. */
    uint32_t loop;      /* The innermost loop. */
    uint32_t breakable; /* The innermost loop or switch. */
    uint32_t owner;     /* The header that gives the block its role. */
    uint16_t depth, loop_depth;
    uint8_t role;
    bool is_in_continue; /* Of any loop around it. */
} spr_nesting;

/** Zero it, and build it for one function after another. It uses the graph's pool. */
typedef struct spr_constructs {
    SPR_ARRAY(spr_nesting) blocks;
} spr_constructs;

/**
 * Each block must come after a predecessor or after the header that names it. Without
 * `is_structured`, merge instructions are only hints: they give roles, and nothing nests.
 */
void spr_constructs_build(spr_constructs *constructs, const spr_cfg *cfg, bool is_structured);

/** The construct that the branch at the end of a block starts in. */
static inline uint32_t spr_construct_at_end(const spr_constructs *constructs, const spr_cfg *cfg,
                                            uint32_t block)
{
    return cfg->blocks.items[block].merge ? block : constructs->blocks.items[block].header;
}

/** The innermost loop that repeats a block, which may be the one that it heads. */
static inline uint32_t spr_repeating_loop(const spr_constructs *constructs, const spr_cfg *cfg,
                                          uint32_t block)
{
    return spr_is_loop_header(&cfg->blocks.items[block]) ? block
                                                         : constructs->blocks.items[block].loop;
}

#endif
