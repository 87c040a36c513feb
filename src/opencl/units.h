/* What units that are compiled apart say to the linker, beyond SPIR-V's three linkage types. */
#ifndef SPRIG_OPENCL_UNITS_H
#define SPRIG_OPENCL_UNITS_H

#include "ir/op.h"

/** clang calls another unit's kernel by this prefix and its name. */
#define SPR_KERNEL_BODY_PREFIX "__clang_ocl_kern_imp_"

/* A marker is a variable whose linkage name is one of these prefixes and the name that it is about.
 */

#define SPR_ALIAS_MARKER "sprig.alias."   /* Its initializer is the address that has the name. */
#define SPR_COMMON_MARKER "sprig.common." /* The definition wins over a weak one. */
#define SPR_LINKONCE_MARKER "sprig.linkonce." /* The definition loses to a weak one. */
#define SPR_WEAK_KERNEL_MARKER "sprig.weak."  /* The kernel gives way to another of its name. */

/** The whole name of a marker: this unit's private address space is Generic, so all must be. */
#define SPR_GENERIC_MARKER "sprig.generic"

/** The linkage name of a Workgroup variable that points to the memory that a launch sizes. */
#define SPR_DYNAMIC_LOCAL_NAME "sprig.dynamic_local"

/** Gives each kernel that reaches that variable a last parameter, which it stores there first. */
void spr_pass_in_dynamic_local(sprig_context *context, spr_pool *pool, spr_op variable);

/** The linkage name of the function that stands for a trap. It faults if it is ever run. */
#define SPR_TRAP_NAME "sprig.trap"

/** Appends that function, as yet without a symbol name, to the builder's block. */
spr_op spr_build_trap_function(const spr_builder *in_module);

/** The variable that says whether the kernel has trapped, or 0 if it cannot. */
spr_op spr_trap_flag(const sprig_context *context, spr_op kernel);

/** Makes the copy of a kernel with that flag call `trap` where it would return from one. */
void spr_pass_on_traps(sprig_context *context, spr_op copy, spr_op trap);

/**
 * Makes each kernel return where it would reach a call to `trap`. Calls to the set `replaceable`,
 * of functions, are left for the linker.
 */
void spr_return_from_traps(sprig_context *context, spr_pool *pool, spr_op trap,
                           const spr_map *replaceable);

/** Gives a definition one more parameter, and returns it. Calls are the caller's to change. */
spr_op spr_append_parameter(sprig_context *context, spr_pool *pool, spr_op function, spr_type type);

#endif
