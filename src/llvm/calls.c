/* Calls. Builtins stay calls to imports, which the core library lowers. */
#include "llvm/translator.h"

#define ERROR_BOUND "fpbuiltin-max-error"
#define SAMPLER_INITIALIZER "__translate_sampler_initializer"

/* A builtin takes a pointer of any type, and the kernel of a block as a symbol. `finish_functions`
 * casts the arguments of the imports that turn out to be no builtins. */
static spr_ref argument_of_import(spr_cl_translator *translator, spr_text callee,
                                  LLVMValueRef argument)
{
    bool takes_block = spr_text_starts_with(callee, "__enqueue_kernel_") ||
                       spr_text_starts_with(callee, "__get_kernel_");
    LLVMValueRef block = takes_block ? LLVMIsAFunction(spr_cl_strip_casts(argument, false)) : NULL;
    if (block) {
        return spr_cl_symbol(translator, block);
    }
    return spr_text_is(callee, "printf") ? spr_cl_address(translator, argument)
                                         : spr_cl_value(translator, argument);
}

/* The type that the call itself gives its callee. */
static spr_type called_type(spr_cl_translator *translator, LLVMValueRef call)
{
    spr_words types = {0};
    for (unsigned index = 0; index < LLVMGetNumArgOperands(call); index++) {
        spr_words_push(translator->pool, &types,
                       spr_cl_type(translator, spr_cl_operand_type(call, index)));
    }
    spr_type type = spr_function_type(
        translator->context, spr_cl_type(translator, LLVMTypeOf(call)), SPR_REFS_OF(&types));
    spr_pool_free(translator->pool, types.items);
    return type;
}

static spr_ref emit_with_result(spr_cl_translator *translator, unsigned opcode, LLVMValueRef call,
                                spr_words *operands)
{
    spr_type type = spr_cl_type(translator, LLVMTypeOf(call));
    return spr_cl_emit_list(translator, opcode, type == SPR_TYPE_VOID ? 0 : type, operands);
}

spr_ref spr_cl_sampler(spr_cl_translator *translator, spr_ref flags)
{
    spr_type sampler = spr_node_make(translator->context, SPR_OP_TypeSampler, 0, SPR_NO_REFS);
    spr_type type = spr_function_type(translator->context, sampler,
                                      SPR_REFS(spr_cl_type_of(translator, flags)));
    return CL_EMIT(translator, FunctionCall, sampler,
                   spr_cl_import(translator, spr_text_of(SAMPLER_INITIALIZER), type), flags);
}

static spr_ref call_function(spr_cl_translator *translator, LLVMValueRef call, LLVMValueRef callee)
{
    spr_text name = spr_cl_name_of(callee);
    bool is_import = LLVMIsDeclaration(callee);
    LLVMTypeRef type = LLVMGetCalledFunctionType(call);
    bool fits = type == LLVMGlobalGetValueType(spr_cl_strip_casts(callee, false));
    if (!fits && !is_import) {
        spr_cl_fail(translator, "the call does not fit the type of '%s'", name.bytes);
    }
    if (LLVMGetNumArgOperands(call) > LLVMCountParamTypes(type) &&
        !(is_import && strstr(name.bytes, "printf"))) {
        spr_cl_fail(translator, "unsupported variable arguments to '%s'", name.bytes);
    }
    spr_words operands = {0};
    spr_words_push(translator->pool, &operands, 0);
    for (unsigned index = 0; index < LLVMGetNumArgOperands(call); index++) {
        LLVMValueRef argument = LLVMGetOperand(call, index);
        spr_words_push(translator->pool, &operands,
                       is_import ? argument_of_import(translator, name, argument)
                                 : spr_cl_value(translator, argument));
    }
    if (!is_import) {
        return spr_cl_call_definition(translator, callee, &operands);
    }
    if (spr_text_is(name, SAMPLER_INITIALIZER) && operands.count == 2) {
        /* Older front ends take the sampler for a pointer. */
        return spr_cl_sampler(translator, operands.items[1]);
    }
    /* It is the definition that a call must fit, whatever the declaration says. */
    operands.items[0] = fits ? spr_cl_symbol(translator, callee)
                             : spr_cl_import(translator, name, called_type(translator, call));
    return emit_with_result(translator, SPR_OP_FunctionCall, call, &operands);
}

/* No cast leads into the storage class of code, so the pointer goes through an integer. */
static spr_ref call_through_pointer(spr_cl_translator *translator, LLVMValueRef call)
{
    if (LLVMIsFunctionVarArg(LLVMGetCalledFunctionType(call))) {
        spr_cl_fail(translator, "unsupported variable arguments through a pointer");
    }
    spr_type type = spr_pointer_type(translator->context, called_type(translator, call),
                                     SPR_StorageClass_CodeSectionINTEL);
    spr_ref address =
        spr_cl_to_integer(translator, spr_cl_value(translator, LLVMGetCalledValue(call)));
    spr_words operands = {0};
    spr_words_push(translator->pool, &operands, spr_cl_from_integer(translator, address, type));
    for (unsigned index = 0; index < LLVMGetNumArgOperands(call); index++) {
        if (spr_cl_attribute(call, index + 1, "byval")) {
            spr_cl_fail(translator, "unsupported 'byval' in a call through a pointer");
        }
        spr_words_push(translator->pool, &operands,
                       spr_cl_plain_value(translator, LLVMGetOperand(call, index)));
    }
    return emit_with_result(translator, SPR_OP_FunctionPointerCallINTEL, call, &operands);
}

/* A bundle may mean anything, but those of an assumption only add to it. */
static void refuse_bundles(spr_cl_translator *translator, LLVMValueRef call, LLVMValueRef callee)
{
    if (LLVMGetNumOperandBundles(call) == 0 || spr_text_is(spr_cl_name_of(callee), "llvm.assume")) {
        return;
    }
    LLVMOperandBundleRef bundle = LLVMGetOperandBundleAtIndex(call, 0);
    size_t length = 0;
    const char *tag = LLVMGetOperandBundleTag(bundle, &length);
    tag = spr_pool_copy(translator->pool, tag, length);
    LLVMDisposeOperandBundle(bundle);
    spr_cl_fail(translator, "unsupported operand bundle '%s'", tag);
}

spr_ref spr_cl_call(spr_cl_translator *translator, LLVMValueRef call)
{
    LLVMValueRef callee = spr_cl_strip_casts(LLVMGetCalledValue(call), true);
    if (LLVMIsAInlineAsm(callee)) {
        spr_cl_fail(translator, "unsupported inline assembly");
    }
    refuse_bundles(translator, call, callee);
    if (LLVMGetCallSiteStringAttribute(call, LLVMAttributeFunctionIndex, ERROR_BOUND,
                                       strlen(ERROR_BOUND))) {
        spr_cl_fail(translator, "unsupported '" ERROR_BOUND "'");
    }
    LLVMValueRef function = LLVMIsAFunction(spr_cl_strip_casts(callee, false));
    if (!function) {
        return call_through_pointer(translator, call);
    }
    spr_text name = spr_cl_name_of(callee);
    if (spr_text_starts_with(name, "llvm.")) {
        return spr_cl_intrinsic(translator, call, spr_text_after(name, strlen("llvm.")));
    }
    bool is_by_alias =
        LLVMIsAGlobalAlias(LLVMGetCalledValue(call)) && spr_cl_is_replaceable(function);
    return call_function(translator, call, is_by_alias ? LLVMGetCalledValue(call) : callee);
}
