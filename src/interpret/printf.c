/* OpenCL's printf and GLSL's debugPrintfEXT. The C library only ever sees a conversion that is
 * built here, never the kernel's own text. */
#include "interpret/decoder.h"

#include <stdio.h>

/* Each argument has these details, and then a register for each of its lanes. Floats are doubles.
 */
enum {
    PRINTED_LANE_COUNT,
    PRINTED_WIDTH,
    PRINTED_FIRST_LANE,
};

enum {
    WIDEST_FIELD = 400,
    LONGEST_FIELD = 2 * WIDEST_FIELD,
};

typedef struct printf_call {
    spr_worker *worker;
    const spr_step *step;
    uint64_t lane;
    const uint32_t *next, *end; /* The arguments that are left. */
} printf_call;

typedef struct printf_conversion {
    char flags[8];
    int width, precision; /* The precision is negative if there is none. */
    uint32_t bits;        /* From the length modifier; 0 if there is none. */
    char letter;
} printf_conversion;

static void print_bytes(spr_worker *worker, const char *bytes, size_t size)
{
    const sprig_sink *sink = &worker->program->options->output;
    if (sink->write && size > 0 && !worker->has_sink_failed) {
        worker->has_sink_failed = !sink->write(sink->user, bytes, size);
    }
}

/* NULL after a failure. */
static const char *string_in_memory(const printf_call *call, uint64_t address)
{
    for (uint64_t size = 1;; size++) {
        spr_memory_place place =
            spr_find_place(call->worker, call->step, call->lane, address, size, false);
        if (!place.region || place.region->bytes[place.offset + size - 1] == '\0') {
            return place.region ? (const char *)place.region->bytes + place.offset : NULL;
        }
    }
}

static int read_field_size(const char **text)
{
    int size = 0;
    for (; spr_is_digit(**text); ++*text) {
        size = size * 10 + (**text - '0');
        size = size < WIDEST_FIELD ? size : WIDEST_FIELD;
    }
    return size;
}

/* `text` follows the percent sign. Returns what follows the conversion. */
static const char *read_conversion(const char *text, printf_conversion *conversion)
{
    size_t flag_count = strspn(text, "-+ #0");
    memcpy(conversion->flags, text,
           flag_count < sizeof conversion->flags ? flag_count : sizeof conversion->flags - 1);
    text += flag_count;
    conversion->width = read_field_size(&text);
    conversion->precision = *text == '.' ? (text++, read_field_size(&text)) : -1;
    if (*text == 'v') { /* The argument knows how many lanes it has. */
        text++;
        read_field_size(&text);
    }
    size_t length = strspn(text, "hl");
    conversion->bits = *text != 'h' || text[1] == 'l' ? 0 : length == 1 ? 16 : 8;
    text += length;
    conversion->letter = *text;
    return text + (*text != '\0');
}

static bool print_field(const printf_call *call, const printf_conversion *conversion, uint64_t bits,
                        uint32_t width)
{
    char letter = conversion->letter;
    bool is_integer = strchr("diouxXp", letter);
    char format[24];
    char field[LONGEST_FIELD];
    (void)snprintf(format, sizeof format, "%%%s%s*.*%s%c", letter == 'p' ? "#" : "",
                   conversion->flags, is_integer ? "ll" : "",
                   letter == 'p'   ? 'x'
                   : letter == 'c' ? 's'
                                   : letter);
    width = conversion->bits && conversion->bits < width ? conversion->bits : width;
    uint64_t whole = bits & spr_width_mask(width);
    int size = 0;
    if (letter == 's' || letter == 'c') {
        const char character[2] = {(char)bits};
        const char *text = letter == 's' ? string_in_memory(call, bits) : character;
        if (!text) {
            return false;
        }
        if (conversion->precision < 0 && strlen(text) > WIDEST_FIELD) {
            print_bytes(call->worker, text, strlen(text));
            return true;
        }
        size =
            snprintf(field, sizeof field, format, conversion->width, conversion->precision, text);
    } else if (is_integer) {
        whole = letter == 'd' || letter == 'i' ? (uint64_t)spr_sign_extend(whole, width) : whole;
        size = snprintf(field, sizeof field, format, conversion->width, conversion->precision,
                        (unsigned long long)whole);
    } else {
        size = snprintf(field, sizeof field, format, conversion->width, conversion->precision,
                        spr_double_of_bits(bits));
    }
    print_bytes(call->worker, field, size > 0 && size < LONGEST_FIELD ? (size_t)size : 0);
    return true;
}

