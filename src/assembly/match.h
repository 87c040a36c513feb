/* Which instructions of two modules correspond, whatever their ids are. */
#ifndef SPRIG_ASSEMBLY_MATCH_H
#define SPRIG_ASSEMBLY_MATCH_H

#include "assembly/listing.h"

typedef struct spr_line {
    uint32_t at;      /* The instruction's offset in words. */
    uint32_t partner; /* The index of the other module's line, plus one, or 0. */
    uint32_t body;    /* For a function, how many of the lines after it are its own. */
} spr_line;

/** What tells an id from others, besides the instruction that defines it. */
typedef struct spr_id_marks {
    uint64_t identity; /* The same in both modules, once the id has been paired. */
    uint64_t name;     /* Hashes; 0 for none. */
    uint64_t details;  /* Of its decorations and, for a function, of its opcodes. */
    uint64_t uses;     /* A hash of its definition, its uses, and their surroundings. */
} spr_id_marks;

typedef struct spr_side {
    spr_listing listing;
    SPR_ARRAY(spr_line) lines;
    SPR_ARRAY(spr_id_marks) marks; /* By spr_id_index. */
} spr_side;

/** Fills in both sides. Declarations and functions pair in any order, and their bodies in order. */
void spr_match_modules(spr_pool *pool, spr_binary before, spr_binary after, spr_side sides[2]);

#endif
