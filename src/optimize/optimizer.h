/* What the optimizer's passes share: the state of a run, the analyses, and ways to edit IR.
 *
 * A function pass asks for analyses with `spr_analyze`, and answers with what it kept. Passes leave
 * replaced ops behind, so each resolves the operands of an op before it reads them. */
#ifndef SPRIG_OPTIMIZE_OPTIMIZER_H
#define SPRIG_OPTIMIZE_OPTIMIZER_H

#include "analysis/constructs.h"
#include "analysis/dominance.h"
#include "analysis/requirements.h"
#include "ir/build.h"
#include "ir/clone.h"
#include "ir/decoration.h"
#include "ir/rewrite.h"
#include "optimize/optimize.h"
#include "support/recursion.h"

typedef enum spr_analysis {
    /**
     * The graph, of blocks in normal form. They are in reverse postorder, with those of a construct
     * together. All are reachable but for empty merge blocks and continue targets. A phi has one
     * value for each predecessor, in their order.
     */
    SPR_ANALYSIS_CFG = 1 << 0,
    SPR_ANALYSIS_DOMINANCE = 1 << 1,
    SPR_ANALYSIS_CONSTRUCTS = 1 << 2,
    SPR_ANALYSIS_ALL = (1 << 3) - 1,
} spr_analysis;

typedef struct spr_progress {
    bool has_changed;
    unsigned kept; /* The spr_analysis bits of those that still hold. */
} spr_progress;

static inline spr_progress spr_changed_instructions(bool has_changed)
{
    return (spr_progress){has_changed, SPR_ANALYSIS_ALL};
}

static inline spr_progress spr_changed_blocks(bool has_changed)
{
    return (spr_progress){has_changed, has_changed ? 0 : SPR_ANALYSIS_ALL};
}

typedef struct spr_op_map_entry {
    uint32_t stamp, value;
} spr_op_map_entry;

/** A side table by op that is cleared in constant time. An op that was not set holds 0. */
typedef struct spr_op_map {
    SPR_ARRAY(spr_op_map_entry) entries;
    uint32_t stamp;
} spr_op_map;

/** How far the module's environment lets floating-point results change. */
typedef enum spr_float_freedom {
    SPR_FLOATS_CONTROLLED, /* Rounding or denormals are not the default: nothing is touched. */
    SPR_FLOATS_EXACT,
    SPR_FLOATS_RELAXED, /* Vulkan's default: no NaN, infinity or signed zero is promised. */
} spr_float_freedom;

typedef struct spr_optimizer {
    sprig_context *context;
    spr_pool *pool;    /* Lasts for the run. */
    spr_pool *scratch; /* Lasts for one pass on one function. */
    spr_op module;
    spr_optimize_options options;

    spr_features features;
    spr_float_freedom floats;
    bool is_structured;
    bool has_entry_point;
    bool has_debug_info;
    bool has_volatile_memory; /* Some variable or member is Volatile or Coherent. */
    bool has_images;
    spr_sparse_table type_facts;
    spr_recursion type_recursion;
    uint8_t first_identities[SPR_OPCODE_COUNT]; /* 1 + an opcode's first row in identities.c. */
    int64_t growth_budget; /* The instructions that inlining and unrolling may still add. */

    spr_op function;
    unsigned valid_analyses;
    spr_cfg cfg;
    spr_dominance dominance;
    spr_constructs constructs;
    bool has_settled_variables; /* Those that are left resisted all the usual passes. */
    bool has_demoted_values;    /* Some variable must be promoted again. */

    spr_op_map marks, links; /* For the pass at hand, and empty when it starts. */
    spr_cloner cloner;
    spr_words operands; /* For putting the operands of one op together. */
} spr_optimizer;

typedef spr_progress spr_function_pass(spr_optimizer *optimizer);

/* driver.c */

void spr_start_function(spr_optimizer *optimizer, spr_op function);
/** Builds those of the spr_analysis bits that do not hold. Each needs the graph. */
void spr_analyze(spr_optimizer *optimizer, unsigned analyses);
/** Runs a pass on the current function, and returns whether it changed anything. */
bool spr_run_function_pass(spr_optimizer *optimizer, spr_function_pass *pass);
/** Zeroed scratch memory with an item for each block. */
void *spr_block_table(spr_optimizer *optimizer, size_t item_size);

void spr_op_map_grow(spr_optimizer *optimizer, spr_op_map *map);

static inline uint32_t spr_op_map_get(const spr_op_map *map, spr_op op)
{
    bool is_set = op < map->entries.count && map->entries.items[op].stamp == map->stamp;
    return is_set ? map->entries.items[op].value : 0;
}

