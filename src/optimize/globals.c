/* Private variables, and the globals that nothing uses. */
#include "optimize/optimizer.h"

#include "analysis/call_graph.h"
#include "ir/record.h"
#include "ir/substitute.h"
#include "ir/symbol.h"

static uint32_t pointer_storage_class(const sprig_context *context, spr_ref pointer)
{
    return spr_type_storage_class(context, spr_type_of(context, pointer));
}

/* Private variables. The optimizer's `marks` lead from a pointer to its variable, as long as that
 * may still become local; its `links`, from a variable to its latest local. */

static void pin_privates_of(spr_optimizer *optimizer, spr_op op, bool is_in_entry)
{
    sprig_context *context = optimizer->context;
    unsigned opcode = spr_opcode(context, op);
    spr_refs operands = spr_current_operands(context, op);
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_ref operand = operands.items[index];
        spr_op variable =
            operand < SPR_TAG_NODE ? spr_op_map_get(&optimizer->marks, spr_index(operand)) : 0;
        if (!variable || spr_opcode_is_debug_info(opcode) || opcode == SPR_OP_EntryPoint) {
            continue;
        }
        if (is_in_entry && spr_is_access_chain(opcode)) {
            spr_op_map_set(optimizer, &optimizer->marks, op, variable);
        } else if (!is_in_entry || !(opcode == SPR_OP_Load || opcode == SPR_OP_CopyMemory ||
                                     (opcode == SPR_OP_Store && index == 0))) {
            spr_op_map_set(optimizer, &optimizer->marks, variable, 0);
        }
    }
}

static spr_op local_for(spr_optimizer *optimizer, spr_op global)
{
    sprig_context *context = optimizer->context;
    spr_op local = spr_op_map_get(&optimizer->links, global);
    if (local && spr_owner(context, local) == optimizer->function) {
        return local;
    }
    local = spr_add_variable(optimizer, spr_type_pointee(context, spr_op_type(context, global)));
    spr_ref initializer = spr_operand(context, global, 0);
    if (initializer) {
        spr_set_operands(context, local,
                         SPR_REFS(SPR_LITERAL(SPR_StorageClass_Function), initializer));
    }
    spr_node attributes = spr_dictionary_without(context, spr_attributes(context, global),
                                                 SPR_REFS(SPR_KEY_SYMBOL_NAME, SPR_KEY_VISIBILITY));
    spr_op_at(context, local)->attributes = attributes;
    spr_set_debug_name(context, local, spr_debug_name(context, global));
    spr_op_map_set(optimizer, &optimizer->links, global, local);
    return local;
}

static void use_locals_in(spr_optimizer *optimizer, spr_op op)
{
    sprig_context *context = optimizer->context;
    for (uint32_t index = 0; index < 2 && !spr_is_debug_op(optimizer, op); index++) {
        spr_ref operand = spr_operand(context, op, index);
        if (spr_is_symbol(operand) && spr_op_map_get(&optimizer->marks, spr_index(operand))) {
            spr_set_operand(context, op, index, local_for(optimizer, spr_index(operand)));
        }
    }
    if (spr_op_map_get(&optimizer->marks, op)) {
        spr_follow_storage_class(context, op);
    }
}

void spr_localize_privates(spr_optimizer *optimizer, spr_refs entries, spr_refs other_functions)
{
    sprig_context *context = optimizer->context;
    bool has_privates = false;
    optimizer->marks.stamp++;
    optimizer->links.stamp++;
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, optimizer->module)) {
        if (spr_opcode(context, op) == SPR_OP_GLOBAL_VARIABLE &&
            pointer_storage_class(context, op) == SPR_StorageClass_Private &&
            !spr_attribute(context, op, SPR_DECORATION_KEY(LinkageAttributes))) {
            spr_op_map_set(optimizer, &optimizer->marks, op, op);
            has_privates = true;
        }
        pin_privates_of(optimizer, op, false);
    }
    for (uint32_t index = 0; has_privates && index < entries.count + other_functions.count;
         index++) {
        bool is_entry = index < entries.count;
        spr_op function =
            is_entry ? entries.items[index] : other_functions.items[index - entries.count];
        SPR_FOR_NESTED (context, op, function) {
            pin_privates_of(optimizer, op, is_entry);
        }
        SPR_FOR_CHILDREN (context, label, function) { /* A phi may use a later chain. */
            SPR_FOR_PHIS(context, phi, label)
            {
                pin_privates_of(optimizer, phi, is_entry);
            }
        }
    }
    for (uint32_t index = 0; has_privates && index < entries.count; index++) {
        spr_start_function(optimizer, entries.items[index]);
        SPR_FOR_NESTED (context, op, optimizer->function) {
            use_locals_in(optimizer, op);
        }
    }
}

