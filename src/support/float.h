/* Floating-point numbers as bit patterns, to and from text and doubles. All of it is integer
 * arithmetic: it rounds once, and depends on neither the locale nor the rounding mode of the host.
 */
#ifndef SPRIG_SUPPORT_FLOAT_H
#define SPRIG_SUPPORT_FLOAT_H

#include "support/buffer.h"

typedef struct spr_float_format {
    uint8_t exponent_bits;
    uint8_t fraction_bits;
    bool lacks_infinity; /* The top exponent holds numbers, and only all ones is NaN. */
} spr_float_format;

#define SPR_FLOAT_E4M3 ((spr_float_format){4, 3, true})
#define SPR_FLOAT_E5M2 ((spr_float_format){5, 2, false})
#define SPR_FLOAT_BRAIN ((spr_float_format){8, 7, false})
#define SPR_FLOAT_HALF ((spr_float_format){5, 10, false})
#define SPR_FLOAT_SINGLE ((spr_float_format){8, 23, false})
#define SPR_FLOAT_DOUBLE ((spr_float_format){11, 52, false})

/** In the order of SPIR-V's FPRoundingMode. */
typedef enum spr_rounding {
    SPR_ROUND_TO_EVEN,
    SPR_ROUND_TO_ZERO,
    SPR_ROUND_UP,
    SPR_ROUND_DOWN,
} spr_rounding;

static inline uint64_t spr_double_bits(double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double spr_double_of_bits(uint64_t bits)
{
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/** Exact. A NaN keeps its sign and payload. */
double spr_float_value(spr_float_format format, uint64_t bits);

/**
 * Rounds a number that is `value`, or lies just above or below it if `residual` is 1 or -1. A NaN
 * becomes quiet, and keeps as much of its payload as fits.
 */
uint64_t spr_float_round(spr_float_format format, double value, int residual,
                         spr_rounding rounding);

/** Rounds `magnitude` times two to the power of `exponent`. */
uint64_t spr_float_scaled(spr_float_format format, bool is_negative, uint64_t magnitude,
                          int exponent, spr_rounding rounding);

bool spr_float_is_denormal(spr_float_format format, uint64_t bits);

/** Converts `[-]digits[.digits][e[+-]digits]`, rounding to nearest and ties to even. */
uint64_t spr_float_from_text(spr_float_format format, spr_text text);

bool spr_float_is_finite(spr_float_format format, uint64_t bits);

/**
 * Writes the first of MLIR's three forms that reads back exactly: six digits with an exponent, all
 * the digits that the format needs, or the bits in hexadecimal. Returns false for the last.
 */
bool spr_put_float(spr_buffer *buffer, spr_float_format format, uint64_t bits);

/** Writes the fewest digits that read back exactly, always with a point. Returns as above. */
bool spr_put_float_shortest(spr_buffer *buffer, spr_float_format format, uint64_t bits);

#endif
