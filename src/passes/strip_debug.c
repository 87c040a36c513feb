/* Drops all that only a debugger or a reader needs. */
#include "ir/symbol.h"
#include "passes/passes.h"

#include "ir/debug.h"
#include "ir/substitute.h"
#include "ir/traverse.h"

typedef struct debug_stripper {
    sprig_context *context;
    spr_pool *pool;
    spr_substitution names;
    uint32_t last_number;
} debug_stripper;

static spr_node without_debug_names(sprig_context *context, spr_node attributes)
{
    return spr_dictionary_without(context, attributes, SPR_REFS(SPR_KEY_NAME, SPR_KEY_OTHER_NAMES));
}

/* Two aggregates that differ only in a name are still two types, so each gets a made-up one. */
static spr_node unnamed_attributes(debug_stripper *stripper, spr_type type)
{
    sprig_context *context = stripper->context;
    spr_node attributes = spr_node_link(context, type);
    spr_node unnamed = without_debug_names(context, attributes);
    unsigned kind = spr_kind_of(context, type);
    if (kind == SPR_OP_TypeArray && unnamed != attributes) {
        return spr_dictionary_with(context, unnamed, SPR_KEY_DISTINCT,
                                   SPR_LITERAL(context->nodes.count));
    }
    if (kind != SPR_OP_TypeStruct) {
        return unnamed;
    }
    spr_words members = {0};
    for (uint32_t index = 0; index < spr_node_operands(context, type).count; index++) {
        spr_node member = spr_struct_member_attributes(context, type, index);
        spr_words_push(stripper->pool, &members, without_debug_names(context, member));
    }
    unnamed = spr_struct_attributes(context, unnamed, SPR_REFS_OF(&members));
    if (unnamed == attributes && !spr_type_debug_name(context, type)) {
        return attributes;
    }
    return spr_dictionary_with(context, unnamed, SPR_KEY_IDENTIFIER,
                               spr_fresh_name(context, &stripper->last_number));
}

static spr_ref without_type_name(void *user, spr_ref ref)
{
    debug_stripper *stripper = user;
    if (spr_kind_of(stripper->context, ref) >= SPR_NODE_NONE ||
        !spr_node_link(stripper->context, ref)) {
        return ref;
    }
    return spr_node_with_link(stripper->context, ref, unnamed_attributes(stripper, ref));
}

static void strip_recursive_structs(debug_stripper *stripper)
{
    sprig_context *context = stripper->context;
    const spr_words *results = &stripper->names.results.entries;
    for (uint32_t index = 0; index < results->count; index++) {
        spr_type type = results->items[index];
        if (spr_node_at(context, type)->traits & SPR_IS_RECURSIVE_STRUCT) {
            spr_recursive_struct_fill(context, type, unnamed_attributes(stripper, type),
                                      spr_node_operands(context, type));
        }
    }
}

static bool is_for_debuggers(const sprig_context *context, spr_op op)
{
    switch (spr_opcode(context, op)) {
    case SPR_OP_Source:
    case SPR_OP_SourceContinued:
    case SPR_OP_SourceExtension:
    case SPR_OP_ModuleProcessed:
    case SPR_OP_Name:
    case SPR_OP_UNUSED:
        return true;
    default:
        return spr_is_of_debug_set(context, op);
    }
}

/* Only other non-semantic instructions may use debug information, and they go with it. */
static void erase_debug_ops(sprig_context *context, spr_op root)
{
    spr_op op = spr_first_child(context, root);
    while (op) {
        spr_op next = spr_walk_next(context, root, op);
        if (is_for_debuggers(context, op) || spr_uses_erased_op(context, op)) {
            next = spr_walk_past(context, root, op);
            spr_erase(context, op);
        }
        op = next;
    }
}

/* A symbol's name is its debug name, even in text that is printed without locations. */
static void strip_symbol_name(debug_stripper *stripper, spr_op op)
{
    sprig_context *context = stripper->context;
    if (spr_opcode(context, spr_owner(context, op)) == SPR_OP_MODULE &&
        spr_debug_name(context, op)) {
        spr_set_attribute(context, op, SPR_KEY_SYMBOL_NAME,
                          spr_fresh_name(context, &stripper->last_number));
    }
}

bool spr_pass_strip_debug(const spr_pass_call *call)
{
    sprig_context *context = call->context;
    debug_stripper stripper = {.context = context, .pool = call->pool};
    stripper.names = (spr_substitution){context, call->pool, 0, without_type_name, &stripper};
    erase_debug_ops(context, call->op);
    /* Changing types in one function alone would part them from the rest of the module. */
    bool is_whole = spr_op_has(context, call->op, SPR_HAS_SYMBOL_TABLE);
    for (spr_op op = call->op; op; op = spr_walk_next(context, call->op, op)) {
        spr_set_debug_location(context, op, 0);
        if (spr_opcode(context, op) == SPR_OP_MODULE &&
            spr_operand(context, op, SPR_MODULE_REQUIRES)) {
            spr_set_operand(context, op, SPR_MODULE_REQUIRES,
                            spr_requires_without_debug(context, op));
        }
        if (is_whole) {
            spr_substitute_in_op(&stripper.names, op);
            strip_symbol_name(&stripper, op);
        }
    }
    strip_recursive_structs(&stripper);
    return true;
}
