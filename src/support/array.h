/* Growable arrays and dense side tables. A zeroed one is empty; its pool frees it. */
#ifndef SPRIG_SUPPORT_ARRAY_H
#define SPRIG_SUPPORT_ARRAY_H

#include "support/pool.h"

#define SPR_ARRAY(type)    \
    struct {               \
        type *items;       \
        uint32_t count;    \
        uint32_t capacity; \
    }

/** Makes room for `extra` more items. Pointers into the array do not survive this. */
#define SPR_RESERVE(pool, array, extra)                                                           \
    (SPR_UNLIKELY((size_t)((array)->capacity - (array)->count) < (size_t)(extra))                 \
         ? (void)((array)->items =                                                                \
                      spr_array_grow(pool, (array)->items, &(array)->capacity,                    \
                                     (uint64_t)(array)->count + (extra), sizeof *(array)->items)) \
         : (void)0)

/** Appends the last argument, whose evaluation must not touch `array`. */
#define SPR_PUSH(pool, array, ...) \
    (SPR_RESERVE(pool, array, 1), (void)((array)->items[(array)->count++] = __VA_ARGS__))

#define SPR_LAST(array) ((array)->items[(array)->count - 1])

void *spr_array_grow(spr_pool *pool, void *items, uint32_t *capacity, uint64_t needed,
                     size_t item_size);

typedef SPR_ARRAY(uint32_t) spr_words;

static inline void spr_words_push(spr_pool *pool, spr_words *words, uint32_t word)
{
    SPR_PUSH(pool, words, word);
}

SPR_INLINE void spr_push_pair(spr_pool *pool, spr_words *pairs, uint32_t first, uint32_t second)
{
    SPR_RESERVE(pool, pairs, 2);
    uint32_t *pair = pairs->items + pairs->count;
    pairs->count += 2;
    pair[0] = first;
    pair[1] = second;
}

/** `items` must not point into `words`. */
void spr_words_append(spr_pool *pool, spr_words *words, const uint32_t *items, uint32_t count);

/** Sets the count, filling any new items with zeros. */
void spr_words_resize(spr_pool *pool, spr_words *words, uint32_t count);

/** Sorts in rising order. `keys` may be NULL if there are none. */
void spr_sort_keys(uint64_t *keys, uint32_t count);

/** Reads `table` as a map from a dense index, in which an index that was never set holds 0. */
static inline uint32_t spr_table_get(const spr_words *table, uint32_t index)
{
    return index < table->count ? table->items[index] : 0;
}

static inline void spr_table_set(spr_pool *pool, spr_words *table, uint32_t index, uint32_t value)
{
    if (SPR_UNLIKELY(index >= table->count)) {
        spr_words_resize(pool, table, index + 64);
    }
    table->items[index] = value;
}

#endif
