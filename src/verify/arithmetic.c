/* Arithmetic, matrices, selection and conversions, where a signature does not say all. */
#include "verify/rules.h"

static uint32_t width_at(const spr_op_check *check, uint32_t place)
{
    return spr_type_width(check->context,
                          spr_component_of(check->context, spr_type_at(check, place)));
}

static uint64_t lanes_at(const spr_op_check *check, uint32_t place)
{
    return spr_lanes_of(check->context, spr_type_at(check, place));
}

bool spr_verify_extended_arithmetic(spr_op_check *check)
{
    spr_refs members = spr_node_operands(check->context, check->type);
    if (members.count != 2) {
        return SPR_FAULT(check, "expected result struct type containing two members");
    }
    spr_type type = members.items[0];
    if (!spr_same_type(check, type, members.items[1]) ||
        !spr_same_type(check, type, spr_type_at(check, 0)) ||
        !spr_same_type(check, type, spr_type_at(check, 1))) {
        return SPR_FAULT(check, "expected all operand types and struct member types are the same");
    }
    return check->opcode == SPR_OP_SMulExtended ||
           spr_expect_constraint(check, 0, T_INTS | T_UNSIGNED_IN_BINARY);
}

bool spr_verify_integer_dot(spr_op_check *check)
{
    unsigned opcode = check->opcode;
    bool is_packed = spr_operand_at(check, opcode >= SPR_OP_SDotAccSat ? 3 : 2) != 0;
    if (is_packed != spr_type_is_scalar(check->context, spr_type_at(check, 0)) ||
        (is_packed && width_at(check, 0) != 32)) {
        return spr_mismatch(check, 0,
                            is_packed ? "be a 32-bit integer, since it has a packed format"
                                      : "be a vector, since it has no packed format");
    }
    if (width_at(check, SPR_THE_RESULT) < (is_packed ? 8 : width_at(check, 0))) {
        return spr_mismatch(check, SPR_THE_RESULT,
                            "be as wide as the components that it multiplies");
    }
    const spr_constraint unsigned_constraint = T_INT | T_UNSIGNED_IN_BINARY;
    if (opcode == SPR_OP_SUDot || opcode == SPR_OP_SUDotAccSat) {
        return is_packed || spr_expect_constraint(check, 1, unsigned_constraint);
    }
    if (opcode == SPR_OP_UDot || opcode == SPR_OP_UDotAccSat) {
        if (!spr_expect_constraint(check, SPR_THE_RESULT, unsigned_constraint) ||
            (!is_packed && !spr_expect_constraint(check, 0, unsigned_constraint))) {
            return false;
        }
    }
    return spr_expect_constraint(check, 1, T_SAME | T_OF(0));
}

typedef struct matrix_extent {
    uint32_t rows;
    uint32_t columns;
} matrix_extent;

/* A vector counts as one row or one column. */
static matrix_extent extent_at(const spr_op_check *check, uint32_t place, bool is_row)
{
    const sprig_context *context = check->context;
    spr_type type = spr_type_at(check, place);
    uint32_t count = (uint32_t)spr_type_element_count(context, type);
    if (spr_kind_of(context, type) == SPR_OP_TypeMatrix) {
        return (matrix_extent){spr_type_lane_count(context, spr_type_element(context, type, 0)),
                               count};
    }
    return is_row ? (matrix_extent){1, count} : (matrix_extent){count, 1};
}

static bool expect_extent(spr_op_check *check, matrix_extent wanted, bool is_row)
{
    matrix_extent found = extent_at(check, SPR_THE_RESULT, is_row);
    return (spr_counts_may_agree(found.rows, wanted.rows) &&
            spr_counts_may_agree(found.columns, wanted.columns)) ||
           SPR_FAULT(check, "gives %u rows and %u columns, which its result %s does not have",
                     (unsigned)wanted.rows, (unsigned)wanted.columns,
                     spr_type_phrase(check, check->type));
}

bool spr_verify_matrix_product(spr_op_check *check)
{
    bool starts_with_row = check->opcode == SPR_OP_VectorTimesMatrix;
    matrix_extent left = extent_at(check, 0, starts_with_row);
    matrix_extent right = extent_at(check, 1, check->opcode == SPR_OP_OuterProduct);
    if (!spr_counts_may_agree(left.columns, right.rows)) {
        return SPR_FAULT(check, "cannot multiply the %u columns of %s by the %u rows of %s",
                         (unsigned)left.columns, spr_type_phrase(check, spr_type_at(check, 0)),
                         (unsigned)right.rows, spr_type_phrase(check, spr_type_at(check, 1)));
    }
    return expect_extent(check, (matrix_extent){left.rows, right.columns}, starts_with_row);
}

bool spr_verify_transpose(spr_op_check *check)
{
    matrix_extent extent = extent_at(check, 0, false);
    return expect_extent(check, (matrix_extent){extent.columns, extent.rows}, false);
}

