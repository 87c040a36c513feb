/* Linking from start to end, and all that concerns a module as a whole. */
#include "link/link.h"

#include "ir/decoration.h"
#include "ir/traverse.h"
#include "legalize/legalize.h"
#include "legalize/prepare.h"
#include "link/linker.h"
#include "spelling/report.h"
#include "structure/structure.h"

static bool report_model_clash(sprig_context *context, spr_op module, spr_op other, uint32_t place)
{
    spr_kind kind = place == 0 ? SPR_KIND_AddressingModel : SPR_KIND_MemoryModel;
    spr_op_error(context, module, "has the %s model %s", place == 0 ? "addressing" : "memory",
                 spr_enumerant_string(
                     kind, spr_literal_value(context, spr_operand(context, module, place))));
    return spr_op_note(
        context, other, "but this input has %s",
        spr_enumerant_string(kind, spr_literal_value(context, spr_operand(context, other, place))));
}

/* The input whose models serve for all, or 0 after an error. */
static spr_op widest_module(sprig_context *context, spr_refs modules)
{
    const spr_ref logical = SPR_LITERAL(SPR_AddressingModel_Logical);
    const spr_ref with_addresses = SPR_LITERAL(SPR_AddressingModel_PhysicalStorageBuffer64);
    spr_op widest = modules.items[0];
    for (uint32_t index = 1; index < modules.count; index++) {
        spr_op module = modules.items[index];
        spr_ref own = spr_operand(context, module, SPR_MODULE_ADDRESSING);
        spr_ref common = spr_operand(context, widest, SPR_MODULE_ADDRESSING);
        bool widens = own == with_addresses && common == logical;
        bool is_addressed_alike =
            own == common || widens || (own == logical && common == with_addresses);
        if (!is_addressed_alike || spr_operand(context, module, SPR_MODULE_MEMORY_MODEL) !=
                                       spr_operand(context, widest, SPR_MODULE_MEMORY_MODEL)) {
            report_model_clash(context, module, widest, is_addressed_alike);
            return 0;
        }
        widest = widens ? module : widest;
    }
    return widest;
}

/* The capabilities or the extensions of all inputs, each once, less `unwanted`. */
static spr_node united_list(spr_linker *linker, spr_refs modules, uint32_t field, spr_refs unwanted)
{
    sprig_context *context = linker->context;
    spr_words united = {0};
    spr_map seen = {0};
    for (uint32_t index = 0; index < unwanted.count; index++) {
        *spr_map_slot(linker->pool, &seen, unwanted.items[index]) = true;
    }
    for (uint32_t index = 0; index < modules.count; index++) {
        spr_node vce = spr_operand(context, modules.items[index], SPR_MODULE_REQUIRES);
        spr_refs items = spr_node_operands(context, spr_record_field(context, vce, field));
        for (uint32_t item = 0; item < items.count; item++) {
            if ((*spr_map_slot(linker->pool, &seen, items.items[item]))++ == 0) {
                spr_words_push(linker->pool, &united, items.items[item]);
            }
        }
    }
    return spr_array(context, 0, SPR_REFS_OF(&united));
}

/* Linkage is left out, and comes back only if the result still needs it: Vulkan refuses it. */
static bool unite_requirements(spr_linker *linker, spr_refs modules, spr_op widest)
{
    sprig_context *context = linker->context;
    spr_ref version = 0;
    for (uint32_t index = 0; index < modules.count; index++) {
        spr_ref own = spr_record_field(
            context, spr_operand(context, modules.items[index], SPR_MODULE_REQUIRES), 0);
        version = own > version ? own : version;
    }
    spr_node capabilities =
        united_list(linker, modules, 1, SPR_REFS(SPR_LITERAL(SPR_Capability_Linkage)));
    spr_node extensions =
        united_list(linker, modules, 2, SPR_REFS(SPR_LITERAL(SPR_Extension_SPV_KHR_linkonce_odr)));
    spr_node vce =
        spr_record_make(context, SPR_RECORD_VCE, SPR_REFS(version, capabilities, extensions));
    spr_set_operands(context, linker->module,
                     SPR_REFS(spr_operand(context, widest, SPR_MODULE_ADDRESSING),
                              spr_operand(context, widest, SPR_MODULE_MEMORY_MODEL), vce));
    return spr_deduce_requirements(context, linker->pool, linker->module,
                                   &(spr_deduction_options){.kept = vce});
}

static bool has_workgroups(const sprig_context *context, spr_op op)
{
    uint32_t model = spr_literal_value(context, spr_operand(context, op, 0));
    return spr_opcode(context, op) == SPR_OP_EntryPoint &&
           (model == SPR_ExecutionModel_GLCompute || model == SPR_ExecutionModel_Kernel ||
            model == SPR_ExecutionModel_TaskNV || model == SPR_ExecutionModel_MeshNV ||
            model == SPR_ExecutionModel_TaskEXT || model == SPR_ExecutionModel_MeshEXT);
}

static bool is_workgroup_size(const sprig_context *context, spr_op op)
{
    uint32_t built_in = 0;
    return spr_op_has(context, op, SPR_IS_CONSTANT) &&
           spr_decoration_word(context, spr_attributes(context, op), SPR_Decoration_BuiltIn,
                               &built_in) &&
           built_in == SPR_BuiltIn_WorkgroupSize;
}

static spr_op first_in_module(const sprig_context *context, spr_op module,
                              bool (*matches)(const sprig_context *, spr_op))
{
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, module)) {
        if (matches(context, op)) {
            return op;
        }
    }
    return 0;
}

