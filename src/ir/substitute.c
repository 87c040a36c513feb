#include "ir/substitute.h"

spr_ref spr_keep_ref(void *user, spr_ref ref)
{
    (void)user;
    return ref;
}

static spr_node rebuild_node(spr_substitution *substitution, spr_node node)
{
    sprig_context *context = substitution->context;
    spr_node_record record = *spr_node_at(context, node);
    bool has_identity = record.traits & SPR_IS_RECURSIVE_STRUCT;
    if (has_identity) {
        spr_sparse_set(substitution->pool, &substitution->results, spr_index(node), node);
    }
    spr_refs parts = {record.operands, record.count};
    if (spr_kind_is_raw(record.kind)) {
        spr_type type = spr_substitute(substitution, record.link);
        return type == record.link ? node : spr_node_with_link(context, node, type);
    }
    spr_ref *changed = spr_pool_take(substitution->pool, parts.count * sizeof *changed);
    for (uint32_t index = 0; index < parts.count; index++) {
        changed[index] = spr_substitute(substitution, parts.items[index]);
    }
    parts.items = changed;
    spr_node link = spr_substitute(substitution, record.link);
    if (has_identity) {
        spr_recursive_struct_fill(context, node, link, parts);
        return node;
    }
    substitution->original = node;
    return substitution->change(substitution->user,
                                spr_node_make(context, record.kind, link, parts));
}

static spr_node substitute_once(void *user, spr_node node, uint32_t unused)
{
    (void)unused;
    spr_substitution *substitution = user;
    spr_node result = rebuild_node(substitution, node);
    spr_sparse_set(substitution->pool, &substitution->results, spr_index(node), result);
    return result;
}

spr_ref spr_substitute(spr_substitution *substitution, spr_ref ref)
{
    if (spr_is_symbol(ref)) {
        return substitution->change(substitution->user, ref);
    }
    unsigned traits = spr_node_at(substitution->context, ref)->traits;
    if (!spr_is_node(ref) || (substitution->traits && !(traits & substitution->traits))) {
        return ref;
    }
    spr_ref result = spr_sparse_get(&substitution->results, spr_index(ref));
    return result ? result
                  : spr_recurse(&substitution->recursion, substitution->pool, substitute_once,
                                substitution, ref, 0);
}

void spr_substitute_in_op(spr_substitution *substitution, spr_op op)
{
    sprig_context *context = substitution->context;
    spr_refs operands = spr_operands(context, op);
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_set_operand(context, op, index, spr_substitute(substitution, operands.items[index]));
    }
    spr_op_record *record = spr_op_at(context, op);
    record->type = spr_substitute(substitution, record->type);
    record->attributes = spr_substitute(substitution, record->attributes);
}
