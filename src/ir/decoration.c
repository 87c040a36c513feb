#include "ir/decoration.h"

#include "ir/constant.h"
#include "ir/op.h"
#include "ir/record.h"

static const spr_operand_rule *rules_of(uint32_t decoration)
{
    return spr_operand_rules + spr_enumerant_by_value(SPR_KIND_Decoration, decoration)->parameters;
}

bool spr_decoration_takes_ids(uint32_t decoration)
{
    return spr_kinds[rules_of(decoration)->kind].category == SPR_CATEGORY_ID;
}

/* Whether the parameters go in an array. */
static bool takes_several(const spr_operand_rule *rules)
{
    return rules[0].kind && (rules[0].quantity == SPR_ANY || rules[1].kind);
}

static spr_record record_of(uint32_t decoration)
{
    switch (decoration) {
    case SPR_Decoration_LinkageAttributes:
        return SPR_RECORD_LINKAGE;
    case SPR_Decoration_CacheControlLoadINTEL:
        return SPR_RECORD_CACHE_LOAD;
    case SPR_Decoration_CacheControlStoreINTEL:
        return SPR_RECORD_CACHE_STORE;
    default:
        return SPR_RECORD_COUNT;
    }
}

static bool is_always_listed(uint32_t decoration)
{
    return decoration == SPR_Decoration_CacheControlLoadINTEL ||
           decoration == SPR_Decoration_CacheControlStoreINTEL;
}

static spr_ref parameter_to_attribute(sprig_context *context, spr_kind kind, spr_ref parameter)
{
    uint32_t word = spr_literal_value(context, parameter);
    switch (kind) {
    case SPR_KIND_BuiltIn:
        return spr_string(context, spr_text_of(spr_enumerant_string(kind, word)));
    case SPR_KIND_LiteralInteger:
        return spr_i32(context, word);
    case SPR_KIND_LiteralFloat:
        return spr_number(context, SPR_TYPE_F32, word);
    default:
        return spr_kind_is_enum(kind) ? spr_enum(context, kind, word) : parameter;
    }
}

/* Whether `value` is a number or enumerant that fits a parameter of `kind`. */
SPR_INLINE bool attribute_to_word(const sprig_context *context, spr_kind kind, spr_ref value,
                                  uint32_t *word)
{
    unsigned value_kind = spr_kind_of(context, value);
    if (value_kind == SPR_NODE_STRING) {
        const spr_enumerant *named = spr_enumerant_by_name(kind, spr_string_text(context, value));
        *word = named ? named->value : 0;
        return named != NULL;
    }
    if (value_kind != SPR_NODE_NUMBER) {
        return spr_enum_value(context, value, kind, word);
    }
    spr_type type = spr_node_link(context, value);
    uint64_t bits = spr_number_bits(context, value);
    *word = (uint32_t)bits;
    if (kind == SPR_KIND_LiteralFloat) {
        return type == SPR_TYPE_F32;
    }
    return spr_kind_of(context, type) == SPR_OP_TypeInt && bits <= UINT32_MAX &&
           (kind == SPR_KIND_LiteralInteger || spr_enum_is_known(kind, *word));
}

/* 0 if `value` does not fit. */
static spr_ref attribute_to_parameter(sprig_context *context, spr_kind kind, spr_ref value)
{
    bool is_string = spr_kind_of(context, value) == SPR_NODE_STRING;
    if (kind == SPR_KIND_LiteralString) {
        return is_string ? value : 0;
    }
    if (spr_kinds[kind].category == SPR_CATEGORY_ID) {
        bool is_constant = spr_is_constant_node(context, value) && spr_node_link(context, value);
        return is_constant || spr_is_symbol(value) || spr_is_type(context, value) ? value : 0;
    }
    uint32_t word = 0;
    return attribute_to_word(context, kind, value, &word) ? spr_literal(context, word) : 0;
}

