#include "ir/source.h"

#include "ir/node.h"

const spr_source_record *spr_source_add(sprig_context *context, const sprig_source *source,
                                        bool is_binary)
{
    const char *name = source->name ? source->name : "<input>";
    spr_source_record record = {
        .name = spr_pool_copy(context->pool, name, strlen(name)),
        .text = {source->bytes, source->size},
        .base = 1,
        .lines_before = source->lines_before,
        .is_binary = is_binary,
    };
    if (context->sources.count > 0) {
        const spr_source_record *last = &SPR_LAST(&context->sources);
        record.base = last->base + (uint32_t)last->text.length + 1;
    }
    if ((uint64_t)record.base + source->size > INT32_MAX) {
        spr_error(context, 0, "%s is too large: one context reads at most 2 GiB", name);
        return NULL;
    }
    if (!is_binary && !source->is_padded) {
        char *copy = spr_pool_resize(context->pool, NULL, source->size + SPRIG_SOURCE_PADDING, 1);
        if (source->size > 0) {
            memcpy(copy, source->bytes, source->size);
        }
        memset(copy + source->size, 0, SPRIG_SOURCE_PADDING);
        record.text.bytes = copy;
    }
    SPR_PUSH(context->pool, &context->sources, record);
    return &SPR_LAST(&context->sources);
}

size_t spr_line_length(spr_text text)
{
    size_t length = 0;
    while (length < text.length && text.bytes[length] != '\n' && text.bytes[length] != '\r') {
        length++;
    }
    return length;
}

static void index_lines(sprig_context *context, spr_source_record *source)
{
    const char *first = source->text.bytes;
    const char *end = first + source->text.length;
    bool has_byte_order_mark = spr_text_starts_with(source->text, "\xEF\xBB\xBF");
    spr_words_push(context->pool, &source->line_starts, has_byte_order_mark ? 3 : 0);
    /* Text is followed by zeros, and may hold some. */
    for (const char *at = first; (at += strcspn(at, "\r\n")) < end; at++) {
        if (*at == '\n' || (*at == '\r' && at[1] != '\n')) {
            spr_words_push(context->pool, &source->line_starts, (uint32_t)(at + 1 - first));
        }
    }
}

static uint32_t find_line(const spr_source_record *source, uint32_t offset)
{
    enum {
        NEAR = 4 /* Ops are mostly looked up in order. */
    };
    const spr_words *starts = &source->line_starts;
    uint32_t line = source->last_line;
    uint32_t after = line + NEAR;
    if (after >= starts->count || offset < starts->items[line] || offset >= starts->items[after]) {
        line = 0;
        after = starts->count;
    }
    while (after - line > 1) {
        uint32_t middle = line + (after - line) / 2;
        *(starts->items[middle] <= offset ? &line : &after) = middle;
    }
    return line;
}

static void locate_in_text(spr_source_record *source, uint32_t offset, sprig_diagnostic *place)
{
    const spr_words *starts = &source->line_starts;
    uint32_t line = source->last_line = find_line(source, offset);
    uint32_t start = starts->items[line];
    size_t end = line + 1 < starts->count ? starts->items[line + 1] - 1 : source->text.length;
    place->line = source->lines_before + line + 1;
    place->column = offset > start ? offset - start + 1 : 1;
    place->line_text = source->text.bytes + start;
    place->line_length = end - start - (end > start && source->text.bytes[end - 1] == '\r');
}

static spr_source_record *source_at(const sprig_context *context, spr_position position)
{
    uint32_t index = 0;
    for (uint32_t after = context->sources.count; after - index > 1;) {
        uint32_t middle = index + (after - index) / 2;
        *(context->sources.items[middle].base <= position ? &index : &after) = middle;
    }
    return &context->sources.items[index];
}

spr_node spr_source_name(sprig_context *context, spr_position position)
{
    spr_source_record *source = source_at(context, position);
    if (!source->name_node) {
        source->name_node = spr_string(context, spr_text_of(source->name));
    }
    return source->name_node;
}

sprig_diagnostic spr_locate(sprig_context *context, spr_position position)
{
    sprig_diagnostic place = {0};
    if (!position) {
        return place;
    }
    spr_source_record *source = source_at(context, position);
    place.file = source->name;
    if (source->is_binary) {
        place.word = (position - source->base) / 4;
        return place;
    }
    if (source->line_starts.count == 0) {
        index_lines(context, source);
    }
    locate_in_text(source, position - source->base, &place);
    return place;
}

void spr_report(sprig_context *context, sprig_severity severity, spr_position position,
                const char *format, va_list arguments)
{
    context->error_count += severity == SPRIG_SEVERITY_ERROR;
    if (!context->options.on_diagnostic) {
        return;
    }
    spr_buffer message = {.pool = context->pool};
    spr_put_format_list(&message, format, arguments);
    sprig_diagnostic diagnostic = spr_locate(context, position);
    diagnostic.severity = severity;
    diagnostic.message = spr_buffer_text(&message).bytes;
    context->options.on_diagnostic(context->options.user, &diagnostic);
    spr_pool_free(context->pool, message.bytes);
}

bool spr_error(sprig_context *context, spr_position position, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    spr_report(context, SPRIG_SEVERITY_ERROR, position, format, arguments);
    va_end(arguments);
    return false;
}

bool spr_note(sprig_context *context, spr_position position, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    spr_report(context, SPRIG_SEVERITY_NOTE, position, format, arguments);
    va_end(arguments);
    return false;
}
