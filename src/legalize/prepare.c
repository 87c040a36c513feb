#include "legalize/prepare.h"

#include "analysis/call_graph.h"
#include "ir/record.h"
#include "ir/type.h"
#include "legalize/legalize.h"

spr_target spr_target_of(const sprig_context *context, spr_op op)
{
    for (; op; op = spr_parent(context, op)) {
        spr_ref target = spr_attribute(context, op, SPR_KEY_TARGET_ENV);
        if (spr_is_record(context, target, SPR_RECORD_TARGET_ENV)) {
            return (spr_target){op, spr_record_field(context, target, 0)};
        }
    }
    return (spr_target){0};
}

void spr_features_in_force(const sprig_context *context, spr_op module, spr_features *features)
{
    spr_node declared = spr_operand(context, module, SPR_MODULE_REQUIRES);
    spr_features_of(context, declared ? declared : spr_target_of(context, module).vce, features);
}

void spr_complete_interfaces(sprig_context *context, spr_pool *pool, spr_op first, uint32_t version,
                             bool adds_inputs)
{
    spr_call_graph graph = {.context = context, .pool = pool};
    spr_words used = {0};
    spr_words operands = {0};
    spr_map listers = {0}; /* By variable: the last entry point that listed it. */
    for (spr_op entry = first; entry; entry = spr_next(context, entry)) {
        if (spr_opcode(context, entry) != SPR_OP_EntryPoint) {
            continue;
        }
        if (graph.nodes.count == 0) {
            spr_call_graph_build(&graph, spr_owner(context, entry));
        }
        spr_refs present = spr_operands(context, entry);
        operands.count = 0;
        spr_words_append(pool, &operands, present.items, 3);
        for (uint32_t index = 3; index < present.count; index++) {
            spr_op *lister = spr_map_slot(pool, &listers, spr_index(present.items[index]));
            if (*lister != entry) {
                spr_words_push(pool, &operands, present.items[index]);
            }
            *lister = entry;
        }
        spr_reached_globals(&graph, present.items[1], &used);
        for (uint32_t index = 0; index < used.count; index++) {
            spr_op variable = used.items[index];
            uint32_t storage = spr_type_storage_class(context, spr_op_type(context, variable));
            bool is_input = storage == SPR_StorageClass_Input || storage == SPR_StorageClass_Output;
            if ((is_input ? adds_inputs : version >= 4) &&
                spr_map_get(&listers, variable) != entry) {
                spr_words_push(pool, &operands, spr_symbol_ref(variable));
            }
        }
        spr_set_operands(context, entry, SPR_REFS_OF(&operands));
    }
}

/* What lowering leaves of an ABI, such as a shader's subgroup size, is for the host to ask for. */
static void drop_host_requests(sprig_context *context, spr_op module)
{
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, module)) {
        if (spr_attribute(context, op, SPR_KEY_ENTRY_POINT_ABI)) {
            spr_set_attribute(context, op, SPR_KEY_ENTRY_POINT_ABI, 0);
        }
    }
}

bool spr_prepare_for_binary(sprig_context *context, spr_op module,
                            const spr_environment *environment)
{
    spr_pool *pool = spr_scratch_create(context);
    bool is_prepared =
        spr_lower_abi(context, pool, module, !spr_operand(context, module, SPR_MODULE_REQUIRES));
    if (is_prepared) {
        drop_host_requests(context, module);
    }
    if (is_prepared && !spr_operand(context, module, SPR_MODULE_REQUIRES)) {
        spr_features target;
        spr_features_in_force(context, module, &target);
        spr_deduction_options options = {
            .environment = environment, .wanted_version = target.version, .takes_advice = true};
        is_prepared = spr_deduce_requirements(context, pool, module, &options);
    }
    spr_pool_destroy(pool);
    return is_prepared;
}

bool spr_extend_requirements(sprig_context *context, spr_op module)
{
    spr_deduction_options options = {.kept = spr_operand(context, module, SPR_MODULE_REQUIRES),
                                     .takes_advice = true};
    spr_pool *pool = spr_scratch_create(context);
    bool is_extended = !options.kept || spr_deduce_requirements(context, pool, module, &options);
    spr_pool_destroy(pool);
    return is_extended;
}
