/* The module as a whole. */
#include "analysis/implied_blocks.h"
#include "binary/writer.h"
#include "ir/record.h"

static void write_global_variable(spr_writer *writer, spr_op op)
{
    const sprig_context *context = writer->context;
    spr_words *out = &writer->sections[SPR_SECTION_GLOBALS];
    spr_type pointer = spr_op_type(context, op);
    uint32_t start = spr_begin_instruction(writer, out, SPR_OP_Variable);
    spr_emit_word(writer, out, spr_type_id(writer, pointer));
    spr_emit_word(writer, out, spr_own_id(writer, op));
    spr_emit_word(writer, out, spr_type_storage_class(context, pointer));
    if (spr_operand(context, op, 0)) {
        spr_emit_operand(writer, out, spr_operand(context, op, 0));
    }
    spr_end_instruction(writer, out, start);
    spr_annotate(writer, op, writer->ids[op]);
}

static bool is_extended_instruction(unsigned opcode)
{
    return opcode == SPR_OP_ExtInst || spr_opcode_set(opcode) != SPR_SET_Core;
}

/* Debug information may refer ahead, so its order is left as the text has it. */
static void define_dependencies(spr_writer *writer, spr_op op)
{
    const sprig_context *context = writer->context;
    unsigned opcode = spr_opcode(context, op);
    spr_refs operands = spr_operands(context, op);
    spr_define_decoration_operands(writer, spr_attributes(context, op));
    if (opcode == SPR_OP_DecorateId) {
        spr_define_decorated_node(writer, operands.items[0], spr_refs_after(operands, 2));
    }
    if (!spr_opcode_is_instruction(opcode) || spr_instructions[opcode].has_type) {
        spr_type_id(writer, spr_op_type(context, op));
    }
    bool may_refer_ahead = spr_opcode_set(opcode) == SPR_SET_DebugInfo ||
                           spr_opcode_set(opcode) == SPR_SET_CLDebugInfo ||
                           spr_attribute(context, op, SPR_KEY_FORWARD_REFERENCES);
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_ref operand = operands.items[index];
        if (!spr_is_symbol(operand) || !may_refer_ahead ||
            !is_extended_instruction(spr_opcode(context, operand))) {
            spr_define_operands(writer, SPR_REFS(operand));
        }
    }
}

static void write_global(spr_writer *writer, spr_op op)
{
    const sprig_context *context = writer->context;
    unsigned opcode = spr_opcode(context, op);
    if (opcode == SPR_OP_Constant || opcode == SPR_OP_SpecConstant || opcode == SPR_OP_Undef ||
        opcode == SPR_OP_ConstantCompositeReplicateEXT || opcode == SPR_OP_SpecConstantComposite) {
        spr_write_constant_op(writer, op, spr_own_id(writer, op));
        return;
    }
    if (opcode == SPR_OP_SPEC_OPERATION) {
        spr_write_spec_operation(writer, op);
        return;
    }
    if (!spr_opcode_is_instruction(opcode) && opcode != SPR_OP_GLOBAL_VARIABLE) {
        spr_write_fail(writer, "is no instruction, so it cannot be a symbol of a binary");
    }
    define_dependencies(writer, op);
    spr_section section = spr_section_of(opcode);
    spr_words *out = &writer->sections[section];
    spr_node line = 0;
    if (section == SPR_SECTION_GLOBALS) {
        spr_emit_line(writer, out, &line, spr_line_of(writer, op));
    }
    if (opcode == SPR_OP_GLOBAL_VARIABLE) {
        write_global_variable(writer, op);
    } else {
        spr_emit_op(writer, out, op);
    }
    spr_emit_line(writer, out, &line, 0);
}

enum {
    GLOBAL_IS_OPEN = 1,
    GLOBAL_IS_WRITTEN,
    GLOBAL_IS_LATE,
};

void spr_define_global(spr_writer *writer, spr_op op)
{
    const sprig_context *context = writer->context;
    uint32_t state = spr_sparse_get(&writer->global_states, op);
    if (state == GLOBAL_IS_OPEN && (spr_op_has(context, op, SPR_IS_CONSTANT) ||
                                    spr_opcode(context, op) == SPR_OP_GLOBAL_VARIABLE)) {
        spr_write_fail(writer, "needs %s, whose definition depends on itself",
                       spr_quote(writer->context, spr_symbol_ref(op)));
    }
    if (state || spr_op_has(context, op, SPR_IS_FUNCTION) ||
        spr_opcode(context, op) == SPR_OP_UNDEFINED) {
        spr_value_id(writer, op);
        return;
    }
    spr_op outer = writer->current_op;
    writer->current_op = op;
    spr_sparse_set(writer->pool, &writer->global_states, op, GLOBAL_IS_OPEN);
    spr_write_nest(writer);
    write_global(writer, op);
    writer->depth--;
    spr_sparse_set(writer->pool, &writer->global_states, op, GLOBAL_IS_WRITTEN);
    writer->current_op = outer;
}

