/* The rules of arithmetic and logic that look at where an operand comes from. */
#include "optimize/identities.h"

#include "evaluate/evaluate.h"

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
        if (spr_has_integer_lanes(context, type) &&
            spr_has_integer_lanes(context, spr_op_type(context, cast)) &&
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
           spr_freedom_of(optimizer, operand) >= freedom &&
           !spr_is_non_uniform(optimizer->context, operand);
}

/* An op of relaxed precision must not take over the operands of a precise one. */
static bool is_as_precise(const sprig_context *context, spr_op op, spr_op inner)
{
    return !spr_attribute(context, op, SPR_DECORATION_KEY(RelaxedPrecision)) ||
           spr_attribute(context, inner, SPR_DECORATION_KEY(RelaxedPrecision));
}

/* `(x + a) + b` is `x + (a + b)`. Sums of floats stay, since adding a large number is an idiom for
 * rounding. So do products of relaxed precision, whose factor might leave the narrow range. */
static spr_ref reassociate(spr_optimizer *optimizer, spr_op op, unsigned combining,
                           spr_float_freedom freedom)
{
    sprig_context *context = optimizer->context;
    unsigned opcode = spr_opcode(context, op);
    spr_ref inner = spr_operand(context, op, 0);
    spr_ref right = spr_operand(context, op, 1);
    if (spr_is_value(right) || !is_open(optimizer, inner, opcode, freedom) ||
        spr_freedom_of(optimizer, op) < freedom || !is_as_precise(context, op, inner) ||
        (freedom && spr_attribute(context, op, SPR_DECORATION_KEY(RelaxedPrecision)))) {
        return 0;
    }
    spr_node combined = spr_evaluate_for(optimizer, op, combining, spr_type_of(context, right),
                                         SPR_REFS(spr_operand(context, inner, 1), right));
    if (!combined ||
        (freedom && spr_constant_patterns(context, combined) & 1 << SPR_RIGHT_IS_ZERO)) {
        return 0;
    }
    return spr_rewritten(context, op, opcode, SPR_REFS(spr_operand(context, inner, 0), combined));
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
                           : spr_evaluate_for(optimizer, op, SPR_OP_SNegate,
                                              spr_type_of(context, right), SPR_REFS(right));
    return negated ? spr_rewritten(context, op, SPR_OP_IAdd, SPR_REFS(left, negated)) : 0;
}

/* `a + -b` is `a - b`, and `a - -b` is `a + b`. */
static spr_ref absorb_negation(spr_optimizer *optimizer, spr_op op)
{
    sprig_context *context = optimizer->context;
    bool is_sum = spr_opcode(context, op) == SPR_OP_FAdd;
    for (uint32_t side = !is_sum; side < 2 && spr_freedom_of(optimizer, op) >= SPR_FLOATS_EXACT;
         side++) {
        spr_ref negation = spr_operand(context, op, side);
        if (is_open(optimizer, negation, SPR_OP_FNegate, SPR_FLOATS_EXACT)) {
            return spr_rewritten(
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
            spr_node negated = spr_evaluate_for(optimizer, op, SPR_OP_FNegate,
                                                spr_op_type(context, op), SPR_REFS(other));
            if (negated) {
                return spr_rewritten(context, op, SPR_OP_FMul,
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
    if (opcode == SPR_OP_FNegate && spr_freedom_of(optimizer, op) == SPR_FLOATS_RELAXED &&
        is_open(optimizer, operand, SPR_OP_FSub, SPR_FLOATS_RELAXED) &&
        is_as_precise(context, op, operand)) {
        return spr_rewritten(
            context, op, SPR_OP_FSub,
            SPR_REFS(spr_operand(context, operand, 1), spr_operand(context, operand, 0)));
    }
    unsigned inverse =
        opcode == SPR_OP_LogicalNot ? inverse_comparison(spr_source_opcode(context, operand)) : 0;
    return inverse && !spr_attributes(context, operand) && is_as_precise(context, op, operand)
               ? spr_rewritten(context, op, inverse, spr_operands(context, operand))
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
    return is_direct ? spr_rewritten(context, op, SPR_OP_Bitcast, SPR_REFS(source)) : 0;
}

static spr_ref simplify_select(spr_optimizer *optimizer, spr_op op)
{
    sprig_context *context = optimizer->context;
    spr_ref condition = spr_operand(context, op, 0);
    spr_ref arms[] = {spr_operand(context, op, SPR_IF_TRUE),
                      spr_operand(context, op, SPR_IF_FALSE)};
    unsigned known = spr_constant_patterns(context, condition);
    for (unsigned side = 0; side < 2; side++) {
        if (known >> (side ? SPR_RIGHT_IS_ZERO : SPR_RIGHT_IS_ONE) & 1 || arms[0] == arms[1] ||
            spr_kind_of(context, arms[1 - side]) == SPR_NODE_UNDEFINED) {
            return arms[side];
        }
        if (is_open(optimizer, arms[side], SPR_OP_Select, 0) &&
            spr_operand(context, arms[side], 0) == condition) {
            spr_set_operand(context, op, SPR_IF_TRUE + side,
                            spr_operand(context, arms[side], SPR_IF_TRUE + side));
            return op;
        }
    }
    if (is_open(optimizer, condition, SPR_OP_LogicalNot, 0)) {
        return spr_rewritten(context, op, SPR_OP_Select,
                             SPR_REFS(spr_operand(context, condition, 0), arms[1], arms[0]));
    }
    if (optimizer->features.version >= 4 && splatted_scalar(context, condition)) {
        spr_set_operand(context, op, 0, splatted_scalar(context, condition));
        return op;
    }
    if (spr_type_of(context, condition) != spr_op_type(context, op)) {
        return 0;
    }
    unsigned first =
        arms[0] == condition ? 1 << SPR_RIGHT_IS_ONE : spr_constant_patterns(context, arms[0]);
    unsigned second =
        arms[1] == condition ? 1 << SPR_RIGHT_IS_ZERO : spr_constant_patterns(context, arms[1]);
    if ((first & 1 << SPR_RIGHT_IS_ONE) && (second & 1 << SPR_RIGHT_IS_ZERO)) {
        return condition;
    }
    return (first & 1 << SPR_RIGHT_IS_ZERO) && (second & 1 << SPR_RIGHT_IS_ONE)
               ? spr_rewritten(context, op, SPR_OP_LogicalNot, SPR_REFS(condition))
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
    return choice[1] && choice[2] ? spr_rewritten(context, op, SPR_OP_Select, (spr_refs){choice, 3})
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
    spr_ref value = optimizer->first_identities[spr_opcode(context, op)]
                        ? spr_apply_identities(optimizer, op)
                        : 0;
    value = value ? value : apply_opcode_rules(optimizer, op);
    return value ? value : fold_into_select(optimizer, op);
}
