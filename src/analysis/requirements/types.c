/* What types need, beyond what the grammar says of their instructions. */
#include "analysis/requirements/collector.h"

#include "ir/type.h"

#define INT8_STORAGE                                                                          \
    SPR_Capability_StorageBuffer8BitAccess, SPR_Capability_UniformAndStorageBuffer8BitAccess, \
        SPR_Capability_StoragePushConstant8,                                                  \
        SPR_Capability_WorkgroupMemoryExplicitLayout8BitAccessKHR
#define INT16_STORAGE                                                                           \
    SPR_Capability_StorageBuffer16BitAccess, SPR_Capability_UniformAndStorageBuffer16BitAccess, \
        SPR_Capability_StoragePushConstant16, SPR_Capability_StorageInputOutput16,              \
        SPR_Capability_WorkgroupMemoryExplicitLayout16BitAccessKHR

enum {
    TYPE_IS_VISITED = 1,
    NO_STORAGE_CAPABILITY = SPR_LIST_END,
};

static uint32_t visit_type(spr_requirements *requirements, spr_type type);

static void require_integer(spr_requirements *requirements, spr_type type, uint32_t width)
{
    switch (width) {
    case 4:
        SPR_REQUIRE(requirements, .type = type,
                    .capabilities = SPR_ANY_OF(SPR_Capability_Int4TypeINTEL,
                                               SPR_Capability_ArbitraryPrecisionIntegersALTERA));
        break;
    case 8:
        SPR_REQUIRE(requirements, .type = type,
                    .capabilities = SPR_ANY_OF(SPR_Capability_Int8, INT8_STORAGE));
        break;
    case 16:
        SPR_REQUIRE(requirements, .type = type,
                    .capabilities = SPR_ANY_OF(SPR_Capability_Int16, INT16_STORAGE),
                    .is_advisory = spr_module_declares_extension(
                        requirements, SPR_Extension_SPV_AMD_gpu_shader_int16));
        break;
    case 32:
        break;
    default:
        SPR_REQUIRE(requirements, .type = type,
                    .capabilities =
                        SPR_ANY_OF(width == 64 ? SPR_Capability_Int64
                                               : SPR_Capability_ArbitraryPrecisionIntegersALTERA));
        break;
    }
}

static void require_float(spr_requirements *requirements, spr_type type, uint32_t width)
{
    if (width == 64) {
        SPR_REQUIRE(requirements, .type = type, .capabilities = SPR_ANY_OF(SPR_Capability_Float64));
    }
    if (width != 16 || spr_node_operand(requirements->context, type, 1)) {
        return;
    }
    /* Computing with halves has a need of its own, so a kernel that only stores them does without.
     */
    bool is_kernel = spr_module_has_model(requirements, SPR_MemoryModel_OpenCL);
    SPR_REQUIRE(
        requirements, .type = type,
        .capabilities = SPR_ANY_OF(
            is_kernel ? SPR_Capability_Float16Buffer : SPR_Capability_Float16,
            is_kernel ? SPR_Capability_Float16 : SPR_Capability_Float16Buffer, INT16_STORAGE),
        .is_advisory = spr_module_declares_extension(requirements,
                                                     SPR_Extension_SPV_AMD_gpu_shader_half_float) ||
                       spr_module_declares_extension(
                           requirements, SPR_Extension_SPV_AMD_gpu_shader_half_float_fetch));
}

static void require_vector(spr_requirements *requirements, spr_type type, uint32_t count)
{
    const uint16_t *choices = SPR_ANY_OF(SPR_Capability_Vector16, SPR_Capability_LongVectorEXT,
                                         SPR_Capability_VectorAnyINTEL);
    if (count < 2 || count > 4) {
        SPR_REQUIRE(requirements, .type = type,
                    .capabilities = count == 8 || count == 16 ? choices : choices + 1);
    }
    if (spr_type_is_pointer(requirements->context, spr_type_lane(requirements->context, type))) {
        SPR_REQUIRE(requirements, .type = type, .is_advisory = true,
                    .capabilities = SPR_ANY_OF(SPR_Capability_MaskedGatherScatterINTEL));
    }
}

