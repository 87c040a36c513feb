/* Walks the call tree, and inlines.
 *
 * A function with several calls is optimized once, before it is copied. One with a single call is
 * copied as it is, from the top down, so that a long chain of them costs its length. */
#include "optimize/optimizer.h"

#include "analysis/call_graph.h"
#include "ir/record.h"
#include "optimize/inline_debug.h"

typedef struct pending_call {
    spr_call_site site;
    uint32_t depth; /* Of the constructs around it. */
    bool is_in_continue;
} pending_call;

typedef struct function_facts {
    spr_op function;
    uint32_t call_count;
    bool is_entry;
    bool is_kept;     /* Something other than an inlined call needs it. */
    bool is_editable; /* The passes can work on it. */
    bool may_be_inlined;
    bool is_optimized;

    /* Set once it is ready to be copied. */
    bool is_examined;
    bool has_other_exits; /* It may end in another way than by returning. */
    spr_op exit;          /* Its one return, or 0. */
    uint32_t size, depth;
    uint32_t first_call, own_call_count; /* A run in `own_calls`. */
} function_facts;

typedef SPR_ARRAY(pending_call) pending_calls;

typedef struct call_inliner {
    spr_optimizer *optimizer;
    sprig_context *context;
    spr_call_graph graph;
    function_facts *facts; /* In the order of the graph's nodes. */
    pending_calls own_calls, pending;
    spr_map block_ends; /* By label of a block that was split: the one that has its terminator. */
    spr_inlined_debug_info debug;
    spr_words copies;
} call_inliner;

static function_facts *facts_about(const call_inliner *inliner, spr_ref function)
{
    const spr_call_node *node =
        spr_is_symbol(function) ? spr_call_node_of(&inliner->graph, function) : NULL;
    return node ? &inliner->facts[node - inliner->graph.nodes.items] : NULL;
}

/* Surveying */

static void note_function_uses(call_inliner *inliner, spr_op user)
{
    const sprig_context *context = inliner->context;
    unsigned opcode = spr_opcode(context, user);
    spr_refs operands = spr_operands(context, user);
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_ref operand = operands.items[index];
        bool is_function =
            spr_is_symbol(operand) && spr_opcode(context, operand) == SPR_OP_Function;
        function_facts *used =
            is_function && !spr_opcode_is_debug_info(opcode) ? facts_about(inliner, operand) : NULL;
        if (used) {
            used->call_count += opcode != SPR_OP_EntryPoint && opcode != SPR_OP_ExecutionMode &&
                                opcode != SPR_OP_ExecutionModeId;
            used->is_kept |= opcode != SPR_OP_FunctionCall;
            used->is_entry |= opcode == SPR_OP_EntryPoint;
        }
    }
}

/* Debug instructions may stand among phis and variables, where the passes expect none. */
static void move_debug_ops_back(sprig_context *context, spr_op label)
{
    spr_op first_other = 0;
    SPR_FOR_OPS(context, op, label)
    {
        bool leads = spr_opcode(context, op) == SPR_OP_Phi ||
                     spr_opcode(context, op) == SPR_OP_ARGUMENT ||
                     spr_op_has(context, op, SPR_IS_VARIABLE);
        if (spr_attribute(context, op, SPR_KEY_AFTER_TERMINATOR)) {
            spr_erase(context, op);
        } else if (leads && first_other) {
            spr_move_before(context, op, first_other);
        } else if (!leads && !first_other) {
            first_other = op;
        }
    }
}

/* A parameter's decorations may ask for a copy, or for care with the memory that it points to. */
static bool forbids_inlining(sprig_context *context, spr_op op)
{
    if (spr_opcode(context, op) != SPR_OP_ARGUMENT) {
        return spr_opcode(context, op) == SPR_OP_VariableLengthArrayINTEL ||
               spr_opcode(context, op) == SPR_OP_UntypedVariableLengthArrayINTEL ||
               spr_opcode(context, op) == SPR_OP_UntypedVariableKHR;
    }
    spr_node attributes = spr_attributes(context, op);
    spr_decorations walk = {attributes, context->pool};
    while (attributes && spr_decorations_next(context, &walk)) {
        if (walk.decoration == SPR_Decoration_FuncParamAttr &&
            walk.parameters.items[0] == SPR_LITERAL(SPR_FunctionParameterAttribute_ByVal)) {
            return true;
        }
    }
    return spr_marks_volatile(context, attributes) &&
           spr_type_storage_class(context, spr_op_type(context, op)) !=
               SPR_StorageClass_UniformConstant;
}

