#include "analysis/constructs.h"

/* The first to speak for a block is right: a header comes before every branch to its targets. */
static void nest_block(spr_constructs *constructs, uint32_t block, spr_nesting nesting,
                       spr_block_role role, uint32_t owner)
{
    if (block > 1 && !constructs->blocks.items[block].owner) {
        nesting.role = (uint8_t)role;
        nesting.owner = owner;
        constructs->blocks.items[block] = nesting;
    }
}

static void nest_successors(spr_constructs *constructs, const spr_cfg *cfg, uint32_t number)
{
    const spr_cfg_block *block = &cfg->blocks.items[number];
    spr_nesting inner = constructs->blocks.items[number];
    bool is_switch = spr_opcode(cfg->context, block->terminator) == SPR_OP_Switch;
    if (block->merge) {
        nest_block(constructs, block->merge, inner, SPR_ROLE_MERGE, number);
        inner.header = number;
        inner.depth++;
        inner.breakable = is_switch || spr_is_loop_header(block) ? number : inner.breakable;
    }
    if (spr_is_loop_header(block)) {
        inner.loop = number;
        inner.loop_depth++;
        spr_nesting continuing = inner;
        continuing.is_in_continue = true;
        nest_block(constructs, block->continue_target, continuing, SPR_ROLE_CONTINUE, number);
    }
    for (uint32_t index = 0; index < block->edge_count; index++) {
        nest_block(constructs, spr_cfg_successor(cfg, number, index), inner,
                   is_switch ? SPR_ROLE_CASE : SPR_ROLE_PLAIN, number);
    }
}

void spr_constructs_build(spr_constructs *constructs, const spr_cfg *cfg, bool is_structured)
{
    uint32_t count = cfg->blocks.count;
    constructs->blocks.count = 0;
    SPR_RESERVE(cfg->pool, &constructs->blocks, count);
    memset(constructs->blocks.items, 0, count * sizeof *constructs->blocks.items);
    constructs->blocks.count = count;
    for (uint32_t number = 1; number < count; number++) {
        const spr_cfg_block *block = &cfg->blocks.items[number];
        if (is_structured) {
            nest_successors(constructs, cfg, number);
        } else {
            nest_block(constructs, block->merge, (spr_nesting){0}, SPR_ROLE_MERGE, number);
            nest_block(constructs, block->continue_target, (spr_nesting){0}, SPR_ROLE_CONTINUE,
                       number);
        }
    }
}
