/* Mark and sweep. A live block makes its ops with effects live; a live op makes its operands live,
 * and its block too, since unreachable code that a construct needs may use any value. */
#include "passes/dead_code.h"

#include "ir/decoration.h"
#include "ir/rewrite.h"

#define STATE_LIVE UINT32_MAX

SPR_INLINE bool is_marked_live(const spr_dead_code *dead_code, spr_op op)
{
    return spr_sparse_get(&dead_code->states, op) == STATE_LIVE;
}

SPR_INLINE void mark_live(spr_dead_code *dead_code, spr_op op)
{
    uint32_t *slot = spr_sparse_slot(dead_code->pool, &dead_code->states, op);
    uint32_t state = *slot;
    if (state == STATE_LIVE) {
        return;
    }
    *slot = STATE_LIVE;
    spr_words_push(dead_code->pool, &dead_code->worklist, op);
    /* What waited is put on the worklist with the symbol tag, which means "yet to be marked". */
    for (; state; state = dead_code->waiting.items[state].next) {
        spr_words_push(dead_code->pool, &dead_code->worklist,
                       spr_symbol_ref(dead_code->waiting.items[state].value));
    }
}

/* Loads and lengths of buffers stay: they decide which resources a shader is said to use. */
SPR_INLINE bool is_removable_if_unused(const sprig_context *context, spr_op op)
{
    const spr_op_record *record = spr_op_at(context, op);
    unsigned traits = spr_op_traits[record->opcode];
    if ((traits & SPR_IS_PURE) && record->opcode != SPR_OP_ArrayLength) {
        return !record->attributes ||
               !spr_has_decoration(context, record->attributes, SPR_Decoration_BuiltIn);
    }
    if (record->opcode == SPR_OP_ImageRead || record->opcode == SPR_OP_ImageSparseRead) {
        return !spr_has_volatile_flag(context, op);
    }
    return (traits & SPR_ONLY_READS) && record->opcode != SPR_OP_Load;
}

static void mark_all_children(spr_dead_code *dead_code, spr_op parent)
{
    SPR_FOR_CHILDREN (dead_code->context, child, parent) {
        mark_live(dead_code, child);
    }
}

static void mark_block_effects(spr_dead_code *dead_code, spr_op block)
{
    const sprig_context *context = dead_code->context;
    spr_op owner = spr_parent(context, block);
    if (!spr_op_has(context, owner, SPR_IS_FUNCTION | SPR_IS_CONSTRUCT)) {
        mark_all_children(dead_code, block);
        return;
    }
    /* Whether the arguments or results at hand come from something other than a terminator. */
    bool are_pinned = block == spr_first_child(context, owner);
    SPR_FOR_CHILDREN (context, op, block) {
        unsigned opcode = spr_opcode(context, op);
        if (opcode == SPR_OP_ARGUMENT || opcode == SPR_OP_RESULT) {
            if (are_pinned || dead_code->keeps_blocks) {
                mark_live(dead_code, op);
            }
        } else if (!is_removable_if_unused(context, op)) {
            are_pinned = !(spr_op_traits[opcode] & SPR_IS_CONSTRUCT);
            mark_live(dead_code, op);
        }
    }
}

static void mark_needed_blocks(spr_dead_code *dead_code, spr_op op)
{
    const sprig_context *context = dead_code->context;
    if (dead_code->keeps_blocks || !spr_op_has(context, op, SPR_IS_FUNCTION | SPR_IS_CONSTRUCT)) {
        mark_all_children(dead_code, op);
        return;
    }
    mark_live(dead_code, spr_first_child(context, op));
    if (spr_op_has(context, op, SPR_IS_CONSTRUCT)) {
        mark_live(dead_code, spr_last_child(context, op));
    }
    if (spr_opcode(context, op) == SPR_OP_LOOP) {
        mark_live(dead_code, spr_loop_continue_block(context, op));
    }
}

/* The op that receives a MERGE's first operand; 0 for any other op. */
static spr_op first_receiver(const sprig_context *context, spr_op op)
{
    return spr_opcode(context, op) == SPR_OP_MERGE ? spr_next(context, spr_owner(context, op)) : 0;
}

