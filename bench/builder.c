/* Times building and writing a kernel of 100 instructions in process, beside SPIRV-Tools' library
 * assembling the same module. Usage: builder [ROUNDS] */
#include <spirv-tools/libspirv.h>
#include <sprig/sprig.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    ARITHMETIC_COUNT = 92, /* The function has eight more instructions around these. */
    BATCH = 20,
};

typedef struct subjects {
    spv_context tools;
    spv_text text;
    uint32_t words[4096];
    size_t word_count;
} subjects;

static sprig_op build_kernel(sprig_builder *b)
{
    sprig_op module =
        sprig_build_module(b, SPRIG_AddressingModel_Logical, SPRIG_MemoryModel_GLSL450);
    sprig_value data =
        sprig_build_buffer(b, "data", 0, 0, sprig_TypeRuntimeArray(b, sprig_TypeFloat(b, 32)));
    sprig_value position = sprig_build_built_in(b, SPRIG_BuiltIn_GlobalInvocationId,
                                                sprig_TypeVector(b, sprig_TypeInt(b, 32, 0), 3));
    sprig_value kernel = sprig_build_function(b, "main", sprig_TypeVoid(b), SPRIG_NO_TYPES);
    sprig_value index = sprig_CompositeExtract(b, sprig_Load(b, position), SPRIG_WORDS(0));
    sprig_value slot = sprig_AccessChain(b, data, SPRIG_VALUES(sprig_u32(b, 0), index));
    sprig_value input = sprig_Load(b, slot);
    sprig_value half = sprig_f32(b, 0.5F);
    sprig_value value = input;
    sprig_build_if(b, sprig_FOrdGreaterThan(b, input, half));
    for (int step = 0; step < ARITHMETIC_COUNT; step += 4) {
        sprig_value scaled = sprig_FMul(b, value, half);
        value = sprig_GL_FMax(b, sprig_FAdd(b, scaled, input), sprig_FSub(b, value, scaled));
    }
    sprig_Store(b, slot, value);
    sprig_build_end(b);
    sprig_build_end(b);
    sprig_build_entry_point(b, SPRIG_ExecutionModel_GLCompute, kernel);
    sprig_build_execution_mode(b, kernel, SPRIG_ExecutionMode_LocalSize, SPRIG_WORDS(64, 1, 1));
    return module;
}

static bool keep_words(void *user, const void *bytes, size_t size)
{
    subjects *all = user;
    if (size > sizeof all->words - 4 * all->word_count) {
        return false;
    }
    memcpy(all->words + all->word_count, bytes, size);
    all->word_count += size / 4;
    return true;
}

/* Each round has a context of its own. */
static bool build_and_write(subjects *all, bool skips_validation)
{
    sprig_context *context = sprig_context_create(NULL);
    sprig_builder *builder = sprig_builder_create(context);
    sprig_op module = build_kernel(builder);
    sprig_write_options options = {.skips_validation = skips_validation};
    all->word_count = 0;
    bool is_written =
        sprig_builder_finish(builder) == SPRIG_OK &&
        sprig_binary_write(context, module, &options, &(sprig_sink){keep_words, all}) == SPRIG_OK;
    sprig_context_destroy(context);
    return is_written;
}

/* Its context is made once, outside the timing. */
static bool assemble(subjects *all, bool skips_validation)
{
    spv_binary binary = NULL;
    bool is_written =
        spvTextToBinary(all->tools, all->text->str, all->text->length, &binary, NULL) ==
            SPV_SUCCESS &&
        (skips_validation ||
         spvValidateBinary(all->tools, binary->code, binary->wordCount, NULL) == SPV_SUCCESS);
    spvBinaryDestroy(binary);
    return is_written;
}

static double microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

int main(int argument_count, char **arguments)
{
    static subjects all;
    struct {
        const char *name;
        bool (*run)(subjects *all, bool skips_validation);
        bool skips_validation;
        double best;
    } rows[] = {
        {"SPIRV-Tools: assemble", assemble, true},
        {"SPIRV-Tools: assemble and validate", assemble, false},
        {"sprig: build and write", build_and_write, true},
        {"sprig: build, validate and write", build_and_write, false},
    };
    long round_count = argument_count > 1 ? strtol(arguments[1], NULL, 10) : 100;
    all.tools = spvContextCreate(SPV_ENV_UNIVERSAL_1_0);
    bool is_well =
        build_and_write(&all, false) &&
        spvBinaryToText(all.tools, all.words, all.word_count, 0, &all.text, NULL) == SPV_SUCCESS;
    for (long round = 0; round < round_count * 4; round++) {
        size_t row = (size_t)round % 4;
        double start = microseconds();
        for (int repeat = 0; is_well && repeat < BATCH; repeat++) {
            is_well = rows[row].run(&all, rows[row].skips_validation);
        }
        double each = (microseconds() - start) / BATCH;
        rows[row].best = round < 4 || each < rows[row].best ? each : rows[row].best;
    }
    if (!is_well) {
        (void)fputs("the kernel is not valid\n", stderr);
        return 1;
    }
    printf("| In process, 100 instructions | Microseconds | Times as fast as assembling |\n"
           "|---|--:|--:|\n");
    for (size_t row = 0; row < 4; row++) {
        printf("| %s | %.1f | %.1f |\n", rows[row].name, rows[row].best,
               rows[0].best / rows[row].best);
    }
    spvTextDestroy(all.text);
    spvContextDestroy(all.tools);
    return 0;
}
