/* The steps of linking. */
#ifndef SPRIG_PASSES_LINK_LINKER_H
#define SPRIG_PASSES_LINK_LINKER_H

#include "ir/op.h"
#include "support/buffer.h"

/** Set the first two fields, and perhaps the next two; zero the rest. */
typedef struct spr_linker {
    sprig_context *context;
    spr_pool *pool;
    spr_buffer *rename_log;    /* Gets a comment line for each symbol that is renamed. */
    bool renames_entry_points; /* With their functions, and not only where their own names clash. */

    spr_op module;
    spr_map symbols;     /* By name. */
    spr_map origins;     /* By op of the result: the input that it came from. */
    spr_map places;      /* By op of the result: a number that grows in source order. */
    spr_map entry_names; /* By name and model. */
    uint32_t last_suffix;
} spr_linker;

/** Makes `linker->module` of all that the inputs hold, with the header of the first. */
void spr_combine_modules(spr_linker *linker, spr_refs modules);

/** Merges what several inputs say alike: resources, built-ins, specialization constants, notes. */
void spr_merge_duplicates(spr_linker *linker);

/** Replaces imports by exports. Returns false after an error. */
bool spr_resolve_linkage(spr_linker *linker, const sprig_link_options *options);

#endif
