/* Holding an op against the grammar, the constraints of its signature and the function of its rule.
 */
#include "verify/rules.h"

typedef struct op_rule {
    bool (*function)(spr_op_check *check);
    const spr_constraint *constraints; /* NULL if the function checks all. */
    uint8_t constraint_count;
    uint8_t dependence;
} op_rule;

typedef enum op_rule_name {
#define SPR_SIGNATURE(name, ...) OP_RULE_##name,
#define SPR_RULE SPR_SIGNATURE
#define SPR_TYPE_RULE SPR_SIGNATURE
#define SPR_CONSTANT_RULE SPR_SIGNATURE
#define SPR_SHARED_RULE SPR_SIGNATURE
#define SPR_OWN_RULE(name) OP_RULE_##name,
#include "verify/signatures.def"
} op_rule_name;

#define CONSTRAINT_LIST(...) \
    (const spr_constraint[]){__VA_ARGS__}, SPR_COUNT(((spr_constraint[]){__VA_ARGS__}))

enum {
#define SPR_SIGNATURE(name, ...)
#define SPR_RULE(name, ...) DEPENDENCE_OF_##name = SPR_ON_ANYTHING,
#define SPR_TYPE_RULE(name, ...) DEPENDENCE_OF_##name = SPR_ON_TYPES,
#define SPR_CONSTANT_RULE(name, ...) DEPENDENCE_OF_##name = SPR_ON_CONSTANTS,
#define SPR_SHARED_RULE SPR_SIGNATURE
#define SPR_OWN_RULE(name)
#include "verify/signatures.def"
};

