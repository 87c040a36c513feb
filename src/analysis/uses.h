/* Who uses each value, block and symbol. Ops keep no such lists, so a pass that wants them builds
 * them, and they describe that moment. */
#ifndef SPRIG_ANALYSIS_USES_H
#define SPRIG_ANALYSIS_USES_H

#include "ir/op.h"

typedef struct spr_use {
    spr_op used;
    spr_op user;
    uint32_t operand;
    uint32_t next; /* The use before this one in source order, or 0. */
} spr_use;

/** Set `context` and `pool`, zero the rest, and build it for one root after another. */
typedef struct spr_uses {
    sprig_context *context;
    spr_pool *pool;
    spr_sparse_table last;   /* By op. */
    SPR_ARRAY(spr_use) uses; /* Use 0 is unused. */
} spr_uses;

/** Covers the operands of all that `root` holds, and resolves them. Does not look into nodes. */
void spr_uses_build(spr_uses *uses, spr_op root);

/** The start of the list of uses of a value, block or symbol; 0 if it has none. */
static inline uint32_t spr_first_use(const spr_uses *uses, spr_ref used)
{
    return spr_sparse_get(&uses->last, spr_index(used));
}

#define SPR_FOR_USES(lists, use, used) \
    for (uint32_t use = spr_first_use(lists, used); use; (use) = (lists)->uses.items[use].next)

static inline bool spr_has_one_use(const spr_uses *uses, spr_ref used)
{
    uint32_t use = spr_first_use(uses, used);
    return use && !uses->uses.items[use].next;
}

#endif
