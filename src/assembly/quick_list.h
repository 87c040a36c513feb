/* Lists the instructions that need no escapes, immediates or nested operands, which most are. */
#ifndef SPRIG_ASSEMBLY_QUICK_LIST_H
#define SPRIG_ASSEMBLY_QUICK_LIST_H

#include "assembly/listing.h"

/** Text that is copied whole, whatever its length. */
typedef struct spr_short_text {
    char bytes[31];
    uint8_t length; /* 0 if it does not fit. */
} spr_short_text;

/** For each id below the listing's direct limit, its name with a space and a '%' in front. */
const spr_short_text *spr_spell_ids(spr_listing *listing);

/**
 * Writes the lines that spr_put_decoded would, from the word `first` up to an instruction that is
 * not plain, and returns the place of that. It also stops after a line that takes `out` to
 * `full_length`.
 */
uint32_t spr_put_plain_lines(spr_buffer *out, spr_listing *listing, const spr_short_text *texts,
                             uint32_t first, size_t full_length, bool is_indented);

#endif
