/* Building ops, in a function or as the specialization constants of an initializer. */
#include "translator.h"

#include "support/buffer.h"

spr_type cl_type_of(const cl_translator *translator, spr_ref value)
{
    return spr_type_of(translator->context, value);
}

spr_ref cl_add_symbol(cl_translator *translator, unsigned opcode, spr_type type, spr_refs operands,
                      spr_text name)
{
    sprig_context *context = translator->context;
    spr_buffer made_up = {.pool = translator->pool};
    while (name.length == 0) {
        made_up.length = 0;
        spr_put_format(&made_up, SPR_MADE_UP_PREFIX "%u", translator->made_up_names++);
        spr_text candidate = spr_buffer_text(&made_up);
        if (!LLVMGetNamedGlobal(translator->source, candidate.bytes) &&
            !LLVMGetNamedFunction(translator->source, candidate.bytes)) {
            name = candidate;
        }
    }
    spr_builder builder = {context, translator->module_block, 0, translator->builder.position};
    spr_op symbol = spr_build(&builder, opcode, type, operands);
    spr_set_attribute(context, symbol, SPR_KEY_SYMBOL_NAME, spr_string(context, name));
    return spr_symbol_ref(symbol);
}

static spr_ref emit_constant_operation(cl_translator *translator, unsigned opcode, spr_type type,
                                       spr_refs operands)
{
    if (opcode == SPR_OP_CompositeConstruct) {
        return cl_add_symbol(translator, SPR_OP_SpecConstantComposite, type, operands,
                             spr_text_of(""));
    }
    if (!(spr_op_traits[opcode] & SPR_IN_SPEC_CONSTANT)) {
        cl_fail(translator, "SPIR-V cannot compute the initializer, which needs Op%s,",
                spr_name_string(spr_instructions[opcode].khronos_name));
    }
    spr_words all = {0};
    spr_words_push(translator->pool, &all, SPR_LITERAL(opcode));
    spr_words_append(translator->pool, &all, operands.items, operands.count);
    return cl_add_symbol(translator, SPR_OP_SpecConstantOp, type, SPR_REFS_OF(&all),
                         spr_text_of(""));
}

spr_ref cl_emit(cl_translator *translator, unsigned opcode, spr_type type, spr_refs operands)
{
    if (!translator->function) {
        return emit_constant_operation(translator, opcode, type, operands);
    }
    spr_op op = spr_build(&translator->builder, opcode, type, operands);
    spr_set_debug_location(translator->context, op, translator->line);
    return op;
}

static spr_op add_to_prologue(cl_translator *translator, unsigned opcode, spr_type type,
                              spr_refs operands)
{
    spr_builder builder = spr_builder_before(translator->context, translator->prologue_end);
    return spr_build(&builder, opcode, type, operands);
}

spr_op cl_add_variable(cl_translator *translator, spr_type type)
{
    spr_type pointer = spr_pointer_type(translator->context, type, SPR_StorageClass_Function);
    return add_to_prologue(translator, SPR_OP_Variable, pointer,
                           SPR_REFS(SPR_LITERAL(SPR_StorageClass_Function)));
}

void cl_decorate(cl_translator *translator, spr_ref op, uint32_t decoration, spr_refs parameters)
{
    sprig_context *context = translator->context;
    spr_node attributes =
        spr_decorate(context, spr_attributes(context, op), decoration, parameters);
    spr_op_at(context, op)->attributes = attributes;
}

spr_ref cl_materialize(cl_translator *translator, spr_ref constant)
{
    if (!translator->function) {
        return constant;
    }
    uint32_t *op = spr_map_slot(translator->pool, &translator->prologue, constant);
    if (*op) {
        return *op;
    }
    spr_type type = cl_type_of(translator, constant);
    if (spr_kind_of(translator->context, constant) == SPR_NODE_UNDEFINED) {
        *op = add_to_prologue(translator, SPR_OP_Undef, type, SPR_NO_REFS);
    } else {
        unsigned opcode = spr_is_symbol(constant) ? SPR_OP_ADDRESS_OF : SPR_OP_Constant;
        *op = add_to_prologue(translator, opcode, type, SPR_REFS(constant));
    }
    return *op;
}

