/* What the files behind `spr_make_regions` share. */
#ifndef SPRIG_STRUCTURE_REGIONS_NESTER_H
#define SPRIG_STRUCTURE_REGIONS_NESTER_H

#include "analysis/dominance.h"
#include "ir/constant.h"
#include "ir/debug.h"
#include "ir/rewrite.h"
#include "structure/structure.h"
#include "support/recursion.h"

/** What becomes of a block of the graph. */
typedef struct spr_block_plan {
    bool is_kept; /* It has been given its region. */
    bool is_open; /* The plan is inside the construct that it heads. */
    bool is_continue_target;
    bool has_several_latches;           /* All but one of them are unreachable. */
    uint32_t latch;                     /* A block that branches back to it. */
    uint32_t region;                    /* The header of the construct that it is in, or 0. */
    uint32_t merge_of;                  /* The header whose merge block it is, or 0. */
    uint32_t entry_count, entered_from; /* Edges into it, other than a loop's back edges. */

    spr_op first_op;
    uint32_t first_phi, phi_count; /* A run in `phis`. */
    spr_op label;                  /* What a branch to it names. */
    spr_op header;                 /* The same, from inside the loop that it heads. */
    spr_op body;                   /* Where its instructions go. */
} spr_block_plan;

typedef struct spr_nester {
    sprig_context *context;
    spr_pool *pool;
    bool is_for_mlir;
    spr_words stack;
    spr_recursion recursion;
    spr_sparse_table spelled_constants; /* By node: the same as text has it. */
    bool has_spelled_out_symbol;

    /* The function at hand. */
    spr_op function;
    spr_op first_made; /* The ops that are made for it have this handle or a later one. */
    spr_builder builder;
    spr_op last_hoisted;
    spr_sparse_table constant_values; /* By node: the value that stands for it. */
    spr_sparse_table symbol_values;   /* The same, by op. */
    spr_cfg cfg;
    spr_dominance dominance;
    SPR_ARRAY(spr_block_plan) plans;
    spr_words waiting;
    spr_words phis;
    spr_map edge_values; /* By two block numbers: a place in `passed`. */
    spr_words passed;
    bool keeps_merge_ops; /* Its constructs do not nest, or its blocks must keep their order. */
    bool has_far_branch;  /* Some branch leaves its region. */
    spr_map yielded;      /* By value: the RESULT op that takes it out of its construct. */
    spr_words yield_order;
} spr_nester;

static inline spr_refs spr_nester_pushed(const spr_nester *nester, uint32_t base)
{
    return (spr_refs){nester->stack.items + base, nester->stack.count - base};
}

/* plan.c */

/** Gives each block of the graph a region, or sets `keeps_merge_ops`. */
void spr_plan_regions(spr_nester *nester);

/* blocks.c */

void spr_nest_function(spr_nester *nester, spr_op function);
/** Makes a RESULT of each construct that holds `value` and not the builder, and returns the last.
 */
spr_op spr_yield_from_constructs(spr_nester *nester, spr_op value);

/* values.c */

/** A constant whose parts leave out the types that follow from its own. */
spr_ref spr_spelled_constant(spr_nester *nester, spr_ref constant);
/** The value for an operand, at the builder. What has none, such as a type, stays as it is. */
spr_ref spr_value_for_operand(spr_nester *nester, spr_ref operand);
/** Gives an instruction values for those of its operands that text has as values. */
void spr_give_values(spr_nester *nester, spr_op op);
/** Whether text spells such a symbol out wherever a function uses it. */
bool spr_is_spelled_at_uses(const spr_nester *nester, spr_op symbol);

#endif
