/* The allocator that the programs give the library. */
#ifndef SPRIG_CLI_MEMORY_H
#define SPRIG_CLI_MEMORY_H

#include <stddef.h>

/** For `sprig_options.reallocate`. It does not look at `user`. */
void *cli_reallocate(void *user, void *block, size_t old_size, size_t new_size);

#endif
