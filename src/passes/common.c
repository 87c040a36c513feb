#include "passes/common.h"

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

spr_node spr_splat(sprig_context *context, spr_type type, uint64_t bits)
{
    spr_type lane = spr_type_lane(context, type);
    spr_node number = spr_number(context, lane, bits);
    return lane == type ? number : spr_dense(context, type, SPR_REFS(number));
}

spr_op spr_build_splat(const spr_builder *builder, spr_type type, uint64_t bits)
{
    spr_node constant = spr_splat(builder->context, type, bits);
    return spr_build(builder, SPR_OP_Constant, type, SPR_REFS(constant));
}

spr_op spr_build_for(sprig_context *context, spr_op origin, unsigned opcode, spr_type type,
                     spr_refs operands)
{
    spr_builder builder = spr_builder_before(context, origin);
    spr_op op = spr_build(&builder, opcode, type, operands);
    spr_set_debug_location(context, op,
                           spr_location_line(context, spr_debug_location(context, origin)));
    return op;
}

void spr_change_op(sprig_context *context, spr_op op, unsigned opcode, spr_refs operands)
{
    spr_op_at(context, op)->opcode = (uint16_t)opcode;
    spr_set_operands(context, op, operands);
}
