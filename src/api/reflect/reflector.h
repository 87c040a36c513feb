/* What the files behind sprig_module_reflect share. */
#ifndef SPRIG_API_REFLECT_REFLECTOR_H
#define SPRIG_API_REFLECT_REFLECTOR_H

#include "analysis/layout.h"
#include "api/entry.h"
#include "api/handles.h"
#include "ir/debug.h"
#include "ir/decoration.h"

#include <sprig/reflect.h>

/** Results come from the context's pool; `pool` is for the rest. */
typedef struct spr_reflector {
    sprig_context *context;
    spr_pool *pool;
    spr_op module;
    spr_layout layout;
    spr_recursion recursion;
    spr_map shape_places; /* By type and matrix layout: 1 + the index in `shapes`. */
    SPR_ARRAY(const sprig_shape *) shapes;
    SPR_ARRAY(const sprig_shape *) structs;
    spr_map decorated_members; /* By struct and decoration: how many have it, from the first on. */
} spr_reflector;

const sprig_shape *spr_reflect_shape(spr_reflector *reflector, spr_type type);
void spr_reflect_features(spr_reflector *reflector, sprig_reflection *reflection);

static inline uint32_t spr_word_or_absent(const sprig_context *context, spr_node attributes,
                                          uint32_t decoration)
{
    uint32_t word = 0;
    return spr_decoration_word(context, attributes, decoration, &word) ? word : SPRIG_ABSENT;
}

static inline const char *spr_name_or_empty(const sprig_context *context, spr_op op)
{
    return spr_string_text(context, spr_debug_name(context, op)).bytes;
}

#endif
