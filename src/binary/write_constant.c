/* Constants. Each function returns an id, and takes one if the constant must be apart from its
 * equals. */
#include "binary/writer.h"

void spr_emit_number(spr_writer *writer, spr_words *out, spr_node number)
{
    const sprig_context *context = writer->context;
    spr_type type = spr_node_link(context, number);
    uint64_t bits = spr_type_signedness(context, type) == SPR_SIGNED
                        ? (uint64_t)spr_number_signed(context, number)
                        : spr_number_bits(context, number);
    spr_emit_word(writer, out, (uint32_t)bits);
    if (spr_type_width(context, type) > 32) {
        spr_emit_word(writer, out, (uint32_t)(bits >> 32));
    }
}

static uint32_t begin_constant(spr_writer *writer, spr_type type)
{
    uint32_t type_id = spr_type_id(writer, type);
    spr_emit_word(writer, &writer->stack, type_id);
    return writer->stack.count - 1;
}

static uint32_t write_bare_constant(spr_writer *writer, unsigned opcode, spr_type type, uint32_t id)
{
    return spr_emit_global(writer, opcode, begin_constant(writer, type), id, 0);
}

static uint32_t write_number(spr_writer *writer, spr_node number, bool is_specialized, uint32_t id)
{
    sprig_context *context = writer->context;
    spr_type type = spr_node_link(context, number);
    /* Numbers of one type are equal only if their nodes are, which saves a search for each. */
    if (!id) {
        spr_type first = spr_map_get(&writer->scalar_types, spr_type_id(writer, type));
        if (first && first != type) {
            return spr_write_constant(writer, first, spr_node_with_link(context, number, first), 0);
        }
        id = spr_table_get(&writer->node_ids, spr_index(number));
        if (id) {
            return id;
        }
        id = spr_new_id(writer);
        spr_table_set(writer->pool, &writer->node_ids, spr_index(number), id);
    }
    if (type == SPR_TYPE_BOOL) {
        static const uint16_t opcodes[2][2] = {{SPR_OP_ConstantFalse, SPR_OP_ConstantTrue},
                                               {SPR_OP_SpecConstantFalse, SPR_OP_SpecConstantTrue}};
        return write_bare_constant(
            writer, opcodes[is_specialized][spr_number_bits(context, number)], type, id);
    }
    uint32_t base = begin_constant(writer, type);
    spr_emit_number(writer, &writer->stack, number);
    return spr_emit_global(writer, is_specialized ? SPR_OP_SpecConstant : SPR_OP_Constant, base, id,
                           0);
}

/* The type of a composite's constituents, and how many it has. A tensor's are tensors of a rank
 * less. */
static spr_type constituent_type(sprig_context *context, spr_type type, uint32_t index,
                                 uint64_t *count)
{
    unsigned kind = spr_kind_of(context, type);
    spr_type element = spr_type_element(context, type, index);
    *count = kind == SPR_OP_TypeCooperativeMatrixKHR ? 1 : spr_type_element_count(context, type);
    if (kind != SPR_OP_TypeTensorARM) {
        return element;
    }
    spr_refs shape = spr_node_operands(context, spr_node_operand(context, type, 2));
    *count = spr_number_bits(context, spr_refs_at(shape, 0));
    shape = spr_refs_after(shape, 1);
    if (shape.count == 0) {
        return element;
    }
    spr_node rest =
        spr_array(context, spr_array_type(context, SPR_TYPE_I32, shape.count, 0), shape);
    return spr_node_make(context, kind, 0, SPR_REFS(element, spr_i32(context, shape.count), rest));
}

/* Takes from `numbers` as many as `type` holds, unless there is one for all. */
static uint32_t write_dense(spr_writer *writer, spr_type type, spr_refs *numbers, bool is_splat,
                            uint32_t id)
{
    enum {
        MOST_CONSTITUENTS = UINT16_MAX - 3
    };
    sprig_context *context = writer->context;
    uint64_t count = 0;
    spr_type part = constituent_type(context, type, 0, &count);
    if (numbers->count == 0 || (part ? count == 0 : !spr_type_is_scalar(context, type))) {
        spr_write_fail(writer, "has a constant that does not fill %s", spr_quote(context, type));
    }
    if (!part) {
        spr_node number = numbers->items[0];
        spr_prefetch_in_list(context, *numbers, 0);
        *numbers = spr_refs_after(*numbers, !is_splat);
        return spr_write_constant(writer, type, number, id);
    }
    bool is_zero = is_splat && spr_number_bits(context, numbers->items[0]) == 0;
    if (is_zero &&
        (count > MOST_CONSTITUENTS || spr_kind_of(context, type) == SPR_OP_TypeTensorARM)) {
        return write_bare_constant(writer, SPR_OP_ConstantNull, type, id);
    }
    if (is_splat && count > MOST_CONSTITUENTS) {
        spr_write_fail(writer, "has a constant of more than %d parts", MOST_CONSTITUENTS);
    }
    uint32_t base = begin_constant(writer, type);
    uint32_t part_id = 0;
    for (uint64_t index = 0; index < count; index++) {
        part_id = is_splat && part_id ? part_id : write_dense(writer, part, numbers, is_splat, 0);
        spr_emit_word(writer, &writer->stack, part_id);
    }
    return spr_emit_global(writer, SPR_OP_ConstantComposite, base, id, 0);
}

