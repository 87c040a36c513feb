/* A large module spends much of its time faulting in fresh pages. So a large block gets a mapping
 * of its own that may use huge pages, and grows by moving page tables, not bytes. The first
 * blocks of middling size share an arena of huge pages. */
#include "cli/memory.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#if defined(__linux__) && !defined(SPRIG_IS_SANITIZED)

#include <sys/mman.h>

enum {
    HUGE_PAGE = 2 * 1024 * 1024,
    SMALLEST_MAPPED_BLOCK = 1024 * 1024,
    ARENA_SIZE = 3 * HUGE_PAGE,
    SMALLEST_BLOCK_TO_OPEN_ARENA = 96 * 1024, /* A small job is better off with small pages. */
    CACHE_LINE = 64,
};

/* 0 for a block that has no mapping of its own. */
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

static bool is_in_arena(const cli_memory *memory, const void *block)
{
    return memory->arena && (uintptr_t)block - (uintptr_t)memory->arena < ARENA_SIZE;
}

static size_t arena_share(size_t size)
{
    return (size + CACHE_LINE - 1) & ~(size_t)(CACHE_LINE - 1);
}

static void *allocate_block(cli_memory *memory, size_t size)
{
    if (mapping_size(size) > 0) {
        return map_aligned(mapping_size(size));
    }
    if (!memory->arena && size >= SMALLEST_BLOCK_TO_OPEN_ARENA) {
        memory->arena = map_aligned(ARENA_SIZE);
    }
    if (!memory->arena || arena_share(size) > ARENA_SIZE - memory->arena_used) {
        return malloc(size);
    }
    memory->arena_used += arena_share(size);
    return memory->arena + memory->arena_used - arena_share(size);
}

/* Of the arena, only the last block can be used again. */
static void free_block(cli_memory *memory, char *block, size_t size)
{
    if (mapping_size(size) > 0) {
        munmap(block, mapping_size(size));
    } else if (!is_in_arena(memory, block)) {
        free(block);
    } else if (block + arena_share(size) == memory->arena + memory->arena_used) {
        memory->arena_used -= arena_share(size);
    }
}

static void *resize_mapping(void *block, size_t old_size, size_t new_size)
{
    if (old_size == new_size) {
        return block;
    }
    void *moved = map_aligned(new_size);
    if (moved && mremap(block, old_size, new_size, MREMAP_MAYMOVE | MREMAP_FIXED, moved) != moved) {
        munmap(moved, new_size);
        return NULL;
    }
    return moved;
}

void *cli_reallocate(cli_memory *memory, void *block, size_t old_size, size_t new_size)
{
    if (mapping_size(old_size) > 0 && mapping_size(new_size) > 0) {
        return resize_mapping(block, mapping_size(old_size), mapping_size(new_size));
    }
    void *moved = new_size > 0 ? allocate_block(memory, new_size) : NULL;
    if (moved && block) {
        memcpy(moved, block, old_size < new_size ? old_size : new_size);
    }
    if (moved || new_size == 0) {
        free_block(memory, block, old_size);
    }
    return moved;
}

void cli_memory_release(cli_memory *memory)
{
    if (memory->arena) {
        munmap(memory->arena, ARENA_SIZE);
    }
    *memory = (cli_memory){0};
}

#else

void *cli_reallocate(cli_memory *memory, void *block, size_t old_size, size_t new_size)
{
    (void)memory;
    (void)old_size;
    if (new_size == 0) {
        free(block);
        return NULL;
    }
    return realloc(block, new_size);
}

void cli_memory_release(cli_memory *memory)
{
    (void)memory;
}

#endif
