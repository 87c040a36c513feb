/* Pairs the equal items of two sequences, in order. */
#ifndef SPRIG_ASSEMBLY_ALIGN_H
#define SPRIG_ASSEMBLY_ALIGN_H

#include "support/array.h"

typedef struct spr_sequence {
    const uint64_t *keys;
    uint32_t count;
} spr_sequence;

/**
 * Sets `partners[i]` to one more than the index in `before` of item `i` of `after`, where it has a
 * partner. Pairs as many as can be, unless there are over a thousand edits; so its time is linear.
 */
void spr_align(spr_pool *pool, spr_sequence before, spr_sequence after, uint32_t *partners);

#endif
