/* From words to Khronos assembly, laid out as spirv-dis does it. */
#include "assembly/quick_list.h"

enum {
    LEAST_COMMENT_COLUMN = 50,
    LAST_KEPT_COMMENT_COLUMN = 256,
    DRAINED_SIZE = 48 * 1024, /* Small enough to stay in the cache. */
};

/* Decoding. */

SPR_PRINTF(2)
SPR_RARE static const char *listing_fault(const spr_listing *listing, const char *format, ...)
{
    spr_buffer message = {.pool = listing->ids.pool};
    va_list arguments;
    va_start(arguments, format);
    spr_put_format_list(&message, format, arguments);
    va_end(arguments);
    return spr_buffer_text(&message).bytes;
}

static const char *decoded_name(const spr_listing *listing)
{
    return spr_name_string(spr_instructions[listing->opcode].khronos_name);
}

static const char *decode_field(spr_listing *listing, spr_operand_walk *walk,
                                spr_listed_operand *field)
{
    const uint32_t *words = listing->words + field->at;
    uint32_t left = listing->count - field->at;
    spr_kind kind = spr_walk_kind(walk);
    field->kind = (uint8_t)kind;
    if (!kind) {
        return listing_fault(listing, "Op%s has more words than operands", decoded_name(listing));
    }
    if (kind == SPR_KIND_LiteralString) {
        spr_text text = spr_packed_string(listing->ids.pool, words, left);
        if (!text.bytes) {
            return listing_fault(listing, "a string of Op%s has no end", decoded_name(listing));
        }
        field->count = (uint16_t)(text.length / 4 + 1);
    } else if (spr_kinds[kind].category == SPR_CATEGORY_LITERAL) {
        field->number = spr_literal_type(&listing->ids, walk->opcode, kind, listing->words);
        field->count = (uint16_t)spr_number_words(field->number);
        if (field->count == 0 || field->count > left) {
            return listing_fault(listing, "a number of Op%s %s", decoded_name(listing),
                                 field->count ? "is cut short" : "has no integer or float type");
        }
    }
    if (!spr_walk_advance(walk, &listing->ids, listing->words, *words)) {
        return listing_fault(listing, "Op%s has the unknown %s %lu", decoded_name(listing),
                             spr_kind_is_enum(kind) ? spr_name_string(spr_kinds[kind].name)
                                                    : "inner instruction",
                             (unsigned long)*words);
    }
    return NULL;
}

const char *spr_listing_decode(spr_listing *listing, uint32_t at)
{
    listing->words = listing->binary.words + at;
    uint32_t count = listing->count = *listing->words >> 16;
    uint32_t number = *listing->words & 0xFFFF;
    listing->opcode = spr_instruction_by_number(SPR_SET_Core, number);
    listing->fields.count = listing->result_at = 0;
    if (listing->opcode == SPR_NO_INSTRUCTION) {
        return listing_fault(listing, "the opcode %lu is unknown", (unsigned long)number);
    }
    const spr_instruction *instruction = &spr_instructions[listing->opcode];
    uint32_t next = 1U + instruction->has_type + instruction->has_result;
    if (next > count) {
        return listing_fault(listing, "Op%s lacks its result", decoded_name(listing));
    }
    SPR_RESERVE(listing->ids.pool, &listing->fields, count);
    spr_listed_operand *field = listing->fields.items;
    if (instruction->has_type) {
        *field++ = (spr_listed_operand){1, 1, SPR_KIND_IdRef};
    }
    listing->result_at = instruction->has_result ? next - 1 : 0;
    spr_operand_walk walk;
    spr_walk_start(&walk, listing->opcode);
    const char *fault = NULL;
    for (; next < count; next += field++->count) {
        *field = (spr_listed_operand){(uint16_t)next, 1, SPR_KIND_IdRef};
        fault = spr_cursor_take_id(&walk.cursor) ? NULL : decode_field(listing, &walk, field);
        if (fault) {
            break;
        }
    }
    listing->fields.count = (uint32_t)(field - listing->fields.items);
    return fault || spr_walk_may_end(&walk)
               ? fault
               : listing_fault(listing, "Op%s lacks an operand", decoded_name(listing));
}

/* Writing. */

void spr_put_id_name(spr_buffer *out, spr_listing *listing, uint32_t id)
{
    const spr_id_facts *facts = spr_id_at(&listing->ids, id);
    if (facts->name) {
        spr_put_text(out, (spr_text){facts->name, facts->name_length});
    } else {
        spr_put_unsigned(out, id);
    }
}

static void put_listing_spaces(spr_buffer *out, size_t count)
{
    memset(spr_buffer_reserve(out, count), ' ', count);
    out->length += count;
}

