/* Which lanes, waves and workgroups run when. */
#include "interpret/machine.h"

#include <fenv.h>
#include <inttypes.h>

enum {
    FULL_FUEL = 1 << 22,
    POLLS_BETWEEN_RESTS = 16,
};

/* Lanes. */

static void add_waiting(spr_waiting *list, uint32_t *count, uint32_t step, uint64_t lanes)
{
    uint32_t place = *count;
    while (place > 0 && list[place - 1].step < step) {
        place--;
    }
    if (place > 0 && list[place - 1].step == step) {
        list[place - 1].lanes |= lanes;
    } else if (lanes) {
        for (uint32_t index = (*count)++; index > place; index--) {
            list[index] = list[index - 1];
        }
        list[place] = (spr_waiting){step, lanes};
    }
}

static void make_ready(spr_wave *wave, uint32_t step, uint64_t lanes)
{
    add_waiting(wave->ready, &wave->ready_count, step, lanes);
}

/* Has no lanes if all rest. */
SPR_RARE static spr_waiting take_earliest_awake(spr_wave *wave)
{
    for (spr_waiting *each = wave->ready + wave->ready_count; each-- > wave->ready;) {
        spr_waiting awake = {each->step, each->lanes & ~wave->resting};
        each->lanes &= wave->resting;
        if (!each->lanes) {
            memmove(each, each + 1,
                    (size_t)(wave->ready + --wave->ready_count - each) * sizeof *each);
        }
        if (awake.lanes) {
            return awake;
        }
    }
    return (spr_waiting){0};
}

static const spr_step *resume_earliest(spr_worker *worker)
{
    spr_wave *wave = worker->wave;
    if (wave->ready_count == 0 || worker->fuel < 0) {
        return NULL;
    }
    spr_waiting next = wave->resting ? take_earliest_awake(wave) : wave->ready[--wave->ready_count];
    if (!next.lanes) {
        return NULL;
    }
    if (next.lanes != worker->active) {
        worker->active = next.lanes;
        worker->first_lane = spr_lowest_bit(next.lanes);
        worker->lane_span = spr_highest_bit(next.lanes) + 1 - worker->first_lane;
        worker->active_count = spr_count_bits(next.lanes);
    }
    return worker->program->steps.items + next.step;
}

static const spr_step *leave_block(spr_worker *worker, const spr_step *step)
{
    worker->fuel -= (int64_t)step->cost * worker->active_count;
    return resume_earliest(worker);
}

static uint64_t lanes_holding(const spr_worker *worker, uint32_t number, uint64_t bits)
{
    const uint64_t *values = spr_register(worker, number);
    uint64_t lanes = 0;
    for (uint32_t lane = worker->first_lane + worker->lane_span; lane-- > worker->first_lane;) {
        lanes = lanes * 2 + (values[lane] == bits);
    }
    return lanes << worker->first_lane & worker->active;
}

const spr_step *spr_step_jump(spr_worker *worker, const spr_step *step)
{
    make_ready(worker->wave, worker->program->labels.items[step->labels[0]], worker->active);
    return leave_block(worker, step);
}

const spr_step *spr_step_branch(spr_worker *worker, const spr_step *step)
{
    if (!spr_require_defined(worker, step, step->operands[0], "to decide a branch")) {
        return NULL;
    }
    const uint32_t *labels = worker->program->labels.items;
    uint64_t declining = lanes_holding(worker, step->operands[0], 0);
    make_ready(worker->wave, labels[step->labels[1]], declining);
    make_ready(worker->wave, labels[step->labels[0]], worker->active & ~declining);
    return leave_block(worker, step);
}

/* Each case is the two halves of its value, and its label. */
static uint32_t label_of_case(const spr_worker *worker, const spr_step *step, uint64_t value)
{
    const uint32_t *cases = spr_details(worker, step);
    for (uint32_t index = 0; index < step->detail_count; index += 3) {
        if (spr_pair(cases[index], cases[index + 1]) == value) {
            return cases[index + 2];
        }
    }
    return step->labels[0];
}

