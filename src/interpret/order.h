/* The order in which a function's blocks become steps. */
#ifndef SPRIG_INTERPRET_ORDER_H
#define SPRIG_INTERPRET_ORDER_H

#include "analysis/dominance.h"

/** Set the `context` and `pool` of `cfg`, zero the rest, and use it for one function after another.
 */
typedef struct spr_block_order {
    spr_cfg cfg;
    spr_dominance dominance;
    spr_words postorder; /* The result, from its end: each reachable block. */
    spr_words stack, is_visited, loop, loop_marks;
} spr_block_order;

/** A block comes before those that it leads to, and all of a construct or loop before what follows
 * it. */
void spr_order_for_lanes(spr_block_order *order, spr_op function);

#endif
