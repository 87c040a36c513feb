#include "cli/passes.h"

#include "cli/report.h"

#include <string.h>
#include <time.h>

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void cli_timer_start(cli_timer *timer)
{
    timer->phase_count = 0;
    timer->last_moment = seconds_now();
}

void cli_timer_lap(cli_timer *timer, const char *phase)
{
    size_t index = 0;
    while (index < timer->phase_count && strcmp(timer->phases[index].name, phase) != 0) {
        index++;
    }
    if (index == CLI_MOST_PHASES) {
        return;
    }
    if (index == timer->phase_count) {
        timer->phases[timer->phase_count].name = phase;
        timer->phases[timer->phase_count++].seconds = 0;
    }
    double now = seconds_now();
    timer->phases[index].seconds += now - timer->last_moment;
    timer->last_moment = now;
}

void cli_timer_report(const cli_timer *timer, FILE *stream)
{
    double total = 0;
    for (size_t index = 0; index < timer->phase_count; index++) {
        total += timer->phases[index].seconds;
    }
    (void)fprintf(stream, "Total Execution Time: %.6f seconds\n\n", total);
    for (size_t index = 0; index < timer->phase_count; index++) {
        double seconds = timer->phases[index].seconds;
        (void)fprintf(stream, "%10.6f (%5.1f%%)  %s\n", seconds,
                      total > 0 ? 100 * seconds / total : 0, timer->phases[index].name);
    }
}

/* The pipeline is built as the options come, so a wrong one is bad usage, before any input is read.
 */
static bool extend_pipeline(const cli_option *option, const char *value)
{
    cli_passes *passes = option->target;
    cli_session *owner = &passes->owner;
    owner->errors = stderr;
    if (!passes->pipeline &&
        !(cli_session_start(owner) &&
          cli_succeeds(owner, sprig_pipeline_create(owner->context, &passes->pipeline)))) {
        return false;
    }
    bool is_whole_pipeline = option->number;
    return cli_succeeds(owner, is_whole_pipeline
                                   ? sprig_pipeline_parse(passes->pipeline, value)
                                   : sprig_pipeline_add(passes->pipeline, option->name, value));
}

void cli_add_pass_options(cli_parser *parser, cli_passes *passes)
{
    cli_add_heading(parser, "Passes, which run in the order given");
    sprig_pass_info pass;
    for (uint32_t index = 0; (pass = sprig_pass_at(index)).name != NULL; index++) {
        cli_add_option(parser,
                       (cli_option){pass.name, NULL, pass.description, extend_pipeline, passes});
    }
    cli_add_option(parser, (cli_option){"pass-pipeline", "TEXT",
                                        "Run passes spelled like "
                                        "'builtin.module(spirv.module(inline,cse))'",
                                        extend_pipeline, passes, true});
    cli_add_option(parser, (cli_option){"p", "TEXT", NULL, extend_pipeline, passes, true});
    cli_add_heading(parser, "Watching passes, on standard error");
    cli_add_string(parser, "mlir-print-ir-before", "PASSES", &passes->prints_before,
                   "Print the IR before each of these passes");
    cli_add_string(parser, "mlir-print-ir-after", "PASSES", &passes->prints_after,
                   "Print the IR after each of these passes");
    cli_add_flag(parser, "mlir-print-ir-before-all", &passes->prints_before_all,
                 "Print the IR before every pass");
    cli_add_flag(parser, "mlir-print-ir-after-all", &passes->prints_after_all,
                 "Print the IR after every pass");
    cli_add_flag(parser, "verify-each", &passes->verifies_each,
                 "Verify after every pass, not only after the last");
    cli_add_flag(parser, "mlir-timing", &passes->is_timed, "Report the time that each step took");
}

typedef struct watcher {
    const cli_passes *passes;
    cli_session *session;
    sprig_op root;
    const sprig_print_options *printing;
    cli_timer *timer;
} watcher;

static bool is_listed(const char *list, const char *name)
{
    while (list && *list) {
        size_t length = strcspn(list, ",");
        if (strncmp(list, name, length) == 0 && !name[length]) {
            return true;
        }
        list += length + (list[length] == ',');
    }
    return false;
}

static bool write_to_stream(void *stream, const void *bytes, size_t size)
{
    return fwrite(bytes, 1, size, stream) == size;
}

static void dump_ir(const watcher *watch, const char *when, const char *pass)
{
    FILE *stream = watch->session->errors;
    sprig_print_options printing = *watch->printing;
    printing.has_colour = false;
    (void)fprintf(stream, "// -----// IR Dump %s (%s) //----- //\n", when, pass);
    /* A failure here comes again, and is handled, when the pipeline ends. */
    (void)sprig_text_print(watch->session->context, watch->root, &printing,
                           &(sprig_sink){write_to_stream, stream});
    (void)fputc('\n', stream);
    cli_timer_lap(watch->timer, "IR dumps");
}

static void before_pass(void *user, const char *pass)
{
    const watcher *watch = user;
    if (watch->passes->prints_before_all || is_listed(watch->passes->prints_before, pass)) {
        dump_ir(watch, "Before", pass);
    }
}

static void after_pass(void *user, const char *pass)
{
    const watcher *watch = user;
    cli_timer_lap(watch->timer, pass);
    if (watch->passes->prints_after_all || is_listed(watch->passes->prints_after, pass)) {
        dump_ir(watch, "After", pass);
    }
}

static bool write_report(void *stream, const void *bytes, size_t size)
{
    return fwrite(bytes, 1, size, stream) == size && fflush(stream) == 0;
}

bool cli_passes_run(const cli_passes *passes, cli_session *session, sprig_op root,
                    const sprig_print_options *printing, cli_timer *timer)
{
    if (!passes->pipeline) {
        return true;
    }
    watcher watch = {passes, session, root, printing, timer};
    sprig_pipeline_options options = {
        before_pass, after_pass, &watch, passes->verifies_each, {write_report, stdout}};
    sprig_status status = sprig_pipeline_run(session->context, root, passes->pipeline, &options);
    cli_timer_lap(timer, "Verifier");
    return cli_succeeds(session, status);
}
