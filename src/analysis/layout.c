#include "analysis/layout.h"

#include "ir/constant.h"
#include "ir/decoration.h"
#include "ir/op.h"

enum {
    LAYOUT_ROW = 16, /* The size of four floats, which the older rules are built around. */
};

static uint64_t aligned_up(uint64_t offset, uint32_t alignment)
{
    return alignment ? (offset + alignment - 1) / alignment * alignment : offset;
}

static uint64_t saturated(uint64_t size)
{
    return size < SPR_HUGE_SIZE ? size : SPR_HUGE_SIZE;
}

static uint32_t aggregate_alignment(const spr_layout *layout, uint32_t alignment)
{
    return layout->rules == SPR_LAYOUT_EXTENDED ? (uint32_t)aligned_up(alignment, LAYOUT_ROW)
                                                : alignment;
}

static bool is_natural(const spr_layout *layout)
{
    return layout->rules == SPR_LAYOUT_NATURAL;
}

static spr_extent lanes_extent(const spr_layout *layout, spr_type lane, uint64_t count)
{
    bool has_size = lane != SPR_TYPE_BOOL || is_natural(layout);
    uint32_t bytes = has_size ? (spr_type_width(layout->context, lane) + 7) / 8 : 0;
    bytes *= lane == SPR_TYPE_BOOL && layout->has_wide_bools ? 4 : 1;
    uint32_t aligned_lanes = count < 3 ? (uint32_t)count : 4;
    if (is_natural(layout) && count > 4) {
        aligned_lanes = count <= SPR_MOST_LANES ? (uint32_t)count : 1;
    }
    return (spr_extent){saturated(saturated(count) * (bytes & 0xFFFF)),
                        layout->rules == SPR_LAYOUT_SCALAR ? bytes : bytes * aligned_lanes};
}

static spr_extent repeated_extent(const spr_layout *layout, spr_extent element, uint64_t count,
                                  uint64_t stride)
{
    spr_extent extent = {0, aggregate_alignment(layout, element.alignment)};
    stride = stride ? stride : aligned_up(element.size, extent.alignment);
    if (count > 0) {
        bool is_huge = spr_multiply_overflows(count - 1, stride, &extent.size);
        extent.size = is_huge ? SPR_HUGE_SIZE : saturated(saturated(extent.size) + element.size);
    }
    return extent;
}

/* One column of a matrix, or one row; `*count` says how many of them it has. */
static spr_extent matrix_line_extent(const spr_layout *layout, spr_type type, bool is_row_major,
                                     uint32_t *count)
{
    spr_type column = spr_type_element(layout->context, type, 0);
    uint32_t columns = spr_type_literal(layout->context, type, 1);
    uint32_t rows = spr_type_lane_count(layout->context, column);
    *count = is_row_major ? rows : columns;
    return lanes_extent(layout, spr_type_lane(layout->context, column),
                        is_row_major ? columns : rows);
}

spr_defaults *spr_layout_defaults(spr_layout *layout)
{
    layout->defaults.context = layout->context;
    layout->defaults.pool = layout->pool;
    return &layout->defaults;
}

static uint64_t type_parameter(spr_layout *layout, spr_type type, uint32_t index)
{
    return spr_default_integer(spr_layout_defaults(layout),
                               spr_node_operand(layout->context, type, index));
}

uint64_t spr_layout_count(spr_layout *layout, spr_type type)
{
    switch (spr_kind_of(layout->context, type)) {
    case SPR_OP_TypeArray:
    case SPR_OP_TypeVectorIdEXT:
        return type_parameter(layout, type, 1);
    case SPR_OP_TypeCooperativeMatrixKHR:
    case SPR_OP_TypeCooperativeMatrixNV: {
        uint64_t all = saturated(type_parameter(layout, type, 2) * type_parameter(layout, type, 3));
        return layout->subgroup_size ? (all + layout->subgroup_size - 1) / layout->subgroup_size
                                     : 0;
    }
    default:
        return spr_type_element_count(layout->context, type);
    }
}

static uint64_t default_length(spr_layout *layout, spr_type type)
{
    uint64_t count = spr_layout_count(layout, type);
    return count || is_natural(layout) ? count : spr_node_operand(layout->context, type, 1) != 0;
}

