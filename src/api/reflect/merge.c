/* One pipeline layout for several stages. */
#include "api/reflect/merger.h"
#include "ir/source.h"

#include <stdlib.h>

typedef struct bound_variable {
    sprig_layout_binding binding;
    uint32_t module, order;
} bound_variable;

typedef SPR_ARRAY(bound_variable) bound_variable_list;

void spr_merge_problem(spr_merger *merger, const sprig_variable *variable, const char *format, ...)
{
    sprig_context *context = merger->context;
    spr_buffer message = {.pool = context->pool};
    va_list arguments;
    va_start(arguments, format);
    spr_put_format_list(&message, format, arguments);
    va_end(arguments);
    SPR_PUSH(context->pool, &merger->problems, spr_buffer_text(&message).bytes);
    spr_error(context, spr_op_at(context, variable->op.index)->position, "%s", message.bytes);
}

/* A module's only entry point gets all that the module declares. */
static void collect_bindings(spr_merger *merger, uint32_t number, bound_variable_list *all)
{
    const sprig_reflection *module = &merger->modules[number];
    uint32_t *stages = spr_pool_zeroed(merger->pool, module->variable_count, sizeof *stages);
    for (size_t index = 0; index < module->entry_point_count; index++) {
        const sprig_entry_point *entry = &module->entry_points[index];
        for (size_t use = 0; use < entry->use_count; use++) {
            stages[entry->uses[use]] |= entry->stage;
        }
    }
    for (size_t index = 0; index < module->variable_count; index++) {
        const sprig_variable *variable = &module->variables[index];
        sprig_layout_binding binding = {
            variable->set == SPRIG_ABSENT ? 0 : variable->set,
            variable->binding,
            variable->descriptor_type,
            module->entry_point_count == 1 ? module->entry_points->stage : stages[index],
            variable->descriptor_count,
            variable->is_used,
            variable,
            variable->is_count_specialized,
        };
        bound_variable bound = {binding, number, all->count};
        if (variable->descriptor_type != SPRIG_ABSENT) {
            SPR_PUSH(merger->pool, all, bound);
        }
    }
}

static uint64_t place_of_binding(const sprig_layout_binding *binding)
{
    return spr_pair(binding->set, binding->binding);
}

/* At one place, those that are used come first, since they decide its type. */
static int compare_bound_variables(const void *left_pointer, const void *right_pointer)
{
    const bound_variable *left = left_pointer;
    const bound_variable *right = right_pointer;
    uint64_t first = place_of_binding(&left->binding);
    uint64_t second = place_of_binding(&right->binding);
    if (first == second) {
        first = spr_pair(!left->binding.is_used, left->order);
        second = spr_pair(!right->binding.is_used, right->order);
    }
    return (first > second) - (first < second);
}

/* A combined descriptor also serves a variable that is only its image or its sampler. */
static bool is_part_of_combined(const sprig_variable *variable)
{
    return variable->role == SPRIG_ROLE_SAMPLER || variable->role == SPRIG_ROLE_SAMPLED_IMAGE ||
           variable->role == SPRIG_ROLE_COMBINED_IMAGE_SAMPLER;
}

/* One view cannot have two shapes. In an array of descriptors, each element may have its own. */
static bool images_conflict(const bound_variable *first, const bound_variable *next)
{
    const sprig_image_shape *left = first->binding.variable->shape->image;
    const sprig_image_shape *right = next->binding.variable->shape->image;
    return left && right && first->module != next->module && first->binding.descriptor_count == 1 &&
           next->binding.descriptor_count == 1 &&
           (left->dimension != right->dimension || left->is_arrayed != right->is_arrayed ||
            left->is_multisampled != right->is_multisampled);
}

