/* Instructions on constant nodes. */
#include "evaluate/evaluate.h"

#include "ir/decoration.h"

#include <fenv.h>

enum {
    MOST_EVALUATED_OPERANDS = 2 + SPR_MOST_LANES, /* Those of a shuffle. */
    MOST_NUMERIC_OPERANDS = 4,
    /* An insertion copies the composite and recurses on the path. */
    MOST_INSERTED_PARTS = 1024,
    MOST_INSERTION_DEPTH = 16,
};

/* Constants as numbers. */

static bool append_lanes(const sprig_context *context, spr_node constant, spr_type type,
                         spr_lanes *lanes)
{
    uint32_t width = spr_type_width(context, type);
    uint32_t count = spr_type_lane_count(context, type);
    if (width == 0 || width > 64 || count == 0 || count > SPR_MOST_LANES - lanes->count) {
        return false;
    }
    spr_refs parts = spr_node_operands(context, constant);
    for (uint32_t index = 0; index < count; index++) {
        spr_node part = constant;
        if (parts.count > 0) {
            part = spr_constant_of(context, spr_refs_at(parts, parts.count > 1 ? index : 0));
        }
        unsigned kind = spr_kind_of(context, part);
        if (kind != SPR_NODE_NUMBER && kind != SPR_NODE_NULL) {
            return false;
        }
        lanes->bits[lanes->count++] = spr_number_bits(context, part);
    }
    return true;
}

bool spr_constant_lanes(const sprig_context *context, spr_ref operand, spr_lanes *lanes)
{
    spr_node constant = spr_constant_of(context, operand);
    lanes->count = 0;
    return constant && append_lanes(context, constant, spr_type_of(context, operand), lanes);
}

bool spr_constant_splat(const sprig_context *context, spr_ref operand, uint64_t *bits)
{
    spr_lanes lanes = {0};
    if (!spr_constant_lanes(context, operand, &lanes)) {
        return false;
    }
    for (uint32_t index = 1; index < lanes.count; index++) {
        if (lanes.bits[index] != lanes.bits[0]) {
            return false;
        }
    }
    *bits = lanes.bits[0];
    return true;
}

spr_node spr_constant_of_lanes(sprig_context *context, spr_type type, const uint64_t *bits)
{
    spr_type element = spr_type_element(context, type, 0);
    if (!element) {
        return spr_number(context, type, bits[0]);
    }
    spr_node parts[SPR_MOST_LANES];
    uint32_t count = (uint32_t)spr_type_element_count(context, type);
    size_t stride = spr_type_lane_count(context, element);
    for (uint32_t index = 0; index < count; index++) {
        parts[index] = spr_constant_of_lanes(context, element, bits + index * stride);
    }
    return spr_composite(context, type, (spr_refs){parts, count});
}

/* Composites. */

spr_node spr_constant_part(sprig_context *context, spr_node constant, spr_type type, uint64_t index)
{
    spr_type element = spr_type_element(context, type, index);
    uint64_t count = spr_type_element_count(context, type);
    spr_refs parts = spr_node_operands(context, constant);
    if (!element || (count && index >= count)) {
        return 0;
    }
    switch (spr_kind_of(context, constant)) {
    case SPR_NODE_NULL:
        return spr_type_is_scalar(context, element) ? spr_number(context, element, 0)
                                                    : spr_null(context, element);
    case SPR_NODE_UNDEFINED:
        return spr_undefined(context, element);
    case SPR_NODE_DENSE:
        if (!spr_type_is_scalar(context, element)) {
            return 0;
        }
        break;
    default:
        break;
    }
    index = parts.count == 1 ? 0 : index;
    return index < parts.count ? spr_constant_of(context, parts.items[index]) : 0;
}

static spr_node evaluate_extraction(sprig_context *context, spr_refs operands)
{
    spr_node constant = spr_constant_of(context, operands.items[0]);
    spr_type type = spr_type_of(context, operands.items[0]);
    for (uint32_t step = 1; constant && step < operands.count; step++) {
        uint32_t index = spr_literal_value(context, operands.items[step]);
        constant = spr_constant_part(context, constant, type, index);
        type = spr_type_element(context, type, index);
    }
    return constant;
}

