/* Decoding instructions on images into the steps of texels.c. An image has one level. */
#include "interpret/decoder.h"
#include "interpret/texels.h"
#include "spelling/report.h"

uint64_t spr_sampler_handle(sprig_sampler sampler)
{
    uint64_t comparison = sampler.comparison ? sampler.comparison & 7
                                             : SPRIG_COMPARISON_LESS | SPRIG_COMPARISON_EQUAL;
    return comparison << SPR_HANDLE_COMPARISON_SHIFT |
           (sampler.is_linear ? SPR_HANDLE_IS_LINEAR : 0) |
           (sampler.is_unnormalized ? SPR_HANDLE_IS_UNNORMALIZED : 0) |
           ((uint64_t)sampler.addressing & 7) << SPR_HANDLE_ADDRESSING_SHIFT;
}

static bool is_whole_image(const sprig_image *image, uint64_t size)
{
    uint32_t channel = image->channel_size;
    double needed = (double)image->channel_count * channel;
    for (uint32_t axis = 0; axis < 3; axis++) {
        needed *= spr_image_extent(image, axis);
    }
    return image->channel_count - 1 < 4 &&
           (channel == 2 || channel == 4 || channel == 8 ||
            (channel == 1 && image->kind != SPRIG_CHANNEL_FLOAT)) &&
           needed <= (double)size;
}

uint64_t spr_argument_handle(spr_decoder *decoder, spr_type type, uint32_t index)
{
    const sprig_argument *argument = &decoder->program->options->arguments[index];
    spr_region *region = &decoder->program->regions.items[index + 1];
    unsigned kind = spr_kind_of(decoder->context, type);
    if (kind == SPR_OP_TypeSampler) {
        return spr_sampler_handle(argument->sampler);
    }
    if (kind != SPR_OP_TypeImage && kind != SPR_OP_TypeSampledImage) {
        spr_refuse(decoder, "the built-in device takes no argument of the type %s",
                   spr_quote(decoder->context, type));
    } else if (!is_whole_image(&argument->image, region->size)) {
        spr_refuse(decoder, "the argument for '%s' is no image, or has too few bytes for its size",
                   region->name);
    }
    region->image = &argument->image;
    if (argument->image.channel_count * argument->image.channel_size % 4) {
        decoder->program->granule_bits = 0;
    }
    return (index + 1) |
           (kind == SPR_OP_TypeSampledImage ? spr_sampler_handle(argument->sampler) : 0);
}

typedef struct image_decoder {
    spr_decoder *decoder;
    spr_cell handle;
    uint32_t coordinate_count; /* With the layer. */
    spr_ref corner_offsets;    /* Of a gather that has an offset for each of its texels. */
    uint32_t details[SPR_TEXEL_DETAIL_COUNT];
} image_decoder;

static image_decoder start_image_access(spr_decoder *decoder, spr_type type, spr_cell handle)
{
    const sprig_context *context = decoder->context;
    type = spr_kind_of(context, type) == SPR_OP_TypeSampledImage
               ? spr_node_operand(context, type, 0)
               : type;
    uint32_t dim = spr_type_literal(context, type, SPR_IMAGE_DIM);
    uint32_t axes = dim == SPR_Dim_3D ? 3 : dim == SPR_Dim_1D || dim == SPR_Dim_Buffer ? 1 : 2;
    if (spr_type_literal(context, type, SPR_IMAGE_MULTISAMPLED)) {
        spr_refuse(decoder, "the built-in device lacks multisampled images");
    }
    return (image_decoder){decoder, handle,
                           axes + spr_type_literal(context, type, SPR_IMAGE_ARRAYED),
                           .details = {dim == SPR_Dim_Cube ? SPR_TEXEL_IS_CUBE : 0, axes}};
}