bool spr_verify_square_matrix(spr_op_check *check)
{
    matrix_extent extent = extent_at(check, 0, false);
    return extent.rows == extent.columns || spr_mismatch(check, 0, "be a square matrix");
}

bool spr_verify_select(spr_op_check *check)
{
    const sprig_context *context = check->context;
    uint32_t class = spr_class_of(check, check->type);
    bool is_handle = class & (CLASS_IMAGE | CLASS_SAMPLED_IMAGE | CLASS_OPAQUE);
    if ((is_handle && !spr_has_capability(&check->features, SPR_Capability_BindlessTextureNV)) ||
        class & CLASS_COOPERATIVE_MATRIX ||
        spr_kind_of(context, check->type) == SPR_OP_TypeRuntimeArray) {
        return spr_mismatch(check, SPR_THE_RESULT, "be a number, a bool, a pointer or a composite");
    }
    return spr_type_is_scalar(context, spr_type_at(check, 0)) ||
           spr_expect_constraint(check, 0, T_SAME_SHAPE);
}

bool spr_verify_resize(spr_op_check *check)
{
    const sprig_context *context = check->context;
    bool differs = width_at(check, 0) != width_at(check, SPR_THE_RESULT);
    if (check->opcode == SPR_OP_FConvert) {
        differs = !spr_same_type(check, spr_component_of(context, spr_type_at(check, 0)),
                                 spr_component_of(context, check->type));
    }
    return differs || SPR_FAULT(check, "must change the width, but converts %s to %s",
                                spr_type_phrase(check, spr_type_at(check, 0)),
                                spr_type_phrase(check, check->type));
}

static bool verify_pointer_bitcast(spr_op_check *check, uint32_t other)
{
    if (spr_type_is_pointer(check->context, spr_type_at(check, other))) {
        return true;
    }
    return spr_expect_constraint(check, other,
                                 lanes_at(check, other) == 1 ? T_INDEX : T_INTS | T_32);
}

bool spr_verify_bitcast(spr_op_check *check)
{
    const sprig_context *context = check->context;
    if (spr_type_is_pointer(context, check->type)) {
        return verify_pointer_bitcast(check, 0);
    }
    if (spr_type_is_pointer(context, spr_type_at(check, 0))) {
        return verify_pointer_bitcast(check, SPR_THE_RESULT);
    }
    if (!spr_expect_constraint(check, SPR_THE_RESULT, T_ANY_NUMBER | T_ELEMENTWISE) ||
        !spr_expect_constraint(check, 0, T_ANY_NUMBER | T_ELEMENTWISE)) {
        return false;
    }
    if (!spr_type_fits(check, check->type, T_LANES) ||
        !spr_type_fits(check, spr_type_at(check, 0), T_LANES)) {
        return spr_expect_constraint(check, 0, T_SAME_SIZE);
    }
    uint64_t from = (uint64_t)width_at(check, 0) * lanes_at(check, 0);
    uint64_t to = (uint64_t)width_at(check, SPR_THE_RESULT) * lanes_at(check, SPR_THE_RESULT);
    return spr_counts_may_agree(from, to) ||
           SPR_FAULT(check, "cannot make the %llu bits of %s into the %llu of %s",
                     (unsigned long long)from, spr_type_phrase(check, spr_type_at(check, 0)),
                     (unsigned long long)to, spr_type_phrase(check, check->type));
}

bool spr_verify_address_cast(spr_op_check *check)
{
    const sprig_context *context = check->context;
    uint32_t place = check->opcode == SPR_OP_ConvertPtrToU ? 0 : SPR_THE_RESULT;
    spr_type pointer = spr_type_lane(context, spr_type_at(check, place));
    spr_ref addressing = spr_operand(context, check->module, SPR_MODULE_ADDRESSING);
    if (addressing == SPR_LITERAL(SPR_AddressingModel_Logical) ||
        (addressing == SPR_LITERAL(SPR_AddressingModel_PhysicalStorageBuffer64) &&
         spr_type_storage_class(context, pointer) != SPR_StorageClass_PhysicalStorageBuffer)) {
        return spr_mismatch(check, place, "have an address in the module's addressing model");
    }
    return true;
}

bool spr_verify_storage_cast(spr_op_check *check)
{
    const sprig_context *context = check->context;
    if (!spr_same_type(check, spr_type_pointee(context, spr_type_at(check, 0)),
                       spr_type_pointee(context, check->type))) {
        return spr_mismatch(check, SPR_THE_RESULT, "point to the same type as the operand");
    }
    return check->opcode != SPR_OP_GenericCastToPtrExplicit ||
           spr_word_at(check, 1) == spr_type_storage_class(context, check->type) ||
           spr_mismatch(check, SPR_THE_RESULT, "have the storage class that the op names");
}
