/* Which variables, and which of their members, a module's code mentions. */
#include "analysis/call_graph.h"
#include "api/reflect/reflector.h"
#include "ir/constant.h"

/* Keys of `accesses` that are no member's index. */
#define ACCESSED_AT_ALL UINT32_MAX
#define ACCESSED_AS_A_WHOLE (UINT32_MAX - 1)

/* The member that `op` picks from its operand, which is a variable. */
static uint32_t accessed_member(const sprig_context *context, spr_op op, uint32_t operand,
                                spr_op variable)
{
    unsigned opcode = spr_opcode(context, op);
    bool is_chain = opcode == SPR_OP_AccessChain || opcode == SPR_OP_InBoundsAccessChain;
    if (operand != 0 || !(is_chain || opcode == SPR_OP_ArrayLength)) {
        return ACCESSED_AS_A_WHOLE;
    }
    if (!is_chain) {
        return spr_literal_value(context, spr_operand(context, op, SPR_ARRAY_LENGTH_MEMBER));
    }
    uint32_t place = 1;
    for (spr_type type = spr_type_pointee(context, spr_op_type(context, variable));
         spr_is_array_type(context, type); type = spr_node_operand(context, type, 0)) {
        place++;
    }
    uint64_t member = 0;
    bool is_known = spr_constant_integer(context, spr_operand(context, op, place), &member);
    return is_known && member < ACCESSED_AS_A_WHOLE ? (uint32_t)member : ACCESSED_AS_A_WHOLE;
}

spr_op spr_variable_named_by(const sprig_context *context, spr_ref operand)
{
    unsigned definer = spr_is_value(operand) ? spr_opcode(context, operand) : SPR_OP_Nop;
    operand = definer == SPR_OP_ADDRESS_OF ? spr_operand(context, operand, 0) : operand;
    return definer == SPR_OP_ARGUMENT || spr_is_global_variable(context, operand)
               ? spr_index(operand)
               : 0;
}

static void note_accesses_of(spr_reflector *reflector, spr_op op)
{
    const sprig_context *context = reflector->context;
    spr_refs operands = spr_operands(context, op);
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_op variable = spr_variable_named_by(context, operands.items[index]);
        if (variable) {
            uint32_t member = accessed_member(context, op, index, variable);
            *spr_map_slot(reflector->pool, &reflector->accesses, spr_pair(variable, member)) = true;
            *spr_map_slot(reflector->pool, &reflector->accesses,
                          spr_pair(variable, ACCESSED_AT_ALL)) = true;
        }
    }
}

void spr_reflect_accesses(spr_reflector *reflector)
{
    const sprig_context *context = reflector->context;
    SPR_FOR_CHILDREN (context, function, spr_first_child(context, reflector->module)) {
        SPR_FOR_NESTED (context, op, function) {
            if (spr_opcode(context, op) != SPR_OP_ADDRESS_OF && !spr_is_of_debug_set(context, op)) {
                note_accesses_of(reflector, op);
            }
        }
    }
}

bool spr_is_mentioned(const spr_reflector *reflector, spr_op variable)
{
    return spr_map_get(&reflector->accesses, spr_pair(variable, ACCESSED_AT_ALL));
}

static bool is_accessed(const spr_reflector *reflector, const sprig_variable *variable,
                        uint32_t member)
{
    return spr_map_get(&reflector->accesses, spr_pair(variable->op.index, member));
}

void spr_reflect_usage(spr_reflector *reflector, sprig_variable *variable)
{
    enum {
        MOST_MEMBERS = 1024 /* Many variables may share a struct, and each has a list. */
    };
    const sprig_shape *block = spr_shape_without_arrays(variable->shape);
    variable->is_used = spr_is_mentioned(reflector, variable->op.index);
    if (block->kind != SPRIG_SHAPE_STRUCT || block->count > MOST_MEMBERS) {
        return;
    }
    bool *members = spr_pool_zeroed(reflector->context->pool, block->count, sizeof *members);
    bool is_whole = is_accessed(reflector, variable, ACCESSED_AS_A_WHOLE);
    for (uint32_t index = 0; variable->is_used && index < block->count; index++) {
        members[index] = is_whole || is_accessed(reflector, variable, index);
    }
    variable->used_members = members;
}
