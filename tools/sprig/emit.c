#include "emit.h"

#include "cli/output.h"
#include "cli/report.h"
#include "cli/system.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *name, *extension;
} forms[] = {
    [EMIT_TEXT] = {"text", ".mlir"},
    [EMIT_BINARY] = {"binary", ".spv"},
    [EMIT_ASSEMBLY] = {"spvasm", ".spvasm"},
    [EMIT_C] = {"c", ".h"},
};

/* What a shader's file might be called, and an array in C or C++ cannot. */
static const char reserved_names[] =
    " alignas alignof and asm auto bitand bitor bool break case catch char class compl concept "
    "const"
    " consteval constexpr constinit continue decltype default delete do double else enum explicit"
    " export extern false float for friend goto if inline int long main mutable namespace new"
    " noexcept not nullptr operator or private protected public register requires restrict return"
    " short signed sizeof static struct switch template this throw true try typedef typeid typename"
    " typeof union unsigned using virtual void volatile while xor ";

static bool set_form(const cli_option *option, const char *value)
{
    for (emit_form form = EMIT_TEXT; form <= EMIT_C; form++) {
        if (strcmp(value, forms[form].name) == 0) {
            *(emit_form *)option->target = form;
            return true;
        }
    }
    return cli_error(stderr, "--emit is text, binary, spvasm or c, not '%s'", value);
}

