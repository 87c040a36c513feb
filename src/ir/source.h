/* Sources, and diagnostics that point into them. */
#ifndef SPRIG_IR_SOURCE_H
#define SPRIG_IR_SOURCE_H

#include "ir/context.h"
#include "support/buffer.h"

/**
 * Registers a source; text is copied unless it is padded. Returns NULL after an error. The pointer
 * is valid until the next source is added.
 */
const spr_source_record *spr_source_add(sprig_context *context, const sprig_source *source,
                                        bool is_binary);

spr_text spr_without_byte_order_mark(spr_text text);

/** The binary that holds `position`, or NULL if none does. */
spr_source_record *spr_binary_at(const sprig_context *context, spr_position position);
/** One of its words, in either byte order; 0 past the end. */
uint32_t spr_binary_word(const spr_source_record *binary, uint32_t at);

/** The bytes up to the first line end, which may be LF, CR LF or CR. */
size_t spr_line_length(spr_text text);

/** Fills in the fields of a diagnostic that say where `position` is. */
sprig_diagnostic spr_locate(sprig_context *context, spr_position position);
/** The name, as a string, of the source that holds `position`, which is not 0. */
spr_node spr_source_name(sprig_context *context, spr_position position);

void spr_report(sprig_context *context, sprig_severity severity, spr_position position,
                const char *format, va_list arguments);

/** These return false, so that a check can end in `return spr_error(...)`. */
SPR_PRINTF(3)
bool spr_error(sprig_context *context, spr_position position, const char *format, ...);
SPR_PRINTF(3)
bool spr_warning(sprig_context *context, spr_position position, const char *format, ...);
SPR_PRINTF(3)
bool spr_note(sprig_context *context, spr_position position, const char *format, ...);

#endif
