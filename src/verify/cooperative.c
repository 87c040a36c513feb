/* Cooperative matrices and cooperative vectors. */
#include "verify/rules.h"

static uint64_t count_at(const spr_op_check *check, uint32_t place, uint32_t parameter)
{
    return spr_type_count(check->context, spr_type_at(check, place), parameter);
}

static spr_type component_at(const spr_op_check *check, uint32_t place)
{
    return spr_type_element(check->context, spr_type_at(check, place), 0);
}

static bool may_have_use(const spr_op_check *check, uint32_t place, uint32_t use)
{
    uint64_t found = 0;
    spr_ref operand = spr_node_operand(check->context, spr_type_at(check, place), SPR_MATRIX_USE);
    return !spr_constant_integer(check->context, operand, &found) || found == use;
}

/* Whether a parameter of the result's type may equal `source_parameter` of the first operand's. */
static bool may_keep(const spr_op_check *check, uint32_t parameter, uint32_t source_parameter)
{
    return spr_counts_may_agree(count_at(check, SPR_THE_RESULT, parameter),
                                count_at(check, 0, source_parameter));
}

/* Loads and stores */

static bool verify_interleaved_layout(spr_op_check *check, uint32_t matrix, uint32_t stride_place,
                                      bool is_by_row)
{
    const sprig_context *context = check->context;
    uint64_t stride = 1;
    if (!spr_expect_constraint(check, stride_place, T_CONSTANT)) {
        return false;
    }
    if (!spr_constant_integer(context, spr_operand_at(check, stride_place), &stride)) {
        return true;
    }
    if (stride != 1 && stride != 2 && stride != 4) {
        return SPR_FAULT(check, "needs a stride of 1, 2 or 4 for an interleaved layout");
    }
    uint64_t width = spr_type_width(context, component_at(check, matrix));
    uint64_t row_bits = count_at(check, matrix, SPR_MATRIX_COLUMNS) * width;
    return (count_at(check, matrix, SPR_MATRIX_ROWS) % (is_by_row ? 4 : 4 * stride) == 0 &&
            row_bits % (is_by_row ? 128 * stride : 128) == 0) ||
           spr_mismatch(
               check, matrix,
               "consist of whole blocks of 4 rows and 16 bytes, in runs as long as the stride");
}

bool spr_verify_matrix_transfer(spr_op_check *check)
{
    bool is_load = check->opcode == SPR_OP_CooperativeMatrixLoadKHR;
    uint32_t layout_place = is_load ? 1 : 2;
    uint32_t place = layout_place + 2;
    uint64_t layout = 0;
    if (!spr_is_constant_instruction(check->context, spr_operand_at(check, layout_place))) {
        return SPR_FAULT(check, "needs a constant for its layout");
    }
    bool is_known =
        spr_constant_integer(check->context, spr_operand_at(check, layout_place), &layout);
    bool is_by_row = layout == SPR_CooperativeMatrixLayout_RowBlockedInterleavedARM;
    bool is_interleaved =
        is_by_row || layout == SPR_CooperativeMatrixLayout_ColumnBlockedInterleavedARM;
    if (is_known && (is_interleaved || layout <= SPR_CooperativeMatrixLayout_ColumnMajorKHR) &&
        !spr_operand_at(check, layout_place + 1)) {
        return SPR_FAULT(check, "needs a stride for this layout");
    }
    return (!is_interleaved || verify_interleaved_layout(check, is_load ? SPR_THE_RESULT : 1,
                                                         layout_place + 1, is_by_row)) &&
           spr_verify_memory_access(check, &place, is_load, !is_load);
}

bool spr_verify_matrix_load_nv(spr_op_check *check)
{
    bool is_load = check->opcode == SPR_OP_CooperativeMatrixLoadNV;
    uint32_t place = is_load ? 3 : 4;
    return spr_verify_memory_access(check, &place, is_load, !is_load);
}

static bool verify_decoder(spr_op_check *check, uint32_t place)
{
    const sprig_context *context = check->context;
    spr_type function = spr_expect_function(check, place);
    spr_refs parameters = spr_function_type_parameters(context, function);
    bool fits =
        parameters.count == 3 && spr_type_is_pointer(context, parameters.items[0]) &&
        spr_type_storage_class(context, parameters.items[0]) ==
            SPR_StorageClass_PhysicalStorageBuffer &&
        spr_same_type(check, spr_node_operand(context, function, 0), component_at(check, 1));
    for (uint32_t index = 1; fits && index < parameters.count; index++) {
        spr_type array = parameters.items[index];
        fits = spr_kind_of(context, array) == SPR_OP_TypeArray &&
               spr_type_fits(check, spr_type_element(context, array, 0), T_I32) &&
               spr_counts_may_agree(spr_type_element_count(context, array), count_at(check, 2, 0));
    }
    return function &&
           (fits ||
            SPR_FAULT(check, "needs a decoder that takes a physical pointer and two arrays with a "
                             "32-bit integer for each dimension, and returns a component"));
}

