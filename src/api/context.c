/* Contexts, and the checks that all entries share. */
#include "api/entry.h"
#include "ir/source.h"
#include "verify/verify.h"

const char *sprig_version(void)
{
    return SPRIG_VERSION;
}

sprig_context *sprig_context_create(const sprig_options *options)
{
    return spr_context_create(options);
}

void sprig_context_destroy(sprig_context *context)
{
    if (context) {
        spr_context_destroy(context);
    }
}

sprig_status sprig_context_reset(sprig_context *context)
{
    return spr_context_reset(context) ? SPRIG_OK : SPRIG_ERROR_OUT_OF_MEMORY;
}

bool sprig_context_has_older_spelling(const sprig_context *context)
{
    return context->has_older_spelling;
}

bool spr_check_handle(sprig_context *context, sprig_op op)
{
    if (op.index >= context->ops.count || spr_opcode(context, op.index) >= SPR_OP_UNDEFINED) {
        return spr_error(context, 0, "handle %lu names no op of this context",
                         (unsigned long)op.index);
    }
    return true;
}

bool spr_ensure_verified(sprig_context *context, sprig_op root)
{
    if (!spr_check_handle(context, root)) {
        return false;
    }
    for (spr_op holder = root.index; holder; holder = spr_parent(context, holder)) {
        if (holder == context->verified_root) {
            return true;
        }
    }
    if (!spr_verify(context, root.index)) {
        return false;
    }
    context->verified_root = root.index;
    return true;
}

SPR_RARE static sprig_status verify_entry(sprig_context *context, sprig_op root)
{
    return spr_status_of(spr_ensure_verified(context, root));
}

sprig_status sprig_op_verify(sprig_context *context, sprig_op root)
{
    SPR_RETURN_GUARDED(context, verify_entry(context, root));
}

bool spr_write_to_buffer(void *user, const void *bytes, size_t size)
{
    spr_put_text(user, (spr_text){bytes, size});
    return true;
}
