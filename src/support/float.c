#include "support/float.h"

#include "support/bignum.h"

#include <stdlib.h>

/* No tie between two doubles has more than 768 digits, so later ones matter only as "not zero".
 * With the exponent limit, that keeps every big number below 3,000 bits. */
enum {
    MOST_DIGITS_READ = 780,
    EXPONENT_LIMIT = 400,
    SHORT_FORM_DIGITS = 6,
    LARGEST_SCALE = 1000000000,
};

/* The number `digits` times ten to the power of `exponent`. */
typedef struct decimal {
    uint64_t digits;
    int exponent;
} decimal;

static uint64_t low_bits(unsigned count)
{
    return (UINT64_C(1) << count) - 1;
}

static uint64_t sign_bit(spr_float_format format)
{
    return UINT64_C(1) << (format.exponent_bits + format.fraction_bits);
}

static uint64_t first_not_finite(spr_float_format format)
{
    return format.lacks_infinity ? sign_bit(format) - 1
                                 : low_bits(format.exponent_bits) << format.fraction_bits;
}

/* The power of two that the last place of a subnormal number is worth. */
static int least_exponent(spr_float_format format)
{
    return 2 - (1 << (format.exponent_bits - 1)) - format.fraction_bits;
}

bool spr_float_is_finite(spr_float_format format, uint64_t bits)
{
    return (bits & (sign_bit(format) - 1)) < first_not_finite(format);
}

bool spr_float_is_denormal(spr_float_format format, uint64_t bits)
{
    return (bits & (sign_bit(format) - 1)) - 1 < low_bits(format.fraction_bits);
}

/* Returns the significand of a finite number, and the power of two that it is to be multiplied by.
 */
static uint64_t split_float(spr_float_format format, uint64_t bits, int *exponent)
{
    int field = (int)(bits >> format.fraction_bits & low_bits(format.exponent_bits));
    *exponent = least_exponent(format) + (field > 0 ? field - 1 : 0);
    return (bits & low_bits(format.fraction_bits)) | (uint64_t)(field > 0) << format.fraction_bits;
}

uint64_t spr_float_scaled(spr_float_format format, bool is_negative, uint64_t magnitude,
                          int exponent, spr_rounding rounding)
{
    uint64_t sign = is_negative ? sign_bit(format) : 0;
    if (magnitude == 0) {
        return sign;
    }
    int zeros = 63 - (int)spr_highest_bit(magnitude);
    int last_place = exponent + 63 - zeros - format.fraction_bits;
    last_place = last_place < least_exponent(format) ? least_exponent(format) : last_place;
    int dropped = last_place - exponent + zeros;
    magnitude <<= zeros;
    uint64_t kept = dropped < 64 ? magnitude >> dropped : 0;
    uint64_t rest = dropped <= 64 ? magnitude << (64 - dropped) : 1; /* A fraction of 2^64. */
    bool is_outward = rounding == (is_negative ? SPR_ROUND_DOWN : SPR_ROUND_UP);
    bool is_nearest = rounding == SPR_ROUND_TO_EVEN;
    kept += is_nearest ? rest > (UINT64_C(1) << 63) - (kept & 1) : is_outward && rest;

    uint64_t binades = (uint64_t)(last_place - least_exponent(format));
    uint64_t bits = (binades << format.fraction_bits) + kept;
    if (binades > low_bits(format.exponent_bits) || bits >= first_not_finite(format)) {
        bits = first_not_finite(format) - !(is_nearest || is_outward);
    }
    return sign | bits;
}

double spr_float_value(spr_float_format format, uint64_t bits)
{
    spr_float_format wide = SPR_FLOAT_DOUBLE;
    bool is_negative = bits & sign_bit(format);
    int exponent = 0;
    uint64_t significand = split_float(format, bits, &exponent);
    if (spr_float_is_finite(format, bits)) {
        return spr_double_of_bits(
            spr_float_scaled(wide, is_negative, significand, exponent, SPR_ROUND_TO_EVEN));
    }
    return spr_double_of_bits((is_negative ? sign_bit(wide) : 0) | first_not_finite(wide) |
                              significand << (wide.fraction_bits - format.fraction_bits));
}

