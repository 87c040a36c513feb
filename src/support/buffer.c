#include "support/buffer.h"

#include <stdio.h>

void spr_buffer_grow(spr_buffer *buffer, size_t extra)
{
    size_t capacity = buffer->capacity * 2 + extra + 256;
    buffer->bytes = spr_pool_resize(buffer->pool, buffer->bytes, capacity, 1);
    buffer->capacity = capacity;
}

SPR_RARE char *spr_write_large_number(char *at, uint64_t number)
{
    at = spr_write_number(at, number / SPR_SMALL_NUMBER_LIMIT);
    return spr_write_digits(at, spr_split_digits((uint32_t)(number % SPR_SMALL_NUMBER_LIMIT)), 0);
}

void spr_put_unsigned(spr_buffer *buffer, uint64_t number)
{
    const char *end = spr_write_number(spr_buffer_reserve(buffer, SPR_PADDING), number);
    buffer->length = (size_t)(end - buffer->bytes);
}

void spr_put_signed(spr_buffer *buffer, int64_t number)
{
    if (number < 0) {
        spr_put_char(buffer, '-');
    }
    spr_put_unsigned(buffer, number < 0 ? 0 - (uint64_t)number : (uint64_t)number);
}

void spr_put_hexadecimal(spr_buffer *buffer, uint64_t number, unsigned least_digits)
{
    unsigned count = least_digits;
    while (count < 16 && number >> (4 * count)) {
        count++;
    }
    while (count-- > 0) {
        spr_put_char(buffer, "0123456789ABCDEF"[(number >> (4 * count)) & 15]);
    }
}

void spr_put_format_list(spr_buffer *buffer, const char *format, va_list arguments)
{
    enum {
        USUAL_ROOM = 64
    };
    va_list first_try;
    va_copy(first_try, arguments);
    int length = vsnprintf(spr_buffer_reserve(buffer, USUAL_ROOM), USUAL_ROOM, format, first_try);
    va_end(first_try);
    if (length >= USUAL_ROOM) {
        size_t room = (size_t)length + 1;
        (void)vsnprintf(spr_buffer_reserve(buffer, room), room, format, arguments);
    }
    buffer->length += length > 0 ? (size_t)length : 0;
}

void spr_put_format(spr_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    spr_put_format_list(buffer, format, arguments);
    va_end(arguments);
}

spr_text spr_buffer_text(spr_buffer *buffer)
{
    *spr_buffer_reserve(buffer, 1) = '\0';
    return (spr_text){buffer->bytes, buffer->length};
}
