/* Memory. Every block belongs to a pool and every pool to a heap, so that one call frees all that a
 * job used, however the job ended.
 *
 * Small blocks are cut from the pool's chunks, and a heap keeps the first chunk of a destroyed pool
 * for the next one. So a small job calls the allocator only a few times.
 *
 * No allocation returns NULL. When the allocator fails, control jumps to `heap->out_of_memory`,
 * which each API entry sets. */
#ifndef SPRIG_SUPPORT_POOL_H
#define SPRIG_SUPPORT_POOL_H

#include "support/text.h"

#include <setjmp.h>

enum {
    SPR_SPARE_BLOCK_LIMIT = 32
};

typedef struct spr_pool spr_pool;

typedef struct spr_heap {
    void *(*reallocate)(void *user, void *block, size_t old_size, size_t new_size);
    void *user;
    jmp_buf *out_of_memory;
    spr_pool *pools;
    spr_pool *spare_pools;
    bool keeps_blocks; /* Freed blocks of middling size wait among the spare ones. */
    uint32_t spare_count, turn;
    void *spare_blocks[SPR_SPARE_BLOCK_LIMIT];
} spr_heap;

/** The C allocator in the shape of `spr_heap.reallocate`. */
void *spr_default_reallocate(void *user, void *block, size_t old_size, size_t new_size);

/** Destroys every pool that is still alive, and gives all memory back. */
void spr_heap_release(spr_heap *heap);
/** Destroys every pool but `kept`, and from then on keeps memory for later ones. */
void spr_heap_recycle(spr_heap *heap, const spr_pool *kept);

spr_pool *spr_pool_create(spr_heap *heap);
void spr_pool_destroy(spr_pool *pool);
_Noreturn void spr_pool_exhausted(spr_pool *pool);

/** Resizes `block`, which is NULL or came from this function with the same pool. 8-byte aligned. */
void *spr_pool_resize(spr_pool *pool, void *block, size_t count, size_t item_size);
void *spr_pool_zeroed(spr_pool *pool, size_t count, size_t item_size);
/** `pool` must be the one that the block came from. */
void spr_pool_free(spr_pool *pool, void *block);

/** Bump allocation: 8-byte aligned bytes that never move and live as long as the pool. */
void *spr_pool_take(spr_pool *pool, size_t size);
/** A bump-allocated copy, followed by a NUL. */
void *spr_pool_copy(spr_pool *pool, const void *bytes, size_t size);

#endif
