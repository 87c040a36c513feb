/* Input files, held in memory with the padding that saves the library a copy. */
#ifndef SPRIG_CLI_INPUT_H
#define SPRIG_CLI_INPUT_H

#include <sprig/sprig.h>
#include <stdio.h>

typedef struct cli_input {
    sprig_source source;
    size_t mapped_size; /* 0 if the bytes came from `malloc`. */
} cli_input;

/** "-" is standard input. `path` must outlive the input. Returns false after telling `errors`. */
bool cli_input_open(cli_input *input, const char *path, FILE *errors);
/** Call once it is parsed: a mapped file leaves memory, and comes back if a diagnostic quotes it.
 */
void cli_input_set_aside(const cli_input *input);
/** Does nothing to an input that is zeroed or failed to open. */
void cli_input_close(cli_input *input);

#endif