static bool print_argument_lanes(printf_call *call, const printf_conversion *conversion)
{
    if (!conversion->letter || !strchr("diouxXpcsfFeEgGaA", conversion->letter) ||
        call->next == call->end) {
        spr_fail(call->worker, call->step, call->lane, "prints with a format that %s",
                 call->next == call->end ? "needs more arguments" : "has an unknown conversion");
        return false;
    }
    const uint32_t *argument = call->next;
    call->next += PRINTED_FIRST_LANE + argument[PRINTED_LANE_COUNT];
    for (uint32_t index = 0; index < argument[PRINTED_LANE_COUNT]; index++) {
        print_bytes(call->worker, ", ", index == 0 ? 0 : call->step->format ? 2 : 1);
        if (!print_field(
                call, conversion,
                spr_register(call->worker, argument[PRINTED_FIRST_LANE + index])[call->lane],
                argument[PRINTED_WIDTH])) {
            return false;
        }
    }
    return true;
}

/* A shader's message is a line of its own, and may spell a 64-bit integer as %ul. */
static bool print_for_lane(printf_call call)
{
    const char *format = call.step->format;
    const char *text =
        format
            ? format
            : string_in_memory(&call, spr_register(call.worker, call.step->operands[0])[call.lane]);
    while (text && *text) {
        size_t length = strcspn(text, "%");
        bool is_escape = text[length] && text[length + 1] == '%';
        print_bytes(call.worker, text, length + is_escape);
        text += length + (is_escape ? 2 : 0);
        if (!is_escape && *text) {
            printf_conversion conversion = {0};
            text = read_conversion(text + 1, &conversion);
            text += format && conversion.letter == 'u' && *text == 'l';
            text = print_argument_lanes(&call, &conversion) ? text : NULL;
        }
    }
    print_bytes(call.worker, "\n", format && text && (text == format || text[-1] != '\n'));
    return text != NULL;
}

static const spr_step *step_printf(spr_worker *worker, const spr_step *step)
{
    const uint32_t *details = spr_details(worker, step);
    SPR_FOR_LANES(lane, worker->active)
    {
        if (!print_for_lane(
                (printf_call){worker, step, lane, details, details + step->detail_count})) {
            return NULL;
        }
    }
    return step + 1;
}

bool spr_decode_printf(spr_decoder *decoder, unsigned opcode, spr_refs operands)
{
    if (opcode != SPR_OP_CL_printf && opcode != SPR_OP_Printf_DebugPrintf) {
        return false;
    }
    spr_words details = {0};
    for (uint32_t index = 1; index < operands.count; index++) {
        spr_decoded value = spr_value_of(decoder, operands.items[index]);
        spr_scalar_type type = spr_operand_cell_type(decoder, operands.items[index]);
        spr_words_push(decoder->pool, &details, value.count);
        spr_words_push(decoder->pool, &details, type.width == 1 ? 32 : type.width);
        for (uint32_t lane = 0; lane < value.count; lane++) {
            spr_cell cell = value.cells[lane];
            cell = type.format.exponent_bits
                       ? spr_convert(decoder, SPR_OP_FConvert, type, SPR_SCALAR_DOUBLE, cell)
                       : cell;
            spr_words_push(decoder->pool, &details, spr_cell_register(decoder, cell));
        }
    }
    if (opcode == SPR_OP_CL_printf) {
        spr_add_step(decoder, step_printf, spr_cell_of(decoder, operands.items[0]), 0, 0);
    } else {
        spr_ref text = spr_node_operand(decoder->context, operands.items[0], 0);
        spr_add_step(decoder, step_printf, 0, 0, 0)->format =
            spr_string_text(decoder->context, text).bytes;
    }
    for (uint32_t index = 0; index < details.count; index++) {
        spr_add_detail(decoder, details.items[index]);
    }
    decoder->program->prints = true;
    spr_set_result_cell(decoder, 0);
    return true;
}
