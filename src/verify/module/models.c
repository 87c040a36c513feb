/* Which execution models may reach an instruction or a variable. */
#include "verify/module/validator.h"

uint32_t spr_model_bit(uint32_t model)
{
    const spr_enumerant *first = spr_enumerant_by_value(SPR_KIND_ExecutionModel, 0);
    return 1U << (spr_enumerant_by_value(SPR_KIND_ExecutionModel, model) - first);
}

const char *spr_models_phrase(spr_validator *validator, uint32_t models)
{
    const spr_enumerant *first = spr_enumerant_by_value(SPR_KIND_ExecutionModel, 0);
    spr_buffer phrase = {.pool = validator->pool};
    for (models &= SPR_ALL_MODELS; models; models &= models - 1) {
        if (phrase.length) {
            spr_put(&phrase, models & (models - 1) ? ", " : " or ");
        }
        spr_put_text(&phrase, spr_name_text(first[spr_lowest_bit(models)].name));
    }
    return spr_buffer_text(&phrase).bytes;
}

uint32_t spr_opcode_models(const spr_validator *validator, unsigned opcode)
{
    switch (opcode) {
    case SPR_OP_DPdx:
    case SPR_OP_DPdy:
    case SPR_OP_Fwidth:
    case SPR_OP_DPdxFine:
    case SPR_OP_DPdyFine:
    case SPR_OP_FwidthFine:
    case SPR_OP_DPdxCoarse:
    case SPR_OP_DPdyCoarse:
    case SPR_OP_FwidthCoarse:
    case SPR_OP_ImageQueryLod:
    case SPR_OP_ImageSampleImplicitLod:
    case SPR_OP_ImageSampleDrefImplicitLod:
    case SPR_OP_ImageSampleProjImplicitLod:
    case SPR_OP_ImageSampleProjDrefImplicitLod:
    case SPR_OP_ImageSparseSampleImplicitLod:
    case SPR_OP_ImageSparseSampleDrefImplicitLod:
        return SPR_FRAGMENT | SPR_COMPUTE | SPR_TASK_EXT | SPR_MESH_EXT | SPR_NEEDS_DERIVATIVES;
    case SPR_OP_Kill:
    case SPR_OP_TerminateInvocation:
    case SPR_OP_DemoteToHelperInvocation:
    case SPR_OP_IsHelperInvocationEXT:
    case SPR_OP_GL_InterpolateAtCentroid:
    case SPR_OP_GL_InterpolateAtSample:
    case SPR_OP_GL_InterpolateAtOffset:
    case SPR_OP_ColorAttachmentReadEXT:
    case SPR_OP_DepthAttachmentReadEXT:
    case SPR_OP_StencilAttachmentReadEXT:
        return SPR_FRAGMENT;
    case SPR_OP_BeginInvocationInterlockEXT:
    case SPR_OP_EndInvocationInterlockEXT:
        return SPR_FRAGMENT | SPR_NEEDS_INTERLOCK;
    case SPR_OP_EmitVertex:
    case SPR_OP_EndPrimitive:
    case SPR_OP_EmitStreamVertex:
    case SPR_OP_EndStreamPrimitive:
        return SPR_GEOMETRY;
    case SPR_OP_ControlBarrier:
        return validator->features.version < 3 ? SPR_WORKGROUP_SHADERS | SPR_CONTROL | SPR_KERNEL
                                               : SPR_ALL_MODELS;
    case SPR_OP_EmitMeshTasksEXT:
        return SPR_TASK_EXT;
    case SPR_OP_SetMeshOutputsEXT:
        return SPR_MESH_EXT | SPR_NEEDS_MESH_ROOM;
    case SPR_OP_TraceRayKHR:
        return SPR_RAY_CASTERS;
    case SPR_OP_ExecuteCallableKHR:
        return SPR_RAY_CASTERS | SPR_CALLABLE;
    case SPR_OP_ReportIntersectionKHR:
        return SPR_INTERSECTION;
    case SPR_OP_IgnoreIntersectionKHR:
    case SPR_OP_TerminateRayKHR:
        return SPR_ANY_HIT;
    default:
        break;
    }
    spr_text name = spr_name_text(
        spr_instructions[spr_opcode_is_instruction(opcode) ? opcode : 0].khronos_name);
    if (spr_text_starts_with(name, "ReorderThread")) {
        return SPR_RAY_GENERATION;
    }
    return spr_text_starts_with(name, "HitObject") ? SPR_RAY_CASTERS : SPR_ALL_MODELS;
}

