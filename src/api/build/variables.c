/* Building global variables, resources and specialization constants. */
#include "api/build/builder.h"
#include "ir/decoration.h"

static void decorate_with_word(sprig_context *context, spr_ref symbol, uint32_t decoration,
                               uint32_t word)
{
    if (symbol) {
        spr_decorate_op(context, symbol, decoration, SPR_REFS(spr_literal(context, word)));
    }
}

SPR_RARE static spr_ref add_global(sprig_builder *builder, const char *name, uint32_t storage,
                                   sprig_type given)
{
    const char *action = "build a global variable";
    spr_type type = spr_given_type(builder, action, given);
    if (!type || !spr_given_enumerant(builder, action, SPR_KIND_StorageClass, storage)) {
        return 0;
    }
    spr_type pointer = spr_pointer_type(builder->context, type, storage);
    spr_op op =
        spr_add_to_module(builder, action, name, SPR_OP_GLOBAL_VARIABLE, pointer, SPR_NO_REFS);
    spr_words_push(builder->context->pool, &builder->new_globals, op);
    return op ? spr_symbol_ref(op) : 0;
}

sprig_value sprig_build_global(sprig_builder *builder, const char *name, sprig_StorageClass storage,
                               sprig_type type)
{
    SPR_BUILD(builder, SPR_GIVE_VALUE, add_global(builder, name, storage, type));
}

SPR_RARE static bool initialize_global(sprig_builder *builder, sprig_value global,
                                       sprig_value value)
{
    const char *action = "set an initializer";
    sprig_context *context = builder->context;
    spr_ref variable = spr_given_ref(builder, action, global);
    spr_ref initial = spr_given_ref(builder, action, value);
    if (!spr_is_symbol(variable) || spr_opcode(context, variable) != SPR_OP_GLOBAL_VARIABLE ||
        !(spr_is_symbol(initial) || spr_is_constant_node(context, initial))) {
        return spr_misuse(builder, action,
                          "it takes a global variable, and a constant or a symbol");
    }
    spr_set_operands(context, spr_index(variable), SPR_REFS(initial));
    return true;
}

void sprig_set_initializer(sprig_builder *builder, sprig_value global, sprig_value value)
{
    SPR_BUILD(builder, SPR_GIVE_NOTHING, initialize_global(builder, global, value));
}

SPR_RARE static spr_ref add_built_in(sprig_builder *builder, uint32_t built_in, uint32_t storage,
                                     sprig_type type)
{
    const char *action = "build a built-in";
    sprig_context *context = builder->context;
    if (!spr_given_enumerant(builder, action, SPR_KIND_BuiltIn, built_in)) {
        return 0;
    }
    spr_ref key = spr_built_in_key(built_in, storage);
    const char *name = spr_enumerant_string(SPR_KIND_BuiltIn, built_in);
    spr_op known = spr_live_op(context, (sprig_op){*spr_builder_symbol_slot(builder, key)});
    if (known) {
        spr_type held = spr_type_pointee(context, spr_op_type(context, known));
        return held == type.id ? spr_symbol_ref(known)
                               : spr_misuse(builder, action, "the module already has %s as %s",
                                            name, spr_quote(context, held));
    }
    spr_ref symbol = add_global(builder, name, storage, type);
    decorate_with_word(context, symbol, SPR_Decoration_BuiltIn, built_in);
    *spr_builder_symbol_slot(builder, key) = spr_index(symbol);
    return symbol;
}

sprig_value sprig_build_built_in(sprig_builder *builder, sprig_BuiltIn built_in, sprig_type type)
{
    SPR_BUILD(builder, SPR_GIVE_VALUE,
              add_built_in(builder, built_in, SPR_StorageClass_Input, type));
}

sprig_value sprig_build_output_built_in(sprig_builder *builder, sprig_BuiltIn built_in,
                                        sprig_type type)
{
    SPR_BUILD(builder, SPR_GIVE_VALUE,
              add_built_in(builder, built_in, SPR_StorageClass_Output, type));
}

SPR_RARE static spr_ref add_at_location(sprig_builder *builder, const char *name, uint32_t storage,
                                        sprig_type type, uint32_t location)
{
    spr_ref symbol = add_global(builder, name, storage, type);
    decorate_with_word(builder->context, symbol, SPR_Decoration_Location, location);
    return symbol;
}

