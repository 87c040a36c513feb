#include "grammar/grammar.h"

#include <stdlib.h>

static int compare_numbers(uint32_t left, uint32_t right)
{
    return (left > right) - (left < right);
}

static int compare_with_name(const spr_text *text, spr_name name)
{
    size_t shared = text->length < name.length ? text->length : name.length;
    int order = memcmp(text->bytes, spr_name_string(name), shared);
    return order ? order : compare_numbers((uint32_t)text->length, name.length);
}

static int compare_instruction_number(const void *number, const void *instruction)
{
    return compare_numbers(*(const uint32_t *)number,
                           ((const spr_instruction *)instruction)->number);
}

unsigned spr_search_instructions(spr_set set, uint32_t number)
{
    const spr_instruction *first = spr_instructions + spr_sets[set].first_instruction;
    uint32_t count = spr_sets[set].instruction_count;
    /* Numbers ascend with few gaps, so an instruction stands at its number or a little before. */
    if (number < count) {
        uint32_t gaps = first[number].number - number;
        count = (gaps < number ? gaps : number) + 1;
        first += number + 1 - count;
    }
    const spr_instruction *found =
        bsearch(&number, first, count, sizeof *found, compare_instruction_number);
    return found ? (unsigned)(found - spr_instructions) : SPR_NO_INSTRUCTION;
}

static int compare_instruction_name(const void *text, const void *opcode)
{
    return compare_with_name(text, spr_instructions[*(const uint16_t *)opcode].name);
}

unsigned spr_instruction_by_name(spr_text name)
{
    const uint16_t *found = bsearch(&name, spr_instructions_by_name, SPR_INSTRUCTION_COUNT,
                                    sizeof *found, compare_instruction_name);
    return found ? *found : SPR_NO_INSTRUCTION;
}

typedef struct name_in_set {
    spr_set set;
    spr_text name;
} name_in_set;

static int compare_khronos_name(const void *wanted_pointer, const void *entry_pointer)
{
    const name_in_set *wanted = wanted_pointer;
    const spr_instruction_name *entry = entry_pointer;
    int order = compare_numbers(wanted->set, spr_instructions[entry->opcode].set);
    return order ? order : compare_with_name(&wanted->name, entry->name);
}

unsigned spr_instruction_by_khronos_name(spr_set set, spr_text name)
{
    const spr_instruction_name *found =
        bsearch(&(name_in_set){set, name}, spr_khronos_names, SPR_KHRONOS_NAME_COUNT, sizeof *found,
                compare_khronos_name);
    return found ? found->opcode : SPR_NO_INSTRUCTION;
}

const uint32_t *spr_host_words(spr_pool *pool, const void *bytes, uint32_t count)
{
    uint32_t magic = 0;
    memcpy(&magic, bytes, sizeof magic);
    bool is_swapped = magic != SPR_MAGIC_NUMBER;
    if (!is_swapped && (uintptr_t)bytes % _Alignof(uint32_t) == 0) {
        return bytes;
    }
    uint32_t *copy = spr_pool_copy(pool, bytes, count * sizeof *copy);
    for (uint32_t index = 0; is_swapped && index < count; index++) {
        copy[index] = spr_swap_bytes_32(copy[index]);
    }
    return copy;
}

static spr_text without_version(spr_text name)
{
    bool is_versioned = spr_text_starts_with(name, "NonSemantic.");
    while (is_versioned && spr_is_digit(name.bytes[name.length - 1])) {
        name.length--;
    }
    return name;
}

spr_set spr_set_by_import_name(spr_text name)
{
    for (int set = SPR_SET_Core + 1; set < SPR_SET_COUNT; set++) {
        spr_text known = spr_name_text(spr_sets[set].import_name);
        if (spr_text_equal(without_version(name), without_version(known))) {
            return (spr_set)set;
        }
    }
    return SPR_SET_Core;
}

bool spr_set_is_non_semantic(spr_set set)
{
    return spr_text_starts_with(spr_name_text(spr_sets[set].import_name), "NonSemantic.");
}

