#include "ir/source.h"

#include "ir/node.h"

#include <stdlib.h>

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
        if (is_binary && last->assembled && last->assembled->words == source->bytes) {
            record.assembled = last->assembled;
        }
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

spr_text spr_without_byte_order_mark(spr_text text)
{
    return spr_text_after(text, spr_text_starts_with(text, "\xEF\xBB\xBF") ? 3 : 0);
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
    spr_words_push(context->pool, &source->line_starts,
                   (uint32_t)(spr_without_byte_order_mark(source->text).bytes - first));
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

spr_source_record *spr_binary_at(const sprig_context *context, spr_position position)
{
    spr_source_record *source = position ? source_at(context, position) : NULL;
    return source && source->is_binary ? source : NULL;
}

uint32_t spr_binary_word(const spr_source_record *binary, uint32_t at)
{
    uint32_t magic = 0;
    uint32_t word = 0;
    if (at < binary->text.length / sizeof word) {
        memcpy(&magic, binary->text.bytes, sizeof magic);
        memcpy(&word, binary->text.bytes + at * sizeof word, sizeof word);
    }
    return magic == SPR_MAGIC_NUMBER ? word : spr_swap_bytes_32(word);
}

spr_node spr_source_name(sprig_context *context, spr_position position)
{
    spr_source_record *source = source_at(context, position);
    if (!source->name_node) {
        source->name_node = spr_string(context, spr_text_of(source->name));
    }
    return source->name_node;
}

static spr_position position_in_assembly(const spr_origin *origin, size_t word)
{
    size_t index = 0;
    for (size_t after = origin->starts.count / 2; after - index > 1;) {
        size_t middle = index + (after - index) / 2;
        *(origin->starts.items[2 * middle] <= word ? &index : &after) = middle;
    }
    return origin->base + origin->starts.items[2 * index + 1];
}

/* `%12` as the assembly spells that id. */
static spr_text id_in_assembly(const spr_origin *origin, spr_text number)
{
    unsigned long id = strtoul(number.bytes + 1, NULL, 10);
    for (uint32_t index = 0; index < origin->names.count; index += 2) {
        if (origin->names.items[index] == id) {
            const char *name = origin->text.bytes + origin->names.items[index + 1];
            return (spr_text){name, strcspn(name, " \t\r\n;=")};
        }
    }
    return number;
}

/* The numbers that the assembler chose for ids mean nothing to the author of the text. */
static void rename_ids(spr_buffer *message, const spr_origin *origin)
{
    spr_buffer renamed = {.pool = message->pool};
    bool is_quoted = false;
    for (const char *at = spr_buffer_text(message).bytes; *at;) {
        is_quoted ^= *at == '"';
        spr_text piece = {at, 1 + (*at == '%' && !is_quoted ? strspn(at + 1, "0123456789") : 0)};
        spr_put_text(&renamed, piece.length > 1 ? id_in_assembly(origin, piece) : piece);
        at += piece.length;
    }
    spr_pool_free(message->pool, message->bytes);
    *message = renamed;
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
        if (!source->assembled) {
            return place;
        }
        position = position_in_assembly(source->assembled, place.word);
        source = source_at(context, position);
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
    const spr_source_record *source = position ? source_at(context, position) : NULL;
    if (source && source->is_binary && source->assembled) {
        rename_ids(&message, source->assembled);
    }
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

bool spr_warning(sprig_context *context, spr_position position, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    spr_report(context, SPRIG_SEVERITY_WARNING, position, format, arguments);
    va_end(arguments);
    return false;
}
