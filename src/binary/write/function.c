/* Functions and graphs. */
#include "binary/write/writer.h"

SPR_INLINE void set_line_of(spr_writer *writer, spr_op op)
{
    if (SPR_UNLIKELY(writer->has_lines) && (writer->line || writer->options.has_source_lines ||
                                            spr_debug_location(writer->context, op))) {
        spr_emit_line(writer, writer->code, &writer->line, spr_line_of(writer, op));
    }
}

static bool follows_terminator(const sprig_context *context, spr_op op)
{
    return spr_attributes(context, op) && spr_attribute(context, op, SPR_KEY_AFTER_TERMINATOR) &&
           spr_opcode_is_information(spr_opcode(context, op));
}

/* Writes the ops from `op` up to `end`. A phi has no line but its own. */
static void emit_ops(spr_writer *writer, spr_op op, spr_op end)
{
    const sprig_context *context = writer->context;
    for (; op != end; op = spr_stride(context, op)) {
        if (!writer->line && !writer->options.has_source_lines &&
            (op = spr_emit_routine_ops(writer, op, end)) == end) {
            return;
        }
        writer->current_op = op;
        if (SPR_UNLIKELY(writer->options.strips_debug) && spr_is_of_debug_set(context, op)) {
            continue;
        }
        if (SPR_UNLIKELY(writer->has_lines) &&
            (spr_opcode(context, op) != SPR_OP_Phi || !writer->options.has_source_lines)) {
            set_line_of(writer, op);
        }
        spr_emit_op(writer, writer->code, op);
    }
}

/* A case's value is a literal, which IR holds as a constant. */
static void emit_switch(spr_writer *writer, spr_op op)
{
    spr_refs operands = spr_operands(writer->context, op);
    uint32_t start = spr_begin_instruction(writer, writer->code, SPR_OP_Switch);
    for (uint32_t index = 0; index < operands.count; index++) {
        if (index > 0 && index % 2 == 0) {
            spr_emit_number(writer, writer->code, operands.items[index]);
        } else {
            spr_emit_operand(writer, writer->code, operands.items[index]);
        }
    }
    spr_end_instruction(writer, writer->code, start);
    spr_annotate(writer, op, 0);
}

/* How many phis of its block a debug instruction, which stands after them all, is written after. */
static bool phis_before(const sprig_context *context, spr_op op, uint64_t *count)
{
    spr_ref place = spr_attribute(context, op, SPR_KEY_AMONG_PHIS);
    spr_refs operands = spr_operands(context, op);
    bool may_move = place && spr_opcode_may_lead_block(spr_opcode(context, op));
    for (uint32_t index = 0; may_move && index < operands.count; index++) {
        may_move = !spr_is_value(operands.items[index]);
    }
    *count = spr_number_bits(context, place);
    return may_move;
}

/* Returns the first op that is still to be written. */
static spr_op emit_phis(spr_writer *writer, spr_op phi, spr_op end)
{
    const sprig_context *context = writer->context;
    spr_op next = phi;
    while (spr_opcode(context, next) == SPR_OP_Phi) {
        next = spr_next(context, next);
    }
    for (uint64_t written = 0, place = 0; spr_opcode(context, phi) == SPR_OP_Phi; written++) {
        for (; next != end && phis_before(context, next, &place) && place <= written;
             next = spr_next(context, next)) {
            emit_ops(writer, next, spr_next(context, next));
        }
        emit_ops(writer, phi, spr_next(context, phi));
        phi = spr_next(context, phi);
    }
    return next;
}

static void emit_block(spr_writer *writer, spr_op label)
{
    const sprig_context *context = writer->context;
    spr_op terminator = spr_last_child(context, label);
    spr_op merge = spr_merge_op_before(context, terminator);
    spr_op end = merge ? merge : terminator;
    spr_op trail = end;
    while (follows_terminator(context, spr_previous(context, trail))) {
        trail = spr_previous(context, trail);
    }
    spr_emit_op(writer, writer->code, label);
    emit_ops(writer, emit_phis(writer, spr_first_instruction(context, label), trail), trail);
    /* No line may come between a merge instruction and its branch. */
    set_line_of(writer, spr_debug_location(context, terminator) ? terminator : end);
    if (merge) {
        spr_emit_op(writer, writer->code, writer->current_op = merge);
    }
    writer->current_op = terminator;
    if (spr_opcode(context, terminator) == SPR_OP_Switch) {
        emit_switch(writer, terminator);
    } else {
        spr_emit_op(writer, writer->code, terminator);
    }
    writer->line = 0;
    if (trail != end) {
        emit_ops(writer, trail, end);
    }
}

