/* Every opcode and every enumerant of the grammar, from a binary to text and back.
 *
 * Each instruction is made from its operand kinds alone, so its types are nonsense and nothing is
 * verified. Instructions that text spells in another way are in lit/binary/encodings.spvasm, which
 * is checked here to have them all. */
#include "api/entry.h"
#include "binary/binary.h"
#include "binary/section.h"
#include "ir/decoration.h"
#include "structure/structure.h"
#include "support/buffer.h"
#include "text/text.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

enum {
    ID_SET = 1,
    ID_VOID,
    ID_INTEGER,
    ID_CONSTANT,
    ID_FUNCTION_TYPE,
    ID_FUNCTION,
    ID_LABEL,
    ID_RESULT,
    ID_USER,
    ID_BOUND,
    MOST_WORDS = 256,
};

typedef struct word_list {
    uint32_t words[MOST_WORDS];
    bool is_id[MOST_WORDS];
    uint32_t count;
} word_list;

/* Up to two enumerants to use: one that is under test, and one whose parameter it is. */
typedef struct choice {
    spr_kind kinds[2];
    uint32_t values[2];
} choice;

static void add_word(word_list *list, uint32_t word, bool is_id)
{
    list->is_id[list->count] = is_id;
    list->words[list->count++] = word;
}

static void add_instruction(word_list *list, unsigned opcode, spr_refs operands)
{
    add_word(list, (operands.count + 1) << 16 | spr_instructions[opcode].number, false);
    for (uint32_t index = 0; index < operands.count; index++) {
        add_word(list, operands.items[index], false);
    }
}

static void add_import(word_list *list, spr_set set)
{
    uint32_t operands[16] = {ID_SET};
    spr_text name = spr_name_text(spr_sets[set].import_name);
    for (size_t index = 0; index < name.length; index++) {
        operands[1 + index / 4] |= (uint32_t)name.bytes[index] << (index % 4 * 8);
    }
    add_instruction(list, SPR_OP_ExtInstImport,
                    (spr_refs){operands, (uint32_t)name.length / 4 + 2});
}

static uint32_t id_for(unsigned opcode, spr_kind kind, uint32_t index)
{
    bool all_are_types = opcode == SPR_OP_TypeStruct || opcode == SPR_OP_TypeFunction ||
                         opcode == SPR_OP_TypePointer || opcode == SPR_OP_TypeGraphARM;
    bool first_is_type = spr_instructions[opcode].is_type && opcode != SPR_OP_TypeTensorLayoutNV &&
                         opcode != SPR_OP_TypeTensorViewNV;
    if (kind == SPR_KIND_IdRef && (all_are_types || (first_is_type && index == 0))) {
        return ID_INTEGER;
    }
    spr_section section = spr_section_of(opcode);
    bool is_of_function = section == SPR_SECTION_ENTRY_POINTS ||
                          section == SPR_SECTION_EXECUTION_MODES || section == SPR_SECTION_NAMES ||
                          section == SPR_SECTION_ANNOTATIONS;
    return is_of_function && index == (opcode == SPR_OP_EntryPoint) ? ID_FUNCTION : ID_CONSTANT;
}

static uint32_t literal_for(spr_kind kind, const choice *chosen, uint32_t index)
{
    if (spr_kind_is_enum(kind)) {
        uint32_t first = spr_enumerants[spr_kinds[kind].first_enumerant].value;
        return kind == chosen->kinds[0]   ? chosen->values[0]
               : kind == chosen->kinds[1] ? chosen->values[1]
                                          : first;
    }
    return kind == SPR_KIND_LiteralString                  ? 's'
           : kind == SPR_KIND_LiteralSpecConstantOpInteger ? SPR_OP_IAdd
                                                           : 2 + index;
}

/* With each optional operand, and one of each that may repeat. */
static word_list make_instruction(unsigned opcode, const choice *chosen)
{
    const spr_instruction *instruction = &spr_instructions[opcode];
    word_list list = {.count = 1};
    if (instruction->has_type) {
        add_word(&list, ID_INTEGER, true);
    }
    if (instruction->has_result) {
        add_word(&list, ID_RESULT, true);
    }
    if (instruction->set) {
        add_word(&list, ID_SET, true);
        add_word(&list, instruction->number, false);
    }
    spr_cursor cursor;
    spr_cursor_start(&cursor, instruction->operands);
    bool has_repeated = false;
    for (uint32_t index = 0; spr_cursor_kind(&cursor) && !has_repeated; index++) {
        spr_kind kind = spr_cursor_kind(&cursor);
        bool is_id = spr_kinds[kind].category == SPR_CATEGORY_ID;
        uint32_t word = is_id ? id_for(opcode, kind, index) : literal_for(kind, chosen, index);
        has_repeated = cursor.rule->quantity == SPR_ANY || cursor.rule->quantity == SPR_MATE;
        spr_cursor_advance(&cursor, word);
        add_word(&list,
                 kind == SPR_KIND_LiteralSpecConstantOpInteger ? spr_instructions[word].number
                                                               : word,
                 is_id);
    }
    list.words[0] =
        list.count << 16 | spr_instructions[instruction->set ? SPR_OP_ExtInst : opcode].number;
    return list;
}

