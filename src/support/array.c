#include "support/array.h"

#include <stdlib.h>

void *spr_array_grow(spr_pool *pool, void *items, uint32_t *capacity, uint64_t needed,
                     size_t item_size)
{
    if (needed > INT32_MAX) {
        spr_pool_exhausted(pool);
    }
    /* While an array is small, a call to the allocator costs more than the room to spare. */
    uint32_t grown = *capacity < 8 ? 32 : *capacity * (*capacity < 512 ? 4 : 2);
    if (grown < needed) {
        grown = (uint32_t)needed;
    }
    items = spr_pool_resize(pool, items, grown, item_size);
    *capacity = grown;
    return items;
}

void spr_words_append(spr_pool *pool, spr_words *words, const uint32_t *items, uint32_t count)
{
    if (count == 0) {
        return;
    }
    SPR_RESERVE(pool, words, count);
    spr_copy(words->items + words->count, items, count * sizeof *items);
    words->count += count;
}

void spr_words_resize(spr_pool *pool, spr_words *words, uint32_t count)
{
    if (count > words->count) {
        uint32_t extra = count - words->count;
        SPR_RESERVE(pool, words, extra);
        memset(words->items + words->count, 0, extra * sizeof *words->items);
    }
    words->count = count;
}

static int compare_sorted_keys(const void *left, const void *right)
{
    uint64_t first = *(const uint64_t *)left;
    uint64_t second = *(const uint64_t *)right;
    return (first > second) - (first < second);
}

void spr_sort_keys(uint64_t *keys, uint32_t count)
{
    uint32_t sorted = 1;
    while (sorted < count && keys[sorted - 1] <= keys[sorted]) {
        sorted++;
    }
    if (sorted < count) {
        qsort(keys, count, sizeof *keys, compare_sorted_keys);
    }
}
