#include "ir/clone.h"

#include "ir/debug.h"
#include "ir/rewrite.h"
#include "ir/substitute.h"

void spr_clone_map(spr_cloner *cloner, spr_op original, spr_op counterpart)
{
    spr_sparse_set(cloner->pool, &cloner->counterparts, original, counterpart);
    spr_words_push(cloner->pool, &cloner->originals, original);
}

static spr_op clone_alone(spr_cloner *cloner, spr_op op)
{
    sprig_context *context = cloner->context;
    spr_op_record original = *spr_op_at(context, op);
    spr_op copy = spr_op_create(context, original.opcode, original.type, spr_operands(context, op));
    spr_op_record *record = spr_op_at(context, copy);
    record->flags = original.flags;
    record->attributes = original.attributes;
    record->position = original.position;
    spr_set_debug_location(context, copy, spr_debug_location(context, op));
    spr_clone_map(cloner, op, copy);
    spr_words_push(cloner->pool, &cloner->copies, copy);
    return copy;
}

spr_op spr_clone(spr_cloner *cloner, spr_op op)
{
    sprig_context *context = cloner->context;
    spr_op copy = clone_alone(cloner, op);
    SPR_FOR_NESTED (context, nested, op) {
        spr_op parent = spr_sparse_get(&cloner->counterparts, spr_parent(context, nested));
        spr_append(context, parent, clone_alone(cloner, nested));
    }
    return copy;
}

spr_ref spr_clone_counterpart(const spr_cloner *cloner, spr_ref ref)
{
    if (ref >= SPR_TAG_NODE) {
        return ref;
    }
    ref = spr_resolve(cloner->context, ref);
    spr_op counterpart = spr_sparse_get(&cloner->counterparts, spr_index(ref));
    return counterpart ? (ref & ~SPR_INDEX_MASK) | counterpart : ref;
}

static spr_ref change_to_counterpart(void *cloner, spr_ref ref)
{
    return spr_clone_counterpart(cloner, ref);
}

void spr_clone_finish(spr_cloner *cloner)
{
    sprig_context *context = cloner->context;
    spr_substitution symbols = {context, cloner->pool, SPR_HOLDS_SYMBOL, change_to_counterpart,
                                cloner};
    bool has_copied_symbol = false;
    for (uint32_t index = 0; index < cloner->originals.count && !has_copied_symbol; index++) {
        has_copied_symbol =
            spr_attribute(context, cloner->originals.items[index], SPR_KEY_SYMBOL_NAME) != 0;
    }
    for (uint32_t index = 0; index < cloner->copies.count; index++) {
        spr_op copy = cloner->copies.items[index];
        spr_refs operands = spr_operands(context, copy);
        for (uint32_t place = 0; place < operands.count; place++) {
            if (!spr_is_symbol(operands.items[place])) {
                spr_set_operand(context, copy, place,
                                spr_clone_counterpart(cloner, operands.items[place]));
            }
        }
        if (has_copied_symbol) {
            spr_substitute_in_op(&symbols, copy);
        }
    }
    for (uint32_t index = 0; index < cloner->originals.count; index++) {
        spr_sparse_set(cloner->pool, &cloner->counterparts, cloner->originals.items[index], 0);
    }
    cloner->originals.count = 0;
    cloner->copies.count = 0;
}
