/* Types as a host sees them in memory. */
#include "analysis/layout.h"
#include "api/reflect/reflector.h"
#include "spelling/spell.h"

enum {
    LONGEST_SHAPE_NAME = 200
};

static const sprig_shape *shape_of(spr_reflector *reflector, spr_type type,
                                   spr_matrix_layout matrix);

static uint64_t padded(uint64_t size, uint32_t alignment)
{
    return alignment ? (size + alignment - 1) / alignment * alignment : size;
}

static uint64_t end_of_run(uint64_t start, uint64_t count, uint64_t stride)
{
    uint64_t size = 0;
    bool is_huge = __builtin_mul_overflow(count, stride, &size) || size > SPR_HUGE_SIZE;
    return is_huge || start + size > SPR_HUGE_SIZE ? SPR_HUGE_SIZE : start + size;
}

static void describe_sequence(sprig_shape *shape, const sprig_shape *element, uint64_t stride)
{
    shape->element = element;
    shape->alignment = element->alignment;
    shape->stride = stride ? stride : padded(element->size, element->alignment);
    shape->size = shape->count ? end_of_run(element->size, shape->count - 1, shape->stride) : 0;
}

/* With `is_row_major`, it is the column of such a matrix, and so its lanes lie apart. */
static void describe_vector(spr_reflector *reflector, sprig_shape *shape, spr_matrix_layout matrix)
{
    spr_type lane = spr_type_element(reflector->context, shape->type.id, 0);
    shape->kind = SPRIG_SHAPE_VECTOR;
    describe_sequence(shape, spr_reflect_shape(reflector, lane),
                      matrix.is_row_major ? matrix.stride : 0);
    shape->alignment *= shape->count == 3 ? 4 : shape->count <= 16 ? (uint32_t)shape->count : 1;
}

static void describe_matrix(spr_reflector *reflector, sprig_shape *shape, spr_matrix_layout matrix)
{
    spr_type type = spr_type_element(reflector->context, shape->type.id, 0);
    const sprig_shape *column =
        shape_of(reflector, type, matrix.is_row_major ? matrix : (spr_matrix_layout){0});
    shape->kind = SPRIG_SHAPE_MATRIX;
    shape->is_row_major = matrix.is_row_major && column->element;
    describe_sequence(shape, column, shape->is_row_major ? column->element->size : matrix.stride);
}

static void describe_array(spr_reflector *reflector, sprig_shape *shape, spr_matrix_layout matrix)
{
    const sprig_context *context = reflector->context;
    spr_type type = shape->type.id;
    spr_ref length = spr_node_operand(context, type, 1);
    uint32_t stride = 0;
    spr_decoration_word(context, spr_node_link(context, type), SPR_Decoration_ArrayStride, &stride);
    shape->kind = SPRIG_SHAPE_ARRAY;
    shape->is_specialized = length && !spr_constant_of(context, length);
    shape->count = spr_default_integer(context, length);
    describe_sequence(shape, shape_of(reflector, spr_type_element(context, type, 0), matrix),
                      stride);
}

static void describe_struct(spr_reflector *reflector, sprig_shape *shape)
{
    sprig_context *context = reflector->context;
    spr_type type = shape->type.id;
    spr_refs types = spr_node_operands(context, type);
    sprig_member *members = spr_pool_zeroed(context->pool, types.count, sizeof *members);
    bool is_packed =
        spr_has_decoration(context, spr_node_link(context, type), SPR_Decoration_CPacked);
    bool has_offsets = false;
    uint64_t end = 0;
    for (uint32_t index = 0; index < types.count; index++) {
        spr_node attributes = spr_struct_member_attributes(context, type, index);
        const sprig_shape *part =
            shape_of(reflector, types.items[index], spr_member_matrix_layout(context, type, index));
        uint32_t alignment = is_packed ? 1 : part->alignment;
        uint32_t declared = spr_word_or_absent(context, attributes, SPR_Decoration_Offset);
        has_offsets |= declared != SPRIG_ABSENT;
        members[index] = (sprig_member){
            spr_string_text(context, spr_dictionary_get(context, attributes, SPR_KEY_NAME)).bytes,
            part,
            declared != SPRIG_ABSENT ? declared : padded(end, alignment),
            spr_word_or_absent(context, attributes, SPR_Decoration_BuiltIn),
            spr_word_or_absent(context, attributes, SPR_Decoration_Location),
        };
        end = end_of_run(members[index].offset, 1,
                         has_offsets ? part->size : padded(part->size, part->alignment));
        shape->size = end > shape->size ? end : shape->size;
        shape->alignment = alignment > shape->alignment ? alignment : shape->alignment;
    }
    shape->size = has_offsets ? shape->size : padded(shape->size, shape->alignment);
    shape->kind = SPRIG_SHAPE_STRUCT;
    shape->count = types.count;
    shape->members = members;
    shape->struct_index = reflector->structs.count;
    SPR_PUSH(context->pool, &reflector->structs, shape);
}

