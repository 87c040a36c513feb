/* Entry points: their functions, their interfaces, and all that their call trees reach. */
#include "verify/module/validator.h"

static const char *entry_function_fault(const spr_validator *validator, const spr_entry *entry)
{
    const sprig_context *context = validator->context;
    spr_type type = spr_op_type(context, entry->function);
    if (spr_opcode(context, entry->function) != SPR_OP_Function) {
        return "is no function";
    }
    if (spr_function_type_results(context, type).count) {
        return "must not return a value";
    }
    if (entry->model != SPR_KERNEL && spr_function_type_parameters(context, type).count) {
        return "must not take parameters, as only a kernel may";
    }
    return spr_has_decoration(context, spr_attributes(context, entry->function),
                              SPR_Decoration_LinkageAttributes)
               ? "must not have linkage as well"
               : NULL;
}

static void note_entry_model(spr_validator *validator, const spr_entry *entry)
{
    *spr_map_slot(validator->pool, &validator->entry_models, entry->function) |= entry->model;
    validator->entry_model_set |= entry->model;
}

/* Whether it exists is settled by specialization, and only then can its call tree be judged. */
bool spr_validate_conditional_entry_point(spr_validator *validator, spr_op op)
{
    sprig_context *context = validator->context;
    /* Its operands are those of an entry point, after the condition. */
    spr_ref function = spr_operand(context, op, 1 + SPR_ENTRY_FUNCTION);
    spr_entry entry = {
        op, spr_index(function),
        spr_model_bit(spr_literal_value(context, spr_operand(context, op, 1 + SPR_ENTRY_MODEL)))};
    const char *fault =
        spr_is_symbol(function) ? entry_function_fault(validator, &entry) : "is no function";
    note_entry_model(validator, &entry);
    if (spr_operand_type(context, op, 0) != SPR_TYPE_BOOL) {
        return spr_op_error(context, op, "needs a bool constant as its condition");
    }
    return !fault ||
           spr_op_error(context, op, "names %s, which %s", spr_quote(context, function), fault);
}

bool spr_validate_entry_point(spr_validator *validator, spr_op op)
{
    sprig_context *context = validator->context;
    spr_entry entry = {op, spr_index(spr_operand(context, op, SPR_ENTRY_FUNCTION)),
                       spr_model_bit(spr_literal_value(context, spr_operand(context, op, 0)))};
    const char *fault = entry_function_fault(validator, &entry);
    if (fault) {
        return spr_op_error(context, op, "names %s, which %s",
                            spr_quote(context, spr_operand(context, op, SPR_ENTRY_FUNCTION)),
                            fault);
    }
    spr_op *named = spr_map_slot(validator->pool, &validator->passed,
                                 spr_pair(spr_operand(context, op, SPR_ENTRY_NAME), entry.model));
    if (*named) {
        return spr_op_error(context, op, "has the name and the model of an earlier entry point");
    }
    *named = entry.function;
    note_entry_model(validator, &entry);
    SPR_PUSH(validator->pool, &validator->entries, entry);
    return true;
}

/* How many variables of each kind an entry point has, of the kinds that are limited to one. */
typedef struct interface_census {
    uint32_t built_in_blocks[2]; /* Input, then Output. */
    uint32_t push_constants, task_payloads, incoming_payloads, hit_attributes, incoming_data;
    uint32_t workgroup_variables, workgroup_blocks, aliased_workgroup_blocks;
} interface_census;

static void count_variable(const spr_validator *validator, interface_census *census,
                           spr_op variable)
{
    const sprig_context *context = validator->context;
    spr_type data = spr_variable_data_type(context, variable);
    uint32_t storage = spr_variable_storage(context, variable);
    if (spr_is_interface_storage(storage) &&
        (spr_facts(validator, data) & SPR_FACT_HAS_BUILT_IN_MEMBERS)) {
        census->built_in_blocks[storage == SPR_StorageClass_Output]++;
    }
    census->push_constants += storage == SPR_StorageClass_PushConstant;
    census->task_payloads += storage == SPR_StorageClass_TaskPayloadWorkgroupEXT;
    census->incoming_payloads += storage == SPR_StorageClass_IncomingRayPayloadKHR;
    census->hit_attributes += storage == SPR_StorageClass_HitAttributeKHR;
    census->incoming_data += storage == SPR_StorageClass_IncomingCallableDataKHR;
    if (storage == SPR_StorageClass_Workgroup) {
        bool is_block = spr_is_block_struct(validator, data);
        census->workgroup_variables++;
        census->workgroup_blocks += is_block;
        census->aliased_workgroup_blocks +=
            is_block &&
            spr_has_decoration(context, spr_attributes(context, variable), SPR_Decoration_Aliased);
    }
}

