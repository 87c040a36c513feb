/* Choosing the translation of an instruction; instructions on vectors and aggregates. */
#include "llvm/translator.h"

spr_ref spr_cl_map_lanes(spr_cl_translator *translator, LLVMValueRef operation, LLVMTypeRef result,
                         uint32_t count, spr_cl_lane_function *function, unsigned opcode)
{
    LLVMTypeRef first = spr_cl_operand_type(operation, 0);
    spr_cl_lanes whole = {operation, opcode, spr_cl_type(translator, result), 0, count, {0}};
    for (unsigned index = 0; index < count; index++) {
        LLVMValueRef operand = LLVMGetOperand(operation, index);
        whole.operands[index] = spr_cl_opcode_of(operation) == LLVMAddrSpaceCast
                                    ? spr_cl_address(translator, operand)
                                    : spr_cl_value(translator, operand);
    }
    whole.width = spr_cl_width(translator, first);
    if (LLVMGetTypeKind(first) != LLVMVectorTypeKind ||
        (!spr_cl_is_split(first) && !spr_cl_is_split(result))) {
        return function(translator, &whole);
    }
    spr_words results = {0};
    for (uint32_t lane = 0; lane < spr_cl_part_count(result); lane++) {
        spr_cl_lanes one = whole;
        one.type = spr_cl_type(translator, spr_cl_lane_type(result));
        for (unsigned index = 0; index < count; index++) {
            if (spr_cl_part_count(spr_cl_operand_type(operation, index)) > 0) {
                one.operands[index] =
                    spr_build_extract(&translator->builder, whole.operands[index], lane);
            }
        }
        spr_ref value = function(translator, &one);
        spr_words_push(translator->pool, &results,
                       spr_build_bitcast(&translator->builder, value, one.type));
    }
    return spr_cl_emit_list(translator, SPR_OP_CompositeConstruct, whole.type, &results);
}

static spr_ref choose(spr_cl_translator *translator, const spr_cl_lanes *lanes)
{
    spr_ref chosen = lanes->operands[1];
    spr_ref other = spr_build_bitcast(&translator->builder, lanes->operands[2],
                                      spr_cl_type_of(translator, chosen));
    return spr_cl_select(translator, lanes->operands[0], chosen, other);
}

static spr_ref lane_index(spr_cl_translator *translator, LLVMValueRef index)
{
    LLVMTypeRef type = LLVMTypeOf(index);
    if (spr_cl_is_wide(type)) {
        spr_cl_fail_on_type(translator, type);
    }
    spr_ref value = spr_cl_value(translator, index);
    return spr_cl_is_regular(translator, type) && spr_cl_width(translator, type) >= 32
               ? value
               : spr_cl_repack(translator, value, type, LLVMInt64TypeInContext(translator->llvm), 0,
                               false);
}

/* An index past the end is only poison in LLVM, so the optimizer moves it out from behind its
 * guard. In SPIR-V it is undefined behaviour. */
static spr_ref within_vector(spr_cl_translator *translator, spr_ref index, LLVMTypeRef vector)
{
    uint64_t count = spr_cl_part_count(vector);
    return count == 3
               ? spr_build_immediate(&translator->builder, SPR_OP_CL_u_min, index, count - 1)
               : spr_build_immediate(&translator->builder, SPR_OP_BitwiseAnd, index, count - 1);
}

static spr_ref extract_lane(spr_cl_translator *translator, LLVMValueRef operation)
{
    LLVMTypeRef vector_type = spr_cl_operand_type(operation, 0);
    spr_type type = spr_cl_type(translator, LLVMTypeOf(operation));
    spr_ref vector = spr_cl_operand(translator, operation, 0);
    spr_ref index = lane_index(translator, LLVMGetOperand(operation, 1));
    uint64_t fixed = 0;
    if (spr_constant_integer(translator->context, index, &fixed)) {
        return fixed < spr_cl_part_count(vector_type)
                   ? spr_build_extract(&translator->builder, vector, (uint32_t)fixed)
                   : spr_undefined(translator->context, type);
    }
    if (!spr_cl_is_split(vector_type)) {
        return CL_EMIT(translator, VectorExtractDynamic, type, vector,
                       within_vector(translator, index, vector_type));
    }
    spr_ref result = spr_build_extract(&translator->builder, vector, 0);
    for (uint32_t lane = 1; lane < spr_cl_part_count(vector_type); lane++) {
        spr_ref is_meant = spr_build_immediate(&translator->builder, SPR_OP_IEqual, index, lane);
        result = spr_cl_select(translator, is_meant,
                               spr_build_extract(&translator->builder, vector, lane), result);
    }
    return result;
}

