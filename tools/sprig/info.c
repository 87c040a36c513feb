/* `sprig info`: what a module offers to its host, and what it needs. */
#include "info.h"

#include "cli/input.h"
#include "cli/output.h"
#include "cli/report.h"
#include "cli/session.h"
#include "commands.h"

#include <stdlib.h>
#include <string.h>

typedef struct info_request {
    const char *output_path;
    const char *module_name;
    const char *function_name;
    bool is_json;
    bool is_graph;
} info_request;

size_t utf8_length(const char *text)
{
    uint32_t code = 0;
    size_t length = cli_decode_utf8(text, strnlen(text, 4), &code);
    bool is_surrogate = code >= 0xD800 && code < 0xE000;
    return code <= 0x10FFFF && !is_surrogate ? length : 0;
}

static bool print_graphs(FILE *out, const cli_session *session, sprig_op module, const char *name)
{
    unsigned count = 0;
    return cli_succeeds(session, print_info_graphs(out, session->context, module, name, &count)) &&
           (count > 0 || !name || cli_error(stderr, "the module has no function '%s'", name));
}

static bool describe_source(FILE *out, const info_request *request, const cli_session *session,
                            const sprig_source *source)
{
    sprig_context *context = session->context;
    sprig_op module;
    sprig_reflection reflection;
    if (!cli_succeeds(session, sprig_source_load(context, source, NULL, &module)) ||
        !cli_succeeds(session, sprig_module_find(context, module, request->module_name, &module))) {
        return false;
    }
    if (request->is_graph) {
        return print_graphs(out, session, module, request->function_name);
    }
    if (!cli_succeeds(session, sprig_module_reflect(context, module, &reflection))) {
        return false;
    }
    return (request->is_json ? print_info_json : print_info_table)(out, context, &reflection) ||
           cli_succeeds(session, SPRIG_ERROR_OUT_OF_MEMORY);
}

/* The text is gathered first, so that a failure leaves none of it behind. */
static bool run_info(const info_request *request, const sprig_source *source)
{
    char *text = NULL;
    size_t size = 0;
    cli_session session = {.errors = stderr};
    FILE *out = open_memstream(&text, &size);
    bool is_whole =
        out && cli_session_start(&session) && describe_source(out, request, &session, source);
    if (!out || ferror(out) | fclose(out)) {
        is_whole = cli_succeeds(&session, SPRIG_ERROR_OUT_OF_MEMORY);
    }
    cli_output output = {.path = request->output_path};
    is_whole = cli_output_close(&output, is_whole && cli_output_text(&output, text), stderr);
    free(text);
    cli_session_abandon(&session);
    return is_whole;
}

int command_info(int argument_count, char **arguments)
{
    info_request request = {0};
    cli_parser parser = {
        "sprig info", "[OPTIONS] INPUT",
        "Describe a module: entry points, bindings with their layouts, push and specialization "
        "constants, inputs and outputs, and what needs each capability and extension.",
        "sprig info shader.spv\n"
        "sprig info --json kernel.mlir -o kernel.json\n"
        "sprig info --cfg --function=main shader.spv | dot -Tsvg -o main.svg\n"};
    cli_add_string(&parser, "o", "PATH", &request.output_path,
                   "Write to this file, not to standard output");
    cli_add_string(&parser, "module", "NAME", &request.module_name,
                   "Take the spirv.module with this name or number");
    cli_add_flag(&parser, "json", &request.is_json, "Print JSON");
    cli_add_flag(&parser, "cfg", &request.is_graph, "Print the control flow, for Graphviz");
    cli_add_string(&parser, "function", "NAME", &request.function_name,
                   "With --cfg, draw only this function");
    cli_parse(&parser, argument_count, arguments);
    if (request.is_json && request.is_graph) {
        cli_usage_error(&parser, "choose one of --json and --cfg");
    }
    if (request.function_name && !request.is_graph) {
        cli_usage_error(&parser, "--function goes with --cfg");
    }
    if (parser.input_count == 0) {
        cli_usage_error(&parser, "name an input file, or - for standard input");
    }
    cli_input input;
    bool has_succeeded = cli_input_open(&input, cli_single_input(&parser), stderr) &&
                         run_info(&request, &input.source);
    cli_input_close(&input);
    return has_succeeded ? CLI_SUCCESS : CLI_BAD_INPUT;
}
