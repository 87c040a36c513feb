/* Before it is legalized, HLSL passes a pointer where one to a look-alike type or into another
 * storage class is wanted. Once the call is inlined, its users can be given the true types. */
#include "optimize/optimizer.h"

enum {
    DEEPEST_CONVERSION = 16,
    MOST_CONVERTED_LEAVES = 4096,
};

static bool are_look_alikes(spr_optimizer *optimizer, spr_type type, spr_type other)
{
    const sprig_context *context = optimizer->context;
    unsigned kind = spr_kind_of(context, type);
    uint64_t count = spr_type_element_count(context, type);
    return type != other && (kind == SPR_OP_TypeStruct || kind == SPR_OP_TypeArray) &&
           kind == spr_kind_of(context, other) && count > 0 &&
           count == spr_type_element_count(context, other) &&
           spr_type_leaf_count(optimizer, type) <= MOST_CONVERTED_LEAVES;
}

/* OpCopyLogical needs SPIR-V 1.4, and hides the parts from the other passes. */
static spr_ref convert_by_parts(spr_optimizer *optimizer, const spr_builder *builder, spr_ref value,
                                spr_type type, unsigned depth)
{
    sprig_context *context = optimizer->context;
    if (depth == DEEPEST_CONVERSION ||
        !are_look_alikes(optimizer, spr_type_of(context, value), type)) {
        return value;
    }
    spr_words parts = {0};
    for (uint32_t index = 0; index < spr_type_element_count(context, type); index++) {
        spr_ref part =
            convert_by_parts(optimizer, builder, spr_build_extract(builder, value, index),
                             spr_type_element(context, type, index), depth + 1);
        spr_words_push(optimizer->scratch, &parts, part);
    }
    return spr_build(builder, SPR_OP_CompositeConstruct, type, SPR_REFS_OF(&parts));
}

static bool fit_load(spr_optimizer *optimizer, spr_op load, spr_type pointee)
{
    sprig_context *context = optimizer->context;
    spr_type wanted = spr_op_type(context, load);
    if (!are_look_alikes(optimizer, pointee, wanted)) {
        return false;
    }
    spr_builder builder = spr_builder_for(context, load);
    spr_op fitted = spr_copy_before(context, load, load);
    spr_op_at(context, fitted)->type = pointee;
    spr_replace(context, load, convert_by_parts(optimizer, &builder, fitted, wanted, 0));
    return true;
}

static bool fit_store(spr_optimizer *optimizer, spr_op store, spr_type pointee)
{
    sprig_context *context = optimizer->context;
    spr_builder builder = spr_builder_for(context, store);
    spr_ref value = spr_operand(context, store, SPR_STORE_VALUE);
    spr_ref fitted = convert_by_parts(optimizer, &builder, value, pointee, 0);
    spr_set_operand(context, store, SPR_STORE_VALUE, fitted);
    return fitted != value;
}

/* Takes an access chain, or a copy of a pointer. */
static bool fit_pointer(sprig_context *context, spr_op op, spr_type base)
{
    spr_refs operands = spr_operands(context, op);
    spr_type pointee = spr_type_pointee(context, base);
    for (uint32_t place = 1; place < operands.count; place++) {
        uint64_t index = 0;
        spr_constant_integer(context, operands.items[place], &index);
        pointee = spr_type_element(context, pointee, index);
    }
    spr_type old = spr_op_type(context, op);
    uint32_t storage = spr_type_storage_class(context, base);
    if (!pointee || (pointee == spr_type_pointee(context, old) &&
                     storage == spr_type_storage_class(context, old))) {
        return false;
    }
    spr_type type = operands.count == 1 ? base : spr_pointer_type(context, pointee, storage);
    spr_op_at(context, op)->type = type;
    return true;
}

static bool fit_pointer_user(spr_optimizer *optimizer, spr_op op)
{
    sprig_context *context = optimizer->context;
    unsigned opcode = spr_opcode(context, op);
    bool gives_pointer = spr_is_access_chain(opcode) || opcode == SPR_OP_CopyObject;
    if (!gives_pointer && opcode != SPR_OP_Load && opcode != SPR_OP_Store) {
        return false;
    }
    spr_type pointer = spr_type_of(context, spr_current_operands(context, op).items[0]);
    spr_type pointee = spr_type_pointee(context, pointer);
    if (gives_pointer) {
        return pointee && fit_pointer(context, op, pointer);
    }
    return opcode == SPR_OP_Load ? fit_load(optimizer, op, pointee)
                                 : fit_store(optimizer, op, pointee);
}

spr_progress spr_fit_pointer_users(spr_optimizer *optimizer)
{
    spr_analyze(optimizer, SPR_ANALYSIS_CFG);
    bool has_changed = false;
    SPR_FOR_CHILDREN (optimizer->context, label, optimizer->function) {
        SPR_FOR_OPS(optimizer->context, op, label)
        {
            has_changed |= fit_pointer_user(optimizer, op);
        }
    }
    return spr_changed_instructions(has_changed);
}
