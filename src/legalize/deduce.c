/* Choosing a version, capabilities and extensions that meet all that a module needs. */
#include "ir/constant.h"
#include "ir/record.h"
#include "legalize/legalize.h"
#include "spelling/report.h"
#include "support/buffer.h"

/* What a version would have to be, for a module to do without an extension that it has chosen. */
typedef struct chosen_extension {
    spr_ref extension;
    uint32_t core_version;
} chosen_extension;

typedef struct deduction {
    sprig_context *context;
    spr_pool *pool;
    spr_op module;
    const spr_deduction_options *options;
    spr_target target;
    spr_features offered;   /* By the target. */
    spr_features preferred; /* What the module declared before, and what it cannot do without. */
    uint32_t last_version;
    const spr_requirement *limiter; /* What sets `last_version`, if no environment does. */

    spr_features chosen;
    spr_words capabilities;
    SPR_ARRAY(chosen_extension) extensions;
} deduction;

static bool report_unmet(deduction *state, const spr_requirement *need, const char *wanted,
                         bool is_version)
{
    sprig_context *context = state->context;
    const spr_environment *environment = state->options->environment;
    bool is_for_opcode = !need->kind && !need->type && !need->reason;
    spr_op_error(context, need->op, "needs %s%s%s", wanted, is_for_opcode ? "" : " for ",
                 is_for_opcode ? "" : spr_requirement_subject(context, need));
    if (is_version && state->limiter) {
        return spr_op_note(context, state->limiter->op, "but %s exists only up to version 1.%u",
                           spr_requirement_subject(context, state->limiter), state->last_version);
    }
    if (is_version && environment && environment->last_version == state->last_version) {
        return spr_op_note(context, state->module, "but %s takes SPIR-V up to 1.%u",
                           environment->name, state->last_version);
    }
    return spr_op_note(context, state->target.holder,
                       "the 'spirv.target_env' here does not offer that");
}

static void put_choices(spr_buffer *buffer, const char *noun, spr_kind kind, const uint16_t *list)
{
    for (const uint16_t *item = list; *item != SPR_LIST_END; item++) {
        spr_put_format(buffer, "%s%s%s", buffer->length ? " or " : "", item == list ? noun : "",
                       spr_enumerant_string(kind, *item));
    }
}

static bool report_version(deduction *state, const spr_requirement *need)
{
    spr_buffer wanted = {.pool = state->pool};
    bool is_version = need->first_version != SPR_VERSION_NONE;
    if (is_version) {
        spr_put_format(&wanted, "version 1.%u", need->first_version);
    }
    put_choices(&wanted, "the extension ", SPR_KIND_Extension, need->extensions);
    return report_unmet(state, need, spr_buffer_text(&wanted).bytes,
                        is_version || !state->target.holder);
}

static void raise_version(deduction *state, uint32_t version)
{
    if (version > state->chosen.version) {
        state->chosen.version = version;
    }
}

static void choose_extension(deduction *state, spr_ref extension, uint32_t core_version)
{
    for (uint32_t index = 0; index < state->extensions.count; index++) {
        chosen_extension *earlier = &state->extensions.items[index];
        if (earlier->extension == extension) {
            earlier->core_version =
                core_version > earlier->core_version ? core_version : earlier->core_version;
            return;
        }
    }
    SPR_PUSH(state->pool, &state->extensions, (chosen_extension){extension, core_version});
    if (spr_is_small_literal(extension)) {
        spr_add_extension(&state->chosen, spr_literal_value(state->context, extension));
    }
}

static bool has_prefix(uint32_t extension, const char *prefix)
{
    return spr_text_starts_with(spr_text_of(spr_enumerant_string(SPR_KIND_Extension, extension)),
                                prefix);
}

static bool is_vendor_extension(uint32_t extension)
{
    return !has_prefix(extension, "SPV_KHR_") && !has_prefix(extension, "SPV_EXT_");
}

static bool is_vendor_capability(uint32_t capability)
{
    spr_requirement own = spr_capability_requirement(capability);
    bool is_vendors = own.first_version == SPR_VERSION_NONE;
    for (const uint16_t *extension = own.extensions; *extension != SPR_LIST_END; extension++) {
        is_vendors &= is_vendor_extension(*extension);
    }
    return is_vendors;
}

/* Whether every device that has `wide` can do what `narrow` allows, and some others can too. */
static bool is_narrower(uint32_t narrow, uint32_t wide)
{
    spr_features implied = {0};
    spr_add_capability(&implied, wide);
    return spr_has_capability(&implied, narrow) ||
           (narrow == SPR_Capability_RayQueryKHR && wide == SPR_Capability_RayTracingKHR);
}

