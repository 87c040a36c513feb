/* Building any instruction from its operands in the grammar. */
#include "api/build/builder.h"

/* An id may be a value, symbol, constant or type; which of those, the op rules check later. */
static bool fit_id(sprig_builder *builder, spr_kind kind, spr_ref *operand, bool wants_values)
{
    sprig_context *context = builder->context;
    if (spr_kind_of(context, *operand) == SPR_NODE_STRING) {
        *operand = spr_node_make(context, SPR_NODE_DEBUG_STRING, 0, SPR_REFS(*operand));
    } else if (wants_values && kind == SPR_KIND_IdRef) {
        *operand = spr_materialize(builder, *operand);
    }
    return !spr_is_literal(context, *operand);
}

/* Returns what the operand should have been, or NULL if it is that. */
static const char *fit_operand(sprig_builder *builder, spr_kind kind, spr_ref *operand,
                               bool wants_values)
{
    sprig_context *context = builder->context;
    if (spr_kinds[kind].category == SPR_CATEGORY_ID) {
        return fit_id(builder, kind, operand, wants_values) ? NULL : "an id, and not a literal";
    }
    if (kind == SPR_KIND_LiteralString) {
        return spr_kind_of(context, *operand) == SPR_NODE_STRING ? NULL : "a sprig_string";
    }
    if (!spr_is_literal(context, *operand)) {
        return "a sprig_literal";
    }
    if (kind == SPR_KIND_LiteralSpecConstantOpInteger) {
        *operand = SPR_LITERAL(spr_instruction_of(spr_literal_value(context, *operand)));
    }
    return NULL;
}

static bool fit_operands(sprig_builder *builder, const char *action, uint16_t rules, uint32_t first,
                         bool wants_values)
{
    spr_cursor cursor;
    spr_cursor_start(&cursor, rules);
    for (uint32_t index = first; index < builder->operands.count; index++) {
        spr_ref *operand = &builder->operands.items[index];
        if (wants_values && spr_is_value(*operand) && spr_cursor_take_id(&cursor)) {
            continue;
        }
        spr_kind kind = spr_cursor_kind(&cursor);
        if (kind == SPR_KIND_None) {
            return spr_misuse(builder, action, "it takes %u operands here, but has %u",
                              (unsigned)(index - first),
                              (unsigned)(builder->operands.count - first));
        }
        const char *wanted = fit_operand(builder, kind, operand, wants_values);
        if (wanted) {
            return spr_misuse(builder, action, "operand #%u must be %s", (unsigned)(index - first),
                              wanted);
        }
        uint32_t word = spr_literal_value(builder->context, *operand);
        if (!spr_cursor_advance(&cursor, word)) {
            return spr_misuse(builder, action, "operand #%u is %u, which is no %s",
                              (unsigned)(index - first), (unsigned)word,
                              spr_name_string(spr_kinds[kind].name));
        }
    }
    return spr_cursor_may_end(&cursor) ||
           spr_misuse(builder, action, "it lacks an operand of the kind %s",
                      spr_name_string(spr_kinds[spr_cursor_kind(&cursor)].name));
}

bool spr_check_operands(sprig_builder *builder, const char *action, uint16_t rules, uint32_t first)
{
    return fit_operands(builder, action, rules, first, false);
}

/* Branches differ from the grammar, so their operands are left to the op rules. */
static bool fit_branch(sprig_builder *builder, unsigned opcode)
{
    spr_words *operands = &builder->operands;
    for (uint32_t index = 0; index < operands->count; index++) {
        bool is_case = opcode == SPR_OP_Switch && index > 0 &&
                       spr_is_block(spr_table_get(operands, index + 1));
        if (!is_case) {
            operands->items[index] = spr_materialize(builder, operands->items[index]);
        }
    }
    return true;
}

/* Whether IR has the instruction as an op with the grammar's operands. */
static bool is_buildable(unsigned opcode)
{
    switch (opcode) {
    case SPR_OP_Constant:
    case SPR_OP_SpecConstant:
    case SPR_OP_ExtInst:
    case SPR_OP_ExtInstImport:
    case SPR_OP_Phi:
        return false;
    default:
        return !(spr_op_traits[opcode] &
                 (SPR_IS_ENCODING | SPR_IS_MERGE_HEADER | SPR_HAS_CHILDREN));
    }
}

static bool belongs_in_module(const sprig_builder *builder, unsigned opcode)
{
    unsigned traits = spr_op_traits[opcode];
    bool needs_function = traits & (SPR_IS_PURE | SPR_ONLY_READS | SPR_IS_TERMINATOR) ||
                          opcode == SPR_OP_Store || opcode == SPR_OP_FunctionCall ||
                          opcode == SPR_OP_Variable;
    bool is_debug_info = spr_opcode_is_debug_info(opcode);
    return traits & SPR_IN_MODULE ||
           (!builder->place.function && (!needs_function || is_debug_info));
}

