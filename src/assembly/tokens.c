#include "assembly/tokens.h"

#ifdef SPR_HAS_SSE2
#include <emmintrin.h>
#endif

enum {
    WINDOW_BYTES = 64
};

static bool is_assembly_blank(char character)
{
    return character == ' ' || character == '\n' || character == '\r' || character == '\t';
}

static const char *skip_blanks_and_comments(const char *at, const char *end)
{
    for (at += strspn(at, " \n\r\t"); *at == ';'; at += strspn(at, " \n\r\t")) {
        while ((at += strcspn(at, "\n\r")) < end && !*at) {
            at++;
        }
    }
    return at;
}

static const char *end_of_token(const char *at, const char *end)
{
    if (*at == '"') {
        for (at++; (at += strcspn(at, "\"\\")) < end && *at != '"';) {
            at += *at == '\\' && at + 1 < end ? 2 : 1;
        }
        return at + (at < end);
    }
    if (*at == '=') {
        return at + 1;
    }
    while (at < end && !is_assembly_blank(*at) && *at != ';' && *at != '=') {
        at++;
    }
    return at;
}

#ifdef SPR_HAS_SSE2

/* A bit for each byte of a window. */
typedef struct byte_classes {
    uint64_t blanks, equals_signs;
    uint64_t openers; /* Of comments and strings. */
} byte_classes;

SPR_INLINE __m128i bytes_equal_to(__m128i bytes, char first, char second)
{
    return _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(first)),
                        _mm_cmpeq_epi8(bytes, _mm_set1_epi8(second)));
}

SPR_INLINE byte_classes classify_window(const char *window)
{
    byte_classes classes = {0};
    SPR_UNROLL
    for (unsigned at = 0; at < WINDOW_BYTES; at += sizeof(__m128i)) {
        __m128i bytes = _mm_loadu_si128((const void *)(window + at));
        __m128i blanks =
            _mm_or_si128(bytes_equal_to(bytes, ' ', '\n'), bytes_equal_to(bytes, '\r', '\t'));
        classes.blanks |= (uint64_t)_mm_movemask_epi8(blanks) << at;
        classes.equals_signs |= (uint64_t)_mm_movemask_epi8(bytes_equal_to(bytes, '=', '=')) << at;
        classes.openers |= (uint64_t)_mm_movemask_epi8(bytes_equal_to(bytes, ';', '"')) << at;
    }
    return classes;
}

/* Queues the tokens at the start of a window that blanks alone set apart, and moves `offset` past
 * them. Returns whether the next window may start with more of those. */
SPR_INLINE bool queue_plain_tokens(const char *text, uint32_t *offset, uint32_t **edge)
{
    enum {
        USUAL_EDGES = 16 /* So many are stored whether or not they exist, to save a branch. */
    };
    byte_classes classes = classify_window(text + *offset);
    uint64_t blanks = classes.blanks;
    uint64_t last_bit = UINT64_C(1) << (WINDOW_BYTES - 1);
    uint64_t set_apart = (blanks << 1 | 1) & (blanks >> 1 | last_bit);
    uint64_t obstacles = classes.openers | (classes.equals_signs & ~set_apart);
    uint64_t usable_blanks = blanks & (obstacles - 1) & ~obstacles;
    if (!usable_blanks) {
        return false;
    }
    unsigned last = spr_highest_bit(usable_blanks);
    uint64_t changes = (blanks ^ (blanks << 1 | 1)) & UINT64_MAX >> (WINDOW_BYTES - 1 - last);
    uint32_t start = *offset;
    uint32_t *next = *edge;
    *edge += spr_count_bits(changes);
    *offset += last + 1;
    SPR_UNROLL
    for (int index = 0; index < USUAL_EDGES; index++, changes &= changes - 1) {
        *next++ = start + spr_lowest_bit(changes | last_bit);
    }
    for (; changes; changes &= changes - 1) {
        *next++ = start + spr_lowest_bit(changes);
    }
    return !obstacles;
}

#endif

void spr_queue_tokens(spr_tokens *tokens, uint32_t offset)
{
    const char *text = tokens->text.bytes;
    const char *end = text + tokens->text.length;
    uint32_t *edge = tokens->edges;
    bool is_at_end = false;
    while (!is_at_end && edge + WINDOW_BYTES + 2 <= tokens->edges + SPR_QUEUED_EDGES) {
#ifdef SPR_HAS_SSE2
        if (queue_plain_tokens(text, &offset, &edge)) {
            continue;
        }
#endif
        const char *start = skip_blanks_and_comments(text + offset, end);
        offset = (uint32_t)(end_of_token(start, end) - text);
        *edge++ = (uint32_t)(start - text);
        *edge++ = offset;
        is_at_end = start == end;
    }
    tokens->edge = tokens->edges;
    tokens->edges_end = edge;
}
