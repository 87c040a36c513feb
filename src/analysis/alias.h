/* Which pointers of a flat function may name the same memory. Operands must be resolved. */
#ifndef SPRIG_ANALYSIS_ALIAS_H
#define SPRIG_ANALYSIS_ALIAS_H

#include "ir/op.h"

/** Memory of different classes never overlaps. */
typedef enum spr_memory_class {
    SPR_MEMORY_BUFFER, /* Also images, and all that is reached by address. */
    SPR_MEMORY_WORKGROUP,
    SPR_MEMORY_INTERFACE, /* Outputs, payloads, and the built-ins that change. */
    SPR_MEMORY_PRIVATE,   /* Also the variables of callers. */
    SPR_MEMORY_LOCAL,     /* A function's variables, which a pass may deal to four classes. */
    SPR_MEMORY_CLASS_COUNT = SPR_MEMORY_LOCAL + 4,

    SPR_MEMORY_READ_ONLY,
    SPR_MEMORY_UNKNOWN, /* It may be of any class. */
} spr_memory_class;

/** The variable or other pointer that a run of access chains starts from. */
spr_ref spr_chain_root(const sprig_context *context, spr_ref pointer);

spr_memory_class spr_memory_class_of(const sprig_context *context, spr_ref root);

/** Whether two pointers of one class are sure not to overlap. */
bool spr_are_disjoint(const sprig_context *context, spr_ref left, spr_ref right);

#endif
