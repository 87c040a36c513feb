/* A function's blocks and edges, and the regions that its merge instructions make of them. */
#include "binary/reader.h"

static bool is_line(unsigned opcode)
{
    return opcode == SPR_OP_Line || opcode == SPR_OP_NoLine;
}

static bool is_merge_instruction(unsigned opcode)
{
    return opcode == SPR_OP_SelectionMerge || opcode == SPR_OP_LoopMerge;
}

/* Returns the place after the block's terminator. */
static uint32_t scan_block(spr_reader *reader, spr_binary_block *block)
{
    for (uint32_t at = block->begin; at < reader->word_count; at = spr_after(reader, at)) {
        spr_prefetch_ahead(reader->words + at);
        unsigned opcode = spr_opcode_at(reader, at);
        if (spr_op_traits[opcode] & SPR_IS_TERMINATOR) {
            block->branch_at = at;
            return spr_after(reader, at);
        }
        if (SPR_UNLIKELY(opcode == SPR_OP_Label || opcode == SPR_OP_FunctionEnd)) {
            break;
        }
        if (SPR_UNLIKELY(block->merge_at)) {
            spr_read_fail(reader, block->merge_at, "must stand right before its block's branch");
        }
        block->merge_at = is_merge_instruction(opcode) ? at : 0;
        block->phi_count += opcode == SPR_OP_Phi;
    }
    spr_read_fail(reader, block->begin - 2, "starts a block that has no terminator");
}

/* Until the function is read, a label's id stands for its number, above those of earlier functions.
 */
static uint32_t block_by_id(spr_reader *reader, uint32_t id, uint32_t at)
{
    spr_ref ref = spr_known_ref(reader, id, at);
    if (!spr_is_block(ref) || spr_index(ref) <= reader->earlier_blocks) {
        spr_read_fail(reader, at, "needs a block of its function where it has %%%u", (unsigned)id);
    }
    return spr_index(ref) - reader->earlier_blocks;
}

spr_type spr_selector_type(spr_reader *reader, uint32_t at)
{
    spr_encoded branch = spr_decode(reader, at);
    uint32_t id = spr_take_word(reader, &branch);
    spr_ref selector = spr_known_ref(reader, id, at);
    spr_type type = spr_is_block(selector) ? 0 : spr_type_of(reader->context, selector);
    if (!type && reader->local_types.count == 0) {
        for (uint32_t place = reader->blocks.items[1].begin;
             place < at || place < SPR_LAST(&reader->blocks).branch_at;
             place = spr_after(reader, place)) {
            spr_encoded encoded = spr_decode(reader, place);
            *spr_map_slot(reader->pool, &reader->local_types, encoded.id) = encoded.type_id;
        }
    }
    uint32_t type_id = type ? 0 : spr_map_get(&reader->local_types, id);
    type = type_id ? spr_type_by_id(reader, type_id, at) : type;
    if (spr_kind_of(reader->context, type) != SPR_OP_TypeInt) {
        spr_read_fail(reader, at, "needs an integer to select by where it has %%%u", (unsigned)id);
    }
    return type;
}

static void add_target(spr_reader *reader, uint32_t from, spr_encoded *branch)
{
    uint32_t to = block_by_id(reader, spr_take_word(reader, branch), branch->at);
    spr_binary_block *target = &reader->blocks.items[to];
    if (to == 1) {
        spr_read_fail(reader, branch->at, "cannot go to the first block of its function");
    }
    spr_words_push(reader->pool, &reader->targets, to);
    if (target->phi_count == 0) {
        return;
    }
    uint32_t *values = spr_map_slot(reader->pool, &reader->edges, spr_pair(from, to));
    if (!*values) {
        /* Each value takes two words of some phi, so this cannot outgrow the binary. */
        if (reader->phi_values.count > reader->word_count) {
            spr_read_fail(reader, branch->at, "goes to a block whose phis lack values for it");
        }
        *values = reader->phi_values.count + 1;
        spr_words_resize(reader->pool, &reader->phi_values, *values + target->phi_count);
        target->predecessor_count++;
    }
}

