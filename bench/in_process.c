/* Times the library beside SPIRV-Tools': on the valid .spv files that are named, or else on a
 * kernel of 100 instructions. Prints a line for each job and module, with tabs between: the job,
 * the module's bytes, and the median microseconds of sprig and of the peer.
 *
 * Both keep one context. sprig resets its own before each run. A round takes all the modules in
 * turn, so that no run of a shader finds the caches as its last one left them.
 */
#include <spirv-tools/libspirv.h>
#include <sprig/sprig.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    ARITHMETIC_INSTRUCTIONS = 94, /* Six more load, store and return. */
    KERNEL_ROUNDS = 25,
    KERNEL_RUNS_IN_A_ROUND = 100,
    SHADER_ROUNDS = 5,
};

/* A module in each of its forms. */
typedef struct subject {
    const uint32_t *words;
    size_t word_count;
    const char *text;
    spv_text assembly;
    double microseconds[2][KERNEL_ROUNDS]; /* sprig's, then the peer's. */
} subject;

typedef struct libraries {
    sprig_context *context;
    spv_context peer;
} libraries;

typedef void job_function(const libraries *with, const subject *module);

typedef struct job {
    const char *name;
    job_function *sides[2];
} job;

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

static bool discard(void *user, const void *bytes, size_t size)
{
    (void)user;
    return bytes || size == 0;
}

static const sprig_sink nowhere = {discard};

static sprig_source binary_of(const subject *module)
{
    return (sprig_source){"module", module->words, module->word_count * sizeof *module->words};
}

/* Whatever comes next applies the op rules. */
static sprig_op load(sprig_context *context, sprig_source source)
{
    sprig_op root;
    sprig_load_options options = {.defers_verification = true};
    require(sprig_source_load(context, &source, &options, &root) == SPRIG_OK);
    return root;
}

static void write_binary(sprig_context *context, sprig_op module, bool validates)
{
    sprig_write_options options = {.skips_validation = !validates, .may_reshape = true};
    const uint32_t *words = NULL;
    size_t count = 0;
    require(sprig_binary_words(context, module, &options, &words, &count) == SPRIG_OK);
}

static const char *text_of(sprig_context *context, const subject *module)
{
    const char *text = NULL;
    sprig_print_options options = {.is_for_people = true};
    require(sprig_text_string(context, load(context, binary_of(module)), &options, &text) ==
            SPRIG_OK);
    return text;
}

static void build_and_write(const libraries *with, const subject *module)
{
    (void)module;
    write_binary(with->context, build_kernel(with->context), false);
}

static void build_validate_and_write(const libraries *with, const subject *module)
{
    (void)module;
    write_binary(with->context, build_kernel(with->context), true);
}

static void validate(const libraries *with, const subject *module)
{
    sprig_op root = load(with->context, binary_of(module));
    require(sprig_module_validate(with->context, root, NULL) == SPRIG_OK);
}

static void rewrite(const libraries *with, const subject *module)
{
    write_binary(with->context, load(with->context, binary_of(module)), true);
}

static void optimize(const libraries *with, const subject *module)
{
    sprig_op root = load(with->context, binary_of(module));
    require(sprig_passes_run(with->context, root, "optimize") == SPRIG_OK);
    write_binary(with->context, root, true);
}

static void print_text(const libraries *with, const subject *module)
{
    text_of(with->context, module);
}

static void parse_text(const libraries *with, const subject *module)
{
    sprig_source text = {"module", module->text, strlen(module->text)};
    write_binary(with->context, load(with->context, text), true);
}

static void disassemble(const libraries *with, const subject *module)
{
    sprig_source binary = binary_of(module);
    require(sprig_assembly_write(with->context, &binary, NULL, &nowhere) == SPRIG_OK);
}

static void assemble(const libraries *with, const subject *module)
{
    sprig_source text = {"module", module->assembly->str, module->assembly->length};
    sprig_source binary;
    require(sprig_assembly_read(with->context, &text, NULL, &binary) == SPRIG_OK);
    require(sprig_module_validate(with->context, load(with->context, binary), NULL) == SPRIG_OK);
}

static void peer_validate(const libraries *with, const subject *module)
{
    require(spvValidateBinary(with->peer, module->words, module->word_count, NULL) == SPV_SUCCESS);
}

static void peer_assemble(const libraries *with, const subject *module)
{
    spv_binary binary = NULL;
    require(spvTextToBinary(with->peer, module->assembly->str, module->assembly->length, &binary,
                            NULL) == SPV_SUCCESS);
    spvBinaryDestroy(binary);
}

static void peer_assemble_and_validate(const libraries *with, const subject *module)
{
    peer_assemble(with, module);
    peer_validate(with, module);
}

static spv_text assembly_of(const libraries *with, const subject *module)
{
    spv_text text = NULL;
    require(
        spvBinaryToText(with->peer, module->words, module->word_count,
                        SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES,
                        &text, NULL) == SPV_SUCCESS);
    return text;
}

