/* Functions whose symbol only calls their body, and traps.
 *
 * An alias has a thunk, and so has a kernel that is called, since an entry point cannot be. SPIR-V
 * cannot end an invocation from inside a call, so the body of a function that may trap has one more
 * parameter: it sets that flag and returns, and so do its callers. Its thunk owns the flag. */
#include "llvm/translator.h"

static bool may_trap(const spr_cl_translator *translator, LLVMValueRef function)
{
    return spr_map_get(&translator->trapping, spr_cl_key(function));
}

static bool is_call_to(LLVMValueRef user, LLVMValueRef callee)
{
    return LLVMIsACallInst(user) && LLVMGetCalledValue(user) == callee;
}

void spr_cl_find_trapping_functions(spr_cl_translator *translator)
{
    static const char *const traps[] = {"llvm.trap", "llvm.debugtrap", "llvm.ubsantrap"};
    SPR_ARRAY(LLVMValueRef) found = {0};
    for (size_t index = 0; index < SPR_COUNT(traps); index++) {
        SPR_PUSH(translator->pool, &found, LLVMGetNamedFunction(translator->source, traps[index]));
    }
    while (found.count > 0) {
        LLVMValueRef callee = found.items[--found.count];
        LLVMUseRef use = callee && !spr_cl_is_replaceable(callee) ? LLVMGetFirstUse(callee) : NULL;
        for (; use; use = LLVMGetNextUse(use)) {
            if (!is_call_to(LLVMGetUser(use), callee)) {
                continue;
            }
            LLVMValueRef caller =
                LLVMGetBasicBlockParent(LLVMGetInstructionParent(LLVMGetUser(use)));
            if ((*spr_map_slot(translator->pool, &translator->trapping, spr_cl_key(caller)))++ ==
                0) {
                SPR_PUSH(translator->pool, &found, caller);
            }
        }
    }
}

/* An alias goes on meaning this body when another module replaces the function. */
bool spr_cl_has_thunk(const spr_cl_translator *translator, LLVMValueRef function)
{
    bool has_thunk =
        may_trap(translator, function) || spr_map_get(&translator->bodies, spr_cl_key(function));
    bool is_kernel = spr_cl_is_kernel(function);
    LLVMUseRef use =
        is_kernel || spr_cl_is_replaceable(function) ? LLVMGetFirstUse(function) : NULL;
    for (; use && !has_thunk; use = LLVMGetNextUse(use)) {
        has_thunk = (is_kernel && is_call_to(LLVMGetUser(use), function)) ||
                    LLVMIsAGlobalAlias(LLVMGetUser(use));
    }
    return has_thunk;
}

static spr_ref body_of(spr_cl_translator *translator, LLVMValueRef function)
{
    spr_ref body = spr_map_get(&translator->bodies, spr_cl_key(function));
    if (!body) {
        body = spr_cl_declare_function(translator, function, spr_text_of(""),
                                       may_trap(translator, function) ? CL_TRAPPING_FUNCTION
                                                                      : CL_PLAIN_FUNCTION);
        *spr_map_slot(translator->pool, &translator->bodies, spr_cl_key(function)) = body;
        SPR_PUSH(translator->pool, &translator->pending,
                 (spr_cl_pending){function, spr_index(body), false});
    }
    return body;
}

/* `value` is 0 for any value of the function's result type. */
static void emit_return(spr_cl_translator *translator, spr_ref value)
{
    sprig_context *context = translator->context;
    spr_type type = spr_node_operand(context, spr_op_type(context, translator->function), 0);
    if (type == SPR_TYPE_VOID) {
        spr_build(&translator->builder, SPR_OP_Return, 0, SPR_NO_REFS);
    } else {
        CL_EMIT(translator, ReturnValue, 0, value ? value : spr_undefined(context, type));
    }
}

/* Enters a new block for the case that the flag is set. Returns the block for the other. */
static spr_op branch_on_flag(spr_cl_translator *translator, spr_ref flag)
{
    spr_op trapped = spr_cl_create_block(translator);
    spr_op onward = spr_cl_create_block(translator);
    spr_ref value = SPR_EMIT(&translator->builder, Load, flag);
    CL_EMIT(translator, BranchConditional, 0,
            spr_build_immediate(&translator->builder, SPR_OP_INotEqual, value, 0),
            spr_block_ref(trapped), spr_block_ref(onward));
    spr_cl_enter_block(translator, trapped);
    return onward;
}