static void put_immediates(spr_buffer *out, const uint32_t *words, uint32_t count)
{
    for (uint32_t index = 0; index < count; index++) {
        spr_put(out, index > 0 ? " !0x" : "!0x");
        spr_put_small_hexadecimal(out, words[index], 8);
    }
}

static void put_listed_string(spr_buffer *out, spr_text text)
{
    spr_put_char(out, '"');
    for (;;) {
        size_t plain = strcspn(text.bytes, "\"\\");
        spr_put_text(out, (spr_text){text.bytes, plain});
        if (plain == text.length) {
            break;
        }
        spr_put_char(out, '\\');
        spr_put_char(out, text.bytes[plain]);
        text = spr_text_after(text, plain + 1);
    }
    spr_put_char(out, '"');
}

static void put_listed_enum(spr_buffer *out, spr_kind kind, uint32_t value)
{
    bool is_mask = spr_kinds[kind].category == SPR_CATEGORY_MASK;
    do {
        uint32_t part = is_mask ? value & (0 - value) : value;
        const spr_enumerant *enumerant = spr_enumerant_by_value(kind, part);
        spr_put_text(out, enumerant ? spr_name_text(enumerant->khronos_name) : spr_text_of("!0"));
        value -= part;
        spr_put(out, value ? "|" : "");
    } while (value);
}

unsigned spr_named_inner_opcode(unsigned set, uint32_t number)
{
    /* spirv-as has no names for the instructions of the last two. */
    bool has_names = set != SPR_SET_UNKNOWN && set != SPR_SET_Printf && set != SPR_SET_Break;
    return has_names ? spr_instruction_by_number((spr_set)set, number) : SPR_NO_INSTRUCTION;
}

static void put_inner_opcode(spr_buffer *out, unsigned set, uint32_t number)
{
    unsigned opcode = spr_named_inner_opcode(set, number);
    if (opcode == SPR_NO_INSTRUCTION) {
        spr_put_unsigned(out, number);
    } else {
        spr_put_text(out, spr_name_text(spr_instructions[opcode].khronos_name));
    }
}

/* Returns false, having written nothing, if the operand has no spelling but its words. */
static bool put_field(spr_buffer *out, spr_listing *listing, const spr_listed_operand *field)
{
    const uint32_t *words = listing->words + field->at;
    if (spr_kinds[field->kind].category == SPR_CATEGORY_ID) {
        spr_put_char(out, '%');
        spr_put_id_name(out, listing, *words);
    } else if (spr_kind_is_enum(field->kind)) {
        put_listed_enum(out, field->kind, *words);
    } else if (field->kind == SPR_KIND_LiteralString) {
        put_listed_string(out, spr_packed_string(listing->ids.pool, words, field->count));
    } else if (field->kind == SPR_KIND_LiteralExtInstInteger) {
        put_inner_opcode(out, spr_walk_set(&listing->ids, listing->words), *words);
    } else if (field->kind == SPR_KIND_LiteralSpecConstantOpInteger) {
        put_inner_opcode(out, SPR_SET_Core, *words);
    } else if (spr_literal_has_spelling(field->number, words)) {
        spr_put_literal(out, field->number, words);
    } else {
        return false;
    }
    return true;
}

static void put_listed_result(spr_buffer *out, spr_listing *listing, bool is_indented)
{
    uint32_t id = listing->words[listing->result_at];
    const spr_id_facts *facts = spr_id_at(&listing->ids, id);
    size_t width = strlen("% = ") + facts->name_length;
    for (uint64_t power = 1; !facts->name && (power == 1 || power <= id); power *= 10) {
        width++;
    }
    put_listing_spaces(out,
                       is_indented && width < SPR_OPCODE_COLUMN ? SPR_OPCODE_COLUMN - width : 0);
    spr_put_char(out, '%');
    spr_put_id_name(out, listing, id);
    spr_put(out, " = ");
}

void spr_put_decoded(spr_buffer *out, spr_listing *listing, bool is_indented)
{
    if (listing->result_at) {
        put_listed_result(out, listing, is_indented);
    } else {
        put_listing_spaces(out, is_indented ? SPR_OPCODE_COLUMN : 0);
    }
    if (listing->opcode == SPR_NO_INSTRUCTION) {
        spr_put_format(out, "OpUnknown(%u, %u)", (unsigned)(*listing->words & 0xFFFF),
                       (unsigned)listing->count);
    } else {
        spr_put(out, "Op");
        spr_put_text(out, spr_name_text(spr_instructions[listing->opcode].khronos_name));
    }
    uint32_t shown = 1;
    bool is_typed = true; /* An assembler takes no enumerant or typed number after an immediate. */
    for (uint32_t index = 0; index < listing->fields.count; index++) {
        const spr_listed_operand *field = &listing->fields.items[index];
        bool is_id = spr_kinds[field->kind].category == SPR_CATEGORY_ID;
        spr_put_char(out, ' ');
        if (!(is_typed || is_id) || !put_field(out, listing, field)) {
            put_immediates(out, listing->words + field->at, field->count);
            is_typed = false;
        }
        shown = (uint32_t)field->at + field->count;
    }
    shown = shown > listing->result_at ? shown : listing->result_at + 1;
    if (shown < listing->count) {
        spr_put_char(out, ' ');
        put_immediates(out, listing->words + shown, listing->count - shown);
    }
}