/* Sends the lanes that agree in the step's operand to one place together. */
static const spr_step *scatter_lanes(spr_worker *worker, const spr_step *step, bool has_cases)
{
    for (uint64_t rest = worker->active; rest;) {
        uint64_t value = spr_register(worker, step->operands[0])[spr_lowest_bit(rest)];
        uint64_t lanes = lanes_holding(worker, step->operands[0], value);
        uint64_t label = has_cases ? label_of_case(worker, step, value) : value;
        make_ready(worker->wave, worker->program->labels.items[label], lanes);
        rest &= ~lanes;
    }
    return leave_block(worker, step);
}

const spr_step *spr_step_switch(spr_worker *worker, const spr_step *step)
{
    return spr_require_defined(worker, step, step->operands[0], "to decide a branch")
               ? scatter_lanes(worker, step, true)
               : NULL;
}

const spr_step *spr_step_return(spr_worker *worker, const spr_step *step)
{
    return scatter_lanes(worker, step, false);
}

const spr_step *spr_step_exit(spr_worker *worker, const spr_step *step)
{
    return leave_block(worker, step);
}

const spr_step *spr_step_barrier(spr_worker *worker, const spr_step *step)
{
    add_waiting(worker->wave->parked, &worker->wave->parked_count,
                (uint32_t)(step - worker->program->steps.items), worker->active);
    return resume_earliest(worker);
}

/* A lane that ran ahead of its subgroup would miss what they are to do together. */
const spr_step *spr_step_poll(spr_worker *worker, const spr_step *step)
{
    const spr_program *program = worker->program;
    spr_wave *wave = worker->wave;
    if (++wave->poll_count % POLLS_BETWEEN_RESTS) {
        return step + 1;
    }
    uint32_t size = program->needs_lockstep ? program->subgroup_size : 1;
    SPR_FOR_LANES(lane, worker->active)
    {
        wave->resting |= spr_width_mask(size) << (lane & ~(size - 1));
    }
    make_ready(wave, (uint32_t)(step + 1 - program->steps.items), worker->active);
    return resume_earliest(worker);
}

/* Waves. */

/* The result of a selection or a mask does not depend on what it leaves out. */
SPR_RARE static uint64_t undefined_result(const spr_worker *worker, const spr_step *step,
                                          uint64_t lanes)
{
    const uint64_t *undefined = worker->wave->undefined;
    const uint32_t *operands = step->operands;
    uint64_t absorbing = 0;
    switch (step->scalar.opcode) {
    case SPR_OP_Select: {
        uint64_t declining = lanes_holding(worker, operands[0], 0);
        return undefined[operands[0]] | (undefined[operands[1]] & ~declining) |
               (undefined[operands[2]] & declining);
    }
    case SPR_OP_CL_bitselect:
        return undefined[operands[0]] & undefined[operands[1]];
    case SPR_OP_BitwiseOr: /* This is how a bit field gets its first value. */
        if (worker->program->is_kernel) {
            return undefined[operands[0]] & undefined[operands[1]];
        }
        absorbing = spr_width_mask(step->scalar.result.width);
        break;
    case SPR_OP_LogicalOr:
        absorbing = 1;
        break;
    case SPR_OP_BitwiseAnd:
    case SPR_OP_LogicalAnd:
    case SPR_OP_IMul:
        break;
    default:
        return lanes;
    }
    for (int side = 0; side < 2; side++) {
        lanes &= ~lanes_holding(worker, operands[side], absorbing) | undefined[operands[side]];
    }
    return lanes;
}

static void run_wave(spr_worker *worker)
{
    const size_t width = worker->program->wave_width;
    const bool checks = worker->program->checks;
    const uint64_t *undefined = worker->wave->undefined;
    worker->wave->resting = 0;
    for (const spr_step *step = resume_earliest(worker); step; step = step->run(worker, step)) {
        uint64_t *lanes = worker->wave->registers + worker->first_lane;
        for (; step->lanes; step++) {
            const uint32_t *operands = step->operands;
            step->lanes(&step->scalar, lanes + step->result * width, lanes + operands[0] * width,
                        lanes + operands[1] * width, lanes + operands[2] * width,
                        worker->lane_span);
            if (checks) {
                uint64_t any =
                    undefined[operands[0]] | undefined[operands[1]] | undefined[operands[2]];
                spr_set_undefined(worker, step->result,
                                  any ? undefined_result(worker, step, any) : 0);
            }
        }
    }
}

