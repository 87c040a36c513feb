/* Runs each kernel of a module on the built-in device, with checks and without. */
#include "fuzzing.h"

enum {
    MOST_ARGUMENTS = 16,
    ARGUMENT_SIZE = 1024,
    MOST_STEPS = 20000,
    LARGEST_BLOCK = 1 << 24,
};

typedef struct fuzzed_arguments {
    sprig_argument items[MOST_ARGUMENTS];
    size_t count;
} fuzzed_arguments;

/* A small module may rightly ask for gigabytes. */
static void *reallocate_modestly(void *user, void *block, size_t old_size, size_t new_size)
{
    (void)user;
    (void)old_size;
    if (new_size == 0) {
        free(block);
    }
    return new_size == 0 || new_size > LARGEST_BLOCK ? NULL : realloc(block, new_size);
}

/* It serves as a buffer, an image or a sampler. Small numbers keep most indices in bounds. */
static void add_argument(fuzzed_arguments *arguments, sprig_argument_kind kind,
                         const sprig_variable *variable)
{
    uint32_t *words = arguments->count < MOST_ARGUMENTS ? malloc(ARGUMENT_SIZE) : NULL;
    if (!words) {
        return;
    }
    uint32_t position = (uint32_t)arguments->count++;
    for (uint32_t index = 0; index < ARGUMENT_SIZE / sizeof *words; index++) {
        words[index] = (index + position) % 5;
    }
    arguments->items[position] = (sprig_argument){
        kind,
        variable->set,
        variable->binding,
        words,
        ARGUMENT_SIZE,
        .image = {{4, 2, 6}, 4 - position % 4, 4, (sprig_channel_kind)(position % 3)},
        .sampler = {(sprig_SamplerAddressingMode)(position % 5), position % 2},
    };
}

static bool drop_output(void *user, const void *bytes, size_t size)
{
    (void)user;
    (void)bytes;
    (void)size;
    return true;
}

static void run_kernel(fuzz_run *run, sprig_op module, const sprig_reflection *reflection,
                       const sprig_entry_point *entry, bool skips_checks)
{
    fuzzed_arguments arguments = {0};
    for (size_t index = 0; index < entry->parameter_count; index++) {
        add_argument(&arguments, SPRIG_ARGUMENT_PARAMETER, &entry->parameters[index]);
    }
    for (size_t index = 0; index < entry->use_count; index++) {
        const sprig_variable *variable = &reflection->variables[entry->uses[index]];
        if (variable->role == SPRIG_ROLE_PUSH_CONSTANTS) {
            add_argument(&arguments, SPRIG_ARGUMENT_PUSH_CONSTANTS, variable);
        } else if (variable->binding != SPRIG_ABSENT) {
            add_argument(&arguments, SPRIG_ARGUMENT_BINDING, variable);
        }
    }
    sprig_run_options options = {
        entry->name,
        arguments.items,
        arguments.count,
        .groups = {2},
        .group_size = {3, 2},
        .subgroup_size = skips_checks ? 4 : 0,
        .skips_checks = skips_checks,
        .most_steps = MOST_STEPS,
        .output = {drop_output},
    };
    run->errors = 0;
    sprig_status status = sprig_module_run(run->context, module, &options);
    if (status != SPRIG_ERROR_OUT_OF_MEMORY) {
        fuzz_succeeds(run, status);
    }
    for (size_t index = 0; index < arguments.count; index++) {
        free(arguments.items[index].bytes);
    }
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

static uint32_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 32);
}

/* Only a valid module reaches the device, and few changes of bytes leave one. So most mutations
 * turn one word into a neighbouring id or opcode, another of the module's words, or an edge case.
 */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    static const uint32_t edges[] = {0, 1, 2, 3, 8, 16, 64, 65536, INT32_MAX, 1U << 31, UINT32_MAX};
    uint64_t state = seed;
    size_t count = size / sizeof(uint32_t);
    uint32_t kind = next_random(&state) % 8;
    if (count == 0 || kind == 0) {
        return LLVMFuzzerMutate(data, size, most);
    }
    uint32_t word = 0;
    size_t place = next_random(&state) % count;
    memcpy(&word, data + (kind < 3 ? next_random(&state) % count : place) * sizeof word,
           sizeof word);
    if (kind >= 3) {
        word = kind == 3 ? edges[next_random(&state) % (sizeof edges / sizeof *edges)]
                         : word + next_random(&state) % 17 - 8;
    }
    memcpy(data + place * sizeof word, &word, sizeof word);
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_run run = {0};
    run.context =
        sprig_context_create(&(sprig_options){reallocate_modestly, fuzz_note_diagnostic, &run});
    sprig_source source = {.name = "input", .bytes = data, .size = size};
    sprig_op module;
    sprig_reflection reflection;
    if (sprig_source_load(run.context, &source, NULL, &module) == SPRIG_OK &&
        sprig_module_find(run.context, module, NULL, &module) == SPRIG_OK &&
        sprig_module_reflect(run.context, module, &reflection) == SPRIG_OK) {
        for (size_t index = 0; index < reflection.entry_point_count; index++) {
            run_kernel(&run, module, &reflection, &reflection.entry_points[index], false);
            run_kernel(&run, module, &reflection, &reflection.entry_points[index], true);
        }
    }
    sprig_context_destroy(run.context);
    return 0;
}
