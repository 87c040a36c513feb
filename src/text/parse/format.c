/* Reads an op by its format. */
#include "ir/record.h"
#include "text/parse/op.h"

typedef struct format_reader {
    spr_parser *parser;
    spr_draft *draft;
    const spr_format *format;
    spr_slots slots;
    const char *slot_at[SPR_SLOT_LIMIT];
    uint32_t classes[2];
    const char *continue_name;
    bool needs_completion;
} format_reader;

static spr_refs slot_contents(const format_reader *reader, unsigned slot)
{
    return (spr_refs){reader->parser->stack.items + reader->slots.begin[slot],
                      reader->slots.count[slot]};
}

SPR_INLINE spr_ref slot_first(const format_reader *reader, unsigned slot)
{
    return reader->slots.count[slot] ? reader->parser->stack.items[reader->slots.begin[slot]] : 0;
}

SPR_INLINE void accept_attributes(spr_parser *parser, spr_draft *draft)
{
    if (SPR_UNLIKELY(spr_peek(parser) == '{' && parser->at[1] != '-')) {
        draft->attributes = spr_parse_dictionary(parser, draft->attributes);
    }
}

/* Text as a printer left it matches in one comparison. */
SPR_INLINE void parse_lead(spr_parser *parser, spr_draft *draft, const spr_format_step *step)
{
    uint64_t found = 0;
    memcpy(&found, parser->at, sizeof found);
    if (SPR_LIKELY((found & step->mask) == step->pattern)) {
        parser->at += step->lead_length;
        return;
    }
    /* A look for something optional may have stepped over the space that it starts with. */
    memcpy(&found, parser->at - 1, sizeof found);
    if (step->lead[0] == ' ' && (found & step->mask) == step->pattern) {
        parser->at += step->lead_length - 1;
        return;
    }
    /* Whatever their own place, attributes may stand ahead of the types. */
    if (step->follows_attributes || step->lead[step->lead[0] == ' '] == ':') {
        accept_attributes(parser, draft);
    }
    if (step->lead[step->lead[0] == ' ']) {
        spr_expect_tokens(parser, step->lead);
    } else if (step->lead_length > 0) {
        spr_peek(parser);
    }
}

static bool may_start(spr_parser *parser, const spr_format_step *step)
{
    char next = spr_peek(parser);
    switch (step->directive) {
    case SPR_STEP_VALUE:
    case SPR_STEP_VALUES:
        return next == '%';
    case SPR_STEP_ANGLED:
        return next == '<';
    case SPR_STEP_ALIGNMENT:
        return spr_is_digit(next) || next == '-';
    case SPR_STEP_LIST:
        return next == '[' || next == '#';
    default:
        return true;
    }
}

/* Whether the optional part that `step` opens is there. */
static bool has_optional_part(spr_parser *parser, const spr_format_step *step)
{
    const char *start = parser->at;
    const spr_format_step *first = step + 1;
    char opening = first->lead[first->lead[0] == ' '];
    bool is_there = (!opening || opening == spr_peek(parser)) &&
                    spr_accept_tokens(parser, first->lead) && may_start(parser, first);
    parser->at = start;
    return is_there;
}

static spr_ref parse_i32_literal(spr_parser *parser)
{
    const char *at = parser->at;
    uint32_t word = spr_parse_word(parser);
    if (!spr_accept(parser, ':') || spr_parse_type(parser) != SPR_TYPE_I32) {
        spr_parse_fail(parser, at, "this integer needs its type, as in '1 : i32'");
    }
    return spr_literal(parser->context, word);
}

static spr_ref parse_integer_attribute(spr_parser *parser, spr_draft *draft, const char *name)
{
    sprig_context *context = parser->context;
    spr_ref key = spr_key_by_name(context, spr_text_of(name));
    spr_node attributes = spr_parse_dictionary(parser, draft->attributes);
    spr_node number = spr_dictionary_get(context, attributes, key);
    if (spr_kind_of(context, number) != SPR_NODE_NUMBER ||
        spr_node_link(context, number) != SPR_TYPE_I32) {
        spr_parse_fail(parser, draft->at, "this op needs an attribute such as '%s = 1 : i32'",
                       name);
    }
    draft->attributes = spr_dictionary_with(context, attributes, key, 0);
    return spr_literal(context, (uint32_t)spr_number_bits(context, number));
}

