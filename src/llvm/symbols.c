/* Functions, variables and aliases as symbols, and their linkage. */
#include "opencl/units.h"

#include "llvm/translator.h"
#include <llvm-c/Comdat.h>

#define BUILT_IN_PREFIX "__spirv_BuiltIn"

bool spr_cl_is_kernel(LLVMValueRef global)
{
    return LLVMIsAFunction(global) && !LLVMIsDeclaration(global) &&
           LLVMGetFunctionCallConv(global) == LLVMSPIRKERNELCallConv;
}

/* An `available_externally` function or constant serves as a copy, but a variable cannot. */
static bool is_import(LLVMValueRef global)
{
    return LLVMIsDeclaration(global) ||
           (LLVMGetLinkage(global) == LLVMAvailableExternallyLinkage &&
            LLVMIsAGlobalVariable(global) && !LLVMIsGlobalConstant(global));
}

bool spr_cl_is_replaceable(LLVMValueRef global)
{
    LLVMLinkage linkage = LLVMGetLinkage(global);
    return linkage == LLVMWeakAnyLinkage || linkage == LLVMLinkOnceAnyLinkage ||
           linkage == LLVMCommonLinkage;
}

/* Whether several modules may define it. */
static bool is_weak(LLVMValueRef global)
{
    LLVMLinkage linkage = LLVMGetLinkage(global);
    LLVMComdatRef group = LLVMIsAGlobalObject(global) ? LLVMGetComdat(global) : NULL;
    return spr_cl_is_replaceable(global) || linkage == LLVMWeakODRLinkage ||
           linkage == LLVMLinkOnceODRLinkage ||
           (linkage == LLVMExternalLinkage && group &&
            LLVMGetComdatSelectionKind(group) != LLVMNoDeduplicateComdatSelectionKind);
}

/* The linker finds a kernel by its entry point, so clang's copy of its body needs a name only to
 * give way. */
bool spr_cl_is_linked(LLVMValueRef global)
{
    return is_import(global) ||
           ((LLVMGetLinkage(global) == LLVMExternalLinkage || is_weak(global)) &&
            !spr_cl_is_kernel(global) &&
            (spr_cl_is_replaceable(global) ||
             !spr_text_starts_with(spr_cl_name_of(global), SPR_KERNEL_BODY_PREFIX)));
}

LLVMValueRef spr_cl_strip_casts(LLVMValueRef value, bool keeps_replaceable)
{
    while (spr_cl_opcode_of(value) == LLVMAddrSpaceCast || spr_cl_opcode_of(value) == LLVMBitCast ||
           (LLVMIsAGlobalAlias(value) && !(keeps_replaceable && spr_cl_is_replaceable(value)))) {
        value = LLVMGetOperand(value, 0);
    }
    return value;
}

static void set_linkage(spr_cl_translator *translator, spr_ref symbol, spr_node name, uint32_t type)
{
    spr_add_decoration(translator->context, symbol, SPR_Decoration_LinkageAttributes,
                       SPR_REFS(name, SPR_LITERAL(type)));
}

static spr_ref add_global_variable(spr_cl_translator *translator, spr_type pointee,
                                   uint32_t storage_class, spr_text name)
{
    return spr_cl_add_symbol(translator, SPR_OP_GLOBAL_VARIABLE,
                             spr_pointer_type(translator->context, pointee, storage_class),
                             SPR_NO_REFS, name);
}

/* `global` may be NULL. */
static spr_node prefixed_name(spr_cl_translator *translator, const char *prefix,
                              LLVMValueRef global)
{
    spr_buffer name = {.pool = translator->pool};
    spr_put_format(&name, "%s%.*s", prefix,
                   SPR_TEXT_ARGUMENTS(global ? spr_cl_name_of(global) : spr_text_of("")));
    return spr_string(translator->context, spr_buffer_text(&name));
}

/* See opencl/units.h. */
static spr_ref add_marker(spr_cl_translator *translator, const char *prefix, LLVMValueRef global,
                          uint32_t linkage)
{
    sprig_context *context = translator->context;
    spr_ref marker = add_global_variable(translator, SPR_TYPE_I32, SPR_StorageClass_UniformConstant,
                                         spr_text_of(""));
    spr_set_operands(context, spr_index(marker), SPR_REFS(spr_i32(context, 0)));
    set_linkage(translator, marker, prefixed_name(translator, prefix, global), linkage);
    return marker;
}

void spr_cl_mark_generic_default(spr_cl_translator *translator)
{
    SPR_FOR_CHILDREN (translator->context, op, translator->module_block) {
        if (spr_attribute(translator->context, op, SPR_DECORATION_KEY(LinkageAttributes))) {
            add_marker(translator, SPR_GENERIC_MARKER, NULL, SPR_LinkageType_Export);
            return;
        }
    }
}

