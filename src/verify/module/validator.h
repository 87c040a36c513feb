/* What the files of the module rules share. Each check reports its fault and returns false. */
#ifndef SPRIG_VERIFY_MODULE_VALIDATOR_H
#define SPRIG_VERIFY_MODULE_VALIDATOR_H

#include "analysis/call_graph.h"
#include "analysis/cfg.h"
#include "analysis/layout.h"
#include "analysis/requirements.h"
#include "ir/constant.h"
#include "ir/decoration.h"
#include "spelling/report.h"
#include "support/recursion.h"
#include "verify/operands.h"
#include "verify/validate.h"

/** Ends a message with the identifier of Vulkan's rule. */
#define SPR_VUID(tail) " [VUID-StandaloneSpirv-" tail "]"

/** Sets of execution models. The bits are in the grammar's order. */
enum {
    SPR_VERTEX = 1 << 0,
    SPR_CONTROL = 1 << 1,
    SPR_EVALUATION = 1 << 2,
    SPR_GEOMETRY = 1 << 3,
    SPR_FRAGMENT = 1 << 4,
    SPR_COMPUTE = 1 << 5,
    SPR_KERNEL = 1 << 6,
    SPR_TASK_NV = 1 << 7,
    SPR_MESH_NV = 1 << 8,
    SPR_RAY_GENERATION = 1 << 9,
    SPR_INTERSECTION = 1 << 10,
    SPR_ANY_HIT = 1 << 11,
    SPR_CLOSEST_HIT = 1 << 12,
    SPR_MISS = 1 << 13,
    SPR_CALLABLE = 1 << 14,
    SPR_TASK_EXT = 1 << 15,
    SPR_MESH_EXT = 1 << 16,
    SPR_ALL_MODELS = (1 << 17) - 1,

    SPR_TESSELLATION = SPR_CONTROL | SPR_EVALUATION,
    SPR_TASK = SPR_TASK_NV | SPR_TASK_EXT,
    SPR_MESH = SPR_MESH_NV | SPR_MESH_EXT,
    SPR_WORKGROUP_SHADERS = SPR_COMPUTE | SPR_TASK | SPR_MESH,
    SPR_GRAPHICS = SPR_VERTEX | SPR_TESSELLATION | SPR_GEOMETRY | SPR_FRAGMENT,
    SPR_HIT = SPR_INTERSECTION | SPR_ANY_HIT | SPR_CLOSEST_HIT,
    SPR_RAY_CASTERS = SPR_RAY_GENERATION | SPR_CLOSEST_HIT | SPR_MISS,
    SPR_RAY_TRACING = SPR_HIT | SPR_RAY_CASTERS | SPR_CALLABLE,

    /* Beside the models: what the entry point's execution modes must provide. */
    SPR_NEEDS_DERIVATIVES = 1 << 17,
    SPR_NEEDS_INTERLOCK = 1 << 18,
    SPR_NEEDS_LOOSE_RECONVERGENCE = 1 << 19,
    SPR_NEEDS_MESH_ROOM = 1 << 20,
    SPR_NEEDS_NO_FAST_MATH_DEFAULT = 1 << 21,
};

/** What is known of a node that has been checked. A type holds itself, but not its pointee. */
enum {
    SPR_FACT_CHECKED = 1 << 0,
    SPR_FACT_IS_LOGICAL_POINTER = 1 << 1,
    SPR_FACT_HAS_BUILT_IN_MEMBERS = 1 << 2,
    SPR_FACT_HOLDS_BOOL = 1 << 3,
    SPR_FACT_HOLDS_RUNTIME_ARRAY = 1 << 4,
    SPR_FACT_HOLDS_OPAQUE = 1 << 5,
    SPR_FACT_HOLDS_BLOCK = 1 << 6,
    SPR_FACT_HOLDS_LOGICAL_POINTER = 1 << 7,
    SPR_FACT_HOLDS_PHYSICAL_POINTER = 1 << 8,
    SPR_FACT_HOLDS_LAYOUT = 1 << 9,
    SPR_FACT_HOLDS_COOPERATIVE = 1 << 10,
    SPR_FACT_HOLDS_MATRIX = 1 << 11,
    SPR_FACT_HOLDS_LONG_VECTOR = 1 << 12,
    SPR_FACT_HOLDS_SPECIALIZED_VECTOR = 1 << 13,
    SPR_FACT_HOLDS_ENCODED_FLOAT = 1 << 14,
    SPR_FACT_HOLDS_DESCRIPTOR = 1 << 15,
    SPR_FACT_HOLDS_OTHER_OPAQUE = 1 << 16,  /* One that is no descriptor in a heap. */
    SPR_FACT_HOLDS_FIXED_POINTER = 1 << 17, /* A logical one that cannot be a variable pointer. */
    SPR_FACTS_HELD = (1 << 18) - SPR_FACT_HOLDS_BOOL,
    SPR_FACT_HAS_INVARIANT_MEMBER = 1 << 18,
    SPR_FACT_AWAITS_LAYOUT = 1 << 19, /* A physical buffer pointer that no value has had yet. */
    SPR_FACT_DEPTH_SHIFT = 20,        /* Above this: how deep its structs nest. */
};

