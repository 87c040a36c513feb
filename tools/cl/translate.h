/* LLVM IR, as clang writes it for OpenCL, to sprig's IR. */
#ifndef SPRIG_TOOLS_CL_TRANSLATE_H
#define SPRIG_TOOLS_CL_TRANSLATE_H

#include "reader.h"

#include "ir/op.h"

/** Returns a MODULE op in which builtins are still calls to imports, or 0 after an error. */
spr_op cl_translate(sprig_context *context, const cl_source *input);

/** Completes the module once its builtins are lowered. */
void cl_finish(sprig_context *context, spr_op module);

#endif
