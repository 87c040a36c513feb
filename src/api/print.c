/* From IR to text. */
#include "api/entry.h"
#include "structure/structure.h"
#include "support/buffer.h"
#include "text/text.h"

SPR_RARE static sprig_status print_entry(sprig_context *context, sprig_op root,
                                         const sprig_print_options *given, const sprig_sink *sink)
{
    sprig_print_options options = given ? *given : (sprig_print_options){0};
    if (!(options.allows_invalid ? spr_check_handle : spr_ensure_verified)(context, root)) {
        return SPRIG_ERROR_INVALID_INPUT;
    }
    spr_make_all_regions(context);
    spr_print_options printing = {
        .is_for_people = options.is_for_people,
        .is_generic = options.is_generic,
        .has_colour = options.has_colour,
        .has_locations = options.has_locations,
        .is_local_scope = options.is_local_scope,
        .upgrades = options.upgrades,
    };
    return spr_print(context, root.index, &printing, sink) ? SPRIG_OK : SPRIG_ERROR_SINK;
}

sprig_status sprig_text_print(sprig_context *context, sprig_op root,
                              const sprig_print_options *options, const sprig_sink *sink)
{
    SPR_RETURN_GUARDED(context, print_entry(context, root, options, sink));
}

SPR_RARE static sprig_status print_string_entry(sprig_context *context, sprig_op root,
                                                const sprig_print_options *options,
                                                const char **text)
{
    spr_buffer buffer = {.pool = context->pool};
    sprig_status status =
        print_entry(context, root, options, &(sprig_sink){spr_write_to_buffer, &buffer});
    if (status == SPRIG_OK) {
        *text = spr_buffer_text(&buffer).bytes;
    }
    return status;
}

sprig_status sprig_text_string(sprig_context *context, sprig_op root,
                               const sprig_print_options *options, const char **text)
{
    SPR_RETURN_GUARDED(context, print_string_entry(context, root, options, text));
}
