/* Holding a Vulkan device's features against what a module declares. */
#include "vulkan.h"

#include <stdlib.h>
#include <string.h>

/* A SPIR-V extension that no version of Vulkan used here has in its core. */
typedef struct extension_row {
    const char *declared;
    const char *name;
    uint32_t feature_type;    /* The VkStructureType whose first flag it needs, or 0. */
    const char *capabilities; /* Those that come with that, between spaces. */
} extension_row;

static const extension_row extension_rows[] = {
    {"SPV_KHR_shader_ballot", "VK_EXT_shader_subgroup_ballot", 0, " SubgroupBallotKHR "},
    {"SPV_KHR_subgroup_vote", "VK_EXT_shader_subgroup_vote", 0, " SubgroupVoteKHR "},
    {"SPV_AMD_shader_ballot", "VK_AMD_shader_ballot", 0, " Groups "},
    {"SPV_AMD_shader_trinary_minmax", "VK_AMD_shader_trinary_minmax", 0, ""},
    {"SPV_AMD_gcn_shader", "VK_AMD_gcn_shader", 0, ""},
    {"SPV_GOOGLE_hlsl_functionality1", "VK_GOOGLE_hlsl_functionality1", 0, ""},
    {"SPV_GOOGLE_decorate_string", "VK_GOOGLE_decorate_string", 0, ""},
    {"SPV_GOOGLE_user_type", "VK_GOOGLE_user_type", 0, ""},
    {"SPV_NV_shader_subgroup_partitioned", "VK_NV_shader_subgroup_partitioned", 0,
     " GroupNonUniformPartitionedEXT GroupNonUniformPartitionedNV "},
    {"SPV_NV_cooperative_matrix", "VK_NV_cooperative_matrix", 1000249000, " CooperativeMatrixNV "},
    {"SPV_KHR_cooperative_matrix", "VK_KHR_cooperative_matrix", 1000506000,
     " CooperativeMatrixKHR "},
    {"SPV_KHR_subgroup_rotate", "VK_KHR_shader_subgroup_rotate", 1000416000,
     " GroupNonUniformRotateKHR "},
    {"SPV_KHR_subgroup_uniform_control_flow", "VK_KHR_shader_subgroup_uniform_control_flow",
     1000323000, ""},
    {"SPV_KHR_maximal_reconvergence", "VK_KHR_shader_maximal_reconvergence", 1000434000, ""},
    {"SPV_KHR_expect_assume", "VK_KHR_shader_expect_assume", 1000544000, " ExpectAssumeKHR "},
    {"SPV_KHR_float_controls2", "VK_KHR_shader_float_controls2", 1000528000, " FloatControls2 "},
    {"SPV_EXT_replicated_composites", "VK_EXT_shader_replicated_composites", 1000564000,
     " ReplicatedCompositesEXT "},
    {"SPV_KHR_bfloat16", "VK_KHR_shader_bfloat16", 1000141000, " BFloat16TypeKHR "},
    {"SPV_EXT_float8", "VK_EXT_shader_float8", 1000567000, " Float8EXT "},
    {"SPV_KHR_untyped_pointers", "VK_KHR_shader_untyped_pointers", 1000387000,
     " UntypedPointersKHR "},
};

#define EXTENSION_ROW_COUNT (sizeof extension_rows / sizeof *extension_rows)

static void chain_features(device_features *features, void *more, VkStructureType type)
{
    VkBaseOutStructure link = {type, features->core.pNext};
    memcpy(more, &link, sizeof link);
    features->core.pNext = more;
}

typedef struct extension_list {
    VkExtensionProperties *items;
    uint32_t count;
} extension_list;

static bool enable_if_offered(extension_list offered, device_features *features, const char *name)
{
    for (uint32_t index = 0; index < offered.count; index++) {
        if (strcmp(offered.items[index].extensionName, name) == 0) {
            features->extensions[features->extension_count++] = name;
            return true;
        }
    }
    return false;
}

