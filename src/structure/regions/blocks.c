/* Moving the blocks of a function into the regions that the plan gives them, in the function's
 * order. */
#include "structure/regions/nester.h"

static const spr_cfg_block *graph_block(const spr_nester *nester, uint32_t number)
{
    return &nester->cfg.blocks.items[number];
}

static bool heads_loop(const spr_nester *nester, uint32_t number)
{
    return spr_is_loop_header(graph_block(nester, number)) && !nester->keeps_merge_ops;
}

/* A loop that one plain branch enters stands in that branch's block, and takes the branch over. */
static bool is_entered_in_line(const spr_nester *nester, uint32_t number)
{
    const spr_block_plan *plan = &nester->plans.items[number];
    const spr_cfg_block *source = graph_block(nester, plan->entered_from);
    return heads_loop(nester, number) && plan->entry_count == 1 && !plan->merge_of &&
           !plan->is_continue_target && plan->entered_from < number && !source->merge &&
           spr_opcode(nester->context, source->terminator) == SPR_OP_Branch &&
           nester->plans.items[plan->entered_from].region == plan->region;
}

/* Ops are taken off their old lists without mending those, which are all about to go. */
static void move_to_builder(spr_nester *nester, spr_op op)
{
    spr_op_at(nester->context, op)->next = 0;
    spr_append(nester->context, nester->builder.parent, op);
}

static void pop_operands(spr_nester *nester, spr_op op, uint32_t base)
{
    spr_set_operands(nester->context, op, spr_nester_pushed(nester, base));
    nester->stack.count = base;
}

/* Phis */

/* Lists a block's phis, and what each edge passes to them. Returns false if they do not fit. */
static bool gather_phis(spr_nester *nester, uint32_t number)
{
    const sprig_context *context = nester->context;
    const spr_cfg *cfg = &nester->cfg;
    spr_block_plan *plan = &nester->plans.items[number];
    plan->first_phi = nester->phis.count;
    uint32_t operand_count = 0;
    for (spr_op op = spr_first_child(context, graph_block(nester, number)->label);
         spr_opcode(context, op) == SPR_OP_Phi ||
         spr_opcode_is_information(spr_opcode(context, op));
         op = spr_next(context, op)) {
        if (spr_opcode(context, op) != SPR_OP_Phi) {
            continue;
        }
        operand_count =
            plan->phi_count++ ? operand_count : 2 * spr_cfg_predecessor_count(cfg, number);
        spr_words_push(nester->pool, &nester->phis, op);
        if (number == 1 || spr_operands(context, op).count != operand_count) {
            return false;
        }
    }
    SPR_FOR_INCOMING (cfg, edge, plan->phi_count ? number : 0) {
        if (spr_is_last_between(cfg, edge)) {
            *spr_map_slot(nester->pool, &nester->edge_values, spr_pair(edge->from, number)) =
                nester->passed.count;
            spr_words_resize(nester->pool, &nester->passed, nester->passed.count + plan->phi_count);
        }
    }
    for (uint32_t index = 0; index < plan->phi_count; index++) {
        spr_refs pairs = spr_operands(context, nester->phis.items[plan->first_phi + index]);
        for (const spr_ref *pair = pairs.items; pair < pairs.items + pairs.count; pair += 2) {
            uint32_t from = spr_is_block(pair[1]) ? spr_cfg_number(cfg, pair[1]) : 0;
            uint32_t place = spr_map_get(&nester->edge_values, spr_pair(from, number));
            if (!place || nester->passed.items[place + index] || !spr_type_of(context, pair[0])) {
                return false;
            }
            nester->passed.items[place + index] = pair[0];
        }
    }
    return true;
}

typedef enum phi_role {
    PHI_PASSES_ON = 0,
    PHI_HAS_USES = 1 << 0,        /* It is the phi's own op. */
    PHI_HAS_ANNOTATIONS = 1 << 1, /* It becomes the phi again. */
} phi_role;

