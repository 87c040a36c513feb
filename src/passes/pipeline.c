/* Pipelines and pass options as text. */
#include "passes/passes.h"

#include "support/buffer.h"

static const struct {
    const char *name;
    uint16_t opcode;
} pipeline_anchors[] = {
    {"builtin.module", SPR_OP_BUILTIN_MODULE},
    {"gpu.module", SPR_OP_GPU_MODULE},
    {"func.func", SPR_OP_FUNC_FUNC},
    {"spirv.module", SPR_OP_MODULE},
    {"spirv.func", SPR_OP_Function},
    {"spv.module", SPR_OP_MODULE},
    {"spv.func", SPR_OP_Function},
    {"any", SPR_ANY_ANCHOR},
};

static SPR_PRINTF(2) bool refuse_pipeline(spr_pipeline *pipeline, const char *format, ...)
{
    spr_buffer message = {.pool = pipeline->pool};
    va_list arguments;
    va_start(arguments, format);
    spr_put_format_list(&message, format, arguments);
    va_end(arguments);
    pipeline->error = spr_buffer_text(&message).bytes;
    return false;
}

static bool is_one_of_characters(char character, const char *characters)
{
    return character && strchr(characters, character);
}

static void skip_pipeline_spaces(spr_text *rest)
{
    while (rest->length > 0 && is_one_of_characters(rest->bytes[0], " \t\r\n")) {
        *rest = spr_text_after(*rest, 1);
    }
}

static bool take_pipeline_character(spr_text *rest, char character)
{
    skip_pipeline_spaces(rest);
    if (rest->length == 0 || rest->bytes[0] != character) {
        return false;
    }
    *rest = spr_text_after(*rest, 1);
    return true;
}

/* Takes the text up to the first of `stops` that is outside all quotes and braces. */
static spr_text take_pipeline_text(spr_text *rest, const char *stops)
{
    skip_pipeline_spaces(rest);
    spr_text taken = {rest->bytes, 0};
    size_t depth = 0;
    char quote = 0;
    for (; taken.length < rest->length; taken.length++) {
        char character = taken.bytes[taken.length];
        if (quote) {
            quote = (char)(character == quote ? 0 : quote);
        } else if (depth == 0 && is_one_of_characters(character, stops)) {
            break;
        } else if (character == '\'' || character == '"') {
            quote = character;
        } else if (character == '{') {
            depth++;
        } else if (character == '}' && depth > 0) {
            depth--;
        }
    }
    *rest = spr_text_after(*rest, taken.length);
    return taken;
}

/* Takes `name` or `name=value`. Returns false at the end. */
static bool take_pass_option(spr_text *rest, spr_text *name, spr_text *value)
{
    skip_pipeline_spaces(rest);
    if (rest->length == 0) {
        return false;
    }
    *name = take_pipeline_text(rest, "= \t\r\n");
    *value = (spr_text){"", 0};
    if (spr_text_starts_with(*rest, "=")) {
        *value = spr_text_after(take_pipeline_text(rest, " \t\r\n"), 1);
    }
    if (value->length >= 2 && is_one_of_characters(value->bytes[0], "'\"{")) {
        *value = (spr_text){value->bytes + 1, value->length - 2};
    }
    return true;
}

static bool find_pass_option(spr_text options, spr_text wanted, spr_text *found)
{
    bool is_given = false;
    spr_text name;
    spr_text value;
    while (take_pass_option(&options, &name, &value)) {
        if (spr_text_equal(name, wanted)) {
            is_given = true;
            *found = value;
        }
    }
    return is_given;
}

bool spr_pass_option(const spr_pass_call *call, const char *name, spr_text *value)
{
    return find_pass_option(call->options, spr_text_of(name), value);
}

static bool is_among_choices(spr_text choices, spr_text value)
{
    do {
        if (spr_text_equal(take_pipeline_text(&choices, "|"), value)) {
            return true;
        }
    } while (take_pipeline_character(&choices, '|'));
    return false;
}

