/* The table of passes, and running them. */
#include "passes/passes.h"

#include "ir/rewrite.h"
#include "legalize/prepare.h"
#include "structure/structure.h"

const spr_pass spr_passes[] = {
#define SPR_PASS(function, name, form, anchor, options, description) \
    {function, name, SPR_FORM_##form, anchor, options, description},
#include "passes/passes.def"
    {0},
};

const spr_pass *spr_pass_by_name(spr_text name)
{
    for (const spr_pass *pass = spr_passes; pass->run; pass++) {
        if (spr_text_is(name, pass->name)) {
            return pass;
        }
    }
    return NULL;
}

static bool call_pass(sprig_context *context, const spr_pipeline_step *step, unsigned settings,
                      spr_op op)
{
    if (step->pass->form == SPR_FORM_FLAT && !spr_is_flat(context, op) &&
        !(spr_prepare_for_binary(context, op, NULL) && spr_flatten(context, op))) {
        return false;
    }
    spr_pass_call call = {context, op, spr_scratch_create(context), step->options, settings};
    bool has_succeeded = step->pass->run(&call);
    spr_pool_destroy(call.pool);
    return has_succeeded;
}

static bool matches_anchor(const sprig_context *context, spr_op op, unsigned anchor)
{
    return anchor == SPR_ANY_ANCHOR
               ? spr_op_has(context, op, SPR_IS_FUNCTION | SPR_HAS_SYMBOL_TABLE)
               : spr_opcode(context, op) == anchor;
}

/* Descends through the step's anchors from `level` on, and last through the pass's own. */
static bool run_step_in(sprig_context *context, const spr_pipeline_step *step, unsigned settings,
                        uint32_t level, spr_op holder)
{
    bool is_nesting = level < step->depth;
    unsigned anchor = is_nesting ? step->anchors[level] : step->pass->anchor;
    if (!is_nesting && (anchor == SPR_ANY_ANCHOR || anchor == spr_opcode(context, holder))) {
        return call_pass(context, step, settings, holder);
    }
    spr_op op = spr_first_child(context, holder);
    while (op) {
        bool matches = matches_anchor(context, op, anchor);
        if (matches && !run_step_in(context, step, settings, level + is_nesting, op)) {
            return false;
        }
        op = matches || spr_op_has(context, op, SPR_IS_FUNCTION)
                 ? spr_walk_past(context, holder, op)
                 : spr_walk_next(context, holder, op);
    }
    return true;
}

static bool run_step(sprig_context *context, const spr_pipeline_step *step, unsigned settings,
                     spr_op root)
{
    /* The outermost anchors may name the root, or a wrapper that a binary's root does not have. */
    uint32_t level = 0;
    if (step->pass->form == SPR_FORM_REGIONS) {
        spr_make_all_regions(context);
    }
    if (step->depth > 0 &&
        (step->anchors[0] == SPR_OP_BUILTIN_MODULE || step->anchors[0] == SPR_ANY_ANCHOR)) {
        level++;
    }
    if (level < step->depth && step->anchors[level] != SPR_OP_BUILTIN_MODULE &&
        step->anchors[level] == spr_opcode(context, root)) {
        level++;
    }
    bool has_succeeded = run_step_in(context, step, settings, level, root);
    spr_resolve_nested(context, root);
    return has_succeeded;
}

unsigned spr_pipeline_settings(const spr_pipeline *pipeline)
{
    unsigned settings = pipeline->settings;
    for (uint32_t index = 0; index < pipeline->steps.count; index++) {
        spr_pass_function *run = pipeline->steps.items[index].pass->run;
        settings |= run == spr_pass_preserve_bindings ? SPR_PRESERVES_BINDINGS : 0;
        settings |= run == spr_pass_preserve_interface ? SPR_PRESERVES_INTERFACE : 0;
    }
    return settings;
}

bool spr_pipeline_run(const spr_pipeline *pipeline, sprig_context *context, spr_op root)
{
    unsigned settings = spr_pipeline_settings(pipeline);
    for (uint32_t index = 0; index < pipeline->steps.count; index++) {
        const spr_pipeline_step *step = &pipeline->steps.items[index];
        if (pipeline->before) {
            pipeline->before(pipeline->user, step->pass, root);
        }
        if (!run_step(context, step, settings, root)) {
            return false;
        }
        if (pipeline->after) {
            pipeline->after(pipeline->user, step->pass, root);
        }
    }
    return true;
}

bool spr_run_pass(sprig_context *context, spr_op root, spr_pass_function *function)
{
    spr_pipeline_step step = {.pass = spr_passes, .options = {"", 0}};
    while (step.pass->run && step.pass->run != function) {
        step.pass++;
    }
    return step.pass->run && run_step(context, &step, 0, root);
}
