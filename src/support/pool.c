#include "support/pool.h"

#include <stdlib.h>

enum {
    FIRST_CHUNK_SIZE = 32 * 1024,
    LARGEST_CHUNK_SIZE = 2 * 1024 * 1024 - 64,
    /* The room in a small block is a power of two, and its class is the exponent. */
    SMALLEST_CLASS = 5,
    LARGEST_CLASS = 13,
};

/* Each block is preceded by the number of bytes that it has room for. */
typedef uint64_t block_room;

/* Of a block that comes straight from the allocator. */
typedef struct large_header {
    _Alignas(2 * sizeof(block_room)) struct large_header *previous;
    struct large_header *next;
    _Alignas(2 * sizeof(block_room)) block_room size; /* With this header. */
    block_room room; /* Last, so that it stands right before the block. */
} large_header;

/* It stands at the start of its first chunk. */
struct spr_pool {
    large_header large_blocks; /* The sentinel of a circular list. */
    spr_heap *heap;
    spr_pool *next;
    char *chunk;
    size_t chunk_left;
    size_t chunk_size;                    /* Of the next one. */
    void *free_blocks[LARGEST_CLASS + 1]; /* By class. Each starts with a pointer to the next. */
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
    spr_pool *pool = heap->spare_pools;
    if (pool) {
        heap->spare_pools = pool->next;
    } else if (!(pool = heap->reallocate(heap->user, NULL, 0, FIRST_CHUNK_SIZE))) {
        longjmp(*heap->out_of_memory, 1);
    }
    pool->large_blocks.previous = pool->large_blocks.next = &pool->large_blocks;
    pool->heap = heap;
    pool->next = heap->pools;
    pool->chunk = (char *)(pool + 1);
    pool->chunk_left = FIRST_CHUNK_SIZE - sizeof *pool;
    pool->chunk_size = FIRST_CHUNK_SIZE;
    for (unsigned class = SMALLEST_CLASS; class <= LARGEST_CLASS; class ++) {
        pool->free_blocks[class] = NULL;
    }
    heap->pools = pool;
    return pool;
}

static bool is_worth_keeping(const spr_heap *heap, const large_header *header)
{
    return heap->keeps_blocks && header->room <= LARGEST_CHUNK_SIZE;
}

static void free_large_block(spr_heap *heap, large_header *header)
{
    header->previous->next = header->next;
    header->next->previous = header->previous;
    if (is_worth_keeping(heap, header)) {
        /* Once all places are taken, a block displaces another, so that stale sizes go in time. */
        uint32_t place = heap->spare_count < SPR_SPARE_BLOCK_LIMIT
                             ? heap->spare_count++
                             : heap->turn++ % SPR_SPARE_BLOCK_LIMIT;
        large_header *displaced = heap->spare_blocks[place];
        heap->spare_blocks[place] = header;
        header = displaced;
    }
    if (header) {
        heap->reallocate(heap->user, header, (size_t)header->size, 0);
    }
}

void spr_pool_destroy(spr_pool *pool)
{
    spr_heap *heap = pool->heap;
    while (pool->large_blocks.next != &pool->large_blocks) {
        free_large_block(heap, pool->large_blocks.next);
    }
    spr_pool **link = &heap->pools;
    while (*link != pool) {
        link = &(*link)->next;
    }
    *link = pool->next;
    pool->next = heap->spare_pools;
    heap->spare_pools = pool;
}

static void destroy_pools(spr_heap *heap, const spr_pool *kept)
{
    for (spr_pool *pool = heap->pools, *next = NULL; pool; pool = next) {
        next = pool->next;
        if (pool != kept) {
            spr_pool_destroy(pool);
        }
    }
}

void spr_heap_recycle(spr_heap *heap, const spr_pool *kept)
{
#ifndef SPRIG_IS_SANITIZED
    heap->keeps_blocks = true;
#endif
    destroy_pools(heap, kept);
}

void spr_heap_release(spr_heap *heap)
{
    heap->keeps_blocks = false;
    destroy_pools(heap, NULL);
    while (heap->spare_count > 0) {
        large_header *header = heap->spare_blocks[--heap->spare_count];
        heap->reallocate(heap->user, header, (size_t)header->size, 0);
    }
    while (heap->spare_pools) {
        spr_pool *pool = heap->spare_pools;
        heap->spare_pools = pool->next;
        heap->reallocate(heap->user, pool, FIRST_CHUNK_SIZE, 0);
    }
}

void spr_pool_exhausted(spr_pool *pool)
{
    longjmp(*pool->heap->out_of_memory, 1);
}

