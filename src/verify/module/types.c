/* Which types a binary may declare, and the facts about them that other rules use. */
#include "verify/module/validator.h"

bool spr_type_fault(spr_validator *validator, spr_type type, const char *format, ...)
{
    spr_buffer reason = {.pool = validator->pool};
    va_list arguments;
    va_start(arguments, format);
    spr_put_format_list(&reason, format, arguments);
    va_end(arguments);
    spr_op_error(validator->context, validator->user, "uses %s, %s",
                 spr_quote(validator->context, type), spr_buffer_text(&reason).bytes);
    spr_note_declaration(validator->context, validator->user, type);
    return false;
}

bool spr_validate_mention(spr_validator *validator, spr_ref operand)
{
    return !spr_is_symbol(operand) || spr_opcode(validator->context, operand) != SPR_OP_UNDEFINED ||
           spr_undefined_symbol_error(validator->context, validator->user, operand);
}

bool spr_is_block_struct(const spr_validator *validator, spr_type type)
{
    return spr_has_decoration(validator->context, spr_node_link(validator->context, type),
                              SPR_Decoration_Block);
}

bool spr_is_buffer_block_struct(const spr_validator *validator, spr_type type)
{
    return spr_has_decoration(validator->context, spr_node_link(validator->context, type),
                              SPR_Decoration_BufferBlock);
}

bool spr_is_any_block(const spr_validator *validator, spr_type type)
{
    return spr_is_block_struct(validator, type) || spr_is_buffer_block_struct(validator, type);
}

bool spr_is_block_array(const spr_validator *validator, spr_type type)
{
    return spr_is_array_type(validator->context, type) &&
           spr_is_any_block(validator, spr_without_arrays(validator->context, type));
}

static bool validate_integer_type(spr_validator *validator, spr_type type)
{
    uint32_t width = spr_type_width(validator->context, type);
    bool may_be_odd = spr_declares(validator, SPR_Capability_ArbitraryPrecisionIntegersALTERA) ||
                      (width == 4 && spr_declares(validator, SPR_Capability_Int4TypeINTEL));
    if (width != 8 && width != 16 && width != 32 && width != 64 && !may_be_odd) {
        return spr_type_fault(validator, type, "but an integer has 8, 16, 32 or 64 bits");
    }
    if (spr_type_signedness(validator->context, type) == SPR_SIGNED &&
        spr_declares(validator, SPR_Capability_Kernel)) {
        return spr_type_fault(validator, type, "but the integers of a kernel have no sign");
    }
    return true;
}

static bool validate_vector_type(spr_validator *validator, spr_type type)
{
    sprig_context *context = validator->context;
    spr_type lane = spr_type_lane(context, type);
    uint32_t count = spr_type_lane_count(context, type);
    if (!spr_type_is_scalar(context, lane) &&
        !(spr_type_is_pointer(context, lane) &&
          spr_declares(validator, SPR_Capability_MaskedGatherScatterINTEL))) {
        return spr_type_fault(validator, type, "but the elements of a vector must be scalars");
    }
    bool is_usual = (count >= 2 && count <= 4) || count == 8 || count == 16;
    if (!is_usual && !(count > 0 && spr_declares(validator, SPR_Capability_LongVectorEXT))) {
        return spr_type_fault(validator, type, "but a vector has 2, 3, 4, 8 or 16 elements");
    }
    return true;
}

static bool validate_matrix_type(spr_validator *validator, spr_type type)
{
    sprig_context *context = validator->context;
    spr_type column = spr_type_element(context, type, 0);
    uint32_t count = spr_type_literal(context, type, 1);
    uint32_t rows = spr_type_lane_count(context, column);
    return (rows >= 2 && (rows <= 4 || !spr_declares(validator, SPR_Capability_LongVectorEXT)) &&
            count >= 2 && count <= 4 &&
            spr_kind_of(context, spr_type_lane(context, column)) == SPR_OP_TypeFloat) ||
           spr_type_fault(validator, type, "but a matrix is 2 to 4 vectors of floats");
}

