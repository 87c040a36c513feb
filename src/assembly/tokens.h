/* The tokens of Khronos assembly. They are found in batches, so that the search for one does not
 * wait for the work on the one before. At least 64 zero bytes must follow the text. */
#ifndef SPRIG_ASSEMBLY_TOKENS_H
#define SPRIG_ASSEMBLY_TOKENS_H

#include "support/text.h"

typedef enum spr_token_kind {
    SPR_TOKEN_ID,     /* With its '%'. */
    SPR_TOKEN_STRING, /* With its quotes; the last is missing if the text ends first. */
    SPR_TOKEN_WORD,
    /* These end an instruction. */
    SPR_TOKEN_RESULT, /* An id before '='. */
    SPR_TOKEN_OPCODE,
    SPR_TOKEN_END,
} spr_token_kind;

enum {
    SPR_QUEUED_EDGES = 512
};

/** It must not move once it is started. */
typedef struct spr_tokens {
    spr_token_kind kind;
    spr_text token;
    spr_text text;
    /* The tokens that wait, of which there is always one. That of the end is empty. */
    const uint32_t *edge, *edges_end;
    uint32_t edges[SPR_QUEUED_EDGES]; /* Pairs of offsets: a token's start, and its end. */
} spr_tokens;

/** Replaces the tokens that wait by those from `offset` on, which is not within a token. */
void spr_queue_tokens(spr_tokens *tokens, uint32_t offset);

SPR_INLINE spr_text spr_dequeue_token(spr_tokens *tokens)
{
    uint32_t start = tokens->edge[0];
    uint32_t end = tokens->edge[1];
    tokens->edge += 2;
    if (SPR_UNLIKELY(tokens->edge == tokens->edges_end)) {
        spr_queue_tokens(tokens, end);
    }
    return (spr_text){tokens->text.bytes + start, end - start};
}

SPR_INLINE void spr_next_token(spr_tokens *tokens)
{
    tokens->token = spr_dequeue_token(tokens);
    const char *start = tokens->token.bytes;
    if (*start == '%' && tokens->text.bytes[*tokens->edge] == '=') {
        tokens->kind = SPR_TOKEN_RESULT;
        spr_dequeue_token(tokens);
    } else if (*start == '%') {
        tokens->kind = SPR_TOKEN_ID;
    } else if (start[0] == 'O' && start[1] == 'p' && start[2] >= 'A' && start[2] <= 'Z') {
        tokens->kind = SPR_TOKEN_OPCODE;
    } else {
        tokens->kind = *start == '"'              ? SPR_TOKEN_STRING
                       : tokens->token.length > 0 ? SPR_TOKEN_WORD
                                                  : SPR_TOKEN_END;
    }
}

/** Leaves the first token from `offset` on at hand. */
static inline void spr_tokens_start(spr_tokens *tokens, spr_text text, uint32_t offset)
{
    tokens->text = text;
    spr_queue_tokens(tokens, offset);
    spr_next_token(tokens);
}

#endif