bool spr_verify_matrix_tensor_transfer(spr_op_check *check)
{
    bool is_load = check->opcode == SPR_OP_CooperativeMatrixLoadTensorNV;
    uint32_t place = 3;
    if (!spr_verify_memory_access(check, &place, is_load, !is_load)) {
        return false;
    }
    uint32_t mask = spr_word_at(check, place++);
    if (mask & SPR_TensorAddressingOperands_TensorView &&
        !spr_expect_constraint(check, place++, T_IS(TensorViewNV))) {
        return false;
    }
    if (!(mask & SPR_TensorAddressingOperands_DecodeFunc)) {
        return true;
    }
    return is_load ? verify_decoder(check, place) : SPR_FAULT(check, "cannot have a decoder");
}

/* Arithmetic on matrices */

bool spr_verify_matrix_multiply(spr_op_check *check)
{
    enum {
        SCOPE = SPR_MATRIX_SCOPE,
        ROWS = SPR_MATRIX_ROWS,
        COLUMNS = SPR_MATRIX_COLUMNS,
    };
    /* Pairs of a matrix and one of its parameters, which must agree. The result is matrix 3. */
    static const struct {
        uint8_t matrix, parameter, other_matrix, other_parameter;
        const char *name;
    } agreements[] = {
        {0, SCOPE, 1, SCOPE, "scope"},      {0, SCOPE, 2, SCOPE, "scope"},
        {0, SCOPE, 3, SCOPE, "scope"},      {0, ROWS, 2, ROWS, "size M"},
        {0, ROWS, 3, ROWS, "size M"},       {1, COLUMNS, 2, COLUMNS, "size N"},
        {1, COLUMNS, 3, COLUMNS, "size N"}, {0, COLUMNS, 1, ROWS, "size K"},
    };
    static const char *const uses[] = {"have the use MatrixA", "have the use MatrixB",
                                       "have the use MatrixAcc"};
    const sprig_context *context = check->context;
    const uint32_t places[] = {0, 1, 2, SPR_THE_RESULT};
    for (uint32_t matrix = 0; matrix < SPR_COUNT(places); matrix++) {
        spr_type type = spr_type_at(check, places[matrix]);
        uint32_t wanted = matrix < 2 ? matrix : 2;
        uint64_t use = 0;
        if (spr_constant_integer(context, spr_node_operand(context, type, SPR_MATRIX_USE), &use) &&
            use != wanted) {
            return spr_mismatch(check, places[matrix], uses[wanted]);
        }
        /* Bits 0 to 3 say which matrices are signed, and bit 4 that the sum saturates. */
        uint32_t flags = spr_word_at(check, 3) & (1U << matrix | (matrix == 3 ? 1U << 4 : 0));
        if (flags && !spr_type_fits(check, type, T_INT)) {
            return spr_mismatch(check, places[matrix], "hold integers to be signed or to saturate");
        }
    }
    for (size_t index = 0; index < SPR_COUNT(agreements); index++) {
        spr_type one = spr_type_at(check, places[agreements[index].matrix]);
        spr_type other = spr_type_at(check, places[agreements[index].other_matrix]);
        if (!spr_may_be_equal(
                context, spr_node_operand(context, one, agreements[index].parameter),
                spr_node_operand(context, other, agreements[index].other_parameter))) {
            return SPR_FAULT(check, "has matrices that differ in their %s: %s and %s",
                             agreements[index].name, spr_type_phrase(check, one),
                             spr_type_phrase(check, other));
        }
    }
    return true;
}

static bool has_reduced_size(const spr_op_check *check, uint32_t directions)
{
    if (directions == SPR_CooperativeMatrixReduce_Row) {
        return may_keep(check, SPR_MATRIX_ROWS, SPR_MATRIX_ROWS);
    }
    if (directions == SPR_CooperativeMatrixReduce_Column) {
        return may_keep(check, SPR_MATRIX_COLUMNS, SPR_MATRIX_COLUMNS);
    }
    bool fits = true;
    for (uint32_t axis = SPR_MATRIX_ROWS;
         directions & SPR_CooperativeMatrixReduce_2x2 && axis <= SPR_MATRIX_COLUMNS; axis++) {
        fits &= spr_counts_may_agree(2 * count_at(check, SPR_THE_RESULT, axis),
                                     count_at(check, 0, axis));
    }
    return fits;
}

