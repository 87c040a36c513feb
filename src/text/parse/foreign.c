/* Ops of dialects whose syntax sprig cannot know. They are stepped over by their brackets and kept
 * as text, but for any `spirv.module` inside them. */
#include "ir/rewrite.h"
#include "text/parse/parser.h"

void spr_put_kept_text(spr_buffer *kept, const char *begin, const char *end)
{
    for (const char *at = begin; at < end; at++) {
        if (at[0] != '\r' || at[1] != '\n') {
            spr_put_char(kept, (char)(*at == '\r' ? '\n' : *at));
        }
    }
}

static spr_op add_text_piece(spr_parser *parser, spr_op op, const char *begin, const char *end)
{
    sprig_context *context = parser->context;
    spr_buffer text = {.pool = parser->pool};
    spr_put_kept_text(&text, begin, end);
    spr_node string = spr_string(context, spr_buffer_text(&text));
    spr_pool_free(parser->pool, text.bytes);
    spr_builder builder = {context, op, 0, spr_position_at(parser, begin)};
    return spr_build(&builder, SPR_OP_Label, 0, SPR_REFS(string));
}

static bool starts_spirv_module(spr_parser *parser)
{
    const char *at = parser->at;
    parser->at += *at == '"';
    spr_text word = spr_character_is(*parser->at, SPR_CHARACTER_STARTS_WORD) ? spr_peek_word(parser)
                                                                             : spr_text_of("");
    parser->at = at;
    char after = word.bytes[word.length];
    return (spr_text_is(word, "spirv.module") || spr_text_is(word, "spv.module")) &&
           (*at == '"' ? after == '"' && word.bytes[word.length + 1] == '(' : after == ' ');
}

/* The op ends with the line on which its brackets are all closed, or at the closer around it. */
static void parse_text_pieces(spr_parser *parser, spr_op op, const char *start)
{
    const char *piece = start;
    const char *end = start;
    size_t depth = 0;
    for (parser->at = start; parser->at < parser->end;) {
        char character = *parser->at;
        if (depth == 0 && (character == '\n' || character == '\r')) {
            break;
        }
        if (character == '/' && parser->at[1] == '/') {
            parser->at = spr_comment_end(parser, parser->at);
            continue;
        }
        bool closes = character == ')' || character == ']' || character == '}';
        if (closes && depth == 0) {
            break;
        }
        if (starts_spirv_module(parser)) {
            spr_parse_op(parser, add_text_piece(parser, op, piece, parser->at));
            while ((unsigned char)parser->at[-1] <= ' ') {
                parser->at--;
            }
            piece = parser->at;
        } else if (character == '"') {
            spr_parse_string(parser);
        } else if (spr_character_is(character, SPR_CHARACTER_STARTS_WORD)) {
            parser->at += spr_peek_word(parser).length;
        } else {
            depth += (size_t)(character == '(' || character == '[' || character == '{') - closes;
            parser->at++;
        }
        end = (unsigned char)character > ' ' ? parser->at : end;
    }
    if (depth > 0 || end == start) {
        spr_parse_fail(parser, start, "the brackets of this op do not match");
    }
    add_text_piece(parser, op, piece, end);
}

/* Earlier ops may already point to the symbol that the abandoned op defined, so the text takes its
 * place. */
static spr_op start_foreign_text(spr_parser *parser, spr_op block, spr_op last_kept, const char *at)
{
    sprig_context *context = parser->context;
    spr_op op = last_kept ? spr_next(context, last_kept) : spr_first_child(context, block);
    spr_node name = spr_attribute(context, op, SPR_KEY_SYMBOL_NAME);
    if (op) {
        spr_unlink(context, op);
    } else {
        op = spr_op_allocate(context, SPR_OP_FOREIGN_TEXT);
    }
    *spr_op_at(context, op) =
        (spr_op_record){.opcode = SPR_OP_FOREIGN_TEXT, .position = spr_position_at(parser, at)};
    spr_set_attribute(context, op, SPR_KEY_SYMBOL_NAME, name);
    spr_append(context, block, op);
    return op;
}

void spr_parse_possibly_foreign_op(spr_parser *parser, spr_op block)
{
    const char *start = parser->at;
    spr_op last_kept = spr_last_child(parser->context, block);
    uint32_t stack_count = parser->stack.count;
    uint32_t name_count = parser->result_names.count;
    unsigned depth = parser->depth;
    jmp_buf *outer_handler = parser->on_foreign_op;
    spr_scope before = *parser->scope;
    before.outer = parser->scope;
    before.live_count = parser->live.count;
    before.undo_count = parser->undo.count;
    before.forward_count = parser->forward_uses.count;
    before.label_count = parser->labels.count;

    jmp_buf handler;
    if (setjmp(handler) == 0) {
        parser->on_foreign_op = &handler;
        spr_parse_op(parser, block);
        parser->on_foreign_op = outer_handler;
        return;
    }
    parser->on_foreign_op = outer_handler;
    spr_scope_abandon(parser, &before);
    parser->stack.count = stack_count;
    parser->result_names.count = name_count;
    parser->depth = depth;
    parser->needs_alias_text = true;
    parse_text_pieces(parser, start_foreign_text(parser, block, last_kept, start), start);
}
