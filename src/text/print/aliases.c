/* Aliases for long types, and for long constants, strings and locations that are mentioned more
 * than once. They keep the text a small multiple of the module, however much of it is shared. */
#include "text/print/printer.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    LONGEST_UNALIASED = 64,
    LONGEST_REPEATED = 128,
    LONGEST_BESIDE_FOREIGN_TEXT = 256,
    LIGHTEST_LONG_LIST = 8, /* The weight of a list that may be longer than that. */
    /* Shared parts can make a type's spelling exponentially long. Past this, even text that is
     * meant to look like MLIR's gets aliases. */
    LONGEST_BEARABLE = 256 * 1024,
    LIGHT_WEIGHT = LONGEST_BEARABLE / 32,
};

/* Text spells a part of a record, and an op's or a type's own dictionaries, in ways of their own,
 * which leave no room for an alias. */
typedef enum mention {
    MENTION_PLAIN,
    MENTION_OWN,
} mention;

typedef struct node_visit {
    spr_node node;
    mention how;
    bool is_repeat;
    uint32_t part_count; /* Of those visited, among which the link is the first. */
} node_visit;

typedef struct alias_chooser {
    spr_printer *printer;
    spr_buffer scratch;
    char prefix[24]; /* Of every name. */
    uint8_t *states; /* By node. */
    bool has_long_string;
    SPR_ARRAY(node_visit) path;
    spr_text_map name_uses;
    uint32_t module_count;
    uint32_t candidates_left; /* Once each has been met, the rest of the ops add nothing. */
    bool takes_types, takes_attributes, takes_locations;
    bool spares_short_types; /* Foreign text has aliases of its own, which people chose. */
    bool only_measures;
    bool found_unbearable;
} alias_chooser;

static bool is_longer_than(alias_chooser *chooser, spr_node node, size_t limit)
{
    spr_speller *speller = &chooser->printer->speller;
    chooser->scratch.length = 0;
    speller->out = &chooser->scratch;
    speller->limit = limit;
    spr_spell_attribute(speller, node, SPR_KEEP_TYPE);
    speller->out = &chooser->printer->out;
    speller->limit = 0;
    return chooser->scratch.length > limit;
}

/* A node that was made while a recursive struct was empty counts that as a leaf. */
static bool may_be_long(const spr_node_record *record)
{
    return record->weight > LIGHT_WEIGHT || (record->traits & SPR_HOLDS_RECURSION);
}

/* Whether the context's types are bearable even in sum, so that no op needs a look. */
static bool are_all_types_bearable(alias_chooser *chooser)
{
    const sprig_context *context = chooser->printer->context;
    size_t left = LONGEST_BEARABLE;
    for (uint32_t index = 1; index < context->nodes.count; index++) {
        spr_node node = SPR_TAG_NODE | index;
        if (!may_be_long(&context->nodes.items[index]) || !spr_is_type(context, node)) {
            continue;
        }
        if (left == 0 || is_longer_than(chooser, node, left)) {
            return false;
        }
        left -= chooser->scratch.length;
    }
    return true;
}

static void put_image_name(const sprig_context *context, spr_buffer *name, spr_type image)
{
    const char *dim =
        spr_enumerant_string(SPR_KIND_Dim, spr_type_literal(context, image, SPR_IMAGE_DIM));
    spr_put_format(name, "image%s%s%s",
                   dim + (spr_text_starts_with(spr_text_of(dim), "Dim") ? 3 : 0),
                   spr_type_literal(context, image, SPR_IMAGE_MULTISAMPLED) ? "MS" : "",
                   spr_type_literal(context, image, SPR_IMAGE_ARRAYED) ? "Array" : "");
}

static const char *stem_for_kind(unsigned kind)
{
    switch (kind) {
    case SPR_OP_TypeStruct:
        return "struct";
    case SPR_OP_TypePointer:
        return "ptr";
    case SPR_OP_TypeArray:
        return "array";
    case SPR_NODE_DENSE:
    case SPR_NODE_ARRAY:
        return "table";
    default:
        return kind >= SPR_NODE_UNKNOWN_LOCATION ? "place"
               : kind > SPR_NODE_FOREIGN_TYPE    ? "attribute"
                                                 : "type";
    }
}