static void enable_extensions(const vulkan *api, device_features *features)
{
    const struct {
        const char *name;
        void *features;
        VkStructureType type;
    } wanted[] = {
        {"VK_EXT_shader_atomic_float", &features->float_atomics,
         VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT},
        {"VK_EXT_shader_atomic_float2", &features->more_float_atomics,
         VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_2_FEATURES_EXT},
        {"VK_KHR_shader_clock", &features->clock,
         VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CLOCK_FEATURES_KHR},
        {"VK_KHR_workgroup_memory_explicit_layout", &features->workgroup_layout,
         VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR},
        {"VK_KHR_shader_non_semantic_info"},
    };
    _Static_assert(sizeof wanted / sizeof *wanted + EXTENSION_ROW_COUNT <= MOST_EXTENSIONS,
                   "all fit");
    extension_list offered = {0};
    api->vkEnumerateDeviceExtensionProperties(api->physical, NULL, &offered.count, NULL);
    offered.items = run_allocate(offered.count, sizeof *offered.items);
    api->vkEnumerateDeviceExtensionProperties(api->physical, NULL, &offered.count, offered.items);
    for (size_t row = 0; row < sizeof wanted / sizeof *wanted; row++) {
        if (enable_if_offered(offered, features, wanted[row].name) && wanted[row].features) {
            chain_features(features, wanted[row].features, wanted[row].type);
        }
    }
    for (size_t row = 0; row < EXTENSION_ROW_COUNT; row++) {
        flag_list *list = &features->flag_lists[row];
        list->flags[0] = enable_if_offered(offered, features, extension_rows[row].name);
        if (list->flags[0] && extension_rows[row].feature_type) {
            chain_features(features, list, (VkStructureType)extension_rows[row].feature_type);
        }
    }
    free(offered.items);
}

