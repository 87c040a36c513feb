/* Explicit layout: offsets and strides must be there, and in Vulkan must obey its rules. */
#include "verify/module/validator.h"

#include <inttypes.h>

typedef struct layout_check {
    spr_validator *validator;
    spr_layout *layout; /* NULL if only the presence of the decorations is checked. */
    const char *advice;
    /* With no client, as for spirv-val, strides are not asked for in the elements of arrays. */
    bool is_in_array, skips_matrices;
    spr_recursion recursion;
} layout_check;

/* What the check of a struct's members depends on: these bits, and its start within 16 bytes. */
enum {
    STRUCT_IS_IN_ARRAY = 16,
    STRUCT_SKIPS_MATRICES = 32,
};

static bool check_struct_layout(layout_check *check, spr_type type, uint64_t start);

static bool check_stride(const layout_check *check, spr_type type, uint32_t stride,
                         uint32_t alignment, uint64_t least)
{
    return (stride % alignment == 0 && stride >= least) ||
           spr_type_fault(check->validator, type,
                          "whose stride is %u, but must be a multiple of %u and at least %" PRIu64
                          "%s",
                          stride, alignment, least, check->advice);
}

static bool check_matrix_layout(const layout_check *check, spr_type type, spr_node member,
                                spr_matrix_layout matrix)
{
    sprig_context *context = check->validator->context;
    if (!spr_has_decoration(context, member, SPR_Decoration_MatrixStride) ||
        (!matrix.is_row_major && !spr_has_decoration(context, member, SPR_Decoration_ColMajor))) {
        return spr_type_fault(check->validator, type,
                              "which as a member of a buffer needs MatrixStride, and ColMajor or "
                              "RowMajor");
    }
    return !check->layout ||
           check_stride(check, type, matrix.stride,
                        spr_layout_extent(check->layout, type, matrix).alignment | !matrix.stride,
                        0);
}

static bool check_array_layout(const layout_check *check, spr_type type, spr_matrix_layout matrix)
{
    sprig_context *context = check->validator->context;
    unsigned kind = spr_kind_of(context, type);
    spr_type element = spr_type_element(context, type, 0);
    uint32_t stride = 0;
    bool needs_stride = check->layout || (kind == SPR_OP_TypeArray && !check->is_in_array);
    if (needs_stride &&
        !spr_decoration_word(context, spr_node_link(context, type), SPR_Decoration_ArrayStride,
                             &stride) &&
        !spr_has_decoration(context, spr_node_link(context, type),
                            SPR_Decoration_ArrayStrideIdEXT)) {
        return spr_type_fault(check->validator, type, "which in a buffer needs a stride");
    }
    uint32_t alignment =
        check->layout ? spr_layout_extent(check->layout, type, matrix).alignment : 0;
    return !alignment || check_stride(check, type, stride, alignment,
                                      spr_layout_extent(check->layout, element, matrix).size);
}

/* By the relaxed rules, a vector may cross a multiple of 16 bytes in some elements alone. `phases`
 * has a bit for each offset within 16 bytes at which the array may start; returns its elements'. */
static uint32_t element_phases(const sprig_context *context, spr_type array, uint32_t phases)
{
    uint64_t count = spr_type_element_count(context, array);
    uint32_t stride = 0;
    spr_decoration_word(context, spr_node_link(context, array), SPR_Decoration_ArrayStride,
                        &stride);
    uint32_t found = phases;
    for (uint32_t index = 1; stride % 16 && index < count && index < 16; index++) {
        found |= phases << index * stride % 16;
    }
    return (found | found >> 16) & UINT16_MAX;
}

/* `member` is the dictionary of the nearest struct member around `type`, or 0 if there is none. */
static bool check_part_layout(layout_check *check, spr_type type, spr_node member,
                              spr_matrix_layout matrix, uint64_t start)
{
    const sprig_context *context = check->validator->context;
    uint32_t phases = 1U << start % 16;
    for (; spr_is_array_type(context, type); type = spr_type_element(context, type, 0)) {
        if (!check_array_layout(check, type, matrix)) {
            return false;
        }
        check->is_in_array = !check->layout;
        phases = check->layout ? element_phases(context, type, phases) : phases;
    }
    if (spr_kind_of(context, type) == SPR_OP_TypeStruct) {
        check->skips_matrices = check->is_in_array;
        while (phases && check_struct_layout(check, type, spr_lowest_bit(phases))) {
            phases &= phases - 1;
        }
        return !phases;
    }
    return spr_kind_of(context, type) != SPR_OP_TypeMatrix || !member || check->skips_matrices ||
           check_matrix_layout(check, type, member, matrix);
}

