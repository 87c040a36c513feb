/* Input files, held in memory with the padding that saves the library a copy. */
#ifndef SPRIG_CLI_INPUT_H
#define SPRIG_CLI_INPUT_H

#include "cli/system.h"

#include <sprig/sprig.h>
#include <stdio.h>

/** It must not move while it is open. */
typedef struct cli_input {
    sprig_source source;
    cli_mapping mapping; /* Its size is 0 if the bytes came from `malloc`. */
} cli_input;

/** "-" is standard input. `path` must outlive the input. Returns false after telling `errors`. */
bool cli_input_open(cli_input *input, const char *path, FILE *errors);
/** Likewise, but never takes the bytes for UTF-16. */
bool cli_input_open_data(cli_input *input, const char *path, FILE *errors);
/** Call once it is parsed: a mapped file leaves memory, and comes back if a diagnostic quotes it.
 */
void cli_input_set_aside(const cli_input *input);
/** Does nothing to an input that is zeroed or failed to open. */
void cli_input_close(cli_input *input);

/** Whether `at`, in an input, is the last byte of a line end: LF, CR LF or CR. */
static inline bool cli_ends_line(const char *at)
{
    return at[0] == '\n' || (at[0] == '\r' && at[1] != '\n');
}

#endif
