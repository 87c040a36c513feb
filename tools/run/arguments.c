/* Filling an argument from the command line or a file, and showing it afterwards. */
#include "cli/input.h"
#include "cli/output.h"
#include "run.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MOST_BYTES (UINT64_C(1) << 32)

/* An argument is a fixed part, and then perhaps an array whose length the host chooses. */
typedef struct open_end {
    const sprig_shape *array; /* NULL if there is none. */
    uint64_t offset;          /* Of the array, or else the whole size. */
} open_end;

static open_end open_end_of(const sprig_shape *whole)
{
    open_end end = {whole};
    while (end.array->kind == SPRIG_SHAPE_STRUCT && end.array->count > 0) {
        const sprig_member *last = &end.array->members[end.array->count - 1];
        end = (open_end){last->shape, end.offset + last->offset};
    }
    bool is_open =
        end.array->kind == SPRIG_SHAPE_ARRAY && end.array->stride > 0 && end.array->count == 0;
    return is_open ? end : (open_end){NULL, whole->size};
}

static bool is_number(const sprig_shape *shape)
{
    return !shape->element && shape->kind != SPRIG_SHAPE_STRUCT && shape->size - 1 < 8;
}

/* Leaves out `open`. Stops counting past MOST_BYTES. */
static uint64_t count_numbers(const sprig_shape *shape, const sprig_shape *open)
{
    if (shape == open || shape->size == 0) {
        return 0;
    }
    if (shape->element) {
        uint64_t each = count_numbers(shape->element, open);
        return each && shape->count > MOST_BYTES / each ? MOST_BYTES + 1 : shape->count * each;
    }
    uint64_t count = is_number(shape);
    for (uint64_t index = 0; index < shape->count && count <= MOST_BYTES; index++) {
        count += count_numbers(shape->members[index].shape, open);
    }
    return count;
}

typedef struct number_walk {
    const run_argument *argument;
    const sprig_shape *open;
    number_visitor *visit;
    void *user;
} number_walk;

static bool visit_part(const number_walk *walk, const sprig_shape *shape, uint64_t offset)
{
    const run_argument *argument = walk->argument;
    if (is_number(shape)) {
        bool is_signed = shape->kind == SPRIG_SHAPE_UNSIGNED && argument->reads_as_signed;
        run_number_type type = {is_signed ? SPRIG_SHAPE_SIGNED : shape->kind,
                                (unsigned)shape->size};
        return offset + type.size > argument->size ||
               walk->visit(walk->user, argument->bytes + offset, type);
    }
    uint64_t count = shape == walk->open ? argument->open_count : shape->count;
    bool goes_on = true;
    for (uint64_t index = 0; goes_on && index < count; index++) {
        goes_on = shape->element ? visit_part(walk, shape->element, offset + index * shape->stride)
                                 : visit_part(walk, shape->members[index].shape,
                                              offset + shape->members[index].offset);
    }
    return goes_on;
}

bool visit_numbers(const run_argument *argument, number_visitor *visit, void *user)
{
    number_walk walk = {argument, open_end_of(argument->shape).array, visit, user};
    return visit_part(&walk, argument->shape, 0);
}

/* Says what would fit: `fixed` units, and then any number of runs of `each`. */
static bool size_error(const run_argument *argument, uint64_t given, uint64_t fixed, uint64_t each,
                       const char *unit)
{
    char wanted[96];
    if (each == 0) {
        (void)snprintf(wanted, sizeof wanted, "%" PRIu64 " %s%s", fixed, unit,
                       fixed == 1 ? "" : "s");
    } else if (each == 1) {
        (void)snprintf(wanted, sizeof wanted, "%" PRIu64 " or more %ss", fixed + 1, unit);
    } else if (fixed == 0) {
        (void)snprintf(wanted, sizeof wanted, "a multiple of %" PRIu64 " %ss", each, unit);
    } else {
        (void)snprintf(wanted, sizeof wanted, "%" PRIu64 " %s%s and then a multiple of %" PRIu64,
                       fixed, unit, fixed == 1 ? "" : "s", each);
    }
    return RUN_ERROR("'%s' takes %s, but is given %" PRIu64, argument->label, wanted, given);
}

static bool allocate_bytes(run_argument *argument, uint64_t size)
{
    if (size == 0 || size > MOST_BYTES) {
        return RUN_ERROR("'%s' would take %" PRIu64 " bytes, but must take from 1 byte to 4 GiB",
                         argument->label, size);
    }
    argument->size = (size_t)size;
    argument->bytes = run_allocate(argument->size, 1);
    return true;
}

