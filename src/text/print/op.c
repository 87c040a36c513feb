/* Choosing an op's syntax; the default syntax; regions and blocks. */
#include "text/print/printer.h"

void spr_print_values(spr_printer *printer, spr_refs values)
{
    for (uint32_t index = 0; index < values.count; index++) {
        spr_put_separator(&printer->out, index);
        spr_print_value(printer, values.items[index]);
    }
}

void spr_print_value_types(spr_printer *printer, spr_refs operands)
{
    for (uint32_t index = 0, printed = 0; index < operands.count; index++) {
        if (spr_is_value(operands.items[index])) {
            spr_put_separator(&printer->out, printed++);
            spr_print_node(printer, spr_op_type(printer->context, operands.items[index]));
        }
    }
}

static void push_result_types(spr_printer *printer, spr_op op)
{
    const sprig_context *context = printer->context;
    if (spr_op_type(context, op) && !spr_op_has(context, op, SPR_IS_SYMBOL)) {
        spr_words_push(printer->pool, &printer->stack, spr_op_type(context, op));
    }
    for (op = spr_next(context, op); spr_opcode(context, op) == SPR_OP_RESULT;
         op = spr_next(context, op)) {
        spr_words_push(printer->pool, &printer->stack, spr_op_type(context, op));
    }
}

void spr_print_returned(spr_printer *printer, spr_op op)
{
    uint32_t base = printer->stack.count;
    push_result_types(printer, op);
    spr_refs types = spr_refs_after(SPR_REFS_OF(&printer->stack), base);
    if (types.count == 1 && spr_kind_of(printer->context, types.items[0]) != SPR_OP_TypeFunction) {
        spr_print_node(printer, types.items[0]);
    } else {
        spr_spell_results(&printer->speller, types);
    }
    printer->stack.count = base;
}

void spr_print_functional_type(spr_printer *printer, spr_op op)
{
    spr_put(&printer->out, " : (");
    spr_print_value_types(printer, spr_operands(printer->context, op));
    spr_put(&printer->out, ") -> ");
    spr_print_returned(printer, op);
}

spr_node spr_shown_attributes(spr_printer *printer, spr_op op)
{
    static const spr_ref hidden[] = {SPR_KEY_SYMBOL_NAME, SPR_KEY_PROPERTIES, SPR_KEY_LEADING_TEXT,
                                     SPR_KEY_TRAILING_TEXT};
    spr_node attributes = spr_attributes(printer->context, op);
    bool keeps_name = spr_opcode(printer->context, op) == SPR_OP_FOREIGN;
    spr_refs keys = spr_refs_after((spr_refs){hidden, SPR_COUNT(hidden)}, keeps_name);
    return attributes ? spr_dictionary_without(printer->context, attributes, keys) : 0;
}

void spr_print_argument(spr_printer *printer, spr_op argument, bool has_name, bool has_attributes)
{
    const sprig_context *context = printer->context;
    if (has_name) {
        spr_print_value(printer, argument);
        spr_put(&printer->out, ": ");
    }
    spr_print_node(printer, spr_op_type(context, argument));
    if (has_attributes && spr_attributes(context, argument)) {
        spr_put_char(&printer->out, ' ');
        spr_print_node(printer, spr_attributes(context, argument));
    }
    if (has_name || spr_debug_location(context, argument)) {
        spr_print_location_if_wanted(printer, argument);
    }
}

/* MLIR's syntax has no place for it. */
static bool has_shown_name(const spr_printer *printer, spr_op block)
{
    return printer->options.is_for_people && spr_debug_location(printer->context, block);
}

static void print_block_label(spr_printer *printer, spr_op block, bool is_entry, bool has_arguments)
{
    const sprig_context *context = printer->context;
    bool are_parameters =
        is_entry && spr_op_has(context, spr_parent(context, block), SPR_IS_FUNCTION);
    spr_print_new_line(printer);
    spr_print_block_name(printer, block);
    const char *separator = "(";
    for (spr_op op = spr_first_child(context, block);
         has_arguments && spr_opcode(context, op) == SPR_OP_ARGUMENT; op = spr_next(context, op)) {
        spr_put(&printer->out, separator);
        spr_print_argument(printer, op, true, !are_parameters);
        separator = ", ";
    }
    spr_put(&printer->out, separator[0] == '(' ? "" : ")");
    if (spr_attributes(context, block)) {
        spr_put_char(&printer->out, ' ');
        spr_print_node(printer, spr_attributes(context, block));
    }
    if (has_shown_name(printer, block)) {
        spr_put(&printer->out, " loc(");
        spr_spell_location(&printer->speller, spr_debug_location(context, block));
        spr_put_char(&printer->out, ')');
    }
    spr_put_char(&printer->out, ':');
    if (!is_entry) {
        spr_print_predecessors(printer, block);
    }
}

