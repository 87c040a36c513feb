/* The cache of lines. Most lines of a module repeat an earlier one but for the names of their
 * values and symbols, and if those have the same types, the op is the same too.
 *
 * A line's key is its text from the op's name up to any location, with the type of each in place of
 * its name. This knows no other syntax: a line is remembered once the parser proper has read it. */
#ifndef SPRIG_TEXT_PARSE_REPEATS_H
#define SPRIG_TEXT_PARSE_REPEATS_H

#include "text/parse/parser.h"

enum {
    SPR_LINE_NAME_LIMIT = 15,
    SPR_LINE_KEY_LIMIT = 1024,
    SPR_SAME_NAME_MARK = '\n',    /* In a key, for the sigil of a name that is the one before. */
    SPR_MOST_LINE_SLOT_BITS = 13, /* With more, a place would not fit 16 bits. */
};

/** What a line stands for. Its key follows it, and then any operands that do not fit inline. */
typedef struct spr_known_line {
    _Alignas(sizeof(uint64_t)) uint32_t key_length;
    uint16_t operand_count;
    bool is_terminator;
    spr_op_record record; /* An operand that the line names is given by its place there, from 1. */
} spr_known_line;

/** The line at hand. Its key is in the place of the next line to be remembered. */
typedef struct spr_line {
    uint16_t *slot; /* NULL if the line cannot be remembered. */
    const char *start;
    const char *next_op; /* The first token after it. */
    uint32_t name_count;
    spr_ref named[SPR_LINE_NAME_LIMIT + 1]; /* From 1. */
} spr_line;

void spr_start_line_memory(spr_parser *parser, unsigned slot_bits);
/** The line at hand can still be remembered after this. */
void spr_forget_lines(spr_parser *parser);
/** Remembers the op that was read from the line, if that is all that the line holds. */
void spr_remember_line(spr_parser *parser, const spr_line *line, spr_op op);
void spr_repeat_pooled_operands(spr_parser *parser, const spr_known_line *known,
                                const spr_line *line, spr_op op);

SPR_INLINE spr_known_line *spr_known_line_at(const spr_parser *parser, uint32_t place)
{
    return (spr_known_line *)(void *)(parser->known_lines + place);
}

SPR_INLINE spr_ref spr_repeated_operand(const spr_line *line, spr_ref operand)
{
    spr_ref named = line->named[operand & SPR_LINE_NAME_LIMIT];
    return operand <= SPR_LINE_NAME_LIMIT ? named : operand;
}

/* The value or symbol that is named next, if there is one and it is defined; otherwise 0. */
SPR_INLINE spr_ref spr_accept_defined_name(spr_parser *parser)
{
    const char *at = parser->at;
    if (at[0] == '%' && spr_character_is(at[1], SPR_CHARACTER_IN_NAME)) {
        return spr_live_value(parser, spr_parse_value_name(parser));
    }
    return at[0] == '@' ? spr_accept_defined_symbol(parser) : 0;
}

/* Takes the bytes from the source, since loading those of the key would wait for their stores. A
 * poor hash only costs a miss. */
SPR_INLINE uint64_t spr_hash_stride(uint64_t hash, const char *at, unsigned length)
{
    uint64_t words[SPR_COPY_STRIDE / 8];
    spr_load_prefix(words, sizeof words, at, length);
    return (hash << 7 | hash >> 57) + (words[0] + 3 * words[1]) + 5 * (words[2] + 3 * words[3]);
}

/* No op can go on with a token that starts like these, but that a terminator may take a value. */
SPR_INLINE bool spr_ends_any_op(char next)
{
    return (next == '%') | (next == 's') | (next == '}') | (next == '^') | (next == '"');
}

/* Copies the key and moves to the line's end or location. Returns the key's end, or NULL. */
SPR_INLINE char *spr_scan_line_key(spr_parser *parser, spr_line *line, char *key, uint64_t *hash)
{
    const char *limit = key + SPR_LINE_KEY_LIMIT;
    const char *at = parser->at;
    line->named[0] = 0;
    for (uint32_t count = 0; key < limit;) {
        unsigned length = spr_copy_up_to_name(key, at, parser->has_locations);
        *hash = spr_hash_stride(*hash, at, length);
        key += length;
        at += length;
        if (length == SPR_COPY_STRIDE) {
            continue;
        }
        parser->at = at;
        line->name_count = count;
        if (*at == '\n') {
            return spr_ends_any_op(spr_peek(parser)) ? key : NULL;
        }
        if (*at == 'c') {
            bool is_location = at - line->start > 3 && memcmp(at - 3, " lo", 3) == 0;
            parser->at -= is_location ? 2 : 0;
            key[1] = '('; /* So that it differs from a line that ends in "lo". */
            return is_location ? key + 2 : NULL;
        }
        spr_ref named = count < SPR_LINE_NAME_LIMIT ? spr_accept_defined_name(parser) : 0;
        if (!named) {
            return NULL;
        }
        bool is_twin = named == line->named[count];
        *key = is_twin ? SPR_SAME_NAME_MARK : *at;
        line->named[++count] = named;
        spr_type type = spr_op_type(parser->context, named);
        memcpy(key + 1, &type, sizeof type);
        *hash += 2 * (uint64_t)type + is_twin;
        key += 1 + sizeof type;
        at = parser->at;
    }
    return NULL;
}

/** Moves past the line at hand if it is known. If not, returns NULL, and may have moved too. */
SPR_INLINE const spr_known_line *spr_find_line(spr_parser *parser, spr_line *line)
{
    spr_known_line *fresh = spr_known_line_at(parser, parser->known_line_end);
    char *key = (char *)(fresh + 1);
    line->slot = NULL;
    line->start = parser->at;
    uint64_t hash = 0;
    char *end = spr_scan_line_key(parser, line, key, &hash);
    if (!end) {
        return NULL;
    }
    bool may_take_value = *parser->at == '%';
    fresh->key_length = (uint32_t)(end - key);
    line->next_op = parser->at;
    line->slot = parser->line_slots +
                 ((hash ^ hash >> 32) * UINT64_C(0x9E3779B97F4A7C15) >> parser->line_hash_shift);
    const spr_known_line *known = spr_known_line_at(parser, *line->slot);
    bool is_same = known->key_length == fresh->key_length &&
                   !(may_take_value & known->is_terminator) &&
                   memcmp(known + 1, key, fresh->key_length) == 0;
    return is_same ? known : NULL;
}

/** Makes the op of a known line at the end of `block`. */
SPR_INLINE spr_op spr_repeat_line(spr_parser *parser, const spr_known_line *known, spr_line *line,
                                  spr_op block)
{
    sprig_context *context = parser->context;
    spr_op op = spr_op_allocate(context, 0);
    spr_op_record *record = &context->ops.items[op];
    *record = known->record;
    record->position = spr_position_at(parser, line->start);
    for (unsigned index = 0; index < SPR_INLINE_OPERANDS; index++) {
        record->operands[index] = spr_repeated_operand(line, known->record.operands[index]);
    }
    spr_append(context, block, op);
    if (known->operand_count > SPR_INLINE_OPERANDS) {
        spr_repeat_pooled_operands(parser, known, line, op);
    }
    return op;
}

#endif
