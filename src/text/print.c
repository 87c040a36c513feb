/* The output as a whole, and the memory of what has been spelled. */
#include "text/printer.h"

enum {
    FLUSH_SIZE = 128 * 1024,
    SHORT_COPY = 32, /* A copy of fixed size takes a few instructions and no call. */
};

static void flush_printer(spr_printer *printer)
{
    if (!printer->has_failed && printer->out.length > 0) {
        const sprig_sink *sink = printer->sink;
        printer->has_failed = !sink->write(sink->user, printer->out.bytes, printer->out.length);
    }
    printer->out.length = 0;
}

void spr_print_new_line(spr_printer *printer)
{
    if (SPR_UNLIKELY(printer->out.length >= FLUSH_SIZE)) {
        flush_printer(printer);
    }
    char *at = spr_buffer_reserve(&printer->out, printer->indent + SHORT_COPY + 1);
    at[0] = '\n';
    for (uint32_t column = 0; column < printer->indent; column += SHORT_COPY) {
        memset(at + 1 + column, ' ', SHORT_COPY);
    }
    printer->out.length += printer->indent + 1;
}

/* Keeps a copy of what was printed from `start` on. */
static spr_kept_text keep_printed_text(spr_printer *printer, size_t start)
{
    spr_text text = spr_text_after(spr_buffer_text(&printer->out), start);
    if (printer->texts.length + text.length > INT32_MAX) {
        return (spr_kept_text){0, 0};
    }
    spr_kept_text kept = {(uint32_t)printer->texts.length, (uint32_t)text.length};
    spr_put_text(&printer->texts, text);
    spr_buffer_reserve(&printer->texts, SHORT_COPY);
    return kept;
}

SPR_INLINE void print_kept_text(spr_printer *printer, spr_kept_text kept)
{
    char *at = spr_buffer_reserve(&printer->out, kept.length + SHORT_COPY);
    if (kept.length <= SHORT_COPY) {
        memcpy(at, printer->texts.bytes + kept.offset, SHORT_COPY);
    } else {
        memcpy(at, printer->texts.bytes + kept.offset, kept.length);
    }
    printer->out.length += kept.length;
}

SPR_RARE static void spell_and_keep_node(spr_printer *printer, spr_ref ref)
{
    size_t start = printer->out.length;
    spr_set_colour(printer, spr_is_symbol(ref) ? SPR_COLOUR_SYMBOL : SPR_COLOUR_NODE);
    spr_spell_attribute(&printer->speller, ref ? ref : SPR_TYPE_VOID, SPR_KEEP_TYPE);
    spr_set_colour(printer, SPR_COLOUR_PLAIN);
    if (spr_is_node(ref)) {
        spr_kept_text kept = keep_printed_text(printer, start);
        spr_table_set(printer->pool, &printer->node_texts, 2 * spr_index(ref) + 1, kept.length);
        printer->node_texts.items[(size_t)2 * spr_index(ref)] = kept.offset;
    }
}

void spr_print_node(spr_printer *printer, spr_ref ref)
{
    uint32_t place = 2 * spr_index(ref);
    uint32_t length = spr_is_node(ref) ? spr_table_get(&printer->node_texts, place + 1) : 0;
    if (SPR_LIKELY(length)) {
        print_kept_text(printer, (spr_kept_text){printer->node_texts.items[place], length});
    } else {
        spell_and_keep_node(printer, ref);
    }
}

/* MLIR leaves out the dialect that the enclosing op makes the default. */
static size_t implied_prefix_length(const sprig_context *context, spr_op op)
{
    unsigned opcode = spr_opcode(context, op);
    spr_op owner = spr_owner(context, op);
    if (opcode == SPR_OP_BUILTIN_MODULE) {
        return !owner || spr_opcode(context, owner) == opcode ? strlen("builtin.") : 0;
    }
    bool is_func_op = opcode == SPR_OP_FUNC_RETURN || opcode == SPR_OP_FUNC_CALL;
    return is_func_op && spr_opcode(context, owner) == SPR_OP_FUNC_FUNC ? strlen("func.") : 0;
}

SPR_RARE static void spell_op_name(spr_printer *printer, spr_op op)
{
    const sprig_context *context = printer->context;
    spr_buffer *out = &printer->out;
    unsigned opcode = spr_opcode(context, op);
    size_t start = out->length;
    spr_set_colour(printer, SPR_COLOUR_OP);
    size_t name = out->length;
    spr_put_opcode_name(out, opcode, spr_spelling_of(context, op, printer->speller.is_older));
    size_t implied = implied_prefix_length(context, op);
    out->length -= implied;
    memmove(out->bytes + name, out->bytes + name + implied, out->length - name);
    spr_set_colour(printer, SPR_COLOUR_PLAIN);
    if (spr_opcode_is_in_dialect(opcode) && !spr_op_at(context, op)->flags) {
        printer->op_names[opcode] = keep_printed_text(printer, start);
    }
}

void spr_print_op_name(spr_printer *printer, spr_op op)
{
    const spr_op_record *record = spr_op_at(printer->context, op);
    spr_kept_text kept = printer->op_names[record->opcode];
    if (SPR_LIKELY(kept.length && !record->flags)) {
        print_kept_text(printer, kept);
    } else {
        spell_op_name(printer, op);
    }
}

static void print_file(spr_printer *printer, spr_op root)
{
    const sprig_context *context = printer->context;
    spr_print_options *options = &printer->options;
    spr_node leading = spr_attribute(context, root, SPR_KEY_LEADING_TEXT);
    spr_node trailing = spr_attribute(context, root, SPR_KEY_TRAILING_TEXT);
    spr_words later_locations = {0};
    /* Foreign text keeps the aliases that it came with, and no new one may clash with them. */
    if (leading || trailing) {
        spr_put_text(&printer->out, spr_string_text(context, leading));
    } else {
        spr_print_type_aliases(printer, root);
        if (options->has_locations && !options->is_local_scope) {
            spr_choose_location_aliases(printer, root, &later_locations);
        }
    }
    if (options->is_generic) {
        spr_name_generically(printer, root);
    }
    spr_print_op(printer, root);
    spr_put_char(&printer->out, '\n');
    for (uint32_t index = 0; index < later_locations.count; index++) {
        spr_print_location_alias(printer, later_locations.items[index]);
    }
    spr_put_text(&printer->out, spr_string_text(context, trailing));
    flush_printer(printer);
}

bool spr_print(sprig_context *context, spr_op root, const spr_print_options *options,
               const sprig_sink *sink)
{
    spr_pool *pool = spr_scratch_create(context);
    spr_printer *printer = spr_pool_zeroed(pool, 1, sizeof *printer);
    printer->context = context;
    printer->pool = printer->out.pool = printer->texts.pool = printer->formats.pool = pool;
    printer->options = *options;
    printer->sink = sink;
    printer->speller = (spr_speller){
        .context = context,
        .out = &printer->out,
        .is_older = context->has_older_spelling && !options->upgrades,
        .is_for_people = options->is_for_people,
    };
    printer->names = spr_pool_zeroed(pool, context->ops.count, sizeof *printer->names);
    spr_words_resize(pool, &printer->predecessors, 2);
    SPR_RESERVE(pool, &printer->stack, 16);
    print_file(printer, root);
    bool succeeded = !printer->has_failed;
    spr_pool_destroy(pool);
    return succeeded;
}
