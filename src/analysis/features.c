/* Sets of capabilities and extensions, and whether they meet a requirement. */
#include "analysis/requirements.h"

#include "ir/record.h"

const uint16_t *spr_implied_capabilities(uint32_t capability)
{
    const spr_enumerant *enumerant = spr_enumerant_by_value(SPR_KIND_Capability, capability);
    return spr_grammar_lists + (enumerant ? enumerant->availability.capabilities : 0);
}

void spr_add_capability(spr_features *features, uint32_t capability)
{
    if (capability >= SPR_CAPABILITY_LIMIT || spr_has_capability(features, capability)) {
        return;
    }
    features->capabilities[capability / 64] |= UINT64_C(1) << capability % 64;
    for (const uint16_t *implied = spr_implied_capabilities(capability); *implied != SPR_LIST_END;
         implied++) {
        spr_add_capability(features, *implied);
    }
}

void spr_add_extension(spr_features *features, uint32_t extension)
{
    if (extension < SPR_EXTENSION_LIMIT) {
        features->extensions[extension / 64] |= UINT64_C(1) << extension % 64;
    }
}

void spr_features_of(const sprig_context *context, spr_node vce, spr_features *features)
{
    *features = (spr_features){
        .version = spr_literal_value(context, spr_record_field(context, vce, 0)),
    };
    spr_refs capabilities = spr_node_operands(context, spr_record_field(context, vce, 1));
    for (uint32_t index = 0; index < capabilities.count; index++) {
        spr_add_capability(features, spr_literal_value(context, capabilities.items[index]));
    }
    spr_refs extensions = spr_node_operands(context, spr_record_field(context, vce, 2));
    for (uint32_t index = 0; index < extensions.count; index++) {
        if (spr_is_small_literal(extensions.items[index])) {
            spr_add_extension(features, spr_literal_value(context, extensions.items[index]));
        }
    }
}

bool spr_meets_capabilities(const spr_features *features, const spr_requirement *requirement)
{
    for (const uint16_t *choice = requirement->capabilities; *choice != SPR_LIST_END; choice++) {
        if (spr_has_capability(features, *choice)) {
            return true;
        }
    }
    return requirement->capabilities[0] == SPR_LIST_END;
}

bool spr_meets_version(const spr_features *features, const spr_requirement *requirement)
{
    if (features->version > requirement->last_version) {
        return false;
    }
    for (const uint16_t *choice = requirement->extensions; *choice != SPR_LIST_END; choice++) {
        if (spr_has_extension(features, *choice)) {
            return true;
        }
    }
    return features->version >= requirement->first_version;
}

uint32_t spr_extension_first_version(uint32_t extension)
{
    switch (extension) {
    case SPR_Extension_SPV_KHR_vulkan_memory_model:
    case SPR_Extension_SPV_QCOM_cooperative_matrix_conversion:
        return 3;
    case SPR_Extension_SPV_KHR_workgroup_memory_explicit_layout:
    case SPR_Extension_SPV_EXT_mesh_shader:
    case SPR_Extension_SPV_EXT_shader_invocation_reorder:
    case SPR_Extension_SPV_NV_shader_invocation_reorder:
    case SPR_Extension_SPV_NV_cluster_acceleration_structure:
    case SPR_Extension_SPV_NV_linear_swept_spheres:
    case SPR_Extension_SPV_QCOM_image_processing:
    case SPR_Extension_SPV_QCOM_image_processing2:
        return 4;
    default:
        return 0;
    }
}
