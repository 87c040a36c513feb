/* Variables and parameters: their roles, places and decorations. */
#include "analysis/call_graph.h"
#include "api/reflect/reflector.h"
#include "verify/validate.h"

#include <stdlib.h>

const char *sprig_role_name(sprig_role role)
{
    static const char names[][24] = {
        "storage buffer",
        "uniform buffer",
        "sampler",
        "sampled image",
        "combined image sampler",
        "storage image",
        "uniform texel buffer",
        "storage texel buffer",
        "input attachment",
        "acceleration structure",
        "push constants",
        "input",
        "output",
        "workgroup memory",
        "global memory",
        "value",
        "other",
        "ray payload",
        "incoming ray payload",
        "hit attribute",
        "callable data",
        "incoming callable data",
        "shader record",
        "task payload",
        "node payload",
        "tensor",
        "resource heap",
        "sampler heap",
        "atomic counter",
        "plain uniform",
    };
    _Static_assert(SPR_COUNT(names) == SPRIG_ROLE_PLAIN_UNIFORM + 1, "each role has a name");
    return (unsigned)role < SPR_COUNT(names) ? names[role] : NULL;
}

/* In the order of the sprig_qualifier bits. */
static const struct {
    uint16_t decoration;
    const char *name;
} qualifier_rows[] = {
    {SPR_Decoration_Flat, "flat"},
    {SPR_Decoration_NoPerspective, "no_perspective"},
    {SPR_Decoration_Centroid, "centroid"},
    {SPR_Decoration_Sample, "sample"},
    {SPR_Decoration_Patch, "patch"},
    {SPR_Decoration_PerVertexKHR, "per_vertex"},
    {SPR_Decoration_PerPrimitiveEXT, "per_primitive"},
    {SPR_Decoration_PerViewNV, "per_view"},
    {SPR_Decoration_PerTaskNV, "per_task"},
    {SPR_Decoration_Invariant, "invariant"},
    {SPR_Decoration_RelaxedPrecision, "relaxed_precision"},
    {SPR_Decoration_NonWritable, "read_only"},
    {SPR_Decoration_NonReadable, "write_only"},
    {SPR_Decoration_Coherent, "coherent"},
    {SPR_Decoration_Volatile, "volatile"},
    {SPR_Decoration_Restrict, "restrict"},
    {SPR_Decoration_Aliased, "aliased"},
};

const char *sprig_qualifier_name(uint32_t qualifier)
{
    for (uint32_t index = 0; index < SPR_COUNT(qualifier_rows); index++) {
        if (qualifier == UINT32_C(1) << index) {
            return qualifier_rows[index].name;
        }
    }
    return NULL;
}

spr_ref spr_first_decoration_parameter(spr_reflector *reflector, spr_node attributes,
                                       uint32_t wanted)
{
    spr_decorations walk = {attributes, reflector->pool};
    while (spr_decorations_next(reflector->context, &walk)) {
        if (walk.decoration == wanted) {
            return spr_refs_at(walk.parameters, 0);
        }
    }
    return 0;
}

sprig_decorations spr_reflect_decorations(spr_reflector *reflector, spr_node attributes)
{
    const sprig_context *context = reflector->context;
    uint32_t qualifiers = 0;
    for (uint32_t index = 0; index < SPR_COUNT(qualifier_rows); index++) {
        qualifiers |=
            (uint32_t)spr_has_decoration(context, attributes, qualifier_rows[index].decoration)
            << index;
    }
    spr_ref semantic =
        spr_first_decoration_parameter(reflector, attributes, SPR_Decoration_UserSemantic);
    spr_ref user_type =
        spr_first_decoration_parameter(reflector, attributes, SPR_Decoration_UserTypeGOOGLE);
    return (sprig_decorations){
        qualifiers,
        spr_word_or_absent(context, attributes, SPR_Decoration_Index),
        spr_word_or_absent(context, attributes, SPR_Decoration_InputAttachmentIndex),
        spr_word_or_absent(context, attributes, SPR_Decoration_XfbBuffer),
        spr_word_or_absent(context, attributes, SPR_Decoration_XfbStride),
        spr_word_or_absent(context, attributes, SPR_Decoration_Offset),
        spr_word_or_absent(context, attributes, SPR_Decoration_Stream),
        spr_string_text(context, semantic).bytes,
        spr_string_text(context, user_type).bytes,
    };
}

