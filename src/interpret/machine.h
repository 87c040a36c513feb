/* A decoded program, and the workers that run it.
 *
 * A workgroup is cut into waves of up to 64 invocations, which hold whole subgroups. A register
 * holds one number for each lane of a wave, and a step runs for all its active lanes. Lanes that
 * branch apart wait, and those at the earliest step go first. Steps are ordered so that this joins
 * them again as soon as possible: a merge block follows its construct, and a caller its callees.
 *
 * A step with no effect may also write lanes that are not active. Their operands have not changed
 * for as long as their result is needed, so they get the value that they had. Every other step
 * writes only active lanes.
 *
 * Lanes that keep polling memory may be waiting for others, so now and then they rest until all
 * the rest of the workgroup has had a turn.
 *
 * Workers may run on threads, so they neither allocate nor touch the context. */
#ifndef SPRIG_INTERPRET_MACHINE_H
#define SPRIG_INTERPRET_MACHINE_H

#include "evaluate/scalar.h"
#include "interpret/interpret.h"

enum {
    SPR_WAVE_LANES = 64,
    SPR_ZERO_REGISTER = 0,
    SPR_UNDEFINED_REGISTER = 1,
};

typedef struct spr_step spr_step;
typedef struct spr_worker spr_worker;

/** Returns the next step, or NULL if the wave is done, must wait, or has failed. */
typedef const spr_step *spr_step_function(spr_worker *worker, const spr_step *step);

/** What a memory step says of its access. */
typedef enum spr_access_trait {
    SPR_ACCESS_WRITES = 1 << 0,
    SPR_ACCESS_IS_ATOMIC = 1 << 1,
    /* Plain reads may overlap it, as the one does that starts a loop of compare-exchanges. */
    SPR_ACCESS_ALLOWS_READS = 1 << 2,
    SPR_ACCESS_RELEASES = 1 << 3,
    SPR_ACCESS_MAY_BE_PADDING = 1 << 4,
    SPR_ACCESS_CHANGES_NOTHING = 1 << 5, /* It writes what is there already. */
    SPR_ACCESS_COMPARES = 1 << 6,
} spr_access_trait;

struct spr_step {
    spr_lanes_function *lanes; /* Of a scalar operation. Any other step has `run`. */
    spr_step_function *run;
    uint32_t result, operands[SPR_SCALAR_OPERANDS]; /* Registers. */
    spr_scalar_op scalar;
    spr_op op;
    uint32_t details, detail_count; /* A run in the program's `details`. */
    union {
        struct { /* Memory. */
            uint64_t offset, stride, bound;
            uint32_t traits;
            uint32_t misaligned_bits; /* Those that the address may not have. */
        };
        struct { /* Branches. */
            uint32_t labels[2];
            uint32_t cost; /* The instructions since the last branch. */
        };
        struct { /* Group operations. */
            void (*collective)(spr_worker *worker, const spr_step *step, uint32_t first,
                               uint32_t count);
            uint64_t identity;
            uint32_t operation, cluster_size;
        };
        struct { /* Built-ins. */
            uint32_t built_in, axis;
        };
        const char *format;
    };
};

/** Accesses of one kind to a few bytes, none of which is known to come after the others. */
typedef struct spr_access_record {
    uint32_t invocation; /* One of those that made them, counted through the whole dispatch. */
    uint32_t time;       /* Of that one. 0 if there is none. */
    uint32_t step : 26;
    uint32_t spread : 2; /* How far apart their invocations are. */
    uint32_t traits : 3;
} spr_access_record;

typedef struct spr_history {
    spr_access_record write, read;
} spr_history;

typedef enum spr_sharing {
    SPR_SHARED_BY_ALL,
    SPR_SHARED_BY_WORKGROUP,
    SPR_SHARED_BY_NONE,
} spr_sharing;

/** The memory of one variable or argument. */
typedef struct spr_region {
    unsigned char *bytes;
    uint64_t size;
    uint64_t stride;        /* From one invocation's copy to the next; 0 if it is shared. */
    unsigned char *defined; /* By byte, or NULL if all must be. */
    spr_history *history;   /* By granule, or NULL if there can be no race. */
    bool is_read_only;
    bool has_only_readers; /* As the module promises. Then it needs no history, which is large. */
    spr_sharing sharing;
    const unsigned char *initial; /* NULL if a copy starts undefined. */
    const char *name;
    const sprig_image *image;
} spr_region;

typedef struct spr_program {
    const sprig_run_options *options;
    SPR_ARRAY(spr_step) steps;
    SPR_ARRAY(spr_region) regions;
    SPR_ARRAY(uint64_t) initial_registers;
    spr_words details;
    spr_words labels; /* The step that each stands for. */
    uint32_t first_step;
    uint32_t groups[3], group_size[3];
    uint32_t invocation_count; /* Of a workgroup. */
    uint32_t wave_width, subgroup_size;
    uint32_t offset_bits;
    uint32_t granule_bits; /* No access to shared memory is smaller than two to this power. */
    bool is_kernel, checks, prints;
    bool needs_lockstep; /* A step acts on a whole subgroup. */
} spr_program;

typedef struct spr_waiting {
    uint32_t step;
    uint64_t lanes;
} spr_waiting;

typedef struct spr_wave {
    uint64_t *registers;
    uint64_t *undefined; /* By register: the lanes whose value is undefined. */
    uint64_t resting;    /* Ready lanes that are passed over until the wave's next turn. */
    uint32_t poll_count;
    uint32_t ready_count, parked_count;
    spr_waiting ready[SPR_WAVE_LANES];  /* The earliest is last. */
    spr_waiting parked[SPR_WAVE_LANES]; /* At barriers. */
    bool has_fenced;
} spr_wave;

