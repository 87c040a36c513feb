/* Folds: rewrites of one op that look only at its operands and at what defines them.
 *
 * Whatever the specification leaves undefined stays unfolded. So does floating-point arithmetic,
 * whose rounding and denormals depend on execution modes and on the device. */
#ifndef SPRIG_PASSES_FOLD_FOLD_H
#define SPRIG_PASSES_FOLD_FOLD_H

#include "passes/common.h"

/** Set `context` and `pool`, zero the rest, and start it for one function after another. */
typedef struct spr_folder {
    sprig_context *context;
    spr_pool *pool;
    spr_op entry;         /* The block that holds the constants. */
    spr_op last_argument; /* Of that block, or 0. */
    spr_map constants;    /* By type and value. */
    spr_words scratch;
} spr_folder;

void spr_folder_start(spr_folder *folder, spr_op function);

/** The function's one op for this constant, which stands at the start of its first block. */
spr_op spr_folder_constant(spr_folder *folder, spr_type type, spr_node constant);

/** Makes `op` that one op, and moves it unless `is_in_place`; or replaces it by the one there is.
 */
void spr_folder_adopt_constant(spr_folder *folder, spr_op op, bool is_in_place);

/** Simplifies `op` in place, or replaces it. New ops go ahead of it. */
void spr_fold(spr_folder *folder, spr_op op);

/* The rest is for the families of folds. */

enum {
    SPR_MOST_LANES = 16
};

typedef struct spr_lanes {
    uint32_t count;
    uint64_t bits[SPR_MOST_LANES]; /* Zero-extended. */
} spr_lanes;

/** Whether `operand` is a constant scalar or vector; if so, sets `*lanes`. */
bool spr_constant_lanes(const sprig_context *context, spr_ref operand, spr_lanes *lanes);
/** Whether it is such a constant with the same bits in every lane; if so, sets `*bits`. */
bool spr_constant_splat(const sprig_context *context, spr_ref operand, uint64_t *bits);
/** Bits past the width of `type` are dropped. */
spr_op spr_folder_lanes(spr_folder *folder, spr_type type, const spr_lanes *lanes);

/** One lane of an op on integers or bools. A unary op has no right operand. */
typedef struct spr_lane {
    unsigned opcode;
    uint32_t width; /* Of the left operand. */
    uint64_t left, right;
    int64_t signed_left, signed_right;
    uint64_t result;
    uint64_t second_result; /* A carry, a borrow or the high half of a product. */
} spr_lane;

/** Sets the results, or returns false if they are undefined. */
typedef bool spr_lane_function(spr_lane *lane);

/** Returns a value to replace `op`, or `op` itself if that was changed, or 0. */
typedef spr_op spr_fold_function(spr_folder *folder, spr_op op);

/** Applies `function` to each lane, if all of the op's one or two operands are constant. */
bool spr_evaluate_lanes(const sprig_context *context, spr_op op, spr_lane_function *function,
                        spr_lanes *results, spr_lanes *second_results);

spr_lane_function spr_arithmetic_lane, spr_bits_lane, spr_comparison_lane;

spr_fold_function spr_fold_extended, spr_fold_unsigned_remainder, spr_fold_involution;
spr_fold_function spr_fold_mask, spr_fold_bitcast;
spr_fold_function spr_fold_logical_not, spr_fold_select;
spr_fold_function spr_fold_extract, spr_fold_access_chain;

#endif
