/* Constant folding, and the identities that a table can state. */
#include "optimize/identities.h"

#include "evaluate/evaluate.h"

spr_float_freedom spr_freedom_of(const spr_optimizer *optimizer, spr_op op)
{
    const sprig_context *context = optimizer->context;
    if (!spr_attributes(context, op) || optimizer->floats == SPR_FLOATS_CONTROLLED) {
        return optimizer->floats;
    }
    if (spr_attribute(context, op, SPR_DECORATION_KEY(FPRoundingMode)) ||
        spr_attribute(context, op, SPR_DECORATION_KEY(SaturatedConversion))) {
        return SPR_FLOATS_CONTROLLED;
    }
    uint32_t flags = 0;
    if (spr_attribute(context, op, SPR_DECORATION_KEY(NoContraction))) {
        return SPR_FLOATS_EXACT;
    }
    if (!spr_decoration_word(context, spr_attributes(context, op), SPR_Decoration_FPFastMathMode,
                             &flags)) {
        return optimizer->floats;
    }
    uint32_t wanted = SPR_FPFastMathMode_NotNaN | SPR_FPFastMathMode_NotInf |
                      SPR_FPFastMathMode_NSZ | SPR_FPFastMathMode_AllowReassoc;
    return (flags & SPR_FPFastMathMode_Fast) || (flags & wanted) == wanted ? SPR_FLOATS_RELAXED
                                                                           : SPR_FLOATS_EXACT;
}

/* Devices differ on denormals, NaNs and infinities, so those are left to them. */
spr_node spr_evaluate_for(spr_optimizer *optimizer, spr_op op, unsigned opcode, spr_type type,
                          spr_refs operands)
{
    sprig_context *context = optimizer->context;
    if (spr_type_holds(optimizer, type,
                       SPR_NOT_PLAIN_DATA | SPR_HOLDS_ADDRESS | SPR_HOLDS_COOPERATIVE)) {
        return 0;
    }
    bool has_floats =
        !spr_has_integer_lanes(context, type) && spr_type_lane(context, type) != SPR_TYPE_BOOL;
    has_floats |= spr_has_float_lanes(context, spr_type_of(context, spr_refs_at(operands, 0)));
    bool only_moves = opcode == SPR_OP_Bitcast || opcode == SPR_OP_Select ||
                      (opcode >= SPR_OP_VectorExtractDynamic && opcode <= SPR_OP_Transpose);
    if (!only_moves && (has_floats || spr_attributes(context, op)) &&
        spr_freedom_of(optimizer, op) == SPR_FLOATS_CONTROLLED) {
        return 0;
    }
    spr_evaluation evaluation = {0};
    spr_node result = spr_evaluate(context, opcode, type, operands, &evaluation);
    return only_moves || !(evaluation.meets_denormal || evaluation.meets_nan_or_infinity) ? result
                                                                                          : 0;
}

spr_node spr_fold_constants(spr_optimizer *optimizer, spr_op op, spr_refs operands)
{
    const sprig_context *context = optimizer->context;
    return spr_evaluate_for(optimizer, op, spr_opcode(context, op), spr_op_type(context, op),
                            operands);
}

/* Identities */

typedef enum identity_result {
    IS_EQUAL_TO_LEFT,
    IS_EQUAL_TO_RIGHT,
    IS_EQUAL_TO_ZERO,
    IS_EQUAL_TO_ALL_ONES,
    NEGATES_LEFT,
    NEGATES_RIGHT,
} identity_result;

typedef struct identity {
    uint16_t opcode;
    uint8_t pattern, result;
    uint8_t freedom; /* The least spr_float_freedom. */
} identity;

