/* The parser's state, shared by the parse_*.c files.
 *
 * There are no tokens: each function reads characters at `at`, and the zeros that pad the source
 * stop every scan. The first error ends the parse: `spr_parse_fail` reports it and jumps to
 * `spr_parse`, which frees the parser's pool. So no function here returns a failure. */
#ifndef SPRIG_TEXT_PARSE_PARSER_H
#define SPRIG_TEXT_PARSE_PARSER_H

#include "ir/constant.h"
#include "ir/source.h"
#include "spelling/report.h"
#include "support/sparse.h"
#include "text/format.h"
#include "text/parse/scan.h"
#include "text/text.h"

enum {
    /** Node traits with which the same text may mean something else in another place. */
    SPR_IS_UNSETTLED = SPR_HOLDS_SYMBOL | SPR_HOLDS_RECURSION | SPR_HOLDS_IDENTIFIER
};

/** A value's name as a dense number. */
typedef uint32_t spr_name_id;

typedef struct spr_result_name {
    spr_name_id id;
    const char *at;
} spr_result_name;

/** What a name was bound to outside the function at hand. */
typedef struct spr_old_binding {
    spr_name_id id;
    uint32_t binding;
} spr_old_binding;

typedef struct spr_parameter {
    spr_result_name name; /* Its `at` is NULL if it has none. */
    const char *at;
    spr_type type;
    spr_node attributes;
    spr_node location;
} spr_parameter;

typedef struct spr_label {
    spr_name_id id;
    spr_op block;
    uint32_t shadowed;
    bool is_defined;
    const char *at;
} spr_label;

typedef struct spr_forward_use {
    spr_name_id id;
    spr_op placeholder;
    const char *at;
} spr_forward_use;

typedef struct spr_late_location {
    spr_op op;
    spr_ref offset; /* A literal: where the text names the alias. */
} spr_late_location;

/** The stacks as they stood when a region opened. */
typedef struct spr_scope {
    struct spr_scope *outer;
    spr_op first_op;      /* Ops made inside the region have this handle or a later one. */
    spr_op isolated_from; /* Values made before this one cannot be seen. */
    uint32_t live_count, undo_count, forward_count, label_count;
    spr_op owner;
    struct spr_scope *symbol_scope; /* The nearest that has `symbols`. */
    spr_text_map symbols;
    bool is_in_spirv_module;
} spr_scope;

typedef struct spr_op_spelling {
    const spr_format *format;
    uint16_t opcode;
    uint8_t spelling;
} spr_op_spelling;

/** A short word that was looked up lately. */
typedef struct spr_recent_word {
    uint64_t head, middle, tail;
    uint32_t length_and_table;
    uint32_t value;
} spr_recent_word;

/** A type or a member's decorations, and a place where the source spells it. */
typedef struct spr_known_type {
    uint32_t offset, length;
    spr_type type;
} spr_known_type;

typedef struct spr_parser {
    const char *at;
    sprig_context *context;
    spr_pool *pool;
    spr_parse_options options;
    const char *begin, *end;
    spr_position base;
    unsigned depth;
    spr_words stack; /* Lists under construction. Each user leaves it as it found it. */
    spr_scope *scope;
    jmp_buf *on_failure;
    jmp_buf *on_foreign_op;   /* Set while the op at hand may yet be kept as text. */
    bool is_in_foreign_value; /* What cannot be read here is not wrong, but another dialect's. */

    spr_text_map names; /* Of values and blocks. */
    spr_words bindings; /* By name id: a value and its state. */
    spr_words live;     /* The ids that the open regions define. */
    SPR_ARRAY(spr_old_binding) undo;
    spr_words label_places; /* By name id: a place in `labels`, plus 1. */
    SPR_ARRAY(spr_label) labels;
    SPR_ARRAY(spr_forward_use) forward_uses;
    SPR_ARRAY(spr_result_name) result_names;
    SPR_ARRAY(spr_parameter) parameters;

    spr_text_map aliases;       /* With their sigil. */
    spr_words numbered_aliases; /* `#loc1` and so on. */
    spr_text_map alias_symbols; /* Symbols that aliases mention, for one module to define. */
    spr_op alias_symbol_owner;
    bool is_in_alias;
    spr_text_map recursive_structs;     /* By identifier. */
    spr_sparse_table plain_identifiers; /* By string: a struct that is not recursive had it. */
    spr_words unfinished_structs;       /* Pairs: a struct and where it was first mentioned. */
    spr_words open_structs;             /* Identifiers. */
    bool met_unfinished_struct;
    SPR_ARRAY(spr_late_location) late_locations;
    bool needs_alias_text;

    /* What was read once is not read again. */
    uint64_t *known_lines; /* See cache.h. */
    uint16_t *line_slots;  /* By the hash of a key: a place in `known_lines`. */
    uint32_t known_line_end, line_hash_shift;
    spr_recent_word *recent_words;
    uint32_t recent_word_shift;
    spr_text_map op_names;
    SPR_ARRAY(spr_op_spelling) op_spellings;
    spr_text_map keys;
    spr_known_type *known_types; /* By the hash of a spelling. */
    uint32_t known_type_mask;
    spr_sparse_table
        type_spellings; /* Pairs by node: the offset and length of how it was last written. */
    unsigned type_depth;
    bool has_locations; /* Until one is met, lines are not searched for them. */
    spr_text last_location_text;
    spr_node last_location;
    spr_formats formats;
} spr_parser;

