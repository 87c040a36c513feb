/* Which blocks a function has in a binary, in what order, and their phis. */
#include "binary/writer.h"

/* In `edge_ids`: an edge that repeats the one before it, and so adds nothing to a phi. */
#define REPEATED_EDGE UINT32_MAX

spr_op spr_through_results(spr_writer *writer, spr_op value)
{
    const sprig_context *context = writer->context;
    for (uint32_t steps = 0; spr_opcode(context, value) == SPR_OP_RESULT; steps++) {
        /* In flat order, the MERGE op comes right before the results. */
        uint32_t rank = spr_cfg_rank_of(writer->cfg, value);
        spr_op merge = spr_map_get(&writer->merges, value);
        if (!merge || steps > writer->cfg->ops.count) {
            spr_write_fail(writer, "uses a value that no 'spirv.mlir.merge' yields");
        }
        value = spr_operand(context, merge, rank - spr_cfg_rank_of(writer->cfg, merge) - 1);
    }
    return value;
}

static bool mark_block(spr_writer *writer, uint32_t from, uint32_t to, uint32_t state)
{
    uint32_t *known = &writer->block_states.items[to];
    bool is_in_order = to == 0 || to > from || (*known & state) == state;
    *known |= state;
    return is_in_order;
}

/* If each block is reached from an earlier one, its dominators all come before it. */
static bool follow_source_order(spr_writer *writer)
{
    const spr_cfg *cfg = writer->cfg;
    bool is_valid = true;
    writer->block_states.items[1] = SPR_BLOCK_IS_REACHED | SPR_BLOCK_IS_KEPT;
    for (uint32_t number = 1; number < cfg->blocks.count; number++) {
        const spr_flat_block *block = &cfg->blocks.items[number];
        uint32_t state = writer->block_states.items[number];
        if (!state) {
            continue;
        }
        spr_words_push(writer->pool, &writer->block_order, number);
        for (uint32_t index = 0; index < block->edge_count; index++) {
            is_valid &=
                mark_block(writer, number, cfg->edges.items[block->first_edge + index].to, state);
        }
        is_valid &= mark_block(writer, number, block->merge, SPR_BLOCK_IS_KEPT);
        is_valid &= mark_block(writer, number, block->continue_target, SPR_BLOCK_IS_KEPT);
    }
    return is_valid;
}

static void follow_dominators(spr_writer *writer)
{
    memset(writer->block_states.items, 0, writer->block_states.count * sizeof(uint32_t));
    writer->block_order.count = 0;
    for (int is_structural = 0; is_structural < 2; is_structural++) {
        spr_dominance_build(&writer->dominance, writer->cfg, is_structural);
        for (uint32_t index = 0; index < writer->dominance.preorder.count; index++) {
            uint32_t number = writer->dominance.preorder.items[index];
            if (!writer->block_states.items[number]) {
                writer->block_states.items[number] =
                    SPR_BLOCK_IS_KEPT | (is_structural ? 0 : SPR_BLOCK_IS_REACHED);
                spr_words_push(writer->pool, &writer->block_order, number);
            }
        }
    }
}

static bool only_enters_loop(const spr_writer *writer, const spr_flat_block *block)
{
    const sprig_context *context = writer->context;
    spr_op loop = spr_owner(context, block->terminator);
    if (block->construct || !block->label || !spr_attributes(context, loop) ||
        !spr_attribute(context, loop, SPR_KEY_DIRECT_ENTRY) ||
        spr_first_child(context, loop) != spr_parent(context, block->terminator)) {
        return false;
    }
    for (uint32_t rank = block->begin; rank + 2 < block->end; rank++) {
        unsigned opcode = spr_opcode(context, writer->cfg->ops.items[rank]);
        if (opcode != SPR_OP_ARGUMENT && opcode != SPR_OP_MERGE && !spr_is_written_on_use(opcode)) {
            return false;
        }
    }
    return true;
}

/* A block stays if its arguments do more than pass to the loop's header. */
static void keep_blocks_with_used_arguments(spr_writer *writer)
{
    const sprig_context *context = writer->context;
    const spr_cfg *cfg = writer->cfg;
    for (uint32_t rank = 0; rank < cfg->ops.count; rank++) {
        spr_op user = cfg->ops.items[rank];
        spr_refs operands = spr_operands(context, user);
        for (uint32_t index = 0;
             spr_opcode(context, user) != SPR_OP_MERGE && index < operands.count; index++) {
            spr_op value = spr_is_value(operands.items[index])
                               ? spr_through_results(writer, operands.items[index])
                               : 0;
            uint32_t home = spr_cfg_block_of(cfg, value);
            if (spr_opcode(context, value) == SPR_OP_ARGUMENT &&
                cfg->blocks.items[home].terminator != user) {
                writer->block_states.items[home] &= ~(uint32_t)SPR_BLOCK_IS_ELIDED;
            }
        }
    }
}

static void elide_loop_entries(spr_writer *writer)
{
    bool has_any = false;
    for (uint32_t number = 2; number < writer->cfg->blocks.count; number++) {
        if (writer->block_states.items[number] &&
            only_enters_loop(writer, &writer->cfg->blocks.items[number])) {
            writer->block_states.items[number] |= SPR_BLOCK_IS_ELIDED;
            has_any = true;
        }
    }
    if (has_any) {
        keep_blocks_with_used_arguments(writer);
    }
}

