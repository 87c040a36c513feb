/* The built-in device through the C API. */
#include <sprig/sprig.h>

#include <fenv.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

/* Adds a specialization constant to each float. */
static const char adder[] = "OpCapability Shader\n"
                            "OpMemoryModel Logical GLSL450\n"
                            "OpEntryPoint GLCompute %main \"main\" %id %buffer\n"
                            "OpExecutionMode %main LocalSize 1 1 1\n"
                            "OpDecorate %id BuiltIn GlobalInvocationId\n"
                            "OpDecorate %addend SpecId 7\n"
                            "OpDecorate %floats ArrayStride 4\n"
                            "OpDecorate %block Block\n"
                            "OpMemberDecorate %block 0 Offset 0\n"
                            "OpDecorate %buffer DescriptorSet 0\n"
                            "OpDecorate %buffer Binding 0\n"
                            "%void = OpTypeVoid\n"
                            "%signature = OpTypeFunction %void\n"
                            "%uint = OpTypeInt 32 0\n"
                            "%float = OpTypeFloat 32\n"
                            "%triple = OpTypeVector %uint 3\n"
                            "%floats = OpTypeRuntimeArray %float\n"
                            "%block = OpTypeStruct %floats\n"
                            "%to_triple = OpTypePointer Input %triple\n"
                            "%to_block = OpTypePointer StorageBuffer %block\n"
                            "%to_float = OpTypePointer StorageBuffer %float\n"
                            "%zero = OpConstant %uint 0\n"
                            "%addend = OpSpecConstant %float 1\n"
                            "%id = OpVariable %to_triple Input\n"
                            "%buffer = OpVariable %to_block StorageBuffer\n"
                            "%main = OpFunction %void None %signature\n"
                            "%entry = OpLabel\n"
                            "%ids = OpLoad %triple %id\n"
                            "%index = OpCompositeExtract %uint %ids 0\n"
                            "%place = OpAccessChain %to_float %buffer %zero %index\n"
                            "%old = OpLoad %float %place\n"
                            "%sum = OpFAdd %float %old %addend\n"
                            "OpStore %place %sum\n"
                            "OpReturn\n"
                            "OpFunctionEnd\n";

typedef struct run_fixture {
    sprig_context *context;
    sprig_op module;
    char message[256];
    float numbers[4];
    sprig_argument buffer;
    sprig_run_options options;
} run_fixture;

static void keep_message(void *user, const sprig_diagnostic *diagnostic)
{
    run_fixture *fixture = user;
    (void)snprintf(fixture->message, sizeof fixture->message, "%s", diagnostic->message);
}

static int set_up(void **state)
{
    static run_fixture fixture;
    fixture = (run_fixture){
        .context = sprig_context_create(&(sprig_options){NULL, keep_message, &fixture}),
        .numbers = {1, 2, 3, 4},
        .buffer = {.bytes = fixture.numbers, .size = sizeof fixture.numbers, .name = "numbers"},
        .options = {.arguments = &fixture.buffer, .argument_count = 1, .groups = {4}},
    };
    *state = &fixture;
    sprig_source source = {.name = "adder", .bytes = adder, .size = strlen(adder)};
    return sprig_source_load(fixture.context, &source, NULL, &fixture.module) != SPRIG_OK;
}

static int tear_down(void **state)
{
    sprig_context_destroy(((run_fixture *)*state)->context);
    return 0;
}

static sprig_status run(const run_fixture *fixture)
{
    return sprig_module_run(fixture->context, fixture->module, &fixture->options);
}

static void specialization_lasts_for_one_run(void **state)
{
    run_fixture *fixture = *state;
    sprig_specialization sixteen = {7, 0x41800000};
    fixture->options.specializations = &sixteen;
    fixture->options.specialization_count = 1;
    assert_int_equal(run(fixture), SPRIG_OK);
    fixture->options.specialization_count = 0;
    assert_int_equal(run(fixture), SPRIG_OK);
    const float expected[] = {18, 19, 20, 21};
    assert_memory_equal(fixture->numbers, expected, sizeof expected);
}

static void a_fault_goes_to_the_callback(void **state)
{
    run_fixture *fixture = *state;
    fixture->options.groups[0] = 5;
    assert_int_equal(run(fixture), SPRIG_ERROR_INVALID_INPUT);
    assert_non_null(strstr(fixture->message, "offset 16 of 'numbers'"));
    fixture->options.argument_count = 0;
    assert_int_equal(run(fixture), SPRIG_ERROR_INVALID_INPUT);
    assert_non_null(strstr(fixture->message, "no argument is given for the binding 0.0"));
}

static void the_rounding_of_the_host_is_neither_used_nor_changed(void **state)
{
    run_fixture *fixture = *state;
    fixture->numbers[0] = 0x1p-30F;
    fesetround(FE_UPWARD);
    sprig_status status = run(fixture);
    int rounding = fegetround();
    fesetround(FE_TONEAREST);
    assert_int_equal(status, SPRIG_OK);
    assert_int_equal(rounding, FE_UPWARD);
    assert_true(fixture->numbers[0] == 1);
}

static void run_in_reverse(void *user, void (*work)(void *shared, uint32_t index), void *shared,
                           uint32_t count)
{
    *(uint32_t *)user = count;
    while (count-- > 0) {
        work(shared, count);
    }
}

static void each_workgroup_runs_once_when_spread(void **state)
{
    run_fixture *fixture = *state;
    uint32_t worker_count = 0;
    fixture->options.skips_checks = true;
    fixture->options.spread = run_in_reverse;
    fixture->options.thread_count = 3;
    fixture->options.user = &worker_count;
    assert_int_equal(run(fixture), SPRIG_OK);
    assert_int_equal(worker_count, 3);
    const float expected[] = {2, 3, 4, 5};
    assert_memory_equal(fixture->numbers, expected, sizeof expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(specialization_lasts_for_one_run, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_fault_goes_to_the_callback, set_up, tear_down),
        cmocka_unit_test_setup_teardown(the_rounding_of_the_host_is_neither_used_nor_changed,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(each_workgroup_runs_once_when_spread, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
