/* What a variable of each storage class may hold, and how it may start. */
#include "verify/module/validator.h"

typedef struct variable_view {
    spr_op op;
    uint32_t storage;
    spr_type data;
    uint32_t facts; /* Of `data`. */
    spr_ref initializer;
    spr_node decorations;
} variable_view;

static spr_ref initializer_of(const sprig_context *context, spr_op variable)
{
    unsigned opcode = spr_opcode(context, variable);
    uint32_t index = opcode == SPR_OP_UntypedVariableKHR ? 2 : opcode == SPR_OP_Variable;
    return spr_operand(context, variable, index);
}

static bool is_ray_storage(uint32_t storage)
{
    return (storage >= SPR_StorageClass_CallableDataKHR &&
            storage <= SPR_StorageClass_IncomingRayPayloadKHR) ||
           storage == SPR_StorageClass_HitObjectAttributeNV ||
           storage == SPR_StorageClass_HitObjectAttributeEXT;
}

static bool is_own_storage(uint32_t storage)
{
    return storage == SPR_StorageClass_Function || storage == SPR_StorageClass_Private;
}

static bool may_hold_bool(const spr_validator *validator, const variable_view *variable)
{
    switch (variable->storage) {
    case SPR_StorageClass_Workgroup:
    case SPR_StorageClass_CrossWorkgroup:
    case SPR_StorageClass_UniformConstant:
    case SPR_StorageClass_TaskPayloadWorkgroupEXT:
    case SPR_StorageClass_NodePayloadAMDX:
        return true;
    case SPR_StorageClass_Input:
    case SPR_StorageClass_Output:
        return spr_has_decoration(validator->context, variable->decorations,
                                  SPR_Decoration_BuiltIn) ||
               (spr_facts(validator, spr_without_arrays(validator->context, variable->data)) &
                SPR_FACT_HAS_BUILT_IN_MEMBERS);
    default:
        return is_own_storage(variable->storage) || is_ray_storage(variable->storage);
    }
}

static const char *variable_fault(const spr_validator *validator, const variable_view *variable)
{
    uint32_t storage = variable->storage;
    if (storage == SPR_StorageClass_Generic || storage == SPR_StorageClass_PhysicalStorageBuffer) {
        return "is for pointers, and has no variables";
    }
    if ((variable->facts & SPR_FACT_HOLDS_BOOL) && !may_hold_bool(validator, variable)) {
        return "is visible outside the module, where a bool has no form; use an integer";
    }
    if ((variable->facts & SPR_FACT_HOLDS_COOPERATIVE) && !is_own_storage(storage)) {
        return "cannot hold a cooperative matrix or vector, as only Function and Private can";
    }
    if ((variable->facts & SPR_FACT_HOLDS_LOGICAL_POINTER) &&
        !(validator->allowances & SPR_ALLOW_LOGICAL_POINTERS) &&
        !(is_own_storage(storage) &&
          spr_declares(validator, SPR_Capability_VariablePointersStorageBuffer))) {
        return "cannot hold a logical pointer; Function and Private can, with the capability "
               "VariablePointers or VariablePointersStorageBuffer";
    }
    if ((variable->facts & SPR_FACT_HOLDS_FIXED_POINTER) &&
        !(validator->allowances & SPR_ALLOW_LOGICAL_POINTERS)) {
        return "holds only variable pointers: to StorageBuffer storage or, with the capability "
               "VariablePointers, to Workgroup storage";
    }
    if (storage == SPR_StorageClass_Workgroup &&
        spr_opcode(validator->context, variable->op) == SPR_OP_UntypedVariableKHR &&
        spr_declares(validator, SPR_Capability_WorkgroupMemoryExplicitLayoutKHR) &&
        !spr_is_block_struct(validator, variable->data)) {
        return "needs a struct decorated Block for an untyped variable";
    }
    bool is_filled_elsewhere =
        storage == SPR_StorageClass_Input || storage == SPR_StorageClass_PushConstant ||
        storage == SPR_StorageClass_TaskPayloadWorkgroupEXT || is_ray_storage(storage);
    return variable->initializer && is_filled_elsewhere ? "takes no initializer" : NULL;
}