sprig_role spr_role_of_handle(const sprig_context *context, const sprig_shape *shape)
{
    unsigned kind = spr_kind_of(context, shape->type.id);
    if (!shape->image) {
        return kind == SPR_OP_TypeSampler                    ? SPRIG_ROLE_SAMPLER
               : kind == SPR_OP_TypeAccelerationStructureKHR ? SPRIG_ROLE_ACCELERATION_STRUCTURE
               : shape->tensor                               ? SPRIG_ROLE_TENSOR
                                                             : SPRIG_ROLE_OTHER;
    }
    bool is_storage = shape->image->sampled != 1;
    if (shape->image->dimension == SPRIG_Dim_Buffer) {
        return is_storage ? SPRIG_ROLE_STORAGE_TEXEL_BUFFER : SPRIG_ROLE_UNIFORM_TEXEL_BUFFER;
    }
    return shape->image->dimension == SPRIG_Dim_SubpassData ? SPRIG_ROLE_INPUT_ATTACHMENT
           : kind == SPR_OP_TypeSampledImage                ? SPRIG_ROLE_COMBINED_IMAGE_SAMPLER
           : is_storage                                     ? SPRIG_ROLE_STORAGE_IMAGE
                                                            : SPRIG_ROLE_SAMPLED_IMAGE;
}

static sprig_role role_of_uniform_constant(const sprig_context *context,
                                           const sprig_variable *variable)
{
    const sprig_shape *shape = spr_shape_without_arrays(variable->shape);
    if (variable->built_in == SPR_BuiltIn_ResourceHeapEXT ||
        variable->built_in == SPR_BuiltIn_SamplerHeapEXT) {
        return variable->built_in == SPR_BuiltIn_SamplerHeapEXT ? SPRIG_ROLE_SAMPLER_HEAP
                                                                : SPRIG_ROLE_RESOURCE_HEAP;
    }
    if (spr_opcode(context, variable->op.index) == SPR_OP_ARGUMENT) {
        return SPRIG_ROLE_GLOBAL_MEMORY;
    }
    bool is_plain = shape->kind != SPRIG_SHAPE_OPAQUE && variable->location != SPRIG_ABSENT;
    return is_plain ? SPRIG_ROLE_PLAIN_UNIFORM : spr_role_of_handle(context, shape);
}

