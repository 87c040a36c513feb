/* What is left to do once the builtins are gone. */
#include "translate.h"

#include "ir/type.h"
#include "passes/dead_code.h"

static void cast_arguments(sprig_context *context, spr_op call)
{
    spr_type callee = spr_type_of(context, spr_operand(context, call, 0));
    spr_refs types = spr_function_type_parameters(context, callee);
    spr_builder builder = spr_builder_before(context, call);
    for (uint32_t index = 0; index < types.count; index++) {
        spr_ref argument = spr_operand(context, call, index + 1);
        if (spr_type_of(context, argument) != types.items[index]) {
            spr_op cast =
                spr_build(&builder, SPR_OP_Bitcast, types.items[index], SPR_REFS(argument));
            spr_set_operand(context, call, index + 1, cast);
        }
    }
}

void cl_finish(sprig_context *context, spr_op module)
{
    spr_dead_code dead_code = {.context = context, .pool = spr_scratch_create(context)};
    SPR_FOR_CHILDREN (context, function, spr_first_child(context, module)) {
        if (spr_opcode(context, function) != SPR_OP_Function) {
            continue;
        }
        spr_remove_dead_code(&dead_code, function);
        SPR_FOR_NESTED (context, op, function) {
            if (spr_opcode(context, op) == SPR_OP_FunctionCall) {
                cast_arguments(context, op);
            }
        }
    }
    spr_pool_destroy(dead_code.pool);
}
