/* A module's entry points, variables and specialization constants. */
#include "analysis/call_graph.h"
#include "api/reflect/reflector.h"
#include "passes/prepare.h"
#include "spelling/spell.h"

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
    };
    _Static_assert(SPR_COUNT(names) == SPRIG_ROLE_OTHER + 1, "each role has a name");
    return (unsigned)role < SPR_COUNT(names) ? names[role] : NULL;
}

static sprig_role role_of_handle(const sprig_context *context, spr_type type)
{
    unsigned kind = spr_kind_of(context, type);
    spr_type image = kind == SPR_OP_TypeSampledImage ? spr_node_operand(context, type, 0) : type;
    if (spr_kind_of(context, image) != SPR_OP_TypeImage) {
        return kind == SPR_OP_TypeSampler                    ? SPRIG_ROLE_SAMPLER
               : kind == SPR_OP_TypeAccelerationStructureKHR ? SPRIG_ROLE_ACCELERATION_STRUCTURE
                                                             : SPRIG_ROLE_OTHER;
    }
    uint32_t dim = spr_type_literal(context, image, SPR_IMAGE_DIM);
    bool is_storage = spr_type_literal(context, image, SPR_IMAGE_SAMPLED) != 1;
    if (dim == SPR_Dim_Buffer) {
        return is_storage ? SPRIG_ROLE_STORAGE_TEXEL_BUFFER : SPRIG_ROLE_UNIFORM_TEXEL_BUFFER;
    }
    return dim == SPR_Dim_SubpassData ? SPRIG_ROLE_INPUT_ATTACHMENT
           : image != type            ? SPRIG_ROLE_COMBINED_IMAGE_SAMPLER
           : is_storage               ? SPRIG_ROLE_STORAGE_IMAGE
                                      : SPRIG_ROLE_SAMPLED_IMAGE;
}

static sprig_role role_of(const sprig_context *context, const sprig_variable *variable)
{
    spr_type type = variable->shape->type.id;
    sprig_role role = role_of_handle(context, type);
    switch (variable->storage_class) {
    case SPR_StorageClass_StorageBuffer:
        return SPRIG_ROLE_STORAGE_BUFFER;
    case SPR_StorageClass_Uniform:
        return spr_has_decoration(context, spr_node_link(context, type), SPR_Decoration_BufferBlock)
                   ? SPRIG_ROLE_STORAGE_BUFFER
                   : SPRIG_ROLE_UNIFORM_BUFFER;
    case SPR_StorageClass_PushConstant:
        return SPRIG_ROLE_PUSH_CONSTANTS;
    case SPR_StorageClass_Input:
        return SPRIG_ROLE_INPUT;
    case SPR_StorageClass_Output:
        return SPRIG_ROLE_OUTPUT;
    case SPR_StorageClass_Workgroup:
        return SPRIG_ROLE_WORKGROUP;
    case SPR_StorageClass_CrossWorkgroup:
        return SPRIG_ROLE_GLOBAL_MEMORY;
    case SPR_StorageClass_UniformConstant:
        return spr_opcode(context, variable->op.index) == SPR_OP_ARGUMENT ? SPRIG_ROLE_GLOBAL_MEMORY
                                                                          : role;
    case SPR_StorageClass_Function: /* How a kernel takes a struct by value. */
    case SPRIG_ABSENT:
        return variable->shape->kind == SPRIG_SHAPE_OPAQUE ? role : SPRIG_ROLE_VALUE;
    default:
        return SPRIG_ROLE_OTHER;
    }
}

static bool all_members_have(spr_reflector *reflector, const sprig_shape *shape,
                             uint32_t decoration)
{
    const sprig_context *context = reflector->context;
    uint32_t *leading = spr_map_slot(reflector->pool, &reflector->decorated_members,
                                     spr_pair(shape->type.id, decoration));
    while (*leading < shape->count &&
           spr_has_decoration(context,
                              spr_struct_member_attributes(context, shape->type.id, *leading),
                              decoration)) {
        ++*leading;
    }
    return shape->count > 0 && *leading == shape->count;
}

