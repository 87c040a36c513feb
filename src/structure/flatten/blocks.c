/* The blocks of a function: out of their regions, and into an order that a binary may have. */
#include "structure/flatten/flattener.h"
#include "structure/view.h"

SPR_INLINE spr_ref flat_operand(spr_flattener *flattener, spr_ref operand)
{
    sprig_context *context = flattener->context;
    if (operand >= SPR_TAG_BLOCK) {
        return spr_is_node(operand) ? spr_flat_constant(flattener, 0, operand) : operand;
    }
    operand = spr_resolve(context, operand);
    if (spr_is_value(operand)) {
        unsigned opcode = spr_opcode(context, operand);
        flattener->has_early_use |= spr_stands_for_operand(opcode) || opcode == SPR_OP_RESULT;
    }
    return operand;
}

SPR_INLINE void flatten_operands(spr_flattener *flattener, spr_op op)
{
    spr_refs operands = spr_operands(flattener->context, op);
    for (uint32_t index = 0; index < operands.count; index++) {
        ((spr_ref *)operands.items)[index] = flat_operand(flattener, operands.items[index]);
    }
}

void spr_flatten_operands(spr_flattener *flattener, spr_op op)
{
    flatten_operands(flattener, op);
}

/* Ops are taken off their old lists without mending those, which are all about to go. */
static void forget_place(sprig_context *context, spr_op op)
{
    spr_op_record *record = spr_op_at(context, op);
    record->parent = record->previous = record->next = 0;
}

static void begin_block(spr_flattener *flattener, spr_op label)
{
    forget_place(flattener->context, label);
    spr_op_at(flattener->context, label)->first_child = 0;
    spr_append(flattener->context, flattener->function, label);
    flattener->is_leading = !flattener->block;
    flattener->block = label;
}

static spr_op build_like(spr_flattener *flattener, spr_op origin, unsigned opcode,
                         spr_refs operands)
{
    sprig_context *context = flattener->context;
    spr_builder builder = {context, flattener->block, 0, spr_op_at(context, origin)->position};
    spr_op op = spr_build(&builder, opcode, 0, operands);
    spr_set_debug_location(context, op,
                           spr_location_line(context, spr_debug_location(context, origin)));
    return op;
}

/* A variable that moves to the first block is still initialized each time that control gets to it.
 */
static void place_variable(spr_flattener *flattener, spr_op variable)
{
    sprig_context *context = flattener->context;
    spr_op entry = spr_first_child(context, flattener->function);
    spr_ref initializer = spr_operand(context, variable, SPR_VARIABLE_INITIALIZER);
    if (spr_opcode(context, variable) == SPR_OP_Variable && initializer &&
        flattener->block != entry) {
        spr_set_operands(context, variable,
                         SPR_REFS(spr_operand(context, variable, SPR_VARIABLE_STORAGE_CLASS)));
        build_like(flattener, variable, SPR_OP_Store, SPR_REFS(variable, initializer));
    }
    spr_op last = flattener->last_leading;
    spr_insert(context, entry, last ? spr_next(context, last) : spr_first_child(context, entry),
               variable);
    flattener->last_leading = variable;
}

/* The op becomes its merge instruction at once, and joins the header when that ends. */
static void open_construct_region(spr_flattener *flattener, spr_op op, spr_op next)
{
    sprig_context *context = flattener->context;
    bool is_loop = spr_opcode(context, op) == SPR_OP_LOOP;
    spr_op first = spr_first_child(context, op);
    spr_refs controls = spr_refs_after(spr_operands(context, op), is_loop);
    spr_words *operands = &flattener->stack;
    spr_words_push(flattener->pool, operands, spr_block_ref(spr_last_child(context, op)));
    if (is_loop) {
        spr_words_push(flattener->pool, operands,
                       spr_block_ref(spr_loop_continue_block(context, op)));
    }
    spr_words_append(flattener->pool, operands, controls.items, controls.count);
    spr_op_at(context, op)->opcode = is_loop ? SPR_OP_LoopMerge : SPR_OP_SelectionMerge;
    spr_set_operands(context, op, SPR_REFS_OF(operands));
    operands->count = 0;
    SPR_PUSH(flattener->pool, &flattener->regions, (spr_open_region){op, first, next});
}