static void put_alias_stem(const sprig_context *context, spr_buffer *name, spr_node node)
{
    unsigned kind = spr_kind_of(context, node);
    spr_text own = spr_string_text(
        context, spr_is_type(context, node) ? spr_type_debug_name(context, node) : node);
    if (own.length > 0) {
        spr_put(name, spr_is_letter(own.bytes[0]) || own.bytes[0] == '_' ? "" : "_");
        for (size_t index = 0; index < own.length && index < LONGEST_UNALIASED; index++) {
            char character = own.bytes[index];
            spr_put_char(
                name,
                (char)(spr_is_letter(character) || spr_is_digit(character) ? character : '_'));
        }
    } else if (kind == SPR_OP_TypeImage) {
        put_image_name(context, name, node);
    } else if (kind == SPR_OP_TypeSampledImage) {
        spr_put(name, "sampled_");
        put_image_name(context, name, spr_node_operand(context, node, 0));
    } else {
        spr_put(name, stem_for_kind(kind));
    }
}

static void define_alias(alias_chooser *chooser, spr_node node)
{
    spr_printer *printer = chooser->printer;
    sprig_context *context = printer->context;
    bool is_type = spr_is_type(context, node);
    spr_buffer *name = &chooser->scratch;
    name->length = 0;
    spr_put_char(name, is_type ? '!' : '#');
    spr_put(name, chooser->prefix);
    put_alias_stem(context, name, node);
    spr_text stem = spr_string_text(context, spr_string(context, spr_buffer_text(name)));
    uint32_t uses = (*spr_text_map_slot(printer->pool, &chooser->name_uses, stem))++;
    if (uses > 0) {
        spr_put_char(name, '-'); /* No stem has a dash. */
        spr_put_unsigned(name, uses);
    }
    spr_node alias = spr_string(context, spr_buffer_text(name));
    spr_set_colour(printer, SPR_COLOUR_NODE);
    spr_put_text(&printer->out, spr_string_text(context, alias));
    spr_set_colour(printer, SPR_COLOUR_PLAIN);
    spr_put(&printer->out, " = ");
    if (is_type) {
        spr_spell_type_definition(&printer->speller, node);
    } else {
        spr_spell_attribute(&printer->speller, node, SPR_KEEP_TYPE);
    }
    spr_print_new_line(printer);
    spr_table_set(printer->pool, &printer->speller.aliases, spr_index(node), alias);
}

/* The parser copies an alias that has symbols for each module, but cannot copy a recursive struct.
 */
static bool may_leave_module(const alias_chooser *chooser, spr_node node)
{
    const unsigned both = SPR_HOLDS_SYMBOL | SPR_HOLDS_RECURSION;
    return chooser->module_count <= 1 ||
           (spr_node_at(chooser->printer->context, node)->traits & both) != both;
}

static bool type_deserves_alias(alias_chooser *chooser, spr_type type)
{
    const sprig_context *context = chooser->printer->context;
    unsigned kind = spr_kind_of(context, type);
    if (!chooser->takes_types || kind == SPR_NODE_RESULTS || !may_leave_module(chooser, type)) {
        return false;
    }
    if (chooser->spares_short_types) {
        return is_longer_than(chooser, type, LONGEST_BESIDE_FOREIGN_TEXT);
    }
    return spr_dictionary_get(context, spr_node_link(context, type), SPR_KEY_IDENTIFIER) ||
           kind == SPR_OP_TypeSampledImage ||
           is_longer_than(chooser, type,
                          kind == SPR_OP_TypePointer ? 2 * LONGEST_UNALIASED : LONGEST_UNALIASED);
}

/* Whether it is of a kind that may get an alias when it is repeated, and perhaps long enough. */
static bool is_repeatable(const alias_chooser *chooser, const spr_node_record *record)
{
    bool is_heavy = record->weight >= LIGHTEST_LONG_LIST;
    switch (record->kind) {
    case SPR_NODE_STRING:
        return chooser->takes_attributes && record->count > LONGEST_REPEATED;
    case SPR_NODE_DENSE:
    case SPR_NODE_ARRAY:
    case SPR_NODE_DENSE_ARRAY:
    case SPR_NODE_DICTIONARY:
    case SPR_NODE_FOREIGN_ATTRIBUTE:
        return chooser->takes_attributes && (is_heavy || (record->traits & SPR_HOLDS_SYMBOL));
    default:
        return chooser->takes_locations && record->kind >= SPR_NODE_NAME_LOCATION && is_heavy;
    }
}

/* Never false for a node that deserves an alias, but for a function's type. */
static bool is_candidate(const alias_chooser *chooser, spr_node node)
{
    const sprig_context *context = chooser->printer->context;
    const spr_node_record *record = spr_node_at(context, node);
    if (!spr_is_type(context, node)) {
        /* Most dictionaries are those of ops and types, which have no alias. */
        return record->kind != SPR_NODE_DICTIONARY && is_repeatable(chooser, record);
    }
    spr_type pointee = record->link ? 0 : spr_type_pointee(context, node);
    spr_type core = pointee ? pointee : node;
    bool is_short =
        spr_type_is_scalar(context, spr_type_lane(context, core)) && !spr_node_link(context, core);
    return !is_short && node != SPR_TYPE_VOID && record->kind != SPR_OP_TypeFunction &&
           record->kind != SPR_NODE_RESULTS;
}

