/* What values and blocks are called.
 *
 * MLIR names a region after the one around it, and sibling regions reuse each other's names. A
 * function that reaches across its regions, and every function that is printed for people, is
 * instead named as a whole, from top to bottom. */
#include "ir/walk.h"
#include "text/print/printer.h"

static bool ends_in_digits(spr_text text)
{
    return text.length > 0 && strspn(text.bytes, "0123456789") == text.length;
}

/* Turns the text in the printer's `word` into one that can follow '%', and that no other name can
 * look like. */
static spr_node make_stem(spr_printer *printer)
{
    spr_text text = spr_buffer_text(&printer->word);
    bool is_for_people = printer->options.is_for_people;
    bool is_reserved = spr_text_starts_with(text, "arg") && ends_in_digits(spr_text_after(text, 3));
    spr_buffer *stem = &printer->stem;
    stem->length = 0;
    spr_put_char(stem, '_');
    for (size_t index = 0; index < text.length; index++) {
        char character = text.bytes[index];
        bool is_suffix = character == '.' && ends_in_digits(spr_text_after(text, index + 1));
        if (spr_character_is(character, SPR_CHARACTER_IN_NAME) && !is_suffix) {
            spr_put_char(stem, character);
        } else if (character == ' ' || is_for_people) {
            spr_put_char(stem, '_');
        } else {
            spr_put_hexadecimal(stem, (unsigned char)character, 1);
        }
    }
    text = spr_buffer_text(stem);
    bool needs_underscore = text.length == 1 || spr_is_digit(text.bytes[1]) || is_reserved;
    return spr_string(printer->context, spr_text_after(text, !needs_underscore));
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
        spr_put_char(word, 'v');
        spr_put_unsigned(word, spr_type_lane_count(context, type));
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
        spr_put(speller->out, "_vec_");
        spr_put_unsigned(speller->out, spr_type_lane_count(context, type));
        spr_put_char(speller->out, 'x');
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
    printer->word.length = 0;
    spr_speller speller = {context, &printer->word,
                           .is_for_people = printer->options.is_for_people};
    if (type == SPR_TYPE_BOOL && spr_kind_of(context, constant) == SPR_NODE_NUMBER) {
        spr_spell_attribute(&speller, constant, SPR_ELIDE_TYPE);
    } else if (speller.is_for_people) {
        spell_telling_stem(&speller, constant, type);
    } else {
        spell_mlir_stem(&speller, constant, type, spr_opcode(context, op) == SPR_OP_ARITH_CONSTANT);
    }
    return make_stem(printer);
}

static spr_node stem_from_string(spr_printer *printer, spr_node string, const char *suffix)
{
    enum {
        LONGEST_STEM = 64 /* A value's name is repeated at each use. */
    };
    spr_text text = spr_string_text(printer->context, string);
    bool is_cut = printer->options.is_for_people && text.length > LONGEST_STEM;
    if (!is_cut && !*suffix && spr_is_bare_word(text) && !memchr(text.bytes, '.', text.length) &&
        !spr_text_starts_with(text, "arg")) {
        return string;
    }
    printer->word.length = 0;
    spr_put_text(&printer->word, (spr_text){text.bytes, is_cut ? LONGEST_STEM : text.length});
    spr_put(&printer->word, suffix);
    return make_stem(printer);
}

