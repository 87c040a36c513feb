#include "cli/options.h"

#include "cli/report.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    HELP_COLUMN = 30,
    HELP_WIDTH = 80,
};

void cli_add_option(cli_parser *parser, cli_option option)
{
    if (parser->option_count == CLI_MOST_OPTIONS) {
        abort(); /* No input can cause this: raise the limit. */
    }
    parser->options[parser->option_count++] = option;
}

void cli_add_heading(cli_parser *parser, const char *heading)
{
    cli_add_option(parser, (cli_option){.help = heading});
}

static bool set_flag(const cli_option *option, const char *value)
{
    bool is_on = !value || strcmp(value, "true") == 0 || strcmp(value, "1") == 0;
    if (!is_on && strcmp(value, "false") != 0 && strcmp(value, "0") != 0) {
        return cli_error(stderr, "--%s is true or false, not '%s'", option->name, value);
    }
    *(bool *)option->target = is_on;
    return true;
}

void cli_add_flag(cli_parser *parser, const char *name, bool *flag, const char *help)
{
    cli_add_option(parser, (cli_option){name, NULL, help, set_flag, flag});
}

static bool set_string(const cli_option *option, const char *value)
{
    *(const char **)option->target = value;
    return true;
}

void cli_add_string(cli_parser *parser, const char *name, const char *value_name,
                    const char **string, const char *help)
{
    cli_add_option(parser, (cli_option){name, value_name, help, set_string, (void *)string});
}

void cli_add_ignored(cli_parser *parser, const char *const *names, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        cli_add_option(parser, (cli_option){names[index]});
    }
}

void cli_exit_after_printing(void)
{
    if (fflush(stdout) != 0 || ferror(stdout)) {
        cli_error(stderr, "cannot write to standard output: %s", strerror(errno));
        exit(CLI_BAD_INPUT);
    }
    exit(CLI_SUCCESS);
}

/* Continues a line that has reached `column`, breaking it between words. */
static void print_wrapped(const char *text, int column, int indent)
{
    for (bool is_first = true; *text; is_first = false) {
        int length = (int)strcspn(text, " ");
        if (is_first ? column + 2 > indent && column > 0 : column + 1 + length > HELP_WIDTH) {
            putchar('\n');
            column = 0;
        }
        column += printf("%*s%.*s", column <= indent ? indent - column : 1, "", length, text);
        text += length + (text[length] == ' ');
    }
    putchar('\n');
}

static void print_option(const cli_option *option)
{
    if (!option->name) {
        printf("\n%s:\n", option->help);
        return;
    }
    bool is_short = !option->name[1] || option->name[0] == 'O';
    int column = printf("  %s%s", is_short ? "-" : "--", option->name);
    if (option->value_name && option->value_name[0] == '[' && !is_short) {
        column += printf("[=%s", option->value_name + 1);
    } else if (option->value_name) {
        column += printf("%c%s", is_short ? ' ' : '=', option->value_name);
    }
    print_wrapped(option->help, column, HELP_COLUMN);
}

static bool print_help(const cli_option *option, const char *value)
{
    (void)value;
    const cli_parser *parser = option->target;
    printf("Usage: %s %s\n\n", parser->command, parser->synopsis);
    print_wrapped(parser->summary, 0, 0);
    if (parser->options[0].name) {
        printf("\nOptions:\n");
    }
    for (size_t index = 0; index < parser->option_count; index++) {
        if (parser->options[index].help) {
            print_option(&parser->options[index]);
        }
    }
    printf("\nExamples:\n");
    for (const char *line = parser->examples; line && *line;) {
        int length = (int)strcspn(line, "\n");
        printf("  %.*s\n", length, line);
        line += length + (line[length] == '\n');
    }
    cli_exit_after_printing();
}

static bool print_version(const cli_option *option, const char *value)
{
    (void)option;
    (void)value;
    printf("sprig %s\n", sprig_version());
    cli_exit_after_printing();
}

static bool choose_colour(const cli_option *option, const char *value)
{
    return cli_choose_colour(value ? value : "always") ||
           cli_error(stderr, "--%s is auto, always or never, not '%s'", option->name, value);
}

/* As spirv-dis spells it. */
static bool refuse_colour(const cli_option *option, const char *value)
{
    return value ? cli_error(stderr, "--%s takes no value", option->name)
                 : choose_colour(option, "never");
}

