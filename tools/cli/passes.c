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
static bool extend_pipeline(cli_passes *passes, const char *pass, const char *value)
{
    cli_session *owner = &passes->owner;
    owner->errors = stderr;
    sprig_pipeline **pipeline =
        pass && strcmp(pass, "spec") == 0 ? &passes->specializing : &passes->pipeline;
    if ((!owner->context && !cli_session_start(owner)) ||
        (!*pipeline && !cli_succeeds(owner, sprig_pipeline_create(owner->context, pipeline)))) {
        return false;
    }
    return cli_succeeds(owner, pass ? sprig_pipeline_add(*pipeline, pass, value)
                                    : sprig_pipeline_parse(*pipeline, value));
}

static bool add_named_pass(const cli_option *option, const char *value)
{
    return extend_pipeline(option->target, option->name, value);
}

static bool add_pipeline_text(const cli_option *option, const char *value)
{
    return extend_pipeline(option->target, NULL, value);
}

static bool add_optimizer(const cli_option *option, const char *value)
{
    if (value) {
        return cli_error(stderr, "there are no levels of -%s; use -O or -Os", option->name);
    }
    return extend_pipeline(option->target, option->name[1] ? "optimize-size" : "optimize", NULL);
}

/* The word for the value of a pass that must have one, which may then be the next argument. */
static const char *value_name_of(const char *pass)
{
    if (strcmp(pass, "spec") == 0) {
        return "NAME=VALUE";
    }
    return strcmp(pass, "set-spec-const-default-value") == 0 ? "LIST" : NULL;
}

/* Each row has what does the job here, and then the flags of spirv-opt for it. */
static const char *const replacements[][2] = {
    {"--inline-calls",
     "inline-entry-points-exhaustive inline-entry-points-opaque merge-return wrap-opkill"},
    {"--localize-privates", "private-to-local"},
    {"--split-variables", "scalar-replacement"},
    {"--promote-variables",
     "ssa-rewrite eliminate-local-single-block eliminate-local-single-store "
     "eliminate-local-multi-store convert-local-access-chains copy-propagate-arrays"},
    {"--fold", "ccp simplify-instructions combine-access-chains eliminate-insert-extract "
               "eliminate-dead-branches"},
    {"--number-values", "redundancy-elimination local-redundancy-elimination"},
    {"--simplify-branches", "merge-blocks cfg-cleanup"},
    {"--make-selects", "if-conversion"},
    {"--hoist-invariants", "loop-invariant-code-motion"},
    {"--unroll-loops", "loop-unroll"},
    {"--eliminate-dead-code-aggressive",
     "eliminate-dead-functions eliminate-dead-variables eliminate-dead-const "
     "eliminate-dead-inserts vector-dce remove-unused-interface-variables"},
    {"--legalize-hlsl",
     "fix-storage-class before-hlsl-legalization relax-struct-store fix-func-call-param"},
    {"--verify-each", "validate-after-all"},
    {"--mlir-print-ir-after-all", "print-all"},
    {"--mlir-timing", "time-report"},
    {"--pass-pipeline", "Oconfig"},
    {"-O or -Os, which pick their own passes",
     "code-sink reduce-load-size strength-reduction eliminate-dead-members loop-fission "
     "loop-fusion "
     "loop-peeling loop-peeling-threshold loop-unroll-partial loop-unswitch unify-const "
     "remove-duplicates "
     "flatten-decorations eliminate-dead-input-components workaround-1209"},
    {"spirv-opt itself, since sprig has nothing for that job",
     "amd-ext-to-khr canonicalize-ids convert-relaxed-to-half convert-to-sampled-image "
     "descriptor-scalar-replacement descriptor-array-scalar-replacement "
     "descriptor-composite-scalar-replacement graphics-robust-access relax-float-ops "
     "remove-dont-inline replace-desc-array-access-using-var-index replace-invalid-opcode "
     "resolve-binding-conflicts split-combined-image-sampler spread-volatile-semantics "
     "struct-packing switch-descriptorset upgrade-memory-model modify-maximal-reconvergence"},
};

static bool is_listed(const char *list, const char *separator, const char *name, size_t name_length)
{
    while (list && *list) {
        size_t length = strcspn(list, separator);
        if (length == name_length && strncmp(list, name, length) == 0) {
            return true;
        }
        list += length + (list[length] != '\0');
    }
    return false;
}

static const char *replacement_of(const char *name)
{
    for (size_t row = 0; row < sizeof replacements / sizeof *replacements; row++) {
        if (is_listed(replacements[row][1], " ", name, strcspn(name, "="))) {
            return replacements[row][0];
        }
    }
    return NULL;
}

void cli_add_pass_options(cli_parser *parser, cli_passes *passes)
{
    cli_add_heading(parser, "Passes, which run in the order given, but --spec first");
    cli_add_option(parser, (cli_option){"O", NULL, "Optimize for speed", add_optimizer, passes});
    cli_add_option(parser, (cli_option){"Os", NULL, "Optimize for size", add_optimizer, passes});
    /* Ids always come out compact, and every specialization constant stays. */
    static const char *const always_so[] = {"compact-ids", "preserve-spec-constants"};
    cli_add_ignored(parser, always_so, sizeof always_so / sizeof *always_so);
    parser->replacement_of = replacement_of;
    sprig_pass_info pass;
    for (uint32_t index = 0; (pass = sprig_pass_at(index)).name != NULL; index++) {
        cli_add_option(parser, (cli_option){pass.name, value_name_of(pass.name), pass.description,
                                            add_named_pass, passes});
    }
    cli_add_option(parser, (cli_option){"pass-pipeline", "TEXT",
                                        "Run passes spelled like "
                                        "'builtin.module(spirv.module(inline,cse))'",
                                        add_pipeline_text, passes});
    cli_add_option(parser, (cli_option){"p", "TEXT", NULL, add_pipeline_text, passes});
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
    if (watch->passes->prints_before_all ||
        is_listed(watch->passes->prints_before, ",", pass, strlen(pass))) {
        dump_ir(watch, "Before", pass);
    }
}

static void after_pass(void *user, const char *pass)
{
    const watcher *watch = user;
    cli_timer_lap(watch->timer, pass);
    if (watch->passes->prints_after_all ||
        is_listed(watch->passes->prints_after, ",", pass, strlen(pass))) {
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
    watcher watch = {passes, session, root, printing, timer};
    sprig_pipeline_options options = {
        before_pass, after_pass, &watch, passes->verifies_each, {write_report, stdout}};
    const sprig_pipeline *pipelines[] = {passes->specializing, passes->pipeline};
    sprig_status status = SPRIG_OK;
    for (size_t index = 0; index < 2 && status == SPRIG_OK; index++) {
        if (pipelines[index]) {
            status = sprig_pipeline_run(session->context, root, pipelines[index], &options);
            cli_timer_lap(timer, "Verifier");
        }
    }
    return cli_succeeds(session, status);
}
