/* From the arguments that branches pass, to phis. The blocks are flat by now, and their arguments
 * have the opcode Phi but no operands. */
#include "structure/flatten/flattener.h"

static bool is_phi(const sprig_context *context, spr_op op)
{
    return spr_opcode(context, op) == SPR_OP_Phi;
}

static uint32_t phi_count_of(const sprig_context *context, spr_ref block)
{
    uint32_t count = 0;
    for (spr_op op = spr_first_child(context, block); is_phi(context, op);
         op = spr_next(context, op)) {
        count++;
    }
    return count;
}

static spr_ref passed_value(const spr_cfg *cfg, const spr_edge *edge, uint32_t index)
{
    spr_op terminator = cfg->blocks.items[edge->from].terminator;
    return spr_resolve(cfg->context,
                       spr_operand(cfg->context, terminator, edge->operand + 1 + index));
}

static spr_op add_block_after(spr_flattener *flattener, spr_op label)
{
    sprig_context *context = flattener->context;
    spr_builder builder = {context, flattener->function, spr_next(context, label),
                           spr_op_at(context, label)->position};
    return spr_build(&builder, SPR_OP_Label, 0, SPR_NO_REFS);
}

/* Sends an edge through a new block, which passes its arguments on. In the old branch, they turn
 * into 0, which `drop_arguments` takes out. */
static void add_detour(spr_flattener *flattener, const spr_edge *edge, uint32_t count)
{
    sprig_context *context = flattener->context;
    const spr_cfg_block *source = &flattener->cfg.blocks.items[edge->from];
    spr_builder builder = {context, add_block_after(flattener, source->label), 0,
                           spr_op_at(context, source->terminator)->position};
    spr_build(
        &builder, SPR_OP_Branch, 0,
        (spr_refs){spr_operands(context, source->terminator).items + edge->operand, 1 + count});
    for (uint32_t index = 0; index <= count; index++) {
        spr_set_operand(context, source->terminator, edge->operand + index,
                        index ? 0 : spr_block_ref(builder.parent));
    }
}

/* A conditional branch that heads no selection may not diverge, so a selection of its own picks
 * the arguments, and a plain branch passes them on. */
static void add_diamond(spr_flattener *flattener, const spr_edge *edge, uint32_t count)
{
    sprig_context *context = flattener->context;
    const spr_cfg_block *source = &flattener->cfg.blocks.items[edge->from];
    spr_op branch = source->terminator;
    spr_ref target = spr_operand(context, branch, edge->operand);
    spr_builder builder = {context, add_block_after(flattener, source->label), 0,
                           spr_op_at(context, branch)->position};
    spr_op join = builder.parent;
    spr_words *operands = &flattener->stack;
    spr_words_push(flattener->pool, operands, target);
    for (spr_op phi = spr_first_child(context, target); is_phi(context, phi);
         phi = spr_next(context, phi)) {
        spr_words_push(flattener->pool, operands,
                       spr_build(&builder, SPR_OP_Phi, spr_op_type(context, phi), SPR_NO_REFS));
    }
    spr_build(&builder, SPR_OP_Branch, 0, SPR_REFS_OF(operands));
    operands->count = 0;
    spr_set_operand(context, branch, edge->operand, spr_block_ref(join));
    spr_set_operand(context, branch, edge->operand + 1 + count, spr_block_ref(join));
    add_detour(flattener, edge, count);
    if (source->merge_op) { /* A loop's header keeps its merge instruction. */
        spr_op header = add_block_after(flattener, source->label);
        spr_unlink(context, branch);
        spr_append(context, header, branch);
        builder.parent = source->label;
        spr_build(&builder, SPR_OP_Branch, 0, SPR_REFS(spr_block_ref(header)));
    }
    builder = spr_builder_before(context, branch);
    spr_build(&builder, SPR_OP_SelectionMerge, 0, SPR_REFS(spr_block_ref(join), SPR_LITERAL(0)));
}

/* A phi has one value for each predecessor, so a second edge with other values needs a block of its
 * own. Returns whether any did. */
static bool separate_repeated_edges(spr_flattener *flattener, uint32_t number)
{
    const spr_cfg *cfg = &flattener->cfg;
    uint32_t count = phi_count_of(cfg->context, cfg->blocks.items[number].label);
    bool has_changed = false;
    const spr_edge *last = cfg->edges.items; /* Of those from one block. It stays as it is. */
    SPR_FOR_INCOMING (cfg, edge, count ? number : 0) {
        for (last = last->from == edge->from ? last : edge; !spr_is_last_between(cfg, last);) {
            last = cfg->edges.items + last->next_incoming;
        }
        uint32_t alike = edge == last ? count : 0;
        while (alike < count && passed_value(cfg, edge, alike) == passed_value(cfg, last, alike)) {
            alike++;
        }
        const spr_cfg_block *source = &cfg->blocks.items[edge->from];
        if (alike < count) {
            bool may_diverge = spr_opcode(cfg->context, source->terminator) == SPR_OP_Switch ||
                               (source->merge_op && !spr_is_loop_header(source));
            (may_diverge ? add_detour : add_diamond)(flattener, edge, count);
            has_changed = true;
        }
    }
    return has_changed;
}

