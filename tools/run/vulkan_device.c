/* Choosing a Vulkan device, and holding its features against a module's capabilities. */
#include "vulkan.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_DEVICES = 64,
    MOST_QUEUE_FAMILIES = 32,
};

/* Each is queried and then enabled as it came, so that all that the device has is on. */
typedef struct device_features {
    VkPhysicalDeviceFeatures2 core;
    VkPhysicalDeviceVulkan11Features version_11;
    VkPhysicalDeviceVulkan12Features version_12;
    VkPhysicalDeviceVulkan13Features version_13;
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT float_atomics;
    VkPhysicalDeviceShaderAtomicFloat2FeaturesEXT more_float_atomics;
    VkPhysicalDeviceShaderClockFeaturesKHR clock;
    VkPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR workgroup_layout;
    VkPhysicalDeviceSubgroupProperties subgroups;
    const char *extensions[8];
    uint32_t extension_count;
} device_features;

bool vulkan_succeeds(VkResult result, const char *action)
{
    const char *meaning = "";
    if (result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY) {
        meaning = "; it lacks the memory";
    } else if (result == VK_ERROR_DEVICE_LOST) {
        meaning = "; the device was lost";
    }
    return result == VK_SUCCESS ||
           RUN_ERROR("Vulkan cannot %s: error %d%s", action, (int)result, meaning);
}

/* Finds no devices if there is no loader or no driver. */
static uint32_t find_devices(vulkan *api, VkPhysicalDevice *devices)
{
    void *library = dlopen("libvulkan.so.1", RTLD_NOW);
    PFN_vkGetInstanceProcAddr find =
        library ? (PFN_vkGetInstanceProcAddr)dlsym(library, "vkGetInstanceProcAddr") : NULL;
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .pApplicationName = "sprig", .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo instance = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                     .pApplicationInfo = &application};
    if (!find || ((PFN_vkCreateInstance)find(NULL, "vkCreateInstance"))(
                     &instance, NULL, &api->instance) != VK_SUCCESS) {
        api->instance = NULL;
        return 0;
    }
    bool is_whole = true;
#define LOAD(name) is_whole &= (api->name = (PFN_##name)find(api->instance, #name)) != NULL;
    VULKAN_FUNCTIONS(LOAD)
#undef LOAD
    uint32_t count = MOST_DEVICES;
    return is_whole && api->vkEnumeratePhysicalDevices(api->instance, &count, devices) >= 0 ? count
                                                                                            : 0;
}

unsigned list_vulkan_devices(void)
{
    vulkan api = {0};
    VkPhysicalDevice devices[MOST_DEVICES];
    uint32_t count = find_devices(&api, devices);
    for (uint32_t index = 0; index < count; index++) {
        api.vkGetPhysicalDeviceProperties(devices[index], &api.properties);
        printf("Vulkan: %s\n", api.properties.deviceName);
    }
    vulkan_close(&api);
    return count;
}

static bool find_compute_queue(vulkan *api)
{
    VkQueueFamilyProperties families[MOST_QUEUE_FAMILIES];
    uint32_t count = MOST_QUEUE_FAMILIES;
    api->vkGetPhysicalDeviceQueueFamilyProperties(api->physical, &count, families);
    for (api->queue_family = 0; api->queue_family < count; api->queue_family++) {
        if (families[api->queue_family].queueFlags & VK_QUEUE_COMPUTE_BIT) {
            return true;
        }
    }
    return false;
}

static bool choose_device(vulkan *api, const char *name)
{
    VkPhysicalDevice devices[MOST_DEVICES];
    uint32_t count = find_devices(api, devices);
    for (uint32_t index = 0; index < count; index++) {
        api->physical = devices[index];
        api->vkGetPhysicalDeviceProperties(api->physical, &api->properties);
        if ((!name || strcasestr(api->properties.deviceName, name)) &&
            api->properties.apiVersion >= VK_API_VERSION_1_2 && find_compute_queue(api)) {
            return true;
        }
    }
    if (name && count > 0) {
        return RUN_ERROR("no Vulkan 1.2 device is called '%s'; see --list-devices", name);
    }
    return RUN_ERROR("there is no Vulkan 1.2 device to run on; " VULKAN_ADVICE);
}

