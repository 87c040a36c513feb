/* Floats to and from text, and the scans of text that have two versions. */
#include "random.h"
#include "support/float.h"
#include "support/scan.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

typedef bool (*float_writer)(spr_buffer *buffer, spr_float_format format, uint64_t bits);

static const char *written(void **state, float_writer write, spr_float_format format, uint64_t bits)
{
    spr_buffer *buffer = *state;
    buffer->length = 0;
    write(buffer, format, bits);
    return spr_buffer_text(buffer).bytes;
}

static uint64_t parsed(spr_float_format format, const char *text)
{
    return text[0] == '0' && text[1] == 'x' ? strtoull(text, NULL, 16)
                                            : spr_float_from_text(format, spr_text_of(text));
}

static void check_round_trip(void **state, spr_float_format format, uint64_t bits)
{
    assert_int_equal(parsed(format, written(state, spr_put_float, format, bits)), bits);
    assert_int_equal(parsed(format, written(state, spr_put_float_shortest, format, bits)), bits);
}

static void every_small_float_reads_back(void **state)
{
    for (uint64_t bits = 0; bits <= UINT16_MAX; bits++) {
        check_round_trip(state, SPR_FLOAT_HALF, bits);
        check_round_trip(state, SPR_FLOAT_BRAIN, bits);
        check_round_trip(state, bits & 256 ? SPR_FLOAT_E4M3 : SPR_FLOAT_E5M2, bits & 255);
    }
}

static void random_large_floats_read_back(void **state)
{
    uint64_t seed = 1;
    for (int round = 0; round < 10000; round++) {
        check_round_trip(state, SPR_FLOAT_SINGLE, (uint32_t)next_random(&seed));
        check_round_trip(state, SPR_FLOAT_DOUBLE, next_random(&seed) >> round % 16);
    }
}

static void reading_agrees_with_the_c_library(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int round = 0; round < 20000; round++) {
        char text[80];
        unsigned whole = (unsigned)(next_random(&seed) % 1000);
        unsigned long long fraction = next_random(&seed) >> round % 60;
        int range = round % 2 ? 50 : 330;
        (void)snprintf(text, sizeof text, "%u.%llue%d", whole, fraction,
                       (int)(next_random(&seed) % (2U * range)) - range);
        union {
            double wide;
            float narrow;
            uint64_t wide_bits;
            uint32_t narrow_bits;
        } expected = {.wide = strtod(text, NULL)};
        assert_int_equal(parsed(SPR_FLOAT_DOUBLE, text), expected.wide_bits);
        expected.narrow = strtof(text, NULL);
        assert_int_equal(parsed(SPR_FLOAT_SINGLE, text), expected.narrow_bits);
    }
}

/* These take the path that needs no big number, up to the edge of what it can hold. */
static void short_decimals_agree_with_the_c_library(void **state)
{
    (void)state;
    uint64_t seed = 5;
    for (unsigned round = 0; round < 40000; round++) {
        char text[40];
        uint64_t digits = next_random(&seed) >> round % 64;
        (void)snprintf(text, sizeof text, "%llue%d", (unsigned long long)digits,
                       (int)(round % 61) - 30);
        float single = strtof(text, NULL);
        uint32_t bits = 0;
        memcpy(&bits, &single, sizeof bits);
        assert_int_equal(spr_float_from_text(SPR_FLOAT_SINGLE, spr_text_of(text)), bits);
        assert_int_equal(spr_float_from_text(SPR_FLOAT_DOUBLE, spr_text_of(text)),
                         spr_double_bits(strtod(text, NULL)));
    }
}

static void integers_agree_with_the_c_library(void **state)
{
    spr_buffer *buffer = *state;
    uint64_t seed = 6;
    for (uint64_t round = 0; round < 30000; round++) {
        char text[24];
        uint64_t number = round <= 20000 ? round : next_random(&seed) >> round % 64;
        (void)snprintf(text, sizeof text, "%llu", (unsigned long long)number);
        buffer->length = 0;
        spr_put_unsigned(buffer, number);
        assert_string_equal(spr_buffer_text(buffer).bytes, text);
    }
}

static void reading_rounds_once(void **state)
{
    (void)state;
    /* Halfway between two halves, and a hair above, which a double would round away. */
    assert_int_equal(parsed(SPR_FLOAT_HALF, "1.00048828125"), 0x3C00);
    assert_int_equal(parsed(SPR_FLOAT_HALF, "1.00048828125000000000000001"), 0x3C01);
    assert_int_equal(parsed(SPR_FLOAT_HALF, "65519.9"), 0x7BFF);
    assert_int_equal(parsed(SPR_FLOAT_HALF, "65520.0"), 0x7C00);
    assert_int_equal(parsed(SPR_FLOAT_SINGLE, "-1.0e-99999999999"), 0x80000000);
}