/* Puts an op at the builder for each of the block's phis, and pushes them. */
static void push_phi_ops(spr_nester *nester, const spr_block_plan *plan, unsigned opcode,
                         unsigned role)
{
    sprig_context *context = nester->context;
    for (uint32_t index = 0; index < plan->phi_count; index++) {
        spr_op phi = nester->phis.items[plan->first_phi + index];
        spr_op op = role & PHI_HAS_USES
                        ? phi
                        : spr_op_create(context, opcode, spr_op_type(context, phi), SPR_NO_REFS);
        spr_op_at(context, op)->opcode = (uint16_t)opcode;
        spr_op_at(context, op)->position = spr_op_at(context, phi)->position;
        spr_set_operands(context, op, SPR_NO_REFS);
        if (role == PHI_HAS_ANNOTATIONS) {
            spr_op_at(context, op)->attributes = spr_attributes(context, phi);
            spr_set_debug_location(context, op, spr_debug_location(context, phi));
            spr_op_at(context, phi)->attributes = 0;
            spr_set_debug_location(context, phi, 0);
        }
        move_to_builder(nester, op);
        spr_words_push(nester->pool, &nester->stack, op);
    }
}

/* Branches */

static bool is_inside(const spr_nester *nester, uint32_t number, uint32_t header)
{
    while (number > header) {
        number = nester->plans.items[number].region;
    }
    return number == header;
}

static void push_successor(spr_nester *nester, uint32_t from, uint32_t to, spr_op label)
{
    uint32_t count = nester->plans.items[to].phi_count;
    uint32_t place = count ? spr_map_get(&nester->edge_values, spr_pair(from, to)) : 0;
    spr_words_push(nester->pool, &nester->stack, spr_block_ref(label));
    for (uint32_t index = 0; index < count; index++) {
        spr_ref value = spr_value_for_operand(nester, nester->passed.items[place + index]);
        spr_words_push(nester->pool, &nester->stack, value);
    }
}

static void give_arguments(spr_nester *nester, uint32_t number, spr_op branch)
{
    sprig_context *context = nester->context;
    uint32_t base = nester->stack.count;
    nester->builder.position = spr_op_at(context, branch)->position;
    for (uint32_t index = 0, edge = 0, count = spr_operands(context, branch).count; index < count;
         index++) {
        spr_ref operand = spr_operands(context, branch).items[index];
        if (spr_is_block(operand)) {
            uint32_t to = spr_cfg_successor(&nester->cfg, number, edge++);
            const spr_block_plan *target = &nester->plans.items[to];
            bool is_back_edge = target->header && is_inside(nester, number, to);
            push_successor(nester, number, to, is_back_edge ? target->header : target->label);
        } else {
            operand = index == 0 ? spr_value_for_operand(nester, operand) : operand;
            spr_words_push(nester->pool, &nester->stack, operand);
        }
    }
    pop_operands(nester, branch, base);
}

/* The merge instruction becomes the construct, with its first and last blocks. The builder moves
 * into the first. */
static void open_construct_op(spr_nester *nester, uint32_t number)
{
    sprig_context *context = nester->context;
    const spr_cfg_block *block = graph_block(nester, number);
    spr_op op = block->merge_op;
    bool is_loop = spr_is_loop_header(block);
    uint32_t base = nester->stack.count;
    spr_refs operands = spr_refs_after(spr_operands(context, op), 1);
    spr_words_append(nester->pool, &nester->stack, operands.items, operands.count);
    spr_set_operands(context, op, SPR_NO_REFS);
    spr_op_at(context, op)->opcode = is_loop ? SPR_OP_LOOP : SPR_OP_SELECTION;
    pop_operands(nester, op, base);
    spr_set_debug_location(
        context, op, nester->is_for_mlir ? spr_debug_location(context, block->terminator) : 0);
    move_to_builder(nester, op);
    spr_block_plan *merge = &nester->plans.items[block->merge];
    merge->body = nester->builder.parent;
    nester->builder.position = spr_op_at(context, op)->position;
    nester->builder.parent = op;
    nester->builder.parent = spr_build(&nester->builder, SPR_OP_Label, 0, SPR_NO_REFS);
    spr_append(context, op, merge->label);
}

