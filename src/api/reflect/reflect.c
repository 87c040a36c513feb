/* A module as a whole, and its specialization constants. */
#include "api/reflect/reflector.h"
#include "spelling/spell.h"

static sprig_spec_constant describe_spec_constant(spr_reflector *reflector, spr_op op)
{
    sprig_context *context = reflector->context;
    spr_node value = spr_operand(context, op, 0);
    spr_buffer text = {.pool = context->pool};
    spr_spell_attribute(&(spr_speller){context, &text, .is_for_people = true}, value,
                        SPR_ELIDE_TYPE);
    return (sprig_spec_constant){
        spr_name_or_empty(context, op),
        spr_word_or_absent(context, spr_attributes(context, op), SPR_Decoration_SpecId),
        spr_reflect_shape(reflector, spr_node_link(context, value)),
        spr_number_bits(context, value),
        spr_buffer_text(&text).bytes,
    };
}

static void describe_source(const sprig_context *context, spr_op source,
                            sprig_reflection *reflection)
{
    reflection->source_language = (sprig_SourceLanguage)spr_literal_value(
        context, spr_operand(context, source, SPR_SOURCE_LANGUAGE));
    reflection->source_version =
        spr_literal_value(context, spr_operand(context, source, SPR_SOURCE_VERSION));
    spr_ref file = spr_node_operand(context, spr_operand(context, source, SPR_SOURCE_FILE), 0);
    reflection->source_file = spr_string_text(context, file).bytes;
}

static void describe_module(spr_reflector *reflector, sprig_reflection *reflection)
{
    sprig_context *context = reflector->context;
    spr_reflect_accesses(reflector);
    spr_reflect_globals(reflector);
    spr_reflect_heap_accesses(reflector);
    SPR_ARRAY(sprig_spec_constant) constants = {0};
    spr_op source = 0;
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, reflector->module)) {
        if (spr_opcode(context, op) == SPR_OP_SpecConstant) {
            SPR_PUSH(context->pool, &constants, describe_spec_constant(reflector, op));
        }
        source = !source && spr_opcode(context, op) == SPR_OP_Source ? op : source;
    }
    *reflection = (sprig_reflection){
        .addressing_model = spr_literal_value(
            context, spr_operand(context, reflector->module, SPR_MODULE_ADDRESSING)),
        .memory_model = spr_literal_value(
            context, spr_operand(context, reflector->module, SPR_MODULE_MEMORY_MODEL)),
        .variables = reflector->variables.items,
        .variable_count = reflector->variables.count,
        .spec_constants = constants.items,
        .spec_constant_count = constants.count,
    };
    describe_source(context, source, reflection);
    spr_reflect_entry_points(reflector, reflection);
    spr_reflect_pointees(reflector);
    reflection->structs = reflector->structs.items;
    reflection->struct_count = reflector->structs.count;
    reflection->shape_count = reflector->shapes.count;
}

SPR_RARE static sprig_status reflect_entry(sprig_context *context, sprig_op root,
                                           sprig_reflection *reflection)
{
    spr_op module = spr_prepared_module(context, root);
    if (!module) {
        return SPRIG_ERROR_INVALID_INPUT;
    }
    spr_reflector reflector = {context, spr_scratch_create(context), module};
    reflector.layout =
        (spr_layout){context, reflector.pool, SPR_LAYOUT_NATURAL,
                     .has_narrow_pointers = spr_operand(context, module, SPR_MODULE_ADDRESSING) ==
                                            SPR_LITERAL(SPR_AddressingModel_Physical32)};
    reflector.layout.has_wide_bools = spr_operand(context, module, SPR_MODULE_MEMORY_MODEL) !=
                                      SPR_LITERAL(SPR_MemoryModel_OpenCL);
    sprig_reflection found;
    describe_module(&reflector, &found);
    spr_reflect_features(&reflector, &found);
    spr_pool_destroy(reflector.pool);
    *reflection = found;
    return SPRIG_OK;
}

sprig_status sprig_module_reflect(sprig_context *context, sprig_op module,
                                  sprig_reflection *reflection)
{
    SPR_RETURN_GUARDED(context, reflect_entry(context, module, reflection));
}
