/* What splitting and promotion know of a function's variables. */
#ifndef SPRIG_OPTIMIZE_VARIABLES_H
#define SPRIG_OPTIMIZE_VARIABLES_H

#include "optimize/optimizer.h"

typedef struct spr_local {
    spr_op variable;
    spr_op declaration; /* Its first DebugDeclare, or 0. */
    /** The first access, if that is a store of all of it which dominates every other; or 0. */
    spr_op leading_store;
    uint32_t access_count, store_count;
    bool escapes; /* Something other than a load, a store or a chain has a pointer. */
    bool has_chain;
    bool has_whole_access;
    bool has_open_first_index; /* A first index is not known to be a part that exists. */
    bool has_open_index;       /* Likewise any index, but for a last one into a vector. */
} spr_local;

/** The optimizer's `marks` give the number of the local that a variable or a chain belongs to. */
typedef struct spr_locals {
    spr_optimizer *optimizer;
    SPR_ARRAY(spr_local) locals; /* Local 0 is none. */
    spr_words accesses;          /* Chains, loads and stores, in the order of the function. */
    spr_words descriptions;      /* Pairs of a debug instruction and the pointer that it names. */
} spr_locals;

static inline spr_local *spr_local_of(const spr_locals *locals, spr_ref pointer)
{
    return &locals->locals.items[spr_op_map_get(&locals->optimizer->marks, pointer)];
}

/** Finds every local and its accesses. Each chain then starts at its variable. */
void spr_find_locals(spr_locals *locals);

/** Replaces aggregates by their parts, at all levels. Returns whether there were any. */
bool spr_split_locals(spr_locals *locals);

/** Makes one chain of a chain and the chain that is its base. Returns false if it has none. */
bool spr_combine_chains(spr_optimizer *optimizer, spr_op chain);

#endif
