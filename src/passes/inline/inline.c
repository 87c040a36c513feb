/* Replaces calls by copies of their functions, callees before callers. */
#include "passes/inline/inline.h"

#include "analysis/call_graph.h"
#include "ir/debug.h"
#include "ir/decoration.h"
#include "ir/source.h"
#include "ir/walk.h"
#include "passes/passes.h"
#include "passes/symbol_dce.h"

enum {
    /* Inlining can grow a module exponentially, so it stops well short of the limit on ids. */
    MOST_INLINED_OPS = SPR_ID_BOUND_LIMIT / 4,
    /* The loop around a single-exit copy, and the selection that tests its flag. */
    SINGLE_EXIT_NESTING = 2,
};

typedef struct function_summary {
    uint32_t size;
    uint32_t nesting;
    uint32_t return_count;
    bool has_nested_return;
    bool has_unreachable;
    bool has_explicit_merges;
    bool is_inlinable;
    bool has_tried_single_exit;
    spr_op single_exit_copy;
} function_summary;

typedef struct inliner {
    sprig_context *context;
    spr_pool *pool;
    spr_op module;
    spr_call_graph graph;
    function_summary *summaries; /* In the order of the graph's nodes. */
    uint32_t budget;
    spr_cloner cloner;
    spr_view view;
    spr_inlined_debug_info debug;
    SPR_ARRAY(spr_call_site) sites;
    spr_words copies;
    spr_words results;
} inliner;

static bool is_call_op(const sprig_context *context, spr_op op)
{
    unsigned opcode = spr_opcode(context, op);
    return opcode == SPR_OP_FunctionCall || opcode == SPR_OP_FUNC_CALL;
}

static bool is_explicit_merge(const sprig_context *context, spr_op op)
{
    unsigned opcode = spr_opcode(context, op);
    return opcode == SPR_OP_SelectionMerge || opcode == SPR_OP_LoopMerge;
}

/* The callee of a ByVal parameter works on a copy. */
static bool is_passed_by_value(inliner *pass, spr_op parameter)
{
    spr_decorations walk = {.dictionary = spr_attributes(pass->context, parameter),
                            .pool = pass->pool};
    while (spr_decorations_next(pass->context, &walk)) {
        if (walk.decoration == SPR_Decoration_FuncParamAttr && walk.parameters.count > 0 &&
            walk.parameters.items[0] == SPR_LITERAL(SPR_FunctionParameterAttribute_ByVal)) {
            return true;
        }
    }
    return false;
}

static bool needs_its_own_function(inliner *pass, spr_op op)
{
    switch (spr_opcode(pass->context, op)) {
    case SPR_OP_Branch:
    case SPR_OP_BranchConditional:
    case SPR_OP_Switch:
    case SPR_OP_MERGE:
    case SPR_OP_YIELD:
    case SPR_OP_Unreachable:
        return false;
    case SPR_OP_ARGUMENT:
        return is_passed_by_value(pass, op);
    case SPR_OP_FOREIGN:
    case SPR_OP_VariableLengthArrayINTEL: /* Its memory is freed by the return. */
    case SPR_OP_UntypedVariableLengthArrayINTEL:
        return true;
    default:
        /* A Kill and its like may not stand in a continue construct, but a call to one may. */
        return spr_op_has(pass->context, op, SPR_IS_TERMINATOR) &&
               !spr_is_return(pass->context, op);
    }
}

static void summarize_body(inliner *pass, function_summary *summary, spr_op function)
{
    const sprig_context *context = pass->context;
    uint32_t depth = 0;
    for (spr_op_walk walk = {function, spr_first_child(context, function)}; walk.op != function;) {
        spr_op op = walk.op;
        bool is_block = spr_opcode(context, op) == SPR_OP_Label;
        bool is_construct = spr_op_has(context, op, SPR_IS_CONSTRUCT);
        if (!is_block && !walk.is_leaving) {
            summary->size++;
            summary->return_count += spr_is_return(context, op);
            summary->has_nested_return |= depth > 0 && spr_is_return(context, op);
            summary->has_unreachable |= spr_opcode(context, op) == SPR_OP_Unreachable;
            summary->has_explicit_merges |= is_explicit_merge(context, op);
            summary->is_inlinable &= !needs_its_own_function(pass, op);
            depth += is_construct;
            summary->nesting = depth > summary->nesting ? depth : summary->nesting;
        }
        depth -= is_construct && spr_walk_is_past(context, &walk);
        spr_walk_on(context, &walk, is_block || is_construct);
    }
}

