/* The printer's state, shared by the print_*.c files. */
#ifndef SPRIG_TEXT_PRINTER_H
#define SPRIG_TEXT_PRINTER_H

#include "ir/debug.h"
#include "spelling/spell.h"
#include "text/format.h"
#include "text/text.h"

/** What a value or block is called. */
typedef struct spr_printed_name {
    uint32_t number; /* After a word: 0 for none. */
    /* Of a value: 0 for `%1`, SPR_UNIT for `%arg1`, a literal for `%1#0`, or a word as a string.
     * Of a block: the first of its predecessors. */
    spr_ref stem;
} spr_printed_name;

typedef struct spr_counters {
    uint32_t value, argument, clash, block;
} spr_counters;

/** A run of the printer's `texts`. */
typedef struct spr_kept_text {
    uint32_t offset, length;
} spr_kept_text;

typedef struct spr_printer {
    spr_buffer out;
    sprig_context *context;
    spr_pool *pool;
    spr_print_options options;
    const sprig_sink *sink;
    bool has_failed;
    uint32_t indent;
    spr_speller speller; /* Into `out`. */
    spr_formats formats;
    spr_words stack;

    spr_printed_name *names; /* By op. */
    spr_counters counters;
    bool is_named_ahead;    /* Everything in the op at hand has its name already. */
    spr_words predecessors; /* Pairs: a block and the place of the next pair. */
    spr_words stems;        /* By constant node. */
    spr_words stem_uses;    /* By string node. */
    spr_words used_stems;

    /* What was spelled once is not spelled again. */
    spr_buffer texts;
    spr_words node_texts; /* Pairs by node, as spr_kept_text. */
    spr_kept_text op_names[SPR_OPCODE_COUNT];
} spr_printer;

typedef enum spr_colour {
    SPR_COLOUR_PLAIN = 0,
    SPR_COLOUR_OP = 1,
    SPR_COLOUR_COMMENT = 2,
    SPR_COLOUR_NODE = 32,
    SPR_COLOUR_VALUE = 33,
    SPR_COLOUR_BLOCK = 35,
    SPR_COLOUR_SYMBOL = 36,
} spr_colour;

SPR_INLINE void spr_set_colour(spr_printer *printer, spr_colour colour)
{
    if (SPR_UNLIKELY(printer->options.has_colour)) {
        spr_put_format(&printer->out, "\033[%dm", colour);
    }
}

/* print.c */

void spr_print_new_line(spr_printer *printer);
/** A type, an attribute with its type, or a symbol. */
void spr_print_node(spr_printer *printer, spr_ref ref);
void spr_print_op_name(spr_printer *printer, spr_op op);

/* print_names.c */

/** The state to go back to when a region has been printed. */
typedef struct spr_naming {
    spr_counters counters;
    uint32_t used_count;
    bool was_named_ahead;
} spr_naming;

/** Names the blocks of `holder` and the values in them. */
spr_naming spr_name_region(spr_printer *printer, spr_op holder);
void spr_unname_region(spr_printer *printer, spr_naming naming);
/** Generic form gives every value in `root` a number of its own. */
void spr_name_generically(spr_printer *printer, spr_op root);
void spr_print_value(spr_printer *printer, spr_op value);
void spr_print_block_name(spr_printer *printer, spr_op block);
/** `%name = `, if the op has values. */
void spr_print_result_names(spr_printer *printer, spr_op op);
void spr_print_predecessors(spr_printer *printer, spr_op block);

/* print_aliases.c */

/** Chooses aliases for long types, and prints their definitions. */
void spr_print_type_aliases(spr_printer *printer, spr_op root);
/** Chooses an alias for every location, prints those that must come first, and lists the rest. */
void spr_choose_location_aliases(spr_printer *printer, spr_op root, spr_words *later);
void spr_print_location_alias(spr_printer *printer, spr_node location);
/** The op's debug location, or else its place in the text that it came from. */
spr_node spr_full_location(spr_printer *printer, spr_op op);

/* print_op.c, print_fit.c, print_format.c, print_generic.c */

void spr_print_op(spr_printer *printer, spr_op op);
void spr_print_values(spr_printer *printer, spr_refs values);
/** The types of the values among `operands`. */
void spr_print_value_types(spr_printer *printer, spr_refs operands);
/** The types of the op's values, as after the arrow of a function type. */
void spr_print_returned(spr_printer *printer, spr_op op);
/** ` : (types) -> results` */
void spr_print_functional_type(spr_printer *printer, spr_op op);
/** `type {attributes} loc(...)`, after the name if `has_name`. */
void spr_print_argument(spr_printer *printer, spr_op argument, bool has_name, bool has_attributes);
/** `{ blocks }`, which must have been named. */
void spr_print_blocks(spr_printer *printer, spr_op holder, bool labels_entry);
void spr_print_region(spr_printer *printer, spr_op holder, bool labels_entry);
/** The attributes that text shows, which is all but those that are spelled another way. */
spr_node spr_shown_attributes(spr_printer *printer, spr_op op);

/** Whether the op has attributes that MLIR's own syntax for it has no place for. */
bool spr_unplaced_attributes(spr_printer *printer, spr_op op);
/** Whether each operand has a slot, whatever the types; if so, fills `slots`. */
bool spr_split_operands(const sprig_context *context, spr_op op, const spr_format *format,
                        spr_slots *slots);
/** What a `type` step writes. */
spr_type spr_written_type(const sprig_context *context, spr_op op, const spr_step *step,
                          const spr_slots *slots);
/** Whether the format can say all that the op does; if so, fills `slots`. */
bool spr_fits_format(sprig_context *context, spr_op op, const spr_format *format, spr_slots *slots);
void spr_print_formatted(spr_printer *printer, spr_op op, const spr_format *format,
                         const spr_slots *slots);
/** With no format, the op must have only values and blocks as operands. */
void spr_print_generic(spr_printer *printer, spr_op op, const spr_format *format,
                       const spr_slots *slots);

static inline spr_refs spr_slot_operands(spr_refs operands, const spr_slots *slots, unsigned slot)
{
    return (spr_refs){operands.items + slots->begin[slot], slots->count[slot]};
}

#endif