uint64_t spr_float_round(spr_float_format format, double value, int residual, spr_rounding rounding)
{
    spr_float_format wide = SPR_FLOAT_DOUBLE;
    uint64_t bits = spr_double_bits(value);
    uint64_t magnitude = bits & (sign_bit(wide) - 1);
    bool is_negative = magnitude == 0 && residual ? residual < 0 : bits != magnitude;
    int outward = is_negative ? -residual : residual;
    if (magnitude > first_not_finite(wide) ||
        (magnitude == first_not_finite(wide) && outward >= 0)) {
        uint64_t payload = bits & low_bits(wide.fraction_bits);
        payload |= (uint64_t)(payload != 0) << (wide.fraction_bits - 1);
        return (is_negative ? sign_bit(format) : 0) | first_not_finite(format) |
               payload >> (wide.fraction_bits - format.fraction_bits);
    }
    int exponent = 0;
    uint64_t significand = split_float(wide, bits, &exponent);
    return spr_float_scaled(format, is_negative, (significand << 3) + (uint64_t)outward,
                            exponent - 3, rounding);
}

/* Most numbers that people write can be rounded in 64 bits. Returns false for the rest. */
static bool round_small_to_format(spr_float_format format, uint64_t digits, int exponent,
                                  uint64_t *bits)
{
    enum {
        HIGHEST_POWER = 27 /* Of five that fits. */
    };
    uint64_t power = 1;
    int count = abs(exponent);
    for (int done = 0; done < count && done < HIGHEST_POWER; done++) {
        power *= 5;
    }
    int zeros = 63 - (int)spr_highest_bit(digits);
    int power_bits = 1 + (int)spr_highest_bit(power);
    if (count > HIGHEST_POWER || power_bits > (exponent < 0 ? 60 - format.fraction_bits : zeros)) {
        return false;
    }
    /* A remainder sets the lowest bit, which lies below the one that rounding looks at. */
    uint64_t top = digits << zeros;
    *bits = exponent < 0
                ? spr_float_scaled(format, false, top / power | (top % power != 0),
                                   exponent - zeros, SPR_ROUND_TO_EVEN)
                : spr_float_scaled(format, false, digits * power, exponent, SPR_ROUND_TO_EVEN);
    return true;
}

/* Rounds `number` times ten to the power of `exponent`, which is not zero. */
static uint64_t round_to_format(spr_float_format format, spr_bignum *number, int exponent,
                                bool is_inexact)
{
    uint64_t bits = 0;
    if (number->count <= 2 &&
        round_small_to_format(format, spr_bignum_low(number), exponent, &bits)) {
        return bits;
    }
    int precision = format.fraction_bits + 1;
    spr_bignum_scale_up(number, 5, exponent);
    /* Dividing by five costs less than 7/3 bits, and a rounding bit has to be left. */
    int headroom = precision + 2 + (exponent < 0 ? -exponent * 7 / 3 + 1 : 0);
    int shift = headroom > spr_bignum_bits(number) ? headroom - spr_bignum_bits(number) : 0;
    spr_bignum_scale_up(number, 2, shift);
    is_inexact |= spr_bignum_scale_down(number, 5, -exponent);

    int last_place = exponent - shift + spr_bignum_bits(number) - precision;
    if (last_place < least_exponent(format)) {
        last_place = least_exponent(format);
    }
    is_inexact |= spr_bignum_scale_down(number, 2, last_place - (exponent - shift) - 1);
    uint64_t with_half = spr_bignum_low(number);
    uint64_t significand = (with_half >> 1) + ((with_half & 1) && (is_inexact || (with_half & 2)));

    uint64_t binades = (uint64_t)(last_place - least_exponent(format));
    if (binades > low_bits(format.exponent_bits)) {
        return first_not_finite(format);
    }
    /* The leading bit, and any carry out of it, add themselves to the exponent field. */
    bits = (binades << format.fraction_bits) + significand;
    return bits < first_not_finite(format) ? bits : first_not_finite(format);
}

