/* The writer's state, shared by the write_*.c files.
 *
 * Types, constants and symbols are written when something first needs their id, so they come out
 * in an order that is valid. The first error jumps out, and `spr_writer_finish` reports it. */
#ifndef SPRIG_BINARY_WRITER_H
#define SPRIG_BINARY_WRITER_H

#include "analysis/dominance.h"
#include "binary/binary.h"
#include "binary/section.h"
#include "ir/constant.h"
#include "ir/debug.h"
#include "spelling/report.h"

struct spr_writer {
    sprig_context *context;
    spr_pool *pool;
    spr_write_options options;
    jmp_buf *on_failure;
    spr_op current_op; /* Where an error in a type or constant is reported. */
    unsigned depth;
    spr_op module;
    spr_op unwritten; /* The first op of the module that may be a function still to be written. */
    bool has_written_globals, has_failed;
    spr_buffer failure;
    spr_ref undefined_symbol; /* The failure, if it has no text. */

    spr_words sections[SPR_SECTION_COUNT];
    uint32_t next_id;
    uint32_t *ids;                  /* By op. Op 0, an absent operand, seems to have one. */
    spr_sparse_table global_states; /* By op of the module: how far it has been written. */
    spr_map started_structs;        /* The recursive ones. */
    spr_words node_ids;             /* By node. */
    spr_text_map by_words;   /* Types and constants, so that those alike in a binary are one. */
    spr_map typed_constants; /* By type and node, for a node that takes its type from elsewhere. */
    spr_map scalar_types;    /* By id: the first of the types that have it. */
    bool allows_long_composites;
    spr_words stack;
    spr_node import_names[SPR_SET_COUNT];
    uint32_t import_ids[SPR_SET_COUNT];
    spr_map implied_blocks;
    unsigned open_struct_count;
    spr_words forward_pointers; /* Declared, and waiting for the outermost struct to end. */

    /* The function at hand. */
    spr_words *code;
    bool has_lines;
    spr_node line;
    spr_map merges;     /* By RESULT op: the MERGE op that yields it. */
    const spr_cfg *cfg; /* `own_cfg`, unless the caller has lent one. */
    spr_cfg own_cfg;
    spr_dominance dominance;
    spr_words block_states, block_ids, block_order, edge_ids;
    bool is_plain[SPR_OPCODE_COUNT]; /* It has been seen to be written as it stands. */
};

/* write_op.c */

_Noreturn SPR_PRINTF(2) void spr_write_fail(spr_writer *writer, const char *format, ...);
/** Counts one level of definitions that wait on others; the caller takes it off `depth` again. */
void spr_write_nest(spr_writer *writer);

static inline uint32_t spr_new_id(spr_writer *writer)
{
    return writer->next_id++;
}

static inline void spr_emit_word(spr_writer *writer, spr_words *out, uint32_t word)
{
    spr_words_push(writer->pool, out, word);
}

/** Returns the place that `spr_end_instruction` takes. */
static inline uint32_t spr_begin_instruction(spr_writer *writer, spr_words *out, unsigned opcode)
{
    spr_emit_word(writer, out, spr_instructions[opcode].number);
    return out->count - 1;
}

static inline void spr_end_instruction(spr_writer *writer, spr_words *out, uint32_t start)
{
    uint32_t count = out->count - start;
    if (SPR_UNLIKELY(count > UINT16_MAX)) {
        spr_write_fail(writer, "needs an instruction of %u words; the limit is %u", (unsigned)count,
                       UINT16_MAX);
    }
    out->items[start] |= count << 16;
}

/** A whole instruction of finished words. */
void spr_emit(spr_writer *writer, spr_words *out, unsigned opcode, spr_refs words);
void spr_emit_node(spr_writer *writer, spr_words *out, spr_node operand);
/** Writes an op as the grammar has it, with its name and decorations. */
void spr_emit_op(spr_writer *writer, spr_words *out, spr_op op);
/** Returns its id. */
uint32_t spr_write_spec_operation(spr_writer *writer, spr_op op);

uint32_t spr_find_value_id(spr_writer *writer, spr_op value);

/** Of a value or symbol. A symbol need not have been written. */
static inline uint32_t spr_value_id(spr_writer *writer, spr_ref ref)
{
    uint32_t id = writer->ids[spr_index(ref)];
    return SPR_LIKELY(id) ? id : spr_find_value_id(writer, spr_index(ref));
}

/** Appends the words of any operand but a block. */
SPR_INLINE void spr_emit_operand(spr_writer *writer, spr_words *out, spr_ref operand)
{
    if (spr_is_node(operand)) {
        spr_emit_node(writer, out, operand);
    } else {
        spr_emit_word(writer, out,
                      spr_is_small_literal(operand) ? operand & ~SPR_TAG_LITERAL
                                                    : spr_value_id(writer, operand));
    }
}

