/* The order of the passes. */
#include "optimize/simplify.h"

#include "ir/debug.h"

enum {
    MOST_ROUNDS = 24,
    MOST_CLEANUPS = 4,
    GROWTH_BUDGET = 500 * 1000, /* Well within the bound on ids. */
};

static bool run_part(spr_optimizer *optimizer, unsigned parts, spr_function_pass *pass)
{
    return spr_does(optimizer, parts) && spr_run_function_pass(optimizer, pass);
}

static bool legalize(spr_optimizer *optimizer, spr_function_pass *pass)
{
    return optimizer->options.is_legalizing && spr_run_function_pass(optimizer, pass);
}

/* Returns whether the instructions may now be simplified further. */
static bool clean_up_blocks(spr_optimizer *optimizer)
{
    bool has_new_values = false;
    for (unsigned round = 0; round < MOST_CLEANUPS; round++) {
        bool has_changed = run_part(optimizer, SPR_OPTIMIZE_BRANCHES, spr_nest_breaks);
        has_changed |= run_part(optimizer, SPR_OPTIMIZE_BRANCHES, spr_dissolve_constructs);
        has_changed |= run_part(optimizer, SPR_OPTIMIZE_SELECTS, spr_make_selects);
        has_new_values |= has_changed;
        has_changed |= run_part(optimizer, SPR_OPTIMIZE_BRANCHES, spr_join_blocks);
        if (optimizer->has_demoted_values) { /* Stores would hide that a block is empty. */
            return true;
        }
        has_changed |= run_part(optimizer, SPR_OPTIMIZE_BRANCHES, spr_skip_empty_blocks);
        if (!has_changed) {
            break;
        }
    }
    return has_new_values;
}

static void promote(spr_optimizer *optimizer)
{
    if (optimizer->has_demoted_values ||
        spr_does(optimizer, SPR_OPTIMIZE_SPLIT | SPR_OPTIMIZE_PROMOTE)) {
        spr_run_function_pass(optimizer, spr_promote_variables);
    }
}

void spr_optimize_function(spr_optimizer *optimizer, spr_op function)
{
    spr_start_function(optimizer, function);
    legalize(optimizer, spr_fit_pointer_users);
    promote(optimizer);
    bool has_changed = true;
    for (unsigned round = 0; has_changed && round < MOST_ROUNDS; round++) {
        run_part(optimizer, SPR_OPTIMIZE_FOLD | SPR_OPTIMIZE_NUMBER | SPR_OPTIMIZE_MEMORY,
                 spr_simplify_instructions);
        has_changed = !optimizer->valid_analyses; /* A branch was folded. */
        spr_run_function_pass(optimizer, spr_sweep_dead_code);
        has_changed |= clean_up_blocks(optimizer);
        if (!optimizer->has_demoted_values) {
            has_changed |= run_part(optimizer, SPR_OPTIMIZE_UNROLL, spr_unroll_loops);
        }
        if (optimizer->has_demoted_values ||
            spr_does(optimizer, SPR_OPTIMIZE_SPLIT | SPR_OPTIMIZE_PROMOTE)) {
            has_changed |= spr_run_function_pass(optimizer, spr_promote_variables);
        }
    }
    if (has_changed) {
        spr_run_function_pass(optimizer, spr_sweep_dead_code);
    }
}

void spr_finish_function(spr_optimizer *optimizer, spr_op function)
{
    if (optimizer->function != function) {
        spr_start_function(optimizer, function);
    }
    if (optimizer->options.is_legalizing && spr_has_resource_variable(optimizer)) {
        optimizer->has_settled_variables = true;
        spr_optimize_function(optimizer, function);
        optimizer->has_settled_variables = false;
    }
    run_part(optimizer, SPR_OPTIMIZE_HOIST, spr_hoist_invariants);
    bool has_changed = run_part(optimizer, SPR_OPTIMIZE_FOLD, spr_combine_single_uses);
    has_changed |= legalize(optimizer, spr_fit_pointer_users);
    has_changed |= legalize(optimizer, spr_legalize_operands);
    has_changed |= optimizer->has_images && spr_run_function_pass(optimizer, spr_place_images);
    if (has_changed) {
        spr_run_function_pass(optimizer, spr_sweep_dead_code);
    }
    spr_analyze(optimizer, SPR_ANALYSIS_CFG);
    spr_run_function_pass(optimizer, spr_clear_negative_indices);
}

