/* Vulkan's built-ins: the type of each, and the stages that read or write it. */
#include "verify/module/validator.h"

enum {
    ANY_LENGTH = 0xFF
};

/* Every number in a built-in has 32 bits. */
typedef struct built_in_shape {
    uint16_t scalar; /* The kind of type. */
    uint8_t lanes;
    uint8_t columns;
    uint8_t length; /* 0 if it is no array. */
} built_in_shape;

typedef struct built_in_rule {
    uint32_t built_in;
    built_in_shape shape;
    uint32_t readers, writers;
    /* The numbers in the VUIDs for the model, the storage class and the type; 0 for none. */
    uint16_t model_rule, storage_rule, type_rule;
} built_in_rule;

#define BUILT_IN(name, ...)             \
    {                                   \
        SPR_BuiltIn_##name, __VA_ARGS__ \
    }
#define A_BOOL                   \
    {                            \
        SPR_OP_TypeBool, 1, 0, 0 \
    }
#define INTEGERS(lanes)             \
    {                               \
        SPR_OP_TypeInt, lanes, 0, 0 \
    }
#define FLOATS(lanes)                 \
    {                                 \
        SPR_OP_TypeFloat, lanes, 0, 0 \
    }
#define INTEGER_ARRAY(lanes)                 \
    {                                        \
        SPR_OP_TypeInt, lanes, 0, ANY_LENGTH \
    }
#define FLOAT_ARRAY(lanes, length)         \
    {                                      \
        SPR_OP_TypeFloat, lanes, 0, length \
    }
#define A_TRANSFORM               \
    {                             \
        SPR_OP_TypeFloat, 3, 4, 0 \
    }

enum {
    VERTEX_READERS = SPR_TESSELLATION | SPR_GEOMETRY,
    VERTEX_WRITERS = SPR_VERTEX | VERTEX_READERS | SPR_MESH,
    LAST_WRITERS = VERTEX_WRITERS & ~SPR_CONTROL,
    RAY_FOLLOWERS = SPR_HIT | SPR_MISS,
    HIT_SHADERS = SPR_ANY_HIT | SPR_CLOSEST_HIT,
};