/** What all workers change, with atomic operations. */
typedef struct spr_dispatch {
    size_t next_group;
    uint64_t steps; /* Under the lock. */
    bool is_locked, has_failed;
} spr_dispatch;

typedef struct spr_fault {
    const spr_step *step;
    const spr_step *other; /* A second place that has a part in it, or NULL. */
    const char *other_role;
    char message[400];
} spr_fault;

struct spr_worker {
    const spr_program *program;
    spr_dispatch *dispatch;
    spr_region *regions;
    spr_wave *waves;
    size_t group;
    uint32_t group_id[3];
    int64_t fuel, full_fuel; /* The steps until it next looks at the others. */

    spr_wave *wave; /* The one that runs. */
    uint32_t first_invocation;
    uint64_t active;
    uint32_t first_lane, lane_span, active_count;

    /* For races: whatever happened before one of these times is ordered before what comes now. */
    uint32_t clock, barrier_time, release_time;
    uint32_t *subgroup_times, *acquire_times; /* By invocation. */

    spr_fault fault;
    bool has_sink_failed;
};

#define SPR_FOR_LANES(lane, lanes)                                                            \
    for (uint64_t rest_ = (lanes), lane = 0; rest_ && ((lane) = spr_lowest_bit(rest_), true); \
         rest_ &= rest_ - 1)

static inline uint64_t spr_lane_bit(uint64_t lane)
{
    return UINT64_C(1) << lane;
}

static inline uint64_t *spr_register(const spr_worker *worker, uint32_t number)
{
    return worker->wave->registers + (size_t)number * worker->program->wave_width;
}

/** The same register of any invocation of the workgroup. */
static inline uint64_t *spr_register_of(const spr_worker *worker, uint32_t invocation,
                                        uint32_t number)
{
    return worker->waves[invocation / SPR_WAVE_LANES].registers +
           (size_t)number * worker->program->wave_width + invocation % SPR_WAVE_LANES;
}

static inline const uint32_t *spr_details(const spr_worker *worker, const spr_step *step)
{
    return worker->program->details.items + step->details;
}

/** Says which of the active lanes of a register are undefined. */
static inline void spr_set_undefined(const spr_worker *worker, uint32_t number, uint64_t lanes)
{
    uint64_t *undefined = &worker->wave->undefined[number];
    *undefined = (*undefined & ~worker->active) | (lanes & worker->active);
}

static inline void spr_lock(spr_dispatch *dispatch)
{
    while (__atomic_test_and_set(&dispatch->is_locked, __ATOMIC_ACQUIRE)) {
    }
}

static inline void spr_unlock(spr_dispatch *dispatch)
{
    __atomic_clear(&dispatch->is_locked, __ATOMIC_RELEASE);
}

/* schedule.c */

void spr_run_worker(spr_worker *worker);
spr_step_function spr_step_jump, spr_step_branch, spr_step_switch, spr_step_return, spr_step_exit;
/**
 * Waits for the whole workgroup, and then runs the step's `collective`, if it has one. Operand 2 of
 * this step, and of the jump that makes a call, holds the label that its function returns to.
 */
spr_step_function spr_step_barrier;
/** Follows a read that may be waiting for another invocation. */
spr_step_function spr_step_poll;

/* faults.c */

/** Ends the run. The message follows the name of the invocation. Returns NULL. */
SPR_PRINTF(4)
const spr_step *spr_fail(spr_worker *worker, const spr_step *step, uint64_t lane,
                         const char *format, ...);
/** Fails if the register is undefined in an active lane. `use` is like "as an address". */
bool spr_require_defined(spr_worker *worker, const spr_step *step, uint32_t number,
                         const char *use);

typedef struct spr_invocation_name {
    char text[72];
} spr_invocation_name;

spr_invocation_name spr_name_invocation(const spr_program *program, uint64_t group, uint32_t local);
void spr_report_fault(sprig_context *context, const spr_fault *fault);
/** Reports an error at an op, with its source line. Returns false. */
bool spr_report_at(sprig_context *context, spr_op op, const char *message);

/* memory.c */

typedef struct spr_memory_place {
    const spr_region *region;
    uint64_t offset; /* In `bytes`, and so past the copies of other invocations. */
} spr_memory_place;

/** Checks the bounds. `region` is NULL after a failure. */
spr_memory_place spr_find_place(spr_worker *worker, const spr_step *step, uint64_t lane,
                                uint64_t address, uint64_t size, bool writes);

static inline uint64_t spr_read_bits(const unsigned char *bytes, uint64_t size)
{
    uint64_t bits = 0;
    memcpy(&bits, bytes, (size_t)size);
    return SPR_IS_LITTLE_ENDIAN ? bits : bits >> (64 - 8 * size);
}

static inline void spr_write_bits(unsigned char *bytes, uint64_t size, uint64_t bits)
{
    bits = SPR_IS_LITTLE_ENDIAN ? bits : bits << (64 - 8 * size);
    memcpy(bytes, &bits, (size_t)size);
}

/** Gives one copy of a variable its first contents. */
void spr_reset_region(const spr_region *region, uint32_t invocation);
spr_step_function spr_step_load, spr_step_store, spr_step_atomic, spr_step_copy_memory;

/* races.c */

/** Records an access to a region with a history. Returns false after a failure. */
bool spr_record_access(spr_worker *worker, const spr_step *step, uint64_t lane,
                       spr_memory_place place, uint64_t size, unsigned traits);
void spr_order_workgroup(spr_worker *worker);
spr_step_function spr_step_fence, spr_step_subgroup_barrier;

#endif
