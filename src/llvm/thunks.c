/* Functions whose symbol only calls their body: an alias, and a kernel that is called, since an
 * entry point cannot be. */
#include "llvm/translator.h"

/* An alias goes on meaning this body when another module replaces the function. */
bool spr_cl_has_thunk(const spr_cl_translator *translator, LLVMValueRef function)
{
    bool has_thunk = spr_map_get(&translator->bodies, spr_cl_key(function));
    bool is_kernel = spr_cl_is_kernel(function);
    LLVMUseRef use =
        is_kernel || spr_cl_is_replaceable(function) ? LLVMGetFirstUse(function) : NULL;
    for (; use && !has_thunk; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        has_thunk = (is_kernel && LLVMIsACallInst(user) && LLVMGetCalledValue(user) == function) ||
                    LLVMIsAGlobalAlias(user);
    }
    return has_thunk;
}

static spr_ref body_of(spr_cl_translator *translator, LLVMValueRef function)
{
    if (!spr_cl_has_thunk(translator, function)) {
        return spr_cl_symbol(translator, function);
    }
    spr_ref body = spr_map_get(&translator->bodies, spr_cl_key(function));
    if (!body) {
        body = spr_cl_declare_function(translator, function, spr_text_of(""), false);
        if (spr_cl_is_kernel(function) && spr_cl_is_replaceable(function)) {
            spr_cl_link_kernel_body(translator, function, body);
        }
        *spr_map_slot(translator->pool, &translator->bodies, spr_cl_key(function)) = body;
        SPR_PUSH(translator->pool, &translator->pending,
                 (spr_cl_pending){function, spr_index(body), false});
    }
    return body;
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
    return emit_call(translator,
                     spr_cl_is_kernel(callee) ? body_of(translator, callee)
                                              : spr_cl_symbol(translator, callee),
                     arguments);
}

void spr_cl_build_thunk(spr_cl_translator *translator, LLVMValueRef global, spr_op thunk)
{
    spr_cl_enter_function(translator, thunk);
    spr_words arguments = {0};
    spr_words_push(translator->pool, &arguments, 0);
    SPR_FOR_CHILDREN (translator->context, parameter, translator->builder.parent) {
        spr_words_push(translator->pool, &arguments, parameter);
    }
    spr_ref result =
        emit_call(translator, body_of(translator, spr_cl_strip_casts(global, false)), &arguments);
    bool has_value = spr_cl_type_of(translator, result) != 0;
    spr_build(&translator->builder, has_value ? SPR_OP_ReturnValue : SPR_OP_Return, 0,
              (spr_refs){&result, has_value});
    translator->function = 0;
}