static spr_ref insert_lane(spr_cl_translator *translator, LLVMValueRef operation)
{
    LLVMTypeRef vector_type = LLVMTypeOf(operation);
    spr_type type = spr_cl_type(translator, vector_type);
    spr_ref vector = spr_cl_operand(translator, operation, 0);
    spr_ref value = spr_cl_plain_value(translator, LLVMGetOperand(operation, 1));
    spr_ref index = lane_index(translator, LLVMGetOperand(operation, 2));
    uint64_t fixed = 0;
    if (spr_constant_integer(translator->context, index, &fixed)) {
        return fixed < spr_cl_part_count(vector_type)
                   ? CL_EMIT(translator, CompositeInsert, type, value, vector, SPR_LITERAL(fixed))
                   : spr_undefined(translator->context, type);
    }
    if (!spr_cl_is_split(vector_type)) {
        return CL_EMIT(translator, VectorInsertDynamic, type, vector, value,
                       within_vector(translator, index, vector_type));
    }
    spr_words lanes = {0};
    for (uint32_t lane = 0; lane < spr_cl_part_count(vector_type); lane++) {
        spr_ref is_meant = spr_build_immediate(&translator->builder, SPR_OP_IEqual, index, lane);
        spr_ref old = spr_build_extract(&translator->builder, vector, lane);
        spr_words_push(translator->pool, &lanes, spr_cl_select(translator, is_meant, value, old));
    }
    return spr_cl_emit_list(translator, SPR_OP_CompositeConstruct, type, &lanes);
}

static spr_ref shuffle(spr_cl_translator *translator, LLVMValueRef operation)
{
    if (!LLVMIsAInstruction(operation)) {
        spr_cl_fail_on_operation(translator, operation);
    }
    spr_type type = spr_cl_type(translator, LLVMTypeOf(operation));
    spr_ref halves[] = {spr_cl_operand(translator, operation, 0),
                        spr_cl_operand(translator, operation, 1)};
    uint32_t half_length = LLVMGetVectorSize(spr_cl_operand_type(operation, 0));
    bool is_split = spr_cl_is_split(LLVMTypeOf(operation)) ||
                    spr_cl_is_split(spr_cl_operand_type(operation, 0));
    spr_words operands = {0};
    spr_words_append(translator->pool, &operands, halves, is_split ? 0 : 2);
    for (unsigned index = 0; index < LLVMGetNumMaskElements(operation); index++) {
        /* An undefined lane is -1, which is also how SPIR-V says so. */
        uint32_t lane = (uint32_t)LLVMGetMaskValue(operation, index);
        spr_ref operand = is_split
                              ? spr_build_extract(&translator->builder, halves[lane >= half_length],
                                                  lane % half_length)
                              : spr_literal(translator->context, lane);
        spr_words_push(translator->pool, &operands, operand);
    }
    unsigned opcode = is_split ? SPR_OP_CompositeConstruct : SPR_OP_VectorShuffle;
    return spr_cl_emit_list(translator, opcode, type, &operands);
}

/* `extractvalue` and `insertvalue`. */
static spr_ref access_aggregate(spr_cl_translator *translator, LLVMValueRef operation,
                                unsigned opcode)
{
    spr_words operands = {0};
    if (opcode == SPR_OP_CompositeInsert) {
        spr_words_push(translator->pool, &operands,
                       spr_cl_plain_value(translator, LLVMGetOperand(operation, 1)));
    }
    spr_words_push(translator->pool, &operands, spr_cl_operand(translator, operation, 0));
    for (unsigned index = 0; index < LLVMGetNumIndices(operation); index++) {
        spr_words_push(translator->pool, &operands,
                       spr_literal(translator->context, LLVMGetIndices(operation)[index]));
    }
    return spr_build(&translator->builder, opcode, spr_cl_type(translator, LLVMTypeOf(operation)),
                     SPR_REFS_OF(&operands));
}

