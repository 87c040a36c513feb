#include "assembly/tokens.h"

#include "support/scan.h"

static bool is_assembly_blank(char character)
{
    return character == ' ' || character == '\n' || character == '\r' || character == '\t';
}

const char *spr_skip_blanks_and_comments(const char *at, const char *end)
{
    for (;;) {
        while (is_assembly_blank(*at)) {
            at = spr_spaces_end(at + 1);
        }
        if (*at != ';') {
            return at;
        }
        while ((at += strcspn(at, "\n\r")) < end && !*at) {
            at++;
        }
    }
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

void spr_next_token(spr_tokens *tokens)
{
    const char *start = tokens->next;
    const char *end = end_of_token(start, tokens->end);
    tokens->token = (spr_text){start, (size_t)(end - start)};
    tokens->next = spr_skip_blanks_and_comments(end, tokens->end);
    if (*start == '%' && *tokens->next == '=') {
        tokens->kind = SPR_TOKEN_RESULT;
        tokens->next = spr_skip_blanks_and_comments(tokens->next + 1, tokens->end);
    } else if (*start == '%') {
        tokens->kind = SPR_TOKEN_ID;
    } else if (start[0] == 'O' && start[1] == 'p' && start[2] >= 'A' && start[2] <= 'Z') {
        tokens->kind = SPR_TOKEN_OPCODE;
    } else {
        tokens->kind = *start == '"' ? SPR_TOKEN_STRING
                       : end > start ? SPR_TOKEN_WORD
                                     : SPR_TOKEN_END;
    }
}

void spr_tokens_start(spr_tokens *tokens, const char *at, const char *end)
{
    tokens->next = spr_skip_blanks_and_comments(at, end);
    tokens->end = end;
    spr_next_token(tokens);
}
