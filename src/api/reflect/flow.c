/* A function's flattened control flow, for callers. */
#include "api/reflect/reflector.h"
#include "spelling/report.h"
#include "structure/structure.h"
#include "structure/view.h"

static const char *label_of_edge(sprig_context *context, spr_op terminator, const spr_edge *edge)
{
    unsigned opcode = spr_opcode(context, terminator);
    if (opcode == SPR_OP_BranchConditional) {
        return edge->operand == 1 ? "true" : "false";
    }
    if (opcode != SPR_OP_Switch || edge->operand == 1) {
        return opcode == SPR_OP_Switch ? "default" : "";
    }
    spr_node value = spr_operand(context, terminator, edge->operand - 1);
    spr_buffer text = {.pool = context->pool};
    spr_put_signed(&text, spr_number_signed(context, value));
    return spr_buffer_text(&text).bytes;
}

SPR_RARE static sprig_status flow_entry(sprig_context *context, sprig_op function,
                                        const sprig_flow_block **blocks, size_t *block_count)
{
    if (!spr_check_handle(context, function)) {
        return SPRIG_ERROR_INVALID_INPUT;
    }
    if (!spr_op_has(context, function.index, SPR_IS_FUNCTION)) {
        return spr_status_of(spr_op_error(context, function.index, "is not a function"));
    }
    /* A function's operands name symbols, which only its module can vouch for. */
    spr_op module = spr_owner(context, function.index);
    if (!spr_ensure_verified(context, module ? (sprig_op){module} : function)) {
        return SPRIG_ERROR_INVALID_INPUT;
    }
    /* The caller will look at the ops, so they must have the shape that it knows. */
    spr_make_all_regions(context);
    spr_view view = {.cfg = {.context = context, .pool = spr_scratch_create(context)}};
    if (!spr_function_is_declaration(context, function.index)) {
        spr_view_build(&view, function.index);
    }
    const spr_cfg cfg = view.cfg;
    sprig_flow_block *made = spr_pool_zeroed(context->pool, cfg.blocks.count, sizeof *made);
    sprig_flow_edge *edges = spr_pool_zeroed(context->pool, cfg.edges.count, sizeof *edges);
    sprig_op *ops = spr_pool_zeroed(context->pool, view.ops.count, sizeof *ops);
    for (uint32_t index = 0; index < view.ops.count; index++) {
        ops[index].index = view.ops.items[index];
    }
    for (uint32_t index = 1; index < cfg.edges.count; index++) {
        const spr_edge *edge = &cfg.edges.items[index];
        spr_op terminator = cfg.blocks.items[edge->from].terminator;
        edges[index] = (sprig_flow_edge){edge->to - 1, label_of_edge(context, terminator, edge)};
    }
    /* Numbers go down by one, which turns "no block" into SPRIG_ABSENT. */
    for (uint32_t index = 1; index < cfg.blocks.count; index++) {
        const spr_cfg_block *block = &cfg.blocks.items[index];
        made[index - 1] = (sprig_flow_block){
            .name = spr_name_or_empty(context, block->label),
            .ops = ops + view.begins.items[index],
            .op_count = view.begins.items[index + 1] - view.begins.items[index],
            .edges = edges + block->first_edge,
            .edge_count = block->edge_count,
            .merge = block->merge - 1,
            .continue_target = block->continue_target - 1,
        };
    }
    *blocks = made;
    *block_count = cfg.blocks.count ? cfg.blocks.count - 1 : 0;
    spr_pool_destroy(cfg.pool);
    return SPRIG_OK;
}

sprig_status sprig_function_flow(sprig_context *context, sprig_op function,
                                 const sprig_flow_block **blocks, size_t *block_count)
{
    SPR_RETURN_GUARDED(context, flow_entry(context, function, blocks, block_count));
}
