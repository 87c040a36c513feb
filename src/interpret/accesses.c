/* Decoding loads, stores, copies and atomics into the steps of memory.c. */
#include "interpret/decoder.h"

static spr_leaf *append_leaves(spr_decoder *decoder, spr_leaf *next, spr_type type,
                               spr_matrix_layout matrix, uint64_t offset)
{
    const sprig_context *context = decoder->context;
    spr_layout *layout = &decoder->layout;
    unsigned kind = spr_kind_of(context, type);
    if (kind != SPR_OP_TypeStruct && !spr_type_element(context, type, 0)) {
        *next = (spr_leaf){offset, spr_cell_type(decoder, type)};
        return next + 1;
    }
    uint64_t count = spr_cell_count(decoder, type) ? spr_layout_count(layout, type) : 0;
    uint64_t stride = kind == SPR_OP_TypeStruct ? 0 : spr_layout_stride(layout, type, matrix);
    for (uint32_t index = 0; index < count; index++) {
        bool is_member = kind == SPR_OP_TypeStruct;
        next = append_leaves(
            decoder, next, spr_type_element(context, type, index),
            is_member ? spr_member_matrix_layout(context, type, index) : matrix,
            offset + (is_member ? spr_layout_offset(layout, type, index) : index * stride));
    }
    /* Clang stores a vector of three as one of four. */
    if (kind == SPR_OP_TypeVector && count == 4 && decoder->program->is_kernel) {
        next[-1].may_be_padding = true;
    }
    return next;
}

spr_leaf *spr_leaves_of(spr_decoder *decoder, spr_type type, spr_matrix_layout matrix)
{
    uint32_t count = spr_filled_value(decoder, spr_cell_count(decoder, type), 0).count;
    spr_leaf *leaves = spr_pool_zeroed(decoder->pool, count + 1, sizeof *leaves);
    if (count > 0) {
        append_leaves(decoder, leaves, type, matrix, 0);
    }
    return leaves;
}

/* Races are recorded by granules, and two accesses that do not overlap must not share one. */
static void note_alignment(spr_decoder *decoder, spr_ref pointer, uint64_t alignment)
{
    uint32_t storage =
        spr_type_storage_class(decoder->context, spr_type_of(decoder->context, pointer));
    bool is_shared = storage != SPR_StorageClass_Function && storage != SPR_StorageClass_Private &&
                     storage != SPR_StorageClass_UniformConstant &&
                     storage != SPR_StorageClass_PushConstant;
    uint32_t *bits = &decoder->program->granule_bits;
    *bits = is_shared ? spr_lowest_bit(alignment | 1U << *bits) : *bits;
}

static spr_step *add_access(spr_decoder *decoder, spr_step_function *run, spr_ref pointer,
                            const spr_cell operands[SPR_SCALAR_OPERANDS], spr_leaf leaf)
{
    note_alignment(decoder, pointer, leaf.offset | (leaf.type.width + 7U) / 8);
    spr_step *step = spr_add_step(decoder, run, operands[0], operands[1], operands[2]);
    step->scalar.operand = step->scalar.result = leaf.type;
    step->offset = leaf.offset;
    step->traits = (run == spr_step_load ? 0 : SPR_ACCESS_WRITES) |
                   (leaf.may_be_padding ? SPR_ACCESS_MAY_BE_PADDING : 0);
    return step;
}

spr_cell spr_load_cell(spr_decoder *decoder, spr_ref pointer, spr_cell address, uint64_t offset,
                       spr_scalar_type type)
{
    add_access(decoder, spr_step_load, pointer, (spr_cell[]){address, 0, 0},
               (spr_leaf){offset, type});
    return spr_add_result(decoder);
}

void spr_store_cell(spr_decoder *decoder, spr_ref pointer, spr_cell address, uint64_t offset,
                    spr_scalar_type type, spr_cell cell)
{
    add_access(decoder, spr_step_store, pointer, (spr_cell[]){address, cell, 0},
               (spr_leaf){offset, type});
}

spr_decoded spr_load_value(spr_decoder *decoder, spr_ref pointer, spr_type type)
{
    spr_decoded source = spr_value_of(decoder, pointer);
    if (source.is_promoted) {
        return spr_copy_of(decoder, source);
    }
    spr_leaf *leaves = spr_leaves_of(decoder, type, source.matrix);
    spr_decoded value = spr_filled_value(decoder, spr_cell_count(decoder, type), 0);
    for (uint32_t index = 0; index < value.count; index++) {
        value.cells[index] = spr_load_cell(decoder, pointer, source.cells[0], leaves[index].offset,
                                           leaves[index].type);
    }
    spr_pool_free(decoder->pool, leaves);
    return value;
}

