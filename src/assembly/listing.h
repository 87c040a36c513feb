/* A binary taken apart for listing: the names of its ids, and the operands of each instruction. */
#ifndef SPRIG_ASSEMBLY_LISTING_H
#define SPRIG_ASSEMBLY_LISTING_H

#include "assembly/ids.h"

enum {
    SPR_OPCODE_COLUMN = 15
};

/** One operand of an instruction. */
typedef struct spr_listed_operand {
    uint16_t at; /* In words from the start of the instruction. */
    uint16_t count;
    uint8_t kind;
    spr_number_type number; /* Of a literal number. */
} spr_listed_operand;

typedef struct spr_listing {
    spr_binary binary;
    spr_id_table ids;
    spr_text_map taken_names; /* Each gives the next suffix to try, plus one. */
    bool has_numeric_name;    /* Some name could be mistaken for the number of another id. */
    spr_buffer name;

    /* The instruction that was last decoded. */
    const uint32_t *words;
    uint32_t count;
    unsigned opcode;
    uint32_t result_at; /* 0 if it has no result. */
    SPR_ARRAY(spr_listed_operand)
    fields; /* The result's type is among them, but the result is not. */
} spr_listing;

/** Finds the types of the ids and, if asked to, the names that spirv-dis gives them. */
void spr_listing_start(spr_listing *listing, spr_pool *pool, spr_binary binary, bool names_ids);

/** Returns `name`, with a suffix if some id of the listing has it, and keeps it from other ids. */
spr_text spr_take_id_name(spr_listing *listing, spr_text name);

/** The length of the instruction at `at`, or 0 if that is 0 or runs past the end. */
static inline uint32_t spr_length_at(spr_binary binary, uint32_t at)
{
    uint32_t count = binary.words[at] >> 16;
    return count <= binary.count - at ? count : 0;
}

/**
 * Decodes the instruction at `at`, whose length is good. Returns NULL, or what is wrong; then the
 * fields are those before the fault.
 */
const char *spr_listing_decode(spr_listing *listing, uint32_t at);

/** The instruction of a set that is listed by name, or SPR_NO_INSTRUCTION. */
unsigned spr_named_inner_opcode(unsigned set, uint32_t number);

/** Writes the instruction that was last decoded, with no line end. */
void spr_put_decoded(spr_buffer *out, spr_listing *listing, bool is_indented);
/** Without the '%'. */
void spr_put_id_name(spr_buffer *out, spr_listing *listing, uint32_t id);
void spr_put_version_comment(spr_buffer *out, spr_binary binary);

#endif
