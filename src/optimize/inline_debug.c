#include "optimize/inline_debug.h"

#include "ir/build.h"
#include "ir/rewrite.h"
#include "ir/symbol.h"

void spr_track_debug_scope(const sprig_context *context, spr_call_site *site, spr_op op)
{
    switch (spr_opcode(context, op)) {
    case SPR_OP_Shader_DebugScope:
    case SPR_OP_CLDebugInfo_DebugScope:
    case SPR_OP_DebugInfo_DebugScope:
        site->scope = op;
        break;
    case SPR_OP_Shader_DebugNoScope:
    case SPR_OP_CLDebugInfo_DebugNoScope:
    case SPR_OP_DebugInfo_DebugNoScope:
        site->scope = 0;
        break;
    case SPR_OP_Shader_DebugLine:
        site->line = op;
        break;
    case SPR_OP_Shader_DebugNoLine:
        site->line = 0;
        break;
    default:
        /* Both end with their block. */
        if (spr_op_has(context, op, SPR_IS_TERMINATOR)) {
            *site = (spr_call_site){0};
        }
    }
}

static spr_ref add_inlined_at(spr_inlined_debug_info *debug, const spr_call_site *site,
                              spr_ref line, spr_ref scope, spr_ref outer)
{
    sprig_context *context = debug->context;
    spr_set set = spr_opcode_set(spr_opcode(context, site->scope));
    unsigned opcode = set == SPR_SET_Shader        ? SPR_OP_Shader_DebugInlinedAt
                      : set == SPR_SET_CLDebugInfo ? SPR_OP_CLDebugInfo_DebugInlinedAt
                                                   : SPR_OP_DebugInfo_DebugInlinedAt;
    spr_builder builder = {context, spr_first_child(context, debug->module), 0,
                           spr_op_at(context, site->call)->position};
    spr_ref operands[] = {line, scope, outer};
    spr_op op = spr_build(&builder, opcode, spr_op_type(context, site->scope),
                          (spr_refs){operands, outer ? 3 : 2});
    spr_set_attribute(context, op, SPR_KEY_SYMBOL_NAME, spr_fresh_name(context, &debug->last_name));
    return spr_symbol_ref(op);
}

static spr_ref inlined_at_call(spr_inlined_debug_info *debug, const spr_call_site *site)
{
    sprig_context *context = debug->context;
    uint64_t line = 0;
    if (!spr_constant_integer(context, spr_operand(context, site->line, SPR_DEBUG_LINE_START),
                              &line)) {
        spr_node location = spr_location_line(context, spr_debug_location(context, site->call));
        line = spr_literal_value(context, spr_node_operand(context, location, 1));
    }
    bool is_shader_set = spr_opcode(context, site->scope) == SPR_OP_Shader_DebugScope;
    spr_ref operand =
        is_shader_set ? spr_i32(context, (uint32_t)line) : spr_literal(context, (uint32_t)line);
    return add_inlined_at(debug, site, operand, spr_operand(context, site->scope, 0),
                          spr_operand(context, site->scope, SPR_DEBUG_SCOPE_INLINED_AT));
}

/* A chain of DebugInlinedAt like the one from `link` on, with this call at its far end. */
static spr_ref extend_chain(spr_inlined_debug_info *debug, const spr_call_site *site, spr_ref link)
{
    sprig_context *context = debug->context;
    /* An invalid module may have a cycle here, but no chain is longer than there are ops. */
    while (spr_is_symbol(link) && !spr_map_get(&debug->extended_chains, link) &&
           debug->chain.count < context->ops.count) {
        spr_words_push(debug->pool, &debug->chain, link);
        link = spr_operand(context, link, SPR_DEBUG_INLINED_AT_NEXT);
    }
    spr_ref extended = spr_map_get(&debug->extended_chains, link);
    if (!extended) {
        extended = inlined_at_call(debug, site);
        *spr_map_slot(debug->pool, &debug->extended_chains, link) = extended;
    }
    while (debug->chain.count > 0) {
        link = debug->chain.items[--debug->chain.count];
        extended = add_inlined_at(debug, site, spr_operand(context, link, 0),
                                  spr_operand(context, link, SPR_DEBUG_INLINED_AT_SCOPE), extended);
        *spr_map_slot(debug->pool, &debug->extended_chains, link) = extended;
    }
    return extended;
}

/* A declaration needs a variable or a parameter, and an argument may be any value. */
static bool is_void_after_inlining(const sprig_context *context, spr_op op)
{
    unsigned opcode = spr_opcode(context, op);
    if (opcode != SPR_OP_Shader_DebugDeclare && opcode != SPR_OP_CLDebugInfo_DebugDeclare &&
        opcode != SPR_OP_DebugInfo_DebugDeclare) {
        return opcode == SPR_OP_Shader_DebugFunctionDefinition;
    }
    spr_ref declared = spr_operand(context, op, SPR_DEBUG_DESCRIBED);
    if (spr_is_value(declared) && spr_opcode(context, declared) == SPR_OP_ARGUMENT) {
        spr_op function = spr_owner(context, declared);
        return !spr_op_has(context, function, SPR_IS_FUNCTION) ||
               spr_first_child(context, function) != spr_parent(context, declared);
    }
    return spr_is_value(declared) && spr_opcode(context, declared) != SPR_OP_Variable;
}

static void repeat_before_call(sprig_context *context, spr_op op, spr_op call)
{
    if (op) {
        spr_build_for(context, call, spr_opcode(context, op), spr_op_type(context, op),
                      spr_operands(context, op));
    }
}

void spr_inline_debug_info(spr_inlined_debug_info *debug, const spr_call_site *site,
                           spr_refs copies)
{
    sprig_context *context = debug->context;
    spr_map_clear(debug->pool, &debug->extended_chains);
    for (uint32_t index = 0; index < copies.count; index++) {
        spr_op op = copies.items[index];
        if (is_void_after_inlining(context, op)) {
            spr_erase(context, op);
        } else if (site->scope && spr_opcode(context, op) == spr_opcode(context, site->scope)) {
            spr_ref inlined_at =
                extend_chain(debug, site, spr_operand(context, op, SPR_DEBUG_SCOPE_INLINED_AT));
            spr_set_operands(context, op, SPR_REFS(spr_operand(context, op, 0), inlined_at));
        }
    }
    repeat_before_call(context, site->scope, site->call);
    repeat_before_call(context, site->line, site->call);
}
