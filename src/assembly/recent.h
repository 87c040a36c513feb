/* A cache of the names in a text of assembly. At least 24 bytes may be read from each name on. */
#ifndef SPRIG_ASSEMBLY_RECENT_H
#define SPRIG_ASSEMBLY_RECENT_H

#include "grammar/grammar.h"
#include "support/scan.h"

enum {
    /* The namespaces are those of each set's instructions, and of each kind's enumerants. */
    SPR_FIRST_ENUM_NAMESPACE = SPR_SET_COUNT,
};

_Static_assert(SPR_FIRST_ENUM_NAMESPACE + SPR_KIND_COUNT <= 256,
               "a namespace fits the low byte of a tag");

/* What a name was last found to mean. Most lookups end here, with no branch on the name's length.
 */
typedef struct spr_recent_name {
    uint64_t pieces[SPR_PREFIX_WORDS];
    uint32_t tag; /* Its length, and its namespace. */
    uint32_t value;
} spr_recent_name;

/* The name's value in a cache of 2^`bits` entries. It is 0 for a new name, and the caller sets it.
 */
SPR_INLINE uint32_t *spr_recall_name(spr_recent_name *cache, unsigned bits, unsigned space,
                                     spr_text name)
{
    spr_recent_name wanted = {.tag = (uint32_t)(name.length << 8) | space};
    bool fits = name.length <= sizeof wanted.pieces;
    spr_load_prefix(wanted.pieces, name.bytes, fits ? name.length : sizeof wanted.pieces);
    uint64_t hash = space;
    SPR_UNROLL
    for (size_t index = 0; index < SPR_PREFIX_WORDS; index++) {
        hash = (hash << 7 | hash >> 57) ^ wanted.pieces[index];
    }
    spr_recent_name *entry = &cache[hash * UINT64_C(0x9E3779B97F4A7C15) >> (64 - bits)];
    uint64_t difference = (entry->tag ^ wanted.tag) | !fits;
    SPR_UNROLL
    for (size_t index = 0; index < SPR_PREFIX_WORDS; index++) {
        difference |= entry->pieces[index] ^ wanted.pieces[index];
    }
    if (difference) {
        *entry = wanted;
    }
    return &entry->value;
}

#endif