enum {
    NODE_UNSEEN,
    NODE_SEEN_AS_OWN, /* Where it can have no alias, so the search need not wait for it. */
    NODE_SEEN,        /* Mentioned once. A type is done by then. */
    NODE_OPEN,
    NODE_DONE, /* The only state with this bit. */
    NODE_STATE_MASK = 2 * NODE_DONE - 1,
    NODE_IS_CANDIDATE = 2 * NODE_DONE,
};

/* What is no node is done. */
SPR_INLINE unsigned state_of(const alias_chooser *chooser, spr_ref ref)
{
    return chooser->states[spr_is_node(ref) ? spr_index(ref) : 0] & NODE_STATE_MASK;
}

static void set_state(alias_chooser *chooser, spr_node node, unsigned state)
{
    bool was_awaited = state_of(chooser, node) != NODE_SEEN_AS_OWN;
    unsigned candidacy = chooser->states[spr_index(node)] & NODE_IS_CANDIDATE;
    chooser->states[spr_index(node)] = (uint8_t)(state | candidacy);
    chooser->candidates_left -=
        was_awaited && (state == NODE_DONE || state == NODE_SEEN_AS_OWN) && candidacy;
}

/* Whether neither the node nor a part of it can get an alias. Most are numbers and names. */
static bool is_trivial(const sprig_context *context, const spr_node_record *record)
{
    switch (record->kind) {
    case SPR_NODE_NUMBER:
        return spr_node_at(context, record->link)->weight == 1;
    case SPR_NODE_STRING:
        return record->count <= LONGEST_REPEATED;
    case SPR_NODE_NAME_LOCATION:
    case SPR_NODE_FILE_LOCATION:
        return record->weight <= 4 && record->depth <= 2;
    default:
        return false;
    }
}

/* Only a recursive struct is marked while it is open, since every cycle has one. */
static void enter_node(alias_chooser *chooser, spr_ref ref, mention how)
{
    spr_printer *printer = chooser->printer;
    const sprig_context *context = printer->context;
    ref = spr_is_symbol(ref) ? spr_attribute(context, ref, SPR_KEY_SYMBOL_NAME) : ref;
    unsigned state = state_of(chooser, ref);
    if (state > NODE_SEEN) {
        return;
    }
    const spr_node_record *record = spr_node_at(context, ref);
    if (!spr_is_type(context, ref)) {
        bool is_own_list = how == MENTION_OWN && record->kind == SPR_NODE_ARRAY;
        set_state(chooser, ref, state ? NODE_DONE : is_own_list ? NODE_SEEN_AS_OWN : NODE_SEEN);
    } else if (chooser->only_measures) {
        chooser->found_unbearable =
            chooser->found_unbearable ||
            (may_be_long(record) && is_longer_than(chooser, ref, LONGEST_BEARABLE));
        set_state(chooser, ref, NODE_DONE);
        return;
    } else if (record->traits & SPR_IS_RECURSIVE_STRUCT) {
        set_state(chooser, ref, NODE_OPEN);
        spr_words_push(printer->pool, &printer->speller.open_structs, ref);
    }
    SPR_PUSH(printer->pool, &chooser->path, (node_visit){ref, how, state != NODE_UNSEEN});
}

/* The second mention of a node is also the second of its parts, which so get their aliases first.
 */
static void leave_node(alias_chooser *chooser, node_visit visit)
{
    const sprig_context *context = chooser->printer->context;
    spr_node node = visit.node;
    const spr_node_record *record = spr_node_at(context, node);
    if (!spr_is_type(context, node)) {
        if (visit.is_repeat && (visit.how == MENTION_PLAIN || record->kind == SPR_NODE_STRING) &&
            is_repeatable(chooser, record) && may_leave_module(chooser, node) &&
            is_longer_than(chooser, node, LONGEST_REPEATED)) {
            define_alias(chooser, node);
        }
        return;
    }
    chooser->printer->speller.open_structs.count -= (record->traits & SPR_IS_RECURSIVE_STRUCT) != 0;
    if (state_of(chooser, node) != NODE_DONE) {
        if (((chooser->states[spr_index(node)] & NODE_IS_CANDIDATE) ||
             record->kind == SPR_OP_TypeFunction) &&
            type_deserves_alias(chooser, node)) {
            define_alias(chooser, node);
        }
        set_state(chooser, node, NODE_DONE);
    }
}

