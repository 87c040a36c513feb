/* From IR to a valid binary. */
#include "api/entry.h"
#include "binary/binary.h"
#include "ir/snapshot.h"
#include "legalize/prepare.h"
#include "spelling/report.h"
#include "structure/structure.h"
#include "verify/validate.h"
#include "verify/verify.h"

const char *sprig_environment_name(uint32_t index)
{
    const spr_environment *environment = spr_environment_at(index);
    return environment ? environment->name : NULL;
}

const char *sprig_allowance_name(uint32_t index)
{
    return spr_allowance_flag(index);
}

const spr_environment *spr_find_environment(sprig_context *context, const char *name)
{
    const spr_environment *environment = spr_environment_by_name(spr_text_of(name));
    if (!environment) {
        spr_error(context, 0, "unknown target environment '%s'", name);
    }
    return environment;
}

const char *sprig_limit_name(uint32_t index)
{
    return spr_limit_flag(index);
}

static bool resolve_target(sprig_context *context, const sprig_target *target,
                           spr_validate_options *rules)
{
    rules->allowances = target->allowances;
    rules->changed_limits = target->changed_limits;
    rules->limits = target->limits;
    if (!target->environment) {
        return true;
    }
    rules->environment = spr_find_environment(context, target->environment);
    return rules->environment != NULL;
}

spr_op spr_prepared_module(sprig_context *context, sprig_op root)
{
    spr_op module =
        spr_ensure_verified(context, root) ? spr_find_module(context, root.index, NULL) : 0;
    if (!module || !spr_prepare_for_binary(context, module, NULL)) {
        spr_forget_verification(context);
        return 0;
    }
    return module;
}

/* The module, if `root` holds nothing but one that needs no preparing; otherwise 0. Validation
 * includes the op rules, so such a root need not be walked for them first. */
static spr_op finished_module(const sprig_context *context, spr_op root)
{
    spr_op module = root;
    if (spr_opcode(context, root) == SPR_OP_BUILTIN_MODULE && !spr_attributes(context, root)) {
        spr_op block = spr_first_child(context, root);
        module = spr_first_child(context, block);
        if (spr_next(context, block) || spr_next(context, module)) {
            return 0;
        }
    }
    if (spr_opcode(context, module) != SPR_OP_MODULE ||
        !spr_operand(context, module, SPR_MODULE_REQUIRES)) {
        return 0;
    }
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, module)) {
        if (spr_attribute(context, op, SPR_KEY_ENTRY_POINT_ABI) ||
            spr_opcode(context, op) == SPR_OP_GraphARM) {
            return 0;
        }
    }
    return module;
}

/* Returns the module in `root`, fit for validation if that is asked for, or 0 after an error. */
static spr_op module_to_write(sprig_context *context, sprig_op root,
                              const sprig_write_options *options, spr_validate_options *rules)
{
    if (!resolve_target(context, &options->target, rules) || !spr_check_handle(context, root)) {
        return 0;
    }
    spr_op module = finished_module(context, root.index);
    if (!module && !spr_ensure_verified(context, root)) {
        return 0;
    }
    if (module) {
        return module;
    }
    module = spr_find_module(context, root.index, NULL);
    if (!module) {
        return 0;
    }
    if (!options->skips_preparation &&
        !spr_prepare_for_binary(context, module, rules->environment)) {
        spr_forget_verification(context);
        return 0;
    }
    if (!options->skips_validation && !spr_operand(context, module, SPR_MODULE_REQUIRES)) {
        spr_op_error(context, module, "has no 'requires'; --spirv-update-vce deduces one");
        return 0;
    }
    return module;
}

/* Checks a module, and writes it if there are `sections` for that. */
static bool finish_module_flat(sprig_context *context, spr_pool *pool, spr_op module,
                               const sprig_write_options *options,
                               const spr_validate_options *rules, spr_words *sections)
{
    spr_write_options writing = {options->strips_debug, options->has_source_lines,
                                 spr_limit_of(rules, SPR_LIMIT_ID_BOUND)};
    bool is_verified = context->verified_root == module;
    if (options->may_reshape && !spr_is_flat(context, module)) {
        spr_forget_verification(context);
    }
    return spr_flatten(context, module) &&
           (options->skips_validation ? is_verified || spr_verify(context, module)
                                      : spr_validate(context, module, rules)) &&
           (!sections || spr_write(context, pool, module, &writing, sections));
}

/* The caller may hold any op of a module that has regions, so it gets them back as they were. */
static bool finish_root(sprig_context *context, spr_pool *pool, sprig_op root,
                        const sprig_write_options *options, spr_words *sections)
{
    spr_validate_options rules = {0};
    spr_op module = module_to_write(context, root, options, &rules);
    if (!module || spr_is_flat(context, module)) {
        return module && finish_module_flat(context, pool, module, options, &rules, sections);
    }
    if (context->verified_root != root.index && !spr_verify_regions(context, module)) {
        return false;
    }
    if (options->may_reshape) {
        return finish_module_flat(context, pool, module, options, &rules, sections);
    }
    spr_snapshot snapshot = spr_snapshot_take(context, pool);
    bool is_finished = finish_module_flat(context, pool, module, options, &rules, sections);
    spr_snapshot_restore(context, &snapshot);
    return is_finished;
}

SPR_RARE static sprig_status validate_entry(sprig_context *context, sprig_op root,
                                            const sprig_target *target)
{
    sprig_write_options options = {.target = target ? *target : (sprig_target){0}};
    spr_pool *pool = spr_scratch_create(context);
    bool is_valid = finish_root(context, pool, root, &options, NULL);
    spr_pool_destroy(pool);
    return spr_status_of(is_valid);
}

sprig_status sprig_module_validate(sprig_context *context, sprig_op module,
                                   const sprig_target *target)
{
    SPR_RETURN_GUARDED(context, validate_entry(context, module, target));
}

SPR_RARE static sprig_status write_entry(sprig_context *context, sprig_op root,
                                         const sprig_write_options *given, const sprig_sink *sink)
{
    sprig_write_options options = given ? *given : (sprig_write_options){0};
    spr_pool *pool = spr_scratch_create(context);
    spr_words sections[SPR_SECTION_COUNT] = {0};
    sprig_status status = spr_status_of(finish_root(context, pool, root, &options, sections));
    for (const spr_words *section = sections; !status && section < sections + SPR_SECTION_COUNT;
         section++) {
        if (section->count > 0 &&
            !sink->write(sink->user, section->items, section->count * sizeof(uint32_t))) {
            status = SPRIG_ERROR_SINK;
        }
    }
    spr_pool_destroy(pool);
    return status;
}

sprig_status sprig_binary_write(sprig_context *context, sprig_op module,
                                const sprig_write_options *options, const sprig_sink *sink)
{
    SPR_RETURN_GUARDED(context, write_entry(context, module, options, sink));
}

sprig_status sprig_binary_words(sprig_context *context, sprig_op module,
                                const sprig_write_options *options, const uint32_t **words,
                                size_t *word_count)
{
    spr_buffer buffer = {.pool = context->pool};
    sprig_sink sink = {spr_write_to_buffer, &buffer};
    sprig_status status = sprig_binary_write(context, module, options, &sink);
    if (status == SPRIG_OK) {
        *words = (const void *)buffer.bytes;
        *word_count = buffer.length / sizeof **words;
    }
    return status;
}
