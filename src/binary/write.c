/* The module as a whole, and instructions as the grammar has them. */
#include "analysis/implied_blocks.h"
#include "binary/writer.h"
#include "ir/record.h"

void spr_write_fail(spr_writer *writer, const char *format, ...)
{
    spr_buffer message = {.pool = writer->pool};
    va_list arguments;
    va_start(arguments, format);
    spr_put_format_list(&message, format, arguments);
    va_end(arguments);
    spr_op_error(writer->context, writer->current_op, "%s", spr_buffer_text(&message).bytes);
    longjmp(*writer->on_failure, 1);
}

void spr_write_nest(spr_writer *writer)
{
    if (++writer->depth > 2 * SPR_DEPTH_LIMIT + SPR_RECURSIVE_DEPTH_LIMIT) {
        spr_write_fail(writer, "waits on too long a chain of later definitions; define them first");
    }
}

void spr_emit(spr_writer *writer, spr_words *out, unsigned opcode, spr_refs words)
{
    uint32_t start = spr_begin_instruction(writer, out, opcode);
    spr_words_append(writer->pool, out, words.items, words.count);
    spr_end_instruction(writer, out, start);
}

static void emit_string(spr_writer *writer, spr_words *out, spr_text text)
{
    if (memchr(text.bytes, '\0', text.length)) {
        spr_write_fail(writer, "has a string with a NUL in it, which a binary cannot hold");
    }
    uint32_t first = out->count;
    spr_words_resize(writer->pool, out, first + (uint32_t)(text.length / 4) + 1);
    for (size_t index = 0; index < text.length; index++) {
        out->items[first + index / 4] |= (uint32_t)(unsigned char)text.bytes[index]
                                         << (index % 4 * 8);
    }
}

void spr_emit_operand(spr_writer *writer, spr_words *out, spr_ref operand)
{
    const sprig_context *context = writer->context;
    if (operand < SPR_TAG_NODE) {
        spr_emit_word(writer, out, spr_value_id(writer, operand));
    } else if (spr_is_literal(context, operand)) {
        spr_emit_word(writer, out, spr_literal_value(context, operand));
    } else if (spr_kind_of(context, operand) == SPR_NODE_STRING) {
        emit_string(writer, out, spr_string_text(context, operand));
    } else {
        spr_emit_word(writer, out, spr_node_id(writer, operand));
    }
}

void spr_define_operands(spr_writer *writer, spr_refs operands)
{
    const sprig_context *context = writer->context;
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_ref operand = operands.items[index];
        if (spr_is_symbol(operand)) {
            spr_define_global(writer, spr_index(operand));
        } else if (spr_is_value(operand)) {
            spr_value_id(writer, operand);
        } else if (spr_is_node(operand) && !spr_is_literal(context, operand) &&
                   spr_kind_of(context, operand) != SPR_NODE_STRING) {
            spr_node_id(writer, operand);
        }
    }
}

static uint32_t import_id(spr_writer *writer, spr_set set)
{
    sprig_context *context = writer->context;
    if (spr_kind_of(context, writer->import_names[set]) != SPR_NODE_IMPORT) {
        spr_node name = writer->import_names[set];
        name = name ? name : spr_string(context, spr_name_text(spr_sets[set].import_name));
        writer->import_names[set] = spr_node_make(context, SPR_NODE_IMPORT, 0, SPR_REFS(name));
    }
    return spr_node_id(writer, writer->import_names[set]);
}

