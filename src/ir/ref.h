/* References: the 32-bit words that operands, types and attributes are made of.
 *
 * The top bits say what a reference is, so that code can walk any operand list without knowing the
 * op. 0 is "nothing". */
#ifndef SPRIG_IR_REF_H
#define SPRIG_IR_REF_H

#include "support/text.h"

typedef uint32_t spr_ref;
/** An op. As an operand it stands for the value that the op defines. */
typedef spr_ref spr_op;
/** An interned string, attribute, constant or type. Equal nodes have equal references. */
typedef spr_ref spr_node;
typedef spr_node spr_type;

#define SPR_INDEX_MASK UINT32_C(0x1FFFFFFF)
#define SPR_TAG_BLOCK UINT32_C(0x20000000)
#define SPR_TAG_SYMBOL UINT32_C(0x40000000)
#define SPR_TAG_NODE UINT32_C(0x60000000)
#define SPR_TAG_LITERAL UINT32_C(0x80000000)

/** A literal word below 2^31. `spr_literal` takes any word. */
#define SPR_LITERAL(word) (SPR_TAG_LITERAL | (uint32_t)(word))

static inline bool spr_is_value(spr_ref ref)
{
    return ref - 1 < SPR_INDEX_MASK;
}

/** A successor. The values that follow it in the operand list are its arguments. */
static inline bool spr_is_block(spr_ref ref)
{
    return (ref & ~SPR_INDEX_MASK) == SPR_TAG_BLOCK;
}

/** A function, global variable or other named op of the module. */
static inline bool spr_is_symbol(spr_ref ref)
{
    return (ref & ~SPR_INDEX_MASK) == SPR_TAG_SYMBOL;
}

static inline bool spr_is_node(spr_ref ref)
{
    return (ref & ~SPR_INDEX_MASK) == SPR_TAG_NODE;
}

static inline bool spr_is_small_literal(spr_ref ref)
{
    return ref >= SPR_TAG_LITERAL;
}

static inline spr_ref spr_block_ref(spr_op block)
{
    return block | SPR_TAG_BLOCK;
}

static inline spr_ref spr_symbol_ref(spr_op symbol)
{
    return symbol | SPR_TAG_SYMBOL;
}

/** The op behind a value, block or symbol; for a node, its index for side tables. */
static inline uint32_t spr_index(spr_ref ref)
{
    return ref & SPR_INDEX_MASK;
}

/** A view of references that someone else owns. */
typedef struct spr_refs {
    const spr_ref *items;
    uint32_t count;
} spr_refs;

/** A list in place, as in `SPR_REFS(left, right)`. */
#define SPR_REFS(...) \
    ((spr_refs){(const spr_ref[]){__VA_ARGS__}, sizeof((spr_ref[]){__VA_ARGS__}) / sizeof(spr_ref)})
#define SPR_NO_REFS ((spr_refs){NULL, 0})
/** A view of a whole `spr_words`. */
#define SPR_REFS_OF(words) ((spr_refs){(words)->items, (words)->count})

/** The item, or 0 past the end. */
static inline spr_ref spr_refs_at(spr_refs refs, uint32_t index)
{
    return index < refs.count ? refs.items[index] : 0;
}

static inline bool spr_refs_hold(spr_refs refs, spr_ref ref)
{
    bool is_there = false;
    for (uint32_t index = 0; index < refs.count; index++) {
        is_there |= refs.items[index] == ref;
    }
    return is_there;
}

static inline spr_refs spr_refs_after(spr_refs refs, uint32_t skipped)
{
    return skipped < refs.count ? (spr_refs){refs.items + skipped, refs.count - skipped}
                                : SPR_NO_REFS;
}

#endif
