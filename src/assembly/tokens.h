/* The tokens of Khronos assembly. At least 32 zero bytes follow the text, so scans load whole
 * words.
 */
#ifndef SPRIG_ASSEMBLY_TOKENS_H
#define SPRIG_ASSEMBLY_TOKENS_H

#include "support/text.h"

#ifdef SPR_HAS_SSE2
#include <emmintrin.h>
#endif

typedef enum spr_token_kind {
    SPR_TOKEN_ID,     /* With its '%'. */
    SPR_TOKEN_STRING, /* With its quotes; the last is missing if the text ends first. */
    SPR_TOKEN_WORD,
    /* These end an instruction. */
    SPR_TOKEN_RESULT, /* An id before '='. */
    SPR_TOKEN_OPCODE,
    SPR_TOKEN_END,
} spr_token_kind;

typedef struct spr_tokens {
    spr_token_kind kind;
    spr_text token;
    const char *next; /* Past the space and comments after the token. */
    const char *end;
} spr_tokens;

#define SPR_EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

enum {
    SPR_SCAN_WIDTH = 16
};

/** How many of the next SPR_SCAN_WIDTH bytes come before one that is no space. */
SPR_INLINE unsigned spr_leading_spaces(const char *at)
{
#ifdef SPR_HAS_SSE2
    __m128i bytes = _mm_loadu_si128((const void *)at);
    return spr_lowest_bit(~(unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(' '))));
#else
    unsigned count = 0;
    while (count < SPR_SCAN_WIDTH && at[count] == ' ') {
        count++;
    }
    return count;
#endif
}

/** Likewise, before one that ends a word. */
SPR_INLINE unsigned spr_leading_word_bytes(const char *at)
{
#ifdef SPR_HAS_SSE2
    __m128i bytes = _mm_loadu_si128((const void *)at);
    __m128i blanks = _mm_cmpeq_epi8(_mm_min_epu8(bytes, _mm_set1_epi8(' ')), bytes);
    __m128i signs = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(';')),
                                 _mm_cmpeq_epi8(bytes, _mm_set1_epi8('=')));
    return spr_lowest_bit((unsigned)_mm_movemask_epi8(_mm_or_si128(blanks, signs)) |
                          1U << SPR_SCAN_WIDTH);
#else
    unsigned count = 0;
    while (count < SPR_SCAN_WIDTH && (uint8_t)at[count] > ' ' && at[count] != ';' &&
           at[count] != '=') {
        count++;
    }
    return count;
#endif
}

SPR_INLINE const char *spr_skip_assembly_space(const char *at, const char *end)
{
    for (;;) {
        at += spr_leading_spaces(at);
        if (SPR_LIKELY((*at > ' ') & (*at != ';'))) {
            return at;
        }
        if (*at == ';') {
            while (at < end && *at != '\n' && *at != '\r') {
                at++;
            }
        } else if (*at == '\n' || *at == '\r' || *at == '\t') {
            at++;
        } else if (*at != ' ') {
            return at;
        }
    }
}

SPR_INLINE const char *spr_skip_assembly_word(const char *at)
{
    unsigned count = 0;
    do {
        count = spr_leading_word_bytes(at);
        at += count;
    } while (count == SPR_SCAN_WIDTH);
    return at;
}

static inline const char *spr_skip_assembly_string(const char *at, const char *end)
{
    for (at++; (at += strcspn(at, "\"\\")) < end && *at != '"';) {
        at += *at == '\\' && at + 1 < end ? 2 : 1;
    }
    return at + (at < end);
}

SPR_INLINE void spr_next_token(spr_tokens *tokens)
{
    const char *start = tokens->next;
    if (SPR_UNLIKELY(start >= tokens->end)) {
        tokens->kind = SPR_TOKEN_END;
        tokens->token = (spr_text){tokens->end, 0};
        return;
    }
    const char *after = *start == '"' ? spr_skip_assembly_string(start, tokens->end)
                                      : spr_skip_assembly_word(start + 1);
    tokens->token = (spr_text){start, (size_t)(after - start)};
    const char *next = spr_skip_assembly_space(after + (*after == '\n'), tokens->end);
    if (*start == '%' && *next == '=') {
        tokens->kind = SPR_TOKEN_RESULT;
        next = spr_skip_assembly_space(next + 1, tokens->end);
    } else if (*start == '%') {
        tokens->kind = SPR_TOKEN_ID;
    } else if (start[0] == 'O' && start[1] == 'p' && start[2] >= 'A' && start[2] <= 'Z') {
        tokens->kind = SPR_TOKEN_OPCODE;
    } else {
        tokens->kind = *start == '"' ? SPR_TOKEN_STRING : SPR_TOKEN_WORD;
    }
    tokens->next = next;
}

/** Leaves the first token at hand. */
static inline spr_tokens spr_tokens_of(spr_text text)
{
    const char *end = text.bytes + text.length;
    spr_tokens tokens = {.next = spr_skip_assembly_space(text.bytes, end), .end = end};
    spr_next_token(&tokens);
    return tokens;
}

#endif