uint32_t spr_node_id(spr_writer *writer, spr_node node)
{
    const sprig_context *context = writer->context;
    uint32_t id = spr_table_get(&writer->node_ids, spr_index(node));
    unsigned kind = spr_kind_of(context, node);
    if (id || spr_is_type(context, node)) {
        return id ? id : spr_write_type(writer, node);
    }
    if (kind != SPR_NODE_IMPORT && kind != SPR_NODE_DEBUG_STRING) {
        return spr_write_constant(writer, spr_type_of(context, node), node, 0);
    }
    bool is_import = kind == SPR_NODE_IMPORT;
    spr_words *out = &writer->sections[is_import ? SPR_SECTION_IMPORTS : SPR_SECTION_STRINGS];
    uint32_t start =
        spr_begin_instruction(writer, out, is_import ? SPR_OP_ExtInstImport : SPR_OP_String);
    id = spr_new_id(writer);
    spr_emit_word(writer, out, id);
    spr_emit_operand(writer, out, spr_node_operand(context, node, 0));
    spr_end_instruction(writer, out, start);
    spr_table_set(writer->pool, &writer->node_ids, spr_index(node), id);
    return id;
}

/* An op gets its id where it is first mentioned. */
SPR_INLINE uint32_t own_id(spr_writer *writer, spr_op op)
{
    if (!writer->ids[op]) {
        writer->ids[op] = spr_new_id(writer);
    }
    return writer->ids[op];
}

void spr_emit_op(spr_writer *writer, spr_words *out, spr_op op)
{
    const spr_op_record *record = spr_op_at(writer->context, op);
    const spr_instruction *instruction = &spr_instructions[record->opcode];
    spr_refs operands = spr_operands(writer->context, op);
    uint32_t id = instruction->has_result ? own_id(writer, op) : 0;
    bool is_extended = instruction->set != SPR_SET_Core;
    unsigned opcode = is_extended ? SPR_OP_ExtInst : record->opcode;
    if (SPR_UNLIKELY(record->attributes) && opcode == SPR_OP_ExtInst &&
        spr_attribute(writer->context, op, SPR_KEY_FORWARD_REFERENCES)) {
        opcode = SPR_OP_ExtInstWithForwardRefsKHR;
    }
    /* Whatever the operands need goes to other sections, or was written before this. */
    SPR_RESERVE(writer->pool, out, operands.count + 5);
    uint32_t start = out->count;
    uint32_t *word = out->items + start;
    *word++ = spr_instructions[opcode].number;
    if (instruction->has_type) {
        *word++ = spr_type_id(writer, record->type);
    }
    *word = id;
    word += id != 0;
    if (is_extended) {
        *word++ = import_id(writer, (spr_set)instruction->set);
        *word++ = instruction->number;
    }
    uint32_t index = 0;
    for (; index < operands.count && operands.items[index] < SPR_TAG_NODE; index++) {
        *word++ = spr_value_id(writer, operands.items[index]);
    }
    out->count = (uint32_t)(word - out->items);
    for (; index < operands.count; index++) {
        spr_emit_operand(writer, out, operands.items[index]);
    }
    if (opcode == SPR_OP_SpecConstantOp) {
        out->items[start + 3] = spr_instructions[out->items[start + 3]].number;
    }
    spr_end_instruction(writer, out, start);
    spr_annotate(writer, op, id);
}

static uint32_t write_spec_operation(spr_writer *writer, spr_op op)
{
    const sprig_context *context = writer->context;
    spr_op inner = spr_first_child(context, spr_first_child(context, op));
    spr_refs operands = spr_operands(context, inner);
    spr_words *out = &writer->sections[SPR_SECTION_GLOBALS];
    spr_write_nest(writer);
    spr_define_operands(writer, operands);
    writer->depth--;
    uint32_t type = spr_type_id(writer, spr_op_type(context, op));
    uint32_t id = spr_new_id(writer);
    uint32_t start = spr_begin_instruction(writer, out, SPR_OP_SpecConstantOp);
    spr_words_append(writer->pool, out,
                     (uint32_t[]){type, id, spr_instructions[spr_opcode(context, inner)].number},
                     3);
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_emit_operand(writer, out, operands.items[index]);
    }
    spr_end_instruction(writer, out, start);
    spr_annotate(writer, op, id);
    spr_annotate(writer, inner, id);
    return id;
}

