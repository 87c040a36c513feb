/* Single numbers, between text and memory. */
#include "run.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_NUMBER = 128,
};

/* Where the low `size` bytes of a uint64_t start. */
static size_t low_bytes(unsigned size)
{
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? sizeof(uint64_t) - size : 0;
}

void store_bits(unsigned char *place, unsigned size, uint64_t bits)
{
    memcpy(place, (unsigned char *)&bits + low_bytes(size), size);
}

uint64_t load_bits(const unsigned char *place, unsigned size)
{
    uint64_t bits = 0;
    memcpy((unsigned char *)&bits + low_bytes(size), place, size);
    return bits;
}

static double float_value(unsigned size, uint64_t bits)
{
    if (size == 2) {
        return sprig_half_to_double((uint16_t)bits);
    }
    float single = 0;
    double whole = 0;
    store_bits(size == 4 ? (unsigned char *)&single : (unsigned char *)&whole, size, bits);
    return size == 4 ? single : whole;
}

static bool parse_float(const char *text, unsigned size, uint64_t *bits)
{
    char *end = NULL;
    float single = strtof(text, NULL);
    double whole = strtod(text, &end);
    *bits = size == 2 ? sprig_half_from_double(whole)
                      : load_bits(size == 4 ? (void *)&single : (void *)&whole, size);
    bool has_overflowed = isinf(float_value(size, *bits)) && !strpbrk(text, "iI");
    return !*end && !has_overflowed;
}

static bool parse_integer(const char *text, unsigned size, uint64_t *bits)
{
    bool is_negative = *text == '-';
    const char *digits = text + (is_negative || *text == '+');
    char *end = NULL;
    errno = 0;
    uint64_t magnitude = strtoull(digits, &end, strpbrk(digits, "xX") ? 16 : 10);
    uint64_t most = UINT64_MAX >> (64 - 8 * size);
    *bits = (is_negative ? 0 - magnitude : magnitude) & most;
    return isdigit((unsigned char)*digits) && !*end && errno == 0 &&
           magnitude <= (is_negative ? most / 2 + 1 : most);
}

bool parse_number(const char *text, size_t length, run_number_type type, uint64_t *bits)
{
    char copy[LONGEST_NUMBER];
    if (length == 0 || length >= sizeof copy) {
        return false;
    }
    memcpy(copy, text, length);
    copy[length] = '\0';
    if (type.kind == SPRIG_SHAPE_BOOL) {
        *bits = strcmp(copy, "true") == 0 || strcmp(copy, "1") == 0;
        return *bits || strcmp(copy, "false") == 0 || strcmp(copy, "0") == 0;
    }
    return type.kind == SPRIG_SHAPE_FLOAT && type.size > 1 ? parse_float(copy, type.size, bits)
                                                           : parse_integer(copy, type.size, bits);
}

bool parse_count(const char *text, size_t length, uint64_t *count)
{
    return *text != '-' &&
           parse_number(text, length, (run_number_type){SPRIG_SHAPE_UNSIGNED, 4}, count);
}

/* With the fewest digits that read back as the same number. */
static void print_float(FILE *out, unsigned size, uint64_t bits)
{
    double value = float_value(size, bits);
    char text[40] = "nan";
    uint64_t read_back = ~bits;
    for (int digits = 1; digits <= 17 && read_back != bits && !isnan(value); digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, value);
        parse_float(text, size, &read_back);
    }
    if (strstr(text, "e+") && fabs(value) < 1e15) {
        (void)snprintf(text, sizeof text, "%.0f", value);
    }
    (void)fputs(text, out);
}

void print_number(FILE *out, run_number_type type, uint64_t bits)
{
    uint64_t sign = UINT64_C(1) << (8 * type.size - 1);
    if (type.kind == SPRIG_SHAPE_FLOAT && type.size > 1) {
        print_float(out, type.size, bits);
    } else if (type.kind == SPRIG_SHAPE_SIGNED) {
        (void)fprintf(out, "%" PRId64, (int64_t)((bits ^ sign) - sign));
    } else {
        (void)fprintf(out, "%" PRIu64, bits);
    }
}
