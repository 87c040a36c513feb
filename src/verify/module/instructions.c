/* Rules for single instructions that depend on the module around them or on its client. */
#include "verify/module/validator.h"

static spr_type operand_type_at(const sprig_context *context, spr_op op, uint32_t index)
{
    return spr_type_of(context, spr_operand(context, op, index));
}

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
    at += 1 + (uint32_t)__builtin_popcount(mask & earlier);
    return !(mask & SPR_LoopControl_IterationMultiple) ||
           spr_literal_value(context, spr_operand(context, op, at)) ||
           spr_op_error(context, op, "must have an IterationMultiple above 0");
}

static bool validate_switch_size(spr_validator *validator, spr_op op)
{
    const uint32_t most_cases = 16383;
    spr_refs operands = spr_operands(validator->context, op);
    uint32_t targets = 0;
    for (uint32_t index = 0; index < operands.count; index++) {
        targets += spr_is_block(operands.items[index]);
    }
    return targets <= most_cases + 1 ||
           spr_op_error(validator->context, op, "is past the limit of %u cases", most_cases);
}

bool spr_validate_index_count(spr_validator *validator, spr_op op)
{
    unsigned opcode = spr_opcode(validator->context, op);
    bool has_two_others = opcode == SPR_OP_CompositeInsert || opcode == SPR_OP_PtrAccessChain ||
                          opcode == SPR_OP_InBoundsPtrAccessChain;
    bool has_indices = has_two_others || opcode == SPR_OP_CompositeExtract ||
                       opcode == SPR_OP_AccessChain || opcode == SPR_OP_InBoundsAccessChain;
    return !has_indices ||
           spr_operands(validator->context, op).count - 1 - has_two_others <= SPR_MOST_INDICES ||
           spr_op_error(validator->context, op, "is past the limit of %d indices",
                        SPR_MOST_INDICES);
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
    uint32_t storage = spr_type_storage_class(context, operand_type_at(context, op, 0));
    const char *fault = atomic_storage_fault(validator, storage);
    return !fault || spr_op_error(context, op, "cannot act on %s storage%s",
                                  spr_storage_name(storage), fault);
}

static bool validate_bit_width(spr_validator *validator, spr_op op)
{
    return spr_type_width(validator->context, operand_type_at(validator->context, op, 0)) == 32 ||
           spr_op_error(validator->context, op,
                        "takes other widths than 32 bits only with --allow-vulkan-32-bit-bitwise "
                        "[VUID-RuntimeSpirv-None-10824]");
}

static uint32_t image_property(const sprig_context *context, spr_type type, spr_image_operand which)
{
    if (spr_kind_of(context, type) != SPR_OP_TypeImage) {
        type = spr_node_operand(context, type, spr_type_is_pointer(context, type));
    }
    return spr_type_literal(context, type, which);
}

static bool is_zero_constant(const sprig_context *context, spr_ref operand)
{
    spr_node constant = spr_constant_of(context, operand);
    spr_refs lanes = spr_node_operands(context, constant);
    uint64_t bits = 0;
    for (uint32_t index = 0; index < lanes.count; index++) {
        if (!spr_constant_integer(context, lanes.items[index], &bits) || bits) {
            return false;
        }
    }
    return constant != 0;
}

static bool validate_unknown_format(spr_validator *validator, spr_op op)
{
    sprig_context *context = validator->context;
    uint32_t capability = spr_opcode(context, op) == SPR_OP_ImageWrite
                              ? SPR_Capability_StorageImageWriteWithoutFormat
                              : SPR_Capability_StorageImageReadWithoutFormat;
    return image_property(context, operand_type_at(context, op, 0), SPR_IMAGE_FORMAT) !=
               SPR_ImageFormat_Unknown ||
           spr_declares(validator, capability) ||
           spr_op_error(context, op, "needs the capability %s for an image of Unknown format",
                        spr_enumerant_string(SPR_KIND_Capability, capability));
}

static bool validate_image_read(spr_validator *validator, spr_op op)
{
    sprig_context *context = validator->context;
    bool is_subpass = image_property(context, operand_type_at(context, op, 0), SPR_IMAGE_DIM) ==
                      SPR_Dim_SubpassData;
    if (is_subpass) {
        spr_limit_models(validator, (spr_model_limit){op, SPR_FRAGMENT, "reads subpass data", ""});
    }
    if (is_subpass && !is_zero_constant(context, spr_operand(context, op, 1))) {
        return spr_op_error(context, op, "must read subpass data at a constant (0, 0)%s",
                            validator->is_vulkan ? SPR_VUID("SubpassData-04660") : "");
    }
    if (!validator->is_vulkan) {
        return true;
    }
    if (spr_type_lane_count(context, spr_op_type(context, op)) != 4) {
        return spr_op_error(context, op,
                            "must give four components in Vulkan" SPR_VUID("Result-04780"));
    }
    return is_subpass || validate_unknown_format(validator, op);
}

static bool is_atomic_format(uint32_t format)
{
    return format == SPR_ImageFormat_R64i || format == SPR_ImageFormat_R64ui ||
           format == SPR_ImageFormat_R32f || format == SPR_ImageFormat_R32i ||
           format == SPR_ImageFormat_R32ui;
}

