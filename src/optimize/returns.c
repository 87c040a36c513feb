/* Gives a function one return, and turns the breaks that this makes into plain selections. */
#include "optimize/optimizer.h"

typedef struct return_merger {
    spr_optimizer *optimizer;
    spr_op exit;
    spr_op flag;    /* The variable that says that the function is on its way out, or 0. */
    spr_op *guards; /* By header: the new merge block, which tests the flag. */
} return_merger;

static bool ends_in_return(const spr_optimizer *optimizer, uint32_t block)
{
    unsigned opcode = spr_opcode(optimizer->context, spr_block_at(optimizer, block)->terminator);
    return opcode == SPR_OP_Return || opcode == SPR_OP_ReturnValue;
}

/* The furthest construct that a block may break out of. */
static uint32_t construct_to_leave(const spr_optimizer *optimizer, uint32_t block)
{
    const spr_nesting *nesting = spr_nesting_at(optimizer, block);
    return nesting->loop ? nesting->loop : nesting->breakable;
}

/* Marks the constructs that need a guard. Returns false if nothing need or can be done. */
static bool plan_guards(return_merger *merger)
{
    spr_optimizer *optimizer = merger->optimizer;
    uint32_t return_count = 0;
    bool is_any_nested = false;
    bool has_guards = false;
    for (uint32_t block = optimizer->cfg.blocks.count; --block > 0;) {
        if (spr_nesting_at(optimizer, block)->depth >= SPR_NESTING_LIMIT - 2 ||
            (merger->guards[block] &&
             !spr_may_demote_phis(
                 optimizer,
                 spr_block_at(optimizer, spr_block_at(optimizer, block)->merge)->label))) {
            return false;
        }
        has_guards |= merger->guards[block] != 0;
        if (merger->guards[block] || ends_in_return(optimizer, block)) {
            merger->guards[construct_to_leave(optimizer, block)] = true;
            return_count++;
            is_any_nested |= spr_nesting_at(optimizer, block)->header != 0;
        }
    }
    return (return_count > 1 || is_any_nested) &&
           (!has_guards || spr_may_demote_escaping_values(optimizer));
}

static void add_guard(return_merger *merger, uint32_t header)
{
    spr_optimizer *optimizer = merger->optimizer;
    sprig_context *context = optimizer->context;
    const spr_cfg_block *block = spr_block_at(optimizer, header);
    spr_op merge = spr_block_at(optimizer, block->merge)->label;
    if (!merger->flag) {
        merger->flag = spr_add_variable(optimizer, SPR_TYPE_BOOL);
        spr_build_for(context, spr_block_end(context, spr_block_at(optimizer, 1)->label),
                      SPR_OP_Store, 0,
                      SPR_REFS(merger->flag, spr_number(context, SPR_TYPE_BOOL, false)));
    }
    spr_demote_phis(optimizer, merge);
    spr_op guard = merger->guards[header] = spr_insert_block(context, block->label, merge);
    SPR_FOR_INCOMING (&optimizer->cfg, edge, block->merge) {
        if (edge->from < block->merge) {
            spr_set_operand(context, spr_block_at(optimizer, edge->from)->terminator, edge->operand,
                            spr_block_ref(guard));
        }
    }
    spr_set_operand(context, block->merge_op, 0, spr_block_ref(guard));
    spr_op branch = spr_last_child(context, guard);
    spr_op flag =
        spr_build_for(context, branch, SPR_OP_Load, SPR_TYPE_BOOL, SPR_REFS(merger->flag));
    spr_op outer = merger->guards[construct_to_leave(optimizer, header)];
    spr_change_op(context, branch, SPR_OP_BranchConditional,
                  SPR_REFS(flag, spr_block_ref(outer), spr_block_ref(merge)));
}

static void redirect_return(return_merger *merger, uint32_t block, spr_op result)
{
    sprig_context *context = merger->optimizer->context;
    spr_op terminator = spr_block_at(merger->optimizer, block)->terminator;
    uint32_t left = construct_to_leave(merger->optimizer, block);
    if (result) {
        spr_build_for(context, terminator, SPR_OP_Store, 0,
                      SPR_REFS(result, spr_operand(context, terminator, 0)));
    }
    if (left) {
        spr_build_for(context, terminator, SPR_OP_Store, 0,
                      SPR_REFS(merger->flag, spr_number(context, SPR_TYPE_BOOL, true)));
    }
    spr_branch_to(context, terminator, 0, merger->guards[left]);
}

