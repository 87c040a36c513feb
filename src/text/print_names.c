/* What values and blocks are called.
 *
 * MLIR names a region after the one around it, and sibling regions reuse each other's names. A
 * function that reaches across its regions, and every function that is printed for people, is
 * instead named as a whole, from top to bottom. */
#include "text/printer.h"

static bool ends_in_digits(spr_text text)
{
    return text.length > 0 && strspn(text.bytes, "0123456789") == text.length;
}

/* Turns the text in `word` into one that can follow '%', and that no other name can look like. */
static spr_node make_stem(spr_printer *printer, spr_buffer *word)
{
    spr_text text = spr_buffer_text(word);
    bool is_for_people = printer->options.is_for_people;
    spr_buffer stem = {.pool = printer->pool};
    bool is_reserved = spr_text_starts_with(text, "arg") && ends_in_digits(spr_text_after(text, 3));
    spr_put_char(&stem, '_');
    for (size_t index = 0; index < text.length; index++) {
        char character = text.bytes[index];
        bool is_suffix = character == '.' && ends_in_digits(spr_text_after(text, index + 1));
        if (spr_is_letter(character) || spr_is_digit(character) ||
            (character && strchr("$._-", character) && !is_suffix)) {
            spr_put_char(&stem, character);
        } else if (character == ' ' || is_for_people) {
            spr_put_char(&stem, '_');
        } else {
            spr_put_hexadecimal(&stem, (unsigned char)character, 1);
        }
    }
    text = spr_buffer_text(&stem);
    bool needs_underscore = text.length == 1 || spr_is_digit(text.bytes[1]) || is_reserved;
    spr_node node = spr_string(printer->context, spr_text_after(text, !needs_underscore));
    spr_pool_free(printer->pool, stem.bytes);
    spr_pool_free(printer->pool, word->bytes);
    return node;
}

/* `c0.5_f32`, `c1_0_v2i32`: with these a reader need not look a constant up. */
static void spell_telling_stem(spr_speller *speller, spr_node constant, spr_type type)
{
    enum {
        LONGEST_TELLING = 28
    };
    const sprig_context *context = speller->context;
    spr_buffer *word = speller->out;
    unsigned kind = spr_kind_of(context, constant);
    bool is_vector = kind == SPR_NODE_DENSE && spr_kind_of(context, type) == SPR_OP_TypeVector;
    spr_refs numbers = is_vector ? spr_node_operands(context, constant)
                                 : (spr_refs){&constant, kind == SPR_NODE_NUMBER};
    spr_put_char(word, 'c');
    for (uint32_t index = 0; index < numbers.count && word->length <= LONGEST_TELLING; index++) {
        spr_spell_attribute(speller, numbers.items[index], SPR_ELIDE_TYPE);
        word->length -= memcmp(word->bytes + word->length - 2, ".0", 2) == 0 ? 2 : 0;
        spr_put_char(word, '_');
    }
    if (numbers.count == 0 || word->length > LONGEST_TELLING) {
        word->length = 0;
        spr_put(word, kind == SPR_NODE_NULL ? "null" : "cst");
        return;
    }
    if (is_vector) {
        spr_put_format(word, "v%u", (unsigned)spr_type_lane_count(context, type));
    }
    spr_spell_type(speller, spr_type_lane(context, type));
}

static void spell_mlir_stem(spr_speller *speller, spr_node constant, spr_type type, bool is_arith)
{
    const sprig_context *context = speller->context;
    bool is_number = spr_kind_of(context, constant) == SPR_NODE_NUMBER;
    bool is_integer = is_number && spr_kind_of(context, type) != SPR_OP_TypeFloat;
    spr_put(speller->out, is_arith && is_integer ? "c" : "cst");
    if (is_integer) {
        spr_spell_attribute(speller, constant, SPR_ELIDE_TYPE);
    }
    if (!is_arith && spr_kind_of(context, type) == SPR_OP_TypeVector) {
        spr_put_format(speller->out, "_vec_%ux", (unsigned)spr_type_lane_count(context, type));
        spr_spell_type(speller, spr_type_lane(context, type));
    } else if (spr_type_is_scalar(context, type) && (is_integer || !is_arith)) {
        spr_put_char(speller->out, '_');
        spr_spell_type(speller, type);
    }
}

