#include "assembly/quick_list.h"

enum {
    MOST_PLAIN_WORDS = 64,
    LONGEST_PLAIN_NAME = 255, /* No name in the grammar is longer. */
    /* Each word may be a name with two characters in front, and the last copy may be too long. */
    ROOM_FOR_LINE = SPR_OPCODE_COLUMN + (MOST_PLAIN_WORDS + 1) * (LONGEST_PLAIN_NAME + 2),
};

const spr_short_text *spr_spell_ids(spr_listing *listing)
{
    const spr_id_table *table = &listing->ids;
    /* Writing a number may spill into the next one. */
    spr_short_text *texts =
        spr_pool_resize(table->pool, NULL, (size_t)table->direct_limit + 1, sizeof *texts);
    for (uint32_t id = 0; id < table->direct_limit; id++) {
        const spr_id_facts *facts = &table->facts.items[id];
        spr_short_text *text = &texts[id];
        *text = (spr_short_text){" %"};
        char *end = facts->name ? NULL : spr_write_number(text->bytes + 2, id);
        if (facts->name && facts->name_length <= sizeof text->bytes - 2) {
            spr_copy(text->bytes + 2, facts->name, facts->name_length);
            end = text->bytes + 2 + facts->name_length;
        }
        text->length = (uint8_t)(end ? end - text->bytes : 0);
    }
    return texts;
}

/* These return where the next text goes, or NULL to give up. */
SPR_RARE static char *put_long_id(char *at, const spr_id_table *table, uint32_t id)
{
    const spr_id_facts *facts = id < table->direct_limit ? &table->facts.items[id] : NULL;
    if (!facts || !facts->name || facts->name_length > LONGEST_PLAIN_NAME) {
        return NULL;
    }
    at[0] = ' ';
    at[1] = '%';
    memcpy(at + 2, facts->name, facts->name_length);
    return at + 2 + facts->name_length;
}

SPR_INLINE char *put_plain_id(char *at, const spr_id_table *table, const spr_short_text *ids,
                              uint32_t id)
{
    if (SPR_UNLIKELY(id >= table->direct_limit || ids[id].length == 0)) {
        return put_long_id(at, table, id);
    }
    memcpy(at, &ids[id], sizeof *ids);
    return at + ids[id].length;
}

SPR_INLINE char *put_plain_name(char *at, spr_name name)
{
    /* Other strings follow each instruction's name in the grammar's table. */
    memcpy(at, spr_name_string(name), sizeof(spr_short_text));
    if (SPR_UNLIKELY(name.length > sizeof(spr_short_text))) {
        memcpy(at, spr_name_string(name), name.length);
    }
    return at + name.length;
}

SPR_INLINE char *put_plain_opcode(char *at, const spr_short_text *result, spr_name name,
                                  bool is_indented)
{
    size_t width = result ? result->length + strlen("= ") : 0;
    memset(at, ' ', SPR_OPCODE_COLUMN + 1);
    at += is_indented && width < SPR_OPCODE_COLUMN ? SPR_OPCODE_COLUMN - width : 0;
    if (result) {
        memcpy(at, result->bytes + 1, sizeof result->bytes - 1);
        at += width;
        at[-3] = at[-1] = ' ';
        at[-2] = '=';
    }
    at[0] = 'O';
    at[1] = 'p';
    return put_plain_name(at + 2, name);
}

static char *put_extended_name(char *at, spr_listing *listing, const uint32_t *words,
                               const spr_operand_rule **rule)
{
    unsigned set = spr_walk_set(&listing->ids, words);
    unsigned opcode =
        set == SPR_SET_NOT_IMPORTED ? SPR_NO_INSTRUCTION : spr_named_inner_opcode(set, words[4]);
    if (opcode == SPR_NO_INSTRUCTION) {
        return NULL;
    }
    *rule = spr_operand_rules + spr_instructions[opcode].operands;
    return put_plain_name(at, spr_instructions[opcode].khronos_name);
}

/* A mask may have one bit. Only the last operand may have parameters, which then follow it. */
static char *put_plain_enumerant(char *at, uint32_t value, const spr_operand_rule **rule)
{
    const spr_enumerant *enumerant = spr_enumerant_by_value((*rule)->kind, value);
    bool has_many_bits =
        spr_kinds[(*rule)->kind].category == SPR_CATEGORY_MASK && value & (value - 1);
    if (!enumerant || has_many_bits || (*rule)->quantity > SPR_OPTIONAL) {
        return NULL;
    }
    const spr_operand_rule *parameters = spr_operand_rules + enumerant->parameters;
    if (parameters->kind && (*rule)[1].kind) {
        return NULL;
    }
    *rule = parameters->kind ? parameters : *rule + 1;
    return put_plain_name(at, enumerant->khronos_name);
}

/* Writes an operand that the grammar names, and moves `rule` on. */
SPR_RARE static char *put_named_operand(char *at, spr_listing *listing, const uint32_t *words,
                                        uint32_t value, const spr_operand_rule **rule)
{
    spr_kind kind = (*rule)->kind;
    *at++ = ' ';
    return kind == SPR_KIND_LiteralExtInstInteger ? put_extended_name(at, listing, words, rule)
           : spr_kind_is_enum(kind)               ? put_plain_enumerant(at, value, rule)
                                                  : NULL;
}

bool spr_put_plain_instruction(spr_buffer *out, spr_listing *listing, const spr_short_text *ids,
                               const uint32_t *words, bool is_indented)
{
    uint32_t count = *words >> 16;
    uint32_t limit = listing->ids.direct_limit;
    unsigned opcode = spr_instruction_by_number(SPR_SET_Core, *words & 0xFFFF);
    if (opcode == SPR_NO_INSTRUCTION || opcode == SPR_OP_Switch || count > MOST_PLAIN_WORDS) {
        return false;
    }
    const spr_instruction *instruction = &spr_instructions[opcode];
    uint32_t next = 1U + instruction->has_type + instruction->has_result;
    if (next > count || (instruction->has_result &&
                         (words[next - 1] >= limit || ids[words[next - 1]].length == 0))) {
        return false;
    }
    char *at = spr_buffer_reserve(out, ROOM_FOR_LINE);
    at = put_plain_opcode(at, instruction->has_result ? &ids[words[next - 1]] : NULL,
                          instruction->khronos_name, is_indented);
    at = instruction->has_type ? put_plain_id(at, &listing->ids, ids, words[1]) : at;
    const spr_operand_rule *rule = spr_operand_rules + instruction->operands;
    for (; at && next < count; next++) {
        if (spr_kinds[rule->kind].category == SPR_CATEGORY_ID) {
            at = put_plain_id(at, &listing->ids, ids, words[next]);
        } else if (rule->kind == SPR_KIND_LiteralInteger) {
            *at = ' ';
            at = spr_write_number(at + 1, words[next]);
        } else {
            const spr_operand_rule *moved = rule;
            at = put_named_operand(at, listing, words, words[next], &moved);
            rule = moved;
            continue;
        }
        rule += (rule->quantity != SPR_ANY) - 2 * (rule->quantity == SPR_MATE);
    }
    if (!at || (rule->kind && (rule->quantity == SPR_ONE || rule->quantity == SPR_MATE))) {
        return false;
    }
    out->length = (size_t)(at - out->bytes);
    return true;
}
