#include "analysis/call_graph.h"

/* Whether this is the first meeting with `symbol` in the current epoch. */
static bool meet_symbol(spr_call_graph *graph, spr_ref symbol)
{
    uint32_t *mark = spr_map_slot(graph->pool, &graph->marks, spr_index(symbol));
    bool is_first = *mark != graph->epoch;
    *mark = graph->epoch;
    return is_first;
}

void spr_call_graph_add_function(spr_call_graph *graph, spr_op function)
{
    spr_call_node node = {function, graph->callees.count, 0, graph->globals.count, 0, false};
    SPR_PUSH(graph->pool, &graph->nodes, node);
    *spr_map_slot(graph->pool, &graph->places, function) = graph->nodes.count;
    graph->epoch++;
}

void spr_call_graph_add_use(spr_call_graph *graph, spr_op user, spr_ref symbol)
{
    /* It names the function that it stands in, which is no recursion. */
    if (spr_opcode(graph->context, user) == SPR_OP_Shader_DebugFunctionDefinition) {
        return;
    }
    spr_call_node *node = &SPR_LAST(&graph->nodes);
    if (spr_is_global_variable(graph->context, symbol) && meet_symbol(graph, symbol)) {
        spr_words_push(graph->pool, &graph->globals, spr_index(symbol));
        node->global_count++;
    } else if (spr_op_has(graph->context, symbol, SPR_IS_FUNCTION) && meet_symbol(graph, symbol)) {
        spr_words_push(graph->pool, &graph->callees, spr_index(symbol));
        node->callee_count++;
    }
}

/* One node's state in Tarjan's search for strongly connected components. */
typedef struct call_visit {
    uint32_t number; /* 0 before the visit, and UINT32_MAX once its component is complete. */
    uint32_t lowest;
    uint32_t next_callee;
    uint32_t caller; /* A place, as is `below`. */
    uint32_t below;  /* The next node on the stack of open components. */
} call_visit;

/* Pops the component whose root is `place`, and returns the new top of the stack. */
static uint32_t close_component(spr_call_graph *graph, call_visit *visits, uint32_t top,
                                uint32_t place)
{
    bool is_cycle = top != place;
    for (; top != visits[place].below; top = visits[top].below) {
        graph->nodes.items[top - 1].is_recursive |= is_cycle;
        visits[top].number = UINT32_MAX;
        spr_words_push(graph->pool, &graph->bottom_up, graph->nodes.items[top - 1].function);
    }
    return top;
}

static void search_calls(spr_call_graph *graph, call_visit *visits, uint32_t place)
{
    uint32_t top = place;
    uint32_t number = 1;
    visits[place] = (call_visit){.number = number, .lowest = number};
    while (place) {
        call_visit *visit = &visits[place];
        spr_call_node *node = &graph->nodes.items[place - 1];
        if (visit->next_callee == node->callee_count) {
            if (visit->lowest == visit->number) {
                top = close_component(graph, visits, top, place);
            } else if (visit->lowest < visits[visit->caller].lowest) {
                visits[visit->caller].lowest = visit->lowest;
            }
            place = visit->caller;
            continue;
        }
        spr_op function = graph->callees.items[node->first_callee + visit->next_callee++];
        uint32_t callee = spr_map_get(&graph->places, function);
        node->is_recursive |= callee == place;
        if (callee && !visits[callee].number) {
            number++;
            visits[callee] = (call_visit){number, number, 0, place, top};
            place = top = callee;
        } else if (callee && visits[callee].number < visit->lowest) {
            visit->lowest = visits[callee].number;
        }
    }
}

void spr_call_graph_finish(spr_call_graph *graph)
{
    call_visit *visits = spr_pool_zeroed(graph->pool, graph->nodes.count + 1, sizeof *visits);
    for (uint32_t place = 1; place <= graph->nodes.count; place++) {
        if (!visits[place].number) {
            search_calls(graph, visits, place);
        }
    }
    spr_pool_free(graph->pool, visits);
    graph->use_count = graph->globals.count;
}

void spr_call_graph_build(spr_call_graph *graph, spr_op module)
{
    const sprig_context *context = graph->context;
    SPR_FOR_CHILDREN (context, function, spr_first_child(context, module)) {
        if (!spr_op_has(context, function, SPR_IS_FUNCTION)) {
            continue;
        }
        spr_call_graph_add_function(graph, function);
        SPR_FOR_NESTED (context, op, function) {
            if (spr_has_only_values(&context->ops.items[op])) {
                continue;
            }
            spr_refs operands = spr_operands(context, op);
            for (uint32_t index = 0; index < operands.count; index++) {
                if (spr_is_symbol(operands.items[index])) {
                    spr_call_graph_add_use(graph, op, operands.items[index]);
                }
            }
        }
    }
    spr_call_graph_finish(graph);
}

