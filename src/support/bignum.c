#include "support/bignum.h"

#include <assert.h>

void spr_bignum_set(spr_bignum *number, uint64_t value)
{
    for (number->count = 0; value; value >>= 32) {
        number->limbs[number->count++] = (uint32_t)value;
    }
}

uint64_t spr_bignum_low(const spr_bignum *number)
{
    uint64_t high = number->count > 1 ? number->limbs[1] : 0;
    return high << 32 | (number->count > 0 ? number->limbs[0] : 0);
}

int spr_bignum_bits(const spr_bignum *number)
{
    if (number->count == 0) {
        return 0;
    }
    return (int)((number->count - 1) * 32 + spr_highest_bit(number->limbs[number->count - 1]) + 1);
}

void spr_bignum_multiply_add(spr_bignum *number, uint32_t factor, uint32_t addend)
{
    uint64_t carry = addend;
    for (uint32_t index = 0; index < number->count; index++) {
        carry += (uint64_t)number->limbs[index] * factor;
        number->limbs[index] = (uint32_t)carry;
        carry >>= 32;
    }
    if (carry) {
        assert(number->count < SPR_COUNT(number->limbs));
        number->limbs[number->count++] = (uint32_t)carry;
    }
}

uint32_t spr_bignum_divide(spr_bignum *number, uint32_t divisor)
{
    uint64_t remainder = 0;
    for (uint32_t index = number->count; index-- > 0;) {
        remainder = remainder << 32 | number->limbs[index];
        number->limbs[index] = (uint32_t)(remainder / divisor);
        remainder %= divisor;
    }
    while (number->count > 0 && number->limbs[number->count - 1] == 0) {
        number->count--;
    }
    return (uint32_t)remainder;
}

/* The largest power of `base` that fits a limb and that `exponent` can pay for. */
static uint32_t take_power(uint32_t base, int *exponent)
{
    uint64_t power = 1;
    for (; *exponent > 0 && power * base <= UINT32_MAX; --*exponent) {
        power *= base;
    }
    return (uint32_t)power;
}

void spr_bignum_scale_up(spr_bignum *number, uint32_t base, int exponent)
{
    while (exponent > 0) {
        spr_bignum_multiply_add(number, take_power(base, &exponent), 0);
    }
}

bool spr_bignum_scale_down(spr_bignum *number, uint32_t base, int exponent)
{
    bool is_inexact = false;
    while (exponent > 0) {
        is_inexact |= spr_bignum_divide(number, take_power(base, &exponent)) != 0;
    }
    return is_inexact;
}