/* How good a way an extension is to meet a need; 0 if it is none. */
static unsigned extension_rank(const deduction *state, const spr_requirement *need,
                               uint32_t extension)
{
    bool is_core = need->first_version <= state->last_version;
    if (spr_extension_first_version(extension) > state->last_version) {
        return 0;
    }
    if (spr_has_extension(&state->chosen, extension)) {
        return 5;
    }
    if (spr_has_extension(&state->offered, extension)) {
        return 4;
    }
    /* A target that has a capability has what that takes, whether or not it says so. */
    if (state->target.holder && !is_core && need->kind != SPR_KIND_Capability) {
        return 0;
    }
    if (spr_has_extension(&state->preferred, extension)) {
        return 3;
    }
    /* Whoever has a version knows the Khronos extensions that it took in, but not a vendor's. */
    return has_prefix(extension, "SPV_KHR_") ? 2 : !is_core;
}

static const uint16_t *best_extension(const deduction *state, const spr_requirement *need)
{
    const uint16_t *best = NULL;
    unsigned best_rank = 0;
    for (const uint16_t *choice = need->extensions; *choice != SPR_LIST_END; choice++) {
        unsigned rank = extension_rank(state, need, *choice);
        if (rank > best_rank || (best && rank == best_rank && is_vendor_extension(*best) &&
                                 !is_vendor_extension(*choice))) {
            best = choice;
            best_rank = rank;
        }
    }
    return best;
}

static bool can_meet_version(const deduction *state, const spr_requirement *need)
{
    return need->first_version <= state->last_version || best_extension(state, need);
}

/* Returns false, and changes nothing, if neither a version nor an extension is to be had. */
static bool meet_version(deduction *state, const spr_requirement *need)
{
    if (!can_meet_version(state, need)) {
        return false;
    }
    const uint16_t *extension = need->first_version > 0 ? best_extension(state, need) : NULL;
    if (!extension) {
        raise_version(state, need->first_version);
        return true;
    }
    choose_extension(state, SPR_LITERAL(*extension), need->first_version);
    /* An extension that needs a late version itself saves little. */
    uint32_t least = spr_extension_first_version(*extension);
    bool takes_core = least > state->chosen.version && need->first_version <= state->last_version;
    raise_version(state, takes_core ? need->first_version : least);
    return true;
}

static void list_capability(deduction *state, uint32_t capability)
{
    for (uint32_t index = 0; index < state->capabilities.count; index++) {
        if (state->capabilities.items[index] == SPR_LITERAL(capability)) {
            return;
        }
    }
    spr_words_push(state->pool, &state->capabilities, SPR_LITERAL(capability));
    spr_add_capability(&state->chosen, capability);
    spr_requirement own = spr_capability_requirement(capability);
    meet_version(state, &own);
}

static unsigned capability_rank(const deduction *state, uint32_t capability)
{
    spr_requirement own = spr_capability_requirement(capability);
    if (spr_has_capability(&state->chosen, capability)) {
        return 4;
    }
    if (state->target.holder && !spr_has_capability(&state->offered, capability)) {
        return 0;
    }
    if (!can_meet_version(state, &own)) {
        return 1;
    }
    return spr_has_capability(&state->preferred, capability) ? 3 : 2;
}

/* Of equal ranks, KHR or EXT comes before a vendor's, then the narrower, then the earlier. */
static bool wins_tie(uint32_t challenger, uint32_t holder)
{
    bool is_vendors = is_vendor_capability(challenger);
    return is_vendors != is_vendor_capability(holder) ? !is_vendors
                                                      : is_narrower(challenger, holder);
}

/* Returns the rank of the choice. */
static unsigned best_capability(const deduction *state, const spr_requirement *need, uint32_t *best)
{
    unsigned best_rank = 0;
    for (const uint16_t *choice = need->capabilities; *choice != SPR_LIST_END; choice++) {
        unsigned rank = capability_rank(state, *choice);
        if (rank > best_rank ||
            (rank > 0 && rank == best_rank && !need->is_ordered && wins_tie(*choice, *best))) {
            *best = *choice;
            best_rank = rank;
        }
    }
    return best_rank;
}

