/* Decoding composites and arithmetic, and finding the family of any other instruction. */
#include "interpret/decoder.h"
#include "spelling/report.h"

static spr_decoded part_at_path(spr_decoder *decoder, spr_decoded value, spr_type type,
                                spr_refs path)
{
    for (uint32_t step = 0; step < path.count; step++) {
        uint32_t index = spr_literal_value(decoder->context, path.items[step]);
        value = spr_part_of(decoder, value, type, index);
        type = spr_type_element(decoder->context, type, index);
    }
    return value;
}

/* The operands' cells in a row, over and over until the result is full. */
static spr_decoded concatenated(spr_decoder *decoder, spr_refs operands)
{
    spr_decoded result =
        spr_filled_value(decoder, spr_cell_count(decoder, spr_result_type(decoder)), 0);
    uint32_t filled = 0;
    for (uint32_t index = 0; filled < result.count && !decoder->has_failed; index++) {
        spr_decoded part = spr_value_of(decoder, operands.items[index % operands.count]);
        for (uint32_t cell = 0; cell < part.count && filled < result.count; cell++) {
            result.cells[filled++] = part.cells[cell];
        }
    }
    return result;
}

static spr_decoded inserted(spr_decoder *decoder, spr_refs operands)
{
    spr_decoded result = concatenated(decoder, SPR_REFS(operands.items[1]));
    spr_decoded part =
        part_at_path(decoder, result, spr_result_type(decoder), spr_refs_after(operands, 2));
    spr_decoded object = spr_value_of(decoder, operands.items[0]);
    for (uint32_t index = 0; index < part.count && index < object.count; index++) {
        part.cells[index] = object.cells[index];
    }
    return result;
}

static spr_decoded selected(spr_decoder *decoder, spr_refs operands)
{
    spr_decoded condition = spr_value_of(decoder, operands.items[0]);
    spr_decoded if_true = spr_value_of(decoder, operands.items[1]);
    spr_decoded if_false = spr_value_of(decoder, operands.items[2]);
    spr_decoded result = spr_filled_value(decoder, if_true.count, 0);
    result.matrix = if_true.matrix;
    for (uint32_t index = 0; index < result.count; index++) {
        result.cells[index] =
            spr_expand_select(&decoder->expander, SPR_SCALAR_INTEGER(64),
                              condition.cells[index < condition.count ? index : 0],
                              if_true.cells[index], if_false.cells[index]);
    }
    return result;
}

static const spr_step *step_freeze(spr_worker *worker, const spr_step *step)
{
    spr_set_undefined(worker, step->operands[0], 0);
    return step + 1;
}

static spr_decoded frozen(spr_decoder *decoder, spr_ref operand)
{
    spr_decoded result = spr_copy_of(decoder, spr_value_of(decoder, operand));
    for (uint32_t index = 0; index < result.count; index++) {
        spr_add_step(decoder, step_freeze, result.cells[index], 0, 0);
    }
    return result;
}

static bool decode_composite(spr_decoder *decoder, unsigned opcode, spr_refs operands)
{
    spr_ref first = spr_refs_at(operands, 0);
    switch (opcode) {
    case SPR_OP_Undef:
    case SPR_OP_PoisonKHR:
        spr_set_result(decoder, spr_value_of(decoder, spr_undefined(decoder->context,
                                                                    spr_result_type(decoder))));
        return true;
    case SPR_OP_Constant:
    case SPR_OP_CopyObject:
    case SPR_OP_CopyLogical:
    case SPR_OP_ExpectKHR:
    case SPR_OP_ArithmeticFenceEXT:
    case SPR_OP_PtrCastToGeneric:
    case SPR_OP_GenericCastToPtr:
        spr_set_result(decoder, spr_value_of(decoder, first));
        return true;
    case SPR_OP_FreezeKHR:
        spr_set_result(decoder, frozen(decoder, first));
        return true;
    case SPR_OP_CompositeConstruct:
    case SPR_OP_CompositeConstructReplicateEXT:
    case SPR_OP_SpecConstantComposite:
        spr_set_result(decoder, concatenated(decoder, operands));
        return true;
    case SPR_OP_CompositeExtract:
        spr_set_result(decoder, part_at_path(decoder, spr_value_of(decoder, first),
                                             spr_type_of(decoder->context, first),
                                             spr_refs_after(operands, 1)));
        return true;
    case SPR_OP_CompositeInsert:
        spr_set_result(decoder, inserted(decoder, operands));
        return true;
    case SPR_OP_Select:
        spr_set_result(decoder, selected(decoder, operands));
        return true;
    default:
        return false;
    }
}