static void replace_results(spr_flattener *flattener, spr_op merge)
{
    sprig_context *context = flattener->context;
    spr_open_region *region = &SPR_LAST(&flattener->regions);
    for (uint32_t index = 0; spr_opcode(context, region->resume) == SPR_OP_RESULT; index++) {
        spr_op result = region->resume;
        region->resume = spr_next(context, result);
        forget_place(context, result);
        spr_ref value = spr_resolve(context, spr_operand(context, merge, index));
        /* Only where nothing reaches it can a construct yield its own result. */
        spr_replace(context, result,
                    value == result ? spr_undefined(context, spr_op_type(context, result)) : value);
    }
    spr_refuse_decorations(flattener, merge);
    spr_erase(context, merge);
}

static void enter_loop(spr_flattener *flattener, spr_op loop, spr_op branch)
{
    sprig_context *context = flattener->context;
    if (!spr_debug_location(context, branch)) {
        spr_set_debug_location(context, branch, spr_debug_location(context, loop));
        spr_op_at(context, branch)->position = spr_op_at(context, loop)->position;
    }
    if (spr_attribute(context, loop, SPR_KEY_DIRECT_ENTRY)) {
        spr_set_attribute(context, loop, SPR_KEY_DIRECT_ENTRY, 0);
        spr_words_push(flattener->pool, &flattener->direct_entries, branch);
    }
}

static void place_merge_op(spr_flattener *flattener, spr_op terminator)
{
    sprig_context *context = flattener->context;
    const spr_open_region *region = &SPR_LAST(&flattener->regions);
    unsigned owner = spr_opcode(context, region->owner);
    unsigned opcode = spr_opcode(context, terminator);
    if (owner == SPR_OP_LoopMerge && region->block_count == 1) {
        enter_loop(flattener, region->owner, terminator);
    } else if (owner == SPR_OP_LoopMerge && !spr_parent(context, region->owner)) {
        spr_append(context, flattener->block, region->owner);
    } else if (owner == SPR_OP_SelectionMerge && region->block_count == 1) {
        /* A selection that starts with a plain branch has nothing to merge. */
        if (opcode == SPR_OP_BranchConditional || opcode == SPR_OP_Switch) {
            spr_append(context, flattener->block, region->owner);
        } else {
            spr_refuse_decorations(flattener, region->owner);
        }
    }
}

SPR_RARE static void place_special_op(spr_flattener *flattener, spr_op op)
{
    sprig_context *context = flattener->context;
    unsigned opcode = spr_opcode(context, op);
    if (opcode == SPR_OP_MERGE) {
        replace_results(flattener, op);
    } else if (spr_op_traits[opcode] & SPR_IS_VARIABLE) {
        place_variable(flattener, op);
    } else if (spr_op_traits[opcode] & SPR_IS_TERMINATOR) {
        place_merge_op(flattener, op);
        spr_append(context, flattener->block, op);
    } else {
        flattener->is_leading &= opcode == SPR_OP_ARGUMENT || spr_opcode_may_lead_block(opcode);
        if (flattener->is_leading) {
            flattener->last_leading = op;
        } else if (opcode == SPR_OP_ARGUMENT) {
            spr_op_at(context, op)->opcode = SPR_OP_Phi;
            flattener->has_phis = true;
        }
        spr_append(context, flattener->block, op);
    }
}

/* Places the ops from `op` on, up to `end`, the end of their block, or a selection or loop. */
static void place_ops(spr_flattener *flattener, spr_op op, spr_op end)
{
    sprig_context *context = flattener->context;
    for (spr_op next = 0; op != end; op = next) {
        unsigned opcode = spr_opcode(context, op);
        unsigned traits = spr_op_traits[opcode];
        next = spr_stride(context, op);
        forget_place(context, op);
        if (spr_stands_for_operand(opcode)) {
            spr_flatten_value(flattener, op);
        } else if ((traits & SPR_IS_CONSTRUCT) && spr_first_child(context, op)) {
            open_construct_region(flattener, op, next);
            return;
        } else if (traits & SPR_IS_CONSTRUCT) {
            spr_refuse_decorations(flattener, op);
        } else {
            flattener->current_op = op;
            flatten_operands(flattener, op);
            if (flattener->is_leading || opcode == SPR_OP_ARGUMENT ||
                (traits & (SPR_IS_TERMINATOR | SPR_IS_VARIABLE))) {
                place_special_op(flattener, op);
            } else {
                spr_append(context, flattener->block, op);
            }
        }
    }
}