/** An op that only some entry points may reach. */
typedef struct spr_model_limit {
    spr_op op;
    uint32_t models;
    const char *phrase; /* Says what the op does, as in "has the Workgroup scope". */
    const char *vuid;
} spr_model_limit;

typedef struct spr_entry {
    spr_op op, function;
    uint32_t model; /* One bit of a set of models. */
} spr_entry;

/** Execution modes that stand in for each other. */
typedef enum spr_mode_group {
    SPR_MODES_OTHER,
    SPR_MODES_INPUT,
    SPR_MODES_OUTPUT,
    SPR_MODES_VERTEX_COUNT,
    SPR_MODES_PRIMITIVE_COUNT,
    SPR_MODES_SPACING,
    SPR_MODES_WINDING,
    SPR_MODES_ORIGIN,
    SPR_MODES_DEPTH,
    SPR_MODES_FRONT_STENCIL,
    SPR_MODES_BACK_STENCIL,
    SPR_MODES_INTERLOCK,
    SPR_MODES_DERIVATIVE,
    SPR_MODES_SIZE,
    SPR_MODES_FAST_MATH,
    SPR_MODES_OLDER_FAST_MATH,
    SPR_MODE_GROUP_COUNT,
} spr_mode_group;

typedef struct spr_flow_state spr_flow_state;

typedef struct spr_validator spr_validator;
typedef bool spr_instruction_check(spr_validator *validator, spr_op op);

struct spr_validator {
    sprig_context *context;
    spr_pool *pool;
    spr_op module;
    const spr_environment *environment;
    unsigned allowances;
    uint32_t maxima[SPR_LIMIT_COUNT];
    bool is_vulkan, is_opencl, is_shader, is_logical;
    uint32_t addressing_model, memory_model;
    spr_features features;
    spr_requirements requirements;
    bool has_checked_globals;

    spr_op user;     /* The op at which a fault in a type or attribute is reported. */
    spr_words facts; /* By node. */
    spr_recursion recursion;
    spr_words pointers; /* Pointer types whose pointee is still to be checked. */

    spr_map passed; /* Pairs of a node and a circumstance that need no second look. */
    spr_layout layouts[3];
    /* A check of the op at hand has looked past its pattern, or must note each such op. */
    bool depends_on_op;

    SPR_ARRAY(spr_flow_state) flow_states;
    bool has_variable_pointers;
    bool has_restricted_values; /* Some value of this function may not be used just anywhere. */
    uint32_t local_count, global_count;
    uint32_t function_models;
    SPR_ARRAY(spr_model_limit) limits;
    spr_words limit_ends; /* For each node of `calls`, where its run of `limits` ends. */
    spr_call_graph calls;
    spr_map reached;         /* Pairs of a function and a group of entry points that it suits. */
    spr_words newly_reached; /* By the entry point at hand. */

    SPR_ARRAY(spr_entry) entries;
    spr_map entry_models;           /* By function. */
    spr_map modes;                  /* By function and execution mode: the op. */
    spr_map mode_counts;            /* By function and group. */
    spr_op workgroup_size;          /* The built-in, which overrides the execution modes. */
    bool has_workgroup_matrix;      /* A cooperative matrix that a whole workgroup shares. */
    bool has_maximal_reconvergence; /* In some entry point. */
    bool has_graph_entry_point, has_handle_width;
    uint32_t entry_model_set;             /* Of all entry points. */
    uint32_t set_versions[SPR_SET_COUNT]; /* 0 for the one that the grammar describes. */
    uint8_t plans[SPR_OPCODE_COUNT];
};

static inline bool spr_declares(const spr_validator *validator, uint32_t capability)
{
    return spr_has_capability(&validator->features, capability);
}

static inline uint32_t spr_facts(const spr_validator *validator, spr_node node)
{
    return spr_table_get(&validator->facts, spr_index(node));
}

/** True the first time that it is asked about the pair. */
static inline bool spr_first_time(spr_validator *validator, spr_map *seen, uint32_t first,
                                  uint32_t second)
{
    uint32_t *slot = spr_map_slot(validator->pool, seen, spr_pair(first, second));
    return (*slot)++ == 0;
}

