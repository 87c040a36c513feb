/* What a module needs for the built-ins and descriptors that its code reaches, and for the stages
 * that reach them. A declaration does not tell: gl_PerVertex has its members, used or not. */
#include "analysis/requirements/collector.h"

#include "analysis/call_graph.h"
#include "ir/constant.h"
#include "ir/decoration.h"

/* The built-ins whose capability depends on the stage. */
static const uint32_t staged_built_ins[] = {SPR_BuiltIn_PointSize, SPR_BuiltIn_Layer,
                                            SPR_BuiltIn_ViewportIndex};

static bool is_access_chain(const sprig_context *context, spr_op op)
{
    return spr_opcode(context, op) == SPR_OP_AccessChain ||
           spr_opcode(context, op) == SPR_OP_InBoundsAccessChain;
}

static void reach_built_in(spr_requirements *requirements, spr_op variable, spr_node attributes)
{
    uint32_t built_in = 0;
    if (!spr_decoration_word(requirements->context, attributes, SPR_Decoration_BuiltIn,
                             &built_in)) {
        return;
    }
    if (built_in == SPR_BuiltIn_ClipDistance || built_in == SPR_BuiltIn_CullDistance) {
        SPR_REQUIRE(requirements, .is_advisory = true, .kind = SPR_KIND_BuiltIn, .value = built_in,
                    .capabilities = SPR_ANY_OF(built_in == SPR_BuiltIn_ClipDistance
                                                   ? SPR_Capability_ClipDistance
                                                   : SPR_Capability_CullDistance));
    }
    uint32_t *first = spr_map_slot(requirements->pool, &requirements->built_in_users,
                                   spr_pair(spr_index(variable), built_in));
    if (!*first) {
        *first = requirements->op;
    }
}

/* Without indices that pick a member, all members count as reached. */
static void reach_interface(spr_requirements *requirements, spr_op variable, spr_refs indices)
{
    const sprig_context *context = requirements->context;
    spr_type type = spr_type_pointee(context, spr_op_type(context, variable));
    uint32_t depth = 0;
    reach_built_in(requirements, variable, spr_attributes(context, variable));
    for (; spr_is_array_type(context, type); depth++) {
        type = spr_node_operand(context, type, 0);
    }
    if (spr_kind_of(context, type) != SPR_OP_TypeStruct) {
        return;
    }
    uint64_t member = 0;
    uint64_t end = spr_type_element_count(context, type);
    if (depth < indices.count && spr_constant_integer(context, indices.items[depth], &member) &&
        member < end) {
        end = member + 1;
    }
    for (; member < end; member++) {
        reach_built_in(requirements, variable,
                       spr_struct_member_attributes(context, type, (uint32_t)member));
    }
}

/* SPR_LIST_END if no capability is for this kind of descriptor. */
static uint16_t non_uniform_capability(const sprig_context *context, spr_type type,
                                       uint32_t storage)
{
    if (storage != SPR_StorageClass_UniformConstant) {
        return storage == SPR_StorageClass_StorageBuffer ||
                       spr_has_decoration(context, spr_node_link(context, type),
                                          SPR_Decoration_BufferBlock)
                   ? SPR_Capability_StorageBufferArrayNonUniformIndexing
                   : SPR_Capability_UniformBufferArrayNonUniformIndexing;
    }
    if (spr_kind_of(context, type) == SPR_OP_TypeSampler) {
        return SPR_Capability_SampledImageArrayNonUniformIndexing;
    }
    if (spr_kind_of(context, type) == SPR_OP_TypeSampledImage) {
        type = spr_node_operand(context, type, 0);
    }
    if (spr_kind_of(context, type) != SPR_OP_TypeImage) {
        return SPR_LIST_END;
    }
    bool is_storage = spr_type_literal(context, type, SPR_IMAGE_SAMPLED) == 2;
    switch (spr_type_literal(context, type, SPR_IMAGE_DIM)) {
    case SPR_Dim_SubpassData:
        return SPR_Capability_InputAttachmentArrayNonUniformIndexing;
    case SPR_Dim_Buffer:
        return is_storage ? SPR_Capability_StorageTexelBufferArrayNonUniformIndexing
                          : SPR_Capability_UniformTexelBufferArrayNonUniformIndexing;
    default:
        return is_storage ? SPR_Capability_StorageImageArrayNonUniformIndexing
                          : SPR_Capability_SampledImageArrayNonUniformIndexing;
    }
}

static bool is_non_uniform(const sprig_context *context, spr_op op)
{
    return spr_has_decoration(context, spr_attributes(context, op), SPR_Decoration_NonUniform);
}