static void merge_binding(spr_merger *merger, sprig_layout_binding *merged,
                          const bound_variable *first, const bound_variable *next)
{
    const sprig_variable *left = first->binding.variable;
    const sprig_variable *right = next->binding.variable;
    bool has_other_type = merged->descriptor_type != right->descriptor_type;
    bool is_combined = is_part_of_combined(left) && is_part_of_combined(right);
    if ((has_other_type && !is_combined) || images_conflict(first, next)) {
        if (right->is_used) {
            bool by_role = left->role != right->role;
            spr_merge_problem(merger, right,
                              "bindings conflict at set %lu, binding %lu: '%s' has the %s '%s', "
                              "but '%s' has '%s'",
                              (unsigned long)merged->set, (unsigned long)merged->binding,
                              spr_variable_label(right), by_role ? "role" : "type",
                              by_role ? sprig_role_name(right->role) : right->shape->name,
                              spr_variable_label(left),
                              by_role ? sprig_role_name(left->role) : left->shape->name);
            spr_note(merger->context, spr_op_at(merger->context, left->op.index)->position,
                     "'%s' is declared here", spr_variable_label(left));
        }
        return;
    }
    if (has_other_type) {
        merged->descriptor_type = spr_descriptor_type_for(SPRIG_ROLE_COMBINED_IMAGE_SAMPLER);
    }
    uint64_t count = right->descriptor_count;
    if (merged->descriptor_count > 0 && (count == 0 || count > merged->descriptor_count)) {
        merged->descriptor_count = count;
    }
    merged->is_count_specialized |= right->is_count_specialized;
    merged->stages |= next->binding.stages;
}

static void merge_bindings(spr_merger *merger, sprig_stage_layout *layout)
{
    bound_variable_list all = {0};
    for (uint32_t number = 0; number < merger->module_count; number++) {
        collect_bindings(merger, number, &all);
    }
    if (all.count > 1) {
        qsort(all.items, all.count, sizeof *all.items, compare_bound_variables);
    }
    sprig_layout_binding *merged =
        spr_pool_zeroed(merger->context->pool, all.count, sizeof *merged);
    layout->bindings = merged;
    for (uint32_t first = 0, next = 0; first < all.count; first = next, merged++) {
        *merged = all.items[first].binding;
        while (++next < all.count &&
               place_of_binding(&all.items[next].binding) == place_of_binding(merged)) {
            merge_binding(merger, merged, &all.items[first], &all.items[next]);
        }
        layout->binding_count++;
    }
}

static void merge_push_ranges(spr_merger *merger, sprig_stage_layout *layout)
{
    enum {
        STAGE_BITS = 32
    };
    sprig_push_range by_stage[STAGE_BITS] = {0};
    for (size_t number = 0; number < merger->module_count; number++) {
        const sprig_reflection *module = &merger->modules[number];
        for (size_t index = 0; index < module->entry_point_count; index++) {
            const sprig_entry_point *entry = &module->entry_points[index];
            if (entry->stage) {
                spr_widen_push_range(&by_stage[spr_lowest_bit(entry->stage)], entry->push_range);
            }
        }
    }
    sprig_push_range *ranges = spr_pool_zeroed(merger->context->pool, STAGE_BITS, sizeof *ranges);
    for (const sprig_push_range *each = by_stage; each < by_stage + STAGE_BITS; each++) {
        sprig_push_range *equal = ranges;
        while (equal->size > 0 && (equal->offset != each->offset || equal->size != each->size)) {
            equal++;
        }
        layout->push_range_count += each->size > equal->size;
        *equal = (sprig_push_range){equal->stages | each->stages, each->offset, each->size};
    }
    layout->push_ranges = ranges;
}

SPR_RARE static sprig_status merge_entry(sprig_context *context, const sprig_reflection *modules,
                                         size_t count, sprig_stage_layout *result)
{
    spr_merger merger = {context, spr_scratch_create(context), modules, count};
    sprig_stage_layout layout = {0};
    merge_bindings(&merger, &layout);
    merge_push_ranges(&merger, &layout);
    spr_match_stage_interfaces(&merger);
    layout.problems = merger.problems.items;
    layout.problem_count = merger.problems.count;
    spr_pool_destroy(merger.pool);
    *result = layout;
    return spr_status_of(layout.problem_count == 0);
}

sprig_status sprig_stages_merge(sprig_context *context, const sprig_reflection *modules,
                                size_t count, sprig_stage_layout *layout)
{
    SPR_RETURN_GUARDED(context, merge_entry(context, modules, count, layout));
}
