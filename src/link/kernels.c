/* What linking means for kernels: weak ones, contraction across a call, and names. */
#include "analysis/call_graph.h"
#include "ir/decoration.h"
#include "ir/rewrite.h"
#include "ir/symbol.h"
#include "link/linker.h"
#include "opencl/units.h"

static bool is_kernel_entry(const sprig_context *context, spr_op op)
{
    return spr_opcode(context, op) == SPR_OP_EntryPoint &&
           spr_operand(context, op, 0) == SPR_LITERAL(SPR_ExecutionModel_Kernel);
}

static bool is_execution_mode(const sprig_context *context, spr_op op)
{
    return spr_opcode(context, op) == SPR_OP_ExecutionMode ||
           spr_opcode(context, op) == SPR_OP_ExecutionModeId;
}

static void erase_dropped(sprig_context *context, spr_op module, const spr_map *dropped)
{
    for (spr_op op = spr_first_child(context, spr_first_child(context, module)), next = 0; op;
         op = next) {
        next = spr_next(context, op);
        if (spr_map_get(dropped, is_execution_mode(context, op)
                                     ? spr_index(spr_operand(context, op, 0))
                                     : op)) {
            spr_erase(context, op);
        }
    }
}

void spr_drop_weak_kernels(spr_linker *linker, spr_refs modules)
{
    sprig_context *context = linker->context;
    spr_map markers = {0}; /* By module and name. */
    spr_map winners = {0}; /* By name. */
    spr_map dropped = {0};
    for (uint32_t index = 0; index < modules.count; index++) {
        spr_op body = spr_first_child(context, modules.items[index]);
        SPR_FOR_CHILDREN (context, op, body) {
            spr_node name =
                spr_name_after(context, spr_linkage_name(context, op), SPR_WEAK_KERNEL_MARKER);
            if (name) {
                *spr_map_slot(linker->pool, &markers, spr_pair(body, name)) = op;
            }
        }
        SPR_FOR_CHILDREN (context, entry, body) {
            spr_node name = spr_operand(context, entry, SPR_ENTRY_NAME);
            if (!is_kernel_entry(context, entry)) {
                continue;
            }
            spr_op *winner = spr_map_slot(linker->pool, &winners, name);
            spr_op loser = !*winner                                      ? 0
                           : spr_map_get(&markers, spr_pair(body, name)) ? entry
                                                                         : *winner;
            spr_op marker = spr_map_get(&markers, spr_pair(spr_parent(context, loser), name));
            *winner = loser == entry ? *winner : entry;
            if (marker) {
                *spr_map_slot(linker->pool, &dropped, marker) = true;
                *spr_map_slot(linker->pool, &dropped, loser) = true;
                *spr_map_slot(linker->pool, &dropped,
                              spr_index(spr_operand(context, loser, SPR_ENTRY_FUNCTION))) = true;
            }
        }
    }
    for (uint32_t index = 0; index < modules.count && dropped.count > 0; index++) {
        erase_dropped(context, modules.items[index], &dropped);
    }
}

static bool forbids_contraction(const sprig_context *context, spr_op op)
{
    return is_execution_mode(context, op) && spr_operand(context, op, SPR_MODE_NUMBER) ==
                                                 SPR_LITERAL(SPR_ExecutionMode_ContractionOff);
}

static bool has_plain_product(const sprig_context *context, spr_op function)
{
    SPR_FOR_NESTED (context, op, function) {
        uint32_t flags = 0;
        spr_decoration_word(context, spr_attributes(context, op), SPR_Decoration_FPFastMathMode,
                            &flags);
        if (spr_opcode(context, op) == SPR_OP_FMul &&
            !(flags & (SPR_FPFastMathMode_Fast | SPR_FPFastMathMode_AllowContract))) {
            return true;
        }
    }
    return false;
}

