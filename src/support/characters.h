/* Which characters words and names are made of. */
#ifndef SPRIG_SUPPORT_CHARACTERS_H
#define SPRIG_SUPPORT_CHARACTERS_H

#include "support/text.h"

enum {
    SPR_CHARACTER_STARTS_WORD = 1 << 0,
    SPR_CHARACTER_IN_WORD = 1 << 1,
    SPR_CHARACTER_IN_NAME = 1 << 2, /* After a sigil. */
    SPR_CHARACTER_STARTS_TOKEN = 1
                                 << 3, /* Of ASCII, and neither space nor the start of a comment. */
};

extern const uint8_t spr_character_classes[256];

SPR_INLINE bool spr_character_is(char character, unsigned class)
{
    return spr_character_classes[(unsigned char)character] & class;
}

#endif
