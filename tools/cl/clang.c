#include "clang.h"

#include "cli/report.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Static, so that it stays reachable. */
static struct {
    char **words;
    size_t count;
    const char *input; /* The file to give as standard input, or NULL. */
    bool is_out_of_memory;
} command;

static void add_word(const char *word)
{
    command.words[command.count++] = (char *)word;
}

/* clang hands names on to its compiler proper, which takes a leading '-' for an option and a
 * leading '@' for a file of options, whatever comes before them. */
static void add_path(const char *option, const char *path, size_t length)
{
    bool is_special = length == 0 || (*path == '-' && path[1]) || *path == '@';
    command.is_out_of_memory |= asprintf(&command.words[command.count++], "%s%s%.*s", option,
                                         is_special ? "./" : "", (int)length, path) < 0;
}

static void add_users_options(const clang_job *job)
{
    for (size_t index = 0; index < job->option_count; index++) {
        const char *option = job->options[index];
        const char *before = index > 0 ? job->options[index - 1] : "";
        if (strcmp(before, "-I") == 0 || strcmp(before, "-include") == 0) {
            add_path("", option, strlen(option));
        } else if (strncmp(option, "-I", 2) == 0 && option[2]) {
            add_path("-I", option + 2, strlen(option + 2));
        } else {
            add_word(option);
        }
    }
}

/* clang also hands on the source's name without its folder, so a source whose name starts with '@'
 * is only included. One whose path an `#include` cannot spell is piped. */
static void add_source(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    if (*name != '@') {
        add_path("", path, strlen(path));
    } else if (strpbrk(path, "\"\\\r\n")) {
        add_path("-iquote", path, (size_t)(name - path));
        add_word("-");
        command.input = path;
    } else {
        add_word("-include");
        add_path("", path, strlen(path));
        add_word("/dev/null");
    }
}

static void read_to_end(int descriptor, sprig_source *output)
{
    char *bytes = NULL;
    FILE *memory = open_memstream(&bytes, &output->size);
    char chunk[1 << 14];
    ssize_t count = 0;
    while (memory &&
           ((count = read(descriptor, chunk, sizeof chunk)) > 0 || (count < 0 && errno == EINTR))) {
        command.is_out_of_memory |= count > 0 && fwrite(chunk, (size_t)count, 1, memory) != 1;
    }
    command.is_out_of_memory |= !memory || fclose(memory) != 0;
    output->bytes = bytes;
}

/* The program's errors go straight to the user. Returns its exit status, or -1 with `errno` set if
 * it could not be started. */
static int capture(const char *program, sprig_source *output)
{
    int ends[2];
    if (pipe(ends) != 0) {
        return -1;
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addclose(&actions, ends[0]);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    if (command.input) {
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, command.input, O_RDONLY, 0);
    }
    pid_t child = 0;
    command.words[0] = (char *)program;
    int problem = posix_spawnp(&child, program, &actions, NULL, command.words, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (!problem) {
        read_to_end(ends[0], output);
    }
    close(ends[0]);
    errno = problem;
    int status = 0;
    if (problem || waitpid(child, &status, 0) < 0) {
        return -1;
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}

/* The user's options come after the defaults, and so win. */
static bool make_command(const clang_job *job, const char *path)
{
    static const char *const defaults[] = {
        "clang", "-x", "cl", "-cl-std=CL3.0", "--target=spirv64", "-O2", "-emit-llvm",
        "-c",    "-o", "-"};
    size_t count = sizeof defaults / sizeof *defaults;
    command.words = calloc(count + job->option_count + 4, sizeof *command.words);
    if (!command.words) {
        return false;
    }
    for (size_t index = 0; index < count; index++) {
        add_word(defaults[index]);
    }
    add_users_options(job);
    add_source(path);
    return !command.is_out_of_memory;
}

bool run_clang(const clang_job *job, const char *path, sprig_source *bitcode)
{
    if (!make_command(job, path)) {
        return cli_error(stderr, "out of memory");
    }
    if (command.input && access(path, R_OK) != 0) {
        return cli_error(stderr, "cannot read '%s': %s", path, strerror(errno));
    }
    const char *first_choice = job->program ? job->program : "clang-22";
    *bitcode = (sprig_source){.name = path};
    int status = capture(first_choice, bitcode);
    if (status < 0 && errno == ENOENT && !job->program) {
        status = capture("clang", bitcode);
    }
    if (status < 0) {
        return cli_error(stderr, "cannot run '%s': %s; install clang 22, or name it with --clang",
                         first_choice, strerror(errno));
    }
    if (command.is_out_of_memory) {
        return cli_error(stderr, "out of memory");
    }
    return status == 0 || cli_error(stderr, "%s did not compile '%s'", command.words[0], path);
}
