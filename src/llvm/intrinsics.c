/* LLVM's intrinsics: one row each. */
#include "llvm/translator.h"

static spr_ref mask_pointer(spr_cl_translator *translator, const spr_cl_lanes *lanes)
{
    spr_ref address = spr_cl_to_integer(translator, lanes->operands[0]);
    address =
        spr_build_binary(&translator->builder, SPR_OP_BitwiseAnd, address, lanes->operands[1]);
    return spr_cl_from_integer(translator, address, lanes->type);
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
    MASKED,
    TRAP,
    SAVE_STACK,
    RESTORE_STACK,
} intrinsic_form;

typedef struct intrinsic_row {
    const char *name; /* Less "llvm." and the types. */
    intrinsic_form form;
    uint32_t count;
    spr_cl_lane_function *function;
    unsigned opcode;
} intrinsic_row;

/* clang-format off */
#define LANES(name, count, function, opcode) {name, BY_LANES, count, function, SPR_OP_##opcode}
#define MATH(name, count) LANES(#name, count, spr_cl_instruction, CL_##name)
#define REDUCE(name, count, function, opcode) \
    {"vector.reduce." name, REDUCTION, count, function, SPR_OP_##opcode}
#define CHECKED(name, plain, opcode) \
    {name ".with.overflow", WITH_OVERFLOW, plain, NULL, SPR_OP_##opcode}
#define CONVERT(name, opcode) {name, BY_LANES, 1, spr_cl_conversion, opcode}
#define OTHER(name, form) {name, form, 0, NULL, 0}

static const intrinsic_row intrinsic_rows[] = {
    LANES("fmuladd", 3, spr_cl_instruction, CL_mad),
    OTHER("lifetime", NOTHING),
    OTHER("memcpy", COPY), OTHER("memcpy.inline", COPY),
    OTHER("memmove", MOVE),
    OTHER("memset", FILL), OTHER("memset.inline", FILL),

    LANES("smin", 2, spr_cl_extremum, CL_s_min),
    LANES("smax", 2, spr_cl_extremum, CL_s_max),
    LANES("umin", 2, spr_cl_extremum, CL_u_min),
    LANES("umax", 2, spr_cl_extremum, CL_u_max),
    LANES("abs", 1, spr_cl_absolute, CL_s_abs),
    LANES("ctpop", 1, spr_cl_count_bits, CL_popcount),
    LANES("ctlz", 1, spr_cl_count_bits, CL_clz),
    LANES("cttz", 1, spr_cl_count_bits, CL_ctz),
    LANES("sadd.sat", 2, spr_cl_saturating, CL_s_add_sat),
    LANES("uadd.sat", 2, spr_cl_saturating, CL_u_add_sat),
    LANES("ssub.sat", 2, spr_cl_saturating, CL_s_sub_sat),
    LANES("usub.sat", 2, spr_cl_saturating, CL_u_sub_sat),
    LANES("sshl.sat", 2, spr_cl_saturating_shift, ShiftRightArithmetic),
    LANES("ushl.sat", 2, spr_cl_saturating_shift, ShiftRightLogical),
    LANES("fshl", 3, spr_cl_funnel_shift, ShiftLeftLogical),
    LANES("fshr", 3, spr_cl_funnel_shift, ShiftRightLogical),
    LANES("scmp", 2, spr_cl_three_way, SLessThan),
    LANES("ucmp", 2, spr_cl_three_way, ULessThan),
    {"bitreverse", BY_LANES, 1, spr_cl_reverse, 1},
    {"bswap", BY_LANES, 1, spr_cl_reverse, 8},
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
    LANES("nearbyint", 1, spr_cl_instruction, CL_rint),
    LANES("roundeven", 1, spr_cl_instruction, CL_rint),
    LANES("minnum", 2, spr_cl_older_extremum, CL_fmin),
    LANES("maxnum", 2, spr_cl_older_extremum, CL_fmax),
    LANES("minimumnum", 2, spr_cl_number_extremum, CL_fmin),
    LANES("maximumnum", 2, spr_cl_number_extremum, CL_fmax),
    LANES("minimum", 2, spr_cl_strict_extremum, CL_fmin),
    LANES("maximum", 2, spr_cl_strict_extremum, CL_fmax),
    LANES("canonicalize", 1, spr_cl_canonical, Nop),
    LANES("arithmetic.fence", 1, spr_cl_fenced, Nop),
    LANES("powi", 2, spr_cl_with_exponent, CL_pown),
    LANES("ldexp", 2, spr_cl_with_exponent, CL_ldexp),
    LANES("lround", 1, spr_cl_rounded_to_integer, CL_round),
    LANES("llround", 1, spr_cl_rounded_to_integer, CL_round),
    LANES("lrint", 1, spr_cl_rounded_to_integer, CL_rint),
    LANES("llrint", 1, spr_cl_rounded_to_integer, CL_rint),
    LANES("fptosi.sat", 1, spr_cl_saturating_conversion, ConvertFToS),
    LANES("fptoui.sat", 1, spr_cl_saturating_conversion, ConvertFToU),
    LANES("is.fpclass", 1, spr_cl_is_in_class, Nop),
    LANES("convert.from.fp16", 1, spr_cl_from_half_bits, Nop),
    LANES("convert.to.fp16", 1, spr_cl_to_half_bits, Nop),
    {"frexp", WITH_OUTPUT, 1, NULL, SPR_OP_CL_frexp},
    {"modf", WITH_OUTPUT, 1, NULL, SPR_OP_CL_modf},
    {"sincos", WITH_OUTPUT, 1, NULL, SPR_OP_CL_sincos},

    REDUCE("add", 1, spr_cl_integer_arithmetic, IAdd),
    REDUCE("mul", 1, spr_cl_integer_arithmetic, IMul),
    REDUCE("and", 1, spr_cl_integer_arithmetic, BitwiseAnd),
    REDUCE("or", 1, spr_cl_integer_arithmetic, BitwiseOr),
    REDUCE("xor", 1, spr_cl_integer_arithmetic, BitwiseXor),
    REDUCE("smin", 1, spr_cl_extremum, CL_s_min),
    REDUCE("smax", 1, spr_cl_extremum, CL_s_max),
    REDUCE("umin", 1, spr_cl_extremum, CL_u_min),
    REDUCE("umax", 1, spr_cl_extremum, CL_u_max),
    REDUCE("fadd", 2, spr_cl_float_arithmetic, FAdd),
    REDUCE("fmul", 2, spr_cl_float_arithmetic, FMul),
    REDUCE("fmin", 1, spr_cl_number_extremum, CL_fmin),
    REDUCE("fmax", 1, spr_cl_number_extremum, CL_fmax),
    REDUCE("fminimum", 1, spr_cl_strict_extremum, CL_fmin),
    REDUCE("fmaximum", 1, spr_cl_strict_extremum, CL_fmax),

    OTHER("masked.load", MASKED), OTHER("masked.store", MASKED), OTHER("masked.gather", MASKED),
    OTHER("masked.scatter", MASKED),
    OTHER("trap", TRAP), OTHER("debugtrap", TRAP), OTHER("ubsantrap", TRAP),
    OTHER("stacksave", SAVE_STACK), OTHER("stackrestore", RESTORE_STACK),

    LANES("fadd", 2, spr_cl_float_arithmetic, FAdd), LANES("fsub", 2, spr_cl_float_arithmetic, FSub),
    LANES("fmul", 2, spr_cl_float_arithmetic, FMul), LANES("fdiv", 2, spr_cl_float_arithmetic, FDiv),
    LANES("frem", 2, spr_cl_float_arithmetic, FRem),
    LANES("fcmp", 2, spr_cl_constrained_comparison, Nop),
    LANES("fcmps", 2, spr_cl_constrained_comparison, Nop),
    CONVERT("fptrunc", LLVMFPTrunc), CONVERT("fpext", LLVMFPExt), CONVERT("sitofp", LLVMSIToFP),
    CONVERT("uitofp", LLVMUIToFP), CONVERT("fptosi", LLVMFPToSI), CONVERT("fptoui", LLVMFPToUI),
    CONVERT("fptrunc.round", LLVMFPTrunc),

    OTHER("expect", FIRST_OPERAND), OTHER("expect.with.probability", FIRST_OPERAND),
    OTHER("annotation", FIRST_OPERAND), OTHER("ptr.annotation", FIRST_OPERAND),
    OTHER("launder.invariant.group", FIRST_OPERAND),
    OTHER("strip.invariant.group", FIRST_OPERAND), OTHER("ssa.copy", FIRST_OPERAND),
    OTHER("assume", NOTHING), OTHER("experimental.noalias.scope.decl", NOTHING),
    OTHER("dbg", NOTHING), OTHER("invariant", NOTHING), OTHER("var.annotation", NOTHING),
    OTHER("donothing", NOTHING), OTHER("sideeffect", NOTHING), OTHER("fake.use", NOTHING),
    OTHER("prefetch", NOTHING), OTHER("is.constant", NOTHING), OTHER("pseudoprobe", NOTHING),
    OTHER("instrprof", NOTHING), /* These count only once a pass has replaced them. */
    OTHER("objectsize", UNKNOWN_SIZE),
};
/* clang-format on */

/* A row stands for a family, such as "lifetime", unless its name is an intrinsic's own: "memset" is
 * not "memset.pattern". `length` reaches to the end of the row's name in the callee's. */
static bool is_meant(LLVMValueRef callee, size_t length)
{
    const char *name = spr_cl_name_of(callee).bytes;
    if (name[length] != '.' && name[length] != '\0') {
        return false;
    }
    unsigned named = LLVMLookupIntrinsicID(name, length);
    return named == 0 || named == LLVMGetIntrinsicID(callee);
}

static const intrinsic_row *find_row(spr_cl_translator *translator, LLVMValueRef call,
                                     spr_text name)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);
    size_t start = spr_cl_name_of(callee).length - name.length;
    const intrinsic_row *found = NULL;
    for (size_t index = 0; index < SPR_COUNT(intrinsic_rows); index++) {
        const intrinsic_row *row = &intrinsic_rows[index];
        if (row->name[0] == name.bytes[0] && spr_text_starts_with(name, row->name) &&
            is_meant(callee, start + strlen(row->name)) &&
            (!found || strlen(row->name) > strlen(found->name))) {
            found = row;
        }
    }
    if (!found) {
        spr_cl_fail_on_operation(translator, call);
    }
    return found;
}

