/* A module as a whole. */
#include "structure/regions/nester.h"

#include "ir/substitute.h"
#include "structure/implied_blocks.h"

typedef struct symbol_mentions {
    spr_pool *pool;
    spr_sparse_table is_mentioned;
} symbol_mentions;

static spr_ref note_mention(void *user, spr_ref ref)
{
    symbol_mentions *mentions = user;
    if (spr_is_symbol(ref)) {
        spr_sparse_set(mentions->pool, &mentions->is_mentioned, spr_index(ref), true);
    }
    return ref;
}

static void note_mentions_in(spr_substitution *visit, spr_op root)
{
    for (spr_op op = root; op; op = spr_walk_next(visit->context, root, op)) {
        spr_substitute_in_op(visit, op);
    }
}

/* Such a constant stays a symbol only if something still names it. */
static void erase_spelled_out_symbols(spr_nester *nester, spr_op body)
{
    sprig_context *context = nester->context;
    symbol_mentions mentions = {nester->pool};
    spr_substitution visit = {context, nester->pool, SPR_HOLDS_SYMBOL | SPR_HOLDS_RECURSION,
                              note_mention, &mentions};
    SPR_FOR_CHILDREN (context, op, body) {
        if (!spr_is_spelled_at_uses(nester, op)) {
            note_mentions_in(&visit, op);
        }
    }
    for (spr_op op = spr_last_child(context, body), previous = 0; op; op = previous) {
        previous = spr_previous(context, op);
        if (spr_is_spelled_at_uses(nester, op) && spr_sparse_get(&mentions.is_mentioned, op)) {
            note_mentions_in(&visit, op);
        } else if (spr_is_spelled_at_uses(nester, op)) {
            spr_erase(context, op);
        }
    }
}

static void spell_global(spr_nester *nester, spr_op op)
{
    sprig_context *context = nester->context;
    spr_refs operands = spr_operands(context, op);
    for (uint32_t index = 0; index < operands.count; index++) {
        spr_set_operand(context, op, index, spr_spelled_constant(nester, operands.items[index]));
    }
    nester->has_spelled_out_symbol |= spr_is_spelled_at_uses(nester, op);
}

void spr_make_regions(sprig_context *context, spr_op module, spr_region_style style)
{
    if (spr_opcode(context, module) != SPR_OP_MODULE || !spr_is_flat(context, module)) {
        return;
    }
    spr_op_at(context, module)->flags &= (uint8_t)~SPR_IS_FLAT;
    spr_pool *pool = spr_scratch_create(context);
    spr_nester nester = {context, pool, style == SPR_REGIONS_FOR_MLIR, .builder.context = context,
                         .cfg = {.context = context, .pool = pool}};
    SPR_RESERVE(pool, &nester.stack, 16);
    nester.recursion.counters[0] = &nester.stack.count;
    spr_op body = spr_first_child(context, module);
    SPR_FOR_CHILDREN (context, op, body) {
        if (!spr_op_has(context, op, SPR_IS_FUNCTION)) {
            spell_global(&nester, op);
        } else if (!spr_function_is_declaration(context, op)) {
            spr_nest_function(&nester, op);
        }
    }
    if (nester.has_spelled_out_symbol) {
        erase_spelled_out_symbols(&nester, body);
    }
    spr_map implied = {0};
    spr_find_implied_blocks(context, module, pool, &implied);
    spr_set_attribute(context, module, SPR_KEY_EXPLICIT_BLOCKS, implied.count > 0 ? SPR_UNIT : 0);
    spr_pool_destroy(pool);
}

void spr_make_all_regions(sprig_context *context)
{
    for (uint32_t index = 0; index < context->flat_modules.count; index++) {
        spr_make_regions(context, context->flat_modules.items[index], SPR_REGIONS_FOR_PEOPLE);
    }
    context->flat_modules.count = 0;
}
