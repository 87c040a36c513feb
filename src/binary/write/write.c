/* The module as a whole. */
#include "binary/write/writer.h"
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

/* Some debug information may refer ahead, so its order is left as the text has it. */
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
    bool may_refer_ahead = spr_opcode_may_refer_ahead(opcode) ||
                           spr_attribute(context, op, SPR_KEY_FORWARD_REFERENCES);
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_ref operand = operands.items[index];
        if (!spr_is_symbol(operand) || !may_refer_ahead ||
            !is_extended_instruction(spr_opcode(context, operand))) {
            spr_define_operands(writer, SPR_REFS(operand));
        }
    }
}

/* Its decorations are those of a group that has no target. */
static void write_unused(spr_writer *writer, spr_op op)
{
    spr_node attributes = spr_attributes(writer->context, op);
    spr_words *annotations = &writer->sections[SPR_SECTION_ANNOTATIONS];
    if (attributes) {
        uint32_t group = spr_new_id(writer);
        spr_emit_decorations(writer, group, SPR_NO_MEMBER, attributes);
        spr_emit(writer, annotations, SPR_OP_DecorationGroup, SPR_REFS(group));
    }
    for (uint32_t index = 0; index < spr_operands(writer->context, op).count; index++) {
        spr_node node = spr_operand(writer->context, op, index);
        if (spr_kind_of(writer->context, node) == SPR_NODE_STRING) {
            node = spr_node_make(writer->context, SPR_NODE_DEBUG_STRING, 0, SPR_REFS(node));
        }
        spr_define_operands(writer, SPR_REFS(node));
    }
}

static void write_global(spr_writer *writer, spr_op op)
{
    const sprig_context *context = writer->context;
    unsigned opcode = spr_opcode(context, op);
    if (opcode == SPR_OP_Constant || opcode == SPR_OP_SpecConstant ||
        opcode == SPR_OP_SpecConstantComposite) {
        spr_write_constant_op(writer, op);
        return;
    }
    if (opcode == SPR_OP_UNUSED) {
        write_unused(writer, op);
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

static uint32_t define_new_global(void *user, spr_op op, uint32_t final_state)
{
    spr_writer *writer = user;
    writer->current_op = op;
    write_global(writer, op);
    spr_sparse_set(writer->pool, &writer->global_states, op, final_state);
    return true;
}

void spr_define_global(spr_writer *writer, spr_op op)
{
    const sprig_context *context = writer->context;
    uint32_t state = spr_sparse_get(&writer->global_states, op);
    if (state == GLOBAL_IS_OPEN && (spr_op_has(context, op, SPR_IS_CONSTANT) ||
                                    spr_opcode(context, op) == SPR_OP_GLOBAL_VARIABLE)) {
        spr_write_fail(writer, "needs %s, whose definition depends on itself",
                       spr_quote(writer->context, spr_symbol_ref(op)));
    }
    if (spr_opcode(context, op) == SPR_OP_UNDEFINED) {
        spr_undefined_symbol_error(writer->context, writer->current_op, op);
        longjmp(*writer->on_failure, 1);
    }
    if (state || spr_op_has(context, op, SPR_IS_FUNCTION)) {
        return;
    }
    spr_op outer = writer->current_op;
    spr_sparse_set(writer->pool, &writer->global_states, op, GLOBAL_IS_OPEN);
    spr_recurse(&writer->recursion, writer->pool, define_new_global, writer, op, GLOBAL_IS_WRITTEN);
    writer->current_op = outer;
}

void spr_define_workgroup_size(spr_writer *writer)
{
    const sprig_context *context = writer->context;
    writer->has_workgroup_size = true;
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, writer->module)) {
        if (spr_opcode(context, op) == SPR_OP_ExecutionModeId &&
            spr_operand(context, op, SPR_MODE_NUMBER) ==
                SPR_LITERAL(SPR_ExecutionMode_LocalSizeId)) {
            spr_define_operands(writer, spr_operands(context, op));
        }
    }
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
           spr_is_of_debug_set(context, op) || spr_opcode(context, op) == SPR_OP_UNUSED;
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
    } else {
        spr_write_fail(writer, "cannot be written outside a function");
    }
}

static void write_preamble(spr_writer *writer, spr_op module)
{
    sprig_context *context = writer->context;
    spr_words *sections = writer->sections;
    spr_node vce = writer->options.strips_debug ? spr_requires_without_debug(context, module)
                                                : spr_operand(context, module, SPR_MODULE_REQUIRES);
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
    spr_emit(
        writer, &sections[SPR_SECTION_MEMORY_MODEL], SPR_OP_MemoryModel,
        SPR_REFS(
            spr_literal_value(context, spr_operand(context, module, SPR_MODULE_ADDRESSING)),
            spr_literal_value(context, spr_operand(context, module, SPR_MODULE_MEMORY_MODEL))));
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
    if (writer->next_id > writer->options.id_bound_limit) {
        spr_write_fail(writer, "needs %u ids; the limit is %u", (unsigned)writer->next_id,
                       (unsigned)writer->options.id_bound_limit);
    }
}

/* Makes room for the functions, which saves moving them. The context may hold other modules. */
static void expect_code(spr_writer *writer)
{
    enum {
        WORDS_PER_OP = 5,
        MOST_OPS = 100 * 1000,
    };
    uint32_t count = writer->context->ops.count;
    SPR_RESERVE(writer->pool, &writer->sections[SPR_SECTION_FUNCTIONS],
                WORDS_PER_OP * (count < MOST_OPS ? count : MOST_OPS));
}

/* Apart from the function that calls setjmp, which the compiler has to treat with caution. */
SPR_RARE static void write_module(spr_writer *writer)
{
    const sprig_context *context = writer->context;
    spr_node vce = spr_operand(context, writer->module, SPR_MODULE_REQUIRES);
    uint32_t minor = spr_literal_value(context, spr_record_field(context, vce, SPR_VCE_VERSION));
    uint32_t header[SPR_HEADER_WORDS] = {SPR_MAGIC_NUMBER, 1 << 16 | minor << 8};
    spr_words_append(writer->pool, writer->sections, header, SPR_HEADER_WORDS);
    expect_code(writer);
    write_globals(writer);
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, writer->module)) {
        if (spr_opcode(context, op) == SPR_OP_Function) {
            spr_write_function(writer, op);
        }
    }
    write_ending(writer);
    writer->sections->items[SPR_BOUND_WORD] = writer->next_id;
}

bool spr_write(sprig_context *context, spr_pool *pool, spr_op module,
               const spr_write_options *options, spr_words sections[SPR_SECTION_COUNT])
{
    jmp_buf on_failure;
    spr_writer writer = {
        .context = context,
        .pool = pool,
        .options = *options,
        .on_failure = &on_failure,
        .module = module,
        .recursion.counters = {&writer.stack.count, &writer.open_struct_count, &writer.current_op},
        .sections = sections,
        .next_id = 1,
        .ids = spr_pool_zeroed(pool, context->ops.count, sizeof(uint32_t)),
        .has_lines = options->has_source_lines || context->debug_locations.count > 0,
    };
    writer.ids[0] = UINT32_MAX;
    writer.options.id_bound_limit =
        options->id_bound_limit ? options->id_bound_limit : SPR_ID_BOUND_LIMIT;
    SPR_RESERVE(pool, &writer.stack, 64);
    if (setjmp(on_failure)) {
        return false;
    }
    write_module(&writer);
    return true;
}