/* The rows of an opcode stand together. A commutative op has its constant on the right. */
static const identity identities[] = {
    {SPR_OP_IAdd, SPR_RIGHT_IS_ZERO, IS_EQUAL_TO_LEFT},
    {SPR_OP_ISub, SPR_RIGHT_IS_ZERO, IS_EQUAL_TO_LEFT},
    {SPR_OP_ISub, SPR_BOTH_ARE_SAME, IS_EQUAL_TO_ZERO},
    {SPR_OP_ISub, SPR_LEFT_IS_ZERO, NEGATES_RIGHT},
    {SPR_OP_IMul, SPR_RIGHT_IS_ZERO, IS_EQUAL_TO_ZERO},
    {SPR_OP_IMul, SPR_RIGHT_IS_ONE, IS_EQUAL_TO_LEFT},
    {SPR_OP_IMul, SPR_RIGHT_IS_MINUS_ONE, NEGATES_LEFT},
    {SPR_OP_UDiv, SPR_RIGHT_IS_ONE, IS_EQUAL_TO_LEFT},
    {SPR_OP_SDiv, SPR_RIGHT_IS_ONE, IS_EQUAL_TO_LEFT},
    {SPR_OP_UMod, SPR_RIGHT_IS_ONE, IS_EQUAL_TO_ZERO},
    {SPR_OP_SMod, SPR_RIGHT_IS_ONE, IS_EQUAL_TO_ZERO},
    {SPR_OP_SRem, SPR_RIGHT_IS_ONE, IS_EQUAL_TO_ZERO},
    {SPR_OP_BitwiseAnd, SPR_RIGHT_IS_ZERO, IS_EQUAL_TO_ZERO},
    {SPR_OP_BitwiseAnd, SPR_RIGHT_IS_MINUS_ONE, IS_EQUAL_TO_LEFT},
    {SPR_OP_BitwiseAnd, SPR_BOTH_ARE_SAME, IS_EQUAL_TO_LEFT},
    {SPR_OP_BitwiseOr, SPR_RIGHT_IS_ZERO, IS_EQUAL_TO_LEFT},
    {SPR_OP_BitwiseOr, SPR_RIGHT_IS_MINUS_ONE, IS_EQUAL_TO_ALL_ONES},
    {SPR_OP_BitwiseOr, SPR_BOTH_ARE_SAME, IS_EQUAL_TO_LEFT},
    {SPR_OP_BitwiseXor, SPR_RIGHT_IS_ZERO, IS_EQUAL_TO_LEFT},
    {SPR_OP_BitwiseXor, SPR_BOTH_ARE_SAME, IS_EQUAL_TO_ZERO},
    {SPR_OP_ShiftLeftLogical, SPR_RIGHT_IS_ZERO, IS_EQUAL_TO_LEFT},
    {SPR_OP_ShiftLeftLogical, SPR_LEFT_IS_ZERO, IS_EQUAL_TO_ZERO},
    {SPR_OP_ShiftRightLogical, SPR_RIGHT_IS_ZERO, IS_EQUAL_TO_LEFT},
    {SPR_OP_ShiftRightLogical, SPR_LEFT_IS_ZERO, IS_EQUAL_TO_ZERO},
    {SPR_OP_ShiftRightArithmetic, SPR_RIGHT_IS_ZERO, IS_EQUAL_TO_LEFT},
    {SPR_OP_LogicalAnd, SPR_RIGHT_IS_ZERO, IS_EQUAL_TO_ZERO},
    {SPR_OP_LogicalAnd, SPR_RIGHT_IS_MINUS_ONE, IS_EQUAL_TO_LEFT},
    {SPR_OP_LogicalAnd, SPR_BOTH_ARE_SAME, IS_EQUAL_TO_LEFT},
    {SPR_OP_LogicalOr, SPR_RIGHT_IS_ZERO, IS_EQUAL_TO_LEFT},
    {SPR_OP_LogicalOr, SPR_RIGHT_IS_MINUS_ONE, IS_EQUAL_TO_ALL_ONES},
    {SPR_OP_LogicalOr, SPR_BOTH_ARE_SAME, IS_EQUAL_TO_LEFT},
    {SPR_OP_LogicalEqual, SPR_RIGHT_IS_MINUS_ONE, IS_EQUAL_TO_LEFT},
    {SPR_OP_LogicalEqual, SPR_RIGHT_IS_ZERO, NEGATES_LEFT},
    {SPR_OP_LogicalNotEqual, SPR_RIGHT_IS_ZERO, IS_EQUAL_TO_LEFT},
    {SPR_OP_LogicalNotEqual, SPR_RIGHT_IS_MINUS_ONE, NEGATES_LEFT},
    {SPR_OP_IEqual, SPR_BOTH_ARE_SAME, IS_EQUAL_TO_ALL_ONES},
    {SPR_OP_INotEqual, SPR_BOTH_ARE_SAME, IS_EQUAL_TO_ZERO},
    {SPR_OP_ULessThan, SPR_BOTH_ARE_SAME, IS_EQUAL_TO_ZERO},
    {SPR_OP_ULessThan, SPR_RIGHT_IS_ZERO, IS_EQUAL_TO_ZERO},
    {SPR_OP_UGreaterThan, SPR_BOTH_ARE_SAME, IS_EQUAL_TO_ZERO},
    {SPR_OP_UGreaterThan, SPR_LEFT_IS_ZERO, IS_EQUAL_TO_ZERO},
    {SPR_OP_UGreaterThanEqual, SPR_RIGHT_IS_ZERO, IS_EQUAL_TO_ALL_ONES},
    {SPR_OP_ULessThanEqual, SPR_LEFT_IS_ZERO, IS_EQUAL_TO_ALL_ONES},
    {SPR_OP_SLessThan, SPR_BOTH_ARE_SAME, IS_EQUAL_TO_ZERO},
    {SPR_OP_SGreaterThan, SPR_BOTH_ARE_SAME, IS_EQUAL_TO_ZERO},
    {SPR_OP_GL_UMin, SPR_BOTH_ARE_SAME, IS_EQUAL_TO_LEFT},
    {SPR_OP_GL_SMin, SPR_BOTH_ARE_SAME, IS_EQUAL_TO_LEFT},
    {SPR_OP_GL_UMax, SPR_BOTH_ARE_SAME, IS_EQUAL_TO_LEFT},
    {SPR_OP_GL_UMax, SPR_RIGHT_IS_ZERO, IS_EQUAL_TO_LEFT},
    {SPR_OP_GL_SMax, SPR_BOTH_ARE_SAME, IS_EQUAL_TO_LEFT},
    {SPR_OP_FAdd, SPR_RIGHT_IS_ZERO, IS_EQUAL_TO_LEFT, SPR_FLOATS_RELAXED},
    {SPR_OP_FSub, SPR_RIGHT_IS_ZERO, IS_EQUAL_TO_LEFT, SPR_FLOATS_EXACT},
    {SPR_OP_FSub, SPR_LEFT_IS_ZERO, NEGATES_RIGHT, SPR_FLOATS_RELAXED},
    {SPR_OP_FMul, SPR_RIGHT_IS_ONE, IS_EQUAL_TO_LEFT, SPR_FLOATS_EXACT},
    {SPR_OP_FMul, SPR_RIGHT_IS_MINUS_ONE, NEGATES_LEFT, SPR_FLOATS_RELAXED},
    {SPR_OP_FMul, SPR_RIGHT_IS_ZERO, IS_EQUAL_TO_ZERO, SPR_FLOATS_RELAXED},
    {SPR_OP_VectorTimesScalar, SPR_RIGHT_IS_ONE, IS_EQUAL_TO_LEFT, SPR_FLOATS_EXACT},
    {SPR_OP_VectorTimesScalar, SPR_RIGHT_IS_ZERO, IS_EQUAL_TO_ZERO, SPR_FLOATS_RELAXED},
    {SPR_OP_VectorTimesScalar, SPR_LEFT_IS_ZERO, IS_EQUAL_TO_ZERO, SPR_FLOATS_RELAXED},
    {SPR_OP_FDiv, SPR_RIGHT_IS_ONE, IS_EQUAL_TO_LEFT, SPR_FLOATS_EXACT},
    {SPR_OP_GL_FMin, SPR_BOTH_ARE_SAME, IS_EQUAL_TO_LEFT, SPR_FLOATS_EXACT},
    {SPR_OP_GL_FMax, SPR_BOTH_ARE_SAME, IS_EQUAL_TO_LEFT, SPR_FLOATS_EXACT},
    {SPR_OP_Nop},
};

