/* What each decoration may stand on, and with which others. */
#include "verify/module/decorations.h"

typedef struct decoration_places {
    uint32_t places;
    const char *phrase;
} decoration_places;

static decoration_places places_of(uint32_t decoration)
{
    switch (decoration) {
    case SPR_Decoration_RowMajor:
    case SPR_Decoration_ColMajor:
    case SPR_Decoration_MatrixStride:
        return (decoration_places){ON_MEMBER, "a struct member"};
    case SPR_Decoration_SpecId:
        return (decoration_places){ON_SPEC_SCALAR, "a scalar specialization constant"};
    case SPR_Decoration_Block:
    case SPR_Decoration_BufferBlock:
    case SPR_Decoration_GLSLShared:
    case SPR_Decoration_GLSLPacked:
    case SPR_Decoration_CPacked:
        return (decoration_places){ON_STRUCT, "a struct type"};
    case SPR_Decoration_ArrayStride:
        return (decoration_places){ON_STRIDED_TYPE, "an array or pointer type"};
    case SPR_Decoration_BuiltIn:
        return (decoration_places){ON_VARIABLE | ON_MEMBER | ON_SPEC_SCALAR | ON_OTHER_CONSTANT,
                                   "a variable, a member or a constant"};
    case SPR_Decoration_NoPerspective:
    case SPR_Decoration_Flat:
    case SPR_Decoration_Patch:
    case SPR_Decoration_Centroid:
    case SPR_Decoration_Sample:
    case SPR_Decoration_Restrict:
    case SPR_Decoration_Volatile:
    case SPR_Decoration_Coherent:
    case SPR_Decoration_NonWritable:
    case SPR_Decoration_NonReadable:
    case SPR_Decoration_XfbBuffer:
    case SPR_Decoration_XfbStride:
    case SPR_Decoration_Component:
    case SPR_Decoration_Stream:
    case SPR_Decoration_PerPrimitiveEXT:
    case SPR_Decoration_PerVertexKHR:
        return (decoration_places){ON_MEMORY | ON_MEMBER,
                                   "a variable, a pointer parameter or a member"};
    case SPR_Decoration_Aliased:
    case SPR_Decoration_RestrictPointer:
    case SPR_Decoration_AliasedPointer:
        return (decoration_places){ON_MEMORY, "a variable or a pointer parameter"};
    case SPR_Decoration_Invariant:
    case SPR_Decoration_Location:
        return (decoration_places){ON_VARIABLE | ON_MEMBER, "a variable or a member"};
    case SPR_Decoration_Constant:
    case SPR_Decoration_Index:
    case SPR_Decoration_Binding:
    case SPR_Decoration_DescriptorSet:
    case SPR_Decoration_InputAttachmentIndex:
        return (decoration_places){ON_VARIABLE, "a variable"};
    case SPR_Decoration_NoSignedWrap:
    case SPR_Decoration_NoUnsignedWrap:
        return (decoration_places){ON_WRAPPING_OP, "integer arithmetic that can wrap"};
    case SPR_Decoration_RelaxedPrecision:
        return (decoration_places){ON_ANYTHING & ~ON_TYPE, "a value or a member"};
    case SPR_Decoration_Uniform:
    case SPR_Decoration_UniformId:
        return (decoration_places){ON_ANYTHING & ~(ON_TYPE | ON_MEMBER | ON_LABEL), "a value"};
    case SPR_Decoration_SaturatedConversion:
    case SPR_Decoration_FuncParamAttr:
    case SPR_Decoration_FPRoundingMode:
    case SPR_Decoration_FPFastMathMode:
    case SPR_Decoration_LinkageAttributes:
    case SPR_Decoration_NoContraction:
    case SPR_Decoration_Alignment:
    case SPR_Decoration_MaxByteOffset:
    case SPR_Decoration_AlignmentId:
    case SPR_Decoration_MaxByteOffsetId:
    case SPR_Decoration_NonUniform:
    case SPR_Decoration_CounterBuffer:
        return (decoration_places){ON_ANYTHING & ~ON_MEMBER, "anything but a member"};
    default:
        return (decoration_places){ON_ANYTHING, "anything"};
    }
}

