#include "cli/output.h"

#include "cli/report.h"
#include "cli/system.h"
#include "cli/temporaries.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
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

char *cli_path_beside(const char *path, const char *name)
{
    int folder_length = name[0] != '/' ? (int)(cli_file_name(path) - path) : 0;
    char *result = NULL;
    return asprintf(&result, "%.*s%s", folder_length, path, name) < 0 ? NULL : result;
}

static int open_temporary(cli_output *output, const struct stat *old)
{
    static atomic_uint made_count;
    static _Thread_local long process;
    process = process ? process : (long)getpid();
    for (int attempt = 0; attempt < MOST_NAME_ATTEMPTS; attempt++) {
        char name[64];
        (void)snprintf(name, sizeof name, ".sprig-%ld-%u.tmp", process, made_count++);
        char *path = cli_path_beside(output->final_path, name);
        if (!path) {
            break;
        }
        cli_guard_temporary(path);
        int descriptor = cli_create_file(path, old);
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

static int open_file(cli_output *output)
{
    struct stat old;
    bool is_link = false;
    bool exists = cli_file_status(output->path, &old, &is_link);
    if (!exists && errno != ENOENT) {
        return -1;
    }
    if (exists && !S_ISREG(old.st_mode)) {
        return open(output->path, O_WRONLY | O_CLOEXEC);
    }
    output->final_path = is_link ? cli_follow_links(output->path) : strdup(output->path);
    if (!output->final_path || (exists && access(output->path, W_OK) != 0)) {
        return -1;
    }
    if (exists && cli_names_descriptor(output->final_path)) {
        return open(output->path, O_WRONLY | O_APPEND | O_CLOEXEC);
    }
    return open_temporary(output, exists ? &old : NULL);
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