static spr_ref parse_list_item(spr_parser *parser, spr_directive directive)
{
    switch (directive) {
    case SPR_STEP_VALUES:
        return spr_parse_value(parser);
    case SPR_STEP_INTEGERS:
        return parse_i32_literal(parser);
    case SPR_STEP_NUMBERS:
        return spr_literal(parser->context, spr_parse_word(parser));
    default:
        return spr_parse_operand(parser, SPR_KIND_IdRef);
    }
}

static void parse_slot_list(spr_parser *parser, spr_directive directive)
{
    char next = spr_peek(parser);
    if (next == ']' || next == ')' || next == ':' || next == '{') {
        return;
    }
    do {
        spr_stack_push(parser, parse_list_item(parser, directive));
    } while (spr_accept(parser, ','));
}

static spr_ref parse_enum_slot(spr_parser *parser, const spr_format_step *step)
{
    spr_kind kind = (spr_kind)step->kind;
    uint32_t value = 0;
    if (step->directive == SPR_STEP_ANGLED) {
        if (spr_peek(parser) == '#') {
            spr_parse_sigil_name(parser);
        }
        value = spr_parse_angled_enum(parser, kind);
    } else if (step->directive == SPR_STEP_CONTROL) {
        if (spr_accept_word(parser, "control")) {
            spr_expect(parser, '(');
            value = spr_parse_enum(parser, kind);
            spr_expect(parser, ')');
        }
    } else if (step->directive == SPR_STEP_QUOTED || spr_peek(parser) == '"') {
        value = spr_parse_quoted_enum(parser, kind);
    } else {
        value = spr_parse_enum(parser, kind);
    }
    return step->is_id ? spr_i32(parser->context, value) : spr_literal(parser->context, value);
}

/* A tensor stands for an array, whose type comes after it. An array has the type after it too. */
static spr_ref parse_constant_slot(spr_parser *parser, spr_draft *draft)
{
    sprig_context *context = parser->context;
    parser->is_in_foreign_value =
        draft->opcode == SPR_OP_ARITH_CONSTANT && spr_may_keep_as_text(parser);
    const char *at = parser->at;
    spr_ref value = spr_parse_attribute(parser);
    if (spr_kind_of(context, value) == SPR_NODE_FOREIGN_ATTRIBUTE) {
        spr_parse_fail(parser, at, "%s is too large for its type, or is no SPIR-V constant",
                       spr_quote(context, value));
    }
    draft->type = spr_type_of(context, value);
    if (spr_kind_of(context, value) == SPR_NODE_ARRAY) {
        value = spr_node_with_link(context, value, 0);
    }
    if (spr_accept(parser, ':')) {
        draft->type = spr_parse_type(parser);
    } else if (!draft->type) {
        spr_parse_expected(parser, "':' and the constant's type");
    }
    parser->is_in_foreign_value = false;
    return value;
}

static void parse_cases(spr_parser *parser, spr_type selector)
{
    if (spr_kind_of(parser->context, selector) != SPR_OP_TypeInt) {
        spr_parse_fail(parser, parser->at - 1, "a switch selects by an integer, not by %s",
                       spr_quote(parser->context, selector));
    }
    if (!spr_accept_tokens(parser, "default:")) {
        spr_peek(parser);
        spr_parse_fail(parser, parser->at,
                       "a switch starts with its default, as in 'default: ^bb1'");
    }
    spr_parse_successor(parser);
    /* MLIR writes a negative case as the unsigned number with the same bits. */
    spr_type bits =
        spr_integer_type(parser->context, spr_type_width(parser->context, selector), SPR_SIGNLESS);
    while (spr_accept(parser, ',')) {
        uint64_t value = spr_number_bits(parser->context, spr_parse_number_of(parser, bits));
        spr_stack_push(parser, spr_number(parser->context, selector, value));
        spr_expect(parser, ':');
        spr_parse_successor(parser);
    }
}