static bool has_annotations(const sprig_context *context, spr_op op)
{
    return spr_attributes(context, op) ||
           (spr_debug_location(context, op) && spr_debug_name(context, op));
}

static uint32_t new_value_id(spr_writer *writer, spr_op op)
{
    const sprig_context *context = writer->context;
    switch (spr_opcode(context, op)) {
    case SPR_OP_ADDRESS_OF:
    case SPR_OP_REFERENCE_OF:
        return spr_value_id(writer, spr_operand(context, op, 0));
    case SPR_OP_RESULT:
        return spr_value_id(writer, spr_through_results(writer, op));
    case SPR_OP_Constant:
    case SPR_OP_ConstantCompositeReplicateEXT:
    case SPR_OP_Undef:
        return spr_write_constant_op(writer, op,
                                     has_annotations(context, op) ? spr_new_id(writer) : 0);
    case SPR_OP_SPEC_OPERATION:
        return write_spec_operation(writer, op);
    case SPR_OP_GraphConstantARM:
        spr_type_id(writer, spr_op_type(context, op));
        spr_emit_op(writer, &writer->sections[SPR_SECTION_GLOBALS], op);
        return writer->ids[op];
    case SPR_OP_UNDEFINED:
        spr_undefined_symbol_error(writer->context, writer->current_op, op);
        longjmp(*writer->on_failure, 1);
    default:
        break;
    }
    /* Only a block that nothing reaches can use a value of one that is left out. */
    uint32_t block = spr_cfg_block_of(&writer->cfg, op);
    if (block && !(writer->block_states.items[block] & SPR_BLOCK_IS_KEPT)) {
        return spr_node_id(writer, spr_node_make(writer->context, SPR_NODE_UNDEFINED,
                                                 spr_op_type(context, op), SPR_NO_REFS));
    }
    return spr_new_id(writer);
}

uint32_t spr_find_value_id(spr_writer *writer, spr_op value)
{
    const sprig_context *context = writer->context;
    bool is_symbol = spr_attributes(context, value) && spr_parent(context, value) &&
                     spr_attribute(context, value, SPR_KEY_SYMBOL_NAME);
    uint32_t id = is_symbol ? spr_new_id(writer) : new_value_id(writer, value);
    writer->ids[value] = id;
    return id;
}

static void write_global_variable(spr_writer *writer, spr_op op)
{
    const sprig_context *context = writer->context;
    spr_words *out = &writer->sections[SPR_SECTION_GLOBALS];
    spr_type pointer = spr_op_type(context, op);
    uint32_t start = spr_begin_instruction(writer, out, SPR_OP_Variable);
    spr_emit_word(writer, out, spr_type_id(writer, pointer));
    spr_emit_word(writer, out, own_id(writer, op));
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
        spr_write_constant_op(writer, op, own_id(writer, op));
        return;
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
    uint32_t state = spr_map_get(&writer->started, op);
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
    *spr_map_slot(writer->pool, &writer->started, op) = GLOBAL_IS_OPEN;
    spr_write_nest(writer);
    write_global(writer, op);
    writer->depth--;
    *spr_map_slot(writer->pool, &writer->started, op) = GLOBAL_IS_WRITTEN;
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
             spr_map_get(&writer->started, spr_index(operand)) == GLOBAL_IS_LATE)) {
            return true;
        }
    }
    return false;
}

static bool is_debug_op(unsigned opcode)
{
    spr_section section = spr_section_of(opcode);
    return (section >= SPR_SECTION_SOURCES && section <= SPR_SECTION_PROCESSES) ||
           spr_opcode_is_debug_info(opcode);
}