/* The grammar gives a dimension the capability of a sampled image; a storage image has its own. */
static void require_image_dimension(spr_requirements *requirements, spr_type type)
{
    static const uint16_t choices[][3] = {
        [SPR_Dim_1D] = {SPR_Capability_Image1D, SPR_Capability_Sampled1D, SPR_LIST_END},
        [SPR_Dim_Cube] = {SPR_Capability_ImageCubeArray, SPR_Capability_SampledCubeArray,
                          SPR_LIST_END},
        [SPR_Dim_Rect] = {SPR_Capability_ImageRect, SPR_Capability_SampledRect, SPR_LIST_END},
        [SPR_Dim_Buffer] = {SPR_Capability_ImageBuffer, SPR_Capability_SampledBuffer, SPR_LIST_END},
    };
    const sprig_context *context = requirements->context;
    uint32_t dimension = spr_type_literal(context, type, SPR_IMAGE_DIM);
    uint32_t sampled = spr_type_literal(context, type, SPR_IMAGE_SAMPLED);
    if (dimension >= SPR_COUNT(choices) || !choices[dimension][0] ||
        (dimension == SPR_Dim_Cube && !spr_type_literal(context, type, SPR_IMAGE_ARRAYED))) {
        return;
    }
    const uint16_t *either = choices[dimension];
    SPR_REQUIRE(requirements, .type = type, .is_advisory = true, .is_ordered = true,
                .capabilities = sampled == 0 ? either : SPR_ANY_OF(either[sampled == 1]));
}

static void require_image(spr_requirements *requirements, spr_type type)
{
    const sprig_context *context = requirements->context;
    spr_type texel = spr_node_operand(context, type, SPR_IMAGE_SAMPLED_TYPE);
    spr_ref access = spr_node_operand(context, type, SPR_IMAGE_ACCESS);
    require_image_dimension(requirements, type);
    if (spr_kind_of(context, texel) == SPR_OP_TypeInt && spr_type_width(context, texel) == 64) {
        SPR_REQUIRE(requirements, .type = type,
                    .capabilities = SPR_ANY_OF(SPR_Capability_Int64ImageEXT));
    }
    if (spr_type_literal(context, type, SPR_IMAGE_MULTISAMPLED) &&
        spr_type_literal(context, type, SPR_IMAGE_SAMPLED) == 2 &&
        spr_type_literal(context, type, SPR_IMAGE_DIM) < SPR_Dim_SubpassData) {
        SPR_REQUIRE(requirements, .type = type,
                    .capabilities = SPR_ANY_OF(SPR_Capability_StorageImageMultisample));
    }
    if (access) {
        SPR_REQUIRE(requirements, .type = type, .is_advisory = true,
                    .capabilities = SPR_ANY_OF(access == SPR_LITERAL(SPR_AccessQualifier_ReadWrite)
                                                   ? SPR_Capability_ImageReadWrite
                                                   : SPR_Capability_ImageBasic));
    }
}

static void require_cooperative_matrix(spr_requirements *requirements, spr_type type)
{
    const sprig_context *context = requirements->context;
    spr_type element = spr_node_operand(context, type, 0);
    if (spr_kind_of(context, element) == SPR_OP_TypeFloat &&
        spr_node_operand(context, element, 1)) {
        SPR_REQUIRE(requirements, .type = type,
                    .capabilities = SPR_ANY_OF(spr_type_width(context, element) == 16
                                                   ? SPR_Capability_BFloat16CooperativeMatrixKHR
                                                   : SPR_Capability_Float8CooperativeMatrixEXT));
    }
}

static uint16_t storage_capability(const sprig_context *context, spr_type pointer, bool is_8_bits)
{
    spr_type block = spr_without_arrays(context, spr_type_pointee(context, pointer));
    bool is_buffer_block =
        spr_dictionary_get(context, spr_node_link(context, block), SPR_DECORATION_KEY(BufferBlock));
    switch (spr_type_storage_class(context, pointer)) {
    case SPR_StorageClass_StorageBuffer:
    case SPR_StorageClass_PhysicalStorageBuffer:
        return is_8_bits ? SPR_Capability_StorageBuffer8BitAccess
                         : SPR_Capability_StorageBuffer16BitAccess;
    case SPR_StorageClass_Uniform:
        if (is_buffer_block) {
            return is_8_bits ? SPR_Capability_StorageBuffer8BitAccess
                             : SPR_Capability_StorageBuffer16BitAccess;
        }
        return is_8_bits ? SPR_Capability_UniformAndStorageBuffer8BitAccess
                         : SPR_Capability_UniformAndStorageBuffer16BitAccess;
    case SPR_StorageClass_PushConstant:
        return is_8_bits ? SPR_Capability_StoragePushConstant8
                         : SPR_Capability_StoragePushConstant16;
    case SPR_StorageClass_Input:
    case SPR_StorageClass_Output:
        return is_8_bits ? NO_STORAGE_CAPABILITY : SPR_Capability_StorageInputOutput16;
    case SPR_StorageClass_Workgroup:
        if (!spr_dictionary_get(context, spr_node_link(context, block),
                                SPR_DECORATION_KEY(Block))) {
            return NO_STORAGE_CAPABILITY;
        }
        return is_8_bits ? SPR_Capability_WorkgroupMemoryExplicitLayout8BitAccessKHR
                         : SPR_Capability_WorkgroupMemoryExplicitLayout16BitAccessKHR;
    default:
        return NO_STORAGE_CAPABILITY;
    }
}

