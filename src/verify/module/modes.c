/* Execution modes: which models take each, and which an entry point must or must not combine. */
#include "verify/module/validator.h"

typedef struct mode_rule {
    uint32_t mode;
    uint32_t models;
    spr_mode_group group;
} mode_rule;

#define MODE_RULE(name, models, group)                      \
    {                                                       \
        SPR_ExecutionMode_##name, models, SPR_MODES_##group \
    }

/* A mode with no row suits every model. */
static const mode_rule mode_rules[] = {
    MODE_RULE(Invocations, SPR_GEOMETRY, OTHER),
    MODE_RULE(InputPoints, SPR_GEOMETRY, INPUT),
    MODE_RULE(InputLines, SPR_GEOMETRY, INPUT),
    MODE_RULE(InputLinesAdjacency, SPR_GEOMETRY, INPUT),
    MODE_RULE(InputTrianglesAdjacency, SPR_GEOMETRY, INPUT),
    MODE_RULE(Triangles, SPR_GEOMETRY | SPR_TESSELLATION, INPUT),
    MODE_RULE(Quads, SPR_TESSELLATION, INPUT),
    MODE_RULE(Isolines, SPR_TESSELLATION, INPUT),
    MODE_RULE(OutputPoints, SPR_GEOMETRY | SPR_MESH, OUTPUT),
    MODE_RULE(OutputLineStrip, SPR_GEOMETRY, OUTPUT),
    MODE_RULE(OutputTriangleStrip, SPR_GEOMETRY, OUTPUT),
    MODE_RULE(OutputLinesEXT, SPR_MESH, OUTPUT),
    MODE_RULE(OutputTrianglesEXT, SPR_MESH, OUTPUT),
    MODE_RULE(OutputVertices, SPR_GEOMETRY | SPR_TESSELLATION | SPR_MESH, VERTEX_COUNT),
    MODE_RULE(OutputPrimitivesEXT, SPR_MESH, PRIMITIVE_COUNT),
    MODE_RULE(SpacingEqual, SPR_TESSELLATION, SPACING),
    MODE_RULE(SpacingFractionalEven, SPR_TESSELLATION, SPACING),
    MODE_RULE(SpacingFractionalOdd, SPR_TESSELLATION, SPACING),
    MODE_RULE(VertexOrderCw, SPR_TESSELLATION, WINDING),
    MODE_RULE(VertexOrderCcw, SPR_TESSELLATION, WINDING),
    MODE_RULE(PointMode, SPR_TESSELLATION, OTHER),
    MODE_RULE(OriginUpperLeft, SPR_FRAGMENT, ORIGIN),
    MODE_RULE(OriginLowerLeft, SPR_FRAGMENT, ORIGIN),
    MODE_RULE(DepthGreater, SPR_FRAGMENT, DEPTH),
    MODE_RULE(DepthLess, SPR_FRAGMENT, DEPTH),
    MODE_RULE(DepthUnchanged, SPR_FRAGMENT, DEPTH),
    MODE_RULE(StencilRefUnchangedFrontAMD, SPR_FRAGMENT, FRONT_STENCIL),
    MODE_RULE(StencilRefGreaterFrontAMD, SPR_FRAGMENT, FRONT_STENCIL),
    MODE_RULE(StencilRefLessFrontAMD, SPR_FRAGMENT, FRONT_STENCIL),
    MODE_RULE(StencilRefUnchangedBackAMD, SPR_FRAGMENT, BACK_STENCIL),
    MODE_RULE(StencilRefGreaterBackAMD, SPR_FRAGMENT, BACK_STENCIL),
    MODE_RULE(StencilRefLessBackAMD, SPR_FRAGMENT, BACK_STENCIL),
    MODE_RULE(PixelInterlockOrderedEXT, SPR_FRAGMENT, INTERLOCK),
    MODE_RULE(PixelInterlockUnorderedEXT, SPR_FRAGMENT, INTERLOCK),
    MODE_RULE(SampleInterlockOrderedEXT, SPR_FRAGMENT, INTERLOCK),
    MODE_RULE(SampleInterlockUnorderedEXT, SPR_FRAGMENT, INTERLOCK),
    MODE_RULE(ShadingRateInterlockOrderedEXT, SPR_FRAGMENT, INTERLOCK),
    MODE_RULE(ShadingRateInterlockUnorderedEXT, SPR_FRAGMENT, INTERLOCK),
    MODE_RULE(PixelCenterInteger, SPR_FRAGMENT, OTHER),
    MODE_RULE(EarlyFragmentTests, SPR_FRAGMENT, OTHER),
    MODE_RULE(EarlyAndLateFragmentTestsAMD, SPR_FRAGMENT, OTHER),
    MODE_RULE(DepthReplacing, SPR_FRAGMENT, OTHER),
    MODE_RULE(StencilRefReplacingEXT, SPR_FRAGMENT, OTHER),
    MODE_RULE(PostDepthCoverage, SPR_FRAGMENT, OTHER),
    MODE_RULE(NonCoherentColorAttachmentReadEXT, SPR_FRAGMENT, OTHER),
    MODE_RULE(NonCoherentDepthAttachmentReadEXT, SPR_FRAGMENT, OTHER),
    MODE_RULE(NonCoherentStencilAttachmentReadEXT, SPR_FRAGMENT, OTHER),
    MODE_RULE(NonCoherentTileAttachmentReadQCOM, SPR_FRAGMENT, OTHER),
    MODE_RULE(FPFastMathDefault, SPR_ALL_MODELS, FAST_MATH),
    MODE_RULE(SignedZeroInfNanPreserve, SPR_ALL_MODELS, OLDER_FAST_MATH),
    MODE_RULE(RequireFullQuadsKHR, SPR_FRAGMENT, OTHER),
    MODE_RULE(QuadDerivativesKHR, SPR_FRAGMENT | SPR_COMPUTE, OTHER),
    MODE_RULE(DerivativeGroupQuadsKHR, SPR_ALL_MODELS, DERIVATIVE),
    MODE_RULE(DerivativeGroupLinearKHR, SPR_ALL_MODELS, DERIVATIVE),
    MODE_RULE(LocalSize, SPR_WORKGROUP_SHADERS | SPR_KERNEL, SIZE),
    MODE_RULE(LocalSizeId, SPR_WORKGROUP_SHADERS | SPR_KERNEL, SIZE),
    MODE_RULE(TileShadingRateQCOM, SPR_COMPUTE, SIZE),
    MODE_RULE(LocalSizeHint, SPR_KERNEL, OTHER),
    MODE_RULE(LocalSizeHintId, SPR_KERNEL, OTHER),
    MODE_RULE(VecTypeHint, SPR_KERNEL, OTHER),
    MODE_RULE(ContractionOff, SPR_KERNEL, OLDER_FAST_MATH),
};

