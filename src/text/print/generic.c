/* MLIR's generic form. The op's format says which operands become which properties. */
#include "text/print/printer.h"

static void push_word(spr_printer *printer, spr_ref ref)
{
    spr_words_push(printer->pool, &printer->stack, ref);
}

static spr_refs pushed_since(const spr_printer *printer, uint32_t base)
{
    return spr_refs_after(SPR_REFS_OF(&printer->stack), base);
}

static void push_property(spr_printer *printer, const char *name, spr_ref value)
{
    push_word(printer, spr_key_by_name(printer->context, spr_text_of(name)));
    push_word(printer, value);
}

/* Replaces what was pushed since `base` with one property that holds it. */
static void gather_property(spr_printer *printer, const char *name, unsigned kind, spr_type type,
                            uint32_t base)
{
    spr_node node = spr_node_make(printer->context, kind, type, pushed_since(printer, base));
    printer->stack.count = base;
    push_property(printer, name, node);
}

static spr_ref operand_to_property(sprig_context *context, const spr_format_step *step,
                                   spr_ref operand)
{
    if (step->kind) {
        return spr_enum(context, (spr_kind)step->kind,
                        step->is_id ? (uint32_t)spr_number_bits(context, operand)
                                    : spr_literal_value(context, operand));
    }
    return spr_is_literal(context, operand) ? spr_i32(context, spr_literal_value(context, operand))
                                            : operand;
}

static void push_switch_properties(spr_printer *printer, spr_refs operands)
{
    sprig_context *context = printer->context;
    uint32_t base = printer->stack.count;
    uint32_t case_values = 0;
    for (uint32_t index = 2; index < operands.count; index++) {
        if (spr_is_block(operands.items[index])) {
            uint32_t count = spr_successor_arguments(operands, index).count;
            push_word(printer, spr_i32(context, count));
            case_values += count;
        }
    }
    gather_property(printer, "case_operand_segments", SPR_NODE_DENSE_ARRAY, SPR_TYPE_I32, base);
    base = printer->stack.count;
    push_word(printer, spr_i32(context, 1));
    push_word(printer, spr_i32(context, spr_successor_arguments(operands, 1).count));
    push_word(printer, spr_i32(context, case_values));
    gather_property(printer, "operandSegmentSizes", SPR_NODE_DENSE_ARRAY, SPR_TYPE_I32, base);
    base = printer->stack.count;
    for (uint32_t index = 2; index < operands.count; index++) {
        if (spr_is_node(operands.items[index])) {
            push_word(printer, operands.items[index]);
        }
    }
    if (printer->stack.count > base) {
        spr_type type = spr_vector_type(context, spr_op_type(context, operands.items[0]),
                                        printer->stack.count - base);
        gather_property(printer, "literals", SPR_NODE_DENSE, type, base);
    }
}

static void push_continue_property(spr_printer *printer, spr_op block)
{
    uint32_t number = 0;
    while ((block = spr_previous(printer->context, block)) != 0) {
        number++;
    }
    push_property(printer, SPR_CONTINUE_PROPERTY, spr_i32(printer->context, number));
}

static void push_slot_property(spr_printer *printer, spr_op op, const spr_format_step *step,
                               const spr_slots *slots)
{
    sprig_context *context = printer->context;
    spr_refs operands = spr_operands(context, op);
    spr_refs contents = spr_slot_operands(operands, slots, step->slot);
    spr_ref first = spr_refs_at(contents, 0);
    bool is_list = step->directive == SPR_STEP_INTEGERS || step->directive == SPR_STEP_NUMBERS ||
                   step->directive == SPR_STEP_SYMBOLS;
    bool is_implied = step->directive == SPR_STEP_ENTRY_NAME &&
                      first == spr_attribute(context, contents.items[-1], SPR_KEY_SYMBOL_NAME);
    /* MLIR always has the lists of an entry point and an execution mode. */
    bool shows_empty = is_list && (!step->is_optional || spr_op_has(context, op, SPR_IN_MODULE));
    if (step->directive == SPR_STEP_CASES) {
        push_switch_properties(printer, operands);
    } else if (step->directive == SPR_STEP_CONTINUE && first) {
        push_continue_property(printer, spr_index(first));
    } else if (!step->property[0] || is_implied || (!first && !shows_empty)) {
        return;
    } else if (is_list) {
        uint32_t base = printer->stack.count;
        for (uint32_t index = 0; index < contents.count; index++) {
            push_word(printer, operand_to_property(context, step, contents.items[index]));
        }
        gather_property(printer, step->property, SPR_NODE_ARRAY, 0, base);
    } else {
        push_property(printer, step->property, operand_to_property(context, step, first));
    }
}

static void push_parameter_attributes(spr_printer *printer, spr_op function)
{
    sprig_context *context = printer->context;
    spr_node nothing = spr_node_make(context, SPR_NODE_DICTIONARY, 0, SPR_NO_REFS);
    uint32_t base = printer->stack.count;
    bool has_any = false;
    for (spr_op op = spr_first_child(context, spr_first_child(context, function));
         spr_opcode(context, op) == SPR_OP_ARGUMENT; op = spr_next(context, op)) {
        push_word(printer, spr_attributes(context, op) ? spr_attributes(context, op) : nothing);
        has_any |= spr_attributes(context, op) != 0;
    }
    if (has_any) {
        gather_property(printer, "arg_attrs", SPR_NODE_ARRAY, 0, base);
    } else {
        printer->stack.count = base;
    }
}