static bool may_hold_narrow(const sprig_context *context, spr_type type)
{
    return spr_node_at(context, type)->traits & (SPR_HOLDS_ODD_WIDTH | SPR_HOLDS_RECURSION);
}

static uint32_t narrow_contents(spr_requirements *requirements, spr_type type);

static uint32_t gather_narrow_contents(void *user, spr_type type, uint32_t contents)
{
    spr_requirements *requirements = user;
    spr_refs parts = spr_node_operands(requirements->context, type);
    for (uint32_t index = 0; index < parts.count; index++) {
        contents |= narrow_contents(requirements, parts.items[index]);
    }
    *spr_map_slot(requirements->pool, &requirements->seen, spr_pair(UINT32_MAX, type)) = contents;
    return contents;
}

/* The SPR_HOLDS_ bits of a type, without adding what it needs. */
static uint32_t narrow_contents(spr_requirements *requirements, spr_type type)
{
    const sprig_context *context = requirements->context;
    if (!may_hold_narrow(context, type)) {
        return 0;
    }
    unsigned kind = spr_kind_of(context, type);
    if (kind == SPR_OP_TypeInt || kind == SPR_OP_TypeFloat) {
        uint32_t width = spr_type_width(context, type);
        if (kind == SPR_OP_TypeInt) {
            return width == 8 ? SPR_HOLDS_INT8 : width == 16 ? SPR_HOLDS_INT16 : 0;
        }
        bool is_encoded = spr_node_operand(context, type, 1) != 0;
        return width != 16 ? 0 : is_encoded ? SPR_HOLDS_BFLOAT16 : SPR_HOLDS_FLOAT16;
    }
    if (kind != SPR_OP_TypeStruct && !spr_type_element(context, type, 0)) {
        return 0;
    }
    uint64_t key = spr_pair(UINT32_MAX, type);
    uint32_t contents = spr_map_get(&requirements->seen, key);
    if (!contents) {
        *spr_map_slot(requirements->pool, &requirements->seen, key) = TYPE_IS_VISITED;
        contents = spr_recurse(&requirements->recursion, requirements->pool, gather_narrow_contents,
                               requirements, type, TYPE_IS_VISITED);
    }
    return contents & ~(uint32_t)TYPE_IS_VISITED;
}

void spr_require_narrow_storage(spr_requirements *requirements, spr_type pointer, bool is_advisory)
{
    static const uint16_t arithmetic[] = {SPR_Capability_Int8, SPR_Capability_Int16,
                                          SPR_Capability_Float16, SPR_LIST_END};
    const sprig_context *context = requirements->context;
    if (!may_hold_narrow(context, pointer) ||
        spr_module_has_model(requirements, SPR_MemoryModel_OpenCL)) {
        return;
    }
    uint32_t contents = narrow_contents(requirements, spr_type_pointee(context, pointer));
    for (uint32_t index = 0; contents && index < SPR_COUNT(arithmetic); index++) {
        if (!(contents & SPR_HOLDS_INT8 << index)) {
            continue;
        }
        uint16_t storage = storage_capability(context, pointer, index == 0);
        const uint16_t choices[] = {storage, arithmetic[index], SPR_LIST_END};
        if (is_advisory) {
            SPR_REQUIRE(requirements, .type = pointer, .is_advisory = true,
                        .capabilities = SPR_ANY_OF(storage));
        } else if (arithmetic[index] != SPR_LIST_END) {
            SPR_REQUIRE(requirements, .type = pointer,
                        .capabilities = choices + (storage == NO_STORAGE_CAPABILITY));
        }
    }
}