sprig_value sprig_build_input(sprig_builder *builder, const char *name, uint32_t location,
                              sprig_type type)
{
    SPR_BUILD(builder, SPR_GIVE_VALUE,
              add_at_location(builder, name, SPR_StorageClass_Input, type, location));
}

sprig_value sprig_build_output(sprig_builder *builder, const char *name, uint32_t location,
                               sprig_type type)
{
    SPR_BUILD(builder, SPR_GIVE_VALUE,
              add_at_location(builder, name, SPR_StorageClass_Output, type, location));
}

SPR_RARE static spr_ref add_resource(sprig_builder *builder, const char *name, uint32_t storage,
                                     sprig_type type, uint32_t set, uint32_t binding)
{
    spr_ref symbol = add_global(builder, name, storage, type);
    if (storage != SPR_StorageClass_PushConstant) {
        decorate_with_word(builder->context, symbol, SPR_Decoration_DescriptorSet, set);
        decorate_with_word(builder->context, symbol, SPR_Decoration_Binding, binding);
    }
    return symbol;
}

sprig_value sprig_build_descriptor(sprig_builder *builder, const char *name, uint32_t set,
                                   uint32_t binding, sprig_type type)
{
    SPR_BUILD(builder, SPR_GIVE_VALUE,
              add_resource(builder, name, SPR_StorageClass_UniformConstant, type, set, binding));
}

SPR_RARE static spr_ref add_block(sprig_builder *builder, const char *name, uint32_t storage,
                                  sprig_type given, uint32_t set, uint32_t binding)
{
    sprig_context *context = builder->context;
    spr_type type = spr_given_type(builder, "build a buffer", given);
    if (type && spr_kind_of(context, type) != SPR_OP_TypeStruct) {
        type = spr_node_make(context, SPR_OP_TypeStruct, 0, SPR_REFS(type));
    }
    sprig_layout layout =
        storage == SPR_StorageClass_Uniform ? SPRIG_LAYOUT_STD140 : SPRIG_LAYOUT_STD430;
    type = type ? spr_lay_out_type(builder, type, layout) : 0;
    if (!type) {
        return 0;
    }
    /* Not left implied, since a module from a binary implies nothing. */
    spr_node link =
        spr_decorate(context, spr_node_link(context, type), SPR_Decoration_Block, SPR_NO_REFS);
    return add_resource(builder, name, storage,
                        (sprig_type){spr_node_with_link(context, type, link)}, set, binding);
}

sprig_value sprig_build_uniform_buffer(sprig_builder *builder, const char *name, uint32_t set,
                                       uint32_t binding, sprig_type type)
{
    SPR_BUILD(builder, SPR_GIVE_VALUE,
              add_block(builder, name, SPR_StorageClass_Uniform, type, set, binding));
}

sprig_value sprig_build_buffer(sprig_builder *builder, const char *name, uint32_t set,
                               uint32_t binding, sprig_type type)
{
    SPR_BUILD(builder, SPR_GIVE_VALUE,
              add_block(builder, name, SPR_StorageClass_StorageBuffer, type, set, binding));
}

sprig_value sprig_build_push_constants(sprig_builder *builder, const char *name, sprig_type type)
{
    SPR_BUILD(builder, SPR_GIVE_VALUE,
              add_block(builder, name, SPR_StorageClass_PushConstant, type, 0, 0));
}

SPR_RARE static spr_ref add_spec_constant(sprig_builder *builder, const char *name, uint32_t id,
                                          sprig_value value)
{
    const char *action = "build a specialization constant";
    sprig_context *context = builder->context;
    spr_node number = spr_constant_of(context, spr_given_ref(builder, action, value));
    if (spr_kind_of(context, number) != SPR_NODE_NUMBER) {
        return spr_misuse(builder, action, "its default must be a scalar constant");
    }
    spr_op op = spr_add_to_module(builder, action, name, SPR_OP_SpecConstant,
                                  spr_node_link(context, number), SPR_REFS(number));
    decorate_with_word(context, op, SPR_Decoration_SpecId, id);
    return spr_symbol_ref(op);
}

sprig_value sprig_build_spec_constant(sprig_builder *builder, const char *name, uint32_t spec_id,
                                      sprig_value default_value)
{
    SPR_BUILD(builder, SPR_GIVE_VALUE, add_spec_constant(builder, name, spec_id, default_value));
}
