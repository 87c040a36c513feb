#include "ir/node.h"

static size_t payload_size(unsigned kind, uint32_t count)
{
    return kind == SPR_NODE_STRING ? count : count * sizeof(spr_ref);
}

static void inherit(const sprig_context *context, spr_node_record *record, spr_ref ref)
{
    const spr_node_record *child = spr_node_at(context, ref);
    record->traits |= spr_is_symbol(ref) ? SPR_HOLDS_SYMBOL : 0;
    record->traits |= child->traits & ~SPR_IS_RECURSIVE_STRUCT;
    if (__builtin_add_overflow(record->weight, child->weight, &record->weight)) {
        record->weight = UINT32_MAX;
    }
    if (child->depth >= record->depth && child->depth < UINT16_MAX) {
        record->depth = child->depth + 1;
    }
}

static void summarize(sprig_context *context, spr_node_record *record)
{
    record->weight = 1;
    if (record->kind == SPR_NODE_FOREIGN_TYPE || record->kind == SPR_NODE_TENSOR) {
        record->traits |= SPR_HOLDS_FOREIGN;
    }
    inherit(context, record, record->link);
    for (uint32_t index = 0; !spr_kind_is_raw(record->kind) && index < record->count; index++) {
        inherit(context, record, record->operands[index]);
    }
    if (record->weight > context->heaviest_node) {
        context->heaviest_node = record->weight;
    }
}

static spr_node add_node(sprig_context *context, spr_node_record record)
{
    if (context->nodes.count > SPR_INDEX_MASK) {
        spr_pool_exhausted(context->pool);
    }
    SPR_PUSH(context->pool, &context->nodes, record);
    return SPR_TAG_NODE | (context->nodes.count - 1);
}

/* The bits of an entry that its index does not need hold those of the hash, so that a probe seldom
 * looks at the wrong node. */
static void grow_table(sprig_context *context)
{
    spr_words old = context->node_table;
    spr_words table = {0};
    spr_words_resize(context->pool, &table, old.count ? old.count * 2 : 256);
    for (uint32_t index = 1; index < context->nodes.count; index++) {
        const spr_node_record *record = &context->nodes.items[index];
        if (record->traits & SPR_IS_RECURSIVE_STRUCT) {
            continue;
        }
        uint32_t slot = record->hash & (table.count - 1);
        while (table.items[slot]) {
            slot = (slot + 1) & (table.count - 1);
        }
        table.items[slot] = index | (record->hash & ~(table.count - 1));
    }
    context->node_table = table;
    spr_pool_free(context->pool, old.items);
}

SPR_INLINE spr_node intern(sprig_context *context, unsigned kind, spr_node link,
                           const void *payload, uint32_t count)
{
    if (SPR_UNLIKELY(context->nodes.count >= context->node_table.count / 2)) {
        grow_table(context);
    }
    size_t size = payload_size(kind, count);
    uint32_t hash = (uint32_t)spr_hash_mix(spr_hash_bytes(payload, size), spr_pair(kind, link));
    uint32_t mask = context->node_table.count - 1;
    uint32_t slot = hash & mask;
    for (; context->node_table.items[slot]; slot = (slot + 1) & mask) {
        uint32_t index = context->node_table.items[slot] ^ (hash & ~mask);
        const spr_node_record *known = context->nodes.items + (index & mask);
        if (index <= mask && known->kind == kind && known->link == link && known->count == count &&
            spr_memory_equal(known->operands, payload, size)) {
            return SPR_TAG_NODE | index;
        }
    }
    spr_node_record record = {.count = count, .link = link, .hash = hash, .kind = (uint16_t)kind};
    record.operands = spr_pool_copy(context->pool, payload, size);
    summarize(context, &record);
    spr_node node = add_node(context, record);
    context->node_table.items[slot] = spr_index(node) | (hash & ~mask);
    return node;
}

spr_node spr_node_make(sprig_context *context, unsigned kind, spr_node link, spr_refs operands)
{
    return intern(context, kind, link, operands.items, operands.count);
}

spr_node spr_node_with_link(sprig_context *context, spr_node node, spr_node link)
{
    const spr_node_record *record = spr_node_at(context, node);
    return spr_node_make(context, record->kind, link, (spr_refs){record->operands, record->count});
}

spr_node spr_string(sprig_context *context, spr_text text)
{
    return intern(context, SPR_NODE_STRING, 0, text.bytes, (uint32_t)text.length);
}

spr_type spr_recursive_struct_create(sprig_context *context, spr_node attributes)
{
    return add_node(context, (spr_node_record){
                                 .kind = SPR_OP_TypeStruct,
                                 .link = attributes,
                                 .weight = 1,
                                 .traits = SPR_IS_RECURSIVE_STRUCT | SPR_HOLDS_RECURSION,
                             });
}

void spr_recursive_struct_fill(sprig_context *context, spr_type type, spr_node attributes,
                               spr_refs members)
{
    spr_node_record *record = &context->nodes.items[spr_index(type)];
    record->operands = spr_pool_copy(context->pool, members.items, members.count * sizeof(spr_ref));
    record->count = members.count;
    record->link = attributes;
    summarize(context, record);
    context->recursive_depth += record->depth;
    record->depth = 0;
    /* Nodes that were made while it was empty count it as a leaf, so their weight is no bound. */
    context->heaviest_node = UINT32_MAX;
}

void spr_nodes_start(sprig_context *context)
{
    add_node(context, (spr_node_record){.kind = SPR_NODE_NONE});
    /* In the order of the SPR_TYPE_ constants. */
    spr_node_make(context, SPR_OP_TypeVoid, 0, SPR_NO_REFS);
    spr_node_make(context, SPR_OP_TypeBool, 0, SPR_NO_REFS);
    spr_node_make(context, SPR_OP_TypeInt, 0, SPR_REFS(SPR_LITERAL(32), SPR_LITERAL(0)));
    spr_node_make(context, SPR_OP_TypeInt, 0, SPR_REFS(SPR_LITERAL(64), SPR_LITERAL(0)));
    spr_node_make(context, SPR_OP_TypeFloat, 0, SPR_REFS(SPR_LITERAL(32)));
    spr_node_make(context, SPR_OP_TypeFloat, 0, SPR_REFS(SPR_LITERAL(64)));
    spr_node_make(context, SPR_NODE_UNIT, 0, SPR_NO_REFS);
}
