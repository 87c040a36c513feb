/* Finding data races. One worker runs all workgroups, and a clock orders what they do.
 *
 * Where the record is too coarse to tell, accesses count as ordered: any barrier orders all memory,
 * and an atomic that reads what an atomic wrote acquires every release so far. */
#include "interpret/machine.h"

#include <inttypes.h>

typedef enum invocation_distance {
    SAME_INVOCATION,
    SAME_SUBGROUP,
    SAME_WORKGROUP,
    OTHER_WORKGROUP,
} invocation_distance;

typedef struct access_origin {
    spr_worker *worker;
    uint32_t first_of_group; /* Counted through the whole dispatch. */
    uint32_t local;
} access_origin;

static inline unsigned distance_to(access_origin origin, const spr_access_record *record)
{
    const spr_program *program = origin.worker->program;
    uint32_t other = record->invocation - origin.first_of_group;
    unsigned distance = other == origin.local                             ? SAME_INVOCATION
                        : other >= program->invocation_count              ? OTHER_WORKGROUP
                        : (other ^ origin.local) < program->subgroup_size ? SAME_SUBGROUP
                                                                          : SAME_WORKGROUP;
    return distance > record->spread ? distance : record->spread;
}

/* How far away the recorded accesses are, or SAME_INVOCATION if they are all ordered before now. */
static inline unsigned unordered_distance(access_origin origin, const spr_access_record *record)
{
    const spr_worker *worker = origin.worker;
    if (record->time == 0 || record->time < worker->acquire_times[origin.local]) {
        return SAME_INVOCATION;
    }
    unsigned distance = distance_to(origin, record);
    bool is_ordered =
        (distance <= SAME_WORKGROUP && record->time < worker->barrier_time) ||
        (distance == SAME_SUBGROUP && record->time < worker->subgroup_times[origin.local]);
    return is_ordered ? SAME_INVOCATION : distance;
}

SPR_RARE static bool report_race(access_origin origin, const spr_step *step, spr_memory_place place,
                                 bool writes, const spr_access_record *record)
{
    spr_worker *worker = origin.worker;
    const spr_program *program = worker->program;
    bool is_named = record->invocation != origin.first_of_group + origin.local;
    spr_invocation_name other =
        spr_name_invocation(program, record->invocation / program->invocation_count,
                            record->invocation % program->invocation_count);
    spr_fail(worker, step, origin.local - worker->first_invocation,
             "is in a data race: it %s byte %" PRIu64 " of '%s', which %s%s %s%s",
             writes ? "writes" : "reads", place.offset, place.region->name,
             is_named ? "invocation " : "another invocation", is_named ? other.text : "",
             record->traits & SPR_ACCESS_WRITES ? "writes" : "reads",
             distance_to(origin, record) == OTHER_WORKGROUP ? " in another workgroup"
                                                            : " with no barrier between them");
    worker->fault.other = program->steps.items + record->step;
    worker->fault.other_role = "the other access is here";
    return false;
}

/* A record keeps the time of its first access. With a later one, a read that an invocation makes
 * before it acquires would hide that the others' reads were released. */
static inline void add_to_record(access_origin origin, spr_access_record *record, uint32_t step,
                                 unsigned traits)
{
    unsigned distance = unordered_distance(origin, record);
    if (distance == SAME_INVOCATION) {
        *record = (spr_access_record){origin.first_of_group + origin.local, origin.worker->clock,
                                      step & 0x3FFFFFF, SAME_INVOCATION, traits & 7};
    } else {
        record->spread = distance & 3;
    }
}

/* A plain read conflicts with all that an atomic one does, so it takes the other's place. */
static inline void add_read(access_origin origin, spr_access_record *read, uint32_t step,
                            unsigned traits)
{
    if ((read->traits ^ traits) & SPR_ACCESS_IS_ATOMIC && read->time) {
        if (traits & SPR_ACCESS_IS_ATOMIC) {
            return;
        }
        read->time = 0;
    }
    add_to_record(origin, read, step, traits);
}

/* Invocations that all store one value, and read it back, do no harm, and real kernels do so. */
static inline bool conflicts_with_write(unsigned traits, const spr_access_record *write)
{
    if (traits & write->traits & SPR_ACCESS_IS_ATOMIC) {
        return false;
    }
    return traits & SPR_ACCESS_WRITES ? !(traits & SPR_ACCESS_CHANGES_NOTHING)
                                      : !(write->traits & SPR_ACCESS_ALLOWS_READS);
}

bool spr_record_access(spr_worker *worker, const spr_step *step, uint64_t lane,
                       spr_memory_place place, uint64_t size, unsigned traits)
{
    const spr_program *program = worker->program;
    access_origin origin = {worker, (uint32_t)worker->group * program->invocation_count,
                            worker->first_invocation + (uint32_t)lane};
    spr_history *history = place.region->history + (place.offset >> program->granule_bits);
    spr_history *last =
        place.region->history + ((place.offset + size - 1) >> program->granule_bits);
    uint32_t number = (uint32_t)(step - program->steps.items);
    bool writes = traits & SPR_ACCESS_WRITES;
    bool is_atomic = traits & SPR_ACCESS_IS_ATOMIC;
    if (is_atomic && history->write.time && history->write.traits & SPR_ACCESS_IS_ATOMIC) {
        worker->acquire_times[origin.local] = worker->release_time;
    }
    for (; history <= last; history++) {
        bool meets_write = unordered_distance(origin, &history->write);
        if (meets_write && conflicts_with_write(traits, &history->write)) {
            return report_race(origin, step, place, writes, &history->write);
        }
        unsigned own_traits = traits;
        if (writes && !is_atomic) {
            own_traits |= meets_write ? SPR_ACCESS_ALLOWS_READS : 0; /* It stores the same value. */
            history->write.time = 0;
        }
        if (writes && !(own_traits & SPR_ACCESS_ALLOWS_READS) &&
            !(traits & history->read.traits & SPR_ACCESS_IS_ATOMIC) &&
            unordered_distance(origin, &history->read)) {
            return report_race(origin, step, place, writes, &history->read);
        }
        if (writes) {
            add_to_record(origin, &history->write, number, own_traits);
        } else {
            add_read(origin, &history->read, number, traits);
        }
    }
    if (is_atomic && writes && (traits & SPR_ACCESS_RELEASES || worker->wave->has_fenced)) {
        worker->release_time = ++worker->clock;
    }
    return true;
}

/* What one of these invocations has acquired, all have. */
static void share_acquisitions(uint32_t *times, uint32_t count)
{
    uint32_t latest = 0;
    for (uint32_t index = 0; index < count; index++) {
        latest = times[index] > latest ? times[index] : latest;
    }
    for (uint32_t index = 0; latest && index < count; index++) {
        times[index] = latest;
    }
}

void spr_order_workgroup(spr_worker *worker)
{
    worker->barrier_time = ++worker->clock;
    share_acquisitions(worker->acquire_times, worker->program->invocation_count);
}

const spr_step *spr_step_fence(spr_worker *worker, const spr_step *step)
{
    worker->wave->has_fenced = true;
    return step + 1;
}

const spr_step *spr_step_subgroup_barrier(spr_worker *worker, const spr_step *step)
{
    uint32_t size = worker->program->subgroup_size;
    worker->clock++;
    SPR_FOR_LANES(lane, worker->active)
    {
        worker->subgroup_times[worker->first_invocation + lane] = worker->clock;
    }
    for (uint32_t first = 0; first < SPR_WAVE_LANES; first += size) {
        share_acquisitions(worker->acquire_times + worker->first_invocation + first, size);
    }
    return step + 1;
}