/* The models that need a mode of each group, and those that take no more than one. */
static const struct {
    uint32_t needing, limited;
} mode_group_rules[SPR_MODE_GROUP_COUNT] = {
    [SPR_MODES_INPUT] = {SPR_GEOMETRY, SPR_ALL_MODELS},
    [SPR_MODES_OUTPUT] = {SPR_GEOMETRY | SPR_MESH_EXT, SPR_GEOMETRY | SPR_MESH_EXT},
    [SPR_MODES_VERTEX_COUNT] = {SPR_MESH_EXT, 0},
    [SPR_MODES_PRIMITIVE_COUNT] = {SPR_MESH_EXT, 0},
    [SPR_MODES_SPACING] = {0, SPR_TESSELLATION},
    [SPR_MODES_WINDING] = {0, SPR_TESSELLATION},
    [SPR_MODES_ORIGIN] = {SPR_FRAGMENT, SPR_FRAGMENT},
    [SPR_MODES_DEPTH] = {0, SPR_FRAGMENT},
    [SPR_MODES_FRONT_STENCIL] = {0, SPR_FRAGMENT},
    [SPR_MODES_BACK_STENCIL] = {0, SPR_FRAGMENT},
    [SPR_MODES_INTERLOCK] = {0, SPR_FRAGMENT},
};