static sprig_role role_of(const sprig_context *context, const sprig_variable *variable)
{
    static const struct {
        uint32_t storage_class;
        sprig_role role;
    } roles[] = {
        {SPR_StorageClass_StorageBuffer, SPRIG_ROLE_STORAGE_BUFFER},
        {SPR_StorageClass_PushConstant, SPRIG_ROLE_PUSH_CONSTANTS},
        {SPR_StorageClass_Input, SPRIG_ROLE_INPUT},
        {SPR_StorageClass_Output, SPRIG_ROLE_OUTPUT},
        {SPR_StorageClass_Workgroup, SPRIG_ROLE_WORKGROUP},
        {SPR_StorageClass_CrossWorkgroup, SPRIG_ROLE_GLOBAL_MEMORY},
        {SPR_StorageClass_RayPayloadKHR, SPRIG_ROLE_RAY_PAYLOAD},
        {SPR_StorageClass_IncomingRayPayloadKHR, SPRIG_ROLE_INCOMING_RAY_PAYLOAD},
        {SPR_StorageClass_HitAttributeKHR, SPRIG_ROLE_HIT_ATTRIBUTE},
        {SPR_StorageClass_HitObjectAttributeNV, SPRIG_ROLE_HIT_ATTRIBUTE},
        {SPR_StorageClass_HitObjectAttributeEXT, SPRIG_ROLE_HIT_ATTRIBUTE},
        {SPR_StorageClass_CallableDataKHR, SPRIG_ROLE_CALLABLE_DATA},
        {SPR_StorageClass_IncomingCallableDataKHR, SPRIG_ROLE_INCOMING_CALLABLE_DATA},
        {SPR_StorageClass_ShaderRecordBufferKHR, SPRIG_ROLE_SHADER_RECORD},
        {SPR_StorageClass_TaskPayloadWorkgroupEXT, SPRIG_ROLE_TASK_PAYLOAD},
        {SPR_StorageClass_NodePayloadAMDX, SPRIG_ROLE_NODE_PAYLOAD},
        {SPR_StorageClass_AtomicCounter, SPRIG_ROLE_ATOMIC_COUNTER},
    };
    for (size_t index = 0; index < SPR_COUNT(roles); index++) {
        if (roles[index].storage_class == variable->storage_class) {
            return roles[index].role;
        }
    }
    const sprig_shape *shape = spr_shape_without_arrays(variable->shape);
    switch (variable->storage_class) {
    case SPR_StorageClass_Uniform:
        return spr_has_decoration(context, spr_node_link(context, shape->type.id),
                                  SPR_Decoration_BufferBlock)
                   ? SPRIG_ROLE_STORAGE_BUFFER
                   : SPRIG_ROLE_UNIFORM_BUFFER;
    case SPR_StorageClass_UniformConstant:
    case SPR_StorageClass_TileAttachmentQCOM:
        return role_of_uniform_constant(context, variable);
    case SPR_StorageClass_Function: /* How a kernel takes a struct by value. */
    case SPRIG_ABSENT:
        return variable->shape->kind == SPRIG_SHAPE_OPAQUE ? spr_role_of_handle(context, shape)
                                                           : SPRIG_ROLE_VALUE;
    default:
        return SPRIG_ROLE_OTHER;
    }
}

static bool has_parameter_attribute(spr_reflector *reflector, spr_node attributes, uint32_t wanted)
{
    spr_decorations walk = {attributes, reflector->pool};
    while (spr_decorations_next(reflector->context, &walk)) {
        if (walk.decoration == SPR_Decoration_FuncParamAttr &&
            spr_refs_at(walk.parameters, 0) == SPR_LITERAL(wanted)) {
            return true;
        }
    }
    return false;
}

static void describe_access(spr_reflector *reflector, sprig_variable *variable, spr_node attributes)
{
    const sprig_shape *block = spr_shape_without_arrays(variable->shape);
    uint32_t *qualifiers = &variable->decorations.qualifiers;
    if (block->kind == SPRIG_SHAPE_STRUCT) {
        *qualifiers |= reflector->shared_qualifiers.items[block->struct_index];
    }
    variable->is_write_only = *qualifiers & SPRIG_QUALIFIER_WRITE_ONLY;
    variable->is_read_only =
        variable->role == SPRIG_ROLE_UNIFORM_BUFFER ||
        variable->role == SPRIG_ROLE_PUSH_CONSTANTS ||
        (variable->role == SPRIG_ROLE_GLOBAL_MEMORY &&
         variable->storage_class == SPR_StorageClass_UniformConstant) ||
        (*qualifiers & SPRIG_QUALIFIER_READ_ONLY) ||
        has_parameter_attribute(reflector, attributes, SPR_FunctionParameterAttribute_NoWrite);
    *qualifiers |= variable->is_read_only ? SPRIG_QUALIFIER_READ_ONLY : 0;
}

