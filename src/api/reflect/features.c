/* Which op needs each capability and extension that a module declares. */
#include "analysis/requirements.h"
#include "api/reflect/reflector.h"
#include "ir/record.h"

static bool list_has(const uint16_t *list, uint32_t item)
{
    while (*list != SPR_LIST_END && *list != item) {
        list++;
    }
    return *list != SPR_LIST_END;
}

static void blame(sprig_context *context, sprig_feature *feature, const spr_requirement *need)
{
    bool is_symbol = spr_attribute(context, need->op, SPR_KEY_SYMBOL_NAME);
    spr_op holder = is_symbol ? need->op : spr_enclosing(context, need->op, SPR_IS_FUNCTION);
    const char *name = spr_name_or_empty(context, holder);
    feature->op.index = need->op;
    feature->reason = spr_requirement_subject(context, need);
    feature->function = *name ? name : spr_symbol_name(context, holder).bytes;
}

/* A need that names the capability comes first. One that it meets by what it implies counts only
 * if no other of the `declared` capabilities meets it. */
static const spr_requirement *need_of_capability(const spr_requirements *needs, uint32_t capability,
                                                 spr_refs declared)
{
    spr_features others = {0};
    for (uint32_t index = 0; index < declared.count; index++) {
        uint32_t other = spr_literal_value(needs->context, declared.items[index]);
        if (other != capability) {
            spr_add_capability(&others, other);
        }
    }
    spr_features implied = {0};
    spr_add_capability(&implied, capability);
    const spr_requirement *indirect = NULL;
    for (uint32_t index = 0; index < needs->found.count; index++) {
        const spr_requirement *need = &needs->found.items[index];
        if (list_has(need->capabilities, capability)) {
            return need;
        }
        if (!indirect && !spr_meets_capabilities(&others, need) &&
            spr_meets_capabilities(&implied, need)) {
            indirect = need;
        }
    }
    return indirect;
}

static void explain_extension(sprig_context *context, sprig_feature *feature, uint32_t extension,
                              const spr_requirements *needs, const sprig_reflection *reflection)
{
    for (uint32_t index = 0; index < needs->found.count; index++) {
        const spr_requirement *need = &needs->found.items[index];
        if (!list_has(need->extensions, extension)) {
            continue;
        }
        if (need->first_version > reflection->minor_version) {
            blame(context, feature, need);
            return;
        }
        feature->reason = "this version has it in its core";
    }
    for (size_t index = 0; index < reflection->capability_count && !feature->op.index; index++) {
        const sprig_feature *capability = &reflection->capabilities[index];
        const spr_enumerant *known =
            spr_enumerant_by_name(SPR_KIND_Capability, spr_text_of(capability->name));
        spr_requirement need = spr_capability_requirement(known ? known->value : 0);
        if (need.first_version > reflection->minor_version &&
            list_has(need.extensions, extension)) {
            need.op = capability->op.index ? capability->op.index : needs->module;
            need.kind = SPR_KIND_Capability;
            need.value = known->value;
            blame(context, feature, &need);
        }
    }
}

void spr_reflect_features(spr_reflector *reflector, sprig_reflection *reflection)
{
    sprig_context *context = reflector->context;
    spr_node vce = spr_operand(context, reflector->module, SPR_MODULE_REQUIRES);
    spr_refs capabilities = spr_node_operands(context, spr_record_field(context, vce, 1));
    spr_refs extensions = spr_node_operands(context, spr_record_field(context, vce, 2));
    spr_requirements needs = {context, reflector->pool, reflector->module};
    spr_requirements_add_module(&needs);

    sprig_feature *feature =
        spr_pool_zeroed(context->pool, capabilities.count + extensions.count, sizeof *feature);
    reflection->minor_version = spr_literal_value(context, spr_record_field(context, vce, 0));
    reflection->capabilities = feature;
    reflection->capability_count = capabilities.count;
    for (uint32_t index = 0; index < capabilities.count; index++, feature++) {
        uint32_t value = spr_literal_value(context, capabilities.items[index]);
        *feature = (sprig_feature){spr_enumerant_string(SPR_KIND_Capability, value), {0}, "", ""};
        const spr_requirement *need = need_of_capability(&needs, value, capabilities);
        if (need) {
            blame(context, feature, need);
        } else if (value == SPR_Capability_Linkage && reflection->entry_point_count == 0) {
            feature->reason = "the module needs it, since it has no entry point";
        }
    }
    reflection->extensions = feature;
    reflection->extension_count = extensions.count;
    for (uint32_t index = 0; index < extensions.count; index++, feature++) {
        spr_ref item = extensions.items[index];
        *feature = (sprig_feature){spr_string_text(context, item).bytes, {0}, "", ""};
        if (spr_is_small_literal(item)) {
            feature->name =
                spr_enumerant_string(SPR_KIND_Extension, spr_literal_value(context, item));
            explain_extension(context, feature, spr_literal_value(context, item), &needs,
                              reflection);
        }
    }
}
