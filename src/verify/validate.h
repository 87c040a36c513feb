/* The module rules: what a whole module must obey before it becomes a binary. */
#ifndef SPRIG_VERIFY_VALIDATE_H
#define SPRIG_VERIFY_VALIDATE_H

#include "analysis/cfg.h"

typedef enum spr_client {
    SPR_CLIENT_NONE, /* The SPIR-V specification alone. */
    SPR_CLIENT_VULKAN,
    SPR_CLIENT_OPENCL,
    SPR_CLIENT_OPENGL,
} spr_client;

/** A target environment, under the name that spirv-val gives it. */
typedef struct spr_environment {
    const char *name;
    spr_client client;
    uint8_t client_version; /* 12 for version 1.2. */
    uint8_t last_version;   /* The minor number of the latest SPIR-V that it takes. */
    bool is_embedded;       /* OpenCL's embedded profile. */
} spr_environment;

/** NULL if there is none of that name. */
const spr_environment *spr_environment_by_name(spr_text name);
/** Lists them all: NULL past the last. */
const spr_environment *spr_environment_at(uint32_t index);

/** Rules that a device feature lifts. Each has a flag of spirv-val's. */
typedef enum spr_allowance {
    SPR_ALLOW_RELAXED_LAYOUT = 1 << 0,
    SPR_ALLOW_STANDARD_UNIFORM_LAYOUT = 1 << 1,
    SPR_ALLOW_SCALAR_LAYOUT = 1 << 2,
    SPR_ALLOW_SCALAR_WORKGROUP_LAYOUT = 1 << 3,
    SPR_ALLOW_ANY_LAYOUT = 1 << 4,
    SPR_ALLOW_LOGICAL_POINTERS = 1 << 5,
    SPR_ALLOW_LOCAL_SIZE_ID = 1 << 6,
    SPR_ALLOW_TEXTURE_OFFSET = 1 << 7,
    SPR_ALLOW_ANY_BIT_WIDTH = 1 << 8,
    SPR_ALLOW_STRUCT_STORE = 1 << 9,
    SPR_ALLOW_UNLEGALIZED_HLSL = 1 << 10,
} spr_allowance;

/** The flag of bit number `index`; NULL past the last. */
const char *spr_allowance_flag(uint32_t index);

/** The specification's universal limits, which a client may raise or lower. */
typedef enum spr_limit {
    SPR_LIMIT_STRUCT_MEMBERS,
    SPR_LIMIT_STRUCT_DEPTH,
    SPR_LIMIT_LOCAL_VARIABLES,
    SPR_LIMIT_GLOBAL_VARIABLES,
    SPR_LIMIT_SWITCH_CASES,
    SPR_LIMIT_PARAMETERS,
    SPR_LIMIT_NESTING,
    SPR_LIMIT_INDICES,
    SPR_LIMIT_ID_BOUND,
    SPR_LIMIT_COUNT,
} spr_limit;

/** NULL past the last. */
const char *spr_limit_flag(uint32_t index);

/** A zeroed struct asks for the rules of the SPIR-V specification alone. */
typedef struct spr_validate_options {
    const spr_environment *environment;
    unsigned allowances;
    uint32_t changed_limits; /* A bit for each of `limits` that counts. */
    const uint32_t *limits;
} spr_validate_options;

uint32_t spr_limit_of(const spr_validate_options *options, spr_limit limit);

/**
 * Checks a flat MODULE that has its `requires` and no ABI attributes, by all of `spr_verify` as
 * well. Reports the first fault and returns false.
 */
bool spr_validate(sprig_context *context, spr_op module, const spr_validate_options *options);

#endif
