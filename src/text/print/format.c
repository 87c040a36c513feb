/* Writes an op by its format. */
#include "text/print/printer.h"

typedef struct format_writer {
    spr_printer *printer;
    spr_op op;
    spr_refs operands;
    const spr_slots *slots;
    spr_node attributes; /* Those that have not been printed yet. */
    spr_naming naming;
} format_writer;

static bool is_plain_number(const sprig_context *context, spr_ref ref, spr_type type)
{
    return spr_kind_of(context, ref) == SPR_NODE_NUMBER && spr_node_link(context, ref) == type;
}

static spr_ref take_attribute(sprig_context *context, spr_node *attributes, spr_ref key)
{
    spr_ref value = spr_dictionary_get(context, *attributes, key);
    *attributes = spr_dictionary_with(context, *attributes, key, 0);
    return value;
}

static bool has_spec_id(const sprig_context *context, spr_node attributes)
{
    spr_ref id = spr_dictionary_get(context, attributes, SPR_DECORATION_KEY(SpecId));
    return is_plain_number(context, id, SPR_TYPE_I32) || is_plain_number(context, id, SPR_TYPE_I64);
}

bool spr_unplaced_attributes(spr_printer *printer, spr_op op)
{
    spr_node attributes = spr_shown_attributes(printer, op);
    if (has_spec_id(printer->context, attributes) &&
        spr_opcode(printer->context, op) == SPR_OP_SpecConstant) {
        take_attribute(printer->context, &attributes, SPR_DECORATION_KEY(SpecId));
    }
    return attributes != 0;
}

static void print_attributes(format_writer *writer, const char *before)
{
    if (writer->attributes) {
        spr_put(&writer->printer->out, before);
        spr_print_node(writer->printer, writer->attributes);
        writer->attributes = 0;
    }
}

static void print_resource(format_writer *writer)
{
    spr_printer *printer = writer->printer;
    sprig_context *context = printer->context;
    spr_ref set =
        spr_dictionary_get(context, writer->attributes, SPR_DECORATION_KEY(DescriptorSet));
    spr_ref binding = spr_dictionary_get(context, writer->attributes, SPR_DECORATION_KEY(Binding));
    if (is_plain_number(context, set, SPR_TYPE_I32) &&
        is_plain_number(context, binding, SPR_TYPE_I32)) {
        writer->attributes = spr_dictionary_without(
            context, writer->attributes,
            SPR_REFS(SPR_DECORATION_KEY(DescriptorSet), SPR_DECORATION_KEY(Binding)));
        spr_put(&printer->out, " bind(");
        spr_put_signed(&printer->out, spr_number_signed(context, set));
        spr_put(&printer->out, ", ");
        spr_put_signed(&printer->out, spr_number_signed(context, binding));
        spr_put_char(&printer->out, ')');
    }
    spr_ref built_in = spr_dictionary_get(context, writer->attributes, SPR_DECORATION_KEY(BuiltIn));
    if (spr_kind_of(context, built_in) == SPR_NODE_STRING) {
        spr_put(&printer->out, " built_in(");
        spr_print_node(printer,
                       take_attribute(context, &writer->attributes, SPR_DECORATION_KEY(BuiltIn)));
        spr_put_char(&printer->out, ')');
    }
}

static void print_successor(spr_printer *printer, spr_refs operands, uint32_t index)
{
    spr_refs arguments = spr_successor_arguments(operands, index);
    spr_print_block_name(printer, operands.items[index]);
    if (arguments.count > 0) {
        spr_put_char(&printer->out, '(');
        spr_print_values(printer, arguments);
        spr_put(&printer->out, " : ");
        spr_print_value_types(printer, arguments);
        spr_put_char(&printer->out, ')');
    }
}

static void print_cases(spr_printer *printer, spr_refs cases)
{
    uint32_t count = 0;
    printer->indent += 2;
    for (uint32_t index = 0; index < cases.count; index++) {
        if (!spr_is_block(cases.items[index])) {
            continue;
        }
        spr_put(&printer->out, count++ > 0 ? "," : "");
        spr_print_new_line(printer);
        if (index == 0) {
            spr_put(&printer->out, "default");
        } else if (printer->options.is_for_people) {
            spr_spell_attribute(&printer->speller, cases.items[index - 1], SPR_ELIDE_TYPE);
        } else {
            spr_put_unsigned(&printer->out,
                             spr_number_bits(printer->context, cases.items[index - 1]));
        }
        spr_put(&printer->out, ": ");
        print_successor(printer, cases, index);
    }
    printer->indent -= 2;
    if (count > 1) {
        spr_print_new_line(printer);
    }
}