static void reach_descriptor(spr_requirements *requirements, spr_type pointer, spr_ref index)
{
    const sprig_context *context = requirements->context;
    spr_type array = spr_type_pointee(context, pointer);
    if (!spr_is_array_type(context, array) || !spr_is_value(index) ||
        spr_is_constant_operand(context, index) ||
        !(is_non_uniform(context, requirements->op) || is_non_uniform(context, index))) {
        return;
    }
    SPR_REQUIRE(requirements, .is_advisory = true,
                .reason = "a non-uniform index into an array of descriptors",
                .capabilities =
                    SPR_ANY_OF(non_uniform_capability(context, spr_node_operand(context, array, 0),
                                                      spr_type_storage_class(context, pointer))));
}

void spr_require_for_accesses(spr_requirements *requirements, spr_op op)
{
    const sprig_context *context = requirements->context;
    spr_refs operands = spr_operands(context, op);
    for (uint32_t place = 0; place < operands.count; place++) {
        spr_ref variable = operands.items[place];
        if (spr_is_value(variable) && spr_opcode(context, variable) == SPR_OP_ADDRESS_OF) {
            variable = spr_operand(context, variable, 0);
        }
        if (!spr_is_global_variable(context, variable) ||
            spr_opcode(context, op) == SPR_OP_ADDRESS_OF ||
            !spr_enclosing(context, op, SPR_IS_FUNCTION)) {
            continue;
        }
        spr_type pointer = spr_op_type(context, variable);
        spr_refs indices = is_access_chain(context, op) ? spr_refs_after(operands, 1) : SPR_NO_REFS;
        switch (spr_type_storage_class(context, pointer)) {
        case SPR_StorageClass_Input:
        case SPR_StorageClass_Output:
            reach_interface(requirements, variable, indices);
            break;
        case SPR_StorageClass_UniformConstant:
        case SPR_StorageClass_Uniform:
        case SPR_StorageClass_StorageBuffer:
            if (indices.count) {
                reach_descriptor(requirements, pointer, indices.items[0]);
            }
            break;
        default:
            break;
        }
    }
}

static void require_point_size(spr_requirements *requirements, uint32_t model)
{
    if (model == SPR_ExecutionModel_Geometry || model == SPR_ExecutionModel_TessellationControl ||
        model == SPR_ExecutionModel_TessellationEvaluation) {
        SPR_REQUIRE(requirements, .is_advisory = true,
                    .reason = "BuiltIn 'PointSize' in this stage",
                    .capabilities = SPR_ANY_OF(model == SPR_ExecutionModel_Geometry
                                                   ? SPR_Capability_GeometryPointSize
                                                   : SPR_Capability_TessellationPointSize));
    }
}

static void require_layer_or_viewport(spr_requirements *requirements, uint32_t model, bool is_layer)
{
    if (model != SPR_ExecutionModel_Vertex && model != SPR_ExecutionModel_TessellationEvaluation) {
        return;
    }
    uint32_t earlier = requirements->found.count;
    SPR_REQUIRE(requirements,
                .reason = is_layer ? "BuiltIn 'Layer' in this stage"
                                   : "BuiltIn 'ViewportIndex' in this stage",
                .capabilities = SPR_ANY_OF(SPR_Capability_ShaderViewportIndexLayerEXT,
                                           is_layer ? SPR_Capability_ShaderLayer
                                                    : SPR_Capability_ShaderViewportIndex));
    /* It goes first, since it settles which of the grammar's choices for the built-in fits. */
    if (requirements->found.count > earlier) {
        spr_requirement *found = requirements->found.items;
        spr_requirement added = found[earlier];
        memmove(found + 1, found, earlier * sizeof *found);
        found[0] = added;
    }
}

void spr_require_for_stage(spr_requirements *requirements, spr_op entry_point)
{
    const sprig_context *context = requirements->context;
    uint32_t model = spr_literal_value(context, spr_operand(context, entry_point, 0));
    spr_refs variables = spr_refs_after(spr_operands(context, entry_point), 3);
    for (uint32_t place = 0; place < variables.count; place++) {
        for (uint32_t index = 0; index < SPR_COUNT(staged_built_ins); index++) {
            uint32_t built_in = staged_built_ins[index];
            requirements->op = spr_map_get(&requirements->built_in_users,
                                           spr_pair(spr_index(variables.items[place]), built_in));
            if (requirements->op && built_in == SPR_BuiltIn_PointSize) {
                require_point_size(requirements, model);
            } else if (requirements->op) {
                require_layer_or_viewport(requirements, model, built_in == SPR_BuiltIn_Layer);
            }
        }
    }
}
