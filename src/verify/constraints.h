/* Constraints: what a signature asks of one operand or result, in one word.
 *
 * A type's class has one bit for its element, one for its shape and at most one for its width. A
 * constraint holds the class bits that it excludes, so `|` joins demands and one AND tests them
 * all. */
#ifndef SPRIG_VERIFY_CONSTRAINTS_H
#define SPRIG_VERIFY_CONSTRAINTS_H

#include "support/text.h"

enum {
    CLASS_BOOL = 1 << 0,
    CLASS_INT = 1 << 1,
    CLASS_FLOAT = 1 << 2,
    CLASS_ENCODED_FLOAT = 1 << 3, /* bf16 and the 8-bit floats. */
    CLASS_POINTER = 1 << 4,
    CLASS_IMAGE = 1 << 5,
    CLASS_SAMPLED_IMAGE = 1 << 6,
    CLASS_STRUCT = 1 << 7,
    CLASS_ARRAY = 1 << 8,
    CLASS_OPAQUE = 1 << 9,
    CLASS_NOTHING = 1 << 10, /* Void, or the type of what is no value. */
    CLASS_FOREIGN = 1 << 11,
    CLASS_ELEMENTS = (1 << 12) - 1,

    CLASS_SCALAR = 1 << 12, /* Also the shape of all that is not made of numbers. */
    CLASS_VECTOR2 = 1 << 13,
    CLASS_VECTOR3 = 1 << 14,
    CLASS_VECTOR4 = 1 << 15,
    CLASS_VECTOR8 = 1 << 16,
    CLASS_VECTOR16 = 1 << 17,
    CLASS_ODD_VECTOR = 1 << 18,
    CLASS_MATRIX = 1 << 19,
    CLASS_COOPERATIVE_MATRIX = 1 << 20,
    CLASS_COOPERATIVE_VECTOR = 1 << 21,
    CLASS_SHORT_VECTORS = CLASS_VECTOR2 | CLASS_VECTOR3 | CLASS_VECTOR4,
    CLASS_VECTORS = CLASS_SHORT_VECTORS | CLASS_VECTOR8 | CLASS_VECTOR16 | CLASS_ODD_VECTOR,
    CLASS_SHAPES = (1 << 22) - CLASS_SCALAR,

    CLASS_8_BITS = 1 << 22,
    CLASS_16_BITS = 1 << 23,
    CLASS_32_BITS = 1 << 24,
    CLASS_64_BITS = 1 << 25,
    CLASS_ODD_WIDTH = 1 << 26,
    CLASS_WIDTHS = (1 << 27) - CLASS_8_BITS,

    CLASS_SIGNED = 1 << 27,
};

/** The storage classes that a pointer may have; the sets are in constraints.c. */
typedef enum spr_storage_set {
    STORAGE_ANY,
    STORAGE_FUNCTION,
    STORAGE_INPUT,
    STORAGE_IMAGE,
    STORAGE_GENERIC,
    STORAGE_GLOBAL,
    STORAGE_SPECIFIC,
    STORAGE_WRITABLE,
    STORAGE_READABLE,
    STORAGE_SHARED,
    STORAGE_BUFFER,
    STORAGE_PAYLOAD,
    STORAGE_CALLABLE,
    STORAGE_TASK,
    STORAGE_HIT_OBJECT,
    STORAGE_RAW,
    STORAGE_VECTORS,
    STORAGE_MATRICES,
    STORAGE_SET_COUNT,
} spr_storage_set;

typedef uint64_t spr_constraint;

#define T_ELEMENT(classes) ((spr_constraint)(CLASS_ELEMENTS & ~(classes)))
#define T_SHAPE(classes) ((spr_constraint)(CLASS_SHAPES & ~(classes)))
#define T_WIDTH(classes) ((spr_constraint)(CLASS_WIDTHS & ~(classes)))

/* Elements. Alone, each allows any shape. */
#define T_VALUE ((spr_constraint)(CLASS_NOTHING | CLASS_FOREIGN))
#define T_VOID T_ELEMENT(CLASS_NOTHING)
#define T_BOOL T_ELEMENT(CLASS_BOOL)
#define T_INT T_ELEMENT(CLASS_INT)
#define T_UINT (T_INT | CLASS_SIGNED)
#define T_FLOAT T_ELEMENT(CLASS_FLOAT)
#define T_ANY_FLOAT T_ELEMENT(CLASS_FLOAT | CLASS_ENCODED_FLOAT)
#define T_NUMBER T_ELEMENT(CLASS_INT | CLASS_FLOAT)
#define T_ANY_NUMBER T_ELEMENT(CLASS_INT | CLASS_FLOAT | CLASS_ENCODED_FLOAT)
#define T_NUMBER_OR_BOOL T_ELEMENT(CLASS_INT | CLASS_FLOAT | CLASS_BOOL)
#define T_POINTER (T_ELEMENT(CLASS_POINTER) | T_SCALAR)
#define T_IMAGE T_ELEMENT(CLASS_IMAGE)
#define T_SAMPLED_IMAGE T_ELEMENT(CLASS_SAMPLED_IMAGE)
#define T_STRUCT T_ELEMENT(CLASS_STRUCT)

