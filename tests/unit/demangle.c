/* The demangler for builtin names, and the patterns of the table that it feeds. */
#include "opencl/builtins.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

/* Spells a signature like "name(f32x4*, u32)". */
static void assert_demangles(const char *symbol, const char *expected)
{
    static const char *const classes[] = {"s", "u", "f", "b", "void", ""};
    spr_signature signature;
    assert_true(spr_demangle(spr_text_of(symbol), &signature));
    char text[512];
    int length = sprintf(text, "%.*s(", SPR_TEXT_ARGUMENTS(signature.name));
    for (uint32_t index = 0; index < signature.count; index++) {
        spr_mangled_type type = signature.parameters[index];
        length += sprintf(text + length, "%s%s", index ? ", " : "", classes[type.class]);
        if (type.width) {
            length += sprintf(text + length, "%u", type.width);
        } else if (type.class == SPR_MANGLED_NAMED) {
            length += sprintf(text + length, "%.*s", SPR_TEXT_ARGUMENTS(type.name));
        }
        if (type.lanes > 1) {
            length += sprintf(text + length, "x%u", type.lanes);
        }
        length += sprintf(text + length, "%.*s", type.indirection, "****");
    }
    sprintf(text + length, signature.is_variadic ? ", ...)" : ")");
    assert_string_equal(text, expected);
}

static void scalars_keep_their_signedness(void **state)
{
    (void)state;
    assert_demangles("_Z1fcahstijlm", "f(s8, s8, u8, s16, u16, s32, u32, s64, u64)");
    assert_demangles("_Z1fDhDF16_fdb", "f(f16, f16, f32, f64, b1)");
    assert_demangles("_Z12get_work_dimv", "get_work_dim()");
}

static void back_references_count_as_clang_does(void **state)
{
    (void)state;
    assert_demangles("_Z6remquoDv4_fS_PU3AS1Dv4_i", "remquo(f32x4, f32x4, s32x4*)");
    assert_demangles("_Z5fractDv16_DhPU3AS3S_", "fract(f16x16, f16x16*)");
    assert_demangles("_Z10ndrange_2DPKmS0_S0_", "ndrange_2D(u64*, u64*, u64*)");
    assert_demangles("_Z14enqueue_marker9ocl_queuejPU3AS4K12ocl_clkeventPU3AS4S0_",
                     "enqueue_marker(ocl_queue, u32, ocl_clkevent*, ocl_clkevent*)");
    assert_demangles("_Z1fPU3AS4VU7_AtomiciPU3AS4ii12memory_orderS4_12memory_scope",
                     "f(s32*, s32*, s32, memory_order, memory_order, memory_scope)");
    assert_demangles("_Z1f1a1b1c1d1e1f1g1h1i1j1k1lS9_SA_",
                     "f(a, b, c, d, e, f, g, h, i, j, k, l, k, l)");
}

static void a_private_pointee_may_count_or_not(void **state)
{
    (void)state;
    const char *expected = "f(s32*, s32*, s32, memory_order, memory_order)";
    assert_demangles("_Z1fPU3AS1VU7_AtomiciPii12memory_orderS4_", expected);
    assert_demangles("_Z1fPU3AS1VU7_AtomiciPii12memory_orderS3_", expected);
}

static void other_spellings_are_read(void **state)
{
    (void)state;
    assert_demangles("_Z12atomic_storePU3AS1VU7_AtomicDhS_", "atomic_store(f16*, f16)");
    assert_demangles("_Z6printfPU3AS2Kcz", "printf(s8*, ...)");
    assert_demangles("_Z3sinf.12", "sin(f32)");
    assert_demangles("__to_global", "__to_global()");
}

static void what_no_builtin_has_is_refused(void **state)
{
    (void)state;
    static const char *const symbols[] = {
        "_Z",          "_Z3sin",       "_Z9sinf",       "_Z99999999999999999999999sinf",
        "_Z3sinS_",    "_Z3sinDv0_f",  "_Z3sinDv999_f", "_Z3sinDv2_Dv2_f",
        "_Z3sinDv4_",  "_Z3sinPU9AS1", "_ZN2cl3sinEf",  "_Z3sinPPPPPPPPPPPPPPPPPPPPPPPPf",
        "_Z3sinIfET_", "_Z3sinzf",     "_Z3sinDv2_Pf",  "_Z1fiiiiiiiiiiiiiiiiiiiiiiiiiiiiii",
    };
    for (size_t index = 0; index < SPR_COUNT(symbols); index++) {
        spr_signature signature;
        assert_false(spr_demangle(spr_text_of(symbols[index]), &signature));
        assert_int_equal(signature.count, 0);
    }
}

/* Each prefix has a block of its own size, so that a sanitizer sees any read past its end. */
static void a_cut_name_is_not_read_past_its_end(void **state)
{
    (void)state;
    const char *symbol = "_Z1fPU3AS4VU7_AtomicDv16_DhS0_12memory_order";
    unsigned accepted = 0;
    for (size_t length = 2; length <= strlen(symbol); length++) {
        char *prefix = memcpy(malloc(length), symbol, length);
        spr_signature signature;
        accepted += spr_demangle((spr_text){prefix, length}, &signature);
        free(prefix);
    }
    assert_int_equal(accepted, 3);
}

static void a_name_gives_its_parts(void **state)
{
    (void)state;
    spr_name_parts parts;
    assert_non_null(spr_builtin_by_name(spr_text_of("convert_ushort16_sat_rtn"), &parts));
    assert_int_equal(parts.values[SPR_PART_CLASS], SPR_MANGLED_UNSIGNED);
    assert_int_equal(parts.values[SPR_PART_LANES], 16);
    assert_true(parts.values[SPR_PART_SATURATES]);
    assert_int_equal(parts.values[SPR_PART_ROUNDING], 1 + SPR_FPRoundingMode_RTN);

    assert_non_null(spr_builtin_by_name(spr_text_of("intel_convert_bfloat16_as_ushort"), &parts));
    assert_int_equal(parts.values[SPR_PART_LANES], 1);
    assert_null(spr_builtin_by_name(spr_text_of("convert_int5"), &parts));
    assert_null(spr_builtin_by_name(spr_text_of("convert_int_rte_sat"), &parts));
    assert_null(spr_builtin_by_name(spr_text_of("vload"), &parts));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scalars_keep_their_signedness),
        cmocka_unit_test(back_references_count_as_clang_does),
        cmocka_unit_test(a_private_pointee_may_count_or_not),
        cmocka_unit_test(other_spellings_are_read),
        cmocka_unit_test(what_no_builtin_has_is_refused),
        cmocka_unit_test(a_cut_name_is_not_read_past_its_end),
        cmocka_unit_test(a_name_gives_its_parts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
