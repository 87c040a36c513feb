/* Plain constants, which become nodes. */
#include "binary/read/reader.h"

/* The tensor as MLIR has it: all its numbers in one list. 0 if it cannot be. */
static spr_node flatten_tensor(spr_reader *reader, spr_type type, spr_refs parts)
{
    enum {
        MOST_FLATTENED = 1 << 20
    };
    sprig_context *context = reader->context;
    spr_words shape = {0};
    spr_words numbers = {0};
    spr_type element = spr_type_dense_shape(context, type, reader->pool, &shape);
    uint64_t part_size = 1;
    for (uint32_t axis = 1; axis < shape.count && part_size <= MOST_FLATTENED; axis++) {
        part_size *= shape.items[axis];
    }
    bool is_dense =
        element && shape.items[0] == parts.count && part_size * parts.count <= MOST_FLATTENED;
    for (uint32_t index = 0; is_dense && index < parts.count; index++) {
        bool is_row = spr_kind_of(context, parts.items[index]) == SPR_NODE_DENSE;
        spr_refs row = is_row ? spr_node_operands(context, parts.items[index])
                              : (spr_refs){parts.items + index, 1};
        is_dense = is_row == (shape.count > 1) && (row.count == 1 || row.count == part_size);
        for (uint32_t column = 0; is_dense && column < part_size; column++) {
            spr_words_push(reader->pool, &numbers, row.items[row.count > 1 ? column : 0]);
        }
    }
    is_dense = is_dense && spr_are_numbers_of(context, SPR_REFS_OF(&numbers), element);
    spr_node dense = is_dense ? spr_dense(context, type, SPR_REFS_OF(&numbers)) : 0;
    spr_pool_free(reader->pool, shape.items);
    spr_pool_free(reader->pool, numbers.items);
    return dense;
}

static spr_node composite_of(spr_reader *reader, spr_type type, spr_refs parts)
{
    bool is_tensor = spr_kind_of(reader->context, type) == SPR_OP_TypeTensorARM;
    spr_node dense =
        is_tensor && reader->options.is_for_mlir ? flatten_tensor(reader, type, parts) : 0;
    return dense ? dense : spr_composite(reader->context, type, parts);
}

/* MLIR has no null constant, so for it one that is all numbers is spelled as zeros. */
static spr_node null_of(spr_reader *reader, spr_type type)
{
    sprig_context *context = reader->context;
    spr_words shape = {0};
    spr_type element = spr_type_dense_shape(context, type, reader->pool, &shape);
    spr_pool_free(reader->pool, shape.items);
    if (!reader->options.is_for_mlir || !spr_type_is_scalar(context, element ? element : type)) {
        return spr_null(context, type);
    }
    return element ? spr_dense(context, type, SPR_REFS(spr_number(context, element, 0)))
                   : spr_number(context, type, 0);
}

static spr_node read_bool(spr_reader *reader, const spr_encoded *encoded, spr_type type, bool value)
{
    if (type != SPR_TYPE_BOOL) {
        spr_read_fail(reader, encoded->at, "cannot have the type %s",
                      spr_quote(reader->context, type));
    }
    return spr_number(reader->context, type, value);
}

static spr_node read_constant_operands(spr_reader *reader, spr_encoded *encoded, spr_type type)
{
    switch (encoded->opcode) {
    case SPR_OP_ConstantTrue:
    case SPR_OP_SpecConstantTrue:
        return read_bool(reader, encoded, type, true);
    case SPR_OP_ConstantFalse:
    case SPR_OP_SpecConstantFalse:
        return read_bool(reader, encoded, type, false);
    case SPR_OP_Constant:
    case SPR_OP_SpecConstant:
        return spr_take_number(reader, encoded, type);
    case SPR_OP_ConstantNull:
        return null_of(reader, type);
    case SPR_OP_Undef:
        return spr_undefined(reader->context, type);
    default: {
        uint32_t base = reader->stack.count;
        spr_push_global_operands(reader, encoded);
        spr_node composite = composite_of(reader, type, spr_pushed_from(reader, base));
        reader->stack.count = base;
        return composite;
    }
    }
}

spr_node spr_read_constant(spr_reader *reader, spr_encoded *encoded)
{
    spr_node constant = read_constant_operands(
        reader, encoded, spr_type_by_id(reader, encoded->type_id, encoded->at));
    spr_expect_end(reader, encoded);
    return constant;
}
