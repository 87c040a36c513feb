/* Building composites and taking them apart. */
#include "verify/rules.h"

static bool verify_vector_parts(spr_op_check *check)
{
    const sprig_context *context = check->context;
    uint64_t given = 0;
    bool is_counted = true;
    for (uint32_t place = 0; place < check->operands.count; place++) {
        if (!spr_expect_constraint(check, place, T_LANES | T_SAME_ELEMENT)) {
            return false;
        }
        uint64_t lanes = spr_lanes_of(context, spr_type_at(check, place));
        given += lanes;
        is_counted &= lanes != 0;
    }
    uint64_t needed = spr_type_element_count(context, check->type);
    if (needed && is_counted && given != needed) {
        return SPR_FAULT(check, "has %llu components, but %s needs %llu", (unsigned long long)given,
                         spr_type_phrase(check, check->type), (unsigned long long)needed);
    }
    return check->operands.count > 1 || !check->is_strict ||
           spr_kind_of(context, check->type) != SPR_OP_TypeVector ||
           spr_has_capability(&check->features, SPR_Capability_LongVectorEXT) ||
           SPR_FAULT(check, "needs at least two operands to make a vector");
}

static bool expect_sized_composite(spr_op_check *check)
{
    unsigned kind = spr_kind_of(check->context, check->type);
    return kind == SPR_OP_TypeStruct ||
           (kind != SPR_OP_TypeRuntimeArray && spr_type_element(check->context, check->type, 0)) ||
           spr_mismatch(check, SPR_THE_RESULT, "be a composite of a fixed size");
}

bool spr_verify_construct(spr_op_check *check)
{
    const sprig_context *context = check->context;
    uint32_t class = spr_class_of(check, check->type);
    if (class & (CLASS_VECTORS | CLASS_COOPERATIVE_VECTOR)) {
        return verify_vector_parts(check);
    }
    if (!expect_sized_composite(check)) {
        return false;
    }
    uint64_t needed =
        class & CLASS_COOPERATIVE_MATRIX ? 1 : spr_type_element_count(context, check->type);
    if ((needed || class & CLASS_STRUCT) && needed != check->operands.count) {
        return SPR_FAULT(check, "has %u operands, but %s needs %llu",
                         (unsigned)check->operands.count, spr_type_phrase(check, check->type),
                         (unsigned long long)needed);
    }
    for (uint32_t place = 0; place < check->operands.count; place++) {
        if (!spr_expect_type(check, place, spr_type_element(context, check->type, place))) {
            return false;
        }
    }
    return true;
}

bool spr_verify_replicate(spr_op_check *check)
{
    const sprig_context *context = check->context;
    bool is_struct = spr_kind_of(context, check->type) == SPR_OP_TypeStruct;
    uint32_t count = is_struct ? spr_node_operands(context, check->type).count : 1;
    bool is_valid = expect_sized_composite(check);
    for (uint32_t index = 0; is_valid && index < count; index++) {
        is_valid = spr_expect_type(check, 0, spr_type_element(context, check->type, index));
    }
    return is_valid;
}

/* The part of the composite at `place` that the indices after it pick, or 0 after an error. */
static spr_type picked_part(spr_op_check *check, uint32_t place)
{
    const sprig_context *context = check->context;
    spr_type type = spr_type_at(check, place);
    if (place + 1 == check->operands.count) {
        SPR_FAULT(check, "needs at least one index");
        return 0;
    }
    while (++place < check->operands.count) {
        uint32_t index = spr_word_at(check, place);
        uint64_t count = spr_type_element_count(context, type);
        spr_type part = spr_type_element(context, type, index);
        if (!part || (count && index >= count)) {
            SPR_FAULT(check, "picks part %u, which %s does not have", (unsigned)index,
                      spr_type_phrase(check, type));
            return 0;
        }
        type = part;
    }
    return type;
}

bool spr_verify_extract(spr_op_check *check)
{
    spr_type part = picked_part(check, 0);
    return part && spr_expect_type(check, SPR_THE_RESULT, part);
}

bool spr_verify_insert(spr_op_check *check)
{
    spr_type part = picked_part(check, 1);
    return part && spr_expect_type(check, 0, part);
}

bool spr_verify_shuffle(spr_op_check *check)
{
    const sprig_context *context = check->context;
    uint64_t first = spr_lanes_of(context, spr_type_at(check, 0));
    uint64_t second = spr_lanes_of(context, spr_type_at(check, 1));
    uint64_t choices = first + second;
    for (uint32_t place = 2; first && second && place < check->operands.count; place++) {
        uint32_t component = spr_word_at(check, place);
        if (component >= choices && component != UINT32_MAX) {
            return SPR_FAULT(check, "picks component %u, but its vectors have only %llu",
                             (unsigned)component, (unsigned long long)choices);
        }
    }
    return spr_expect_lanes(check, SPR_THE_RESULT, check->operands.count - 2);
}

static bool have_same_offset(const sprig_context *context, spr_type left, spr_type right,
                             uint32_t member)
{
    spr_ref key = SPR_DECORATION_KEY(Offset);
    spr_ref one =
        spr_dictionary_get(context, spr_struct_member_attributes(context, left, member), key);
    spr_ref other =
        spr_dictionary_get(context, spr_struct_member_attributes(context, right, member), key);
    return one == other || !one || !other;
}

static uint32_t match_parts_logically(void *user, spr_type left, spr_type right)
{
    spr_op_check *check = user;
    spr_refs lefts = spr_node_operands(check->context, left);
    spr_refs rights = spr_node_operands(check->context, right);
    if (spr_kind_of(check->context, left) == SPR_OP_TypeArray) {
        return lefts.items[1] == rights.items[1] &&
               spr_types_match_logically(check, lefts.items[0], rights.items[0]);
    }
    bool may_move = check->opcode == SPR_OP_CopyLogical || check->opcode == SPR_OP_AbortKHR;
    bool matches = lefts.count == rights.count;
    for (uint32_t index = 0; matches && index < lefts.count; index++) {
        matches = (may_move || have_same_offset(check->context, left, right, index)) &&
                  spr_types_match_logically(check, lefts.items[index], rights.items[index]);
    }
    return matches;
}

bool spr_types_match_logically(spr_op_check *check, spr_type left, spr_type right)
{
    unsigned kind = spr_kind_of(check->context, left);
    return spr_same_type(check, left, right) ||
           (kind == spr_kind_of(check->context, right) &&
            (kind == SPR_OP_TypeArray || kind == SPR_OP_TypeStruct) &&
            spr_prove_once(check, match_parts_logically, left, right));
}

bool spr_verify_abort(spr_op_check *check)
{
    return spr_types_match_logically(check, spr_operand_at(check, 0), spr_type_at(check, 1)) ||
           spr_mismatch(check, 1, "differ from the message type in decorations at most");
}

bool spr_verify_copy_logical(spr_op_check *check)
{
    spr_type source = spr_type_at(check, 0);
    if (source == check->type) {
        return SPR_FAULT(check, "must change the type; 'CopyObject' copies within one");
    }
    return spr_types_match_logically(check, source, check->type) ||
           SPR_FAULT(check, "cannot copy %s to %s, which differs in more than decorations",
                     spr_type_phrase(check, source), spr_type_phrase(check, check->type));
}
