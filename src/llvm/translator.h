/* What the parts of the translator share.
 *
 * Values that SPIR-V has no type for are held like this:
 *
 *   i1                        A bool.
 *   Other odd integers        Zero-extended in the next of 8, 16, 32 and 64 bits: their container.
 *   Integers beyond 64 bits   "Wide": an array of 64-bit limbs, lowest first, zero-extended.
 *   Vectors of odd length     "Split": an array of the lanes. So are those of pointers or of wides.
 *   Pointers                  With whatever pointee made them; each use casts to the one it needs.
 *                             In memory, in aggregates and between modules they point to bytes.
 *
 * An address may be in another storage class than its address space says: a variable of address
 * space 0 is not in Function. `spr_cl_address` gives it as it is, and `spr_cl_value` casts it. If a
 * cast cannot be done, the translation starts again with address space 0 as Generic. */
#ifndef SPRIG_LLVM_TRANSLATOR_H
#define SPRIG_LLVM_TRANSLATOR_H

#include "ir/build.h"
#include "ir/decoration.h"
#include "ir/source.h"
#include "ir/symbol.h"
#include "verify/validate.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <sprig/llvm.h>

enum {
    CL_LIMB_BITS = 64,
    CL_MOST_LIMBS = 32,
    CL_MOST_LANES = 1024,
    CL_GENERIC_SPACE = 4,
};

/** A definition that has a symbol and is still to be translated. */
typedef struct spr_cl_pending {
    LLVMValueRef global;
    spr_op target;
    bool is_thunk;
} spr_cl_pending;

typedef struct spr_cl_translator {
    sprig_context *context;
    spr_pool *pool;
    jmp_buf failure;
    const spr_environment *environment; /* May be NULL. */
    spr_position start;                 /* 0 for bitcode, which has no lines to point at. */
    spr_text_map definitions;           /* The position of each function and variable, by name. */
    LLVMModuleRef source;
    LLVMContextRef llvm;
    LLVMTargetDataRef layout;
    spr_type byte_type;
    spr_type size_type;

    spr_op module_block;
    spr_map types;          /* These four are keyed by `spr_cl_key`. */
    spr_map irregularities; /* 1 for a regular type, 2 for an irregular one. */
    spr_map symbols;
    spr_map constant_nodes;
    spr_map function_pointers; /* By symbol. */
    spr_map bodies;            /* By function, for one whose own symbol is a thunk; see thunks.c. */
    spr_map replaceable;       /* The set of symbols for which `spr_cl_is_replaceable` holds. */
    spr_map imports;           /* By linkage name and function type. */
    spr_map modes; /* By a list of entry point, mode and perhaps type: the op that sets it. */
    SPR_ARRAY(spr_cl_pending) pending;
    spr_ref dynamic_local;
    spr_ref trap;
    unsigned decorations_kind; /* The number of `!spirv.Decorations`. */
    bool has_generic_default;  /* Address space 0 is Generic. */
    bool has_moved_variable;   /* One of address space 0 is in another storage class. */
    bool wants_restart;
    bool has_fast_math_defaults;
    uint32_t made_up_names;
    bool forbids_contraction;
    bool has_product;
    bool has_exact_sum;
    bool has_integer_samplers; /* As in SPIR 1.2. */

    /* The place in the source, for errors and debug lines. */
    LLVMValueRef owner; /* A function or global variable. */
    LLVMValueRef instruction;
    uint32_t depth; /* Of the type or constant at hand. */

    spr_builder builder;
    spr_op function;      /* 0 in an initializer. */
    spr_op last_variable; /* Or the last parameter, or 0. */
    bool has_freeze;
    uint32_t open_back_edges; /* From blocks that are still to come, into those that have begun. */
    spr_map values;           /* Of arguments, instructions and blocks, by `spr_cl_key`. */
    spr_map copies;           /* Of built-in variables, by `spr_cl_key`. */
    spr_map slots;            /* What each promoted `alloca` holds now, by `spr_cl_key`. */
} spr_cl_translator;

static inline uint64_t spr_cl_key(const void *llvm_object)
{
    return (uintptr_t)llvm_object;
}

static inline spr_text spr_cl_name_of(LLVMValueRef value)
{
    spr_text name = {0};
    name.bytes = LLVMGetValueName2(value, &name.length);
    return name;
}

static inline LLVMTypeRef spr_cl_operand_type(LLVMValueRef user, unsigned index)
{
    return LLVMTypeOf(LLVMGetOperand(user, index));
}

