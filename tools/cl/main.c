/* sprig cl: OpenCL C or LLVM IR to SPIR-V. */
#include "clang.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/report.h"
#include "sprig/emit.h"

#include <llvm-c/Core.h>
#include <llvm-c/ErrorHandling.h>
#include <signal.h>
#include <sprig/llvm.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

typedef struct compilation {
    cli_parser parser;
    cli_session session;
    cli_input input;
    emit_settings emitting;
    const char *input_path;
    const char *output_path;
    bool is_opencl_c;
    clang_job clang;
    LLVMContextRef llvm;
    sprig_op module;
} compilation;

/* How many arguments, starting with this one, are for clang. */
static int clang_option_length(const char *argument)
{
    static const char *const with_value[] = {"-D", "-U", "-I", "-include", "-Xclang"};
    static const char *const prefixes[] = {"-D", "-U", "-I", "-O",   "-W",
                                           "-w", "-g", "-f", "-cl-", "--target="};
    for (size_t index = 0; index < COUNT(with_value); index++) {
        if (strcmp(argument, with_value[index]) == 0) {
            return 2;
        }
    }
    for (size_t index = 0; index < COUNT(prefixes); index++) {
        if (strncmp(argument, prefixes[index], strlen(prefixes[index])) == 0) {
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
            job->clang.options[job->clang.option_count++] = arguments[index++];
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
    return asprintf(&job->clang.options[job->clang.option_count++], "%s%s",
                    described_options[option->number].spelling, value ? value : "") >= 0 ||
           cli_succeeds(&job->session, SPRIG_ERROR_OUT_OF_MEMORY);
}

static void add_clang_options(compilation *job)
{
    cli_add_heading(&job->parser, "Passed to clang");
    for (unsigned index = 0; index < COUNT(described_options); index++) {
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
    cli_add_string(parser, "clang", "PROGRAM", &job->clang.program,
                   "Run this, not clang-22 or clang");
    add_clang_options(job);
    add_validation_options(parser, &job->emitting);
    cli_parse(parser, separate_clang_options(job, count, arguments), arguments);

    if (parser->input_count == 0) {
        cli_usage_error(parser, "name an input file, or - for standard input");
    }
    job->input_path = cli_single_input(parser);
    job->is_opencl_c |= cli_has_extension(job->input_path, ".cl");
    if (!job->is_opencl_c && job->clang.option_count > 0) {
        cli_usage_error(parser, "'%s' is for OpenCL C, but '%s' is read as LLVM IR",
                        job->clang.options[0], job->input_path);
    }
}

static void on_crash(int signal_number)
{
    static const char message[] =
        "sprig: error: LLVM cannot read the input, which is probably damaged\n";
    (void)signal_number;
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(1);
}

static void on_fatal_error(const char *reason)
{
    cli_error(stderr, "LLVM cannot read the input: %s", reason);
    _exit(1);
}

/* The handler has a stack of its own, since deep nesting overflows that of LLVM's parser. */
static void handle_crashes(void (*handler)(int))
{
    static const int signals[] = {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGTRAP};
    static char stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    for (size_t index = 0; index < COUNT(signals); index++) {
        sigaction(signals[index],
                  &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
    }
}

static sprig_status translate(compilation *job, const sprig_source *source)
{
    sprig_context *context = job->session.context;
    LLVMModuleRef input = NULL;
    cli_start(source->name); /* Bitcode has no lines, so its errors get just the file's name. */
    LLVMInstallFatalErrorHandler(on_fatal_error);
    handle_crashes(on_crash);
    sprig_status status = sprig_llvm_parse(context, source, job->llvm, &input);
    handle_crashes(SIG_DFL);
    sprig_llvm_options options = {job->emitting.writing.target.environment, source};
    return status ? status : sprig_llvm_translate(context, input, &options, &job->module);
}

static bool compile(compilation *job)
{
    cli_session *session = &job->session;
    bool has_input = job->is_opencl_c ? run_clang(&job->clang, job->input_path, &job->input.source)
                                      : cli_input_open(&job->input, job->input_path, stderr);
    if (!has_input || !cli_session_start(session) ||
        !cli_succeeds(session, translate(job, &job->input.source))) {
        return false;
    }
    cli_start("sprig");
    return emit(&job->emitting, emit_target_for(&job->emitting, job->output_path, NULL), session,
                job->module);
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
        .emitting = {.default_form = EMIT_BINARY, .validates_text = true},
    };
    job.session.errors = stderr;
    job.clang.options = calloc((size_t)count, sizeof *job.clang.options);
    if (!cli_succeeds(&job.session, job.clang.options ? SPRIG_OK : SPRIG_ERROR_OUT_OF_MEMORY)) {
        return CLI_BAD_INPUT;
    }
    read_command_line(&job, count, arguments);
    job.llvm = LLVMContextCreate();
    bool has_succeeded = compile(&job);
    cli_session_abandon(&job.session);
    return has_succeeded ? CLI_SUCCESS : CLI_BAD_INPUT;
}
