#include "support/sparse.h"

uint32_t spr_sparse_add_page(spr_pool *pool, spr_sparse_table *table, uint32_t page)
{
    spr_words_resize(pool, &table->entries, table->entries.count + SPR_SPARSE_PAGE);
    spr_table_set(pool, &table->page_ends, page, table->entries.count);
    return table->entries.count;
}

void spr_sparse_free(spr_pool *pool, spr_sparse_table *table)
{
    spr_pool_free(pool, table->page_ends.items);
    spr_pool_free(pool, table->entries.items);
    *table = (spr_sparse_table){0};
}
