/* Walking IR.
 *
 * Modules, functions, blocks and instructions are all ops. A block is an op with the opcode Label,
 * and its first children are its arguments. An instruction's operands are those of the SPIR-V
 * grammar, in order, less the result and its type.
 *
 * Every query takes any handle, and gives a zero or NULL for one that it does not fit. */
#include <sprig/sprig.h>

#ifndef SPRIG_IR_H
#define SPRIG_IR_H

#include <sprig/spirv.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Equal types have equal ids. Id 0 means "no type". */
typedef struct sprig_type {
    uint32_t id;
} sprig_type;

/** Anything that can be an operand. Equal constants have equal ids. Id 0 means "no value". */
typedef struct sprig_value {
    uint32_t id;
} sprig_value;

typedef enum sprig_value_kind {
    SPRIG_VALUE_NONE,
    SPRIG_VALUE_RESULT, /**< Of an instruction, or the argument of a block. */
    SPRIG_VALUE_CONSTANT,
    SPRIG_VALUE_SYMBOL, /**< A function, global variable or specialization constant. */
    SPRIG_VALUE_BLOCK,  /**< In a branch, the results that follow it are its arguments. */
    SPRIG_VALUE_TYPE,
    SPRIG_VALUE_LITERAL, /**< One word: a number, an enumerant or a mask. */
    SPRIG_VALUE_STRING,
    SPRIG_VALUE_OTHER,
} sprig_value_kind;

/* Ops. */

sprig_opcode sprig_op_opcode(const sprig_context *context, sprig_op op);
sprig_op sprig_op_parent(const sprig_context *context, sprig_op op);
sprig_op sprig_op_first_child(const sprig_context *context, sprig_op op);
sprig_op sprig_op_last_child(const sprig_context *context, sprig_op op);
sprig_op sprig_op_next(const sprig_context *context, sprig_op op);
sprig_op sprig_op_previous(const sprig_context *context, sprig_op op);

/**
 * The op after `op` in source order within `root`, going into all that has children. Start with
 * `op` equal to `root`. Ask for the next op before you erase or replace the one at hand.
 */
sprig_op sprig_op_walk(const sprig_context *context, sprig_op root, sprig_op op);

size_t sprig_op_operand_count(const sprig_context *context, sprig_op op);
sprig_value sprig_op_operand(sprig_context *context, sprig_op op, size_t index);
/** What names the op as an operand: its result, its symbol, or the block that it is. */
sprig_value sprig_op_value(const sprig_context *context, sprig_op op);
/** Whether the op may go once nothing uses its result. */
bool sprig_op_is_removable(const sprig_context *context, sprig_op op);

/** The name that text has, such as "spirv.IAdd". Strings live as long as the context. */
const char *sprig_op_name(sprig_context *context, sprig_op op);
/** Without the `@`. */
const char *sprig_op_symbol_name(const sprig_context *context, sprig_op op);
/** What the op's OpName holds. */
const char *sprig_op_debug_name(const sprig_context *context, sprig_op op);
/** If the decoration has a number or an enumerant, and `word` is not NULL, also sets `*word`. */
bool sprig_op_has_decoration(const sprig_context *context, sprig_op op, sprig_Decoration decoration,
                             uint32_t *word);

/** Sends a pass's own error to the callback, at the op. Returns SPRIG_ERROR_INVALID_INPUT. */
sprig_status sprig_op_report(sprig_context *context, sprig_op op, const char *message);

/* Values. */

sprig_value_kind sprig_value_kind_of(const sprig_context *context, sprig_value value);
/** The op behind a result, symbol or block. */
sprig_op sprig_value_op(sprig_context *context, sprig_value value);
sprig_type sprig_value_type(sprig_context *context, sprig_value value);
/** The type that an operand of the kind SPRIG_VALUE_TYPE is. */
sprig_type sprig_value_as_type(const sprig_context *context, sprig_value value);
const char *sprig_value_string(const sprig_context *context, sprig_value value);
/**
 * Whether the value is a literal, a scalar constant, or a vector constant with equal lanes; if so,
 * sets `*bits`, zero-extended. A specialization constant is not a constant.
 */
bool sprig_value_bits(sprig_context *context, sprig_value value, uint64_t *bits);

/* Types. */

static inline sprig_value sprig_type_as_value(sprig_type type)
{
    sprig_value value = {type.id};
    return value;
}

/** Such as SPRIG_OP_TypeVector. */
sprig_opcode sprig_type_opcode(const sprig_context *context, sprig_type type);
/** The operands of the instruction that declares the type. */
sprig_value sprig_type_operand(const sprig_context *context, sprig_type type, size_t index);
/** The bits of a number or of a vector's lane; 1 for a bool. */
uint32_t sprig_type_width(const sprig_context *context, sprig_type type);
/** A pointer's pointee, or a part of a composite. Only a struct looks at `index`. */
sprig_type sprig_type_element(const sprig_context *context, sprig_type type, size_t index);
/** The parts of a composite; 0 also if that is known only at run time or specialization. */
uint64_t sprig_type_element_count(const sprig_context *context, sprig_type type);
/** As text spells it. */
const char *sprig_type_text(sprig_context *context, sprig_type type);

/** Such as "StorageBuffer", for the kind "StorageClass" and the value 12. */
const char *sprig_enumerant_name(const char *kind, uint32_t value);

/* Uses. Ops keep no lists of their uses, so a pass that wants them takes a snapshot. */

typedef struct sprig_uses sprig_uses;

typedef struct sprig_use {
    sprig_op user; /**< No op after the last use. */
    uint32_t operand;
    uint32_t next; /**< For sprig_use_next. */
} sprig_use;

/** Finds the uses in the operands of all that `root` holds. Later edits do not show in them. */
sprig_status sprig_uses_create(sprig_context *context, sprig_op root, sprig_uses **uses);
/** Optional, since the context owns the snapshot. */
void sprig_uses_destroy(sprig_uses *uses);
sprig_use sprig_use_first(const sprig_uses *uses, sprig_op used);
sprig_use sprig_use_next(const sprig_uses *uses, sprig_use use);

#ifdef __cplusplus
}
#endif

#endif
