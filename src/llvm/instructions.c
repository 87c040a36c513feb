/* Choosing the translation of an instruction; instructions on vectors and aggregates. */
#include "llvm/translator.h"

spr_ref cl_map_lanes(cl_translator *translator, LLVMValueRef operation, LLVMTypeRef result,
                     uint32_t count, cl_lane_function *function, unsigned opcode)
{
    LLVMTypeRef first = cl_operand_type(operation, 0);
    cl_lanes whole = {operation, opcode, cl_type(translator, result), 0, count, {0}};
    for (unsigned index = 0; index < count; index++) {
        LLVMValueRef operand = LLVMGetOperand(operation, index);
        whole.operands[index] = cl_opcode_of(operation) == LLVMAddrSpaceCast
                                    ? cl_address(translator, operand)
                                    : cl_value(translator, operand);
    }
    whole.width = cl_width(translator, first);
    if (LLVMGetTypeKind(first) != LLVMVectorTypeKind ||
        (!cl_is_split(first) && !cl_is_split(result))) {
        return function(translator, &whole);
    }
    spr_words results = {0};
    for (uint32_t lane = 0; lane < cl_part_count(result); lane++) {
        cl_lanes one = whole;
        one.type = cl_type(translator, cl_lane_type(result));
        for (unsigned index = 0; index < count; index++) {
            if (cl_part_count(cl_operand_type(operation, index)) > 0) {
                one.operands[index] =
                    spr_build_extract(&translator->builder, whole.operands[index], lane);
            }
        }
        spr_ref value = function(translator, &one);
        spr_words_push(translator->pool, &results,
                       spr_build_bitcast(&translator->builder, value, one.type));
    }
    return cl_emit_list(translator, SPR_OP_CompositeConstruct, whole.type, &results);
}

static spr_ref choose(cl_translator *translator, const cl_lanes *lanes)
{
    spr_ref chosen = lanes->operands[1];
    spr_ref other =
        spr_build_bitcast(&translator->builder, lanes->operands[2], cl_type_of(translator, chosen));
    return cl_select(translator, lanes->operands[0], chosen, other);
}

static spr_ref lane_index(cl_translator *translator, LLVMValueRef index)
{
    LLVMTypeRef type = LLVMTypeOf(index);
    if (cl_is_wide(type)) {
        cl_fail_on_type(translator, type);
    }
    spr_ref value = cl_value(translator, index);
    return cl_is_regular(translator, type) && cl_width(translator, type) >= 32
               ? value
               : cl_repack(translator, value, type, LLVMInt64TypeInContext(translator->llvm), 0,
                           false);
}

/* An index past the end is only poison in LLVM, so the optimizer moves it out from behind its
 * guard. In SPIR-V it is undefined behaviour. */
static spr_ref within_vector(cl_translator *translator, spr_ref index, LLVMTypeRef vector)
{
    uint64_t count = cl_part_count(vector);
    return count == 3
               ? spr_build_immediate(&translator->builder, SPR_OP_CL_u_min, index, count - 1)
               : spr_build_immediate(&translator->builder, SPR_OP_BitwiseAnd, index, count - 1);
}

static spr_ref extract_lane(cl_translator *translator, LLVMValueRef operation)
{
    LLVMTypeRef vector_type = cl_operand_type(operation, 0);
    spr_type type = cl_type(translator, LLVMTypeOf(operation));
    spr_ref vector = cl_operand(translator, operation, 0);
    spr_ref index = lane_index(translator, LLVMGetOperand(operation, 1));
    uint64_t fixed = 0;
    if (spr_constant_integer(translator->context, index, &fixed)) {
        return fixed < cl_part_count(vector_type)
                   ? spr_build_extract(&translator->builder, vector, (uint32_t)fixed)
                   : spr_undefined(translator->context, type);
    }
    if (!cl_is_split(vector_type)) {
        return CL_EMIT(translator, VectorExtractDynamic, type, vector,
                       within_vector(translator, index, vector_type));
    }
    spr_ref result = spr_build_extract(&translator->builder, vector, 0);
    for (uint32_t lane = 1; lane < cl_part_count(vector_type); lane++) {
        spr_ref is_meant = spr_build_immediate(&translator->builder, SPR_OP_IEqual, index, lane);
        result = cl_select(translator, is_meant,
                           spr_build_extract(&translator->builder, vector, lane), result);
    }
    return result;
}

static spr_ref insert_lane(cl_translator *translator, LLVMValueRef operation)
{
    LLVMTypeRef vector_type = LLVMTypeOf(operation);
    spr_type type = cl_type(translator, vector_type);
    spr_ref vector = cl_operand(translator, operation, 0);
    spr_ref value = cl_plain_value(translator, LLVMGetOperand(operation, 1));
    spr_ref index = lane_index(translator, LLVMGetOperand(operation, 2));
    uint64_t fixed = 0;
    if (spr_constant_integer(translator->context, index, &fixed)) {
        return fixed < cl_part_count(vector_type)
                   ? CL_EMIT(translator, CompositeInsert, type, value, vector, SPR_LITERAL(fixed))
                   : spr_undefined(translator->context, type);
    }
    if (!cl_is_split(vector_type)) {
        return CL_EMIT(translator, VectorInsertDynamic, type, vector, value,
                       within_vector(translator, index, vector_type));
    }
    spr_words lanes = {0};
    for (uint32_t lane = 0; lane < cl_part_count(vector_type); lane++) {
        spr_ref is_meant = spr_build_immediate(&translator->builder, SPR_OP_IEqual, index, lane);
        spr_ref old = spr_build_extract(&translator->builder, vector, lane);
        spr_words_push(translator->pool, &lanes, cl_select(translator, is_meant, value, old));
    }
    return cl_emit_list(translator, SPR_OP_CompositeConstruct, type, &lanes);
}

