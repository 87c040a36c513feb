/* Finds the name that a misspelt one was meant to be. */
#ifndef SPRIG_SUPPORT_SUGGEST_H
#define SPRIG_SUPPORT_SUGGEST_H

#include "support/text.h"

enum {
    SPR_LONGEST_SUGGESTION = 95
};

/** Set `misspelt`, zero the rest, and offer every candidate. `best` stays empty if none is near. */
typedef struct spr_suggestion {
    spr_text misspelt;
    unsigned distance;
    char best[SPR_LONGEST_SUGGESTION + 1];
    char phrase[SPR_LONGEST_SUGGESTION + 32];
} spr_suggestion;

void spr_suggestion_offer(spr_suggestion *suggestion, spr_text candidate);

/** "; did you mean '<prefix><best>'?", or nothing, to end a message with. */
const char *spr_suggestion_phrase(spr_suggestion *suggestion, const char *prefix);

#endif
