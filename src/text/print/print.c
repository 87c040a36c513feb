/* The output as a whole. */
#include "text/print/printer.h"

enum {
    LIKELY_LINE_LENGTH = 64
};

void spr_flush_printer(spr_printer *printer, size_t size)
{
    spr_buffer *out = &printer->out;
    if (!printer->has_failed && size > 0) {
        printer->has_failed = !printer->sink->write(printer->sink->user, out->bytes, size);
    }
    out->length -= size;
    memmove(out->bytes, out->bytes + size, out->length);
}

void spr_print_node(spr_printer *printer, spr_ref ref)
{
    spr_set_colour(printer, spr_is_symbol(ref) ? SPR_COLOUR_SYMBOL : SPR_COLOUR_NODE);
    if (spr_is_node(ref)) {
        spr_spell_once(&printer->speller, ref);
    } else {
        spr_spell_attribute(&printer->speller, ref ? ref : SPR_TYPE_VOID, SPR_KEEP_TYPE);
    }
    spr_set_colour(printer, SPR_COLOUR_PLAIN);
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

void spr_print_op_name(spr_printer *printer, spr_op op)
{
    const sprig_context *context = printer->context;
    spr_buffer *out = &printer->out;
    unsigned opcode = spr_opcode(context, op);
    spr_set_colour(printer, SPR_COLOUR_OP);
    size_t name = out->length;
    spr_put_opcode_name(out, opcode, spr_spelling_of(context, op, printer->speller.is_older));
    size_t implied = spr_opcode_is_in_dialect(opcode) ? 0 : implied_prefix_length(context, op);
    if (implied) {
        out->length -= implied;
        memmove(out->bytes + name, out->bytes + name + implied, out->length - name);
    }
    spr_set_colour(printer, SPR_COLOUR_PLAIN);
}

static void print_file(spr_printer *printer, spr_op root)
{
    const sprig_context *context = printer->context;
    spr_print_options *options = &printer->options;
    spr_node leading = spr_attribute(context, root, SPR_KEY_LEADING_TEXT);
    spr_node trailing = spr_attribute(context, root, SPR_KEY_TRAILING_TEXT);
    spr_words later_locations = {0};
    bool numbers_locations =
        options->has_locations && !options->is_local_scope && !leading && !trailing;
    spr_print_aliases(printer, root, numbers_locations);
    if (numbers_locations) {
        spr_choose_location_aliases(printer, root, &later_locations);
    }
    spr_name_surroundings(printer, root);
    if (options->is_generic && !printer->named_ahead) {
        spr_name_generically(printer, root);
    }
    spr_print_op(printer, root);
    spr_put_char(&printer->out, '\n');
    for (uint32_t index = 0; index < later_locations.count; index++) {
        spr_print_location_alias(printer, later_locations.items[index]);
    }
    spr_put_text(&printer->out, spr_string_text(context, trailing));
    spr_flush_printer(printer, printer->out.length);
}

bool spr_print(sprig_context *context, spr_op root, const spr_print_options *options,
               const sprig_sink *sink)
{
    spr_pool *pool = spr_scratch_create(context);
    spr_printer *printer = spr_pool_zeroed(pool, 1, sizeof *printer);
    printer->context = context;
    printer->pool = printer->out.pool = pool;
    printer->formats = spr_formats_of(context);
    printer->name_texts.pool = printer->op_texts.pool = printer->word.pool = printer->stem.pool =
        pool;
    printer->options = *options;
    printer->sink = sink;
    printer->longest_name = strlen("%4294967295");
    printer->speller = (spr_speller){
        .context = context,
        .out = &printer->out,
        .is_older = context->has_older_spelling && !options->upgrades,
        .is_for_people = options->is_for_people,
    };
    printer->names = spr_pool_zeroed(pool, context->ops.count, sizeof *printer->names);
    spr_words_resize(pool, &printer->predecessors, 2);
    SPR_RESERVE(pool, &printer->stack, 16);
    spr_buffer_reserve(&printer->name_texts, SPR_PADDING);
    size_t likely_size = (size_t)context->ops.count * LIKELY_LINE_LENGTH;
    spr_buffer_reserve(&printer->out, likely_size < SPR_FLUSH_SIZE
                                          ? likely_size
                                          : SPR_FLUSH_SIZE + SPR_FLUSH_SIZE / 8);
    spr_start_op_cache(printer);
    print_file(printer, root);
    bool succeeded = !printer->has_failed;
    spr_pool_destroy(pool);
    return succeeded;
}
