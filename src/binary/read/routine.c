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
    const spr_routine_form none = {.least = 1, .first = 1};
    if (opcode == SPR_NO_INSTRUCTION || !is_routine_opcode(opcode)) {
        return none;
    }
    const spr_instruction *instruction = &spr_instructions[opcode];
    spr_routine_form form = {(uint16_t)opcode, .first = instruction->has_result ? 3 : 1};
    form.first += instruction->set == SPR_SET_Core ? 0 : 2;
    if (opcode == SPR_OP_Variable) { /* Its storage class counts as a literal. */
        form.most = form.least = 1;
        return form;
    }
    const spr_operand_rule *rule =
        count_rules(spr_operand_rules + instruction->operands, SPR_KIND_IdRef, &form);
    form.id_count = form.most;
    rule = count_rules(rule, SPR_KIND_LiteralInteger, &form);
    return rule->kind && rule->quantity == SPR_ONE ? none : form;
}

/* Of an OpExtInst, only those of GLSL and OpenCL are routine. */
SPR_RARE static spr_routine_form find_form(spr_reader *reader, const uint32_t *words)
{
    enum {
        SET_WORD = 3,
        NUMBER_WORD,
    };
    uint32_t number = words[0] & UINT16_MAX;
    unsigned opcode = spr_instruction_by_number(SPR_SET_Core, number);
    if (opcode == SPR_OP_ExtInst && words[0] >> 16 > NUMBER_WORD && reader->math_set &&
        words[SET_WORD] == reader->math_import) {
        opcode = spr_instruction_by_number(reader->math_set, words[NUMBER_WORD]);
    } else if (opcode != SPR_OP_ExtInst && number < SPR_COMMON_NUMBERS) {
        return reader->routine_forms[number] = form_of(opcode);
    }
    return form_of(opcode);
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

/* Copies of what a run reads all the time, which no store can be taken to change. */
typedef struct routine_run {
    spr_reader *reader;
    spr_ref *ready;
    uint32_t limit;
    spr_op first_local;
} routine_run;

SPR_INLINE spr_ref ready_operand(routine_run run, uint32_t id)
{
    if (SPR_UNLIKELY(id >= run.limit)) {
        return 0;
    }
    return SPR_LIKELY(run.ready[id] >= run.first_local) ? run.ready[id]
                                                        : make_ready(run.reader, id);
}

SPR_INLINE bool take_operands(routine_run run, spr_refs words, uint32_t id_count, spr_ref *operands)
{
    size_t index = 0;
    for (id_count = id_count < words.count ? id_count : words.count; index < id_count; index++) {
        if (SPR_UNLIKELY(!(operands[index] = ready_operand(run, words.items[index])))) {
            return false;
        }
    }
    for (; index < words.count; index++) {
        if (SPR_UNLIKELY(words.items[index] >= SPR_TAG_LITERAL)) {
            return false;
        }
        operands[index] = SPR_LITERAL(words.items[index]);
    }
    return true;
}

SPR_RARE static bool fill_pooled_operands(spr_reader *reader, spr_op_record *record, spr_refs words,
                                          uint32_t id_count)
{
    routine_run run = {reader, reader->ready, reader->direct_limit, reader->first_local};
    spr_words *pool = &reader->context->operand_pool;
    SPR_RESERVE(reader->context->pool, pool, words.count);
    record->inline_count = SPR_POOLED;
    record->pool_offset = pool->count;
    record->pool_count = words.count;
    bool is_routine = take_operands(run, words, id_count, pool->items + pool->count);
    pool->count += is_routine ? words.count : 0;
    return is_routine;
}

/* Returns 0 unless the instruction has a type other than void, and a new id. */
SPR_INLINE spr_type routine_result_type(routine_run run, const uint32_t *words)
{
    spr_type type = ready_operand(run, words[1]);
    bool is_routine = type > SPR_TYPE_VOID &&
                      run.reader->context->nodes.items[spr_index(type)].kind < SPR_NODE_NONE &&
                      words[2] - 1 < run.limit - 1 && !run.reader->refs.items[words[2]];
    return SPR_LIKELY(is_routine) ? type : 0;
}

/* Fills in `record` but for its links. */
SPR_INLINE bool read_routine(routine_run run, const uint32_t *words, spr_op_record *record)
{
    uint32_t number = words[0] & UINT16_MAX;
    spr_routine_form rare;
    const spr_routine_form *form = &rare;
    if (SPR_LIKELY(number < SPR_COMMON_NUMBERS && run.reader->routine_forms[number].first)) {
        form = &run.reader->routine_forms[number];
    } else {
        rare = find_form(run.reader, words);
    }
    spr_refs operands = {words + form->first, (words[0] >> 16) - form->first};
    if (SPR_UNLIKELY(operands.count < form->least || operands.count > form->most) ||
        (form->opcode == SPR_OP_Variable && operands.items[0] != SPR_StorageClass_Function)) {
        return false;
    }
    *record = (spr_op_record){.opcode = form->opcode, .inline_count = (uint8_t)operands.count};
    if (form->first > 1 && !(record->type = routine_result_type(run, words))) {
        return false;
    }
    return SPR_LIKELY(operands.count <= SPR_INLINE_OPERANDS)
               ? take_operands(run, operands, form->id_count, record->operands)
               : fill_pooled_operands(run.reader, record, operands, form->id_count);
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
    routine_run run = {reader, reader->ready, reader->direct_limit, reader->first_local};
    spr_op_record *record = context->ops.items + op;
    const spr_op_record *end = context->ops.items + context->ops.capacity;
    const uint32_t *words = reader->words + at;
    const uint32_t *last_word = reader->words + reader->word_count;
    for (; words < last_word && record < end && read_routine(run, words, record); record++) {
        record->previous = op - 1;
        record->next = op + 1;
        record->parent = block;
        record->position = spr_word_position(reader, at);
        uint32_t id = record->type ? words[2] : 0;
        uint32_t length = words[0] >> 16;
        words += length;
        at += length;
        op++;
        if (id) {
            reader->refs.items[id] = run.ready[id] = op - 1;
            if (reader->notes.items[id]) {
                noted_at = at - length;
                break;
            }
        }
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