static spr_ref parse_single_slot(format_reader *reader, const spr_format_step *step)
{
    spr_parser *parser = reader->parser;
    sprig_context *context = parser->context;
    switch (step->directive) {
    case SPR_STEP_RESULT_CLASS:
        reader->needs_completion = true;
        return 0;
    case SPR_STEP_ALIGNMENT:
        return spr_literal(context, spr_parse_word(parser));
    case SPR_STEP_INTEGER:
        return parse_integer_attribute(parser, reader->draft, step->property);
    case SPR_STEP_ATTRIBUTE:
    case SPR_STEP_LIST:
        return spr_parse_attribute(parser);
    case SPR_STEP_CONSTANT:
        return parse_constant_slot(parser, reader->draft);
    case SPR_STEP_TYPE_OPERAND:
        return spr_parse_type(parser);
    case SPR_STEP_SYMBOL:
        return spr_symbol_use(parser, spr_parse_symbol_name(parser));
    case SPR_STEP_ENTRY_NAME:
        return spr_accept_word(parser, "as")
                   ? spr_string(context, spr_parse_string(parser))
                   : spr_attribute(context, slot_first(reader, step->slot - 1U),
                                   SPR_KEY_SYMBOL_NAME);
    case SPR_STEP_CONTINUE:
        if (spr_accept_word(parser, "continue")) {
            spr_expect(parser, '(');
            reader->continue_name = parser->at--;
            spr_skip_balanced(parser);
        }
        return 0;
    default:
        reader->needs_completion |= step->kind == SPR_KIND_MemoryAccess;
        return parse_enum_slot(parser, step);
    }
}

static void parse_slot(format_reader *reader, const spr_format_step *step)
{
    spr_parser *parser = reader->parser;
    switch (step->directive) {
    case SPR_STEP_VALUES:
    case SPR_STEP_INTEGERS:
    case SPR_STEP_NUMBERS:
    case SPR_STEP_SYMBOLS:
        accept_attributes(parser, reader->draft);
        parse_slot_list(parser, (spr_directive)step->directive);
        break;
    case SPR_STEP_SUCCESSOR:
        spr_parse_successor(parser);
        break;
    case SPR_STEP_CASES:
        parse_cases(parser, spr_op_type(parser->context, slot_first(reader, 0)));
        break;
    default:
        spr_stack_push(parser, parse_single_slot(reader, step));
    }
}

/* Types */

static void require_pointer(format_reader *reader, unsigned slot, spr_type pointee)
{
    sprig_context *context = reader->parser->context;
    spr_op value = slot_first(reader, slot);
    spr_type type = spr_op_type(context, value);
    bool matches = spr_type_pointee(context, type) == pointee &&
                   spr_type_storage_class(context, type) == reader->classes[slot];
    /* A value that is not defined yet may turn out to be a decorated pointer. */
    if (!matches && type) {
        spr_require_type(reader->parser, value,
                         spr_pointer_type(context, pointee, reader->classes[slot]),
                         reader->slot_at[slot]);
    }
}

_Noreturn static void fail_to_derive(format_reader *reader, spr_derivation derivation,
                                     spr_type source)
{
    sprig_context *context = reader->parser->context;
    const char *at = reader->draft->at;
    const char *type = spr_quote(context, source);
    if (derivation == SPR_DERIVE_MEMBER) {
        spr_parse_fail(reader->parser, at, "expected %sstruct type with two members, but found %s",
                       spr_dialect_prefix(context->has_older_spelling), type);
    }
    if (derivation == SPR_DERIVE_INDEXED || derivation == SPR_DERIVE_CHAINED) {
        spr_parse_fail(reader->parser, at, "these indices pick no part of %s", type);
    }
    spr_parse_fail(reader->parser, at, "expected the type of a %s, but found %s",
                   derivation == SPR_DERIVE_POINTEE ? "pointer"
                   : derivation == SPR_DERIVE_IMAGE ? "sampled image"
                                                    : "vector",
                   type);
}

