/* Rules for single instructions that depend on the module around them or on its client. */
#include "verify/module/validator.h"

static bool validate_control_mask(spr_validator *validator, spr_op op)
{
    sprig_context *context = validator->context;
    uint32_t at = 2;
    uint32_t mask = spr_literal_value(context, spr_operand(context, op, at));
    uint32_t unrolls =
        SPR_LoopControl_Unroll | SPR_LoopControl_PeelCount | SPR_LoopControl_PartialCount;
    if ((mask & SPR_LoopControl_DontUnroll) && (mask & unrolls)) {
        return spr_op_error(context, op, "cannot have DontUnroll beside a control that unrolls");
    }
    uint32_t earlier = SPR_LoopControl_DependencyLength | SPR_LoopControl_MinIterations |
                       SPR_LoopControl_MaxIterations;
    at += 1 + spr_count_bits(mask & earlier);
    return !(mask & SPR_LoopControl_IterationMultiple) ||
           spr_literal_value(context, spr_operand(context, op, at)) ||
           spr_op_error(context, op, "must have an IterationMultiple above 0");
}

static bool validate_switch_size(spr_validator *validator, spr_op op)
{
    uint32_t most_cases = validator->maxima[SPR_LIMIT_SWITCH_CASES];
    spr_refs operands = spr_operands(validator->context, op);
    uint32_t targets = 0;
    for (uint32_t index = 0; index < operands.count; index++) {
        targets += spr_is_block(operands.items[index]);
    }
    return targets - 1 <= most_cases ||
           spr_op_error(validator->context, op, "is past the limit of %u cases", most_cases);
}

uint32_t spr_first_index_of(unsigned opcode)
{
    switch (opcode) {
    case SPR_OP_CompositeExtract:
    case SPR_OP_AccessChain:
    case SPR_OP_InBoundsAccessChain:
        return 1;
    case SPR_OP_CompositeInsert:
    case SPR_OP_PtrAccessChain:
    case SPR_OP_InBoundsPtrAccessChain:
    case SPR_OP_UntypedAccessChainKHR:
    case SPR_OP_UntypedInBoundsAccessChainKHR:
        return 2;
    case SPR_OP_UntypedPtrAccessChainKHR:
    case SPR_OP_UntypedInBoundsPtrAccessChainKHR:
        return 3;
    default:
        return 0;
    }
}

bool spr_validate_index_count(spr_validator *validator, spr_op op)
{
    uint32_t first = spr_first_index_of(spr_opcode(validator->context, op));
    uint32_t limit = validator->maxima[SPR_LIMIT_INDICES];
    return !first || spr_operands(validator->context, op).count - first <= limit ||
           spr_op_error(validator->context, op, "is past the limit of %u indices", limit);
}

static const char *atomic_storage_fault(const spr_validator *validator, uint32_t storage)
{
    switch (storage) {
    case SPR_StorageClass_Workgroup:
        return NULL;
    case SPR_StorageClass_Uniform:
    case SPR_StorageClass_Image:
    case SPR_StorageClass_StorageBuffer:
    case SPR_StorageClass_PhysicalStorageBuffer:
    case SPR_StorageClass_TaskPayloadWorkgroupEXT:
    case SPR_StorageClass_AtomicCounter:
        return validator->is_opencl ? " in OpenCL" : NULL;
    case SPR_StorageClass_Generic:
        return validator->is_opencl && validator->environment->client_version == 12
                   ? " in OpenCL 1.2"
                   : NULL;
    case SPR_StorageClass_CrossWorkgroup:
        return NULL;
    case SPR_StorageClass_Function:
        if (validator->is_vulkan) {
            return " in Vulkan" SPR_VUID("None-04686");
        }
        return validator->is_shader ? " in a shader" : NULL;
    default:
        return "";
    }
}

static bool validate_atomic_storage(spr_validator *validator, spr_op op)
{
    sprig_context *context = validator->context;
    uint32_t storage = spr_type_storage_class(context, spr_operand_type(context, op, 0));
    const char *fault = atomic_storage_fault(validator, storage);
    return !fault || spr_op_error(context, op, "cannot act on %s storage%s",
                                  spr_storage_name(storage), fault);
}

