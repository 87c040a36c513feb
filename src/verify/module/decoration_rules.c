/* The rules of single decorations: their values, and the storage and types that they suit. */
#include "verify/module/decorations.h"

#include "ir/record.h"

static spr_type decorated_data_type(const sprig_context *context, const spr_decorated *target)
{
    if (target->place == ON_VARIABLE) {
        return spr_variable_data_type(context, target->op);
    }
    return target->op ? spr_type_pointee(context, target->type) : target->type;
}

static bool may_limit_access(const spr_validator *validator, const spr_decorated *target)
{
    const sprig_context *context = validator->context;
    spr_type data = spr_without_arrays(context, decorated_data_type(context, target));
    uint32_t storage = spr_type_storage_class(context, target->type);
    switch (storage) {
    case SPR_StorageClass_Function:
    case SPR_StorageClass_Private:
        if (validator->features.version >= 4 && target->place == ON_VARIABLE &&
            target->decoration == SPR_Decoration_NonWritable) {
            return true;
        }
        break;
    case SPR_StorageClass_Uniform:
    case SPR_StorageClass_StorageBuffer:
        if (spr_opcode(context, target->op) == SPR_OP_BufferPointerEXT) {
            return target->decoration == SPR_Decoration_NonReadable ||
                   storage == SPR_StorageClass_StorageBuffer;
        }
        if (!data || spr_opcode(context, target->op) == SPR_OP_RawAccessChainNV ||
            (spr_facts(validator, data) & SPR_FACT_HOLDS_BLOCK)) {
            return true;
        }
        break;
    default:
        break;
    }
    if (storage != SPR_StorageClass_UniformConstant &&
        storage != SPR_StorageClass_TileAttachmentQCOM &&
        !(validator->allowances & SPR_ALLOW_UNLEGALIZED_HLSL)) {
        return false;
    }
    return spr_kind_of(context, data) == SPR_OP_TypeTensorARM ||
           (spr_kind_of(context, data) == SPR_OP_TypeImage &&
            spr_type_literal(context, data, SPR_IMAGE_SAMPLED) == 2);
}

static const char *component_fault(const spr_validator *validator, const spr_decorated *target)
{
    const sprig_context *context = validator->context;
    if (target->op && !spr_is_interface_storage(spr_type_storage_class(context, target->type))) {
        return "which is for Input and Output storage";
    }
    if (!validator->is_vulkan) {
        return NULL;
    }
    spr_type data = decorated_data_type(context, target);
    while (spr_kind_of(context, data) == SPR_OP_TypeArray) {
        data = spr_type_element(context, data, 0);
    }
    uint32_t width = spr_lane_width(context, data);
    uint64_t lanes = spr_lanes_of(context, data);
    if (width <= 1) {
        return "which is for numbers and their vectors" SPR_VUID("Component-10583");
    }
    if (target->word > 3) {
        return "which goes up to 3" SPR_VUID("Component-04920");
    }
    if (width <= 32) {
        return target->word + lanes > 4 ? "and runs past component 3" SPR_VUID("Component-04921")
                                        : NULL;
    }
    if (lanes > 2) {
        return "but has more than two 64-bit elements" SPR_VUID("Component-07703");
    }
    if (target->word % 2) {
        return "which must be even for 64 bits" SPR_VUID("Component-04923");
    }
    return target->word + 2 * lanes > 4 ? "and runs past component 3" SPR_VUID("Component-04922")
                                        : NULL;
}

static bool storage_has_locations(uint32_t storage)
{
    return spr_is_interface_storage(storage) || storage == SPR_StorageClass_TileImageEXT ||
           (storage >= SPR_StorageClass_CallableDataKHR &&
            storage <= SPR_StorageClass_ShaderRecordBufferKHR) ||
           storage == SPR_StorageClass_HitObjectAttributeNV ||
           storage == SPR_StorageClass_HitObjectAttributeEXT;
}

