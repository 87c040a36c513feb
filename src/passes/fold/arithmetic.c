/* Folds of integer arithmetic. */
#include "passes/fold/fold.h"

/* MLIR has no constants of struct type, so a constant pair is built member by member. */
static spr_op build_constant_pair(spr_folder *folder, spr_op op, spr_node members)
{
    sprig_context *context = folder->context;
    spr_type type = spr_op_type(context, op);
    spr_op pair = spr_build_for(context, op, SPR_OP_Undef, type, SPR_NO_REFS);
    for (uint32_t index = 0; index < 2; index++) {
        spr_op member = spr_folder_constant(folder, spr_type_element(context, type, index),
                                            spr_node_operand(context, members, index));
        pair = spr_build_for(context, op, SPR_OP_CompositeInsert, type,
                             SPR_REFS(member, pair, SPR_LITERAL(index)));
    }
    return pair;
}

spr_op spr_fold_extended(spr_folder *folder, spr_op op)
{
    sprig_context *context = folder->context;
    spr_node members = spr_fold_operands(context, op);
    if (members) {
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
