/* The descriptors that a module's code takes from each descriptor heap. */
#include "api/reflect/reflector.h"

/* Where an untyped pointer points. */
typedef struct heap_pointer {
    uint32_t heap;  /* The index of its variable. */
    spr_type array; /* The type that the last access chain took it for, if any. */
} heap_pointer;

typedef SPR_ARRAY(sprig_heap_access) heap_access_list;

typedef struct heap_walk {
    spr_reflector *reflector;
    spr_map places; /* By op: 1 + the index in `pointers`. */
    SPR_ARRAY(heap_pointer) pointers;
    spr_map seen;
    heap_access_list *lists; /* By variable. */
} heap_walk;

static void note_heap_pointer(heap_walk *walk, spr_op op, heap_pointer pointer)
{
    SPR_PUSH(walk->reflector->pool, &walk->pointers, pointer);
    *spr_map_slot(walk->reflector->pool, &walk->places, op) = walk->pointers.count;
}

static const heap_pointer *heap_operand_of(const heap_walk *walk, spr_op op)
{
    const sprig_context *context = walk->reflector->context;
    spr_refs operands = spr_operands(context, op);
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_ref operand = operands.items[index];
        spr_op source = spr_variable_named_by(context, operand);
        source = !source && spr_is_value(operand) ? spr_index(operand) : source;
        uint32_t place = spr_map_get(&walk->places, source);
        if (place) {
            return &walk->pointers.items[place - 1];
        }
    }
    return NULL;
}

/* An array of bytes or of structs says nothing of the distance between descriptors. */
static uint32_t heap_stride(spr_reflector *reflector, spr_type array)
{
    const sprig_context *context = reflector->context;
    spr_type element = spr_is_array_type(context, array) ? spr_node_operand(context, array, 0) : 0;
    if (!element || spr_type_is_scalar(context, element) || spr_is_array_type(context, element) ||
        spr_kind_of(context, element) == SPR_OP_TypeStruct) {
        return SPRIG_ABSENT;
    }
    spr_node attributes = spr_node_link(context, array);
    spr_ref constant =
        spr_first_decoration_parameter(reflector, attributes, SPR_Decoration_ArrayStrideIdEXT);
    uint64_t stride =
        constant ? spr_default_integer(spr_layout_defaults(&reflector->layout), constant) : 0;
    return stride > 0 && stride < SPRIG_ABSENT
               ? (uint32_t)stride
               : spr_word_or_absent(context, attributes, SPR_Decoration_ArrayStride);
}

/* `type` is a descriptor's, or that of a pointer into a buffer. Plain data is left out. */
static void note_heap_access(heap_walk *walk, heap_pointer pointer, spr_type type, bool is_buffer)
{
    spr_reflector *reflector = walk->reflector;
    sprig_context *context = reflector->context;
    sprig_heap_access access = {.stride = heap_stride(reflector, pointer.array)};
    uint64_t key = spr_hash_mix(spr_hash_mix(0, spr_pair(pointer.heap, type)), access.stride);
    if ((*spr_map_slot(reflector->pool, &walk->seen, key))++ > 0) {
        return;
    }
    access.shape = spr_reflect_shape(reflector, is_buffer ? spr_type_pointee(context, type) : type);
    access.role = !is_buffer ? spr_role_of_handle(context, access.shape)
                  : spr_type_storage_class(context, type) == SPR_StorageClass_Uniform
                      ? SPRIG_ROLE_UNIFORM_BUFFER
                      : SPRIG_ROLE_STORAGE_BUFFER;
    access.descriptor_type = spr_descriptor_type_for(access.role);
    if (access.descriptor_type != SPRIG_ABSENT) {
        heap_access_list *list = &walk->lists[pointer.heap];
        SPR_PUSH(context->pool, list, access);
        reflector->variables.items[pointer.heap].heap_accesses = list->items;
        reflector->variables.items[pointer.heap].heap_access_count = list->count;
    }
}

static void follow_heap_pointer(heap_walk *walk, spr_op op, heap_pointer pointer)
{
    const sprig_context *context = walk->reflector->context;
    unsigned opcode = spr_opcode(context, op);
    spr_type type = spr_op_type(context, op);
    if (opcode == SPR_OP_Load || opcode == SPR_OP_BufferPointerEXT) {
        note_heap_access(walk, pointer, type, opcode == SPR_OP_BufferPointerEXT);
    } else if (opcode == SPR_OP_UntypedImageTexelPointerEXT) {
        note_heap_access(walk, pointer, spr_operand(context, op, 0), false);
    } else if (spr_type_is_pointer(context, type)) {
        spr_ref first = spr_operand(context, op, 0);
        pointer.array = spr_is_type(context, first) ? first : pointer.array;
        note_heap_pointer(walk, op, pointer);
    }
}

void spr_reflect_heap_accesses(spr_reflector *reflector)
{
    heap_walk walk = {reflector};
    for (uint32_t index = 0; index < reflector->variables.count; index++) {
        const sprig_variable *variable = &reflector->variables.items[index];
        if (variable->role == SPRIG_ROLE_RESOURCE_HEAP ||
            variable->role == SPRIG_ROLE_SAMPLER_HEAP) {
            note_heap_pointer(&walk, variable->op.index, (heap_pointer){index});
        }
    }
    if (walk.pointers.count == 0) {
        return;
    }
    walk.lists = spr_pool_zeroed(reflector->pool, reflector->variables.count, sizeof *walk.lists);
    SPR_FOR_NESTED (reflector->context, op, reflector->module) {
        const heap_pointer *pointer = heap_operand_of(&walk, op);
        if (pointer) {
            follow_heap_pointer(&walk, op, *pointer);
        }
    }
}
