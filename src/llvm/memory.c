/* Variables, loads, stores, and copying and filling memory. */
#include "llvm/translator.h"

/* Where and how memory is read or written. */
typedef struct memory_access {
    spr_ref pointer;
    uint32_t alignment;
    bool is_volatile;
} memory_access;

static bool is_plain_access(LLVMValueRef user, LLVMValueRef variable)
{
    bool is_store = LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != variable;
    if (!is_store && !LLVMIsALoadInst(user)) {
        return false;
    }
    LLVMTypeRef type = is_store ? spr_cl_operand_type(user, 0) : LLVMTypeOf(user);
    return type == LLVMGetAllocatedType(variable) && !LLVMGetVolatile(user) && !LLVMIsAtomic(user);
}

/* The entry block runs once and first, so a variable that only it stores to needs no phi. At -O0
 * this frees the parameters, and with them images, samplers and the types of pointers. */
static bool is_promotable(LLVMValueRef variable)
{
    LLVMBasicBlockRef entry =
        LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(LLVMGetInstructionParent(variable)));
    for (LLVMUseRef use = LLVMGetFirstUse(variable); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!is_plain_access(user, variable) ||
            (LLVMIsAStoreInst(user) && LLVMGetInstructionParent(user) != entry)) {
            return false;
        }
    }
    return true;
}

/* Whether nothing can keep the address. Gives up on long chains of offsets. */
static bool is_only_accessed(LLVMValueRef pointer, unsigned steps_left)
{
    for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        bool is_derived = LLVMIsAGetElementPtrInst(user) || LLVMIsAAddrSpaceCastInst(user);
        bool is_access =
            LLVMIsALoadInst(user) ||
            (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != pointer) ||
            (LLVMIsAIntrinsicInst(user) && LLVMGetTypeKind(LLVMTypeOf(user)) == LLVMVoidTypeKind);
        if (is_derived ? steps_left == 0 || !is_only_accessed(user, steps_left - 1) : !is_access) {
            return false;
        }
    }
    return true;
}

static spr_ref variable_length_array(spr_cl_translator *translator, LLVMValueRef instruction)
{
    sprig_context *context = translator->context;
    spr_type element = spr_cl_memory_type(translator, LLVMGetAllocatedType(instruction));
    spr_ref length =
        spr_cl_widen(translator, spr_cl_operand(translator, instruction, 0),
                     spr_cl_width(translator, spr_cl_operand_type(instruction, 0)), false);
    spr_op array = CL_EMIT(translator, VariableLengthArrayINTEL,
                           spr_pointer_type(context, element, SPR_StorageClass_Function), length);
    spr_add_decoration(context, array, SPR_Decoration_Alignment,
                       SPR_REFS(spr_literal(context, LLVMGetAlignment(instruction))));
    return array;
}

spr_ref spr_cl_alloca(spr_cl_translator *translator, LLVMValueRef instruction)
{
    sprig_context *context = translator->context;
    LLVMTypeRef type = LLVMGetAllocatedType(instruction);
    LLVMValueRef count = LLVMIsAConstantInt(LLVMGetOperand(instruction, 0));
    unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(instruction));
    if ((space != 0 && space != CL_GENERIC_SPACE) ||
        spr_cl_is_wide(spr_cl_operand_type(instruction, 0))) {
        spr_cl_fail_on_operation(translator, instruction);
    }
    /* In a loop, each turn has memory of its own, which shows only if an address outlives one. */
    if (!count || (translator->open_back_edges > 0 && !is_only_accessed(instruction, 8))) {
        return variable_length_array(translator, instruction);
    }
    if (is_promotable(instruction) && !LLVMGetMetadata(instruction, translator->decorations_kind)) {
        spr_type held = spr_cl_type(translator, type);
        *spr_map_slot(translator->pool, &translator->slots, spr_cl_key(instruction)) =
            spr_undefined(context, held);
        return 0;
    }
    if (LLVMConstIntGetZExtValue(count) != 1) {
        type = LLVMArrayType2(type, LLVMConstIntGetZExtValue(count));
    }
    spr_op variable = spr_cl_add_variable(translator, spr_cl_memory_type(translator, type));
    spr_add_decoration(translator->context, variable, SPR_Decoration_Alignment,
                       SPR_REFS(spr_literal(context, LLVMGetAlignment(instruction))));
    return variable;
}

