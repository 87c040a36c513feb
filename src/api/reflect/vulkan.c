/* Vulkan's numbers and names for what reflection finds. */
#include "api/reflect/reflector.h"

enum {
    DESCRIPTOR_WEIGHT_IMAGE = 1000440000,
    DESCRIPTOR_BLOCK_MATCH_IMAGE = 1000440001,
};

static const struct {
    sprig_role role;
    uint32_t number;
    const char *name;
} descriptor_types[] = {
    {SPRIG_ROLE_SAMPLER, 0, "VK_DESCRIPTOR_TYPE_SAMPLER"},
    {SPRIG_ROLE_COMBINED_IMAGE_SAMPLER, 1, "VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER"},
    {SPRIG_ROLE_SAMPLED_IMAGE, 2, "VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE"},
    {SPRIG_ROLE_STORAGE_IMAGE, 3, "VK_DESCRIPTOR_TYPE_STORAGE_IMAGE"},
    {SPRIG_ROLE_UNIFORM_TEXEL_BUFFER, 4, "VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER"},
    {SPRIG_ROLE_STORAGE_TEXEL_BUFFER, 5, "VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER"},
    {SPRIG_ROLE_UNIFORM_BUFFER, 6, "VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER"},
    {SPRIG_ROLE_STORAGE_BUFFER, 7, "VK_DESCRIPTOR_TYPE_STORAGE_BUFFER"},
    {SPRIG_ROLE_INPUT_ATTACHMENT, 10, "VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT"},
    {SPRIG_ROLE_ACCELERATION_STRUCTURE, 1000150000,
     "VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR"},
    {SPRIG_ROLE_TENSOR, 1000460000, "VK_DESCRIPTOR_TYPE_TENSOR_ARM"},
    {SPRIG_ROLE_SAMPLED_IMAGE, DESCRIPTOR_WEIGHT_IMAGE,
     "VK_DESCRIPTOR_TYPE_SAMPLE_WEIGHT_IMAGE_QCOM"},
    {SPRIG_ROLE_SAMPLED_IMAGE, DESCRIPTOR_BLOCK_MATCH_IMAGE,
     "VK_DESCRIPTOR_TYPE_BLOCK_MATCH_IMAGE_QCOM"},
};

static const struct {
    uint32_t model;
    uint32_t bit;
    const char *name;
} shader_stages[] = {
    {SPR_ExecutionModel_Vertex, 0x1, "VK_SHADER_STAGE_VERTEX_BIT"},
    {SPR_ExecutionModel_TessellationControl, 0x2, "VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT"},
    {SPR_ExecutionModel_TessellationEvaluation, 0x4, "VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT"},
    {SPR_ExecutionModel_Geometry, 0x8, "VK_SHADER_STAGE_GEOMETRY_BIT"},
    {SPR_ExecutionModel_Fragment, 0x10, "VK_SHADER_STAGE_FRAGMENT_BIT"},
    {SPR_ExecutionModel_GLCompute, 0x20, "VK_SHADER_STAGE_COMPUTE_BIT"},
    {SPR_ExecutionModel_TaskEXT, 0x40, "VK_SHADER_STAGE_TASK_BIT_EXT"},
    {SPR_ExecutionModel_MeshEXT, 0x80, "VK_SHADER_STAGE_MESH_BIT_EXT"},
    {SPR_ExecutionModel_TaskNV, 0x40, "VK_SHADER_STAGE_TASK_BIT_NV"},
    {SPR_ExecutionModel_MeshNV, 0x80, "VK_SHADER_STAGE_MESH_BIT_NV"},
    {SPR_ExecutionModel_RayGenerationKHR, 0x100, "VK_SHADER_STAGE_RAYGEN_BIT_KHR"},
    {SPR_ExecutionModel_AnyHitKHR, 0x200, "VK_SHADER_STAGE_ANY_HIT_BIT_KHR"},
    {SPR_ExecutionModel_ClosestHitKHR, 0x400, "VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR"},
    {SPR_ExecutionModel_MissKHR, 0x800, "VK_SHADER_STAGE_MISS_BIT_KHR"},
    {SPR_ExecutionModel_IntersectionKHR, 0x1000, "VK_SHADER_STAGE_INTERSECTION_BIT_KHR"},
    {SPR_ExecutionModel_CallableKHR, 0x2000, "VK_SHADER_STAGE_CALLABLE_BIT_KHR"},
};

const char *sprig_descriptor_type_name(uint32_t descriptor_type)
{
    for (size_t index = 0; index < SPR_COUNT(descriptor_types); index++) {
        if (descriptor_types[index].number == descriptor_type) {
            return descriptor_types[index].name;
        }
    }
    return NULL;
}

uint32_t spr_descriptor_type_for(sprig_role role)
{
    for (size_t index = 0; index < SPR_COUNT(descriptor_types); index++) {
        if (descriptor_types[index].role == role) {
            return descriptor_types[index].number;
        }
    }
    return SPRIG_ABSENT;
}

uint32_t spr_descriptor_type_of(const sprig_context *context, const sprig_variable *variable)
{
    spr_node attributes = spr_attributes(context, variable->op.index);
    if (variable->binding == SPRIG_ABSENT) {
        return SPRIG_ABSENT;
    }
    if (spr_has_decoration(context, attributes, SPR_Decoration_WeightTextureQCOM)) {
        return DESCRIPTOR_WEIGHT_IMAGE;
    }
    if (spr_has_decoration(context, attributes, SPR_Decoration_BlockMatchTextureQCOM)) {
        return DESCRIPTOR_BLOCK_MATCH_IMAGE;
    }
    return spr_descriptor_type_for(variable->role);
}

const char *sprig_stage_name(uint32_t stage)
{
    for (size_t index = 0; index < SPR_COUNT(shader_stages); index++) {
        if (shader_stages[index].bit == stage) {
            return shader_stages[index].name;
        }
    }
    return NULL;
}

uint32_t spr_stage_of(sprig_ExecutionModel model)
{
    for (size_t index = 0; index < SPR_COUNT(shader_stages); index++) {
        if (shader_stages[index].model == (uint32_t)model) {
            return shader_stages[index].bit;
        }
    }
    return 0;
}

/* For each width, VkFormat runs by the count of components, and then UINT, SINT and SFLOAT. */
uint32_t spr_vertex_format_of(const sprig_shape *shape)
{
    enum {
        R16_UINT = 74,
        R32_UINT = 98,
        R64_UINT = 110,
    };
    uint64_t lanes = 1;
    for (; shape->element; shape = shape->element) {
        lanes = shape->kind == SPRIG_SHAPE_VECTOR ? shape->count : 1;
    }
    uint32_t first = shape->size == 2 ? R16_UINT : shape->size == 4 ? R32_UINT : R64_UINT;
    if (shape->kind < SPRIG_SHAPE_UNSIGNED || shape->kind > SPRIG_SHAPE_FLOAT || shape->size < 2 ||
        lanes > 4) {
        return SPRIG_ABSENT;
    }
    return first + (uint32_t)(lanes - 1) * (shape->size == 2 ? 7 : 3) +
           (uint32_t)(shape->kind - SPRIG_SHAPE_UNSIGNED);
}

void spr_widen_push_range(sprig_push_range *range, sprig_push_range other)
{
    if (range->size > 0 && other.size > 0) {
        uint32_t end = range->offset + range->size;
        end = end > other.offset + other.size ? end : other.offset + other.size;
        other.offset = range->offset < other.offset ? range->offset : other.offset;
        other.size = end - other.offset;
    }
    *range = other.size > 0 ? other : *range;
}