static uint32_t inference_failure(sprig_builder *builder, const char *action, unsigned opcode)
{
    sprig_context *context = builder->context;
    if (!spr_opcode_infers_type(opcode)) {
        return spr_misuse(builder, action, "it needs a result type");
    }
    spr_buffer types = {.pool = context->pool};
    for (uint32_t index = 0; index < builder->operands.count; index++) {
        spr_ref operand = builder->operands.items[index];
        spr_node constant = spr_constant_of(context, operand);
        spr_ref shown = constant ? constant : spr_type_of(context, operand);
        spr_put_separator(&types, index);
        if (spr_is_literal(context, operand)) {
            spr_put_unsigned(&types, spr_literal_value(context, operand));
        } else {
            spr_put(&types, shown ? spr_quote(context, shown) : "no value");
        }
    }
    return spr_misuse(builder, action, "no result type follows from the operands (%s)",
                      spr_buffer_text(&types).bytes);
}

static spr_type result_type(sprig_builder *builder, const char *action, unsigned opcode,
                            sprig_type given)
{
    if (!spr_instructions[opcode].has_type) {
        return given.id ? spr_misuse(builder, action, "it has no result type") : SPR_TYPE_VOID;
    }
    if (given.id) {
        return spr_given_type(builder, action, given);
    }
    spr_type type = spr_infer_type(builder->context, opcode, SPR_REFS_OF(&builder->operands));
    return type ? type : inference_failure(builder, action, opcode);
}

static spr_ref make_instruction(sprig_builder *builder, const char *action, unsigned opcode,
                                sprig_type given)
{
    bool is_in_module = belongs_in_module(builder, opcode);
    if (!is_in_module && !spr_place_is_open(builder, action)) {
        return 0;
    }
    bool is_branch =
        opcode == SPR_OP_Branch || opcode == SPR_OP_BranchConditional || opcode == SPR_OP_Switch;
    bool wants_values = !is_in_module && !spr_opcode_is_debug_info(opcode);
    bool fits = is_branch ? fit_branch(builder, opcode)
                          : fit_operands(builder, action, spr_instructions[opcode].operands, 0,
                                         wants_values);
    spr_type type = fits ? result_type(builder, action, opcode, given) : 0;
    if (!type) {
        return 0;
    }
    type = type == SPR_TYPE_VOID ? 0 : type;
    spr_refs operands = SPR_REFS_OF(&builder->operands);
    if (is_in_module) {
        spr_op op = spr_add_to_module(builder, action, NULL, opcode, type, operands);
        return spr_ref_of_op(builder->context, op);
    }
    spr_op op = spr_add_op(builder, opcode, type, operands);
    return type ? op : 0;
}

SPR_RARE spr_ref spr_build_instruction(sprig_builder *builder, uint32_t public_opcode,
                                       sprig_type type, sprig_values first, sprig_values more,
                                       sprig_words words)
{
    unsigned opcode = spr_instruction_of(public_opcode);
    if (opcode == SPR_NO_INSTRUCTION) {
        return spr_misuse(builder, "build an instruction", "%lu is not the opcode of one",
                          (unsigned long)public_opcode);
    }
    const char *action = spr_name_string(spr_instructions[opcode].name);
    if (!is_buildable(opcode)) {
        return spr_misuse(builder, action, "another function of <sprig/build.h> makes that");
    }
    builder->operands.count = 0;
    if (!spr_take_values(builder, action, first) ||
        (more.count > 0 && !spr_take_values(builder, action, more)) ||
        (words.count > 0 && !spr_take_words(builder, action, words))) {
        return 0;
    }
    return spr_instructions[opcode].is_type ? spr_declare_type(builder, action, opcode)
                                            : make_instruction(builder, action, opcode, type);
}

sprig_value sprig_build_with(sprig_builder *builder, sprig_opcode opcode, sprig_type type,
                             sprig_values operands, sprig_values more)
{
    SPR_BUILD(builder, SPR_GIVE_VALUE,
              spr_build_instruction(builder, opcode, type, operands, more, SPRIG_NO_WORDS));
}

sprig_value sprig_build_with_words(sprig_builder *builder, sprig_opcode opcode, sprig_type type,
                                   sprig_values operands, sprig_words more)
{
    SPR_BUILD(builder, SPR_GIVE_VALUE,
              spr_build_instruction(builder, opcode, type, operands, SPRIG_NO_VALUES, more));
}
