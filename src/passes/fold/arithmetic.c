/* Folds of integer arithmetic. */
#include "passes/fold/fold.h"

static bool signed_division_lane(spr_lane *lane)
{
    bool is_least = lane->left == (spr_width_mask(lane->width) >> 1) + 1;
    if (lane->right == 0 || (is_least && lane->signed_right == -1)) {
        return false;
    }
    int64_t remainder = lane->signed_left % lane->signed_right;
    if (lane->opcode == SPR_OP_SMod && remainder != 0 &&
        (remainder < 0) != (lane->signed_right < 0)) {
        remainder += lane->signed_right; /* SMod takes the sign of the divisor. */
    }
    lane->result = (uint64_t)(lane->opcode == SPR_OP_SDiv ? lane->signed_left / lane->signed_right
                                                          : remainder);
    return true;
}

static uint64_t high_half_of_product(uint64_t left, uint64_t right, uint32_t width)
{
    uint64_t low = (left & UINT32_MAX) * (right & UINT32_MAX);
    uint64_t middle = (left >> 32) * (right & UINT32_MAX) + (low >> 32);
    uint64_t other_middle = (left & UINT32_MAX) * (right >> 32) + (middle & UINT32_MAX);
    uint64_t high = (left >> 32) * (right >> 32) + (middle >> 32) + (other_middle >> 32);
    return width == 64 ? high : high << (64 - width) | (left * right) >> width;
}

bool spr_arithmetic_lane(spr_lane *lane)
{
    uint64_t left = lane->left;
    uint64_t right = lane->right;
    switch (lane->opcode) {
    case SPR_OP_SNegate:
        lane->result = 0 - left;
        return true;
    case SPR_OP_IAdd:
    case SPR_OP_IAddCarry:
        lane->result = (left + right) & spr_width_mask(lane->width);
        lane->second_result = lane->result < left;
        return true;
    case SPR_OP_ISub:
    case SPR_OP_ISubBorrow:
        lane->result = left - right;
        lane->second_result = left < right;
        return true;
    case SPR_OP_IMul:
    case SPR_OP_UMulExtended:
        lane->result = left * right;
        lane->second_result = high_half_of_product(left, right, lane->width);
        return true;
    case SPR_OP_SMulExtended:
        /* Read as unsigned, a negative factor is 2^width too large. */
        lane->result = left * right;
        lane->second_result = high_half_of_product(left, right, lane->width) -
                              (lane->signed_left < 0 ? right : 0) -
                              (lane->signed_right < 0 ? left : 0);
        return true;
    case SPR_OP_UDiv:
    case SPR_OP_UMod:
        if (right == 0) {
            return false;
        }
        lane->result = lane->opcode == SPR_OP_UDiv ? left / right : left % right;
        return true;
    default:
        return signed_division_lane(lane);
    }
}

/* MLIR has no constants of struct type, so a constant pair is built member by member. */
static spr_op build_constant_pair(spr_folder *folder, spr_op op, const spr_lanes members[2])
{
    sprig_context *context = folder->context;
    spr_type type = spr_op_type(context, op);
    spr_op pair = spr_build_for(context, op, SPR_OP_Undef, type, SPR_NO_REFS);
    for (uint32_t index = 0; index < 2; index++) {
        spr_op member =
            spr_folder_lanes(folder, spr_type_element(context, type, index), &members[index]);
        pair = spr_build_for(context, op, SPR_OP_CompositeInsert, type,
                             SPR_REFS(member, pair, SPR_LITERAL(index)));
    }
    return pair;
}

spr_op spr_fold_extended(spr_folder *folder, spr_op op)
{
    sprig_context *context = folder->context;
    spr_lanes members[2];
    if (spr_evaluate_lanes(context, op, spr_arithmetic_lane, &members[0], &members[1])) {
        return build_constant_pair(folder, op, members);
    }
    unsigned opcode = spr_opcode(context, op);
    spr_ref left = spr_operand(context, op, 0);
    spr_type member_type = spr_type_element(context, spr_op_type(context, op), 0);
    uint64_t right = 0;
    if (!spr_constant_splat(context, spr_operand(context, op, 1), &right) ||
        right > (opcode == SPR_OP_UMulExtended) || spr_type_of(context, left) != member_type ||
        spr_type_element(context, spr_op_type(context, op), 1) != member_type) {
        return 0;
    }
    bool is_zero = right == 0 && (opcode == SPR_OP_UMulExtended || opcode == SPR_OP_SMulExtended);
    spr_op zero = spr_folder_constant(folder, member_type, spr_splat(context, member_type, 0));
    spr_change_op(context, op, SPR_OP_CompositeConstruct, SPR_REFS(is_zero ? zero : left, zero));
    return op;
}

/* (x mod a) mod b is x mod b, if b divides a. */
spr_op spr_fold_unsigned_remainder(spr_folder *folder, spr_op op)
{
    sprig_context *context = folder->context;
    spr_ref inner = spr_operand(context, op, 0);
    spr_lanes first;
    spr_lanes second;
    if (!spr_is_defined_by(context, inner, SPR_OP_UMod) ||
        !spr_constant_lanes(context, spr_current_operand(context, inner, 1), &first) ||
        !spr_constant_lanes(context, spr_operand(context, op, 1), &second) ||
        first.count != second.count) {
        return 0;
    }
    for (uint32_t index = 0; index < first.count; index++) {
        if (first.bits[index] == 0 || second.bits[index] == 0 ||
            first.bits[index] % second.bits[index] != 0) {
            return 0;
        }
    }
    spr_set_operand(context, op, 0, spr_current_operand(context, inner, 0));
    return op;
}

spr_op spr_fold_involution(spr_folder *folder, spr_op op)
{
    sprig_context *context = folder->context;
    spr_ref inner = spr_operand(context, op, 0);
    return spr_is_defined_by(context, inner, spr_opcode(context, op))
               ? spr_current_operand(context, inner, 0)
               : 0;
}
