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

/* Returns an error number, or 0. A read that stops at the size of the file has found its end. */
static int read_stream(sprig_source *source, int descriptor, size_t file_size)
{
    char *bytes = NULL;
    size_t capacity = 0;
    for (ssize_t count = -1; count != 0 && (file_size == 0 || source->size != file_size);) {
        if (source->size == capacity) {
            if (capacity >= LARGEST_INPUT) {
                return EFBIG;
            }
            capacity = capacity > 0 ? capacity * 2 : file_size + FIRST_READ_SIZE;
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

static size_t put_utf8(unsigned char *out, uint32_t code)
{
    size_t size = 1 + (size_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    for (size_t index = size - 1; index > 0; index--, code >>= 6) {
        out[index] = (unsigned char)(0x80 | (code & 0x3F));
    }
    out[0] = (unsigned char)(size > 1 ? 0xF00U >> size | code : code);
    return size;
}

/* Windows PowerShell saves what it redirects as UTF-16. Returns an error number, or 0. */
static int convert_utf16(cli_input *input)
{
    const unsigned char *bytes = input->source.bytes;
    size_t size = input->source.size;
    if (size % 2 != 0 || (memcmp(bytes, "\xFF\xFE", 2) != 0 && memcmp(bytes, "\xFE\xFF", 2) != 0)) {
        return 0;
    }
    unsigned char *text = calloc(size / 2 * 3 + SPRIG_SOURCE_PADDING, 1);
    if (!text) {
        return ENOMEM;
    }
    size_t high = bytes[0] == 0xFF;
    size_t length = 0;
    for (size_t at = 2; at < size; at += 2) {
        uint32_t code = (uint32_t)bytes[at + high] << 8 | bytes[at + 1 - high];
        uint32_t next = (uint32_t)bytes[at + 2 + high] << 8 | bytes[at + 3 - high];
        if (code >> 10 == 0xD800 >> 10 && next >> 10 == 0xDC00 >> 10) {
            code = 0x10000 + ((code & 0x3FF) << 10 | (next & 0x3FF));
            at += 2;
        }
        length += put_utf8(text + length, code);
    }
    sprig_source source = {input->source.name, text, length, .is_padded = true};
    cli_input_close(input);
    input->source = source;
    return 0;
}

static bool open_input(cli_input *input, const char *path, bool may_be_text, FILE *errors)
{
    bool is_standard = strcmp(path, "-") == 0;
    *input = (cli_input){.source = {.name = is_standard ? "<stdin>" : path, .is_padded = true}};
    input->mapping.name = input->source.name;
    int descriptor = is_standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    int error = descriptor < 0 ? errno : read_descriptor(input, descriptor);
    if (!is_standard && descriptor >= 0) {
        close(descriptor);
    }
    error = error || !may_be_text ? error : convert_utf16(input);
    if (error) {
        cli_error(errors, "cannot read '%s': %s", input->source.name,
                  error == EFBIG          ? "it is larger than the limit of 2 GiB"
                  : error == ERROR_SHRANK ? CLI_SHRANK_MESSAGE
                                          : strerror(error));
        cli_input_close(input);
    }
    return !error;
}

bool cli_input_open(cli_input *input, const char *path, FILE *errors)
{
    return open_input(input, path, true, errors);
}

bool cli_input_open_data(cli_input *input, const char *path, FILE *errors)
{
    return open_input(input, path, false, errors);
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