static spr_node with_part(sprig_context *context, spr_pool *pool, spr_node composite, spr_type type,
                          spr_refs path, spr_node value)
{
    uint64_t count = spr_type_element_count(context, type);
    if (path.count == 0 || !value) {
        return value;
    }
    uint32_t place = spr_literal_value(context, path.items[0]);
    if (place >= count || count > MOST_INSERTED_PARTS || path.count > MOST_INSERTION_DEPTH) {
        return 0;
    }
    spr_node *parts = spr_pool_take(pool, (size_t)count * sizeof *parts);
    for (uint32_t index = 0; index < count; index++) {
        parts[index] = spr_constant_part(context, composite, type, index);
    }
    parts[place] = with_part(context, pool, parts[place], spr_type_element(context, type, place),
                             spr_refs_after(path, 1), value);
    spr_refs all = {parts, (uint32_t)count};
    return spr_refs_hold(all, 0) ? 0 : spr_composite(context, type, all);
}

/* A vector may be made of shorter vectors. */
static spr_node constructed(sprig_context *context, spr_pool *pool, spr_type type,
                            spr_refs operands)
{
    spr_words parts = {0};
    bool is_vector = spr_kind_of(context, type) == SPR_OP_TypeVector;
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_node part = spr_constant_of(context, operands.items[index]);
        spr_type part_type = spr_type_of(context, operands.items[index]);
        uint64_t lanes = is_vector ? spr_type_element_count(context, part_type) : 0;
        for (uint32_t lane = 0; lane < lanes; lane++) {
            spr_words_push(pool, &parts, spr_constant_part(context, part, part_type, lane));
        }
        if (lanes == 0) {
            spr_words_push(pool, &parts, part);
        }
    }
    spr_refs all = SPR_REFS_OF(&parts);
    return spr_refs_hold(all, 0) ? 0 : spr_composite(context, type, all);
}

static spr_node evaluate_composite(sprig_context *context, bool inserts, spr_type type,
                                   spr_refs operands)
{
    spr_pool *pool = spr_scratch_create(context);
    spr_node result =
        inserts
            ? with_part(context, pool, spr_constant_of(context, spr_refs_at(operands, 1)), type,
                        spr_refs_after(operands, 2), spr_constant_of(context, operands.items[0]))
            : constructed(context, pool, type, operands);
    spr_pool_destroy(pool);
    return result;
}

/* Arithmetic. A cell is a number. */

typedef struct node_evaluator {
    spr_expander expander;
    spr_evaluation *evaluation;
    uint32_t rounding_count;
} node_evaluator;

static void note_float(spr_evaluation *evaluation, spr_scalar_type type, uint64_t bits)
{
    if (type.format.exponent_bits) {
        evaluation->meets_denormal |= spr_float_is_denormal(type.format, bits);
        evaluation->meets_nan_or_infinity |= !spr_float_is_finite(type.format, bits);
    }
}

static spr_cell apply_at_once(spr_expander *expander, const spr_scalar_op *op,
                              const spr_cell operands[SPR_SCALAR_OPERANDS])
{
    node_evaluator *evaluator = (node_evaluator *)expander;
    spr_evaluation *evaluation = evaluator->evaluation;
    spr_precision precision = spr_scalar_precision(op, operands[0], operands[1], operands[2]);
    evaluator->rounding_count += precision == SPR_ROUNDED;
    evaluation->precision = precision > evaluation->precision ? precision : evaluation->precision;
    uint64_t bits = spr_scalar_apply(op, operands[0], operands[1], operands[2]);
    note_float(evaluation, op->result, bits);
    return bits;
}

static spr_cell constant_as_cell(spr_expander *expander, uint64_t bits)
{
    (void)expander;
    return bits;
}

/* With no cells if it is no scalar, vector or matrix, or too large. */
static spr_cells cells_for_type(const sprig_context *context, spr_type type, spr_cell *items)
{
    bool is_matrix = spr_kind_of(context, type) == SPR_OP_TypeMatrix;
    spr_type column = is_matrix ? spr_type_element(context, type, 0) : type;
    uint64_t rows = spr_type_lane_count(context, column);
    uint64_t count = rows * (is_matrix ? spr_type_element_count(context, type) : 1);
    bool fits = count <= SPR_MOST_LANES && spr_type_width(context, column);
    return (spr_cells){items, fits ? (uint32_t)count : 0, (uint32_t)rows,
                       spr_scalar_type_of(context, column)};
}

static bool read_operand_cells(sprig_context *context, spr_ref operand, spr_lanes *lanes,
                               spr_cells *cells)
{
    spr_type type = spr_type_of(context, operand);
    spr_node constant = spr_constant_of(context, operand);
    *cells = cells_for_type(context, type, lanes->bits);
    if (!constant || spr_kind_of(context, type) != SPR_OP_TypeMatrix) {
        return spr_constant_lanes(context, operand, lanes);
    }
    lanes->count = 0;
    for (uint32_t column = 0; lanes->count < cells->count; column++) {
        if (!append_lanes(context, spr_constant_part(context, constant, type, column),
                          spr_type_element(context, type, 0), lanes)) {
            return false;
        }
    }
    return cells->count > 0;
}

