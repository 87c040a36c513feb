/* ARM's tensors, and NVIDIA's layouts and views of tensors. */
#include "verify/rules.h"

static bool expect_ranked_tensor(spr_op_check *check)
{
    return spr_node_operand(check->context, spr_type_at(check, 0), SPR_TENSOR_RANK) ||
           spr_mismatch(check, 0, "be a tensor with a rank");
}

static uint64_t tensor_rank(const spr_op_check *check)
{
    return spr_type_count(check->context, spr_type_at(check, 0), SPR_TENSOR_RANK);
}

static bool verify_tensor_operands(spr_op_check *check, uint32_t place, spr_type element)
{
    const uint32_t for_reads =
        SPR_TensorOperands_OutOfBoundsValueARM | SPR_TensorOperands_MakeElementVisibleARM;
    const uint32_t for_writes = SPR_TensorOperands_MakeElementAvailableARM;
    uint32_t mask = spr_word_at(check, place);
    uint32_t misplaced = mask & (check->opcode == SPR_OP_TensorReadARM ? for_writes : for_reads);
    if (misplaced) {
        return SPR_FAULT(
            check, "cannot have %s",
            spr_enumerant_string(SPR_KIND_TensorOperands, misplaced & (0 - misplaced)));
    }
    if (mask & (for_writes | SPR_TensorOperands_MakeElementVisibleARM) &&
        !(mask & SPR_TensorOperands_NonPrivateElementARM)) {
        return SPR_FAULT(check,
                         "needs NonPrivateElementARM to make an element available or visible");
    }
    return !(mask & SPR_TensorOperands_OutOfBoundsValueARM) ||
           spr_expect_type(check, place + 1, element);
}

bool spr_verify_tensor_access(spr_op_check *check)
{
    const sprig_context *context = check->context;
    bool reads = check->opcode == SPR_OP_TensorReadARM;
    spr_type element = spr_type_element(context, spr_type_at(check, 0), 0);
    spr_type coordinates = spr_type_at(check, 1);
    spr_type moved = spr_type_at(check, reads ? SPR_THE_RESULT : 2);
    if (!expect_ranked_tensor(check)) {
        return false;
    }
    if (!spr_type_fits(check, spr_type_element(context, coordinates, 0), T_INDEX) ||
        !spr_counts_may_agree(spr_type_element_count(context, coordinates), tensor_rank(check))) {
        return spr_mismatch(check, 1, "hold an integer for each dimension of the tensor");
    }
    if (!spr_same_type(check,
                       spr_kind_of(context, moved) == SPR_OP_TypeArray
                           ? spr_type_element(context, moved, 0)
                           : moved,
                       element)) {
        return spr_mismatch(check, reads ? SPR_THE_RESULT : 2,
                            "be an element of the tensor, or an array of them");
    }
    return verify_tensor_operands(check, reads ? 2 : 3, element);
}

bool spr_verify_tensor_size(spr_op_check *check)
{
    uint64_t axis = spr_known_count(check->context, spr_operand_at(check, 1));
    return expect_ranked_tensor(check) &&
           (!tensor_rank(check) || axis < tensor_rank(check) ||
            SPR_FAULT(check, "asks for dimension %llu, which its tensor does not have",
                      (unsigned long long)axis));
}

bool spr_verify_tensor_axes(spr_op_check *check)
{
    uint64_t each = check->opcode == SPR_OP_TensorLayoutSliceNV ? 2 : 1;
    uint64_t needed = each * spr_type_count(check->context, check->type, 0);
    return !needed || needed == check->operands.count - 1 ||
           SPR_FAULT(check, "needs %s for each dimension",
                     each == 2 ? "an offset and a span" : "one number");
}
