/* Files that must go even if a signal ends the program. */
#ifndef SPRIG_CLI_TEMPORARIES_H
#define SPRIG_CLI_TEMPORARIES_H

/** Call it before the file is made. */
void cli_guard_temporary(const char *path);
/** After this, `path` may be freed. */
void cli_unguard_temporary(const char *path);
/** For a signal handler, which must then end the program. */
void cli_remove_temporaries(void);

#endif
