/* Resolving Import against Export and LinkOnceODR, and against what opencl/units.h adds to those.
 */
#include "ir/clone.h"
#include "ir/decoration.h"
#include "ir/rewrite.h"
#include "ir/symbol.h"
#include "link/linker.h"
#include "opencl/units.h"
#include "spelling/report.h"

/** A stronger definition wins, and among equals the first. */
typedef enum linkage_strength {
    STRENGTH_IMPORT,
    STRENGTH_LINKONCE,
    STRENGTH_WEAK,
    STRENGTH_COMMON,
    STRENGTH_EXPORT,
} linkage_strength;

typedef struct resolution {
    spr_linker *linker;
    sprig_context *context;
    spr_pool *pool;
    bool has_addresses;
    spr_words linked;     /* The ops that have linkage, markers aside, save aliases. */
    spr_words markers;    /* Those. */
    spr_map marked;       /* By input and name: the strength that a marker gives. */
    spr_map providers;    /* By name: the definition, or else the first import. */
    spr_map kernels;      /* By name: the function of the entry point. */
    spr_map copies;       /* By such a function: the copy that serves for calls. */
    spr_map replacements; /* By op. */
    spr_cloner cloner;
    uint32_t name_counter;
} resolution;

static bool has_linkage_type(const sprig_context *context, spr_op op, uint32_t type)
{
    spr_node linkage = spr_attribute(context, op, SPR_DECORATION_KEY(LinkageAttributes));
    return spr_record_field(context, linkage, 1) == SPR_LITERAL(type);
}

/* 0 if the op is no alias. */
static spr_node alias_name_of(sprig_context *context, spr_op op)
{
    return spr_is_symbol(spr_operand(context, op, 0))
               ? spr_name_after(context, spr_linkage_name(context, op), SPR_ALIAS_MARKER)
               : 0;
}

static spr_node provided_name(sprig_context *context, spr_op op)
{
    spr_node alias = alias_name_of(context, op);
    return alias ? alias : spr_linkage_name(context, op);
}

static uint64_t marker_key(const resolution *state, spr_op op, spr_node name)
{
    return spr_pair(spr_map_get(&state->linker->origins, op), name);
}

static linkage_strength strength_of(const resolution *state, spr_op op)
{
    if (!has_linkage_type(state->context, op, SPR_LinkageType_LinkOnceODR)) {
        return has_linkage_type(state->context, op, SPR_LinkageType_Export) ? STRENGTH_EXPORT
                                                                            : STRENGTH_IMPORT;
    }
    uint32_t marked =
        spr_map_get(&state->marked, marker_key(state, op, spr_linkage_name(state->context, op)));
    return marked ? (linkage_strength)marked : STRENGTH_WEAK;
}

/* The name that a marker of strength is about, or 0. */
static spr_node marked_name(sprig_context *context, spr_op op, linkage_strength *strength)
{
    spr_node name = spr_linkage_name(context, op);
    spr_node common = spr_name_after(context, name, SPR_COMMON_MARKER);
    *strength = common ? STRENGTH_COMMON : STRENGTH_LINKONCE;
    return common ? common : spr_name_after(context, name, SPR_LINKONCE_MARKER);
}

static void collect_linked(resolution *state)
{
    sprig_context *context = state->context;
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, state->linker->module)) {
        spr_node name = spr_linkage_name(context, op);
        linkage_strength strength = STRENGTH_WEAK;
        spr_node marked = marked_name(context, op, &strength);
        if (marked) {
            *spr_map_slot(state->pool, &state->marked, marker_key(state, op, marked)) = strength;
        }
        if (name) {
            bool is_marker = marked || spr_name_after(context, name, SPR_WEAK_KERNEL_MARKER) ||
                             spr_text_is(spr_string_text(context, name), SPR_GENERIC_MARKER);
            spr_words_push(state->pool, is_marker ? &state->markers : &state->linked, op);
        } else if (spr_opcode(context, op) == SPR_OP_EntryPoint &&
                   spr_operand(context, op, 0) == SPR_LITERAL(SPR_ExecutionModel_Kernel)) {
            *spr_map_slot(state->pool, &state->kernels, spr_operand(context, op, SPR_ENTRY_NAME)) =
                spr_index(spr_operand(context, op, SPR_ENTRY_FUNCTION));
        }
    }
}

