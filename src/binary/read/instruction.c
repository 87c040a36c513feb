/* Words, ids and operands, by the grammar. */
#include "binary/read/reader.h"

void spr_read_fail(spr_reader *reader, uint32_t at, const char *format, ...)
{
    sprig_context *context = reader->context;
    spr_buffer message = {.pool = reader->pool};
    if (at >= SPR_HEADER_WORDS && at < reader->word_count) {
        unsigned opcode = spr_instruction_by_number(SPR_SET_Core, reader->words[at] & UINT16_MAX);
        if (opcode != SPR_NO_INSTRUCTION) {
            spr_put_format(&message, "Op%s ",
                           spr_name_string(spr_instructions[opcode].khronos_name));
        }
    }
    va_list arguments;
    va_start(arguments, format);
    spr_put_format_list(&message, format, arguments);
    va_end(arguments);
    spr_error(context, spr_word_position(reader, at), "%s", spr_buffer_text(&message).bytes);
    if (reader->function) {
        spr_op_note(context, reader->function, "in function %s",
                    spr_quote(context, spr_symbol_ref(reader->function)));
    }
    longjmp(*reader->on_failure, 1);
}

void spr_read_nest(spr_reader *reader, uint32_t at)
{
    if (++reader->depth > SPR_NESTING_LIMIT) {
        spr_read_fail(reader, at, "is nested too deeply: the limit is %d levels",
                      SPR_NESTING_LIMIT);
    }
}

void spr_fail_too_short(spr_reader *reader, const spr_encoded *encoded)
{
    spr_read_fail(reader, encoded->at, "ends before all of its operands");
}

void spr_expect_end(spr_reader *reader, const spr_encoded *encoded)
{
    if (encoded->next != encoded->end) {
        spr_read_fail(reader, encoded->at, "has %u more words than its operands take",
                      (unsigned)(encoded->end - encoded->next));
    }
}

spr_node spr_take_string(spr_reader *reader, spr_encoded *encoded)
{
    const uint32_t *words = reader->words + encoded->next;
    size_t count = 0;
    uint32_t zeros = 0;
    for (; !zeros; count++) {
        zeros = spr_find_byte(spr_take_word(reader, encoded), 0);
    }
    spr_text text = {(const char *)words, 4 * (count - 1) + spr_lowest_bit(zeros) / 8};
    if (!SPR_IS_LITTLE_ENDIAN) {
        uint32_t *swapped = spr_pool_take(reader->pool, count * sizeof *swapped);
        for (size_t index = 0; index < count; index++) {
            swapped[index] = spr_swap_bytes_32(words[index]);
        }
        text.bytes = (const char *)swapped;
    }
    return spr_string(reader->context, text);
}

/* The numbers of a table stand one after another, each in an instruction like this one. */
static void prefetch_later_number(const spr_reader *reader, const spr_encoded *encoded,
                                  spr_type type)
{
    enum {
        DISTANCE = 4
    };
    uint64_t later = encoded->next + (uint64_t)DISTANCE * (encoded->end - encoded->at);
    if (later < reader->word_count) {
        spr_prefetch_node_of_bits(reader->context, SPR_NODE_NUMBER, type, reader->words[later]);
    }
}

spr_node spr_take_number(spr_reader *reader, spr_encoded *encoded, spr_type type)
{
    sprig_context *context = reader->context;
    uint32_t width = spr_type_width(context, type);
    spr_float_format format;
    if ((spr_kind_of(context, type) != SPR_OP_TypeInt &&
         !spr_type_float_format(context, type, &format)) ||
        width == 0 || width > 64) {
        spr_read_fail(reader, encoded->at, "cannot have a literal of type %s",
                      spr_quote(context, type));
    }
    prefetch_later_number(reader, encoded, type);
    uint64_t bits = spr_take_word(reader, encoded);
    bits |= width > 32 ? (uint64_t)spr_take_word(reader, encoded) << 32 : 0;
    spr_node number = spr_number(context, type, bits);
    uint32_t extended = spr_type_signedness(context, type) == SPR_SIGNED
                            ? (uint32_t)spr_number_signed(context, number)
                            : (uint32_t)spr_number_bits(context, number);
    if (width < 32 && extended != bits) {
        spr_read_fail(reader, encoded->at, "has the literal 0x%X, whose high bits are wrong for %s",
                      (unsigned)bits, spr_quote(context, type));
    }
    return number;
}

uint32_t spr_far_slot(spr_reader *reader, uint32_t id, uint32_t at)
{
    if (id == 0 || id >= reader->bound) {
        spr_read_fail(reader, at, "mentions the id %u, but ids run from 1 to below the bound, %u",
                      (unsigned)id, (unsigned)reader->bound);
    }
    uint32_t *slot = spr_map_slot(reader->pool, &reader->far_slots, id);
    if (!*slot) {
        *slot = reader->refs.count;
        spr_words_push(reader->pool, &reader->refs, 0);
    }
    return *slot;
}

