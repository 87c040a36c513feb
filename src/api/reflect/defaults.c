/* The values that specialization constants have by default, with the arithmetic on them. */
#include "api/reflect/reflector.h"
#include "passes/fold/fold.h"

enum {
    MOST_EVALUATION_STEPS = 1000 /* Bounds the stack, and the time on shared operands. */
};

typedef struct evaluation {
    const sprig_context *context;
    unsigned steps;
} evaluation;

static bool evaluate_default(evaluation *state, spr_ref operand, uint64_t *bits);

static spr_lane_function *lane_function_for(uint32_t opcode)
{
    switch (opcode) {
    case SPR_OP_SNegate:
    case SPR_OP_IAdd:
    case SPR_OP_ISub:
    case SPR_OP_IMul:
    case SPR_OP_UDiv:
    case SPR_OP_SDiv:
    case SPR_OP_UMod:
    case SPR_OP_SRem:
    case SPR_OP_SMod:
        return spr_arithmetic_lane;
    case SPR_OP_ShiftRightLogical:
    case SPR_OP_ShiftRightArithmetic:
    case SPR_OP_ShiftLeftLogical:
    case SPR_OP_BitwiseOr:
    case SPR_OP_BitwiseXor:
    case SPR_OP_BitwiseAnd:
    case SPR_OP_Not:
    case SPR_OP_LogicalOr:
    case SPR_OP_LogicalAnd:
    case SPR_OP_LogicalNot:
        return spr_bits_lane;
    case SPR_OP_LogicalEqual:
    case SPR_OP_LogicalNotEqual:
    case SPR_OP_IEqual:
    case SPR_OP_INotEqual:
    case SPR_OP_UGreaterThan:
    case SPR_OP_SGreaterThan:
    case SPR_OP_UGreaterThanEqual:
    case SPR_OP_SGreaterThanEqual:
    case SPR_OP_ULessThan:
    case SPR_OP_SLessThan:
    case SPR_OP_ULessThanEqual:
    case SPR_OP_SLessThanEqual:
        return spr_comparison_lane;
    default:
        return NULL;
    }
}

static bool evaluate_operation(evaluation *state, uint32_t opcode, spr_refs operands,
                               uint64_t *bits)
{
    const sprig_context *context = state->context;
    spr_ref first = spr_refs_at(operands, 0);
    if (opcode == SPR_OP_CompositeExtract) {
        uint32_t index = spr_literal_value(context, spr_refs_at(operands, 1));
        return operands.count == 2 && spr_is_symbol(first) &&
               spr_opcode(context, first) == SPR_OP_SpecConstantComposite &&
               evaluate_default(state, spr_operand(context, first, index), bits);
    }
    spr_lane lane = {.opcode = opcode};
    if (!evaluate_default(state, first, &lane.left)) {
        return false;
    }
    lane.width = spr_type_width(context, spr_type_of(context, first));
    lane.signed_left = spr_sign_extend(lane.left, lane.width);
    if (opcode == SPR_OP_Select) {
        return evaluate_default(state, spr_refs_at(operands, lane.left ? 1 : 2), bits);
    }
    if (opcode == SPR_OP_SConvert || opcode == SPR_OP_UConvert) {
        *bits = opcode == SPR_OP_SConvert ? (uint64_t)lane.signed_left : lane.left;
        return true;
    }
    spr_lane_function *function = lane_function_for(opcode);
    if (!function ||
        (operands.count > 1 && !evaluate_default(state, operands.items[1], &lane.right))) {
        return false;
    }
    lane.signed_right = spr_sign_extend(lane.right, lane.width);
    bool is_defined = function(&lane);
    *bits = lane.result;
    return is_defined;
}

static bool evaluate_default(evaluation *state, spr_ref operand, uint64_t *bits)
{
    const sprig_context *context = state->context;
    if (!operand || ++state->steps > MOST_EVALUATION_STEPS) {
        return false;
    }
    unsigned opcode = spr_is_symbol(operand) ? spr_opcode(context, operand) : SPR_OP_Nop;
    if (opcode != SPR_OP_SpecConstantOp) {
        spr_ref value = opcode == SPR_OP_SpecConstant ? spr_operand(context, operand, 0) : operand;
        return spr_constant_splat(context, value, bits);
    }
    spr_refs operands = spr_operands(context, operand);
    if (!evaluate_operation(state, spr_literal_value(context, operands.items[0]),
                            spr_refs_after(operands, 1), bits)) {
        return false;
    }
    *bits &= spr_width_mask(spr_type_width(context, spr_type_of(context, operand)));
    return true;
}

uint64_t spr_default_integer(const sprig_context *context, spr_ref operand)
{
    uint64_t bits = 0;
    return evaluate_default(&(evaluation){context}, operand, &bits) ? bits : 0;
}
