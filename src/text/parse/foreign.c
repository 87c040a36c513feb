/* Ops of dialects whose syntax sprig cannot know. They are stepped over by their brackets and kept
 * as text, but for any `spirv.module` inside them. */
#include "ir/rewrite.h"
#include "text/parse/op.h"

void spr_put_kept_text(spr_buffer *kept, const char *begin, const char *end)
{
    for (const char *at = NULL; (at = memchr(begin, '\r', (size_t)(end - begin))) != NULL;
         begin = at + 1) {
        spr_put_text(kept, (spr_text){begin, (size_t)(at - begin)});
        spr_put(kept, at[1] == '\n' ? "" : "\n");
    }
    spr_put_text(kept, (spr_text){begin, (size_t)(end - begin)});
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

void spr_set_checkpoint(spr_parser *parser)
{
    parser->region->checkpoint = (spr_checkpoint){
        parser->at, spr_last_child(parser->context, parser->region->block), parser->stack.count,
        parser->names.results.count, spr_current_marks(parser)};
}

void spr_keep_op_as_text(spr_parser *parser)
{
    parser->scope = parser->scope->symbol_scope;
    spr_node properties = 0;
    for (; &parser->region->scope != parser->scope; parser->region_depth--) {
        const spr_parsed_region *region = parser->region;
        properties =
            region->generic.name && region->generic.format ? region->generic.properties : 0;
        parser->region = parser->region->outer;
    }
    spr_checkpoint before = parser->region->checkpoint;
    spr_scope_rewind(parser, before.marks);
    parser->stack.count = before.stack_count;
    parser->names.results.count = before.name_count;
    parser->nodes.depth = parser->nodes.type_depth = parser->nodes.open_structs.count = 0;
    parser->nodes.recursion.deep = NULL;
    parser->nodes.needs_alias_text = true;
    spr_op op = start_foreign_text(parser, parser->region->block, before.last_op, before.at);
    /* An op in generic form defines its symbol only after its regions. */
    spr_node name = spr_dictionary_get(parser->context, properties, SPR_KEY_SYMBOL_NAME);
    if (spr_kind_of(parser->context, name) == SPR_NODE_STRING) {
        spr_set_attribute(parser->context, op, SPR_KEY_SYMBOL_NAME, name);
        spr_define_symbol(parser, op);
    }
    parser->scope->has_text_values |= *before.at == '%';
    parse_text_pieces(parser, op, before.at);
}
