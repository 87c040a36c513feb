/* Arithmetic on addresses. */
#include "interpret/decoder.h"

static uint64_t indexed_address(uint32_t offset_bits, const spr_step *step, uint64_t base,
                                uint64_t bits)
{
    uint64_t index = (uint64_t)spr_sign_extend(bits, step->scalar.operand.width);
    uint64_t address = (base + index * step->stride) & spr_width_mask(step->scalar.result.width);
    uint64_t region = base >> offset_bits;
    bool is_bad = step->bound ? index >= step->bound : address >> offset_bits != region && region;
    /* A quarter of the way into the region's range, far from its memory. */
    return is_bad ? (region * 4 + 1) << (offset_bits - 2) : address;
}

static const spr_step *step_index(spr_worker *worker, const spr_step *shared)
{
    const spr_step step = *shared;
    const uint32_t offset_bits = worker->program->offset_bits;
    const uint64_t *bases = spr_register(worker, step.operands[0]) + worker->first_lane;
    const uint64_t *indices = spr_register(worker, step.operands[1]) + worker->first_lane;
    uint64_t *restrict results = spr_register(worker, step.result) + worker->first_lane;
    for (size_t lane = 0, count = worker->lane_span; lane < count; lane++) {
        results[lane] = indexed_address(offset_bits, &step, bases[lane], indices[lane]);
    }
    const uint64_t *undefined = worker->wave->undefined;
    spr_set_undefined(worker, step.result,
                      undefined[step.operands[0]] | undefined[step.operands[1]]);
    return shared + 1;
}

spr_cell spr_index_address(spr_decoder *decoder, spr_cell address, spr_cell index,
                           spr_scalar_type index_type, uint64_t stride, uint64_t bound)
{
    spr_step step = {.scalar = {0, index_type, SPR_SCALAR_INTEGER(decoder->pointer_width)},
                     .stride = stride,
                     .bound = bound};
    uint64_t base = 0;
    uint64_t bits = 0;
    if (spr_is_constant_cell(decoder, index, &bits)) {
        if (bits == 0) {
            return address;
        }
        if (spr_is_constant_cell(decoder, address, &base)) {
            return spr_constant_cell(
                decoder, indexed_address(decoder->program->offset_bits, &step, base, bits));
        }
    }
    spr_step *added = spr_add_step(decoder, step_index, address, index, 0);
    added->scalar = step.scalar;
    added->stride = stride;
    added->bound = bound;
    return spr_add_result(decoder);
}

uint64_t spr_pointer_stride(spr_decoder *decoder, spr_type pointer, spr_type pointee)
{
    const sprig_context *context = decoder->context;
    uint32_t stride = 0;
    return spr_decoration_word(context, spr_node_link(context, pointer), SPR_Decoration_ArrayStride,
                               &stride)
               ? stride
               : spr_layout_array_stride(&decoder->layout, pointee, (spr_matrix_layout){0});
}

static spr_cell moved_address(spr_decoder *decoder, spr_cell address, uint64_t offset)
{
    return offset == 0 ? address
                       : spr_expand_binary(&decoder->expander, SPR_OP_IAdd,
                                           SPR_SCALAR_INTEGER(decoder->pointer_width), address,
                                           spr_constant_cell(decoder, offset));
}

/* C may run from one row of an array into the next, so a kernel has only its region's bounds. Those
 * also serve for an array that is a whole variable, and give the better message. */
static spr_decoded element_pointer(spr_decoder *decoder, spr_decoded pointer, spr_type type,
                                   spr_ref index)
{
    spr_layout *layout = &decoder->layout;
    spr_decoded result = spr_filled_value(decoder, 1, 0);
    result.is_volatile = pointer.is_volatile;
    if (spr_kind_of(decoder->context, type) == SPR_OP_TypeStruct) {
        uint32_t member = (uint32_t)spr_required_constant(decoder, index);
        result.is_volatile |= spr_has_decoration(
            decoder->context, spr_struct_member_attributes(decoder->context, type, member),
            SPR_Decoration_Volatile);
        result.matrix = spr_member_matrix_layout(decoder->context, type, member);
        result.cells[0] =
            moved_address(decoder, pointer.cells[0], spr_layout_offset(layout, type, member));
        return result;
    }
    uint64_t stride = spr_layout_stride(layout, type, pointer.matrix);
    uint64_t bound =
        decoder->program->is_kernel || pointer.is_variable ? 0 : spr_layout_count(layout, type);
    if (pointer.buffer_count) {
        stride = UINT64_C(1) << decoder->program->offset_bits;
        bound = pointer.buffer_count;
    }
    bool keeps_matrix =
        spr_is_array_type(decoder->context, type) ||
        (pointer.matrix.is_row_major && spr_kind_of(decoder->context, type) == SPR_OP_TypeMatrix);
    result.matrix = keeps_matrix ? pointer.matrix : result.matrix;
    result.cells[0] = spr_index_address(decoder, pointer.cells[0], spr_cell_of(decoder, index),
                                        spr_operand_cell_type(decoder, index), stride, bound);
    return result;
}