/* The smallest spare block that has the room and not far more, or NULL. */
static large_header *take_spare_block(spr_heap *heap, size_t room)
{
    large_header *best = NULL;
    uint32_t best_index = 0;
    for (uint32_t index = 0; index < heap->spare_count; index++) {
        large_header *spare = heap->spare_blocks[index];
        if (spare->room >= room && spare->room / 4 <= room && (!best || spare->room < best->room)) {
            best = spare;
            best_index = index;
        }
    }
    if (best) {
        heap->spare_blocks[best_index] = heap->spare_blocks[--heap->spare_count];
        heap->spare_blocks[heap->spare_count] = NULL;
    }
    return best;
}

/* `old` may be NULL. Its links are copied, and are not yet followed back. */
static large_header *reallocate_large_block(spr_pool *pool, large_header *old, size_t room)
{
    if (room > SIZE_MAX / 2) {
        spr_pool_exhausted(pool);
    }
    size_t size = room + sizeof(large_header);
    large_header *header =
        pool->heap->reallocate(pool->heap->user, old, old ? (size_t)old->size : 0, size);
    if (!header) {
        spr_pool_exhausted(pool);
    }
    header->size = size;
    header->room = room;
    return header;
}

SPR_RARE static void *resize_large_block(spr_pool *pool, void *block, size_t room)
{
    large_header *old = block ? (large_header *)block - 1 : NULL;
    large_header *header = take_spare_block(pool->heap, room);
    if (old && !header && !is_worth_keeping(pool->heap, old)) {
        header = reallocate_large_block(pool, old, room);
    } else {
        header = header ? header : reallocate_large_block(pool, NULL, room);
        if (old) {
            memcpy(header + 1, block, (size_t)old->room);
            free_large_block(pool->heap, old);
        }
        header->previous = &pool->large_blocks;
        header->next = pool->large_blocks.next;
    }
    header->previous->next = header;
    header->next->previous = header;
    return header + 1;
}

SPR_RARE static void *take_from_new_chunk(spr_pool *pool, size_t size)
{
    if (size > pool->chunk_size / 2) {
        return resize_large_block(pool, NULL, size);
    }
    char *chunk = resize_large_block(pool, NULL, pool->chunk_size);
    pool->chunk = chunk + size;
    pool->chunk_left = pool->chunk_size - size;
    size_t doubled = 2 * pool->chunk_size;
    pool->chunk_size = doubled < LARGEST_CHUNK_SIZE ? doubled : LARGEST_CHUNK_SIZE;
    return chunk;
}

SPR_INLINE void *take(spr_pool *pool, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (SPR_UNLIKELY(size > pool->chunk_left)) {
        return take_from_new_chunk(pool, size);
    }
    void *bytes = pool->chunk;
    pool->chunk += size;
    pool->chunk_left -= size;
    return bytes;
}

static unsigned class_for(size_t room)
{
    return spr_highest_bit((room - (room > 0)) | ((1 << SMALLEST_CLASS) - 1)) + 1;
}

static bool is_large(size_t room)
{
#ifdef SPRIG_IS_SANITIZED
    (void)room;
    return true; /* A sanitizer can watch only blocks that come from the allocator. */
#else
    return room > 1 << LARGEST_CLASS;
#endif
}

SPR_INLINE void *new_block(spr_pool *pool, size_t room)
{
    if (is_large(room)) {
        return resize_large_block(pool, NULL, room);
    }
    unsigned class = class_for(room);
    void **block = pool->free_blocks[class];
    if (block) {
        pool->free_blocks[class] = *block;
        return (void *)block;
    }
    block_room *header = take(pool, sizeof *header + ((size_t)1 << class));
    *header = (block_room)1 << class;
    return header + 1;
}

static size_t room_of(const void *block)
{
    return (size_t)((const block_room *)block)[-1];
}

SPR_RARE static void *resize_old_block(spr_pool *pool, void *block, size_t room)
{
    size_t old_room = room_of(block);
    if (room <= old_room) {
        return block;
    }
    if (is_large(old_room)) {
        return resize_large_block(pool, block, room);
    }
    void *moved = memcpy(new_block(pool, room), block, old_room);
    spr_pool_free(pool, block);
    return moved;
}

void *spr_pool_resize(spr_pool *pool, void *block, size_t count, size_t item_size)
{
    uint64_t product = 0;
    if (spr_multiply_overflows(count, item_size, &product) || product != (size_t)product) {
        spr_pool_exhausted(pool);
    }
    size_t room = (size_t)product;
    return block ? resize_old_block(pool, block, room) : new_block(pool, room);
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
    if (is_large(room_of(block))) {
        free_large_block(pool->heap, (large_header *)block - 1);
        return;
    }
    void **first = &pool->free_blocks[class_for(room_of(block))];
    *(void **)block = *first;
    *first = block;
}

void *spr_pool_take(spr_pool *pool, size_t size)
{
    return take(pool, size ? size : 1);
}

void *spr_pool_copy(spr_pool *pool, const void *bytes, size_t size)
{
    char *copy = take(pool, size + 1);
    spr_copy(copy, bytes, size);
    copy[size] = '\0';
    return copy;
}