void spr_put_version_comment(spr_buffer *out, spr_binary binary)
{
    spr_put_format(out, "; Version: %u.%u", (unsigned)(binary.words[1] >> 16 & 0xFF),
                   (unsigned)(binary.words[1] >> 8 & 0xFF));
}

static void put_listing_header(spr_buffer *out, spr_binary binary)
{
    uint32_t tool = binary.words[2] >> 16;
    spr_put(out, "; SPIR-V\n");
    spr_put_version_comment(out, binary);
    spr_put(out, "\n; Generator: ");
    if (tool < SPR_GENERATOR_COUNT) {
        spr_put_text(out, spr_name_text(spr_generators[tool]));
    } else {
        spr_put_format(out, "Unknown(%u)", (unsigned)tool);
    }
    spr_put_format(out, "; %u\n; Bound: %lu\n; Schema: %lu\n", (unsigned)(binary.words[2] & 0xFFFF),
                   (unsigned long)binary.words[SPR_BOUND_WORD], (unsigned long)binary.words[4]);
}

/* Comments line up with those above them, and move right when a longer line needs it. */
static void put_offset_comment(spr_buffer *out, size_t line_start, uint32_t at, size_t *column)
{
    size_t length = out->length - line_start;
    *column = ((length + 2 > *column ? length + 2 : *column) + 3) / 4 * 4;
    put_listing_spaces(out, *column - length);
    *column = *column < LAST_KEPT_COMMENT_COLUMN ? *column : LAST_KEPT_COMMENT_COLUMN;
    spr_put(out, "; 0x");
    spr_put_small_hexadecimal(out, (uint64_t)at * 4, 8);
}

static void mark_fault(spr_buffer *out, spr_assembly_fault *first, uint32_t at, const char *message)
{
    spr_put_format(out, "; ^^^ word %lu: %s\n", (unsigned long)at,
                   message ? message : "the error is here");
    *first = first->message ? *first : (spr_assembly_fault){at, message};
}

spr_assembly_fault spr_list(spr_buffer *out, spr_binary binary, const spr_list_options *options)
{
    spr_listing listing;
    spr_listing_start(&listing, out->pool, binary, !options->has_raw_ids);
    spr_buffer_reserve(out, DRAINED_SIZE + DRAINED_SIZE / 2);
    if (!options->has_no_header) {
        put_listing_header(out, binary);
    }
    spr_assembly_fault first = {0};
    if (options->marked_word - 1 < SPR_HEADER_WORDS - 1) {
        mark_fault(out, &first, options->marked_word, NULL);
    }
    size_t comment_column = LEAST_COMMENT_COLUMN;
    const spr_short_text *ids = spr_spell_ids(&listing);
    bool goes_by_line = options->has_offsets || options->marked_word;
    for (uint32_t at = SPR_HEADER_WORDS, count = 0; at < binary.count; at += count) {
        count = spr_length_at(binary, at);
        if (count == 0) {
            put_immediates(out, binary.words + at, 1);
            spr_put_char(out, '\n');
            mark_fault(out, &first, at,
                       binary.words[at] >> 16 ? "the binary ends inside this instruction"
                                              : "this instruction has a length of 0 words");
            return first;
        }
        const char *fault = NULL;
        size_t line_start = out->length;
        uint32_t end =
            options->skips_quick_path
                ? at
                : spr_put_plain_lines(out, &listing, ids, at, goes_by_line ? 0 : DRAINED_SIZE,
                                      !options->has_no_indent);
        if (end > at) {
            count = end - at;
            out->length--; /* A comment may come before the line's end. */
        } else {
            fault = spr_listing_decode(&listing, at);
            spr_put_decoded(out, &listing, !options->has_no_indent);
        }
        if (options->has_offsets) {
            put_offset_comment(out, line_start, at, &comment_column);
        }
        spr_put_char(out, '\n');
        if (fault || options->marked_word - at < count) {
            mark_fault(out, &first, at, fault);
        }
        if (out->length >= DRAINED_SIZE) {
            options->drain(options->user, out);
        }
    }
    if (options->marked_word >= binary.count) {
        mark_fault(out, &first, binary.count, NULL);
    }
    return first;
}
