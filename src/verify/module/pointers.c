/* Logical pointers, and which storage may be read, written or stepped through. */
#include "verify/module/validator.h"

bool spr_pointer_may_vary(const spr_validator *validator, uint32_t storage)
{
    return (storage == SPR_StorageClass_StorageBuffer &&
            spr_declares(validator, SPR_Capability_VariablePointersStorageBuffer)) ||
           (storage == SPR_StorageClass_Workgroup &&
            spr_declares(validator, SPR_Capability_VariablePointers));
}

static bool variable_pointer_fault(const spr_validator *validator, spr_op op, const char *action,
                                   uint32_t storage)
{
    const char *remedy = "which only StorageBuffer and Workgroup pointers allow";
    if (storage == SPR_StorageClass_StorageBuffer) {
        remedy = "which needs the capability VariablePointersStorageBuffer";
    } else if (storage == SPR_StorageClass_Workgroup) {
        remedy = "which needs the capability VariablePointers";
    }
    return spr_op_error(validator->context, op, "%s a logical pointer to %s storage, %s", action,
                        spr_storage_name(storage), remedy);
}

bool spr_validate_variable_pointer(spr_validator *validator, spr_op op, spr_type type)
{
    sprig_context *context = validator->context;
    if (validator->allowances & SPR_ALLOW_LOGICAL_POINTERS) {
        return true;
    }
    spr_type pointee = spr_type_pointee(context, type);
    uint32_t storage = spr_type_storage_class(context, type);
    if (!spr_pointer_may_vary(validator, storage)) {
        return variable_pointer_fault(validator, op, "computes", storage);
    }
    validator->has_variable_pointers = true;
    uint32_t facts = spr_facts(validator, pointee);
    if ((facts & SPR_FACT_HOLDS_MATRIX) ||
        ((facts & SPR_FACT_HOLDS_BLOCK) && spr_is_array_type(context, pointee))) {
        return spr_op_error(context, op,
                            "is a variable pointer to %s, but none may point to matrices or to "
                            "an array of blocks",
                            spr_quote(context, pointee));
    }
    return true;
}

bool spr_validate_logical_pointer(spr_validator *validator, spr_op op)
{
    sprig_context *context = validator->context;
    if (validator->allowances & SPR_ALLOW_LOGICAL_POINTERS) {
        return true;
    }
    switch (spr_opcode(context, op)) {
    case SPR_OP_GLOBAL_VARIABLE:
    case SPR_OP_ARGUMENT:
    case SPR_OP_Variable:
    case SPR_OP_UntypedVariableKHR:
    case SPR_OP_AccessChain:
    case SPR_OP_InBoundsAccessChain:
    case SPR_OP_UntypedAccessChainKHR:
    case SPR_OP_UntypedInBoundsAccessChainKHR:
    case SPR_OP_RawAccessChainNV:
    case SPR_OP_ImageTexelPointer:
    case SPR_OP_UntypedImageTexelPointerEXT:
    case SPR_OP_BufferPointerEXT:
    case SPR_OP_AllocateNodePayloadsAMDX:
    case SPR_OP_ConstantFunctionPointerINTEL:
    case SPR_OP_CopyObject:
    case SPR_OP_Undef:
        return true;
    case SPR_OP_Phi:
    case SPR_OP_Constant:
    case SPR_OP_Select:
    case SPR_OP_FunctionCall:
    case SPR_OP_PtrAccessChain:
    case SPR_OP_UntypedPtrAccessChainKHR:
    case SPR_OP_Load:
        return spr_validate_variable_pointer(validator, op, spr_op_type(context, op));
    default:
        return spr_op_error(context, op, "cannot give a pointer under logical addressing");
    }
}

spr_op spr_pointer_root(const sprig_context *context, spr_ref pointer)
{
    for (uint32_t step = 0; step < 64 && spr_is_value(pointer); step++) {
        unsigned opcode = spr_opcode(context, pointer);
        if (opcode != SPR_OP_AccessChain && opcode != SPR_OP_InBoundsAccessChain &&
            opcode != SPR_OP_CopyObject) {
            break;
        }
        pointer = spr_operand(context, pointer, 0);
    }
    return spr_is_node(pointer) ? 0 : spr_index(pointer);
}

