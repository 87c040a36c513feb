#include "text/format.h"

#include "ir/result_type.h"

#include <assert.h>

enum {
#define SPR_FORMAT(name, text, older_text) FORMAT_##name,
#include "text/formats.def"
    FORMAT_COUNT
};

_Static_assert(FORMAT_COUNT <= SPR_COUNT(((spr_formats *)0)->compiled[0]), "too many formats");

static const char *const format_texts[FORMAT_COUNT][2] = {
#define SPR_FORMAT(name, text, older_text) {text, older_text},
#include "text/formats.def"
};

#define FORMAT_OWN(name) FORMAT_##name

static const uint8_t format_by_opcode[SPR_OPCODE_COUNT] = {
#define SPR_OP(name, format, traits, rule, result) [SPR_OP_##name] = FORMAT_##format,
#include "ir/ops.def"
};

enum {
    DIRECTIVE_WORD_SIZE = 20
};

static const char directive_words[][DIRECTIVE_WORD_SIZE] = {
#define DIRECTIVE_WORD(name, word) #word,
    SPR_DIRECTIVES(DIRECTIVE_WORD)};

static const char derivation_words[][DIRECTIVE_WORD_SIZE] = {
    "",       "bool",    "i1",    "i32",     "pointee", "pointer",
    "member", "element", "image", "indexed", "chained",
};

static bool is_directive_word(const char *known, spr_text word)
{
    assert(word.length < DIRECTIVE_WORD_SIZE);
    return (word.length == 0 || known[0] == word.bytes[0]) && !known[word.length] &&
           spr_memory_equal(word.bytes, known, word.length);
}

static uint8_t index_of_word(const char (*words)[DIRECTIVE_WORD_SIZE], size_t count, spr_text word)
{
    uint8_t index = 0;
    while (index < count && !is_directive_word(words[index], word)) {
        index++;
    }
    assert(index < count);
    return index;
}

static spr_text take_format_word(const char **at)
{
    const char *start = *at + (**at == ' ');
    const char *end = start;
    while (*end != ' ' && *end != '}') {
        end++;
    }
    *at = end;
    return (spr_text){start, (size_t)(end - start)};
}

static void compile_targets(spr_format_step *step, const char **at)
{
    for (spr_text word = take_format_word(at); word.length; word = take_format_word(at)) {
        assert(step->target_count < SPR_TARGET_LIMIT);
        step->targets[step->target_count].slot =
            (uint8_t)(word.bytes[0] == 'r' ? SPR_RESULT_SLOT : word.bytes[0] - '0');
        step->targets[step->target_count++].derivation =
            index_of_word(derivation_words, SPR_COUNT(derivation_words),
                          spr_text_after(word, word.length > 1 ? 2 : 1));
    }
}

static void compile_enum_kind(spr_format_step *step, spr_text word)
{
    spr_kind kind = SPR_KIND_None;
    while (!spr_text_equal(word, spr_name_text(spr_kinds[kind].name))) {
        kind++;
        assert(kind < SPR_KIND_COUNT);
    }
    step->is_id = spr_kind_held_by_id(kind) != SPR_KIND_None;
    step->kind = (uint8_t)(step->is_id ? spr_kind_held_by_id(kind) : kind);
}

static void compile_directive(spr_format_step *step, const char **at)
{
    step->directive =
        index_of_word(directive_words, SPR_COUNT(directive_words), take_format_word(at));
    if (step->directive >= SPR_STEP_TYPE && step->directive <= SPR_STEP_ASSUME) {
        compile_targets(step, at);
    }
    spr_text word = take_format_word(at);
    step->slot = (uint8_t)(word.length ? word.bytes[0] - '0' : 0);
    if (step->directive >= SPR_STEP_ANGLED && step->directive <= SPR_STEP_CONTROL) {
        compile_enum_kind(step, take_format_word(at));
    } else if (step->directive == SPR_STEP_RESULT_CLASS) {
        step->kind = SPR_KIND_StorageClass;
    }
    word = take_format_word(at);
    assert(word.length < SPR_STEP_TEXT_LIMIT && **at == '}');
    memcpy(step->property, word.bytes, word.length);
    ++*at;
}

