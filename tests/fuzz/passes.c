/* Reads a module, runs passes that its size picks, and writes it. A module that was valid must stay
 * valid. */
#include "fuzzing.h"

typedef struct fuzzed_pipeline {
    const char *passes;
    bool may_refuse; /* One of the passes reports what it cannot do as an error. */
} fuzzed_pipeline;

static const fuzzed_pipeline pipelines[] = {
    {"inline,canonicalize,cse,symbol-dce"},
    {"canonicalize,spirv-rewrite-inserts,spirv-canonicalize-gl,spirv-webgpu-prepare,cse"},
    {"strip-debug,spirv-promote-to-replicated-constants,inline"},
    {"spirv-unify-aliased-resource,decorate-spirv-composite-type-layout,spirv-update-vce", true},
    {"spirv-lower-opencl-builtins", true},
    {"optimize"},
    {"optimize-size"},
    {"freeze-spec-const,legalize-hlsl", true},
};

/* In a context of its own, since writing lowers the ABI and deduces the requirements. */
static bool is_valid_module(const uint8_t *data, size_t size)
{
    fuzz_run run;
    fuzz_start(&run);
    sprig_op root;
    bool is_valid = fuzz_load(&run, data, size, (sprig_load_options){0}, &root) &&
                    fuzz_write_and_read(&run, root);
    sprig_context_destroy(run.context);
    return is_valid;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const fuzzed_pipeline *pipeline = &pipelines[size / 4 % (sizeof pipelines / sizeof *pipelines)];
    fuzz_run run;
    fuzz_start(&run);
    sprig_op root;
    if (fuzz_load(&run, data, size, (sprig_load_options){0}, &root)) {
        bool has_run = fuzz_succeeds(&run, sprig_passes_run(run.context, root, pipeline->passes));
        bool is_acceptable = has_run ? fuzz_write_and_read(&run, root) : pipeline->may_refuse;
        fuzz_require(&run, is_acceptable || !is_valid_module(data, size),
                     "passes keep a module valid");
    }
    sprig_context_destroy(run.context);
    return 0;
}
