/* From the names of ids in assembly to their numbers. */
#include "assembly/assembler.h"

enum {
    IDS_PER_NAMED_ID = 8, /* In most text, or more. */
};

static bool is_preserved(spr_text name, uint32_t *id)
{
    uint64_t number = 0;
    bool is_number =
        spr_is_digit(name.bytes[0]) && spr_scan_literal(SPR_NUMBER_WORD, name, &number);
    *id = (uint32_t)number;
    return is_number && number != UINT32_MAX; /* The bound must fit a word too. */
}

static void reserve_numeric_ids(spr_assembler *self)
{
    spr_tokens tokens;
    for (spr_tokens_start(&tokens, self->text.bytes, spr_assembly_end(self));
         tokens.kind != SPR_TOKEN_END; spr_next_token(&tokens)) {
        uint32_t id = 0;
        if (tokens.token.bytes[0] == '%' && is_preserved(spr_text_after(tokens.token, 1), &id)) {
            *spr_map_slot(self->scratch, &self->preserved_ids, id) = true;
        }
    }
}

void spr_start_numbering(spr_assembler *self, uint32_t likely_ids)
{
    spr_words_resize(self->scratch, &self->numbered_ids, 4 * likely_ids);
    spr_text_map_start(self->scratch, &self->named_ids, likely_ids / IDS_PER_NAMED_ID);
    self->recent_id_bits = spr_cache_bits(likely_ids, 7, 10);
    self->recent_ids =
        spr_pool_zeroed(self->scratch, (size_t)1 << self->recent_id_bits, sizeof *self->recent_ids);
    if (self->preserves_numeric_ids) {
        reserve_numeric_ids(self);
    }
}

SPR_RARE static uint32_t id_among_preserved(spr_assembler *self, spr_text name)
{
    uint32_t id = 0;
    if (!is_preserved(name, &id)) {
        do {
            id = ++self->last_fresh_id;
        } while (spr_map_get(&self->preserved_ids, id));
    }
    return id;
}

uint32_t spr_number_new_id(spr_assembler *self, spr_text name)
{
    uint32_t id =
        self->preserves_numeric_ids ? id_among_preserved(self, name) : ++self->last_fresh_id;
    self->largest_id = id > self->largest_id ? id : self->largest_id;
    spr_note_offset(self, &self->result.names, id, name.bytes - 1);
    return id + 1;
}

static spr_text id_name_at(const char *start)
{
    spr_text name = {start, 0};
    while (spr_is_id_character(start[name.length])) {
        name.length++;
    }
    return name;
}

SPR_RARE uint32_t spr_find_named_id(spr_assembler *self, spr_text name)
{
    uint32_t *slot = spr_text_map_slot(self->scratch, &self->named_ids, name);
    if (!*slot && name.length > 0 && id_name_at(name.bytes).length == name.length) {
        *slot = spr_number_new_id(self, name);
    }
    return *slot;
}

void spr_forget_ids_from(spr_assembler *self, const char *place)
{
    spr_words *names = &self->result.names;
    for (; names->count > 0 && self->text.bytes + SPR_LAST(names) >= place; names->count -= 2) {
        spr_text name = id_name_at(self->text.bytes + SPR_LAST(names) + 1);
        uint32_t id = names->items[names->count - 2];
        uint32_t number = spr_short_number(name);
        if (number < self->numbered_ids.count) {
            self->numbered_ids.items[number] = 0;
        } else {
            *spr_text_map_slot(self->scratch, &self->named_ids, name) = 0;
            *spr_recall_name(self->recent_ids, self->recent_id_bits, 0, name) = 0;
        }
        self->last_fresh_id = spr_map_get(&self->preserved_ids, id) ? self->last_fresh_id : id - 1;
    }
}