static bool is_integer_constant(const sprig_context *context, spr_ref operand)
{
    return spr_is_constant_instruction(context, operand) &&
           spr_kind_of(context, spr_type_of(context, operand)) == SPR_OP_TypeInt;
}

/* For the types whose first operand is a number type, and whose others are constants. */
static bool validate_shaped_type(spr_validator *validator, spr_type type)
{
    sprig_context *context = validator->context;
    spr_refs operands = spr_node_operands(context, type);
    if (!spr_type_is_scalar(context, operands.items[0]) ||
        (operands.items[0] == SPR_TYPE_BOOL &&
         spr_kind_of(context, type) != SPR_OP_TypeVectorIdEXT)) {
        return spr_type_fault(validator, type, "whose elements must be integers or floats");
    }
    for (uint32_t index = 1; index < operands.count; index++) {
        if (!is_integer_constant(context, operands.items[index])) {
            return spr_type_fault(validator, type, "whose operand %u must be a constant integer",
                                  index);
        }
    }
    return true;
}

static bool validate_vector_id_type(spr_validator *validator, spr_type type, uint32_t *facts)
{
    const sprig_context *context = validator->context;
    uint64_t count = 0;
    bool is_known = spr_constant_integer(context, spr_node_operand(context, type, 1), &count);
    *facts |=
        (count > 4 ? SPR_FACT_HOLDS_LONG_VECTOR : 0) |
        (is_known ? 0 : SPR_FACT_HOLDS_SPECIALIZED_VECTOR) |
        (spr_declares(validator, SPR_Capability_LongVectorEXT) ? 0 : SPR_FACT_HOLDS_COOPERATIVE);
    return validate_shaped_type(validator, type) &&
           (count || !is_known ||
            spr_type_fault(validator, type, "but a vector has at least one element"));
}

static bool validate_cooperative_scope(spr_validator *validator, spr_type type)
{
    uint64_t scope = 0;
    if (!spr_constant_integer(validator->context, spr_node_operand(validator->context, type, 1),
                              &scope)) {
        return true;
    }
    validator->has_workgroup_matrix |= scope == SPR_Scope_Workgroup;
    return scope == SPR_Scope_Workgroup || scope == SPR_Scope_Subgroup ||
           spr_type_fault(validator, type, "whose scope must be Workgroup or Subgroup");
}

static bool is_data_type(const sprig_context *context, spr_type type)
{
    return spr_is_type(context, type) && type != SPR_TYPE_VOID &&
           spr_kind_of(context, type) != SPR_OP_TypeFunction;
}

static bool validate_array_type(spr_validator *validator, spr_type type)
{
    sprig_context *context = validator->context;
    spr_type element = spr_type_element(context, type, 0);
    if (!is_data_type(context, element)) {
        return spr_type_fault(validator, type, "whose elements have no size");
    }
    if (validator->is_vulkan && spr_kind_of(context, element) == SPR_OP_TypeRuntimeArray) {
        return spr_type_fault(validator, type, "but Vulkan has no arrays of runtime arrays%s",
                              SPR_VUID("OpTypeRuntimeArray-04680"));
    }
    if (validator->is_shader && spr_is_any_block(validator, element) &&
        spr_has_decoration(context, spr_node_link(context, type), SPR_Decoration_ArrayStride)) {
        return spr_type_fault(validator, type, "but an array of blocks must not have a stride");
    }
    if (spr_kind_of(context, type) == SPR_OP_TypeRuntimeArray) {
        return true;
    }
    spr_ref length = spr_node_operand(context, type, 1);
    spr_node known = spr_constant_of(context, length);
    if (!is_integer_constant(context, length)) {
        return spr_type_fault(validator, type, "whose length must be a constant integer");
    }
    bool is_negative = spr_type_signedness(context, spr_type_of(context, length)) == SPR_SIGNED &&
                       spr_number_signed(context, known) < 0;
    return !known || (spr_number_bits(context, known) > 0 && !is_negative) ||
           spr_type_fault(validator, type, "but an array has at least one element");
}

