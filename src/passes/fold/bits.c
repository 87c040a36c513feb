/* Folds of masks and bitcasts. */
#include "passes/fold/fold.h"

/* A mask that keeps all the bits of a zero-extended value does nothing. */
spr_op spr_fold_mask(spr_folder *folder, spr_op op)
{
    sprig_context *context = folder->context;
    spr_ref widened = spr_operand(context, op, 0);
    uint64_t mask = 0;
    if (!spr_is_defined_by(context, widened, SPR_OP_UConvert) ||
        !spr_constant_splat(context, spr_operand(context, op, 1), &mask)) {
        return 0;
    }
    spr_type narrow = spr_type_of(context, spr_current_operand(context, widened, 0));
    return (spr_width_mask(spr_type_width(context, narrow)) & ~mask) == 0 ? widened : 0;
}

spr_op spr_fold_bitcast(spr_folder *folder, spr_op op)
{
    sprig_context *context = folder->context;
    spr_ref middle = spr_operand(context, op, 0);
    spr_type type = spr_op_type(context, op);
    if (spr_type_of(context, middle) == type) {
        return middle;
    }
    if (!spr_is_defined_by(context, middle, SPR_OP_Bitcast) || spr_attributes(context, middle)) {
        return 0;
    }
    /* A detour through an integer may join pointers that no single cast can. */
    spr_ref source = spr_current_operand(context, middle, 0);
    bool is_pointer = spr_type_is_pointer(context, type);
    if (spr_type_is_pointer(context, spr_type_of(context, middle)) != is_pointer ||
        spr_type_is_pointer(context, spr_type_of(context, source)) != is_pointer) {
        return 0;
    }
    spr_set_operand(context, op, 0, source);
    return op;
}
