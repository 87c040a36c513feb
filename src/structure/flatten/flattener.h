/* What the files behind `spr_flatten` share. */
#ifndef SPRIG_STRUCTURE_FLATTEN_FLATTENER_H
#define SPRIG_STRUCTURE_FLATTEN_FLATTENER_H

#include "analysis/dominance.h"
#include "ir/constant.h"
#include "ir/debug.h"
#include "ir/rewrite.h"
#include "spelling/report.h"
#include "support/recursion.h"

/** A function, selection or loop whose blocks are being laid out. */
typedef struct spr_open_region {
    spr_op owner;
    spr_op next_block;
    spr_op resume;        /* The op after the selection or loop. */
    uint32_t block_count; /* Of those begun. */
} spr_open_region;

typedef struct spr_flattener {
    sprig_context *context;
    spr_pool *pool;
    spr_op module;
    spr_op current_op; /* Where an error is reported. */
    bool has_failed;
    bool has_early_use; /* Some operand was met before the op that replaced it. */
    spr_words stack;
    spr_words levels; /* Of the dense constant at hand. */
    spr_recursion recursion;

    spr_op next_global; /* New symbols go ahead of it. */
    uint32_t last_name_number;
    spr_map constants;  /* By type and value as text has them. */
    spr_map replicated; /* Likewise: the symbol. */

    /* The function at hand. */
    spr_op function;
    spr_op block;
    spr_op last_leading; /* Of the parameters and variables that start the first block, or 0. */
    bool is_leading;
    bool has_phis;
    SPR_ARRAY(spr_open_region) regions;
    spr_words direct_entries; /* The branches that enter loops with SPR_KEY_DIRECT_ENTRY. */
    spr_cfg cfg;
    spr_dominance dominance;
} spr_flattener;

/* types.c */

/** Gives each type one node, and makes the implied Block decorations explicit. */
void spr_flatten_types(spr_flattener *flattener);

/* constants.c */

/** The one node of a constant that text may spell in several ways. A symbol stays as it is. */
spr_ref spr_flat_constant(spr_flattener *flattener, spr_type type, spr_ref value);

/** Whether an op of a function only stands for a constant or a global. */
static inline bool spr_stands_for_operand(unsigned opcode)
{
    static const bool stands[SPR_OPCODE_COUNT] = {
        [SPR_OP_Constant] = true,         [SPR_OP_ADDRESS_OF] = true,
        [SPR_OP_REFERENCE_OF] = true,     [SPR_OP_Undef] = true,
        [SPR_OP_GraphConstantARM] = true, [SPR_OP_ConstantCompositeReplicateEXT] = true,
        [SPR_OP_SPEC_OPERATION] = true};
    return stands[opcode];
}

/** Replaces such an op, which has no parent, by a node or a symbol. */
void spr_flatten_value(spr_flattener *flattener, spr_op op);
/** For a symbol, or any other op that stays in the module. */
void spr_flatten_global(spr_flattener *flattener, spr_op op);
/** An op that becomes no instruction can have no decoration. */
void spr_refuse_decorations(spr_flattener *flattener, spr_op op);

/* blocks.c */

/** Resolves the op's operands, and gives the constants among them their one form. */
void spr_flatten_operands(spr_flattener *flattener, spr_op op);
void spr_flatten_function(spr_flattener *flattener, spr_op function);

/* phis.c */

/** Moves what branches pass into the phis of their targets, and removes needless loop entries. */
void spr_make_phis(spr_flattener *flattener);

#endif
