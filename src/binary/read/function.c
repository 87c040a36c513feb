/* Functions and graphs, instruction by instruction. */
#include "binary/read/reader.h"
#include "ir/decoration.h"

/* Ids */

/* An id that is used before its definition gets its op at once. */
SPR_INLINE spr_op await_definition(spr_reader *reader, uint32_t id, uint32_t at, spr_ref tag)
{
    spr_op op = spr_op_allocate(reader->context, SPR_OP_UNDEFINED);
    uint32_t slot = spr_slot_of(reader, id, at);
    reader->refs.items[slot] = op | tag;
    spr_push_pair(reader->pool, &reader->awaited, id, at);
    return op | tag;
}

spr_ref spr_find_use(spr_reader *reader, uint32_t id, uint32_t at)
{
    sprig_context *context = reader->context;
    spr_ref ref = spr_known_ref(reader, id, at);
    if (spr_is_value(ref) && ref < reader->first_local) {
        spr_read_fail(reader, at, "uses %%%u, which belongs to another function", (unsigned)id);
    }
    if (spr_is_value(ref)) {
        /* An instruction with a void result has a value only if something uses it. */
        spr_op_at(context, ref)->type = SPR_TYPE_VOID;
        return ref;
    }
    if (!ref && !spr_entry_for_id(reader, &reader->definitions, id, at)) {
        return await_definition(reader, id, at, 0);
    }
    reader->may_look_ahead++;
    ref = spr_global_by_id(reader, id, at);
    reader->may_look_ahead--;
    return ref;
}

SPR_INLINE spr_ref take_block(spr_reader *reader, spr_encoded *encoded)
{
    uint32_t id = spr_take_word(reader, encoded);
    spr_ref ref = spr_known_ref(reader, id, encoded->at);
    ref = ref ? ref : await_definition(reader, id, encoded->at, SPR_TAG_BLOCK);
    if (!spr_is_block(ref) || spr_index(ref) < reader->first_local) {
        spr_read_fail(reader, encoded->at, "needs a block of its function where it has %%%u",
                      (unsigned)id);
    }
    return ref;
}

static void push_block(spr_reader *reader, spr_encoded *encoded)
{
    spr_ref block = take_block(reader, encoded);
    spr_words_push(reader->pool, &reader->stack, block);
}

static spr_ref push_value(spr_reader *reader, spr_encoded *encoded)
{
    spr_ref value = spr_use_id(reader, spr_take_word(reader, encoded), encoded->at);
    spr_words_push(reader->pool, &reader->stack, value);
    return value;
}

/* The op for a local id, which earlier uses may already point to. `tag` is that of its references.
 */
SPR_INLINE spr_op claim_local(spr_reader *reader, const spr_encoded *encoded, unsigned opcode,
                              spr_ref tag)
{
    sprig_context *context = reader->context;
    uint32_t slot = spr_slot_of(reader, encoded->id, encoded->at);
    spr_ref known = reader->refs.items[slot];
    spr_op op = spr_index(known);
    if (SPR_LIKELY(!known)) {
        op = spr_op_allocate(context, opcode);
        reader->refs.items[slot] = op | tag;
    } else if (known == (op | tag) && spr_opcode(context, op) == SPR_OP_UNDEFINED) {
        spr_op_at(context, op)->opcode = (uint16_t)opcode;
        spr_op_at(context, op)->type = tag ? 0 : SPR_TYPE_VOID;
    } else if (known < SPR_TAG_NODE && spr_opcode(context, op) == SPR_OP_UNDEFINED) {
        spr_read_fail(reader, encoded->at, "defines %%%u, which was used as %s",
                      (unsigned)encoded->id, spr_is_block(known) ? "a block" : "a value");
    } else {
        spr_bind_id(reader, encoded->id, encoded->at, op);
    }
    spr_op_at(context, op)->position = spr_word_position(reader, encoded->at);
    return op;
}

/* Instructions */

SPR_INLINE void annotate_value(spr_reader *reader, spr_op op, const spr_encoded *encoded,
                               spr_node line)
{
    if (SPR_UNLIKELY(encoded->id && spr_has_notes(reader, encoded->id, encoded->at))) {
        spr_annotate_value(reader, op, encoded->id, encoded->at, line);
    } else if (SPR_UNLIKELY(line)) {
        spr_set_debug_location(reader->context, op, line);
    }
}

/* Returns false if the instruction makes no op. */
SPR_RARE static bool prepare_unusual(spr_reader *reader, spr_encoded *encoded)
{
    if (spr_read_line(reader, encoded)) {
        return false;
    }
    if (encoded->opcode != SPR_OP_ExtInst && encoded->opcode != SPR_OP_ExtInstWithForwardRefsKHR) {
        spr_read_fail(reader, encoded->at, "cannot stand in a block");
    }
    return spr_resolve_extended(reader, encoded);
}

