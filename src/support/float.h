/* Floating-point numbers as bit patterns, to and from text. All of it is integer arithmetic: it
 * rounds once, and depends on neither the locale nor the rounding mode of the host. */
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
