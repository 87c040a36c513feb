/* Expands the ops that WGSL has no counterpart for. */
#include "passes/passes.h"

#include "ir/traverse.h"

enum {
    DIGIT_BITS = 16,
    PRODUCT_DIGITS = 4,
};

/* Arithmetic on 16-bit digits in 32-bit values, so that no product of two overflows. */
typedef struct digit_builder {
    sprig_context *context;
    spr_op origin;
    spr_type type;
    spr_op mask, shift;
} digit_builder;

static spr_op build_on_digits(const digit_builder *digits, unsigned opcode, spr_ref left,
                              spr_ref right)
{
    return spr_build_for(digits->context, digits->origin, opcode, digits->type,
                         SPR_REFS(left, right));
}

static spr_op low_digit(const digit_builder *digits, spr_ref value)
{
    return build_on_digits(digits, SPR_OP_BitwiseAnd, value, digits->mask);
}

static spr_op high_digit(const digit_builder *digits, spr_ref value)
{
    return build_on_digits(digits, SPR_OP_ShiftRightLogical, value, digits->shift);
}

/* A digit that is known to be zero has no op. */
static void add_to_column(const digit_builder *digits, spr_op *column, spr_op value)
{
    *column = *column ? build_on_digits(digits, SPR_OP_IAdd, *column, value) : value;
}

static void split_into_digits(const digit_builder *digits, spr_ref value,
                              spr_op parts[PRODUCT_DIGITS])
{
    parts[0] = low_digit(digits, value);
    parts[1] = high_digit(digits, value);
    parts[2] = 0;
    if (spr_opcode(digits->context, digits->origin) == SPR_OP_SMulExtended) {
        parts[2] = high_digit(
            digits, build_on_digits(digits, SPR_OP_ShiftRightArithmetic, value, digits->shift));
    }
    parts[3] = parts[2];
}

static spr_op join_digits(const digit_builder *digits, spr_op low, spr_op high)
{
    spr_op raised = build_on_digits(digits, SPR_OP_ShiftLeftLogical, high, digits->shift);
    return build_on_digits(digits, SPR_OP_BitwiseOr, low, raised);
}

static void expand_multiplication(sprig_context *context, spr_op op, spr_type type)
{
    spr_builder builder = spr_builder_before(context, op);
    digit_builder digits = {context, op, type, 0, 0};
    digits.mask = spr_build_splat(&builder, type, (1U << DIGIT_BITS) - 1);
    digits.shift = spr_build_splat(&builder, type, DIGIT_BITS);
    spr_op left[PRODUCT_DIGITS];
    spr_op right[PRODUCT_DIGITS];
    split_into_digits(&digits, spr_operand(context, op, 0), left);
    split_into_digits(&digits, spr_operand(context, op, 1), right);

    spr_op columns[PRODUCT_DIGITS] = {0};
    for (int column = 0; column < PRODUCT_DIGITS; column++) {
        bool carries = column + 1 < PRODUCT_DIGITS;
        for (int place = 0; place <= column; place++) {
            if (!left[place] || !right[column - place]) {
                continue;
            }
            spr_op product =
                build_on_digits(&digits, SPR_OP_IMul, left[place], right[column - place]);
            add_to_column(&digits, &columns[column], low_digit(&digits, product));
            if (carries) {
                add_to_column(&digits, &columns[column + 1], high_digit(&digits, product));
            }
        }
        if (column > 0 && carries) {
            add_to_column(&digits, &columns[column + 1], high_digit(&digits, columns[column]));
        }
    }
    /* The first column is one digit already, and shifting drops the excess of the odd ones. */
    columns[2] = low_digit(&digits, columns[2]);
    spr_op low = join_digits(&digits, columns[0], columns[1]);
    spr_op high = join_digits(&digits, columns[2], columns[3]);
    spr_change_op(context, op, SPR_OP_CompositeConstruct, SPR_REFS(low, high));
}

static void expand_carry(sprig_context *context, spr_op op, spr_type type)
{
    spr_builder builder = spr_builder_before(context, op);
    spr_op one = spr_build_splat(&builder, type, 1);
    spr_op zero = spr_build_splat(&builder, type, 0);
    spr_ref left = spr_operand(context, op, 0);
    spr_ref right = spr_operand(context, op, 1);
    bool adds = spr_opcode(context, op) == SPR_OP_IAddCarry;
    spr_op result =
        spr_build_for(context, op, adds ? SPR_OP_IAdd : SPR_OP_ISub, type, SPR_REFS(left, right));
    spr_op wraps = spr_build_for(context, op, SPR_OP_ULessThan,
                                 spr_type_shaped_like(context, SPR_TYPE_BOOL, type),
                                 adds ? SPR_REFS(result, left) : SPR_REFS(left, right));
    spr_op carry = spr_build_for(context, op, SPR_OP_Select, type, SPR_REFS(wraps, one, zero));
    spr_change_op(context, op, SPR_OP_CompositeConstruct, SPR_REFS(result, carry));
}

static void prepare_for_webgpu(sprig_context *context, spr_op op)
{
    unsigned opcode = spr_opcode(context, op);
    if (opcode == SPR_OP_IsInf || opcode == SPR_OP_IsNan) {
        /* WGSL lets an implementation assume that neither occurs. */
        spr_node never = spr_splat(context, spr_op_type(context, op), 0);
        spr_change_op(context, op, SPR_OP_Constant, SPR_REFS(never));
        spr_op_at(context, op)->attributes = 0;
        return;
    }
    bool multiplies = opcode == SPR_OP_UMulExtended || opcode == SPR_OP_SMulExtended;
    if (!multiplies && opcode != SPR_OP_IAddCarry && opcode != SPR_OP_ISubBorrow) {
        return;
    }
    /* WGSL has no integers of another width. */
    spr_type type = spr_type_element(context, spr_op_type(context, op), 0);
    if (spr_type_width(context, type) == 32) {
        (multiplies ? expand_multiplication : expand_carry)(context, op, type);
    }
}

bool spr_pass_webgpu_prepare(const spr_pass_call *call)
{
    SPR_FOR_NESTED (call->context, op, call->op) {
        prepare_for_webgpu(call->context, op);
    }
    return true;
}