static bool validate_bit_width(spr_validator *validator, spr_op op)
{
    return spr_lane_width(validator->context, spr_operand_type(validator->context, op, 0)) == 32 ||
           spr_op_error(validator->context, op,
                        "takes other widths than 32 bits only with --allow-vulkan-32-bit-bitwise "
                        "[VUID-RuntimeSpirv-None-10824]");
}

static const char *vulkan_instruction_fault(const spr_validator *validator, spr_op op)
{
    const sprig_context *context = validator->context;
    spr_type first = spr_operand_type(context, op, 0);
    switch (spr_opcode(context, op)) {
    case SPR_OP_GroupNonUniformBallotBitCount:
        return spr_literal_value(context, spr_operand(context, op, SPR_GROUP_OPERATION)) <=
                       SPR_GroupOperation_ExclusiveScan
                   ? NULL
                   : "must reduce or scan" SPR_VUID("OpGroupNonUniformBallotBitCount-04685");
    case SPR_OP_ArrayLength:
        return spr_type_storage_class(context, first) == SPR_StorageClass_Uniform &&
                       spr_is_block_struct(validator, spr_type_pointee(context, first))
                   ? "cannot measure an array in a uniform buffer" SPR_VUID("OpArrayLength-11805")
                   : NULL;
    default:
        return spr_type_width(context, first) + spr_type_width(context, spr_op_type(context, op)) ==
                       64
                   ? NULL
                   : "needs a 64-bit integer" SPR_VUID("PhysicalStorageBuffer64-04710");
    }
}

static bool validate_vulkan_instruction(spr_validator *validator, spr_op op)
{
    const char *fault = vulkan_instruction_fault(validator, op);
    return !fault || spr_op_error(validator->context, op, "%s", fault);
}

static bool validate_descriptor_size(spr_validator *validator, spr_op op)
{
    sprig_context *context = validator->context;
    spr_ref type = spr_operand(context, op, 0);
    return spr_is_handle_type(context, type) ||
           spr_kind_of(context, type) == SPR_OP_TypeBufferEXT ||
           spr_op_error(context, op, "measures only descriptor types, not %s",
                        spr_quote(context, type));
}

static bool validate_product(spr_validator *validator, spr_op op)
{
    sprig_context *context = validator->context;
    return spr_kind_of(context, spr_op_type(context, op)) != SPR_OP_TypeCooperativeMatrixNV ||
           spr_op_error(context, op,
                        "multiplies the elements of KHR cooperative matrices, but not of NV ones");
}

static bool validate_matrix_storage(spr_validator *validator, spr_op op)
{
    uint32_t storage = spr_operand_storage(validator->context, op, 0);
    return !validator->is_shader || storage == SPR_StorageClass_Workgroup ||
           storage == SPR_StorageClass_StorageBuffer ||
           storage == SPR_StorageClass_PhysicalStorageBuffer ||
           spr_op_error(validator->context, op,
                        "needs Workgroup, StorageBuffer or PhysicalStorageBuffer storage%s",
                        validator->is_vulkan ? SPR_VUID("Pointer-08973") : "");
}

static bool validate_handle_width(spr_validator *validator, spr_op op)
{
    uint32_t width = spr_literal_value(validator->context, spr_operand(validator->context, op, 0));
    if (validator->has_handle_width) {
        return spr_op_error(validator->context, op, "is given twice");
    }
    validator->has_handle_width = true;
    return width == 32 || width == 64 ||
           spr_op_error(validator->context, op, "must give handles 32 or 64 bits");
}

static bool validate_function_pointer(spr_validator *validator, spr_op op)
{
    spr_ref function = spr_operand(validator->context, op, 0);
    return (spr_is_symbol(function) &&
            spr_opcode(validator->context, function) == SPR_OP_Function) ||
           spr_op_error(validator->context, op, "must point to a function");
}

