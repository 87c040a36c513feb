/* Atomics, barriers and fences. Their scopes, orders and flags may be run-time values. */
#include "opencl/builtins.h"

enum {
    /* One hexadecimal digit for each of OpenCL's scopes, from work_item in the lowest. */
    SCOPE_DIGITS = SPR_Scope_Invocation | SPR_Scope_Workgroup << 4 | SPR_Scope_Device << 8 |
                   SPR_Scope_CrossDevice << 12 | SPR_Scope_Subgroup << 16,
    LAST_OPENCL_SCOPE = 4,
    LAST_OPENCL_ORDER = 5,
};

/* A word is an `i32` value or a constant node, which is how scopes and semantics are best held. */

static spr_ref word_of_argument(spr_builtin_call *call, spr_ref argument)
{
    uint64_t bits = 0;
    return spr_builtin_constant(call, argument, &bits)
               ? spr_i32(call->context, (uint32_t)bits)
               : spr_builtin_resize(call, argument, SPR_TYPE_I32);
}

/* Folds constants, so that one formula serves for them and for run-time values. */
static spr_ref combine_words(spr_builtin_call *call, unsigned opcode, spr_ref left, spr_ref right)
{
    if (spr_kind_of(call->context, left) != SPR_NODE_NUMBER ||
        spr_kind_of(call->context, right) != SPR_NODE_NUMBER) {
        return spr_build_binary(&call->builder, opcode, left, right);
    }
    uint32_t first = (uint32_t)spr_number_bits(call->context, left);
    uint32_t second = (uint32_t)spr_number_bits(call->context, right);
    switch (opcode) {
    case SPR_OP_ShiftLeftLogical:
        return spr_i32(call->context, first << second % 32);
    case SPR_OP_ShiftRightLogical:
        return spr_i32(call->context, first >> second % 32);
    case SPR_OP_BitwiseAnd:
        return spr_i32(call->context, first & second);
    default:
        return spr_i32(call->context, first | second);
    }
}

static spr_ref word_with(spr_builtin_call *call, unsigned opcode, spr_ref left, uint32_t right)
{
    return combine_words(call, opcode, left, spr_i32(call->context, right));
}

/* `argument` is 0 if the call leaves the scope out. */
static spr_ref scope_of_argument(spr_builtin_call *call, spr_ref argument, uint32_t fallback)
{
    if (!argument) {
        return spr_i32(call->context, fallback);
    }
    spr_ref scope = word_of_argument(call, argument);
    if (spr_number_bits(call->context, scope) > LAST_OPENCL_SCOPE) {
        spr_builtin_error(call, "with a constant that is not a memory_scope");
    }
    spr_ref shift = word_with(call, SPR_OP_ShiftLeftLogical, scope, 2);
    spr_ref digits =
        combine_words(call, SPR_OP_ShiftRightLogical, spr_i32(call->context, SCOPE_DIGITS), shift);
    return word_with(call, SPR_OP_BitwiseAnd, digits, 0xF);
}

/* Order n, from acquire = 2 on, is bit n - 1, and relaxed = 0 is no bit. */
static spr_ref order_of_argument(spr_builtin_call *call, spr_ref argument, uint32_t fallback)
{
    if (!argument) {
        return spr_i32(call->context, fallback);
    }
    spr_ref order = word_of_argument(call, argument);
    uint64_t constant = spr_number_bits(call->context, order);
    if (constant == 1 || constant > LAST_OPENCL_ORDER) {
        spr_builtin_error(call, "with a constant that is not a memory_order");
    }
    spr_ref bit = combine_words(call, SPR_OP_ShiftLeftLogical, spr_i32(call->context, 1), order);
    return word_with(call, SPR_OP_ShiftRightLogical, bit, 1);
}

