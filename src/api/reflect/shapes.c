/* Types as a host sees them in memory. */
#include "api/reflect/reflector.h"
#include "spelling/spell.h"

enum {
    LONGEST_SHAPE_NAME = 200,
    BLOCK_PADDING = 16,
};

static const sprig_shape *shape_of(spr_reflector *reflector, spr_type type,
                                   spr_matrix_layout matrix);

static void describe_sequence(spr_reflector *reflector, sprig_shape *shape,
                              spr_matrix_layout matrix)
{
    const sprig_context *context = reflector->context;
    spr_type type = shape->type.id;
    unsigned kind = spr_kind_of(context, type);
    spr_ref length = spr_is_array_type(context, type) ? spr_node_operand(context, type, 1) : 0;
    shape->kind = kind == SPR_OP_TypeVector   ? SPRIG_SHAPE_VECTOR
                  : kind == SPR_OP_TypeMatrix ? SPRIG_SHAPE_MATRIX
                                              : SPRIG_SHAPE_ARRAY;
    shape->is_row_major = kind == SPR_OP_TypeMatrix && matrix.is_row_major;
    shape->is_specialized = length && !spr_constant_of(context, length);
    if (spr_is_symbol(length)) {
        shape->count_id =
            spr_word_or_absent(context, spr_attributes(context, length), SPR_Decoration_SpecId);
    }
    shape->count = spr_layout_count(&reflector->layout, type);
    shape->stride = spr_layout_stride(&reflector->layout, type, matrix);
    /* The lanes of a row-major matrix's column lie apart. */
    bool passes_matrix = shape->kind == SPRIG_SHAPE_ARRAY || shape->is_row_major;
    shape->element = shape_of(reflector, spr_type_element(context, type, 0),
                              passes_matrix ? matrix : (spr_matrix_layout){0});
    if (kind == SPR_OP_TypeVector && shape->count) {
        shape->size = (shape->count - 1) * shape->stride + shape->element->size;
    }
    uint64_t padded = shape->size;
    bool is_huge =
        kind != SPR_OP_TypeVector &&
        (shape->is_row_major
             ? spr_multiply_overflows(shape->element->count, shape->element->stride, &padded)
             : spr_multiply_overflows(shape->count, shape->stride, &padded));
    shape->padded_size = is_huge || padded > SPR_HUGE_SIZE ? SPR_HUGE_SIZE : padded;
}

static void pad_struct(spr_reflector *reflector, sprig_shape *shape, sprig_member *members)
{
    const sprig_context *context = reflector->context;
    uint32_t count = (uint32_t)shape->count;
    uint64_t *order = spr_pool_take(reflector->pool, count * sizeof *order);
    bool is_open = false;
    for (uint32_t index = 0; index < count; index++) {
        const sprig_member *member = &members[index];
        uint64_t end = member->offset + member->shape->padded_size;
        shape->padded_size = end > shape->padded_size ? end : shape->padded_size;
        is_open |= spr_kind_of(context, member->shape->type.id) == SPR_OP_TypeRuntimeArray;
        order[index] =
            spr_pair(member->offset < UINT32_MAX ? (uint32_t)member->offset : UINT32_MAX, index);
    }
    spr_node attributes = spr_node_link(context, shape->type.id);
    if (!is_open && (spr_has_decoration(context, attributes, SPR_Decoration_Block) ||
                     spr_has_decoration(context, attributes, SPR_Decoration_BufferBlock))) {
        shape->padded_size =
            (shape->padded_size + BLOCK_PADDING - 1) / BLOCK_PADDING * BLOCK_PADDING;
    }
    spr_sort_keys(order, count);
    for (uint64_t end = shape->padded_size; count-- > 0;) {
        sprig_member *member = &members[(uint32_t)order[count]];
        member->padded_size = end > member->offset ? end - member->offset : 0;
        end = member->offset;
    }
}

static void describe_struct(spr_reflector *reflector, sprig_shape *shape)
{
    sprig_context *context = reflector->context;
    spr_type type = shape->type.id;
    spr_refs types = spr_node_operands(context, type);
    sprig_member *members = spr_pool_zeroed(context->pool, types.count, sizeof *members);
    uint32_t shared = types.count > 0 ? UINT32_MAX : 0;
    for (uint32_t index = 0; index < types.count; index++) {
        spr_node attributes = spr_struct_member_attributes(context, type, index);
        members[index] = (sprig_member){
            spr_string_text(context, spr_dictionary_get(context, attributes, SPR_KEY_NAME)).bytes,
            shape_of(reflector, types.items[index], spr_member_matrix_layout(context, type, index)),
            spr_layout_offset(&reflector->layout, type, index),
            spr_word_or_absent(context, attributes, SPR_Decoration_BuiltIn),
            spr_word_or_absent(context, attributes, SPR_Decoration_Location),
            spr_word_or_absent(context, attributes, SPR_Decoration_Component),
            .decorations = spr_reflect_decorations(reflector, attributes),
        };
        members[index].decorations.xfb_offset = SPRIG_ABSENT;
        shared &= members[index].decorations.qualifiers;
    }
    shape->kind = SPRIG_SHAPE_STRUCT;
    shape->count = types.count;
    shape->members = members;
    shape->struct_index = reflector->structs.count;
    SPR_PUSH(context->pool, &reflector->structs, shape);
    spr_words_push(reflector->pool, &reflector->shared_qualifiers, shared);
    pad_struct(reflector, shape, members);
}

