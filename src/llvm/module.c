/* The module: its target, and the functions and variables that its kernels and exports reach. */
#include "opencl/units.h"
#include "llvm/translator.h"

#define VECTOR_LAYOUT "v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"

void spr_cl_move_to(spr_cl_translator *translator, LLVMValueRef global)
{
    spr_position position = spr_text_map_get(&translator->definitions, spr_cl_name_of(global));
    translator->owner = global;
    translator->builder.position = position ? position : translator->start;
}

static void translate_definitions(spr_cl_translator *translator)
{
    LLVMModuleRef source = translator->source;
    for (LLVMValueRef each = LLVMGetFirstFunction(source); each; each = LLVMGetNextFunction(each)) {
        translator->has_integer_samplers |=
            LLVMIsDeclaration(each) && strstr(spr_cl_name_of(each).bytes, "ocl_sampler") &&
            LLVMCountParams(each) > 1 &&
            LLVMGetTypeKind(LLVMTypeOf(LLVMGetParam(each, 1))) == LLVMIntegerTypeKind;
    }
    for (LLVMValueRef each = LLVMGetFirstGlobal(source); each; each = LLVMGetNextGlobal(each)) {
        spr_cl_add_if_root(translator, each);
    }
    for (LLVMValueRef each = LLVMGetFirstFunction(source); each; each = LLVMGetNextFunction(each)) {
        spr_cl_add_if_root(translator, each);
    }
    for (LLVMValueRef each = LLVMGetFirstGlobalAlias(source); each;
         each = LLVMGetNextGlobalAlias(each)) {
        spr_cl_add_if_root(translator, each);
    }
    for (uint32_t index = 0; index < translator->pending.count; index++) {
        spr_cl_pending next = translator->pending.items[index];
        spr_cl_move_to(translator, next.global);
        if (next.is_thunk) {
            spr_cl_build_thunk(translator, next.global, next.target);
        } else if (LLVMIsAFunction(next.global)) {
            spr_cl_translate_body(translator, next.global, next.target);
        } else {
            spr_cl_initialize_variable(translator, next.global, next.target);
        }
    }
}

static void check_module_settings(spr_cl_translator *translator)
{
    size_t length = 0;
    LLVMGetModuleInlineAsm(translator->source, &length);
    if (length > 0 || LLVMGetFirstGlobalIFunc(translator->source)) {
        spr_cl_fail(translator, "unsupported %s", length > 0 ? "'module asm'" : "'ifunc'");
    }
    const char *name = "spirv.MemoryModel";
    for (LLVMValueRef *node = spr_cl_module_metadata(translator, name); *node; node++) {
        /* The size of pointers is the data layout's to say. */
        uint32_t addressing =
            spr_cl_metadata_word(translator, spr_cl_metadata_item(*node, 0), name);
        if ((addressing != SPR_AddressingModel_Physical32 &&
             addressing != SPR_AddressingModel_Physical64) ||
            spr_cl_metadata_word(translator, spr_cl_metadata_item(*node, 1), name) !=
                SPR_MemoryModel_OpenCL) {
            spr_cl_fail(translator, "'%s' asks for other models than the target's", name);
        }
    }
    for (LLVMValueRef *node = spr_cl_module_metadata(translator, "spirv.ExecutionMode"); *node;
         node++) {
        translator->has_fast_math_defaults |=
            spr_cl_metadata_word(translator, spr_cl_metadata_item(*node, 1),
                                 "spirv.ExecutionMode") == SPR_ExecutionMode_FPFastMathDefault;
    }
}

/* Returns the addressing model. */
static uint32_t read_target(spr_cl_translator *translator)
{
    const char *triple = LLVMGetTarget(translator->source);
    spr_text architecture = {triple, strcspn(triple, "-")};
    bool is_64 =
        spr_text_starts_with(architecture, "spirv64") || spr_text_is(architecture, "spir64");
    bool is_32 = spr_text_starts_with(architecture, "spirv32") || spr_text_is(architecture, "spir");
    if (!is_64 && !is_32) {
        spr_cl_fail(translator,
                    "the target is '%s'; compile with --target=spirv64 or --target=spirv32",
                    triple);
    }
    if (!*LLVMGetDataLayoutStr(translator->source)) {
        LLVMSetDataLayout(translator->source,
                          is_64 ? "e-i64:64-" VECTOR_LAYOUT : "e-p:32:32-i64:64-" VECTOR_LAYOUT);
    }
    translator->layout = LLVMGetModuleDataLayout(translator->source);
    bool fits = LLVMByteOrder(translator->layout) == LLVMLittleEndian;
    for (unsigned space = 0; space <= CL_GENERIC_SPACE; space++) {
        fits &= LLVMPointerSizeForAS(translator->layout, space) == (is_64 ? 8 : 4);
    }
    if (!fits) {
        spr_cl_fail(translator, "the data layout does not fit the target '%s'", triple);
    }
    translator->size_type = is_64 ? SPR_TYPE_I64 : SPR_TYPE_I32;
    return is_64 ? SPR_AddressingModel_Physical64 : SPR_AddressingModel_Physical32;
}

spr_op spr_cl_translate_module(spr_cl_translator *translator)
{
    sprig_context *context = translator->context;
    uint32_t addressing = read_target(translator);
    check_module_settings(translator);
    spr_op module =
        spr_op_create(context, SPR_OP_MODULE, 0,
                      SPR_REFS(SPR_LITERAL(addressing), SPR_LITERAL(SPR_MemoryModel_OpenCL)));
    spr_op_at(context, module)->position = translator->builder.position;
    translator->module_block = spr_cl_create_block(translator);
    spr_append(context, module, translator->module_block);
    translate_definitions(translator);
    spr_cl_add_entry_points(translator);
    spr_mark_flat(context, module);
    if (translator->trap) {
        spr_return_from_traps(context, translator->pool, spr_index(translator->trap),
                              &translator->replaceable);
    }
    if (translator->dynamic_local) {
        spr_pass_in_dynamic_local(context, translator->pool, spr_index(translator->dynamic_local));
    }
    return module;
}
