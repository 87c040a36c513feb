/* Text tells some types apart that a binary cannot, and leaves some decorations implied. */
#include "structure/flatten/flattener.h"

#include "ir/decoration.h"
#include "ir/substitute.h"
#include "structure/implied_blocks.h"

typedef struct type_flattener {
    spr_flattener *flattener;
    spr_substitution types;
    spr_map implied_blocks;
    spr_words annotated; /* Pairs: a type that cannot carry attributes, and those that it had. */
} type_flattener;

static bool has_loose_attributes(const spr_node_record *record)
{
    return record->kind < SPR_NODE_NONE && record->link && !spr_type_may_repeat(record->kind);
}

static bool is_unsigned_type(const spr_node_record *record)
{
    return record->kind == SPR_OP_TypeInt &&
           record->operands[SPR_INTEGER_SIGNEDNESS] == SPR_LITERAL(SPR_UNSIGNED);
}

static spr_node with_block(sprig_context *context, spr_type type)
{
    return spr_decorate(context, spr_node_link(context, type), SPR_Decoration_Block, SPR_NO_REFS);
}

static spr_ref flat_type(void *user, spr_ref ref)
{
    type_flattener *state = user;
    sprig_context *context = state->flattener->context;
    spr_node_record record = *spr_node_at(context, ref);
    if (record.kind == SPR_OP_TypeStruct &&
        spr_map_get(&state->implied_blocks, state->types.original)) {
        return spr_node_with_link(context, ref, with_block(context, ref));
    }
    if (is_unsigned_type(&record)) {
        ref = spr_integer_type(context, spr_type_width(context, ref), SPR_SIGNLESS);
    }
    if (has_loose_attributes(&record)) {
        ref = spr_node_with_link(context, ref, 0);
        spr_words_append(state->flattener->pool, &state->annotated, (spr_ref[]){ref, record.link},
                         2);
    }
    return ref;
}

/* Names and decorations of such a type are ops of the module, as the reader makes them. */
static void add_loose_annotations(spr_flattener *flattener, spr_type type, spr_node attributes)
{
    sprig_context *context = flattener->context;
    spr_builder builder = {context, spr_first_child(context, flattener->module), 0,
                           spr_op_at(context, flattener->module)->position};
    spr_refs others =
        spr_node_operands(context, spr_dictionary_get(context, attributes, SPR_KEY_OTHER_NAMES));
    for (uint32_t index = 0; index <= others.count; index++) {
        spr_node name = index < others.count
                            ? others.items[index]
                            : spr_dictionary_get(context, attributes, SPR_KEY_NAME);
        if (name) {
            spr_build(&builder, SPR_OP_Name, 0, SPR_REFS(type, name));
        }
    }
    spr_decorations walk = {.dictionary = attributes, .pool = flattener->pool};
    while (spr_decorations_next(context, &walk)) {
        spr_words *operands = &flattener->stack;
        spr_words_append(flattener->pool, operands, (spr_ref[]){type, SPR_LITERAL(walk.decoration)},
                         2);
        spr_words_append(flattener->pool, operands, walk.parameters.items,
                         walk.is_malformed ? 0 : walk.parameters.count);
        spr_build(&builder, spr_decorating_opcode(walk.decoration, false), 0,
                  SPR_REFS_OF(operands));
        operands->count = 0;
    }
}

void spr_flatten_types(spr_flattener *flattener)
{
    sprig_context *context = flattener->context;
    type_flattener state = {flattener, {context, flattener->pool, 0, flat_type, &state}};
    spr_find_implied_blocks(context, flattener->module, flattener->pool, &state.implied_blocks);
    bool has_work = state.implied_blocks.count > 0;
    for (uint32_t index = 1; !has_work && index < context->nodes.count; index++) {
        const spr_node_record *record = &context->nodes.items[index];
        has_work = is_unsigned_type(record) || has_loose_attributes(record);
    }
    SPR_FOR_NESTED (context, op, has_work ? flattener->module : 0) {
        spr_substitute_in_op(&state.types, op);
    }
    for (uint32_t index = 0; index < state.types.results.entries.count; index++) {
        spr_type type = state.types.results.entries.items[index];
        if ((spr_node_at(context, type)->traits & SPR_IS_RECURSIVE_STRUCT) &&
            spr_map_get(&state.implied_blocks, type)) {
            spr_recursive_struct_fill(context, type, with_block(context, type),
                                      spr_node_operands(context, type));
        }
    }
    for (uint32_t index = 0; index < state.annotated.count; index += 2) {
        add_loose_annotations(flattener, state.annotated.items[index],
                              state.annotated.items[index + 1]);
    }
}
