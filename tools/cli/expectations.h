/* --verify-diagnostics: comments like `// expected-error @+1 {{part of the message}}`. */
#ifndef SPRIG_CLI_EXPECTATIONS_H
#define SPRIG_CLI_EXPECTATIONS_H

#include <sprig/sprig.h>
#include <stdio.h>

typedef struct cli_expectation cli_expectation;

typedef struct cli_expectations {
    cli_expectation *items;
    size_t count;
    bool has_failed;
    bool was_last_error_expected;
} cli_expectations;

/** Collects the comments of `source`. Tells `errors` of a malformed one, which counts as failing.
 */
void cli_expectations_read(cli_expectations *expectations, const sprig_source *source,
                           FILE *errors);

/** Whether the diagnostic was expected. The notes of an expected error need no comments. */
bool cli_expectations_take(cli_expectations *expectations, const sprig_diagnostic *diagnostic);

/** Reports those that never came, and frees the list. Returns whether all went as expected. */
bool cli_expectations_finish(cli_expectations *expectations, FILE *errors);

#endif