/* Emits a Load, Store or CopyMemorySized: at most three operands, and then those of `access`. */
static spr_ref emit_access(spr_cl_translator *translator, unsigned opcode, spr_type type,
                           spr_refs operands, memory_access access)
{
    spr_ref all[5] = {0};
    memcpy(all, operands.items, operands.count * sizeof(spr_ref));
    all[operands.count] = SPR_LITERAL(SPR_MemoryAccess_Aligned |
                                      (access.is_volatile ? SPR_MemoryAccess_Volatile : 0));
    all[operands.count + 1] = spr_literal(translator->context, access.alignment);
    return spr_build(&translator->builder, opcode, type, (spr_refs){all, operands.count + 2});
}

static spr_ref load_as(spr_cl_translator *translator, memory_access access, spr_type type)
{
    spr_ref pointer = spr_build_pointer_cast(&translator->builder, access.pointer, type);
    return emit_access(translator, SPR_OP_Load, type, SPR_REFS(pointer), access);
}

static void store_as_it_is(spr_cl_translator *translator, memory_access access, spr_ref value)
{
    spr_ref pointer = spr_build_pointer_cast(&translator->builder, access.pointer,
                                             spr_cl_type_of(translator, value));
    emit_access(translator, SPR_OP_Store, 0, SPR_REFS(pointer, value), access);
}

static spr_ref step_pointer(spr_cl_translator *translator, spr_ref pointer, spr_type type,
                            spr_ref index)
{
    pointer = spr_build_pointer_cast(&translator->builder, pointer, type);
    return spr_build_binary(&translator->builder, SPR_OP_InBoundsPtrAccessChain, pointer, index);
}

static memory_access access_part(spr_cl_translator *translator, memory_access whole,
                                 LLVMTypeRef type, uint32_t index)
{
    uint64_t offset = spr_cl_part_offset(translator, type, index);
    spr_ref bytes = spr_splat(translator->context, translator->size_type, offset);
    whole.pointer = step_pointer(translator, whole.pointer, translator->byte_type, bytes);
    whole.alignment = UINT32_C(1) << spr_lowest_bit(offset | whole.alignment);
    return whole;
}

static bool is_aggregate(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind ||
           LLVMGetTypeKind(type) == LLVMArrayTypeKind;
}

/* An irregular scalar or vector is moved as integers that cover exactly its bytes. */
static LLVMTypeRef carrier_of(spr_cl_translator *translator, LLVMTypeRef type)
{
    uint32_t size = (uint32_t)LLVMStoreSizeOfType(translator->layout, type);
    uint32_t unit = UINT32_C(1) << spr_lowest_bit(size | sizeof(uint64_t));
    return LLVMVectorType(LLVMIntTypeInContext(translator->llvm, 8 * unit), size / unit);
}

/* An irregular value as an array of its parts. Unlike a vector of three, that touches no more. */
static LLVMTypeRef parts_of(spr_cl_translator *translator, LLVMTypeRef type)
{
    if (is_aggregate(type)) {
        if (spr_cl_part_count(type) > CL_MOST_LANES) {
            spr_cl_fail_on_type(translator, type);
        }
        return type;
    }
    LLVMTypeRef carrier = carrier_of(translator, type);
    return LLVMArrayType2(spr_cl_lane_type(carrier), spr_cl_part_count(carrier));
}