/* A limit that says nothing new of the function is dropped, so each function keeps a handful. */
void spr_limit_models(spr_validator *validator, spr_model_limit limit)
{
    validator->depends_on_op = true;
    uint32_t known = validator->function_models;
    uint32_t narrowed = (known & limit.models) | ((known | limit.models) & ~SPR_ALL_MODELS);
    if (narrowed != known || (limit.models & SPR_NEEDS_MESH_ROOM)) {
        validator->function_models = narrowed;
        SPR_PUSH(validator->pool, &validator->limits, limit);
    }
}

bool spr_entry_note(spr_validator *validator, const spr_entry *entry)
{
    return spr_op_note(validator->context, entry->op, "this %s entry point reaches it",
                       spr_models_phrase(validator, entry->model));
}

static bool exceeds_mode(const spr_validator *validator, const spr_entry *entry, spr_op op,
                         uint32_t index, uint32_t mode)
{
    uint64_t count = 0;
    return spr_constant_integer(validator->context, spr_operand(validator->context, op, index),
                                &count) &&
           count > spr_mode_number(validator, entry->function, mode);
}

static bool validate_limit(spr_validator *validator, const spr_entry *entry, spr_model_limit limit)
{
    sprig_context *context = validator->context;
    if (!(limit.models & entry->model)) {
        spr_op_error(context, limit.op, "%s, which is only for %s entry points%s", limit.phrase,
                     spr_models_phrase(validator, limit.models), limit.vuid);
    } else if ((limit.models & SPR_NEEDS_DERIVATIVES) && entry->model != SPR_FRAGMENT &&
               !spr_mode_count(validator, entry->function, SPR_MODES_DERIVATIVE)) {
        spr_op_error(context, limit.op,
                     "takes derivatives, which outside a fragment shader needs "
                     "the mode DerivativeGroupQuadsKHR or DerivativeGroupLinearKHR");
    } else if ((limit.models & SPR_NEEDS_INTERLOCK) &&
               !spr_mode_count(validator, entry->function, SPR_MODES_INTERLOCK)) {
        spr_op_error(context, limit.op, "needs an interlock execution mode");
    } else if ((limit.models & SPR_NEEDS_LOOSE_RECONVERGENCE) &&
               spr_mode_of(validator, entry->function, SPR_ExecutionMode_MaximallyReconvergesKHR)) {
        spr_op_error(context, limit.op, "%s, which MaximallyReconvergesKHR forbids", limit.phrase);
    } else if ((limit.models & SPR_NEEDS_NO_FAST_MATH_DEFAULT) &&
               spr_mode_count(validator, entry->function, SPR_MODES_FAST_MATH)) {
        spr_op_error(context, limit.op, "%s, which FPFastMathDefault forbids", limit.phrase);
    } else if ((limit.models & SPR_NEEDS_MESH_ROOM) &&
               (exceeds_mode(validator, entry, limit.op, 0, SPR_ExecutionMode_OutputVertices) ||
                exceeds_mode(validator, entry, limit.op, 1,
                             SPR_ExecutionMode_OutputPrimitivesEXT))) {
        spr_op_error(context, limit.op,
                     "asks for more than the modes OutputVertices and OutputPrimitivesEXT allow");
    } else {
        return true;
    }
    return spr_entry_note(validator, entry);
}

static bool validate_reached_function(spr_validator *validator, const spr_entry *entry,
                                      const spr_call_node *node)
{
    if (node->is_recursive && validator->is_vulkan) {
        spr_op_error(validator->context, node->function,
                     "is recursive, which Vulkan forbids" SPR_VUID("None-04634"));
        return spr_entry_note(validator, entry);
    }
    uint32_t place = (uint32_t)(node - validator->calls.nodes.items);
    for (uint32_t index = place ? validator->limit_ends.items[place - 1] : 0;
         index < validator->limit_ends.items[place]; index++) {
        if (!validate_limit(validator, entry, validator->limits.items[index])) {
            return false;
        }
    }
    return true;
}

/* All that `validate_limit` asks about an entry point, but for the room in a mesh. */
static uint32_t traits_of_entry(const spr_validator *validator, const spr_entry *entry)
{
    spr_op function = entry->function;
    bool is_loose = !spr_mode_of(validator, function, SPR_ExecutionMode_MaximallyReconvergesKHR);
    return entry->model |
           (spr_mode_count(validator, function, SPR_MODES_DERIVATIVE) ? SPR_NEEDS_DERIVATIVES : 0) |
           (spr_mode_count(validator, function, SPR_MODES_INTERLOCK) ? SPR_NEEDS_INTERLOCK : 0) |
           (spr_mode_count(validator, function, SPR_MODES_FAST_MATH)
                ? 0
                : SPR_NEEDS_NO_FAST_MATH_DEFAULT) |
           (is_loose ? SPR_NEEDS_LOOSE_RECONVERGENCE : 0);
}

