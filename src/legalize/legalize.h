/* What the passes that make a module legal share. Each `bool` is false after an error. */
#ifndef SPRIG_LEGALIZE_LEGALIZE_H
#define SPRIG_LEGALIZE_LEGALIZE_H

#include "analysis/layout.h"
#include "analysis/requirements.h"
#include "verify/validate.h"

/** The nearest `spirv.target_env` on or around an op. Both fields are 0 if there is none. */
typedef struct spr_target {
    spr_op holder;
    spr_node vce;
} spr_target;

spr_target spr_target_of(const sprig_context *context, spr_op op);

/** What a pass may use in `module`: its `requires`, or else its target, or else bare 1.0. */
void spr_features_in_force(const sprig_context *context, spr_op module, spr_features *features);

/**
 * Adds to each entry point, from `first` to the end of the module, the variables that its call tree
 * uses and that it does not list: Input and Output ones if `adds_inputs`, and from 1.4 on the rest.
 * A variable that is listed twice is listed once.
 */
void spr_complete_interfaces(sprig_context *context, spr_pool *pool, spr_op first, uint32_t version,
                             bool adds_inputs);

typedef struct spr_deduction_options {
    const spr_environment *environment; /* Limits the version. May be NULL. */
    spr_node kept;                      /* A VCE record whose contents all stay, or 0. */
    uint32_t wanted_version;            /* Is taken unless something rules it out. */
    bool takes_advice;                  /* Also meets the needs that only drivers may have. */
    /** Lists implied capabilities, and extensions that the version has made core, as MLIR does. */
    bool is_exhaustive;
} spr_deduction_options;

/** Sets the module's `requires`, within its target, and fits the interfaces to the version. */
bool spr_deduce_requirements(sprig_context *context, spr_pool *pool, spr_op module,
                             const spr_deduction_options *options);

/**
 * Lowers all ABI attributes but the fields that no execution mode in force can express. If the
 * version is still to be deduced, the new interfaces list only what every version has them list.
 */
bool spr_lower_abi(sprig_context *context, spr_pool *pool, spr_op module, bool is_version_open);

/** Mends the ops that MLIR's conversions are known to get wrong. */
void spr_fix_up_conversion(sprig_context *context, spr_pool *pool, spr_op module);

/** Gives offsets and strides to all that lacks them in memory that the host shares. */
bool spr_decorate_layouts(sprig_context *context, spr_pool *pool, spr_op module);
/** The same for one type, but not for what it points to. 0, with no report, if it can have none. */
spr_type spr_type_with_layout(sprig_context *context, spr_pool *pool, spr_type type,
                              spr_layout_rules rules);

#endif
