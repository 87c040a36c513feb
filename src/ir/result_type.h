/* The result types that follow from an instruction's operands. Each is 0 if the operands do not
 * fit. */
#ifndef SPRIG_IR_RESULT_TYPE_H
#define SPRIG_IR_RESULT_TYPE_H

#include "ir/type.h"

/** The part of a composite that `indices` reach. They are literals, constants or values. */
spr_type spr_indexed_type(const sprig_context *context, spr_type type, spr_refs indices);
/** A pointer to the part that `indices` reach in what a pointer of the type `base` points to. */
spr_type spr_access_chain_type(sprig_context *context, spr_type base, spr_refs indices);

/** SPR_TYPE_VOID for an instruction with no value. */
spr_type spr_infer_type(sprig_context *context, unsigned opcode, spr_refs operands);
/** False for those, such as conversions, that leave the choice to the caller. */
bool spr_opcode_infers_type(unsigned opcode);
/** Whether the result may differ for operands of the same types. */
bool spr_inference_looks_at_constants(unsigned opcode);

#endif
