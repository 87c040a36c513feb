/* Arithmetic, comparisons and conversions. */
#include "llvm/translator.h"

unsigned spr_cl_arithmetic_opcode(LLVMOpcode opcode)
{
    static const uint16_t opcodes[] = {
        [LLVMAdd] = SPR_OP_IAdd,
        [LLVMSub] = SPR_OP_ISub,
        [LLVMMul] = SPR_OP_IMul,
        [LLVMUDiv] = SPR_OP_UDiv,
        [LLVMSDiv] = SPR_OP_SDiv,
        [LLVMURem] = SPR_OP_UMod,
        [LLVMSRem] = SPR_OP_SRem,
        [LLVMShl] = SPR_OP_ShiftLeftLogical,
        [LLVMLShr] = SPR_OP_ShiftRightLogical,
        [LLVMAShr] = SPR_OP_ShiftRightArithmetic,
        [LLVMAnd] = SPR_OP_BitwiseAnd,
        [LLVMOr] = SPR_OP_BitwiseOr,
        [LLVMXor] = SPR_OP_BitwiseXor,
        [LLVMFAdd] = SPR_OP_FAdd,
        [LLVMFSub] = SPR_OP_FSub,
        [LLVMFMul] = SPR_OP_FMul,
        [LLVMFDiv] = SPR_OP_FDiv,
        [LLVMFRem] = SPR_OP_FRem,
        [LLVMFNeg] = SPR_OP_FNegate,
    };
    _Static_assert(SPR_OP_Nop == 0, "a gap in the table stands for no instruction");
    return (size_t)opcode < SPR_COUNT(opcodes) ? opcodes[opcode] : SPR_OP_Nop;
}

/* The instruction that does the same to bools, or SPR_OP_Nop. */
static unsigned logical_opcode(unsigned opcode)
{
    switch (opcode) {
    case SPR_OP_BitwiseAnd:
    case SPR_OP_IMul:
        return SPR_OP_LogicalAnd;
    case SPR_OP_BitwiseOr:
        return SPR_OP_LogicalOr;
    case SPR_OP_BitwiseXor:
    case SPR_OP_IAdd:
    case SPR_OP_ISub:
    case SPR_OP_INotEqual:
        return SPR_OP_LogicalNotEqual;
    case SPR_OP_IEqual:
        return SPR_OP_LogicalEqual;
    default:
        return SPR_OP_Nop;
    }
}

/* `type` is the result's if that is made of bools, and 0 if it is the operands' container. */
static spr_ref on_containers(spr_cl_translator *translator, const spr_cl_lanes *lanes,
                             unsigned opcode, spr_type type, bool is_signed)
{
    spr_ref left = spr_cl_to_integer(translator, lanes->operands[0]);
    spr_ref right = spr_cl_to_integer(translator, lanes->operands[1]);
    if (lanes->width == 1 && logical_opcode(opcode)) {
        return spr_build_binary(&translator->builder, logical_opcode(opcode), left, right);
    }
    left = spr_cl_widen(translator, left, lanes->width, is_signed);
    right = spr_cl_widen(translator, right, lanes->width,
                         is_signed && opcode != SPR_OP_ShiftRightArithmetic);
    return type ? spr_build(&translator->builder, opcode, type, SPR_REFS(left, right))
                : spr_cl_narrow(translator,
                                spr_build_binary(&translator->builder, opcode, left, right),
                                lanes->width);
}

spr_ref spr_cl_integer_arithmetic(spr_cl_translator *translator, const spr_cl_lanes *lanes)
{
    if (lanes->width > CL_LIMB_BITS) {
        return spr_cl_wide_arithmetic(translator, lanes);
    }
    unsigned opcode = lanes->opcode;
    bool is_signed =
        opcode == SPR_OP_SDiv || opcode == SPR_OP_SRem || opcode == SPR_OP_ShiftRightArithmetic;
    return on_containers(translator, lanes, opcode, 0, is_signed);
}

LLVMFastMathFlags spr_cl_fast_math_flags(LLVMValueRef operation)
{
    return LLVMIsAInstruction(operation) && LLVMCanValueUseFastMathFlags(operation)
               ? LLVMGetFastMathFlags(operation)
               : 0;
}

