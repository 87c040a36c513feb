/* Runs passes on one function, and rebuilds the analyses that they did not keep. */
#include "optimize/optimizer.h"

void spr_start_function(spr_optimizer *optimizer, spr_op function)
{
    optimizer->function = function;
    optimizer->valid_analyses = 0;
}

void spr_analyze(spr_optimizer *optimizer, unsigned analyses)
{
    if (!(optimizer->valid_analyses & SPR_ANALYSIS_CFG)) {
        spr_normalize_blocks(optimizer);
    }
    unsigned missing = analyses & ~optimizer->valid_analyses;
    if (missing & SPR_ANALYSIS_DOMINANCE) {
        spr_dominance_build(&optimizer->dominance, &optimizer->cfg, false);
    }
    if (missing & SPR_ANALYSIS_CONSTRUCTS) {
        spr_constructs_build(&optimizer->constructs, &optimizer->cfg, optimizer->is_structured);
    }
    optimizer->valid_analyses |= missing;
}

bool spr_run_function_pass(spr_optimizer *optimizer, spr_function_pass *pass)
{
    optimizer->scratch = spr_scratch_create(optimizer->context);
    optimizer->marks.stamp++;
    optimizer->links.stamp++;
    spr_progress progress = pass(optimizer);
    optimizer->valid_analyses &= progress.kept;
    spr_pool_destroy(optimizer->scratch);
    optimizer->scratch = NULL;
    return progress.has_changed;
}

void *spr_block_table(spr_optimizer *optimizer, size_t item_size)
{
    return spr_pool_zeroed(optimizer->scratch, optimizer->cfg.blocks.count, item_size);
}

void spr_op_map_grow(spr_optimizer *optimizer, spr_op_map *map)
{
    uint32_t extra = optimizer->context->ops.count + 256 - map->entries.count;
    SPR_RESERVE(optimizer->pool, &map->entries, extra);
    memset(map->entries.items + map->entries.count, 0, extra * sizeof *map->entries.items);
    map->entries.count += extra;
}
