/* LLVM's intrinsics on integers of up to 64 bits. Each is right for odd widths too. */
#include "llvm/translator.h"

static bool is_signed_opcode(unsigned opcode)
{
    switch (opcode) {
    case SPR_OP_CL_s_min:
    case SPR_OP_CL_s_max:
    case SPR_OP_CL_s_add_sat:
    case SPR_OP_CL_s_sub_sat:
    case SPR_OP_CL_s_mul_hi:
    case SPR_OP_CL_s_abs:
    case SPR_OP_SLessThan:
        return true;
    default:
        return false;
    }
}

/* The operand in its container, extended as the opcode takes it. */
static spr_ref widened(spr_cl_translator *translator, const spr_cl_lanes *lanes, uint32_t index)
{
    return spr_cl_widen(translator, lanes->operands[index], lanes->width,
                        is_signed_opcode(lanes->opcode));
}

static spr_ref unary(spr_cl_translator *translator, unsigned opcode, spr_ref value)
{
    return spr_build(&translator->builder, opcode, spr_cl_type_of(translator, value),
                     SPR_REFS(value));
}

/* How many bits of the value's container are not its own. */
static uint32_t spare_bits(spr_cl_translator *translator, const spr_cl_lanes *lanes, spr_ref value)
{
    return spr_type_width(translator->context, spr_cl_type_of(translator, value)) - lanes->width;
}

static spr_ref shifted(spr_cl_translator *translator, unsigned opcode, spr_ref value,
                       uint32_t amount)
{
    return amount > 0 ? spr_build_immediate(&translator->builder, opcode, value, amount) : value;
}

/* The operand at the top of its container, where it saturates and overflows as that does. */
static spr_ref raised(spr_cl_translator *translator, const spr_cl_lanes *lanes, uint32_t index)
{
    spr_ref value = spr_cl_widen(translator, lanes->operands[index], lanes->width, false);
    return shifted(translator, SPR_OP_ShiftLeftLogical, value,
                   spare_bits(translator, lanes, value));
}

static spr_ref lowered(spr_cl_translator *translator, const spr_cl_lanes *lanes, spr_ref value)
{
    value =
        shifted(translator, SPR_OP_ShiftRightLogical, value, spare_bits(translator, lanes, value));
    return spr_cl_narrow(translator, value, lanes->width);
}

spr_ref spr_cl_extremum(spr_cl_translator *translator, const spr_cl_lanes *lanes)
{
    spr_ref left = widened(translator, lanes, 0);
    spr_ref right = widened(translator, lanes, 1);
    return spr_cl_narrow(translator,
                         spr_build_binary(&translator->builder, lanes->opcode, left, right),
                         lanes->width);
}

spr_ref spr_cl_absolute(spr_cl_translator *translator, const spr_cl_lanes *lanes)
{
    spr_ref magnitude = unary(translator, lanes->opcode, widened(translator, lanes, 0));
    return spr_cl_narrow(translator, magnitude, lanes->width);
}

spr_ref spr_cl_count_bits(spr_cl_translator *translator, const spr_cl_lanes *lanes)
{
    spr_ref value = widened(translator, lanes, 0);
    uint32_t spare = spare_bits(translator, lanes, value);
    if (spare > 0 && lanes->opcode == SPR_OP_CL_ctz) {
        value = spr_build_immediate(&translator->builder, SPR_OP_BitwiseOr, value,
                                    UINT64_C(1) << lanes->width);
    }
    spr_ref count = unary(translator, lanes->opcode, value);
    if (spare > 0 && lanes->opcode == SPR_OP_CL_clz) {
        count = spr_build_immediate(&translator->builder, SPR_OP_ISub, count, spare);
    }
    return spr_cl_narrow(translator, count, lanes->width);
}

spr_ref spr_cl_saturating(spr_cl_translator *translator, const spr_cl_lanes *lanes)
{
    spr_ref left = raised(translator, lanes, 0);
    spr_ref right = raised(translator, lanes, 1);
    return lowered(translator, lanes,
                   spr_build_binary(&translator->builder, lanes->opcode, left, right));
}

/* The opcode is the right shift that undoes it, unless bits were lost. */
spr_ref spr_cl_saturating_shift(spr_cl_translator *translator, const spr_cl_lanes *lanes)
{
    const spr_builder *builder = &translator->builder;
    spr_ref value = raised(translator, lanes, 0);
    spr_ref amount = spr_cl_widen(translator, lanes->operands[1], lanes->width, false);
    spr_type type = spr_cl_type_of(translator, value);
    uint32_t sign_bit = spr_type_width(translator->context, type) - 1;
    spr_ref limit = spr_splat(translator->context, type, UINT64_MAX);
    if (lanes->opcode == SPR_OP_ShiftRightArithmetic) {
        limit = spr_build_immediate(builder, SPR_OP_BitwiseXor,
                                    shifted(translator, lanes->opcode, value, sign_bit),
                                    spr_width_mask(sign_bit));
    }
    spr_ref moved = SPR_EMIT(builder, ShiftLeftLogical, value, amount);
    spr_ref is_exact =
        SPR_EMIT(builder, IEqual, spr_build_binary(builder, lanes->opcode, moved, amount), value);
    return lowered(translator, lanes, spr_cl_select(translator, is_exact, moved, limit));
}