static spr_extent struct_extent(spr_layout *layout, spr_type type, uint64_t *offsets)
{
    const sprig_context *context = layout->context;
    spr_refs members = spr_node_operands(context, type);
    bool is_packed = is_natural(layout) && spr_has_decoration(context, spr_node_link(context, type),
                                                              SPR_Decoration_CPacked);
    bool pads_as_c = is_natural(layout);
    spr_extent extent = {0, 1};
    uint64_t end = 0;
    for (uint32_t index = 0; index < members.count && extent.alignment; index++) {
        spr_type part = members.items[index];
        spr_matrix_layout matrix = spr_member_matrix_layout(context, type, index);
        spr_extent member = spr_layout_extent(layout, part, matrix);
        uint32_t declared = 0;
        if (spr_decoration_word(context, spr_struct_member_attributes(context, type, index),
                                SPR_Decoration_Offset, &declared)) {
            offsets[index] = declared;
            pads_as_c = false;
        } else {
            offsets[index] = is_packed ? end : spr_layout_place(layout, end, part, matrix);
        }
        uint64_t size = pads_as_c ? aligned_up(member.size, member.alignment) : member.size;
        end = saturated(offsets[index] + size);
        extent.size = end > extent.size ? end : extent.size;
        end = is_natural(layout) ? end : spr_layout_end(layout, offsets[index], part, matrix);
        if (member.alignment ? member.alignment > extent.alignment && !is_packed
                             : !is_natural(layout)) {
            extent.alignment = member.alignment;
        }
    }
    extent.alignment = aggregate_alignment(layout, extent.alignment);
    extent.size = pads_as_c ? aligned_up(extent.size, extent.alignment) : extent.size;
    return extent;
}

static uint32_t declared_stride(const sprig_context *context, spr_type type)
{
    uint32_t stride = 0;
    spr_decoration_word(context, spr_node_link(context, type), SPR_Decoration_ArrayStride, &stride);
    return stride;
}

static uint32_t measure_parts(void *user, spr_type type, uint32_t matrix)
{
    spr_layout *layout = user;
    const sprig_context *context = layout->context;
    uint32_t place = spr_map_get(&layout->places, spr_pair(type, matrix));
    spr_extent extent = {0};
    if (spr_kind_of(context, type) == SPR_OP_TypeStruct) {
        extent = struct_extent(layout, type, layout->measured.items[place - 1].offsets);
    } else {
        spr_extent element = spr_layout_extent(layout, spr_type_element(context, type, 0),
                                               spr_unpack_matrix_layout(matrix));
        extent = repeated_extent(layout, element, default_length(layout, type),
                                 declared_stride(context, type));
    }
    layout->measured.items[place - 1].extent = extent;
    return place;
}

/* Of a struct or an array. */
static spr_measured_type measure_aggregate(spr_layout *layout, spr_type type,
                                           spr_matrix_layout matrix)
{
    const sprig_context *context = layout->context;
    bool is_struct = spr_kind_of(context, type) == SPR_OP_TypeStruct;
    uint64_t key = spr_pair(type, is_struct ? 0 : spr_pack_matrix_layout(matrix));
    uint32_t place = spr_map_get(&layout->places, key);
    if (place) {
        return layout->measured.items[place - 1];
    }
    spr_measured_type measured = {0};
    if (is_struct) {
        size_t size = spr_node_operands(context, type).count * sizeof *measured.offsets;
        measured.offsets = memset(spr_pool_take(layout->pool, size + 1), 0, size);
    }
    /* Entered first, so that a struct that holds itself has no layout. */
    SPR_PUSH(layout->pool, &layout->measured, measured);
    *spr_map_slot(layout->pool, &layout->places, key) = layout->measured.count;
    place =
        spr_recurse(&layout->recursion, layout->pool, measure_parts, layout, type, (uint32_t)key);
    return layout->measured.items[place - 1];
}

uint64_t spr_layout_offset(spr_layout *layout, spr_type type, uint32_t member)
{
    return measure_aggregate(layout, type, (spr_matrix_layout){0}).offsets[member];
}

uint64_t spr_layout_stride(spr_layout *layout, spr_type type, spr_matrix_layout matrix)
{
    const sprig_context *context = layout->context;
    spr_type element = spr_type_element(context, type, 0);
    if (spr_is_array_type(context, type)) {
        uint32_t stride = declared_stride(context, type);
        return stride ? stride : spr_layout_array_stride(layout, element, matrix);
    }
    bool is_matrix = spr_kind_of(context, type) == SPR_OP_TypeMatrix;
    if (is_matrix != matrix.is_row_major && matrix.stride) {
        return matrix.stride;
    }
    return is_matrix && !matrix.is_row_major
               ? spr_layout_matrix_stride(layout, type, false)
               : lanes_extent(layout, spr_type_lane(context, element), 1).size;
}

