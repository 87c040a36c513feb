/* The parts of the inliner. */
#ifndef SPRIG_PASSES_INLINE_INLINE_H
#define SPRIG_PASSES_INLINE_INLINE_H

#include "ir/clone.h"
#include "ir/traverse.h"
#include "optimize/inline_debug.h"
#include "structure/view.h"

static inline bool spr_is_return(const sprig_context *context, spr_op op)
{
    unsigned opcode = spr_opcode(context, op);
    return opcode == SPR_OP_Return || opcode == SPR_OP_ReturnValue || opcode == SPR_OP_FUNC_RETURN;
}

/** Whether a phi, a variable and an undefined value may all have this type in `module`. */
bool spr_is_plain_data(const sprig_context *context, spr_op module, spr_type type);

/**
 * A copy of a function, with no parent, whose body is one block that ends in its only return. That
 * block holds a loop that runs once, which the original returns break out of. 0 if it cannot be.
 */
spr_op spr_single_exit_copy(spr_cloner *cloner, spr_view *view, spr_op function);

#endif