static spr_cells as_cells(spr_decoder *decoder, spr_decoded value, spr_type type)
{
    const sprig_context *context = decoder->context;
    bool is_matrix = spr_kind_of(context, type) == SPR_OP_TypeMatrix;
    uint32_t rows =
        is_matrix ? spr_type_lane_count(context, spr_type_element(context, type, 0)) : value.count;
    bool is_known = spr_scalar_type_of(context, type).width ||
                    spr_type_is_pointer(context, spr_type_lane(context, type));
    return (spr_cells){value.cells, value.count, rows,
                       is_known ? spr_cell_type(decoder, type) : SPR_SCALAR_INTEGER(0)};
}

/* A second result is the second member of a struct, or goes through the last operand. */
static bool decode_arithmetic(spr_decoder *decoder, unsigned opcode, spr_refs operands)
{
    const sprig_context *context = decoder->context;
    spr_expander *expander = &decoder->expander;
    spr_type type = spr_result_type(decoder);
    spr_decoded result = spr_filled_value(decoder, spr_cell_count(decoder, type), 0);
    spr_decoded parts[2] = {result};
    spr_type types[2] = {type};
    spr_ref pointer = 0;
    if (spr_has_second_result(opcode) && spr_kind_of(context, type) == SPR_OP_TypeStruct) {
        for (uint32_t index = 0; index < 2; index++) {
            parts[index] = spr_part_of(decoder, result, type, index);
            types[index] = spr_type_element(context, type, index);
        }
    } else if (spr_has_second_result(opcode)) {
        pointer = operands.items[--operands.count];
        parts[1] = spr_filled_value(decoder, result.count, 0);
        types[1] = spr_type_pointee(context, spr_type_of(context, pointer));
    }
    spr_cells *cells = spr_pool_zeroed(decoder->pool, operands.count + 1, sizeof *cells);
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_ref operand = operands.items[index];
        spr_type operand_type = spr_type_of(context, operand);
        cells[index].literal = spr_literal_value(context, operand);
        if (operand_type) {
            cells[index] = as_cells(decoder, spr_value_of(decoder, operand), operand_type);
        }
    }
    for (int index = 0; index < 2; index++) {
        expander->results[index] = as_cells(decoder, parts[index], types[index]);
    }
    bool is_truncated = decoder->truncated_widths & expander->results[0].type.width;
    spr_float_controls modes = {is_truncated ? SPR_ROUND_TO_ZERO : SPR_ROUND_TO_EVEN,
                                decoder->flushed_widths};
    expander->controls = spr_controls_of(context, decoder->op, modes);
    bool is_known = decoder->has_failed || spr_expand(expander, opcode, cells, operands.count);
    expander->controls = (spr_float_controls){0};
    spr_pool_free(decoder->pool, cells);
    spr_set_result(decoder, result);
    if (is_known && pointer) {
        spr_store_value(decoder, pointer, types[1], parts[1]);
    }
    return is_known;
}

static bool has_no_meaning(const sprig_context *context, unsigned opcode, spr_refs operands)
{
    switch (opcode) {
    case SPR_OP_Nop:
    case SPR_OP_LifetimeStart:
    case SPR_OP_LifetimeStop:
    case SPR_OP_AssumeTrueKHR:
    case SPR_OP_CL_prefetch:
    case SPR_OP_UntypedPrefetchKHR:
    case SPR_OP_LoopControlINTEL:
        return true;
    case SPR_OP_ExtInst:
        return spr_text_starts_with(
            spr_string_text(context, spr_node_operand(context, operands.items[0], 0)),
            "NonSemantic.");
    default:
        return spr_opcode_is_debug_info(opcode) ||
               (opcode != SPR_OP_Printf_DebugPrintf &&
                spr_set_is_non_semantic(spr_opcode_set(opcode)));
    }
}

void spr_decode_instruction(spr_decoder *decoder, unsigned opcode, spr_refs operands)
{
    static spr_family_decoder *const families[] = {
        decode_composite,  spr_decode_pointer, spr_decode_access, spr_decode_group,
        spr_decode_matrix, spr_decode_image,   spr_decode_printf, decode_arithmetic,
    };
    if (has_no_meaning(decoder->context, opcode, operands)) {
        return;
    }
    decoder->cost++;
    for (size_t index = 0; index < SPR_COUNT(families); index++) {
        if (families[index](decoder, opcode, operands)) {
            return;
        }
    }
    spr_refuse(decoder, "the built-in device lacks this instruction");
}
