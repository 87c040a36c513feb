/* Binary to IR and back. */
#ifndef SPRIG_BINARY_BINARY_H
#define SPRIG_BINARY_BINARY_H

#include "analysis/cfg.h"

/** Whether the bytes start with SPIR-V's magic number, in either byte order. */
bool spr_is_binary(const void *bytes, size_t size);

typedef struct spr_read_options {
    /**
     * Shapes the module as MLIR would, so that MLIR can parse its text: constants stand at each
     * use, and details that MLIR cannot spell and that do not change the meaning are dropped.
     */
    bool is_for_mlir;
    bool strips_debug;
} spr_read_options;

/** Returns the MODULE op, or 0 after an error. Only what IR cannot hold is an error here. */
spr_op spr_read(sprig_context *context, const sprig_source *source,
                const spr_read_options *options);

typedef struct spr_write_options {
    bool strips_debug;
    bool has_source_lines; /* An op with no debug line gets its line in the text it came from. */
} spr_write_options;

typedef struct spr_writer spr_writer;

/** With no `requires`, the binary is version 1.0 and declares nothing. */
spr_writer *spr_writer_create(sprig_context *context, spr_op module,
                              const spr_write_options *options);
void spr_writer_destroy(spr_writer *writer);

/**
 * For a spr_function_visitor that follows the op rules: writes all up to the end of a function.
 * This only saves time. It keeps any error for later, so that those of validation come first.
 */
bool spr_writer_visit(void *writer, const spr_cfg *cfg);

/**
 * Writes the rest of a MODULE that passed the op rules. The sink gets nothing unless all is well.
 * Returns false after an error, or if the sink refused something, which is not reported.
 */
bool spr_writer_finish(spr_writer *writer, const sprig_sink *sink);

#endif
