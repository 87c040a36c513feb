/* Cooperative matrices. Counted row by row, element `n` is in the invocation `n % size` of the
 * subgroup, as its cell `n / size`. Cells past the end repeat the last element. */
#include "interpret/decoder.h"

/* The operands of the type. */
enum {
    MATRIX_SCOPE = 1,
    MATRIX_ROWS,
    MATRIX_COLUMNS,
};

/* The details of a multiplication. The registers of each factor are a run. */
enum {
    PRODUCT_ROWS,
    PRODUCT_COLUMNS,
    PRODUCT_DEPTH,
    PRODUCT_FIRST_OF_A,
    PRODUCT_FIRST_OF_B,
};

static uint32_t matrix_extent(spr_decoder *decoder, spr_type type, uint32_t which)
{
    const spr_program *program = decoder->program;
    if (spr_required_constant(decoder, spr_node_operand(decoder->context, type, MATRIX_SCOPE)) !=
        SPR_Scope_Subgroup) {
        spr_refuse(decoder, "the built-in device has cooperative matrices only for subgroups");
    } else if (program->invocation_count % program->subgroup_size) {
        spr_refuse(decoder,
                   "a cooperative matrix needs whole subgroups, but %u invocations do not fill "
                   "subgroups of %u",
                   program->invocation_count, program->subgroup_size);
    }
    return (uint32_t)spr_required_constant(decoder,
                                           spr_node_operand(decoder->context, type, which));
}

/* The stride counts what the pointer points to, or bytes for an untyped one. */
static void decode_matrix_access(spr_decoder *decoder, spr_ref pointer, spr_ref stored,
                                 spr_ref order, spr_ref stride)
{
    const sprig_context *context = decoder->context;
    spr_type type = stored ? spr_type_of(context, stored) : spr_result_type(decoder);
    spr_scalar_type scalar = spr_cell_type(decoder, type);
    spr_type pointee = spr_type_pointee(context, spr_type_of(context, pointer));
    uint64_t columns = matrix_extent(decoder, type, MATRIX_COLUMNS);
    uint64_t last = matrix_extent(decoder, type, MATRIX_ROWS) * columns - 1;
    uint64_t layout = spr_required_constant(decoder, order);
    if (layout > SPR_CooperativeMatrixLayout_ColumnMajorKHR) {
        spr_refuse(decoder, "the built-in device has matrices only by rows and by columns");
    }
    uint64_t unit = pointee ? spr_pointer_stride(decoder, 0, pointee) : scalar.width / 8U;
    spr_cell steps[2] = {spr_compute_with(decoder, SPR_OP_IMul, spr_cell_of(decoder, stride), unit),
                         spr_constant_cell(decoder, scalar.width / 8U)};
    spr_cell own = spr_built_in_cell(decoder, SPR_BuiltIn_SubgroupLocalInvocationId, 0);
    spr_decoded value = stored ? spr_value_of(decoder, stored)
                               : spr_filled_value(decoder, spr_cell_count(decoder, type), 0);
    for (uint64_t index = 0; index < value.count && !decoder->has_failed; index++) {
        spr_cell element =
            spr_compute_with(decoder, SPR_OP_IAdd, own, index * decoder->program->subgroup_size);
        element = spr_compute_with(decoder, SPR_OP_GL_UMin, element, last);
        spr_cell down =
            spr_compute(decoder, SPR_OP_IMul,
                        spr_compute_with(decoder, SPR_OP_UDiv, element, columns), steps[layout]);
        spr_cell across =
            spr_compute(decoder, SPR_OP_IMul,
                        spr_compute_with(decoder, SPR_OP_UMod, element, columns), steps[!layout]);
        spr_cell offset = spr_compute(decoder, SPR_OP_IAdd, down, across);
        spr_cell address = spr_index_address(decoder, spr_cell_of(decoder, pointer), offset,
                                             SPR_SCALAR_INTEGER(64), 1, 0);
        if (stored) {
            spr_store_cell(decoder, pointer, address, 0, scalar, value.cells[index]);
        } else {
            value.cells[index] = spr_load_cell(decoder, pointer, address, 0, scalar);
        }
    }
    spr_set_result(decoder, value);
}