static void enter_wave(spr_worker *worker, uint32_t first_invocation)
{
    worker->wave = &worker->waves[first_invocation / SPR_WAVE_LANES];
    worker->first_invocation = first_invocation;
}

static uint64_t all_lanes(const spr_worker *worker)
{
    return spr_width_mask(worker->program->invocation_count - worker->first_invocation);
}

#define FOR_WAVES(worker)                                                                    \
    for (uint32_t first_ = 0;                                                                \
         first_ < (worker)->program->invocation_count && (enter_wave(worker, first_), true); \
         first_ += SPR_WAVE_LANES)

/* Workgroups. */

static void fill_fuel(spr_worker *worker, uint64_t steps)
{
    uint64_t most = worker->program->options->most_steps;
    uint64_t left = most > steps ? most - steps : 0;
    worker->fuel = worker->full_fuel = most && left < FULL_FUEL ? (int64_t)left : FULL_FUEL;
}

/* Adds the steps that the worker has taken to those of all. Returns false if the run is over. */
static bool refuel(spr_worker *worker, bool shows_progress)
{
    const sprig_run_options *options = worker->program->options;
    spr_dispatch *dispatch = worker->dispatch;
    spr_lock(dispatch);
    uint64_t steps = dispatch->steps += (uint64_t)(worker->full_fuel - worker->fuel);
    spr_unlock(dispatch);
    fill_fuel(worker, steps);
    if (shows_progress && options->on_progress) {
        options->on_progress(options->user, worker->group + 1, steps);
    }
    if (options->most_steps && steps > options->most_steps && worker->wave->ready_count > 0) {
        spr_waiting next = worker->wave->ready[worker->wave->ready_count - 1];
        spr_fail(worker, worker->program->steps.items + next.step, spr_lowest_bit(next.lanes),
                 "is still running when the limit of %" PRIu64 " steps is reached",
                 options->most_steps);
    }
    return !__atomic_load_n(&dispatch->has_failed, __ATOMIC_RELAXED);
}

static bool check_barrier(spr_worker *worker, const spr_step *barrier, uint32_t arrived)
{
    const spr_step *steps = worker->program->steps.items;
    FOR_WAVES(worker)
    {
        const spr_wave *wave = worker->wave;
        uint64_t missing = all_lanes(worker);
        const spr_step *other = NULL;
        for (uint32_t index = 0; index < wave->parked_count; index++) {
            missing &=
                steps + wave->parked[index].step == barrier ? ~wave->parked[index].lanes : missing;
        }
        for (uint32_t index = 0; index < wave->parked_count; index++) {
            other = wave->parked[index].lanes & missing & (0 - missing)
                        ? steps + wave->parked[index].step
                        : other;
        }
        if (missing) {
            spr_fail(
                worker, barrier, spr_lowest_bit(missing),
                "%s, while invocation %s waits at this barrier; all of a workgroup must reach it",
                other ? "waits elsewhere" : "has ended",
                spr_name_invocation(worker->program, worker->group, arrived).text);
            worker->fault.other = other;
            worker->fault.other_role = "it waits here";
            return false;
        }
    }
    return true;
}

/* The innermost call that led `other` to the barrier but not the first invocation, or NULL. */
static const spr_step *differing_call(const spr_worker *worker, const spr_step *barrier,
                                      uint32_t other)
{
    const spr_program *program = worker->program;
    for (const spr_step *step = barrier; step->operands[2];) {
        uint64_t label = *spr_register_of(worker, other, step->operands[2]);
        const spr_step *call = program->steps.items + program->labels.items[label] - 1;
        if (label != *spr_register_of(worker, 0, step->operands[2])) {
            return call;
        }
        step = call;
    }
    return NULL;
}

