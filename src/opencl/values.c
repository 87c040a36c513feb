/* Conversions, and the other builtins whose instruction depends on their types or values. */
#include "opencl/builtins.h"

spr_ref spr_builtin_decorate_conversion(spr_builtin_call *call, spr_ref conversion)
{
    unsigned opcode = spr_opcode(call->context, conversion);
    unsigned rounding = call->parts.values[SPR_PART_ROUNDING];
    bool is_from_float = opcode == SPR_OP_ConvertFToS || opcode == SPR_OP_ConvertFToU;
    bool is_to_float =
        opcode == SPR_OP_ConvertSToF || opcode == SPR_OP_ConvertUToF || opcode == SPR_OP_FConvert;
    bool is_resize = opcode == SPR_OP_SConvert || opcode == SPR_OP_UConvert;
    if (rounding && (is_from_float || is_to_float)) {
        spr_add_decoration(call->context, conversion, SPR_Decoration_FPRoundingMode,
                           SPR_REFS(SPR_LITERAL(rounding - 1)));
    }
    if (call->parts.values[SPR_PART_SATURATES] && (is_from_float || is_resize)) {
        spr_add_decoration(call->context, conversion, SPR_Decoration_SaturatedConversion,
                           SPR_NO_REFS);
    }
    return conversion;
}

spr_ref spr_lower_conversion(spr_builtin_call *call)
{
    /* By the class of the source, then of the result. */
    static const uint16_t opcodes[3][3] = {
        {SPR_OP_SConvert, SPR_OP_SConvert, SPR_OP_ConvertSToF},
        {SPR_OP_UConvert, SPR_OP_UConvert, SPR_OP_ConvertUToF},
        {SPR_OP_ConvertFToS, SPR_OP_ConvertFToU, SPR_OP_FConvert},
    };
    spr_ref value = spr_builtin_operand(call, 0);
    unsigned from = call->signature->parameters[0].class;
    unsigned to = call->parts.values[SPR_PART_CLASS];
    unsigned result_kind = to == SPR_MANGLED_FLOAT ? SPR_OP_TypeFloat : SPR_OP_TypeInt;
    if (from > SPR_MANGLED_FLOAT || spr_builtin_lane_kind(call, call->result) != result_kind) {
        return spr_builtin_error(call, "with types that it does not convert between");
    }
    uint32_t from_width = call->signature->parameters[0].width;
    uint32_t to_width = spr_type_width(call->context, call->result);
    bool keeps_kind = (from == SPR_MANGLED_FLOAT) == (to == SPR_MANGLED_FLOAT);
    bool always_fits =
        keeps_kind &&
        (from == to ? to_width >= from_width : to == SPR_MANGLED_SIGNED && to_width > from_width);
    uint8_t *saturates = &call->parts.values[SPR_PART_SATURATES];
    *saturates = *saturates && !always_fits;
    unsigned opcode = opcodes[from][to];
    if (keeps_kind && *saturates && from != to) {
        opcode = from == SPR_MANGLED_SIGNED ? SPR_OP_SatConvertSToU : SPR_OP_SatConvertUToS;
    } else if (keeps_kind && from_width == to_width) {
        return spr_builtin_resize(call, value, call->result);
    }
    spr_ref conversion = spr_build(&call->builder, opcode, call->result, SPR_REFS(value));
    return spr_builtin_decorate_conversion(call, conversion);
}

spr_ref spr_lower_any_all(spr_builtin_call *call)
{
    if (!spr_type_is_scalar(call->context, call->result)) {
        return spr_builtin_error(call, "for a result that is not a scalar");
    }
    spr_ref has_sign =
        spr_build_immediate(&call->builder, SPR_OP_SLessThan, spr_builtin_operand(call, 0), 0);
    return spr_type_of(call->context, has_sign) == SPR_TYPE_BOOL
               ? has_sign
               : spr_build(&call->builder, call->opcode, SPR_TYPE_BOOL, SPR_REFS(has_sign));
}

spr_ref spr_lower_float_dot(spr_builtin_call *call)
{
    spr_type type = spr_type_of(call->context, spr_builtin_operand(call, 0));
    unsigned opcode = spr_type_is_scalar(call->context, type) ? SPR_OP_FMul : SPR_OP_Dot;
    return spr_build(&call->builder, opcode, call->result, SPR_REFS_OF(&call->operands));
}

/* Before SPIR-V 1.5 the source of a broadcast must be a constant, and that of a shuffle need not.
 */
spr_ref spr_lower_broadcast(spr_builtin_call *call)
{
    bool is_constant = spr_is_constant_operand(call->context, spr_builtin_operand(call, 2));
    return spr_build(&call->builder, is_constant ? call->opcode : SPR_OP_GroupNonUniformShuffle,
                     call->result, SPR_REFS_OF(&call->operands));
}

spr_ref spr_lower_address_cast(spr_builtin_call *call)
{
    sprig_context *context = call->context;
    if (!spr_type_is_pointer(context, call->result)) {
        return spr_builtin_error(call, "for a result that is not a pointer");
    }
    spr_type pointee = spr_type_pointee(context, call->result);
    spr_ref pointer = spr_builtin_operand(call, 0);
    pointer = pointee ? spr_build_pointer_cast(&call->builder, pointer, pointee) : pointer;
    return spr_build(&call->builder, SPR_OP_GenericCastToPtrExplicit, call->result,
                     SPR_REFS(pointer, spr_node_operand(context, call->result, 0)));
}

/* WorkgroupMemory and CrossWorkgroupMemory are OpenCL's local and global flags, one byte up. */
spr_ref spr_lower_get_fence(spr_builtin_call *call)
{
    spr_ref semantics =
        spr_build(&call->builder, call->opcode, SPR_TYPE_I32, SPR_REFS_OF(&call->operands));
    return spr_build_immediate(&call->builder, SPR_OP_ShiftRightLogical, semantics, 8);
}
