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
    LONGEST_HEADER = 10000,
    LONGEST_WORD = 32,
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

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

bool parse_dimensions(const char *text, npy_shape *shape)
{
    const char *at = text + 1;
    bool has_comma = true;
    *shape = (npy_shape){.count = 1};
    if (*text != '(') {
        return false;
    }
    for (at = skip_spaces(at); *at != ')'; at = skip_spaces(at + has_comma)) {
        size_t digits = strspn(at, "0123456789");
        uint64_t size = strtoull(at, NULL, 10);
        if (!has_comma || digits == 0 || (*at == '0' && size) ||
            shape->rank == sizeof shape->sizes / sizeof *shape->sizes ||
            (size && shape->count > UINT64_MAX / size)) {
            return false;
        }
        shape->count *= size;
        shape->sizes[shape->rank++] = size;
        at = skip_spaces(at + digits + (at[digits] == 'L')); /* Python 2 wrote that letter. */
        has_comma = *at == ',';
    }
    shape->length = (size_t)(at + 1 - text);
    return shape->rank != 1 || has_comma; /* `(2)` is a number, not a tuple. */
}

/* The text after a Python string, whose contents are copied; NULL if there is none. */
static const char *parse_quoted(const char *text, char contents[LONGEST_WORD])
{
    const char *end = *text == '\'' || *text == '"' ? strchr(text + 1, *text) : NULL;
    if (!end || end - text > LONGEST_WORD) {
        return NULL;
    }
    (void)snprintf(contents, LONGEST_WORD, "%.*s", (int)(end - text - 1), text + 1);
    return end + 1;
}

typedef struct npy_header {
    char type[LONGEST_WORD];
    const char *order, *dimensions; /* In the header's text. */
    npy_shape shape;
} npy_header;

/* The text after the value, or NULL. */
static const char *parse_entry(const char *text, npy_header *header)
{
    char key[LONGEST_WORD];
    text = parse_quoted(text, key);
    if (!text || *skip_spaces(text) != ':') {
        return NULL;
    }
    text = skip_spaces(skip_spaces(text) + 1);
    if (strcmp(key, "shape") == 0) {
        header->dimensions = text;
        return parse_dimensions(text, &header->shape) ? text + header->shape.length : NULL;
    }
    if (strcmp(key, "fortran_order") == 0) {
        header->order = text;
        return strncmp(text, "True", 4) == 0    ? text + 4
               : strncmp(text, "False", 5) == 0 ? text + 5
                                                : NULL;
    }
    return strcmp(key, "descr") == 0 ? parse_quoted(text, header->type) : NULL;
}

static bool parse_dictionary(const char *text, npy_header *header)
{
    text = skip_spaces(text);
    for (char separator = '{'; text && *text == separator; separator = ',') {
        text = skip_spaces(text + 1);
        text = *text == '}' ? text : parse_entry(text, header);
        text = text ? skip_spaces(text) : NULL;
    }
    return text && *text == '}' && !*skip_spaces(text + 1) && *header->type && header->order &&
           header->dimensions;
}

/* As NumPy spells a type: `<f4`, `=f4`, `f4`, `f` or `float32`. */
static bool parse_dtype(const char *text, npy_numbers *numbers)
{
    static const char *const aliases[][3] = {
        {"b1", "?", "bool"},    {"i1", "b", "int8"},    {"i2", "h", "int16"},
        {"i4", "i", "int32"},   {"i8", "q", "int64"},   {"u1", "B", "uint8"},
        {"u2", "H", "uint16"},  {"u4", "I", "uint32"},  {"u8", "Q", "uint64"},
        {"f2", "e", "float16"}, {"f4", "f", "float32"}, {"f8", "d", "float64"},
    };
    numbers->is_big_endian =
        *text == '>' || (*text != '<' && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    const char *code = text + (strchr("<>|=", *text) != NULL);
    for (size_t row = 0; row < sizeof aliases / sizeof *aliases; row++) {
        if (strcmp(code, aliases[row][0]) == 0 || strcmp(code, aliases[row][1]) == 0 ||
            strcmp(text, aliases[row][2]) == 0) {
            numbers->letter = aliases[row][0][0];
            numbers->size = (unsigned)(aliases[row][0][1] - '0');
            return true;
        }
    }
    return false;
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
    npy_header fields = {0};
    if (!parse_dictionary(header, &fields) || fields.shape.length >= sizeof argument->dimensions) {
        return "its header is malformed, or its type is not a plain number";
    }
    *numbers =
        (npy_numbers){argument, .count = fields.shape.count, .next_in = bytes + start + length};
    if (!parse_dtype(fields.type, numbers)) {
        return "it holds neither integers nor floats";
    }
    if (*fields.order == 'T' && fields.shape.rank > 1) {
        return "it is in Fortran order; save numpy.ascontiguousarray of it";
    }
    (void)snprintf(argument->dimensions, sizeof argument->dimensions, "%.*s",
                   (int)fields.shape.length, fields.dimensions);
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
    if (argument->coordinate_count || argument->is_addressed) {
        sprig_shape_kind kind = numbers.letter == 'f'   ? SPRIG_SHAPE_FLOAT
                                : numbers.letter == 'i' ? SPRIG_SHAPE_SIGNED
                                                        : SPRIG_SHAPE_UNSIGNED;
        make_flat(argument, (run_number_type){kind, numbers.size});
    }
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