/* A driver takes a three-lane vector, or a struct, with its padding. */
static uint64_t padded_size(const sprig_shape *shape)
{
    uint64_t alignment = shape->alignment ? shape->alignment : 1;
    return (shape->size + alignment - 1) / alignment * alignment;
}

bool hold_numbers(run_argument *argument, uint64_t count)
{
    open_end end = open_end_of(argument->shape);
    uint64_t fixed = count_numbers(argument->shape, end.array);
    uint64_t each = end.array ? count_numbers(end.array->element, NULL) : 0;
    if (each ? count <= fixed || (count - fixed) % each != 0 : count != fixed) {
        return size_error(argument, count, fixed, each, "number");
    }
    argument->open_count = each ? (count - fixed) / each : 0;
    return allocate_bytes(argument, each ? end.offset + argument->open_count * end.array->stride
                                         : padded_size(argument->shape));
}

/* Sets `open_count` for `size` bytes of the shape, if they are a whole value of it. */
static bool fits_bytes(run_argument *argument, const sprig_shape *shape, uint64_t size)
{
    open_end end = open_end_of(shape);
    uint64_t each = end.array ? end.array->stride : 0;
    /* An OpenCL buffer is only bytes, whatever the kernel's pointer takes them for. */
    bool may_end_early = shape == &argument->elements;
    if (each ? size <= end.offset || ((size - end.offset) % each != 0 && !may_end_early)
             : size < end.offset || size > padded_size(shape)) {
        return size_error(argument, size, end.offset, each, "byte");
    }
    argument->open_count = each ? (size - end.offset + each - 1) / each : 0;
    return true;
}

typedef struct number_source {
    const run_job *job;
    const run_argument *argument;
    const char *text; /* The rest of a list, which starts again if `list` is set; NULL to count. */
    const char *list;
    uint64_t index;
} number_source;

/* The name of a --buffer stands for its address. */
static bool parse_address(const run_job *job, const char *text, size_t length, uint64_t *bits)
{
    for (size_t index = 0; index < job->argument_count; index++) {
        const run_argument *other = &job->arguments[index];
        if (other->is_addressed && strlen(other->label) == length &&
            memcmp(other->label, text, length) == 0) {
            *bits = sprig_argument_address(index);
            return true;
        }
    }
    return false;
}

static bool take_number(void *user, unsigned char *place, run_number_type type)
{
    number_source *source = user;
    char counted[24];
    const char *text = source->text;
    if (!text) {
        (void)snprintf(counted, sizeof counted, "%" PRIu64, source->index++);
        text = counted;
    }
    size_t length = strcspn(text, ",");
    uint64_t bits = 0;
    bool may_be_address = type.size == sizeof bits && type.kind != SPRIG_SHAPE_FLOAT;
    if (!parse_number(text, length, type, &bits) &&
        !(may_be_address && parse_address(source->job, text, length, &bits))) {
        return RUN_ERROR("'%s' is given '%.*s' where it takes %s of %u bits",
                         source->argument->label, (int)length, text,
                         type.kind == SPRIG_SHAPE_FLOAT ? "a float" : "an integer", 8 * type.size);
    }
    store_bits(place, type.size, bits);
    if (source->text) {
        source->text = text[length] ? text + length + 1 : source->list;
    }
    return true;
}

const char *after_word(const char *text, const char *word)
{
    size_t length = strlen(word);
    bool is_match = strncmp(text, word, length) == 0 && (!text[length] || text[length] == ':');
    return is_match ? text + length + (text[length] == ':') : NULL;
}

/* `text` starts with a count, unless it is empty, which asks for as many as the type has. */
static bool hold_counted(run_argument *argument, const char *text)
{
    const sprig_shape *open = open_end_of(argument->shape).array;
    uint64_t count = count_numbers(argument->shape, NULL);
    bool is_counted = *text && *text != ':';
    if (argument->shape == &argument->elements && open &&
        open->element->kind == SPRIG_SHAPE_ARRAY) {
        count = count_numbers(open->element, NULL);
    } else if (argument->shape == argument->flat && argument->flat[0].size > 0) {
        count = argument->flat[0].size / argument->flat[0].stride;
    } else if (!is_counted && open) {
        return RUN_ERROR(
            "'%s' has no fixed length, so say how many numbers it holds, as in zeros:64",
            argument->label);
    }
    if (is_counted && !parse_count(text, strcspn(text, ":"), &count)) {
        return RUN_ERROR("'%s' is given '%s' where it takes a count", argument->label, text);
    }
    return hold_numbers(argument, count);
}

