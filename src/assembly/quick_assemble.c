/* Assembles plain lines, as a disassembler writes them: each holds one instruction, with one space
 * between its tokens. Whatever is unusual or wrong is taken back, and left to assemble.c. */
#include "assembly/assembler.h"

enum {
    LONGEST_PLAIN_LINE = 16 * SPR_GAP_WINDOW,
    /* A byte of a line makes at most a word, and the last window may start at the limit. */
    ROOM_FOR_WORDS = LONGEST_PLAIN_LINE + 2 * SPR_GAP_WINDOW,
};

typedef struct plain_line {
    const char *start;
    const char *window;
    uint64_t gaps;    /* Of the window, after the last token. */
    const char *next; /* Past the byte that ends the last token. */
} plain_line;

/* The token that follows the last one and a gap of one byte. It is empty if it is too long. */
SPR_INLINE spr_text take_plain_token(plain_line *line)
{
    const char *start = line->next;
    if (SPR_UNLIKELY(!line->gaps)) {
        line->window = start;
        line->gaps = start - line->start < LONGEST_PLAIN_LINE ? spr_find_gaps(start) : 0;
        line->gaps = line->gaps ? line->gaps : 1;
    }
    const char *end = line->window + spr_lowest_bit(line->gaps);
    line->next = end + 1;
    line->gaps &= line->gaps - 1;
    return (spr_text){start, (size_t)(end - start)};
}

SPR_INLINE bool line_goes_on(const plain_line *line)
{
    return line->next[-1] == ' ' && line->next[0] > ' ';
}

/* The rest return where the next word goes, or NULL to give up. */
SPR_INLINE uint32_t *assemble_plain_id(spr_assembler *self, uint32_t *out, spr_text token)
{
    uint32_t found = SPR_LIKELY(token.length > 1 && token.bytes[0] == '%')
                         ? spr_id_of_name(self, spr_text_after(token, 1))
                         : 0;
    *out = found - 1;
    return SPR_LIKELY(found) ? out + 1 : NULL;
}

/* One that has no blank and no escape. */
static uint32_t *assemble_plain_string(uint32_t *out, spr_text token)
{
    if (token.length < 2 || token.bytes[0] != '"' || token.bytes[token.length - 1] != '"') {
        return NULL;
    }
    size_t length = token.length - 2;
    uint32_t specials = 0;
    for (size_t at = 0; at <= length; at += sizeof *out) {
        uint32_t word = (uint32_t)spr_load_little_endian(token.bytes + 1 + at);
        word &= length - at < sizeof word ? (UINT32_C(1) << 8 * (length - at)) - 1 : UINT32_MAX;
        specials |= spr_find_byte(word, '"') | spr_find_byte(word, '\\');
        *out++ = word;
    }
    return specials ? NULL : out;
}

static uint32_t *assemble_plain_number(uint32_t *out, spr_number_type type, spr_text token)
{
    uint64_t bits = token.length == 1 && token.bytes[0] == '0' ? 0 : spr_short_number(token);
    bool is_short = bits != UINT32_MAX && type.width >= 32 &&
                    (type.kind == SPR_NUMBER_UNSIGNED || type.kind == SPR_NUMBER_SIGNED);
    if (!is_short && !spr_scan_literal(type, token, &bits)) {
        return NULL;
    }
    out[0] = (uint32_t)bits;
    out[1] = (uint32_t)(bits >> 32);
    return out + spr_number_words(type);
}

/* These two move `rule` on. */
static uint32_t *assemble_plain_enumerant(spr_assembler *self, uint32_t *out, spr_text token,
                                          const spr_operand_rule **rule)
{
    const spr_enumerant *enumerant = spr_recall_enumerant(self, (*rule)->kind, token);
    if (!enumerant || !spr_step_over_enumerant(rule, enumerant)) {
        return NULL;
    }
    *out = enumerant->value;
    return out + 1;
}

static uint32_t *assemble_extended_name(spr_assembler *self, uint32_t *out, unsigned set,
                                        spr_text token, const spr_operand_rule **rule)
{
    unsigned opcode = set == SPR_SET_NOT_IMPORTED || set == SPR_SET_UNKNOWN
                          ? SPR_NO_INSTRUCTION
                          : spr_recall_opcode(self, (spr_set)set, token);
    if (opcode == SPR_NO_INSTRUCTION) {
        return NULL;
    }
    *rule = spr_operand_rules + spr_instructions[opcode].operands;
    *out = spr_instructions[opcode].number;
    return out + 1;
}