/* scan.c */

static inline spr_position spr_position_at(const spr_parser *parser, const char *at)
{
    return parser->base + (spr_position)(at - parser->begin);
}

static inline const char *spr_text_at(const spr_parser *parser, spr_position position)
{
    return parser->begin + (position - parser->base);
}

_Noreturn SPR_PRINTF(3) void spr_parse_fail(spr_parser *parser, const char *at, const char *format,
                                            ...);
/** Ends the parse after an error that has been reported. */
_Noreturn void spr_parse_abandon(spr_parser *parser);
/** Fails with what was wanted and what was found. */
_Noreturn void spr_parse_expected(spr_parser *parser, const char *wanted);
_Noreturn void spr_parse_expected_character(spr_parser *parser, char wanted);

char spr_skip_space(spr_parser *parser);
/** A lone carriage return ends a comment too, or one comment could hide a whole file. */
const char *spr_comment_end(const spr_parser *parser, const char *at);

/** Moves to the next token and returns its first character, or 0 at the end. */
SPR_INLINE char spr_peek(spr_parser *parser)
{
    const char *at = parser->at;
    if (SPR_LIKELY(*at > '/' || *at == '%')) {
        return *at;
    }
    at = *at == '\n' ? spr_spaces_end(at + 1) : at + (*at == ' ');
    parser->at = at;
    return SPR_LIKELY(*at > ' ' && *at != '/') ? *at : spr_skip_space(parser);
}

SPR_INLINE bool spr_accept(spr_parser *parser, char character)
{
    bool is_there = spr_peek(parser) == character;
    parser->at += is_there;
    return is_there;
}

SPR_INLINE void spr_expect(spr_parser *parser, char character)
{
    if (SPR_UNLIKELY(!spr_accept(parser, character))) {
        spr_parse_expected_character(parser, character);
    }
}

/** Whether a list goes on: takes the comma before each item but the first, or else `closer`. */
SPR_INLINE bool spr_list_continues(spr_parser *parser, char closer, bool is_first)
{
    if (is_first) {
        return !spr_accept(parser, closer);
    }
    if (spr_accept(parser, ',')) {
        return true;
    }
    spr_expect(parser, closer);
    return false;
}

/** The word that comes next, which may be empty. */
SPR_INLINE spr_text spr_peek_word(spr_parser *parser)
{
    bool is_word = spr_character_is(spr_peek(parser), SPR_CHARACTER_STARTS_WORD);
    const char *end = is_word ? spr_word_end(parser->at) : parser->at;
    return (spr_text){parser->at, (size_t)(end - parser->at)};
}

enum {
    /* The tables whose entries are kept among the recent words. Enums use their kind. */
    SPR_WORDS_OF_OPS = SPR_KIND_COUNT,
    SPR_WORDS_OF_NAMES,
};

/**
 * The place of a word of the source in a small cache, which takes no loop to hash or compare. The
 * value there is 0 unless the same word was the last to be stored, and always for a long word.
 */
