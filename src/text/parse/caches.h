/* The parser's caches, from a piece of the source to what it meant when it was last read. */
#ifndef SPRIG_TEXT_PARSE_CACHES_H
#define SPRIG_TEXT_PARSE_CACHES_H

#include "ir/node.h"
#include "support/scan.h"

enum {
    /* The tables whose entries are in the word cache. Enums use their kind. */
    SPR_WORDS_OF_OPS = SPR_KIND_COUNT,
    SPR_WORDS_OF_NAMES,
};

typedef struct spr_cached_word {
    uint64_t head, middle, tail;
    uint32_t length_and_table;
    uint32_t value;
} spr_cached_word;

typedef struct spr_word_cache {
    spr_cached_word *entries;
    uint32_t shift; /* From a hash to an index. */
} spr_word_cache;

/**
 * The slot of a word of the source, which takes no loop to hash or compare. The value there is 0
 * unless the same word was the last to be stored, and always for a long word.
 */
SPR_INLINE uint32_t *spr_word_cache_slot(spr_word_cache *cache, unsigned table, spr_text word,
                                         bool stays_empty)
{
    uint64_t bytes[SPR_PREFIX_WORDS];
    bool is_short = word.length <= sizeof bytes;
    spr_load_prefix(bytes, word.bytes, is_short ? word.length : sizeof bytes);
    spr_cached_word key = {bytes[0], bytes[1], bytes[2],
                           is_short ? (uint32_t)word.length << 8 | table : UINT32_MAX, 0};
    uint64_t hash =
        (key.head + 3 * key.middle + 5 * key.tail + table) * UINT64_C(0x9E3779B97F4A7C15);
    spr_cached_word *entry = &cache->entries[hash >> cache->shift];
    if (SPR_UNLIKELY(((entry->head ^ key.head) | (entry->middle ^ key.middle) |
                      (entry->tail ^ key.tail) |
                      (entry->length_and_table ^ key.length_and_table)))) {
        *entry = is_short && !stays_empty ? key : (spr_cached_word){0};
    }
    return &entry->value;
}

/** A type, and a place where the source spells it. */
typedef struct spr_cached_type {
    uint32_t offset, length;
    spr_type type;
} spr_cached_type;

typedef struct spr_type_cache {
    spr_cached_type *entries; /* By the hash of the spelling. */
    uint32_t mask;
} spr_type_cache;

#endif