/* Other decorations, such as a rounding mode, say how the body is to be compiled. */
static bool has_only_interface_decorations(const sprig_context *context, spr_op function)
{
    spr_refs entries = spr_node_operands(context, spr_attributes(context, function));
    for (uint32_t index = 0; index < entries.count; index += 2) {
        spr_ref key = entries.items[index];
        if (spr_key_is_decoration(key) && key != SPR_DECORATION_KEY(LinkageAttributes) &&
            key != SPR_DECORATION_KEY(RelaxedPrecision) &&
            key != SPR_DECORATION_KEY(FuncParamAttr)) {
            return false;
        }
    }
    return true;
}

static function_summary summarize_function(inliner *pass, spr_op function)
{
    const sprig_context *context = pass->context;
    function_summary summary = {.is_inlinable = true};
    summarize_body(pass, &summary, function);
    uint32_t control = spr_literal_value(context, spr_operand(context, function, 0));
    summary.is_inlinable &= summary.return_count > 0 && !summary.has_explicit_merges &&
                            !(control & SPR_FunctionControl_DontInline) &&
                            !spr_call_node_of(&pass->graph, function)->is_recursive &&
                            has_only_interface_decorations(context, function);
    return summary;
}

static bool has_several_blocks(const sprig_context *context, spr_op function)
{
    return spr_next(context, spr_first_child(context, function)) != 0;
}

static bool is_loop_header(const sprig_context *context, spr_op block)
{
    spr_op owner = spr_parent(context, block);
    return spr_opcode(context, owner) == SPR_OP_LOOP &&
           spr_previous(context, block) == spr_first_child(context, owner);
}

static bool branches_to(const sprig_context *context, spr_op branch, spr_op block)
{
    spr_refs operands = spr_operands(context, branch);
    for (uint32_t index = 0; index < operands.count; index++) {
        if (operands.items[index] == spr_block_ref(block)) {
            return true;
        }
    }
    return false;
}

/* A loop of one block is its own continue construct, and has to get another before it grows. */
static void add_continue_block(sprig_context *context, spr_op loop, spr_op header)
{
    spr_op back_edge = spr_last_child(context, header);
    spr_builder builder = spr_builder_before(context, spr_last_child(context, loop));
    spr_op latch = spr_build(&builder, SPR_OP_Label, 0, SPR_NO_REFS);
    spr_build_for(context, back_edge, SPR_OP_Branch, 0, SPR_REFS(spr_block_ref(latch)));
    spr_unlink(context, back_edge);
    spr_append(context, latch, back_edge);
    spr_set_operand(context, loop, 0, 0);
}

/* Returns false if the block cannot be made to hold selections and loops. */
static bool prepare_for_constructs(sprig_context *context, spr_op block)
{
    if (!is_loop_header(context, block)) {
        return true;
    }
    spr_op loop = spr_parent(context, block);
    spr_op branch = spr_last_child(context, block);
    spr_op latch = spr_loop_continue_block(context, loop);
    bool is_plain = spr_opcode(context, branch) != SPR_OP_BranchConditional;
    bool may_leave = branches_to(context, branch, spr_last_child(context, loop));
    if (latch != block) {
        /* A header that chooses between two blocks of the body relies on the loop's merge. */
        return is_plain || may_leave || branches_to(context, branch, latch);
    }
    bool is_whole_loop = branches_to(context, branch, block) && (is_plain || may_leave);
    if (is_whole_loop) {
        add_continue_block(context, loop, block);
    }
    return is_whole_loop;
}

/* A block with a role in its construct has to keep both its start and its end. */
static bool can_split_block(const sprig_context *context, spr_op block)
{
    spr_op owner = spr_parent(context, block);
    if (spr_op_has(context, owner, SPR_IS_FUNCTION)) {
        return true;
    }
    return spr_previous(context, block) && spr_next(context, block) &&
           !is_loop_header(context, block) &&
           (spr_opcode(context, owner) != SPR_OP_LOOP ||
            block != spr_loop_continue_block(context, owner));
}

