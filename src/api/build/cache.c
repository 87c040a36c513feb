/* The cache of instructions. Most differ from an earlier one only in their values, and then they
 * pass the same checks and get the same type. */
#include "api/build/builder.h"

/* The type of an operand that is a plain live value; otherwise 0. */
SPR_INLINE spr_type plain_type_of(const sprig_context *context, spr_ref value)
{
    const spr_op_record *definition = context->ops.items + (value < context->ops.count ? value : 0);
    return definition->opcode < SPR_OP_UNDEFINED && !definition->attributes ? definition->type : 0;
}

SPR_INLINE spr_built_instruction *slot_for_instruction(sprig_builder *builder, uint32_t opcode,
                                                       spr_type first_type)
{
    uint32_t hash = (opcode + 0x301 * first_type) * UINT32_C(0x9E3779B9);
    return &builder->built[hash >> (32 - SPR_BUILT_INSTRUCTION_BITS)];
}

/* Whether an op can be put at the builder's place with no check and no allocation. */
SPR_INLINE bool can_simply_append(const sprig_builder *builder)
{
    const sprig_context *context = builder->context;
    const spr_op_record *ops = context->ops.items;
    const spr_place *place = &builder->place;
    return !(builder->status | context->is_exhausted | builder->line | place->before) &&
           place->function && context->ops.count < context->ops.capacity &&
           ops[place->block].opcode == SPR_OP_Label &&
           !(spr_op_traits[ops[ops[ops[place->block].first_child].previous].opcode] &
             SPR_IS_TERMINATOR);
}

/* What the instruction came to before, or NULL. */
SPR_INLINE const spr_built_instruction *find_instruction(sprig_builder *builder, uint32_t opcode,
                                                         sprig_type type, sprig_values operands)
{
    if (operands.count - 1 >= SPR_INLINE_OPERANDS || !operands.items) {
        return NULL;
    }
    spr_type first = plain_type_of(builder->context, operands.items[0].id);
    const spr_built_instruction *known = slot_for_instruction(builder, opcode, first);
    if (known->public_opcode != opcode || known->given_type != type.id ||
        known->operand_count != operands.count || known->operand_types[0] != first) {
        return NULL;
    }
    for (size_t index = 1; index < SPR_INLINE_OPERANDS && index < operands.count; index++) {
        if (known->operand_types[index] !=
            plain_type_of(builder->context, operands.items[index].id)) {
            return NULL;
        }
    }
    return known;
}

static void remember_instruction(sprig_builder *builder, uint32_t opcode, sprig_type type,
                                 sprig_values operands, spr_op op)
{
    const sprig_context *context = builder->context;
    spr_built_instruction built = {opcode, type.id, .type = spr_op_type(context, op),
                                   .opcode = (uint16_t)spr_opcode(context, op)};
    if (context->skips_caches || operands.count > SPR_INLINE_OPERANDS ||
        spr_inference_looks_at_constants(built.opcode)) {
        return;
    }
    for (; built.operand_count < operands.count; built.operand_count++) {
        spr_type operand_type = plain_type_of(context, operands.items[built.operand_count].id);
        if (!operand_type) {
            return;
        }
        built.operand_types[built.operand_count] = operand_type;
    }
    *slot_for_instruction(builder, opcode, built.operand_types[0]) = built;
}

SPR_RARE static spr_ref build_and_remember(sprig_builder *builder, sprig_opcode opcode,
                                           sprig_type type, sprig_values operands)
{
    sprig_context *context = builder->context;
    spr_op op = context->ops.count;
    spr_ref result =
        spr_build_instruction(builder, opcode, type, operands, SPRIG_NO_VALUES, SPRIG_NO_WORDS);
    if (builder->status == SPRIG_OK && context->ops.count == op + 1 && builder->place.function &&
        spr_parent(context, op) == builder->place.block) {
        remember_instruction(builder, opcode, type, operands, op);
    }
    return result;
}

SPR_RARE static sprig_value build_guarded(sprig_builder *builder, sprig_opcode opcode,
                                          sprig_type type, sprig_values operands)
{
    SPR_BUILD(builder, SPR_GIVE_VALUE, build_and_remember(builder, opcode, type, operands));
}

sprig_value sprig_build(sprig_builder *builder, sprig_opcode opcode, sprig_type type,
                        sprig_values operands)
{
    const spr_built_instruction *known = builder && can_simply_append(builder)
                                             ? find_instruction(builder, opcode, type, operands)
                                             : NULL;
    if (!known) {
        return build_guarded(builder, opcode, type, operands);
    }
    sprig_context *context = builder->context;
    spr_op op = spr_op_allocate(context, known->opcode);
    spr_op_record *record = &context->ops.items[op];
    record->type = known->type;
    record->inline_count = (uint8_t)operands.count;
    for (size_t index = 0; index < SPR_INLINE_OPERANDS && index < operands.count; index++) {
        record->operands[index] = operands.items[index].id;
    }
    spr_append(context, builder->place.block, op);
    spr_forget_verification(context);
    return (sprig_value){known->type ? op : 0};
}