static const uint16_t exclusive_decorations[][2] = {
    {SPR_Decoration_Block, SPR_Decoration_BufferBlock},
    {SPR_Decoration_RowMajor, SPR_Decoration_ColMajor},
    {SPR_Decoration_Restrict, SPR_Decoration_Aliased},
    {SPR_Decoration_RestrictPointer, SPR_Decoration_AliasedPointer},
    {SPR_Decoration_FPFastMathMode, SPR_Decoration_NoContraction},
    {SPR_Decoration_OffsetIdEXT, SPR_Decoration_Offset},
    {SPR_Decoration_ArrayStrideIdEXT, SPR_Decoration_ArrayStride},
};

static bool is_layout_by_id(uint32_t decoration)
{
    return decoration == SPR_Decoration_ArrayStrideIdEXT ||
           decoration == SPR_Decoration_OffsetIdEXT;
}

static const char *decoration_name(uint32_t decoration)
{
    return spr_enumerant_string(SPR_KIND_Decoration, decoration);
}

static bool decoration_fault(spr_validator *validator, const spr_decorated *target,
                             const char *reason, const char *detail)
{
    const char *name = decoration_name(target->decoration);
    if (target->op) {
        return spr_op_error(validator->context, target->op, "is decorated %s, %s%s", name, reason,
                            detail);
    }
    return spr_type_fault(validator, target->owner, "%s is decorated %s, %s%s",
                          target->place == ON_MEMBER ? "a member of which" : "which", name, reason,
                          detail);
}

static bool validate_decoration(spr_validator *validator, const spr_decorated *target)
{
    if (target->place == ON_UNUSED_GROUP) {
        return !spr_decoration_takes_ids(target->decoration) ||
               decoration_fault(validator, target, "which no group may be", "");
    }
    decoration_places allowed = places_of(target->decoration);
    if (!(allowed.places & target->place)) {
        return decoration_fault(validator, target, "which belongs on ", allowed.phrase);
    }
    for (uint32_t index = 0; index < SPR_COUNT(exclusive_decorations); index++) {
        const uint16_t *pair = exclusive_decorations[index];
        if (pair[0] == target->decoration &&
            spr_has_decoration(validator->context, target->dictionary, pair[1])) {
            return decoration_fault(validator, target, "which rules out ",
                                    decoration_name(pair[1]));
        }
    }
    const char *fault = spr_decoration_rule_fault(validator, target);
    return !fault || decoration_fault(validator, target, fault, "");
}

static bool validate_dictionary(spr_validator *validator, spr_decorated target)
{
    spr_decorations walk = {.dictionary = target.dictionary, .pool = validator->pool};
    while (spr_decorations_next(validator->context, &walk)) {
        target.decoration = walk.decoration;
        target.parameter = spr_refs_at(walk.parameters, 0);
        target.word = spr_literal_value(validator->context, target.parameter);
        if (walk.is_malformed) {
            return decoration_fault(validator, &target, "but not with a value that it takes", "");
        }
        for (uint32_t index = 0; index < walk.parameters.count; index++) {
            spr_ref parameter = walk.parameters.items[index];
            if (!spr_validate_mention(validator, parameter)) {
                return false;
            }
            if (is_layout_by_id(walk.decoration) &&
                spr_kind_of(validator->context, spr_type_of(validator->context, parameter)) !=
                    SPR_OP_TypeInt) {
                return decoration_fault(validator, &target, "which takes a constant integer", "");
            }
        }
        if (walk.repeat > 1 && !spr_decoration_may_repeat(walk.decoration)) {
            return decoration_fault(validator, &target, "and more than once", "");
        }
        if (!validate_decoration(validator, &target)) {
            return false;
        }
    }
    return true;
}

