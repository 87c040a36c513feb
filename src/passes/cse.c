/* Common subexpression elimination: a pure op gives way to an equal one that dominates it. */
#include "passes/passes.h"

#include "analysis/dominance.h"
#include "ir/traverse.h"
#include "passes/dead_code.h"
#include "structure/view.h"

typedef struct expression_table {
    sprig_context *context;
    spr_view view;
    spr_dominance dominance;
    spr_words slots; /* Open addressing, with a power of two of them. */
} expression_table;

static uint32_t hash_expression(const sprig_context *context, spr_op op)
{
    const spr_op_record *record = spr_op_at(context, op);
    spr_refs operands = spr_operands(context, op);
    uint64_t hash = spr_hash_mix(record->attributes, spr_pair(record->opcode, record->type));
    if (spr_op_has(context, op, SPR_IS_COMMUTATIVE) && operands.count == 2) {
        uint32_t left = operands.items[0];
        uint32_t right = operands.items[1];
        return (uint32_t)spr_hash_mix(hash,
                                      left < right ? spr_pair(left, right) : spr_pair(right, left));
    }
    for (uint32_t index = 0; index < operands.count; index++) {
        hash = spr_hash_mix(hash, operands.items[index]);
    }
    return (uint32_t)hash;
}

static bool is_same_expression(const sprig_context *context, spr_op op, spr_op other)
{
    const spr_op_record *record = spr_op_at(context, op);
    const spr_op_record *other_record = spr_op_at(context, other);
    if (record->opcode != other_record->opcode || record->type != other_record->type ||
        record->attributes != other_record->attributes) {
        return false;
    }
    spr_refs operands = spr_operands(context, op);
    spr_refs others = spr_operands(context, other);
    if (operands.count != others.count) {
        return false;
    }
    return memcmp(operands.items, others.items, operands.count * sizeof(spr_ref)) == 0 ||
           (spr_op_has(context, op, SPR_IS_COMMUTATIVE) && operands.count == 2 &&
            operands.items[0] == others.items[1] && operands.items[1] == others.items[0]);
}

/* Dominance alone would do, but MLIR cannot read a use outside its value's region. */
static bool is_available_at(const expression_table *table, spr_op known, spr_op op, uint32_t block)
{
    const spr_view *view = &table->view;
    if (!spr_dominates(&table->dominance, spr_view_block_of(view, known), block)) {
        return false;
    }
    spr_op owner = spr_owner(table->context, known);
    if (owner == view->cfg.function) {
        return true;
    }
    uint32_t rank = spr_view_rank_of(view, op);
    return spr_has_region(table->context, owner) && spr_view_rank_of(view, owner) < rank &&
           rank < spr_view_rank_of(view, spr_next(table->context, owner));
}

/* Blocks come in a preorder of the dominator tree, so an op that does not dominate this one
 * dominates no later one either, and can give up its slot. */
static void share_expression(expression_table *table, spr_op op, uint32_t block)
{
    sprig_context *context = table->context;
    spr_resolve_operands(context, op);
    uint32_t mask = table->slots.count - 1;
    uint32_t slot = hash_expression(context, op) & mask;
    while (table->slots.items[slot] && !is_same_expression(context, op, table->slots.items[slot])) {
        slot = (slot + 1) & mask;
    }
    spr_op known = table->slots.items[slot];
    if (known && is_available_at(table, known, op, block)) {
        spr_replace(context, op, known);
    } else {
        table->slots.items[slot] = op;
    }
}

static void share_expressions(expression_table *table, spr_op function)
{
    const spr_view *view = &table->view;
    spr_view_build(&table->view, function);
    spr_dominance_build(&table->dominance, &view->cfg, false);
    uint32_t slot_count = 16;
    while (slot_count / 2 < view->ops.count) {
        slot_count *= 2;
    }
    table->slots.count = 0;
    spr_words_resize(view->cfg.pool, &table->slots, slot_count);
    for (uint32_t order = 0; order < table->dominance.preorder.count; order++) {
        uint32_t block = table->dominance.preorder.items[order];
        for (uint32_t rank = view->begins.items[block]; rank < view->begins.items[block + 1];
             rank++) {
            spr_op op = view->ops.items[rank];
            unsigned traits = spr_op_traits[spr_opcode(table->context, op)];
            if ((traits & (SPR_IS_PURE | SPR_HAS_CHILDREN)) == SPR_IS_PURE) {
                share_expression(table, op, block);
            }
        }
    }
}

bool spr_pass_cse(const spr_pass_call *call)
{
    sprig_context *context = call->context;
    expression_table table = {.context = context,
                              .view.cfg = {.context = context, .pool = call->pool}};
    spr_dead_code dead_code = {.context = context, .pool = call->pool, .keeps_blocks = true};
    bool had_replaced_ops = context->has_replaced_ops;
    SPR_FOR_FUNCTIONS (context, function, call->op) {
        share_expressions(&table, function);
        spr_remove_dead_code(&dead_code, function);
    }
    /* Removing dead code resolved every operand, which saves the manager a walk. */
    context->has_replaced_ops = had_replaced_ops;
    return true;
}
