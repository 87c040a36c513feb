/* The media operations of cl_amd_media_ops and cl_amd_media_ops2, as plain arithmetic. */
#include "opencl/builtins.h"

static spr_ref media_shift(spr_builtin_call *call, unsigned opcode, spr_ref value, uint32_t amount)
{
    return amount ? spr_build_immediate(&call->builder, opcode, value, amount) : value;
}

static spr_ref media_field(spr_builtin_call *call, spr_ref value, uint32_t offset, uint32_t width)
{
    value = media_shift(call, SPR_OP_ShiftRightLogical, value, offset);
    return spr_build_immediate(&call->builder, SPR_OP_BitwiseAnd, value,
                               (UINT64_C(1) << width) - 1);
}

/* Adds `field << offset` to `sum`, which is 0 before the first. */
static spr_ref media_add(spr_builtin_call *call, spr_ref sum, spr_ref field, uint32_t offset)
{
    field = media_shift(call, SPR_OP_ShiftLeftLogical, field, offset);
    return sum ? spr_build_binary(&call->builder, SPR_OP_IAdd, sum, field) : field;
}

/* Shift amounts count modulo the width. */
static spr_ref media_amount(spr_builtin_call *call, uint32_t operand)
{
    return spr_build_immediate(&call->builder, SPR_OP_BitwiseAnd,
                               spr_builtin_operand(call, operand), 31);
}

spr_ref spr_lower_media_pack(spr_builtin_call *call)
{
    spr_type type = spr_vector_type(call->context, SPR_TYPE_I32, 4);
    spr_ref numbers =
        spr_build(&call->builder, SPR_OP_ConvertFToU, type, SPR_REFS_OF(&call->operands));
    spr_ref bytes = media_field(call, numbers, 0, 8);
    spr_ref packed = 0;
    for (uint32_t lane = 0; lane < 4; lane++) {
        packed = media_add(call, packed, spr_build_extract(&call->builder, bytes, lane), 8 * lane);
    }
    return packed;
}

spr_ref spr_lower_media_unpack(spr_builtin_call *call)
{
    spr_ref byte = media_field(call, spr_builtin_operand(call, 0), call->row->detail, 8);
    return spr_build(&call->builder, SPR_OP_ConvertUToF, call->result, SPR_REFS(byte));
}

/* The high word moves up by 32 - amount in two steps, since one shift by 32 is undefined. */
spr_ref spr_lower_media_align(spr_builtin_call *call)
{
    call->operands.items[2] = spr_build_immediate(&call->builder, SPR_OP_IMul,
                                                  spr_builtin_operand(call, 2), call->row->detail);
    spr_ref amount = media_amount(call, 2);
    spr_ref rest = spr_build_immediate(&call->builder, SPR_OP_BitwiseXor, amount, 31);
    spr_ref high = media_shift(call, SPR_OP_ShiftLeftLogical, spr_builtin_operand(call, 0), 1);
    high = spr_build_binary(&call->builder, SPR_OP_ShiftLeftLogical, high, rest);
    spr_ref low = spr_build_binary(&call->builder, SPR_OP_ShiftRightLogical,
                                   spr_builtin_operand(call, 1), amount);
    return spr_build_binary(&call->builder, SPR_OP_BitwiseOr, high, low);
}

spr_ref spr_lower_media_lerp(spr_builtin_call *call)
{
    spr_ref averages = 0;
    for (uint32_t offset = 0; offset < 32; offset += 8) {
        spr_ref sum = 0;
        for (uint32_t index = 0; index < 3; index++) {
            spr_ref term =
                media_field(call, spr_builtin_operand(call, index), offset, index < 2 ? 8 : 1);
            sum = media_add(call, sum, term, 0);
        }
        averages =
            media_add(call, averages, media_shift(call, SPR_OP_ShiftRightLogical, sum, 1), offset);
    }
    return averages;
}

/* Over the fields of the low 32 bits of `value`, against those of `reference`. */
static spr_ref sum_of_differences(spr_builtin_call *call, spr_ref value, spr_ref reference)
{
    uint32_t width = call->row->detail & 0xFF;
    spr_ref sum = 0;
    for (uint32_t offset = 0; offset < 32; offset += width) {
        spr_ref left = media_field(call, value, offset, width);
        spr_ref right = media_field(call, reference, offset, width);
        spr_ref difference = spr_build_binary(&call->builder, SPR_OP_CL_u_abs_diff, left, right);
        if (call->row->detail & SPR_SUM_SKIPS_ZEROS) {
            spr_ref is_zero = spr_build_immediate(&call->builder, SPR_OP_IEqual, right, 0);
            difference = spr_build_inferred(&call->builder, SPR_OP_Select,
                                            SPR_REFS(is_zero, right, difference));
        }
        sum = media_add(call, sum, difference, 0);
    }
    return sum;
}

