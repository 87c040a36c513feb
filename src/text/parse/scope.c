/* What the names of values, blocks and symbols stand for.
 *
 * A name that is used before its definition gets a placeholder op. When a region closes, its values
 * are retired: the name may be defined again, as MLIR's text does, but until then it still means
 * the old value, which may dominate more than its region. */
#include "text/parse/scope.h"
#include "ir/rewrite.h"
#include "structure/view.h"

/* The state of a binding, in the bits above the op. */
#define BINDING_RETIRED SPR_TAG_BLOCK
#define BINDING_AWAITED SPR_TAG_SYMBOL

enum {
    RETIRED_VALUE /* Where a placeholder keeps what its name meant before, if anything. */
};

SPR_RARE static spr_name_id id_of_name(spr_parser *parser, spr_text name)
{
    uint32_t *slot = spr_text_map_slot(parser->pool, &parser->names.ids, name);
    if (!*slot) {
        *slot = 2 * parser->names.ids.count - 1;
    }
    return *slot;
}

spr_name_id spr_group_member_name(spr_parser *parser, spr_text name, uint32_t index)
{
    spr_buffer member = {.pool = parser->pool};
    spr_put_format(&member, "%.*s#%u", SPR_TEXT_ARGUMENTS(name), (unsigned)index);
    spr_text text = {spr_pool_copy(parser->pool, member.bytes, member.length), member.length};
    spr_pool_free(parser->pool, member.bytes);
    return id_of_name(parser, text);
}

SPR_INLINE spr_name_id parse_worded_name(spr_parser *parser)
{
    spr_text name = spr_parse_sigil_name(parser);
    uint32_t *cached = spr_cached_meaning(parser, SPR_WORDS_OF_NAMES, name);
    return SPR_LIKELY(*cached) ? *cached : (*cached = id_of_name(parser, name));
}

SPR_RARE static spr_name_id parse_value_name_after_space(spr_parser *parser)
{
    if (spr_peek(parser) != '%') {
        spr_parse_expected(parser, "a value, such as '%0'");
    }
    return spr_parse_value_name(parser);
}

spr_name_id spr_parse_worded_value_name(spr_parser *parser)
{
    return SPR_LIKELY(*parser->at == '%') ? parse_worded_name(parser)
                                          : parse_value_name_after_space(parser);
}

/* 0 for a binding that belongs outside the function at hand. */
SPR_INLINE uint32_t visible_binding(const spr_parser *parser, spr_name_id id)
{
    uint32_t binding = spr_table_get(&parser->names.bindings, id);
    return spr_index(binding) >= parser->scope->isolated_from ? binding : 0;
}

SPR_INLINE void bind(spr_parser *parser, spr_name_id id, uint32_t binding)
{
    uint32_t old = spr_table_get(&parser->names.bindings, id);
    if (spr_index(old) < parser->scope->isolated_from) {
        SPR_PUSH(parser->pool, &parser->names.undo, (spr_old_binding){id, old});
    }
    spr_table_set(parser->pool, &parser->names.bindings, id, binding);
}

static spr_text name_at(spr_parser *parser, const char *at)
{
    parser->at = at;
    spr_text name = spr_parse_sigil_name(parser);
    if (*parser->at == '#') {
        name.length += spr_parse_sigil_name(parser).length;
    }
    return name;
}

/* Values are suggested if the function has defined them, and blocks if anything names them. */
_Noreturn static void fail_on_unknown_name(spr_parser *parser, const char *at)
{
    spr_text name = name_at(parser, at);
    bool is_value = name.bytes[0] == '%';
    spr_suggestion suggestion = {.misspelt = name};
    for (uint32_t index = 0; index < parser->names.ids.capacity; index++) {
        const spr_text_map_entry *entry = &parser->names.ids.entries[index];
        spr_text other = {entry->bytes, entry->length};
        if (other.bytes && other.bytes[0] == name.bytes[0] && !spr_text_equal(other, name) &&
            (!is_value || spr_is_value(visible_binding(parser, entry->value)))) {
            spr_suggestion_offer(&suggestion, other);
        }
    }
    spr_parse_fail(parser, at, "no %s is called '%.*s' here%s", is_value ? "value" : "block",
                   SPR_TEXT_ARGUMENTS(name), spr_suggestion_phrase(&suggestion, ""));
}

