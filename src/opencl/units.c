#include "opencl/units.h"

#include "analysis/call_graph.h"
#include "ir/build.h"

static bool starts_by_storing(const sprig_context *context, spr_op function, spr_op variable)
{
    spr_op first = spr_first_after_variables(context, function);
    while (spr_opcode(context, first) == SPR_OP_PtrCastToGeneric) {
        first = spr_next(context, first);
    }
    return spr_opcode(context, first) == SPR_OP_Store &&
           spr_operand(context, first, 0) == spr_symbol_ref(variable);
}

spr_op spr_append_parameter(sprig_context *context, spr_pool *pool, spr_op function, spr_type type)
{
    spr_refs present = spr_node_operands(context, spr_op_type(context, function));
    spr_words types = {0};
    spr_words_append(pool, &types, present.items + 1, present.count - 1);
    spr_words_push(pool, &types, type);
    spr_type longer = spr_function_type(context, present.items[0], SPR_REFS_OF(&types));
    spr_op_at(context, function)->type = longer;
    spr_builder builder = spr_builder_before(
        context, spr_first_instruction(context, spr_first_child(context, function)));
    return spr_build(&builder, SPR_OP_ARGUMENT, type, SPR_NO_REFS);
}

/* Every invocation stores the same pointer, and all have done so before one loads it. */
static void add_stored_parameter(sprig_context *context, spr_pool *pool, spr_op function,
                                 spr_op variable)
{
    spr_op parameter = spr_append_parameter(
        context, pool, function, spr_type_pointee(context, spr_op_type(context, variable)));
    spr_builder builder = spr_builder_before(context, spr_first_after_variables(context, function));
    SPR_EMIT(&builder, Store, spr_symbol_ref(variable), parameter);
    spr_node group = spr_i32(context, SPR_Scope_Workgroup);
    spr_node semantics = spr_i32(context, SPR_MemorySemantics_SequentiallyConsistent |
                                              SPR_MemorySemantics_WorkgroupMemory);
    spr_build(&builder, SPR_OP_ControlBarrier, 0, SPR_REFS(group, group, semantics));
}

void spr_pass_in_dynamic_local(sprig_context *context, spr_pool *pool, spr_op variable)
{
    spr_call_graph graph = {.context = context, .pool = pool};
    spr_words reached = {0};
    spr_call_graph_build(&graph, spr_owner(context, variable));
    SPR_FOR_CHILDREN (context, entry, spr_parent(context, variable)) {
        spr_op function = spr_index(spr_operand(context, entry, SPR_ENTRY_FUNCTION));
        if (spr_opcode(context, entry) != SPR_OP_EntryPoint ||
            starts_by_storing(context, function, variable)) {
            continue;
        }
        spr_reached_globals(&graph, spr_symbol_ref(function), &reached);
        for (uint32_t index = 0; index < reached.count; index++) {
            if (reached.items[index] == variable) {
                add_stored_parameter(context, pool, function, variable);
            }
        }
    }
}
