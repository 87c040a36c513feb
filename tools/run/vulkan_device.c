/* Choosing a Vulkan device, and opening it. */
#include "vulkan.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_DEVICES = 64,
    MOST_QUEUE_FAMILIES = 32,
};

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

static bool is_gpu(const VkPhysicalDeviceProperties *properties)
{
    return properties->deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU &&
           properties->deviceType != VK_PHYSICAL_DEVICE_TYPE_OTHER;
}

static bool choose_device(vulkan *api, const run_job *job, device_features *features)
{
    const char *name = job->device;
    VkPhysicalDevice devices[MOST_DEVICES];
    uint32_t count = find_devices(api, devices);
    for (uint32_t index = 0; index < count; index++) {
        api->physical = devices[index];
        api->vkGetPhysicalDeviceProperties(api->physical, &api->properties);
        bool is_wanted =
            name ? strcasestr(api->properties.deviceName, name) || strcasecmp(name, "vulkan") == 0
                 : is_gpu(&api->properties);
        if (is_wanted && api->properties.apiVersion >= VK_API_VERSION_1_2 &&
            find_compute_queue(api)) {
            vulkan_query_features(api, features);
            bool suits = vulkan_suits_job(api, features, job);
            if (suits || name) {
                return suits;
            }
        }
    }
    if (name && count > 0) {
        return RUN_ERROR("no Vulkan 1.2 device is called '%s'; see --list-devices", name);
    }
    return RUN_UNSUITED(job, "there is no Vulkan 1.2 device to run on; " VULKAN_ADVICE);
}

bool has_vulkan_gpu(const run_job *job)
{
    vulkan api = {0};
    bool is_found = choose_device(&api, job, &(device_features){0});
    vulkan_close(&api);
    return is_found;
}

bool vulkan_open(vulkan *api, const run_job *job)
{
    device_features features = {0};
    if (!choose_device(api, job, &features)) {
        return false;
    }
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = api->queue_family, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                 &features.core,
                                 .queueCreateInfoCount = 1,
                                 .pQueueCreateInfos = &queue,
                                 .enabledExtensionCount = features.extension_count,
                                 .ppEnabledExtensionNames = features.extensions};
    return vulkan_succeeds(api->vkCreateDevice(api->physical, &device, NULL, &api->device),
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
