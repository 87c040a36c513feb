/* Reads a module, runs passes that its size picks, and writes it. */
#include "fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const pipelines[] = {
        "inline,canonicalize,cse,symbol-dce",
        "canonicalize,spirv-rewrite-inserts,spirv-canonicalize-gl,spirv-webgpu-prepare,cse",
        "spirv-unify-aliased-resource,decorate-spirv-composite-type-layout,spirv-update-vce",
        "strip-debug,spirv-promote-to-replicated-constants,spirv-lower-opencl-builtins,inline",
    };
    fuzz_run run;
    fuzz_start(&run);
    sprig_op root;
    if (fuzz_load(&run, data, size, (sprig_load_options){0}, &root) &&
        fuzz_succeeds(&run, sprig_passes_run(run.context, root, pipelines[size / 4 % 4]))) {
        fuzz_write_and_read(&run, root);
    }
    sprig_context_destroy(run.context);
    return 0;
}