/* All numbers are doubles or 64-bit integers by now. The results are a run of registers. */
static void multiply_in_subgroup(spr_worker *worker, const spr_step *step, uint32_t first,
                                 uint32_t size)
{
    const uint32_t *details = spr_details(worker, step);
    uint32_t columns = details[PRODUCT_COLUMNS];
    uint32_t depth = details[PRODUCT_DEPTH];
    uint32_t count = details[PRODUCT_ROWS] * columns;
    uint32_t shift = spr_lowest_bit(size);
    for (uint32_t place = 0; place < (count + size - 1) / size * size; place++) {
        uint32_t element = place < count ? place : count - 1;
        uint32_t left = element / columns * depth;
        uint32_t right = element % columns;
        uint64_t whole = 0;
        double real = 0;
        for (uint32_t index = 0; index < depth; index++, left++, right += columns) {
            uint64_t mine = *spr_register_of(worker, first + (left & (size - 1)),
                                             details[PRODUCT_FIRST_OF_A] + (left >> shift));
            uint64_t theirs = *spr_register_of(worker, first + (right & (size - 1)),
                                               details[PRODUCT_FIRST_OF_B] + (right >> shift));
            if (step->scalar.result.format.exponent_bits) {
                real += spr_double_of_bits(mine) * spr_double_of_bits(theirs);
            } else {
                whole += mine * theirs;
            }
        }
        *spr_register_of(worker, first + place % size, step->result + place / size) =
            whole | spr_double_bits(real);
    }
    uint64_t lanes = spr_width_mask(size) << first % SPR_WAVE_LANES;
    uint64_t *undefined = worker->wave->undefined;
    bool is_undefined =
        (undefined[details[PRODUCT_FIRST_OF_A]] | undefined[details[PRODUCT_FIRST_OF_B]]) & lanes;
    for (uint32_t number = step->result; number < step->result + (count + size - 1) / size;
         number++) {
        undefined[number] = is_undefined ? undefined[number] | lanes : undefined[number] & ~lanes;
    }
}

static spr_decoded widened_matrix(spr_decoder *decoder, spr_ref operand, bool is_signed)
{
    spr_scalar_type type = spr_operand_cell_type(decoder, operand);
    bool is_real = type.format.exponent_bits;
    spr_decoded value = spr_value_of(decoder, operand);
    spr_decoded wide = spr_filled_value(decoder, value.count, 0);
    for (uint32_t index = 0; index < wide.count; index++) {
        wide.cells[index] = spr_convert(decoder,
                                        is_real     ? SPR_OP_FConvert
                                        : is_signed ? SPR_OP_SConvert
                                                    : SPR_OP_UConvert,
                                        type, is_real ? SPR_SCALAR_DOUBLE : SPR_SCALAR_INTEGER(64),
                                        value.cells[index]);
    }
    return wide;
}

static spr_cell accumulated(spr_decoder *decoder, spr_cell product, spr_cell addend, uint32_t mask)
{
    spr_scalar_type type = spr_cell_type(decoder, spr_result_type(decoder));
    if (type.format.exponent_bits) {
        spr_cell sum =
            spr_expand_binary(&decoder->expander, SPR_OP_FAdd, SPR_SCALAR_DOUBLE, product, addend);
        return spr_convert(decoder, SPR_OP_FConvert, SPR_SCALAR_DOUBLE, type, sum);
    }
    spr_cell sum = spr_compute(decoder, SPR_OP_IAdd, product, addend);
    if (mask & SPR_CooperativeMatrixOperands_SaturatingAccumulationKHR) {
        bool is_signed = mask & SPR_CooperativeMatrixOperands_MatrixResultSignedComponentsKHR;
        uint64_t most = spr_width_mask(type.width - is_signed);
        sum = spr_compute_with(decoder, is_signed ? SPR_OP_GL_SMin : SPR_OP_GL_UMin, sum, most);
        sum = is_signed ? spr_compute_with(decoder, SPR_OP_GL_SMax, sum, ~most) : sum;
    }
    return spr_convert(decoder, SPR_OP_UConvert, SPR_SCALAR_INTEGER(64), type, sum);
}

