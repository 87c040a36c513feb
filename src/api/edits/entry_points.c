/* Renaming an entry point, and keeping just one. */
#include "analysis/call_graph.h"
#include "api/entry.h"
#include "ir/rewrite.h"
#include "ir/source.h"
#include "ir/symbol.h"
#include "passes/symbol_dce.h"

#include <sprig/edit.h>

enum {
    MOST_CHOICES_SHOWN = 12,
};

static const char *model_of_entry(const sprig_context *context, spr_op entry)
{
    return spr_enumerant_string(
        SPR_KIND_ExecutionModel,
        spr_literal_value(context, spr_operand(context, entry, SPR_ENTRY_MODEL)));
}

static bool is_entry_called(const sprig_context *context, spr_op op, const char *name)
{
    if (spr_opcode(context, op) != SPR_OP_EntryPoint) {
        return false;
    }
    spr_text own = spr_string_text(context, spr_operand(context, op, SPR_ENTRY_NAME));
    const char *model = model_of_entry(context, op);
    size_t length = strlen(model);
    return spr_text_is(own, name) || (strncmp(name, model, length) == 0 && name[length] == ':' &&
                                      spr_text_is(own, name + length + 1));
}

static bool report_entry_choices(sprig_context *context, spr_op module, const char *how_many,
                                 const char *name)
{
    spr_buffer choices = {.pool = context->pool};
    uint32_t count = 0;
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, module)) {
        if (spr_opcode(context, op) == SPR_OP_EntryPoint && count++ < MOST_CHOICES_SHOWN) {
            spr_put_format(
                &choices, "%s '%s:%s'", count > 1 ? "," : "; choose from",
                model_of_entry(context, op),
                spr_string_text(context, spr_operand(context, op, SPR_ENTRY_NAME)).bytes);
        }
    }
    return spr_error(context, spr_op_at(context, module)->position,
                     "the module has %s entry point '%s'%s%s", how_many, name,
                     spr_buffer_text(&choices).bytes, count > MOST_CHOICES_SHOWN ? ", ..." : "");
}

/* clspv's reflection repeats each kernel's name. `renamed` has pairs of a function and that name.
 */
static void rename_reflected_kernels(sprig_context *context, spr_op module, const spr_map *renamed,
                                     spr_node new_name)
{
    SPR_FOR_NESTED (context, op, module) {
        if (spr_opcode(context, op) != SPR_OP_Clspv_Kernel) {
            continue;
        }
        spr_node name = spr_node_operand(context, spr_operand(context, op, 1), 0);
        if (spr_map_get(renamed, spr_pair(spr_operand(context, op, 0), name))) {
            spr_set_operand(context, op, 1,
                            spr_node_make(context, SPR_NODE_DEBUG_STRING, 0, SPR_REFS(new_name)));
        }
    }
}

static bool rename_entry_points(sprig_context *context, spr_pool *pool, spr_op module,
                                const char *name, spr_node new_name)
{
    spr_words chosen = {0};
    spr_map bearers = {0}; /* By model: how many would have the new name. */
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, module)) {
        if (is_entry_called(context, op, name)) {
            spr_words_push(pool, &chosen, op);
        } else if (spr_opcode(context, op) != SPR_OP_EntryPoint ||
                   spr_operand(context, op, SPR_ENTRY_NAME) != new_name) {
            continue;
        }
        if (++*spr_map_slot(pool, &bearers, spr_operand(context, op, SPR_ENTRY_MODEL)) > 1) {
            return spr_error(context, spr_op_at(context, op)->position,
                             "two %s entry points would be called '%s'",
                             model_of_entry(context, op), spr_string_text(context, new_name).bytes);
        }
    }
    spr_map renamed = {0};
    for (uint32_t index = 0; index < chosen.count; index++) {
        spr_op entry = chosen.items[index];
        *spr_map_slot(pool, &renamed,
                      spr_pair(spr_operand(context, entry, SPR_ENTRY_FUNCTION),
                               spr_operand(context, entry, SPR_ENTRY_NAME))) = true;
        spr_set_operand(context, entry, SPR_ENTRY_NAME, new_name);
    }
    rename_reflected_kernels(context, module, &renamed, new_name);
    return chosen.count > 0 || report_entry_choices(context, module, "no", name);
}

SPR_RARE static sprig_status rename_entry_point_entry(sprig_context *context, sprig_op root,
                                                      const char *name, const char *new_name)
{
    spr_op module = spr_module_to_edit(context, root);
    spr_pool *pool = spr_scratch_create(context);
    bool is_renamed = module && rename_entry_points(context, pool, module, name,
                                                    spr_string(context, spr_text_of(new_name)));
    spr_pool_destroy(pool);
    return spr_status_of(is_renamed);
}

