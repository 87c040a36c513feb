/* Seeded numbers for property tests. */
#ifndef SPRIG_TESTS_RANDOM_H
#define SPRIG_TESTS_RANDOM_H

#include "support/map.h"

static inline uint64_t next_random(uint64_t *seed)
{
    return spr_hash_mix(0, *seed += UINT64_C(0x9E3779B97F4A7C15));
}

#endif
