#include "ir/context.h"

#include "ir/op.h"

static bool fill_context(sprig_context *context)
{
    jmp_buf out_of_memory;
    if (setjmp(out_of_memory)) {
        return false;
    }
    context->heap.out_of_memory = &out_of_memory;
    context->pool = spr_pool_create(&context->heap);
    spr_op_allocate(context, SPR_OP_ERASED); /* Op 0, so that "no op" can be looked at. */
    spr_nodes_start(context);
    context->heap.out_of_memory = NULL;
    return true;
}

sprig_context *spr_context_create(const sprig_options *options)
{
    sprig_options chosen = options ? *options : (sprig_options){0};
    if (!chosen.reallocate) {
        chosen.reallocate = spr_default_reallocate;
    }
    sprig_context *context = chosen.reallocate(chosen.user, NULL, 0, sizeof *context);
    if (!context) {
        return NULL;
    }
    *context = (sprig_context){.heap = {chosen.reallocate, chosen.user}, .options = chosen};
    if (!fill_context(context)) {
        spr_context_destroy(context);
        return NULL;
    }
    return context;
}

spr_pool *spr_lasting_pool(sprig_context *context)
{
    if (!context->lasting_pool) {
        context->lasting_pool = spr_scratch_create(context);
    }
    return context->lasting_pool;
}

bool spr_context_reset(sprig_context *context)
{
    spr_heap_recycle(&context->heap, context->lasting_pool);
    *context = (sprig_context){.heap = context->heap,
                               .options = context->options,
                               .lasting_pool = context->lasting_pool,
                               .formats = context->formats,
                               .assembly_keywords = context->assembly_keywords};
    context->is_exhausted = !fill_context(context);
    return !context->is_exhausted;
}

void spr_context_destroy(sprig_context *context)
{
    spr_heap_release(&context->heap);
    context->options.reallocate(context->options.user, context, sizeof *context, 0);
}
