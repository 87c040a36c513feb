/* Borrowed text, and comparing and copying short runs of bytes. */
#ifndef SPRIG_SUPPORT_TEXT_H
#define SPRIG_SUPPORT_TEXT_H

#include "support/compiler.h"

/** Bytes that someone else owns. They need not end in a NUL. */
typedef struct spr_text {
    const char *bytes;
    size_t length;
} spr_text;

/** The two arguments that `%.*s` takes. */
#define SPR_TEXT_ARGUMENTS(text) (int)(text).length, (text).bytes

static inline spr_text spr_text_of(const char *string)
{
    return (spr_text){string, strlen(string)};
}

/** Names and operand lists are mostly short, and then two loads of each side beat a call. */
static inline bool spr_memory_equal(const void *left, const void *right, size_t size)
{
    const char *mine = left;
    const char *theirs = right;
    if (size - 8 <= 8) {
        return memcmp(mine, theirs, 8) == 0 && memcmp(mine + size - 8, theirs + size - 8, 8) == 0;
    }
    if (size - 4 <= 4) {
        return memcmp(mine, theirs, 4) == 0 && memcmp(mine + size - 4, theirs + size - 4, 4) == 0;
    }
    return size == 0 || memcmp(mine, theirs, size) == 0;
}

/** Likewise for `memcpy`. Either side may be NULL if `size` is 0. */
static inline void spr_copy(void *target, const void *source, size_t size)
{
    char *to = target;
    const char *from = source;
    if (size - 8 <= 8) {
        memcpy(to, from, 8);
        memcpy(to + size - 8, from + size - 8, 8);
    } else if (size - 4 <= 4) {
        memcpy(to, from, 4);
        memcpy(to + size - 4, from + size - 4, 4);
    } else if (size > 0) {
        memcpy(to, from, size);
    }
}

static inline bool spr_text_equal(spr_text left, spr_text right)
{
    return left.length == right.length && spr_memory_equal(left.bytes, right.bytes, left.length);
}

static inline bool spr_text_is(spr_text text, const char *string)
{
    return text.length == strlen(string) && memcmp(text.bytes, string, strlen(string)) == 0;
}

static inline bool spr_text_starts_with(spr_text text, const char *prefix)
{
    size_t length = strlen(prefix);
    return text.length >= length && memcmp(text.bytes, prefix, length) == 0;
}

static inline spr_text spr_text_after(spr_text text, size_t skipped)
{
    return (spr_text){text.bytes + skipped, text.length - skipped};
}

static inline bool spr_is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static inline bool spr_is_letter(char character)
{
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z');
}

/** The top bit of each byte of `word` that is `byte`. Only the lowest of these bits is exact. */
static inline uint32_t spr_find_byte(uint32_t word, uint8_t byte)
{
    const uint32_t ones = 0x01010101;
    word ^= byte * ones;
    return (word - ones) & ~word & 0x80 * ones;
}

/** Appends a digit to a number, or returns false if that takes it past 64 bits. */
static inline bool spr_append_digit(uint64_t *number, unsigned radix, unsigned digit)
{
    if (spr_multiply_overflows(*number, radix, number)) {
        return false;
    }
    *number += digit;
    return *number >= digit;
}

#endif
