#include "cli/batch.h"

#include "cli/report.h"
#include "cli/system.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_THREADS = 256,
    /* The library recurses as deep as IR may nest, and some C libraries give threads far less. */
    THREAD_STACK_SIZE = 8 * 1024 * 1024,
};

typedef struct job_result {
    char *messages;
    size_t length;
    bool is_done;
} job_result;

typedef struct batch_state {
    const cli_batch *batch;
    atomic_size_t next_job;
    bool shows_progress;
    bool holds_messages; /* Until a job is done, or they would mix with others or the progress. */

    pthread_mutex_t lock; /* Guards the rest, and standard error. */
    job_result *results;
    size_t shown_count;
    size_t failed_count;
} batch_state;

static bool set_thread_count(const cli_option *option, const char *value)
{
    char *end = "";
    unsigned long count = value ? strtoul(value, &end, 10) : cli_core_count();
    if (count == 0 || *end || (value && *value == '-')) {
        return cli_error(stderr, "-j takes a number from 1 up, not '%s'", value);
    }
    *(unsigned *)option->target = count < MOST_THREADS ? (unsigned)count : MOST_THREADS;
    return true;
}

void cli_add_batch_options(cli_parser *parser, cli_batch *batch)
{
    cli_add_option(parser, (cli_option){"j", "[N]", "Work on N inputs at once, or one on each core",
                                        set_thread_count, &batch->thread_count});
}

/* Shows the messages of every finished job that no unfinished one comes before. */
static void show_finished_jobs(batch_state *state)
{
    size_t total = state->batch->job_count;
    (void)fputs(state->shows_progress ? "\r\033[K" : "", stderr);
    for (; state->shown_count < total && state->results[state->shown_count].is_done;
         state->shown_count++) {
        job_result *result = &state->results[state->shown_count];
        if (result->length > 0) {
            (void)fwrite(result->messages, 1, result->length, stderr);
        }
        free(result->messages);
    }
    if (state->shows_progress && state->shown_count < total) {
        (void)fprintf(stderr, "[%zu/%zu]", state->shown_count, total);
    }
    (void)fflush(stderr);
}

static void *run_jobs(void *user)
{
    batch_state *state = user;
    const cli_batch *batch = state->batch;
    cli_session session = {0};
    for (size_t index = 0; (index = state->next_job++) < batch->job_count;) {
        job_result result = {.is_done = true};
        FILE *errors =
            state->holds_messages ? open_memstream(&result.messages, &result.length) : NULL;
        session.errors = errors ? errors : stderr;
        bool has_succeeded = batch->run(batch->user, index, &session);
        if (errors) {
            (void)fclose(errors);
        }
        pthread_mutex_lock(&state->lock);
        state->results[index] = result;
        state->failed_count += !has_succeeded;
        show_finished_jobs(state);
        pthread_mutex_unlock(&state->lock);
    }
    cli_session_end(&session);
    return NULL;
}

static void run_on_threads(batch_state *state)
{
    const cli_batch *batch = state->batch;
    pthread_t threads[MOST_THREADS];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
    size_t count = 0; /* Besides this one, which does all the work if no other will start. */
    while (count + 1 < batch->thread_count && count + 1 < batch->job_count &&
           pthread_create(&threads[count], &attributes, run_jobs, state) == 0) {
        count++;
    }
    pthread_attr_destroy(&attributes);
    run_jobs(state);
    while (count > 0) {
        pthread_join(threads[--count], NULL);
    }
}

bool cli_batch_run(const cli_batch *batch)
{
    if (batch->job_count == 1) {
        cli_session session = {.errors = stderr};
        bool has_succeeded = batch->run(batch->user, 0, &session);
        cli_session_abandon(&session);
        return has_succeeded;
    }
    batch_state state = {
        .batch = batch,
        .shows_progress = isatty(STDERR_FILENO) && cli_has_colour(STDERR_FILENO),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .results = calloc(batch->job_count, sizeof *state.results),
    };
    if (!state.results) {
        return cli_error(stderr, "out of memory");
    }
    state.holds_messages = state.shows_progress || batch->thread_count > 1;
    run_on_threads(&state);
    free(state.results);
    if (state.failed_count > 0) {
        (void)fprintf(stderr, "%zu of %zu inputs failed\n", state.failed_count, batch->job_count);
    }
    return state.failed_count == 0;
}
