/* Running a kernel on the library's built-in device. */
#include "cli/system.h"
#include "run.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

typedef struct run_thread {
    pthread_t handle;
    bool is_started;
    void (*work)(void *shared, uint32_t index);
    void *shared;
    uint32_t index;
} run_thread;

typedef struct progress_line {
    uint64_t group_count;
    time_t last_time;
    bool is_shown;
} progress_line;

static void *start_work(void *user)
{
    run_thread *thread = user;
    thread->work(thread->shared, thread->index);
    return NULL;
}

/* Workers take workgroups as they go, so one whose thread did not start is not missed. */
static void spread_over_threads(void *user, void (*work)(void *shared, uint32_t index),
                                void *shared, uint32_t count)
{
    (void)user;
    run_thread *threads = run_allocate(count, sizeof *threads);
    for (uint32_t index = 1; index < count; index++) {
        run_thread *thread = &threads[index];
        *thread = (run_thread){.work = work, .shared = shared, .index = index};
        thread->is_started = pthread_create(&thread->handle, NULL, start_work, thread) == 0;
    }
    work(shared, 0);
    for (uint32_t index = 1; index < count; index++) {
        if (threads[index].is_started) {
            pthread_join(threads[index].handle, NULL);
        }
    }
    free(threads);
}

/* The line is erased as the next output begins, since the cursor goes back to its start. */
static void show_progress(void *user, uint64_t started_groups, uint64_t steps)
{
    progress_line *line = user;
    time_t now = time(NULL);
    if (now > line->last_time + !line->is_shown) {
        (void)fprintf(stderr, "\033[Kworkgroup %" PRIu64 " of %" PRIu64 ", %" PRIu64 " steps\r",
                      started_groups, line->group_count, steps);
        line->last_time = now;
        line->is_shown = true;
    }
}

static bool write_output(void *user, const void *bytes, size_t size)
{
    return fwrite(bytes, 1, size, user) == size;
}

static sprig_argument device_argument(const run_job *job, const run_argument *argument)
{
    const sprig_variable *variable = argument->variable;
    sprig_argument_kind kind = SPRIG_ARGUMENT_BINDING;
    if (argument->is_addressed) {
        kind = SPRIG_ARGUMENT_ADDRESSED;
    } else if (is_kernel(job->entry)) {
        kind = SPRIG_ARGUMENT_PARAMETER;
    } else if (variable->role == SPRIG_ROLE_PUSH_CONSTANTS) {
        kind = SPRIG_ARGUMENT_PUSH_CONSTANTS;
    }
    return (sprig_argument){kind,           variable->set,   variable->binding, argument->bytes,
                            argument->size, argument->label, argument->image,   argument->sampler};
}

sprig_status run_on_builtin(const run_job *job, sprig_context *context, sprig_op module,
                            sprig_run_options options)
{
    sprig_argument *arguments = run_allocate(job->argument_count, sizeof *arguments);
    for (size_t index = 0; index < job->argument_count; index++) {
        arguments[index] = device_argument(job, &job->arguments[index]);
    }
    progress_line line = {(uint64_t)job->groups[0] * job->groups[1] * job->groups[2], time(NULL)};
    options.entry_point = job->entry->name;
    options.arguments = arguments;
    options.argument_count = job->argument_count;
    for (int axis = 0; axis < 3; axis++) {
        options.groups[axis] = job->groups[axis];
        options.group_size[axis] = job->group_size[axis];
    }
    options.dimension_count = job->dimension_count;
    options.output = (sprig_sink){write_output, stdout};
    options.on_progress = isatty(STDERR_FILENO) ? show_progress : NULL;
    options.spread = spread_over_threads;
    options.thread_count = (uint32_t)cli_core_count();
    options.user = &line;
    sprig_status status = sprig_module_run(context, module, &options);
    (void)fputs(line.is_shown ? "\033[K" : "", stderr);
    free(arguments);
    return status;
}