void spr_emit_string(spr_writer *writer, spr_words *out, spr_text text);
/** Writes, ahead of the instruction that has these operands, all that they need. */
void spr_define_operands(spr_writer *writer, spr_refs operands);

/** An op gets its id where it is first mentioned. */
SPR_INLINE uint32_t spr_own_id(spr_writer *writer, spr_op op)
{
    if (!writer->ids[op]) {
        writer->ids[op] = spr_new_id(writer);
    }
    return writer->ids[op];
}

/* write.c */

/** Writes an op of the module, other than a function, unless it has been. */
void spr_define_global(spr_writer *writer, spr_op op);

/* write_type.c, write_constant.c */

uint32_t spr_write_type(spr_writer *writer, spr_type type);

/** 0 stands for void. */
static inline uint32_t spr_type_id(spr_writer *writer, spr_type type)
{
    uint32_t id = spr_table_get(&writer->node_ids, spr_index(type));
    return SPR_LIKELY(id) ? id : spr_write_type(writer, type);
}

/** Of a type, constant, debug string or import. */
uint32_t spr_node_id(spr_writer *writer, spr_node node);

/**
 * Writes a type or constant from the words on the stack from `base` on, and pops them; a constant's
 * start with its type. With an `id` it is always written; otherwise only if no equal one with the
 * same `identity` has been, and then with a new id.
 */
uint32_t spr_emit_global(spr_writer *writer, unsigned opcode, uint32_t base, uint32_t id,
                         spr_node identity);

/** The id of a Constant, SpecConstant, replicated constant or Undef op; `id` as above. */
uint32_t spr_write_constant_op(spr_writer *writer, spr_op op, uint32_t id);
uint32_t spr_write_constant(spr_writer *writer, spr_type type, spr_ref value, uint32_t id);
/** Appends a number as a literal of its type's width. */
void spr_emit_number(spr_writer *writer, spr_words *out, spr_node number);

/* write_annotation.c */

/** Writes the constants and symbols that the decorations in `attributes` mention. */
void spr_define_decoration_operands(spr_writer *writer, spr_node attributes);
/** A binary must have the ids that a decoration takes before its target. */
void spr_define_decorated_node(spr_writer *writer, spr_ref target, spr_refs parameters);
/** `id` is 0 for an op that has none, which can then have no decoration. */
void spr_emit_decorations(spr_writer *writer, uint32_t id, uint32_t member, spr_node attributes);
/** The array of `others`, and then `name`. Either may be 0. */
void spr_emit_names(spr_writer *writer, uint32_t id, uint32_t member, spr_node name,
                    spr_ref others);
void spr_emit_annotations(spr_writer *writer, spr_op op, uint32_t id);
/** The line that the op is to have, or 0. */
spr_node spr_line_of(spr_writer *writer, spr_op op);
/** Makes `line` the line of what comes next in `out`; `*current` is the one in force there. */
void spr_emit_line(spr_writer *writer, spr_words *out, spr_node *current, spr_node line);

static inline void spr_annotate(spr_writer *writer, spr_op op, uint32_t id)
{
    if (SPR_UNLIKELY(spr_attributes(writer->context, op) ||
                     spr_debug_location(writer->context, op))) {
        spr_emit_annotations(writer, op, id);
    }
}

/* write_function.c, write_blocks.c */

/** Builds the function's graph, unless that is `writer->cfg` already. */
void spr_write_function(spr_writer *writer, spr_op function);
void spr_write_graph(spr_writer *writer, spr_op graph);

/** Bits of `block_states`. */
enum {
    SPR_BLOCK_IS_REACHED = 1 << 0,
    SPR_BLOCK_IS_KEPT = 1 << 1,   /* Reached, or the merge or continue block of one that is kept. */
    SPR_BLOCK_IS_ELIDED = 1 << 2, /* It only leads into a loop that is entered directly. */
};

/** Decides which blocks of `cfg` are written, in what order, and under which ids. */
void spr_plan_blocks(spr_writer *writer);
void spr_emit_phi(spr_writer *writer, uint32_t block, spr_op argument);
/** The id of the block that an edge needs to itself, or 0. */
uint32_t spr_detour_id(const spr_writer *writer, uint32_t edge);
/** The value that a RESULT op stands for, or `value` itself. */
spr_op spr_through_results(spr_writer *writer, spr_op value);

/** Whether the op is written where it is first used, not where it stands. */
static inline bool spr_is_written_on_use(unsigned opcode)
{
    return opcode == SPR_OP_Constant || opcode == SPR_OP_ADDRESS_OF ||
           opcode == SPR_OP_REFERENCE_OF || opcode == SPR_OP_Undef ||
           opcode == SPR_OP_ConstantCompositeReplicateEXT || opcode == SPR_OP_GraphConstantARM ||
           opcode == SPR_OP_SPEC_OPERATION || opcode == SPR_OP_RESULT;
}

#endif
