/* HLSL has arrays of arrays of resources, and Vulkan has arrays of one level. The optimizer's
 * `marks` give the levels of each variable that may be flattened. */
#include "optimize/optimizer.h"

#include "evaluate/evaluate.h"

/* The type of one level with the same elements; 0 if a length is open or they are too many. */
static spr_type flat_array_type(sprig_context *context, spr_type type)
{
    bool is_open = spr_kind_of(context, type) == SPR_OP_TypeRuntimeArray;
    spr_type element = is_open ? spr_type_element(context, type, 0) : type;
    uint64_t count = 1;
    for (; spr_is_array_type(context, element); element = spr_type_element(context, element, 0)) {
        uint64_t length = spr_type_element_count(context, element);
        if (length == 0 || length > INT32_MAX / count) {
            return 0;
        }
        count *= length;
    }
    return is_open ? spr_node_make(context, SPR_OP_TypeRuntimeArray, 0, SPR_REFS(element))
                   : spr_array_type(context, element, (uint32_t)count, 0);
}

static bool mark_nested_array(spr_optimizer *optimizer, spr_op variable)
{
    sprig_context *context = optimizer->context;
    spr_type type = spr_type_pointee(context, spr_op_type(context, variable));
    uint32_t levels = 0;
    for (spr_type level = type; spr_is_array_type(context, level);
         level = spr_type_element(context, level, 0)) {
        levels++;
    }
    bool may_flatten = levels > 1 && flat_array_type(context, type);
    spr_op_map_set(optimizer, &optimizer->marks, variable, may_flatten ? levels : 0);
    return may_flatten;
}

static uint32_t levels_of(const spr_optimizer *optimizer, spr_ref operand)
{
    return spr_is_symbol(operand) ? spr_op_map_get(&optimizer->marks, spr_index(operand)) : 0;
}

/* A variable stays if anything uses it but a chain to one resource. */
static void pin_arrays_of(spr_optimizer *optimizer, spr_op op)
{
    sprig_context *context = optimizer->context;
    spr_refs operands = spr_current_operands(context, op);
    if (spr_opcode(context, op) == SPR_OP_EntryPoint || spr_is_debug_op(optimizer, op)) {
        return;
    }
    for (uint32_t index = 0; index < operands.count; index++) {
        uint32_t levels = levels_of(optimizer, operands.items[index]);
        bool picks_one = spr_is_access_chain(spr_opcode(context, op)) && operands.count > levels;
        for (uint32_t place = 1; picks_one && place <= levels; place++) {
            picks_one = spr_type_width(context, spr_type_of(context, operands.items[place])) == 32;
        }
        if (levels && !picks_one) {
            spr_op_map_set(optimizer, &optimizer->marks, spr_index(operands.items[index]), 0);
        }
    }
}

/* Constant indices give a constant, since any other needs a feature of the device. */
static spr_ref combine_indices(sprig_context *context, spr_op chain, unsigned opcode, spr_ref left,
                               spr_ref right)
{
    spr_type type = spr_type_of(context, left);
    spr_node constant = spr_evaluate(context, opcode, type, SPR_REFS(left, right), NULL);
    if (constant) {
        return constant;
    }
    spr_op index = spr_build_for(context, chain, opcode, type, SPR_REFS(left, right));
    if (spr_is_non_uniform(context, chain)) {
        spr_set_attribute(context, index, SPR_DECORATION_KEY(NonUniform), SPR_UNIT);
    }
    return index;
}

static void flatten_chain(sprig_context *context, spr_op chain, uint32_t levels)
{
    spr_ref variable = spr_operand(context, chain, 0);
    spr_type level = spr_type_pointee(context, spr_type_of(context, variable));
    spr_ref index = spr_operand(context, chain, SPR_CHAIN_FIRST_INDEX);
    for (uint32_t place = 2; place <= levels; place++) {
        level = spr_type_element(context, level, 0);
        spr_node length = spr_i32(context, (uint32_t)spr_type_element_count(context, level));
        index = combine_indices(context, chain, SPR_OP_IMul, index, length);
        index =
            combine_indices(context, chain, SPR_OP_IAdd, index, spr_operand(context, chain, place));
    }
    spr_set_operand(context, chain, levels - 1, variable);
    spr_set_operand(context, chain, levels, index);
    spr_set_operands(context, chain, spr_refs_after(spr_operands(context, chain), levels - 1));
}

void spr_flatten_resource_arrays(spr_optimizer *optimizer)
{
    sprig_context *context = optimizer->context;
    spr_op body = spr_first_child(context, optimizer->module);
    bool has_any = false;
    optimizer->marks.stamp++;
    SPR_FOR_CHILDREN (context, op, body) {
        has_any |= spr_opcode(context, op) == SPR_OP_GLOBAL_VARIABLE &&
                   spr_attribute(context, op, SPR_DECORATION_KEY(Binding)) &&
                   mark_nested_array(optimizer, op);
    }
    if (!has_any) {
        return;
    }
    SPR_FOR_NESTED (context, op, body) {
        pin_arrays_of(optimizer, op);
    }
    SPR_FOR_NESTED (context, op, body) {
        uint32_t levels = levels_of(optimizer, spr_operand(context, op, 0));
        if (levels && spr_is_access_chain(spr_opcode(context, op))) {
            flatten_chain(context, op, levels);
        }
    }
    SPR_FOR_CHILDREN (context, op, body) {
        if (spr_op_map_get(&optimizer->marks, op)) {
            spr_type old = spr_op_type(context, op);
            spr_type type =
                spr_pointer_type(context, flat_array_type(context, spr_type_pointee(context, old)),
                                 spr_type_storage_class(context, old));
            spr_op_at(context, op)->type = type;
        }
    }
}
