/* --spirv-update-vce: sets `requires` to what the module needs.
 *
 * Some of what a module declares leaves no trace in its instructions, such as the capability to
 * index an array of descriptors. That stays. */
#include "ir/constant.h"
#include "ir/record.h"
#include "legalize/legalize.h"
#include "passes/passes.h"

static void mark_traceable(spr_map *traceable, spr_pool *pool, const uint16_t *capabilities)
{
    for (; *capabilities != SPR_LIST_END; capabilities++) {
        *spr_map_slot(pool, traceable, *capabilities) = true;
    }
}

/* The capabilities that a module has no use for, unless the analysis finds one. */
static spr_map traceable_capabilities(spr_pool *pool)
{
    static const uint16_t for_types[] = {
        SPR_Capability_Int8,         SPR_Capability_Int16,   SPR_Capability_Int64,
        SPR_Capability_Float16,      SPR_Capability_Float64, SPR_Capability_Vector16,
        SPR_Capability_Int64Atomics, SPR_LIST_END,
    };
    spr_map traceable = {0};
    mark_traceable(&traceable, pool, for_types);
    for (unsigned opcode = 0; opcode < SPR_INSTRUCTION_COUNT; opcode++) {
        mark_traceable(&traceable, pool,
                       spr_grammar_lists + spr_instructions[opcode].availability.capabilities);
    }
    for (unsigned kind = 0; kind < SPR_KIND_COUNT; kind++) {
        const spr_enumerant *enumerants = spr_enumerants + spr_kinds[kind].first_enumerant;
        uint32_t count = kind == SPR_KIND_Capability ? 0 : spr_kinds[kind].enumerant_count;
        for (uint32_t index = 0; index < count; index++) {
            mark_traceable(&traceable, pool,
                           spr_grammar_lists + enumerants[index].availability.capabilities);
        }
    }
    /* These lift rules on the use of pointers, besides enabling instructions. */
    *spr_map_slot(pool, &traceable, SPR_Capability_VariablePointers) = false;
    *spr_map_slot(pool, &traceable, SPR_Capability_VariablePointersStorageBuffer) = false;
    *spr_map_slot(pool, &traceable, SPR_Capability_Addresses) = false;
    *spr_map_slot(pool, &traceable, SPR_Capability_WorkgroupMemoryExplicitLayoutKHR) = false;
    return traceable;
}

/* The part of a `requires` that deduction could not bring back. */
static spr_node untraceable_part(sprig_context *context, spr_pool *pool, spr_node vce)
{
    spr_map traceable = traceable_capabilities(pool);
    spr_features dropped = {0};
    spr_words kept = {0};
    spr_refs capabilities = spr_node_operands(context, spr_record_field(context, vce, 1));
    for (uint32_t index = 0; index < capabilities.count; index++) {
        uint32_t capability = spr_literal_value(context, capabilities.items[index]);
        if (!spr_map_get(&traceable, capability)) {
            spr_words_push(pool, &kept, capabilities.items[index]);
            continue;
        }
        for (const uint16_t *extension = spr_capability_requirement(capability).extensions;
             *extension != SPR_LIST_END; extension++) {
            spr_add_extension(&dropped, *extension);
        }
    }
    spr_node capability_list = spr_array(context, 0, SPR_REFS_OF(&kept));
    kept.count = 0;
    spr_refs extensions = spr_node_operands(context, spr_record_field(context, vce, 2));
    for (uint32_t index = 0; index < extensions.count; index++) {
        spr_ref extension = extensions.items[index];
        if (!spr_is_small_literal(extension) ||
            !spr_has_extension(&dropped, spr_literal_value(context, extension))) {
            spr_words_push(pool, &kept, extension);
        }
    }
    spr_node extension_list = spr_array(context, 0, SPR_REFS_OF(&kept));
    return spr_record_make(context, SPR_RECORD_VCE,
                           SPR_REFS(SPR_LITERAL(0), capability_list, extension_list));
}

bool spr_pass_update_vce(const spr_pass_call *call)
{
    sprig_context *context = call->context;
    spr_node declared = spr_operand(context, call->op, SPR_MODULE_REQUIRES);
    bool has_target = spr_target_of(context, call->op).holder != 0;
    spr_deduction_options options = {.takes_advice = has_target || !declared,
                                     .is_exhaustive = has_target};
    if (declared) {
        options.kept = untraceable_part(context, call->pool, declared);
    }
    /* Versions differ in meaning too, so only a target gives leave to lower one. */
    if (!has_target) {
        options.wanted_version = spr_literal_value(context, spr_record_field(context, declared, 0));
    }
    return spr_deduce_requirements(context, call->pool, call->op, &options);
}
