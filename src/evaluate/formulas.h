/* The parts of scalars.def that are too long for a row. Only scalar.c includes this. */
#ifndef SPRIG_EVALUATE_FORMULAS_H
#define SPRIG_EVALUATE_FORMULAS_H

#include "evaluate/scalar.h"

#include <math.h>

#define HALF_TURN 3.14159265358979323846

/* Integers. */

static inline uint64_t least_of(uint64_t left, uint64_t right)
{
    return left < right ? left : right;
}

static inline uint64_t magnitude_of(int64_t number)
{
    return number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
}

static inline int bit_length(uint64_t bits)
{
    return bits ? (int)spr_highest_bit(bits) + 1 : 0;
}

static inline int64_t signed_remainder(int64_t left, int64_t right)
{
    return right == 0 || right == -1 ? 0 : left % right;
}

/* Takes the sign of the divisor. */
static inline int64_t signed_modulus(int64_t left, int64_t right)
{
    int64_t rest = signed_remainder(left, right);
    return rest != 0 && (rest < 0) != (right < 0) ? rest + right : rest;
}

/* An amount that is too large wraps, as it does on most devices. */
static inline uint64_t shift_amount(uint64_t amount, uint32_t width)
{
    return amount < width ? amount : amount & (width - 1);
}

static inline uint64_t field_mask(uint64_t offset, uint64_t count)
{
    return spr_width_mask((uint32_t)count) << (offset & 63);
}

static inline uint64_t reversed_bits(uint64_t bits)
{
    bits = (bits & 0x5555555555555555) << 1 | (bits >> 1 & 0x5555555555555555);
    bits = (bits & 0x3333333333333333) << 2 | (bits >> 2 & 0x3333333333333333);
    return spr_swap_bytes_64((bits & 0x0F0F0F0F0F0F0F0F) << 4 | (bits >> 4 & 0x0F0F0F0F0F0F0F0F));
}

static inline uint64_t high_product(uint64_t left, uint64_t right, uint32_t width)
{
    uint64_t low = (left & UINT32_MAX) * (right & UINT32_MAX);
    uint64_t middle = (left >> 32) * (right & UINT32_MAX) + (low >> 32);
    uint64_t other_middle = (left & UINT32_MAX) * (right >> 32) + (middle & UINT32_MAX);
    uint64_t high = (left >> 32) * (right >> 32) + (middle >> 32) + (other_middle >> 32);
    return width == 64 ? high : high << (64 - width) | (left * right) >> width;
}

/* Read as unsigned, a negative factor is 2^width too large. */
static inline uint64_t signed_high_product(int64_t left, int64_t right, uint32_t width)
{
    uint64_t ones = spr_width_mask(width);
    return high_product((uint64_t)left & ones, (uint64_t)right & ones, width) -
           (left < 0 ? (uint64_t)right : 0) - (right < 0 ? (uint64_t)left : 0);
}

/* `left * right + addend` in 128 bits, clamped to a signed integer of `width` bits. */
static inline int64_t signed_saturated(int64_t left, int64_t right, int64_t addend, uint32_t width)
{
    uint64_t low = (uint64_t)left * (uint64_t)right + (uint64_t)addend;
    int64_t high =
        (int64_t)(signed_high_product(left, right, 64) + (low < (uint64_t)addend) - (addend < 0));
    int64_t most = (int64_t)(spr_width_mask(width) >> 1);
    bool fits = high == (int64_t)low >> 63 && (int64_t)low <= most && (int64_t)low >= ~most;
    return fits ? (int64_t)low : high < 0 ? ~most : most;
}

static inline bool fits_24_bits(int64_t number)
{
    return number >= -(1 << 23) && number < 1 << 23;
}

/* Between bits and values. */

static inline float single_of_bits(uint64_t bits)
{
    return (union {
               uint32_t bits;
               float value;
           }){(uint32_t)bits}
        .value;
}

static inline uint64_t bits_of_single(float value)
{
    return (union {
               float value;
               uint32_t bits;
           }){value}
        .bits;
}

static inline uint64_t flushed(const spr_scalar_op *op, spr_scalar_type type, uint64_t bits)
{
    bool is_flushed =
        (op->controls.flushed_widths & type.width) && spr_float_is_denormal(type.format, bits);
    return is_flushed ? bits & ~(spr_width_mask(type.width) >> 1) : bits;
}

