/* Telling a user what a file is, when it is none of sprig's forms. */
#ifndef SPRIG_API_IDENTIFY_H
#define SPRIG_API_IDENTIFY_H

#include "ir/context.h"

/**
 * Looks at the start of a source that lacks SPIR-V's magic number. Returns false after reporting
 * that it is in some other language or format, or empty when it may not be.
 */
bool spr_check_source_is_text(sprig_context *context, const sprig_source *source,
                              bool may_be_empty);

#endif
