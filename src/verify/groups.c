/* Instructions that invocations perform together. */
#include "verify/rules.h"

static bool verify_group_scope(spr_op_check *check)
{
    uint64_t scope = 0;
    return !spr_constant_integer(check->context, spr_operand_at(check, 0), &scope) ||
           scope == SPR_Scope_Workgroup || scope == SPR_Scope_Subgroup ||
           SPR_FAULT(check, "must have the scope Workgroup or Subgroup");
}

static bool verify_cluster_size(spr_op_check *check, uint32_t place, bool needs_power_of_two)
{
    uint64_t size = 0;
    if (!spr_expect_constraint(check, place, T_UINT | T_SCALAR | T_CONSTANT)) {
        return false;
    }
    return !needs_power_of_two ||
           !spr_constant_integer(check->context, spr_operand_at(check, place), &size) ||
           spr_count_bits(size) == 1 ||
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

bool spr_verify_group_copy(spr_op_check *check)
{
    const sprig_context *context = check->context;
    spr_type target = spr_type_at(check, 1);
    spr_type source = spr_type_at(check, 2);
    if (!spr_same_type(check, spr_type_pointee(context, target),
                       spr_type_pointee(context, source))) {
        return spr_mismatch(check, 2, "point to the type that the destination points to");
    }
    if (spr_type_storage_class(context, target) == spr_type_storage_class(context, source)) {
        return SPR_FAULT(check, "must copy from Workgroup to CrossWorkgroup storage, or back");
    }
    return spr_expect_constraint(check, 1, T_POINTS_TO | T_NUMBERS) && verify_group_scope(check);
}

bool spr_verify_group_rotate(spr_op_check *check)
{
    return verify_group_scope(check) &&
           (!spr_operand_at(check, 3) || verify_cluster_size(check, 3, true));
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
    /* In a module another size is undefined behavior, and no fault. MLIR refuses it. */
    return operation > SPR_GroupOperation_ClusteredReduce
               ? spr_expect_constraint(check, 3, T_INT | T_32 | T_VECTOR4)
               : verify_cluster_size(check, 3, !check->module);
}

/* A clock's reading, or the address of an acceleration structure. */
bool spr_verify_long_word(spr_op_check *check)
{
    uint32_t place = check->opcode == SPR_OP_ReadClockKHR ? SPR_THE_RESULT : 0;
    return spr_type_fits(check, spr_type_at(check, place), T_64 | T_SCALAR) ||
           spr_type_fits(check, spr_type_at(check, place), T_32 | T_VECTOR2) ||
           spr_mismatch(check, place, "be 'i64' or 'vector<2xi32>'");
}
