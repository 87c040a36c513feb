#include "cli/options.h"
#include "cli/output.h"
#include "cli/system.h"
#include "cli/temporaries.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <pthread.h>
#include <regex.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef MAP_POPULATE
#define MAP_POPULATE 0
#endif

enum {
    MOST_LINKS = 40
};

/* To touch a part that a mapped file has lost raises SIGBUS. */
static _Thread_local cli_mapping *mappings;

void cli_system_start(void)
{
    /* A closed pipe or a file-size limit then fails the write, which is reported. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
}

static void put_error_text(const char *text)
{
    ssize_t count = write(STDERR_FILENO, text, strlen(text));
    (void)count;
}

static void end_by_signal(int number, siginfo_t *cause, void *machine)
{
    (void)machine;
    cli_remove_temporaries();
    for (const cli_mapping *each = mappings; number == SIGBUS && each; each = each->next) {
        if ((uintptr_t)cause->si_addr - (uintptr_t)each->bytes < each->size) {
            put_error_text("error: cannot read '");
            put_error_text(each->name);
            put_error_text("': " CLI_SHRANK_MESSAGE "\n");
            _exit(CLI_BAD_INPUT);
        }
    }
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

static void install_handlers(void)
{
    static const int numbers[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGALRM,
                                  SIGUSR1, SIGUSR2, SIGXCPU, SIGBUS};
    struct sigaction action = {.sa_sigaction = end_by_signal, .sa_flags = SA_SIGINFO};
    sigfillset(&action.sa_mask);
    for (size_t index = 0; index < sizeof numbers / sizeof *numbers; index++) {
        struct sigaction old;
        /* One that is ignored, as under `nohup`, stays so. */
        if (sigaction(numbers[index], &action, &old) == 0 && old.sa_handler == SIG_IGN) {
            sigaction(numbers[index], &old, NULL);
        }
    }
}

void cli_catch_signals(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_handlers);
}

unsigned long cli_core_count(void)
{
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return (unsigned long)CPU_COUNT(&allowed);
    }
#endif
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (unsigned long)count : 1;
}

const char *cli_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool cli_own_path(char *path, size_t size)
{
    ssize_t length = readlink("/proc/self/exe", path, size - 1);
    path[length > 0 ? length : 0] = '\0';
    return length > 0;
}

bool cli_file_status(const char *path, struct stat *status, bool *is_link)
{
    bool exists = lstat(path, status) == 0;
    *is_link = exists && S_ISLNK(status->st_mode);
    return *is_link ? stat(path, status) == 0 : exists;
}

bool cli_names_descriptor(const char *path)
{
    const char *name = cli_file_name(path);
    if (name[strspn(name, "0123456789")]) {
        return false;
    }
    char *beside = cli_path_beside(path, ".");
    char folder[PATH_MAX];
    bool is_found = beside && realpath(beside, folder);
    free(beside);
    return is_found && (strcmp(folder, "/dev/fd") == 0 ||
                        fnmatch("/proc/[0-9]*/fd", folder, FNM_PATHNAME) == 0 ||
                        fnmatch("/proc/[0-9]*/task/[0-9]*/fd", folder, FNM_PATHNAME) == 0);
}

char *cli_follow_links(const char *start)
{
    char *path = strdup(start);
    for (int count = 0; path && count < MOST_LINKS && !cli_names_descriptor(path); count++) {
        char target[PATH_MAX + 1];
        ssize_t length = readlink(path, target, PATH_MAX);
        if (length < 0) {
            break;
        }
        target[length] = '\0';
        char *next = cli_path_beside(path, target);
        free(path);
        path = next;
    }
    return path;
}

/* Only root may give a file away, and some file systems have no owners or modes. */
static void copy_permissions(int descriptor, const struct stat *old)
{
    bool has_group = fchown(descriptor, old->st_uid, old->st_gid) == 0 ||
                     fchown(descriptor, (uid_t)-1, old->st_gid) == 0;
    /* What the old group was allowed does not pass to another one. */
    mode_t group_limit = has_group ? 0777 : 0707 | (old->st_mode & 07) << 3;
    (void)fchmod(descriptor, old->st_mode & group_limit);
}

int cli_create_file(const char *path, const struct stat *old)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor >= 0 && old) {
        copy_permissions(descriptor, old);
    }
    return descriptor;
}

/* The file goes over the start of a zeroed mapping, whose end is then the padding. */
bool cli_map_file(cli_mapping *mapping, int descriptor, size_t size)
{
    size_t padded_size = size + SPRIG_SOURCE_PADDING;
    void *bytes = mmap(NULL, padded_size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes == MAP_FAILED) {
        return false;
    }
    int flags = MAP_PRIVATE | MAP_FIXED | MAP_POPULATE;
    if (mmap(bytes, size, PROT_READ, flags, descriptor, 0) == MAP_FAILED) {
        munmap(bytes, padded_size);
        return false;
    }
    cli_catch_signals();
    *mapping = (cli_mapping){mapping->name, bytes, padded_size, mappings};
    mappings = mapping;
    return true;
}

void cli_set_mapping_aside(const cli_mapping *mapping)
{
    madvise((void *)mapping->bytes, mapping->size, MADV_DONTNEED);
}

void cli_unmap_file(const cli_mapping *mapping)
{
    cli_mapping **link = &mappings;
    while (*link != mapping) {
        link = &(*link)->next;
    }
    *link = mapping->next;
    munmap((void *)mapping->bytes, mapping->size);
}

struct cli_pattern {
    regex_t expression;
};

cli_pattern *cli_pattern_compile(const char *text, bool has_regex)
{
    char *expression = malloc(2 * strlen(text) + 1);
    if (!expression) {
        return NULL;
    }
    char *end = expression;
    for (bool is_literal = true; *text;) {
        if (has_regex && strncmp(text, is_literal ? "{{" : "}}", 2) == 0) {
            text += 2;
            *end++ = is_literal ? '(' : ')';
            is_literal = !is_literal;
            continue;
        }
        if (is_literal && strchr("\\^$.|?*+()[{", *text)) {
            *end++ = '\\';
        }
        *end++ = *text++;
    }
    *end = '\0';
    cli_pattern *pattern = malloc(sizeof *pattern);
    if (pattern && regcomp(&pattern->expression, expression, REG_EXTENDED | REG_NOSUB) != 0) {
        free(pattern);
        pattern = NULL;
    }
    free(expression);
    return pattern;
}

bool cli_pattern_matches(const cli_pattern *pattern, const char *text)
{
    return regexec(&pattern->expression, text, 0, NULL, 0) == 0;
}

void cli_pattern_free(cli_pattern *pattern)
{
    regfree(&pattern->expression);
    free(pattern);
}
