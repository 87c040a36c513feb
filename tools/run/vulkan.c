/* Running a compute shader once, with its buffers in memory that the host sees. */
#include "vulkan.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_SETS = 32
};

typedef struct device_buffer {
    VkBuffer buffer;
    VkDeviceMemory memory;
    void *mapped;
} device_buffer;

typedef struct dispatch {
    vulkan api;
    const run_job *job;
    const run_argument *push_constants;
    VkPushConstantRange push_range;
    device_buffer *buffers; /* By argument. */
    uint32_t set_count;
    VkDescriptorSetLayout set_layouts[MOST_SETS];
    VkDescriptorSet sets[MOST_SETS];
    VkDescriptorPool descriptor_pool;
    VkPipelineLayout layout;
    VkShaderModule shader;
    VkPipeline pipeline;
    VkCommandPool command_pool;
} dispatch;

/* Calls a function of the device, and says what could not be done if it fails. */
#define CALL(run, action, function, ...) \
    vulkan_succeeds((run)->api.function((run)->api.device, __VA_ARGS__), action)

static bool is_uniform(const run_argument *argument)
{
    return argument->variable->role == SPRIG_ROLE_UNIFORM_BUFFER;
}

static VkDescriptorType descriptor_type(const run_argument *argument)
{
    return is_uniform(argument) ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                                : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

static bool is_within(const dispatch *run, uint64_t amount, uint64_t limit, const char *what)
{
    return amount <= limit || RUN_ERROR("%s allows at most %" PRIu64 " %s, but this takes %" PRIu64,
                                        run->api.properties.deviceName, limit, what, amount);
}

static bool check_sizes(const dispatch *run)
{
    const run_job *job = run->job;
    const VkPhysicalDeviceLimits *limits = &run->api.properties.limits;
    uint64_t invocations = 1;
    bool is_valid = true;
    for (int axis = 0; is_valid && axis < 3; axis++) {
        invocations *= job->group_size[axis];
        is_valid = is_within(run, job->groups[axis], limits->maxComputeWorkGroupCount[axis],
                             "workgroups on an axis") &&
                   is_within(run, job->group_size[axis], limits->maxComputeWorkGroupSize[axis],
                             "invocations on an axis of a workgroup");
    }
    uint64_t shared = 0;
    for (size_t index = 0; index < job->entry->use_count; index++) {
        const sprig_variable *variable = &job->module->variables[job->entry->uses[index]];
        shared += variable->role == SPRIG_ROLE_WORKGROUP ? variable->shape->size : 0;
    }
    return is_valid &&
           is_within(run, invocations, limits->maxComputeWorkGroupInvocations,
                     "invocations in a workgroup") &&
           is_within(run, shared, limits->maxComputeSharedMemorySize, "bytes of workgroup memory");
}

/* Also finds the push constants and the number of sets. */
static bool check_arguments(dispatch *run)
{
    const VkPhysicalDeviceLimits *limits = &run->api.properties.limits;
    uint64_t counts[2] = {0};
    bool is_valid = true;
    for (size_t index = 0; is_valid && index < run->job->argument_count; index++) {
        const run_argument *argument = &run->job->arguments[index];
        if (argument->variable->role == SPRIG_ROLE_PUSH_CONSTANTS) {
            run->push_constants = argument;
            run->push_range = (VkPushConstantRange){VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                                    (uint32_t)(argument->size + 3) / 4 * 4};
            is_valid = is_within(run, argument->size, limits->maxPushConstantsSize,
                                 "bytes of push constants");
            continue;
        }
        uint32_t most_sets = limits->maxBoundDescriptorSets;
        counts[is_uniform(argument)]++;
        run->set_count = argument->variable->set + 1; /* They come in order. */
        is_valid = is_within(run, argument->variable->set + UINT64_C(1),
                             most_sets < MOST_SETS ? most_sets : MOST_SETS, "descriptor sets") &&
                   is_within(run, argument->size,
                             is_uniform(argument) ? limits->maxUniformBufferRange
                                                  : limits->maxStorageBufferRange,
                             "bytes in such a buffer");
    }
    return is_valid &&
           is_within(run, counts[0], limits->maxPerStageDescriptorStorageBuffers,
                     "storage buffers") &&
           is_within(run, counts[1], limits->maxPerStageDescriptorUniformBuffers,
                     "uniform buffers");
}

/* The specification promises that a buffer can have such memory. */
static uint32_t host_memory_type(const vulkan *api, uint32_t allowed_types)
{
    const VkMemoryPropertyFlags wanted =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkPhysicalDeviceMemoryProperties memory;
    api->vkGetPhysicalDeviceMemoryProperties(api->physical, &memory);
    uint32_t type = 0;
    while (type + 1 < memory.memoryTypeCount &&
           !(allowed_types >> type & 1 &&
             (memory.memoryTypes[type].propertyFlags & wanted) == wanted)) {
        type++;
    }
    return type;
}

static bool upload(dispatch *run, const run_argument *argument, device_buffer *made)
{
    const vulkan *api = &run->api;
    VkBufferCreateInfo buffer = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = argument->size,
                                 .usage = is_uniform(argument)
                                              ? VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT
                                              : VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    if (!CALL(run, "make a buffer", vkCreateBuffer, &buffer, NULL, &made->buffer)) {
        return false;
    }
    VkMemoryRequirements needs;
    api->vkGetBufferMemoryRequirements(api->device, made->buffer, &needs);
    VkMemoryAllocateInfo memory = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size,
                                   host_memory_type(api, needs.memoryTypeBits)};
    if (!CALL(run, "allocate a buffer", vkAllocateMemory, &memory, NULL, &made->memory) ||
        !CALL(run, "bind a buffer", vkBindBufferMemory, made->buffer, made->memory, 0) ||
        !CALL(run, "map a buffer", vkMapMemory, made->memory, 0, VK_WHOLE_SIZE, 0, &made->mapped)) {
        return false;
    }
    memcpy(made->mapped, argument->bytes, argument->size);
    VkWriteDescriptorSet write = {
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = run->sets[argument->variable->set],
        .dstBinding = argument->variable->binding,
        .descriptorCount = 1,
        .descriptorType = descriptor_type(argument),
        .pBufferInfo = &(VkDescriptorBufferInfo){made->buffer, 0, VK_WHOLE_SIZE},
    };
    api->vkUpdateDescriptorSets(api->device, 1, &write, 0, NULL);
    return true;
}

