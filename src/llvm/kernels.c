/* Entry points, and kernel metadata as execution modes. */
#include "llvm/translator.h"

enum {
    MOST_MODE_OPERANDS = 3
};

typedef struct size_mode {
    const char *name;
    uint32_t mode;
    uint32_t count;
} size_mode;

static const size_mode size_modes[] = {
    {"reqd_work_group_size", SPR_ExecutionMode_LocalSize, 3},
    {"work_group_size_hint", SPR_ExecutionMode_LocalSizeHint, 3},
    {"intel_reqd_sub_group_size", SPR_ExecutionMode_SubgroupSize, 1},
    {"reqd_sub_group_size", SPR_ExecutionMode_SubgroupSize, 1},
    {"max_work_group_size", SPR_ExecutionMode_MaxWorkgroupSizeINTEL, 3},
    {"max_global_work_dim", SPR_ExecutionMode_MaxWorkDimINTEL, 1},
    {"num_simd_work_items", SPR_ExecutionMode_NumSIMDWorkitemsINTEL, 1},
};

/* Several kinds of metadata may ask for one mode. */
static void add_mode_op(spr_cl_translator *translator, unsigned opcode, spr_refs operands)
{
    sprig_context *context = translator->context;
    uint32_t mode = spr_literal_value(context, operands.items[1]);
    bool is_for_one_type =
        (mode >= SPR_ExecutionMode_DenormPreserve && mode <= SPR_ExecutionMode_RoundingModeRTZ) ||
        (mode >= SPR_ExecutionMode_RoundingModeRTPINTEL &&
         mode <= SPR_ExecutionMode_FloatingPointModeIEEEINTEL) ||
        mode == SPR_ExecutionMode_FPFastMathDefault;
    spr_node key = spr_array(context, 0, (spr_refs){operands.items, 2 + is_for_one_type});
    spr_op *op = spr_map_slot(translator->pool, &translator->modes, key);
    if (!*op) {
        *op = spr_build(&translator->builder, opcode, 0, operands);
    } else if (spr_array(context, 0, spr_operands(context, *op)) !=
               spr_array(context, 0, operands)) {
        spr_cl_fail(translator, "the metadata sets %s in two ways",
                    spr_enumerant_string(SPR_KIND_ExecutionMode, mode));
    }
}

static void add_mode(spr_cl_translator *translator, spr_ref entry, uint32_t mode,
                     spr_refs parameters)
{
    spr_ref operands[2 + MOST_MODE_OPERANDS] = {entry, SPR_LITERAL(mode)};
    for (uint32_t index = 0; index < parameters.count; index++) {
        operands[2 + index] = spr_literal(translator->context, parameters.items[index]);
    }
    add_mode_op(translator, SPR_OP_ExecutionMode, (spr_refs){operands, 2 + parameters.count});
}

/* Sizes that are left out are 1. */
static void add_size_mode(spr_cl_translator *translator, spr_ref entry, const size_mode *row,
                          LLVMValueRef node, unsigned first)
{
    uint32_t sizes[MOST_MODE_OPERANDS] = {1, 1, 1};
    for (unsigned index = 0; index < row->count; index++) {
        LLVMValueRef item = spr_cl_metadata_item(node, first + index);
        if (item || index == 0) {
            sizes[index] = spr_cl_metadata_word(translator, item, row->name);
        }
    }
    add_mode(translator, entry, row->mode, (spr_refs){sizes, row->count});
}

/* The low half counts through i8, i16, i32, i64, f16, f32 and f64; the high half is the length. */
static void add_type_hint(spr_cl_translator *translator, LLVMValueRef kernel, spr_ref entry)
{
    LLVMValueRef metadata = spr_cl_metadata(translator, kernel, "vec_type_hint");
    LLVMValueRef example = LLVMIsAConstant(spr_cl_metadata_item(metadata, 0));
    if (!example) {
        return;
    }
    sprig_context *context = translator->context;
    spr_type type = spr_cl_type(translator, LLVMTypeOf(example));
    uint32_t width = spr_type_width(context, type);
    if (width < 8) {
        spr_cl_fail_on_type(translator, LLVMTypeOf(example));
    }
    bool is_float = spr_kind_of(context, spr_type_lane(context, type)) == SPR_OP_TypeFloat;
    uint32_t code = spr_lowest_bit(width / 8) + (is_float ? 3 : 0);
    add_mode(translator, entry, SPR_ExecutionMode_VecTypeHint,
             SPR_REFS(spr_type_lane_count(context, type) << 16 | code));
}

/* clang lists the names under -cl-kernel-arg-info, for clGetKernelArgInfo. */
static void name_parameters(spr_cl_translator *translator, LLVMValueRef kernel, spr_ref entry)
{
    sprig_context *context = translator->context;
    LLVMValueRef names = spr_cl_metadata(translator, kernel, "kernel_arg_name");
    spr_op parameter = spr_first_child(context, spr_first_child(context, entry));
    for (unsigned index = 0; names && index < LLVMCountParams(kernel); index++) {
        spr_text name = spr_cl_metadata_text(spr_cl_metadata_item(names, index));
        if (name.length > 0) {
            spr_set_debug_name(context, parameter, spr_string(context, name));
        }
        parameter = spr_next(context, parameter);
    }
}

