/* Running a kernel through the OpenCL loader. */
#define CL_TARGET_OPENCL_VERSION 300
#include "cli/system.h"
#include "run.h"

#include <CL/cl.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define OPENCL_FUNCTIONS(X)                                                                       \
    X(clGetPlatformIDs) X(clGetDeviceIDs) X(clGetDeviceInfo) X(clCreateContext)                   \
    X(clCreateCommandQueueWithProperties) X(clCreateProgramWithIL) X(clBuildProgram)              \
    X(clGetProgramBuildInfo) X(clCreateKernel) X(clCreateBuffer) X(clSetKernelArg)                \
    X(clEnqueueNDRangeKernel) X(clEnqueueReadBuffer) X(clFinish) X(clReleaseMemObject)            \
    X(clReleaseKernel) X(clReleaseProgram) X(clReleaseCommandQueue) X(clReleaseContext)
/* clang-format on */

enum {
    MOST_DEVICES = 64,
    LONGEST_LOG = 1 << 20,
};

typedef cl_int CL_API_CALL specialization_setter(cl_program, cl_uint, size_t, const void *);

typedef struct opencl {
#define DECLARE(name) CLI_TYPEOF(name) * name;
    OPENCL_FUNCTIONS(DECLARE)
#undef DECLARE
    specialization_setter *set_specialization; /* Only loaders from 2.2 on have it. */
    cl_device_id devices[MOST_DEVICES];
    cl_uint device_count;

    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_kernel kernel;
    cl_mem *buffers; /* By argument. */
} opencl;

static bool succeeds(cl_int status, const char *action)
{
    const char *meaning = "";
    if (status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE) {
        meaning = "; the device cannot have workgroups of this size";
    } else if (status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY ||
               status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_INVALID_BUFFER_SIZE) {
        meaning = "; the device lacks the memory";
    }
    return status == CL_SUCCESS ||
           RUN_ERROR("OpenCL cannot %s: error %d%s", action, (int)status, meaning);
}

/* Finds no devices if there is no loader. */
static void find_devices(opencl *api)
{
    void *library = dlopen("libOpenCL.so.1", RTLD_NOW);
    bool is_whole = library != NULL;
#define LOAD(name) is_whole = is_whole && (api->name = (CLI_TYPEOF(name) *)dlsym(library, #name));
    OPENCL_FUNCTIONS(LOAD)
#undef LOAD
    cl_platform_id platforms[MOST_DEVICES];
    cl_uint platform_count = 0;
    if (!is_whole ||
        api->clGetPlatformIDs(MOST_DEVICES, platforms, &platform_count) != CL_SUCCESS) {
        return;
    }
    api->set_specialization =
        (specialization_setter *)dlsym(library, "clSetProgramSpecializationConstant");
    for (cl_uint index = 0; index < platform_count && index < MOST_DEVICES; index++) {
        cl_uint room = MOST_DEVICES - api->device_count;
        cl_uint count = 0;
        if (api->clGetDeviceIDs(platforms[index], CL_DEVICE_TYPE_ALL, room,
                                api->devices + api->device_count, &count) == CL_SUCCESS) {
            api->device_count += count < room ? count : room;
        }
    }
}

typedef struct device_facts {
    char name[256];
    char languages[512]; /* Such as "SPIR-V_1.3 SPIR-V_1.2". */
    cl_uint address_bits;
    cl_device_type type;
    cl_bool has_images;
    char extensions[8192];
} device_facts;

static device_facts facts_of(const opencl *api, cl_device_id device)
{
    device_facts facts = {0};
    api->clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof facts.name - 1, facts.name, NULL);
    api->clGetDeviceInfo(device, CL_DEVICE_IL_VERSION, sizeof facts.languages - 1, facts.languages,
                         NULL);
    api->clGetDeviceInfo(device, CL_DEVICE_ADDRESS_BITS, sizeof facts.address_bits,
                         &facts.address_bits, NULL);
    api->clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof facts.type, &facts.type, NULL);
    api->clGetDeviceInfo(device, CL_DEVICE_IMAGE_SUPPORT, sizeof facts.has_images,
                         &facts.has_images, NULL);
    api->clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof facts.extensions - 1,
                         facts.extensions, NULL);
    return facts;
}

unsigned list_opencl_devices(void)
{
    opencl api = {0};
    find_devices(&api);
    for (cl_uint index = 0; index < api.device_count; index++) {
        device_facts facts = facts_of(&api, api.devices[index]);
        printf("OpenCL: %s%s\n", facts.name, *facts.languages ? "" : " (takes no SPIR-V)");
    }
    return api.device_count;
}

