/* What the ids in a function stand for.
 *
 * A constant or a global becomes a value once in each function, at its top. For MLIR it becomes one
 * at each use, and a value that is used outside its construct is yielded by it. */
#include "binary/reader.h"

static spr_op build_use(spr_reader *reader, unsigned opcode, spr_type type, spr_refs operands)
{
    const sprig_context *context = reader->context;
    if (reader->options.is_for_mlir) {
        return spr_build(&reader->builder, opcode, type, operands);
    }
    spr_builder top = reader->builder;
    top.parent = spr_first_child(context, reader->function);
    top.before = reader->last_hoisted ? spr_next(context, reader->last_hoisted)
                                      : spr_first_instruction(context, top.parent);
    reader->last_hoisted = spr_build(&top, opcode, type, operands);
    return reader->last_hoisted;
}

static spr_op use_constant(spr_reader *reader, spr_node constant)
{
    sprig_context *context = reader->context;
    spr_op value = spr_sparse_get(&reader->constant_uses, spr_index(constant));
    if (value >= reader->first_local) {
        return value;
    }
    spr_type type = spr_node_link(context, constant);
    if (spr_kind_of(context, constant) == SPR_NODE_UNDEFINED) {
        value = build_use(reader, SPR_OP_Undef, type, SPR_NO_REFS);
    } else {
        value =
            build_use(reader, SPR_OP_Constant, type, SPR_REFS(spr_without_type(context, constant)));
    }
    if (!reader->options.is_for_mlir) {
        spr_sparse_set(reader->pool, &reader->constant_uses, spr_index(constant), value);
    }
    return value;
}

static spr_op use_symbol(spr_reader *reader, spr_op symbol, unsigned *budget);

/* MLIR spells an operation on specialization constants, and all under it, at each use. */
static spr_op use_spec_operation(spr_reader *reader, spr_op symbol, unsigned *budget)
{
    sprig_context *context = reader->context;
    uint32_t base = reader->stack.count;
    for (uint32_t index = 1; index < spr_operands(context, symbol).count; index++) {
        spr_ref operand = spr_operand(context, symbol, index);
        if (spr_is_symbol(operand) && spr_op_type(context, operand)) {
            operand = use_symbol(reader, spr_index(operand), budget);
        } else if (spr_is_constant_node(context, operand)) {
            operand = use_constant(reader, operand);
        }
        spr_words_push(reader->pool, &reader->stack, operand);
    }
    spr_type type = spr_op_type(context, symbol);
    spr_builder inside = reader->builder;
    spr_op op = inside.parent =
        spr_build(&reader->builder, SPR_OP_SPEC_OPERATION, type, SPR_NO_REFS);
    inside.parent = spr_build(&inside, SPR_OP_Label, 0, SPR_NO_REFS);
    spr_op inner = spr_build(&inside, spr_literal_value(context, spr_operand(context, symbol, 0)),
                             type, spr_pushed_from(reader, base));
    spr_build(&inside, SPR_OP_YIELD, 0, SPR_REFS(inner));
    reader->stack.count = base;
    return op;
}

static spr_op use_replicated(spr_reader *reader, spr_op symbol)
{
    sprig_context *context = reader->context;
    spr_ref part = spr_operand(context, symbol, 0);
    while (spr_is_symbol(part) &&
           spr_opcode(context, part) == SPR_OP_ConstantCompositeReplicateEXT) {
        part = spr_operand(context, part, 0);
    }
    return build_use(reader, SPR_OP_ConstantCompositeReplicateEXT, spr_op_type(context, symbol),
                     SPR_REFS(spr_without_type(context, part)));
}

static spr_op use_symbol(spr_reader *reader, spr_op symbol, unsigned *budget)
{
    sprig_context *context = reader->context;
    unsigned opcode = spr_opcode(context, symbol);
    spr_op value = spr_sparse_get(&reader->symbol_uses, symbol);
    if (value >= reader->first_local) {
        return value;
    }
    if (reader->options.is_for_mlir && opcode == SPR_OP_SpecConstantOp && *budget > 0) {
        --*budget;
        return use_spec_operation(reader, symbol, budget);
    }
    if (reader->options.is_for_mlir && opcode == SPR_OP_ConstantCompositeReplicateEXT) {
        return use_replicated(reader, symbol);
    }
    if (opcode == SPR_OP_GraphConstantARM) {
        return build_use(reader, opcode, spr_op_type(context, symbol),
                         SPR_REFS(spr_operand(context, symbol, 0)));
    }
    bool is_variable = opcode == SPR_OP_GLOBAL_VARIABLE || opcode == SPR_OP_UntypedVariableKHR;
    value = build_use(reader, is_variable ? SPR_OP_ADDRESS_OF : SPR_OP_REFERENCE_OF,
                      spr_op_type(context, symbol), SPR_REFS(spr_symbol_ref(symbol)));
    if (!reader->options.is_for_mlir) {
        spr_sparse_set(reader->pool, &reader->symbol_uses, symbol, value);
    }
    return value;
}

static bool encloses_builder(const spr_reader *reader, spr_op construct)
{
    const sprig_context *context = reader->context;
    spr_op holder = spr_parent(context, reader->builder.parent);
    while (holder && holder != construct && holder != reader->function) {
        holder = spr_owner(context, holder);
    }
    return holder == construct;
}