static spr_node symbol_stem(spr_printer *printer, spr_ref symbol)
{
    if (!spr_is_symbol(symbol)) {
        return 0;
    }
    spr_printed_name *known = &printer->names[spr_index(symbol)];
    if (!known->stem) {
        known->stem =
            stem_from_string(printer, spr_attribute(printer->context, symbol, SPR_KEY_SYMBOL_NAME),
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
        if (name && !spr_table_get(&printer->stems, spr_index(name))) {
            spr_node stem = stem_from_string(printer, name, "");
            spr_table_set(printer->pool, &printer->stems, spr_index(name), stem);
        }
        if (name) {
            return printer->stems.items[spr_index(name)];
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

/* A value's name is spelled once, colours and all. Returns where it starts. */
SPR_INLINE size_t begin_name(spr_printer *printer)
{
    size_t start = printer->name_texts.length;
    spr_put_colour(printer, &printer->name_texts, SPR_COLOUR_VALUE);
    spr_put_char(&printer->name_texts, '%');
    return start;
}

SPR_INLINE void end_name(spr_printer *printer, spr_op value, size_t start)
{
    spr_buffer *texts = &printer->name_texts;
    spr_put_colour(printer, texts, SPR_COLOUR_PLAIN);
    size_t length = texts->length - start;
    if (SPR_UNLIKELY(texts->length > UINT32_MAX)) {
        spr_pool_exhausted(printer->pool);
    }
    printer->names[value].text = (spr_run){(uint32_t)start, (uint32_t)length};
    printer->longest_name = length > printer->longest_name ? length : printer->longest_name;
    spr_buffer_reserve(texts, SPR_PADDING);
}

static void put_name_after(spr_printer *printer, spr_node stem)
{
    spr_buffer *texts = &printer->name_texts;
    bool is_for_people = printer->options.is_for_people;
    uint32_t uses = spr_table_get(&printer->stem_uses, spr_index(stem));
    spr_table_set(printer->pool, &printer->stem_uses, spr_index(stem), uses + 1);
    spr_words_push(printer->pool, &printer->used_stems, stem);
    spr_put_text(texts, spr_string_text(printer->context, stem));
    if (uses > 0) {
        spr_put_char(texts, is_for_people ? '.' : '_');
        spr_put_unsigned(texts, is_for_people ? uses : printer->counters.clash++);
    }
}

/* Names all the RESULT ops that start at `first`, and returns the last. */
static spr_op name_results(spr_printer *printer, spr_op first)
{
    const sprig_context *context = printer->context;
    uint32_t number = printer->counters.value++;
    for (uint32_t result = first, index = 0;; result = spr_next(context, result), index++) {
        bool is_last = spr_opcode(context, spr_next(context, result)) != SPR_OP_RESULT;
        size_t start = begin_name(printer);
        spr_put_unsigned(&printer->name_texts, number);
        if (index > 0 || !is_last) {
            spr_put_char(&printer->name_texts, '#');
            spr_put_unsigned(&printer->name_texts, index);
        }
        end_name(printer, result, start);
        if (is_last) {
            return result;
        }
    }
}

/* Numbers the values from `op` on, while they are instructions with nothing to be named after.
 * Returns the op that it stopped at, which is the last of the block at the latest. */
static spr_op number_plain_values(spr_printer *printer, spr_op op)
{
    const sprig_context *context = printer->context;
    const spr_op_record *ops = context->ops.items;
    const spr_words locations =
        printer->options.is_for_people ? context->debug_locations : (spr_words){0};
    spr_buffer texts = printer->name_texts;
    uint32_t number = printer->counters.value;
    for (;
         ops[op].next && spr_opcode_is_instruction(ops[op].opcode) &&
         !((spr_op_traits[ops[op].opcode] & (SPR_HAS_CHILDREN | SPR_IS_SYMBOL | SPR_IS_CONSTANT)) |
           ops[op].attributes | spr_table_get(&locations, op)) &&
         texts.capacity - texts.length > (size_t)2 * SPR_PADDING;
         op = ops[op].next) {
        /* An op with no value gets a name that the next one overwrites, which saves a branch. */
        uint32_t has_value = ops[op].type != 0;
        char *at = texts.bytes + texts.length;
        at[0] = '%';
        uint32_t length = (uint32_t)(spr_write_number(at + 1, number) - at);
        printer->names[op].text = (spr_run){(uint32_t)texts.length, length};
        texts.length += length & (0 - has_value);
        number += has_value;
    }
    printer->name_texts.length = texts.length;
    printer->counters.value = number;
    return op;
}

SPR_INLINE void name_value(spr_printer *printer, spr_op op)
{
    spr_node stem = printer->options.is_generic ? 0 : stem_of(printer, op);
    size_t start = begin_name(printer);
    if (stem) {
        put_name_after(printer, stem);
    } else if (spr_opcode(printer->context, op) == SPR_OP_ARGUMENT &&
               !spr_previous(printer->context, spr_parent(printer->context, op))) {
        spr_put(&printer->name_texts, "arg");
        spr_put_unsigned(&printer->name_texts, printer->counters.argument++);
    } else {
        spr_put_unsigned(&printer->name_texts, printer->counters.value++);
    }
    end_name(printer, op, start);
}

/* Puts `source` ahead of the target's other predecessors. */
static void add_predecessor(spr_printer *printer, spr_op target, spr_op source)
{
    uint32_t place = printer->predecessors.count;
    spr_words_push(printer->pool, &printer->predecessors, source);
    spr_words_push(printer->pool, &printer->predecessors, printer->names[target].first_predecessor);
    printer->names[target].first_predecessor = place;
}

/* Such a region is named only when it is printed, and its names are gone after that. */
SPR_INLINE bool is_inner_region(const sprig_context *context, spr_op holder)
{
    unsigned opcode = spr_opcode(context, holder);
    return (spr_op_traits[opcode] & SPR_IS_CONSTRUCT) | (opcode == SPR_OP_REGION);
}

static bool is_in_closed_region(const spr_printer *printer, spr_op value)
{
    spr_op owner = spr_owner(printer->context, value);
    return is_inner_region(printer->context, owner) & !printer->names[owner].is_open;
}

SPR_INLINE bool may_have_successors(const sprig_context *context, spr_op op)
{
    return !spr_next(context, op) || spr_opcode(context, op) == SPR_OP_FOREIGN;
}

/* Returns whether the op branches out of its region. */
static bool survey_successors(spr_printer *printer, spr_op op)
{
    const sprig_context *context = printer->context;
    spr_refs operands = spr_operands(context, op);
    bool leaves = false;
    for (uint32_t index = 0; index < operands.count; index++) {
        if (spr_is_block(operands.items[index])) {
            add_predecessor(printer, spr_index(operands.items[index]), spr_parent(context, op));
            leaves |= spr_parent(context, operands.items[index]) != spr_owner(context, op);
        }
    }
    return leaves;
}

/* Whether an op in `holder` uses a value outside the inner region that defines it. */
static bool uses_closed_region(spr_printer *printer, spr_op holder)
{
    const sprig_context *context = printer->context;
    bool is_found = false;
    for (spr_op_walk walk = {holder, holder}; walk.op;) {
        const spr_op_record *record = &context->ops.items[walk.op];
        spr_refs operands = spr_operands(context, walk.op);
        /* A fixed count saves a loop that is hard to predict. Op 0 is in no region. */
        operands.count = spr_has_only_values(record) ? SPR_INLINE_OPERANDS : operands.count;
        for (uint32_t index = 0; index < operands.count && !walk.is_leaving; index++) {
            spr_ref operand = operands.items[index];
            is_found |= is_in_closed_region(printer, operand < SPR_TAG_BLOCK ? operand : 0);
        }
        if (is_inner_region(context, walk.op)) {
            printer->names[walk.op].is_open = !spr_walk_is_past(context, &walk);
        }
        spr_walk_on(context, &walk,
                    walk.op == holder ||
                        !spr_op_has(context, walk.op, SPR_IS_FUNCTION | SPR_HAS_SYMBOL_TABLE));
    }
    return is_found;
}

static void name_blocks(spr_printer *printer, spr_op holder, spr_naming_reach reach)
{
    const sprig_context *context = printer->context;
    for (spr_op op = spr_first_child(context, holder); op;) {
        unsigned opcode = spr_opcode(context, op);
        if (opcode == SPR_OP_Label) {
            /* No branch can name a first block, so it need not have a number of its own. */
            printer->names[op].number = spr_previous(context, op) ? printer->counters.block++ : 0;
            op = spr_walk_next(context, holder, op);
            continue;
        }
        op = printer->options.has_colour ? op : number_plain_values(printer, op);
        opcode = spr_opcode(context, op);
        if (reach == SPR_NAME_AND_SURVEY && may_have_successors(context, op)) {
            survey_successors(printer, op);
        }
        if (SPR_UNLIKELY(opcode == SPR_OP_RESULT)) {
            op = name_results(printer, op);
        } else if (spr_has_own_value(context, op)) {
            name_value(printer, op);
        }
        bool enters = reach != SPR_NAME_OWN_BLOCKS && opcode != SPR_OP_SPEC_OPERATION;
        op = enters ? spr_walk_next(context, holder, op) : spr_walk_past(context, holder, op);
    }
}

enum {
    FOUND_INNER_REGION = 1 << 0,
    FOUND_FAR_BRANCH = 1 << 1, /* It leaves its region, which MLIR's names cannot express. */
};

/* Lists the predecessors of the blocks in `holder`, and returns what it has found. */
static unsigned survey_region(spr_printer *printer, spr_op holder)
{
    const sprig_context *context = printer->context;
    unsigned found = 0;
    for (spr_op op = spr_first_child(context, holder); op;) {
        while (spr_next(context, op) && !spr_op_has(context, op, SPR_HAS_CHILDREN)) {
            op = spr_next(context, op);
        }
        bool is_foreign = spr_opcode(context, op) == SPR_OP_FOREIGN;
        bool is_construct = spr_op_has(context, op, SPR_IS_CONSTRUCT);
        if (may_have_successors(context, op)) {
            found |= survey_successors(printer, op) ? FOUND_FAR_BRANCH : 0;
        }
        found |= is_foreign || is_construct ? FOUND_INNER_REGION : 0;
        op = is_construct || spr_opcode(context, op) == SPR_OP_Label
                 ? spr_walk_next(context, holder, op)
                 : spr_walk_past(context, holder, op);
    }
    return found;
}

/* Lists the predecessors in a region that is no construct's, unless naming is to do that. */
static spr_naming_reach survey_for_naming(spr_printer *printer, spr_op holder)
{
    const sprig_context *context = printer->context;
    if (spr_op_has(context, holder, SPR_IS_FUNCTION) && printer->options.is_for_people &&
        !printer->named_ahead) {
        return SPR_NAME_AND_SURVEY;
    }
    unsigned found = survey_region(printer, holder);
    bool is_whole =
        found & FOUND_FAR_BRANCH || (found && !is_inner_region(context, holder) &&
                                     !printer->named_ahead && uses_closed_region(printer, holder));
    return is_whole ? SPR_NAME_ALL_INSIDE : SPR_NAME_OWN_BLOCKS;
}

spr_naming spr_name_region(spr_printer *printer, spr_op holder)
{
    spr_naming naming = {printer->counters, printer->used_stems.count, printer->name_texts.length,
                         printer->named_ahead};
    bool is_surveyed = spr_op_has(printer->context, holder, SPR_IS_CONSTRUCT) ||
                       printer->options.is_generic || printer->named_ahead == SPR_NAME_AND_SURVEY;
    spr_naming_reach reach = is_surveyed ? SPR_NAME_OWN_BLOCKS : survey_for_naming(printer, holder);
    if (!printer->named_ahead) {
        printer->counters.block = 1;
        name_blocks(printer, holder, reach);
        printer->named_ahead = reach;
    }
    return naming;
}

void spr_unname_region(spr_printer *printer, spr_naming naming)
{
    printer->counters = naming.counters;
    printer->name_texts.length = naming.text_length;
    printer->named_ahead = naming.named_ahead;
    while (printer->used_stems.count > naming.used_count) {
        printer->stem_uses
            .items[spr_index(printer->used_stems.items[--printer->used_stems.count])]--;
    }
}

void spr_name_surroundings(spr_printer *printer, spr_op root)
{
    const sprig_context *context = printer->context;
    const unsigned isolating = SPR_IS_FUNCTION | SPR_HAS_SYMBOL_TABLE;
    spr_op holder =
        spr_op_has(context, root, isolating) ? 0 : spr_enclosing(context, root, isolating);
    if (holder) {
        survey_region(printer, holder);
        printer->counters.block = 1;
        name_blocks(printer, holder, SPR_NAME_ALL_INSIDE);
        printer->named_ahead = SPR_NAME_ALL_INSIDE;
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
            numbers_on = survey_region(printer, holder) & FOUND_FAR_BRANCH;
            printer->counters.block = 1;
        }
        printer->counters.block = numbers_on ? printer->counters.block : 1;
        name_blocks(printer, holder, SPR_NAME_OWN_BLOCKS);
        SPR_FOR_CHILDREN (context, block, holder) {
            SPR_FOR_CHILDREN (context, op, block) {
                push_regions(printer, op);
            }
        }
    }
    printer->named_ahead = SPR_NAME_ALL_INSIDE;
}

SPR_INLINE void note_name(spr_printer *printer, spr_ref operand, size_t start)
{
    if (printer->noted_count++ < SPR_NOTED_NAME_LIMIT) {
        printer->noted_names[printer->noted_count - 1] =
            (spr_noted_name){operand, start, printer->out.length};
    }
}

void spr_print_value(spr_printer *printer, spr_op value)
{
    size_t start = printer->out.length;
    spr_put_run(&printer->out, &printer->name_texts, printer->names[value].text);
    note_name(printer, value, start);
}

void spr_print_result_names(spr_printer *printer, spr_op op)
{
    const sprig_context *context = printer->context;
    spr_buffer *out = &printer->out;
    spr_op first = spr_next(context, op);
    uint32_t count = 0;
    for (spr_op result = first; spr_opcode(context, result) == SPR_OP_RESULT;
         result = spr_next(context, result)) {
        count++;
    }
    if (count == 0) {
        return;
    }
    spr_print_value(printer, first);
    if (count > 1) { /* From `%1#0` to `%1:2`. */
        while (out->bytes[--out->length] != '#') {
        }
        spr_put_char(out, ':');
        spr_put_unsigned(out, count);
        spr_set_colour(printer, SPR_COLOUR_PLAIN);
    }
    spr_put(out, " = ");
}

static void put_block_name(spr_printer *printer, spr_op block)
{
    spr_put(&printer->out, "^bb");
    size_t start = printer->out.length;
    spr_put_unsigned(&printer->out, printer->names[spr_index(block)].number);
    note_name(printer, block, start);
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
    for (uint32_t place = printer->names[block].first_predecessor; place;
         place = printer->predecessors.items[place + 1]) {
        spr_words_push(printer->pool, sources, printer->predecessors.items[place]);
    }
    uint32_t count = sources->count - base;
    spr_set_colour(printer, SPR_COLOUR_COMMENT);
    spr_put(out, "  // ");
    if (count == 0) {
        spr_put(out, "no predecessors");
    } else if (count == 1) {
        spr_put(out, "pred: ");
    } else {
        spr_put_unsigned(out, count);
        spr_put(out, " preds: ");
    }
    for (uint32_t index = 0; index < count; index++) {
        spr_put_separator(out, index);
        put_block_name(printer, sources->items[--sources->count]);
    }
    spr_set_colour(printer, SPR_COLOUR_PLAIN);
}
