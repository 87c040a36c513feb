/* Which arguments an entry point takes, and which word of the command line is for which. */
#include "run.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_DESCRIPTORS = 1024 /* In one array. */
};

/* A GLSL block may have no name of its own, and is then known by its member or its type. */
static void choose_label(run_argument *argument, size_t position)
{
    const sprig_variable *variable = argument->variable;
    const sprig_shape *shape = variable->shape;
    const char *name = variable->name;
    if (!*name && shape->kind == SPRIG_SHAPE_STRUCT && variable->role != SPRIG_ROLE_VALUE &&
        variable->role != SPRIG_ROLE_GLOBAL_MEMORY) {
        name = shape->count == 1 && *shape->members[0].name ? shape->members[0].name : shape->name;
        name = strcmp(name, "struct") == 0 ? "" : name;
    }
    if (*name) {
        (void)snprintf(argument->label, sizeof argument->label, "%s", name);
    } else {
        (void)snprintf(argument->label, sizeof argument->label, "%zu", position);
    }
}

static bool takes_numbers(const sprig_variable *variable, bool is_parameter)
{
    sprig_role role = variable->role;
    if (is_parameter) {
        return role == SPRIG_ROLE_GLOBAL_MEMORY || role == SPRIG_ROLE_WORKGROUP ||
               role == SPRIG_ROLE_VALUE;
    }
    return role == SPRIG_ROLE_STORAGE_BUFFER || role == SPRIG_ROLE_UNIFORM_BUFFER ||
           role == SPRIG_ROLE_PUSH_CONSTANTS;
}

/* An open array of descriptors gets one. */
static size_t descriptors_of(const sprig_variable *variable)
{
    uint64_t count = variable->descriptor_count;
    return count == 0 ? 1 : count < MOST_DESCRIPTORS ? (size_t)count : MOST_DESCRIPTORS;
}

static bool add_argument(run_job *job, sprig_context *context, const sprig_variable *variable)
{
    run_argument *first = &job->arguments[job->argument_count];
    for (size_t index = 0; index < descriptors_of(variable); index++) {
        run_argument *argument = first + index;
        argument->variable = variable;
        argument->coordinate_count = image_coordinate_count(context, variable->shape->type);
        choose_label(argument, job->argument_count++);
        if (variable->descriptor_count != 1) {
            size_t length = strlen(argument->label);
            (void)snprintf(argument->label + length, sizeof argument->label - length, "[%zu]",
                           index);
        }
    }
    return takes_numbers(variable, is_kernel(job->entry)) || first->coordinate_count ||
           variable->role == SPRIG_ROLE_SAMPLER ||
           RUN_ERROR("only buffers, numbers, images and samplers can be passed, but '%s' is of the "
                     "type '%s'",
                     first->label, variable->shape->name);
}