/* FPFastMathDefault replaces the one bit for "fast" with three. */
static uint32_t fast_math_mode(const spr_cl_translator *translator, LLVMFastMathFlags flags)
{
    uint32_t fast = translator->has_fast_math_defaults
                        ? SPR_FPFastMathMode_AllowContract | SPR_FPFastMathMode_AllowReassoc |
                              SPR_FPFastMathMode_AllowTransform
                        : SPR_FPFastMathMode_Fast;
    return (flags & LLVMFastMathNoNaNs ? SPR_FPFastMathMode_NotNaN : 0) |
           (flags & LLVMFastMathNoInfs ? SPR_FPFastMathMode_NotInf : 0) |
           (flags & LLVMFastMathNoSignedZeros ? SPR_FPFastMathMode_NSZ : 0) |
           (flags & LLVMFastMathAllowReciprocal ? SPR_FPFastMathMode_AllowRecip : 0) |
           (flags == LLVMFastMathAll ? fast : 0);
}

static bool holds_bfloat(const sprig_context *context, spr_type type)
{
    spr_type lane = spr_type_lane(context, type);
    return spr_kind_of(context, lane) == SPR_OP_TypeFloat &&
           spr_node_operands(context, lane).count > 1;
}

/* SPIR-V only stores and converts bfloat. A float has over twice its digits, so rounding twice
 * gives the same result. */
static spr_ref computable(spr_cl_translator *translator, spr_ref value)
{
    sprig_context *context = translator->context;
    spr_type type = spr_cl_type_of(translator, value);
    return holds_bfloat(context, type)
               ? CL_EMIT(translator, FConvert, spr_type_shaped_like(context, SPR_TYPE_F32, type),
                         value)
               : value;
}

spr_ref spr_cl_compute(spr_cl_translator *translator, const spr_cl_lanes *lanes,
                       spr_cl_lane_function *function)
{
    sprig_context *context = translator->context;
    if (!holds_bfloat(context, spr_cl_type_of(translator, lanes->operands[0]))) {
        return function(translator, lanes);
    }
    spr_cl_lanes wider = *lanes;
    wider.width = 32;
    for (uint32_t index = 0; index < lanes->count; index++) {
        wider.operands[index] = computable(translator, lanes->operands[index]);
    }
    if (!holds_bfloat(context, lanes->type)) {
        return function(translator, &wider);
    }
    wider.type = spr_type_shaped_like(context, SPR_TYPE_F32, lanes->type);
    return CL_EMIT(translator, FConvert, lanes->type, function(translator, &wider));
}

/* A driver may fuse a product with a sum, even across a call, unless it is told not to. Where the
 * source allows that, clang has said so, with this flag on both or with llvm.fmuladd. */
static void note_contraction(spr_cl_translator *translator, unsigned opcode,
                             LLVMFastMathFlags flags)
{
    bool is_exact = !(flags & LLVMFastMathAllowContract);
    translator->has_product |= opcode == SPR_OP_FMul;
    translator->has_exact_sum |= is_exact && (opcode == SPR_OP_FAdd || opcode == SPR_OP_FSub);
    translator->forbids_contraction |= (is_exact && opcode == SPR_OP_FMul) ||
                                       (translator->has_product && translator->has_exact_sum);
}

static spr_ref float_instruction(spr_cl_translator *translator, const spr_cl_lanes *lanes)
{
    spr_ref result = spr_cl_instruction(translator, lanes);
    LLVMFastMathFlags flags = spr_cl_fast_math_flags(lanes->operation);
    uint32_t mode = fast_math_mode(translator, flags);
    if (mode && lanes->opcode != SPR_OP_FNegate) {
        spr_add_decoration(translator->context, result, SPR_Decoration_FPFastMathMode,
                           SPR_REFS(SPR_LITERAL(mode)));
    }
    note_contraction(translator, lanes->opcode, flags);
    return result;
}

spr_ref spr_cl_float_arithmetic(spr_cl_translator *translator, const spr_cl_lanes *lanes)
{
    return spr_cl_compute(translator, lanes, float_instruction);
}

