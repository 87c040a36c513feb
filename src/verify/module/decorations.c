/* What each decoration may stand on, and with which others. */
#include "verify/module/validator.h"

#include "ir/record.h"

enum {
    ON_MEMBER = 1 << 0,
    ON_STRUCT = 1 << 1,
    ON_STRIDED_TYPE = 1 << 2,
    ON_OTHER_TYPE = 1 << 3,
    ON_VARIABLE = 1 << 4,
    ON_POINTER_PARAMETER = 1 << 5,
    ON_SPEC_SCALAR = 1 << 6,
    ON_OTHER_CONSTANT = 1 << 7,
    ON_WRAPPING_OP = 1 << 8,
    ON_FUNCTION = 1 << 9,
    ON_OTHER_VALUE = 1 << 10,
    ON_LABEL = 1 << 11,
    ON_ANYTHING = (1 << 12) - 1,
    ON_TYPE = ON_STRUCT | ON_STRIDED_TYPE | ON_OTHER_TYPE,
    ON_MEMORY = ON_VARIABLE | ON_POINTER_PARAMETER,
};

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

/* A decoration where it stands. */
typedef struct decorated {
    spr_node dictionary;
    uint32_t place;
    spr_op op;      /* 0 for a type or member. */
    spr_type owner; /* The type that has it, or whose member does. */
    spr_type type;  /* Of the value, or of the member. */
    uint32_t decoration;
    spr_ref parameter; /* Its first. */
    uint32_t word;     /* The same, if it is a literal. */
} decorated;

static const char *decoration_name(uint32_t decoration)
{
    return spr_enumerant_string(SPR_KIND_Decoration, decoration);
}

static bool decoration_fault(spr_validator *validator, const decorated *target, const char *reason,
                             const char *detail)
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

static spr_type decorated_data_type(const sprig_context *context, const decorated *target)
{
    if (target->place == ON_VARIABLE) {
        return spr_variable_data_type(context, target->op);
    }
    return target->op ? spr_type_pointee(context, target->type) : target->type;
}

static bool may_limit_access(const spr_validator *validator, const decorated *target)
{
    const sprig_context *context = validator->context;
    spr_type data = spr_without_arrays(context, decorated_data_type(context, target));
    switch (spr_type_storage_class(context, target->type)) {
    case SPR_StorageClass_Function:
    case SPR_StorageClass_Private:
        if (validator->features.version >= 4 && target->place == ON_VARIABLE &&
            target->decoration == SPR_Decoration_NonWritable) {
            return true;
        }
        break;
    case SPR_StorageClass_Uniform:
    case SPR_StorageClass_StorageBuffer:
        if (spr_opcode(context, target->op) == SPR_OP_BufferPointerEXT) {
            return target->decoration == SPR_Decoration_NonReadable ||
                   spr_type_storage_class(context, target->type) == SPR_StorageClass_StorageBuffer;
        }
        if (!data || spr_opcode(context, target->op) == SPR_OP_RawAccessChainNV ||
            (spr_facts(validator, data) & SPR_FACT_HOLDS_BLOCK)) {
            return true;
        }
        break;
    default:
        break;
    }
    uint32_t storage = spr_type_storage_class(context, target->type);
    if (storage != SPR_StorageClass_UniformConstant &&
        storage != SPR_StorageClass_TileAttachmentQCOM &&
        !(validator->allowances & SPR_ALLOW_UNLEGALIZED_HLSL)) {
        return false;
    }
    return spr_kind_of(context, data) == SPR_OP_TypeTensorARM ||
           (spr_kind_of(context, data) == SPR_OP_TypeImage &&
            spr_type_literal(context, data, SPR_IMAGE_SAMPLED) == 2);
}