static void write_module_op(spr_writer *writer, spr_op op)
{
    const sprig_context *context = writer->context;
    unsigned opcode = spr_opcode(context, op);
    writer->current_op = op;
    if (opcode == SPR_OP_ExtInstImport || (writer->options.strips_debug && is_debug_op(opcode)) ||
        spr_op_has(context, op, SPR_IS_FUNCTION)) {
        return;
    }
    if (must_follow_functions(writer, op)) {
        *spr_map_slot(writer->pool, &writer->started, op) = GLOBAL_IS_LATE;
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
    spr_node vce = spr_operand(context, module, 2);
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
        emit_string(writer, out,
                    spr_is_node(extension)
                        ? spr_string_text(context, extension)
                        : spr_text_of(spr_enumerant_string(SPR_KIND_Extension,
                                                           spr_literal_value(context, extension))));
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

/* Apart from the function that calls setjmp, which the compiler has to treat with caution. */
SPR_RARE static void write_module_body(spr_writer *writer, spr_op body)
{
    const sprig_context *context = writer->context;
    /* Entry points come last, so that the symbols they list stay in the order of the text. */
    for (int is_late = 0; is_late < 2; is_late++) {
        SPR_FOR_CHILDREN (context, op, body) {
            if ((spr_section_of(spr_opcode(context, op)) != SPR_SECTION_GLOBALS) == is_late) {
                write_module_op(writer, op);
            }
        }
    }
    SPR_FOR_CHILDREN (context, op, body) {
        if (spr_opcode(context, op) == SPR_OP_Function) {
            spr_write_function(writer, op);
        }
    }
    SPR_FOR_CHILDREN (context, op, body) {
        writer->current_op = op;
        if (spr_opcode(context, op) == SPR_OP_GraphARM) {
            spr_write_graph(writer, op);
        } else if (spr_map_get(&writer->started, op) == GLOBAL_IS_LATE) {
            spr_emit_op(writer, &writer->sections[SPR_SECTION_FUNCTIONS], op);
        }
    }
}

static bool write_sections(spr_writer *writer, spr_op module)
{
    jmp_buf on_failure;
    if (setjmp(on_failure)) {
        return false;
    }
    writer->on_failure = &on_failure;
    writer->current_op = module;
    if (spr_opcode(writer->context, module) != SPR_OP_MODULE) {
        spr_write_fail(writer, "is not a 'spirv.module', so it has no binary form");
    }
    spr_find_implied_blocks(writer->context, module, writer->pool, &writer->implied_blocks);
    write_preamble(writer, module);
    write_module_body(writer, spr_first_child(writer->context, module));
    writer->current_op = module;
    if (writer->next_id > SPR_ID_BOUND_LIMIT) {
        spr_write_fail(writer, "needs %u ids; the limit is %d", (unsigned)writer->next_id,
                       SPR_ID_BOUND_LIMIT);
    }
    return true;
}

bool spr_write(sprig_context *context, spr_op module, const spr_write_options *options,
               const sprig_sink *sink)
{
    spr_pool *pool = spr_scratch_create(context);
    spr_writer writer = {
        .context = context,
        .pool = pool,
        .options = *options,
        .next_id = 1,
        .ids = spr_pool_zeroed(pool, context->ops.count, sizeof(uint32_t)),
        .cfg = {.context = context, .pool = pool},
    };
    SPR_RESERVE(pool, &writer.stack, 64);
    bool succeeded = write_sections(&writer, module);
    if (succeeded) {
        uint32_t minor = spr_literal_value(
            context, spr_record_field(context, spr_operand(context, module, 2), 0));
        uint32_t header[SPR_HEADER_WORDS] = {SPR_MAGIC_NUMBER, 1 << 16 | minor << 8, 0,
                                             writer.next_id};
        succeeded = sink->write(sink->user, header, sizeof header);
    }
    for (const spr_words *section = writer.sections;
         succeeded && section < writer.sections + SPR_SECTION_COUNT; section++) {
        succeeded = section->count == 0 ||
                    sink->write(sink->user, section->items, section->count * sizeof(uint32_t));
    }
    spr_pool_destroy(pool);
    return succeeded;
}
