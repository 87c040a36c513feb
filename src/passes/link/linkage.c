/* Resolving Import against Export and LinkOnceODR.
 *
 * The two sides may give a struct different names, which makes two types of it. Such types are
 * joined into classes, and in the end one type stands for each class in the whole module. */
#include "ir/decoration.h"
#include "ir/substitute.h"
#include "passes/common.h"
#include "passes/link/linker.h"
#include "spelling/report.h"

typedef struct resolution {
    spr_linker *linker;
    sprig_context *context;
    spr_pool *pool;
    spr_map providers; /* By linkage name: the definition, or else the first import. */
    spr_map leaders;   /* By type: another of its class, nearer to the one that stands for all. */
    SPR_ARRAY(uint64_t) followers; /* The types that have a leader, each after its depth. */
    spr_map unsized;               /* By import of an array of unknown length: its provider. */
    spr_words pairs;               /* Of types that are still to be compared. */
} resolution;

static spr_node linkage_of(const sprig_context *context, spr_op op)
{
    spr_ref linkage = spr_attribute(context, op, SPR_DECORATION_KEY(LinkageAttributes));
    return spr_is_record(context, linkage, SPR_RECORD_LINKAGE) ? linkage : 0;
}

static bool has_linkage_type(const sprig_context *context, spr_op op, uint32_t type)
{
    return spr_record_field(context, linkage_of(context, op), 1) == SPR_LITERAL(type);
}

static spr_node linkage_name_of(const sprig_context *context, spr_op op)
{
    return spr_record_field(context, linkage_of(context, op), 0);
}

