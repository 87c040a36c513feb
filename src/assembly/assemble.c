/* From Khronos assembly to words, token by token. All errors are found here. */
#include "assembly/assembler.h"

enum {
    LONGEST_INSTRUCTION = 0xFFFF,
    LONGEST_QUOTED_TOKEN = 80,
    TEXT_BYTES_PER_ID = 32, /* In most text, or more. */
};

/* Such a character is hard to see, and is the cause of any error in its token. */
static bool report_stray_character(spr_assembler *self, const char *at)
{
    const char *end = spr_assembly_end(self);
    while (at != end && *at > ' ' && *at < 0x7F && *at != '"' && *at != ';') {
        at++;
    }
    if (at == end || (*at && strchr(" \t\r\n\";", *at))) {
        return false;
    }
    const char *message =
        *at == '\0'     ? "assembly cannot hold a NUL"
        : *at == '\x1B' ? "this is a terminal's colour code; save the listing without colour"
        : (uint8_t)*at > 0x7F
            ? "only a string or a comment may hold what is not ASCII, such as a no-break space"
            : "only a string or a comment may hold a control character";
    self->result.fault = (spr_assembly_fault){(uint32_t)(at - self->text.bytes), message};
    return true;
}

SPR_PRINTF(3)
SPR_RARE static bool assembly_error(spr_assembler *self, spr_text place, const char *format, ...)
{
    if (report_stray_character(self, place.bytes)) {
        return false;
    }
    spr_buffer message = {.pool = self->scratch};
    va_list arguments;
    va_start(arguments, format);
    spr_put_format_list(&message, format, arguments);
    va_end(arguments);
    self->result.fault = (spr_assembly_fault){(uint32_t)(place.bytes - self->text.bytes),
                                              spr_buffer_text(&message).bytes};
    return false;
}

static spr_text quotable(spr_text token)
{
    token.length = token.length < LONGEST_QUOTED_TOKEN ? token.length : LONGEST_QUOTED_TOKEN;
    return token;
}

static bool expected_token(spr_assembler *self, const char *wanted)
{
    spr_text token = self->tokens.token;
    return self->tokens.kind == SPR_TOKEN_END
               ? assembly_error(self, token, "expected %s, but the text ends", wanted)
               : assembly_error(self, token, "expected %s, but found '%.*s'", wanted,
                                SPR_TEXT_ARGUMENTS(quotable(token)));
}

SPR_INLINE void assemble_word(spr_assembler *self, uint32_t word)
{
    SPR_PUSH(self->pool, &self->result.words, word);
}

static const uint32_t *words_at_hand(const spr_assembler *self)
{
    return self->result.words.items + self->start;
}

static bool assemble_id(spr_assembler *self, spr_text token)
{
    uint32_t found = spr_id_of_name(self, spr_text_after(token, 1));
    assemble_word(self, found - 1);
    return found || assembly_error(self, token, "'%.*s' is no id: one has letters, digits and '_'",
                                   SPR_TEXT_ARGUMENTS(quotable(token)));
}

/* Literals. */

static bool assemble_string(spr_assembler *self, spr_text token)
{
    spr_words *words = &self->result.words;
    SPR_RESERVE(self->pool, words, token.length / 4 + 1);
    uint32_t *packed = words->items + words->count;
    char *bytes = (char *)packed;
    size_t length = 0;
    const char *end = token.bytes + token.length;
    const char *at = token.bytes + 1;
    /* In a file with CR LF line ends, those within a string were made so too. */
    bool drops_returns = end[*end == '\n' ? 0 : strcspn(end, "\"\r\n")] == '\r';
    for (;; at++) {
        size_t plain = strcspn(at, "\"\\\r");
        spr_copy(bytes + length, at, plain);
        length += plain;
        at += plain;
        if (*at == '"') {
            break;
        }
        at += *at == '\\' || (*at == '\r' && at[1] == '\n' && drops_returns);
        if (!*at) {
            return !report_stray_character(self, at) &&
                   assembly_error(self, token, "this string has no closing quote");
        }
        bytes[length++] = *at;
    }
    memset(bytes + length, 0, sizeof *packed - length % sizeof *packed);
    for (size_t index = 0; !SPR_IS_LITTLE_ENDIAN && index <= length / 4; index++) {
        packed[index] = spr_swap_bytes_32(packed[index]);
    }
    words->count += (uint32_t)(length / 4 + 1);
    return true;
}

