/* The few things that sprig asks of GCC and Clang beyond C11. */
#ifndef SPRIG_SUPPORT_COMPILER_H
#define SPRIG_SUPPORT_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define SPR_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define SPR_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define SPR_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
/** Keeps a rare path out of the hot function that calls it. */
#define SPR_RARE __attribute__((noinline))
#define SPR_INLINE static inline __attribute__((always_inline))

#define SPR_COUNT(array) (sizeof(array) / sizeof((array)[0]))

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

/** Starts to load what lies some way past `address`, which may be past the end of its array. */
static inline void spr_prefetch_ahead(const void *address)
{
    enum {
        DISTANCE = 16 * 1024
    };
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not leave its array. */
    __builtin_prefetch((const void *)((uintptr_t)address + DISTANCE));
}

static inline uint64_t spr_load_little_endian(const void *bytes)
{
    uint64_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? word : __builtin_bswap64(word);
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

#endif
