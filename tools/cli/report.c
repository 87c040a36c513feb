#include "cli/report.h"

#include "cli/system.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LONGEST_MESSAGE = 2000,
    LONGEST_LINE = 200, /* Of source, in bytes. */
    SHOWN_BEFORE_CARET = 80,
};

/* Settings of the whole process, fixed before any thread starts. */
static const char *program_name = "sprig";
static const char *colour_choice = "auto";

void cli_start(const char *program)
{
    static char line_buffer[BUFSIZ];
    program_name = program;
    (void)setvbuf(stderr, line_buffer, _IOLBF, sizeof line_buffer);
    cli_system_start();
}

bool cli_choose_colour(const char *when)
{
    if (strcmp(when, "auto") != 0 && strcmp(when, "always") != 0 && strcmp(when, "never") != 0) {
        return false;
    }
    colour_choice = when;
    return true;
}

bool cli_has_colour(int descriptor)
{
    if (strcmp(colour_choice, "auto") != 0) {
        return strcmp(colour_choice, "always") == 0;
    }
    const char *refusal = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return !(refusal && *refusal) && !(terminal && strcmp(terminal, "dumb") == 0) &&
           isatty(descriptor);
}

typedef struct character {
    size_t size;    /* In bytes. */
    unsigned width; /* In columns; for a tab, 1. */
    bool is_safe;
} character;

bool cli_steers_terminal(uint32_t code)
{
    return (code < 0x20 && code != '\t') || (code >= 0x7F && code < 0xA0) || code == 0x61C ||
           code == 0x200E || code == 0x200F || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

/* `wcwidth` would tie this to the locale; these ranges cover what identifiers use. */
static unsigned columns_of(uint32_t code)
{
    if (code >= 0x300 && code < 0x370) {
        return 0;
    }
    bool is_wide = (code >= 0x2E80 && code < 0xD7A4) || (code >= 0xFF01 && code <= 0xFF60) ||
                   (code >= 0x1F300 && code < 0x40000);
    return is_wide ? 2 : 1;
}

size_t cli_decode_utf8(const char *text, size_t length, uint32_t *code)
{
    static const uint32_t least_code[] = {0, 0, 0x80, 0x800, 0x10000};
    uint32_t lead = (unsigned char)text[0];
    size_t size = lead < 0x80 ? 1 : 2 + (lead >= 0xE0) + (lead >= 0xF0);
    if (size > length || (lead >= 0x80 && lead < 0xC0) || lead > 0xF4) {
        return 0;
    }
    *code = lead & (size == 1 ? 0x7F : 0x7FU >> size);
    for (size_t index = 1; index < size; index++) {
        if ((text[index] & 0xC0) != 0x80) {
            return 0;
        }
        *code = *code << 6 | (text[index] & 0x3F);
    }
    return *code >= least_code[size] ? size : 0;
}

static character character_at(const char *text, size_t length)
{
    const character escaped = {1, sizeof "\\x00" - 1, false};
    uint32_t code = 0;
    size_t size = cli_decode_utf8(text, length, &code);
    return size > 0 && !cli_steers_terminal(code) ? (character){size, columns_of(code), true}
                                                  : escaped;
}

/* With `is_blank`, prints white space that is as wide as the text. */
static void show_bytes(FILE *stream, const char *text, size_t length, bool is_blank)
{
    for (size_t offset = 0; offset < length;) {
        character next = character_at(text + offset, length - offset);
        if (is_blank && text[offset] != '\t') {
            (void)fprintf(stream, "%*s", (int)next.width, "");
        } else if (next.is_safe) {
            (void)fwrite(text + offset, 1, next.size, stream);
        } else {
            (void)fprintf(stream, "\\x%02X", (unsigned char)text[offset]);
        }
        offset += next.size;
    }
}

void cli_show_line(FILE *stream, const char *text, size_t length)
{
    show_bytes(stream, text, length, false);
}

void cli_show_text(FILE *stream, const char *text)
{
    size_t length = strlen(text);
    show_bytes(stream, text, length < LONGEST_MESSAGE ? length : LONGEST_MESSAGE, false);
    (void)fputs(length > LONGEST_MESSAGE ? "..." : "", stream);
}

/* Moves a cut back so that it does not fall inside a character. */
static size_t character_start(const char *line, size_t length, size_t offset)
{
    for (int step = 0; step < 3 && offset > 0 && offset < length; step++) {
        offset -= (line[offset] & 0xC0) == 0x80;
    }
    return offset;
}

static void show_source_line(FILE *stream, const sprig_diagnostic *diagnostic, bool has_colour)
{
    const char *line = diagnostic->line_text;
    size_t length = diagnostic->line_length;
    size_t caret = diagnostic->column - 1 < length ? diagnostic->column - 1 : length;
    size_t start = length > LONGEST_LINE && caret > SHOWN_BEFORE_CARET
                       ? character_start(line, length, caret - SHOWN_BEFORE_CARET)
                       : 0;
    size_t end = length - start > LONGEST_LINE ? character_start(line, length, start + LONGEST_LINE)
                                               : length;
    (void)fputs(start > 0 ? "..." : "", stream);
    show_bytes(stream, line + start, end - start, false);
    (void)fprintf(stream, "%s\n%s", end < length ? "..." : "", start > 0 ? "   " : "");
    show_bytes(stream, line + start, caret - start, true);
    (void)fputs(has_colour ? "\033[1;32m^\033[0m\n" : "^\n", stream);
}

void cli_show_diagnostic(FILE *stream, const sprig_diagnostic *diagnostic, bool is_warning)
{
    bool has_colour = cli_has_colour(STDERR_FILENO);
    (void)fputs(has_colour ? "\033[1m" : "", stream);
    cli_show_text(stream, diagnostic->file ? diagnostic->file : program_name);
    if (diagnostic->line > 0) {
        (void)fprintf(stream, ":%lu:%lu", (unsigned long)diagnostic->line,
                      (unsigned long)diagnostic->column);
    } else if (diagnostic->file) {
        (void)fprintf(stream, ": word %zu", diagnostic->word);
    }
    bool is_note = diagnostic->severity == SPRIG_SEVERITY_NOTE;
    is_warning |= diagnostic->severity == SPRIG_SEVERITY_WARNING;
    const char *label = is_note ? "note" : is_warning ? "warning" : "error";
    int colour = is_note ? 36 : is_warning ? 35 : 31;
    if (has_colour) {
        (void)fprintf(stream, ": \033[%dm%s:\033[39m ", colour, label);
    } else {
        (void)fprintf(stream, ": %s: ", label);
    }
    cli_show_text(stream, diagnostic->message);
    (void)fputs(has_colour ? "\033[0m\n" : "\n", stream);
    if (diagnostic->line_text && diagnostic->line_length > 0) {
        show_source_line(stream, diagnostic, has_colour);
    }
}

void cli_error_list(FILE *stream, const char *format, va_list arguments)
{
    char message[LONGEST_MESSAGE + 2];
    (void)vsnprintf(message, sizeof message, format, arguments);
    cli_show_diagnostic(stream, &(sprig_diagnostic){.message = message}, false);
}

bool cli_error(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    cli_error_list(stream, format, arguments);
    va_end(arguments);
    return false;
}