/* Puts up to `count` lanes among the details, widened to 64 bits. */
static void set_wide_details(image_decoder *image, uint32_t first, uint32_t count, spr_ref operand,
                             unsigned integer_conversion)
{
    spr_decoder *decoder = image->decoder;
    spr_decoded value = spr_value_of(decoder, operand);
    spr_scalar_type type = spr_operand_cell_type(decoder, operand);
    unsigned conversion = type.format.exponent_bits ? SPR_OP_FConvert : integer_conversion;
    bool is_real = conversion == SPR_OP_FConvert || conversion == SPR_OP_ConvertSToF;
    for (uint32_t lane = 0; lane < count && lane < value.count; lane++) {
        spr_cell wide =
            spr_convert(decoder, conversion, type,
                        is_real ? SPR_SCALAR_DOUBLE : SPR_SCALAR_INTEGER(64), value.cells[lane]);
        image->details[first + lane] = spr_cell_register(decoder, wide);
    }
}

/* With one level, a sample's level, bias and gradients change nothing. */
static void apply_image_operands(image_decoder *image, spr_refs operands, bool has_exact_level)
{
    uint32_t mask = spr_literal_value(image->decoder->context, spr_refs_at(operands, 0));
    uint32_t next = 1 + (mask & SPR_ImageOperands_Bias);
    if (mask & SPR_ImageOperands_Lod && has_exact_level) {
        set_wide_details(image, SPR_TEXEL_VALUES, 1, operands.items[next], SPR_OP_UConvert);
    }
    next += (mask & SPR_ImageOperands_Lod ? 1U : 0) + (mask & SPR_ImageOperands_Grad ? 2U : 0);
    if (mask & (SPR_ImageOperands_ConstOffset | SPR_ImageOperands_Offset)) {
        set_wide_details(image, SPR_TEXEL_OFFSETS, 3, operands.items[next], SPR_OP_SConvert);
    }
    if (mask & (SPR_ImageOperands_ConstOffsets | SPR_ImageOperands_Offsets)) {
        image->corner_offsets =
            spr_refs_at(operands, mask & SPR_ImageOperands_Offsets ? operands.count - 1 : next);
    }
}

/* Gives the step's four results. */
static spr_decoded add_image_step(image_decoder *image, spr_step_function *run, spr_type texel_type)
{
    spr_decoder *decoder = image->decoder;
    image->details[SPR_TEXEL_TRAITS] |=
        spr_cell_type(decoder, texel_type).format.exponent_bits ? SPR_TEXEL_IS_REAL : 0;
    spr_decoded results = spr_new_registers(decoder, 4);
    spr_add_step(decoder, run, image->handle, 0, 0)->result = (uint32_t)results.cells[0];
    for (uint32_t index = 0; index < SPR_TEXEL_DETAIL_COUNT; index++) {
        spr_add_detail(decoder, image->details[index]);
    }
    return results;
}

static void set_narrowed_result(spr_decoder *decoder, spr_decoded wide)
{
    spr_scalar_type type = spr_cell_type(decoder, spr_result_type(decoder));
    spr_decoded result =
        spr_filled_value(decoder, spr_cell_count(decoder, spr_result_type(decoder)), 0);
    for (uint32_t lane = 0; lane < result.count && lane < wide.count; lane++) {
        result.cells[lane] =
            type.format.exponent_bits
                ? spr_convert(decoder, SPR_OP_FConvert, SPR_SCALAR_DOUBLE, type, wide.cells[lane])
                : spr_convert(decoder, SPR_OP_UConvert, SPR_SCALAR_INTEGER(64), type,
                              wide.cells[lane]);
    }
    spr_set_result(decoder, result);
}

/* With integer coordinates, a cube's faces are layers. */
static void set_integer_coordinates(image_decoder *image, spr_ref operand)
{
    bool is_cube = image->details[SPR_TEXEL_TRAITS] & SPR_TEXEL_IS_CUBE;
    set_wide_details(image, SPR_TEXEL_COORDINATES, is_cube ? 3 : image->coordinate_count, operand,
                     SPR_OP_SConvert);
}