static void move_terminator(spr_nester *nester, uint32_t number)
{
    const spr_cfg_block *block = graph_block(nester, number);
    uint32_t target = block->edge_count == 1 ? spr_cfg_successor(&nester->cfg, number, 0) : 0;
    if (nester->plans.items[target].entered_from == number && is_entered_in_line(nester, target)) {
        return;
    }
    if (block->edge_count > 0) {
        give_arguments(nester, number, block->terminator);
    } else {
        spr_give_values(nester, block->terminator);
    }
    if (block->merge_op && nester->keeps_merge_ops) {
        spr_set_debug_location(nester->context, block->merge_op, 0);
        move_to_builder(nester, block->merge_op);
    } else if (block->merge_op && !spr_is_loop_header(block)) {
        open_construct_op(nester, number);
    }
    move_to_builder(nester, block->terminator);
}

/* Blocks */

static void place_label(spr_nester *nester, spr_op label, uint32_t region)
{
    sprig_context *context = nester->context;
    spr_op holder = region ? graph_block(nester, region)->merge_op : nester->function;
    spr_insert(context, holder, region ? spr_last_child(context, holder) : 0, label);
    nester->builder.parent = label;
}

/* The merge block only yields its phis; its instructions follow the construct. */
static void close_construct_op(spr_nester *nester, const spr_block_plan *plan)
{
    sprig_context *context = nester->context;
    uint32_t base = nester->stack.count;
    nester->builder.parent = plan->label;
    push_phi_ops(nester, plan, SPR_OP_ARGUMENT, plan->header ? PHI_PASSES_ON : PHI_HAS_ANNOTATIONS);
    nester->builder.position = spr_op_at(context, plan->label)->position;
    spr_op merge = spr_build(&nester->builder, SPR_OP_MERGE, 0, spr_nester_pushed(nester, base));
    spr_set_debug_location(
        context, merge, spr_debug_location(context, graph_block(nester, plan->merge_of)->merge_op));
    nester->stack.count = base;
    nester->builder.parent = plan->body;
    push_phi_ops(nester, plan, SPR_OP_RESULT, plan->header ? PHI_PASSES_ON : PHI_HAS_USES);
}

/* Moves the builder to where the block's instructions go. */
static void open_block(spr_nester *nester, uint32_t number)
{
    sprig_context *context = nester->context;
    spr_block_plan *plan = &nester->plans.items[number];
    bool is_in_line = is_entered_in_line(nester, number);
    spr_op branch = is_in_line ? graph_block(nester, plan->entered_from)->terminator : 0;
    uint32_t base = nester->stack.count;
    if (plan->header && !is_in_line) {
        spr_words_push(nester->pool, &nester->stack, spr_block_ref(plan->header));
    }
    if (is_in_line) {
        nester->builder.parent = nester->plans.items[plan->entered_from].body;
        push_successor(nester, plan->entered_from, number, plan->header);
    } else if (plan->merge_of) {
        close_construct_op(nester, plan);
    } else {
        place_label(nester, plan->label, plan->region);
        push_phi_ops(nester, plan, SPR_OP_ARGUMENT,
                     plan->header ? PHI_PASSES_ON : PHI_HAS_USES | PHI_HAS_ANNOTATIONS);
    }
    if (plan->header) {
        open_construct_op(nester, number);
        if (!is_in_line && !nester->is_for_mlir) {
            spr_set_attribute(context, graph_block(nester, number)->merge_op, SPR_KEY_DIRECT_ENTRY,
                              SPR_UNIT);
        }
        if (branch) {
            move_to_builder(nester, branch);
        }
        pop_operands(nester,
                     branch ? branch : spr_build(&nester->builder, SPR_OP_Branch, 0, SPR_NO_REFS),
                     base);
        place_label(nester, plan->header, number);
        push_phi_ops(nester, plan, SPR_OP_ARGUMENT, PHI_HAS_USES | PHI_HAS_ANNOTATIONS);
    }
    nester->stack.count = base;
    plan->body = nester->builder.parent;
}