static spr_ref reinterpret(spr_cl_translator *translator, LLVMValueRef operation)
{
    LLVMTypeRef from = spr_cl_operand_type(operation, 0);
    LLVMTypeRef to = LLVMTypeOf(operation);
    spr_ref value = spr_cl_operand(translator, operation, 0);
    if (from == to) {
        return value;
    }
    return spr_cl_is_regular(translator, from) && spr_cl_is_regular(translator, to)
               ? spr_build_bitcast(&translator->builder, value, spr_cl_type(translator, to))
               : spr_cl_repack(translator, value, from, to, 0, false);
}

static spr_ref arithmetic(spr_cl_translator *translator, LLVMValueRef operation, LLVMOpcode source)
{
    unsigned opcode = spr_cl_arithmetic_opcode(source);
    if (opcode == SPR_OP_Nop) {
        spr_cl_fail_on_operation(translator, operation);
    }
    bool is_integer =
        LLVMGetTypeKind(spr_cl_lane_type(LLVMTypeOf(operation))) == LLVMIntegerTypeKind;
    return spr_cl_map_lanes(
        translator, operation, LLVMTypeOf(operation), (uint32_t)LLVMGetNumOperands(operation),
        is_integer ? spr_cl_integer_arithmetic : spr_cl_float_arithmetic, opcode);
}

spr_ref spr_cl_operation(spr_cl_translator *translator, LLVMValueRef operation)
{
    LLVMOpcode opcode = spr_cl_opcode_of(operation);
    LLVMTypeRef type = LLVMTypeOf(operation);
    if (LLVMIsAInstruction(operation) && LLVMIsAtomic(operation)) {
        return spr_cl_atomic(translator, operation);
    }
    switch (opcode) {
    case LLVMAlloca:
        return spr_cl_alloca(translator, operation);
    case LLVMLoad:
        return spr_cl_load(translator, operation);
    case LLVMStore:
        spr_cl_store(translator, operation);
        return 0;
    case LLVMGetElementPtr:
        return spr_cl_element_pointer(translator, operation);
    case LLVMCall:
        return spr_cl_call(translator, operation);
    case LLVMICmp:
        return spr_cl_map_lanes(translator, operation, type, 2, spr_cl_integer_comparison, 0);
    case LLVMFCmp:
        return spr_cl_map_lanes(translator, operation, type, 2, spr_cl_float_comparison, 0);
    case LLVMSelect:
        return spr_cl_map_lanes(translator, operation, type, 3, choose, 0);
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMSExt:
    case LLVMFPToUI:
    case LLVMFPToSI:
    case LLVMUIToFP:
    case LLVMSIToFP:
    case LLVMFPTrunc:
    case LLVMFPExt:
    case LLVMPtrToInt:
    case LLVMPtrToAddr:
    case LLVMIntToPtr:
    case LLVMAddrSpaceCast:
        return spr_cl_map_lanes(translator, operation, type, 1, spr_cl_conversion, opcode);
    case LLVMBitCast:
        return reinterpret(translator, operation);
    case LLVMExtractElement:
        return extract_lane(translator, operation);
    case LLVMInsertElement:
        return insert_lane(translator, operation);
    case LLVMShuffleVector:
        return shuffle(translator, operation);
    case LLVMExtractValue:
        return access_aggregate(translator, operation, SPR_OP_CompositeExtract);
    case LLVMInsertValue:
        return access_aggregate(translator, operation, SPR_OP_CompositeInsert);
    case LLVMFreeze:
        translator->has_freeze = true;
        return spr_cl_operand(translator, operation, 0);
    default:
        return arithmetic(translator, operation, opcode);
    }
}
