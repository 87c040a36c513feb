/* Writing a module in the form that the command line asks for. */
#ifndef SPRIG_TOOLS_EMIT_H
#define SPRIG_TOOLS_EMIT_H

#include "cli/session.h"

typedef enum emit_form {
    EMIT_UNSET,
    EMIT_TEXT,
    EMIT_BINARY,
    EMIT_ASSEMBLY,
    EMIT_C,
} emit_form;

typedef struct emit_settings {
    emit_form form;         /* What --emit says. */
    emit_form default_form; /* Unset for the form of the input. */
    bool validates_text;    /* The command promises a valid module, whatever the form. */
    const char *array_name;
    sprig_write_options writing;
    sprig_print_options printing;
    sprig_listing_options listing;
} emit_settings;

/** Where one module goes, and as what. */
typedef struct emit_target {
    const char *path; /* NULL or "-" for standard output. */
    emit_form form;
    const char *input_name; /* Names a C array that goes to standard output. May be NULL. */
} emit_target;

void add_emit_option(cli_parser *parser, emit_settings *settings);
void add_validation_options(cli_parser *parser, emit_settings *settings);
/** Adds spirv-dis's flags, which make assembly the default form. */
void add_listing_options(cli_parser *parser, emit_settings *settings);

/** The form is by --emit, or else by the name `path`, or else by default. Pointers may be NULL. */
emit_target emit_target_for(const emit_settings *settings, const char *path,
                            const sprig_source *input);
/** With its dot. */
const char *emit_extension(emit_form form);

bool emit(const emit_settings *settings, emit_target target, cli_session *session, sprig_op root);
/** Writes the words of `binary` as they stand, in any form but text. */
bool emit_words(const emit_settings *settings, emit_target target, cli_session *session,
                const sprig_source *binary);

/** A sink that shows whole lines on standard output, with what could steer a terminal escaped. */
bool show_on_terminal(void *user, const void *bytes, size_t size);

/** A file's name without its folder and its extension. */
typedef struct file_stem {
    const char *start;
    int length;
    const char *path;
} file_stem;

file_stem stem_of(const char *path);

#endif