void spr_store_value(spr_decoder *decoder, spr_ref pointer, spr_type type, spr_decoded value)
{
    spr_decoded target = spr_value_of(decoder, pointer);
    if (target.is_promoted) {
        spr_assign(decoder, target, value);
        return;
    }
    spr_leaf *leaves = spr_leaves_of(decoder, type, target.matrix);
    for (uint32_t index = 0; index < value.count && !decoder->has_failed; index++) {
        add_access(decoder, spr_step_store, pointer,
                   (spr_cell[]){target.cells[0], value.cells[index], 0}, leaves[index]);
    }
    spr_pool_free(decoder->pool, leaves);
}

/* Code that predates the memory models says "atomic" with a volatile access. */
static void apply_memory_operands(spr_decoder *decoder, uint32_t first_step, spr_ref pointer,
                                  spr_refs operands)
{
    uint32_t mask = spr_literal_value(decoder->context, spr_refs_at(operands, 0));
    bool is_volatile =
        mask & SPR_MemoryAccess_Volatile || spr_value_of(decoder, pointer).is_volatile;
    uint32_t alignment = 1;
    if (mask & SPR_MemoryAccess_Aligned) {
        alignment = spr_literal_value(decoder->context, spr_refs_at(operands, 1));
        note_alignment(decoder, pointer, alignment);
    }
    bool polls = false;
    for (uint32_t index = first_step; index < decoder->program->steps.count; index++) {
        spr_step *step = &decoder->program->steps.items[index];
        if (step->run == spr_step_load || step->run == spr_step_store) {
            /* Devices forgive an address that suits each number, and real shaders rely on that. */
            uint32_t sizes = alignment | (step->scalar.result.width + 7U) / 8;
            step->misaligned_bits = (sizes & (0 - sizes)) - 1;
            step->traits |= is_volatile ? SPR_ACCESS_IS_ATOMIC : 0;
            polls |= is_volatile && step->run == spr_step_load;
        }
    }
    if (polls) {
        spr_add_step(decoder, spr_step_poll, 0, 0, 0);
    }
}

/* What both ends of a copy are known to have: only a lone `Aligned` speaks for both. */
static uint32_t copy_alignment(const sprig_context *context, spr_refs operands)
{
    bool is_aligned = operands.count == 2 &&
                      spr_literal_value(context, operands.items[0]) == SPR_MemoryAccess_Aligned;
    return is_aligned ? spr_literal_value(context, operands.items[1]) : 1;
}

/* `pieces` are the step's details. */
static void add_copy(spr_decoder *decoder, spr_ref target, spr_ref source, spr_cell size,
                     uint64_t alignment, const spr_cell pieces[3])
{
    uint64_t fixed_size = 0;
    alignment |= spr_is_constant_cell(decoder, size, &fixed_size) ? fixed_size : 1;
    note_alignment(decoder, target, alignment);
    note_alignment(decoder, source, alignment);
    spr_cell to = spr_cell_of(decoder, target);
    spr_add_step(decoder, spr_step_copy_memory, to, spr_cell_of(decoder, source), size);
    for (int index = 0; index < 3; index++) {
        spr_add_detail(decoder, spr_cell_register(decoder, pieces[index]));
    }
}

/* The first invocation copies everything, and waiting for it is a barrier. */
static void decode_async_copy(spr_decoder *decoder, spr_refs operands)
{
    const sprig_context *context = decoder->context;
    spr_type type = spr_type_of(context, operands.items[1]);
    bool gathers = spr_type_storage_class(context, type) == SPR_StorageClass_Workgroup;
    bool is_subgroup = spr_required_constant(decoder, operands.items[0]) == SPR_Scope_Subgroup;
    spr_cell index = spr_built_in_cell(
        decoder,
        is_subgroup ? SPR_BuiltIn_SubgroupLocalInvocationId : SPR_BuiltIn_LocalInvocationIndex, 0);
    spr_cell is_first = spr_compute_with(decoder, SPR_OP_IEqual, index, 0);
    spr_cell count =
        spr_compute(decoder, SPR_OP_IMul, is_first, spr_cell_of(decoder, operands.items[3]));
    spr_cell stride = spr_cell_of(decoder, operands.items[4]);
    spr_cell one = spr_constant_cell(decoder, 1);
    uint64_t size = spr_pointer_stride(decoder, type, spr_type_pointee(context, type));
    add_copy(decoder, operands.items[1], operands.items[2], spr_constant_cell(decoder, size), size,
             (spr_cell[]){count, gathers ? one : stride, gathers ? stride : one});
    spr_set_result_cell(decoder, one);
}

