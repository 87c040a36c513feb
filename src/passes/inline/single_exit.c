/* Gives a function one return, with structured control flow only.
 *
 * The body goes into a loop that runs once, and a return becomes a break. A break leaves only the
 * innermost loop, so a return in one of the function's own loops sets a flag, which is tested after
 * each loop around it. */
#include "passes/inline/inline.h"

#include "ir/debug.h"

typedef struct exit_merger {
    sprig_context *context;
    spr_pool *pool;
    spr_view *view;
    spr_op module;
    spr_op function;
    spr_type result_type; /* 0 for void. */
    spr_words returns;
    spr_words loops; /* Those that hold a return. */
    spr_map is_left; /* By loop: whether it is among those. */
    spr_map exits;   /* By block: the innermost of those whose body holds it. */
    spr_map spills;  /* By value: the variable that carries it out of such a loop. */
    spr_op has_returned, returned_value; /* Variables. */
} exit_merger;

bool spr_is_plain_data(const sprig_context *context, spr_op module, spr_type type)
{
    if (spr_type_is_pointer(context, type)) {
        uint32_t addressing =
            spr_literal_value(context, spr_operand(context, module, SPR_MODULE_ADDRESSING));
        return addressing == SPR_AddressingModel_Physical32 ||
               addressing == SPR_AddressingModel_Physical64;
    }
    return spr_type_is_scalar(context, type) || spr_type_element(context, type, 0);
}

static spr_builder builder_at_start(const exit_merger *merger)
{
    sprig_context *context = merger->context;
    spr_op entry = spr_first_child(context, merger->function);
    return spr_builder_before(context, spr_first_instruction(context, entry));
}

/* The first place for a new op that uses `op`. */
static spr_op place_after(const sprig_context *context, spr_op op)
{
    do {
        op = spr_next(context, op);
    } while (spr_opcode(context, op) == SPR_OP_ARGUMENT ||
             spr_opcode(context, op) == SPR_OP_RESULT);
    /* A merge block holds nothing else, so its construct's results are followed instead. */
    return spr_opcode(context, op) == SPR_OP_MERGE ? place_after(context, spr_owner(context, op))
                                                   : op;
}

/* The last place for a new op that `op` uses. */
static spr_op place_before(sprig_context *context, spr_op op)
{
    spr_op owner = spr_owner(context, op);
    if (spr_opcode(context, owner) == SPR_OP_LOOP &&
        spr_parent(context, op) == spr_first_child(context, owner)) {
        op = owner;
    }
    if (spr_opcode(context, op) == SPR_OP_LOOP) {
        spr_set_attribute(context, op, SPR_KEY_DIRECT_ENTRY, 0);
    }
    return op;
}

static spr_op add_local_variable(const exit_merger *merger, spr_type type)
{
    spr_builder builder = builder_at_start(merger);
    return spr_build(&builder, SPR_OP_Variable,
                     spr_pointer_type(merger->context, type, SPR_StorageClass_Function),
                     SPR_REFS(SPR_LITERAL(SPR_StorageClass_Function)));
}

static void store_before(sprig_context *context, spr_op place, spr_op variable, spr_ref value)
{
    spr_build_for(context, place_before(context, place), SPR_OP_Store, 0,
                  SPR_REFS(variable, value));
}

static spr_op load_before(sprig_context *context, spr_op place, spr_op variable)
{
    return spr_build_for(context, place_before(context, place), SPR_OP_Load,
                         spr_type_pointee(context, spr_op_type(context, variable)),
                         SPR_REFS(variable));
}

static void set_flag_before(const exit_merger *merger, spr_op place, bool value)
{
    spr_builder builder = spr_builder_before(merger->context, place);
    store_before(merger->context, place, merger->has_returned,
                 spr_build_splat(&builder, SPR_TYPE_BOOL, value));
}

/* A builder at the end of a new last block of `owner`. */
static spr_builder append_block(sprig_context *context, spr_op owner)
{
    spr_builder builder = {context, owner, 0, spr_op_at(context, owner)->position};
    builder.parent = spr_build(&builder, SPR_OP_Label, 0, SPR_NO_REFS);
    return builder;
}

