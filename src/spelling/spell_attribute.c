#include "spelling/spell.h"

#include <stdlib.h>

bool spr_is_bare_word(spr_text text)
{
    unsigned classes = SPR_CHARACTER_IN_WORD;
    for (size_t index = 1; index < text.length; index++) {
        classes &= spr_character_classes[(unsigned char)text.bytes[index]];
    }
    return classes && text.length > 0 && spr_character_is(text.bytes[0], SPR_CHARACTER_STARTS_WORD);
}

/* The length of the UTF-8 character beyond ASCII that starts `text`. 0 if it is malformed, or of a
 * range with characters that hide or reorder the text around them. */
static size_t visible_character_length(spr_text text)
{
    static const uint32_t visible[][3] = {
        /* First, last, and length in bytes. */
        {0xAE, 0x61B, 2},    {0x61D, 0x7FF, 2},   {0x800, 0x1FFF, 3},    {0x2010, 0x2027, 3},
        {0x2070, 0xD7FF, 3}, {0xFF01, 0xFFEE, 3}, {0x10000, 0x3FFFF, 4},
    };
    unsigned lead = (unsigned char)text.bytes[0];
    size_t length = lead < 0xC0 || lead >= 0xF8 ? 0 : 2 + (size_t)(lead >= 0xE0) + (lead >= 0xF0);
    uint32_t code = lead & 0x7FU >> length;
    for (size_t index = 1; index < length; index++) {
        if (index == text.length || (text.bytes[index] & 0xC0) != 0x80) {
            return 0;
        }
        code = code << 6 | (text.bytes[index] & 0x3F);
    }
    for (size_t index = 0; index < SPR_COUNT(visible); index++) {
        if (code >= visible[index][0] && code <= visible[index][1] && length == visible[index][2]) {
            return length;
        }
    }
    return 0;
}

static bool is_plain_in_string(unsigned char byte)
{
    return byte >= ' ' && byte < 0x7F && byte != '"' && byte != '\\';
}

/* Whether any of eight bytes is not plain. A borrow or carry only follows such a byte. */
static bool has_special_byte(uint64_t bytes)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    return ((bytes - ' ' * ones) | (bytes + ones) | ((bytes ^ '"' * ones) - ones) |
            ((bytes ^ '\\' * ones) - ones)) &
           0x80 * ones;
}

void spr_spell_string(spr_speller *speller, spr_text text)
{
    spr_buffer *out = speller->out;
    spr_put_char(out, '"');
    for (size_t index = 0;; index++) {
        size_t plain = index;
        while (text.length - index >= 8 &&
               !has_special_byte(spr_load_little_endian(text.bytes + index))) {
            index += 8;
        }
        while (index < text.length && is_plain_in_string((unsigned char)text.bytes[index])) {
            index++;
        }
        spr_put_text(out, (spr_text){text.bytes + plain, index - plain});
        if (index == text.length) {
            break;
        }
        unsigned char byte = (unsigned char)text.bytes[index];
        size_t length = byte >= 0x80 && speller->is_for_people
                            ? visible_character_length(spr_text_after(text, index))
                            : 0;
        if (length > 0) {
            spr_put_text(out, (spr_text){text.bytes + index, length});
            index += length - 1;
        } else if (byte == '\\' || (speller->is_for_people && byte == '"')) {
            spr_put_char(out, '\\');
            spr_put_char(out, (char)byte);
        } else if (speller->is_for_people && (byte == '\n' || byte == '\t')) {
            spr_put(out, byte == '\n' ? "\\n" : "\\t");
        } else {
            spr_put_char(out, '\\');
            spr_put_hexadecimal(out, byte, 2);
        }
    }
    spr_put_char(out, '"');
}

void spr_spell_name_node(spr_speller *speller, spr_node name)
{
    spr_node alias = spr_table_get(&speller->aliases, spr_index(name));
    if (alias) {
        spr_spell_alias(speller, alias);
    } else {
        spr_spell_name(speller, spr_string_text(speller->context, name));
    }
}

