/* Constants against their types, and specialization constants. */
#include "verify/rules.h"

static bool is_cooperative_type(spr_op_check *check, spr_type type)
{
    return spr_class_of(check, type) & CLASS_COOPERATIVE_MATRIX;
}

static bool value_misfit(spr_op_check *check, spr_ref value, spr_type type)
{
    return SPR_FAULT(check, "has %s where a constant of %s is needed",
                     spr_quote(check->context, value), spr_type_phrase(check, type));
}

static uint64_t saturating_product(uint64_t left, uint64_t right)
{
    uint64_t product = 0;
    return spr_multiply_overflows(left, right, &product) ? UINT64_MAX : product;
}

/* A tensor of numbers stands for nested arrays, or matrices, of as many numbers. */
static bool verify_flattened(spr_op_check *check, spr_node dense, spr_type type)
{
    const sprig_context *context = check->context;
    spr_words dimensions = {0};
    spr_type number =
        spr_type_dense_shape(context, spr_node_link(context, dense), check->pool, &dimensions);
    uint64_t given = 1;
    for (uint32_t index = 0; index < dimensions.count; index++) {
        given = saturating_product(given, dimensions.items[index]);
    }
    spr_pool_free(check->pool, dimensions.items);

    uint64_t needed = 1;
    spr_type part = type;
    while (spr_kind_of(context, part) == SPR_OP_TypeArray) {
        needed = saturating_product(needed, spr_type_element_count(context, part));
        part = spr_type_element(context, part, 0);
    }
    if (spr_kind_of(context, part) == SPR_OP_TypeMatrix) {
        needed = saturating_product(needed, spr_type_element_count(context, part));
        part = spr_type_element(context, part, 0);
        needed = saturating_product(needed, spr_type_lane_count(context, part));
        part = spr_type_lane(context, part);
    }
    if (part == type || !number || !spr_same_type(check, part, number)) {
        return value_misfit(check, dense, type);
    }
    return (given == needed && given != UINT64_MAX) ||
           SPR_FAULT(check, "has %llu numbers, but %s holds %llu", (unsigned long long)given,
                     spr_type_phrase(check, type), (unsigned long long)needed);
}

static bool verify_dense(spr_op_check *check, spr_node dense, spr_type type)
{
    const sprig_context *context = check->context;
    if (!spr_same_type(check, spr_node_link(context, dense), type)) {
        return check->is_flat ? value_misfit(check, dense, type)
                              : verify_flattened(check, dense, type);
    }
    return !is_cooperative_type(check, type) || spr_node_operands(context, dense).count == 1 ||
           SPR_FAULT(check, "must give all elements of a cooperative matrix one value");
}

/* How many constituents a constant of `type` has, or `given` if that is not known yet. */
static uint64_t constituent_count(spr_op_check *check, spr_type type, uint32_t given)
{
    const sprig_context *context = check->context;
    if (is_cooperative_type(check, type)) {
        return 1;
    }
    if (spr_kind_of(context, type) == SPR_OP_TypeTensorARM) {
        uint64_t first = spr_tensor_extent(context, type, 0);
        return first ? first : given;
    }
    uint64_t count = spr_type_element_count(context, type);
    return count > 0 || spr_kind_of(context, type) == SPR_OP_TypeStruct ? count : given;
}

static bool has_constituents(const sprig_context *context, spr_type type)
{
    unsigned kind = spr_kind_of(context, type);
    return kind == SPR_OP_TypeStruct ||
           (kind != SPR_OP_TypeRuntimeArray && spr_type_element(context, type, 0));
}

/* The parts of a tensor of higher rank are tensors of one rank less, which name their own type. */
static spr_type expected_part_type(spr_op_check *check, spr_type type, uint32_t index, spr_ref part)
{
    const sprig_context *context = check->context;
    spr_type own = spr_type_of(context, part);
    bool is_slice = spr_kind_of(context, type) == SPR_OP_TypeTensorARM &&
                    spr_kind_of(context, own) == SPR_OP_TypeTensorARM &&
                    spr_type_element(context, own, 0) == spr_type_element(context, type, 0);
    return is_slice ? own : spr_type_element(context, type, index);
}

