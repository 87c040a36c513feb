/* Sampling, reading, writing and querying images. */
#include "verify/rules.h"

enum {
    ACCESS_IMPLICIT = 1 << 0,
    ACCESS_EXPLICIT = 1 << 1,
    ACCESS_FETCH = 1 << 2,
    ACCESS_GATHER = 1 << 3,
    ACCESS_READ = 1 << 4,
    ACCESS_WRITE = 1 << 5,
    ACCESS_PROJECTS = 1 << 6,
    ACCESS_COMPARES = 1 << 7,
    ACCESS_SPARSE = 1 << 8,
};

static const uint16_t image_accesses[] = {
    [SPR_OP_ImageSampleImplicitLod] = ACCESS_IMPLICIT,
    [SPR_OP_ImageSampleExplicitLod] = ACCESS_EXPLICIT,
    [SPR_OP_ImageSampleDrefImplicitLod] = ACCESS_IMPLICIT | ACCESS_COMPARES,
    [SPR_OP_ImageSampleDrefExplicitLod] = ACCESS_EXPLICIT | ACCESS_COMPARES,
    [SPR_OP_ImageSampleProjImplicitLod] = ACCESS_IMPLICIT | ACCESS_PROJECTS,
    [SPR_OP_ImageSampleProjExplicitLod] = ACCESS_EXPLICIT | ACCESS_PROJECTS,
    [SPR_OP_ImageSampleProjDrefImplicitLod] = ACCESS_IMPLICIT | ACCESS_PROJECTS | ACCESS_COMPARES,
    [SPR_OP_ImageSampleProjDrefExplicitLod] = ACCESS_EXPLICIT | ACCESS_PROJECTS | ACCESS_COMPARES,
    [SPR_OP_ImageFetch] = ACCESS_FETCH,
    [SPR_OP_ImageGather] = ACCESS_GATHER,
    [SPR_OP_ImageDrefGather] = ACCESS_GATHER | ACCESS_COMPARES,
    [SPR_OP_ImageRead] = ACCESS_READ,
    [SPR_OP_ImageWrite] = ACCESS_WRITE,
    [SPR_OP_ImageSparseSampleImplicitLod] = ACCESS_SPARSE | ACCESS_IMPLICIT,
    [SPR_OP_ImageSparseSampleExplicitLod] = ACCESS_SPARSE | ACCESS_EXPLICIT,
    [SPR_OP_ImageSparseSampleDrefImplicitLod] = ACCESS_SPARSE | ACCESS_IMPLICIT | ACCESS_COMPARES,
    [SPR_OP_ImageSparseSampleDrefExplicitLod] = ACCESS_SPARSE | ACCESS_EXPLICIT | ACCESS_COMPARES,
    [SPR_OP_ImageSparseFetch] = ACCESS_SPARSE | ACCESS_FETCH,
    [SPR_OP_ImageSparseGather] = ACCESS_SPARSE | ACCESS_GATHER,
    [SPR_OP_ImageSparseDrefGather] = ACCESS_SPARSE | ACCESS_GATHER | ACCESS_COMPARES,
    [SPR_OP_ImageSparseRead] = ACCESS_SPARSE | ACCESS_READ,
};

#define DIMENSION(name) (1U << SPR_Dim_##name)
#define MIPMAPPED_DIMENSIONS (DIMENSION(1D) | DIMENSION(2D) | DIMENSION(3D) | DIMENSION(Cube))

typedef struct image_facts {
    spr_type texel;
    uint32_t dimension;
    uint32_t sampled; /* 1 if only sampled, 2 if never, 0 if that is not known. */
    bool is_arrayed;
    bool is_multisampled;
    uint32_t axes; /* The coordinates within one layer. */
} image_facts;

