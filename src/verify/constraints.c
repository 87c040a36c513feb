/* Holding an operand or result against a constraint, and saying what the constraint asks for. */
#include "verify/rules.h"

#include "analysis/call_graph.h"

enum {
    LONGEST_STORAGE_SET = 5
};

static const struct {
    uint32_t count;
    uint32_t classes[LONGEST_STORAGE_SET];
} storage_sets[STORAGE_SET_COUNT] = {
    [STORAGE_FUNCTION] = {1, {SPR_StorageClass_Function}},
    [STORAGE_INPUT] = {1, {SPR_StorageClass_Input}},
    [STORAGE_IMAGE] = {1, {SPR_StorageClass_Image}},
    [STORAGE_GENERIC] = {1, {SPR_StorageClass_Generic}},
    [STORAGE_GLOBAL] = {1, {SPR_StorageClass_CrossWorkgroup}},
    [STORAGE_SPECIFIC] = {3,
                          {SPR_StorageClass_Function, SPR_StorageClass_Workgroup,
                           SPR_StorageClass_CrossWorkgroup}},
    [STORAGE_WRITABLE] = {4,
                          {SPR_StorageClass_Function, SPR_StorageClass_Workgroup,
                           SPR_StorageClass_CrossWorkgroup, SPR_StorageClass_Generic}},
    [STORAGE_READABLE] = {5,
                          {SPR_StorageClass_Function, SPR_StorageClass_Workgroup,
                           SPR_StorageClass_CrossWorkgroup, SPR_StorageClass_Generic,
                           SPR_StorageClass_UniformConstant}},
    [STORAGE_SHARED] = {2, {SPR_StorageClass_Workgroup, SPR_StorageClass_CrossWorkgroup}},
    [STORAGE_BUFFER] = {2, {SPR_StorageClass_Uniform, SPR_StorageClass_StorageBuffer}},
    [STORAGE_PAYLOAD] = {2,
                         {SPR_StorageClass_RayPayloadKHR, SPR_StorageClass_IncomingRayPayloadKHR}},
    [STORAGE_CALLABLE] = {2,
                          {SPR_StorageClass_CallableDataKHR,
                           SPR_StorageClass_IncomingCallableDataKHR}},
    [STORAGE_TASK] = {1, {SPR_StorageClass_TaskPayloadWorkgroupEXT}},
    [STORAGE_HIT_OBJECT] = {2,
                            {SPR_StorageClass_HitObjectAttributeNV,
                             SPR_StorageClass_HitObjectAttributeEXT}},
    [STORAGE_RAW] = {3,
                     {SPR_StorageClass_StorageBuffer, SPR_StorageClass_PhysicalStorageBuffer,
                      SPR_StorageClass_Uniform}},
    [STORAGE_VECTORS] = {4,
                         {SPR_StorageClass_StorageBuffer, SPR_StorageClass_PhysicalStorageBuffer,
                          SPR_StorageClass_Workgroup, SPR_StorageClass_CrossWorkgroup}},
    [STORAGE_MATRICES] = {3,
                          {SPR_StorageClass_StorageBuffer, SPR_StorageClass_PhysicalStorageBuffer,
                           SPR_StorageClass_CrossWorkgroup}},
};

/* The words for a set of class bits. Rows for several bits come before those for each. */
typedef struct class_words {
    uint32_t classes;
    const char *words;
} class_words;

static const class_words width_words[] = {
    {CLASS_8_BITS, "8-bit"},
    {CLASS_16_BITS, "16-bit"},
    {CLASS_32_BITS, "32-bit"},
    {CLASS_64_BITS, "64-bit"},
    {0},
};

static const class_words element_words[] = {
    {CLASS_BOOL, "bool"},
    {CLASS_INT, "integer"},
    {CLASS_FLOAT | CLASS_ENCODED_FLOAT, "float"},
    {CLASS_FLOAT, "IEEE float"},
    {CLASS_POINTER, "pointer"},
    {CLASS_IMAGE, "image"},
    {CLASS_SAMPLED_IMAGE, "sampled image"},
    {CLASS_STRUCT, "struct"},
    {CLASS_ARRAY, "array"},
    {CLASS_NOTHING, "void"},
    {0},
};

static const class_words shape_words[] = {
    {CLASS_SCALAR, "scalar"},
    {CLASS_VECTORS, "vector"},
    {CLASS_SHORT_VECTORS, "vector of 2 to 4"},
    {CLASS_VECTOR2, "vector of 2"},
    {CLASS_VECTOR3, "vector of 3"},
    {CLASS_VECTOR4, "vector of 4"},
    {CLASS_MATRIX, "matrix"},
    {CLASS_COOPERATIVE_MATRIX, "cooperative matrix"},
    {0},
};

static void put_class_words(spr_buffer *out, const class_words *rows, uint32_t allowed)
{
    const char *separator = " ";
    for (; rows->classes; rows++) {
        if ((allowed & rows->classes) == rows->classes) {
            spr_put_format(out, "%s%s", separator, rows->words);
            separator = " or ";
            allowed &= ~rows->classes;
        }
    }
}

