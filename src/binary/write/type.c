/* Types, which may form cycles through forward pointers. */
#include "binary/write/writer.h"
#include "ir/decoration.h"

static void emit_in_pieces(spr_writer *writer, unsigned opcode, spr_refs words)
{
    enum {
        MOST_OPERAND_WORDS = UINT16_MAX - 1
    };
    spr_words *out = &writer->sections[SPR_SECTION_GLOBALS];
    unsigned continuation = spr_continuation_of(opcode);
    while (words.count > MOST_OPERAND_WORDS && continuation != SPR_NO_INSTRUCTION &&
           writer->allows_long_composites) {
        spr_emit(writer, out, opcode, (spr_refs){words.items, MOST_OPERAND_WORDS});
        words = spr_refs_after(words, MOST_OPERAND_WORDS);
        opcode = continuation;
    }
    spr_emit(writer, out, opcode, words);
}

uint32_t spr_emit_global(spr_writer *writer, unsigned opcode, uint32_t base, uint32_t id)
{
    spr_words *stack = &writer->stack;
    uint32_t count = stack->count - base;
    SPR_RESERVE(writer->pool, stack, 1);
    stack->count = base;
    id = id ? id : spr_new_id(writer);
    uint32_t *place = stack->items + base + spr_instructions[opcode].has_type;
    memmove(place + 1, place, (count - spr_instructions[opcode].has_type) * sizeof *place);
    *place = id;
    emit_in_pieces(writer, opcode, (spr_refs){stack->items + base, count + 1});
    return id;
}

static void annotate_member(spr_writer *writer, uint32_t id, uint32_t index, spr_node member)
{
    const sprig_context *context = writer->context;
    spr_plain_member plain;
    if (!spr_is_plain_member(context, member, &plain)) {
        spr_emit_names(writer, id, index, spr_dictionary_get(context, member, SPR_KEY_NAME),
                       spr_dictionary_get(context, member, SPR_KEY_OTHER_NAMES));
        spr_emit_decorations(writer, id, index, member);
        return;
    }
    spr_emit_names(writer, id, index, plain.name, 0);
    if (plain.has_offset) {
        spr_emit(writer, &writer->sections[SPR_SECTION_ANNOTATIONS], SPR_OP_MemberDecorate,
                 SPR_REFS(id, index, SPR_Decoration_Offset, plain.offset));
    }
}

static void annotate_type(spr_writer *writer, spr_type type, uint32_t id, spr_node attributes)
{
    const sprig_context *context = writer->context;
    spr_emit_names(writer, id, SPR_NO_MEMBER, spr_type_debug_name(context, type),
                   spr_dictionary_get(context, attributes, SPR_KEY_OTHER_NAMES));
    spr_emit_decorations(writer, id, SPR_NO_MEMBER, attributes);
    spr_refs members = spr_struct_member_list(context, type);
    for (uint32_t index = 0; index < members.count; index++) {
        annotate_member(writer, id, index, members.items[index]);
    }
}

static void define_type_operands(spr_writer *writer, spr_type type)
{
    const sprig_context *context = writer->context;
    spr_node attributes = spr_node_link(context, type);
    spr_refs members = spr_struct_member_list(context, type);
    spr_define_operands(writer, spr_node_operands(context, type));
    spr_define_decoration_operands(writer, attributes);
    for (uint32_t index = 0; index < members.count; index++) {
        spr_plain_member plain;
        if (!spr_is_plain_member(context, members.items[index], &plain)) {
            spr_define_decoration_operands(writer, members.items[index]);
        }
    }
}

/* spirv-val counts the 8- and 16-bit members of a buffer reference's struct against whatever holds
 * the reference, unless it was announced. So, like glslang, announce the one just written. */
static void announce_buffer_reference(spr_writer *writer, spr_type type)
{
    const sprig_context *context = writer->context;
    if (spr_type_storage_class(context, type) != SPR_StorageClass_PhysicalStorageBuffer ||
        spr_kind_of(context, spr_type_pointee(context, type)) != SPR_OP_TypeStruct) {
        return;
    }
    spr_words *out = &writer->sections[SPR_SECTION_GLOBALS];
    uint32_t operands[3];
    memcpy(operands, out->items + out->count - SPR_COUNT(operands), sizeof operands);
    out->count -= 1 + SPR_COUNT(operands);
    spr_emit(writer, out, SPR_OP_TypeForwardPointer, (spr_refs){operands, 2});
    spr_emit(writer, out, SPR_OP_TypePointer, (spr_refs){operands, 3});
}