static void decode_chain(spr_decoder *decoder, spr_refs operands, bool is_untyped, bool has_element)
{
    const sprig_context *context = decoder->context;
    spr_ref base = operands.items[is_untyped];
    spr_type type =
        is_untyped ? operands.items[0] : spr_type_pointee(context, spr_type_of(context, base));
    spr_refs indices = spr_refs_after(operands, 1U + is_untyped + has_element);
    spr_decoded pointer = spr_value_of(decoder, base);
    if (has_element) {
        spr_ref element = operands.items[1 + is_untyped];
        spr_cell address =
            spr_index_address(decoder, pointer.cells[0], spr_cell_of(decoder, element),
                              spr_operand_cell_type(decoder, element),
                              spr_pointer_stride(decoder, spr_type_of(context, base), type), 0);
        pointer = (spr_decoded){spr_filled_value(decoder, 1, address).cells, 1,
                                .is_volatile = pointer.is_volatile, .matrix = pointer.matrix};
    }
    for (uint32_t step = 0; step < indices.count && !decoder->has_failed; step++) {
        uint64_t index = 0;
        spr_is_constant_cell(decoder, spr_cell_of(decoder, indices.items[step]), &index);
        pointer = pointer.is_promoted
                      ? spr_part_of(decoder, pointer, type, index)
                      : element_pointer(decoder, pointer, type, indices.items[step]);
        type = spr_type_element(context, type, index);
    }
    spr_set_result(decoder, pointer);
}

static const spr_region *region_at(const spr_worker *worker, uint64_t address)
{
    uint64_t number = address >> worker->program->offset_bits;
    return &worker->regions[number < worker->program->regions.count ? number : 0];
}

static const spr_step *step_array_length(spr_worker *worker, const spr_step *step)
{
    SPR_FOR_LANES(lane, worker->active)
    {
        uint64_t address = spr_register(worker, step->operands[0])[lane];
        const spr_region *region = region_at(worker, address);
        uint64_t start =
            address + step->offset -
            spr_region_address(worker->program->offset_bits, (uint32_t)(region - worker->regions));
        spr_register(worker, step->result)[lane] =
            start < region->size ? (region->size - start) / step->stride : 0;
    }
    return step + 1;
}

static void decode_array_length(spr_decoder *decoder, spr_type type, spr_ref pointer,
                                spr_ref member)
{
    uint32_t index = spr_literal_value(decoder->context, member);
    uint64_t stride =
        spr_layout_stride(&decoder->layout, spr_type_element(decoder->context, type, index),
                          spr_member_matrix_layout(decoder->context, type, index));
    spr_step *step = spr_add_step(decoder, step_array_length, spr_cell_of(decoder, pointer), 0, 0);
    step->offset = spr_layout_offset(&decoder->layout, type, index);
    step->stride = stride ? stride : 1;
    spr_set_result_cell(decoder, spr_add_result(decoder));
}

static const spr_step *step_sharing(spr_worker *worker, const spr_step *step)
{
    SPR_FOR_LANES(lane, worker->active)
    {
        spr_register(worker, step->result)[lane] =
            region_at(worker, spr_register(worker, step->operands[0])[lane])->sharing;
    }
    return step + 1;
}

/* `cell` if the generic pointer points into such memory, and else 0. */
static spr_cell if_shared_so(spr_decoder *decoder, spr_ref pointer, spr_sharing sharing,
                             spr_cell cell)
{
    spr_add_step(decoder, step_sharing, spr_cell_of(decoder, pointer), 0, 0);
    spr_cell is_so = spr_compute_with(decoder, SPR_OP_IEqual, spr_add_result(decoder), sharing);
    return spr_compute(decoder, SPR_OP_IMul, is_so, cell);
}