/* A continue construct must have no exit, so an unreachable end is taken for a return. */
static void collect_returns(exit_merger *merger)
{
    sprig_context *context = merger->context;
    SPR_FOR_NESTED (context, op, merger->function) {
        if (spr_opcode(context, op) == SPR_OP_Unreachable && merger->result_type) {
            spr_op value =
                spr_build_for(context, op, SPR_OP_Undef, merger->result_type, SPR_NO_REFS);
            spr_change_op(context, op, SPR_OP_ReturnValue, SPR_REFS(value));
        } else if (spr_opcode(context, op) == SPR_OP_Unreachable) {
            spr_change_op(context, op, SPR_OP_Return, SPR_NO_REFS);
        }
        if (!spr_is_return(context, op)) {
            continue;
        }
        spr_words_push(merger->pool, &merger->returns, op);
        for (spr_op outer = spr_owner(context, op);
             outer != merger->function && !spr_map_get(&merger->is_left, outer);
             outer = spr_owner(context, outer)) {
            *spr_map_slot(merger->pool, &merger->is_left, outer) = true;
            if (spr_opcode(context, outer) == SPR_OP_LOOP) {
                spr_words_push(merger->pool, &merger->loops, outer);
            }
        }
    }
}

static spr_op loop_left_from(const exit_merger *merger, spr_op op)
{
    return spr_map_get(&merger->exits, spr_parent(merger->context, op));
}

/* Uses of a construct's results name the merged values instead, where they can be spilled. */
static void bypass_results(sprig_context *context, spr_op construct)
{
    spr_op merge = spr_last_child(context, spr_last_child(context, construct));
    for (uint32_t index = 0; index < spr_operands(context, merge).count; index++) {
        spr_replace(context, spr_next(context, construct),
                    spr_current_operand(context, merge, index));
    }
    spr_set_operands(context, merge, SPR_NO_REFS);
}

static void find_exits(exit_merger *merger)
{
    sprig_context *context = merger->context;
    SPR_FOR_NESTED (context, op, merger->function) {
        spr_op owner = spr_parent(context, op);
        if (spr_op_has(context, op, SPR_IS_CONSTRUCT)) {
            bypass_results(context, op);
        } else if (spr_opcode(context, op) == SPR_OP_Label && owner != merger->function) {
            bool is_in_body = spr_opcode(context, owner) == SPR_OP_LOOP && spr_next(context, op) &&
                              spr_map_get(&merger->is_left, owner);
            spr_op loop = is_in_body ? owner : loop_left_from(merger, owner);
            *spr_map_slot(merger->pool, &merger->exits, op) = loop;
        }
    }
}

/* New breaks reach a loop's merge block without passing what the loop defines after its header. */
static bool loses_dominance(const exit_merger *merger, spr_op value, spr_op user)
{
    const sprig_context *context = merger->context;
    const spr_view *view = merger->view;
    spr_op loop = loop_left_from(merger, value);
    spr_op header = spr_next(context, spr_first_child(context, loop));
    if (loop && spr_view_block_of(view, value) <= spr_view_block_of(view, header)) {
        loop = loop_left_from(merger, loop);
    }
    if (!loop) {
        return false;
    }
    spr_op merge = spr_last_child(context, spr_last_child(context, loop));
    uint32_t rank = spr_view_rank_of(view, user);
    return rank < spr_view_rank_of(view, loop) || rank > spr_view_rank_of(view, merge);
}

static bool carry_out_of_loop(exit_merger *merger, spr_op user, uint32_t index)
{
    sprig_context *context = merger->context;
    spr_op value = spr_operand(context, user, index);
    unsigned opcode = spr_opcode(context, value);
    if (opcode == SPR_OP_Constant || opcode == SPR_OP_ADDRESS_OF || opcode == SPR_OP_REFERENCE_OF ||
        opcode == SPR_OP_Undef) {
        spr_op copy = spr_build_for(context, place_before(context, user), opcode,
                                    spr_op_type(context, value), spr_operands(context, value));
        spr_set_operand(context, user, index, copy);
        return true;
    }
    if (!spr_is_plain_data(context, merger->module, spr_op_type(context, value))) {
        return false;
    }
    spr_op variable = spr_map_get(&merger->spills, value);
    if (!variable) {
        variable = add_local_variable(merger, spr_op_type(context, value));
        *spr_map_slot(merger->pool, &merger->spills, value) = variable;
        store_before(context, place_after(context, value), variable, value);
    }
    spr_op loaded = load_before(context, user, variable);
    spr_op_at(context, loaded)->attributes =
        spr_dictionary_with(context, 0, SPR_DECORATION_KEY(NonUniform),
                            spr_attribute(context, value, SPR_DECORATION_KEY(NonUniform)));
    spr_set_operand(context, user, index, loaded);
    return true;
}

