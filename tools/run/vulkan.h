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

/** `api` starts zeroed. Fails if the device lacks something that the module declares. */
bool vulkan_open(vulkan *api, const run_job *job);
void vulkan_close(vulkan *api);
bool vulkan_succeeds(VkResult result, const char *action);

#endif
