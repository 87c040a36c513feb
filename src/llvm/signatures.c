/* Function declarations: the types of pointer parameters, and attributes as decorations. */
#include "opencl/demangle.h"
#include "llvm/translator.h"

LLVMAttributeRef spr_cl_attribute(LLVMValueRef owner, LLVMAttributeIndex index, const char *name)
{
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    return LLVMIsAFunction(owner) ? LLVMGetEnumAttributeAtIndex(owner, index, kind)
                                  : LLVMGetCallSiteEnumAttribute(owner, index, kind);
}

spr_text spr_cl_string_attribute(LLVMValueRef owner, const char *name)
{
    LLVMAttributeRef attribute = LLVMGetStringAttributeAtIndex(owner, LLVMAttributeFunctionIndex,
                                                               name, (unsigned)strlen(name));
    unsigned length = 0;
    const char *bytes = attribute ? LLVMGetStringAttributeValue(attribute, &length) : "";
    return (spr_text){bytes, length};
}

/* The search for a pointee. A wrong guess only costs casts, so it gives up early. */
typedef struct pointee_search {
    LLVMValueRef copies[16]; /* Values that hold the pointer, and variables that it is stored in. */
    uint32_t count;
    uint32_t steps_left;
    spr_text
        opaque_name; /* What a builtin takes the pointer for, if that is an image or the like. */
    bool is_written;
} pointee_search;

static void follow(pointee_search *search, LLVMValueRef copy)
{
    if (search->count < SPR_COUNT(search->copies)) {
        search->copies[search->count++] = copy;
    }
}

/* Older front ends pass images and samplers as pointers, and only mangled names tell. */
static void ask_builtin(pointee_search *search, LLVMValueRef callee, unsigned index)
{
    spr_signature signature;
    if (spr_demangle(spr_cl_name_of(callee), &signature) && index < signature.count) {
        spr_mangled_type type = signature.parameters[index];
        bool is_opaque = spr_text_starts_with(type.name, type.indirection ? "__spirv_" : "ocl_") ||
                         spr_text_starts_with(type.name, "ocl_image");
        if (is_opaque && type.indirection <= 1) {
            search->opaque_name = type.name;
            search->is_written |= spr_text_starts_with(signature.name, "write_");
        }
    }
}

static void follow_into_callee(pointee_search *search, LLVMValueRef call, LLVMValueRef pointer)
{
    LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(call));
    unsigned count = callee ? LLVMCountParams(callee) : 0;
    for (unsigned index = 0; index < count && index < LLVMGetNumArgOperands(call); index++) {
        if (LLVMGetOperand(call, index) != pointer) {
            continue;
        }
        if (LLVMIsDeclaration(callee)) {
            ask_builtin(search, callee, index);
        } else {
            follow(search, LLVMGetParam(callee, index));
        }
    }
}

/* The type that `user` takes `pointer` to point to, or NULL. */
static LLVMTypeRef pointee_for_user(pointee_search *search, LLVMValueRef user, LLVMValueRef pointer)
{
    switch (LLVMGetInstructionOpcode(user)) {
    case LLVMLoad:
        return LLVMTypeOf(user);
    case LLVMStore:
        if (LLVMGetOperand(user, 1) == pointer) {
            return spr_cl_operand_type(user, 0);
        }
        if (LLVMIsAAllocaInst(LLVMGetOperand(user, 1))) {
            follow(search, LLVMGetOperand(user, 1));
        }
        return NULL;
    case LLVMGetElementPtr: {
        /* The optimizer counts constant offsets in bytes, whatever the pointee. */
        LLVMTypeRef type = LLVMGetGEPSourceElementType(user);
        if (type != LLVMInt8TypeInContext(LLVMGetTypeContext(type))) {
            return type;
        }
        follow(search, user);
        return NULL;
    }
    case LLVMCall:
        follow_into_callee(search, user, pointer);
        return NULL;
    default:
        return NULL;
    }
}