static image_facts facts_of(const sprig_context *context, spr_type type)
{
    if (spr_kind_of(context, type) == SPR_OP_TypeSampledImage) {
        type = spr_node_operand(context, type, 0);
    }
    uint32_t dimension = spr_type_literal(context, type, SPR_IMAGE_DIM);
    return (image_facts){
        .texel = spr_node_operand(context, type, SPR_IMAGE_SAMPLED_TYPE),
        .dimension = dimension,
        .sampled = spr_type_literal(context, type, SPR_IMAGE_SAMPLED),
        .is_arrayed = spr_type_literal(context, type, SPR_IMAGE_ARRAYED),
        .is_multisampled = spr_type_literal(context, type, SPR_IMAGE_MULTISAMPLED),
        .axes = dimension == SPR_Dim_1D || dimension == SPR_Dim_Buffer ? 1
                : dimension == SPR_Dim_3D || dimension == SPR_Dim_Cube ? 3
                                                                       : 2,
    };
}

static bool has_dimension(const image_facts *image, unsigned dimensions)
{
    return image->dimension < 32 && dimensions >> image->dimension & 1;
}

/* `what` is the part of the op that limits the dimension, or an empty string. */
static bool expect_dimension(spr_op_check *check, const image_facts *image, unsigned dimensions,
                             const char *what)
{
    return has_dimension(image, dimensions) ||
           SPR_FAULT(check, "cannot use %san image whose dimension is %s", what,
                     spr_enumerant_string(SPR_KIND_Dim, image->dimension));
}

static bool expect_single_sampled(spr_op_check *check, const image_facts *image, const char *what)
{
    return !image->is_multisampled || SPR_FAULT(check, "cannot use %sa multisampled image", what);
}

/* The widths that coordinates, levels and offsets may have. */
static spr_constraint address_width(const spr_op_check *check)
{
    if (!check->is_strict) {
        return 0;
    }
    return spr_has_capability(&check->features, SPR_Capability_Float16ImageAMD)
               ? T_WIDTH(CLASS_16_BITS | CLASS_32_BITS)
               : T_32;
}

static bool expect_coordinates(spr_op_check *check, uint32_t place, uint32_t least)
{
    uint64_t count = spr_lanes_of(check->context, spr_type_at(check, place));
    if (!spr_expect_constraint(check, place, T_NUMBERS | address_width(check))) {
        return false;
    }
    return count >= least || !count ||
           SPR_FAULT(check, "needs %u coordinates for this image, but has %u", (unsigned)least,
                     (unsigned)count);
}

/* Image operands */

static bool verify_offset(spr_op_check *check, const image_facts *image, uint32_t place,
                          spr_constraint constraint)
{
    return expect_dimension(check, image, ~DIMENSION(Cube), "an offset with ") &&
           spr_expect_constraint(check, place, T_INTS | constraint | address_width(check)) &&
           spr_expect_lanes(check, place, image->axes);
}

static bool verify_gather_offsets(spr_op_check *check, const image_facts *image, uint32_t place,
                                  spr_constraint constraint)
{
    const sprig_context *context = check->context;
    spr_type type = spr_type_at(check, place);
    if (spr_kind_of(context, type) != SPR_OP_TypeArray ||
        spr_type_element_count(context, type) != 4 ||
        !spr_type_fits(check, spr_type_element(context, type, 0), T_INT | T_VECTOR2)) {
        return spr_mismatch(check, place, "be an array of 4 vectors of 2 integers");
    }
    return expect_dimension(check, image, ~DIMENSION(Cube), "offsets with ") &&
           spr_expect_constraint(check, place, constraint);
}

static bool verify_level(spr_op_check *check, const image_facts *image, uint32_t place,
                         spr_constraint constraint)
{
    const char *what = "a level of detail with ";
    return spr_expect_constraint(check, place, constraint | T_SCALAR | address_width(check)) &&
           expect_dimension(check, image, MIPMAPPED_DIMENSIONS, what) &&
           expect_single_sampled(check, image, what);
}