static bool validate_written_storage(spr_validator *validator, spr_op op)
{
    sprig_context *context = validator->context;
    uint32_t storage = spr_operand_storage(context, op, 0);
    switch (storage) {
    case SPR_StorageClass_UniformConstant:
    case SPR_StorageClass_Input:
    case SPR_StorageClass_PushConstant:
    case SPR_StorageClass_ShaderRecordBufferKHR:
        return spr_op_error(context, op, "writes to %s storage, which is read-only",
                            spr_storage_name(storage));
    case SPR_StorageClass_HitAttributeKHR:
        spr_limit_models(validator,
                         (spr_model_limit){op, SPR_INTERSECTION, "writes a hit attribute",
                                           SPR_VUID("HitAttributeKHR-04703")});
        return true;
    case SPR_StorageClass_Uniform: {
        validator->depends_on_op |= validator->is_vulkan;
        spr_op base =
            validator->is_vulkan ? spr_pointer_root(context, spr_operand(context, op, 0)) : 0;
        return !spr_is_global_variable(context, spr_symbol_ref(base)) ||
               !spr_is_block_struct(
                   validator, spr_without_arrays(context, spr_variable_data_type(context, base))) ||
               spr_op_error(context, op, "writes to a uniform buffer" SPR_VUID("Uniform-06925"));
    }
    default:
        return true;
    }
}

static bool is_shared_storage(uint32_t storage)
{
    return storage == SPR_StorageClass_Uniform || storage == SPR_StorageClass_Workgroup ||
           storage == SPR_StorageClass_CrossWorkgroup || storage == SPR_StorageClass_Generic ||
           storage == SPR_StorageClass_Image || storage == SPR_StorageClass_StorageBuffer ||
           storage == SPR_StorageClass_PhysicalStorageBuffer;
}

static const char *access_mask_fault(uint32_t storage, uint32_t mask)
{
    if ((mask & SPR_MemoryAccess_NonPrivatePointer) && !is_shared_storage(storage)) {
        return "has NonPrivatePointer, but its storage is not shared between invocations";
    }
    return !(mask & SPR_MemoryAccess_Aligned) && storage == SPR_StorageClass_PhysicalStorageBuffer
               ? "goes through a physical pointer, so it needs the Aligned memory operand" SPR_VUID(
                     "PhysicalStorageBuffer64-04708")
               : NULL;
}

static bool validate_physical_alignment(spr_validator *validator, spr_op op, spr_type moved,
                                        spr_ref alignment)
{
    sprig_context *context = validator->context;
    uint32_t least = spr_layout_extent(spr_layout_by_rules(validator, SPR_LAYOUT_SCALAR), moved,
                                       (spr_matrix_layout){0})
                         .alignment;
    return spr_literal_value(context, alignment) >= least ||
           spr_op_error(context, op,
                        "must be aligned to at least its largest scalar, which has %u bytes",
                        least);
}

static bool validate_moved_type(spr_validator *validator, spr_op op, spr_type type)
{
    sprig_context *context = validator->context;
    uint32_t facts = spr_facts(validator, type);
    if (spr_opcode(context, op) == SPR_OP_Load) {
        return !(facts & SPR_FACT_HOLDS_RUNTIME_ARRAY) ||
               spr_op_error(context, op, "cannot load a runtime array");
    }
    if (validator->is_vulkan && (facts & SPR_FACT_HOLDS_OPAQUE) &&
        spr_is_handle_type(context, spr_without_arrays(context, type)) &&
        !(validator->allowances & SPR_ALLOW_UNLEGALIZED_HLSL) &&
        !spr_declares(validator, SPR_Capability_BindlessTextureNV)) {
        return spr_op_error(context, op, "cannot store %s in Vulkan" SPR_VUID("OpTypeImage-06924"),
                            spr_quote(context, type));
    }
    uint32_t storage = spr_type_storage_class(context, type);
    return !(facts & SPR_FACT_IS_LOGICAL_POINTER) || spr_pointer_may_vary(validator, storage) ||
           (validator->allowances & SPR_ALLOW_LOGICAL_POINTERS) ||
           variable_pointer_fault(validator, op, "stores", storage);
}

/* `at` is the place of the mask that applies to the pointer at `index`. */
static bool validate_accessed_pointer(spr_validator *validator, spr_op op, uint32_t index,
                                      uint32_t at, spr_type moved)
{
    sprig_context *context = validator->context;
    spr_refs operands = spr_operands(context, op);
    spr_ref pointer = operands.items[index];
    uint32_t mask = spr_literal_value(context, spr_refs_at(operands, at));
    uint32_t storage = spr_operand_storage(context, op, index);
    bool is_physical = storage == SPR_StorageClass_PhysicalStorageBuffer;
    bool is_undefined = spr_is_node(pointer) ? spr_kind_of(context, pointer) == SPR_NODE_UNDEFINED
                                             : spr_opcode(context, pointer) == SPR_OP_Undef;
    if (is_undefined && validator->is_logical && !is_physical) {
        return spr_op_error(context, op, "goes through an undefined logical pointer");
    }
    if (!mask && !is_physical) {
        return true;
    }
    const char *fault = access_mask_fault(storage, mask);
    if (fault) {
        return spr_op_error(context, op, "%s", fault);
    }
    return spr_validate_scopes(validator, op) &&
           (!is_physical || !moved ||
            validate_physical_alignment(validator, op, moved, spr_refs_at(operands, at + 1)));
}

