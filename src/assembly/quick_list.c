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

/* Copies of what each line reads, which no store of text can be taken to change. */
typedef struct spelt_ids {
    const spr_short_text *texts;
    uint32_t limit;
    spr_listing *listing;
} spelt_ids;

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

SPR_INLINE bool is_short_id(spelt_ids ids, uint32_t id)
{
    return SPR_LIKELY(id < ids.limit && ids.texts[id].length > 0);
}

SPR_INLINE char *put_short_id(char *at, spelt_ids ids, uint32_t id)
{
    size_t length = ids.texts[id].length;
    memcpy(at, &ids.texts[id], sizeof *ids.texts);
    return at + length;
}

SPR_INLINE char *put_plain_id(char *at, spelt_ids ids, uint32_t id)
{
    return is_short_id(ids, id) ? put_short_id(at, ids, id)
                                : put_long_id(at, &ids.listing->ids, id);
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

/* All that stands before the opcode, which starts at `column` unless the result is too wide. */
SPR_INLINE char *put_plain_result(char *at, spelt_ids ids, uint32_t id, size_t column)
{
    if (!is_short_id(ids, id)) {
        return NULL;
    }
    const spr_short_text *text = &ids.texts[id];
    size_t width = text->length + strlen("= ");
    at += width < column ? column - width : 0;
    memcpy(at, text->bytes + 1, sizeof text->bytes - 1);
    memcpy(at + width - strlen(" = "), " = ", sizeof " = ");
    return at + width;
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

/* A mask may have one bit. */
static char *put_plain_enumerant(char *at, uint32_t value, const spr_operand_rule **rule)
{
    const spr_enumerant *enumerant = spr_enumerant_by_value((*rule)->kind, value);
    bool has_many_bits =
        spr_kinds[(*rule)->kind].category == SPR_CATEGORY_MASK && value & (value - 1);
    if (!enumerant || has_many_bits || !spr_step_over_enumerant(rule, enumerant)) {
        return NULL;
    }
    return put_plain_name(at, enumerant->khronos_name);
}

/* A string that fills `count` words, and needs no escapes. */
static char *put_plain_string(char *at, const uint32_t *words, uint32_t count)
{
    *at++ = '"';
    for (uint32_t index = 0; index < count; index++, at += sizeof *words) {
        uint32_t word = words[index];
        uint32_t ends = spr_find_byte(word, 0);
        if (spr_find_byte(word, '"') | spr_find_byte(word, '\\')) {
            return NULL;
        }
        word = SPR_IS_LITTLE_ENDIAN ? word : spr_swap_bytes_32(word);
        memcpy(at, &word, sizeof word);
        if (ends) {
            at += spr_lowest_bit(ends) / 8;
            *at = '"';
            return index + 1 == count ? at + 1 : NULL;
        }
    }
    return NULL;
}

/* The value of a constant, which fills `count` words. */
static char *put_plain_value(char *at, spr_listing *listing, uint32_t type, const uint32_t *words,
                             uint32_t count)
{
    spr_number_type number = spr_id_at(&listing->ids, type)->number;
    if (spr_number_words(number) != count || !spr_literal_has_spelling(number, words)) {
        return NULL;
    }
    spr_buffer *text = &listing->name;
    text->length = 0;
    spr_put_literal(text, number, words);
    spr_copy(at, text->bytes, text->length);
    return at + text->length;
}

/* A literal that may take several words is plain only as the last operand. */
static char *put_last_literal(char *at, spr_listing *listing, const uint32_t *words,
                              const uint32_t *first, const spr_operand_rule *rule)
{
    uint32_t count = (*words >> 16) - (uint32_t)(first - words);
    if (rule->kind == SPR_KIND_LiteralString && spr_may_end_at(rule + 1)) {
        return put_plain_string(at, first, count);
    }
    return rule->kind == SPR_KIND_LiteralContextDependentNumber && spr_may_end_at(rule + 1)
               ? put_plain_value(at, listing, words[1], first, count)
               : NULL;
}

/* The operands from `next` on, which `rule` is for. */
SPR_RARE static char *put_other_operands(char *at, spelt_ids ids, const uint32_t *words,
                                         const uint32_t *next, const spr_operand_rule *rule)
{
    for (const uint32_t *end = words + (*words >> 16); at && next < end; next++) {
        spr_kind kind = rule->kind;
        *at = ' ';
        if (spr_kinds[kind].category == SPR_CATEGORY_ID) {
            at = put_plain_id(at, ids, *next);
        } else if (kind == SPR_KIND_LiteralInteger) {
            at = spr_write_number(at + 1, *next);
        } else if (spr_kind_is_enum(kind)) {
            at = put_plain_enumerant(at + 1, *next, &rule);
            continue;
        } else if (kind == SPR_KIND_LiteralExtInstInteger) {
            at = put_extended_name(at + 1, ids.listing, words, &rule);
            continue;
        } else {
            return put_last_literal(at + 1, ids.listing, words, next, rule);
        }
        rule = spr_rule_after(rule);
    }
    return spr_may_end_at(rule) ? at : NULL;
}

SPR_INLINE char *put_plain_line(char *at, spelt_ids ids, const uint32_t *words, size_t column)
{
    const uint32_t *end = words + (*words >> 16);
    unsigned opcode = spr_instruction_by_number(SPR_SET_Core, *words & 0xFFFF);
    if (SPR_UNLIKELY(opcode == SPR_NO_INSTRUCTION || opcode == SPR_OP_Switch)) {
        return NULL;
    }
    const spr_instruction *instruction = &spr_instructions[opcode];
    const uint32_t *next = words + 1;
    memset(at, ' ', SPR_OPCODE_COLUMN + 1);
    if (instruction->has_result) {
        next += 1 + instruction->has_type;
        at = SPR_LIKELY(next <= end) ? put_plain_result(at, ids, next[-1], column) : NULL;
        if (SPR_UNLIKELY(!at)) {
            return NULL;
        }
    } else {
        at += column;
    }
    memcpy(at, "Op", sizeof "Op");
    at = put_plain_name(at + strlen("Op"), instruction->khronos_name);
    if (instruction->has_type && SPR_UNLIKELY(!(at = put_plain_id(at, ids, words[1])))) {
        return NULL;
    }
    const spr_operand_rule *rule = spr_operand_rules + instruction->operands;
    for (; next < end; next++) {
        if (rule->kind != SPR_KIND_IdRef || rule->quantity > SPR_ANY || !is_short_id(ids, *next)) {
            return put_other_operands(at, ids, words, next, rule);
        }
        at = put_short_id(at, ids, *next);
        rule += rule->quantity != SPR_ANY;
    }
    return SPR_LIKELY(spr_may_end_at(rule)) ? at : NULL;
}

uint32_t spr_put_plain_lines(spr_buffer *out, spr_listing *listing, const spr_short_text *texts,
                             uint32_t first, size_t full_length, bool is_indented)
{
    const spelt_ids ids = {texts, listing->ids.direct_limit, listing};
    size_t column = is_indented ? SPR_OPCODE_COLUMN : 0;
    size_t room = full_length > out->length ? full_length - out->length : 1;
    char *at = spr_buffer_reserve(out, room + ROOM_FOR_LINE);
    const char *full = at + room;
    const uint32_t *words = listing->binary.words + first;
    const uint32_t *end = listing->binary.words + listing->binary.count;
    for (uint32_t count = 0; words < end && at < full; words += count) {
        count = *words >> 16;
        bool fits = count - 1 < MOST_PLAIN_WORDS && count <= (size_t)(end - words);
        char *line_end = SPR_LIKELY(fits) ? put_plain_line(at, ids, words, column) : NULL;
        if (SPR_UNLIKELY(!line_end)) {
            break;
        }
        *line_end = '\n';
        at = line_end + 1;
    }
    out->length = (size_t)(at - out->bytes);
    return (uint32_t)(words - listing->binary.words);
}