static void print_default_operand(spr_printer *printer, spr_kind kind, spr_ref operand)
{
    if (spr_is_value(operand)) {
        spr_print_value(printer, operand);
    } else if (spr_is_block(operand)) {
        spr_print_block_name(printer, operand);
    } else {
        spr_set_colour(printer, spr_is_symbol(operand) ? SPR_COLOUR_SYMBOL : SPR_COLOUR_NODE);
        spr_spell_operand(&printer->speller, kind, operand);
        spr_set_colour(printer, SPR_COLOUR_PLAIN);
    }
}

static void print_symbol_assignment(spr_printer *printer, spr_op op)
{
    if (spr_attribute(printer->context, op, SPR_KEY_SYMBOL_NAME)) {
        spr_print_node(printer, spr_symbol_ref(op));
        spr_put(&printer->out, " = ");
    }
}

static void print_default_syntax(spr_printer *printer, spr_op op)
{
    const sprig_context *context = printer->context;
    spr_buffer *out = &printer->out;
    print_symbol_assignment(printer, op);
    spr_print_op_name(printer, op);
    spr_put_char(out, '(');
    spr_refs operands = spr_operands(context, op);
    bool has_values = false;
    spr_cursor cursor;
    spr_cursor_start(&cursor, spr_instructions[spr_opcode(context, op)].operands);
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_put_separator(out, index);
        print_default_operand(printer, spr_cursor_kind(&cursor), operands.items[index]);
        has_values |= spr_is_value(operands.items[index]);
        if (spr_cursor_kind(&cursor)) {
            spr_cursor_advance(&cursor, spr_literal_value(context, operands.items[index]));
        }
    }
    spr_put_char(out, ')');
    spr_node attributes = spr_shown_attributes(printer, op);
    if (attributes) {
        spr_put_char(out, ' ');
        spr_print_node(printer, attributes);
    }
    if (has_values) {
        spr_print_functional_type(printer, op);
    } else if (spr_op_type(context, op)) {
        spr_put(out, " : ");
        spr_spell_results(&printer->speller, SPR_REFS(spr_op_type(context, op)));
    }
}

static void print_foreign_text(spr_printer *printer, spr_op op)
{
    const sprig_context *context = printer->context;
    uint32_t indent = printer->indent;
    SPR_FOR_CHILDREN (context, piece, op) {
        spr_text text = spr_string_text(context, spr_operand(context, piece, 0));
        spr_put_text(&printer->out, text);
        const char *last_line = strrchr(text.bytes, '\n');
        printer->indent = last_line ? (uint32_t)strspn(last_line + 1, " ") : indent;
        SPR_FOR_CHILDREN (context, module, piece) {
            spr_print_op(printer, module);
        }
    }
    printer->indent = indent;
}

/* All between the names of an op's results and its location. Returns whether the text would be the
 * same for other operands of the same types, but for their names, which stand in their order. */
static bool print_op_body(spr_printer *printer, spr_op op)
{
    sprig_context *context = printer->context;
    unsigned opcode = spr_opcode(context, op);
    if (SPR_UNLIKELY(opcode == SPR_OP_FOREIGN_TEXT)) {
        print_foreign_text(printer, op);
        return false;
    }
    spr_slots slots;
    const spr_format *format = spr_format_of(
        printer->formats, opcode, spr_spelling_of(context, op, printer->speller.is_older));
    if (SPR_LIKELY(format && spr_fits_format(context, op, format, &slots))) {
        /* MLIR can read attributes in generic form that its own syntax has no place for. */
        bool needs_generic =
            printer->options.is_generic ||
            (spr_attributes(context, op) && !format->has_attributes &&
             !printer->options.is_for_people && spr_unplaced_attributes(printer, op));
        if (SPR_UNLIKELY(needs_generic)) {
            spr_print_generic(printer, op, format, &slots);
        } else {
            if (SPR_UNLIKELY(opcode == SPR_OP_SPEC_OPERATION)) {
                print_symbol_assignment(printer, op);
            }
            spr_print_formatted(printer, op, format, &slots);
        }
    } else if (spr_opcode_is_instruction(opcode) && !spr_first_child(context, op)) {
        print_default_syntax(printer, op);
    } else {
        spr_print_generic(printer, op, NULL, NULL);
    }
    return !format || format->is_template;
}

