/* What assembling and listing must know about each id. */
#ifndef SPRIG_ASSEMBLY_IDS_H
#define SPRIG_ASSEMBLY_IDS_H

#include "assembly/assembly.h"
#include "assembly/literal.h"
#include "support/map.h"

enum {
    SPR_SET_NOT_IMPORTED = SPR_SET_Core,
    SPR_SET_UNKNOWN = SPR_SET_COUNT, /* Its instructions go by number, and take any ids. */
};

typedef struct spr_id_facts {
    const char *name; /* NULL if the id is shown as its number. */
    uint32_t name_length;
    spr_number_type number; /* Of a type, or of a value of that type. */
    uint8_t set;            /* Of an import. */
    bool is_defined;
} spr_id_facts;

/** An id may be any word, so those past the size of the module go through a map. */
typedef struct spr_id_table {
    spr_pool *pool;
    SPR_ARRAY(spr_id_facts) facts;
    uint32_t direct_limit;
    spr_map far_ids;
} spr_id_table;

/** With no branch, since the kinds of character in a name follow no pattern. */
static inline bool spr_is_id_character(char character)
{
    return ((uint8_t)((character | ' ') - 'a') < 26) | ((uint8_t)(character - '0') < 10) |
           (character == '_');
}

void spr_id_table_start(spr_id_table *table, spr_pool *pool, uint32_t direct_limit);
uint32_t spr_far_id_index(spr_id_table *table, uint32_t id);

/** A dense index for the id. */
static inline uint32_t spr_id_index(spr_id_table *table, uint32_t id)
{
    return SPR_LIKELY(id < table->direct_limit) ? id : spr_far_id_index(table, id);
}

/** Valid until the next call. */
static inline spr_id_facts *spr_id_at(spr_id_table *table, uint32_t id)
{
    uint32_t index = spr_id_index(table, id);
    return &table->facts.items[index];
}

/** As `spr_note_definition`, for a result that has no type. */
void spr_note_untyped_definition(spr_id_table *table, unsigned opcode, const uint32_t *words,
                                 uint32_t count);

/** Notes the facts of a whole instruction that has a result, whose `count` words hold that. */
SPR_INLINE void spr_note_definition(spr_id_table *table, unsigned opcode, const uint32_t *words,
                                    uint32_t count)
{
    if (!spr_instructions[opcode].has_type) {
        spr_note_untyped_definition(table, opcode, words, count);
        return;
    }
    spr_number_type number = spr_id_at(table, words[1])->number;
    spr_id_facts *facts = spr_id_at(table, words[2]);
    facts->number = number;
    facts->is_defined = true;
}

/** The string at `words`, in `pool` if it must be copied. `bytes` is NULL if it has no end. */
spr_text spr_packed_string(spr_pool *pool, const uint32_t *words, uint32_t count);

/** Steps through the operands of an instruction, and of the extended one that it may hold. */
typedef struct spr_operand_walk {
    spr_cursor cursor;
    unsigned opcode;
    bool takes_more_ids; /* After those of the grammar, as a later version of a set may have. */
} spr_operand_walk;

static inline void spr_walk_start(spr_operand_walk *walk, unsigned opcode)
{
    spr_cursor_start(&walk->cursor, spr_instructions[opcode].operands);
    walk->opcode = opcode;
    walk->takes_more_ids = false;
}

static inline spr_kind spr_walk_kind(const spr_operand_walk *walk)
{
    spr_kind kind = spr_cursor_kind(&walk->cursor);
    return !kind && walk->takes_more_ids ? SPR_KIND_IdRef : kind;
}

/** As in SPIRV-Tools, half a pair at the end of an OpPhi is left for the validator to refuse. */
static inline bool spr_walk_may_end(const spr_operand_walk *walk)
{
    return spr_cursor_may_end(&walk->cursor) || walk->opcode == SPR_OP_Phi;
}

/** Steps over an operand whose first word is `word`. False if the grammar does not know that. */
bool spr_walk_advance(spr_operand_walk *walk, spr_id_table *table, const uint32_t *words,
                      uint32_t word);

/** The type of an operand that is a literal number, given the words before it. */
static inline spr_number_type spr_literal_type(spr_id_table *table, unsigned opcode, spr_kind kind,
                                               const uint32_t *words)
{
    /* A constant's type and a switch's selector are both in the first word. */
    if (kind == SPR_KIND_LiteralContextDependentNumber || opcode == SPR_OP_Switch) {
        return spr_id_at(table, words[1])->number;
    }
    return kind == SPR_KIND_LiteralFloat ? SPR_NUMBER_SINGLE : SPR_NUMBER_WORD;
}

/** The extended set of the OpExtInst that has these words. */
static inline unsigned spr_walk_set(spr_id_table *table, const uint32_t *words)
{
    return spr_id_at(table, words[3])->set;
}

#endif
