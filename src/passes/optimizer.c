/* The optimizer and its parts as passes. */
#include "passes/passes.h"

#include "optimize/optimize.h"
#include "verify/validate.h"

/* The optimizer relies on dominance and structure. What a device may allow is not its business. */
static bool is_fit_to_optimize(const spr_pass_call *call, bool is_legalizing)
{
    spr_validate_options rules = {.allowances = SPR_ALLOW_ANY_LAYOUT | SPR_ALLOW_LOCAL_SIZE_ID |
                                                SPR_ALLOW_LOGICAL_POINTERS};
    rules.allowances |= is_legalizing ? SPR_ALLOW_UNLEGALIZED_HLSL : 0;
    return spr_validate(call->context, call->op, &rules);
}

static bool run_optimizer(const spr_pass_call *call, spr_optimize_options options)
{
    options.preserves_bindings = call->settings & SPR_PRESERVES_BINDINGS;
    options.preserves_interface = call->settings & SPR_PRESERVES_INTERFACE;
    return is_fit_to_optimize(call, options.is_legalizing) &&
           spr_optimize(call->context, call->op, &options);
}

#define OPTIMIZER_PASS(name, ...)                                        \
    bool spr_pass_##name(const spr_pass_call *call)                      \
    {                                                                    \
        return run_optimizer(call, (spr_optimize_options){__VA_ARGS__}); \
    }

OPTIMIZER_PASS(optimize, SPR_OPTIMIZE_ALL)
OPTIMIZER_PASS(optimize_size, SPR_OPTIMIZE_ALL, .is_for_size = true)
OPTIMIZER_PASS(legalize_hlsl,
               SPR_OPTIMIZE_ALL &
                   ~(SPR_OPTIMIZE_SELECTS | SPR_OPTIMIZE_HOIST | SPR_OPTIMIZE_CAPABILITIES),
               .is_legalizing = true)
OPTIMIZER_PASS(inline_calls, SPR_OPTIMIZE_INLINE)
OPTIMIZER_PASS(localize_privates, SPR_OPTIMIZE_PRIVATES)
OPTIMIZER_PASS(split_variables, SPR_OPTIMIZE_SPLIT)
OPTIMIZER_PASS(promote_variables, SPR_OPTIMIZE_PROMOTE)
OPTIMIZER_PASS(fold, SPR_OPTIMIZE_FOLD)
OPTIMIZER_PASS(number_values, SPR_OPTIMIZE_NUMBER)
OPTIMIZER_PASS(forward_memory, SPR_OPTIMIZE_MEMORY)
OPTIMIZER_PASS(simplify_branches, SPR_OPTIMIZE_BRANCHES)
OPTIMIZER_PASS(make_selects, SPR_OPTIMIZE_SELECTS)
OPTIMIZER_PASS(hoist_invariants, SPR_OPTIMIZE_HOIST)
OPTIMIZER_PASS(unroll_loops, SPR_OPTIMIZE_UNROLL)
OPTIMIZER_PASS(eliminate_dead_code, SPR_OPTIMIZE_DEAD_CODE)
OPTIMIZER_PASS(trim_capabilities, SPR_OPTIMIZE_CAPABILITIES)

#undef OPTIMIZER_PASS

bool spr_pass_spec(const spr_pass_call *call)
{
    return is_fit_to_optimize(call, true) &&
           spr_specialize(call->context, call->op, call->options, true);
}

bool spr_pass_set_spec_defaults(const spr_pass_call *call)
{
    return is_fit_to_optimize(call, true) &&
           spr_specialize(call->context, call->op, call->options, false);
}

bool spr_pass_freeze_spec_constants(const spr_pass_call *call)
{
    if (!is_fit_to_optimize(call, true)) {
        return false;
    }
    spr_freeze_spec_constants(call->context, call->op);
    return true;
}

bool spr_pass_fold_spec_operations(const spr_pass_call *call)
{
    if (!is_fit_to_optimize(call, true)) {
        return false;
    }
    spr_fold_spec_operations(call->context, call->op, false);
    return true;
}

/* These two act by being in a pipeline; see spr_pipeline_settings. */

bool spr_pass_preserve_bindings(const spr_pass_call *call)
{
    return is_fit_to_optimize(call, true);
}

bool spr_pass_preserve_interface(const spr_pass_call *call)
{
    return is_fit_to_optimize(call, true);
}