/* The local and global flags move up by 8 bits, and the image flag by 9. */
static spr_ref fence_semantics(spr_builtin_call *call, spr_ref argument, spr_ref order)
{
    spr_ref flags = word_of_argument(call, argument);
    spr_ref buffers =
        word_with(call, SPR_OP_ShiftLeftLogical, word_with(call, SPR_OP_BitwiseAnd, flags, 3), 8);
    spr_ref images =
        word_with(call, SPR_OP_ShiftLeftLogical, word_with(call, SPR_OP_BitwiseAnd, flags, 4), 9);
    spr_ref memory = combine_words(call, SPR_OP_BitwiseOr, buffers, images);
    return combine_words(call, SPR_OP_BitwiseOr, memory, order);
}

/* Where the pointer points, as far as that is known: most calls cast theirs to Generic. */
static uint32_t storage_class_of(const spr_builtin_call *call, spr_ref pointer)
{
    spr_type type = spr_type_of(call->context, spr_builtin_origin(call, pointer));
    return spr_type_is_pointer(call->context, type) ? spr_type_storage_class(call->context, type)
                                                    : SPR_StorageClass_Generic;
}

/* An atomic orders accesses to the kind of memory that its object is in. */
static spr_ref atomic_semantics(spr_builtin_call *call, spr_ref argument)
{
    spr_ref order = order_of_argument(call, argument, SPR_MemorySemantics_SequentiallyConsistent);
    if (order == spr_i32(call->context, SPR_MemorySemantics_Relaxed)) {
        return order;
    }
    uint32_t storage = storage_class_of(call, spr_builtin_operand(call, 0));
    uint32_t memory = 0;
    memory |= storage == SPR_StorageClass_Workgroup ? 0 : SPR_MemorySemantics_CrossWorkgroupMemory;
    memory |= storage == SPR_StorageClass_CrossWorkgroup ? 0 : SPR_MemorySemantics_WorkgroupMemory;
    return word_with(call, SPR_OP_BitwiseOr, order, memory);
}

spr_ref spr_lower_atomic(spr_builtin_call *call)
{
    uint32_t count = call->required_count;
    spr_ref value = count > 1 ? spr_builtin_operand(call, 1) : 0;
    spr_ref semantics = atomic_semantics(call, spr_builtin_operand(call, count));
    spr_ref scope = scope_of_argument(call, spr_builtin_operand(call, count + 1), SPR_Scope_Device);
    unsigned opcode = call->opcode;
    if (opcode == SPR_OP_AtomicISub &&
        spr_kind_of(call->context, call->result) == SPR_OP_TypeFloat) {
        opcode = SPR_OP_AtomicFAddEXT;
        value = spr_build(&call->builder, SPR_OP_FNegate, call->result, SPR_REFS(value));
    }
    spr_refs operands = SPR_REFS(spr_builtin_operand(call, 0), scope, semantics, value);
    operands.count -= !value;
    return spr_build(&call->builder, opcode,
                     opcode == SPR_OP_AtomicFlagTestAndSet ? SPR_TYPE_BOOL : call->result,
                     operands);
}

/* OpenCL 1.x orders nothing, but is atomic for all who can reach the object. */
spr_ref spr_lower_older_atomic(spr_builtin_call *call)
{
    spr_ref pointer = spr_builtin_operand(call, 0);
    bool is_local = storage_class_of(call, pointer) == SPR_StorageClass_Workgroup;
    spr_ref scope = spr_i32(call->context, is_local ? SPR_Scope_Workgroup : SPR_Scope_Device);
    spr_ref relaxed = spr_i32(call->context, SPR_MemorySemantics_Relaxed);
    spr_ref value = spr_builtin_operand(call, 1);
    if (call->opcode == SPR_OP_AtomicCompareExchange) {
        return spr_build(
            &call->builder, call->opcode, call->result,
            SPR_REFS(pointer, scope, relaxed, relaxed, value, spr_builtin_operand(call, 2)));
    }
    spr_refs operands = SPR_REFS(pointer, scope, relaxed, value);
    operands.count -= !value;
    return spr_build(&call->builder, call->opcode, call->result, operands);
}

