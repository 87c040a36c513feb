/* Pools, arrays, maps, buffers and suggestions. */
#include "support/array.h"
#include "support/buffer.h"
#include "support/map.h"
#include "support/sparse.h"
#include "support/suggest.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

typedef struct fixture {
    spr_heap heap;
    spr_pool *pool;
    size_t bytes_held;
} fixture;

static void *reallocate_counting(void *user, void *block, size_t old_size, size_t new_size)
{
    ((fixture *)user)->bytes_held += new_size - old_size;
    return spr_default_reallocate(NULL, block, old_size, new_size);
}

static int set_up(void **state)
{
    fixture *test = *state = test_calloc(1, sizeof *test);
    test->heap = (spr_heap){.reallocate = reallocate_counting, .user = test};
    test->pool = spr_pool_create(&test->heap);
    return 0;
}

/* Whatever a test took, releasing the heap gives back, with the sizes that were asked for. */
static int tear_down(void **state)
{
    fixture *test = *state;
    spr_heap_release(&test->heap);
    size_t leaked = test->bytes_held;
    test_free(test);
    return leaked != 0;
}

static void taken_bytes_never_move(void **state)
{
    fixture *test = *state;
    const char *copies[2000];
    for (size_t index = 0; index < SPR_COUNT(copies); index++) {
        copies[index] = spr_pool_copy(test->pool, "abcdefghijklmnopqrstuvwxyz", index % 27);
        spr_pool_take(test->pool, index * 7 % 5000);
    }
    for (size_t index = 0; index < SPR_COUNT(copies); index++) {
        assert_int_equal(strlen(copies[index]), index % 27);
        assert_int_equal((uintptr_t)copies[index] % 8, 0);
    }
}

static void blocks_keep_their_bytes_while_others_come_and_go(void **state)
{
    fixture *test = *state;
    unsigned char *blocks[37] = {0};
    size_t sizes[SPR_COUNT(blocks)] = {0};
    for (size_t turn = 0; turn < 3000; turn++) {
        size_t index = turn * 11 % SPR_COUNT(blocks);
        size_t size = 1 + turn * 7919 % ((size_t)1 << turn % 16);
        if (turn % 5 == 0) {
            spr_pool_free(test->pool, blocks[index]);
            blocks[index] = NULL;
            sizes[index] = 0;
        }
        blocks[index] = spr_pool_resize(test->pool, blocks[index], size, 1);
        size_t kept = 0;
        while (kept < size && kept < sizes[index] && blocks[index][kept] == index) {
            kept++;
        }
        assert_int_equal(kept, size < sizes[index] ? size : sizes[index]);
        memset(blocks[index], (int)index, size);
        sizes[index] = size;
    }
}

static void a_recycled_heap_keeps_bytes_and_stops_growing(void **state)
{
    fixture *test = *state;
    for (int round = 0; round < 20; round++) {
        spr_heap_recycle(&test->heap, NULL);
        assert_in_range(test->bytes_held, 0, (SPR_SPARE_BLOCK_LIMIT + 1) * 33 * 1024);
        test->pool = spr_pool_create(&test->heap);
        blocks_keep_their_bytes_while_others_come_and_go(state);
    }
#ifndef SPRIG_IS_SANITIZED
    spr_pool_free(test->pool, spr_pool_resize(test->pool, NULL, 500000, 1));
    size_t held = test->bytes_held;
    assert_non_null(spr_pool_resize(test->pool, NULL, 400000, 1));
    assert_int_equal(test->bytes_held, held);
#endif
}

static void an_impossible_size_unwinds(void **state)
{
    fixture *test = *state;
    jmp_buf out_of_memory;
    test->heap.out_of_memory = &out_of_memory;
    if (setjmp(out_of_memory) == 0) {
        spr_pool_resize(test->pool, NULL, SIZE_MAX / 2, 4);
        fail_msg("the size overflowed unnoticed");
    }
    test->heap.out_of_memory = NULL;
}

static void arrays_keep_their_items_as_they_grow(void **state)
{
    fixture *test = *state;
    spr_words words = {0};
    for (uint32_t index = 0; index < 10000; index++) {
        spr_words_push(test->pool, &words, index * 3);
    }
    spr_words_resize(test->pool, &words, 5000);
    spr_words_resize(test->pool, &words, 6000);
    assert_int_equal(words.items[4999], 4999 * 3);
    assert_int_equal(words.items[5000], 0);
}

static void a_table_reads_zero_where_nothing_was_set(void **state)
{
    fixture *test = *state;
    spr_words table = {0};
    spr_table_set(test->pool, &table, 1000, 7);
    assert_int_equal(spr_table_get(&table, 1000), 7);
    assert_int_equal(spr_table_get(&table, 999), 0);
    assert_int_equal(spr_table_get(&table, UINT32_MAX), 0);
}