static void add_if(word_list *module, bool is_here, const word_list *instruction)
{
    for (uint32_t index = 0; is_here && index < instruction->count; index++) {
        add_word(module, instruction->words[index], false);
    }
}

static word_list make_module(unsigned opcode, const word_list *instruction)
{
    spr_section section = spr_section_of(opcode);
    bool is_type = spr_instructions[opcode].is_type;
    bool is_global = section == SPR_SECTION_GLOBALS &&
                     (is_type || (spr_op_traits[opcode] & (SPR_IN_MODULE | SPR_IS_CONSTANT)));
    bool is_local = section == SPR_SECTION_GLOBALS && !is_global;
    word_list module = {{SPR_MAGIC_NUMBER, 0x10600, 0, ID_BOUND, 0}, .count = SPR_HEADER_WORDS};
    add_if(&module, section < SPR_SECTION_IMPORTS, instruction);
    if (spr_instructions[opcode].set) {
        add_import(&module, (spr_set)spr_instructions[opcode].set);
    }
    if (opcode != SPR_OP_MemoryModel) {
        add_instruction(&module, SPR_OP_MemoryModel, SPR_REFS(0, 1));
    }
    add_if(&module, section > SPR_SECTION_IMPORTS && section < SPR_SECTION_GLOBALS, instruction);
    add_instruction(&module, SPR_OP_TypeVoid, SPR_REFS(ID_VOID));
    add_instruction(&module, SPR_OP_TypeInt, SPR_REFS(ID_INTEGER, 32, 0));
    add_instruction(&module, SPR_OP_Constant, SPR_REFS(ID_INTEGER, ID_CONSTANT, 2));
    add_instruction(&module, SPR_OP_TypeFunction, SPR_REFS(ID_FUNCTION_TYPE, ID_VOID));
    add_if(&module, is_global, instruction);
    uint32_t control = opcode == SPR_OP_Function ? instruction->words[3] : 0;
    add_instruction(&module, SPR_OP_Function,
                    SPR_REFS(ID_VOID, ID_FUNCTION, control, ID_FUNCTION_TYPE));
    add_instruction(&module, SPR_OP_Label, SPR_REFS(ID_LABEL));
    add_if(&module, is_local, instruction);
    if (spr_instructions[opcode].has_result && opcode != SPR_OP_Function) {
        add_instruction(&module, SPR_OP_SizeOf, SPR_REFS(ID_INTEGER, ID_USER, ID_RESULT));
    }
    if (!(spr_op_traits[opcode] & SPR_IS_TERMINATOR)) {
        add_instruction(&module, SPR_OP_Return, SPR_NO_REFS);
    }
    add_instruction(&module, SPR_OP_FunctionEnd, SPR_NO_REFS);
    return module;
}

static bool collect(void *user, const void *bytes, size_t size)
{
    spr_put_text(user, (spr_text){bytes, size});
    return true;
}

static void show_diagnostic(void *user, const sprig_diagnostic *diagnostic)
{
    (void)user;
    print_error("%s\n%.*s\n", diagnostic->message, (int)diagnostic->line_length,
                diagnostic->line_text ? diagnostic->line_text : "");
}

static bool holds_instruction(const spr_buffer *binary, const word_list *wanted)
{
    const uint32_t *words = (const uint32_t *)(const void *)binary->bytes;
    for (size_t at = SPR_HEADER_WORDS; at < binary->length / 4; at += words[at] >> 16) {
        uint32_t index = 0;
        while (index < wanted->count &&
               (wanted->is_id[index] || words[at + index] == wanted->words[index])) {
            index++;
        }
        if (index == wanted->count) {
            return true;
        }
    }
    return false;
}