static bool note_restricted_value(spr_validator *validator, spr_op op)
{
    (void)op;
    validator->has_restricted_values = true;
    return true;
}

static spr_instruction_check *vulkan_check_for(const spr_validator *validator, unsigned opcode)
{
    switch (opcode) {
    case SPR_OP_BitFieldInsert:
    case SPR_OP_BitFieldSExtract:
    case SPR_OP_BitFieldUExtract:
    case SPR_OP_BitReverse:
    case SPR_OP_BitCount:
        return validator->allowances & SPR_ALLOW_ANY_BIT_WIDTH ? NULL : validate_bit_width;
    case SPR_OP_CooperativeMatrixLoadKHR:
    case SPR_OP_CooperativeMatrixStoreKHR:
        return validate_matrix_storage;
    case SPR_OP_GroupNonUniformBallotBitCount:
    case SPR_OP_ArrayLength:
    case SPR_OP_ConvertUToPtr:
    case SPR_OP_ConvertPtrToU:
        return validate_vulkan_instruction;
    case SPR_OP_UNUSED:
        return spr_validate_built_in_object;
    default:
        return NULL;
    }
}

static bool is_atomic_access(unsigned opcode)
{
    return spr_opcode_is_instruction(opcode) &&
           spr_text_starts_with(spr_name_text(spr_instructions[opcode].khronos_name), "Atomic");
}

spr_instruction_check *spr_instruction_check_for(const spr_validator *validator, unsigned opcode)
{
    switch (opcode) {
    case SPR_OP_Function:
        return spr_validate_linkage;
    case SPR_OP_Decorate:
    case SPR_OP_DecorateId:
    case SPR_OP_DecorateString:
        return spr_validate_loose_decoration;
    case SPR_OP_ConditionalEntryPointINTEL:
        return spr_validate_conditional_entry_point;
    case SPR_OP_EntryPoint:
        return spr_validate_entry_point;
    case SPR_OP_GLOBAL_VARIABLE:
    case SPR_OP_Variable:
    case SPR_OP_UntypedVariableKHR:
        return spr_validate_variable;
    case SPR_OP_Load:
        return spr_validate_load;
    case SPR_OP_Store:
        return spr_validate_store;
    case SPR_OP_CopyMemory:
    case SPR_OP_CopyMemorySized:
        return spr_validate_copy;
    case SPR_OP_PtrAccessChain:
    case SPR_OP_InBoundsPtrAccessChain:
    case SPR_OP_PtrEqual:
    case SPR_OP_PtrNotEqual:
    case SPR_OP_PtrDiff:
    case SPR_OP_Bitcast:
    case SPR_OP_ReturnValue:
        return spr_validate_pointer_use;
    case SPR_OP_FunctionCall:
        return spr_validate_call;
    case SPR_OP_LoopMerge:
        return validate_control_mask;
    case SPR_OP_Switch:
        return validate_switch_size;
    case SPR_OP_FMul:
    case SPR_OP_IMul:
        return spr_declares(validator, SPR_Capability_CooperativeMatrixNV) ? validate_product
                                                                           : NULL;
    case SPR_OP_CooperativeMatrixLoadTensorNV:
    case SPR_OP_CooperativeMatrixStoreTensorNV:
    case SPR_OP_CooperativeMatrixLoadNV:
    case SPR_OP_CooperativeMatrixStoreNV:
        return validate_matrix_storage;
    case SPR_OP_SamplerImageAddressingModeNV:
        return validate_handle_width;
    case SPR_OP_ConstantFunctionPointerINTEL:
        return validate_function_pointer;
    case SPR_OP_ConstantSizeOfEXT:
        return validate_descriptor_size;
    case SPR_OP_SampledImage:
        return note_restricted_value;
    default:
        if (is_atomic_access(opcode)) {
            return validate_atomic_storage;
        }
        return validator->is_vulkan ? vulkan_check_for(validator, opcode) : NULL;
    }
}

