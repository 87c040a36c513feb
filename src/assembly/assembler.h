/* The assembler's state, and what its general and its quick path share. */
#ifndef SPRIG_ASSEMBLY_ASSEMBLER_H
#define SPRIG_ASSEMBLY_ASSEMBLER_H

#include "assembly/ids.h"
#include "assembly/recent.h"
#include "assembly/tokens.h"

enum {
    SPR_KEYWORD_BITS = 10,
};

typedef struct spr_assembler {
    spr_pool *pool, *scratch;
    spr_text text;
    spr_tokens tokens;
    spr_assembled result;
    uint32_t start; /* The first word of the instruction at hand. */

    spr_id_table ids;
    /* These three hold each id plus one. */
    spr_words numbered_ids; /* By the number in their names, if that is small. */
    spr_text_map named_ids;
    spr_recent_name *recent_ids;
    unsigned recent_id_bits;
    spr_map preserved_ids;
    bool preserves_numeric_ids;
    uint32_t last_fresh_id, largest_id;

    spr_recent_name *keywords;
} spr_assembler;

static inline const char *spr_assembly_end(const spr_assembler *self)
{
    return self->text.bytes + self->text.length;
}

/** Appends a pair: `key`, and the offset of `place` in the text. */
SPR_INLINE void spr_note_offset(spr_assembler *self, spr_words *pairs, uint32_t key,
                                const char *place)
{
    spr_push_pair(self->pool, pairs, key, (uint32_t)(place - self->text.bytes));
}

/* numbering.c: ids are numbered in the order of the words that first hold them. */

void spr_start_numbering(spr_assembler *self, uint32_t likely_ids);
/** Takes back the numbers of the ids that the text first mentions at `place` or later. */
void spr_forget_ids_from(spr_assembler *self, const char *place);

uint32_t spr_number_new_id(spr_assembler *self, spr_text name);
uint32_t spr_find_named_id(spr_assembler *self, spr_text name);

/** The number that up to seven digits spell, with no zero in front; else UINT32_MAX. */
SPR_INLINE uint32_t spr_short_number(spr_text text)
{
    uint32_t number = 0;
    bool is_number = (uint8_t)(text.bytes[0] - '1') < 9 && text.length < 8 &&
                     spr_scan_digits(text.bytes, &number) == text.length;
    return is_number ? number : UINT32_MAX;
}

/** The id plus one, or 0 if `name`, which has no '%', is not a name. So too the two above. */
SPR_INLINE uint32_t spr_id_of_name(spr_assembler *self, spr_text name)
{
    uint32_t number = spr_short_number(name);
    if (number < self->numbered_ids.count) {
        uint32_t *slot = &self->numbered_ids.items[number];
        return *slot ? *slot : (*slot = spr_number_new_id(self, name));
    }
    uint32_t *slot = spr_recall_name(self->recent_ids, self->recent_id_bits, 0, name);
    return *slot ? *slot : (*slot = spr_find_named_id(self, name));
}

/* Keywords. */

/** An SPR_OP_ constant, or SPR_NO_INSTRUCTION. */
SPR_INLINE unsigned spr_recall_opcode(spr_assembler *self, spr_set set, spr_text name)
{
    uint32_t *slot = spr_recall_name(self->keywords, SPR_KEYWORD_BITS, set, name);
    if (SPR_UNLIKELY(!*slot)) {
        *slot = spr_instruction_by_khronos_name(set, name) + 1;
    }
    return *slot - 1;
}

/** NULL if there is no such enumerant. */
static inline const spr_enumerant *spr_recall_enumerant(spr_assembler *self, spr_kind kind,
                                                        spr_text name)
{
    uint32_t *slot =
        spr_recall_name(self->keywords, SPR_KEYWORD_BITS, SPR_FIRST_ENUM_NAMESPACE + kind, name);
    if (SPR_UNLIKELY(!*slot)) {
        const spr_enumerant *enumerant = spr_enumerant_by_name(kind, name);
        *slot = enumerant ? (uint32_t)(enumerant - spr_enumerants) + 1 : 0;
    }
    return *slot ? &spr_enumerants[*slot - 1] : NULL;
}

/* quick_assemble.c */

/** Assembles the plain lines that start with the token at hand, and moves on past them. */
void spr_assemble_plain_lines(spr_assembler *self);

#endif