SPR_INLINE void apply_type(format_reader *reader, const spr_format_step *step, spr_type source)
{
    spr_parser *parser = reader->parser;
    for (unsigned index = 0; index < step->target_count; index++) {
        unsigned slot = step->targets[index].slot;
        spr_derivation derivation = (spr_derivation)step->targets[index].derivation;
        spr_type type = source;
        if (derivation == SPR_DERIVE_POINTER) {
            require_pointer(reader, slot, source);
            continue;
        }
        if (derivation != SPR_DERIVE_SAME) {
            type = spr_derive_type(parser->context, derivation, source,
                                   slot_contents(reader, reader->format->slot_count - 1U));
            if (!type) {
                fail_to_derive(reader, derivation, source);
            }
        }
        if (slot == SPR_RESULT_SLOT) {
            reader->draft->type = type;
        } else if (spr_op_type(parser->context, slot_first(reader, slot)) != type) {
            spr_require_type(parser, slot_first(reader, slot), type, reader->slot_at[slot]);
        }
    }
}

static void parse_value_types(format_reader *reader, const spr_format_step *step)
{
    spr_parser *parser = reader->parser;
    bool is_first = true;
    for (unsigned target = 0; target < step->target_count; target++) {
        unsigned slot = step->targets[target].slot;
        for (uint32_t index = 0; index < reader->slots.count[slot]; index++, is_first = false) {
            if (!is_first) {
                spr_expect(parser, ',');
            }
            spr_op value = slot_contents(reader, slot).items[index];
            spr_type known = spr_op_type(parser->context, value);
            spr_type type = spr_parse_type(parser);
            if (type != known) {
                spr_require_type(parser, value, type, reader->slot_at[slot]);
            }
        }
    }
}

static void parse_results(spr_parser *parser, spr_draft *draft, bool has_arrow)
{
    uint32_t base = parser->stack.count;
    if (!has_arrow || spr_accept_arrow(parser)) {
        do {
            spr_parse_result_types(parser);
        } while (has_arrow && spr_accept(parser, ','));
        spr_draft_take_results(parser, draft, base);
    }
}

/* Attributes */

static void set_draft_attribute(spr_parser *parser, spr_draft *draft, spr_ref key, spr_ref value)
{
    draft->attributes = spr_dictionary_with(parser->context, draft->attributes, key, value);
}

static void parse_resource(spr_parser *parser, spr_draft *draft)
{
    if (spr_accept_word(parser, "bind")) {
        spr_expect(parser, '(');
        set_draft_attribute(parser, draft, SPR_DECORATION_KEY(DescriptorSet),
                            spr_parse_number(parser, SPR_TYPE_I32));
        spr_expect(parser, ',');
        set_draft_attribute(parser, draft, SPR_DECORATION_KEY(Binding),
                            spr_parse_number(parser, SPR_TYPE_I32));
        spr_expect(parser, ')');
    }
    if (spr_accept_word(parser, "built_in")) {
        spr_expect(parser, '(');
        set_draft_attribute(parser, draft, SPR_DECORATION_KEY(BuiltIn),
                            spr_string(parser->context, spr_parse_string(parser)));
        spr_expect(parser, ')');
    }
}

static void parse_visibility(spr_parser *parser, spr_draft *draft)
{
    spr_text word = spr_peek_word(parser);
    if (spr_accept_word(parser, "private") || spr_accept_word(parser, "public") ||
        spr_accept_word(parser, "nested")) {
        set_draft_attribute(parser, draft, SPR_KEY_VISIBILITY, spr_string(parser->context, word));
    }
}

static void parse_keyword_attributes(spr_parser *parser, spr_draft *draft)
{
    if (spr_accept_word(parser, "attributes")) {
        draft->attributes = spr_parse_dictionary(parser, draft->attributes);
    }
}

