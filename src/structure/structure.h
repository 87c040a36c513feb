/* From regions to the flat form and back, in place. ir/op.h describes both. An instruction, a block
 * and a symbol keep their handles; a phi has that of its block argument, and a merge instruction
 * that of its selection or loop. */
#ifndef SPRIG_STRUCTURE_STRUCTURE_H
#define SPRIG_STRUCTURE_STRUCTURE_H

#include "ir/op.h"

/**
 * Takes a MODULE that has passed `spr_verify_regions`, or is flat already. Variables move to the
 * first block, and each block comes after its dominators. Returns false after an error.
 */
bool spr_flatten(sprig_context *context, spr_op module);

typedef enum spr_region_style {
    /** A constant or a global becomes a value once in each function, at its top. */
    SPR_REGIONS_FOR_PEOPLE,
    /**
     * What MLIR can parse: it becomes one at each use, a construct yields the values that are used
     * after it, and unreachable blocks and the names of blocks are dropped.
     */
    SPR_REGIONS_FOR_MLIR,
} spr_region_style;

/**
 * Takes any MODULE, even an invalid one. A function whose merge instructions do not nest keeps them
 * as ops, and one whose phis do not fit its branches stays as it is.
 */
void spr_make_regions(sprig_context *context, spr_op module, spr_region_style style);

/** Makes regions for people in every flat module of the context. */
void spr_make_all_regions(sprig_context *context);

#endif
