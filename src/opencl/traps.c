/* SPIR-V cannot end an invocation from inside a call. So kernels call copies of the functions that
 * may trap, with one more parameter: a trap sets that flag and returns, and so does each caller.
 * The originals stay as long as something else can call them. */
#include "analysis/call_graph.h"
#include "ir/build.h"
#include "ir/clone.h"
#include "ir/decoration.h"
#include "ir/rewrite.h"
#include "ir/symbol.h"
#include "opencl/units.h"

/* The values of the flag. The linker knows a kernel's flag by the first, which spells "runs". */
enum {
    RUNNING = 0x736E7572,
    TRAPPED = 0,
};

typedef struct trap_lowering {
    sprig_context *context;
    spr_pool *pool;
    spr_op trap;
    spr_map trapping;  /* The set of functions that may reach it. */
    spr_map copies;    /* By function. */
    spr_words pending; /* Kernels and copies whose calls are still to be changed. */
    spr_map tails;     /* By block: the block that its terminator has moved to. */
    spr_cloner cloner;
    uint32_t name_counter;
} trap_lowering;

static void find_trapping(trap_lowering *state, const spr_map *replaceable)
{
    spr_call_graph graph = {.context = state->context, .pool = state->pool};
    spr_call_graph_build(&graph, spr_owner(state->context, state->trap));
    *spr_map_slot(state->pool, &state->trapping, state->trap) = true;
    for (uint32_t index = 0; index < graph.bottom_up.count; index++) {
        const spr_call_node *node = spr_call_node_of(&graph, graph.bottom_up.items[index]);
        for (uint32_t place = 0; place < node->callee_count; place++) {
            spr_op callee = spr_index(graph.callees.items[node->first_callee + place]);
            if (spr_map_get(&state->trapping, callee) &&
                !spr_map_get(replaceable, node->function)) {
                *spr_map_slot(state->pool, &state->trapping, node->function) = true;
            }
        }
    }
}

static spr_type flag_type(sprig_context *context)
{
    return spr_pointer_type(context, SPR_TYPE_I32, SPR_StorageClass_Function);
}

static spr_op copy_with_flag(trap_lowering *state, spr_op function)
{
    sprig_context *context = state->context;
    spr_op *copy = spr_map_slot(state->pool, &state->copies, function);
    if (!*copy) {
        *copy = spr_clone(&state->cloner, function);
        spr_clone_finish(&state->cloner);
        spr_set_attribute(context, *copy, SPR_KEY_SYMBOL_NAME,
                          spr_fresh_name(context, &state->name_counter));
        spr_set_debug_name(context, *copy, 0);
        spr_set_attribute(context, *copy, SPR_DECORATION_KEY(LinkageAttributes), 0);
        spr_append(context, spr_parent(context, function), *copy);
        spr_op flag = spr_append_parameter(context, state->pool, *copy, flag_type(context));
        spr_words_append(state->pool, &state->pending, (spr_op[]){*copy, flag}, 2);
    }
    return *copy;
}

static spr_op add_block_after(sprig_context *context, spr_op block)
{
    spr_builder builder = {context, spr_parent(context, block), spr_next(context, block),
                           spr_op_at(context, block)->position};
    return spr_build(&builder, SPR_OP_Label, 0, SPR_NO_REFS);
}

/* Moves what follows `op` into a new block, which runs only if nothing has trapped. */
static void return_if_trapped(trap_lowering *state, spr_op op, spr_ref flag)
{
    sprig_context *context = state->context;
    spr_builder builder = spr_builder_for(context, op);
    spr_op trapped = add_block_after(context, builder.parent);
    spr_op onward = add_block_after(context, trapped);
    for (spr_op rest = 0; (rest = spr_next(context, op)) != 0;) {
        spr_unlink(context, rest);
        spr_append(context, onward, rest);
    }
    if (!spr_map_get(&state->tails, builder.parent)) {
        *spr_map_slot(state->pool, &state->tails, builder.parent) = onward;
    }
    builder.before = 0;
    spr_ref has_trapped =
        spr_build_immediate(&builder, SPR_OP_IEqual, SPR_EMIT(&builder, Load, flag), TRAPPED);
    spr_build(&builder, SPR_OP_BranchConditional, 0,
              SPR_REFS(has_trapped, spr_block_ref(trapped), spr_block_ref(onward)));
    builder.parent = trapped;
    spr_type result =
        spr_node_operand(context, spr_op_type(context, spr_parent(context, trapped)), 0);
    if (result == SPR_TYPE_VOID) {
        spr_build(&builder, SPR_OP_Return, 0, SPR_NO_REFS);
    } else {
        spr_build(&builder, SPR_OP_ReturnValue, 0, SPR_REFS(spr_undefined(context, result)));
    }
}