static void push_cases(spr_reader *reader, spr_encoded *encoded)
{
    spr_ref selector = push_value(reader, encoded);
    spr_type type = spr_type_of(reader->context, selector);
    if (spr_kind_of(reader->context, type) != SPR_OP_TypeInt) {
        spr_read_fail(reader, encoded->at,
                      "needs an integer that is defined before it, to select by");
    }
    push_block(reader, encoded);
    while (encoded->next < encoded->end) {
        spr_words_push(reader->pool, &reader->stack, spr_take_number(reader, encoded, type));
        push_block(reader, encoded);
    }
}

/* The grammar does not tell blocks from other ids. Returns how many of its rules this has covered.
 */
SPR_RARE static uint16_t push_flow_operands(spr_reader *reader, spr_encoded *encoded)
{
    switch (encoded->opcode) {
    case SPR_OP_Phi:
        while (encoded->next < encoded->end) {
            push_value(reader, encoded);
            push_block(reader, encoded);
        }
        return 0;
    case SPR_OP_Switch:
        push_cases(reader, encoded);
        return 2;
    case SPR_OP_BranchConditional:
        push_value(reader, encoded);
        push_block(reader, encoded);
        push_block(reader, encoded);
        return 3;
    case SPR_OP_LoopMerge:
        push_block(reader, encoded);
        push_block(reader, encoded);
        return 2;
    default:
        push_block(reader, encoded);
        return 1;
    }
}

/* Puts the op at the builder. Returns it, or 0 if the instruction makes none. */
static spr_op read_instruction(spr_reader *reader, spr_encoded *encoded)
{
    sprig_context *context = reader->context;
    unsigned opcode = encoded->opcode;
    if (!spr_is_ordinary_opcode(opcode) && !prepare_unusual(reader, encoded)) {
        return 0;
    }
    uint32_t base = reader->stack.count;
    uint16_t rules = spr_instructions[encoded->opcode].operands;
    if (opcode >= SPR_OP_Phi && opcode <= SPR_OP_Switch) {
        rules += push_flow_operands(reader, encoded);
    }
    spr_push_operands(reader, encoded, rules, SPR_USE_LOCAL);
    spr_op op = spr_instructions[opcode].has_result
                    ? claim_local(reader, encoded, encoded->opcode, 0)
                    : spr_op_allocate(context, opcode);
    spr_append(context, reader->builder.parent, op);
    spr_fill_op(reader, op, encoded, base);
    annotate_value(reader, op, encoded,
                   opcode == SPR_OP_Phi && reader->options.is_for_mlir ? 0 : reader->line);
    return op;
}

/* Blocks */

static void check_merge_op(spr_reader *reader, const spr_encoded *merge)
{
    unsigned branch =
        merge->end < reader->word_count ? spr_opcode_at(reader, merge->end) : SPR_OP_Nop;
    bool is_loop = merge->opcode == SPR_OP_LoopMerge;
    if (branch != SPR_OP_BranchConditional && branch != (is_loop ? SPR_OP_Branch : SPR_OP_Switch)) {
        spr_read_fail(reader, merge->at, "must be followed by OpBranchConditional or %s",
                      is_loop ? "OpBranch" : "OpSwitch");
    }
}

/* Most blocks end in these, with no weights and no control bits. Returns false, having changed
 * nothing, for any other instruction. */
SPR_INLINE bool read_plain_flow(spr_reader *reader, spr_encoded *encoded)
{
    uint32_t count = encoded->end - encoded->next;
    spr_ref operands[SPR_INLINE_OPERANDS] = {0};
    if (encoded->opcode == SPR_OP_Branch && count == 1) {
        operands[0] = take_block(reader, encoded);
    } else if (encoded->opcode == SPR_OP_SelectionMerge && count == 2 &&
               !reader->words[encoded->next + 1]) {
        operands[0] = take_block(reader, encoded);
        operands[1] = SPR_LITERAL(0);
    } else if (encoded->opcode == SPR_OP_BranchConditional && count == 3) {
        operands[0] = spr_use_id(reader, reader->words[encoded->next++], encoded->at);
        operands[1] = take_block(reader, encoded);
        operands[2] = take_block(reader, encoded);
    } else {
        return false;
    }
    spr_op op = spr_op_allocate(reader->context, encoded->opcode);
    spr_op_record *record = spr_op_at(reader->context, op);
    record->position = spr_word_position(reader, encoded->at);
    record->inline_count = (uint8_t)count;
    record->operands[0] = operands[0];
    record->operands[1] = operands[1];
    record->operands[2] = operands[2];
    spr_append(reader->context, reader->builder.parent, op);
    annotate_value(reader, op, encoded, reader->line);
    return true;
}