/* 1 + the FPRoundingMode that the call names, or 0. Nothing can change the mode that a kernel
 * starts with or read its exceptions, so the other metadata of a constrained intrinsic says
 * nothing. */
static uint32_t stated_rounding(spr_cl_translator *translator, LLVMValueRef call)
{
    static const char *const names[] = {[SPR_FPRoundingMode_RTE] = "round.tonearest",
                                        [SPR_FPRoundingMode_RTZ] = "round.towardzero",
                                        [SPR_FPRoundingMode_RTP] = "round.upward",
                                        [SPR_FPRoundingMode_RTN] = "round.downward"};
    for (unsigned index = 1; index < LLVMGetNumArgOperands(call); index++) {
        spr_text text = spr_cl_metadata_text(LLVMGetOperand(call, index));
        for (uint32_t mode = 0; mode < SPR_COUNT(names); mode++) {
            if (spr_text_is(text, names[mode])) {
                return 1 + mode;
            }
        }
        if (spr_text_is(text, "round.tonearestaway")) {
            spr_cl_fail(translator, "unsupported 'round.tonearestaway'");
        }
    }
    return 0;
}

static spr_ref rounded_conversion(spr_cl_translator *translator, const spr_cl_lanes *lanes)
{
    spr_ref result = spr_cl_conversion(translator, lanes);
    uint32_t rounding = stated_rounding(translator, lanes->operation);
    if (rounding) {
        spr_add_decoration(translator->context, result, SPR_Decoration_FPRoundingMode,
                           SPR_REFS(SPR_LITERAL(rounding - 1)));
    }
    return result;
}