static bool is_slice_of_tensor(const sprig_context *context, spr_type part, spr_type tensor)
{
    uint64_t rank = spr_type_count(context, tensor, SPR_TENSOR_RANK);
    if (spr_kind_of(context, part) != SPR_OP_TypeTensorARM) {
        return rank <= 1;
    }
    spr_node shape = spr_constant_of(context, spr_node_operand(context, part, SPR_TENSOR_SHAPE));
    bool fits =
        rank != 1 && spr_node_operand(context, part, SPR_TENSOR_SHAPE) &&
        (!rank || spr_counts_may_agree(spr_type_count(context, part, SPR_TENSOR_RANK), rank - 1));
    for (uint32_t axis = 0; fits && axis < spr_node_operands(context, shape).count; axis++) {
        fits = spr_counts_may_agree(spr_tensor_extent(context, part, axis),
                                    spr_tensor_extent(context, tensor, axis + 1));
    }
    return fits;
}

static bool verify_tensor_parts(spr_op_check *check, spr_refs parts, spr_type type)
{
    const sprig_context *context = check->context;
    spr_type fitting = 0;
    for (uint32_t index = 0; index < parts.count; index++) {
        spr_type part = spr_type_of(context, parts.items[index]);
        if (part != fitting && !is_slice_of_tensor(context, part, type)) {
            return SPR_FAULT(check, "has a constituent of %s, which is no slice of %s",
                             spr_type_phrase(check, part), spr_type_phrase(check, type));
        }
        fitting = part;
    }
    return spr_node_operand(context, type, SPR_TENSOR_SHAPE) ||
           SPR_FAULT(check, "has a constant of a tensor with no shape");
}

static bool verify_constituents(spr_op_check *check, spr_refs parts, spr_type type)
{
    if (!has_constituents(check->context, type)) {
        return SPR_FAULT(check, "has a list of constants, but %s is no composite of a fixed size",
                         spr_type_phrase(check, type));
    }
    if (check->is_strict && spr_kind_of(check->context, type) == SPR_OP_TypeTensorARM &&
        !verify_tensor_parts(check, parts, type)) {
        return false;
    }
    uint64_t count = constituent_count(check, type, parts.count);
    /* MLIR does not count the elements of an array constant, so only a binary is held to that. */
    bool is_counted = check->is_flat || check->opcode != SPR_OP_Constant ||
                      spr_kind_of(check->context, type) != SPR_OP_TypeArray;
    if (count != parts.count && is_counted) {
        return SPR_FAULT(check, "has %u constituents, but %s needs %llu", (unsigned)parts.count,
                         spr_type_phrase(check, type), (unsigned long long)count);
    }
    for (uint32_t index = 0; index < parts.count; index++) {
        spr_ref part = parts.items[index];
        spr_prefetch_in_list(check->context, parts, index);
        if (!spr_verify_constant_value(check, part, expected_part_type(check, type, index, part))) {
            return false;
        }
    }
    return true;
}

/* What is not specialized cannot be made of what is, nor of an address. */
static bool expect_plain_constituents(spr_op_check *check, spr_refs parts)
{
    sprig_context *context = check->context;
    for (uint32_t index = 0; check->is_strict && index < parts.count; index++) {
        spr_ref part = parts.items[index];
        unsigned opcode = spr_is_symbol(part) ? spr_opcode(context, part) : SPR_OP_Constant;
        if (opcode == SPR_OP_GLOBAL_VARIABLE || opcode == SPR_OP_UntypedVariableKHR ||
            (spr_opcode_is_instruction(opcode) &&
             spr_text_starts_with(spr_name_text(spr_instructions[opcode].khronos_name), "Spec"))) {
            return SPR_FAULT(
                check, "has %s in a plain constant; only a specialization constant can hold it",
                spr_quote(context, part));
        }
    }
    return true;
}