sprig_variable spr_reflect_variable(spr_reflector *reflector, spr_op op)
{
    const sprig_context *context = reflector->context;
    spr_node attributes = spr_attributes(context, op);
    spr_type type = spr_op_type(context, op);
    bool is_pointer = spr_type_is_pointer(context, type);
    sprig_variable variable = {
        .op = {op},
        .name = spr_name_or_empty(context, op),
        .shape =
            spr_reflect_shape(reflector, is_pointer ? spr_variable_data_type(context, op) : type),
        .descriptor_count = 1,
        .storage_class = is_pointer ? spr_type_storage_class(context, type) : SPRIG_ABSENT,
        .set = spr_word_or_absent(context, attributes, SPR_Decoration_DescriptorSet),
        .binding = spr_word_or_absent(context, attributes, SPR_Decoration_Binding),
        .location = spr_word_or_absent(context, attributes, SPR_Decoration_Location),
        .component = spr_word_or_absent(context, attributes, SPR_Decoration_Component),
        .built_in = spr_word_or_absent(context, attributes, SPR_Decoration_BuiltIn),
        .counter = SPRIG_ABSENT,
        .decorations = spr_reflect_decorations(reflector, attributes),
    };
    variable.whole_shape = variable.shape;
    while (variable.binding != SPRIG_ABSENT && variable.shape->kind == SPRIG_SHAPE_ARRAY) {
        variable.descriptor_count *= variable.shape->count;
        variable.is_count_specialized |= variable.shape->is_specialized;
        variable.shape = variable.shape->element;
    }
    variable.role = role_of(context, &variable);
    variable.descriptor_type = spr_descriptor_type_of(context, &variable);
    bool is_varying = variable.role == SPRIG_ROLE_INPUT || variable.role == SPRIG_ROLE_OUTPUT;
    variable.format = is_varying && variable.location != SPRIG_ABSENT
                          ? spr_vertex_format_of(variable.shape)
                          : SPRIG_ABSENT;
    describe_access(reflector, &variable, attributes);
    spr_reflect_usage(reflector, &variable);
    return variable;
}

static int compare_variables(const void *left_pointer, const void *right_pointer)
{
    const sprig_variable *left = left_pointer;
    const sprig_variable *right = right_pointer;
    const uint32_t keys[][2] = {
        {left->set, right->set},
        {left->binding, right->binding},
        {left->role, right->role},
        {left->location, right->location},
        {left->component, right->component},
        {left->op.index, right->op.index},
    };
    size_t index = 0;
    while (index + 1 < SPR_COUNT(keys) && keys[index][0] == keys[index][1]) {
        index++;
    }
    return (keys[index][0] > keys[index][1]) - (keys[index][0] < keys[index][1]);
}

/* Without SPV_GOOGLE_hlsl_functionality1, only its name tells whose counter a buffer is. */
static void find_counters(spr_reflector *reflector)
{
    static const char ending[] = "@count";
    spr_text_map named = {0};
    for (uint32_t index = 0; index < reflector->variables.count; index++) {
        spr_text name = spr_text_of(reflector->variables.items[index].name);
        if (name.length > strlen(ending) &&
            spr_text_is(spr_text_after(name, name.length - strlen(ending)), ending)) {
            name.length -= strlen(ending);
            *spr_text_map_slot(reflector->pool, &named, name) = index + 1;
        }
    }
    for (uint32_t index = 0; index < reflector->variables.count; index++) {
        sprig_variable *variable = &reflector->variables.items[index];
        spr_ref counter = spr_first_decoration_parameter(
            reflector, spr_attributes(reflector->context, variable->op.index),
            SPR_Decoration_CounterBuffer);
        /* No place, less one, is SPRIG_ABSENT. */
        variable->counter =
            (spr_is_symbol(counter) ? spr_map_get(&reflector->variable_places, spr_index(counter))
                                    : spr_text_map_get(&named, spr_text_of(variable->name))) -
            1;
    }
}

void spr_reflect_globals(spr_reflector *reflector)
{
    sprig_context *context = reflector->context;
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, reflector->module)) {
        if (spr_is_global_variable(context, spr_symbol_ref(op))) {
            SPR_PUSH(context->pool, &reflector->variables, spr_reflect_variable(reflector, op));
        }
    }
    sprig_variable *variables = reflector->variables.items;
    if (reflector->variables.count > 1) {
        qsort(variables, reflector->variables.count, sizeof *variables, compare_variables);
    }
    for (uint32_t index = 0; index < reflector->variables.count; index++) {
        *spr_map_slot(reflector->pool, &reflector->variable_places, variables[index].op.index) =
            index + 1;
    }
    find_counters(reflector);
}
