/* The pieces that translated instructions are built from. */
#include "llvm/translator.h"

spr_op spr_cl_emit_list(spr_cl_translator *translator, unsigned opcode, spr_type type,
                        spr_words *operands)
{
    spr_op op = spr_build(&translator->builder, opcode, type, SPR_REFS_OF(operands));
    spr_pool_free(translator->pool, operands->items);
    return op;
}

void spr_cl_name_symbol(spr_cl_translator *translator, spr_op symbol, spr_text name)
{
    sprig_context *context = translator->context;
    spr_node string = name.length > 0 ? spr_string(context, name) : 0;
    while (!string) {
        string = spr_fresh_name(context, &translator->made_up_names);
        const char *candidate = spr_string_text(context, string).bytes;
        if (LLVMGetNamedGlobal(translator->source, candidate) ||
            LLVMGetNamedFunction(translator->source, candidate)) {
            string = 0;
        }
    }
    spr_set_attribute(context, symbol, SPR_KEY_SYMBOL_NAME, string);
}

spr_ref spr_cl_add_symbol(spr_cl_translator *translator, unsigned opcode, spr_type type,
                          spr_refs operands, spr_text name)
{
    spr_builder builder = {translator->context, translator->module_block, 0,
                           translator->builder.position};
    spr_op symbol = spr_build(&builder, opcode, type, operands);
    spr_cl_name_symbol(translator, symbol, name);
    return spr_symbol_ref(symbol);
}

void spr_cl_hoist_constants(spr_cl_translator *translator, spr_op block)
{
    sprig_context *context = translator->context;
    spr_words all = {0};
    for (spr_op op = 0; (op = spr_first_child(context, block)) != 0; all.count = 0) {
        unsigned opcode = spr_opcode(context, op);
        bool is_composite = opcode == SPR_OP_CompositeConstruct;
        if (!is_composite && !spr_op_has(context, op, SPR_IN_SPEC_CONSTANT)) {
            spr_cl_fail(translator, "SPIR-V cannot compute the initializer, which needs Op%s,",
                        spr_name_string(spr_instructions[opcode].khronos_name));
        }
        spr_words_append(translator->pool, &all, SPR_REFS(SPR_LITERAL(opcode)).items,
                         !is_composite);
        for (uint32_t index = 0; index < spr_operands(context, op).count; index++) {
            spr_ref operand = spr_operand(context, op, index);
            spr_words_push(translator->pool, &all,
                           spr_is_value(operand) ? spr_symbol_ref(operand) : operand);
        }
        spr_change_op(context, op,
                      is_composite ? SPR_OP_SpecConstantComposite : SPR_OP_SpecConstantOp,
                      SPR_REFS_OF(&all));
        spr_cl_name_symbol(translator, op, spr_text_of(""));
        spr_unlink(context, op);
        spr_append(context, translator->module_block, op);
    }
    spr_pool_free(translator->pool, all.items);
}

spr_op spr_cl_add_variable(spr_cl_translator *translator, spr_type type)
{
    sprig_context *context = translator->context;
    spr_op entry = spr_first_child(context, translator->function);
    spr_op last = translator->last_variable;
    spr_builder builder = {context, entry,
                           last ? spr_next(context, last) : spr_first_child(context, entry),
                           translator->builder.position};
    translator->last_variable = spr_build(
        &builder, SPR_OP_Variable, spr_pointer_type(context, type, SPR_StorageClass_Function),
        SPR_REFS(SPR_LITERAL(SPR_StorageClass_Function)));
    return translator->last_variable;
}

static spr_type shaped_like(spr_cl_translator *translator, spr_type lane, spr_ref value)
{
    return spr_type_shaped_like(translator->context, lane, spr_cl_type_of(translator, value));
}

static spr_ref select_by_branching(spr_cl_translator *translator, spr_ref condition, spr_ref chosen,
                                   spr_ref other)
{
    spr_op detour = spr_cl_create_block(translator);
    spr_op join = spr_cl_create_block(translator);
    spr_ref start = spr_block_ref(translator->builder.parent);
    CL_EMIT(translator, BranchConditional, 0, condition, spr_block_ref(detour),
            spr_block_ref(join));
    spr_cl_enter_block(translator, detour);
    spr_cl_fall_into(translator, join);
    return CL_EMIT(translator, Phi, spr_cl_type_of(translator, chosen), chosen,
                   spr_block_ref(detour), other, start);
}

