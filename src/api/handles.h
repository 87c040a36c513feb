/* From the handles and opcodes that callers pass to those of the IR, and back. */
#ifndef SPRIG_API_HANDLES_H
#define SPRIG_API_HANDLES_H

#include "ir/constant.h"
#include "ir/rewrite.h"

#include <sprig/ir.h>

_Static_assert(SPRIG_OP_UNUSED - SPRIG_OP_MODULE == SPR_OP_UNUSED - SPR_OP_MODULE &&
                   SPR_OP_UNUSED + 1 == SPR_OP_UNDEFINED,
               "scripts/generate_builder.py must list the ops of ir/op_table.h");

static inline sprig_opcode spr_public_opcode(unsigned opcode)
{
    if (spr_opcode_is_instruction(opcode)) {
        return (sprig_opcode)(spr_instructions[opcode].set << 16 | spr_instructions[opcode].number);
    }
    return opcode < SPR_OP_UNDEFINED ? (sprig_opcode)(opcode - SPR_OP_MODULE + SPRIG_OP_MODULE)
                                     : SPRIG_OP_NONE;
}

/** SPR_NO_INSTRUCTION unless the grammar has it. */
static inline unsigned spr_instruction_of(uint32_t opcode)
{
    return opcode >> 16 < SPR_SET_COUNT
               ? spr_instruction_by_number((spr_set)(opcode >> 16), opcode & 0xFFFF)
               : SPR_NO_INSTRUCTION;
}

/** Gives every flat module its regions, which are the shape that callers know. */
void spr_show_regions(const sprig_context *context);

/** These three give 0 for a handle that names nothing, or nothing any more. */
static inline spr_op spr_live_op(const sprig_context *context, sprig_op op)
{
    if (SPR_UNLIKELY(context->flat_modules.count > 0)) {
        spr_show_regions(context);
    }
    return op.index < context->ops.count && spr_opcode(context, op.index) < SPR_OP_UNDEFINED
               ? op.index
               : 0;
}

static inline spr_type spr_live_type(const sprig_context *context, sprig_type type)
{
    return spr_index(type.id) < context->nodes.count && spr_is_type(context, type.id) ? type.id : 0;
}

/** Follows replacements. */
spr_ref spr_live_ref(sprig_context *context, sprig_value value);

/** What names a live op as an operand, or 0. */
static inline spr_ref spr_ref_of_op(const sprig_context *context, spr_op op)
{
    if (spr_opcode(context, op) == SPR_OP_Label) {
        return spr_block_ref(op);
    }
    if (spr_attributes(context, op) && spr_attribute(context, op, SPR_KEY_SYMBOL_NAME)) {
        return spr_symbol_ref(op);
    }
    return spr_op_type(context, op) ? op : 0;
}

#endif
