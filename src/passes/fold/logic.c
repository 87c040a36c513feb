/* Folds of comparisons and of choices between values. */
#include "passes/fold/fold.h"

spr_op spr_fold_logical_not(spr_folder *folder, spr_op op)
{
    static const uint16_t opposites[] = {SPR_OP_IEqual, SPR_OP_INotEqual, SPR_OP_LogicalEqual,
                                         SPR_OP_LogicalNotEqual};
    sprig_context *context = folder->context;
    spr_ref inner = spr_operand(context, op, 0);
    for (size_t index = 0; index < SPR_COUNT(opposites); index++) {
        if (spr_is_defined_by(context, inner, opposites[index])) {
            spr_change_op(context, op, opposites[index ^ 1], spr_operands(context, inner));
            return op;
        }
    }
    return spr_fold_involution(folder, op);
}

spr_op spr_fold_select(spr_folder *folder, spr_op op)
{
    sprig_context *context = folder->context;
    spr_ref condition = spr_operand(context, op, 0);
    spr_ref if_true = spr_operand(context, op, SPR_IF_TRUE);
    spr_ref if_false = spr_operand(context, op, SPR_IF_FALSE);
    uint64_t holds = 1;
    if (if_true == if_false || spr_constant_splat(context, condition, &holds)) {
        return holds ? if_true : if_false;
    }
    spr_node chosen = spr_fold_operands(context, op);
    return chosen ? spr_folder_constant(folder, spr_op_type(context, op), chosen) : 0;
}