static spr_ref value_of(sprig_context *context, uint32_t decoration, spr_refs parameters)
{
    const spr_operand_rule *rule = rules_of(decoration);
    if (record_of(decoration) != SPR_RECORD_COUNT) {
        return spr_record_make(context, record_of(decoration), parameters);
    }
    if (!takes_several(rule)) {
        return rule->kind ? parameter_to_attribute(context, rule->kind, parameters.items[0])
                          : SPR_UNIT;
    }
    spr_words items = {0};
    for (uint32_t index = 0; index < parameters.count; index++) {
        spr_words_push(context->pool, &items,
                       parameter_to_attribute(context, rule->kind, parameters.items[index]));
        rule += rule->quantity != SPR_ANY;
    }
    spr_node array = spr_array(context, 0, SPR_REFS_OF(&items));
    spr_pool_free(context->pool, items.items);
    return array;
}

/* One value for each time that the decoration is given. The view may be of `*value` itself. */
SPR_INLINE spr_refs repeats_of(const sprig_context *context, uint32_t decoration,
                               const spr_ref *value)
{
    if (SPR_LIKELY(spr_kind_of(context, *value) != SPR_NODE_ARRAY)) {
        return (spr_refs){value, *value != 0};
    }
    spr_refs items = spr_node_operands(context, *value);
    bool is_list = items.count > 0 && !spr_node_link(context, *value);
    if (is_list && takes_several(rules_of(decoration))) {
        unsigned kind = spr_kind_of(context, items.items[0]);
        is_list = kind == SPR_NODE_ARRAY || kind == SPR_NODE_RECORD;
    }
    return is_list ? items : (spr_refs){value, 1};
}

spr_node spr_decorate(sprig_context *context, spr_node dictionary, uint32_t decoration,
                      spr_refs parameters)
{
    spr_ref key = SPR_LITERAL(decoration);
    spr_ref value = value_of(context, decoration, parameters);
    spr_ref old = spr_dictionary_get(context, dictionary, key);
    if (old == value || (!old && !is_always_listed(decoration))) {
        return spr_dictionary_with(context, dictionary, key, value);
    }
    spr_refs earlier = repeats_of(context, decoration, &old);
    spr_words values = {0};
    spr_words_append(context->pool, &values, earlier.items, earlier.count);
    spr_words_push(context->pool, &values, value);
    spr_node list = spr_array(context, 0, SPR_REFS_OF(&values));
    spr_pool_free(context->pool, values.items);
    return spr_dictionary_with(context, dictionary, key, list);
}

bool spr_has_decoration_with_ids(const sprig_context *context, spr_node dictionary)
{
    spr_refs entries = spr_node_operands(context, dictionary);
    for (uint32_t index = 0; index < entries.count; index += 2) {
        spr_ref key = entries.items[index];
        if (spr_key_is_decoration(key) &&
            spr_decoration_takes_ids(spr_literal_value(context, key))) {
            return true;
        }
    }
    return false;
}

bool spr_has_decoration(const sprig_context *context, spr_node dictionary, uint32_t decoration)
{
    spr_refs entries = spr_node_operands(context, dictionary);
    for (uint32_t index = 0; index < entries.count; index += 2) {
        uint32_t named = 0;
        if (entries.items[index] == SPR_LITERAL(decoration) ||
            (entries.items[index] == SPR_KEY_DECORATION &&
             spr_enum_value(context, entries.items[index + 1], SPR_KIND_Decoration, &named) &&
             named == decoration)) {
            return true;
        }
    }
    return false;
}

bool spr_decoration_word(const sprig_context *context, spr_node dictionary, uint32_t decoration,
                         uint32_t *word)
{
    spr_ref value = spr_dictionary_get(context, dictionary, SPR_LITERAL(decoration));
    return value && attribute_to_word(context, rules_of(decoration)->kind,
                                      repeats_of(context, decoration, &value).items[0], word);
}

