/* What a module may leave unsaid in text, and a binary must spell out. */
#ifndef SPRIG_LEGALIZE_PREPARE_H
#define SPRIG_LEGALIZE_PREPARE_H

#include "verify/validate.h"

/**
 * Lowers the ABI attributes of a MODULE that passed the op rules, and deduces its `requires` if it
 * has none: at the version of its `spirv.target_env`, or else at the lowest that serves. A
 * `requires` that is there stays as it is. `environment` may be NULL. Returns false after an error.
 */
bool spr_prepare_for_binary(sprig_context *context, spr_op module,
                            const spr_environment *environment);

/**
 * Adds to a module's `requires`, if it has one, whatever the module has come to need, and keeps all
 * that it says. Returns false after an error, such as a need that `spirv.target_env` does not meet.
 */
bool spr_extend_requirements(sprig_context *context, spr_op module);

#endif
