/* What goes into a call and comes out of it. */
#include "jobs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool append_bytes(void *user, const void *bytes, size_t size)
{
    call_stream *stream = user;
    if (size > stream->capacity - stream->size) {
        size_t capacity = 2 * stream->capacity + size;
        char *larger = realloc(stream->bytes, capacity);
        if (!larger) {
            return false;
        }
        stream->bytes = larger;
        stream->capacity = capacity;
    }
    if (size > 0) {
        memcpy(stream->bytes + stream->size, bytes, size);
    }
    stream->size += size;
    return true;
}

static void keep_diagnostic(void *user, const sprig_diagnostic *diagnostic)
{
    static const char *const severities[] = {[SPRIG_SEVERITY_ERROR] = "error",
                                             [SPRIG_SEVERITY_NOTE] = "note",
                                             [SPRIG_SEVERITY_WARNING] = "warning"};
    sprig_call *call = user;
    char *record = NULL;
    int length =
        asprintf(&record, "%s%c%s%c%lu%c%lu%c%zu%c%s", severities[diagnostic->severity], 0,
                 diagnostic->file ? diagnostic->file : "", 0, (unsigned long)diagnostic->line, 0,
                 (unsigned long)diagnostic->column, 0, diagnostic->word, 0, diagnostic->message);
    call->is_exhausted |= length < 0 || !append_bytes(&call->streams[SPRIG_CALL_DIAGNOSTICS],
                                                      record, (size_t)length + 1);
    free(length < 0 ? NULL : record);
}

sprig_call *sprig_call_create(void)
{
    sprig_call *call = calloc(1, sizeof *call);
    if (call &&
        !(call->context = sprig_context_create(&(sprig_options){NULL, keep_diagnostic, call}))) {
        free(call);
        return NULL;
    }
    return call;
}

void sprig_call_destroy(sprig_call *call)
{
    sprig_context_destroy(call->context);
    free(call->streams[SPRIG_CALL_OUTPUT].bytes);
    free(call->streams[SPRIG_CALL_DIAGNOSTICS].bytes);
    free(call->items.bytes);
    free(call);
}

static void add_item(sprig_call *call, call_item item)
{
    call->is_exhausted |= !append_bytes(&call->items, &item, sizeof item);
}

void sprig_call_add_source(sprig_call *call, const char *name, const void *bytes, size_t size)
{
    add_item(call, (call_item){ITEM_SOURCE, name, bytes, size});
}

void sprig_call_add_argument(sprig_call *call, const char *name, void *bytes, size_t size,
                             uint32_t number_size, bool has_floats)
{
    add_item(call, (call_item){ITEM_ARGUMENT, name, bytes, size, number_size, has_floats});
}

void sprig_call_add_option(sprig_call *call, const char *name, const char *value)
{
    add_item(call, (call_item){ITEM_OPTION, name, value});
}

sprig_context *sprig_call_context(const sprig_call *call)
{
    return call->context;
}

void sprig_call_set_module(sprig_call *call, uint32_t module)
{
    call->module.index = module;
}

const void *sprig_call_bytes(const sprig_call *call, sprig_call_stream stream)
{
    return call->streams[stream].bytes;
}

size_t sprig_call_size(const sprig_call *call, sprig_call_stream stream)
{
    return call->streams[stream].size;
}

const call_item *next_item(const sprig_call *call, item_kind kind, const call_item *previous)
{
    const call_item *items = (const void *)call->items.bytes;
    for (size_t index = previous ? (size_t)(previous - items) + 1 : 0;
         index < call->items.size / sizeof *items; index++) {
        if (items[index].kind == kind) {
            return &items[index];
        }
    }
    return NULL;
}

const char *call_option(const sprig_call *call, const char *name)
{
    const char *value = NULL;
    FOR_ITEMS (call, option, ITEM_OPTION) {
        value = strcmp(option->name, name) == 0 ? option->bytes : value;
    }
    return value;
}

sprig_sink call_output(sprig_call *call)
{
    return (sprig_sink){append_bytes, &call->streams[SPRIG_CALL_OUTPUT]};
}

sprig_status call_refuse(sprig_call *call, const char *message, const char *subject)
{
    char text[512];
    (void)snprintf(text, sizeof text, "%s '%s'", message, subject);
    keep_diagnostic(call, &(sprig_diagnostic){SPRIG_SEVERITY_ERROR, text});
    return SPRIG_ERROR_INVALID_INPUT;
}

sprig_status sprig_call_run(sprig_call *call, const char *job)
{
    call->streams[SPRIG_CALL_OUTPUT].size = 0;
    sprig_status status = call->is_exhausted ? SPRIG_OK : perform_job(call, job);
    return call->is_exhausted || status == SPRIG_ERROR_SINK ? SPRIG_ERROR_OUT_OF_MEMORY : status;
}
