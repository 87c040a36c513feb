/* The built-in device's functions. */
#include "api/entry.h"
#include "interpret/interpret.h"
#include "ir/snapshot.h"
#include "structure/structure.h"
#include "support/float.h"

/* The caller may hold any op of a module that has regions, so it gets them back as they were. */
SPR_RARE static sprig_status run_entry(sprig_context *context, sprig_op root,
                                       const sprig_run_options *given)
{
    sprig_run_options options = given ? *given : (sprig_run_options){0};
    sprig_status status = sprig_module_validate(context, root, &options.target);
    if (status != SPRIG_OK) {
        return status;
    }
    spr_op module = spr_find_module(context, root.index, NULL);
    spr_pool *pool = spr_scratch_create(context);
    if (spr_is_flat(context, module)) {
        status = spr_interpret(context, pool, module, &options);
    } else {
        spr_snapshot snapshot = spr_snapshot_take(context, pool);
        status = spr_flatten(context, module) ? spr_interpret(context, pool, module, &options)
                                              : SPRIG_ERROR_INVALID_INPUT;
        spr_snapshot_restore(context, &snapshot);
    }
    spr_pool_destroy(pool);
    return status;
}

sprig_status sprig_module_run(sprig_context *context, sprig_op module,
                              const sprig_run_options *options)
{
    SPR_RETURN_GUARDED(context, run_entry(context, module, options));
}

uint64_t sprig_argument_address(size_t index)
{
    return spr_region_address(SPR_WIDE_OFFSET_BITS, (uint32_t)index + 1);
}

uint16_t sprig_half_from_double(double value)
{
    return (uint16_t)spr_float_round(SPR_FLOAT_HALF, value, 0, SPR_ROUND_TO_EVEN);
}

double sprig_half_to_double(uint16_t bits)
{
    return spr_float_value(SPR_FLOAT_HALF, bits);
}
