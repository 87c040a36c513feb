/* The printer's state, shared by the files of this folder. */
#ifndef SPRIG_TEXT_PRINT_PRINTER_H
#define SPRIG_TEXT_PRINT_PRINTER_H

#include "ir/debug.h"
#include "spelling/spell.h"
#include "text/format.h"
#include "text/text.h"

enum {
    SPR_NOTED_NAME_LIMIT = 5,
    SPR_FLUSH_SIZE = 128 * 1024, /* A file system takes whole aligned pieces faster. */
};

/** What an op is called. */
typedef union spr_printed_name {
    spr_run text; /* Of a value, in `name_texts`, which is padded. */
    struct {      /* Of a block. */
        uint32_t number;
        uint32_t first_predecessor;
    };
    spr_node stem;    /* Of a symbol: what its values are named after. */
    uint32_t is_open; /* Of an inner region: the survey is inside it. */
} spr_printed_name;

typedef struct spr_counters {
    uint32_t value, argument, clash, block;
} spr_counters;

/** Where the output has the name of a value, or the number of a block. */
typedef struct spr_noted_name {
    spr_ref operand;
    size_t start, end;
} spr_noted_name;

typedef enum spr_naming_reach {
    SPR_NAME_OWN_BLOCKS,
    SPR_NAME_ALL_INSIDE,
    SPR_NAME_AND_SURVEY, /* All inside. It also lists the predecessors, which saves a walk. */
} spr_naming_reach;

/** The state to go back to when a region has been printed. */
typedef struct spr_naming {
    spr_counters counters;
    uint32_t used_count;
    size_t text_length;
    spr_naming_reach named_ahead;
} spr_naming;

/** A region whose closing brace is yet to be printed. */
typedef struct spr_printed_region {
    spr_op holder;
    spr_naming naming;
    bool is_generic;
    spr_node attributes; /* In generic form, those that follow the regions. */
    spr_op block, next_op;
} spr_printed_region;

typedef struct spr_cached_op spr_cached_op;

