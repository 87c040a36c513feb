/* Writes composite constants whose parts are all equal as one part, replicated. */
#include "passes/passes.h"

#include "ir/traverse.h"

static bool are_all_equal(spr_refs items)
{
    for (uint32_t index = 1; index < items.count; index++) {
        if (items.items[index] != items.items[0]) {
            return false;
        }
    }
    return items.count > 0;
}

static bool has_parts_of_one_type(const sprig_context *context, spr_type type)
{
    return spr_kind_of(context, type) != SPR_OP_TypeStruct ||
           are_all_equal(spr_node_operands(context, type));
}

static bool is_repeated_number(const spr_pass_call *call, spr_node constant)
{
    const sprig_context *context = call->context;
    if (spr_kind_of(context, constant) != SPR_NODE_DENSE ||
        spr_node_operands(context, constant).count != 1) {
        return false;
    }
    spr_words dimensions = {0};
    spr_type_dense_shape(context, spr_node_link(context, constant), call->pool, &dimensions);
    bool is_repeated = false;
    for (uint32_t index = 0; index < dimensions.count; index++) {
        is_repeated |= dimensions.items[index] > 1;
    }
    spr_pool_free(call->pool, dimensions.items);
    return is_repeated;
}

/* The innermost part that, repeated more than once, makes up the constant; or 0. */
static spr_node repeated_part(const spr_pass_call *call, spr_node constant, spr_type type)
{
    const sprig_context *context = call->context;
    bool is_repeated = false;
    while (spr_kind_of(context, constant) == SPR_NODE_ARRAY &&
           has_parts_of_one_type(context, type) &&
           are_all_equal(spr_node_operands(context, constant))) {
        is_repeated |= spr_node_operands(context, constant).count > 1;
        constant = spr_node_operand(context, constant, 0);
        type = spr_type_element(context, type, 0);
    }
    if (is_repeated_number(call, constant)) {
        return spr_node_operand(context, constant, 0);
    }
    return is_repeated && spr_is_node(constant) ? constant : 0;
}

static void replicate_constant(const spr_pass_call *call, spr_op op)
{
    sprig_context *context = call->context;
    spr_refs operands = spr_operands(context, op);
    spr_type type = spr_op_type(context, op);
    if (spr_opcode(context, op) == SPR_OP_SpecConstantComposite) {
        if (operands.count > 1 && are_all_equal(operands)) {
            spr_change_op(context, op, SPR_OP_SpecConstantCompositeReplicateEXT,
                          SPR_REFS(operands.items[0]));
        }
        return;
    }
    /* A cooperative matrix constant has just one constituent as it is. */
    spr_node part = spr_kind_of(context, type) == SPR_OP_TypeCooperativeMatrixKHR
                        ? 0
                        : repeated_part(call, operands.items[0], type);
    if (part) {
        spr_change_op(context, op, SPR_OP_ConstantCompositeReplicateEXT, SPR_REFS(part));
    }
}

/* A module with no `requires` will have its capabilities deduced. */
static bool forbids_replication(const sprig_context *context, spr_op op)
{
    spr_node required = spr_opcode(context, op) == SPR_OP_MODULE
                            ? spr_operand(context, op, SPR_MODULE_REQUIRES)
                            : 0;
    spr_refs capabilities = spr_node_operands(context, spr_record_field(context, required, 1));
    for (uint32_t index = 0; index < capabilities.count; index++) {
        if (capabilities.items[index] == SPR_LITERAL(SPR_Capability_ReplicatedCompositesEXT)) {
            return false;
        }
    }
    return required != 0;
}

bool spr_pass_replicate_constants(const spr_pass_call *call)
{
    const sprig_context *context = call->context;
    if (forbids_replication(context, spr_owner(context, call->op))) {
        return true;
    }
    for (spr_op op = call->op; op;) {
        unsigned opcode = spr_opcode(context, op);
        /* Drivers look for the sizes of a built-in WorkgroupSize in a plain composite. */
        if ((opcode == SPR_OP_Constant || opcode == SPR_OP_SpecConstantComposite) &&
            !spr_attribute(context, op, SPR_DECORATION_KEY(BuiltIn))) {
            replicate_constant(call, op);
        }
        op = forbids_replication(context, op) ? spr_walk_past(context, call->op, op)
                                              : spr_walk_next(context, call->op, op);
    }
    return true;
}
