/* Types, which may form cycles through forward pointers. */
#include "binary/read/reader.h"
#include "spelling/spell.h"

enum {
    STRUCT_IS_OPEN = 1
};

spr_type spr_struct_in_progress(spr_reader *reader, uint32_t id, uint32_t at)
{
    uint32_t state = spr_entry_for_id(reader, &reader->open_structs, id, at);
    if (state == STRUCT_IS_OPEN) {
        if (!reader->may_look_ahead) {
            spr_read_fail(reader, at, "holds %%%u, which is not complete yet", (unsigned)id);
        }
        state = spr_recursive_struct_create(reader->context, 0);
        spr_set_entry_for_id(reader, &reader->open_structs, id, at, state);
    }
    return state;
}

static bool takes_type_at(unsigned opcode, uint32_t index)
{
    switch (opcode) {
    case SPR_OP_TypeStruct:
    case SPR_OP_TypeFunction:
        return true;
    case SPR_OP_TypeGraphARM:
    case SPR_OP_TypePointer:
        return index > 0;
    case SPR_OP_TypeTensorLayoutNV:
    case SPR_OP_TypeTensorViewNV:
        return false;
    default:
        return index == 0 &&
               spr_operand_rules[spr_instructions[opcode].operands].kind == SPR_KIND_IdRef;
    }
}

static bool is_sound_operand(const sprig_context *context, unsigned opcode, uint32_t index,
                             spr_ref operand)
{
    if (takes_type_at(opcode, index)) {
        return spr_is_type(context, operand) &&
               (opcode != SPR_OP_TypeVector || spr_type_is_scalar(context, operand) ||
                spr_type_is_pointer(context, operand));
    }
    if (opcode == SPR_OP_TypeInt) {
        uint32_t word = spr_literal_value(context, operand);
        return index == 0 ? word > 1 && word <= 64 : word <= 1;
    }
    return !spr_is_type(context, operand) &&
           spr_kind_of(context, operand) != SPR_NODE_DEBUG_STRING &&
           spr_kind_of(context, operand) != SPR_NODE_IMPORT;
}

/* MLIR spells every size as a plain number, and reads that as an `i32`. */
static spr_ref plain_size(sprig_context *context, spr_ref operand)
{
    spr_node constant = spr_constant_of(context, operand);
    uint64_t size = spr_number_bits(context, constant);
    bool is_size = spr_kind_of(context, constant) == SPR_NODE_NUMBER && size <= INT32_MAX &&
                   spr_kind_of(context, spr_node_link(context, constant)) == SPR_OP_TypeInt;
    return is_size ? spr_i32(context, (uint32_t)size) : operand;
}

/* Structs that lead to a cycle are told apart by name, and so are all of MLIR's. */
static spr_node name_struct(spr_reader *reader, const spr_encoded *encoded, spr_notes notes,
                            bool is_recursive)
{
    sprig_context *context = reader->context;
    spr_node identifier = notes.name;
    spr_text text = spr_string_text(context, identifier);
    if (reader->options.is_for_mlir && !spr_is_bare_word(text)) {
        identifier = 0;
    }
    if (!identifier && is_recursive) {
        reader->text.length = 0;
        spr_put_format(&reader->text, SPR_MADE_UP_PREFIX "%u", (unsigned)encoded->id);
        text = spr_buffer_text(&reader->text);
    }
    if ((identifier || is_recursive) &&
        (reader->forward_pointers.count > 0 || reader->options.is_for_mlir)) {
        identifier = spr_unique_name(&reader->struct_names, spr_string(context, text));
    }
    spr_node attributes =
        spr_dictionary_with(context, notes.attributes, SPR_KEY_IDENTIFIER, identifier);
    bool is_implied =
        identifier == notes.name &&
        !spr_text_starts_with(spr_string_text(context, identifier), SPR_MADE_UP_PREFIX);
    return is_implied || reader->options.strips_debug
               ? attributes
               : spr_dictionary_with(context, attributes, SPR_KEY_NAME, notes.name);
}

