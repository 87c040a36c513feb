/* Makes the rows of scalars.def into functions, for one number and for many. */
#include "evaluate/formulas.h"

#define SCALAR_PARAMETERS const spr_scalar_op *op, uint64_t a, uint64_t b, uint64_t c
#define REAL_PARAMETERS uint32_t width, double x, double y, double z

#define NAME_BITS                                                                   \
    SPR_MAYBE_UNUSED const uint32_t width = op->operand.width;                      \
    SPR_MAYBE_UNUSED const uint64_t ones = spr_width_mask(width);                   \
    SPR_MAYBE_UNUSED const uint64_t sign = (ones >> 1) + 1;                         \
    SPR_MAYBE_UNUSED const uint64_t result_ones = spr_width_mask(op->result.width); \
    SPR_MAYBE_UNUSED const int64_t sa = spr_sign_extend(a, width);                  \
    SPR_MAYBE_UNUSED const int64_t sb = spr_sign_extend(b, width);                  \
    SPR_MAYBE_UNUSED const int64_t sc = spr_sign_extend(c, width)
#define NAME_VALUES                                         \
    SPR_MAYBE_UNUSED const double x = operand_value(op, a); \
    SPR_MAYBE_UNUSED const double y = operand_value(op, b); \
    SPR_MAYBE_UNUSED const double z = operand_value(op, c)

typedef struct scalar_row {
    uint64_t (*bits)(SCALAR_PARAMETERS); /* A row has this or the next. */
    double (*real)(REAL_PARAMETERS);
    spr_lanes_function *lanes;   /* For integers, or for f32 with the default controls. */
    spr_lanes_function *doubles; /* Likewise for f64; only rows on floats have it. */
    spr_precision precision;
} scalar_row;

/* The functions. The copy of the op tells the compiler that no store changes it. */

#define DEFINE_LANES(function, result)                                                         \
    static void function(const spr_scalar_op *shared, uint64_t *restrict results,              \
                         const uint64_t *first, const uint64_t *second, const uint64_t *third, \
                         size_t count)                                                         \
    {                                                                                          \
        SPR_MAYBE_UNUSED const spr_scalar_op op = *shared;                                     \
        for (size_t lane = 0; lane < count; lane++) {                                          \
            results[lane] = result;                                                            \
        }                                                                                      \
    }
#define SINGLES \
    32, single_of_bits(first[lane]), single_of_bits(second[lane]), single_of_bits(third[lane])
#define DOUBLES                                                            \
    64, spr_double_of_bits(first[lane]), spr_double_of_bits(second[lane]), \
        spr_double_of_bits(third[lane])

#define BITS(name, result, is_undefined)                     \
    static inline uint64_t bits_of_##name(SCALAR_PARAMETERS) \
    {                                                        \
        NAME_BITS;                                           \
        return (uint64_t)(result)&result_ones;               \
    }
#define MIXED(name, precision, result, is_undefined)  \
    static uint64_t bits_of_##name(SCALAR_PARAMETERS) \
    {                                                 \
        NAME_BITS;                                    \
        NAME_VALUES;                                  \
        return (uint64_t)(result)&result_ones;        \
    }
#define REAL(name, precision, result, is_undefined)      \
    static inline double real_of_##name(REAL_PARAMETERS) \
    {                                                    \
        (void)width, (void)y, (void)z;                   \
        return result;                                   \
    }