static void fill_phis(spr_flattener *flattener, uint32_t number)
{
    sprig_context *context = flattener->context;
    const spr_cfg *cfg = &flattener->cfg;
    spr_words *operands = &flattener->stack;
    spr_op phi = spr_first_child(context, cfg->blocks.items[number].label);
    for (uint32_t index = 0; is_phi(context, phi); index++, phi = spr_next(context, phi)) {
        SPR_FOR_INCOMING (cfg, edge, number) {
            if (spr_is_last_between(cfg, edge)) {
                spr_words_push(flattener->pool, operands, passed_value(cfg, edge, index));
                spr_words_push(flattener->pool, operands,
                               spr_block_ref(cfg->blocks.items[edge->from].label));
            }
        }
        spr_set_operands(context, phi, SPR_REFS_OF(operands));
        operands->count = 0;
    }
}

static void drop_arguments(spr_flattener *flattener, spr_op terminator)
{
    sprig_context *context = flattener->context;
    spr_refs operands = spr_operands(context, terminator);
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_ref operand = operands.items[index];
        if (operand) {
            spr_words_push(flattener->pool, &flattener->stack, operand);
        }
        index += spr_is_block(operand) ? phi_count_of(context, operand) : 0;
    }
    if (flattener->stack.count < operands.count) {
        spr_set_operands(context, terminator, SPR_REFS_OF(&flattener->stack));
    }
    flattener->stack.count = 0;
}

/* Loop entries. A loop's header may have several predecessors, but in text only its first block
 * branches to it. The block that then gathers them goes again, if that is all that it does. */

static spr_op header_entered_from(const sprig_context *context, spr_op label)
{
    return spr_index(spr_operand(context, spr_last_child(context, label), 0));
}

/* `entries` holds, by label, whether the block can go. */
static void keep_entries_with_used_phis(spr_flattener *flattener, spr_map *entries)
{
    sprig_context *context = flattener->context;
    SPR_FOR_NESTED (context, user, flattener->function) {
        spr_refs operands = spr_operands(context, user);
        for (uint32_t index = 0; index < operands.count; index++) {
            spr_ref value = spr_resolve(context, operands.items[index]);
            spr_op home =
                spr_is_value(value) && is_phi(context, value) ? spr_parent(context, value) : 0;
            bool is_passed_on =
                is_phi(context, user) && operands.items[index | 1] == spr_block_ref(home);
            if (home && !is_passed_on && spr_map_get(entries, home)) {
                *spr_map_slot(flattener->pool, entries, home) = false;
            }
        }
    }
}

static void bypass_entry(spr_flattener *flattener, spr_op phi, spr_op entry)
{
    sprig_context *context = flattener->context;
    const spr_cfg *cfg = &flattener->cfg;
    spr_words *merged = &flattener->stack;
    spr_refs pairs = spr_operands(context, phi);
    for (const spr_ref *pair = pairs.items; pair < pairs.items + pairs.count; pair += 2) {
        if (pair[1] != spr_block_ref(entry)) {
            spr_words_append(flattener->pool, merged, pair, 2);
        } else if (spr_is_value(pair[0]) && spr_parent(context, pair[0]) == entry) {
            spr_refs inner = spr_operands(context, pair[0]);
            spr_words_append(flattener->pool, merged, inner.items, inner.count);
        } else {
            SPR_FOR_INCOMING (cfg, edge, spr_cfg_number(cfg, entry)) {
                spr_ref added[] = {pair[0], spr_block_ref(cfg->blocks.items[edge->from].label)};
                spr_words_append(flattener->pool, merged, added,
                                 spr_is_last_between(cfg, edge) ? 2 : 0);
            }
        }
    }
    spr_set_operands(context, phi, SPR_REFS_OF(merged));
    merged->count = 0;
}

static void remove_loop_entries(spr_flattener *flattener)
{
    sprig_context *context = flattener->context;
    spr_refs branches = SPR_REFS_OF(&flattener->direct_entries);
    spr_map entries = {0};
    for (uint32_t index = 0; index < branches.count; index++) {
        spr_op label = spr_parent(context, branches.items[index]);
        spr_op previous = spr_previous(context, branches.items[index]);
        *spr_map_slot(flattener->pool, &entries, label) =
            spr_previous(context, label) && (!previous || is_phi(context, previous));
    }
    keep_entries_with_used_phis(flattener, &entries);
    for (uint32_t index = 0; index < branches.count; index++) {
        spr_op label = spr_parent(context, branches.items[index]);
        if (spr_map_get(&entries, label)) {
            spr_op header = header_entered_from(context, label);
            for (spr_op phi = spr_first_child(context, header); is_phi(context, phi);
                 phi = spr_next(context, phi)) {
                bypass_entry(flattener, phi, label);
            }
            spr_replace(context, label, header);
        }
    }
    SPR_FOR_NESTED (context, op, flattener->function) {
        spr_resolve_operands(context, op);
    }
    spr_pool_free(flattener->pool, entries.entries);
}

void spr_make_phis(spr_flattener *flattener)
{
    spr_cfg *cfg = &flattener->cfg;
    spr_cfg_build(cfg, flattener->function);
    bool has_new_blocks = false;
    for (uint32_t number = 2; number < cfg->blocks.count; number++) {
        has_new_blocks |= separate_repeated_edges(flattener, number);
    }
    if (has_new_blocks) {
        spr_cfg_build(cfg, flattener->function);
    }
    for (uint32_t number = 2; number < cfg->blocks.count; number++) {
        fill_phis(flattener, number);
    }
    for (uint32_t number = 1; number < cfg->blocks.count; number++) {
        drop_arguments(flattener, cfg->blocks.items[number].terminator);
    }
    if (flattener->direct_entries.count > 0) {
        remove_loop_entries(flattener);
    }
}
