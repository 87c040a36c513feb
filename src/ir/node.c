#include "ir/node.h"

#include "ir/attribute.h"

SPR_INLINE void summarize(const sprig_context *context, spr_node_record *record, spr_refs parts)
{
    bool is_foreign = record->kind == SPR_NODE_FOREIGN_TYPE || record->kind == SPR_NODE_TENSOR;
    const spr_node_record *child = spr_node_at(context, record->link);
    uint64_t weight = 1 + (uint64_t)child->weight;
    unsigned traits = child->traits | (is_foreign ? SPR_HOLDS_FOREIGN : 0);
    if (record->kind == SPR_OP_TypeInt || record->kind == SPR_OP_TypeFloat) {
        spr_ref width = spr_refs_at(parts, 0);
        traits |= width == SPR_LITERAL(32) || width == SPR_LITERAL(64) ? 0 : SPR_HOLDS_ODD_WIDTH;
    }
    unsigned depth = child->depth;
    for (uint32_t index = 0; index < parts.count; index++) {
        child = spr_node_at(context, parts.items[index]);
        weight += child->weight;
        traits |= child->traits | (spr_is_symbol(parts.items[index]) ? SPR_HOLDS_SYMBOL : 0);
        traits |= parts.items[index] == SPR_KEY_IDENTIFIER ? SPR_HOLDS_IDENTIFIER : 0;
        depth = child->depth > depth ? child->depth : depth;
    }
    record->weight = weight < UINT32_MAX ? (uint32_t)weight : UINT32_MAX;
    record->traits |= traits & ~(unsigned)SPR_IS_RECURSIVE_STRUCT;
    record->depth = (uint16_t)(depth + (depth < UINT16_MAX));
}

/* Records are filled in place: a copy of one that was just put together would stall. */
SPR_INLINE spr_node_record *add_node(sprig_context *context, unsigned kind, spr_node link)
{
    if (SPR_UNLIKELY(context->nodes.count > SPR_INDEX_MASK)) {
        spr_pool_exhausted(context->pool);
    }
    SPR_RESERVE(context->pool, &context->nodes, 1);
    spr_node_record *record = &context->nodes.items[context->nodes.count++];
    memset(record, 0, sizeof *record);
    record->kind = (uint16_t)kind;
    record->link = link;
    return record;
}

static spr_node newest_node(const sprig_context *context)
{
    return SPR_TAG_NODE | (context->nodes.count - 1);
}

/* The bits of an entry that its index does not need hold those of the hash, so that a probe seldom
 * looks at the wrong node. */
SPR_RARE static void grow_table(sprig_context *context)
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

SPR_INLINE uint32_t node_hash(unsigned kind, spr_node link, uint64_t contents)
{
    return (uint32_t)spr_hash_mix(contents, spr_pair(kind, link));
}

/* A node is made of `count` items at `payload`, each of `item_size` bytes; or, if that size is 0,
 * of `bits`. */
SPR_INLINE spr_node intern(sprig_context *context, unsigned kind, spr_node link,
                           const void *payload, uint32_t count, size_t item_size, uint64_t bits)
{
    if (SPR_UNLIKELY(context->nodes.count >= context->node_table.count / 2)) {
        grow_table(context);
    }
    uint64_t contents = item_size == 0   ? spr_hash_mix(0, bits)
                        : item_size == 1 ? spr_hash_bytes(payload, count)
                                         : spr_hash_words(payload, count);
    uint32_t hash = node_hash(kind, link, contents);
    uint32_t mask = context->node_table.count - 1;
    uint32_t slot = hash & mask;
    for (; context->node_table.items[slot]; slot = (slot + 1) & mask) {
        uint32_t index = context->node_table.items[slot] ^ (hash & ~mask);
        const spr_node_record *known = context->nodes.items + (index & mask);
        if (index <= mask && known->kind == kind && known->link == link && known->count == count &&
            (item_size ? spr_memory_equal(known->operands, payload, count * item_size)
                       : known->bits == bits)) {
            return SPR_TAG_NODE | index;
        }
    }
    const void *copy = item_size ? spr_pool_copy(context->pool, payload, count * item_size) : NULL;
    spr_node_record *record = add_node(context, kind, link);
    if (item_size) {
        record->operands = copy;
    } else {
        record->bits = bits;
    }
    record->count = count;
    record->hash = hash;
    summarize(context, record, (spr_refs){payload, item_size == sizeof(spr_ref) ? count : 0});
    context->node_table.items[slot] = (context->nodes.count - 1) | (hash & ~mask);
    return newest_node(context);
}