static const sprig_image_shape *describe_image(spr_reflector *reflector, spr_type type)
{
    const sprig_context *context = reflector->context;
    bool has_access = spr_node_operands(context, type).count > SPR_IMAGE_ACCESS;
    sprig_image_shape image = {
        spr_reflect_shape(reflector, spr_node_operand(context, type, SPR_IMAGE_SAMPLED_TYPE)),
        (sprig_Dim)spr_type_literal(context, type, SPR_IMAGE_DIM),
        (sprig_ImageFormat)spr_type_literal(context, type, SPR_IMAGE_FORMAT),
        spr_type_literal(context, type, SPR_IMAGE_DEPTH),
        spr_type_literal(context, type, SPR_IMAGE_SAMPLED),
        has_access ? spr_type_literal(context, type, SPR_IMAGE_ACCESS) : SPRIG_ABSENT,
        spr_type_literal(context, type, SPR_IMAGE_ARRAYED),
        spr_type_literal(context, type, SPR_IMAGE_MULTISAMPLED),
    };
    return spr_pool_copy(context->pool, &image, sizeof image);
}

static const sprig_tensor_shape *describe_tensor(spr_reflector *reflector, spr_type type)
{
    const sprig_context *context = reflector->context;
    spr_defaults *defaults = spr_layout_defaults(&reflector->layout);
    spr_ref rank = spr_node_operand(context, type, 1);
    spr_ref list = spr_node_operand(context, type, 2);
    sprig_tensor_shape tensor = {spr_reflect_shape(reflector, spr_node_operand(context, type, 0)),
                                 rank ? (uint32_t)spr_default_integer(defaults, rank) : 0};
    spr_node constant = spr_constant_of(context, list);
    spr_refs sizes = spr_is_symbol(list) && !constant ? spr_operands(context, list)
                                                      : spr_node_operands(context, constant);
    if (sizes.count > 0 && sizes.count == tensor.rank) {
        uint64_t *dimensions = spr_pool_take(context->pool, sizes.count * sizeof *dimensions);
        for (uint32_t index = 0; index < sizes.count; index++) {
            dimensions[index] = spr_default_integer(defaults, sizes.items[index]);
        }
        tensor.dimensions = dimensions;
    }
    return spr_pool_copy(context->pool, &tensor, sizeof tensor);
}

static void describe_opaque(spr_reflector *reflector, sprig_shape *shape)
{
    const sprig_context *context = reflector->context;
    spr_type type = shape->type.id;
    unsigned kind = spr_kind_of(context, type);
    spr_type image = kind == SPR_OP_TypeSampledImage ? spr_node_operand(context, type, 0) : type;
    shape->size = shape->alignment = 0;
    if (spr_kind_of(context, image) == SPR_OP_TypeImage) {
        shape->image = describe_image(reflector, image);
    } else if (kind == SPR_OP_TypeTensorARM) {
        shape->tensor = describe_tensor(reflector, type);
    }
}

static void describe_leaf(spr_reflector *reflector, sprig_shape *shape)
{
    const sprig_context *context = reflector->context;
    spr_type type = shape->type.id;
    unsigned kind = spr_kind_of(context, type);
    if (spr_type_is_pointer(context, type)) {
        shape->kind = SPRIG_SHAPE_POINTER;
        if (kind == SPR_OP_TypePointer &&
            spr_type_storage_class(context, type) == SPR_StorageClass_PhysicalStorageBuffer) {
            uint32_t stride = 0;
            spr_decoration_word(context, spr_node_link(context, type), SPR_Decoration_ArrayStride,
                                &stride);
            shape->stride = stride;
            SPR_PUSH(reflector->pool, &reflector->references, shape);
        }
    } else if (kind == SPR_OP_TypeInt) {
        bool is_signed = spr_type_signedness(context, type) == SPR_SIGNED;
        shape->kind = is_signed ? SPRIG_SHAPE_SIGNED : SPRIG_SHAPE_UNSIGNED;
    } else if (spr_type_is_scalar(context, type)) {
        shape->kind = kind == SPR_OP_TypeBool ? SPRIG_SHAPE_BOOL : SPRIG_SHAPE_FLOAT;
    } else {
        describe_opaque(reflector, shape);
    }
    shape->padded_size = shape->size;
}

