/* A context whose diagnostics go to a person, and the options that several programs share. */
#ifndef SPRIG_CLI_SESSION_H
#define SPRIG_CLI_SESSION_H

#include "cli/expectations.h"
#include "cli/memory.h"
#include "cli/options.h"

#include <sprig/sprig.h>
#include <stdio.h>

/** Set `errors`. It must not move while it has a context. */
typedef struct cli_session {
    FILE *errors;
    sprig_context *context;
    cli_memory memory;
    bool errors_are_warnings;
    size_t error_word;              /* Of the latest error in a binary. */
    cli_expectations *expectations; /* If set, it takes the diagnostics that it expects. */
} cli_session;

/** Makes the context, or resets the one that it has. Returns false after reporting that memory ran
 * out. */
bool cli_session_start(cli_session *session);
void cli_session_end(cli_session *session);
/** For the last session of a process, whose memory is quicker left to the system. */
void cli_session_abandon(cli_session *session);

/** Whether `status` is success. Reports running out of memory, which has no diagnostic. */
bool cli_succeeds(const cli_session *session, sprig_status status);

/** Adds --target-env and spirv-val's flags, under a heading. */
void cli_add_target_options(cli_parser *parser, sprig_target *target);
/** Adds MLIR's flags for printing. */
void cli_add_print_options(cli_parser *parser, sprig_print_options *options);

#endif
