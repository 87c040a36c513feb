/* The jobs, each as calls of the public API. */
#include "jobs.h"

#include "sprig/info.h"

#include <sprig/assembly.h>
#include <stdlib.h>
#include <string.h>

typedef struct job_state {
    sprig_call *call;
    sprig_context *context;
    sprig_write_options writing;
    sprig_source source; /* The first, with any assembly turned into its words. */
    bool is_assembly;
} job_state;

static sprig_status take_allowances(job_state *job)
{
    FOR_ITEMS (job->call, option, ITEM_OPTION) {
        if (strcmp(option->name, "allow") != 0) {
            continue;
        }
        uint32_t index = 0;
        while (sprig_allowance_name(index) &&
               strcmp(sprig_allowance_name(index), option->bytes) != 0) {
            index++;
        }
        if (!sprig_allowance_name(index)) {
            return call_refuse(job->call, "the validator has no flag", option->bytes);
        }
        job->writing.target.allowances |= UINT32_C(1) << index;
    }
    return SPRIG_OK;
}

static sprig_status take_source(job_state *job, const call_item *item)
{
    sprig_source given = job->source = (sprig_source){item->name, item->bytes, item->size};
    sprig_assemble_options options = {.environment = job->writing.target.environment};
    job->is_assembly = sprig_source_is_assembly(&given);
    return job->is_assembly ? sprig_assembly_read(job->context, &given, &options, &job->source)
                            : SPRIG_OK;
}

/* Whatever is done with the module next applies the op rules itself. */
static sprig_status load_module(job_state *job, sprig_op *root)
{
    sprig_load_options options = {.strips_debug = job->writing.strips_debug,
                                  .defers_verification = true};
    *root = job->call->module;
    return root->index ? SPRIG_OK : sprig_source_load(job->context, &job->source, &options, root);
}

static sprig_status write_binary(job_state *job, sprig_op root)
{
    sprig_sink sink = call_output(job->call);
    return sprig_binary_write(job->context, root, &job->writing, &sink);
}

/* The source as words: its own if it has them, so that ids and order stay. */
static sprig_status make_words(job_state *job)
{
    if (sprig_source_is_binary(&job->source) && !job->writing.strips_debug) {
        return SPRIG_OK;
    }
    sprig_op root;
    const uint32_t *words = NULL;
    size_t count = 0;
    sprig_status status = load_module(job, &root);
    status =
        status ? status : sprig_binary_words(job->context, root, &job->writing, &words, &count);
    job->source = (sprig_source){job->source.name, words, count * sizeof *words};
    return status;
}

/* Text also goes through the writer, which alone knows what a binary cannot hold. */
static sprig_status validate_job(job_state *job)
{
    sprig_op root;
    if (!sprig_source_is_binary(&job->source)) {
        return make_words(job);
    }
    sprig_status status = load_module(job, &root);
    return status ? status : sprig_module_validate(job->context, root, &job->writing.target);
}

static sprig_status assemble_job(job_state *job)
{
    sprig_op root;
    if (!job->is_assembly || job->writing.strips_debug) {
        sprig_status status = load_module(job, &root);
        return status ? status : write_binary(job, root);
    }
    sprig_sink sink = call_output(job->call);
    if (!sink.write(sink.user, job->source.bytes, job->source.size)) {
        return SPRIG_ERROR_SINK;
    }
    return job->writing.skips_validation ? SPRIG_OK : validate_job(job);
}

static sprig_status disassemble_job(job_state *job)
{
    const char *form = call_option(job->call, "form");
    sprig_sink sink = call_output(job->call);
    if (form && strcmp(form, "spvasm") == 0) {
        sprig_status status = make_words(job);
        return status ? status : sprig_assembly_write(job->context, &job->source, NULL, &sink);
    }
    if (form && strcmp(form, "text") != 0) {
        return call_refuse(job->call, "the form is text or spvasm, not", form);
    }
    sprig_op root;
    sprig_status status = load_module(job, &root);
    return status ? status
                  : sprig_text_print(job->context, root,
                                     &(sprig_print_options){.is_for_people = true}, &sink);
}

static sprig_status specialize_and_run_passes(job_state *job, sprig_op root, const char *passes)
{
    sprig_pipeline *pipeline = NULL;
    sprig_status status = sprig_pipeline_create(job->context, &pipeline);
    FOR_ITEMS (job->call, option, ITEM_OPTION) {
        if (status == SPRIG_OK && strcmp(option->name, "spec") == 0) {
            status = sprig_pipeline_add(pipeline, "spec", option->bytes);
        }
    }
    status = status || !passes ? status : sprig_pipeline_parse(pipeline, passes);
    return status ? status : sprig_pipeline_run(job->context, root, pipeline, NULL);
}

