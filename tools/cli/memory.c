/* A large module spends much of its time faulting in fresh pages. So a large block gets a mapping
 * of its own that may use huge pages, and grows by moving page tables, not bytes. */
#include "cli/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static void *resize_small_block(void *block, size_t size)
{
    if (size == 0) {
        free(block);
        return NULL;
    }
    return realloc(block, size);
}

#if defined(__linux__) && !defined(SPRIG_IS_SANITIZED)

enum {
    HUGE_PAGE = 2 * 1024 * 1024,
    SMALLEST_MAPPED_BLOCK = 1024 * 1024,
};

/* 0 for a block that comes from `malloc`. */
static size_t mapping_size(size_t size)
{
    return size < SMALLEST_MAPPED_BLOCK ? 0 : (size + HUGE_PAGE - 1) & ~(size_t)(HUGE_PAGE - 1);
}

static char *map_aligned(size_t size)
{
    char *start =
        mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) {
        return NULL;
    }
    size_t skipped = -(uintptr_t)start % HUGE_PAGE;
    if (skipped > 0) {
        munmap(start, skipped);
    }
    munmap(start + skipped + size, HUGE_PAGE - skipped);
    madvise(start + skipped, size, MADV_HUGEPAGE);
    return start + skipped;
}

void *cli_reallocate(void *user, void *block, size_t old_size, size_t new_size)
{
    (void)user;
    size_t old_mapping = mapping_size(old_size);
    size_t new_mapping = mapping_size(new_size);
    if (old_mapping == new_mapping) {
        return new_mapping > 0 ? block : resize_small_block(block, new_size);
    }
    void *moved = new_mapping > 0 ? map_aligned(new_mapping) : resize_small_block(NULL, new_size);
    if (!moved && new_size > 0) {
        return NULL;
    }
    if (old_mapping > 0 && new_mapping > 0) {
        if (mremap(block, old_mapping, new_mapping, MREMAP_MAYMOVE | MREMAP_FIXED, moved) ==
            moved) {
            return moved;
        }
        munmap(moved, new_mapping);
        return NULL;
    }
    if (moved && block) {
        memcpy(moved, block, old_size < new_size ? old_size : new_size);
    }
    if (old_mapping > 0) {
        munmap(block, old_mapping);
    } else {
        free(block);
    }
    return moved;
}

#else

void *cli_reallocate(void *user, void *block, size_t old_size, size_t new_size)
{
    (void)user;
    (void)old_size;
    return resize_small_block(block, new_size);
}

#endif
