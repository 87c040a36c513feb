#include "cli/input.h"

#include "cli/report.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* Below this, copying is quicker than changing page tables. */
    SMALLEST_MAPPED_FILE = 128 * 1024,
    SMALLEST_FILE_TO_SET_ASIDE = 4 * 1024 * 1024,
    ERROR_SHRANK = -1, /* No error number is negative. */
    FIRST_READ_SIZE = 16 * 1024,
    LARGEST_INPUT = INT32_MAX - SPRIG_SOURCE_PADDING,
};

/* Returns an error number, or 0. */
static int read_stream(sprig_source *source, int descriptor, size_t likely_size)
{
    char *bytes = NULL;
    size_t capacity = 0;
    for (ssize_t count = -1; count != 0;) {
        if (source->size == capacity) {
            if (capacity >= LARGEST_INPUT) {
                return EFBIG;
            }
            capacity = capacity > 0 ? capacity * 2 : likely_size + FIRST_READ_SIZE;
            capacity = capacity < LARGEST_INPUT ? capacity : LARGEST_INPUT;
            char *larger = realloc(bytes, capacity + SPRIG_SOURCE_PADDING);
            if (!larger) {
                return ENOMEM;
            }
            source->bytes = bytes = larger;
        }
        count = read(descriptor, bytes + source->size, capacity - source->size);
        if (count < 0 && errno != EINTR) {
            return errno;
        }
        source->size += count > 0 ? (size_t)count : 0;
    }
    memset(bytes + source->size, 0, SPRIG_SOURCE_PADDING);
    return 0;
}

static int read_descriptor(cli_input *input, int descriptor)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0) {
        return errno;
    }
    off_t size = S_ISREG(status.st_mode) ? status.st_size : 0;
    if (size > LARGEST_INPUT) {
        return EFBIG;
    }
    if (size >= SMALLEST_MAPPED_FILE && lseek(descriptor, 0, SEEK_CUR) == 0 &&
        cli_map_file(&input->mapping, descriptor, (size_t)size)) {
        input->source.bytes = input->mapping.bytes;
        input->source.size = (size_t)size;
        return 0;
    }
    int error = read_stream(&input->source, descriptor, (size_t)size);
    bool has_shrunk = input->source.size < (size_t)size && fstat(descriptor, &status) == 0 &&
                      status.st_size < size;
    return has_shrunk ? ERROR_SHRANK : error;
}

bool cli_input_open(cli_input *input, const char *path, FILE *errors)
{
    bool is_standard = strcmp(path, "-") == 0;
    *input = (cli_input){.source = {.name = is_standard ? "<stdin>" : path, .is_padded = true}};
    input->mapping.name = input->source.name;
    int descriptor = is_standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    int error = descriptor < 0 ? errno : read_descriptor(input, descriptor);
    if (!is_standard && descriptor >= 0) {
        close(descriptor);
    }
    if (error) {
        cli_error(errors, "cannot read '%s': %s", input->source.name,
                  error == EFBIG          ? "it is larger than the limit of 2 GiB"
                  : error == ERROR_SHRANK ? CLI_SHRANK_MESSAGE
                                          : strerror(error));
        cli_input_close(input);
    }
    return !error;
}

void cli_input_set_aside(const cli_input *input)
{
    if (input->mapping.size >= SMALLEST_FILE_TO_SET_ASIDE) {
        cli_set_mapping_aside(&input->mapping);
    }
}

void cli_input_close(cli_input *input)
{
    if (input->mapping.size > 0) {
        cli_unmap_file(&input->mapping);
    } else {
        free((void *)input->source.bytes);
    }
    *input = (cli_input){0};
}