/* Shapes. */
#define T_SCALAR T_SHAPE(CLASS_SCALAR)
#define T_VECTOR T_SHAPE(CLASS_VECTORS)
#define T_VECTOR2 T_SHAPE(CLASS_VECTOR2)
#define T_VECTOR3 T_SHAPE(CLASS_VECTOR3)
#define T_VECTOR4 T_SHAPE(CLASS_VECTOR4)
#define T_LANES T_SHAPE(CLASS_SCALAR | CLASS_VECTORS)
#define T_FEW_LANES T_SHAPE(CLASS_SCALAR | CLASS_SHORT_VECTORS)
#define T_MATRIX T_SHAPE(CLASS_MATRIX)
#define T_COOPERATIVE T_SHAPE(CLASS_COOPERATIVE_MATRIX)
#define T_NO_MATRIX ((spr_constraint)(CLASS_MATRIX | CLASS_COOPERATIVE_MATRIX))
#define T_ELEMENTWISE ((spr_constraint)CLASS_MATRIX) /* Scalars, vectors and cooperative types. */

/* Widths, and common wholes. */
#define T_16 T_WIDTH(CLASS_16_BITS)
#define T_32 T_WIDTH(CLASS_32_BITS)
#define T_64 T_WIDTH(CLASS_64_BITS)
#define T_I1 (T_BOOL | T_SCALAR)
#define T_INDEX (T_INT | T_SCALAR)
#define T_I32 (T_INDEX | T_32)
#define T_U32 (T_UINT | T_SCALAR | T_32)
#define T_F32 (T_FLOAT | T_SCALAR | T_32)
#define T_BOOLS (T_BOOL | T_LANES)
#define T_INTS (T_INT | T_LANES)
#define T_FLOATS (T_FLOAT | T_LANES)
#define T_NUMBERS (T_NUMBER | T_LANES)

#define T_STORAGE(set) ((spr_constraint)STORAGE_##set << 59)
#define T_STORAGE_OF(constraint) ((spr_storage_set)((constraint) >> 59))

/* Relations, which are to the result unless T_OF names an operand by its place in the op. */
#define T_OF(operand) ((spr_constraint)((operand) + 1) << 32)
#define T_RELATIVE_OF(constraint) ((uint32_t)((constraint) >> 32 & 15) - 1)
#define T_SAME_SHAPE (UINT64_C(1) << 36)
#define T_SAME_WIDTH (UINT64_C(1) << 37)
#define T_SAME_ELEMENT (UINT64_C(1) << 38)
#define T_SAME_SIZE (T_SAME_SHAPE | T_SAME_WIDTH)
#define T_SAME (T_SAME_SHAPE | T_SAME_ELEMENT)

#define T_CONSTANT (UINT64_C(1) << 39)
/** A pointer, to whose pointee the rest of the constraint applies if it is typed. */
#define T_POINTS_TO (UINT64_C(1) << 40)
#define T_TYPE (UINT64_C(1) << 41) /* The operand is itself the type. */
#define T_ID (UINT64_C(1) << 42)   /* Any id at all. */
#define T_REPEATS (UINT64_C(1) << 43)
/** As wide as the module's pointers. */
#define T_SIZE_WIDE (UINT64_C(1) << 44)
#define T_SIZE (T_INDEX | T_SIZE_WIDE)
/** MLIR lets text have a signed integer here. */
#define T_UNSIGNED_IN_BINARY (UINT64_C(1) << 45)
/** With T_POINTS_TO: an untyped pointer will not do. */
#define T_TYPED (UINT64_C(1) << 46)
/** In a binary, a whole global variable. */
#define T_VARIABLE (UINT64_C(1) << 47)
#define T_IS(name) ((spr_constraint)SPR_OP_Type##name << 48)
#define T_KIND_OF(constraint) ((unsigned)((constraint) >> 48 & 0x7FF))

#endif
