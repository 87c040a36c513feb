/* Rebuilding types, constants and attributes with some of their parts changed. */
#ifndef SPRIG_IR_SUBSTITUTE_H
#define SPRIG_IR_SUBSTITUTE_H

#include "ir/op.h"
#include "support/recursion.h"

/** Set the fields up to `user`. Each node is rebuilt once, however often it is mentioned. */
typedef struct spr_substitution {
    sprig_context *context;
    spr_pool *pool;
    /** Only nodes with one of these spr_node_trait bits are looked into; with 0, all are. */
    unsigned traits;
    /** Gives what stands for a symbol, or for a node whose parts are already done. */
    spr_ref (*change)(void *user, spr_ref ref);
    void *user;
    spr_sparse_table results; /* By node. */
    spr_node original;        /* For `change`: the node as it was, before its parts changed. */
    spr_recursion recursion;
} spr_substitution;

/** A `change` that changes nothing, for callers that set or read `results` themselves. */
spr_ref spr_keep_ref(void *user, spr_ref ref);

/** A recursive struct has identity, so it is changed in place and not shown to `change`. */
spr_ref spr_substitute(spr_substitution *substitution, spr_ref ref);

/** Substitutes in the op's type, attributes, and node and symbol operands. */
void spr_substitute_in_op(spr_substitution *substitution, spr_op op);

#endif
