/* Instructions that work lane by lane, move lanes, or pack them. */
#include "evaluate/expand.h"

/* An instruction with two results, each a scalar operation on the same operands. */
typedef struct result_pair {
    uint16_t opcode, first, second;
} result_pair;

static const result_pair result_pairs[] = {
    {SPR_OP_IAddCarry, SPR_OP_IAdd, SPR_OP_UGreaterThan},
    {SPR_OP_ISubBorrow, SPR_OP_ISub, SPR_OP_ULessThan},
    {SPR_OP_UMulExtended, SPR_OP_IMul, SPR_OP_CL_u_mul_hi},
    {SPR_OP_SMulExtended, SPR_OP_IMul, SPR_OP_CL_s_mul_hi},
    {SPR_OP_GL_Modf, SPR_OP_GL_Modf, SPR_OP_GL_Trunc},
    {SPR_OP_GL_ModfStruct, SPR_OP_GL_Modf, SPR_OP_GL_Trunc},
    {SPR_OP_GL_Frexp, SPR_OP_GL_Frexp, SPR_SCALAR_EXPONENT},
    {SPR_OP_GL_FrexpStruct, SPR_OP_GL_Frexp, SPR_SCALAR_EXPONENT},
    {SPR_OP_CL_modf, SPR_OP_CL_modf, SPR_OP_GL_Trunc},
    {SPR_OP_CL_frexp, SPR_OP_CL_frexp, SPR_SCALAR_EXPONENT},
    {SPR_OP_CL_fract, SPR_OP_CL_fract, SPR_OP_GL_Floor},
    {SPR_OP_CL_sincos, SPR_OP_CL_sincos, SPR_OP_GL_Cos},
    {SPR_OP_CL_remquo, SPR_OP_CL_remquo, SPR_SCALAR_QUOTIENT},
    {SPR_OP_CL_lgamma_r, SPR_OP_CL_lgamma_r, SPR_SCALAR_GAMMA_SIGN},
};

/* Floats as fields of one word: normalized integers, or with no `scale`, halves. */
typedef struct float_packing {
    uint16_t pack, unpack;
    uint16_t scale;
    bool is_signed;
} float_packing;

static const float_packing float_packings[] = {
    {SPR_OP_GL_PackSnorm4x8, SPR_OP_GL_UnpackSnorm4x8, 127, true},
    {SPR_OP_GL_PackUnorm4x8, SPR_OP_GL_UnpackUnorm4x8, 255},
    {SPR_OP_GL_PackSnorm2x16, SPR_OP_GL_UnpackSnorm2x16, 32767, true},
    {SPR_OP_GL_PackUnorm2x16, SPR_OP_GL_UnpackUnorm2x16, 65535},
    {SPR_OP_GL_PackHalf2x16, SPR_OP_GL_UnpackHalf2x16},
};

spr_cell spr_expand_scalar(spr_expander *expander, unsigned opcode, spr_scalar_type type,
                           spr_scalar_type result, spr_cell first, spr_cell second, spr_cell third)
{
    spr_scalar_op op = {(uint16_t)opcode, type, result, expander->controls};
    return expander->apply(expander, &op, (spr_cell[]){first, second, third});
}

static const result_pair *result_pair_of(unsigned opcode)
{
    for (size_t index = 0; index < SPR_COUNT(result_pairs); index++) {
        if (result_pairs[index].opcode == opcode) {
            return &result_pairs[index];
        }
    }
    return NULL;
}

bool spr_has_second_result(unsigned opcode)
{
    return result_pair_of(opcode) != NULL;
}

static spr_cell saturated_narrowing(spr_expander *expander, unsigned opcode, spr_scalar_type from,
                                    spr_scalar_type to, spr_cell cell)
{
    uint64_t ones = spr_width_mask(to.width);
    if (opcode == SPR_OP_UConvert) {
        return spr_expand_scalar(expander, SPR_OP_GL_UMin, from, to, cell,
                                 expander->constant(expander, ones), cell);
    }
    spr_cell least = expander->constant(expander, ~(ones >> 1) & spr_width_mask(from.width));
    return spr_expand_scalar(expander, SPR_OP_GL_SClamp, from, to, cell, least,
                             expander->constant(expander, ones >> 1));
}

