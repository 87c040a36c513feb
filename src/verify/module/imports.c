/* The versions of the NonSemantic instruction sets, and the operands of ClspvReflection. */
#include "verify/module/validator.h"

enum {
    FIRST_DEBUG_VERSION = 100,
    LATEST_REFLECTION_VERSION = 7,
};

/* The number that `digits` spell; 0 if they are anything else. */
static uint32_t version_in(spr_text digits)
{
    uint32_t version = 0;
    for (size_t index = 0; index < digits.length; index++) {
        uint32_t digit = (uint32_t)(digits.bytes[index] - '0');
        if (digit > 9 || version > UINT16_MAX) {
            return 0;
        }
        version = version * 10 + digit;
    }
    return version;
}

bool spr_validate_import(spr_validator *validator, spr_node name)
{
    static const struct {
        const char *prefix;
        spr_set set;
        uint32_t first, last;
    } versioned_sets[] = {
        {"NonSemantic.Shader.DebugInfo.", SPR_SET_Shader, FIRST_DEBUG_VERSION, UINT32_MAX},
        {"NonSemantic.ClspvReflection.", SPR_SET_Clspv, 1, LATEST_REFLECTION_VERSION},
    };
    sprig_context *context = validator->context;
    spr_text text = spr_string_text(context, name);
    for (size_t index = 0; index < SPR_COUNT(versioned_sets); index++) {
        const char *prefix = versioned_sets[index].prefix;
        if (!spr_text_starts_with(text, prefix)) {
            continue;
        }
        uint32_t version = version_in(spr_text_after(text, strlen(prefix)));
        if (version < versioned_sets[index].first || version > versioned_sets[index].last) {
            return spr_op_error(context, validator->user,
                                "imports %s, which does not end in a version of that set",
                                spr_quote(context, name));
        }
        if (spr_opcode(context, validator->user) == SPR_OP_ExtInstImport) {
            validator->set_versions[versioned_sets[index].set] = version;
        }
    }
    return true;
}

static bool validate_import_op(spr_validator *validator, spr_op op)
{
    validator->user = op;
    return spr_validate_import(validator, spr_operand(validator->context, op, 0));
}

static bool expect_set_version(spr_validator *validator, spr_op op, uint32_t least, uint32_t usual)
{
    uint32_t version = validator->set_versions[spr_opcode_set(spr_opcode(validator->context, op))];
    return (version ? version : usual) >= least ||
           spr_op_error(validator->context, op, "needs version %u of its instruction set", least);
}

static bool validate_later_debug_type(spr_validator *validator, spr_op op)
{
    return expect_set_version(validator, op, FIRST_DEBUG_VERSION + 1, FIRST_DEBUG_VERSION);
}

#define REFLECTION_ROW(name) [SPR_OP_Clspv_##name - SPR_OP_Clspv_Kernel]

/* The operands have a letter each, as in `reflection_misfit`, and the last letter repeats. */
static const struct {
    uint8_t first_version;
    const char *operands;
} reflection_rows[] = {
    REFLECTION_ROW(Kernel) = {1, "fsnns"},
    REFLECTION_ROW(ArgumentInfo) = {1, "ssn"},
    REFLECTION_ROW(ArgumentStorageBuffer) = {1, "KnnnA"},
    REFLECTION_ROW(ArgumentUniform) = {1, "KnnnA"},
    REFLECTION_ROW(ArgumentPodStorageBuffer) = {1, "KnnnnnA"},
    REFLECTION_ROW(ArgumentPodUniform) = {1, "KnnnnnA"},
    REFLECTION_ROW(ArgumentPodPushConstant) = {1, "KnnnA"},
    REFLECTION_ROW(ArgumentSampledImage) = {1, "KnnnA"},
    REFLECTION_ROW(ArgumentStorageImage) = {1, "KnnnA"},
    REFLECTION_ROW(ArgumentSampler) = {1, "KnnnA"},
    REFLECTION_ROW(ArgumentWorkgroup) = {1, "KnnnA"},
    REFLECTION_ROW(SpecConstantWorkgroupSize) = {1, "n"},
    REFLECTION_ROW(SpecConstantGlobalOffset) = {1, "n"},
    REFLECTION_ROW(SpecConstantWorkDim) = {1, "n"},
    REFLECTION_ROW(PushConstantGlobalOffset) = {1, "n"},
    REFLECTION_ROW(PushConstantEnqueuedLocalSize) = {1, "n"},
    REFLECTION_ROW(PushConstantGlobalSize) = {1, "n"},
    REFLECTION_ROW(PushConstantRegionOffset) = {1, "n"},
    REFLECTION_ROW(PushConstantNumWorkgroups) = {1, "n"},
    REFLECTION_ROW(PushConstantRegionGroupOffset) = {1, "n"},
    REFLECTION_ROW(ConstantDataStorageBuffer) = {1, "nns"},
    REFLECTION_ROW(ConstantDataUniform) = {1, "nns"},
    REFLECTION_ROW(LiteralSampler) = {1, "n"},
    REFLECTION_ROW(PropertyRequiredWorkgroupSize) = {1, "Kn"},
    REFLECTION_ROW(SpecConstantSubgroupMaxSize) = {2, "n"},
    REFLECTION_ROW(ArgumentPointerPushConstant) = {3, "KnnnA"},
    REFLECTION_ROW(ArgumentPointerUniform) = {3, "KnnnnnA"},
    REFLECTION_ROW(ProgramScopeVariablesStorageBuffer) = {3, "nns"},
    REFLECTION_ROW(ProgramScopeVariablePointerRelocation) = {3, "n"},
    REFLECTION_ROW(ImageArgumentInfoChannelOrderPushConstant) = {3, "Kn"},
    REFLECTION_ROW(ImageArgumentInfoChannelDataTypePushConstant) = {3, "Kn"},
    REFLECTION_ROW(ImageArgumentInfoChannelOrderUniform) = {3, "Kn"},
    REFLECTION_ROW(ImageArgumentInfoChannelDataTypeUniform) = {3, "Kn"},
    REFLECTION_ROW(ArgumentStorageTexelBuffer) = {4, "KnnnA"},
    REFLECTION_ROW(ArgumentUniformTexelBuffer) = {4, "KnnnA"},
    REFLECTION_ROW(ConstantDataPointerPushConstant) = {5, "nns"},
    REFLECTION_ROW(ProgramScopeVariablePointerPushConstant) = {5, "nns"},
    REFLECTION_ROW(PrintfInfo) = {5, "nsn"},
    REFLECTION_ROW(PrintfBufferStorageBuffer) = {5, "n"},
    REFLECTION_ROW(PrintfBufferPointerPushConstant) = {5, "n"},
    REFLECTION_ROW(NormalizedSamplerMaskPushConstant) = {6, "Kn"},
    REFLECTION_ROW(WorkgroupVariableSize) = {7, "vn"},
};