static bool expand_constants(sprig_context *context, node_evaluator *evaluator, unsigned opcode,
                             spr_refs operands)
{
    spr_lanes lanes[MOST_NUMERIC_OPERANDS];
    spr_cells cells[MOST_EVALUATED_OPERANDS];
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_ref operand = operands.items[index];
        cells[index] = (spr_cells){.literal = spr_literal_value(context, operand)};
        if (!spr_is_literal(context, operand) &&
            (index >= MOST_NUMERIC_OPERANDS ||
             !read_operand_cells(context, operand, &lanes[index], &cells[index]))) {
            return false;
        }
        for (uint32_t lane = 0; lane < cells[index].count; lane++) {
            note_float(evaluator->evaluation, cells[index].type, cells[index].items[lane]);
        }
    }
    int host_rounding = fegetround();
    if (host_rounding != FE_TONEAREST) {
        fesetround(FE_TONEAREST);
    }
    bool is_known = spr_expand(&evaluator->expander, opcode, cells, operands.count);
    if (host_rounding != FE_TONEAREST) {
        fesetround(host_rounding);
    }
    return is_known;
}

static spr_node evaluate_arithmetic(sprig_context *context, unsigned opcode, spr_type type,
                                    spr_refs operands, spr_evaluation *evaluation)
{
    node_evaluator evaluator = {{apply_at_once, constant_as_cell, evaluation->controls},
                                evaluation};
    bool is_pair = spr_kind_of(context, type) == SPR_OP_TypeStruct;
    spr_type types[] = {is_pair ? spr_type_element(context, type, 0) : type,
                        is_pair ? spr_type_element(context, type, 1) : 0};
    spr_cell results[2][SPR_MOST_LANES] = {{0}};
    for (int index = 0; index <= is_pair; index++) {
        evaluator.expander.results[index] = cells_for_type(context, types[index], results[index]);
    }
    if (operands.count > MOST_EVALUATED_OPERANDS || is_pair != spr_has_second_result(opcode) ||
        (is_pair && evaluator.expander.results[1].count == 0) ||
        !expand_constants(context, &evaluator, opcode, operands) ||
        evaluation->precision == SPR_UNDEFINED) {
        return 0;
    }
    if (evaluator.rounding_count > evaluator.expander.results[0].count) {
        evaluation->precision = SPR_APPROXIMATE;
    }
    spr_node first = spr_constant_of_lanes(context, types[0], results[0]);
    if (!is_pair) {
        return first;
    }
    return spr_composite(context, type,
                         SPR_REFS(first, spr_constant_of_lanes(context, types[1], results[1])));
}

spr_node spr_evaluate(sprig_context *context, unsigned opcode, spr_type type, spr_refs operands,
                      spr_evaluation *evaluation)
{
    spr_evaluation unread = {0};
    evaluation = evaluation ? evaluation : &unread;
    *evaluation = (spr_evaluation){evaluation->controls};
    uint64_t holds = 0;
    if (!spr_constant_of(context, spr_refs_at(operands, 0))) {
        return 0;
    }
    switch (opcode) {
    case SPR_OP_CopyObject:
        return spr_constant_of(context, operands.items[0]);
    case SPR_OP_CompositeExtract:
        return evaluate_extraction(context, operands);
    case SPR_OP_CompositeInsert:
    case SPR_OP_CompositeConstruct:
        return evaluate_composite(context, opcode == SPR_OP_CompositeInsert, type, operands);
    case SPR_OP_Select:
        if (spr_constant_splat(context, operands.items[0], &holds)) {
            return spr_constant_of(context, spr_refs_at(operands, holds ? 1 : 2));
        }
        break;
    default:
        break;
    }
    return evaluate_arithmetic(context, opcode, type, operands, evaluation);
}

spr_float_controls spr_controls_of(const sprig_context *context, spr_op op,
                                   spr_float_controls controls)
{
    spr_node attributes = spr_attributes(context, op);
    uint32_t rounding = 0;
    if (!attributes) {
        return controls;
    }
    if (spr_decoration_word(context, attributes, SPR_Decoration_FPRoundingMode, &rounding)) {
        controls.rounding = (uint8_t)rounding;
        controls.has_rounding = true;
    }
    controls.saturates =
        spr_has_decoration(context, attributes, SPR_Decoration_SaturatedConversion) ||
        spr_has_decoration(context, attributes,
                           SPR_Decoration_SaturatedToLargestFloat8NormalConversionEXT);
    return controls;
}