/* OpenCL's vloadn and vstoren, and those that convert halves. The operands start at the offset. */
static void decode_vector_access(spr_decoder *decoder, spr_ref data, spr_refs operands,
                                 bool has_halves, bool is_aligned)
{
    spr_type type = data ? spr_type_of(decoder->context, data) : spr_result_type(decoder);
    spr_scalar_type held = spr_cell_type(decoder, type);
    spr_scalar_type stored = has_halves ? SPR_SCALAR_HALF : held;
    spr_decoded value = data ? spr_value_of(decoder, data)
                             : spr_filled_value(decoder, spr_cell_count(decoder, type), 0);
    uint64_t size = stored.width / 8;
    spr_ref pointer = operands.items[1];
    spr_cell base = spr_cell_of(decoder, pointer);
    spr_cell address =
        spr_index_address(decoder, base, spr_cell_of(decoder, operands.items[0]),
                          spr_operand_cell_type(decoder, operands.items[0]),
                          size * (is_aligned && value.count == 3 ? 4 : value.count), 0);
    decoder->expander.controls.rounding =
        data ? (uint8_t)spr_literal_value(decoder->context, spr_refs_at(operands, 2)) : 0;
    for (uint32_t lane = 0; lane < value.count; lane++) {
        spr_cell cell = data ? value.cells[lane]
                             : spr_load_cell(decoder, pointer, address, lane * size, stored);
        cell = has_halves ? spr_convert(decoder, SPR_OP_FConvert, data ? held : stored,
                                        data ? stored : held, cell)
                          : cell;
        if (data) {
            spr_store_cell(decoder, pointer, address, lane * size, stored, cell);
        } else {
            value.cells[lane] = cell;
        }
    }
    decoder->expander.controls.rounding = 0;
    spr_set_result(decoder, value);
}

typedef struct atomic_row {
    uint16_t opcode;
    uint16_t operation; /* 0 to store the value as it is. */
    uint8_t value;      /* The operand that holds it, or 0 to take `constant`. */
    uint8_t constant;
} atomic_row;

static const atomic_row atomic_rows[] = {
    {SPR_OP_AtomicLoad},
    {SPR_OP_AtomicStore, 0, 3},
    {SPR_OP_AtomicExchange, 0, 3},
    {SPR_OP_AtomicCompareExchange, 0, 4},
    {SPR_OP_AtomicCompareExchangeWeak, 0, 4},
    {SPR_OP_AtomicFlagTestAndSet, .constant = 1},
    {SPR_OP_AtomicFlagClear},
    {SPR_OP_AtomicIIncrement, SPR_OP_IAdd, .constant = 1},
    {SPR_OP_AtomicIDecrement, SPR_OP_ISub, .constant = 1},
    {SPR_OP_AtomicIAdd, SPR_OP_IAdd, 3},
    {SPR_OP_AtomicISub, SPR_OP_ISub, 3},
    {SPR_OP_AtomicSMin, SPR_OP_GL_SMin, 3},
    {SPR_OP_AtomicUMin, SPR_OP_GL_UMin, 3},
    {SPR_OP_AtomicSMax, SPR_OP_GL_SMax, 3},
    {SPR_OP_AtomicUMax, SPR_OP_GL_UMax, 3},
    {SPR_OP_AtomicAnd, SPR_OP_BitwiseAnd, 3},
    {SPR_OP_AtomicOr, SPR_OP_BitwiseOr, 3},
    {SPR_OP_AtomicXor, SPR_OP_BitwiseXor, 3},
    {SPR_OP_AtomicFAddEXT, SPR_OP_FAdd, 3},
    {SPR_OP_AtomicFMinEXT, SPR_OP_GL_NMin, 3},
    {SPR_OP_AtomicFMaxEXT, SPR_OP_GL_NMax, 3},
};