/* As in "be a 32-bit integer scalar or vector". */
static const char *describe_class(spr_op_check *check, const char *verb, spr_constraint constraint)
{
    uint32_t excluded = (uint32_t)constraint;
    spr_buffer noun = {.pool = check->pool};
    if (excluded & CLASS_SIGNED) {
        spr_put(&noun, " unsigned");
    }
    if (excluded & CLASS_WIDTHS) {
        put_class_words(&noun, width_words, ~excluded);
    }
    if (excluded & CLASS_ELEMENTS & ~T_VALUE) {
        put_class_words(&noun, element_words, ~excluded);
    }
    if (excluded & CLASS_SHAPES && (~excluded & CLASS_ELEMENTS) != CLASS_POINTER) {
        put_class_words(&noun, shape_words, ~excluded);
    }
    const char *words = noun.length > 0 ? spr_buffer_text(&noun).bytes : " SPIR-V value";
    spr_buffer demand = {.pool = check->pool};
    spr_put_format(&demand, "%s a%s%s", verb, strchr("8aiIu", words[1]) ? "n" : "", words);
    return spr_buffer_text(&demand).bytes;
}

static SPR_RARE bool report_class(spr_op_check *check, uint32_t place, spr_constraint constraint,
                                  spr_type type)
{
    const char *verb = constraint & T_POINTS_TO ? "point to" : "be";
    uint32_t class = spr_class_of(check, type);
    if ((uint32_t)constraint == T_VOID) {
        return SPR_FAULT(check, "has no result, but is given the type %s",
                         spr_type_phrase(check, type));
    }
    if (class & (uint32_t)constraint || class & CLASS_FOREIGN) {
        return spr_mismatch(check, place, describe_class(check, verb, constraint));
    }
    return spr_mismatch(check, place,
                        class & check->excluded_classes & CLASS_ODD_VECTOR
                            ? "have 2, 3, 4, 8 or 16 components"
                            : "have a width of 8, 16, 32 or 64 bits");
}

static SPR_RARE bool report_kind(spr_op_check *check, uint32_t place, spr_constraint constraint)
{
    spr_buffer demand = {.pool = check->pool};
    spr_put_format(&demand, "%s an Op%s", constraint & T_POINTS_TO ? "point to" : "be of",
                   spr_name_string(spr_instructions[T_KIND_OF(constraint)].khronos_name));
    return spr_mismatch(check, place, spr_buffer_text(&demand).bytes);
}

static bool expect_storage(spr_op_check *check, uint32_t place, spr_storage_set set)
{
    uint32_t storage = spr_type_storage_class(check->context, spr_type_at(check, place));
    uint32_t count = storage_sets[set].count;
    for (uint32_t index = 0; index < count; index++) {
        if (storage_sets[set].classes[index] == storage) {
            return true;
        }
    }
    spr_buffer demand = {.pool = check->pool};
    for (uint32_t index = 0; index < count; index++) {
        spr_put(&demand, index == 0 ? "point into " : index + 1 < count ? ", " : " or ");
        spr_put(&demand,
                spr_enumerant_string(SPR_KIND_StorageClass, storage_sets[set].classes[index]));
    }
    return spr_mismatch(check, place, spr_buffer_text(&demand).bytes);
}

/* An accumulator may be converted to another use, given the capability. */
static bool may_change_use(const spr_op_check *check, spr_type source)
{
    return spr_has_capability(&check->features, SPR_Capability_CooperativeMatrixConversionsNV) &&
           check->opcode >= SPR_OP_ConvertFToU && check->opcode <= SPR_OP_FConvert &&
           spr_number_bits(check->context, spr_node_operand(check->context, source, 4)) ==
               SPR_CooperativeMatrixUse_MatrixAccumulatorKHR;
}

static bool has_same_shape(spr_op_check *check, spr_type type, spr_type other)
{
    const sprig_context *context = check->context;
    uint32_t shape = spr_class_of(check, type) & CLASS_SHAPES;
    if (shape != (spr_class_of(check, other) & CLASS_SHAPES)) {
        return spr_type_fits(check, type, T_VECTOR) && spr_type_fits(check, other, T_VECTOR) &&
               spr_counts_may_agree(spr_lanes_of(context, type), spr_lanes_of(context, other));
    }
    if (shape < CLASS_ODD_VECTOR) {
        return true;
    }
    if (shape <= CLASS_MATRIX) {
        return spr_type_element_count(context, type) == spr_type_element_count(context, other) &&
               spr_type_lane_count(context, spr_node_operand(context, type, 0)) ==
                   spr_type_lane_count(context, spr_node_operand(context, other, 0));
    }
    uint32_t count = may_change_use(check, type) ? 4 : spr_node_operands(context, type).count;
    for (uint32_t index = 1; index < count; index++) {
        if (!spr_may_be_equal(context, spr_node_operand(context, type, index),
                              spr_node_operand(context, other, index))) {
            return false;
        }
    }
    return spr_kind_of(context, type) == spr_kind_of(context, other);
}

