/* Removing what cannot affect a function's behaviour. */
#ifndef SPRIG_PASSES_DEAD_CODE_H
#define SPRIG_PASSES_DEAD_CODE_H

#include "ir/op.h"

/** A value that a branch or a merge hands on, and that is live if its receiver is. */
typedef struct spr_handed_value {
    spr_op value;
    uint32_t next;
} spr_handed_value;

/** Set the first three fields, zero the rest, and use it for one function after another. */
typedef struct spr_dead_code {
    sprig_context *context;
    spr_pool *pool;
    bool keeps_blocks; /* And their arguments, and the results of constructs. */

    spr_sparse_table states; /* By op: live, or the first of the values that wait for it to be. */
    SPR_ARRAY(spr_handed_value) waiting;
    spr_words worklist;
    spr_words senders; /* Terminators that may hand on a dead value. */
} spr_dead_code;

/**
 * Erases unused ops that have no effect, cycles of them included, and unreachable blocks that no
 * construct needs. Leaves no replaced operand in the function.
 */
void spr_remove_dead_code(spr_dead_code *dead_code, spr_op function);

#endif