/* What an earlier walk of the same `group` has reached needs no second look. */
static bool validate_newly_reached(spr_validator *validator, const spr_entry *entry, uint32_t group)
{
    const spr_call_graph *calls = &validator->calls;
    spr_words *functions = &validator->newly_reached;
    functions->count = 0;
    spr_words_push(validator->pool, functions, entry->function);
    for (uint32_t index = 0; index < functions->count; index++) {
        const spr_call_node *node = spr_call_node_of(calls, functions->items[index]);
        if (!node || !spr_first_time(validator, &validator->reached, node->function, group)) {
            continue;
        }
        if (!validate_reached_function(validator, entry, node)) {
            return false;
        }
        for (uint32_t callee = 0; callee < node->callee_count; callee++) {
            spr_words_push(validator->pool, functions,
                           calls->callees.items[node->first_callee + callee]);
        }
    }
    return true;
}

bool spr_validate_reached_functions(spr_validator *validator, const spr_entry *entry)
{
    return validate_newly_reached(validator, entry, traits_of_entry(validator, entry));
}

/* In rising order of their room, the first mesh to reach a function is the strictest. */
bool spr_validate_mesh_room(spr_validator *validator, uint32_t mode)
{
    const spr_entry *entries = validator->entries.items;
    SPR_ARRAY(uint64_t) meshes = {0};
    for (uint32_t index = 0; index < validator->entries.count; index++) {
        if (entries[index].model == SPR_MESH_EXT) {
            SPR_PUSH(validator->pool, &meshes,
                     spr_pair(spr_mode_number(validator, entries[index].function, mode), index));
        }
    }
    spr_sort_keys(meshes.items, meshes.count);
    for (uint32_t rank = 0; rank < meshes.count; rank++) {
        if (!validate_newly_reached(validator, &entries[(uint32_t)meshes.items[rank]],
                                    SPR_NEEDS_MESH_ROOM | mode)) {
            return false;
        }
    }
    return true;
}

typedef struct storage_models {
    uint32_t storage;
    uint32_t models;
    const char *vuid;
    bool is_vulkan_only;
} storage_models;

static const storage_models models_by_storage[] = {
    {SPR_StorageClass_Output, SPR_GRAPHICS | SPR_TASK | SPR_MESH, SPR_VUID("None-04644"), true},
    {SPR_StorageClass_Workgroup, SPR_WORKGROUP_SHADERS, SPR_VUID("None-04645"), true},
    {SPR_StorageClass_TileImageEXT, SPR_FRAGMENT, SPR_VUID("None-08720"), true},
    {SPR_StorageClass_TileAttachmentQCOM, SPR_FRAGMENT | SPR_COMPUTE, "", true},
    {SPR_StorageClass_CallableDataKHR, SPR_RAY_CASTERS | SPR_CALLABLE,
     SPR_VUID("CallableDataKHR-04704"), false},
    {SPR_StorageClass_IncomingCallableDataKHR, SPR_CALLABLE,
     SPR_VUID("IncomingCallableDataKHR-04705"), false},
    {SPR_StorageClass_RayPayloadKHR, SPR_RAY_CASTERS, SPR_VUID("RayPayloadKHR-04698"), false},
    {SPR_StorageClass_HitAttributeKHR, SPR_HIT, SPR_VUID("HitAttributeKHR-04701"), false},
    {SPR_StorageClass_IncomingRayPayloadKHR, SPR_ANY_HIT | SPR_CLOSEST_HIT | SPR_MISS,
     SPR_VUID("IncomingRayPayloadKHR-04699"), false},
    {SPR_StorageClass_ShaderRecordBufferKHR, SPR_RAY_TRACING,
     SPR_VUID("ShaderRecordBufferKHR-07119"), false},
    {SPR_StorageClass_HitObjectAttributeNV, SPR_RAY_CASTERS, "", false},
    {SPR_StorageClass_HitObjectAttributeEXT, SPR_RAY_CASTERS, "", false},
    {SPR_StorageClass_TaskPayloadWorkgroupEXT, SPR_TASK_EXT | SPR_MESH_EXT, "", false},
};

bool spr_validate_reached_variable(spr_validator *validator, const spr_entry *entry,
                                   spr_op variable)
{
    sprig_context *context = validator->context;
    uint32_t storage = spr_variable_storage(context, variable);
    for (uint32_t index = 0; index < SPR_COUNT(models_by_storage); index++) {
        const storage_models *row = &models_by_storage[index];
        if (row->storage == storage && !(row->models & entry->model) &&
            (validator->is_vulkan || !row->is_vulkan_only)) {
            spr_op_error(context, variable, "has %s storage, which is only for %s entry points%s",
                         spr_storage_name(storage), spr_models_phrase(validator, row->models),
                         validator->is_vulkan ? row->vuid : "");
            return spr_entry_note(validator, entry);
        }
    }
    return true;
}