bool spr_validate_load(spr_validator *validator, spr_op op)
{
    const sprig_context *context = validator->context;
    spr_type moved = spr_op_type(context, op);
    if (validator->is_vulkan && (validator->entry_model_set & SPR_MESH_EXT) &&
        spr_operand_storage(context, op, 0) == SPR_StorageClass_Output) {
        spr_limit_models(validator,
                         (spr_model_limit){op, SPR_ALL_MODELS & ~SPR_MESH_EXT, "reads an output",
                                           SPR_VUID("MeshEXT-07107")});
    }
    return validate_accessed_pointer(validator, op, 0, 1, moved) &&
           validate_moved_type(validator, op, moved);
}

bool spr_validate_store(spr_validator *validator, spr_op op)
{
    spr_type moved = spr_operand_type(validator->context, op, 1);
    return validate_accessed_pointer(validator, op, 0, 2, moved) &&
           validate_written_storage(validator, op) && validate_moved_type(validator, op, moved);
}

/* The fewest bytes that a shader can move to or from a storage class. */
static uint32_t access_granule(const spr_validator *validator, uint32_t storage)
{
    static const struct {
        uint32_t storage;
        uint16_t for_bytes, for_halves;
    } capabilities[] = {
        {SPR_StorageClass_StorageBuffer, SPR_Capability_StorageBuffer8BitAccess,
         SPR_Capability_StorageBuffer16BitAccess},
        {SPR_StorageClass_PhysicalStorageBuffer, SPR_Capability_StorageBuffer8BitAccess,
         SPR_Capability_StorageBuffer16BitAccess},
        {SPR_StorageClass_Uniform, SPR_Capability_UniformAndStorageBuffer8BitAccess,
         SPR_Capability_UniformAndStorageBuffer16BitAccess},
        {SPR_StorageClass_PushConstant, SPR_Capability_StoragePushConstant8,
         SPR_Capability_StoragePushConstant16},
        {SPR_StorageClass_Workgroup, SPR_Capability_WorkgroupMemoryExplicitLayout8BitAccessKHR,
         SPR_Capability_WorkgroupMemoryExplicitLayout16BitAccessKHR},
        {SPR_StorageClass_Input, SPR_Capability_Int8, SPR_Capability_StorageInputOutput16},
        {SPR_StorageClass_Output, SPR_Capability_Int8, SPR_Capability_StorageInputOutput16},
    };
    bool has_bytes = spr_declares(validator, SPR_Capability_Int8);
    bool has_halves = spr_declares(validator, SPR_Capability_Int16);
    for (size_t index = 0; index < SPR_COUNT(capabilities); index++) {
        if (capabilities[index].storage == storage) {
            has_bytes |= spr_declares(validator, capabilities[index].for_bytes);
            has_halves |= spr_declares(validator, capabilities[index].for_halves);
        }
    }
    return has_bytes ? 1 : has_halves ? 2 : 4;
}

static bool validate_copied_size(spr_validator *validator, spr_op op)
{
    sprig_context *context = validator->context;
    uint64_t size = spr_known_count(context, spr_operand(context, op, SPR_COPY_SIZE));
    for (uint32_t index = 0; validator->is_shader && index < 2; index++) {
        uint32_t storage = spr_operand_storage(context, op, index);
        if (size % access_granule(validator, storage)) {
            return spr_op_error(
                context, op,
                "must copy a multiple of %u bytes, for lack of narrower access to %s storage%s",
                access_granule(validator, storage), spr_storage_name(storage),
                validator->is_vulkan ? " [VUID-RuntimeSpirv-Size-11165]" : "");
        }
    }
    return true;
}

bool spr_validate_copy(spr_validator *validator, spr_op op)
{
    const sprig_context *context = validator->context;
    bool is_sized = spr_opcode(context, op) == SPR_OP_CopyMemorySized;
    uint32_t first = is_sized ? 3 : 2;
    uint32_t second =
        first + 1 +
        spr_memory_access_parameters(spr_literal_value(context, spr_operand(context, op, first)));
    return validate_accessed_pointer(validator, op, 0, first, 0) &&
           validate_accessed_pointer(validator, op, 1,
                                     spr_operand(context, op, second) ? second : first, 0) &&
           (!is_sized || validate_copied_size(validator, op));
}

