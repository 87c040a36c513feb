#include "assembly/literal.h"

#include "grammar/grammar.h"
#include "support/bignum.h"
#include "support/float.h"

#include <stdlib.h>

/* The number `significand` times two to the power of `exponent`. */
typedef struct binary_float {
    uint64_t significand;
    int exponent;
} binary_float;

spr_number_type spr_declared_number(unsigned opcode, const uint32_t *words, uint32_t count)
{
    if ((opcode != SPR_OP_TypeInt && opcode != SPR_OP_TypeFloat) || count < 3 ||
        words[2] - 1 >= UINT16_MAX) {
        return (spr_number_type){0};
    }
    uint16_t width = (uint16_t)words[2];
    uint16_t kind = SPR_NUMBER_OTHER;
    if (opcode == SPR_OP_TypeInt && width <= 64) {
        kind = count > 3 && words[3] ? SPR_NUMBER_SIGNED : SPR_NUMBER_UNSIGNED;
    } else if (count == 3 && (width == 16 || width == 32 || width == 64)) {
        kind = SPR_NUMBER_FLOAT;
    } else if (count > 3 && width == 16 && words[3] == SPR_FPEncoding_BFloat16KHR) {
        kind = SPR_NUMBER_BRAIN;
    } else if (count > 3 && width == 8 && words[3] == SPR_FPEncoding_Float8E4M3EXT) {
        kind = SPR_NUMBER_E4M3;
    } else if (count > 3 && width == 8 && words[3] == SPR_FPEncoding_Float8E5M2EXT) {
        kind = SPR_NUMBER_E5M2;
    }
    return (spr_number_type){kind, width};
}

static spr_float_format literal_format(spr_number_type type)
{
    switch (type.kind) {
    case SPR_NUMBER_BRAIN:
        return SPR_FLOAT_BRAIN;
    case SPR_NUMBER_E4M3:
        return SPR_FLOAT_E4M3;
    case SPR_NUMBER_E5M2:
        return SPR_FLOAT_E5M2;
    default:
        return type.width == 16   ? SPR_FLOAT_HALF
               : type.width == 32 ? SPR_FLOAT_SINGLE
                                  : SPR_FLOAT_DOUBLE;
    }
}

static uint64_t literal_mask(unsigned width)
{
    return width < 64 ? (UINT64_C(1) << width) - 1 : UINT64_MAX;
}

static uint64_t literal_sign_extended(uint64_t bits, unsigned width)
{
    return bits >> (width - 1) & 1 ? bits | ~literal_mask(width) : bits & literal_mask(width);
}

static int exponent_bias(spr_float_format format)
{
    return (1 << (format.exponent_bits - 1)) - 1;
}

/* Assembly spells an infinity or a NaN as if the top exponent held ordinary numbers. */
static binary_float unpack_magnitude(spr_float_format format, uint64_t magnitude)
{
    int field = (int)(magnitude >> format.fraction_bits);
    return (binary_float){(magnitude & literal_mask(format.fraction_bits)) |
                              (uint64_t)(field > 0) << format.fraction_bits,
                          (field > 0 ? field : 1) - exponent_bias(format) - format.fraction_bits};
}

/* Rounds toward zero, as spirv-as does. False if the number is past the top exponent. */
static bool pack_magnitude(spr_float_format format, binary_float number, uint64_t *magnitude)
{
    *magnitude = 0;
    if (number.significand == 0) {
        return true;
    }
    int zeros = 63 - (int)spr_highest_bit(number.significand);
    int field = number.exponent + 63 - zeros + exponent_bias(format);
    int shift = 63 - format.fraction_bits + (field > 0 ? 0 : 1 - field);
    if (field >= 1 << format.exponent_bits) {
        return false;
    }
    /* The leading bit adds itself to the exponent field. */
    *magnitude = (shift < 64 ? number.significand << zeros >> shift : 0) +
                 ((uint64_t)(field > 0 ? field - 1 : 0) << format.fraction_bits);
    return true;
}

static unsigned literal_digit(char character)
{
    return spr_is_digit(character)    ? (unsigned)(character - '0')
           : spr_is_letter(character) ? (unsigned)((character | ' ') - 'a') + 10
                                      : UINT8_MAX;
}

static bool literal_take_sign(spr_text *text)
{
    bool is_negative = spr_text_starts_with(*text, "-");
    *text = spr_text_after(*text, is_negative || spr_text_starts_with(*text, "+"));
    return is_negative;
}

static bool has_hexadecimal_prefix(spr_text text)
{
    return text.length > 2 && text.bytes[0] == '0' && (text.bytes[1] | ' ') == 'x';
}

static bool literal_digits(spr_text text, unsigned base, uint64_t *number)
{
    *number = 0;
    for (size_t index = 0; index < text.length; index++) {
        unsigned digit = literal_digit(text.bytes[index]);
        if (digit >= base || !spr_append_digit(number, base, digit)) {
            return false;
        }
    }
    return text.length > 0;
}

