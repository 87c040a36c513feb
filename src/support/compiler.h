/* All that the library asks of GCC and Clang beyond C11. Another compiler needs only this file. */
#ifndef SPRIG_SUPPORT_COMPILER_H
#define SPRIG_SUPPORT_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define SPR_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define SPR_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#ifdef __MINGW32__ /* In C11 it brings a printf of its own, but checks formats for Microsoft's. */
#define SPR_PRINTF(format_index) \
    __attribute__((format(gnu_printf, format_index, (format_index) + 1)))
#else
#define SPR_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#endif
/** Keeps a rare path out of the hot function that calls it. */
#define SPR_RARE __attribute__((noinline))
#define SPR_INLINE static inline __attribute__((always_inline))
/** Before a hot loop of a few fixed steps, which -O2 would leave rolled. */
#define SPR_UNROLL _Pragma("GCC unroll 16")
#define SPR_MAYBE_UNUSED __attribute__((unused))
/** Whether the compiler knows the value, once it has inlined. It may always say no. */
#define SPR_IS_CONSTANT(value) __builtin_constant_p(value)
#define SPR_IS_LITTLE_ENDIAN (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)

/** For a file that reads no argument after a `longjmp`, which GCC cannot tell. */
#ifdef __clang__
#define SPR_ALLOW_CLOBBERED_ARGUMENTS
#else
#define SPR_ALLOW_CLOBBERED_ARGUMENTS _Pragma("GCC diagnostic ignored \"-Wclobbered\"")
#endif

#ifdef __SSE2__
#define SPR_HAS_SSE2
#endif

#define SPR_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/** `bits` must not be 0, here and in `spr_highest_bit`. */
SPR_INLINE unsigned spr_lowest_bit(uint64_t bits)
{
    return (unsigned)__builtin_ctzll(bits);
}

SPR_INLINE unsigned spr_highest_bit(uint64_t bits)
{
    return 63 - (unsigned)__builtin_clzll(bits);
}

SPR_INLINE unsigned spr_count_bits(uint64_t bits)
{
    return (unsigned)__builtin_popcountll(bits);
}

SPR_INLINE uint32_t spr_swap_bytes_32(uint32_t word)
{
    return __builtin_bswap32(word);
}

SPR_INLINE uint64_t spr_swap_bytes_64(uint64_t word)
{
    return __builtin_bswap64(word);
}

SPR_INLINE bool spr_multiply_overflows(uint64_t left, uint64_t right, uint64_t *product)
{
    return __builtin_mul_overflow(left, right, product);
}

SPR_INLINE void spr_prefetch(const void *address)
{
    __builtin_prefetch(address);
}

/** Starts to load what lies some way past `address`, which may be past the end of its array. */
static inline void spr_prefetch_ahead(const void *address)
{
    enum {
        DISTANCE = 16 * 1024
    };
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not leave its array. */
    spr_prefetch((const void *)((uintptr_t)address + DISTANCE));
}

static inline uint64_t spr_load_little_endian(const void *bytes)
{
    uint64_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return SPR_IS_LITTLE_ENDIAN ? word : spr_swap_bytes_64(word);
}

#endif
