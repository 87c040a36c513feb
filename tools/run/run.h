/* What the parts of `sprig run` share. A function that returns false has said why. */
#ifndef SPRIG_RUN_RUN_H
#define SPRIG_RUN_RUN_H

#include "cli/report.h"

#include <sprig/sprig.h>

#define RUN_ERROR(...) cli_error(stderr, __VA_ARGS__)
/** False. Says why a device will not do, unless none was named and the next will be tried. */
#define RUN_UNSUITED(job, ...) ((job)->device && RUN_ERROR(__VA_ARGS__))

typedef struct run_number_type {
    sprig_shape_kind kind;
    unsigned size;
} run_number_type;

/** The memory behind one binding, the push constants, or a kernel's parameter. */
typedef struct run_argument {
    const sprig_variable *variable;
    char label[128];  /* What the command line and messages call it. */
    const char *data; /* As typed. */
    const char *save_path;
    bool is_printed;

    const sprig_shape *shape;
    sprig_shape elements; /* The array that a kernel's pointer stands for. */
    sprig_shape flat[2];  /* An array and its number, for data that names its own type. */
    uint64_t open_count;  /* The length of the array at its end, if that is left open. */
    unsigned char *bytes;
    size_t size;
    bool reads_as_signed; /* For integers that have no sign of their own. */
    char dimensions[256]; /* Those of the .npy file that it came from. */

    bool is_addressed;         /* It comes from --buffer, and has no binding. */
    unsigned coordinate_count; /* If it is an image. */
    sprig_image image;
    sprig_sampler sampler;
} run_argument;

typedef struct run_specialization {
    uint32_t id;
    unsigned size;
    uint64_t bits;
} run_specialization;

typedef struct run_job {
    const sprig_reflection *module;
    const sprig_entry_point *entry;
    const uint32_t *words;
    size_t word_count;
    run_argument *arguments;
    size_t argument_count;
    run_specialization *specializations;
    size_t specialization_count;
    uint32_t groups[3];
    uint32_t group_size[3];   /* Zeros stand for ones. */
    uint32_t dimension_count; /* The most axes that an option names. */
    const char *device;       /* A part of its name, or NULL for the first GPU. */
} run_job;

/* These leave the results in the arguments' bytes. */
bool run_on_vulkan(const run_job *job);
bool run_on_opencl(const run_job *job);
sprig_status run_on_builtin(const run_job *job, sprig_context *context, sprig_op module,
                            sprig_run_options options);
/* Whether a GPU can run the job. These report nothing. */
bool has_vulkan_gpu(const run_job *job);
bool has_opencl_gpu(const run_job *job);
/* These print a line for each device, and return how many there are. */
unsigned list_vulkan_devices(void);
unsigned list_opencl_devices(void);

#define VULKAN_ADVICE \
    "install a Vulkan driver; on Debian, mesa-vulkan-drivers has one that needs no GPU"
#define DRIVERS_ADVICE \
    "this build has only the built-in one, and 'scripts/build.sh run' adds the drivers"
#define OPENCL_ADVICE                                                                       \
    "install an OpenCL driver that takes SPIR-V; conda-forge's pocl-cpu needs no GPU, and " \
    "OCL_ICD_VENDORS=PREFIX/etc/OpenCL/vendors makes it known"

/** Zeroed. Exits when out of memory. */
void *run_allocate(size_t count, size_t size);

/* numbers.c. Numbers in memory are in the host's byte order. */

bool parse_count(const char *text, size_t length, uint64_t *count);
/** Returns false, with no report, unless all of the text is a number that the type holds. */
bool parse_number(const char *text, size_t length, run_number_type type, uint64_t *bits);
void print_number(FILE *out, run_number_type type, uint64_t bits);
void store_bits(unsigned char *place, unsigned size, uint64_t bits);
uint64_t load_bits(const unsigned char *place, unsigned size);

/* interface.c */

static inline bool is_kernel(const sprig_entry_point *entry)
{
    return entry->model == SPRIG_ExecutionModel_Kernel;
}

/** Leaves room for `spare_count` calls of `add_addressed_buffer`. */
bool find_arguments(run_job *job, sprig_context *context, size_t spare_count);
bool assign_data(const run_job *job, char *const *words, size_t count);
/** `word` is NAME=DATA. */
void add_addressed_buffer(run_job *job, const char *word);
bool is_key(const char *key, size_t length, const char *text);
run_argument *argument_called(const run_job *job, const char *key);

/* arguments.c */

typedef bool number_visitor(void *user, unsigned char *place, run_number_type type);
/** Visits each number of an argument in the order of its type, until one visit returns false. */
bool visit_numbers(const run_argument *argument, number_visitor *visit, void *user);
/** Gives the argument the room for `count` numbers, if it can hold just so many. */
bool hold_numbers(run_argument *argument, uint64_t count);
/** What follows `word:`, or the end of the text after `word`; NULL if it starts otherwise. */
const char *after_word(const char *text, const char *word);
/** Makes the argument a plain array of numbers. */
void make_flat(run_argument *argument, run_number_type type);
bool load_argument(const run_job *job, run_argument *argument);
void print_argument(FILE *out, const run_argument *argument);
bool save_argument(const run_argument *argument);

/* images.c. The first two return what follows the words that they take. */

const char *take_sampler(run_argument *argument, const char *data);
const char *take_dimensions(run_argument *argument, const char *data);
/** 0 if the type is no image, with a sampler or without. */
unsigned image_coordinate_count(sprig_context *context, sprig_type type);
/** Sets `image` from the dimensions and the numbers. */
bool describe_image(run_argument *argument);

/* npy.c */

typedef struct npy_shape {
    unsigned rank;
    uint64_t sizes[64];
    uint64_t count; /* Their product. */
    size_t length;  /* Of the text. */
} npy_shape;

/** Takes a Python tuple of whole numbers at the start of `text`. */
bool parse_dimensions(const char *text, npy_shape *shape);
bool is_npy(const sprig_source *file);
bool read_npy(run_argument *argument, const sprig_source *file);
bool write_npy(const run_argument *argument, const sprig_sink *sink);

#endif
