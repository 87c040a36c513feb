/* Instructions on scalars, vectors and matrices, broken down into the operations of scalar.h.
 *
 * The user says what a cell is. Folding takes it for a number and applies each operation at once;
 * the interpreter takes it for a register and keeps each operation for later. */
#ifndef SPRIG_EVALUATE_EXPAND_H
#define SPRIG_EVALUATE_EXPAND_H

#include "evaluate/scalar.h"

typedef uint64_t spr_cell;

/** An operand or a result. A matrix goes column by column, and a literal has no cells. */
typedef struct spr_cells {
    spr_cell *items;
    uint32_t count;
    uint32_t rows; /* Of a matrix; else the same as `count`. */
    spr_scalar_type type;
    uint32_t literal;
} spr_cells;

typedef struct spr_expander spr_expander;

/** The user's state starts with this. */
struct spr_expander {
    spr_cell (*apply)(spr_expander *expander, const spr_scalar_op *op,
                      const spr_cell operands[SPR_SCALAR_OPERANDS]);
    spr_cell (*constant)(spr_expander *expander, uint64_t bits);
    spr_float_controls controls;
    /** The user sets the type of the second result, if there is one, and leaves room for it. */
    spr_cells results[2];
};

enum {
    SPR_MOST_LANES = 16 /* Of a vector, and of a whole matrix. */
};

/** Whether the instruction has two results: in a struct, or the second through a pointer. */
bool spr_has_second_result(unsigned opcode);

/**
 * Fills in `expander->results`. Returns false if the instruction is no arithmetic, or the operands
 * do not fit it. A pointer for a second result is not among the operands.
 */
bool spr_expand(spr_expander *expander, unsigned opcode, const spr_cells *operands, uint32_t count);

/** One operation on `type`, with `expander->controls`. */
spr_cell spr_expand_scalar(spr_expander *expander, unsigned opcode, spr_scalar_type type,
                           spr_scalar_type result, spr_cell first, spr_cell second, spr_cell third);

/** The part of `spr_expand` that is linear algebra. */
bool spr_expand_geometry(spr_expander *expander, unsigned opcode, const spr_cells *operands,
                         uint32_t count);

/** A scalar stands for a vector of it. */
static inline spr_cell spr_cell_at(const spr_cells *cells, uint32_t index)
{
    return cells->items[index < cells->count ? index : 0];
}

static inline spr_cell spr_expand_binary(spr_expander *expander, unsigned opcode,
                                         spr_scalar_type type, spr_cell left, spr_cell right)
{
    return spr_expand_scalar(expander, opcode, type, type, left, right, right);
}

static inline spr_cell spr_expand_conversion(spr_expander *expander, unsigned opcode,
                                             spr_scalar_type from, spr_scalar_type to,
                                             spr_cell cell)
{
    return spr_expand_scalar(expander, opcode, from, to, cell, cell, cell);
}

static inline spr_cell spr_expand_select(spr_expander *expander, spr_scalar_type type,
                                         spr_cell condition, spr_cell if_true, spr_cell if_false)
{
    return spr_expand_scalar(expander, SPR_OP_Select, SPR_SCALAR_INTEGER(1), type, condition,
                             if_true, if_false);
}

static inline spr_cell spr_expand_test(spr_expander *expander, unsigned opcode,
                                       spr_scalar_type type, spr_cell left, spr_cell right)
{
    return spr_expand_scalar(expander, opcode, type, SPR_SCALAR_INTEGER(1), left, right, right);
}

static inline spr_cell spr_expand_real(spr_expander *expander, spr_scalar_type type, double value)
{
    return expander->constant(expander, spr_float_round(type.format, value, 0, SPR_ROUND_TO_EVEN));
}

#endif