spr_ref spr_cl_integer_comparison(spr_cl_translator *translator, const spr_cl_lanes *lanes)
{
    static const uint16_t opcodes[] = {
        [LLVMIntEQ] = SPR_OP_IEqual,        [LLVMIntNE] = SPR_OP_INotEqual,
        [LLVMIntUGT] = SPR_OP_UGreaterThan, [LLVMIntUGE] = SPR_OP_UGreaterThanEqual,
        [LLVMIntULT] = SPR_OP_ULessThan,    [LLVMIntULE] = SPR_OP_ULessThanEqual,
        [LLVMIntSGT] = SPR_OP_SGreaterThan, [LLVMIntSGE] = SPR_OP_SGreaterThanEqual,
        [LLVMIntSLT] = SPR_OP_SLessThan,    [LLVMIntSLE] = SPR_OP_SLessThanEqual,
    };
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(lanes->operation);
    bool is_signed = predicate >= LLVMIntSGT;
    if (lanes->width > CL_LIMB_BITS) {
        unsigned unsigned_opcode =
            opcodes[is_signed ? predicate - LLVMIntSGT + LLVMIntUGT : predicate];
        return spr_cl_wide_comparison(translator, lanes, unsigned_opcode, is_signed);
    }
    return on_containers(translator, lanes, opcodes[predicate], lanes->type, is_signed);
}

spr_ref spr_cl_compare_floats(spr_cl_translator *translator, const spr_cl_lanes *lanes,
                              unsigned predicate)
{
    static const uint16_t opcodes[LLVMRealPredicateTrue + 1] = {
        [LLVMRealOEQ] = SPR_OP_FOrdEqual,
        [LLVMRealOGT] = SPR_OP_FOrdGreaterThan,
        [LLVMRealOGE] = SPR_OP_FOrdGreaterThanEqual,
        [LLVMRealOLT] = SPR_OP_FOrdLessThan,
        [LLVMRealOLE] = SPR_OP_FOrdLessThanEqual,
        [LLVMRealONE] = SPR_OP_FOrdNotEqual,
        [LLVMRealORD] = SPR_OP_Ordered,
        [LLVMRealUNO] = SPR_OP_Unordered,
        [LLVMRealUEQ] = SPR_OP_FUnordEqual,
        [LLVMRealUGT] = SPR_OP_FUnordGreaterThan,
        [LLVMRealUGE] = SPR_OP_FUnordGreaterThanEqual,
        [LLVMRealULT] = SPR_OP_FUnordLessThan,
        [LLVMRealULE] = SPR_OP_FUnordLessThanEqual,
        [LLVMRealUNE] = SPR_OP_FUnordNotEqual,
    };
    if (opcodes[predicate] == SPR_OP_Nop) {
        return spr_splat(translator->context, lanes->type, predicate == LLVMRealPredicateTrue);
    }
    spr_ref left = computable(translator, lanes->operands[0]);
    return spr_build_binary(&translator->builder, opcodes[predicate], left,
                            computable(translator, lanes->operands[1]));
}

spr_ref spr_cl_float_comparison(spr_cl_translator *translator, const spr_cl_lanes *lanes)
{
    return spr_cl_compare_floats(translator, lanes, LLVMGetFCmpPredicate(lanes->operation));
}

static bool converts_to_generic(uint32_t storage_class)
{
    return storage_class == SPR_StorageClass_Function ||
           storage_class == SPR_StorageClass_Workgroup ||
           storage_class == SPR_StorageClass_CrossWorkgroup;
}

spr_ref spr_cl_cast_storage(spr_cl_translator *translator, spr_ref pointer, uint32_t storage_class)
{
    sprig_context *context = translator->context;
    spr_type from = spr_cl_type_of(translator, pointer);
    uint32_t old_class = spr_type_storage_class(context, from);
    if (old_class == storage_class) {
        return pointer;
    }
    spr_type to = spr_pointer_type(context, spr_type_pointee(context, from), storage_class);
    if (spr_kind_of(context, spr_constant_of(context, pointer)) == SPR_NODE_NULL) {
        return spr_zero(translator->context, to);
    }
    if (storage_class == SPR_StorageClass_Generic && converts_to_generic(old_class)) {
        return CL_EMIT(translator, PtrCastToGeneric, to, pointer);
    }
    if (old_class == SPR_StorageClass_Generic && converts_to_generic(storage_class)) {
        return CL_EMIT(translator, GenericCastToPtr, to, pointer);
    }
    if (old_class == SPR_StorageClass_CodeSectionINTEL ||
        storage_class == SPR_StorageClass_CodeSectionINTEL) {
        return spr_cl_from_integer(translator, spr_cl_to_integer(translator, pointer), to);
    }
    if (!translator->has_generic_default &&
        (translator->has_moved_variable || old_class == SPR_StorageClass_Function ||
         storage_class == SPR_StorageClass_Function)) {
        translator->wants_restart = true;
        longjmp(translator->failure, 1);
    }
    spr_cl_fail(translator, "SPIR-V cannot cast a pointer from %s to %s",
                spr_enumerant_string(SPR_KIND_StorageClass, old_class),
                spr_enumerant_string(SPR_KIND_StorageClass, storage_class));
}

