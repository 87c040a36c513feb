/* The one walk over a module, which hands each op to the rules that concern it. */
#include "verify/module/validator.h"

#include "analysis/implied_blocks.h"
#include "verify/verify.h"

/* What to do for an opcode, worked out when it is first met. */
enum {
    PLAN_IS_MADE = 1 << 0,
    PLAN_HAS_CHECK = 1 << 1,
    PLAN_HAS_SCOPES = 1 << 2,
    PLAN_LIMITS_MODELS = 1 << 3,
    PLAN_IS_FOREIGN = 1 << 4,
};

static uint8_t plan_for(const spr_validator *validator, unsigned opcode)
{
    bool is_foreign = opcode >= SPR_OP_BUILTIN_MODULE && opcode < SPR_OP_ARGUMENT;
    return PLAN_IS_MADE | (is_foreign ? PLAN_IS_FOREIGN : 0) |
           (spr_instruction_check_for(validator, opcode) ? PLAN_HAS_CHECK : 0) |
           (spr_opcode_has_scopes(opcode) ? PLAN_HAS_SCOPES : 0) |
           (spr_opcode_models(validator, opcode) != SPR_ALL_MODELS ? PLAN_LIMITS_MODELS : 0);
}

SPR_RARE static bool follow_plan(spr_validator *validator, spr_op op, unsigned opcode)
{
    if (!validator->plans[opcode]) {
        validator->plans[opcode] = plan_for(validator, opcode);
    }
    unsigned plan = validator->plans[opcode];
    if (plan & PLAN_IS_FOREIGN) {
        return spr_op_error(validator->context, op, "is no SPIR-V op, so no binary can hold it");
    }
    if (plan & PLAN_LIMITS_MODELS) {
        uint32_t models = spr_opcode_models(validator, opcode);
        spr_limit_models(validator, (spr_model_limit){op, models, "is an instruction", ""});
    }
    return (!(plan & PLAN_HAS_SCOPES) || spr_validate_scopes(validator, op)) &&
           (!(plan & PLAN_HAS_CHECK) ||
            spr_instruction_check_for(validator, opcode)(validator, op));
}

static bool validate_op(spr_validator *validator, spr_op op, bool is_in_function)
{
    spr_requirements_add(&validator->requirements, op);
    const spr_op_record *record = spr_op_at(validator->context, op);
    uint32_t facts = spr_facts(validator, record->type);
    if (SPR_UNLIKELY(!facts)) {
        if (!spr_validate_node(validator, op, record->type)) {
            return false;
        }
        facts = spr_facts(validator, record->type);
    }
    /* The node of a Constant is only its value: the op has the type. */
    spr_refs operands = spr_operands(validator->context, op);
    for (uint32_t index = 0; record->opcode != SPR_OP_Constant && index < operands.count; index++) {
        spr_ref operand = operands.items[index];
        if (operand < SPR_TAG_SYMBOL) {
            continue;
        }
        if (spr_is_symbol(operand) && is_in_function) {
            spr_call_graph_add_use(&validator->calls, op, operand);
        } else if (spr_is_node(operand) && !spr_facts(validator, operand) &&
                   !spr_validate_node(validator, op, operand)) {
            return false;
        }
    }
    return (operands.count <= SPR_MOST_INDICES || spr_validate_index_count(validator, op)) &&
           (!(facts & SPR_FACT_IS_LOGICAL_POINTER) ||
            spr_validate_logical_pointer(validator, op)) &&
           (!(facts & SPR_FACT_AWAITS_LAYOUT) || spr_validate_pointee_layout(validator, op)) &&
           (!record->attributes || spr_validate_op_decorations(validator, op)) &&
           (validator->plans[record->opcode] == PLAN_IS_MADE ||
            follow_plan(validator, op, record->opcode));
}

/* Most ops are arithmetic on values, and tell nothing that one before them has not. */
SPR_INLINE bool is_routine_op(const spr_validator *validator, const spr_op_record *record)
{
    unsigned opcode = record->opcode;
    uint32_t facts = spr_facts(validator, record->type);
    if (validator->plans[opcode] != PLAN_IS_MADE || record->attributes ||
        (facts & (SPR_FACT_CHECKED | SPR_FACT_AWAITS_LAYOUT)) != SPR_FACT_CHECKED ||
        record->inline_count == SPR_POOLED ||
        !spr_requirements_cover(&validator->requirements, opcode, record->type)) {
        return false;
    }
    bool has_only_locals =
        (record->operands[0] | record->operands[1] | record->operands[2]) < SPR_TAG_SYMBOL;
    if (facts & SPR_FACT_IS_LOGICAL_POINTER) {
        return opcode == SPR_OP_ADDRESS_OF || (opcode == SPR_OP_AccessChain && has_only_locals);
    }
    return has_only_locals || opcode == SPR_OP_Constant;
}

