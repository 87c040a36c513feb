/* Putting every op back as it was, after a job that had to reshape a module of the caller's. */
#ifndef SPRIG_IR_SNAPSHOT_H
#define SPRIG_IR_SNAPSHOT_H

#include "ir/op.h"

typedef struct spr_snapshot {
    spr_op_record *ops;
    uint32_t op_count;
    spr_words operand_pool, debug_locations, flat_modules;
    /* The only nodes that change: for each, its reference, its attributes and its members. */
    spr_words recursive_structs;
    uint32_t recursive_depth;
    bool has_replaced_ops;
} spr_snapshot;

spr_snapshot spr_snapshot_take(const sprig_context *context, spr_pool *pool);
/** Ops that were made since are gone. Nodes stay. */
void spr_snapshot_restore(sprig_context *context, const spr_snapshot *snapshot);

#endif
