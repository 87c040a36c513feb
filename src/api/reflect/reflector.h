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
    SPR_ARRAY(sprig_shape *) references; /* Pointers whose pointees are yet to be described. */
    spr_words shared_qualifiers;         /* By struct: those that all its members have. */
    SPR_ARRAY(sprig_variable) variables;
    spr_map variable_places; /* By op: 1 + the index in `variables`. */
    spr_map accesses;        /* By variable and member: see usage.c. */
} spr_reflector;

const sprig_shape *spr_reflect_shape(spr_reflector *reflector, spr_type type);
/** Describes what the buffer references of all shapes so far lead to. */
void spr_reflect_pointees(spr_reflector *reflector);
sprig_decorations spr_reflect_decorations(spr_reflector *reflector, spr_node attributes);
/** The first parameter of the first such decoration, or 0. */
spr_ref spr_first_decoration_parameter(spr_reflector *reflector, spr_node attributes,
                                       uint32_t wanted);

/** The global variable or parameter that an operand is, or is the address of; or 0. */
spr_op spr_variable_named_by(const sprig_context *context, spr_ref operand);
/** Notes which variables, and which of their members, the module's code mentions. */
void spr_reflect_accesses(spr_reflector *reflector);
bool spr_is_mentioned(const spr_reflector *reflector, spr_op variable);
/** Sets `is_used` and `used_members` by those notes. */
void spr_reflect_usage(spr_reflector *reflector, sprig_variable *variable);

/** The role of an opaque type. */
sprig_role spr_role_of_handle(const sprig_context *context, const sprig_shape *shape);
sprig_variable spr_reflect_variable(spr_reflector *reflector, spr_op op);
/** Fills in `variables` and their places. */
void spr_reflect_globals(spr_reflector *reflector);
void spr_reflect_heap_accesses(spr_reflector *reflector);
void spr_reflect_entry_points(spr_reflector *reflector, sprig_reflection *reflection);

/** These give Vulkan's numbers. */
uint32_t spr_descriptor_type_for(sprig_role role);
uint32_t spr_descriptor_type_of(const sprig_context *context, const sprig_variable *variable);
uint32_t spr_vertex_format_of(const sprig_shape *shape);
uint32_t spr_stage_of(sprig_ExecutionModel model);
/** Makes `range` cover `other` too. */
void spr_widen_push_range(sprig_push_range *range, sprig_push_range other);

void spr_reflect_features(spr_reflector *reflector, sprig_reflection *reflection);

static inline uint32_t spr_word_or_absent(const sprig_context *context, spr_node attributes,
                                          uint32_t decoration)
{
    uint32_t word = 0;
    return spr_decoration_word(context, attributes, decoration, &word) ? word : SPRIG_ABSENT;
}

static inline const sprig_shape *spr_shape_without_arrays(const sprig_shape *shape)
{
    while (shape->kind == SPRIG_SHAPE_ARRAY) {
        shape = shape->element;
    }
    return shape;
}

static inline const char *spr_name_or_empty(const sprig_context *context, spr_op op)
{
    return spr_string_text(context, spr_debug_name(context, op)).bytes;
}

#endif
