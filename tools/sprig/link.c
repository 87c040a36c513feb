/* `link`: one module from several. */
#include "cli/input.h"
#include "cli/report.h"
#include "commands.h"
#include "emit.h"

#include <stdlib.h>

typedef struct link_job {
    cli_parser parser;
    const char *output_path;
    sprig_load_options loading;
    sprig_link_options linking;
    emit_settings emitting;
} link_job;

/* `inputs` and `roots` have a place for each input. */
static bool link_inputs(const link_job *job, cli_session *session, cli_input *inputs,
                        sprig_op *roots)
{
    size_t count = job->parser.input_count;
    for (size_t index = 0; index < count; index++) {
        if (!cli_input_open(&inputs[index], job->parser.inputs[index], session->errors) ||
            !cli_succeeds(session, sprig_source_load(session->context, &inputs[index].source,
                                                     &job->loading, &roots[index]))) {
            return false;
        }
    }
    sprig_op module;
    return cli_succeeds(session, sprig_modules_link(session->context, roots, count, &job->linking,
                                                    &module)) &&
           emit(&job->emitting, emit_target_for(&job->emitting, job->output_path, NULL), session,
                module);
}

static void add_link_options(link_job *job)
{
    cli_parser *parser = &job->parser;
    cli_add_string(parser, "o", "FILE", &job->output_path,
                   "Write to this file, not to standard output");
    add_emit_option(parser, &job->emitting);
    cli_add_flag(parser, "create-library", &job->linking.makes_library,
                 "Keep the exports, even if there is an entry point");
    cli_add_flag(parser, "allow-partial-linkage", &job->linking.allows_unresolved,
                 "Keep the imports that no input exports");
    cli_add_flag(parser, "strip-debug", &job->loading.strips_debug,
                 "Drop names, lines, source text and debug information");
    add_validation_options(parser, &job->emitting);
}

int command_link(int argument_count, char **arguments)
{
    link_job job = {
        .parser = {"sprig link", "[OPTIONS] INPUT...",
                   "Make one module of all those in the inputs, which are in any form.",
                   "sprig link kernel.spv library.mlir -o program.spv\n"
                   "sprig link shader.vert.spv shader.frag.spv -o pipeline.spv\n"},
        .emitting.default_form = EMIT_BINARY,
    };
    add_link_options(&job);
    cli_parse(&job.parser, argument_count, arguments);
    size_t count = job.parser.input_count;
    if (count == 0) {
        cli_usage_error(&job.parser, "there is no input to link");
    }
    job.emitting.writing.strips_debug = job.loading.strips_debug;
    cli_session session = {.errors = stderr};
    cli_input *inputs = calloc(count, sizeof *inputs);
    sprig_op *roots = calloc(count, sizeof *roots);
    bool is_linked = inputs && roots
                         ? cli_session_start(&session) && link_inputs(&job, &session, inputs, roots)
                         : cli_succeeds(&session, SPRIG_ERROR_OUT_OF_MEMORY);
    cli_session_end(&session);
    while (inputs && count > 0) {
        cli_input_close(&inputs[--count]);
    }
    free(inputs);
    free(roots);
    return is_linked ? CLI_SUCCESS : CLI_BAD_INPUT;
}
