#include "support/suggest.h"

#include <stdio.h>

/* A slip of case is nearer than any other edit. */
enum {
    CASE_COST = 1,
    EDIT_COST = 4,
};

static unsigned smaller(unsigned left, unsigned right)
{
    return left < right ? left : right;
}

static unsigned replacement_cost(char left, char right)
{
    if (left == right) {
        return 0;
    }
    return spr_is_letter(left) && (left ^ right) == 0x20 ? CASE_COST : EDIT_COST;
}

/* Edit distance, in which swapping two neighbours is one edit. */
static unsigned distance_between(spr_text left, spr_text right)
{
    unsigned rows[3][SPR_LONGEST_SUGGESTION + 1] = {{0}};
    for (unsigned column = 0; column <= right.length; column++) {
        rows[0][column] = column * EDIT_COST;
    }
    for (unsigned line = 1; line <= left.length; line++) {
        unsigned *row = rows[line % 3];
        const unsigned *above = rows[(line + 2) % 3];
        row[0] = line * EDIT_COST;
        for (unsigned column = 1; column <= right.length; column++) {
            const char *mine = left.bytes + line - 1;
            const char *theirs = right.bytes + column - 1;
            row[column] = smaller(above[column - 1] + replacement_cost(*mine, *theirs),
                                  smaller(above[column], row[column - 1]) + EDIT_COST);
            if (line > 1 && column > 1 && mine[0] == theirs[-1] && mine[-1] == theirs[0]) {
                row[column] = smaller(row[column], rows[(line + 1) % 3][column - 2] + EDIT_COST);
            }
        }
    }
    return rows[left.length % 3][right.length];
}

void spr_suggestion_offer(spr_suggestion *suggestion, spr_text candidate)
{
    spr_text misspelt = suggestion->misspelt;
    if (misspelt.length > SPR_LONGEST_SUGGESTION || candidate.length > SPR_LONGEST_SUGGESTION) {
        return;
    }
    unsigned distance = distance_between(misspelt, candidate);
    bool is_near = distance <= (misspelt.length + 2) / 3 * EDIT_COST;
    if (is_near && (!suggestion->best[0] || distance < suggestion->distance)) {
        suggestion->distance = distance;
        memcpy(suggestion->best, candidate.bytes, candidate.length);
        suggestion->best[candidate.length] = '\0';
    }
}

const char *spr_suggestion_phrase(spr_suggestion *suggestion, const char *prefix)
{
    if (!suggestion->best[0]) {
        return "";
    }
    (void)snprintf(suggestion->phrase, sizeof suggestion->phrase, "; did you mean '%.8s%s'?",
                   prefix, suggestion->best);
    return suggestion->phrase;
}
