#include "cli/session.h"

#include "cli/report.h"

#include <stdlib.h>
#include <string.h>

static void take_diagnostic(void *user, const sprig_diagnostic *diagnostic)
{
    cli_session *session = user;
    if (diagnostic->severity == SPRIG_SEVERITY_ERROR) {
        session->error_word = diagnostic->word;
    }
    if (!session->expectations || !cli_expectations_take(session->expectations, diagnostic)) {
        cli_show_diagnostic(session->errors, diagnostic, session->errors_are_warnings);
    }
}

static void *reallocate_in_session(void *user, void *block, size_t old_size, size_t new_size)
{
    return cli_reallocate(&((cli_session *)user)->memory, block, old_size, new_size);
}

bool cli_session_start(cli_session *session)
{
    if (session->context) {
        return cli_succeeds(session, sprig_context_reset(session->context));
    }
    session->context =
        sprig_context_create(&(sprig_options){reallocate_in_session, take_diagnostic, session});
    return cli_succeeds(session, session->context ? SPRIG_OK : SPRIG_ERROR_OUT_OF_MEMORY);
}

void cli_session_end(cli_session *session)
{
    sprig_context_destroy(session->context);
    cli_memory_release(&session->memory);
    session->context = NULL;
}

void cli_session_abandon(cli_session *session)
{
#ifdef SPRIG_IS_SANITIZED
    cli_session_end(session); /* So that real leaks stand out. */
#else
    session->context = NULL;
#endif
}

bool cli_succeeds(const cli_session *session, sprig_status status)
{
    if (status == SPRIG_ERROR_OUT_OF_MEMORY) {
        cli_error(session->errors, "out of memory");
    }
    return status == SPRIG_OK;
}

static bool set_environment(const cli_option *option, const char *value)
{
    char names[1024] = "";
    size_t length = 0;
    const char *name = NULL;
    for (uint32_t index = 0; (name = sprig_environment_name(index)) != NULL; index++) {
        if (strcmp(name, value) == 0) {
            ((sprig_target *)option->target)->environment = name;
            return true;
        }
        if (length < sizeof names) {
            length += (size_t)snprintf(names + length, sizeof names - length, " %s", name);
        }
    }
    return cli_error(stderr, "unknown target environment '%s'; choose from:%s", value, names);
}

static bool add_allowance(const cli_option *option, const char *value)
{
    ((sprig_target *)option->target)->allowances |= UINT32_C(1) << option->number;
    return !value || cli_error(stderr, "--%s takes no value", option->name);
}

static bool set_limit(const cli_option *option, const char *value)
{
    sprig_target *target = option->target;
    char *end = NULL;
    unsigned long long limit = strtoull(value, &end, 10);
    if (end == value || *end || limit > UINT32_MAX) {
        return cli_error(stderr, "--%s takes a number from 0 to 4294967295, not '%s'", option->name,
                         value);
    }
    target->changed_limits |= UINT32_C(1) << option->number;
    target->limits[option->number] = (uint32_t)limit;
    return true;
}

void cli_add_target_options(cli_parser *parser, sprig_target *target)
{
    cli_add_heading(parser, "Validation");
    cli_add_option(parser, (cli_option){"target-env", "ENV",
                                        "Also check the rules of ENV, such as spv1.3, vulkan1.1 or "
                                        "opencl2.2",
                                        set_environment, target});
    const char *name = NULL;
    for (uint32_t index = 0; (name = sprig_allowance_name(index)) != NULL; index++) {
        cli_add_option(parser, (cli_option){name, NULL, "Lift a rule, as in spirv-val",
                                            add_allowance, target, index});
    }
    for (uint32_t index = 0; (name = sprig_limit_name(index)) != NULL; index++) {
        cli_add_option(parser, (cli_option){name, "N", "Change a limit, as in spirv-val", set_limit,
                                            target, index});
    }
}

void cli_add_print_options(cli_parser *parser, sprig_print_options *options)
{
    cli_add_flag(parser, "upgrade", &options->upgrades, "Print 'spirv.' for text that says 'spv.'");
    cli_add_flag(parser, "mlir-print-op-generic", &options->is_generic, "Print the generic form");
    cli_add_flag(parser, "mlir-print-debuginfo", &options->has_locations,
                 "Print locations and debug information");
    cli_add_flag(parser, "mlir-print-local-scope", &options->is_local_scope,
                 "Print locations in place, not as aliases");
}