/* The attribute's second word is for inputs. Only for those is flushing a duty and not a leave. */
bool spr_cl_flushes_subnormals(spr_cl_translator *translator, LLVMValueRef function, uint32_t width)
{
    spr_text value = spr_cl_string_attribute(function, "denormal-fp-math-f32");
    if (width != 32 || value.length == 0) {
        value = spr_cl_string_attribute(function, "denormal-fp-math");
    }
    const char *comma = value.length > 0 ? memchr(value.bytes, ',', value.length) : NULL;
    spr_text input = comma ? spr_text_after(value, (size_t)(comma + 1 - value.bytes)) : value;
    if (spr_text_is(input, "positive-zero")) {
        spr_cl_fail(translator, "unsupported 'positive-zero' in 'denormal-fp-math'");
    }
    return spr_text_is(input, "preserve-sign");
}

/* Returns false if the kernel lacks the attribute. */
static bool number_attribute(spr_cl_translator *translator, LLVMValueRef kernel, const char *name,
                             uint32_t *number)
{
    spr_text value = spr_cl_string_attribute(kernel, name);
    *number = 0;
    for (size_t index = 0; index < value.length; index++) {
        if (!spr_is_digit(value.bytes[index]) || *number >= UINT32_MAX / 10) {
            spr_cl_fail(translator, "'%s' lacks a 32-bit integer", name);
        }
        *number = 10 * *number + (uint32_t)(value.bytes[index] - '0');
    }
    return value.length > 0;
}

/* Intel's vector compilers state the control register of their floating-point unit. */
static void add_control_modes(spr_cl_translator *translator, spr_ref entry, uint32_t width,
                              uint32_t control)
{
    static const uint32_t roundings[] = {
        SPR_ExecutionMode_RoundingModeRTE, SPR_ExecutionMode_RoundingModeRTPINTEL,
        SPR_ExecutionMode_RoundingModeRTNINTEL, SPR_ExecutionMode_RoundingModeRTZ};
    uint32_t keeps_subnormals = control >> (width == 16 ? 10 : width == 32 ? 7 : 6) & 1;
    add_mode(translator, entry, roundings[control >> 4 & 3], SPR_REFS(width));
    add_mode(translator, entry,
             keeps_subnormals ? SPR_ExecutionMode_DenormPreserve
                              : SPR_ExecutionMode_DenormFlushToZero,
             SPR_REFS(width));
    if (control & 1) {
        add_mode(translator, entry, SPR_ExecutionMode_FloatingPointModeALTINTEL, SPR_REFS(width));
    }
}

static void add_attribute_modes(spr_cl_translator *translator, LLVMValueRef kernel, spr_ref entry)
{
    uint32_t number = 0;
    for (uint32_t width = 16; width <= 64; width *= 2) {
        if (spr_cl_flushes_subnormals(translator, kernel, width)) {
            add_mode(translator, entry, SPR_ExecutionMode_DenormFlushToZero, SPR_REFS(width));
        }
        if (number_attribute(translator, kernel, "VCFloatControl", &number)) {
            add_control_modes(translator, entry, width, number);
        }
    }
    if (number_attribute(translator, kernel, "VCSLMSize", &number) && number > 0) {
        add_mode(translator, entry, SPR_ExecutionMode_SharedLocalMemorySizeINTEL, SPR_REFS(number));
    }
    /* SYCL's own tools turn this one into the metadata, which then has the last word. */
    if (!spr_cl_metadata(translator, kernel, "intel_reqd_sub_group_size") &&
        number_attribute(translator, kernel, "sycl-sub-group-size", &number)) {
        add_mode(translator, entry, SPR_ExecutionMode_SubgroupSize, SPR_REFS(number));
    }
}

static void add_entry_point(spr_cl_translator *translator, LLVMValueRef kernel)
{
    spr_ref entry = spr_cl_symbol(translator, kernel);
    spr_node name = spr_string(translator->context, spr_cl_name_of(kernel));
    CL_EMIT(translator, EntryPoint, 0, SPR_LITERAL(SPR_ExecutionModel_Kernel), entry, name);
    for (size_t row = 0; row < SPR_COUNT(size_modes); row++) {
        LLVMValueRef node = spr_cl_metadata(translator, kernel, size_modes[row].name);
        if (node) {
            add_size_mode(translator, entry, &size_modes[row], node, 0);
        }
    }
    add_type_hint(translator, kernel, entry);
    add_attribute_modes(translator, kernel, entry);
    name_parameters(translator, kernel, entry);
    if (translator->forbids_contraction) {
        add_mode(translator, entry, SPR_ExecutionMode_ContractionOff, SPR_NO_REFS);
    }
}