static const built_in_rule built_in_rules[] = {
    BUILT_IN(Position, FLOATS(4), VERTEX_READERS, VERTEX_WRITERS, 4318, 4319, 4321),
    BUILT_IN(PointSize, FLOATS(1), VERTEX_READERS, VERTEX_WRITERS, 4314, 4315, 4317),
    BUILT_IN(ClipDistance, FLOAT_ARRAY(1, ANY_LENGTH), VERTEX_READERS | SPR_FRAGMENT,
             VERTEX_WRITERS, 4187, 4188, 4191),
    BUILT_IN(CullDistance, FLOAT_ARRAY(1, ANY_LENGTH), VERTEX_READERS | SPR_FRAGMENT,
             VERTEX_WRITERS, 4196, 4197, 4200),
    BUILT_IN(VertexId, INTEGERS(1), 0, 0, 0, 0, 0),
    BUILT_IN(InstanceId, INTEGERS(1), SPR_HIT, 0, 4254, 4255, 4256),
    BUILT_IN(PrimitiveId, INTEGERS(1), VERTEX_READERS | SPR_FRAGMENT | SPR_HIT,
             SPR_GEOMETRY | SPR_MESH, 4330, 4334, 4337),
    BUILT_IN(InvocationId, INTEGERS(1), SPR_CONTROL | SPR_GEOMETRY, 0, 4257, 4258, 4259),
    BUILT_IN(Layer, INTEGERS(1), SPR_FRAGMENT, LAST_WRITERS, 4272, 4274, 4276),
    BUILT_IN(ViewportIndex, INTEGERS(1), SPR_FRAGMENT, LAST_WRITERS, 4404, 4406, 4408),
    BUILT_IN(TessLevelOuter, FLOAT_ARRAY(1, 4), SPR_EVALUATION, SPR_CONTROL, 4390, 4391, 4393),
    BUILT_IN(TessLevelInner, FLOAT_ARRAY(1, 2), SPR_EVALUATION, SPR_CONTROL, 4394, 4395, 4397),
    BUILT_IN(TessCoord, FLOATS(3), SPR_EVALUATION, 0, 4387, 4388, 4389),
    BUILT_IN(PatchVertices, INTEGERS(1), SPR_TESSELLATION, 0, 4308, 4309, 4310),
    BUILT_IN(FragCoord, FLOATS(4), SPR_FRAGMENT, 0, 4210, 4211, 4212),
    BUILT_IN(PointCoord, FLOATS(2), SPR_FRAGMENT, 0, 4311, 4312, 4313),
    BUILT_IN(FrontFacing, A_BOOL, SPR_FRAGMENT, 0, 4229, 4230, 4231),
    BUILT_IN(SampleId, INTEGERS(1), SPR_FRAGMENT, 0, 4354, 4355, 4356),
    BUILT_IN(SamplePosition, FLOATS(2), SPR_FRAGMENT, 0, 4360, 4361, 4362),
    BUILT_IN(SampleMask, INTEGER_ARRAY(1), SPR_FRAGMENT, SPR_FRAGMENT, 4357, 4358, 4359),
    BUILT_IN(FragDepth, FLOATS(1), 0, SPR_FRAGMENT, 4213, 4214, 4215),
    BUILT_IN(HelperInvocation, A_BOOL, SPR_FRAGMENT, 0, 4239, 4240, 4241),
    BUILT_IN(NumWorkgroups, INTEGERS(3), SPR_WORKGROUP_SHADERS, 0, 4296, 4297, 4298),
    BUILT_IN(WorkgroupSize, INTEGERS(3), SPR_WORKGROUP_SHADERS, 0, 4425, 4426, 4427),
    BUILT_IN(WorkgroupId, INTEGERS(3), SPR_WORKGROUP_SHADERS, 0, 4422, 4423, 4424),
    BUILT_IN(LocalInvocationId, INTEGERS(3), SPR_WORKGROUP_SHADERS, 0, 4281, 4282, 4283),
    BUILT_IN(GlobalInvocationId, INTEGERS(3), SPR_WORKGROUP_SHADERS, 0, 4236, 4237, 4238),
    BUILT_IN(LocalInvocationIndex, INTEGERS(1), SPR_WORKGROUP_SHADERS, 0, 4284, 4285, 4286),
    BUILT_IN(NumSubgroups, INTEGERS(1), SPR_WORKGROUP_SHADERS, 0, 4293, 4294, 4295),
    BUILT_IN(SubgroupId, INTEGERS(1), SPR_WORKGROUP_SHADERS, 0, 4367, 4368, 4369),
    BUILT_IN(SubgroupSize, INTEGERS(1), SPR_ALL_MODELS, 0, 0, 4382, 4383),
    BUILT_IN(SubgroupLocalInvocationId, INTEGERS(1), SPR_ALL_MODELS, 0, 0, 4380, 4381),
    BUILT_IN(SubgroupEqMask, INTEGERS(4), SPR_ALL_MODELS, 0, 0, 4370, 4371),
    BUILT_IN(SubgroupGeMask, INTEGERS(4), SPR_ALL_MODELS, 0, 0, 4372, 4373),
    BUILT_IN(SubgroupGtMask, INTEGERS(4), SPR_ALL_MODELS, 0, 0, 4374, 4375),
    BUILT_IN(SubgroupLeMask, INTEGERS(4), SPR_ALL_MODELS, 0, 0, 4376, 4377),
    BUILT_IN(SubgroupLtMask, INTEGERS(4), SPR_ALL_MODELS, 0, 0, 4378, 4379),
    BUILT_IN(VertexIndex, INTEGERS(1), SPR_VERTEX, 0, 4398, 4399, 4400),
    BUILT_IN(InstanceIndex, INTEGERS(1), SPR_VERTEX, 0, 4263, 4264, 4265),
    BUILT_IN(BaseVertex, INTEGERS(1), SPR_VERTEX, 0, 4184, 4185, 4186),
    BUILT_IN(BaseInstance, INTEGERS(1), SPR_VERTEX, 0, 4181, 4182, 4183),
    BUILT_IN(DrawIndex, INTEGERS(1), SPR_VERTEX | SPR_TASK | SPR_MESH, 0, 4207, 4208, 4209),
    BUILT_IN(PrimitiveShadingRateKHR, INTEGERS(1), 0, SPR_VERTEX | SPR_GEOMETRY | SPR_MESH, 4484,
             4485, 4486),
    BUILT_IN(DeviceIndex, INTEGERS(1), SPR_ALL_MODELS, 0, 0, 4205, 4206),
    BUILT_IN(ViewIndex, INTEGERS(1), SPR_ALL_MODELS & ~SPR_COMPUTE, 0, 4401, 4402, 4403),
    BUILT_IN(ShadingRateKHR, INTEGERS(1), SPR_FRAGMENT, 0, 4490, 4491, 4492),
    BUILT_IN(FragStencilRefEXT, INTEGERS(1), 0, SPR_FRAGMENT, 4223, 4224, 4225),
    BUILT_IN(FullyCoveredEXT, A_BOOL, SPR_FRAGMENT, 0, 4232, 4233, 4234),
    BUILT_IN(BaryCoordKHR, FLOATS(3), SPR_FRAGMENT, 0, 4154, 4155, 4156),
    BUILT_IN(BaryCoordNoPerspKHR, FLOATS(3), SPR_FRAGMENT, 0, 4160, 4161, 4162),
    BUILT_IN(FragSizeEXT, INTEGERS(2), SPR_FRAGMENT, 0, 4220, 4221, 4222),
    BUILT_IN(FragInvocationCountEXT, INTEGERS(1), SPR_FRAGMENT, 0, 4217, 4218, 4219),
    BUILT_IN(PrimitivePointIndicesEXT, INTEGER_ARRAY(1), 0, SPR_MESH_EXT, 7041, 7043, 7044),
    BUILT_IN(PrimitiveLineIndicesEXT, INTEGER_ARRAY(2), 0, SPR_MESH_EXT, 7047, 7049, 7050),
    BUILT_IN(PrimitiveTriangleIndicesEXT, INTEGER_ARRAY(3), 0, SPR_MESH_EXT, 7053, 7055, 7056),
    BUILT_IN(CullPrimitiveEXT, A_BOOL, 0, SPR_MESH_EXT, 7034, 7035, 7036),
    BUILT_IN(LaunchIdKHR, INTEGERS(3), SPR_RAY_TRACING, 0, 4266, 4267, 4268),
    BUILT_IN(LaunchSizeKHR, INTEGERS(3), SPR_RAY_TRACING, 0, 4269, 4270, 4271),
    BUILT_IN(WorldRayOriginKHR, FLOATS(3), RAY_FOLLOWERS, 0, 4431, 4432, 4433),
    BUILT_IN(WorldRayDirectionKHR, FLOATS(3), RAY_FOLLOWERS, 0, 4428, 4429, 4430),
    BUILT_IN(ObjectRayOriginKHR, FLOATS(3), SPR_HIT, 0, 4302, 4303, 4304),
    BUILT_IN(ObjectRayDirectionKHR, FLOATS(3), SPR_HIT, 0, 4299, 4300, 4301),
    BUILT_IN(RayTminKHR, FLOATS(1), RAY_FOLLOWERS, 0, 4351, 4352, 4353),
    BUILT_IN(RayTmaxKHR, FLOATS(1), RAY_FOLLOWERS, 0, 4348, 4349, 4350),
    BUILT_IN(InstanceCustomIndexKHR, INTEGERS(1), SPR_HIT, 0, 4251, 4252, 4253),
    BUILT_IN(ObjectToWorldKHR, A_TRANSFORM, SPR_HIT, 0, 4305, 4306, 4307),
    BUILT_IN(WorldToObjectKHR, A_TRANSFORM, SPR_HIT, 0, 4434, 4435, 4436),
    BUILT_IN(HitTNV, FLOATS(1), HIT_SHADERS, 0, 4245, 4246, 4247),
    BUILT_IN(HitKindKHR, INTEGERS(1), HIT_SHADERS, 0, 4242, 4243, 4244),
    BUILT_IN(HitTriangleVertexPositionsKHR, FLOAT_ARRAY(3, 3), HIT_SHADERS, 0, 8747, 8748, 8749),
    BUILT_IN(IncomingRayFlagsKHR, INTEGERS(1), RAY_FOLLOWERS, 0, 4248, 4249, 4250),
    BUILT_IN(RayGeometryIndexKHR, INTEGERS(1), SPR_HIT, 0, 4345, 4346, 4347),
    BUILT_IN(CullMaskKHR, INTEGERS(1), RAY_FOLLOWERS, 0, 6735, 6736, 6737),
    BUILT_IN(CoreIDARM, INTEGERS(1), SPR_ALL_MODELS, 0, 0, 0, 0),
    BUILT_IN(CoreCountARM, INTEGERS(1), SPR_ALL_MODELS, 0, 0, 0, 0),
    BUILT_IN(CoreMaxIDARM, INTEGERS(1), SPR_ALL_MODELS, 0, 0, 0, 0),
    BUILT_IN(WarpIDARM, INTEGERS(1), SPR_ALL_MODELS, 0, 0, 0, 0),
    BUILT_IN(WarpMaxIDARM, INTEGERS(1), SPR_ALL_MODELS, 0, 0, 0, 0),
    BUILT_IN(WarpsPerSMNV, INTEGERS(1), SPR_ALL_MODELS, 0, 0, 0, 0),
    BUILT_IN(SMCountNV, INTEGERS(1), SPR_ALL_MODELS, 0, 0, 0, 0),
    BUILT_IN(WarpIDNV, INTEGERS(1), SPR_ALL_MODELS, 0, 0, 0, 0),
    BUILT_IN(SMIDNV, INTEGERS(1), SPR_ALL_MODELS, 0, 0, 0, 0),
};