spr_ref cl_number(cl_translator *translator, spr_type type, uint64_t bits)
{
    sprig_context *context = translator->context;
    spr_type lane = spr_type_lane(context, type);
    spr_node number = spr_number(context, lane, bits);
    return cl_materialize(translator,
                          lane == type ? number : spr_dense(context, type, SPR_REFS(number)));
}

spr_ref cl_null(cl_translator *translator, spr_type type)
{
    sprig_context *context = translator->context;
    if (spr_type_is_scalar(context, spr_type_lane(context, type))) {
        return cl_number(translator, type, 0);
    }
    return cl_materialize(translator, spr_node_make(context, SPR_NODE_NULL, type, SPR_NO_REFS));
}

spr_ref cl_undefined(cl_translator *translator, spr_type type)
{
    spr_node undefined = spr_node_make(translator->context, SPR_NODE_UNDEFINED, type, SPR_NO_REFS);
    return cl_materialize(translator, undefined);
}

spr_ref cl_binary(cl_translator *translator, unsigned opcode, spr_ref left, spr_ref right)
{
    return cl_emit(translator, opcode, cl_type_of(translator, left), SPR_REFS(left, right));
}

spr_ref cl_binary_with(cl_translator *translator, unsigned opcode, spr_ref left, uint64_t right)
{
    spr_ref number = cl_number(translator, cl_type_of(translator, left), right);
    return cl_binary(translator, opcode, left, number);
}

static spr_type shaped_like(cl_translator *translator, spr_type lane, spr_ref value)
{
    return spr_type_shaped_like(translator->context, lane, cl_type_of(translator, value));
}

spr_ref cl_compare(cl_translator *translator, unsigned opcode, spr_ref left, spr_ref right)
{
    spr_type type = shaped_like(translator, SPR_TYPE_BOOL, left);
    return cl_emit(translator, opcode, type, SPR_REFS(left, right));
}

spr_ref cl_compare_with(cl_translator *translator, unsigned opcode, spr_ref left, uint64_t right)
{
    spr_ref number = cl_number(translator, cl_type_of(translator, left), right);
    return cl_compare(translator, opcode, left, number);
}

spr_ref cl_splat(cl_translator *translator, spr_type vector, spr_ref lane)
{
    spr_ref lanes[16];
    for (uint32_t index = 0; index < SPR_COUNT(lanes); index++) {
        lanes[index] = lane;
    }
    return cl_emit(translator, SPR_OP_CompositeConstruct, vector,
                   (spr_refs){lanes, spr_type_lane_count(translator->context, vector)});
}

static spr_ref select_by_branching(cl_translator *translator, spr_ref condition, spr_ref chosen,
                                   spr_ref other)
{
    spr_op detour = cl_create_block(translator);
    spr_op join = cl_create_block(translator);
    CL_EMIT(translator, BranchConditional, 0, condition, spr_block_ref(detour), spr_block_ref(join),
            other);
    cl_enter_block(translator, detour);
    CL_EMIT(translator, Branch, 0, spr_block_ref(join), chosen);
    cl_enter_block(translator, join);
    return cl_add_argument(translator, join, cl_type_of(translator, chosen));
}

/* Before 1.4, OpSelect takes only scalars, pointers, and vectors with a condition for each lane. */
spr_ref cl_select(cl_translator *translator, spr_ref condition, spr_ref chosen, spr_ref other)
{
    sprig_context *context = translator->context;
    spr_type type = cl_type_of(translator, chosen);
    if (!spr_type_is_scalar(context, spr_type_lane(context, type)) &&
        !spr_type_is_pointer(context, type)) {
        return select_by_branching(translator, condition, chosen, other);
    }
    spr_type condition_type = shaped_like(translator, SPR_TYPE_BOOL, chosen);
    if (cl_type_of(translator, condition) != condition_type) {
        condition = cl_splat(translator, condition_type, condition);
    }
    return CL_EMIT(translator, Select, type, condition, chosen, other);
}