static const char *vulkan_resource_fault(const spr_validator *validator,
                                         const variable_view *variable)
{
    const sprig_context *context = validator->context;
    spr_type one = spr_is_array_type(context, variable->data)
                       ? spr_type_element(context, variable->data, 0)
                       : variable->data;
    bool is_struct = spr_kind_of(context, one) == SPR_OP_TypeStruct;
    bool is_block = spr_is_block_struct(validator, one);
    switch (variable->storage) {
    case SPR_StorageClass_UniformConstant:
        return spr_is_handle_type(context, one)
                   ? NULL
                   : "holds images, samplers and other handles" SPR_VUID("UniformConstant-04655");
    case SPR_StorageClass_TileAttachmentQCOM:
        return spr_kind_of(context, one) == SPR_OP_TypeImage &&
                       spr_type_literal(context, one, SPR_IMAGE_DIM) != SPR_Dim_2D
                   ? "holds only 2D images"
                   : NULL;
    case SPR_StorageClass_PushConstant:
        if (!is_struct || one != variable->data) {
            return "holds one struct" SPR_VUID("PushConstant-06808");
        }
        break;
    case SPR_StorageClass_Uniform:
    case SPR_StorageClass_StorageBuffer:
        if (!is_struct) {
            return "holds a struct or an array of them" SPR_VUID("Uniform-06807");
        }
        break;
    default:
        return NULL;
    }
    if (variable->storage != SPR_StorageClass_Uniform) {
        return is_block ? NULL : "needs a struct decorated Block" SPR_VUID("PushConstant-06675");
    }
    return is_block || spr_is_buffer_block_struct(validator, one)
               ? NULL
               : "needs a struct decorated Block or BufferBlock" SPR_VUID("Uniform-06676");
}

static const char *binding_fault(const sprig_context *context, const variable_view *variable)
{
    bool is_bound =
        spr_has_decoration(context, variable->decorations, SPR_Decoration_DescriptorSet) &&
        spr_has_decoration(context, variable->decorations, SPR_Decoration_Binding);
    return spr_is_bound_storage(variable->storage) && !is_bound
               ? "needs a descriptor set and a binding" SPR_VUID("UniformConstant-06677")
               : NULL;
}

static bool may_hold_runtime_array(const spr_validator *validator, const variable_view *variable)
{
    const sprig_context *context = validator->context;
    uint32_t storage = variable->storage;
    if (spr_kind_of(context, variable->data) == SPR_OP_TypeRuntimeArray) {
        return spr_declares(validator, SPR_Capability_RuntimeDescriptorArray) &&
               (storage == SPR_StorageClass_StorageBuffer || storage == SPR_StorageClass_Uniform ||
                storage == SPR_StorageClass_UniformConstant);
    }
    return storage == SPR_StorageClass_StorageBuffer ||
           storage == SPR_StorageClass_ShaderRecordBufferKHR || storage == SPR_StorageClass_Uniform;
}

/* No offset can follow from a size that specialization may change. */
static bool may_hold_specialized_vector(const spr_validator *validator,
                                        const variable_view *variable)
{
    return !spr_storage_has_layout(validator, variable->storage) ||
           (variable->storage == SPR_StorageClass_Workgroup &&
            !spr_is_block_struct(validator, variable->data));
}

