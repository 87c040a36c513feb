/* Scans of padded text, sixteen bytes at a time where the processor can. Each has a portable twin
 * that says what it does, and that the tests hold it to. */
#ifndef SPRIG_SUPPORT_SCAN_H
#define SPRIG_SUPPORT_SCAN_H

#include "support/characters.h"

#ifdef SPR_HAS_SSE2
#include <emmintrin.h>
#endif

static inline const char *spr_word_end_portable(const char *at)
{
    while (spr_character_is(*at, SPR_CHARACTER_IN_WORD)) {
        at++;
    }
    return at;
}

static inline const char *spr_spaces_end_portable(const char *at)
{
    while (*at == ' ') {
        at++;
    }
    return at;
}

/** Past the '>' that matches the '<' at `at`, or at the first control character before it. */
static inline const char *spr_angles_end_portable(const char *at)
{
    for (int depth = 0; (unsigned char)*at >= ' '; at++) {
        depth += (*at == '<') - (*at == '>');
        if (depth == 0) {
            return at + 1;
        }
    }
    return at;
}

enum {
    SPR_GAP_WINDOW = 64
};

/** A bit for each byte of a window that is a blank, a control character or not ASCII. */
static inline uint64_t spr_find_gaps_portable(const char *window)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t gaps = 0;
    for (unsigned at = 0; at < SPR_GAP_WINDOW; at += 8) {
        uint64_t bytes = spr_load_little_endian(window + at);
        uint64_t tops = (~((bytes | 0x80 * ones) - '!' * ones) | bytes) & 0x80 * ones;
        gaps |= (tops * UINT64_C(0x0002040810204081) >> 56) << at; /* Gathers the eight bits. */
    }
    return gaps;
}

/** How many digits there are at `at`, up to 8; and their value, if there are 1 to 7. */
SPR_INLINE unsigned spr_scan_digits(const char *at, uint32_t *value)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t digits = spr_load_little_endian(at) ^ '0' * ones;
    uint64_t others = (digits | (digits + (0x80 - 10) * ones)) & 0x80 * ones;
    unsigned length = others ? spr_lowest_bit(others) / 8 : 8;
    /* Neighbours are joined into pairs, the pairs into fours, and those into one. */
    digits <<= (0 - 8 * length) % 64;
    digits = (digits * (10 << 8 | 1)) >> 8 & UINT64_C(0x00FF00FF00FF00FF);
    digits = (digits * (100 << 16 | 1)) >> 16 & UINT64_C(0x0000FFFF0000FFFF);
    *value = (uint32_t)((digits * (UINT64_C(10000) << 32 | 1)) >> 32);
    return length;
}

enum {
    SPR_PREFIX_WORDS = 3
};

/** Loads the words, with zeros in place of the bytes from `length` on. */
SPR_INLINE void spr_load_prefix(uint64_t words[SPR_PREFIX_WORDS], const char *at, size_t length)
{
    static const uint64_t masks[2 * SPR_PREFIX_WORDS] = {UINT64_MAX, UINT64_MAX, UINT64_MAX};
    const char *mask = (const char *)(masks + SPR_PREFIX_WORDS) - length;
    SPR_UNROLL
    for (size_t index = 0; index < SPR_PREFIX_WORDS; index++) {
        uint64_t kept = 0;
        memcpy(&words[index], at + 8 * index, 8);
        memcpy(&kept, mask + 8 * index, 8);
        words[index] &= kept;
    }
}

#ifdef SPR_HAS_SSE2

SPR_INLINE __m128i spr_load_bytes(const char *at)
{
    return _mm_loadu_si128((const __m128i *)(const void *)at);
}

SPR_INLINE __m128i spr_bytes_equal(__m128i bytes, char character)
{
    return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(character));
}

SPR_INLINE __m128i spr_bytes_within(__m128i bytes, char low, char high)
{
    __m128i offset = _mm_sub_epi8(bytes, _mm_set1_epi8(low));
    return _mm_cmpeq_epi8(_mm_min_epu8(offset, _mm_set1_epi8((char)(high - low))), offset);
}

SPR_INLINE const char *spr_word_end(const char *at)
{
    for (;; at += 16) {
        __m128i bytes = spr_load_bytes(at);
        __m128i letters = spr_bytes_within(_mm_or_si128(bytes, _mm_set1_epi8(0x20)), 'a', 'z');
        __m128i marks =
            _mm_or_si128(_mm_or_si128(spr_bytes_equal(bytes, '_'), spr_bytes_equal(bytes, '$')),
                         spr_bytes_equal(bytes, '.'));
        __m128i inside =
            _mm_or_si128(_mm_or_si128(letters, marks), spr_bytes_within(bytes, '0', '9'));
        unsigned outside = (unsigned)_mm_movemask_epi8(inside) ^ 0xFFFF;
        if (SPR_LIKELY(outside)) {
            return at + spr_lowest_bit(outside);
        }
    }
}

SPR_INLINE const char *spr_spaces_end(const char *at)
{
    for (;; at += 16) {
        unsigned others =
            (unsigned)_mm_movemask_epi8(spr_bytes_equal(spr_load_bytes(at), ' ')) ^ 0xFFFF;
        if (SPR_LIKELY(others)) {
            return at + spr_lowest_bit(others);
        }
    }
}

SPR_INLINE const char *spr_angles_end(const char *at)
{
    for (int depth = 0;; at += 16) {
        __m128i bytes = spr_load_bytes(at);
        __m128i angles = spr_bytes_equal(_mm_or_si128(bytes, _mm_set1_epi8('<' ^ '>')), '>');
        unsigned stops =
            (unsigned)_mm_movemask_epi8(_mm_or_si128(angles, spr_bytes_within(bytes, 0, ' ' - 1)));
        for (; stops; stops &= stops - 1) {
            const char *stop = at + spr_lowest_bit(stops);
            depth += *stop == '<' ? 1 : -1;
            if (depth == 0 || *stop < ' ') {
                return stop + (*stop == '>');
            }
        }
    }
}

SPR_INLINE uint64_t spr_find_gaps(const char *window)
{
    uint64_t gaps = 0;
    SPR_UNROLL
    for (unsigned at = 0; at < SPR_GAP_WINDOW; at += 16) {
        __m128i below = _mm_cmplt_epi8(spr_load_bytes(window + at), _mm_set1_epi8('!'));
        gaps |= (uint64_t)_mm_movemask_epi8(below) << at; /* The bytes are signed. */
    }
    return gaps;
}

#else
#define spr_find_gaps spr_find_gaps_portable
#define spr_word_end spr_word_end_portable
#define spr_spaces_end spr_spaces_end_portable
#define spr_angles_end spr_angles_end_portable
#endif

#endif
