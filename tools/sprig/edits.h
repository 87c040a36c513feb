/* The options of `sprig opt` that edit a module's interface. */
#ifndef SPRIG_TOOLS_EDITS_H
#define SPRIG_TOOLS_EDITS_H

#include "cli/session.h"

typedef struct entry_renaming {
    const char *name, *new_name;
} entry_renaming;

/** Zero it. It does not change once the command line is parsed. */
typedef struct edit_requests {
    sprig_rebinding *moves;
    size_t move_count;
    entry_renaming *renamings;
    size_t renaming_count;
    const char *kept_entry_point;
    bool strips_non_semantic;
} edit_requests;

void add_edit_options(cli_parser *parser, edit_requests *edits);
bool make_edits(const edit_requests *edits, const cli_session *session, sprig_op root);
void free_edits(edit_requests *edits);

#endif