void vulkan_query_features(const vulkan *api, device_features *features)
{
    *features = (device_features){0};
    enable_extensions(api, features);
    features->core.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
    chain_features(features, &features->version_11,
                   VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
    chain_features(features, &features->version_12,
                   VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    if (api->properties.apiVersion >= VK_API_VERSION_1_3) {
        chain_features(features, &features->version_13,
                       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);
    }
    api->vkGetPhysicalDeviceFeatures2(api->physical, &features->core);
    features->subgroups.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES;
    features->subgroups.pNext = &features->float_controls;
    features->float_controls.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES;
    VkPhysicalDeviceProperties2 properties = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                              &features->subgroups};
    api->vkGetPhysicalDeviceProperties2(api->physical, &properties);
}

static bool is_listed(const char *list, const char *name)
{
    char word[96];
    (void)snprintf(word, sizeof word, " %s ", name);
    return strstr(list, word) != NULL;
}

/* The float controls are here since each of their execution modes is checked, by its width. */
static const char common_capabilities[] =
    " Matrix Shader InputAttachment Sampled1D Image1D SampledBuffer ImageBuffer ImageQuery "
    "DerivativeControl StorageImageExtendedFormats DeviceGroup GroupNonUniform ShaderNonUniform "
    "DenormPreserve DenormFlushToZero SignedZeroInfNanPreserve RoundingModeRTE RoundingModeRTZ ";

static bool has_capability(const device_features *features, const char *name)
{
    const VkPhysicalDeviceFeatures *core = &features->core.features;
    const VkPhysicalDeviceVulkan11Features *first = &features->version_11;
    const VkPhysicalDeviceVulkan12Features *second = &features->version_12;
    const VkPhysicalDeviceShaderAtomicFloatFeaturesEXT *adds = &features->float_atomics;
    const VkPhysicalDeviceShaderAtomicFloat2FeaturesEXT *bounds = &features->more_float_atomics;
    VkSubgroupFeatureFlags subgroups = features->subgroups.supportedOperations;
    const struct {
        const char *name;
        uint32_t is_there;
    } rows[] = {
        {"Float16", second->shaderFloat16},
        {"Float64", core->shaderFloat64},
        {"Int8", second->shaderInt8},
        {"Int16", core->shaderInt16},
        {"Int64", core->shaderInt64},
        {"Int64Atomics", second->shaderBufferInt64Atomics | second->shaderSharedInt64Atomics},
        {"StorageBuffer8BitAccess", second->storageBuffer8BitAccess},
        {"UniformAndStorageBuffer8BitAccess", second->uniformAndStorageBuffer8BitAccess},
        {"StoragePushConstant8", second->storagePushConstant8},
        {"StorageBuffer16BitAccess", first->storageBuffer16BitAccess},
        {"UniformAndStorageBuffer16BitAccess", first->uniformAndStorageBuffer16BitAccess},
        {"StorageUniform16", first->uniformAndStorageBuffer16BitAccess},
        {"StoragePushConstant16", first->storagePushConstant16},
        {"VariablePointers", first->variablePointers},
        {"VariablePointersStorageBuffer", first->variablePointersStorageBuffer},
        {"VulkanMemoryModel", second->vulkanMemoryModel},
        {"PhysicalStorageBufferAddresses", second->bufferDeviceAddress},
        {"DotProduct", features->version_13.shaderIntegerDotProduct},
        {"DotProductInputAll", features->version_13.shaderIntegerDotProduct},
        {"DotProductInput4x8Bit", features->version_13.shaderIntegerDotProduct},
        {"DotProductInput4x8BitPacked", features->version_13.shaderIntegerDotProduct},
        {"DemoteToHelperInvocation", features->version_13.shaderDemoteToHelperInvocation},
        {"VulkanMemoryModelDeviceScope", second->vulkanMemoryModelDeviceScope},
        {"RuntimeDescriptorArray", second->runtimeDescriptorArray},
        {"UniformBufferArrayDynamicIndexing", core->shaderUniformBufferArrayDynamicIndexing},
        {"StorageBufferArrayDynamicIndexing", core->shaderStorageBufferArrayDynamicIndexing},
        {"StorageImageReadWithoutFormat", core->shaderStorageImageReadWithoutFormat},
        {"StorageImageWriteWithoutFormat", core->shaderStorageImageWriteWithoutFormat},
        {"StorageInputOutput16", first->storageInputOutput16},
        {"ImageGatherExtended", core->shaderImageGatherExtended},
        {"SampledCubeArray", core->imageCubeArray},
        {"ImageCubeArray", core->imageCubeArray},
        {"Geometry", core->geometryShader},
        {"Tessellation", core->tessellationShader},
        {"ClipDistance", core->shaderClipDistance},
        {"CullDistance", core->shaderCullDistance},
        {"SampleRateShading", core->sampleRateShading},
        {"DrawParameters", first->shaderDrawParameters},
        {"MultiView", first->multiview},
        {"WorkgroupMemoryExplicitLayout8BitAccessKHR",
         features->workgroup_layout.workgroupMemoryExplicitLayout8BitAccess},
        {"WorkgroupMemoryExplicitLayout16BitAccessKHR",
         features->workgroup_layout.workgroupMemoryExplicitLayout16BitAccess},
        {"AtomicFloat16AddEXT", bounds->shaderBufferFloat16AtomicAdd},
        {"AtomicFloat32AddEXT", adds->shaderBufferFloat32AtomicAdd},
        {"AtomicFloat64AddEXT", adds->shaderBufferFloat64AtomicAdd},
        {"AtomicFloat16MinMaxEXT", bounds->shaderBufferFloat16AtomicMinMax},
        {"AtomicFloat32MinMaxEXT", bounds->shaderBufferFloat32AtomicMinMax},
        {"AtomicFloat64MinMaxEXT", bounds->shaderBufferFloat64AtomicMinMax},
        {"ShaderClockKHR", features->clock.shaderSubgroupClock},
        {"WorkgroupMemoryExplicitLayoutKHR",
         features->workgroup_layout.workgroupMemoryExplicitLayout},
        {"GroupNonUniformVote", subgroups & VK_SUBGROUP_FEATURE_VOTE_BIT},
        {"GroupNonUniformArithmetic", subgroups & VK_SUBGROUP_FEATURE_ARITHMETIC_BIT},
        {"GroupNonUniformBallot", subgroups & VK_SUBGROUP_FEATURE_BALLOT_BIT},
        {"GroupNonUniformShuffle", subgroups & VK_SUBGROUP_FEATURE_SHUFFLE_BIT},
        {"GroupNonUniformShuffleRelative", subgroups & VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT},
        {"GroupNonUniformClustered", subgroups & VK_SUBGROUP_FEATURE_CLUSTERED_BIT},
        {"GroupNonUniformQuad", subgroups & VK_SUBGROUP_FEATURE_QUAD_BIT},
    };
    for (size_t row = 0; row < sizeof rows / sizeof *rows; row++) {
        if (strcmp(rows[row].name, name) == 0) {
            return rows[row].is_there != 0;
        }
    }
    for (size_t row = 0; row < EXTENSION_ROW_COUNT; row++) {
        if (is_listed(extension_rows[row].capabilities, name)) {
            return features->flag_lists[row].flags[0];
        }
    }
    return is_listed(common_capabilities, name);
}

/* Any other is in Vulkan's core, or comes with a capability. */
static bool has_extension(const device_features *features, const char *name)
{
    for (size_t row = 0; row < EXTENSION_ROW_COUNT; row++) {
        if (strcmp(extension_rows[row].declared, name) == 0) {
            return features->flag_lists[row].flags[0];
        }
    }
    return true;
}

/* The name of the mode if it is a float control that the device lacks for that width; else NULL. */
static const char *lacking_float_control(const device_features *features, uint32_t mode,
                                         uint32_t width)
{
#define FLOAT_CONTROL(name)                                                   \
    {                                                                         \
#name, SPRIG_ExecutionMode_##name,                                    \
        {                                                                     \
            controls->shader##name##Float16, controls->shader##name##Float32, \
                controls->shader##name##Float64                               \
        }                                                                     \
    }
    const VkPhysicalDeviceFloatControlsProperties *controls = &features->float_controls;
    const struct {
        const char *name;
        uint32_t mode;
        VkBool32 by_width[3];
    } rows[] = {
        FLOAT_CONTROL(DenormPreserve),           FLOAT_CONTROL(DenormFlushToZero),
        FLOAT_CONTROL(SignedZeroInfNanPreserve), FLOAT_CONTROL(RoundingModeRTE),
        FLOAT_CONTROL(RoundingModeRTZ),
    };
#undef FLOAT_CONTROL
    for (size_t row = 0; row < sizeof rows / sizeof *rows; row++) {
        if (rows[row].mode == mode && (width > 64 || !rows[row].by_width[width / 32])) {
            return rows[row].name;
        }
    }
    return NULL;
}

static bool has_float_controls(const vulkan *api, const device_features *features,
                               const run_job *job)
{
    const size_t header_size = 5;
    const uint32_t mode_with_one_operand = 4 << 16 | SPRIG_OP_ExecutionMode;
    for (size_t at = header_size; at < job->word_count; at += job->words[at] >> 16) {
        const uint32_t *words = job->words + at;
        const char *name = words[0] == mode_with_one_operand
                               ? lacking_float_control(features, words[2], words[3])
                               : NULL;
        if (name) {
            return RUN_UNSUITED(
                job, "%s lacks the capability %s for floats of %u bits, which the module asks for",
                api->properties.deviceName, name, words[3]);
        }
    }
    return true;
}

bool vulkan_suits_job(const vulkan *api, const device_features *features, const run_job *job)
{
    const sprig_reflection *module = job->module;
    const char *device = api->properties.deviceName;
    if (module->minor_version > 5 && api->properties.apiVersion < VK_API_VERSION_1_3) {
        return RUN_UNSUITED(job, "the module is SPIR-V 1.%u, but %s takes at most 1.5",
                            module->minor_version, device);
    }
    for (size_t index = 0; index < module->capability_count; index++) {
        const sprig_feature *capability = &module->capabilities[index];
        if (!has_capability(features, capability->name)) {
            return RUN_UNSUITED(job, "%s lacks the capability %s, which the module declares%s%s",
                                device, capability->name, capability->op.index ? " for " : "",
                                capability->op.index ? capability->reason : "");
        }
    }
    for (size_t index = 0; index < module->extension_count; index++) {
        if (!has_extension(features, module->extensions[index].name)) {
            return RUN_UNSUITED(job, "%s lacks the extension %s, which the module declares", device,
                                module->extensions[index].name);
        }
    }
    return has_float_controls(api, features, job);
}