static void a_sparse_table_holds_only_the_pages_that_were_set(void **state)
{
    fixture *test = *state;
    spr_sparse_table table = {0};
    static const uint32_t indices[] = {1000000, 0, SPR_SPARSE_PAGE - 1, SPR_SPARSE_PAGE};
    for (uint32_t place = 0; place < SPR_COUNT(indices); place++) {
        spr_sparse_set(test->pool, &table, indices[place], place + 1);
    }
    for (uint32_t place = 0; place < SPR_COUNT(indices); place++) {
        assert_int_equal(spr_sparse_get(&table, indices[place]), place + 1);
    }
    assert_int_equal(table.entries.count, 3 * SPR_SPARSE_PAGE);
    assert_int_equal(spr_sparse_get(&table, 5000), 0);
    assert_int_equal(spr_sparse_get(&table, UINT32_MAX), 0);
    spr_sparse_clear(&table);
    spr_sparse_set(test->pool, &table, 1000001, 1);
    assert_int_equal(spr_sparse_get(&table, 1000000), 0);
    assert_int_equal(spr_sparse_get(&table, 0), 0);
}

static void maps_tell_apart_keys_that_share_a_half(void **state)
{
    fixture *test = *state;
    spr_map map = {0};
    for (uint32_t index = 0; index < 3000; index++) {
        *spr_map_slot(test->pool, &map, spr_pair(index % 50, index / 50)) = index + 1;
    }
    for (uint32_t index = 0; index < 3000; index++) {
        assert_int_equal(spr_map_get(&map, spr_pair(index % 50, index / 50)), index + 1);
    }
    assert_int_equal(spr_map_get(&map, spr_pair(50, 0)), 0);
    spr_map_clear(test->pool, &map);
    assert_int_equal(spr_map_get(&map, 0), 0);
}

static void text_maps_tell_apart_every_prefix(void **state)
{
    static const char text[] = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa";
    fixture *test = *state;
    spr_text_map map = {0};
    for (uint32_t length = 0; length < sizeof text; length++) {
        *spr_text_map_slot(test->pool, &map, (spr_text){text, length}) = length + 1;
    }
    for (uint32_t length = 0; length < sizeof text; length++) {
        assert_int_equal(spr_text_map_get(&map, (spr_text){text, length}), length + 1);
    }
    assert_int_equal(spr_text_map_get(&map, spr_text_of("aab")), 0);
}

static void buffers_write_integers_of_every_length(void **state)
{
    spr_buffer buffer = {.pool = ((fixture *)*state)->pool};
    static const uint64_t numbers[] = {0, 9, 10, 99, 100, 999, 1000, UINT64_MAX};
    for (size_t index = 0; index < SPR_COUNT(numbers); index++) {
        spr_put_separator(&buffer, index);
        spr_put_unsigned(&buffer, numbers[index]);
    }
    spr_put_signed(&buffer, INT64_MIN);
    spr_put_char(&buffer, 'x');
    spr_put_hexadecimal(&buffer, 0xA, 2);
    assert_string_equal(
        spr_buffer_text(&buffer).bytes,
        "0, 9, 10, 99, 100, 999, 1000, 18446744073709551615-9223372036854775808x0A");
}

static void the_nearest_name_is_suggested(void **state)
{
    (void)state;
    spr_suggestion slip = {.misspelt = spr_text_of("WorkGroup")};
    spr_suggestion far = {.misspelt = spr_text_of("Elephant")};
    static const char *const names[] = {"WorkGroups", "Workgroup", "Subgroup"};
    for (size_t index = 0; index < SPR_COUNT(names); index++) {
        spr_suggestion_offer(&slip, spr_text_of(names[index]));
        spr_suggestion_offer(&far, spr_text_of(names[index]));
    }
    assert_string_equal(spr_suggestion_phrase(&slip, "@"), "; did you mean '@Workgroup'?");
    assert_string_equal(spr_suggestion_phrase(&far, ""), "");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(taken_bytes_never_move),
        TEST(blocks_keep_their_bytes_while_others_come_and_go),
        TEST(a_recycled_heap_keeps_bytes_and_stops_growing),
        TEST(an_impossible_size_unwinds),
        TEST(arrays_keep_their_items_as_they_grow),
        TEST(a_table_reads_zero_where_nothing_was_set),
        TEST(a_sparse_table_holds_only_the_pages_that_were_set),
        TEST(maps_tell_apart_keys_that_share_a_half),
        TEST(text_maps_tell_apart_every_prefix),
        TEST(buffers_write_integers_of_every_length),
        TEST(the_nearest_name_is_suggested),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
