/* What passes, lowerings and front ends make instructions with, on top of `spr_build`.
 *
 * Operands are those of the flat form: a constant is a node of ir/constant.h, and a global its
 * symbol. Code that works on regions turns them into values with `spr_build_value`. */
#ifndef SPRIG_IR_BUILD_H
#define SPRIG_IR_BUILD_H

#include "ir/constant.h"
#include "ir/op.h"
#include "ir/result_type.h"

/** Builds ahead of `origin`, with its position and its source line. */
spr_builder spr_builder_for(sprig_context *context, spr_op origin);

/** One op from such a builder. */
spr_op spr_build_for(sprig_context *context, spr_op origin, unsigned opcode, spr_type type,
                     spr_refs operands);

/** An instruction whose result type follows from its operands, or that has none. */
spr_op spr_build_inferred(const spr_builder *builder, unsigned opcode, spr_refs operands);
#define SPR_EMIT(builder, name, ...) \
    spr_build_inferred(builder, SPR_OP_##name, SPR_REFS(__VA_ARGS__))

static inline spr_op spr_build_binary(const spr_builder *builder, unsigned opcode, spr_ref left,
                                      spr_ref right)
{
    return spr_build_inferred(builder, opcode, SPR_REFS(left, right));
}

static inline spr_op spr_build_extract(const spr_builder *builder, spr_ref composite,
                                       uint32_t index)
{
    return spr_build_binary(builder, SPR_OP_CompositeExtract, composite,
                            spr_literal(builder->context, index));
}

/** Arithmetic or a comparison whose right operand has `bits` in every lane. */
spr_op spr_build_immediate(const spr_builder *builder, unsigned opcode, spr_ref left,
                           uint64_t bits);

/** A vector with `scalar` in every lane; `scalar` itself if `type` is its own. */
spr_ref spr_build_broadcast(const spr_builder *builder, spr_type type, spr_ref scalar);

/** `value` itself if it has the type. A cast of a cast pointer starts from the first. */
spr_ref spr_build_bitcast(const spr_builder *builder, spr_ref value, spr_type type);

/** A pointer to `pointee` in the same storage class. An untyped pointer serves as it is. */
spr_ref spr_build_pointer_cast(const spr_builder *builder, spr_ref pointer, spr_type pointee);

/** Casts the pointers that a FunctionCall passes and gets to the types that its callee has. */
void spr_fit_call(sprig_context *context, spr_op call);

/** The opcode of the op that gives a constant or a symbol as a value, in the form with regions. */
unsigned spr_value_opcode(const sprig_context *context, spr_ref operand);
/** Builds that op. */
spr_op spr_build_value(const spr_builder *builder, spr_ref operand);

static inline spr_op spr_build_splat(const spr_builder *builder, spr_type type, uint64_t bits)
{
    return spr_build_value(builder, spr_splat(builder->context, type, bits));
}

/** Adds a decoration to an op or a symbol. */
void spr_decorate_op(sprig_context *context, spr_ref op, uint32_t decoration, spr_refs parameters);

/** Turns an op without children into another, with the same type, uses, place and attributes. */
void spr_change_op(sprig_context *context, spr_op op, unsigned opcode, spr_refs operands);

#endif
