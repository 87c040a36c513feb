/* Constants and globals, from operands to the ops that stand for them. */
#include "ir/build.h"
#include "structure/regions/nester.h"

static spr_ref without_type(sprig_context *context, spr_ref constant)
{
    return spr_kind_of(context, constant) == SPR_NODE_ARRAY
               ? spr_node_with_link(context, constant, 0)
               : constant;
}

static spr_node spell_composite(void *user, spr_node constant, spr_type type)
{
    spr_nester *nester = user;
    sprig_context *context = nester->context;
    uint32_t base = nester->stack.count;
    spr_refs parts = spr_node_operands(context, constant);
    bool has_lists = false; /* No other part changes. */
    for (uint32_t index = 0; index < parts.count; index++) {
        has_lists |= spr_kind_of(context, parts.items[index]) == SPR_NODE_ARRAY;
    }
    for (uint32_t index = 0; has_lists && index < parts.count; index++) {
        spr_ref part = spr_spelled_constant(nester, parts.items[index]);
        bool is_implied = spr_type_of(context, part) == spr_type_element(context, type, index);
        spr_words_push(nester->pool, &nester->stack,
                       is_implied ? without_type(context, part) : part);
    }
    spr_node spelled =
        has_lists ? spr_array(context, type, spr_nester_pushed(nester, base)) : constant;
    nester->stack.count = base;
    spr_sparse_set(nester->pool, &nester->spelled_constants, spr_index(constant), spelled);
    return spelled;
}

spr_ref spr_spelled_constant(spr_nester *nester, spr_ref constant)
{
    spr_type type = spr_type_of(nester->context, constant);
    if (spr_kind_of(nester->context, constant) != SPR_NODE_ARRAY || !type) {
        return constant;
    }
    spr_node spelled = spr_sparse_get(&nester->spelled_constants, spr_index(constant));
    return spelled ? spelled
                   : spr_recurse(&nester->recursion, nester->pool, spell_composite, nester,
                                 constant, type);
}

/* `known` remembers the value under `key`, unless each use is to have its own. */
static spr_op build_value(spr_nester *nester, spr_sparse_table *known, spr_ref key, unsigned opcode,
                          spr_refs operands)
{
    sprig_context *context = nester->context;
    spr_type type = spr_type_of(context, key);
    if (nester->is_for_mlir) {
        return spr_build(&nester->builder, opcode, type, operands);
    }
    spr_builder top = nester->builder;
    top.parent = spr_first_child(context, nester->function);
    top.before = nester->last_hoisted ? spr_next(context, nester->last_hoisted)
                                      : spr_first_instruction(context, top.parent);
    nester->last_hoisted = spr_build(&top, opcode, type, operands);
    spr_sparse_set(nester->pool, known, spr_index(key), nester->last_hoisted);
    return nester->last_hoisted;
}

SPR_RARE static spr_op build_constant(spr_nester *nester, spr_node constant)
{
    sprig_context *context = nester->context;
    if (spr_kind_of(context, constant) == SPR_NODE_UNDEFINED) {
        return build_value(nester, &nester->constant_values, constant, SPR_OP_Undef, SPR_NO_REFS);
    }
    spr_ref spelled = without_type(context, spr_spelled_constant(nester, constant));
    return build_value(nester, &nester->constant_values, constant, SPR_OP_Constant,
                       SPR_REFS(spelled));
}

SPR_INLINE spr_op value_for_constant(spr_nester *nester, spr_node constant)
{
    spr_op value = spr_sparse_get(&nester->constant_values, spr_index(constant));
    return value >= nester->first_made ? value : build_constant(nester, constant);
}

static spr_op value_for_symbol(spr_nester *nester, spr_ref symbol, unsigned *budget);

/* MLIR spells an operation on specialization constants, and all under it, at each use. */
static spr_op wrap_operation(spr_nester *nester, spr_ref symbol, unsigned *budget)
{
    sprig_context *context = nester->context;
    uint32_t base = nester->stack.count;
    for (uint32_t index = 1; index < spr_operands(context, symbol).count; index++) {
        spr_ref operand = spr_operand(context, symbol, index);
        if (spr_is_symbol(operand) && spr_op_type(context, operand)) {
            operand = value_for_symbol(nester, operand, budget);
        } else if (spr_is_constant_node(context, operand)) {
            operand = value_for_constant(nester, operand);
        }
        spr_words_push(nester->pool, &nester->stack, operand);
    }
    spr_type type = spr_op_type(context, symbol);
    spr_builder inside = nester->builder;
    spr_op op = inside.parent =
        spr_build(&nester->builder, SPR_OP_SPEC_OPERATION, type, SPR_NO_REFS);
    inside.before = 0;
    inside.parent = spr_build(&inside, SPR_OP_Label, 0, SPR_NO_REFS);
    spr_op inner = spr_build(&inside, spr_literal_value(context, spr_operand(context, symbol, 0)),
                             type, spr_nester_pushed(nester, base));
    spr_build(&inside, SPR_OP_YIELD, 0, SPR_REFS(inner));
    nester->stack.count = base;
    return op;
}

