#include "ir/snapshot.h"

static void copy_words(spr_pool *pool, spr_words *to, const spr_words *from)
{
    to->count = 0;
    spr_words_append(pool, to, from->items, from->count);
}

spr_snapshot spr_snapshot_take(const sprig_context *context, spr_pool *pool)
{
    spr_snapshot snapshot = {
        .ops = spr_pool_copy(pool, context->ops.items, context->ops.count * sizeof *snapshot.ops),
        .op_count = context->ops.count,
        .recursive_depth = context->recursive_depth,
        .has_replaced_ops = context->has_replaced_ops,
    };
    copy_words(pool, &snapshot.operand_pool, &context->operand_pool);
    copy_words(pool, &snapshot.debug_locations, &context->debug_locations);
    copy_words(pool, &snapshot.flat_modules, &context->flat_modules);
    for (uint32_t index = 0; context->recursive_depth > 0 && index < context->nodes.count;
         index++) {
        const spr_node_record *record = &context->nodes.items[index];
        if (record->traits & SPR_IS_RECURSIVE_STRUCT) {
            uint32_t head[] = {SPR_TAG_NODE | index, record->link, record->count};
            spr_words_append(pool, &snapshot.recursive_structs, head, SPR_COUNT(head));
            spr_words_append(pool, &snapshot.recursive_structs, record->operands, record->count);
        }
    }
    return snapshot;
}

void spr_snapshot_restore(sprig_context *context, const spr_snapshot *snapshot)
{
    memcpy(context->ops.items, snapshot->ops, snapshot->op_count * sizeof *snapshot->ops);
    context->ops.count = snapshot->op_count;
    copy_words(context->pool, &context->operand_pool, &snapshot->operand_pool);
    copy_words(context->pool, &context->debug_locations, &snapshot->debug_locations);
    copy_words(context->pool, &context->flat_modules, &snapshot->flat_modules);
    for (uint32_t at = 0; at < snapshot->recursive_structs.count;) {
        const uint32_t *head = snapshot->recursive_structs.items + at;
        spr_recursive_struct_fill(context, head[0], head[1], (spr_refs){head + 3, head[2]});
        at += 3 + head[2];
    }
    context->recursive_depth = snapshot->recursive_depth;
    context->has_replaced_ops = snapshot->has_replaced_ops;
}