static void emit_signature(spr_writer *writer, spr_op function)
{
    const sprig_context *context = writer->context;
    spr_type type = spr_op_type(context, function);
    uint32_t id = spr_own_id(writer, function);
    uint32_t type_id = spr_type_id(writer, type);
    set_line_of(writer, function);
    spr_emit(writer, writer->code, SPR_OP_Function,
             SPR_REFS(spr_type_id(writer, spr_node_operand(context, type, 0)), id,
                      spr_literal_value(context, spr_operand(context, function, 0)), type_id));
    spr_annotate(writer, function, id);
    for (spr_op op = spr_first_child(context, spr_first_child(context, function));
         spr_opcode(context, op) == SPR_OP_ARGUMENT; op = spr_next(context, op)) {
        writer->ids[op] = spr_new_id(writer);
        spr_emit(writer, writer->code, SPR_OP_FunctionParameter,
                 SPR_REFS(spr_type_id(writer, spr_op_type(context, op)), writer->ids[op]));
        spr_annotate(writer, op, writer->ids[op]);
    }
}

void spr_write_function(spr_writer *writer, spr_op function)
{
    const sprig_context *context = writer->context;
    bool is_declaration = spr_function_is_declaration(context, function);
    writer->current_op = function;
    writer->code =
        &writer->sections[is_declaration ? SPR_SECTION_DECLARATIONS : SPR_SECTION_FUNCTIONS];
    emit_signature(writer, function);
    /* With their ids given ahead, the blocks of a function have one run of them. */
    for (spr_op label = is_declaration ? 0 : spr_last_child(context, function); label;
         label = spr_previous(context, label)) {
        spr_own_id(writer, label);
    }
    SPR_FOR_CHILDREN (context, label, is_declaration ? 0 : function) {
        emit_block(writer, label);
    }
    spr_emit(writer, writer->code, SPR_OP_FunctionEnd, SPR_NO_REFS);
    writer->line = 0;
}

static uint32_t graph_type_id(spr_writer *writer, spr_type function_type)
{
    sprig_context *context = writer->context;
    spr_refs inputs = spr_function_type_parameters(context, function_type);
    spr_refs outputs = spr_function_type_results(context, function_type);
    spr_words operands = {0};
    spr_words_push(writer->pool, &operands, SPR_LITERAL(inputs.count));
    spr_words_append(writer->pool, &operands, inputs.items, inputs.count);
    spr_words_append(writer->pool, &operands, outputs.items, outputs.count);
    return spr_type_id(writer,
                       spr_node_make(context, SPR_OP_TypeGraphARM, 0, SPR_REFS_OF(&operands)));
}

static uint32_t operand_id(spr_writer *writer, spr_ref operand)
{
    return spr_is_node(operand) ? spr_node_id(writer, operand) : spr_own_id(writer, operand);
}

void spr_write_graph(spr_writer *writer, spr_op graph)
{
    sprig_context *context = writer->context;
    spr_words *out = writer->code = &writer->sections[SPR_SECTION_FUNCTIONS];
    writer->has_lines = false; /* Graphs come after all functions. */
    uint32_t id = spr_own_id(writer, graph);
    spr_emit(writer, out, SPR_OP_GraphARM,
             SPR_REFS(graph_type_id(writer, spr_op_type(context, graph)), id));
    spr_annotate(writer, graph, id);
    uint32_t input = 0;
    bool is_explicit =
        spr_ends_explicit_graph(context, spr_last_child(context, spr_first_child(context, graph)));
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, graph)) {
        spr_refs operands = spr_operands(context, op);
        if (spr_opcode(context, op) == SPR_OP_ARGUMENT) {
            if (is_explicit) {
                continue;
            }
            writer->ids[op] = spr_new_id(writer);
            spr_emit(writer, out, SPR_OP_GraphInputARM,
                     SPR_REFS(spr_type_id(writer, spr_op_type(context, op)), writer->ids[op],
                              spr_node_id(writer, spr_i32(context, input++))));
            spr_annotate(writer, op, writer->ids[op]);
        } else if (spr_opcode(context, op) != SPR_OP_GRAPH_OUTPUTS) {
            emit_ops(writer, op, spr_next(context, op));
        } else {
            for (uint32_t index = 0; index < operands.count; index++) {
                spr_emit(writer, out, SPR_OP_GraphSetOutputARM,
                         SPR_REFS(operand_id(writer, operands.items[index]),
                                  spr_node_id(writer, spr_i32(context, index))));
            }
        }
    }
    spr_emit(writer, out, SPR_OP_GraphEndARM, SPR_NO_REFS);
}
