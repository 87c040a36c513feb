/* Keeps the debug information sets true across inlining, in either form. */
#ifndef SPRIG_OPTIMIZE_INLINE_DEBUG_H
#define SPRIG_OPTIMIZE_INLINE_DEBUG_H

#include "ir/op.h"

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