static bool carry_values_out_of_loops(exit_merger *merger)
{
    sprig_context *context = merger->context;
    spr_view_build(merger->view, merger->function);
    for (uint32_t rank = 0; rank < merger->view->ops.count; rank++) {
        spr_op user = merger->view->ops.items[rank];
        spr_resolve_operands(context, user);
        for (uint32_t index = 0; index < spr_operands(context, user).count; index++) {
            spr_ref operand = spr_operand(context, user, index);
            if (spr_is_value(operand) && loses_dominance(merger, operand, user) &&
                !carry_out_of_loop(merger, user, index)) {
                return false;
            }
        }
    }
    return true;
}

/* Nothing will look at the merge block's arguments on this path. */
static bool change_to_break(exit_merger *merger, spr_op terminator, spr_op loop)
{
    sprig_context *context = merger->context;
    spr_op merge_block = spr_last_child(context, loop);
    spr_words operands = {0};
    spr_words_push(merger->pool, &operands, spr_block_ref(merge_block));
    for (spr_op argument = spr_first_child(context, merge_block);
         spr_opcode(context, argument) == SPR_OP_ARGUMENT; argument = spr_next(context, argument)) {
        spr_type type = spr_op_type(context, argument);
        if (!spr_is_plain_data(context, merger->module, type)) {
            return false;
        }
        spr_op unused = spr_build_for(context, terminator, SPR_OP_Undef, type, SPR_NO_REFS);
        spr_words_push(merger->pool, &operands, unused);
    }
    spr_change_op(context, terminator, SPR_OP_Branch, SPR_REFS_OF(&operands));
    return true;
}

static bool test_flag_after(exit_merger *merger, spr_op loop)
{
    sprig_context *context = merger->context;
    spr_op place = spr_next(context, loop);
    spr_op flag = load_before(context, place, merger->has_returned);
    spr_op selection = spr_build_for(context, place, SPR_OP_SELECTION, 0, SPR_REFS(SPR_LITERAL(0)));
    spr_builder head = append_block(context, selection);
    spr_builder exit = append_block(context, selection);
    spr_builder merge = append_block(context, selection);
    spr_build(&head, SPR_OP_BranchConditional, 0,
              SPR_REFS(flag, spr_block_ref(exit.parent), spr_block_ref(merge.parent)));
    spr_build(&merge, SPR_OP_MERGE, 0, SPR_NO_REFS);
    spr_op leave = spr_build(&exit, SPR_OP_Return, 0, SPR_NO_REFS);
    if (loop_left_from(merger, loop)) {
        return change_to_break(merger, leave, loop_left_from(merger, loop));
    }
    if (merger->result_type) {
        spr_op value = load_before(context, leave, merger->returned_value);
        spr_change_op(context, leave, SPR_OP_ReturnValue, SPR_REFS(value));
    }
    spr_words_push(merger->pool, &merger->returns, leave);
    return true;
}

static bool move_returns_out_of_loops(exit_merger *merger)
{
    sprig_context *context = merger->context;
    find_exits(merger);
    if (!carry_values_out_of_loops(merger)) {
        return false;
    }
    merger->has_returned = add_local_variable(merger, SPR_TYPE_BOOL);
    set_flag_before(merger, spr_next(context, merger->has_returned), false);
    if (merger->result_type) {
        merger->returned_value = add_local_variable(merger, merger->result_type);
    }
    for (uint32_t index = 0; index < merger->returns.count; index++) {
        spr_op op = merger->returns.items[index];
        if (!loop_left_from(merger, op)) {
            continue;
        }
        if (merger->result_type) {
            store_before(context, op, merger->returned_value, spr_operand(context, op, 0));
        }
        set_flag_before(merger, op, true);
        if (!change_to_break(merger, op, loop_left_from(merger, op))) {
            return false;
        }
    }
    for (uint32_t index = 0; index < merger->loops.count; index++) {
        if (!test_flag_after(merger, merger->loops.items[index])) {
            return false;
        }
    }
    return true;
}

