/* Small edits that several passes make. */
#include "optimize/optimizer.h"

#include "ir/debug.h"

/* Fast-math flags stay on arithmetic, since they may be stricter than the module's default. */
void spr_rewrite(sprig_context *context, spr_op op, unsigned opcode, spr_refs operands)
{
    spr_change_op(context, op, opcode, operands);
    if (spr_attributes(context, op)) {
        spr_ref stale[] = {SPR_DECORATION_KEY(NoSignedWrap), SPR_DECORATION_KEY(NoUnsignedWrap),
                           SPR_DECORATION_KEY(FPFastMathMode)};
        bool is_arithmetic = opcode >= SPR_OP_FAdd && opcode <= SPR_OP_VectorTimesScalar;
        spr_node kept = spr_dictionary_without(context, spr_attributes(context, op),
                                               (spr_refs){stale, is_arithmetic ? 2 : 3});
        spr_op_at(context, op)->attributes = kept;
    }
}

bool spr_forward(sprig_context *context, spr_op op, spr_ref value)
{
    if (spr_is_value(value) && spr_is_non_uniform(context, op) &&
        !spr_is_non_uniform(context, value)) {
        if (spr_opcode(context, op) != SPR_OP_Phi) {
            spr_rewrite(context, op, SPR_OP_CopyObject, SPR_REFS(value));
        }
        return false;
    }
    spr_replace(context, op, value);
    return true;
}

spr_op spr_block_end(const sprig_context *context, spr_op label)
{
    spr_op terminator = spr_last_child(context, label);
    spr_op merge_op = spr_merge_op_before(context, terminator);
    return merge_op ? merge_op : terminator;
}

spr_op spr_first_after_phis(const sprig_context *context, spr_op label)
{
    spr_op op = spr_first_child(context, label);
    while (spr_opcode(context, op) == SPR_OP_Phi) {
        op = spr_next(context, op);
    }
    return op;
}

void spr_move_before(sprig_context *context, spr_op op, spr_op before)
{
    spr_unlink(context, op);
    spr_insert(context, spr_parent(context, before), before, op);
}

void spr_move_rest(sprig_context *context, spr_op first, spr_op label)
{
    while (first) {
        spr_op next = spr_next(context, first);
        spr_unlink(context, first);
        spr_append(context, label, first);
        first = next;
    }
}

spr_op spr_insert_block(sprig_context *context, spr_op after, spr_op target)
{
    spr_builder builder = {context, spr_parent(context, after), spr_next(context, after),
                           spr_op_at(context, after)->position};
    spr_op label = spr_build(&builder, SPR_OP_Label, 0, SPR_NO_REFS);
    if (target) {
        builder.parent = label;
        builder.before = 0;
        spr_build(&builder, SPR_OP_Branch, 0, SPR_REFS(spr_block_ref(target)));
    }
    return label;
}

void spr_branch_to(sprig_context *context, spr_op terminator, spr_op merge_op, spr_op target)
{
    if (merge_op) {
        spr_erase(context, merge_op);
    }
    spr_change_op(context, terminator, SPR_OP_Branch, SPR_REFS(spr_block_ref(target)));
}

spr_op spr_add_variable(spr_optimizer *optimizer, spr_type pointee)
{
    sprig_context *context = optimizer->context;
    spr_op entry = spr_first_child(context, optimizer->function);
    spr_builder builder = spr_builder_before(context, spr_first_instruction(context, entry));
    return spr_build(&builder, SPR_OP_Variable,
                     spr_pointer_type(context, pointee, SPR_StorageClass_Function),
                     SPR_REFS(SPR_LITERAL(SPR_StorageClass_Function)));
}

spr_op spr_copy_before(sprig_context *context, spr_op op, spr_op before)
{
    spr_op copy = spr_build_for(context, before, spr_opcode(context, op), spr_op_type(context, op),
                                spr_current_operands(context, op));
    spr_op_at(context, copy)->attributes = spr_attributes(context, op);
    return copy;
}

void spr_follow_storage_class(sprig_context *context, spr_op chain)
{
    spr_type base = spr_type_of(context, spr_current_operands(context, chain).items[0]);
    spr_type type =
        spr_pointer_type(context, spr_type_pointee(context, spr_op_type(context, chain)),
                         spr_type_storage_class(context, base));
    spr_op_at(context, chain)->type = type;
}

uint32_t spr_count_instructions(const spr_optimizer *optimizer, spr_op first, spr_op end)
{
    const sprig_context *context = optimizer->context;
    uint32_t count = 0;
    for (spr_op label = first; label != end; label = spr_next(context, label)) {
        count++;
        SPR_FOR_CHILDREN (context, op, label) {
            count += !spr_is_debug_op(optimizer, op);
        }
    }
    return count;
}