static mode_rule rule_of_mode(uint32_t mode)
{
    for (uint32_t index = 0; index < SPR_COUNT(mode_rules); index++) {
        if (mode_rules[index].mode == mode) {
            return mode_rules[index];
        }
    }
    return (mode_rule){mode, SPR_ALL_MODELS, SPR_MODES_OTHER};
}

uint32_t spr_mode_count(const spr_validator *validator, spr_op function, spr_mode_group group)
{
    return spr_map_get(&validator->mode_counts, spr_pair(function, group));
}

static const char *mode_group_phrase(spr_validator *validator, spr_mode_group group, uint32_t model)
{
    spr_buffer phrase = {.pool = validator->pool};
    for (uint32_t index = 0; index < SPR_COUNT(mode_rules); index++) {
        if (mode_rules[index].group == group && (mode_rules[index].models & model)) {
            spr_put_separator(&phrase, phrase.length);
            spr_put(&phrase, spr_enumerant_string(SPR_KIND_ExecutionMode, mode_rules[index].mode));
        }
    }
    return spr_buffer_text(&phrase).bytes;
}

/* These may be given once for each width or type, which is their first parameter. */
static bool is_mode_per_type(uint32_t mode)
{
    return (mode >= SPR_ExecutionMode_DenormPreserve &&
            mode <= SPR_ExecutionMode_RoundingModeRTZ) ||
           (mode >= SPR_ExecutionMode_RoundingModeRTPINTEL &&
            mode <= SPR_ExecutionMode_FloatingPointModeIEEEINTEL) ||
           mode == SPR_ExecutionMode_FPFastMathDefault;
}

/* Returns false if some dimension is not known before specialization. */
static bool local_size_of(const sprig_context *context, spr_op op, uint64_t size[3])
{
    for (uint32_t index = 0; index < 3; index++) {
        spr_ref operand = spr_operand(context, op, SPR_MODE_FIRST_PARAMETER + index);
        if (spr_is_literal(context, operand)) {
            size[index] = spr_literal_value(context, operand);
        } else if (!spr_constant_integer(context, operand, &size[index])) {
            return false;
        }
    }
    return true;
}

static const char *mode_parameter_fault(const spr_validator *validator, spr_op op, uint32_t mode)
{
    const sprig_context *context = validator->context;
    spr_refs parameters = spr_refs_after(spr_operands(context, op), 2);
    uint64_t size[3];
    const spr_enumerant *known = spr_enumerant_by_value(SPR_KIND_ExecutionMode, mode);
    bool takes_ids = spr_operand_rules[known->parameters].kind == SPR_KIND_IdRef;
    if (takes_ids != (spr_opcode(context, op) == SPR_OP_ExecutionModeId)) {
        return takes_ids ? "takes ids, so it needs ExecutionModeId"
                         : "takes no ids, so it needs ExecutionMode";
    }
    if (mode == SPR_ExecutionMode_FPFastMathDefault) {
        uint64_t mask = 0;
        return spr_kind_of(context, parameters.items[0]) == SPR_OP_TypeFloat &&
                       spr_constant_integer(context, parameters.items[1], &mask) &&
                       spr_enum_is_known(SPR_KIND_FPFastMathMode, (uint32_t)mask) &&
                       !(mask & SPR_FPFastMathMode_Fast) && spr_fast_math_is_coherent(mask)
                   ? NULL
                   : "takes a float type and a constant fast-math mask without Fast, in which "
                     "AllowTransform needs AllowContract and AllowReassoc";
    }
    for (uint32_t index = 0; takes_ids && index < parameters.count; index++) {
        if (!spr_is_constant_instruction(context, parameters.items[index])) {
            return "takes constants";
        }
    }
    if (mode == SPR_ExecutionMode_TileShadingRateQCOM && local_size_of(context, op, size) &&
        (spr_count_bits(size[0]) != 1 || spr_count_bits(size[1]) != 1)) {
        return "must have powers of two in x and y";
    }
    bool is_size = mode == SPR_ExecutionMode_LocalSize || mode == SPR_ExecutionMode_LocalSizeId;
    return is_size && local_size_of(context, op, size) && (!size[0] || !size[1] || !size[2])
               ? "must have at least 1 in each dimension"
               : NULL;
}