SPR_INLINE uint32_t *spr_recent_value(spr_parser *parser, unsigned table, spr_text word)
{
    uint64_t bytes[3];
    bool is_short = word.length <= sizeof bytes;
    spr_load_prefix(bytes, sizeof bytes, word.bytes, is_short ? word.length : sizeof bytes);
    spr_recent_word key = {bytes[0], bytes[1], bytes[2],
                           is_short ? (uint32_t)word.length << 8 | table : 0, 0};
    uint64_t hash =
        (key.head + 3 * key.middle + 5 * key.tail + table) * UINT64_C(0x9E3779B97F4A7C15);
    spr_recent_word *entry = &parser->recent_words[hash >> parser->recent_word_shift];
    if (SPR_UNLIKELY(((entry->head ^ key.head) | (entry->middle ^ key.middle) |
                      (entry->tail ^ key.tail) |
                      (entry->length_and_table ^ key.length_and_table)) ||
                     !is_short)) {
        *entry = key;
    }
    return &entry->value;
}

SPR_INLINE bool spr_accept_word(spr_parser *parser, const char *word)
{
    size_t length = strlen(word);
    bool is_there = spr_peek(parser) == word[0] && memcmp(parser->at, word, length) == 0 &&
                    !spr_character_is(parser->at[length], SPR_CHARACTER_IN_WORD);
    parser->at += is_there ? length : 0;
    return is_there;
}

bool spr_accept_arrow(spr_parser *parser);
/** Matches words and punctuation, with any space between them. Moves only if all match. */
bool spr_accept_tokens(spr_parser *parser, const char *tokens);
void spr_expect_tokens(spr_parser *parser, const char *tokens);
spr_text spr_parse_odd_sigil_name(spr_parser *parser);

/** The sigil at hand and the name after it. */
SPR_INLINE spr_text spr_parse_sigil_name(spr_parser *parser)
{
    const char *start = parser->at;
    const char *end = spr_word_end(start + 1);
    if (SPR_UNLIKELY(!spr_character_is(start[1], SPR_CHARACTER_STARTS_WORD) || *end == '-')) {
        return spr_parse_odd_sigil_name(parser);
    }
    parser->at = end;
    return (spr_text){start, (size_t)(end - start)};
}

/** Whether a string comes next, in quotes or as an alias. */
bool spr_peek_string(spr_parser *parser);
/** The text, with escapes undone; it lasts as long as the parser. */
spr_text spr_parse_string(spr_parser *parser);
/** A word or a string. */
spr_text spr_parse_name(spr_parser *parser, const char *wanted);
/** Decimal, or hexadecimal if `allows_hexadecimal`. */
uint64_t spr_parse_unsigned(spr_parser *parser, bool allows_hexadecimal);
/** An integer that fits 32 bits, signed or not. */
uint32_t spr_parse_word(spr_parser *parser);
/** Moves past the bracket at hand and all up to its mate. */
void spr_skip_balanced(spr_parser *parser);
/** Counts one level of nesting, which the caller takes off `depth` again. */
void spr_parse_nest(spr_parser *parser);

static inline spr_refs spr_stack_from(const spr_parser *parser, uint32_t base)
{
    return spr_refs_after(SPR_REFS_OF(&parser->stack), base);
}

static inline void spr_stack_push(spr_parser *parser, spr_ref ref)
{
    spr_words_push(parser->pool, &parser->stack, ref);
}

/** Interns what was pushed since `base`, and pops it. */
spr_node spr_stack_to_node(spr_parser *parser, unsigned kind, spr_node link, uint32_t base);

/* type.c */

/** `likely` is a type that is expected here, or 0; it only saves time. */
spr_type spr_parse_type(spr_parser *parser, spr_type likely);

/** One text has another place for each `variant`. */
SPR_INLINE spr_known_type *spr_slot_for_spelling(const spr_parser *parser, spr_text text,
                                                 bool variant)
{
    return &parser->known_types[(spr_hash_bytes(text.bytes, text.length) ^ variant) &
                                parser->known_type_mask];
}

SPR_INLINE bool spr_has_spelling(const spr_parser *parser, const spr_known_type *slot,
                                 spr_text text)
{
    return slot->type &&
           spr_text_equal(text, (spr_text){parser->begin + slot->offset, slot->length});
}

/** Empties the memory of what each spelling stands for. */
void spr_forget_types(spr_parser *parser);
bool spr_starts_builtin_type(spr_text word);
/** Pushes what follows the arrow of a function type. */
void spr_parse_result_types(spr_parser *parser);
/** What follows `!spirv.` */
spr_type spr_parse_dialect_type(spr_parser *parser, spr_text name);
/** Takes `digits x` if it is there. */
bool spr_accept_dimension(spr_parser *parser, uint32_t *size);
/** A type or attribute that is kept as it was written, from `start` to its closing bracket. */
spr_node spr_parse_foreign_node(spr_parser *parser, unsigned kind, const char *start);
void spr_check_structs_finished(spr_parser *parser);

