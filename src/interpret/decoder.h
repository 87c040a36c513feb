/* Making the steps of a program from a flat module.
 *
 * A value is a list of cells, one for each number in it, and a cell is a register or a constant. So
 * composites cost no step. A pointer is an address, and an image or a sampler is a handle. After an
 * error the functions here still return something harmless, and the decoder stops soon. */
#ifndef SPRIG_INTERPRET_DECODER_H
#define SPRIG_INTERPRET_DECODER_H

#include "analysis/layout.h"
#include "interpret/machine.h"
#include "ir/decoration.h"

typedef struct spr_decoded {
    spr_cell *cells;
    uint32_t count;
    /* The rest is for pointers. */
    bool is_promoted; /* What it points to is in registers, which are the cells. */
    bool is_variable;
    bool is_volatile;
    uint32_t buffer_count; /* If it points to an array of buffers. */
    spr_matrix_layout matrix;
} spr_decoded;

typedef struct spr_decoder {
    spr_expander expander;
    sprig_context *context;
    spr_pool *pool;
    spr_program *program;
    spr_layout layout;
    spr_op module;
    spr_op op;             /* The instruction at hand. */
    spr_cell return_label; /* Of the function at hand; 0 for the entry point's. */
    bool has_failed;
    uint32_t depth;      /* Of recursion on types and constants. */
    uint64_t cell_total; /* Bounds the time and the memory that large values take. */
    uint32_t cost;       /* The instructions since the last branch. */
    uint32_t pointer_width;
    uint8_t truncated_widths, flushed_widths; /* From execution modes. */

    spr_map value_places; /* By op or node: 1 + an index in `values`. */
    SPR_ARRAY(spr_decoded) values;
    SPR_ARRAY(uint64_t) constants;
    spr_map constant_registers; /* By bits. */
    spr_map cell_counts;        /* By type: 1 + the count. */
    spr_map escaped;            /* Variables that must be in memory. */
    spr_words globals;          /* Those in use. */
    uint32_t aliased_region;    /* The one that all workgroup blocks share. */
} spr_decoder;

/** Whether the family has the instruction; if so, it is decoded. */
typedef bool spr_family_decoder(spr_decoder *decoder, unsigned opcode, spr_refs operands);
spr_family_decoder spr_decode_pointer, spr_decode_access, spr_decode_group, spr_decode_matrix,
    spr_decode_image, spr_decode_printf;

/* values.c */

/** Reports an error at the instruction at hand, if it is the first. */
SPR_PRINTF(2) void spr_refuse(spr_decoder *decoder, const char *format, ...);
void spr_start_values(spr_decoder *decoder);

spr_cell spr_constant_cell(spr_decoder *decoder, uint64_t bits);
bool spr_is_constant_cell(const spr_decoder *decoder, spr_cell cell, uint64_t *bits);
uint32_t spr_new_register(spr_decoder *decoder);
uint32_t spr_cell_register(spr_decoder *decoder, spr_cell cell);

/** The pointer is valid until the next step is made. The step has no result yet. */
spr_step *spr_add_step(spr_decoder *decoder, spr_step_function *run, spr_cell first,
                       spr_cell second, spr_cell third);
/** Gives the latest step a new register for its result. */
spr_cell spr_add_result(spr_decoder *decoder);
void spr_add_detail(spr_decoder *decoder, uint32_t word);
/** Writes the active lanes of registers. */
void spr_assign(spr_decoder *decoder, spr_decoded target, spr_decoded source);
spr_decoded spr_copy_of(spr_decoder *decoder, spr_decoded source);

uint32_t spr_cell_count(spr_decoder *decoder, spr_type type);
/** The cells of one part of a composite. */
spr_decoded spr_part_of(spr_decoder *decoder, spr_decoded whole, spr_type type, uint64_t index);
/** That of the numbers in a type. A pointer or a handle is an integer. */
spr_scalar_type spr_cell_type(const spr_decoder *decoder, spr_type type);

/** All its cells are `cell`. */
spr_decoded spr_filled_value(spr_decoder *decoder, uint32_t count, spr_cell cell);
spr_decoded spr_new_registers(spr_decoder *decoder, uint32_t count);
spr_decoded spr_value_of(spr_decoder *decoder, spr_ref operand);
void spr_set_value(spr_decoder *decoder, spr_ref ref, spr_decoded value);
/** The value of an operand that has to be a constant. */
uint64_t spr_required_constant(spr_decoder *decoder, spr_ref operand);

static inline spr_cell spr_cell_of(spr_decoder *decoder, spr_ref operand)
{
    return spr_value_of(decoder, operand).cells[0];
}

