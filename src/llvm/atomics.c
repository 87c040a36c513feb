/* LLVM's own atomic instructions, which clang writes for `__sync_*` and `__opencl_atomic_*`. */
#include "llvm/translator.h"

static spr_node scope_of(spr_cl_translator *translator, LLVMValueRef instruction)
{
    static const struct {
        const char *name;
        uint32_t scope;
    } rows[] = {
        {"singlethread", SPR_Scope_Invocation},
        {"subgroup", SPR_Scope_Subgroup},
        {"workgroup", SPR_Scope_Workgroup},
        {"device", SPR_Scope_Device},
    };
    uint32_t scope = SPR_Scope_CrossDevice; /* The widest is right for any other name. */
    for (size_t row = 0; row < SPR_COUNT(rows); row++) {
        if (LLVMGetAtomicSyncScopeID(instruction) ==
            LLVMGetSyncScopeID(translator->llvm, rows[row].name, strlen(rows[row].name))) {
            scope = rows[row].scope;
        }
    }
    return spr_i32(translator->context, scope);
}

/* In LLVM an order holds for all memory, whatever the address space of the pointer. */
static spr_node semantics_of(spr_cl_translator *translator, LLVMAtomicOrdering ordering)
{
    static const uint32_t orders[] = {
        [LLVMAtomicOrderingAcquire] = SPR_MemorySemantics_Acquire,
        [LLVMAtomicOrderingRelease] = SPR_MemorySemantics_Release,
        [LLVMAtomicOrderingAcquireRelease] = SPR_MemorySemantics_AcquireRelease,
        [LLVMAtomicOrderingSequentiallyConsistent] = SPR_MemorySemantics_SequentiallyConsistent,
    };
    uint32_t memory =
        SPR_MemorySemantics_WorkgroupMemory | SPR_MemorySemantics_CrossWorkgroupMemory;
    return spr_i32(translator->context, orders[ordering] ? orders[ordering] | memory : 0);
}

/* The operands that every atomic instruction starts with. */
typedef struct atomic_place {
    spr_type type;
    spr_ref pointer;
    spr_node scope;
    spr_node semantics;
} atomic_place;

/* The integer that has all the bits of a scalar or vector. */
static spr_type carrier_type(spr_cl_translator *translator, LLVMTypeRef type)
{
    uint64_t width = LLVMSizeOfTypeInBits(translator->layout, type);
    if (width > CL_LIMB_BITS || !spr_cl_is_regular(translator, type)) {
        spr_cl_fail_on_operation(translator, translator->instruction);
    }
    return spr_cl_container_type(translator, (uint32_t)width);
}

static spr_ref compare_exchange(spr_cl_translator *translator, const atomic_place *place,
                                spr_node unequal, spr_ref expected, spr_ref desired)
{
    return CL_EMIT(translator, AtomicCompareExchange, place->type, place->pointer, place->scope,
                   place->semantics, unequal, desired, expected);
}

static spr_ref updated_float(spr_cl_translator *translator, LLVMValueRef instruction, spr_ref old,
                             spr_ref value)
{
    static const struct {
        spr_cl_lane_function *function;
        unsigned opcode;
    } rows[] = {
        [LLVMAtomicRMWBinOpFAdd] = {spr_cl_float_arithmetic, SPR_OP_FAdd},
        [LLVMAtomicRMWBinOpFSub] = {spr_cl_float_arithmetic, SPR_OP_FSub},
        [LLVMAtomicRMWBinOpFMax] = {spr_cl_older_extremum, SPR_OP_CL_fmax},
        [LLVMAtomicRMWBinOpFMin] = {spr_cl_older_extremum, SPR_OP_CL_fmin},
        [LLVMAtomicRMWBinOpFMaximum] = {spr_cl_strict_extremum, SPR_OP_CL_fmax},
        [LLVMAtomicRMWBinOpFMinimum] = {spr_cl_strict_extremum, SPR_OP_CL_fmin},
    };
    size_t operation = LLVMGetAtomicRMWBinOp(instruction);
    if (operation >= SPR_COUNT(rows) || !rows[operation].function) {
        spr_cl_fail_on_operation(translator, instruction);
    }
    const spr_builder *builder = &translator->builder;
    spr_type type = spr_cl_type(translator, LLVMTypeOf(instruction));
    spr_cl_lanes pair = {
        instruction, rows[operation].opcode, type, 0, 2, {spr_build_bitcast(builder, old, type)}};
    pair.operands[1] = spr_build_bitcast(builder, value, type);
    return spr_build_bitcast(builder, spr_cl_compute(translator, &pair, rows[operation].function),
                             spr_cl_type_of(translator, old));
}

