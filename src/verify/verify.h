/* The rules that IR must obey. Each function reports the first fault and returns false. */
#ifndef SPRIG_VERIFY_VERIFY_H
#define SPRIG_VERIFY_VERIFY_H

#include "analysis/cfg.h"

/** The op rules, which hold for fragments too, and are checked after every parse and read. */
bool spr_verify(sprig_context *context, spr_op root);

/** Only those of the op rules that `spr_flatten` relies on, or that it would hide a breach of. */
bool spr_verify_regions(sprig_context *context, spr_op module);

typedef enum spr_visit {
    SPR_OP_FAILS,
    SPR_OP_PASSES,
    /** So would any op with this opcode, these attributes and literals, and operands of these
     * types; and the visitor need not see it. */
    SPR_PATTERN_PASSES,
} spr_visit;

/** Further rules, which share the walk over the bodies of functions. False stops the walk. */
typedef struct spr_visitor {
    /** All ops outside the bodies of functions have passed the op rules by now. */
    bool (*enter_function)(void *user, spr_op function);
    /** At least once for each symbol that the function uses, and for each use of a function. */
    void (*use_symbol)(void *user, spr_op op, spr_ref symbol);
    /** For an op that has passed the op rules, as have those before it; and a decorated label. */
    spr_visit (*visit_op)(void *user, spr_op op);
    bool (*leave_function)(void *user, const spr_cfg *cfg);
    void *user;
} spr_visitor;

/**
 * For a flat module: all that `spr_verify` checks, and also the rules of single instructions that
 * text may break but a binary may not, such as those that depend on the version.
 */
bool spr_verify_for_binary(sprig_context *context, spr_op module, unsigned allowances,
                           const spr_visitor *visitor);

#endif
