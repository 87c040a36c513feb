/* The options that choose passes, show the IR between them, and time them. */
#ifndef SPRIG_CLI_PASSES_H
#define SPRIG_CLI_PASSES_H

#include "cli/session.h"

enum {
    CLI_MOST_PHASES = 64
};

/** Zero it. It does not change once the command line is parsed. */
typedef struct cli_passes {
    cli_session owner;            /* Of the pipelines. */
    sprig_pipeline *specializing; /* It runs first, so that every pass sees the fixed values. */
    sprig_pipeline *pipeline;
    const char *prints_before; /* Names of passes, separated by commas. */
    const char *prints_after;
    bool prints_before_all;
    bool prints_after_all;
    bool verifies_each;
    bool is_timed;
} cli_passes;

/** Where the time for one input went. Phases of the same name add up. */
typedef struct cli_timer {
    double last_moment;
    size_t phase_count;
    struct {
        const char *name;
        double seconds;
    } phases[CLI_MOST_PHASES];
} cli_timer;

void cli_add_pass_options(cli_parser *parser, cli_passes *passes);

bool cli_passes_run(const cli_passes *passes, cli_session *session, sprig_op root,
                    const sprig_print_options *printing, cli_timer *timer);

void cli_timer_start(cli_timer *timer);
/** Gives the time since the last call to `phase`. */
void cli_timer_lap(cli_timer *timer, const char *phase);
void cli_timer_report(const cli_timer *timer, FILE *stream);

#endif