static uint32_t verify_parts_of_list(void *user, spr_node list, spr_type type)
{
    spr_op_check *check = user;
    spr_refs parts = spr_node_operands(check->context, list);
    return verify_constituents(check, parts, type) && expect_plain_constituents(check, parts);
}

static bool verify_list(spr_op_check *check, spr_node list, spr_type type)
{
    spr_type own = spr_node_link(check->context, list);
    if (own && !spr_same_type(check, own, type)) {
        return value_misfit(check, list, type);
    }
    /* Lists share their parts, so without this the walk could take exponential time. */
    return spr_prove_once(check, verify_parts_of_list, list, type);
}

static bool can_be_null(spr_op_check *check, spr_type type);

static uint32_t can_parts_be_null(void *user, uint32_t index, spr_type type)
{
    spr_op_check *check = user;
    spr_refs parts = spr_node_operands(check->context, type);
    for (; index < parts.count; index++) {
        if (spr_is_type(check->context, parts.items[index]) &&
            !can_be_null(check, parts.items[index])) {
            return false;
        }
    }
    return true;
}

static bool can_be_null(spr_op_check *check, spr_type type)
{
    const sprig_context *context = check->context;
    switch (spr_kind_of(context, type)) {
    case SPR_OP_TypeStruct:
    case SPR_OP_TypeArray:
        return spr_prove_once(check, can_parts_be_null, 0, type);
    case SPR_OP_TypePointer:
    case SPR_OP_TypeUntypedPointerKHR:
        return spr_type_storage_class(context, type) != SPR_StorageClass_PhysicalStorageBuffer;
    case SPR_OP_TypeEvent:
    case SPR_OP_TypeDeviceEvent:
    case SPR_OP_TypeReserveId:
    case SPR_OP_TypeQueue:
        return true;
    case SPR_OP_TypeTensorARM:
        return spr_node_operand(context, type, SPR_TENSOR_SHAPE) != 0;
    default:
        return spr_type_is_scalar(context, spr_component_of(context, type));
    }
}

static bool verify_named_constituent(spr_op_check *check, spr_ref symbol, spr_type type)
{
    sprig_context *context = check->context;
    unsigned opcode = spr_opcode(context, symbol);
    if (opcode >= SPR_OP_UNDEFINED) {
        return spr_undefined_symbol_error(context, check->op, symbol);
    }
    bool is_fixed = spr_op_traits[opcode] & SPR_IS_CONSTANT || opcode == SPR_OP_Undef ||
                    opcode == SPR_OP_PoisonKHR || opcode == SPR_OP_GLOBAL_VARIABLE ||
                    opcode == SPR_OP_UntypedVariableKHR;
    if (!is_fixed || !spr_same_type(check, spr_op_type(context, symbol), type)) {
        return value_misfit(check, symbol, type);
    }
    return true;
}

bool spr_verify_constant_value(spr_op_check *check, spr_ref value, spr_type type)
{
    const sprig_context *context = check->context;
    if (spr_is_symbol(value)) {
        return verify_named_constituent(check, value, type);
    }
    /* A part of a composite is as valid as the composite's type. */
    if (type == check->type ? !spr_type_fits(check, type, T_VALUE)
                            : spr_class_of(check, type) & T_VALUE) {
        return SPR_FAULT(check, "has a constant of %s, which no SPIR-V value can be",
                         spr_quote(check->context, type));
    }
    spr_type own = spr_node_link(context, value);
    switch (spr_kind_of(context, value)) {
    case SPR_NODE_DENSE:
        return verify_dense(check, value, type);
    case SPR_NODE_ARRAY:
        return verify_list(check, value, type);
    case SPR_NODE_NULL:
        if (!can_be_null(check, type)) {
            return SPR_FAULT(check, "has a null of %s, which has no null value",
                             spr_type_phrase(check, type));
        }
        return !own || spr_same_type(check, own, type) || value_misfit(check, value, type);
    case SPR_NODE_UNDEFINED:
        return !own || spr_same_type(check, own, type) || value_misfit(check, value, type);
    case SPR_NODE_NUMBER:
        return (spr_same_type(check, own, type) && spr_type_is_scalar(context, type)) ||
               value_misfit(check, value, type);
    default:
        return spr_is_node(value) ? value_misfit(check, value, type)
                                  : SPR_FAULT(check, "needs a constant or the name of one");
    }
}