void spr_index_identities(spr_optimizer *optimizer)
{
    for (size_t row = SPR_COUNT(identities) - 1; row-- > 0;) {
        optimizer->first_identities[identities[row].opcode] = (uint8_t)(row + 1);
    }
}

unsigned spr_constant_patterns(const sprig_context *context, spr_ref operand)
{
    uint64_t bits = spr_number_bits(context, operand);
    if (spr_is_value(operand) || (spr_kind_of(context, operand) != SPR_NODE_NUMBER &&
                                  !spr_constant_splat(context, operand, &bits))) {
        return 0;
    }
    spr_type type = spr_type_lane(context, spr_type_of(context, operand));
    uint64_t one = 1;
    uint64_t minus_one = spr_width_mask(spr_type_width(context, type));
    spr_float_format format;
    if (spr_type_float_format(context, type, &format)) {
        one = spr_width_mask(format.exponent_bits - 1U) << format.fraction_bits;
        minus_one = one | (minus_one / 2 + 1);
    }
    return (unsigned)(bits == 0) << SPR_RIGHT_IS_ZERO |
           (unsigned)(bits == one) << SPR_RIGHT_IS_ONE |
           (unsigned)(bits == minus_one) << SPR_RIGHT_IS_MINUS_ONE;
}

static spr_ref result_of_identity(sprig_context *context, spr_op op, identity_result result)
{
    spr_type type = spr_op_type(context, op);
    spr_ref operand =
        spr_operand(context, op, result == IS_EQUAL_TO_RIGHT || result == NEGATES_RIGHT);
    if (result == IS_EQUAL_TO_ZERO || result == IS_EQUAL_TO_ALL_ONES) {
        return spr_splat(context, type, result == IS_EQUAL_TO_ZERO ? 0 : UINT64_MAX);
    }
    if (result == IS_EQUAL_TO_LEFT || result == IS_EQUAL_TO_RIGHT) {
        return operand;
    }
    unsigned negation = spr_has_float_lanes(context, type) ? SPR_OP_FNegate : SPR_OP_LogicalNot;
    return spr_rewritten(context, op,
                         spr_has_integer_lanes(context, type) ? SPR_OP_SNegate : negation,
                         SPR_REFS(operand));
}

spr_ref spr_apply_identities(spr_optimizer *optimizer, spr_op op)
{
    sprig_context *context = optimizer->context;
    unsigned opcode = spr_opcode(context, op);
    spr_ref left = spr_operand(context, op, 0);
    spr_ref right = spr_operand(context, op, 1);
    unsigned patterns = spr_constant_patterns(context, right) |
                        (spr_constant_patterns(context, left) & 1 << SPR_RIGHT_IS_ZERO)
                            << SPR_LEFT_IS_ZERO |
                        (unsigned)(left == right) << SPR_BOTH_ARE_SAME;
    for (const identity *row = identities + optimizer->first_identities[opcode] - 1;
         patterns && row->opcode == opcode; row++) {
        if ((patterns >> row->pattern & 1) && spr_freedom_of(optimizer, op) >= row->freedom) {
            return result_of_identity(context, op, row->result);
        }
    }
    return 0;
}
