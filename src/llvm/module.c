/* The module: its target, and the functions and variables that its kernels and exports reach. */
#include "llvm/translator.h"

/* clang's copy of a kernel's body, for other kernels to call. */
#define KERNEL_BODY_PREFIX "__clang_ocl_kern_imp_"

#define VECTOR_LAYOUT "v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"

bool cl_is_kernel(LLVMValueRef global)
{
    return LLVMIsAFunction(global) && !LLVMIsDeclaration(global) &&
           LLVMGetFunctionCallConv(global) == LLVMSPIRKERNELCallConv;
}

bool cl_is_linked(LLVMValueRef global)
{
    if (LLVMIsDeclaration(global)) {
        return true;
    }
    switch (LLVMGetLinkage(global)) {
    case LLVMExternalLinkage:
    case LLVMWeakAnyLinkage:
    case LLVMWeakODRLinkage:
    case LLVMCommonLinkage:
        return !cl_is_kernel(global) &&
               !spr_text_starts_with(cl_name_of(global), KERNEL_BODY_PREFIX);
    default:
        return false;
    }
}

static spr_ref declare_variable(cl_translator *translator, LLVMValueRef global)
{
    sprig_context *context = translator->context;
    uint32_t storage_class = cl_storage_class(translator, LLVMTypeOf(global));
    if (storage_class == SPR_StorageClass_Function || storage_class == SPR_StorageClass_Generic) {
        cl_fail(translator, "'%s' needs the global, constant or local address space",
                cl_name_of(global).bytes);
    }
    spr_type pointee = cl_memory_type(translator, LLVMGlobalGetValueType(global));
    spr_ref symbol = cl_add_symbol(translator, SPR_OP_GLOBAL_VARIABLE,
                                   spr_pointer_type(context, pointee, storage_class), SPR_NO_REFS,
                                   cl_name_of(global));
    if (LLVMIsGlobalConstant(global)) {
        spr_add_decoration(translator->context, symbol, SPR_Decoration_Constant, SPR_NO_REFS);
    }
    if (LLVMTypeIsSized(LLVMGlobalGetValueType(global))) {
        uint32_t alignment = LLVMGetAlignment(global)
                                 ? LLVMGetAlignment(global)
                                 : LLVMPreferredAlignmentOfGlobal(translator->layout, global);
        spr_add_decoration(translator->context, symbol, SPR_Decoration_Alignment,
                           SPR_REFS(spr_literal(context, alignment)));
    }
    return symbol;
}

spr_ref cl_symbol(cl_translator *translator, LLVMValueRef global)
{
    spr_ref symbol = spr_map_get(&translator->symbols, cl_key(global));
    if (symbol) {
        return symbol;
    }
    symbol = LLVMIsAFunction(global) ? cl_declare_function(translator, global)
                                     : declare_variable(translator, global);
    if (cl_is_linked(global)) {
        uint32_t type = LLVMIsDeclaration(global) ? SPR_LinkageType_Import : SPR_LinkageType_Export;
        spr_node name = spr_attribute(translator->context, symbol, SPR_KEY_SYMBOL_NAME);
        spr_add_decoration(translator->context, symbol, SPR_Decoration_LinkageAttributes,
                           SPR_REFS(name, SPR_LITERAL(type)));
    }
    *spr_map_slot(translator->pool, &translator->symbols, cl_key(global)) = symbol;
    if (!LLVMIsDeclaration(global)) {
        SPR_PUSH(translator->pool, &translator->pending, global);
    }
    return symbol;
}

static void initialize_variable(cl_translator *translator, LLVMValueRef global, spr_op variable)
{
    sprig_context *context = translator->context;
    LLVMValueRef initializer = LLVMGetInitializer(global);
    uint32_t storage_class = spr_type_storage_class(context, spr_op_type(context, variable));
    if (LLVMIsUndef(initializer) && storage_class == SPR_StorageClass_Workgroup) {
        return;
    }
    translator->builder.parent = cl_create_block(translator);
    spr_ref value = cl_initializer(translator, initializer);
    cl_hoist_constants(translator, translator->builder.parent);
    spr_set_operands(context, variable,
                     SPR_REFS(spr_is_value(value) ? spr_symbol_ref(value) : value));
}

static void move_to(cl_translator *translator, LLVMValueRef global)
{
    spr_position position = spr_text_map_get(&translator->definitions, cl_name_of(global));
    translator->owner = global;
    translator->builder.position = position ? position : translator->start;
}

static void add_if_root(cl_translator *translator, LLVMValueRef global)
{
    move_to(translator, global);
    if (spr_text_is(cl_name_of(global), "llvm.global_ctors") ||
        spr_text_is(cl_name_of(global), "llvm.global_dtors")) {
        cl_fail(translator, "unsupported constructors or destructors");
    }
    if (!LLVMIsDeclaration(global) && (cl_is_kernel(global) || cl_is_linked(global))) {
        cl_symbol(translator, global);
    }
}

static void translate_definitions(cl_translator *translator)
{
    LLVMModuleRef source = translator->source;
    for (LLVMValueRef each = LLVMGetFirstGlobal(source); each; each = LLVMGetNextGlobal(each)) {
        add_if_root(translator, each);
    }
    for (LLVMValueRef each = LLVMGetFirstFunction(source); each; each = LLVMGetNextFunction(each)) {
        add_if_root(translator, each);
    }
    for (uint32_t index = 0; index < translator->pending.count; index++) {
        LLVMValueRef global = translator->pending.items[index];
        spr_op target = spr_index(cl_symbol(translator, global));
        move_to(translator, global);
        if (LLVMIsAFunction(global)) {
            cl_translate_body(translator, global, target);
        } else {
            initialize_variable(translator, global, target);
        }
    }
    for (LLVMValueRef each = LLVMGetFirstFunction(source); each; each = LLVMGetNextFunction(each)) {
        move_to(translator, each);
        if (cl_is_kernel(each)) {
            cl_add_entry_point(translator, each);
        }
    }
}

/* Returns the addressing model. */
static uint32_t read_target(cl_translator *translator)
{
    const char *triple = LLVMGetTarget(translator->source);
    spr_text architecture = {triple, strcspn(triple, "-")};
    bool is_64 =
        spr_text_starts_with(architecture, "spirv64") || spr_text_is(architecture, "spir64");
    bool is_32 = spr_text_starts_with(architecture, "spirv32") || spr_text_is(architecture, "spir");
    if (!is_64 && !is_32) {
        cl_fail(translator, "the target is '%s'; compile with --target=spirv64 or --target=spirv32",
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
        cl_fail(translator, "the data layout does not fit the target '%s'", triple);
    }
    translator->size_type = is_64 ? SPR_TYPE_I64 : SPR_TYPE_I32;
    return is_64 ? SPR_AddressingModel_Physical64 : SPR_AddressingModel_Physical32;
}

spr_op cl_translate_module(cl_translator *translator)
{
    sprig_context *context = translator->context;
    spr_ref addressing = SPR_LITERAL(read_target(translator));
    spr_op module = spr_op_create(context, SPR_OP_MODULE, 0,
                                  SPR_REFS(addressing, SPR_LITERAL(SPR_MemoryModel_OpenCL)));
    spr_op_at(context, module)->position = translator->builder.position;
    translator->module_block = cl_create_block(translator);
    spr_append(context, module, translator->module_block);
    spr_mark_flat(context, module);
    translate_definitions(translator);
    return module;
}