/* Sets `*opaque` if the parameter is no pointer at all. */
static spr_type guess_pointee(spr_cl_translator *translator, LLVMValueRef function, unsigned place,
                              spr_type *opaque)
{
    pointee_search search = {
        .copies = {LLVMGetParam(function, place)}, .count = 1, .steps_left = 64};
    if (LLVMIsDeclaration(function) && strstr(spr_cl_name_of(function).bytes, "ocl_image")) {
        ask_builtin(&search, function, place);
    }
    for (uint32_t index = 0; index < search.count; index++) {
        LLVMValueRef copy = search.copies[index];
        LLVMUseRef use = LLVMGetFirstUse(copy);
        for (; use && search.steps_left > 0; use = LLVMGetNextUse(use), search.steps_left--) {
            LLVMValueRef user = LLVMGetUser(use);
            LLVMTypeRef type = NULL;
            if (!LLVMIsAAllocaInst(copy)) {
                type = pointee_for_user(&search, user, copy);
            } else if (LLVMIsALoadInst(user)) {
                follow(&search, user);
            }
            if (type && search.opaque_name.length == 0 && spr_cl_is_regular(translator, type)) {
                return spr_cl_type(translator, type);
            }
        }
    }
    *opaque = spr_cl_mangled_opaque_type(translator, search.opaque_name,
                                         search.is_written ? SPR_AccessQualifier_WriteOnly
                                                           : SPR_AccessQualifier_ReadOnly);
    return translator->byte_type;
}

/* The metadata of a kernel also knows the images that nothing uses, and their access. */
static spr_type stated_opaque_type(spr_cl_translator *translator, LLVMValueRef kernel,
                                   unsigned index)
{
    LLVMValueRef names = spr_cl_metadata(translator, kernel, "kernel_arg_base_type");
    names = names ? names : spr_cl_metadata(translator, kernel, "kernel_arg_type");
    spr_text name = spr_cl_metadata_text(spr_cl_metadata_item(names, index));
    if (!spr_text_starts_with(name, "image") && !spr_text_is(name, "sampler_t")) {
        return 0;
    }
    spr_text access = spr_cl_metadata_text(
        spr_cl_metadata_item(spr_cl_metadata(translator, kernel, "kernel_arg_access_qual"), index));
    return spr_cl_named_opaque_type(
        translator, name,
        spr_text_is(access, "write_only")   ? SPR_AccessQualifier_WriteOnly
        : spr_text_is(access, "read_write") ? SPR_AccessQualifier_ReadWrite
                                            : SPR_AccessQualifier_ReadOnly);
}

static bool has_address_taken(LLVMValueRef function)
{
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!LLVMIsACallInst(user) || LLVMGetCalledValue(user) != function) {
            return true;
        }
    }
    return false;
}

static void refuse_passing(spr_cl_translator *translator, LLVMValueRef function, unsigned index)
{
    static const char *const names[] = {"inalloca", "preallocated", "swifterror"};
    for (size_t row = 0; row < SPR_COUNT(names); row++) {
        if (spr_cl_attribute(function, index + 1, names[row])) {
            spr_cl_fail(translator, "unsupported '%s' on a parameter of '%s'", names[row],
                        spr_cl_name_of(function).bytes);
        }
    }
}

/* With `is_fixed`, callers do not know the function, and so pass pointers to bytes. */
static spr_type parameter_type(spr_cl_translator *translator, LLVMValueRef function, unsigned index,
                               bool is_entry, bool is_fixed)
{
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(function, index));
    spr_type opaque = 0;
    if (LLVMGetTypeKind(type) != LLVMPointerTypeKind) {
        if (translator->has_integer_samplers && spr_cl_type(translator, type) == SPR_TYPE_I32) {
            guess_pointee(translator, function, index, &opaque);
        }
        return opaque ? opaque : spr_cl_type(translator, type);
    }
    refuse_passing(translator, function, index);
    LLVMAttributeRef stated = spr_cl_attribute(function, index + 1, "byval");
    stated = stated ? stated : spr_cl_attribute(function, index + 1, "sret");
    stated = stated ? stated : spr_cl_attribute(function, index + 1, "byref");
    unsigned space = LLVMGetPointerAddressSpace(type);
    spr_type pointee = stated ? spr_cl_memory_type(translator, LLVMGetTypeAttributeValue(stated))
                              : guess_pointee(translator, function, index, &opaque);
    if (!stated && pointee == translator->byte_type && spr_cl_is_kernel(function)) {
        spr_type named = stated_opaque_type(translator, function, index);
        opaque = named ? named : opaque;
    }
    /* The kernel of a block takes its literal as bytes. */
    if (!stated && (is_fixed || (is_entry && space == CL_GENERIC_SPACE))) {
        pointee = translator->byte_type;
    }
    uint32_t storage_class = spr_cl_storage_class(translator, type);
    /* A host passes a value or a buffer, and never a private address. */
    if (is_entry && space == 0 && !opaque) {
        storage_class = stated ? SPR_StorageClass_Function : SPR_StorageClass_CrossWorkgroup;
        translator->has_moved_variable |= !stated;
    }
    return opaque ? opaque : spr_pointer_type(translator->context, pointee, storage_class);
}

