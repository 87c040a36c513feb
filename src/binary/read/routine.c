/* Runs of routine instructions: those whose operands are known ids and then small literals. Most of
 * a function is such runs. Whatever is unusual or wrong ends the run, and is left to function.c. */
#include "binary/read/reader.h"

enum {
    ANY_COUNT = UINT16_MAX
};

static bool is_routine_opcode(unsigned opcode)
{
    return spr_is_ordinary_opcode(opcode) && opcode != SPR_OP_Phi &&
           !(spr_op_traits[opcode] & (SPR_IS_TERMINATOR | SPR_IS_MERGE_HEADER)) &&
           spr_instructions[opcode].has_type == spr_instructions[opcode].has_result;
}

/* Steps over the rules of one kind, and adds to the least and the greatest count of operands. */
static const spr_operand_rule *count_rules(const spr_operand_rule *rule, spr_kind kind,
                                           spr_routine_form *form)
{
    for (; rule->kind == kind && rule->quantity <= SPR_ANY && form->most != ANY_COUNT; rule++) {
        form->least += rule->quantity == SPR_ONE;
        form->most = rule->quantity == SPR_ANY ? ANY_COUNT : form->most + 1;
    }
    return rule;
}

SPR_RARE static spr_routine_form form_of(unsigned opcode)
{
    const spr_routine_form none = {.least = 1, .is_known = true};
    if (opcode == SPR_NO_INSTRUCTION || !is_routine_opcode(opcode)) {
        return none;
    }
    spr_routine_form form = {.has_result = spr_instructions[opcode].has_result, .is_known = true};
    if (opcode == SPR_OP_Variable) { /* Its storage class counts as a literal. */
        form.least = form.most = 1;
        return form;
    }
    const spr_operand_rule *rule =
        count_rules(spr_operand_rules + spr_instructions[opcode].operands, SPR_KIND_IdRef, &form);
    form.id_count = form.most;
    rule = count_rules(rule, SPR_KIND_LiteralInteger, &form);
    return rule->kind && rule->quantity == SPR_ONE ? none : form;
}

/* Returns 0 if the id is no constant, type, symbol or value that a routine operand can be. */
SPR_RARE static spr_ref make_ready(spr_reader *reader, uint32_t id)
{
    spr_ref ref = reader->refs.items[id];
    bool is_ready = ref >= SPR_TAG_SYMBOL ? ref != SPR_UNIT
                                          : ref >= reader->first_local && ref < SPR_TAG_BLOCK &&
                                                spr_op_type(reader->context, ref);
    return reader->ready[id] = is_ready ? spr_mention(reader, ref) : 0;
}

SPR_INLINE spr_ref ready_operand(spr_reader *reader, uint32_t id)
{
    if (SPR_UNLIKELY(id >= reader->direct_limit)) {
        return 0;
    }
    spr_ref ref = reader->ready[id];
    return SPR_LIKELY(ref >= reader->first_local) ? ref : make_ready(reader, id);
}

SPR_INLINE bool take_operands(spr_reader *reader, spr_refs words, uint32_t id_count,
                              spr_ref *operands)
{
    for (uint32_t index = 0; index < words.count; index++) {
        uint32_t word = words.items[index];
        operands[index] = index < id_count         ? ready_operand(reader, word)
                          : word < SPR_TAG_LITERAL ? SPR_LITERAL(word)
                                                   : 0;
        if (SPR_UNLIKELY(!operands[index])) {
            return false;
        }
    }
    return true;
}

SPR_INLINE bool fill_operands(spr_reader *reader, spr_op_record *record, spr_refs words,
                              uint32_t id_count)
{
    if (SPR_LIKELY(words.count <= SPR_INLINE_OPERANDS)) {
        record->inline_count = (uint8_t)words.count;
        return take_operands(reader, words, id_count, record->operands);
    }
    spr_words *pool = &reader->context->operand_pool;
    SPR_RESERVE(reader->context->pool, pool, words.count);
    record->inline_count = SPR_POOLED;
    record->pool_offset = pool->count;
    record->pool_count = words.count;
    if (!take_operands(reader, words, id_count, pool->items + pool->count)) {
        return false;
    }
    pool->count += words.count;
    return true;
}

