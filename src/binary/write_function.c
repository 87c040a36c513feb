/* Functions and graphs. */
#include "binary/writer.h"

SPR_INLINE void set_line_of(spr_writer *writer, spr_op op)
{
    if (SPR_UNLIKELY(writer->has_lines)) {
        spr_emit_line(writer, writer->code, &writer->line, spr_line_of(writer, op));
    }
}

static bool is_variable(unsigned opcode)
{
    return spr_op_traits[opcode] & SPR_IS_VARIABLE;
}

/* A variable that moves to the first block is still initialized each time that control gets to it.
 */
static bool needs_store(const spr_writer *writer, spr_op variable)
{
    return spr_opcode(writer->context, variable) == SPR_OP_Variable &&
           spr_operand(writer->context, variable, 1) &&
           spr_cfg_block_of(writer->cfg, variable) != 1;
}

static void emit_variable(spr_writer *writer, spr_op variable)
{
    const sprig_context *context = writer->context;
    writer->current_op = variable;
    set_line_of(writer, variable);
    if (!needs_store(writer, variable)) {
        spr_emit_op(writer, writer->code, variable);
        return;
    }
    uint32_t id = spr_value_id(writer, variable);
    spr_emit(writer, writer->code, SPR_OP_Variable,
             SPR_REFS(spr_type_id(writer, spr_op_type(context, variable)), id,
                      SPR_StorageClass_Function));
    spr_annotate(writer, variable, id);
}

static void emit_plain_op(spr_writer *writer, spr_op op)
{
    const sprig_context *context = writer->context;
    if (writer->options.strips_debug && spr_is_of_debug_set(context, op)) {
        return;
    }
    set_line_of(writer, op);
    spr_emit_op(writer, writer->code, op);
}

/* Starts the first block with every variable of the function, and the debug instructions that may
 * stand among them. Returns the rank at which the rest starts. */
static uint32_t emit_variables(spr_writer *writer, uint32_t rank)
{
    const sprig_context *context = writer->context;
    const spr_cfg *cfg = writer->cfg;
    for (; rank < cfg->blocks.items[1].end; rank++) {
        spr_op op = cfg->ops.items[rank];
        unsigned opcode = spr_opcode(context, op);
        spr_set set = spr_opcode_set(opcode);
        if (is_variable(opcode)) {
            emit_variable(writer, op);
        } else if (set == SPR_SET_DebugInfo || set == SPR_SET_CLDebugInfo) {
            emit_plain_op(writer, op);
        } else if (!spr_is_written_on_use(opcode) || spr_attributes(context, op)) {
            break;
        } else if (opcode == SPR_OP_SPEC_OPERATION) {
            spr_value_id(writer, op); /* Left to its use, a long chain would nest too deeply. */
        }
    }
    for (uint32_t index = 0; index < cfg->variables.count; index++) {
        spr_op op = cfg->variables.items[index];
        if (spr_cfg_rank_of(cfg, op) >= rank &&
            writer->block_states.items[spr_cfg_block_of(cfg, op)]) {
            emit_variable(writer, op);
        }
    }
    return rank;
}

SPR_RARE static void emit_special_op(spr_writer *writer, uint32_t block, spr_op op)
{
    const sprig_context *context = writer->context;
    unsigned opcode = spr_opcode(context, op);
    if (spr_opcode_is_instruction(opcode) && !spr_is_written_on_use(opcode) &&
        !is_variable(opcode)) {
        writer->is_plain[opcode] = !spr_opcode_is_information(opcode);
        emit_plain_op(writer, op);
    } else if (opcode == SPR_OP_ARGUMENT) {
        spr_emit_phi(writer, block, op);
    } else if (is_variable(opcode)) {
        if (needs_store(writer, op)) {
            set_line_of(writer, op);
            spr_emit(writer, writer->code, SPR_OP_Store,
                     SPR_REFS(spr_value_id(writer, op),
                              spr_value_id(writer, spr_operand(context, op, 1))));
        }
    } else if (opcode == SPR_OP_ADDRESS_OF || opcode == SPR_OP_REFERENCE_OF ||
               opcode == SPR_OP_MERGE || opcode == SPR_OP_RESULT ||
               (spr_op_traits[opcode] & SPR_IS_CONSTRUCT)) {
        spr_annotate(writer, op, 0);
    } else if (!spr_is_written_on_use(opcode)) {
        spr_write_fail(writer, "has no place in a function of a binary");
    } else if (spr_attributes(context, op) || opcode == SPR_OP_SPEC_OPERATION) {
        spr_value_id(writer, op);
    }
}

/* The id that a constant or symbol has, if any, so that the ops that use it need not look. */
SPR_INLINE uint32_t id_of_named_object(const spr_writer *writer, const spr_op_record *record)
{
    const sprig_context *context = writer->context;
    spr_ref object = record->operands[0];
    if (record->opcode == SPR_OP_ADDRESS_OF) {
        return writer->ids[spr_index(object)];
    }
    return spr_node_link(context, object) == record->type
               ? spr_table_get(&writer->node_ids, spr_index(object))
               : 0;
}

