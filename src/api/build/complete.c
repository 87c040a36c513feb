/* What a built module leaves to the end: its `requires`, and its interface lists. */
#include "api/build/builder.h"
#include "ir/record.h"
#include "legalize/legalize.h"

/* A demand is for a field of the VCE record, or for none. */
enum {
    NO_VCE_FIELD = SPR_VCE_EXTENSIONS + 1
};

static spr_ref demanded_item(sprig_builder *builder, const char *action, unsigned field,
                             uint32_t number, const char *name)
{
    if (field == SPR_VCE_EXTENSIONS) {
        spr_text text = spr_text_of(name ? name : "");
        const spr_enumerant *known = spr_enumerant_by_name(SPR_KIND_Extension, text);
        return known         ? SPR_LITERAL(known->value)
               : text.length ? spr_string(builder->context, text)
                             : spr_misuse(builder, action, "the extension has no name");
    }
    if (field == SPR_VCE_VERSION ? number > SPR_LATEST_VERSION
                                 : !spr_enum_is_known(SPR_KIND_Capability, number)) {
        return spr_misuse(builder, action, "%lu is no %s", (unsigned long)number,
                          field == SPR_VCE_VERSION ? "minor version" : "Capability");
    }
    return SPR_LITERAL(number);
}

SPR_RARE static bool add_demand(sprig_builder *builder, unsigned field, uint32_t number,
                                const char *name)
{
    const char *action = "add a requirement";
    spr_pool *pool = builder->context->pool;
    spr_op module = builder->place.module;
    if (spr_opcode(builder->context, module) != SPR_OP_MODULE) {
        return spr_misuse(builder, action, "no module is open");
    }
    spr_complete_later(builder, module);
    spr_ref item = demanded_item(builder, action, field, number, name);
    if (item && field != NO_VCE_FIELD) {
        spr_words_append(pool, &builder->demands, (spr_ref[]){module, field, item}, 3);
    }
    return item;
}

void spr_complete_later(sprig_builder *builder, spr_op module)
{
    spr_pool *pool = builder->context->pool;
    if (!(*spr_map_slot(pool, &builder->known_roots, spr_pair(module, module)))++) {
        spr_words_push(pool, &builder->new_modules, module);
    }
}

static void require_item(sprig_builder *builder, unsigned field, uint32_t number, const char *name)
{
    SPR_BUILD(builder, SPR_GIVE_NOTHING, add_demand(builder, field, number, name));
}

void sprig_require_deduced(sprig_builder *builder)
{
    require_item(builder, NO_VCE_FIELD, 0, NULL);
}

void sprig_require_version(sprig_builder *builder, uint32_t minor)
{
    require_item(builder, SPR_VCE_VERSION, minor, NULL);
}

void sprig_require_capability(sprig_builder *builder, sprig_Capability capability)
{
    require_item(builder, SPR_VCE_CAPABILITIES, capability, NULL);
}

void sprig_require_extension(sprig_builder *builder, const char *extension)
{
    require_item(builder, SPR_VCE_EXTENSIONS, 0, extension);
}

/* What the module declares, with all that was asked for. */
static spr_node kept_requirements(sprig_builder *builder, spr_pool *pool, spr_op module)
{
    sprig_context *context = builder->context;
    spr_node declared = spr_operand(context, module, SPR_MODULE_REQUIRES);
    if (builder->demands.count == 0) {
        return declared;
    }
    spr_words lists[NO_VCE_FIELD] = {{0}};
    for (unsigned field = SPR_VCE_CAPABILITIES; field < NO_VCE_FIELD; field++) {
        spr_refs items = spr_node_operands(context, spr_record_field(context, declared, field));
        spr_words_append(pool, &lists[field], items.items, items.count);
    }
    spr_ref version = SPR_TAG_LITERAL | spr_record_field(context, declared, SPR_VCE_VERSION);
    for (uint32_t index = 0; index < builder->demands.count; index += 3) {
        const spr_ref *demand = builder->demands.items + index;
        if (demand[0] == module) {
            spr_words_push(pool, &lists[demand[1]], demand[2]);
            version = demand[1] == SPR_VCE_VERSION && demand[2] > version ? demand[2] : version;
        }
    }
    spr_node capabilities = spr_array(context, 0, SPR_REFS_OF(&lists[SPR_VCE_CAPABILITIES]));
    spr_node extensions = spr_array(context, 0, SPR_REFS_OF(&lists[SPR_VCE_EXTENSIONS]));
    return spr_record_make(context, SPR_RECORD_VCE, SPR_REFS(version, capabilities, extensions));
}

void spr_list_new_globals(sprig_builder *builder)
{
    sprig_context *context = builder->context;
    for (uint32_t index = 0; index < builder->new_globals.count; index++) {
        spr_op module = spr_owner(context, builder->new_globals.items[index]);
        if (module &&
            !(*spr_map_slot(context->pool, &builder->known_roots, spr_pair(module, module)))++) {
            spr_node vce = spr_operand(context, module, SPR_MODULE_REQUIRES);
            spr_pool *pool = spr_scratch_create(context);
            spr_complete_interfaces(
                context, pool, spr_first_child(context, spr_first_child(context, module)),
                spr_literal_value(context, spr_record_field(context, vce, SPR_VCE_VERSION)), true);
            spr_pool_destroy(pool);
        }
    }
    builder->new_globals.count = 0;
}

bool spr_complete_module(sprig_builder *builder, spr_op module)
{
    sprig_context *context = builder->context;
    spr_pool *pool = spr_scratch_create(context);
    spr_complete_interfaces(context, pool,
                            spr_first_child(context, spr_first_child(context, module)), 0, true);
    spr_deduction_options options = {.kept = kept_requirements(builder, pool, module),
                                     .takes_advice = true};
    bool is_complete = spr_deduce_requirements(context, pool, module, &options);
    spr_pool_destroy(pool);
    return is_complete;
}