static spr_ref shuffle(cl_translator *translator, LLVMValueRef operation)
{
    if (!LLVMIsAInstruction(operation)) {
        cl_fail_on_operation(translator, operation);
    }
    spr_type type = cl_type(translator, LLVMTypeOf(operation));
    spr_ref halves[] = {cl_operand(translator, operation, 0), cl_operand(translator, operation, 1)};
    uint32_t half_length = LLVMGetVectorSize(cl_operand_type(operation, 0));
    bool is_split =
        cl_is_split(LLVMTypeOf(operation)) || cl_is_split(cl_operand_type(operation, 0));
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
    return cl_emit_list(translator, opcode, type, &operands);
}

/* `extractvalue` and `insertvalue`. */
static spr_ref access_aggregate(cl_translator *translator, LLVMValueRef operation, unsigned opcode)
{
    spr_words operands = {0};
    if (opcode == SPR_OP_CompositeInsert) {
        spr_words_push(translator->pool, &operands,
                       cl_plain_value(translator, LLVMGetOperand(operation, 1)));
    }
    spr_words_push(translator->pool, &operands, cl_operand(translator, operation, 0));
    for (unsigned index = 0; index < LLVMGetNumIndices(operation); index++) {
        spr_words_push(translator->pool, &operands,
                       spr_literal(translator->context, LLVMGetIndices(operation)[index]));
    }
    return spr_build(&translator->builder, opcode, cl_type(translator, LLVMTypeOf(operation)),
                     SPR_REFS_OF(&operands));
}

static spr_ref reinterpret(cl_translator *translator, LLVMValueRef operation)
{
    LLVMTypeRef from = cl_operand_type(operation, 0);
    LLVMTypeRef to = LLVMTypeOf(operation);
    spr_ref value = cl_operand(translator, operation, 0);
    if (from == to) {
        return value;
    }
    return cl_is_regular(translator, from) && cl_is_regular(translator, to)
               ? spr_build_bitcast(&translator->builder, value, cl_type(translator, to))
               : cl_repack(translator, value, from, to, 0, false);
}

/* SPIR-V has no poison. Only OpUndef may differ from one use to the next. */
static spr_ref freeze(cl_translator *translator, LLVMValueRef operation)
{
    spr_ref value = cl_operand(translator, operation, 0);
    return spr_kind_of(translator->context, value) == SPR_NODE_UNDEFINED
               ? spr_zero(translator->context, cl_type_of(translator, value))
               : value;
}

static spr_ref arithmetic(cl_translator *translator, LLVMValueRef operation, LLVMOpcode source)
{
    unsigned opcode = cl_arithmetic_opcode(source);
    if (opcode == SPR_OP_Nop) {
        cl_fail_on_operation(translator, operation);
    }
    bool is_integer = LLVMGetTypeKind(cl_lane_type(LLVMTypeOf(operation))) == LLVMIntegerTypeKind;
    return cl_map_lanes(translator, operation, LLVMTypeOf(operation),
                        (uint32_t)LLVMGetNumOperands(operation),
                        is_integer ? cl_integer_arithmetic : cl_float_arithmetic, opcode);
}

spr_ref cl_operation(cl_translator *translator, LLVMValueRef operation)
{
    LLVMOpcode opcode = cl_opcode_of(operation);
    LLVMTypeRef type = LLVMTypeOf(operation);
    if (LLVMIsAInstruction(operation) && LLVMIsAtomic(operation)) {
        return cl_atomic(translator, operation);
    }
    switch (opcode) {
    case LLVMAlloca:
        return cl_alloca(translator, operation);
    case LLVMLoad:
        return cl_load(translator, operation);
    case LLVMStore:
        cl_store(translator, operation);
        return 0;
    case LLVMGetElementPtr:
        return cl_element_pointer(translator, operation);
    case LLVMCall:
        return cl_call(translator, operation);
    case LLVMICmp:
        return cl_map_lanes(translator, operation, type, 2, cl_integer_comparison, 0);
    case LLVMFCmp:
        return cl_map_lanes(translator, operation, type, 2, cl_float_comparison, 0);
    case LLVMSelect:
        return cl_map_lanes(translator, operation, type, 3, choose, 0);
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
        return cl_map_lanes(translator, operation, type, 1, cl_conversion, opcode);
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
        return freeze(translator, operation);
    default:
        return arithmetic(translator, operation, opcode);
    }
}