static void print_enum_slot(spr_printer *printer, const spr_format_step *step, spr_ref operand)
{
    spr_buffer *out = &printer->out;
    uint32_t value = step->is_id ? (uint32_t)spr_number_bits(printer->context, operand)
                                 : spr_literal_value(printer->context, operand);
    bool has_bars = spr_kinds[step->kind].category == SPR_CATEGORY_MASK && (value & (value - 1));
    if (step->directive == SPR_STEP_CONTROL) {
        if (value) {
            spr_put(out, " control(");
            spr_spell_enum(&printer->speller, (spr_kind)step->kind, value);
            spr_put_char(out, ')');
        }
    } else if (step->directive == SPR_STEP_KEYWORD && !has_bars) {
        spr_spell_enum(&printer->speller, (spr_kind)step->kind, value);
    } else {
        spr_put_char(out, step->directive == SPR_STEP_ANGLED ? '<' : '"');
        spr_spell_enum(&printer->speller, (spr_kind)step->kind, value);
        spr_put_char(out, step->directive == SPR_STEP_ANGLED ? '>' : '"');
    }
}

/* The loop's blocks have to be named before its header can mention one. */
static void print_continue_block(spr_printer *printer, spr_op loop, spr_ref block)
{
    spr_naming naming = spr_name_region(printer, loop);
    spr_put(&printer->out, " continue(");
    spr_print_block_name(printer, block);
    spr_put_char(&printer->out, ')');
    spr_unname_region(printer, naming);
}

static void print_slot_item(format_writer *writer, const spr_format_step *step, uint32_t index)
{
    spr_printer *printer = writer->printer;
    sprig_context *context = printer->context;
    spr_ref operand = writer->operands.items[index];
    switch (step->directive) {
    case SPR_STEP_VALUES:
        spr_print_value(printer, operand);
        break;
    case SPR_STEP_RESULT_CLASS:
        break;
    case SPR_STEP_INTEGER:
        writer->attributes = spr_dictionary_with(
            context, writer->attributes, spr_key_by_name(context, spr_text_of(step->property)),
            spr_i32(context, spr_literal_value(context, operand)));
        break;
    case SPR_STEP_ALIGNMENT:
    case SPR_STEP_NUMBERS:
    case SPR_STEP_INTEGERS:
        spr_put_signed(&printer->out, (int32_t)spr_literal_value(context, operand));
        if (step->directive == SPR_STEP_INTEGERS) {
            spr_put(&printer->out, " : i32");
        }
        break;
    case SPR_STEP_ENTRY_NAME:
        if (operand !=
            spr_attribute(context, writer->operands.items[index - 1], SPR_KEY_SYMBOL_NAME)) {
            spr_put(&printer->out, " as ");
            spr_print_node(printer, operand);
        }
        break;
    case SPR_STEP_CONTINUE:
        if (operand) {
            print_continue_block(printer, writer->op, operand);
        }
        break;
    default:
        if (step->kind) {
            print_enum_slot(printer, step, operand);
            break;
        }
        spr_print_node(printer, operand);
        /* The text of a foreign attribute has its type. */
        if (step->directive == SPR_STEP_CONSTANT &&
            spr_kind_of(context, operand) != SPR_NODE_FOREIGN_ATTRIBUTE &&
            spr_type_of(context, operand) != spr_op_type(context, writer->op)) {
            spr_put(&printer->out, " : ");
            spr_print_node(printer, spr_op_type(context, writer->op));
        }
    }
}

static void print_slot(format_writer *writer, const spr_format_step *step)
{
    spr_refs contents = spr_slot_operands(writer->operands, writer->slots, step->slot);
    if (step->directive == SPR_STEP_SUCCESSOR) {
        print_successor(writer->printer, contents, 0);
    } else if (step->directive == SPR_STEP_CASES) {
        print_cases(writer->printer, contents);
    } else {
        for (uint32_t index = 0; index < contents.count; index++) {
            spr_put_separator(&writer->printer->out, index);
            print_slot_item(writer, step, writer->slots->begin[step->slot] + index);
        }
    }
}

