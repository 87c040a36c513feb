#include "ir/node.h"

#include "ir/attribute.h"

SPR_INLINE void summarize(const sprig_context *context, spr_node_record *record)
{
    bool is_foreign = record->kind == SPR_NODE_FOREIGN_TYPE || record->kind == SPR_NODE_TENSOR;
    const spr_node_record *child = spr_node_at(context, record->link);
    uint64_t weight = 1 + (uint64_t)child->weight;
    unsigned traits = child->traits | (is_foreign ? SPR_HOLDS_FOREIGN : 0);
    if (record->kind == SPR_OP_TypeInt || record->kind == SPR_OP_TypeFloat) {
        spr_ref width = record->operands[0];
        traits |= width == SPR_LITERAL(32) || width == SPR_LITERAL(64) ? 0 : SPR_HOLDS_ODD_WIDTH;
    }
    unsigned depth = child->depth;
    for (uint32_t index = 0; record->kind != SPR_NODE_STRING && index < record->count; index++) {
        child = spr_node_at(context, record->operands[index]);
        weight += child->weight;
        traits |= child->traits | (spr_is_symbol(record->operands[index]) ? SPR_HOLDS_SYMBOL : 0);
        traits |= record->operands[index] == SPR_KEY_IDENTIFIER ? SPR_HOLDS_IDENTIFIER : 0;
        depth = child->depth > depth ? child->depth : depth;
    }
    record->weight = weight < UINT32_MAX ? (uint32_t)weight : UINT32_MAX;
    record->traits |= traits & ~(unsigned)SPR_IS_RECURSIVE_STRUCT;
    record->depth = (uint16_t)(depth + (depth < UINT16_MAX));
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

/* `key` has `size` bytes behind its `operands`, or else has `bits`. */
SPR_INLINE spr_node intern(sprig_context *context, spr_node_record key, bool has_bits, size_t size)
{
    if (SPR_UNLIKELY(context->nodes.count >= context->node_table.count / 2)) {
        grow_table(context);
    }
    uint64_t contents = has_bits ? spr_hash_mix(0, key.bits) : spr_hash_bytes(key.operands, size);
    key.hash = (uint32_t)spr_hash_mix(contents, spr_pair(key.kind, key.link));
    uint32_t mask = context->node_table.count - 1;
    uint32_t slot = key.hash & mask;
    for (; context->node_table.items[slot]; slot = (slot + 1) & mask) {
        uint32_t index = context->node_table.items[slot] ^ (key.hash & ~mask);
        const spr_node_record *known = context->nodes.items + (index & mask);
        if (index <= mask && known->kind == key.kind && known->link == key.link &&
            (has_bits ? known->bits == key.bits
                      : known->count == key.count &&
                            spr_memory_equal(known->operands, key.operands, size))) {
            return SPR_TAG_NODE | index;
        }
    }
    if (!has_bits) {
        key.operands = spr_pool_copy(context->pool, key.operands, size);
    }
    spr_node node = add_node(context, key);
    summarize(context, &SPR_LAST(&context->nodes));
    context->node_table.items[slot] = spr_index(node) | (key.hash & ~mask);
    return node;
}

spr_node spr_node_make(sprig_context *context, unsigned kind, spr_node link, spr_refs operands)
{
    spr_node_record key = {{operands.items}, operands.count, link, .kind = (uint16_t)kind};
    return intern(context, key, false, operands.count * sizeof(spr_ref));
}

spr_node spr_node_of_bits(sprig_context *context, unsigned kind, spr_node link, uint64_t bits)
{
    return intern(context, (spr_node_record){.bits = bits, .link = link, .kind = (uint16_t)kind},
                  true, 0);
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
    spr_node_record key = {
        {(const void *)text.bytes}, (uint32_t)text.length, .kind = SPR_NODE_STRING};
    return intern(context, key, false, text.length);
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
}

void spr_nodes_start(sprig_context *context)
{
    SPR_RESERVE(context->pool, &context->nodes, 128);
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
