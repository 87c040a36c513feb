/* The names of target environments and of the flags that lift their rules. */
#include "verify/validate.h"

static const spr_environment known_environments[] = {
    {"spv1.0", SPR_CLIENT_NONE, 0, 0, false},
    {"spv1.1", SPR_CLIENT_NONE, 0, 1, false},
    {"spv1.2", SPR_CLIENT_NONE, 0, 2, false},
    {"spv1.3", SPR_CLIENT_NONE, 0, 3, false},
    {"spv1.4", SPR_CLIENT_NONE, 0, 4, false},
    {"spv1.5", SPR_CLIENT_NONE, 0, 5, false},
    {"spv1.6", SPR_CLIENT_NONE, 0, 6, false},
    {"vulkan1.0", SPR_CLIENT_VULKAN, 10, 0, false},
    {"vulkan1.1", SPR_CLIENT_VULKAN, 11, 3, false},
    {"vulkan1.1spv1.4", SPR_CLIENT_VULKAN, 11, 4, false},
    {"vulkan1.2", SPR_CLIENT_VULKAN, 12, 5, false},
    {"vulkan1.3", SPR_CLIENT_VULKAN, 13, 6, false},
    {"vulkan1.4", SPR_CLIENT_VULKAN, 14, 6, false},
    {"opencl1.2", SPR_CLIENT_OPENCL, 12, 0, false},
    {"opencl1.2embedded", SPR_CLIENT_OPENCL, 12, 0, true},
    {"opencl2.0", SPR_CLIENT_OPENCL, 20, 0, false},
    {"opencl2.0embedded", SPR_CLIENT_OPENCL, 20, 0, true},
    {"opencl2.1", SPR_CLIENT_OPENCL, 21, 0, false},
    {"opencl2.1embedded", SPR_CLIENT_OPENCL, 21, 0, true},
    {"opencl2.2", SPR_CLIENT_OPENCL, 22, 2, false},
    {"opencl2.2embedded", SPR_CLIENT_OPENCL, 22, 2, true},
    {"opengl4.0", SPR_CLIENT_OPENGL, 40, 0, false},
    {"opengl4.1", SPR_CLIENT_OPENGL, 41, 0, false},
    {"opengl4.2", SPR_CLIENT_OPENGL, 42, 0, false},
    {"opengl4.3", SPR_CLIENT_OPENGL, 43, 0, false},
    {"opengl4.5", SPR_CLIENT_OPENGL, 45, 0, false},
};

/* In the order of the spr_allowance bits. */
static const char *const allowance_flags[] = {
    "relax-block-layout",          "uniform-buffer-standard-layout",
    "scalar-block-layout",         "workgroup-scalar-block-layout",
    "skip-block-layout",           "relax-logical-pointer",
    "allow-localsizeid",           "allow-offset-texture-operand",
    "allow-vulkan-32-bit-bitwise", "relax-struct-store",
    "before-hlsl-legalization",
};

static const struct {
    const char *flag;
    uint32_t value;
} universal_limits[SPRIG_LIMIT_COUNT] = {
    [SPR_LIMIT_STRUCT_MEMBERS] = {"max-struct-members", 16383},
    [SPR_LIMIT_STRUCT_DEPTH] = {"max-struct-depth", 255},
    [SPR_LIMIT_LOCAL_VARIABLES] = {"max-local-variables", 524287},
    [SPR_LIMIT_GLOBAL_VARIABLES] = {"max-global-variables", 65535},
    [SPR_LIMIT_SWITCH_CASES] = {"max-switch-branches", 16383},
    [SPR_LIMIT_PARAMETERS] = {"max-function-args", 255},
    [SPR_LIMIT_NESTING] = {"max-control-flow-nesting-depth", SPR_NESTING_LIMIT},
    [SPR_LIMIT_INDICES] = {"max-access-chain-indexes", 255},
    [SPR_LIMIT_ID_BOUND] = {"max-id-bound", SPR_ID_BOUND_LIMIT},
};

const spr_environment *spr_environment_at(uint32_t index)
{
    return index < SPR_COUNT(known_environments) ? &known_environments[index] : NULL;
}

const spr_environment *spr_environment_by_name(spr_text name)
{
    for (uint32_t index = 0; index < SPR_COUNT(known_environments); index++) {
        if (spr_text_is(name, known_environments[index].name)) {
            return &known_environments[index];
        }
    }
    return NULL;
}

const char *spr_allowance_flag(uint32_t index)
{
    return index < SPR_COUNT(allowance_flags) ? allowance_flags[index] : NULL;
}

const char *spr_limit_flag(uint32_t index)
{
    return index < SPR_LIMIT_COUNT ? universal_limits[index].flag : NULL;
}

uint32_t spr_limit_of(const spr_validate_options *options, spr_limit limit)
{
    return options->changed_limits >> limit & 1 ? options->limits[limit]
                                                : universal_limits[limit].value;
}
