/* Device enqueue: ranges, and the instructions that take a block. */
#include "opencl/builtins.h"

enum {
    /* Far more than a kernel may have parameters, and few enough for one instruction. */
    MOST_LOCAL_SIZES = 4096
};

/* The struct that `pointer` was cast from or, if that is lost, one with OpenCL's layout. */
static spr_type range_type_at(spr_builtin_call *call, spr_ref pointer)
{
    sprig_context *context = call->context;
    spr_ref candidates[] = {pointer, spr_builtin_origin(call, pointer)};
    spr_type sizes = spr_array_type(context, call->module->size_type, 3, 0);
    spr_refs members = SPR_REFS(SPR_TYPE_I32, sizes, sizes, sizes);
    for (size_t index = 0; index < SPR_COUNT(candidates); index++) {
        spr_type type = spr_type_pointee(context, spr_type_of(context, candidates[index]));
        if (spr_kind_of(context, type) == SPR_OP_TypeStruct &&
            spr_type_element_count(context, type) == members.count &&
            spr_type_element(context, type, 0) == SPR_TYPE_I32) {
            return type;
        }
    }
    return spr_node_make(context, SPR_OP_TypeStruct, 0, members);
}

static spr_ref load_range(spr_builtin_call *call, spr_ref pointer)
{
    return spr_builtin_load(call, pointer, range_type_at(call, pointer));
}

static spr_ref range_sizes(spr_builtin_call *call, spr_ref argument)
{
    uint32_t rank = call->parts.values[SPR_PART_LANES];
    spr_type size = call->module->size_type;
    spr_type type = rank == 1 ? size : spr_array_type(call->context, size, rank, 0);
    if (!argument) {
        return spr_zero(call->context, type);
    }
    bool is_pointer = spr_type_is_pointer(call->context, spr_type_of(call->context, argument));
    return is_pointer  ? spr_builtin_load(call, argument, type)
           : rank == 1 ? spr_builtin_resize(call, argument, type)
                       : argument;
}

void spr_builtin_store_range(spr_builtin_call *call, spr_ref destination, spr_ref global,
                             spr_ref local, spr_ref offset)
{
    global = range_sizes(call, global);
    local = range_sizes(call, local);
    offset = range_sizes(call, offset);
    spr_ref range = spr_build(&call->builder, SPR_OP_BuildNDRange, range_type_at(call, destination),
                              SPR_REFS(global, local, offset));
    spr_builtin_store(call, destination, range);
}

/* Only the longest form has an offset, and it has it first. */
spr_ref spr_lower_range(spr_builtin_call *call)
{
    bool has_offset = call->operands.count == 4;
    spr_builtin_store_range(
        call, spr_builtin_operand(call, 0), spr_builtin_operand(call, 1 + has_offset),
        spr_builtin_operand(call, 2 + has_offset), has_offset ? spr_builtin_operand(call, 1) : 0);
    return 0;
}

static spr_ref load_array_item(spr_builtin_call *call, spr_ref array, spr_type type, uint32_t index)
{
    spr_ref pointer = spr_build_pointer_cast(&call->builder, array, type);
    if (index > 0) {
        spr_ref step = spr_splat(call->context, SPR_TYPE_I32, index);
        pointer = spr_build_binary(&call->builder, SPR_OP_InBoundsPtrAccessChain, pointer, step);
    }
    return spr_builtin_load(call, pointer, type);
}

/* A literal starts with its own size and alignment. Its type does not give them: it is packed, and
 * a block that was passed around has lost it. */
static void push_block(spr_builtin_call *call, spr_ref function, spr_ref literal)
{
    function = spr_builtin_origin(call, function);
    if (!spr_is_symbol(function) || spr_opcode(call->context, function) != SPR_OP_Function) {
        spr_builtin_error(call, "with a block whose function is not known");
        return;
    }
    spr_type byte = spr_integer_type(call->context, 8, SPR_SIGNLESS);
    spr_builtin_push(call, function);
    spr_builtin_push(call, spr_build_pointer_cast(&call->builder, literal, byte));
    spr_builtin_push(call, load_array_item(call, literal, SPR_TYPE_I32, 0));
    spr_builtin_push(call, load_array_item(call, literal, SPR_TYPE_I32, 1));
}

/* `events` holds the count and the two pointers, or is empty. */
static void push_events(spr_builtin_call *call, spr_refs events)
{
    spr_type event = spr_node_make(call->context, SPR_OP_TypeDeviceEvent, 0, SPR_NO_REFS);
    spr_type pointer = spr_pointer_type(call->context, event, SPR_StorageClass_Generic);
    spr_builtin_push(call, events.count ? events.items[0] : spr_zero(call->context, SPR_TYPE_I32));
    for (uint32_t index = 1; index < 3; index++) {
        spr_builtin_push(
            call, events.count ? spr_build_pointer_cast(&call->builder, events.items[index], event)
                               : spr_zero(call->context, pointer));
    }
}

static void push_local_sizes(spr_builtin_call *call, spr_ref count_argument, spr_ref sizes)
{
    uint64_t count = 0;
    if (!spr_builtin_constant(call, count_argument, &count) || count > MOST_LOCAL_SIZES) {
        spr_builtin_error(call, "with a number of local sizes that is not a small constant");
        return;
    }
    for (uint32_t index = 0; index < count; index++) {
        spr_ref size = load_array_item(call, sizes, call->module->size_type, index);
        spr_builtin_push(call, spr_builtin_resize(call, size, SPR_TYPE_I32));
    }
}

/* The queue, the flags and the range; events if the row's detail says so; the block; local sizes.
 */
spr_ref spr_lower_enqueue(spr_builtin_call *call)
{
    const spr_ref *arguments = call->arguments.items;
    spr_refs events = {arguments + 3, call->row->detail ? 3 : 0};
    spr_refs rest = spr_refs_after(SPR_REFS_OF(&call->arguments), 3 + events.count);
    call->operands.count = 2;
    spr_builtin_push(call, load_range(call, arguments[2]));
    push_events(call, events);
    push_block(call, rest.items[0], rest.items[1]);
    if (rest.count > 2) {
        push_local_sizes(call, rest.items[2], rest.items[3]);
    }
    return spr_build(&call->builder, call->opcode, call->result, SPR_REFS_OF(&call->operands));
}

spr_ref spr_lower_kernel_query(spr_builtin_call *call)
{
    const spr_ref *arguments = call->arguments.items;
    bool has_range = call->arguments.count == 3;
    call->operands.count = 0;
    if (has_range) {
        spr_builtin_push(call, load_range(call, arguments[0]));
    }
    push_block(call, arguments[has_range], arguments[has_range + 1]);
    return spr_build(&call->builder, call->opcode, call->result, SPR_REFS_OF(&call->operands));
}
