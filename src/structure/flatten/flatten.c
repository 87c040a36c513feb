/* A module as a whole. */
#include "structure/flatten/flattener.h"
#include "structure/structure.h"

static void flatten_module_op(spr_flattener *flattener, spr_op op)
{
    sprig_context *context = flattener->context;
    unsigned opcode = spr_opcode(context, op);
    flattener->current_op = flattener->next_global = op;
    if (spr_stands_for_operand(opcode) && !spr_attribute(context, op, SPR_KEY_SYMBOL_NAME)) {
        flattener->next_global = spr_next(context, op);
        spr_unlink(context, op);
        spr_flatten_value(flattener, op);
    } else if (!spr_op_has(context, op, SPR_IS_FUNCTION)) {
        spr_flatten_global(flattener, op);
    } else if (!spr_function_is_declaration(context, op)) {
        spr_flatten_function(flattener, op);
    }
}

bool spr_flatten(sprig_context *context, spr_op module)
{
    if (spr_is_flat(context, module)) {
        return true;
    }
    spr_pool *pool = spr_scratch_create(context);
    spr_flattener flattener = {context, pool, module, .cfg = {.context = context, .pool = pool}};
    bool had_replaced_ops = context->has_replaced_ops;
    SPR_RESERVE(pool, &flattener.stack, 16);
    flattener.recursion.counters[0] = &flattener.stack.count;
    spr_flatten_types(&flattener);
    for (spr_op op = spr_first_child(context, spr_first_child(context, module)), next = 0; op;
         op = next) {
        next = spr_next(context, op);
        flatten_module_op(&flattener, op);
    }
    if (flattener.has_early_use) {
        spr_resolve_nested(context, module);
    }
    context->has_replaced_ops = had_replaced_ops;
    spr_set_attribute(context, module, SPR_KEY_EXPLICIT_BLOCKS, 0);
    spr_mark_flat(context, module);
    spr_pool_destroy(pool);
    return !flattener.has_failed;
}
