#include "assembly/ids.h"

void spr_id_table_start(spr_id_table *table, spr_pool *pool, uint32_t direct_limit)
{
    uint32_t count = direct_limit > 0 ? direct_limit : 1; /* In the map, index 0 means "absent". */
    *table = (spr_id_table){.pool = pool, .direct_limit = count};
    SPR_RESERVE(pool, &table->facts, count);
    memset(table->facts.items, 0, count * sizeof *table->facts.items);
    table->facts.count = count;
}

uint32_t spr_far_id_index(spr_id_table *table, uint32_t id)
{
    uint32_t *index = spr_map_slot(table->pool, &table->far_ids, id);
    if (!*index) {
        *index = table->facts.count;
        SPR_PUSH(table->pool, &table->facts, (spr_id_facts){0});
    }
    return *index;
}

spr_text spr_packed_string(spr_pool *pool, const uint32_t *words, uint32_t count)
{
    size_t size = count * sizeof *words;
    if (__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__) {
        uint32_t *copy = spr_pool_copy(pool, words, size);
        for (uint32_t index = 0; index < count; index++) {
            copy[index] = spr_swap_bytes_32(copy[index]);
        }
        words = copy;
    }
    const char *start = (const char *)words;
    const char *end = memchr(start, '\0', size);
    return end ? (spr_text){start, (size_t)(end - start)} : (spr_text){0};
}

void spr_note_untyped_definition(spr_id_table *table, unsigned opcode, const uint32_t *words,
                                 uint32_t count)
{
    spr_id_facts *facts = spr_id_at(table, words[1]);
    facts->number = spr_declared_number(opcode, words, count);
    facts->is_defined = true;
    if (opcode == SPR_OP_ExtInstImport) {
        spr_text name = spr_packed_string(table->pool, words + 2, count - 2);
        spr_set set = name.bytes ? spr_set_by_import_name(name) : SPR_SET_Core;
        facts->set = set == SPR_SET_Core ? SPR_SET_UNKNOWN : (uint8_t)set;
    }
}

static bool enter_extended(spr_operand_walk *walk, unsigned set, uint32_t number)
{
    if (set == SPR_SET_NOT_IMPORTED) {
        return false;
    }
    unsigned opcode = set == SPR_SET_UNKNOWN ? SPR_NO_INSTRUCTION
                                             : spr_instruction_by_number((spr_set)set, number);
    bool is_known = opcode != SPR_NO_INSTRUCTION;
    spr_cursor_start(&walk->cursor, spr_instructions[is_known ? opcode : SPR_OP_Nop].operands);
    walk->takes_more_ids = set == SPR_SET_UNKNOWN || spr_set_is_non_semantic((spr_set)set);
    return is_known || walk->takes_more_ids;
}

bool spr_walk_advance(spr_operand_walk *walk, spr_id_table *table, const uint32_t *words,
                      uint32_t word)
{
    switch (spr_cursor_kind(&walk->cursor)) {
    case SPR_KIND_None:
        return true;
    case SPR_KIND_LiteralExtInstInteger:
        return enter_extended(walk, spr_walk_set(table, words), word);
    case SPR_KIND_LiteralSpecConstantOpInteger:
        return spr_cursor_advance(&walk->cursor, spr_instruction_by_number(SPR_SET_Core, word));
    default:
        return spr_cursor_advance(&walk->cursor, word);
    }
}
