/* A Vulkan device, opened through the loader with all that it offers to compute shaders. */
#ifndef SPRIG_RUN_VULKAN_H
#define SPRIG_RUN_VULKAN_H

#define VK_NO_PROTOTYPES
#include "run.h"

#include <vulkan/vulkan_core.h>

/* clang-format off */
#define VULKAN_FUNCTIONS(X)                                                                        \
    X(vkDestroyInstance) X(vkEnumeratePhysicalDevices) X(vkGetPhysicalDeviceProperties)            \
    X(vkGetPhysicalDeviceProperties2) X(vkGetPhysicalDeviceFeatures2)                              \
    X(vkGetPhysicalDeviceQueueFamilyProperties) X(vkGetPhysicalDeviceMemoryProperties)             \
    X(vkEnumerateDeviceExtensionProperties) X(vkCreateDevice) X(vkDestroyDevice)                   \
    X(vkGetDeviceQueue) X(vkCreateBuffer) X(vkDestroyBuffer) X(vkGetBufferMemoryRequirements)      \
    X(vkAllocateMemory) X(vkFreeMemory) X(vkBindBufferMemory) X(vkMapMemory)                       \
    X(vkCreateDescriptorSetLayout) X(vkDestroyDescriptorSetLayout) X(vkCreateDescriptorPool)       \
    X(vkDestroyDescriptorPool) X(vkAllocateDescriptorSets) X(vkUpdateDescriptorSets)               \
    X(vkCreatePipelineLayout) X(vkDestroyPipelineLayout) X(vkCreateShaderModule)                   \
    X(vkDestroyShaderModule) X(vkCreateComputePipelines) X(vkDestroyPipeline)                      \
    X(vkCreateCommandPool) X(vkDestroyCommandPool) X(vkAllocateCommandBuffers)                     \
    X(vkBeginCommandBuffer) X(vkEndCommandBuffer) X(vkCmdBindPipeline) X(vkCmdBindDescriptorSets)  \
    X(vkCmdPushConstants) X(vkCmdDispatch) X(vkCmdPipelineBarrier) X(vkQueueSubmit)                \
    X(vkQueueWaitIdle)
/* clang-format on */

typedef struct vulkan {
#define DECLARE(name) PFN_##name name;
    VULKAN_FUNCTIONS(DECLARE)
#undef DECLARE
    VkInstance instance;
    VkPhysicalDevice physical;
    VkPhysicalDeviceProperties properties;
    uint32_t queue_family;
    VkDevice device;
} vulkan;

enum {
    MOST_EXTENSIONS = 32
};

/** The shape of any struct of features, for those that the headers may be too old to have. */
typedef struct flag_list {
    VkBaseOutStructure base;
    VkBool32 flags[4];
} flag_list;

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
    VkPhysicalDeviceFloatControlsProperties float_controls;
    flag_list flag_lists[MOST_EXTENSIONS]; /* By row of the table of extensions. */
    const char *extensions[MOST_EXTENSIONS];
    uint32_t extension_count;
} device_features;

void vulkan_query_features(const vulkan *api, device_features *features);
bool vulkan_suits_job(const vulkan *api, const device_features *features, const run_job *job);

/** `api` starts zeroed. Fails if the device lacks something that the module declares. */
bool vulkan_open(vulkan *api, const run_job *job);
void vulkan_close(vulkan *api);
bool vulkan_succeeds(VkResult result, const char *action);

#endif
