/* Building and editing IR.
 *
 * No call needs its result checked. The first misuse, or the first lack of memory, is reported and
 * remembered; from then on every call does nothing and returns a zero handle, and
 * sprig_builder_finish returns the error. A NULL builder behaves like one that ran out of memory.
 *
 * <sprig/instructions.h> adds a function for each instruction, such as sprig_IAdd. */
#include <sprig/sprig.h>

#ifndef SPRIG_BUILD_H
#define SPRIG_BUILD_H

#include <sprig/ir.h>

/* Lists that are read only during the call. The macros make one in place, as an argument. */

typedef struct sprig_values {
    const sprig_value *items;
    size_t count;
} sprig_values;

typedef struct sprig_types {
    const sprig_type *items;
    size_t count;
} sprig_types;

typedef struct sprig_words {
    const uint32_t *items;
    size_t count;
} sprig_words;

#ifdef __cplusplus
extern "C++" {
template <typename List, typename Item, size_t Count> List sprig_list_of(const Item (&items)[Count])
{
    return List{items, Count};
}
}
#define SPRIG_LIST(list, item, ...) (sprig_list_of<list, item>({__VA_ARGS__}))
#define SPRIG_EMPTY(list) (list{})
#else
#define SPRIG_LIST(list, item, ...) \
    ((list){(const item[]){__VA_ARGS__}, sizeof((item[]){__VA_ARGS__}) / sizeof(item)})
#define SPRIG_EMPTY(list) ((list){NULL, 0})
#endif

#define SPRIG_VALUES(...) SPRIG_LIST(sprig_values, sprig_value, __VA_ARGS__)
#define SPRIG_TYPES(...) SPRIG_LIST(sprig_types, sprig_type, __VA_ARGS__)
#define SPRIG_WORDS(...) SPRIG_LIST(sprig_words, uint32_t, __VA_ARGS__)
#define SPRIG_NO_VALUES SPRIG_EMPTY(sprig_values)
#define SPRIG_NO_TYPES SPRIG_EMPTY(sprig_types)
#define SPRIG_NO_WORDS SPRIG_EMPTY(sprig_words)

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sprig_builder sprig_builder;

/** The context owns the builder. Returns NULL when out of memory. */
sprig_builder *sprig_builder_create(sprig_context *context);

/**
 * Checks all that was built or edited against the op rules. A module from sprig_build_module also
 * gets its version, capabilities, extensions and interface lists, and a loaded one that was given
 * global variables has its interface lists completed. After a success, the builder may
 * go on with any module.
 */
sprig_status sprig_builder_finish(sprig_builder *builder);

/** The instructions that follow go ahead of `op`. */
void sprig_builder_before(sprig_builder *builder, sprig_op op);
/** The instructions that follow go to the end of a block, or of a module. */
void sprig_builder_at_end(sprig_builder *builder, sprig_op block);
/** Gives the instructions that follow a debug line, which errors mention too. NULL ends that. */
void sprig_builder_set_line(sprig_builder *builder, const char *file, uint32_t line);

/* Modules and what stands in them. A name may be NULL, and need not be unique. */

sprig_op sprig_build_module(sprig_builder *builder, sprig_AddressingModel addressing,
                            sprig_MemoryModel memory);
/** Has sprig_builder_finish add what it lacks to the module at hand, as it does to a new one. */
void sprig_require_deduced(sprig_builder *builder);
/** These three do that too, and ask for more than would be deduced. The version is 1.`minor`. */
void sprig_require_version(sprig_builder *builder, uint32_t minor);
void sprig_require_capability(sprig_builder *builder, sprig_Capability capability);
void sprig_require_extension(sprig_builder *builder, const char *extension);

/** These return a pointer to a variable of `type`, which serves in any function of the module. */
sprig_value sprig_build_global(sprig_builder *builder, const char *name, sprig_StorageClass storage,
                               sprig_type type);
/** `value` is a constant, specialized or not, or for a pointer another global variable. */
void sprig_set_initializer(sprig_builder *builder, sprig_value global, sprig_value value);
/** An input. Each module gets just one variable for a built-in, however often this is called. */
sprig_value sprig_build_built_in(sprig_builder *builder, sprig_BuiltIn built_in, sprig_type type);
/** The same for an output, such as Position or FragDepth. */
sprig_value sprig_build_output_built_in(sprig_builder *builder, sprig_BuiltIn built_in,
                                        sprig_type type);
/** An input or an output of the stage. */
sprig_value sprig_build_input(sprig_builder *builder, const char *name, uint32_t location,
                              sprig_type type);
sprig_value sprig_build_output(sprig_builder *builder, const char *name, uint32_t location,
                               sprig_type type);