static void survey_function(call_inliner *inliner, function_facts *facts)
{
    spr_optimizer *optimizer = inliner->optimizer;
    sprig_context *context = inliner->context;
    spr_op function = facts->function;
    uint32_t control = spr_literal_value(context, spr_operand(context, function, 0));
    facts->is_editable = spr_opcode(context, function) == SPR_OP_Function &&
                         !spr_function_is_declaration(context, function) &&
                         !(control & SPR_FunctionControl_OptNoneEXT);
    facts->may_be_inlined =
        spr_does(optimizer, SPR_OPTIMIZE_INLINE) && !facts->is_entry &&
        (!(control & SPR_FunctionControl_DontInline) || optimizer->options.is_legalizing) &&
        !spr_call_node_of(&inliner->graph, function)->is_recursive;
    SPR_FOR_CHILDREN (context, label, function) {
        if (optimizer->has_debug_info && facts->is_editable) {
            move_debug_ops_back(context, label);
        }
        SPR_FOR_CHILDREN (context, op, label) {
            if (!spr_op_has(context, op, SPR_IS_PURE) &&
                !spr_has_only_values(spr_op_at(context, op))) {
                note_function_uses(inliner, op);
            }
            facts->is_editable &= spr_opcode(context, op) != SPR_OP_LoopControlINTEL;
            facts->may_be_inlined &= !forbids_inlining(context, op);
        }
    }
    spr_start_function(optimizer, function);
    facts->is_editable = facts->is_editable && spr_normalize_blocks(optimizer);
    facts->may_be_inlined &= facts->is_editable;
}

/* Callers come first, so a function that nothing reaches is never looked at. */
static void survey_functions(call_inliner *inliner)
{
    sprig_context *context = inliner->context;
    spr_call_graph *graph = &inliner->graph;
    spr_call_graph_build(graph, inliner->optimizer->module);
    inliner->facts = spr_pool_zeroed(graph->pool, graph->nodes.count + 1, sizeof *inliner->facts);
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, inliner->optimizer->module)) {
        note_function_uses(inliner, op);
    }
    for (uint32_t index = graph->bottom_up.count; index-- > 0;) {
        spr_op function = graph->bottom_up.items[index];
        function_facts *facts = facts_about(inliner, spr_symbol_ref(function));
        facts->function = function;
        facts->is_kept |= spr_call_node_of(graph, function)->is_recursive ||
                          spr_is_seen_from_outside(inliner->optimizer, function);
        if (facts->is_kept || facts->call_count > 0) {
            survey_function(inliner, facts);
        }
    }
}

static void list_calls(call_inliner *inliner, pending_calls *calls)
{
    spr_optimizer *optimizer = inliner->optimizer;
    const sprig_context *context = inliner->context;
    spr_analyze(optimizer, SPR_ANALYSIS_CONSTRUCTS);
    SPR_FOR_BLOCKS(optimizer, block)
    {
        const spr_nesting *nesting = spr_nesting_at(optimizer, block);
        spr_call_site site = {0};
        SPR_FOR_CHILDREN (context, op, spr_block_at(optimizer, block)->label) {
            if (spr_opcode(context, op) == SPR_OP_FunctionCall) {
                site.call = op;
                SPR_PUSH(optimizer->pool, calls,
                         (pending_call){site, nesting->depth + 1U, nesting->is_in_continue});
            } else if (optimizer->has_debug_info) {
                spr_track_debug_scope(context, &site, op);
            }
        }
    }
}

static bool has_calls(const call_inliner *inliner, spr_op function)
{
    return spr_call_node_of(&inliner->graph, function)->callee_count > 0;
}

/* Finds the one return of a function whose returns were merged, if that could be done. */
static void examine_callee(call_inliner *inliner, function_facts *callee)
{
    spr_optimizer *optimizer = inliner->optimizer;
    const sprig_context *context = inliner->context;
    spr_analyze(optimizer, SPR_ANALYSIS_CONSTRUCTS);
    SPR_FOR_BLOCKS(optimizer, number)
    {
        const spr_cfg_block *block = spr_block_at(optimizer, number);
        unsigned opcode = spr_opcode(context, block->terminator);
        uint32_t depth = spr_nesting_at(optimizer, number)->depth;
        callee->depth = depth > callee->depth ? depth : callee->depth;
        if (opcode == SPR_OP_Return || opcode == SPR_OP_ReturnValue) {
            callee->may_be_inlined &= !callee->exit && depth == 0;
            callee->exit = block->terminator;
        } else {
            callee->has_other_exits |= block->edge_count == 0;
        }
    }
    callee->first_call = inliner->own_calls.count;
    if (!callee->is_optimized && has_calls(inliner, callee->function)) {
        list_calls(inliner, &inliner->own_calls);
    }
    callee->own_call_count = inliner->own_calls.count - callee->first_call;
    callee->is_examined = true;
}