/* The function whose blocks can take the call's place: the callee, a copy of it, or 0. */
static spr_op choose_body(inliner *pass, spr_op call, const function_summary *caller)
{
    sprig_context *context = pass->context;
    const spr_call_node *node = spr_call_node_of(&pass->graph, spr_operand(context, call, 0));
    function_summary *summary = node ? &pass->summaries[node - pass->graph.nodes.items] : NULL;
    if (!summary || !summary->is_inlinable || summary->size > pass->budget) {
        return 0;
    }
    spr_op callee = node->function;
    bool has_blocks = has_several_blocks(context, callee);
    if (!has_blocks && summary->nesting == 0) {
        return callee;
    }
    uint32_t nesting = 0;
    bool is_in_loop = false;
    for (spr_op outer = spr_owner(context, call); !spr_op_has(context, outer, SPR_IS_FUNCTION);
         outer = spr_owner(context, outer)) {
        nesting++;
        is_in_loop |= spr_opcode(context, outer) == SPR_OP_LOOP;
    }
    spr_op block = spr_parent(context, call);
    if (caller->has_explicit_merges ||
        nesting + summary->nesting + SINGLE_EXIT_NESTING > SPR_NESTING_LIMIT ||
        !prepare_for_constructs(context, block)) {
        return 0;
    }
    bool is_structured_enough =
        !summary->has_nested_return && !(summary->has_unreachable && is_in_loop);
    if (is_structured_enough && !has_blocks) {
        return callee;
    }
    if (spr_opcode(context, callee) != SPR_OP_Function) {
        return 0;
    }
    spr_type result = spr_op_type(context, call);
    if (is_structured_enough && can_split_block(context, block) &&
        (summary->return_count == 1 || !result ||
         spr_is_plain_data(context, pass->module, result))) {
        return callee;
    }
    if (!summary->has_tried_single_exit) {
        summary->has_tried_single_exit = true;
        summary->single_exit_copy = spr_single_exit_copy(&pass->cloner, &pass->view, callee);
    }
    return summary->single_exit_copy;
}

/* An operand may be a constant or a symbol, where only a value can stand for another. */
static spr_op as_value_before(sprig_context *context, spr_op place, spr_ref operand)
{
    if (spr_is_value(operand)) {
        return operand;
    }
    unsigned opcode = spr_is_global_variable(context, operand) ? SPR_OP_ADDRESS_OF
                      : spr_is_symbol(operand)                 ? SPR_OP_REFERENCE_OF
                                                               : SPR_OP_Constant;
    return spr_build_for(context, place, opcode, spr_type_of(context, operand), SPR_REFS(operand));
}

/* The value that stands for `replaced`, which must not lose its NonUniform decoration. */
static spr_op stand_in_for(sprig_context *context, spr_op call, spr_op replaced, spr_ref operand)
{
    spr_op value = as_value_before(context, call, operand);
    if (spr_has_decoration(context, spr_attributes(context, replaced), SPR_Decoration_NonUniform)) {
        value = spr_build_for(context, call, SPR_OP_CopyObject, spr_op_type(context, value),
                              SPR_REFS(value));
        spr_set_attribute(context, value, SPR_DECORATION_KEY(NonUniform), SPR_UNIT);
    }
    return value;
}

/* Moves the call and all that follows it to a new next block. */
static void split_block_at(sprig_context *context, spr_op call)
{
    spr_op block = spr_parent(context, call);
    spr_builder builder = spr_builder_before(context, call);
    builder.parent = spr_parent(context, block);
    builder.before = spr_next(context, block);
    spr_op rest = spr_build(&builder, SPR_OP_Label, 0, SPR_NO_REFS);
    for (spr_op op = call; op;) {
        spr_op next = spr_next(context, op);
        spr_unlink(context, op);
        spr_append(context, rest, op);
        op = next;
    }
}

