/* The one walk over a module, which hands each op to the rules that concern it. */
#include "verify/module/validator.h"

#include "verify/verify.h"

/* What to do for an opcode, worked out when it is first met. */
enum {
    PLAN_IS_MADE = 1 << 0,
    PLAN_HAS_CHECK = 1 << 1,
    PLAN_HAS_SCOPES = 1 << 2,
    PLAN_LIMITS_MODELS = 1 << 3,
    PLAN_IS_FOREIGN = 1 << 4,
    PLAN_HAS_SECOND_CHECK = 1 << 5,
    PLAN_DEPENDS_ON_OP = 1 << 6, /* Not on its pattern alone. */
};

static spr_instruction_check *second_check_for(const spr_validator *validator, unsigned opcode)
{
    spr_instruction_check *check = spr_image_check_for(validator, opcode);
    check = check ? check : spr_untyped_check_for(validator, opcode);
    check = check ? check : spr_graph_check_for(opcode);
    return check ? check : spr_import_check_for(opcode);
}

/* These checks say so themselves when they look past an op's pattern. */
static bool has_check_of_pattern(unsigned opcode)
{
    return opcode == SPR_OP_Load || opcode == SPR_OP_Store || opcode == SPR_OP_Variable ||
           opcode == SPR_OP_Bitcast;
}

static uint8_t plan_for(const spr_validator *validator, unsigned opcode)
{
    bool is_foreign = opcode >= SPR_OP_BUILTIN_MODULE && opcode < SPR_OP_ARGUMENT;
    unsigned plan =
        (is_foreign ? PLAN_IS_FOREIGN : 0) |
        (spr_instruction_check_for(validator, opcode) ? PLAN_HAS_CHECK : 0) |
        (second_check_for(validator, opcode) ? PLAN_HAS_SECOND_CHECK : 0) |
        (spr_opcode_has_scopes(opcode) ? PLAN_HAS_SCOPES : 0) |
        (spr_opcode_models(validator, opcode) != SPR_ALL_MODELS ? PLAN_LIMITS_MODELS : 0);
    bool depends_on_op = plan & ~(has_check_of_pattern(opcode) ? PLAN_HAS_CHECK : 0U);
    return (uint8_t)(plan | PLAN_IS_MADE | (depends_on_op ? PLAN_DEPENDS_ON_OP : 0));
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
            spr_instruction_check_for(validator, opcode)(validator, op)) &&
           (!(plan & PLAN_HAS_SECOND_CHECK) || second_check_for(validator, opcode)(validator, op));
}

static bool validate_node_operand(spr_validator *validator, spr_op op, spr_node node)
{
    if (!spr_facts(validator, node) && !spr_validate_node(validator, op, node)) {
        return false;
    }
    const spr_node_record *record = spr_node_at(validator->context, node);
    return record->kind != SPR_NODE_NULL ||
           !(spr_facts(validator, record->link) & SPR_FACT_IS_LOGICAL_POINTER) ||
           spr_validate_variable_pointer(validator, op, record->link);
}

/* A non-semantic instruction that names a function does not call it. */
static void note_symbol_use(void *user, spr_op op, spr_ref symbol)
{
    spr_validator *validator = user;
    const sprig_context *context = validator->context;
    unsigned opcode = spr_opcode(context, op);
    if (!spr_op_has(context, symbol, SPR_IS_FUNCTION) ||
        (opcode != SPR_OP_ExtInst && spr_opcode_set(opcode) == SPR_SET_Core)) {
        spr_call_graph_add_use(&validator->calls, op, symbol);
    }
}

static bool validate_op(spr_validator *validator, spr_op op)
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
    spr_refs operands = spr_operands(validator->context, op);
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_ref operand = operands.items[index];
        if (spr_is_node(operand) && !validate_node_operand(validator, op, operand)) {
            return false;
        }
    }
    return (operands.count <= validator->maxima[SPR_LIMIT_INDICES] ||
            spr_validate_index_count(validator, op)) &&
           (!(facts & SPR_FACT_IS_LOGICAL_POINTER) ||
            spr_validate_logical_pointer(validator, op)) &&
           (!(facts & SPR_FACT_AWAITS_LAYOUT) || spr_validate_pointee_layout(validator, op)) &&
           (!record->attributes || spr_validate_op_decorations(validator, op)) &&
           (validator->plans[record->opcode] == PLAN_IS_MADE ||
            follow_plan(validator, op, record->opcode));
}

