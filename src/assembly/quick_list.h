/* Lists the instructions whose operands are only ids, plain numbers and enumerants, which most are.
 */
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

/** Writes the line that spr_put_decoded would. Returns false, with nothing written, for others. */
bool spr_put_plain_instruction(spr_buffer *out, spr_listing *listing, const spr_short_text *ids,
                               const uint32_t *words, bool is_indented);

#endif
