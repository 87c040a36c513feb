/* Constants, which are nodes with a type. */
#ifndef SPRIG_IR_CONSTANT_H
#define SPRIG_IR_CONSTANT_H

#include "ir/type.h"

static inline uint64_t spr_width_mask(uint32_t width)
{
    return width >= 64 ? UINT64_MAX : (UINT64_C(1) << width) - 1;
}

/** `bits` is zero-extended from `width`. */
static inline int64_t spr_sign_extend(uint64_t bits, uint32_t width)
{
    uint64_t sign = (spr_width_mask(width) >> 1) + 1;
    return (int64_t)((bits ^ sign) - sign);
}

/** A bool, integer or float of at most 64 bits. Bits past the type's width are dropped. */
spr_node spr_number(sprig_context *context, spr_type type, uint64_t bits);
/** The same for a few dozen at once, which is faster in a context too large for the cache. */
void spr_numbers(sprig_context *context, spr_type type, const uint64_t *bits, uint32_t count,
                 spr_node *numbers);

static inline spr_node spr_i32(sprig_context *context, uint32_t value)
{
    return spr_node_of_bits(context, SPR_NODE_NUMBER, SPR_TYPE_I32, value);
}

/** `numbers` holds every element, or one for all. */
spr_node spr_dense(sprig_context *context, spr_type type, spr_refs numbers);

/** `number` itself if `type` is its own, and otherwise a vector with it in every lane. */
static inline spr_node spr_splat_number(sprig_context *context, spr_type type, spr_node number)
{
    return spr_node_link(context, number) == type ? number
                                                  : spr_dense(context, type, SPR_REFS(number));
}

/** A scalar, or a vector with `bits` in every lane. */
static inline spr_node spr_splat(sprig_context *context, spr_type type, uint64_t bits)
{
    return spr_splat_number(context, type, spr_number(context, spr_type_lane(context, type), bits));
}

/** `type` is 0 in a plain list, and in a constant whose op or parent gives the type. */
static inline spr_node spr_array(sprig_context *context, spr_type type, spr_refs items)
{
    return spr_node_make(context, SPR_NODE_ARRAY, type, items);
}

/**
 * The one node that a flat module has for a composite: a dense one for a vector or cooperative
 * matrix of numbers, and otherwise a list. `parts` are its constituents in a binary, each with its
 * type.
 */
spr_node spr_composite(sprig_context *context, spr_type type, spr_refs parts);

static inline spr_node spr_null(sprig_context *context, spr_type type)
{
    return spr_node_make(context, SPR_NODE_NULL, type, SPR_NO_REFS);
}

/** Numbers for a scalar or a vector of them, and null for any other type. */
static inline spr_node spr_zero(sprig_context *context, spr_type type)
{
    return spr_type_is_scalar(context, spr_type_lane(context, type)) ? spr_splat(context, type, 0)
                                                                     : spr_null(context, type);
}

static inline spr_node spr_undefined(sprig_context *context, spr_type type)
{
    return spr_node_make(context, SPR_NODE_UNDEFINED, type, SPR_NO_REFS);
}

/** Whether there are some, and all are numbers of the type. */
bool spr_are_numbers_of(const sprig_context *context, spr_refs parts, spr_type type);

/** Zero-extended. 0 if `ref` is no number. */
static inline uint64_t spr_number_bits(const sprig_context *context, spr_ref ref)
{
    const spr_node_record *record = spr_node_at(context, ref);
    return record->kind == SPR_NODE_NUMBER ? record->bits : 0;
}

/** Sign-extended from the width of its type. */
int64_t spr_number_signed(const sprig_context *context, spr_node number);

static inline bool spr_is_constant_node(const sprig_context *context, spr_ref ref)
{
    unsigned kind = spr_kind_of(context, ref);
    return kind >= SPR_NODE_NUMBER && kind <= SPR_NODE_UNDEFINED;
}

/**
 * The constant node behind an operand, be it the node itself, the value of a `spirv.Constant`, or a
 * named constant's symbol or `referenceof`. 0 for all else, specialization constants included.
 */
spr_node spr_constant_of(const sprig_context *context, spr_ref operand);

/** Whether `operand` is a constant integer, a null one included; if so, sets `*bits`. */
bool spr_constant_integer(const sprig_context *context, spr_ref operand, uint64_t *bits);

/** Whether the operand is fixed before the module runs: a constant, specialized or not. */
bool spr_is_constant_operand(const sprig_context *context, spr_ref operand);

/** How many composites deep the first parts of a constant, or of a type, go. */
unsigned spr_composite_depth(const sprig_context *context, spr_ref ref);

#endif