SPR_RARE static spr_op await_value(spr_parser *parser, spr_name_id id, uint32_t binding,
                                   const char *at)
{
    if (binding & BINDING_AWAITED) {
        return spr_index(binding);
    }
    const spr_scope *table = parser->scope->symbol_scope;
    if (table->has_text_values && table->isolated_from == parser->scope->isolated_from) {
        longjmp(*parser->on_foreign_op, 1);
    }
    spr_op placeholder = spr_op_allocate(parser->context, SPR_OP_UNDEFINED);
    spr_op_record *record = spr_op_at(parser->context, placeholder);
    record->position = spr_position_at(parser, at);
    record->operands[RETIRED_VALUE] = spr_index(binding);
    bind(parser, id, placeholder | BINDING_AWAITED);
    SPR_PUSH(parser->pool, &parser->names.forward_uses, (spr_forward_use){id, placeholder, at});
    return placeholder;
}

spr_op spr_find_value(spr_parser *parser, spr_name_id id, const char *at)
{
    const char *end = parser->at;
    parser->at = at;
    spr_peek(parser);
    at = parser->at;
    parser->at = end;
    if (SPR_UNLIKELY(*parser->at == '#')) {
        spr_text name = {at, (size_t)(parser->at++ - at)};
        uint32_t index = spr_parse_word(parser);
        id = index > 0 ? spr_group_member_name(parser, name, index) : id;
    }
    uint32_t binding = visible_binding(parser, id);
    return SPR_LIKELY(spr_is_value(binding)) ? binding : await_value(parser, id, binding, at);
}

void spr_require_type(spr_parser *parser, spr_op value, spr_type type, const char *at)
{
    sprig_context *context = parser->context;
    spr_op_record *record = spr_op_at(context, value);
    if (record->opcode == SPR_OP_UNDEFINED && !record->type) {
        record->type = type;
    } else if (record->type != type) {
        spr_error(context, spr_position_at(parser, at), "this value has type %s, but is used as %s",
                  spr_quote(context, record->type), spr_quote(context, type));
        spr_op_note(context, value, "it is %s here",
                    spr_opcode(context, value) == SPR_OP_UNDEFINED ? "first used" : "defined");
        spr_parse_abandon(parser);
    }
}

static void fulfil(spr_parser *parser, spr_op placeholder, spr_op value)
{
    const spr_op_record *record = spr_op_at(parser->context, placeholder);
    if (record->type) {
        spr_require_type(parser, value, record->type, spr_text_at(parser, record->position));
    }
    spr_replace(parser->context, placeholder, value);
    parser->names.resolves_all = true;
}

_Noreturn static void fail_on_redefinition(spr_parser *parser, const char *at, spr_op first)
{
    spr_text name = name_at(parser, at);
    spr_error(parser->context, spr_position_at(parser, at), "'%.*s' is defined twice",
              SPR_TEXT_ARGUMENTS(name));
    spr_op_note(parser->context, first, "the first definition is here");
    spr_parse_abandon(parser);
}

void spr_define_used_name(spr_parser *parser, spr_result_name name, spr_op value)
{
    uint32_t binding = visible_binding(parser, name.id);
    if (SPR_UNLIKELY(spr_is_value(binding))) {
        fail_on_redefinition(parser, name.at, binding);
    }
    if (SPR_UNLIKELY(binding & BINDING_AWAITED)) {
        /* A use from before this region opened meant the retired value. */
        spr_op placeholder = spr_index(binding);
        spr_op retired = spr_op_at(parser->context, placeholder)->operands[RETIRED_VALUE];
        fulfil(parser, placeholder,
               retired && placeholder < parser->scope->first_op ? retired : value);
    }
    bind(parser, name.id, value);
}

/* Blocks */

static spr_label *label_in(spr_parser *parser, spr_name_id id, const spr_scope *scope)
{
    uint32_t end = spr_table_get(&parser->names.label_indices, id);
    return end > scope->marks.label_count ? &parser->names.labels.items[end - 1] : NULL;
}

static spr_label *add_label(spr_parser *parser, spr_label label)
{
    label.shadowed = spr_table_get(&parser->names.label_indices, label.id);
    SPR_PUSH(parser->pool, &parser->names.labels, label);
    spr_table_set(parser->pool, &parser->names.label_indices, label.id, parser->names.labels.count);
    return &SPR_LAST(&parser->names.labels);
}

/* Like %12, ^bb12 is its own index. */
static spr_name_id parse_block_name(spr_parser *parser)
{
    const char *digits = parser->at + strlen("^bb");
    uint32_t number = 0;
    unsigned length = spr_scan_digits(digits, &number);
    if (memcmp(parser->at, "^bb", 3) != 0 || length - 1 >= 5 || *digits == '0' ||
        spr_character_is(digits[length], SPR_CHARACTER_IN_NAME)) {
        return parse_worded_name(parser);
    }
    parser->at = digits + length;
    return 2 * number;
}

