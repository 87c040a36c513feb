#include "analysis/cfg.h"

void spr_cfg_start(spr_cfg *cfg, spr_op function)
{
    enum {
        MOST_STALE_NUMBERS = 16 * 1024 /* Their memory serves again while it is in the cache. */
    };
    if (cfg->numbers.entries.count > MOST_STALE_NUMBERS) {
        spr_sparse_clear(&cfg->numbers);
    }
    cfg->function = function;
    cfg->blocks.count = 0;
    cfg->edges.count = 0;
    SPR_PUSH(cfg->pool, &cfg->blocks, (spr_cfg_block){0});
    SPR_PUSH(cfg->pool, &cfg->edges, (spr_edge){0});
}

spr_cfg_block *spr_cfg_add_block(spr_cfg *cfg, spr_op label)
{
    spr_sparse_set(cfg->pool, &cfg->numbers, label, label ? cfg->blocks.count : 0);
    SPR_PUSH(cfg->pool, &cfg->blocks, (spr_cfg_block){.label = label});
    return &SPR_LAST(&cfg->blocks);
}

static void add_edge(spr_cfg *cfg, uint32_t from, uint32_t to, uint32_t operand)
{
    if (to) {
        SPR_PUSH(cfg->pool, &cfg->edges, (spr_edge){from, to, operand, 0});
        cfg->blocks.items[from].edge_count++;
    }
}

static void connect_block(spr_cfg *cfg, uint32_t number)
{
    const sprig_context *context = cfg->context;
    spr_cfg_block *block = &cfg->blocks.items[number];
    block->first_edge = cfg->edges.count;
    if (spr_op_has(context, block->merge_op, SPR_IS_MERGE_HEADER)) {
        spr_refs targets = spr_operands(context, block->merge_op);
        bool is_loop = spr_opcode(context, block->merge_op) == SPR_OP_LoopMerge;
        block->merge = spr_cfg_number(cfg, spr_refs_at(targets, 0));
        block->continue_target = is_loop ? spr_cfg_number(cfg, spr_refs_at(targets, 1)) : 0;
    }
    if (!block->terminator && number + 1 < cfg->blocks.count && !block[1].label) {
        add_edge(cfg, number, number + 1, 0);
    }
    spr_refs operands = spr_operands(context, block->terminator);
    for (uint32_t index = 0; index < operands.count; index++) {
        if (spr_is_block(operands.items[index])) {
            add_edge(cfg, number, spr_cfg_number(cfg, operands.items[index]), index);
        }
    }
}

void spr_cfg_connect(spr_cfg *cfg)
{
    for (uint32_t number = 1; number < cfg->blocks.count; number++) {
        connect_block(cfg, number);
    }
    /* Backwards, so that each list of incoming edges ends up in order. */
    for (uint32_t index = cfg->edges.count; index-- > 1;) {
        spr_cfg_block *target = &cfg->blocks.items[cfg->edges.items[index].to];
        cfg->edges.items[index].next_incoming = target->first_incoming;
        target->first_incoming = index;
    }
}

void spr_cfg_build(spr_cfg *cfg, spr_op function)
{
    const sprig_context *context = cfg->context;
    spr_cfg_start(cfg, function);
    for (spr_op label = spr_first_child(context, function); label;
         label = spr_next(context, label)) {
        spr_cfg_block *block = spr_cfg_add_block(cfg, label);
        block->terminator = spr_last_child(context, label);
        block->merge_op = spr_merge_op_before(context, block->terminator);
    }
    spr_cfg_connect(cfg);
}

uint32_t spr_cfg_predecessor_count(const spr_cfg *cfg, uint32_t block)
{
    uint32_t count = 0;
    SPR_FOR_INCOMING (cfg, edge, block) {
        count += spr_is_last_between(cfg, edge);
    }
    return count;
}

bool spr_cfg_is_in_order(const spr_cfg *cfg)
{
    for (uint32_t number = 2; number < cfg->blocks.count; number++) {
        uint32_t first = cfg->edges.items[cfg->blocks.items[number].first_incoming].from;
        if (first == 0 || first >= number) {
            return false;
        }
    }
    return true;
}