static inline void spr_op_map_set(spr_optimizer *optimizer, spr_op_map *map, spr_op op,
                                  uint32_t value)
{
    if (SPR_UNLIKELY(op >= map->entries.count)) {
        spr_op_map_grow(optimizer, map);
    }
    map->entries.items[op] = (spr_op_map_entry){map->stamp, value};
}

static inline bool spr_does(const spr_optimizer *optimizer, unsigned parts)
{
    return optimizer->options.parts & parts;
}

static inline const spr_cfg_block *spr_block_at(const spr_optimizer *optimizer, uint32_t number)
{
    return &optimizer->cfg.blocks.items[number];
}

static inline const spr_nesting *spr_nesting_at(const spr_optimizer *optimizer, uint32_t number)
{
    return &optimizer->constructs.blocks.items[number];
}

/** The block's only incoming edge; edge 0, which is from block 0, if it has more or none. */
static inline const spr_edge *spr_only_incoming(const spr_optimizer *optimizer, uint32_t block)
{
    const spr_edge *edge =
        optimizer->cfg.edges.items + spr_block_at(optimizer, block)->first_incoming;
    return edge->next_incoming ? optimizer->cfg.edges.items : edge;
}

#define SPR_FOR_BLOCKS(optimizer, number) \
    for (uint32_t number = 1; (number) < (optimizer)->cfg.blocks.count; (number)++)