static inline double operand_value(const spr_scalar_op *op, uint64_t bits)
{
    if (!op->operand.format.exponent_bits) {
        return 0;
    }
    bits = flushed(op, op->operand, bits);
    return op->operand.width == 32 ? single_of_bits(bits)
                                   : spr_float_value(op->operand.format, bits);
}

/* The true result is `value`, or lies just beside it on the side that `residual` has. */
static inline uint64_t rounded_result(const spr_scalar_op *op, double value, double residual)
{
    spr_float_format format = op->result.format;
    if (!format.exponent_bits) {
        return 0;
    }
    spr_rounding rounding = (spr_rounding)op->controls.rounding;
    uint64_t bits = op->result.width == 32 && rounding == SPR_ROUND_TO_EVEN
                        ? bits_of_single((float)value)
                        : spr_float_round(format, value, (residual > 0) - (residual < 0), rounding);
    if (op->controls.saturates && !isnan(value) && !spr_float_is_finite(format, bits)) {
        bits = spr_float_round(format, copysign(0x1p1023, value), 0, SPR_ROUND_TO_ZERO);
    }
    return flushed(op, op->result, bits);
}

/* What rounding took from `left + right`. */
static inline double sum_residual(double left, double right)
{
    double sum = left + right;
    double from_right = sum - left;
    return (left - (sum - from_right)) + (right - from_right);
}

/* Has the sign of `left * right + addend - result`. It scales all to about 1, where no residual
 * underflows. A term too small for that counts only by its sign, so it need not shrink all the way.
 */
static inline double fused_residual(double left, double right, double addend, double result)
{
    const int negligible = -300;
    if (!isfinite(left) || !isfinite(right) || !isfinite(addend) || left == 0 || right == 0) {
        return isfinite(left) && isfinite(right) ? addend - result : 0;
    }
    int exponents[3] = {0};
    left = frexp(left, &exponents[0]);
    right = frexp(right, &exponents[1]);
    addend = frexp(addend, &exponents[2]);
    int product = exponents[0] + exponents[1];
    int top = addend == 0 || product > exponents[2] ? product : exponents[2];
    left = ldexp(left, product - top < negligible ? negligible : product - top);
    addend = ldexp(addend, exponents[2] - top < negligible ? negligible : exponents[2] - top);
    double high = left * right;
    return (high + addend - ldexp(result, -top)) +
           (sum_residual(high, addend) + fma(left, right, -high));
}

/* An inexact sum gets an odd last bit, so that rounding it to a narrower float rounds just once. */
static inline double sum_rounded_to_odd(double left, double right)
{
    double sum = left + right;
    double residual = sum_residual(left, right);
    uint64_t bits = spr_double_bits(sum);
    if (residual < 0 || residual > 0) {
        bits = (bits - ((residual < 0) != (sum < 0))) | 1;
    }
    return spr_double_of_bits(bits);
}

/* Conversions. A float that is out of range saturates, which is one of the values allowed. */

static inline double whole_number(const spr_scalar_op *op, double value)
{
    switch (op->controls.has_rounding ? op->controls.rounding : SPR_ROUND_TO_ZERO) {
    case SPR_ROUND_TO_EVEN:
        return rint(value);
    case SPR_ROUND_UP:
        return ceil(value);
    case SPR_ROUND_DOWN:
        return floor(value);
    default:
        return trunc(value);
    }
}

static inline double integer_limit(const spr_scalar_op *op, bool is_signed)
{
    return (double)(UINT64_C(1) << (op->result.width - 1)) * (is_signed ? 1 : 2);
}

static inline bool fits_integer(const spr_scalar_op *op, double value, bool is_signed)
{
    double whole = whole_number(op, value);
    double limit = integer_limit(op, is_signed);
    return whole >= (is_signed ? -limit : 0) && whole < limit;
}

static inline uint64_t float_to_unsigned(const spr_scalar_op *op, double value)
{
    return fits_integer(op, value, false) ? (uint64_t)whole_number(op, value)
           : value > 0                    ? UINT64_MAX
                                          : 0;
}

