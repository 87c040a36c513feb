/* What the optimizer may do with values of a type. */
#include "optimize/optimizer.h"

/* A summary has the spr_type_fact bits, and above them the count of leaves, which is never 0. */
enum {
    LEAF_SHIFT = 8,
    MOST_LEAVES = 1 << 16,
};

bool spr_marks_volatile(const sprig_context *context, spr_node attributes)
{
    return attributes && (spr_dictionary_get(context, attributes, SPR_DECORATION_KEY(Volatile)) ||
                          spr_dictionary_get(context, attributes, SPR_DECORATION_KEY(Coherent)));
}

static bool has_arithmetic(const spr_optimizer *optimizer, spr_type number)
{
    const sprig_context *context = optimizer->context;
    uint32_t width = spr_type_width(context, number);
    if (spr_kind_of(context, number) == SPR_OP_TypeInt) {
        return width >= 32 ||
               spr_has_capability(&optimizer->features,
                                  width == 8 ? SPR_Capability_Int8 : SPR_Capability_Int16);
    }
    return width >= 32 || spr_node_operands(context, number).count > 1 ||
           spr_has_capability(&optimizer->features, SPR_Capability_Float16);
}

static unsigned facts_of_leaf(const spr_optimizer *optimizer, spr_type type)
{
    const sprig_context *context = optimizer->context;
    switch (spr_kind_of(context, type)) {
    case SPR_OP_TypeBool:
        return 0;
    case SPR_OP_TypeInt:
    case SPR_OP_TypeFloat:
        return has_arithmetic(optimizer, type) ? 0 : SPR_HOLDS_STORAGE_ONLY;
    case SPR_OP_TypePointer:
    case SPR_OP_TypeUntypedPointerKHR: {
        uint32_t addressing = spr_literal_value(
            context, spr_operand(context, optimizer->module, SPR_MODULE_ADDRESSING));
        bool is_physical =
            addressing == SPR_AddressingModel_Physical32 ||
            addressing == SPR_AddressingModel_Physical64 ||
            spr_type_storage_class(context, type) == SPR_StorageClass_PhysicalStorageBuffer;
        return is_physical ? SPR_HOLDS_ADDRESS : SPR_HOLDS_LOGICAL_POINTER;
    }
    case SPR_OP_TypeCooperativeMatrixKHR:
    case SPR_OP_TypeCooperativeMatrixNV:
        return SPR_HOLDS_COOPERATIVE;
    case SPR_OP_TypeVectorIdEXT: {
        spr_type lane = spr_type_element(context, type, 0);
        return SPR_HOLDS_COOPERATIVE |
               (lane == SPR_TYPE_BOOL || has_arithmetic(optimizer, lane) ? 0
                                                                         : SPR_HOLDS_STORAGE_ONLY);
    }
    default:
        return SPR_HOLDS_HANDLE;
    }
}

static unsigned facts_of_member(const sprig_context *context, spr_type type, uint32_t index)
{
    spr_node attributes = spr_struct_member_attributes(context, type, index);
    bool is_invariant = spr_dictionary_get(context, attributes, SPR_DECORATION_KEY(Invariant));
    return (spr_marks_volatile(context, attributes) ? SPR_HOLDS_VOLATILE : 0) |
           (is_invariant ? SPR_HOLDS_INVARIANT : 0);
}

static spr_recursive_function summarize_parts;

static uint32_t summarize_type(spr_optimizer *optimizer, spr_type type)
{
    uint32_t summary = spr_sparse_get(&optimizer->type_facts, spr_index(type));
    return summary ? summary
                   : spr_recurse(&optimizer->type_recursion, optimizer->pool, summarize_parts,
                                 optimizer, type, 0);
}

static uint32_t summarize_parts(void *user, spr_type type, uint32_t unused)
{
    (void)unused;
    spr_optimizer *optimizer = user;
    const sprig_context *context = optimizer->context;
    uint32_t summary = 0;
    unsigned kind = spr_kind_of(context, type);
    uint64_t leaves = 0;
    if (kind == SPR_OP_TypeStruct) {
        for (uint32_t index = 0; index < spr_node_operands(context, type).count; index++) {
            uint32_t member = summarize_type(optimizer, spr_node_operand(context, type, index));
            summary |= member | facts_of_member(context, type, index);
            leaves += member >> LEAF_SHIFT;
        }
    } else if (kind == SPR_OP_TypeVector || kind == SPR_OP_TypeMatrix ||
               spr_is_array_type(context, type)) {
        summary = summarize_type(optimizer, spr_node_operand(context, type, 0));
        leaves = kind == SPR_OP_TypeVector ? 1 : spr_type_element_count(context, type);
        leaves = leaves > MOST_LEAVES ? leaves : leaves * (summary >> LEAF_SHIFT);
    } else {
        summary = facts_of_leaf(optimizer, type);
    }
    leaves = leaves > MOST_LEAVES ? MOST_LEAVES : leaves + !leaves;
    summary = summary % (1 << LEAF_SHIFT) | (uint32_t)leaves << LEAF_SHIFT;
    spr_sparse_set(optimizer->pool, &optimizer->type_facts, spr_index(type), summary);
    return summary;
}

bool spr_type_holds(spr_optimizer *optimizer, spr_type type, unsigned facts)
{
    return summarize_type(optimizer, type) & facts;
}

uint32_t spr_type_leaf_count(spr_optimizer *optimizer, spr_type type)
{
    return summarize_type(optimizer, type) >> LEAF_SHIFT;
}