void spr_cl_link_kernel_body(spr_cl_translator *translator, LLVMValueRef kernel, spr_ref body)
{
    set_linkage(translator, body, prefixed_name(translator, SPR_KERNEL_BODY_PREFIX, kernel),
                SPR_LinkageType_LinkOnceODR);
    *spr_map_slot(translator->pool, &translator->replaceable, spr_index(body)) = true;
}

static uint32_t linkage_type_of(LLVMValueRef global)
{
    return is_import(global) ? SPR_LinkageType_Import
           : is_weak(global) ? SPR_LinkageType_LinkOnceODR
                             : SPR_LinkageType_Export;
}

static void link_symbol(spr_cl_translator *translator, LLVMValueRef global, spr_ref symbol)
{
    LLVMLinkage linkage = LLVMGetLinkage(global);
    if (spr_cl_is_kernel(global) && is_weak(global)) {
        add_marker(translator, SPR_WEAK_KERNEL_MARKER, global, SPR_LinkageType_Export);
    }
    if (!spr_cl_is_linked(global)) {
        return;
    }
    set_linkage(translator, symbol, spr_attribute(translator->context, symbol, SPR_KEY_SYMBOL_NAME),
                linkage_type_of(global));
    if (spr_cl_is_replaceable(global)) {
        *spr_map_slot(translator->pool, &translator->replaceable, spr_index(symbol)) = true;
    }
    if (linkage == LLVMCommonLinkage || linkage == LLVMLinkOnceAnyLinkage) {
        add_marker(translator,
                   linkage == LLVMCommonLinkage ? SPR_COMMON_MARKER : SPR_LINKONCE_MARKER, global,
                   SPR_LinkageType_LinkOnceODR);
    }
}

static bool is_built_in(LLVMValueRef global)
{
    return LLVMIsAGlobalVariable(global) && LLVMIsDeclaration(global) &&
           spr_text_starts_with(spr_cl_name_of(global), BUILT_IN_PREFIX);
}

static spr_ref declare_built_in(spr_cl_translator *translator, LLVMValueRef global)
{
    spr_text name = spr_cl_name_of(global);
    spr_text stem = spr_text_after(name, strlen(BUILT_IN_PREFIX));
    stem.length = strcspn(stem.bytes, ".");
    const spr_enumerant *built_in = spr_enumerant_by_name(SPR_KIND_BuiltIn, stem);
    if (!built_in) {
        spr_cl_fail(translator, "SPIR-V has no built-in variable '%s'", name.bytes);
    }
    spr_cl_check_escapes(translator, global);
    LLVMTypeRef type = LLVMGlobalGetValueType(global);
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind && spr_cl_part_count(type) > 0 &&
        spr_cl_part_count(type) <= 4 &&
        LLVMGetTypeKind(spr_cl_part_type(type, 0)) == LLVMIntegerTypeKind) {
        /* A language without vectors declares an array. */
        type = LLVMVectorType(spr_cl_part_type(type, 0), (unsigned)spr_cl_part_count(type));
    }
    spr_ref symbol = add_global_variable(translator, spr_cl_type(translator, type),
                                         SPR_StorageClass_Input, name);
    spr_add_decoration(translator->context, symbol, SPR_Decoration_BuiltIn,
                       SPR_REFS(spr_literal(translator->context, built_in->value)));
    return symbol;
}

/* A constant table that needs no generic pointer runs on OpenCL 1.2 too. */
static uint32_t storage_class_for(spr_cl_translator *translator, LLVMValueRef global,
                                  bool is_constant)
{
    uint32_t stated = spr_cl_storage_class(translator, LLVMTypeOf(global));
    if (stated != SPR_StorageClass_Function && stated != SPR_StorageClass_Generic) {
        return stated;
    }
    translator->has_moved_variable = true;
    return stated == SPR_StorageClass_Function && is_constant && !spr_cl_is_linked(global)
               ? SPR_StorageClass_UniformConstant
               : SPR_StorageClass_CrossWorkgroup;
}