static void pass_flag(trap_lowering *state, spr_op call, spr_ref flag)
{
    sprig_context *context = state->context;
    spr_op callee = spr_index(spr_operand(context, call, 0));
    if (callee == state->trap) {
        spr_change_op(context, call, SPR_OP_Store, SPR_REFS(flag, spr_i32(context, TRAPPED)));
        return;
    }
    spr_words operands = {0};
    spr_words_push(state->pool, &operands, spr_symbol_ref(copy_with_flag(state, callee)));
    spr_refs arguments = spr_refs_after(spr_operands(context, call), 1);
    spr_words_append(state->pool, &operands, arguments.items, arguments.count);
    spr_words_push(state->pool, &operands, flag);
    spr_set_operands(context, call, SPR_REFS_OF(&operands));
    spr_pool_free(state->pool, operands.items);
}

/* It goes backwards, so that no op moves twice. */
static void stop_after_traps(trap_lowering *state, spr_op function, spr_ref flag)
{
    sprig_context *context = state->context;
    for (spr_op block = spr_last_child(context, function); block;
         block = spr_previous(context, block)) {
        for (spr_op op = spr_last_child(context, block); op; op = spr_previous(context, op)) {
            if (spr_opcode(context, op) == SPR_OP_FunctionCall &&
                spr_map_get(&state->trapping, spr_index(spr_operand(context, op, 0)))) {
                pass_flag(state, op, flag);
                return_if_trapped(state, op, flag);
            }
        }
    }
    SPR_FOR_NESTED (context, op, function) {
        uint32_t count =
            spr_opcode(context, op) == SPR_OP_Phi ? spr_operands(context, op).count : 0;
        for (uint32_t index = 1; index < count; index += 2) {
            spr_op tail = spr_map_get(&state->tails, spr_index(spr_operand(context, op, index)));
            if (tail) {
                spr_set_operand(context, op, index, spr_block_ref(tail));
            }
        }
    }
}

/* Takes each function that `holder` mentions out of the set, and lists it to be searched in turn.
 */
static void keep_mentioned(trap_lowering *state, spr_op holder)
{
    for (spr_op op = holder; op; op = spr_walk_next(state->context, holder, op)) {
        spr_refs operands = spr_operands(state->context, op);
        for (uint32_t index = 0; index < operands.count; index++) {
            spr_op symbol =
                spr_is_symbol(operands.items[index]) ? spr_index(operands.items[index]) : 0;
            if (spr_map_get(&state->trapping, symbol)) {
                *spr_map_slot(state->pool, &state->trapping, symbol) = false;
                spr_words_push(state->pool, &state->pending, symbol);
            }
        }
    }
}

static void erase_unused_originals(trap_lowering *state)
{
    sprig_context *context = state->context;
    spr_op body = spr_parent(context, state->trap);
    SPR_FOR_CHILDREN (context, op, body) {
        if (!spr_map_get(&state->trapping, op) ||
            (op != state->trap &&
             spr_attribute(context, op, SPR_DECORATION_KEY(LinkageAttributes)))) {
            *spr_map_slot(state->pool, &state->trapping, op) = false;
            spr_words_push(state->pool, &state->pending, op);
        }
    }
    while (state->pending.count > 0) {
        keep_mentioned(state, state->pending.items[--state->pending.count]);
    }
    for (spr_op op = spr_first_child(context, body), next = 0; op; op = next) {
        next = spr_next(context, op);
        if (spr_map_get(&state->trapping, op)) {
            spr_erase(context, op);
        }
    }
}