static const char *vulkan_storage_fault(uint32_t decoration, uint32_t storage)
{
    switch (decoration) {
    case SPR_Decoration_Location:
        return storage_has_locations(storage)
                   ? NULL
                   : "which is for the interface between stages" SPR_VUID("Location-06672");
    case SPR_Decoration_Index:
        return storage == SPR_StorageClass_Output ? NULL : "which is for Output storage";
    case SPR_Decoration_Binding:
    case SPR_Decoration_DescriptorSet:
        return spr_is_bound_storage(storage)
                   ? NULL
                   : "which is for StorageBuffer, Uniform and UniformConstant storage" SPR_VUID(
                         "DescriptorSet-06491");
    case SPR_Decoration_InputAttachmentIndex:
        return storage == SPR_StorageClass_UniformConstant
                   ? NULL
                   : "which is for UniformConstant storage" SPR_VUID("InputAttachmentIndex-06678");
    case SPR_Decoration_Flat:
    case SPR_Decoration_NoPerspective:
    case SPR_Decoration_Centroid:
    case SPR_Decoration_Sample:
        return spr_is_interface_storage(storage)
                   ? NULL
                   : "which is for Input and Output storage" SPR_VUID("Flat-04670");
    case SPR_Decoration_Invariant:
        return spr_is_interface_storage(storage)
                   ? NULL
                   : "which is for Input and Output storage" SPR_VUID("Invariant-04677");
    case SPR_Decoration_PerVertexKHR:
        return storage == SPR_StorageClass_Input
                   ? NULL
                   : "which is for Input storage" SPR_VUID("PerVertexKHR-06777");
    default:
        return NULL;
    }
}

static bool has_zero_lane(const sprig_context *context, spr_node constant)
{
    spr_refs lanes = spr_node_operands(context, constant);
    uint64_t bits = 0;
    for (uint32_t index = 0; index < lanes.count; index++) {
        if (spr_constant_integer(context, lanes.items[index], &bits) && bits == 0) {
            return true;
        }
    }
    return false;
}

static bool may_be_member(const spr_validator *validator, uint32_t built_in)
{
    bool is_of_subgroup =
        (built_in >= SPR_BuiltIn_SubgroupSize &&
         built_in <= SPR_BuiltIn_SubgroupLocalInvocationId) ||
        (built_in >= SPR_BuiltIn_SubgroupEqMask && built_in <= SPR_BuiltIn_SubgroupLtMask);
    return built_in != SPR_BuiltIn_SamplerHeapEXT && built_in != SPR_BuiltIn_ResourceHeapEXT &&
           !(is_of_subgroup && validator->is_vulkan);
}

static const char *built_in_target_fault(spr_validator *validator, const spr_decorated *target)
{
    bool is_size = target->word == SPR_BuiltIn_WorkgroupSize;
    validator->depends_on_op = true;
    validator->workgroup_size = is_size ? target->op : validator->workgroup_size;
    if (target->place == ON_MEMBER) {
        return may_be_member(validator, target->word)
                   ? NULL
                   : "but this built-in must be a variable of its own";
    }
    if (validator->is_vulkan &&
        (spr_has_decoration(validator->context, target->dictionary, SPR_Decoration_Location) ||
         spr_has_decoration(validator->context, target->dictionary, SPR_Decoration_Component))) {
        return "and so takes no location or component" SPR_VUID("Location-04915");
    }
    if (is_size &&
        has_zero_lane(validator->context, spr_constant_of(validator->context, target->op))) {
        return "and so must have at least 1 in each dimension";
    }
    if (is_size && validator->is_shader) {
        return target->place == ON_VARIABLE ? "but a shader's WorkgroupSize is a constant" : NULL;
    }
    return target->place == ON_VARIABLE ? NULL : "and so must be a variable";
}

static const char *rounding_fault(spr_validator *validator, const spr_decorated *target)
{
    if (validator->is_vulkan && target->word != SPR_FPRoundingMode_RTE &&
        target->word != SPR_FPRoundingMode_RTZ) {
        return "which in Vulkan is RTE or RTZ" SPR_VUID("FPRoundingMode-04675");
    }
    unsigned opcode = spr_opcode(validator->context, target->op);
    validator->has_restricted_values |= validator->is_shader;
    validator->depends_on_op = true;
    if (validator->is_shader) {
        return opcode == SPR_OP_FConvert ? NULL : "which in a shader is for FConvert";
    }
    bool is_conversion =
        opcode == SPR_OP_FConvert || (opcode >= SPR_OP_ConvertFToU && opcode <= SPR_OP_ConvertUToF);
    return is_conversion ? NULL : "which is for conversions to or from floats";
}

static const char *uniformity_fault(const spr_validator *validator, const spr_decorated *target)
{
    const sprig_context *context = validator->context;
    uint64_t scope = 0;
    bool is_known = spr_constant_integer(context, target->parameter, &scope);
    if (is_known && scope > SPR_Scope_ShaderCallKHR) {
        return "but with a scope that does not exist";
    }
    if (is_known && validator->is_vulkan && scope != SPR_Scope_Workgroup &&
        scope != SPR_Scope_Subgroup) {
        return "but Vulkan's execution scopes are Workgroup and Subgroup" SPR_VUID("None-04636");
    }
    spr_type scope_type = spr_type_of(context, target->parameter);
    if (target->parameter && (spr_kind_of(context, scope_type) != SPR_OP_TypeInt ||
                              spr_type_width(context, scope_type) != 32)) {
        return "whose scope must be a 32-bit integer";
    }
    bool has_value = target->place == ON_FUNCTION
                         ? spr_function_type_results(context, target->type).count
                         : target->type || target->owner;
    return has_value ? NULL : "but has no value";
}