spr_ref spr_lower_media_sum(spr_builtin_call *call)
{
    spr_ref sums =
        sum_of_differences(call, spr_builtin_operand(call, 0), spr_builtin_operand(call, 1));
    spr_ref total = spr_builtin_operand(call, 2);
    spr_type type = spr_type_of(call->context, sums);
    if (type == call->result) {
        return media_add(call, total, sums, call->row->detail & SPR_SUM_IN_HIGH_HALF ? 16 : 0);
    }
    for (uint32_t lane = 0; lane < spr_type_lane_count(call->context, type); lane++) {
        total = media_add(call, total, spr_build_extract(&call->builder, sums, lane), 0);
    }
    return total;
}

/* Four sums of 16 bits, for the windows that start at the first four bytes. */
spr_ref spr_lower_media_quad_sum(spr_builtin_call *call)
{
    spr_ref reference = spr_builtin_resize(call, spr_builtin_operand(call, 1), call->result);
    spr_ref totals = 0;
    for (uint32_t index = 0; index < 4; index++) {
        spr_ref window =
            media_shift(call, SPR_OP_ShiftRightLogical, spr_builtin_operand(call, 0), 8 * index);
        spr_ref start = media_field(call, spr_builtin_operand(call, 2), 16 * index, 16);
        spr_ref total = media_add(call, start, sum_of_differences(call, window, reference), 0);
        totals = media_add(call, totals, media_field(call, total, 0, 16), 16 * index);
    }
    return totals;
}

spr_ref spr_lower_media_mask(spr_builtin_call *call)
{
    spr_ref one = spr_splat(call->context, call->result, 1);
    spr_ref bit =
        spr_build_binary(&call->builder, SPR_OP_ShiftLeftLogical, one, media_amount(call, 0));
    spr_ref ones = spr_build_binary(&call->builder, SPR_OP_ISub, bit, one);
    return spr_build_binary(&call->builder, SPR_OP_ShiftLeftLogical, ones, media_amount(call, 1));
}

/* The field moves down, and then up and down again, which extends it as the opcode says. */
spr_ref spr_lower_media_extract(spr_builtin_call *call)
{
    spr_ref field = spr_build_binary(&call->builder, call->opcode, spr_builtin_operand(call, 0),
                                     media_amount(call, 1));
    spr_ref width = media_amount(call, 2);
    spr_ref excess = spr_build(&call->builder, SPR_OP_SNegate, spr_type_of(call->context, width),
                               SPR_REFS(width));
    excess = spr_build_immediate(&call->builder, SPR_OP_BitwiseAnd, excess, 31);
    field = spr_build_binary(&call->builder, SPR_OP_ShiftLeftLogical, field, excess);
    field = spr_build_binary(&call->builder, call->opcode, field, excess);
    spr_ref has_bits = spr_builtin_predicate(call, width);
    return spr_build_inferred(&call->builder, SPR_OP_Select,
                              SPR_REFS(has_bits, field, spr_splat(call->context, call->result, 0)));
}

spr_ref spr_lower_media_extreme(spr_builtin_call *call)
{
    const spr_ref *values = call->operands.items;
    spr_ref of_two = spr_build_binary(&call->builder, call->opcode, values[0], values[1]);
    return spr_build_binary(&call->builder, call->opcode, of_two, values[2]);
}

spr_ref spr_lower_media_median(spr_builtin_call *call)
{
    const spr_ref *values = call->operands.items;
    unsigned minimum = call->opcode;
    unsigned maximum = minimum == SPR_OP_CL_s_min   ? SPR_OP_CL_s_max
                       : minimum == SPR_OP_CL_u_min ? SPR_OP_CL_u_max
                                                    : SPR_OP_CL_fmax;
    spr_ref low = spr_build_binary(&call->builder, minimum, values[0], values[1]);
    spr_ref high = spr_build_binary(&call->builder, maximum, values[0], values[1]);
    return spr_build_binary(&call->builder, maximum, low,
                            spr_build_binary(&call->builder, minimum, high, values[2]));
}
