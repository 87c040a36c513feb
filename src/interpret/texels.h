/* The steps on images. Operand 0 is a handle, and the results are a run of four registers. Whatever
 * the module's types are, they take and give doubles and 64-bit integers. */
#ifndef SPRIG_INTERPRET_TEXELS_H
#define SPRIG_INTERPRET_TEXELS_H

#include "interpret/machine.h"

/** A handle is the number of an image's region, with a sampler's bits above it. */
enum {
    SPR_HANDLE_REGION = 0xFFFF,
    SPR_HANDLE_IS_LINEAR = 1 << 16,
    SPR_HANDLE_IS_UNNORMALIZED = 1 << 17,
    SPR_HANDLE_ADDRESSING_SHIFT = 18, /* Three bits each. */
    SPR_HANDLE_COMPARISON_SHIFT = 21,
};

/** The details of these steps. */
enum {
    SPR_TEXEL_TRAITS,
    SPR_TEXEL_AXES,        /* How many coordinates there are, the layer aside. */
    SPR_TEXEL_COORDINATES, /* Four registers. */
    SPR_TEXEL_OFFSETS = SPR_TEXEL_COORDINATES + 4, /* Three registers. */
    SPR_TEXEL_VALUES =
        SPR_TEXEL_OFFSETS + 3, /* Four to write; or a level, or the channel to gather. */
    SPR_TEXEL_REFERENCE = SPR_TEXEL_VALUES + 1, /* Of a depth comparison. */
    SPR_TEXEL_DETAIL_COUNT = SPR_TEXEL_VALUES + 4,
};

enum {
    SPR_TEXEL_IS_REAL = 1 << 0,
    SPR_TEXEL_IS_CUBE = 1 << 1,
    SPR_TEXEL_GATHERS = 1 << 2,
    SPR_TEXEL_COMPARES = 1 << 3,
};

static inline uint32_t spr_image_extent(const sprig_image *image, uint32_t axis)
{
    return image->size[axis] ? image->size[axis] : 1;
}

/** Sampling takes coordinates that are doubles. A query gives three extents and the order of the
 * channels or, if its first value is set, their type.
 */
spr_step_function spr_step_read_texel, spr_step_write_texel, spr_step_texel_address,
    spr_step_sample, spr_step_query_image;

#endif