static int compare_enumerant_value(const void *value, const void *enumerant)
{
    return compare_numbers(*(const uint32_t *)value, ((const spr_enumerant *)enumerant)->value);
}

const spr_enumerant *spr_enumerant_by_value(spr_kind kind, uint32_t value)
{
    const spr_enumerant *first = spr_enumerants + spr_kinds[kind].first_enumerant;
    size_t count = spr_kinds[kind].enumerant_count;
    /* Values ascend with few gaps. Guess that all the gaps up to entry `value` lie before it. */
    uint32_t place = value < count ? 2 * value - first[value].value : UINT32_MAX;
    if (place < count && first[place].value == value) {
        return first + place;
    }
    return bsearch(&value, first, count, sizeof *first, compare_enumerant_value);
}

static int compare_enumerant_name(const void *text, const void *entry)
{
    return compare_with_name(text, ((const spr_enumerant_name *)entry)->name);
}

const spr_enumerant *spr_enumerant_by_name(spr_kind kind, spr_text name)
{
    const spr_enumerant_name *found =
        bsearch(&name, spr_enumerant_names + spr_kinds[kind].first_name, spr_kinds[kind].name_count,
                sizeof *found, compare_enumerant_name);
    return found ? spr_enumerants + found->enumerant : NULL;
}

const char *spr_enumerant_string(spr_kind kind, uint32_t value)
{
    const spr_enumerant *enumerant = spr_enumerant_by_value(kind, value);
    return enumerant ? spr_name_string(enumerant->name) : "?";
}

bool spr_enum_is_known(spr_kind kind, uint32_t value)
{
    if (spr_kinds[kind].category != SPR_CATEGORY_MASK) {
        return spr_enumerant_by_value(kind, value) != NULL;
    }
    for (; value; value &= value - 1) {
        if (!spr_enumerant_by_value(kind, value & (0 - value))) {
            return false;
        }
    }
    return true;
}

void spr_enum_suggest(spr_kind kind, spr_suggestion *suggestion)
{
    const spr_enumerant *first = spr_enumerants + spr_kinds[kind].first_enumerant;
    for (unsigned index = 0; index < spr_kinds[kind].enumerant_count; index++) {
        spr_suggestion_offer(suggestion, spr_name_text(first[index].name));
    }
}

/* Makes `rules` the next to be read, ahead of what was to come. */
static bool insert_rules(spr_cursor *cursor, uint16_t rules)
{
    if (!spr_operand_rules[rules].kind) {
        return true;
    }
    if (cursor->pending_count == SPR_COUNT(cursor->pending)) {
        return false;
    }
    cursor->pending[cursor->pending_count++] = cursor->rule;
    cursor->rule = spr_operand_rules + rules;
    return true;
}

static bool insert_parameters(spr_cursor *cursor, spr_kind kind, uint32_t value)
{
    const spr_enumerant *enumerant = spr_enumerant_by_value(kind, value);
    return enumerant && insert_rules(cursor, enumerant->parameters);
}

bool spr_cursor_advance_over_any(spr_cursor *cursor, uint32_t value)
{
    spr_kind kind = spr_cursor_kind(cursor);
    cursor->rule = spr_rule_after(cursor->rule);
    bool is_known = true;
    if (spr_kinds[kind].category == SPR_CATEGORY_ENUM) {
        is_known = insert_parameters(cursor, kind, value);
    } else if (spr_kinds[kind].category == SPR_CATEGORY_MASK) {
        /* The lowest bit's parameters come first, so they are inserted last. */
        while (value && is_known) {
            uint32_t bit = UINT32_C(1) << spr_highest_bit(value);
            is_known = insert_parameters(cursor, kind, bit);
            value ^= bit;
        }
    } else if (kind == SPR_KIND_LiteralSpecConstantOpInteger) {
        is_known = value < spr_sets[SPR_SET_Core].instruction_count &&
                   value != SPR_OP_SpecConstantOp && spr_instructions[value].has_type &&
                   insert_rules(cursor, spr_instructions[value].operands);
    }
    while (!cursor->rule->kind && cursor->pending_count > 0) {
        cursor->rule = cursor->pending[--cursor->pending_count];
    }
    return is_known;
}
