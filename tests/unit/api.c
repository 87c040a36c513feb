/* The contract of the API's core: statuses, sinks, handles and running out of memory. */
#include "counted_heap.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <limits.h>
#include <sprig/sprig.h>
#include <stdlib.h>
#include <string.h>

static const char kernel[] =
    "spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {\n"
    "  spirv.func @twice(%x: i32) -> i32 \"None\" {\n"
    "    %one = spirv.Constant 1 : i32\n"
    "    %two = spirv.IAdd %one, %one : i32\n"
    "    %product = spirv.IMul %x, %two : i32\n"
    "    spirv.ReturnValue %product : i32\n"
    "  }\n"
    "}\n";
static const sprig_source kernel_source = {"kernel", kernel, sizeof kernel - 1};

typedef struct observer {
    counted_heap heap;
    int error_count;
    sprig_context *context;
    sprig_op root;
} observer;

static void count_error(void *user, const sprig_diagnostic *diagnostic)
{
    ((observer *)user)->error_count += diagnostic->severity == SPRIG_SEVERITY_ERROR;
}

static sprig_context *observed_context(observer *seen, long allocations)
{
    *seen = (observer){.heap.allocations_left = allocations};
    seen->context = sprig_context_create(&(sprig_options){reallocate_counting, count_error, seen});
    return seen->context;
}

/* An entry inside an entry, whose status is dropped: the outer one must still fail. */
static void print_after_pass(void *user, const char *pass)
{
    (void)pass;
    observer *seen = user;
    const char *text = NULL;
    (void)sprig_text_string(seen->context, seen->root, NULL, &text);
}

static sprig_status take_there_and_back(observer *seen, const char **text)
{
    sprig_context *context = seen->context;
    sprig_pipeline *pipeline = NULL;
    sprig_pipeline_options watching = {.after = print_after_pass, .user = seen};
    const uint32_t *words = NULL;
    size_t count = 0;
    sprig_op module;
    sprig_status status = sprig_text_parse(context, &kernel_source, &seen->root);
    status = status ? status : sprig_pipeline_create(context, &pipeline);
    status = status ? status : sprig_pipeline_parse(pipeline, "canonicalize,cse");
    status = status ? status : sprig_pipeline_run(context, seen->root, pipeline, &watching);
    status = status ? status : sprig_binary_words(context, seen->root, NULL, &words, &count);
    sprig_source binary = {"binary", words, count * sizeof *words};
    status = status ? status : sprig_binary_read(context, &binary, &module);
    return status ? status : sprig_text_string(context, module, NULL, text);
}

static void any_allocation_may_fail(void **state)
{
    (void)state;
    observer seen;
    for (long allocations = 0;; allocations++) {
        const char *text = NULL;
        sprig_context *context = observed_context(&seen, allocations);
        sprig_status status =
            context ? take_there_and_back(&seen, &text) : SPRIG_ERROR_OUT_OF_MEMORY;
        bool has_run_out = seen.heap.allocations_left < 0;
        assert_int_equal(status, has_run_out ? SPRIG_ERROR_OUT_OF_MEMORY : SPRIG_OK);
        if (!has_run_out) {
            assert_true(text && strstr(text, "spirv.Constant 2 : i32"));
        } else if (context) {
            assert_int_equal(sprig_op_verify(context, seen.root), SPRIG_ERROR_OUT_OF_MEMORY);
        }
        sprig_context_destroy(context);
        assert_int_equal(seen.heap.live_bytes, 0);
        assert_int_equal(seen.error_count, 0);
        if (!has_run_out) {
            return;
        }
    }
}

static void a_reset_context_is_as_new(void **state)
{
    (void)state;
    observer seen;
    const char *expected = NULL;
    sprig_context *first = observed_context(&seen, LONG_MAX);
    assert_int_equal(take_there_and_back(&seen, &expected), SPRIG_OK);
    long allocations = 0;
    for (bool has_run_out = true; has_run_out; allocations++) {
        observer again;
        const char *text = NULL;
        sprig_context *context = observed_context(&again, LONG_MAX);
        again.heap.allocations_left = allocations;
        has_run_out = sprig_context_reset(context) != SPRIG_OK ||
                      take_there_and_back(&again, &text) != SPRIG_OK;
        again.heap.allocations_left = LONG_MAX;
        assert_int_equal(sprig_context_reset(context), SPRIG_OK);
        assert_int_equal(take_there_and_back(&again, &text), SPRIG_OK);
        assert_string_equal(text, expected);
        assert_int_equal(sprig_context_reset(context), SPRIG_OK);
        assert_int_equal(sprig_op_verify(context, again.root), SPRIG_ERROR_INVALID_INPUT);
        sprig_context_destroy(context);
        assert_int_equal(again.heap.live_bytes, 0);
    }
    assert_true(allocations > 1);
    sprig_context_destroy(first);
}

