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

/** The decorations that take no operand, as bits. */
typedef enum sprig_qualifier {
    SPRIG_QUALIFIER_FLAT = 1 << 0,
    SPRIG_QUALIFIER_NO_PERSPECTIVE = 1 << 1,
    SPRIG_QUALIFIER_CENTROID = 1 << 2,
    SPRIG_QUALIFIER_SAMPLE = 1 << 3,
    SPRIG_QUALIFIER_PATCH = 1 << 4,
    SPRIG_QUALIFIER_PER_VERTEX = 1 << 5,
    SPRIG_QUALIFIER_PER_PRIMITIVE = 1 << 6,
    SPRIG_QUALIFIER_PER_VIEW = 1 << 7,
    SPRIG_QUALIFIER_PER_TASK = 1 << 8,
    SPRIG_QUALIFIER_INVARIANT = 1 << 9,
    SPRIG_QUALIFIER_RELAXED_PRECISION = 1 << 10,
    SPRIG_QUALIFIER_READ_ONLY = 1 << 11,
    SPRIG_QUALIFIER_WRITE_ONLY = 1 << 12,
    SPRIG_QUALIFIER_COHERENT = 1 << 13,
    SPRIG_QUALIFIER_VOLATILE = 1 << 14,
    SPRIG_QUALIFIER_RESTRICT = 1 << 15,
    SPRIG_QUALIFIER_ALIASED = 1 << 16,
} sprig_qualifier;

/** Such as "no_perspective". NULL unless `qualifier` is one known bit. */
const char *sprig_qualifier_name(uint32_t qualifier);

/** What both a variable and a member may have. Each number but the first may be SPRIG_ABSENT. */
typedef struct sprig_decorations {
    uint32_t qualifiers;  /**< A variable also has those that all its members have. */
    uint32_t blend_index; /**< Of a fragment shader's output. */
    uint32_t input_attachment_index;
    uint32_t xfb_buffer; /**< These four are for transform feedback. */
    uint32_t xfb_stride;
    uint32_t xfb_offset; /**< Of a variable; a member has its `offset`. */
    uint32_t stream;
    const char *semantic;  /**< HLSL's, such as "SV_Target0". */
    const char *user_type; /**< HLSL's, such as "structuredbuffer:<float>". */
} sprig_decorations;

typedef struct sprig_member {
    const char *name;
    const sprig_shape *shape;
    uint64_t offset;
    uint32_t built_in; /**< These three may be SPRIG_ABSENT. */
    uint32_t location;
    uint32_t component;
    uint64_t padded_size; /**< Up to the next member, or else to the padded end of its struct. */
    sprig_decorations decorations;
} sprig_member;

/** An image, with or without a sampler. The numbers are those of OpTypeImage. */
typedef struct sprig_image_shape {
    const sprig_shape *texel; /**< The type of one component. */
    sprig_Dim dimension;
    sprig_ImageFormat format;
    uint32_t depth;   /**< 0 for no, 1 for yes and 2 for unknown. */
    uint32_t sampled; /**< 1 if it is sampled, 2 for storage and 0 for unknown. */
    uint32_t access;  /**< A kernel's sprig_AccessQualifier, or SPRIG_ABSENT. */
    bool is_arrayed;
    bool is_multisampled;
} sprig_image_shape;

typedef struct sprig_tensor_shape {
    const sprig_shape *element;
    uint32_t rank;              /**< 0 if the type does not say. */
    const uint64_t *dimensions; /**< `rank` of them, or NULL if the type does not say. */
} sprig_tensor_shape;

/** A type in memory. Offsets and strides that the module leaves out are those of OpenCL C. */
struct sprig_shape {
    sprig_shape_kind kind;
    sprig_type type;
    const char *name;   /**< A short one for people, such as "f32[16]" or a struct's own. */
    uint64_t size;      /**< In bytes, with nothing for a runtime array. */
    uint32_t alignment; /**< As OpenCL C has it. */
    uint64_t count;     /**< Of elements or members. 0 in a runtime array. */
    uint64_t stride;    /**< From one element to the next; a buffer reference may have one. */
    const sprig_shape *element;
    const sprig_member *members;
    uint32_t struct_index; /**< A struct's place in sprig_reflection.structs. */
    bool is_row_major;
    bool is_specialized; /**< The count is by specialization constants' defaults; 0 if unknown. */
    uint32_t index;      /**< Tells it from all others; below sprig_reflection.shape_count. */
    uint32_t count_id;   /**< The SpecId of the constant that is the count, or SPRIG_ABSENT. */
    /** With each array's last stride. A Block's is a multiple of 16, unless its end is open. */
    uint64_t padded_size;
    const sprig_shape *pointee; /**< What a buffer reference leads to, which may hold it again. */
    const sprig_image_shape *image; /**< These three are NULL for other types. */
    const sprig_tensor_shape *tensor;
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
    SPRIG_ROLE_RAY_PAYLOAD,
    SPRIG_ROLE_INCOMING_RAY_PAYLOAD,
    SPRIG_ROLE_HIT_ATTRIBUTE,
    SPRIG_ROLE_CALLABLE_DATA,
    SPRIG_ROLE_INCOMING_CALLABLE_DATA,
    SPRIG_ROLE_SHADER_RECORD,
    SPRIG_ROLE_TASK_PAYLOAD,
    SPRIG_ROLE_NODE_PAYLOAD,
    SPRIG_ROLE_TENSOR,
    SPRIG_ROLE_RESOURCE_HEAP,
    SPRIG_ROLE_SAMPLER_HEAP,
    SPRIG_ROLE_ATOMIC_COUNTER, /**< OpenGL's. */
    SPRIG_ROLE_PLAIN_UNIFORM,  /**< OpenGL's, outside any block. */
} sprig_role;

