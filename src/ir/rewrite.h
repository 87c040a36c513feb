/* Erasing and replacing ops.
 *
 * Ops keep no lists of their uses. A replaced op becomes a forwarding address, which its users
 * follow when they are next visited; `spr_resolve_nested` visits all that are left. */
#ifndef SPRIG_IR_REWRITE_H
#define SPRIG_IR_REWRITE_H

#include "ir/op.h"

/** Unlinks an op that has no uses, with all that it holds. */
void spr_erase(sprig_context *context, spr_op op);
bool spr_uses_erased_op(const sprig_context *context, spr_op op);

/**
 * Unlinks a value, block or symbol, and makes its uses stand for the op `replacement`. In a flat
 * module, a value may also give way to a constant or a symbol.
 */
void spr_replace(sprig_context *context, spr_op op, spr_ref replacement);

spr_ref spr_resolve_replaced(sprig_context *context, spr_ref operand);

/** What an operand now stands for. Does not look into nodes. */
static inline spr_ref spr_resolve(sprig_context *context, spr_ref operand)
{
    bool is_replaced = operand < SPR_TAG_NODE && spr_opcode(context, operand) == SPR_OP_REPLACED;
    return is_replaced ? spr_resolve_replaced(context, operand) : operand;
}

void spr_resolve_operands(sprig_context *context, spr_op op);

/** Resolves every operand in `root`, and every symbol in its types and attributes. */
void spr_resolve_nested(sprig_context *context, spr_op root);

#endif
