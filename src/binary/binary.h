/* Binary to IR and back. */
#ifndef SPRIG_BINARY_BINARY_H
#define SPRIG_BINARY_BINARY_H

#include "analysis/cfg.h"
#include "binary/section.h"
#include "ir/constant.h"

/** Whether the bytes start with SPIR-V's magic number, in either byte order. */
bool spr_is_binary(const void *bytes, size_t size);

/** A binary must define the size of its workgroups before such a type. */
static inline bool spr_is_workgroup_matrix(const sprig_context *context, spr_type type)
{
    uint64_t scope = 0;
    return spr_kind_of(context, type) == SPR_OP_TypeCooperativeMatrixKHR &&
           spr_constant_integer(context, spr_node_operand(context, type, 1), &scope) &&
           scope == SPR_Scope_Workgroup;
}

typedef struct spr_read_options {
    /** Drops the details that MLIR cannot spell and that do not change the meaning. */
    bool is_for_mlir;
    bool strips_debug;
    bool allows_late_counters;
} spr_read_options;

/** Returns a flat MODULE, or 0 after an error. Only what IR cannot hold is an error here. */
spr_op spr_read(sprig_context *context, const sprig_source *source,
                const spr_read_options *options);

typedef struct spr_write_options {
    bool strips_debug;
    bool has_source_lines;   /* An op with no debug line gets its line in the text it came from. */
    uint32_t id_bound_limit; /* 0 for the specification's. */
} spr_write_options;

/**
 * Writes a flat MODULE that passed the op rules, into sections that live in `pool`. With no
 * `requires`, the binary is version 1.0 and declares nothing. Returns false after an error.
 */
bool spr_write(sprig_context *context, spr_pool *pool, spr_op module,
               const spr_write_options *options, spr_words sections[SPR_SECTION_COUNT]);

#endif