static void find_targets(spr_reader *reader, uint32_t number)
{
    spr_binary_block *block = &reader->blocks.items[number];
    spr_encoded branch = spr_decode(reader, block->branch_at);
    block->first_target = reader->targets.count;
    if (branch.opcode == SPR_OP_BranchConditional || branch.opcode == SPR_OP_Switch) {
        spr_take_word(reader, &branch);
        add_target(reader, number, &branch);
    }
    if (branch.opcode == SPR_OP_Branch || branch.opcode == SPR_OP_BranchConditional) {
        add_target(reader, number, &branch);
    } else if (branch.opcode == SPR_OP_Switch) {
        spr_type type = spr_selector_type(reader, branch.at);
        while (branch.next < branch.end) {
            spr_take_number(reader, &branch, type);
            add_target(reader, number, &branch);
        }
    }
    block->target_count = reader->targets.count - block->first_target;
    if (!block->merge_at) {
        return;
    }
    spr_encoded merge = spr_decode(reader, block->merge_at);
    bool is_loop = merge.opcode == SPR_OP_LoopMerge;
    block->merge = block_by_id(reader, spr_take_word(reader, &merge), merge.at);
    block->continue_target =
        is_loop ? block_by_id(reader, spr_take_word(reader, &merge), merge.at) : 0;
    if (branch.opcode != SPR_OP_BranchConditional &&
        branch.opcode != (is_loop ? SPR_OP_Branch : SPR_OP_Switch)) {
        spr_read_fail(reader, merge.at, "must be followed by OpBranchConditional or %s",
                      is_loop ? "OpBranch" : "OpSwitch");
    }
}

static void sort_phi_values(spr_reader *reader, uint32_t number)
{
    const spr_binary_block *block = &reader->blocks.items[number];
    for (uint32_t at = block->begin, index = 0; index < block->phi_count;
         at = spr_after(reader, at)) {
        spr_encoded phi = spr_decode(reader, at);
        if (phi.opcode != SPR_OP_Phi) {
            if (!is_line(phi.opcode) && phi.opcode != SPR_OP_ExtInst) {
                spr_read_fail(reader, at, "stands before an OpPhi of its block");
            }
            continue;
        }
        if (number == 1 || phi.end - phi.next != 2 * block->predecessor_count) {
            spr_read_fail(reader, at,
                          "needs one value for each of the %u blocks that branch to its own",
                          (unsigned)block->predecessor_count);
        }
        for (; phi.next < phi.end; phi.next += 2) {
            uint32_t parent = reader->words[phi.next + 1];
            uint32_t values =
                spr_map_get(&reader->edges, spr_pair(block_by_id(reader, parent, at), number));
            if (!values || reader->phi_values.items[values + index]) {
                spr_read_fail(reader, at,
                              values ? "has two values from %%%u"
                                     : "has a value from %%%u, which does not branch to it",
                              (unsigned)parent);
            }
            reader->phi_values.items[values + index] = phi.next;
        }
        index++;
    }
}

uint32_t spr_find_blocks(spr_reader *reader, uint32_t at)
{
    reader->earlier_blocks += reader->blocks.count;
    reader->blocks.count = 0;
    reader->targets.count = 0;
    reader->phi_values.count = 0;
    spr_map_clear(reader->pool, &reader->edges);
    spr_map_clear(reader->pool, &reader->local_types);
    SPR_PUSH(reader->pool, &reader->blocks, (spr_binary_block){.is_open = true});
    for (uint32_t lead = at;
         at < reader->word_count && spr_opcode_at(reader, at) != SPR_OP_FunctionEnd;) {
        spr_encoded label = spr_decode(reader, at);
        at = label.end;
        if (is_line(label.opcode)) {
            continue;
        }
        if (label.opcode == SPR_OP_ExtInst && reader->blocks.count > 1) {
            lead = SPR_LAST(&reader->blocks).end = at;
            continue;
        }
        if (label.opcode != SPR_OP_Label) {
            spr_read_fail(reader, label.at, "stands in no block");
        }
        spr_expect_end(reader, &label);
        spr_bind_id(reader, label.id, label.at,
                    spr_block_ref(reader->earlier_blocks + reader->blocks.count));
        SPR_PUSH(reader->pool, &reader->blocks, (spr_binary_block){.lead = lead, .begin = at});
        spr_binary_block *block = &SPR_LAST(&reader->blocks);
        lead = at = block->end = scan_block(reader, block);
    }
    if (at == reader->word_count) {
        spr_read_fail(reader, at, "the binary ends inside a function");
    }
    for (uint32_t number = 1; number < reader->blocks.count; number++) {
        find_targets(reader, number);
    }
    for (uint32_t number = 1; number < reader->blocks.count; number++) {
        sort_phi_values(reader, number);
    }
    return at;
}