void spr_spell_name(spr_speller *speller, spr_text name)
{
    if (spr_is_bare_word(name)) {
        spr_put_text(speller->out, name);
    } else {
        spr_spell_string(speller, name);
    }
}

void spr_spell_enum(spr_speller *speller, spr_kind kind, uint32_t value)
{
    const spr_enumerant *enumerant = spr_enumerant_by_value(kind, value);
    if (enumerant || spr_kinds[kind].category != SPR_CATEGORY_MASK || value == 0) {
        spr_put_text(speller->out,
                     enumerant ? spr_name_text(enumerant->name) : spr_text_of("None"));
        return;
    }
    for (uint32_t rest = value; rest; rest &= rest - 1) {
        spr_put(speller->out, rest == value ? "" : "|");
        spr_put(speller->out, spr_enumerant_string(kind, rest & (0 - rest)));
    }
}

bool spr_is_enum_constant(const sprig_context *context, spr_ref ref, spr_kind kind, uint32_t *value)
{
    *value = (uint32_t)spr_number_bits(context, ref);
    return spr_kind_of(context, ref) == SPR_NODE_NUMBER &&
           spr_node_link(context, ref) == SPR_TYPE_I32 && spr_enum_is_known(kind, *value);
}

/* Returns whether the text alone would read back with the right type. */
static bool spell_number(spr_speller *speller, spr_node number)
{
    sprig_context *context = speller->context;
    spr_type type = spr_node_link(context, number);
    uint64_t bits = spr_number_bits(context, number);
    spr_float_format format;
    if (type == SPR_TYPE_BOOL) {
        spr_put(speller->out, bits ? "true" : "false");
    } else if (spr_type_float_format(context, type, &format)) {
        bool is_decimal = speller->is_for_people
                              ? spr_put_float_shortest(speller->out, format, bits)
                              : spr_put_float(speller->out, format, bits);
        return is_decimal && type == SPR_TYPE_F64;
    } else if (spr_type_signedness(context, type) == SPR_UNSIGNED) {
        spr_put_unsigned(speller->out, bits);
    } else {
        spr_put_signed(speller->out, spr_number_signed(context, number));
    }
    return type == SPR_TYPE_I64;
}

static void spell_type_suffix(spr_speller *speller, spr_node constant)
{
    spr_type type = spr_node_link(speller->context, constant);
    if (type && type != SPR_TYPE_BOOL) {
        spr_put(speller->out, " : ");
        spr_spell_type(speller, type);
    }
}

static void spell_dense_bytes(spr_speller *speller, spr_refs numbers, uint32_t width)
{
    spr_put(speller->out, "\"0x");
    for (uint32_t index = 0; index < numbers.count; index++) {
        uint64_t bits = spr_number_bits(speller->context, numbers.items[index]);
        for (uint32_t shift = 0; shift < width; shift += 8) {
            spr_put_hexadecimal(speller->out, (bits >> shift) & 0xFF, 2);
        }
    }
    spr_put_char(speller->out, '"');
}

/* A bracket for each dimension along which `index` starts a row. */
static void put_row_brackets(spr_buffer *out, const spr_words *shape, uint32_t index, char bracket)
{
    for (uint32_t axis = shape->count; axis-- > 0 && index % shape->items[axis] == 0;) {
        spr_put_char(out, bracket);
        index /= shape->items[axis];
    }
}