static bool refuse_output(void *user, const void *bytes, size_t size)
{
    (void)user;
    (void)bytes;
    (void)size;
    return false;
}

static void a_refusing_sink_is_no_diagnostic(void **state)
{
    (void)state;
    observer seen;
    sprig_context *context = observed_context(&seen, -1);
    sprig_op root;
    sprig_sink sink = {refuse_output};
    assert_int_equal(sprig_text_parse(context, &kernel_source, &root), SPRIG_OK);
    assert_int_equal(sprig_text_print(context, root, NULL, &sink), SPRIG_ERROR_SINK);
    assert_int_equal(sprig_binary_write(context, root, NULL, &sink), SPRIG_ERROR_SINK);
    assert_int_equal(seen.error_count, 0);
    sprig_context_destroy(context);
}

static void each_misuse_is_one_diagnostic(void **state)
{
    (void)state;
    observer seen;
    sprig_context *context = observed_context(&seen, -1);
    sprig_op root;
    sprig_op found = {0};
    assert_int_equal(sprig_text_parse(context, &kernel_source, &root), SPRIG_OK);
    const sprig_status statuses[] = {
        sprig_op_verify(context, (sprig_op){0}),
        sprig_module_validate(context, (sprig_op){UINT32_MAX}, NULL),
        sprig_module_validate(context, root, &(sprig_target){"vulkan9"}),
        sprig_module_find(context, root, "absent", &found),
        sprig_passes_run(context, root, "absent"),
        sprig_binary_read(context, &kernel_source, &found),
        sprig_text_parse(context, &(sprig_source){0}, &found),
    };
    int count = sizeof statuses / sizeof *statuses;
    for (int index = 0; index < count; index++) {
        assert_int_equal(statuses[index], SPRIG_ERROR_INVALID_INPUT);
    }
    assert_int_equal(seen.error_count, count);
    assert_int_equal(found.index, 0);
    assert_int_equal(sprig_module_validate(context, root, NULL), SPRIG_OK);
    sprig_context_destroy(context);
}

static sprig_op first_op_of(const sprig_context *context, sprig_op root, sprig_opcode opcode)
{
    sprig_op op = root;
    while (op.index && sprig_op_opcode(context, op) != opcode) {
        op = sprig_op_walk(context, root, op);
    }
    return op;
}

static void an_inner_op_prints_with_the_names_of_its_function(void **state)
{
    (void)state;
    observer seen;
    sprig_context *context = observed_context(&seen, -1);
    sprig_op root;
    assert_int_equal(sprig_text_parse(context, &kernel_source, &root), SPRIG_OK);
    sprig_op op = first_op_of(context, root, SPRIG_OP_IMul);
    const char *text = NULL;
    assert_int_equal(sprig_text_string(context, op, NULL, &text), SPRIG_OK);
    assert_string_equal(text, "%1 = spirv.IMul %arg0, %0 : i32\n");
    sprig_context_destroy(context);
}

static void asking_for_a_name_again_takes_no_memory(void **state)
{
    (void)state;
    observer seen;
    sprig_context *context = observed_context(&seen, -1);
    sprig_op root;
    assert_int_equal(sprig_text_parse(context, &kernel_source, &root), SPRIG_OK);
    const char *name = sprig_op_name(context, root);
    size_t held = seen.heap.live_bytes;
    for (int count = 0; count < 1000; count++) {
        assert_ptr_equal(sprig_op_name(context, root), name);
    }
    assert_int_equal(seen.heap.live_bytes, held);
    sprig_context_destroy(context);
}

static void one_of_many_modules_is_verified_uncached_each_time(void **state)
{
    (void)state;
    observer seen;
    sprig_context *context = observed_context(&seen, -1);
    sprig_op roots[400];
    for (size_t index = 0; index < sizeof roots / sizeof *roots; index++) {
        assert_int_equal(sprig_text_parse(context, &kernel_source, &roots[index]), SPRIG_OK);
    }
    assert_int_equal(sprig_op_verify(context, roots[7]), SPRIG_OK);
    sprig_op product = first_op_of(context, roots[7], SPRIG_OP_IMul);
    sprig_builder *b = sprig_builder_create(context);
    sprig_set_operand(b, sprig_op_previous(context, product), 0, sprig_op_value(context, product));
    assert_int_equal(sprig_builder_finish(b), SPRIG_ERROR_INVALID_INPUT);
    sprig_context_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_allocation_may_fail),
        cmocka_unit_test(a_reset_context_is_as_new),
        cmocka_unit_test(a_refusing_sink_is_no_diagnostic),
        cmocka_unit_test(each_misuse_is_one_diagnostic),
        cmocka_unit_test(an_inner_op_prints_with_the_names_of_its_function),
        cmocka_unit_test(asking_for_a_name_again_takes_no_memory),
        cmocka_unit_test(one_of_many_modules_is_verified_uncached_each_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