/* The low bits of `mask` say which of A, B and C are signed. */
static void decode_matrix_product(spr_decoder *decoder, spr_refs operands, uint32_t mask)
{
    spr_type type = spr_result_type(decoder);
    spr_type left_type = spr_type_of(decoder->context, operands.items[0]);
    spr_type right_type = spr_type_of(decoder->context, operands.items[1]);
    uint32_t rows = matrix_extent(decoder, type, MATRIX_ROWS);
    uint32_t columns = matrix_extent(decoder, type, MATRIX_COLUMNS);
    uint32_t depth = matrix_extent(decoder, left_type, MATRIX_COLUMNS);
    spr_decoded left = spr_copy_of(decoder, widened_matrix(decoder, operands.items[0], mask & 1));
    spr_decoded right = spr_copy_of(decoder, widened_matrix(decoder, operands.items[1], mask & 2));
    spr_decoded addend = widened_matrix(decoder, operands.items[2], mask & 4);
    spr_decoded result = spr_new_registers(decoder, spr_cell_count(decoder, type));
    if (matrix_extent(decoder, left_type, MATRIX_ROWS) != rows ||
        matrix_extent(decoder, right_type, MATRIX_ROWS) != depth ||
        matrix_extent(decoder, right_type, MATRIX_COLUMNS) != columns ||
        addend.count != result.count) {
        spr_refuse(decoder, "the matrices' specialized sizes do not fit each other");
    }
    spr_step *step = spr_add_subgroup_step(decoder, 0, 0);
    step->collective = multiply_in_subgroup;
    step->scalar.result = spr_cell_type(decoder, type);
    step->result = (uint32_t)result.cells[0];
    const uint32_t details[] = {rows, columns, depth, (uint32_t)left.cells[0],
                                (uint32_t)right.cells[0]};
    for (size_t index = 0; index < SPR_COUNT(details); index++) {
        spr_add_detail(decoder, details[index]);
    }
    for (uint32_t index = 0; index < result.count && !decoder->has_failed; index++) {
        result.cells[index] = accumulated(decoder, result.cells[index], addend.cells[index], mask);
    }
    spr_set_result(decoder, result);
}

/* NVIDIA's multiplication goes by the signs of the types. */
static uint32_t signs_of_matrices(const sprig_context *context, spr_refs operands)
{
    uint32_t mask = 0;
    for (uint32_t index = 0; index < 3; index++) {
        spr_type element =
            spr_type_element(context, spr_type_of(context, operands.items[index]), 0);
        mask |= (uint32_t)(spr_type_signedness(context, element) == SPR_SIGNED) << index;
    }
    return mask;
}

bool spr_decode_matrix(spr_decoder *decoder, unsigned opcode, spr_refs operands)
{
    const spr_ref *items = operands.items;
    switch (opcode) {
    case SPR_OP_CooperativeMatrixLoadKHR:
        decode_matrix_access(decoder, items[0], 0, items[1], spr_refs_at(operands, 2));
        return true;
    case SPR_OP_CooperativeMatrixStoreKHR:
        decode_matrix_access(decoder, items[0], items[1], items[2], spr_refs_at(operands, 3));
        return true;
    case SPR_OP_CooperativeMatrixLoadNV:
        decode_matrix_access(decoder, items[0], 0, items[2], items[1]);
        return true;
    case SPR_OP_CooperativeMatrixStoreNV:
        decode_matrix_access(decoder, items[0], items[1], items[3], items[2]);
        return true;
    case SPR_OP_CooperativeMatrixMulAddKHR:
        decode_matrix_product(decoder, operands,
                              spr_literal_value(decoder->context, spr_refs_at(operands, 3)));
        return true;
    case SPR_OP_CooperativeMatrixMulAddNV:
        decode_matrix_product(decoder, operands, signs_of_matrices(decoder->context, operands));
        return true;
    case SPR_OP_CooperativeMatrixLengthKHR:
    case SPR_OP_CooperativeMatrixLengthNV:
        spr_set_result_cell(decoder, spr_constant_cell(decoder, spr_cell_count(decoder, items[0])));
        return true;
    default:
        return false;
    }
}