static bool verify_gradients(spr_op_check *check, const image_facts *image, uint32_t place)
{
    spr_constraint constraint = T_FLOATS | address_width(check);
    return spr_expect_constraint(check, place, constraint) &&
           spr_expect_constraint(check, place + 1, constraint) &&
           spr_expect_lanes(check, place, image->axes) &&
           spr_expect_lanes(check, place + 1, image->axes);
}

/* The kinds of access that may have an image operand. */
static unsigned accesses_taking(uint32_t bit, uint32_t mask)
{
    switch (bit) {
    case SPR_ImageOperands_Bias:
        return ACCESS_IMPLICIT | ACCESS_GATHER;
    case SPR_ImageOperands_Lod:
        return ACCESS_EXPLICIT | ACCESS_FETCH | ACCESS_GATHER | ACCESS_READ | ACCESS_WRITE;
    case SPR_ImageOperands_Grad:
        return ACCESS_EXPLICIT;
    case SPR_ImageOperands_ConstOffsets:
    case SPR_ImageOperands_Offsets:
        return ACCESS_GATHER;
    case SPR_ImageOperands_Sample:
        return ACCESS_FETCH | ACCESS_READ | ACCESS_WRITE;
    case SPR_ImageOperands_MinLod:
        return ACCESS_IMPLICIT | (mask & SPR_ImageOperands_Grad ? ACCESS_EXPLICIT : 0);
    case SPR_ImageOperands_MakeTexelAvailable:
        return mask & SPR_ImageOperands_NonPrivateTexel ? ACCESS_WRITE : 0;
    case SPR_ImageOperands_MakeTexelVisible:
        return mask & SPR_ImageOperands_NonPrivateTexel ? ACCESS_READ : 0;
    default:
        return ~0U;
    }
}

/* Checks the parameters of one bit of the mask, and steps past them. */
static bool verify_image_operand(spr_op_check *check, const image_facts *image, unsigned access,
                                 uint32_t bit, uint32_t *next)
{
    uint32_t place = (*next)++;
    switch (bit) {
    case SPR_ImageOperands_Bias:
    case SPR_ImageOperands_MinLod:
        return verify_level(check, image, place, T_FLOAT);
    case SPR_ImageOperands_Lod:
        return verify_level(check, image, place,
                            access & (ACCESS_EXPLICIT | ACCESS_GATHER) ? T_FLOAT : T_INT);
    case SPR_ImageOperands_Grad:
        (*next)++;
        return verify_gradients(check, image, place);
    case SPR_ImageOperands_ConstOffset:
        return verify_offset(check, image, place, T_CONSTANT);
    case SPR_ImageOperands_Offset:
        return verify_offset(check, image, place, T_VALUE);
    case SPR_ImageOperands_ConstOffsets:
        return verify_gather_offsets(check, image, place, T_CONSTANT);
    case SPR_ImageOperands_Offsets:
        return verify_gather_offsets(check, image, place, T_VALUE);
    case SPR_ImageOperands_Sample:
        return spr_expect_constraint(check, place, T_INDEX | (check->is_strict ? T_32 : 0));
    case SPR_ImageOperands_MakeTexelAvailable:
    case SPR_ImageOperands_MakeTexelVisible:
        return true;
    default:
        (*next)--;
        return true;
    }
}