static spr_type leader_of(resolution *state, spr_type type)
{
    for (spr_type next = 0; (next = spr_map_get(&state->leaders, type)) != 0; type = next) {
        spr_type after = spr_map_get(&state->leaders, next);
        if (after) {
            *spr_map_slot(state->pool, &state->leaders, type) = after;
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

/* Returns false if the types differ in more than names. `pairs` then ends in the parts that do. */
static bool join_types(resolution *state, spr_type wanted, spr_type provided)
{
    sprig_context *context = state->context;
    spr_words *pairs = &state->pairs;
    spr_words_append(state->pool, pairs, (spr_type[]){wanted, provided}, 2);
    while (pairs->count > 0) {
        spr_type follower = leader_of(state, pairs->items[pairs->count - 2]);
        spr_type leader = leader_of(state, pairs->items[pairs->count - 1]);
        if (follower != leader && !are_alike(context, follower, leader)) {
            return false;
        }
        pairs->count -= 2;
        if (follower == leader) {
            continue;
        }
        spr_refs parts = spr_node_operands(context, follower);
        for (uint32_t index = 0; index < parts.count; index++) {
            spr_words_push(state->pool, pairs, parts.items[index]);
            spr_words_push(state->pool, pairs, spr_node_operand(context, leader, index));
        }
        /* A type cannot stand for a shallower one, which may be a part of it. */
        if (spr_node_at(context, leader)->depth > spr_node_at(context, follower)->depth) {
            spr_type deeper = leader;
            leader = follower;
            follower = deeper;
        }
        *spr_map_slot(state->pool, &state->leaders, follower) = leader;
        SPR_PUSH(state->pool, &state->followers,
                 spr_pair(spr_node_at(context, follower)->depth, follower));
    }
    return true;
}

static spr_ref keep_as_it_is(void *user, spr_ref ref)
{
    (void)user;
    return ref;
}

static void use_leaders(resolution *state)
{
    sprig_context *context = state->context;
    spr_substitution substitution = {context, state->pool, .change = keep_as_it_is};
    spr_sort_keys(state->followers.items, state->followers.count);
    /* Recursive structs come first: they change in place, and must find the others' leaders known.
     */
    for (int round = 0; round < 2; round++) {
        for (uint32_t index = 0; index < state->followers.count; index++) {
            spr_type follower = (spr_type)state->followers.items[index];
            spr_type leader = leader_of(state, follower);
            bool has_identity = spr_node_at(context, leader)->traits & SPR_IS_RECURSIVE_STRUCT;
            if (has_identity == (round == 0)) {
                spr_type result = has_identity ? leader : spr_substitute(&substitution, leader);
                spr_sparse_set(state->pool, &substitution.results, spr_index(follower), result);
            }
        }
    }
    SPR_FOR_NESTED (context, op, state->linker->module) {
        spr_substitute_in_op(&substitution, op);
    }
}

static const char *linkage_verb(const sprig_context *context, spr_op op)
{
    return has_linkage_type(context, op, SPR_LinkageType_Import) ? "imports" : "exports";
}

static bool report_mismatch(resolution *state, spr_op op, spr_op provider)
{
    sprig_context *context = state->context;
    const char *name = spr_string_text(context, linkage_name_of(context, op)).bytes;
    spr_op_error(context, op, "%s '%s' with the type %s", linkage_verb(context, op), name,
                 spr_quote(context, spr_op_type(context, op)));
    spr_op_note(context, provider, "but this %s '%s' with the type %s",
                linkage_verb(context, provider), name,
                spr_quote(context, spr_op_type(context, provider)));
    spr_ref wanted = state->pairs.items[state->pairs.count - 2];
    spr_ref provided = SPR_LAST(&state->pairs);
    if (wanted != spr_op_type(context, op) && spr_is_type(context, wanted)) {
        spr_op_note(context, provider, "it has %s in the place of %s", spr_quote(context, provided),
                    spr_quote(context, wanted));
    }
    return false;
}

/* An export wins over LinkOnceODR, and that over an import; among equals, the first. */
static unsigned linkage_strength(const sprig_context *context, spr_op op)
{
    return has_linkage_type(context, op, SPR_LinkageType_Export)
               ? 2
               : !has_linkage_type(context, op, SPR_LinkageType_Import);
}

static bool find_providers(resolution *state, spr_words *linked)
{
    sprig_context *context = state->context;
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, state->linker->module)) {
        spr_node name = linkage_name_of(context, op);
        if (!name) {
            continue;
        }
        spr_words_push(state->pool, linked, op);
        spr_op *provider = spr_map_slot(state->pool, &state->providers, name);
        if (!*provider || linkage_strength(context, op) > linkage_strength(context, *provider)) {
            *provider = op;
        } else if (has_linkage_type(context, op, SPR_LinkageType_Export)) {
            spr_op_error(context, op, "exports '%s' a second time",
                         spr_string_text(context, name).bytes);
            return spr_op_note(context, *provider, "the first export is here");
        }
    }
    return true;
}

static bool report_unresolved(resolution *state, spr_op import, spr_refs linked)
{
    sprig_context *context = state->context;
    spr_suggestion suggestion = {.misspelt =
                                     spr_string_text(context, linkage_name_of(context, import))};
    for (uint32_t index = 0; index < linked.count; index++) {
        if (linkage_strength(context, linked.items[index]) > 0) {
            spr_suggestion_offer(
                &suggestion,
                spr_string_text(context, linkage_name_of(context, linked.items[index])));
        }
    }
    spr_op_error(context, import, "imports '%s', which no input exports%s",
                 suggestion.misspelt.bytes, spr_suggestion_phrase(&suggestion, ""));
    return spr_op_note(context, import, "--allow-partial-linkage leaves it for a later link");
}

/* SPIR-V has no type for `extern T name[]`, so LLVM imports it as an array of one byte. */
static bool is_unsized_import(const sprig_context *context, spr_op op, spr_op provider)
{
    spr_type wanted = spr_op_type(context, op);
    spr_type provided = spr_op_type(context, provider);
    if (wanted == provided || !has_linkage_type(context, op, SPR_LinkageType_Import) ||
        !spr_type_is_pointer(context, wanted) || !spr_type_is_pointer(context, provided) ||
        spr_type_storage_class(context, wanted) != spr_type_storage_class(context, provided)) {
        return false;
    }
    spr_type array = spr_type_pointee(context, wanted);
    if (spr_kind_of(context, array) != SPR_OP_TypeArray ||
        spr_kind_of(context, spr_type_pointee(context, provided)) != SPR_OP_TypeArray) {
        return false;
    }
    spr_type element = spr_type_element(context, array, 0);
    return spr_type_element_count(context, array) == 1 &&
           spr_kind_of(context, element) == SPR_OP_TypeInt && spr_type_width(context, element) == 8;
}

static void cast_unsized_addresses(resolution *state, spr_op function)
{
    sprig_context *context = state->context;
    spr_builder builder = spr_builder_before(context, spr_first_after_variables(context, function));
    spr_map casts = {0};
    SPR_FOR_NESTED (context, op, function) {
        for (uint32_t index = 0; index < spr_operands(context, op).count; index++) {
            spr_ref import = spr_operand(context, op, index);
            spr_op provider =
                spr_is_symbol(import) ? spr_map_get(&state->unsized, spr_index(import)) : 0;
            if (!provider || spr_opcode_is_information(spr_opcode(context, op))) {
                continue;
            }
            spr_op *cast = spr_map_slot(state->pool, &casts, import);
            if (!*cast) {
                *cast = spr_build(&builder, SPR_OP_Bitcast, spr_op_type(context, import),
                                  SPR_REFS(spr_symbol_ref(provider)));
            }
            spr_set_operand(context, op, index, *cast);
        }
    }
}

bool spr_resolve_linkage(spr_linker *linker, const sprig_link_options *options)
{
    sprig_context *context = linker->context;
    resolution state = {linker, context, .pool = linker->pool};
    spr_words linked = {0};
    spr_ref addressing = spr_operand(context, linker->module, SPR_MODULE_ADDRESSING);
    bool has_addresses = addressing == SPR_LITERAL(SPR_AddressingModel_Physical32) ||
                         addressing == SPR_LITERAL(SPR_AddressingModel_Physical64);
    if (!find_providers(&state, &linked)) {
        return false;
    }
    for (uint32_t index = 0; index < linked.count; index++) {
        spr_op op = linked.items[index];
        spr_op provider = spr_map_get(&state.providers, linkage_name_of(context, op));
        /* A kernel's built-in variables are imports that the driver resolves. */
        if (linkage_strength(context, provider) == 0 && !options->allows_unresolved &&
            !spr_has_decoration(context, spr_attributes(context, op), SPR_Decoration_BuiltIn)) {
            return report_unresolved(&state, op, SPR_REFS_OF(&linked));
        }
        if (has_addresses && is_unsized_import(context, op, provider)) {
            *spr_map_slot(state.pool, &state.unsized, op) = provider;
        } else if (!join_types(&state, spr_op_type(context, op), spr_op_type(context, provider))) {
            return report_mismatch(&state, op, provider);
        }
    }
    SPR_FOR_FUNCTIONS (context, function, linker->module) {
        if (state.unsized.count > 0 && !spr_function_is_declaration(context, function)) {
            cast_unsized_addresses(&state, function);
        }
    }
    for (uint32_t index = 0; index < linked.count; index++) {
        spr_op op = linked.items[index];
        spr_op provider = spr_map_get(&state.providers, linkage_name_of(context, op));
        if (provider != op) {
            spr_replace(context, op, provider);
        } else if (!options->makes_library && linkage_strength(context, op) > 0) {
            spr_set_attribute(context, op, SPR_DECORATION_KEY(LinkageAttributes), 0);
        }
    }
    if (state.followers.count > 0) {
        use_leaders(&state);
    }
    spr_resolve_nested(context, linker->module);
    return true;
}
