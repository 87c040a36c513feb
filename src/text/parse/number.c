/* Numbers, alone and in bulk. */
#include "text/parse/node.h"
#include "text/parse/scope.h"

/* A number whose type is not known yet. */
typedef struct numeral {
    spr_text text;
    bool is_negative, is_float, is_hexadecimal;
    uint64_t magnitude; /* Of an integer. */
} numeral;

static const char *skip_digits(const char *at)
{
    while (spr_is_digit(*at)) {
        at++;
    }
    return at;
}

static numeral scan_numeral(spr_parser *parser)
{
    numeral number = {.is_negative = spr_peek(parser) == '-'};
    number.text.bytes = parser->at;
    parser->at += number.is_negative;
    if (!spr_is_digit(*parser->at)) {
        spr_parse_expected(parser, "a number");
    }
    uint32_t value = 0;
    if (spr_accept_short_decimal(parser, &value)) {
        number.magnitude = value;
        number.text.length = (size_t)(parser->at - number.text.bytes);
        return number;
    }
    const char *at = skip_digits(parser->at);
    const char *mantissa_end = *at == '.' ? skip_digits(at + 1) : at;
    const char *exponent = mantissa_end + 1 + (mantissa_end[1] == '-' || mantissa_end[1] == '+');
    bool has_exponent = (*mantissa_end | 0x20) == 'e' && spr_is_digit(*exponent);
    number.is_float = *at == '.' || has_exponent;
    if (number.is_float) {
        parser->at = has_exponent ? skip_digits(exponent) : mantissa_end;
    } else {
        number.magnitude = spr_parse_unsigned(parser, true);
        number.is_hexadecimal = parser->at != at;
    }
    number.text.length = (size_t)(parser->at - number.text.bytes);
    return number;
}

static bool integer_fits(const sprig_context *context, const numeral *number, spr_type type)
{
    uint32_t width = spr_type_width(context, type);
    width = width > 0 && width < 64 ? width : 64;
    uint64_t sign = UINT64_C(1) << (width - 1);
    spr_signedness signedness = spr_type_signedness(context, type);
    if (number->is_negative && number->magnitude > 0) {
        return signedness != SPR_UNSIGNED && number->magnitude <= sign;
    }
    return number->magnitude <= (signedness == SPR_SIGNED ? sign - 1 : sign - 1 + sign);
}

static bool is_index_type(const sprig_context *context, spr_type type)
{
    return spr_kind_of(context, type) == SPR_NODE_FOREIGN_TYPE &&
           spr_text_is(spr_string_text(context, spr_node_operand(context, type, 0)), "index");
}

/* With `overflows`, a float that is too large is noted there, and is no error. */
static uint64_t bits_from(spr_parser *parser, const numeral *number, spr_type type, bool *overflows)
{
    sprig_context *context = parser->context;
    spr_float_format format;
    bool is_float_type = spr_type_float_format(context, type, &format);
    const char *at = number->text.bytes;
    if (is_float_type && number->is_float) {
        uint64_t bits = spr_float_from_text(format, number->text);
        bool is_too_large = !spr_float_is_finite(format, bits) && !parser->options.is_for_mlir;
        if (is_too_large && overflows && spr_may_keep_as_text(parser)) {
            *overflows = true;
        } else if (is_too_large) {
            spr_parse_fail(parser, at, "%.*s is too large for %s; write an infinity by its bits",
                           SPR_TEXT_ARGUMENTS(number->text), spr_quote(context, type));
        }
        return bits;
    }
    if (is_float_type && (!number->is_hexadecimal || number->is_negative)) {
        spr_parse_fail(parser, at, "a constant of type %s needs a decimal point, as in '%.*s.0'",
                       spr_quote(context, type), SPR_TEXT_ARGUMENTS(number->text));
    }
    if (number->is_float || (!spr_type_is_scalar(context, type) && !is_index_type(context, type)) ||
        spr_type_width(context, type) > 64) {
        spr_parse_fail(parser, at, "'%.*s' is not a constant of type %s",
                       SPR_TEXT_ARGUMENTS(number->text), spr_quote(context, type));
    }
    if (!integer_fits(context, number, type)) {
        spr_parse_fail(parser, at, "%.*s does not fit %s", SPR_TEXT_ARGUMENTS(number->text),
                       spr_quote(context, type));
    }
    return number->is_negative ? 0 - number->magnitude : number->magnitude;
}