/* A capability that is not listed here is left to the driver's compiler, which reports it. */
static bool has_capability(const device_facts *facts, const char *name)
{
    static const char *const rows[][2] = {
        {"Float16", "cl_khr_fp16"},
        {"Float64", "cl_khr_fp64"},
        {"Int64Atomics", "cl_khr_int64_base_atomics"},
        {"GroupNonUniformVote", "cl_khr_subgroup_non_uniform_vote"},
        {"GroupNonUniformBallot", "cl_khr_subgroup_ballot"},
        {"GroupNonUniformArithmetic", "cl_khr_subgroup_non_uniform_arithmetic"},
        {"GroupNonUniformShuffle", "cl_khr_subgroup_shuffle"},
        {"GroupNonUniformShuffleRelative", "cl_khr_subgroup_shuffle_relative"},
        {"GroupNonUniformClustered", "cl_khr_subgroup_clustered_reduce"},
        {"GroupNonUniformRotateKHR", "cl_khr_subgroup_rotate"},
        {"GroupUniformArithmeticKHR", "cl_khr_work_group_uniform_arithmetic"},
        {"DotProduct", "cl_khr_integer_dot_product"},
        {"AtomicFloat32AddEXT", "cl_ext_float_atomics"},
        {"AtomicFloat64AddEXT", "cl_ext_float_atomics"},
        {"AtomicFloat32MinMaxEXT", "cl_ext_float_atomics"},
        {"SubgroupShuffleINTEL", "cl_intel_subgroups"},
        {"SubgroupBufferBlockIOINTEL", "cl_intel_subgroups"},
        {"CooperativeMatrixKHR", "cl_khr_cooperative_matrix"},
    };
    for (size_t row = 0; row < sizeof rows / sizeof *rows; row++) {
        if (strcmp(rows[row][0], name) == 0) {
            return strstr(facts->extensions, rows[row][1]) != NULL;
        }
    }
    return facts->has_images || strcmp(name, "ImageBasic") != 0;
}

static bool suits_module(const device_facts *facts, const run_job *job)
{
    const sprig_reflection *module = job->module;
    unsigned bits = module->addressing_model == SPRIG_AddressingModel_Physical32 ? 32 : 64;
    if (bits != facts->address_bits) {
        return RUN_UNSUITED(job, "the module has %u-bit pointers, but %s has %u-bit ones", bits,
                            facts->name, facts->address_bits);
    }
    for (size_t index = 0; index < module->capability_count; index++) {
        if (!has_capability(facts, module->capabilities[index].name)) {
            return RUN_UNSUITED(job, "%s lacks the capability %s, which the module declares",
                                facts->name, module->capabilities[index].name);
        }
    }
    const char *prefix = "SPIR-V_1.";
    for (const char *each = facts->languages; (each = strstr(each, prefix)) != NULL; each++) {
        if (strtoul(each + strlen(prefix), NULL, 10) >= module->minor_version) {
            return true;
        }
    }
    return RUN_UNSUITED(job, "the module is SPIR-V 1.%u, but %s takes only %s",
                        module->minor_version, facts->name, facts->languages);
}

static bool choose_device(opencl *api, const run_job *job)
{
    find_devices(api);
    for (cl_uint index = 0; index < api->device_count; index++) {
        device_facts facts = facts_of(api, api->devices[index]);
        api->device = api->devices[index];
        if (*facts.languages && job->device &&
            (strcasestr(facts.name, job->device) || strcasecmp(job->device, "opencl") == 0)) {
            return suits_module(&facts, job);
        }
        if (!job->device && facts.type & CL_DEVICE_TYPE_GPU && suits_module(&facts, job)) {
            return true;
        }
    }
    if (job->device && api->device_count > 0) {
        return RUN_ERROR("no OpenCL device that takes SPIR-V is called '%s'; see --list-devices",
                         job->device);
    }
    return RUN_UNSUITED(job, "there is no OpenCL device to run on; " OPENCL_ADVICE);
}

bool has_opencl_gpu(const run_job *job)
{
    return choose_device(&(opencl){0}, job);
}

