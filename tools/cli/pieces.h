/* The main loop of the drop-ins: one input, perhaps split into pieces, and one output. */
#ifndef SPRIG_CLI_PIECES_H
#define SPRIG_CLI_PIECES_H

#include "cli/input.h"
#include "cli/output.h"
#include "cli/session.h"

#define CLI_SPLIT_MARKER "// -----"

typedef struct cli_pieces {
    cli_input input;
    cli_output output;
    const char *input_marker;  /* NULL keeps the input whole. */
    const char *output_marker; /* The line that goes between the outputs of two pieces. */
    bool verifies_diagnostics;
    sprig_load_options loading;
    sprig_print_options printing;

    /** Handles one piece, in a session of its own. */
    bool (*handle)(struct cli_pieces *pieces, cli_session *session, const sprig_source *source);
    void *user;
} cli_pieces;

/** Adds the options that `mlir-opt` and `mlir-translate` have in common. */
void cli_add_piece_options(cli_parser *parser, cli_pieces *pieces);

/** Loads the piece as the options ask. */
bool cli_pieces_load(cli_pieces *pieces, cli_session *session, const sprig_source *source,
                     sprig_op *root);

/** Prints `root` to the output. */
bool cli_pieces_print(cli_pieces *pieces, cli_session *session, sprig_op root);

/** Handles every piece, even after one fails. Returns the exit status. */
int cli_pieces_run(cli_pieces *pieces, const char *input_path);

#endif
