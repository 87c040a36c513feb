/* The class of a type, comparisons of types, and the words for both in messages. */
#include "verify/rules.h"

static uint32_t width_class(uint32_t width)
{
    switch (width) {
    case 8:
        return CLASS_8_BITS;
    case 16:
        return CLASS_16_BITS;
    case 32:
        return CLASS_32_BITS;
    case 64:
        return CLASS_64_BITS;
    default:
        return CLASS_ODD_WIDTH;
    }
}

static uint32_t element_class(const sprig_context *context, spr_type type)
{
    switch (spr_kind_of(context, type)) {
    case SPR_OP_TypeBool:
        return CLASS_BOOL;
    case SPR_OP_TypeInt:
        return CLASS_INT | width_class(spr_type_width(context, type)) |
               (spr_type_signedness(context, type) == SPR_SIGNED ? CLASS_SIGNED : 0);
    case SPR_OP_TypeFloat:
        return (spr_node_operand(context, type, 1) ? CLASS_ENCODED_FLOAT : CLASS_FLOAT) |
               width_class(spr_type_width(context, type));
    case SPR_OP_TypePointer:
    case SPR_OP_TypeUntypedPointerKHR:
        return CLASS_POINTER;
    case SPR_OP_TypeImage:
        return CLASS_IMAGE;
    case SPR_OP_TypeSampledImage:
        return CLASS_SAMPLED_IMAGE;
    case SPR_OP_TypeStruct:
        return CLASS_STRUCT;
    case SPR_OP_TypeArray:
    case SPR_OP_TypeRuntimeArray:
        return CLASS_ARRAY;
    case SPR_OP_TypeVoid:
    case SPR_OP_TypeFunction:
    case SPR_NODE_NONE:
        return CLASS_NOTHING;
    default:
        return spr_kind_of(context, type) < SPR_NODE_NONE ? CLASS_OPAQUE : CLASS_FOREIGN;
    }
}

static uint32_t vector_class(uint64_t lanes)
{
    if (lanes >= 2 && lanes <= 4) {
        return CLASS_VECTOR2 << (lanes - 2);
    }
    return lanes == 8 ? CLASS_VECTOR8 : lanes == 16 ? CLASS_VECTOR16 : CLASS_ODD_VECTOR;
}

bool spr_fits_as_vector(const spr_op_check *check, spr_type type, spr_constraint constraint)
{
    uint64_t lanes = spr_lanes_of(check->context, type);
    return spr_has_capability(&check->features, SPR_Capability_LongVectorEXT) &&
           (~constraint & (lanes ? vector_class(lanes) : CLASS_VECTORS));
}

static uint32_t shape_class(const sprig_context *context, spr_type type)
{
    switch (spr_kind_of(context, type)) {
    case SPR_OP_TypeVector:
        return vector_class(spr_type_lane_count(context, type));
    case SPR_OP_TypeMatrix:
        return CLASS_MATRIX;
    case SPR_OP_TypeCooperativeMatrixKHR:
    case SPR_OP_TypeCooperativeMatrixNV:
        return CLASS_COOPERATIVE_MATRIX;
    case SPR_OP_TypeVectorIdEXT:
        return CLASS_COOPERATIVE_VECTOR;
    default:
        return CLASS_SCALAR;
    }
}

spr_type spr_component_of(const sprig_context *context, spr_type type)
{
    return shape_class(context, type) == CLASS_SCALAR
               ? type
               : spr_type_lane(context, spr_node_operand(context, type, 0));
}

uint32_t spr_classify(spr_op_check *check, spr_type type)
{
    const sprig_context *context = check->context;
    uint32_t class =
        shape_class(context, type) | element_class(context, spr_component_of(context, type));
    spr_sparse_set(check->pool, &check->classes, spr_index(type), class);
    return class;
}

bool spr_types_coincide(const sprig_context *context, spr_type left, spr_type right)
{
    while (left != right && spr_kind_of(context, left) == spr_kind_of(context, right)) {
        spr_refs lefts = spr_node_operands(context, left);
        spr_refs rights = spr_node_operands(context, right);
        switch (spr_kind_of(context, left)) {
        case SPR_OP_TypeBool:
            return true;
        case SPR_OP_TypeInt:
            return lefts.items[0] == rights.items[0] &&
                   (spr_type_signedness(context, left) == SPR_SIGNED) ==
                       (spr_type_signedness(context, right) == SPR_SIGNED);
        case SPR_OP_TypeFloat:
            return lefts.items[0] == rights.items[0] &&
                   spr_refs_at(lefts, 1) == spr_refs_at(rights, 1);
        case SPR_OP_TypeVector:
            if (lefts.items[1] != rights.items[1]) {
                return false;
            }
            left = lefts.items[0];
            right = rights.items[0];
            break;
        case SPR_OP_TypePointer:
            if (lefts.items[0] != rights.items[0] ||
                spr_node_link(context, left) != spr_node_link(context, right)) {
                return false;
            }
            left = lefts.items[1];
            right = rights.items[1];
            break;
        default:
            return false;
        }
    }
    return left == right;
}