spr_node spr_node_make(sprig_context *context, unsigned kind, spr_node link, spr_refs operands)
{
    return intern(context, kind, link, operands.items, operands.count, sizeof(spr_ref), 0);
}

spr_node spr_node_of_bits(sprig_context *context, unsigned kind, spr_node link, uint64_t bits)
{
    return intern(context, kind, link, NULL, 0, 0, bits);
}

void spr_prefetch_node_of_bits(const sprig_context *context, unsigned kind, spr_node link,
                               uint64_t bits)
{
    uint32_t mask = context->node_table.count - 1;
    uint32_t entry = context->node_table.items[node_hash(kind, link, spr_hash_mix(0, bits)) & mask];
    __builtin_prefetch(context->nodes.items + (entry & mask));
}

spr_node spr_node_with_link(sprig_context *context, spr_node node, spr_node link)
{
    const spr_node_record *record = spr_node_at(context, node);
    return record->kind == SPR_NODE_NUMBER
               ? spr_node_of_bits(context, record->kind, link, record->bits)
               : spr_node_make(context, record->kind, link, spr_node_operands(context, node));
}

spr_node spr_string(sprig_context *context, spr_text text)
{
    return intern(context, SPR_NODE_STRING, 0, text.bytes, (uint32_t)text.length, 1, 0);
}

spr_type spr_recursive_struct_create(sprig_context *context, spr_node attributes)
{
    spr_node_record *record = add_node(context, SPR_OP_TypeStruct, attributes);
    record->weight = 1;
    record->traits = SPR_IS_RECURSIVE_STRUCT | SPR_HOLDS_RECURSION;
    return newest_node(context);
}

void spr_recursive_struct_fill(sprig_context *context, spr_type type, spr_node attributes,
                               spr_refs members)
{
    spr_node_record *record = &context->nodes.items[spr_index(type)];
    record->operands = spr_pool_copy(context->pool, members.items, members.count * sizeof(spr_ref));
    record->count = members.count;
    record->link = attributes;
    summarize(context, record, members);
    context->recursive_depth += record->depth;
    record->depth = 0;
}

void spr_nodes_start(sprig_context *context)
{
    SPR_RESERVE(context->pool, &context->nodes, 128);
    add_node(context, SPR_NODE_NONE, 0);
    /* In the order of the SPR_TYPE_ constants. */
    spr_node_make(context, SPR_OP_TypeVoid, 0, SPR_NO_REFS);
    spr_node_make(context, SPR_OP_TypeBool, 0, SPR_NO_REFS);
    spr_node_make(context, SPR_OP_TypeInt, 0, SPR_REFS(SPR_LITERAL(32), SPR_LITERAL(0)));
    spr_node_make(context, SPR_OP_TypeInt, 0, SPR_REFS(SPR_LITERAL(64), SPR_LITERAL(0)));
    spr_node_make(context, SPR_OP_TypeFloat, 0, SPR_REFS(SPR_LITERAL(32)));
    spr_node_make(context, SPR_OP_TypeFloat, 0, SPR_REFS(SPR_LITERAL(64)));
    spr_node_make(context, SPR_NODE_UNIT, 0, SPR_NO_REFS);
}
