/* The writer's state, shared by the write_*.c files.
 *
 * Types, constants and symbols are written when something first needs their id, so they come out
 * in an order that is valid. The first error jumps out to `spr_write`. */
#ifndef SPRIG_BINARY_WRITE_WRITER_H
#define SPRIG_BINARY_WRITE_WRITER_H

#include "binary/binary.h"
#include "ir/constant.h"
#include "ir/debug.h"
#include "spelling/report.h"
#include "support/recursion.h"

typedef struct spr_writer {
    sprig_context *context;
    spr_pool *pool;
    spr_write_options options;
    jmp_buf *on_failure;
    spr_op current_op; /* Where an error in a type or constant is reported. */
    spr_recursion recursion;
    spr_op module;

    spr_words *sections;
    uint32_t next_id;
    uint32_t *ids;                  /* By op. Op 0, an absent operand, seems to have one. */
    spr_sparse_table global_states; /* By op of the module: how far it has been written. */
    spr_map started_structs;        /* The recursive ones. */
    spr_words node_ids;             /* By node. */
    bool allows_long_composites, has_workgroup_size;
    spr_words stack;
    spr_node import_names[SPR_SET_COUNT];
    uint32_t import_ids[SPR_SET_COUNT];
    uint32_t open_struct_count;
    spr_words forward_pointers; /* Declared, and waiting for the outermost struct to end. */

    /* The function at hand. */
    spr_words *code;
    bool has_lines;
    spr_node line;
} spr_writer;

/* op.c */

_Noreturn SPR_PRINTF(2) void spr_write_fail(spr_writer *writer, const char *format, ...);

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

/** Writes ops of a function up to `end`, or to one that needs more care. Returns that op. */
spr_op spr_emit_routine_ops(spr_writer *writer, spr_op op, spr_op end);

/** An op gets its id where it is first mentioned. A symbol need not have been written. */
SPR_INLINE uint32_t spr_own_id(spr_writer *writer, spr_ref op)
{
    uint32_t *id = &writer->ids[spr_index(op)];
    if (!*id) {
        *id = spr_new_id(writer);
    }
    return *id;
}

/** Appends the words of any operand. */
SPR_INLINE void spr_emit_operand(spr_writer *writer, spr_words *out, spr_ref operand)
{
    if (spr_is_node(operand)) {
        spr_emit_node(writer, out, operand);
    } else {
        spr_emit_word(writer, out,
                      spr_is_small_literal(operand) ? operand & ~SPR_TAG_LITERAL
                                                    : spr_own_id(writer, operand));
    }
}

void spr_emit_string(spr_writer *writer, spr_words *out, spr_text text);
/** Writes, ahead of the instruction that has these operands, all that they need. */
void spr_define_operands(spr_writer *writer, spr_refs operands);

/* write.c */

/** Writes an op of the module, other than a function, unless it has been. */
void spr_define_global(spr_writer *writer, spr_op op);

/** Writes the constants that LocalSizeId names. */
void spr_define_workgroup_size(spr_writer *writer);

/* type.c, constant.c */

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
 * start with its type. It gets a new id if `id` is 0. Returns the id.
 */
uint32_t spr_emit_global(spr_writer *writer, unsigned opcode, uint32_t base, uint32_t id);

/** Writes a constant node; `id` as above. */
uint32_t spr_write_constant(spr_writer *writer, spr_node constant, uint32_t id);
/** Writes a symbol that is a Constant, SpecConstant or SpecConstantComposite. */
void spr_write_constant_op(spr_writer *writer, spr_op op);
/** Appends a number as a literal of its type's width. */
void spr_emit_number(spr_writer *writer, spr_words *out, spr_node number);

/* annotation.c */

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

/* function.c */

void spr_write_function(spr_writer *writer, spr_op function);
void spr_write_graph(spr_writer *writer, spr_op graph);

#endif