static const char *census_fault(const spr_validator *validator, const interface_census *census)
{
    if (census->built_in_blocks[0] > 1 || census->built_in_blocks[1] > 1) {
        return "more than one struct of built-ins among its inputs or its outputs";
    }
    if (census->task_payloads > 1) {
        return "more than one task payload";
    }
    if (census->workgroup_blocks &&
        !spr_declares(validator, SPR_Capability_WorkgroupMemoryExplicitLayoutKHR)) {
        return "a block in Workgroup storage without the capability "
               "WorkgroupMemoryExplicitLayoutKHR";
    }
    if (census->workgroup_blocks && census->workgroup_variables > 1 &&
        census->aliased_workgroup_blocks < census->workgroup_variables) {
        return "several Workgroup variables with a block among them, so all must be Aliased blocks";
    }
    if (!validator->is_vulkan) {
        return NULL;
    }
    if (census->push_constants > 1 &&
        !spr_declares(validator, SPR_Capability_PushConstantBanksNV)) {
        return "more than one push constant" SPR_VUID("OpEntryPoint-06674");
    }
    if (census->incoming_payloads > 1) {
        return "more than one incoming ray payload" SPR_VUID("IncomingRayPayloadKHR-04700");
    }
    if (census->hit_attributes > 1) {
        return "more than one hit attribute" SPR_VUID("HitAttributeKHR-04702");
    }
    return census->incoming_data > 1
               ? "more than one variable of incoming data" SPR_VUID("IncomingCallableDataKHR-04706")
               : NULL;
}

/* The lists for one entry point after another. */
typedef struct entry_lists {
    spr_words used;
    spr_words listed; /* The interface, each variable once. */
    spr_map listers;  /* By variable: the last entry point that listed it. */
} entry_lists;

static bool is_bare_built_in_struct(const spr_validator *validator, const spr_entry *entry,
                                    spr_ref variable)
{
    spr_type data = spr_variable_data_type(validator->context, variable);
    if (validator->is_vulkan && entry->model == SPR_MESH_EXT) {
        data = spr_without_arrays(validator->context, data);
    }
    return (spr_facts(validator, data) & SPR_FACT_HAS_BUILT_IN_MEMBERS) &&
           !spr_is_block_struct(validator, data);
}

static bool is_single_mesh_output(const sprig_context *context, const spr_entry *entry,
                                  spr_ref variable)
{
    return entry->model == SPR_MESH_EXT &&
           spr_variable_storage(context, variable) == SPR_StorageClass_Output &&
           spr_kind_of(context, spr_variable_data_type(context, variable)) != SPR_OP_TypeArray;
}

/* What is per primitive goes from a mesh to a fragment. */
static const char *per_primitive_fault(const sprig_context *context, const spr_entry *entry,
                                       spr_ref variable)
{
    if (!(entry->model & (SPR_MESH_EXT | SPR_FRAGMENT)) ||
        !spr_has_decoration(context, spr_attributes(context, variable),
                            SPR_Decoration_PerPrimitiveEXT)) {
        return NULL;
    }
    uint32_t storage = spr_variable_storage(context, variable);
    if (entry->model == SPR_FRAGMENT) {
        return storage == SPR_StorageClass_Input
                   ? NULL
                   : ", which is PerPrimitiveEXT and so must be an Input";
    }
    return storage == SPR_StorageClass_Output
               ? NULL
               : ", which is PerPrimitiveEXT and so must be an Output";
}

