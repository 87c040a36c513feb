/* The steps that read and write memory. Operand 0 is an address, and the step's offset is added. */
#include "interpret/machine.h"

#include <inttypes.h>

SPR_RARE static spr_memory_place report_bad_access(spr_worker *worker, const spr_step *step,
                                                   uint64_t lane, uint64_t address, uint64_t size,
                                                   bool writes)
{
    const spr_program *program = worker->program;
    const char *verb = writes ? "writes" : "reads";
    uint64_t number = address >> program->offset_bits;
    if (number == 0 || number >= program->regions.count) {
        spr_fail(worker, step, lane, "%s through %s, 0x%" PRIX64, verb,
                 address >> 16 ? "an address that is in no buffer" : "a null pointer", address);
        return (spr_memory_place){0};
    }
    const spr_region *region = &worker->regions[number];
    int64_t offset =
        (int64_t)(address - spr_region_address(program->offset_bits, (uint32_t)number));
    if (writes && region->is_read_only) {
        spr_fail(worker, step, lane, "writes to '%s', which is constant", region->name);
    } else if (offset < -(INT64_C(1) << (program->offset_bits - 3))) {
        spr_fail(worker, step, lane, "%s out of bounds: an index into '%s' is outside its array",
                 verb, region->name);
    } else {
        spr_fail(worker, step, lane,
                 "%s out of bounds: %" PRIu64 " byte%s at offset %" PRId64
                 " of '%s', which has %" PRIu64,
                 verb, size, size == 1 ? "" : "s", offset, region->name, region->size);
    }
    return (spr_memory_place){0};
}

/* A copy of what finding a place needs, which no store can be suspected of changing. */
typedef struct address_space {
    const spr_region *regions;
    uint32_t count, offset_bits, first_invocation;
} address_space;

static address_space address_space_of(const spr_worker *worker)
{
    return (address_space){worker->regions, worker->program->regions.count,
                           worker->program->offset_bits, worker->first_invocation};
}

SPR_INLINE spr_memory_place place_in(address_space space, uint64_t lane, uint64_t address,
                                     uint64_t size, bool writes)
{
    uint64_t number = address >> space.offset_bits;
    const spr_region *region = &space.regions[number < space.count ? number : 0];
    uint64_t offset = address - spr_region_address(space.offset_bits, (uint32_t)number);
    if (SPR_UNLIKELY(offset >= region->size || size > region->size - offset ||
                     (writes && region->is_read_only))) {
        return (spr_memory_place){0};
    }
    return (spr_memory_place){region, offset + (space.first_invocation + lane) * region->stride};
}

spr_memory_place spr_find_place(spr_worker *worker, const spr_step *step, uint64_t lane,
                                uint64_t address, uint64_t size, bool writes)
{
    spr_memory_place place = place_in(address_space_of(worker), lane, address, size, writes);
    return place.region ? place : report_bad_access(worker, step, lane, address, size, writes);
}

void spr_reset_region(const spr_region *region, uint32_t invocation)
{
    size_t start = (size_t)(invocation * region->stride);
    if (region->initial) {
        memcpy(region->bytes + start, region->initial, (size_t)region->size);
    }
    if (region->defined) {
        memset(region->defined + start, region->initial != NULL, (size_t)region->size);
    }
    if (region->history) { /* It lies just ahead of the bytes. */
        memset(region->history, 0, (size_t)(region->bytes - (unsigned char *)region->history));
    }
}

SPR_RARE static bool report_misalignment(spr_worker *worker, const spr_step *step, uint64_t lane,
                                         uint64_t address)
{
    const spr_program *program = worker->program;
    uint32_t number = (uint32_t)((address + step->offset) >> program->offset_bits);
    spr_fail(worker, step, lane,
             "uses a pointer that must be aligned to %u bytes, but is at offset %" PRId64
             " of '%s'",
             step->misaligned_bits + 1,
             (int64_t)(address - spr_region_address(program->offset_bits, number)),
             worker->regions[number].name);
    return false;
}

SPR_INLINE bool check_alignment(spr_worker *worker, const spr_step *step, uint64_t lane,
                                uint64_t address)
{
    return SPR_LIKELY(!(address & step->misaligned_bits)) ||
           report_misalignment(worker, step, lane, address);
}

/* Compilers copy a struct and its padding as one integer, so any defined byte will do. */
SPR_INLINE bool is_defined_at(spr_memory_place place, uint64_t size)
{
    return !place.region->defined || spr_read_bits(place.region->defined + place.offset, size) != 0;
}

