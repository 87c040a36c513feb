/* The built-in device. decoder.h makes a module into steps, and machine.h runs them. */
#ifndef SPRIG_INTERPRET_INTERPRET_H
#define SPRIG_INTERPRET_INTERPRET_H

#include "ir/op.h"

#include <sprig/run.h>

enum {
    SPR_WIDE_OFFSET_BITS = 44
};

/**
 * An address is a region's number above an offset. The region starts in the middle of that range,
 * so an address that strays to either side still names it. Region 0 is null; the arguments come
 * next.
 */
static inline uint64_t spr_region_address(uint32_t offset_bits, uint32_t region)
{
    return ((uint64_t)region * 2 + 1) << (offset_bits - 1);
}

/** Takes a valid flat module. */
sprig_status spr_interpret(sprig_context *context, spr_pool *pool, spr_op module,
                           const sprig_run_options *options);

#endif