static inline spr_op spr_mode_of(const spr_validator *validator, spr_op function, uint32_t mode)
{
    return spr_map_get(&validator->modes, spr_pair(function, mode));
}

/** The number that a mode such as OutputVertices gives, or 0. */
static inline uint32_t spr_mode_number(const spr_validator *validator, spr_op function,
                                       uint32_t mode)
{
    spr_op op = spr_mode_of(validator, function, mode);
    return spr_literal_value(validator->context,
                             spr_operand(validator->context, op, SPR_MODE_FIRST_PARAMETER));
}

static inline uint32_t spr_variable_storage(const sprig_context *context, spr_ref variable)
{
    return spr_type_storage_class(context, spr_op_type(context, variable));
}

static inline const char *spr_storage_name(uint32_t storage)
{
    return spr_enumerant_string(SPR_KIND_StorageClass, storage);
}

/** What a descriptor other than a buffer's stands for. */
static inline bool spr_is_handle_type(const sprig_context *context, spr_type type)
{
    unsigned kind = spr_kind_of(context, type);
    return kind == SPR_OP_TypeImage || kind == SPR_OP_TypeSampler ||
           kind == SPR_OP_TypeSampledImage || kind == SPR_OP_TypeAccelerationStructureKHR ||
           kind == SPR_OP_TypeTensorARM;
}

static inline spr_type spr_operand_type(const sprig_context *context, spr_op op, uint32_t index)
{
    return spr_type_of(context, spr_operand(context, op, index));
}

static inline uint32_t spr_operand_storage(const sprig_context *context, spr_op op, uint32_t index)
{
    return spr_type_storage_class(context, spr_operand_type(context, op, index));
}

static inline bool spr_fast_math_is_coherent(uint64_t mask)
{
    const uint32_t implied = SPR_FPFastMathMode_AllowContract | SPR_FPFastMathMode_AllowReassoc;
    return !(mask & SPR_FPFastMathMode_AllowTransform) || (mask & implied) == implied;
}

static inline bool spr_is_interface_storage(uint32_t storage)
{
    return storage == SPR_StorageClass_Input || storage == SPR_StorageClass_Output;
}

/** Whether its variables have a descriptor set and a binding in Vulkan. */
static inline bool spr_is_bound_storage(uint32_t storage)
{
    return storage == SPR_StorageClass_UniformConstant || storage == SPR_StorageClass_Uniform ||
           storage == SPR_StorageClass_StorageBuffer ||
           storage == SPR_StorageClass_TileAttachmentQCOM;
}

/* header.c */
bool spr_validate_header(spr_validator *validator);
bool spr_validate_requirement(spr_validator *validator, const spr_requirement *requirement);

/* types.c */
/** Checks a type, constant or attribute that `user` mentions, with all that it refers to. */
bool spr_validate_node(spr_validator *validator, spr_op user, spr_node node);
/** Whether an operand of a type or decoration, if it is a symbol, is defined. */
bool spr_validate_mention(spr_validator *validator, spr_ref operand);
/** Reports "uses `type`, " and the message at `validator->user`. */
SPR_PRINTF(3)
bool spr_type_fault(spr_validator *validator, spr_type type, const char *format, ...);
bool spr_is_block_struct(const spr_validator *validator, spr_type type);
bool spr_is_buffer_block_struct(const spr_validator *validator, spr_type type);

bool spr_is_any_block(const spr_validator *validator, spr_type type);
bool spr_is_block_array(const spr_validator *validator, spr_type type);

/* opaque_types.c */
/** For any type that types.c has no rule for. */
bool spr_validate_opaque_type(spr_validator *validator, spr_type type, uint32_t *facts);

/* decorations.c */
bool spr_validate_op_decorations(spr_validator *validator, spr_op op);
bool spr_validate_type_decorations(spr_validator *validator, spr_type type);
/** A Decorate op, which stands for a decoration whose target cannot carry attributes. */
bool spr_validate_loose_decoration(spr_validator *validator, spr_op op);

/* decoration_rules.c */
bool spr_validate_linkage(spr_validator *validator, spr_op op);

/* block_layout.c */
/** Checks the layout of `type`, if storage of this class has one that the host can see. */
bool spr_validate_layout(spr_validator *validator, spr_type type, uint32_t storage);

/** The same for a type that an untyped pointer is taken to point to. */
bool spr_validate_untyped_layout(spr_validator *validator, spr_type type, uint32_t storage);
bool spr_storage_has_layout(const spr_validator *validator, uint32_t storage);
/** Checks the layout behind the physical buffer pointer that `op` gives. */
bool spr_validate_pointee_layout(spr_validator *validator, spr_op op);
spr_layout *spr_layout_by_rules(spr_validator *validator, spr_layout_rules rules);

