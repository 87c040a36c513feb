#include "cli/output.h"

#include "cli/report.h"
#include "cli/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_LINKS = 40,
    MOST_NAME_ATTEMPTS = 100,
};

bool cli_has_extension(const char *path, const char *extension)
{
    const char *dot = path ? strrchr(path, '.') : NULL;
    return dot && strcasecmp(dot, extension) == 0;
}

bool cli_output_is_standard(const cli_output *output)
{
    return !output->path || strcmp(output->path, "-") == 0;
}

bool cli_output_has_colour(const cli_output *output)
{
    return cli_output_is_standard(output) && cli_has_colour(STDOUT_FILENO);
}

/* The path of `name` as seen from the folder that holds `path`. NULL when out of memory. */
static char *path_beside(const char *path, const char *name)
{
    const char *slash = strrchr(path, '/');
    int folder_length = slash && name[0] != '/' ? (int)(slash + 1 - path) : 0;
    char *result = NULL;
    return asprintf(&result, "%.*s%s", folder_length, path, name) < 0 ? NULL : result;
}

/* Such a link stands for a file that is already open, which a rename would not reach. */
static bool names_descriptor(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    if (name[strspn(name, "0123456789")]) {
        return false;
    }
    char *beside = path_beside(path, ".");
    char folder[PATH_MAX];
    bool is_found = beside && realpath(beside, folder);
    free(beside);
    return is_found && (strcmp(folder, "/dev/fd") == 0 ||
                        fnmatch("/proc/[0-9]*/fd", folder, FNM_PATHNAME) == 0 ||
                        fnmatch("/proc/[0-9]*/task/[0-9]*/fd", folder, FNM_PATHNAME) == 0);
}

/* Unlike `realpath`, this follows a link to a file that does not exist yet. */
static char *follow_links(const char *start)
{
    char *path = strdup(start);
    for (int count = 0; path && count < MOST_LINKS && !names_descriptor(path); count++) {
        char target[PATH_MAX + 1];
        ssize_t length = readlink(path, target, PATH_MAX);
        if (length < 0) {
            break;
        }
        target[length] = '\0';
        char *next = path_beside(path, target);
        free(path);
        path = next;
    }
    return path;
}

static int open_temporary(cli_output *output)
{
    static atomic_uint made_count;
    for (int attempt = 0; attempt < MOST_NAME_ATTEMPTS; attempt++) {
        char name[64];
        (void)snprintf(name, sizeof name, ".sprig-%ld-%u.tmp", (long)getpid(), made_count++);
        char *path = path_beside(output->final_path, name);
        if (!path) {
            break;
        }
        cli_guard_temporary(path);
        int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0) {
            output->temporary_path = path;
            return descriptor;
        }
        cli_unguard_temporary(path);
        free(path);
        if (errno != EEXIST) {
            break;
        }
    }
    return -1;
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

static int open_file(cli_output *output)
{
    struct stat old;
    bool exists = stat(output->path, &old) == 0;
    if (!exists && errno != ENOENT) {
        return -1;
    }
    if (exists && !S_ISREG(old.st_mode)) {
        return open(output->path, O_WRONLY | O_CLOEXEC);
    }
    output->final_path = follow_links(output->path);
    if (!output->final_path || (exists && access(output->path, W_OK) != 0)) {
        return -1;
    }
    if (exists && names_descriptor(output->final_path)) {
        return open(output->path, O_WRONLY | O_APPEND | O_CLOEXEC);
    }
    int descriptor = open_temporary(output);
    if (descriptor >= 0 && exists) {
        copy_permissions(descriptor, &old);
    }
    return descriptor;
}

static void open_output(cli_output *output)
{
    if (!output->is_open && !output->error) {
        output->descriptor = cli_output_is_standard(output) ? STDOUT_FILENO : open_file(output);
        output->is_open = output->descriptor >= 0;
        output->error = output->is_open ? 0 : errno;
    }
}

static void write_now(cli_output *output, const void *bytes, size_t size)
{
    open_output(output);
    for (size_t done = 0; done < size && !output->error;) {
        ssize_t count = write(output->descriptor, (const char *)bytes + done, size - done);
        if (count >= 0) {
            done += (size_t)count;
        } else if (errno != EINTR) {
            output->error = errno;
        }
    }
}

static void write_gathered(cli_output *output)
{
    write_now(output, output->gathered, output->gathered_size);
    output->gathered_size = 0;
}

static bool write_output(void *user, const void *bytes, size_t size)
{
    cli_output *output = user;
    if (size > sizeof output->gathered - output->gathered_size) {
        write_gathered(output);
        write_now(output, bytes, size);
    } else if (size > 0) {
        memcpy(output->gathered + output->gathered_size, bytes, size);
        output->gathered_size += size;
    }
    return !output->error;
}

sprig_sink cli_output_sink(cli_output *output)
{
    return (sprig_sink){write_output, output};
}

bool cli_output_text(cli_output *output, const char *text)
{
    return write_output(output, text, strlen(text));
}

bool cli_output_close(cli_output *output, bool is_complete, FILE *errors)
{
    bool is_standard = cli_output_is_standard(output);
    if (is_complete || is_standard) { /* There, what came before a failure is still of use. */
        write_gathered(output);
    }
    if (output->is_open && !is_standard && close(output->descriptor) != 0 && !output->error) {
        output->error = errno;
    }
    if (output->temporary_path) {
        if (is_complete && !output->error &&
            rename(output->temporary_path, output->final_path) != 0) {
            output->error = errno;
        }
        if (!is_complete || output->error) {
            unlink(output->temporary_path);
        }
        cli_unguard_temporary(output->temporary_path);
    }
    int error = output->error;
    if (error && is_standard) {
        cli_error(errors, "cannot write to standard output: %s", strerror(error));
    } else if (error) {
        cli_error(errors, "cannot write '%s': %s", output->path, strerror(error));
    }
    free(output->final_path);
    free(output->temporary_path);
    *output = (cli_output){.path = output->path};
    return is_complete && !error;
}
