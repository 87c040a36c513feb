/* LLVM's intrinsics: one row each, and the translations of those that take floats. */
#include "llvm/translator.h"

static spr_ref instruction(cl_translator *translator, const cl_lanes *lanes)
{
    return spr_build(&translator->builder, lanes->opcode, lanes->type,
                     (spr_refs){lanes->operands, lanes->count});
}

/* OpenCL wants a 32-bit exponent for each lane; LLVM allows any width, and for `powi` has just one.
 */
static spr_ref with_exponent(cl_translator *translator, const cl_lanes *lanes)
{
    sprig_context *context = translator->context;
    if (cl_width(translator, cl_operand_type(lanes->operation, 1)) != 32) {
        cl_fail_on_operation(translator, lanes->operation);
    }
    spr_ref exponent = lanes->operands[1];
    spr_type type = spr_type_shaped_like(context, SPR_TYPE_I32, lanes->type);
    if (cl_type_of(translator, exponent) != type) {
        exponent = spr_build_broadcast(&translator->builder, type, exponent);
    }
    return spr_build_binary(&translator->builder, lanes->opcode, lanes->operands[0], exponent);
}

/* Unlike `fmin` and `fmax`, these pass a NaN on, and put -0 below +0. */
static spr_ref strict_extremum(cl_translator *translator, const cl_lanes *lanes)
{
    spr_ref left = lanes->operands[0];
    spr_ref right = lanes->operands[1];
    spr_ref left_bits = cl_to_integer(translator, left);
    spr_ref right_bits = cl_to_integer(translator, right);
    unsigned merge = lanes->opcode == SPR_OP_CL_fmin ? SPR_OP_BitwiseOr : SPR_OP_BitwiseAnd;
    spr_ref tie = spr_build_bitcast(
        &translator->builder, spr_build_binary(&translator->builder, merge, left_bits, right_bits),
        lanes->type);
    spr_ref is_tie = spr_build_binary(&translator->builder, SPR_OP_FOrdEqual, left, right);
    spr_ref ordered = cl_select(translator, is_tie, tie, instruction(translator, lanes));
    spr_ref has_nan = spr_build_binary(&translator->builder, SPR_OP_Unordered, left, right);
    return cl_select(translator, has_nan,
                     spr_build_binary(&translator->builder, SPR_OP_FAdd, left, right), ordered);
}

static spr_ref rounded_to_integer(cl_translator *translator, const cl_lanes *lanes)
{
    if (!cl_is_regular(translator, cl_lane_type(LLVMTypeOf(lanes->operation)))) {
        cl_fail_on_operation(translator, lanes->operation);
    }
    spr_type type = cl_type_of(translator, lanes->operands[0]);
    spr_ref rounded =
        spr_build(&translator->builder, lanes->opcode, type, SPR_REFS(lanes->operands[0]));
    return CL_EMIT(translator, ConvertFToS, lanes->type, rounded);
}

static spr_ref saturating_conversion(cl_translator *translator, const cl_lanes *lanes)
{
    uint32_t width = cl_width(translator, LLVMTypeOf(lanes->operation));
    spr_type container = cl_container_type(translator, width);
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
    return cl_narrow(translator, value, width);
}

/* Each of LLVM's ten classes is a range of bit patterns: of the magnitude for the two kinds of NaN,
 * and of the whole number for the rest. */