static bool steps_over_block(const spr_validator *validator, spr_op chain, spr_type base)
{
    const sprig_context *context = validator->context;
    spr_type pointee = spr_type_pointee(context, base);
    uint64_t element = 0;
    return spr_is_any_block(validator, pointee) &&
           spr_constant_integer(context, spr_operand(context, chain, SPR_CHAIN_FIRST_INDEX),
                                &element) &&
           element != 0;
}

bool spr_validate_step(spr_validator *validator, spr_op chain, spr_type base)
{
    sprig_context *context = validator->context;
    spr_node decorations = spr_node_link(context, base);
    return !validator->is_shader ||
           !spr_storage_has_layout(validator, spr_type_storage_class(context, base)) ||
           spr_has_decoration(context, decorations, SPR_Decoration_ArrayStride) ||
           spr_has_decoration(context, decorations, SPR_Decoration_ArrayStrideIdEXT) ||
           spr_op_error(context, chain, "steps by the ArrayStride of its base, which %s lacks",
                        spr_quote(context, base));
}

/* Instructions whose first operand may be a pointer that they do not access. */
bool spr_validate_pointer_use(spr_validator *validator, spr_op op)
{
    sprig_context *context = validator->context;
    unsigned opcode = spr_opcode(context, op);
    spr_type type = spr_type_of(context, spr_operand(context, op, 0));
    uint32_t storage = spr_type_storage_class(context, type);
    bool is_logical = spr_facts(validator, type) & SPR_FACT_IS_LOGICAL_POINTER;
    switch (opcode) {
    case SPR_OP_PtrAccessChain:
    case SPR_OP_InBoundsPtrAccessChain:
        if (steps_over_block(validator, op, type)) {
            return spr_op_error(context, op, "must have the element 0, since its base is a block");
        }
        return spr_validate_step(validator, op, type);
    case SPR_OP_ReturnValue:
        return !is_logical || spr_pointer_may_vary(validator, storage) ||
               (validator->allowances & SPR_ALLOW_LOGICAL_POINTERS) ||
               variable_pointer_fault(validator, op, "returns", storage);
    case SPR_OP_Bitcast:
        return !is_logical || (validator->allowances & SPR_ALLOW_LOGICAL_POINTERS) ||
               spr_op_error(context, op, "cannot take the bits of a logical pointer");
    default:
        if (storage == SPR_StorageClass_PhysicalStorageBuffer) {
            return spr_op_error(context, op,
                                "cannot compare physical buffer pointers; convert "
                                "them to integers first");
        }
        return !is_logical || spr_pointer_may_vary(validator, storage) ||
               variable_pointer_fault(validator, op, "compares", storage);
    }
}

static bool is_whole_object(const sprig_context *context, spr_ref pointer)
{
    unsigned opcode = spr_is_node(pointer) ? SPR_OP_Nop : spr_opcode(context, pointer);
    return opcode == SPR_OP_Variable || opcode == SPR_OP_UntypedVariableKHR ||
           opcode == SPR_OP_GLOBAL_VARIABLE || opcode == SPR_OP_ARGUMENT;
}

bool spr_validate_pointer_arguments(spr_validator *validator, spr_op call)
{
    sprig_context *context = validator->context;
    spr_refs operands = spr_operands(context, call);
    for (uint32_t index = 1; index < operands.count; index++) {
        spr_type type = spr_type_of(context, operands.items[index]);
        uint32_t storage = spr_type_storage_class(context, type);
        if (!(spr_facts(validator, type) & SPR_FACT_IS_LOGICAL_POINTER) ||
            storage == SPR_StorageClass_UniformConstant ||
            spr_pointer_may_vary(validator, storage)) {
            continue;
        }
        if (storage != SPR_StorageClass_Function && storage != SPR_StorageClass_Private &&
            storage != SPR_StorageClass_Workgroup && storage != SPR_StorageClass_AtomicCounter &&
            storage != SPR_StorageClass_TileImageEXT) {
            return variable_pointer_fault(validator, call, "passes", storage);
        }
        if (!is_whole_object(context, operands.items[index])) {
            return spr_op_error(context, call,
                                "must pass a whole variable or a parameter as argument %u, since "
                                "it is a logical pointer",
                                index - 1);
        }
    }
    return true;
}