/* A new first block, whose switch with one case holds all the rest. */
static void wrap_in_switch(spr_optimizer *optimizer, spr_op exit)
{
    sprig_context *context = optimizer->context;
    spr_op body = spr_first_child(context, optimizer->function);
    spr_op entry = spr_insert_block(context, body, body);
    spr_op branch = spr_last_child(context, entry);
    spr_move_before(context, entry, body);
    SPR_FOR_OPS(context, op, body)
    {
        unsigned opcode = spr_opcode(context, op);
        if (opcode == SPR_OP_ARGUMENT || opcode == SPR_OP_Shader_DebugFunctionDefinition ||
            spr_op_has(context, op, SPR_IS_VARIABLE)) {
            spr_move_before(context, op, branch);
        }
    }
    spr_build_for(context, branch, SPR_OP_SelectionMerge, 0,
                  SPR_REFS(spr_block_ref(exit), SPR_LITERAL(0)));
    spr_change_op(context, branch, SPR_OP_Switch,
                  SPR_REFS(spr_i32(context, 0), spr_block_ref(body)));
}

spr_progress spr_merge_returns(spr_optimizer *optimizer)
{
    sprig_context *context = optimizer->context;
    spr_analyze(optimizer, SPR_ANALYSIS_CONSTRUCTS);
    return_merger merger = {optimizer, .guards = spr_block_table(optimizer, sizeof(spr_op))};
    spr_type type = spr_node_operand(context, spr_op_type(context, optimizer->function), 0);
    bool has_result = type != SPR_TYPE_VOID;
    if (!plan_guards(&merger) || (has_result && !optimizer->options.is_legalizing &&
                                  spr_type_holds(optimizer, type, SPR_NOT_PLAIN_DATA))) {
        return spr_changed_blocks(false);
    }
    spr_op result = has_result ? spr_add_variable(optimizer, type) : 0;
    merger.exit = merger.guards[0] =
        spr_insert_block(context, spr_last_child(context, optimizer->function), 0);
    spr_builder builder = {context, merger.exit, 0, spr_op_at(context, merger.exit)->position};
    spr_ref value = has_result ? spr_build(&builder, SPR_OP_Load, type, SPR_REFS(result)) : 0;
    spr_build(&builder, has_result ? SPR_OP_ReturnValue : SPR_OP_Return, 0,
              (spr_refs){&value, has_result});
    SPR_FOR_BLOCKS(optimizer, block)
    {
        if (merger.guards[block]) {
            add_guard(&merger, block);
        } else if (ends_in_return(optimizer, block)) {
            redirect_return(&merger, block, result);
        }
    }
    if (optimizer->is_structured) {
        wrap_in_switch(optimizer, merger.exit);
    }
    if (merger.flag) { /* The new breaks lead round definitions that dominated the merge blocks. */
        optimizer->valid_analyses = 0;
        spr_analyze(optimizer, SPR_ANALYSIS_DOMINANCE);
        spr_demote_escaping_values(optimizer, NULL);
    }
    optimizer->has_demoted_values = true;
    return spr_changed_blocks(true);
}

/* Nesting breaks: `switch (0) { if (c) { a; break; } b; }` is `if (c) a; else b;`. */

enum {
    MOST_BREAKING_SELECTIONS = 4 /* Each costs a block, so the switch is soon the smaller. */
};

typedef struct breaking_selections {
    uint32_t count;
    uint32_t headers[MOST_BREAKING_SELECTIONS];
    spr_op merges[MOST_BREAKING_SELECTIONS];
} breaking_selections;

/* Its merge block must be no join, so that all that follows can move into one of its arms. */
static bool add_breaking_selection(const spr_optimizer *optimizer, breaking_selections *found,
                                   uint32_t header)
{
    if (spr_refs_hold((spr_refs){found->headers, found->count}, header)) {
        return true;
    }
    const spr_cfg_block *block = spr_block_at(optimizer, header);
    uint32_t from = spr_only_incoming(optimizer, block->merge)->from;
    bool is_join = from ? from != header && spr_block_at(optimizer, from)->edge_count > 1
                        : spr_block_at(optimizer, block->merge)->first_incoming != 0;
    if (is_join || found->count == MOST_BREAKING_SELECTIONS) {
        return false;
    }
    found->headers[found->count++] = header;
    return true;
}

