/* The module as a whole: its header, its layout and its preamble. */
#include "binary/read/reader.h"
#include "ir/record.h"
#include "ir/rewrite.h"

enum {
    WORDS_PER_OP = 3,   /* In most binaries, or more. */
    NODES_PER_NOTE = 2, /* Or fewer. */
};

static uint32_t first_word(const void *bytes)
{
    uint32_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return word;
}

bool spr_is_binary(const void *bytes, size_t size)
{
    return size >= sizeof(uint32_t) && (first_word(bytes) == SPR_MAGIC_NUMBER ||
                                        spr_swap_bytes_32(first_word(bytes)) == SPR_MAGIC_NUMBER);
}

static void load_words(spr_reader *reader, spr_text bytes)
{
    if (!spr_is_binary(bytes.bytes, bytes.length)) {
        spr_read_fail(reader, 0, "this is not a SPIR-V binary: it lacks the magic number");
    }
    uint32_t count = (uint32_t)(bytes.length / 4);
    if (bytes.length % 4 != 0 || count < SPR_HEADER_WORDS) {
        spr_read_fail(reader, count, "the binary is cut short: it ends inside %s",
                      count < SPR_HEADER_WORDS ? "its header" : "a word");
    }
    reader->words = spr_host_words(reader->pool, bytes.bytes, count);
    reader->word_count = count;
}

static void read_header(spr_reader *reader)
{
    uint32_t version = reader->words[1];
    if ((version & ~UINT32_C(0xFF00)) != 1 << 16 || (version >> 8 & 0xFF) > SPR_LATEST_VERSION) {
        spr_read_fail(reader, 1, "the version word 0x%08X is none of SPIR-V 1.0 to 1.%d",
                      (unsigned)version, SPR_LATEST_VERSION);
    }
    reader->bound = reader->words[3];
    if (reader->bound == 0) {
        spr_read_fail(reader, 3, "the id bound is 0; it must be at least 1");
    }
    /* The bound is only a claim, so the size of the binary limits the table. */
    reader->direct_limit = reader->bound < reader->word_count ? reader->bound : reader->word_count;
    spr_words_resize(reader->pool, &reader->refs, reader->direct_limit);
    spr_words_resize(reader->pool, &reader->notes, reader->direct_limit);
    spr_words_resize(reader->pool, &reader->definitions, reader->direct_limit);
    reader->ready = spr_pool_zeroed(reader->pool, reader->direct_limit, sizeof *reader->ready);
}

static void note_entry_name(spr_reader *reader, spr_encoded *encoded)
{
    if (encoded->opcode == SPR_OP_EntryPoint) {
        spr_take_word(reader, encoded);
    }
    uint32_t id = spr_take_word(reader, encoded);
    spr_node name = spr_take_string(reader, encoded);
    uint32_t *slot = spr_map_slot(reader->pool, &reader->entry_names, id);
    *slot = *slot ? *slot : name;
}

static void survey_global(spr_reader *reader, uint32_t at)
{
    spr_encoded encoded = spr_decode(reader, at);
    if (encoded.opcode == SPR_OP_EntryPoint || encoded.opcode == SPR_OP_GraphEntryPointARM) {
        note_entry_name(reader, &encoded);
    } else if (encoded.opcode == SPR_OP_TypeForwardPointer) {
        uint32_t id = spr_take_word(reader, &encoded);
        spr_take_word(reader, &encoded);
        spr_expect_end(reader, &encoded);
        uint32_t *announced = spr_map_slot(reader->pool, &reader->forward_pointers, id);
        if (*announced) {
            spr_read_fail(reader, at, "announces %%%u a second time", (unsigned)id);
        }
        *announced = at;
        spr_push_pair(reader->pool, &reader->annotated, id, at);
    } else if (spr_instructions[encoded.opcode].has_result) {
        if (spr_entry_for_id(reader, &reader->definitions, encoded.id, at)) {
            spr_read_fail(reader, at, "defines %%%u a second time", (unsigned)encoded.id);
        }
        spr_set_entry_for_id(reader, &reader->definitions, encoded.id, at, at);
        reader->global_count++;
    }
}