/* Dead globals. The optimizer's `marks` say which are reached. */

bool spr_is_seen_from_outside(const spr_optimizer *optimizer, spr_op op)
{
    const sprig_context *context = optimizer->context;
    spr_node linkage = spr_attribute(context, op, SPR_DECORATION_KEY(LinkageAttributes));
    return (linkage &&
            spr_record_field(context, linkage, 1) != SPR_LITERAL(SPR_LinkageType_Import)) ||
           !optimizer->has_entry_point || spr_opcode(context, op) == SPR_OP_GraphARM ||
           !spr_does(optimizer,
                     SPR_OPTIMIZE_DEAD_CODE | SPR_OPTIMIZE_INLINE | SPR_OPTIMIZE_PRIVATES) ||
           spr_attribute(context, op, SPR_DECORATION_KEY(ReferencedIndirectlyINTEL)) ||
           spr_attribute(context, op, SPR_DECORATION_KEY(HostAccessINTEL));
}

/* HLSL declares inputs that it does not use, and that Vulkan may not take. Some of them make a
 * shader run for each sample, used or not. */
static bool may_remove_input(const spr_optimizer *optimizer, spr_op op)
{
    const sprig_context *context = optimizer->context;
    uint32_t built_in = 0;
    spr_decoration_word(context, spr_attributes(context, op), SPR_Decoration_BuiltIn, &built_in);
    return optimizer->options.is_legalizing && built_in != SPR_BuiltIn_SampleId &&
           built_in != SPR_BuiltIn_SamplePosition &&
           !spr_attribute(context, op, SPR_DECORATION_KEY(Sample)) &&
           !spr_is_seen_from_outside(optimizer, op);
}

/* What other stages see stays: inputs, outputs and payloads. So does all that a host may set. */
static bool may_remove_global(const spr_optimizer *optimizer, spr_op op)
{
    const sprig_context *context = optimizer->context;
    if (spr_opcode(context, op) == SPR_OP_GLOBAL_VARIABLE &&
        pointer_storage_class(context, op) == SPR_StorageClass_Input) {
        return may_remove_input(optimizer, op);
    }
    if (spr_attribute(context, op, SPR_DECORATION_KEY(BuiltIn))) {
        return false;
    }
    if (!spr_is_global_variable(context, spr_symbol_ref(op))) {
        bool is_plain_constant =
            (spr_op_has(context, op, SPR_IS_CONSTANT) || spr_opcode(context, op) == SPR_OP_Undef) &&
            !spr_attribute(context, op, SPR_DECORATION_KEY(SpecId));
        return spr_opcode(context, op) == SPR_OP_UNUSED ||
               ((is_plain_constant || spr_opcode(context, op) == SPR_OP_Function) &&
                !spr_is_seen_from_outside(optimizer, op));
    }
    uint32_t storage = pointer_storage_class(context, op);
    bool is_resource =
        storage == SPR_StorageClass_UniformConstant || storage == SPR_StorageClass_Uniform ||
        storage == SPR_StorageClass_StorageBuffer || storage == SPR_StorageClass_PushConstant;
    return (is_resource || storage == SPR_StorageClass_Private ||
            storage == SPR_StorageClass_Workgroup || storage == SPR_StorageClass_CrossWorkgroup) &&
           !(optimizer->options.preserves_bindings &&
             spr_attribute(context, op, SPR_DECORATION_KEY(Binding))) &&
           (storage == SPR_StorageClass_Private || spr_does(optimizer, SPR_OPTIMIZE_DEAD_CODE)) &&
           !spr_is_seen_from_outside(optimizer, op);
}

/* A substitution that changes nothing, and so visits each symbol in a node once. */
static spr_ref reach_global(void *user, spr_ref ref)
{
    spr_optimizer *optimizer = user;
    if (spr_is_symbol(ref) && !spr_op_map_get(&optimizer->marks, spr_index(ref))) {
        spr_op_map_set(optimizer, &optimizer->marks, spr_index(ref), true);
        spr_words_push(optimizer->pool, &optimizer->operands, spr_index(ref));
    }
    return ref;
}

