/* Instructions that invocations perform together. */
#include "verify/rules.h"

static bool verify_group_scope(spr_op_check *check)
{
    uint64_t scope = 0;
    return !spr_constant_integer(check->context, spr_operand_at(check, 0), &scope) ||
           scope == SPR_Scope_Workgroup || scope == SPR_Scope_Subgroup ||
           SPR_FAULT(check, "must have the scope Workgroup or Subgroup");
}

static bool verify_cluster_size(spr_op_check *check, uint32_t place)
{
    uint64_t size = 0;
    if (!spr_expect_constraint(check, place, T_UINT | T_SCALAR | T_CONSTANT)) {
        return false;
    }
    return !spr_constant_integer(check->context, spr_operand_at(check, place), &size) ||
           __builtin_popcountll(size) == 1 ||
           SPR_FAULT(check, "has the cluster size %llu, which is no power of two",
                     (unsigned long long)size);
}

bool spr_verify_group(spr_op_check *check)
{
    if (check->opcode == SPR_OP_GroupNonUniformQuadSwap && check->is_strict &&
        !spr_expect_constraint(check, 2, T_CONSTANT)) {
        return false;
    }
    return verify_group_scope(check);
}

bool spr_verify_group_rotate(spr_op_check *check)
{
    return verify_group_scope(check) &&
           (!spr_operand_at(check, 3) || verify_cluster_size(check, 3));
}

bool spr_verify_group_reduce(spr_op_check *check)
{
    uint32_t operation = spr_word_at(check, 1);
    if (!verify_group_scope(check)) {
        return false;
    }
    if (!spr_operand_at(check, 3)) {
        return operation < SPR_GroupOperation_ClusteredReduce ||
               SPR_FAULT(check, "needs a %s for %s",
                         operation == SPR_GroupOperation_ClusteredReduce ? "cluster size"
                                                                         : "ballot",
                         spr_enumerant_string(SPR_KIND_GroupOperation, operation));
    }
    return operation > SPR_GroupOperation_ClusteredReduce
               ? spr_expect_constraint(check, 3, T_INT | T_32 | T_VECTOR4)
               : verify_cluster_size(check, 3);
}

/* A clock's reading, or the address of an acceleration structure. */
bool spr_verify_long_word(spr_op_check *check)
{
    uint32_t place = check->opcode == SPR_OP_ReadClockKHR ? SPR_THE_RESULT : 0;
    return spr_type_fits(check, spr_type_at(check, place), T_64 | T_SCALAR) ||
           spr_type_fits(check, spr_type_at(check, place), T_32 | T_VECTOR2) ||
           spr_mismatch(check, place, "be 'i64' or 'vector<2xi32>'");
}

bool spr_verify_matrix_transfer(spr_op_check *check)
{
    bool is_load = check->opcode == SPR_OP_CooperativeMatrixLoadKHR;
    uint32_t layout_place = is_load ? 1 : 2;
    uint32_t place = layout_place + 2;
    uint64_t layout = 0;
    if (!spr_is_constant_operand(check->context, spr_operand_at(check, layout_place))) {
        return SPR_FAULT(check, "needs a constant for its layout");
    }
    if (spr_constant_integer(check->context, spr_operand_at(check, layout_place), &layout) &&
        layout <= SPR_CooperativeMatrixLayout_ColumnMajorKHR &&
        !spr_operand_at(check, layout_place + 1)) {
        return SPR_FAULT(check, "needs a stride for this layout");
    }
    return spr_verify_memory_access(check, &place, is_load, !is_load);
}
