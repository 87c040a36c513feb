/* Removes the functions, variables and constants that nothing can reach. */
#include "passes/symbol_dce.h"

#include "analysis/call_graph.h"
#include "ir/decoration.h"
#include "ir/substitute.h"
#include "ir/traverse.h"
#include "passes/passes.h"

typedef struct symbol_marker {
    spr_pool *pool;
    spr_sparse_table is_reached; /* By op. */
    spr_words worklist;
} symbol_marker;

/* A substitution that changes nothing, and so visits every symbol in each node once. */
static spr_ref reach_symbol(void *user, spr_ref ref)
{
    symbol_marker *marker = user;
    if (spr_is_symbol(ref) && !spr_sparse_get(&marker->is_reached, spr_index(ref))) {
        spr_sparse_set(marker->pool, &marker->is_reached, spr_index(ref), true);
        spr_words_push(marker->pool, &marker->worklist, spr_index(ref));
    }
    return ref;
}

static bool starts_execution(const sprig_context *context, spr_op op)
{
    unsigned opcode = spr_opcode(context, op);
    return opcode == SPR_OP_EntryPoint || opcode == SPR_OP_GraphEntryPointARM ||
           opcode == SPR_OP_ConditionalEntryPointINTEL ||
           spr_attribute(context, op, SPR_KEY_ENTRY_POINT_ABI);
}

/* In a module with an entry point, SPIR-V's own rules say what can be seen from outside. */
static bool is_whole_program(const sprig_context *context, spr_op table)
{
    if (spr_opcode(context, table) != SPR_OP_MODULE) {
        return false;
    }
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, table)) {
        if (starts_execution(context, op)) {
            return true;
        }
    }
    return false;
}

static bool acts_without_uses(const sprig_context *context, spr_op op)
{
    spr_node linkage = spr_attribute(context, op, SPR_DECORATION_KEY(LinkageAttributes));
    if (linkage && spr_record_field(context, linkage, 1) != SPR_LITERAL(SPR_LinkageType_Import)) {
        return true;
    }
    /* A constant that is the built-in WorkgroupSize overrides the execution modes. */
    return starts_execution(context, op) || spr_opcode(context, op) == SPR_OP_GraphARM ||
           spr_attribute(context, op, SPR_DECORATION_KEY(ReferencedIndirectlyINTEL)) ||
           spr_attribute(context, op, SPR_DECORATION_KEY(HostAccessINTEL)) ||
           (spr_op_has(context, op, SPR_IS_CONSTANT) &&
            spr_attribute(context, op, SPR_DECORATION_KEY(BuiltIn)));
}

static bool may_remove_symbol(const sprig_context *context, spr_op op, bool is_private_by_default)
{
    bool is_definition = spr_op_has(context, op, SPR_IS_FUNCTION | SPR_IS_CONSTANT) ||
                         spr_is_global_variable(context, spr_symbol_ref(op)) ||
                         spr_opcode(context, op) == SPR_OP_Undef;
    spr_node visibility = spr_attribute(context, op, SPR_KEY_VISIBILITY);
    bool is_private = visibility ? spr_text_is(spr_string_text(context, visibility), "private")
                                 : is_private_by_default;
    return spr_opcode(context, op) == SPR_OP_UNUSED ||
           (is_definition && is_private && spr_attribute(context, op, SPR_KEY_SYMBOL_NAME) &&
            !acts_without_uses(context, op));
}

/* Text that sprig does not understand may mention any symbol beside it. */
static bool holds_foreign_text(const sprig_context *context, spr_op table)
{
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, table)) {
        if (spr_opcode(context, op) == SPR_OP_FOREIGN_TEXT) {
            return true;
        }
    }
    return false;
}

void spr_remove_dead_symbols(sprig_context *context, spr_op table, bool only_private_functions)
{
    if (holds_foreign_text(context, table)) {
        return;
    }
    spr_pool *pool = spr_scratch_create(context);
    symbol_marker marker = {.pool = pool};
    spr_substitution visit = {context, pool, SPR_HOLDS_SYMBOL | SPR_HOLDS_RECURSION, reach_symbol,
                              &marker};
    spr_op body = spr_first_child(context, table);
    bool is_private_by_default = !only_private_functions && is_whole_program(context, table);
    SPR_FOR_CHILDREN (context, op, body) {
        if (!may_remove_symbol(context, op, is_private_by_default) ||
            (only_private_functions && !spr_op_has(context, op, SPR_IS_FUNCTION))) {
            reach_symbol(&marker, spr_symbol_ref(op));
        }
    }
    while (marker.worklist.count > 0) {
        spr_op reached = marker.worklist.items[--marker.worklist.count];
        for (spr_op op = reached; op; op = spr_walk_next(context, reached, op)) {
            spr_substitute_in_op(&visit, op);
        }
    }
    for (spr_op op = spr_first_child(context, body); op;) {
        spr_op next = spr_next(context, op);
        if (!spr_sparse_get(&marker.is_reached, op)) {
            spr_erase(context, op);
        }
        op = next;
    }
    spr_pool_destroy(pool);
}

bool spr_pass_symbol_dce(const spr_pass_call *call)
{
    for (spr_op table = spr_next_symbol_table(call->context, call->op, 0); table;
         table = spr_next_symbol_table(call->context, call->op, table)) {
        spr_remove_dead_symbols(call->context, table, false);
    }
    return true;
}
