/* Integers of more than 64 bits. The optimizer makes them to sum a loop over `long` in closed form,
 * and to hold a union or vector as one number. */
#include "llvm/translator.h"

typedef struct wide_integer {
    uint32_t count;
    spr_ref limbs[CL_MOST_LIMBS];
} wide_integer;

static wide_integer take_apart(spr_cl_translator *translator, spr_ref value)
{
    spr_type type = spr_cl_type_of(translator, value);
    wide_integer wide = {.count = (uint32_t)spr_type_element_count(translator->context, type)};
    for (uint32_t index = 0; index < wide.count; index++) {
        wide.limbs[index] = spr_build_extract(&translator->builder, value, index);
    }
    return wide;
}

static spr_ref put_together(spr_cl_translator *translator, wide_integer *wide,
                            const spr_cl_lanes *lanes)
{
    uint32_t top_width = lanes->width % CL_LIMB_BITS;
    spr_ref *top = &wide->limbs[wide->count - 1];
    if (top_width > 0) {
        *top = spr_build_immediate(&translator->builder, SPR_OP_BitwiseAnd, *top,
                                   spr_width_mask(top_width));
    }
    return spr_build(&translator->builder, SPR_OP_CompositeConstruct, lanes->type,
                     (spr_refs){wide->limbs, wide->count});
}

/* Adds `term` to `total`, or subtracts it, from limb `first` up. */
static void accumulate(spr_cl_translator *translator, unsigned opcode, wide_integer *total,
                       uint32_t first, const wide_integer *term)
{
    unsigned wrapped = opcode == SPR_OP_IAdd ? SPR_OP_ULessThan : SPR_OP_UGreaterThan;
    spr_ref zero = spr_splat(translator->context, SPR_TYPE_I64, 0);
    spr_ref carry = zero;
    for (uint32_t index = first; index < total->count; index++) {
        spr_ref old = total->limbs[index];
        spr_ref partial =
            spr_build_binary(&translator->builder, opcode, old, term->limbs[index - first]);
        spr_ref limb = carry == zero
                           ? partial
                           : spr_build_binary(&translator->builder, opcode, partial, carry);
        total->limbs[index] = limb;
        spr_ref first_wrapped = spr_build_binary(&translator->builder, wrapped, partial, old);
        spr_ref second_wrapped = spr_build_binary(&translator->builder, wrapped, limb, partial);
        spr_ref carries =
            spr_build_binary(&translator->builder, SPR_OP_LogicalOr, first_wrapped, second_wrapped);
        carry = spr_cl_select(translator, carries, spr_splat(translator->context, SPR_TYPE_I64, 1),
                              zero);
    }
}

static wide_integer multiply(spr_cl_translator *translator, const wide_integer *left,
                             const wide_integer *right)
{
    wide_integer product = {.count = left->count};
    for (uint32_t index = 0; index < product.count; index++) {
        product.limbs[index] = spr_splat(translator->context, SPR_TYPE_I64, 0);
    }
    for (uint32_t row = 0; row < product.count; row++) {
        wide_integer low = {0};
        wide_integer high = {0};
        for (uint32_t column = 0; row + column < product.count; column++) {
            spr_ref first = left->limbs[column];
            spr_ref second = right->limbs[row];
            low.limbs[column] = spr_build_binary(&translator->builder, SPR_OP_IMul, first, second);
            high.limbs[column] =
                spr_build_binary(&translator->builder, SPR_OP_CL_u_mul_hi, first, second);
        }
        accumulate(translator, SPR_OP_IAdd, &product, row, &low);
        accumulate(translator, SPR_OP_IAdd, &product, row + 1, &high);
    }
    return product;
}

static spr_ref shift_by(spr_cl_translator *translator, const spr_cl_lanes *lanes, spr_ref value,
                        uint32_t amount)
{
    LLVMTypeRef type = LLVMIntTypeInContext(translator->llvm, lanes->width);
    int32_t shift = lanes->opcode == SPR_OP_ShiftLeftLogical ? -(int32_t)amount : (int32_t)amount;
    return spr_cl_repack(translator, value, type, type, shift,
                         lanes->opcode == SPR_OP_ShiftRightArithmetic);
}