/* `id` is the one that a forward pointer announced, or 0. */
static uint32_t emit_type(spr_writer *writer, spr_type type, uint32_t id)
{
    sprig_context *context = writer->context;
    unsigned opcode = spr_kind_of(context, type);
    spr_refs operands = spr_node_operands(context, type);
    uint32_t base = writer->stack.count;
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_emit_operand(writer, &writer->stack, operands.items[index]);
    }
    bool is_announced = id != 0;
    id = spr_emit_global(writer, opcode, base, id);
    if (!is_announced) {
        announce_buffer_reference(writer, type);
    }
    if (spr_node_link(context, type)) {
        annotate_type(writer, type, id, spr_node_link(context, type));
    }
    spr_table_set(writer->pool, &writer->node_ids, spr_index(type), id);
    return id;
}

/* Inside a struct, a pointer to a struct that may lead back is only announced. */
static bool needs_forward_pointer(const spr_writer *writer, spr_type type)
{
    const sprig_context *context = writer->context;
    spr_type pointee = spr_type_pointee(context, type);
    return writer->open_struct_count > 0 && spr_kind_of(context, pointee) == SPR_OP_TypeStruct &&
           (spr_node_at(context, pointee)->traits & SPR_HOLDS_RECURSION) &&
           !spr_table_get(&writer->node_ids, spr_index(pointee));
}

static uint32_t announce_pointer(spr_writer *writer, spr_type pointer)
{
    uint32_t id = spr_new_id(writer);
    spr_emit(writer, &writer->sections[SPR_SECTION_GLOBALS], SPR_OP_TypeForwardPointer,
             SPR_REFS(id, spr_type_storage_class(writer->context, pointer)));
    spr_table_set(writer->pool, &writer->node_ids, spr_index(pointer), id);
    spr_words_push(writer->pool, &writer->forward_pointers, pointer);
    return id;
}

static void define_announced_pointers(spr_writer *writer)
{
    writer->open_struct_count++;
    for (uint32_t index = 0; index < writer->forward_pointers.count; index++) {
        spr_type pointer = writer->forward_pointers.items[index];
        define_type_operands(writer, pointer);
        emit_type(writer, pointer, writer->node_ids.items[spr_index(pointer)]);
    }
    writer->forward_pointers.count = 0;
    writer->open_struct_count--;
}

static uint32_t define_type(void *user, spr_type type, uint32_t kind)
{
    spr_writer *writer = user;
    bool is_struct = kind == SPR_OP_TypeStruct;
    writer->open_struct_count += is_struct;
    define_type_operands(writer, type);
    writer->open_struct_count -= is_struct;
    spr_recursion_commit(&writer->recursion);
    /* A cycle may have led back to this very type, and written it. */
    uint32_t id = spr_table_get(&writer->node_ids, spr_index(type));
    id = id ? id : emit_type(writer, type, 0);
    if (is_struct && writer->open_struct_count == 0) {
        define_announced_pointers(writer);
    }
    return id;
}

uint32_t spr_write_type(spr_writer *writer, spr_type type)
{
    const sprig_context *context = writer->context;
    type = type ? type : SPR_TYPE_VOID;
    unsigned kind = spr_kind_of(context, type);
    if (kind >= SPR_NODE_NONE) {
        spr_write_fail(writer, "has the type %s, which SPIR-V lacks",
                       spr_quote(writer->context, type));
    }
    if (needs_forward_pointer(writer, type)) {
        return announce_pointer(writer, type);
    }
    if (!writer->has_workgroup_size && spr_is_workgroup_matrix(context, type)) {
        spr_define_workgroup_size(writer);
    }
    if ((spr_node_at(context, type)->traits & SPR_IS_RECURSIVE_STRUCT) &&
        (*spr_map_slot(writer->pool, &writer->started_structs, type))++) {
        spr_write_fail(
            writer, "has the type %s, which holds itself other than through a pointer to a struct",
            spr_quote(writer->context, type));
    }
    return spr_recurse(&writer->recursion, writer->pool, define_type, writer, type, kind);
}
