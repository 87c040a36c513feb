#include "support/pool.h"

#include <stdlib.h>

enum {
    FIRST_CHUNK_SIZE = 4096,
    LARGEST_CHUNK_SIZE = 256 * 1024,
};

typedef struct block_header {
    _Alignas(max_align_t) struct block_header *previous;
    struct block_header *next;
    size_t size;
} block_header;

struct spr_pool {
    block_header blocks; /* The sentinel of a circular list. */
    spr_heap *heap;
    spr_pool *next;
    char *chunk;
    size_t chunk_left;
    size_t chunk_size;
};

void *spr_default_reallocate(void *user, void *block, size_t old_size, size_t new_size)
{
    (void)user;
    (void)old_size;
    if (new_size == 0) {
        free(block);
        return NULL;
    }
    return realloc(block, new_size);
}

spr_pool *spr_pool_create(spr_heap *heap)
{
    spr_pool *pool = heap->reallocate(heap->user, NULL, 0, sizeof *pool);
    if (!pool) {
        longjmp(*heap->out_of_memory, 1);
    }
    *pool = (spr_pool){.heap = heap, .next = heap->pools, .chunk_size = FIRST_CHUNK_SIZE};
    pool->blocks.previous = &pool->blocks;
    pool->blocks.next = &pool->blocks;
    heap->pools = pool;
    return pool;
}

void spr_pool_destroy(spr_pool *pool)
{
    spr_heap *heap = pool->heap;
    for (block_header *header = pool->blocks.next; header != &pool->blocks;) {
        block_header *next = header->next;
        heap->reallocate(heap->user, header, header->size, 0);
        header = next;
    }
    spr_pool **link = &heap->pools;
    while (*link != pool) {
        link = &(*link)->next;
    }
    *link = pool->next;
    heap->reallocate(heap->user, pool, sizeof *pool, 0);
}

void spr_heap_release(spr_heap *heap)
{
    while (heap->pools) {
        spr_pool_destroy(heap->pools);
    }
}

void spr_pool_exhausted(spr_pool *pool)
{
    longjmp(*pool->heap->out_of_memory, 1);
}

void *spr_pool_resize(spr_pool *pool, void *block, size_t count, size_t item_size)
{
    size_t size = 0;
    if (__builtin_mul_overflow(count, item_size, &size) || size > SIZE_MAX / 2) {
        spr_pool_exhausted(pool);
    }
    size += sizeof(block_header);
    block_header *old = block ? (block_header *)block - 1 : NULL;
    block_header *header = pool->heap->reallocate(pool->heap->user, old, old ? old->size : 0, size);
    if (!header) {
        spr_pool_exhausted(pool);
    }
    if (!block) {
        header->previous = &pool->blocks;
        header->next = pool->blocks.next;
    }
    header->size = size;
    header->previous->next = header;
    header->next->previous = header;
    return header + 1;
}

void *spr_pool_zeroed(spr_pool *pool, size_t count, size_t item_size)
{
    void *block = spr_pool_resize(pool, NULL, count, item_size);
    return memset(block, 0, count * item_size);
}

void spr_pool_free(spr_pool *pool, void *block)
{
    if (!block) {
        return;
    }
    block_header *header = (block_header *)block - 1;
    header->previous->next = header->next;
    header->next->previous = header->previous;
    pool->heap->reallocate(pool->heap->user, header, header->size, 0);
}

void *spr_pool_take(spr_pool *pool, size_t size)
{
    size = size ? (size + 7) & ~(size_t)7 : 8;
    if (size > pool->chunk_left) {
        if (size > pool->chunk_size / 2) {
            return spr_pool_resize(pool, NULL, size, 1);
        }
        pool->chunk = spr_pool_resize(pool, NULL, pool->chunk_size, 1);
        pool->chunk_left = pool->chunk_size;
        if (pool->chunk_size < LARGEST_CHUNK_SIZE) {
            pool->chunk_size *= 2;
        }
    }
    void *bytes = pool->chunk;
    pool->chunk += size;
    pool->chunk_left -= size;
    return bytes;
}

void *spr_pool_copy(spr_pool *pool, const void *bytes, size_t size)
{
    char *copy = spr_pool_take(pool, size + 1);
    if (size) {
        memcpy(copy, bytes, size);
    }
    copy[size] = '\0';
    return copy;
}