/* Each result is the last of four texels, gathered at its own offset. */
static spr_decoded gather_corners(image_decoder *image)
{
    spr_decoder *decoder = image->decoder;
    spr_decoded offsets = spr_value_of(decoder, image->corner_offsets);
    spr_decoded results = spr_filled_value(decoder, 4, 0);
    for (uint32_t corner = 0; corner < results.count && 2 * corner + 1 < offsets.count; corner++) {
        for (uint32_t axis = 0; axis < 2; axis++) {
            image->details[SPR_TEXEL_OFFSETS + axis] =
                spr_cell_register(decoder, offsets.cells[2 * corner + axis]);
        }
        spr_decoded texels = add_image_step(image, spr_step_sample, spr_result_type(decoder));
        results.cells[corner] = texels.cells[texels.count ? 3 : 0];
    }
    return results;
}

/* The coordinates before the last, and a depth's reference, are divided by the last. */
static void project_coordinates(image_decoder *image, uint32_t last)
{
    spr_decoder *decoder = image->decoder;
    uint32_t *details = image->details;
    spr_cell divisor = details[SPR_TEXEL_COORDINATES + last];
    for (uint32_t axis = 0; axis <= last; axis++) {
        uint32_t *detail =
            &details[axis < last ? SPR_TEXEL_COORDINATES + axis : SPR_TEXEL_REFERENCE];
        *detail =
            spr_cell_register(decoder, spr_expand_binary(&decoder->expander, SPR_OP_FDiv,
                                                         SPR_SCALAR_DOUBLE, *detail, divisor));
    }
    details[SPR_TEXEL_COORDINATES + last] = SPR_ZERO_REGISTER;
}

static void decode_sample(image_decoder *image, uint32_t traits, bool projects, spr_refs operands)
{
    spr_decoder *decoder = image->decoder;
    uint32_t count = image->coordinate_count +
                     (image->details[SPR_TEXEL_TRAITS] & SPR_TEXEL_IS_CUBE || projects);
    count = count < 4 ? count : 4;
    image->details[SPR_TEXEL_TRAITS] |= traits;
    set_wide_details(image, SPR_TEXEL_COORDINATES, count, operands.items[1], SPR_OP_ConvertSToF);
    if (traits) {
        set_wide_details(image,
                         traits & SPR_TEXEL_COMPARES ? SPR_TEXEL_REFERENCE : SPR_TEXEL_VALUES, 1,
                         operands.items[2], SPR_OP_UConvert);
    }
    if (projects) {
        project_coordinates(image, count - 1);
    }
    apply_image_operands(image, spr_refs_after(operands, traits ? 3 : 2), false);
    set_narrowed_result(decoder, image->corner_offsets ? gather_corners(image)
                                                       : add_image_step(image, spr_step_sample,
                                                                        spr_result_type(decoder)));
}

/* An integer texel has the sign of the image's channels, so the step extends it. */
static void decode_image_write(image_decoder *image, spr_refs operands)
{
    spr_decoder *decoder = image->decoder;
    spr_type type = spr_type_of(decoder->context, operands.items[2]);
    set_integer_coordinates(image, operands.items[1]);
    apply_image_operands(image, spr_refs_after(operands, 3), false);
    set_wide_details(image, SPR_TEXEL_VALUES, 4, operands.items[2], SPR_OP_UConvert);
    add_image_step(image, spr_step_write_texel, type);
    SPR_LAST(&decoder->program->steps).scalar.operand = spr_cell_type(decoder, type);
}

static void decode_image_query(image_decoder *image, unsigned opcode)
{
    spr_decoder *decoder = image->decoder;
    bool is_size = opcode == SPR_OP_ImageQuerySize || opcode == SPR_OP_ImageQuerySizeLod;
    image->details[SPR_TEXEL_VALUES] =
        spr_cell_register(decoder, spr_constant_cell(decoder, opcode == SPR_OP_ImageQueryFormat));
    spr_decoded results = add_image_step(image, spr_step_query_image, 0);
    if (image->details[SPR_TEXEL_TRAITS] & SPR_TEXEL_IS_CUBE && results.count == 4) {
        results.cells[2] = spr_compute_with(decoder, SPR_OP_UDiv, results.cells[2], 6);
    }
    results.cells[0] = results.cells[is_size || results.count < 4 ? 0 : 3];
    set_narrowed_result(decoder, results);
}