/* Returns the place after the instruction that ends the body, which has the opcode `last`. */
static uint32_t survey_body(spr_reader *reader, uint32_t at, unsigned last)
{
    uint32_t last_number = spr_instructions[last].number;
    uint32_t copy_number = spr_instructions[SPR_OP_CopyLogical].number;
    bool has_copy = false;
    for (uint32_t number = 0; number != last_number && at < reader->word_count;
         at += spr_checked_length(reader, at)) {
        number = reader->words[at] & UINT16_MAX;
        has_copy |= number == copy_number;
    }
    reader->has_logical_copy |= has_copy;
    return at;
}

static bool is_note_section(spr_section section)
{
    return section == SPR_SECTION_NAMES || section == SPR_SECTION_ANNOTATIONS;
}

/* Checks every length, and finds all that can be mentioned before it is defined. */
static void survey_module(spr_reader *reader)
{
    for (uint32_t at = SPR_HEADER_WORDS; at < reader->word_count;) {
        uint32_t next = at + spr_checked_length(reader, at);
        unsigned opcode = spr_opcode_at(reader, at);
        spr_section section = spr_section_of(opcode);
        if (is_note_section(section)) {
            next = spr_record_annotations(reader, at, section);
            spr_words_push(reader->pool, &reader->note_runs, next);
        } else {
            survey_global(reader, at);
        }
        at = opcode == SPR_OP_Function   ? survey_body(reader, next, SPR_OP_FunctionEnd)
             : opcode == SPR_OP_GraphARM ? survey_body(reader, next, SPR_OP_GraphEndARM)
                                         : next;
    }
}

typedef struct preamble {
    spr_words capabilities, extensions;
    spr_ref models[2];
} preamble;

static void read_import(spr_reader *reader, spr_encoded *encoded, spr_node name)
{
    sprig_context *context = reader->context;
    spr_text text = spr_string_text(context, name);
    spr_set set = spr_set_by_import_name(text);
    if (set == SPR_SET_Core && !spr_text_starts_with(text, "NonSemantic.")) {
        spr_read_fail(reader, encoded->at, "imports %s, which is unknown and not NonSemantic",
                      spr_quote(context, name));
    }
    if (set != SPR_SET_Core && !reader->import_names[set]) {
        reader->import_names[set] = name;
        bool is_dropped = reader->options.strips_debug && spr_set_is_debug_info(set);
        if (!is_dropped && !spr_text_equal(text, spr_name_text(spr_sets[set].import_name))) {
            spr_build(&reader->globals, SPR_OP_ExtInstImport, 0, SPR_REFS(name));
        }
    }
    /* The ops of a set stand for one version of it. A second version's keep their numbers. */
    spr_node import = spr_node_make(context, SPR_NODE_IMPORT, 0, SPR_REFS(name));
    *spr_map_slot(reader->pool, &reader->sets, import) =
        (reader->import_names[set] == name ? set : SPR_SET_Core) + 1U;
    spr_declare_node(reader, encoded, import);
}

static void read_preamble_instruction(spr_reader *reader, spr_encoded *encoded, preamble *found)
{
    sprig_context *context = reader->context;
    uint32_t base = reader->stack.count;
    spr_push_global_operands(reader, encoded);
    spr_ref first = reader->stack.items[base];
    if (encoded->opcode == SPR_OP_Capability) {
        spr_words_push(reader->pool, &found->capabilities, first);
    } else if (encoded->opcode == SPR_OP_Extension) {
        const spr_enumerant *known =
            spr_enumerant_by_name(SPR_KIND_Extension, spr_string_text(context, first));
        spr_words_push(reader->pool, &found->extensions, known ? SPR_LITERAL(known->value) : first);
    } else if (encoded->opcode == SPR_OP_ExtInstImport) {
        read_import(reader, encoded, first);
    } else if (encoded->opcode == SPR_OP_String) {
        spr_declare_node(reader, encoded,
                         spr_node_make(context, SPR_NODE_DEBUG_STRING, 0, SPR_REFS(first)));
    } else if (found->models[0]) {
        spr_read_fail(reader, encoded->at, "is given twice");
    } else {
        memcpy(found->models, reader->stack.items + base, sizeof found->models);
    }
    reader->stack.count = base;
    if (encoded->id) {
        spr_keep_notes_as_ops(reader, encoded->id, encoded->at,
                              spr_known_ref(reader, encoded->id, encoded->at));
    }
}

