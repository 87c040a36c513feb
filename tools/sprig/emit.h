/* Writing a module in the form that the command line asks for. */
#ifndef SPRIG_TOOLS_EMIT_H
#define SPRIG_TOOLS_EMIT_H

#include "cli/session.h"

typedef struct emit_settings {
    sprig_form form;         /* What --emit says, or SPRIG_FORM_EITHER. */
    sprig_form default_form; /* SPRIG_FORM_EITHER for the form of the input. */
    bool validates_text;     /* The command promises a valid module, whatever the form. */
    sprig_write_options writing;
    sprig_print_options printing;
} emit_settings;

void add_emit_option(cli_parser *parser, emit_settings *settings);
void add_validation_options(cli_parser *parser, emit_settings *settings);

/** By --emit, or else by the name `path`, or else by default. Either pointer may be NULL. */
bool emits_binary(const emit_settings *settings, const char *path, const sprig_source *input);

/** Writes `root` to `path`, which is NULL or "-" for standard output. */
bool emit(const emit_settings *settings, bool is_binary, cli_session *session, sprig_op root,
          const char *path);

#endif