static spr_node type_attributes(spr_reader *reader, const spr_encoded *encoded,
                                uint32_t operand_count)
{
    if (!spr_type_may_repeat(encoded->opcode)) {
        return 0;
    }
    bool is_struct = encoded->opcode == SPR_OP_TypeStruct;
    spr_notes notes = spr_notes_of(reader, encoded->id, encoded->at, is_struct ? operand_count : 0);
    notes.attributes = spr_dictionary_with(reader->context, notes.attributes, SPR_KEY_OTHER_NAMES,
                                           notes.other_names);
    if (is_struct) {
        return name_struct(reader, encoded, notes,
                           spr_entry_for_id(reader, &reader->open_structs, encoded->id,
                                            encoded->at) != STRUCT_IS_OPEN);
    }
    return spr_dictionary_with(reader->context, notes.attributes, SPR_KEY_NAME,
                               reader->options.strips_debug ? 0 : notes.name);
}

/* A binary may have a constant twice, and then two types that differ only in which they name. */
static bool is_redeclared(spr_reader *reader, const spr_encoded *encoded, spr_type type,
                          bool has_equal)
{
    spr_refs operands = spr_node_operands(reader->context, type);
    if (!spr_type_of(reader->context, spr_refs_at(operands, operands.count - 1))) {
        return has_equal && !reader->may_merge_types;
    }
    const uint32_t *words = reader->words + encoded->at + 2;
    spr_type *spelled =
        spr_text_map_slot(reader->pool, &reader->spellings,
                          (spr_text){(const char *)words, operands.count * sizeof *words});
    bool is_same = *spelled == type;
    *spelled = type;
    reader->may_merge_types |= has_equal;
    return is_same;
}

/* Two types with equal operands are different types. For MLIR they are one, unless OpCopyLogical
 * needs two. */
static spr_type keep_apart(spr_reader *reader, const spr_encoded *encoded, spr_type type)
{
    sprig_context *context = reader->context;
    uint32_t earlier = (*spr_sparse_slot(reader->pool, &reader->type_counts, spr_index(type)))++;
    if (!spr_type_may_repeat(encoded->opcode) &&
        is_redeclared(reader, encoded, type, earlier > 0)) {
        spr_read_fail(reader, encoded->at, "declares %s a second time", spr_quote(context, type));
    }
    bool is_copied = reader->has_logical_copy &&
                     (encoded->opcode == SPR_OP_TypeStruct || encoded->opcode == SPR_OP_TypeArray);
    if (earlier == 0 || !spr_type_may_repeat(encoded->opcode) ||
        (reader->options.is_for_mlir && !is_copied)) {
        return type;
    }
    return spr_node_with_link(context, type,
                              spr_dictionary_with(context, spr_node_link(context, type),
                                                  SPR_KEY_DISTINCT, spr_i32(context, earlier)));
}

static void check_forward_pointer(spr_reader *reader, const spr_encoded *encoded, spr_type type)
{
    const sprig_context *context = reader->context;
    uint32_t at = spr_map_get(&reader->forward_pointers, encoded->id);
    if (at && (!spr_type_is_pointer(context, type) ||
               spr_type_storage_class(context, type) != reader->words[at + 2])) {
        spr_read_fail(reader, at, "announces a pointer that %%%u turns out not to be",
                      (unsigned)encoded->id);
    }
    spr_type pointee = spr_type_pointee(context, type);
    if (at && pointee && spr_kind_of(context, pointee) != SPR_OP_TypeStruct) {
        spr_read_fail(reader, at, "announces %%%u, which must point to a struct",
                      (unsigned)encoded->id);
    }
}

