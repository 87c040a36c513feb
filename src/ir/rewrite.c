#include "ir/rewrite.h"

#include "ir/substitute.h"

void spr_erase(sprig_context *context, spr_op op)
{
    spr_unlink(context, op);
    spr_op_at(context, op)->opcode = SPR_OP_ERASED;
}

void spr_replace(sprig_context *context, spr_op op, spr_ref replacement)
{
    spr_unlink(context, op);
    spr_op_record *record = spr_op_at(context, op);
    record->opcode = SPR_OP_REPLACED;
    record->inline_count = 0;
    record->operands[0] = replacement;
    context->has_replaced_ops = true;
}

static bool is_replaced(const sprig_context *context, spr_ref ref)
{
    return ref < SPR_TAG_NODE && spr_opcode(context, ref) == SPR_OP_REPLACED;
}

/* A replacement that is a bare op takes the tag of the use. */
static spr_ref retagged(spr_ref use, spr_ref replacement)
{
    return spr_is_value(replacement) ? (use & ~SPR_INDEX_MASK) | replacement : replacement;
}

spr_ref spr_resolve_replaced(sprig_context *context, spr_ref operand)
{
    spr_ref last = spr_index(operand);
    while (is_replaced(context, last)) {
        last = retagged(last, spr_op_at(context, last)->operands[0]);
    }
    /* Shortening the chain keeps a long run of replacements linear. */
    for (spr_ref link = operand; is_replaced(context, link);) {
        spr_ref following = spr_op_at(context, link)->operands[0];
        spr_op_at(context, link)->operands[0] = last;
        link = following;
    }
    return retagged(operand, last);
}

void spr_resolve_operands(sprig_context *context, spr_op op)
{
    spr_refs operands = spr_operands(context, op);
    for (uint32_t index = 0; index < operands.count; index++) {
        ((spr_ref *)operands.items)[index] = spr_resolve(context, operands.items[index]);
    }
}

static spr_ref resolve_symbol(void *context, spr_ref ref)
{
    return spr_resolve(context, ref);
}

SPR_INLINE void resolve_in_place(spr_substitution *resolver, spr_ref *place)
{
    sprig_context *context = resolver->context;
    bool may_be_stale = *place < SPR_TAG_NODE ? spr_opcode(context, *place) == SPR_OP_REPLACED
                                              : spr_node_at(context, *place)->traits &
                                                    (SPR_HOLDS_SYMBOL | SPR_HOLDS_RECURSION);
    if (may_be_stale) {
        *place =
            spr_is_node(*place) ? spr_substitute(resolver, *place) : spr_resolve(context, *place);
    }
}

void spr_resolve_nested(sprig_context *context, spr_op root)
{
    if (!context->has_replaced_ops) {
        return;
    }
    spr_substitution resolver = {.context = context,
                                 .pool = spr_scratch_create(context),
                                 .traits = SPR_HOLDS_SYMBOL | SPR_HOLDS_RECURSION,
                                 .change = resolve_symbol,
                                 .user = context};
    for (spr_op op = root; op; op = spr_walk_next(context, root, op)) {
        spr_refs operands = spr_operands(context, op);
        for (uint32_t index = 0; index < operands.count; index++) {
            resolve_in_place(&resolver, (spr_ref *)operands.items + index);
        }
        resolve_in_place(&resolver, &spr_op_at(context, op)->type);
        resolve_in_place(&resolver, &spr_op_at(context, op)->attributes);
    }
    context->has_replaced_ops = spr_parent(context, root) != 0;
    spr_pool_destroy(resolver.pool);
}

bool spr_uses_erased_op(const sprig_context *context, spr_op op)
{
    spr_refs operands = spr_operands(context, op);
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_ref operand = operands.items[index];
        if (operand && operand < SPR_TAG_NODE && spr_opcode(context, operand) == SPR_OP_ERASED) {
            return true;
        }
    }
    return false;
}