static bool is_name_character(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

static bool set_array_name(const cli_option *option, const char *value)
{
    const char *end = value;
    while (is_name_character(*end)) {
        end++;
    }
    *(const char **)option->target = value;
    return (end > value && !*end && !isdigit((unsigned char)*value)) ||
           cli_error(stderr, "--array-name needs an identifier of C, not '%s'", value);
}

void add_emit_option(cli_parser *parser, emit_settings *settings)
{
    const char *help = "Write text, binary, spvasm or c, whether or not the output's name ends in "
                       ".mlir, .spv, .spvasm or .h";
    cli_add_option(parser, (cli_option){"emit", "FORM", help, set_form, &settings->form});
    cli_add_option(parser,
                   (cli_option){"array-name", "NAME", "Call a C array this, and not after its file",
                                set_array_name, (void *)&settings->array_name});
}

void add_validation_options(cli_parser *parser, emit_settings *settings)
{
    cli_add_target_options(parser, &settings->writing.target);
    cli_add_flag(parser, "skip-validation", &settings->writing.skips_validation,
                 "Write a binary even if it breaks the module rules");
}

void add_listing_options(cli_parser *parser, emit_settings *settings)
{
    sprig_listing_options *listing = &settings->listing;
    cli_add_heading(parser, "Khronos assembly, which these make the default form");
    cli_add_flag(parser, "raw-id", &listing->has_raw_ids, "Show ids as numbers, not by name");
    cli_add_flag(parser, "offsets", &listing->has_offsets, "Show each instruction's byte offset");
    cli_add_flag(parser, "no-indent", &listing->has_no_indent, "Do not line up the opcodes");
    cli_add_flag(parser, "no-header", &listing->has_no_header, "Leave out the header's comments");
}

static emit_form form_by_default(const emit_settings *settings, const sprig_source *input)
{
    const sprig_listing_options *listing = &settings->listing;
    if (listing->has_raw_ids || listing->has_offsets || listing->has_no_indent ||
        listing->has_no_header) {
        return EMIT_ASSEMBLY;
    }
    return settings->default_form            ? settings->default_form
           : sprig_source_is_binary(input)   ? EMIT_BINARY
           : sprig_source_is_assembly(input) ? EMIT_ASSEMBLY
                                             : EMIT_TEXT;
}

emit_target emit_target_for(const emit_settings *settings, const char *path,
                            const sprig_source *input)
{
    emit_form chosen = !settings->form && cli_has_extension(path, ".hpp") ? EMIT_C : settings->form;
    for (emit_form form = EMIT_TEXT; !chosen && form <= EMIT_C; form++) {
        chosen = cli_has_extension(path, forms[form].extension) ? form : EMIT_UNSET;
    }
    return (emit_target){path, chosen ? chosen : form_by_default(settings, input),
                         input ? input->name : NULL};
}

const char *emit_extension(emit_form form)
{
    return forms[form].extension;
}

file_stem stem_of(const char *path)
{
    const char *start = cli_file_name(path);
    const char *dot = strrchr(start, '.');
    return (file_stem){start, (int)(dot && dot > start ? (size_t)(dot - start) : strlen(start)),
                       path};
}

static void write_array_name(cli_output *output, emit_target target)
{
    enum {
        LONGEST_NAME = 255
    };
    const char *path = cli_output_is_standard(output) ? target.input_name : target.path;
    file_stem stem = stem_of(path && strcmp(path, "<stdin>") != 0 ? path : "spirv");
    char name[LONGEST_NAME + sizeof "  "];
    int length = snprintf(name, sizeof name, " %.*s ",
                          stem.length < LONGEST_NAME ? stem.length : LONGEST_NAME, stem.start);
    for (int index = 1; index < length - 1; index++) {
        name[index] = (char)(is_name_character(name[index]) ? name[index] : '_');
    }
    bool is_usable =
        length > 2 && !isdigit((unsigned char)name[1]) && !strstr(reserved_names, name);
    name[length - 1] = '\0';
    cli_output_text(output, is_usable ? "" : "spirv_");
    cli_output_text(output, name + 1);
}

/* The words are in the host's byte order. */
static void write_array(cli_output *output, const emit_settings *settings, emit_target target,
                        const sprig_source *binary)
{
    enum {
        WORDS_PER_LINE = 8
    };
    cli_output_text(output,
                    "/* SPIR-V, written by sprig. */\n#pragma once\n\n#include <stdint.h>\n\n"
                    "static const uint32_t ");
    if (settings->array_name) {
        cli_output_text(output, settings->array_name);
    } else {
        write_array_name(output, target);
    }
    cli_output_text(output, "[] = {");
    const uint32_t *words = binary->bytes;
    for (size_t index = 0; index < binary->size / sizeof *words; index++) {
        char text[sizeof "\n    0x00000000,"];
        (void)snprintf(text, sizeof text, "%s0x%08lx,", index % WORDS_PER_LINE ? " " : "\n    ",
                       (unsigned long)words[index]);
        cli_output_text(output, text);
    }
    cli_output_text(output, "\n};\n");
}

bool show_on_terminal(void *user, const void *bytes, size_t size)
{
    (void)user;
    for (const char *at = bytes, *end = at + size; at < end;) {
        const char *line_end = memchr(at, '\n', (size_t)(end - at));
        line_end = line_end ? line_end : end;
        cli_show_line(stdout, at, (size_t)(line_end - at));
        (void)fputs(line_end < end ? "\n" : "", stdout);
        at = line_end + 1;
    }
    return fflush(stdout) == 0;
}

static bool is_terminal(const cli_output *output)
{
    return cli_output_is_standard(output) && isatty(STDOUT_FILENO);
}

static bool may_write(const cli_output *output, emit_form form, const cli_session *session)
{
    return form != EMIT_BINARY || !is_terminal(output) ||
           cli_error(session->errors, "a binary would garble the terminal; name a file with -o");
}

bool emit_words(const emit_settings *settings, emit_target target, cli_session *session,
                const sprig_source *binary)
{
    cli_output output = {.path = target.path};
    sprig_sink sink = cli_output_sink(&output);
    bool is_complete = may_write(&output, target.form, session);
    if (target.form == EMIT_ASSEMBLY) {
        sink = is_terminal(&output) ? (sprig_sink){show_on_terminal} : sink;
        is_complete = cli_succeeds(
            session, sprig_assembly_write(session->context, binary, &settings->listing, &sink));
    } else if (target.form == EMIT_C) {
        write_array(&output, settings, target, binary);
    } else if (is_complete) {
        sink.write(sink.user, binary->bytes, binary->size);
    }
    return cli_output_close(&output, is_complete, session->errors);
}

bool emit(const emit_settings *settings, emit_target target, cli_session *session, sprig_op root)
{
    sprig_context *context = session->context;
    sprig_write_options writing = settings->writing;
    writing.may_reshape = true;
    if (target.form == EMIT_ASSEMBLY || target.form == EMIT_C) {
        const uint32_t *words = NULL;
        size_t count = 0;
        return cli_succeeds(session, sprig_binary_words(context, root, &writing, &words, &count)) &&
               emit_words(settings, target, session,
                          &(sprig_source){target.input_name, words, count * sizeof *words});
    }
    cli_output output = {.path = target.path};
    bool is_text = target.form == EMIT_TEXT;
    if (!may_write(&output, target.form, session) ||
        (is_text && settings->validates_text && !writing.skips_validation &&
         !cli_succeeds(session, sprig_module_validate(context, root, &writing.target)))) {
        return false;
    }
    sprig_sink sink = cli_output_sink(&output);
    sprig_print_options printing = settings->printing;
    printing.is_for_people = true;
    printing.has_colour = is_text && cli_output_has_colour(&output);
    sprig_status status = is_text ? sprig_text_print(context, root, &printing, &sink)
                                  : sprig_binary_write(context, root, &writing, &sink);
    return cli_output_close(&output, cli_succeeds(session, status), session->errors);
}
