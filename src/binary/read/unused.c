/* What nothing uses has no other place in the IR, so an op of the module holds it. */
#include "binary/read/reader.h"
#include "ir/substitute.h"

static spr_op add_unused(spr_reader *reader, spr_builder *builder, spr_refs nodes, uint32_t at)
{
    builder->position = spr_word_position(reader, at);
    return spr_build(builder, SPR_OP_UNUSED, 0, nodes);
}

/* The types of a cycle mention each other, so only a walk from the ops can tell which are used. */
static void keep_unused_cycles(spr_reader *reader, spr_builder *builder)
{
    sprig_context *context = reader->context;
    spr_substitution visit = {context, reader->pool, SPR_HOLDS_RECURSION, spr_keep_ref};
    SPR_FOR_NESTED (context, op, reader->module) {
        spr_substitute_in_op(&visit, op);
    }
    for (uint32_t index = 0; index < reader->declared.count; index += 2) {
        spr_node node = reader->declared.items[index];
        if (spr_node_at(context, node)->traits & SPR_IS_RECURSIVE_STRUCT &&
            !spr_sparse_get(&visit.results, spr_index(node))) {
            spr_substitute_in_op(&visit, add_unused(reader, builder, SPR_REFS(node),
                                                    reader->declared.items[index + 1]));
        }
    }
}

static void keep_unused_groups(spr_reader *reader, spr_builder *builder)
{
    for (uint32_t index = 0; index < reader->groups.count; index++) {
        uint32_t at = reader->groups.items[index];
        uint32_t id = reader->words[at + 1];
        spr_node decorations = spr_map_get(&reader->applied_groups, id)
                                   ? 0
                                   : spr_notes_of(reader, id, at, 0).attributes;
        if (decorations) {
            spr_op op = add_unused(reader, builder, SPR_NO_REFS, at);
            spr_op_at(reader->context, op)->attributes = decorations;
        }
    }
}

void spr_keep_unused(spr_reader *reader)
{
    sprig_context *context = reader->context;
    spr_builder builder = reader->globals;
    builder.before = spr_first_child(context, builder.parent);
    while (builder.before && !spr_op_has(context, builder.before, SPR_IS_FUNCTION)) {
        builder.before = spr_next(context, builder.before);
    }
    keep_unused_groups(reader, &builder);
    bool has_cycle = false;
    for (uint32_t index = 0; index < reader->declared.count; index += 2) {
        spr_node node = reader->declared.items[index];
        has_cycle |= spr_node_at(context, node)->traits & SPR_IS_RECURSIVE_STRUCT;
        if (!spr_table_get(&reader->mentioned, spr_index(node))) {
            add_unused(reader, &builder, SPR_REFS(spr_mention(reader, node)),
                       reader->declared.items[index + 1]);
        }
    }
    if (has_cycle) {
        keep_unused_cycles(reader, &builder);
    }
}