/* `index` is that of the result, for which `op` is the function, or of a parameter. */
static void decorate_passing(spr_cl_translator *translator, LLVMValueRef function,
                             LLVMAttributeIndex index, spr_ref op)
{
    static const struct {
        const char *name;
        uint32_t attribute;
    } rows[] = {
        {"zeroext", SPR_FunctionParameterAttribute_Zext},
        {"signext", SPR_FunctionParameterAttribute_Sext},
        {"byval", SPR_FunctionParameterAttribute_ByVal},
        {"sret", SPR_FunctionParameterAttribute_Sret},
        {"noalias", SPR_FunctionParameterAttribute_NoAlias},
    };
    unsigned kind = spr_kind_of(translator->context, spr_cl_type_of(translator, op));
    bool is_opaque = kind == SPR_OP_TypeImage || kind == SPR_OP_TypeSampler;
    if (is_opaque || LLVMGetAttributeCountAtIndex(function, index) == 0) {
        return;
    }
    for (size_t row = 0; row < SPR_COUNT(rows); row++) {
        if (spr_cl_attribute(function, index, rows[row].name)) {
            spr_add_decoration(translator->context, op, SPR_Decoration_FuncParamAttr,
                               SPR_REFS(SPR_LITERAL(rows[row].attribute)));
        }
    }
    LLVMAttributeRef alignment = spr_cl_attribute(function, index, "align");
    if (alignment && spr_type_is_pointer(translator->context, spr_cl_type_of(translator, op))) {
        uint32_t bytes = (uint32_t)LLVMGetEnumAttributeValue(alignment);
        spr_add_decoration(translator->context, op, SPR_Decoration_Alignment,
                           SPR_REFS(spr_literal(translator->context, bytes)));
    }
}

static uint32_t function_control(LLVMValueRef function)
{
    if (spr_cl_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline")) {
        return SPR_FunctionControl_Inline;
    }
    return spr_cl_attribute(function, LLVMAttributeFunctionIndex, "noinline")
               ? SPR_FunctionControl_DontInline
               : SPR_FunctionControl_None;
}

spr_ref spr_cl_declare_function(spr_cl_translator *translator, LLVMValueRef function, spr_text name,
                                bool is_entry)
{
    sprig_context *context = translator->context;
    spr_op entry = spr_cl_create_block(translator);
    spr_builder builder = {context, entry, 0, translator->builder.position};
    bool is_fixed =
        spr_cl_is_linked(function) || (!spr_cl_is_kernel(function) && has_address_taken(function));
    LLVMValueRef decorations = spr_cl_metadata(translator, function, "spirv.ParameterDecorations");
    spr_words types = {0};
    for (unsigned index = 0; index < LLVMCountParams(function); index++) {
        spr_words_push(translator->pool, &types,
                       parameter_type(translator, function, index, is_entry, is_fixed));
        spr_op parameter = spr_build(&builder, SPR_OP_ARGUMENT, SPR_LAST(&types), SPR_NO_REFS);
        decorate_passing(translator, function, index + 1, parameter);
        /* It is a plain pointer, except that a host passes a kernel the value. */
        if (is_entry && spr_cl_attribute(function, index + 1, "byref")) {
            spr_add_decoration(context, parameter, SPR_Decoration_FuncParamAttr,
                               SPR_REFS(SPR_LITERAL(SPR_FunctionParameterAttribute_ByVal)));
        }
        spr_cl_apply_decorations(translator, spr_cl_metadata_item(decorations, index), parameter);
        spr_text spelled = spr_cl_name_of(LLVMGetParam(function, index));
        if (spelled.length > 0) {
            spr_set_debug_name(context, parameter, spr_string(context, spelled));
        }
    }
    spr_type result = spr_cl_type(translator, LLVMGetReturnType(LLVMGlobalGetValueType(function)));
    spr_ref symbol = spr_cl_add_symbol(translator, SPR_OP_Function,
                                       spr_function_type(context, result, SPR_REFS_OF(&types)),
                                       SPR_REFS(SPR_LITERAL(function_control(function))), name);
    spr_append(context, spr_index(symbol), entry);
    decorate_passing(translator, function, LLVMAttributeReturnIndex, symbol);
    return symbol;
}
