/* Khronos assembly, which spirv-as reads and spirv-dis writes. These functions work on words, so
 * they keep ids and order as they are, and do not need a valid module. */
#ifndef SPRIG_ASSEMBLY_H
#define SPRIG_ASSEMBLY_H

#include <sprig/sprig.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Whether the source is text that starts as Khronos assembly does. */
bool sprig_source_is_assembly(const sprig_source *source);

typedef struct sprig_assemble_options {
    /** Such as "vulkan1.1". Its latest version of SPIR-V is that of text with no `; Version:`. */
    const char *environment;
    bool overrides_version;     /**< The environment wins over that comment, as in spirv-as. */
    bool preserves_numeric_ids; /**< `%7` is id 7, and not just a name. */
} sprig_assemble_options;

/**
 * Makes a binary, which lives as long as the context, and does not validate it. If that is the next
 * source that the context loads, its diagnostics point into the text.
 */
sprig_status sprig_assembly_read(sprig_context *context, const sprig_source *text,
                                 const sprig_assemble_options *options, sprig_source *binary);

/** A zeroed struct lists as spirv-dis does by default. */
typedef struct sprig_listing_options {
    bool has_raw_ids;
    bool has_offsets;
    bool has_no_indent;
    bool has_no_header;
    /** The word of an error that was reported already, or 0. It is marked, and no other reported.
     */
    size_t error_word;
} sprig_listing_options;

/**
 * Lists a binary of either byte order, in pieces of whole lines. What cannot be decoded is shown as
 * words and marked by a comment; then the sink has the listing, and yet the status is
 * SPRIG_ERROR_INVALID_INPUT.
 */
sprig_status sprig_assembly_write(sprig_context *context, const sprig_source *binary,
                                  const sprig_listing_options *options, const sprig_sink *sink);

/**
 * Writes the hunks of a unified diff of two binaries' listings, or nothing if they are the same but
 * for their ids, their generators, and the order of their declarations and functions.
 */
sprig_status sprig_binaries_diff(sprig_context *context, const sprig_source *before,
                                 const sprig_source *after, const sprig_sink *sink);

#ifdef __cplusplus
}
#endif

#endif
