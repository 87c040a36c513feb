/* LLVM's intrinsics on floats. */
#include "llvm/translator.h"

spr_ref spr_cl_instruction(spr_cl_translator *translator, const spr_cl_lanes *lanes)
{
    return spr_build(&translator->builder, lanes->opcode, lanes->type,
                     (spr_refs){lanes->operands, lanes->count});
}

/* OpenCL wants a 32-bit exponent for each lane; LLVM allows any width, and for `powi` has just one.
 */
spr_ref spr_cl_with_exponent(spr_cl_translator *translator, const spr_cl_lanes *lanes)
{
    sprig_context *context = translator->context;
    if (spr_cl_width(translator, spr_cl_operand_type(lanes->operation, 1)) != 32) {
        spr_cl_fail_on_operation(translator, lanes->operation);
    }
    spr_ref exponent = lanes->operands[1];
    spr_type type = spr_type_shaped_like(context, SPR_TYPE_I32, lanes->type);
    if (spr_cl_type_of(translator, exponent) != type) {
        exponent = spr_build_broadcast(&translator->builder, type, exponent);
    }
    return spr_build_binary(&translator->builder, lanes->opcode, lanes->operands[0], exponent);
}

/* Unlike `fmin` and `fmax`, LLVM puts -0 below +0. Equal numbers differ at most in that bit. */
static spr_ref with_ordered_zeros(spr_cl_translator *translator, const spr_cl_lanes *lanes,
                                  spr_ref left, spr_ref right)
{
    const spr_builder *builder = &translator->builder;
    spr_ref plain = spr_build_binary(builder, lanes->opcode, left, right);
    if (spr_cl_fast_math_flags(lanes->operation) & LLVMFastMathNoSignedZeros) {
        return plain;
    }
    spr_ref left_bits = spr_cl_to_integer(translator, left);
    spr_ref right_bits = spr_cl_to_integer(translator, right);
    unsigned merge = lanes->opcode == SPR_OP_CL_fmin ? SPR_OP_BitwiseOr : SPR_OP_BitwiseAnd;
    spr_ref tie = spr_build_bitcast(
        builder, spr_build_binary(builder, merge, left_bits, right_bits), lanes->type);
    return spr_cl_select(translator, SPR_EMIT(builder, FOrdEqual, left, right), tie, plain);
}

/* Of a half, float or double. */
static uint64_t quiet_bit(const spr_cl_translator *translator, spr_type type)
{
    uint32_t width = spr_type_width(translator->context, type);
    return UINT64_C(1) << (width == 16 ? 9 : width == 32 ? 22 : 51);
}

/* Drivers fold away any arithmetic that would quiet a NaN, so this sets the bit. */
static spr_ref quieted(spr_cl_translator *translator, const spr_cl_lanes *lanes, spr_ref value)
{
    const spr_builder *builder = &translator->builder;
    if (spr_cl_fast_math_flags(lanes->operation) & LLVMFastMathNoNaNs) {
        return value;
    }
    spr_ref bits =
        spr_build_immediate(builder, SPR_OP_BitwiseOr, spr_cl_to_integer(translator, value),
                            quiet_bit(translator, lanes->type));
    spr_ref nan = spr_build_bitcast(builder, bits, lanes->type);
    return spr_cl_select(translator, SPR_EMIT(builder, IsNan, value), nan, value);
}

/* Where the function flushes subnormal numbers, a zero is their canonical form. */
spr_ref spr_cl_canonical(spr_cl_translator *translator, const spr_cl_lanes *lanes)
{
    const spr_builder *builder = &translator->builder;
    spr_ref value = lanes->operands[0];
    if (spr_cl_flushes_subnormals(translator, translator->owner, lanes->width)) {
        uint64_t sign = UINT64_C(1) << (lanes->width - 1);
        spr_ref bits = spr_cl_to_integer(translator, value);
        spr_ref exponent = spr_build_immediate(builder, SPR_OP_BitwiseAnd, bits,
                                               sign - 2 * quiet_bit(translator, lanes->type));
        spr_ref zero = spr_build_immediate(builder, SPR_OP_BitwiseAnd, bits, sign);
        bits = spr_cl_select(translator, spr_build_immediate(builder, SPR_OP_IEqual, exponent, 0),
                             zero, bits);
        value = spr_build_bitcast(builder, bits, lanes->type);
    }
    return quieted(translator, lanes, value);
}

