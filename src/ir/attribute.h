/* Dictionaries of attributes, which ops, types and struct members carry.
 *
 * A key is a literal if sprig knows the name, and a string node otherwise. A decoration's key is
 * its number. The empty dictionary is 0. */
#ifndef SPRIG_IR_ATTRIBUTE_H
#define SPRIG_IR_ATTRIBUTE_H

#include "ir/node.h"

#define SPR_DECORATION_KEY(name) SPR_LITERAL(SPR_Decoration_##name)
#define SPR_NAMED_KEY(index) SPR_LITERAL(0x10000 + (index))

#define SPR_KEY_SYMBOL_NAME SPR_NAMED_KEY(0)
#define SPR_KEY_VISIBILITY SPR_NAMED_KEY(1)
#define SPR_KEY_RESULT_ATTRIBUTES SPR_NAMED_KEY(2) /* An array of dictionaries, on a function. */
#define SPR_KEY_ENTRY_POINT SPR_NAMED_KEY(3)       /* A bool, on a graph. */
#define SPR_KEY_TARGET_ENV SPR_NAMED_KEY(4)
#define SPR_KEY_ENTRY_POINT_ABI SPR_NAMED_KEY(5)
#define SPR_KEY_INTERFACE_ABI SPR_NAMED_KEY(6)
#define SPR_KEY_DECORATION SPR_NAMED_KEY(7) /* MLIR's way to give a parameter one decoration. */
/** On a module: the structs of its buffers have all the Block decorations they are meant to. */
#define SPR_KEY_EXPLICIT_BLOCKS SPR_NAMED_KEY(8)
/** On a loop that starts its block: branches to that block go straight to the loop's header. */
#define SPR_KEY_DIRECT_ENTRY SPR_NAMED_KEY(9)
/** On an extended instruction: it is written as OpExtInstWithForwardRefsKHR. */
#define SPR_KEY_FORWARD_REFERENCES SPR_NAMED_KEY(10)
/** On a debug instruction that ends its block: it is written after the terminator. */
#define SPR_KEY_AFTER_TERMINATOR SPR_NAMED_KEY(11)
/** On a debug instruction right after its block's phis: how many of them it is written after. */
#define SPR_KEY_AMONG_PHIS SPR_NAMED_KEY(12)
/** On a type, a member or an op's fused location: an array of all its names but the last. */
#define SPR_KEY_OTHER_NAMES SPR_NAMED_KEY(13)
/** On a type or member: its debug name. A struct without one is named by its identifier. */
#define SPR_KEY_NAME SPR_NAMED_KEY(14)
#define SPR_KEY_IDENTIFIER SPR_NAMED_KEY(15)
#define SPR_KEY_MEMBERS SPR_NAMED_KEY(16)    /* See spr_struct_member_attributes. */
#define SPR_KEY_DISTINCT SPR_NAMED_KEY(17)   /* A number that tells equal-looking types apart. */
#define SPR_KEY_PROPERTIES SPR_NAMED_KEY(18) /* The `<{...}>` of a foreign op. */

/** On a root: the aliases and resources that its foreign text needs, as strings. */
#define SPR_KEY_LEADING_TEXT SPR_NAMED_KEY(19)
#define SPR_KEY_TRAILING_TEXT SPR_NAMED_KEY(20)

/** In a struct with an identifier: the keys of the decorations as text had them, if not sorted. */
#define SPR_KEY_WRITTEN_ORDER SPR_NAMED_KEY(21)

static inline bool spr_key_is_decoration(spr_ref key)
{
    return spr_is_small_literal(key) && key < SPR_NAMED_KEY(0);
}

spr_ref spr_key_by_name(sprig_context *context, spr_text name);
spr_text spr_key_name(const sprig_context *context, spr_ref key);
/** Whether other dialects leave such a name behind. Any other may be a misspelt decoration. */
bool spr_is_harmless_attribute(spr_text name);
/** Offers the name of every decoration. */
void spr_key_suggest(spr_suggestion *suggestion);

/** Sorts `entries`, which holds keys and values in turn, with no key twice. */
spr_node spr_dictionary(sprig_context *context, spr_ref *entries, uint32_t entry_count);

/** 0 if absent. */
static inline spr_ref spr_dictionary_get(const sprig_context *context, spr_node dictionary,
                                         spr_ref key)
{
    spr_refs entries = spr_node_operands(context, dictionary);
    for (uint32_t index = 0; index + 1 < entries.count; index += 2) {
        if (entries.items[index] == key) {
            return entries.items[index + 1];
        }
    }
    return 0;
}

/** A dictionary in which `key` has `value`, or is absent if `value` is 0. */
spr_node spr_dictionary_with(sprig_context *context, spr_node dictionary, spr_ref key,
                             spr_ref value);

spr_node spr_dictionary_without(sprig_context *context, spr_node dictionary, spr_refs keys);

static inline spr_node spr_enum(sprig_context *context, spr_kind kind, uint32_t value)
{
    spr_ref word = spr_literal(context, value);
    return spr_node_make(context, SPR_NODE_ENUM, 0, SPR_REFS(SPR_LITERAL(kind), word));
}

/** Whether `ref` is an enum attribute of `kind`; if so, sets `*value`. */
bool spr_enum_value(const sprig_context *context, spr_ref ref, spr_kind kind, uint32_t *value);

#endif
