/* Calls. Builtins stay calls to imports, which the core library lowers. */
#include "llvm/translator.h"

static LLVMValueRef strip_casts(LLVMValueRef value)
{
    while (cl_opcode_of(value) == LLVMAddrSpaceCast || cl_opcode_of(value) == LLVMBitCast ||
           LLVMIsAGlobalAlias(value)) {
        value = LLVMGetOperand(value, 0);
    }
    return value;
}

/* A builtin takes a pointer of any type, and the kernel of a block as a symbol. `finish_functions`
 * casts the arguments of the imports that turn out to be no builtins. */
static spr_ref argument_of_import(cl_translator *translator, spr_text callee, LLVMValueRef argument)
{
    bool takes_block = spr_text_starts_with(callee, "__enqueue_kernel_") ||
                       spr_text_starts_with(callee, "__get_kernel_");
    LLVMValueRef block = takes_block ? LLVMIsAFunction(strip_casts(argument)) : NULL;
    return block ? cl_symbol(translator, block) : cl_value(translator, argument);
}

static spr_ref call_function(cl_translator *translator, LLVMValueRef call, LLVMValueRef callee)
{
    spr_text name = cl_name_of(callee);
    bool is_import = LLVMIsDeclaration(callee);
    if (LLVMGetCalledFunctionType(call) != LLVMGlobalGetValueType(callee)) {
        cl_fail(translator, "the call does not fit the type of '%s'", name.bytes);
    }
    if (LLVMGetNumArgOperands(call) > LLVMCountParams(callee) &&
        !(is_import && strstr(name.bytes, "printf"))) {
        cl_fail(translator, "unsupported variable arguments to '%s'", name.bytes);
    }
    spr_ref symbol = cl_symbol(translator, callee);
    spr_refs types =
        spr_function_type_parameters(translator->context, cl_type_of(translator, symbol));
    spr_words operands = {0};
    spr_words_push(translator->pool, &operands, symbol);
    for (unsigned index = 0; index < LLVMGetNumArgOperands(call); index++) {
        LLVMValueRef argument = LLVMGetOperand(call, index);
        spr_words_push(translator->pool, &operands,
                       is_import
                           ? argument_of_import(translator, name, argument)
                           : spr_build_bitcast(&translator->builder, cl_value(translator, argument),
                                               types.items[index]));
    }
    spr_type type = cl_type(translator, LLVMTypeOf(call));
    spr_ref result = spr_build(&translator->builder, SPR_OP_FunctionCall,
                               type == SPR_TYPE_VOID ? 0 : type, SPR_REFS_OF(&operands));
    spr_pool_free(translator->pool, operands.items);
    return result;
}

spr_ref cl_call(cl_translator *translator, LLVMValueRef call)
{
    LLVMValueRef callee = strip_casts(LLVMGetCalledValue(call));
    if (!LLVMIsAFunction(callee)) {
        cl_fail(translator, "unsupported %s",
                LLVMIsAInlineAsm(callee) ? "inline assembly" : "call through a pointer");
    }
    spr_text name = cl_name_of(callee);
    return spr_text_starts_with(name, "llvm.")
               ? cl_intrinsic(translator, call, spr_text_after(name, strlen("llvm.")))
               : call_function(translator, call, callee);
}