static uint32_t write_composite(spr_writer *writer, unsigned opcode, spr_type type, spr_refs parts,
                                uint32_t id)
{
    uint32_t base = begin_constant(writer, type);
    for (uint32_t index = 0; index < parts.count; index++) {
        uint64_t count = 0;
        spr_type part = constituent_type(writer->context, type, index, &count);
        spr_emit_word(writer, &writer->stack,
                      spr_write_constant(writer, part, parts.items[index], 0));
    }
    return spr_emit_global(writer, opcode, base, id, 0);
}

static uint32_t write_constant_afresh(spr_writer *writer, spr_type type, spr_node value,
                                      uint32_t id)
{
    sprig_context *context = writer->context;
    spr_refs parts = spr_node_operands(context, value);
    switch (type ? spr_kind_of(context, value) : SPR_NODE_NONE) {
    case SPR_NODE_NUMBER:
        return write_number(writer, value, false, id);
    case SPR_NODE_DENSE:
        return write_dense(writer, type, &parts, parts.count == 1, id);
    case SPR_NODE_ARRAY:
        return write_composite(writer, SPR_OP_ConstantComposite, type, parts, id);
    case SPR_NODE_NULL:
        return write_bare_constant(writer, SPR_OP_ConstantNull, type, id);
    case SPR_NODE_UNDEFINED:
        return write_bare_constant(writer, SPR_OP_Undef, type, id);
    default:
        spr_write_fail(writer, "has %s where a constant with a type must be",
                       spr_quote(context, value));
    }
}

uint32_t spr_write_constant(spr_writer *writer, spr_type type, spr_ref value, uint32_t id)
{
    if (spr_is_symbol(value)) {
        spr_define_global(writer, spr_index(value));
        return spr_value_id(writer, value);
    }
    type = type ? type : spr_type_of(writer->context, value);
    if (id) {
        return write_constant_afresh(writer, type, value, id);
    }
    bool has_own_type = type && spr_type_of(writer->context, value) == type;
    id = has_own_type ? spr_table_get(&writer->node_ids, spr_index(value))
                      : spr_map_get(&writer->typed_constants, spr_pair(type, value));
    if (id) {
        return id;
    }
    spr_write_nest(writer);
    id = write_constant_afresh(writer, type, value, 0);
    writer->depth--;
    if (has_own_type) {
        spr_table_set(writer->pool, &writer->node_ids, spr_index(value), id);
    } else {
        *spr_map_slot(writer->pool, &writer->typed_constants, spr_pair(type, value)) = id;
    }
    return id;
}

/* MLIR lets the value be that of a part of a part, and so on. */
static uint32_t write_replicated(spr_writer *writer, spr_type type, spr_ref value, uint32_t id)
{
    const sprig_context *context = writer->context;
    spr_type part = spr_type_element(context, type, 0);
    if (spr_kind_of(context, type) == SPR_OP_TypeTensorARM &&
        spr_kind_of(context, value) == SPR_NODE_NUMBER && spr_number_bits(context, value) == 0) {
        return write_bare_constant(writer, SPR_OP_ConstantNull, type, id);
    }
    uint32_t base = begin_constant(writer, type);
    spr_write_nest(writer);
    spr_emit_word(writer, &writer->stack,
                  spr_composite_depth(context, part) > spr_composite_depth(context, value)
                      ? write_replicated(writer, part, value, 0)
                      : spr_write_constant(writer, part, value, 0));
    writer->depth--;
    return spr_emit_global(writer, SPR_OP_ConstantCompositeReplicateEXT, base, id, 0);
}

uint32_t spr_write_constant_op(spr_writer *writer, spr_op op, uint32_t id)
{
    const sprig_context *context = writer->context;
    spr_type type = spr_op_type(context, op);
    spr_ref value = spr_operand(context, op, 0);
    unsigned opcode = spr_opcode(context, op);
    if (SPR_LIKELY(!id && opcode == SPR_OP_Constant)) {
        return spr_write_constant(writer, type, value, 0);
    }
    bool is_apart = id != 0;
    spr_define_decoration_operands(writer, spr_attributes(context, op));
    if (opcode == SPR_OP_Constant) {
        id = write_constant_afresh(writer, type, value, id);
    } else if (opcode == SPR_OP_SpecConstant) {
        id = write_number(writer, value, true, id);
    } else if (opcode == SPR_OP_SpecConstantComposite) {
        id = write_composite(writer, opcode, type, spr_operands(context, op), id);
    } else if (opcode == SPR_OP_Undef) {
        id = write_bare_constant(writer, opcode, type, id);
    } else {
        id = write_replicated(writer, type, value, id);
    }
    if (is_apart) {
        spr_annotate(writer, op, id);
    }
    return id;
}