static void place_next_block(spr_flattener *flattener)
{
    sprig_context *context = flattener->context;
    spr_open_region *region = &SPR_LAST(&flattener->regions);
    spr_op label = region->next_block;
    spr_op owner = region->owner;
    spr_op first = spr_first_child(context, label);
    region->next_block = spr_next(context, label);
    region->block_count++;
    spr_op second_half = 0;
    if (spr_opcode(context, owner) == SPR_OP_LoopMerge && region->block_count == 2 &&
        !spr_can_hold_loop_merge(context, label)) {
        second_half = spr_first_instruction(context, label);
    }
    if (region->block_count > 1 || owner == flattener->function) {
        begin_block(flattener, label);
    } else {
        forget_place(context, label);
        spr_erase(context, label);
    }
    if (second_half) {
        place_ops(flattener, first, second_half);
        spr_op rest = spr_op_allocate(context, SPR_OP_Label);
        spr_append(context, label, owner);
        build_like(flattener, owner, SPR_OP_Branch, SPR_REFS(spr_block_ref(rest)));
        begin_block(flattener, rest);
        first = second_half;
    }
    place_ops(flattener, first, 0);
}

static void move_to_end(const spr_cfg *cfg, spr_op label)
{
    spr_unlink(cfg->context, label);
    spr_append(cfg->context, cfg->function, label);
}

/* Reachable blocks come first, then the merge and continue blocks that only their headers name. */
static void order_by_dominance(spr_flattener *flattener)
{
    const spr_cfg *cfg = &flattener->cfg;
    bool *is_placed = spr_pool_zeroed(flattener->pool, cfg->blocks.count, sizeof *is_placed);
    for (int round = 0; round < 3; round++) {
        if (round == 1) {
            spr_dominance_build(&flattener->dominance, cfg, true);
        }
        spr_refs order = SPR_REFS_OF(&flattener->dominance.preorder);
        for (uint32_t index = 0; index < (round < 2 ? order.count : cfg->blocks.count - 1);
             index++) {
            uint32_t number = round < 2 ? order.items[index] : index + 1;
            if (!is_placed[number]) {
                move_to_end(cfg, cfg->blocks.items[number].label);
            }
            is_placed[number] = true;
        }
    }
    spr_pool_free(flattener->pool, is_placed);
}

/* Text lets a block that nothing reaches use any value. A binary must have defined it already. */
static void undefine_later_values(spr_flattener *flattener, uint32_t number)
{
    sprig_context *context = flattener->context;
    SPR_FOR_CHILDREN (context, op, flattener->cfg.blocks.items[number].label) {
        spr_resolve_operands(context, op);
        spr_refs operands =
            spr_opcode(context, op) == SPR_OP_Phi ? SPR_NO_REFS : spr_operands(context, op);
        for (uint32_t index = 0; index < operands.count; index++) {
            spr_ref value = operands.items[index];
            if (spr_is_value(value) && spr_cfg_block_of(&flattener->cfg, value) > number) {
                spr_set_operand(context, op, index,
                                spr_undefined(context, spr_op_type(context, value)));
            }
        }
    }
}

static void order_blocks(spr_flattener *flattener)
{
    spr_cfg *cfg = &flattener->cfg;
    spr_cfg_build(cfg, flattener->function);
    if (spr_cfg_is_in_order(cfg)) {
        return;
    }
    spr_dominance_build(&flattener->dominance, cfg, false);
    if (spr_first_misplaced_block(&flattener->dominance)) {
        order_by_dominance(flattener);
        spr_cfg_build(cfg, flattener->function);
        spr_dominance_build(&flattener->dominance, cfg, false);
    }
    for (uint32_t number = 2; number < cfg->blocks.count; number++) {
        if (!spr_is_reachable(&flattener->dominance, number)) {
            undefine_later_values(flattener, number);
        }
    }
}

void spr_flatten_function(spr_flattener *flattener, spr_op function)
{
    sprig_context *context = flattener->context;
    flattener->function = function;
    flattener->block = flattener->last_leading = 0;
    flattener->has_phis = false;
    flattener->direct_entries.count = 0;
    SPR_PUSH(flattener->pool, &flattener->regions,
             (spr_open_region){function, spr_first_child(context, function)});
    spr_op_at(context, function)->first_child = 0;
    while (flattener->regions.count > 0) {
        if (SPR_LAST(&flattener->regions).next_block) {
            place_next_block(flattener);
        } else {
            place_ops(flattener, flattener->regions.items[--flattener->regions.count].resume, 0);
        }
    }
    if (flattener->has_phis || flattener->direct_entries.count > 0) {
        spr_make_phis(flattener);
    }
    if (flattener->block != spr_first_child(context, function)) {
        order_blocks(flattener);
    }
}