static void compile_lead(spr_format_step *step, const char **at)
{
    while (**at && **at != '{') {
        assert(step->lead_length + 1 < SPR_STEP_TEXT_LIMIT);
        step->lead[step->lead_length++] = *(*at)++;
    }
    /* Spaces alone do not show that no attributes come first. */
    bool is_telling = !step->follows_attributes || step->lead[strspn(step->lead, " ")];
    if (step->lead_length <= sizeof step->mask && is_telling) {
        memcpy(&step->pattern, step->lead, sizeof step->pattern);
        memset(&step->mask, 0xFF, step->lead_length);
    } else {
        step->pattern = 1;
    }
}

/* Returns the step that comes next, which is the same one if this only marked it. */
static spr_format_step *compile_step(spr_format_step *step, const char **at)
{
    compile_lead(step, at);
    if (!**at) {
        step->directive = SPR_STEP_DONE;
        return step + 1;
    }
    ++*at;
    compile_directive(step, at);
    if (step->directive != SPR_STEP_ATTRIBUTES) {
        return step + 1;
    }
    step->directive = SPR_STEP_TEXT;
    step += step->lead_length > 0;
    *step = (spr_format_step){.follows_attributes = true};
    return step;
}

static bool takes_values(const spr_format_step *step)
{
    return step && (step->directive == SPR_STEP_VALUE || step->directive == SPR_STEP_VALUES);
}

static void note_step(spr_format *format, const spr_format_step *step)
{
    for (unsigned later = step->slot + 1U; takes_values(step) && later < SPR_SLOT_LIMIT; later++) {
        format->is_template &= !takes_values(format->slots[later]);
    }
    format->is_template &= step->directive != SPR_STEP_CASES;
    if (step->directive <= SPR_STEP_CONTINUE) {
        format->slots[step->slot] = step;
        format->is_in_order &= step->slot == format->slot_count;
        format->slot_count++;
    }
    for (unsigned index = 0; index < step->target_count; index++) {
        format->has_result_type |= step->targets[index].slot == SPR_RESULT_SLOT;
        format->is_template &= step->targets[index].derivation != SPR_DERIVE_CHAINED;
    }
    unsigned directive = step->directive;
    if (directive == SPR_STEP_ASSUME || (directive == SPR_STEP_TYPE && step->target_count > 1)) {
        assert(format->inference_count < SPR_COUNT(format->inferences));
        format->inferences[format->inference_count++] = step;
    }
    format->has_result_type |= directive == SPR_STEP_CONSTANT || directive == SPR_STEP_SIGNATURE ||
                               directive == SPR_STEP_WRAPPED;
    format->has_attributes |= step->follows_attributes || directive == SPR_STEP_KEYWORD_ATTRIBUTES;
    format->has_name |= directive == SPR_STEP_NAME || directive == SPR_STEP_OPTIONAL_NAME;
}

SPR_RARE static const spr_format *compile_format(spr_pool *pool, const char *at)
{
    size_t most_steps = 2;
    for (const char *brace = at; (brace = strchr(brace, '{')) != NULL; brace++) {
        most_steps++;
    }
    size_t size = sizeof(spr_format) + most_steps * sizeof(spr_format_step);
    spr_format *format = memset(spr_pool_take(pool, size), 0, size);
    spr_format_step *open_ifs[2] = {NULL, NULL};
    format->is_in_order = format->is_template = true;
    for (spr_format_step *next = format->steps;
         next == format->steps || next[-1].directive != SPR_STEP_DONE;) {
        spr_format_step *step = next;
        next = compile_step(step, &at);
        if (next == step) {
            continue;
        }
        step->is_optional = open_ifs[0] != NULL;
        if (step->directive == SPR_STEP_IF) {
            open_ifs[1] = open_ifs[0];
            open_ifs[0] = step;
        } else if (step->directive == SPR_STEP_END && open_ifs[0]) {
            open_ifs[0]->skip = (uint8_t)(step - open_ifs[0]);
            open_ifs[0] = open_ifs[1];
            open_ifs[1] = NULL;
        }
        note_step(format, step);
    }
    return format;
}

