/* What a host must know of a module in order to use it. All of it lives as long as the context,
 * and describes the module as it was. A name is "" where the module has none. */
#include <sprig/sprig.h>

#ifndef SPRIG_REFLECT_H
#define SPRIG_REFLECT_H

#include <sprig/ir.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Stands for a number that the module does not give. */
#define SPRIG_ABSENT UINT32_MAX

typedef enum sprig_shape_kind {
    SPRIG_SHAPE_OPAQUE,
    SPRIG_SHAPE_BOOL,
    SPRIG_SHAPE_UNSIGNED, /**< Also an integer with no sign of its own, such as `i32`. */
    SPRIG_SHAPE_SIGNED,
    SPRIG_SHAPE_FLOAT,
    SPRIG_SHAPE_POINTER,
    SPRIG_SHAPE_VECTOR,
    SPRIG_SHAPE_MATRIX, /**< Its elements are its columns, however they are stored. */
    SPRIG_SHAPE_ARRAY,
    SPRIG_SHAPE_STRUCT,
} sprig_shape_kind;

typedef struct sprig_shape sprig_shape;

typedef struct sprig_member {
    const char *name;
    const sprig_shape *shape;
    uint64_t offset;
    uint32_t built_in; /**< These two may be SPRIG_ABSENT. */
    uint32_t location;
} sprig_member;

/** A type in memory. Offsets and strides that the module leaves out are those of OpenCL C. */
struct sprig_shape {
    sprig_shape_kind kind;
    sprig_type type;
    const char *name;   /**< A short one for people, such as "f32[16]" or a struct's own. */
    uint64_t size;      /**< In bytes, with nothing for a runtime array. */
    uint32_t alignment; /**< As OpenCL C has it. */
    uint64_t count;     /**< Of elements or members. 0 in a runtime array. */
    uint64_t stride;    /**< From one element to the next. */
    const sprig_shape *element;
    const sprig_member *members;
    uint32_t struct_index; /**< A struct's place in sprig_reflection.structs. */
    bool is_row_major;
    bool is_specialized; /**< The count is by specialization constants' defaults; 0 if unknown. */
    uint32_t index;      /**< Tells it from all others; below sprig_reflection.shape_count. */
};

typedef enum sprig_role {
    SPRIG_ROLE_STORAGE_BUFFER,
    SPRIG_ROLE_UNIFORM_BUFFER,
    SPRIG_ROLE_SAMPLER,
    SPRIG_ROLE_SAMPLED_IMAGE,
    SPRIG_ROLE_COMBINED_IMAGE_SAMPLER,
    SPRIG_ROLE_STORAGE_IMAGE,
    SPRIG_ROLE_UNIFORM_TEXEL_BUFFER,
    SPRIG_ROLE_STORAGE_TEXEL_BUFFER,
    SPRIG_ROLE_INPUT_ATTACHMENT,
    SPRIG_ROLE_ACCELERATION_STRUCTURE,
    SPRIG_ROLE_PUSH_CONSTANTS,
    SPRIG_ROLE_INPUT,
    SPRIG_ROLE_OUTPUT,
    SPRIG_ROLE_WORKGROUP,
    SPRIG_ROLE_GLOBAL_MEMORY, /**< An OpenCL kernel's `global` or `constant` pointer. */
    SPRIG_ROLE_VALUE,         /**< An OpenCL kernel's argument that is passed by value. */
    SPRIG_ROLE_OTHER,
} sprig_role;

/** Such as "storage buffer". */
const char *sprig_role_name(sprig_role role);

/** A global variable, or a parameter of a kernel. */
typedef struct sprig_variable {
    sprig_op op;
    const char *name;
    sprig_role role;
    const sprig_shape *shape;  /**< Of what it points to; of one descriptor, in an array of them. */
    uint64_t descriptor_count; /**< 1, or the length of such an array, which is 0 if it is open. */
    /* Each of these may be SPRIG_ABSENT. */
    uint32_t storage_class;
    uint32_t set;
    uint32_t binding;
    uint32_t location;
    uint32_t component;
    uint32_t built_in;
    bool is_read_only;
    bool is_write_only;
} sprig_variable;

typedef struct sprig_entry_point {
    const char *name;
    sprig_ExecutionModel model;
    sprig_op function;
    /** Zeros if the module leaves it to the host. Specialization constants count as defaults. */
    uint32_t workgroup_size[3];
    uint32_t workgroup_size_ids[3]; /**< The SpecId that sets each, or SPRIG_ABSENT. */
    const sprig_variable *parameters;
    size_t parameter_count;
    const uint32_t *uses; /**< The variables of its interface and call tree, as rising indices. */
    size_t use_count;
} sprig_entry_point;

typedef struct sprig_spec_constant {
    const char *name;
    uint32_t id;
    const sprig_shape *shape;
    uint64_t default_bits;
    const char *default_text;
} sprig_spec_constant;

/** A capability or extension that the module declares. */
typedef struct sprig_feature {
    const char *name;
    sprig_op op;          /**< The first op that needs it, or no op if none does. */
    const char *reason;   /**< What about that op does, such as "type 'f16'"; or why none does. */
    const char *function; /**< The name of the function that holds the op, or of the op itself. */
} sprig_feature;

typedef struct sprig_reflection {
    uint32_t minor_version;
    sprig_AddressingModel addressing_model;
    sprig_MemoryModel memory_model;
    const sprig_entry_point *entry_points;
    size_t entry_point_count;
    /** Those with a binding come first, by set and binding; the rest by role and location. */
    const sprig_variable *variables;
    size_t variable_count;
    const sprig_spec_constant *spec_constants;
    size_t spec_constant_count;
    const sprig_shape *const *structs; /**< Each after those that it holds. */
    size_t struct_count;
    const sprig_feature *capabilities;
    size_t capability_count;
    const sprig_feature *extensions;
    size_t extension_count;
    size_t shape_count;
} sprig_reflection;

/** First lowers any ABI attributes and deduces a missing `requires`, as writing does. */
sprig_status sprig_module_reflect(sprig_context *context, sprig_op module,
                                  sprig_reflection *reflection);

/* The control flow of a function as its binary has it, with selections and loops flattened. */

typedef struct sprig_flow_edge {
    uint32_t target;
    const char *label; /**< "true", "false", "default", a case's value, or "". */
} sprig_flow_edge;

typedef struct sprig_flow_block {
    const char *name;
    const sprig_op *ops;
    size_t op_count;
    const sprig_flow_edge *edges;
    size_t edge_count;
    uint32_t merge; /**< These two are SPRIG_ABSENT unless the block heads such a construct. */
    uint32_t continue_target;
} sprig_flow_block;

/** Block 0 is the entry. A declaration has no blocks. */
sprig_status sprig_function_flow(sprig_context *context, sprig_op function,
                                 const sprig_flow_block **blocks, size_t *block_count);

#ifdef __cplusplus
}
#endif

#endif