static const char *component_fault(const spr_validator *validator, const decorated *target)
{
    const sprig_context *context = validator->context;
    if (target->op && !spr_is_interface_storage(spr_type_storage_class(context, target->type))) {
        return "which is for Input and Output storage";
    }
    if (!validator->is_vulkan) {
        return NULL;
    }
    spr_type data = decorated_data_type(context, target);
    while (spr_kind_of(context, data) == SPR_OP_TypeArray) {
        data = spr_type_element(context, data, 0);
    }
    uint32_t width = spr_lane_width(context, data);
    uint64_t lanes = spr_lanes_of(context, data);
    if (width <= 1) {
        return "which is for numbers and their vectors" SPR_VUID("Component-10583");
    }
    if (target->word > 3) {
        return "which goes up to 3" SPR_VUID("Component-04920");
    }
    if (width <= 32) {
        return target->word + lanes > 4 ? "and runs past component 3" SPR_VUID("Component-04921")
                                        : NULL;
    }
    if (lanes > 2) {
        return "but has more than two 64-bit elements" SPR_VUID("Component-07703");
    }
    if (target->word % 2) {
        return "which must be even for 64 bits" SPR_VUID("Component-04923");
    }
    return target->word + 2 * lanes > 4 ? "and runs past component 3" SPR_VUID("Component-04922")
                                        : NULL;
}

static bool storage_has_locations(uint32_t storage)
{
    return spr_is_interface_storage(storage) || storage == SPR_StorageClass_TileImageEXT ||
           (storage >= SPR_StorageClass_CallableDataKHR &&
            storage <= SPR_StorageClass_ShaderRecordBufferKHR) ||
           storage == SPR_StorageClass_HitObjectAttributeNV ||
           storage == SPR_StorageClass_HitObjectAttributeEXT;
}

static const char *vulkan_storage_fault(uint32_t decoration, uint32_t storage)
{
    switch (decoration) {
    case SPR_Decoration_Location:
        return storage_has_locations(storage)
                   ? NULL
                   : "which is for the interface between stages" SPR_VUID("Location-06672");
    case SPR_Decoration_Index:
        return storage == SPR_StorageClass_Output ? NULL : "which is for Output storage";
    case SPR_Decoration_Binding:
    case SPR_Decoration_DescriptorSet:
        return storage == SPR_StorageClass_StorageBuffer || storage == SPR_StorageClass_Uniform ||
                       storage == SPR_StorageClass_UniformConstant ||
                       storage == SPR_StorageClass_TileAttachmentQCOM
                   ? NULL
                   : "which is for StorageBuffer, Uniform and UniformConstant storage" SPR_VUID(
                         "DescriptorSet-06491");
    case SPR_Decoration_InputAttachmentIndex:
        return storage == SPR_StorageClass_UniformConstant
                   ? NULL
                   : "which is for UniformConstant storage" SPR_VUID("InputAttachmentIndex-06678");
    case SPR_Decoration_Flat:
    case SPR_Decoration_NoPerspective:
    case SPR_Decoration_Centroid:
    case SPR_Decoration_Sample:
        return spr_is_interface_storage(storage)
                   ? NULL
                   : "which is for Input and Output storage" SPR_VUID("Flat-04670");
    case SPR_Decoration_Invariant:
        return spr_is_interface_storage(storage)
                   ? NULL
                   : "which is for Input and Output storage" SPR_VUID("Invariant-04677");
    case SPR_Decoration_PerVertexKHR:
        return storage == SPR_StorageClass_Input
                   ? NULL
                   : "which is for Input storage" SPR_VUID("PerVertexKHR-06777");
    default:
        return NULL;
    }
}

static bool has_zero_lane(const sprig_context *context, spr_node constant)
{
    spr_refs lanes = spr_node_operands(context, constant);
    uint64_t bits = 0;
    for (uint32_t index = 0; index < lanes.count; index++) {
        if (spr_constant_integer(context, lanes.items[index], &bits) && bits == 0) {
            return true;
        }
    }
    return false;
}

