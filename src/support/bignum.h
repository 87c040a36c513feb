/* Just enough unsigned big-number arithmetic to convert between binary and decimal exactly. */
#ifndef SPRIG_SUPPORT_BIGNUM_H
#define SPRIG_SUPPORT_BIGNUM_H

#include "support/text.h"

/** Callers keep numbers below this many bits; `float.c` says why its own do. */
enum {
    SPR_BIGNUM_BITS = 4096
};

typedef struct spr_bignum {
    uint32_t count; /* The highest limb is not zero. */
    uint32_t limbs[SPR_BIGNUM_BITS / 32];
} spr_bignum;

void spr_bignum_set(spr_bignum *number, uint64_t value);
/** The low 64 bits. */
uint64_t spr_bignum_low(const spr_bignum *number);
int spr_bignum_bits(const spr_bignum *number);
void spr_bignum_multiply_add(spr_bignum *number, uint32_t factor, uint32_t addend);
/** Multiplies by `base` to the power of `exponent`. */
void spr_bignum_scale_up(spr_bignum *number, uint32_t base, int exponent);
/** Divides by `base` to the power of `exponent`, and says whether that left a remainder. */
bool spr_bignum_scale_down(spr_bignum *number, uint32_t base, int exponent);
/** Returns the remainder. */
uint32_t spr_bignum_divide(spr_bignum *number, uint32_t divisor);

#endif