/* With `counted`, which starts with a count, the list repeats. */
static bool load_list(const run_job *job, run_argument *argument, const char *list,
                      const char *counted)
{
    number_source source = {job, argument, list, list};
    uint64_t count = 1;
    for (const char *each = list; *each; each++) {
        count += *each == ',';
        argument->reads_as_signed |= *each == '-' && (each == list || each[-1] == ',');
    }
    return (counted ? hold_counted(argument, counted) : hold_numbers(argument, count)) &&
           visit_numbers(argument, take_number, &source);
}

/* Commas, semicolons and white space part the numbers. Two commas in a row leave one out, which is
 * an error. */
static bool load_text(const run_job *job, run_argument *argument, const sprig_source *file)
{
    const char *text = file->bytes;
    char *list = run_allocate(file->size + 1, 1);
    size_t length = 0;
    bool is_parted = false;
    size_t start = file->size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    for (size_t index = start; index < file->size; index++) {
        char character = text[index] == ';' ? ',' : text[index] ? text[index] : '?';
        if (strchr(" \t\r\n", character)) {
            is_parted = length > 0 && list[length - 1] != ',';
            continue;
        }
        if (is_parted && character != ',') {
            list[length++] = ',';
        }
        list[length++] = character;
        is_parted = false;
    }
    list[length - (length > 0 && list[length - 1] == ',')] = '\0';
    bool is_loaded = load_list(job, argument, list, NULL);
    free(list);
    return is_loaded;
}

static bool is_text_name(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && (strcasecmp(dot, ".csv") == 0 || strcasecmp(dot, ".tsv") == 0 ||
                   strcasecmp(dot, ".txt") == 0);
}

static bool load_file(const run_job *job, run_argument *argument, const char *path)
{
    cli_input input;
    if (!(is_text_name(path) ? cli_input_open : cli_input_open_data)(&input, path, stderr)) {
        return false;
    }
    const sprig_source *file = &input.source;
    bool is_loaded = false;
    if (is_npy(file)) {
        is_loaded = read_npy(argument, file);
    } else if (is_text_name(path)) {
        is_loaded = load_text(job, argument, file);
    } else if (cli_has_extension(path, ".npy")) {
        RUN_ERROR("cannot read '%s': it does not start as NumPy's files do", path);
    } else if (fits_bytes(argument, argument->shape, file->size)) {
        uint64_t padded = argument->open_count ? file->size : padded_size(argument->shape);
        is_loaded = allocate_bytes(argument, padded);
        if (is_loaded) {
            memcpy(argument->bytes, file->bytes, file->size);
        }
    }
    cli_input_close(&input);
    return is_loaded;
}

static bool load_data(const run_job *job, run_argument *argument, const char *data)
{
    const char *zeros = after_word(data, "zeros");
    const char *range = after_word(data, "range");
    const char *fill = after_word(data, "fill");
    if (*data == '@') {
        return load_file(job, argument, data + 1);
    }
    if (zeros || range) {
        return hold_counted(argument, zeros ? zeros : range) &&
               (zeros || visit_numbers(argument, take_number, &(number_source){job, argument}));
    }
    if (fill && !strchr(fill, ':')) {
        return RUN_ERROR("'%s' is given '%s', but the form is fill:COUNT:NUMBERS", argument->label,
                         data);
    }
    return load_list(job, argument, fill ? strchr(fill, ':') + 1 : data, fill);
}

void make_flat(run_argument *argument, run_number_type type)
{
    argument->flat[1] = (sprig_shape){type.kind, .size = type.size};
    argument->flat[0] =
        (sprig_shape){SPRIG_SHAPE_ARRAY, .stride = type.size, .element = &argument->flat[1]};
    argument->shape = argument->flat;
}

/* Data that starts like `i32:` is a plain array of that type, whatever the module says. */
static const char *take_own_type(run_argument *argument, const char *data)
{
    static const char *const names[] = {"i8",  "i16", "i32", "i64", "u8", "u16",
                                        "u32", "u64", "f16", "f32", "f64"};
    for (size_t index = 0; index < sizeof names / sizeof *names; index++) {
        const char *rest = after_word(data, names[index]);
        if (rest) {
            uint64_t size = strtoul(names[index] + 1, NULL, 10) / 8;
            sprig_shape_kind kind = *data == 'f'   ? SPRIG_SHAPE_FLOAT
                                    : *data == 'i' ? SPRIG_SHAPE_SIGNED
                                                   : SPRIG_SHAPE_UNSIGNED;
            open_end end = open_end_of(argument->shape);
            make_flat(argument, (run_number_type){kind, (unsigned)size});
            /* It is open, but a fixed size gives it a default length. */
            argument->flat[0].size = end.array ? 0 : end.offset;
            return rest;
        }
    }
    return data;
}

