/* The parts of the inliner. */
#ifndef SPRIG_PASSES_INLINE_INLINE_H
#define SPRIG_PASSES_INLINE_INLINE_H

#include "ir/clone.h"
#include "passes/common.h"
#include "structure/view.h"

static inline bool spr_is_return(const sprig_context *context, spr_op op)
{
    unsigned opcode = spr_opcode(context, op);
    return opcode == SPR_OP_Return || opcode == SPR_OP_ReturnValue || opcode == SPR_OP_FUNC_RETURN;
}

/** Whether a phi, a variable and an undefined value may all have this type in `module`. */
bool spr_is_plain_data(const sprig_context *context, spr_op module, spr_type type);

/**
 * A copy of a function, with no parent, whose body is one block that ends in its only return. That
 * block holds a loop that runs once, which the original returns break out of. 0 if it cannot be.
 */
spr_op spr_single_exit_copy(spr_cloner *cloner, spr_view *view, spr_op function);

/** Where a call stands, as far as the debug information sets say. */
typedef struct spr_call_site {
    spr_op call;
    spr_op scope; /* The DebugScope in force, or 0. */
    spr_op line;  /* The DebugLine in force, or 0. */
} spr_call_site;

/** Set `context`, `pool` and `module`, and zero the rest. */
typedef struct spr_inlined_debug_info {
    sprig_context *context;
    spr_pool *pool;
    spr_op module;
    uint32_t last_name;
    spr_map extended_chains; /* By DebugInlinedAt of the callee, or 0: its like in this copy. */
    spr_words chain;
} spr_inlined_debug_info;

/** Keeps `site` up to date in a walk of the caller in source order. */
void spr_track_debug_scope(const sprig_context *context, spr_call_site *site, spr_op op);

/** Marks the scopes among `copies` as inlined, and brings back the caller's ahead of the call. */
void spr_inline_debug_info(spr_inlined_debug_info *debug, const spr_call_site *site,
                           spr_refs copies);

#endif