static const op_rule op_rules[] = {
#define SPR_SIGNATURE(name, ...) {NULL, CONSTRAINT_LIST(__VA_ARGS__), SPR_ON_TYPES},
#define SPR_SHARED_RULE(name, function, ...) \
    {spr_verify_##function, CONSTRAINT_LIST(__VA_ARGS__), DEPENDENCE_OF_##function},
#define SPR_RULE(name, ...) SPR_SHARED_RULE(name, name, __VA_ARGS__)
#define SPR_TYPE_RULE SPR_RULE
#define SPR_CONSTANT_RULE SPR_RULE
#define SPR_OWN_RULE(name) {spr_verify_##name, NULL, 0, SPR_ON_ANYTHING},
#include "verify/signatures.def"
};

static const uint16_t rule_by_opcode[SPR_OPCODE_COUNT] = {
    [SPR_OP_ARGUMENT] = OP_RULE_unchecked,
    [SPR_OP_RESULT] = OP_RULE_unchecked,
#define SPR_OP(name, format, traits, rule, result) [SPR_OP_##name] = OP_RULE_##rule,
#include "ir/ops.def"
};

bool spr_verify_unchecked(spr_op_check *check)
{
    if (check->opcode == SPR_OP_ARGUMENT || check->opcode == SPR_OP_RESULT) {
        check->dependence = SPR_ON_TYPES;
    }
    return true;
}

bool spr_verify_reserved(spr_op_check *check)
{
    return SPR_FAULT(check, "is reserved, and no module may use it");
}

/* Of an instruction with no signature, it is known only that its ids stand for values. */
bool spr_verify_none(spr_op_check *check)
{
    bool is_core = spr_opcode_set(check->opcode) == SPR_SET_Core;
    for (uint32_t place = 0; is_core && place < check->operands.count; place++) {
        if (spr_is_type(check->context, check->operands.items[place])) {
            return spr_mismatch(check, place, "be a value");
        }
    }
    return true;
}

static bool verify_id(spr_op_check *check, spr_ref operand, uint32_t index)
{
    const sprig_context *context = check->context;
    unsigned kind = spr_kind_of(context, operand);
    if (spr_is_value(operand) || spr_is_symbol(operand) || spr_is_type(context, operand) ||
        kind == SPR_NODE_DEBUG_STRING || kind == SPR_NODE_IMPORT) {
        return true;
    }
    if (spr_is_constant_node(context, operand) && spr_node_link(context, operand)) {
        return spr_verify_constant_value(check, operand, spr_node_link(context, operand));
    }
    return SPR_FAULT(check, "needs a value, symbol, type or typed constant at position %u",
                     (unsigned)index);
}

static bool verify_operand_kind(spr_op_check *check, spr_kind kind, spr_ref operand, uint32_t index)
{
    if (spr_kinds[kind].category == SPR_CATEGORY_ID) {
        return spr_is_value(operand) || verify_id(check, operand, index);
    }
    bool fits = kind == SPR_KIND_LiteralString
                    ? spr_kind_of(check->context, operand) == SPR_NODE_STRING
                    : spr_is_literal(check->context, operand);
    return fits || SPR_FAULT(check, "needs a %s at position %u",
                             spr_name_string(spr_kinds[kind].name), (unsigned)index);
}

static bool verify_held_enum(spr_op_check *check, spr_kind kind, uint32_t place)
{
    const uint32_t orders = SPR_MemorySemantics_Acquire | SPR_MemorySemantics_Release |
                            SPR_MemorySemantics_AcquireRelease |
                            SPR_MemorySemantics_SequentiallyConsistent;
    spr_ref operand = spr_operand_at(check, place);
    if (spr_is_value(operand) || check->is_flat) {
        spr_note_constant_use(check);
    }
    if (!spr_type_fits(check, spr_type_at(check, place), T_I32)) {
        return SPR_FAULT(check, "needs a 32-bit integer for its %s, but has %s",
                         spr_name_string(spr_kinds[kind].name),
                         spr_type_phrase(check, spr_type_at(check, place)));
    }
    uint64_t bits = 0;
    if (kind == SPR_KIND_MemorySemantics && spr_constant_integer(check->context, operand, &bits) &&
        spr_count_bits(bits & orders) > 1) {
        return SPR_FAULT(check, "may have only one of the orderings Acquire, Release, "
                                "AcquireRelease and SequentiallyConsistent");
    }
    return true;
}

bool spr_verify_operand_kinds(spr_op_check *check, uint16_t rules, uint32_t first)
{
    spr_cursor cursor;
    spr_cursor_start(&cursor, rules);
    for (uint32_t place = first; place < check->operands.count; place++) {
        spr_ref operand = check->operands.items[place];
        /* The walk over a flat function has checked its constants. */
        bool is_sound_id =
            spr_is_value(operand) ||
            (check->is_flat && check->function && spr_is_constant_node(check->context, operand) &&
             spr_node_link(check->context, operand));
        if (is_sound_id && spr_cursor_take_id(&cursor)) {
            continue;
        }
        spr_kind kind = spr_cursor_kind(&cursor);
        if (!kind) {
            return SPR_FAULT(check, "has %u more operand%s than it can take",
                             (unsigned)(check->operands.count - place),
                             check->operands.count - place == 1 ? "" : "s");
        }
        if (!verify_operand_kind(check, kind, operand, place)) {
            return false;
        }
        uint32_t word = spr_literal_value(check->context, operand);
        if (!spr_cursor_advance(&cursor, word)) {
            return SPR_FAULT(check, "has %u, which is no %s", (unsigned)word,
                             spr_name_string(spr_kinds[kind].name));
        }
        if (kind != SPR_KIND_IdRef && spr_kind_held_by_id(kind) &&
            !verify_held_enum(check, spr_kind_held_by_id(kind), place)) {
            return false;
        }
    }
    if (spr_cursor_may_end(&cursor)) {
        return true;
    }
    spr_kind missing = spr_cursor_kind(&cursor);
    return missing == SPR_KIND_IdRef
               ? SPR_FAULT(check, "lacks an operand")
               : SPR_FAULT(check, "lacks its %s", spr_name_string(spr_kinds[missing].name));
}

/* The ids that have constraints all come before any enumerant that has parameters. */
static bool verify_constraints(spr_op_check *check, const op_rule *rule)
{
    const spr_operand_rule *grammar = spr_operand_rules + spr_instructions[check->opcode].operands;
    const spr_constraint *constraint = rule->constraints + 1;
    const spr_constraint *end = rule->constraints + rule->constraint_count;
    for (uint32_t place = 0; place < check->operands.count && constraint < end && grammar->kind;
         place++) {
        if (grammar->kind == SPR_KIND_IdRef) {
            if (!spr_expect_constraint(check, place, *constraint)) {
                return false;
            }
            constraint += !(*constraint & T_REPEATS);
        }
        grammar += grammar->quantity != SPR_ANY;
    }
    return true;
}

bool spr_verify_instruction(spr_op_check *check)
{
    op_rule_name name = rule_by_opcode[check->opcode];
    if (name == OP_RULE_none && spr_opcode_is_debug_info(check->opcode)) {
        name = OP_RULE_debug_info;
    }
    const op_rule *rule = &op_rules[name];
    check->dependence = rule->dependence;
    if (rule->constraints) {
        const spr_instruction *instruction = &spr_instructions[check->opcode];
        if (spr_kind_of(check->context, check->type) == SPR_OP_TypeFunction) {
            return SPR_FAULT(check, "has a function type, which is no value's");
        }
        if (!spr_verify_operand_kinds(check, instruction->operands, 0) ||
            !spr_expect_constraint(check, SPR_THE_RESULT,
                                   instruction->has_type ? rule->constraints[0] : T_VOID) ||
            !verify_constraints(check, rule)) {
            return false;
        }
    }
    bool is_extended = check->opcode == SPR_OP_ExtInst;
    return (!rule->function || rule->function(check)) &&
           (!is_extended || spr_verify_later_debug_info(check));
}