SPR_RARE static spr_node constant_stem(spr_printer *printer, spr_op op)
{
    sprig_context *context = printer->context;
    spr_node constant = spr_operand(context, op, 0);
    spr_type type = spr_op_type(context, op);
    spr_buffer word = {.pool = printer->pool};
    spr_speller speller = {context, &word, .is_for_people = printer->options.is_for_people};
    if (type == SPR_TYPE_BOOL && spr_kind_of(context, constant) == SPR_NODE_NUMBER) {
        spr_spell_attribute(&speller, constant, SPR_ELIDE_TYPE);
    } else if (speller.is_for_people) {
        spell_telling_stem(&speller, constant, type);
    } else {
        spell_mlir_stem(&speller, constant, type, spr_opcode(context, op) == SPR_OP_ARITH_CONSTANT);
    }
    return make_stem(printer, &word);
}

static spr_node stem_from_text(spr_printer *printer, spr_text text, const char *suffix)
{
    spr_buffer word = {.pool = printer->pool};
    spr_put_text(&word, text);
    spr_put(&word, suffix);
    return make_stem(printer, &word);
}

static spr_node symbol_stem(spr_printer *printer, spr_ref symbol)
{
    if (!spr_is_symbol(symbol)) {
        return 0;
    }
    spr_printed_name *known = &printer->names[spr_index(symbol)];
    if (!known->stem) {
        known->stem = stem_from_text(printer, spr_symbol_name(printer->context, symbol),
                                     printer->options.is_for_people ? "" : "_addr");
    }
    return known->stem;
}

/* The word that a value is named after, or 0. */
SPR_INLINE spr_node stem_of(spr_printer *printer, spr_op op)
{
    const sprig_context *context = printer->context;
    if (printer->options.is_for_people && spr_debug_location(context, op)) {
        spr_node name = spr_debug_name(context, op);
        if (name) {
            return stem_from_text(printer, spr_string_text(context, name), "");
        }
    }
    unsigned opcode = spr_opcode(context, op);
    if (opcode == SPR_OP_Constant &&
        spr_type_of(context, spr_operand(context, op, 0)) == spr_op_type(context, op)) {
        uint32_t place = spr_index(spr_operand(context, op, 0));
        if (!spr_table_get(&printer->stems, place)) {
            spr_table_set(printer->pool, &printer->stems, place, constant_stem(printer, op));
        }
        return printer->stems.items[place];
    }
    if (opcode == SPR_OP_Constant || opcode == SPR_OP_ARITH_CONSTANT) {
        return constant_stem(printer, op);
    }
    bool is_reference = opcode == SPR_OP_ADDRESS_OF ||
                        (opcode == SPR_OP_REFERENCE_OF && printer->options.is_for_people);
    return is_reference ? symbol_stem(printer, spr_operand(context, op, 0)) : 0;
}

static spr_printed_name name_after(spr_printer *printer, spr_node stem)
{
    uint32_t uses = spr_table_get(&printer->stem_uses, spr_index(stem));
    spr_table_set(printer->pool, &printer->stem_uses, spr_index(stem), uses + 1);
    spr_words_push(printer->pool, &printer->used_stems, stem);
    if (uses > 0 && !printer->options.is_for_people) {
        uses = ++printer->counters.clash;
    }
    return (spr_printed_name){uses, stem};
}

static void name_result(spr_printer *printer, spr_op result)
{
    const sprig_context *context = printer->context;
    spr_op previous = spr_previous(context, result);
    spr_printed_name *name = &printer->names[result];
    if (spr_opcode(context, previous) == SPR_OP_RESULT) {
        *name =
            (spr_printed_name){printer->names[previous].number, printer->names[previous].stem + 1};
    } else {
        bool is_group = spr_opcode(context, spr_next(context, result)) == SPR_OP_RESULT;
        *name = (spr_printed_name){printer->counters.value++, is_group ? SPR_LITERAL(0) : 0};
    }
}

SPR_INLINE bool has_own_value(const sprig_context *context, spr_op op)
{
    const spr_op_record *record = spr_op_at(context, op);
    return record->type && !(spr_op_traits[record->opcode] & SPR_IS_SYMBOL) &&
           !(record->attributes && spr_attribute(context, op, SPR_KEY_SYMBOL_NAME));
}

static void name_blocks(spr_printer *printer, spr_op holder, bool goes_inside);

static void name_inside(spr_printer *printer, spr_op op)
{
    const sprig_context *context = printer->context;
    if (spr_opcode(context, op) != SPR_OP_FOREIGN) {
        name_blocks(printer, op, true);
        return;
    }
    SPR_FOR_CHILDREN (context, region, op) {
        name_blocks(printer, region, true);
    }
}

