/* Two inputs may give a struct different names, which makes two types of it. Such types are joined
 * into classes, and in the end one type stands for each class in the whole module. */
#include "ir/substitute.h"
#include "ir/type.h"
#include "link/linker.h"

static void set_leader(spr_linker *linker, spr_type type, spr_type leader)
{
    spr_type *slot = spr_map_slot(linker->pool, &linker->leaders, type);
    spr_words_append(linker->pool, &linker->undo_log, (spr_type[]){type, *slot}, 2);
    *slot = leader;
}

static spr_type leader_of(spr_linker *linker, spr_type type)
{
    for (spr_type next = 0; (next = spr_map_get(&linker->leaders, type)) != 0; type = next) {
        spr_type after = spr_map_get(&linker->leaders, next);
        if (after) {
            set_leader(linker, type, after);
        }
    }
    return type;
}

static spr_node without_names(sprig_context *context, spr_node attributes)
{
    return spr_dictionary_without(context, attributes,
                                  SPR_REFS(SPR_KEY_NAME, SPR_KEY_OTHER_NAMES, SPR_KEY_IDENTIFIER,
                                           SPR_KEY_DISTINCT, SPR_KEY_MEMBERS));
}

/* Whether two types have the same kind, size and decorations, whatever their parts are. */
static bool are_alike(sprig_context *context, spr_type first, spr_type second)
{
    uint32_t count = spr_node_operands(context, first).count;
    bool is_alike = spr_is_type(context, first) &&
                    spr_kind_of(context, first) == spr_kind_of(context, second) &&
                    count == spr_node_operands(context, second).count &&
                    without_names(context, spr_node_link(context, first)) ==
                        without_names(context, spr_node_link(context, second));
    for (uint32_t index = 0; is_alike && index < count; index++) {
        is_alike = without_names(context, spr_struct_member_attributes(context, first, index)) ==
                   without_names(context, spr_struct_member_attributes(context, second, index));
    }
    return is_alike;
}

static bool join_types(spr_linker *linker, spr_type wanted, spr_type provided)
{
    sprig_context *context = linker->context;
    spr_words *pairs = &linker->type_pairs;
    spr_words_append(linker->pool, pairs, (spr_type[]){wanted, provided}, 2);
    while (pairs->count > 0) {
        spr_type follower = leader_of(linker, pairs->items[pairs->count - 2]);
        spr_type leader = leader_of(linker, pairs->items[pairs->count - 1]);
        if (follower != leader && !are_alike(context, follower, leader)) {
            return false;
        }
        pairs->count -= 2;
        if (follower == leader) {
            continue;
        }
        spr_refs parts = spr_node_operands(context, follower);
        for (uint32_t index = 0; index < parts.count; index++) {
            spr_words_push(linker->pool, pairs, parts.items[index]);
            spr_words_push(linker->pool, pairs, spr_node_operand(context, leader, index));
        }
        /* A type cannot stand for a shallower one, which may be a part of it. */
        if (spr_node_at(context, leader)->depth > spr_node_at(context, follower)->depth) {
            spr_type deeper = leader;
            leader = follower;
            follower = deeper;
        }
        set_leader(linker, follower, leader);
        SPR_PUSH(linker->pool, &linker->followers,
                 spr_pair(spr_node_at(context, follower)->depth, follower));
    }
    return true;
}

bool spr_join_types(spr_linker *linker, spr_type wanted, spr_type provided)
{
    spr_words *log = &linker->undo_log;
    uint32_t follower_count = linker->followers.count;
    linker->type_pairs.count = log->count = 0;
    if (join_types(linker, wanted, provided)) {
        return true;
    }
    for (; log->count > 0; log->count -= 2) {
        *spr_map_slot(linker->pool, &linker->leaders, log->items[log->count - 2]) = SPR_LAST(log);
    }
    linker->followers.count = follower_count;
    return false;
}

void spr_use_joined_types(spr_linker *linker)
{
    if (linker->followers.count == 0) {
        return;
    }
    sprig_context *context = linker->context;
    spr_substitution substitution = {context, linker->pool, .change = spr_keep_ref};
    spr_sort_keys(linker->followers.items, linker->followers.count);
    /* Recursive structs come first: they change in place, and must find the others' leaders known.
     */
    for (int round = 0; round < 2; round++) {
        for (uint32_t index = 0; index < linker->followers.count; index++) {
            spr_type follower = (spr_type)linker->followers.items[index];
            spr_type leader = leader_of(linker, follower);
            bool has_identity = spr_node_at(context, leader)->traits & SPR_IS_RECURSIVE_STRUCT;
            if (has_identity == (round == 0)) {
                spr_type result = has_identity ? leader : spr_substitute(&substitution, leader);
                spr_sparse_set(linker->pool, &substitution.results, spr_index(follower), result);
            }
        }
    }
    SPR_FOR_NESTED (context, op, linker->module) {
        spr_substitute_in_op(&substitution, op);
    }
}
