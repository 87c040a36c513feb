/* Command lines. A program declares each option once, and gets its parsing and its --help. */
#ifndef SPRIG_CLI_OPTIONS_H
#define SPRIG_CLI_OPTIONS_H

#include "cli/system.h"

#include <stdbool.h>
#include <stddef.h>

/** Exit statuses. */
enum {
    CLI_SUCCESS = 0,
    CLI_BAD_INPUT = 1,
    CLI_BAD_USAGE = 2,
    CLI_MOST_OPTIONS = 160,
};

typedef struct cli_option cli_option;

/** `value` is NULL if none was given. Returns false after reporting that it is wrong. */
typedef bool cli_action(const cli_option *option, const char *value);

struct cli_option {
    const char *name;       /* Without dashes. NULL makes `help` a heading. */
    const char *value_name; /* NULL for a flag. In brackets if the value may be left out. */
    const char *help;       /* NULL keeps it out of --help. */
    cli_action *action;
    void *target;
    unsigned number; /* For the action's own use. */
};

/** Set the first four fields and zero the rest. */
typedef struct cli_parser {
    const char *command;  /* Such as "sprig as". */
    const char *synopsis; /* What follows the command. */
    const char *summary;
    const char *examples; /* Whole lines. */

    cli_option options[CLI_MOST_OPTIONS];
    size_t option_count;
    char **inputs; /* The arguments that are not options, after parsing. */
    size_t input_count;
    /** May be NULL. Gives what to use in place of another program's option, or NULL. */
    const char *(*replacement_of)(const char *name);
} cli_parser;

void cli_add_option(cli_parser *parser, cli_option option);
void cli_add_heading(cli_parser *parser, const char *heading);
void cli_add_flag(cli_parser *parser, const char *name, bool *flag, const char *help);
void cli_add_string(cli_parser *parser, const char *name, const char *value_name,
                    const char **string, const char *help);
/** Takes flags that change nothing here, so that command lines written for a peer still work. */
void cli_add_ignored(cli_parser *parser, const char *const *names, size_t count);

/**
 * Takes options with one dash or two, and values after `=` or a space; `arguments[0]` is skipped.
 * Adds --help, --version and --color. Exits after --help or --version, and on bad usage.
 */
void cli_parse(cli_parser *parser, int argument_count, char **arguments);

/** The only input, or "-" if there is none. Exits if there are more. */
const char *cli_single_input(const cli_parser *parser);

/** Reports bad usage, points to --help, and exits. */
_Noreturn CLI_PRINTF(2) void cli_usage_error(const cli_parser *parser, const char *format, ...);

/** Exits, with a failure if standard output did not take all that was printed to it. */
_Noreturn void cli_exit_after_printing(void);

/** Whether `typed` is `name` but for one slip, such as a missing letter or two that are swapped. */
bool cli_is_near(const char *typed, const char *name);

#endif