static spr_refs edge_arguments(const spr_writer *writer, const spr_edge *edge)
{
    spr_op terminator = writer->cfg->blocks.items[edge->from].terminator;
    return spr_successor_arguments(spr_operands(writer->context, terminator), edge->operand);
}

/* A phi has one value for each predecessor, so a second edge with other values needs a block of its
 * own. */
static void separate_repeated_edges(spr_writer *writer, const spr_flat_block *block)
{
    const spr_edge *edges = writer->cfg->edges.items;
    uint32_t first = 0;
    for (uint32_t edge = block->first_incoming; edge; edge = edges[edge].next_incoming) {
        if (edges[edge].from != edges[first].from) {
            first = edge;
            continue;
        }
        spr_refs arguments = edge_arguments(writer, &edges[edge]);
        bool is_alike = true;
        for (uint32_t index = 0;
             index < arguments.count && writer->block_states.items[edges[edge].from]; index++) {
            spr_op mine = arguments.items[index];
            spr_op theirs = edge_arguments(writer, &edges[first]).items[index];
            is_alike &=
                mine == theirs || spr_value_id(writer, mine) == spr_value_id(writer, theirs);
        }
        writer->edge_ids.items[edge] = is_alike ? REPEATED_EDGE : spr_new_id(writer);
    }
}

static void clear_words(spr_pool *pool, spr_words *words, uint32_t count)
{
    words->count = 0;
    spr_words_resize(pool, words, count);
}

static void find_merges(spr_writer *writer)
{
    const sprig_context *context = writer->context;
    const spr_cfg *cfg = writer->cfg;
    spr_map_clear(writer->pool, &writer->merges);
    for (uint32_t number = 1; number < cfg->blocks.count; number++) {
        spr_op merge = spr_last_child(context, cfg->blocks.items[number].label);
        if (spr_opcode(context, merge) != SPR_OP_MERGE) {
            continue;
        }
        for (spr_op result = spr_next(context, spr_owner(context, merge));
             spr_opcode(context, result) == SPR_OP_RESULT; result = spr_next(context, result)) {
            *spr_map_slot(writer->pool, &writer->merges, result) = merge;
        }
    }
}

void spr_plan_blocks(spr_writer *writer)
{
    const spr_cfg *cfg = writer->cfg;
    clear_words(writer->pool, &writer->block_states, cfg->blocks.count);
    clear_words(writer->pool, &writer->block_ids, cfg->blocks.count);
    clear_words(writer->pool, &writer->edge_ids, cfg->edges.count);
    writer->block_order.count = 0;
    if (!follow_source_order(writer)) {
        follow_dominators(writer);
    }
    find_merges(writer);
    elide_loop_entries(writer);
    for (uint32_t number = cfg->blocks.count; number-- > 1;) {
        const spr_flat_block *block = &cfg->blocks.items[number];
        uint32_t state = writer->block_states.items[number];
        if (state) {
            /* A loop's header comes right after the block that enters it. */
            uint32_t id = state & SPR_BLOCK_IS_ELIDED ? writer->block_ids.items[number + 1]
                                                      : spr_new_id(writer);
            writer->block_ids.items[number] = writer->ids[block->label] = id;
            separate_repeated_edges(writer, block);
        }
    }
}

uint32_t spr_detour_id(const spr_writer *writer, uint32_t edge)
{
    return writer->edge_ids.items[edge] == REPEATED_EDGE ? 0 : writer->edge_ids.items[edge];
}

/* Emits a pair for each edge into `number`. `value` is what arrives: an argument of that block
 * stands for what the edge passes to it. */
static void emit_phi_sources(spr_writer *writer, uint32_t number, spr_op value)
{
    const spr_cfg *cfg = writer->cfg;
    const spr_flat_block *block = &cfg->blocks.items[number];
    bool is_argument = spr_opcode(writer->context, value) == SPR_OP_ARGUMENT &&
                       spr_cfg_block_of(cfg, value) == number;
    for (uint32_t index = block->first_incoming; index;
         index = cfg->edges.items[index].next_incoming) {
        const spr_edge *edge = &cfg->edges.items[index];
        uint32_t state = writer->block_states.items[edge->from];
        if (!state || writer->edge_ids.items[index] == REPEATED_EDGE) {
            continue;
        }
        spr_op passed = value;
        if (is_argument) {
            spr_refs operands =
                spr_operands(writer->context, cfg->blocks.items[edge->from].terminator);
            passed = operands.items[edge->operand + 1 + spr_cfg_rank_of(cfg, value) - block->begin];
        }
        if (state & SPR_BLOCK_IS_ELIDED) {
            emit_phi_sources(writer, edge->from, spr_through_results(writer, passed));
            continue;
        }
        uint32_t detour = spr_detour_id(writer, index);
        spr_emit_word(writer, writer->code, spr_value_id(writer, passed));
        spr_emit_word(writer, writer->code, detour ? detour : writer->block_ids.items[edge->from]);
    }
}

void spr_emit_phi(spr_writer *writer, uint32_t block, spr_op argument)
{
    uint32_t id = spr_value_id(writer, argument);
    uint32_t start = spr_begin_instruction(writer, writer->code, SPR_OP_Phi);
    spr_emit_word(writer, writer->code,
                  spr_type_id(writer, spr_op_type(writer->context, argument)));
    spr_emit_word(writer, writer->code, id);
    emit_phi_sources(writer, block, argument);
    spr_end_instruction(writer, writer->code, start);
    spr_annotate(writer, argument, id);
}