/* A NonSemantic instruction cannot refer ahead, so one that mentions a function follows them all.
 */
static bool must_follow_functions(spr_writer *writer, spr_op op)
{
    const sprig_context *context = writer->context;
    unsigned opcode = spr_opcode(context, op);
    if ((opcode != SPR_OP_ExtInst && !spr_set_is_non_semantic(spr_opcode_set(opcode))) ||
        spr_attribute(context, op, SPR_KEY_FORWARD_REFERENCES)) {
        return opcode == SPR_OP_GraphEntryPointARM;
    }
    spr_refs operands = spr_operands(context, op);
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_ref operand = operands.items[index];
        if (spr_is_symbol(operand) &&
            (spr_op_has(context, operand, SPR_IS_FUNCTION) ||
             spr_sparse_get(&writer->global_states, spr_index(operand)) == GLOBAL_IS_LATE)) {
            return true;
        }
    }
    return false;
}

static bool is_debug_op(const sprig_context *context, spr_op op)
{
    spr_section section = spr_section_of(spr_opcode(context, op));
    return (section >= SPR_SECTION_SOURCES && section <= SPR_SECTION_PROCESSES) ||
           spr_is_of_debug_set(context, op);
}

static void write_module_op(spr_writer *writer, spr_op op)
{
    const sprig_context *context = writer->context;
    unsigned opcode = spr_opcode(context, op);
    writer->current_op = op;
    if (opcode == SPR_OP_ExtInstImport ||
        (writer->options.strips_debug && is_debug_op(context, op))) {
        return;
    }
    if (must_follow_functions(writer, op)) {
        spr_sparse_set(writer->pool, &writer->global_states, op, GLOBAL_IS_LATE);
    } else if (spr_op_has(context, op, SPR_IN_MODULE) ||
               spr_attribute(context, op, SPR_KEY_SYMBOL_NAME)) {
        spr_define_global(writer, op);
    } else if (!spr_is_written_on_use(opcode)) {
        spr_write_fail(writer, "cannot be written outside a function");
    } else if (spr_attributes(context, op)) {
        spr_value_id(writer, op);
    }
}

static void write_preamble(spr_writer *writer, spr_op module)
{
    sprig_context *context = writer->context;
    spr_words *sections = writer->sections;
    spr_node vce = writer->options.strips_debug ? spr_requires_without_debug(context, module)
                                                : spr_operand(context, module, 2);
    spr_refs capabilities = spr_node_operands(context, spr_record_field(context, vce, 1));
    for (uint32_t index = 0; index < capabilities.count; index++) {
        writer->allows_long_composites |=
            capabilities.items[index] == SPR_LITERAL(SPR_Capability_LongCompositesINTEL);
        spr_emit(writer, &sections[SPR_SECTION_CAPABILITIES], SPR_OP_Capability,
                 SPR_REFS(spr_literal_value(context, capabilities.items[index])));
    }
    spr_refs extensions = spr_node_operands(context, spr_record_field(context, vce, 2));
    for (uint32_t index = 0; index < extensions.count; index++) {
        spr_ref extension = extensions.items[index];
        spr_words *out = &sections[SPR_SECTION_EXTENSIONS];
        uint32_t start = spr_begin_instruction(writer, out, SPR_OP_Extension);
        spr_emit_string(writer, out,
                        spr_is_node(extension)
                            ? spr_string_text(context, extension)
                            : spr_text_of(spr_enumerant_string(
                                  SPR_KIND_Extension, spr_literal_value(context, extension))));
        spr_end_instruction(writer, out, start);
    }
    spr_emit(writer, &sections[SPR_SECTION_MEMORY_MODEL], SPR_OP_MemoryModel,
             SPR_REFS(spr_literal_value(context, spr_operand(context, module, 0)),
                      spr_literal_value(context, spr_operand(context, module, 1))));
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, module)) {
        if (spr_opcode(context, op) == SPR_OP_ExtInstImport) {
            spr_node name = spr_operand(context, op, 0);
            writer->import_names[spr_set_by_import_name(spr_string_text(context, name))] = name;
        }
    }
}

static void write_globals(spr_writer *writer)
{
    sprig_context *context = writer->context;
    spr_op module = writer->current_op = writer->module;
    if (spr_opcode(context, module) != SPR_OP_MODULE) {
        spr_write_fail(writer, "is not a 'spirv.module', so it has no binary form");
    }
    spr_find_implied_blocks(context, module, writer->pool, &writer->implied_blocks);
    write_preamble(writer, module);
    /* Entry points come last, so that the symbols they list stay in the order of the text. */
    spr_words late = {0};
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, module)) {
        if (spr_op_has(context, op, SPR_IS_FUNCTION)) {
            continue;
        }
        if (spr_section_of(spr_opcode(context, op)) == SPR_SECTION_GLOBALS) {
            write_module_op(writer, op);
        } else {
            spr_words_push(writer->pool, &late, op);
        }
    }
    for (uint32_t index = 0; index < late.count; index++) {
        write_module_op(writer, late.items[index]);
    }
    writer->unwritten = spr_first_child(context, spr_first_child(context, module));
    writer->has_written_globals = true;
}

