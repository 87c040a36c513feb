/* What a module needs of its SPIR-V version, its capabilities and its extensions. */
#ifndef SPRIG_ANALYSIS_REQUIREMENTS_H
#define SPRIG_ANALYSIS_REQUIREMENTS_H

#include "ir/op.h"
#include "support/recursion.h"

/**
 * It is met if any one of the capabilities is there, the version is at most `last_version`, and
 * either the version is at least `first_version` or any one of the extensions is there.
 *
 * A capability has a requirement of its own, which `spr_capability_requirement` gives.
 */
typedef struct spr_requirement {
    const uint16_t *capabilities; /* Both end in SPR_LIST_END, and start with the best choice. */
    const uint16_t *extensions;
    uint8_t first_version; /* SPR_VERSION_NONE if only an extension will do. */
    uint8_t last_version;
    /** A driver may need it, so deduction meets it; but a module that does not is still valid. */
    bool is_advisory;
    bool is_ordered; /* A later capability is narrower, but may not be enough. */

    spr_op op; /* The first that needs it. */
    /* What about the op needs it: any of these, or else its opcode. */
    spr_kind kind; /* With `value`, an enumerant. */
    uint32_t value;
    spr_type type;
    const char *reason; /* A noun phrase. */
} spr_requirement;

static inline size_t spr_list_length(const uint16_t *list)
{
    size_t length = 0;
    while (list[length] != SPR_LIST_END) {
        length++;
    }
    return length;
}

/** A noun phrase such as "StorageClass 'Uniform'" or "type 'f16'". Valid as long as the context. */
const char *spr_requirement_subject(sprig_context *context, const spr_requirement *requirement);

/** The version or the extensions that declaring a capability takes. Its `capabilities` is empty. */
spr_requirement spr_capability_requirement(uint32_t capability);

/** The first version that an extension may be declared in. */
uint32_t spr_extension_first_version(uint32_t extension);

/* What is on offer. */

enum {
    SPR_CAPABILITY_LIMIT = 8192,
    SPR_EXTENSION_LIMIT = 256,
};

/** A version, with sets of capabilities and extensions. A zeroed one is bare SPIR-V 1.0. */
typedef struct spr_features {
    uint32_t version;
    uint64_t capabilities[SPR_CAPABILITY_LIMIT / 64];
    uint64_t extensions[SPR_EXTENSION_LIMIT / 64];
} spr_features;

static inline bool spr_has_capability(const spr_features *features, uint32_t capability)
{
    return capability < SPR_CAPABILITY_LIMIT &&
           (features->capabilities[capability / 64] >> capability % 64 & 1);
}

static inline bool spr_has_extension(const spr_features *features, uint32_t extension)
{
    return extension < SPR_EXTENSION_LIMIT &&
           (features->extensions[extension / 64] >> extension % 64 & 1);
}

/** Also adds all that the capability implies. */
void spr_add_capability(spr_features *features, uint32_t capability);
void spr_add_extension(spr_features *features, uint32_t extension);
/** The capabilities that one implies directly, ending in SPR_LIST_END. */
const uint16_t *spr_implied_capabilities(uint32_t capability);
/** Sets `features` to what a VCE record, which may be 0, declares or implies. */
void spr_features_of(const sprig_context *context, spr_node vce, spr_features *features);

/** True also for an empty list. */
bool spr_meets_capabilities(const spr_features *features, const spr_requirement *requirement);
/** Whether the version is in range, or an extension stands in for a later one. */
bool spr_meets_version(const spr_features *features, const spr_requirement *requirement);

/* The analysis. */

/** Set `context`, `pool` and `module` (0 for a fragment), and zero the rest. */
typedef struct spr_requirements {
    sprig_context *context;
    spr_pool *pool;
    spr_op module;
    /** Each once, in the order found. Those that bare SPIR-V of any version meets are left out. */
    SPR_ARRAY(spr_requirement) found;

    spr_op op;
    spr_map seen;
    spr_map built_in_users; /* By variable and built-in: the first op that reaches it. */
    spr_sparse_table node_states;
    spr_words waiting_structs;
    spr_recursion recursion;
    uint64_t settled_decorations; /* Those below 64 that were met, and whose value adds no need. */
    uint32_t narrow_types;
    uint8_t opcode_states[SPR_OPCODE_COUNT];
} spr_requirements;

/**
 * Adds what one op needs for its opcode, operands, type and decorations; not what its children
 * need. It takes any op of verified IR, arguments and the module included, in any order.
 */
void spr_requirements_add(spr_requirements *requirements, spr_op op);

enum {
    SPR_OPCODE_IS_SETTLED = 255 /* The state of an opcode whose operands cannot add a need. */
};

/** Whether an op with no attributes and no nodes among its operands is sure to add nothing. */
static inline bool spr_requirements_cover(const spr_requirements *requirements, unsigned opcode,
                                          spr_type type)
{
    return requirements->opcode_states[opcode] == SPR_OPCODE_IS_SETTLED &&
           !requirements->narrow_types &&
           (!type || spr_sparse_get(&requirements->node_states, spr_index(type)));
}

/**
 * Adds all of `module`, each op after its children. Unlike `spr_requirements_add`, it also finds
 * what depends on which built-ins and descriptors are reached, and from which stage.
 */
void spr_requirements_add_module(spr_requirements *requirements);

/** Adds only what the op needs for its opcode and for the way that it is used. */
void spr_requirements_add_instruction(spr_requirements *requirements, spr_op op);

#endif
