/* Everyday edits of a module's interface. Each takes a `spirv.module`, or an op that holds just
 * one, and first lowers any ABI attributes and deduces a missing `requires`, as writing does. */
#ifndef SPRIG_EDIT_H
#define SPRIG_EDIT_H

#include <sprig/sprig.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sprig_rebinding {
    /** That of a variable or its block; or a place, such as "0.3", for all that are bound there. */
    const char *name;
    uint32_t set;
    uint32_t binding;
} sprig_rebinding;

/** Makes all the moves at once, so two may swap. It makes none if a name fits no descriptor. */
sprig_status sprig_module_bind(sprig_context *context, sprig_op module,
                               const sprig_rebinding *moves, size_t count);

/* These two take a name such as "main", or such as "Fragment:main" to choose an execution model. */

/** Renames every entry point of that name. Its function keeps its debug name. */
sprig_status sprig_module_rename_entry_point(sprig_context *context, sprig_op module,
                                             const char *name, const char *new_name);

/** Removes the other entry points, and all that this one does not reach. Exports stay. */
sprig_status sprig_module_keep_entry_point(sprig_context *context, sprig_op module,
                                           const char *name);

/** Removes NonSemantic instructions, HLSL's decorations for reflection, and their extensions. */
sprig_status sprig_module_strip_non_semantic(sprig_context *context, sprig_op module);

#ifdef __cplusplus
}
#endif

#endif
