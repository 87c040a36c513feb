/* Images and samplers. */
#include "opencl/builtins.h"

static uint32_t image_property(const spr_builtin_call *call, spr_image_operand property)
{
    spr_type image = spr_type_of(call->context, spr_builtin_operand(call, 0));
    return spr_type_literal(call->context, image, property);
}

/* Not counting layers. */
static uint32_t image_rank(const spr_builtin_call *call)
{
    uint32_t dim = image_property(call, SPR_IMAGE_DIM);
    return dim == SPR_Dim_3D ? 3 : dim == SPR_Dim_1D || dim == SPR_Dim_Buffer ? 1 : 2;
}

uint32_t spr_builtin_texel_extension(const spr_builtin_call *call)
{
    unsigned class = call->parts.values[SPR_PART_CLASS];
    if (call->module->version < 4 || class > SPR_MANGLED_UNSIGNED) {
        return 0;
    }
    return class == SPR_MANGLED_SIGNED ? SPR_ImageOperands_SignExtend
                                       : SPR_ImageOperands_ZeroExtend;
}

/* Puts a mask ahead of the operands from `place` on, which are those that `mask` announces. */
static spr_ref emit_image_access(spr_builtin_call *call, spr_type type, uint32_t place,
                                 uint32_t mask)
{
    spr_words *operands = &call->operands;
    mask = (operands->count > place ? mask : 0) | spr_builtin_texel_extension(call);
    if (mask) {
        spr_builtin_push(call, 0);
        memmove(operands->items + place + 1, operands->items + place,
                (operands->count - place - 1) * sizeof(spr_ref));
        operands->items[place] = SPR_LITERAL(mask);
    }
    return spr_build(&call->builder, call->opcode, type, SPR_REFS_OF(operands));
}

spr_ref spr_lower_image_read(spr_builtin_call *call)
{
    return emit_image_access(call, call->result, 2, SPR_ImageOperands_Sample);
}

spr_ref spr_lower_image_write(spr_builtin_call *call)
{
    return emit_image_access(call, 0, 3, SPR_ImageOperands_Lod);
}

/* Sampling always gives four lanes, of which a depth image fills the first. */
spr_ref spr_lower_image_sample(spr_builtin_call *call)
{
    sprig_context *context = call->context;
    spr_ref image = spr_builtin_operand(call, 0);
    spr_ref sampler = spr_builtin_operand(call, 1);
    spr_ref coordinate = spr_builtin_operand(call, 2);
    spr_ref first = spr_builtin_operand(call, 3);
    spr_ref second = spr_builtin_operand(call, 4);
    if (second) {
        first = spr_builtin_first_lanes(call, first, image_rank(call));
        second = spr_builtin_first_lanes(call, second, image_rank(call));
    } else if (!first) {
        first = spr_splat(call->context, SPR_TYPE_F32, 0);
    }
    spr_type sampled_type =
        spr_node_make(context, SPR_OP_TypeSampledImage, 0, SPR_REFS(spr_type_of(context, image)));
    spr_ref sampled =
        spr_build(&call->builder, SPR_OP_SampledImage, sampled_type, SPR_REFS(image, sampler));
    call->operands.count = 0;
    spr_words_append(call->module->pool, &call->operands,
                     SPR_REFS(sampled, coordinate, first, second).items, second ? 4 : 3);
    bool is_depth = spr_type_is_scalar(context, call->result);
    spr_ref texel =
        emit_image_access(call, is_depth ? spr_vector_type(context, call->result, 4) : call->result,
                          2, second ? SPR_ImageOperands_Grad : SPR_ImageOperands_Lod);
    return is_depth ? spr_build_extract(&call->builder, texel, 0) : texel;
}

static spr_ref query_image_sizes(spr_builtin_call *call, uint32_t count)
{
    spr_ref image = spr_builtin_operand(call, 0);
    spr_type type = count == 1 ? SPR_TYPE_I32 : spr_vector_type(call->context, SPR_TYPE_I32, count);
    if (image_property(call, SPR_IMAGE_DIM) == SPR_Dim_Buffer ||
        image_property(call, SPR_IMAGE_MULTISAMPLED)) {
        return spr_build(&call->builder, SPR_OP_ImageQuerySize, type, SPR_REFS(image));
    }
    spr_ref level = spr_splat(call->context, SPR_TYPE_I32, 0);
    return spr_build(&call->builder, SPR_OP_ImageQuerySizeLod, type, SPR_REFS(image, level));
}

spr_ref spr_lower_image_size(spr_builtin_call *call)
{
    uint32_t rank = image_rank(call);
    uint32_t count = rank + (image_property(call, SPR_IMAGE_ARRAYED) != 0);
    uint32_t wanted = call->row->detail;
    if (wanted == SPR_IMAGE_LAYER_COUNT ? count == rank
                                        : wanted != SPR_IMAGE_ALL_SIZES && wanted >= rank) {
        return spr_builtin_error(call, "on an image that has no such size");
    }
    spr_ref sizes = query_image_sizes(call, count);
    if (wanted != SPR_IMAGE_ALL_SIZES) {
        uint32_t lane = wanted == SPR_IMAGE_LAYER_COUNT ? rank : wanted;
        spr_ref size = count == 1 ? sizes : spr_build_extract(&call->builder, sizes, lane);
        return spr_builtin_resize(call, size, call->result);
    }
    if (rank < 3) {
        return spr_builtin_first_lanes(call, sizes, rank);
    }
    /* A shuffle, because the Khronos translator cannot read a vector that is constructed from one.
     */
    spr_ref zeros = spr_splat(call->context, spr_type_of(call->context, sizes), 0);
    return spr_build(
        &call->builder, SPR_OP_VectorShuffle, call->result,
        SPR_REFS(sizes, zeros, SPR_LITERAL(0), SPR_LITERAL(1), SPR_LITERAL(2), SPR_LITERAL(3)));
}

spr_ref spr_lower_image_enum(spr_builtin_call *call)
{
    spr_ref value =
        spr_build(&call->builder, call->opcode, SPR_TYPE_I32, SPR_REFS_OF(&call->operands));
    return spr_build_immediate(&call->builder, SPR_OP_IAdd, value, call->row->detail);
}

/* Bit 0 says that coordinates are normalized, bits 1 to 3 are the addressing mode as SPIR-V numbers
 * it, and bit 5 is the linear filter. */
spr_ref spr_builtin_sampler(spr_builtin_call *call, spr_ref flags)
{
    uint64_t bits = 0;
    if (!spr_builtin_constant(call, flags, &bits) ||
        !spr_enum_is_known(SPR_KIND_SamplerAddressingMode, bits >> 1 & 7)) {
        return spr_builtin_error(call, "with something other than a constant of sampler flags");
    }
    uint32_t filter = bits & 0x20 ? SPR_SamplerFilterMode_Linear : SPR_SamplerFilterMode_Nearest;
    return spr_builtin_global_constant(
        call, SPR_OP_ConstantSampler,
        spr_node_make(call->context, SPR_OP_TypeSampler, 0, SPR_NO_REFS),
        SPR_REFS(SPR_LITERAL(bits >> 1 & 7), SPR_LITERAL(bits & 1), SPR_LITERAL(filter)));
}

spr_ref spr_lower_sampler(spr_builtin_call *call)
{
    return spr_builtin_sampler(call, spr_builtin_operand(call, 0));
}