/* attribute.c, number.c, record.c, location.c */

spr_ref spr_parse_attribute(spr_parser *parser);
/** As above; but an integer with no type has `integer_type`. */
spr_ref spr_parse_attribute_as(spr_parser *parser, spr_type integer_type);
/** Adds the entries of `{...}` to `dictionary`. */
spr_node spr_parse_dictionary(spr_parser *parser, spr_node dictionary);
/** One name, or for a mask several with bars between. */
uint32_t spr_parse_enum(spr_parser *parser, spr_kind kind);
uint32_t spr_parse_angled_enum(spr_parser *parser, spr_kind kind);
uint32_t spr_parse_quoted_enum(spr_parser *parser, spr_kind kind);
/** Any operand but a value or block, in the default syntax. */
spr_ref spr_parse_operand(spr_parser *parser, spr_kind kind);
/** The node of an alias that has been defined. */
spr_node spr_alias_node(spr_parser *parser, spr_text name);
/** 0 if no alias has that name. */
spr_ref spr_find_alias(const spr_parser *parser, spr_text name);
void spr_define_alias(spr_parser *parser, spr_text name, spr_ref meaning);

/** A number of a known type, with no type written after it. */
spr_node spr_parse_number_of(spr_parser *parser, spr_type type);
/** A number and perhaps its type. */
spr_node spr_parse_number(spr_parser *parser, spr_type integer_type);
spr_node spr_parse_dense(spr_parser *parser);
spr_node spr_parse_dense_array(spr_parser *parser);

/** What follows `#spirv.` */
spr_node spr_parse_dialect_attribute(spr_parser *parser, spr_text name);

/** `(...)` after `loc`. An alias that is not defined yet gives its offset, as a literal. */
spr_node spr_parse_location(spr_parser *parser);
/** The same, if `loc(` comes next; otherwise 0. */
spr_node spr_accept_location(spr_parser *parser);
void spr_attach_location(spr_parser *parser, spr_op op, spr_node location);
void spr_attach_late_locations(spr_parser *parser);

/* scope.c */

void spr_scope_open(spr_parser *parser, spr_scope *scope, spr_op owner);
void spr_scope_close(spr_parser *parser);
/** Closes, with no checks, a scope and any inside it. */
void spr_scope_abandon(spr_parser *parser, const spr_scope *scope);

/** Names such as %12 are their own index, and have the even ids. This takes any other. */
spr_name_id spr_parse_worded_value_name(spr_parser *parser);

/** Takes a name of up to six digits without a branch on their number, and the rest by a call. */
SPR_INLINE spr_name_id spr_parse_value_name(spr_parser *parser)
{
    const char *at = parser->at;
    uint32_t number = 0;
    unsigned length = spr_scan_digits(at + 1, &number);
    bool has_leading_zero = (at[1] == '0') & (length > 1);
    if (SPR_UNLIKELY((at[0] != '%') | (length - 1 >= 6) | has_leading_zero)) {
        return spr_parse_worded_value_name(parser);
    }
    parser->at += 1 + length;
    return 2 * number;
}

spr_op spr_find_value(spr_parser *parser, spr_name_id id, const char *at);

/** What the name that was just read stands for, if an open region defines it; otherwise 0. */
SPR_INLINE spr_op spr_live_value(const spr_parser *parser, spr_name_id id)
{
    uint32_t binding = spr_table_get(&parser->bindings, id);
    bool is_live = binding >= parser->scope->isolated_from && binding <= SPR_INDEX_MASK;
    return SPR_LIKELY(is_live && *parser->at != '#') ? binding : 0;
}

SPR_INLINE spr_op spr_parse_value(spr_parser *parser)
{
    const char *at = parser->at;
    spr_name_id id = spr_parse_value_name(parser);
    spr_op value = spr_live_value(parser, id);
    return SPR_LIKELY(value) ? value : spr_find_value(parser, id, at);
}

/** The name of the `index`th value of `%name:count`. */
spr_name_id spr_group_member_name(spr_parser *parser, spr_text name, uint32_t index);
/** Holds a value to the type that is written for it. */
void spr_require_type(spr_parser *parser, spr_op value, spr_type type, const char *at);
void spr_define_used_name(spr_parser *parser, spr_result_name name, spr_op value);

