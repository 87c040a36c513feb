#include "ir/result_type.h"

#include "ir/constant.h"
#include "ir/op.h"

typedef enum inference_way {
    INFER_GIVEN,
    INFER_NOTHING,
    INFER_BOOL,
    INFER_I32,
    INFER_F32,
    INFER_BALLOT,
    INFER_LIKE_OPERAND,
    INFER_LIKE_POINTEE,
    INFER_BOOLS,
    INFER_COMPONENT,
    INFER_PAIR,
    INFER_CALL,
    INFER_ACCESS_CHAIN,
    INFER_EXTRACT,
    INFER_SHUFFLE,
    INFER_IMAGE,
    INFER_SAMPLED_IMAGE,
    INFER_COLUMN,
    INFER_ROW,
    INFER_MATRIX_PRODUCT,
    INFER_OUTER_PRODUCT,
    INFER_TRANSPOSE,
} inference_way;

#define INFER_SAME(operand) INFER_LIKE_OPERAND, operand
#define INFER_POINTEE(operand) INFER_LIKE_POINTEE, operand

static const struct {
    uint8_t way;
    uint8_t operand; /* The one that the way starts from. */
} inferences[SPR_OPCODE_COUNT] = {
#define SPR_OP(name, format, traits, rule, result) [SPR_OP_##name] = {INFER_##result},
#include "ir/ops.def"
};

static inference_way way_of(unsigned opcode)
{
    if (inferences[opcode].way != INFER_GIVEN) {
        return inferences[opcode].way;
    }
    spr_set set = spr_opcode_set(opcode);
    return spr_set_is_debug_info(set) || spr_set_is_non_semantic(set) ? INFER_NOTHING : INFER_GIVEN;
}

bool spr_opcode_infers_type(unsigned opcode)
{
    return way_of(opcode) != INFER_GIVEN;
}

bool spr_inference_looks_at_constants(unsigned opcode)
{
    return inferences[opcode].way == INFER_ACCESS_CHAIN;
}

spr_type spr_indexed_type(const sprig_context *context, spr_type type, spr_refs indices)
{
    for (uint32_t index = 0; index < indices.count; index++) {
        spr_ref operand = indices.items[index];
        uint64_t member = spr_literal_value(context, operand);
        if (spr_kind_of(context, type) == SPR_OP_TypeStruct && !spr_is_literal(context, operand) &&
            !spr_constant_integer(context, operand, &member)) {
            return 0;
        }
        type = spr_type_element(context, type, member);
    }
    return type;
}

spr_type spr_access_chain_type(sprig_context *context, spr_type base, spr_refs indices)
{
    spr_type part = spr_indexed_type(context, spr_type_pointee(context, base), indices);
    return part ? spr_pointer_type(context, part, spr_type_storage_class(context, base)) : 0;
}

static spr_type chained_pointer(sprig_context *context, unsigned opcode, spr_refs operands)
{
    bool has_element = opcode == SPR_OP_PtrAccessChain || opcode == SPR_OP_InBoundsPtrAccessChain;
    spr_type base = spr_type_of(context, operands.items[0]);
    spr_refs indices = spr_refs_after(operands, 1 + has_element);
    /* With no indices the pointer keeps its own stride. */
    return indices.count == 0 && spr_type_pointee(context, base)
               ? base
               : spr_access_chain_type(context, base, indices);
}

static spr_type vector_of(sprig_context *context, spr_type lane, uint64_t count)
{
    bool is_possible = spr_type_is_scalar(context, lane) && count > 1 && count <= UINT32_MAX;
    return is_possible ? spr_vector_type(context, lane, (uint32_t)count) : 0;
}

static spr_type matrix_of(sprig_context *context, spr_type column, uint64_t count)
{
    if (spr_kind_of(context, column) != SPR_OP_TypeVector || count < 2 || count > UINT16_MAX) {
        return 0;
    }
    return spr_node_make(context, SPR_OP_TypeMatrix, 0, SPR_REFS(column, SPR_LITERAL(count)));
}

static spr_type wrapped(sprig_context *context, unsigned opcode, spr_refs parts)
{
    bool is_too_deep = spr_node_at(context, parts.items[0])->depth >= SPR_DEPTH_LIMIT;
    return parts.items[0] && !is_too_deep ? spr_node_make(context, opcode, 0, parts) : 0;
}

static spr_type infer_from_shapes(sprig_context *context, inference_way way, spr_type first,
                                  spr_refs operands)
{
    spr_type element = spr_type_element(context, first, 0);
    spr_type second = spr_type_of(context, spr_refs_at(operands, 1));
    uint64_t second_count = spr_type_element_count(context, second);
    switch (way) {
    case INFER_COMPONENT:
        return spr_type_lane(context, element ? element : first);
    case INFER_SHUFFLE:
        return vector_of(context, element, operands.count - 2);
    case INFER_COLUMN:
        return element;
    case INFER_ROW:
        return vector_of(context, element, second_count);
    case INFER_MATRIX_PRODUCT:
        return matrix_of(context, element, second_count);
    case INFER_OUTER_PRODUCT:
        return matrix_of(context, first, second_count);
    default: {
        spr_type lane = spr_type_lane(context, element);
        spr_type row = vector_of(context, lane, spr_type_element_count(context, first));
        return matrix_of(context, row, spr_type_lane_count(context, element));
    }
    }
}

spr_type spr_infer_type(sprig_context *context, unsigned opcode, spr_refs operands)
{
    inference_way way = way_of(opcode);
    spr_type type = spr_type_of(context, spr_refs_at(operands, inferences[opcode].operand));
    switch (way) {
    case INFER_GIVEN:
        return 0;
    case INFER_NOTHING:
        return SPR_TYPE_VOID;
    case INFER_BOOL:
        return SPR_TYPE_BOOL;
    case INFER_I32:
        return SPR_TYPE_I32;
    case INFER_F32:
        return SPR_TYPE_F32;
    case INFER_BALLOT:
        return spr_vector_type(context, SPR_TYPE_I32, 4);
    case INFER_LIKE_OPERAND:
        return type;
    case INFER_LIKE_POINTEE:
        return spr_type_pointee(context, type);
    case INFER_BOOLS:
        return spr_type_shaped_like(context, SPR_TYPE_BOOL, type);
    case INFER_PAIR:
        return wrapped(context, SPR_OP_TypeStruct, SPR_REFS(type, type));
    case INFER_SAMPLED_IMAGE:
        return wrapped(context, SPR_OP_TypeSampledImage, SPR_REFS(type));
    case INFER_CALL:
    case INFER_IMAGE: {
        unsigned holder = way == INFER_CALL ? SPR_OP_TypeFunction : SPR_OP_TypeSampledImage;
        return spr_kind_of(context, type) == holder ? spr_node_operand(context, type, 0) : 0;
    }
    case INFER_ACCESS_CHAIN:
        return chained_pointer(context, opcode, operands);
    case INFER_EXTRACT:
        return spr_indexed_type(context, type, spr_refs_after(operands, 1));
    default:
        return infer_from_shapes(context, way, type, operands);
    }
}