static bool make_set_layout(dispatch *run, uint32_t set)
{
    const run_job *job = run->job;
    VkDescriptorSetLayoutBinding *bindings = run_allocate(job->argument_count, sizeof *bindings);
    VkDescriptorSetLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                              .pBindings = bindings};
    for (size_t index = 0; index < job->argument_count; index++) {
        const run_argument *argument = &job->arguments[index];
        if (argument->variable->set == set) {
            bindings[layout.bindingCount++] = (VkDescriptorSetLayoutBinding){
                argument->variable->binding, descriptor_type(argument), 1,
                VK_SHADER_STAGE_COMPUTE_BIT};
        }
    }
    bool is_made = CALL(run, "lay out the bindings", vkCreateDescriptorSetLayout, &layout, NULL,
                        &run->set_layouts[set]);
    free(bindings);
    return is_made;
}

static bool bind_buffers(dispatch *run)
{
    const run_job *job = run->job;
    bool is_valid = true;
    for (uint32_t set = 0; is_valid && set < run->set_count; set++) {
        is_valid = make_set_layout(run, set);
    }
    if (!is_valid || run->set_count == 0) {
        return is_valid;
    }
    VkDescriptorPoolSize sizes[] = {
        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, (uint32_t)job->argument_count},
        {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, (uint32_t)job->argument_count},
    };
    VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = run->set_count, .poolSizeCount = 2,
                                       .pPoolSizes = sizes};
    is_valid =
        CALL(run, "make descriptors", vkCreateDescriptorPool, &pool, NULL, &run->descriptor_pool);
    VkDescriptorSetAllocateInfo sets = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                        run->descriptor_pool, run->set_count, run->set_layouts};
    is_valid =
        is_valid && CALL(run, "make descriptors", vkAllocateDescriptorSets, &sets, run->sets);
    for (size_t index = 0; is_valid && index < job->argument_count; index++) {
        const run_argument *argument = &job->arguments[index];
        is_valid = argument == run->push_constants || upload(run, argument, &run->buffers[index]);
    }
    return is_valid;
}

