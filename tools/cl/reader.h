/* Getting a verified LLVM module from a file's bytes, or from clang. */
#ifndef SPRIG_TOOLS_CL_READER_H
#define SPRIG_TOOLS_CL_READER_H

#include "ir/source.h"

#include <llvm-c/Types.h>

typedef struct cl_source {
    LLVMModuleRef module;
    spr_position start;       /* 0 for bitcode, which has no lines to point at. */
    spr_text_map definitions; /* The position of each function and variable, by name. */
} cl_source;

/**
 * Parses bitcode or assembly into a zeroed `result`. Returns false after an error. LLVM's readers
 * may crash on damaged input; the process then says so and ends with status 1.
 */
bool cl_read(sprig_context *context, LLVMContextRef llvm, const sprig_source *input,
             cl_source *result);

/**
 * Runs `arguments`, which end in NULL, and collects what the program writes. Its errors go straight
 * to the user. Returns its exit status, or -1 with `errno` set if it could not be started.
 */
int cl_capture(char *const *arguments, spr_buffer *output);

#endif
