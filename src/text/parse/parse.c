/* A whole file: aliases, ops, and the module around them. */
#include "ir/rewrite.h"
#include "text/parse/op.h"

enum {
    BYTES_PER_OP = 56, /* In most text, or more. */
    OPS_PER_NODE = 3,
    MOST_EXPECTED_NODES = 16 * 1024,
};

/* Aliases and resources as they were written, before the first op and after it. */
typedef struct outer_text {
    spr_buffer leading, trailing;
} outer_text;

static spr_ref parse_alias(spr_parser *parser)
{
    bool is_type = *parser->at == '!';
    spr_text name = spr_parse_sigil_name(parser);
    if (memchr(name.bytes, '.', name.length)) {
        spr_parse_fail(parser, name.bytes, "an alias cannot have a '.' in its name");
    }
    if (spr_find_alias(parser, name)) {
        spr_parse_fail(parser, name.bytes, "'%.*s' is defined twice", SPR_TEXT_ARGUMENTS(name));
    }
    spr_expect(parser, '=');
    parser->nodes.is_in_alias = true;
    spr_ref node = is_type ? spr_parse_type(parser) : spr_parse_attribute(parser);
    parser->nodes.is_in_alias = false;
    spr_define_alias(parser, name, node);
    return node;
}

static void skip_resources(spr_parser *parser)
{
    const char *start = parser->at;
    while (memcmp(parser->at, "#-}", 3) != 0) {
        if (parser->at >= parser->end) {
            spr_parse_fail(parser, start, "this '{-#' is never closed");
        }
        if (*parser->at == '"') {
            spr_parse_string(parser);
        } else {
            parser->at++;
        }
    }
    parser->at += 3;
    parser->nodes.needs_alias_text = true;
}

static void parse_top_level(spr_parser *parser, spr_op block, outer_text *outer)
{
    for (char next = spr_peek(parser); parser->at < parser->end; next = spr_peek(parser)) {
        const char *start = parser->at;
        bool is_resource = memcmp(start, "{-#", 3) == 0;
        if (next != '#' && next != '!' && !is_resource) {
            spr_set_checkpoint(parser);
            spr_parse_op(parser, block);
            continue;
        }
        bool is_trailing = true;
        if (is_resource) {
            skip_resources(parser);
        } else {
            /* Only a location may be defined after its use. */
            is_trailing =
                spr_kind_of(parser->context, parse_alias(parser)) >= SPR_NODE_UNKNOWN_LOCATION &&
                spr_first_child(parser->context, block);
        }
        spr_buffer *kept = is_trailing ? &outer->trailing : &outer->leading;
        spr_text text = {start, (size_t)(parser->at - start)};
        while ((unsigned char)text.bytes[text.length - 1] <= ' ') {
            text.length--;
        }
        spr_put(kept, is_resource ? "\n" : "");
        spr_put_kept_text(kept, text.bytes, text.bytes + text.length);
        spr_put_char(kept, '\n');
    }
}

static spr_op choose_root(spr_parser *parser, spr_op implicit_module)
{
    sprig_context *context = parser->context;
    spr_op first = spr_first_child(context, spr_first_child(context, implicit_module));
    spr_op second = spr_next(context, first);
    if (parser->options.adds_module &&
        (second || spr_opcode(context, first) != SPR_OP_BUILTIN_MODULE)) {
        return implicit_module;
    }
    if (!first || second) {
        spr_parse_fail(parser,
                       second ? spr_text_at(parser, spr_op_at(context, second)->position)
                              : parser->begin,
                       "with no implicit module, the text must be exactly one op");
    }
    spr_unlink(context, first);
    return first;
}

static void keep_outer_text(sprig_context *context, spr_op root, spr_ref key, spr_buffer *text)
{
    if (text->length > 0) {
        spr_set_attribute(context, root, key, spr_string(context, spr_buffer_text(text)));
    }
}

