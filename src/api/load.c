/* Sources of any form to IR. */
#include "api/entry.h"
#include "api/identify.h"
#include "binary/binary.h"
#include "ir/source.h"
#include "passes/passes.h"
#include "structure/structure.h"
#include "text/text.h"

#include <sprig/assembly.h>

bool sprig_source_is_binary(const sprig_source *source)
{
    return spr_is_binary(source->bytes, source->size);
}

static spr_op load_binary_source(sprig_context *context, const sprig_source *source,
                                 const sprig_load_options *options)
{
    spr_read_options reading = {.is_for_mlir = options->is_for_mlir,
                                .strips_debug = options->strips_debug,
                                .allows_late_counters = options->allows_late_counters};
    spr_op module = spr_read(context, source, &reading);
    if (module && options->is_for_mlir) {
        spr_make_regions(context, module, SPR_REGIONS_FOR_MLIR);
    }
    return module;
}

static spr_op load_text_source(sprig_context *context, const sprig_source *source,
                               const sprig_load_options *options)
{
    if (sprig_source_is_binary(source)) {
        spr_error(context, 0, "%s is a SPIR-V binary, where text is wanted; 'sprig dis' shows it",
                  source->name ? source->name : "the input");
        return 0;
    }
    if (!spr_check_source_is_text(context, source, options->is_for_mlir)) {
        return 0;
    }
    spr_parse_options parsing = {!options->has_no_implicit_module, options->is_for_mlir};
    spr_op root = spr_parse(context, source, parsing);
    if (!root || !options->strips_debug) {
        return root;
    }
    bool is_stripped = spr_ensure_verified(context, (sprig_op){root}) &&
                       spr_run_pass(context, root, spr_pass_strip_debug);
    return is_stripped ? root : 0;
}

SPR_RARE static sprig_status load_entry(sprig_context *context, const sprig_source *source,
                                        const sprig_load_options *given, sprig_op *root)
{
    sprig_load_options options = given ? *given : (sprig_load_options){0};
    context->has_older_spelling |= options.has_older_spelling;
    sprig_source assembled;
    if (options.form == SPRIG_FORM_EITHER && sprig_source_is_assembly(source)) {
        sprig_status status = sprig_assembly_read(context, source, NULL, &assembled);
        if (status != SPRIG_OK) {
            return status;
        }
        source = &assembled;
    }
    bool is_binary = options.form == SPRIG_FORM_EITHER ? sprig_source_is_binary(source)
                                                       : options.form == SPRIG_FORM_BINARY;
    sprig_op loaded = {is_binary ? load_binary_source(context, source, &options)
                                 : load_text_source(context, source, &options)};
    if (!loaded.index || !(options.defers_verification || spr_ensure_verified(context, loaded))) {
        return SPRIG_ERROR_INVALID_INPUT;
    }
    *root = loaded;
    return SPRIG_OK;
}

sprig_status sprig_source_load(sprig_context *context, const sprig_source *source,
                               const sprig_load_options *options, sprig_op *root)
{
    SPR_RETURN_GUARDED(context, load_entry(context, source, options, root));
}

sprig_status sprig_text_parse(sprig_context *context, const sprig_source *source, sprig_op *root)
{
    return sprig_source_load(context, source, &(sprig_load_options){.form = SPRIG_FORM_TEXT}, root);
}

sprig_status sprig_binary_read(sprig_context *context, const sprig_source *source, sprig_op *root)
{
    sprig_load_options options = {.form = SPRIG_FORM_BINARY};
    return sprig_source_load(context, source, &options, root);
}
