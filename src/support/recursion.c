/* A call has a rank: how often it was abandoned. It runs the calls of lower rank inside itself, and
 * is abandoned when one reaches its own. Each rank takes twice as many calls as the one before, so
 * both the frames on the stack and the runs of a call are logarithmic in the number of calls. */
#include "support/recursion.h"

#include "support/array.h"
#include "support/map.h"

typedef struct waiting_call {
    spr_recursive_function *function;
    void *user;
    uint32_t first, second;
    uint32_t counters[SPR_RECURSION_COUNTERS];
    uint32_t rank;
} waiting_call;

typedef struct running_call {
    struct running_call *outer;
    uint32_t index;
    jmp_buf on_abandon;
} running_call;

typedef struct spr_deep_calls {
    spr_pool *pool;
    SPR_ARRAY(waiting_call) calls; /* Each needs the result of the next. */
    spr_map results;
    running_call *running;
    bool has_failed;
} spr_deep_calls;

SPR_RARE static void run_last_call(spr_recursion *recursion)
{
    spr_deep_calls *deep = recursion->deep;
    waiting_call call = SPR_LAST(&deep->calls);
    for (size_t index = 0; index < SPR_RECURSION_COUNTERS && recursion->counters[index]; index++) {
        *recursion->counters[index] = call.counters[index];
    }
    uint32_t result = call.function(call.user, call.first, call.second);
    *spr_map_slot(deep->pool, &deep->results, spr_pair(call.first, call.second)) = result;
    deep->has_failed |= !result;
    deep->calls.count = deep->running->index;
}

static void try_last_call(spr_recursion *recursion)
{
    running_call running;
    running.outer = recursion->deep->running;
    running.index = recursion->deep->calls.count - 1;
    recursion->deep->running = &running;
    if (!setjmp(running.on_abandon)) {
        run_last_call(recursion);
    }
    recursion->deep->running = running.outer;
}

static uint32_t result_of_call(spr_recursion *recursion, waiting_call call)
{
    spr_deep_calls *deep = recursion->deep;
    uint64_t key = spr_pair(call.first, call.second);
    if (deep->has_failed || spr_map_get(&deep->results, key)) {
        return deep->has_failed ? 0 : spr_map_get(&deep->results, key);
    }
    for (size_t index = 0; index < SPR_RECURSION_COUNTERS && recursion->counters[index]; index++) {
        call.counters[index] = *recursion->counters[index];
    }
    uint32_t base = deep->calls.count;
    SPR_PUSH(deep->pool, &deep->calls, call);
    while (deep->calls.count > base && !deep->has_failed) {
        if (base > 0 && SPR_LAST(&deep->calls).rank >= deep->calls.items[base - 1].rank) {
            deep->calls.items[base - 1].rank++;
            longjmp(deep->running->on_abandon, 1);
        }
        try_last_call(recursion);
    }
    return deep->has_failed ? 0 : spr_map_get(&deep->results, key);
}

uint32_t spr_recurse_deeply(spr_recursion *recursion, spr_pool *pool,
                            spr_recursive_function *function, void *user, uint32_t first,
                            uint32_t second)
{
    waiting_call call = {function, user, first, second};
    if (recursion->deep) {
        return result_of_call(recursion, call);
    }
    spr_deep_calls *deep = recursion->deep = spr_pool_zeroed(pool, 1, sizeof *deep);
    deep->pool = pool;
    uint32_t result = result_of_call(recursion, call);
    spr_pool_free(pool, deep->calls.items);
    spr_pool_free(pool, deep->results.entries);
    spr_pool_free(pool, deep);
    recursion->deep = NULL;
    return result;
}

void spr_recursion_commit(spr_recursion *recursion)
{
    if (recursion->deep) {
        recursion->deep->calls.items[recursion->deep->running->index].rank = UINT32_MAX;
    }
}