static const char *vulkan_mode_fault(const spr_validator *validator, spr_op op, uint32_t mode,
                                     uint32_t models)
{
    bool is_empty_mesh =
        (models & SPR_MESH_EXT) &&
        !spr_literal_value(validator->context,
                           spr_operand(validator->context, op, SPR_MODE_FIRST_PARAMETER));
    switch (mode) {
    case SPR_ExecutionMode_OriginLowerLeft:
        return "Vulkan lacks" SPR_VUID("OriginLowerLeft-04653");
    case SPR_ExecutionMode_PixelCenterInteger:
        return "Vulkan lacks" SPR_VUID("PixelCenterInteger-04654");
    case SPR_ExecutionMode_LocalSizeId:
        return validator->environment->client_version < 13 &&
                       !(validator->allowances & SPR_ALLOW_LOCAL_SIZE_ID)
                   ? "needs Vulkan 1.3 or --allow-localsizeid"
                   : NULL;
    case SPR_ExecutionMode_OutputVertices:
        return is_empty_mesh ? "must be above 0" SPR_VUID("MeshEXT-07330") : NULL;
    case SPR_ExecutionMode_OutputPrimitivesEXT:
        return is_empty_mesh ? "must be above 0" SPR_VUID("MeshEXT-07331") : NULL;
    default:
        return NULL;
    }
}

bool spr_validate_mode(spr_validator *validator, spr_op op)
{
    sprig_context *context = validator->context;
    spr_op function = spr_index(spr_operand(context, op, 0));
    uint32_t mode = spr_literal_value(context, spr_operand(context, op, SPR_MODE_NUMBER));
    const char *name = spr_enumerant_string(SPR_KIND_ExecutionMode, mode);
    uint32_t models = spr_map_get(&validator->entry_models, function);
    mode_rule rule = rule_of_mode(mode);
    if (!models) {
        return spr_op_error(context, op, "names %s, which is no entry point",
                            spr_quote(context, spr_operand(context, op, 0)));
    }
    if (models & ~rule.models) {
        return spr_op_error(context, op, "gives the mode %s, which is only for %s entry points",
                            name, spr_models_phrase(validator, rule.models));
    }
    const char *fault = mode_parameter_fault(validator, op, mode);
    if (!fault && validator->is_vulkan) {
        fault = vulkan_mode_fault(validator, op, mode, models);
    }
    uint32_t key = is_mode_per_type(mode)
                       ? spr_array(context, 0,
                                   SPR_REFS(SPR_LITERAL(mode),
                                            spr_operand(context, op, SPR_MODE_FIRST_PARAMETER)))
                       : mode;
    spr_op *slot = spr_map_slot(validator->pool, &validator->modes, spr_pair(function, key));
    if (fault || *slot) {
        return spr_op_error(context, op, "gives the mode %s, which %s", name,
                            fault ? fault : "this entry point already has");
    }
    *slot = op;
    validator->has_maximal_reconvergence |= mode == SPR_ExecutionMode_MaximallyReconvergesKHR;
    ++*spr_map_slot(validator->pool, &validator->mode_counts, spr_pair(function, rule.group));
    return true;
}