static mention mention_of_part(const spr_node_record *record, uint32_t index, mention how)
{
    spr_ref key = record->kind == SPR_NODE_DICTIONARY ? record->operands[index & ~1U] : 0;
    bool is_own =
        record->kind == SPR_NODE_RECORD || (record->kind == SPR_NODE_ARRAY && how == MENTION_OWN) ||
        key == SPR_KEY_MEMBERS || key == SPR_KEY_WRITTEN_ORDER || key == SPR_KEY_RESULT_ATTRIBUTES;
    return is_own ? MENTION_OWN : MENTION_PLAIN;
}

SPR_INLINE bool needs_visit(const alias_chooser *chooser, spr_ref ref)
{
    return spr_is_node(ref) ? !(chooser->states[spr_index(ref)] & NODE_DONE)
                            : chooser->has_long_string && spr_is_symbol(ref);
}

static void visit_node(alias_chooser *chooser, spr_ref ref, mention how)
{
    const sprig_context *context = chooser->printer->context;
    enter_node(chooser, ref, how);
    while (chooser->path.count > 0) {
        node_visit *visit = &SPR_LAST(&chooser->path);
        const spr_node_record *record = spr_node_at(context, visit->node);
        spr_refs parts = spr_node_operands(context, visit->node);
        uint32_t index = visit->part_count;
        while (index <= parts.count &&
               !needs_visit(chooser, index ? parts.items[index - 1] : record->link)) {
            index++;
        }
        visit->part_count = index + 1;
        if (index == 0) {
            enter_node(chooser, record->link, MENTION_OWN);
        } else if (index <= parts.count) {
            enter_node(chooser, parts.items[index - 1],
                       mention_of_part(record, index - 1, visit->how));
        } else {
            leave_node(chooser, chooser->path.items[--chooser->path.count]);
        }
    }
}

SPR_INLINE void visit_unless_done(alias_chooser *chooser, spr_ref ref, mention how)
{
    if (needs_visit(chooser, ref)) {
        visit_node(chooser, ref, how);
    }
}

/* Whether a node that is no candidate can have no alias, and has only parts that are done. A part
 * that is newer than the node has no state yet. */
static bool needs_no_visit(const alias_chooser *chooser, spr_node node)
{
    const sprig_context *context = chooser->printer->context;
    const spr_node_record *record = spr_node_at(context, node);
    if (record->kind == SPR_OP_TypeFunction || is_repeatable(chooser, record) ||
        may_be_long(record) || (record->traits & SPR_HOLDS_SYMBOL)) {
        return false;
    }
    unsigned state = state_of(chooser, record->link);
    spr_refs parts = spr_node_operands(context, node);
    for (uint32_t index = 0; index < parts.count; index++) {
        state &= state_of(chooser, parts.items[index]);
    }
    return state & NODE_DONE;
}

/* Most nodes start as done, so that most ops need only a glance. */
static void classify_nodes(alias_chooser *chooser)
{
    const sprig_context *context = chooser->printer->context;
    chooser->states = spr_pool_zeroed(chooser->printer->pool, context->nodes.count, 1);
    chooser->states[0] = NODE_DONE;
    for (uint32_t index = 1; index < context->nodes.count; index++) {
        const spr_node_record *record = &context->nodes.items[index];
        if (is_trivial(context, record)) {
            chooser->states[index] = NODE_DONE;
            continue;
        }
        spr_node node = SPR_TAG_NODE | index;
        bool is_awaited = is_candidate(chooser, node);
        chooser->states[index] = is_awaited                      ? NODE_IS_CANDIDATE
                                 : needs_no_visit(chooser, node) ? NODE_DONE
                                                                 : NODE_UNSEEN;
        chooser->candidates_left +=
            is_awaited || (chooser->takes_attributes && record->weight > LIGHT_WEIGHT);
        chooser->has_long_string |= record->kind == SPR_NODE_STRING;
    }
}

/* Passes over the ops of a block that mention only nodes that are done. It stops at the last op, at
 * one with children, and at one that it cannot tell about at a glance. */
