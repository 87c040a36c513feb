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
    PLAN_COUNTS_INDICES = 1 << 6, /* The limit is so low that any op may be past it. */
};

static spr_instruction_check *second_check_for(const spr_validator *validator, unsigned opcode)
{
    spr_instruction_check *check = spr_image_check_for(validator, opcode);
    check = check ? check : spr_untyped_check_for(validator, opcode);
    check = check ? check : spr_graph_check_for(opcode);
    return check ? check : spr_import_check_for(opcode);
}

static uint8_t plan_for(const spr_validator *validator, unsigned opcode)
{
    bool is_foreign = opcode >= SPR_OP_BUILTIN_MODULE && opcode < SPR_OP_ARGUMENT;
    return PLAN_IS_MADE | (is_foreign ? PLAN_IS_FOREIGN : 0) |
           (spr_instruction_check_for(validator, opcode) ? PLAN_HAS_CHECK : 0) |
           (second_check_for(validator, opcode) ? PLAN_HAS_SECOND_CHECK : 0) |
           (validator->maxima[SPR_LIMIT_INDICES] < SPR_INLINE_OPERANDS ? PLAN_COUNTS_INDICES : 0) |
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
static void note_symbol_use(spr_validator *validator, spr_op op, spr_ref symbol)
{
    const sprig_context *context = validator->context;
    unsigned opcode = spr_opcode(context, op);
    if (!spr_op_has(context, symbol, SPR_IS_FUNCTION) ||
        (opcode != SPR_OP_ExtInst && spr_opcode_set(opcode) == SPR_SET_Core)) {
        spr_call_graph_add_use(&validator->calls, op, symbol);
    }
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
    spr_refs operands = spr_operands(validator->context, op);
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_ref operand = operands.items[index];
        if (spr_is_symbol(operand) && is_in_function) {
            note_symbol_use(validator, op, operand);
        } else if (spr_is_node(operand) && !validate_node_operand(validator, op, operand)) {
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

/* Most ops are arithmetic on values, and tell nothing that one before them has not. */
SPR_INLINE bool is_routine_op(const spr_validator *validator, const spr_op_record *record)
{
    unsigned opcode = record->opcode;
    uint32_t facts = spr_facts(validator, record->type);
    if (validator->plans[opcode] != PLAN_IS_MADE ||
        (facts & (SPR_FACT_CHECKED | SPR_FACT_AWAITS_LAYOUT)) != SPR_FACT_CHECKED ||
        record->inline_count == SPR_POOLED ||
        !spr_requirements_cover(&validator->requirements, opcode, record->type)) {
        return false;
    }
    return !(facts & SPR_FACT_IS_LOGICAL_POINTER) || opcode == SPR_OP_AccessChain;
}

/* A load or store with no mask, through a type that has had one. */
SPR_INLINE bool is_routine_access(const spr_validator *validator, const spr_op_record *record)
{
    bool is_load = record->opcode == SPR_OP_Load;
    if ((!is_load && record->opcode != SPR_OP_Store) || record->inline_count != 2 - is_load ||
        spr_is_node(record->operands[0]) || validator->requirements.narrow_types) {
        return false;
    }
    const spr_op_record *pointer = spr_op_at(validator->context, record->operands[0]);
    return pointer->opcode != SPR_OP_Undef &&
           (spr_facts(validator, pointer->type) &
            (is_load ? SPR_FACT_LOADS_FREELY : SPR_FACT_STORES_FREELY));
}

/* Of a routine op. Returns false if some operand needs a closer look. */
SPR_INLINE bool note_routine_operands(spr_validator *validator, spr_op op,
                                      const spr_op_record *record)
{
    for (unsigned index = 0; index < SPR_INLINE_OPERANDS; index++) {
        spr_ref operand = record->operands[index];
        if (spr_is_symbol(operand)) {
            note_symbol_use(validator, op, operand);
        } else if (spr_is_node(operand) &&
                   (!spr_facts(validator, operand) ||
                    spr_kind_of(validator->context, operand) == SPR_NODE_NULL)) {
            return false;
        }
    }
    return true;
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

/* These ops refer to entry points or depend on imports, which text may have anywhere. */
static bool is_judged_late(unsigned opcode)
{
    return opcode == SPR_OP_ExecutionMode || opcode == SPR_OP_ExecutionModeId ||
           (spr_opcode_set(opcode) != SPR_SET_Core && spr_import_check_for(opcode));
}

static bool validate_global(spr_validator *validator, spr_op op)
{
    unsigned opcode = spr_opcode(validator->context, op);
    if (!validate_op(validator, op, false)) {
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

static bool validate_function_body(void *user, const spr_cfg *cfg)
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
    spr_call_graph_add_function(&validator->calls, cfg->function);
    const sprig_context *context = validator->context;
    SPR_FOR_CHILDREN (context, label, cfg->function) {
        if (spr_attributes(context, label) && !validate_op(validator, label, true)) {
            return false;
        }
        SPR_FOR_CHILDREN (context, op, label) {
            const spr_op_record *record = spr_op_at(context, op);
            bool is_plain =
                !record->attributes || record->attributes == validator->relaxed_precision;
            if (!(is_plain &&
                  (is_routine_access(validator, record) || is_routine_op(validator, record)) &&
                  note_routine_operands(validator, op, record)) &&
                !validate_op(validator, op, true)) {
                return false;
            }
        }
    }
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
    spr_function_visitor visitor = {validate_function_body, &validator};
    bool is_valid = spr_verify_for_binary(context, module, validator.allowances, &visitor) &&
                    validate_globals(&validator) && validate_requirements(&validator) &&
                    spr_validate_pointer_flow(&validator) && spr_validate_call_trees(&validator);
    spr_pool_destroy(pool);
    return is_valid;
}
