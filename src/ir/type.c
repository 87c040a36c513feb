#include "ir/type.h"

#include "ir/attribute.h"
#include "ir/constant.h"

spr_type spr_integer_type(sprig_context *context, uint32_t width, spr_signedness signedness)
{
    spr_ref bits = spr_literal(context, width);
    return spr_node_make(context, SPR_OP_TypeInt, 0, SPR_REFS(bits, SPR_LITERAL(signedness)));
}

spr_type spr_float_type(sprig_context *context, uint32_t width)
{
    return spr_node_make(context, SPR_OP_TypeFloat, 0, SPR_REFS(SPR_LITERAL(width)));
}

spr_type spr_vector_type(sprig_context *context, spr_type element, uint32_t count)
{
    spr_ref length = spr_literal(context, count);
    return spr_node_make(context, SPR_OP_TypeVector, 0, SPR_REFS(element, length));
}

spr_type spr_array_type(sprig_context *context, spr_type element, uint32_t count, uint32_t stride)
{
    spr_node length = spr_i32(context, count);
    spr_node attributes = spr_dictionary_with(context, 0, SPR_DECORATION_KEY(ArrayStride),
                                              stride ? spr_i32(context, stride) : 0);
    return spr_node_make(context, SPR_OP_TypeArray, attributes, SPR_REFS(element, length));
}

spr_type spr_pointer_type(sprig_context *context, spr_type pointee, uint32_t storage_class)
{
    spr_ref storage = spr_literal(context, storage_class);
    return spr_node_make(context, SPR_OP_TypePointer, 0, SPR_REFS(storage, pointee));
}

spr_type spr_function_type(sprig_context *context, spr_type result, spr_refs parameters)
{
    spr_words operands = {0};
    spr_words_push(context->pool, &operands, result ? result : SPR_TYPE_VOID);
    spr_words_append(context->pool, &operands, parameters.items, parameters.count);
    spr_type type = spr_node_make(context, SPR_OP_TypeFunction, 0, SPR_REFS_OF(&operands));
    spr_pool_free(context->pool, operands.items);
    return type;
}

spr_type spr_results_type(sprig_context *context, spr_refs results)
{
    if (results.count == 0) {
        return SPR_TYPE_VOID;
    }
    return results.count == 1 ? results.items[0]
                              : spr_node_make(context, SPR_NODE_RESULTS, 0, results);
}

spr_refs spr_function_type_results(const sprig_context *context, spr_type function)
{
    spr_refs operands = spr_node_operands(context, function);
    spr_type result = spr_refs_at(operands, 0);
    if (spr_kind_of(context, result) == SPR_NODE_RESULTS) {
        return spr_node_operands(context, result);
    }
    return (spr_refs){operands.items, result && result != SPR_TYPE_VOID};
}

spr_type spr_type_shaped_like(sprig_context *context, spr_type element, spr_type shape)
{
    if (spr_kind_of(context, shape) != SPR_OP_TypeVector) {
        return element;
    }
    return spr_vector_type(context, element, spr_type_lane_count(context, shape));
}

uint32_t spr_type_width(const sprig_context *context, spr_type type)
{
    if (type == SPR_TYPE_I32 || type == SPR_TYPE_F32) {
        return 32;
    }
    spr_type lane = spr_type_lane(context, type);
    if (lane == SPR_TYPE_BOOL) {
        return 1;
    }
    return spr_type_is_scalar(context, lane) ? spr_type_literal(context, lane, 0) : 0;
}

spr_signedness spr_type_signedness(const sprig_context *context, spr_type type)
{
    spr_type lane = spr_type_lane(context, type);
    return spr_kind_of(context, lane) == SPR_OP_TypeInt
               ? (spr_signedness)spr_type_literal(context, lane, 1)
               : SPR_SIGNLESS;
}