/* `lanes->opcode` is the number of the row. */
static spr_ref follow_row(spr_cl_translator *translator, const spr_cl_lanes *lanes)
{
    const intrinsic_row *row = &intrinsic_rows[lanes->opcode];
    spr_cl_lanes own = *lanes;
    own.opcode = row->opcode;
    if (row->function == spr_cl_conversion) {
        return rounded_conversion(translator, &own);
    }
    return row->function == spr_cl_is_in_class ? spr_cl_is_in_class(translator, &own)
                                               : spr_cl_compute(translator, &own, row->function);
}

static spr_ref by_lanes(spr_cl_translator *translator, LLVMValueRef call, const intrinsic_row *row)
{
    bool is_conversion = row->function == spr_cl_conversion;
    uint32_t rounding = stated_rounding(translator, call);
    if (!is_conversion && rounding > 1 + SPR_FPRoundingMode_RTE) {
        spr_cl_fail(translator, "OpenCL rounds only conversions as %s, and not '%s'",
                    spr_enumerant_string(SPR_KIND_FPRoundingMode, rounding - 1), row->name);
    }
    return spr_cl_map_lanes(translator, call, LLVMTypeOf(call), row->count, follow_row,
                            (unsigned)(row - intrinsic_rows));
}

static spr_ref reduce(spr_cl_translator *translator, LLVMValueRef call, const intrinsic_row *row)
{
    LLVMValueRef source = LLVMGetOperand(call, row->count - 1);
    spr_ref vector = spr_cl_value(translator, source);
    spr_cl_lanes lanes = {call,
                          row->opcode,
                          spr_cl_type(translator, LLVMTypeOf(call)),
                          spr_cl_width(translator, LLVMTypeOf(call)),
                          2,
                          {0}};
    spr_ref total = row->count == 2 ? spr_cl_operand(translator, call, 0) : 0;
    for (uint32_t lane = 0; lane < spr_cl_part_count(LLVMTypeOf(source)); lane++) {
        lanes.operands[0] = total;
        lanes.operands[1] = spr_build_extract(&translator->builder, vector, lane);
        total = total ? spr_cl_compute(translator, &lanes, row->function) : lanes.operands[1];
    }
    return total;
}