SPR_INLINE void emit_body_op(spr_writer *writer, uint32_t block, spr_op op)
{
    const spr_op_record *record = &writer->context->ops.items[op];
    unsigned opcode = record->opcode;
    writer->current_op = op;
    if (SPR_LIKELY(writer->is_plain[opcode])) {
        set_line_of(writer, op);
        spr_emit_op(writer, writer->code, op);
    } else if (((opcode == SPR_OP_Constant) | (opcode == SPR_OP_ADDRESS_OF)) &&
               !(record->attributes | spr_debug_location(writer->context, op))) {
        writer->ids[op] = id_of_named_object(writer, record);
    } else {
        emit_special_op(writer, block, op);
    }
}

static void emit_merge(spr_writer *writer, const spr_flat_block *block)
{
    const sprig_context *context = writer->context;
    unsigned opcode = spr_opcode(context, block->construct);
    if (spr_opcode_is_instruction(opcode)) {
        spr_emit_op(writer, writer->code, block->construct);
        return;
    }
    bool is_loop = opcode == SPR_OP_LOOP;
    spr_refs controls = spr_refs_after(spr_operands(context, block->construct), is_loop);
    uint32_t start = spr_begin_instruction(writer, writer->code,
                                           is_loop ? SPR_OP_LoopMerge : SPR_OP_SelectionMerge);
    spr_emit_word(writer, writer->code, writer->block_ids.items[block->merge]);
    if (is_loop) {
        spr_emit_word(writer, writer->code, writer->block_ids.items[block->continue_target]);
    }
    for (uint32_t index = 0; index < controls.count; index++) {
        spr_emit_operand(writer, writer->code, controls.items[index]);
    }
    spr_end_instruction(writer, writer->code, start);
}

static uint32_t target_id(const spr_writer *writer, uint32_t edge)
{
    uint32_t detour = spr_detour_id(writer, edge);
    return detour ? detour : writer->block_ids.items[writer->cfg->edges.items[edge].to];
}

static void emit_branch(spr_writer *writer, const spr_flat_block *block)
{
    const sprig_context *context = writer->context;
    spr_words *out = writer->code;
    spr_refs operands = spr_operands(context, block->terminator);
    uint32_t edge = block->first_edge;
    uint32_t start = spr_begin_instruction(
        writer, out, block->terminator ? spr_opcode(context, block->terminator) : SPR_OP_Branch);
    if (!block->terminator) {
        spr_emit_word(writer, out, target_id(writer, edge));
    }
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_ref operand = operands.items[index];
        if (spr_is_block(operand)) {
            spr_emit_word(writer, out, target_id(writer, edge++));
        } else if (spr_kind_of(context, operand) == SPR_NODE_NUMBER && index > 0) {
            spr_emit_number(writer, out, operand);
        } else if (index == 0 || !spr_is_value(operand)) {
            spr_emit_operand(writer, out, operand);
        }
    }
    spr_end_instruction(writer, out, start);
    spr_annotate(writer, block->terminator, 0);
    for (edge = block->first_edge; edge < block->first_edge + block->edge_count; edge++) {
        if (spr_detour_id(writer, edge)) {
            spr_emit(writer, out, SPR_OP_Label, SPR_REFS(spr_detour_id(writer, edge)));
            spr_emit(writer, out, SPR_OP_Branch,
                     SPR_REFS(writer->block_ids.items[writer->cfg->edges.items[edge].to]));
        }
    }
}

/* No line may come between a merge instruction and its branch. Where lines are taken from the
 * text, the branches that a construct is made of have its line. */
static spr_op line_holder_of(const spr_writer *writer, const spr_flat_block *block)
{
    const sprig_context *context = writer->context;
    spr_op owner = spr_owner(context, block->terminator);
    if (block->terminator && spr_debug_location(context, block->terminator)) {
        return block->terminator;
    }
    if (block->construct) {
        return block->construct;
    }
    bool enters_loop = spr_opcode(context, owner) == SPR_OP_LOOP &&
                       spr_first_child(context, owner) == spr_parent(context, block->terminator);
    return enters_loop ? owner : block->terminator;
}

/* Where the debug instructions start that end the block and go after its terminator. */
static uint32_t rank_after_terminator(const spr_writer *writer, const spr_flat_block *block,
                                      uint32_t begin)
{
    const sprig_context *context = writer->context;
    uint32_t first = block->end;
    for (uint32_t rank = block->end; rank-- > begin;) {
        spr_op op = writer->cfg->ops.items[rank];
        unsigned opcode = spr_opcode(context, op);
        if (op == block->terminator || op == block->construct || opcode == SPR_OP_LOOP) {
            continue;
        }
        if (!spr_opcode_is_information(opcode) ||
            !spr_attribute(context, op, SPR_KEY_AFTER_TERMINATOR)) {
            break;
        }
        first = rank;
    }
    return first;
}

