/* Khronos assembly, at the level of words: nothing here needs a module to be valid. */
#ifndef SPRIG_ASSEMBLY_ASSEMBLY_H
#define SPRIG_ASSEMBLY_ASSEMBLY_H

#include "grammar/grammar.h"
#include "support/array.h"
#include "support/buffer.h"

/** The words of a binary in the host's byte order. There are at least those of a header. */
typedef struct spr_binary {
    const uint32_t *words;
    uint32_t count;
} spr_binary;

/** What is wrong, and where: at a byte of text, or at a word of a binary. */
typedef struct spr_assembly_fault {
    uint32_t offset;
    const char *message; /* NULL if nothing is. */
} spr_assembly_fault;

typedef struct spr_assemble_options {
    uint8_t version;        /* The minor number, for text whose header comment has none. */
    bool overrides_version; /* Use `version` whatever the comment says. */
    bool preserves_numeric_ids;
    bool skips_quick_path; /* For tests, here and in a listing. */
} spr_assemble_options;

typedef struct spr_assembled {
    spr_words words;
    spr_words starts; /* Pairs: each instruction's offset in words, and in the text. */
    spr_words names;  /* Pairs: each id, and the offset of its first mention in the text. */
    spr_assembly_fault fault;
} spr_assembled;

/** A cache of the names of opcodes and enumerants, which may serve one text after another. */
struct spr_recent_name *spr_keyword_cache_create(spr_pool *pool);

/** At least 64 zero bytes must follow `text`. The result lives in `pool`. */
spr_assembled spr_assemble(spr_pool *pool, spr_pool *scratch, struct spr_recent_name *keywords,
                           spr_text text, const spr_assemble_options *options);

typedef struct spr_list_options {
    bool has_raw_ids;
    bool has_offsets;
    bool has_no_indent;
    bool has_no_header;
    uint32_t marked_word; /* If not 0, the instruction that holds this word gets a mark. */
    /* Empties `out` whenever that holds many whole lines. */
    void (*drain)(void *user, spr_buffer *out);
    void *user;
    bool skips_quick_path;
} spr_list_options;

/** Lists all that can be read, marks what cannot, and returns the first such fault. */
spr_assembly_fault spr_list(spr_buffer *out, spr_binary binary, const spr_list_options *options);

/**
 * Writes the hunks of a unified diff of two listings, in which ids that correspond have one name.
 * It writes nothing if the modules are the same. Each binary must list without a fault.
 */
void spr_diff(spr_buffer *out, spr_binary before, spr_binary after);

#endif