bool spr_is_spelled_at_uses(const spr_nester *nester, spr_op symbol)
{
    unsigned opcode = spr_opcode(nester->context, symbol);
    return nester->is_for_mlir
               ? opcode == SPR_OP_SpecConstantOp || opcode == SPR_OP_GraphConstantARM ||
                     opcode == SPR_OP_ConstantCompositeReplicateEXT
               : opcode == SPR_OP_GraphConstantARM &&
                     spr_sparse_get(&nester->symbol_values, symbol);
}

static spr_op value_for_symbol(spr_nester *nester, spr_ref symbol, unsigned *budget)
{
    sprig_context *context = nester->context;
    unsigned opcode = spr_opcode(context, symbol);
    spr_op value = spr_sparse_get(&nester->symbol_values, spr_index(symbol));
    if (value >= nester->first_made) {
        return value;
    }
    if (nester->is_for_mlir && opcode == SPR_OP_SpecConstantOp && *budget > 0) {
        --*budget;
        return wrap_operation(nester, symbol, budget);
    }
    spr_ref operand = symbol;
    if (nester->is_for_mlir && opcode == SPR_OP_ConstantCompositeReplicateEXT) {
        while (spr_is_symbol(operand) && spr_opcode(context, operand) == opcode) {
            operand = spr_operand(context, operand, 0);
        }
        operand = without_type(context, spr_spelled_constant(nester, operand));
    } else if (opcode == SPR_OP_GraphConstantARM &&
               (nester->is_for_mlir || !spr_debug_name(context, spr_index(symbol)))) {
        operand = spr_operand(context, symbol, 0);
        nester->has_spelled_out_symbol = true;
    } else {
        opcode = spr_value_opcode(context, symbol);
    }
    return build_value(nester, &nester->symbol_values, symbol, opcode, SPR_REFS(operand));
}

SPR_INLINE spr_ref value_for_resolved(spr_nester *nester, spr_ref operand)
{
    enum {
        MOST_SPELLED_OUT = 64
    };
    sprig_context *context = nester->context;
    if (spr_is_value(operand)) {
        bool may_yield = nester->is_for_mlir && !nester->has_far_branch;
        return may_yield && spr_parent(context, operand) != nester->builder.parent
                   ? spr_yield_from_constructs(nester, operand)
                   : operand;
    }
    if (spr_is_constant_node(context, operand)) {
        return value_for_constant(nester, operand);
    }
    unsigned budget = MOST_SPELLED_OUT;
    bool has_value = spr_is_symbol(operand) && spr_op_type(context, operand) &&
                     !spr_op_has(context, operand, SPR_IS_FUNCTION);
    return has_value ? value_for_symbol(nester, operand, &budget) : operand;
}

spr_ref spr_value_for_operand(spr_nester *nester, spr_ref operand)
{
    return value_for_resolved(nester, spr_resolve(nester->context, operand));
}

/* Scopes and the like stand in place. MLIR does not keep their signedness. */
static spr_ref number_in_place(spr_nester *nester, spr_node number)
{
    sprig_context *context = nester->context;
    spr_type type = spr_node_link(context, number);
    bool is_word =
        spr_kind_of(context, type) == SPR_OP_TypeInt && spr_type_width(context, type) == 32;
    return nester->is_for_mlir && is_word ? spr_node_with_link(context, number, SPR_TYPE_I32)
                                          : number;
}

/* The grammar's kind of an operand. The cursor stands at operand `*position`, which is not past it.
 */
static spr_kind kind_at(const sprig_context *context, spr_op op, spr_cursor *cursor,
                        uint32_t *position, uint32_t index)
{
    for (; *position < index && spr_cursor_kind(cursor); ++*position) {
        if (!spr_cursor_take_id(cursor)) {
            spr_cursor_advance(cursor,
                               spr_literal_value(context, spr_operand(context, op, *position)));
        }
    }
    return spr_cursor_kind(cursor);
}

void spr_give_values(spr_nester *nester, spr_op op)
{
    sprig_context *context = nester->context;
    unsigned opcode = spr_opcode(context, op);
    spr_cursor cursor;
    spr_cursor_start(
        &cursor,
        spr_instructions[spr_opcode_is_instruction(opcode) ? opcode : SPR_OP_Nop].operands);
    nester->builder.position = spr_op_at(context, op)->position;
    spr_refs operands = spr_operands(context, op);
    for (uint32_t index = 0, position = 0; index < operands.count; index++) {
        spr_ref operand = operands.items[index];
        if (spr_is_small_literal(operand) || (spr_is_value(operand) && !nester->is_for_mlir)) {
            continue;
        }
        operand = spr_resolve(context, operand);
        spr_kind kind = spr_kind_of(context, operand) == SPR_NODE_NUMBER
                            ? kind_at(context, op, &cursor, &position, index)
                            : SPR_KIND_None;
        if (kind && kind != SPR_KIND_IdRef) {
            operand = number_in_place(nester, operand);
        } else if (spr_opcode_is_information(opcode) && !spr_is_value(operand)) {
            operand = spr_spelled_constant(nester, operand);
        } else {
            operand = value_for_resolved(nester, operand);
        }
        operands = spr_operands(context, op);
        ((spr_ref *)operands.items)[index] = operand;
    }
}