static spr_ref load_value(spr_cl_translator *translator, memory_access access, LLVMTypeRef type)
{
    if (spr_cl_is_regular(translator, type)) {
        return load_as(translator, access, spr_cl_type(translator, type));
    }
    LLVMTypeRef layout = parts_of(translator, type);
    spr_words parts = {0};
    for (uint32_t index = 0; index < spr_cl_part_count(layout); index++) {
        memory_access part = access_part(translator, access, layout, index);
        spr_words_push(
            translator->pool, &parts,
            layout == type
                ? load_value(translator, part, spr_cl_part_type(layout, index))
                : load_as(translator, part, spr_cl_type(translator, spr_cl_part_type(layout, 0))));
    }
    if (parts.count == 0) {
        return spr_undefined(translator->context, spr_cl_type(translator, type));
    }
    LLVMTypeRef carrier = layout == type ? type : carrier_of(translator, type);
    spr_ref value = spr_build(&translator->builder, SPR_OP_CompositeConstruct,
                              spr_cl_type(translator, carrier), SPR_REFS_OF(&parts));
    return carrier == type ? value : spr_cl_repack(translator, value, carrier, type, 0, false);
}

static void store_value(spr_cl_translator *translator, memory_access access, LLVMTypeRef type,
                        spr_ref value)
{
    if (spr_cl_is_regular(translator, type)) {
        store_as_it_is(translator, access, value);
        return;
    }
    LLVMTypeRef layout = parts_of(translator, type);
    if (layout != type) {
        value = spr_cl_repack(translator, value, type, carrier_of(translator, type), 0, false);
    }
    for (uint32_t index = 0; index < spr_cl_part_count(layout); index++) {
        memory_access part = access_part(translator, access, layout, index);
        spr_ref piece = spr_build_extract(&translator->builder, value, index);
        if (layout == type) {
            store_value(translator, part, spr_cl_part_type(layout, index), piece);
        } else {
            store_as_it_is(translator, part, piece);
        }
    }
}

static memory_access access_of(spr_cl_translator *translator, LLVMValueRef instruction,
                               unsigned operand)
{
    return (memory_access){spr_cl_address(translator, LLVMGetOperand(instruction, operand)),
                           LLVMGetAlignment(instruction), LLVMGetVolatile(instruction)};
}

spr_ref spr_cl_load(spr_cl_translator *translator, LLVMValueRef instruction)
{
    spr_ref held = spr_map_get(&translator->slots, spr_cl_key(LLVMGetOperand(instruction, 0)));
    if (held) {
        return held;
    }
    return load_value(translator, access_of(translator, instruction, 0), LLVMTypeOf(instruction));
}

void spr_cl_store(spr_cl_translator *translator, LLVMValueRef instruction)
{
    LLVMValueRef stored = LLVMGetOperand(instruction, 0);
    uint64_t slot = spr_cl_key(LLVMGetOperand(instruction, 1));
    if (spr_map_get(&translator->slots, slot)) {
        spr_ref value = spr_cl_value(translator, stored);
        *spr_map_slot(translator->pool, &translator->slots, slot) = value;
        return;
    }
    spr_ref value = spr_cl_plain_value(translator, stored);
    store_value(translator, access_of(translator, instruction, 1), LLVMTypeOf(stored), value);
}

/* A call to memcpy, memmove or memset. */
typedef struct bulk_access {
    memory_access target;
    spr_ref size;
    uint32_t unit; /* The bytes that a loop can move at once. */
} bulk_access;

static uint32_t argument_alignment(LLVMValueRef call, unsigned index)
{
    LLVMAttributeRef attribute = spr_cl_attribute(call, index + 1, "align");
    return attribute ? (uint32_t)LLVMGetEnumAttributeValue(attribute) : 1;
}

/* One lane of a masked access, from a vector of pointers or from the pointer to a vector. */
static memory_access masked_lane(spr_cl_translator *translator, LLVMValueRef call, unsigned place,
                                 LLVMTypeRef lane_type, uint32_t lane)
{
    LLVMValueRef pointer = LLVMGetOperand(call, place);
    memory_access access = {spr_cl_lane_of(translator, pointer, lane),
                            argument_alignment(call, place)};
    return spr_cl_part_count(LLVMTypeOf(pointer)) > 0
               ? access
               : access_part(translator, access, LLVMArrayType2(lane_type, 0), lane);
}