/* Afterwards the call stands right after the copy, and `pass->copies` lists the new ops. */
static void copy_body(inliner *pass, spr_op call, spr_op body)
{
    sprig_context *context = pass->context;
    spr_op entry = spr_first_child(context, body);
    spr_op block = spr_parent(context, call);
    spr_op op = spr_first_child(context, entry);
    for (uint32_t index = 1; spr_opcode(context, op) == SPR_OP_ARGUMENT; index++) {
        spr_clone_map(&pass->cloner, op,
                      stand_in_for(context, call, op, spr_current_operand(context, call, index)));
        op = spr_next(context, op);
    }
    for (; op; op = spr_next(context, op)) {
        spr_insert(context, block, call, spr_clone(&pass->cloner, op));
    }
    if (has_several_blocks(context, body)) {
        split_block_at(context, call);
    }
    for (op = spr_next(context, entry); op; op = spr_next(context, op)) {
        spr_op copy = spr_clone(&pass->cloner, op);
        spr_insert(context, spr_parent(context, block), spr_parent(context, call), copy);
    }
    pass->copies.count = 0;
    spr_words_append(pass->pool, &pass->copies, pass->cloner.copies.items,
                     pass->cloner.copies.count);
    spr_clone_finish(&pass->cloner);
}

/* Leaves in `pass->results` what the copy returns. */
static void connect_returns(inliner *pass, spr_op call)
{
    sprig_context *context = pass->context;
    uint32_t return_count = 0;
    for (uint32_t index = 0; index < pass->copies.count; index++) {
        return_count += spr_is_return(context, pass->copies.items[index]);
    }
    pass->results.count = 0;
    bool needs_argument = return_count > 1 && spr_op_type(context, call);
    if (needs_argument) {
        spr_builder builder = spr_builder_before(context, call);
        spr_words_push(
            pass->pool, &pass->results,
            spr_build(&builder, SPR_OP_ARGUMENT, spr_op_type(context, call), SPR_NO_REFS));
    }
    spr_ref rest = spr_block_ref(spr_parent(context, call));
    for (uint32_t index = 0; index < pass->copies.count; index++) {
        spr_op op = pass->copies.items[index];
        if (!spr_is_return(context, op)) {
            continue;
        }
        if (needs_argument) {
            spr_op value = as_value_before(context, op, spr_operand(context, op, 0));
            spr_change_op(context, op, SPR_OP_Branch, SPR_REFS(rest, value));
            continue;
        }
        spr_refs returned = spr_operands(context, op);
        spr_words_append(pass->pool, &pass->results, returned.items, returned.count);
        if (spr_next(context, op)) {
            spr_erase(context, op);
        } else {
            spr_change_op(context, op, SPR_OP_Branch, SPR_REFS(rest));
        }
    }
}

/* A variable is made once, in the first block; its initializer has to act on every call. */
static void lift_variables(inliner *pass, spr_op caller)
{
    sprig_context *context = pass->context;
    spr_op entry = spr_first_child(context, caller);
    for (uint32_t index = pass->copies.count; index-- > 0;) {
        spr_op op = pass->copies.items[index];
        unsigned opcode = spr_opcode(context, op);
        if (opcode != SPR_OP_Variable && opcode != SPR_OP_UntypedVariableKHR) {
            continue;
        }
        uint32_t place = opcode == SPR_OP_Variable ? 1 : 2;
        if (spr_operand(context, op, place)) {
            spr_op value = as_value_before(context, op, spr_operand(context, op, place));
            spr_build_for(context, op, SPR_OP_Store, 0, SPR_REFS(op, value));
            spr_set_operands(context, op, (spr_refs){spr_operands(context, op).items, place});
        }
        spr_unlink(context, op);
        spr_insert(context, entry, spr_first_instruction(context, entry), op);
    }
}

static void inline_call(inliner *pass, const spr_call_site *site, spr_op caller, spr_op body)
{
    sprig_context *context = pass->context;
    spr_op call = site->call;
    copy_body(pass, call, body);
    pass->budget -= pass->copies.count < pass->budget ? pass->copies.count : pass->budget;
    connect_returns(pass, call);
    lift_variables(pass, caller);
    spr_inline_debug_info(&pass->debug, site, SPR_REFS_OF(&pass->copies));
    bool is_its_own_result = spr_op_type(context, call) != 0;
    for (uint32_t index = 0; index < pass->results.count; index++) {
        spr_op result = is_its_own_result ? call : spr_next(context, call);
        spr_op value = stand_in_for(context, call, result, pass->results.items[index]);
        if (value == result) { /* Unreachable code may pass a call its own result. */
            value = spr_build_for(context, call, SPR_OP_Undef, spr_op_type(context, result),
                                  SPR_NO_REFS);
        }
        spr_replace(context, result, value);
    }
    if (!is_its_own_result) {
        spr_erase(context, call);
    }
}