static void parse_header_part(format_reader *reader, const spr_format_step *step)
{
    spr_parser *parser = reader->parser;
    spr_draft *draft = reader->draft;
    switch (step->directive) {
    case SPR_STEP_UNPRINTED_CLASS:
        if (spr_peek(parser) == '"') {
            spr_parse_quoted_enum(parser, SPR_KIND_StorageClass);
        }
        break;
    case SPR_STEP_SOURCE_ACCESS:
        spr_accept(parser, ',');
        break;
    case SPR_STEP_RESULTS:
    case SPR_STEP_RETURNED:
        parse_results(parser, draft, step->directive == SPR_STEP_RESULTS);
        break;
    case SPR_STEP_KEYWORD_ATTRIBUTES:
        parse_keyword_attributes(parser, draft);
        break;
    case SPR_STEP_RESOURCE:
        parse_resource(parser, draft);
        break;
    case SPR_STEP_SPEC_ID:
        if (spr_accept_tokens(parser, "spec_id(")) {
            if (spr_peek(parser) == '-') {
                spr_parse_fail(parser, parser->at, "a specialization id cannot be negative");
            }
            set_draft_attribute(parser, draft, SPR_DECORATION_KEY(SpecId),
                                spr_parse_number(parser, SPR_TYPE_I64));
            spr_expect(parser, ')');
        }
        break;
    case SPR_STEP_VISIBILITY:
        parse_visibility(parser, draft);
        break;
    case SPR_STEP_SIGNATURE:
        spr_parse_signature(parser, draft);
        break;
    default:
        if (step->directive == SPR_STEP_NAME || spr_peek(parser) == '@') {
            draft->symbol_name = spr_string(parser->context, spr_parse_symbol_name(parser));
        }
    }
}

/* Finishing */

void spr_complete_slots(spr_parser *parser, const spr_draft *draft, const spr_format *format,
                        spr_slots *slots)
{
    sprig_context *context = parser->context;
    for (unsigned slot = 0; slot < format->slot_count; slot++) {
        const spr_format_step *step = format->slots[slot];
        spr_ref *first = parser->stack.items + slots->begin[slot];
        if (step->directive == SPR_STEP_RESULT_CLASS && !*first) {
            if (!spr_type_is_pointer(context, draft->type)) {
                spr_parse_fail(parser, draft->at, "expected a pointer type, but found %s",
                               spr_quote(context, draft->type));
            }
            *first = spr_node_operand(context, draft->type, 0);
        } else if (step->directive == SPR_STEP_ALIGNMENT) {
            spr_ref mask = slots->count[slot - 1] ? parser->stack.items[slots->begin[slot - 1]] : 0;
            bool is_aligned = spr_literal_value(context, mask) & SPR_MemoryAccess_Aligned;
            if (is_aligned != (slots->count[slot] > 0)) {
                spr_parse_fail(parser, draft->at,
                               is_aligned ? "an Aligned access needs its alignment"
                                          : "only an Aligned access has an alignment");
            }
        }
    }
    /* A copy's second access can only follow a first. */
    if (draft->opcode == SPR_OP_CopyMemory && slots->count[SPR_COPY_SOURCE_ACCESS] &&
        !slots->count[SPR_COPY_ACCESS]) {
        slots->begin[SPR_COPY_ACCESS] = parser->stack.count;
        slots->count[SPR_COPY_ACCESS] = 1;
        spr_stack_push(parser, SPR_LITERAL(SPR_MemoryAccess_None));
    }
}

/* MLIR prints a copy's only access twice, and before SPIR-V 1.4 only one is allowed. */
static void merge_equal_accesses(format_reader *reader)
{
    if (slot_first(reader, SPR_COPY_ACCESS) == slot_first(reader, SPR_COPY_SOURCE_ACCESS) &&
        slot_first(reader, SPR_COPY_ALIGNMENT) == slot_first(reader, SPR_COPY_SOURCE_ALIGNMENT)) {
        reader->slots.count[SPR_COPY_SOURCE_ACCESS] = 0;
        reader->slots.count[SPR_COPY_SOURCE_ALIGNMENT] = 0;
    }
}