static bool is_used_by(const sprig_entry_point *entry, size_t variable)
{
    size_t low = 0;
    for (size_t high = entry->use_count; low < high;) {
        size_t middle = (low + high) / 2;
        if (entry->uses[middle] < variable) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < entry->use_count && entry->uses[low] == variable;
}

/* A lone entry point also takes the buffers that it does not use, so that a pass that removes the
 * last use of one does not change the command line. */
static bool is_wanted(const run_job *job, size_t index)
{
    const sprig_variable *variable = &job->module->variables[index];
    bool is_used = is_used_by(job->entry, index);
    return takes_numbers(variable, false)
               ? is_used || (job->module->entry_point_count == 1 && variable->descriptor_count == 1)
               : is_used && variable->binding != SPRIG_ABSENT;
}

/* Variables that share a binding are neighbours, as are all push constants. They take one argument,
 * in the shape of the first that is used. */
static bool add_bindings(run_job *job, sprig_context *context)
{
    const sprig_variable *variables = job->module->variables;
    size_t chosen = SIZE_MAX;
    for (size_t index = 0; index < job->module->variable_count; index++) {
        if (!is_wanted(job, index)) {
            continue;
        }
        bool is_alias = chosen != SIZE_MAX && variables[chosen].set == variables[index].set &&
                        variables[chosen].binding == variables[index].binding;
        if (!is_alias && chosen != SIZE_MAX && !add_argument(job, context, &variables[chosen])) {
            return false;
        }
        if (!is_alias || (!is_used_by(job->entry, chosen) && is_used_by(job->entry, index))) {
            chosen = index;
        }
    }
    return chosen == SIZE_MAX || add_argument(job, context, &variables[chosen]);
}

bool find_arguments(run_job *job, sprig_context *context, size_t spare_count)
{
    const sprig_entry_point *entry = job->entry;
    size_t room = entry->parameter_count + spare_count;
    for (size_t index = 0; index < job->module->variable_count; index++) {
        room += descriptors_of(&job->module->variables[index]);
    }
    job->arguments = run_allocate(room, sizeof *job->arguments);
    bool is_valid = true;
    for (size_t index = 0; is_valid && index < entry->parameter_count; index++) {
        is_valid = add_argument(job, context, &entry->parameters[index]);
    }
    return is_valid && (is_kernel(entry) || add_bindings(job, context));
}

void add_addressed_buffer(run_job *job, const char *word)
{
    static const sprig_shape unknown = {.name = "?"};
    static const sprig_variable variable = {.role = SPRIG_ROLE_STORAGE_BUFFER,
                                            .shape = &unknown,
                                            .set = SPRIG_ABSENT,
                                            .binding = SPRIG_ABSENT};
    run_argument *argument = &job->arguments[job->argument_count++];
    int length = (int)strcspn(word, "=");
    *argument = (run_argument){&variable, .data = word + length + 1, .is_addressed = true};
    (void)snprintf(argument->label, sizeof argument->label, "%.*s", length, word);
}

static bool list_arguments(const run_job *job)
{
    for (size_t index = 0; index < job->argument_count; index++) {
        const run_argument *argument = &job->arguments[index];
        const sprig_variable *variable = argument->variable;
        const sprig_shape *shape = variable->shape;
        bool is_wrapper = shape->kind == SPRIG_SHAPE_STRUCT && shape->count == 1;
        (void)fputs("  ", stderr);
        cli_show_text(stderr, argument->label);
        (void)fprintf(stderr, ": %s, ", sprig_role_name(variable->role));
        cli_show_text(stderr, (is_wrapper ? shape->members[0].shape : shape)->name);
        if (variable->binding != SPRIG_ABSENT) {
            (void)fprintf(stderr, ", binding %u.%u", variable->set, variable->binding);
        }
        (void)fputc('\n', stderr);
    }
    return false;
}

bool is_key(const char *key, size_t length, const char *text)
{
    return strlen(text) == length && memcmp(key, text, length) == 0;
}

/* `key` ends at an equals sign, if it has one. */
run_argument *argument_called(const run_job *job, const char *key)
{
    size_t length = strcspn(key, "=");
    for (size_t index = 0; index < job->argument_count; index++) {
        run_argument *argument = &job->arguments[index];
        char position[24];
        char binding[24];
        (void)snprintf(position, sizeof position, "%zu", index);
        (void)snprintf(binding, sizeof binding, "%u.%u", argument->variable->set,
                       argument->variable->binding);
        if (is_key(key, length, argument->label) || is_key(key, length, position) ||
            is_key(key, length, binding)) {
            return argument;
        }
    }
    RUN_ERROR("'%s' has no argument '%.*s'%s", job->entry->name, (int)length, key,
              job->argument_count ? "; it takes:" : "");
    list_arguments(job);
    return NULL;
}

static bool is_named(const char *word)
{
    return word[strcspn(word, "=@")] == '=';
}

/* The words that name no argument go to those that no word names, in order. */
bool assign_data(const run_job *job, char *const *words, size_t count)
{
    if (count != job->argument_count) {
        RUN_ERROR("'%s' takes %zu argument%s, but is given %zu%s", job->entry->name,
                  job->argument_count, job->argument_count == 1 ? "" : "s", count,
                  job->argument_count ? ":" : "");
        return list_arguments(job);
    }
    for (size_t index = 0; index < count; index++) {
        if (!is_named(words[index])) {
            continue;
        }
        run_argument *argument = argument_called(job, words[index]);
        if (!argument || argument->data) {
            return argument && RUN_ERROR("'%s' is given twice", argument->label);
        }
        argument->data = strchr(words[index], '=') + 1;
    }
    run_argument *next = job->arguments;
    for (size_t index = 0; index < count; index++) {
        if (!is_named(words[index])) {
            while (next->data) {
                next++;
            }
            next->data = words[index];
        }
    }
    return true;
}
