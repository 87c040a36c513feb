/* Recursion in little stack.
 *
 * Types, constants and attributes nest a thousand deep, and definitions chain further. A function
 * that recurses over them makes its recursive calls through `spr_recurse`. The first few levels are
 * plain calls. Deeper ones wait in a list on the heap: a call may be abandoned where it recurses,
 * and is run again from its start once that inner call has a result.
 *
 * So such a function must be fit to be run again, up to its last recursive call. A test for cycles
 * belongs in its caller, and the store into a table of results in the function itself. */
#ifndef SPRIG_SUPPORT_RECURSION_H
#define SPRIG_SUPPORT_RECURSION_H

#include "support/pool.h"

enum {
    SPR_PLAIN_CALL_DEPTH = 12,
    SPR_RECURSION_COUNTERS = 4,
};

/** `first` and `second` identify the call. A result of 0 is a failure of all the callers too. */
typedef uint32_t spr_recursive_function(void *user, uint32_t first, uint32_t second);

/** One for each family of functions that call each other. It may start zeroed. */
typedef struct spr_recursion {
    /** What a call changes while it runs, such as the height of a stack. Reset for each run. */
    uint32_t *counters[SPR_RECURSION_COUNTERS];
    uint32_t depth;
    struct spr_deep_calls *deep;
} spr_recursion;

uint32_t spr_recurse_deeply(spr_recursion *recursion, spr_pool *pool,
                            spr_recursive_function *function, void *user, uint32_t first,
                            uint32_t second);

/** Calls `function`. What `user` points to must outlive the outermost call. */
SPR_INLINE uint32_t spr_recurse(spr_recursion *recursion, spr_pool *pool,
                                spr_recursive_function *function, void *user, uint32_t first,
                                uint32_t second)
{
    if (SPR_UNLIKELY(recursion->depth >= SPR_PLAIN_CALL_DEPTH)) {
        return spr_recurse_deeply(recursion, pool, function, user, first, second);
    }
    recursion->depth++;
    uint32_t result = function(user, first, second);
    recursion->depth--;
    return result;
}

/** From here on, the call at hand is not abandoned. Only a few such calls may be nested. */
void spr_recursion_commit(spr_recursion *recursion);

#endif
