/* Types and attributes as text. */
#ifndef SPRIG_SPELLING_SPELL_H
#define SPRIG_SPELLING_SPELL_H

#include "ir/constant.h"
#include "spelling/names.h"
#include "support/characters.h"
#include "support/recursion.h"

/** Set `context` and `out`; the rest may be zero. */
typedef struct spr_speller {
    sprig_context *context;
    spr_buffer *out;
    bool is_older;
    bool is_for_people;
    size_t limit;           /* If not 0, spelling gives up once `out` is longer. */
    spr_words aliases;      /* By node: the string to write in its place, or a location's number. */
    spr_words open_structs; /* The recursive structs that are being spelled. */
    /* If it has a pool, nodes are spelled once. The aliases must then stay as they are, unless they
     * are being chosen from the inside out, which cannot change a short text of another node. */
    spr_buffer kept_texts;
    bool is_choosing_aliases;
    spr_words kept_places; /* Pairs by node: the offset in `kept_texts`, and the length or 0. */
    uint32_t depth;
    struct spr_spelling_plan *plan; /* Set while a deep node is being spelled. */
} spr_speller;

typedef void spr_node_speller(spr_speller *speller, spr_node node);

void spr_spell_deep_node(spr_speller *speller, spr_node_speller *spell, spr_node node);

/** Calls `spell`, so that the stack stays shallow. All recursion over nodes goes through this. */
SPR_INLINE void spr_spell_nested(spr_speller *speller, spr_node_speller *spell, spr_node node)
{
    if (SPR_UNLIKELY(speller->depth >= SPR_PLAIN_CALL_DEPTH)) {
        spr_spell_deep_node(speller, spell, node);
        return;
    }
    speller->depth++;
    spell(speller, node);
    speller->depth--;
}

/** When a number's type is left out. */
typedef enum spr_elision {
    SPR_KEEP_TYPE,
    SPR_ELIDE_DEFAULT_TYPE, /* i64 and f64 */
    SPR_ELIDE_TYPE,
} spr_elision;

static inline bool spr_speller_is_full(const spr_speller *speller)
{
    return speller->limit && speller->out->length > speller->limit;
}

void spr_spell_type(spr_speller *speller, spr_type type);
/** Spells the type itself, even if it has an alias. */
void spr_spell_type_definition(spr_speller *speller, spr_type type);
/** What follows the arrow of a function type. */
void spr_spell_results(spr_speller *speller, spr_refs types);

/** Also takes a type or a symbol. */
void spr_spell_attribute(spr_speller *speller, spr_ref ref, spr_elision elision);
void spr_spell_and_keep(spr_speller *speller, spr_node node);

/** As `spr_spell_attribute` with SPR_KEEP_TYPE, by a copy of the node's text if that was kept. */
SPR_INLINE void spr_spell_once(spr_speller *speller, spr_node node)
{
    uint32_t place = 2 * spr_index(node);
    uint32_t length = spr_table_get(&speller->kept_places, place + 1);
    if (SPR_LIKELY(length)) {
        spr_put_run(speller->out, &speller->kept_texts,
                    (spr_run){speller->kept_places.items[place], length});
    } else {
        spr_spell_and_keep(speller, node);
    }
}

/** Any operand but a value or block, as the default syntax has it where the grammar has `kind`. */
void spr_spell_operand(spr_speller *speller, spr_kind kind, spr_ref ref);
/** What stands inside `loc(...)`, even if the location has an alias. */
void spr_spell_location(spr_speller *speller, spr_node location);
/** `alias` is an entry of `aliases`. */
void spr_spell_alias(spr_speller *speller, spr_ref alias);
/** `{name = value, ...}` in the order of the names. `entries` holds keys and values in turn. */
void spr_spell_dictionary(spr_speller *speller, spr_refs entries);
void spr_spell_record(spr_speller *speller, spr_node record);
void spr_spell_string(spr_speller *speller, spr_text text);
/** A word as it is, anything else as a string. */
void spr_spell_name(spr_speller *speller, spr_text name);
/** The same for a string node, which may have an alias. */
void spr_spell_name_node(spr_speller *speller, spr_node name);
/** An enumerant's name, or a mask's names with bars between. */
void spr_spell_enum(spr_speller *speller, spr_kind kind, uint32_t value);

/** Whether `text` is `[A-Za-z_][A-Za-z0-9_$.]*`. */
bool spr_is_bare_word(spr_text text);

/** Whether `ref` is an `i32` constant that holds an enumerant of `kind`; if so, sets `*value`. */
bool spr_is_enum_constant(const sprig_context *context, spr_ref ref, spr_kind kind,
                          uint32_t *value);

/** The kinds of the enums that an image type lists after its sampled type. */
extern const spr_kind spr_image_enums[7];

/** The builtin name of a float type with an encoding, by SPR_FPEncoding_ value. */
typedef struct spr_float_name {
    char name[10];
    uint8_t width;
    uint16_t encoding;
} spr_float_name;

extern const spr_float_name spr_encoded_floats[3];

#endif
