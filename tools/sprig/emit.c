#include "emit.h"

#include "cli/output.h"
#include "cli/report.h"

#include <string.h>
#include <unistd.h>

static bool set_form(const cli_option *option, const char *value)
{
    bool is_text = strcmp(value, "text") == 0;
    *(sprig_form *)option->target = is_text ? SPRIG_FORM_TEXT : SPRIG_FORM_BINARY;
    return is_text || strcmp(value, "binary") == 0 ||
           cli_error(stderr, "--emit is text or binary, not '%s'", value);
}

void add_emit_option(cli_parser *parser, emit_settings *settings)
{
    const char *help =
        "Write text or binary, whether or not the output's name ends in .mlir or .spv";
    cli_add_option(parser, (cli_option){"emit", "FORM", help, set_form, &settings->form});
}

void add_validation_options(cli_parser *parser, emit_settings *settings)
{
    cli_add_target_options(parser, &settings->writing.target);
    cli_add_flag(parser, "skip-validation", &settings->writing.skips_validation,
                 "Write a binary even if it breaks the module rules");
}

bool emits_binary(const emit_settings *settings, const char *path, const sprig_source *input)
{
    sprig_form form = settings->form != SPRIG_FORM_EITHER ? settings->form
                      : cli_has_extension(path, ".spv")   ? SPRIG_FORM_BINARY
                      : cli_has_extension(path, ".mlir")  ? SPRIG_FORM_TEXT
                                                          : settings->default_form;
    return form == SPRIG_FORM_EITHER ? sprig_source_is_binary(input) : form == SPRIG_FORM_BINARY;
}

bool emit(const emit_settings *settings, bool is_binary, cli_session *session, sprig_op root,
          const char *path)
{
    cli_output output = {.path = path};
    if (is_binary && cli_output_is_standard(&output) && isatty(STDOUT_FILENO)) {
        return cli_error(session->errors,
                         "a binary would garble the terminal; name a file with -o");
    }
    if (!is_binary && settings->validates_text && !settings->writing.skips_validation &&
        !cli_succeeds(session,
                      sprig_module_validate(session->context, root, &settings->writing.target))) {
        return false;
    }
    sprig_sink sink = cli_output_sink(&output);
    sprig_print_options printing = settings->printing;
    printing.is_for_people = true;
    printing.has_colour = !is_binary && cli_output_has_colour(&output);
    sprig_write_options writing = settings->writing;
    writing.may_reshape = true;
    sprig_status status = is_binary ? sprig_binary_write(session->context, root, &writing, &sink)
                                    : sprig_text_print(session->context, root, &printing, &sink);
    return cli_output_close(&output, cli_succeeds(session, status), session->errors);
}