static void name_blocks(spr_printer *printer, spr_op holder, bool goes_inside)
{
    const sprig_context *context = printer->context;
    bool is_entry = true;
    SPR_FOR_CHILDREN (context, block, holder) {
        /* No branch can name a first block, so it need not have a number of its own. */
        printer->names[block].number = is_entry ? 0 : printer->counters.block++;
        SPR_FOR_CHILDREN (context, op, block) {
            unsigned opcode = spr_opcode(context, op);
            bool has_value = has_own_value(context, op);
            spr_node stem = has_value && !printer->options.is_generic ? stem_of(printer, op) : 0;
            if (opcode == SPR_OP_RESULT) {
                name_result(printer, op);
            } else if (stem) {
                printer->names[op] = name_after(printer, stem);
            } else if (opcode == SPR_OP_ARGUMENT && is_entry) {
                printer->names[op] = (spr_printed_name){printer->counters.argument++, SPR_UNIT};
            } else if (has_value) {
                printer->names[op] = (spr_printed_name){printer->counters.value++, 0};
            }
            if (goes_inside && opcode != SPR_OP_SPEC_OPERATION && spr_first_child(context, op)) {
                name_inside(printer, op);
            }
        }
        is_entry = false;
    }
}

/* Puts `source` ahead of the target's other predecessors. */
static void add_predecessor(spr_printer *printer, spr_op target, spr_op source)
{
    uint32_t place = printer->predecessors.count;
    spr_words_push(printer->pool, &printer->predecessors, source);
    spr_words_push(printer->pool, &printer->predecessors, printer->names[target].stem);
    printer->names[target].stem = place;
}

/* Lists the predecessors of the blocks in `holder`. Returns whether a branch or a use there reaches
 * out of its region, in a way that MLIR's names cannot express. `names[holder].number` marks a
 * region that has been left. */
static bool survey_region(spr_printer *printer, spr_op holder, bool checks_values)
{
    const sprig_context *context = printer->context;
    bool is_relaxed = false;
    SPR_FOR_CHILDREN (context, block, holder) {
        SPR_FOR_CHILDREN (context, op, block) {
            spr_refs operands = spr_operands(context, op);
            bool may_branch = !spr_next(context, op) || spr_opcode(context, op) == SPR_OP_FOREIGN;
            for (uint32_t index = 0; (checks_values || may_branch) && index < operands.count;
                 index++) {
                spr_ref operand = operands.items[index];
                if (spr_is_value(operand)) {
                    is_relaxed |= checks_values && spr_parent(context, operand) != block &&
                                  printer->names[spr_owner(context, operand)].number == UINT32_MAX;
                } else if (spr_is_block(operand) && may_branch) {
                    add_predecessor(printer, spr_index(operand), block);
                    is_relaxed |= spr_parent(context, operand) != holder;
                }
            }
            if (spr_op_has(context, op, SPR_IS_CONSTRUCT)) {
                is_relaxed |= survey_region(printer, op, checks_values);
            }
        }
    }
    if (spr_op_has(context, holder, SPR_IS_CONSTRUCT)) {
        printer->names[holder].number = UINT32_MAX;
    }
    return is_relaxed;
}

spr_naming spr_name_region(spr_printer *printer, spr_op holder)
{
    const sprig_context *context = printer->context;
    spr_naming naming = {printer->counters, printer->used_stems.count, printer->is_named_ahead};
    bool is_whole = false;
    if (!spr_op_has(context, holder, SPR_IS_CONSTRUCT) && !printer->options.is_generic) {
        bool is_function = spr_op_has(context, holder, SPR_IS_FUNCTION);
        is_whole = is_function && printer->options.is_for_people;
        is_whole |= survey_region(printer, holder, !is_whole);
    }
    if (!printer->is_named_ahead) {
        printer->counters.block = 1;
        name_blocks(printer, holder, is_whole);
        printer->is_named_ahead = is_whole;
    }
    return naming;
}

void spr_unname_region(spr_printer *printer, spr_naming naming)
{
    printer->counters = naming.counters;
    printer->is_named_ahead = naming.was_named_ahead;
    while (printer->used_stems.count > naming.used_count) {
        printer->stem_uses
            .items[spr_index(printer->used_stems.items[--printer->used_stems.count])]--;
    }
}

static void push_regions(spr_printer *printer, spr_op op)
{
    const sprig_context *context = printer->context;
    if (spr_opcode(context, op) == SPR_OP_FOREIGN) {
        SPR_FOR_CHILDREN (context, region, op) {
            spr_words_push(printer->pool, &printer->stack, region);
        }
    } else if (spr_first_child(context, op)) {
        spr_words_push(printer->pool, &printer->stack, op);
    }
}