/* The parameters are in the first block already. Returns the place after the terminator. */
static uint32_t read_block(spr_reader *reader, const spr_encoded *label, bool is_first)
{
    sprig_context *context = reader->context;
    spr_expect_end(reader, label);
    if (is_first) {
        spr_bind_id(reader, label->id, label->at, spr_block_ref(reader->builder.parent));
    } else {
        reader->builder.parent = claim_local(reader, label, SPR_OP_Label, SPR_TAG_BLOCK);
        spr_append(context, reader->function, reader->builder.parent);
    }
    annotate_value(reader, reader->builder.parent, label, 0);
    for (uint32_t at = label->end; at < reader->word_count;) {
        unsigned opcode = spr_opcode_at(reader, at);
        unsigned traits = spr_op_traits[opcode];
        uint32_t end = traits & (SPR_IS_TERMINATOR | SPR_IS_MERGE_HEADER)
                           ? at
                           : spr_read_routine_run(reader, at);
        if (end != at) {
            at = end;
            continue;
        }
        spr_encoded encoded = spr_decode(reader, at);
        if (SPR_UNLIKELY(opcode == SPR_OP_Label || opcode == SPR_OP_FunctionEnd)) {
            break;
        }
        if (traits & SPR_IS_MERGE_HEADER) {
            check_merge_op(reader, &encoded);
        }
        if (!read_plain_flow(reader, &encoded)) {
            read_instruction(reader, &encoded);
        }
        at = encoded.end;
        if (traits & SPR_IS_TERMINATOR) {
            reader->line = 0;
            return at;
        }
    }
    spr_read_fail(reader, label->at, "starts a block that has no terminator");
}

/* spirv-opt closes a function's last scope after the terminator, where no op can stand. */
static void read_after_terminator(spr_reader *reader, spr_encoded *encoded)
{
    sprig_context *context = reader->context;
    spr_op block = reader->builder.parent;
    spr_op terminator = spr_last_child(context, block);
    spr_op merge = spr_merge_op_before(context, terminator);
    spr_op op = read_instruction(reader, encoded);
    if (!op) {
        return;
    }
    if (!spr_is_of_debug_set(context, op)) {
        spr_read_fail(reader, encoded->at, "stands in no block");
    }
    spr_set_attribute(context, op, SPR_KEY_AFTER_TERMINATOR, SPR_UNIT);
    spr_unlink(context, op);
    spr_insert(context, block, merge ? merge : terminator, op);
}

/* Returns the place of OpFunctionEnd. */
static uint32_t read_blocks(spr_reader *reader, uint32_t at)
{
    for (bool is_first = true; at < reader->word_count;) {
        spr_encoded encoded = spr_decode(reader, at);
        at = encoded.end;
        if (encoded.opcode == SPR_OP_FunctionEnd) {
            spr_expect_end(reader, &encoded);
            return encoded.at;
        }
        if (encoded.opcode == SPR_OP_Label) {
            at = read_block(reader, &encoded, is_first);
            is_first = false;
        } else if (encoded.opcode == SPR_OP_ExtInst && !is_first) {
            read_after_terminator(reader, &encoded);
        } else if (!spr_read_line(reader, &encoded)) {
            spr_read_fail(reader, encoded.at, "stands in no block");
        }
    }
    spr_read_fail(reader, at, "the binary ends inside a function");
}

/* Functions */

static void open_function(spr_reader *reader, const spr_encoded *encoded, spr_type type,
                          spr_refs operands)
{
    sprig_context *context = reader->context;
    spr_op function = spr_claim_symbol(reader, encoded, encoded->opcode);
    spr_op_at(context, function)->type = type;
    spr_set_operands(context, function, operands);
    spr_name_symbol(reader, function, encoded);
    reader->function = function;
    reader->first_local = context->ops.count;
    reader->builder = (spr_builder){context, function, 0, spr_word_position(reader, encoded->at)};
    reader->builder.parent = spr_build(&reader->builder, SPR_OP_Label, 0, SPR_NO_REFS);
}

static void close_function(spr_reader *reader)
{
    for (uint32_t index = 0; index < reader->awaited.count; index += 2) {
        uint32_t id = reader->awaited.items[index];
        uint32_t at = reader->awaited.items[index + 1];
        if (spr_opcode(reader->context, spr_known_ref(reader, id, at)) == SPR_OP_UNDEFINED) {
            spr_read_fail(reader, at, "uses %%%u, which its function does not define",
                          (unsigned)id);
        }
    }
    reader->awaited.count = 0;
    reader->function = 0;
    reader->line = 0;
}

