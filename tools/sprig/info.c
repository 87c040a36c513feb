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
    bool is_pipeline;
    char **paths;
    size_t path_count;
} info_request;

size_t utf8_length(const char *text, uint32_t *code)
{
    size_t length = cli_decode_utf8(text, strnlen(text, 4), code);
    bool is_surrogate = *code >= 0xD800 && *code < 0xE000;
    return *code <= 0x10FFFF && !is_surrogate ? length : 0;
}

const char *format_name(const sprig_variable *variable, char name[static 40])
{
    static const char *const kinds[] = {[SPRIG_SHAPE_UNSIGNED] = "UINT",
                                        [SPRIG_SHAPE_SIGNED] = "SINT",
                                        [SPRIG_SHAPE_FLOAT] = "SFLOAT"};
    if (variable->format == SPRIG_ABSENT) {
        return NULL;
    }
    const sprig_shape *shape = variable->shape;
    uint64_t lanes = 1;
    for (; shape->element; shape = shape->element) {
        lanes = shape->kind == SPRIG_SHAPE_VECTOR ? shape->count : 1;
    }
    int length = snprintf(name, 40, "VK_FORMAT_");
    for (uint64_t lane = 0; lane < lanes && lane < 4; lane++) {
        length +=
            snprintf(name + length, 4, "%c%u", "RGBA"[lane], (unsigned)(shape->size * 8 % 100));
    }
    (void)snprintf(name + length, sizeof "_SFLOAT", "_%s", kinds[shape->kind]);
    return name;
}

static bool print_graphs(FILE *out, const cli_session *session, sprig_op module, const char *name)
{
    unsigned count = 0;
    return cli_succeeds(session, print_info_graphs(out, session->context, module, name, &count)) &&
           (count > 0 || !name || cli_error(stderr, "the module has no function '%s'", name));
}

static bool load_module(const info_request *request, const cli_session *session, cli_input *input,
                        const char *path, sprig_op *module)
{
    sprig_context *context = session->context;
    sprig_load_options loading = {.allows_late_counters = true};
    return cli_input_open(input, path, stderr) &&
           cli_succeeds(session, sprig_source_load(context, &input->source, &loading, module)) &&
           cli_succeeds(session, sprig_module_find(context, *module, request->module_name, module));
}

static bool describe_pipeline(FILE *out, const info_request *request, const cli_session *session,
                              const sprig_reflection *modules)
{
    pipeline_info pipeline = {request->paths, modules, request->path_count};
    sprig_status status =
        sprig_stages_merge(session->context, modules, pipeline.module_count, &pipeline.layout);
    if (status != SPRIG_ERROR_OUT_OF_MEMORY && !request->is_json) {
        print_pipeline_table(out, &pipeline);
    } else if (status != SPRIG_ERROR_OUT_OF_MEMORY &&
               !print_pipeline_json(out, session->context, &pipeline)) {
        status = SPRIG_ERROR_OUT_OF_MEMORY;
    }
    return cli_succeeds(session, status);
}

/* `inputs` and `modules` have a place for each path. */
static bool describe_inputs(FILE *out, const info_request *request, const cli_session *session,
                            cli_input *inputs, sprig_reflection *modules)
{
    sprig_context *context = session->context;
    for (size_t index = 0; index < request->path_count; index++) {
        sprig_op module;
        if (!load_module(request, session, &inputs[index], request->paths[index], &module)) {
            return false;
        }
        if (request->is_graph) {
            return print_graphs(out, session, module, request->function_name);
        }
        if (!cli_succeeds(session, sprig_module_reflect(context, module, &modules[index]))) {
            return false;
        }
    }
    if (request->is_pipeline) {
        return describe_pipeline(out, request, session, modules);
    }
    return (request->is_json ? print_info_json : print_info_table)(out, context, modules) ||
           cli_succeeds(session, SPRIG_ERROR_OUT_OF_MEMORY);
}

/* The text is gathered first, so that a failure leaves none of it behind. Only a pipeline that has
 * problems is still shown, and then only on standard output. */
static bool run_info(const info_request *request)
{
    char *text = NULL;
    size_t size = 0;
    cli_session session = {.errors = stderr};
    cli_input *inputs = calloc(request->path_count, sizeof *inputs);
    sprig_reflection *modules = calloc(request->path_count, sizeof *modules);
    FILE *out = inputs && modules ? open_memstream(&text, &size) : NULL;
    bool is_whole = out && cli_session_start(&session) &&
                    describe_inputs(out, request, &session, inputs, modules);
    cli_output output = {.path = request->output_path};
    if (!out || ferror(out) | fclose(out)) {
        is_whole = cli_succeeds(&session, SPRIG_ERROR_OUT_OF_MEMORY);
    } else if (is_whole || (request->is_pipeline && cli_output_is_standard(&output))) {
        cli_output_text(&output, text);
    }
    is_whole = cli_output_close(&output, is_whole, stderr);
    cli_session_abandon(&session);
    for (size_t index = 0; inputs && index < request->path_count; index++) {
        cli_input_close(&inputs[index]);
    }
    free(text);
    free(inputs);
    free(modules);
    return is_whole;
}

int command_info(int argument_count, char **arguments)
{
    info_request request = {0};
    cli_parser parser = {
        "sprig info", "[OPTIONS] INPUT...",
        "Describe a module: entry points, bindings with their layouts, push and specialization "
        "constants, inputs and outputs, and what needs each capability and extension. Several "
        "inputs are the stages of a pipeline: their layouts are merged, and checked to fit.",
        "sprig info shader.spv\n"
        "sprig info --json kernel.mlir -o kernel.json\n"
        "sprig info shader.vert.spv shader.frag.spv\n"
        "sprig info --cfg --function=main shader.spv | dot -Tsvg -o main.svg\n"};
    cli_add_string(&parser, "o", "PATH", &request.output_path,
                   "Write to this file, not to standard output");
    cli_add_string(&parser, "module", "NAME", &request.module_name,
                   "Take the spirv.module with this name or number");
    cli_add_flag(&parser, "json", &request.is_json, "Print JSON");
    cli_add_flag(&parser, "pipeline", &request.is_pipeline,
                 "Print a pipeline layout even for one input");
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
    request.paths = parser.inputs;
    request.path_count = parser.input_count;
    request.is_pipeline |= parser.input_count > 1;
    if (request.is_graph && request.is_pipeline) {
        cli_usage_error(&parser, "--cfg draws one module, not a pipeline");
    }
    return run_info(&request) ? CLI_SUCCESS : CLI_BAD_INPUT;
}