static bool expect_one_value(spr_op_check *check)
{
    return check->operands.count == 1 || SPR_FAULT(check, "must have one value");
}

bool spr_verify_constant(spr_op_check *check)
{
    check->dependence = SPR_ON_TYPES;
    return expect_one_value(check) &&
           (!spr_is_symbol(spr_operand_at(check, 0)) || SPR_FAULT(check, "cannot hold a symbol")) &&
           spr_verify_constant_value(check, spr_operand_at(check, 0), check->type);
}

/* The value fills the composite at its first level or, in text, at a deeper one. */
bool spr_verify_replicated_constant(spr_op_check *check)
{
    const sprig_context *context = check->context;
    if (!expect_one_value(check)) {
        return false;
    }
    if (!has_constituents(context, check->type) || !spr_type_fits(check, check->type, T_VALUE)) {
        return spr_mismatch(check, SPR_THE_RESULT, "be a composite of a fixed size");
    }
    if (check->opcode == SPR_OP_ConstantCompositeReplicateEXT &&
        !expect_plain_constituents(check, check->operands)) {
        return false;
    }
    spr_ref value = spr_operand_at(check, 0);
    spr_type own = spr_type_of(context, value);
    spr_type part = expected_part_type(check, check->type, 0, value);
    spr_refs members = spr_node_operands(context, check->type);
    for (uint32_t index = 1;
         spr_kind_of(context, check->type) == SPR_OP_TypeStruct && index < members.count; index++) {
        if (!spr_same_type(check, members.items[index], part)) {
            return spr_mismatch(check, SPR_THE_RESULT, "have members of one type");
        }
    }
    spr_type inner = part;
    while (own && inner && !spr_same_type(check, inner, own) &&
           spr_kind_of(context, inner) != SPR_OP_TypeStruct) {
        inner = spr_type_element(context, inner, 0);
    }
    if (!own && spr_kind_of(context, value) == SPR_NODE_ARRAY) {
        unsigned wanted = spr_composite_depth(context, value);
        for (unsigned depth = spr_composite_depth(context, inner); depth > wanted; depth--) {
            inner = spr_type_element(context, inner, 0);
        }
    }
    return spr_verify_constant_value(check, value, inner && !spr_is_symbol(value) ? inner : part);
}

bool spr_verify_spec_constant(spr_op_check *check)
{
    sprig_context *context = check->context;
    spr_ref value = spr_operand_at(check, 0);
    if (spr_kind_of(context, value) != SPR_NODE_NUMBER || check->operands.count != 1) {
        return SPR_FAULT(check, "needs one bool, integer or float as its default");
    }
    return spr_verify_constant_value(check, value, check->type);
}

bool spr_verify_spec_composite(spr_op_check *check)
{
    return spr_expect_constraint(check, SPR_THE_RESULT, T_VALUE) &&
           verify_constituents(check, check->operands, check->type);
}

