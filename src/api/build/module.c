/* Building modules, and the symbols that stand in them. */
#include "api/build/builder.h"
#include "ir/debug.h"
#include "ir/decoration.h"
#include "ir/symbol.h"

bool spr_given_enumerant(sprig_builder *builder, const char *action, spr_kind kind, uint32_t value)
{
    return spr_enum_is_known(kind, value) ||
           spr_misuse(builder, action, "%lu is no %s", (unsigned long)value,
                      spr_name_string(spr_kinds[kind].name));
}

SPR_RARE static spr_op open_module(sprig_builder *builder, uint32_t addressing, uint32_t memory)
{
    const char *action = "build a module";
    sprig_context *context = builder->context;
    if (builder->frames.count > 0) {
        return spr_misuse(builder, action, "a function is still open");
    }
    if (!spr_given_enumerant(builder, action, SPR_KIND_AddressingModel, addressing) ||
        !spr_given_enumerant(builder, action, SPR_KIND_MemoryModel, memory)) {
        return 0;
    }
    spr_op module = spr_op_create(context, SPR_OP_MODULE, 0,
                                  SPR_REFS(SPR_LITERAL(addressing), SPR_LITERAL(memory)));
    builder->place = spr_place_at(builder, spr_add_block(builder, module, 0, SPR_NO_REFS), 0);
    spr_complete_later(builder, module);
    return module;
}

sprig_op sprig_build_module(sprig_builder *builder, sprig_AddressingModel addressing,
                            sprig_MemoryModel memory)
{
    SPR_BUILD(builder, SPR_GIVE_OP, open_module(builder, addressing, memory));
}

static uint32_t *symbol_slot(sprig_builder *builder, spr_ref key)
{
    return spr_map_slot(builder->context->pool, &builder->symbols,
                        spr_pair(builder->place.module, key));
}

static void enter_symbols(sprig_builder *builder)
{
    sprig_context *context = builder->context;
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, builder->place.module)) {
        spr_node name = spr_attribute(context, op, SPR_KEY_SYMBOL_NAME);
        uint32_t storage = spr_type_storage_class(context, spr_op_type(context, op));
        uint32_t built_in = 0;
        if (name) {
            *symbol_slot(builder, name) = op;
        }
        if (spr_opcode(context, op) == SPR_OP_GLOBAL_VARIABLE &&
            spr_decoration_word(context, spr_attributes(context, op), SPR_Decoration_BuiltIn,
                                &built_in)) {
            *symbol_slot(builder, spr_built_in_key(built_in, storage)) = op;
        }
    }
}

uint32_t *spr_builder_symbol_slot(sprig_builder *builder, spr_ref key)
{
    if (!(*symbol_slot(builder, 0))++) {
        enter_symbols(builder);
    }
    return symbol_slot(builder, key);
}

static void name_symbol(sprig_builder *builder, spr_op op, const char *name)
{
    sprig_context *context = builder->context;
    spr_node wanted = name && *name ? spr_string(context, spr_text_of(name)) : 0;
    spr_node unique = wanted && !*spr_builder_symbol_slot(builder, wanted)
                          ? wanted
                          : spr_fresh_name(context, &builder->made_up_count);
    *spr_builder_symbol_slot(builder, unique) = op;
    spr_set_attribute(context, op, SPR_KEY_SYMBOL_NAME, unique);
    spr_set_debug_name(context, op, wanted);
}

spr_op spr_add_to_module(sprig_builder *builder, const char *action, const char *name,
                         unsigned opcode, spr_type type, spr_refs operands)
{
    sprig_context *context = builder->context;
    spr_op block = spr_first_child(context, builder->place.module);
    if (!block || builder->status != SPRIG_OK) {
        return spr_misuse(builder, action, "no module is open");
    }
    /* A symbol goes ahead of the function that wants it, which is where MLIR's writer needs it. */
    spr_op before =
        type && builder->place.function ? builder->place.function : builder->place.before;
    spr_builder at = {context, block, spr_parent(context, before) == block ? before : 0};
    spr_op op = spr_build(&at, opcode, type, operands);
    if (type || (spr_opcode_is_instruction(opcode) && spr_instructions[opcode].has_result)) {
        name_symbol(builder, op, name);
    }
    return op;
}