/* Until the function ends, such a RESULT op holds the value as its operand. */
static spr_op yield_from_constructs(spr_reader *reader, spr_op value)
{
    sprig_context *context = reader->context;
    for (spr_op construct = spr_owner(context, value);
         spr_op_has(context, construct, SPR_IS_CONSTRUCT) && !encloses_builder(reader, construct);
         construct = spr_owner(context, value)) {
        spr_op result = spr_map_get(&reader->yielded, value);
        if (!result) {
            result =
                spr_op_create(context, SPR_OP_RESULT, spr_op_type(context, value), SPR_REFS(value));
            spr_op_at(context, result)->position = spr_op_at(context, construct)->position;
            spr_op last = spr_map_get(&reader->yielded, construct);
            if (!last) {
                spr_words_push(reader->pool, &reader->yield_order, construct);
                for (last = construct;
                     spr_opcode(context, spr_next(context, last)) == SPR_OP_RESULT;) {
                    last = spr_next(context, last);
                }
            }
            spr_insert(context, spr_parent(context, construct), spr_next(context, last), result);
            *spr_map_slot(reader->pool, &reader->yielded, construct) = result;
            *spr_map_slot(reader->pool, &reader->yielded, value) = result;
        }
        value = result;
    }
    return value;
}

static void complete_yields(spr_reader *reader, spr_op construct)
{
    sprig_context *context = reader->context;
    spr_op merge = spr_last_child(context, spr_last_child(context, construct));
    spr_refs yielded = spr_operands(context, merge);
    uint32_t base = reader->stack.count;
    spr_words_append(reader->pool, &reader->stack, yielded.items, yielded.count);
    for (spr_op op = spr_next(context, construct); spr_opcode(context, op) == SPR_OP_RESULT;
         op = spr_next(context, op)) {
        if (spr_operand(context, op, 0)) {
            spr_words_push(reader->pool, &reader->stack, spr_operand(context, op, 0));
            spr_set_operands(context, op, SPR_NO_REFS);
        }
    }
    spr_set_operands(context, merge, spr_pushed_from(reader, base));
    reader->stack.count = base;
}

static spr_op use_local(spr_reader *reader, uint32_t id, uint32_t at, spr_op value)
{
    sprig_context *context = reader->context;
    if (value < reader->first_local) {
        spr_read_fail(reader, at, "uses %%%u, which belongs to another function", (unsigned)id);
    }
    /* An instruction with a void result has a value only if something uses it. */
    if (!spr_op_type(context, value)) {
        spr_op_at(context, value)->type = SPR_TYPE_VOID;
    }
    bool may_yield = reader->options.is_for_mlir && !reader->has_far_branch;
    return may_yield && spr_parent(context, value) != reader->builder.parent
               ? yield_from_constructs(reader, value)
               : value;
}

spr_ref spr_find_use(spr_reader *reader, uint32_t id, uint32_t at, spr_id_use use)
{
    enum {
        MOST_SPELLED_OUT = 64
    };
    sprig_context *context = reader->context;
    spr_ref ref = spr_known_ref(reader, id, at);
    if (spr_is_value(ref)) {
        return use_local(reader, id, at, ref);
    }
    if (!ref && !spr_entry_for_id(reader, &reader->definitions, id, at)) {
        ref = spr_op_allocate(context, SPR_OP_UNDEFINED);
        spr_bind_id(reader, id, at, ref);
        spr_words_append(reader->pool, &reader->awaited, (uint32_t[]){id, at}, 2);
        return ref;
    }
    reader->may_look_ahead++;
    ref = spr_global_by_id(reader, id, at);
    reader->may_look_ahead--;
    if (use == SPR_USE_IN_PLACE) {
        return ref;
    }
    if (spr_is_constant_node(context, ref)) {
        return use_constant(reader, ref);
    }
    unsigned budget = MOST_SPELLED_OUT;
    bool has_value = spr_is_symbol(ref) && spr_op_type(context, ref) &&
                     !spr_op_has(context, ref, SPR_IS_FUNCTION);
    return has_value ? use_symbol(reader, spr_index(ref), &budget) : ref;
}

spr_op spr_claim_value(spr_reader *reader, uint32_t id, uint32_t at, unsigned opcode)
{
    sprig_context *context = reader->context;
    uint32_t slot = spr_slot_of(reader, id, at);
    spr_op op = reader->refs.items[slot];
    if (SPR_LIKELY(!op)) {
        op = spr_op_allocate(context, opcode);
        reader->refs.items[slot] = op;
    } else if (spr_is_value(op) && spr_opcode(context, op) == SPR_OP_UNDEFINED) {
        spr_op_at(context, op)->opcode = (uint16_t)opcode;
        spr_op_at(context, op)->type = SPR_TYPE_VOID;
    } else {
        spr_bind_id(reader, id, at, op);
    }
    spr_op_at(context, op)->position = spr_word_position(reader, at);
    spr_append(context, reader->builder.parent, op);
    return op;
}

void spr_finish_values(spr_reader *reader)
{
    for (uint32_t index = 0; index < reader->awaited.count; index += 2) {
        uint32_t id = reader->awaited.items[index];
        uint32_t at = reader->awaited.items[index + 1];
        if (spr_opcode(reader->context, spr_known_ref(reader, id, at)) == SPR_OP_UNDEFINED) {
            spr_read_fail(reader, at, "uses %%%u, which its function does not define",
                          (unsigned)id);
        }
    }
    reader->awaited.count = 0;
    for (uint32_t index = 0; index < reader->yield_order.count; index++) {
        complete_yields(reader, reader->yield_order.items[index]);
    }
    reader->yield_order.count = 0;
    spr_map_clear(reader->pool, &reader->yielded);
}
