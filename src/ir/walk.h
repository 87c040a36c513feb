/* A walk in source order that meets an op with children twice: before them, and after them. */
#ifndef SPRIG_IR_WALK_H
#define SPRIG_IR_WALK_H

#include "ir/op.h"

/** Starts with `op` at `root`, and ends with `op` at 0. */
typedef struct spr_op_walk {
    spr_op root, op;
    bool is_leaving; /* The children of `op` have been walked. */
} spr_op_walk;

/** With `enters` false, passes over the children of the op at hand, and does not meet it again. */
static inline void spr_walk_on(const sprig_context *context, spr_op_walk *walk, bool enters)
{
    spr_op op = walk->op;
    spr_op child = enters && !walk->is_leaving ? spr_first_child(context, op) : 0;
    spr_op next = child || op == walk->root ? child : spr_stride(context, op);
    walk->is_leaving = !next && op != walk->root;
    walk->op = walk->is_leaving ? spr_parent(context, op) : next;
}

/** Whether this is the last time that the walk meets the op at hand. */
static inline bool spr_walk_is_past(const sprig_context *context, const spr_op_walk *walk)
{
    return walk->is_leaving || !spr_first_child(context, walk->op);
}

#define SPR_WALK(context, walk, root) \
    for (spr_op_walk walk = {root, root}; (walk).op; spr_walk_on(context, &(walk), true))

#endif