static void spell_dense(spr_speller *speller, spr_node dense)
{
    enum {
        MOST_LISTED = 100
    };
    sprig_context *context = speller->context;
    spr_buffer *out = speller->out;
    spr_refs numbers = spr_node_operands(context, dense);
    spr_words shape = {0};
    spr_type element =
        spr_type_dense_shape(context, spr_node_link(context, dense), out->pool, &shape);
    uint32_t width = spr_type_width(context, element);
    spr_put(out, "dense<");
    if (numbers.count == 1) {
        spell_number(speller, numbers.items[0]);
    } else if (numbers.count > MOST_LISTED && width > 0 && width % 8 == 0) {
        spell_dense_bytes(speller, numbers, width);
    } else {
        for (uint32_t index = 0; index < numbers.count; index++) {
            spr_put_separator(out, index);
            put_row_brackets(out, &shape, index, '[');
            spell_number(speller, numbers.items[index]);
            put_row_brackets(out, &shape, index + 1, ']');
        }
    }
    spr_put_char(out, '>');
    spr_pool_free(out->pool, shape.items);
}

typedef struct named_entry {
    spr_text name;
    spr_ref key, value;
} named_entry;

static int compare_entry_names(const void *left, const void *right)
{
    return strcmp(((const named_entry *)left)->name.bytes,
                  ((const named_entry *)right)->name.bytes);
}

void spr_spell_dictionary(spr_speller *speller, spr_refs entries)
{
    spr_buffer *out = speller->out;
    uint32_t count = entries.count / 2;
    named_entry *sorted = spr_pool_resize(out->pool, NULL, count, sizeof *sorted);
    for (size_t index = 0; index < count; index++) {
        sorted[index] = (named_entry){spr_key_name(speller->context, entries.items[2 * index]),
                                      entries.items[2 * index], entries.items[2 * index + 1]};
    }
    qsort(sorted, count, sizeof *sorted, compare_entry_names);
    spr_put_char(out, '{');
    for (uint32_t index = 0; index < count && !spr_speller_is_full(speller); index++) {
        spr_text name = sorted[index].name;
        bool was_older = false;
        spr_put_separator(out, index);
        if (spr_is_bare_word(name) && speller->is_older &&
            spr_strip_dialect_prefix(&name, &was_older)) {
            spr_put(out, spr_dialect_prefix(true));
            spr_put_text(out, name);
        } else if (spr_is_node(sorted[index].key)) {
            spr_spell_name_node(speller, sorted[index].key);
        } else {
            spr_spell_name(speller, name);
        }
        if (sorted[index].value != SPR_UNIT) {
            spr_put(out, " = ");
            spr_spell_attribute(speller, sorted[index].value, SPR_KEEP_TYPE);
        }
    }
    spr_put_char(out, '}');
    spr_pool_free(out->pool, sorted);
}

void spr_spell_alias(spr_speller *speller, spr_ref alias)
{
    if (spr_is_node(alias)) {
        spr_put_text(speller->out, spr_string_text(speller->context, alias));
        return;
    }
    spr_put(speller->out, "#loc");
    if (alias != SPR_LITERAL(0)) {
        spr_put_unsigned(speller->out, spr_literal_value(speller->context, alias));
    }
}

static void spell_inner_location(spr_speller *speller, spr_node location)
{
    spr_node alias = spr_table_get(&speller->aliases, spr_index(location));
    if (alias) {
        spr_spell_alias(speller, alias);
    } else if (!spr_speller_is_full(speller)) {
        spr_spell_nested(speller, spr_spell_location, location);
    }
}

static void spell_file_location(spr_speller *speller, spr_refs operands)
{
    spr_spell_attribute(speller, operands.items[SPR_LOCATION_FILE], SPR_KEEP_TYPE);
    for (uint32_t index = SPR_LOCATION_LINE; index < operands.count; index++) {
        spr_put(speller->out, index == SPR_LOCATION_END_LINE ? " to " : ":");
        if (index == SPR_LOCATION_END_LINE &&
            operands.items[index] == operands.items[SPR_LOCATION_LINE]) {
            continue; /* A range within one line. */
        }
        spr_put_unsigned(speller->out, spr_literal_value(speller->context, operands.items[index]));
    }
}