static bool assemble_number(spr_assembler *self, spr_number_type type, spr_text token)
{
    uint64_t bits = 0;
    if (type.kind == SPR_NUMBER_NONE) {
        return assembly_error(self, token,
                              "this number needs an integer or float type that is declared above");
    }
    if (type.kind == SPR_NUMBER_OTHER) {
        return assembly_error(self, token, "give a number of this type as words, such as '!1 !0'");
    }
    if (!spr_scan_literal(type, token, &bits)) {
        return assembly_error(self, token, "expected %s of %u bits, but found '%.*s'",
                              type.kind == SPR_NUMBER_UNSIGNED ? "an unsigned integer"
                              : type.kind == SPR_NUMBER_SIGNED ? "a signed integer"
                                                               : "a float",
                              type.width, SPR_TEXT_ARGUMENTS(quotable(token)));
    }
    assemble_word(self, (uint32_t)bits);
    if (type.width > 32) {
        assemble_word(self, (uint32_t)(bits >> 32));
    }
    return true;
}

static bool unknown_name(spr_assembler *self, spr_suggestion *suggestion, const char *what,
                         const char *prefix)
{
    spr_text name = suggestion->misspelt;
    spr_text place = {name.bytes - strlen(prefix), 0};
    return assembly_error(self, place, "unknown %s '%s%.*s'%s", what, prefix,
                          SPR_TEXT_ARGUMENTS(quotable(name)),
                          spr_suggestion_phrase(suggestion, prefix));
}

static bool assemble_enum(spr_assembler *self, spr_kind kind, spr_text token)
{
    uint32_t value = 0;
    for (bool has_more = true; has_more;) {
        const char *bar = spr_kinds[kind].category == SPR_CATEGORY_MASK
                              ? memchr(token.bytes, '|', token.length)
                              : NULL;
        spr_text name = {token.bytes, bar ? (size_t)(bar - token.bytes) : token.length};
        const spr_enumerant *enumerant = spr_recall_enumerant(self, kind, name);
        if (!enumerant) {
            spr_suggestion suggestion = {.misspelt = name};
            spr_enum_suggest(kind, &suggestion);
            return unknown_name(self, &suggestion, spr_name_string(spr_kinds[kind].name), "");
        }
        value |= enumerant->value;
        has_more = bar != NULL;
        token = spr_text_after(token, name.length + has_more);
    }
    assemble_word(self, value);
    return true;
}

/* Returns SPR_NO_INSTRUCTION after an error. */
static unsigned assembled_opcode(spr_assembler *self, spr_set set, spr_text name,
                                 const char *prefix)
{
    unsigned opcode = spr_recall_opcode(self, set, name);
    if (opcode == SPR_NO_INSTRUCTION) {
        spr_suggestion suggestion = {.misspelt = name};
        const spr_instruction *first = spr_instructions + spr_sets[set].first_instruction;
        for (unsigned index = 0; index < spr_sets[set].instruction_count; index++) {
            spr_suggestion_offer(&suggestion, spr_name_text(first[index].khronos_name));
        }
        unknown_name(self, &suggestion, "instruction", prefix);
    }
    return opcode;
}

static bool assemble_inner_opcode(spr_assembler *self, unsigned set, spr_text token)
{
    if (set == SPR_SET_UNKNOWN || spr_is_digit(token.bytes[0])) {
        return assemble_number(self, SPR_NUMBER_WORD, token);
    }
    unsigned opcode = assembled_opcode(self, (spr_set)set, token, "");
    if (opcode != SPR_NO_INSTRUCTION) {
        assemble_word(self, spr_instructions[opcode].number);
    }
    return opcode != SPR_NO_INSTRUCTION;
}

/* Instructions. */

static const char *describe_operand(spr_kind kind)
{
    return spr_kinds[kind].category == SPR_CATEGORY_ID ? "an id"
           : kind == SPR_KIND_LiteralString            ? "a string"
           : spr_kind_is_enum(kind)                    ? spr_name_string(spr_kinds[kind].name)
                                                       : "a literal";
}

static bool assemble_operand(spr_assembler *self, const spr_operand_walk *walk, spr_kind kind)
{
    spr_text token = self->tokens.token;
    spr_token_kind wanted = spr_kinds[kind].category == SPR_CATEGORY_ID ? SPR_TOKEN_ID
                            : kind == SPR_KIND_LiteralString            ? SPR_TOKEN_STRING
                                                                        : SPR_TOKEN_WORD;
    if (self->tokens.kind != wanted) {
        return expected_token(self, describe_operand(kind));
    }
    if (wanted != SPR_TOKEN_WORD) {
        return wanted == SPR_TOKEN_ID ? assemble_id(self, token) : assemble_string(self, token);
    }
    if (spr_kind_is_enum(kind)) {
        return assemble_enum(self, kind, token);
    }
    if (kind == SPR_KIND_LiteralSpecConstantOpInteger) {
        return assemble_inner_opcode(self, SPR_SET_Core, token);
    }
    if (kind == SPR_KIND_LiteralExtInstInteger) {
        unsigned set = spr_walk_set(&self->ids, words_at_hand(self));
        return set == SPR_SET_NOT_IMPORTED
                   ? assembly_error(self, token, "the id before this is no OpExtInstImport above")
                   : assemble_inner_opcode(self, set, token);
    }
    return assemble_number(
        self, spr_literal_type(&self->ids, walk->opcode, kind, words_at_hand(self)), token);
}