static spr_visit visit_body_op(void *user, spr_op op)
{
    spr_validator *validator = user;
    validator->depends_on_op = false;
    if (!validate_op(validator, op)) {
        return SPR_OP_FAILS;
    }
    unsigned plan = validator->plans[spr_opcode(validator->context, op)];
    return validator->depends_on_op || plan & PLAN_DEPENDS_ON_OP ? SPR_OP_PASSES
                                                                 : SPR_PATTERN_PASSES;
}

static bool validate_parameters(spr_validator *validator, spr_op declaration)
{
    SPR_FOR_CHILDREN (validator->context, parameter,
                      spr_first_child(validator->context, declaration)) {
        if (!validate_op(validator, parameter)) {
            return false;
        }
    }
    return true;
}

/* These ops refer to entry points or depend on imports, which text may have anywhere. */
static bool is_judged_late(unsigned opcode)
{
    return opcode == SPR_OP_ExecutionMode || opcode == SPR_OP_ExecutionModeId ||
           (spr_opcode_set(opcode) != SPR_SET_Core && spr_import_check_for(opcode));
}

static bool validate_global(spr_validator *validator, spr_op op)
{
    unsigned opcode = spr_opcode(validator->context, op);
    if (!validate_op(validator, op)) {
        return false;
    }
    if (opcode == SPR_OP_ExecutionMode || opcode == SPR_OP_ExecutionModeId) {
        return spr_validate_mode(validator, op);
    }
    return opcode != SPR_OP_Function || !spr_function_is_declaration(validator->context, op) ||
           validate_parameters(validator, op);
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

    sprig_context *context = validator->context;
    spr_words late = {0};
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, validator->module)) {
        if (is_judged_late(spr_opcode(context, op))) {
            spr_words_push(validator->pool, &late, op);
        } else if (!validate_global(validator, op)) {
            return false;
        }
    }
    for (uint32_t index = 0; index < late.count; index++) {
        if (!validate_global(validator, late.items[index])) {
            return false;
        }
    }
    return true;
}

static bool enter_function_body(void *user, spr_op function)
{
    spr_validator *validator = user;
    if (!validate_globals(validator)) {
        return false;
    }
    validator->function_models = SPR_ALL_MODELS;
    validator->local_count = 0;
    validator->has_restricted_values = spr_declares(validator, SPR_Capability_FloatControls2) ||
                                       (validator->is_vulkan && validator->workgroup_size &&
                                        (validator->entry_model_set & ~SPR_WORKGROUP_SHADERS));
    spr_call_graph_add_function(&validator->calls, function);
    return true;
}

static bool leave_function_body(void *user, const spr_cfg *cfg)
{
    spr_validator *validator = user;
    bool is_valid =
        (!validator->has_restricted_values || spr_validate_restricted_uses(validator, cfg)) &&
        spr_validate_control_flow(validator, cfg);
    spr_words_push(validator->pool, &validator->limit_ends, validator->limits.count);
    return is_valid;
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
        .requirements = {.context = context, .pool = pool, .module = module},
        .calls = {.context = context, .pool = pool},
    };
    if (options->allowances & SPR_ALLOW_UNLEGALIZED_HLSL) {
        validator.allowances |= SPR_ALLOW_LOGICAL_POINTERS | SPR_ALLOW_TEXTURE_OFFSET;
    }
    for (spr_limit limit = 0; limit < SPR_LIMIT_COUNT; limit++) {
        validator.maxima[limit] = spr_limit_of(options, limit);
    }
    spr_table_set(pool, &validator.facts, 0, SPR_FACT_CHECKED);
    spr_visitor visitor = {enter_function_body, note_symbol_use, visit_body_op, leave_function_body,
                           &validator};
    bool is_valid = spr_verify_for_binary(context, module, validator.allowances, &visitor) &&
                    validate_globals(&validator) && validate_requirements(&validator) &&
                    spr_validate_pointer_flow(&validator) && spr_validate_call_trees(&validator);
    spr_pool_destroy(pool);
    return is_valid;
}
