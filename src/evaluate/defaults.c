/* The values of specialization constants. A chain of them may be long, so nothing recurses. */
#include "evaluate/evaluate.h"

/* What `values` holds for a symbol that has no constant. */
enum {
    DEFAULT_IS_PENDING = 1,
    DEFAULT_IS_UNKNOWN
};

/* The op of a specialization constant, or 0. */
static spr_op specialized_op(const sprig_context *context, spr_ref operand)
{
    if (spr_is_value(operand) && spr_opcode(context, operand) == SPR_OP_REFERENCE_OF) {
        operand = spr_operand(context, operand, 0);
    }
    bool is_specialized = !spr_is_node(operand) && spr_is_constant_operand(context, operand) &&
                          !spr_constant_of(context, operand);
    return is_specialized ? spr_index(operand) : 0;
}

static spr_node known_default(const spr_defaults *defaults, spr_ref operand)
{
    spr_op op = specialized_op(defaults->context, operand);
    spr_ref value =
        op ? spr_map_get(&defaults->values, op) : spr_constant_of(defaults->context, operand);
    return spr_is_node(value) ? value : 0;
}

/* The defaults of its operands are known by now. */
static spr_node compute_default(spr_defaults *defaults, spr_op op)
{
    sprig_context *context = defaults->context;
    spr_refs written = spr_operands(context, op);
    defaults->operands.count = 0;
    for (uint32_t index = 0; index < written.count; index++) {
        spr_ref operand = written.items[index];
        spr_words_push(defaults->pool, &defaults->operands,
                       spr_is_literal(context, operand) ? operand
                                                        : known_default(defaults, operand));
    }
    spr_refs operands = SPR_REFS_OF(&defaults->operands);
    spr_type type = spr_op_type(context, op);
    switch (spr_opcode(context, op)) {
    case SPR_OP_SpecConstant:
        return spr_refs_at(operands, 0);
    case SPR_OP_SpecConstantOp:
        return spr_evaluate(context, spr_literal_value(context, spr_refs_at(operands, 0)), type,
                            spr_refs_after(operands, 1), NULL);
    case SPR_OP_SpecConstantComposite:
    case SPR_OP_SpecConstantCompositeReplicateEXT:
    case SPR_OP_ConstantCompositeReplicateEXT:
        return spr_refs_hold(operands, 0) ? 0 : spr_composite(context, type, operands);
    default:
        return 0;
    }
}

static void await_default(spr_defaults *defaults, spr_ref operand)
{
    spr_op op = specialized_op(defaults->context, operand);
    if (op && !spr_map_get(&defaults->values, op)) {
        spr_words_push(defaults->pool, &defaults->pending, op);
    }
}

spr_node spr_default_value(spr_defaults *defaults, spr_ref operand)
{
    await_default(defaults, operand);
    while (defaults->pending.count > 0) {
        spr_op op = SPR_LAST(&defaults->pending);
        uint32_t *value = spr_map_slot(defaults->pool, &defaults->values, op);
        if (!*value) {
            *value = DEFAULT_IS_PENDING;
            spr_refs operands = spr_operands(defaults->context, op);
            for (uint32_t index = 0; index < operands.count; index++) {
                await_default(defaults, operands.items[index]);
            }
            continue;
        }
        defaults->pending.count--;
        if (*value == DEFAULT_IS_PENDING) {
            spr_node computed = compute_default(defaults, op);
            *value = computed ? computed : DEFAULT_IS_UNKNOWN;
        }
    }
    return known_default(defaults, operand);
}

void spr_override_default(spr_defaults *defaults, spr_op constant, spr_node value)
{
    *spr_map_slot(defaults->pool, &defaults->values, spr_index(constant)) = value;
}
