/* Diagnostics about ops, which quote types and attributes as text spells them. */
#ifndef SPRIG_SPELLING_REPORT_H
#define SPRIG_SPELLING_REPORT_H

#include "ir/op.h"
#include "ir/source.h"
#include "support/buffer.h"

/** A type, attribute or symbol in single quotes, cut short if long. Valid as long as the context.
 */
const char *spr_quote(sprig_context *context, spr_ref ref);

/** The op's name as text has it, such as "spirv.IAdd". Valid as long as the context. */
const char *spr_op_name(sprig_context *context, spr_op op);
void spr_put_op_name(spr_buffer *out, const sprig_context *context, spr_op op);

/**
 * Reports "'spirv.Name' op " and the message at the op, and returns false. For an op from a binary,
 * notes add its function and its source line.
 */
SPR_PRINTF(3) bool spr_op_error(sprig_context *context, spr_op op, const char *format, ...);
SPR_PRINTF(3) bool spr_op_note(sprig_context *context, spr_op op, const char *format, ...);

/** The line that the op was compiled from. Sets `*file` to a string or debug string, or to 0. */
uint32_t spr_op_source_line(const sprig_context *context, spr_op op, spr_ref *file);

/** Reports that `symbol`, which `user` mentions, is not defined, and what may have been meant. */
bool spr_undefined_symbol_error(sprig_context *context, spr_op user, spr_ref symbol);

/** If `user` comes from a binary that declares the type, notes where, and under which id. */
void spr_note_declaration(sprig_context *context, spr_op user, spr_node type);

#endif