static bool validate_member_type(spr_validator *validator, spr_type type, uint32_t index)
{
    sprig_context *context = validator->context;
    spr_refs members = spr_node_operands(context, type);
    spr_type member = members.items[index];
    if (!is_data_type(context, member)) {
        return spr_type_fault(validator, type, "whose member %u has no size", index);
    }
    uint32_t facts = spr_facts(validator, member);
    if (facts & SPR_FACT_HAS_BUILT_IN_MEMBERS) {
        return spr_type_fault(validator, type, "but a struct of built-ins cannot be a member");
    }
    if ((facts & SPR_FACT_HOLDS_BLOCK) && spr_is_any_block(validator, type)) {
        return spr_type_fault(validator, type, "a block whose member %u holds another", index);
    }
    if (validator->is_vulkan && spr_kind_of(context, member) == SPR_OP_TypeRuntimeArray &&
        (index + 1 < members.count || !spr_is_any_block(validator, type))) {
        return spr_type_fault(validator, type, "but only a block may have a runtime array, and %s",
                              "only at its end" SPR_VUID("OpTypeRuntimeArray-04680"));
    }
    if (!validator->is_vulkan || !(facts & SPR_FACT_HOLDS_OPAQUE) ||
        (validator->allowances & SPR_ALLOW_UNLEGALIZED_HLSL) ||
        spr_declares(validator, SPR_Capability_BindlessTextureNV)) {
        return true;
    }
    if (!spr_declares(validator, SPR_Capability_DescriptorHeapEXT)) {
        return spr_type_fault(validator, type, "but Vulkan has no opaque members%s",
                              SPR_VUID("None-04667"));
    }
    return !(facts & SPR_FACT_HOLDS_OTHER_OPAQUE) ||
           spr_type_fault(validator, type, "but Vulkan's only opaque members are descriptors%s",
                          SPR_VUID("DescriptorHeapEXT-11482"));
}

static uint32_t member_facts(const sprig_context *context, spr_node member)
{
    bool has_layout = spr_has_decoration(context, member, SPR_Decoration_Offset) ||
                      spr_has_decoration(context, member, SPR_Decoration_MatrixStride);
    bool is_invariant = spr_has_decoration(context, member, SPR_Decoration_Invariant);
    return (has_layout ? SPR_FACT_HOLDS_LAYOUT : 0) |
           (is_invariant ? SPR_FACT_HAS_INVARIANT_MEMBER : 0);
}

static bool validate_struct_type(spr_validator *validator, spr_type type, uint32_t *facts)
{
    sprig_context *context = validator->context;
    uint32_t count = spr_node_operands(context, type).count;
    spr_refs dictionaries = spr_struct_member_list(context, type);
    uint32_t built_ins = 0;
    *facts += 1U << SPR_FACT_DEPTH_SHIFT;
    const uint32_t *maxima = validator->maxima;
    if (count > maxima[SPR_LIMIT_STRUCT_MEMBERS] ||
        *facts >> SPR_FACT_DEPTH_SHIFT > maxima[SPR_LIMIT_STRUCT_DEPTH]) {
        return spr_type_fault(validator, type, "past the limit of %u members or of %u levels",
                              maxima[SPR_LIMIT_STRUCT_MEMBERS], maxima[SPR_LIMIT_STRUCT_DEPTH]);
    }
    for (uint32_t index = 0; index < count; index++) {
        spr_node member = spr_refs_at(dictionaries, index);
        spr_plain_member plain;
        if (spr_is_plain_member(context, member, &plain)) {
            *facts |= plain.has_offset ? SPR_FACT_HOLDS_LAYOUT : 0;
        } else {
            built_ins += spr_has_decoration(context, member, SPR_Decoration_BuiltIn);
            *facts |= member_facts(context, member);
        }
        if (!validate_member_type(validator, type, index)) {
            return false;
        }
    }
    *facts |= built_ins ? SPR_FACT_HAS_BUILT_IN_MEMBERS : 0;
    *facts |= spr_is_any_block(validator, type) ? SPR_FACT_HOLDS_BLOCK | SPR_FACT_HOLDS_LAYOUT : 0;
    return !built_ins || built_ins == count ||
           spr_type_fault(validator, type, "which mixes built-ins with other members");
}

