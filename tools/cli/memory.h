/* The allocator that the programs give the library. */
#ifndef SPRIG_CLI_MEMORY_H
#define SPRIG_CLI_MEMORY_H

#include <stddef.h>

/** The cache of one context. It starts zeroed. */
typedef struct cli_memory {
    char *arena;
    size_t arena_used;
} cli_memory;

/** As `sprig_options.reallocate`. */
void *cli_reallocate(cli_memory *memory, void *block, size_t old_size, size_t new_size);
/** Call it once every block has been freed. */
void cli_memory_release(cli_memory *memory);

#endif
