/* The optimizer, as the passes see it. Every function takes a flat MODULE that is valid. */
#ifndef SPRIG_OPTIMIZE_OPTIMIZE_H
#define SPRIG_OPTIMIZE_OPTIMIZE_H

#include "ir/op.h"

/** The parts of the optimizer. Dead instructions and unreachable blocks go after any of them. */
typedef enum spr_optimization {
    SPR_OPTIMIZE_INLINE = 1 << 0,
    SPR_OPTIMIZE_PRIVATES = 1 << 1,
    SPR_OPTIMIZE_SPLIT = 1 << 2,
    SPR_OPTIMIZE_PROMOTE = 1 << 3,
    SPR_OPTIMIZE_FOLD = 1 << 4,
    SPR_OPTIMIZE_NUMBER = 1 << 5,
    SPR_OPTIMIZE_MEMORY = 1 << 6,
    SPR_OPTIMIZE_BRANCHES = 1 << 7,
    SPR_OPTIMIZE_SELECTS = 1 << 8,
    SPR_OPTIMIZE_HOIST = 1 << 9,
    SPR_OPTIMIZE_UNROLL = 1 << 10,
    SPR_OPTIMIZE_DEAD_CODE = 1 << 11, /* Also dead constructs, lanes and globals. */
    SPR_OPTIMIZE_CAPABILITIES = 1 << 12,
    SPR_OPTIMIZE_ALL = (1 << 13) - 1,
} spr_optimization;

typedef struct spr_optimize_options {
    unsigned parts;           /* spr_optimization bits. */
    bool is_for_size;         /* Inline and unroll only where that shrinks the module. */
    bool is_legalizing;       /* Images and pointers may be where Vulkan does not allow them. */
    bool preserves_bindings;  /* Unused variables with a binding stay. */
    bool preserves_interface; /* Unused variables that an entry point lists stay. */
} spr_optimize_options;

/** Returns false after an error, which only legalization can have. */
bool spr_optimize(sprig_context *context, spr_op module, const spr_optimize_options *options);

/* Specialization constants. */

/**
 * Takes settings such as `width=4 7=true`, each with a name or a SpecId, and `:` in place of `=` if
 * one likes. With `freezes`, each must name a constant, which becomes a plain one; otherwise it
 * gets a new default. Returns false after an error.
 */
bool spr_specialize(sprig_context *context, spr_op module, spr_text settings, bool freezes);
/** Makes every specialization constant a plain one with its default value. */
void spr_freeze_spec_constants(sprig_context *context, spr_op module);
/** Works out the operations and composites that no longer depend on specialization. With
 * `keeps_modes`, those of execution modes and WorkgroupSize stay as they are written. */
void spr_fold_spec_operations(sprig_context *context, spr_op module, bool keeps_modes);

#endif