/* As in C, but that hexadecimal may give the bits of a negative number. */
static bool scan_integer_literal(spr_number_type type, spr_text text, uint64_t *bits)
{
    bool is_negative = literal_take_sign(&text);
    bool is_hexadecimal = has_hexadecimal_prefix(text);
    unsigned base = is_hexadecimal ? 16 : spr_text_starts_with(text, "0") ? 8 : 10;
    uint64_t magnitude = 0;
    if (!literal_digits(spr_text_after(text, is_hexadecimal ? 2 : 0), base, &magnitude)) {
        return false;
    }
    uint64_t mask = literal_mask(type.width);
    if (type.kind == SPR_NUMBER_UNSIGNED) {
        *bits = magnitude;
        return !is_negative && magnitude <= mask;
    }
    *bits = literal_sign_extended(is_negative ? 0 - magnitude : magnitude, type.width);
    return magnitude <= (is_negative ? mask / 2 + 1 : is_hexadecimal ? mask : mask / 2);
}

/* Scans `digits[.digits][exponent]`. The digits that 64 bits do not hold are dropped. */
static bool scan_float_parts(spr_text text, unsigned base, binary_float *number)
{
    enum {
        FAR_OUT_OF_RANGE = 1 << 24
    };
    int64_t exponent = 0;
    size_t digit_count = 0;
    bool is_fraction = false;
    for (; text.length > 0; text = spr_text_after(text, 1)) {
        unsigned digit = literal_digit(text.bytes[0]);
        if (text.bytes[0] == '.' && !is_fraction) {
            is_fraction = true;
            continue;
        }
        if (digit >= base) {
            break;
        }
        bool has_room = number->significand >> 60 == 0;
        number->significand = has_room ? number->significand * base + digit : number->significand;
        exponent += 4 * (int64_t)(!has_room - is_fraction);
        digit_count++;
    }
    if (text.length == 0) {
        return digit_count > 0 && base == 10;
    }
    bool has_letter = (text.bytes[0] | ' ') == (base == 10 ? 'e' : 'p');
    text = spr_text_after(text, 1);
    bool is_negative = literal_take_sign(&text);
    uint64_t written = 0;
    if (!has_letter || !literal_digits(text, 10, &written) || written > INT32_MAX) {
        return false;
    }
    exponent += is_negative ? -(int64_t)written : (int64_t)written;
    number->exponent = llabs(exponent) < FAR_OUT_OF_RANGE ? (int)exponent
                       : exponent < 0                     ? -FAR_OUT_OF_RANGE
                                                          : FAR_OUT_OF_RANGE;
    return digit_count > 0;
}

static bool scan_float_magnitude(spr_number_type type, spr_text text, uint64_t *magnitude)
{
    spr_float_format format = literal_format(type);
    binary_float number = {0};
    if (has_hexadecimal_prefix(text)) {
        return scan_float_parts(spr_text_after(text, 2), 16, &number) &&
               pack_magnitude(format, number, magnitude);
    }
    if (!scan_float_parts(text, 10, &number)) {
        return false;
    }
    /* For the words that spirv-as gives, a narrow float is a single with its tail cut off. */
    spr_float_format wide = type.width < 32 ? SPR_FLOAT_SINGLE : format;
    *magnitude = spr_float_from_text(wide, text);
    return pack_magnitude(format, unpack_magnitude(wide, *magnitude), magnitude) &&
           spr_float_is_finite(format, *magnitude);
}

bool spr_scan_literal(spr_number_type type, spr_text text, uint64_t *bits)
{
    if (type.kind == SPR_NUMBER_UNSIGNED || type.kind == SPR_NUMBER_SIGNED) {
        return scan_integer_literal(type, text, bits);
    }
    bool is_negative = literal_take_sign(&text);
    if (type.kind == SPR_NUMBER_NONE || type.kind == SPR_NUMBER_OTHER ||
        !scan_float_magnitude(type, text, bits)) {
        return false;
    }
    *bits |= (uint64_t)is_negative << (type.width - 1);
    return true;
}

void spr_put_small_hexadecimal(spr_buffer *out, uint64_t number, unsigned least_digits)
{
    size_t start = out->length;
    spr_put_hexadecimal(out, number, least_digits);
    for (; start < out->length; start++) {
        out->bytes[start] |= ' '; /* Digits have that bit already. */
    }
}

static void put_literal_exponent(spr_buffer *out, char letter, int exponent, bool is_padded)
{
    spr_put_char(out, letter);
    spr_put_char(out, exponent < 0 ? '-' : '+');
    spr_put(out, is_padded && abs(exponent) < 10 ? "0" : "");
    spr_put_unsigned(out, (uint64_t)abs(exponent));
}