static bool decode_image_access(spr_decoder *decoder, unsigned opcode, spr_refs operands)
{
    const sprig_context *context = decoder->context;
    spr_ref first = spr_refs_at(operands, 0);
    spr_type type = spr_type_of(context, first);
    bool is_pointer = opcode == SPR_OP_ImageTexelPointer;
    unsigned kind = spr_kind_of(context, type);
    if (!is_pointer && kind != SPR_OP_TypeImage && kind != SPR_OP_TypeSampledImage) {
        return false;
    }
    type = is_pointer ? spr_type_pointee(context, type) : type;
    image_decoder image = start_image_access(
        decoder, type,
        is_pointer ? spr_load_value(decoder, first, type).cells[0] : spr_cell_of(decoder, first));
    switch (opcode) {
    case SPR_OP_ImageTexelPointer:
        set_integer_coordinates(&image, operands.items[1]);
        spr_set_result_cell(decoder, add_image_step(&image, spr_step_texel_address, 0).cells[0]);
        return true;
    case SPR_OP_ImageRead:
    case SPR_OP_ImageFetch:
        set_integer_coordinates(&image, operands.items[1]);
        apply_image_operands(&image, spr_refs_after(operands, 2), true);
        set_narrowed_result(decoder,
                            add_image_step(&image, spr_step_read_texel, spr_result_type(decoder)));
        return true;
    case SPR_OP_ImageWrite:
        decode_image_write(&image, operands);
        return true;
    case SPR_OP_ImageSampleExplicitLod:
    case SPR_OP_ImageSampleImplicitLod:
        decode_sample(&image, 0, false, operands);
        return true;
    case SPR_OP_ImageSampleProjExplicitLod:
    case SPR_OP_ImageSampleProjImplicitLod:
        decode_sample(&image, 0, true, operands);
        return true;
    case SPR_OP_ImageSampleDrefExplicitLod:
    case SPR_OP_ImageSampleDrefImplicitLod:
        decode_sample(&image, SPR_TEXEL_COMPARES, false, operands);
        return true;
    case SPR_OP_ImageSampleProjDrefExplicitLod:
    case SPR_OP_ImageSampleProjDrefImplicitLod:
        decode_sample(&image, SPR_TEXEL_COMPARES, true, operands);
        return true;
    case SPR_OP_ImageGather:
        decode_sample(&image, SPR_TEXEL_GATHERS, false, operands);
        return true;
    case SPR_OP_ImageDrefGather:
        decode_sample(&image, SPR_TEXEL_GATHERS | SPR_TEXEL_COMPARES, false, operands);
        return true;
    case SPR_OP_ImageQuerySize:
    case SPR_OP_ImageQuerySizeLod:
    case SPR_OP_ImageQueryFormat:
    case SPR_OP_ImageQueryOrder:
        decode_image_query(&image, opcode);
        return true;
    case SPR_OP_ImageQueryLevels:
        spr_set_result_cell(decoder, spr_constant_cell(decoder, 1));
        return true;
    default:
        return false;
    }
}

bool spr_decode_image(spr_decoder *decoder, unsigned opcode, spr_refs operands)
{
    const sprig_context *context = decoder->context;
    switch (opcode) {
    case SPR_OP_ConstantSampler: {
        sprig_sampler sampler = {
            (sprig_SamplerAddressingMode)spr_literal_value(context, operands.items[0]),
            spr_literal_value(context, operands.items[2]) == SPR_SamplerFilterMode_Linear,
            spr_literal_value(context, operands.items[1]) == 0};
        spr_set_result_cell(decoder, spr_constant_cell(decoder, spr_sampler_handle(sampler)));
        return true;
    }
    case SPR_OP_SampledImage: {
        spr_cell handle = spr_cell_of(decoder, operands.items[0]);
        spr_set_result_cell(decoder, spr_compute(decoder, SPR_OP_BitwiseOr, handle,
                                                 spr_cell_of(decoder, operands.items[1])));
        return true;
    }
    case SPR_OP_Image:
        spr_set_result_cell(decoder, spr_compute_with(decoder, SPR_OP_BitwiseAnd,
                                                      spr_cell_of(decoder, operands.items[0]),
                                                      SPR_HANDLE_REGION));
        return true;
    default:
        return decode_image_access(decoder, opcode, operands);
    }
}
