/* `diff`: how two modules differ. */
#include "cli/input.h"
#include "cli/report.h"
#include "cli/session.h"
#include "commands.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

typedef struct comparison {
    cli_input inputs[2];
    sprig_write_options writing;
    bool has_colour, is_terminal, is_different;
} comparison;

/* Assembly and binaries are compared as they stand, so they need not be valid. */
static bool words_of(const comparison *job, cli_session *session, const sprig_source *input,
                     sprig_source *binary)
{
    sprig_context *context = session->context;
    *binary = *input;
    if (sprig_source_is_assembly(input) &&
        !cli_succeeds(session, sprig_assembly_read(context, input, NULL, binary))) {
        return false;
    }
    if (sprig_source_is_binary(binary) && !job->writing.strips_debug) {
        return true;
    }
    sprig_load_options loading = {.strips_debug = job->writing.strips_debug};
    sprig_op root;
    const uint32_t *words = NULL;
    size_t count = 0;
    bool is_written =
        cli_succeeds(session, sprig_source_load(context, binary, &loading, &root)) &&
        cli_succeeds(session, sprig_binary_words(context, root, &job->writing, &words, &count));
    *binary = (sprig_source){input->name, words, count * sizeof *words};
    return is_written;
}

static void show_file_names(const comparison *job)
{
    for (int side = 0; side < 2; side++) {
        printf("%s%s ", job->has_colour ? "\033[1m" : "", side ? "+++" : "---");
        cli_show_text(stdout, job->inputs[side].source.name);
        puts(job->has_colour ? "\033[0m" : "");
    }
}

/* The library sends whole lines. */
static bool show_hunks(void *user, const void *bytes, size_t size)
{
    comparison *job = user;
    if (!job->is_different) {
        show_file_names(job);
    }
    job->is_different = true;
    for (const char *line = bytes, *end = line + size; line < end;) {
        size_t length = (size_t)((const char *)memchr(line, '\n', (size_t)(end - line)) - line);
        bool is_coloured = job->has_colour && *line != ' ';
        if (is_coloured) {
            printf("\033[%dm", *line == '-' ? 31 : *line == '+' ? 32 : 36);
        }
        if (job->is_terminal) {
            cli_show_line(stdout, line, length);
        } else {
            (void)fwrite(line, 1, length, stdout);
        }
        puts(is_coloured ? "\033[0m" : "");
        line += length + 1;
    }
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           cli_error(stderr, "cannot write to standard output: %s", strerror(errno));
}

static bool compare_inputs(comparison *job, cli_session *session, char **paths)
{
    sprig_source binaries[2];
    for (int side = 0; side < 2; side++) {
        if (!cli_input_open(&job->inputs[side], paths[side], stderr) ||
            !words_of(job, session, &job->inputs[side].source, &binaries[side])) {
            return false;
        }
    }
    return cli_succeeds(session, sprig_binaries_diff(session->context, &binaries[0], &binaries[1],
                                                     &(sprig_sink){show_hunks, job}));
}

int command_diff(int argument_count, char **arguments)
{
    cli_parser parser = {
        "sprig diff", "[OPTIONS] OLD NEW",
        "Show how two modules differ, as a unified diff of Khronos assembly. Ids, and the order of "
        "declarations and functions, do not count. The exit status is 0 if they are the same.",
        "sprig diff before.spv after.spv\n"
        "sprig diff --strip-debug shader.spv shader.mlir\n"};
    comparison job = {.writing = {.skips_validation = true, .may_reshape = true}};
    cli_add_flag(&parser, "strip-debug", &job.writing.strips_debug,
                 "Leave out names, lines, source text and debug information");
    cli_parse(&parser, argument_count, arguments);
    if (parser.input_count != 2) {
        cli_usage_error(&parser, "name two inputs");
    }
    if (strcmp(parser.inputs[0], "-") == 0 && strcmp(parser.inputs[1], "-") == 0) {
        cli_usage_error(&parser, "only one input can be standard input");
    }
    job.has_colour = cli_has_colour(STDOUT_FILENO);
    job.is_terminal = isatty(STDOUT_FILENO);
    cli_session session = {.errors = stderr};
    bool is_compared = cli_session_start(&session) && compare_inputs(&job, &session, parser.inputs);
    cli_session_abandon(&session);
    cli_input_close(&job.inputs[0]);
    cli_input_close(&job.inputs[1]);
    return is_compared && !job.is_different ? CLI_SUCCESS : CLI_BAD_INPUT;
}
