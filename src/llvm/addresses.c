/* `getelementptr`. */
#include "llvm/translator.h"

spr_ref spr_cl_lane_of(spr_cl_translator *translator, LLVMValueRef operand, uint32_t lane)
{
    spr_ref value = spr_cl_value(translator, operand);
    return spr_cl_part_count(LLVMTypeOf(operand)) > 0
               ? spr_build_extract(&translator->builder, value, lane)
               : value;
}

/* Drivers disagree on the sign of a narrow index, so each becomes a `size_t`. */
static spr_ref offset_operand(spr_cl_translator *translator, LLVMValueRef index, uint32_t lane)
{
    LLVMTypeRef type = LLVMTypeOf(index);
    if (spr_cl_is_wide(type)) {
        spr_cl_fail_on_type(translator, type);
    }
    if (LLVMIsAConstantInt(index)) {
        return spr_splat(translator->context, translator->size_type,
                         (uint64_t)LLVMConstIntGetSExtValue(index));
    }
    spr_ref value = spr_cl_widen(translator, spr_cl_lane_of(translator, index, lane),
                                 spr_cl_width(translator, type), true);
    return spr_cl_resize(translator, value, translator->size_type, true);
}

static uint32_t member_index(LLVMValueRef index)
{
    bool is_splat = spr_cl_part_count(LLVMTypeOf(index)) > 0;
    return (uint32_t)LLVMConstIntGetZExtValue(is_splat ? LLVMGetAggregateElement(index, 0) : index);
}

/* Appends the indices of an access chain, and returns the type that it arrives at. */
static spr_type add_indices(spr_cl_translator *translator, LLVMValueRef operation,
                            spr_words *operands)
{
    LLVMTypeRef type = LLVMGetGEPSourceElementType(operation);
    for (unsigned place = 1; (int)place < LLVMGetNumOperands(operation); place++) {
        LLVMValueRef index = LLVMGetOperand(operation, place);
        bool is_member = place > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind;
        spr_words_push(translator->pool, operands,
                       is_member ? spr_cl_value(translator, index)
                                 : offset_operand(translator, index, 0));
        if (place > 1) {
            type = spr_cl_part_type(type, is_member ? member_index(index) : 0);
        }
    }
    return spr_cl_type(translator, type);
}

static spr_ref byte_offset(spr_cl_translator *translator, LLVMValueRef operation, uint32_t lane)
{
    LLVMTypeRef type = LLVMArrayType2(LLVMGetGEPSourceElementType(operation), 0);
    spr_ref total = spr_splat(translator->context, translator->size_type, 0);
    for (unsigned place = 1; (int)place < LLVMGetNumOperands(operation); place++) {
        LLVMValueRef index = LLVMGetOperand(operation, place);
        bool is_member = LLVMGetTypeKind(type) == LLVMStructTypeKind;
        uint32_t part = is_member ? member_index(index) : 1;
        uint64_t bytes = spr_cl_part_offset(translator, type, part);
        spr_ref offset = is_member
                             ? spr_splat(translator->context, translator->size_type, bytes)
                             : spr_build_immediate(&translator->builder, SPR_OP_IMul,
                                                   offset_operand(translator, index, lane), bytes);
        total =
            place > 1 ? spr_build_binary(&translator->builder, SPR_OP_IAdd, total, offset) : offset;
        type = spr_cl_part_type(type, part);
    }
    return total;
}

static spr_ref element_pointers(spr_cl_translator *translator, LLVMValueRef operation)
{
    spr_words lanes = {0};
    for (uint32_t lane = 0; lane < spr_cl_part_count(LLVMTypeOf(operation)); lane++) {
        spr_ref base = spr_build_pointer_cast(
            &translator->builder, spr_cl_lane_of(translator, LLVMGetOperand(operation, 0), lane),
            translator->byte_type);
        spr_words_push(translator->pool, &lanes,
                       CL_EMIT(translator, PtrAccessChain, spr_cl_type_of(translator, base), base,
                               byte_offset(translator, operation, lane)));
    }
    return spr_cl_emit_list(translator, SPR_OP_CompositeConstruct,
                            spr_cl_type(translator, LLVMTypeOf(operation)), &lanes);
}

spr_ref spr_cl_element_pointer(spr_cl_translator *translator, LLVMValueRef operation)
{
    if (LLVMGetTypeKind(LLVMTypeOf(operation)) != LLVMPointerTypeKind) {
        return element_pointers(translator, operation);
    }
    LLVMTypeRef source = LLVMGetGEPSourceElementType(operation);
    spr_ref base = spr_cl_address(translator, LLVMGetOperand(operation, 0));
    if (LLVMGetNumOperands(operation) == 1) {
        return base;
    }
    bool is_regular = spr_cl_is_regular(translator, source);
    spr_type pointee = is_regular ? spr_cl_type(translator, source) : translator->byte_type;
    spr_words operands = {0};
    spr_words_push(translator->pool, &operands,
                   spr_build_pointer_cast(&translator->builder, base, pointee));
    if (is_regular) {
        pointee = add_indices(translator, operation, &operands);
    } else {
        spr_words_push(translator->pool, &operands, byte_offset(translator, operation, 0));
    }
    spr_type type =
        spr_pointer_type(translator->context, pointee, spr_cl_class_of(translator, base));
    unsigned opcode =
        LLVMIsInBounds(operation) ? SPR_OP_InBoundsPtrAccessChain : SPR_OP_PtrAccessChain;
    return spr_cl_emit_list(translator, opcode, type, &operands);
}
