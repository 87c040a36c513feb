/* The built-in device: runs a GLCompute or Kernel entry point in this process, with no driver. */
#include <sprig/sprig.h>

#ifndef SPRIG_RUN_H
#define SPRIG_RUN_H

#include <sprig/ir.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sprig_channel_kind {
    SPRIG_CHANNEL_FLOAT,
    SPRIG_CHANNEL_UNSIGNED, /**< An image of floats reads these two as normalized. */
    SPRIG_CHANNEL_SIGNED,
} sprig_channel_kind;

/** One level of texels with no padding. The first coordinate runs fastest. */
typedef struct sprig_image {
    /** Along each coordinate, layers included; 0 stands for 1. A cube has six layers. */
    uint32_t size[3];
    uint32_t channel_count; /**< From 1 to 4, in the order RGBA. */
    uint32_t channel_size;  /**< In bytes. */
    sprig_channel_kind kind;
} sprig_image;

/** For which reference values a depth comparison passes: a sum of these. */
typedef enum sprig_comparison {
    SPRIG_COMPARISON_LESS = 1,
    SPRIG_COMPARISON_EQUAL = 2,
    SPRIG_COMPARISON_GREATER = 4,
} sprig_comparison;

typedef struct sprig_sampler {
    sprig_SamplerAddressingMode addressing;
    bool is_linear;
    bool is_unnormalized; /**< Coordinates count texels. */
    unsigned comparison;  /**< Of `sprig_comparison`. 0 stands for less or equal. */
} sprig_sampler;

typedef enum sprig_argument_kind {
    /** At `set` and `binding`. An array of descriptors takes a run of such arguments. */
    SPRIG_ARGUMENT_BINDING,
    SPRIG_ARGUMENT_PUSH_CONSTANTS,
    SPRIG_ARGUMENT_PARAMETER, /**< A kernel's next one. Of `local` memory only the size counts. */
    SPRIG_ARGUMENT_ADDRESSED, /**< Reached only through sprig_argument_address. */
} sprig_argument_kind;

typedef struct sprig_argument {
    sprig_argument_kind kind;
    uint32_t set, binding;
    void *bytes; /**< The kernel reads and writes these in place. */
    size_t size;
    const char *name; /**< For messages. NULL takes the variable's. */
    sprig_image image;
    sprig_sampler sampler;
} sprig_argument;

/** The 64-bit device address of the argument at `index`, to be stored in another argument. */
uint64_t sprig_argument_address(size_t index);

typedef struct sprig_specialization {
    uint32_t id;
    uint64_t bits;
} sprig_specialization;

/** Zeroed, it runs one workgroup of the module's only kernel, with checks. */
typedef struct sprig_run_options {
    const char *entry_point;
    const sprig_argument *arguments;
    size_t argument_count;
    const sprig_specialization *specializations;
    size_t specialization_count;
    uint32_t groups[3];        /**< 0 stands for 1. */
    uint32_t group_size[3];    /**< Likewise; for a kernel that does not set its own. */
    uint32_t global_offset[3]; /**< OpenCL's: the first global id. */
    uint32_t dimension_count;  /**< OpenCL's. 0 counts to the last axis longer than 1. */
    uint32_t subgroup_size;    /**< A power of two up to 64. 0 stands for 32. */
    sprig_target target;       /**< What the module is validated for. */

    /** Leaves only the checks of bounds and of OpUnreachable. */
    bool skips_checks;
    uint64_t most_steps; /**< Instructions, added up over all invocations. 0 for no limit. */
    sprig_sink output;   /**< Takes what printf prints. Zeroed, that is dropped. */
    /** Is called now and then, from one thread. It must not use the context. May be NULL. */
    void (*on_progress)(void *user, uint64_t started_groups, uint64_t steps);

    /**
     * Optional: calls `work(shared, index)` for each index below `count`, perhaps on several
     * threads, and returns when all are done. Only a run that skips checks and prints nothing is
     * spread.
     */
    void (*spread)(void *user, void (*work)(void *shared, uint32_t index), void *shared,
                   uint32_t count);
    uint32_t thread_count;
    void *user;
} sprig_run_options;

/**
 * Does all that sprig_module_validate does, then runs the kernel. An instruction that the device
 * lacks is an error before anything runs. The first failed check is an error that ends the run, and
 * leaves the arguments partly written.
 */
sprig_status sprig_module_run(sprig_context *context, sprig_op module,
                              const sprig_run_options *options);

/** IEEE halves, for filling and reading buffers. Rounds to nearest, once. */
uint16_t sprig_half_from_double(double value);
double sprig_half_to_double(uint16_t bits);

#ifdef __cplusplus
}
#endif

#endif
