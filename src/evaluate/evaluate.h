/* What instructions compute from constant nodes. expand.h and scalars.def hold the arithmetic. */
#ifndef SPRIG_EVALUATE_EVALUATE_H
#define SPRIG_EVALUATE_EVALUATE_H

#include "evaluate/expand.h"
#include "ir/op.h"

/** Set `controls` or zero it. An evaluation sets the rest. */
typedef struct spr_evaluation {
    spr_float_controls controls;
    spr_precision precision;
    /* Whether an operand, or a float on the way, is one that devices may treat otherwise. */
    bool meets_denormal;
    bool meets_nan_or_infinity;
} spr_evaluation;

/**
 * The constant that an instruction gives, in the flat form. The operands are the instruction's:
 * literals, and whatever `spr_constant_of` sees through. Returns 0 if one is not constant, if the
 * instruction is not known, or if any of the result is undefined. `evaluation` may be NULL.
 */
spr_node spr_evaluate(sprig_context *context, unsigned opcode, spr_type type, spr_refs operands,
                      spr_evaluation *evaluation);

/** `controls`, which are those of the execution modes, with what the op's decorations add. */
spr_float_controls spr_controls_of(const sprig_context *context, spr_op op,
                                   spr_float_controls controls);

/** A part of a constant composite, which may be null, undefined or replicated; or 0. */
spr_node spr_constant_part(sprig_context *context, spr_node constant, spr_type type,
                           uint64_t index);

typedef struct spr_lanes {
    uint32_t count;
    uint64_t bits[SPR_MOST_LANES]; /* Zero-extended. */
} spr_lanes;

/** Whether `operand` is a constant scalar or vector; if so, sets `*lanes`. */
bool spr_constant_lanes(const sprig_context *context, spr_ref operand, spr_lanes *lanes);
/** Whether it is such a constant with the same bits in every lane; if so, sets `*bits`. */
bool spr_constant_splat(const sprig_context *context, spr_ref operand, uint64_t *bits);
/** The scalar, vector or matrix with these numbers. Bits past their width are dropped. */
spr_node spr_constant_of_lanes(sprig_context *context, spr_type type, const uint64_t *bits);

/** The values of specialization constants. Set `context` and `pool`, and zero the rest. */
typedef struct spr_defaults {
    sprig_context *context;
    spr_pool *pool;
    spr_map values; /* By op. */
    spr_words pending, operands;
} spr_defaults;

/**
 * The constant node behind an operand, with specialization constants at their defaults; 0 if it is
 * unknown or undefined. Each symbol is worked out once.
 */
spr_node spr_default_value(spr_defaults *defaults, spr_ref operand);

/** Gives a SpecConstant another value. Call it before anything is worked out. */
void spr_override_default(spr_defaults *defaults, spr_op constant, spr_node value);

/** The bits of a scalar's default; 0 if it is unknown. */
static inline uint64_t spr_default_integer(spr_defaults *defaults, spr_ref operand)
{
    return spr_number_bits(defaults->context, spr_default_value(defaults, operand));
}

#endif
