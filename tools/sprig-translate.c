/* sprig-translate: `mlir-translate` for SPIR-V. */
#include "cli/pieces.h"
#include "cli/report.h"

#include <stdlib.h>

typedef struct translate_settings {
    bool serializes;
    bool deserializes;
    bool round_trips;
    bool round_trips_with_lines;
    sprig_write_options writing;
    const char *module_name;
    const char *saved_prefix;
    unsigned saved_count;
} translate_settings;

static bool deserialize(cli_pieces *pieces, cli_session *session, const sprig_source *source,
                        bool has_older_spelling)
{
    sprig_load_options loading = {.form = SPRIG_FORM_BINARY,
                                  .is_for_mlir = true,
                                  .strips_debug = !pieces->printing.has_locations,
                                  .has_older_spelling = has_older_spelling};
    sprig_op module;
    return cli_succeeds(session, sprig_source_load(session->context, source, &loading, &module)) &&
           cli_pieces_print(pieces, session, module);
}

/* A fresh context, so that nothing but the binary carries over. */
static bool read_back(cli_pieces *pieces, const cli_session *first, const sprig_source *binary)
{
    cli_session second = {.errors = first->errors, .expectations = first->expectations};
    bool is_valid =
        cli_session_start(&second) &&
        deserialize(pieces, &second, binary, sprig_context_has_older_spelling(first->context));
    cli_session_end(&second);
    return is_valid;
}

static bool save_copy(translate_settings *settings, const cli_session *session,
                      const sprig_source *binary)
{
    char *path = NULL;
    if (asprintf(&path, "%s%u.spv", settings->saved_prefix, settings->saved_count++) < 0) {
        return cli_succeeds(session, SPRIG_ERROR_OUT_OF_MEMORY);
    }
    cli_output output = {.path = path};
    bool is_written = cli_output_sink(&output).write(&output, binary->bytes, binary->size);
    is_written = cli_output_close(&output, is_written, session->errors);
    free(path);
    return is_written;
}

static bool translate_piece(cli_pieces *pieces, cli_session *session, const sprig_source *source)
{
    translate_settings *settings = pieces->user;
    if (!settings->serializes) {
        return deserialize(pieces, session, source, false);
    }
    sprig_context *context = session->context;
    sprig_op op;
    if (!cli_pieces_load(pieces, session, source, &op) ||
        !cli_succeeds(session, sprig_module_find(context, op, settings->module_name, &op))) {
        return false;
    }
    sprig_sink sink = cli_output_sink(&pieces->output);
    if (!settings->deserializes && !settings->saved_prefix) {
        return cli_succeeds(session, sprig_binary_write(context, op, &settings->writing, &sink));
    }
    const uint32_t *words = NULL;
    size_t count = 0;
    if (!cli_succeeds(session,
                      sprig_binary_words(context, op, &settings->writing, &words, &count))) {
        return false;
    }
    sprig_source binary = {source->name, words, count * sizeof *words};
    if (settings->saved_prefix && !save_copy(settings, session, &binary)) {
        return false;
    }
    return settings->deserializes ? read_back(pieces, session, &binary)
                                  : sink.write(sink.user, binary.bytes, binary.size);
}

static void add_translate_options(cli_parser *parser, translate_settings *settings)
{
    cli_add_string(parser, "module", "NAME", &settings->module_name,
                   "Take the spirv.module with this name or number");
    cli_add_string(parser, "spirv-save-validation-files-with-prefix", "PREFIX",
                   &settings->saved_prefix, "Also write each binary to PREFIX<number>.spv");
    cli_add_heading(parser, "Translations");
    cli_add_flag(parser, "serialize-spirv", &settings->serializes, "Text to a valid binary");
    cli_add_flag(parser, "deserialize-spirv", &settings->deserializes, "Binary to text");
    cli_add_flag(parser, "test-spirv-roundtrip", &settings->round_trips,
                 "Text to binary and back, without the module rules");
    cli_add_flag(parser, "test-spirv-roundtrip-debug", &settings->round_trips_with_lines,
                 "The same, with each op's line as debug information");
    cli_add_target_options(parser, &settings->writing.target);
    cli_add_flag(parser, "skip-validation", &settings->writing.skips_validation,
                 "Write a binary even if it breaks the module rules");
}

int main(int argument_count, char **arguments)
{
    cli_start("sprig-translate");
    translate_settings settings = {.writing.skips_preparation = true};
    cli_pieces pieces = {.output_marker = "",
                         .loading = {.form = SPRIG_FORM_TEXT, .is_for_mlir = true},
                         .handle = translate_piece,
                         .user = &settings};
    cli_parser parser = {
        "sprig-translate",
        "TRANSLATION [OPTIONS] [INPUT]",
        "Translate between text and binary, with the flags and the output of mlir-translate.",
        "sprig-translate --serialize-spirv kernel.mlir -o kernel.spv\n"
        "sprig-translate --deserialize-spirv kernel.spv\n",
    };
    cli_add_piece_options(&parser, &pieces);
    add_translate_options(&parser, &settings);
    cli_parse(&parser, argument_count, arguments);

    if (settings.round_trips || settings.round_trips_with_lines) {
        settings.serializes = settings.deserializes = true;
    }
    if (!settings.serializes && !settings.deserializes) {
        cli_usage_error(&parser, "name a translation, such as --serialize-spirv");
    }
    settings.writing.skips_validation |= settings.deserializes;
    settings.writing.has_source_lines = settings.round_trips_with_lines;
    return cli_pieces_run(&pieces, cli_single_input(&parser));
}