static bool validate_parameters(spr_validator *validator, spr_op declaration)
{
    SPR_FOR_CHILDREN (validator->context, parameter,
                      spr_first_child(validator->context, declaration)) {
        if (!validate_op(validator, parameter, false)) {
            return false;
        }
    }
    return true;
}

/* Runs once, as soon as the op rules have passed all that stands outside the bodies of functions.
 */
static bool validate_globals(spr_validator *validator)
{
    if (validator->has_checked_globals) {
        return true;
    }
    validator->has_checked_globals = true;
    if (!spr_validate_header(validator)) {
        return false;
    }
    spr_find_implied_blocks(validator->context, validator->module, validator->pool,
                            &validator->implied_blocks);

    sprig_context *context = validator->context;
    spr_words modes = {0};
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, validator->module)) {
        unsigned opcode = spr_opcode(context, op);
        if (opcode == SPR_OP_ExecutionMode || opcode == SPR_OP_ExecutionModeId) {
            spr_words_push(validator->pool, &modes, op);
        }
        bool is_declaration = opcode == SPR_OP_Function && spr_function_is_declaration(context, op);
        if (!validate_op(validator, op, false) ||
            (is_declaration && !validate_parameters(validator, op))) {
            return false;
        }
    }
    for (uint32_t index = 0; index < modes.count; index++) {
        if (!spr_validate_mode(validator, modes.items[index])) {
            return false;
        }
    }
    return true;
}

static bool validate_function_body(void *user, const spr_cfg *cfg)
{
    spr_validator *validator = user;
    if (!validate_globals(validator)) {
        return false;
    }
    validator->function_models = SPR_ALL_MODELS;
    validator->local_count = 0;
    validator->has_restricted_values = false;
    validator->has_confined_pointers = false;
    spr_call_graph_add_function(&validator->calls, cfg->function);
    spr_refs ops = SPR_REFS_OF(&cfg->ops);
    for (uint32_t index = 0; index < ops.count; index++) {
        spr_op op = ops.items[index];
        const spr_op_record *record = spr_op_at(validator->context, op);
        if (!is_routine_op(validator, record)) {
            if (!validate_op(validator, op, true)) {
                return false;
            }
        } else if (record->opcode == SPR_OP_ADDRESS_OF) {
            spr_call_graph_add_use(&validator->calls, op, record->operands[0]);
        }
    }
    bool is_valid =
        (!validator->has_restricted_values || spr_validate_restricted_uses(validator, cfg)) &&
        (!validator->has_confined_pointers || spr_validate_pointer_choices(validator, cfg)) &&
        spr_validate_control_flow(validator, cfg);
    spr_words_push(validator->pool, &validator->limit_ends, validator->limits.count);
    const spr_function_visitor *follower = &validator->follower;
    return is_valid && (!follower->visit || follower->visit(follower->user, cfg));
}

static bool validate_requirements(spr_validator *validator)
{
    spr_requirements_add(&validator->requirements, validator->module);
    for (uint32_t index = 0; index < validator->requirements.found.count; index++) {
        const spr_requirement *requirement = &validator->requirements.found.items[index];
        if (!requirement->is_advisory && !spr_validate_requirement(validator, requirement)) {
            return false;
        }
    }
    return true;
}

bool spr_validate(sprig_context *context, spr_op module, const spr_validate_options *options)
{
    spr_pool *pool = spr_scratch_create(context);
    spr_validator validator = {
        .context = context,
        .pool = pool,
        .module = module,
        .environment = options->environment,
        .allowances = options->allowances,
        .follower = options->follower,
        .requirements = {.context = context, .pool = pool, .module = module},
        .calls = {.context = context, .pool = pool},
    };
    spr_table_set(pool, &validator.facts, 0, SPR_FACT_CHECKED);
    spr_function_visitor visitor = {validate_function_body, &validator};
    bool is_valid = spr_verify_for_binary(context, module, &visitor) &&
                    validate_globals(&validator) && validate_requirements(&validator) &&
                    spr_validate_call_trees(&validator);
    spr_pool_destroy(pool);
    return is_valid;
}
