/* Operations on single numbers, which scalars.def defines. A number is its bits, zero-extended.
 *
 * The host must round to nearest while they run. Other modes are worked out from that. */
#ifndef SPRIG_EVALUATE_SCALAR_H
#define SPRIG_EVALUATE_SCALAR_H

#include "ir/constant.h"
#include "ir/op_table.h"

/** A bool, an integer or a float. */
typedef struct spr_scalar_type {
    uint8_t width;           /* 0 for any other type. */
    spr_float_format format; /* Zeros unless it is a float. */
} spr_scalar_type;

#define SPR_SCALAR_INTEGER(width) ((spr_scalar_type){(uint8_t)(width)})
#define SPR_SCALAR_HALF ((spr_scalar_type){16, SPR_FLOAT_HALF})
#define SPR_SCALAR_SINGLE ((spr_scalar_type){32, SPR_FLOAT_SINGLE})
#define SPR_SCALAR_DOUBLE ((spr_scalar_type){64, SPR_FLOAT_DOUBLE})

/** That of a scalar type, or of the numbers in a vector or matrix. */
spr_scalar_type spr_scalar_type_of(const sprig_context *context, spr_type type);

/** Operations that are only parts of instructions. The others go by their instruction's opcode. */
enum {
    SPR_SCALAR_FIELD_MASK = SPR_OPCODE_COUNT, /* Ones, from an offset and a count. */
    SPR_SCALAR_CHECK_INDEX,                   /* Undefined unless the first is below the second. */
    SPR_SCALAR_EXPONENT,                      /* The second results of frexp, remquo, lgamma_r. */
    SPR_SCALAR_QUOTIENT,
    SPR_SCALAR_GAMMA_SIGN,
    SPR_SCALAR_COUNT
};

/** What decorations and execution modes ask of an operation. Zeroed: the defaults. */
typedef struct spr_float_controls {
    uint8_t rounding;       /* An spr_rounding. */
    uint8_t flushed_widths; /* The sum of those of 16, 32 and 64 whose denormals become zero. */
    bool has_rounding;      /* A decoration gave it, so it also holds for float to integer. */
    bool saturates;
} spr_float_controls;

typedef struct spr_scalar_op {
    uint16_t opcode;
    spr_scalar_type operand; /* The first one's type. */
    spr_scalar_type result;
    spr_float_controls controls;
} spr_scalar_op;

/** How far a device may stray from a result. Each is looser than the one before. */
typedef enum spr_precision {
    SPR_EXACT,       /* Not at all, but for the bits of a NaN and the flushing of denormals. */
    SPR_ROUNDED,     /* It is one correctly rounded operation, so the rounding mode matters. */
    SPR_APPROXIMATE, /* The specifications allow an error, or another order of operations. */
    SPR_UNDEFINED,   /* Any value will do for these operands. */
} spr_precision;

enum {
    SPR_SCALAR_OPERANDS = 3
};

bool spr_is_scalar_opcode(unsigned opcode);

/** Computes `count` results. Any bits are safe as operands, and unused ones are still read. */
typedef void spr_lanes_function(const spr_scalar_op *op, uint64_t *restrict results,
                                const uint64_t *first, const uint64_t *second,
                                const uint64_t *third, size_t count);

/** The fastest function for `op`. */
spr_lanes_function *spr_lanes_function_for(const spr_scalar_op *op);

uint64_t spr_scalar_apply(const spr_scalar_op *op, uint64_t first, uint64_t second, uint64_t third);
spr_precision spr_scalar_precision(const spr_scalar_op *op, uint64_t first, uint64_t second,
                                   uint64_t third);

#endif