/* A built-in where it stands: on a variable or constant, or on a member of a variable's struct. */
typedef struct built_in_use {
    const built_in_rule *rule;
    spr_op op;
    spr_type type;
    spr_node decorations;
    bool is_member;
} built_in_use;

static const built_in_rule *built_in_rule_in(const sprig_context *context, spr_node decorations)
{
    uint32_t built_in = 0;
    if (spr_decoration_word(context, decorations, SPR_Decoration_BuiltIn, &built_in)) {
        for (uint32_t index = 0; index < SPR_COUNT(built_in_rules); index++) {
            if (built_in_rules[index].built_in == built_in) {
                return &built_in_rules[index];
            }
        }
    }
    return NULL;
}

static bool built_in_fault(spr_validator *validator, const built_in_use *use, uint32_t number,
                           const char *reason, const char *detail)
{
    const char *name = spr_enumerant_string(SPR_KIND_BuiltIn, use->rule->built_in);
    spr_buffer vuid = {.pool = validator->pool};
    if (number) {
        spr_put_format(&vuid, " [VUID-%s-%s-%05u]", name, name, number);
    }
    return spr_op_error(validator->context, use->op, "%s the built-in %s, which %s%s%s",
                        use->is_member ? "holds" : "is", name, reason, detail,
                        spr_buffer_text(&vuid).bytes);
}

