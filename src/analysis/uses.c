#include "analysis/uses.h"

#include "ir/rewrite.h"

void spr_uses_build(spr_uses *uses, spr_op root)
{
    sprig_context *context = uses->context;
    for (uint32_t index = 1; index < uses->uses.count; index++) {
        spr_sparse_set(uses->pool, &uses->last, uses->uses.items[index].used, 0);
    }
    uses->uses.count = 0;
    SPR_PUSH(uses->pool, &uses->uses, (spr_use){0});
    SPR_FOR_NESTED (context, user, root) {
        spr_resolve_operands(context, user);
        spr_refs operands = spr_operands(context, user);
        for (uint32_t index = 0; index < operands.count; index++) {
            if (operands.items[index] == 0 || operands.items[index] >= SPR_TAG_NODE) {
                continue;
            }
            spr_op used = spr_index(operands.items[index]);
            spr_use use = {used, user, index, spr_first_use(uses, used)};
            spr_sparse_set(uses->pool, &uses->last, used, uses->uses.count);
            SPR_PUSH(uses->pool, &uses->uses, use);
        }
    }
}