static const char *vulkan_contents_fault(const spr_validator *validator,
                                         const variable_view *variable)
{
    bool is_interface = spr_is_interface_storage(variable->storage);
    if ((variable->facts & SPR_FACT_HOLDS_RUNTIME_ARRAY) &&
        !may_hold_runtime_array(validator, variable)) {
        return "cannot hold this runtime array; one may end a buffer or, with the "
               "capability RuntimeDescriptorArray, hold descriptors" SPR_VUID(
                   "OpTypeRuntimeArray-04680");
    }
    if ((variable->facts & SPR_FACT_HOLDS_SPECIALIZED_VECTOR) &&
        !may_hold_specialized_vector(validator, variable)) {
        return "cannot hold a vector whose length may be specialized" SPR_VUID("Function-12294");
    }
    if (is_interface && (variable->facts & SPR_FACT_HOLDS_PHYSICAL_POINTER)) {
        return "cannot hold a pointer" SPR_VUID("Input-09557");
    }
    if (is_interface && (variable->facts & SPR_FACT_HOLDS_ENCODED_FLOAT)) {
        return "holds only IEEE floats" SPR_VUID("OpTypeFloat-10370") SPR_VUID("OpTypeFloat-10823");
    }
    if (!is_interface && (variable->facts & SPR_FACT_HAS_INVARIANT_MEMBER)) {
        return "has no Invariant members" SPR_VUID("Invariant-04677");
    }
    return variable->data || variable->storage == SPR_StorageClass_UniformConstant
               ? NULL
               : "needs a data type in Vulkan" SPR_VUID("OpUntypedVariableKHR-11167");
}

static const char *vulkan_variable_fault(const spr_validator *validator,
                                         const variable_view *variable)
{
    const sprig_context *context = validator->context;
    uint32_t storage = variable->storage;
    if (variable->initializer && storage == SPR_StorageClass_Workgroup) {
        if (spr_kind_of(context, spr_constant_of(context, variable->initializer)) !=
            SPR_NODE_NULL) {
            return "can only start as a null constant" SPR_VUID("OpVariable-04734");
        }
    } else if (variable->initializer && !is_own_storage(storage) &&
               storage != SPR_StorageClass_Output) {
        return "takes no initializer in Vulkan" SPR_VUID("OpVariable-04651");
    }
    const char *fault = vulkan_contents_fault(validator, variable);
    if (fault) {
        return fault;
    }
    uint32_t built_in = 0;
    spr_decoration_word(context, variable->decorations, SPR_Decoration_BuiltIn, &built_in);
    if (built_in == SPR_BuiltIn_SamplerHeapEXT || built_in == SPR_BuiltIn_ResourceHeapEXT) {
        return storage == SPR_StorageClass_UniformConstant
                   ? NULL
                   : "is not for descriptor heaps, as UniformConstant is";
    }
    if (!variable->data && storage == SPR_StorageClass_UniformConstant) {
        return "is for the descriptor heaps" SPR_VUID("OpUntypedVariableKHR-11347");
    }
    fault = vulkan_resource_fault(validator, variable);
    return fault ? fault : binding_fault(context, variable);
}

bool spr_validate_variable(spr_validator *validator, spr_op op)
{
    sprig_context *context = validator->context;
    spr_type data = spr_variable_data_type(context, op);
    variable_view variable = {op,
                              spr_variable_storage(context, op),
                              data,
                              spr_facts(validator, data),
                              initializer_of(context, op),
                              spr_attributes(context, op)};
    bool is_local = variable.storage == SPR_StorageClass_Function;
    uint32_t limit =
        validator->maxima[is_local ? SPR_LIMIT_LOCAL_VARIABLES : SPR_LIMIT_GLOBAL_VARIABLES];
    validator->depends_on_op |= context->ops.count > limit;
    if (++*(is_local ? &validator->local_count : &validator->global_count) > limit) {
        return spr_op_error(context, op, "is past the limit of %u variables in a %s", limit,
                            is_local ? "function" : "module");
    }

    const char *fault = variable_fault(validator, &variable);
    if (!fault && validator->is_vulkan) {
        fault = vulkan_variable_fault(validator, &variable);
    }
    if (fault) {
        return spr_op_error(context, op, "has %s in %s storage, which %s",
                            data ? spr_quote(context, data) : "untyped data",
                            spr_storage_name(variable.storage), fault);
    }
    if (validator->is_vulkan && !spr_validate_built_in_object(validator, op)) {
        return false;
    }
    validator->user = op;
    return is_local || (spr_validate_layout(validator, data, variable.storage) &&
                        (spr_opcode(context, op) != SPR_OP_GLOBAL_VARIABLE ||
                         spr_validate_linkage(validator, op)));
}