static bool validate_function_type(spr_validator *validator, spr_type type)
{
    sprig_context *context = validator->context;
    spr_refs parameters = spr_function_type_parameters(context, type);
    spr_type result = spr_node_operand(context, type, 0);
    if (result != SPR_TYPE_VOID && !is_data_type(context, result)) {
        return spr_type_fault(validator, type, "whose result must be void or the type of a value");
    }
    for (uint32_t index = 0; index < parameters.count; index++) {
        if (!is_data_type(context, parameters.items[index])) {
            return spr_type_fault(validator, type, "whose parameter %u has no size", index);
        }
    }
    return parameters.count <= validator->maxima[SPR_LIMIT_PARAMETERS] ||
           spr_type_fault(validator, type, "past the limit of %u parameters",
                          validator->maxima[SPR_LIMIT_PARAMETERS]);
}

static bool is_vulkan_storage(uint32_t storage)
{
    return storage != SPR_StorageClass_CrossWorkgroup && storage != SPR_StorageClass_Generic &&
           storage != SPR_StorageClass_AtomicCounter && storage < SPR_StorageClass_CodeSectionINTEL;
}

static const char *vulkan_untyped_pointer_fault(const spr_validator *validator, uint32_t storage)
{
    if (spr_storage_has_layout(validator, storage) || storage == SPR_StorageClass_Image ||
        storage == SPR_StorageClass_UniformConstant) {
        return NULL;
    }
    return storage == SPR_StorageClass_Workgroup
               ? "which needs the capability WorkgroupMemoryExplicitLayoutKHR"
               : "but Vulkan has untyped pointers only into storage with an explicit "
                 "layout" SPR_VUID("OpTypeUntypedPointerKHR-11417");
}

static bool validate_pointer_type(spr_validator *validator, spr_type type, uint32_t *facts)
{
    uint32_t storage = spr_type_storage_class(validator->context, type);
    bool is_address = storage == SPR_StorageClass_PhysicalStorageBuffer &&
                      validator->addressing_model != SPR_AddressingModel_Logical;
    *facts |= is_address || !validator->is_logical
                  ? SPR_FACT_HOLDS_PHYSICAL_POINTER
                  : SPR_FACT_IS_LOGICAL_POINTER | SPR_FACT_HOLDS_LOGICAL_POINTER;
    if (*facts & SPR_FACT_IS_LOGICAL_POINTER && !spr_pointer_may_vary(validator, storage)) {
        *facts |= SPR_FACT_HOLDS_FIXED_POINTER;
    }
    if (spr_kind_of(validator->context, type) == SPR_OP_TypePointer) {
        *facts |= is_address ? SPR_FACT_AWAITS_LAYOUT : 0;
        spr_words_push(validator->pool, &validator->pointers, type);
    } else if (validator->is_vulkan && vulkan_untyped_pointer_fault(validator, storage)) {
        return spr_type_fault(validator, type, "%s",
                              vulkan_untyped_pointer_fault(validator, storage));
    }
    return !validator->is_vulkan || is_vulkan_storage(storage) ||
           spr_type_fault(validator, type, "but Vulkan has no %s storage" SPR_VUID("None-04643"),
                          spr_storage_name(storage));
}