SPR_INLINE const spr_step *load_lanes(spr_worker *worker, const spr_step *step, uint64_t size,
                                      bool checks)
{
    const address_space space = address_space_of(worker);
    const uint64_t *addresses = spr_register(worker, step->operands[0]);
    const uint64_t offset = step->offset;
    const uint64_t ones = spr_width_mask(step->scalar.result.width);
    uint64_t *results = spr_register(worker, step->result);
    uint64_t undefined = 0;
    SPR_FOR_LANES(lane, worker->active)
    {
        spr_memory_place place = place_in(space, lane, addresses[lane] + offset, size, false);
        if (!place.region) {
            report_bad_access(worker, step, lane, addresses[lane] + offset, size, false);
            return NULL;
        }
        if (checks && (!check_alignment(worker, step, lane, addresses[lane]) ||
                       (place.region->history &&
                        !spr_record_access(worker, step, lane, place, size, step->traits)))) {
            return NULL;
        }
        undefined |= checks && !is_defined_at(place, size) ? spr_lane_bit(lane) : 0;
        results[lane] = spr_read_bits(place.region->bytes + place.offset, size) & ones;
    }
    spr_set_undefined(worker, step->result, undefined);
    return step + 1;
}

SPR_INLINE bool check_store(spr_worker *worker, const spr_step *step, uint64_t lane,
                            spr_memory_place place, uint64_t size, uint64_t bits)
{
    const spr_region *region = place.region;
    bool is_defined = !(worker->wave->undefined[step->operands[1]] & spr_lane_bit(lane));
    if (region->defined) {
        spr_write_bits(region->defined + place.offset, size, is_defined ? UINT64_MAX : 0);
    } else if (!is_defined && !(step->traits & SPR_ACCESS_MAY_BE_PADDING)) {
        spr_fail(worker, step, lane, "writes an uninitialized value to byte %" PRIu64 " of '%s'",
                 place.offset, region->name);
        return false;
    }
    bool is_same = spr_read_bits(region->bytes + place.offset, size) == bits;
    return !region->history ||
           spr_record_access(worker, step, lane, place, size,
                             step->traits | (is_same ? SPR_ACCESS_CHANGES_NOTHING : 0));
}

SPR_INLINE const spr_step *store_lanes(spr_worker *worker, const spr_step *step, uint64_t size,
                                       bool checks)
{
    const address_space space = address_space_of(worker);
    const uint64_t *addresses = spr_register(worker, step->operands[0]);
    const uint64_t *values = spr_register(worker, step->operands[1]);
    const uint64_t offset = step->offset;
    SPR_FOR_LANES(lane, worker->active)
    {
        spr_memory_place place = place_in(space, lane, addresses[lane] + offset, size, true);
        if (!place.region) {
            report_bad_access(worker, step, lane, addresses[lane] + offset, size, true);
            return NULL;
        }
        if (checks && !(check_alignment(worker, step, lane, addresses[lane]) &&
                        check_store(worker, step, lane, place, size, values[lane]))) {
            return NULL;
        }
        spr_write_bits(place.region->bytes + place.offset, size, values[lane]);
    }
    return step + 1;
}

static uint64_t access_size(const spr_step *step)
{
    return (step->scalar.result.width + 7U) / 8;
}

/* Makes a loop of its own for each common size, with checks and without. */
#define RETURN_BY_SIZE(function)                                                            \
    bool checks = worker->program->checks;                                                  \
    if (!spr_require_defined(worker, step, step->operands[0], "as an address")) {           \
        return NULL;                                                                        \
    }                                                                                       \
    switch (access_size(step)) {                                                            \
    case 1:                                                                                 \
        return function(worker, step, 1, checks);                                           \
    case 2:                                                                                 \
        return function(worker, step, 2, checks);                                           \
    case 4:                                                                                 \
        return checks ? function(worker, step, 4, true) : function(worker, step, 4, false); \
    case 8:                                                                                 \
        return function(worker, step, 8, checks);                                           \
    default:                                                                                \
        return function(worker, step, access_size(step), checks);                           \
    }

const spr_step *spr_step_load(spr_worker *worker, const spr_step *step)
{
    RETURN_BY_SIZE(load_lanes)
}

const spr_step *spr_step_store(spr_worker *worker, const spr_step *step)
{
    RETURN_BY_SIZE(store_lanes)
}