static sprig_status optimize_job(job_state *job)
{
    sprig_op root;
    const char *passes = call_option(job->call, "passes");
    sprig_status status = load_module(job, &root);
    status = status ? status : specialize_and_run_passes(job, root, passes ? passes : "optimize");
    return status ? status : write_binary(job, root);
}

static sprig_status link_job(job_state *job)
{
    const sprig_call *call = job->call;
    sprig_op *roots = calloc(call->items.size / sizeof(call_item) + 1, sizeof *roots);
    sprig_status status = roots ? SPRIG_OK : SPRIG_ERROR_OUT_OF_MEMORY;
    size_t count = 0;
    FOR_ITEMS (call, item, ITEM_SOURCE) {
        status = status || count == 0 ? status : take_source(job, item);
        status = status ? status : load_module(job, &roots[count++]);
    }
    sprig_link_options options = {call_option(call, "create_library"),
                                  call_option(call, "allow_partial_linkage")};
    sprig_op module = {0};
    status = status ? status : sprig_modules_link(job->context, roots, count, &options, &module);
    free(roots);
    return status ? status : write_binary(job, module);
}

static sprig_status load_single_module(job_state *job, sprig_op *module)
{
    sprig_status status = load_module(job, module);
    return status ? status : sprig_module_find(job->context, *module, NULL, module);
}

static sprig_status print_reflection(FILE *out, sprig_context *context, sprig_op module)
{
    sprig_reflection reflection;
    sprig_status status = sprig_module_reflect(context, module, &reflection);
    return status || print_info_json(out, context, &reflection) ? status
                                                                : SPRIG_ERROR_OUT_OF_MEMORY;
}

static sprig_status print_table(FILE *out, sprig_context *context, sprig_op module)
{
    sprig_reflection reflection;
    sprig_status status = sprig_module_reflect(context, module, &reflection);
    return status || print_info_table(out, context, &reflection) ? status
                                                                 : SPRIG_ERROR_OUT_OF_MEMORY;
}

static sprig_status print_whole_graph(FILE *out, sprig_context *context, sprig_op module)
{
    unsigned count = 0;
    return print_info_graphs(out, context, module, NULL, &count);
}

static sprig_status describe(job_state *job,
                             sprig_status (*print)(FILE *, sprig_context *, sprig_op))
{
    char *text = NULL;
    size_t size = 0;
    sprig_op module;
    FILE *out = open_memstream(&text, &size);
    sprig_status status = out ? load_single_module(job, &module) : SPRIG_ERROR_OUT_OF_MEMORY;
    status = status ? status : print(out, job->context, module);
    sprig_sink sink = call_output(job->call);
    bool is_whole = out && !(ferror(out) | fclose(out)) && sink.write(sink.user, text, size);
    free(text);
    return is_whole ? status : SPRIG_ERROR_OUT_OF_MEMORY;
}

static sprig_status reflect_job(job_state *job)
{
    return describe(job, print_reflection);
}

static sprig_status table_job(job_state *job)
{
    return describe(job, print_table);
}

static sprig_status graph_job(job_state *job)
{
    return describe(job, print_whole_graph);
}

static sprig_status diff_job(job_state *job)
{
    const call_item *second =
        next_item(job->call, ITEM_SOURCE, next_item(job->call, ITEM_SOURCE, NULL));
    sprig_status status = make_words(job);
    sprig_source before = job->source;
    sprig_sink sink = call_output(job->call);
    status = status || !second ? status : take_source(job, second);
    status = status ? status : make_words(job);
    return status ? status : sprig_binaries_diff(job->context, &before, &job->source, &sink);
}

static sprig_status run_job(job_state *job)
{
    sprig_op module;
    sprig_status status = load_single_module(job, &module);
    status = status ? status : specialize_and_run_passes(job, module, NULL);
    return status ? status : run_kernel(job->call, module);
}

static const struct {
    const char *name;
    sprig_status (*perform)(job_state *job);
} jobs[] = {
    {"assemble", assemble_job}, {"disassemble", disassemble_job},
    {"validate", validate_job}, {"optimize", optimize_job},
    {"link", link_job},         {"reflect", reflect_job},
    {"table", table_job},       {"graph", graph_job},
    {"diff", diff_job},         {"run", run_job},
};

sprig_status perform_job(sprig_call *call, const char *name)
{
    job_state job = {call,
                     call->context,
                     {.target.environment = call_option(call, "target_env"),
                      .skips_validation = call_option(call, "skip_validation"),
                      .strips_debug = call_option(call, "strip_debug"),
                      .may_reshape = !call->module.index}};
    const call_item *first = next_item(call, ITEM_SOURCE, NULL);
    for (size_t index = 0; index < sizeof jobs / sizeof *jobs; index++) {
        if (strcmp(name, jobs[index].name) == 0) {
            sprig_status status = take_allowances(&job);
            status = status || !first ? status : take_source(&job, first);
            return status ? status : jobs[index].perform(&job);
        }
    }
    return call_refuse(call, "there is no job", name);
}