bool spr_may_be_equal(const sprig_context *context, spr_ref left, spr_ref right)
{
    uint64_t left_bits = 0;
    uint64_t right_bits = 0;
    return !spr_constant_integer(context, left, &left_bits) ||
           !spr_constant_integer(context, right, &right_bits) || left_bits == right_bits;
}

spr_op spr_definition_at(const spr_op_check *check, uint32_t place)
{
    spr_ref operand = spr_operand_at(check, place);
    if (!spr_is_value(operand) && !spr_is_symbol(operand)) {
        return 0;
    }
    unsigned opcode = spr_opcode(check->context, operand);
    if (opcode == SPR_OP_ADDRESS_OF || opcode == SPR_OP_REFERENCE_OF) {
        operand = spr_operand(check->context, operand, 0);
        return spr_is_symbol(operand) ? spr_index(operand) : 0;
    }
    return spr_index(operand);
}

const char *spr_type_phrase(const spr_op_check *check, spr_type type)
{
    return type && type != SPR_TYPE_VOID ? spr_quote(check->context, type) : "no value";
}

const char *spr_place_phrase(const spr_op_check *check, uint32_t place)
{
    if (place == SPR_THE_RESULT) {
        return "result";
    }
    /* Text spells scopes and literals apart from the operands, so they are not counted. */
    unsigned number = 0;
    bool has_scopes = spr_opcode_takes(check->opcode, SPR_KIND_IdScope);
    for (uint32_t index = 0; index < place && index < check->operands.count; index++) {
        spr_ref operand = check->operands.items[index];
        number +=
            spr_is_value(operand) ||
            (check->is_flat && !has_scopes && spr_is_constant_node(check->context, operand)) ||
            (spr_is_symbol(operand) && check->opcode != SPR_OP_FunctionCall);
    }
    spr_buffer phrase = {.pool = check->pool};
    spr_put_format(&phrase, "operand #%u", number);
    return spr_buffer_text(&phrase).bytes;
}

bool spr_mismatch(spr_op_check *check, uint32_t place, const char *demand)
{
    spr_ref operand = place == SPR_THE_RESULT ? 0 : spr_operand_at(check, place);
    bool is_type = spr_is_type(check->context, operand);
    SPR_FAULT(check, "%s must %s, but is %s%s", spr_place_phrase(check, place), demand,
              is_type ? "the type " : "",
              spr_type_phrase(check, is_type ? operand : spr_type_at(check, place)));
    if (spr_is_value(operand) && spr_op_at(check->context, operand)->position) {
        spr_op_note(check->context, operand, "the operand is defined here");
    }
    return false;
}

bool spr_expect_type(spr_op_check *check, uint32_t place, spr_type type)
{
    if (spr_same_type(check, spr_type_at(check, place), type)) {
        return true;
    }
    spr_buffer demand = {.pool = check->pool};
    spr_put_format(&demand, "be %s", spr_type_phrase(check, type));
    return spr_mismatch(check, place, spr_buffer_text(&demand).bytes);
}

bool spr_expect_lanes(spr_op_check *check, uint32_t place, uint32_t count)
{
    uint64_t lanes = spr_lanes_of(check->context, spr_type_at(check, place));
    if (count > 0 && spr_counts_may_agree(lanes, count)) {
        return true;
    }
    spr_buffer demand = {.pool = check->pool};
    spr_put_format(&demand, "have %u component%s", (unsigned)count, count == 1 ? "" : "s");
    return spr_mismatch(check, place, spr_buffer_text(&demand).bytes);
}

bool spr_verify_value_list(spr_op_check *check, uint32_t first, spr_refs types, const char *what)
{
    spr_refs values = spr_refs_after(check->operands, first);
    if (values.count != types.count) {
        return SPR_FAULT(check, "has %u %s, but needs %u", (unsigned)values.count, what,
                         (unsigned)types.count);
    }
    for (uint32_t index = 0; index < types.count; index++) {
        if (!spr_expect_type(check, first + index, types.items[index])) {
            return false;
        }
    }
    return true;
}