static uint32_t place_of_op(const sprig_context *context, spr_op op)
{
    unsigned opcode = spr_opcode(context, op);
    switch (opcode) {
    case SPR_OP_GLOBAL_VARIABLE:
    case SPR_OP_Variable:
    case SPR_OP_UntypedVariableKHR:
        return ON_VARIABLE;
    case SPR_OP_ARGUMENT:
        return spr_first_child(context, spr_enclosing(context, op, SPR_IS_FUNCTION)) ==
                           spr_parent(context, op) &&
                       spr_type_is_pointer(context, spr_op_type(context, op))
                   ? ON_POINTER_PARAMETER
                   : ON_OTHER_VALUE;
    case SPR_OP_RawAccessChainNV:
    case SPR_OP_BufferPointerEXT:
        return ON_POINTER_PARAMETER;
    case SPR_OP_SpecConstant:
    case SPR_OP_SpecConstantDataKHR:
        return ON_SPEC_SCALAR;
    case SPR_OP_Label:
        return ON_LABEL;
    case SPR_OP_UNUSED:
        return ON_UNUSED_GROUP;
    case SPR_OP_Function:
        return ON_FUNCTION;
    case SPR_OP_IAdd:
    case SPR_OP_ISub:
    case SPR_OP_IMul:
    case SPR_OP_ShiftLeftLogical:
    case SPR_OP_SNegate:
    case SPR_OP_ExtInst:
        return ON_WRAPPING_OP;
    default:
        if (spr_opcode_set(opcode) != SPR_SET_Core) {
            return ON_WRAPPING_OP;
        }
        return spr_op_has(context, op, SPR_IS_CONSTANT) ? ON_OTHER_CONSTANT : ON_OTHER_VALUE;
    }
}

bool spr_validate_op_decorations(spr_validator *validator, spr_op op)
{
    sprig_context *context = validator->context;
    spr_decorated target = {.dictionary = spr_attributes(context, op),
                            .place = place_of_op(context, op),
                            .op = op,
                            .type = spr_op_type(context, op)};
    validator->user = op;
    return validate_dictionary(validator, target) &&
           (!validator->is_vulkan || !spr_op_has(context, op, SPR_IS_CONSTANT) ||
            spr_validate_built_in_object(validator, op));
}

static uint32_t place_of_type(const sprig_context *context, spr_type type)
{
    if (spr_is_array_type(context, type) || spr_type_is_pointer(context, type)) {
        return ON_STRIDED_TYPE;
    }
    return spr_kind_of(context, type) == SPR_OP_TypeStruct ? ON_STRUCT : ON_OTHER_TYPE;
}

bool spr_validate_loose_decoration(spr_validator *validator, spr_op op)
{
    sprig_context *context = validator->context;
    spr_refs operands = spr_operands(context, op);
    spr_ref subject = operands.items[0];
    if (!spr_is_node(subject)) {
        return spr_op_error(context, op, "cannot decorate an op; give that op an attribute");
    }
    spr_decorated target = {.place = ON_OTHER_CONSTANT, .owner = subject};
    if (!spr_is_constant_node(context, subject)) {
        target.place = spr_is_type(context, subject) ? place_of_type(context, subject) : ON_LABEL;
    }
    target.dictionary = spr_decorate(context, 0, spr_literal_value(context, operands.items[1]),
                                     spr_refs_after(operands, 2));
    validator->user = op;
    target.decoration = spr_literal_value(context, operands.items[1]);
    if (!spr_first_time(validator, &validator->passed, operands.items[1], subject) &&
        !spr_decoration_may_repeat(target.decoration)) {
        return decoration_fault(validator, &target, "and more than once", "");
    }
    return validate_dictionary(validator, target);
}

bool spr_validate_type_decorations(spr_validator *validator, spr_type type)
{
    sprig_context *context = validator->context;
    spr_decorated target = {spr_node_link(context, type), place_of_type(context, type),
                            .owner = type};
    spr_refs dictionaries = spr_struct_member_list(context, type);
    bool is_valid = validate_dictionary(validator, target);
    target.place = ON_MEMBER;
    for (uint32_t index = 0; is_valid && index < dictionaries.count; index++) {
        target.dictionary = dictionaries.items[index];
        target.type = spr_node_operand(context, type, index);
        spr_plain_member plain;
        is_valid = spr_is_plain_member(context, target.dictionary, &plain) ||
                   validate_dictionary(validator, target);
    }
    return is_valid;
}