/* The size of a matrix that a workgroup shares follows from that of the workgroup. */
static void expect_workgroup_size(spr_reader *reader, uint32_t at)
{
    reader->has_workgroup_matrix = true;
    for (uint32_t index = 0; index < reader->deferred.count; index++) {
        spr_encoded mode = spr_decode(reader, reader->deferred.items[index]);
        bool is_size = mode.opcode == SPR_OP_ExecutionModeId && mode.end > mode.next + 1 &&
                       reader->words[mode.next + 1] == SPR_ExecutionMode_LocalSizeId;
        for (uint32_t place = mode.next + 2; is_size && place < mode.end; place++) {
            if (spr_definition_place(reader, reader->words[place], mode.at) > at) {
                spr_read_fail(
                    reader, at,
                    "has the Workgroup scope, so it must come after %%%u, which LocalSizeId names",
                    (unsigned)reader->words[place]);
            }
        }
    }
}

/* A cycle has its types read ahead of their turn, which must not hide a fault in their order. */
static void expect_earlier_parts(spr_reader *reader, const spr_encoded *encoded)
{
    for (uint32_t at = encoded->next; at < encoded->end; at++) {
        uint32_t id = reader->words[at];
        if (takes_type_at(encoded->opcode, at - encoded->next) &&
            spr_definition_place(reader, id, encoded->at) > encoded->at &&
            spr_map_get(&reader->forward_pointers, id) - 1 >= encoded->at) {
            spr_read_fail(reader, encoded->at, "uses %%%u before its definition", (unsigned)id);
        }
    }
}

static void push_type_operands(spr_reader *reader, spr_encoded *encoded)
{
    sprig_context *context = reader->context;
    uint32_t base = reader->stack.count;
    if (reader->forward_pointers.count > 0) {
        expect_earlier_parts(reader, encoded);
    }
    spr_push_global_operands(reader, encoded);
    for (uint32_t index = 0; base + index < reader->stack.count; index++) {
        spr_ref *operand = &reader->stack.items[base + index];
        if (!is_sound_operand(context, encoded->opcode, index, *operand)) {
            spr_read_fail(reader, encoded->at, "cannot have %s as operand %u",
                          spr_quote(context, *operand), (unsigned)index);
        }
        spr_ref plain = reader->options.is_for_mlir ? plain_size(context, *operand) : *operand;
        reader->may_merge_types |= plain != *operand;
        *operand = plain;
    }
}

spr_type spr_read_type(spr_reader *reader, spr_encoded *encoded)
{
    sprig_context *context = reader->context;
    uint32_t base = reader->stack.count;
    if (encoded->opcode == SPR_OP_TypeStruct &&
        !spr_entry_for_id(reader, &reader->open_structs, encoded->id, encoded->at)) {
        spr_set_entry_for_id(reader, &reader->open_structs, encoded->id, encoded->at,
                             STRUCT_IS_OPEN);
    }
    push_type_operands(reader, encoded);
    /* A cycle may have led back to this very type, and made it. */
    spr_type type = spr_known_ref(reader, encoded->id, encoded->at);
    if (!type) {
        spr_node attributes = type_attributes(reader, encoded, reader->stack.count - base);
        type = spr_entry_for_id(reader, &reader->open_structs, encoded->id, encoded->at);
        if (type > STRUCT_IS_OPEN) {
            spr_recursive_struct_fill(context, type, attributes, spr_pushed_from(reader, base));
        } else {
            type = keep_apart(
                reader, encoded,
                spr_node_make(context, encoded->opcode, attributes, spr_pushed_from(reader, base)));
        }
        spr_declare_node(reader, encoded, type);
    }
    reader->stack.count = base;
    check_forward_pointer(reader, encoded, type);
    if (!reader->has_workgroup_matrix && spr_is_workgroup_matrix(context, type)) {
        expect_workgroup_size(reader, encoded->at);
    }
    if (!spr_type_may_repeat(encoded->opcode)) {
        spr_keep_notes_as_ops(reader, encoded->id, encoded->at, type);
    }
    return type;
}