static bool verify_image_mask(spr_op_check *check, const image_facts *image, unsigned access,
                              uint32_t mask)
{
    const uint32_t levels = SPR_ImageOperands_Lod | SPR_ImageOperands_Grad;
    const uint32_t offsets = SPR_ImageOperands_ConstOffset | SPR_ImageOperands_Offset |
                             SPR_ImageOperands_ConstOffsets | SPR_ImageOperands_Offsets;
    if (access & ACCESS_EXPLICIT && spr_count_bits(mask & levels) != 1) {
        return SPR_FAULT(check, "needs either Lod or Grad");
    }
    if (spr_count_bits(mask & offsets) > 1) {
        return SPR_FAULT(check, "may have only one kind of offset");
    }
    if (mask & (SPR_ImageOperands_SignExtend | SPR_ImageOperands_ZeroExtend) &&
        spr_type_fits(check, access & ACCESS_WRITE ? image->texel : check->type, T_FLOAT)) {
        return SPR_FAULT(check, "can extend only integer texels");
    }
    if (mask & SPR_ImageOperands_ZeroExtend && check->is_strict &&
        !spr_type_fits(check, check->type, CLASS_SIGNED)) {
        return spr_mismatch(check, SPR_THE_RESULT, "be unsigned, since it has ZeroExtend");
    }
    if (image->is_multisampled != ((mask & SPR_ImageOperands_Sample) != 0)) {
        return SPR_FAULT(check, "must have a Sample if, and only if, its image is multisampled");
    }
    return true;
}

static bool verify_image_operands(spr_op_check *check, const image_facts *image, unsigned access)
{
    uint32_t place = access & (ACCESS_COMPARES | ACCESS_GATHER | ACCESS_WRITE) ? 3 : 2;
    uint32_t mask = spr_word_at(check, place++);
    if (!verify_image_mask(check, image, access, mask)) {
        return false;
    }
    for (uint32_t rest = mask; rest; rest &= rest - 1) {
        uint32_t bit = rest & (0 - rest);
        bool is_compared_level =
            access & ACCESS_GATHER && access & ACCESS_COMPARES && bit <= SPR_ImageOperands_Lod;
        if (!(access & accesses_taking(bit, mask)) || is_compared_level) {
            return SPR_FAULT(check, "cannot have %s%s",
                             spr_enumerant_string(SPR_KIND_ImageOperands, bit),
                             accesses_taking(bit, mask) ? "" : " without NonPrivateTexel");
        }
        if (!verify_image_operand(check, image, access, bit, &place)) {
            return false;
        }
    }
    return true;
}

/* Access to texels */

static bool verify_texel(spr_op_check *check, const image_facts *image, unsigned access)
{
    const sprig_context *context = check->context;
    uint32_t place = access & ACCESS_WRITE ? 2 : SPR_THE_RESULT;
    spr_type texel = spr_type_at(check, place);
    if (access & ACCESS_SPARSE) {
        spr_refs members = spr_node_operands(context, texel);
        if (spr_kind_of(context, texel) != SPR_OP_TypeStruct || members.count != 2 ||
            !spr_type_fits(check, members.items[0], T_INDEX)) {
            return spr_mismatch(check, place, "be a struct of an integer and a texel");
        }
        texel = members.items[1];
    }
    bool is_depth = access & ACCESS_COMPARES && !(access & ACCESS_GATHER);
    bool is_whole = !is_depth && !(access & (ACCESS_READ | ACCESS_WRITE));
    if (!spr_type_fits(check, texel,
                       T_NUMBER | (is_depth   ? T_SCALAR
                                   : is_whole ? T_VECTOR4
                                              : T_LANES))) {
        return spr_mismatch(check, place,
                            is_depth   ? "hold one number"
                            : is_whole ? "hold a vector of 4 numbers"
                                       : "hold a number or a vector of them");
    }
    if ((image->texel == SPR_TYPE_VOID && !(access & ACCESS_COMPARES)) ||
        spr_same_type(check, spr_component_of(context, texel), image->texel)) {
        return true;
    }
    return SPR_FAULT(check, "has a texel of %s, but its image holds %s",
                     spr_type_phrase(check, texel), spr_type_phrase(check, image->texel));
}