/** Of an instruction or a constant expression; 0 for any other value. */
static inline LLVMOpcode spr_cl_opcode_of(LLVMValueRef value)
{
    return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : LLVMGetInstructionOpcode(value);
}

/* errors.c. These report with the function and instruction at hand, and jump back to
 * the entry point. Since all memory is in pools, callers have nothing to undo. */

SPR_PRINTF(2) _Noreturn void spr_cl_fail(spr_cl_translator *translator, const char *format, ...);
_Noreturn void spr_cl_fail_on_type(spr_cl_translator *translator, LLVMTypeRef type);
_Noreturn void spr_cl_fail_on_operation(spr_cl_translator *translator, LLVMValueRef operation);
/** Counts one more level of recursion. The caller decrements `depth` when it is done. */
void spr_cl_descend(spr_cl_translator *translator);

/* parse.c */

/** Registers assembly, so that errors can point into it. Zeroed for bitcode. */
spr_source_record spr_cl_add_source(sprig_context *context, const sprig_source *source);

/* types.c */

/** The type of a value. */
spr_type spr_cl_type(spr_cl_translator *translator, LLVMTypeRef type);
/** Whether `spr_cl_type` is laid out in memory exactly as LLVM lays out `type`. */
bool spr_cl_is_regular(spr_cl_translator *translator, LLVMTypeRef type);
/** The type of a variable: `spr_cl_type` if that is regular, and otherwise as many bytes. */
spr_type spr_cl_memory_type(spr_cl_translator *translator, LLVMTypeRef type);
spr_type spr_cl_container_type(spr_cl_translator *translator, uint32_t width);
uint32_t spr_cl_storage_class(spr_cl_translator *translator, LLVMTypeRef pointer);
LLVMTypeRef spr_cl_lane_type(LLVMTypeRef type);
/** The image or sampler type that a mangled name stands for, or 0. `access` is the default. */
spr_type spr_cl_mangled_opaque_type(spr_cl_translator *translator, spr_text name, uint32_t access);
/** The same for a name of OpenCL C, such as "image2d_t". */
spr_type spr_cl_named_opaque_type(spr_cl_translator *translator, spr_text name, uint32_t access);
/** The bits of a scalar, or of a vector's lane. */
uint32_t spr_cl_width(spr_cl_translator *translator, LLVMTypeRef type);
bool spr_cl_is_split(LLVMTypeRef type);
bool spr_cl_is_bfloat(LLVMTypeRef type);
bool spr_cl_is_wide(LLVMTypeRef type);
/** Of a struct, array or vector; 0 for any other type. */
uint64_t spr_cl_part_count(LLVMTypeRef type);
LLVMTypeRef spr_cl_part_type(LLVMTypeRef type, uint64_t index);
/** In bytes, for a struct or array. */
uint64_t spr_cl_part_offset(spr_cl_translator *translator, LLVMTypeRef type, uint64_t index);

/* build.c. Operations on integers take scalars and vectors alike. */

