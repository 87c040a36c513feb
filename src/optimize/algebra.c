/* Constant folding, and the rules of arithmetic and logic. */
#include "optimize/simplify.h"

#include "evaluate/evaluate.h"

static bool is_float_type(const sprig_context *context, spr_type type)
{
    return spr_kind_of(context, spr_type_lane(context, type)) == SPR_OP_TypeFloat;
}

static bool is_integer_type(const sprig_context *context, spr_type type)
{
    return spr_kind_of(context, spr_type_lane(context, type)) == SPR_OP_TypeInt;
}

/* The op's own decorations take the place of the environment's defaults. */
static spr_float_freedom freedom_of(const spr_optimizer *optimizer, spr_op op)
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
static spr_node evaluate_for(spr_optimizer *optimizer, spr_op op, unsigned opcode, spr_type type,
                             spr_refs operands)
{
    sprig_context *context = optimizer->context;
    if (spr_type_holds(optimizer, type,
                       SPR_NOT_PLAIN_DATA | SPR_HOLDS_ADDRESS | SPR_HOLDS_COOPERATIVE)) {
        return 0;
    }
    bool has_floats =
        !is_integer_type(context, type) && spr_type_lane(context, type) != SPR_TYPE_BOOL;
    has_floats |= is_float_type(context, spr_type_of(context, spr_refs_at(operands, 0)));
    bool only_moves = opcode == SPR_OP_Bitcast || opcode == SPR_OP_Select ||
                      (opcode >= SPR_OP_VectorExtractDynamic && opcode <= SPR_OP_Transpose);
    if (!only_moves && (has_floats || spr_attributes(context, op)) &&
        freedom_of(optimizer, op) == SPR_FLOATS_CONTROLLED) {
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
    return evaluate_for(optimizer, op, spr_opcode(context, op), spr_op_type(context, op), operands);
}

/* Identities */

typedef enum operand_pattern {
    RIGHT_IS_ZERO,
    RIGHT_IS_ONE,
    RIGHT_IS_MINUS_ONE, /* All ones in an integer, and true. */
    LEFT_IS_ZERO,
    BOTH_ARE_SAME,
} operand_pattern;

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
    {SPR_OP_IAdd, RIGHT_IS_ZERO, IS_EQUAL_TO_LEFT},
    {SPR_OP_ISub, RIGHT_IS_ZERO, IS_EQUAL_TO_LEFT},
    {SPR_OP_ISub, BOTH_ARE_SAME, IS_EQUAL_TO_ZERO},
    {SPR_OP_ISub, LEFT_IS_ZERO, NEGATES_RIGHT},
    {SPR_OP_IMul, RIGHT_IS_ZERO, IS_EQUAL_TO_ZERO},
    {SPR_OP_IMul, RIGHT_IS_ONE, IS_EQUAL_TO_LEFT},
    {SPR_OP_IMul, RIGHT_IS_MINUS_ONE, NEGATES_LEFT},
    {SPR_OP_UDiv, RIGHT_IS_ONE, IS_EQUAL_TO_LEFT},
    {SPR_OP_SDiv, RIGHT_IS_ONE, IS_EQUAL_TO_LEFT},
    {SPR_OP_UMod, RIGHT_IS_ONE, IS_EQUAL_TO_ZERO},
    {SPR_OP_SMod, RIGHT_IS_ONE, IS_EQUAL_TO_ZERO},
    {SPR_OP_SRem, RIGHT_IS_ONE, IS_EQUAL_TO_ZERO},
    {SPR_OP_BitwiseAnd, RIGHT_IS_ZERO, IS_EQUAL_TO_ZERO},
    {SPR_OP_BitwiseAnd, RIGHT_IS_MINUS_ONE, IS_EQUAL_TO_LEFT},
    {SPR_OP_BitwiseAnd, BOTH_ARE_SAME, IS_EQUAL_TO_LEFT},
    {SPR_OP_BitwiseOr, RIGHT_IS_ZERO, IS_EQUAL_TO_LEFT},
    {SPR_OP_BitwiseOr, RIGHT_IS_MINUS_ONE, IS_EQUAL_TO_ALL_ONES},
    {SPR_OP_BitwiseOr, BOTH_ARE_SAME, IS_EQUAL_TO_LEFT},
    {SPR_OP_BitwiseXor, RIGHT_IS_ZERO, IS_EQUAL_TO_LEFT},
    {SPR_OP_BitwiseXor, BOTH_ARE_SAME, IS_EQUAL_TO_ZERO},
    {SPR_OP_ShiftLeftLogical, RIGHT_IS_ZERO, IS_EQUAL_TO_LEFT},
    {SPR_OP_ShiftLeftLogical, LEFT_IS_ZERO, IS_EQUAL_TO_ZERO},
    {SPR_OP_ShiftRightLogical, RIGHT_IS_ZERO, IS_EQUAL_TO_LEFT},
    {SPR_OP_ShiftRightLogical, LEFT_IS_ZERO, IS_EQUAL_TO_ZERO},
    {SPR_OP_ShiftRightArithmetic, RIGHT_IS_ZERO, IS_EQUAL_TO_LEFT},
    {SPR_OP_LogicalAnd, RIGHT_IS_ZERO, IS_EQUAL_TO_ZERO},
    {SPR_OP_LogicalAnd, RIGHT_IS_MINUS_ONE, IS_EQUAL_TO_LEFT},
    {SPR_OP_LogicalAnd, BOTH_ARE_SAME, IS_EQUAL_TO_LEFT},
    {SPR_OP_LogicalOr, RIGHT_IS_ZERO, IS_EQUAL_TO_LEFT},
    {SPR_OP_LogicalOr, RIGHT_IS_MINUS_ONE, IS_EQUAL_TO_ALL_ONES},
    {SPR_OP_LogicalOr, BOTH_ARE_SAME, IS_EQUAL_TO_LEFT},
    {SPR_OP_LogicalEqual, RIGHT_IS_MINUS_ONE, IS_EQUAL_TO_LEFT},
    {SPR_OP_LogicalEqual, RIGHT_IS_ZERO, NEGATES_LEFT},
    {SPR_OP_LogicalNotEqual, RIGHT_IS_ZERO, IS_EQUAL_TO_LEFT},
    {SPR_OP_LogicalNotEqual, RIGHT_IS_MINUS_ONE, NEGATES_LEFT},
    {SPR_OP_IEqual, BOTH_ARE_SAME, IS_EQUAL_TO_ALL_ONES},
    {SPR_OP_INotEqual, BOTH_ARE_SAME, IS_EQUAL_TO_ZERO},
    {SPR_OP_ULessThan, BOTH_ARE_SAME, IS_EQUAL_TO_ZERO},
    {SPR_OP_ULessThan, RIGHT_IS_ZERO, IS_EQUAL_TO_ZERO},
    {SPR_OP_UGreaterThan, BOTH_ARE_SAME, IS_EQUAL_TO_ZERO},
    {SPR_OP_UGreaterThan, LEFT_IS_ZERO, IS_EQUAL_TO_ZERO},
    {SPR_OP_UGreaterThanEqual, RIGHT_IS_ZERO, IS_EQUAL_TO_ALL_ONES},
    {SPR_OP_ULessThanEqual, LEFT_IS_ZERO, IS_EQUAL_TO_ALL_ONES},
    {SPR_OP_SLessThan, BOTH_ARE_SAME, IS_EQUAL_TO_ZERO},
    {SPR_OP_SGreaterThan, BOTH_ARE_SAME, IS_EQUAL_TO_ZERO},
    {SPR_OP_GL_UMin, BOTH_ARE_SAME, IS_EQUAL_TO_LEFT},
    {SPR_OP_GL_SMin, BOTH_ARE_SAME, IS_EQUAL_TO_LEFT},
    {SPR_OP_GL_UMax, BOTH_ARE_SAME, IS_EQUAL_TO_LEFT},
    {SPR_OP_GL_UMax, RIGHT_IS_ZERO, IS_EQUAL_TO_LEFT},
    {SPR_OP_GL_SMax, BOTH_ARE_SAME, IS_EQUAL_TO_LEFT},
    {SPR_OP_FAdd, RIGHT_IS_ZERO, IS_EQUAL_TO_LEFT, SPR_FLOATS_RELAXED},
    {SPR_OP_FSub, RIGHT_IS_ZERO, IS_EQUAL_TO_LEFT, SPR_FLOATS_EXACT},
    {SPR_OP_FSub, LEFT_IS_ZERO, NEGATES_RIGHT, SPR_FLOATS_RELAXED},
    {SPR_OP_FMul, RIGHT_IS_ONE, IS_EQUAL_TO_LEFT, SPR_FLOATS_EXACT},
    {SPR_OP_FMul, RIGHT_IS_MINUS_ONE, NEGATES_LEFT, SPR_FLOATS_RELAXED},
    {SPR_OP_FMul, RIGHT_IS_ZERO, IS_EQUAL_TO_ZERO, SPR_FLOATS_RELAXED},
    {SPR_OP_VectorTimesScalar, RIGHT_IS_ONE, IS_EQUAL_TO_LEFT, SPR_FLOATS_EXACT},
    {SPR_OP_VectorTimesScalar, RIGHT_IS_ZERO, IS_EQUAL_TO_ZERO, SPR_FLOATS_RELAXED},
    {SPR_OP_VectorTimesScalar, LEFT_IS_ZERO, IS_EQUAL_TO_ZERO, SPR_FLOATS_RELAXED},
    {SPR_OP_FDiv, RIGHT_IS_ONE, IS_EQUAL_TO_LEFT, SPR_FLOATS_EXACT},
    {SPR_OP_GL_FMin, BOTH_ARE_SAME, IS_EQUAL_TO_LEFT, SPR_FLOATS_EXACT},
    {SPR_OP_GL_FMax, BOTH_ARE_SAME, IS_EQUAL_TO_LEFT, SPR_FLOATS_EXACT},
    {SPR_OP_Nop},
};