static bool build_program(opencl *api, const run_job *job)
{
    cl_int status = CL_SUCCESS;
    api->program = api->clCreateProgramWithIL(api->context, job->words,
                                              job->word_count * sizeof *job->words, &status);
    if (!succeeds(status, "take the module")) {
        return false;
    }
    for (size_t index = 0; index < job->specialization_count && status == CL_SUCCESS; index++) {
        const run_specialization *constant = &job->specializations[index];
        unsigned char value[sizeof constant->bits];
        store_bits(value, constant->size, constant->bits);
        status = api->set_specialization
                     ? api->set_specialization(api->program, constant->id, constant->size, value)
                     : CL_INVALID_OPERATION;
    }
    if (!succeeds(status, "set a specialization constant")) {
        return false;
    }
    if (!succeeds(api->clBuildProgram(api->program, 1, &api->device, "", NULL, NULL),
                  "build the module")) {
        char *log = run_allocate(LONGEST_LOG + 1, 1);
        api->clGetProgramBuildInfo(api->program, api->device, CL_PROGRAM_BUILD_LOG, LONGEST_LOG,
                                   log, NULL);
        char *rest = NULL;
        for (char *line = strtok_r(log, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
            cli_show_text(stderr, line);
            (void)fputc('\n', stderr);
        }
        free(log);
        return false;
    }
    api->kernel = api->clCreateKernel(api->program, job->entry->name, &status);
    return succeeds(status, "find the kernel");
}

static bool pass_argument(opencl *api, const run_argument *argument, cl_uint index)
{
    sprig_role role = argument->variable->role;
    cl_int status = CL_SUCCESS;
    if (role != SPRIG_ROLE_GLOBAL_MEMORY) {
        status = api->clSetKernelArg(api->kernel, index, argument->size,
                                     role == SPRIG_ROLE_VALUE ? argument->bytes : NULL);
        return succeeds(status, "pass an argument");
    }
    api->buffers[index] =
        api->clCreateBuffer(api->context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, argument->size,
                            argument->bytes, &status);
    return succeeds(status, "make a buffer") &&
           succeeds(api->clSetKernelArg(api->kernel, index, sizeof(cl_mem), &api->buffers[index]),
                    "pass a buffer");
}

static bool launch(opencl *api, const run_job *job)
{
    size_t local[3];
    size_t global[3];
    cl_uint dimensions = job->dimension_count;
    for (cl_uint axis = 0; axis < 3; axis++) {
        local[axis] = job->group_size[axis] ? job->group_size[axis] : 1;
        global[axis] = local[axis] * job->groups[axis];
        dimensions = global[axis] > 1 && axis >= dimensions ? axis + 1 : dimensions;
    }
    return succeeds(api->clEnqueueNDRangeKernel(api->queue, api->kernel, dimensions, NULL, global,
                                                local, 0, NULL, NULL),
                    "start the kernel") &&
           succeeds(api->clFinish(api->queue), "finish the kernel");
}

static bool execute(opencl *api, const run_job *job)
{
    cl_int status = CL_SUCCESS;
    api->context = api->clCreateContext(NULL, 1, &api->device, NULL, NULL, &status);
    if (status == CL_SUCCESS) {
        api->queue =
            api->clCreateCommandQueueWithProperties(api->context, api->device, NULL, &status);
    }
    bool is_valid = succeeds(status, "open the device") && build_program(api, job);
    for (cl_uint index = 0; is_valid && index < job->argument_count; index++) {
        is_valid = pass_argument(api, &job->arguments[index], index);
    }
    is_valid = is_valid && launch(api, job);
    for (size_t index = 0; is_valid && index < job->argument_count; index++) {
        const run_argument *argument = &job->arguments[index];
        is_valid =
            !api->buffers[index] ||
            succeeds(api->clEnqueueReadBuffer(api->queue, api->buffers[index], CL_TRUE, 0,
                                              argument->size, argument->bytes, 0, NULL, NULL),
                     "read a buffer");
    }
    return is_valid;
}

bool run_on_opencl(const run_job *job)
{
    opencl api = {.buffers = run_allocate(job->argument_count, sizeof(cl_mem))};
    bool has_run = choose_device(&api, job) && execute(&api, job);
    for (size_t index = 0; index < job->argument_count; index++) {
        if (api.buffers[index]) {
            api.clReleaseMemObject(api.buffers[index]);
        }
    }
    free(api.buffers);
    /* The loader answers a null handle with an error code. */
    if (api.context) {
        api.clReleaseKernel(api.kernel);
        api.clReleaseProgram(api.program);
        api.clReleaseCommandQueue(api.queue);
        api.clReleaseContext(api.context);
    }
    return has_run;
}
