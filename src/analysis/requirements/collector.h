/* What the files of the requirements analysis share. All of it adds to the op at hand. */
#ifndef SPRIG_ANALYSIS_REQUIREMENTS_COLLECTOR_H
#define SPRIG_ANALYSIS_REQUIREMENTS_COLLECTOR_H

#include "analysis/requirements.h"

/** The 8- and 16-bit numbers in a type, not counting what it points to. */
enum {
    SPR_HOLDS_INT8 = 1 << 1,
    SPR_HOLDS_INT16 = 1 << 2,
    SPR_HOLDS_FLOAT16 = 1 << 3,
    SPR_HOLDS_BFLOAT16 = 1 << 4,
};

#define SPR_ANY_OF(...) ((const uint16_t[]){__VA_ARGS__, SPR_LIST_END})

/** Lists that are left out are empty, and a `last_version` of 0 is the latest. */
void spr_require(spr_requirements *requirements, spr_requirement requirement);
#define SPR_REQUIRE(requirements, ...) spr_require(requirements, (spr_requirement){__VA_ARGS__})

/** `type` is what to blame, or 0 for the op. */
void spr_require_opcode(spr_requirements *requirements, unsigned opcode, spr_type type);
/** The enumerants, types and constants among operands that follow the grammar's `rules`. */
void spr_require_operands(spr_requirements *requirements, uint16_t rules, spr_refs operands);
void spr_require_decorations(spr_requirements *requirements, spr_node dictionary);
/** Returns the type's SPR_HOLDS_ bits. */
uint32_t spr_require_for_type(spr_requirements *requirements, spr_type type);
/** What a variable of the pointer type needs in order to hold 8- and 16-bit numbers. */
void spr_require_narrow_storage(spr_requirements *requirements, spr_type pointer, bool is_advisory);

/** Adds what depends on how the op is used. Returns false if nothing does, for this opcode. */
bool spr_require_for_use(spr_requirements *requirements, spr_op op);
void spr_require_for_narrow_values(spr_requirements *requirements, spr_op op);
/** For a constant or a computed value whose type has these SPR_HOLDS_ bits. */
void spr_require_arithmetic_on(spr_requirements *requirements, uint32_t narrow);

/** What the op needs for the built-ins and descriptors that it reaches. */
void spr_require_for_accesses(spr_requirements *requirements, spr_op op);
/** After the accesses of all ops: what the stage needs for the built-ins that are reached. */
void spr_require_for_stage(spr_requirements *requirements, spr_op entry_point);

bool spr_module_declares_capability(const spr_requirements *requirements, uint32_t capability);
bool spr_module_declares_extension(const spr_requirements *requirements, uint32_t extension);

static inline bool spr_module_has_model(const spr_requirements *requirements, uint32_t memory_model)
{
    return spr_operand(requirements->context, requirements->module, SPR_MODULE_MEMORY_MODEL) ==
           SPR_LITERAL(memory_model);
}

#endif