static bool verify_image_kind(spr_op_check *check, const image_facts *image, unsigned access)
{
    unsigned dimensions = ~0U;
    if (access & ACCESS_PROJECTS) {
        dimensions = DIMENSION(1D) | DIMENSION(2D) | DIMENSION(3D) | DIMENSION(Rect);
    } else if (access & ACCESS_GATHER) {
        dimensions = DIMENSION(2D) | DIMENSION(Cube) | DIMENSION(Rect);
    } else if (access & ACCESS_FETCH) {
        dimensions = ~DIMENSION(Cube);
    } else if (access & (ACCESS_WRITE | ACCESS_SPARSE) && access & (ACCESS_WRITE | ACCESS_READ)) {
        dimensions = ~DIMENSION(SubpassData);
    }
    if ((dimensions != ~0U || image->dimension == SPR_Dim_TileImageDataEXT) &&
        !expect_dimension(check, image, dimensions, "")) {
        return false;
    }
    if (access & ACCESS_PROJECTS && image->is_arrayed) {
        return SPR_FAULT(check, "cannot project onto an arrayed image");
    }
    if (access & ACCESS_FETCH) {
        return image->sampled == 1 ||
               SPR_FAULT(check, "needs an image that is meant for a sampler");
    }
    if (access & (ACCESS_READ | ACCESS_WRITE)) {
        return image->sampled != 1 || SPR_FAULT(check, "cannot use an image that needs a sampler");
    }
    return expect_single_sampled(check, image, "");
}

static bool verify_image_coordinate(spr_op_check *check, const image_facts *image, unsigned access)
{
    bool may_be_integer = check->opcode == SPR_OP_ImageSampleExplicitLod ||
                          check->opcode == SPR_OP_ImageSparseSampleExplicitLod;
    if (may_be_integer && check->is_strict) {
        may_be_integer = spr_has_capability(&check->features, SPR_Capability_Kernel);
    }
    if (access & (ACCESS_IMPLICIT | ACCESS_EXPLICIT) && !may_be_integer &&
        !spr_expect_constraint(check, 1, T_FLOATS)) {
        return false;
    }
    if (access & ACCESS_FETCH && !spr_expect_constraint(check, 1, T_INTS)) {
        return false;
    }
    /* The faces and layers of a storage cube share its third coordinate. */
    bool has_layer = image->is_arrayed &&
                     !(image->dimension == SPR_Dim_Cube && access & (ACCESS_READ | ACCESS_WRITE));
    return !check->is_strict ||
           expect_coordinates(check, 1, image->axes + has_layer + !!(access & ACCESS_PROJECTS));
}

bool spr_verify_image_access(spr_op_check *check)
{
    unsigned access = image_accesses[check->opcode];
    image_facts image = facts_of(check->context, spr_type_at(check, 0));
    if (!access) {
        return spr_verify_reserved(check);
    }
    return verify_image_kind(check, &image, access) && verify_texel(check, &image, access) &&
           verify_image_coordinate(check, &image, access) &&
           verify_image_operands(check, &image, access);
}

bool spr_verify_texel_pointer(spr_op_check *check)
{
    const sprig_context *context = check->context;
    bool is_typed = check->opcode == SPR_OP_ImageTexelPointer;
    uint32_t coordinate = is_typed ? 1 : 2;
    spr_type type =
        is_typed ? spr_type_pointee(context, spr_type_at(check, 0)) : spr_operand_at(check, 0);
    if (!type) {
        return spr_mismatch(check, 0, "point to an image");
    }
    image_facts image = facts_of(context, type);
    spr_type texel = spr_type_pointee(context, check->type);
    if (texel && !spr_same_type(check, texel, image.texel) &&
        !spr_type_fits(check, texel, T_FLOAT | T_16 | T_SHAPE(CLASS_VECTOR2 | CLASS_VECTOR4))) {
        return spr_mismatch(check, SPR_THE_RESULT, "point to the type that the image holds");
    }
    unsigned dimensions = image.is_arrayed ? DIMENSION(1D) | DIMENSION(2D) | DIMENSION(Cube)
                                           : ~DIMENSION(SubpassData);
    uint64_t sample = 0;
    if (!image.is_multisampled &&
        (!spr_constant_integer(context, spr_operand_at(check, coordinate + 1), &sample) ||
         sample)) {
        return SPR_FAULT(check, "needs a constant 0 as the sample of an image with only one");
    }
    return expect_dimension(check, &image, dimensions, "") &&
           spr_expect_constraint(check, coordinate, T_INTS | T_32) &&
           spr_expect_lanes(check, coordinate,
                            image.axes + (image.is_arrayed && image.dimension != SPR_Dim_Cube));
}

