/* Ops: instructions, blocks, functions and modules, all in one array.
 *
 * An instruction's opcode is its SPR_OP_ constant from the grammar, and its operands are the
 * grammar's, in order, less the result and its type. An id may be a value, a symbol, a type or a
 * constant node; scopes and memory semantics are mostly `i32` constant nodes. An op with no result,
 * or a void one, has type 0. These instructions differ from the grammar:
 *
 *   Constant           Any constant node. The op's type is the real one: a tensor or an untyped
 *                      array may stand for an array, matrix or struct.
 *   SpecConstant       A number, which may be a bool.
 *   SpecConstantOp     Its first operand is the SPR_OP_ constant of the operation, as a literal.
 *   Function           The control mask. Its type is the function type, its children are its
 *                      blocks, and its first block's arguments are its parameters. A declaration
 *                      has that block alone, with nothing else in it.
 *   GraphARM           Like Function, with no operand. Its terminator is GRAPH_OUTPUTS. An explicit
 *                      graph leaves its parameters unused, and has GraphInputARM and
 *                      GraphSetOutputARM ops.
 *   Label              A block. Its children start with its ARGUMENT ops.
 *   Branch, BranchConditional, Switch
 *                      Each block operand is followed by that block's arguments. A switch's case
 *                      values are number nodes of the selector's type.
 *   ExtInst            Only for a set or number that the grammar lacks; it starts with an import
 * node.
 *
 * A module's children, like a function's, are blocks; it has one. An instruction with a result that
 * stands directly in a module is a symbol, and has SPR_KEY_SYMBOL_NAME. Types, plain constants,
 * names, lines and decorations are never ops.
 *
 * A module has one of two forms, which structure/structure.h converts between. The one above has
 * regions. A flat one has the blocks of a binary, with Phi, SelectionMerge and LoopMerge ops:
 *
 *   - Only a function's first block has arguments, and a branch has the operands of the grammar.
 *   - Constants are nodes and globals are symbols, wherever they are operands. No op stands for
 * one.
 *   - Each type and constant has one node, and every decoration is explicit.
 *
 * Hold handles, not pointers or operand views, across any call that makes or changes an op. */
#ifndef SPRIG_IR_OP_H
#define SPRIG_IR_OP_H

#include "ir/attribute.h"
#include "ir/op_table.h"

/** Bits of an op's `flags`. */
enum {
    SPR_HAS_OLDEST_SPELLING = 1 << 0,
    SPR_IS_FLAT = 1 << 1, /* Of a module. */
};

/** `ref` is a value, block or symbol. The pointer is valid until the next op is made. */
static inline spr_op_record *spr_op_at(const sprig_context *context, spr_ref ref)
{
    return &context->ops.items[spr_index(ref)];
}

static inline unsigned spr_opcode(const sprig_context *context, spr_op op)
{
    return spr_op_at(context, op)->opcode;
}

/** Whether the op has any of the spr_op_trait bits. */
static inline bool spr_op_has(const sprig_context *context, spr_op op, unsigned traits)
{
    return spr_op_traits[spr_opcode(context, op)] & traits;
}

static inline spr_type spr_op_type(const sprig_context *context, spr_op op)
{
    return spr_op_at(context, op)->type;
}

/** The type of a value, symbol or constant node; 0 for any other operand. */
static inline spr_type spr_type_of(const sprig_context *context, spr_ref operand)
{
    if (SPR_LIKELY(operand < SPR_TAG_NODE)) {
        return spr_op_type(context, operand);
    }
    const spr_node_record *node = spr_node_at(context, operand);
    return node->kind >= SPR_NODE_NUMBER && node->kind <= SPR_NODE_UNDEFINED ? node->link : 0;
}

static inline spr_refs spr_operands(const sprig_context *context, spr_op op)
{
    const spr_op_record *record = spr_op_at(context, op);
    if (record->inline_count == SPR_POOLED) {
        return (spr_refs){context->operand_pool.items + record->pool_offset, record->pool_count};
    }
    return (spr_refs){record->operands, record->inline_count};
}

/** Whether the op has just a few operands, all values. Most ops do, and this takes no loop. */
static inline bool spr_has_only_values(const spr_op_record *record)
{
    return record->inline_count != SPR_POOLED &&
           (record->operands[0] | record->operands[1] | record->operands[2]) < SPR_TAG_BLOCK;
}

/** 0 past the end. */
static inline spr_ref spr_operand(const sprig_context *context, spr_op op, uint32_t index)
{
    return spr_refs_at(spr_operands(context, op), index);
}