static void describe_leaf(const spr_reflector *reflector, sprig_shape *shape)
{
    const sprig_context *context = reflector->context;
    spr_type type = shape->type.id;
    unsigned kind = spr_kind_of(context, type);
    uint32_t bytes = (spr_type_width(context, type) + 7) / 8;
    if (spr_type_is_pointer(context, type)) {
        spr_ref addressing = spr_operand(context, reflector->module, SPR_MODULE_ADDRESSING);
        shape->kind = SPRIG_SHAPE_POINTER;
        bytes = addressing == SPR_LITERAL(SPR_AddressingModel_Physical32) ? 4 : 8;
    } else if (kind == SPR_OP_TypeInt) {
        bool is_signed = spr_type_signedness(context, type) == SPR_SIGNED;
        shape->kind = is_signed ? SPRIG_SHAPE_SIGNED : SPRIG_SHAPE_UNSIGNED;
    } else if (spr_type_is_scalar(context, type)) {
        shape->kind = kind == SPR_OP_TypeBool ? SPRIG_SHAPE_BOOL : SPRIG_SHAPE_FLOAT;
    }
    shape->size = shape->alignment = shape->kind == SPRIG_SHAPE_OPAQUE ? 0 : bytes;
}

/* As in C, the outermost array's length comes first. */
static void put_array_name(spr_buffer *name, const sprig_shape *shape)
{
    const sprig_shape *base = shape;
    while (base->kind == SPRIG_SHAPE_ARRAY) {
        base = base->element;
    }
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

static const sprig_shape *shape_of(spr_reflector *reflector, spr_type type,
                                   spr_matrix_layout matrix)
{
    sprig_context *context = reflector->context;
    unsigned kind = spr_kind_of(context, type);
    uint64_t key =
        spr_pair(type, kind == SPR_OP_TypeStruct ? 0 : matrix.stride << 1 | matrix.is_row_major);
    uint32_t place = spr_map_get(&reflector->shape_places, key);
    if (place) {
        return reflector->shapes.items[place - 1];
    }
    /* Entered first, and with no parts, in case it holds itself. */
    sprig_shape *stub = spr_pool_take(context->pool, sizeof *stub);
    *stub = (sprig_shape){.type = {type}, .name = "?", .index = reflector->shapes.count};
    SPR_PUSH(reflector->pool, &reflector->shapes, stub);
    place = *spr_map_slot(reflector->pool, &reflector->shape_places, key) = reflector->shapes.count;

    sprig_shape *shape = spr_pool_copy(context->pool, stub, sizeof *stub);
    if (kind == SPR_OP_TypeVector || kind == SPR_OP_TypeMatrix) {
        shape->count = spr_type_element_count(context, type);
        (kind == SPR_OP_TypeVector ? describe_vector : describe_matrix)(reflector, shape, matrix);
    } else if (spr_is_array_type(context, type)) {
        describe_array(reflector, shape, matrix);
    } else if (kind == SPR_OP_TypeStruct) {
        describe_struct(reflector, shape);
    } else {
        describe_leaf(reflector, shape);
    }
    shape->name = type ? name_of_shape(reflector, shape) : "untyped";
    reflector->shapes.items[place - 1] = shape;
    return shape;
}

const sprig_shape *spr_reflect_shape(spr_reflector *reflector, spr_type type)
{
    return shape_of(reflector, type, (spr_matrix_layout){0});
}