/* `old` and the result are integers, even for floats. */
static spr_ref updated_value(spr_cl_translator *translator, LLVMValueRef instruction, spr_ref old,
                             spr_ref value)
{
    const spr_builder *builder = &translator->builder;
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(instruction);
    spr_type type = spr_cl_type(translator, LLVMTypeOf(instruction));
    switch (operation) {
    case LLVMAtomicRMWBinOpNand:
        return SPR_EMIT(builder, Not, SPR_EMIT(builder, BitwiseAnd, old, value));
    case LLVMAtomicRMWBinOpUIncWrap: {
        spr_ref wraps = SPR_EMIT(builder, UGreaterThanEqual, old, value);
        return spr_cl_select(translator, wraps, spr_zero(translator->context, type),
                             spr_build_immediate(builder, SPR_OP_IAdd, old, 1));
    }
    case LLVMAtomicRMWBinOpUDecWrap: /* 0 wraps to the largest number, which the bound then cuts. */
        return SPR_EMIT(builder, CL_u_min, spr_build_immediate(builder, SPR_OP_ISub, old, 1),
                        value);
    case LLVMAtomicRMWBinOpUSubCond: /* A difference that wraps is larger than `old`. */
        return SPR_EMIT(builder, CL_u_min, SPR_EMIT(builder, ISub, old, value), old);
    case LLVMAtomicRMWBinOpUSubSat:
        return SPR_EMIT(builder, CL_u_sub_sat, old, value);
    default:
        return updated_float(translator, instruction, old, value);
    }
}

/* SPIR-V has no instruction for it, so try until no one else has changed the value. */
static spr_ref update_in_loop(spr_cl_translator *translator, LLVMValueRef instruction,
                              atomic_place bits, spr_ref value)
{
    bits.type = carrier_type(translator, LLVMTypeOf(instruction));
    bits.pointer = spr_build_pointer_cast(&translator->builder, bits.pointer, bits.type);
    const atomic_place *place = &bits;
    spr_node relaxed = semantics_of(translator, LLVMAtomicOrderingMonotonic);
    spr_op attempt = spr_cl_create_block(translator);
    spr_op done = spr_cl_create_block(translator);
    spr_ref first =
        CL_EMIT(translator, AtomicLoad, place->type, place->pointer, place->scope, relaxed);
    spr_ref start = spr_cl_fall_into(translator, attempt);
    spr_ref expected = CL_EMIT(translator, Phi, place->type, first, start);
    spr_ref desired = updated_value(translator, instruction, expected, value);
    spr_ref found = compare_exchange(translator, place, relaxed, expected, desired);
    CL_EMIT(translator, BranchConditional, 0,
            spr_build_binary(&translator->builder, SPR_OP_IEqual, found, expected),
            spr_block_ref(done), spr_block_ref(attempt));
    spr_cl_close_phi(translator, expected, found);
    spr_cl_enter_block(translator, done);
    return found;
}

static spr_ref update(spr_cl_translator *translator, LLVMValueRef instruction,
                      const atomic_place *place, spr_ref value)
{
    static const uint16_t opcodes[] = {
        [LLVMAtomicRMWBinOpXchg] = SPR_OP_AtomicExchange,
        [LLVMAtomicRMWBinOpAdd] = SPR_OP_AtomicIAdd,
        [LLVMAtomicRMWBinOpSub] = SPR_OP_AtomicISub,
        [LLVMAtomicRMWBinOpAnd] = SPR_OP_AtomicAnd,
        [LLVMAtomicRMWBinOpOr] = SPR_OP_AtomicOr,
        [LLVMAtomicRMWBinOpXor] = SPR_OP_AtomicXor,
        [LLVMAtomicRMWBinOpMax] = SPR_OP_AtomicSMax,
        [LLVMAtomicRMWBinOpMin] = SPR_OP_AtomicSMin,
        [LLVMAtomicRMWBinOpUMax] = SPR_OP_AtomicUMax,
        [LLVMAtomicRMWBinOpUMin] = SPR_OP_AtomicUMin,
        [LLVMAtomicRMWBinOpFAdd] = SPR_OP_AtomicFAddEXT,
        [LLVMAtomicRMWBinOpFSub] = SPR_OP_AtomicFAddEXT,
        [LLVMAtomicRMWBinOpFMax] = SPR_OP_AtomicFMaxEXT,
        [LLVMAtomicRMWBinOpFMin] = SPR_OP_AtomicFMinEXT,
    };
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(instruction);
    bool is_carried = operation != LLVMAtomicRMWBinOpXchg &&
                      place->type != spr_cl_type(translator, LLVMTypeOf(instruction));
    if (is_carried || (size_t)operation >= SPR_COUNT(opcodes) || !opcodes[operation]) {
        return update_in_loop(translator, instruction, *place, value);
    }
    if (operation == LLVMAtomicRMWBinOpFSub) {
        value = CL_EMIT(translator, FNegate, place->type, value);
    }
    return spr_build(&translator->builder, opcodes[operation], place->type,
                     SPR_REFS(place->pointer, place->scope, place->semantics, value));
}

