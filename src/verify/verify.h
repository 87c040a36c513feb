/* The rules that IR must obey. Each function reports the first fault and returns false. */
#ifndef SPRIG_VERIFY_VERIFY_H
#define SPRIG_VERIFY_VERIFY_H

#include "analysis/cfg.h"

/** The op rules, which hold for fragments too, and are checked after every parse and read. */
bool spr_verify(sprig_context *context, spr_op root);

/** Only those of the op rules that `spr_flatten` relies on, or that it would hide a breach of. */
bool spr_verify_regions(sprig_context *context, spr_op module);

/**
 * For a flat module: all that `spr_verify` checks, and also the rules of single instructions that
 * text may break but a binary may not, such as those that depend on the version. `visitor` gets
 * each function with a body once it has passed, as have all ops outside the bodies of functions.
 */
bool spr_verify_for_binary(sprig_context *context, spr_op module, unsigned allowances,
                           const spr_function_visitor *visitor);

#endif