_Noreturn static void exit_with_hint(const cli_parser *parser)
{
    (void)fprintf(stderr, "Try '%s --help'.\n", parser->command);
    exit(CLI_BAD_USAGE);
}

void cli_usage_error(const cli_parser *parser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    cli_error_list(stderr, format, arguments);
    va_end(arguments);
    exit_with_hint(parser);
}

bool cli_is_near(const char *typed, const char *name)
{
    size_t typed_length = strcspn(typed, "=");
    size_t name_length = strlen(name);
    size_t shorter = typed_length < name_length ? typed_length : name_length;
    size_t shared = 0;
    while (shared < shorter && typed[shared] == name[shared]) {
        shared++;
    }
    for (size_t back = 1;
         shared < shorter && typed[typed_length - back] == name[name_length - back]; back++) {
        shared++;
    }
    size_t longer = typed_length + name_length - shorter;
    return shared > 0 && longer - shared <= (longer > 3 ? 2U : 1U);
}

static const cli_option *find_option(const cli_parser *parser, const char *name, size_t length)
{
    for (size_t index = 0; index < parser->option_count; index++) {
        const cli_option *option = &parser->options[index];
        if (option->name && strncmp(option->name, name, length) == 0 && !option->name[length]) {
            return option;
        }
    }
    return NULL;
}

_Noreturn static void refuse_option(const cli_parser *parser, const char *argument,
                                    const char *name)
{
    const char *replacement = parser->replacement_of ? parser->replacement_of(name) : NULL;
    if (replacement) {
        cli_usage_error(parser, "unknown option '%s'; use %s", argument, replacement);
    }
    for (size_t index = 0; index < parser->option_count; index++) {
        const char *known = parser->options[index].name;
        if (known && known[1] && cli_is_near(name, known)) {
            cli_usage_error(parser, "unknown option '%s'; did you mean '--%s'?", argument, known);
        }
    }
    cli_usage_error(parser, "unknown option '%s'", argument);
}

static bool is_number(const char *text)
{
    return text && text[0] && !text[strspn(text, "0123456789")];
}

/* Takes the option at `arguments[0]`, and returns whether it took `arguments[1]` as its value. */
static bool take_option(const cli_parser *parser, char **arguments)
{
    const char *name = arguments[0] + 1 + (arguments[0][1] == '-');
    size_t length = is_number(name + 1) ? 1 : strcspn(name, "="); /* As in -j4. */
    const cli_option *option = find_option(parser, name, length);
    if (!option) {
        refuse_option(parser, arguments[0], name);
    }
    const char *value = name[length] ? name + length + (name[length] == '=') : NULL;
    bool takes_next = false;
    if (!value && option->value_name) {
        takes_next = option->value_name[0] != '[' || (length == 1 && is_number(arguments[1]));
    }
    if (takes_next && !arguments[1]) {
        cli_usage_error(parser, "%s needs its %s", arguments[0], option->value_name);
    }
    if (option->action && !option->action(option, takes_next ? arguments[1] : value)) {
        exit_with_hint(parser);
    }
    return takes_next;
}

void cli_parse(cli_parser *parser, int argument_count, char **arguments)
{
    cli_add_heading(parser, "General");
    cli_add_option(parser, (cli_option){"color", "[WHEN]", "Use colour: auto, always or never",
                                        choose_colour});
    cli_add_option(parser, (cli_option){"no-color", NULL, NULL, refuse_colour});
    cli_add_option(parser, (cli_option){"help", NULL, "Show this text", print_help, parser});
    cli_add_option(parser, (cli_option){"h", NULL, NULL, print_help, parser});
    cli_add_option(parser, (cli_option){"version", NULL, "Show the version", print_version});

    parser->inputs = arguments + 1; /* Gathered in place, behind the argument at hand. */
    bool has_more_options = true;
    for (int index = 1; index < argument_count; index++) {
        char *argument = arguments[index];
        if (!has_more_options || argument[0] != '-' || !argument[1]) {
            parser->inputs[parser->input_count++] = argument;
        } else if (strcmp(argument, "--") == 0) {
            has_more_options = false;
        } else {
            index += take_option(parser, arguments + index);
        }
    }
}

const char *cli_single_input(const cli_parser *parser)
{
    if (parser->input_count > 1) {
        cli_usage_error(parser, "expected one input, but got '%s' and '%s'", parser->inputs[0],
                        parser->inputs[1]);
    }
    return parser->input_count > 0 ? parser->inputs[0] : "-";
}
