/* sprig cl: OpenCL C or LLVM IR to SPIR-V. */
#include "reader.h"
#include "translate.h"

#include "api/entry.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/report.h"
#include "opencl/opencl.h"
#include "passes/legalize.h"
#include "sprig/emit.h"

#include <errno.h>
#include <llvm-c/Core.h>
#include <stdlib.h>

typedef struct compilation {
    cli_parser parser;
    cli_session session;
    cli_input input;
    emit_settings emitting;
    const char *input_path;
    const char *output_path;
    const char *clang;
    bool is_opencl_c;
    char **clang_options;
    size_t clang_option_count;
    LLVMContextRef llvm;
    sprig_op module;
} compilation;

/* How many arguments, starting with this one, are for clang. */
static int clang_option_length(const char *argument)
{
    static const char *const with_value[] = {"-D", "-U", "-I", "-include", "-Xclang"};
    static const char *const prefixes[] = {"-D", "-U", "-I", "-O",   "-W",
                                           "-w", "-g", "-f", "-cl-", "--target="};
    for (size_t index = 0; index < SPR_COUNT(with_value); index++) {
        if (strcmp(argument, with_value[index]) == 0) {
            return 2;
        }
    }
    for (size_t index = 0; index < SPR_COUNT(prefixes); index++) {
        if (spr_text_starts_with(spr_text_of(argument), prefixes[index])) {
            return strcmp(argument, "-O") != 0; /* Unlike clang, we take its level apart too. */
        }
    }
    return 0;
}

/* Takes clang's options, which join their values as ours do not, out of `arguments`. Returns how
 * many arguments are left. */
static int separate_clang_options(compilation *job, int count, char **arguments)
{
    int kept = 1;
    bool has_more_options = true;
    for (int index = 1; index < count;) {
        has_more_options &= strcmp(arguments[index], "--") != 0;
        int length = has_more_options ? clang_option_length(arguments[index]) : 0;
        if (index + length > count) {
            cli_usage_error(&job->parser, "%s needs a value", arguments[index]);
        }
        if (length == 0) {
            arguments[kept++] = arguments[index++];
        }
        for (; length > 0; length--) {
            job->clang_options[job->clang_option_count++] = arguments[index++];
        }
    }
    arguments[kept] = NULL;
    return kept;
}

static const struct {
    const char *spelling; /* As clang has it, up to the value. */
    cli_option option;
} described_options[] = {
    {"-D", {"D", "NAME[=VALUE]", "Define a macro"}},
    {"-I", {"I", "FOLDER", "Look here for included files"}},
    {"-O", {"O", "LEVEL", "Optimize; the default is -O2"}},
    {"-g", {"g", NULL, "Keep source lines"}},
    {"--target=", {"target", "TARGET", "spirv64, the default, or spirv32"}},
    {"-cl-std=",
     {"cl-std", "VERSION",
      "The default is CL3.0. All of -cl-*, -f*, -W*, -U and -Xclang pass too"}},
};

/* For one of clang's options that was written as ours are, such as `--cl-std CL2.0`. */
static bool respell_for_clang(const cli_option *option, const char *value)
{
    compilation *job = option->target;
    return asprintf(&job->clang_options[job->clang_option_count++], "%s%s",
                    described_options[option->number].spelling, value ? value : "") >= 0 ||
           cli_succeeds(&job->session, SPRIG_ERROR_OUT_OF_MEMORY);
}

static void add_clang_options(compilation *job)
{
    cli_add_heading(&job->parser, "Passed to clang");
    for (unsigned index = 0; index < SPR_COUNT(described_options); index++) {
        cli_option option = described_options[index].option;
        cli_add_option(&job->parser, (cli_option){option.name, option.value_name, option.help,
                                                  respell_for_clang, job, index});
    }
}

static void read_command_line(compilation *job, int count, char **arguments)
{
    cli_parser *parser = &job->parser;
    cli_add_string(parser, "o", "FILE", &job->output_path,
                   "Write to this file, not to standard output");
    add_emit_option(parser, &job->emitting);
    cli_add_flag(parser, "strip-debug", &job->emitting.writing.strips_debug,
                 "Write no names or lines");
    cli_add_flag(parser, "source", &job->is_opencl_c,
                 "The input is OpenCL C, although its name does not end in .cl");
    cli_add_string(parser, "clang", "PROGRAM", &job->clang, "Run this, not clang-22 or clang");
    add_clang_options(job);
    add_validation_options(parser, &job->emitting);
    cli_parse(parser, separate_clang_options(job, count, arguments), arguments);

    if (parser->input_count == 0) {
        cli_usage_error(parser, "name an input file, or - for standard input");
    }
    job->input_path = cli_single_input(parser);
    job->is_opencl_c |= cli_has_extension(job->input_path, ".cl");
    if (!job->is_opencl_c && job->clang_option_count > 0) {
        cli_usage_error(parser, "'%s' is for OpenCL C, but '%s' is read as LLVM IR",
                        job->clang_options[0], job->input_path);
    }
}

/* clang hands names on to its compiler proper, which takes a leading '-' for an option and a
 * leading '@' for a file of options, whatever comes before them. */
static char *as_plain_path(spr_pool *pool, const char *option, const char *path)
{
    spr_buffer text = {.pool = pool};
    bool is_special = (*path == '-' && path[1]) || *path == '@';
    spr_put_format(&text, "%s%s%s", option, is_special ? "./" : "", path);
    return (char *)spr_buffer_text(&text).bytes;
}