static void print_slot_types(format_writer *writer, const spr_format_step *step)
{
    uint32_t printed = 0;
    for (unsigned index = 0; index < step->target_count; index++) {
        spr_refs values =
            spr_slot_operands(writer->operands, writer->slots, step->targets[index].slot);
        if (values.count > 0) {
            spr_put_separator(&writer->printer->out, printed++);
            spr_print_value_types(writer->printer, values);
        }
    }
}

static void print_function_results(format_writer *writer)
{
    spr_printer *printer = writer->printer;
    sprig_context *context = printer->context;
    spr_refs results = spr_function_type_results(context, spr_op_type(context, writer->op));
    spr_node dictionaries = take_attribute(context, &writer->attributes, SPR_KEY_RESULT_ATTRIBUTES);
    if (results.count == 0) {
        return;
    }
    bool is_wrapped = results.count > 1 || dictionaries ||
                      spr_kind_of(context, results.items[0]) == SPR_OP_TypeFunction;
    spr_put(&printer->out, is_wrapped ? " -> (" : " -> ");
    for (uint32_t index = 0; index < results.count; index++) {
        spr_put_separator(&printer->out, index);
        spr_print_node(printer, results.items[index]);
        spr_node dictionary = spr_node_operand(context, dictionaries, index);
        if (spr_node_operands(context, dictionary).count > 0) {
            spr_put_char(&printer->out, ' ');
            spr_print_node(printer, dictionary);
        }
    }
    spr_put(&printer->out, is_wrapped ? ")" : "");
}

static void print_signature(format_writer *writer)
{
    spr_printer *printer = writer->printer;
    const sprig_context *context = printer->context;
    bool has_body = !spr_function_is_declaration(context, writer->op);
    writer->naming = spr_name_region(printer, writer->op);
    spr_put_char(&printer->out, '(');
    spr_op op = spr_first_child(context, spr_first_child(context, writer->op));
    for (uint32_t index = 0; spr_opcode(context, op) == SPR_OP_ARGUMENT;
         op = spr_next(context, op)) {
        spr_put_separator(&printer->out, index++);
        spr_print_argument(printer, op, has_body, true);
    }
    spr_put_char(&printer->out, ')');
    print_function_results(writer);
}

static void print_construct_results(spr_printer *printer, spr_op op)
{
    const sprig_context *context = printer->context;
    const char *separator = " -> ";
    for (op = spr_next(context, op); spr_opcode(context, op) == SPR_OP_RESULT;
         op = spr_next(context, op)) {
        spr_put(&printer->out, separator);
        spr_print_node(printer, spr_op_type(context, op));
        separator = ", ";
    }
}

/* MLIR repeats a copy's first access where it has no second. */
static void print_source_access(format_writer *writer, const spr_format *format)
{
    spr_printer *printer = writer->printer;
    if (!writer->slots->count[SPR_COPY_SOURCE_ACCESS] && printer->options.is_for_people) {
        return;
    }
    spr_put(&printer->out, printer->options.is_for_people ? "," : ", ");
    if (writer->slots->count[SPR_COPY_ACCESS] && !writer->slots->count[SPR_COPY_SOURCE_ACCESS]) {
        spr_put(&printer->out, " [");
        print_slot(writer, format->slots[SPR_COPY_ACCESS]);
        spr_put(&printer->out, writer->slots->count[SPR_COPY_ALIGNMENT] ? ", " : "");
        print_slot(writer, format->slots[SPR_COPY_ALIGNMENT]);
        spr_put_char(&printer->out, ']');
    }
}

static void print_wrapped(spr_printer *printer, spr_op op)
{
    sprig_context *context = printer->context;
    spr_op inner = spr_first_child(context, spr_first_child(context, op));
    spr_spelling spelling = spr_spelling_of(context, inner, printer->speller.is_older);
    const spr_format *format =
        spr_format_of(printer->formats, spr_opcode(context, inner), spelling);
    spr_slots slots;
    bool is_split = format && spr_split_operands(context, inner, format, &slots);
    spr_print_generic(printer, inner, is_split ? format : NULL, &slots);
}