static bool has_built_in_shape(const sprig_context *context, spr_type type, built_in_shape shape)
{
    if (shape.length || shape.columns) {
        uint32_t count = shape.length + shape.columns;
        if (spr_kind_of(context, type) != (shape.length ? SPR_OP_TypeArray : SPR_OP_TypeMatrix) ||
            (count != ANY_LENGTH && spr_type_element_count(context, type) != count)) {
            return false;
        }
        type = spr_type_element(context, type, 0);
    }
    return spr_kind_of(context, spr_type_lane(context, type)) == shape.scalar &&
           spr_type_lane_count(context, type) == shape.lanes &&
           (type == SPR_TYPE_BOOL || spr_type_width(context, type) == 32);
}

static const char *built_in_shape_phrase(spr_validator *validator, built_in_shape shape)
{
    spr_buffer phrase = {.pool = validator->pool};
    const char *scalar = shape.scalar == SPR_OP_TypeBool  ? "i1"
                         : shape.scalar == SPR_OP_TypeInt ? "i32"
                                                          : "f32";
    if (shape.length == ANY_LENGTH) {
        spr_put(&phrase, "an array of ");
    } else if (shape.length || shape.columns) {
        spr_put_format(&phrase, "%s of %u ", shape.length ? "an array" : "a matrix",
                       shape.length + shape.columns);
    }
    if (shape.lanes > 1) {
        spr_put_format(&phrase, "'vector<%ux%s>'", shape.lanes, scalar);
    } else {
        spr_put_format(&phrase, "'%s'", scalar);
    }
    return spr_buffer_text(&phrase).bytes;
}