static spr_float_freedom freedom_under_mode(uint32_t mode)
{
    switch (mode) {
    case SPR_ExecutionMode_DenormFlushToZero:
    case SPR_ExecutionMode_RoundingModeRTZ:
    case SPR_ExecutionMode_RoundingModeRTPINTEL:
    case SPR_ExecutionMode_RoundingModeRTNINTEL:
    case SPR_ExecutionMode_FloatingPointModeALTINTEL:
        return SPR_FLOATS_CONTROLLED;
    case SPR_ExecutionMode_DenormPreserve:
    case SPR_ExecutionMode_RoundingModeRTE:
    case SPR_ExecutionMode_SignedZeroInfNanPreserve:
    case SPR_ExecutionMode_FPFastMathDefault:
        return SPR_FLOATS_EXACT;
    default:
        return SPR_FLOATS_RELAXED;
    }
}

/* An Invariant output must come out alike in all shaders, whatever else each of them computes. */
static void inspect_global(spr_optimizer *optimizer, spr_op op)
{
    const sprig_context *context = optimizer->context;
    unsigned opcode = spr_opcode(context, op);
    spr_float_freedom floats = SPR_FLOATS_RELAXED;
    if (opcode == SPR_OP_ExecutionMode || opcode == SPR_OP_ExecutionModeId) {
        floats = freedom_under_mode(
            spr_literal_value(context, spr_operand(context, op, SPR_MODE_NUMBER)));
    } else if (opcode == SPR_OP_GLOBAL_VARIABLE || opcode == SPR_OP_UntypedVariableKHR) {
        spr_type type = spr_type_pointee(context, spr_op_type(context, op));
        bool is_handle = spr_type_holds(optimizer, type, SPR_HOLDS_HANDLE);
        optimizer->has_images |= is_handle;
        optimizer->has_volatile_memory |=
            (spr_marks_volatile(context, spr_attributes(context, op)) && (!is_handle || !type)) ||
            spr_type_holds(optimizer, type, SPR_HOLDS_VOLATILE);
        if (spr_attribute(context, op, SPR_DECORATION_KEY(Invariant)) ||
            spr_type_holds(optimizer, type, SPR_HOLDS_INVARIANT)) {
            floats = SPR_FLOATS_EXACT;
        }
    }
    optimizer->has_entry_point |= opcode == SPR_OP_EntryPoint;
    optimizer->has_debug_info |= spr_opcode_is_debug_info(opcode);
    optimizer->floats = floats < optimizer->floats ? floats : optimizer->floats;
}

static void inspect_module(spr_optimizer *optimizer)
{
    sprig_context *context = optimizer->context;
    spr_features_of(context, spr_operand(context, optimizer->module, SPR_MODULE_REQUIRES),
                    &optimizer->features);
    optimizer->is_structured = spr_has_capability(&optimizer->features, SPR_Capability_Shader);
    bool is_kernel = !optimizer->is_structured ||
                     spr_has_capability(&optimizer->features, SPR_Capability_Kernel);
    optimizer->floats = is_kernel ? SPR_FLOATS_EXACT : SPR_FLOATS_RELAXED;
    optimizer->has_images =
        is_kernel || spr_has_capability(&optimizer->features, SPR_Capability_BindlessTextureNV);
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, optimizer->module)) {
        inspect_global(optimizer, op);
    }
    spr_index_identities(optimizer);
}

bool spr_optimize(sprig_context *context, spr_op module, const spr_optimize_options *options)
{
    spr_pool *pool = spr_scratch_create(context);
    spr_optimizer *optimizer = spr_pool_zeroed(pool, 1, sizeof *optimizer);
    optimizer->context = optimizer->cfg.context = optimizer->cloner.context = context;
    optimizer->pool = optimizer->cfg.pool = optimizer->cloner.pool = pool;
    optimizer->module = module;
    optimizer->options = *options;
    optimizer->growth_budget = GROWTH_BUDGET;
    if (spr_does(optimizer, SPR_OPTIMIZE_FOLD)) {
        spr_fold_spec_operations(context, module, true);
    }
    inspect_module(optimizer);
    if (options->parts != SPR_OPTIMIZE_CAPABILITIES) {
        spr_optimize_call_tree(optimizer);
    }
    if (spr_does(optimizer, SPR_OPTIMIZE_DEAD_CODE | SPR_OPTIMIZE_INLINE | SPR_OPTIMIZE_PRIVATES)) {
        spr_remove_dead_globals(optimizer);
    }
    if (options->is_legalizing) {
        spr_flatten_resource_arrays(optimizer);
    }
    if (spr_does(optimizer, SPR_OPTIMIZE_CAPABILITIES)) {
        spr_trim_capabilities(optimizer);
    }
    bool is_legal = !options->is_legalizing || spr_check_legalized(optimizer);
    spr_pool_destroy(pool);
    return is_legal;
}
