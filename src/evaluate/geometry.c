/* Linear algebra. Sums run from the first lane to the last, and each step is rounded. */
#include "evaluate/expand.h"

/* Arithmetic on one type of float. */
typedef struct algebra {
    spr_expander *expander;
    spr_scalar_type type;
} algebra;

static spr_cell combine(algebra in, unsigned opcode, spr_cell left, spr_cell right)
{
    return spr_expand_binary(in.expander, opcode, in.type, left, right);
}

static spr_cell product_of(algebra in, spr_cell left, spr_cell right)
{
    return combine(in, SPR_OP_FMul, left, right);
}

static spr_cell strided_dot(algebra in, const spr_cell *left, size_t left_stride,
                            const spr_cell *right, uint32_t count)
{
    spr_cell sum = product_of(in, left[0], right[0]);
    for (uint32_t index = 1; index < count; index++) {
        sum =
            combine(in, SPR_OP_FAdd, sum, product_of(in, left[index * left_stride], right[index]));
    }
    return sum;
}

static spr_cell dot_of(algebra in, const spr_cells *left, const spr_cells *right)
{
    return strided_dot(in, left->items, 1, right->items, left->count);
}

/* The left factor has `rows` rows, and the right one as many as the left has columns. */
static bool multiply_matrices(algebra in, const spr_cells *left, uint32_t rows,
                              const spr_cells *right)
{
    const spr_cells *result = &in.expander->results[0];
    uint32_t inner = left->count / rows;
    if (inner == 0 || result->count != right->count / inner * rows) {
        return false;
    }
    for (uint32_t index = 0; index < result->count; index++) {
        result->items[index] = strided_dot(in, left->items + index % rows, rows,
                                           right->items + (size_t)(index / rows) * inner, inner);
    }
    return true;
}

/* Of the square part of `matrix` that has these rows and columns, as bit sets. */
static spr_cell minor_of(algebra in, const spr_cells *matrix, unsigned rows, unsigned columns)
{
    const spr_cell *column = matrix->items + spr_lowest_bit(columns) * matrix->rows;
    unsigned others = columns & (columns - 1);
    spr_cell sum = 0;
    unsigned position = 0;
    for (unsigned rest = rows; rest; rest &= rest - 1, position++) {
        unsigned row = spr_lowest_bit(rest);
        spr_cell term = column[row];
        if (others) {
            term = product_of(in, term, minor_of(in, matrix, rows & ~(1U << row), others));
        }
        sum = position ? combine(in, position % 2 ? SPR_OP_FSub : SPR_OP_FAdd, sum, term) : term;
    }
    return sum;
}

static bool invert_or_measure(algebra in, const spr_cells *matrix, bool inverts)
{
    const spr_cells *result = &in.expander->results[0];
    uint32_t size = matrix->rows;
    if (size < 2 || size * size != matrix->count || result->count != (inverts ? size * size : 1)) {
        return false;
    }
    unsigned all = (1U << size) - 1;
    spr_cell determinant = result->items[0] = minor_of(in, matrix, all, all);
    for (uint32_t index = 0; inverts && index < result->count; index++) {
        uint32_t column = index / size;
        uint32_t row = index % size;
        spr_cell cofactor = minor_of(in, matrix, all & ~(1U << column), all & ~(1U << row));
        cofactor = (row + column) % 2 ? combine(in, SPR_OP_FNegate, cofactor, cofactor) : cofactor;
        result->items[index] = combine(in, SPR_OP_FDiv, cofactor, determinant);
    }
    return true;
}

/* OpenCL's length must not overflow or underflow on the way. */
static spr_cell length_of(algebra in, const spr_cells *vector, bool is_careful)
{
    if (!is_careful && vector->count > 1) {
        spr_cell square = dot_of(in, vector, vector);
        return combine(in, SPR_OP_GL_Sqrt, square, square);
    }
    spr_cell length = combine(in, SPR_OP_GL_FAbs, vector->items[0], vector->items[0]);
    for (uint32_t lane = 1; lane < vector->count; lane++) {
        length = combine(in, SPR_OP_CL_hypot, length, vector->items[lane]);
    }
    return length;
}

static spr_cell distance_of(algebra in, const spr_cells *operands, bool is_careful)
{
    spr_cell items[SPR_MOST_LANES] = {0};
    for (uint32_t lane = 0; lane < operands[0].count; lane++) {
        items[lane] = combine(in, SPR_OP_FSub, operands[0].items[lane], operands[1].items[lane]);
    }
    return length_of(in, &(spr_cells){items, operands[0].count}, is_careful);
}

static spr_cell if_negative(algebra in, spr_cell tested, spr_cell if_so, spr_cell if_not)
{
    spr_cell is_negative = spr_expand_test(in.expander, SPR_OP_FOrdLessThan, in.type, tested,
                                           in.expander->constant(in.expander, 0));
    return spr_expand_select(in.expander, in.type, is_negative, if_so, if_not);
}

/* OpenCL leaves a vector of zeros as it is. */
static void normalize_vector(algebra in, const spr_cells *vector, unsigned opcode)
{
    spr_cell length = length_of(in, vector, opcode == SPR_OP_CL_normalize);
    if (opcode != SPR_OP_GL_Normalize) {
        length = if_negative(in, combine(in, SPR_OP_FNegate, length, length), length,
                             spr_expand_real(in.expander, in.type, 1));
    }
    for (uint32_t lane = 0; lane < vector->count; lane++) {
        in.expander->results[0].items[lane] = combine(in, SPR_OP_FDiv, vector->items[lane], length);
    }
}

