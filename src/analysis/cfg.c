#include "analysis/cfg.h"

static void start_flat_block(spr_cfg *cfg, spr_op label)
{
    SPR_LAST(&cfg->blocks).end = cfg->ops.count;
    SPR_PUSH(cfg->pool, &cfg->blocks, (spr_flat_block){.label = label, .begin = cfg->ops.count});
}

static void add_flat_op(spr_cfg *cfg, spr_op op)
{
    spr_sparse_set(cfg->pool, &cfg->places, op, cfg->base + cfg->ops.count + 1);
    spr_words_push(cfg->pool, &cfg->ops, op);
}

/* A LoopMerge has to stand right before the header's own branch. */
static bool can_hold_loop_merge(const sprig_context *context, spr_op header)
{
    SPR_FOR_CHILDREN (context, op, header) {
        if (spr_op_has(context, op, SPR_IS_CONSTRUCT) && spr_first_child(context, op)) {
            return false;
        }
    }
    unsigned opcode = spr_opcode(context, spr_last_child(context, header));
    return opcode == SPR_OP_Branch || opcode == SPR_OP_BranchConditional;
}

static void flatten_region(spr_cfg *cfg, spr_op owner);

/* Adds ops from `op` on that need only a place, and returns one that is yet to be added. */
SPR_INLINE spr_op flatten_plain_ops(spr_cfg *cfg, spr_op op)
{
    const unsigned notable = SPR_IS_CONSTRUCT | SPR_IS_MERGE_HEADER | SPR_IS_VARIABLE;
    const spr_op_record *records = cfg->context->ops.items;
    spr_op page = op - op % SPR_SPARSE_PAGE;
    uint32_t *places = spr_sparse_slot(cfg->pool, &cfg->places, page);
    spr_words ops = cfg->ops;
    for (uint32_t place = cfg->base + ops.count;
         ops.count < ops.capacity && op - page < SPR_SPARSE_PAGE;) {
        const spr_op_record *record = &records[op];
        if (!record->next || (spr_op_traits[record->opcode] & notable)) {
            break;
        }
        places[op - page] = ++place;
        ops.items[ops.count++] = op;
        spr_prefetch_ahead(record);
        op = record->next;
    }
    cfg->ops.count = ops.count;
    return op;
}

static void flatten_ops(spr_cfg *cfg, spr_op first)
{
    const sprig_context *context = cfg->context;
    for (spr_op op = first; op; op = spr_next(context, op)) {
        op = flatten_plain_ops(cfg, op);
        unsigned opcode = spr_opcode(context, op);
        add_flat_op(cfg, op);
        if (spr_op_traits[opcode] & SPR_IS_CONSTRUCT) {
            flatten_region(cfg, op);
        } else if (spr_op_traits[opcode] & SPR_IS_MERGE_HEADER) {
            SPR_LAST(&cfg->blocks).construct = op;
        } else if (!spr_next(context, op) && opcode != SPR_OP_MERGE) {
            SPR_LAST(&cfg->blocks).terminator = op;
        }
        if (spr_op_traits[opcode] & SPR_IS_VARIABLE) {
            spr_words_push(cfg->pool, &cfg->variables, op);
        }
    }
}

static void flatten_loop_header(spr_cfg *cfg, spr_op loop, spr_op header)
{
    const sprig_context *context = cfg->context;
    SPR_LAST(&cfg->blocks).construct = loop;
    spr_op op = spr_first_child(context, header);
    if (!can_hold_loop_merge(context, header)) {
        for (; spr_opcode(context, op) == SPR_OP_ARGUMENT; op = spr_next(context, op)) {
            add_flat_op(cfg, op);
        }
        start_flat_block(cfg, 0);
    }
    flatten_ops(cfg, op);
}

static void flatten_region(spr_cfg *cfg, spr_op owner)
{
    const sprig_context *context = cfg->context;
    unsigned opcode = spr_opcode(context, owner);
    uint32_t index = 0;
    SPR_FOR_CHILDREN (context, block, owner) {
        if (index > 0 || owner == cfg->function) {
            start_flat_block(cfg, block);
        }
        spr_sparse_set(cfg->pool, &cfg->places, block, cfg->base + cfg->blocks.count);
        if (opcode == SPR_OP_LOOP && index == 1) {
            flatten_loop_header(cfg, owner, block);
        } else {
            flatten_ops(cfg, spr_first_child(context, block));
        }
        /* A selection that starts with a plain branch has nothing to merge. */
        unsigned branch = spr_opcode(context, SPR_LAST(&cfg->blocks).terminator);
        if (opcode == SPR_OP_SELECTION && index == 0 &&
            (branch == SPR_OP_BranchConditional || branch == SPR_OP_Switch)) {
            SPR_LAST(&cfg->blocks).construct = owner;
        }
        index++;
    }
}

