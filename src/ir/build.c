#include "ir/build.h"

#include "ir/debug.h"
#include "ir/decoration.h"
#include "ir/rewrite.h"

spr_builder spr_builder_for(sprig_context *context, spr_op origin)
{
    spr_builder builder = spr_builder_before(context, origin);
    builder.line = spr_location_line(context, spr_debug_location(context, origin));
    return builder;
}

spr_op spr_build_for(sprig_context *context, spr_op origin, unsigned opcode, spr_type type,
                     spr_refs operands)
{
    spr_builder builder = spr_builder_for(context, origin);
    return spr_build(&builder, opcode, type, operands);
}

spr_op spr_build_inferred(const spr_builder *builder, unsigned opcode, spr_refs operands)
{
    spr_type type = spr_infer_type(builder->context, opcode, operands);
    return spr_build(builder, opcode, type == SPR_TYPE_VOID ? 0 : type, operands);
}

spr_op spr_build_immediate(const spr_builder *builder, unsigned opcode, spr_ref left, uint64_t bits)
{
    spr_node right = spr_splat(builder->context, spr_type_of(builder->context, left), bits);
    return spr_build_inferred(builder, opcode, SPR_REFS(left, right));
}

spr_ref spr_build_broadcast(const spr_builder *builder, spr_type type, spr_ref scalar)
{
    sprig_context *context = builder->context;
    if (spr_type_of(context, scalar) == type) {
        return scalar;
    }
    uint32_t count = spr_type_lane_count(context, type);
    spr_words lanes = {0};
    while (lanes.count < count) {
        spr_words_push(context->pool, &lanes, scalar);
    }
    spr_op vector = spr_build(builder, SPR_OP_CompositeConstruct, type, SPR_REFS_OF(&lanes));
    spr_pool_free(context->pool, lanes.items);
    return vector;
}

spr_ref spr_build_bitcast(const spr_builder *builder, spr_ref value, spr_type type)
{
    sprig_context *context = builder->context;
    if (spr_type_of(context, value) != type && spr_type_is_pointer(context, type) &&
        spr_is_value(value) && spr_opcode(context, value) == SPR_OP_Bitcast) {
        spr_ref source = spr_resolve(context, spr_operand(context, value, 0));
        value = spr_type_pointee(context, spr_type_of(context, source)) ? source : value;
    }
    return spr_type_of(context, value) == type
               ? value
               : spr_build(builder, SPR_OP_Bitcast, type, SPR_REFS(value));
}

spr_ref spr_build_pointer_cast(const spr_builder *builder, spr_ref pointer, spr_type pointee)
{
    sprig_context *context = builder->context;
    spr_type present = spr_type_of(context, pointer);
    if (spr_kind_of(context, present) != SPR_OP_TypePointer ||
        spr_type_pointee(context, present) == pointee) {
        return pointer;
    }
    return spr_build_bitcast(
        builder, pointer,
        spr_pointer_type(context, pointee, spr_type_storage_class(context, present)));
}

void spr_fit_call(sprig_context *context, spr_op call)
{
    spr_type callee = spr_type_of(context, spr_operand(context, call, 0));
    spr_refs types = spr_function_type_parameters(context, callee);
    spr_builder builder = spr_builder_for(context, call);
    for (uint32_t index = 0; index < types.count; index++) {
        spr_ref argument = spr_operand(context, call, index + 1);
        spr_set_operand(context, call, index + 1,
                        spr_build_bitcast(&builder, argument, types.items[index]));
    }
    spr_type result = spr_refs_at(spr_function_type_results(context, callee), 0);
    if (result != spr_op_type(context, call)) {
        spr_op inner =
            spr_build(&builder, SPR_OP_FunctionCall, result, spr_operands(context, call));
        spr_change_op(context, call, SPR_OP_Bitcast, SPR_REFS(inner));
    }
}

unsigned spr_value_opcode(const sprig_context *context, spr_ref operand)
{
    if (!spr_is_symbol(operand)) {
        return SPR_OP_Constant;
    }
    unsigned opcode = spr_opcode(context, operand);
    bool is_variable = opcode == SPR_OP_GLOBAL_VARIABLE || opcode == SPR_OP_UntypedVariableKHR;
    return is_variable ? SPR_OP_ADDRESS_OF : SPR_OP_REFERENCE_OF;
}

spr_op spr_build_value(const spr_builder *builder, spr_ref operand)
{
    const sprig_context *context = builder->context;
    return spr_build(builder, spr_value_opcode(context, operand), spr_type_of(context, operand),
                     SPR_REFS(operand));
}

void spr_decorate_op(sprig_context *context, spr_ref op, uint32_t decoration, spr_refs parameters)
{
    spr_node attributes =
        spr_decorate(context, spr_attributes(context, op), decoration, parameters);
    spr_op_at(context, op)->attributes = attributes;
}

void spr_change_op(sprig_context *context, spr_op op, unsigned opcode, spr_refs operands)
{
    spr_op_at(context, op)->opcode = (uint16_t)opcode;
    spr_set_operands(context, op, operands);
}