static bool meet_capabilities(deduction *state, const spr_requirement *need)
{
    uint32_t best = 0;
    unsigned best_rank = best_capability(state, need, &best);
    if (best_rank >= (need->is_advisory && !state->options->takes_advice ? 3 : 2)) {
        /* Tools tell a shader from a kernel by these two, and may not follow implications. */
        if (!spr_has_capability(&state->chosen, best) || best == SPR_Capability_Shader ||
            best == SPR_Capability_Kernel) {
            list_capability(state, best);
        }
        return true;
    }
    if (need->is_advisory || need->capabilities[0] == SPR_LIST_END) {
        return true;
    }
    if (best_rank == 1) {
        spr_requirement own = spr_capability_requirement(best);
        own.op = need->op;
        return report_version(state, &own);
    }
    spr_buffer wanted = {.pool = state->pool};
    put_choices(&wanted, "the capability ", SPR_KIND_Capability, need->capabilities);
    return report_unmet(state, need, spr_buffer_text(&wanted).bytes, false);
}

static bool meet_requirement(deduction *state, const spr_requirement *need)
{
    if (!meet_capabilities(state, need)) {
        return false;
    }
    if (!spr_meets_capabilities(&state->chosen, need) ||
        (need->is_advisory && !state->options->takes_advice &&
         !spr_meets_version(&state->preferred, need))) {
        return true;
    }
    return meet_version(state, need) || need->is_advisory || report_version(state, need);
}

/* In MLIR's order, where a float's encoding has the first extension and the last capability. */
static bool meet_requirements(deduction *state, const spr_requirements *needs)
{
    for (uint32_t index = 0; index < needs->found.count; index++) {
        const spr_requirement *need = &needs->found.items[index];
        if (need->kind == SPR_KIND_FPEncoding && need->capabilities[0] != SPR_LIST_END) {
            spr_requirement own = spr_capability_requirement(need->capabilities[0]);
            meet_version(state, &own);
        }
    }
    for (int round = 0; round < 2; round++) {
        for (uint32_t index = 0; index < needs->found.count; index++) {
            const spr_requirement *need = &needs->found.items[index];
            if ((need->kind == SPR_KIND_FPEncoding) == round && !meet_requirement(state, need)) {
                return false;
            }
        }
    }
    return true;
}

/* The needs with the fewest choices settle the others, whatever the order of the ops: a closest-hit
 * shader has its PrimitiveId by ray tracing, and not by Geometry. */
static void prefer_settled_choices(deduction *state, const spr_requirements *needs)
{
    enum {
        MOST_CHOICES = 8
    };
    for (size_t count = 1; count <= MOST_CHOICES; count++) {
        for (uint32_t index = 0; index < needs->found.count; index++) {
            const spr_requirement *need = &needs->found.items[index];
            uint32_t best = 0;
            /* Within a target, types and ops take its first offer, as in MLIR. A dimension's own
             * capability is only that of a sampled image. */
            bool counts = state->target.holder
                              ? need->kind && need->kind != SPR_KIND_Dim && !need->is_advisory
                              : !need->is_advisory || state->options->takes_advice;
            if (counts && spr_list_length(need->capabilities) == count &&
                (count == 1 || best_capability(state, need, &best) >= 2)) {
                spr_add_capability(&state->preferred, count == 1 ? need->capabilities[0] : best);
            }
        }
    }
}

/* Finds the latest version that will do. */
static void survey_needs(deduction *state, const spr_requirements *needs)
{
    const spr_environment *environment = state->options->environment;
    state->last_version = state->target.holder ? state->offered.version : SPR_LATEST_VERSION;
    if (environment && environment->last_version < state->last_version) {
        state->last_version = environment->last_version;
    }
    for (uint32_t index = 0; index < needs->found.count; index++) {
        const spr_requirement *need = &needs->found.items[index];
        if (need->last_version < state->last_version && !need->is_advisory) {
            state->last_version = need->last_version;
            state->limiter = need;
        }
    }
}

static void keep_declared(deduction *state, spr_node vce)
{
    const sprig_context *context = state->context;
    spr_refs capabilities = spr_node_operands(context, spr_record_field(context, vce, 1));
    spr_refs extensions = spr_node_operands(context, spr_record_field(context, vce, 2));
    raise_version(state, spr_literal_value(context, spr_record_field(context, vce, 0)));
    for (uint32_t index = 0; index < extensions.count; index++) {
        choose_extension(state, extensions.items[index], SPR_VERSION_NONE);
    }
    for (uint32_t index = 0; index < capabilities.count; index++) {
        list_capability(state, spr_literal_value(context, capabilities.items[index]));
    }
}

/* A module with no entry point is valid only as a library. */
static void allow_library(deduction *state)
{
    const sprig_context *context = state->context;
    const spr_environment *environment = state->options->environment;
    SPR_FOR_CHILDREN (context, op, spr_first_child(context, state->module)) {
        if (spr_opcode(context, op) == SPR_OP_EntryPoint ||
            spr_opcode(context, op) == SPR_OP_GraphARM ||
            spr_attribute(context, op, SPR_KEY_ENTRY_POINT_ABI)) {
            return;
        }
    }
    if (capability_rank(state, SPR_Capability_Linkage) &&
        !(environment && environment->client == SPR_CLIENT_VULKAN)) {
        list_capability(state, SPR_Capability_Linkage);
    }
}