static bool wins_over(resolution *state, spr_op op, spr_op earlier)
{
    linkage_strength strength = strength_of(state, op);
    if (strength == STRENGTH_COMMON && strength_of(state, earlier) == strength) {
        return spr_variable_size(state->linker, spr_op_type(state->context, op)) >
               spr_variable_size(state->linker, spr_op_type(state->context, earlier));
    }
    return strength > strength_of(state, earlier);
}

static bool find_providers(resolution *state)
{
    sprig_context *context = state->context;
    for (uint32_t index = 0; index < state->linked.count; index++) {
        spr_op op = state->linked.items[index];
        spr_node name = provided_name(context, op);
        spr_op *provider = spr_map_slot(state->pool, &state->providers, name);
        if (!*provider || wins_over(state, op, *provider)) {
            *provider = op;
        } else if (strength_of(state, op) == STRENGTH_EXPORT) {
            spr_op_error(context, op, "exports '%s' a second time",
                         spr_string_text(context, name).bytes);
            return spr_op_note(context, *provider, "the first export is here");
        }
    }
    return true;
}

/* The entry point's function that a linkage name means, or 0. */
static spr_op kernel_named(resolution *state, spr_node name)
{
    spr_node stem = spr_name_after(state->context, name, SPR_KERNEL_BODY_PREFIX);
    return spr_map_get(&state->kernels, stem ? stem : name);
}

/* An input in which only kernels trap has none. */
static spr_op trap_function(resolution *state)
{
    sprig_context *context = state->context;
    spr_op *trap = spr_map_slot(state->pool, &state->providers,
                                spr_string(context, spr_text_of(SPR_TRAP_NAME)));
    if (!*trap) {
        *trap = spr_build_trap_function(
            &(spr_builder){context, spr_first_child(context, state->linker->module)});
        spr_set_attribute(context, *trap, SPR_KEY_SYMBOL_NAME,
                          spr_fresh_name(context, &state->name_counter));
    }
    return *trap;
}

/* An entry point cannot be called, so calls from other inputs get a copy. */
static spr_op callable_copy(resolution *state, spr_op kernel)
{
    sprig_context *context = state->context;
    spr_op copy = spr_map_get(&state->copies, kernel);
    if (copy) {
        return copy;
    }
    copy = spr_clone(&state->cloner, kernel);
    spr_clone_finish(&state->cloner);
    spr_rename_symbol(context, copy, spr_fresh_name(context, &state->name_counter));
    spr_append(context, spr_parent(context, kernel), copy);
    if (spr_trap_flag(context, copy)) {
        spr_pass_on_traps(context, copy, trap_function(state));
    }
    spr_linker *linker = state->linker;
    spr_op exact = spr_map_get(&linker->exact_functions, kernel);
    *spr_map_slot(state->pool, &linker->exact_functions, copy) = exact;
    *spr_map_slot(state->pool, &state->copies, kernel) = copy;
    return copy;
}

static const char *linkage_verb(const sprig_context *context, spr_op op)
{
    return has_linkage_type(context, op, SPR_LinkageType_Import) ? "imports" : "exports";
}

static bool report_mismatch(resolution *state, spr_op op, spr_op provider)
{
    sprig_context *context = state->context;
    const char *name = spr_string_text(context, provided_name(context, op)).bytes;
    spr_op_error(context, op, "%s '%s' with the type %s", linkage_verb(context, op), name,
                 spr_quote(context, spr_op_type(context, op)));
    spr_op_note(context, provider, "but this %s '%s' with the type %s",
                linkage_verb(context, provider), name,
                spr_quote(context, spr_op_type(context, provider)));
    const spr_words *pairs = &state->linker->type_pairs;
    spr_ref wanted = pairs->count > 0 ? pairs->items[pairs->count - 2] : 0;
    if (wanted && wanted != spr_op_type(context, op) && spr_is_type(context, wanted)) {
        spr_op_note(context, provider, "it has %s in the place of %s",
                    spr_quote(context, SPR_LAST(pairs)), spr_quote(context, wanted));
    }
    return false;
}

