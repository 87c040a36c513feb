#include "ir/constant.h"

#include "ir/op.h"

/* A number whose type has no width keeps all its bits. */
static uint32_t number_width(const sprig_context *context, spr_type type)
{
    uint32_t width = spr_type_width(context, type);
    return width > 0 ? width : 64;
}

spr_node spr_number(sprig_context *context, spr_type type, uint64_t bits)
{
    uint64_t mask = spr_width_mask(number_width(context, type));
    return spr_node_of_bits(context, SPR_NODE_NUMBER, type, bits & mask);
}

void spr_numbers(sprig_context *context, spr_type type, const uint64_t *bits, uint32_t count,
                 spr_node *numbers)
{
    uint64_t mask = spr_width_mask(number_width(context, type));
    for (uint32_t index = 0; index < count; index++) {
        spr_prefetch_node_of_bits(context, SPR_NODE_NUMBER, type, bits[index] & mask);
    }
    for (uint32_t index = 0; index < count; index++) {
        numbers[index] = spr_node_of_bits(context, SPR_NODE_NUMBER, type, bits[index] & mask);
    }
}

spr_node spr_dense(sprig_context *context, spr_type type, spr_refs numbers)
{
    uint32_t alike = 0;
    while (alike < numbers.count && numbers.items[alike] == numbers.items[0]) {
        alike++;
    }
    if (alike > 1 && alike == numbers.count) {
        numbers.count = 1;
    }
    return spr_node_make(context, SPR_NODE_DENSE, type, numbers);
}

bool spr_are_numbers_of(const sprig_context *context, spr_refs parts, spr_type type)
{
    for (uint32_t index = 0; index < parts.count; index++) {
        if (spr_kind_of(context, parts.items[index]) != SPR_NODE_NUMBER ||
            spr_node_link(context, parts.items[index]) != type) {
            return false;
        }
    }
    return parts.count > 0;
}

spr_node spr_composite(sprig_context *context, spr_type type, spr_refs parts)
{
    unsigned kind = spr_kind_of(context, type);
    bool has_dense_form = kind == SPR_OP_TypeVector
                              ? parts.count == spr_type_lane_count(context, type)
                              : kind == SPR_OP_TypeCooperativeMatrixKHR && parts.count == 1 &&
                                    !(spr_node_at(context, type)->traits & SPR_HOLDS_SYMBOL);
    return has_dense_form && spr_are_numbers_of(context, parts, spr_type_element(context, type, 0))
               ? spr_dense(context, type, parts)
               : spr_array(context, type, parts);
}

int64_t spr_number_signed(const sprig_context *context, spr_node number)
{
    uint32_t width = number_width(context, spr_node_link(context, number));
    return spr_sign_extend(spr_number_bits(context, number), width);
}

/* The op that defines an operand, looking through `referenceof`. */
static spr_op definition_of(const sprig_context *context, spr_ref operand)
{
    if (spr_is_value(operand) && spr_opcode(context, operand) == SPR_OP_REFERENCE_OF) {
        operand = spr_operand(context, operand, 0);
    }
    return spr_is_value(operand) || spr_is_symbol(operand) ? spr_index(operand) : 0;
}

spr_node spr_constant_of(const sprig_context *context, spr_ref operand)
{
    spr_op definition = definition_of(context, operand);
    if (spr_opcode(context, definition) == SPR_OP_Constant) {
        operand = spr_operand(context, definition, 0);
    }
    return spr_is_constant_node(context, operand) ? operand : 0;
}

bool spr_constant_integer(const sprig_context *context, spr_ref operand, uint64_t *bits)
{
    spr_node constant = spr_constant_of(context, operand);
    *bits = spr_number_bits(context, constant);
    return spr_kind_of(context, constant) != SPR_NODE_UNDEFINED &&
           spr_kind_of(context, spr_node_link(context, constant)) == SPR_OP_TypeInt;
}

bool spr_is_constant_operand(const sprig_context *context, spr_ref operand)
{
    spr_op definition = definition_of(context, operand);
    return definition ? spr_op_has(context, definition, SPR_IS_CONSTANT)
                      : spr_is_constant_node(context, operand);
}

unsigned spr_composite_depth(const sprig_context *context, spr_ref ref)
{
    unsigned levels = 0;
    for (; spr_kind_of(context, ref) == SPR_NODE_ARRAY; levels++) {
        ref = spr_node_operand(context, ref, 0);
    }
    spr_type type = spr_is_type(context, ref) ? ref : spr_type_of(context, ref);
    for (; (type = spr_type_element(context, type, 0)) != 0 && levels <= SPR_DEPTH_LIMIT;
         levels++) {
    }
    return levels;
}