static const char *vulkan_instruction_fault(const spr_validator *validator, spr_op op)
{
    const sprig_context *context = validator->context;
    spr_type first = operand_type_at(context, op, 0);
    switch (spr_opcode(context, op)) {
    case SPR_OP_ImageTexelPointer:
        return is_atomic_format(image_property(context, first, SPR_IMAGE_FORMAT)) ||
                       spr_declares(validator, SPR_Capability_AtomicFloat16VectorNV)
                   ? NULL
                   : "needs an image of one 32-bit or 64-bit channel" SPR_VUID(
                         "OpImageTexelPointer-04658");
    case SPR_OP_ImageQuerySizeLod:
    case SPR_OP_ImageQueryLevels:
    case SPR_OP_ImageQueryLod:
        return image_property(context, first, SPR_IMAGE_SAMPLED) == 1
                   ? NULL
                   : "needs an image that has a sampler" SPR_VUID("OpImageQuerySizeLod-04659");
    case SPR_OP_ImageGather:
    case SPR_OP_ImageSparseGather:
        return spr_is_constant_operand(context, spr_operand(context, op, 2))
                   ? NULL
                   : "needs a constant component" SPR_VUID("OpImageGather-04664");
    case SPR_OP_GroupNonUniformBallotBitCount:
        return spr_literal_value(context, spr_operand(context, op, 1)) <=
                       SPR_GroupOperation_ExclusiveScan
                   ? NULL
                   : "must reduce or scan" SPR_VUID("OpGroupNonUniformBallotBitCount-04685");
    case SPR_OP_ConvertUToPtr:
    case SPR_OP_ConvertPtrToU:
        return spr_type_width(context, first) + spr_type_width(context, spr_op_type(context, op)) ==
                       64
                   ? NULL
                   : "needs a 64-bit integer" SPR_VUID("PhysicalStorageBuffer64-04710");
    default:
        return image_property(context, first, SPR_IMAGE_DIM) == SPR_Dim_3D
                   ? "cannot compare depths in a 3D image" SPR_VUID("OpImage-04777")
                   : NULL;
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
    case SPR_OP_ImageWrite:
    case SPR_OP_ImageSparseRead:
        return validate_unknown_format;
    case SPR_OP_ImageTexelPointer:
    case SPR_OP_ImageQuerySizeLod:
    case SPR_OP_ImageQueryLevels:
    case SPR_OP_ImageQueryLod:
    case SPR_OP_ImageGather:
    case SPR_OP_ImageSparseGather:
    case SPR_OP_GroupNonUniformBallotBitCount:
    case SPR_OP_ConvertUToPtr:
    case SPR_OP_ConvertPtrToU:
    case SPR_OP_ImageSampleDrefImplicitLod:
    case SPR_OP_ImageSampleDrefExplicitLod:
    case SPR_OP_ImageSampleProjDrefImplicitLod:
    case SPR_OP_ImageSampleProjDrefExplicitLod:
    case SPR_OP_ImageSparseSampleDrefImplicitLod:
    case SPR_OP_ImageSparseSampleDrefExplicitLod:
        return validate_vulkan_instruction;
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
    case SPR_OP_EntryPoint:
        return spr_validate_entry_point;
    case SPR_OP_GLOBAL_VARIABLE:
    case SPR_OP_Variable:
    case SPR_OP_UntypedVariableKHR:
        return spr_validate_variable;
    case SPR_OP_Load:
    case SPR_OP_Store:
    case SPR_OP_CopyMemory:
    case SPR_OP_CopyMemorySized:
        return spr_validate_access;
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

    case SPR_OP_ImageRead:
        return validate_image_read;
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
    uint32_t storage = spr_type_storage_class(context, operand_type_at(context, user, 0));
    return spr_opcode(context, user) == SPR_OP_Store &&
           spr_type_width(context, spr_op_type(context, value)) == 16 &&
           (storage == SPR_StorageClass_StorageBuffer || storage == SPR_StorageClass_Uniform ||
            storage == SPR_StorageClass_PhysicalStorageBuffer ||
            storage == SPR_StorageClass_Output);
}

static const char *restricted_use_fault(const spr_validator *validator, spr_op user, spr_op value)
{
    const sprig_context *context = validator->context;
    unsigned opcode = spr_opcode(context, user);
    if (spr_set_is_non_semantic(spr_opcode_set(opcode)) || spr_opcode_is_debug_info(opcode)) {
        return NULL;
    }
    if (spr_opcode(context, value) == SPR_OP_SampledImage) {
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

bool spr_validate_restricted_uses(spr_validator *validator, const spr_cfg *cfg)
{
    sprig_context *context = validator->context;
    SPR_FOR_NESTED (context, user, cfg->function) {
        spr_refs operands = spr_operands(context, user);
        for (uint32_t index = 0; index < operands.count; index++) {
            spr_ref value = operands.items[index];
            const char *fault =
                spr_is_value(value) ? restricted_use_fault(validator, user, value) : NULL;
            if (fault) {
                spr_op_error(context, user, "%s", fault);
                return spr_op_note(context, value, "it is made here");
            }
        }
    }
    return true;
}