static spr_cell insert_bit_field(spr_expander *expander, const spr_cells *operands, uint32_t lane)
{
    spr_scalar_type type = operands[0].type;
    spr_cell offset = operands[2].items[0];
    spr_cell mask =
        spr_expand_binary(expander, SPR_SCALAR_FIELD_MASK, type, offset, operands[3].items[0]);
    spr_cell moved = spr_expand_binary(expander, SPR_OP_CL_rotate, type,
                                       spr_cell_at(&operands[1], lane), offset);
    return spr_expand_scalar(expander, SPR_OP_CL_bitselect, type, type,
                             spr_cell_at(&operands[0], lane), moved, mask);
}

static spr_cell expand_lane(spr_expander *expander, unsigned opcode, const spr_cells *operands,
                            uint32_t count, const spr_cells *result, uint32_t lane)
{
    spr_scalar_type type = operands[0].type;
    spr_cell cells[SPR_SCALAR_OPERANDS];
    for (uint32_t index = 0; index < SPR_SCALAR_OPERANDS; index++) {
        cells[index] = spr_cell_at(&operands[index < count ? index : 0], lane);
    }
    switch (opcode) {
    case SPR_OP_BitFieldInsert:
        return insert_bit_field(expander, operands, lane);
    case SPR_OP_CL_select: /* A vector chooses by its top bits, and a scalar by not being zero. */
        cells[2] =
            spr_expand_test(expander, result->count > 1 ? SPR_OP_SLessThan : SPR_OP_INotEqual,
                            operands[count - 1].type, cells[2], expander->constant(expander, 0));
        return spr_expand_select(expander, type, cells[2], cells[1], cells[0]);
    case SPR_OP_UConvert:
    case SPR_OP_SConvert:
        if (expander->controls.saturates && result->type.width < type.width) {
            return saturated_narrowing(expander, opcode, type, result->type, cells[0]);
        }
        break;
    case SPR_OP_GL_Ldexp:
    case SPR_OP_CL_ldexp:
    case SPR_OP_CL_pown:
    case SPR_OP_CL_rootn:
        cells[1] = spr_expand_conversion(expander, SPR_OP_SConvert, operands[count - 1].type,
                                         SPR_SCALAR_INTEGER(64), cells[1]);
        break;
    default:
        break;
    }
    return spr_expand_scalar(expander, opcode, type, result->type, cells[0], cells[1], cells[2]);
}

static bool expand_lanes(spr_expander *expander, unsigned opcode, const spr_cells *operands,
                         uint32_t count, const spr_cells *result)
{
    for (uint32_t index = 0; index < count; index++) {
        if (operands[index].count != 1 && operands[index].count != result->count) {
            return false;
        }
    }
    for (uint32_t lane = 0; lane < result->count; lane++) {
        result->items[lane] = expand_lane(expander, opcode, operands, count, result, lane);
    }
    return true;
}

static bool expand_pair(spr_expander *expander, const result_pair *pair, const spr_cells *operands,
                        uint32_t count)
{
    /* A sum has carried if it is less than an operand. */
    const spr_cells with_sum[] = {operands[0], expander->results[0]};
    bool is_carry = pair->opcode == SPR_OP_IAddCarry && count == 2;
    return expander->results[1].type.width &&
           expand_lanes(expander, pair->first, operands, count, &expander->results[0]) &&
           expand_lanes(expander, pair->second, is_carry ? with_sum : operands, count,
                        &expander->results[1]);
}

/* Lower lanes hold lower bits. */
static bool regroup_bits(spr_expander *expander, const spr_cells *from, const spr_cells *to)
{
    uint32_t old_width = from->type.width;
    uint32_t new_width = to->type.width;
    if (from->count * old_width != to->count * new_width ||
        (old_width % new_width && new_width % old_width)) {
        return false;
    }
    spr_scalar_type wide = SPR_SCALAR_INTEGER(old_width > new_width ? old_width : new_width);
    for (uint32_t lane = 0; lane < to->count; lane++) {
        const spr_cell *parts = from->items + lane * new_width / old_width;
        spr_cell cell = parts[0];
        if (new_width < old_width) {
            spr_cell shift = expander->constant(expander, lane * new_width % old_width);
            cell = spr_expand_scalar(expander, SPR_OP_ShiftRightLogical, wide,
                                     SPR_SCALAR_INTEGER(new_width), cell, shift, shift);
        }
        for (uint32_t shift = old_width; shift < new_width; shift += old_width) {
            spr_cell part = spr_expand_binary(expander, SPR_OP_ShiftLeftLogical, wide, *++parts,
                                              expander->constant(expander, shift));
            cell = spr_expand_binary(expander, SPR_OP_BitwiseOr, wide, cell, part);
        }
        to->items[lane] = cell;
    }
    return true;
}