spr_ref spr_cl_masked_access(spr_cl_translator *translator, LLVMValueRef call)
{
    bool is_store = LLVMGetTypeKind(LLVMTypeOf(call)) == LLVMVoidTypeKind;
    LLVMValueRef data = LLVMGetOperand(call, is_store ? 0 : 2);
    LLVMTypeRef type = spr_cl_lane_type(LLVMTypeOf(data));
    if (!spr_cl_is_regular(translator, type)) {
        spr_cl_fail_on_operation(translator, call);
    }
    spr_words lanes = {0};
    for (uint32_t lane = 0; lane < spr_cl_part_count(LLVMTypeOf(data)); lane++) {
        spr_ref value = spr_cl_lane_of(translator, data, lane);
        spr_op enabled = spr_cl_create_block(translator);
        spr_op join = spr_cl_create_block(translator);
        spr_ref start = spr_block_ref(translator->builder.parent);
        CL_EMIT(translator, BranchConditional, 0,
                spr_cl_lane_of(translator, LLVMGetOperand(call, 1 + is_store), lane),
                spr_block_ref(enabled), spr_block_ref(join));
        spr_cl_enter_block(translator, enabled);
        memory_access access = masked_lane(translator, call, is_store, type, lane);
        if (is_store) {
            store_as_it_is(translator, access, value);
            spr_cl_fall_into(translator, join);
            continue;
        }
        spr_type held = spr_cl_type_of(translator, value);
        spr_ref loaded = load_as(translator, access, held);
        spr_ref end = spr_cl_fall_into(translator, join);
        spr_words_push(translator->pool, &lanes,
                       CL_EMIT(translator, Phi, held, loaded, end, value, start));
    }
    return is_store ? 0
                    : spr_cl_emit_list(translator, SPR_OP_CompositeConstruct,
                                       spr_cl_type(translator, LLVMTypeOf(call)), &lanes);
}

/* Returns false if there is nothing to do; SPIR-V forbids a constant size of 0. */
static bool start_bulk(spr_cl_translator *translator, LLVMValueRef call, bool has_source,
                       bulk_access *bulk)
{
    LLVMValueRef size = LLVMGetOperand(call, 2);
    if (LLVMIsNull(size) || LLVMIsUndef(size)) {
        return false;
    }
    if (!spr_cl_is_regular(translator, LLVMTypeOf(size))) {
        spr_cl_fail_on_operation(translator, call);
    }
    uint32_t alignments =
        argument_alignment(call, 0) | (has_source ? argument_alignment(call, 1) : 0);
    uint64_t size_bits = LLVMIsAConstantInt(size) ? LLVMConstIntGetZExtValue(size) : 1;
    bulk->target = (memory_access){spr_cl_address(translator, LLVMGetOperand(call, 0)),
                                   alignments & -alignments, !LLVMIsNull(LLVMGetOperand(call, 3))};
    bulk->size =
        spr_cl_resize(translator, spr_cl_value(translator, size), translator->size_type, false);
    bulk->unit = UINT32_C(1) << spr_lowest_bit(size_bits | alignments | sizeof(uint32_t));
    return true;
}

typedef struct counted_loop {
    spr_op header;
    spr_op exit;
    spr_ref index;
    spr_ref count;
} counted_loop;

/* Starts the body of a loop over the units of `bulk`. */
static counted_loop open_loop(spr_cl_translator *translator, const bulk_access *bulk)
{
    counted_loop loop = {spr_cl_create_block(translator), spr_cl_create_block(translator), 0,
                         bulk->size};
    uint64_t size = 0;
    if (spr_constant_integer(translator->context, bulk->size, &size)) {
        loop.count = spr_splat(translator->context, translator->size_type, size / bulk->unit);
    } else if (bulk->unit > 1) {
        loop.count = spr_build_immediate(&translator->builder, SPR_OP_UDiv, bulk->size, bulk->unit);
    }
    spr_ref start = spr_cl_fall_into(translator, loop.header);
    loop.index = CL_EMIT(translator, Phi, translator->size_type,
                         spr_splat(translator->context, translator->size_type, 0), start);
    spr_op body = spr_cl_create_block(translator);
    CL_EMIT(translator, BranchConditional, 0,
            spr_build_binary(&translator->builder, SPR_OP_ULessThan, loop.index, loop.count),
            spr_block_ref(body), spr_block_ref(loop.exit));
    spr_cl_enter_block(translator, body);
    return loop;
}