static void spell_fused_location(spr_speller *speller, spr_refs operands)
{
    spr_put(speller->out, "fused");
    if (operands.items[0]) {
        spr_put_char(speller->out, '<');
        spr_spell_attribute(speller, operands.items[0], SPR_KEEP_TYPE);
        spr_put_char(speller->out, '>');
    }
    spr_put_char(speller->out, '[');
    for (uint32_t index = 1; index < operands.count; index++) {
        spr_put_separator(speller->out, index - 1);
        spell_inner_location(speller, operands.items[index]);
    }
    spr_put_char(speller->out, ']');
}

void spr_spell_location(spr_speller *speller, spr_node location)
{
    spr_refs operands = spr_node_operands(speller->context, location);
    switch (spr_kind_of(speller->context, location)) {
    case SPR_NODE_FILE_LOCATION:
        spell_file_location(speller, operands);
        break;
    case SPR_NODE_NAME_LOCATION:
        spr_spell_attribute(speller, operands.items[0], SPR_KEEP_TYPE);
        if (operands.items[1]) {
            spr_put_char(speller->out, '(');
            spell_inner_location(speller, operands.items[1]);
            spr_put_char(speller->out, ')');
        }
        break;
    case SPR_NODE_FUSED_LOCATION:
        spell_fused_location(speller, operands);
        break;
    case SPR_NODE_CALL_LOCATION:
        spr_put(speller->out, "callsite(");
        spell_inner_location(speller, operands.items[0]);
        spr_put(speller->out, " at ");
        spell_inner_location(speller, operands.items[1]);
        spr_put_char(speller->out, ')');
        break;
    default:
        spr_put(speller->out, "unknown");
    }
}

static void open_dialect_attribute(spr_speller *speller, const char *name)
{
    spr_put_char(speller->out, '#');
    spr_put_dialect_prefix(speller->out, speller->is_older);
    spr_put(speller->out, name);
}

static void spell_angled_enum(spr_speller *speller, spr_kind kind, uint32_t value)
{
    spr_put_char(speller->out, '<');
    spr_spell_enum(speller, kind, value);
    spr_put_char(speller->out, '>');
}

static void spell_list(spr_speller *speller, spr_refs items, spr_elision elision)
{
    for (uint32_t index = 0; index < items.count && !spr_speller_is_full(speller); index++) {
        spr_prefetch_in_list(speller->context, items, index);
        spr_put_separator(speller->out, index);
        spr_spell_attribute(speller, items.items[index], elision);
    }
}

static void spell_constant(spr_speller *speller, spr_node constant)
{
    switch (spr_kind_of(speller->context, constant)) {
    case SPR_NODE_DENSE:
        spell_dense(speller, constant);
        break;
    case SPR_NODE_ARRAY:
        spr_put_char(speller->out, '[');
        spell_list(speller, spr_node_operands(speller->context, constant), SPR_ELIDE_DEFAULT_TYPE);
        spr_put_char(speller->out, ']');
        break;
    default:
        open_dialect_attribute(speller, spr_kind_of(speller->context, constant) == SPR_NODE_NULL
                                            ? "null : "
                                            : "undef : ");
        spr_spell_type(speller, spr_node_link(speller->context, constant));
        return;
    }
    spell_type_suffix(speller, constant);
}