SPR_RARE static bool unpack_several(sprig_context *context, spr_decorations *walk,
                                    const spr_operand_rule *rule, spr_ref value)
{
    spr_refs items = spr_node_operands(context, value);
    if (record_of(walk->decoration) != SPR_RECORD_COUNT) {
        walk->parameters = spr_refs_after(items, 1);
        return spr_is_record(context, value, record_of(walk->decoration));
    }
    if (spr_kind_of(context, value) != SPR_NODE_ARRAY) {
        return false;
    }
    spr_ref *parameters = spr_pool_take(walk->pool, items.count * sizeof *parameters);
    walk->parameters.items = parameters;
    for (uint32_t index = 0; index < items.count; index++) {
        parameters[index] =
            rule->kind ? attribute_to_parameter(context, rule->kind, items.items[index]) : 0;
        if (!parameters[index]) {
            return false;
        }
        walk->parameters.count++;
        rule += rule->quantity != SPR_ANY;
    }
    return !rule->kind || rule->quantity == SPR_ANY;
}

SPR_INLINE bool unpack(sprig_context *context, spr_decorations *walk, spr_ref value)
{
    walk->enumerant = spr_enumerant_by_value(SPR_KIND_Decoration, walk->decoration);
    walk->parameters = (spr_refs){&walk->only_parameter, 0};
    const spr_operand_rule *rule = spr_operand_rules + walk->enumerant->parameters;
    if (!rule->kind) {
        return value == SPR_UNIT;
    }
    if (takes_several(rule)) {
        return unpack_several(context, walk, rule, value);
    }
    walk->only_parameter = attribute_to_parameter(context, rule->kind, value);
    walk->parameters.count = walk->only_parameter != 0;
    return walk->only_parameter != 0;
}

bool spr_decorations_next(sprig_context *context, spr_decorations *walk)
{
    spr_refs entries = spr_node_operands(context, walk->dictionary);
    for (; walk->entry < entries.count; walk->entry += 2, walk->repeat = 0) {
        spr_ref key = entries.items[walk->entry];
        const spr_ref *value = &entries.items[walk->entry + 1];
        if (key == SPR_KEY_DECORATION && walk->repeat++ == 0) {
            if (spr_enum_value(context, *value, SPR_KIND_Decoration, &walk->decoration)) {
                walk->is_malformed = !unpack(context, walk, SPR_UNIT);
                return true;
            }
        } else if (spr_key_is_decoration(key)) {
            walk->decoration = spr_literal_value(context, key);
            spr_refs repeats = repeats_of(context, walk->decoration, value);
            if (walk->repeat < repeats.count) {
                walk->is_malformed = !unpack(context, walk, repeats.items[walk->repeat++]) ||
                                     (is_always_listed(walk->decoration) && repeats.items == value);
                return true;
            }
        }
    }
    return false;
}

unsigned spr_decorating_opcode(uint32_t decoration, bool is_member)
{
    if (spr_decoration_takes_ids(decoration)) {
        return is_member ? SPR_OP_MemberDecorateIdEXT : SPR_OP_DecorateId;
    }
    if (decoration == SPR_Decoration_UserSemantic || decoration == SPR_Decoration_UserTypeGOOGLE) {
        return is_member ? SPR_OP_MemberDecorateString : SPR_OP_DecorateString;
    }
    return is_member ? SPR_OP_MemberDecorate : SPR_OP_Decorate;
}

bool spr_decoration_may_repeat(uint32_t decoration)
{
    return decoration == SPR_Decoration_UserSemantic ||
           decoration == SPR_Decoration_FuncParamAttr ||
           decoration == SPR_Decoration_CacheControlLoadINTEL ||
           decoration == SPR_Decoration_CacheControlStoreINTEL;
}

void spr_add_decoration(sprig_context *context, spr_ref op, uint32_t decoration,
                        spr_refs parameters)
{
    spr_node attributes =
        spr_decorate(context, spr_attributes(context, op), decoration, parameters);
    spr_op_at(context, op)->attributes = attributes;
}