static void return_if_trapped(spr_cl_translator *translator)
{
    spr_op onward = branch_on_flag(translator, translator->trap_flag);
    emit_return(translator, 0);
    spr_cl_enter_block(translator, onward);
}

/* What follows the trap stays reachable in the graph, so that its phis keep their edges. */
void spr_cl_trap(spr_cl_translator *translator)
{
    SPR_EMIT(&translator->builder, Store, translator->trap_flag, spr_i32(translator->context, 1));
    return_if_trapped(translator);
}

/* `arguments` has a place for the callee first. */
static spr_ref emit_call(spr_cl_translator *translator, spr_ref callee, spr_words *arguments)
{
    sprig_context *context = translator->context;
    spr_refs types = spr_function_type_parameters(context, spr_cl_type_of(translator, callee));
    arguments->items[0] = callee;
    for (uint32_t index = 0; index < types.count; index++) {
        arguments->items[index + 1] =
            spr_cl_convert(translator, arguments->items[index + 1], types.items[index]);
    }
    spr_ref result =
        spr_build_inferred(&translator->builder, SPR_OP_FunctionCall, SPR_REFS_OF(arguments));
    spr_pool_free(translator->pool, arguments->items);
    return result;
}

spr_ref spr_cl_call_definition(spr_cl_translator *translator, LLVMValueRef callee,
                               spr_words *arguments)
{
    bool passes_flag = may_trap(translator, callee);
    if (LLVMIsAGlobalAlias(callee) ||
        (spr_cl_is_replaceable(callee) && !spr_cl_is_kernel(callee)) ||
        !spr_cl_has_thunk(translator, callee) || (passes_flag && !translator->trap_flag)) {
        return emit_call(translator, spr_cl_symbol(translator, callee), arguments);
    }
    spr_words_append(translator->pool, arguments, &translator->trap_flag, passes_flag);
    spr_ref result = emit_call(translator, body_of(translator, callee), arguments);
    if (passes_flag) {
        return_if_trapped(translator);
    }
    return result;
}

/* A caller in another module knows of no flag and must not go on, so this writes to address 0. */
static void fault_if_trapped(spr_cl_translator *translator, spr_ref flag)
{
    sprig_context *context = translator->context;
    spr_op onward = branch_on_flag(translator, flag);
    spr_type pointer = spr_pointer_type(context, SPR_TYPE_I32, SPR_StorageClass_CrossWorkgroup);
    SPR_EMIT(&translator->builder, Store, spr_null(context, pointer), spr_i32(context, 0),
             SPR_LITERAL(SPR_MemoryAccess_Volatile));
    CL_EMIT(translator, Branch, 0, spr_block_ref(translator->builder.parent));
    spr_cl_enter_block(translator, onward);
}

void spr_cl_build_thunk(spr_cl_translator *translator, LLVMValueRef global, spr_op thunk)
{
    sprig_context *context = translator->context;
    LLVMValueRef function = spr_cl_strip_casts(global, false);
    spr_cl_enter_function(translator, thunk);
    spr_words arguments = {0};
    spr_words_push(translator->pool, &arguments, 0);
    SPR_FOR_CHILDREN (context, parameter, translator->builder.parent) {
        spr_words_push(translator->pool, &arguments, parameter);
    }
    spr_ref flag =
        may_trap(translator, function) ? spr_cl_add_variable(translator, SPR_TYPE_I32) : 0;
    if (flag) {
        SPR_EMIT(&translator->builder, Store, flag, spr_i32(context, 0));
        spr_words_push(translator->pool, &arguments, flag);
    }
    spr_ref result =
        emit_call(translator,
                  spr_cl_has_thunk(translator, function) ? body_of(translator, function)
                                                         : spr_cl_symbol(translator, function),
                  &arguments);
    if (flag && !spr_cl_is_kernel(global)) {
        fault_if_trapped(translator, flag);
    }
    emit_return(translator, result);
    translator->function = 0;
}
