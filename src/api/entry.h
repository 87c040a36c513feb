/* What every function of the public API does on its way in and out. */
#ifndef SPRIG_API_ENTRY_H
#define SPRIG_API_ENTRY_H

#include "ir/op.h"

/**
 * The body of an API function that allocates and changes no IR. It returns the status that `call`
 * gives, or SPRIG_ERROR_OUT_OF_MEMORY. Entries nest, since a callback may use the API. `call`
 * should be to a function marked SPR_RARE, so that `setjmp` does not pessimize its code.
 */
#define SPR_RETURN_GUARDED(context, call)                                     \
    do {                                                                      \
        jmp_buf *const outer_jump = (context)->heap.out_of_memory;            \
        jmp_buf inner_jump;                                                   \
        if ((context)->is_exhausted) {                                        \
            return SPRIG_ERROR_OUT_OF_MEMORY;                                 \
        }                                                                     \
        if (setjmp(inner_jump)) {                                             \
            return spr_leave(context, outer_jump, SPRIG_ERROR_OUT_OF_MEMORY); \
        }                                                                     \
        (context)->heap.out_of_memory = &inner_jump;                          \
        return spr_leave(context, outer_jump, call);                          \
    } while (0)

static inline sprig_status spr_leave(sprig_context *context, jmp_buf *outer_jump,
                                     sprig_status status)
{
    context->heap.out_of_memory = outer_jump;
    context->is_exhausted |= status == SPRIG_ERROR_OUT_OF_MEMORY;
    return context->is_exhausted ? SPRIG_ERROR_OUT_OF_MEMORY : status;
}

/** An API function that changes IR calls this, so that the next to rely on the op rules checks
 * them. */
static inline void spr_forget_verification(sprig_context *context)
{
    context->verified_root = 0;
}

static inline sprig_status spr_status_of(bool has_succeeded)
{
    return has_succeeded ? SPRIG_OK : SPRIG_ERROR_INVALID_INPUT;
}

/** Whether a caller's handle names an op of this context. Reports it if not. */
bool spr_check_handle(sprig_context *context, sprig_op op);

/** Checks the handle, and the op rules unless they are known to hold. */
bool spr_ensure_verified(sprig_context *context, sprig_op root);

/** What sprig_module_find finds in a checked root, or 0 after an error. */
spr_op spr_find_module(sprig_context *context, spr_op root, const char *name);

/** The one module in `root`, verified and with its ABI lowered and a `requires`; 0 after an error.
 */
spr_op spr_prepared_module(sprig_context *context, sprig_op root);

/** The same, for a caller that will change it. */
static inline spr_op spr_module_to_edit(sprig_context *context, sprig_op root)
{
    spr_op module = spr_prepared_module(context, root);
    spr_forget_verification(context);
    return module;
}

/** Returns NULL after reporting that there is none of that name. */
const struct spr_environment *spr_find_environment(sprig_context *context, const char *name);

/** A sink's `write` that appends to the spr_buffer that `user` points to. */
bool spr_write_to_buffer(void *user, const void *bytes, size_t size);

#endif
