/* Sizes, alignments and offsets of types in memory that the host shares.
 *
 * An offset or stride that a type declares is believed; one that it leaves out is taken to be the
 * least that the rules allow. Sizes saturate at SPR_HUGE_SIZE. */
#ifndef SPRIG_ANALYSIS_LAYOUT_H
#define SPRIG_ANALYSIS_LAYOUT_H

#include "evaluate/evaluate.h"
#include "support/recursion.h"

#define SPR_HUGE_SIZE (UINT64_C(1) << 48)

typedef enum spr_layout_rules {
    SPR_LAYOUT_BASE,     /* GLSL's std430. */
    SPR_LAYOUT_EXTENDED, /* GLSL's std140: arrays, matrices and structs align to 16. */
    SPR_LAYOUT_SCALAR,   /* Everything aligns to its largest scalar. */
    SPR_LAYOUT_NATURAL,  /* OpenCL C's. A bool is a byte, and something opaque has no size. */
} spr_layout_rules;

/** What a struct member says of the matrices in it. Zeroed: by columns, at the least stride. */
typedef struct spr_matrix_layout {
    uint32_t stride;
    bool is_row_major;
} spr_matrix_layout;

/** As one word, to be a part of a key. */
static inline uint32_t spr_pack_matrix_layout(spr_matrix_layout matrix)
{
    return matrix.stride << 1 | matrix.is_row_major;
}

static inline spr_matrix_layout spr_unpack_matrix_layout(uint32_t word)
{
    return (spr_matrix_layout){word >> 1, word & 1};
}

typedef struct spr_extent {
    /** Up to the last byte in use or the last column's stride; nothing for a runtime array. */
    uint64_t size;
    uint32_t alignment; /* 0 if the type has no layout: it holds a bool or something opaque. */
} spr_extent;

typedef struct spr_measured_type {
    spr_extent extent;
    uint64_t *offsets; /* Of a struct's members. */
} spr_measured_type;

/** Set the fields up to `defaults`, and zero the rest. Remembers what it has measured. */
typedef struct spr_layout {
    sprig_context *context;
    spr_pool *pool;
    spr_layout_rules rules;
    /** A vector member aligns to its element, as long as it crosses no multiple of 16. */
    bool is_relaxed;
    bool has_narrow_pointers; /* Of 32 bits. */
    /** If set, a handle is as large as a pointer, and so many share a cooperative matrix. */
    uint32_t subgroup_size;
    bool has_wide_bools; /* Of 4 bytes, as Vulkan counts them. */
    spr_defaults defaults;
    spr_recursion recursion;
    spr_map places;
    SPR_ARRAY(spr_measured_type) measured;
} spr_layout;

/** The values of specialization constants that the layout goes by. */
spr_defaults *spr_layout_defaults(spr_layout *layout);

/** How many parts a composite has, by those values. 0 if that is open or unknown. */
uint64_t spr_layout_count(spr_layout *layout, spr_type type);

/** From one element to the next in an array, a matrix, or a vector, which may be a matrix's column.
 */
uint64_t spr_layout_stride(spr_layout *layout, spr_type type, spr_matrix_layout matrix);

uint64_t spr_layout_offset(spr_layout *layout, spr_type type, uint32_t member);

spr_matrix_layout spr_member_matrix_layout(const sprig_context *context, spr_type type,
                                           uint32_t index);

/** An array whose length is a specialization constant counts with its default, or else as 1. */
spr_extent spr_layout_extent(spr_layout *layout, spr_type type, spr_matrix_layout matrix);

/** The least stride of an array of `element`. */
uint64_t spr_layout_array_stride(spr_layout *layout, spr_type element, spr_matrix_layout matrix);

/** The least stride of a matrix type. */
uint32_t spr_layout_matrix_stride(spr_layout *layout, spr_type type, bool is_row_major);

/** The least offset, from `start` on, at which a struct member of `type` may stand. */
uint64_t spr_layout_place(spr_layout *layout, uint64_t start, spr_type type,
                          spr_matrix_layout matrix);

/** The first byte that is free after a member of `type` at `offset`, past any reserved padding. */
uint64_t spr_layout_end(spr_layout *layout, uint64_t offset, spr_type type,
                        spr_matrix_layout matrix);

#endif
