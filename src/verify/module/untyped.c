/* The types that instructions take untyped pointers to point to. */
#include "verify/module/validator.h"

static bool validate_interpretation(spr_validator *validator, spr_op op, uint32_t pointer,
                                    spr_type type)
{
    const sprig_context *context = validator->context;
    validator->user = op;
    return spr_kind_of(context, spr_operand_type(context, op, pointer)) !=
               SPR_OP_TypeUntypedPointerKHR ||
           spr_validate_untyped_layout(validator, type, spr_operand_storage(context, op, pointer));
}

static bool validate_untyped_access(spr_validator *validator, spr_op op)
{
    const sprig_context *context = validator->context;
    bool is_load = spr_opcode(context, op) == SPR_OP_Load;
    return validate_interpretation(
        validator, op, 0, is_load ? spr_op_type(context, op) : spr_operand_type(context, op, 1));
}

static bool validate_untyped_length(spr_validator *validator, spr_op op)
{
    sprig_context *context = validator->context;
    spr_type block = spr_operand(context, op, 0);
    if (validator->is_vulkan && spr_operand_storage(context, op, 1) == SPR_StorageClass_Uniform &&
        spr_is_block_struct(validator, block)) {
        return spr_op_error(
            context, op,
            "cannot measure an array in a uniform buffer" SPR_VUID("OpArrayLength-11805"));
    }
    return validate_interpretation(validator, op, 1, block);
}

/* An array of blocks is one of descriptors, and has no bytes to take as another type. */
static bool validate_untyped_chain(spr_validator *validator, spr_op op)
{
    sprig_context *context = validator->context;
    spr_type type = spr_operand(context, op, 0);
    spr_ref base = spr_operand(context, op, SPR_UNTYPED_CHAIN_BASE);
    spr_type declared = spr_is_global_variable(context, base)
                            ? spr_variable_data_type(context, base)
                            : spr_type_pointee(context, spr_type_of(context, base));
    bool has_element = spr_first_index_of(spr_opcode(context, op)) == 3;
    if (declared && declared != type &&
        (spr_is_block_array(validator, declared) || spr_is_block_array(validator, type))) {
        return spr_op_error(context, op, "takes %s as %s, but an array of blocks has no other type",
                            spr_quote(context, declared), spr_quote(context, type));
    }
    if (has_element && spr_is_any_block(validator, type) &&
        spr_known_count(context, spr_operand(context, op, SPR_UNTYPED_CHAIN_FIRST_INDEX))) {
        return spr_op_error(context, op, "must have the element 0, since its base is a block");
    }
    spr_type pointer = spr_type_of(context, base);
    if (has_element && spr_type_pointee(context, pointer) &&
        !spr_validate_step(validator, op, pointer)) {
        return false;
    }
    validator->user = op;
    return spr_validate_untyped_layout(validator, type, spr_operand_storage(context, op, 1));
}

spr_instruction_check *spr_untyped_check_for(const spr_validator *validator, unsigned opcode)
{
    switch (opcode) {
    case SPR_OP_Load:
    case SPR_OP_Store:
        return spr_declares(validator, SPR_Capability_UntypedPointersKHR) ? validate_untyped_access
                                                                          : NULL;
    case SPR_OP_UntypedArrayLengthKHR:
        return validate_untyped_length;
    case SPR_OP_UntypedAccessChainKHR:
    case SPR_OP_UntypedInBoundsAccessChainKHR:
    case SPR_OP_UntypedPtrAccessChainKHR:
    case SPR_OP_UntypedInBoundsPtrAccessChainKHR:
        return validate_untyped_chain;
    default:
        return NULL;
    }
}
