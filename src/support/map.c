#include "support/map.h"

enum {
    FIRST_CAPACITY = 32
};

static uint32_t doubled(spr_pool *pool, uint32_t capacity)
{
    if (capacity > INT32_MAX) {
        spr_pool_exhausted(pool);
    }
    return capacity ? capacity * 2 : FIRST_CAPACITY;
}

static spr_map_entry *find_number(const spr_map *map, uint64_t key)
{
    uint32_t mask = map->capacity - 1;
    uint32_t index = (uint32_t)spr_hash_mix(key >> 32, key) & mask;
    while (map->entries[index].is_used && map->entries[index].key != key) {
        index = (index + 1) & mask;
    }
    return &map->entries[index];
}

uint32_t spr_map_get(const spr_map *map, uint64_t key)
{
    return map->count ? find_number(map, key)->value : 0;
}

static void grow_numbers(spr_pool *pool, spr_map *map)
{
    spr_map old = *map;
    uint32_t capacity = doubled(pool, old.capacity);
    map->entries = spr_pool_zeroed(pool, capacity, sizeof *map->entries);
    map->capacity = capacity;
    for (uint32_t index = 0; index < old.capacity; index++) {
        if (old.entries[index].is_used) {
            *find_number(map, old.entries[index].key) = old.entries[index];
        }
    }
    spr_pool_free(pool, old.entries);
}

uint32_t *spr_map_slot(spr_pool *pool, spr_map *map, uint64_t key)
{
    if (map->count >= map->capacity / 2) {
        grow_numbers(pool, map);
    }
    spr_map_entry *entry = find_number(map, key);
    if (!entry->is_used) {
        *entry = (spr_map_entry){.key = key, .is_used = true};
        map->count++;
    }
    return &entry->value;
}

void spr_map_clear(spr_pool *pool, spr_map *map)
{
    if (map->count == 0) {
        return;
    }
    if (map->capacity / 16 > map->count + FIRST_CAPACITY) {
        spr_pool_free(pool, map->entries);
        *map = (spr_map){0};
        return;
    }
    memset(map->entries, 0, map->capacity * sizeof *map->entries);
    map->count = 0;
}

SPR_INLINE spr_text_map_entry *find_text(const spr_text_map *map, spr_text key, uint32_t hash)
{
    uint32_t mask = map->capacity - 1;
    for (uint32_t index = hash & mask;; index = (index + 1) & mask) {
        spr_text_map_entry *entry = &map->entries[index];
        if (!entry->bytes ||
            (entry->hash == hash && spr_text_equal((spr_text){entry->bytes, entry->length}, key))) {
            return entry;
        }
    }
}

void spr_text_map_start(spr_pool *pool, spr_text_map *map, uint32_t count)
{
    uint32_t capacity = UINT32_C(4) << spr_cache_bits(count, 3, 12);
    *map = (spr_text_map){spr_pool_zeroed(pool, capacity, sizeof *map->entries), 0, capacity};
}

uint32_t spr_text_map_get(const spr_text_map *map, spr_text key)
{
    return map->count ? find_text(map, key, spr_hash_bytes(key.bytes, key.length))->value : 0;
}

SPR_RARE static void grow_texts(spr_pool *pool, spr_text_map *map)
{
    spr_text_map old = *map;
    uint32_t capacity = doubled(pool, old.capacity);
    map->entries = spr_pool_zeroed(pool, capacity, sizeof *map->entries);
    map->capacity = capacity;
    for (uint32_t index = 0; index < old.capacity; index++) {
        spr_text_map_entry entry = old.entries[index];
        if (entry.bytes) {
            *find_text(map, (spr_text){entry.bytes, entry.length}, entry.hash) = entry;
        }
    }
    spr_pool_free(pool, old.entries);
}

uint32_t *spr_text_map_slot(spr_pool *pool, spr_text_map *map, spr_text key)
{
    if (map->count >= map->capacity / 2) {
        grow_texts(pool, map);
    }
    uint32_t hash = spr_hash_bytes(key.bytes, key.length);
    spr_text_map_entry *entry = find_text(map, key, hash);
    if (!entry->bytes) {
        *entry = (spr_text_map_entry){key.bytes, (uint32_t)key.length, hash, 0};
        map->count++;
    }
    return &entry->value;
}