/* `placed` pairs each offset with its member's index. */
static bool check_offsets(const layout_check *check, spr_type type, uint64_t *placed,
                          uint32_t count, uint64_t start)
{
    sprig_context *context = check->validator->context;
    spr_sort_keys(placed, count);
    uint64_t end = start;
    for (uint32_t rank = 0; rank < count; rank++) {
        uint32_t index = (uint32_t)placed[rank];
        uint64_t offset = start + (placed[rank] >> 32);
        spr_type member = spr_type_element(context, type, index);
        spr_matrix_layout matrix = spr_member_matrix_layout(context, type, index);
        uint64_t allowed =
            spr_layout_place(check->layout, offset > end ? offset : end, member, matrix);
        if (offset != allowed) {
            return spr_type_fault(check->validator, type,
                                  "whose member %u at offset %" PRIu64
                                  " %s; the next offset that fits is %" PRIu64 "%s",
                                  index, offset - start,
                                  offset < end ? "overlaps the member before it or its padding"
                                               : "is misaligned",
                                  allowed - start, check->advice);
        }
        if (spr_kind_of(context, member) == SPR_OP_TypeRuntimeArray && rank + 1 < count) {
            return spr_type_fault(check->validator, type,
                                  "whose runtime array must have the highest offset");
        }
        end = spr_layout_end(check->layout, offset, member, matrix);
    }
    return true;
}

static uint32_t check_members_layout(void *user, spr_type type, uint32_t circumstances)
{
    layout_check *check = user;
    spr_validator *validator = check->validator;
    sprig_context *context = validator->context;
    spr_refs members = spr_node_operands(context, type);
    uint64_t start = circumstances % 16;
    uint64_t *placed = spr_pool_take(validator->pool, (members.count + 1) * sizeof *placed);
    spr_refs dictionaries = spr_struct_member_list(context, type);
    uint32_t count = 0;
    for (uint32_t index = 0; index < members.count; index++) {
        spr_node member = spr_refs_at(dictionaries, index);
        spr_plain_member plain;
        bool is_plain = spr_is_plain_member(context, member, &plain);
        uint32_t offset = plain.offset;
        if (plain.has_offset ||
            spr_decoration_word(context, member, SPR_Decoration_Offset, &offset)) {
            placed[count++] = spr_pair(offset, index);
        } else if (!spr_has_decoration(context, member, SPR_Decoration_OffsetIdEXT)) {
            return spr_type_fault(validator, type, "whose member %u in a buffer needs an offset",
                                  index);
        }
        check->is_in_array = circumstances & STRUCT_IS_IN_ARRAY;
        check->skips_matrices = circumstances & STRUCT_SKIPS_MATRICES;
        if (offset == UINT32_MAX) {
            return spr_type_fault(validator, type,
                                  "whose member %u lies past the end of any buffer", index);
        }
        spr_matrix_layout matrix =
            is_plain ? (spr_matrix_layout){0} : spr_member_matrix_layout(context, type, index);
        if (!check_part_layout(check, members.items[index], member, matrix, start + offset)) {
            return false;
        }
    }
    return !check->layout || check_offsets(check, type, placed, count, start);
}

/* Where a struct starts matters only to the relaxed rules, and only within 16 bytes. */
static bool check_struct_layout(layout_check *check, spr_type type, uint64_t start)
{
    spr_validator *validator = check->validator;
    uint32_t rules = check->layout ? check->layout->rules + 2 : check->is_in_array;
    uint32_t phase = check->layout && check->layout->is_relaxed ? start % 16 : 0;
    return !spr_first_time(validator, &validator->passed, type, rules * 16 + phase) ||
           spr_recurse(&check->recursion, validator->pool, check_members_layout, check, type,
                       phase | (check->is_in_array ? STRUCT_IS_IN_ARRAY : 0) |
                           (check->skips_matrices ? STRUCT_SKIPS_MATRICES : 0));
}

spr_layout *spr_layout_by_rules(spr_validator *validator, spr_layout_rules rules)
{
    spr_layout *layout = &validator->layouts[rules];
    layout->context = validator->context;
    layout->pool = validator->pool;
    layout->rules = rules;
    layout->is_relaxed = (validator->allowances & SPR_ALLOW_RELAXED_LAYOUT) ||
                         (validator->is_vulkan && validator->environment->client_version > 10);
    return layout;
}

