/* The locations of ops, and MLIR's aliases for them: one for each, numbered by how deeply it nests
 * others. */
#include "support/recursion.h"
#include "text/print/printer.h"

/* The op's debug location, or else its place in the text that it came from. */
static spr_node full_location(spr_printer *printer, spr_op op)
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

void spr_print_location(spr_printer *printer, spr_op op)
{
    if (spr_opcode(printer->context, op) == SPR_OP_FOREIGN_TEXT) {
        return; /* Its text has the one that it came with. */
    }
    spr_node location = printer->options.has_locations ? full_location(printer, op)
                                                       : spr_debug_location(printer->context, op);
    spr_node alias = spr_table_get(&printer->speller.aliases, spr_index(location));
    spr_set_colour(printer, SPR_COLOUR_COMMENT);
    spr_put(&printer->out, " loc(");
    if (alias && spr_opcode(printer->context, op) != SPR_OP_ARGUMENT) {
        spr_spell_alias(&printer->speller, alias);
    } else {
        spr_spell_location(&printer->speller, location);
    }
    spr_put_char(&printer->out, ')');
    spr_set_colour(printer, SPR_COLOUR_PLAIN);
}

typedef struct location_list {
    spr_printer *printer;
    spr_words found;
    spr_words levels;     /* By node: 1, plus how deeply it nests other locations. */
    spr_words come_first; /* By node. */
    spr_words searched;   /* By node. */
    uint32_t deepest;
    spr_recursion recursion;
} location_list;

static uint32_t list_location(location_list *list, spr_ref location, bool comes_first);

static uint32_t list_inner_locations(void *user, spr_node location, uint32_t comes_first)
{
    location_list *list = user;
    spr_refs parts = spr_node_operands(list->printer->context, location);
    uint32_t level = 1;
    for (uint32_t index = 0; index < parts.count; index++) {
        uint32_t inner = list_location(list, parts.items[index], comes_first);
        level = inner >= level ? inner + 1 : level;
    }
    spr_table_set(list->printer->pool, &list->levels, spr_index(location), level);
    list->deepest = level > list->deepest ? level : list->deepest;
    return level;
}

static uint32_t list_location(location_list *list, spr_ref location, bool comes_first)
{
    spr_pool *pool = list->printer->pool;
    uint32_t index = spr_index(location);
    /* A long one that is shared may have an alias already. */
    if (spr_kind_of(list->printer->context, location) < SPR_NODE_UNKNOWN_LOCATION ||
        spr_table_get(&list->printer->speller.aliases, index)) {
        return 0;
    }
    uint32_t level = spr_table_get(&list->levels, index);
    if (level && (!comes_first || spr_table_get(&list->come_first, index))) {
        return level;
    }
    if (!level) {
        spr_words_push(pool, &list->found, location);
    }
    spr_table_set(pool, &list->come_first, index, comes_first);
    return spr_recurse(&list->recursion, pool, list_inner_locations, list, location, comes_first);
}

/* An attribute cannot use an alias that is defined later. */
static void list_held_locations(location_list *list, spr_ref attribute)
{
    spr_printer *printer = list->printer;
    spr_words_push(printer->pool, &printer->stack, attribute);
    while (printer->stack.count > 0) {
        attribute = printer->stack.items[--printer->stack.count];
        unsigned kind = spr_kind_of(printer->context, attribute);
        if (kind != SPR_NODE_ARRAY && kind != SPR_NODE_DICTIONARY) {
            list_location(list, attribute, true);
        } else if (!spr_table_get(&list->searched, spr_index(attribute))) {
            spr_table_set(printer->pool, &list->searched, spr_index(attribute), true);
            for (spr_refs parts = spr_node_operands(printer->context, attribute);
                 parts.count > 0;) {
                spr_words_push(printer->pool, &printer->stack, parts.items[--parts.count]);
            }
        }
    }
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
            list_location(&list, full_location(printer, op), opcode == SPR_OP_ARGUMENT);
            list_held_locations(&list, spr_attributes(context, op));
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