void spr_bind_id(spr_reader *reader, uint32_t id, uint32_t at, spr_ref ref)
{
    uint32_t slot = spr_slot_of(reader, id, at);
    if (reader->refs.items[slot]) {
        spr_read_fail(reader, at, "defines %%%u a second time", (unsigned)id);
    }
    reader->refs.items[slot] = ref;
}

void spr_declare_node(spr_reader *reader, const spr_encoded *encoded, spr_node node)
{
    spr_bind_id(reader, encoded->id, encoded->at, node);
    spr_push_pair(reader->context->pool, &reader->declared, node, encoded->at);
}

spr_type spr_type_by_id(spr_reader *reader, uint32_t id, uint32_t at)
{
    spr_ref ref = spr_known_ref(reader, id, at);
    ref = ref ? ref : spr_global_by_id(reader, id, at);
    if (SPR_UNLIKELY(spr_kind_of(reader->context, ref) >= SPR_NODE_NONE)) {
        spr_read_fail(reader, at, "needs a type where it has %%%u", (unsigned)id);
    }
    return spr_mention(reader, ref);
}

SPR_RARE static void push_other_operand(spr_reader *reader, spr_encoded *encoded,
                                        spr_cursor *cursor, spr_id_use use)
{
    spr_kind kind = spr_cursor_kind(cursor);
    uint32_t word = 0;
    spr_ref operand = 0;
    if (kind == SPR_KIND_None) {
        spr_expect_end(reader, encoded);
    } else if (spr_kinds[kind].category == SPR_CATEGORY_ID) {
        uint32_t id = spr_take_word(reader, encoded);
        operand = (use == SPR_USE_GLOBAL ? spr_global_by_id : spr_use_id)(reader, id, encoded->at);
    } else if (kind == SPR_KIND_LiteralString) {
        operand = spr_take_string(reader, encoded);
    } else {
        word = spr_take_word(reader, encoded);
        word = kind == SPR_KIND_LiteralSpecConstantOpInteger
                   ? spr_instruction_by_number(SPR_SET_Core, word)
                   : word;
        operand = spr_literal(reader->context, word);
    }
    if (!spr_cursor_advance(cursor, word)) {
        spr_read_fail(reader, encoded->at, "has the value %u, which is no %s",
                      (unsigned)reader->words[encoded->next - 1],
                      spr_name_string(spr_kinds[kind].name));
    }
    spr_words_push(reader->pool, &reader->stack, operand);
}

/* As `spr_cursor_take_id`, for a literal integer or an empty mask, which have no parameters. */
SPR_INLINE bool take_number(spr_cursor *cursor, uint32_t word)
{
    const spr_operand_rule *rule = cursor->rule;
    bool is_number = word ? rule->kind == SPR_KIND_LiteralInteger && word < SPR_TAG_LITERAL
                          : rule->kind == SPR_KIND_LiteralInteger ||
                                spr_kinds[rule->kind].category == SPR_CATEGORY_MASK;
    if (!is_number || rule->quantity > SPR_ANY || cursor->pending_count > 0) {
        return false;
    }
    cursor->rule += rule->quantity != SPR_ANY;
    return true;
}

void spr_push_operands(spr_reader *reader, spr_encoded *encoded, uint16_t rules, spr_id_use use)
{
    spr_cursor cursor;
    spr_cursor_start(&cursor, rules);
    while (encoded->next < encoded->end) {
        if (SPR_LIKELY(spr_cursor_take_id(&cursor))) {
            uint32_t id = reader->words[encoded->next++];
            spr_ref operand = use == SPR_USE_GLOBAL ? spr_global_by_id(reader, id, encoded->at)
                                                    : spr_use_id(reader, id, encoded->at);
            spr_words_push(reader->pool, &reader->stack, operand);
        } else if (take_number(&cursor, reader->words[encoded->next])) {
            spr_words_push(reader->pool, &reader->stack,
                           SPR_LITERAL(reader->words[encoded->next++]));
        } else {
            push_other_operand(reader, encoded, &cursor, use);
        }
    }
    if (SPR_UNLIKELY(!spr_cursor_may_end(&cursor))) {
        spr_fail_too_short(reader, encoded);
    }
}

/* A later version of a NonSemantic set may give an instruction more operands. All are ids. */
static bool has_extra_ids(unsigned opcode, uint32_t count)
{
    spr_cursor cursor;
    spr_cursor_start(&cursor, spr_instructions[opcode].operands);
    for (; count > 0 && spr_cursor_kind(&cursor); count--) {
        spr_cursor_advance(&cursor, 0);
    }
    return count > 0;
}