static bool is_immediate(const spr_tokens *tokens)
{
    return tokens->kind == SPR_TOKEN_WORD && tokens->token.bytes[0] == '!';
}

static bool assemble_untyped_operand(spr_assembler *self)
{
    spr_text token = self->tokens.token;
    if (self->tokens.kind != SPR_TOKEN_WORD) {
        return self->tokens.kind == SPR_TOKEN_ID ? assemble_id(self, token)
                                                 : assemble_string(self, token);
    }
    spr_number_type type = SPR_NUMBER_WORD;
    if (is_immediate(&self->tokens)) {
        token = spr_text_after(token, 1);
    } else if (memchr(token.bytes, '.', token.length)) {
        type = SPR_NUMBER_SINGLE;
    } else if (token.bytes[0] == '-') {
        type.kind = SPR_NUMBER_SIGNED;
    }
    return assemble_number(self, type, token);
}

/* After an immediate word, such as `!7`, the grammar no longer applies to the instruction. */
static bool assemble_untyped_operands(spr_assembler *self)
{
    for (; self->tokens.kind < SPR_TOKEN_RESULT; spr_next_token(&self->tokens)) {
        if (!assemble_untyped_operand(self)) {
            return false;
        }
    }
    return true;
}

static bool assemble_operands(spr_assembler *self, unsigned opcode, spr_text name)
{
    spr_operand_walk walk;
    spr_walk_start(&walk, opcode);
    for (; self->tokens.kind < SPR_TOKEN_RESULT; spr_next_token(&self->tokens)) {
        if (self->tokens.kind == SPR_TOKEN_ID && spr_cursor_take_id(&walk.cursor)) {
            if (!assemble_id(self, self->tokens.token)) {
                return false;
            }
            continue;
        }
        spr_kind kind = spr_walk_kind(&walk);
        if (is_immediate(&self->tokens)) {
            return !kind || assemble_untyped_operands(self);
        }
        if (!kind) {
            return assembly_error(self, self->tokens.token, "%.*s takes no more operands",
                                  SPR_TEXT_ARGUMENTS(name));
        }
        uint32_t first = self->result.words.count;
        if (!assemble_operand(self, &walk, kind)) {
            return false;
        }
        if (!spr_walk_advance(&walk, &self->ids, words_at_hand(self),
                              self->result.words.items[first])) {
            return assembly_error(self, self->tokens.token, "%.*s cannot hold this instruction",
                                  SPR_TEXT_ARGUMENTS(name));
        }
    }
    return spr_walk_may_end(&walk) ||
           assembly_error(self, name, "%.*s lacks an operand: expected %s next",
                          SPR_TEXT_ARGUMENTS(name), describe_operand(spr_walk_kind(&walk)));
}

/* `OpUnknown(opcode, word count)`, which is how spirv-dis shows what it does not know. */
static bool assemble_unknown(spr_assembler *self)
{
    spr_text token = self->tokens.token;
    const char *at = token.bytes + strlen("OpUnknown(");
    uint64_t halves[2] = {0};
    for (int half = 0; half < 2; half++) {
        at += strspn(at, " \t");
        spr_text digits = {at, strcspn(at, " \t\r\n,)")};
        at += digits.length + strspn(at + digits.length, " \t");
        if (!spr_scan_literal((spr_number_type){SPR_NUMBER_UNSIGNED, 16}, digits, &halves[half]) ||
            *at++ != ",)"[half]) {
            return assembly_error(self, token, "expected 'OpUnknown(opcode, word count)'");
        }
    }
    assemble_word(self, (uint32_t)(halves[1] << 16 | halves[0]));
    spr_tokens_start(&self->tokens, at, spr_assembly_end(self));
    return assemble_untyped_operands(self);
}

/* Takes the type, if there is one, and the result. Sets `is_untyped` if the type is immediate. */
static bool assemble_result(spr_assembler *self, const spr_instruction *instruction, spr_text name,
                            spr_text result, bool *is_untyped)
{
    if (instruction->has_result != (result.length > 0)) {
        return assembly_error(self, name,
                              result.length > 0 ? "%.*s has no result to name"
                                                : "%.*s has a result; put '%%name =' before it",
                              SPR_TEXT_ARGUMENTS(name));
    }
    if (instruction->has_type) {
        *is_untyped = is_immediate(&self->tokens);
        if (!*is_untyped && self->tokens.kind != SPR_TOKEN_ID) {
            return expected_token(self, "the id of the result's type");
        }
        if (*is_untyped ? !assemble_untyped_operand(self)
                        : !assemble_id(self, self->tokens.token)) {
            return false;
        }
        spr_next_token(&self->tokens);
    }
    return !instruction->has_result || assemble_id(self, result);
}

