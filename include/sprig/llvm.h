/* LLVM IR to SPIR-V. This part is optional: it is the library `sprig_llvm`, which needs LLVM 22.
 * Deeply nested input takes more stack than the rest of sprig does. */
#ifndef SPRIG_LLVM_H
#define SPRIG_LLVM_H

#include <llvm-c/Types.h>
#include <sprig/sprig.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Parses and verifies bitcode or assembly. `llvm` owns the module. LLVM's readers may crash or end
 * the process on damaged input.
 */
sprig_status sprig_llvm_parse(sprig_context *context, const sprig_source *source,
                              LLVMContextRef llvm, LLVMModuleRef *module);

typedef struct sprig_llvm_options {
    /** As in sprig_target. One such as "spv1.4" asks for that version; any other limits it. */
    const char *environment;
    /** What the module was parsed from, or NULL. Errors point into it if it is assembly. */
    const sprig_source *source;
} sprig_llvm_options;

/**
 * Makes a `spirv.module` in which builtins are lowered and `requires` is deduced. `input` must pass
 * LLVM's verifier, and gets its target's data layout if it has none.
 */
sprig_status sprig_llvm_translate(sprig_context *context, LLVMModuleRef input,
                                  const sprig_llvm_options *options, sprig_op *module);

#ifdef __cplusplus
}
#endif

#endif
