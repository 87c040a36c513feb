/* The parts of the walk that folds, numbers values and forwards memory. */
#ifndef SPRIG_OPTIMIZE_SIMPLIFY_H
#define SPRIG_OPTIMIZE_SIMPLIFY_H

#include "analysis/alias.h"
#include "optimize/optimizer.h"

/* A rule gives the value that the op equals, the op itself if it was changed in place, or 0. */

/** What the instruction gives if its operands are constants that may be folded; otherwise 0. */
spr_node spr_fold_constants(spr_optimizer *optimizer, spr_op op, spr_refs operands);
void spr_index_identities(spr_optimizer *optimizer);
spr_ref spr_apply_algebra(spr_optimizer *optimizer, spr_op op);
spr_ref spr_simplify_composite(spr_optimizer *optimizer, spr_op op);
/** Whether integers may be of either signedness in the operands and the result. */
bool spr_ignores_signedness(unsigned opcode);

/** Whether an op may run where it did not before, at a small cost. */
bool spr_may_speculate(spr_optimizer *optimizer, spr_op op);
/** Whether a load or a store must happen just as it is written. */
bool spr_is_volatile_access(spr_optimizer *optimizer, spr_op op);

/** A point at which the memory of a class changes: a store, any other effect, or a join. */
typedef struct spr_memory_version {
    spr_op store; /* 0 for all but a plain store. */
    spr_ref pointer, value;
    uint32_t previous; /* The version that the store changed. */
} spr_memory_version;

typedef struct spr_memory_state {
    uint32_t versions[SPR_MEMORY_CLASS_COUNT];
} spr_memory_state;

/** Set `optimizer` and zero the rest. */
typedef struct spr_memory {
    spr_optimizer *optimizer;
    SPR_ARRAY(spr_memory_version) versions;
    spr_memory_state *states; /* By block: at its end, or so far. */
    spr_memory_state *state;
    uint8_t *loop_writes; /* By block: a bit for each class that may change on a way back to it. */
    /** By class: stores from this version on are in this block, and nothing has read them. */
    uint32_t first_unread[SPR_MEMORY_CLASS_COUNT];
} spr_memory;

void spr_memory_start(spr_memory *memory);
/** `is_live` says by edge whether control may take it. */
void spr_memory_enter(spr_memory *memory, uint32_t block, const bool *is_live);
/**
 * Returns the value that a load is known to give, or 0. Otherwise sets `*version` to a number that
 * two loads of the pointer share only if they give the same; 0 if there is no such promise.
 */
spr_ref spr_memory_load(spr_memory *memory, spr_op load, uint32_t *version);
/** Takes any op that is neither pure nor a load. Returns whether it removed a store. */
bool spr_memory_effect(spr_memory *memory, spr_op op);

#endif
