/* Moving bits between types that OpBitcast does not take: a value is cut into pieces of at most a
 * limb, and the other is put together from those. */
#include "llvm/translator.h"

typedef struct bit_piece {
    spr_ref value; /* Zero-extended in its container, or 0 for zeros. */
    uint32_t width;
} bit_piece;

typedef struct bit_stream {
    spr_cl_translator *translator;
    SPR_ARRAY(bit_piece) pieces;
    spr_ref filler; /* The limb that repeats after the last piece, or 0 for zeros. */
    uint32_t next;
    uint32_t used; /* Bits of the next piece. */
} bit_stream;

static uint32_t smaller(uint32_t left, uint32_t right)
{
    return left < right ? left : right;
}

static void write_value(bit_stream *stream, spr_ref value, LLVMTypeRef type)
{
    spr_cl_translator *translator = stream->translator;
    uint32_t width = spr_cl_width(translator, type);
    if (spr_cl_part_count(type) > 0) {
        for (uint32_t lane = 0; lane < spr_cl_part_count(type); lane++) {
            write_value(stream, spr_build_extract(&translator->builder, value, lane),
                        spr_cl_lane_type(type));
        }
    } else if (width > CL_LIMB_BITS) {
        for (uint32_t bit = 0; bit < width; bit += CL_LIMB_BITS) {
            bit_piece limb = {spr_build_extract(&translator->builder, value, bit / CL_LIMB_BITS),
                              smaller(width - bit, CL_LIMB_BITS)};
            SPR_PUSH(translator->pool, &stream->pieces, limb);
        }
    } else {
        spr_ref bits = spr_cl_widen(translator, spr_cl_to_integer(translator, value), width, false);
        SPR_PUSH(translator->pool, &stream->pieces, (bit_piece){bits, width});
    }
}

/* Steps over at most `wanted` bits of one piece, and returns them unshifted with their count. */
static bit_piece advance(bit_stream *stream, uint32_t wanted)
{
    bit_piece piece = stream->next < stream->pieces.count
                          ? stream->pieces.items[stream->next]
                          : (bit_piece){stream->filler, CL_LIMB_BITS};
    uint32_t taken = smaller(piece.width - stream->used, wanted);
    stream->used += taken;
    if (stream->used == piece.width) {
        stream->next++;
        stream->used = 0;
    }
    return (bit_piece){piece.value, taken};
}

/* The next `width` bits, in the low end of `container`. The rest of it may hold later bits. */
static spr_ref read_bits(bit_stream *stream, uint32_t width, spr_type container)
{
    spr_cl_translator *translator = stream->translator;
    spr_ref result = 0;
    for (uint32_t filled = 0; filled < width;) {
        uint32_t skipped = stream->used;
        bit_piece piece = advance(stream, width - filled);
        spr_ref part = piece.value;
        if (part) {
            if (skipped > 0) {
                part = spr_build_immediate(&translator->builder, SPR_OP_ShiftRightLogical, part,
                                           skipped);
            }
            part = spr_cl_resize(translator, part, container, false);
            if (filled > 0) {
                part = spr_build_immediate(&translator->builder, SPR_OP_ShiftLeftLogical, part,
                                           filled);
            }
            result = result ? spr_build_binary(&translator->builder, SPR_OP_BitwiseOr, result, part)
                            : part;
        }
        filled += piece.width;
    }
    return result ? result : spr_splat(translator->context, container, 0);
}

static spr_ref read_limb(bit_stream *stream, uint32_t width)
{
    spr_ref limb = read_bits(stream, width, SPR_TYPE_I64);
    return width < CL_LIMB_BITS
               ? spr_build_immediate(&stream->translator->builder, SPR_OP_BitwiseAnd, limb,
                                     spr_width_mask(width))
               : limb;
}

static spr_ref read_value(bit_stream *stream, LLVMTypeRef type)
{
    spr_cl_translator *translator = stream->translator;
    spr_type made = spr_cl_type(translator, type);
    uint32_t width = spr_cl_width(translator, type);
    bool is_vector = spr_cl_part_count(type) > 0;
    if (!is_vector && width <= CL_LIMB_BITS) {
        spr_ref bits = read_bits(stream, width, spr_cl_container_type(translator, width));
        return spr_cl_from_integer(translator, spr_cl_narrow(translator, bits, width), made);
    }
    spr_words parts = {0};
    for (uint32_t index = 0; index < spr_type_element_count(translator->context, made); index++) {
        spr_ref part = is_vector
                           ? read_value(stream, spr_cl_lane_type(type))
                           : read_limb(stream, smaller(width - index * CL_LIMB_BITS, CL_LIMB_BITS));
        spr_words_push(translator->pool, &parts, part);
    }
    return spr_build(&translator->builder, SPR_OP_CompositeConstruct, made, SPR_REFS_OF(&parts));
}

static spr_ref sign_limb(spr_cl_translator *translator, bit_piece top)
{
    spr_ref limb = spr_cl_resize(translator, top.value, SPR_TYPE_I64, false);
    limb = spr_cl_widen(translator, limb, top.width > 1 ? top.width : CL_LIMB_BITS, true);
    return top.width > 1 ? spr_build_immediate(&translator->builder, SPR_OP_ShiftRightArithmetic,
                                               limb, CL_LIMB_BITS - 1)
                         : CL_EMIT(translator, SNegate, SPR_TYPE_I64, limb);
}

spr_ref spr_cl_repack(spr_cl_translator *translator, spr_ref value, LLVMTypeRef from,
                      LLVMTypeRef to, int32_t shift, bool is_signed)
{
    bit_stream stream = {.translator = translator};
    if (shift < 0) {
        SPR_PUSH(translator->pool, &stream.pieces, (bit_piece){0, (uint32_t)-shift});
    }
    write_value(&stream, value, from);
    if (is_signed) {
        stream.filler = sign_limb(translator, SPR_LAST(&stream.pieces));
    }
    while (shift > 0) {
        shift -= (int32_t)advance(&stream, (uint32_t)shift).width;
    }
    spr_ref result = read_value(&stream, to);
    spr_pool_free(translator->pool, stream.pieces.items);
    return result;
}
