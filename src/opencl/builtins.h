/* The table of builtins, and what the files that lower them share. */
#ifndef SPRIG_OPENCL_BUILTINS_H
#define SPRIG_OPENCL_BUILTINS_H

#include "ir/build.h"
#include "ir/decoration.h"
#include "ir/symbol.h"
#include "opencl/demangle.h"
#include "spelling/report.h"

typedef struct spr_builtin_call spr_builtin_call;

/** Builds a call's instructions and returns its value: 0 if it has none, or after an error. */
typedef spr_ref spr_builtin_lowering(spr_builtin_call *call);

/** A row of `builtins.def`, which explains the fields. */
typedef struct spr_builtin {
    const char *pattern;
    const char *recipe;
    spr_builtin_lowering *lower;
    uint16_t opcodes[SPR_MANGLED_FLOAT + 1];
    uint16_t detail;
} spr_builtin;

/** What the placeholders of a pattern stand for. */
typedef enum spr_name_part {
    SPR_PART_LANES,
    SPR_PART_ROUNDING, /* 1 + an FPRoundingMode, or 0. */
    SPR_PART_SATURATES,
    SPR_PART_CLASS, /* An spr_mangled_class. */
    SPR_PART_SCOPE,
    SPR_PART_GROUP_OPERATION,
    SPR_PART_UNUSED,
    SPR_PART_COUNT,
} spr_name_part;

typedef struct spr_name_parts {
    uint8_t values[SPR_PART_COUNT];
} spr_name_parts;

/** Whether all of `name` fits `pattern`; if so, sets the parts that the pattern has. */
bool spr_builtin_pattern_fits(const char *pattern, spr_text name, spr_name_parts *parts);

/** The first row for a name, or NULL. */
const spr_builtin *spr_builtin_by_name(spr_text name, spr_name_parts *parts);

/** The next row with the same pattern, or NULL. */
const spr_builtin *spr_builtin_next_overload(const spr_builtin *row);

/** The state of one run of the pass. */
typedef struct spr_builtin_module {
    sprig_context *context;
    spr_pool *pool;
    spr_op module;
    uint32_t version;
    spr_type size_type;
    spr_op first_function;
    spr_name_scope names;
    spr_map helpers;        /* By name and function type. */
    spr_map variables;      /* By BuiltIn. */
    spr_map constants;      /* The symbols made so far, by what they hold. */
    spr_map spec_constants; /* By SpecId. */
    spr_map stored_values;  /* By local variable; see `spr_builtin_constant`. */
    bool has_stored_values;
} spr_builtin_module;

/** One call that is being lowered. */
struct spr_builtin_call {
    sprig_context *context;
    spr_builtin_module *module;
    spr_op op;
    spr_type result; /* 0 for none. */
    spr_builder builder;
    const spr_signature *signature;
    spr_name_parts parts;
    spr_words arguments;

    const spr_builtin *row;
    unsigned opcode;
    spr_words operands;      /* What the row's recipe made of the arguments. */
    uint32_t required_count; /* How many of those come before the recipe's optional ones. */
    bool has_failed;
};

static inline spr_ref spr_builtin_operand(const spr_builtin_call *call, uint32_t index)
{
    return spr_table_get(&call->operands, index);
}

static inline void spr_builtin_push(spr_builtin_call *call, spr_ref operand)
{
    spr_words_push(call->module->pool, &call->operands, operand);
}

static inline unsigned spr_builtin_lane_kind(const spr_builtin_call *call, spr_type type)
{
    return spr_kind_of(call->context, spr_type_lane(call->context, type));
}

/* recipe.c */

/** Whether the call's arguments are of the types that its mangled name gives. */
bool spr_builtin_call_agrees(const spr_builtin_call *call);
/** Sets the call's row and opcode to the first overload from `row` on that takes its arguments. */
bool spr_builtin_choose(spr_builtin_call *call, const spr_builtin *row);
/** Follows the chosen row. */
spr_ref spr_builtin_lower(spr_builtin_call *call);
/** Argument `index`, a pointer, cast to the pointee in the mangled name if that names one. */
spr_ref spr_builtin_declared_pointer(spr_builtin_call *call, uint32_t index);

/* build.c. All ops go ahead of the call, and have its source line. */