/* Splicing */

static void note_block_end(call_inliner *inliner, spr_op label, spr_op end)
{
    spr_op *known = spr_map_slot(inliner->optimizer->pool, &inliner->block_ends, label);
    *known = *known ? *known : end;
}

/* A loop's header keeps its phis and its merge instruction, and the rest moves on. */
static void split_loop_header(call_inliner *inliner, spr_op header, spr_op merge_op)
{
    sprig_context *context = inliner->context;
    spr_op terminator = spr_next(context, merge_op);
    spr_op body = spr_insert_block(context, header, 0);
    spr_op end = body;
    spr_unlink(context, merge_op);
    spr_move_rest(context, spr_first_after_phis(context, header), body);
    spr_append(context, header, merge_op);
    spr_append(context, header,
               spr_op_create(context, SPR_OP_Branch, 0, SPR_REFS(spr_block_ref(body))));
    if (spr_operand(context, merge_op, SPR_LOOP_MERGE_CONTINUE_BLOCK) == spr_block_ref(header)) {
        end = spr_insert_block(context, body, 0);
        spr_move_rest(context, terminator, end);
        spr_append(context, body,
                   spr_op_create(context, SPR_OP_Branch, 0, SPR_REFS(spr_block_ref(end))));
        spr_set_operand(context, merge_op, SPR_LOOP_MERGE_CONTINUE_BLOCK, spr_block_ref(end));
    }
    note_block_end(inliner, header, end);
}

/* Returns the block that now starts with the call. The one that it was in has no terminator. */
static spr_op split_before_call(call_inliner *inliner, spr_op call)
{
    sprig_context *context = inliner->context;
    spr_op end = spr_block_end(context, spr_parent(context, call));
    if (spr_opcode(context, end) == SPR_OP_LoopMerge) {
        split_loop_header(inliner, spr_parent(context, call), end);
    }
    spr_op head = spr_parent(context, call);
    spr_op tail = spr_insert_block(context, head, 0);
    spr_move_rest(context, call, tail);
    note_block_end(inliner, head, tail);
    return tail;
}

/* Parameters give way to arguments, and variables go to the caller's first block. */
static void bind_copied_entry(call_inliner *inliner, spr_op caller, spr_op entry, spr_op call)
{
    sprig_context *context = inliner->context;
    spr_op caller_entry = spr_first_child(context, caller);
    spr_op first = spr_first_after_variables(context, spr_parent(context, entry));
    uint32_t argument = 1;
    SPR_FOR_OPS(context, op, entry)
    {
        if (spr_opcode(context, op) == SPR_OP_ARGUMENT) {
            spr_forward(context, op, spr_resolve(context, spr_operand(context, call, argument++)));
        } else if (spr_opcode(context, op) == SPR_OP_Variable) {
            if (spr_operand(context, op, SPR_VARIABLE_INITIALIZER)) {
                spr_build_for(context, first, SPR_OP_Store, 0,
                              SPR_REFS(op, spr_operand(context, op, SPR_VARIABLE_INITIALIZER)));
                spr_set_operands(context, op, SPR_REFS(spr_operand(context, op, 0)));
            }
            spr_move_before(context, op, spr_first_instruction(context, caller_entry));
        } else {
            break;
        }
    }
}

static void queue_copied_calls(call_inliner *inliner, const function_facts *callee,
                               const pending_call *outer)
{
    const spr_cloner *cloner = &inliner->optimizer->cloner;
    for (uint32_t index = 0; index < callee->own_call_count; index++) {
        pending_call inner = inliner->own_calls.items[callee->first_call + index];
        inner.site = (spr_call_site){spr_clone_counterpart(cloner, inner.site.call),
                                     spr_clone_counterpart(cloner, inner.site.scope),
                                     spr_clone_counterpart(cloner, inner.site.line)};
        inner.depth += outer->depth;
        inner.is_in_continue |= outer->is_in_continue;
        SPR_PUSH(inliner->optimizer->pool, &inliner->pending, inner);
    }
}