/* An amount that is not constant is applied one bit at a time. One that is too large is poison. */
static spr_ref shift(spr_cl_translator *translator, const spr_cl_lanes *lanes)
{
    sprig_context *context = translator->context;
    spr_ref value = lanes->operands[0];
    spr_node fixed = spr_constant_of(context, lanes->operands[1]);
    if (fixed) {
        uint64_t amount = spr_number_bits(context, spr_node_operand(context, fixed, 0));
        return shift_by(translator, lanes, value, (uint32_t)(amount % lanes->width));
    }
    spr_ref amount = spr_build_extract(&translator->builder, lanes->operands[1], 0);
    for (uint32_t step = 1; step < lanes->width; step *= 2) {
        spr_ref bit = spr_build_immediate(&translator->builder, SPR_OP_BitwiseAnd, amount, step);
        spr_ref is_set = spr_build_immediate(&translator->builder, SPR_OP_INotEqual, bit, 0);
        value = spr_cl_select(translator, is_set, shift_by(translator, lanes, value, step), value);
    }
    return value;
}

spr_ref spr_cl_wide_arithmetic(spr_cl_translator *translator, const spr_cl_lanes *lanes)
{
    unsigned opcode = lanes->opcode;
    if (opcode == SPR_OP_ShiftLeftLogical || opcode == SPR_OP_ShiftRightLogical ||
        opcode == SPR_OP_ShiftRightArithmetic) {
        return shift(translator, lanes);
    }
    wide_integer left = take_apart(translator, lanes->operands[0]);
    wide_integer right = take_apart(translator, lanes->operands[1]);
    switch (opcode) {
    case SPR_OP_IAdd:
    case SPR_OP_ISub:
        accumulate(translator, opcode, &left, 0, &right);
        break;
    case SPR_OP_IMul:
        left = multiply(translator, &left, &right);
        break;
    case SPR_OP_BitwiseAnd:
    case SPR_OP_BitwiseOr:
    case SPR_OP_BitwiseXor:
        for (uint32_t index = 0; index < left.count; index++) {
            left.limbs[index] = spr_build_binary(&translator->builder, opcode, left.limbs[index],
                                                 right.limbs[index]);
        }
        break;
    default:
        spr_cl_fail_on_operation(translator, lanes->operation);
    }
    return put_together(translator, &left, lanes);
}

/* `opcode` is unsigned: flipping both sign bits turns the signed order into that one. The highest
 * limbs that differ decide. */
spr_ref spr_cl_wide_comparison(spr_cl_translator *translator, const spr_cl_lanes *lanes,
                               unsigned opcode, bool is_signed)
{
    wide_integer left = take_apart(translator, lanes->operands[0]);
    wide_integer right = take_apart(translator, lanes->operands[1]);
    if (is_signed) {
        uint64_t sign = UINT64_C(1) << ((lanes->width - 1) % CL_LIMB_BITS);
        uint32_t top = left.count - 1;
        left.limbs[top] =
            spr_build_immediate(&translator->builder, SPR_OP_BitwiseXor, left.limbs[top], sign);
        right.limbs[top] =
            spr_build_immediate(&translator->builder, SPR_OP_BitwiseXor, right.limbs[top], sign);
    }
    spr_ref result = spr_build_binary(&translator->builder, opcode, left.limbs[0], right.limbs[0]);
    for (uint32_t index = 1; index < left.count; index++) {
        spr_ref same = spr_build_binary(&translator->builder, SPR_OP_IEqual, left.limbs[index],
                                        right.limbs[index]);
        spr_ref verdict =
            spr_build_binary(&translator->builder, opcode, left.limbs[index], right.limbs[index]);
        result = spr_cl_select(translator, same, result, verdict);
    }
    return result;
}