bool spr_verify_matrix_reduce(spr_op_check *check)
{
    const uint32_t accumulator = SPR_CooperativeMatrixUse_MatrixAccumulatorKHR;
    uint32_t directions = spr_word_at(check, 1);
    if (directions & SPR_CooperativeMatrixReduce_2x2 &&
        directions != SPR_CooperativeMatrixReduce_2x2) {
        return SPR_FAULT(check, "cannot reduce 2x2 blocks along with rows or columns");
    }
    if (!may_have_use(check, 0, accumulator) || !may_have_use(check, SPR_THE_RESULT, accumulator) ||
        !may_keep(check, SPR_MATRIX_SCOPE, SPR_MATRIX_SCOPE)) {
        return SPR_FAULT(check, "must reduce an accumulator to one of the same scope");
    }
    if (!has_reduced_size(check, directions)) {
        return spr_mismatch(check, SPR_THE_RESULT, "have the size that the reduction leaves");
    }
    spr_type function = spr_expect_function(check, 2);
    spr_refs types = spr_node_operands(check->context, function);
    bool fits = types.count == 3;
    for (uint32_t index = 0; index < types.count; index++) {
        fits &= spr_same_type(check, types.items[index], component_at(check, 0));
    }
    return function &&
           (fits || SPR_FAULT(check, "needs a function that combines two components into one"));
}

bool spr_verify_matrix_per_element(spr_op_check *check)
{
    enum {
        ROW = 1,
        COLUMN,
        ELEMENT,
        FIRST_EXTRA
    };
    spr_type function = spr_expect_function(check, 1);
    spr_refs types = spr_node_operands(check->context, function);
    spr_type component = component_at(check, 0);
    bool fits = types.count == FIRST_EXTRA + check->operands.count - 2 &&
                spr_type_fits(check, types.items[ROW], T_I32) &&
                spr_type_fits(check, types.items[COLUMN], T_I32) &&
                spr_same_type(check, types.items[ELEMENT], component) &&
                spr_same_type(check, types.items[0], component);
    return function &&
           (fits || SPR_FAULT(check, "needs a function that takes a row, a column, a component and "
                                     "the other operands, and returns a component"));
}

/* A change of use, which may transpose the matrix. */
bool spr_verify_matrix_convert(spr_op_check *check)
{
    bool transposes = check->opcode == SPR_OP_CooperativeMatrixTransposeNV;
    if (!may_keep(check, SPR_MATRIX_SCOPE, SPR_MATRIX_SCOPE) ||
        !may_keep(check, SPR_MATRIX_ROWS, transposes ? SPR_MATRIX_COLUMNS : SPR_MATRIX_ROWS) ||
        !may_keep(check, SPR_MATRIX_COLUMNS, transposes ? SPR_MATRIX_ROWS : SPR_MATRIX_COLUMNS)) {
        return spr_mismatch(check, SPR_THE_RESULT,
                            transposes ? "have the operand's scope, and its rows as columns"
                                       : "have the operand's scope and size");
    }
    if (!may_have_use(check, 0, SPR_CooperativeMatrixUse_MatrixAccumulatorKHR)) {
        return spr_mismatch(check, 0, "have the use MatrixAcc");
    }
    if (!may_have_use(check, SPR_THE_RESULT, SPR_CooperativeMatrixUse_MatrixBKHR) &&
        (transposes || !may_have_use(check, SPR_THE_RESULT, SPR_CooperativeMatrixUse_MatrixAKHR))) {
        return spr_mismatch(check, SPR_THE_RESULT,
                            transposes ? "have the use MatrixB"
                                       : "have the use MatrixA or MatrixB");
    }
    return transposes || spr_expect_constraint(check, 0, T_SAME_ELEMENT);
}

/* Matrices and arrays */

static bool is_word_or_float(spr_op_check *check, spr_type type)
{
    return spr_type_fits(check, type, T_I32) ||
           spr_type_fits(check, type, T_FLOAT | T_SCALAR | T_WIDTH(CLASS_16_BITS | CLASS_32_BITS));
}

static uint64_t array_bits_at(const spr_op_check *check, uint32_t place)
{
    return spr_type_element_count(check->context, spr_type_at(check, place)) *
           spr_type_width(check->context, component_at(check, place));
}

bool spr_verify_array_cast(spr_op_check *check)
{
    if (!is_word_or_float(check, component_at(check, 0)) ||
        !is_word_or_float(check, component_at(check, SPR_THE_RESULT))) {
        return SPR_FAULT(check, "is for arrays of 32-bit integers, 'f16' or 'f32'");
    }
    if (check->opcode == SPR_OP_ExtractSubArrayQCOM) {
        return spr_same_type(check, component_at(check, 0), component_at(check, SPR_THE_RESULT)) ||
               spr_mismatch(check, SPR_THE_RESULT, "have the elements of the source");
    }
    return spr_counts_may_agree(array_bits_at(check, 0), array_bits_at(check, SPR_THE_RESULT)) ||
           spr_mismatch(check, SPR_THE_RESULT, "have as many bits as the source");
}

