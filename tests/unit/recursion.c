#include "support/recursion.h"

#include <stdarg.h>

#include <cmocka.h>

/* A tree whose nodes are a height and a number. The lowest have no children. */
typedef struct tree_walk {
    spr_pool *pool;
    spr_recursion recursion;
    uint32_t (*width)(uint32_t height, uint32_t number);
    uint32_t failing_number;
    uint32_t level, calls, finished;
} tree_walk;

static uint32_t count_nodes(void *user, uint32_t height, uint32_t number)
{
    tree_walk *walk = user;
    uint32_t level = walk->level++;
    uint32_t count = 1;
    uint32_t width = height > 0 ? walk->width(height, number) : 0;
    for (uint32_t index = 0; index < width; index++) {
        walk->calls++;
        uint32_t below = spr_recurse(&walk->recursion, walk->pool, count_nodes, walk, height - 1,
                                     number * width + index);
        if (!below) {
            return 0;
        }
        assert_int_equal(walk->level, level + 1);
        count += below;
    }
    walk->level--;
    walk->finished++;
    return height == 0 && number == walk->failing_number ? 0 : count;
}

static uint32_t walk_tree(tree_walk *walk, uint32_t height)
{
    spr_heap heap = {spr_default_reallocate};
    walk->pool = spr_pool_create(&heap);
    walk->recursion.counters[0] = &walk->level;
    uint32_t count = count_nodes(walk, height, 0);
    spr_heap_release(&heap);
    return count;
}

static uint32_t chain(uint32_t height, uint32_t number)
{
    (void)height;
    (void)number;
    return 1;
}

/* One node far down has many children, each at the head of a chain. */
static uint32_t comb(uint32_t height, uint32_t number)
{
    (void)number;
    return height == 20 ? 2000 : 1;
}

static uint32_t stalked_binary_tree(uint32_t height, uint32_t number)
{
    (void)number;
    return height <= 14 ? 2 : 1;
}

static void each_call_finishes_once_and_few_are_repeated(void **state)
{
    (void)state;
    static const struct {
        uint32_t (*width)(uint32_t height, uint32_t number);
        uint32_t height, count;
    } trees[] = {{chain, 200000, 200001},
                 {comb, 100, 81 + 2000 * 20},
                 {stalked_binary_tree, 100, 86 + 32767}};
    for (size_t index = 0; index < SPR_COUNT(trees); index++) {
        tree_walk walk = {.width = trees[index].width, .failing_number = UINT32_MAX};
        assert_int_equal(walk_tree(&walk, trees[index].height), trees[index].count);
        assert_int_equal(walk.finished, trees[index].count);
        assert_true(walk.calls < 4 * trees[index].count);
    }
}

static void a_failure_ends_every_waiting_call(void **state)
{
    (void)state;
    tree_walk walk = {.width = comb, .failing_number = 3};
    assert_int_equal(walk_tree(&walk, 100), 0);
    assert_int_equal(walk.finished, 3 * 20 + 1);
    assert_null(walk.recursion.deep);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_call_finishes_once_and_few_are_repeated),
        cmocka_unit_test(a_failure_ends_every_waiting_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
