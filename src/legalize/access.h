/* Helpers for passes that change how memory is reached. */
#ifndef SPRIG_LEGALIZE_ACCESS_H
#define SPRIG_LEGALIZE_ACCESS_H

#include "analysis/uses.h"

/** Whether a pointer is used for nothing but to load and store through it. */
bool spr_is_only_accessed(const spr_uses *uses, spr_op pointer);

/**
 * Puts a copy of a load or store ahead of it, for the scalar or vector at `pointer`. A store stores
 * `value`. The copy claims no more alignment than its lanes have.
 */
spr_op spr_access_part(sprig_context *context, spr_op whole, spr_op pointer, spr_ref value);

/** An index, which is signed, at least as wide as `least`, so that arithmetic on it has room. */
spr_ref spr_widen_index(const spr_builder *builder, spr_ref index, spr_type least);

#endif
