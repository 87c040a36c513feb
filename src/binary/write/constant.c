/* Constants. Each function returns an id, and takes one if the constant is a symbol. */
#include "binary/write/writer.h"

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

static uint32_t write_number(spr_writer *writer, spr_node number, bool is_specialized, uint32_t id)
{
    static const uint16_t bools[2][2] = {{SPR_OP_ConstantFalse, SPR_OP_ConstantTrue},
                                         {SPR_OP_SpecConstantFalse, SPR_OP_SpecConstantTrue}};
    const sprig_context *context = writer->context;
    spr_type type = spr_node_link(context, number);
    uint32_t base = begin_constant(writer, type);
    if (type == SPR_TYPE_BOOL) {
        return spr_emit_global(writer, bools[is_specialized][spr_number_bits(context, number)],
                               base, id);
    }
    spr_emit_number(writer, &writer->stack, number);
    return spr_emit_global(writer, is_specialized ? SPR_OP_SpecConstant : SPR_OP_Constant, base,
                           id);
}

/* `parts` may hold one for all `count`. */
static uint32_t write_composite(spr_writer *writer, unsigned opcode, spr_type type, spr_refs parts,
                                uint32_t count, uint32_t id)
{
    spr_type_id(writer, type);
    spr_define_operands(writer, parts);
    uint32_t base = begin_constant(writer, type);
    for (uint32_t index = 0; index < count; index++) {
        spr_emit_operand(writer, &writer->stack, parts.items[parts.count > 1 ? index : 0]);
    }
    return spr_emit_global(writer, opcode, base, id);
}

uint32_t spr_write_constant(spr_writer *writer, spr_node constant, uint32_t id)
{
    sprig_context *context = writer->context;
    spr_type type = spr_type_of(context, constant);
    spr_refs parts = spr_node_operands(context, constant);
    switch (type ? spr_kind_of(context, constant) : SPR_NODE_NONE) {
    case SPR_NODE_NUMBER:
        return write_number(writer, constant, false, id);
    case SPR_NODE_DENSE:
        return write_composite(writer, SPR_OP_ConstantComposite, type, parts,
                               parts.count > 1 ? parts.count : spr_type_lane_count(context, type),
                               id);
    case SPR_NODE_ARRAY:
        return write_composite(writer, SPR_OP_ConstantComposite, type, parts, parts.count, id);
    case SPR_NODE_NULL:
        return spr_emit_global(writer, SPR_OP_ConstantNull, begin_constant(writer, type), id);
    case SPR_NODE_UNDEFINED:
        return spr_emit_global(writer, SPR_OP_Undef, begin_constant(writer, type), id);
    default:
        spr_write_fail(writer, "has %s where a constant with a type must be",
                       spr_quote(context, constant));
    }
}

void spr_write_constant_op(spr_writer *writer, spr_op op)
{
    const sprig_context *context = writer->context;
    unsigned opcode = spr_opcode(context, op);
    spr_refs operands = spr_operands(context, op);
    uint32_t id = spr_own_id(writer, op);
    spr_define_decoration_operands(writer, spr_attributes(context, op));
    if (opcode == SPR_OP_Constant) {
        spr_write_constant(writer, operands.items[0], id);
    } else if (opcode == SPR_OP_SpecConstant) {
        write_number(writer, operands.items[0], true, id);
    } else {
        write_composite(writer, opcode, spr_op_type(context, op), operands, operands.count, id);
    }
    spr_annotate(writer, op, id);
}
