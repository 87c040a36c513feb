/* sprig-opt: `mlir-opt` for the SPIR-V dialect. */
#include "cli/passes.h"
#include "cli/pieces.h"
#include "cli/report.h"

typedef struct opt_settings {
    cli_passes passes;
    cli_timer timer;
    const char *module_name;
} opt_settings;

static bool optimize_piece(cli_pieces *pieces, cli_session *session, const sprig_source *source)
{
    opt_settings *settings = pieces->user;
    sprig_context *context = session->context;
    sprig_op root;
    bool is_valid =
        cli_pieces_load(pieces, session, source, &root) &&
        (!settings->module_name ||
         cli_succeeds(session, sprig_module_find(context, root, settings->module_name, &root)));
    cli_timer_lap(&settings->timer, "Parser");
    is_valid =
        is_valid &&
        cli_passes_run(&settings->passes, session, root, &pieces->printing, &settings->timer) &&
        cli_pieces_print(pieces, session, root) && cli_output_text(&pieces->output, "\n");
    cli_timer_lap(&settings->timer, "Output");
    return is_valid;
}

int main(int argument_count, char **arguments)
{
    cli_start("sprig-opt");
    opt_settings settings = {0};
    cli_pieces pieces = {.output_marker = CLI_SPLIT_MARKER,
                         .loading.is_for_mlir = true,
                         .handle = optimize_piece,
                         .user = &settings};
    cli_parser parser = {
        "sprig-opt",
        "[OPTIONS] [INPUT]",
        "Parse text, run passes and print the result, with the flags and the output of mlir-opt.",
        "sprig-opt kernel.mlir\n"
        "sprig-opt --inline --canonicalize --cse kernel.mlir -o small.mlir\n"
        "sprig-opt --split-input-file --verify-diagnostics errors.mlir\n",
    };
    cli_add_piece_options(&parser, &pieces);
    cli_add_string(&parser, "module", "NAME", &settings.module_name,
                   "Keep only the spirv.module with this name or number");
    cli_add_pass_options(&parser, &settings.passes);
    cli_parse(&parser, argument_count, arguments);

    cli_timer_start(&settings.timer);
    int status = cli_pieces_run(&pieces, cli_single_input(&parser));
    if (settings.passes.is_timed) {
        cli_timer_report(&settings.timer, stderr);
    }
    cli_session_abandon(&settings.passes.owner);
    return status;
}
