#include "cli/pieces.h"

#include <string.h>

static bool set_input_marker(const cli_option *option, const char *value)
{
    *(const char **)option->target = value && *value ? value : CLI_SPLIT_MARKER;
    return true;
}

void cli_add_piece_options(cli_parser *parser, cli_pieces *pieces)
{
    static const char *const ignored[] = {
        "allow-unregistered-dialect",  "mlir-disable-threading",
        "mlir-print-assume-verified",  "mlir-print-ir-module-scope",
        "mlir-print-op-on-diagnostic", "mlir-print-stacktrace-on-diagnostic",
    };
    cli_add_string(parser, "o", "FILE", &pieces->output.path, "Write here, not to standard output");
    cli_add_option(parser,
                   (cli_option){"split-input-file", "[MARKER]",
                                "Handle each piece between '" CLI_SPLIT_MARKER "' lines alone",
                                set_input_marker, (void *)&pieces->input_marker});
    cli_add_string(parser, "output-split-marker", "MARKER", &pieces->output_marker,
                   "Put this line between the outputs of pieces");
    cli_add_flag(parser, "verify-diagnostics", &pieces->verifies_diagnostics,
                 "Succeed if the errors are those that 'expected-error' comments name");
    cli_add_flag(parser, "no-implicit-module", &pieces->loading.has_no_implicit_module,
                 "Do not wrap the input in a 'module'");
    cli_add_print_options(parser, &pieces->printing);
    cli_add_ignored(parser, ignored, sizeof ignored / sizeof *ignored);
}

bool cli_pieces_load(cli_pieces *pieces, cli_session *session, const sprig_source *source,
                     sprig_op *root)
{
    sprig_status status = sprig_source_load(session->context, source, &pieces->loading, root);
    if (!pieces->input_marker) {
        cli_input_set_aside(&pieces->input);
    }
    return cli_succeeds(session, status);
}

bool cli_pieces_print(cli_pieces *pieces, cli_session *session, sprig_op root)
{
    sprig_sink sink = cli_output_sink(&pieces->output);
    return cli_succeeds(session,
                        sprig_text_print(session->context, root, &pieces->printing, &sink));
}

static bool run_piece(cli_pieces *pieces, cli_session *session, const sprig_source *source)
{
    if (!cli_session_start(session)) {
        return false;
    }
    if (!pieces->verifies_diagnostics) {
        return pieces->handle(pieces, session, source);
    }
    cli_expectations expectations;
    cli_expectations_read(&expectations, source, stderr);
    session->expectations = &expectations;
    bool has_succeeded =
        pieces->handle(pieces, session, source) || expectations.was_last_error_expected;
    session->expectations = NULL;
    return cli_expectations_finish(&expectations, stderr) && has_succeeded;
}

/* Finds a marker that ends its line, so that a longer rule of dashes stays a comment. */
static const char *find_marker(const sprig_source *source, const char *marker)
{
    size_t length = strlen(marker);
    const char *at = source->bytes;
    const char *end = at + source->size;
    for (; (at = memmem(at, (size_t)(end - at), marker, length)) != NULL; at++) {
        const char *after = at + length + strspn(at + length, " \t");
        if (after >= end || *after == '\n' || *after == '\r') {
            return at;
        }
    }
    return NULL;
}

static uint32_t count_lines(const char *start, const char *end)
{
    uint32_t count = 0;
    for (; start < end; start++) {
        count += cli_ends_line(start);
    }
    return count;
}

int cli_pieces_run(cli_pieces *pieces, const char *input_path)
{
    if (!cli_input_open(&pieces->input, input_path, stderr)) {
        return CLI_BAD_INPUT;
    }
    bool has_succeeded = true;
    cli_session session = {.errors = stderr};
    sprig_source rest = pieces->input.source;
    const char *marker = sprig_source_is_binary(&rest) ? NULL : pieces->input_marker;
    for (const char *end = NULL; marker && (end = find_marker(&rest, marker)) != NULL;) {
        sprig_source piece = rest;
        piece.size = (size_t)(end - (const char *)rest.bytes);
        piece.is_padded = false;
        has_succeeded &= run_piece(pieces, &session, &piece);
        if (pieces->output_marker) {
            cli_output_text(&pieces->output, pieces->output_marker);
            cli_output_text(&pieces->output, "\n");
        }
        rest.lines_before += count_lines(rest.bytes, end);
        rest.bytes = end + strlen(marker);
        rest.size -= piece.size + strlen(marker);
    }
    has_succeeded &= run_piece(pieces, &session, &rest);
    cli_session_abandon(&session);
    cli_input_close(&pieces->input);
    return cli_output_close(&pieces->output, has_succeeded, stderr) ? CLI_SUCCESS : CLI_BAD_INPUT;
}