static bool report_unresolved(resolution *state, spr_op import)
{
    sprig_context *context = state->context;
    spr_suggestion suggestion = {.misspelt =
                                     spr_string_text(context, spr_linkage_name(context, import))};
    for (uint32_t index = 0; index < state->linked.count; index++) {
        spr_op op = state->linked.items[index];
        if (strength_of(state, op) != STRENGTH_IMPORT) {
            spr_suggestion_offer(&suggestion, spr_string_text(context, provided_name(context, op)));
        }
    }
    spr_op_error(context, import, "imports '%s', which no input exports%s",
                 suggestion.misspelt.bytes, spr_suggestion_phrase(&suggestion, ""));
    return spr_op_note(context, import, "--allow-partial-linkage leaves it for a later link");
}

/* An alias has no type of its own, and a variable that gives way takes whichever wins. */
static bool can_replace(resolution *state, spr_op op, spr_op provider, spr_ref replacement)
{
    sprig_context *context = state->context;
    spr_type wanted = spr_op_type(context, op);
    spr_type provided = spr_type_of(context, replacement);
    if (spr_join_types(state->linker, wanted, provided)) {
        return true;
    }
    if (!state->has_addresses) {
        return false;
    }
    bool are_variables =
        spr_type_pointee(context, wanted) && spr_type_pointee(context, provided) &&
        spr_type_storage_class(context, wanted) == spr_type_storage_class(context, provided);
    bool gives_way = strength_of(state, op) != STRENGTH_IMPORT;
    return (are_variables && (gives_way || alias_name_of(context, provider))) ||
           spr_casts_can_adapt(state->linker, wanted, provided);
}

/* The body of a weak kernel goes with the kernel: it stays or gives way as that does. */
static spr_op provider_for(resolution *state, spr_op op, spr_node name)
{
    sprig_context *context = state->context;
    spr_op provider = spr_map_get(&state->providers, name);
    spr_op kernel = spr_opcode(context, op) == SPR_OP_Function ? kernel_named(state, name) : 0;
    linkage_strength strength = strength_of(state, provider);
    bool is_weak_body =
        strength != STRENGTH_EXPORT && spr_name_after(context, name, SPR_KERNEL_BODY_PREFIX);
    if (!kernel || (strength != STRENGTH_IMPORT && !is_weak_body)) {
        return provider;
    }
    const spr_map *origins = &state->linker->origins;
    bool is_own = strength_of(state, op) != STRENGTH_IMPORT &&
                  spr_map_get(origins, op) == spr_map_get(origins, kernel);
    return is_own ? op : callable_copy(state, kernel);
}

/* Each input may have relied on the alignment that it stated. */
static void keep_alignment(sprig_context *context, spr_op op, spr_op provider)
{
    uint32_t wanted = 0;
    uint32_t provided = 0;
    if (spr_decoration_word(context, spr_attributes(context, op), SPR_Decoration_Alignment,
                            &wanted) &&
        spr_decoration_word(context, spr_attributes(context, provider), SPR_Decoration_Alignment,
                            &provided) &&
        wanted > provided) {
        spr_set_attribute(context, provider, SPR_DECORATION_KEY(Alignment),
                          spr_attribute(context, op, SPR_DECORATION_KEY(Alignment)));
    }
}

/* Its own input uses the alias through one cast, which now takes the other address. */
static bool redirect_alias(resolution *state, spr_op alias, spr_op provider, spr_ref replacement)
{
    sprig_context *context = state->context;
    spr_op cast = spr_index(spr_operand(context, alias, 0));
    spr_type provided = spr_type_of(context, replacement);
    if (spr_opcode(context, cast) != SPR_OP_SpecConstantOp ||
        !spr_type_pointee(context, provided) ||
        spr_type_storage_class(context, provided) !=
            spr_type_storage_class(context, spr_op_type(context, cast))) {
        return report_mismatch(state, alias, provider);
    }
    spr_set_operands(context, cast, SPR_REFS(SPR_LITERAL(SPR_OP_Bitcast), replacement));
    return true;
}