static spr_op skip_settled_ops(const alias_chooser *chooser, spr_op op)
{
    const sprig_context *context = chooser->printer->context;
    const uint8_t *states = chooser->states;
    for (const spr_op_record *record = NULL; (record = &context->ops.items[op])->next;
         op = record->next) {
        unsigned state = states[spr_index(record->type)] & states[spr_index(record->attributes)] &
                         states[spr_index(spr_debug_location(context, op))];
        spr_refs operands = spr_has_only_values(record) ? SPR_NO_REFS : spr_operands(context, op);
        for (uint32_t index = 0; index < operands.count; index++) {
            state &= needs_visit(chooser, operands.items[index]) ? 0 : NODE_DONE;
        }
        if (!(state & NODE_DONE) || (spr_op_traits[record->opcode] & SPR_HAS_CHILDREN)) {
            break;
        }
    }
    return op;
}

SPR_INLINE void visit_op(alias_chooser *chooser, spr_op op)
{
    const sprig_context *context = chooser->printer->context;
    const spr_op_record *record = spr_op_at(context, op);
    visit_unless_done(chooser, record->attributes, MENTION_OWN);
    /* A function's own type is never spelled whole. */
    bool is_function = spr_op_traits[record->opcode] & SPR_IS_FUNCTION;
    visit_unless_done(chooser,
                      is_function ? spr_node_operand(context, record->type, 0) : record->type,
                      MENTION_PLAIN);
    /* A block's operand is a piece of foreign text. */
    spr_refs operands = record->opcode == SPR_OP_Label ? SPR_NO_REFS : spr_operands(context, op);
    for (uint32_t index = 0; index < operands.count; index++) {
        visit_unless_done(chooser, operands.items[index], MENTION_PLAIN);
    }
    visit_unless_done(chooser, spr_debug_location(context, op), MENTION_PLAIN);
}

static void visit_ops_for_aliases(alias_chooser *chooser, spr_op root)
{
    const sprig_context *context = chooser->printer->context;
    classify_nodes(chooser);
    for (spr_op op = root; op && chooser->candidates_left > 0;
         op = spr_walk_next(context, root, op)) {
        op = op == root ? op : skip_settled_ops(chooser, op);
        chooser->module_count += spr_opcode(context, op) == SPR_OP_MODULE;
        visit_op(chooser, op);
    }
}

static bool has_unbearable_type(spr_printer *printer, spr_op root)
{
    alias_chooser chooser = {printer, {.pool = printer->pool}, .only_measures = true};
    if (!are_all_types_bearable(&chooser)) {
        visit_ops_for_aliases(&chooser, root);
    }
    return chooser.found_unbearable;
}

/* Foreign text keeps the aliases that it came with, and no new one may clash with them. */
static void choose_prefix(alias_chooser *chooser, spr_text leading, spr_text trailing)
{
    unsigned highest = 0;
    const spr_text texts[] = {leading, trailing};
    for (size_t index = 0; index < SPR_COUNT(texts); index++) {
        for (const char *at = texts[index].bytes; (at = strstr(at, "shared")) != NULL;) {
            at += strlen("shared");
            unsigned long number = strtoul(at, NULL, 10);
            highest = number > highest && number < UINT32_MAX ? (unsigned)number : highest;
        }
    }
    (void)snprintf(chooser->prefix, sizeof chooser->prefix, "shared%u_", highest + 1);
}

void spr_print_aliases(spr_printer *printer, spr_op root, bool numbers_locations)
{
    const sprig_context *context = printer->context;
    const spr_print_options *options = &printer->options;
    spr_text leading = spr_string_text(context, spr_attribute(context, root, SPR_KEY_LEADING_TEXT));
    spr_text trailing =
        spr_string_text(context, spr_attribute(context, root, SPR_KEY_TRAILING_TEXT));
    bool has_foreign_aliases = leading.length + trailing.length > 0;
    alias_chooser chooser = {
        .printer = printer,
        .scratch = {.pool = printer->pool},
        .takes_types = options->is_for_people || has_unbearable_type(printer, root),
        .spares_short_types = has_foreign_aliases,
        .takes_attributes = options->is_for_people,
        .takes_locations =
            options->is_for_people ||
            (!numbers_locations && options->has_locations && !options->is_local_scope),
    };
    if (has_foreign_aliases) {
        spr_put_text(&printer->out, leading);
        choose_prefix(&chooser, leading, trailing);
    }
    printer->speller.kept_texts.pool = printer->pool;
    printer->speller.is_choosing_aliases = true;
    if (chooser.takes_types || chooser.takes_attributes || chooser.takes_locations) {
        visit_ops_for_aliases(&chooser, root);
    }
    printer->speller.is_choosing_aliases = false;
    if (numbers_locations) { /* More aliases are to come. */
        printer->speller.kept_places.count = 0;
    }
    if (chooser.name_uses.count > 0) {
        spr_print_new_line(printer);
    }
}