static void peer_disassemble(const libraries *with, const subject *module)
{
    spvTextDestroy(assembly_of(with, module));
}

/* It validates its input, and not its output. */
static void run_peer_optimizer(const subject *module, bool has_passes)
{
    spv_optimizer_t *optimizer = spvOptimizerCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_optimizer_options options = spvOptimizerOptionsCreate();
    spv_binary binary = NULL;
    if (has_passes) {
        spvOptimizerRegisterPerformancePasses(optimizer);
    }
    require(spvOptimizerRun(optimizer, module->words, module->word_count, &binary, options) ==
            SPV_SUCCESS);
    spvBinaryDestroy(binary);
    spvOptimizerOptionsDestroy(options);
    spvOptimizerDestroy(optimizer);
}

static void peer_rewrite(const libraries *with, const subject *module)
{
    (void)with;
    run_peer_optimizer(module, false);
}

static void peer_optimize(const libraries *with, const subject *module)
{
    (void)with;
    run_peer_optimizer(module, true);
}

static const job kernel_jobs[] = {
    {"Build and write, beside assembling", {build_and_write, peer_assemble}},
    {"Build, validate and write, beside assembling and validating",
     {build_validate_and_write, peer_assemble_and_validate}},
    {NULL},
};

static const job shader_jobs[] = {
    {"Optimize", {optimize, peer_optimize}},
    {"Validate", {validate, peer_validate}},
    {"Binary to binary", {rewrite, peer_rewrite}},
    {"Binary to Khronos assembly", {disassemble, peer_disassemble}},
    {"Khronos assembly to binary", {assemble, peer_assemble_and_validate}},
    {"Binary to text", {print_text, peer_disassemble}},
    {"Text to binary", {parse_text, peer_assemble_and_validate}},
    {NULL},
};

static double microseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static double time_runs(const libraries *with, const job *task, int side, const subject *module,
                        int runs)
{
    double start = microseconds_now();
    for (int run = 0; run < runs; run++) {
        require(side > 0 || sprig_context_reset(with->context) == SPRIG_OK);
        task->sides[side](with, module);
    }
    return (microseconds_now() - start) / runs;
}

static int compare_times(const void *left, const void *right)
{
    double difference = *(const double *)left - *(const double *)right;
    return (difference > 0) - (difference < 0);
}

static double median(double *times, int count)
{
    qsort(times, (size_t)count, sizeof *times, compare_times);
    return times[count / 2];
}

static void time_jobs(const libraries *with, const job *jobs, subject *modules, int count,
                      int rounds, int runs)
{
    for (const job *task = jobs; task->name; task++) {
        for (int turn = 0; turn < 2 * rounds; turn++) {
            for (subject *module = modules; module < modules + count; module++) {
                module->microseconds[turn % 2][turn / 2] =
                    time_runs(with, task, turn % 2, module, runs);
            }
        }
        for (subject *module = modules; module < modules + count; module++) {
            printf("%s\t%zu\t%.2f\t%.2f\n", task->name, binary_of(module).size,
                   median(module->microseconds[0], rounds),
                   median(module->microseconds[1], rounds));
        }
    }
}

/* The words stay until the program ends. */
static void read_module(const char *path, subject *module)
{
    FILE *file = fopen(path, "rb");
    require(file && fseek(file, 0, SEEK_END) == 0);
    module->word_count = (size_t)ftell(file) / sizeof *module->words;
    uint32_t *words = calloc(module->word_count, sizeof *words);
    rewind(file);
    require(words && fread(words, sizeof *words, module->word_count, file) == module->word_count);
    require(fclose(file) == 0);
    module->words = words;
}

int main(int argc, char **argv)
{
    libraries with = {sprig_context_create(NULL), spvContextCreate(SPV_ENV_UNIVERSAL_1_6)};
    sprig_context *keeper = sprig_context_create(NULL);
    subject *modules = calloc((size_t)argc, sizeof *modules);
    require(modules);
    if (argc == 1) {
        require(sprig_binary_words(keeper, build_kernel(keeper), NULL, &modules->words,
                                   &modules->word_count) == SPRIG_OK);
        modules->assembly = assembly_of(&with, modules);
        time_jobs(&with, kernel_jobs, modules, 1, KERNEL_ROUNDS, KERNEL_RUNS_IN_A_ROUND);
        return 0;
    }
    for (int index = 0; index < argc - 1; index++) {
        read_module(argv[index + 1], &modules[index]);
        modules[index].assembly = assembly_of(&with, &modules[index]);
        require(sprig_context_reset(keeper) == SPRIG_OK);
        modules[index].text = strdup(text_of(keeper, &modules[index]));
    }
    time_jobs(&with, shader_jobs, modules, argc - 1, SHADER_ROUNDS, 1);
    return 0;
}