/* A sampled image must be made in the block that uses it, and inlining splits blocks. */
static void keep_sampled_images_local(inliner *pass, spr_op function)
{
    sprig_context *context = pass->context;
    spr_view_build(&pass->view, function);
    for (uint32_t rank = 0; rank < pass->view.ops.count; rank++) {
        spr_op user = pass->view.ops.items[rank];
        for (uint32_t index = 0; index < spr_operands(context, user).count; index++) {
            spr_ref image = spr_current_operand(context, user, index);
            if (spr_is_defined_by(context, image, SPR_OP_SampledImage) &&
                spr_view_block_of(&pass->view, image) != spr_view_block_of(&pass->view, user)) {
                image = spr_clone(&pass->cloner, image);
                spr_clone_finish(&pass->cloner);
                spr_insert(context, spr_parent(context, user), user, image);
                spr_set_operand(context, user, index, image);
            }
        }
    }
}

static void collect_call_sites(inliner *pass, spr_op function)
{
    const sprig_context *context = pass->context;
    spr_call_site site = {0};
    for (spr_op op = spr_first_child(context, function); op;) {
        spr_track_debug_scope(context, &site, op);
        if (is_call_op(context, op)) {
            site.call = op;
            SPR_PUSH(pass->pool, &pass->sites, site);
        }
        op = spr_opcode(context, op) == SPR_OP_FOREIGN ? spr_walk_past(context, function, op)
                                                       : spr_walk_next(context, function, op);
    }
}

static void inline_calls_in(inliner *pass, spr_op function)
{
    function_summary summary = summarize_function(pass, function);
    collect_call_sites(pass, function);
    bool has_changed = false;
    /* From the last call to the first, so that splitting blocks moves each op once. */
    while (pass->sites.count > 0) {
        spr_call_site site = pass->sites.items[--pass->sites.count];
        spr_op body = choose_body(pass, site.call, &summary);
        if (body) {
            inline_call(pass, &site, function, body);
            has_changed = true;
        }
    }
    if (has_changed) {
        keep_sampled_images_local(pass, function);
        summary = summarize_function(pass, function);
    }
    pass->summaries[spr_call_node_of(&pass->graph, function) - pass->graph.nodes.items] = summary;
}

static void inline_in_module(sprig_context *context, spr_op module)
{
    spr_pool *pool = spr_scratch_create(context);
    inliner pass = {
        .context = context,
        .pool = pool,
        .module = module,
        .graph = {.context = context, .pool = pool},
        .budget = MOST_INLINED_OPS,
        .cloner = {.context = context, .pool = pool},
        .view.cfg = {.context = context, .pool = pool},
        .debug = {.context = context, .pool = pool, .module = module},
    };
    spr_call_graph_build(&pass.graph, module);
    pass.summaries = spr_pool_zeroed(pool, pass.graph.nodes.count + 1, sizeof *pass.summaries);
    for (uint32_t index = 0; index < pass.graph.bottom_up.count; index++) {
        inline_calls_in(&pass, pass.graph.bottom_up.items[index]);
    }
    spr_pool_destroy(pool);
    spr_remove_dead_symbols(context, module, true);
}

bool spr_pass_inline(const spr_pass_call *call)
{
    sprig_context *context = call->context;
    spr_text cleanup = spr_text_of("canonicalize");
    spr_pass_option(call, "default-pipeline", &cleanup);
    spr_pipeline pipeline = {.pool = call->pool};
    if (!spr_pipeline_parse(&pipeline, cleanup)) {
        return spr_error(context, spr_op_at(context, call->op)->position,
                         "cannot run the default pipeline of 'inline': %s", pipeline.error);
    }
    spr_op table = spr_next_symbol_table(context, call->op, 0);
    if (!table) {
        return true;
    }
    for (; table; table = spr_next_symbol_table(context, call->op, table)) {
        inline_in_module(context, table);
    }
    spr_resolve_nested(context, call->op);
    return spr_pipeline_run(&pipeline, context, call->op);
}
