/* Removes capabilities that the module no longer needs. */
#include "optimize/optimizer.h"

#include "ir/record.h"

/* Those that only instructions and types ask for, and that imply no other that a module would miss.
 * Others, such as those for indexing descriptors, tell a driver what no analysis can see. */
static const uint16_t trimmable_capabilities[] = {
    SPR_Capability_Float64,
    SPR_Capability_Float16,
    SPR_Capability_Int64,
    SPR_Capability_Int16,
    SPR_Capability_Int8,
    SPR_Capability_ImageQuery,
    SPR_Capability_DerivativeControl,
    SPR_Capability_InterpolationFunction,
    SPR_Capability_MinLod,
    SPR_Capability_SparseResidency,
    SPR_Capability_GroupNonUniformVote,
    SPR_Capability_GroupNonUniformArithmetic,
    SPR_Capability_GroupNonUniformBallot,
    SPR_Capability_GroupNonUniformShuffle,
    SPR_Capability_GroupNonUniformShuffleRelative,
    SPR_Capability_GroupNonUniformClustered,
    SPR_Capability_GroupNonUniformQuad,
    SPR_Capability_DemoteToHelperInvocation,
    SPR_Capability_ShaderClockKHR,
    SPR_Capability_RayQueryKHR,
};

static bool is_trimmable(uint32_t capability)
{
    for (size_t index = 0; index < SPR_COUNT(trimmable_capabilities); index++) {
        if (trimmable_capabilities[index] == capability) {
            return true;
        }
    }
    return false;
}

/* Sets all that any requirement lists, and nothing that these imply. */
static void find_wanted_capabilities(spr_optimizer *optimizer, spr_features *wanted)
{
    spr_requirements *requirements = spr_pool_zeroed(optimizer->pool, 1, sizeof *requirements);
    requirements->context = optimizer->context;
    requirements->pool = optimizer->pool;
    requirements->module = optimizer->module;
    spr_resolve_nested(optimizer->context, optimizer->module);
    spr_requirements_add_module(requirements);
    for (uint32_t index = 0; index < requirements->found.count; index++) {
        for (const uint16_t *listed = requirements->found.items[index].capabilities;
             *listed != SPR_LIST_END; listed++) {
            wanted->capabilities[*listed / 64] |= UINT64_C(1) << *listed % 64;
        }
    }
}

static void push_capability_once(spr_optimizer *optimizer, uint32_t capability)
{
    spr_ref literal = spr_literal(optimizer->context, capability);
    if (!spr_refs_hold(SPR_REFS_OF(&optimizer->operands), literal)) {
        spr_words_push(optimizer->pool, &optimizer->operands, literal);
    }
}

void spr_trim_capabilities(spr_optimizer *optimizer)
{
    sprig_context *context = optimizer->context;
    spr_node vce = spr_operand(context, optimizer->module, SPR_MODULE_REQUIRES);
    spr_refs declared =
        spr_node_operands(context, spr_record_field(context, vce, SPR_VCE_CAPABILITIES));
    spr_features *wanted = NULL;
    optimizer->operands.count = 0;
    for (uint32_t index = 0; index < declared.count; index++) {
        uint32_t capability = spr_literal_value(context, declared.items[index]);
        if (is_trimmable(capability) && !wanted) {
            wanted = spr_pool_zeroed(optimizer->pool, 1, sizeof *wanted);
            find_wanted_capabilities(optimizer, wanted);
        }
        if (!wanted || !is_trimmable(capability) || spr_has_capability(wanted, capability)) {
            push_capability_once(optimizer, capability);
            continue;
        }
        for (const uint16_t *implied = spr_implied_capabilities(capability);
             *implied != SPR_LIST_END; implied++) {
            push_capability_once(optimizer, *implied);
        }
    }
    spr_node kept = spr_array(context, 0, SPR_REFS_OF(&optimizer->operands));
    spr_set_operand(context, optimizer->module, SPR_MODULE_REQUIRES,
                    spr_record_make(context, SPR_RECORD_VCE,
                                    SPR_REFS(spr_record_field(context, vce, SPR_VCE_VERSION), kept,
                                             spr_record_field(context, vce, SPR_VCE_EXTENSIONS))));
}