SPR_RARE static spr_ref add_function(sprig_builder *builder, const char *name, sprig_type type,
                                     bool is_import)
{
    const char *action = is_import ? "import a function" : "build a function";
    sprig_context *context = builder->context;
    if (is_import && !name) {
        return spr_misuse(builder, action, "it needs a name");
    }
    spr_op function = spr_add_to_module(builder, action, name, SPR_OP_Function, type.id,
                                        SPR_REFS(SPR_LITERAL(0)));
    if (!function) {
        return 0;
    }
    spr_op entry =
        spr_add_block(builder, function, 0, spr_function_type_parameters(context, type.id));
    if (is_import) {
        spr_node linked = spr_string(context, spr_text_of(name));
        spr_decorate_op(context, function, SPR_Decoration_LinkageAttributes,
                        SPR_REFS(linked, SPR_LITERAL(SPR_LinkageType_Import)));
    } else {
        SPR_PUSH(context->pool, &builder->frames, (spr_frame){function, builder->place});
        builder->place = spr_place_at(builder, entry, 0);
    }
    return spr_symbol_ref(function);
}

static sprig_value build_function(sprig_builder *builder, const char *name, sprig_type type,
                                  bool is_import)
{
    SPR_BUILD(builder, SPR_GIVE_VALUE, add_function(builder, name, type, is_import));
}

sprig_value sprig_build_function(sprig_builder *builder, const char *name, sprig_type result,
                                 sprig_types parameters)
{
    return build_function(builder, name, sprig_TypeFunction(builder, result, parameters), false);
}

sprig_value sprig_build_import(sprig_builder *builder, const char *name, sprig_type result,
                               sprig_types parameters)
{
    return build_function(builder, name, sprig_TypeFunction(builder, result, parameters), true);
}

SPR_RARE static spr_op find_parameter(sprig_builder *builder, size_t index)
{
    const sprig_context *context = builder->context;
    spr_op op = spr_first_child(context, spr_first_child(context, builder->place.function));
    for (size_t left = index; left > 0 && spr_opcode(context, op) == SPR_OP_ARGUMENT; left--) {
        op = spr_next(context, op);
    }
    return spr_opcode(context, op) == SPR_OP_ARGUMENT
               ? op
               : spr_misuse(builder, "get a parameter", "no open function has a parameter #%llu",
                            (unsigned long long)index);
}

sprig_value sprig_build_parameter(sprig_builder *builder, size_t index)
{
    SPR_BUILD(builder, SPR_GIVE_VALUE, find_parameter(builder, index));
}

SPR_RARE static spr_op add_local(sprig_builder *builder, const char *name, sprig_type given)
{
    const char *action = "build a local variable";
    sprig_context *context = builder->context;
    spr_type type = spr_given_type(builder, action, given);
    if (!type || !spr_place_is_open(builder, action)) {
        return 0;
    }
    spr_type pointer = spr_pointer_type(context, type, SPR_StorageClass_Function);
    spr_op variable = spr_add_hoisted(builder, SPR_OP_Variable, pointer,
                                      SPR_REFS(SPR_LITERAL(SPR_StorageClass_Function)));
    if (name) {
        spr_set_debug_name(context, variable, spr_string(context, spr_text_of(name)));
    }
    return variable;
}

sprig_value sprig_build_local(sprig_builder *builder, const char *name, sprig_type type)
{
    SPR_BUILD(builder, SPR_GIVE_VALUE, add_local(builder, name, type));
}

void sprig_build_entry_point(sprig_builder *builder, sprig_ExecutionModel model,
                             sprig_value function)
{
    if (builder) {
        sprig_op op = sprig_value_op(builder->context, function);
        const char *name = sprig_op_debug_name(builder->context, op);
        sprig_build(builder, SPRIG_OP_EntryPoint, SPRIG_INFER,
                    SPRIG_VALUES(sprig_literal(builder, model), function,
                                 sprig_string(builder, name ? name : "main")));
    }
}

void sprig_build_execution_mode(sprig_builder *builder, sprig_value function,
                                sprig_ExecutionMode mode, sprig_words parameters)
{
    sprig_build_with_words(builder, SPRIG_OP_ExecutionMode, SPRIG_INFER,
                           SPRIG_VALUES(function, sprig_literal(builder, mode)), parameters);
}