static bool survives(const word_list *module, const word_list *instruction)
{
    sprig_context *context = spr_context_create(&(sprig_options){.on_diagnostic = show_diagnostic});
    spr_buffer text = {.pool = context->pool};
    spr_buffer binary = {.pool = context->pool};
    sprig_source source = {.bytes = module->words, .size = module->count * sizeof(uint32_t)};
    spr_op root = spr_read(context, &source, &(spr_read_options){0});
    spr_make_all_regions(context);
    if (root && spr_print(context, root, &(spr_print_options){.is_for_people = true},
                          &(sprig_sink){collect, &text})) {
        root = spr_parse(context, &(sprig_source){.bytes = text.bytes, .size = text.length},
                         (spr_parse_options){0});
    }
    spr_words sections[SPR_SECTION_COUNT] = {0};
    bool is_back = root && spr_flatten(context, root = spr_find_module(context, root, NULL)) &&
                   spr_write(context, context->pool, root, &(spr_write_options){0}, sections);
    for (unsigned index = 0; index < SPR_SECTION_COUNT; index++) {
        collect(&binary, sections[index].items, sections[index].count * sizeof(uint32_t));
    }
    is_back = is_back && holds_instruction(&binary, instruction);
    if (!is_back) {
        print_error("lost in:\n%s\n", spr_buffer_text(&text).bytes);
    }
    spr_context_destroy(context);
    return is_back;
}

static bool instruction_survives(unsigned opcode, const choice *chosen)
{
    word_list instruction = make_instruction(opcode, chosen);
    word_list module = make_module(opcode, &instruction);
    return survives(&module, &instruction);
}

/* Those whose operands have to fit together for a module to be read at all. */
static bool needs_sense(unsigned opcode)
{
    static const uint16_t opcodes[] = {
        SPR_OP_ExtInstImport,
        SPR_OP_ExtInst,
        SPR_OP_DecorateId,
        SPR_OP_DecorateString,
        SPR_OP_TypeVoid,
        SPR_OP_TypeInt,
        SPR_OP_TypeMatrix,
        SPR_OP_TypeSampledImage,
        SPR_OP_Branch,
        SPR_OP_BranchConditional,
        SPR_OP_Switch,
        SPR_OP_SelectionMerge,
        SPR_OP_LoopMerge,
        SPR_OP_GraphARM,
        SPR_OP_GraphEntryPointARM,
        SPR_OP_GraphConstantARM,
        SPR_OP_Phi,
    };
    for (size_t index = 0; index < SPR_COUNT(opcodes); index++) {
        if (opcodes[index] == opcode) {
            return true;
        }
    }
    return spr_op_traits[opcode] & SPR_IS_ENCODING;
}

static spr_text read_encodings_test(char *bytes, size_t size)
{
    FILE *file = fopen("tests/lit/binary/encodings.spvasm", "rb");
    assert_non_null(file);
    size_t length = fread(bytes, 1, size - 1, file);
    bytes[length] = '\0';
    assert_int_equal(fclose(file), 0);
    return (spr_text){bytes, length};
}

static void every_opcode_survives(void **state)
{
    (void)state;
    char bytes[16384];
    spr_text encodings = read_encodings_test(bytes, sizeof bytes);
    unsigned lost = 0;
    for (unsigned opcode = 0; opcode < SPR_INSTRUCTION_COUNT; opcode++) {
        char name[96];
        (void)snprintf(name, sizeof name, " Op%s",
                       spr_name_string(spr_instructions[opcode].khronos_name));
        const char *found = encodings.bytes;
        while (found && (found = strstr(found + 1, name)) != NULL &&
               spr_is_letter(found[strlen(name)])) {
        }
        if (needs_sense(opcode) ? !found : !instruction_survives(opcode, &(choice){0})) {
            print_error("%s is lost or untested\n", name);
            lost++;
        }
    }
    assert_int_equal(lost, 0);
}

static bool rules_have(uint16_t rules, spr_kind kind)
{
    while (spr_operand_rules[rules].kind && spr_operand_rules[rules].kind != kind) {
        rules++;
    }
    return spr_operand_rules[rules].kind == kind;
}

static unsigned instruction_with(spr_kind kind)
{
    for (unsigned opcode = 0; opcode < SPR_INSTRUCTION_COUNT; opcode++) {
        bool is_usable =
            !needs_sense(opcode) || opcode == SPR_OP_Capability || opcode == SPR_OP_MemoryModel;
        if (is_usable && rules_have(spr_instructions[opcode].operands, kind)) {
            return opcode;
        }
    }
    return SPR_NO_INSTRUCTION;
}

/* An instruction that takes the kind, directly or as an enumerant's parameter. */
static unsigned host_of(choice *chosen)
{
    unsigned opcode = instruction_with(chosen->kinds[0]);
    for (spr_kind kind = SPR_KIND_None; opcode == SPR_NO_INSTRUCTION && kind < SPR_KIND_COUNT;
         kind++) {
        for (unsigned index = 0; index < spr_kinds[kind].enumerant_count; index++) {
            const spr_enumerant *parent = &spr_enumerants[spr_kinds[kind].first_enumerant + index];
            if (rules_have(parent->parameters, chosen->kinds[0])) {
                chosen->kinds[1] = kind;
                chosen->values[1] = parent->value;
                opcode = instruction_with(kind);
            }
        }
    }
    uint32_t decoration = chosen->values[chosen->kinds[0] != SPR_KIND_Decoration];
    if (opcode == SPR_OP_Decorate && spr_decoration_takes_ids(decoration)) {
        return SPR_OP_DecorateId;
    }
    bool is_string =
        decoration == SPR_Decoration_UserSemantic || decoration == SPR_Decoration_UserTypeGOOGLE;
    return opcode == SPR_OP_Decorate && is_string ? SPR_OP_DecorateString : opcode;
}