static void reach_globals_of(spr_optimizer *optimizer, spr_substitution *visit, spr_op op)
{
    sprig_context *context = optimizer->context;
    spr_refs operands = spr_current_operands(context, op);
    bool is_weak = spr_is_debug_op(optimizer, op) &&
                   spr_opcode(context, spr_owner(context, op)) == SPR_OP_MODULE;
    if (spr_opcode(context, op) == SPR_OP_EntryPoint && !optimizer->options.preserves_interface) {
        operands.count = 2;
    }
    unsigned traits = spr_node_at(context, spr_op_type(context, op))->traits |
                      spr_node_at(context, spr_attributes(context, op))->traits;
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_ref operand = operands.items[index];
        traits |= spr_node_at(context, operand)->traits;
        if (spr_is_symbol(operand) &&
            !(is_weak && (spr_is_global_variable(context, operand) ||
                          spr_opcode(context, operand) == SPR_OP_Function))) {
            reach_global(optimizer, operand);
        }
    }
    if (traits & visit->traits) {
        spr_substitute_in_op(visit, op);
    }
}

static bool is_erased_symbol(const sprig_context *context, spr_ref operand)
{
    return spr_is_symbol(operand) && spr_opcode(context, operand) == SPR_OP_ERASED;
}

static void shorten_interface(spr_optimizer *optimizer, spr_op entry)
{
    spr_refs operands = spr_operands(optimizer->context, entry);
    optimizer->operands.count = 0;
    for (uint32_t index = 0; index < operands.count; index++) {
        if (!is_erased_symbol(optimizer->context, operands.items[index])) {
            spr_words_push(optimizer->pool, &optimizer->operands, operands.items[index]);
        }
    }
    spr_set_operands(optimizer->context, entry, SPR_REFS_OF(&optimizer->operands));
}

/* Puts DebugInfoNone where debug information names what is gone. `nones` has one for each set. */
static void forget_erased_globals(spr_optimizer *optimizer, spr_op op, spr_op *nones)
{
    sprig_context *context = optimizer->context;
    spr_set set = spr_opcode_set(spr_opcode(context, op));
    for (uint32_t index = 0; index < spr_operands(context, op).count; index++) {
        if (!is_erased_symbol(context, spr_operand(context, op, index))) {
            continue;
        }
        if (!nones[set]) {
            unsigned older = set == SPR_SET_CLDebugInfo ? SPR_OP_CLDebugInfo_DebugInfoNone
                                                        : SPR_OP_DebugInfo_DebugInfoNone;
            nones[set] = spr_build_for(context, op,
                                       set == SPR_SET_Shader ? SPR_OP_Shader_DebugInfoNone : older,
                                       spr_op_type(context, op), SPR_NO_REFS);
            spr_set_attribute(context, nones[set], SPR_KEY_SYMBOL_NAME,
                              spr_fresh_name(context, &(uint32_t){0}));
        }
        spr_set_operand(context, op, index, spr_symbol_ref(nones[set]));
    }
}

void spr_remove_dead_globals(spr_optimizer *optimizer)
{
    sprig_context *context = optimizer->context;
    spr_op body = spr_first_child(context, optimizer->module);
    spr_substitution visit = {context, optimizer->pool, SPR_HOLDS_SYMBOL | SPR_HOLDS_RECURSION,
                              reach_global, optimizer};
    spr_words *worklist = &optimizer->operands;
    worklist->count = 0;
    optimizer->marks.stamp++;
    SPR_FOR_CHILDREN (context, op, body) {
        if (!may_remove_global(optimizer, op)) {
            reach_global(optimizer, spr_symbol_ref(op));
        }
    }
    while (worklist->count > 0) {
        spr_op reached = worklist->items[--worklist->count];
        for (spr_op op = reached; op; op = spr_walk_next(context, reached, op)) {
            reach_globals_of(optimizer, &visit, op);
        }
    }
    SPR_FOR_OPS(context, op, body)
    {
        if (!spr_op_map_get(&optimizer->marks, op)) {
            spr_erase(context, op);
        }
    }
    spr_op nones[SPR_SET_COUNT] = {0};
    SPR_FOR_CHILDREN (context, op, body) {
        if (spr_opcode(context, op) == SPR_OP_EntryPoint) {
            shorten_interface(optimizer, op);
        } else if (spr_is_debug_op(optimizer, op)) {
            forget_erased_globals(optimizer, op, nones);
        }
    }
}