/* Moves the blocks of a copied function ahead of the call. */
static void splice_blocks(call_inliner *inliner, spr_op copy, spr_op exit, spr_op call)
{
    sprig_context *context = inliner->context;
    spr_op entry = spr_first_child(context, copy);
    if (exit && !spr_next(context, entry)) {
        while (spr_first_child(context, entry) != exit) {
            spr_move_before(context, spr_first_child(context, entry), call);
        }
        return;
    }
    spr_op tail = split_before_call(inliner, call);
    spr_op branch = spr_op_create(context, SPR_OP_Branch, 0, SPR_REFS(spr_block_ref(entry)));
    spr_append(context, spr_previous(context, tail), branch);
    while (spr_first_child(context, copy)) {
        spr_move_before(context, spr_first_child(context, copy), tail);
    }
    if (exit) {
        spr_branch_to(context, exit, 0, tail);
    }
}

static void expand_call(call_inliner *inliner, spr_op caller, const pending_call *pending,
                        const function_facts *callee)
{
    spr_optimizer *optimizer = inliner->optimizer;
    sprig_context *context = inliner->context;
    spr_cloner *cloner = &optimizer->cloner;
    spr_op call = pending->site.call;
    spr_op copy = spr_op_create(context, SPR_OP_Function, 0, SPR_NO_REFS);
    SPR_FOR_CHILDREN (context, label, callee->function) {
        spr_append(context, copy, spr_clone(cloner, label));
    }
    spr_op exit = spr_clone_counterpart(cloner, callee->exit);
    queue_copied_calls(inliner, callee, pending);
    inliner->copies.count = 0;
    spr_words_append(optimizer->pool, &inliner->copies, cloner->copies.items,
                     optimizer->has_debug_info ? cloner->copies.count : 0);
    spr_clone_finish(cloner);
    bind_copied_entry(inliner, caller, spr_first_child(context, copy), call);
    spr_ref result = spr_operand(context, exit, 0);
    splice_blocks(inliner, copy, exit, call);
    if (optimizer->has_debug_info) {
        for (uint32_t index = 0; index < inliner->copies.count; index++) {
            spr_current_operands(context, inliner->copies.items[index]);
        }
        spr_inline_debug_info(&inliner->debug, &pending->site, SPR_REFS_OF(&inliner->copies));
    }
    spr_type type = spr_op_type(context, call);
    if (type) {
        spr_forward(context, call,
                    result ? spr_resolve(context, result) : spr_undefined(context, type));
    } else {
        spr_erase(context, call);
    }
}

static void rename_split_predecessors(call_inliner *inliner, spr_op function)
{
    sprig_context *context = inliner->context;
    SPR_FOR_CHILDREN (context, label, function) {
        SPR_FOR_PHIS(context, phi, label)
        {
            spr_refs operands = spr_current_operands(context, phi);
            for (uint32_t index = 1; index < operands.count; index += 2) {
                for (spr_op end = 0; (end = spr_map_get(&inliner->block_ends,
                                                        spr_index(operands.items[index]))) != 0;) {
                    spr_set_operand(context, phi, index, spr_block_ref(end));
                }
            }
        }
    }
    spr_map_clear(inliner->optimizer->pool, &inliner->block_ends);
}

/* Every path in a continue construct must lead back to the loop's header. */
static bool may_inline(call_inliner *inliner, const pending_call *pending, function_facts *callee)
{
    spr_optimizer *optimizer = inliner->optimizer;
    if (callee->may_be_inlined && !callee->is_examined) {
        spr_start_function(optimizer, callee->function);
        spr_run_function_pass(optimizer, spr_merge_returns);
        examine_callee(inliner, callee);
    }
    return callee->may_be_inlined && !(pending->is_in_continue && callee->has_other_exits) &&
           pending->depth + callee->depth < SPR_NESTING_LIMIT - 2 &&
           (!callee->is_optimized || callee->size <= optimizer->growth_budget);
}

/* Calls are taken last to first, so that splitting a block moves each op once. */
static void inline_into(call_inliner *inliner, spr_op function)
{
    spr_optimizer *optimizer = inliner->optimizer;
    spr_start_function(optimizer, function);
    if (!has_calls(inliner, function)) {
        return;
    }
    list_calls(inliner, &inliner->pending);
    while (inliner->pending.count > 0) {
        pending_call pending = inliner->pending.items[--inliner->pending.count];
        function_facts *callee =
            facts_about(inliner, spr_operand(inliner->context, pending.site.call, 0));
        if (callee && may_inline(inliner, &pending, callee)) {
            expand_call(inliner, function, &pending, callee);
            optimizer->growth_budget -= callee->size;
        } else if (callee) {
            callee->is_kept = true;
        }
    }
    rename_split_predecessors(inliner, function);
    spr_start_function(optimizer, function);
}

/* The call tree */

/* Whether copies of a function are smaller than it and its calls. A pointer argument costs the
 * caller a variable and its stores, and the callee its loads. */
