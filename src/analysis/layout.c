#include "analysis/layout.h"

#include "ir/constant.h"
#include "ir/decoration.h"
#include "ir/op.h"

enum {
    LAYOUT_ROW = 16, /* The size of four floats, which the older rules are built around. */
    LAYOUT_POINTER_SIZE = 8,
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

static spr_extent lanes_extent(const spr_layout *layout, spr_type lane, uint64_t count)
{
    uint32_t bytes = lane == SPR_TYPE_BOOL ? 0 : (spr_type_width(layout->context, lane) + 7) / 8;
    uint32_t aligned_lanes = count < 3 ? (uint32_t)count : 4;
    return (spr_extent){saturated(saturated(count) * (bytes & 0xFFFF)),
                        layout->rules == SPR_LAYOUT_SCALAR ? bytes : bytes * aligned_lanes};
}

static spr_extent repeated_extent(const spr_layout *layout, spr_extent element, uint64_t count,
                                  uint64_t stride)
{
    spr_extent extent = {0, aggregate_alignment(layout, element.alignment)};
    stride = stride ? stride : aligned_up(element.size, extent.alignment);
    if (count > 0) {
        bool is_huge = __builtin_mul_overflow(count - 1, stride, &extent.size);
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

static uint64_t default_length(const sprig_context *context, spr_type type)
{
    spr_ref length = spr_node_operand(context, type, 1);
    uint64_t count = spr_type_element_count(context, type);
    if (spr_is_symbol(length) && spr_opcode(context, length) == SPR_OP_SpecConstant) {
        count = spr_number_bits(context, spr_operand(context, length, 0));
    }
    return count ? count : length != 0;
}

static spr_extent struct_extent(spr_layout *layout, spr_type type)
{
    const sprig_context *context = layout->context;
    uint32_t place = spr_map_get(&layout->places, type);
    if (place) {
        return layout->extents.items[place - 1];
    }
    /* Entered first, so that a struct that holds itself has no layout. */
    SPR_PUSH(layout->pool, &layout->extents, (spr_extent){0});
    place = *spr_map_slot(layout->pool, &layout->places, type) = layout->extents.count;

    spr_refs members = spr_node_operands(context, type);
    spr_extent extent = {0, 1};
    uint64_t end = 0;
    for (uint32_t index = 0; index < members.count && extent.alignment; index++) {
        spr_matrix_layout matrix = spr_member_matrix_layout(context, type, index);
        spr_extent member = spr_layout_extent(layout, members.items[index], matrix);
        uint32_t declared = 0;
        uint64_t offset =
            spr_decoration_word(context, spr_struct_member_attributes(context, type, index),
                                SPR_Decoration_Offset, &declared)
                ? declared
                : spr_layout_place(layout, end, members.items[index], matrix);
        end = spr_layout_end(layout, offset, members.items[index], matrix);
        if (offset + member.size > extent.size) {
            extent.size = saturated(offset + member.size);
        }
        if (member.alignment > extent.alignment || !member.alignment) {
            extent.alignment = member.alignment;
        }
    }
    extent.alignment = aggregate_alignment(layout, extent.alignment);
    layout->extents.items[place - 1] = extent;
    return extent;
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
    uint32_t word = 0;
    switch (spr_kind_of(context, type)) {
    case SPR_OP_TypeInt:
    case SPR_OP_TypeFloat:
        return lanes_extent(layout, type, 1);
    case SPR_OP_TypeVector:
        return lanes_extent(layout, element, spr_type_lane_count(context, type));
    case SPR_OP_TypeVectorIdEXT:
        return lanes_extent(layout, element, default_length(context, type));
    case SPR_OP_TypeMatrix: {
        spr_extent line = matrix_line_extent(layout, type, matrix.is_row_major, &word);
        line.size = matrix.stride && !matrix.is_row_major ? matrix.stride : line.size;
        return repeated_extent(layout, line, word, matrix.stride);
    }
    case SPR_OP_TypeArray:
    case SPR_OP_TypeRuntimeArray:
        spr_decoration_word(context, spr_node_link(context, type), SPR_Decoration_ArrayStride,
                            &word);
        return repeated_extent(layout, spr_layout_extent(layout, element, matrix),
                               default_length(context, type), word);
    case SPR_OP_TypeStruct:
        return struct_extent(layout, type);
    case SPR_OP_TypePointer:
    case SPR_OP_TypeUntypedPointerKHR:
        return (spr_extent){LAYOUT_POINTER_SIZE, LAYOUT_POINTER_SIZE};
    default:
        return (spr_extent){0};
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