static bool may_be_member(const spr_validator *validator, uint32_t built_in)
{
    bool is_of_subgroup =
        (built_in >= SPR_BuiltIn_SubgroupSize &&
         built_in <= SPR_BuiltIn_SubgroupLocalInvocationId) ||
        (built_in >= SPR_BuiltIn_SubgroupEqMask && built_in <= SPR_BuiltIn_SubgroupLtMask);
    return built_in != SPR_BuiltIn_SamplerHeapEXT && built_in != SPR_BuiltIn_ResourceHeapEXT &&
           !(is_of_subgroup && validator->is_vulkan);
}

static const char *built_in_target_fault(spr_validator *validator, const decorated *target)
{
    bool is_size = target->word == SPR_BuiltIn_WorkgroupSize;
    validator->depends_on_op = true;
    validator->workgroup_size = is_size ? target->op : validator->workgroup_size;
    if (target->place == ON_MEMBER) {
        return may_be_member(validator, target->word)
                   ? NULL
                   : "but this built-in must be a variable of its own";
    }
    if (validator->is_vulkan &&
        (spr_has_decoration(validator->context, target->dictionary, SPR_Decoration_Location) ||
         spr_has_decoration(validator->context, target->dictionary, SPR_Decoration_Component))) {
        return "and so takes no location or component" SPR_VUID("Location-04915");
    }
    if (is_size &&
        has_zero_lane(validator->context, spr_constant_of(validator->context, target->op))) {
        return "and so must have at least 1 in each dimension";
    }
    if (is_size && validator->is_shader) {
        return target->place == ON_VARIABLE ? "but a shader's WorkgroupSize is a constant" : NULL;
    }
    return target->place == ON_VARIABLE ? NULL : "and so must be a variable";
}

static const char *rounding_fault(spr_validator *validator, const decorated *target)
{
    if (validator->is_vulkan && target->word != SPR_FPRoundingMode_RTE &&
        target->word != SPR_FPRoundingMode_RTZ) {
        return "which in Vulkan is RTE or RTZ" SPR_VUID("FPRoundingMode-04675");
    }
    unsigned opcode = spr_opcode(validator->context, target->op);
    validator->has_restricted_values |= validator->is_shader;
    validator->depends_on_op = true;
    if (validator->is_shader) {
        return opcode == SPR_OP_FConvert ? NULL : "which in a shader is for FConvert";
    }
    bool is_conversion =
        opcode == SPR_OP_FConvert || (opcode >= SPR_OP_ConvertFToU && opcode <= SPR_OP_ConvertUToF);
    return is_conversion ? NULL : "which is for conversions to or from floats";
}

static const char *uniformity_fault(const spr_validator *validator, const decorated *target)
{
    const sprig_context *context = validator->context;
    uint64_t scope = 0;
    bool is_known = spr_constant_integer(context, target->parameter, &scope);
    if (is_known && scope > SPR_Scope_ShaderCallKHR) {
        return "but with a scope that does not exist";
    }
    if (is_known && validator->is_vulkan && scope != SPR_Scope_Workgroup &&
        scope != SPR_Scope_Subgroup) {
        return "but Vulkan's execution scopes are Workgroup and Subgroup" SPR_VUID("None-04636");
    }
    spr_type scope_type = spr_type_of(context, target->parameter);
    if (target->parameter && (spr_kind_of(context, scope_type) != SPR_OP_TypeInt ||
                              spr_type_width(context, scope_type) != 32)) {
        return "whose scope must be a 32-bit integer";
    }
    bool has_value = target->place == ON_FUNCTION
                         ? spr_function_type_results(context, target->type).count
                         : target->type || target->owner;
    return has_value ? NULL : "but has no value";
}

static bool has_descriptor_member(spr_validator *validator, spr_type type)
{
    spr_refs members = spr_node_operands(validator->context, type);
    uint32_t facts = 0;
    if (!spr_first_time(validator, &validator->passed, SPR_Decoration_OffsetIdEXT, type)) {
        return true;
    }
    for (uint32_t index = 0; index < members.count; index++) {
        facts |= spr_facts(validator, members.items[index]);
    }
    return facts & SPR_FACT_HOLDS_DESCRIPTOR;
}