/* Only an entry point can forbid contraction, so a library's products count as exact. */
void spr_find_exact_functions(spr_linker *linker, spr_op module)
{
    const sprig_context *context = linker->context;
    bool has_kernel = false;
    bool is_forbidden = false;
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, module)) {
        has_kernel |= is_kernel_entry(context, op);
        is_forbidden |= forbids_contraction(context, op);
    }
    if ((has_kernel && !is_forbidden) || spr_operand(context, module, SPR_MODULE_MEMORY_MODEL) !=
                                             SPR_LITERAL(SPR_MemoryModel_OpenCL)) {
        return;
    }
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, module)) {
        if (has_plain_product(context, op)) {
            *spr_map_slot(linker->pool, &linker->exact_functions, op) = module;
        }
    }
}

/* Marks the callers of exact functions of other inputs, and their callers. */
static void find_callers_of_exact(spr_linker *linker, spr_map *callers)
{
    spr_call_graph graph = {.context = linker->context, .pool = linker->pool};
    spr_call_graph_build(&graph, linker->module);
    spr_map *exact = &linker->exact_functions;
    for (uint32_t index = 0; index < graph.bottom_up.count; index++) {
        spr_op function = graph.bottom_up.items[index];
        const spr_call_node *node = spr_call_node_of(&graph, function);
        for (uint32_t place = 0; place < node->callee_count; place++) {
            spr_op callee = spr_index(graph.callees.items[node->first_callee + place]);
            spr_op origin = spr_map_get(exact, callee);
            if (origin && !spr_map_get(exact, function)) {
                *spr_map_slot(linker->pool, exact, function) = origin;
            }
            if (spr_map_get(callers, callee) ||
                (origin && origin != spr_map_get(&linker->origins, function))) {
                *spr_map_slot(linker->pool, callers, function) = true;
            }
        }
    }
}

void spr_keep_functions_exact(spr_linker *linker)
{
    sprig_context *context = linker->context;
    spr_builder builder = {context, spr_first_child(context, linker->module)};
    spr_map callers = {0};
    if (linker->exact_functions.count == 0) {
        return;
    }
    find_callers_of_exact(linker, &callers);
    SPR_FOR_CHILDREN (context, op, builder.parent) {
        if (forbids_contraction(context, op) ||
            (is_execution_mode(context, op) &&
             spr_operand(context, op, SPR_MODE_NUMBER) ==
                 SPR_LITERAL(SPR_ExecutionMode_FPFastMathDefault))) {
            *spr_map_slot(linker->pool, &callers, spr_index(spr_operand(context, op, 0))) = false;
        }
    }
    SPR_FOR_CHILDREN (context, entry, builder.parent) {
        spr_ref function = spr_operand(context, entry, SPR_ENTRY_FUNCTION);
        if (is_kernel_entry(context, entry) && spr_map_get(&callers, spr_index(function))) {
            builder.position = spr_op_at(context, entry)->position;
            spr_build(&builder, SPR_OP_ExecutionMode, 0,
                      SPR_REFS(function, SPR_LITERAL(SPR_ExecutionMode_ContractionOff)));
            *spr_map_slot(linker->pool, &callers, spr_index(function)) = false;
        }
    }
}

void spr_name_functions_apart(spr_linker *linker)
{
    sprig_context *context = linker->context;
    spr_op body = spr_first_child(context, linker->module);
    spr_name_scope scope = {context, linker->pool};
    spr_map known_outside = {0};
    if (spr_operand(context, linker->module, SPR_MODULE_MEMORY_MODEL) !=
        SPR_LITERAL(SPR_MemoryModel_OpenCL)) {
        return;
    }
    SPR_FOR_CHILDREN (context, op, body) {
        bool is_entry = is_kernel_entry(context, op);
        spr_node name =
            is_entry ? spr_operand(context, op, SPR_ENTRY_NAME) : spr_linkage_name(context, op);
        if (name) {
            spr_unique_name(&scope, name);
            *spr_map_slot(linker->pool, &known_outside,
                          is_entry ? spr_index(spr_operand(context, op, SPR_ENTRY_FUNCTION)) : op) =
                name;
        }
    }
    SPR_FOR_CHILDREN (context, op, body) {
        spr_node name =
            spr_opcode(context, op) == SPR_OP_Function ? spr_debug_name(context, op) : 0;
        if (name && name != spr_map_get(&known_outside, op)) {
            spr_set_debug_name(context, op, spr_unique_name(&scope, name));
        }
    }
}