/** A storage buffer, laid out as std430. A type that is no struct becomes the member of one. */
sprig_value sprig_build_buffer(sprig_builder *builder, const char *name, uint32_t set,
                               uint32_t binding, sprig_type type);
/** Push constants, in the same way. */
sprig_value sprig_build_push_constants(sprig_builder *builder, const char *name, sprig_type type);
/** A uniform buffer, in the same way but as std140. */
sprig_value sprig_build_uniform_buffer(sprig_builder *builder, const char *name, uint32_t set,
                                       uint32_t binding, sprig_type type);
/** An image, a sampler, a texture or an acceleration structure, or an array of such. */
sprig_value sprig_build_descriptor(sprig_builder *builder, const char *name, uint32_t set,
                                   uint32_t binding, sprig_type type);
sprig_value sprig_build_spec_constant(sprig_builder *builder, const char *name, uint32_t spec_id,
                                      sprig_value default_value);

/** Opens a function, even in the middle of another. Close it with sprig_build_end. */
sprig_value sprig_build_function(sprig_builder *builder, const char *name, sprig_type result,
                                 sprig_types parameters);
/** Declares a function that another module exports as `name`. */
sprig_value sprig_build_import(sprig_builder *builder, const char *name, sprig_type result,
                               sprig_types parameters);
/** Of the function at hand. */
sprig_value sprig_build_parameter(sprig_builder *builder, size_t index);
/** A pointer to a new variable of the function at hand. */
sprig_value sprig_build_local(sprig_builder *builder, const char *name, sprig_type type);

/** The entry point has the function's name. */
void sprig_build_entry_point(sprig_builder *builder, sprig_ExecutionModel model,
                             sprig_value function);
void sprig_build_execution_mode(sprig_builder *builder, sprig_value function,
                                sprig_ExecutionMode mode, sprig_words parameters);

/* Types, besides sprig_TypeInt and the like. Asking twice gives the same type. */

typedef enum sprig_layout {
    SPRIG_LAYOUT_STD430,
    SPRIG_LAYOUT_STD140,
    SPRIG_LAYOUT_SCALAR,
} sprig_layout;

sprig_type sprig_TypeStruct(sprig_builder *builder, sprig_types members);
sprig_type sprig_TypeFunction(sprig_builder *builder, sprig_type result, sprig_types parameters);
/** An image with a sampler, like GLSL's sampler2D, whose channels are of the scalar type `texel`.
 */
sprig_type sprig_texture_type(sprig_builder *builder, sprig_Dim dimensions, sprig_type texel);
/** A new struct that pointers may point to before it has members, so that it can point to itself.
 */
sprig_type sprig_struct_declare(sprig_builder *builder, const char *name);
/** Gives it the members, names and decorations of the struct `body`. */
void sprig_struct_define(sprig_builder *builder, sprig_type declared, sprig_type body);
/** The type with every offset and stride that it lacks. */
sprig_type sprig_type_laid_out(sprig_builder *builder, sprig_type type, sprig_layout layout);

/** Stands for the type itself where the index of a member is asked for. */
#define SPRIG_WHOLE_TYPE UINT32_MAX

/** Names and decorations are part of a type, so these return another type. NULL adds no name. */
sprig_type sprig_type_named(sprig_builder *builder, sprig_type type, uint32_t member,
                            const char *name);
sprig_type sprig_type_decorated(sprig_builder *builder, sprig_type type, uint32_t member,
                                sprig_Decoration decoration, sprig_words parameters);
/**
 * The same for the first members of a struct, with a name or one parameter for each. A decoration
 * with no parameters goes to all members. A call copies the whole struct, so these suit a large
 * one.
 */
sprig_type sprig_members_named(sprig_builder *builder, sprig_type type, const char *const *names,
                               size_t count);
sprig_type sprig_members_decorated(sprig_builder *builder, sprig_type type,
                                   sprig_Decoration decoration, sprig_words parameters);

/* Constants, which serve anywhere in the context. Asking twice gives the same value. */

sprig_value sprig_bool(sprig_builder *builder, bool value);
/** Of the type sprig_TypeInt(builder, 32, 0). */
sprig_value sprig_u32(sprig_builder *builder, uint32_t value);
sprig_value sprig_f32(sprig_builder *builder, float value);
/** In these three `type` is a scalar, or a vector whose lanes all get the value. */
sprig_value sprig_integer(sprig_builder *builder, sprig_type type, int64_t value);
/** Rounds to nearest. */
sprig_value sprig_float(sprig_builder *builder, sprig_type type, double value);
/** Bits past the width of the type are dropped. */
sprig_value sprig_bits(sprig_builder *builder, sprig_type type, uint64_t bits);
sprig_value sprig_ConstantComposite(sprig_builder *builder, sprig_type type, sprig_values parts);
sprig_value sprig_ConstantNull(sprig_builder *builder, sprig_type type);