/* The name of what differs, or NULL. */
static const char *find_difference(spr_op_check *check, spr_constraint constraint, spr_type type,
                                   spr_type other)
{
    const sprig_context *context = check->context;
    if ((constraint & T_SAME) == T_SAME) {
        return spr_same_type(check, type, other) ? NULL : "type";
    }
    spr_type component = spr_component_of(context, type);
    spr_type other_component = spr_component_of(context, other);
    if (constraint & T_SAME_ELEMENT && !spr_same_type(check, component, other_component)) {
        return "component type";
    }
    if (constraint & T_SAME_SHAPE && !has_same_shape(check, type, other)) {
        return "shape";
    }
    bool differs = spr_type_width(context, component) != spr_type_width(context, other_component);
    return constraint & T_SAME_WIDTH && differs ? "width" : NULL;
}

static bool expect_relation(spr_op_check *check, uint32_t place, spr_constraint constraint,
                            spr_type type)
{
    spr_type other = spr_type_at(check, T_RELATIVE_OF(constraint));
    const char *difference = type == other ? NULL : find_difference(check, constraint, type, other);
    if (!difference) {
        return true;
    }
    spr_buffer demand = {.pool = check->pool};
    spr_put_format(&demand, "%s the %s of %s%s, %s", constraint & T_POINTS_TO ? "point to" : "have",
                   difference, T_RELATIVE_OF(constraint) == SPR_THE_RESULT ? "the " : "",
                   spr_place_phrase(check, T_RELATIVE_OF(constraint)),
                   spr_type_phrase(check, other));
    return spr_mismatch(check, place, spr_buffer_text(&demand).bytes);
}

/* Turns the demands that depend on the module into class bits. */
static spr_constraint settle_constraint(const spr_op_check *check, spr_constraint constraint)
{
    if (constraint & T_UNSIGNED_IN_BINARY && check->is_strict) {
        constraint |= CLASS_SIGNED;
    }
    if (constraint & T_SIZE_WIDE) {
        spr_ref addressing = spr_operand(check->context, check->module, SPR_MODULE_ADDRESSING);
        constraint |= addressing == SPR_LITERAL(SPR_AddressingModel_Physical32)   ? T_32
                      : addressing == SPR_LITERAL(SPR_AddressingModel_Physical64) ? T_64
                                                                                  : 0;
    }
    return constraint;
}

static bool expect_operand_form(spr_op_check *check, uint32_t place, spr_constraint constraint)
{
    spr_ref operand = spr_operand_at(check, place);
    if (constraint & T_TYPE && !spr_is_type(check->context, operand)) {
        return spr_mismatch(check, place, "be a type");
    }
    if (constraint & T_CONSTANT) {
        spr_note_constant_use(check);
        if (!spr_is_constant_instruction(check->context, operand)) {
            return SPR_FAULT(check, "%s must be a constant", spr_place_phrase(check, place));
        }
    }
    if (constraint & T_VARIABLE && check->is_strict) {
        check->dependence = SPR_ON_ANYTHING;
        if (!spr_is_global_variable(check->context, operand)) {
            return SPR_FAULT(check, "must be given a whole variable as its data");
        }
    }
    if (constraint & T_SIZE_WIDE && check->is_strict &&
        spr_opcode_set(check->opcode) == SPR_SET_CL && spr_has_logical_addressing(check)) {
        return SPR_FAULT(check, "needs Physical32 or Physical64 addressing");
    }
    return true;
}

bool spr_expect_constraint(spr_op_check *check, uint32_t place, spr_constraint constraint)
{
    const sprig_context *context = check->context;
    if (constraint & T_ID) {
        return true;
    }
    if (constraint & (T_TYPE | T_CONSTANT | T_VARIABLE | T_SIZE_WIDE) &&
        !expect_operand_form(check, place, constraint)) {
        return false;
    }
    spr_type type = constraint & T_TYPE ? spr_operand_at(check, place) : spr_type_at(check, place);
    if (constraint & T_POINTS_TO) {
        if (!spr_type_is_pointer(context, type)) {
            return spr_mismatch(check, place, "be a pointer");
        }
        type = spr_type_pointee(context, type);
    }
    /* An untyped pointer may point to anything. */
    if (type || (constraint & (T_POINTS_TO | T_TYPED)) != T_POINTS_TO) {
        constraint = settle_constraint(check, constraint);
        if (!spr_type_fits(check, type, constraint)) {
            return report_class(check, place, constraint, type);
        }
        if (T_KIND_OF(constraint) && spr_kind_of(context, type) != T_KIND_OF(constraint)) {
            return report_kind(check, place, constraint);
        }
        if (constraint & (T_SAME | T_SAME_WIDTH) &&
            !expect_relation(check, place, constraint, type)) {
            return false;
        }
    }
    return !T_STORAGE_OF(constraint) || expect_storage(check, place, T_STORAGE_OF(constraint));
}