static void spell_plain_attribute(spr_speller *speller, spr_node node)
{
    sprig_context *context = speller->context;
    spr_refs operands = spr_node_operands(context, node);
    spr_ref first = spr_refs_at(operands, 0);
    switch (spr_kind_of(context, node)) {
    case SPR_NODE_IMPORT:
    case SPR_NODE_DEBUG_STRING:
        spr_put(speller->out, spr_kind_of(context, node) == SPR_NODE_IMPORT ? "import " : "");
        spr_spell_attribute(speller, first, SPR_KEEP_TYPE);
        break;
    case SPR_NODE_UNIT:
        spr_put(speller->out, "unit");
        break;
    case SPR_NODE_ENUM:
        first = spr_literal_value(context, first);
        open_dialect_attribute(speller, spr_name_string(spr_kinds[first].attribute_name));
        spell_angled_enum(speller, (spr_kind)first, spr_literal_value(context, operands.items[1]));
        break;
    case SPR_NODE_NONE:
    case SPR_NODE_DICTIONARY:
        spr_spell_dictionary(speller, operands);
        break;
    case SPR_NODE_DENSE_ARRAY:
        spr_put(speller->out, "array<");
        spr_spell_type(speller, spr_node_link(context, node));
        spr_put(speller->out, operands.count > 0 ? ": " : "");
        spell_list(speller, operands, SPR_ELIDE_TYPE);
        spr_put_char(speller->out, '>');
        break;
    case SPR_NODE_RECORD:
        open_dialect_attribute(speller, "");
        spr_spell_record(speller, node);
        break;
    case SPR_NODE_FOREIGN_ATTRIBUTE:
        spr_put_text(speller->out, spr_string_text(context, first));
        break;
    default:
        spr_put(speller->out, "loc(");
        spr_spell_location(speller, node);
        spr_put_char(speller->out, ')');
    }
}

void spr_spell_attribute(spr_speller *speller, spr_ref ref, spr_elision elision)
{
    sprig_context *context = speller->context;
    spr_node alias = spr_is_node(ref) ? spr_table_get(&speller->aliases, spr_index(ref)) : 0;
    if (alias) {
        spr_spell_alias(speller, alias);
    } else if (spr_kind_of(context, ref) == SPR_NODE_STRING) {
        spr_spell_string(speller, spr_string_text(context, ref));
    } else if (spr_is_symbol(ref)) {
        spr_put_char(speller->out, '@');
        spr_spell_name_node(speller, spr_attribute(context, ref, SPR_KEY_SYMBOL_NAME));
    } else if (spr_is_literal(context, ref)) {
        spr_put_unsigned(speller->out, spr_literal_value(context, ref));
    } else if (spr_kind_of(context, ref) == SPR_NODE_NUMBER) {
        bool has_default_type = spell_number(speller, ref);
        if (elision == SPR_KEEP_TYPE || (elision == SPR_ELIDE_DEFAULT_TYPE && !has_default_type)) {
            spell_type_suffix(speller, ref);
        }
    } else if (spr_is_constant_node(context, ref)) {
        spr_spell_nested(speller, spell_constant, ref);
    } else if (spr_is_type(context, ref)) {
        spr_spell_type(speller, ref);
    } else {
        spr_spell_nested(speller, spell_plain_attribute, ref);
    }
}

void spr_spell_operand(spr_speller *speller, spr_kind kind, spr_ref ref)
{
    sprig_context *context = speller->context;
    bool is_literal = spr_is_literal(context, ref);
    uint32_t word = spr_literal_value(context, ref);
    spr_kind held = spr_kind_held_by_id(kind);
    if (is_literal && spr_kind_is_enum(kind)) {
        spell_angled_enum(speller, kind, word);
    } else if (is_literal && kind == SPR_KIND_LiteralSpecConstantOpInteger &&
               spr_opcode_is_instruction(word)) {
        spr_put_text(speller->out, spr_name_text(spr_instructions[word].name));
    } else if (is_literal && kind == SPR_KIND_LiteralFloat) {
        spr_put_float(speller->out, SPR_FLOAT_SINGLE, word);
    } else if (held && spr_is_enum_constant(context, ref, held, &word)) {
        spell_angled_enum(speller, held, word);
    } else {
        bool is_i32 = spr_kind_of(context, ref) == SPR_NODE_NUMBER &&
                      spr_node_link(context, ref) == SPR_TYPE_I32;
        spr_spell_attribute(speller, ref, is_i32 ? SPR_ELIDE_TYPE : SPR_KEEP_TYPE);
    }
}