static void write_ending(spr_writer *writer)
{
    const sprig_context *context = writer->context;
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, writer->module)) {
        writer->current_op = op;
        if (spr_opcode(context, op) == SPR_OP_GraphARM) {
            spr_write_graph(writer, op);
        } else if (spr_opcode(context, op) != SPR_OP_Function &&
                   spr_sparse_get(&writer->global_states, op) == GLOBAL_IS_LATE) {
            spr_emit_op(writer, &writer->sections[SPR_SECTION_FUNCTIONS], op);
        }
    }
    writer->current_op = writer->module;
    if (writer->next_id > SPR_ID_BOUND_LIMIT) {
        spr_write_fail(writer, "needs %u ids; the limit is %d", (unsigned)writer->next_id,
                       SPR_ID_BOUND_LIMIT);
    }
}

/* Apart from the function that calls setjmp, which the compiler has to treat with caution. */
SPR_RARE static void write_up_to(spr_writer *writer, const spr_cfg *last)
{
    const sprig_context *context = writer->context;
    if (!writer->has_written_globals) {
        write_globals(writer);
    }
    while (writer->unwritten) {
        spr_op op = writer->unwritten;
        writer->unwritten = spr_next(context, op);
        if (last && op == last->function) {
            writer->cfg = last;
            spr_write_function(writer, op);
            return;
        }
        if (spr_opcode(context, op) == SPR_OP_Function) {
            spr_write_function(writer, op);
        }
    }
    write_ending(writer);
}

/* Writes all that is left, or all up to the end of the function of `last`. */
static void advance(spr_writer *writer, const spr_cfg *last)
{
    jmp_buf on_failure;
    if (writer->has_failed || setjmp(on_failure)) {
        writer->has_failed = true;
    } else {
        writer->on_failure = &on_failure;
        write_up_to(writer, last);
    }
    writer->on_failure = NULL;
    writer->cfg = &writer->own_cfg;
}

spr_writer *spr_writer_create(sprig_context *context, spr_op module,
                              const spr_write_options *options)
{
    spr_pool *pool = spr_scratch_create(context);
    spr_writer *writer = spr_pool_zeroed(pool, 1, sizeof *writer);
    writer->context = writer->own_cfg.context = context;
    writer->pool = writer->own_cfg.pool = writer->failure.pool = pool;
    writer->options = *options;
    writer->module = module;
    writer->next_id = 1;
    writer->ids = spr_pool_zeroed(pool, context->ops.count, sizeof(uint32_t));
    writer->ids[0] = UINT32_MAX;
    writer->has_lines = options->has_source_lines || context->debug_locations.count > 0;
    writer->cfg = &writer->own_cfg;
    SPR_RESERVE(pool, &writer->stack, 64);
    return writer;
}

void spr_writer_destroy(spr_writer *writer)
{
    spr_pool_destroy(writer->pool);
}

bool spr_writer_visit(void *user, const spr_cfg *cfg)
{
    spr_writer *writer = user;
    if (spr_opcode(writer->context, cfg->function) == SPR_OP_Function) {
        advance(writer, cfg);
    }
    return true;
}

static bool report_failure(spr_writer *writer)
{
    sprig_context *context = writer->context;
    return writer->undefined_symbol
               ? spr_undefined_symbol_error(context, writer->current_op, writer->undefined_symbol)
               : spr_op_error(context, writer->current_op, "%s",
                              spr_buffer_text(&writer->failure).bytes);
}

bool spr_writer_finish(spr_writer *writer, const sprig_sink *sink)
{
    const sprig_context *context = writer->context;
    advance(writer, NULL);
    if (writer->has_failed) {
        return report_failure(writer);
    }
    spr_node vce = spr_operand(context, writer->module, 2);
    uint32_t minor = spr_literal_value(context, spr_record_field(context, vce, 0));
    uint32_t header[SPR_HEADER_WORDS] = {SPR_MAGIC_NUMBER, 1 << 16 | minor << 8, 0,
                                         writer->next_id};
    bool succeeded = sink->write(sink->user, header, sizeof header);
    for (const spr_words *section = writer->sections;
         succeeded && section < writer->sections + SPR_SECTION_COUNT; section++) {
        succeeded = section->count == 0 ||
                    sink->write(sink->user, section->items, section->count * sizeof(uint32_t));
    }
    return succeeded;
}