static uint64_t parse_bits_of(spr_parser *parser, spr_type type, bool *overflows)
{
    if (type == SPR_TYPE_BOOL) {
        bool is_true = spr_accept_word(parser, "true");
        if (is_true || spr_accept_word(parser, "false")) {
            return is_true;
        }
    }
    numeral number = scan_numeral(parser);
    return bits_from(parser, &number, type, overflows);
}

spr_node spr_parse_number_of(spr_parser *parser, spr_type type)
{
    return spr_number(parser->context, type, parse_bits_of(parser, type, NULL));
}

/* Whether another dialect's op may have a number of the type, though no node can hold it. */
static bool is_foreign_number_type(const sprig_context *context, spr_type type)
{
    return !is_index_type(context, type) && (spr_kind_of(context, type) == SPR_NODE_FOREIGN_TYPE ||
                                             spr_type_width(context, type) > 64);
}

/* Steps over a number of such a type, however many digits it has, or else over nothing. */
static bool skip_foreign_number(spr_parser *parser)
{
    const char *start = parser->at;
    const char *digits = start + (*start == '-');
    bool is_hexadecimal = digits[0] == '0' && digits[1] == 'x';
    const char *end = is_hexadecimal ? digits + 2 + strspn(digits + 2, "0123456789abcdefABCDEF")
                                     : skip_digits(digits);
    if (end == digits || *end == '.' || (*end | 0x20) == 'e') {
        scan_numeral(parser);
    } else {
        parser->at = end;
    }
    if (spr_accept(parser, ':') &&
        is_foreign_number_type(parser->context, spr_parse_type(parser))) {
        return true;
    }
    parser->at = start;
    return false;
}

spr_node spr_parse_number(spr_parser *parser, spr_type integer_type)
{
    spr_peek(parser);
    const char *start = parser->at;
    if (SPR_UNLIKELY(spr_may_keep_as_text(parser)) && skip_foreign_number(parser)) {
        return spr_parse_foreign_node(parser, SPR_NODE_FOREIGN_ATTRIBUTE, start);
    }
    numeral number = scan_numeral(parser);
    spr_type type = number.is_float ? SPR_TYPE_F64 : integer_type;
    if (spr_accept(parser, ':')) {
        type = spr_parse_type(parser);
    }
    bool overflows = false;
    uint64_t bits = bits_from(parser, &number, type, &overflows);
    return overflows ? spr_parse_foreign_node(parser, SPR_NODE_FOREIGN_ATTRIBUTE, start)
                     : spr_number(parser->context, type, bits);
}

/* The elements of a dense constant that are yet to go on the stack. */
typedef struct element_batch {
    spr_type type;
    bool overflows;
    uint32_t count;
    uint64_t bits[64];
} element_batch;

static void push_elements(spr_parser *parser, element_batch *batch)
{
    spr_words *stack = &parser->stack;
    SPR_RESERVE(parser->pool, stack, batch->count);
    spr_numbers(parser->context, batch->type, batch->bits, batch->count,
                stack->items + stack->count);
    stack->count += batch->count;
    batch->count = 0;
}

static void add_element(spr_parser *parser, element_batch *batch, uint64_t bits)
{
    batch->bits[batch->count++] = bits;
    if (batch->count == SPR_COUNT(batch->bits)) {
        push_elements(parser, batch);
    }
}

static void parse_dense_rows(spr_parser *parser, element_batch *batch, spr_refs shape)
{
    spr_words rows = {0}; /* Pairs, for each open list: where it starts, and its length so far. */
    do {
        if (rows.count == 2 * shape.count) {
            add_element(parser, batch, parse_bits_of(parser, batch->type, &batch->overflows));
        } else {
            spr_expect(parser, '[');
            spr_words_push(parser->pool, &rows, spr_position_at(parser, parser->at - 1));
            spr_words_push(parser->pool, &rows, 0);
        }
        while (rows.count > 0 && !spr_list_continues(parser, ']', SPR_LAST(&rows) == 0)) {
            rows.count -= 2;
            const uint32_t *row = rows.items + rows.count;
            if (row[1] != shape.items[rows.count / 2]) {
                spr_parse_fail(parser, spr_text_at(parser, row[0]),
                               "this list has %u elements where its type has %u", (unsigned)row[1],
                               (unsigned)shape.items[rows.count / 2]);
            }
        }
    } while (rows.count > 0 && ++SPR_LAST(&rows));
    spr_pool_free(parser->pool, rows.items);
}

