#include "ir/traverse.h"

#include "ir/debug.h"

spr_op spr_next_function(const sprig_context *context, spr_op root, spr_op previous)
{
    spr_op op = previous ? spr_walk_past(context, root, previous) : root;
    while (op && (!spr_op_has(context, op, SPR_IS_FUNCTION) ||
                  spr_function_is_declaration(context, op))) {
        op = spr_walk_next(context, root, op);
    }
    return op;
}

spr_op spr_next_symbol_table(const sprig_context *context, spr_op root, spr_op previous)
{
    spr_op op = previous ? spr_walk_next(context, root, previous) : root;
    while (op && !spr_op_has(context, op, SPR_HAS_SYMBOL_TABLE)) {
        op = spr_op_has(context, op, SPR_IS_FUNCTION) ? spr_walk_past(context, root, op)
                                                      : spr_walk_next(context, root, op);
    }
    return op;
}