/* The block's own label goes to where its instructions are, with its name. */
static void prepare_block(spr_nester *nester, uint32_t number)
{
    sprig_context *context = nester->context;
    spr_block_plan *plan = &nester->plans.items[number];
    spr_op label = graph_block(nester, number)->label;
    spr_op_record *record = spr_op_at(context, label);
    plan->first_op = record->first_child;
    record->first_child = record->parent = record->previous = record->next = 0;
    if (nester->is_for_mlir) {
        record->attributes = 0;
        spr_set_debug_location(context, label, 0);
    }
    plan->label = label;
    if (plan->is_kept && heads_loop(nester, number)) {
        plan->header = label;
        plan->label = spr_op_allocate(context, SPR_OP_Label);
        spr_op_at(context, plan->label)->position = spr_op_at(context, label)->position;
    }
    /* Nothing reaches a block that is dropped, so wherever its values are used they are undefined.
     */
    for (spr_op op = plan->is_kept ? 0 : plan->first_op, next = 0; op; op = next) {
        next = spr_next(context, op);
        spr_type type = spr_op_type(context, op);
        spr_op_at(context, op)->parent = 0;
        spr_replace(context, op, spr_undefined(context, type ? type : SPR_TYPE_VOID));
    }
}

/* The instructions keep their links to each other. */
static void move_run(spr_nester *nester, spr_op first, spr_op last)
{
    sprig_context *context = nester->context;
    spr_op block = nester->builder.parent;
    spr_append(context, block, first);
    spr_op_at(context, spr_first_child(context, block))->previous = last;
    spr_op_at(context, last)->next = 0;
    bool gives_all = nester->is_for_mlir;
    for (spr_op op = first; op; op = spr_stride(context, op)) {
        context->ops.items[op].parent = block;
        if (gives_all || !spr_has_only_values(&context->ops.items[op])) {
            nester->builder.before = op;
            spr_give_values(nester, op);
        }
    }
    nester->builder.before = 0;
}

/* Debug instructions that stand among the phis come after them all. */
static void move_instructions(spr_nester *nester, uint32_t number)
{
    const sprig_context *context = nester->context;
    const spr_cfg_block *block = graph_block(nester, number);
    const spr_block_plan *plan = &nester->plans.items[number];
    spr_op end = block->merge_op ? block->merge_op : block->terminator;
    spr_op op = plan->first_op;
    spr_op last = spr_op_at(context, end)->previous;
    nester->waiting.count = 0;
    for (uint32_t left = plan->phi_count; left > 0; op = spr_next(context, op)) {
        if (spr_opcode(context, op) == SPR_OP_Phi) {
            left--;
        } else {
            spr_words_push(nester->pool, &nester->waiting, op);
            if (!nester->is_for_mlir) {
                spr_set_attribute(nester->context, op, SPR_KEY_AMONG_PHIS,
                                  spr_i32(nester->context, plan->phi_count - left));
            }
        }
    }
    open_block(nester, number);
    for (uint32_t index = 0; index < nester->waiting.count; index++) {
        spr_give_values(nester, nester->waiting.items[index]);
        move_to_builder(nester, nester->waiting.items[index]);
    }
    if (op != end) {
        move_run(nester, op, last);
    }
}

/* MLIR takes the last block but one to be the continue block, and wants the back edge there. */
static void name_continue_block(spr_nester *nester, uint32_t number)
{
    sprig_context *context = nester->context;
    const spr_cfg_block *block = graph_block(nester, number);
    spr_op header = nester->plans.items[number].header;
    spr_op latch = block->continue_target == number
                       ? header
                       : nester->plans.items[block->continue_target].label;
    bool is_implied =
        latch != header && !nester->plans.items[number].has_several_latches &&
        spr_next(context, latch) == spr_last_child(context, block->merge_op) &&
        spr_refs_hold(spr_operands(context, spr_last_child(context, latch)), spr_block_ref(header));
    spr_set_operand(context, block->merge_op, SPR_LOOP_CONTINUE_BLOCK,
                    is_implied ? 0 : spr_block_ref(latch));
}

/* Values that MLIR cannot see from outside their construct */

