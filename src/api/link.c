/* Making one module of several. */
#include "link/link.h"

#include "api/entry.h"
#include "spelling/report.h"

/* Appends each module in `root`. Returns false after an error. */
static bool collect_modules(sprig_context *context, sprig_op root, spr_pool *pool,
                            spr_words *modules, spr_map *seen)
{
    if (!spr_ensure_verified(context, root)) {
        return false;
    }
    sprig_op module = sprig_module_next(context, root, (sprig_op){0});
    if (!module.index) {
        return spr_find_module(context, root.index, NULL) != 0;
    }
    for (; module.index; module = sprig_module_next(context, root, module)) {
        if ((*spr_map_slot(pool, seen, module.index))++) {
            return spr_op_error(context, module.index, "is given twice");
        }
        spr_words_push(pool, modules, module.index);
    }
    return true;
}

SPR_RARE static sprig_status link_entry(sprig_context *context, const sprig_op *roots, size_t count,
                                        const sprig_link_options *options, sprig_op *result)
{
    spr_pool *pool = spr_scratch_create(context);
    spr_words modules = {0};
    spr_map seen = {0};
    bool is_linked = count > 0 || spr_error(context, 0, "there is no module to link");
    for (size_t index = 0; is_linked && index < count; index++) {
        is_linked = collect_modules(context, roots[index], pool, &modules, &seen);
    }
    spr_forget_verification(context);
    spr_op module = is_linked ? spr_link(context, SPR_REFS_OF(&modules),
                                         options ? options : &(sprig_link_options){0})
                              : 0;
    spr_pool_destroy(pool);
    if (module) {
        result->index = module;
    }
    return spr_status_of(module != 0);
}

sprig_status sprig_modules_link(sprig_context *context, const sprig_op *roots, size_t count,
                                const sprig_link_options *options, sprig_op *module)
{
    SPR_RETURN_GUARDED(context, link_entry(context, roots, count, options, module));
}
