/* Which types a binary may declare, and the facts about them that other rules use. */
#include "verify/module/validator.h"

enum {
    MOST_STRUCT_MEMBERS = 16383,
    MOST_STRUCT_DEPTH = 255,
    MOST_FUNCTION_PARAMETERS = 255,
};

bool spr_type_fault(spr_validator *validator, spr_type type, const char *format, ...)
{
    spr_buffer reason = {.pool = validator->pool};
    va_list arguments;
    va_start(arguments, format);
    spr_put_format_list(&reason, format, arguments);
    va_end(arguments);
    return spr_op_error(validator->context, validator->user, "uses %s, %s",
                        spr_quote(validator->context, type), spr_buffer_text(&reason).bytes);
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

static bool is_any_block(const spr_validator *validator, spr_type type)
{
    return spr_is_block_struct(validator, type) || spr_is_buffer_block_struct(validator, type);
}

static bool is_numeric_scalar(const sprig_context *context, spr_type type)
{
    return spr_type_is_scalar(context, type) && type != SPR_TYPE_BOOL;
}

static bool validate_integer_type(spr_validator *validator, spr_type type)
{
    uint32_t width = spr_type_width(validator->context, type);
    if (width != 8 && width != 16 && width != 32 && width != 64) {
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
    return (spr_kind_of(context, column) == SPR_OP_TypeVector && count >= 2 && count <= 4 &&
            spr_kind_of(context, spr_type_lane(context, column)) == SPR_OP_TypeFloat) ||
           spr_type_fault(validator, type, "but a matrix is 2 to 4 vectors of floats");
}

static bool is_integer_constant(const sprig_context *context, spr_ref operand)
{
    return spr_is_constant_operand(context, operand) &&
           spr_kind_of(context, operand) != SPR_NODE_UNDEFINED &&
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
    if (validator->is_shader && is_any_block(validator, element) &&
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
    if ((facts & SPR_FACT_HOLDS_BLOCK) && is_any_block(validator, type)) {
        return spr_type_fault(validator, type, "a block whose member %u holds another", index);
    }
    if (validator->is_vulkan && spr_kind_of(context, member) == SPR_OP_TypeRuntimeArray &&
        (index + 1 < members.count || !is_any_block(validator, type))) {
        return spr_type_fault(validator, type, "but only a block may have a runtime array, and %s",
                              "only at its end" SPR_VUID("OpTypeRuntimeArray-04680"));
    }
    if (validator->is_vulkan && (facts & SPR_FACT_HOLDS_OPAQUE) &&
        !spr_declares(validator, SPR_Capability_BindlessTextureNV) &&
        !spr_declares(validator, SPR_Capability_DescriptorHeapEXT)) {
        return spr_type_fault(validator, type, "but Vulkan has no opaque members%s",
                              SPR_VUID("None-04667"));
    }
    return true;
}

static bool validate_struct_type(spr_validator *validator, spr_type type, uint32_t *facts)
{
    sprig_context *context = validator->context;
    uint32_t count = spr_node_operands(context, type).count;
    spr_refs dictionaries = spr_struct_member_list(context, type);
    uint32_t built_ins = 0;
    *facts += 1U << SPR_FACT_DEPTH_SHIFT;
    if (count > MOST_STRUCT_MEMBERS || *facts >> SPR_FACT_DEPTH_SHIFT > MOST_STRUCT_DEPTH) {
        return spr_type_fault(validator, type, "past the limit of %d members or of %d levels",
                              MOST_STRUCT_MEMBERS, MOST_STRUCT_DEPTH);
    }
    for (uint32_t index = 0; index < count; index++) {
        spr_node member = spr_refs_at(dictionaries, index);
        built_ins += spr_has_decoration(context, member, SPR_Decoration_BuiltIn);
        if (spr_has_decoration(context, member, SPR_Decoration_Offset) ||
            spr_has_decoration(context, member, SPR_Decoration_MatrixStride)) {
            *facts |= SPR_FACT_HOLDS_LAYOUT;
        }
        if (spr_has_decoration(context, member, SPR_Decoration_Invariant)) {
            *facts |= SPR_FACT_HAS_INVARIANT_MEMBER;
        }
        if (!validate_member_type(validator, type, index)) {
            return false;
        }
    }
    *facts |= built_ins ? SPR_FACT_HAS_BUILT_IN_MEMBERS : 0;
    *facts |= is_any_block(validator, type) ? SPR_FACT_HOLDS_BLOCK | SPR_FACT_HOLDS_LAYOUT : 0;
    return !built_ins || built_ins == count ||
           spr_type_fault(validator, type, "which mixes built-ins with other members");
}

static bool validate_function_type(spr_validator *validator, spr_type type)
{
    sprig_context *context = validator->context;
    spr_refs parameters = spr_function_type_parameters(context, type);
    if (!spr_is_type(context, spr_node_operand(context, type, 0))) {
        return spr_type_fault(validator, type, "whose result must be a type");
    }
    for (uint32_t index = 0; index < parameters.count; index++) {
        if (!is_data_type(context, parameters.items[index])) {
            return spr_type_fault(validator, type, "whose parameter %u has no size", index);
        }
    }
    return parameters.count <= MOST_FUNCTION_PARAMETERS ||
           spr_type_fault(validator, type, "past the limit of %d parameters",
                          MOST_FUNCTION_PARAMETERS);
}

/* A format's name says what it holds: "Rgba8ui" and "R64i" integers, "R16f" and "Rg8" floats. */
static bool format_suits_texel(const sprig_context *context, uint32_t format, spr_type texel)
{
    const char *name = spr_enumerant_string(SPR_KIND_ImageFormat, format);
    bool is_integer = name[strlen(name) - 1] == 'i';
    return format == SPR_ImageFormat_Unknown ||
           (is_integer == (spr_kind_of(context, texel) == SPR_OP_TypeInt) &&
            (strstr(name, "64") != NULL) == (spr_type_width(context, texel) == 64));
}

static const char *client_image_fault(const spr_validator *validator, spr_type type)
{
    const sprig_context *context = validator->context;
    spr_type texel = spr_node_operand(context, type, SPR_IMAGE_SAMPLED_TYPE);
    uint32_t dimensions = spr_type_literal(context, type, SPR_IMAGE_DIM);
    uint32_t sampled = spr_type_literal(context, type, SPR_IMAGE_SAMPLED);
    bool is_arrayed = spr_type_literal(context, type, SPR_IMAGE_ARRAYED);
    if (validator->is_opencl) {
        bool may_be_arrayed = dimensions == SPR_Dim_1D || dimensions == SPR_Dim_2D;
        if (texel != SPR_TYPE_VOID || sampled ||
            !spr_node_operand(context, type, SPR_IMAGE_ACCESS)) {
            return "but an OpenCL image has an access qualifier, and leaves its texel type and "
                   "sampler use unknown";
        }
        return (is_arrayed && !may_be_arrayed) ||
                       spr_type_literal(context, type, SPR_IMAGE_MULTISAMPLED)
                   ? "but OpenCL has no multisampled images, and arrays only of 1D and 2D ones"
                   : NULL;
    }
    uint32_t width = spr_type_width(context, texel);
    if (width != 32 && !(width == 64 && spr_kind_of(context, texel) == SPR_OP_TypeInt)) {
        return "but Vulkan's texels are 32-bit numbers or 64-bit integers" SPR_VUID(
            "OpTypeImage-04656");
    }
    if (!format_suits_texel(context, spr_type_literal(context, type, SPR_IMAGE_FORMAT), texel)) {
        return "whose format does not suit its texel type" SPR_VUID("Image-04965");
    }
    if (!sampled) {
        return "but Vulkan must know whether it has a sampler" SPR_VUID("OpTypeImage-04657");
    }
    if (dimensions == SPR_Dim_SubpassData && is_arrayed) {
        return "but subpass data cannot be arrayed" SPR_VUID("OpTypeImage-06214");
    }
    return dimensions == SPR_Dim_Rect
               ? "but Vulkan has no Rect images" SPR_VUID("OpTypeImage-09638")
               : NULL;
}

static const char *image_type_fault(const spr_validator *validator, spr_type type)
{
    const sprig_context *context = validator->context;
    spr_type texel = spr_node_operand(context, type, SPR_IMAGE_SAMPLED_TYPE);
    uint32_t dimensions = spr_type_literal(context, type, SPR_IMAGE_DIM);
    uint32_t sampled = spr_type_literal(context, type, SPR_IMAGE_SAMPLED);
    uint32_t depth = spr_type_literal(context, type, SPR_IMAGE_DEPTH);
    uint32_t arrayed = spr_type_literal(context, type, SPR_IMAGE_ARRAYED);
    if (texel != SPR_TYPE_VOID && !is_numeric_scalar(context, texel)) {
        return "whose texel type must be a number or void";
    }
    if (depth > 2 || sampled > 2 || arrayed > 1 ||
        spr_type_literal(context, type, SPR_IMAGE_MULTISAMPLED) > 1) {
        return "but Depth and Sampled go up to 2, and Arrayed and MS up to 1";
    }
    if ((dimensions == SPR_Dim_SubpassData || dimensions == SPR_Dim_TileImageDataEXT) &&
        (sampled != 2 || spr_type_literal(context, type, SPR_IMAGE_FORMAT))) {
        return "but an attachment has no sampler and an Unknown format";
    }
    if (dimensions == SPR_Dim_TileImageDataEXT && (texel == SPR_TYPE_VOID || depth || arrayed)) {
        return "but a tile image has a texel type, and is neither of depth nor arrayed";
    }
    return validator->is_vulkan || validator->is_opencl ? client_image_fault(validator, type)
                                                        : NULL;
}

static const char *sampled_image_type_fault(const spr_validator *validator, spr_type type)
{
    const sprig_context *context = validator->context;
    spr_type image = spr_node_operand(context, type, 0);
    if (spr_kind_of(context, image) != SPR_OP_TypeImage ||
        spr_type_literal(context, image, SPR_IMAGE_SAMPLED) == 2) {
        return "which must hold an image that may have a sampler";
    }
    return validator->features.version >= 6 &&
                   spr_type_literal(context, image, SPR_IMAGE_DIM) == SPR_Dim_Buffer
               ? "but from version 1.6 on a Buffer image has no sampler"
               : NULL;
}

static bool is_vulkan_storage(uint32_t storage)
{
    return storage != SPR_StorageClass_CrossWorkgroup && storage != SPR_StorageClass_Generic &&
           storage != SPR_StorageClass_AtomicCounter && storage < SPR_StorageClass_CodeSectionINTEL;
}

static bool validate_pointer_type(spr_validator *validator, spr_type type, uint32_t *facts)
{
    uint32_t storage = spr_type_storage_class(validator->context, type);
    bool is_address = storage == SPR_StorageClass_PhysicalStorageBuffer &&
                      validator->addressing_model != SPR_AddressingModel_Logical;
    *facts |= is_address || !validator->is_logical
                  ? SPR_FACT_HOLDS_PHYSICAL_POINTER
                  : SPR_FACT_IS_LOGICAL_POINTER | SPR_FACT_HOLDS_LOGICAL_POINTER;
    if (spr_kind_of(validator->context, type) == SPR_OP_TypePointer) {
        *facts |= is_address ? SPR_FACT_AWAITS_LAYOUT : 0;
        spr_words_push(validator->pool, &validator->pointers, type);
    }
    return !validator->is_vulkan || is_vulkan_storage(storage) ||
           spr_type_fault(validator, type, "but Vulkan has no %s storage" SPR_VUID("None-04643"),
                          spr_storage_name(storage));
}

static bool validate_type_by_kind(spr_validator *validator, spr_type type, uint32_t *facts)
{
    const char *fault = NULL;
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
        return spr_type_float_format(validator->context, type, &format) ||
               spr_type_fault(validator, type, "which is no float format of SPIR-V");
    case SPR_OP_TypeVector:
        return validate_vector_type(validator, type);
    case SPR_OP_TypeMatrix:
        *facts |= SPR_FACT_HOLDS_MATRIX;
        return validate_matrix_type(validator, type);
    case SPR_OP_TypeCooperativeMatrixKHR:
    case SPR_OP_TypeCooperativeMatrixNV:
        *facts |= SPR_FACT_HOLDS_COOPERATIVE;
        return validate_shaped_type(validator, type) && validate_cooperative_scope(validator, type);
    case SPR_OP_TypeVectorIdEXT:
        return validate_shaped_type(validator, type);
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
    case SPR_OP_TypeImage:
        fault = image_type_fault(validator, type);
        break;
    case SPR_OP_TypeSampledImage:
        fault = sampled_image_type_fault(validator, type);
        break;
    case SPR_NODE_TENSOR:
    case SPR_NODE_FOREIGN_TYPE:
        fault = "which is no SPIR-V type";
        break;
    case SPR_NODE_RESULTS:
        fault = "but a SPIR-V function has one result at most";
        break;
    default:
        break;
    }
    *facts |= SPR_FACT_HOLDS_OPAQUE;
    return !fault || spr_type_fault(validator, type, "%s", fault);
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
        is_valid = validate_part(validator, link, depth + 1);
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
