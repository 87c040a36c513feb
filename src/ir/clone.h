/* Copying ops. Copies are made first and their operands redirected afterwards, since an op may
 * mention a block, a value or a symbol that comes later. */
#ifndef SPRIG_IR_CLONE_H
#define SPRIG_IR_CLONE_H

#include "ir/op.h"

/** Set `context` and `pool`, and zero the rest. It serves any number of rounds. */
typedef struct spr_cloner {
    sprig_context *context;
    spr_pool *pool;
    spr_sparse_table counterparts; /* By op. */
    spr_words originals;           /* The ops that have a counterpart in this round. */
    spr_words copies;              /* Made in this round, in source order. */
} spr_cloner;

/** In this round's copies, `counterpart` takes the place of `original`. */
void spr_clone_map(spr_cloner *cloner, spr_op original, spr_op counterpart);

/** A copy of `op` and all that it holds, with no parent. RESULT ops are ops of their own. */
spr_op spr_clone(spr_cloner *cloner, spr_op op);

/** What a value, block or symbol is mapped to in this round, or else `ref` itself. */
spr_ref spr_clone_counterpart(const spr_cloner *cloner, spr_ref ref);

/**
 * Redirects the operands of the copies, and the symbols in their types and attributes, and ends the
 * round. Recursive structs stay shared with the originals.
 */
void spr_clone_finish(spr_cloner *cloner);

#endif
