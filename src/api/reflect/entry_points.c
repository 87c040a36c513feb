/* Entry points: their modes, their workgroups and the variables that they use. */
#include "analysis/call_graph.h"
#include "api/reflect/reflector.h"

typedef struct function_modes {
    spr_op sizer; /* Its LocalSize or LocalSizeId op. */
    SPR_ARRAY(sprig_execution_mode) modes;
} function_modes;

/* What one walk over the module finds for its entry points. */
typedef struct module_survey {
    spr_map mode_places; /* By function: its index in `functions`, where 0 has no modes. */
    SPR_ARRAY(function_modes) functions;
    spr_op fixed_size; /* The constant that is the WorkgroupSize built-in, which overrides those. */
    spr_call_graph graph;
    spr_words globals;
    SPR_ARRAY(uint64_t) places;
} module_survey;

static void describe_size(spr_reflector *reflector, const module_survey *survey, spr_op sizer,
                          sprig_entry_point *entry)
{
    const sprig_context *context = reflector->context;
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

/* The indices of the variables in `globals`, rising and each once. */
static const uint32_t *variable_indices(spr_reflector *reflector, module_survey *survey,
                                        size_t *count)
{
    survey->places.count = 0;
    for (uint32_t index = 0; index < survey->globals.count; index++) {
        uint32_t place =
            spr_map_get(&reflector->variable_places, spr_index(survey->globals.items[index]));
        SPR_PUSH(reflector->pool, &survey->places, place);
    }
    spr_sort_keys(survey->places.items, survey->places.count);
    uint32_t *kept = spr_pool_zeroed(reflector->context->pool, survey->places.count, sizeof *kept);
    uint64_t last = 0;
    for (uint32_t index = 0; index < survey->places.count; last = survey->places.items[index++]) {
        if (survey->places.items[index] != last) {
            kept[(*count)++] = (uint32_t)survey->places.items[index] - 1;
        }
    }
    return kept;
}

static sprig_push_range push_range_of(const sprig_variable *variable, uint32_t stage)
{
    enum {
        LIMIT = 1 << 30
    };
    const sprig_shape *block = variable->shape;
    uint64_t start = block->members ? block->size : 0;
    uint64_t size = block->size;
    for (size_t index = 0; block->members && index < block->count; index++) {
        const sprig_member *member = &block->members[index];
        /* A host pushes the last column of a matrix, or element of an array, with its padding. */
        uint64_t member_end = member->offset + member->shape->padded_size;
        start = member->offset < start ? member->offset : start;
        size = member_end > size ? member_end : size;
    }
    uint32_t offset = (uint32_t)(start < LIMIT ? start : LIMIT) / 4 * 4;
    uint32_t end = (uint32_t)(size < LIMIT ? size + 3 : LIMIT) / 4 * 4;
    return (sprig_push_range){stage, offset, end - offset};
}

static void find_uses(spr_reflector *reflector, module_survey *survey, spr_refs operands,
                      sprig_entry_point *entry)
{
    spr_reached_globals(&survey->graph, operands.items[1], &survey->globals);
    uint32_t kept = 0;
    for (uint32_t index = 0; index < survey->globals.count; index++) {
        spr_op global = survey->globals.items[index];
        /* The call graph also counts what only debug information or an idle `addressof` mentions.
         */
        survey->globals.items[kept] = global;
        kept += spr_is_mentioned(reflector, global);
    }
    survey->globals.count = kept;
    entry->static_uses = variable_indices(reflector, survey, &entry->static_use_count);
    for (size_t index = 0; index < entry->static_use_count; index++) {
        sprig_variable *variable = &reflector->variables.items[entry->static_uses[index]];
        variable->is_used = true;
        if (variable->role == SPRIG_ROLE_PUSH_CONSTANTS) {
            spr_widen_push_range(&entry->push_range, push_range_of(variable, entry->stage));
        }
    }
    spr_reached_globals(&survey->graph, operands.items[1], &survey->globals);
    spr_words_append(reflector->pool, &survey->globals, operands.items + 3, operands.count - 3);
    entry->uses = variable_indices(reflector, survey, &entry->use_count);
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
    const function_modes *own =
        &survey->functions.items[spr_map_get(&survey->mode_places, entry.function.index)];
    entry.modes = own->modes.items;
    entry.mode_count = own->modes.count;
    entry.stage = spr_stage_of(entry.model);
    describe_size(reflector, survey, own->sizer, &entry);
    find_uses(reflector, survey, operands, &entry);

    SPR_ARRAY(sprig_variable) parameters = {0};
    for (spr_op each = spr_first_child(context, spr_first_child(context, entry.function.index));
         spr_opcode(context, each) == SPR_OP_ARGUMENT; each = spr_next(context, each)) {
        SPR_PUSH(context->pool, &parameters, spr_reflect_variable(reflector, each));
    }
    entry.parameters = parameters.items;
    entry.parameter_count = parameters.count;
    return entry;
}

static void note_mode(spr_reflector *reflector, module_survey *survey, spr_op op)
{
    sprig_context *context = reflector->context;
    uint32_t *place =
        spr_map_slot(reflector->pool, &survey->mode_places, spr_index(spr_operand(context, op, 0)));
    if (!*place) {
        *place = survey->functions.count;
        SPR_PUSH(reflector->pool, &survey->functions, (function_modes){0});
    }
    function_modes *own = &survey->functions.items[*place];
    uint32_t mode = spr_literal_value(context, spr_operand(context, op, SPR_MODE_NUMBER));
    if (mode == SPR_ExecutionMode_LocalSize || mode == SPR_ExecutionMode_LocalSizeId) {
        own->sizer = op;
    }
    uint32_t count = spr_operands(context, op).count - 2;
    uint32_t *values = spr_pool_zeroed(context->pool, count, sizeof *values);
    for (uint32_t index = 0; index < count; index++) {
        spr_ref operand = spr_operand(context, op, SPR_MODE_FIRST_PARAMETER + index);
        values[index] =
            spr_is_literal(context, operand) ? spr_literal_value(context, operand)
            : spr_is_type(context, operand)
                ? spr_type_width(context, operand)
                : (uint32_t)spr_default_integer(spr_layout_defaults(&reflector->layout), operand);
    }
    SPR_PUSH(context->pool, &own->modes,
             (sprig_execution_mode){(sprig_ExecutionMode)mode, values, count});
}

void spr_reflect_entry_points(spr_reflector *reflector, sprig_reflection *reflection)
{
    sprig_context *context = reflector->context;
    module_survey survey = {.graph = {context, reflector->pool}};
    SPR_PUSH(reflector->pool, &survey.functions, (function_modes){0});
    spr_words ops = {0};
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, reflector->module)) {
        unsigned opcode = spr_opcode(context, op);
        if (opcode == SPR_OP_EntryPoint) {
            spr_words_push(reflector->pool, &ops, op);
        } else if (opcode == SPR_OP_ExecutionMode || opcode == SPR_OP_ExecutionModeId) {
            note_mode(reflector, &survey, op);
        } else if (spr_op_has(context, op, SPR_IS_CONSTANT) &&
                   spr_word_or_absent(context, spr_attributes(context, op),
                                      SPR_Decoration_BuiltIn) == SPR_BuiltIn_WorkgroupSize) {
            survey.fixed_size = op;
        }
    }
    for (uint32_t index = 0; ops.count > 0 && index < reflector->variables.count; index++) {
        reflector->variables.items[index].is_used = false;
    }
    spr_call_graph_build(&survey.graph, reflector->module);
    sprig_entry_point *entries = spr_pool_zeroed(context->pool, ops.count, sizeof *entries);
    for (uint32_t index = 0; index < ops.count; index++) {
        entries[index] = describe_entry_point(reflector, &survey, ops.items[index]);
    }
    reflection->entry_points = entries;
    reflection->entry_point_count = ops.count;
}
