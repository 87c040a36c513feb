/* Times the library beside SPIRV-Tools' on a kernel of 100 instructions. Prints a line for each
 * job: its name, sprig's microseconds and the peer's, with tabs between.
 *
 * Both keep one context for a round of runs. sprig resets its own before each.
 */
#include <spirv-tools/libspirv.h>
#include <sprig/sprig.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    ARITHMETIC_INSTRUCTIONS = 94, /* Six more load, store and return. */
    ROUNDS = 25,
    RUNS_IN_A_ROUND = 100,
};

/* The kernel in each of its forms. */
typedef struct subject {
    spv_context peer;
    const uint32_t *words;
    size_t word_count;
    const char *text;
    spv_text assembly;
} subject;

static void require(bool condition)
{
    if (!condition) {
        (void)fputs("error: a job failed\n", stderr);
        exit(1);
    }
}

static sprig_op build_kernel(sprig_context *context)
{
    sprig_builder *b = sprig_builder_create(context);
    sprig_op module =
        sprig_build_module(b, SPRIG_AddressingModel_Logical, SPRIG_MemoryModel_GLSL450);
    sprig_type numbers = sprig_TypeRuntimeArray(b, sprig_TypeFloat(b, 32));
    sprig_value buffer = sprig_build_buffer(b, "numbers", 0, 0, numbers);
    sprig_value position = sprig_build_built_in(b, SPRIG_BuiltIn_GlobalInvocationId,
                                                sprig_TypeVector(b, sprig_TypeInt(b, 32, 0), 3));
    sprig_value kernel = sprig_build_function(b, "kernel", sprig_TypeVoid(b), SPRIG_NO_TYPES);
    sprig_value index = sprig_CompositeExtract(b, sprig_Load(b, position), SPRIG_WORDS(0));
    sprig_value slot = sprig_AccessChain(b, buffer, SPRIG_VALUES(sprig_u32(b, 0), index));
    sprig_value start = sprig_Load(b, slot);
    sprig_value sum = start;
    for (int count = 0; count < ARITHMETIC_INSTRUCTIONS; count += 2) {
        sum = sprig_FAdd(b, sprig_FMul(b, sum, sum), start);
    }
    sprig_Store(b, slot, sum);
    sprig_build_end(b);
    sprig_build_entry_point(b, SPRIG_ExecutionModel_GLCompute, kernel);
    sprig_build_execution_mode(b, kernel, SPRIG_ExecutionMode_LocalSize, SPRIG_WORDS(64, 1, 1));
    require(sprig_builder_finish(b) == SPRIG_OK);
    return module;
}

static sprig_op load_bytes(sprig_context *context, const void *bytes, size_t size)
{
    sprig_op root;
    require(sprig_source_load(context, &(sprig_source){"kernel", bytes, size}, NULL, &root) ==
            SPRIG_OK);
    return root;
}

static void write_module(sprig_context *context, sprig_op module, subject *kernel, bool validates)
{
    sprig_write_options options = {.skips_validation = !validates};
    require(sprig_binary_words(context, module, &options, &kernel->words, &kernel->word_count) ==
            SPRIG_OK);
}

/* Each job gets a copy of the subject, and leaves its result there. */
typedef void job_function(sprig_context *context, subject *kernel);

static void build_and_write(sprig_context *context, subject *kernel)
{
    write_module(context, build_kernel(context), kernel, true);
}

static void build_and_write_unchecked(sprig_context *context, subject *kernel)
{
    write_module(context, build_kernel(context), kernel, false);
}

static void parse_and_write(sprig_context *context, subject *kernel)
{
    write_module(context, load_bytes(context, kernel->text, strlen(kernel->text)), kernel, true);
}

static void read_and_validate(sprig_context *context, subject *kernel)
{
    sprig_op module = load_bytes(context, kernel->words, kernel->word_count * sizeof(uint32_t));
    require(sprig_module_validate(context, module, NULL) == SPRIG_OK);
}

static void read_and_print(sprig_context *context, subject *kernel)
{
    sprig_op module = load_bytes(context, kernel->words, kernel->word_count * sizeof(uint32_t));
    sprig_print_options options = {.is_for_people = true};
    require(sprig_text_string(context, module, &options, &kernel->text) == SPRIG_OK);
}

static void peer_assemble(const subject *kernel)
{
    spv_binary binary = NULL;
    require(spvTextToBinary(kernel->peer, kernel->assembly->str, kernel->assembly->length, &binary,
                            NULL) == SPV_SUCCESS);
    spvBinaryDestroy(binary);
}

static void peer_validate(const subject *kernel)
{
    require(spvValidateBinary(kernel->peer, kernel->words, kernel->word_count, NULL) ==
            SPV_SUCCESS);
}

static spv_text assembly_of(const subject *kernel)
{
    spv_text text = NULL;
    require(spvBinaryToText(kernel->peer, kernel->words, kernel->word_count, 0, &text, NULL) ==
            SPV_SUCCESS);
    return text;
}

static void peer_disassemble(const subject *kernel)
{
    spvTextDestroy(assembly_of(kernel));
}

static const struct {
    const char *name;
    job_function *ours;
    void (*theirs)(const subject *kernel);
} jobs[] = {
    {"build, validate and write, beside assembling", build_and_write, peer_assemble},
    {"build and write, beside assembling", build_and_write_unchecked, peer_assemble},
    {"parse, validate and write, beside assembling", parse_and_write, peer_assemble},
    {"read and validate", read_and_validate, peer_validate},
    {"read and print", read_and_print, peer_disassemble},
};

static double microseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static double time_round(size_t job, bool is_ours, const subject *kernel)
{
    double start = microseconds_now();
    sprig_context *context = sprig_context_create(NULL);
    for (int run = 0; run < RUNS_IN_A_ROUND; run++) {
        if (is_ours) {
            subject copy = *kernel;
            require(sprig_context_reset(context) == SPRIG_OK);
            jobs[job].ours(context, &copy);
        } else {
            jobs[job].theirs(kernel);
        }
    }
    sprig_context_destroy(context);
    return (microseconds_now() - start) / RUNS_IN_A_ROUND;
}

int main(void)
{
    subject kernel = {spvContextCreate(SPV_ENV_UNIVERSAL_1_3)};
    sprig_context *keeper = sprig_context_create(NULL);
    build_and_write(keeper, &kernel);
    read_and_print(keeper, &kernel);
    kernel.assembly = assembly_of(&kernel);

    for (size_t job = 0; job < sizeof jobs / sizeof *jobs; job++) {
        double best[2] = {0};
        for (int turn = 0; turn < 2 * ROUNDS; turn++) {
            double time = time_round(job, turn % 2 == 0, &kernel);
            best[turn % 2] = turn < 2 || time < best[turn % 2] ? time : best[turn % 2];
        }
        printf("%s\t%.1f\t%.1f\n", jobs[job].name, best[0], best[1]);
    }
    spvTextDestroy(kernel.assembly);
    spvContextDestroy(kernel.peer);
    sprig_context_destroy(keeper);
    return 0;
}