/* A NaN loses to a number. `fmin` and `fmax` promise that only for a quiet one. */
spr_ref spr_cl_number_extremum(spr_cl_translator *translator, const spr_cl_lanes *lanes)
{
    spr_ref left = quieted(translator, lanes, lanes->operands[0]);
    return with_ordered_zeros(translator, lanes, left,
                              quieted(translator, lanes, lanes->operands[1]));
}

/* A quiet NaN loses to a number, and a signaling one wins. */
spr_ref spr_cl_older_extremum(spr_cl_translator *translator, const spr_cl_lanes *lanes)
{
    const spr_builder *builder = &translator->builder;
    spr_ref result = with_ordered_zeros(translator, lanes, lanes->operands[0], lanes->operands[1]);
    if (spr_cl_fast_math_flags(lanes->operation) & LLVMFastMathNoNaNs) {
        return result;
    }
    for (uint32_t index = 0; index < 2; index++) {
        spr_ref bits = spr_cl_to_integer(translator, lanes->operands[index]);
        spr_ref quiet = spr_build_immediate(builder, SPR_OP_BitwiseOr, bits,
                                            quiet_bit(translator, lanes->type));
        spr_ref is_nan = SPR_EMIT(builder, IsNan, lanes->operands[index]);
        spr_ref signals =
            SPR_EMIT(builder, LogicalAnd, is_nan, SPR_EMIT(builder, INotEqual, bits, quiet));
        result = spr_cl_select(translator, signals, spr_build_bitcast(builder, quiet, lanes->type),
                               result);
    }
    return result;
}

/* A NaN wins. */
spr_ref spr_cl_strict_extremum(spr_cl_translator *translator, const spr_cl_lanes *lanes)
{
    spr_ref left = lanes->operands[0];
    spr_ref right = lanes->operands[1];
    spr_ref ordered = with_ordered_zeros(translator, lanes, left, right);
    uint64_t quiet_nan = (UINT64_C(1) << (spr_type_width(translator->context, lanes->type) - 1)) -
                         quiet_bit(translator, lanes->type);
    spr_ref has_nan = SPR_EMIT(&translator->builder, Unordered, left, right);
    return spr_cl_select(translator, has_nan,
                         spr_splat(translator->context, lanes->type, quiet_nan), ordered);
}

/* No driver moves arithmetic through volatile memory, and that takes no extension. */
spr_ref spr_cl_fenced(spr_cl_translator *translator, const spr_cl_lanes *lanes)
{
    spr_ref variable = spr_cl_add_variable(translator, lanes->type);
    SPR_EMIT(&translator->builder, Store, variable, lanes->operands[0],
             SPR_LITERAL(SPR_MemoryAccess_Volatile));
    return SPR_EMIT(&translator->builder, Load, variable, SPR_LITERAL(SPR_MemoryAccess_Volatile));
}