spr_ref spr_cl_convert(spr_cl_translator *translator, spr_ref value, spr_type type)
{
    sprig_context *context = translator->context;
    if (spr_kind_of(context, type) == SPR_OP_TypeSampler &&
        spr_cl_type_of(translator, value) == SPR_TYPE_I32) {
        return spr_cl_sampler(translator, value);
    }
    if (spr_type_is_pointer(context, type) &&
        spr_type_is_pointer(context, spr_cl_type_of(translator, value))) {
        value = spr_cl_cast_storage(translator, value, spr_type_storage_class(context, type));
    }
    return spr_build_bitcast(&translator->builder, value, type);
}

/* Between integers and pointers of any widths. */
static spr_ref convert_integer(spr_cl_translator *translator, const spr_cl_lanes *lanes,
                               LLVMTypeRef to)
{
    sprig_context *context = translator->context;
    bool is_signed = lanes->opcode == LLVMSExt;
    uint32_t width = spr_cl_width(translator, to);
    if (lanes->width > CL_LIMB_BITS || width > CL_LIMB_BITS) {
        return spr_cl_repack(translator, lanes->operands[0],
                             spr_cl_lane_type(spr_cl_operand_type(lanes->operation, 0)), to, 0,
                             is_signed);
    }
    spr_type container = spr_cl_container_type(translator, width);
    spr_ref value = spr_cl_to_integer(translator, lanes->operands[0]);
    if (lanes->width == 1) {
        spr_type type = spr_type_shaped_like(context, container, lanes->type);
        spr_ref one = spr_splat(translator->context, type, is_signed ? spr_width_mask(width) : 1);
        value = spr_cl_select(translator, value, one, spr_splat(translator->context, type, 0));
    } else {
        value = spr_cl_widen(translator, value, lanes->width, is_signed);
        value = spr_cl_narrow(translator, spr_cl_resize(translator, value, container, is_signed),
                              width);
    }
    return spr_cl_from_integer(translator, value, lanes->type);
}

static spr_ref convert_with_float(spr_cl_translator *translator, const spr_cl_lanes *lanes,
                                  uint32_t width)
{
    spr_ref value = lanes->operands[0];
    bool is_signed = lanes->opcode == LLVMSIToFP || lanes->opcode == LLVMFPToSI;
    if (lanes->width > CL_LIMB_BITS || width > CL_LIMB_BITS) {
        spr_cl_fail_on_operation(translator, lanes->operation);
    }
    if (lanes->opcode == LLVMSIToFP || lanes->opcode == LLVMUIToFP) {
        value = spr_cl_widen(translator, value, lanes->width, is_signed);
        return spr_build(&translator->builder, is_signed ? SPR_OP_ConvertSToF : SPR_OP_ConvertUToF,
                         lanes->type, SPR_REFS(value));
    }
    spr_type type = spr_type_shaped_like(translator->context,
                                         spr_cl_container_type(translator, width), lanes->type);
    value = spr_build(&translator->builder, is_signed ? SPR_OP_ConvertFToS : SPR_OP_ConvertFToU,
                      type, SPR_REFS(value));
    return spr_cl_narrow(translator, value, width);
}

/* The opcode is LLVM's. */
spr_ref spr_cl_conversion(spr_cl_translator *translator, const spr_cl_lanes *lanes)
{
    LLVMTypeRef to = spr_cl_lane_type(LLVMTypeOf(lanes->operation));
    switch (lanes->opcode) {
    case LLVMFPTrunc:
    case LLVMFPExt:
        return CL_EMIT(translator, FConvert, lanes->type, lanes->operands[0]);
    case LLVMAddrSpaceCast:
        return spr_cl_cast_storage(translator, lanes->operands[0],
                                   spr_cl_storage_class(translator, to));
    case LLVMFPToUI:
    case LLVMFPToSI:
    case LLVMUIToFP:
    case LLVMSIToFP:
        return convert_with_float(translator, lanes, spr_cl_width(translator, to));
    default:
        return convert_integer(translator, lanes, to);
    }
}
