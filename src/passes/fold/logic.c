/* Folds of comparisons and of choices between values. */
#include "passes/fold/fold.h"

static bool compare_lane(const spr_lane *lane)
{
    switch (lane->opcode) {
    case SPR_OP_UGreaterThan:
        return lane->left > lane->right;
    case SPR_OP_UGreaterThanEqual:
        return lane->left >= lane->right;
    case SPR_OP_ULessThan:
        return lane->left < lane->right;
    case SPR_OP_ULessThanEqual:
        return lane->left <= lane->right;
    case SPR_OP_SGreaterThan:
        return lane->signed_left > lane->signed_right;
    case SPR_OP_SGreaterThanEqual:
        return lane->signed_left >= lane->signed_right;
    case SPR_OP_SLessThan:
        return lane->signed_left < lane->signed_right;
    case SPR_OP_SLessThanEqual:
        return lane->signed_left <= lane->signed_right;
    case SPR_OP_IEqual:
    case SPR_OP_LogicalEqual:
        return lane->left == lane->right;
    default:
        return lane->left != lane->right;
    }
}

bool spr_comparison_lane(spr_lane *lane)
{
    lane->result = compare_lane(lane);
    return true;
}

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
    spr_ref if_true = spr_operand(context, op, 1);
    spr_ref if_false = spr_operand(context, op, 2);
    uint64_t holds = 1;
    if (if_true == if_false || spr_constant_splat(context, condition, &holds)) {
        return holds ? if_true : if_false;
    }
    spr_lanes choices;
    spr_lanes chosen;
    spr_lanes others;
    if (!spr_constant_lanes(context, condition, &choices) ||
        !spr_constant_lanes(context, if_true, &chosen) ||
        !spr_constant_lanes(context, if_false, &others) || choices.count != chosen.count ||
        choices.count != others.count) {
        return 0;
    }
    for (uint32_t index = 0; index < choices.count; index++) {
        chosen.bits[index] = choices.bits[index] ? chosen.bits[index] : others.bits[index];
    }
    return spr_folder_lanes(folder, spr_op_type(context, op), &chosen);
}