static void print_header_part(format_writer *writer, const spr_format_step *step,
                              const spr_format *format)
{
    spr_printer *printer = writer->printer;
    sprig_context *context = printer->context;
    switch (step->directive) {
    case SPR_STEP_SOURCE_ACCESS:
        print_source_access(writer, format);
        break;
    case SPR_STEP_RESULTS:
        print_construct_results(printer, writer->op);
        break;
    case SPR_STEP_RETURNED:
        spr_print_returned(printer, writer->op);
        break;
    case SPR_STEP_KEYWORD_ATTRIBUTES:
        print_attributes(writer, " attributes ");
        break;
    case SPR_STEP_RESOURCE:
        print_resource(writer);
        break;
    case SPR_STEP_SPEC_ID:
        if (has_spec_id(context, writer->attributes)) {
            spr_ref id = take_attribute(context, &writer->attributes, SPR_DECORATION_KEY(SpecId));
            spr_put(&printer->out, " spec_id(");
            spr_put_unsigned(&printer->out, (uint32_t)spr_number_bits(context, id));
            spr_put_char(&printer->out, ')');
        }
        break;
    case SPR_STEP_VISIBILITY:
        if (spr_dictionary_get(context, writer->attributes, SPR_KEY_VISIBILITY)) {
            spr_put_char(&printer->out, ' ');
            spr_spell_name(&printer->speller,
                           spr_string_text(context, take_attribute(context, &writer->attributes,
                                                                   SPR_KEY_VISIBILITY)));
        }
        break;
    case SPR_STEP_NAME:
    case SPR_STEP_OPTIONAL_NAME:
        if (spr_attribute(context, writer->op, SPR_KEY_SYMBOL_NAME)) {
            spr_put_char(&printer->out, ' ');
            spr_print_node(printer, spr_symbol_ref(writer->op));
        }
        break;
    case SPR_STEP_SIGNATURE:
        print_signature(writer);
        break;
    case SPR_STEP_BODY:
        if (spr_function_is_declaration(context, writer->op)) {
            spr_unname_region(printer, writer->naming);
        } else {
            spr_put_char(&printer->out, ' ');
            spr_begin_printed_region(printer, (spr_printed_region){writer->op, writer->naming});
        }
        break;
    case SPR_STEP_REGION:
        print_attributes(writer, " attributes ");
        spr_put_char(&printer->out, ' ');
        spr_begin_printed_region(
            printer, (spr_printed_region){writer->op, spr_name_region(printer, writer->op)});
        break;
    case SPR_STEP_WRAPPED:
        print_attributes(writer, "attributes ");
        print_wrapped(printer, writer->op);
        break;
    default:
        break;
    }
}

void spr_print_formatted(spr_printer *printer, spr_op op, const spr_format *format,
                         const spr_slots *slots)
{
    const sprig_context *context = printer->context;
    format_writer writer = {
        .printer = printer, .op = op, .operands = spr_operands(context, op), .slots = slots};
    writer.attributes = spr_attributes(context, op) ? spr_shown_attributes(printer, op) : 0;
    spr_print_op_name(printer, op);
    for (const spr_format_step *step = format->steps;; step++) {
        if (SPR_UNLIKELY(writer.attributes) && step->follows_attributes) {
            print_attributes(&writer, " ");
        }
        memcpy(spr_buffer_reserve(&printer->out, sizeof step->lead), step->lead, sizeof step->lead);
        printer->out.length += step->lead_length;
        switch (step->directive) {
        case SPR_STEP_VALUE:
            spr_print_value(printer, writer.operands.items[slots->begin[step->slot]]);
            break;
        case SPR_STEP_TYPE:
            spr_print_node(printer, spr_written_type(context, op, step, slots));
            break;
        case SPR_STEP_TYPES:
            print_slot_types(&writer, step);
            break;
        case SPR_STEP_CLASS:
            spr_put_char(&printer->out, '"');
            spr_spell_enum(&printer->speller, SPR_KIND_StorageClass,
                           spr_type_storage_class(
                               context, spr_op_type(context, writer.operands.items[step->slot])));
            spr_put_char(&printer->out, '"');
            break;
        case SPR_STEP_IF:
            step += slots->count[step->slot] ? 0 : step->skip;
            break;
        case SPR_STEP_DONE:
            print_attributes(&writer, " ");
            return;
        default:
            if (step->directive <= SPR_STEP_CONTINUE) {
                print_slot(&writer, step);
            } else {
                print_header_part(&writer, step, format);
            }
        }
    }
}