static bool make_pipeline(dispatch *run)
{
    const run_job *job = run->job;
    VkPipelineLayoutCreateInfo layout = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = run->set_count,
        .pSetLayouts = run->set_layouts, .pushConstantRangeCount = run->push_constants != NULL,
        .pPushConstantRanges = &run->push_range};
    VkShaderModuleCreateInfo shader = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                       .codeSize = job->word_count * sizeof *job->words,
                                       .pCode = job->words};
    if (!CALL(run, "lay out the pipeline", vkCreatePipelineLayout, &layout, NULL, &run->layout) ||
        !CALL(run, "take the module", vkCreateShaderModule, &shader, NULL, &run->shader)) {
        return false;
    }
    uint32_t count = (uint32_t)job->specialization_count;
    VkSpecializationMapEntry *entries = run_allocate(count, sizeof *entries);
    uint64_t *values = run_allocate(count, sizeof *values);
    for (uint32_t index = 0; index < count; index++) {
        const run_specialization *constant = &job->specializations[index];
        entries[index] =
            (VkSpecializationMapEntry){constant->id, index * sizeof *values, constant->size};
        store_bits((unsigned char *)&values[index], constant->size, constant->bits);
    }
    VkSpecializationInfo constants = {count, entries, count * sizeof *values, values};
    VkComputePipelineCreateInfo pipeline = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = run->shader,
                  .pName = job->entry->name, .pSpecializationInfo = &constants},
        .layout = run->layout,
    };
    bool is_made = CALL(run, "compile the module", vkCreateComputePipelines, VK_NULL_HANDLE, 1,
                        &pipeline, NULL, &run->pipeline);
    free(entries);
    free(values);
    return is_made;
}

static void record_commands(const dispatch *run, VkCommandBuffer commands)
{
    const vulkan *api = &run->api;
    const uint32_t *groups = run->job->groups;
    api->vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, run->pipeline);
    if (run->set_count > 0) {
        api->vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, run->layout, 0,
                                     run->set_count, run->sets, 0, NULL);
    }
    if (run->push_constants) {
        void *padded = run_allocate(run->push_range.size, 1);
        memcpy(padded, run->push_constants->bytes, run->push_constants->size);
        api->vkCmdPushConstants(commands, run->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                run->push_range.size, padded);
        free(padded);
    }
    api->vkCmdDispatch(commands, groups[0], groups[1], groups[2]);
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_SHADER_WRITE_BIT,
                               VK_ACCESS_HOST_READ_BIT};
    api->vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                              VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, NULL, 0, NULL);
}

static bool submit(dispatch *run)
{
    const vulkan *api = &run->api;
    const char *action = "record commands";
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .queueFamilyIndex = api->queue_family};
    if (!CALL(run, action, vkCreateCommandPool, &pool, NULL, &run->command_pool)) {
        return false;
    }
    VkCommandBuffer commands = NULL;
    VkCommandBufferAllocateInfo wanted = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                          .commandPool = run->command_pool,
                                          .commandBufferCount = 1};
    VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    if (!CALL(run, action, vkAllocateCommandBuffers, &wanted, &commands) ||
        !vulkan_succeeds(api->vkBeginCommandBuffer(commands, &begin), action)) {
        return false;
    }
    record_commands(run, commands);
    VkQueue queue = NULL;
    api->vkGetDeviceQueue(api->device, api->queue_family, 0, &queue);
    VkSubmitInfo work = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                         .pCommandBuffers = &commands};
    return vulkan_succeeds(api->vkEndCommandBuffer(commands), action) &&
           vulkan_succeeds(api->vkQueueSubmit(queue, 1, &work, VK_NULL_HANDLE),
                           "start the shader") &&
           vulkan_succeeds(api->vkQueueWaitIdle(queue), "finish the shader");
}

/* Each of these calls ignores a null handle. */
static void release(const dispatch *run)
{
    const vulkan *api = &run->api;
    api->vkDestroyCommandPool(api->device, run->command_pool, NULL);
    api->vkDestroyPipeline(api->device, run->pipeline, NULL);
    api->vkDestroyShaderModule(api->device, run->shader, NULL);
    api->vkDestroyPipelineLayout(api->device, run->layout, NULL);
    api->vkDestroyDescriptorPool(api->device, run->descriptor_pool, NULL);
    for (uint32_t set = 0; set < MOST_SETS; set++) {
        api->vkDestroyDescriptorSetLayout(api->device, run->set_layouts[set], NULL);
    }
    for (size_t index = 0; index < run->job->argument_count; index++) {
        api->vkDestroyBuffer(api->device, run->buffers[index].buffer, NULL);
        api->vkFreeMemory(api->device, run->buffers[index].memory, NULL);
    }
}

bool run_on_vulkan(const run_job *job)
{
    dispatch run = {.job = job, .buffers = run_allocate(job->argument_count, sizeof *run.buffers)};
    bool has_run = vulkan_open(&run.api, job) && check_sizes(&run) && check_arguments(&run) &&
                   bind_buffers(&run) && make_pipeline(&run) && submit(&run);
    for (size_t index = 0; has_run && index < job->argument_count; index++) {
        if (run.buffers[index].mapped) {
            memcpy(job->arguments[index].bytes, run.buffers[index].mapped,
                   job->arguments[index].size);
        }
    }
    if (run.api.device) {
        release(&run);
    }
    vulkan_close(&run.api);
    free(run.buffers);
    return has_run;
}