/* OpenCL allows literal samplers and the kinds of image only with ImageBasic, and spirv-val wants
 * to have seen that one first. */
static void lead_with_basic_images(deduction *state)
{
    if (state->options->kept ||
        !(spr_has_capability(&state->chosen, SPR_Capability_ImageBasic) ||
          spr_has_capability(&state->chosen, SPR_Capability_LiteralSampler)) ||
        !capability_rank(state, SPR_Capability_ImageBasic)) {
        return;
    }
    list_capability(state, SPR_Capability_ImageBasic);
    spr_ref *listed = state->capabilities.items;
    for (uint32_t index = 1; index < state->capabilities.count; index++) {
        if (listed[index] == SPR_LITERAL(SPR_Capability_ImageBasic)) {
            listed[index] = listed[0];
            listed[0] = SPR_LITERAL(SPR_Capability_ImageBasic);
        }
    }
}

static void list_implied_capabilities(deduction *state)
{
    for (uint32_t index = 0; index < state->capabilities.count; index++) {
        uint32_t capability = spr_literal_value(state->context, state->capabilities.items[index]);
        for (const uint16_t *implied = spr_implied_capabilities(capability);
             *implied != SPR_LIST_END; implied++) {
            spr_requirement own = spr_capability_requirement(*implied);
            if (spr_meets_version(&state->chosen, &own)) {
                list_capability(state, *implied);
            }
        }
    }
}

static void declare_choices(deduction *state)
{
    sprig_context *context = state->context;
    spr_words extensions = {0};
    for (uint32_t index = 0; index < state->extensions.count; index++) {
        chosen_extension choice = state->extensions.items[index];
        if (state->options->is_exhaustive || choice.core_version > state->chosen.version) {
            spr_words_push(state->pool, &extensions, choice.extension);
        }
    }
    spr_node capability_list = spr_array(context, 0, SPR_REFS_OF(&state->capabilities));
    spr_node extension_list = spr_array(context, 0, SPR_REFS_OF(&extensions));
    spr_node vce = spr_record_make(
        context, SPR_RECORD_VCE,
        SPR_REFS(SPR_LITERAL(state->chosen.version), capability_list, extension_list));
    spr_op module = state->module;
    spr_set_operands(context, module,
                     SPR_REFS(spr_operand(context, module, SPR_MODULE_ADDRESSING),
                              spr_operand(context, module, SPR_MODULE_MEMORY_MODEL), vce));
}

static void find_offer(const sprig_context *context, spr_node vce, spr_features *offered)
{
    spr_features_of(context, vce, offered);
    /* In the dialect's targets, though not in the grammar, tensors come with their usual element.
     */
    if (spr_has_capability(offered, SPR_Capability_TensorsARM)) {
        spr_add_capability(offered, SPR_Capability_Int8);
    }
    /* No device has cooperative matrices without the memory model that they need. */
    if (spr_has_capability(offered, SPR_Capability_CooperativeMatrixKHR)) {
        spr_add_capability(offered, SPR_Capability_VulkanMemoryModel);
        spr_add_extension(offered, SPR_Extension_SPV_KHR_vulkan_memory_model);
    }
}

bool spr_deduce_requirements(sprig_context *context, spr_pool *pool, spr_op module,
                             const spr_deduction_options *options)
{
    deduction state = {context, pool, module, options, .target = spr_target_of(context, module)};
    find_offer(context, state.target.vce, &state.offered);
    spr_features_of(context, spr_operand(context, module, SPR_MODULE_REQUIRES), &state.preferred);
    spr_requirements needs = {.context = context, .pool = pool, .module = module};
    spr_requirements_add_module(&needs);
    survey_needs(&state, &needs);
    prefer_settled_choices(&state, &needs);

    raise_version(&state, options->wanted_version < state.last_version ? options->wanted_version
                                                                       : state.last_version);
    keep_declared(&state, options->kept);
    if (!meet_requirements(&state, &needs)) {
        return false;
    }
    allow_library(&state);
    if (options->is_exhaustive) {
        list_implied_capabilities(&state);
    } else {
        lead_with_basic_images(&state);
    }
    declare_choices(&state);
    if (state.chosen.version >= 4) {
        spr_op first = spr_first_child(context, spr_first_child(context, module));
        spr_complete_interfaces(context, pool, first, state.chosen.version, false);
    }
    return true;
}