/* Returns false if the op has opened a region. */
static bool print_op_up_to_region(spr_printer *printer, spr_op op)
{
    uint32_t region_count = printer->regions.count;
    if (spr_has_own_value(printer->context, op)) {
        spr_put_run(&printer->out, &printer->name_texts, printer->names[op].text);
        spr_put(&printer->out, " = ");
    } else if (spr_has_result_ops(spr_opcode(printer->context, op))) {
        spr_print_result_names(printer, op);
    }
    size_t start = printer->out.length;
    printer->noted_count = 0;
    if (print_op_body(printer, op)) {
        spr_cache_op(printer, op, start);
    }
    if (printer->regions.count > region_count) {
        return false;
    }
    spr_print_location_if_wanted(printer, op);
    return true;
}

void spr_begin_printed_region(spr_printer *printer, spr_printed_region region)
{
    spr_put_char(&printer->out, '{');
    printer->indent += 2;
    SPR_PUSH(printer->pool, &printer->regions, region);
}

static void begin_printed_block(spr_printer *printer, spr_printed_region *region, spr_op block)
{
    const sprig_context *context = printer->context;
    bool is_entry = !region->block;
    spr_op first = spr_first_child(context, block);
    region->block = block;
    region->next_op = first;
    if (!is_entry || spr_attributes(context, block) || has_shown_name(printer, block) ||
        (region->is_generic && (!first || spr_opcode(context, first) == SPR_OP_ARGUMENT))) {
        printer->indent -= 2;
        print_block_label(printer, block, is_entry, !is_entry || region->is_generic);
        printer->indent += 2;
    }
}

/* Up to the end of the block at hand, or to a region. */
static void print_block_ops(spr_printer *printer)
{
    const sprig_context *context = printer->context;
    uint32_t depth = printer->regions.count - 1;
    spr_op op = printer->regions.items[depth].next_op;
    bool is_spaced = printer->options.is_for_people &&
                     spr_opcode(context, spr_owner(context, op)) == SPR_OP_MODULE;
    for (bool goes_on = true; op && goes_on; op = spr_stride(context, op)) {
        op = is_spaced ? op : spr_print_cached_ops(printer, op);
        unsigned opcode = spr_opcode(context, op);
        if (!op || opcode == SPR_OP_ARGUMENT || opcode == SPR_OP_RESULT) {
            continue;
        }
        if (is_spaced && spr_previous(context, op) &&
            (spr_first_child(context, op) || spr_first_child(context, spr_previous(context, op)))) {
            spr_put_char(&printer->out, '\n');
        }
        spr_print_new_line(printer);
        goes_on = print_op_up_to_region(printer, op) && !printer->has_failed;
    }
    printer->regions.items[depth].next_op = op;
}

static void end_printed_region(spr_printer *printer)
{
    const sprig_context *context = printer->context;
    uint32_t depth = --printer->regions.count;
    spr_printed_region region = printer->regions.items[depth];
    printer->indent -= 2;
    spr_print_new_line(printer);
    spr_put_char(&printer->out, '}');
    spr_unname_region(printer, region.naming);
    if (region.is_generic) {
        spr_print_after_generic_region(printer, region.holder, region.attributes);
    }
    if (printer->regions.count == depth) {
        bool is_foreign = spr_opcode(context, region.holder) == SPR_OP_REGION;
        spr_print_location_if_wanted(printer, is_foreign ? spr_parent(context, region.holder)
                                                         : region.holder);
    }
}

void spr_print_op(spr_printer *printer, spr_op op)
{
    const sprig_context *context = printer->context;
    uint32_t depth = printer->regions.count;
    print_op_up_to_region(printer, op);
    while (printer->regions.count > depth) {
        spr_printed_region *region = &SPR_LAST(&printer->regions);
        spr_op block = region->block ? spr_next(context, region->block)
                                     : spr_first_child(context, region->holder);
        if (region->next_op && !printer->has_failed) {
            print_block_ops(printer);
        } else if (block) {
            begin_printed_block(printer, region, block);
        } else {
            end_printed_region(printer);
        }
    }
}
