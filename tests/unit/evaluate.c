/* The evaluator: rounding against the host's, and what it says of undefined and inexact results. */
#include "evaluate/evaluate.h"
#include "random.h"

#include <fenv.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

/* After the three above, which it needs. */
#include <cmocka.h>

static uint64_t single_bits(float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static uint64_t on_host(unsigned opcode, int rounding, const float operands[3])
{
    volatile float x = operands[0];
    volatile float y = operands[1];
    fesetround(rounding);
    volatile float result = opcode == SPR_OP_FAdd   ? x + y
                            : opcode == SPR_OP_FMul ? x * y
                            : opcode == SPR_OP_FDiv ? x / y
                                                    : fmaf(x, y, operands[2]);
    fesetround(FE_TONEAREST);
    return single_bits(result);
}

static void each_rounding_mode_agrees_with_the_host(void **state)
{
    (void)state;
    static const int host_modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
    static const uint16_t opcodes[] = {SPR_OP_FAdd, SPR_OP_FMul, SPR_OP_FDiv, SPR_OP_FmaKHR};
    uint64_t seed = 1;
    for (unsigned round = 0; round < 40000; round++) {
        float values[3];
        uint64_t bits[3];
        for (int index = 0; index < 3; index++) {
            uint64_t random = next_random(&seed);
            values[index] = ldexpf((float)((int32_t)random | 1), (int)((random >> 32) % 240) - 148);
            bits[index] = single_bits(values[index]);
        }
        spr_scalar_op op = {
            opcodes[round % 4], SPR_SCALAR_SINGLE, SPR_SCALAR_SINGLE, {(uint8_t)(round / 4 % 4)}};
        uint64_t expected = on_host(op.opcode, host_modes[op.controls.rounding], values);
        uint64_t in_lanes = 0;
        spr_lanes_function_for (&op)(&op, &in_lanes, &bits[0], &bits[1], &bits[2], 1);
        assert_int_equal(spr_scalar_apply(&op, bits[0], bits[1], bits[2]), expected);
        assert_int_equal(in_lanes, expected);
    }
}

static double towards_zero(unsigned opcode, double first, double second, double third)
{
    spr_scalar_op op = {
        (uint16_t)opcode, SPR_SCALAR_DOUBLE, SPR_SCALAR_DOUBLE, {SPR_ROUND_TO_ZERO}};
    return spr_double_of_bits(spr_scalar_apply(&op, spr_double_bits(first), spr_double_bits(second),
                                               spr_double_bits(third)));
}

static void doubles_are_truncated_at_both_ends_of_their_range(void **state)
{
    (void)state;
    assert_true(towards_zero(SPR_OP_FMul, 0x3p-1074, 0.5, 0) == 0x1p-1074);
    assert_true(towards_zero(SPR_OP_FDiv, 0x1p-1070, 0xAp-1070, 0) == 0x1.9999999999999p-4);
    assert_true(towards_zero(SPR_OP_FmaKHR, 0x1p-900, -0x1p-900, 1) == 0x1.fffffffffffffp-1);
    assert_true(towards_zero(SPR_OP_FMul, 0x1p1000, 0x1p1000, 0) == 0x1.fffffffffffffp1023);
    assert_true(towards_zero(SPR_OP_FmaKHR, 0x1p1023, 1, 0x1p1023) == 0x1.fffffffffffffp1023);
    assert_true(towards_zero(SPR_OP_FmaKHR, 0x1p1023, 2, -0x1p1023) == 0x1p1023);
}

static uint64_t converted(unsigned opcode, spr_scalar_type from, spr_scalar_type to, uint64_t bits)
{
    return spr_scalar_apply(&(spr_scalar_op){(uint16_t)opcode, from, to}, bits, bits, bits);
}

static void narrow_floats_round_once_and_keep_payloads(void **state)
{
    (void)state;
    /* Each lies just above a tie, and would become that tie on the way through a wider float. */
    assert_int_equal(converted(SPR_OP_FConvert, SPR_SCALAR_DOUBLE, SPR_SCALAR_HALF,
                               spr_double_bits(1 + 0x1p-11 + 0x1p-40)),
                     0x3C01);
    assert_int_equal(converted(SPR_OP_ConvertUToF, SPR_SCALAR_INTEGER(64), SPR_SCALAR_SINGLE,
                               UINT64_C(0x8000008000000001)),
                     0x5F000001);
    assert_int_equal(converted(SPR_OP_FConvert, SPR_SCALAR_SINGLE, SPR_SCALAR_HALF, 0xFFC02000),
                     0xFE01);
    assert_int_equal(converted(SPR_OP_FNegate, SPR_SCALAR_HALF, SPR_SCALAR_HALF, 0x7C01), 0xFC01);
    for (uint64_t half = 0; half <= UINT16_MAX; half++) {
        double value = spr_float_value(SPR_FLOAT_HALF, half);
        assert_int_equal(spr_float_round(SPR_FLOAT_HALF, value, 0, SPR_ROUND_UP),
                         isnan(value) ? half | 0x200 : half);
    }
}

static void results_say_how_far_they_hold(void **state)
{
    (void)state;
    sprig_context *context = spr_context_create(NULL);
    spr_node two = spr_number(context, SPR_TYPE_F32, single_bits(2));
    spr_node four = spr_number(context, SPR_TYPE_F32, single_bits(4));
    spr_node pair = spr_dense(context, spr_vector_type(context, SPR_TYPE_F32, 2), SPR_REFS(two));
    spr_evaluation how = {0};
    assert_int_equal(spr_evaluate(context, SPR_OP_FMul, SPR_TYPE_F32, SPR_REFS(two, two), &how),
                     four);
    assert_int_equal(how.precision, SPR_ROUNDED);
    assert_int_equal(spr_evaluate(context, SPR_OP_GL_Sqrt, SPR_TYPE_F32, SPR_REFS(four), &how),
                     two);
    assert_int_equal(how.precision, SPR_APPROXIMATE);
    assert_int_equal(spr_evaluate(context, SPR_OP_Dot, SPR_TYPE_F32, SPR_REFS(pair, pair), &how),
                     spr_number(context, SPR_TYPE_F32, single_bits(8)));
    assert_int_equal(how.precision, SPR_APPROXIMATE);
    assert_int_equal(
        spr_evaluate(context, SPR_OP_GL_FClamp, SPR_TYPE_F32, SPR_REFS(two, four, two), NULL), 0);
    assert_int_equal(
        spr_evaluate(context, SPR_OP_SDiv, SPR_TYPE_I32,
                     SPR_REFS(spr_i32(context, 0x80000000), spr_i32(context, UINT32_MAX)), NULL),
        0);
    assert_int_equal(spr_evaluate(context, SPR_OP_VectorExtractDynamic, SPR_TYPE_F32,
                                  SPR_REFS(pair, spr_i32(context, 2)), NULL),
                     0);
    spr_context_destroy(context);
}

static void a_long_chain_of_specialization_constants_has_a_default(void **state)
{
    (void)state;
    sprig_context *context = spr_context_create(NULL);
    spr_op first =
        spr_op_create(context, SPR_OP_SpecConstant, SPR_TYPE_I32, SPR_REFS(spr_i32(context, 1)));
    spr_ref last = spr_symbol_ref(first);
    for (int link = 0; link < 100000; link++) {
        last = spr_symbol_ref(
            spr_op_create(context, SPR_OP_SpecConstantOp, SPR_TYPE_I32,
                          SPR_REFS(SPR_LITERAL(SPR_OP_IAdd), last, spr_symbol_ref(first))));
    }
    spr_defaults defaults = {context, context->pool};
    assert_int_equal(spr_default_integer(&defaults, last), 100001);
    spr_defaults given = {context, context->pool};
    spr_override_default(&given, first, spr_i32(context, 2));
    assert_int_equal(spr_default_integer(&given, last), 200002);
    spr_context_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rounding_mode_agrees_with_the_host),
        cmocka_unit_test(doubles_are_truncated_at_both_ends_of_their_range),
        cmocka_unit_test(narrow_floats_round_once_and_keep_payloads),
        cmocka_unit_test(results_say_how_far_they_hold),
        cmocka_unit_test(a_long_chain_of_specialization_constants_has_a_default),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