static spr_cell checked_cast(spr_decoder *decoder, spr_ref pointer)
{
    uint32_t storage = spr_type_storage_class(decoder->context, spr_result_type(decoder));
    spr_sharing sharing = storage == SPR_StorageClass_Function    ? SPR_SHARED_BY_NONE
                          : storage == SPR_StorageClass_Workgroup ? SPR_SHARED_BY_WORKGROUP
                                                                  : SPR_SHARED_BY_ALL;
    return if_shared_so(decoder, pointer, sharing, spr_cell_of(decoder, pointer));
}

static spr_cell semantics_of_pointer(spr_decoder *decoder, spr_ref pointer)
{
    spr_cell local = if_shared_so(decoder, pointer, SPR_SHARED_BY_WORKGROUP,
                                  spr_constant_cell(decoder, SPR_MemorySemantics_WorkgroupMemory));
    spr_cell global =
        if_shared_so(decoder, pointer, SPR_SHARED_BY_ALL,
                     spr_constant_cell(decoder, SPR_MemorySemantics_CrossWorkgroupMemory));
    return spr_compute(decoder, SPR_OP_BitwiseOr, local, global);
}

static spr_cell pointer_difference(spr_decoder *decoder, spr_ref left, spr_ref right)
{
    spr_type type = spr_type_of(decoder->context, left);
    spr_type pointee = spr_type_pointee(decoder->context, type);
    spr_cell bytes =
        spr_compute(decoder, SPR_OP_ISub, spr_cell_of(decoder, left), spr_cell_of(decoder, right));
    spr_cell count = spr_compute_with(decoder, SPR_OP_SDiv, bytes,
                                      pointee ? spr_pointer_stride(decoder, type, pointee) : 1);
    return spr_convert(decoder, SPR_OP_UConvert, SPR_SCALAR_INTEGER(64),
                       spr_cell_type(decoder, spr_result_type(decoder)), count);
}

bool spr_decode_pointer(spr_decoder *decoder, unsigned opcode, spr_refs operands)
{
    spr_ref first = spr_refs_at(operands, 0);
    spr_type pointee = spr_type_pointee(decoder->context, spr_type_of(decoder->context, first));
    switch (opcode) {
    case SPR_OP_Variable:
    case SPR_OP_UntypedVariableKHR:
        spr_set_result(decoder, spr_declare_variable(decoder, decoder->op));
        spr_initialize_variable(decoder, decoder->op);
        break;
    case SPR_OP_AccessChain:
    case SPR_OP_InBoundsAccessChain:
        decode_chain(decoder, operands, false, false);
        break;
    case SPR_OP_PtrAccessChain:
    case SPR_OP_InBoundsPtrAccessChain:
        decode_chain(decoder, operands, false, true);
        break;
    case SPR_OP_UntypedAccessChainKHR:
    case SPR_OP_UntypedInBoundsAccessChainKHR:
        decode_chain(decoder, operands, true, false);
        break;
    case SPR_OP_UntypedPtrAccessChainKHR:
    case SPR_OP_UntypedInBoundsPtrAccessChainKHR:
        decode_chain(decoder, operands, true, true);
        break;
    case SPR_OP_ArrayLength:
        decode_array_length(decoder, pointee, first, operands.items[1]);
        break;
    case SPR_OP_UntypedArrayLengthKHR:
        decode_array_length(decoder, first, operands.items[1], operands.items[2]);
        break;
    case SPR_OP_ConvertPtrToU:
    case SPR_OP_ConvertUToPtr:
        spr_decode_instruction(decoder, SPR_OP_UConvert, operands);
        break;
    case SPR_OP_PtrEqual:
    case SPR_OP_PtrNotEqual:
        spr_decode_instruction(
            decoder, opcode == SPR_OP_PtrEqual ? SPR_OP_IEqual : SPR_OP_INotEqual, operands);
        break;
    case SPR_OP_PtrDiff:
        spr_set_result_cell(decoder, pointer_difference(decoder, first, operands.items[1]));
        break;
    case SPR_OP_GenericCastToPtrExplicit:
        spr_set_result_cell(decoder, checked_cast(decoder, first));
        break;
    case SPR_OP_GenericPtrMemSemantics:
        spr_set_result_cell(decoder, semantics_of_pointer(decoder, first));
        break;
    case SPR_OP_SizeOf:
        spr_set_result_cell(decoder,
                            spr_constant_cell(decoder, spr_pointer_stride(decoder, 0, pointee)));
        break;
    default:
        return false;
    }
    return true;
}