static bool resolve_symbol(resolution *state, spr_op op, const sprig_link_options *options)
{
    sprig_context *context = state->context;
    spr_op provider = provider_for(state, op, provided_name(context, op));
    /* A kernel's built-in variables are imports that the driver resolves. */
    if (spr_linkage_name(context, provider) && strength_of(state, provider) == STRENGTH_IMPORT &&
        !options->allows_unresolved &&
        !spr_has_decoration(context, spr_attributes(context, op), SPR_Decoration_BuiltIn)) {
        return report_unresolved(state, op);
    }
    if (provider == op) {
        return true;
    }
    spr_ref replacement = alias_name_of(context, provider) ? spr_operand(context, provider, 0)
                                                           : spr_symbol_ref(provider);
    if (alias_name_of(context, op)) {
        return redirect_alias(state, op, provider, replacement);
    }
    keep_alignment(context, op, provider);
    *spr_map_slot(state->pool, &state->replacements, op) = replacement;
    return can_replace(state, op, provider, replacement) || report_mismatch(state, op, provider);
}

/* A library keeps the markers of the definitions that won. */
static void drop_markers(resolution *state, bool makes_library)
{
    for (uint32_t index = 0; index < state->markers.count; index++) {
        spr_op marker = state->markers.items[index];
        linkage_strength strength = STRENGTH_WEAK;
        spr_node name = marked_name(state->context, marker, &strength);
        spr_op provider = spr_map_get(&state->providers, name);
        if (!makes_library ||
            (name && marker_key(state, marker, name) != marker_key(state, provider, name))) {
            spr_erase(state->context, marker);
        }
    }
}

static void replace_symbols(resolution *state, bool makes_library)
{
    sprig_context *context = state->context;
    spr_use_joined_types(state->linker);
    if (state->has_addresses && state->replacements.count > 0) {
        spr_redirect_with_casts(state->linker, &state->replacements);
    }
    drop_markers(state, makes_library);
    for (uint32_t index = 0; index < state->linked.count; index++) {
        spr_op op = state->linked.items[index];
        spr_ref replacement = spr_map_get(&state->replacements, op);
        spr_node alias = alias_name_of(context, op);
        if (replacement) {
            spr_replace(context, op, spr_index(replacement));
        } else if (alias && (!makes_library || spr_map_get(&state->providers, alias) != op)) {
            spr_erase(context, op);
        } else if (!makes_library && strength_of(state, op) != STRENGTH_IMPORT) {
            spr_set_attribute(context, op, SPR_DECORATION_KEY(LinkageAttributes), 0);
        }
    }
    spr_resolve_nested(context, state->linker->module);
}

bool spr_resolve_linkage(spr_linker *linker, const sprig_link_options *options)
{
    sprig_context *context = linker->context;
    spr_ref addressing = spr_operand(context, linker->module, SPR_MODULE_ADDRESSING);
    bool is_narrow = addressing == SPR_LITERAL(SPR_AddressingModel_Physical32);
    resolution state = {linker, context, linker->pool,
                        is_narrow || addressing == SPR_LITERAL(SPR_AddressingModel_Physical64),
                        .cloner = {context, linker->pool}};
    linker->layout =
        (spr_layout){context, linker->pool, SPR_LAYOUT_NATURAL, .has_narrow_pointers = is_narrow};
    collect_linked(&state);
    bool is_resolved = find_providers(&state);
    for (uint32_t index = 0; is_resolved && index < state.linked.count; index++) {
        is_resolved = resolve_symbol(&state, state.linked.items[index], options);
    }
    if (!is_resolved) {
        return false;
    }
    replace_symbols(&state, options->makes_library);
    spr_keep_functions_exact(linker); /* Before traps have functions copied. */
    spr_op dynamic_local =
        spr_map_get(&state.providers, spr_string(context, spr_text_of(SPR_DYNAMIC_LOCAL_NAME)));
    if (spr_opcode(context, dynamic_local) == SPR_OP_GLOBAL_VARIABLE) {
        spr_pass_in_dynamic_local(context, linker->pool, dynamic_local);
    }
    spr_op trap = spr_map_get(&state.providers, spr_string(context, spr_text_of(SPR_TRAP_NAME)));
    if (spr_opcode(context, trap) == SPR_OP_Function &&
        !spr_function_is_declaration(context, trap)) {
        spr_return_from_traps(context, linker->pool, trap, &(spr_map){0});
    }
    return true;
}
