/* Questions about operands that both the op rules and the module rules ask. */
#ifndef SPRIG_VERIFY_OPERANDS_H
#define SPRIG_VERIFY_OPERANDS_H

#include "ir/constant.h"
#include "ir/op.h"

/** What the specification calls a constant instruction: specialized or not, but no OpUndef. */
static inline bool spr_is_constant_instruction(const sprig_context *context, spr_ref operand)
{
    return spr_is_constant_operand(context, operand) &&
           spr_kind_of(context, operand) != SPR_NODE_UNDEFINED;
}

/** The value of a constant integer; 0 if it is known only after specialization, or is none. */
static inline uint64_t spr_known_count(const sprig_context *context, spr_ref operand)
{
    uint64_t count = 0;
    return spr_constant_integer(context, operand, &count) ? count : 0;
}

/** For counts in which 0 stands for one that is not known yet. */
static inline bool spr_counts_may_agree(uint64_t left, uint64_t right)
{
    return left == right || !left || !right;
}

/** The components of either kind of vector, 0 if they are not known yet, and 1 for other types. */
static inline uint64_t spr_lanes_of(const sprig_context *context, spr_type type)
{
    return spr_kind_of(context, type) == SPR_OP_TypeVectorIdEXT
               ? spr_type_element_count(context, type)
               : spr_type_lane_count(context, type);
}

/** The number type in a vector, matrix or cooperative type; any other type itself. */
spr_type spr_component_of(const sprig_context *context, spr_type type);

/** The bits of a scalar, or of a component of either kind of vector; 0 for other types. */
static inline uint32_t spr_lane_width(const sprig_context *context, spr_type type)
{
    bool has_id_length = spr_kind_of(context, type) == SPR_OP_TypeVectorIdEXT;
    return spr_type_width(context, has_id_length ? spr_type_element(context, type, 0) : type);
}

/** How many operands follow a MemoryAccess mask. */
static inline uint32_t spr_memory_access_parameters(uint32_t mask)
{
    const uint32_t bare = SPR_MemoryAccess_Volatile | SPR_MemoryAccess_Nontemporal |
                          SPR_MemoryAccess_NonPrivatePointer;
    return spr_count_bits(mask & ~bare);
}

/** `spr_known_count` of an operand of a type. */
static inline uint64_t spr_type_count(const sprig_context *context, spr_type type, uint32_t index)
{
    return spr_known_count(context, spr_node_operand(context, type, index));
}

/** The size of a shaped tensor along one axis; 0 if it is not known yet. */
static inline uint64_t spr_tensor_extent(const sprig_context *context, spr_type type, uint32_t axis)
{
    spr_node shape = spr_constant_of(context, spr_node_operand(context, type, SPR_TENSOR_SHAPE));
    return spr_type_count(context, shape, axis);
}

static inline bool spr_is_graph_interface_type(const sprig_context *context, spr_type type)
{
    spr_type one = spr_is_array_type(context, type) ? spr_type_element(context, type, 0) : type;
    return spr_kind_of(context, one) == SPR_OP_TypeTensorARM;
}

#endif