/* Specialization changes an array's length, but no offset or stride, so the array may outgrow the
 * `room` that it has up to whatever follows. */
static bool check_lengths(const run_argument *argument, const sprig_shape *shape, uint64_t room)
{
    if (shape->is_specialized && shape->count == 0) {
        return RUN_ERROR(
            "'%s' holds an array whose specialized length is 0 or cannot be worked out",
            argument->label);
    }
    if (shape->is_specialized && shape->size > room) {
        return RUN_ERROR("'%s' holds an array of the specialized length %" PRIu64
                         ", which takes %" PRIu64
                         " bytes, but the module's offsets and strides leave it %" PRIu64,
                         argument->label, shape->count, shape->size, room);
    }
    if (shape->kind == SPRIG_SHAPE_ARRAY) {
        uint64_t last = shape->count ? (shape->count - 1) * shape->stride : 0;
        uint64_t rest = room > last ? room - last : 0;
        return check_lengths(argument, shape->element,
                             shape->count != 1 && shape->stride < rest ? shape->stride : rest);
    }
    for (uint64_t index = 0; shape->kind == SPRIG_SHAPE_STRUCT && index < shape->count; index++) {
        const sprig_member *member = &shape->members[index];
        uint64_t end = room;
        for (uint64_t other = 0; other < shape->count; other++) {
            uint64_t offset = shape->members[other].offset;
            end = offset > member->offset && offset < end ? offset : end;
        }
        if (!check_lengths(argument, member->shape,
                           end > member->offset ? end - member->offset : 0)) {
            return false;
        }
    }
    return true;
}

/* The module does not say how an image or a --buffer is stored, so it has floats unless its data
 * says otherwise. */
static bool load_untyped(const run_job *job, run_argument *argument)
{
    const char *data = take_sampler(argument, argument->data);
    make_flat(argument, (run_number_type){SPRIG_SHAPE_FLOAT, sizeof(float)});
    if (argument->variable->role == SPRIG_ROLE_SAMPLER) {
        return !*data ||
               RUN_ERROR("'%s' is a sampler, such as nearest or linear:repeat, but is given '%s'",
                         argument->label, data);
    }
    data = take_own_type(argument, data);
    npy_shape shape;
    if (argument->coordinate_count) {
        data = take_dimensions(argument, data);
        if (parse_dimensions(argument->dimensions, &shape) && shape.count <= MOST_BYTES) {
            argument->flat[0].size = shape.count * argument->flat[0].stride;
        } else if (*data != '@') {
            return describe_image(argument);
        }
    }
    return load_data(job, argument, data) && (argument->is_addressed || describe_image(argument));
}

bool load_argument(const run_job *job, run_argument *argument)
{
    const sprig_variable *variable = argument->variable;
    if (argument->is_addressed || argument->coordinate_count ||
        variable->role == SPRIG_ROLE_SAMPLER) {
        return load_untyped(job, argument);
    }
    if (!check_lengths(argument, variable->shape, UINT64_MAX)) {
        return false;
    }
    argument->shape = variable->shape;
    if (variable->role == SPRIG_ROLE_GLOBAL_MEMORY || variable->role == SPRIG_ROLE_WORKGROUP) {
        static const sprig_shape byte = {SPRIG_SHAPE_UNSIGNED, .size = 1};
        const sprig_shape *element = variable->shape->size ? variable->shape : &byte;
        argument->elements =
            (sprig_shape){SPRIG_SHAPE_ARRAY, .stride = padded_size(element), .element = element};
        argument->shape = &argument->elements;
    }
    const sprig_shape *declared = argument->shape;
    if (!load_data(job, argument, take_own_type(argument, argument->data))) {
        return false;
    }
    return argument->shape == declared || (fits_bytes(argument, declared, argument->size) &&
                                           fits_bytes(argument, argument->shape, argument->size));
}

static bool show_number(void *user, unsigned char *place, run_number_type type)
{
    (void)fputc(' ', user);
    print_number(user, type, load_bits(place, type.size));
    return true;
}

void print_argument(FILE *out, const run_argument *argument)
{
    cli_show_text(out, argument->label);
    (void)fputc(':', out);
    visit_numbers(argument, show_number, out);
    (void)fputc('\n', out);
}

bool save_argument(const run_argument *argument)
{
    cli_output output = {.path = argument->save_path};
    sprig_sink sink = cli_output_sink(&output);
    bool is_written = cli_has_extension(argument->save_path, ".npy")
                          ? write_npy(argument, &sink)
                          : sink.write(sink.user, argument->bytes, argument->size);
    return cli_output_close(&output, is_written, stderr);
}