static spr_ref declare_variable(spr_cl_translator *translator, LLVMValueRef global)
{
    sprig_context *context = translator->context;
    if (LLVMIsThreadLocal(global) || LLVMGetLinkage(global) == LLVMAppendingLinkage) {
        spr_cl_fail(translator, "unsupported '%s' on '%s'",
                    LLVMIsThreadLocal(global) ? "thread_local" : "appending",
                    spr_cl_name_of(global).bytes);
    }
    bool is_constant = LLVMIsGlobalConstant(global) && !LLVMIsExternallyInitialized(global);
    spr_ref symbol = add_global_variable(translator, spr_cl_variable_type(translator, global),
                                         storage_class_for(translator, global, is_constant),
                                         spr_cl_name_of(global));
    if (is_constant) {
        spr_add_decoration(context, symbol, SPR_Decoration_Constant, SPR_NO_REFS);
    }
    if (LLVMTypeIsSized(LLVMGlobalGetValueType(global))) {
        uint32_t alignment = LLVMGetAlignment(global)
                                 ? LLVMGetAlignment(global)
                                 : LLVMPreferredAlignmentOfGlobal(translator->layout, global);
        spr_add_decoration(context, symbol, SPR_Decoration_Alignment,
                           SPR_REFS(spr_literal(context, alignment)));
    }
    return symbol;
}

static spr_ref declare_symbol(spr_cl_translator *translator, LLVMValueRef global)
{
    LLVMValueRef function = LLVMIsAFunction(spr_cl_strip_casts(global, false));
    spr_ref symbol = function
                         ? spr_cl_declare_function(translator, function, spr_cl_name_of(global),
                                                   spr_cl_is_kernel(global))
                         : declare_variable(translator, global);
    link_symbol(translator, global, symbol);
    if (!LLVMIsAGlobalAlias(global)) {
        spr_cl_apply_decorations(translator,
                                 spr_cl_metadata(translator, global, "spirv.Decorations"), symbol);
    }
    if (!is_import(global)) {
        bool is_thunk = function && (function != global || spr_cl_has_thunk(translator, function));
        SPR_PUSH(translator->pool, &translator->pending,
                 (spr_cl_pending){global, spr_index(symbol), is_thunk});
    }
    return symbol;
}

spr_ref spr_cl_symbol(spr_cl_translator *translator, LLVMValueRef global)
{
    spr_ref symbol = spr_map_get(&translator->symbols, spr_cl_key(global));
    if (!symbol) {
        symbol = is_built_in(global) ? declare_built_in(translator, global)
                                     : declare_symbol(translator, global);
        *spr_map_slot(translator->pool, &translator->symbols, spr_cl_key(global)) = symbol;
    }
    return symbol;
}

spr_ref spr_cl_import(spr_cl_translator *translator, spr_text name, spr_type type)
{
    sprig_context *context = translator->context;
    spr_node string = spr_string(context, name);
    spr_ref *symbol = spr_map_slot(translator->pool, &translator->imports, spr_pair(string, type));
    if (!*symbol) {
        *symbol =
            spr_cl_add_symbol(translator, SPR_OP_Function, type,
                              SPR_REFS(SPR_LITERAL(SPR_FunctionControl_None)), spr_text_of(""));
        spr_builder builder = {context, spr_cl_create_block(translator), 0,
                               translator->builder.position};
        spr_append(context, spr_index(*symbol), builder.parent);
        spr_refs parameters = spr_function_type_parameters(context, type);
        for (uint32_t index = 0; index < parameters.count; index++) {
            spr_build(&builder, SPR_OP_ARGUMENT, parameters.items[index], SPR_NO_REFS);
        }
        set_linkage(translator, *symbol, string, SPR_LinkageType_Import);
    }
    return *symbol;
}

spr_ref spr_cl_trap_function(spr_cl_translator *translator)
{
    if (!translator->trap) {
        spr_builder builder = {translator->context, translator->module_block, 0,
                               translator->builder.position};
        translator->trap = spr_symbol_ref(spr_build_trap_function(&builder));
        spr_cl_name_symbol(translator, spr_index(translator->trap), spr_text_of(""));
    }
    return translator->trap;
}

/* HIP's `extern __shared__ T name[]`. All of them are one block of memory. */
static bool is_dynamic_local(spr_cl_translator *translator, LLVMValueRef variable)
{
    LLVMTypeRef type = LLVMGlobalGetValueType(variable);
    return LLVMIsDeclaration(variable) && LLVMGetTypeKind(type) == LLVMArrayTypeKind &&
           spr_cl_part_count(type) == 0 &&
           spr_cl_storage_class(translator, LLVMTypeOf(variable)) == SPR_StorageClass_Workgroup;
}

static spr_ref load_dynamic_local(spr_cl_translator *translator, LLVMValueRef variable)
{
    spr_type pointer = spr_cl_type(translator, LLVMTypeOf(variable));
    if (!translator->dynamic_local) {
        translator->dynamic_local =
            add_global_variable(translator, pointer, SPR_StorageClass_Workgroup, spr_text_of(""));
        set_linkage(translator, translator->dynamic_local,
                    spr_string(translator->context, spr_text_of(SPR_DYNAMIC_LOCAL_NAME)),
                    SPR_LinkageType_LinkOnceODR);
    }
    return CL_EMIT(translator, Load, pointer, translator->dynamic_local);
}

