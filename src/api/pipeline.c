/* Building pipelines of passes, and running them. */
#include "api/entry.h"
#include "ir/source.h"
#include "passes/passes.h"

struct sprig_pipeline {
    sprig_context *owner;
    spr_pipeline passes;
};

sprig_pass_info sprig_pass_at(uint32_t index)
{
    const spr_pass *pass = spr_passes;
    while (pass->run && index-- > 0) {
        pass++;
    }
    return (sprig_pass_info){pass->name, pass->description};
}

SPR_RARE static sprig_status create_pipeline_entry(sprig_context *context, sprig_pipeline **result)
{
    sprig_pipeline *pipeline = spr_pool_take(context->pool, sizeof *pipeline);
    *pipeline = (sprig_pipeline){context, {.pool = context->pool}};
    *result = pipeline;
    return SPRIG_OK;
}

sprig_status sprig_pipeline_create(sprig_context *context, sprig_pipeline **pipeline)
{
    SPR_RETURN_GUARDED(context, create_pipeline_entry(context, pipeline));
}

/* With no `pass`, `text` is a whole pipeline; otherwise it is the pass's options. */
SPR_RARE static sprig_status extend_pipeline_entry(sprig_pipeline *pipeline, const char *pass,
                                                   const char *text)
{
    spr_pipeline *passes = &pipeline->passes;
    spr_text rest = spr_text_of(text ? text : "");
    bool is_added =
        pass ? spr_pipeline_add(passes, spr_text_of(pass), rest) : spr_pipeline_parse(passes, rest);
    return spr_status_of(is_added || spr_error(pipeline->owner, 0, "%s", passes->error));
}

sprig_status sprig_pipeline_add(sprig_pipeline *pipeline, const char *pass, const char *options)
{
    SPR_RETURN_GUARDED(pipeline->owner, extend_pipeline_entry(pipeline, pass, options));
}

sprig_status sprig_pipeline_parse(sprig_pipeline *pipeline, const char *passes)
{
    return sprig_pipeline_add(pipeline, NULL, passes);
}

/* Its row has no `run`. */
typedef struct user_pass {
    spr_pass row;
    sprig_pass_function *function;
    void *user;
} user_pass;

SPR_RARE static sprig_status add_function_entry(sprig_pipeline *pipeline, user_pass pass)
{
    spr_pool *pool = pipeline->passes.pool;
    SPR_PUSH(pool, &pipeline->passes.steps,
             (spr_pipeline_step){spr_pool_copy(pool, &pass, sizeof pass)});
    return SPRIG_OK;
}

sprig_status sprig_pipeline_add_function(sprig_pipeline *pipeline, const char *name,
                                         sprig_pass_function *function, void *user)
{
    SPR_RETURN_GUARDED(pipeline->owner,
                       add_function_entry(pipeline, (user_pass){{.name = name}, function, user}));
}

static sprig_status run_pipeline_step(sprig_context *context, sprig_op root,
                                      spr_pipeline_step *step, unsigned settings)
{
    if (step->pass->run) {
        spr_forget_verification(context);
        return spr_status_of(spr_pipeline_run(
            &(spr_pipeline){.steps = {step, 1, 1}, .settings = settings}, context, root.index));
    }
    const user_pass *pass = (const user_pass *)step->pass;
    sprig_status status = pass->function(pass->user, context, root);
    /* The passes that follow take only what the op rules accept. */
    return status == SPRIG_OK ? spr_status_of(spr_ensure_verified(context, root)) : status;
}

static void call_pass_hook(sprig_context *context, void (*hook)(void *, const char *), void *user,
                           const spr_pipeline_step *step)
{
    if (hook) {
        hook(user, step->pass->name);
    }
    if (context->is_exhausted) { /* In a call that the hook made. */
        spr_pool_exhausted(context->pool);
    }
}

/* Whether the step at `index` applies all rules to the root by itself. */
static bool validates_root(const sprig_context *context, sprig_op root, const spr_pipeline *passes,
                           uint32_t index)
{
    return index < passes->steps.count && passes->steps.items[index].pass->form == SPR_FORM_FLAT &&
           passes->steps.items[index].depth == 0 && spr_is_flat(context, root.index);
}

SPR_RARE static sprig_status run_pipeline_entry(sprig_context *context, sprig_op root,
                                                const spr_pipeline *passes,
                                                const sprig_pipeline_options *given)
{
    sprig_pipeline_options options = given ? *given : (sprig_pipeline_options){0};
    uint32_t count = passes->steps.count;
    bool is_valid = spr_check_handle(context, root) && (validates_root(context, root, passes, 0) ||
                                                        spr_ensure_verified(context, root));
    unsigned settings = spr_pipeline_settings(passes);
    context->report = options.report;
    for (uint32_t index = 0; is_valid && index < count; index++) {
        spr_pipeline_step *step = &passes->steps.items[index];
        call_pass_hook(context, options.before, options.user, step);
        sprig_status status = run_pipeline_step(context, root, step, settings);
        if (status != SPRIG_OK) {
            return status;
        }
        is_valid = !options.verifies_each || spr_ensure_verified(context, root);
        if (is_valid) {
            call_pass_hook(context, options.after, options.user, step);
        }
    }
    /* Whatever takes the optimizer's result validates it, which includes the op rules. */
    return spr_status_of(is_valid && (validates_root(context, root, passes, count - 1) ||
                                      spr_ensure_verified(context, root)));
}

sprig_status sprig_pipeline_run(sprig_context *context, sprig_op root,
                                const sprig_pipeline *pipeline,
                                const sprig_pipeline_options *options)
{
    SPR_RETURN_GUARDED(context, run_pipeline_entry(context, root, &pipeline->passes, options));
}

SPR_RARE static sprig_status run_passes_entry(sprig_context *context, sprig_op root,
                                              const char *passes)
{
    sprig_pipeline pipeline = {context, {.pool = spr_scratch_create(context)}};
    sprig_status status = extend_pipeline_entry(&pipeline, NULL, passes);
    if (status == SPRIG_OK) {
        status = run_pipeline_entry(context, root, &pipeline.passes, NULL);
    }
    spr_pool_destroy(pipeline.passes.pool);
    return status;
}

sprig_status sprig_passes_run(sprig_context *context, sprig_op root, const char *passes)
{
    SPR_RETURN_GUARDED(context, run_passes_entry(context, root, passes));
}