void spr_return_from_traps(sprig_context *context, spr_pool *pool, spr_op trap,
                           const spr_map *replaceable)
{
    trap_lowering state = {context, pool, trap, .cloner = {context, pool}};
    find_trapping(&state, replaceable);
    SPR_FOR_CHILDREN (context, entry, spr_parent(context, trap)) {
        spr_op kernel = spr_opcode(context, entry) == SPR_OP_EntryPoint
                            ? spr_index(spr_operand(context, entry, SPR_ENTRY_FUNCTION))
                            : 0;
        if (spr_map_get(&state.trapping, kernel)) {
            *spr_map_slot(pool, &state.trapping, kernel) = false;
            spr_op flag = spr_build_for(
                context, spr_first_after_variables(context, kernel), SPR_OP_Variable,
                flag_type(context),
                SPR_REFS(SPR_LITERAL(SPR_StorageClass_Function), spr_i32(context, RUNNING)));
            spr_words_append(pool, &state.pending, (spr_op[]){kernel, flag}, 2);
        }
    }
    while (state.pending.count > 0) {
        state.pending.count -= 2;
        stop_after_traps(&state, state.pending.items[state.pending.count],
                         state.pending.items[state.pending.count + 1]);
    }
    erase_unused_originals(&state);
}

/* It writes to address 0 forever. */
spr_op spr_build_trap_function(const spr_builder *in_module)
{
    sprig_context *context = in_module->context;
    spr_op trap = spr_build(in_module, SPR_OP_Function, spr_function_type(context, 0, SPR_NO_REFS),
                            SPR_REFS(SPR_LITERAL(SPR_FunctionControl_None)));
    spr_decorate_op(context, trap, SPR_Decoration_LinkageAttributes,
                    SPR_REFS(spr_string(context, spr_text_of(SPR_TRAP_NAME)),
                             SPR_LITERAL(SPR_LinkageType_LinkOnceODR)));
    spr_builder builder = {context, trap, 0, in_module->position};
    builder.parent = spr_build(&builder, SPR_OP_Label, 0, SPR_NO_REFS);
    spr_op loop = add_block_after(context, builder.parent);
    spr_build(&builder, SPR_OP_Branch, 0, SPR_REFS(spr_block_ref(loop)));
    builder.parent = loop;
    spr_type pointer = spr_pointer_type(context, SPR_TYPE_I32, SPR_StorageClass_CrossWorkgroup);
    SPR_EMIT(&builder, Store, spr_null(context, pointer), spr_i32(context, 0),
             SPR_LITERAL(SPR_MemoryAccess_Volatile));
    spr_build(&builder, SPR_OP_Branch, 0, SPR_REFS(spr_block_ref(loop)));
    return trap;
}

spr_op spr_trap_flag(const sprig_context *context, spr_op kernel)
{
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, kernel)) {
        uint64_t bits = 0;
        if (spr_opcode(context, op) == SPR_OP_Variable &&
            spr_constant_integer(context, spr_operand(context, op, SPR_VARIABLE_INITIALIZER),
                                 &bits) &&
            bits == RUNNING) {
            return op;
        }
    }
    return 0;
}

void spr_pass_on_traps(sprig_context *context, spr_op copy, spr_op trap)
{
    spr_op flag = spr_trap_flag(context, copy);
    SPR_FOR_CHILDREN (context, block, copy) {
        spr_op branch = spr_last_child(context, block);
        spr_op load = spr_previous(context, spr_previous(context, branch));
        if (spr_opcode(context, branch) == SPR_OP_BranchConditional &&
            spr_opcode(context, load) == SPR_OP_Load && spr_operand(context, load, 0) == flag) {
            spr_op trapped = spr_index(spr_operand(context, branch, SPR_IF_TRUE));
            spr_build_for(context, spr_last_child(context, trapped), SPR_OP_FunctionCall, 0,
                          SPR_REFS(spr_symbol_ref(trap)));
        }
    }
}