/* The body may remove the op at hand, and does not meet ops that it puts before the next. */
#define SPR_FOR_OPS(context, op, label)                                          \
    for (spr_op op = spr_op_at(context, label)->first_child, following_##op = 0; \
         (op) && (following_##op = spr_next(context, op), true); (op) = following_##op)
#define SPR_FOR_PHIS(context, phi, label)                                          \
    for (spr_op phi = spr_op_at(context, label)->first_child, following_##phi = 0; \
         spr_opcode(context, phi) == SPR_OP_Phi &&                                 \
         (following_##phi = spr_next(context, phi), true);                         \
         (phi) = following_##phi)

/* types.c */

typedef enum spr_type_fact {
    SPR_HOLDS_HANDLE = 1 << 0, /* An image, a sampler, or something else with no bits. */
    SPR_HOLDS_LOGICAL_POINTER = 1 << 1,
    SPR_HOLDS_ADDRESS = 1 << 2,      /* A physical pointer. */
    SPR_HOLDS_STORAGE_ONLY = 1 << 3, /* A narrow number that may only be moved and converted. */
    SPR_HOLDS_COOPERATIVE = 1 << 4,  /* A cooperative matrix or vector: no lane is tracked. */
    SPR_HOLDS_VOLATILE = 1 << 5,     /* A member that is Volatile or Coherent. */
    SPR_HOLDS_INVARIANT = 1 << 6,
    /** With none of these, the type may have phis, variables and undefined values. */
    SPR_NOT_PLAIN_DATA = SPR_HOLDS_HANDLE | SPR_HOLDS_LOGICAL_POINTER | SPR_HOLDS_STORAGE_ONLY,
} spr_type_fact;

/** Whether the type has any of the spr_type_fact bits. Does not look through pointers. */
bool spr_type_holds(spr_optimizer *optimizer, spr_type type, unsigned facts);
/** How many scalars, vectors and handles it is made of, up to 2^16. */
uint32_t spr_type_leaf_count(spr_optimizer *optimizer, spr_type type);
bool spr_marks_volatile(const sprig_context *context, spr_node attributes);

/* edit.c */

/** Resolves the op's operands, and gives them. */
SPR_INLINE spr_refs spr_current_operands(sprig_context *context, spr_op op)
{
    spr_refs operands = spr_operands(context, op);
    for (uint32_t index = 0; index < operands.count; index++) {
        ((spr_ref *)operands.items)[index] = spr_resolve(context, operands.items[index]);
    }
    return operands;
}

/** The opcode of the instruction that gives a value; SPR_OP_Nop for a constant or a symbol. */
static inline unsigned spr_source_opcode(const sprig_context *context, spr_ref operand)
{
    return spr_is_value(operand) ? spr_opcode(context, operand) : SPR_OP_Nop;
}

static inline bool spr_is_access_chain(unsigned opcode)
{
    return opcode == SPR_OP_AccessChain || opcode == SPR_OP_InBoundsAccessChain;
}

static inline bool spr_is_debug_op(const spr_optimizer *optimizer, spr_op op)
{
    return optimizer->has_debug_info &&
           spr_opcode_is_debug_info(spr_opcode(optimizer->context, op));
}

static inline bool spr_is_non_uniform(const sprig_context *context, spr_op op)
{
    return spr_attributes(context, op) &&
           spr_attribute(context, op, SPR_DECORATION_KEY(NonUniform));
}

/** Makes the op another instruction with the same result, less the decorations of the old one. */
void spr_rewrite(sprig_context *context, spr_op op, unsigned opcode, spr_refs operands);
/**
 * Makes an op give way to an equal value. If only the op is NonUniform, it stays as a copy, or as
 * the phi that it is. Returns whether it is gone.
 */
bool spr_forward(sprig_context *context, spr_op op, spr_ref value);
/** The merge instruction or else the terminator: what new instructions go ahead of. */
spr_op spr_block_end(const sprig_context *context, spr_op label);
spr_op spr_first_after_phis(const sprig_context *context, spr_op label);
void spr_move_before(sprig_context *context, spr_op op, spr_op before);
/** Moves `first` and all after it to the end of another block. */
void spr_move_rest(sprig_context *context, spr_op first, spr_op label);
/** A new block after another. It branches to `target`, or is empty if that is 0. */
spr_op spr_insert_block(sprig_context *context, spr_op after, spr_op target);
/** Gives a block an unconditional branch, and takes its merge instruction if that is `merge_op`. */
void spr_branch_to(sprig_context *context, spr_op terminator, spr_op merge_op, spr_op target);
/** A new variable of the current function. */
spr_op spr_add_variable(spr_optimizer *optimizer, spr_type pointee);
/** A copy of an op with no children, with its decorations and location, ahead of `before`. */
spr_op spr_copy_before(sprig_context *context, spr_op op, spr_op before);
/** Gives an access chain the storage class of its base. */
void spr_follow_storage_class(sprig_context *context, spr_op chain);
/** How many instructions the blocks from `first` up to `end`, or 0, have in a binary. */
uint32_t spr_count_instructions(const spr_optimizer *optimizer, spr_op first, spr_op end);

/* legalize.c */

/** Whether the first operand must point at an image or an input, and not at a copy of one. */
bool spr_needs_global_pointer(unsigned opcode);
/** Whether the current function has a variable that legalization must remove. */
bool spr_has_resource_variable(spr_optimizer *optimizer);

/* blocks.c */

/** Returns false, and changes no block, if a continue construct holds an endless loop. */
bool spr_normalize_blocks(spr_optimizer *optimizer);

/* demote.c: the way to change control flow under SSA values is to put them in variables first. */

/** Whether the phis of a block are all of types that a variable may have. */
bool spr_may_demote_phis(spr_optimizer *optimizer, spr_op label);
void spr_demote_phis(spr_optimizer *optimizer, spr_op label);
/** Whether each value that is used after its loop or switch fits a variable or can be recomputed.
 */
bool spr_may_demote_escaping_values(spr_optimizer *optimizer);
/**
 * Demotes each value that is used outside its region, which `regions` gives by block, 0 being none.
 * With NULL, each that does not dominate a use.
 */
void spr_demote_escaping_values(spr_optimizer *optimizer, const uint32_t *regions);

/* branches.c */

/** Folds a branch on a constant if the structure allows, and returns its target's number or 0. */
uint32_t spr_fold_branch(spr_optimizer *optimizer, uint32_t number);

/* The function passes. */
spr_function_pass spr_promote_variables;
spr_function_pass spr_simplify_instructions;
spr_function_pass spr_sweep_dead_code;
spr_function_pass spr_dissolve_constructs;
spr_function_pass spr_skip_empty_blocks;
spr_function_pass spr_join_blocks;
spr_function_pass spr_nest_breaks;
spr_function_pass spr_merge_returns;
spr_function_pass spr_make_selects;
spr_function_pass spr_hoist_invariants;
spr_function_pass spr_unroll_loops;
spr_function_pass spr_combine_single_uses;
spr_function_pass spr_place_images;
spr_function_pass spr_clear_negative_indices;
spr_function_pass spr_legalize_operands;
spr_function_pass spr_fit_pointer_users;
spr_function_pass spr_widen_interlock;

/* The passes on a module. */

/** Runs the function passes that the options ask for. */
void spr_optimize_function(spr_optimizer *optimizer, spr_op function);
/** The last steps on a function that stays. */
void spr_finish_function(spr_optimizer *optimizer, spr_op function);
/** Calls `spr_optimize_function` on each function that stays, callees first, after inlining. */
void spr_optimize_call_tree(spr_optimizer *optimizer);
/** Makes variables of an entry point out of the Private ones that only such functions use. */
void spr_localize_privates(spr_optimizer *optimizer, spr_refs entries, spr_refs other_functions);
/** Whether a function or another global must stay though nothing in the module uses it. */
bool spr_is_seen_from_outside(const spr_optimizer *optimizer, spr_op op);
void spr_remove_dead_globals(spr_optimizer *optimizer);
void spr_flatten_resource_arrays(spr_optimizer *optimizer);
void spr_trim_capabilities(spr_optimizer *optimizer);
/** Reports the first thing that is left which Vulkan does not take. */
bool spr_check_legalized(spr_optimizer *optimizer);

#endif