sprig_status sprig_module_rename_entry_point(sprig_context *context, sprig_op module,
                                             const char *name, const char *new_name)
{
    SPR_RETURN_GUARDED(context, rename_entry_point_entry(context, module, name, new_name));
}

static void erase_other_entry_points(sprig_context *context, spr_op module, spr_op kept)
{
    for (spr_op op = spr_first_child(context, spr_first_child(context, module)), next = 0; op;
         op = next) {
        next = spr_next(context, op);
        unsigned opcode = spr_opcode(context, op);
        bool is_mode = opcode == SPR_OP_ExecutionMode || opcode == SPR_OP_ExecutionModeId;
        if (is_mode ? spr_operand(context, op, 0) != spr_operand(context, kept, SPR_ENTRY_FUNCTION)
                    : opcode == SPR_OP_EntryPoint && op != kept) {
            spr_erase(context, op);
        }
    }
}

/* An operand by which an instruction describes a function or a variable, and does not use it. */
typedef struct description {
    spr_op describer;
    uint32_t operand;
    spr_ref subject;
} description;

typedef SPR_ARRAY(description) description_list;

static void detach_descriptions(sprig_context *context, spr_pool *pool, spr_op module,
                                description_list *descriptions)
{
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, module)) {
        bool describes = spr_is_of_debug_set(context, op) || spr_is_non_semantic_op(context, op);
        for (uint32_t index = 0; describes && index < spr_operands(context, op).count; index++) {
            spr_ref subject = spr_operand(context, op, index);
            if (spr_is_global_variable(context, subject) ||
                (spr_is_symbol(subject) && spr_op_has(context, subject, SPR_IS_FUNCTION))) {
                SPR_PUSH(pool, descriptions, (description){op, index, subject});
                spr_set_operand(context, op, index, SPR_LITERAL(0));
            }
        }
    }
}

/* Debug information can say that its subject is gone. Any other description goes with it. */
static void attach_descriptions(sprig_context *context, spr_op module,
                                const description_list *descriptions)
{
    spr_op nones[SPR_SET_COUNT] = {0};
    uint32_t last_number = 0;
    for (uint32_t index = 0; index < descriptions->count; index++) {
        description each = descriptions->items[index];
        unsigned opcode = spr_opcode(context, each.describer);
        if (spr_opcode(context, each.subject) == SPR_OP_ERASED &&
            spr_opcode_is_debug_info(opcode)) {
            unsigned set = spr_instructions[opcode].set;
            if (!nones[set]) {
                spr_builder builder = spr_builder_before(context, each.describer);
                nones[set] = spr_build(&builder, spr_sets[set].first_instruction, 0, SPR_NO_REFS);
                spr_set_attribute(context, nones[set], SPR_KEY_SYMBOL_NAME,
                                  spr_fresh_name(context, &last_number));
            }
            each.subject = spr_symbol_ref(nones[set]);
        }
        spr_set_operand(context, each.describer, each.operand, each.subject);
    }
    for (spr_op op = spr_first_child(context, module), next = 0; op; op = next) {
        next = spr_walk_next(context, module, op);
        if (spr_is_non_semantic_op(context, op) && spr_uses_erased_op(context, op)) {
            spr_erase(context, op);
        }
    }
}

SPR_RARE static sprig_status keep_entry_point_entry(sprig_context *context, sprig_op root,
                                                    const char *name)
{
    spr_op module = spr_module_to_edit(context, root);
    if (!module) {
        return SPRIG_ERROR_INVALID_INPUT;
    }
    spr_op kept = 0;
    uint32_t count = 0;
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, module)) {
        if (is_entry_called(context, op, name)) {
            kept = op;
            count++;
        }
    }
    if (count != 1) {
        return spr_status_of(
            report_entry_choices(context, module, count ? "more than one" : "no", name));
    }
    erase_other_entry_points(context, module, kept);
    spr_pool *pool = spr_scratch_create(context);
    description_list descriptions = {0};
    detach_descriptions(context, pool, module, &descriptions);
    spr_remove_dead_symbols(context, module, false);
    attach_descriptions(context, module, &descriptions);
    spr_pool_destroy(pool);
    return SPRIG_OK;
}

sprig_status sprig_module_keep_entry_point(sprig_context *context, sprig_op module,
                                           const char *name)
{
    SPR_RETURN_GUARDED(context, keep_entry_point_entry(context, module, name));
}