/* A short text would spend more on clearing large tables than it saved by them. */
static void start_caches(spr_parser *parser)
{
    size_t likely_ops = (size_t)(parser->end - parser->begin) / BYTES_PER_OP;
    unsigned bits = spr_cache_bits(likely_ops / 2, 6, 10);
    parser->words = (spr_word_cache){
        spr_pool_zeroed(parser->pool, 1U << bits, sizeof(spr_cached_word)), 64 - bits};
    parser->types = (spr_type_cache){
        spr_pool_zeroed(parser->pool, 2U << bits, sizeof(spr_cached_type)), (2U << bits) - 1};
    spr_expect_ops(parser->context, likely_ops);
    size_t likely_nodes = likely_ops / OPS_PER_NODE;
    spr_expect_nodes(
        parser->context,
        (uint32_t)(likely_nodes < MOST_EXPECTED_NODES ? likely_nodes : MOST_EXPECTED_NODES));
}

static void resolve_placeholders(spr_parser *parser, spr_op module, bool had_replaced_ops)
{
    if (parser->names.resolves_all) {
        spr_resolve_nested(parser->context, module);
    }
    for (uint32_t index = 0; !parser->names.resolves_all && index < parser->names.terminators.count;
         index++) {
        spr_resolve_operands(parser->context, parser->names.terminators.items[index]);
    }
    parser->context->has_replaced_ops = had_replaced_ops;
}

/* Apart from the function that calls setjmp, which the compiler has to treat with caution. */
SPR_RARE static spr_op parse_file(spr_parser *parser)
{
    sprig_context *context = parser->context;
    if (memcmp(parser->at, "\xEF\xBB\xBF", 3) == 0) {
        parser->at += 3;
    }
    /* Views of the stack are then never of a null pointer, and its first item can be read. */
    spr_words_resize(parser->pool, &parser->stack, 64);
    parser->stack.count = 0;
    start_caches(parser);
    bool had_replaced_ops = context->has_replaced_ops;
    spr_op module = spr_op_allocate(context, SPR_OP_BUILTIN_MODULE);
    spr_op_at(context, module)->position = parser->base;
    spr_op block =
        spr_build(&(spr_builder){context, module, 0, parser->base}, SPR_OP_Label, 0, SPR_NO_REFS);

    outer_text outer = {{.pool = parser->pool}, {.pool = parser->pool}};
    parser->region = spr_pool_zeroed(parser->pool, 1, sizeof *parser->region);
    parser->region->block = block;
    spr_scope_open(parser, &parser->region->scope, module);
    parse_top_level(parser, block, &outer);
    spr_scope_close(parser);
    spr_check_structs_finished(parser);
    spr_attach_late_locations(parser);
    resolve_placeholders(parser, module, had_replaced_ops);

    spr_op root = choose_root(parser, module);
    if (parser->nodes.needs_alias_text) {
        keep_outer_text(context, root, SPR_KEY_LEADING_TEXT, &outer.leading);
        keep_outer_text(context, root, SPR_KEY_TRAILING_TEXT, &outer.trailing);
    }
    return root;
}

static spr_op parse_or_fail(spr_parser *parser)
{
    jmp_buf on_failure;
    if (setjmp(on_failure)) {
        return 0;
    }
    parser->on_failure = &on_failure;
    return parse_file(parser);
}

spr_op spr_parse(sprig_context *context, const sprig_source *source, spr_parse_options options)
{
    const spr_source_record *record = spr_source_add(context, source, false);
    if (!record) {
        return 0;
    }
    spr_pool *pool = spr_scratch_create(context);
    spr_parser parser = {
        .at = record->text.bytes,
        .context = context,
        .pool = pool,
        .options = options,
        .begin = record->text.bytes,
        .end = record->text.bytes + record->text.length,
        .base = record->base,
        .formats = spr_formats_of(context),
        .nodes.recursion.counters = {&parser.stack.count, &parser.nodes.depth,
                                     &parser.nodes.type_depth, &parser.nodes.open_structs.count},
    };
    context->recursive_depth = 0;
    spr_op root = parse_or_fail(&parser);
    spr_pool_destroy(pool);
    return root;
}