static bool stores_rounded_half(const sprig_context *context, spr_op user, spr_op value)
{
    uint32_t storage = spr_type_storage_class(context, spr_operand_type(context, user, 0));
    return spr_opcode(context, user) == SPR_OP_Store &&
           spr_type_width(context, spr_op_type(context, value)) == 16 &&
           (storage == SPR_StorageClass_StorageBuffer || storage == SPR_StorageClass_Uniform ||
            storage == SPR_StorageClass_PhysicalStorageBuffer ||
            storage == SPR_StorageClass_Output);
}

static bool may_be_restricted(const sprig_context *context, spr_ref operand)
{
    return spr_is_value(operand) && (spr_attributes(context, operand) ||
                                     spr_opcode(context, operand) == SPR_OP_SampledImage);
}

static const char *restricted_use_fault(const spr_validator *validator, spr_op user, spr_op value)
{
    const sprig_context *context = validator->context;
    unsigned opcode = spr_opcode(context, user);
    if (spr_set_is_non_semantic(spr_opcode_set(opcode)) || spr_opcode_is_debug_info(opcode)) {
        return NULL;
    }
    if (spr_opcode(context, value) == SPR_OP_SampledImage &&
        !(validator->allowances & SPR_ALLOW_UNLEGALIZED_HLSL)) {
        bool is_choice = opcode == SPR_OP_Select || opcode == SPR_OP_Phi ||
                         spr_op_has(context, user, SPR_IS_TERMINATOR);
        return is_choice || spr_parent(context, user) != spr_parent(context, value)
                   ? "uses a sampled image, which can neither be chosen nor leave the block that "
                     "made it"
                   : NULL;
    }
    bool is_rounded =
        validator->is_shader && opcode != SPR_OP_FConvert &&
        spr_has_decoration(context, spr_attributes(context, value), SPR_Decoration_FPRoundingMode);
    return is_rounded && !stores_rounded_half(context, user, value)
               ? "uses a value with a rounding mode, which a shader may only store, as 16 bits, "
                 "to a buffer or an output"
               : NULL;
}

/* `value` is the op itself, or a global that it uses. */
static void limit_models_for_use(spr_validator *validator, spr_op user, spr_op value)
{
    const sprig_context *context = validator->context;
    spr_node decorations = spr_attributes(context, value);
    uint32_t fast_math = 0;
    spr_decoration_word(context, decorations, SPR_Decoration_FPFastMathMode, &fast_math);
    if ((fast_math & SPR_FPFastMathMode_Fast) ||
        spr_has_decoration(context, decorations, SPR_Decoration_NoContraction)) {
        spr_limit_models(validator,
                         (spr_model_limit){value, SPR_ALL_MODELS | SPR_NEEDS_NO_FAST_MATH_DEFAULT,
                                           "has NoContraction or the fast-math mode Fast", ""});
    }
    if (validator->is_vulkan && value == validator->workgroup_size) {
        spr_limit_models(validator, (spr_model_limit){user, SPR_WORKGROUP_SHADERS,
                                                      "uses the built-in WorkgroupSize",
                                                      " [VUID-WorkgroupSize-WorkgroupSize-04425]"});
    }
}

bool spr_validate_restricted_uses(spr_validator *validator, const spr_cfg *cfg)
{
    sprig_context *context = validator->context;
    SPR_FOR_NESTED (context, user, cfg->function) {
        spr_refs operands = spr_operands(context, user);
        if (spr_attributes(context, user)) {
            limit_models_for_use(validator, user, user);
        }
        for (uint32_t index = 0; index < operands.count; index++) {
            spr_ref value = operands.items[index];
            if (spr_is_symbol(value)) {
                limit_models_for_use(validator, user, spr_index(value));
            }
            const char *fault = may_be_restricted(context, value)
                                    ? restricted_use_fault(validator, user, value)
                                    : NULL;
            if (fault) {
                spr_op_error(context, user, "%s", fault);
                return spr_op_note(context, value, "it is made here");
            }
        }
    }
    return true;
}
