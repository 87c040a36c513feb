/* Folds every op, gathers constants, and removes dead code and needless selections. */
#include "passes/passes.h"

#include "passes/dead_code.h"
#include "passes/fold/fold.h"

enum {
    /* Removing a selection may expose another. Each round costs a walk, so their number is capped.
     */
    MOST_CANONICAL_ROUNDS = 10,
    FIRST_VERSION_TO_SELECT_WHOLE_VECTORS = 4,
};

typedef struct canonicalizer {
    spr_folder folder;
    spr_dead_code dead_code;
    spr_words selections; /* In source order. */
} canonicalizer;

static void fold_function(canonicalizer *pass, spr_op function)
{
    sprig_context *context = pass->folder.context;
    spr_folder_start(&pass->folder, function);
    pass->selections.count = 0;
    bool is_among_first_constants = true;
    for (spr_op op = spr_first_instruction(context, pass->folder.entry); op;) {
        unsigned opcode = spr_opcode(context, op);
        /* What a foreign op or a specialization constant holds must stay in it. */
        spr_op next = opcode == SPR_OP_Label || (spr_op_traits[opcode] & SPR_IS_CONSTRUCT)
                          ? spr_walk_next(context, function, op)
                          : spr_walk_past(context, function, op);
        if (opcode == SPR_OP_Constant && !spr_attributes(context, op)) {
            spr_folder_adopt_constant(&pass->folder, op, is_among_first_constants);
        } else {
            is_among_first_constants = false;
            if (opcode == SPR_OP_SELECTION) {
                spr_words_push(pass->folder.pool, &pass->selections, op);
            }
            spr_fold(&pass->folder, op);
        }
        op = next;
    }
}

/* Whether the selection only ever arrives at its merge block, with nothing done and no value. */
static bool is_empty_selection(const sprig_context *context, spr_op selection)
{
    SPR_FOR_CHILDREN (context, block, selection) {
        spr_op only = spr_first_child(context, block);
        unsigned opcode = spr_opcode(context, only);
        if (opcode != SPR_OP_Branch && opcode != SPR_OP_BranchConditional &&
            opcode != SPR_OP_Switch && opcode != SPR_OP_MERGE) {
            return false;
        }
        spr_refs operands = spr_operands(context, only);
        for (uint32_t index = 0; index < operands.count; index++) {
            if (opcode == SPR_OP_MERGE ||
                (spr_is_block(operands.items[index]) &&
                 spr_parent(context, operands.items[index]) != selection)) {
                return false;
            }
        }
    }
    return true;
}

/* The store in a block of the selection that does nothing else before it merges, or 0. */
static spr_op lone_store(const sprig_context *context, spr_op selection, spr_ref block)
{
    if (!spr_is_block(block) || spr_parent(context, block) != selection) {
        return 0;
    }
    spr_op store = spr_first_child(context, block);
    spr_op branch = spr_next(context, store);
    bool merges =
        spr_opcode(context, branch) == SPR_OP_Branch &&
        spr_operand(context, branch, 0) == spr_block_ref(spr_last_child(context, selection));
    return merges && spr_opcode(context, store) == SPR_OP_Store ? store : 0;
}

static bool differ_only_in_value(const sprig_context *context, spr_op store, spr_op other)
{
    spr_refs operands = spr_operands(context, store);
    for (uint32_t index = 0; index < operands.count; index++) {
        if (index != 1 && operands.items[index] != spr_operand(context, other, index)) {
            return false;
        }
    }
    return operands.count == spr_operands(context, other).count &&
           spr_attributes(context, store) == spr_attributes(context, other);
}

static bool can_select(const sprig_context *context, spr_op place, spr_type type)
{
    /* A module may be able to store narrow numbers and yet not to compute with them. */
    uint32_t width = spr_type_width(context, type);
    if (width != 1 && width < 32) {
        return false;
    }
    spr_op module = spr_enclosing(context, place, SPR_HAS_SYMBOL_TABLE);
    if (spr_type_is_scalar(context, type) || spr_opcode(context, module) != SPR_OP_MODULE) {
        return true;
    }
    spr_ref version =
        spr_record_field(context, spr_operand(context, module, SPR_MODULE_REQUIRES), 0);
    return spr_literal_value(context, version) >= FIRST_VERSION_TO_SELECT_WHOLE_VECTORS;
}

/* Turns two arms that each store to the same place into one store of a Select. */
static bool hoist_stores(sprig_context *context, spr_op selection)
{
    spr_op branch = spr_first_child(context, spr_first_child(context, selection));
    spr_op merge = spr_first_child(context, spr_last_child(context, selection));
    if (spr_opcode(context, branch) != SPR_OP_BranchConditional ||
        spr_opcode(context, merge) != SPR_OP_MERGE || spr_operands(context, merge).count > 0 ||
        (spr_literal_value(context, spr_operand(context, selection, 0)) &
         SPR_SelectionControl_DontFlatten)) {
        return false;
    }
    spr_op store = lone_store(context, selection, spr_operand(context, branch, SPR_IF_TRUE));
    spr_op other = lone_store(context, selection, spr_operand(context, branch, SPR_IF_FALSE));
    spr_op fourth_block = spr_parent(context, branch);
    for (int step = 0; step < 3; step++) {
        fourth_block = spr_next(context, fourth_block);
    }
    if (!store || !other || spr_next(context, fourth_block) ||
        !differ_only_in_value(context, store, other)) {
        return false;
    }
    spr_ref if_true = spr_operand(context, store, SPR_STORE_VALUE);
    spr_ref if_false = spr_operand(context, other, SPR_STORE_VALUE);
    spr_type type = spr_type_of(context, if_true);
    if (type != spr_type_of(context, if_false) || !can_select(context, selection, type)) {
        return false;
    }
    spr_op choice = spr_build_for(context, selection, SPR_OP_Select, type,
                                  SPR_REFS(spr_operand(context, branch, 0), if_true, if_false));
    spr_set_operand(context, store, SPR_STORE_VALUE, choice);
    spr_unlink(context, store);
    spr_insert(context, spr_parent(context, selection), selection, store);
    return true;
}

static bool remove_needless_selections(canonicalizer *pass)
{
    sprig_context *context = pass->folder.context;
    bool has_changed = false;
    while (pass->selections.count > 0) {
        spr_op selection = pass->selections.items[--pass->selections.count];
        if (spr_opcode(context, spr_parent(context, selection)) == SPR_OP_Label &&
            (is_empty_selection(context, selection) || hoist_stores(context, selection))) {
            spr_erase(context, selection);
            has_changed = true;
        }
    }
    return has_changed;
}

bool spr_pass_canonicalize(const spr_pass_call *call)
{
    sprig_context *context = call->context;
    spr_text level;
    bool keeps_blocks = spr_pass_option(call, "region-simplify", &level) &&
                        (spr_text_is(level, "disabled") || spr_text_is(level, "false"));
    canonicalizer pass = {
        .folder = {.context = context, .pool = call->pool},
        .dead_code = {.context = context, .pool = call->pool, .keeps_blocks = keeps_blocks},
    };
    bool had_replaced_ops = context->has_replaced_ops;
    SPR_FOR_FUNCTIONS (context, function, call->op) {
        int round = 0;
        do {
            fold_function(&pass, function);
            spr_remove_dead_code(&pass.dead_code, function);
        } while (++round < MOST_CANONICAL_ROUNDS && remove_needless_selections(&pass));
    }
    /* Removing dead code resolved every operand, which saves the manager a walk. */
    context->has_replaced_ops = had_replaced_ops;
    return true;
}