/* The last region to be found is the first to be named, as in MLIR. */
void spr_name_generically(spr_printer *printer, spr_op root)
{
    const sprig_context *context = printer->context;
    push_regions(printer, root);
    bool numbers_on = false;
    while (printer->stack.count > 0) {
        spr_op holder = printer->stack.items[--printer->stack.count];
        if (spr_op_has(context, holder, SPR_IS_FUNCTION) &&
            spr_function_is_declaration(context, holder)) {
            continue;
        }
        if (!spr_op_has(context, holder, SPR_IS_CONSTRUCT)) {
            numbers_on = survey_region(printer, holder, false);
            printer->counters.block = 1;
        }
        printer->counters.block = numbers_on ? printer->counters.block : 1;
        name_blocks(printer, holder, false);
        SPR_FOR_CHILDREN (context, block, holder) {
            SPR_FOR_CHILDREN (context, op, block) {
                push_regions(printer, op);
            }
        }
    }
    printer->is_named_ahead = true;
}

SPR_RARE static void print_worded_name(spr_printer *printer, spr_printed_name name)
{
    spr_buffer *out = &printer->out;
    if (name.stem == SPR_UNIT) {
        spr_put(out, "arg");
        spr_put_unsigned(out, name.number);
    } else if (spr_is_small_literal(name.stem)) {
        spr_put_unsigned(out, name.number);
        spr_put_char(out, '#');
        spr_put_unsigned(out, name.stem - SPR_LITERAL(0));
    } else {
        spr_put_text(out, spr_string_text(printer->context, name.stem));
        if (name.number > 0) {
            spr_put_char(out, printer->options.is_for_people ? '.' : '_');
            spr_put_unsigned(out, name.number - !printer->options.is_for_people);
        }
    }
}

void spr_print_value(spr_printer *printer, spr_op value)
{
    spr_printed_name name = printer->names[value];
    spr_set_colour(printer, SPR_COLOUR_VALUE);
    spr_put_char(&printer->out, '%');
    if (name.stem) {
        print_worded_name(printer, name);
    } else {
        spr_put_unsigned(&printer->out, name.number);
    }
    spr_set_colour(printer, SPR_COLOUR_PLAIN);
}

void spr_print_result_names(spr_printer *printer, spr_op op)
{
    const sprig_context *context = printer->context;
    if (SPR_LIKELY(has_own_value(context, op))) {
        spr_print_value(printer, op);
        spr_put(&printer->out, " = ");
        return;
    }
    spr_op first = spr_next(context, op);
    uint32_t count = 0;
    for (spr_op result = first; spr_opcode(context, result) == SPR_OP_RESULT;
         result = spr_next(context, result)) {
        count++;
    }
    if (count == 1) {
        spr_print_value(printer, first);
        spr_put(&printer->out, " = ");
    } else if (count > 1) {
        spr_set_colour(printer, SPR_COLOUR_VALUE);
        spr_put_format(&printer->out, "%%%u:%u", (unsigned)printer->names[first].number,
                       (unsigned)count);
        spr_set_colour(printer, SPR_COLOUR_PLAIN);
        spr_put(&printer->out, " = ");
    }
}

static void put_block_name(spr_printer *printer, spr_op block)
{
    spr_put(&printer->out, "^bb");
    spr_put_unsigned(&printer->out, printer->names[spr_index(block)].number);
}

void spr_print_block_name(spr_printer *printer, spr_op block)
{
    spr_set_colour(printer, SPR_COLOUR_BLOCK);
    put_block_name(printer, block);
    spr_set_colour(printer, SPR_COLOUR_PLAIN);
}

void spr_print_predecessors(spr_printer *printer, spr_op block)
{
    spr_buffer *out = &printer->out;
    spr_words *sources = &printer->stack;
    uint32_t base = sources->count;
    for (uint32_t place = printer->names[block].stem; place;
         place = printer->predecessors.items[place + 1]) {
        spr_words_push(printer->pool, sources, printer->predecessors.items[place]);
    }
    uint32_t count = sources->count - base;
    spr_set_colour(printer, SPR_COLOUR_COMMENT);
    spr_put(out, "  // ");
    if (count > 1) {
        spr_put_unsigned(out, count);
    }
    spr_put(out, count == 0 ? "no predecessors" : count == 1 ? "pred: " : " preds: ");
    for (uint32_t index = 0; index < count; index++) {
        spr_put_separator(out, index);
        put_block_name(printer, sources->items[--sources->count]);
    }
    spr_set_colour(printer, SPR_COLOUR_PLAIN);
}