/* Stages that see several vertices or primitives have an array of such built-ins. */
static bool may_be_per_vertex(const built_in_use *use)
{
    return !use->is_member && (use->rule->writers & SPR_MESH_EXT) &&
           (use->rule->readers || !use->rule->shape.length);
}

static bool validate_built_in_type(spr_validator *validator, const built_in_use *use)
{
    sprig_context *context = validator->context;
    const built_in_rule *rule = use->rule;
    if (!rule->readers && !rule->writers) {
        return built_in_fault(validator, use, 0, "Vulkan lacks", "");
    }
    bool is_arrayed = may_be_per_vertex(use) && spr_kind_of(context, use->type) == SPR_OP_TypeArray;
    if (!has_built_in_shape(context, use->type, rule->shape) &&
        !(is_arrayed &&
          has_built_in_shape(context, spr_type_element(context, use->type, 0), rule->shape))) {
        return built_in_fault(validator, use, rule->type_rule, "must be ",
                              built_in_shape_phrase(validator, rule->shape));
    }
    if (spr_op_has(context, use->op, SPR_IS_CONSTANT) ||
        spr_opcode(context, use->op) == SPR_OP_UNUSED) {
        return true;
    }
    uint32_t storage = spr_variable_storage(context, use->op);
    if (!(storage == SPR_StorageClass_Input
              ? rule->readers
              : storage == SPR_StorageClass_Output && rule->writers)) {
        return built_in_fault(validator, use, rule->storage_rule, "cannot have the storage class ",
                              spr_storage_name(storage));
    }
    bool is_level = rule->writers == SPR_CONTROL;
    if (is_level && !spr_has_decoration(context, use->decorations, SPR_Decoration_Patch)) {
        return built_in_fault(validator, use, 0, "must be decorated Patch",
                              SPR_VUID("TessLevelInner-10880"));
    }
    if (spr_has_decoration(context, spr_attributes(context, use->op), SPR_Decoration_Location) ||
        spr_has_decoration(context, use->decorations, SPR_Decoration_Location) ||
        spr_has_decoration(context, use->decorations, SPR_Decoration_Component)) {
        return built_in_fault(validator, use, 0, "takes no location or component",
                              SPR_VUID("Location-04915"));
    }
    return true;
}

static spr_type data_type_of(const sprig_context *context, spr_op op)
{
    if (spr_opcode(context, op) == SPR_OP_UNUSED) {
        spr_ref unused = spr_operand(context, op, 0);
        return spr_type_is_pointer(context, unused) ? spr_type_pointee(context, unused) : unused;
    }
    return spr_op_has(context, op, SPR_IS_CONSTANT) ? spr_op_type(context, op)
                                                    : spr_variable_data_type(context, op);
}

