/* Moving descriptors to other sets and bindings. */
#include "analysis/call_graph.h"
#include "api/entry.h"
#include "ir/debug.h"
#include "ir/decoration.h"
#include "ir/source.h"
#include "ir/type.h"
#include "verify/validate.h"

#include <sprig/edit.h>
#include <stdio.h>

/* From the most particular to the least. */
enum {
    BY_OWN_NAME,
    BY_BLOCK_NAME,
    BY_PLACE,
    NAMING_COUNT,
};

typedef struct descriptor_names {
    spr_text names[NAMING_COUNT];
    char place[sizeof "4294967295.4294967295"];
} descriptor_names;

/* Returns false if the op is no descriptor. */
static bool name_descriptor(const sprig_context *context, spr_op op, descriptor_names *found)
{
    spr_type pointer = spr_op_type(context, op);
    uint32_t storage = spr_type_storage_class(context, pointer);
    spr_node attributes = spr_attributes(context, op);
    uint32_t set = 0;
    uint32_t binding = 0;
    spr_decoration_word(context, attributes, SPR_Decoration_DescriptorSet, &set);
    bool is_bound = spr_decoration_word(context, attributes, SPR_Decoration_Binding, &binding);
    if (!spr_is_global_variable(context, spr_symbol_ref(op)) ||
        !(is_bound || storage == SPR_StorageClass_UniformConstant ||
          storage == SPR_StorageClass_Uniform || storage == SPR_StorageClass_StorageBuffer)) {
        return false;
    }
    spr_type block = spr_without_arrays(context, spr_variable_data_type(context, op));
    (void)snprintf(found->place, sizeof found->place, "%lu.%lu", (unsigned long)set,
                   (unsigned long)binding);
    found->names[BY_OWN_NAME] = spr_string_text(context, spr_debug_name(context, op));
    found->names[BY_BLOCK_NAME] = spr_string_text(context, spr_type_debug_name(context, block));
    found->names[BY_PLACE] = spr_text_of(is_bound ? found->place : "");
    return true;
}

static bool report_unknown_descriptor(sprig_context *context, spr_op module, const char *name)
{
    spr_suggestion suggestion = {.misspelt = spr_text_of(name)};
    descriptor_names found;
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, module)) {
        if (name_descriptor(context, op, &found)) {
            spr_suggestion_offer(&suggestion, found.names[BY_OWN_NAME]);
            spr_suggestion_offer(&suggestion, found.names[BY_BLOCK_NAME]);
        }
    }
    return spr_error(context, spr_op_at(context, module)->position,
                     "the module has no descriptor '%s'%s", name,
                     spr_suggestion_phrase(&suggestion, ""));
}

/* Appends pairs to `plan`: a variable, and the index of its move. */
static bool plan_moves(sprig_context *context, spr_pool *pool, spr_op module,
                       const sprig_rebinding *moves, size_t count, spr_words *plan)
{
    spr_text_map by_name = {0};
    bool *is_matched = spr_pool_zeroed(pool, count, sizeof *is_matched);
    for (uint32_t index = 0; index < count; index++) {
        uint32_t *slot = spr_text_map_slot(pool, &by_name, spr_text_of(moves[index].name));
        if (*slot) {
            return spr_error(context, 0, "'%s' is given two bindings", moves[index].name);
        }
        *slot = index + 1;
    }
    descriptor_names found;
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, module)) {
        /* The most particular name comes last, and so wins. */
        for (int naming = name_descriptor(context, op, &found) ? NAMING_COUNT : 0; naming-- > 0;) {
            spr_text name = found.names[naming];
            uint32_t move = name.length > 0 ? spr_text_map_get(&by_name, name) : 0;
            if (move) {
                is_matched[move - 1] = true;
                spr_words_append(pool, plan, (uint32_t[]){op, move - 1}, 2);
            }
        }
    }
    for (size_t index = 0; index < count; index++) {
        if (!is_matched[index]) {
            return report_unknown_descriptor(context, module, moves[index].name);
        }
    }
    return true;
}

SPR_RARE static sprig_status bind_entry(sprig_context *context, sprig_op root,
                                        const sprig_rebinding *moves, size_t count)
{
    spr_op module = spr_module_to_edit(context, root);
    spr_pool *pool = spr_scratch_create(context);
    spr_words plan = {0};
    bool is_planned = module && plan_moves(context, pool, module, moves, count, &plan);
    for (uint32_t index = 0; is_planned && index < plan.count; index += 2) {
        const sprig_rebinding *move = &moves[plan.items[index + 1]];
        spr_op variable = plan.items[index];
        spr_node attributes = spr_dictionary_without(
            context, spr_attributes(context, variable),
            SPR_REFS(SPR_DECORATION_KEY(DescriptorSet), SPR_DECORATION_KEY(Binding)));
        spr_op_at(context, variable)->attributes = attributes;
        spr_add_decoration(context, variable, SPR_Decoration_DescriptorSet,
                           SPR_REFS(spr_literal(context, move->set)));
        spr_add_decoration(context, variable, SPR_Decoration_Binding,
                           SPR_REFS(spr_literal(context, move->binding)));
    }
    spr_pool_destroy(pool);
    return spr_status_of(is_planned);
}

sprig_status sprig_module_bind(sprig_context *context, sprig_op module,
                               const sprig_rebinding *moves, size_t count)
{
    SPR_RETURN_GUARDED(context, bind_entry(context, module, moves, count));
}
