/* Lowering of calls to OpenCL C's builtin functions. */
#ifndef SPRIG_OPENCL_OPENCL_H
#define SPRIG_OPENCL_OPENCL_H

#include "ir/op.h"

/**
 * Turns each call to an imported builtin in a MODULE, which becomes flat if it has any, into
 * instructions, and removes the imports. Entry points gain the built-in variables that they now
 * use, and a `requires` grows to cover the new instructions. Imports that are the user's own stay.
 * Returns false after an error, such as a call to a builtin that is unknown or that does not take
 * such arguments. Hints that SPIR-V 1.`version` lacks are left out: before 1.4, the signedness of
 * texels.
 */
bool spr_lower_opencl_builtins(sprig_context *context, spr_op module, uint32_t version);

/**
 * Gives atomics, barriers and fences the one scope and order that OpenCL 1.2 has for each. Returns
 * false after an error, if that would make one weaker.
 */
bool spr_fit_to_opencl_1_2(sprig_context *context, spr_op module);

#endif
