/* Many inputs in one process, on several threads, with their messages in input order. */
#ifndef SPRIG_CLI_BATCH_H
#define SPRIG_CLI_BATCH_H

#include "cli/session.h"

typedef struct cli_batch {
    size_t job_count;
    unsigned thread_count; /* 0 is 1. */
    /** Does job number `index`, on any thread. It starts `session`, and leaves it to the batch. */
    bool (*run)(void *user, size_t index, cli_session *session);
    void *user;
} cli_batch;

/** Adds -j. */
void cli_add_batch_options(cli_parser *parser, cli_batch *batch);

/** Runs every job, even after one fails. Returns whether all succeeded. */
bool cli_batch_run(const cli_batch *batch);

#endif
