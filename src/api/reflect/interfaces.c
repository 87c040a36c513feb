/* Whether each stage's outputs feed the next one's inputs, component by component. */
#include "api/reflect/merger.h"

enum {
    COMPONENTS_PER_LOCATION = 4,
    /* Devices have a few dozen locations. This ends the walk over an array of millions. */
    MOST_INTERFACE_STEPS = 1 << 16,
    DEEPEST_INTERFACE_TYPE = 64,
};

typedef struct pipeline_stage {
    const sprig_reflection *module;
    const sprig_entry_point *entry;
    size_t count; /* Of the entry points that are for this stage. */
} pipeline_stage;

typedef struct fed_component {
    const sprig_variable *output;
    const sprig_shape *scalar;
} fed_component;

typedef struct interface_walk {
    spr_merger *merger;
    const char *producer, *consumer;
    spr_map places; /* By location and component: 1 + the index in `components`. */
    SPR_ARRAY(fed_component) components;
    uint32_t steps;

    const sprig_variable *variable;
    uint32_t location; /* The next one. */
    bool has_failed;
} interface_walk;

static void visit_component(interface_walk *walk, uint32_t component, const sprig_shape *scalar)
{
    uint32_t location = walk->location + component / COMPONENTS_PER_LOCATION;
    component %= COMPONENTS_PER_LOCATION;
    uint32_t *place =
        spr_map_slot(walk->merger->pool, &walk->places, spr_pair(location, component));
    if (walk->variable->role == SPRIG_ROLE_OUTPUT) {
        SPR_PUSH(walk->merger->pool, &walk->components, (fed_component){walk->variable, scalar});
        *place = walk->components.count;
        return;
    }
    const fed_component *fed = *place ? &walk->components.items[*place - 1] : NULL;
    if (walk->has_failed ||
        (fed && fed->scalar->kind == scalar->kind && fed->scalar->size == scalar->size)) {
        return;
    }
    walk->has_failed = true;
    const char *name = spr_variable_label(walk->variable);
    if (!fed) {
        spr_merge_problem(
            walk->merger, walk->variable,
            "no output of the %s stage feeds the %s input '%s' at location %lu, component %lu",
            walk->producer, walk->consumer, name, (unsigned long)location,
            (unsigned long)component);
        return;
    }
    spr_merge_problem(
        walk->merger, walk->variable,
        "the %s input '%s' takes '%s' at location %lu, but the %s output '%s' gives '%s'",
        walk->consumer, name, scalar->name, (unsigned long)location, walk->producer,
        spr_variable_label(fed->output), fed->scalar->name);
}

static void visit_locations(interface_walk *walk, const sprig_shape *shape, uint32_t component,
                            int depth)
{
    if (++walk->steps > MOST_INTERFACE_STEPS || depth > DEEPEST_INTERFACE_TYPE) {
        return;
    }
    if (shape->kind == SPRIG_SHAPE_STRUCT) {
        for (size_t index = 0; index < shape->count && walk->steps < MOST_INTERFACE_STEPS;
             index++) {
            const sprig_member *member = &shape->members[index];
            walk->location = member->location == SPRIG_ABSENT ? walk->location : member->location;
            if (member->built_in == SPRIG_ABSENT) {
                visit_locations(walk, member->shape, member->component, depth + 1);
            }
        }
    } else if (shape->kind == SPRIG_SHAPE_ARRAY || shape->kind == SPRIG_SHAPE_MATRIX) {
        for (uint64_t index = 0; index < shape->count && walk->steps < MOST_INTERFACE_STEPS;
             index++) {
            visit_locations(walk, shape->element, component, depth + 1);
        }
    } else if (walk->location != SPRIG_ABSENT) {
        const sprig_shape *scalar = shape->element ? shape->element : shape;
        uint32_t lanes =
            shape->element && shape->count <= SPR_MOST_LANES ? (uint32_t)shape->count : 1;
        uint32_t first = component < COMPONENTS_PER_LOCATION ? component : 0;
        uint32_t end = first + lanes * (scalar->size > 4 ? 2 : 1);
        for (uint32_t each = first; each < end; each++) {
            visit_component(walk, each, scalar);
        }
        walk->location += (end + COMPONENTS_PER_LOCATION - 1) / COMPONENTS_PER_LOCATION;
    }
}