spr_ref spr_cl_constrained_comparison(spr_cl_translator *translator, const spr_cl_lanes *lanes)
{
    /* In the order of LLVMRealPredicate. LLVM's verifier has checked the name. */
    static const char *const names[] = {"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                        "uno",   "ueq", "ugt", "uge", "ult", "ule", "une"};
    unsigned predicate = 0;
    while (
        predicate < SPR_COUNT(names) &&
        !spr_text_is(spr_cl_metadata_text(LLVMGetOperand(lanes->operation, 2)), names[predicate])) {
        predicate++;
    }
    return spr_cl_compare_floats(translator, lanes, predicate);
}

/* These two take a half as its bits. */
spr_ref spr_cl_from_half_bits(spr_cl_translator *translator, const spr_cl_lanes *lanes)
{
    spr_ref half = spr_build_bitcast(&translator->builder, lanes->operands[0],
                                     spr_float_type(translator->context, 16));
    return CL_EMIT(translator, FConvert, lanes->type, half);
}

spr_ref spr_cl_to_half_bits(spr_cl_translator *translator, const spr_cl_lanes *lanes)
{
    return spr_cl_to_integer(
        translator,
        CL_EMIT(translator, FConvert, spr_float_type(translator->context, 16), lanes->operands[0]));
}

spr_ref spr_cl_rounded_to_integer(spr_cl_translator *translator, const spr_cl_lanes *lanes)
{
    if (!spr_cl_is_regular(translator, spr_cl_lane_type(LLVMTypeOf(lanes->operation)))) {
        spr_cl_fail_on_operation(translator, lanes->operation);
    }
    spr_type type = spr_cl_type_of(translator, lanes->operands[0]);
    spr_ref rounded =
        spr_build(&translator->builder, lanes->opcode, type, SPR_REFS(lanes->operands[0]));
    return CL_EMIT(translator, ConvertFToS, lanes->type, rounded);
}

spr_ref spr_cl_saturating_conversion(spr_cl_translator *translator, const spr_cl_lanes *lanes)
{
    uint32_t width = spr_cl_width(translator, LLVMTypeOf(lanes->operation));
    spr_type container = spr_cl_container_type(translator, width);
    spr_type type = spr_type_shaped_like(translator->context, container, lanes->type);
    spr_ref value =
        spr_build(&translator->builder, lanes->opcode, type, SPR_REFS(lanes->operands[0]));
    spr_add_decoration(translator->context, value, SPR_Decoration_SaturatedConversion, SPR_NO_REFS);
    if (type == lanes->type && spr_type_width(translator->context, type) == width) {
        return value;
    }
    if (lanes->opcode == SPR_OP_ConvertFToU) {
        value = spr_build_immediate(&translator->builder, SPR_OP_CL_u_min, value,
                                    spr_width_mask(width));
    } else {
        value = spr_build_immediate(&translator->builder, SPR_OP_CL_s_min, value,
                                    spr_width_mask(width - 1));
        value = spr_build_immediate(&translator->builder, SPR_OP_CL_s_max, value,
                                    ~spr_width_mask(width - 1));
    }
    return spr_cl_narrow(translator, value, width);
}

/* Each of LLVM's ten classes is a range of bit patterns: of the magnitude for the two kinds of NaN,
 * and of the whole number for the rest. */
spr_ref spr_cl_is_in_class(spr_cl_translator *translator, const spr_cl_lanes *lanes)
{
    uint64_t sign = UINT64_C(1) << (lanes->width - 1);
    uint64_t normal =
        spr_cl_is_bfloat(spr_cl_operand_type(lanes->operation, 0))
            ? UINT64_C(1) << 7
            : 2 * quiet_bit(translator, spr_cl_type_of(translator, lanes->operands[0]));
    uint64_t infinity = sign - normal;
    uint64_t quiet = infinity + normal / 2;
    const uint64_t ranges[][2] = {
        {infinity + 1, quiet - 1},
        {quiet, sign - 1},
        {sign + infinity, sign + infinity},
        {sign + normal, sign + infinity - 1},
        {sign + 1, sign + normal - 1},
        {sign, sign},
        {0, 0},
        {1, normal - 1},
        {normal, infinity - 1},
        {infinity, infinity},
    };
    uint64_t classes = LLVMConstIntGetZExtValue(LLVMGetOperand(lanes->operation, 1));
    spr_ref bits = spr_cl_to_integer(translator, lanes->operands[0]);
    spr_ref magnitude =
        spr_build_immediate(&translator->builder, SPR_OP_BitwiseAnd, bits, sign - 1);
    spr_ref result = 0;
    for (size_t index = 0; index < SPR_COUNT(ranges); index++) {
        if (classes >> index & 1) {
            spr_ref offset = spr_build_immediate(&translator->builder, SPR_OP_ISub,
                                                 index < 2 ? magnitude : bits, ranges[index][0]);
            spr_ref is_in = spr_build_immediate(&translator->builder, SPR_OP_ULessThanEqual, offset,
                                                ranges[index][1] - ranges[index][0]);
            result = result
                         ? spr_build_binary(&translator->builder, SPR_OP_LogicalOr, result, is_in)
                         : is_in;
        }
    }
    return result ? result : spr_zero(translator->context, lanes->type);
}