/* Regions. Each block goes to the construct from which it is first reached. Merge blocks and
 * continue targets are placed with their header, so in structured code every exit finds its target
 * placed already, in a construct that is still open. */

static void place_block(spr_reader *reader, uint32_t number, uint32_t region)
{
    spr_binary_block *block = &reader->blocks.items[number];
    reader->is_flat |= block->is_kept || number <= region;
    block->is_kept = true;
    block->region = region;
}

static void follow_edge(spr_reader *reader, uint32_t from, uint32_t region, uint32_t to)
{
    spr_binary_block *blocks = reader->blocks.items;
    spr_binary_block *target = &blocks[to];
    if (!target->is_kept) {
        place_block(reader, to, region);
        spr_words_push(reader->pool, &reader->waiting, to);
    }
    bool is_back_edge = target->continue_target && target->is_open;
    uint32_t home = is_back_edge ? to : target->merge_of ? target->merge_of : target->region;
    reader->is_flat |= !blocks[home].is_open;
    reader->has_far_branch |= home != region;
    if (!is_back_edge) {
        target->entry_count++;
        target->entered_from = from;
    }
}

static void follow_edges(spr_reader *reader, uint32_t from, uint32_t region)
{
    const spr_binary_block *block = &reader->blocks.items[from];
    for (uint32_t index = block->target_count; index-- > 0;) {
        follow_edge(reader, from, region, reader->targets.items[block->first_target + index]);
    }
}

static void plan_waiting_blocks(spr_reader *reader, uint32_t region, uint32_t base);

static void plan_construct(spr_reader *reader, uint32_t number)
{
    spr_binary_block *blocks = reader->blocks.items;
    spr_binary_block *header = &blocks[number];
    uint32_t base = reader->waiting.count;
    place_block(reader, header->merge, header->region);
    reader->is_flat |= header->merge < number || (header->continue_target && number == 1);
    blocks[header->merge].merge_of = number;
    if (header->continue_target && header->continue_target != number) {
        place_block(reader, header->continue_target, number);
        blocks[header->continue_target].is_continue_target = true;
        spr_words_push(reader->pool, &reader->waiting, header->continue_target);
    }
    header->is_open = true;
    spr_read_nest(reader, header->merge_at);
    follow_edges(reader, number, number);
    plan_waiting_blocks(reader, number, base);
    reader->depth--;
    header->is_open = false;
    spr_words_push(reader->pool, &reader->waiting, header->merge);
}

static void plan_waiting_blocks(spr_reader *reader, uint32_t region, uint32_t base)
{
    while (reader->waiting.count > base && !reader->is_flat) {
        uint32_t number = reader->waiting.items[--reader->waiting.count];
        if (reader->blocks.items[number].merge) {
            plan_construct(reader, number);
        } else {
            follow_edges(reader, number, region);
        }
    }
}

static void keep_flat_block(spr_reader *reader, uint32_t number)
{
    if (number && !reader->blocks.items[number].is_kept) {
        reader->blocks.items[number].is_kept = true;
        spr_words_push(reader->pool, &reader->waiting, number);
    }
}

static void plan_flat(spr_reader *reader)
{
    for (uint32_t number = 1; number < reader->blocks.count; number++) {
        spr_binary_block *block = &reader->blocks.items[number];
        block->is_kept = false;
        block->region = 0;
        block->merge_of = 0;
    }
    reader->waiting.count = 0;
    keep_flat_block(reader, 1);
    while (reader->waiting.count > 0) {
        const spr_binary_block *block =
            &reader->blocks.items[reader->waiting.items[--reader->waiting.count]];
        for (uint32_t index = 0; index < block->target_count; index++) {
            keep_flat_block(reader, reader->targets.items[block->first_target + index]);
        }
        keep_flat_block(reader, block->merge);
        keep_flat_block(reader, block->continue_target);
    }
}

void spr_plan_regions(spr_reader *reader)
{
    reader->is_flat = false;
    reader->has_far_branch = false;
    reader->waiting.count = 0;
    keep_flat_block(reader, 1);
    plan_waiting_blocks(reader, 0, 0);
    if (reader->is_flat) {
        plan_flat(reader);
    }
}