static spr_label *parse_label(spr_parser *parser)
{
    if (spr_peek(parser) != '^') {
        spr_parse_expected(parser, "a block, such as '^bb1'");
    }
    const char *at = parser->at;
    spr_name_id id = parse_block_name(parser);
    spr_label *label = label_in(parser, id, parser->scope);
    if (label) {
        return label;
    }
    spr_op block = spr_op_allocate(parser->context, SPR_OP_Label);
    return add_label(parser, (spr_label){.id = id, .block = block, .at = at});
}

spr_op spr_parse_block_use(spr_parser *parser)
{
    return parse_label(parser)->block;
}

spr_op spr_parse_block_definition(spr_parser *parser)
{
    const char *at = parser->at;
    spr_label *label = parse_label(parser);
    if (label->is_defined) {
        fail_on_redefinition(parser, at, label->block);
    }
    label->is_defined = true;
    spr_op_at(parser->context, label->block)->position = spr_position_at(parser, at);
    return label->block;
}

static void drop_labels(spr_parser *parser, uint32_t kept)
{
    while (parser->names.labels.count > kept) {
        const spr_label *label = &parser->names.labels.items[--parser->names.labels.count];
        parser->names.label_indices.items[label->id] = label->shadowed;
    }
}

/* A block that a selection or loop does not define is sought in the region around it. */
static void close_labels(spr_parser *parser, const spr_scope *scope)
{
    uint32_t end = parser->names.labels.count;
    drop_labels(parser, scope->marks.label_count);
    for (uint32_t index = scope->marks.label_count; index < end; index++) {
        spr_label label = parser->names.labels.items[index];
        if (label.is_defined) {
            continue;
        }
        if (!spr_has_region(parser->context, scope->owner)) {
            fail_on_unknown_name(parser, label.at);
        }
        const spr_label *outer = label_in(parser, label.id, scope->outer);
        if (outer) {
            spr_replace(parser->context, label.block, outer->block);
        } else {
            add_label(parser, label);
        }
    }
}

/* Regions */

static bool is_isolated(const spr_parser *parser, const spr_scope *scope)
{
    return spr_op_has(parser->context, scope->owner, SPR_IS_FUNCTION | SPR_HAS_SYMBOL_TABLE);
}

void spr_scope_open(spr_parser *parser, spr_scope *scope, spr_op owner)
{
    const sprig_context *context = parser->context;
    spr_scope *outer = parser->scope;
    *scope = (spr_scope){
        .outer = outer,
        .first_op = context->ops.count,
        .marks = spr_current_marks(parser),
        .owner = owner,
    };
    scope->isolated_from = is_isolated(parser, scope) ? scope->first_op : outer->isolated_from;
    scope->symbol_scope =
        spr_op_has(context, owner, SPR_HAS_SYMBOL_TABLE) ? scope : outer->symbol_scope;
    scope->is_in_spirv_module =
        spr_opcode(context, owner) == SPR_OP_MODULE || (outer && outer->is_in_spirv_module);
    parser->scope = scope;
}

static void settle_forward_uses(spr_parser *parser, uint32_t first)
{
    for (uint32_t index = first; index < parser->names.forward_uses.count; index++) {
        spr_forward_use use = parser->names.forward_uses.items[index];
        const spr_op_record *record = spr_op_at(parser->context, use.placeholder);
        if (record->opcode != SPR_OP_UNDEFINED) {
            continue;
        }
        if (!record->operands[RETIRED_VALUE]) {
            fail_on_unknown_name(parser, use.at);
        }
        fulfil(parser, use.placeholder, record->operands[RETIRED_VALUE]);
    }
}

static void forget_values(spr_parser *parser, spr_scope_marks marks)
{
    uint32_t *bindings = parser->names.bindings.items;
    const spr_old_binding *undo = parser->names.undo.items;
    for (size_t index = parser->names.undo.count, kept = marks.undo_count; index-- > kept;) {
        bindings[undo[index].id] = undo[index].binding;
    }
    parser->names.undo.count = marks.undo_count;
    parser->names.forward_uses.count = marks.forward_count;
    parser->names.live.count = marks.live_count;
}

void spr_scope_close(spr_parser *parser)
{
    spr_scope *scope = parser->scope;
    close_labels(parser, scope);
    if (is_isolated(parser, scope)) {
        settle_forward_uses(parser, scope->marks.forward_count);
        forget_values(parser, scope->marks);
    }
    while (parser->names.live.count > scope->marks.live_count) {
        parser->names.bindings.items[parser->names.live.items[--parser->names.live.count]] |=
            BINDING_RETIRED;
    }
    spr_pool_free(parser->pool, scope->symbols.entries);
    if (scope->aliases) {
        spr_sparse_free(parser->pool, &scope->aliases->results);
    }
    parser->scope = scope->outer;
}

