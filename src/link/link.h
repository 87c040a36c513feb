/* Making one module of several. */
#ifndef SPRIG_LINK_LINK_H
#define SPRIG_LINK_LINK_H

#include "ir/op.h"

/**
 * Prepares MODULE ops that passed the op rules as for a binary, moves all that they hold into a new
 * one, and returns that, with no parent. Returns 0 after an error. Either way the inputs are spent.
 */
spr_op spr_link(sprig_context *context, spr_refs modules, const sprig_link_options *options);

#endif