/* The control of a selection or loop needs a function around it. */
static bool control_survives(const choice *chosen)
{
    enum {
        HEADER = ID_RESULT,
        MERGE = ID_USER
    };
    bool is_loop = chosen->kinds[0] == SPR_KIND_LoopControl;
    word_list merge = make_instruction(is_loop ? SPR_OP_LoopMerge : SPR_OP_SelectionMerge, chosen);
    merge.words[1] = MERGE;
    merge.words[2] = is_loop ? HEADER : merge.words[2];
    word_list module = make_module(SPR_OP_Kill, &(word_list){0});
    module.count--;
    add_instruction(&module, SPR_OP_Branch, SPR_REFS(HEADER));
    add_instruction(&module, SPR_OP_Label, SPR_REFS(HEADER));
    add_if(&module, true, &merge);
    add_instruction(&module, SPR_OP_BranchConditional,
                    SPR_REFS(ID_SET, MERGE, is_loop ? HEADER : MERGE));
    add_instruction(&module, SPR_OP_Label, SPR_REFS(MERGE));
    add_instruction(&module, SPR_OP_Return, SPR_NO_REFS);
    add_instruction(&module, SPR_OP_FunctionEnd, SPR_NO_REFS);
    word_list whole = {{SPR_MAGIC_NUMBER, 0x10600, 0, ID_BOUND + 1, 0}, .count = SPR_HEADER_WORDS};
    add_instruction(&whole, SPR_OP_MemoryModel, SPR_REFS(0, 1));
    add_instruction(&whole, SPR_OP_TypeBool, SPR_REFS(ID_BOUND));
    add_instruction(&whole, SPR_OP_ConstantTrue, SPR_REFS(ID_BOUND, ID_SET));
    for (uint32_t index = SPR_HEADER_WORDS + 3; index < module.count; index++) {
        add_word(&whole, module.words[index], false);
    }
    return survives(&whole, &merge);
}

/* Some kinds are no instruction's operand: ids hold their values. As attributes all have text. */
static bool attribute_survives(spr_kind kind, const spr_enumerant *enumerant)
{
    sprig_context *context = spr_context_create(&(sprig_options){.on_diagnostic = show_diagnostic});
    spr_buffer text = {.pool = context->pool};
    spr_buffer printed = {.pool = context->pool};
    spr_put_format(&text, "module attributes {location = #spirv.%s<%s>} {\n}\n",
                   spr_name_string(spr_kinds[kind].attribute_name),
                   spr_name_string(enumerant->name));
    spr_op root = spr_parse(context, &(sprig_source){.bytes = text.bytes, .size = text.length},
                            (spr_parse_options){0});
    bool is_back =
        root &&
        spr_attribute(context, root, SPR_DECORATION_KEY(Location)) ==
            spr_enum(context, kind, enumerant->value) &&
        spr_print(context, root, &(spr_print_options){0}, &(sprig_sink){collect, &printed}) &&
        spr_text_equal(spr_buffer_text(&text), spr_buffer_text(&printed));
    spr_context_destroy(context);
    return is_back;
}

static void every_enumerant_survives(void **state)
{
    (void)state;
    unsigned lost = 0;
    for (spr_kind kind = SPR_KIND_None; kind < SPR_KIND_COUNT; kind++) {
        for (unsigned index = 0; index < spr_kinds[kind].enumerant_count; index++) {
            const spr_enumerant *enumerant =
                &spr_enumerants[spr_kinds[kind].first_enumerant + index];
            choice chosen = {{kind}, {enumerant->value}};
            unsigned opcode = host_of(&chosen);
            bool is_control = kind == SPR_KIND_LoopControl || kind == SPR_KIND_SelectionControl;
            if (!attribute_survives(kind, enumerant) ||
                (is_control && !control_survives(&chosen)) ||
                (opcode != SPR_NO_INSTRUCTION && !instruction_survives(opcode, &chosen))) {
                print_error("%s %s is lost\n", spr_name_string(spr_kinds[kind].name),
                            spr_name_string(enumerant->name));
                lost++;
            }
        }
    }
    assert_int_equal(lost, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_opcode_survives),
        cmocka_unit_test(every_enumerant_survives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
