/* Optimizes each valid binary in several ways, none of which may fail or give an invalid one.
 *
 * Changes to bytes seldom leave a module valid, so most mutations here work on instructions. */
#include "fuzzing.h"

#include <sprig/spirv.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most_size, unsigned seed);

enum {
    HEADER_WORDS = 5,
    MOST_WORDS = 1 << 14,
    MOST_TRIES = 64,
    NEIGHBOURHOOD = 24, /* In instructions. */
};

/* Parts that run first leave the later ones code that no front end writes. */
static const char *const partial_pipelines[] = {
    "promote-variables,optimize",
    "inline-calls,split-variables,promote-variables,number-values,unroll-loops,simplify-branches",
    "localize-privates,forward-memory,make-selects,hoist-invariants,fold",
    "optimize-size,optimize",
    "eliminate-dead-code-aggressive,trim-capabilities",
};

/* Returns whether the module was valid to begin with. */
static bool optimize_if_valid(const uint8_t *data, size_t size, const char *passes)
{
    fuzz_run run;
    fuzz_start(&run);
    sprig_op root;
    bool is_valid =
        fuzz_load(&run, data, size, (sprig_load_options){.form = SPRIG_FORM_BINARY}, &root) &&
        fuzz_succeeds(&run, sprig_module_validate(run.context, root, NULL));
    if (is_valid) {
        fuzz_require(&run,
                     sprig_passes_run(run.context, root, passes) == SPRIG_OK &&
                         fuzz_write_and_read(&run, root),
                     passes);
    }
    sprig_context_destroy(run.context);
    return is_valid;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!optimize_if_valid(data, size, "optimize")) {
        return -1; /* Keeps it out of the corpus. */
    }
    size_t count = sizeof partial_pipelines / sizeof *partial_pipelines;
    optimize_if_valid(data, size, "optimize-size");
    optimize_if_valid(data, size, partial_pipelines[size / 4 % count]);
    return 0;
}

/* Mutation */

typedef struct mutated_module {
    uint32_t words[MOST_WORDS];
    uint32_t starts[MOST_WORDS]; /* Of the instructions, and of what follows the last. */
    uint32_t word_count, count, first_function;
    uint64_t seed;
} mutated_module;

static uint32_t below(mutated_module *module, uint32_t bound)
{
    module->seed = module->seed * UINT64_C(6364136223846793005) + 1;
    return (uint32_t)(module->seed >> 33) % bound;
}

static uint32_t *instruction_at(mutated_module *module, uint32_t index)
{
    return module->words + module->starts[index];
}

static uint32_t length_of(const uint32_t *instruction)
{
    return instruction[0] >> 16;
}

static uint32_t opcode_of(const uint32_t *instruction)
{
    return instruction[0] & 0xFFFF;
}

/* Returns whether they fill the module, and some are in a function. */
static bool find_instructions(mutated_module *module)
{
    uint32_t start = HEADER_WORDS;
    module->count = module->first_function = 0;
    for (; start < module->word_count && length_of(module->words + start) > 0;
         start += length_of(module->words + start)) {
        if (!module->first_function && opcode_of(module->words + start) == SPRIG_OP_Function) {
            module->first_function = module->count;
        }
        module->starts[module->count++] = start;
    }
    module->starts[module->count] = start;
    return start == module->word_count && module->first_function;
}

/* An instruction near another, or now and then one ahead of the functions. */
static uint32_t pick_near(mutated_module *module, uint32_t index)
{
    uint32_t near = index + below(module, 2 * NEIGHBOURHOOD) - NEIGHBOURHOOD;
    return near < module->count && below(module, 4) ? near : below(module, module->first_function);
}

/* Where the result is, if the instruction has one. */
static uint32_t result_place(const uint32_t *instruction)
{
    return opcode_of(instruction) == SPRIG_OP_Label ? 1 : 2;
}

/* The type of what the instruction defines, or 0 for a label. */
static uint32_t type_of(const uint32_t *instruction)
{
    return opcode_of(instruction) == SPRIG_OP_Label ? 0 : instruction[1];
}

/* Puts another label or value of the same type in the place of an id. */
static void swap_id(mutated_module *module, uint32_t user, uint32_t *id)
{
    const uint32_t *old = NULL;
    for (uint32_t index = 0; index < module->count; index++) {
        const uint32_t *other = instruction_at(module, index);
        bool defines = length_of(other) > result_place(other) && other[result_place(other)] == *id;
        old = defines && (!old || result_place(other) == 1) ? other : old;
    }
    for (unsigned try = 0; old && try < MOST_TRIES; try++) {
        const uint32_t *other = instruction_at(module, pick_near(module, user));
        if (length_of(other) > result_place(other) && type_of(other) == type_of(old)) {
            *id = other[result_place(other)];
            return;
        }
    }
}

/* Replaces an instruction, or none of it, by `length` words. */
static void splice(mutated_module *module, uint32_t index, bool replaces, const uint32_t *words,
                   uint32_t length)
{
    uint32_t *place = instruction_at(module, index);
    uint32_t removed = replaces ? length_of(place) : 0;
    memmove(place + length, place + removed,
            (module->word_count - module->starts[index] - removed) * sizeof *place);
    memcpy(place, words, length * sizeof *place);
    module->word_count += length - removed;
}

static void mutate_instruction(mutated_module *module)
{
    uint32_t index = module->first_function + below(module, module->count - module->first_function);
    uint32_t *instruction = instruction_at(module, index);
    const uint32_t *other = instruction_at(module, pick_near(module, index));
    uint32_t copy[16];
    uint32_t kind = below(module, 8);
    if (kind < 5) {
        swap_id(module, index,
                instruction + length_of(instruction) - 1 - below(module, length_of(instruction)));
    } else if (length_of(other) <= sizeof copy / sizeof *copy) {
        /* The other takes its place, or goes ahead of it, or it goes. */
        memcpy(copy, other, length_of(other) * sizeof *copy);
        splice(module, index, kind != 6, copy, kind == 7 ? 0 : length_of(other));
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most_size, unsigned seed)
{
    static mutated_module module;
    if (seed % 8 == 0 || size > sizeof module.words / 2) {
        return LLVMFuzzerMutate(data, size, most_size);
    }
    memcpy(module.words, data, size);
    module.word_count = (uint32_t)(size / 4);
    module.seed = seed;
    if (!find_instructions(&module)) {
        return LLVMFuzzerMutate(data, size, most_size);
    }
    mutate_instruction(&module);
    size_t new_size = module.word_count * sizeof *module.words;
    if (new_size > most_size) {
        return size;
    }
    memcpy(data, module.words, new_size);
    return new_size;
}