bool spr_verify_color_attachment(spr_op_check *check)
{
    image_facts image = facts_of(check->context, spr_type_at(check, 0));
    if (image.dimension != SPR_Dim_TileImageDataEXT) {
        return spr_mismatch(check, 0, "have the dimension TileImageDataEXT");
    }
    return verify_texel(check, &image, ACCESS_READ);
}

/* Images as wholes */

bool spr_verify_image_of(spr_op_check *check)
{
    return spr_expect_type(check, SPR_THE_RESULT,
                           spr_node_operand(check->context, spr_type_at(check, 0), 0));
}

bool spr_verify_sampled_image(spr_op_check *check)
{
    const sprig_context *context = check->context;
    spr_type given = spr_type_at(check, 0);
    spr_type wanted = spr_node_operand(context, check->type, 0);
    image_facts image = facts_of(context, given);
    for (uint32_t index = 0; index <= SPR_IMAGE_ACCESS; index++) {
        if (index != SPR_IMAGE_DEPTH &&
            !spr_same_type(check, spr_node_operand(context, given, index),
                           spr_node_operand(context, wanted, index))) {
            return spr_expect_type(check, 0, wanted);
        }
    }
    return expect_dimension(check, &image, ~DIMENSION(SubpassData), "") &&
           (image.sampled != 2 || SPR_FAULT(check, "cannot use an image that takes no sampler"));
}

bool spr_verify_image_size(spr_op_check *check)
{
    image_facts image = facts_of(check->context, spr_type_at(check, 0));
    if (check->opcode == SPR_OP_ImageQuerySizeLod) {
        if (!expect_dimension(check, &image, MIPMAPPED_DIMENSIONS, "") ||
            !expect_single_sampled(check, &image, "")) {
            return false;
        }
    } else if (!expect_dimension(check, &image,
                                 MIPMAPPED_DIMENSIONS | DIMENSION(Rect) | DIMENSION(Buffer), "")) {
        return false;
    } else if (has_dimension(&image, MIPMAPPED_DIMENSIONS) && !image.is_multisampled &&
               image.sampled == 1) {
        return SPR_FAULT(check, "cannot use an image that has levels; 'ImageQuerySizeLod' can");
    }
    uint32_t sizes = image.dimension == SPR_Dim_Cube ? 2 : image.axes;
    return spr_expect_lanes(check, SPR_THE_RESULT, sizes + image.is_arrayed);
}

bool spr_verify_image_property(spr_op_check *check)
{
    image_facts image = facts_of(check->context, spr_type_at(check, 0));
    if (check->opcode == SPR_OP_ImageQuerySamples) {
        return expect_dimension(check, &image, DIMENSION(2D), "") &&
               (image.is_multisampled || SPR_FAULT(check, "needs a multisampled image"));
    }
    return expect_dimension(
        check, &image, check->opcode == SPR_OP_ImageQueryLevels ? MIPMAPPED_DIMENSIONS : ~0U, "");
}

bool spr_verify_image_lod(spr_op_check *check)
{
    image_facts image = facts_of(check->context, spr_type_at(check, 0));
    return expect_dimension(check, &image, MIPMAPPED_DIMENSIONS, "") &&
           (!check->is_strict || spr_expect_constraint(check, 1, T_FLOATS)) &&
           expect_coordinates(check, 1, image.axes);
}

#undef DIMENSION
#undef MIPMAPPED_DIMENSIONS