/* Returns false if some dimension is not known before specialization. */
static bool workgroup_size_of(const spr_validator *validator, spr_op function, uint64_t size[3])
{
    const sprig_context *context = validator->context;
    if (!validator->workgroup_size ||
        !spr_op_has(context, validator->workgroup_size, SPR_IS_CONSTANT)) {
        spr_op op = spr_mode_of(validator, function, SPR_ExecutionMode_LocalSize);
        return local_size_of(
            context, op ? op : spr_mode_of(validator, function, SPR_ExecutionMode_LocalSizeId),
            size);
    }
    spr_refs lanes = spr_node_operands(
        context, spr_constant_of(context, spr_symbol_ref(validator->workgroup_size)));
    bool is_known = true;
    for (uint32_t index = 0; index < 3; index++) {
        is_known &= spr_constant_integer(context, spr_refs_at(lanes, lanes.count == 1 ? 0 : index),
                                         &size[index]);
    }
    return is_known;
}

static const char *tile_shading_fault(const spr_validator *validator, spr_op function,
                                      uint32_t model)
{
    if (!validator->is_vulkan || !spr_declares(validator, SPR_Capability_TileShadingQCOM)) {
        return NULL;
    }
    if (!(model & (SPR_FRAGMENT | SPR_COMPUTE))) {
        return "must be Fragment or GLCompute, since the module has the capability TileShadingQCOM";
    }
    return spr_mode_of(validator, function, SPR_ExecutionMode_TileShadingRateQCOM) &&
                   spr_mode_count(validator, function, SPR_MODES_SIZE) > 1
               ? "has the mode TileShadingRateQCOM, which rules out LocalSize and LocalSizeId"
               : NULL;
}

static const char *derivative_group_fault(const spr_validator *validator, spr_op function)
{
    uint64_t size[3];
    if (!workgroup_size_of(validator, function, size)) {
        return NULL;
    }
    if (spr_mode_of(validator, function, SPR_ExecutionMode_DerivativeGroupQuadsKHR) &&
        (size[0] % 2 || size[1] % 2)) {
        return "takes derivatives in quads, so its local size must be even in x and y";
    }
    return spr_mode_of(validator, function, SPR_ExecutionMode_DerivativeGroupLinearKHR) &&
                   size[0] * size[1] * size[2] % 4
               ? "takes derivatives in fours, so its local size must be a multiple of 4"
               : NULL;
}

bool spr_validate_entry_modes(spr_validator *validator, const spr_entry *entry)
{
    sprig_context *context = validator->context;
    for (spr_mode_group group = 0; group < SPR_MODE_GROUP_COUNT; group++) {
        uint32_t count = spr_mode_count(validator, entry->function, group);
        if ((count == 0 && (mode_group_rules[group].needing & entry->model)) ||
            (count > 1 && (mode_group_rules[group].limited & entry->model))) {
            return spr_op_error(context, entry->op, "%s one of these execution modes: %s",
                                count ? "can have only" : "needs",
                                mode_group_phrase(validator, group, entry->model));
        }
    }
    const char *fault = derivative_group_fault(validator, entry->function);
    fault = fault ? fault : tile_shading_fault(validator, entry->function, entry->model);
    if (validator->is_vulkan && (entry->model & SPR_WORKGROUP_SHADERS) &&
        !validator->workgroup_size && !spr_mode_count(validator, entry->function, SPR_MODES_SIZE)) {
        fault = "needs the execution mode LocalSize or LocalSizeId, or a WorkgroupSize "
                "constant" SPR_VUID("None-10685");
    }
    if (spr_mode_count(validator, entry->function, SPR_MODES_FAST_MATH) &&
        spr_mode_count(validator, entry->function, SPR_MODES_OLDER_FAST_MATH)) {
        fault = "has the mode FPFastMathDefault, which rules out ContractionOff and "
                "SignedZeroInfNanPreserve";
    }
    if (validator->has_workgroup_matrix &&
        !spr_mode_count(validator, entry->function, SPR_MODES_SIZE)) {
        fault = "needs the execution mode LocalSize or LocalSizeId, since a cooperative matrix has "
                "the Workgroup scope";
    }
    return !fault || spr_op_error(context, entry->op, "%s", fault);
}
