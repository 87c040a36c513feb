/* Turns insertions that fill a composite from its first part to its last into one construction. */
#include "passes/passes.h"

#include "analysis/uses.h"
#include "ir/traverse.h"

typedef struct insertion_rewriter {
    spr_uses uses;
    spr_sparse_table filled; /* By insertion: how many leading parts its run has set. */
    spr_words complete;      /* The insertions that set a last part. */
    spr_words parts;
} insertion_rewriter;

static void measure_run(insertion_rewriter *rewriter, spr_op insertion)
{
    const sprig_context *context = rewriter->uses.context;
    spr_ref base = spr_operand(context, insertion, SPR_INSERT_BASE);
    uint32_t part =
        spr_literal_value(context, spr_operand(context, insertion, SPR_INSERT_FIRST_INDEX));
    if (spr_operands(context, insertion).count != 3 ||
        (part > 0 && spr_sparse_get(&rewriter->filled, base) != part)) {
        return;
    }
    spr_sparse_set(rewriter->uses.pool, &rewriter->filled, insertion, part + 1);
    if (spr_type_element_count(context, spr_op_type(context, insertion)) == part + 1U) {
        spr_words_push(rewriter->uses.pool, &rewriter->complete, insertion);
    }
}

static void construct_at_once(insertion_rewriter *rewriter, spr_op last)
{
    sprig_context *context = rewriter->uses.context;
    spr_words *parts = &rewriter->parts;
    spr_words_resize(rewriter->uses.pool, parts, spr_sparse_get(&rewriter->filled, last));
    bool is_needed = false;
    spr_op insertion = last;
    for (uint32_t index = parts->count; index-- > 0;) {
        parts->items[index] = spr_operand(context, insertion, 0);
        spr_op base = spr_operand(context, insertion, SPR_INSERT_BASE);
        if (insertion != last) {
            is_needed |= !spr_has_one_use(&rewriter->uses, insertion);
            if (!is_needed) {
                spr_erase(context, insertion);
            }
        }
        insertion = base;
    }
    spr_change_op(context, last, SPR_OP_CompositeConstruct, SPR_REFS_OF(parts));
}

bool spr_pass_rewrite_inserts(const spr_pass_call *call)
{
    sprig_context *context = call->context;
    insertion_rewriter rewriter = {.uses = {.context = context, .pool = call->pool}};
    SPR_FOR_FUNCTIONS (context, function, call->op) {
        spr_uses_build(&rewriter.uses, function);
        SPR_FOR_NESTED (context, op, function) {
            if (spr_opcode(context, op) == SPR_OP_CompositeInsert &&
                spr_opcode(context, spr_owner(context, op)) != SPR_OP_SPEC_OPERATION) {
                measure_run(&rewriter, op);
            }
        }
        while (rewriter.complete.count > 0) {
            construct_at_once(&rewriter, rewriter.complete.items[--rewriter.complete.count]);
        }
    }
    return true;
}
