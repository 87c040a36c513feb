/* The tokens of Khronos assembly. At least 8 zero bytes follow the text, so scans load whole words.
 */
#ifndef SPRIG_ASSEMBLY_TOKENS_H
#define SPRIG_ASSEMBLY_TOKENS_H

#include "support/compiler.h"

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

/** Sets the top bit of the first byte that is below `limit`, and of none before it. */
SPR_INLINE uint64_t spr_bytes_below(uint64_t bytes, uint8_t limit)
{
    return (bytes - SPR_EACH_BYTE(limit)) & ~bytes & SPR_EACH_BYTE(0x80);
}

SPR_INLINE const char *spr_skip_assembly_space(const char *at, const char *end)
{
    for (;;) {
        uint64_t others = spr_load_little_endian(at) ^ SPR_EACH_BYTE(' ');
        at += others ? __builtin_ctzll(others) / 8 : 8;
        if (SPR_LIKELY(*at > ';' || *at == '%')) {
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
    for (;; at += 8) {
        uint64_t bytes = spr_load_little_endian(at);
        uint64_t stops = spr_bytes_below(bytes, ' ' + 1) |
                         spr_bytes_below(bytes ^ SPR_EACH_BYTE(';'), 1) |
                         spr_bytes_below(bytes ^ SPR_EACH_BYTE('='), 1);
        if (stops) {
            return at + __builtin_ctzll(stops) / 8;
        }
    }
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