static void put_hexadecimal_float(spr_buffer *out, binary_float number)
{
    if (number.significand == 0) {
        spr_put(out, "0x0p+0");
        return;
    }
    int zeros = 63 - (int)spr_highest_bit(number.significand);
    uint64_t fraction = number.significand << zeros << 1;
    spr_put(out, "0x1");
    if (fraction) {
        unsigned spare_digits = spr_lowest_bit(fraction) / 4;
        spr_put_char(out, '.');
        spr_put_small_hexadecimal(out, fraction >> 4 * spare_digits, 16 - spare_digits);
    }
    put_literal_exponent(out, 'p', number.exponent + 63 - zeros, false);
}

/* Rounds a number that is not zero to `precision` digits, with ties to even, and drops the zeros
 * at their end. Sets `power` to the power of ten that the last digit is worth. */
static uint64_t rounded_digits(binary_float number, int precision, int *power)
{
    int top_bit = number.exponent + (int)spr_highest_bit(number.significand);
    int64_t logarithm = (int64_t)top_bit * 78913; /* Times log10(2), in units of 2^-18. */
    *power = (int)((logarithm - (top_bit < 0 ? (1 << 18) - 1 : 0)) / (1 << 18)) - precision;
    spr_bignum scaled;
    spr_bignum_set(&scaled, number.significand);
    spr_bignum_scale_up(&scaled, 5, -*power);
    spr_bignum_scale_up(&scaled, 2, number.exponent - *power);
    bool is_inexact = spr_bignum_scale_down(&scaled, 5, *power);
    is_inexact |= spr_bignum_scale_down(&scaled, 2, *power - number.exponent);

    uint64_t limit = 1;
    for (int place = 0; place < precision; place++) {
        limit *= 10;
    }
    uint64_t digits = spr_bignum_low(&scaled); /* One or two too many. */
    uint64_t dropped = 0;
    for (; digits >= limit; digits /= 10, ++*power) {
        is_inexact |= dropped != 0;
        dropped = digits % 10;
    }
    digits += dropped > 5 || (dropped == 5 && (is_inexact || digits % 2 == 1));
    for (; digits % 10 == 0; ++*power) {
        digits /= 10;
    }
    return digits;
}

/* What printf's %g writes, but in no locale. */
static void put_general_float(spr_buffer *out, binary_float number, int precision)
{
    static const char zeros[] = "0000000000000000";
    int power = 0;
    char text[20];
    spr_text digits = {text + sizeof text, 0};
    for (uint64_t rest = rounded_digits(number, precision, &power); rest; rest /= 10) {
        text[sizeof text - ++digits.length] = (char)('0' + rest % 10);
    }
    digits.bytes -= digits.length;
    int exponent = power + (int)digits.length - 1;
    bool has_exponent = exponent < -4 || exponent >= precision;
    if (!has_exponent && exponent < 0) {
        spr_put(out, "0.");
        spr_put_text(out, (spr_text){zeros, (size_t)(-exponent - 1)});
        spr_put_text(out, digits);
    } else if (!has_exponent && power >= 0) {
        spr_put_text(out, digits);
        spr_put_text(out, (spr_text){zeros, (size_t)power});
    } else {
        size_t whole = has_exponent ? 1 : (size_t)exponent + 1;
        spr_put_text(out, (spr_text){digits.bytes, whole});
        spr_put(out, whole < digits.length ? "." : "");
        spr_put_text(out, spr_text_after(digits, whole));
    }
    if (has_exponent) {
        put_literal_exponent(out, 'e', exponent, true);
    }
}

static uint64_t literal_bits(spr_number_type type, const uint32_t *words)
{
    return type.width > 32 ? (uint64_t)words[1] << 32 | words[0] : words[0];
}

bool spr_literal_has_spelling(spr_number_type type, const uint32_t *words)
{
    if (type.kind == SPR_NUMBER_OTHER) {
        return false;
    }
    uint64_t bits = literal_bits(type, words);
    uint64_t extended = type.kind == SPR_NUMBER_SIGNED ? literal_sign_extended(bits, type.width)
                                                       : bits & literal_mask(type.width);
    return bits == (extended & literal_mask(32 * spr_number_words(type)));
}

void spr_put_literal(spr_buffer *out, spr_number_type type, const uint32_t *words)
{
    uint64_t bits = literal_bits(type, words);
    if (type.kind == SPR_NUMBER_UNSIGNED) {
        spr_put_unsigned(out, bits);
        return;
    }
    if (type.kind == SPR_NUMBER_SIGNED) {
        spr_put_signed(out, (int64_t)literal_sign_extended(bits, type.width));
        return;
    }
    spr_float_format format = literal_format(type);
    uint64_t magnitude = bits & literal_mask(type.width - 1U);
    bool is_normal = magnitude >> format.fraction_bits && spr_float_is_finite(format, magnitude);
    spr_put(out, bits == magnitude ? "" : "-");
    if (type.width >= 32 && magnitude == 0) {
        spr_put_char(out, '0');
    } else if (type.width >= 32 && is_normal) {
        put_general_float(out, unpack_magnitude(format, magnitude), type.width == 32 ? 9 : 17);
    } else {
        put_hexadecimal_float(out, unpack_magnitude(format, magnitude));
    }
}
