#include "structure/implied_blocks.h"

#include "ir/decoration.h"
#include "ir/type.h"

static void imply_block(sprig_context *context, spr_type type, spr_pool *pool, spr_map *structs)
{
    spr_node attributes = spr_node_link(context, type);
    if (spr_kind_of(context, type) == SPR_OP_TypeStruct &&
        !spr_has_decoration(context, attributes, SPR_Decoration_Block) &&
        !spr_has_decoration(context, attributes, SPR_Decoration_BufferBlock)) {
        *spr_map_slot(pool, structs, type) = true;
    }
}

/* An array with no stride is an array of descriptors, each of which is a buffer. */
static spr_type buffer_of(const sprig_context *context, spr_type pointer)
{
    spr_type type = spr_type_pointee(context, pointer);
    if (spr_is_array_type(context, type) &&
        !spr_has_decoration(context, spr_node_link(context, type), SPR_Decoration_ArrayStride)) {
        return spr_type_element(context, type, 0);
    }
    return type;
}

static bool is_physical_buffer(const sprig_context *context, spr_type pointer)
{
    spr_refs members = spr_node_operands(context, spr_type_pointee(context, pointer));
    return spr_type_storage_class(context, pointer) == SPR_StorageClass_PhysicalStorageBuffer &&
           spr_kind_of(context, spr_refs_at(members, members.count - 1)) == SPR_OP_TypeRuntimeArray;
}

static void follow_pointers(sprig_context *context, spr_words *waiting, spr_pool *pool,
                            spr_map *structs)
{
    spr_map seen = {0};
    while (waiting->count > 0) {
        spr_type type = waiting->items[--waiting->count];
        if (!spr_is_type(context, type) || (*spr_map_slot(pool, &seen, type))++) {
            continue;
        }
        if (is_physical_buffer(context, type)) {
            imply_block(context, spr_type_pointee(context, type), pool, structs);
        }
        spr_refs parts = spr_node_operands(context, type);
        spr_words_append(pool, waiting, parts.items, parts.count);
    }
    spr_pool_free(pool, seen.entries);
}

void spr_find_implied_blocks(sprig_context *context, spr_op module, spr_pool *pool,
                             spr_map *structs)
{
    if (spr_attribute(context, module, SPR_KEY_EXPLICIT_BLOCKS)) {
        return;
    }
    spr_words buffers = {0};
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, module)) {
        spr_type pointer = spr_op_type(context, op);
        uint32_t storage = spr_type_storage_class(context, pointer);
        if (spr_opcode(context, op) == SPR_OP_GLOBAL_VARIABLE &&
            (storage == SPR_StorageClass_Uniform || storage == SPR_StorageClass_StorageBuffer ||
             storage == SPR_StorageClass_PushConstant)) {
            imply_block(context, buffer_of(context, pointer), pool, structs);
            spr_words_push(pool, &buffers, pointer);
        }
    }
    if (spr_operand(context, module, SPR_MODULE_ADDRESSING) ==
        SPR_LITERAL(SPR_AddressingModel_PhysicalStorageBuffer64)) {
        follow_pointers(context, &buffers, pool, structs);
    }
    spr_pool_free(pool, buffers.items);
}