static void decode_atomic(spr_decoder *decoder, const atomic_row *row, spr_refs operands)
{
    const uint64_t releasing = SPR_MemorySemantics_Release | SPR_MemorySemantics_AcquireRelease |
                               SPR_MemorySemantics_SequentiallyConsistent;
    bool is_flag =
        row->opcode == SPR_OP_AtomicFlagTestAndSet || row->opcode == SPR_OP_AtomicFlagClear;
    bool compares = row->value == 4;
    spr_type type = is_flag      ? SPR_TYPE_I32
                    : row->value ? spr_type_of(decoder->context, operands.items[row->value])
                                 : spr_result_type(decoder);
    spr_decoded result = spr_filled_value(decoder, spr_cell_count(decoder, type), 0);
    spr_decoded value = row->value ? spr_value_of(decoder, operands.items[row->value])
                                   : spr_filled_value(decoder, result.count,
                                                      spr_constant_cell(decoder, row->constant));
    spr_cell address = spr_cell_of(decoder, operands.items[0]);
    spr_cell comparator = compares ? spr_cell_of(decoder, operands.items[5]) : 0;
    uint64_t semantics = 0;
    bool releases =
        !spr_is_constant_cell(decoder, spr_cell_of(decoder, operands.items[2]), &semantics) ||
        semantics & releasing;
    for (uint32_t lane = 0; lane < result.count && !decoder->has_failed; lane++) {
        spr_scalar_type scalar = spr_cell_type(decoder, type);
        spr_step *step = add_access(decoder, spr_step_atomic, operands.items[0],
                                    (spr_cell[]){address, value.cells[lane], comparator},
                                    (spr_leaf){(uint64_t)lane * scalar.width / 8, scalar});
        step->scalar.opcode = row->operation;
        step->traits = SPR_ACCESS_IS_ATOMIC |
                       (row->opcode == SPR_OP_AtomicLoad ? 0 : SPR_ACCESS_WRITES) |
                       (compares ? SPR_ACCESS_COMPARES | SPR_ACCESS_ALLOWS_READS : 0) |
                       (releases ? SPR_ACCESS_RELEASES : 0);
        spr_cell old = spr_add_result(decoder);
        result.cells[lane] = is_flag ? spr_compute_with(decoder, SPR_OP_INotEqual, old, 0) : old;
    }
    spr_add_step(decoder, spr_step_poll, 0, 0, 0);
    spr_set_result(decoder, result);
}

static bool decode_opencl_access(spr_decoder *decoder, unsigned opcode, spr_refs operands)
{
    switch (opcode) {
    case SPR_OP_CL_vloadn:
    case SPR_OP_CL_vload_half:
    case SPR_OP_CL_vload_halfn:
    case SPR_OP_CL_vloada_halfn:
        decode_vector_access(decoder, 0, operands, opcode != SPR_OP_CL_vloadn,
                             opcode == SPR_OP_CL_vloada_halfn);
        return true;
    case SPR_OP_CL_vstoren:
    case SPR_OP_CL_vstore_half:
    case SPR_OP_CL_vstore_half_r:
    case SPR_OP_CL_vstore_halfn:
    case SPR_OP_CL_vstore_halfn_r:
    case SPR_OP_CL_vstorea_halfn:
    case SPR_OP_CL_vstorea_halfn_r:
        decode_vector_access(
            decoder, operands.items[0], spr_refs_after(operands, 1), opcode != SPR_OP_CL_vstoren,
            opcode == SPR_OP_CL_vstorea_halfn || opcode == SPR_OP_CL_vstorea_halfn_r);
        return true;
    case SPR_OP_GroupAsyncCopy:
        decode_async_copy(decoder, operands);
        return true;
    default:
        return false;
    }
}

bool spr_decode_access(spr_decoder *decoder, unsigned opcode, spr_refs operands)
{
    const sprig_context *context = decoder->context;
    spr_ref first = spr_refs_at(operands, 0);
    spr_ref second = spr_refs_at(operands, 1);
    uint32_t first_step = decoder->program->steps.count;
    spr_type type = spr_type_pointee(context, spr_type_of(context, first));
    switch (opcode) {
    case SPR_OP_Load:
        spr_set_result(decoder, spr_load_value(decoder, first, spr_result_type(decoder)));
        apply_memory_operands(decoder, first_step, first, spr_refs_after(operands, 1));
        return true;
    case SPR_OP_Store:
        spr_store_value(decoder, first, spr_type_of(context, second),
                        spr_value_of(decoder, second));
        apply_memory_operands(decoder, first_step, first, spr_refs_after(operands, 2));
        return true;
    case SPR_OP_CopyMemory:
        type = type ? type : spr_type_pointee(context, spr_type_of(context, second));
        spr_store_value(decoder, first, type, spr_load_value(decoder, second, type));
        return true;
    case SPR_OP_CopyMemorySized:
        add_copy(decoder, first, second, spr_cell_of(decoder, operands.items[2]),
                 copy_alignment(context, spr_refs_after(operands, 3)),
                 (spr_cell[]){spr_constant_cell(decoder, 1), 0, 0});
        return true;
    default:
        break;
    }
    for (size_t index = 0; index < SPR_COUNT(atomic_rows); index++) {
        if (atomic_rows[index].opcode == opcode) {
            decode_atomic(decoder, &atomic_rows[index], operands);
            return true;
        }
    }
    return decode_opencl_access(decoder, opcode, operands);
}