/* The opcode is a saturating sum or difference, or the high half of a product. */
spr_ref spr_cl_overflows(spr_cl_translator *translator, const spr_cl_lanes *lanes)
{
    unsigned opcode = lanes->opcode;
    spr_ref left = raised(translator, lanes, 0);
    bool is_product = opcode == SPR_OP_CL_s_mul_hi || opcode == SPR_OP_CL_u_mul_hi;
    spr_ref right = is_product ? widened(translator, lanes, 1) : raised(translator, lanes, 1);
    spr_ref found = spr_build_binary(&translator->builder, opcode, left, right);
    if (opcode == SPR_OP_CL_u_mul_hi) {
        return spr_build_immediate(&translator->builder, SPR_OP_INotEqual, found, 0);
    }
    spr_ref expected = 0;
    if (is_product) {
        uint32_t sign_bit =
            spr_type_width(translator->context, spr_cl_type_of(translator, left)) - 1;
        expected = spr_build_immediate(
            &translator->builder, SPR_OP_ShiftRightArithmetic,
            spr_build_binary(&translator->builder, SPR_OP_IMul, left, right), sign_bit);
    } else {
        bool is_sum = opcode == SPR_OP_CL_s_add_sat || opcode == SPR_OP_CL_u_add_sat;
        expected =
            spr_build_binary(&translator->builder, is_sum ? SPR_OP_IAdd : SPR_OP_ISub, left, right);
    }
    return spr_build_binary(&translator->builder, SPR_OP_INotEqual, found, expected);
}

/* The opcode gives the direction. The other half moves in two steps, since SPIR-V does not define
 * a shift by the whole width. */
spr_ref spr_cl_funnel_shift(spr_cl_translator *translator, const spr_cl_lanes *lanes)
{
    bool is_left = lanes->opcode == SPR_OP_ShiftLeftLogical;
    unsigned opposite = is_left ? SPR_OP_ShiftRightLogical : SPR_OP_ShiftLeftLogical;
    spr_ref kept = widened(translator, lanes, is_left ? 0 : 1);
    spr_ref entering = widened(translator, lanes, is_left ? 1 : 0);
    spr_ref amount = widened(translator, lanes, 2);
    if (is_left && kept == entering && spare_bits(translator, lanes, kept) == 0) {
        return spr_build_binary(&translator->builder, SPR_OP_CL_rotate, kept, amount);
    }
    amount = spr_build_immediate(&translator->builder, SPR_OP_UMod, amount, lanes->width);
    spr_ref last =
        spr_splat(translator->context, spr_cl_type_of(translator, amount), lanes->width - 1);
    spr_ref rest = spr_build_binary(&translator->builder, SPR_OP_ISub, last, amount);
    entering = spr_build_binary(&translator->builder, opposite,
                                shifted(translator, opposite, entering, 1), rest);
    kept = spr_build_binary(&translator->builder, lanes->opcode, kept, amount);
    return spr_cl_narrow(translator,
                         spr_build_binary(&translator->builder, SPR_OP_BitwiseOr, kept, entering),
                         lanes->width);
}

/* The opcode is the size of the groups of bits that change places. OpBitReverse would need an
 * extension, so this swaps neighbours of twice the size each time. */
spr_ref spr_cl_reverse(spr_cl_translator *translator, const spr_cl_lanes *lanes)
{
    spr_ref value = spr_cl_widen(translator, lanes->operands[0], lanes->width, false);
    uint32_t container = lanes->width + spare_bits(translator, lanes, value);
    for (uint32_t size = lanes->opcode; size < container; size *= 2) {
        uint64_t lower_halves = UINT64_MAX / ((UINT64_C(1) << size) + 1);
        spr_ref low =
            spr_build_immediate(&translator->builder, SPR_OP_BitwiseAnd, value, lower_halves);
        spr_ref high = shifted(translator, SPR_OP_ShiftRightLogical, value, size);
        high = spr_build_immediate(&translator->builder, SPR_OP_BitwiseAnd, high, lower_halves);
        value = spr_build_binary(&translator->builder, SPR_OP_BitwiseOr,
                                 shifted(translator, SPR_OP_ShiftLeftLogical, low, size), high);
    }
    return lowered(translator, lanes, value);
}

/* The opcode is a "less than". */
spr_ref spr_cl_three_way(spr_cl_translator *translator, const spr_cl_lanes *lanes)
{
    uint32_t width = spr_cl_width(translator, LLVMTypeOf(lanes->operation));
    spr_ref first = widened(translator, lanes, 0);
    spr_ref second = widened(translator, lanes, 1);
    spr_ref is_less = spr_build_binary(&translator->builder, lanes->opcode, first, second);
    spr_ref is_greater = spr_build_binary(&translator->builder, lanes->opcode, second, first);
    spr_ref one = spr_splat(translator->context, lanes->type, 1);
    spr_ref otherwise =
        spr_cl_select(translator, is_greater, one, spr_zero(translator->context, lanes->type));
    return spr_cl_select(translator, is_less,
                         spr_splat(translator->context, lanes->type, spr_width_mask(width)),
                         otherwise);
}