static void chain_features(device_features *features, void *more, VkStructureType type)
{
    VkBaseOutStructure link = {type, features->core.pNext};
    memcpy(more, &link, sizeof link);
    features->core.pNext = more;
}

static void query_features(const vulkan *api, device_features *features)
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
        {"VK_EXT_shader_subgroup_ballot"},
        {"VK_EXT_shader_subgroup_vote"},
        {"VK_KHR_shader_non_semantic_info"},
    };
    uint32_t count = 0;
    api->vkEnumerateDeviceExtensionProperties(api->physical, NULL, &count, NULL);
    VkExtensionProperties *offered = run_allocate(count, sizeof *offered);
    api->vkEnumerateDeviceExtensionProperties(api->physical, NULL, &count, offered);
    for (size_t row = 0; row < sizeof wanted / sizeof *wanted; row++) {
        uint32_t index = 0;
        while (index < count && strcmp(offered[index].extensionName, wanted[row].name) != 0) {
            index++;
        }
        if (index < count) {
            features->extensions[features->extension_count++] = wanted[row].name;
        }
        if (index < count && wanted[row].features) {
            chain_features(features, wanted[row].features, wanted[row].type);
        }
    }
    free(offered);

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
    VkPhysicalDeviceProperties2 properties = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                              &features->subgroups};
    api->vkGetPhysicalDeviceProperties2(api->physical, &properties);
}

/* True also for a capability that is not listed here, which is left to the driver. */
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
        {"StorageUniform16", first->uniformAndStorageBuffer16BitAccess},
        {"StoragePushConstant16", first->storagePushConstant16},
        {"VariablePointers", first->variablePointers},
        {"VariablePointersStorageBuffer", first->variablePointersStorageBuffer},
        {"VulkanMemoryModel", second->vulkanMemoryModel},
        {"PhysicalStorageBufferAddresses", second->bufferDeviceAddress},
        {"DotProduct", features->version_13.shaderIntegerDotProduct},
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
    return true;
}

static bool suits_module(const vulkan *api, const device_features *features,
                         const sprig_reflection *module)
{
    const char *device = api->properties.deviceName;
    if (module->minor_version > 5 && api->properties.apiVersion < VK_API_VERSION_1_3) {
        return RUN_ERROR("the module is SPIR-V 1.%u, but %s takes at most 1.5",
                         module->minor_version, device);
    }
    for (size_t index = 0; index < module->capability_count; index++) {
        const sprig_feature *capability = &module->capabilities[index];
        if (!has_capability(features, capability->name)) {
            return RUN_ERROR("%s lacks the capability %s, which the module declares%s%s", device,
                             capability->name, capability->op.index ? " for " : "",
                             capability->reason);
        }
    }
    return true;
}

bool vulkan_open(vulkan *api, const run_job *job)
{
    device_features features = {0};
    if (!choose_device(api, job->device)) {
        return false;
    }
    query_features(api, &features);
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = api->queue_family, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                 &features.core,
                                 .queueCreateInfoCount = 1,
                                 .pQueueCreateInfos = &queue,
                                 .enabledExtensionCount = features.extension_count,
                                 .ppEnabledExtensionNames = features.extensions};
    return suits_module(api, &features, job->module) &&
           vulkan_succeeds(api->vkCreateDevice(api->physical, &device, NULL, &api->device),
                           "open the device");
}

void vulkan_close(vulkan *api)
{
    if (api->device) {
        api->vkDestroyDevice(api->device, NULL);
    }
    if (api->instance) {
        api->vkDestroyInstance(api->instance, NULL);
    }
}