static void cross_vectors(algebra in, const spr_cells *left, const spr_cells *right)
{
    spr_cell *result = in.expander->results[0].items;
    for (uint32_t lane = 0; lane < left->count; lane++) {
        uint32_t next = (lane + 1) % 3;
        uint32_t last = (lane + 2) % 3;
        if (lane >= 3) {
            result[lane] = in.expander->constant(in.expander, 0);
            continue;
        }
        spr_cell forward = product_of(in, left->items[next], right->items[last]);
        result[lane] = combine(in, SPR_OP_FSub, forward,
                               product_of(in, left->items[last], right->items[next]));
    }
}

static void face_forward(algebra in, const spr_cells *operands)
{
    spr_cell facing = dot_of(in, &operands[2], &operands[1]);
    for (uint32_t lane = 0; lane < operands[0].count; lane++) {
        spr_cell cell = operands[0].items[lane];
        in.expander->results[0].items[lane] =
            if_negative(in, facing, cell, combine(in, SPR_OP_FNegate, cell, cell));
    }
}

static void reflect_vector(algebra in, const spr_cells *incident, const spr_cells *normal)
{
    spr_cell cosine = dot_of(in, normal, incident);
    spr_cell twice = combine(in, SPR_OP_FAdd, cosine, cosine);
    for (uint32_t lane = 0; lane < incident->count; lane++) {
        in.expander->results[0].items[lane] = combine(in, SPR_OP_FSub, incident->items[lane],
                                                      product_of(in, twice, normal->items[lane]));
    }
}

static void refract_vector(algebra in, const spr_cells *operands)
{
    spr_cell zero = in.expander->constant(in.expander, 0);
    spr_cell one = spr_expand_real(in.expander, in.type, 1);
    spr_cell ratio = spr_expand_conversion(in.expander, SPR_OP_FConvert, operands[2].type, in.type,
                                           operands[2].items[0]);
    spr_cell cosine = dot_of(in, &operands[1], &operands[0]);
    spr_cell sine_squared = combine(in, SPR_OP_FSub, one, product_of(in, cosine, cosine));
    spr_cell bent = product_of(in, product_of(in, ratio, ratio), sine_squared);
    spr_cell rest = combine(in, SPR_OP_FSub, one, bent);
    spr_cell root = combine(in, SPR_OP_GL_Sqrt, if_negative(in, rest, zero, rest), zero);
    spr_cell factor = combine(in, SPR_OP_FAdd, product_of(in, ratio, cosine), root);
    for (uint32_t lane = 0; lane < operands[0].count; lane++) {
        spr_cell along = product_of(in, ratio, operands[0].items[lane]);
        spr_cell cell =
            combine(in, SPR_OP_FSub, along, product_of(in, factor, operands[1].items[lane]));
        in.expander->results[0].items[lane] = if_negative(in, rest, zero, cell);
    }
}

/* The instructions whose first two operands and result have one shape. */
static bool expand_vector_function(algebra in, unsigned opcode, const spr_cells *operands,
                                   uint32_t count)
{
    if (opcode == SPR_OP_GL_Normalize || opcode == SPR_OP_CL_normalize ||
        opcode == SPR_OP_CL_fast_normalize) {
        normalize_vector(in, operands, opcode);
    } else if ((opcode == SPR_OP_GL_Cross || opcode == SPR_OP_CL_cross) && count == 2 &&
               operands[0].count >= 3) {
        cross_vectors(in, &operands[0], &operands[1]);
    } else if (opcode == SPR_OP_GL_Reflect && count == 2) {
        reflect_vector(in, &operands[0], &operands[1]);
    } else if (opcode == SPR_OP_GL_FaceForward && count == 3 &&
               operands[2].count == operands[0].count) {
        face_forward(in, operands);
    } else if (opcode == SPR_OP_GL_Refract && count == 3 && operands[2].count) {
        refract_vector(in, operands);
    } else {
        return false;
    }
    return true;
}

bool spr_expand_geometry(spr_expander *expander, unsigned opcode, const spr_cells *operands,
                         uint32_t count)
{
    const spr_cells *result = &expander->results[0];
    const spr_cells *first = &operands[0];
    const spr_cells *second = &operands[count > 1];
    algebra in = {expander, first->type};
    if (!in.type.format.exponent_bits || first->count > SPR_MOST_LANES) {
        return false;
    }
    switch (opcode) {
    case SPR_OP_Dot:
    case SPR_OP_VectorTimesMatrix:
        return multiply_matrices(in, first, 1, second);
    case SPR_OP_MatrixTimesVector:
    case SPR_OP_MatrixTimesMatrix:
    case SPR_OP_OuterProduct:
        return multiply_matrices(in, first, first->rows, second);
    case SPR_OP_Transpose:
        for (uint32_t index = 0; index < result->count; index++) {
            result->items[index] =
                spr_cell_at(first, index % result->rows * first->rows + index / result->rows);
        }
        return true;
    case SPR_OP_GL_Determinant:
    case SPR_OP_GL_MatrixInverse:
        return invert_or_measure(in, first, opcode == SPR_OP_GL_MatrixInverse);
    case SPR_OP_GL_Length:
    case SPR_OP_CL_length:
    case SPR_OP_CL_fast_length:
        result->items[0] = length_of(in, first, opcode == SPR_OP_CL_length);
        return true;
    case SPR_OP_GL_Distance:
    case SPR_OP_CL_distance:
    case SPR_OP_CL_fast_distance:
        if (count != 2 || second->count != first->count) {
            return false;
        }
        result->items[0] = distance_of(in, operands, opcode == SPR_OP_CL_distance);
        return true;
    default:
        return second->count == first->count && result->count == first->count &&
               expand_vector_function(in, opcode, operands, count);
    }
}