/** Such as "storage buffer". */
const char *sprig_role_name(sprig_role role);

/** Vulkan's name for a VkDescriptorType or a VkShaderStageFlagBits; NULL if sprig gives no such. */
const char *sprig_descriptor_type_name(uint32_t descriptor_type);
const char *sprig_stage_name(uint32_t stage);

/** The fields of a VkPushConstantRange, in their order. */
typedef struct sprig_push_range {
    uint32_t stages;
    uint32_t offset; /**< That of the first member. These two are multiples of 4. */
    uint32_t size;   /**< 0 if there are no push constants. */
} sprig_push_range;

/** A kind of descriptor that some code takes from a descriptor heap. */
typedef struct sprig_heap_access {
    const sprig_shape *shape; /**< Of the descriptor, or of what a buffer holds. */
    sprig_role role;
    uint32_t descriptor_type; /**< A VkDescriptorType. */
    uint32_t
        stride; /**< Of an array of them; SPRIG_ABSENT if the device decides, or there is none. */
} sprig_heap_access;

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
    /** An entry point's code mentions it, and not just its interface; in a library, any code. */
    bool is_used;
    const bool *used_members; /**< Whether any code may reach each; NULL for none, or over 1024. */
    const sprig_shape *whole_shape; /**< `shape`, with any arrays of descriptors around it. */
    bool is_count_specialized;      /**< `descriptor_count` is by specialization's defaults. */
    /* Each of these may be SPRIG_ABSENT. */
    uint32_t descriptor_type; /**< A VkDescriptorType. */
    uint32_t format;          /**< The VkFormat of an input or output, or of each of its columns. */
    uint32_t counter;         /**< The index of the variable that is its HLSL counter buffer. */
    sprig_decorations decorations;
    const sprig_heap_access *heap_accesses; /**< Of a resource heap or a sampler heap. */
    size_t heap_access_count;
} sprig_variable;

typedef struct sprig_execution_mode {
    sprig_ExecutionMode mode;
    /** Literals and enumerants; for ids, the default value of a constant or the width of a type. */
    const uint32_t *operands;
    size_t operand_count;
} sprig_execution_mode;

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
    const uint32_t *static_uses; /**< Those of its call tree alone. */
    size_t static_use_count;
    const sprig_execution_mode *modes;
    size_t mode_count;
    uint32_t stage; /**< A VkShaderStageFlagBits, or 0. */
    sprig_push_range push_range;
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
    sprig_SourceLanguage source_language; /**< These three are from the first OpSource. */
    uint32_t source_version;
    const char *source_file;
} sprig_reflection;

/** First lowers any ABI attributes and deduces a missing `requires`, as writing does. */
sprig_status sprig_module_reflect(sprig_context *context, sprig_op module,
                                  sprig_reflection *reflection);

/* Several stages as one Vulkan pipeline. */

typedef struct sprig_layout_binding {
    uint32_t set;
    uint32_t binding;
    uint32_t descriptor_type;
    uint32_t stages;
    uint64_t descriptor_count;      /**< The largest, or 0 if some stage leaves it open. */
    bool is_used;                   /**< By some stage. */
    const sprig_variable *variable; /**< One of those that are bound there. */
    bool is_count_specialized;      /**< Some stage's count is by specialization's defaults. */
} sprig_layout_binding;

typedef struct sprig_stage_layout {
    const sprig_layout_binding *bindings; /**< By set and binding. */
    size_t binding_count;
    const sprig_push_range *push_ranges; /**< No stage is in two. */
    size_t push_range_count;
    const char *const *problems; /**< The messages of the errors that were reported. */
    size_t problem_count;
} sprig_stage_layout;

/**
 * Merges the entry points of modules that were reflected in this context. Bindings that conflict
 * and inputs that no output feeds are errors, and yet `layout` is set, as it is on success.
 */
sprig_status sprig_stages_merge(sprig_context *context, const sprig_reflection *modules,
                                size_t count, sprig_stage_layout *layout);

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