static spr_cell packed_field(spr_expander *expander, const float_packing *packing,
                             spr_scalar_type field, spr_cell cell)
{
    spr_scalar_type type = SPR_SCALAR_SINGLE;
    if (!packing->scale) {
        return spr_expand_conversion(expander, SPR_OP_FConvert, type, SPR_SCALAR_HALF, cell);
    }
    spr_cell least = spr_expand_real(expander, type, packing->is_signed ? -1 : 0);
    cell = spr_expand_scalar(expander, SPR_OP_GL_FClamp, type, type, cell, least,
                             spr_expand_real(expander, type, 1));
    cell = spr_expand_binary(expander, SPR_OP_FMul, type, cell,
                             spr_expand_real(expander, type, packing->scale));
    cell = spr_expand_conversion(expander, SPR_OP_GL_Round, type, type, cell);
    return spr_expand_conversion(
        expander, packing->is_signed ? SPR_OP_ConvertFToS : SPR_OP_ConvertFToU, type, field, cell);
}

static spr_cell unpacked_field(spr_expander *expander, const float_packing *packing,
                               spr_scalar_type field, spr_cell cell)
{
    spr_scalar_type type = SPR_SCALAR_SINGLE;
    if (!packing->scale) {
        return spr_expand_conversion(expander, SPR_OP_FConvert, SPR_SCALAR_HALF, type, cell);
    }
    cell = spr_expand_conversion(
        expander, packing->is_signed ? SPR_OP_ConvertSToF : SPR_OP_ConvertUToF, field, type, cell);
    cell = spr_expand_binary(expander, SPR_OP_FDiv, type, cell,
                             spr_expand_real(expander, type, packing->scale));
    return spr_expand_binary(expander, SPR_OP_GL_FMax, type, cell,
                             spr_expand_real(expander, type, -1));
}

static bool expand_packing(spr_expander *expander, const float_packing *packing, bool packs,
                           const spr_cells *operand)
{
    const spr_cells *result = &expander->results[0];
    uint32_t count = packs ? operand->count : result->count;
    spr_cell items[4] = {0};
    spr_cells fields = {items, count, count, SPR_SCALAR_INTEGER(32 / count)};
    if (count > SPR_COUNT(items) || (!packs && !regroup_bits(expander, operand, &fields))) {
        return false;
    }
    for (uint32_t lane = 0; lane < count; lane++) {
        if (packs) {
            items[lane] = packed_field(expander, packing, fields.type, operand->items[lane]);
        } else {
            result->items[lane] = unpacked_field(expander, packing, fields.type, items[lane]);
        }
    }
    return !packs || regroup_bits(expander, &fields, result);
}

static spr_cell is_lane(spr_expander *expander, spr_cell index, uint32_t lane)
{
    return spr_expand_test(expander, SPR_OP_IEqual, SPR_SCALAR_INTEGER(64), index,
                           expander->constant(expander, lane));
}

/* The lane that `index` names among those of the vectors, taken as one list. */
static spr_cell chosen_lane(spr_expander *expander, const spr_cells *vectors, uint32_t count,
                            spr_cell index)
{
    spr_cell chosen = vectors[0].items[0];
    for (uint32_t lane = 1; lane < count * vectors[0].count; lane++) {
        spr_cell other = spr_cell_at(&vectors[lane / vectors[0].count], lane % vectors[0].count);
        chosen = spr_expand_select(expander, vectors[0].type, is_lane(expander, index, lane), other,
                                   chosen);
    }
    return chosen;
}

static spr_cell checked_index(spr_expander *expander, const spr_cells *index, uint32_t count)
{
    return spr_expand_binary(expander, SPR_SCALAR_CHECK_INDEX, index->type, index->items[0],
                             expander->constant(expander, count));
}