static void move_to_end(sprig_context *context, spr_op op, spr_op parent)
{
    spr_unlink(context, op);
    spr_append(context, parent, op);
}

/* Returns a builder for the loop's merge block, which is still empty. */
static spr_builder wrap_body_in_loop(sprig_context *context, spr_op function)
{
    spr_op body = spr_first_child(context, function);
    spr_builder outer = append_block(context, function);
    while (spr_opcode(context, spr_first_child(context, body)) == SPR_OP_ARGUMENT) {
        move_to_end(context, spr_first_child(context, body), outer.parent);
    }
    spr_op loop = spr_build(&outer, SPR_OP_LOOP, 0, SPR_REFS(0, SPR_LITERAL(0)));
    spr_builder entry = append_block(context, loop);
    spr_builder header = append_block(context, loop);
    while (spr_first_child(context, function) != outer.parent) {
        move_to_end(context, spr_first_child(context, function), loop);
    }
    spr_builder latch = append_block(context, loop);
    spr_build(&entry, SPR_OP_Branch, 0, SPR_REFS(spr_block_ref(header.parent)));
    spr_build(&header, SPR_OP_Branch, 0, SPR_REFS(spr_block_ref(body)));
    spr_build(&latch, SPR_OP_Branch, 0, SPR_REFS(spr_block_ref(header.parent)));
    return append_block(context, loop);
}

static void join_returns(const exit_merger *merger)
{
    sprig_context *context = merger->context;
    spr_builder merge = wrap_body_in_loop(context, merger->function);
    spr_builder outer = merge;
    outer.parent = spr_first_child(context, merger->function);
    spr_type type = merger->result_type;
    if (type) {
        spr_op merged = spr_build(&merge, SPR_OP_ARGUMENT, type, SPR_NO_REFS);
        spr_build(&merge, SPR_OP_MERGE, 0, SPR_REFS(merged));
        spr_op result = spr_build(&outer, SPR_OP_RESULT, type, SPR_NO_REFS);
        spr_build(&outer, SPR_OP_ReturnValue, 0, SPR_REFS(result));
    } else {
        spr_build(&merge, SPR_OP_MERGE, 0, SPR_NO_REFS);
        spr_build(&outer, SPR_OP_Return, 0, SPR_NO_REFS);
    }
    for (uint32_t index = 0; index < merger->returns.count; index++) {
        spr_op op = merger->returns.items[index];
        spr_ref operands[] = {spr_block_ref(merge.parent), spr_operand(context, op, 0)};
        if (spr_is_return(context, op)) {
            spr_change_op(context, op, SPR_OP_Branch, (spr_refs){operands, type ? 2 : 1});
        }
    }
}

spr_op spr_single_exit_copy(spr_cloner *cloner, spr_view *view, spr_op function)
{
    sprig_context *context = cloner->context;
    spr_refs results = spr_function_type_results(context, spr_op_type(context, function));
    exit_merger merger = {.context = context,
                          .view = view,
                          .module = spr_owner(context, function),
                          .result_type = spr_refs_at(results, 0)};
    if (merger.result_type && !spr_is_plain_data(context, merger.module, merger.result_type)) {
        return 0;
    }
    /* Block by block, so that a mention of the function itself still means the original. */
    merger.function = spr_op_create(context, SPR_OP_Function, 0, SPR_NO_REFS);
    spr_op_at(context, merger.function)->position = spr_op_at(context, function)->position;
    SPR_FOR_CHILDREN (context, block, function) {
        spr_op copy = spr_clone(cloner, block);
        spr_append(context, merger.function, copy);
    }
    spr_clone_finish(cloner);

    merger.pool = spr_scratch_create(context);
    collect_returns(&merger);
    bool is_possible = merger.loops.count == 0 || move_returns_out_of_loops(&merger);
    if (is_possible) {
        join_returns(&merger);
    }
    spr_pool_destroy(merger.pool);
    return is_possible ? merger.function : 0;
}
