#include "text/parse/cache.h"

enum {
    LINE_OPERAND_LIMIT = 32,
    /* Places and sizes count the units of `known_lines`. */
    UNIT = sizeof *((spr_parser *)0)->known_lines,
    LARGEST_LINE = (sizeof(spr_known_line) + SPR_LINE_KEY_LIMIT + 2 * SPR_COPY_STRIDE +
                    LINE_OPERAND_LIMIT * sizeof(spr_ref)) /
                   UNIT,
    /* The first line matches no key, and is what an empty slot points to. */
    FIRST_FREE_PLACE = sizeof(spr_known_line) / UNIT,
    UNITS_PER_SLOT = 4,
};

_Static_assert(sizeof(spr_known_line) % UNIT == 0, "a key must start at a place");

static uint32_t slot_count(const spr_parser *parser)
{
    return UINT32_C(1) << (64 - parser->line_hash_shift);
}

void spr_forget_lines(spr_parser *parser)
{
    memset(parser->line_slots, 0, slot_count(parser) * sizeof *parser->line_slots);
}

/* The memory is small enough to stay in the cache, and what is still of use soon comes back. */
static void restart_lines(spr_parser *parser)
{
    spr_forget_lines(parser);
    parser->known_line_end = FIRST_FREE_PLACE;
}

void spr_start_line_memory(spr_parser *parser, unsigned slot_bits)
{
    parser->line_hash_shift = 64 - slot_bits;
    parser->line_slots = spr_pool_take(parser->pool, slot_count(parser) * sizeof(uint16_t));
    parser->known_lines = spr_pool_take(
        parser->pool, ((size_t)slot_count(parser) * UNITS_PER_SLOT + LARGEST_LINE) * UNIT);
    *spr_known_line_at(parser, 0) = (spr_known_line){.key_length = UINT32_MAX};
    restart_lines(parser);
}

static uint32_t key_units(const spr_known_line *known)
{
    return (known->key_length + UNIT - 1) / UNIT;
}

static spr_ref *pooled_operands_of(const spr_known_line *known)
{
    return (spr_ref *)((const uint64_t *)(const void *)(known + 1) + key_units(known));
}

void spr_repeat_pooled_operands(spr_parser *parser, const spr_known_line *known,
                                const spr_line *line, spr_op op)
{
    const spr_ref *pattern = pooled_operands_of(known);
    spr_ref *operands = spr_make_pooled_operands(parser->context, op, known->operand_count);
    for (uint32_t index = 0; index < known->operand_count; index++) {
        operands[index] = spr_repeated_operand(line, pattern[index]);
    }
}

/* Such a node may mean something else in the next module. */
static bool holds_symbol(const sprig_context *context, spr_ref ref)
{
    return spr_node_at(context, ref)->traits & SPR_HOLDS_SYMBOL;
}

/* The first place that has the name and is not `taken`, or 0. */
static uint32_t place_in_line(const spr_line *line, spr_ref named, uint32_t taken)
{
    uint32_t found = 0;
    for (uint32_t place = line->name_count; place > 0; place--) {
        if (line->named[place] == named && !(taken >> place & 1)) {
            /* The key shows that two names are the same only if they are neighbours. */
            if (found > place + 1) {
                return 0;
            }
            found = place;
        }
    }
    return found;
}

/* Fails unless each name in the line gave one operand, and it is plain which. A name may be there
 * twice, or be a part of a string or comment. */
static bool take_operands(const spr_parser *parser, const spr_line *line, spr_refs operands,
                          spr_known_line *known)
{
    spr_ref *pattern =
        operands.count > SPR_INLINE_OPERANDS ? pooled_operands_of(known) : known->record.operands;
    bool may_be_aliased = parser->alias_symbols.count > 0;
    uint32_t taken = 1;
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_ref operand = operands.items[index];
        if (spr_is_value(operand) || spr_is_symbol(operand)) {
            operand = place_in_line(line, operand, taken);
            if (taken >> operand & 1 || (may_be_aliased && spr_is_symbol(operands.items[index]))) {
                return false;
            }
            taken |= 1U << operand;
        } else if (spr_is_block(operand) || holds_symbol(parser->context, operand)) {
            return false;
        }
        pattern[index] = operand;
    }
    return taken == (2U << line->name_count) - 1;
}

/* The text of these does more than make one op. */
static bool is_repeatable(const sprig_context *context, spr_op op)
{
    return !spr_op_has(context, op, SPR_HAS_CHILDREN | SPR_IS_SYMBOL) &&
           !spr_has_result_ops(spr_opcode(context, op)) &&
           !spr_attribute(context, op, SPR_KEY_SYMBOL_NAME) &&
           spr_operands(context, op).count <= LINE_OPERAND_LIMIT;
}

void spr_remember_line(spr_parser *parser, const spr_line *line, spr_op op)
{
    const sprig_context *context = parser->context;
    spr_peek(parser);
    if (parser->at != line->next_op || !is_repeatable(context, op)) {
        return;
    }
    const spr_op_record *record = spr_op_at(context, op);
    spr_refs operands = spr_operands(context, op);
    spr_known_line *known = spr_known_line_at(parser, parser->known_line_end);
    known->operand_count = (uint16_t)operands.count;
    known->is_terminator = spr_op_has(context, op, SPR_IS_TERMINATOR);
    known->record = (spr_op_record){record->opcode, record->inline_count, record->flags,
                                    record->type, record->attributes};
    if (holds_symbol(context, record->type) || holds_symbol(context, record->attributes) ||
        !take_operands(parser, line, operands, known)) {
        return;
    }
    *line->slot = (uint16_t)parser->known_line_end;
    uint32_t pooled_count = operands.count > SPR_INLINE_OPERANDS ? operands.count : 0;
    parser->known_line_end += FIRST_FREE_PLACE + key_units(known) + (pooled_count + 1) / 2;
    if (parser->known_line_end > slot_count(parser) * UNITS_PER_SLOT) {
        restart_lines(parser);
    }
}
