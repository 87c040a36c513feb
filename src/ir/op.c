#include "ir/op.h"

#include "ir/debug.h"
#include "ir/type.h"

void spr_reserve_ops(sprig_context *context, uint32_t count)
{
    if ((uint64_t)context->ops.count + count > SPR_INDEX_MASK / 2) {
        spr_pool_exhausted(context->pool);
    }
    SPR_RESERVE(context->pool, &context->ops, count);
}

void spr_expect_ops(sprig_context *context, size_t likely_count)
{
    enum {
        LARGEST_GUESS = 100 * 1000 /* A large input may be all comments or constants. */
    };
    spr_reserve_ops(context, likely_count < LARGEST_GUESS ? (uint32_t)likely_count : LARGEST_GUESS);
}

static void set_pooled_operands(sprig_context *context, spr_op op, spr_refs operands)
{
    const spr_words *pool = &context->operand_pool;
    spr_op_record *record = spr_op_at(context, op);
    if (record->inline_count == SPR_POOLED && record->pool_count >= operands.count) {
        memmove(pool->items + record->pool_offset, operands.items,
                operands.count * sizeof(spr_ref));
        record->pool_count = operands.count;
        return;
    }
    /* Growing moves the pool, and `operands` may be a view of it. */
    size_t source = ((uintptr_t)operands.items - (uintptr_t)pool->items) / sizeof(spr_ref);
    bool is_in_pool = source < pool->count;
    spr_ref *room = spr_make_pooled_operands(context, op, operands.count);
    spr_copy(room, is_in_pool ? pool->items + source : operands.items,
             operands.count * sizeof(spr_ref));
}

SPR_INLINE void set_inline_operands(spr_op_record *record, spr_ref first, spr_ref second,
                                    spr_ref third, uint32_t count)
{
    record->operands[0] = first;
    record->operands[1] = second;
    record->operands[2] = third;
    record->inline_count = (uint8_t)count;
}

static bool fits_inline(unsigned opcode, uint32_t count)
{
    return count + !!(spr_op_traits[opcode] & SPR_HAS_CHILDREN) <= SPR_INLINE_OPERANDS;
}

void spr_set_operands(sprig_context *context, spr_op op, spr_refs operands)
{
    if (fits_inline(spr_opcode(context, op), operands.count)) {
        spr_op first_child = spr_first_child(context, op); /* It shares the last place. */
        set_inline_operands(spr_op_at(context, op), spr_refs_at(operands, 0),
                            spr_refs_at(operands, 1), spr_refs_at(operands, 2) | first_child,
                            operands.count);
    } else {
        set_pooled_operands(context, op, operands);
    }
}

SPR_INLINE spr_op create_op(sprig_context *context, unsigned opcode, spr_type type,
                            spr_refs operands)
{
    /* Allocating moves the ops, and a short list may be a view of one. */
    spr_ref copy[] = {spr_refs_at(operands, 0), spr_refs_at(operands, 1), spr_refs_at(operands, 2)};
    spr_op op = spr_op_allocate(context, opcode);
    spr_op_record *record = &context->ops.items[op];
    record->type = type;
    if (SPR_LIKELY(fits_inline(opcode, operands.count))) {
        set_inline_operands(record, copy[0], copy[1], copy[2], operands.count);
    } else {
        operands.items = operands.count == SPR_INLINE_OPERANDS ? copy : operands.items;
        set_pooled_operands(context, op, operands);
    }
    return op;
}

spr_op spr_op_create(sprig_context *context, unsigned opcode, spr_type type, spr_refs operands)
{
    return create_op(context, opcode, type, operands);
}

void spr_set_attribute(sprig_context *context, spr_op op, spr_ref key, spr_ref value)
{
    spr_node attributes = spr_dictionary_with(context, spr_attributes(context, op), key, value);
    spr_op_at(context, op)->attributes = attributes;
}

spr_op spr_enclosing(const sprig_context *context, spr_op op, unsigned traits)
{
    do {
        op = spr_parent(context, op);
    } while (op && !spr_op_has(context, op, traits));
    return op;
}

spr_op spr_first_instruction(const sprig_context *context, spr_op block)
{
    spr_op op = spr_first_child(context, block);
    while (spr_opcode(context, op) == SPR_OP_ARGUMENT) {
        op = spr_next(context, op);
    }
    return op;
}

spr_op spr_first_after_variables(const sprig_context *context, spr_op function)
{
    spr_op first = spr_first_instruction(context, spr_first_child(context, function));
    for (spr_op op = first; spr_op_has(context, op, SPR_IS_VARIABLE) ||
                            spr_opcode_is_information(spr_opcode(context, op));
         op = spr_next(context, op)) {
        first = spr_op_has(context, op, SPR_IS_VARIABLE) ? spr_next(context, op) : first;
    }
    return first;
}

spr_type spr_variable_data_type(const sprig_context *context, spr_op variable)
{
    return spr_opcode(context, variable) == SPR_OP_UntypedVariableKHR
               ? spr_operand(context, variable, SPR_UNTYPED_VARIABLE_DATA_TYPE)
               : spr_type_pointee(context, spr_op_type(context, variable));
}

bool spr_function_is_declaration(const sprig_context *context, spr_op function)
{
    spr_op entry = spr_first_child(context, function);
    if (spr_next(context, entry)) {
        return false;
    }
    spr_op last = spr_last_child(context, entry);
    return !last || spr_opcode(context, last) == SPR_OP_ARGUMENT;
}

spr_op spr_loop_continue_block(const sprig_context *context, spr_op loop)
{
    spr_ref named = spr_operand(context, loop, 0);
    return named ? spr_index(named) : spr_previous(context, spr_last_child(context, loop));
}

void spr_insert(sprig_context *context, spr_op parent, spr_op before, spr_op op)
{
    if (!before) {
        spr_append(context, parent, op);
        return;
    }
    spr_op_record *ops = context->ops.items;
    ops[op].parent = parent;
    ops[op].previous = ops[before].previous;
    ops[op].next = before;
    if (ops[parent].first_child == before) {
        ops[parent].first_child = op;
    } else {
        ops[ops[before].previous].next = op;
    }
    ops[before].previous = op;
}

void spr_unlink(sprig_context *context, spr_op op)
{
    spr_op_record *ops = context->ops.items;
    spr_op parent = ops[op].parent;
    if (!parent) {
        return;
    }
    spr_op first = ops[parent].first_child;
    ops[ops[op].next ? ops[op].next : first].previous = ops[op].previous;
    if (op == first) {
        ops[parent].first_child = ops[op].next;
    } else {
        ops[ops[op].previous].next = ops[op].next;
    }
    ops[op].parent = 0;
    ops[op].previous = 0;
    ops[op].next = 0;
}

spr_builder spr_builder_before(sprig_context *context, spr_op op)
{
    return (spr_builder){context, spr_parent(context, op), op, spr_op_at(context, op)->position};
}

spr_op spr_build(const spr_builder *builder, unsigned opcode, spr_type type, spr_refs operands)
{
    spr_op op = create_op(builder->context, opcode, type, operands);
    spr_op_at(builder->context, op)->position = builder->position;
    spr_insert(builder->context, builder->parent, builder->before, op);
    if (SPR_UNLIKELY(builder->line)) {
        spr_set_debug_location(builder->context, op, builder->line);
    }
    return op;
}

void spr_mark_flat(sprig_context *context, spr_op module)
{
    spr_op_at(context, module)->flags |= SPR_IS_FLAT;
    spr_words_push(context->pool, &context->flat_modules, module);
}
