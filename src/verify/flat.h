/* The walk over the functions of a flat module. */
#ifndef SPRIG_VERIFY_FLAT_H
#define SPRIG_VERIFY_FLAT_H

#include "analysis/dominance.h"
#include "verify/rules.h"
#include "verify/verify.h"

typedef struct spr_flat_pattern spr_flat_pattern;

/** Set `check` and `visitor`, which may be NULL, and zero the rest. */
typedef struct spr_flat_walk {
    spr_op_check *check;
    const spr_visitor *visitor;

    /* The module at hand. */
    spr_op module;
    uint32_t module_end;
    spr_sighting *sightings; /* The context's: by op, and from `first_node` on by node. */
    uint32_t first_node;
    SPR_ARRAY(spr_flat_pattern) patterns;
    uint16_t *pattern_places; /* By hash. */
    unsigned pattern_shift;

    /* The function at hand. */
    spr_cfg cfg;
    spr_dominance dominance;
    spr_words reaches; /* By block: the last of the run of blocks after it that it dominates. */
    spr_words phis;
    uint32_t start; /* The time of its block 0. */
    uint32_t block;
} spr_flat_walk;

/** For the function of `walk->check`, which has a body. */
bool spr_verify_flat_function(spr_flat_walk *walk);

#endif