#undef REFLECTION_ROW

/* What the operand should have been, or NULL if it is that. */
static const char *reflection_misfit(const spr_validator *validator, spr_ref operand, char letter)
{
    const sprig_context *context = validator->context;
    unsigned opcode = spr_is_node(operand) ? SPR_OP_Nop : spr_opcode(context, operand);
    spr_node constant = spr_constant_of(context, operand);
    switch (letter) {
    case 'f':
        return spr_map_get(&validator->entry_models, spr_index(operand)) == SPR_COMPUTE &&
                       opcode == SPR_OP_Function
                   ? NULL
                   : "a function that is a GLCompute entry point and no other";
    case 'K':
        return opcode == SPR_OP_Clspv_Kernel ? NULL : "a Kernel";
    case 'A':
        return opcode == SPR_OP_Clspv_ArgumentInfo ? NULL : "an ArgumentInfo";
    case 's':
        return spr_kind_of(context, operand) == SPR_NODE_DEBUG_STRING ? NULL : "a string";
    case 'v':
        return spr_is_global_variable(context, operand) &&
                       spr_variable_storage(context, operand) == SPR_StorageClass_Workgroup
                   ? NULL
                   : "a Workgroup variable";
    default:
        return spr_kind_of(context, constant) == SPR_NODE_NUMBER &&
                       spr_node_link(context, constant) == SPR_TYPE_I32
                   ? NULL
                   : "a 32-bit unsigned constant";
    }
}

static bool validate_reflected_kernel(spr_validator *validator, spr_op op)
{
    sprig_context *context = validator->context;
    spr_refs operands = spr_operands(context, op);
    spr_node name = spr_node_operand(context, operands.items[1], 0);
    if (spr_map_get(&validator->passed, spr_pair(name, SPR_COMPUTE)) !=
        spr_index(operands.items[0])) {
        return spr_op_error(context, op,
                            "must give its function the name that the entry point has");
    }
    return operands.count == 2 || expect_set_version(validator, op, 5, LATEST_REFLECTION_VERSION);
}

static bool validate_reflection(spr_validator *validator, spr_op op)
{
    sprig_context *context = validator->context;
    unsigned row = spr_opcode(context, op) - SPR_OP_Clspv_Kernel;
    const char *letter = reflection_rows[row].operands;
    spr_refs operands = spr_operands(context, op);
    if (spr_op_type(context, op) && spr_op_type(context, op) != SPR_TYPE_VOID) {
        return spr_op_error(context, op, "must have a void result");
    }
    for (uint32_t place = 0; place < operands.count; place++) {
        const char *wanted = reflection_misfit(validator, operands.items[place], *letter);
        if (wanted) {
            return spr_op_error(context, op, "needs %s at position %u", wanted, place);
        }
        letter += letter[1] != '\0';
    }
    return expect_set_version(validator, op, reflection_rows[row].first_version,
                              LATEST_REFLECTION_VERSION) &&
           (row > 0 || validate_reflected_kernel(validator, op));
}

spr_instruction_check *spr_import_check_for(unsigned opcode)
{
    switch (opcode) {
    case SPR_OP_ExtInstImport:
        return validate_import_op;
    case SPR_OP_Shader_DebugTypeVectorIdEXT:
    case SPR_OP_Shader_DebugTypeCooperativeMatrixKHR:
        return validate_later_debug_type;
    default:
        return opcode - SPR_OP_Clspv_Kernel < SPR_COUNT(reflection_rows) ? validate_reflection
                                                                         : NULL;
    }
}