void spr_index_identities(spr_optimizer *optimizer)
{
    for (size_t row = SPR_COUNT(identities) - 1; row-- > 0;) {
        optimizer->first_identities[identities[row].opcode] = (uint8_t)(row + 1);
    }
}

/* A bit for each of the first three patterns that the operand has in every lane. */
static unsigned constant_patterns(const sprig_context *context, spr_ref operand)
{
    uint64_t bits = 0;
    if (spr_is_value(operand) || !spr_constant_splat(context, operand, &bits)) {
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
    return (unsigned)(bits == 0) << RIGHT_IS_ZERO | (unsigned)(bits == one) << RIGHT_IS_ONE |
           (unsigned)(bits == minus_one) << RIGHT_IS_MINUS_ONE;
}

static spr_ref rewritten(sprig_context *context, spr_op op, unsigned opcode, spr_refs operands)
{
    spr_rewrite(context, op, opcode, operands);
    return op;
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
    unsigned negation = is_float_type(context, type) ? SPR_OP_FNegate : SPR_OP_LogicalNot;
    return rewritten(context, op, is_integer_type(context, type) ? SPR_OP_SNegate : negation,
                     SPR_REFS(operand));
}

static spr_ref apply_identities(spr_optimizer *optimizer, spr_op op)
{
    sprig_context *context = optimizer->context;
    unsigned opcode = spr_opcode(context, op);
    spr_ref left = spr_operand(context, op, 0);
    spr_ref right = spr_operand(context, op, 1);
    unsigned patterns = constant_patterns(context, right) |
                        (constant_patterns(context, left) & 1 << RIGHT_IS_ZERO) << LEFT_IS_ZERO |
                        (unsigned)(left == right) << BOTH_ARE_SAME;
    for (const identity *row = identities + optimizer->first_identities[opcode] - 1;
         patterns && row->opcode == opcode; row++) {
        if ((patterns >> row->pattern & 1) && freedom_of(optimizer, op) >= row->freedom) {
            return result_of_identity(context, op, row->result);
        }
    }
    return 0;
}

/* Rules that look at where an operand comes from */

bool spr_ignores_signedness(unsigned opcode)
{
    return opcode == SPR_OP_IAdd || opcode == SPR_OP_ISub || opcode == SPR_OP_IMul ||
           opcode == SPR_OP_SNegate || (opcode >= SPR_OP_ShiftRightLogical && opcode <= SPR_OP_Not);
}

static bool strip_sign_casts(sprig_context *context, spr_op op)
{
    unsigned opcode = spr_opcode(context, op);
    if (!spr_ignores_signedness(opcode) && !spr_is_access_chain(opcode) &&
        opcode != SPR_OP_ConvertSToF && opcode != SPR_OP_ConvertUToF &&
        !(opcode >= SPR_OP_IEqual && opcode <= SPR_OP_SLessThanEqual)) {
        return false;
    }
    bool has_changed = false;
    for (uint32_t index = 0; index < spr_operands(context, op).count; index++) {
        spr_ref cast = spr_operand(context, op, index);
        if (spr_source_opcode(context, cast) != SPR_OP_Bitcast ||
            spr_is_non_uniform(context, cast)) {
            continue;
        }
        spr_ref source = spr_operand(context, cast, 0);
        spr_type type = spr_type_of(context, source);
        if (is_integer_type(context, type) &&
            is_integer_type(context, spr_op_type(context, cast)) &&
            spr_type_lane_count(context, type) ==
                spr_type_lane_count(context, spr_op_type(context, cast))) {
            spr_set_operand(context, op, index, source);
            has_changed = true;
        }
    }
    return has_changed;
}

/* Whether the operand is an instruction of this opcode that a rule may look into. */
static bool is_open(const spr_optimizer *optimizer, spr_ref operand, unsigned opcode,
                    spr_float_freedom freedom)
{
    return spr_source_opcode(optimizer->context, operand) == opcode &&
           freedom_of(optimizer, operand) >= freedom &&
           !spr_is_non_uniform(optimizer->context, operand);
}

/* An op of relaxed precision must not take over the operands of a precise one. */
static bool is_as_precise(const sprig_context *context, spr_op op, spr_op inner)
{
    return !spr_attribute(context, op, SPR_DECORATION_KEY(RelaxedPrecision)) ||
           spr_attribute(context, inner, SPR_DECORATION_KEY(RelaxedPrecision));
}

/* `(x + a) + b` is `x + (a + b)`. Sums of floats stay, since adding a large number is an idiom for
 * rounding. */
static spr_ref reassociate(spr_optimizer *optimizer, spr_op op, unsigned combining,
                           spr_float_freedom freedom)
{
    sprig_context *context = optimizer->context;
    unsigned opcode = spr_opcode(context, op);
    spr_ref inner = spr_operand(context, op, 0);
    spr_ref right = spr_operand(context, op, 1);
    if (spr_is_value(right) || !is_open(optimizer, inner, opcode, freedom) ||
        freedom_of(optimizer, op) < freedom || !is_as_precise(context, op, inner)) {
        return 0;
    }
    spr_node combined = evaluate_for(optimizer, op, combining, spr_type_of(context, right),
                                     SPR_REFS(spr_operand(context, inner, 1), right));
    if (!combined || (freedom && constant_patterns(context, combined) & 1 << RIGHT_IS_ZERO)) {
        return 0;
    }
    return rewritten(context, op, opcode, SPR_REFS(spr_operand(context, inner, 0), combined));
}

static spr_ref combine_shifts(spr_optimizer *optimizer, spr_op op)
{
    sprig_context *context = optimizer->context;
    spr_ref inner = spr_operand(context, op, 0);
    uint64_t width = spr_type_width(context, spr_op_type(context, op));
    uint64_t first = 0;
    uint64_t second = 0;
    bool is_in_range = spr_source_opcode(context, inner) == spr_opcode(context, op) &&
                       spr_constant_splat(context, spr_operand(context, inner, 1), &first) &&
                       spr_constant_splat(context, spr_operand(context, op, 1), &second) &&
                       spr_type_of(context, spr_operand(context, inner, 1)) ==
                           spr_type_of(context, spr_operand(context, op, 1)) &&
                       first < width && second < width - first;
    return is_in_range ? reassociate(optimizer, op, SPR_OP_IAdd, 0) : 0;
}

static spr_ref simplify_subtraction(spr_optimizer *optimizer, spr_op op)
{
    sprig_context *context = optimizer->context;
    spr_ref left = spr_operand(context, op, 0);
    spr_ref right = spr_operand(context, op, 1);
    if (is_open(optimizer, left, SPR_OP_IAdd, 0) &&
        spr_refs_hold(spr_operands(context, left), right)) {
        return spr_operand(context, left, spr_operand(context, left, 0) == right);
    }
    spr_node negated = spr_is_value(right)
                           ? 0
                           : evaluate_for(optimizer, op, SPR_OP_SNegate,
                                          spr_type_of(context, right), SPR_REFS(right));
    return negated ? rewritten(context, op, SPR_OP_IAdd, SPR_REFS(left, negated)) : 0;
}

/* `a + -b` is `a - b`, and `a - -b` is `a + b`. */
static spr_ref absorb_negation(spr_optimizer *optimizer, spr_op op)
{
    sprig_context *context = optimizer->context;
    bool is_sum = spr_opcode(context, op) == SPR_OP_FAdd;
    for (uint32_t side = !is_sum; side < 2 && freedom_of(optimizer, op) >= SPR_FLOATS_EXACT;
         side++) {
        spr_ref negation = spr_operand(context, op, side);
        if (is_open(optimizer, negation, SPR_OP_FNegate, SPR_FLOATS_EXACT)) {
            return rewritten(
                context, op, is_sum ? SPR_OP_FSub : SPR_OP_FAdd,
                SPR_REFS(spr_operand(context, op, 1 - side), spr_operand(context, negation, 0)));
        }
    }
    return 0;
}

/* The scalar that an instruction puts in every lane of a vector, or 0. */
static spr_ref splatted_scalar(const sprig_context *context, spr_ref vector)
{
    if (spr_source_opcode(context, vector) != SPR_OP_CompositeConstruct) {
        return 0;
    }
    spr_refs parts = spr_operands(context, vector);
    for (uint32_t index = 1; index < parts.count; index++) {
        if (parts.items[index] != parts.items[0]) {
            return 0;
        }
    }
    return spr_type_is_scalar(context, spr_type_of(context, parts.items[0])) ? parts.items[0] : 0;
}

static spr_ref simplify_product(spr_optimizer *optimizer, spr_op op)
{
    sprig_context *context = optimizer->context;
    for (uint32_t side = 0; side < 2; side++) {
        spr_ref operand = spr_operand(context, op, side);
        spr_ref other = spr_operand(context, op, 1 - side);
        spr_ref scalar = splatted_scalar(context, operand);
        if (scalar) { /* It keeps the decorations, since it is the same arithmetic. */
            spr_change_op(context, op, SPR_OP_VectorTimesScalar, SPR_REFS(other, scalar));
            return op;
        }
        if (is_open(optimizer, operand, SPR_OP_FNegate, SPR_FLOATS_EXACT) && !spr_is_value(other)) {
            spr_node negated = evaluate_for(optimizer, op, SPR_OP_FNegate, spr_op_type(context, op),
                                            SPR_REFS(other));
            if (negated) {
                return rewritten(context, op, SPR_OP_FMul,
                                 SPR_REFS(spr_operand(context, operand, 0), negated));
            }
        }
    }
    return reassociate(optimizer, op, SPR_OP_FMul, SPR_FLOATS_RELAXED);
}

static unsigned inverse_comparison(unsigned opcode)
{
    static const uint16_t pairs[] = {
        SPR_OP_IEqual,
        SPR_OP_INotEqual,
        SPR_OP_ULessThan,
        SPR_OP_UGreaterThanEqual,
        SPR_OP_SLessThan,
        SPR_OP_SGreaterThanEqual,
        SPR_OP_UGreaterThan,
        SPR_OP_ULessThanEqual,
        SPR_OP_SGreaterThan,
        SPR_OP_SLessThanEqual,
        SPR_OP_LogicalEqual,
        SPR_OP_LogicalNotEqual,
        SPR_OP_FOrdEqual,
        SPR_OP_FUnordNotEqual,
        SPR_OP_FOrdNotEqual,
        SPR_OP_FUnordEqual,
        SPR_OP_FOrdLessThan,
        SPR_OP_FUnordGreaterThanEqual,
        SPR_OP_FOrdGreaterThan,
        SPR_OP_FUnordLessThanEqual,
        SPR_OP_FOrdLessThanEqual,
        SPR_OP_FUnordGreaterThan,
        SPR_OP_FOrdGreaterThanEqual,
        SPR_OP_FUnordLessThan,
    };
    for (size_t index = 0; index < SPR_COUNT(pairs); index++) {
        if (pairs[index] == opcode) {
            return pairs[index ^ 1];
        }
    }
    return 0;
}

static spr_ref simplify_negation(spr_optimizer *optimizer, spr_op op)
{
    sprig_context *context = optimizer->context;
    unsigned opcode = spr_opcode(context, op);
    spr_ref operand = spr_operand(context, op, 0);
    if (is_open(optimizer, operand, opcode, opcode == SPR_OP_FNegate ? SPR_FLOATS_EXACT : 0)) {
        return spr_operand(context, operand, 0);
    }
    if (opcode == SPR_OP_FNegate && freedom_of(optimizer, op) == SPR_FLOATS_RELAXED &&
        is_open(optimizer, operand, SPR_OP_FSub, SPR_FLOATS_RELAXED) &&
        is_as_precise(context, op, operand)) {
        return rewritten(
            context, op, SPR_OP_FSub,
            SPR_REFS(spr_operand(context, operand, 1), spr_operand(context, operand, 0)));
    }
    unsigned inverse =
        opcode == SPR_OP_LogicalNot ? inverse_comparison(spr_source_opcode(context, operand)) : 0;
    return inverse && !spr_attributes(context, operand) && is_as_precise(context, op, operand)
               ? rewritten(context, op, inverse, spr_operands(context, operand))
               : 0;
}

static spr_ref simplify_bitcast(spr_optimizer *optimizer, spr_op op)
{
    sprig_context *context = optimizer->context;
    spr_ref operand = spr_operand(context, op, 0);
    if (spr_type_of(context, operand) == spr_op_type(context, op)) {
        return operand;
    }
    if (!is_open(optimizer, operand, SPR_OP_Bitcast, 0)) {
        return 0;
    }
    spr_ref source = spr_operand(context, operand, 0);
    spr_type from = spr_type_of(context, source);
    uint32_t lanes = spr_type_lane_count(context, from);
    uint32_t result_lanes = spr_type_lane_count(context, spr_op_type(context, op));
    bool is_direct =
        from == spr_op_type(context, op) ||
        (spr_type_is_scalar(context, spr_type_lane(context, from)) &&
         spr_type_is_scalar(context, spr_type_lane(context, spr_op_type(context, op))) &&
         (lanes % result_lanes == 0 || result_lanes % lanes == 0));
    return is_direct ? rewritten(context, op, SPR_OP_Bitcast, SPR_REFS(source)) : 0;
}

static spr_ref simplify_select(spr_optimizer *optimizer, spr_op op)
{
    sprig_context *context = optimizer->context;
    spr_ref condition = spr_operand(context, op, 0);
    spr_ref arms[] = {spr_operand(context, op, 1), spr_operand(context, op, 2)};
    unsigned known = constant_patterns(context, condition);
    for (unsigned side = 0; side < 2; side++) {
        if (known >> (side ? RIGHT_IS_ZERO : RIGHT_IS_ONE) & 1 || arms[0] == arms[1] ||
            spr_kind_of(context, arms[1 - side]) == SPR_NODE_UNDEFINED) {
            return arms[side];
        }
        if (is_open(optimizer, arms[side], SPR_OP_Select, 0) &&
            spr_operand(context, arms[side], 0) == condition) {
            spr_set_operand(context, op, 1 + side, spr_operand(context, arms[side], 1 + side));
            return op;
        }
    }
    if (is_open(optimizer, condition, SPR_OP_LogicalNot, 0)) {
        return rewritten(context, op, SPR_OP_Select,
                         SPR_REFS(spr_operand(context, condition, 0), arms[1], arms[0]));
    }
    if (optimizer->features.version >= 4 && splatted_scalar(context, condition)) {
        spr_set_operand(context, op, 0, splatted_scalar(context, condition));
        return op;
    }
    if (spr_type_of(context, condition) != spr_op_type(context, op)) {
        return 0;
    }
    unsigned first = arms[0] == condition ? 1 << RIGHT_IS_ONE : constant_patterns(context, arms[0]);
    unsigned second =
        arms[1] == condition ? 1 << RIGHT_IS_ZERO : constant_patterns(context, arms[1]);
    if ((first & 1 << RIGHT_IS_ONE) && (second & 1 << RIGHT_IS_ZERO)) {
        return condition;
    }
    return (first & 1 << RIGHT_IS_ZERO) && (second & 1 << RIGHT_IS_ONE)
               ? rewritten(context, op, SPR_OP_LogicalNot, SPR_REFS(condition))
               : 0;
}

/* An op on a choice of two constants is a choice of two constants. */
static spr_ref fold_into_select(spr_optimizer *optimizer, spr_op op)
{
    sprig_context *context = optimizer->context;
    spr_refs operands = spr_operands(context, op);
    spr_ref select = spr_refs_at(operands, 0);
    if (!is_open(optimizer, select, SPR_OP_Select, 0) || operands.count > 2 ||
        spr_is_value(spr_refs_at(operands, 1)) || !spr_op_has(context, op, SPR_IS_LANEWISE)) {
        return 0;
    }
    spr_ref choice[] = {spr_operand(context, select, 0), 0, 0};
    for (uint32_t side = 1; side <= 2; side++) {
        spr_ref folded[] = {spr_operand(context, select, side), spr_operand(context, op, 1)};
        choice[side] = spr_is_value(folded[0])
                           ? 0
                           : spr_fold_constants(optimizer, op, (spr_refs){folded, operands.count});
    }
    return choice[1] && choice[2] ? rewritten(context, op, SPR_OP_Select, (spr_refs){choice, 3})
                                  : 0;
}

static spr_ref apply_opcode_rules(spr_optimizer *optimizer, spr_op op)
{
    sprig_context *context = optimizer->context;
    unsigned opcode = spr_opcode(context, op);
    switch (opcode) {
    case SPR_OP_IAdd:
    case SPR_OP_IMul:
    case SPR_OP_BitwiseAnd:
    case SPR_OP_BitwiseOr:
    case SPR_OP_BitwiseXor:
        return reassociate(optimizer, op, opcode, 0);
    case SPR_OP_ShiftLeftLogical:
    case SPR_OP_ShiftRightLogical:
    case SPR_OP_ShiftRightArithmetic:
        return combine_shifts(optimizer, op);
    case SPR_OP_ISub:
        return simplify_subtraction(optimizer, op);
    case SPR_OP_FAdd:
    case SPR_OP_FSub:
        return absorb_negation(optimizer, op);
    case SPR_OP_FMul:
        return simplify_product(optimizer, op);
    case SPR_OP_VectorTimesScalar:
        return reassociate(optimizer, op, SPR_OP_FMul, SPR_FLOATS_RELAXED);
    case SPR_OP_FNegate:
    case SPR_OP_SNegate:
    case SPR_OP_Not:
    case SPR_OP_LogicalNot:
        return simplify_negation(optimizer, op);
    case SPR_OP_Bitcast:
        return simplify_bitcast(optimizer, op);
    case SPR_OP_Select:
        return simplify_select(optimizer, op);
    default:
        return 0;
    }
}

spr_ref spr_apply_algebra(spr_optimizer *optimizer, spr_op op)
{
    sprig_context *context = optimizer->context;
    if (spr_opcode(context, op) == SPR_OP_Image) {
        spr_ref sampled = spr_operand(context, op, 0);
        return spr_source_opcode(context, sampled) == SPR_OP_SampledImage
                   ? spr_operand(context, sampled, 0)
                   : 0;
    }
    if (spr_type_holds(optimizer, spr_op_type(context, op),
                       SPR_HOLDS_COOPERATIVE | SPR_HOLDS_STORAGE_ONLY)) {
        return 0;
    }
    if (strip_sign_casts(context, op)) {
        return op;
    }
    spr_ref value =
        optimizer->first_identities[spr_opcode(context, op)] ? apply_identities(optimizer, op) : 0;
    value = value ? value : apply_opcode_rules(optimizer, op);
    return value ? value : fold_into_select(optimizer, op);
}
