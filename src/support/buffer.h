/* A growable run of output bytes. */
#ifndef SPRIG_SUPPORT_BUFFER_H
#define SPRIG_SUPPORT_BUFFER_H

#include "support/pool.h"

#include <stdarg.h>

/** Set `pool` and zero the rest. */
typedef struct spr_buffer {
    spr_pool *pool;
    char *bytes;
    size_t length;
    size_t capacity;
} spr_buffer;

enum {
    SPR_PADDING = 32, /* A copy of this fixed size takes a few instructions and no call. */
    SPR_SMALL_NUMBER_LIMIT = 10000,
};

/** Some bytes of a buffer. */
typedef struct spr_run {
    uint32_t offset, length;
} spr_run;

void spr_buffer_grow(spr_buffer *buffer, size_t extra);

/** Where the next `extra` bytes go. The caller adds what it wrote to `length`. */
SPR_INLINE char *spr_buffer_reserve(spr_buffer *buffer, size_t extra)
{
    if (SPR_UNLIKELY(buffer->capacity - buffer->length <= extra)) {
        spr_buffer_grow(buffer, extra);
    }
    return buffer->bytes + buffer->length;
}

SPR_INLINE void spr_put_text(spr_buffer *buffer, spr_text text)
{
    char *at = spr_buffer_reserve(buffer, text.length);
    if (SPR_IS_CONSTANT(text.length)) {
        memcpy(at, text.bytes, text.length);
    } else {
        spr_copy(at, text.bytes, text.length);
    }
    buffer->length += text.length;
}

SPR_INLINE void spr_put(spr_buffer *buffer, const char *string)
{
    spr_put_text(buffer, spr_text_of(string));
}

SPR_INLINE void spr_put_char(spr_buffer *buffer, char character)
{
    *spr_buffer_reserve(buffer, 1) = character;
    buffer->length++;
}

/** Both sides must have SPR_PADDING bytes to spare. Returns the end of the copy. */
SPR_INLINE char *spr_copy_padded(char *target, const char *source, size_t length)
{
    memcpy(target, source, SPR_PADDING);
    for (size_t done = SPR_PADDING; SPR_UNLIKELY(done < length); done += SPR_PADDING) {
        memcpy(target + done, source + done, SPR_PADDING);
    }
    return target + length;
}

/** Copies a run of `texts`, which has SPR_PADDING bytes to spare. */
SPR_INLINE void spr_put_run(spr_buffer *buffer, const spr_buffer *texts, spr_run run)
{
    char *at = spr_buffer_reserve(buffer, (size_t)run.length + SPR_PADDING);
    buffer->length += run.length;
    spr_copy_padded(at, texts->bytes + run.offset, run.length);
}

/** Puts ", " before every item of a list but the first. */
SPR_INLINE void spr_put_separator(spr_buffer *buffer, size_t index)
{
    if (index > 0) {
        spr_put(buffer, ", ");
    }
}

/** The four digits of a small number, a byte each, with the first in the lowest. */
SPR_INLINE uint32_t spr_split_digits(uint32_t number)
{
    /* Both pairs of digits are split at once. */
    uint32_t hundreds = number / 100;
    uint32_t pairs = hundreds | (number - 100 * hundreds) << 16;
    uint32_t tens = (pairs * 103 >> 10) & 0x000F000F;
    return tens | (pairs - 10 * tens) << 8;
}

/** Stores four bytes. Returns the end of the digits that were not skipped. */
SPR_INLINE char *spr_write_digits(char *at, uint32_t digits, unsigned skipped)
{
    digits = (digits + 0x30303030) >> 8 * skipped;
    digits = SPR_IS_LITTLE_ENDIAN ? digits : spr_swap_bytes_32(digits);
    memcpy(at, &digits, sizeof digits);
    return at + 4 - skipped;
}

char *spr_write_large_number(char *at, uint64_t number);

/** Needs room for SPR_PADDING bytes. Returns the end of the digits. */
SPR_INLINE char *spr_write_number(char *at, uint64_t number)
{
    if (SPR_UNLIKELY(number >= SPR_SMALL_NUMBER_LIMIT)) {
        return spr_write_large_number(at, number);
    }
    uint32_t digits = spr_split_digits((uint32_t)number);
    return spr_write_digits(at, digits, spr_lowest_bit(digits | UINT32_C(1) << 24) / 8);
}

void spr_put_unsigned(spr_buffer *buffer, uint64_t number);
void spr_put_signed(spr_buffer *buffer, int64_t number);
/** Upper-case digits with no prefix, padded with zeros to `least_digits`. */
void spr_put_hexadecimal(spr_buffer *buffer, uint64_t number, unsigned least_digits);
SPR_PRINTF(2) void spr_put_format(spr_buffer *buffer, const char *format, ...);
void spr_put_format_list(spr_buffer *buffer, const char *format, va_list arguments);

/** The contents, followed by a NUL. Valid until the buffer next changes. */
spr_text spr_buffer_text(spr_buffer *buffer);

#endif