void spr_scope_rewind(spr_parser *parser, spr_scope_marks marks)
{
    drop_labels(parser, marks.label_count);
    forget_values(parser, marks);
}

/* Symbols */

spr_text spr_parse_symbol_name(spr_parser *parser)
{
    if (!spr_accept(parser, '@')) {
        spr_parse_expected(parser, "a symbol, such as '@main'");
    }
    if (*parser->at != '"' && *parser->at != '#' &&
        !spr_character_is(*parser->at, SPR_CHARACTER_STARTS_WORD)) {
        spr_parse_fail(parser, parser->at - 1,
                       "a symbol's name is in quotes, or starts with an ASCII letter or '_'");
    }
    return spr_parse_name(parser, "a symbol's name");
}

static uint32_t *symbol_slot(spr_parser *parser, spr_text name)
{
    if (parser->nodes.is_in_alias) {
        return spr_text_map_slot(parser->pool, &parser->nodes.alias_symbols, name);
    }
    spr_scope *table = parser->scope->symbol_scope;
    uint32_t *slot = spr_text_map_slot(parser->pool, &table->symbols, name);
    bool may_adopt = parser->nodes.alias_symbol_owner
                         ? parser->nodes.alias_symbol_owner == table->owner
                         : table->is_in_spirv_module;
    if (!*slot && may_adopt) {
        *slot = spr_text_map_get(&parser->nodes.alias_symbols, name);
        parser->nodes.alias_symbol_owner = *slot ? table->owner : parser->nodes.alias_symbol_owner;
    }
    return slot;
}

spr_ref spr_symbol_use(spr_parser *parser, spr_text name)
{
    sprig_context *context = parser->context;
    uint32_t *slot = symbol_slot(parser, name);
    if (!*slot) {
        *slot = spr_op_allocate(context, SPR_OP_UNDEFINED);
        spr_op_at(context, *slot)->position = spr_position_at(parser, parser->at);
        spr_set_attribute(context, *slot, SPR_KEY_SYMBOL_NAME, spr_string(context, name));
    }
    return spr_symbol_ref(*slot);
}

static spr_ref namesake_of(void *user, spr_ref ref)
{
    spr_parser *parser = user;
    return spr_is_symbol(ref) ? spr_symbol_use(parser, spr_symbol_name(parser->context, ref)) : ref;
}

/* The first module to need them takes the symbols of aliases over, and any other gets a copy. */
spr_ref spr_localize_alias(spr_parser *parser, spr_ref meaning, const char *at)
{
    unsigned traits = spr_node_at(parser->context, meaning)->traits;
    if (parser->nodes.is_in_alias || !(spr_is_symbol(meaning) || (traits & SPR_HOLDS_SYMBOL))) {
        return meaning;
    }
    spr_scope *table = parser->scope->symbol_scope;
    if (!parser->nodes.alias_symbol_owner || parser->nodes.alias_symbol_owner == table->owner) {
        parser->nodes.alias_symbol_owner = table->owner;
        return meaning;
    }
    if (traits & SPR_HOLDS_RECURSION) {
        spr_parse_fail(
            parser, at,
            "an alias with both a symbol and a recursive struct can serve only one module");
    }
    if (!table->aliases) {
        spr_substitution copier = {parser->context, parser->pool, SPR_HOLDS_SYMBOL, namesake_of,
                                   parser};
        table->aliases = spr_pool_copy(parser->pool, &copier, sizeof copier);
    }
    return spr_substitute(table->aliases, meaning);
}

spr_op spr_awaited_symbol(spr_parser *parser, spr_text name)
{
    spr_op known = *symbol_slot(parser, name);
    return spr_opcode(parser->context, known) == SPR_OP_UNDEFINED ? known : 0;
}

void spr_define_symbol(spr_parser *parser, spr_op op)
{
    sprig_context *context = parser->context;
    uint32_t *slot = symbol_slot(parser, spr_symbol_name(context, op));
    if (*slot && *slot != op && spr_opcode(context, *slot) != SPR_OP_UNDEFINED) {
        spr_error(context, spr_op_at(context, op)->position, "the symbol %s is defined twice",
                  spr_quote(context, spr_symbol_ref(op)));
        spr_op_note(context, *slot, "the first definition is here");
        spr_parse_abandon(parser);
    }
    if (*slot && *slot != op) {
        spr_replace(context, *slot, op);
        parser->names.resolves_all = true;
    }
    *slot = op;
}