/* variables.c */
bool spr_validate_variable(spr_validator *validator, spr_op variable);

/* pointers.c */
/** Whether the module may have variable pointers into the storage class. */
bool spr_pointer_may_vary(const spr_validator *validator, uint32_t storage);
/** For an access chain with an element, whose base has the type `base`. */
bool spr_validate_step(spr_validator *validator, spr_op chain, spr_type base);
bool spr_validate_logical_pointer(spr_validator *validator, spr_op op);
/** For a logical pointer of `type` that `op` computes, or has as a null constant. */
bool spr_validate_variable_pointer(spr_validator *validator, spr_op op, spr_type type);
/** The op that access chains and copies derive `pointer` from; the search is cut short. */
spr_op spr_pointer_root(const sprig_context *context, spr_ref pointer);
bool spr_validate_load(spr_validator *validator, spr_op op);
bool spr_validate_store(spr_validator *validator, spr_op op);
bool spr_validate_copy(spr_validator *validator, spr_op op);
bool spr_validate_pointer_use(spr_validator *validator, spr_op op);
bool spr_validate_pointer_arguments(spr_validator *validator, spr_op call);

/* pointer_flow.c */
/** The rules that depend on where a pointer comes from. Runs after all functions have passed. */
bool spr_validate_pointer_flow(spr_validator *validator);

/* scopes.c */
bool spr_opcode_has_scopes(unsigned opcode);
bool spr_validate_scopes(spr_validator *validator, spr_op op);

/* instructions.c */
/** The place of the first index into a composite; 0 for an op that has none. */
uint32_t spr_first_index_of(unsigned opcode);
bool spr_validate_index_count(spr_validator *validator, spr_op op);
/** The check that this module calls for on such an op, or NULL. */
spr_instruction_check *spr_instruction_check_for(const spr_validator *validator, unsigned opcode);
bool spr_validate_restricted_uses(spr_validator *validator, const spr_cfg *cfg);

/* graphs.c, image_uses.c, imports.c and untyped.c have a second check for some ops. */
spr_instruction_check *spr_graph_check_for(unsigned opcode);
spr_instruction_check *spr_image_check_for(const spr_validator *validator, unsigned opcode);
spr_instruction_check *spr_import_check_for(unsigned opcode);
spr_instruction_check *spr_untyped_check_for(const spr_validator *validator, unsigned opcode);
/** `name` is a string. Notes the version of the set. */
bool spr_validate_import(spr_validator *validator, spr_node name);

/* control_flow.c */
bool spr_validate_control_flow(spr_validator *validator, const spr_cfg *cfg);

/* models.c */
uint32_t spr_model_bit(uint32_t model);
/** As in "Vertex, Geometry or Fragment". */
const char *spr_models_phrase(spr_validator *validator, uint32_t models);
uint32_t spr_opcode_models(const spr_validator *validator, unsigned opcode);
/** Notes that only entry points of `models` may reach `op`, in the function at hand. */
void spr_limit_models(spr_validator *validator, spr_model_limit limit);
bool spr_validate_reached_functions(spr_validator *validator, const spr_entry *entry);
/** Holds what mesh entry points reach against `mode`, which limits their vertices or primitives. */
bool spr_validate_mesh_room(spr_validator *validator, uint32_t mode);
bool spr_validate_reached_variable(spr_validator *validator, const spr_entry *entry,
                                   spr_op variable);
/** Follows an error with a note at the entry point, and returns false. */
bool spr_entry_note(spr_validator *validator, const spr_entry *entry);

/* modes.c */
uint32_t spr_mode_count(const spr_validator *validator, spr_op function, spr_mode_group group);
bool spr_validate_mode(spr_validator *validator, spr_op op);
bool spr_validate_entry_modes(spr_validator *validator, const spr_entry *entry);

/* entry_points.c */
bool spr_validate_entry_point(spr_validator *validator, spr_op op);
bool spr_validate_conditional_entry_point(spr_validator *validator, spr_op op);
bool spr_validate_call(spr_validator *validator, spr_op call);
/** Runs last, when the call graph is complete. */
bool spr_validate_call_trees(spr_validator *validator);

/* built_ins.c, locations.c: Vulkan's rules for the variables that an entry point lists. */
bool spr_validate_built_ins(spr_validator *validator, const spr_entry *entry, spr_refs listed,
                            spr_refs used);
bool spr_validate_locations(spr_validator *validator, const spr_entry *entry, spr_refs interface);
/** Vulkan's rules for a built-in constant, variable or unused struct, whatever uses it. */
bool spr_validate_built_in_object(spr_validator *validator, spr_op op);

#endif