static bool assemble_instruction(spr_assembler *self)
{
    spr_tokens *tokens = &self->tokens;
    spr_text result = {0};
    if (tokens->kind == SPR_TOKEN_RESULT) {
        result = tokens->token;
        spr_next_token(tokens);
    } else if (is_immediate(tokens)) {
        return assemble_untyped_operands(self);
    } else if (memcmp(tokens->token.bytes, "OpUnknown(", strlen("OpUnknown(")) == 0) {
        return assemble_unknown(self);
    }
    if (tokens->kind != SPR_TOKEN_OPCODE) {
        return expected_token(self, "an instruction, such as 'OpReturn' or '%a = OpLabel'");
    }
    spr_text name = tokens->token;
    unsigned opcode = assembled_opcode(self, SPR_SET_Core, spr_text_after(name, 2), "Op");
    if (opcode == SPR_NO_INSTRUCTION) {
        return false;
    }
    const spr_instruction *instruction = &spr_instructions[opcode];
    assemble_word(self, instruction->number);
    spr_next_token(tokens);
    bool is_untyped = false;
    if (!assemble_result(self, instruction, name, result, &is_untyped) ||
        !(is_untyped ? assemble_untyped_operands(self) : assemble_operands(self, opcode, name))) {
        return false;
    }
    uint32_t count = self->result.words.count - self->start;
    if (count > LONGEST_INSTRUCTION) {
        return assembly_error(self, name, "this instruction has %lu words, and the limit is %d",
                              (unsigned long)count, LONGEST_INSTRUCTION);
    }
    self->result.words.items[self->start] |= count << 16;
    if (instruction->has_result) {
        spr_note_definition(&self->ids, opcode, words_at_hand(self), count);
    }
    return true;
}

/* A text with no instruction is an error. */
static void assemble_instructions(spr_assembler *self, bool skips_quick_path)
{
    do {
        if (!skips_quick_path) {
            spr_assemble_plain_lines(self);
        }
        if (self->tokens.kind == SPR_TOKEN_END && self->result.starts.count > 0) {
            return;
        }
        self->start = self->result.words.count;
        spr_note_offset(self, &self->result.starts, self->start, self->tokens.token.bytes);
    } while (assemble_instruction(self));
}

/* The comments before the first instruction may hold the line that a listing's header has. */
static uint32_t commented_version(spr_text comments, uint32_t fallback)
{
    static const char line[] = "; Version: 1.";
    for (; comments.length > 0; comments = spr_text_after(comments, 1)) {
        if (spr_text_starts_with(comments, line) && spr_is_digit(comments.bytes[sizeof line - 1]) &&
            !spr_is_digit(comments.bytes[sizeof line])) {
            return (uint32_t)(comments.bytes[sizeof line - 1] - '0');
        }
    }
    return fallback;
}

spr_recent_name *spr_keyword_cache_create(spr_pool *pool)
{
    return spr_pool_zeroed(pool, 1 << SPR_KEYWORD_BITS, sizeof(spr_recent_name));
}

spr_assembled spr_assemble(spr_pool *pool, spr_pool *scratch, spr_recent_name *keywords,
                           spr_text text, const spr_assemble_options *options)
{
    spr_assembler self = {pool, scratch, text, .keywords = keywords};
    uint32_t likely_ids = (uint32_t)(text.length / TEXT_BYTES_PER_ID) + 1;
    spr_id_table_start(&self.ids, scratch, likely_ids);
    self.preserves_numeric_ids = options->preserves_numeric_ids;
    spr_start_numbering(&self, likely_ids);
    spr_tokens_start(&self.tokens, text.bytes, spr_assembly_end(&self));
    spr_text comments = {text.bytes, (size_t)(self.tokens.token.bytes - text.bytes)};
    uint32_t minor = options->overrides_version ? options->version
                                                : commented_version(comments, options->version);
    uint32_t header[SPR_HEADER_WORDS] = {SPR_MAGIC_NUMBER, 1 << 16 | minor << 8};
    SPR_RESERVE(pool, &self.result.words, 4 * likely_ids);
    SPR_RESERVE(pool, &self.result.starts, 2 * likely_ids);
    SPR_RESERVE(pool, &self.result.names, 2 * likely_ids);
    spr_words_append(pool, &self.result.words, header, SPR_HEADER_WORDS);
    assemble_instructions(&self, options->skips_quick_path);
    self.result.words.items[SPR_BOUND_WORD] = self.largest_id + 1;
    return self.result;
}