/* MLIR gives a parameter at most one decoration, in an attribute of its own. */
static void spell_decoration_for_mlir(sprig_context *context, spr_op parameter)
{
    spr_refs entries = spr_node_operands(context, spr_attributes(context, parameter));
    if (entries.count == 2 && entries.items[1] == SPR_UNIT) {
        spr_node decoration =
            spr_enum(context, SPR_KIND_Decoration, spr_literal_value(context, entries.items[0]));
        spr_op_at(context, parameter)->attributes =
            spr_dictionary_with(context, 0, SPR_KEY_DECORATION, decoration);
    }
}

static void add_parameter(spr_reader *reader, const spr_encoded *encoded, spr_type type)
{
    if (spr_type_by_id(reader, encoded->type_id, encoded->at) != type) {
        spr_read_fail(reader, encoded->at, "must have the type %s",
                      spr_quote(reader->context, type));
    }
    spr_op parameter = claim_local(reader, encoded, SPR_OP_ARGUMENT, 0);
    spr_append(reader->context, reader->builder.parent, parameter);
    spr_op_at(reader->context, parameter)->type = type;
    annotate_value(reader, parameter, encoded, 0);
    if (reader->options.is_for_mlir) {
        spell_decoration_for_mlir(reader->context, parameter);
    }
}

static uint32_t read_parameters(spr_reader *reader, const spr_encoded *function, spr_refs types)
{
    uint32_t at = function->end;
    while (types.count > 0 && at < reader->word_count) {
        spr_encoded encoded = spr_decode(reader, at);
        if (encoded.opcode == SPR_OP_FunctionParameter) {
            spr_expect_end(reader, &encoded);
            add_parameter(reader, &encoded, types.items[0]);
            types = spr_refs_after(types, 1);
        } else if (!spr_read_line(reader, &encoded)) {
            spr_read_fail(reader, function->at, "has fewer parameters than its type");
        }
        at = encoded.end;
    }
    return at;
}

uint32_t spr_read_function(spr_reader *reader, spr_encoded *encoded)
{
    sprig_context *context = reader->context;
    uint32_t base = reader->stack.count;
    spr_push_operands(reader, encoded, spr_instructions[encoded->opcode].operands, SPR_USE_GLOBAL);
    spr_ref control = reader->stack.items[base];
    spr_type type = reader->stack.items[base + 1];
    reader->stack.count = base;
    if (spr_kind_of(context, type) != SPR_OP_TypeFunction ||
        spr_node_operand(context, type, 0) !=
            spr_type_by_id(reader, encoded->type_id, encoded->at)) {
        spr_read_fail(reader, encoded->at,
                      "needs a function type that returns its result type, not %s",
                      spr_quote(context, type));
    }
    open_function(reader, encoded, type, SPR_REFS(control));
    uint32_t end = read_blocks(
        reader, read_parameters(reader, encoded, spr_function_type_parameters(context, type)));
    bool is_declaration = spr_function_is_declaration(context, reader->function);
    if (is_declaration && reader->has_definition) {
        spr_read_fail(reader, encoded->at, "declares a function after one was defined");
    }
    reader->has_definition |= !is_declaration;
    close_function(reader);
    return spr_after(reader, end);
}

/* Graphs */

static uint32_t take_graph_index(spr_reader *reader, spr_encoded *encoded, uint32_t count)
{
    uint64_t index = 0;
    spr_ref operand = spr_global_by_id(reader, spr_take_word(reader, encoded), encoded->at);
    if (!spr_constant_integer(reader->context, operand, &index) || index >= count ||
        encoded->next < encoded->end) {
        spr_read_fail(reader, encoded->at, "needs one constant index below %u", (unsigned)count);
    }
    return (uint32_t)index;
}

/* The first of each input's ids becomes the graph's parameter. */
static void read_graph_input(spr_reader *reader, spr_encoded *encoded, spr_refs parameters)
{
    spr_op parameter = parameters.items[take_graph_index(reader, encoded, parameters.count)];
    if (spr_type_by_id(reader, encoded->type_id, encoded->at) !=
        spr_op_type(reader->context, parameter)) {
        spr_read_fail(reader, encoded->at, "must have the type of the graph's input");
    }
    spr_bind_id(reader, encoded->id, encoded->at, parameter);
    annotate_value(reader, parameter, encoded, 0);
}

