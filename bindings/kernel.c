/* Running a kernel on the buffers of a call. */
#include "jobs.h"

#include <errno.h>
#include <sprig/run.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Up to `count` numbers with commas between them. An option that is not given changes nothing. */
static bool take_numbers(sprig_call *call, const char *name, uint64_t most, uint64_t *numbers,
                         size_t count)
{
    const char *text = call_option(call, name);
    for (const char *at = text; at;) {
        char *end = NULL;
        errno = 0;
        uint64_t number = strtoull(at, &end, 10);
        if (count-- == 0 || *at == '-' || errno || number - 1 >= most || (*end && *end != ',')) {
            call_refuse(call, "this option takes whole numbers from 1 up:", name);
            return false;
        }
        *numbers++ = number;
        at = *end ? end + 1 : NULL;
    }
    return true;
}

static bool take_sizes(sprig_call *call, const char *name, uint32_t *sizes, size_t count)
{
    uint64_t numbers[3] = {0};
    bool is_taken = take_numbers(call, name, UINT32_MAX, numbers, count);
    for (size_t index = 0; index < count; index++) {
        sizes[index] = (uint32_t)numbers[index];
    }
    return is_taken;
}

/* What the entry point takes at a position: a kernel its parameters, and a shader its buffers. */
static const sprig_variable *variable_at(const sprig_reflection *module,
                                         const sprig_entry_point *entry, size_t position)
{
    if (entry->model == SPRIG_ExecutionModel_Kernel) {
        return position < entry->parameter_count ? &entry->parameters[position] : NULL;
    }
    /* As on the command line, a lone entry point also takes the buffers that it does not use. */
    bool is_lone = module->entry_point_count == 1;
    const sprig_variable *last = NULL;
    for (size_t index = 0; index < (is_lone ? module->variable_count : entry->use_count); index++) {
        const sprig_variable *variable = &module->variables[is_lone ? index : entry->uses[index]];
        bool is_alias = last && last->set == variable->set && last->binding == variable->binding;
        if (is_alias ||
            (variable->binding == SPRIG_ABSENT && variable->role != SPRIG_ROLE_PUSH_CONSTANTS)) {
            continue;
        }
        if (position-- == 0) {
            return variable;
        }
        last = variable;
    }
    return NULL;
}

static bool is_key_of(const char *key, const sprig_variable *variable, size_t position)
{
    char number[32];
    char place[32];
    (void)snprintf(number, sizeof number, "%zu", position);
    (void)snprintf(place, sizeof place, "%lu.%lu", (unsigned long)variable->set,
                   (unsigned long)variable->binding);
    return strcmp(key, variable->name) == 0 || strcmp(key, number) == 0 || strcmp(key, place) == 0;
}

/* `is_seen` is by the index of a shape, since types share their parts. */
static bool holds_numbers_like(const sprig_shape *shape, const call_item *item, bool *is_seen)
{
    if (is_seen[shape->index]) {
        return false;
    }
    is_seen[shape->index] = true;
    if (shape->kind == SPRIG_SHAPE_STRUCT) {
        for (uint64_t index = 0; index < shape->count; index++) {
            if (holds_numbers_like(shape->members[index].shape, item, is_seen)) {
                return true;
            }
        }
        return false;
    }
    if (shape->element && shape->kind != SPRIG_SHAPE_POINTER) {
        return holds_numbers_like(shape->element, item, is_seen);
    }
    /* A kernel's `void *` points to bytes. */
    return shape->size == 1 || (shape->size == item->number_size &&
                                (shape->kind == SPRIG_SHAPE_FLOAT) == item->has_floats);
}

/* NumPy makes 64-bit numbers unless told otherwise, and a kernel would take their halves for its
 * own. */