/** Reports "calls 'name' in function 'caller'" and then the message. Returns 0. */
spr_ref spr_builtin_error(spr_builtin_call *call, const char *message);
/** The first `count` lanes of a vector, or the value itself if it has no more. */
spr_ref spr_builtin_first_lanes(spr_builtin_call *call, spr_ref vector, uint32_t count);
/** Zero-extends or truncates an integer, unless it has the width of `type`. */
spr_ref spr_builtin_resize(spr_builtin_call *call, spr_ref value, spr_type type);
/** A value as a bool: whether it is not zero. */
spr_ref spr_builtin_predicate(spr_builtin_call *call, spr_ref value);
/** A bool as the call's result: 1 for a scalar, and -1 in the lanes of a vector. */
spr_ref spr_builtin_truth(spr_builtin_call *call, spr_ref condition);
spr_ref spr_builtin_load(spr_builtin_call *call, spr_ref pointer, spr_type type);
void spr_builtin_store(spr_builtin_call *call, spr_ref pointer, spr_ref value);
/** What a pointer was before any casts: a value or, for a function's address, its symbol. */
spr_ref spr_builtin_origin(const spr_builtin_call *call, spr_ref pointer);
/** Whether a value is a constant integer, even behind a variable that is stored only once. */
bool spr_builtin_constant(spr_builtin_call *call, spr_ref value, uint64_t *bits);

/* globals.c */

/** Fills in a helper function. `builder` stands in its first block. */
typedef void spr_helper_body(spr_builder builder, spr_refs parameters);
/** Branches go into a helper with no result, so that the caller's blocks stay as they are. */
void spr_builtin_call_helper(spr_builtin_call *call, const char *name, spr_helper_body *define,
                             spr_refs arguments);
/** Appends a block to the function that `builder` stands in. */
spr_op spr_builtin_add_block(const spr_builder *builder);
/** Notes the names, built-in variables and specialization constants that the module has. */
void spr_builtin_module_scan(spr_builtin_module *module);
/** The value of a module-level constant instruction, which is made unless it was before. */
spr_ref spr_builtin_global_constant(spr_builtin_call *call, unsigned opcode, spr_type type,
                                    spr_refs operands);
/** The same for a specialization constant, of which each id has one. */
spr_ref spr_builtin_spec_constant(spr_builtin_call *call, uint32_t id, spr_node value);
/** Loads a built-in variable, or its lane `dimension` unless that is 0. */
spr_ref spr_builtin_variable(spr_builtin_call *call, uint32_t built_in, spr_ref dimension);

/* Shared by the families and the `__spirv_` names. */

/** Decorates a conversion with the rounding and the saturation in the call's name. */
spr_ref spr_builtin_decorate_conversion(spr_builtin_call *call, spr_ref conversion);
/** The image operand that tells signed texels from unsigned, by the call's name; or 0. */
uint32_t spr_builtin_texel_extension(const spr_builtin_call *call);
/** The sampler that a constant of OpenCL's flags stands for. */
spr_ref spr_builtin_sampler(spr_builtin_call *call, spr_ref flags);
/** Stores an NDRange through `destination`. A size or offset of 0 is one that was not given. */
void spr_builtin_store_range(spr_builtin_call *call, spr_ref destination, spr_ref global,
                             spr_ref local, spr_ref offset);

/* The families that need more than a recipe. */

spr_builtin_lowering spr_lower_any_all, spr_lower_conversion, spr_lower_float_dot;
spr_builtin_lowering spr_lower_address_cast, spr_lower_get_fence, spr_lower_work_item;
spr_builtin_lowering spr_lower_atomic, spr_lower_older_atomic, spr_lower_compare_exchange;
spr_builtin_lowering spr_lower_barrier, spr_lower_fence, spr_lower_broadcast;
spr_builtin_lowering spr_lower_image_read, spr_lower_image_sample, spr_lower_image_write;
spr_builtin_lowering spr_lower_image_size, spr_lower_image_enum, spr_lower_sampler;
spr_builtin_lowering spr_lower_blocking_pipe;
spr_builtin_lowering spr_lower_range, spr_lower_enqueue, spr_lower_kernel_query;
spr_builtin_lowering spr_lower_media_pack, spr_lower_media_unpack, spr_lower_media_align;
spr_builtin_lowering spr_lower_media_lerp, spr_lower_media_sum, spr_lower_media_quad_sum;
spr_builtin_lowering spr_lower_media_mask, spr_lower_media_extract;
spr_builtin_lowering spr_lower_media_extreme, spr_lower_media_median;
/** For every name that starts with `__spirv_`. */
spr_builtin_lowering spr_lower_spirv_name;

/** The `detail` of a row that `spr_lower_image_size` serves, if it is not a lane. */
enum {
    SPR_IMAGE_LAYER_COUNT = 3,
    SPR_IMAGE_ALL_SIZES
};

/** The `detail` of a sum of absolute differences: the width of the fields, and these. */
enum {
    SPR_SUM_SKIPS_ZEROS = 1 << 8,
    SPR_SUM_IN_HIGH_HALF = 1 << 9
};

#endif