static void close_loop(spr_cl_translator *translator, const counted_loop *loop)
{
    spr_cl_close_phi(translator, loop->index,
                     spr_build_immediate(&translator->builder, SPR_OP_IAdd, loop->index, 1));
    CL_EMIT(translator, Branch, 0, spr_block_ref(loop->header));
    spr_cl_enter_block(translator, loop->exit);
}

static memory_access unit_at(spr_cl_translator *translator, const bulk_access *bulk,
                             spr_ref pointer, spr_ref index)
{
    spr_type unit = spr_cl_container_type(translator, 8 * bulk->unit);
    return (memory_access){step_pointer(translator, pointer, unit, index), bulk->unit,
                           bulk->target.is_volatile};
}

static void move_overlapping(spr_cl_translator *translator, const bulk_access *bulk, spr_ref source,
                             uint32_t common_class)
{
    spr_ref target = bulk->target.pointer;
    spr_ref to =
        spr_cl_to_integer(translator, spr_cl_cast_storage(translator, target, common_class));
    spr_ref from =
        spr_cl_to_integer(translator, spr_cl_cast_storage(translator, source, common_class));
    spr_ref is_backward = spr_build_binary(&translator->builder, SPR_OP_UGreaterThan, to, from);

    counted_loop loop = open_loop(translator, bulk);
    spr_ref left = spr_build_binary(&translator->builder, SPR_OP_ISub, loop.count, loop.index);
    spr_ref index =
        spr_cl_select(translator, is_backward,
                      spr_build_immediate(&translator->builder, SPR_OP_ISub, left, 1), loop.index);
    spr_ref value = load_as(translator, unit_at(translator, bulk, source, index),
                            spr_cl_container_type(translator, 8 * bulk->unit));
    store_as_it_is(translator, unit_at(translator, bulk, target, index), value);
    close_loop(translator, &loop);
}

void spr_cl_copy_memory(spr_cl_translator *translator, LLVMValueRef call, bool may_overlap)
{
    bulk_access bulk;
    if (!start_bulk(translator, call, true, &bulk)) {
        return;
    }
    spr_ref source = spr_cl_address(translator, LLVMGetOperand(call, 1));
    uint32_t to = spr_cl_class_of(translator, bulk.target.pointer);
    uint32_t from = spr_cl_class_of(translator, source);
    bool has_generic = to == SPR_StorageClass_Generic || from == SPR_StorageClass_Generic;
    if (may_overlap && (to == from || has_generic) && from != SPR_StorageClass_UniformConstant) {
        move_overlapping(translator, &bulk, source, has_generic ? SPR_StorageClass_Generic : to);
        return;
    }
    spr_ref target =
        spr_build_pointer_cast(&translator->builder, bulk.target.pointer, translator->byte_type);
    source = spr_build_pointer_cast(&translator->builder, source, translator->byte_type);
    emit_access(translator, SPR_OP_CopyMemorySized, 0, SPR_REFS(target, source, bulk.size),
                bulk.target);
}

void spr_cl_fill_memory(spr_cl_translator *translator, LLVMValueRef call)
{
    bulk_access bulk;
    if (!start_bulk(translator, call, false, &bulk)) {
        return;
    }
    static const uint64_t every_byte = UINT64_MAX / UINT8_MAX;
    spr_type unit = spr_cl_container_type(translator, 8 * bulk.unit);
    spr_ref value = spr_cl_operand(translator, call, 1);
    uint64_t byte = 0;
    if (spr_constant_integer(translator->context, value, &byte)) {
        value = spr_splat(translator->context, unit, byte * every_byte);
    } else if (bulk.unit > 1) {
        value = spr_cl_resize(translator, value, unit, false);
        value = spr_build_immediate(&translator->builder, SPR_OP_IMul, value, every_byte);
    }
    counted_loop loop = open_loop(translator, &bulk);
    store_as_it_is(translator, unit_at(translator, &bulk, bulk.target.pointer, loop.index), value);
    close_loop(translator, &loop);
}
