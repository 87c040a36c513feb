/* The region of each block. It goes to the construct from which it is first reached. Merge blocks
 * and continue targets are placed with their header, so in structured code every exit finds its
 * target placed already, in a construct that is still open. */
#include "structure/regions/nester.h"

/* In `waiting`, on the number of a header: all that its construct holds has been planned. */
#define CLOSES UINT32_C(0x80000000)

static void place_block(spr_nester *nester, uint32_t number, uint32_t region)
{
    spr_block_plan *plan = &nester->plans.items[number];
    nester->keeps_merge_ops |= plan->is_kept || number <= region;
    plan->region = plan->is_kept ? plan->region : region; /* So that regions form no cycle. */
    plan->is_kept = true;
}

/* The construct that a branch to the block must stand in. */
static uint32_t home_of(const spr_block_plan *target)
{
    return target->merge_of ? target->merge_of : target->region;
}

static void follow_edge(spr_nester *nester, uint32_t from, uint32_t region, uint32_t to)
{
    spr_block_plan *target = &nester->plans.items[to];
    if (!target->is_kept) {
        place_block(nester, to, region);
        spr_words_push(nester->pool, &nester->waiting, to);
    }
    bool is_back_edge = spr_is_loop_header(&nester->cfg.blocks.items[to]) && target->is_open;
    uint32_t home = is_back_edge ? to : home_of(target);
    nester->keeps_merge_ops |= !nester->plans.items[home].is_open;
    nester->has_far_branch |= home != region;
    if (is_back_edge) {
        target->has_several_latches |= target->latch && target->latch != from;
        target->latch = from;
    } else {
        target->entry_count++;
        target->entered_from = from;
    }
}

static void open_header(spr_nester *nester, uint32_t number)
{
    const spr_cfg_block *header = &nester->cfg.blocks.items[number];
    spr_block_plan *plans = nester->plans.items;
    spr_words_push(nester->pool, &nester->waiting, number | CLOSES);
    place_block(nester, header->merge, plans[number].region);
    nester->keeps_merge_ops |= header->merge < number || (header->continue_target && number == 1);
    plans[header->merge].merge_of = number;
    if (header->continue_target && header->continue_target != number) {
        place_block(nester, header->continue_target, number);
        plans[header->continue_target].is_continue_target = true;
        spr_words_push(nester->pool, &nester->waiting, header->continue_target);
    }
    plans[number].is_open = true;
}

/* `depth` constructs are open. */
static void plan_from(spr_nester *nester, uint32_t first, uint32_t depth)
{
    const spr_cfg *cfg = &nester->cfg;
    spr_words_push(nester->pool, &nester->waiting, first);
    while (nester->waiting.count > 0 && !nester->keeps_merge_ops) {
        uint32_t task = nester->waiting.items[--nester->waiting.count];
        uint32_t number = task & ~CLOSES;
        const spr_cfg_block *block = &cfg->blocks.items[number];
        if (task & CLOSES) {
            nester->plans.items[number].is_open = false;
            spr_words_push(nester->pool, &nester->waiting, block->merge);
            depth--;
            continue;
        }
        if (block->merge) {
            open_header(nester, number);
            nester->keeps_merge_ops |= ++depth > SPR_NESTING_LIMIT;
        }
        uint32_t region = block->merge ? number : nester->plans.items[number].region;
        for (uint32_t index = block->edge_count; index-- > 0;) {
            follow_edge(nester, number, region, spr_cfg_successor(cfg, number, index));
        }
    }
}

/* Opens or closes a construct and all around it. Returns how many those are. */
static uint32_t set_open(spr_block_plan *plans, uint32_t region, bool is_open)
{
    uint32_t depth = 0;
    for (; region; region = plans[region].region, depth++) {
        plans[region].is_open = is_open;
    }
    return depth;
}

/* A block that nothing reaches goes where it may branch to its target, or else beside the block
 * before it. */