SPR_INLINE void spr_define_value(spr_parser *parser, spr_result_name name, spr_op value)
{
    if (SPR_LIKELY(name.id < parser->bindings.count && !parser->bindings.items[name.id])) {
        parser->bindings.items[name.id] = value;
        SPR_PUSH(parser->pool, &parser->undo, (spr_old_binding){name.id, 0});
    } else {
        spr_define_used_name(parser, name, value);
    }
    spr_words_push(parser->pool, &parser->live, name.id);
}

spr_op spr_parse_block_use(spr_parser *parser);
spr_op spr_parse_block_definition(spr_parser *parser);

spr_text spr_parse_symbol_name(spr_parser *parser);
spr_ref spr_symbol_use(spr_parser *parser, spr_text name);
/** Takes `@name` if that is a word, and names a symbol that is defined. If not, returns 0. */
spr_ref spr_accept_defined_symbol(spr_parser *parser);
/** The op that earlier uses of the name point to, if it is yet to be defined; otherwise 0. */
spr_op spr_awaited_symbol(spr_parser *parser, spr_text name);
/** Enters an op that has a symbol name into the nearest table. */
void spr_define_symbol(spr_parser *parser, spr_op op);

/* op.c, format.c, generic.c, region.c, foreign.c */

/** An op while it is being read. */
typedef struct spr_draft {
    const char *at;
    unsigned opcode;
    spr_spelling spelling;
    spr_op block;
    spr_op op; /* Once it is made. */
    spr_type type;
    spr_refs results; /* Their types, for an op with RESULT ops. */
    spr_node attributes;
    spr_node symbol_name;
    uint32_t stack_base;
    bool is_unique; /* It depends on more than its text and the types of its values. */
} spr_draft;

spr_op spr_parse_op(spr_parser *parser, spr_op block);
/** The op at hand and those after it, up to the end of their block. */
void spr_parse_ops(spr_parser *parser, spr_op block);
spr_op_spelling spr_look_up_op(spr_parser *parser, spr_text name);
_Noreturn void spr_unknown_op(spr_parser *parser, spr_text name, const char *at);
/** Makes the op, with a run of the stack as its operands, at the end of its block, and pops the
 * draft's part of the stack. */
void spr_draft_finish(spr_parser *parser, spr_draft *draft, uint32_t begin, uint32_t count);
/** Takes the types that were pushed since `base` as the op's results. */
void spr_draft_take_results(spr_parser *parser, spr_draft *draft, uint32_t base);
/** Pushes the contents of the slots in their order, unless they are in it, and finishes. */
void spr_draft_finish_slots(spr_parser *parser, spr_draft *draft, const spr_format *format,
                            const spr_slots *slots);
/** Fills the slots that follow from others, and checks each alignment against its mask. */
void spr_complete_slots(spr_parser *parser, const spr_draft *draft, const spr_format *format,
                        spr_slots *slots);
/** Pushes a block, and the arguments in brackets after it. */
void spr_parse_successor(spr_parser *parser);

void spr_parse_formatted(spr_parser *parser, spr_draft *draft, const spr_format *format);
void spr_parse_generic(spr_parser *parser, spr_draft *draft);

/** Sets the draft's type, and fills `parameters`. */
void spr_parse_signature(spr_parser *parser, spr_draft *draft);
/** The body, if one follows, of a function whose signature was the last to be read. */
void spr_parse_body(spr_parser *parser, spr_op function);
/** Gives a function that came in generic form its parameters, or checks the ones that it has. */
void spr_match_entry_block(spr_parser *parser, spr_op function);
/** `{ blocks }` as the children of `holder`. `continue_name` is where a loop names its block. */
void spr_parse_region(spr_parser *parser, spr_op owner, spr_op holder, const char *continue_name);

static inline bool spr_may_keep_as_text(const spr_parser *parser)
{
    return parser->on_foreign_op && !parser->scope->is_in_spirv_module;
}

/** Copies text that is to be printed back, with LF for every line end. */
void spr_put_kept_text(spr_buffer *kept, const char *begin, const char *end);
/** An op directly in a module that is no `spirv.module`: kept as text if sprig cannot read it. */
void spr_parse_possibly_foreign_op(spr_parser *parser, spr_op block);

#endif
