/* The tokens of Khronos assembly. At least 64 zero bytes must follow the text. */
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

typedef struct spr_tokens {
    spr_token_kind kind;
    spr_text token; /* That of the end is empty. */
    const char *next, *end;
} spr_tokens;

const char *spr_skip_blanks_and_comments(const char *at, const char *end);

/** Leaves the first token from `at` on at hand. */
void spr_tokens_start(spr_tokens *tokens, const char *at, const char *end);
void spr_next_token(spr_tokens *tokens);

#endif