/* As in C, the outermost array's length comes first. */
static void put_array_name(spr_buffer *name, const sprig_shape *shape)
{
    const sprig_shape *base = spr_shape_without_arrays(shape);
    spr_put_format(name, "%.*s", LONGEST_SHAPE_NAME, base->name);
    for (; shape != base && name->length < LONGEST_SHAPE_NAME; shape = shape->element) {
        spr_put_char(name, '[');
        if (shape->count) {
            spr_put_unsigned(name, shape->count);
        }
        spr_put(name, shape->is_specialized ? "?]" : "]");
    }
}

static const char *name_of_shape(spr_reflector *reflector, const sprig_shape *shape)
{
    sprig_context *context = reflector->context;
    spr_type type = shape->type.id;
    spr_buffer name = {.pool = context->pool};
    if (shape->kind == SPRIG_SHAPE_ARRAY) {
        put_array_name(&name, shape);
    } else if (shape->kind == SPRIG_SHAPE_STRUCT) {
        spr_text own = spr_string_text(context, spr_type_debug_name(context, type));
        spr_put_text(&name, own.length ? own : spr_text_of("struct"));
    } else if (shape->kind == SPRIG_SHAPE_POINTER) {
        uint32_t storage = spr_type_storage_class(context, type);
        spr_put_format(&name, "ptr<%s>", spr_enumerant_string(SPR_KIND_StorageClass, storage));
    } else {
        spr_speller speller = {context, &name, .limit = LONGEST_SHAPE_NAME};
        spr_spell_type(&speller, spr_node_with_link(context, type, 0));
    }
    const char *prefix = "!spirv.";
    spr_text text = spr_buffer_text(&name);
    return text.bytes + (spr_text_starts_with(text, prefix) ? strlen(prefix) : 0);
}

/* Replaces the type's stub. */
static uint32_t describe_shape(void *user, spr_type type, uint32_t packed_matrix)
{
    spr_reflector *reflector = user;
    sprig_context *context = reflector->context;
    unsigned kind = spr_kind_of(context, type);
    spr_matrix_layout matrix = spr_unpack_matrix_layout(packed_matrix);
    uint32_t place = spr_map_get(&reflector->shape_places, spr_pair(type, packed_matrix));
    sprig_shape *shape =
        spr_pool_copy(context->pool, reflector->shapes.items[place - 1], sizeof *shape);
    spr_extent extent = spr_layout_extent(&reflector->layout, type, matrix);
    shape->size = extent.size;
    shape->alignment = extent.alignment;
    if (kind == SPR_OP_TypeVector || kind == SPR_OP_TypeMatrix ||
        spr_is_array_type(context, type)) {
        describe_sequence(reflector, shape, matrix);
    } else if (kind == SPR_OP_TypeStruct) {
        describe_struct(reflector, shape);
    } else {
        describe_leaf(reflector, shape);
    }
    shape->name = type ? name_of_shape(reflector, shape) : "untyped";
    reflector->shapes.items[place - 1] = shape;
    return place;
}

static const sprig_shape *shape_of(spr_reflector *reflector, spr_type type,
                                   spr_matrix_layout matrix)
{
    sprig_context *context = reflector->context;
    uint32_t packed =
        spr_kind_of(context, type) == SPR_OP_TypeStruct ? 0 : spr_pack_matrix_layout(matrix);
    uint32_t *slot =
        spr_map_slot(reflector->pool, &reflector->shape_places, spr_pair(type, packed));
    uint32_t place = *slot;
    if (!place) {
        /* Entered first, and with no parts, in case it holds itself. */
        sprig_shape *stub = spr_pool_take(context->pool, sizeof *stub);
        *stub = (sprig_shape){.type = {type},
                              .name = "?",
                              .index = reflector->shapes.count,
                              .count_id = SPRIG_ABSENT};
        SPR_PUSH(reflector->pool, &reflector->shapes, stub);
        *slot = reflector->shapes.count;
        place = spr_recurse(&reflector->recursion, reflector->pool, describe_shape, reflector, type,
                            packed);
    }
    return reflector->shapes.items[place - 1];
}

const sprig_shape *spr_reflect_shape(spr_reflector *reflector, spr_type type)
{
    return shape_of(reflector, type, (spr_matrix_layout){0});
}

/* This waits until the structs that a pointee may hold are whole. */
void spr_reflect_pointees(spr_reflector *reflector)
{
    for (uint32_t index = 0; index < reflector->references.count; index++) {
        sprig_shape *pointer = reflector->references.items[index];
        pointer->pointee =
            spr_reflect_shape(reflector, spr_type_pointee(reflector->context, pointer->type.id));
    }
}
