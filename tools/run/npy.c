/* NumPy's .npy files: a magic string, a Python dictionary that gives type and shape, and numbers.
 */
#include "run.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char npy_magic[] = "\x93NUMPY";

enum {
    MAGIC_SIZE = sizeof npy_magic - 1,
    HEADER_ALIGNMENT = 64,
    LONGEST_HEADER = 4096,
};

typedef struct npy_numbers {
    const run_argument *argument;
    char letter; /* 'f', 'i', 'u' or 'b'. */
    unsigned size;
    bool is_big_endian;
    uint64_t count;
    const unsigned char *next_in;
    unsigned char *next_out;
} npy_numbers;

bool is_npy(const sprig_source *file)
{
    return file->size >= MAGIC_SIZE && memcmp(file->bytes, npy_magic, MAGIC_SIZE) == 0;
}

static uint64_t read_ordered(const unsigned char *bytes, unsigned size, bool is_big_endian)
{
    uint64_t bits = 0;
    for (unsigned index = 0; index < size; index++) {
        bits = bits << 8 | bytes[is_big_endian ? index : size - 1 - index];
    }
    return bits;
}

static char letter_of(run_number_type type)
{
    return type.kind == SPRIG_SHAPE_FLOAT ? 'f' : type.kind == SPRIG_SHAPE_SIGNED ? 'i' : 'u';
}

static const char *dtype_stem(char letter)
{
    return letter == 'f' ? "float" : letter == 'i' ? "int" : "uint";
}

/* The text after `'key':`, or "". */
static const char *value_of(const char *header, const char *key)
{
    const char *found = strstr(header, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": ") : "";
}

static bool parse_dimensions(const char *text, run_argument *argument, uint64_t *count)
{
    size_t length = strspn(text + (*text == '('), "0123456789, ") + 2;
    if (*text != '(' || text[length - 1] != ')' || length >= sizeof argument->dimensions) {
        return false;
    }
    memcpy(argument->dimensions, text, length);
    *count = 1;
    for (text += strspn(text, "(, "); *text != ')'; text += strspn(text, ", ")) {
        char *end = NULL;
        if (__builtin_mul_overflow(*count, strtoull(text, &end, 10), count)) {
            return false;
        }
        text = end;
    }
    return true;
}

/* Returns what is wrong with the file, or NULL. */
static const char *parse_header(run_argument *argument, const sprig_source *file,
                                npy_numbers *numbers)
{
    const unsigned char *bytes = file->bytes;
    size_t start = MAGIC_SIZE + (file->size > MAGIC_SIZE && bytes[MAGIC_SIZE] > 1 ? 6 : 4);
    char header[LONGEST_HEADER] = "";
    uint64_t length = file->size < start ? UINT64_MAX
                                         : read_ordered(bytes + MAGIC_SIZE + 2,
                                                        (unsigned)start - MAGIC_SIZE - 2, false);
    if (length >= sizeof header || length > file->size - start) {
        return "its header is cut short or too long";
    }
    memcpy(header, bytes + start, length);
    const char *type = value_of(header, "descr");
    if (strspn(type, "<>|") != 1 || strspn(type + 1, "fiub") != 1 ||
        strspn(type + 2, "1248") != 1 || strspn(type + 3, "'\"") == 0) {
        return "it holds neither integers nor floats";
    }
    if (*value_of(header, "fortran_order") != 'F') {
        return "it is in Fortran order; save numpy.ascontiguousarray of it";
    }
    *numbers = (npy_numbers){argument, type[1], (unsigned)(type[2] - '0'), type[0] == '>',
                             .next_in = bytes + start + length};
    if (!parse_dimensions(value_of(header, "shape"), argument, &numbers->count)) {
        return "its shape is malformed";
    }
    uint64_t left = file->size - start - length;
    return left % numbers->size == 0 && left / numbers->size == numbers->count
               ? NULL
               : "its size does not match its shape";
}

static bool read_number(void *user, unsigned char *place, run_number_type type)
{
    npy_numbers *numbers = user;
    if (type.size != numbers->size || (letter_of(type) == 'f') != (numbers->letter == 'f')) {
        return RUN_ERROR("'%s' takes %s%u numbers, but its file holds %s%u",
                         numbers->argument->label, dtype_stem(letter_of(type)), 8 * type.size,
                         dtype_stem(numbers->letter), 8 * numbers->size);
    }
    store_bits(place, type.size, read_ordered(numbers->next_in, type.size, numbers->is_big_endian));
    numbers->next_in += type.size;
    return true;
}

bool read_npy(run_argument *argument, const sprig_source *file)
{
    npy_numbers numbers = {0};
    const char *fault = parse_header(argument, file, &numbers);
    if (fault) {
        return RUN_ERROR("cannot read '%s': %s", file->name, fault);
    }
    argument->reads_as_signed = numbers.letter == 'i';
    return hold_numbers(argument, numbers.count) && visit_numbers(argument, read_number, &numbers);
}

/* Only counts, until there is a place to write to. */
static bool write_number(void *user, unsigned char *place, run_number_type type)
{
    npy_numbers *numbers = user;
    if (numbers->letter && (numbers->letter != letter_of(type) || numbers->size != type.size)) {
        return RUN_ERROR("'%s' holds numbers of several types; save it raw, under a name that does "
                         "not end in .npy",
                         numbers->argument->label);
    }
    numbers->letter = letter_of(type);
    numbers->size = type.size;
    numbers->count += !numbers->next_out;
    for (unsigned index = 0; numbers->next_out && index < type.size; index++) {
        *numbers->next_out++ = (unsigned char)(load_bits(place, type.size) >> 8 * index);
    }
    return true;
}

bool write_npy(const run_argument *argument, const sprig_sink *sink)
{
    npy_numbers numbers = {argument};
    if (!visit_numbers(argument, write_number, &numbers)) {
        return false;
    }
    char flat[32];
    (void)snprintf(flat, sizeof flat, "(%" PRIu64 ",)", numbers.count);
    size_t data_size = (size_t)numbers.count * numbers.size;
    char *file = run_allocate(LONGEST_HEADER + data_size, 1);
    size_t length = (size_t)snprintf(
        file, LONGEST_HEADER, "%s\x01...{'descr': '<%c%u', 'fortran_order': False, 'shape': %s, }",
        npy_magic, numbers.letter, numbers.size,
        *argument->dimensions ? argument->dimensions : flat);
    size_t end = (length / HEADER_ALIGNMENT + 1) * HEADER_ALIGNMENT;
    size_t text_size = end - MAGIC_SIZE - 4;
    memcpy(file + MAGIC_SIZE + 1, (unsigned char[]){0, text_size & 0xFF, text_size >> 8}, 3);
    memset(file + length, ' ', end - length);
    file[end - 1] = '\n';
    numbers.next_out = (unsigned char *)file + end;
    visit_numbers(argument, write_number, &numbers);
    bool is_written = sink->write(sink->user, file, end + data_size);
    free(file);
    return is_written;
}
