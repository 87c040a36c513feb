/* A side table for a job that touches few of a context's ops or nodes. A dense table would cost the
 * size of the whole context, and a pass may run once for each of its functions. */
#ifndef SPRIG_SUPPORT_SPARSE_H
#define SPRIG_SUPPORT_SPARSE_H

#include "support/array.h"

enum {
    SPR_SPARSE_PAGE = 256
};

/** A map from a dense index, in which an index that was never set holds 0. It starts zeroed. */
typedef struct spr_sparse_table {
    spr_words page_ends; /* By page: where it ends in `entries`, or 0. */
    spr_words entries;
} spr_sparse_table;

static inline uint32_t spr_sparse_get(const spr_sparse_table *table, uint32_t index)
{
    uint32_t end = spr_table_get(&table->page_ends, index / SPR_SPARSE_PAGE);
    return end ? table->entries.items[end - SPR_SPARSE_PAGE + index % SPR_SPARSE_PAGE] : 0;
}

/** Returns the page's end. */
uint32_t spr_sparse_add_page(spr_pool *pool, spr_sparse_table *table, uint32_t page);

/** The place of an entry. Valid until the next call. */
static inline uint32_t *spr_sparse_slot(spr_pool *pool, spr_sparse_table *table, uint32_t index)
{
    uint32_t end = spr_table_get(&table->page_ends, index / SPR_SPARSE_PAGE);
    if (SPR_UNLIKELY(!end)) {
        end = spr_sparse_add_page(pool, table, index / SPR_SPARSE_PAGE);
    }
    return &table->entries.items[end - SPR_SPARSE_PAGE + index % SPR_SPARSE_PAGE];
}

static inline void spr_sparse_set(spr_pool *pool, spr_sparse_table *table, uint32_t index,
                                  uint32_t value)
{
    *spr_sparse_slot(pool, table, index) = value;
}

/** Keeps the memory. */
static inline void spr_sparse_clear(spr_sparse_table *table)
{
    table->page_ends.count = 0;
    table->entries.count = 0;
}

void spr_sparse_free(spr_pool *pool, spr_sparse_table *table);

#endif