/* Before 1.4, OpSelect takes only scalars, pointers, and vectors with a condition for each lane. */
spr_ref spr_cl_select(spr_cl_translator *translator, spr_ref condition, spr_ref chosen,
                      spr_ref other)
{
    sprig_context *context = translator->context;
    spr_type type = spr_cl_type_of(translator, chosen);
    if (!spr_type_is_scalar(context, spr_type_lane(context, type)) &&
        !spr_type_is_pointer(context, type)) {
        return select_by_branching(translator, condition, chosen, other);
    }
    condition = spr_build_broadcast(&translator->builder,
                                    shaped_like(translator, SPR_TYPE_BOOL, chosen), condition);
    return CL_EMIT(translator, Select, type, condition, chosen, other);
}

spr_ref spr_cl_to_integer(spr_cl_translator *translator, spr_ref value)
{
    sprig_context *context = translator->context;
    spr_type type = spr_cl_type_of(translator, value);
    if (spr_type_is_pointer(context, type)) {
        return CL_EMIT(translator, ConvertPtrToU, translator->size_type, value);
    }
    if (spr_kind_of(context, spr_type_lane(context, type)) != SPR_OP_TypeFloat) {
        return value;
    }
    spr_type lane = spr_cl_container_type(translator, spr_type_width(context, type));
    return spr_build_bitcast(&translator->builder, value, shaped_like(translator, lane, value));
}

spr_ref spr_cl_from_integer(spr_cl_translator *translator, spr_ref value, spr_type type)
{
    return spr_type_is_pointer(translator->context, type)
               ? CL_EMIT(translator, ConvertUToPtr, type, value)
               : spr_build_bitcast(&translator->builder, value, type);
}

spr_ref spr_cl_resize(spr_cl_translator *translator, spr_ref value, spr_type lane, bool is_signed)
{
    spr_type type = shaped_like(translator, lane, value);
    if (spr_cl_type_of(translator, value) == type) {
        return value;
    }
    return spr_build(&translator->builder, is_signed ? SPR_OP_SConvert : SPR_OP_UConvert, type,
                     SPR_REFS(value));
}

spr_ref spr_cl_widen(spr_cl_translator *translator, spr_ref value, uint32_t width, bool is_signed)
{
    if (width == 1) {
        spr_type type = shaped_like(translator, translator->byte_type, value);
        spr_ref one = spr_splat(translator->context, type, is_signed ? UINT64_MAX : 1);
        return spr_cl_select(translator, value, one, spr_splat(translator->context, type, 0));
    }
    uint32_t spare = spr_type_width(translator->context, spr_cl_type_of(translator, value)) - width;
    if (!is_signed || spare == 0) {
        return value;
    }
    spr_ref raised =
        spr_build_immediate(&translator->builder, SPR_OP_ShiftLeftLogical, value, spare);
    return spr_build_immediate(&translator->builder, SPR_OP_ShiftRightArithmetic, raised, spare);
}

spr_ref spr_cl_narrow(spr_cl_translator *translator, spr_ref value, uint32_t width)
{
    if (width > 1) {
        value = spr_cl_resize(translator, value, spr_cl_container_type(translator, width), false);
    }
    if (spr_type_width(translator->context, spr_cl_type_of(translator, value)) > width) {
        value = spr_build_immediate(&translator->builder, SPR_OP_BitwiseAnd, value,
                                    spr_width_mask(width));
    }
    return width == 1 ? spr_build_immediate(&translator->builder, SPR_OP_INotEqual, value, 0)
                      : value;
}

spr_op spr_cl_create_block(spr_cl_translator *translator)
{
    spr_op block = spr_op_allocate(translator->context, SPR_OP_Label);
    spr_op_at(translator->context, block)->position = translator->builder.position;
    return block;
}

void spr_cl_enter_block(spr_cl_translator *translator, spr_op block)
{
    spr_append(translator->context, translator->function, block);
    translator->builder.parent = block;
}

spr_ref spr_cl_fall_into(spr_cl_translator *translator, spr_op block)
{
    spr_ref left = spr_block_ref(translator->builder.parent);
    CL_EMIT(translator, Branch, 0, spr_block_ref(block));
    spr_cl_enter_block(translator, block);
    return left;
}

void spr_cl_close_phi(spr_cl_translator *translator, spr_op phi, spr_ref value)
{
    sprig_context *context = translator->context;
    spr_set_operands(context, phi,
                     SPR_REFS(spr_operand(context, phi, 0), spr_operand(context, phi, 1), value,
                              spr_block_ref(translator->builder.parent)));
}