spr_matrix_layout spr_member_matrix_layout(const sprig_context *context, spr_type type,
                                           uint32_t index)
{
    spr_type element = spr_without_arrays(context, spr_node_operand(context, type, index));
    if (spr_kind_of(context, element) != SPR_OP_TypeMatrix) {
        return (spr_matrix_layout){0};
    }
    spr_node member = spr_struct_member_attributes(context, type, index);
    spr_matrix_layout matrix = {0, spr_has_decoration(context, member, SPR_Decoration_RowMajor)};
    spr_decoration_word(context, member, SPR_Decoration_MatrixStride, &matrix.stride);
    return matrix;
}

spr_extent spr_layout_extent(spr_layout *layout, spr_type type, spr_matrix_layout matrix)
{
    const sprig_context *context = layout->context;
    spr_type element = spr_type_element(context, type, 0);
    spr_extent pointer = layout->has_narrow_pointers ? (spr_extent){4, 4} : (spr_extent){8, 8};
    uint32_t line_count = 0;
    switch (spr_kind_of(context, type)) {
    case SPR_OP_TypeBool:
    case SPR_OP_TypeInt:
    case SPR_OP_TypeFloat:
        return lanes_extent(layout, type, 1);
    case SPR_OP_TypeVector:
    case SPR_OP_TypeVectorIdEXT:
        return lanes_extent(layout, element, default_length(layout, type));
    case SPR_OP_TypeMatrix: {
        spr_extent line = matrix_line_extent(layout, type, matrix.is_row_major, &line_count);
        bool ends_at_stride = matrix.stride && !matrix.is_row_major && !is_natural(layout);
        line.size = ends_at_stride ? matrix.stride : line.size;
        return repeated_extent(layout, line, line_count, matrix.stride);
    }
    case SPR_OP_TypeArray:
    case SPR_OP_TypeRuntimeArray:
    case SPR_OP_TypeStruct:
        return measure_aggregate(layout, type, matrix).extent;
    case SPR_OP_TypePointer:
    case SPR_OP_TypeUntypedPointerKHR:
        return pointer;
    default:
        if (!layout->subgroup_size) {
            return (spr_extent){0};
        }
        return element ? lanes_extent(layout, element, spr_layout_count(layout, type)) : pointer;
    }
}

uint64_t spr_layout_array_stride(spr_layout *layout, spr_type element, spr_matrix_layout matrix)
{
    spr_extent extent = spr_layout_extent(layout, element, matrix);
    return aligned_up(extent.size, aggregate_alignment(layout, extent.alignment));
}

uint32_t spr_layout_matrix_stride(spr_layout *layout, spr_type type, bool is_row_major)
{
    uint32_t count = 0;
    spr_extent line = matrix_line_extent(layout, type, is_row_major, &count);
    return (uint32_t)aligned_up(line.size, aggregate_alignment(layout, line.alignment));
}

uint64_t spr_layout_place(spr_layout *layout, uint64_t start, spr_type type,
                          spr_matrix_layout matrix)
{
    spr_extent extent = spr_layout_extent(layout, type, matrix);
    spr_type lane = spr_type_lane(layout->context, type);
    if (!layout->is_relaxed || layout->rules == SPR_LAYOUT_SCALAR || lane == type) {
        return aligned_up(start, extent.alignment);
    }
    uint64_t offset = aligned_up(start, lanes_extent(layout, lane, 1).alignment);
    return offset % LAYOUT_ROW + extent.size > LAYOUT_ROW ? aligned_up(offset, LAYOUT_ROW) : offset;
}

uint64_t spr_layout_end(spr_layout *layout, uint64_t offset, spr_type type,
                        spr_matrix_layout matrix)
{
    spr_extent extent = spr_layout_extent(layout, type, matrix);
    unsigned kind = spr_kind_of(layout->context, type);
    bool is_padded = kind == SPR_OP_TypeStruct || kind == SPR_OP_TypeArray ||
                     (kind == SPR_OP_TypeMatrix && !matrix.stride);
    uint64_t end = saturated(offset + extent.size);
    return is_padded && layout->rules != SPR_LAYOUT_SCALAR ? aligned_up(end, extent.alignment)
                                                           : end;
}
