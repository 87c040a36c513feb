/* Folds: rewrites of one op that look only at its operands and at what defines them.
 *
 * Whatever the specification leaves undefined stays unfolded. So does floating-point arithmetic,
 * whose rounding and denormals depend on execution modes and on the device. */
#ifndef SPRIG_PASSES_FOLD_FOLD_H
#define SPRIG_PASSES_FOLD_FOLD_H

#include "evaluate/evaluate.h"
#include "ir/traverse.h"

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

/** The constant that `op` gives if its operands are constant, or 0. */
static inline spr_node spr_fold_operands(sprig_context *context, spr_op op)
{
    return spr_evaluate(context, spr_opcode(context, op), spr_op_type(context, op),
                        spr_operands(context, op), NULL);
}

/** Returns a value to replace `op`, or `op` itself if that was changed, or 0. */
typedef spr_op spr_fold_function(spr_folder *folder, spr_op op);

spr_fold_function spr_fold_extended, spr_fold_unsigned_remainder, spr_fold_involution;
spr_fold_function spr_fold_mask, spr_fold_bitcast;
spr_fold_function spr_fold_logical_not, spr_fold_select;
spr_fold_function spr_fold_extract, spr_fold_access_chain;

#endif
