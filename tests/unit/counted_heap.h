/* An allocator that counts its bytes, and fails once when told to. */
#ifndef SPRIG_TESTS_COUNTED_HEAP_H
#define SPRIG_TESTS_COUNTED_HEAP_H

#include <stdlib.h>

/* The first member of whatever a context's `user` points to. */
typedef struct counted_heap {
    long allocations_left; /* The one that takes this past 0 fails. */
    size_t live_bytes;
} counted_heap;

static inline void *reallocate_counting(void *user, void *block, size_t old_size, size_t new_size)
{
    counted_heap *heap = user;
    if (new_size > 0 && heap->allocations_left-- == 0) {
        return NULL;
    }
    heap->live_bytes += new_size - old_size;
    if (new_size == 0) {
        free(block);
        return NULL;
    }
    return realloc(block, new_size);
}

#endif