static void parse_dense_bytes(spr_parser *parser, element_batch *batch, spr_refs shape)
{
    const char *at = parser->at;
    spr_text text = spr_parse_string(parser);
    size_t digits = (size_t)spr_type_width(parser->context, batch->type) / 8 * 2;
    uint64_t count = 1;
    for (uint32_t axis = 0; axis < shape.count && count <= UINT32_MAX; axis++) {
        count *= shape.items[axis];
    }
    if (!spr_text_starts_with(text, "0x") || digits == 0 || digits > 16 || count > UINT32_MAX ||
        strspn(at + 3, "0123456789abcdefABCDEF") != text.length - 2 ||
        (text.length - 2 != digits && text.length - 2 != digits * count)) {
        spr_parse_fail(parser, at, "expected \"0x\" and the bytes of one element or of all");
    }
    for (size_t start = 2; start < text.length; start += digits) {
        uint64_t bits = 0;
        for (size_t place = 0; place < digits; place++) {
            char digit = text.bytes[start + (place ^ 1)];
            bits |= (uint64_t)((digit & 15) + (spr_is_digit(digit) ? 0 : 9)) << (4 * place);
        }
        add_element(parser, batch, bits);
    }
}

static bool has_empty_dimension(spr_refs shape)
{
    for (uint32_t axis = 0; axis < shape.count; axis++) {
        if (shape.items[axis] == 0) {
            return true;
        }
    }
    return false;
}

/* The type comes last, so the elements are passed over first and read once it is known. */
spr_node spr_parse_dense(spr_parser *parser)
{
    sprig_context *context = parser->context;
    const char *start = parser->at - strlen("dense");
    spr_expect(parser, '<');
    const char *elements = parser->at--;
    spr_skip_balanced(parser);
    spr_expect(parser, ':');
    spr_type type = spr_parse_type(parser);
    const char *end = parser->at;

    spr_words shape = {0};
    spr_type element = spr_type_dense_shape(context, type, parser->pool, &shape);
    if (spr_kind_of(context, element ? element : type) == SPR_NODE_FOREIGN_TYPE ||
        (element && spr_may_keep_as_text(parser) && is_foreign_number_type(context, element))) {
        return spr_parse_foreign_node(parser, SPR_NODE_FOREIGN_ATTRIBUTE, start);
    }
    if (!element) {
        spr_parse_fail(parser, start, "'dense' needs a vector or tensor of a known shape, not %s",
                       spr_quote(context, type));
    }
    uint32_t base = parser->stack.count;
    element_batch batch = {element};
    parser->at = elements;
    if (spr_peek(parser) == '"') {
        parse_dense_bytes(parser, &batch, SPR_REFS_OF(&shape));
    } else if (*parser->at != '>' || !has_empty_dimension(SPR_REFS_OF(&shape))) {
        parse_dense_rows(parser, &batch, *parser->at == '[' ? SPR_REFS_OF(&shape) : SPR_NO_REFS);
    }
    spr_expect(parser, '>');
    push_elements(parser, &batch);
    spr_node dense = spr_dense(context, type, spr_stack_from(parser, base));
    spr_pool_free(parser->pool, shape.items);
    parser->stack.count = base;
    parser->at = end;
    return batch.overflows ? spr_parse_foreign_node(parser, SPR_NODE_FOREIGN_ATTRIBUTE, start)
                           : dense;
}

spr_node spr_parse_dense_array(spr_parser *parser)
{
    const char *start = parser->at - strlen("array");
    uint32_t base = parser->stack.count;
    bool overflows = false;
    spr_expect(parser, '<');
    spr_type type = spr_parse_type(parser);
    for (char separator = ':'; spr_accept(parser, separator); separator = ',') {
        spr_stack_push(parser,
                       spr_number(parser->context, type, parse_bits_of(parser, type, &overflows)));
    }
    spr_expect(parser, '>');
    spr_node array = spr_stack_to_node(parser, SPR_NODE_DENSE_ARRAY, type, base);
    return overflows ? spr_parse_foreign_node(parser, SPR_NODE_FOREIGN_ATTRIBUTE, start) : array;
}