static bool validate_type_by_kind(spr_validator *validator, spr_type type, uint32_t *facts)
{
    spr_float_format format;
    switch (spr_kind_of(validator->context, type)) {
    case SPR_OP_TypeVoid:
        return true;
    case SPR_OP_TypeBool:
        *facts |= SPR_FACT_HOLDS_BOOL;
        return true;
    case SPR_OP_TypeInt:
        return validate_integer_type(validator, type);
    case SPR_OP_TypeFloat:
        *facts |= spr_node_operand(validator->context, type, 1) ? SPR_FACT_HOLDS_ENCODED_FLOAT : 0;
        return spr_type_float_format(validator->context, type, &format) ||
               spr_type_fault(validator, type, "which is no float format of SPIR-V");
    case SPR_OP_TypeVector:
        *facts |=
            spr_type_lane_count(validator->context, type) > 4 ? SPR_FACT_HOLDS_LONG_VECTOR : 0;
        return validate_vector_type(validator, type);
    case SPR_OP_TypeMatrix:
        *facts |= SPR_FACT_HOLDS_MATRIX;
        return validate_matrix_type(validator, type);
    case SPR_OP_TypeCooperativeMatrixKHR:
    case SPR_OP_TypeCooperativeMatrixNV:
        *facts |= SPR_FACT_HOLDS_COOPERATIVE;
        return validate_shaped_type(validator, type) && validate_cooperative_scope(validator, type);
    case SPR_OP_TypeVectorIdEXT:
        return validate_vector_id_type(validator, type, facts);
    case SPR_OP_TypeRuntimeArray:
        *facts |= SPR_FACT_HOLDS_RUNTIME_ARRAY;
        return validate_array_type(validator, type);
    case SPR_OP_TypeArray:
        return validate_array_type(validator, type);
    case SPR_OP_TypeStruct:
        return validate_struct_type(validator, type, facts);
    case SPR_OP_TypeFunction:
        *facts = 0;
        return validate_function_type(validator, type);
    case SPR_OP_TypePointer:
    case SPR_OP_TypeUntypedPointerKHR:
        return validate_pointer_type(validator, type, facts);
    default:
        return spr_validate_opaque_type(validator, type, facts);
    }
}

static bool validate_part(spr_validator *validator, spr_node node, uint32_t depth);

/* Checks the parts of `node`, and gathers what they hold. */
static bool validate_parts(spr_validator *validator, spr_node node, uint32_t depth, uint32_t *facts)
{
    spr_refs parts = spr_node_operands(validator->context, node);
    uint32_t deepest = 0;
    for (uint32_t index = 0; index < parts.count; index++) {
        if (!spr_validate_mention(validator, parts.items[index])) {
            return false;
        }
        if (!spr_is_node(parts.items[index])) {
            continue;
        }
        if (!validate_part(validator, parts.items[index], depth + 1)) {
            return false;
        }
        uint32_t part = spr_facts(validator, parts.items[index]);
        *facts |= part & SPR_FACTS_HELD;
        deepest = part > deepest ? part : deepest;
    }
    /* An array starts the count of nested structs anew. */
    if (spr_kind_of(validator->context, node) == SPR_OP_TypeStruct) {
        *facts |= deepest >> SPR_FACT_DEPTH_SHIFT << SPR_FACT_DEPTH_SHIFT;
    }
    return true;
}