static void read_module_op(spr_reader *reader, spr_encoded *encoded)
{
    uint32_t base = reader->stack.count;
    reader->may_look_ahead++;
    spr_push_global_operands(reader, encoded);
    reader->may_look_ahead--;
    spr_section section = spr_section_of(encoded->opcode);
    if (reader->options.strips_debug &&
        (section == SPR_SECTION_SOURCES || section == SPR_SECTION_PROCESSES)) {
        reader->stack.count = base;
        return;
    }
    spr_fill_op(reader, spr_build(&reader->globals, encoded->opcode, 0, SPR_NO_REFS), encoded,
                base);
}

static bool is_continuation(unsigned opcode)
{
    return opcode == SPR_OP_TypeStructContinuedINTEL ||
           opcode == SPR_OP_ConstantCompositeContinuedINTEL ||
           opcode == SPR_OP_SpecConstantCompositeContinuedINTEL;
}

/* Returns the place of the next instruction. */
static uint32_t read_module_instruction(spr_reader *reader, spr_encoded *encoded, preamble *found)
{
    unsigned opcode = encoded->opcode;
    spr_section section = spr_section_of(opcode);
    uint32_t end = encoded->end;
    reader->globals.position = spr_word_position(reader, encoded->at);
    if (opcode == SPR_OP_Function || opcode == SPR_OP_GraphARM) {
        return (opcode == SPR_OP_Function ? spr_read_function : spr_read_graph)(reader, encoded);
    }
    if (opcode == SPR_OP_Capability || opcode == SPR_OP_Extension ||
        opcode == SPR_OP_ExtInstImport || opcode == SPR_OP_MemoryModel || opcode == SPR_OP_String) {
        read_preamble_instruction(reader, encoded, found);
    } else if (opcode == SPR_OP_SamplerImageAddressingModeNV && !found->models[0]) {
        spr_read_fail(reader, encoded->at, "must come after OpMemoryModel");
    } else if (section < SPR_SECTION_STRINGS) {
        spr_words_push(reader->pool, &reader->deferred, encoded->at);
    } else if (opcode == SPR_OP_TypeForwardPointer || is_continuation(opcode) ||
               spr_read_line(reader, encoded)) {
        return end;
    } else if (spr_instructions[opcode].has_result) {
        spr_read_global(reader, encoded);
    } else if (spr_op_traits[opcode] & SPR_IN_MODULE) {
        read_module_op(reader, encoded);
    } else {
        spr_read_fail(reader, encoded->at, "cannot stand outside a function");
    }
    return end;
}

/* The lists of aliases stand among the annotations that name them, or among the globals. */
static bool declares_aliases(unsigned opcode)
{
    return opcode == SPR_OP_AliasDomainDeclINTEL || opcode == SPR_OP_AliasScopeDeclINTEL ||
           opcode == SPR_OP_AliasScopeListDeclINTEL;
}

static void read_sections(spr_reader *reader, preamble *found)
{
    spr_section reached = SPR_SECTION_CAPABILITIES;
    const uint32_t *run_end = reader->note_runs.items;
    for (uint32_t at = SPR_HEADER_WORDS; at < reader->word_count;) {
        spr_encoded encoded = spr_decode(reader, at);
        spr_section section = spr_section_of(encoded.opcode);
        bool may_follow_functions =
            encoded.opcode == SPR_OP_Line || encoded.opcode == SPR_OP_NoLine ||
            encoded.opcode == SPR_OP_ExtInst || encoded.opcode == SPR_OP_ExtInstWithForwardRefsKHR;
        if (section < reached && !may_follow_functions) {
            spr_read_fail(reader, at, "comes too late in the module's layout");
        }
        reached = section > reached && !declares_aliases(encoded.opcode) ? section : reached;
        at = is_note_section(section) ? *run_end++
                                      : read_module_instruction(reader, &encoded, found);
    }
    if (!found->models[0]) {
        spr_read_fail(reader, reader->word_count, "the module has no OpMemoryModel");
    }
}