static bool encloses_builder(const spr_nester *nester, spr_op construct)
{
    const sprig_context *context = nester->context;
    spr_op holder = spr_parent(context, nester->builder.parent);
    while (holder && holder != construct && holder != nester->function) {
        holder = spr_owner(context, holder);
    }
    return holder == construct;
}

/* Until the function ends, such a RESULT op holds the value as its operand. */
static spr_op add_result(spr_nester *nester, spr_op construct, spr_op value)
{
    sprig_context *context = nester->context;
    spr_op result =
        spr_op_create(context, SPR_OP_RESULT, spr_op_type(context, value), SPR_REFS(value));
    spr_op_at(context, result)->position = spr_op_at(context, construct)->position;
    spr_op last = spr_map_get(&nester->yielded, construct);
    if (!last) {
        spr_words_push(nester->pool, &nester->yield_order, construct);
        for (last = construct; spr_opcode(context, spr_next(context, last)) == SPR_OP_RESULT;) {
            last = spr_next(context, last);
        }
    }
    spr_insert(context, spr_parent(context, construct), spr_next(context, last), result);
    *spr_map_slot(nester->pool, &nester->yielded, construct) = result;
    *spr_map_slot(nester->pool, &nester->yielded, value) = result;
    return result;
}

spr_op spr_yield_from_constructs(spr_nester *nester, spr_op value)
{
    const sprig_context *context = nester->context;
    for (spr_op construct = spr_owner(context, value);
         spr_op_has(context, construct, SPR_IS_CONSTRUCT) && !encloses_builder(nester, construct);
         construct = spr_owner(context, value)) {
        spr_op result = spr_map_get(&nester->yielded, value);
        value = result ? result : add_result(nester, construct, value);
    }
    return value;
}

static void complete_yields(spr_nester *nester, spr_op construct)
{
    sprig_context *context = nester->context;
    spr_op merge = spr_last_child(context, spr_last_child(context, construct));
    spr_refs yielded = spr_operands(context, merge);
    uint32_t base = nester->stack.count;
    spr_words_append(nester->pool, &nester->stack, yielded.items, yielded.count);
    for (spr_op op = spr_next(context, construct); spr_opcode(context, op) == SPR_OP_RESULT;
         op = spr_next(context, op)) {
        if (spr_operand(context, op, 0)) {
            spr_words_push(nester->pool, &nester->stack, spr_operand(context, op, 0));
            spr_set_operands(context, op, SPR_NO_REFS);
        }
    }
    pop_operands(nester, merge, base);
}

/* Returns false if the function must stay as it is. */
static bool plan_function(spr_nester *nester, spr_op function)
{
    nester->function = function;
    nester->first_made = nester->context->ops.count;
    nester->last_hoisted = 0;
    nester->phis.count = nester->passed.count = nester->yield_order.count = 0;
    spr_words_push(nester->pool, &nester->passed, 0);
    spr_map_clear(nester->pool, &nester->edge_values);
    spr_map_clear(nester->pool, &nester->yielded);
    spr_cfg_build(&nester->cfg, function);
    spr_plan_regions(nester);
    bool fits = !graph_block(nester, 1)->first_incoming;
    for (uint32_t number = 1; fits && number < nester->plans.count; number++) {
        fits = gather_phis(nester, number);
    }
    return fits;
}

void spr_nest_function(spr_nester *nester, spr_op function)
{
    if (!plan_function(nester, function)) {
        return;
    }
    for (uint32_t number = 1; number < nester->plans.count; number++) {
        prepare_block(nester, number);
    }
    spr_op_at(nester->context, function)->first_child = 0;
    for (uint32_t number = 1; number < nester->plans.count; number++) {
        if (nester->plans.items[number].is_kept) {
            move_instructions(nester, number);
            move_terminator(nester, number);
        }
    }
    for (uint32_t number = 1; number < nester->plans.count; number++) {
        if (nester->plans.items[number].header) {
            name_continue_block(nester, number);
        }
    }
    for (uint32_t index = 0; index < nester->yield_order.count; index++) {
        complete_yields(nester, nester->yield_order.items[index]);
    }
}