SPR_INLINE void finish_formatted(format_reader *reader)
{
    if (SPR_UNLIKELY(reader->needs_completion)) {
        spr_complete_slots(reader->parser, reader->draft, reader->format, &reader->slots);
        if (reader->draft->opcode == SPR_OP_CopyMemory) {
            merge_equal_accesses(reader);
        }
    } else if (SPR_LIKELY(reader->format->is_in_order)) {
        uint32_t base = reader->draft->stack_base;
        spr_draft_finish(reader->parser, reader->draft, base, reader->parser->stack.count - base);
        return;
    }
    spr_draft_finish_slots(reader->parser, reader->draft, reader->format, &reader->slots);
}

static void parse_wrapped(spr_parser *parser, spr_draft *draft)
{
    sprig_context *context = parser->context;
    spr_builder builder = {context, draft->op, 0, spr_position_at(parser, draft->at)};
    builder.parent = spr_build(&builder, SPR_OP_Label, 0, SPR_NO_REFS);
    if (spr_peek(parser) != '"') {
        spr_parse_expected(parser, "an op in generic form");
    }
    spr_draft inner = {
        .at = parser->at, .block = builder.parent, .stack_base = parser->stack.count};
    spr_parse_generic(parser, &inner, false);
    if (!inner.type) {
        spr_parse_fail(parser, inner.at, "the wrapped op needs one result");
    }
    spr_build(&builder, SPR_OP_YIELD, 0, SPR_REFS(inner.op));
    draft->type = spr_op_at(context, draft->op)->type = inner.type;
}

static void parse_children(format_reader *reader, spr_directive directive)
{
    spr_parser *parser = reader->parser;
    if (!reader->format->has_attributes) {
        parse_keyword_attributes(parser, reader->draft);
    }
    finish_formatted(reader);
    if (directive == SPR_STEP_BODY) {
        spr_begin_body(parser, reader->draft);
    } else if (directive == SPR_STEP_REGION) {
        spr_expect(parser, '{');
        spr_begin_region(parser, reader->draft, reader->draft->op)->continue_name =
            reader->continue_name;
    } else {
        parse_wrapped(parser, reader->draft);
    }
}

void spr_parse_formatted(spr_parser *parser, spr_draft *draft, const spr_format *format)
{
    format_reader reader;
    reader.parser = parser;
    reader.draft = draft;
    reader.format = format;
    reader.slots = (spr_slots){0};
    reader.continue_name = NULL;
    reader.needs_completion = false;
    for (const spr_format_step *step = format->steps;; step++) {
        parse_lead(parser, draft, step);
        switch (step->directive) {
        case SPR_STEP_VALUE:
            reader.slot_at[step->slot] = parser->at;
            reader.slots.begin[step->slot] = parser->stack.count;
            reader.slots.count[step->slot] = 1;
            spr_stack_push(parser, spr_parse_value(parser));
            break;
        case SPR_STEP_TYPE:
            apply_type(&reader, step, spr_parse_type(parser));
            break;
        case SPR_STEP_TYPES:
            parse_value_types(&reader, step);
            break;
        case SPR_STEP_ASSUME:
            apply_type(&reader, step, 0);
            break;
        case SPR_STEP_CLASS:
            reader.classes[step->slot] = spr_parse_quoted_enum(parser, SPR_KIND_StorageClass);
            break;
        case SPR_STEP_IF:
            step += has_optional_part(parser, step) ? 0 : step->skip;
            break;
        case SPR_STEP_TEXT:
        case SPR_STEP_END:
            break;
        case SPR_STEP_BODY:
        case SPR_STEP_REGION:
        case SPR_STEP_WRAPPED:
            parse_children(&reader, (spr_directive)step->directive);
            return;
        case SPR_STEP_DONE:
            accept_attributes(parser, draft);
            finish_formatted(&reader);
            return;
        default:
            if (step->directive > SPR_STEP_CONTINUE) {
                parse_header_part(&reader, step);
                break;
            }
            reader.slot_at[step->slot] = parser->at;
            reader.slots.begin[step->slot] = parser->stack.count;
            parse_slot(&reader, step);
            reader.slots.count[step->slot] = parser->stack.count - reader.slots.begin[step->slot];
            reader.needs_completion |= step->directive == SPR_STEP_ALIGNMENT;
        }
    }
}