/* Whether the variable has an element for each vertex or primitive, which takes no locations. */
static bool is_arrayed_interface(const sprig_variable *variable, sprig_ExecutionModel model)
{
    uint32_t qualifiers = variable->decorations.qualifiers;
    bool is_input = variable->role == SPRIG_ROLE_INPUT;
    switch (model) {
    case SPRIG_ExecutionModel_TessellationControl:
        return !(qualifiers & SPRIG_QUALIFIER_PATCH);
    case SPRIG_ExecutionModel_TessellationEvaluation:
    case SPRIG_ExecutionModel_Geometry:
        return is_input && !(qualifiers & SPRIG_QUALIFIER_PATCH);
    case SPRIG_ExecutionModel_MeshEXT:
    case SPRIG_ExecutionModel_MeshNV:
        return !is_input;
    default:
        return qualifiers & SPRIG_QUALIFIER_PER_VERTEX;
    }
}

static void visit_interface(interface_walk *walk, const pipeline_stage *stage, sprig_role role)
{
    walk->steps = 0;
    for (size_t index = 0; index < stage->entry->use_count; index++) {
        const sprig_variable *variable = &stage->module->variables[stage->entry->uses[index]];
        const sprig_shape *shape = variable->shape;
        if (variable->role != role || variable->built_in != SPRIG_ABSENT) {
            continue;
        }
        walk->variable = variable;
        walk->location = variable->location;
        walk->has_failed = false;
        bool is_arrayed =
            shape->kind == SPRIG_SHAPE_ARRAY && is_arrayed_interface(variable, stage->entry->model);
        visit_locations(walk, is_arrayed ? shape->element : shape, variable->component, 0);
    }
}

static pipeline_stage find_stage(const spr_merger *merger, sprig_ExecutionModel model)
{
    pipeline_stage stage = {0};
    for (size_t number = 0; number < merger->module_count; number++) {
        const sprig_reflection *module = &merger->modules[number];
        for (size_t index = 0; index < module->entry_point_count; index++) {
            if (module->entry_points[index].stage == spr_stage_of(model)) {
                stage = (pipeline_stage){module, &module->entry_points[index], stage.count + 1};
            }
        }
    }
    return stage;
}

/* Where a stage has several entry points, nothing says which goes with which. */
void spr_match_stage_interfaces(spr_merger *merger)
{
    static const sprig_ExecutionModel order[] = {
        SPRIG_ExecutionModel_Vertex,
        SPRIG_ExecutionModel_TessellationControl,
        SPRIG_ExecutionModel_TessellationEvaluation,
        SPRIG_ExecutionModel_Geometry,
        SPRIG_ExecutionModel_MeshEXT,
        SPRIG_ExecutionModel_Fragment,
    };
    pipeline_stage before = {0};
    for (size_t index = 0; index < SPR_COUNT(order); index++) {
        pipeline_stage stage = find_stage(merger, order[index]);
        if (before.count == 1 && stage.count == 1 && order[index] != SPRIG_ExecutionModel_MeshEXT) {
            interface_walk walk = {
                merger, spr_enumerant_string(SPR_KIND_ExecutionModel, before.entry->model),
                spr_enumerant_string(SPR_KIND_ExecutionModel, stage.entry->model)};
            visit_interface(&walk, &before, SPRIG_ROLE_OUTPUT);
            visit_interface(&walk, &stage, SPRIG_ROLE_INPUT);
        }
        before = stage.count > 0 ? stage : before;
    }
}