static void push_operand_properties(spr_printer *printer, spr_op op, const spr_format *format,
                                    const spr_slots *slots)
{
    sprig_context *context = printer->context;
    unsigned opcode = spr_opcode(context, op);
    for (unsigned slot = 0; slot < format->slot_count; slot++) {
        push_slot_property(printer, op, format->slots[slot], slots);
    }
    if (opcode == SPR_OP_BranchConditional) {
        uint32_t base = printer->stack.count;
        for (unsigned slot = 0; slot < 3; slot++) {
            push_word(printer, spr_i32(context, slots->count[slot] - (slot > 0)));
        }
        gather_property(printer, "operandSegmentSizes", SPR_NODE_DENSE_ARRAY, SPR_TYPE_I32, base);
    } else if (spr_op_traits[opcode] & SPR_IS_FUNCTION) {
        push_property(printer, "function_type", spr_op_type(context, op));
        push_parameter_attributes(printer, op);
    } else if (format->has_name && format->has_result_type && opcode != SPR_OP_SpecConstant) {
        push_property(printer, "type", spr_op_type(context, op));
    }
}

/* Prints the properties, and returns the attributes that are not among them. */
static spr_node print_properties(spr_printer *printer, spr_op op, const spr_format *format,
                                 const spr_slots *slots)
{
    sprig_context *context = printer->context;
    uint32_t base = printer->stack.count;
    if (format) {
        push_operand_properties(printer, op, format, slots);
    }
    spr_node rest = spr_shown_attributes(printer, op);
    spr_refs entries = spr_node_operands(context, spr_attributes(context, op));
    for (uint32_t index = 0; index < entries.count; index += 2) {
        if (spr_is_property(spr_opcode(context, op), entries.items[index])) {
            spr_words_append(printer->pool, &printer->stack, entries.items + index, 2);
            rest = spr_dictionary_with(context, rest, entries.items[index], 0);
        }
    }
    spr_refs foreign = spr_node_operands(context, spr_attribute(context, op, SPR_KEY_PROPERTIES));
    spr_words_append(printer->pool, &printer->stack, foreign.items, foreign.count);
    if (printer->stack.count > base) {
        spr_put(&printer->out, " <");
        spr_spell_dictionary(&printer->speller, pushed_since(printer, base));
        spr_put_char(&printer->out, '>');
    }
    printer->stack.count = base;
    return rest;
}

static void print_generic_operands(spr_printer *printer, spr_op op)
{
    spr_refs operands = spr_operands(printer->context, op);
    uint32_t printed = 0;
    spr_put_char(&printer->out, '(');
    for (uint32_t index = 0; index < operands.count; index++) {
        if (spr_is_value(operands.items[index])) {
            spr_put_separator(&printer->out, printed++);
            spr_print_value(printer, operands.items[index]);
        }
    }
    spr_put_char(&printer->out, ')');
    printed = 0;
    for (uint32_t index = 0; index < operands.count; index++) {
        if (spr_is_block(operands.items[index]) &&
            spr_parent(printer->context, operands.items[index]) != op) {
            spr_put(&printer->out, printed++ > 0 ? ", " : "[");
            spr_print_block_name(printer, operands.items[index]);
        }
    }
    spr_put(&printer->out, printed > 0 ? "]" : "");
}

static void begin_printing_generic_region(spr_printer *printer, spr_op holder, spr_node attributes)
{
    spr_begin_printed_region(
        printer, (spr_printed_region){holder, spr_name_region(printer, holder), true, attributes});
}

static void print_generic_ending(spr_printer *printer, spr_op op, spr_node attributes)
{
    if (attributes) {
        spr_put_char(&printer->out, ' ');
        spr_print_node(printer, attributes);
    }
    spr_print_functional_type(printer, op);
}

void spr_print_after_generic_region(spr_printer *printer, spr_op holder, spr_node attributes)
{
    const sprig_context *context = printer->context;
    bool is_foreign = spr_opcode(context, holder) == SPR_OP_REGION;
    if (is_foreign && spr_next(context, holder)) {
        spr_put(&printer->out, ", ");
        begin_printing_generic_region(printer, spr_next(context, holder), attributes);
    } else {
        spr_put_char(&printer->out, ')');
        print_generic_ending(printer, is_foreign ? spr_parent(context, holder) : holder,
                             attributes);
    }
}

void spr_print_generic(spr_printer *printer, spr_op op, const spr_format *format,
                       const spr_slots *slots)
{
    const sprig_context *context = printer->context;
    spr_buffer *out = &printer->out;
    spr_set_colour(printer, SPR_COLOUR_OP);
    if (spr_opcode(context, op) == SPR_OP_FOREIGN) {
        spr_spell_string(&printer->speller, spr_string_text(context, spr_operand(context, op, 0)));
    } else {
        spr_put_char(out, '"');
        spr_put_opcode_name(out, spr_opcode(context, op),
                            printer->speller.is_older ? SPR_SPELLING_OLDER : SPR_SPELLING_TODAY);
        spr_put_char(out, '"');
    }
    spr_set_colour(printer, SPR_COLOUR_PLAIN);
    print_generic_operands(printer, op);
    spr_node attributes = print_properties(printer, op, format, slots);
    spr_op holder = spr_opcode(context, op) == SPR_OP_FOREIGN ? spr_first_child(context, op) : op;
    if (spr_op_has(context, op, SPR_IS_FUNCTION) && spr_function_is_declaration(context, op)) {
        spr_put(out, " ({");
        spr_print_new_line(printer);
        spr_put(out, "})");
    } else if (holder && spr_op_has(context, holder, SPR_HAS_CHILDREN)) {
        spr_put(out, " (");
        begin_printing_generic_region(printer, holder, attributes);
        return;
    }
    print_generic_ending(printer, op, attributes);
}