static spr_ref is_in_class(cl_translator *translator, const cl_lanes *lanes)
{
    uint32_t fraction_bits = lanes->width == 16 ? 10 : lanes->width == 32 ? 23 : 52;
    uint64_t sign = UINT64_C(1) << (lanes->width - 1);
    uint64_t normal = UINT64_C(1) << fraction_bits;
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
    spr_ref bits = cl_to_integer(translator, lanes->operands[0]);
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

static spr_ref mask_pointer(cl_translator *translator, const cl_lanes *lanes)
{
    spr_ref address = cl_to_integer(translator, lanes->operands[0]);
    address =
        spr_build_binary(&translator->builder, SPR_OP_BitwiseAnd, address, lanes->operands[1]);
    return cl_from_integer(translator, address, lanes->type);
}

typedef enum intrinsic_form {
    BY_LANES,      /* The row's function on its first `count` operands. */
    REDUCTION,     /* The row's function over a vector's lanes, after a start if `count` is 2. */
    WITH_OVERFLOW, /* `count` is the plain operation, as LLVM's opcode. */
    WITH_OUTPUT,   /* Two results, of which the instruction writes the second through a pointer. */
    FIRST_OPERAND,
    NOTHING, /* A hint, or a question to which "no" is a right answer. */
    UNKNOWN_SIZE,
    COPY,
    MOVE,
    FILL,
} intrinsic_form;

typedef struct intrinsic_row {
    const char *name; /* Less "llvm." and the types. */
    intrinsic_form form;
    uint32_t count;
    cl_lane_function *function;
    unsigned opcode;
} intrinsic_row;

/* clang-format off */
#define LANES(name, count, function, opcode) {name, BY_LANES, count, function, SPR_OP_##opcode}
#define MATH(name, count) LANES(#name, count, instruction, CL_##name)
#define REDUCE(name, count, function, opcode) \
    {"vector.reduce." name, REDUCTION, count, function, SPR_OP_##opcode}
#define CHECKED(name, plain, opcode) \
    {name ".with.overflow", WITH_OVERFLOW, plain, NULL, SPR_OP_##opcode}
#define OTHER(name, form) {name, form, 0, NULL, 0}

static const intrinsic_row intrinsic_rows[] = {
    LANES("fmuladd", 3, instruction, CL_mad),
    OTHER("lifetime", NOTHING),
    OTHER("memcpy", COPY),
    OTHER("memmove", MOVE),
    OTHER("memset", FILL),

    LANES("smin", 2, cl_extremum, CL_s_min),
    LANES("smax", 2, cl_extremum, CL_s_max),
    LANES("umin", 2, cl_extremum, CL_u_min),
    LANES("umax", 2, cl_extremum, CL_u_max),
    LANES("abs", 1, cl_absolute, CL_s_abs),
    LANES("ctpop", 1, cl_count_bits, CL_popcount),
    LANES("ctlz", 1, cl_count_bits, CL_clz),
    LANES("cttz", 1, cl_count_bits, CL_ctz),
    LANES("sadd.sat", 2, cl_saturating, CL_s_add_sat),
    LANES("uadd.sat", 2, cl_saturating, CL_u_add_sat),
    LANES("ssub.sat", 2, cl_saturating, CL_s_sub_sat),
    LANES("usub.sat", 2, cl_saturating, CL_u_sub_sat),
    LANES("fshl", 3, cl_funnel_shift, ShiftLeftLogical),
    LANES("fshr", 3, cl_funnel_shift, ShiftRightLogical),
    LANES("scmp", 2, cl_three_way, SLessThan),
    LANES("ucmp", 2, cl_three_way, ULessThan),
    {"bitreverse", BY_LANES, 1, cl_reverse, 1},
    {"bswap", BY_LANES, 1, cl_reverse, 8},
    CHECKED("sadd", LLVMAdd, CL_s_add_sat),
    CHECKED("uadd", LLVMAdd, CL_u_add_sat),
    CHECKED("ssub", LLVMSub, CL_s_sub_sat),
    CHECKED("usub", LLVMSub, CL_u_sub_sat),
    CHECKED("smul", LLVMMul, CL_s_mul_hi),
    CHECKED("umul", LLVMMul, CL_u_mul_hi),
    LANES("ptrmask", 2, mask_pointer, Nop),

    MATH(fabs, 1), MATH(sqrt, 1), MATH(floor, 1), MATH(ceil, 1), MATH(trunc, 1), MATH(rint, 1),
    MATH(round, 1), MATH(sin, 1), MATH(cos, 1), MATH(tan, 1), MATH(asin, 1), MATH(acos, 1),
    MATH(atan, 1), MATH(sinh, 1), MATH(cosh, 1), MATH(tanh, 1), MATH(exp, 1), MATH(exp2, 1),
    MATH(exp10, 1), MATH(log, 1), MATH(log2, 1), MATH(log10, 1), MATH(atan2, 2), MATH(pow, 2),
    MATH(copysign, 2), MATH(fma, 3),
    LANES("nearbyint", 1, instruction, CL_rint),
    LANES("roundeven", 1, instruction, CL_rint),
    LANES("minnum", 2, instruction, CL_fmin),
    LANES("maxnum", 2, instruction, CL_fmax),
    LANES("minimumnum", 2, instruction, CL_fmin),
    LANES("maximumnum", 2, instruction, CL_fmax),
    LANES("minimum", 2, strict_extremum, CL_fmin),
    LANES("maximum", 2, strict_extremum, CL_fmax),
    LANES("powi", 2, with_exponent, CL_pown),
    LANES("ldexp", 2, with_exponent, CL_ldexp),
    LANES("lround", 1, rounded_to_integer, CL_round),
    LANES("llround", 1, rounded_to_integer, CL_round),
    LANES("lrint", 1, rounded_to_integer, CL_rint),
    LANES("llrint", 1, rounded_to_integer, CL_rint),
    LANES("fptosi.sat", 1, saturating_conversion, ConvertFToS),
    LANES("fptoui.sat", 1, saturating_conversion, ConvertFToU),
    LANES("is.fpclass", 1, is_in_class, Nop),
    {"frexp", WITH_OUTPUT, 1, NULL, SPR_OP_CL_frexp},
    {"modf", WITH_OUTPUT, 1, NULL, SPR_OP_CL_modf},
    {"sincos", WITH_OUTPUT, 1, NULL, SPR_OP_CL_sincos},

    REDUCE("add", 1, cl_integer_arithmetic, IAdd),
    REDUCE("mul", 1, cl_integer_arithmetic, IMul),
    REDUCE("and", 1, cl_integer_arithmetic, BitwiseAnd),
    REDUCE("or", 1, cl_integer_arithmetic, BitwiseOr),
    REDUCE("xor", 1, cl_integer_arithmetic, BitwiseXor),
    REDUCE("smin", 1, cl_extremum, CL_s_min),
    REDUCE("smax", 1, cl_extremum, CL_s_max),
    REDUCE("umin", 1, cl_extremum, CL_u_min),
    REDUCE("umax", 1, cl_extremum, CL_u_max),
    REDUCE("fadd", 2, cl_float_arithmetic, FAdd),
    REDUCE("fmul", 2, cl_float_arithmetic, FMul),
    REDUCE("fmin", 1, instruction, CL_fmin),
    REDUCE("fmax", 1, instruction, CL_fmax),
    REDUCE("fminimum", 1, strict_extremum, CL_fmin),
    REDUCE("fmaximum", 1, strict_extremum, CL_fmax),

    OTHER("expect", FIRST_OPERAND), OTHER("annotation", FIRST_OPERAND),
    OTHER("ptr.annotation", FIRST_OPERAND), OTHER("canonicalize", FIRST_OPERAND),
    OTHER("arithmetic.fence", FIRST_OPERAND), OTHER("launder.invariant.group", FIRST_OPERAND),
    OTHER("strip.invariant.group", FIRST_OPERAND),
    OTHER("assume", NOTHING), OTHER("experimental.noalias.scope.decl", NOTHING),
    OTHER("dbg", NOTHING), OTHER("invariant", NOTHING), OTHER("var.annotation", NOTHING),
    OTHER("donothing", NOTHING), OTHER("sideeffect", NOTHING), OTHER("fake.use", NOTHING),
    OTHER("prefetch", NOTHING), OTHER("is.constant", NOTHING),
    OTHER("trap", NOTHING), /* A kernel cannot stop its launch; `unreachable` follows. */
    OTHER("objectsize", UNKNOWN_SIZE),
};
/* clang-format on */

static const intrinsic_row *find_row(cl_translator *translator, LLVMValueRef call, spr_text name)
{
    /* LLVM has checked the operands only of an intrinsic that it knows. */
    bool is_known = LLVMGetIntrinsicID(LLVMGetCalledValue(call)) != 0;
    for (size_t index = 0; is_known && index < SPR_COUNT(intrinsic_rows); index++) {
        const intrinsic_row *row = &intrinsic_rows[index];
        if (row->name[0] == name.bytes[0] && spr_text_starts_with(name, row->name)) {
            char after = name.bytes[strlen(row->name)];
            if (after == '.' || after == '\0') {
                return row;
            }
        }
    }
    cl_fail_on_operation(translator, call);
}

static spr_ref reduce(cl_translator *translator, LLVMValueRef call, const intrinsic_row *row)
{
    LLVMValueRef source = LLVMGetOperand(call, row->count - 1);
    spr_ref vector = cl_value(translator, source);
    cl_lanes lanes = {call,
                      row->opcode,
                      cl_type(translator, LLVMTypeOf(call)),
                      cl_width(translator, LLVMTypeOf(call)),
                      2,
                      {0}};
    spr_ref total = row->count == 2 ? cl_operand(translator, call, 0) : 0;
    for (uint32_t lane = 0; lane < cl_part_count(LLVMTypeOf(source)); lane++) {
        lanes.operands[0] = total;
        lanes.operands[1] = spr_build_extract(&translator->builder, vector, lane);
        total = total ? row->function(translator, &lanes) : lanes.operands[1];
    }
    return total;
}

static spr_ref with_overflow(cl_translator *translator, LLVMValueRef call, const intrinsic_row *row)
{
    LLVMTypeRef pair = LLVMTypeOf(call);
    spr_ref value = cl_map_lanes(translator, call, cl_part_type(pair, 0), 2, cl_integer_arithmetic,
                                 cl_arithmetic_opcode((LLVMOpcode)row->count));
    spr_ref overflowed =
        cl_map_lanes(translator, call, cl_part_type(pair, 1), 2, cl_overflows, row->opcode);
    return CL_EMIT(translator, CompositeConstruct, cl_type(translator, pair), value, overflowed);
}

static spr_ref with_output(cl_translator *translator, LLVMValueRef call, const intrinsic_row *row)
{
    LLVMTypeRef pair = LLVMTypeOf(call);
    if (!cl_is_regular(translator, pair)) {
        cl_fail_on_operation(translator, call);
    }
    spr_type type = cl_type(translator, cl_part_type(pair, 1));
    spr_ref output = cl_add_variable(translator, type);
    spr_ref first = spr_build_binary(&translator->builder, row->opcode,
                                     cl_operand(translator, call, 0), output);
    spr_ref second = CL_EMIT(translator, Load, type, output);
    return CL_EMIT(translator, CompositeConstruct, cl_type(translator, pair), first, second);
}

spr_ref cl_intrinsic(cl_translator *translator, LLVMValueRef call, spr_text name)
{
    const intrinsic_row *row = find_row(translator, call, name);
    LLVMTypeRef result = LLVMTypeOf(call);
    if (row->count > 0 && (cl_is_wide(result) || cl_is_wide(cl_operand_type(call, 0)))) {
        cl_fail_on_operation(translator, call);
    }
    switch (row->form) {
    case BY_LANES:
        return cl_map_lanes(translator, call, result, row->count, row->function, row->opcode);
    case REDUCTION:
        return reduce(translator, call, row);
    case WITH_OVERFLOW:
        return with_overflow(translator, call, row);
    case WITH_OUTPUT:
        return with_output(translator, call, row);
    case FIRST_OPERAND:
        return cl_operand(translator, call, 0);
    case UNKNOWN_SIZE:
        return cl_value(translator, LLVMIsNull(LLVMGetOperand(call, 1)) ? LLVMConstAllOnes(result)
                                                                        : LLVMConstNull(result));
    case COPY:
    case MOVE:
        cl_copy_memory(translator, call, row->form == MOVE);
        return 0;
    case FILL:
        cl_fill_memory(translator, call);
        return 0;
    default:
        return LLVMGetFirstUse(call) ? spr_zero(translator->context, cl_type(translator, result))
                                     : 0;
    }
}