static void define_store_unless(spr_builder builder, spr_refs parameters)
{
    spr_op failure = spr_builtin_add_block(&builder);
    spr_op merge = spr_builtin_add_block(&builder);
    spr_build(&builder, SPR_OP_SelectionMerge, 0, SPR_REFS(spr_block_ref(merge), SPR_LITERAL(0)));
    spr_build(&builder, SPR_OP_BranchConditional, 0,
              SPR_REFS(parameters.items[0], spr_block_ref(merge), spr_block_ref(failure)));
    builder.parent = failure;
    spr_build(&builder, SPR_OP_Store, 0, spr_refs_after(parameters, 1));
    spr_build(&builder, SPR_OP_Branch, 0, SPR_REFS(spr_block_ref(merge)));
    builder.parent = merge;
    spr_build(&builder, SPR_OP_Return, 0, SPR_NO_REFS);
}

/* A successful exchange may have published the memory that `pointer` is in, so storing even the
 * value that it holds would be a race. Only private memory can do without the branch. */
static void store_unless(spr_builtin_call *call, spr_ref condition, spr_ref pointer, spr_ref value)
{
    if (storage_class_of(call, pointer) == SPR_StorageClass_Function) {
        spr_builtin_store(call, pointer, value);
        return;
    }
    spr_builtin_call_helper(call, "store_unless", define_store_unless,
                            SPR_REFS(condition, pointer, value));
}

/* The instruction takes only integers, and C compares the bits of floats as well. */
spr_ref spr_lower_compare_exchange(spr_builtin_call *call)
{
    sprig_context *context = call->context;
    spr_ref desired = spr_builtin_operand(call, 2);
    spr_type type = spr_type_of(context, desired);
    if (!spr_type_is_scalar(context, type)) {
        return spr_builtin_error(call, "on a value that is not a scalar");
    }
    type = spr_integer_type(context, spr_type_width(context, type), SPR_SIGNLESS);
    desired = spr_builtin_resize(call, desired, type);
    spr_ref object = spr_build_pointer_cast(&call->builder, spr_builtin_operand(call, 0), type);
    spr_ref place = spr_build_pointer_cast(&call->builder, spr_builtin_operand(call, 1), type);
    spr_ref expected = spr_builtin_load(call, place, type);
    spr_ref on_success = atomic_semantics(call, spr_builtin_operand(call, 3));
    spr_ref on_failure = atomic_semantics(call, spr_builtin_operand(call, 4));
    spr_ref scope = scope_of_argument(call, spr_builtin_operand(call, 5), SPR_Scope_Device);
    spr_ref found = spr_build(&call->builder, call->opcode, type,
                              SPR_REFS(object, scope, on_success, on_failure, desired, expected));
    spr_ref succeeded =
        spr_build(&call->builder, SPR_OP_IEqual, SPR_TYPE_BOOL, SPR_REFS(found, expected));
    store_unless(call, succeeded, place, found);
    return succeeded;
}

spr_ref spr_lower_barrier(spr_builtin_call *call)
{
    uint32_t group = call->parts.values[SPR_PART_SCOPE];
    spr_ref scope = scope_of_argument(call, spr_builtin_operand(call, 1), group);
    spr_ref semantics = fence_semantics(call, spr_builtin_operand(call, 0),
                                        spr_i32(call->context, call->row->detail));
    spr_ref execution = spr_i32(call->context, group);
    return spr_build(&call->builder, call->opcode, 0, SPR_REFS(execution, scope, semantics));
}

spr_ref spr_lower_fence(spr_builtin_call *call)
{
    spr_ref order = order_of_argument(call, spr_builtin_operand(call, 1), call->row->detail);
    spr_ref scope = scope_of_argument(call, spr_builtin_operand(call, 2), SPR_Scope_Workgroup);
    spr_ref semantics = fence_semantics(call, spr_builtin_operand(call, 0), order);
    return spr_build(&call->builder, call->opcode, 0, SPR_REFS(scope, semantics));
}