static bool is_smaller_inlined(const call_inliner *inliner, const function_facts *facts)
{
    const sprig_context *context = inliner->context;
    spr_refs parameters =
        spr_function_type_parameters(context, spr_op_type(context, facts->function));
    uint64_t saving = 3 + parameters.count; /* The call, and the label, parameters and return. */
    for (uint32_t index = 0; index < parameters.count; index++) {
        saving += spr_type_is_pointer(context, parameters.items[index]) ? 4 : 0;
    }
    return (facts->call_count - 1ULL) * facts->size <= facts->call_count * saving + 2;
}

static void optimize_callee(call_inliner *inliner, function_facts *facts)
{
    spr_optimizer *optimizer = inliner->optimizer;
    bool is_for_size = optimizer->options.is_for_size;
    inline_into(inliner, facts->function);
    facts->may_be_inlined &= facts->call_count > 0 && !facts->is_examined;
    if (facts->may_be_inlined && !is_for_size) {
        spr_run_function_pass(optimizer, spr_merge_returns);
    }
    spr_optimize_function(optimizer, facts->function);
    facts->is_optimized = true;
    facts->size =
        spr_count_instructions(optimizer, spr_first_child(inliner->context, facts->function), 0);
    if (is_for_size) {
        facts->may_be_inlined &= is_smaller_inlined(inliner, facts);
        if (facts->may_be_inlined && spr_run_function_pass(optimizer, spr_merge_returns)) {
            spr_optimize_function(optimizer, facts->function);
        }
    }
    if (facts->may_be_inlined) {
        examine_callee(inliner, facts);
    }
}

static void keep_callees(call_inliner *inliner, spr_op function)
{
    const spr_call_node *node = spr_call_node_of(&inliner->graph, function);
    for (uint32_t index = 0; index < node->callee_count; index++) {
        function_facts *callee = facts_about(
            inliner, spr_symbol_ref(inliner->graph.callees.items[node->first_callee + index]));
        if (callee) {
            callee->is_kept = true;
        }
    }
}

static bool is_root_function(const function_facts *facts)
{
    return facts->is_entry && facts->call_count == 0 && facts->is_editable;
}

static void inline_all(call_inliner *inliner)
{
    spr_refs order = SPR_REFS_OF(&inliner->graph.bottom_up);
    for (uint32_t index = 0; index < order.count; index++) {
        function_facts *facts = facts_about(inliner, spr_symbol_ref(order.items[index]));
        bool waits_for_caller = facts->may_be_inlined && facts->call_count == 1 && !facts->is_kept;
        if (is_root_function(facts)) {
            inline_into(inliner, facts->function);
        } else if (facts->is_editable && !waits_for_caller) {
            optimize_callee(inliner, facts);
        }
    }
    /* What could not be inlined after all. */
    for (uint32_t index = order.count; index-- > 0;) {
        function_facts *facts = facts_about(inliner, spr_symbol_ref(order.items[index]));
        if (facts->is_kept && !facts->is_editable) {
            keep_callees(inliner, facts->function);
        } else if (facts->is_kept && !facts->is_optimized && !is_root_function(facts)) {
            optimize_callee(inliner, facts);
        }
    }
}

void spr_optimize_call_tree(spr_optimizer *optimizer)
{
    sprig_context *context = optimizer->context;
    spr_pool *pool = optimizer->pool;
    call_inliner inliner = {
        optimizer, context, {context, pool}, .debug = {context, pool, optimizer->module}};
    survey_functions(&inliner);
    inline_all(&inliner);
    spr_words entries = {0};
    spr_words others = {0};
    for (const function_facts *facts = inliner.facts; facts->function; facts++) {
        if (facts->is_kept) {
            spr_words_push(pool, is_root_function(facts) ? &entries : &others, facts->function);
        }
    }
    if (spr_does(optimizer, SPR_OPTIMIZE_PRIVATES)) {
        spr_localize_privates(optimizer, SPR_REFS_OF(&entries), SPR_REFS_OF(&others));
    }
    for (const function_facts *facts = inliner.facts; facts->function; facts++) {
        if (is_root_function(facts)) {
            optimizer->has_demoted_values = spr_does(optimizer, SPR_OPTIMIZE_INLINE);
            spr_optimize_function(optimizer, facts->function);
            if (optimizer->options.is_legalizing) {
                spr_run_function_pass(optimizer, spr_widen_interlock);
            }
        }
        if (facts->is_kept && facts->is_editable) {
            spr_finish_function(optimizer, facts->function);
        }
    }
}
