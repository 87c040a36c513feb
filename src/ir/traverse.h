/* Finding functions, symbol tables and definitions, in IR that is being changed. */
#ifndef SPRIG_IR_TRAVERSE_H
#define SPRIG_IR_TRAVERSE_H

#include "ir/build.h"
#include "ir/debug.h"
#include "ir/record.h"
#include "ir/rewrite.h"

/** The function with a body that follows `previous` in `root`, or the first if that is 0. */
spr_op spr_next_function(const sprig_context *context, spr_op root, spr_op previous);

#define SPR_FOR_FUNCTIONS(context, function, root)                        \
    for (spr_op function = spr_next_function(context, root, 0); function; \
         (function) = spr_next_function(context, root, function))

/** Likewise for ops with a symbol table, each before those that it holds. */
spr_op spr_next_symbol_table(const sprig_context *context, spr_op root, spr_op previous);

/** The operand as it is now, whatever was replaced since the op was last visited. */
static inline spr_ref spr_current_operand(sprig_context *context, spr_op op, uint32_t index)
{
    return spr_resolve(context, spr_operand(context, op, index));
}

/** Whether `operand` is a value that an op of this opcode defines. */
static inline bool spr_is_defined_by(const sprig_context *context, spr_ref operand, unsigned opcode)
{
    return spr_is_value(operand) && spr_opcode(context, operand) == opcode;
}

#endif
