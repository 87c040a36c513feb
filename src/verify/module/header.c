/* What a module declares, against what it needs and what the environment offers. */
#include "verify/module/validator.h"

#include "ir/record.h"

/* A capability that a client's API has without a SPIR-V extension, from the given version on. */
typedef struct client_capability {
    uint16_t capability;
    uint8_t first_version;
} client_capability;

#define CLIENT_HAS(name, version)      \
    {                                  \
        SPR_Capability_##name, version \
    }

static const client_capability opencl_capabilities[] = {
    CLIENT_HAS(Addresses, 12),
    CLIENT_HAS(Linkage, 12),
    CLIENT_HAS(Kernel, 12),
    CLIENT_HAS(Vector16, 12),
    CLIENT_HAS(Float16Buffer, 12),
    CLIENT_HAS(Float16, 12),
    CLIENT_HAS(Float64, 12),
    CLIENT_HAS(Int64, 12),
    CLIENT_HAS(Int16, 12),
    CLIENT_HAS(Int8, 12),
    CLIENT_HAS(ImageBasic, 12),
    CLIENT_HAS(LiteralSampler, 12),
    CLIENT_HAS(Sampled1D, 12),
    CLIENT_HAS(Image1D, 12),
    CLIENT_HAS(SampledBuffer, 12),
    CLIENT_HAS(ImageBuffer, 12),
    CLIENT_HAS(ImageReadWrite, 20),
    CLIENT_HAS(Groups, 20),
    CLIENT_HAS(DeviceEnqueue, 20),
    CLIENT_HAS(GenericPointer, 20),
    CLIENT_HAS(Pipes, 20),
    CLIENT_HAS(PipeStorage, 22),
    CLIENT_HAS(SubgroupDispatch, 22),
};

static bool opencl_has(const spr_environment *environment, uint32_t capability)
{
    for (uint32_t index = 0; index < SPR_COUNT(opencl_capabilities); index++) {
        if (opencl_capabilities[index].capability == capability) {
            return environment->client_version >= opencl_capabilities[index].first_version &&
                   !(environment->is_embedded && capability == SPR_Capability_Int64);
        }
    }
    return false;
}

/* Vulkan has all that is core in its SPIR-V version, less what is for kernels and OpenGL. */
static bool vulkan_has(const spr_environment *environment, uint32_t capability)
{
    spr_features implied = {0};
    spr_add_capability(&implied, capability);
    switch (capability) {
    case SPR_Capability_Addresses:
    case SPR_Capability_Linkage:
    case SPR_Capability_Groups:
    case SPR_Capability_AtomicStorage:
    case SPR_Capability_ImageRect:
    case SPR_Capability_SampledRect:
        return false;
    default:
        return !spr_has_capability(&implied, SPR_Capability_Kernel) &&
               !spr_has_capability(&implied, SPR_Capability_Addresses) &&
               spr_capability_requirement(capability).first_version <= environment->last_version;
    }
}

/* OpenCL has these only along with ImageBasic. */
static bool lacks_basic_images(const spr_validator *validator, uint32_t capability)
{
    return capability >= SPR_Capability_Sampled1D && capability <= SPR_Capability_ImageBuffer &&
           !spr_declares(validator, SPR_Capability_ImageBasic);
}

static bool validate_declared_capability(spr_validator *validator, uint32_t capability)
{
    spr_requirement requirement = spr_capability_requirement(capability);
    requirement.op = validator->module;
    requirement.kind = SPR_KIND_Capability;
    requirement.value = capability;
    if (!spr_validate_requirement(validator, &requirement)) {
        return false;
    }
    for (const uint16_t *extension = requirement.extensions; *extension != SPR_LIST_END;
         extension++) {
        if (spr_has_extension(&validator->features, *extension)) {
            return true;
        }
    }
    const spr_environment *environment = validator->environment;
    bool is_lacking = (validator->is_vulkan && !vulkan_has(environment, capability)) ||
                      (validator->is_opencl && (!opencl_has(environment, capability) ||
                                                lacks_basic_images(validator, capability)));
    return !is_lacking ||
           spr_op_error(validator->context, validator->module,
                        "declares the capability %s, which %s does not have",
                        spr_enumerant_string(SPR_KIND_Capability, capability), environment->name);
}

static bool validate_declarations(spr_validator *validator, spr_node vce)
{
    sprig_context *context = validator->context;
    spr_refs capabilities = spr_node_operands(context, spr_record_field(context, vce, 1));
    for (uint32_t index = 0; index < capabilities.count; index++) {
        if (!validate_declared_capability(validator,
                                          spr_literal_value(context, capabilities.items[index]))) {
            return false;
        }
    }
    spr_refs extensions = spr_node_operands(context, spr_record_field(context, vce, 2));
    for (uint32_t index = 0; index < extensions.count; index++) {
        uint32_t extension = spr_literal_value(context, extensions.items[index]);
        if (spr_is_small_literal(extensions.items[index]) &&
            spr_extension_first_version(extension) > validator->features.version) {
            return spr_op_error(context, validator->module, "declares %s, which needs version 1.%u",
                                spr_enumerant_string(SPR_KIND_Extension, extension),
                                spr_extension_first_version(extension));
        }
    }
    return true;
}