static void append_unmet(spr_call_graph *graph, spr_words *list, const spr_op *symbols,
                         uint32_t count)
{
    for (uint32_t index = 0; index < count; index++) {
        if (meet_symbol(graph, symbols[index])) {
            spr_words_push(graph->pool, list, symbols[index]);
        }
    }
}

/* An initializer may be a variable, or a specialization constant that is made from some. */
static void add_initializers(spr_call_graph *graph, spr_words *globals)
{
    const sprig_context *context = graph->context;
    for (uint32_t index = 0; index < globals->count; index++) {
        spr_refs operands = spr_operands(context, globals->items[index]);
        for (uint32_t place = 0; place < operands.count; place++) {
            spr_ref operand = operands.items[place];
            if (spr_is_symbol(operand) && meet_symbol(graph, operand)) {
                spr_words_push(graph->pool, globals, spr_index(operand));
            }
        }
    }
    uint32_t kept = 0;
    for (uint32_t index = 0; index < globals->count; index++) {
        if (spr_is_global_variable(context, spr_symbol_ref(globals->items[index]))) {
            globals->items[kept++] = globals->items[index];
        }
    }
    globals->count = kept;
}

/* Returns how many steps it took. */
static uint64_t walk_calls(spr_call_graph *graph, spr_op root, spr_words *globals)
{
    spr_words *functions = &graph->walked;
    uint64_t steps = 0;
    graph->epoch++;
    functions->count = 0;
    globals->count = 0;
    append_unmet(graph, functions, &root, 1);
    for (uint32_t index = 0; index < functions->count; index++) {
        const spr_call_node *node = spr_call_node_of(graph, functions->items[index]);
        if (!node) {
            continue;
        }
        if (node->summary) {
            append_unmet(graph, functions, &node->summary, 1);
        } else if (node->callee_count) {
            append_unmet(graph, functions, graph->callees.items + node->first_callee,
                         node->callee_count);
        }
        if (node->global_count) {
            append_unmet(graph, globals, graph->globals.items + node->first_global,
                         node->global_count);
        }
        steps += 1 + node->global_count + (node->summary ? 0 : node->callee_count);
    }
    return steps;
}

static void summarize_calls(spr_call_graph *graph, spr_op function)
{
    enum {
        LEAST_SAVING = 16
    };
    uint64_t steps = walk_calls(graph, function, &graph->found);
    graph->summary_steps += steps;
    spr_call_node *node = (spr_call_node *)spr_call_node_of(graph, function);
    for (uint32_t index = 1; index < graph->walked.count; index++) {
        const spr_call_node *reached = spr_call_node_of(graph, graph->walked.items[index]);
        if (reached && reached->summary == reached->function &&
            reached->global_count == graph->found.count) {
            node->summary = reached->function;
            node->global_count = 0;
            return;
        }
    }
    if (steps < 2 * (uint64_t)graph->found.count + LEAST_SAVING) {
        return; /* A list of its own would cost memory and save little. */
    }
    node->summary = function;
    node->first_global = graph->globals.count;
    node->global_count = graph->found.count;
    spr_words_append(graph->pool, &graph->globals, graph->found.items, graph->found.count);
}

/* Many entry points may share their callees. Once walks repeat themselves, as much time as they
 * have taken goes into summaries, from the leaves up, at which later walks stop. */
static void shorten_walks(spr_call_graph *graph)
{
    enum {
        LEAST_STEPS = 1024,
        MOST_GROWTH = 16,
    };
    uint64_t size =
        LEAST_STEPS + (uint64_t)graph->nodes.count + graph->callees.count + graph->use_count;
    while (graph->summarized_count < graph->bottom_up.count &&
           graph->asked_steps > size + graph->summary_steps &&
           graph->globals.count < MOST_GROWTH * size) {
        summarize_calls(graph, graph->bottom_up.items[graph->summarized_count++]);
    }
}

void spr_reached_globals(spr_call_graph *graph, spr_ref root, spr_words *globals)
{
    shorten_walks(graph);
    graph->asked_steps += walk_calls(graph, spr_index(root), globals);
    add_initializers(graph, globals);
}