/* Sets `mode` to an execution mode and its three sizes. Returns false if the parts are unknown. */
static bool mode_for_size(sprig_context *context, spr_op size, spr_ref mode[4])
{
    spr_node constant = spr_constant_of(context, spr_symbol_ref(size));
    spr_refs parts = constant ? spr_node_operands(context, constant) : spr_operands(context, size);
    if (parts.count == 0 || spr_opcode(context, size) == SPR_OP_SpecConstantOp) {
        return false;
    }
    bool is_fixed = true;
    uint64_t bits[3] = {0};
    for (uint32_t index = 0; index < 3; index++) {
        mode[index + 1] = parts.items[index < parts.count ? index : 0];
        is_fixed &= spr_constant_integer(context, mode[index + 1], &bits[index]);
    }
    for (uint32_t index = 0; index < 3 && is_fixed; index++) {
        mode[index + 1] = spr_literal(context, (uint32_t)bits[index]);
    }
    mode[0] = SPR_LITERAL(is_fixed ? SPR_ExecutionMode_LocalSize : SPR_ExecutionMode_LocalSizeId);
    return true;
}

static bool is_size_mode(const sprig_context *context, spr_op op)
{
    unsigned opcode = spr_opcode(context, op);
    spr_ref mode = spr_operand(context, op, SPR_MODE_NUMBER);
    return (opcode == SPR_OP_ExecutionMode || opcode == SPR_OP_ExecutionModeId) &&
           (mode == SPR_LITERAL(SPR_ExecutionMode_LocalSize) ||
            mode == SPR_LITERAL(SPR_ExecutionMode_LocalSizeId));
}

/* A WorkgroupSize constant would set the size of the other inputs' entry points as well, so it
 * becomes an execution mode of its own ones. */
static bool confine_workgroup_size(spr_linker *linker, spr_op module)
{
    sprig_context *context = linker->context;
    spr_op size = first_in_module(context, module, is_workgroup_size);
    spr_ref mode[4];
    if (!size) {
        return true;
    }
    if (!mode_for_size(context, size, mode)) {
        return spr_op_error(context, size,
                            "would set the workgroup size of the other inputs' entry points too");
    }
    spr_set_attribute(context, size, SPR_DECORATION_KEY(BuiltIn), 0);
    spr_builder builder = {context, spr_first_child(context, module), 0,
                           spr_op_at(context, size)->position};
    spr_map sized = {0};
    spr_op last = spr_last_child(context, builder.parent);
    for (spr_op op = last, previous = 0; op; op = previous) {
        previous = spr_previous(context, op);
        spr_ref function = spr_operand(context, op, SPR_ENTRY_FUNCTION);
        if (is_size_mode(context, op)) {
            spr_erase(context, op);
        } else if (has_workgroups(context, op) &&
                   (*spr_map_slot(linker->pool, &sized, function))++ == 0) {
            bool is_fixed = mode[0] == SPR_LITERAL(SPR_ExecutionMode_LocalSize);
            spr_build(&builder, is_fixed ? SPR_OP_ExecutionMode : SPR_OP_ExecutionModeId, 0,
                      SPR_REFS(function, mode[0], mode[1], mode[2], mode[3]));
        }
    }
    return true;
}

static bool is_entry_point(const sprig_context *context, spr_op op)
{
    return spr_opcode(context, op) == SPR_OP_EntryPoint ||
           spr_opcode(context, op) == SPR_OP_GraphEntryPointARM;
}

static bool prepare_inputs(spr_linker *linker, spr_refs modules)
{
    sprig_context *context = linker->context;
    uint32_t sized_count = 0;
    for (uint32_t index = 0; index < modules.count; index++) {
        spr_op module = modules.items[index];
        if (!spr_prepare_for_binary(context, module, NULL) || !spr_flatten(context, module)) {
            return false;
        }
        spr_find_exact_functions(linker, module);
        sized_count += first_in_module(context, module, has_workgroups) ||
                       first_in_module(context, module, is_workgroup_size);
    }
    for (uint32_t index = 0; index < modules.count && sized_count > 1; index++) {
        if (!confine_workgroup_size(linker, modules.items[index])) {
            return false;
        }
    }
    return true;
}

static bool link_modules(spr_linker *linker, spr_refs modules, sprig_link_options options)
{
    sprig_context *context = linker->context;
    spr_op widest = widest_module(context, modules);
    if (!widest || !prepare_inputs(linker, modules)) {
        return false;
    }
    spr_drop_weak_kernels(linker, modules);
    spr_share_generic_default(linker, modules);
    spr_combine_modules(linker, modules);
    spr_mark_flat(context, linker->module);
    spr_merge_duplicates(linker);
    options.makes_library |= !first_in_module(context, linker->module, is_entry_point);
    if (!spr_resolve_linkage(linker, &options)) {
        return false;
    }
    spr_name_functions_apart(linker);
    spr_op first = spr_first_child(context, spr_first_child(context, linker->module));
    spr_complete_interfaces(context, linker->pool, first, 0, true);
    return unite_requirements(linker, modules, widest);
}

spr_op spr_link(sprig_context *context, spr_refs modules, const sprig_link_options *options)
{
    spr_linker linker = {.context = context, .pool = spr_scratch_create(context)};
    bool is_linked = link_modules(&linker, modules, *options);
    spr_pool_destroy(linker.pool);
    return is_linked ? linker.module : 0;
}
