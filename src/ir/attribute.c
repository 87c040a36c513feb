#include "ir/attribute.h"

#include <stdlib.h>

/* In the order of the SPR_KEY_ constants. Those that text cannot name are empty. */
static const char key_names[][26] = {
    "sym_name",
    "sym_visibility",
    "res_attrs",
    "entry_point",
    "spirv.target_env",
    "spirv.entry_point_abi",
    "spirv.interface_var_abi",
    "spirv.decoration",
    "sprig.explicit_blocks",
    "sprig.direct_entry",
    "sprig.forward_references",
    "sprig.after_terminator",
    "sprig.among_phis",
    "sprig.other_names",
    "",
    "",
    "",
    "",
    "",
    "",
    "",
    "",
};

static const spr_enumerant *first_decoration(void)
{
    return spr_enumerants + spr_kinds[SPR_KIND_Decoration].first_enumerant;
}

spr_ref spr_key_by_name(sprig_context *context, spr_text name)
{
    for (unsigned index = 0; index < SPR_COUNT(key_names) && key_names[index][0]; index++) {
        if (spr_text_is(name, key_names[index])) {
            return SPR_NAMED_KEY(index);
        }
    }
    const spr_enumerant *decorations = first_decoration();
    for (unsigned index = 0; index < spr_kinds[SPR_KIND_Decoration].enumerant_count; index++) {
        if (spr_text_equal(name, spr_name_text(decorations[index].key))) {
            return SPR_LITERAL(decorations[index].value);
        }
    }
    return spr_string(context, name);
}

spr_text spr_key_name(const sprig_context *context, spr_ref key)
{
    if (spr_key_is_decoration(key)) {
        uint32_t decoration = spr_literal_value(context, key);
        return spr_name_text(spr_enumerant_by_value(SPR_KIND_Decoration, decoration)->key);
    }
    return spr_is_small_literal(key) ? spr_text_of(key_names[key - SPR_NAMED_KEY(0)])
                                     : spr_string_text(context, key);
}

void spr_key_suggest(spr_suggestion *suggestion)
{
    const spr_enumerant *decorations = first_decoration();
    for (unsigned index = 0; index < spr_kinds[SPR_KIND_Decoration].enumerant_count; index++) {
        spr_suggestion_offer(suggestion, spr_name_text(decorations[index].key));
    }
}

static int compare_keys(const void *left, const void *right)
{
    spr_ref left_key = *(const spr_ref *)left;
    spr_ref right_key = *(const spr_ref *)right;
    return (left_key > right_key) - (left_key < right_key);
}

static spr_node sorted_dictionary(sprig_context *context, const spr_ref *entries, uint32_t count)
{
    return count ? spr_node_make(context, SPR_NODE_DICTIONARY, 0, (spr_refs){entries, count}) : 0;
}

spr_node spr_dictionary(sprig_context *context, spr_ref *entries, uint32_t entry_count)
{
    if (entry_count > 1) {
        qsort(entries, entry_count, 2 * sizeof *entries, compare_keys);
    }
    return sorted_dictionary(context, entries, 2 * entry_count);
}

spr_node spr_dictionary_with(sprig_context *context, spr_node dictionary, spr_ref key,
                             spr_ref value)
{
    if (spr_dictionary_get(context, dictionary, key) == value) {
        return dictionary;
    }
    spr_refs old = spr_node_operands(context, dictionary);
    spr_ref few[16];
    bool has_few = old.count + 2 <= SPR_COUNT(few);
    spr_ref *entries =
        has_few ? few : spr_pool_resize(context->pool, NULL, old.count + 2, sizeof *entries);
    uint32_t count = 0;
    for (; count < old.count && old.items[count] < key; count += 2) {
        memcpy(entries + count, old.items + count, 2 * sizeof *entries);
    }
    uint32_t later = spr_refs_at(old, count) == key ? count + 2 : count;
    entries[count] = key;
    entries[count + 1] = value;
    count += value ? 2 : 0;
    for (; later < old.count; later += 2, count += 2) {
        memcpy(entries + count, old.items + later, 2 * sizeof *entries);
    }
    dictionary = sorted_dictionary(context, entries, count);
    if (!has_few) {
        spr_pool_free(context->pool, entries);
    }
    return dictionary;
}

spr_node spr_dictionary_without(sprig_context *context, spr_node dictionary, spr_refs keys)
{
    spr_refs old = spr_node_operands(context, dictionary);
    spr_ref *entries = spr_pool_resize(context->pool, NULL, old.count, sizeof *entries);
    uint32_t count = 0;
    for (uint32_t index = 0; index < old.count; index += 2) {
        memcpy(entries + count, old.items + index, 2 * sizeof *entries);
        count += spr_refs_hold(keys, old.items[index]) ? 0 : 2;
    }
    dictionary = count < old.count ? sorted_dictionary(context, entries, count) : dictionary;
    spr_pool_free(context->pool, entries);
    return dictionary;
}

bool spr_enum_value(const sprig_context *context, spr_ref ref, spr_kind kind, uint32_t *value)
{
    *value = spr_literal_value(context, spr_node_operand(context, ref, 1));
    return spr_kind_of(context, ref) == SPR_NODE_ENUM &&
           spr_node_operand(context, ref, 0) == SPR_LITERAL(kind);
}

bool spr_is_harmless_attribute(spr_text name)
{
    static const char leftovers[][24] = {"workgroup_attributions", "known_block_size",
                                         "known_grid_size", "known_cluster_size", "kernel"};
    for (size_t index = 0; index < SPR_COUNT(leftovers); index++) {
        if (spr_text_is(name, leftovers[index])) {
            return true;
        }
    }
    return memchr(name.bytes, '.', name.length) && !spr_text_starts_with(name, "spirv.") &&
           !spr_text_starts_with(name, "sprig.");
}
