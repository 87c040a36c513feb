/* Making types and asking about them. Every query takes any reference, and gives 0 or false for one
 * of the wrong kind.
 *
 * Where a type instruction takes the id of a constant, as for an array's length, the node holds the
 * constant or the symbol of a specialization constant. A type's name and decorations are its
 * attributes, and so part of its identity. */
#ifndef SPRIG_IR_TYPE_H
#define SPRIG_IR_TYPE_H

#include "ir/node.h"
#include "support/float.h"

/** `i32`, `si32` and `ui32`. The first and the last are one type in a binary. */
typedef enum spr_signedness {
    SPR_SIGNLESS,
    SPR_SIGNED,
    SPR_UNSIGNED,
} spr_signedness;

/** The operands of an image type. */
typedef enum spr_image_operand {
    SPR_IMAGE_SAMPLED_TYPE,
    SPR_IMAGE_DIM,
    SPR_IMAGE_DEPTH,
    SPR_IMAGE_ARRAYED,
    SPR_IMAGE_MULTISAMPLED,
    SPR_IMAGE_SAMPLED,
    SPR_IMAGE_FORMAT,
    SPR_IMAGE_ACCESS,
} spr_image_operand;

/** The operands of OpTypeTensorARM. */
enum {
    SPR_TENSOR_ELEMENT,
    SPR_TENSOR_RANK,
    SPR_TENSOR_SHAPE,
};

/** The operands of a cooperative matrix type. */
enum {
    SPR_MATRIX_COMPONENT,
    SPR_MATRIX_SCOPE,
    SPR_MATRIX_ROWS,
    SPR_MATRIX_COLUMNS,
    SPR_MATRIX_USE,
};

/** The operands of other types that follow their first. */
enum {
    SPR_INTEGER_SIGNEDNESS = 1,
    SPR_FLOAT_ENCODING = 1,
    SPR_ARRAY_LENGTH = 1,
    SPR_MATRIX_COLUMN_COUNT = 1,
    SPR_POINTER_POINTEE = 1,
};

spr_type spr_integer_type(sprig_context *context, uint32_t width, spr_signedness signedness);
spr_type spr_float_type(sprig_context *context, uint32_t width);
spr_type spr_vector_type(sprig_context *context, spr_type element, uint32_t count);
/** `stride` is 0 for none. */
spr_type spr_array_type(sprig_context *context, spr_type element, uint32_t count, uint32_t stride);
spr_type spr_pointer_type(sprig_context *context, spr_type pointee, uint32_t storage_class);
/** `result` is SPR_TYPE_VOID or 0 for none. */
spr_type spr_function_type(sprig_context *context, spr_type result, spr_refs parameters);
/** One type that stands for a list of results: void, the only type, or an SPR_NODE_RESULTS. */
spr_type spr_results_type(sprig_context *context, spr_refs results);
/** `element`, or a vector of it if `shape` is a vector. */
spr_type spr_type_shaped_like(sprig_context *context, spr_type element, spr_type shape);

static inline bool spr_is_type(const sprig_context *context, spr_ref ref)
{
    unsigned kind = spr_kind_of(context, ref);
    return kind < SPR_NODE_NONE || (kind >= SPR_NODE_TENSOR && kind <= SPR_NODE_FOREIGN_TYPE);
}

static inline uint32_t spr_type_literal(const sprig_context *context, spr_type type, uint32_t index)
{
    return spr_literal_value(context, spr_node_operand(context, type, index));
}

static inline bool spr_type_is_scalar(const sprig_context *context, spr_type type)
{
    unsigned kind = spr_kind_of(context, type);
    return kind == SPR_OP_TypeBool || kind == SPR_OP_TypeInt || kind == SPR_OP_TypeFloat;
}

static inline bool spr_type_is_pointer(const sprig_context *context, spr_type type)
{
    unsigned kind = spr_kind_of(context, type);
    return kind == SPR_OP_TypePointer || kind == SPR_OP_TypeUntypedPointerKHR;
}

static inline bool spr_is_array_type(const sprig_context *context, spr_type type)
{
    unsigned kind = spr_kind_of(context, type);
    return kind == SPR_OP_TypeArray || kind == SPR_OP_TypeRuntimeArray;
}

/** Whether a binary may declare such a type twice. Only those have names and decorations of their
 * own. */
static inline bool spr_type_may_repeat(unsigned opcode)
{
    return opcode == SPR_OP_TypeStruct || opcode == SPR_OP_TypeArray ||
           opcode == SPR_OP_TypeRuntimeArray || opcode == SPR_OP_TypeNodePayloadArrayAMDX ||
           opcode == SPR_OP_TypePointer || opcode == SPR_OP_TypeUntypedPointerKHR;
}

static inline spr_type spr_without_arrays(const sprig_context *context, spr_type type)
{
    while (spr_is_array_type(context, type)) {
        type = spr_node_operand(context, type, 0);
    }
    return type;
}

static inline uint32_t spr_type_storage_class(const sprig_context *context, spr_type pointer)
{
    return spr_type_literal(context, pointer, 0);
}

static inline spr_type spr_type_pointee(const sprig_context *context, spr_type type)
{
    bool is_typed_pointer = spr_kind_of(context, type) == SPR_OP_TypePointer;
    return is_typed_pointer ? spr_node_operand(context, type, 1) : 0;
}

/** The element of a vector, or `type` itself. */
static inline spr_type spr_type_lane(const sprig_context *context, spr_type type)
{
    const spr_node_record *record = spr_node_at(context, type);
    return record->kind == SPR_OP_TypeVector ? record->operands[0] : type;
}

/** The length of a vector, or 1. */
static inline uint32_t spr_type_lane_count(const sprig_context *context, spr_type type)
{
    return spr_kind_of(context, type) == SPR_OP_TypeVector ? spr_type_literal(context, type, 1) : 1;
}

/** The bits of a scalar or of a vector's element; 1 for a bool. */
uint32_t spr_type_width(const sprig_context *context, spr_type type);
/** Of an integer or of a vector's element. */
spr_signedness spr_type_signedness(const sprig_context *context, spr_type type);
/** Returns false if `type` is no float of a known format. */
bool spr_type_float_format(const sprig_context *context, spr_type type, spr_float_format *format);

/** The type of a composite's part. Only a struct looks at `index`. */
spr_type spr_type_element(const sprig_context *context, spr_type type, uint64_t index);
/** How many parts a composite has; 0 also if that is known only at run time or specialization. */
uint64_t spr_type_element_count(const sprig_context *context, spr_type type);

/** The result types: none for void. Valid as long as the context. */
spr_refs spr_function_type_results(const sprig_context *context, spr_type function);

static inline spr_refs spr_function_type_parameters(const sprig_context *context, spr_type function)
{
    return spr_refs_after(spr_node_operands(context, function), 1);
}

/** For each member, the dictionary with its name and decorations, or 0. Empty if none has any. */
spr_refs spr_struct_member_list(const sprig_context *context, spr_type type);

static inline spr_node spr_struct_member_attributes(const sprig_context *context, spr_type type,
                                                    uint32_t index)
{
    return spr_refs_at(spr_struct_member_list(context, type), index);
}

/** `attributes` with one dictionary, or 0, for each member. */
spr_node spr_struct_attributes(sprig_context *context, spr_node attributes, spr_refs members);

/**
 * Appends the dimensions of a type that `dense<...>` can have, and returns its element type.
 * Returns 0 for other types and for dimensions that are not known.
 */
spr_type spr_type_dense_shape(const sprig_context *context, spr_type type, spr_pool *pool,
                              spr_words *dimensions);

#endif
