/* The numbers of Khronos assembly, to and from text. */
#ifndef SPRIG_ASSEMBLY_LITERAL_H
#define SPRIG_ASSEMBLY_LITERAL_H

#include "support/buffer.h"

typedef enum spr_number_kind {
    SPR_NUMBER_NONE,
    SPR_NUMBER_UNSIGNED,
    SPR_NUMBER_SIGNED,
    SPR_NUMBER_FLOAT,
    SPR_NUMBER_BRAIN,
    SPR_NUMBER_E4M3,
    SPR_NUMBER_E5M2,
    SPR_NUMBER_OTHER, /* A number that has no spelling but its words, such as one of 128 bits. */
} spr_number_kind;

typedef struct spr_number_type {
    uint16_t kind;
    uint16_t width;
} spr_number_type;

#define SPR_NUMBER_WORD ((spr_number_type){SPR_NUMBER_UNSIGNED, 32})
#define SPR_NUMBER_SINGLE ((spr_number_type){SPR_NUMBER_FLOAT, 32})

static inline uint32_t spr_number_words(spr_number_type type)
{
    return (type.width + 31U) / 32;
}

/** The type that `count` words declare, if they are an OpTypeInt or an OpTypeFloat. */
spr_number_type spr_declared_number(unsigned opcode, const uint32_t *words, uint32_t count);

/** False if `text` is no number that the type holds. A signed number is extended to 64 bits. */
bool spr_scan_literal(spr_number_type type, spr_text text, uint64_t *bits);

/** Whether the words have a spelling that spr_scan_literal turns into the same words. */
bool spr_literal_has_spelling(spr_number_type type, const uint32_t *words);
void spr_put_literal(spr_buffer *out, spr_number_type type, const uint32_t *words);

/** Lower-case digits with no prefix, padded with zeros to `least_digits`. */
void spr_put_small_hexadecimal(spr_buffer *out, uint64_t number, unsigned least_digits);

#endif