static inline spr_type spr_result_type(const spr_decoder *decoder)
{
    return spr_op_type(decoder->context, decoder->op);
}

static inline spr_scalar_type spr_operand_cell_type(const spr_decoder *decoder, spr_ref operand)
{
    return spr_cell_type(decoder, spr_type_of(decoder->context, operand));
}

static inline void spr_set_result(spr_decoder *decoder, spr_decoded value)
{
    spr_set_value(decoder, decoder->op, value);
}

static inline void spr_set_result_cell(spr_decoder *decoder, spr_cell cell)
{
    spr_set_result(decoder, spr_filled_value(decoder, 1, cell));
}

/** An operation on integers of 64 bits. */
static inline spr_cell spr_compute(spr_decoder *decoder, unsigned opcode, spr_cell left,
                                   spr_cell right)
{
    return spr_expand_binary(&decoder->expander, opcode, SPR_SCALAR_INTEGER(64), left, right);
}

static inline spr_cell spr_compute_with(spr_decoder *decoder, unsigned opcode, spr_cell left,
                                        uint64_t right)
{
    return spr_compute(decoder, opcode, left, spr_constant_cell(decoder, right));
}

static inline spr_cell spr_convert(spr_decoder *decoder, unsigned opcode, spr_scalar_type from,
                                   spr_scalar_type to, spr_cell cell)
{
    return spr_expand_conversion(&decoder->expander, opcode, from, to, cell);
}

/* instructions.c */

/** Decodes `decoder->op`, which is no branch, as this instruction. */
void spr_decode_instruction(spr_decoder *decoder, unsigned opcode, spr_refs operands);

/* accesses.c */

spr_decoded spr_load_value(spr_decoder *decoder, spr_ref pointer, spr_type type);
void spr_store_value(spr_decoder *decoder, spr_ref pointer, spr_type type, spr_decoded value);
/** One number, at an offset from an address. `pointer` is the operand that the address comes from.
 */
spr_cell spr_load_cell(spr_decoder *decoder, spr_ref pointer, spr_cell address, uint64_t offset,
                       spr_scalar_type type);
void spr_store_cell(spr_decoder *decoder, spr_ref pointer, spr_cell address, uint64_t offset,
                    spr_scalar_type type, spr_cell cell);

typedef struct spr_leaf {
    uint64_t offset;
    spr_scalar_type type;
    bool may_be_padding;
} spr_leaf;

/** Where each cell of a type lies in memory. The caller frees the list. */
spr_leaf *spr_leaves_of(spr_decoder *decoder, spr_type type, spr_matrix_layout matrix);

/* pointers.c */

/** `address + index * stride`. An index of `bound` or more, if that is set, gives a bad address. */
spr_cell spr_index_address(spr_decoder *decoder, spr_cell address, spr_cell index,
                           spr_scalar_type index_type, uint64_t stride, uint64_t bound);
/** From what a pointer points to, to the next such thing. */
uint64_t spr_pointer_stride(spr_decoder *decoder, spr_type pointer, spr_type pointee);

/* variables.c */

void spr_add_argument_regions(spr_decoder *decoder);
void spr_find_escapes(spr_decoder *decoder, spr_op function);
/** The pointer to a global or local variable. */
spr_decoded spr_declare_variable(spr_decoder *decoder, spr_op variable);
void spr_initialize_variable(spr_decoder *decoder, spr_op variable);
/** What the host gives for the kernel's parameter at `position`. */
spr_decoded spr_parameter_value(spr_decoder *decoder, spr_op parameter, uint32_t position);

/** What a call passes: the operand, or a copy of what it points to if that goes by value. */
spr_decoded spr_argument_for(spr_decoder *decoder, spr_op parameter, spr_ref operand);

/* groups.c */

/** A step that runs its `collective` for each subgroup with active lanes. */
spr_step *spr_add_subgroup_step(spr_decoder *decoder, spr_cell first, spr_cell second);

/* built_ins.c */

spr_cell spr_built_in_cell(spr_decoder *decoder, uint32_t built_in, uint32_t axis);
spr_decoded spr_built_in_value(spr_decoder *decoder, uint32_t built_in, spr_type type);

/* images.c */

uint64_t spr_sampler_handle(sprig_sampler sampler);
/** The handle of an image, a sampler or both, from the argument at `index`. */
uint64_t spr_argument_handle(spr_decoder *decoder, spr_type type, uint32_t index);

/* flow.c */

/** Decodes all that the entry point's function reaches, and the steps that call it. */
void spr_decode_functions(spr_decoder *decoder, spr_op entry);

#endif