static int64_t read_exponent(const char *at, const char *end)
{
    bool is_negative = at < end && *at == '-';
    int64_t exponent = 0;
    for (; at < end; at++) {
        if (spr_is_digit(*at) && exponent < INT32_MAX) {
            exponent = exponent * 10 + (*at - '0');
        }
    }
    return is_negative ? -exponent : exponent;
}

uint64_t spr_float_from_text(spr_float_format format, spr_text text)
{
    const char *end = text.bytes + text.length;
    uint64_t sign = text.bytes[0] == '-' ? sign_bit(format) : 0;
    spr_bignum number;
    spr_bignum_set(&number, 0);
    uint32_t group = 0; /* The digits that `number` has yet to take. */
    uint32_t scale = 1;
    int digit_count = 0;
    int64_t exponent = 0;
    bool is_fraction = false;
    bool is_inexact = false;
    const char *at = text.bytes + (sign != 0);
    for (; at < end && *at != 'e' && *at != 'E'; at++) {
        if (*at == '.') {
            is_fraction = true;
        } else if (digit_count < MOST_DIGITS_READ) {
            group = group * 10 + (uint32_t)(*at - '0');
            scale *= 10;
            digit_count += digit_count > 0 || group > 0;
            exponent -= is_fraction;
            if (scale == LARGEST_SCALE) {
                spr_bignum_multiply_add(&number, scale, group);
                group = 0;
                scale = 1;
            }
        } else {
            is_inexact |= *at != '0';
            exponent += !is_fraction;
        }
    }
    spr_bignum_multiply_add(&number, scale, group);
    exponent += at < end ? read_exponent(at + 1, end) : 0;
    if (digit_count == 0 || exponent + digit_count < -EXPONENT_LIMIT) {
        return sign;
    }
    if (exponent + digit_count > EXPONENT_LIMIT) {
        return sign | first_not_finite(format);
    }
    return sign | round_to_format(format, &number, (int)exponent, is_inexact);
}

static bool reads_back(spr_float_format format, decimal value, uint64_t magnitude)
{
    spr_bignum number;
    spr_bignum_set(&number, value.digits);
    return magnitude == 0 || round_to_format(format, &number, value.exponent, false) == magnitude;
}

/* Sets `number` and returns the power of ten with which it equals `magnitude` exactly. */
static int exact_decimal(spr_float_format format, uint64_t magnitude, spr_bignum *number)
{
    int exponent = 0;
    uint64_t significand = split_float(format, magnitude, &exponent);
    int zeros = (int)spr_lowest_bit(significand);
    exponent += zeros;
    spr_bignum_set(number, significand >> zeros);
    spr_bignum_scale_up(number, exponent < 0 ? 5 : 2, abs(exponent));
    return exponent < 0 ? exponent : 0;
}

/* The leading digits of `magnitude`: a few more than `precision`, or with no `spare_bits` as many
 * as MLIR keeps before it rounds. Its digits are therefore not always the nearest. */
static decimal leading_digits(spr_float_format format, uint64_t magnitude, int precision,
                              int spare_bits)
{
    if (magnitude == 0) {
        return (decimal){0, 0};
    }
    spr_bignum number;
    int exponent = exact_decimal(format, magnitude, &number);
    int excess_bits = spr_bignum_bits(&number) - (precision * 196 + 58) / 59 - spare_bits;
    int cut = excess_bits > 0 ? excess_bits * 59 / 196 : 0;
    spr_bignum_scale_down(&number, 10, cut);
    for (; number.count > 2; cut++) {
        spr_bignum_divide(&number, 10);
    }
    return (decimal){spr_bignum_low(&number), exponent + cut};
}

/* To at most `precision` digits, with no zero at their end. */
static decimal round_decimal(decimal value, int precision)
{
    uint64_t limit = 1;
    for (int place = 0; place < precision; place++) {
        limit *= 10;
    }
    uint64_t dropped = 0;
    for (; value.digits >= limit; value.exponent++) {
        dropped = value.digits % 10;
        value.digits /= 10;
    }
    value.digits += dropped >= 5;
    for (; value.digits > 0 && value.digits % 10 == 0; value.exponent++) {
        value.digits /= 10;
    }
    return value;
}