/* Atomic instructions take numbers, and to compute on them, vectors of 2 or 4 halves. The rest
 * travels as an integer. */
static spr_type atomic_type(spr_cl_translator *translator, LLVMTypeRef type, bool computes)
{
    LLVMTypeKind kind = LLVMGetTypeKind(spr_cl_lane_type(type));
    spr_type carrier = carrier_type(translator, type);
    bool is_taken = spr_cl_part_count(type) > 0
                        ? computes && kind == LLVMHalfTypeKind && !spr_cl_is_split(type)
                        : kind != LLVMPointerTypeKind && kind != LLVMBFloatTypeKind;
    return is_taken ? spr_cl_type(translator, type) : carrier;
}

static spr_ref atomic_operand(spr_cl_translator *translator, LLVMValueRef instruction,
                              unsigned index, const atomic_place *place)
{
    spr_ref value = spr_cl_operand(translator, instruction, index);
    return spr_type_is_pointer(translator->context, spr_cl_type_of(translator, value))
               ? spr_cl_to_integer(translator, value)
               : spr_build_bitcast(&translator->builder, value, place->type);
}

/* The order on success must be at least that on failure, which LLVM does not demand. */
static LLVMAtomicOrdering exchange_ordering(LLVMValueRef instruction)
{
    LLVMAtomicOrdering success = LLVMGetCmpXchgSuccessOrdering(instruction);
    LLVMAtomicOrdering failure = LLVMGetCmpXchgFailureOrdering(instruction);
    if (success == LLVMAtomicOrderingRelease && failure == LLVMAtomicOrderingAcquire) {
        return LLVMAtomicOrderingAcquireRelease;
    }
    return success > failure ? success : failure;
}

static spr_ref exchange_if_equal(spr_cl_translator *translator, LLVMValueRef instruction,
                                 const atomic_place *place, spr_type type)
{
    spr_ref expected = atomic_operand(translator, instruction, 1, place);
    spr_ref desired = atomic_operand(translator, instruction, 2, place);
    spr_node unequal = semantics_of(translator, LLVMGetCmpXchgFailureOrdering(instruction));
    spr_ref found = compare_exchange(translator, place, unequal, expected, desired);
    spr_ref succeeded = spr_build_binary(&translator->builder, SPR_OP_IEqual, found, expected);
    return CL_EMIT(translator, CompositeConstruct, spr_cl_type(translator, LLVMTypeOf(instruction)),
                   spr_cl_from_integer(translator, found, type), succeeded);
}

spr_ref spr_cl_atomic(spr_cl_translator *translator, LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    atomic_place place = {.scope = scope_of(translator, instruction)};
    place.semantics =
        semantics_of(translator, opcode == LLVMAtomicCmpXchg ? exchange_ordering(instruction)
                                                             : LLVMGetOrdering(instruction));
    if (opcode == LLVMFence) {
        return CL_EMIT(translator, MemoryBarrier, 0, place.scope, place.semantics);
    }
    LLVMTypeRef source = opcode == LLVMLoad ? LLVMTypeOf(instruction)
                                            : spr_cl_operand_type(instruction, opcode != LLVMStore);
    spr_type type = spr_cl_type(translator, source);
    place.type = atomic_type(translator, source, opcode == LLVMAtomicRMW);
    place.pointer = spr_build_pointer_cast(
        &translator->builder,
        spr_cl_address(translator, LLVMGetOperand(instruction, opcode == LLVMStore)), place.type);
    spr_ref old = 0;
    switch (opcode) {
    case LLVMAtomicCmpXchg:
        return exchange_if_equal(translator, instruction, &place, type);
    case LLVMStore:
        return CL_EMIT(translator, AtomicStore, 0, place.pointer, place.scope, place.semantics,
                       atomic_operand(translator, instruction, 0, &place));
    case LLVMLoad:
        old = CL_EMIT(translator, AtomicLoad, place.type, place.pointer, place.scope,
                      place.semantics);
        break;
    default:
        old = update(translator, instruction, &place,
                     atomic_operand(translator, instruction, 1, &place));
    }
    return spr_cl_from_integer(translator, old, type);
}