/* Each invocation has one row, or of a MatrixB one column, as components or packed into words. */
bool spr_verify_matrix_from_array(spr_op_check *check)
{
    enum {
        FACTOR_LINE_BITS = 256
    };
    bool constructs = check->opcode == SPR_OP_CompositeConstructCoopMatQCOM;
    uint32_t matrix = constructs ? SPR_THE_RESULT : 0;
    uint32_t array = constructs ? 0 : SPR_THE_RESULT;
    spr_type component = component_at(check, matrix);
    bool is_factor = !may_have_use(check, matrix, SPR_CooperativeMatrixUse_MatrixAccumulatorKHR);
    bool is_by_column =
        is_factor && may_have_use(check, matrix, SPR_CooperativeMatrixUse_MatrixBKHR);
    uint64_t line_bits =
        count_at(check, matrix, is_by_column ? SPR_MATRIX_ROWS : SPR_MATRIX_COLUMNS) *
        spr_type_width(check->context, component);
    if (!spr_counts_may_agree(count_at(check, matrix, SPR_MATRIX_SCOPE), SPR_Scope_Subgroup)) {
        return spr_mismatch(check, matrix, "have the scope Subgroup");
    }
    if (spr_type_fits(check, component, T_INT)
            ? !spr_type_fits(check, component, is_factor ? T_WIDTH(CLASS_8_BITS) : T_32)
            : !is_word_or_float(check, component)) {
        return spr_mismatch(check, matrix,
                            is_factor ? "hold 8-bit integers, 'f16' or 'f32'"
                                      : "hold 32-bit integers, 'f16' or 'f32'");
    }
    if (is_factor && !spr_counts_may_agree(line_bits, FACTOR_LINE_BITS)) {
        return spr_mismatch(check, matrix,
                            is_by_column ? "have columns of 256 bits" : "have rows of 256 bits");
    }
    return ((spr_same_type(check, component_at(check, array), component) ||
             spr_type_fits(check, component_at(check, array), T_U32)) &&
            spr_counts_may_agree(array_bits_at(check, array),
                                 is_factor ? FACTOR_LINE_BITS : line_bits)) ||
           spr_mismatch(
               check, array,
               "hold one line of the matrix, as its components or as unsigned 32-bit words");
}

/* Vectors */

static bool expect_array_of_numbers(spr_op_check *check, uint32_t place)
{
    const sprig_context *context = check->context;
    spr_type array = spr_type_pointee(context, spr_type_at(check, place));
    return !array ||
           (spr_is_array_type(context, array) &&
            spr_type_fits(check, spr_type_element(context, array, 0), T_ANY_NUMBER | T_LANES)) ||
           spr_mismatch(check, place, "point to an array of numbers or of their vectors");
}

bool spr_verify_vector_transfer(spr_op_check *check)
{
    bool is_load = check->opcode == SPR_OP_CooperativeVectorLoadNV;
    uint32_t place = is_load ? 2 : 3;
    return expect_array_of_numbers(check, 0) &&
           (check->opcode == SPR_OP_CooperativeVectorOuterProductAccumulateNV
                ? spr_expect_constraint(check, 4, T_CONSTANT)
                : spr_verify_memory_access(check, &place, is_load, !is_load));
}

bool spr_verify_vector_multiply(spr_op_check *check)
{
    const sprig_context *context = check->context;
    bool has_bias = check->opcode == SPR_OP_CooperativeVectorMatrixMulAddNV;
    uint32_t sizes = has_bias ? 8 : 5;
    uint64_t rows = spr_known_count(context, spr_operand_at(check, sizes));
    uint64_t columns = spr_known_count(context, spr_operand_at(check, sizes + 1));
    uint64_t interpretation = 0;
    bool is_unpacked = spr_constant_integer(context, spr_operand_at(check, 1), &interpretation) &&
                       interpretation != SPR_ComponentType_SignedInt8PackedNV &&
                       interpretation != SPR_ComponentType_UnsignedInt8PackedNV;
    if (!is_word_or_float(check, component_at(check, SPR_THE_RESULT))) {
        return spr_mismatch(check, SPR_THE_RESULT, "hold 32-bit integers, 'f16' or 'f32'");
    }
    return spr_expect_constraint(check, sizes + 2, T_CONSTANT) &&
           expect_array_of_numbers(check, 2) && (!has_bias || expect_array_of_numbers(check, 5)) &&
           (!rows || spr_expect_lanes(check, SPR_THE_RESULT, (uint32_t)rows)) &&
           (!columns || !is_unpacked || spr_expect_lanes(check, 0, (uint32_t)columns));
}