static uint32_t validate_new_node(void *user, spr_node node, uint32_t depth)
{
    spr_validator *validator = user;
    sprig_context *context = validator->context;
    if (depth > SPR_DEPTH_LIMIT) {
        return spr_type_fault(validator, node, "which holds itself, or nests too deep");
    }
    uint32_t facts = 0;
    bool is_valid = true;
    spr_node link = spr_node_link(context, node);
    if (spr_is_type(context, node)) {
        is_valid = (spr_type_is_pointer(context, node) ||
                    validate_parts(validator, node, depth, &facts)) &&
                   validate_type_by_kind(validator, node, &facts) &&
                   (!link || spr_validate_type_decorations(validator, node));
        if (spr_has_decoration(context, link, SPR_Decoration_ArrayStride) &&
            !spr_type_is_pointer(context, node)) {
            facts |= SPR_FACT_HOLDS_LAYOUT;
        }
    } else if (spr_is_constant_node(context, node)) {
        /* The rows of a tensor have types that are no parts of its own. */
        uint32_t held = 0;
        is_valid = validate_part(validator, link, depth + 1) &&
                   (spr_kind_of(context, link) != SPR_OP_TypeTensorARM ||
                    validate_parts(validator, node, depth, &held));
    } else if (spr_kind_of(context, node) == SPR_NODE_IMPORT) {
        is_valid = spr_validate_import(validator, spr_node_operand(context, node, 0));
    }
    spr_table_set(validator->pool, &validator->facts, spr_index(node), facts | SPR_FACT_CHECKED);
    return is_valid;
}

static bool validate_part(spr_validator *validator, spr_node node, uint32_t depth)
{
    return spr_facts(validator, node) || spr_recurse(&validator->recursion, validator->pool,
                                                     validate_new_node, validator, node, depth);
}

static bool may_have_layout(const spr_validator *validator, uint32_t storage)
{
    switch (storage) {
    case SPR_StorageClass_UniformConstant:
        return spr_declares(validator, SPR_Capability_DescriptorHeapEXT);
    case SPR_StorageClass_Workgroup:
        return spr_declares(validator, SPR_Capability_WorkgroupMemoryExplicitLayoutKHR);
    case SPR_StorageClass_Function:
    case SPR_StorageClass_Private:
        return validator->features.version <= 4;
    default:
        return true;
    }
}

static bool may_hold_long_vector(const spr_validator *validator, uint32_t storage)
{
    return spr_storage_has_layout(validator, storage) || storage == SPR_StorageClass_Function ||
           storage == SPR_StorageClass_Private || storage == SPR_StorageClass_Workgroup ||
           storage == SPR_StorageClass_ShaderRecordBufferKHR;
}

static bool validate_pointee(spr_validator *validator, spr_type pointer)
{
    sprig_context *context = validator->context;
    spr_type pointee = spr_type_pointee(context, pointer);
    uint32_t storage = spr_type_storage_class(context, pointer);
    if (!spr_is_type(context, pointee)) {
        return spr_type_fault(validator, pointer, "which must point to a type");
    }
    if (spr_kind_of(context, pointee) == SPR_OP_TypeFunction &&
        !spr_declares(validator, SPR_Capability_FunctionPointersINTEL)) {
        return spr_type_fault(validator, pointer,
                              "which needs the capability FunctionPointersINTEL");
    }
    if (!validate_part(validator, pointee, 0)) {
        return false;
    }
    if (validator->is_vulkan && (spr_facts(validator, pointee) & SPR_FACT_HOLDS_LONG_VECTOR) &&
        !may_hold_long_vector(validator, storage)) {
        return spr_type_fault(validator, pointer, "but %s storage has no vectors of more than 4%s",
                              spr_storage_name(storage), SPR_VUID("Type-12297"));
    }
    bool has_layout =
        (spr_facts(validator, pointee) & SPR_FACT_HOLDS_LAYOUT) ||
        spr_has_decoration(context, spr_node_link(context, pointer), SPR_Decoration_ArrayStride);
    if (validator->is_vulkan && has_layout && !may_have_layout(validator, storage)) {
        return spr_type_fault(validator, pointer, "but %s storage takes no offsets or strides%s",
                              spr_storage_name(storage), SPR_VUID("None-10684"));
    }
    return true;
}

/* Pointees wait on a list, since pointers chain structs to any depth, and in circles. */
bool spr_validate_node(spr_validator *validator, spr_op user, spr_node node)
{
    validator->user = user;
    bool is_valid = validate_part(validator, node, 0);
    while (is_valid && validator->pointers.count > 0) {
        is_valid =
            validate_pointee(validator, validator->pointers.items[--validator->pointers.count]);
    }
    return is_valid;
}