/* Whether the variable has the decoration, or else each member of its struct. */
static bool is_wholly(spr_reflector *reflector, const sprig_variable *variable, uint32_t decoration)
{
    const sprig_context *context = reflector->context;
    return spr_has_decoration(context, spr_attributes(context, variable->op.index), decoration) ||
           (variable->shape->kind == SPRIG_SHAPE_STRUCT &&
            all_members_have(reflector, variable->shape, decoration));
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

static sprig_variable describe_variable(spr_reflector *reflector, spr_op op)
{
    const sprig_context *context = reflector->context;
    spr_node attributes = spr_attributes(context, op);
    spr_type type = spr_op_type(context, op);
    bool is_pointer = spr_type_is_pointer(context, type);
    spr_type held = spr_opcode(context, op) == SPR_OP_UntypedVariableKHR
                        ? spr_operand(context, op, 1)
                        : (is_pointer ? spr_type_pointee(context, type) : type);
    sprig_variable variable = {
        .op = {op},
        .name = spr_name_or_empty(context, op),
        .shape = spr_reflect_shape(reflector, held),
        .descriptor_count = 1,
        .storage_class = is_pointer ? spr_type_storage_class(context, type) : SPRIG_ABSENT,
        .set = spr_word_or_absent(context, attributes, SPR_Decoration_DescriptorSet),
        .binding = spr_word_or_absent(context, attributes, SPR_Decoration_Binding),
        .location = spr_word_or_absent(context, attributes, SPR_Decoration_Location),
        .component = spr_word_or_absent(context, attributes, SPR_Decoration_Component),
        .built_in = spr_word_or_absent(context, attributes, SPR_Decoration_BuiltIn),
    };
    while (variable.binding != SPRIG_ABSENT && variable.shape->kind == SPRIG_SHAPE_ARRAY) {
        variable.descriptor_count *= variable.shape->count;
        variable.shape = variable.shape->element;
    }
    variable.role = role_of(context, &variable);
    variable.is_write_only = is_wholly(reflector, &variable, SPR_Decoration_NonReadable);
    variable.is_read_only =
        variable.role == SPRIG_ROLE_UNIFORM_BUFFER || variable.role == SPRIG_ROLE_PUSH_CONSTANTS ||
        (variable.role == SPRIG_ROLE_GLOBAL_MEMORY &&
         variable.storage_class == SPR_StorageClass_UniformConstant) ||
        is_wholly(reflector, &variable, SPR_Decoration_NonWritable) ||
        has_parameter_attribute(reflector, attributes, SPR_FunctionParameterAttribute_NoWrite);
    return variable;
}

static int compare_words(const void *left, const void *right)
{
    uint32_t first = *(const uint32_t *)left;
    uint32_t second = *(const uint32_t *)right;
    return (first > second) - (first < second);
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
    return compare_words(&keys[index][0], &keys[index][1]);
}

static sprig_spec_constant describe_spec_constant(spr_reflector *reflector, spr_op op)
{
    sprig_context *context = reflector->context;
    spr_node value = spr_operand(context, op, 0);
    spr_buffer text = {.pool = context->pool};
    spr_spell_attribute(&(spr_speller){context, &text, .is_for_people = true}, value,
                        SPR_ELIDE_TYPE);
    return (sprig_spec_constant){
        spr_name_or_empty(context, op),
        spr_word_or_absent(context, spr_attributes(context, op), SPR_Decoration_SpecId),
        spr_reflect_shape(reflector, spr_node_link(context, value)),
        spr_number_bits(context, value),
        spr_buffer_text(&text).bytes,
    };
}

/* What one walk over the module finds for its entry points. */
typedef struct module_survey {
    spr_map sizers;    /* By function: its LocalSize or LocalSizeId op. */
    spr_op fixed_size; /* The constant that is the WorkgroupSize built-in, which overrides those. */
    spr_map places;    /* By variable: 1 + its index. */
    spr_call_graph graph;
    spr_words globals;
} module_survey;

static void describe_size(spr_reflector *reflector, const module_survey *survey,
                          sprig_entry_point *entry)
{
    const sprig_context *context = reflector->context;
    spr_op sizer = spr_map_get(&survey->sizers, entry->function.index);
    spr_refs sizes = spr_refs_after(spr_operands(context, sizer), 2);
    if (survey->fixed_size && (sizer || entry->model == SPRIG_ExecutionModel_GLCompute)) {
        spr_node constant = spr_constant_of(context, spr_symbol_ref(survey->fixed_size));
        sizes = constant ? spr_node_operands(context, constant)
                         : spr_operands(context, survey->fixed_size);
    }
    for (uint32_t axis = 0; axis < 3; axis++) {
        spr_ref size = spr_refs_at(sizes, sizes.count == 1 ? 0 : axis);
        spr_node attributes = spr_is_symbol(size) ? spr_attributes(context, size) : 0;
        entry->workgroup_size[axis] =
            spr_is_literal(context, size)
                ? spr_literal_value(context, size)
                : (uint32_t)spr_default_integer(spr_layout_defaults(&reflector->layout), size);
        entry->workgroup_size_ids[axis] =
            spr_word_or_absent(context, attributes, SPR_Decoration_SpecId);
    }
}

static void find_uses(spr_reflector *reflector, module_survey *survey, spr_refs operands,
                      sprig_entry_point *entry)
{
    spr_words *uses = &survey->globals;
    spr_reached_globals(&survey->graph, operands.items[1], uses);
    spr_words_append(reflector->pool, uses, operands.items + 3, operands.count - 3);
    for (uint32_t index = 0; index < uses->count; index++) {
        uses->items[index] = spr_map_get(&survey->places, spr_index(uses->items[index]));
    }
    if (uses->count > 1) {
        qsort(uses->items, uses->count, sizeof *uses->items, compare_words);
    }
    uint32_t *kept = spr_pool_zeroed(reflector->context->pool, uses->count, sizeof *kept);
    for (uint32_t index = 0; index < uses->count; index++) {
        if (uses->items[index] != spr_table_get(uses, index - 1)) {
            kept[entry->use_count++] = uses->items[index] - 1;
        }
    }
    entry->uses = kept;
}

static sprig_entry_point describe_entry_point(spr_reflector *reflector, module_survey *survey,
                                              spr_op op)
{
    sprig_context *context = reflector->context;
    spr_refs operands = spr_operands(context, op);
    sprig_entry_point entry = {
        .name = spr_string_text(context, operands.items[2]).bytes,
        .model = (sprig_ExecutionModel)spr_literal_value(context, operands.items[0]),
        .function = {spr_index(operands.items[1])},
    };
    describe_size(reflector, survey, &entry);
    find_uses(reflector, survey, operands, &entry);

    SPR_ARRAY(sprig_variable) parameters = {0};
    for (spr_op each = spr_first_child(context, spr_first_child(context, entry.function.index));
         spr_opcode(context, each) == SPR_OP_ARGUMENT; each = spr_next(context, each)) {
        SPR_PUSH(context->pool, &parameters, describe_variable(reflector, each));
    }
    entry.parameters = parameters.items;
    entry.parameter_count = parameters.count;
    return entry;
}

static void note_sizer(spr_reflector *reflector, module_survey *survey, spr_op op)
{
    const sprig_context *context = reflector->context;
    unsigned opcode = spr_opcode(context, op);
    spr_ref mode = spr_operand(context, op, 1);
    if ((opcode == SPR_OP_ExecutionMode || opcode == SPR_OP_ExecutionModeId) &&
        (mode == SPR_LITERAL(SPR_ExecutionMode_LocalSize) ||
         mode == SPR_LITERAL(SPR_ExecutionMode_LocalSizeId))) {
        *spr_map_slot(reflector->pool, &survey->sizers, spr_index(spr_operand(context, op, 0))) =
            op;
    }
    if (spr_op_has(context, op, SPR_IS_CONSTANT) &&
        spr_word_or_absent(context, spr_attributes(context, op), SPR_Decoration_BuiltIn) ==
            SPR_BuiltIn_WorkgroupSize) {
        survey->fixed_size = op;
    }
}

static void describe_module(spr_reflector *reflector, sprig_reflection *reflection)
{
    sprig_context *context = reflector->context;
    module_survey survey = {.graph = {context, reflector->pool}};
    SPR_ARRAY(sprig_variable) variables = {0};
    SPR_ARRAY(sprig_spec_constant) constants = {0};
    SPR_ARRAY(sprig_entry_point) entries = {0};
    spr_op body = spr_first_child(context, reflector->module);
    SPR_FOR_CHILDREN (context, op, body) {
        note_sizer(reflector, &survey, op);
        if (spr_is_global_variable(context, spr_symbol_ref(op))) {
            SPR_PUSH(context->pool, &variables, describe_variable(reflector, op));
        } else if (spr_opcode(context, op) == SPR_OP_SpecConstant) {
            SPR_PUSH(context->pool, &constants, describe_spec_constant(reflector, op));
        }
    }
    if (variables.count > 1) {
        qsort(variables.items, variables.count, sizeof *variables.items, compare_variables);
    }
    for (uint32_t index = 0; index < variables.count; index++) {
        *spr_map_slot(reflector->pool, &survey.places, variables.items[index].op.index) = index + 1;
    }
    spr_call_graph_build(&survey.graph, reflector->module);
    SPR_FOR_CHILDREN (context, op, body) {
        if (spr_opcode(context, op) == SPR_OP_EntryPoint) {
            SPR_PUSH(context->pool, &entries, describe_entry_point(reflector, &survey, op));
        }
    }
    *reflection = (sprig_reflection){
        .addressing_model = spr_literal_value(
            context, spr_operand(context, reflector->module, SPR_MODULE_ADDRESSING)),
        .memory_model = spr_literal_value(
            context, spr_operand(context, reflector->module, SPR_MODULE_MEMORY_MODEL)),
        .entry_points = entries.items,
        .entry_point_count = entries.count,
        .variables = variables.items,
        .variable_count = variables.count,
        .spec_constants = constants.items,
        .spec_constant_count = constants.count,
        .structs = reflector->structs.items,
        .struct_count = reflector->structs.count,
        .shape_count = reflector->shapes.count,
    };
}

SPR_RARE static sprig_status reflect_entry(sprig_context *context, sprig_op root,
                                           sprig_reflection *reflection)
{
    spr_op module =
        spr_ensure_verified(context, root) ? spr_find_module(context, root.index, NULL) : 0;
    if (!module || !spr_prepare_for_binary(context, module, NULL)) {
        spr_forget_verification(context);
        return SPRIG_ERROR_INVALID_INPUT;
    }
    spr_reflector reflector = {context, spr_scratch_create(context), module};
    reflector.layout =
        (spr_layout){context, reflector.pool, SPR_LAYOUT_NATURAL,
                     .has_narrow_pointers = spr_operand(context, module, SPR_MODULE_ADDRESSING) ==
                                            SPR_LITERAL(SPR_AddressingModel_Physical32)};
    sprig_reflection found;
    describe_module(&reflector, &found);
    spr_reflect_features(&reflector, &found);
    spr_pool_destroy(reflector.pool);
    *reflection = found;
    return SPRIG_OK;
}

sprig_status sprig_module_reflect(sprig_context *context, sprig_op module,
                                  sprig_reflection *reflection)
{
    SPR_RETURN_GUARDED(context, reflect_entry(context, module, reflection));
}