bool spr_verify_constant_data(spr_op_check *check)
{
    const sprig_context *context = check->context;
    spr_type element = spr_type_element(context, check->type, 0);
    if (!spr_type_fits(check, element, T_INDEX)) {
        return spr_mismatch(check, SPR_THE_RESULT, "be an array of integers");
    }
    uint64_t bits = saturating_product(spr_type_element_count(context, check->type),
                                       spr_type_width(context, element));
    uint64_t needed = bits / 32 + (bits % 32 != 0);
    return (check->operands.count > 0 && spr_counts_may_agree(needed, check->operands.count)) ||
           SPR_FAULT(check, "has %u words of data, which do not fill %s exactly",
                     (unsigned)check->operands.count, spr_type_phrase(check, check->type));
}

static bool is_fixed_operand(const spr_op_check *check, uint32_t place)
{
    const sprig_context *context = check->context;
    spr_op definition = spr_definition_at(check, place);
    unsigned opcode = spr_opcode(context, definition);
    return !definition || spr_op_traits[opcode] & SPR_IS_CONSTANT || opcode == SPR_OP_Undef ||
           opcode == SPR_OP_GLOBAL_VARIABLE || opcode == SPR_OP_UntypedVariableKHR;
}

/* The op at hand has been swapped for the operation that it wraps. */
static bool verify_specializable(spr_op_check *check)
{
    if (!(spr_op_traits[check->opcode] & SPR_IN_SPEC_CONSTANT)) {
        return SPR_FAULT(check, "wraps an operation that a specialization constant cannot perform");
    }
    for (uint32_t place = 0; place < check->operands.count; place++) {
        if (!is_fixed_operand(check, place)) {
            return SPR_FAULT(check, "%s must be a constant or a specialization constant",
                             spr_place_phrase(check, place));
        }
    }
    return true;
}

static bool verify_constant_address(spr_op_check *check)
{
    bool is_valid = spr_expect_constraint(check, SPR_THE_RESULT, T_POINTER) &&
                    spr_expect_constraint(check, 0, T_POINTER);
    for (uint32_t place = 1; is_valid && place < check->operands.count; place++) {
        is_valid = spr_expect_constraint(check, place, T_INT | T_SCALAR);
    }
    return is_valid;
}

bool spr_verify_spec_constant_op(spr_op_check *check)
{
    if (!spr_verify_operand_kinds(check, spr_instructions[SPR_OP_SpecConstantOp].operands, 0)) {
        return false;
    }
    check->opcode = spr_word_at(check, 0);
    check->operands = spr_refs_after(check->operands, 1);
    /* Kernel compilers give a constant address whichever pointer type its users want. */
    bool is_address =
        check->opcode >= SPR_OP_AccessChain && check->opcode <= SPR_OP_InBoundsPtrAccessChain;
    bool is_valid = verify_specializable(check) &&
                    (is_address ? verify_constant_address(check) : spr_verify_instruction(check));
    check->dependence = SPR_ON_ANYTHING;
    return is_valid;
}

/* The wrapped op meets its own rule when the walk reaches it. */
bool spr_verify_spec_operation(spr_op_check *check)
{
    const sprig_context *context = check->context;
    spr_op block = spr_first_child(context, check->op);
    spr_op inner = spr_first_child(context, block);
    spr_op yield = spr_next(context, inner);
    if (spr_next(context, block) || spr_opcode(context, yield) != SPR_OP_YIELD ||
        spr_operand(context, yield, 0) != inner) {
        return SPR_FAULT(check, "must hold one op, and then yield its value");
    }
    check->opcode = spr_opcode(context, inner);
    check->operands = spr_operands(context, inner);
    return verify_specializable(check) &&
           spr_expect_type(check, SPR_THE_RESULT, spr_op_type(context, inner));
}

bool spr_verify_yield(spr_op_check *check)
{
    const sprig_context *context = check->context;
    return (spr_opcode(context, spr_owner(context, check->op)) == SPR_OP_SPEC_OPERATION ||
            SPR_FAULT(check, "must stand directly in a 'SpecConstantOperation'")) &&
           expect_one_value(check);
}
