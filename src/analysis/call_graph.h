/* Which functions call which, and the global variables that they use. */
#ifndef SPRIG_ANALYSIS_CALL_GRAPH_H
#define SPRIG_ANALYSIS_CALL_GRAPH_H

#include "ir/op.h"

typedef struct spr_call_node {
    spr_op function;
    uint32_t first_callee, callee_count; /* A run in `callees`. */
    uint32_t first_global, global_count; /* A run in `globals`. */
    bool is_recursive;                   /* It can reach itself. */
    /* It, or the function that stands for it, whose run in `globals` has all that it reaches. */
    spr_op summary;
} spr_call_node;

/** Set `context` and `pool`, zero the rest, and build it once. */
typedef struct spr_call_graph {
    const sprig_context *context;
    spr_pool *pool;
    SPR_ARRAY(spr_call_node) nodes; /* In source order. */
    spr_words callees;              /* Functions, once for each caller, in order of first call. */
    spr_words globals;              /* Variables, once for each user, in order of first use. */
    spr_words bottom_up;            /* All functions, each after its callees, cycles aside. */
    spr_map places;                 /* By function: 1 + its index in `nodes`. */
    spr_map marks;                  /* By symbol: the last `epoch` in which it was met. */
    uint32_t epoch;

    spr_words walked, found;   /* The functions and globals of the latest walk. */
    uint64_t asked_steps;      /* Of the walks that callers asked for. */
    uint64_t summary_steps;    /* Of those that made summaries. */
    uint32_t summarized_count; /* Of `bottom_up`. */
    uint32_t use_count;        /* Of `globals`, before any summary. */
} spr_call_graph;

/** Covers the functions that stand directly in `module`, which is any op with a symbol table. */
void spr_call_graph_build(spr_call_graph *graph, spr_op module);

/**
 * The same in steps, for a caller that walks the ops anyway: add each function, then each symbol
 * operand in it, and finish after the last function.
 */
void spr_call_graph_add_function(spr_call_graph *graph, spr_op function);
void spr_call_graph_add_use(spr_call_graph *graph, spr_op user, spr_ref symbol);
void spr_call_graph_finish(spr_call_graph *graph);

/** NULL if the graph does not cover `function`. */
static inline const spr_call_node *spr_call_node_of(const spr_call_graph *graph, spr_ref function)
{
    uint32_t place = spr_map_get(&graph->places, spr_index(function));
    return place ? &graph->nodes.items[place - 1] : NULL;
}

/**
 * Sets `globals` to the variables that `root` and all that it can reach use, also through
 * initializers. It holds ops, each once, and grows in the graph's pool.
 */
void spr_reached_globals(spr_call_graph *graph, spr_ref root, spr_words *globals);

static inline bool spr_is_global_variable(const sprig_context *context, spr_ref ref)
{
    unsigned opcode = spr_is_symbol(ref) ? spr_opcode(context, ref) : SPR_OP_Nop;
    return opcode == SPR_OP_GLOBAL_VARIABLE || opcode == SPR_OP_UntypedVariableKHR;
}

#endif
