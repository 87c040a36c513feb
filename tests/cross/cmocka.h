/* As much of cmocka's interface as the unit tests use, for platforms that Debian has no build of it
 * for. The first failure ends the program. */
#ifndef SPRIG_TESTS_CROSS_CMOCKA_H
#define SPRIG_TESTS_CROSS_CMOCKA_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct CMUnitTest {
    const char *name;
    void (*test_func)(void **state);
    int (*set_up)(void **state);
    int (*tear_down)(void **state);
    void *initial_state;
};

/* clang-format off */
#define cmocka_unit_test(test) {#test, test}
#define cmocka_unit_test_prestate(test, state) {#test, test, NULL, NULL, state}
#define cmocka_unit_test_setup_teardown(test, set_up, tear_down) {#test, test, set_up, tear_down}
/* clang-format on */

#define test_calloc calloc
#define test_free free
#define print_message(...) (void)printf(__VA_ARGS__)
#define print_error(...) (void)fprintf(stderr, __VA_ARGS__)
#define fail_msg(...) \
    (print_error("%s:%d: ", __FILE__, __LINE__), print_error(__VA_ARGS__), exit(1))

#define assert_true(claim) ((claim) ? (void)0 : fail_msg("not true: %s\n", #claim))
#define assert_false(claim) assert_true(!(claim))
#define assert_null(pointer) assert_true((pointer) == NULL)
#define assert_non_null(pointer) assert_true((pointer) != NULL)
#define assert_ptr_equal(left, right) assert_true((const void *)(left) == (const void *)(right))
#define assert_int_equal(left, right) assert_true((uintmax_t)(left) == (uintmax_t)(right))
#define assert_int_not_equal(left, right) assert_true((uintmax_t)(left) != (uintmax_t)(right))
#define assert_in_range(value, least, most) \
    assert_true((uintmax_t)(value) - (uintmax_t)(least) <= (uintmax_t)(most) - (uintmax_t)(least))
#define assert_string_equal(left, right) assert_true(strcmp(left, right) == 0)
#define assert_memory_equal(left, right, size) assert_true(memcmp(left, right, size) == 0)

static inline int run_test_group(const struct CMUnitTest *tests, size_t count,
                                 int (*set_up)(void **), int (*tear_down)(void **))
{
    void *shared = NULL;
    assert_false(set_up && set_up(&shared));
    for (const struct CMUnitTest *test = tests; test < tests + count; test++) {
        void *state = test->initial_state ? test->initial_state : shared;
        print_error("%s\n", test->name);
        assert_false(test->set_up && test->set_up(&state));
        test->test_func(&state);
        assert_false(test->tear_down && test->tear_down(&state));
    }
    return tear_down ? tear_down(&shared) : 0;
}

#define cmocka_run_group_tests(tests, set_up, tear_down) \
    run_test_group(tests, sizeof(tests) / sizeof *(tests), set_up, tear_down)

#endif