/* Index 0 is the op itself, and the rest are the members of its struct. False past the last. */
static bool built_in_use_at(const spr_validator *validator, spr_op op, uint32_t index,
                            built_in_use *use)
{
    const sprig_context *context = validator->context;
    spr_type data = data_type_of(context, op);
    *use = (built_in_use){NULL, op, data, spr_attributes(context, op), index > 0};
    if (index > 0) {
        spr_type block = spr_without_arrays(context, data);
        if (!(spr_facts(validator, block) & SPR_FACT_HAS_BUILT_IN_MEMBERS)) {
            return false;
        }
        use->type = spr_type_element(context, block, index - 1);
        use->decorations = spr_struct_member_attributes(context, block, index - 1);
    }
    use->rule = built_in_rule_in(context, use->decorations);
    return use->type != 0;
}

/* glslang leaves behind variables for HLSL's outputs that have the wrong type, and no user. */
static bool is_judged_by_use(const built_in_use *use)
{
    return !use->is_member && use->rule->built_in == SPR_BuiltIn_Position;
}

bool spr_validate_built_in_object(spr_validator *validator, spr_op op)
{
    built_in_use use;
    for (uint32_t index = 0; built_in_use_at(validator, op, index, &use); index++) {
        if (use.rule && !is_judged_by_use(&use) && !validate_built_in_type(validator, &use)) {
            return false;
        }
    }
    return true;
}

/* For the arrays of a mesh's indices, which have one for each corner of a primitive. */
static bool suits_mesh_output(const spr_validator *validator, const spr_entry *entry,
                              const built_in_use *use)
{
    static const uint32_t modes[] = {SPR_ExecutionMode_OutputPoints,
                                     SPR_ExecutionMode_OutputLinesEXT,
                                     SPR_ExecutionMode_OutputTrianglesEXT};
    uint64_t length = spr_type_element_count(validator->context, use->type);
    return spr_mode_of(validator, entry->function, modes[use->rule->shape.lanes - 1]) &&
           (!length || length == spr_mode_number(validator, entry->function,
                                                 SPR_ExecutionMode_OutputPrimitivesEXT));
}

static bool suits_mesh_stage(const spr_validator *validator, const spr_entry *entry,
                             const built_in_use *use, bool is_arrayed)
{
    const sprig_context *context = validator->context;
    built_in_shape shape = use->rule->shape;
    if (!is_arrayed && may_be_per_vertex(use)) {
        return false;
    }
    if (shape.scalar == SPR_OP_TypeFloat || shape.length) {
        return true;
    }
    uint64_t length = spr_type_element_count(context, spr_variable_data_type(context, use->op));
    return spr_counts_may_agree(length, spr_mode_number(validator, entry->function,
                                                        SPR_ExecutionMode_OutputPrimitivesEXT)) &&
           (spr_has_decoration(context, use->decorations, SPR_Decoration_PerPrimitiveEXT) ||
            spr_has_decoration(context, spr_attributes(context, use->op),
                               SPR_Decoration_PerPrimitiveEXT));
}

static bool numbers_primitives(const spr_validator *validator)
{
    return spr_declares(validator, SPR_Capability_Geometry) ||
           spr_declares(validator, SPR_Capability_Tessellation) ||
           spr_declares(validator, SPR_Capability_MeshShadingEXT) ||
           spr_declares(validator, SPR_Capability_MeshShadingNV);
}