static const char *memory_model_fault(const spr_validator *validator)
{
    if (spr_declares(validator, SPR_Capability_VulkanMemoryModel) &&
        validator->memory_model != SPR_MemoryModel_Vulkan) {
        return "declares the capability VulkanMemoryModel, so its memory model must be Vulkan";
    }
    if (validator->is_shader && spr_declares(validator, SPR_Capability_CooperativeMatrixKHR) &&
        !spr_declares(validator, SPR_Capability_VulkanMemoryModel)) {
        return "is a shader with cooperative matrices, so its memory model must be Vulkan";
    }
    if (validator->is_vulkan && !validator->is_logical) {
        return "must use Logical or PhysicalStorageBuffer64 addressing in Vulkan" SPR_VUID(
            "None-04635");
    }

    return validator->is_opencl &&
                   (validator->is_logical || validator->memory_model != SPR_MemoryModel_OpenCL)
               ? "must use Physical32 or Physical64 addressing and the OpenCL memory model in "
                 "OpenCL"
               : NULL;
}

bool spr_validate_header(spr_validator *validator)
{
    sprig_context *context = validator->context;
    const spr_environment *environment = validator->environment;
    spr_op module = validator->module;
    uint32_t addressing =
        spr_literal_value(context, spr_operand(context, module, SPR_MODULE_ADDRESSING));
    spr_node vce = spr_operand(context, module, SPR_MODULE_REQUIRES);
    spr_features_of(context, vce, &validator->features);
    validator->addressing_model = addressing;
    validator->memory_model =
        spr_literal_value(context, spr_operand(context, module, SPR_MODULE_MEMORY_MODEL));
    validator->is_vulkan = environment && environment->client == SPR_CLIENT_VULKAN;
    validator->is_opencl = environment && environment->client == SPR_CLIENT_OPENCL;
    validator->is_shader = spr_declares(validator, SPR_Capability_Shader);
    validator->is_logical = addressing == SPR_AddressingModel_Logical ||
                            addressing == SPR_AddressingModel_PhysicalStorageBuffer64;
    if (environment && validator->features.version > environment->last_version) {
        return spr_op_error(context, module, "has version 1.%u, but %s takes SPIR-V up to 1.%u",
                            validator->features.version, environment->name,
                            environment->last_version);
    }
    const spr_source_record *binary = spr_binary_at(context, spr_op_at(context, module)->position);
    uint32_t bound = binary ? spr_binary_word(binary, SPR_BOUND_WORD) : 0;
    if (bound > validator->maxima[SPR_LIMIT_ID_BOUND]) {
        return spr_op_error(context, module, "has the id bound %u; the limit is %u", bound,
                            validator->maxima[SPR_LIMIT_ID_BOUND]);
    }
    const char *fault = memory_model_fault(validator);
    return fault ? spr_op_error(context, module, "%s", fault)
                 : validate_declarations(validator, vce);
}

static void put_alternatives(spr_buffer *buffer, const char *noun, spr_kind kind,
                             const uint16_t *list)
{
    for (const uint16_t *item = list; *item != SPR_LIST_END; item++) {
        spr_put(buffer, item == list ? noun : " or ");
        spr_put(buffer, spr_enumerant_string(kind, *item));
    }
}

bool spr_validate_requirement(spr_validator *validator, const spr_requirement *requirement)
{
    sprig_context *context = validator->context;
    spr_buffer need = {.pool = validator->pool};
    const char *remedy = "add it to the module's 'requires' here";
    if (!spr_meets_capabilities(&validator->features, requirement)) {
        put_alternatives(&need, "the capability ", SPR_KIND_Capability, requirement->capabilities);
    } else if (spr_meets_version(&validator->features, requirement)) {
        return true;
    } else if (validator->features.version > requirement->last_version) {
        spr_put_format(&need, "version 1.%u or earlier", requirement->last_version);
        remedy = "lower the version in the module's 'requires' here";
    } else {
        if (requirement->first_version != SPR_VERSION_NONE) {
            spr_put_format(&need, "version 1.%u", requirement->first_version);
            remedy = "say so in the module's 'requires' here";
        }
        put_alternatives(&need, need.length ? " or the extension " : "the extension ",
                         SPR_KIND_Extension, requirement->extensions);
    }
    bool is_for_opcode = !requirement->kind && !requirement->type && !requirement->reason;
    spr_op_error(context, requirement->op, "needs %s%s%s", spr_buffer_text(&need).bytes,
                 is_for_opcode ? "" : " for ",
                 is_for_opcode ? "" : spr_requirement_subject(context, requirement));
    return spr_op_note(context, validator->module, "%s, or leave 'requires' out to have it deduced",
                       remedy);
}