static void put_clang_arguments(const compilation *job, spr_pool *pool, char **command)
{
    for (size_t index = 0; index < job->clang_option_count; index++) {
        char *option = job->clang_options[index];
        const char *before = index > 0 ? job->clang_options[index - 1] : "";
        if (strcmp(before, "-I") == 0 || strcmp(before, "-include") == 0) {
            option = as_plain_path(pool, "", option);
        } else if (strncmp(option, "-I", 2) == 0) {
            option = as_plain_path(pool, "-I", option + 2);
        }
        *command++ = option;
    }
    /* It also hands on the source's name without its folder, so such a source is only included. */
    const char *slash = strrchr(job->input_path, '/');
    bool is_included = *(slash ? slash + 1 : job->input_path) == '@';
    if (is_included) {
        *command++ = "-include";
    }
    *command++ = as_plain_path(pool, "", job->input_path);
    *command = is_included ? "/dev/null" : NULL;
}

/* The user's options come after the defaults, and so win. */
static bool run_clang(compilation *job, sprig_source *bitcode)
{
    static char *const defaults[] = {
        "-x", "cl", "-cl-std=CL3.0", "--target=spirv64", "-O2", "-emit-llvm", "-c", "-o", "-"};
    spr_pool *pool = job->session.context->pool;
    char **command =
        spr_pool_zeroed(pool, SPR_COUNT(defaults) + job->clang_option_count + 5, sizeof *command);
    put_clang_arguments(job, pool, mempcpy(command + 1, defaults, sizeof defaults));

    spr_buffer output = {.pool = pool};
    const char *first_choice = job->clang ? job->clang : "clang-22";
    command[0] = (char *)first_choice;
    int status = cl_capture(command, &output);
    if (status < 0 && errno == ENOENT && !job->clang) {
        command[0] = "clang";
        status = cl_capture(command, &output);
    }
    if (status < 0) {
        return cli_error(stderr, "cannot run '%s': %s; install clang 22, or name it with --clang",
                         first_choice, strerror(errno));
    }
    *bitcode = (sprig_source){job->input_path, output.bytes, output.length};
    return status == 0 || cli_error(stderr, "%s did not compile '%s'", command[0], job->input_path);
}

/* An environment such as `spv1.4` asks for that version; any other only sets a limit. */
static bool fit_to_target(const compilation *job)
{
    sprig_context *context = job->session.context;
    spr_op module = job->module.index;
    const char *name = job->emitting.writing.target.environment;
    const spr_environment *environment = name ? spr_environment_by_name(spr_text_of(name)) : NULL;
    uint32_t version = environment ? environment->last_version : SPR_LATEST_VERSION;
    if (!spr_lower_opencl_builtins_for(context, module, version)) {
        return false;
    }
    cl_finish(context, module);
    spr_deduction_options options = {
        .environment = environment,
        .wanted_version = environment && environment->client == SPR_CLIENT_NONE ? version : 0,
        .takes_advice = true,
    };
    return spr_ensure_verified(context, job->module) &&
           spr_deduce_requirements(context, context->pool, module, &options);
}

SPR_RARE static sprig_status translate_input(compilation *job)
{
    sprig_context *context = job->session.context;
    sprig_source *source = &job->input.source;
    sprig_source bitcode = {0};
    if (job->is_opencl_c ? !run_clang(job, &bitcode)
                         : !cli_input_open(&job->input, job->input_path, stderr)) {
        return SPRIG_ERROR_INVALID_INPUT;
    }
    source = job->is_opencl_c ? &bitcode : source;
    cli_start(source->name); /* Bitcode has no lines, so its errors get just the file's name. */
    cl_source read = {0};
    if (!cl_read(context, job->llvm, source, &read)) {
        return SPRIG_ERROR_INVALID_INPUT;
    }
    job->module.index = cl_translate(context, &read);
    return spr_status_of(job->module.index && fit_to_target(job));
}

static sprig_status translate_guarded(compilation *job)
{
    SPR_RETURN_GUARDED(job->session.context, translate_input(job));
}

static bool compile(compilation *job)
{
    cli_session *session = &job->session;
    if (!cli_session_start(session) || !cli_succeeds(session, translate_guarded(job))) {
        return false;
    }
    cli_start("sprig");
    bool is_binary = emits_binary(&job->emitting, job->output_path, NULL);
    return emit(&job->emitting, is_binary, session, job->module, job->output_path);
}

int main(int count, char **arguments)
{
    cli_start("sprig");
    /* Static, so that what LLVM holds stays reachable: freeing it would only cost time. */
    static compilation job = {
        .parser = {"sprig cl", "[OPTIONS] INPUT -o OUTPUT",
                   "Compile OpenCL C, or the LLVM bitcode or assembly that clang makes of it, to a "
                   "valid module in which no builtin is left as an import.",
                   "sprig cl kernel.cl -o kernel.spv\n"
                   "sprig cl -O0 -DTILE=16 -I include --emit=text kernel.cl\n"
                   "sprig cl --target-env opencl2.2 kernel.bc -o kernel.spv\n"},
        .emitting = {.default_form = SPRIG_FORM_BINARY, .validates_text = true},
    };
    job.session.errors = stderr;
    job.clang_options = calloc((size_t)count, sizeof *job.clang_options);
    if (!cli_succeeds(&job.session, job.clang_options ? SPRIG_OK : SPRIG_ERROR_OUT_OF_MEMORY)) {
        return CLI_BAD_INPUT;
    }
    read_command_line(&job, count, arguments);
    job.llvm = LLVMContextCreate();
    bool has_succeeded = compile(&job);
    cli_session_abandon(&job.session);
    return has_succeeded ? CLI_SUCCESS : CLI_BAD_INPUT;
}