static spr_ref with_overflow(spr_cl_translator *translator, LLVMValueRef call,
                             const intrinsic_row *row)
{
    LLVMTypeRef pair = LLVMTypeOf(call);
    spr_ref value =
        spr_cl_map_lanes(translator, call, spr_cl_part_type(pair, 0), 2, spr_cl_integer_arithmetic,
                         spr_cl_arithmetic_opcode((LLVMOpcode)row->count));
    spr_ref overflowed = spr_cl_map_lanes(translator, call, spr_cl_part_type(pair, 1), 2,
                                          spr_cl_overflows, row->opcode);
    return CL_EMIT(translator, CompositeConstruct, spr_cl_type(translator, pair), value,
                   overflowed);
}

static spr_ref with_output(spr_cl_translator *translator, LLVMValueRef call,
                           const intrinsic_row *row)
{
    LLVMTypeRef pair = LLVMTypeOf(call);
    if (!spr_cl_is_regular(translator, pair)) {
        spr_cl_fail_on_operation(translator, call);
    }
    spr_type type = spr_cl_type(translator, spr_cl_part_type(pair, 1));
    spr_ref output = spr_cl_add_variable(translator, type);
    spr_ref first = spr_build_binary(&translator->builder, row->opcode,
                                     spr_cl_operand(translator, call, 0), output);
    spr_ref second = CL_EMIT(translator, Load, type, output);
    return CL_EMIT(translator, CompositeConstruct, spr_cl_type(translator, pair), first, second);
}

/* A fused sum is the one operation on bfloat that a detour through float would round otherwise. */
static bool takes_types(const intrinsic_row *row, LLVMValueRef call)
{
    LLVMTypeRef first = spr_cl_operand_type(call, 0);
    bool takes_bfloat = row->form != WITH_OUTPUT && strcmp(row->name, "fma") != 0;
    return !spr_cl_is_wide(LLVMTypeOf(call)) && !spr_cl_is_wide(first) &&
           (takes_bfloat || !spr_cl_is_bfloat(first));
}

static spr_type stack_type(spr_cl_translator *translator)
{
    return spr_pointer_type(translator->context, translator->byte_type, SPR_StorageClass_Function);
}

spr_ref spr_cl_intrinsic(spr_cl_translator *translator, LLVMValueRef call, spr_text name)
{
    static const char constrained[] = "experimental.constrained.";
    /* LLVM has checked the operands only of an intrinsic that it knows. */
    if (LLVMGetIntrinsicID(LLVMGetCalledValue(call)) == 0) {
        spr_cl_fail_on_operation(translator, call);
    }
    if (spr_text_starts_with(name, "spv.")) {
        return spr_cl_target_intrinsic(translator, call, spr_text_after(name, strlen("spv.")));
    }
    const intrinsic_row *row = find_row(
        translator, call,
        spr_text_after(name, spr_text_starts_with(name, constrained) ? strlen(constrained) : 0));
    LLVMTypeRef result = LLVMTypeOf(call);
    if (row->count > 0 && !takes_types(row, call)) {
        spr_cl_fail_on_operation(translator, call);
    }
    switch (row->form) {
    case BY_LANES:
        return by_lanes(translator, call, row);
    case TRAP:
        return CL_EMIT(translator, FunctionCall, 0, spr_cl_trap_function(translator));
    case SAVE_STACK:
        return spr_build(&translator->builder, SPR_OP_SaveMemoryINTEL, stack_type(translator),
                         SPR_NO_REFS);
    case RESTORE_STACK:
        return CL_EMIT(translator, RestoreMemoryINTEL, 0,
                       spr_cl_convert(translator, spr_cl_operand(translator, call, 0),
                                      stack_type(translator)));
    case REDUCTION:
        return reduce(translator, call, row);
    case WITH_OVERFLOW:
        return with_overflow(translator, call, row);
    case WITH_OUTPUT:
        return with_output(translator, call, row);
    case FIRST_OPERAND:
        return spr_cl_operand(translator, call, 0);
    case UNKNOWN_SIZE:
        return spr_cl_value(translator, LLVMIsNull(LLVMGetOperand(call, 1))
                                            ? LLVMConstAllOnes(result)
                                            : LLVMConstNull(result));
    case COPY:
    case MOVE:
        spr_cl_copy_memory(translator, call, row->form == MOVE);
        return 0;
    case MASKED:
        return spr_cl_masked_access(translator, call);
    case FILL:
        spr_cl_fill_memory(translator, call);
        return 0;
    default:
        return LLVMGetFirstUse(call)
                   ? spr_zero(translator->context, spr_cl_type(translator, result))
                   : 0;
    }
}
