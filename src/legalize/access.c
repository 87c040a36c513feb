#include "legalize/access.h"

#include "ir/traverse.h"

bool spr_is_only_accessed(const spr_uses *uses, spr_op pointer)
{
    SPR_FOR_USES (uses, use, pointer) {
        spr_use found = uses->uses.items[use];
        unsigned opcode = spr_opcode(uses->context, found.user);
        if ((opcode != SPR_OP_Load && opcode != SPR_OP_Store) || found.operand != 0) {
            return false;
        }
    }
    return true;
}

spr_op spr_access_part(sprig_context *context, spr_op whole, spr_op pointer, spr_ref value)
{
    bool is_load = spr_opcode(context, whole) == SPR_OP_Load;
    spr_type part = spr_type_pointee(context, spr_op_type(context, pointer));
    spr_op copy = spr_build_for(context, whole, spr_opcode(context, whole), is_load ? part : 0,
                                spr_operands(context, whole));
    spr_op_at(context, copy)->attributes = spr_attributes(context, whole);
    spr_set_operand(context, copy, 0, pointer);
    if (!is_load) {
        spr_set_operand(context, copy, SPR_STORE_VALUE, value);
    }
    uint32_t mask_place = is_load ? 1 : 2;
    uint32_t mask = spr_literal_value(context, spr_operand(context, copy, mask_place));
    if (mask & SPR_MemoryAccess_Aligned) {
        spr_set_operand(context, copy, mask_place + 1,
                        SPR_LITERAL(spr_type_width(context, part) / 8));
    }
    return copy;
}

spr_ref spr_widen_index(const spr_builder *builder, spr_ref index, spr_type least)
{
    const sprig_context *context = builder->context;
    bool is_narrow =
        spr_type_width(context, spr_type_of(context, index)) < spr_type_width(context, least);
    return is_narrow ? spr_build(builder, SPR_OP_SConvert, least, SPR_REFS(index)) : index;
}