static layout_check layout_check_for(spr_validator *validator, bool is_uniform_block,
                                     uint32_t storage)
{
    static const char *const advice[] = {
        [SPR_LAYOUT_BASE] = " (by the base rules; see also --scalar-block-layout)",
        [SPR_LAYOUT_EXTENDED] =
            " (by the rules for uniform buffers; see also --uniform-buffer-standard-layout)",
        [SPR_LAYOUT_SCALAR] = " (by the scalar rules)",
    };
    unsigned allowances = validator->allowances;
    if (!validator->is_vulkan) {
        /* No client's rules are looser, and physical pointers need some. */
        bool needs_rules = storage == SPR_StorageClass_PhysicalStorageBuffer;
        allowances |= needs_rules ? SPR_ALLOW_SCALAR_LAYOUT : SPR_ALLOW_ANY_LAYOUT;
    }
    if (allowances & SPR_ALLOW_ANY_LAYOUT) {
        return (layout_check){.validator = validator};
    }
    spr_layout_rules rules = SPR_LAYOUT_BASE;
    if (allowances & (storage == SPR_StorageClass_Workgroup ? SPR_ALLOW_SCALAR_WORKGROUP_LAYOUT
                                                            : SPR_ALLOW_SCALAR_LAYOUT)) {
        rules = SPR_LAYOUT_SCALAR;
    } else if (storage == SPR_StorageClass_Uniform && is_uniform_block &&
               !(allowances & SPR_ALLOW_STANDARD_UNIFORM_LAYOUT)) {
        rules = SPR_LAYOUT_EXTENDED;
    }
    return (layout_check){validator, spr_layout_by_rules(validator, rules),
                          .advice = advice[rules]};
}

bool spr_validate_layout(spr_validator *validator, spr_type type, uint32_t storage)
{
    spr_type block = spr_without_arrays(validator->context, type);
    bool is_block = spr_is_any_block(validator, block);
    layout_check check =
        layout_check_for(validator, spr_is_block_struct(validator, block), storage);
    switch (storage) {
    case SPR_StorageClass_PhysicalStorageBuffer:
        return is_block
                   ? check_struct_layout(&check, block, 0)
                   : !check.layout || check_part_layout(&check, type, 0, (spr_matrix_layout){0}, 0);
    case SPR_StorageClass_Workgroup:
        is_block &= spr_declares(validator, SPR_Capability_WorkgroupMemoryExplicitLayoutKHR);
        break;
    case SPR_StorageClass_Uniform:
    case SPR_StorageClass_StorageBuffer:
    case SPR_StorageClass_PushConstant:
        break;
    default:
        return true;
    }
    return !is_block || check_struct_layout(&check, block, 0);
}

bool spr_storage_has_layout(const spr_validator *validator, uint32_t storage)
{
    return storage == SPR_StorageClass_Uniform || storage == SPR_StorageClass_StorageBuffer ||
           storage == SPR_StorageClass_PhysicalStorageBuffer ||
           storage == SPR_StorageClass_PushConstant ||
           (storage == SPR_StorageClass_Workgroup &&
            spr_declares(validator, SPR_Capability_WorkgroupMemoryExplicitLayoutKHR));
}

bool spr_validate_untyped_layout(spr_validator *validator, spr_type type, uint32_t storage)
{
    spr_type one =
        spr_is_block_array(validator, type) ? spr_without_arrays(validator->context, type) : type;
    layout_check check =
        layout_check_for(validator, !spr_is_buffer_block_struct(validator, one), storage);
    return !validator->is_vulkan || (spr_facts(validator, type) & SPR_FACT_HOLDS_DESCRIPTOR) ||
           !spr_storage_has_layout(validator, storage) ||
           check_part_layout(&check, one, 0, (spr_matrix_layout){0}, 0);
}

bool spr_validate_pointee_layout(spr_validator *validator, spr_op op)
{
    spr_type pointer = spr_op_type(validator->context, op);
    validator->facts.items[spr_index(pointer)] &= ~(uint32_t)SPR_FACT_AWAITS_LAYOUT;
    validator->user = op;
    return spr_validate_layout(validator, spr_type_pointee(validator->context, pointer),
                               SPR_StorageClass_PhysicalStorageBuffer);
}