static void finish_module(spr_reader *reader, const preamble *found)
{
    sprig_context *context = reader->context;
    /* MLIR has the entry points last; people look for them first. */
    reader->globals.before =
        reader->options.is_for_mlir ? 0 : spr_first_child(context, reader->globals.parent);
    for (uint32_t index = 0; index < reader->deferred.count; index++) {
        spr_encoded encoded = spr_decode(reader, reader->deferred.items[index]);
        read_module_op(reader, &encoded);
    }
    spr_check_annotation_targets(reader);
    if (!reader->options.is_for_mlir && !reader->options.strips_debug) {
        spr_keep_unused(reader);
    }
    spr_node capabilities = spr_array(context, 0, SPR_REFS_OF(&found->capabilities));
    spr_node extensions = spr_array(context, 0, SPR_REFS_OF(&found->extensions));
    spr_node vce = spr_record_make(
        context, SPR_RECORD_VCE,
        SPR_REFS(SPR_LITERAL(reader->words[1] >> 8 & 0xFF), capabilities, extensions));
    spr_set_operands(context, reader->module, SPR_REFS(found->models[0], found->models[1], vce));
    if (reader->options.strips_debug) {
        spr_set_operand(context, reader->module, SPR_MODULE_REQUIRES,
                        spr_requires_without_debug(context, reader->module));
    }
    spr_binary_at(context, reader->base)->declarations = reader->declared;
    spr_mark_flat(context, reader->module);
}

/* Apart from the function that calls setjmp, which the compiler has to treat with caution. */
SPR_RARE static spr_op read_module(spr_reader *reader, spr_text bytes)
{
    sprig_context *context = reader->context;
    load_words(reader, bytes);
    read_header(reader);
    survey_module(reader);
    spr_expect_ops(context, reader->word_count / WORDS_PER_OP);
    spr_expect_nodes(context, reader->global_count + NODES_PER_NOTE * reader->note_count);

    reader->module = spr_op_allocate(context, SPR_OP_MODULE);
    spr_op_at(context, reader->module)->position = reader->base;
    reader->globals = (spr_builder){context, reader->module, 0, reader->base};
    reader->globals.parent = spr_build(&reader->globals, SPR_OP_Label, 0, SPR_NO_REFS);
    preamble found = {0};
    read_sections(reader, &found);
    finish_module(reader, &found);
    return reader->module;
}

static spr_op read_or_fail(spr_reader *reader, const spr_text *bytes)
{
    jmp_buf on_failure;
    if (setjmp(on_failure)) {
        return 0;
    }
    reader->on_failure = &on_failure;
    return read_module(reader, *bytes);
}

spr_op spr_read(sprig_context *context, const sprig_source *source, const spr_read_options *options)
{
    const spr_source_record *record = spr_source_add(context, source, true);
    if (!record) {
        return 0;
    }
    spr_pool *pool = spr_scratch_create(context);
    spr_reader reader = {.context = context,
                         .pool = pool,
                         .options = *options,
                         .base = record->base,
                         .symbol_names = {context, pool},
                         .struct_names = {context, pool},
                         .text = {.pool = pool}};
    reader.recursion =
        (spr_recursion){{&reader.stack.count, &reader.depth, &reader.may_look_ahead}};
    SPR_RESERVE(pool, &reader.stack, 64);
    context->recursive_depth = 0;
    spr_op module = read_or_fail(&reader, &record->text);
    spr_pool_destroy(pool);
    return module;
}