/* The entry point that a node of the module starts with, or 0 if that function has been removed. */
static spr_ref entry_named_by(spr_cl_translator *translator, LLVMValueRef node, const char *name)
{
    LLVMValueRef kernel = spr_cl_metadata_item(node, 0);
    if (!kernel || !LLVMIsAFunction(kernel)) {
        return 0;
    }
    spr_cl_move_to(translator, kernel);
    if (!spr_cl_is_kernel(kernel)) {
        spr_cl_fail(translator, "'%s' is for kernels, but is set", name);
    }
    return spr_cl_symbol(translator, kernel);
}

/* SPIR 1.2 lists a kernel's metadata in the module, each kind after its name. */
static void add_listed_sizes(spr_cl_translator *translator, LLVMValueRef list)
{
    LLVMValueRef node = NULL;
    for (unsigned index = 1; (node = spr_cl_metadata_item(list, index)) != NULL; index++) {
        for (size_t row = 0; row < SPR_COUNT(size_modes); row++) {
            const char *name = size_modes[row].name;
            spr_ref entry = spr_text_is(spr_cl_metadata_text(spr_cl_metadata_item(node, 0)), name)
                                ? entry_named_by(translator, list, name)
                                : 0;
            if (entry) {
                add_size_mode(translator, entry, &size_modes[row], node, 1);
            }
        }
    }
}

static void add_stated_mode(spr_cl_translator *translator, LLVMValueRef node)
{
    spr_words operands = {0};
    spr_words_push(translator->pool, &operands,
                   entry_named_by(translator, node, "spirv.ExecutionMode"));
    if (operands.items[0]) {
        bool has_id = spr_cl_read_enumerant(translator, node, 1, SPR_KIND_ExecutionMode, &operands);
        add_mode_op(translator, has_id ? SPR_OP_ExecutionModeId : SPR_OP_ExecutionMode,
                    SPR_REFS_OF(&operands));
    }
}

static spr_op find_mode(spr_cl_translator *translator, spr_refs operands)
{
    return spr_map_get(&translator->modes, spr_array(translator->context, 0, operands));
}

/* FPFastMathDefault excludes the two older modes, so it takes over what they forbid. A type that it
 * does not name gets no liberties at all. */
static void fold_into_default(spr_cl_translator *translator, spr_op op)
{
    sprig_context *context = translator->context;
    spr_ref entry = spr_operand(context, op, 0);
    uint64_t flags = spr_number_bits(context, spr_operand(context, op, SPR_MODE_SECOND_PARAMETER));
    spr_op contraction =
        find_mode(translator, SPR_REFS(entry, SPR_LITERAL(SPR_ExecutionMode_ContractionOff)));
    if (contraction) {
        flags &= ~(uint64_t)(SPR_FPFastMathMode_AllowContract | SPR_FPFastMathMode_AllowTransform);
        spr_unlink(context, contraction);
    }
    for (uint32_t width = 16; width <= 64; width *= 2) {
        spr_op preservation = find_mode(
            translator, SPR_REFS(entry, SPR_LITERAL(SPR_ExecutionMode_SignedZeroInfNanPreserve),
                                 SPR_LITERAL(width)));
        if (preservation &&
            width == spr_type_width(context, spr_operand(context, op, SPR_MODE_FIRST_PARAMETER))) {
            flags &= ~(uint64_t)(SPR_FPFastMathMode_NotNaN | SPR_FPFastMathMode_NotInf |
                                 SPR_FPFastMathMode_NSZ);
        }
        if (preservation) {
            spr_unlink(context, preservation);
        }
    }
    spr_set_operand(context, op, SPR_MODE_SECOND_PARAMETER, spr_i32(context, (uint32_t)flags));
}

void spr_cl_add_entry_points(spr_cl_translator *translator)
{
    sprig_context *context = translator->context;
    translator->builder.parent = translator->module_block;
    for (LLVMValueRef each = LLVMGetFirstFunction(translator->source); each;
         each = LLVMGetNextFunction(each)) {
        if (spr_cl_is_kernel(each)) {
            spr_cl_move_to(translator, each);
            add_entry_point(translator, each);
        }
    }
    for (LLVMValueRef *node = spr_cl_module_metadata(translator, "opencl.kernels"); *node; node++) {
        add_listed_sizes(translator, *node);
    }
    for (LLVMValueRef *node = spr_cl_module_metadata(translator, "spirv.ExecutionMode"); *node;
         node++) {
        add_stated_mode(translator, *node);
    }
    SPR_FOR_CHILDREN (context, op, translator->module_block) {
        if (spr_opcode(context, op) == SPR_OP_ExecutionModeId &&
            spr_operand(context, op, SPR_MODE_NUMBER) ==
                SPR_LITERAL(SPR_ExecutionMode_FPFastMathDefault)) {
            fold_into_default(translator, op);
        }
    }
}
