/* Text to IR and back. */
#ifndef SPRIG_TEXT_TEXT_H
#define SPRIG_TEXT_TEXT_H

#include "ir/op.h"

typedef struct spr_parse_options {
    /** Text that is not one `module` op is wrapped in one. Without this, it must be a single op. */
    bool adds_module;
    bool is_for_mlir; /* A float that is too large for its type is infinity, as in MLIR. */
} spr_parse_options;

/** Returns the root, or 0 after an error. Nothing is verified. */
spr_op spr_parse(sprig_context *context, const sprig_source *source, spr_parse_options options);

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