bool spr_type_float_format(const sprig_context *context, spr_type type, spr_float_format *format)
{
    if (spr_kind_of(context, type) != SPR_OP_TypeFloat) {
        return false;
    }
    switch (spr_node_operand(context, type, 1)) {
    case SPR_LITERAL(SPR_FPEncoding_BFloat16KHR):
        *format = SPR_FLOAT_BRAIN;
        break;
    case SPR_LITERAL(SPR_FPEncoding_Float8E4M3EXT):
        *format = SPR_FLOAT_E4M3;
        break;
    case SPR_LITERAL(SPR_FPEncoding_Float8E5M2EXT):
        *format = SPR_FLOAT_E5M2;
        break;
    default:
        *format = type == SPR_TYPE_F64   ? SPR_FLOAT_DOUBLE
                  : type == SPR_TYPE_F32 ? SPR_FLOAT_SINGLE
                                         : SPR_FLOAT_HALF;
    }
    return spr_type_width(context, type) == 1U + format->exponent_bits + format->fraction_bits;
}

spr_type spr_type_element(const sprig_context *context, spr_type type, uint64_t index)
{
    switch (spr_kind_of(context, type)) {
    case SPR_OP_TypeStruct:
        return index <= UINT32_MAX ? spr_node_operand(context, type, (uint32_t)index) : 0;
    case SPR_OP_TypeVector:
    case SPR_OP_TypeVectorIdEXT:
    case SPR_OP_TypeMatrix:
    case SPR_OP_TypeArray:
    case SPR_OP_TypeRuntimeArray:
    case SPR_OP_TypeNodePayloadArrayAMDX:
    case SPR_OP_TypeCooperativeMatrixKHR:
    case SPR_OP_TypeCooperativeMatrixNV:
    case SPR_OP_TypeTensorARM:
        return spr_node_operand(context, type, 0);
    default:
        return 0;
    }
}

uint64_t spr_type_element_count(const sprig_context *context, spr_type type)
{
    switch (spr_kind_of(context, type)) {
    case SPR_OP_TypeStruct:
        return spr_node_operands(context, type).count;
    case SPR_OP_TypeVector:
    case SPR_OP_TypeMatrix:
        return spr_type_literal(context, type, 1);
    case SPR_OP_TypeArray:
    case SPR_OP_TypeVectorIdEXT:
        return spr_number_bits(context,
                               spr_constant_of(context, spr_node_operand(context, type, 1)));
    default:
        return 0;
    }
}

spr_refs spr_struct_member_list(const sprig_context *context, spr_type type)
{
    return spr_node_operands(
        context, spr_dictionary_get(context, spr_node_link(context, type), SPR_KEY_MEMBERS));
}

spr_node spr_struct_attributes(sprig_context *context, spr_node attributes, spr_refs members)
{
    bool has_any = false;
    for (uint32_t index = 0; index < members.count; index++) {
        has_any |= members.items[index] != 0;
    }
    return spr_dictionary_with(context, attributes, SPR_KEY_MEMBERS,
                               has_any ? spr_array(context, 0, members) : 0);
}

spr_type spr_type_dense_shape(const sprig_context *context, spr_type type, spr_pool *pool,
                              spr_words *dimensions)
{
    spr_refs operands = spr_node_operands(context, type);
    spr_refs sizes = spr_refs_after(operands, 1);
    switch (spr_kind_of(context, type)) {
    case SPR_OP_TypeVector:
    case SPR_NODE_TENSOR:
        break;
    case SPR_OP_TypeCooperativeMatrixKHR:
        sizes = (spr_refs){operands.items + 2, 2};
        break;
    case SPR_OP_TypeTensorARM:
        sizes = spr_node_operands(context, spr_refs_at(operands, 2));
        if (sizes.count == 0) {
            return 0;
        }
        break;
    default:
        return 0;
    }
    for (uint32_t index = 0; index < sizes.count; index++) {
        spr_ref size = sizes.items[index];
        if (!spr_is_literal(context, size) && spr_kind_of(context, size) != SPR_NODE_NUMBER) {
            return 0;
        }
        spr_words_push(pool, dimensions,
                       spr_literal_value(context, size) | (uint32_t)spr_number_bits(context, size));
    }
    return operands.items[0];
}
