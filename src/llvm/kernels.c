/* Entry points, and kernel metadata as execution modes. */
#include "llvm/translator.h"

enum {
    MOST_MODE_OPERANDS = 3
};

/* Returns the kernel's metadata called `name` as a value whose operands are its items, or NULL. */
static LLVMValueRef find_metadata(cl_translator *translator, LLVMValueRef kernel, const char *name)
{
    unsigned kind = LLVMGetMDKindIDInContext(translator->llvm, name, (unsigned)strlen(name));
    size_t count = 0;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(kernel, &count);
    LLVMValueRef found = NULL;
    for (unsigned index = 0; index < count; index++) {
        if (LLVMValueMetadataEntriesGetKind(entries, index) == kind) {
            found = LLVMMetadataAsValue(translator->llvm,
                                        LLVMValueMetadataEntriesGetMetadata(entries, index));
        }
    }
    LLVMDisposeValueMetadataEntries(entries);
    return found;
}

static LLVMValueRef metadata_item(LLVMValueRef metadata, unsigned index)
{
    return (int)index < LLVMGetNumOperands(metadata) ? LLVMGetOperand(metadata, index) : NULL;
}

static void add_mode(cl_translator *translator, spr_ref entry, uint32_t mode, spr_refs parameters)
{
    spr_ref operands[2 + MOST_MODE_OPERANDS] = {entry, SPR_LITERAL(mode)};
    for (uint32_t index = 0; index < parameters.count; index++) {
        operands[2 + index] = spr_literal(translator->context, parameters.items[index]);
    }
    spr_build(&translator->builder, SPR_OP_ExecutionMode, 0,
              (spr_refs){operands, 2 + parameters.count});
}

static void add_size_modes(cl_translator *translator, LLVMValueRef kernel, spr_ref entry)
{
    static const struct {
        const char *name;
        uint32_t mode;
        uint32_t count;
    } rows[] = {
        {"reqd_work_group_size", SPR_ExecutionMode_LocalSize, 3},
        {"work_group_size_hint", SPR_ExecutionMode_LocalSizeHint, 3},
        {"intel_reqd_sub_group_size", SPR_ExecutionMode_SubgroupSize, 1},
    };
    for (size_t row = 0; row < SPR_COUNT(rows); row++) {
        LLVMValueRef metadata = find_metadata(translator, kernel, rows[row].name);
        if (!metadata) {
            continue;
        }
        uint32_t sizes[MOST_MODE_OPERANDS] = {0};
        for (unsigned index = 0; index < rows[row].count; index++) {
            LLVMValueRef size = LLVMIsAConstantInt(metadata_item(metadata, index));
            if (!size || cl_is_wide(LLVMTypeOf(size)) || LLVMConstIntGetZExtValue(size) >> 32) {
                cl_fail(translator, "'%s' needs %u 32-bit integers", rows[row].name,
                        rows[row].count);
            }
            sizes[index] = (uint32_t)LLVMConstIntGetZExtValue(size);
        }
        add_mode(translator, entry, rows[row].mode, (spr_refs){sizes, rows[row].count});
    }
}

/* The low half counts through i8, i16, i32, i64, f16, f32 and f64; the high half is the length. */
static void add_type_hint(cl_translator *translator, LLVMValueRef kernel, spr_ref entry)
{
    LLVMValueRef metadata = find_metadata(translator, kernel, "vec_type_hint");
    LLVMValueRef example = metadata ? LLVMIsAConstant(metadata_item(metadata, 0)) : NULL;
    if (!example) {
        return;
    }
    sprig_context *context = translator->context;
    spr_type type = cl_type(translator, LLVMTypeOf(example));
    uint32_t width = spr_type_width(context, type);
    if (width < 8) {
        cl_fail_on_type(translator, LLVMTypeOf(example));
    }
    bool is_float = spr_kind_of(context, spr_type_lane(context, type)) == SPR_OP_TypeFloat;
    uint32_t code = (uint32_t)__builtin_ctz(width / 8) + (is_float ? 3 : 0);
    add_mode(translator, entry, SPR_ExecutionMode_VecTypeHint,
             SPR_REFS(spr_type_lane_count(context, type) << 16 | code));
}

/* clang lists the names under -cl-kernel-arg-info, for clGetKernelArgInfo. */
static void name_parameters(cl_translator *translator, LLVMValueRef kernel, spr_ref entry)
{
    sprig_context *context = translator->context;
    LLVMValueRef names = find_metadata(translator, kernel, "kernel_arg_name");
    spr_op parameter = spr_first_child(context, spr_first_child(context, entry));
    for (unsigned index = 0; names && index < LLVMCountParams(kernel); index++) {
        LLVMValueRef item = metadata_item(names, index);
        unsigned length = 0;
        const char *name = item ? LLVMGetMDString(item, &length) : NULL;
        if (name) {
            spr_set_debug_name(context, parameter, spr_string(context, (spr_text){name, length}));
        }
        parameter = spr_next(context, parameter);
    }
}

void cl_add_entry_point(cl_translator *translator, LLVMValueRef kernel)
{
    spr_ref entry = cl_symbol(translator, kernel);
    spr_node name = spr_string(translator->context, cl_name_of(kernel));
    translator->builder.parent = translator->module_block;
    spr_build(&translator->builder, SPR_OP_EntryPoint, 0,
              SPR_REFS(SPR_LITERAL(SPR_ExecutionModel_Kernel), entry, name));
    add_size_modes(translator, kernel, entry);
    add_type_hint(translator, kernel, entry);
    name_parameters(translator, kernel, entry);
    if (translator->forbids_contraction) {
        add_mode(translator, entry, SPR_ExecutionMode_ContractionOff, SPR_NO_REFS);
    }
}