static const char *stride_id_fault(const spr_validator *validator, const decorated *target)
{
    const sprig_context *context = validator->context;
    uint64_t stride = 0;
    if (!spr_is_array_type(context, target->owner) ||
        !(spr_facts(validator, spr_type_element(context, target->owner, 0)) &
          SPR_FACT_HOLDS_DESCRIPTOR)) {
        return "which is for arrays of descriptors";
    }
    return spr_constant_integer(context, target->parameter, &stride) && !stride
               ? "which must be above 0"
               : NULL;
}

static const char *particular_decoration_fault(spr_validator *validator, const decorated *target)
{
    switch (target->decoration) {
    case SPR_Decoration_BuiltIn:
        return built_in_target_fault(validator, target);
    case SPR_Decoration_Offset:
        return validator->is_vulkan && (target->place & ON_TYPE)
                   ? "which is for members and variables"
                   : NULL;
    case SPR_Decoration_OffsetIdEXT:
        return has_descriptor_member(validator, target->owner)
                   ? NULL
                   : "which is for structs that hold descriptors";
    case SPR_Decoration_ArrayStrideIdEXT:
        return stride_id_fault(validator, target);
    case SPR_Decoration_Component:
        return component_fault(validator, target);
    case SPR_Decoration_FPRoundingMode:
        return rounding_fault(validator, target);
    case SPR_Decoration_FPFastMathMode:
        return spr_fast_math_is_coherent(target->word)
                   ? NULL
                   : "whose AllowTransform needs AllowContract and AllowReassoc";
    case SPR_Decoration_Uniform:
    case SPR_Decoration_UniformId:
        return uniformity_fault(validator, target);
    case SPR_Decoration_NonReadable:
        return target->op && !may_limit_access(validator, target)
                   ? "which is for buffers and storage images"
                   : NULL;
    case SPR_Decoration_NonWritable:
        return target->op && !may_limit_access(validator, target)
                   ? "which is for buffers and storage images, and from version 1.4 on for "
                     "Private and Function variables"
                   : NULL;
    case SPR_Decoration_Coherent:
    case SPR_Decoration_Volatile:
        return validator->memory_model == SPR_MemoryModel_Vulkan
                   ? "which the Vulkan memory model replaces with operands on each access"
                   : NULL;
    case SPR_Decoration_GLSLShared:
    case SPR_Decoration_GLSLPacked:
        return validator->is_vulkan ? "which Vulkan lacks" SPR_VUID("GLSLShared-04669") : NULL;
    default:
        return validator->is_vulkan && (target->place & ON_MEMORY)
                   ? vulkan_storage_fault(target->decoration,
                                          spr_type_storage_class(validator->context, target->type))
                   : NULL;
    }
}

static bool validate_decoration(spr_validator *validator, const decorated *target)
{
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
    const char *fault = particular_decoration_fault(validator, target);
    return !fault || decoration_fault(validator, target, fault, "");
}

static bool validate_dictionary(spr_validator *validator, decorated target)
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
    decorated target = {.dictionary = spr_attributes(context, op),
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
    decorated target = {.place = ON_OTHER_CONSTANT, .owner = subject};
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
    decorated target = {spr_node_link(context, type), place_of_type(context, type), .owner = type};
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

bool spr_validate_linkage(spr_validator *validator, spr_op op)
{
    sprig_context *context = validator->context;
    spr_node linkage = spr_attribute(context, op, SPR_DECORATION_KEY(LinkageAttributes));
    bool is_imported = spr_record_field(context, linkage, 1) == SPR_LITERAL(SPR_LinkageType_Import);
    if (spr_opcode(context, op) == SPR_OP_GLOBAL_VARIABLE) {
        return !is_imported || !spr_operand(context, op, 0) ||
               spr_op_error(context, op, "is imported, so it cannot have an initializer");
    }
    if (spr_function_is_declaration(context, op)) {
        return is_imported || spr_op_error(context, op, "has no body, so it needs Import linkage");
    }
    return !is_imported || spr_op_error(context, op, "is imported, so it cannot have a body");
}