#define FAST_BITS(name, result, is_undefined) \
    BITS(name, result, is_undefined)          \
    DEFINE_LANES(lanes_of_##name, bits_of_##name(&op, first[lane], second[lane], third[lane]))
#define FAST_REAL(name, precision, result, is_undefined)                          \
    REAL(name, precision, result, is_undefined)                                   \
    DEFINE_LANES(lanes_of_##name, bits_of_single((float)real_of_##name(SINGLES))) \
    DEFINE_LANES(doubles_of_##name, spr_double_bits(real_of_##name(DOUBLES)))
#define TEST(name, result)                                 \
    MIXED(name, EXACT, result, false)                      \
    static inline bool test_of_##name(REAL_PARAMETERS)     \
    {                                                      \
        (void)width, (void)z;                              \
        return result;                                     \
    }                                                      \
    DEFINE_LANES(lanes_of_##name, test_of_##name(SINGLES)) \
    DEFINE_LANES(doubles_of_##name, test_of_##name(DOUBLES))
#define SAME(name, other)
#include "evaluate/scalars.def"

/* The rows, and for each opcode the number of its row. */

enum {
    NO_SCALAR_ROW,
#define BITS(name, ...) ROW_OF_##name,
#define MIXED BITS
#define REAL BITS
#define FAST_BITS BITS
#define FAST_REAL BITS
#define TEST BITS
#define SAME(name, other)
#include "evaluate/scalars.def"
};

static const uint8_t scalar_row_numbers[SPR_SCALAR_COUNT] = {
#define BITS(name, ...) [SPR_##name] = ROW_OF_##name,
#define MIXED BITS
#define REAL BITS
#define FAST_BITS BITS
#define FAST_REAL BITS
#define TEST BITS
#define SAME(name, other) [SPR_##name] = ROW_OF_##other,
#include "evaluate/scalars.def"
};

static const scalar_row scalar_rows[] = {
    {0},
#define BITS(name, ...) {bits_of_##name},
#define MIXED(name, class, ...) {bits_of_##name, .precision = SPR_##class},
#define REAL(name, class, ...) {.real = real_of_##name, .precision = SPR_##class},
#define FAST_BITS(name, ...) {bits_of_##name, .lanes = lanes_of_##name},
#define FAST_REAL(name, class, ...) \
    {NULL, real_of_##name, lanes_of_##name, doubles_of_##name, SPR_##class},
#define TEST(name, ...) {bits_of_##name, NULL, lanes_of_##name, doubles_of_##name},
#define SAME(name, other)
#include "evaluate/scalars.def"
};

spr_precision spr_scalar_precision(const spr_scalar_op *op, uint64_t first, uint64_t second,
                                   uint64_t third)
{
    const uint64_t a = first;
    const uint64_t b = second;
    const uint64_t c = third;
    NAME_BITS;
    NAME_VALUES;
    unsigned number = scalar_row_numbers[op->opcode];
    bool is_open = false;
    switch (number) { /* NOLINTBEGIN(bugprone-branch-clone) */
#define BITS(name, result, is_undefined) \
    case ROW_OF_##name:                  \
        is_open = is_undefined;          \
        break;
#define MIXED(name, precision, result, is_undefined) BITS(name, result, is_undefined)
#define REAL MIXED
#define FAST_BITS BITS
#define FAST_REAL MIXED
#define TEST(name, result)
#define SAME(name, other)
#include "evaluate/scalars.def"
    default: /* NOLINTEND(bugprone-branch-clone) */
        break;
    }
    return is_open ? SPR_UNDEFINED : scalar_rows[number].precision;
}

bool spr_is_scalar_opcode(unsigned opcode)
{
    return opcode < SPR_SCALAR_COUNT && scalar_row_numbers[opcode] != NO_SCALAR_ROW;
}

/* What the host's rounding to nearest took from `result`. Only its sign matters. */
static double residual_of(unsigned row, uint32_t width, const double operands[3], double result)
{
    double x = operands[0];
    double y = operands[1];
    double z = operands[2];
    bool has_overflowed = isinf(result) && isfinite(x) && isfinite(y) && y != 0;
    switch (row) {
    case ROW_OF_OP_FAdd:
        return has_overflowed ? -result : sum_residual(x, y);
    case ROW_OF_OP_FSub:
        return has_overflowed ? -result : sum_residual(x, -y);
    case ROW_OF_OP_FMul:
        return fused_residual(x, y, 0, result);
    case ROW_OF_OP_FDiv:
        return has_overflowed ? -result : fused_residual(-result, y, x, 0) * copysign(1, y);
    case ROW_OF_OP_GL_Sqrt:
        return fused_residual(-result, result, x, 0);
    case ROW_OF_OP_FmaKHR:
    case ROW_OF_OP_GL_Fma:
        return width < 64 ? 0 : fused_residual(x, y, z, result);
    default:
        return 0;
    }
}

uint64_t spr_scalar_apply(const spr_scalar_op *op, uint64_t first, uint64_t second, uint64_t third)
{
    unsigned number = scalar_row_numbers[op->opcode];
    const scalar_row *row = &scalar_rows[number];
    if (row->bits) {
        return row->bits(op, first, second, third);
    }
    double values[] = {operand_value(op, first), operand_value(op, second),
                       operand_value(op, third)};
    double result = row->real(op->operand.width, values[0], values[1], values[2]);
    bool is_directed = op->controls.rounding != SPR_ROUND_TO_EVEN;
    return rounded_result(op, result,
                          is_directed ? residual_of(number, op->operand.width, values, result) : 0);
}

DEFINE_LANES(lanes_one_by_one, spr_scalar_apply(&op, first[lane], second[lane], third[lane]))
DEFINE_LANES(lanes_of_any_real,
             bits_of_single((float)scalar_rows[scalar_row_numbers[op.opcode]].real(SINGLES)))

spr_lanes_function *spr_lanes_function_for(const spr_scalar_op *op)
{
    const scalar_row *row = &scalar_rows[scalar_row_numbers[op->opcode]];
    if (row->lanes && !row->doubles) {
        return row->lanes;
    }
    uint32_t width = op->operand.width;
    bool is_plain = op->controls.rounding == SPR_ROUND_TO_EVEN && !op->controls.saturates &&
                    !(op->controls.flushed_widths & width);
    if (is_plain && row->doubles && width >= 32) {
        return width == 32 ? row->lanes : row->doubles;
    }
    return is_plain && row->real && width == 32 && op->result.width == 32 ? lanes_of_any_real
                                                                          : lanes_one_by_one;
}

spr_scalar_type spr_scalar_type_of(const sprig_context *context, spr_type type)
{
    while (spr_kind_of(context, type) != SPR_OP_TypeStruct && !spr_is_array_type(context, type) &&
           spr_type_element(context, type, 0)) {
        type = spr_type_element(context, type, 0);
    }
    uint32_t width = spr_type_width(context, type);
    spr_scalar_type scalar = SPR_SCALAR_INTEGER(width);
    bool is_known = spr_kind_of(context, type) != SPR_OP_TypeFloat ||
                    spr_type_float_format(context, type, &scalar.format);
    return is_known && width <= 64 ? scalar : SPR_SCALAR_INTEGER(0);
}