static void plan_unreachable(spr_nester *nester, uint32_t number)
{
    const spr_cfg *cfg = &nester->cfg;
    spr_block_plan *plans = nester->plans.items;
    uint32_t region = cfg->blocks.items[number - 1].merge ? number - 1 : plans[number - 1].region;
    uint32_t target = cfg->blocks.items[number].edge_count ? spr_cfg_successor(cfg, number, 0) : 0;
    if (target && plans[target].is_kept) {
        region = home_of(&plans[target]);
    }
    place_block(nester, number, region);
    plan_from(nester, number, set_open(plans, region, true));
    set_open(plans, region, false);
}

static bool uses_only_dominators(const spr_nester *nester, uint32_t number)
{
    const sprig_context *context = nester->context;
    SPR_FOR_CHILDREN (context, op, nester->cfg.blocks.items[number].label) {
        spr_refs operands =
            spr_opcode(context, op) == SPR_OP_Phi ? SPR_NO_REFS : spr_operands(context, op);
        for (uint32_t index = 0; index < operands.count; index++) {
            spr_ref value = operands.items[index];
            uint32_t home = spr_is_value(value) ? spr_cfg_block_of(&nester->cfg, value) : 0;
            if (home > 1 && home != number && !spr_dominates(&nester->dominance, home, number)) {
                return false;
            }
        }
    }
    return true;
}

/* A block that nothing reaches may use any value that stands before it. Regions change the order of
 * blocks, and keep only the structural dominators in front. */
static bool needs_its_order(spr_nester *nester)
{
    const spr_cfg *cfg = &nester->cfg;
    spr_dominance_build(&nester->dominance, cfg, false);
    nester->waiting.count = 0;
    for (uint32_t number = 2; number < cfg->blocks.count; number++) {
        if (!spr_is_reachable(&nester->dominance, number)) {
            spr_words_push(nester->pool, &nester->waiting, number);
        }
    }
    spr_dominance_build(&nester->dominance, cfg, true);
    for (uint32_t index = 0; index < nester->waiting.count; index++) {
        if (!uses_only_dominators(nester, nester->waiting.items[index])) {
            return true;
        }
    }
    return false;
}

static void keep_block(spr_nester *nester, uint32_t number)
{
    if (!nester->plans.items[number].is_kept) {
        nester->plans.items[number].is_kept = true;
        spr_words_push(nester->pool, &nester->waiting, number);
    }
}

static void plan_without_regions(spr_nester *nester)
{
    const spr_cfg *cfg = &nester->cfg;
    for (uint32_t number = 1; number < cfg->blocks.count; number++) {
        nester->plans.items[number] = (spr_block_plan){.is_kept = !nester->is_for_mlir};
    }
    nester->keeps_merge_ops = true;
    nester->waiting.count = 0;
    keep_block(nester, 1);
    while (nester->waiting.count > 0) {
        uint32_t number = nester->waiting.items[--nester->waiting.count];
        const spr_cfg_block *block = &cfg->blocks.items[number];
        for (uint32_t index = 0; index < block->edge_count; index++) {
            keep_block(nester, spr_cfg_successor(cfg, number, index));
        }
        keep_block(nester, block->merge);
        keep_block(nester, block->continue_target);
    }
}

void spr_plan_regions(spr_nester *nester)
{
    uint32_t count = nester->cfg.blocks.count;
    nester->plans.count = 0;
    SPR_RESERVE(nester->pool, &nester->plans, count);
    memset(nester->plans.items, 0, count * sizeof *nester->plans.items);
    nester->plans.count = count;
    nester->plans.items[0] = (spr_block_plan){.is_kept = true, .is_open = true};
    nester->plans.items[1].is_kept = true;
    nester->keeps_merge_ops = nester->has_far_branch = false;
    nester->waiting.count = 0;
    plan_from(nester, 1, 0);
    bool has_unreachable = false;
    for (uint32_t number = 2; number < count && !nester->is_for_mlir && !nester->keeps_merge_ops;
         number++) {
        has_unreachable |= nester->plans.items[number].entry_count == 0;
        if (!nester->plans.items[number].is_kept) {
            plan_unreachable(nester, number);
        }
    }
    if (nester->keeps_merge_ops || (has_unreachable && needs_its_order(nester))) {
        plan_without_regions(nester);
    }
}
