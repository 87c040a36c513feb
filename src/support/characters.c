#include "support/characters.h"

#define CLASS_OF(c)                                                                  \
    (((c) >= 'a' && (c) <= 'z') || ((c) >= 'A' && (c) <= 'Z') || (c) == '_'          \
         ? SPR_CHARACTER_STARTS_WORD | SPR_CHARACTER_IN_WORD | SPR_CHARACTER_IN_NAME \
     : ((c) >= '0' && (c) <= '9') || (c) == '$' || (c) == '.'                        \
         ? SPR_CHARACTER_IN_WORD | SPR_CHARACTER_IN_NAME                             \
     : (c) == '-' ? SPR_CHARACTER_IN_NAME                                            \
                  : 0)
#define CLASSES(c) (CLASS_OF(c) | ((c) > ' ' && (c) != '/' ? SPR_CHARACTER_STARTS_TOKEN : 0))
#define CLASSES_4(c) CLASSES(c), CLASSES((c) + 1), CLASSES((c) + 2), CLASSES((c) + 3)
#define CLASSES_16(c) CLASSES_4(c), CLASSES_4((c) + 4), CLASSES_4((c) + 8), CLASSES_4((c) + 12)
#define CLASSES_64(c) \
    CLASSES_16(c), CLASSES_16((c) + 16), CLASSES_16((c) + 32), CLASSES_16((c) + 48)

const uint8_t spr_character_classes[256] = {CLASSES_64(0), CLASSES_64(64)};
