/* The Block decorations that text leaves implied. */
#ifndef SPRIG_STRUCTURE_IMPLIED_BLOCKS_H
#define SPRIG_STRUCTURE_IMPLIED_BLOCKS_H

#include "ir/op.h"

/**
 * Adds to `structs` each struct type that flattening decorates Block although it does not say so:
 * that of a buffer or push-constant variable, and one that a physical pointer reaches from such a
 * variable and that ends in a runtime array. None, if the module has SPR_KEY_EXPLICIT_BLOCKS.
 */
void spr_find_implied_blocks(sprig_context *context, spr_op module, spr_pool *pool,
                             spr_map *structs);

#endif