static decimal digits_as_in_mlir(spr_float_format format, uint64_t magnitude, int precision)
{
    return round_decimal(leading_digits(format, magnitude, precision, 0), precision);
}

static int digit_count_of(uint64_t digits)
{
    int count = 1;
    for (; digits >= 10; digits /= 10) {
        count++;
    }
    return count;
}

/* Writes `digits` with a point after `whole` of them, and `least_fraction` or more after it. */
static void put_pointed(spr_buffer *buffer, uint64_t digits, int whole, int least_fraction)
{
    char text[20];
    int count = digit_count_of(digits);
    for (int place = count; place-- > 0; digits /= 10) {
        text[place] = (char)('0' + digits % 10);
    }
    int end = count > whole + least_fraction ? count : whole + least_fraction;
    for (int place = whole > 0 ? 0 : whole - 1; place < end; place++) {
        if (place == whole) {
            spr_put_char(buffer, '.');
        }
        spr_put_char(buffer, (char)(place >= 0 && place < count ? text[place] : '0'));
    }
}

static void put_exponent(spr_buffer *buffer, char letter, int exponent, bool is_padded)
{
    spr_put_char(buffer, letter);
    spr_put_char(buffer, exponent < 0 ? '-' : '+');
    if (is_padded && abs(exponent) < 10) {
        spr_put_char(buffer, '0');
    }
    spr_put_unsigned(buffer, (uint64_t)abs(exponent));
}

static bool put_bits(spr_buffer *buffer, uint64_t bits)
{
    spr_put(buffer, "0x");
    spr_put_hexadecimal(buffer, bits, 1);
    return false;
}

static int digits_needed(spr_float_format format)
{
    return 2 + (format.fraction_bits + 1) * 59 / 196;
}

bool spr_put_float(spr_buffer *buffer, spr_float_format format, uint64_t bits)
{
    if (!spr_float_is_finite(format, bits)) {
        return put_bits(buffer, bits);
    }
    uint64_t magnitude = bits & (sign_bit(format) - 1);
    decimal value = digits_as_in_mlir(format, magnitude, SHORT_FORM_DIGITS);
    bool is_short = reads_back(format, value, magnitude);
    if (!is_short) {
        value = digits_as_in_mlir(format, magnitude, digits_needed(format));
    }
    int whole = digit_count_of(value.digits) + value.exponent;
    bool has_exponent = is_short || whole < -2 || value.exponent > 3 ||
                        (value.exponent >= 0 && whole > digits_needed(format));
    if (!has_exponent && value.exponent >= 0) {
        return put_bits(buffer, bits); /* With no point it would read as an integer. */
    }
    spr_put(buffer, bits == magnitude ? "" : "-");
    put_pointed(buffer, value.digits, has_exponent ? 1 : whole, is_short ? SHORT_FORM_DIGITS : 1);
    if (has_exponent) {
        put_exponent(buffer, is_short ? 'e' : 'E', whole - 1, is_short);
    }
    return true;
}

bool spr_put_float_shortest(spr_buffer *buffer, spr_float_format format, uint64_t bits)
{
    if (!spr_float_is_finite(format, bits)) {
        return put_bits(buffer, bits);
    }
    uint64_t magnitude = bits & (sign_bit(format) - 1);
    decimal leading = leading_digits(format, magnitude, digits_needed(format), 8);
    decimal value = leading;
    /* If fewer digits would do for a normal number, these come out the same but for zeros. */
    int always_kept = magnitude >> format.fraction_bits ? format.fraction_bits * 59 / 196 : 0;
    for (int precision = always_kept > 1 ? always_kept : 1; precision <= digits_needed(format);
         precision++) {
        value = round_decimal(leading, precision);
        if (reads_back(format, value, magnitude)) {
            break;
        }
    }
    int whole = digit_count_of(value.digits) + value.exponent;
    bool has_exponent = whole < -4 || whole > 9;
    spr_put(buffer, bits == magnitude ? "" : "-");
    put_pointed(buffer, value.digits, has_exponent ? 1 : whole, 1);
    if (has_exponent) {
        put_exponent(buffer, 'e', whole - 1, false);
    }
    return true;
}
