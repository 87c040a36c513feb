/* Writing a module in the form that the command line asks for. */
#ifndef SPRIG_TOOLS_EMIT_H
#define SPRIG_TOOLS_EMIT_H

#include "cli/session.h"

typedef struct emit_settings {
    sprig_form form; /* SPRIG_FORM_EITHER for the form of the input. */
    sprig_write_options writing;
    sprig_print_options printing;
} emit_settings;

void add_emit_option(cli_parser *parser, emit_settings *settings, const char *help);
void add_validation_options(cli_parser *parser, emit_settings *settings);

bool emits_binary(const emit_settings *settings, const sprig_source *input);

/** Writes `root` to `path`, which is NULL or "-" for standard output. */
bool emit(const emit_settings *settings, bool is_binary, cli_session *session, sprig_op root,
          const char *path);

#endif
