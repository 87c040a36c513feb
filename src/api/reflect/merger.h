/* What the files behind sprig_stages_merge share. */
#ifndef SPRIG_API_REFLECT_MERGER_H
#define SPRIG_API_REFLECT_MERGER_H

#include "api/reflect/reflector.h"

typedef struct spr_merger {
    sprig_context *context;
    spr_pool *pool; /* For all but the results. */
    const sprig_reflection *modules;
    size_t module_count;
    SPR_ARRAY(const char *) problems;
} spr_merger;

/** Reports an error at the variable, and keeps its message. */
SPR_PRINTF(3)
void spr_merge_problem(spr_merger *merger, const sprig_variable *variable, const char *format, ...);

/** The variable's name, or else its block's. */
static inline const char *spr_variable_label(const sprig_variable *variable)
{
    return *variable->name ? variable->name : spr_shape_without_arrays(variable->shape)->name;
}

/** Reports each input of a stage that the stage before it does not feed. */
void spr_match_stage_interfaces(spr_merger *merger);

#endif