static void mark_operands(spr_dead_code *dead_code, spr_op op)
{
    sprig_context *context = dead_code->context;
    spr_refs operands = spr_operands(context, op);
    spr_op receiver = first_receiver(context, op);
    bool has_waiting = false;
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_ref operand = operands.items[index];
        if (operand == 0 || operand >= SPR_TAG_NODE) {
            receiver = 0;
            continue;
        }
        if (SPR_UNLIKELY(spr_opcode(context, operand) == SPR_OP_REPLACED)) {
            operand = spr_resolve(context, operand);
            spr_set_operand(context, op, index, operand);
        }
        if (spr_is_block(operand)) {
            mark_live(dead_code, spr_index(operand));
            receiver = spr_first_child(context, operand);
            if (spr_opcode(context, op) == SPR_OP_FOREIGN) {
                mark_all_children(dead_code, spr_index(operand));
            }
        } else if (spr_is_value(operand)) {
            if (!receiver || is_marked_live(dead_code, receiver)) {
                mark_live(dead_code, operand);
            } else {
                spr_handed_value handed = {operand, spr_sparse_get(&dead_code->states, receiver)};
                spr_sparse_set(dead_code->pool, &dead_code->states, receiver,
                               dead_code->waiting.count);
                SPR_PUSH(dead_code->pool, &dead_code->waiting, handed);
                has_waiting = true;
            }
            receiver = spr_next(context, receiver);
        }
    }
    if (has_waiting) {
        spr_words_push(dead_code->pool, &dead_code->senders, op);
    }
}

static void mark_function(spr_dead_code *dead_code, spr_op function)
{
    const sprig_context *context = dead_code->context;
    spr_sparse_set(dead_code->pool, &dead_code->states, 0, STATE_LIVE);
    spr_sparse_set(dead_code->pool, &dead_code->states, function, STATE_LIVE);
    mark_needed_blocks(dead_code, function);
    while (dead_code->worklist.count > 0) {
        spr_op op = dead_code->worklist.items[--dead_code->worklist.count];
        if (spr_is_symbol(op)) {
            mark_live(dead_code, spr_index(op));
            continue;
        }
        mark_live(dead_code, spr_parent(context, op));
        if (spr_opcode(context, op) == SPR_OP_Label) {
            mark_block_effects(dead_code, op);
            continue;
        }
        mark_operands(dead_code, op);
        if (spr_op_has(context, op, SPR_HAS_CHILDREN)) {
            mark_needed_blocks(dead_code, op);
        }
    }
}

static void drop_dead_handed_values(spr_dead_code *dead_code, spr_op sender)
{
    sprig_context *context = dead_code->context;
    spr_refs operands = spr_operands(context, sender);
    spr_words *kept = &dead_code->worklist;
    spr_op receiver = first_receiver(context, sender);
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_ref operand = operands.items[index];
        if (!spr_is_value(operand) || is_marked_live(dead_code, receiver)) {
            spr_words_push(dead_code->pool, kept, operand);
        }
        receiver = spr_is_value(operand)   ? spr_next(context, receiver)
                   : spr_is_block(operand) ? spr_first_child(context, operand)
                                           : 0;
    }
    spr_set_operands(context, sender, SPR_REFS_OF(kept));
    kept->count = 0;
}

void spr_remove_dead_code(spr_dead_code *dead_code, spr_op function)
{
    sprig_context *context = dead_code->context;
    dead_code->waiting.count = 0;
    SPR_PUSH(dead_code->pool, &dead_code->waiting, (spr_handed_value){0});
    mark_function(dead_code, function);
    while (dead_code->senders.count > 0) {
        drop_dead_handed_values(dead_code, dead_code->senders.items[--dead_code->senders.count]);
    }
    for (spr_op op = function; op;) {
        uint32_t *state = spr_sparse_slot(dead_code->pool, &dead_code->states, op);
        bool is_live = *state == STATE_LIVE;
        spr_op next =
            is_live ? spr_walk_next(context, function, op) : spr_walk_past(context, function, op);
        *state = 0;
        if (!is_live) {
            spr_erase(context, op);
        }
        op = next;
    }
}