static bool expand_shuffle(spr_expander *expander, const spr_cells *operands, uint32_t count)
{
    const spr_cells *result = &expander->results[0];
    if (count != 2 + result->count) {
        return false;
    }
    for (uint32_t lane = 0; lane < result->count; lane++) {
        uint32_t index = operands[2 + lane].literal;
        if (index < operands[0].count) {
            result->items[lane] = operands[0].items[index];
        } else if (index - operands[0].count < operands[1].count) {
            result->items[lane] = operands[1].items[index - operands[0].count];
        } else {
            spr_cell zero = expander->constant(expander, 0);
            result->items[lane] =
                spr_expand_binary(expander, SPR_SCALAR_CHECK_INDEX, result->type, zero, zero);
        }
    }
    return true;
}

static bool expand_lane_move(spr_expander *expander, unsigned opcode, const spr_cells *operands,
                             uint32_t count)
{
    const spr_cells *result = &expander->results[0];
    const spr_cells *indices = &operands[count - 1];
    if (count < 2 || indices->count == 0) {
        return false;
    }
    bool is_masked = opcode == SPR_OP_CL_shuffle || opcode == SPR_OP_CL_shuffle2;
    spr_cell index = is_masked ? expander->constant(expander, (count - 1) * operands[0].count - 1)
                               : checked_index(expander, indices, operands[0].count);
    for (uint32_t lane = 0; lane < result->count; lane++) {
        if (opcode == SPR_OP_VectorInsertDynamic) {
            result->items[lane] =
                spr_expand_select(expander, result->type, is_lane(expander, index, lane),
                                  operands[1].items[0], spr_cell_at(&operands[0], lane));
            continue;
        }
        spr_cell wanted = is_masked ? spr_expand_binary(expander, SPR_OP_BitwiseAnd, indices->type,
                                                        spr_cell_at(indices, lane), index)
                                    : index;
        result->items[lane] = chosen_lane(expander, operands, count - 1, wanted);
    }
    return true;
}

static bool expand_integer_dot(spr_expander *expander, unsigned opcode, const spr_cells *operands,
                               uint32_t count)
{
    bool is_unsigned = opcode == SPR_OP_UDot || opcode == SPR_OP_UDotAccSat;
    bool is_signed[] = {!is_unsigned, opcode == SPR_OP_SDot || opcode == SPR_OP_SDotAccSat};
    spr_scalar_type type = expander->results[0].type;
    spr_cell bytes[2][4] = {{0}};
    spr_cells factors[2] = {operands[0], operands[count > 1]};
    for (int side = 0; side < 2 && operands[0].count == 1; side++) {
        factors[side] = (spr_cells){bytes[side], 4, 4, SPR_SCALAR_INTEGER(8)};
        if (count < 2 || !regroup_bits(expander, &operands[side], &factors[side])) {
            return false;
        }
    }
    spr_cell sum = expander->constant(expander, 0);
    for (uint32_t lane = 0; lane < factors[0].count; lane++) {
        spr_cell wide[2];
        for (int side = 0; side < 2; side++) {
            wide[side] =
                spr_expand_conversion(expander, is_signed[side] ? SPR_OP_SConvert : SPR_OP_UConvert,
                                      factors[side].type, type, spr_cell_at(&factors[side], lane));
        }
        sum = spr_expand_binary(expander, SPR_OP_IAdd, type, sum,
                                spr_expand_binary(expander, SPR_OP_IMul, type, wide[0], wide[1]));
    }
    if (count > 2 && operands[2].count) {
        sum = spr_expand_binary(expander, is_unsigned ? SPR_OP_CL_u_add_sat : SPR_OP_CL_s_add_sat,
                                type, sum, operands[2].items[0]);
    }
    expander->results[0].items[0] = sum;
    return true;
}

static bool expand_vote(spr_expander *expander, unsigned combiner, const spr_cells *operand)
{
    spr_cell cell = operand->items[0];
    for (uint32_t lane = 1; lane < operand->count; lane++) {
        cell = spr_expand_binary(expander, combiner, operand->type, cell, operand->items[lane]);
    }
    expander->results[0].items[0] = cell;
    return true;
}