typedef struct spr_printer {
    spr_buffer out;
    sprig_context *context;
    spr_pool *pool;
    spr_print_options options;
    const sprig_sink *sink;
    bool has_failed;
    uint32_t indent;
    spr_speller speller; /* Into `out`. */
    spr_formats *formats;
    spr_words stack;
    SPR_ARRAY(spr_printed_region) regions;

    spr_printed_name *names; /* By op. */
    spr_buffer name_texts;
    size_t longest_name;
    spr_counters counters;
    spr_naming_reach named_ahead; /* If not 0, everything in the op at hand has its name already. */
    spr_words predecessors;       /* Pairs: a block and the index of the next pair. */
    spr_buffer word, stem;
    spr_words stems;     /* By constant node, and by the string of a debug name. */
    spr_words stem_uses; /* By string node. */
    spr_words used_stems;
    spr_words source_locations; /* By op. */

    /* See cache.c. */
    spr_cached_op *cached_ops;
    unsigned cached_op_bits;
    spr_buffer op_texts;
    uint32_t noted_count; /* Of the names in the op at hand, of which the first few are noted. */
    spr_noted_name noted_names[SPR_NOTED_NAME_LIMIT];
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

SPR_INLINE void spr_put_colour(const spr_printer *printer, spr_buffer *text, spr_colour colour)
{
    if (SPR_UNLIKELY(printer->options.has_colour)) {
        spr_put_format(text, "\033[%dm", colour);
    }
}

SPR_INLINE void spr_set_colour(spr_printer *printer, spr_colour colour)
{
    spr_put_colour(printer, &printer->out, colour);
}

/* print.c */

/** Hands the sink the first `size` bytes of the output. */
void spr_flush_printer(spr_printer *printer, size_t size);

/** Starts a line, with room for `extra` more bytes and padding. The caller sets the length. */
SPR_INLINE char *spr_begin_line(spr_printer *printer, size_t extra)
{
    if (SPR_UNLIKELY(printer->out.length >= SPR_FLUSH_SIZE)) {
        spr_flush_printer(printer, printer->out.length / SPR_FLUSH_SIZE * SPR_FLUSH_SIZE);
    }
    size_t indent = printer->indent;
    char *at = spr_buffer_reserve(&printer->out, indent + extra + SPR_PADDING + 1);
    *at++ = '\n';
    memset(at, ' ', SPR_PADDING);
    if (SPR_UNLIKELY(indent > SPR_PADDING)) {
        memset(at, ' ', indent);
    }
    return at + indent;
}

SPR_INLINE void spr_print_new_line(spr_printer *printer)
{
    const char *end = spr_begin_line(printer, 0);
    printer->out.length = (size_t)(end - printer->out.bytes);
}

/** A type, an attribute with its type, or a symbol. */
void spr_print_node(spr_printer *printer, spr_ref ref);
void spr_print_op_name(spr_printer *printer, spr_op op);

/* names.c */

/** Names the blocks of `holder` and the values in them. */
spr_naming spr_name_region(spr_printer *printer, spr_op holder);
void spr_unname_region(spr_printer *printer, spr_naming naming);
/** For a part of a function that is printed alone: names all that it may mention. */
void spr_name_surroundings(spr_printer *printer, spr_op root);
/** Generic form gives every value in `root` a number of its own. */
void spr_name_generically(spr_printer *printer, spr_op root);
void spr_print_value(spr_printer *printer, spr_op value);
void spr_print_block_name(spr_printer *printer, spr_op block);
/** `%name = `, if RESULT ops follow the op. */
void spr_print_result_names(spr_printer *printer, spr_op op);
void spr_print_predecessors(spr_printer *printer, spr_op block);

SPR_INLINE bool spr_has_own_value(const sprig_context *context, spr_op op)
{
    const spr_op_record *record = &context->ops.items[op];
    return record->type && !(spr_op_traits[record->opcode] & SPR_IS_SYMBOL) &&
           !(record->attributes && spr_attribute(context, op, SPR_KEY_SYMBOL_NAME));
}

/* cache.c */

void spr_start_op_cache(spr_printer *printer);
/** Prints a line for each op from `op` on that is like an earlier one. Returns the next op. */
spr_op spr_print_cached_ops(spr_printer *printer, spr_op op);
/** Remembers the op's body, which has been printed from `start` on with its names noted. */
void spr_cache_op(spr_printer *printer, spr_op op, size_t start);

/* aliases.c */

/** Prints the definitions of the aliases that foreign text needs, and of those that it chooses. */
void spr_print_aliases(spr_printer *printer, spr_op root, bool numbers_locations);

/* locations.c */

/** Chooses an alias for every location, prints those that must come first, and lists the rest. */
void spr_choose_location_aliases(spr_printer *printer, spr_op root, spr_words *later);
void spr_print_location_alias(spr_printer *printer, spr_node location);
void spr_print_location(spr_printer *printer, spr_op op);

SPR_INLINE void spr_print_location_if_wanted(spr_printer *printer, spr_op op)
{
    if (SPR_UNLIKELY(
            printer->options.has_locations ||
            (printer->options.is_for_people && spr_debug_location(printer->context, op)))) {
        spr_print_location(printer, op);
    }
}

/* op.c, fit.c, format.c, generic.c */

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
/** Prints the brace of a region that has been named. The caller returns to `spr_print_op`, which
 * prints the blocks. */
void spr_begin_printed_region(spr_printer *printer, spr_printed_region region);
/** The attributes that text shows, which is all but those that are spelled another way. */
spr_node spr_shown_attributes(spr_printer *printer, spr_op op);

/** Whether the op has attributes that MLIR's own syntax for it has no place for. */
bool spr_unplaced_attributes(spr_printer *printer, spr_op op);
/** Whether each operand has a slot, whatever the types; if so, fills `slots`. */
bool spr_split_operands(const sprig_context *context, spr_op op, const spr_format *format,
                        spr_slots *slots);
/** What a `type` step writes. */
spr_type spr_written_type(const sprig_context *context, spr_op op, const spr_format_step *step,
                          const spr_slots *slots);
/** Whether the format can say all that the op does; if so, fills `slots`. */
bool spr_fits_format(sprig_context *context, spr_op op, const spr_format *format, spr_slots *slots);
void spr_print_formatted(spr_printer *printer, spr_op op, const spr_format *format,
                         const spr_slots *slots);
/** With no format, the op must have only values and blocks as operands. */
void spr_print_generic(spr_printer *printer, spr_op op, const spr_format *format,
                       const spr_slots *slots);
/** What follows one of its regions. */
void spr_print_after_generic_region(spr_printer *printer, spr_op holder, spr_node attributes);

static inline spr_refs spr_slot_operands(spr_refs operands, const spr_slots *slots, unsigned slot)
{
    return (spr_refs){operands.items + slots->begin[slot], slots->count[slot]};
}

#endif