static bool read_interface(spr_validator *validator, const spr_entry *entry, entry_lists *lists)
{
    sprig_context *context = validator->context;
    spr_refs interface = spr_refs_after(spr_operands(context, entry->op), 3);
    bool lists_all = validator->features.version >= 4;
    lists->listed.count = 0;
    for (uint32_t index = 0; index < interface.count; index++) {
        spr_ref variable = interface.items[index];
        spr_op *lister = spr_map_slot(validator->pool, &lists->listers, spr_index(variable));
        const char *fault = NULL;
        if (!spr_is_global_variable(context, variable)) {
            fault = ", which is no global variable";
        } else if (is_bare_built_in_struct(validator, entry, variable)) {
            fault = ", whose struct of built-ins must be decorated Block";
        } else if (is_single_mesh_output(context, entry, variable)) {
            fault = ", which is a mesh's output and so must be an array";
        } else if (*lister != entry->op) {
            *lister = entry->op;
            spr_words_push(validator->pool, &lists->listed, spr_index(variable));
            fault = per_primitive_fault(context, entry, variable);
        } else if (lists_all || (validator->is_vulkan &&
                                 spr_has_decoration(context, spr_attributes(context, variable),
                                                    SPR_Decoration_BuiltIn))) {
            fault = " twice";
        }
        if (fault) {
            return spr_op_error(context, entry->op, "lists %s%s", spr_quote(context, variable),
                                fault);
        }
    }
    return true;
}

static bool validate_used_variables(spr_validator *validator, const spr_entry *entry,
                                    const entry_lists *lists)
{
    sprig_context *context = validator->context;
    interface_census census = {0};
    for (uint32_t index = 0; index < lists->listed.count; index++) {
        count_variable(validator, &census, lists->listed.items[index]);
    }
    for (uint32_t index = 0; index < lists->used.count; index++) {
        spr_op variable = lists->used.items[index];
        uint32_t storage = spr_variable_storage(context, variable);
        if (spr_map_get(&lists->listers, variable) != entry->op) {
            if (validator->features.version >= 4 || spr_is_interface_storage(storage)) {
                return spr_op_error(context, entry->op, "must list %s, which its call tree uses",
                                    spr_quote(context, spr_symbol_ref(variable)));
            }
            census.push_constants += storage == SPR_StorageClass_PushConstant;
        }
        if (!spr_validate_reached_variable(validator, entry, variable)) {
            return false;
        }
    }
    const char *fault = census_fault(validator, &census);
    return !fault || spr_op_error(context, entry->op, "has %s", fault);
}

static bool validate_call_tree(spr_validator *validator, const spr_entry *entry, entry_lists *lists)
{
    spr_reached_globals(&validator->calls, entry->function, &lists->used);
    return spr_validate_reached_functions(validator, entry) &&
           spr_validate_entry_modes(validator, entry) && read_interface(validator, entry, lists) &&
           validate_used_variables(validator, entry, lists) &&
           (!validator->is_vulkan ||
            (spr_validate_built_ins(validator, entry, SPR_REFS_OF(&lists->listed),
                                    SPR_REFS_OF(&lists->used)) &&
             spr_validate_locations(validator, entry, SPR_REFS_OF(&lists->listed))));
}

bool spr_validate_call_trees(spr_validator *validator)
{
    if (spr_declares(validator, SPR_Capability_GraphARM) && !validator->has_graph_entry_point) {
        return spr_op_error(validator->context, validator->module,
                            "declares the capability GraphARM, so it needs a graph entry point");
    }
    if (!validator->entry_model_set && !spr_declares(validator, SPR_Capability_Linkage) &&
        !spr_declares(validator, SPR_Capability_GraphARM)) {
        return spr_op_error(validator->context, validator->module,
                            "needs an entry point or, as a library, the capability Linkage");
    }
    if (spr_declares(validator, SPR_Capability_BindlessTextureNV) && !validator->has_handle_width) {
        return spr_op_error(validator->context, validator->module,
                            "declares the capability BindlessTextureNV, so it needs an "
                            "OpSamplerImageAddressingModeNV");
    }
    spr_call_graph_finish(&validator->calls);
    entry_lists lists = {0};
    for (uint32_t index = 0; index < validator->entries.count; index++) {
        if (!validate_call_tree(validator, &validator->entries.items[index], &lists)) {
            return false;
        }
    }
    return spr_validate_mesh_room(validator, SPR_ExecutionMode_OutputVertices) &&
           spr_validate_mesh_room(validator, SPR_ExecutionMode_OutputPrimitivesEXT);
}

bool spr_validate_call(spr_validator *validator, spr_op call)
{
    spr_ref callee = spr_operand(validator->context, call, 0);
    if (spr_map_get(&validator->entry_models, spr_index(callee))) {
        return spr_op_error(validator->context, call, "cannot call %s, which is an entry point",
                            spr_quote(validator->context, callee));
    }
    return (validator->allowances & SPR_ALLOW_LOGICAL_POINTERS) ||
           spr_validate_pointer_arguments(validator, call);
}