static inline int64_t float_to_signed(const spr_scalar_op *op, double value)
{
    int64_t most = (int64_t)(spr_width_mask(op->result.width) >> 1);
    return fits_integer(op, value, true) ? (int64_t)whole_number(op, value)
           : value > 0                   ? most
           : value < 0                   ? ~most
                                         : 0;
}

static inline uint64_t integer_to_float(const spr_scalar_op *op, uint64_t magnitude,
                                        bool is_negative)
{
    if (magnitude >> 53 == 0 || !op->result.format.exponent_bits) {
        return rounded_result(op, is_negative ? -(double)magnitude : (double)magnitude, 0);
    }
    return spr_float_scaled(op->result.format, is_negative, magnitude, 0,
                            (spr_rounding)op->controls.rounding);
}

/* Floats. */

static inline double quantized_to_half(double value)
{
    uint64_t half = spr_float_round(SPR_FLOAT_HALF, value, 0, SPR_ROUND_TO_EVEN);
    return spr_float_is_denormal(SPR_FLOAT_HALF, half) ? copysign(0, value)
                                                       : spr_float_value(SPR_FLOAT_HALF, half);
}

static inline double float_modulus(double left, double right)
{
    double rest = fmod(left, right);
    return rest != 0 && (rest < 0) != (right < 0) ? rest + right : rest;
}

/* Unlike fmin and fmax, these treat zeros of both signs alike on every host. */
static inline double least_number(double left, double right)
{
    return right < left || isnan(left) ? right : left;
}

static inline double greatest_number(double left, double right)
{
    return left < right || isnan(left) ? right : left;
}

static inline double smooth_step(double ratio)
{
    ratio = least_number(greatest_number(ratio, 0), 1);
    return ratio * ratio * (3 - 2 * ratio);
}

/* Any exponent beyond these gives zero or infinity. */
static inline int exponent_of(uint64_t bits)
{
    int64_t exponent = (int64_t)bits;
    return exponent < -4096 ? -4096 : exponent > 4096 ? 4096 : (int)exponent;
}

/* The argument is reduced first, which is exact, so that whole numbers give exact zeros. */
static inline double sine_of_half_turns(double turns)
{
    double rest = remainder(turns, 2);
    rest = fabs(rest) > 0.5 ? copysign(1, rest) - rest : rest;
    return rest == 0 ? copysign(0, turns) : sin(HALF_TURN * rest);
}

static inline double cosine_of_half_turns(double turns)
{
    double rest = fabs(remainder(turns, 2));
    return rest < 0.25 ? cos(HALF_TURN * rest) : sin(HALF_TURN * (0.5 - rest));
}

static inline uint64_t fraction_below_one(const spr_scalar_op *op, double value)
{
    if (value == 0 || !isfinite(value)) {
        return rounded_result(op, isnan(value) ? value : copysign(0, value), 0);
    }
    return least_of(rounded_result(op, value - floor(value), 0), rounded_result(op, 1, 0) - 1);
}

static inline double positive_power(double base, double exponent)
{
    bool is_indeterminate =
        ((base == 0 || isinf(base)) && exponent == 0) || (base == 1 && isinf(exponent));
    return !(base >= 0) || isnan(exponent) || is_indeterminate ? NAN : pow(fabs(base), exponent);
}

static inline double integer_root(double value, int64_t degree)
{
    if (degree == 0 || (value < 0 && degree % 2 == 0)) {
        return NAN;
    }
    double root = pow(fabs(value), 1 / (double)degree);
    return degree % 2 ? copysign(root, value) : root;
}

static inline int gamma_sign(double value)
{
    if (isnan(value) || (value <= 0 && value == floor(value))) {
        return 0;
    }
    return value < 0 && fmod(floor(value), 2) != 0 ? -1 : 1;
}

/* OpenCL asks for seven bits of the quotient, where C promises three. */
static inline int quotient_bits(double left, double right)
{
    double rest = fmod(fabs(left), 128 * fabs(right));
    double quotient = rint((rest - remainder(rest, fabs(right))) / fabs(right));
    int bits = isfinite(quotient) ? (int)quotient & 127 : 0;
    return (left < 0) != (right < 0) ? -bits : bits;
}

#endif
