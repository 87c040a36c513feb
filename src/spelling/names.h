/* The names of ops, in today's spelling and in the older `spv.` one. */
#ifndef SPRIG_SPELLING_NAMES_H
#define SPRIG_SPELLING_NAMES_H

#include "ir/op.h"
#include "support/buffer.h"

typedef enum spr_spelling {
    SPR_SPELLING_TODAY,
    SPR_SPELLING_OLDER,  /* `spv.CL.exp`, `spv.AtomicFAddEXT` */
    SPR_SPELLING_OLDEST, /* Also `spv.OCL.exp`, `spv.GLSL.Exp`, `func` */
} spr_spelling;

/** With the dot. */
static inline const char *spr_dialect_prefix(bool is_older)
{
    return is_older ? "spv." : "spirv.";
}

SPR_INLINE void spr_put_dialect_prefix(spr_buffer *out, bool is_older)
{
    /* Each copy has a size that the compiler knows. */
    if (SPR_UNLIKELY(is_older)) {
        spr_put(out, spr_dialect_prefix(true));
    } else {
        spr_put(out, spr_dialect_prefix(false));
    }
}

/** Takes either dialect prefix off `*name`, if it has one, and says in `*is_older` which. */
bool spr_strip_dialect_prefix(spr_text *name, bool *is_older);

static inline spr_spelling spr_spelling_of(const sprig_context *context, spr_op op, bool is_older)
{
    if (!is_older) {
        return SPR_SPELLING_TODAY;
    }
    return spr_op_at(context, op)->flags & SPR_HAS_OLDEST_SPELLING ? SPR_SPELLING_OLDEST
                                                                   : SPR_SPELLING_OLDER;
}

/** Writes nothing for an opcode that text has no op for. */
void spr_put_opcode_name(spr_buffer *out, unsigned opcode, spr_spelling spelling);

/** The opcode with this full name, or SPR_NO_INSTRUCTION. Sets `*spelling` in both cases. */
unsigned spr_opcode_by_name(spr_pool *pool, spr_text name, spr_spelling *spelling);

void spr_opcode_suggest(spr_pool *pool, spr_spelling spelling, spr_suggestion *suggestion);

#endif
