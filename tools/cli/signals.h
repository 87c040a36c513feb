/* What must happen even if a signal ends the program. */
#ifndef SPRIG_CLI_SIGNALS_H
#define SPRIG_CLI_SIGNALS_H

#include <stdbool.h>
#include <stddef.h>

/** Has the file removed if a signal ends the program. Call it before the file is made. */
void cli_guard_temporary(const char *path);
/** After this, `path` may be freed. */
void cli_unguard_temporary(const char *path);

/** A file that this thread has mapped. To touch a part that the file has lost raises SIGBUS. */
typedef struct cli_mapping {
    const char *name;
    const char *bytes;
    size_t size;
    struct cli_mapping *next;
} cli_mapping;

/** Turns that SIGBUS into an error that names the file. `mapping` must not move. */
void cli_guard_mapping(cli_mapping *mapping);
void cli_unguard_mapping(const cli_mapping *mapping);

#define CLI_SHRANK_MESSAGE "it shrank while it was being read"

#endif
