/* Text to IR and back. */
#ifndef SPRIG_TEXT_TEXT_H
#define SPRIG_TEXT_TEXT_H

#include "ir/op.h"

/**
 * Returns the root, or 0 after an error. Nothing is verified. With `adds_module`, text that is not
 * one `module` op is wrapped in one; without, it must be a single op.
 */
spr_op spr_parse(sprig_context *context, const sprig_source *source, bool adds_module);

typedef struct spr_print_options {
    /** Aliases for long types, values under their debug names, and all debug information. */
    bool is_for_people;
    bool is_generic;
    bool has_colour;
    bool has_locations;  /* Every op's `loc(...)`, as with --mlir-print-debuginfo. */
    bool is_local_scope; /* Locations in place, not as aliases. */
    bool upgrades;       /* Today's spelling, whichever the text came in. */
} spr_print_options;

/** Prints a verified op, and a final newline. Returns false if the sink refused something. */
bool spr_print(sprig_context *context, spr_op root, const spr_print_options *options,
               const sprig_sink *sink);

#endif