static void emit_ops(spr_writer *writer, uint32_t number, uint32_t rank, uint32_t end)
{
    const spr_flat_block *block = &writer->cfg->blocks.items[number];
    const spr_op *ops = writer->cfg->ops.items;
    spr_op terminator = block->terminator;
    spr_op merge =
        spr_op_has(writer->context, block->construct, SPR_IS_MERGE_HEADER) ? block->construct : 0;
    for (; rank < end; rank++) {
        if (SPR_LIKELY((ops[rank] != terminator) & (ops[rank] != merge))) {
            emit_body_op(writer, number, ops[rank]);
        }
    }
}

static void emit_block(spr_writer *writer, uint32_t number, uint32_t rank)
{
    const spr_flat_block *block = &writer->cfg->blocks.items[number];
    spr_emit(writer, writer->code, SPR_OP_Label, SPR_REFS(writer->block_ids.items[number]));
    if (number == 1) {
        rank = emit_variables(writer, rank);
    }
    uint32_t trail = rank_after_terminator(writer, block, rank);
    emit_ops(writer, number, rank, trail);
    if (writer->has_lines) {
        set_line_of(writer, line_holder_of(writer, block));
    }
    writer->current_op = block->terminator ? block->terminator : block->construct;
    if (block->construct) {
        emit_merge(writer, block);
    }
    if (block->edge_count > 0) {
        emit_branch(writer, block);
    } else {
        spr_emit_op(writer, writer->code, block->terminator);
    }
    writer->line = 0;
    emit_ops(writer, number, trail, block->end);
}

static uint32_t emit_signature(spr_writer *writer, spr_op function)
{
    const sprig_context *context = writer->context;
    spr_type type = spr_op_type(context, function);
    uint32_t id = spr_value_id(writer, function);
    uint32_t type_id = spr_type_id(writer, type);
    set_line_of(writer, function);
    spr_emit(writer, writer->code, SPR_OP_Function,
             SPR_REFS(spr_type_id(writer, spr_node_operand(context, type, 0)), id,
                      spr_literal_value(context, spr_operand(context, function, 0)), type_id));
    spr_annotate(writer, function, id);
    uint32_t count = 0;
    for (spr_op op = spr_first_child(context, spr_first_child(context, function));
         spr_opcode(context, op) == SPR_OP_ARGUMENT; op = spr_next(context, op), count++) {
        writer->ids[op] = spr_new_id(writer);
        spr_emit(writer, writer->code, SPR_OP_FunctionParameter,
                 SPR_REFS(spr_type_id(writer, spr_op_type(context, op)), writer->ids[op]));
        spr_annotate(writer, op, writer->ids[op]);
    }
    return count;
}

void spr_write_function(spr_writer *writer, spr_op function)
{
    const sprig_context *context = writer->context;
    bool is_declaration = spr_function_is_declaration(context, function);
    writer->current_op = function;
    writer->code =
        &writer->sections[is_declaration ? SPR_SECTION_DECLARATIONS : SPR_SECTION_FUNCTIONS];
    uint32_t parameter_count = emit_signature(writer, function);
    if (!is_declaration) {
        if (writer->cfg->function != function) {
            spr_cfg_build(&writer->own_cfg, function);
        }
        spr_plan_blocks(writer);
        for (uint32_t index = 0; index < writer->block_order.count; index++) {
            uint32_t number = writer->block_order.items[index];
            if (!(writer->block_states.items[number] & SPR_BLOCK_IS_ELIDED)) {
                emit_block(writer, number,
                           number == 1 ? parameter_count : writer->cfg->blocks.items[number].begin);
            }
        }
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

void spr_write_graph(spr_writer *writer, spr_op graph)
{
    sprig_context *context = writer->context;
    spr_words *out = writer->code = &writer->sections[SPR_SECTION_FUNCTIONS];
    writer->has_lines = false; /* Graphs come after all functions. */
    uint32_t id = spr_value_id(writer, graph);
    spr_emit(writer, out, SPR_OP_GraphARM,
             SPR_REFS(graph_type_id(writer, spr_op_type(context, graph)), id));
    spr_annotate(writer, graph, id);
    uint32_t input = 0;
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, graph)) {
        spr_refs operands = spr_operands(context, op);
        if (spr_opcode(context, op) == SPR_OP_ARGUMENT) {
            writer->ids[op] = spr_new_id(writer);
            spr_emit(writer, out, SPR_OP_GraphInputARM,
                     SPR_REFS(spr_type_id(writer, spr_op_type(context, op)), writer->ids[op],
                              spr_node_id(writer, spr_i32(context, input++))));
            spr_annotate(writer, op, writer->ids[op]);
        } else if (spr_opcode(context, op) != SPR_OP_GRAPH_OUTPUTS) {
            emit_body_op(writer, 0, op);
        } else {
            for (uint32_t index = 0; index < operands.count; index++) {
                spr_emit(writer, out, SPR_OP_GraphSetOutputARM,
                         SPR_REFS(spr_value_id(writer, operands.items[index]),
                                  spr_node_id(writer, spr_i32(context, index))));
            }
        }
    }
    spr_emit(writer, out, SPR_OP_GraphEndARM, SPR_NO_REFS);
}