static inline void spr_set_operand(sprig_context *context, spr_op op, uint32_t index, spr_ref ref)
{
    ((spr_ref *)spr_operands(context, op).items)[index] = ref;
}

/** `operands` may be a view of any op's operands. */
void spr_set_operands(sprig_context *context, spr_op op, spr_refs operands);

/** The arguments that the block at `operands.items[index]` is given. */
static inline spr_refs spr_successor_arguments(spr_refs operands, uint32_t index)
{
    uint32_t end = index + 1;
    while (end < operands.count && spr_is_value(operands.items[end])) {
        end++;
    }
    return (spr_refs){operands.items + index + 1, end - index - 1};
}

static inline spr_node spr_attributes(const sprig_context *context, spr_op op)
{
    return spr_op_at(context, op)->attributes;
}

static inline spr_ref spr_attribute(const sprig_context *context, spr_op op, spr_ref key)
{
    return spr_dictionary_get(context, spr_attributes(context, op), key);
}

/** A `value` of 0 removes the attribute. */
void spr_set_attribute(sprig_context *context, spr_op op, spr_ref key, spr_ref value);

/** Empty if the op is no symbol. Operands hold the op, not its name, so renaming is local. */
static inline spr_text spr_symbol_name(const sprig_context *context, spr_op op)
{
    return spr_string_text(context, spr_attribute(context, op, SPR_KEY_SYMBOL_NAME));
}

static inline bool spr_is_flat(const sprig_context *context, spr_op module)
{
    return spr_op_at(context, module)->flags & SPR_IS_FLAT;
}

/** Says that a module, which is new or was just flattened, is flat. */
void spr_mark_flat(sprig_context *context, spr_op module);

/* Structure. */

static inline spr_op spr_parent(const sprig_context *context, spr_op op)
{
    return spr_op_at(context, op)->parent;
}

static inline spr_op spr_next(const sprig_context *context, spr_op op)
{
    return spr_op_at(context, op)->next;
}

static inline spr_op spr_first_child(const sprig_context *context, spr_op op)
{
    return spr_op_has(context, op, SPR_HAS_CHILDREN) ? spr_op_at(context, op)->first_child : 0;
}

static inline spr_op spr_last_child(const sprig_context *context, spr_op op)
{
    return spr_op_at(context, spr_first_child(context, op))->previous;
}

static inline spr_op spr_previous(const sprig_context *context, spr_op op)
{
    spr_op previous = spr_op_at(context, op)->previous;
    return spr_next(context, previous) ? previous : 0;
}

/** Whether the terminator of a graph passes nothing, since ops before it set the outputs. */
static inline bool spr_ends_explicit_graph(const sprig_context *context, spr_op terminator)
{
    return spr_operands(context, terminator).count == 0 &&
           spr_opcode(context, spr_previous(context, terminator)) == SPR_OP_GraphSetOutputARM;
}

/** The op whose region holds `op`. */
static inline spr_op spr_owner(const sprig_context *context, spr_op op)
{
    return spr_parent(context, spr_parent(context, op));
}

/** The nearest op around `op` that has any of the traits, or 0. Costs the nesting depth. */
spr_op spr_enclosing(const sprig_context *context, spr_op op, unsigned traits);

/** The first op of a block that is not an argument, or 0. */
spr_op spr_first_instruction(const sprig_context *context, spr_op block);

/** The op of a function's first block ahead of which any instruction may stand. */
spr_op spr_first_after_variables(const sprig_context *context, spr_op function);

bool spr_function_is_declaration(const sprig_context *context, spr_op function);

/** What the variable holds; 0 for an untyped one that does not say. */
spr_type spr_variable_data_type(const sprig_context *context, spr_op variable);

/** The MemoryAccess mask of a Load or a Store. */
static inline uint32_t spr_memory_access(const sprig_context *context, spr_op op)
{
    unsigned place = spr_opcode(context, op) == SPR_OP_Store ? SPR_STORE_ACCESS : SPR_LOAD_ACCESS;
    return spr_literal_value(context, spr_operand(context, op, place));
}

/** Whether the op is a Load, a Store or a read of an image whose own mask says that it is volatile.
 */
