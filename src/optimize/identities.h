/* What the algebraic rules are built on. */
#ifndef SPRIG_OPTIMIZE_IDENTITIES_H
#define SPRIG_OPTIMIZE_IDENTITIES_H

#include "optimize/simplify.h"

typedef enum spr_operand_pattern {
    SPR_RIGHT_IS_ZERO,
    SPR_RIGHT_IS_ONE,
    SPR_RIGHT_IS_MINUS_ONE, /* All ones in an integer, and true. */
    SPR_LEFT_IS_ZERO,
    SPR_BOTH_ARE_SAME,
} spr_operand_pattern;

static inline bool spr_has_float_lanes(const sprig_context *context, spr_type type)
{
    return spr_kind_of(context, spr_type_lane(context, type)) == SPR_OP_TypeFloat;
}

static inline bool spr_has_integer_lanes(const sprig_context *context, spr_type type)
{
    return spr_kind_of(context, spr_type_lane(context, type)) == SPR_OP_TypeInt;
}

static inline spr_ref spr_rewritten(sprig_context *context, spr_op op, unsigned opcode,
                                    spr_refs operands)
{
    spr_rewrite(context, op, opcode, operands);
    return op;
}

/** The op's own decorations take the place of the environment's defaults. */
spr_float_freedom spr_freedom_of(const spr_optimizer *optimizer, spr_op op);
/** What an instruction would give under the rules of `op`, if it may be folded; otherwise 0. */
spr_node spr_evaluate_for(spr_optimizer *optimizer, spr_op op, unsigned opcode, spr_type type,
                          spr_refs operands);
/** A bit for each of the first three patterns that the operand has in every lane. */
unsigned spr_constant_patterns(const sprig_context *context, spr_ref operand);
/** Takes an op whose opcode has rows in the table. */
spr_ref spr_apply_identities(spr_optimizer *optimizer, spr_op op);

#endif