static bool check_calls(spr_worker *worker, const spr_step *barrier)
{
    for (uint32_t other = 1; barrier->operands[2] && other < worker->program->invocation_count;
         other++) {
        const spr_step *call = differing_call(worker, barrier, other);
        if (call) {
            enter_wave(worker, 0);
            spr_fail(worker, barrier, other,
                     "comes to this barrier through another call than invocation %s",
                     spr_name_invocation(worker->program, worker->group, 0).text);
            worker->fault.other = call;
            worker->fault.other_role = "its call is here";
            return false;
        }
    }
    return true;
}

/* No lane is ready. Returns false if none waits either, or after a failure. */
static bool release_barrier(spr_worker *worker)
{
    const spr_step *barrier = NULL;
    uint32_t arrived = 0;
    FOR_WAVES(worker)
    {
        if (!barrier && worker->wave->parked_count > 0) {
            barrier = worker->program->steps.items + worker->wave->parked[0].step;
            arrived = worker->first_invocation + spr_lowest_bit(worker->wave->parked[0].lanes);
        }
    }
    if (!barrier || (worker->program->checks &&
                     !(check_barrier(worker, barrier, arrived) && check_calls(worker, barrier)))) {
        return false;
    }
    if (barrier->collective) {
        barrier->collective(worker, barrier, 0, worker->program->invocation_count);
    } else if (worker->program->checks) {
        spr_order_workgroup(worker);
    }
    FOR_WAVES(worker)
    {
        spr_wave *wave = worker->wave;
        for (; wave->parked_count > 0; wave->parked_count--) {
            spr_waiting parked = wave->parked[wave->parked_count - 1];
            make_ready(wave, parked.step + 1, parked.lanes);
        }
    }
    return true;
}

static void start_group(spr_worker *worker)
{
    const spr_program *program = worker->program;
    size_t rest = worker->group;
    for (int axis = 0; axis < 3; axis++) {
        worker->group_id[axis] = (uint32_t)(rest % program->groups[axis]);
        rest /= program->groups[axis];
    }
    for (uint32_t index = 0; index < program->regions.count; index++) {
        if (worker->regions[index].sharing == SPR_SHARED_BY_WORKGROUP) {
            spr_reset_region(&worker->regions[index], 0);
        }
    }
    if (program->checks) {
        worker->clock++;
        memset(worker->acquire_times, 0, program->invocation_count * sizeof(uint32_t));
    }
    FOR_WAVES(worker)
    {
        worker->wave->has_fenced = false;
        worker->wave->poll_count = 0;
        make_ready(worker->wave, program->first_step, all_lanes(worker));
    }
}

/* A wave that runs out of fuel lets the others run, since it may be waiting for one of them. */
static bool run_group(spr_worker *worker, bool shows_progress)
{
    start_group(worker);
    bool has_ready_lanes = false;
    do {
        has_ready_lanes = false;
        FOR_WAVES(worker)
        {
            run_wave(worker);
            if (worker->fault.step || (worker->fuel < 0 && !refuel(worker, shows_progress))) {
                return false;
            }
            has_ready_lanes |= worker->wave->ready_count > 0;
        }
    } while (has_ready_lanes || release_barrier(worker));
    return !worker->fault.step;
}

void spr_run_worker(spr_worker *worker)
{
    const uint32_t *groups = worker->program->groups;
    size_t group_count = (size_t)groups[0] * groups[1] * groups[2];
    bool shows_progress = false;
    fenv_t host;
    fegetenv(&host);
    fesetenv(FE_DFL_ENV);
    fill_fuel(worker, 0);
    do {
        worker->group = __atomic_fetch_add(&worker->dispatch->next_group, 1, __ATOMIC_RELAXED);
        shows_progress |= worker->group == 0;
    } while (worker->group < group_count && run_group(worker, shows_progress));
    fesetenv(&host);
}