static bool validate_built_in_stage(spr_validator *validator, const spr_entry *entry,
                                    const built_in_use *use)
{
    const built_in_rule *rule = use->rule;
    bool is_input = spr_variable_storage(validator->context, use->op) == SPR_StorageClass_Input;
    uint32_t models = is_input ? rule->readers : rule->writers;
    bool is_arrayed = !has_built_in_shape(validator->context, use->type, rule->shape);
    bool is_layer = rule->built_in == SPR_BuiltIn_Layer;
    if (!((rule->readers | rule->writers) & entry->model)) {
        built_in_fault(validator, use, rule->model_rule, "is only for ",
                       spr_models_phrase(validator, rule->readers | rule->writers));
    } else if (!(models & entry->model)) {
        built_in_fault(validator, use, 0,
                       is_input ? "is an input only of " : "is an output only of ",
                       spr_models_phrase(validator, models));
    } else if (rule->built_in == SPR_BuiltIn_FragDepth &&
               !spr_mode_of(validator, entry->function, SPR_ExecutionMode_DepthReplacing)) {
        built_in_fault(validator, use, 4216, "needs the execution mode DepthReplacing", "");
    } else if (rule->built_in == SPR_BuiltIn_PrimitiveId && entry->model == SPR_FRAGMENT &&
               !numbers_primitives(validator)) {
        built_in_fault(validator, use, 0,
                       "a fragment shader reads only with the capability Geometry, Tessellation or "
                       "MeshShadingEXT",
                       " [VUID-PrimitiveId-Fragment-04333]");
    } else if (is_arrayed &&
               !(entry->model & (is_input ? VERTEX_READERS : SPR_CONTROL | SPR_MESH))) {
        built_in_fault(validator, use, rule->type_rule, "in this stage must be ",
                       built_in_shape_phrase(validator, rule->shape));
    } else if (entry->model == SPR_MESH_EXT && !is_input &&
               !suits_mesh_stage(validator, entry, use, is_arrayed)) {
        built_in_fault(
            validator, use, 0,
            "a mesh has once for each vertex or, decorated PerPrimitiveEXT, for each primitive",
            "");
    } else if (rule->writers == SPR_MESH_EXT && rule->shape.length &&
               !suits_mesh_output(validator, entry, use)) {
        built_in_fault(validator, use, 0,
                       "must suit the kind of primitive, and be as long as OutputPrimitivesEXT",
                       "");
    } else if ((is_layer || rule->built_in == SPR_BuiltIn_ViewportIndex) &&
               (entry->model & (SPR_VERTEX | SPR_EVALUATION)) &&
               !spr_declares(validator, SPR_Capability_ShaderViewportIndexLayerEXT) &&
               !spr_declares(validator, is_layer ? SPR_Capability_ShaderLayer
                                                 : SPR_Capability_ShaderViewportIndex)) {
        built_in_fault(validator, use, is_layer ? 4273 : 4405,
                       "this stage writes only with the capability ShaderViewportIndexLayerEXT",
                       "");
    } else {
        return true;
    }
    return spr_entry_note(validator, entry);
}

bool spr_validate_built_ins(spr_validator *validator, const spr_entry *entry, spr_refs listed,
                            spr_refs used)
{
    built_in_use use;
    for (uint32_t place = 0; place < used.count; place++) {
        for (uint32_t index = 0; built_in_use_at(validator, used.items[place], index, &use);
             index++) {
            if (use.rule && ((is_judged_by_use(&use) && !validate_built_in_type(validator, &use)) ||
                             !validate_built_in_stage(validator, entry, &use))) {
                return false;
            }
        }
    }
    bool is_taken[2][SPR_COUNT(built_in_rules)] = {0};
    for (uint32_t place = 0; place < listed.count; place++) {
        bool is_input =
            spr_variable_storage(validator->context, listed.items[place]) == SPR_StorageClass_Input;
        for (uint32_t index = 0; built_in_use_at(validator, listed.items[place], index, &use);
             index++) {
            if (!use.rule) {
                continue;
            }
            if (is_judged_by_use(&use) && !validate_built_in_type(validator, &use)) {
                return false;
            }
            if (is_taken[is_input][use.rule - built_in_rules]) {
                built_in_fault(validator, &use, 0, "the interface already has",
                               is_input ? SPR_VUID("OpEntryPoint-09658")
                                        : SPR_VUID("OpEntryPoint-09659"));
                return spr_entry_note(validator, entry);
            }
            is_taken[is_input][use.rule - built_in_rules] = true;
        }
    }
    return true;
}