spr_formats *spr_formats_of(sprig_context *context)
{
    if (!context->formats) {
        context->formats = spr_pool_zeroed(spr_lasting_pool(context), 1, sizeof *context->formats);
        context->formats->pool = context->lasting_pool;
    }
    return context->formats;
}

const spr_format *spr_find_format(spr_formats *formats, unsigned opcode, spr_spelling spelling)
{
    unsigned row = format_by_opcode[opcode];
    if (spelling == SPR_SPELLING_OLDEST && (row == FORMAT_MODULE || row == FORMAT_FUNCTION)) {
        row = row == FORMAT_MODULE ? FORMAT_MODULE_OF_2019 : FORMAT_FUNCTION_OF_2019;
    }
    bool is_older = spelling != SPR_SPELLING_TODAY && format_texts[row][1];
    if (!formats->compiled[is_older][row] && row != FORMAT_DEFAULT) {
        formats->compiled[is_older][row] =
            compile_format(formats->pool, format_texts[row][is_older]);
    }
    if (spelling == SPR_SPELLING_TODAY) {
        formats->by_opcode[opcode] = formats->compiled[is_older][row];
    }
    return formats->compiled[is_older][row];
}

spr_type spr_derive_type(sprig_context *context, spr_derivation derivation, spr_type source,
                         spr_refs indices)
{
    unsigned kind = spr_kind_of(context, source);
    switch (derivation) {
    case SPR_DERIVE_BOOL:
        return spr_type_shaped_like(context, SPR_TYPE_BOOL, source);
    case SPR_DERIVE_I1:
        return SPR_TYPE_BOOL;
    case SPR_DERIVE_I32:
        return SPR_TYPE_I32;
    case SPR_DERIVE_POINTEE:
        return spr_type_pointee(context, source);
    case SPR_DERIVE_MEMBER:
        return kind == SPR_OP_TypeStruct && spr_type_element_count(context, source) == 2
                   ? spr_type_element(context, source, 0)
                   : 0;
    case SPR_DERIVE_ELEMENT:
        return spr_type_element(context, source, 0);
    case SPR_DERIVE_IMAGE:
        return kind == SPR_OP_TypeSampledImage ? spr_node_operand(context, source, 0) : 0;
    case SPR_DERIVE_INDEXED:
        return spr_indexed_type(context, source, indices);
    case SPR_DERIVE_CHAINED:
        return spr_access_chain_type(context, source, indices);
    default:
        return source;
    }
}

bool spr_is_property(unsigned opcode, spr_ref key)
{
    switch (key) {
    case SPR_KEY_SYMBOL_NAME:
        return opcode != SPR_OP_FOREIGN;
    case SPR_KEY_VISIBILITY:
        return opcode == SPR_OP_FUNC_FUNC || opcode == SPR_OP_BUILTIN_MODULE;
    case SPR_KEY_RESULT_ATTRIBUTES:
        return spr_op_traits[opcode] & SPR_IS_FUNCTION;
    case SPR_KEY_ENTRY_POINT:
        return opcode == SPR_OP_GraphARM;
    case SPR_DECORATION_KEY(LinkageAttributes):
        return opcode == SPR_OP_Function || opcode == SPR_OP_GLOBAL_VARIABLE;
    case SPR_DECORATION_KEY(Location):
    case SPR_DECORATION_KEY(Binding):
    case SPR_DECORATION_KEY(DescriptorSet):
    case SPR_DECORATION_KEY(BuiltIn):
        return opcode == SPR_OP_GLOBAL_VARIABLE;
    default:
        return false;
    }
}