static sprig_status check_numbers(sprig_call *call, const sprig_reflection *module,
                                  const sprig_variable *variable, const call_item *item)
{
    if (item->number_size <= 1) {
        return SPRIG_OK;
    }
    bool *is_seen = calloc(module->shape_count, sizeof *is_seen);
    if (!is_seen) {
        return SPRIG_ERROR_OUT_OF_MEMORY;
    }
    bool is_suitable = holds_numbers_like(variable->shape, item, is_seen);
    free(is_seen);
    char message[96];
    (void)snprintf(message, sizeof message, "the kernel has no %u-bit %s in its argument",
                   8 * (unsigned)item->number_size, item->has_floats ? "floats" : "integers");
    return is_suitable ? SPRIG_OK
                       : call_refuse(call, message, *variable->name ? variable->name : item->name);
}

/* `arguments` has room for all of the call's, and gets them in the entry point's order. */
static sprig_status place_arguments(sprig_call *call, const sprig_reflection *module,
                                    const sprig_entry_point *entry, sprig_argument *arguments,
                                    size_t count)
{
    FOR_ITEMS (call, item, ITEM_ARGUMENT) {
        size_t position = 0;
        const sprig_variable *variable = NULL;
        while ((variable = variable_at(module, entry, position)) != NULL &&
               !is_key_of(item->name, variable, position)) {
            position++;
        }
        if (!variable) {
            return call_refuse(call, "the kernel has no argument", item->name);
        }
        if (position >= count || arguments[position].name) {
            return call_refuse(call, "an argument is missing, or is given twice, beside",
                               item->name);
        }
        sprig_status status = check_numbers(call, module, variable, item);
        if (status != SPRIG_OK) {
            return status;
        }
        sprig_argument_kind kind =
            entry->model == SPRIG_ExecutionModel_Kernel ? SPRIG_ARGUMENT_PARAMETER
            : variable->binding != SPRIG_ABSENT         ? SPRIG_ARGUMENT_BINDING
                                                        : SPRIG_ARGUMENT_PUSH_CONSTANTS;
        arguments[position] = (sprig_argument){kind,
                                               variable->set,
                                               variable->binding,
                                               (void *)item->bytes,
                                               item->size,
                                               *variable->name ? variable->name : item->name};
    }
    return SPRIG_OK;
}

/* NULL if the choice is not plain, which the device then reports. */
static const sprig_entry_point *find_entry_point(const sprig_reflection *module, const char *name)
{
    for (size_t index = 0; index < module->entry_point_count; index++) {
        const sprig_entry_point *entry = &module->entry_points[index];
        bool computes = entry->model == SPRIG_ExecutionModel_Kernel ||
                        entry->model == SPRIG_ExecutionModel_GLCompute;
        if (computes && (!name || strcmp(name, entry->name) == 0)) {
            return entry;
        }
    }
    return NULL;
}

sprig_status run_kernel(sprig_call *call, sprig_op module)
{
    sprig_run_options options = {.entry_point = call_option(call, "entry"),
                                 .skips_checks = call_option(call, "no_checks"),
                                 .output = call_output(call)};
    if (!take_sizes(call, "groups", options.groups, 3) ||
        !take_sizes(call, "group_size", options.group_size, 3) ||
        !take_sizes(call, "subgroup_size", &options.subgroup_size, 1) ||
        !take_numbers(call, "max_steps", UINT64_MAX, &options.most_steps, 1)) {
        return SPRIG_ERROR_INVALID_INPUT;
    }
    FOR_ITEMS (call, item, ITEM_ARGUMENT) {
        options.argument_count++;
    }
    sprig_reflection reflection = {0};
    sprig_argument *arguments = calloc(options.argument_count + 1, sizeof *arguments);
    sprig_status status = arguments ? sprig_module_reflect(call->context, module, &reflection)
                                    : SPRIG_ERROR_OUT_OF_MEMORY;
    const sprig_entry_point *entry = find_entry_point(&reflection, options.entry_point);
    status = status || !entry
                 ? status
                 : place_arguments(call, &reflection, entry, arguments, options.argument_count);
    options.arguments = arguments;
    status = status ? status : sprig_module_run(call->context, module, &options);
    free(arguments);
    return status;
}
