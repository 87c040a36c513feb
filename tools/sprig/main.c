/* sprig: picks a command and runs it. */
#include "cli/options.h"
#include "cli/output.h"
#include "cli/report.h"
#include "cli/system.h"
#include "commands.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct command {
    const char *name;
    command_function *run; /* NULL for a program of its own, which links large libraries. */
    const char *summary;
    const char *requirement; /* What such a program needs in order to be built. */
} command;

static const command commands[] = {
    {"as", command_as, "Turn text or Khronos assembly into a valid binary"},
    {"dis", command_dis, "Turn a binary into text or Khronos assembly"},
    {"check", command_check, "Validate modules"},
    {"opt", command_opt, "Run passes"},
    {"diff", command_diff, "Show how two modules differ, whatever their ids"},
    {"link", command_link, "Make one module of several"},
    {"info", command_info, "Describe a module's interface, or draw a function"},
    {"run", command_run, "Run a compute kernel on a GPU or the built-in device"},
    {"cl", NULL, "Compile OpenCL C or LLVM IR", "LLVM 22"},
};

enum {
    COMMAND_COUNT = sizeof commands / sizeof *commands
};

/* Looks beside this program, and then on PATH. */
static int execute_program(const command *chosen, const char *own_path, char **arguments)
{
    char name[32];
    (void)snprintf(name, sizeof name, "sprig-%s", chosen->name);
    arguments[0] = name;
    char found[PATH_MAX];
    const char *own = cli_own_path(found, sizeof found) ? found : own_path;
    char *path = cli_file_name(own) > own ? cli_path_beside(own, name) : NULL;
    errno = ENOENT;
    if (path) {
        execv(path, arguments);
        free(path);
    }
    if (errno == ENOENT) {
        execvp(name, arguments);
    }
    if (errno == ENOENT) {
        cli_error(stderr,
                  "'sprig %s' needs the program %s, which is built with %s; in sprig's source "
                  "folder, run 'scripts/build.sh %s'",
                  chosen->name, name, chosen->requirement, chosen->name);
    } else {
        cli_error(stderr, "cannot run %s: %s", name, strerror(errno));
    }
    return CLI_BAD_INPUT;
}

static void print_overview(FILE *stream)
{
    (void)fputs(
        "Usage: sprig COMMAND [OPTIONS] INPUT...\n\n"
        "Assemble, disassemble, validate, optimize and link SPIR-V, with MLIR's text form.\n"
        "An input is a file, or - for standard input, in any form. The exit status is 0\n"
        "for success, 1 for bad input and 2 for bad usage.\n\nCommands:\n",
        stream);
    for (const command *each = commands; each < commands + COMMAND_COUNT; each++) {
        (void)fprintf(stream, "  %-10s%s\n", each->name, each->summary);
    }
    (void)fputs("\nOptions:\n"
                "  --help     Show this text; after a command, show its options\n"
                "  --version  Show the version\n"
                "\nExamples:\n"
                "  sprig as kernel.mlir -o kernel.spv\n"
                "  sprig dis shader.spv\n"
                "  sprig check --target-env vulkan1.3 -j shaders/*.spv\n",
                stream);
}

static int run_command(const char *own_path, int argument_count, char **arguments)
{
    const char *name = arguments[0];
    const command *near = NULL;
    for (const command *each = commands; each < commands + COMMAND_COUNT; each++) {
        if (strcmp(name, each->name) == 0) {
            return each->run ? each->run(argument_count, arguments)
                             : execute_program(each, own_path, arguments);
        }
        near = !near && cli_is_near(name, each->name) ? each : near;
    }
    cli_parser parser = {"sprig"};
    if (near) {
        cli_usage_error(&parser, "unknown command '%s'; did you mean '%s'?", name, near->name);
    }
    cli_usage_error(&parser, "expected a command, such as 'as' or 'dis', but got '%s'", name);
}

int main(int argument_count, char **arguments)
{
    cli_start("sprig");
    if (argument_count < 2) {
        print_overview(stderr);
        return CLI_BAD_USAGE;
    }
    const char *word = arguments[1] + strspn(arguments[1], "-");
    if (strcmp(word, "version") == 0) {
        printf("sprig %s\n", sprig_version());
        cli_exit_after_printing();
    }
    if (strcmp(word, "help") == 0 || strcmp(word, "h") == 0) {
        if (argument_count > 2) {
            return run_command(arguments[0], 2, (char *[]){arguments[2], "--help", NULL});
        }
        print_overview(stdout);
        cli_exit_after_printing();
    }
    return run_command(arguments[0], argument_count - 1, arguments + 1);
}