/* An operand that is no id, of the instruction that starts at `words`. It moves `rule` on. */
SPR_RARE static uint32_t *assemble_plain_literal(spr_assembler *self, unsigned opcode,
                                                 const uint32_t *words, uint32_t *out,
                                                 spr_text token, const spr_operand_rule **rule)
{
    spr_kind kind = (*rule)->kind;
    if (spr_kind_is_enum(kind)) {
        return assemble_plain_enumerant(self, out, token, rule);
    }
    if (kind == SPR_KIND_LiteralExtInstInteger) {
        return assemble_extended_name(self, out, spr_walk_set(&self->ids, words), token, rule);
    }
    if (!kind || kind == SPR_KIND_LiteralSpecConstantOpInteger) {
        return NULL;
    }
    *rule = spr_rule_after(*rule);
    return kind == SPR_KIND_LiteralString
               ? assemble_plain_string(out, token)
               : assemble_plain_number(out, spr_literal_type(&self->ids, opcode, kind, words),
                                       token);
}

SPR_INLINE uint32_t *assemble_plain_operands(spr_assembler *self, plain_line *line, unsigned opcode,
                                             const uint32_t *words, uint32_t *out)
{
    const spr_operand_rule *rule = spr_operand_rules + spr_instructions[opcode].operands;
    while (out && line_goes_on(line)) {
        spr_text token = take_plain_token(line);
        if (spr_kinds[rule->kind].category == SPR_CATEGORY_ID) {
            out = assemble_plain_id(self, out, token);
            rule = spr_rule_after(rule);
        } else {
            const spr_operand_rule *moved = rule;
            out = assemble_plain_literal(self, opcode, words, out, token, &moved);
            rule = moved;
        }
    }
    return SPR_LIKELY(spr_may_end_at(rule)) ? out : NULL;
}

SPR_INLINE uint32_t *assemble_plain_line(spr_assembler *self, plain_line *line, uint32_t *words)
{
    spr_text result = take_plain_token(line);
    spr_text name = result;
    bool has_result = result.bytes[0] == '%';
    if (has_result) {
        if (memcmp(line->next - 1, " = O", strlen(" = O")) != 0) {
            return NULL;
        }
        take_plain_token(line);
        name = take_plain_token(line);
    }
    unsigned opcode = name.length > strlen("Op") && memcmp(name.bytes, "Op", strlen("Op")) == 0
                          ? spr_recall_opcode(self, SPR_SET_Core, spr_text_after(name, 2))
                          : SPR_NO_INSTRUCTION;
    if (opcode == SPR_NO_INSTRUCTION || spr_instructions[opcode].has_result != has_result) {
        return NULL;
    }
    uint32_t *out = words + 1;
    if (spr_instructions[opcode].has_type) {
        out = line_goes_on(line) ? assemble_plain_id(self, out, take_plain_token(line)) : NULL;
    }
    out = has_result && out ? assemble_plain_id(self, out, result) : out;
    out = assemble_plain_operands(self, line, opcode, words, out);
    if (SPR_LIKELY(out)) {
        uint32_t count = (uint32_t)(out - words);
        *words = count << 16 | spr_instructions[opcode].number;
        if (has_result) {
            spr_note_definition(&self->ids, opcode, words, count);
        }
    }
    return out;
}

/* The next token after a line's last. Most lines end at once, and are indented by spaces alone. */
SPR_INLINE const char *next_line_start(const char *at, const char *end)
{
    at += *at == '\r';
    at = SPR_LIKELY(*at == '\n') ? spr_spaces_end(at + 1) : at;
    return SPR_LIKELY((*at == '%') | (*at == 'O')) ? at : spr_skip_blanks_and_comments(at, end);
}

void spr_assemble_plain_lines(spr_assembler *self)
{
    spr_words *words = &self->result.words;
    spr_words *starts = &self->result.starts;
    const char *first = self->tokens.token.bytes;
    const char *end = spr_assembly_end(self);
    const char *at = first;
    for (;;) {
        SPR_RESERVE(self->pool, words, ROOM_FOR_WORDS);
        uint32_t count = words->count;
        plain_line line = {at, at, spr_find_gaps(at), at};
        const uint32_t *out = assemble_plain_line(self, &line, words->items + count);
        if (SPR_UNLIKELY(!out)) {
            break;
        }
        words->count = (uint32_t)(out - words->items);
        spr_note_offset(self, starts, count, at);
        at = next_line_start(line.next - 1, end);
    }
    spr_tokens_start(&self->tokens, at, end);
    if (self->tokens.kind < SPR_TOKEN_RESULT && at > first) { /* The instruction before goes on. */
        at = self->text.bytes + starts->items[--starts->count];
        words->count = starts->items[--starts->count];
        spr_tokens_start(&self->tokens, at, end);
    }
    spr_forget_ids_from(self, at);
}
