#include "ir/node.h"

#include "ir/attribute.h"

enum {
    STRING_BYTES_PER_WEIGHT = 32
};

SPR_INLINE void summarize(const sprig_context *context, spr_node_record *record, spr_refs parts)
{
    bool is_foreign = record->kind == SPR_NODE_FOREIGN_TYPE || record->kind == SPR_NODE_TENSOR;
    const spr_node_record *child = spr_node_at(context, record->link);
    uint64_t weight = 1 + (uint64_t)child->weight;
    weight += record->kind == SPR_NODE_STRING ? record->count / STRING_BYTES_PER_WEIGHT : 0;
    unsigned traits = child->traits | (is_foreign ? SPR_HOLDS_FOREIGN : 0);
    if (record->kind == SPR_OP_TypeInt || record->kind == SPR_OP_TypeFloat) {
        spr_ref width = spr_refs_at(parts, 0);
        traits |= width == SPR_LITERAL(32) || width == SPR_LITERAL(64) ? 0 : SPR_HOLDS_ODD_WIDTH;
    }
    unsigned depth = child->depth;
    for (uint32_t index = 0; index < parts.count; index++) {
        spr_ref part = parts.items[index];
        if (spr_is_node(part)) {
            child = &context->nodes.items[spr_index(part)];
            weight += child->weight;
            traits |= child->traits;
            depth = child->depth > depth ? child->depth : depth;
        } else {
            traits |= spr_is_symbol(part) ? SPR_HOLDS_SYMBOL : 0;
            traits |= part == SPR_KEY_IDENTIFIER ? SPR_HOLDS_IDENTIFIER : 0;
        }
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

SPR_RARE static void resize_table(sprig_context *context, uint32_t size)
{
    spr_node_entry *old = context->node_table;
    spr_node_entry *table = spr_pool_zeroed(context->pool, size, sizeof *table);
    uint32_t count = 0;
    /* Which slots are empty cannot be predicted, so they are squeezed out without a branch. */
    for (uint32_t index = 0; old && index <= context->node_table_mask; index++) {
        spr_node_entry entry = old[index];
        old[count] = entry;
        count += entry.node != 0;
    }
    for (uint32_t index = 0; index < count; index++) {
        uint32_t slot = old[index].hash & (size - 1);
        while (table[slot].node) {
            slot = (slot + 1) & (size - 1);
        }
        table[slot] = old[index];
    }
    context->node_table = table;
    context->node_table_mask = size - 1;
    spr_pool_free(context->pool, old);
}

void spr_expect_nodes(sprig_context *context, uint32_t likely_count)
{
    SPR_RESERVE(context->pool, &context->nodes, likely_count);
    uint32_t size =
        2U << spr_cache_bits(2 * (size_t)context->node_table_count + likely_count, 6, 20);
    if (size > context->node_table_mask + 1) {
        resize_table(context, size);
    }
}

/* A node is made of `count` items at `payload`, each of `item_size` bytes; or, if that size is 0,
 * of `bits`. */
typedef struct node_key {
    unsigned kind;
    spr_node link;
    const void *payload;
    uint32_t count;
    size_t item_size;
    uint64_t bits;
} node_key;

SPR_INLINE uint32_t hash_node(node_key key)
{
    uint64_t contents = key.item_size == 0   ? spr_hash_mix(0, key.bits)
                        : key.item_size == 1 ? spr_hash_bytes(key.payload, key.count)
                                             : spr_hash_words(key.payload, key.count);
    return (uint32_t)spr_hash_mix(contents, spr_pair(key.kind, key.link));
}

SPR_INLINE bool has_key(const sprig_context *context, spr_node node, node_key key)
{
    const spr_node_record *known = &context->nodes.items[spr_index(node)];
    return known->kind == key.kind && known->link == key.link && known->count == key.count &&
           (key.item_size
                ? spr_memory_equal(known->operands, key.payload, key.count * key.item_size)
                : known->bits == key.bits);
}

SPR_INLINE spr_node create_node(sprig_context *context, node_key key)
{
    const void *copy =
        key.item_size ? spr_pool_copy(context->pool, key.payload, key.count * key.item_size) : NULL;
    spr_node_record *record = add_node(context, key.kind, key.link);
    if (key.item_size) {
        record->operands = copy;
    } else {
        record->bits = key.bits;
    }
    record->count = key.count;
    summarize(context, record,
              (spr_refs){key.payload, key.item_size == sizeof(spr_ref) ? key.count : 0});
    return newest_node(context);
}

SPR_INLINE spr_node intern(sprig_context *context, node_key key)
{
    uint32_t hash = hash_node(key);
    uint32_t mask = context->node_table_mask;
    uint32_t slot = hash & mask;
    for (; context->node_table[slot].node; slot = (slot + 1) & mask) {
        spr_node_entry entry = context->node_table[slot];
        if (entry.hash == hash && has_key(context, entry.node, key)) {
            return entry.node;
        }
    }
    spr_node node = create_node(context, key);
    context->node_table[slot] = (spr_node_entry){hash, node};
    if (SPR_UNLIKELY(++context->node_table_count > mask / 2)) {
        resize_table(context, 2 * (mask + 1));
    }
    return node;
}

/* Most new nodes are the first to hold a part that was just made. They hang on that part, which is
 * in the cache as the table is not. */
spr_node spr_node_make(sprig_context *context, unsigned kind, spr_node link, spr_refs operands)
{
    node_key key = {kind, link, operands.items, operands.count, sizeof(spr_ref)};
    spr_node newest = link;
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_ref part = operands.items[index];
        newest = spr_is_node(part) && part > newest ? part : newest;
    }
    spr_node first_user = spr_node_at(context, newest)->first_user;
    if (first_user) {
        return has_key(context, first_user, key) ? first_user : intern(context, key);
    }
    first_user = create_node(context, key);
    ((spr_node_record *)spr_node_at(context, newest))->first_user = first_user;
    return first_user;
}

spr_node spr_node_of_bits(sprig_context *context, unsigned kind, spr_node link, uint64_t bits)
{
    return intern(context, (node_key){kind, link, .bits = bits});
}

void spr_prefetch_node_of_bits(const sprig_context *context, unsigned kind, spr_node link,
                               uint64_t bits)
{
    uint32_t slot = hash_node((node_key){kind, link, .bits = bits}) & context->node_table_mask;
    spr_prefetch(&context->node_table[slot]);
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
    return intern(context, (node_key){SPR_NODE_STRING, 0, text.bytes, (uint32_t)text.length, 1});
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
    resize_table(context, 128);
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
