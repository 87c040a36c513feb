/* All that differs between systems. system/ has one file for POSIX and one for Windows. */
#ifndef SPRIG_CLI_SYSTEM_H
#define SPRIG_CLI_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

#ifdef __MINGW32__
#define CLI_PRINTF(format_index) \
    __attribute__((format(gnu_printf, format_index, (format_index) + 1)))
#else
#define CLI_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#endif
#define CLI_TYPEOF(expression) __typeof__(expression)

/** Prepares the standard streams and the signals. */
void cli_system_start(void);
unsigned long cli_core_count(void);
/** Has `cli_remove_temporaries` called if the user or the system ends the program. */
void cli_catch_signals(void);

/** The part of a path after its folders. */
const char *cli_file_name(const char *path);
/** Copies the running program's path, or returns false. */
bool cli_own_path(char *path, size_t size);
/** As `stat`, but true on success. Either way, says whether the path itself may be a link. */
bool cli_file_status(const char *path, struct stat *status, bool *is_link);
/** Whether the path stands for a file that is already open, which a rename would not reach. */
bool cli_names_descriptor(const char *path);
/** Unlike `realpath`, this follows a link to a file that does not exist yet. Free the result. */
char *cli_follow_links(const char *start);
/** Opens a file that must be new for writing, with the owner and mode of `old` unless that is NULL.
 */
int cli_create_file(const char *path, const struct stat *old);

/** Text to search for, which is literal except, if `has_regex`, between double braces. */
typedef struct cli_pattern cli_pattern;

/** NULL if it cannot be compiled. */
cli_pattern *cli_pattern_compile(const char *text, bool has_regex);
bool cli_pattern_matches(const cli_pattern *pattern, const char *text);
void cli_pattern_free(cli_pattern *pattern);

/** A file that this thread has mapped. If it shrinks, reading it ends the program with an error. */
typedef struct cli_mapping {
    const char *name;
    const char *bytes;
    size_t size;
    struct cli_mapping *next;
} cli_mapping;

#define CLI_SHRANK_MESSAGE "it shrank while it was being read"

/** Maps `size` bytes and the padding of a source, or returns false. `mapping` must not move. */
bool cli_map_file(cli_mapping *mapping, int descriptor, size_t size);
/** Gives back the pages, which are read again if they are touched. */
void cli_set_mapping_aside(const cli_mapping *mapping);
void cli_unmap_file(const cli_mapping *mapping);

#endif