spr_ref cl_extract(cl_translator *translator, spr_ref composite, uint32_t index)
{
    spr_type type = spr_type_element(translator->context, cl_type_of(translator, composite), index);
    return CL_EMIT(translator, CompositeExtract, type, composite,
                   spr_literal(translator->context, index));
}

spr_ref cl_bitcast(cl_translator *translator, spr_ref value, spr_type type)
{
    sprig_context *context = translator->context;
    if (cl_type_of(translator, value) == type) {
        return value;
    }
    if (spr_type_is_pointer(context, type) && spr_is_value(value) &&
        spr_opcode(context, value) == SPR_OP_Bitcast) {
        return cl_bitcast(translator, spr_operand(context, value, 0), type);
    }
    return CL_EMIT(translator, Bitcast, type, value);
}

spr_ref cl_point_to(cl_translator *translator, spr_ref pointer, spr_type pointee)
{
    sprig_context *context = translator->context;
    uint32_t storage_class = spr_type_storage_class(context, cl_type_of(translator, pointer));
    return cl_bitcast(translator, pointer, spr_pointer_type(context, pointee, storage_class));
}

spr_ref cl_to_integer(cl_translator *translator, spr_ref value)
{
    sprig_context *context = translator->context;
    spr_type type = cl_type_of(translator, value);
    if (spr_type_is_pointer(context, type)) {
        return CL_EMIT(translator, ConvertPtrToU, translator->size_type, value);
    }
    if (spr_kind_of(context, spr_type_lane(context, type)) != SPR_OP_TypeFloat) {
        return value;
    }
    spr_type lane = cl_container_type(translator, spr_type_width(context, type));
    return cl_bitcast(translator, value, shaped_like(translator, lane, value));
}

spr_ref cl_from_integer(cl_translator *translator, spr_ref value, spr_type type)
{
    return spr_type_is_pointer(translator->context, type)
               ? CL_EMIT(translator, ConvertUToPtr, type, value)
               : cl_bitcast(translator, value, type);
}

spr_ref cl_resize(cl_translator *translator, spr_ref value, spr_type lane, bool is_signed)
{
    spr_type type = shaped_like(translator, lane, value);
    if (cl_type_of(translator, value) == type) {
        return value;
    }
    return cl_emit(translator, is_signed ? SPR_OP_SConvert : SPR_OP_UConvert, type,
                   SPR_REFS(value));
}

spr_ref cl_widen(cl_translator *translator, spr_ref value, uint32_t width, bool is_signed)
{
    if (width == 1) {
        spr_type type = shaped_like(translator, translator->byte_type, value);
        spr_ref one = cl_number(translator, type, is_signed ? UINT64_MAX : 1);
        return cl_select(translator, value, one, cl_number(translator, type, 0));
    }
    uint32_t spare = spr_type_width(translator->context, cl_type_of(translator, value)) - width;
    if (!is_signed || spare == 0) {
        return value;
    }
    spr_ref raised = cl_binary_with(translator, SPR_OP_ShiftLeftLogical, value, spare);
    return cl_binary_with(translator, SPR_OP_ShiftRightArithmetic, raised, spare);
}

spr_ref cl_narrow(cl_translator *translator, spr_ref value, uint32_t width)
{
    if (width > 1) {
        value = cl_resize(translator, value, cl_container_type(translator, width), false);
    }
    if (spr_type_width(translator->context, cl_type_of(translator, value)) > width) {
        value = cl_binary_with(translator, SPR_OP_BitwiseAnd, value, cl_low_bits(width));
    }
    return width == 1 ? cl_compare_with(translator, SPR_OP_INotEqual, value, 0) : value;
}

spr_op cl_create_block(cl_translator *translator)
{
    spr_op block = spr_op_allocate(translator->context, SPR_OP_Label);
    spr_op_at(translator->context, block)->position = translator->builder.position;
    return block;
}

spr_op cl_add_argument(cl_translator *translator, spr_op block, spr_type type)
{
    spr_builder builder = {translator->context, block, 0, translator->builder.position};
    return spr_build(&builder, SPR_OP_ARGUMENT, type, SPR_NO_REFS);
}

void cl_enter_block(cl_translator *translator, spr_op block)
{
    spr_append(translator->context, translator->function, block);
    translator->builder.parent = block;
}