static bool check_pass_options(spr_pipeline *pipeline, const spr_pass *pass, spr_text options)
{
    spr_text name;
    spr_text value;
    spr_text choices;
    while (strcmp(pass->options, "*") != 0 && take_pass_option(&options, &name, &value)) {
        if (!find_pass_option(spr_text_of(pass->options), name, &choices)) {
            return refuse_pipeline(pipeline, "the pass '%s' has no option '%.*s'; it takes %s",
                                   pass->name, SPR_TEXT_ARGUMENTS(name),
                                   pass->options[0] ? pass->options : "none");
        }
        if (choices.length > 0 && !is_among_choices(choices, value)) {
            return refuse_pipeline(pipeline, "the option '%.*s' must be %.*s, not '%.*s'",
                                   SPR_TEXT_ARGUMENTS(name), SPR_TEXT_ARGUMENTS(choices),
                                   SPR_TEXT_ARGUMENTS(value));
        }
    }
    return true;
}

static bool add_pipeline_step(spr_pipeline *pipeline, spr_pipeline_step step, spr_text name,
                              spr_text options)
{
    step.pass = spr_pass_by_name(name);
    if (!step.pass) {
        spr_suggestion suggestion = {.misspelt = name};
        for (const spr_pass *pass = spr_passes; pass->run; pass++) {
            spr_suggestion_offer(&suggestion, spr_text_of(pass->name));
        }
        return refuse_pipeline(pipeline, "there is no pass named '%.*s'%s",
                               SPR_TEXT_ARGUMENTS(name), spr_suggestion_phrase(&suggestion, ""));
    }
    step.options = (spr_text){"", options.length};
    if (options.length > 0) {
        step.options.bytes = spr_pool_copy(pipeline->pool, options.bytes, options.length);
    }
    if (!check_pass_options(pipeline, step.pass, step.options)) {
        return false;
    }
    SPR_PUSH(pipeline->pool, &pipeline->steps, step);
    return true;
}

bool spr_pipeline_add(spr_pipeline *pipeline, spr_text name, spr_text options)
{
    return add_pipeline_step(pipeline, (spr_pipeline_step){0}, name, options);
}

static bool nest_pipeline(spr_pipeline *pipeline, spr_pipeline_step *place, spr_text name)
{
    if (place->depth == SPR_PIPELINE_DEPTH_LIMIT) {
        return refuse_pipeline(pipeline, "a pipeline may nest at most %d deep",
                               SPR_PIPELINE_DEPTH_LIMIT);
    }
    spr_suggestion suggestion = {.misspelt = name};
    for (size_t index = 0; index < SPR_COUNT(pipeline_anchors); index++) {
        if (spr_text_is(name, pipeline_anchors[index].name)) {
            place->anchors[place->depth++] = pipeline_anchors[index].opcode;
            return true;
        }
        spr_suggestion_offer(&suggestion, spr_text_of(pipeline_anchors[index].name));
    }
    return refuse_pipeline(pipeline, "passes run on modules and functions, not on '%.*s'%s",
                           SPR_TEXT_ARGUMENTS(name), spr_suggestion_phrase(&suggestion, ""));
}

static bool expect_in_pipeline(spr_pipeline *pipeline, spr_text rest, const char *wanted)
{
    if (rest.length == 0) {
        return refuse_pipeline(pipeline, "expected %s at the end of the pipeline", wanted);
    }
    return refuse_pipeline(pipeline, "expected %s in the pipeline, before '%.*s'", wanted,
                           SPR_TEXT_ARGUMENTS(rest));
}

static bool parse_pipeline_pass(spr_pipeline *pipeline, const spr_pipeline_step *place,
                                spr_text name, spr_text *rest)
{
    spr_text options = {"", 0};
    if (take_pipeline_character(rest, '{')) {
        options = take_pipeline_text(rest, "}");
        if (!take_pipeline_character(rest, '}')) {
            return expect_in_pipeline(pipeline, *rest, "'}'");
        }
    }
    return add_pipeline_step(pipeline, *place, name, options);
}

bool spr_pipeline_parse(spr_pipeline *pipeline, spr_text text)
{
    spr_pipeline_step place = {0};
    for (;;) {
        spr_text name = take_pipeline_text(&text, "(){},\t\r\n ");
        if (take_pipeline_character(&text, '(')) {
            if (!nest_pipeline(pipeline, &place, name)) {
                return false;
            }
            continue;
        }
        if (name.length > 0 && !parse_pipeline_pass(pipeline, &place, name, &text)) {
            return false;
        }
        while (place.depth > 0 && take_pipeline_character(&text, ')')) {
            place.depth--;
        }
        if (!take_pipeline_character(&text, ',')) {
            break;
        }
    }
    if (place.depth > 0) {
        return expect_in_pipeline(pipeline, text, "',' or ')'");
    }
    return text.length == 0 || expect_in_pipeline(pipeline, text, "','");
}