static bool find_breaking_selections(const spr_optimizer *optimizer, uint32_t choice,
                                     breaking_selections *found)
{
    SPR_FOR_INCOMING (&optimizer->cfg, edge, spr_block_at(optimizer, choice)->merge) {
        if (edge->from >= edge->to || spr_block_at(optimizer, edge->from)->edge_count > 1) {
            return false;
        }
        for (uint32_t header =
                 spr_construct_at_end(&optimizer->constructs, &optimizer->cfg, edge->from);
             header != choice; header = spr_nesting_at(optimizer, header)->header) {
            if (!add_breaking_selection(optimizer, found, header)) {
                return false;
            }
        }
    }
    return found->count > 0;
}

/* The new merge block of the nearest of the selections that dominates a block, or `otherwise`. */
static spr_op nearest_new_merge(const spr_optimizer *optimizer, const breaking_selections *found,
                                uint32_t block, spr_op otherwise)
{
    uint32_t nearest = 0;
    for (uint32_t index = 0; index < found->count; index++) {
        uint32_t header = found->headers[index];
        if (header > nearest && header != block &&
            spr_dominates(&optimizer->dominance, header, block)) {
            nearest = header;
            otherwise = found->merges[index];
        }
    }
    return otherwise;
}

static bool nest_breaks_of(spr_optimizer *optimizer, uint32_t choice)
{
    sprig_context *context = optimizer->context;
    uint32_t merge = spr_block_at(optimizer, choice)->merge;
    spr_op end = spr_block_at(optimizer, merge)->label;
    breaking_selections found = {0};
    if (!find_breaking_selections(optimizer, choice, &found) ||
        !spr_may_demote_phis(optimizer, end)) {
        return false;
    }
    spr_analyze(optimizer, SPR_ANALYSIS_DOMINANCE);
    spr_demote_phis(optimizer, end);
    for (uint32_t index = 0; index < found.count; index++) {
        const spr_cfg_block *header = spr_block_at(optimizer, found.headers[index]);
        found.merges[index] = spr_insert_block(context, header->label, end);
        spr_set_operand(context, header->merge_op, 0, spr_block_ref(found.merges[index]));
    }
    for (uint32_t index = 0; index < found.count; index++) {
        spr_branch_to(context, spr_last_child(context, found.merges[index]), 0,
                      nearest_new_merge(optimizer, &found, found.headers[index], end));
    }
    SPR_FOR_INCOMING (&optimizer->cfg, edge, merge) {
        spr_branch_to(context, spr_block_at(optimizer, edge->from)->terminator, 0,
                      nearest_new_merge(optimizer, &found, edge->from, end));
    }
    return true;
}

/* Dominance tells the arms of a selection apart only if they meet nowhere but at its merge. */
static bool has_plain_join(const spr_optimizer *optimizer)
{
    for (uint32_t block = 2; block < optimizer->cfg.blocks.count; block++) {
        const spr_edge *first =
            optimizer->cfg.edges.items + spr_block_at(optimizer, block)->first_incoming;
        if (spr_nesting_at(optimizer, block)->role == SPR_ROLE_PLAIN && first->next_incoming &&
            optimizer->cfg.edges.items[first->next_incoming].from < block) {
            return true;
        }
    }
    return false;
}

spr_progress spr_nest_breaks(spr_optimizer *optimizer)
{
    spr_analyze(optimizer, SPR_ANALYSIS_CONSTRUCTS);
    bool has_changed = false;
    if (has_plain_join(optimizer)) {
        return spr_changed_blocks(false);
    }
    SPR_FOR_BLOCKS(optimizer, number)
    {
        const spr_cfg_block *block = spr_block_at(optimizer, number);
        if (block->merge && block->edge_count == 1 && !spr_is_loop_header(block)) {
            has_changed |= nest_breaks_of(optimizer, number);
        }
    }
    return spr_changed_blocks(has_changed);
}
