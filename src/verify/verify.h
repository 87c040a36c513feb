/* The rules that IR must obey. Each function reports the first fault and returns false. */
#ifndef SPRIG_VERIFY_VERIFY_H
#define SPRIG_VERIFY_VERIFY_H

#include "analysis/dominance.h"

/** The op rules, which hold for fragments too, and are checked after every parse and read. */
bool spr_verify(sprig_context *context, spr_op root);

/** Lets the module rules share the walk of the op rules. */
typedef struct spr_function_visitor {
    /**
     * Called for each function with a body once it has passed the op rules, as have all ops outside
     * the bodies of functions. The dominators are the plain ones, not the structural ones.
     */
    bool (*visit)(void *user, const spr_cfg *cfg, const spr_dominance *dominance);
    void *user;
} spr_function_visitor;

/**
 * All that `spr_verify` checks, and also the rules of single instructions that text may break but a
 * binary may not, such as those that depend on the version. `visitor` may be NULL.
 */
bool spr_verify_for_binary(sprig_context *context, spr_op module,
                           const spr_function_visitor *visitor);

#endif
