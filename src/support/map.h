/* Open-addressed hash maps to 32-bit values. A zeroed map is empty, and 0 stands for "absent". */
#ifndef SPRIG_SUPPORT_MAP_H
#define SPRIG_SUPPORT_MAP_H

#include "support/pool.h"

static inline uint64_t spr_hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ (hash >> 32);
}

/** Never reads past `length`: the tail is covered by loads that overlap. */
static inline uint32_t spr_hash_bytes(const void *data, size_t length)
{
    const unsigned char *bytes = data;
    uint64_t hash = length;
    uint64_t word = 0;
    if (length >= 8) {
        /* Only a rotation and a sum wait for the word before. */
        for (size_t at = 0; at + 8 < length; at += 8) {
            memcpy(&word, bytes + at, 8);
            hash = (hash << 5 | hash >> 59) + spr_hash_mix(at, word);
        }
        memcpy(&word, bytes + length - 8, 8);
    } else if (length >= 4) {
        uint32_t head = 0;
        uint32_t tail = 0;
        memcpy(&head, bytes, 4);
        memcpy(&tail, bytes + length - 4, 4);
        word = (uint64_t)head << 32 | tail;
    } else if (length > 0) {
        word = (uint64_t)bytes[0] << 24 | bytes[length / 2] << 16 | bytes[length - 1] << 8;
    }
    return (uint32_t)(spr_hash_mix(hash, word) * UINT64_C(0x9E3779B97F4A7C15) >> 32);
}

/** Loads word by word, since a wider load of words that were just stored would stall. */
static inline uint64_t spr_hash_words(const uint32_t *words, size_t count)
{
    uint64_t hash = count;
    for (size_t index = 0; index < count; index++) {
        hash = (hash << 23 | hash >> 41) * UINT64_C(0x9E3779B97F4A7C15) + words[index];
    }
    return spr_hash_mix(0, hash);
}

/** How many bits to index a cache with, for it to have about `count` slots. */
static inline unsigned spr_cache_bits(size_t count, unsigned least, unsigned most)
{
    unsigned bits = least;
    while (bits < most && count >> bits > 1) {
        bits++;
    }
    return bits;
}

typedef struct spr_map_entry {
    uint64_t key;
    uint32_t value;
    uint32_t is_used;
} spr_map_entry;

/** Keyed by a 64-bit number. */
typedef struct spr_map {
    spr_map_entry *entries;
    uint32_t count;
    uint32_t capacity;
} spr_map;

static inline uint64_t spr_pair(uint32_t first, uint32_t second)
{
    return (uint64_t)first << 32 | second;
}

uint32_t spr_map_get(const spr_map *map, uint64_t key);
/** The place of the key's value, added as 0 if need be. Valid until the next insertion. */
uint32_t *spr_map_slot(spr_pool *pool, spr_map *map, uint64_t key);
/** Costs no more than the insertions since the last clearing did. */
void spr_map_clear(spr_pool *pool, spr_map *map);

typedef struct spr_text_map_entry {
    const char *bytes;
    uint32_t length;
    uint32_t hash;
    uint32_t value;
} spr_text_map_entry;

/** Keyed by text, which is not copied and must outlive the map. */
typedef struct spr_text_map {
    spr_text_map_entry *entries;
    uint32_t count;
    uint32_t capacity;
} spr_text_map;

/** Makes an empty map that need not grow for about `count` keys. */
void spr_text_map_start(spr_pool *pool, spr_text_map *map, uint32_t count);
uint32_t spr_text_map_get(const spr_text_map *map, spr_text key);
/** As `spr_map_slot`. */
uint32_t *spr_text_map_slot(spr_pool *pool, spr_text_map *map, spr_text key);

#endif
