/* Names for new symbols. */
#ifndef SPRIG_IR_SYMBOL_H
#define SPRIG_IR_SYMBOL_H

#include "ir/debug.h"
#include "support/sparse.h"

/** A made-up name that nothing in the context has. `*counter` starts at 0, and saves searching. */
spr_node spr_fresh_name(sprig_context *context, uint32_t *counter);

/** The names that are taken. Set `context` and `pool`, and zero the rest. */
typedef struct spr_name_scope {
    sprig_context *context;
    spr_pool *pool;
    spr_sparse_table next_suffixes; /* By string; 0 for a free one. */
} spr_name_scope;

/** Returns false if the string was taken already. */
bool spr_take_name(spr_name_scope *scope, spr_node name);
/** Takes the names of the symbols that a module has. */
void spr_take_symbol_names(spr_name_scope *scope, spr_op module);

/** Takes the string `wanted` if it is free, and otherwise the first of `wanted_1`, `wanted_2`...
 * that is. */
spr_node spr_unique_name(spr_name_scope *scope, spr_node wanted);

#endif