static void require_for_kind(spr_requirements *requirements, spr_type type, unsigned kind)
{
    uint32_t first = spr_type_literal(requirements->context, type, 0);
    switch (kind) {
    case SPR_OP_TypeInt:
        require_integer(requirements, type, first);
        break;
    case SPR_OP_TypeFloat:
        require_float(requirements, type, first);
        break;
    case SPR_OP_TypeVector:
        require_vector(requirements, type, spr_type_lane_count(requirements->context, type));
        break;
    case SPR_OP_TypeImage:
        require_image(requirements, type);
        break;
    case SPR_OP_TypeCooperativeMatrixKHR:
        require_cooperative_matrix(requirements, type);
        break;
    case SPR_OP_TypePointer:
        /* First, so that a deduction prefers the storage capability to the arithmetic one. */
        spr_require_narrow_storage(requirements, type, true);
        if (spr_kind_of(requirements->context, spr_type_pointee(requirements->context, type)) ==
            SPR_OP_TypeFunction) {
            SPR_REQUIRE(requirements, .type = type, .is_advisory = true,
                        .capabilities = SPR_ANY_OF(SPR_Capability_FunctionPointersINTEL));
        }
        break;
    default:
        break;
    }
}

static void visit_parts(spr_requirements *requirements, spr_type type)
{
    const sprig_context *context = requirements->context;
    spr_refs parts = spr_node_operands(context, type);
    for (uint32_t index = 0; index < parts.count; index++) {
        if (spr_is_type(context, parts.items[index]) &&
            !spr_sparse_get(&requirements->node_states, spr_index(parts.items[index]))) {
            visit_type(requirements, parts.items[index]);
        }
    }
    spr_node attributes = spr_node_link(context, type);
    if (!attributes) {
        return;
    }
    spr_refs members = spr_struct_member_list(context, type);
    spr_require_decorations(requirements, attributes);
    for (uint32_t index = 0; index < members.count; index++) {
        spr_require_decorations(requirements, members.items[index]);
    }
}

static uint32_t require_for_new_type(void *user, uint32_t kind, spr_type type)
{
    spr_requirements *requirements = user;
    require_for_kind(requirements, type, kind);
    visit_parts(requirements, type);
    bool needs_only_parts =
        kind == SPR_OP_TypeStruct || kind == SPR_OP_TypeFunction || kind == SPR_OP_TypeVector;
    if (spr_opcode_is_instruction(kind) && !needs_only_parts) {
        spr_require_opcode(requirements, kind, type);
        spr_require_operands(requirements, spr_instructions[kind].operands,
                             spr_node_operands(requirements->context, type));
    }
    return true;
}

static uint32_t visit_type(spr_requirements *requirements, spr_type type)
{
    const sprig_context *context = requirements->context;
    uint32_t state = spr_sparse_get(&requirements->node_states, spr_index(type));
    if (state || !type) {
        return state;
    }
    state = narrow_contents(requirements, type) | TYPE_IS_VISITED;
    requirements->narrow_types |= state & ~(uint32_t)TYPE_IS_VISITED;
    spr_sparse_set(requirements->pool, &requirements->node_states, spr_index(type), state);
    /* A chain of recursive structs has no bound on its length, so it is not followed by calls. */
    if (spr_node_at(context, type)->traits & SPR_IS_RECURSIVE_STRUCT) {
        spr_words_push(requirements->pool, &requirements->waiting_structs, type);
        return state;
    }
    spr_recurse(&requirements->recursion, requirements->pool, require_for_new_type, requirements,
                spr_kind_of(context, type), type);
    return state;
}

uint32_t spr_require_for_type(spr_requirements *requirements, spr_type type)
{
    spr_words *waiting = &requirements->waiting_structs;
    uint32_t first = waiting->count;
    uint32_t state = spr_sparse_get(&requirements->node_states, spr_index(type));
    state = state ? state : visit_type(requirements, type);
    while (waiting->count > first) {
        spr_type recursive = waiting->items[--waiting->count];
        visit_parts(requirements, recursive);
        spr_require_opcode(requirements, SPR_OP_TypeForwardPointer, recursive);
    }
    return state & ~(uint32_t)TYPE_IS_VISITED;
}