/* AMD's least, greatest and middle of three. Its opcodes go by threes: float, unsigned, signed. */
static bool expand_trinary(spr_expander *expander, unsigned opcode, const spr_cells *operands)
{
    static const uint16_t extremes[2][3] = {{SPR_OP_GL_FMin, SPR_OP_GL_UMin, SPR_OP_GL_SMin},
                                            {SPR_OP_GL_FMax, SPR_OP_GL_UMax, SPR_OP_GL_SMax}};
    unsigned place = opcode - SPR_OP_Trinary_FMin3AMD;
    unsigned outer = extremes[place >= 3][place % 3];
    const spr_cells *result = &expander->results[0];
    for (uint32_t lane = 0; lane < result->count; lane++) {
        spr_cell first = spr_cell_at(&operands[0], lane);
        spr_cell second = spr_cell_at(&operands[1], lane);
        spr_cell third = spr_cell_at(&operands[2], lane);
        spr_cell pair = spr_expand_binary(expander, outer, result->type, first, second);
        if (opcode >= SPR_OP_Trinary_FMid3AMD) {
            unsigned least = extremes[0][place % 3];
            third = spr_expand_binary(expander, least, result->type, pair, third);
            pair = spr_expand_binary(expander, least, result->type, first, second);
        }
        result->items[lane] = spr_expand_binary(expander, outer, result->type, pair, third);
    }
    return true;
}

static bool expand_by_table(spr_expander *expander, unsigned opcode, const spr_cells *operands,
                            uint32_t count)
{
    if (result_pair_of(opcode)) {
        return expand_pair(expander, result_pair_of(opcode), operands, count);
    }
    if (spr_is_scalar_opcode(opcode)) {
        return expand_lanes(expander, opcode, operands, count, &expander->results[0]);
    }
    for (size_t index = 0; index < SPR_COUNT(float_packings); index++) {
        const float_packing *packing = &float_packings[index];
        if (opcode == packing->pack || opcode == packing->unpack) {
            return expand_packing(expander, packing, opcode == packing->pack, operands);
        }
    }
    if (spr_opcode_set(opcode) == SPR_SET_Trinary) {
        return count == 3 && expand_trinary(expander, opcode, operands);
    }
    return spr_expand_geometry(expander, opcode, operands, count);
}

bool spr_expand(spr_expander *expander, unsigned opcode, const spr_cells *operands, uint32_t count)
{
    const spr_cells *result = &expander->results[0];
    if (count == 0 || result->count == 0 || result->type.width == 0) {
        return false;
    }
    for (uint32_t index = 0; index < count; index++) {
        if (operands[index].count ? operands[index].type.width == 0 : index < 2) {
            return false;
        }
    }
    switch (opcode) {
    case SPR_OP_Bitcast:
    case SPR_OP_GL_PackDouble2x32:
    case SPR_OP_GL_UnpackDouble2x32:
        return regroup_bits(expander, operands, result);
    case SPR_OP_BitFieldInsert:
        return count == 4 && expand_lanes(expander, opcode, operands, count, result);
    case SPR_OP_CL_select:
        return expand_lanes(expander, opcode, operands, count, result);
    case SPR_OP_VectorTimesScalar:
    case SPR_OP_MatrixTimesScalar:
        return expand_lanes(expander, result->type.format.exponent_bits ? SPR_OP_FMul : SPR_OP_IMul,
                            operands, count, result);
    case SPR_OP_Any:
    case SPR_OP_All:
        return expand_vote(expander, opcode == SPR_OP_Any ? SPR_OP_LogicalOr : SPR_OP_LogicalAnd,
                           operands);
    case SPR_OP_VectorShuffle:
        return expand_shuffle(expander, operands, count);
    case SPR_OP_VectorExtractDynamic:
    case SPR_OP_VectorInsertDynamic:
    case SPR_OP_CL_shuffle:
    case SPR_OP_CL_shuffle2:
        return expand_lane_move(expander, opcode, operands, count);
    case SPR_OP_SDot:
    case SPR_OP_UDot:
    case SPR_OP_SUDot:
    case SPR_OP_SDotAccSat:
    case SPR_OP_UDotAccSat:
    case SPR_OP_SUDotAccSat:
        return expand_integer_dot(expander, opcode, operands, count);
    default:
        return expand_by_table(expander, opcode, operands, count);
    }
}