/* Drivers take only whole loads of a built-in variable, so its address is that of a copy. */
static spr_ref copy_built_in(spr_cl_translator *translator, LLVMValueRef variable)
{
    spr_ref value = SPR_EMIT(&translator->builder, Load, spr_cl_symbol(translator, variable));
    spr_ref *copy = spr_map_slot(translator->pool, &translator->copies, spr_cl_key(variable));
    if (!*copy) {
        *copy = spr_cl_add_variable(translator, spr_cl_type_of(translator, value));
    }
    SPR_EMIT(&translator->builder, Store, *copy, value);
    return *copy;
}

spr_ref spr_cl_variable_address(spr_cl_translator *translator, LLVMValueRef variable)
{
    if (!is_built_in(variable) && !is_dynamic_local(translator, variable)) {
        return spr_cl_symbol(translator, variable);
    }
    if (!translator->function) {
        spr_cl_fail(translator, "the address of '%s' is not a constant",
                    spr_cl_name_of(variable).bytes);
    }
    return is_built_in(variable) ? copy_built_in(translator, variable)
                                 : load_dynamic_local(translator, variable);
}

void spr_cl_initialize_variable(spr_cl_translator *translator, LLVMValueRef global, spr_op variable)
{
    sprig_context *context = translator->context;
    LLVMValueRef initializer = LLVMGetOperand(global, 0);
    spr_type pointer = spr_op_type(context, variable);
    if (LLVMIsUndef(initializer) &&
        spr_type_storage_class(context, pointer) == SPR_StorageClass_Workgroup) {
        return;
    }
    translator->builder.parent = spr_cl_create_block(translator);
    spr_ref value = spr_cl_initializer(translator, initializer, spr_type_pointee(context, pointer));
    spr_cl_hoist_constants(translator, translator->builder.parent);
    spr_set_operands(context, variable,
                     SPR_REFS(spr_is_value(value) ? spr_symbol_ref(value) : value));
}

/* A cast of the address, for all uses, so that the linker can point it at another definition. */
static spr_ref export_alias(spr_cl_translator *translator, LLVMValueRef alias)
{
    sprig_context *context = translator->context;
    spr_builder outer = translator->builder;
    spr_op function = translator->function;
    translator->builder =
        (spr_builder){context, spr_cl_create_block(translator), 0, outer.position};
    translator->function = 0;
    spr_ref target =
        spr_cl_address(translator, spr_cl_strip_casts(LLVMAliasGetAliasee(alias), false));
    spr_type type =
        spr_pointer_type(context, translator->byte_type, spr_cl_class_of(translator, target));
    spr_ref address = spr_symbol_ref(CL_EMIT(translator, Bitcast, type, target));
    spr_cl_hoist_constants(translator, translator->builder.parent);
    translator->builder = outer;
    translator->function = function;

    spr_op marker =
        spr_index(add_marker(translator, SPR_ALIAS_MARKER, alias, linkage_type_of(alias)));
    spr_type holder = spr_pointer_type(context, type, SPR_StorageClass_UniformConstant);
    spr_op_at(context, marker)->type = holder;
    spr_set_operands(context, marker, SPR_REFS(address));
    *spr_map_slot(translator->pool, &translator->symbols, spr_cl_key(alias)) = address;
    return address;
}

static spr_ref exported_alias(spr_cl_translator *translator, LLVMValueRef alias)
{
    spr_ref address = spr_map_get(&translator->symbols, spr_cl_key(alias));
    return address ? address : export_alias(translator, alias);
}

spr_ref spr_cl_alias_address(spr_cl_translator *translator, LLVMValueRef alias)
{
    return is_weak(alias) ? exported_alias(translator, alias)
                          : spr_cl_address(translator, LLVMAliasGetAliasee(alias));
}

void spr_cl_add_if_root(spr_cl_translator *translator, LLVMValueRef global)
{
    spr_text name = spr_cl_name_of(global);
    spr_cl_move_to(translator, global);
    if ((spr_text_is(name, "llvm.global_ctors") || spr_text_is(name, "llvm.global_dtors")) &&
        spr_cl_part_count(LLVMGlobalGetValueType(global)) > 0) {
        spr_cl_fail(translator, "unsupported constructors or destructors");
    }
    if (is_import(global) || !(spr_cl_is_kernel(global) || spr_cl_is_linked(global))) {
        return;
    }
    if (LLVMIsAGlobalAlias(global) && !LLVMIsAFunction(spr_cl_strip_casts(global, false))) {
        exported_alias(translator, global);
    } else {
        spr_cl_symbol(translator, global);
    }
}