/* Operand 1 is the value and operand 2 the comparator. An exchange has no scalar operation. */
static bool apply_atomic(spr_worker *worker, const spr_step *step, uint64_t lane,
                         uint64_t *undefined)
{
    uint64_t size = access_size(step);
    uint64_t address = spr_register(worker, step->operands[0])[lane] + step->offset;
    uint64_t value = spr_register(worker, step->operands[1])[lane];
    bool writes = step->traits & SPR_ACCESS_WRITES;
    spr_memory_place place = spr_find_place(worker, step, lane, address, size, writes);
    if (!place.region) {
        return false;
    }
    uint64_t old = spr_read_bits(place.region->bytes + place.offset, size);
    bool was_defined = is_defined_at(place, size);
    *undefined |= was_defined ? 0 : spr_lane_bit(lane);
    spr_register(worker, step->result)[lane] = old;
    if (!writes) {
        return !place.region->history ||
               spr_record_access(worker, step, lane, place, size, step->traits);
    }
    if (step->scalar.opcode) {
        value = spr_scalar_apply(&step->scalar, old, value, value);
    } else if (step->traits & SPR_ACCESS_COMPARES &&
               old != spr_register(worker, step->operands[2])[lane]) {
        value = old;
    }
    if (worker->program->checks && !check_store(worker, step, lane, place, size, ~old)) {
        return false;
    }
    if (!was_defined && (step->scalar.opcode || step->traits & SPR_ACCESS_COMPARES)) {
        spr_write_bits(place.region->defined + place.offset, size, 0);
    }
    spr_write_bits(place.region->bytes + place.offset, size, value);
    return true;
}

const spr_step *spr_step_atomic(spr_worker *worker, const spr_step *step)
{
    uint64_t undefined = 0;
    bool is_fine = spr_require_defined(worker, step, step->operands[0], "as an address");
    spr_lock(worker->dispatch);
    SPR_FOR_LANES(lane, worker->active)
    {
        is_fine = is_fine && apply_atomic(worker, step, lane, &undefined);
    }
    spr_unlock(worker->dispatch);
    spr_set_undefined(worker, step->result, undefined);
    return is_fine ? step + 1 : NULL;
}

/* Undefined bytes may go anywhere, since they may be padding. */
static bool copy_bytes(spr_worker *worker, const spr_step *step, uint64_t lane, uint64_t target,
                       uint64_t source, uint64_t size)
{
    spr_memory_place from = spr_find_place(worker, step, lane, source, size, false);
    spr_memory_place to =
        from.region ? spr_find_place(worker, step, lane, target, size, true) : from;
    if (!to.region ||
        (from.region->history && !spr_record_access(worker, step, lane, from, size, 0))) {
        return false;
    }
    unsigned char *bytes = to.region->bytes + to.offset;
    bool is_same = memcmp(bytes, from.region->bytes + from.offset, (size_t)size) == 0;
    if (to.region->history &&
        !spr_record_access(worker, step, lane, to, size,
                           SPR_ACCESS_WRITES | (is_same ? SPR_ACCESS_CHANGES_NOTHING : 0))) {
        return false;
    }
    memmove(bytes, from.region->bytes + from.offset, (size_t)size);
    if (to.region->defined && from.region->defined) {
        memmove(to.region->defined + to.offset, from.region->defined + from.offset, (size_t)size);
    } else if (to.region->defined) {
        memset(to.region->defined + to.offset, 1, (size_t)size);
    }
    return true;
}

/* From operand 1 to operand 0, in pieces of the size in operand 2. The details are registers: how
 * many pieces, and how many sizes lie from one to the next in the target and in the source. */
const spr_step *spr_step_copy_memory(spr_worker *worker, const spr_step *step)
{
    const uint32_t *details = spr_details(worker, step);
    for (int index = 0; index < SPR_SCALAR_OPERANDS; index++) {
        if (!spr_require_defined(worker, step, step->operands[index], "as an address or a size")) {
            return NULL;
        }
    }
    SPR_FOR_LANES(lane, worker->active)
    {
        uint64_t target = spr_register(worker, step->operands[0])[lane];
        uint64_t source = spr_register(worker, step->operands[1])[lane];
        uint64_t size = spr_register(worker, step->operands[2])[lane];
        uint64_t count = size ? spr_register(worker, details[0])[lane] : 0;
        uint64_t target_stride = size * spr_register(worker, details[1])[lane];
        uint64_t source_stride = size * spr_register(worker, details[2])[lane];
        for (uint64_t piece = 0; piece < count; piece++) {
            if (!copy_bytes(worker, step, lane, target + piece * target_stride,
                            source + piece * source_stride, size)) {
                return NULL;
            }
        }
    }
    return step + 1;
}