static void floats_take_the_first_form_that_is_exact(void **state)
{
    assert_string_equal(written(state, spr_put_float, SPR_FLOAT_SINGLE, 0x3FC00000),
                        "1.500000e+00");
    assert_string_equal(written(state, spr_put_float, SPR_FLOAT_SINGLE, 0x80000000),
                        "-0.000000e+00");
    assert_string_equal(written(state, spr_put_float, SPR_FLOAT_SINGLE, 0x40490FDB), "3.14159274");
    assert_string_equal(written(state, spr_put_float, SPR_FLOAT_SINGLE, 0x4B800000), "0x4B800000");
    assert_string_equal(written(state, spr_put_float, SPR_FLOAT_SINGLE, 0x7FC00123), "0x7FC00123");
    assert_string_equal(written(state, spr_put_float, SPR_FLOAT_HALF, 0x2E66), "9.997550e-02");
}

static void floats_for_people_are_short(void **state)
{
    assert_string_equal(written(state, spr_put_float_shortest, SPR_FLOAT_SINGLE, 0x3DCCCCCD),
                        "0.1");
    assert_string_equal(written(state, spr_put_float_shortest, SPR_FLOAT_SINGLE, 0x4B800000),
                        "16777216.0");
    assert_string_equal(written(state, spr_put_float_shortest, SPR_FLOAT_SINGLE, 1), "1.0e-45");
    assert_string_equal(written(state, spr_put_float_shortest, SPR_FLOAT_HALF, 0x2E66), "0.1");
}

static void fast_scans_agree_with_portable_ones(void **state)
{
    (void)state;
    static const char *const alphabets[] = {"azAZ09_$.", "<<>>x=", "        "};
    uint64_t seed = 3;
    for (unsigned round = 0; round < 30000; round++) {
        char text[128] = {0};
        const char *alphabet = alphabets[round % SPR_COUNT(alphabets)];
        for (size_t index = 0; index < 64; index++) {
            uint64_t roll = next_random(&seed) >> 8;
            text[index] =
                (char)(roll % 24 ? alphabet[roll / 24 % strlen(alphabet)] : (char)(roll >> 20));
        }
        assert_ptr_equal(spr_word_end(text), spr_word_end_portable(text));
        assert_ptr_equal(spr_spaces_end(text), spr_spaces_end_portable(text));
        assert_int_equal(spr_find_gaps(text), spr_find_gaps_portable(text));
        text[0] = '<';
        assert_ptr_equal(spr_angles_end(text), spr_angles_end_portable(text));
    }
}

static void digits_are_scanned_up_to_any_other_byte(void **state)
{
    (void)state;
    uint64_t seed = 4;
    for (unsigned round = 0; round < 9 * 256; round++) {
        char text[16] = {0};
        for (unsigned index = 0; index < round % 9; index++) {
            text[index] = (char)('0' + (next_random(&seed) >> 8) % 10);
        }
        text[round % 9] = (char)(round / 9);
        size_t expected = strspn(text, "0123456789");
        uint32_t value = 0;
        assert_int_equal(spr_scan_digits(text, &value), expected < 8 ? expected : 8);
        if (expected > 0 && expected < 8) {
            assert_int_equal(value, strtoul(text, NULL, 10));
        }
    }
}

int main(void)
{
    spr_heap heap = {.reallocate = spr_default_reallocate};
    spr_buffer buffer = {.pool = spr_pool_create(&heap)};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(every_small_float_reads_back, &buffer),
        cmocka_unit_test_prestate(random_large_floats_read_back, &buffer),
        cmocka_unit_test(reading_agrees_with_the_c_library),
        cmocka_unit_test(short_decimals_agree_with_the_c_library),
        cmocka_unit_test_prestate(integers_agree_with_the_c_library, &buffer),
        cmocka_unit_test(reading_rounds_once),
        cmocka_unit_test_prestate(floats_take_the_first_form_that_is_exact, &buffer),
        cmocka_unit_test_prestate(floats_for_people_are_short, &buffer),
        cmocka_unit_test(fast_scans_agree_with_portable_ones),
        cmocka_unit_test(digits_are_scanned_up_to_any_other_byte),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    spr_heap_release(&heap);
    return failures;
}