/* Returns 0 unless the instruction has a type other than void, and a new id. */
SPR_INLINE spr_type routine_result_type(spr_reader *reader, const uint32_t *words)
{
    spr_type type = ready_operand(reader, words[1]);
    bool is_routine = type > SPR_TYPE_VOID &&
                      reader->context->nodes.items[spr_index(type)].kind < SPR_NODE_NONE &&
                      words[2] - 1 < reader->direct_limit - 1 && !reader->refs.items[words[2]];
    return is_routine ? type : 0;
}

/* Of an OpExtInst in a set whose instructions all compute something. */
SPR_RARE static unsigned math_opcode(const spr_reader *reader, const uint32_t *words)
{
    enum {
        SET_WORD = 3,
        NUMBER_WORD,
    };
    return words[0] >> 16 > NUMBER_WORD && words[SET_WORD] == reader->math_import &&
                   reader->math_set
               ? spr_instruction_by_number(reader->math_set, words[NUMBER_WORD])
               : SPR_NO_INSTRUCTION;
}

/* Fills in `record` but for its links. */
SPR_INLINE bool read_routine(spr_reader *reader, const uint32_t *words, spr_op_record *record)
{
    unsigned opcode = spr_instruction_by_number(SPR_SET_Core, words[0] & UINT16_MAX);
    uint32_t first = 1;
    if (SPR_UNLIKELY(opcode == SPR_OP_ExtInst)) {
        opcode = math_opcode(reader, words);
        first += 2;
    }
    if (SPR_UNLIKELY(opcode == SPR_NO_INSTRUCTION)) {
        return false;
    }
    spr_routine_form *form = &reader->routine_forms[opcode];
    if (SPR_UNLIKELY(!form->is_known)) {
        *form = form_of(opcode);
    }
    first += 2 * form->has_result;
    spr_refs operands = {words + first, (words[0] >> 16) - first};
    if (operands.count < form->least || operands.count > form->most ||
        (opcode == SPR_OP_Variable && operands.items[0] != SPR_StorageClass_Function)) {
        return false;
    }
    *record = (spr_op_record){.opcode = (uint16_t)opcode};
    if (form->has_result && !(record->type = routine_result_type(reader, words))) {
        return false;
    }
    return fill_operands(reader, record, operands, form->id_count);
}

/* The ops from `first` to the last one made are linked to each other already. */
static void append_run(sprig_context *context, spr_op block, spr_op first)
{
    spr_op_record *ops = context->ops.items;
    spr_op last = context->ops.count - 1;
    spr_append(context, block, first);
    ops[ops[block].first_child].previous = last;
    ops[last].next = 0;
}

uint32_t spr_read_routine_run(spr_reader *reader, uint32_t at)
{
    sprig_context *context = reader->context;
    spr_op block = reader->builder.parent;
    spr_op first = context->ops.count;
    spr_op op = first;
    uint32_t noted_at = 0;
    for (; at < reader->word_count && op < context->ops.capacity && !noted_at; op++) {
        const uint32_t *words = reader->words + at;
        spr_op_record *record = &context->ops.items[op];
        if (!read_routine(reader, words, record)) {
            break;
        }
        record->previous = op - 1;
        record->next = op + 1;
        record->parent = block;
        record->position = spr_word_position(reader, at);
        if (record->type) {
            reader->refs.items[words[2]] = reader->ready[words[2]] = op;
            noted_at = reader->notes.items[words[2]] ? at : 0;
        }
        at += words[0] >> 16;
    }
    if (op == first) {
        return at;
    }
    context->ops.count = op;
    append_run(context, block, first);
    for (; reader->line && first < op; first++) {
        spr_set_debug_location(context, first, reader->line);
    }
    if (noted_at) {
        spr_annotate_value(reader, op - 1, reader->words[noted_at + 2], noted_at, reader->line);
    }
    return at;
}