static bool has_descriptor_member(spr_validator *validator, spr_type type)
{
    spr_refs members = spr_node_operands(validator->context, type);
    uint32_t facts = 0;
    if (!spr_first_time(validator, &validator->passed, SPR_Decoration_OffsetIdEXT, type)) {
        return true;
    }
    for (uint32_t index = 0; index < members.count; index++) {
        facts |= spr_facts(validator, members.items[index]);
    }
    return facts & SPR_FACT_HOLDS_DESCRIPTOR;
}

static const char *stride_id_fault(const spr_validator *validator, const spr_decorated *target)
{
    const sprig_context *context = validator->context;
    uint64_t stride = 0;
    if (!spr_is_array_type(context, target->owner) ||
        !(spr_facts(validator, spr_type_element(context, target->owner, 0)) &
          SPR_FACT_HOLDS_DESCRIPTOR)) {
        return "which is for arrays of descriptors";
    }
    return spr_constant_integer(context, target->parameter, &stride) && !stride
               ? "which must be above 0"
               : NULL;
}

const char *spr_decoration_rule_fault(spr_validator *validator, const spr_decorated *target)
{
    switch (target->decoration) {
    case SPR_Decoration_BuiltIn:
        return built_in_target_fault(validator, target);
    case SPR_Decoration_Offset:
        return validator->is_vulkan && (target->place & ON_TYPE)
                   ? "which is for members and variables"
                   : NULL;
    case SPR_Decoration_OffsetIdEXT:
        return has_descriptor_member(validator, target->owner)
                   ? NULL
                   : "which is for structs that hold descriptors";
    case SPR_Decoration_ArrayStrideIdEXT:
        return stride_id_fault(validator, target);
    case SPR_Decoration_Component:
        return component_fault(validator, target);
    case SPR_Decoration_FPRoundingMode:
        return rounding_fault(validator, target);
    case SPR_Decoration_FPFastMathMode:
        return spr_fast_math_is_coherent(target->word)
                   ? NULL
                   : "whose AllowTransform needs AllowContract and AllowReassoc";
    case SPR_Decoration_Uniform:
    case SPR_Decoration_UniformId:
        return uniformity_fault(validator, target);
    case SPR_Decoration_NonReadable:
        return target->op && !may_limit_access(validator, target)
                   ? "which is for buffers and storage images"
                   : NULL;
    case SPR_Decoration_NonWritable:
        return target->op && !may_limit_access(validator, target)
                   ? "which is for buffers and storage images, and from version 1.4 on for "
                     "Private and Function variables"
                   : NULL;
    case SPR_Decoration_Coherent:
    case SPR_Decoration_Volatile:
        return validator->memory_model == SPR_MemoryModel_Vulkan
                   ? "which the Vulkan memory model replaces with operands on each access"
                   : NULL;
    case SPR_Decoration_GLSLShared:
    case SPR_Decoration_GLSLPacked:
        return validator->is_vulkan ? "which Vulkan lacks" SPR_VUID("GLSLShared-04669") : NULL;
    default:
        return validator->is_vulkan && (target->place & ON_MEMORY)
                   ? vulkan_storage_fault(target->decoration,
                                          spr_type_storage_class(validator->context, target->type))
                   : NULL;
    }
}

bool spr_validate_linkage(spr_validator *validator, spr_op op)
{
    sprig_context *context = validator->context;
    spr_node linkage = spr_attribute(context, op, SPR_DECORATION_KEY(LinkageAttributes));
    bool is_imported = spr_record_field(context, linkage, 1) == SPR_LITERAL(SPR_LinkageType_Import);
    if (spr_opcode(context, op) == SPR_OP_GLOBAL_VARIABLE) {
        return !is_imported || !spr_operand(context, op, 0) ||
               spr_op_error(context, op, "is imported, so it cannot have an initializer");
    }
    if (spr_function_is_declaration(context, op)) {
        return is_imported || spr_op_error(context, op, "has no body, so it needs Import linkage");
    }
    return !is_imported || spr_op_error(context, op, "is imported, so it cannot have a body");
}