/* Whether parameters and results can stand for what the graph at `at` takes and gives: all of each
 * input and output, once, in order, and at the ends of the graph. MLIR has no other form. */
static bool has_plain_ports(spr_reader *reader, uint32_t at, uint32_t input_count,
                            uint32_t output_count)
{
    uint32_t counts[2] = {0};
    bool is_plain = true;
    bool is_ordered = true;
    for (; at < reader->word_count && spr_opcode_at(reader, at) != SPR_OP_GraphEndARM;
         at = spr_after(reader, at)) {
        spr_encoded encoded = spr_decode(reader, at);
        bool is_output = encoded.opcode == SPR_OP_GraphSetOutputARM;
        if (!is_output && encoded.opcode != SPR_OP_GraphInputARM) {
            is_ordered &= counts[0] == input_count && counts[1] == 0;
            continue;
        }
        is_plain &= encoded.end == encoded.next + 1 + is_output;
        is_ordered = is_ordered && is_plain && (is_output || counts[1] == 0) &&
                     spr_known_ref(reader, reader->words[encoded.end - 1], at) ==
                         spr_i32(reader->context, counts[is_output]);
        counts[is_output]++;
    }
    return is_plain && counts[1] == output_count &&
           (reader->options.is_for_mlir || (is_ordered && counts[0] == input_count));
}

static uint32_t read_graph_body(spr_reader *reader, uint32_t at, spr_refs inputs,
                                uint32_t output_count)
{
    spr_words parameters = {0};
    spr_words outputs = {0};
    for (uint32_t index = 0; index < inputs.count; index++) {
        spr_words_push(
            reader->pool, &parameters,
            spr_build(&reader->builder, SPR_OP_ARGUMENT, inputs.items[index], SPR_NO_REFS));
    }
    bool is_plain = has_plain_ports(reader, at, inputs.count, output_count);
    output_count = is_plain ? output_count : 0;
    spr_words_resize(reader->pool, &outputs, output_count);
    for (; at < reader->word_count && spr_opcode_at(reader, at) != SPR_OP_GraphEndARM;
         at = spr_after(reader, at)) {
        spr_encoded encoded = spr_decode(reader, at);
        if (is_plain && encoded.opcode == SPR_OP_GraphInputARM) {
            read_graph_input(reader, &encoded, SPR_REFS_OF(&parameters));
        } else if (is_plain && encoded.opcode == SPR_OP_GraphSetOutputARM) {
            spr_ref value = spr_use_id(reader, spr_take_word(reader, &encoded), at);
            outputs.items[take_graph_index(reader, &encoded, output_count)] = value;
        } else if (spr_op_traits[encoded.opcode] & (SPR_IS_TERMINATOR | SPR_IS_MERGE_HEADER) ||
                   encoded.opcode == SPR_OP_Phi) {
            spr_read_fail(reader, at, "cannot stand in a graph");
        } else {
            read_instruction(reader, &encoded);
        }
    }
    for (uint32_t index = 0; index <= output_count; index++) {
        if (at == reader->word_count || (index < output_count && !outputs.items[index])) {
            spr_read_fail(reader, at, "ends a graph that has not set all of its outputs");
        }
    }
    spr_encoded end = spr_decode(reader, at);
    spr_expect_end(reader, &end);
    spr_build(&reader->builder, SPR_OP_GRAPH_OUTPUTS, 0, SPR_REFS_OF(&outputs));
    return spr_after(reader, at);
}

uint32_t spr_read_graph(spr_reader *reader, spr_encoded *encoded)
{
    sprig_context *context = reader->context;
    spr_expect_end(reader, encoded);
    spr_type graph_type = spr_type_by_id(reader, encoded->type_id, encoded->at);
    spr_refs types = spr_refs_after(spr_node_operands(context, graph_type), 1);
    spr_refs inputs = {types.items, spr_type_literal(context, graph_type, 0)};
    if (spr_kind_of(context, graph_type) != SPR_OP_TypeGraphARM || inputs.count >= types.count) {
        spr_read_fail(reader, encoded->at, "needs a graph type with an output, not %s",
                      spr_quote(context, graph_type));
    }
    spr_refs outputs = spr_refs_after(types, inputs.count);
    open_function(reader, encoded,
                  spr_function_type(context, spr_results_type(context, outputs), inputs),
                  SPR_NO_REFS);
    spr_set_attribute(
        context, reader->function, SPR_KEY_ENTRY_POINT,
        spr_number(context, SPR_TYPE_BOOL, spr_map_get(&reader->entry_names, encoded->id) != 0));
    uint32_t end = read_graph_body(reader, encoded->end, inputs, outputs.count);
    close_function(reader);
    return end;
}
