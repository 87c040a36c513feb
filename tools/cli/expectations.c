#include "cli/expectations.h"

#include "cli/input.h"
#include "cli/report.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Not lines: where an expectation is until the line that it means is known. */
    NEXT_PLAIN_LINE = -1,
    ANY_PLACE = -2,
};

struct cli_expectation {
    sprig_diagnostic comment; /* Where it stands, and the severity that it wants. */
    long line;
    cli_pattern *pattern;
    bool is_met;
};

static bool take_word(const char **cursor, const char *word)
{
    bool is_there = strncmp(*cursor, word, strlen(word)) == 0;
    *cursor += is_there ? strlen(word) : 0;
    return is_there;
}

static long take_place(const char **cursor, long line, long last_plain_line)
{
    *cursor += strspn(*cursor, " \t");
    if (take_word(cursor, "@below")) {
        return NEXT_PLAIN_LINE;
    }
    if (take_word(cursor, "@above")) {
        return last_plain_line;
    }
    if (take_word(cursor, "@unknown")) {
        return ANY_PLACE;
    }
    if (take_word(cursor, "@")) {
        long distance = strtol(*cursor, (char **)cursor, 10);
        return distance > -line && distance < INT32_MAX - line ? line + distance : 0;
    }
    return line;
}

/* `text` is a copy of the line from "expected-" on. Returns false if it is no expectation. */
static bool add_expectation(cli_expectations *expectations, sprig_diagnostic comment, char *text,
                            long last_plain_line, FILE *errors)
{
    const char *cursor = text;
    cli_expectation item = {comment};
    if (take_word(&cursor, "expected-note")) {
        item.comment.severity = SPRIG_SEVERITY_NOTE;
    } else if (!take_word(&cursor, "expected-error")) {
        return false;
    }
    bool has_regex = take_word(&cursor, "-re");
    item.line = take_place(&cursor, (long)comment.line, last_plain_line);
    cursor += strspn(cursor, " \t");
    char *closing = strrchr(text, '}');
    if (!take_word(&cursor, "{{") || !closing || closing <= cursor || closing[-1] != '}') {
        return false;
    }
    closing[-1] = '\0';
    cli_expectation *items = realloc(expectations->items, (expectations->count + 1) * sizeof item);
    expectations->items = items ? items : expectations->items;
    if (items && (item.pattern = cli_pattern_compile(cursor, has_regex)) != NULL) {
        items[expectations->count++] = item;
    } else {
        comment.message = "cannot compile the pattern of this expectation";
        cli_show_diagnostic(errors, &comment, false);
        expectations->has_failed = true;
    }
    return true;
}

void cli_expectations_read(cli_expectations *expectations, const sprig_source *source, FILE *errors)
{
    *expectations = (cli_expectations){0};
    sprig_diagnostic place = {.file = source->name, .line = source->lines_before};
    long last_plain_line = 0;
    size_t placed_count = 0;
    for (size_t offset = 0; offset < source->size; offset += place.line_length + 1) {
        const char *line = (const char *)source->bytes + offset;
        place.line++;
        place.line_text = line;
        place.line_length = 0;
        while (offset + place.line_length < source->size &&
               !cli_ends_line(line + place.line_length)) {
            place.line_length++;
        }
        const char *start = memmem(line, place.line_length, "expected-", strlen("expected-"));
        place.column = start ? (uint32_t)(start - line) + 1 : 0;
        char *text = start ? strndup(start, place.line_length + 1 - place.column) : NULL;
        expectations->has_failed |= start && !text;
        if (!text || !add_expectation(expectations, place, text, last_plain_line, errors)) {
            last_plain_line = (long)place.line;
            for (; placed_count < expectations->count; placed_count++) {
                cli_expectation *item = &expectations->items[placed_count];
                item->line = item->line == NEXT_PLAIN_LINE ? last_plain_line : item->line;
            }
        }
        free(text);
    }
}

bool cli_expectations_take(cli_expectations *expectations, const sprig_diagnostic *diagnostic)
{
    bool is_expected = false;
    for (size_t index = 0; index < expectations->count && !is_expected; index++) {
        cli_expectation *item = &expectations->items[index];
        is_expected = !item->is_met && item->comment.severity == diagnostic->severity &&
                      item->line == (diagnostic->line > 0 ? (long)diagnostic->line : ANY_PLACE) &&
                      cli_pattern_matches(item->pattern, diagnostic->message);
        item->is_met |= is_expected;
    }
    if (diagnostic->severity == SPRIG_SEVERITY_NOTE) {
        return is_expected || expectations->was_last_error_expected;
    }
    expectations->was_last_error_expected = is_expected;
    expectations->has_failed |= !is_expected;
    return is_expected;
}

bool cli_expectations_finish(cli_expectations *expectations, FILE *errors)
{
    bool has_failed = expectations->has_failed;
    for (size_t index = 0; index < expectations->count; index++) {
        cli_expectation *item = &expectations->items[index];
        if (!item->is_met) {
            item->comment.severity = SPRIG_SEVERITY_ERROR;
            item->comment.message = "this expected diagnostic was not produced";
            cli_show_diagnostic(errors, &item->comment, false);
            has_failed = true;
        }
        cli_pattern_free(item->pattern);
    }
    free(expectations->items);
    *expectations = (cli_expectations){0};
    return !has_failed;
}
