/* Khronos assembly to words and back. */
#include "assembly/assembly.h"

#include "api/entry.h"
#include "ir/source.h"
#include "verify/validate.h"

#include <sprig/assembly.h>

SPR_RARE static sprig_status assemble_entry(sprig_context *context, const sprig_source *source,
                                            const sprig_assemble_options *given,
                                            sprig_source *binary)
{
    sprig_assemble_options options = given ? *given : (sprig_assemble_options){0};
    spr_assemble_options assembling = {SPR_LATEST_VERSION, false, options.preserves_numeric_ids,
                                       context->skips_caches};
    if (options.environment) {
        const spr_environment *environment = spr_find_environment(context, options.environment);
        if (!environment) {
            return SPRIG_ERROR_INVALID_INPUT;
        }
        assembling.version = environment->last_version;
        assembling.overrides_version = options.overrides_version;
    }
    const spr_source_record *record = spr_source_add(context, source, false);
    if (!record) {
        return SPRIG_ERROR_INVALID_INPUT;
    }
    spr_text text = spr_without_byte_order_mark(record->text);
    spr_position base = record->base + (uint32_t)(text.bytes - record->text.bytes);
    if (!context->assembly_keywords) {
        context->assembly_keywords = spr_keyword_cache_create(spr_lasting_pool(context));
    }
    spr_pool *scratch = spr_scratch_create(context);
    spr_assembled result =
        spr_assemble(context->pool, scratch, context->assembly_keywords, text, &assembling);
    if (result.fault.message) {
        spr_error(context, base + result.fault.offset, "%s", result.fault.message);
    } else {
        spr_origin origin = {result.words.items, text, base, result.starts, result.names};
        SPR_LAST(&context->sources).assembled =
            spr_pool_copy(context->pool, &origin, sizeof origin);
        *binary =
            (sprig_source){record->name, result.words.items, result.words.count * sizeof(uint32_t)};
    }
    spr_pool_destroy(scratch);
    return spr_status_of(!result.fault.message);
}

sprig_status sprig_assembly_read(sprig_context *context, const sprig_source *text,
                                 const sprig_assemble_options *options, sprig_source *binary)
{
    SPR_RETURN_GUARDED(context, assemble_entry(context, text, options, binary));
}

static bool report_fault(sprig_context *context, const sprig_source *source,
                         spr_assembly_fault fault)
{
    const spr_source_record *record = spr_source_add(context, source, true);
    return record && spr_error(context, record->base + 4 * fault.offset, "%s", fault.message);
}

/* Lists into `out`, and sets `binary` to the words if there is a header. */
static spr_assembly_fault list_source(spr_buffer *out, const sprig_source *source,
                                      const spr_list_options *options, spr_binary *binary)
{
    if (!sprig_source_is_binary(source)) {
        return (spr_assembly_fault){0, "this is not a SPIR-V binary: it lacks the magic number"};
    }
    if (source->size > INT32_MAX) {
        return (spr_assembly_fault){0, "the binary is too large"};
    }
    uint32_t count = (uint32_t)(source->size / 4);
    if (count < SPR_HEADER_WORDS) {
        return (spr_assembly_fault){count, "the binary is cut short: it ends inside its header"};
    }
    *binary = (spr_binary){spr_host_words(out->pool, source->bytes, count), count};
    spr_assembly_fault fault = spr_list(out, *binary, options);
    if (!fault.message && source->size % 4 != 0) {
        fault = (spr_assembly_fault){count, "the binary is cut short: it ends inside a word"};
    }
    return fault;
}

/* With no sink, or once it has failed, text is dropped. */
typedef struct listing_outlet {
    const sprig_sink *sink;
    bool has_failed;
} listing_outlet;

static void drain_listing(void *user, spr_buffer *out)
{
    listing_outlet *outlet = user;
    if (outlet->sink && !outlet->has_failed && out->length > 0) {
        outlet->has_failed = !outlet->sink->write(outlet->sink->user, out->bytes, out->length);
    }
    out->length = 0;
}

SPR_RARE static sprig_status list_entry(sprig_context *context, const sprig_source *source,
                                        const sprig_listing_options *given, const sprig_sink *sink)
{
    sprig_listing_options options = given ? *given : (sprig_listing_options){0};
    listing_outlet outlet = {sink};
    spr_list_options listing = {options.has_raw_ids,
                                options.has_offsets,
                                options.has_no_indent,
                                options.has_no_header,
                                (uint32_t)options.error_word,
                                drain_listing,
                                &outlet,
                                context->skips_caches};
    spr_buffer out = {.pool = spr_scratch_create(context)};
    spr_binary binary;
    spr_assembly_fault fault = list_source(&out, source, &listing, &binary);
    drain_listing(&outlet, &out);
    sprig_status status = outlet.has_failed ? SPRIG_ERROR_SINK : spr_status_of(!fault.message);
    if (fault.message && !options.error_word) {
        report_fault(context, source, fault);
    }
    spr_pool_destroy(out.pool);
    return status;
}

sprig_status sprig_assembly_write(sprig_context *context, const sprig_source *binary,
                                  const sprig_listing_options *options, const sprig_sink *sink)
{
    SPR_RETURN_GUARDED(context, list_entry(context, binary, options, sink));
}

static bool decodes_whole(sprig_context *context, spr_buffer *out, const sprig_source *source,
                          spr_binary *binary)
{
    spr_list_options options = {
        .has_raw_ids = true, .drain = drain_listing, .user = &(listing_outlet){0}};
    spr_assembly_fault fault = list_source(out, source, &options, binary);
    out->length = 0;
    return !fault.message || report_fault(context, source, fault);
}

SPR_RARE static sprig_status diff_entry(sprig_context *context, const sprig_source *before,
                                        const sprig_source *after, const sprig_sink *sink)
{
    spr_buffer out = {.pool = spr_scratch_create(context)};
    spr_binary binaries[2] = {0};
    sprig_status status = SPRIG_ERROR_INVALID_INPUT;
    if (decodes_whole(context, &out, before, &binaries[0]) &&
        decodes_whole(context, &out, after, &binaries[1])) {
        spr_diff(&out, binaries[0], binaries[1]);
        listing_outlet outlet = {sink};
        drain_listing(&outlet, &out);
        status = outlet.has_failed ? SPRIG_ERROR_SINK : SPRIG_OK;
    }
    spr_pool_destroy(out.pool);
    return status;
}

sprig_status sprig_binaries_diff(sprig_context *context, const sprig_source *before,
                                 const sprig_source *after, const sprig_sink *sink)
{
    SPR_RETURN_GUARDED(context, diff_entry(context, before, after, sink));
}
