/* Debug names and lines. An op's are in its debug location, which text writes as `loc(...)`. */
#ifndef SPRIG_IR_DEBUG_H
#define SPRIG_IR_DEBUG_H

#include "ir/op.h"

/** A symbol whose name starts like this was made up, and gives no debug name. */
#define SPR_MADE_UP_PREFIX "anon."

static inline spr_node spr_debug_location(const sprig_context *context, spr_op op)
{
    return spr_table_get(&context->debug_locations, spr_index(op));
}

static inline void spr_set_debug_location(sprig_context *context, spr_op op, spr_node location)
{
    if (location || op < context->debug_locations.count) {
        spr_table_set(context->pool, &context->debug_locations, op, location);
    }
}

/** Whether an import, or its name, is that of a set of debug information. */
bool spr_names_debug_set(const sprig_context *context, spr_ref import);

/** True also of an instruction that the grammar here does not fit, and of the set's import. */
bool spr_is_of_debug_set(const sprig_context *context, spr_op op);

/** Likewise for any NonSemantic set. */
bool spr_is_non_semantic_op(const sprig_context *context, spr_op op);

/** A plain list, such as those of a `requires`, less the `unwanted` items. */
spr_node spr_list_without(sprig_context *context, spr_node list, spr_refs unwanted);

/** The module's `requires`, less what only debug information needs. 0 if it has none. */
spr_node spr_requires_without_debug(sprig_context *context, spr_op module);

/** The location with a name and a file location, either of which may be 0. */
spr_node spr_location_of(sprig_context *context, spr_node name, spr_node line);

/** The op's place in the text that it came from; the unknown location if it came from none. */
spr_node spr_source_location(sprig_context *context, spr_op op);

/** The first SPR_NODE_FILE_LOCATION in `location`, or 0. */
spr_node spr_location_line(const sprig_context *context, spr_node location);

/** The string that the op's OpName holds, or 0: its location's name, or else its symbol name. */
spr_node spr_debug_name(const sprig_context *context, spr_op op);

/** Makes `spr_debug_name` give `name`, which may be 0. Call it after naming a symbol. */
void spr_set_debug_name(sprig_context *context, spr_op op, spr_node name);

/** `line`, which may be 0, with the array of an op's other names, which may be 0 too. */
spr_node spr_with_other_names(sprig_context *context, spr_node line, spr_node names);

/** What the op's location has under SPR_KEY_OTHER_NAMES, or 0. */
spr_ref spr_other_names(const sprig_context *context, spr_op op);

/** Renames a symbol and keeps its debug name. */
void spr_rename_symbol(sprig_context *context, spr_op symbol, spr_node name);

/** The string that a type's OpName holds, or 0. */
spr_node spr_type_debug_name(const sprig_context *context, spr_node type);

#endif
