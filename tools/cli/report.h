/* Showing diagnostics to a person. */
#ifndef SPRIG_CLI_REPORT_H
#define SPRIG_CLI_REPORT_H

#include "cli/system.h"

#include <sprig/sprig.h>
#include <stdarg.h>
#include <stdio.h>

/** Call first in `main`. `program` starts the messages that have no place in a source. */
void cli_start(const char *program);

/** Takes "auto", "always" or "never". Call it before any thread starts. */
bool cli_choose_colour(const char *when);
/** Whether what goes to the file descriptor should be in colour. */
bool cli_has_colour(int descriptor);

/** `stream` is standard error, or a buffer on its way there. */
void cli_show_diagnostic(FILE *stream, const sprig_diagnostic *diagnostic, bool is_warning);

/** The size of the UTF-8 sequence that starts `text`, or 0 if it is cut short or overlong. */
size_t cli_decode_utf8(const char *text, size_t length, uint32_t *code);

/** Whether it is a control character, or a mark that reorders the text around it. */
bool cli_steers_terminal(uint32_t code);

/** These print text from outside with all such escaped. The second cuts a long text short. */
void cli_show_line(FILE *stream, const char *text, size_t length);
void cli_show_text(FILE *stream, const char *text);

/** Reports an error that has no place in a source, and returns false. */
CLI_PRINTF(2) bool cli_error(FILE *stream, const char *format, ...);
void cli_error_list(FILE *stream, const char *format, va_list arguments);

#endif