static void expect_forward_reference(spr_reader *reader, const spr_encoded *encoded)
{
    for (uint32_t at = encoded->next; at < encoded->end; at++) {
        uint32_t place = spr_definition_place(reader, reader->words[at], encoded->at);
        spr_ref known = spr_known_ref(reader, reader->words[at], encoded->at);
        if (place ? place >= encoded->at
                  : !known || (known < SPR_TAG_NODE &&
                               spr_opcode(reader->context, known) == SPR_OP_UNDEFINED)) {
            return;
        }
    }
    spr_read_fail(reader, encoded->at,
                  "refers to nothing that comes later, so it must be OpExtInst");
}

/* Two imports of one name are one node, so only here can they be told apart. */
static void expect_one_import(spr_reader *reader, const spr_encoded *encoded, uint32_t set_id)
{
    enum {
        SET_WORD = 3
    };
    for (uint32_t at = encoded->next; at < encoded->end; at++) {
        uint32_t place = spr_definition_place(reader, reader->words[at], encoded->at);
        if (place && place < encoded->at && spr_opcode_at(reader, place) == SPR_OP_ExtInst &&
            reader->words[place + SET_WORD] != set_id) {
            spr_read_fail(reader, encoded->at, "uses %%%u, which is of another import",
                          (unsigned)reader->words[at]);
        }
    }
}

bool spr_resolve_extended(spr_reader *reader, spr_encoded *encoded)
{
    spr_encoded rest = *encoded;
    uint32_t set_id = spr_take_word(reader, &rest);
    uint32_t number = spr_take_word(reader, &rest);
    spr_ref import = spr_mention(reader, spr_known_ref(reader, set_id, encoded->at));
    uint32_t found = spr_map_get(&reader->sets, import);
    if (!found) {
        spr_read_fail(reader, encoded->at, "needs an imported set where it has %%%u",
                      (unsigned)set_id);
    }
    spr_set set = (spr_set)(found - 1);
    if (encoded->opcode == SPR_OP_ExtInstWithForwardRefsKHR) {
        expect_forward_reference(reader, &rest);
    }
    if (set == SPR_SET_GL || set == SPR_SET_CL) {
        reader->math_set = set;
        reader->math_import = set_id;
    }
    if (set == SPR_SET_Clspv) {
        expect_one_import(reader, &rest, set_id);
    }
    bool may_be_unknown = set == SPR_SET_Core || (set > SPR_SET_CL && spr_set_is_non_semantic(set));
    rest.opcode = set == SPR_SET_Core ? SPR_NO_INSTRUCTION : spr_instruction_by_number(set, number);
    if (rest.opcode != SPR_NO_INSTRUCTION && (!may_be_unknown || set == SPR_SET_Clspv ||
                                              !has_extra_ids(rest.opcode, rest.end - rest.next))) {
        *encoded = rest;
    } else if (may_be_unknown) {
        encoded->opcode = SPR_OP_ExtInst;
    } else {
        spr_read_fail(reader, encoded->at, "has the number %u, which %s lacks", (unsigned)number,
                      spr_name_string(spr_sets[set].import_name));
    }
    if (reader->options.strips_debug && spr_names_debug_set(reader->context, import)) {
        spr_bind_id(reader, encoded->id, encoded->at, SPR_UNIT);
        return false;
    }
    return true;
}

void spr_fill_op(spr_reader *reader, spr_op op, const spr_encoded *encoded, uint32_t base)
{
    sprig_context *context = reader->context;
    spr_type type = spr_instructions[encoded->opcode].has_type
                        ? spr_type_by_id(reader, encoded->type_id, encoded->at)
                        : 0;
    spr_op_record *record = spr_op_at(context, op);
    record->type = type == SPR_TYPE_VOID ? record->type : type;
    record->position = spr_word_position(reader, encoded->at);
    spr_set_operands(context, op, spr_pushed_from(reader, base));
    reader->stack.count = base;
    if (SPR_UNLIKELY((reader->words[encoded->at] & UINT16_MAX) ==
                     spr_instructions[SPR_OP_ExtInstWithForwardRefsKHR].number)) {
        spr_set_attribute(context, op, SPR_KEY_FORWARD_REFERENCES, SPR_UNIT);
    }
}

bool spr_read_line(spr_reader *reader, spr_encoded *encoded)
{
    sprig_context *context = reader->context;
    if (encoded->opcode != SPR_OP_Line && encoded->opcode != SPR_OP_NoLine) {
        return false;
    }
    uint32_t base = reader->stack.count;
    spr_push_operands(reader, encoded, spr_instructions[encoded->opcode].operands, SPR_USE_GLOBAL);
    reader->line = 0;
    if (encoded->opcode == SPR_OP_Line) {
        spr_ref *file = &reader->stack.items[base];
        if (spr_kind_of(context, *file) != SPR_NODE_DEBUG_STRING) {
            spr_read_fail(reader, encoded->at, "needs an OpString as its file");
        }
        *file = spr_node_operand(context, *file, 0);
        if (!reader->options.strips_debug) {
            reader->line =
                spr_node_make(context, SPR_NODE_FILE_LOCATION, 0, spr_pushed_from(reader, base));
        }
    }
    reader->stack.count = base;
    return true;
}
