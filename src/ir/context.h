/* The context: the storage behind every handle. */
#ifndef SPRIG_IR_CONTEXT_H
#define SPRIG_IR_CONTEXT_H

#include "ir/ref.h"
#include "support/map.h"
#include "support/sparse.h"

#ifndef SPRIG_CORE_ONLY
#define SPRIG_CORE_ONLY
#endif
#include <sprig/sprig.h>

enum {
    /** The specification's limit on control-flow nesting. */
    SPR_NESTING_LIMIT = 1023,
    /** For regions, types and attributes. Too deep for plain recursion: see support/recursion.h. */
    SPR_DEPTH_LIMIT = SPR_NESTING_LIMIT + 16,
    /** For the depths of one source's recursive structs, added up. */
    SPR_RECURSIVE_DEPTH_LIMIT = 4096,
    SPR_ID_BOUND_LIMIT = 4194303,
    SPR_INLINE_OPERANDS = 3,
    SPR_POOLED = 0xFF,
};

/** A byte of some source: the source's `base` plus an offset. 0 is "nowhere". */
typedef uint32_t spr_position;

typedef struct spr_op_record {
    uint16_t opcode;
    uint8_t inline_count; /* Or SPR_POOLED. */
    uint8_t flags;
    spr_type type;
    spr_node attributes;
    spr_op previous; /* The first child's is the last child. */
    spr_op next;
    spr_op parent;
    spr_position position;
    union {
        spr_ref operands[SPR_INLINE_OPERANDS]; /* Those past the count are 0. */
        struct { /* Ops with children keep at most two operands inline. */
            uint32_t pool_offset;
            uint32_t pool_count;
            spr_op first_child;
        };
    };
} spr_op_record;

typedef struct spr_node_record {
    union {
        const spr_ref *operands; /* Never moves. */
        uint64_t bits;           /* Of a number or a word. */
    };
    uint32_t count;      /* Of operands; of bytes, in a string; 0 with `bits`. */
    spr_node link;       /* A type's attributes, or a constant's type. */
    spr_node first_user; /* The first node that had this one as its newest part. */
    uint32_t weight; /* How many nodes its spelling mentions; a long string counts as several. */
    uint16_t kind;
    uint16_t depth;
    uint8_t traits;
} spr_node_record;

typedef struct spr_node_entry {
    uint32_t hash;
    spr_node node;
} spr_node_entry;

/** Where the words of a binary stand in the assembly that it was made from. */
typedef struct spr_origin {
    const void *words;
    spr_text text;
    spr_position base;
    spr_words starts; /* Pairs: each instruction's offset in words, and in the text. */
    spr_words names;  /* Pairs: each id, and the offset of its first mention. */
} spr_origin;

typedef struct spr_source_record {
    const char *name;
    spr_text text;
    spr_position base;
    uint32_t lines_before;
    bool is_binary;
    const spr_origin *assembled; /* Of assembly, and of the binary that follows it. */
    spr_words declarations;      /* Of a binary, in pairs: a node, and the word that declares it. */
    spr_words line_starts;       /* Built when first needed. */
    uint32_t last_line;          /* The one that was last looked up. */
    spr_node name_node;          /* Made when first needed. */
} spr_source_record;

typedef SPR_ARRAY(bool) spr_marks;

/** What the verifier knows of an op or a node; see verify/flat.c. */
typedef struct spr_sighting {
    uint32_t until;
    uint32_t word; /* What stands for it in a pattern. */
} spr_sighting;

struct sprig_context {
    spr_heap heap;
    spr_pool *pool; /* For all that lives as long as the context. */
    sprig_options options;
    spr_pool *lasting_pool; /* It outlives a reset, and holds these two caches. */
    struct spr_formats *formats;
    struct spr_recent_name *assembly_keywords;

    SPR_ARRAY(spr_op_record) ops;
    spr_words operand_pool;
    spr_words debug_locations; /* By op. */
    spr_words flat_modules;    /* Some may since have been given regions, or erased. */
    bool has_replaced_ops;     /* Some operand may still name an op that was replaced. */

    SPR_ARRAY(spr_node_record) nodes;
    spr_node_entry *node_table; /* All that is interned and is no `first_user`. */
    uint32_t node_table_mask, node_table_count;
    uint32_t recursive_depth; /* The depths of the last source's recursive structs, added up. */

    SPR_ARRAY(spr_source_record) sources;
    sprig_sink report; /* For the passes of the pipeline that is running. */
    uint32_t error_count;
    bool has_older_spelling; /* The text said `spv.`, so messages and output do too. */
    bool is_exhausted;       /* Memory ran out, perhaps in the middle of a change. */
    bool skips_caches;       /* For tests: the caches that only save time stay empty. */
    spr_op verified_root;    /* It passed the op rules, and no API call has changed IR since. */
    spr_marks spare_marks;   /* By op, and false from op 1 on: kept for the next verification. */
    SPR_ARRAY(spr_sighting) sightings; /* Likewise kept. None lasts past `sighting_time`. */
    uint32_t sighting_time;
};

/** Returns NULL when out of memory. */
sprig_context *spr_context_create(const sprig_options *options);
/** Returns false when out of memory. */
bool spr_context_reset(sprig_context *context);
void spr_context_destroy(sprig_context *context);
/** Memory that outlives a reset, for caches of what no input changes. */
spr_pool *spr_lasting_pool(sprig_context *context);

/** Memory for one job. Destroy it when the job ends; if memory runs out, the context does. */
static inline spr_pool *spr_scratch_create(sprig_context *context)
{
    return spr_pool_create(&context->heap);
}

#endif