#define CL_EMIT(translator, name, type, ...) \
    spr_build(&(translator)->builder, SPR_OP_##name, type, SPR_REFS(__VA_ARGS__))

/** Builds an op from `operands`, which it frees. */
spr_op spr_cl_emit_list(spr_cl_translator *translator, unsigned opcode, spr_type type,
                        spr_words *operands);
/** Adds a symbol to the module. An empty name is made up. */
spr_ref spr_cl_add_symbol(spr_cl_translator *translator, unsigned opcode, spr_type type,
                          spr_refs operands, spr_text name);
void spr_cl_name_symbol(spr_cl_translator *translator, spr_op symbol, spr_text name);
spr_op spr_cl_add_variable(spr_cl_translator *translator, spr_type type);
/** Turns the ops that a block holds into specialization constants of the module. */
void spr_cl_hoist_constants(spr_cl_translator *translator, spr_op block);
/** For values of any type. May start a new block. */
spr_ref spr_cl_select(spr_cl_translator *translator, spr_ref condition, spr_ref chosen,
                      spr_ref other);
/** The bits of a float, pointer or integer as an integer. */
spr_ref spr_cl_to_integer(spr_cl_translator *translator, spr_ref value);
spr_ref spr_cl_from_integer(spr_cl_translator *translator, spr_ref value, spr_type type);
/** Extends or truncates between containers; `lane` is the new one. */
spr_ref spr_cl_resize(spr_cl_translator *translator, spr_ref value, spr_type lane, bool is_signed);
/** An integer of `width` bits, extended to fill its container. */
spr_ref spr_cl_widen(spr_cl_translator *translator, spr_ref value, uint32_t width, bool is_signed);
/** The low `width` bits of a container, held as an integer of that width is. */
spr_ref spr_cl_narrow(spr_cl_translator *translator, spr_ref value, uint32_t width);
/** A block that is in no function until `spr_cl_enter_block` puts it last and builds on in it. */
spr_op spr_cl_create_block(spr_cl_translator *translator);
void spr_cl_enter_block(spr_cl_translator *translator, spr_op block);

/** Branches to `block` and enters it. Returns the block that was left, as a phi names it. */
spr_ref spr_cl_fall_into(spr_cl_translator *translator, spr_op block);
/** Gives a loop's phi, which has the operands for its start, `value` from the block at hand. */
void spr_cl_close_phi(spr_cl_translator *translator, spr_op phi, spr_ref value);

static inline spr_type spr_cl_type_of(const spr_cl_translator *translator, spr_ref value)
{
    return spr_type_of(translator->context, value);
}

static inline uint32_t spr_cl_class_of(const spr_cl_translator *translator, spr_ref pointer)
{
    return spr_type_storage_class(translator->context, spr_cl_type_of(translator, pointer));
}

/* constants.c */

/** Like `spr_cl_value`, but a pointer stays in the storage class that it is known to be in. */
spr_ref spr_cl_address(spr_cl_translator *translator, LLVMValueRef value);
spr_ref spr_cl_value(spr_cl_translator *translator, LLVMValueRef value);
spr_ref spr_cl_operand(spr_cl_translator *translator, LLVMValueRef user, unsigned index);
/** The value with exactly `spr_cl_type` of its type, which matters only for a pointer. */
spr_ref spr_cl_plain_value(spr_cl_translator *translator, LLVMValueRef value);
/** That value, fit to be a part of a composite even in an initializer. */
spr_ref spr_cl_constituent(spr_cl_translator *translator, LLVMValueRef constant);
/** The bits of a scalar number, in CL_MOST_LIMBS zeroed `limbs`. */
void spr_cl_read_number(spr_cl_translator *translator, LLVMValueRef number, uint64_t *limbs);

static inline bool spr_cl_is_composite(LLVMValueRef constant)
{
    return !LLVMIsAConstantExpr(constant) && spr_cl_part_count(LLVMTypeOf(constant)) > 0;
}

/* initializers.c */

/** What a global variable holds: `spr_cl_memory_type`, if that can state its initializer. */
spr_type spr_cl_variable_type(spr_cl_translator *translator, LLVMValueRef variable);
/** `type` is that. */
spr_ref spr_cl_initializer(spr_cl_translator *translator, LLVMValueRef constant, spr_type type);

/* module.c, symbols.c, escapes.c, signatures.c, kernels.c and body.c */

/** Returns a MODULE in which builtins are still calls to imports. */
spr_op spr_cl_translate_module(spr_cl_translator *translator);
/** The symbol of a function, global variable or alias, which is translated later if it is new. */
spr_ref spr_cl_symbol(spr_cl_translator *translator, LLVMValueRef global);
/** Gives a symbol to a definition that a host or another module may use. */
void spr_cl_add_if_root(spr_cl_translator *translator, LLVMValueRef global);
/** An imported function. The lowering of builtins takes away those that it knows. */
spr_ref spr_cl_import(spr_cl_translator *translator, spr_text name, spr_type type);
/** The function that a trap calls; see opencl/units.h. */
spr_ref spr_cl_trap_function(spr_cl_translator *translator);
/** The address of an alias of a variable. */
spr_ref spr_cl_alias_address(spr_cl_translator *translator, LLVMValueRef alias);
/** Lets another module's kernel replace the body that calls to this weak one reach. */
void spr_cl_link_kernel_body(spr_cl_translator *translator, LLVMValueRef kernel, spr_ref body);
/** Tells the linker that address space 0 is Generic, if anything is left to link. */
void spr_cl_mark_generic_default(spr_cl_translator *translator);
spr_ref spr_cl_variable_address(spr_cl_translator *translator, LLVMValueRef variable);
/** Fails if the address of the built-in variable may outlive the function that takes it. */
void spr_cl_check_escapes(spr_cl_translator *translator, LLVMValueRef variable);
void spr_cl_initialize_variable(spr_cl_translator *translator, LLVMValueRef global,
                                spr_op variable);
bool spr_cl_is_kernel(LLVMValueRef global);
/** Whether other modules see or supply the function or global variable. */
bool spr_cl_is_linked(LLVMValueRef global);
/** Whether another module may replace the definition with one that means something else. */
bool spr_cl_is_replaceable(LLVMValueRef global);
/** What is behind casts and aliases. With `keeps_replaceable`, such an alias stays. */
LLVMValueRef spr_cl_strip_casts(LLVMValueRef value, bool keeps_replaceable);

/** A function with its parameters and no body. */
spr_ref spr_cl_declare_function(spr_cl_translator *translator, LLVMValueRef function, spr_text name,
                                bool is_entry);
void spr_cl_add_entry_points(spr_cl_translator *translator);
/** Whether the function's attributes make subnormal operands of this width count as zero. */
bool spr_cl_flushes_subnormals(spr_cl_translator *translator, LLVMValueRef function,
                               uint32_t width);
/** Builds on at the end of the function's first block. */
void spr_cl_enter_function(spr_cl_translator *translator, spr_op function);
void spr_cl_translate_body(spr_cl_translator *translator, LLVMValueRef function, spr_op target);
/** Errors and new ops now point at this definition. */
void spr_cl_move_to(spr_cl_translator *translator, LLVMValueRef global);

/* thunks.c */

bool spr_cl_has_thunk(const spr_cl_translator *translator, LLVMValueRef function);
/** Calls a definition or an alias of one. `arguments` starts with a spare place, and is freed. */
spr_ref spr_cl_call_definition(spr_cl_translator *translator, LLVMValueRef callee,
                               spr_words *arguments);
void spr_cl_build_thunk(spr_cl_translator *translator, LLVMValueRef global, spr_op thunk);

/* metadata.c. A node is a value whose operands are its items. */

/** The node called `name` on a function or variable, or NULL. */
LLVMValueRef spr_cl_metadata(spr_cl_translator *translator, LLVMValueRef global, const char *name);
/** The nodes that the module lists under `name`, and then NULL. */
LLVMValueRef *spr_cl_module_metadata(spr_cl_translator *translator, const char *name);
/** NULL past the end, and for what is no node. */
LLVMValueRef spr_cl_metadata_item(LLVMValueRef node, unsigned index);
/** Empty for what is no string. */
spr_text spr_cl_metadata_text(LLVMValueRef item);
/** `name` is for the error. */
uint32_t spr_cl_metadata_word(spr_cl_translator *translator, LLVMValueRef item, const char *name);
/** Reads an enumerant and its parameters from item `first` on. Returns whether any is an id. */
bool spr_cl_read_enumerant(spr_cl_translator *translator, LLVMValueRef node, unsigned first,
                           spr_kind kind, spr_words *operands);
/** Applies a list such as `!spirv.Decorations`, which may be NULL. */
void spr_cl_apply_decorations(spr_cl_translator *translator, LLVMValueRef list, spr_ref op);

/* instructions.c */

/** Any constant expression, and any instruction but a phi or terminator. 0 if it has no value. */
spr_ref spr_cl_operation(spr_cl_translator *translator, LLVMValueRef operation);

/** An operation on values that are scalars or vectors that SPIR-V has. */
typedef struct spr_cl_lanes {
    LLVMValueRef operation;
    unsigned opcode; /* The caller's choice, for a function that serves several. */
    spr_type type;   /* Of the result. */
    uint32_t width;  /* Of the first operand's lanes, as LLVM has it. */
    uint32_t count;
    spr_ref operands[3];
} spr_cl_lanes;

typedef spr_ref spr_cl_lane_function(spr_cl_translator *translator, const spr_cl_lanes *lanes);

/** Applies `function` to the first `count` operands: once, or to each lane of split vectors. */
spr_ref spr_cl_map_lanes(spr_cl_translator *translator, LLVMValueRef operation, LLVMTypeRef result,
                         uint32_t count, spr_cl_lane_function *function, unsigned opcode);

/* arithmetic.c */

spr_cl_lane_function spr_cl_integer_arithmetic, spr_cl_float_arithmetic, spr_cl_integer_comparison,
    spr_cl_float_comparison, spr_cl_conversion;
/** The instruction for an LLVM operation on two numbers, or SPR_OP_Nop. */
unsigned spr_cl_arithmetic_opcode(LLVMOpcode opcode);
/** To `type`, which for a pointer may be in another storage class. */
spr_ref spr_cl_convert(spr_cl_translator *translator, spr_ref value, spr_type type);
/** 0 for an operation that cannot have any. */
LLVMFastMathFlags spr_cl_fast_math_flags(LLVMValueRef operation);
/** Applies `function`, with each bfloat as a float. */
spr_ref spr_cl_compute(spr_cl_translator *translator, const spr_cl_lanes *lanes,
                       spr_cl_lane_function *function);
/** `predicate` is LLVM's. */
spr_ref spr_cl_compare_floats(spr_cl_translator *translator, const spr_cl_lanes *lanes,
                              unsigned predicate);
/** Moves a pointer to another storage class. */
spr_ref spr_cl_cast_storage(spr_cl_translator *translator, spr_ref pointer, uint32_t storage_class);

/* bits.c and wide.c */

/** The bits of `value` from bit `shift` up, which may be negative, as a value of type `to`. */
spr_ref spr_cl_repack(spr_cl_translator *translator, spr_ref value, LLVMTypeRef from,
                      LLVMTypeRef to, int32_t shift, bool is_signed);
spr_ref spr_cl_wide_arithmetic(spr_cl_translator *translator, const spr_cl_lanes *lanes);
spr_ref spr_cl_wide_comparison(spr_cl_translator *translator, const spr_cl_lanes *lanes,
                               unsigned opcode, bool is_signed);

/* addresses.c, memory.c and atomics.c */

spr_ref spr_cl_alloca(spr_cl_translator *translator, LLVMValueRef instruction);
spr_ref spr_cl_load(spr_cl_translator *translator, LLVMValueRef instruction);
void spr_cl_store(spr_cl_translator *translator, LLVMValueRef instruction);
spr_ref spr_cl_element_pointer(spr_cl_translator *translator, LLVMValueRef operation);
/** A scalar stands for itself in every lane. */
spr_ref spr_cl_lane_of(spr_cl_translator *translator, LLVMValueRef operand, uint32_t lane);
/** `llvm.masked.load`, `store`, `gather` or `scatter`. */
spr_ref spr_cl_masked_access(spr_cl_translator *translator, LLVMValueRef call);
void spr_cl_copy_memory(spr_cl_translator *translator, LLVMValueRef call, bool may_overlap);
void spr_cl_fill_memory(spr_cl_translator *translator, LLVMValueRef call);
/** A fence, `atomicrmw`, `cmpxchg`, or an atomic load or store. */
spr_ref spr_cl_atomic(spr_cl_translator *translator, LLVMValueRef instruction);

/* calls.c and the files of intrinsics */

spr_ref spr_cl_call(spr_cl_translator *translator, LLVMValueRef call);
/** The sampler that a constant of OpenCL's flags stands for. */
spr_ref spr_cl_sampler(spr_cl_translator *translator, spr_ref flags);
spr_ref spr_cl_intrinsic(spr_cl_translator *translator, LLVMValueRef call, spr_text name);
/** `name` is less "llvm.spv.". */
spr_ref spr_cl_target_intrinsic(spr_cl_translator *translator, LLVMValueRef call, spr_text name);
spr_cl_lane_function spr_cl_extremum, spr_cl_absolute, spr_cl_count_bits, spr_cl_saturating,
    spr_cl_saturating_shift, spr_cl_funnel_shift, spr_cl_reverse, spr_cl_three_way,
    spr_cl_overflows;
spr_cl_lane_function spr_cl_instruction, spr_cl_with_exponent, spr_cl_number_extremum,
    spr_cl_older_extremum, spr_cl_from_half_bits, spr_cl_to_half_bits, spr_cl_strict_extremum,
    spr_cl_canonical, spr_cl_fenced, spr_cl_rounded_to_integer, spr_cl_saturating_conversion,
    spr_cl_is_in_class, spr_cl_constrained_comparison;

/** The attribute of a function, of a call, or of a parameter of either; NULL if absent. */
LLVMAttributeRef spr_cl_attribute(LLVMValueRef owner, LLVMAttributeIndex index, const char *name);
/** The value of a string attribute of a function; empty if absent. */
spr_text spr_cl_string_attribute(LLVMValueRef owner, const char *name);

#endif