/** Operands that are not ids. */
sprig_value sprig_literal(sprig_builder *builder, uint32_t word);
sprig_value sprig_string(sprig_builder *builder, const char *text);

/* Control flow. Each of if, switch, loop and for opens a construct, which sprig_build_end closes.
 */

void sprig_build_if(sprig_builder *builder, sprig_value condition);
void sprig_build_else(sprig_builder *builder);

void sprig_build_switch(sprig_builder *builder, sprig_value selector);
/** As in C, a case that does not break falls into the next. */
void sprig_build_case(sprig_builder *builder, int64_t value);
void sprig_build_default(sprig_builder *builder);

/** Repeats until something breaks. */
void sprig_build_loop(sprig_builder *builder);
/** Returns an index that steps from `first` while it is less than `limit`, signed if its type is.
 */
sprig_value sprig_build_for(sprig_builder *builder, sprig_value first, sprig_value limit,
                            sprig_value step);
/**
 * Adds a value that the innermost loop carries from round to round, and returns it. After the loop
 * it is that of the round which left. Call this before anything continues the loop.
 */
sprig_value sprig_build_carried(sprig_builder *builder, sprig_value first);
/** Like sprig_build_continue, with a new value for each that is carried. Otherwise they stay. */
void sprig_build_next(sprig_builder *builder, sprig_values values);
/** Leaves the innermost loop unless `condition` holds. */
void sprig_build_while(sprig_builder *builder, sprig_value condition);
/** What follows runs at the end of each round of the loop, also after sprig_build_continue. */
void sprig_build_continuing(sprig_builder *builder);

/** Leaves the innermost loop or switch. */
void sprig_build_break(sprig_builder *builder);
void sprig_build_continue(sprig_builder *builder);
/** Leaves the innermost construct with a value. Then every way out of it must do so. */
void sprig_build_yield(sprig_builder *builder, sprig_value value);
/** Sets the SelectionControl or LoopControl mask of the innermost construct. */
void sprig_build_control(sprig_builder *builder, uint32_t mask, sprig_words parameters);

/** Closes the innermost construct or function. Returns what was yielded, if anything. */
sprig_value sprig_build_end(sprig_builder *builder);

/** For branches of your own: an empty block after the one at hand, which stays the one at hand. */
sprig_op sprig_build_block(sprig_builder *builder, sprig_types arguments);

/* Any instruction. */

/**
 * Takes the operands of the grammar. With no `type`, the result's is inferred. Returns no value for
 * an instruction that has no result, and a SPRIG_VALUE_TYPE for one that declares a type.
 */
sprig_value sprig_build(sprig_builder *builder, sprig_opcode opcode, sprig_type type,
                        sprig_values operands);
/** The same, with the operands in two parts. */
sprig_value sprig_build_with(sprig_builder *builder, sprig_opcode opcode, sprig_type type,
                             sprig_values operands, sprig_values more);
sprig_value sprig_build_with_words(sprig_builder *builder, sprig_opcode opcode, sprig_type type,
                                   sprig_values operands, sprig_words more);

/* Editing. */

/** `target` is a result or a symbol. */
void sprig_set_name(sprig_builder *builder, sprig_value target, const char *name);
void sprig_decorate(sprig_builder *builder, sprig_value target, sprig_Decoration decoration,
                    sprig_words parameters);
/** For parameters that are strings or ids. */
void sprig_decorate_with(sprig_builder *builder, sprig_value target, sprig_Decoration decoration,
                         sprig_values parameters);
void sprig_undecorate(sprig_builder *builder, sprig_value target, sprig_Decoration decoration);

void sprig_set_operand(sprig_builder *builder, sprig_op op, size_t index, sprig_value value);
/** Erases `op`, and makes its uses those of `value`, which has the same type. */
void sprig_replace(sprig_builder *builder, sprig_op op, sprig_value value);
/** Makes the uses of `op` that the snapshot has those of `value`, but for any in `except`. */
void sprig_replace_uses(sprig_builder *builder, const sprig_uses *uses, sprig_op op,
                        sprig_value value, sprig_op except);
/** Erases an op that nothing will use, with all that it holds. */
void sprig_erase(sprig_builder *builder, sprig_op op);
/** Moves an instruction, or a whole construct, to where the builder stands. */
void sprig_move(sprig_builder *builder, sprig_op op);
/** Puts a copy there instead, and returns it. */
sprig_op sprig_clone(sprig_builder *builder, sprig_op op);

#ifdef __cplusplus
}
#endif

#include <sprig/instructions.h>

#endif