static void add_flat_edge(spr_cfg *cfg, uint32_t from, uint32_t to, uint32_t operand)
{
    if (to) {
        SPR_PUSH(cfg->pool, &cfg->edges, (spr_edge){from, to, operand, 0});
        cfg->blocks.items[from].edge_count++;
    }
}

static void find_merge(const spr_cfg *cfg, spr_flat_block *block)
{
    const sprig_context *context = cfg->context;
    spr_op construct = block->construct;
    unsigned opcode = spr_opcode(context, construct);
    bool is_region = spr_op_traits[opcode] & SPR_IS_CONSTRUCT;
    block->merge = spr_cfg_block_of(cfg, is_region ? spr_last_child(context, construct)
                                                   : spr_operand(context, construct, 0));
    if (opcode == SPR_OP_LOOP || opcode == SPR_OP_LoopMerge) {
        block->continue_target =
            spr_cfg_block_of(cfg, is_region ? spr_loop_continue_block(context, construct)
                                            : spr_operand(context, construct, 1));
    }
}

static void connect_flat_block(spr_cfg *cfg, uint32_t number)
{
    spr_flat_block *block = &cfg->blocks.items[number];
    block->first_edge = cfg->edges.count;
    if (block->construct) {
        find_merge(cfg, block);
    }
    if (number + 1 < cfg->blocks.count && !block[1].label) {
        add_flat_edge(cfg, number, number + 1, 0);
    }
    spr_refs operands = spr_operands(cfg->context, block->terminator);
    for (uint32_t index = 0; index < operands.count; index++) {
        if (spr_is_block(operands.items[index])) {
            add_flat_edge(cfg, number, spr_cfg_block_of(cfg, operands.items[index]), index);
        }
    }
}

static void forget_last_function(spr_cfg *cfg)
{
    enum {
        MOST_STALE_PLACES = 16 * 1024 /* Their memory serves again while it is in the cache. */
    };
    cfg->base += cfg->ops.count + cfg->blocks.count + 1;
    if (cfg->base > INT32_MAX || cfg->places.entries.count > MOST_STALE_PLACES) {
        cfg->base = 1;
        spr_sparse_clear(&cfg->places);
    }
    cfg->ops.count = 0;
    cfg->variables.count = 0;
    SPR_RESERVE(cfg->pool, &cfg->ops, 128);
    cfg->block_by_rank.count = 0;
    cfg->blocks.count = 0;
    cfg->edges.count = 0;
}

static void number_ranks(spr_cfg *cfg)
{
    SPR_RESERVE(cfg->pool, &cfg->block_by_rank, cfg->ops.count);
    cfg->block_by_rank.count = cfg->ops.count;
    for (uint32_t number = 1; number < cfg->blocks.count; number++) {
        spr_flat_block block = cfg->blocks.items[number];
        for (size_t rank = block.begin; rank < block.end; rank++) {
            cfg->block_by_rank.items[rank] = number;
        }
    }
}

void spr_cfg_build(spr_cfg *cfg, spr_op function)
{
    forget_last_function(cfg);
    cfg->function = function;
    SPR_PUSH(cfg->pool, &cfg->blocks, (spr_flat_block){0});
    SPR_PUSH(cfg->pool, &cfg->edges, (spr_edge){0});
    flatten_region(cfg, function);
    SPR_LAST(&cfg->blocks).end = cfg->ops.count;
    number_ranks(cfg);
    for (uint32_t number = 1; number < cfg->blocks.count; number++) {
        connect_flat_block(cfg, number);
    }
    /* Backwards, so that each list of incoming edges ends up in source order. */
    for (uint32_t index = cfg->edges.count; index-- > 1;) {
        spr_flat_block *target = &cfg->blocks.items[cfg->edges.items[index].to];
        cfg->edges.items[index].next_incoming = target->first_incoming;
        target->first_incoming = index;
    }
}
