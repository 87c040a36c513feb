/* A depth-first search that goes first to where a construct or loop ends, so that comes last. */
#include "interpret/order.h"

#define LEAVING_BLOCK (UINT32_C(1) << 31)

static void plan_visit(spr_block_order *order, uint32_t block)
{
    if (block && !order->is_visited.items[block] && spr_is_reachable(&order->dominance, block)) {
        spr_words_push(order->cfg.pool, &order->stack, block);
    }
}

static void add_to_natural_loop(spr_block_order *order, uint32_t header, uint32_t block)
{
    if (order->loop_marks.items[block] != header &&
        spr_dominates(&order->dominance, header, block)) {
        order->loop_marks.items[block] = header;
        spr_words_push(order->cfg.pool, &order->loop, block);
    }
}

/* A kernel's loops have no merge instructions, so their exits are found from their back edges. */
static void plan_loop_exits(spr_block_order *order, uint32_t header)
{
    const spr_cfg *cfg = &order->cfg;
    order->loop.count = 0;
    add_to_natural_loop(order, header, header);
    for (uint32_t index = 0; index < order->loop.count; index++) {
        SPR_FOR_INCOMING (cfg, edge, order->loop.items[index]) {
            add_to_natural_loop(order, header, edge->from);
        }
    }
    for (uint32_t index = 0; order->loop.count > 1 && index < order->loop.count; index++) {
        uint32_t block = order->loop.items[index];
        for (uint32_t edge = 0; edge < cfg->blocks.items[block].edge_count; edge++) {
            uint32_t successor = spr_cfg_successor(cfg, block, edge);
            plan_visit(order, order->loop_marks.items[successor] == header ? 0 : successor);
        }
    }
}

static void enter_block(spr_block_order *order, uint32_t number)
{
    const spr_cfg_block *block = &order->cfg.blocks.items[number];
    order->is_visited.items[number] = true;
    spr_words_push(order->cfg.pool, &order->stack, number | LEAVING_BLOCK);
    for (uint32_t edge = 0; edge < block->edge_count; edge++) {
        plan_visit(order, spr_cfg_successor(&order->cfg, number, edge));
    }
    if (!spr_is_loop_header(block)) {
        plan_loop_exits(order, number);
    }
    plan_visit(order, block->continue_target);
    plan_visit(order, block->merge);
}

void spr_order_for_lanes(spr_block_order *order, spr_op function)
{
    spr_pool *pool = order->cfg.pool;
    spr_cfg_build(&order->cfg, function);
    spr_dominance_build(&order->dominance, &order->cfg, false);
    order->postorder.count = order->is_visited.count = order->loop_marks.count = 0;
    spr_words_resize(pool, &order->is_visited, order->cfg.blocks.count);
    spr_words_resize(pool, &order->loop_marks, order->cfg.blocks.count);
    plan_visit(order, 1);
    while (order->stack.count > 0) {
        uint32_t block = order->stack.items[--order->stack.count];
        if (block & LEAVING_BLOCK) {
            spr_words_push(pool, &order->postorder, block & ~LEAVING_BLOCK);
        } else if (!order->is_visited.items[block]) {
            enter_block(order, block);
        }
    }
}