static inline bool spr_has_volatile_flag(const sprig_context *context, spr_op op)
{
    unsigned opcode = spr_opcode(context, op);
    if (opcode == SPR_OP_ImageRead || opcode == SPR_OP_ImageSparseRead) {
        return spr_literal_value(context, spr_operand(context, op, SPR_IMAGE_READ_MASK)) &
               SPR_ImageOperands_VolatileTexel;
    }
    return (opcode == SPR_OP_Load || opcode == SPR_OP_Store) &&
           (spr_memory_access(context, op) & SPR_MemoryAccess_Volatile);
}

/** The block at which a loop's next iteration starts, named or implied; 0 in a malformed loop. */
spr_op spr_loop_continue_block(const sprig_context *context, spr_op loop);

/** `spr_next` for a walk. Ops mostly lie in source order, so the coming ones can be loaded early.
 */
static inline spr_op spr_stride(const sprig_context *context, spr_op op)
{
    spr_prefetch_ahead(context->ops.items + op);
    return context->ops.items[op].next;
}

/** The op after `op` and all that it holds, in source order within `root`, or 0. */
static inline spr_op spr_walk_past(const sprig_context *context, spr_op root, spr_op op)
{
    while (op != root && !spr_next(context, op)) {
        op = spr_parent(context, op);
    }
    return op == root ? 0 : spr_stride(context, op);
}

/** The op after `op` in source order within `root`, blocks included, or 0. */
static inline spr_op spr_walk_next(const sprig_context *context, spr_op root, spr_op op)
{
    spr_op child = spr_first_child(context, op);
    return child ? child : spr_walk_past(context, root, op);
}

/* The body must not unlink the op at hand. */
#define SPR_FOR_CHILDREN(context, child, parent)                 \
    for (spr_op child = spr_first_child(context, parent); child; \
         (child) = spr_stride(context, child))
#define SPR_FOR_NESTED(context, op, root) \
    for (spr_op op = spr_first_child(context, root); op; (op) = spr_walk_next(context, root, op))

/* Making and moving. */

void spr_reserve_ops(sprig_context *context, uint32_t count);
/** Makes room for some of the ops to come, which saves moving them. */
void spr_expect_ops(sprig_context *context, size_t likely_count);

/** An op with no type, no operands and no parent. */
SPR_INLINE spr_op spr_op_allocate(sprig_context *context, unsigned opcode)
{
    if (SPR_UNLIKELY(context->ops.count == context->ops.capacity)) {
        spr_reserve_ops(context, 200); /* Even the first time, since few modules have fewer. */
    }
    spr_op op = context->ops.count++;
    spr_op_record *record = &context->ops.items[op];
    memset(record, 0, sizeof *record);
    record->opcode = (uint16_t)opcode;
    spr_prefetch_ahead(record);
    return op;
}

/** Gives the op new room in the pool for its operands, which the caller then sets. */
static inline spr_ref *spr_make_pooled_operands(sprig_context *context, spr_op op, uint32_t count)
{
    spr_words *pool = &context->operand_pool;
    SPR_RESERVE(context->pool, pool, count);
    spr_op_record *record = spr_op_at(context, op);
    record->pool_offset = pool->count;
    record->pool_count = count;
    record->inline_count = SPR_POOLED;
    pool->count += count;
    return pool->items + record->pool_offset;
}

/** An op with no parent. `operands` may be a view of any op's operands. */
spr_op spr_op_create(sprig_context *context, unsigned opcode, spr_type type, spr_refs operands);

/** Links `op`, which has no parent, ahead of `before`, or at the end of `parent` if that is 0. */
void spr_insert(sprig_context *context, spr_op parent, spr_op before, spr_op op);

static inline void spr_append(sprig_context *context, spr_op parent, spr_op op)
{
    spr_op_record *ops = context->ops.items;
    spr_op first = ops[parent].first_child;
    ops[op].parent = parent;
    if (first) {
        ops[op].previous = ops[first].previous;
        ops[ops[first].previous].next = op;
        ops[first].previous = op;
    } else {
        ops[op].previous = op;
        ops[parent].first_child = op;
    }
}

/** Takes `op` out of its parent, if it has one, to be inserted elsewhere. */
void spr_unlink(sprig_context *context, spr_op op);

/** Where `spr_build` puts ops, and the source position that it gives them. */
typedef struct spr_builder {
    sprig_context *context;
    spr_op parent;
    spr_op before; /* 0 for the end. */
    spr_position position;
    spr_node line; /* A debug location, or 0. */
} spr_builder;

spr_builder spr_builder_before(sprig_context *context, spr_op op);
spr_op spr_build(const spr_builder *builder, unsigned opcode, spr_type type, spr_refs operands);

#endif
