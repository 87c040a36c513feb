#include "edits.h"

#include "cli/report.h"

#include <stdlib.h>
#include <string.h>

static void *or_exit(void *block)
{
    if (!block) {
        cli_error(stderr, "out of memory");
        exit(CLI_BAD_INPUT);
    }
    return block;
}

/* A copy of what stands before `end`. */
static char *name_before(const char *value, const char *end)
{
    char *name = or_exit(calloc((size_t)(end - value) + 1, 1));
    return memcpy(name, value, (size_t)(end - value));
}

/* Takes a number and the character after it, and returns what follows; or NULL. */
static const char *take_number(const char *text, char ending, uint32_t *number)
{
    size_t length = strspn(text, "0123456789");
    unsigned long long value = strtoull(text, NULL, 10);
    *number = (uint32_t)value;
    return length > 0 && text[length] == ending && value <= UINT32_MAX ? text + length + 1 : NULL;
}

static bool add_move(const cli_option *option, const char *value)
{
    edit_requests *edits = option->target;
    sprig_rebinding move = {0};
    const char *sign = strrchr(value, '=');
    const char *rest = sign && sign > value ? take_number(sign + 1, '.', &move.set) : NULL;
    if (!rest || !take_number(rest, '\0', &move.binding)) {
        return cli_error(stderr, "--bind takes NAME=SET.BINDING, such as albedo=2.5, not '%s'",
                         value);
    }
    move.name = name_before(value, sign);
    edits->moves = or_exit(realloc(edits->moves, (edits->move_count + 1) * sizeof move));
    edits->moves[edits->move_count++] = move;
    return true;
}

static bool add_renaming(const cli_option *option, const char *value)
{
    edit_requests *edits = option->target;
    const char *sign = strchr(value, '=');
    if (!sign || !sign[1]) {
        return cli_error(stderr, "--rename-entry takes OLD=NEW, not '%s'", value);
    }
    edits->renamings =
        or_exit(realloc(edits->renamings, (edits->renaming_count + 1) * sizeof *edits->renamings));
    edits->renamings[edits->renaming_count++] =
        (entry_renaming){name_before(value, sign), sign + 1};
    return true;
}

static bool set_kept_entry_point(const cli_option *option, const char *value)
{
    const char **kept = option->target;
    bool is_first = !*kept;
    *kept = value;
    return is_first || cli_error(stderr, "--entry keeps one entry point, so give it once");
}

void add_edit_options(cli_parser *parser, edit_requests *edits)
{
    cli_add_heading(parser, "Edits, in this order and before any pass");
    cli_add_option(parser, (cli_option){"bind", "NAME=SET.BINDING",
                                        "Move a descriptor. NAME is its own, its block's, or its "
                                        "old SET.BINDING",
                                        add_move, edits});
    cli_add_option(parser, (cli_option){"entry", "NAME",
                                        "Keep only this entry point, and what it reaches. Write "
                                        "Fragment:main to choose a stage",
                                        set_kept_entry_point, (void *)&edits->kept_entry_point});
    cli_add_option(parser, (cli_option){"rename-entry", "OLD=NEW", "Rename an entry point",
                                        add_renaming, edits});
    cli_add_flag(parser, "strip-nonsemantic", &edits->strips_non_semantic,
                 "Drop NonSemantic instructions, HLSL semantics and their extensions");
    cli_add_flag(parser, "strip-reflect", &edits->strips_non_semantic, NULL);
}

bool make_edits(const edit_requests *edits, const cli_session *session, sprig_op root)
{
    sprig_context *context = session->context;
    sprig_status status = SPRIG_OK;
    if (edits->move_count > 0) {
        status = sprig_module_bind(context, root, edits->moves, edits->move_count);
    }
    if (status == SPRIG_OK && edits->kept_entry_point) {
        status = sprig_module_keep_entry_point(context, root, edits->kept_entry_point);
    }
    for (size_t index = 0; status == SPRIG_OK && index < edits->renaming_count; index++) {
        entry_renaming renaming = edits->renamings[index];
        status = sprig_module_rename_entry_point(context, root, renaming.name, renaming.new_name);
    }
    if (status == SPRIG_OK && edits->strips_non_semantic) {
        status = sprig_module_strip_non_semantic(context, root);
    }
    return cli_succeeds(session, status);
}

void free_edits(edit_requests *edits)
{
    for (size_t index = 0; index < edits->move_count; index++) {
        free((void *)edits->moves[index].name);
    }
    for (size_t index = 0; index < edits->renaming_count; index++) {
        free((void *)edits->renamings[index].name);
    }
    free(edits->moves);
    free(edits->renamings);
}
