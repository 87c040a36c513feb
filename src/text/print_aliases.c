/* Aliases: for long types, and for locations. */
#include "text/printer.h"

enum {
    LONGEST_UNALIASED = 64,
    /* Shared parts can make a type's spelling exponentially long. Past this, even text that is
     * meant to look like MLIR's gets aliases. */
    LONGEST_BEARABLE = 256 * 1024,
    LIGHT_WEIGHT = LONGEST_BEARABLE / 32,
};

typedef struct alias_chooser {
    spr_printer *printer;
    spr_buffer scratch;
    spr_words visited; /* By node. */
    spr_text_map name_uses;
    uint32_t module_count;
    uint32_t candidates_left; /* Once each has been met, the rest of the ops add nothing. */
    bool only_measures;
    bool found_unbearable;
} alias_chooser;

static bool is_longer_than(alias_chooser *chooser, spr_type type, size_t limit)
{
    spr_speller *speller = &chooser->printer->speller;
    chooser->scratch.length = 0;
    speller->out = &chooser->scratch;
    speller->limit = limit;
    spr_spell_type(speller, type);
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

static void put_alias_stem(const sprig_context *context, spr_buffer *name, spr_type type)
{
    unsigned kind = spr_kind_of(context, type);
    spr_text own = spr_string_text(context, spr_type_debug_name(context, type));
    if (own.length > 0) {
        spr_put(name, spr_is_letter(own.bytes[0]) || own.bytes[0] == '_' ? "" : "_");
        for (size_t index = 0; index < own.length && index < LONGEST_UNALIASED; index++) {
            char character = own.bytes[index];
            spr_put_char(
                name,
                (char)(spr_is_letter(character) || spr_is_digit(character) ? character : '_'));
        }
    } else if (kind == SPR_OP_TypeImage) {
        put_image_name(context, name, type);
    } else if (kind == SPR_OP_TypeSampledImage) {
        spr_put(name, "sampled_");
        put_image_name(context, name, spr_node_operand(context, type, 0));
    } else {
        spr_put(name, kind == SPR_OP_TypeStruct    ? "struct"
                      : kind == SPR_OP_TypePointer ? "ptr"
                      : kind == SPR_OP_TypeArray   ? "array"
                                                   : "type");
    }
}

static void define_type_alias(alias_chooser *chooser, spr_type type)
{
    spr_printer *printer = chooser->printer;
    sprig_context *context = printer->context;
    spr_buffer *name = &chooser->scratch;
    name->length = 0;
    spr_put_char(name, '!');
    put_alias_stem(context, name, type);
    spr_text stem = spr_string_text(context, spr_string(context, spr_buffer_text(name)));
    uint32_t uses = (*spr_text_map_slot(printer->pool, &chooser->name_uses, stem))++;
    if (uses > 0) {
        spr_put_format(name, "-%u", (unsigned)uses); /* No stem has a dash. */
    }
    spr_node alias = spr_string(context, spr_buffer_text(name));
    spr_set_colour(printer, SPR_COLOUR_NODE);
    spr_put_text(&printer->out, spr_string_text(context, alias));
    spr_set_colour(printer, SPR_COLOUR_PLAIN);
    spr_put(&printer->out, " = ");
    spr_spell_type_definition(&printer->speller, type);
    spr_print_new_line(printer);
    spr_table_set(printer->pool, &printer->speller.aliases, spr_index(type), alias);
}

static bool deserves_alias(alias_chooser *chooser, spr_type type)
{
    const sprig_context *context = chooser->printer->context;
    unsigned kind = spr_kind_of(context, type);
    /* A symbol in an alias belongs to the first module. */
    bool may_have_alias =
        spr_is_type(context, type) && kind != SPR_NODE_RESULTS &&
        (chooser->module_count <= 1 || !(spr_node_at(context, type)->traits & SPR_HOLDS_SYMBOL));
    return may_have_alias &&
           (spr_dictionary_get(context, spr_node_link(context, type), SPR_KEY_IDENTIFIER) ||
            kind == SPR_OP_TypeSampledImage ||
            is_longer_than(chooser, type,
                           kind == SPR_OP_TypePointer ? 2 * LONGEST_UNALIASED : LONGEST_UNALIASED));
}

/* Never false for a type that deserves an alias, but for a function's. */
static bool is_candidate(const sprig_context *context, spr_node node)
{
    const spr_node_record *record = spr_node_at(context, node);
    bool is_short = spr_type_is_scalar(context, spr_type_lane(context, node)) && !record->link;
    return spr_is_type(context, node) && !is_short && node != SPR_TYPE_VOID &&
           record->kind != SPR_OP_TypeFunction && record->kind != SPR_NODE_RESULTS;
}

enum {
    NODE_UNSEEN,
    NODE_OPEN,
    NODE_DONE,
};

/* Parts come first. Only a recursive struct is marked while it is open, since every cycle has one.
 */
static void visit_for_aliases(alias_chooser *chooser, spr_ref ref)
{
    spr_printer *printer = chooser->printer;
    const sprig_context *context = printer->context;
    if (!spr_is_node(ref) || spr_table_get(&chooser->visited, spr_index(ref)) != NODE_UNSEEN) {
        return;
    }
    spr_node_record record = *spr_node_at(context, ref);
    if (chooser->only_measures && spr_is_type(context, ref)) {
        chooser->found_unbearable =
            chooser->found_unbearable ||
            (may_be_long(&record) && is_longer_than(chooser, ref, LONGEST_BEARABLE));
        spr_table_set(printer->pool, &chooser->visited, spr_index(ref), NODE_DONE);
        return;
    }
    bool is_recursive = record.traits & SPR_IS_RECURSIVE_STRUCT;
    if (is_recursive) {
        spr_table_set(printer->pool, &chooser->visited, spr_index(ref), NODE_OPEN);
        spr_words_push(printer->pool, &printer->speller.open_structs, ref);
    }
    visit_for_aliases(chooser, record.link);
    spr_refs parts = spr_node_operands(context, ref);
    for (uint32_t index = 0; index < parts.count; index++) {
        visit_for_aliases(chooser, parts.items[index]);
    }
    printer->speller.open_structs.count -= is_recursive;
    if (spr_table_get(&chooser->visited, spr_index(ref)) == NODE_DONE) {
        return;
    }
    chooser->candidates_left -= is_candidate(context, ref);
    if (deserves_alias(chooser, ref)) {
        define_type_alias(chooser, ref);
    }
    spr_table_set(printer->pool, &chooser->visited, spr_index(ref), NODE_DONE);
}

SPR_INLINE void visit_if_unseen(alias_chooser *chooser, spr_ref ref)
{
    if (spr_is_node(ref) && spr_table_get(&chooser->visited, spr_index(ref)) == NODE_UNSEEN) {
        visit_for_aliases(chooser, ref);
    }
}

static void visit_ops_for_aliases(alias_chooser *chooser, spr_op root)
{
    const sprig_context *context = chooser->printer->context;
    chooser->visited.count = 0;
    chooser->module_count = 0;
    chooser->candidates_left = 0;
    for (uint32_t index = 1; index < context->nodes.count; index++) {
        chooser->candidates_left += is_candidate(context, SPR_TAG_NODE | index);
    }
    for (spr_op op = root; op && chooser->candidates_left > 0;
         op = spr_walk_next(context, root, op)) {
        const spr_op_record *record = spr_op_at(context, op);
        chooser->module_count += record->opcode == SPR_OP_MODULE;
        visit_if_unseen(chooser, record->attributes);
        /* A function's own type is never spelled whole. */
        bool is_function = spr_op_traits[record->opcode] & SPR_IS_FUNCTION;
        visit_if_unseen(chooser,
                        is_function ? spr_node_operand(context, record->type, 0) : record->type);
        spr_refs operands = spr_operands(context, op);
        for (uint32_t index = 0; index < operands.count; index++) {
            visit_if_unseen(chooser, operands.items[index]);
        }
    }
}

void spr_print_type_aliases(spr_printer *printer, spr_op root)
{
    alias_chooser chooser = {.printer = printer, .scratch = {.pool = printer->pool}};
    if (!printer->options.is_for_people) {
        if (are_all_types_bearable(&chooser)) {
            return;
        }
        chooser.only_measures = true;
        visit_ops_for_aliases(&chooser, root);
        if (!chooser.found_unbearable) {
            return;
        }
        chooser.only_measures = false;
    }
    visit_ops_for_aliases(&chooser, root);
    if (chooser.name_uses.count > 0) {
        spr_print_new_line(printer);
    }
}

/* Locations */

spr_node spr_full_location(spr_printer *printer, spr_op op)
{
    spr_node location = spr_debug_location(printer->context, op);
    if (location) {
        return location;
    }
    if (!spr_table_get(&printer->source_locations, op)) {
        location = spr_source_location(printer->context, op);
        spr_table_set(printer->pool, &printer->source_locations, op, location);
    }
    return printer->source_locations.items[op];
}

typedef struct location_list {
    spr_printer *printer;
    spr_words found;
    spr_words levels;     /* By node: 1, plus how deeply it nests other locations. */
    spr_words come_first; /* By node. */
    uint32_t deepest;
} location_list;

static uint32_t list_location(location_list *list, spr_ref location, bool comes_first)
{
    spr_pool *pool = list->printer->pool;
    const sprig_context *context = list->printer->context;
    uint32_t place = spr_index(location);
    if (spr_kind_of(context, location) < SPR_NODE_UNKNOWN_LOCATION) {
        return 0;
    }
    uint32_t level = spr_table_get(&list->levels, place);
    if (level && (!comes_first || spr_table_get(&list->come_first, place))) {
        return level;
    }
    if (!level) {
        spr_words_push(pool, &list->found, location);
    }
    spr_table_set(pool, &list->come_first, place, comes_first);
    spr_refs parts = spr_node_operands(context, location);
    level = 1;
    for (uint32_t index = 0; index < parts.count; index++) {
        uint32_t inner = list_location(list, parts.items[index], comes_first);
        level = inner >= level ? inner + 1 : level;
    }
    spr_table_set(pool, &list->levels, place, level);
    list->deepest = level > list->deepest ? level : list->deepest;
    return level;
}

void spr_print_location_alias(spr_printer *printer, spr_node location)
{
    spr_spell_attribute(&printer->speller, location, SPR_KEEP_TYPE);
    spr_put(&printer->out, " = loc(");
    spr_spell_location(&printer->speller, location);
    spr_put(&printer->out, ")\n");
}

void spr_choose_location_aliases(spr_printer *printer, spr_op root, spr_words *later)
{
    sprig_context *context = printer->context;
    location_list list = {.printer = printer};
    for (spr_op op = root; op; op = spr_walk_next(context, root, op)) {
        unsigned opcode = spr_opcode(context, op);
        if (opcode != SPR_OP_Label && opcode != SPR_OP_RESULT && opcode != SPR_OP_REGION) {
            list_location(&list, spr_full_location(printer, op), opcode == SPR_OP_ARGUMENT);
        }
    }
    uint32_t count = 0;
    for (uint32_t level = 1; level <= list.deepest; level++) {
        for (uint32_t index = 0; index < list.found.count; index++) {
            spr_node location = list.found.items[index];
            if (list.levels.items[spr_index(location)] != level) {
                continue;
            }
            spr_ref alias = SPR_LITERAL(count++);
            spr_table_set(printer->pool, &printer->speller.aliases, spr_index(location), alias);
            if (list.come_first.items[spr_index(location)]) {
                spr_print_location_alias(printer, location);
            } else {
                spr_words_push(printer->pool, later, location);
            }
        }
    }
}
