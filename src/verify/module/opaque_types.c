/* The types of images, tensors and graphs, and other types that have no bits to look at. */
#include "verify/module/validator.h"

/* A format's name says what it holds: "Rgba8ui" and "R64i" integers, "R16f" and "Rg8" floats. */
static bool format_suits_texel(const sprig_context *context, uint32_t format, spr_type texel)
{
    const char *name = spr_enumerant_string(SPR_KIND_ImageFormat, format);
    bool is_integer = name[strlen(name) - 1] == 'i';
    return format == SPR_ImageFormat_Unknown ||
           (is_integer == (spr_kind_of(context, texel) == SPR_OP_TypeInt) &&
            (strstr(name, "64") != NULL) == (spr_type_width(context, texel) == 64));
}

static const char *client_image_fault(const spr_validator *validator, spr_type type)
{
    const sprig_context *context = validator->context;
    spr_type texel = spr_node_operand(context, type, SPR_IMAGE_SAMPLED_TYPE);
    uint32_t dimensions = spr_type_literal(context, type, SPR_IMAGE_DIM);
    uint32_t sampled = spr_type_literal(context, type, SPR_IMAGE_SAMPLED);
    bool is_arrayed = spr_type_literal(context, type, SPR_IMAGE_ARRAYED);
    if (validator->is_opencl) {
        bool may_be_arrayed = dimensions == SPR_Dim_1D || dimensions == SPR_Dim_2D;
        if (texel != SPR_TYPE_VOID || sampled ||
            !spr_node_operand(context, type, SPR_IMAGE_ACCESS)) {
            return "but an OpenCL image has an access qualifier, and leaves its texel type and "
                   "sampler use unknown";
        }
        return (is_arrayed && !may_be_arrayed) ||
                       spr_type_literal(context, type, SPR_IMAGE_MULTISAMPLED)
                   ? "but OpenCL has no multisampled images, and arrays only of 1D and 2D ones"
                   : NULL;
    }
    uint32_t width = spr_type_width(context, texel);
    if (width != 32 && !(width == 64 && spr_kind_of(context, texel) == SPR_OP_TypeInt)) {
        return "but Vulkan's texels are 32-bit numbers or 64-bit integers" SPR_VUID(
            "OpTypeImage-04656");
    }
    if (!format_suits_texel(context, spr_type_literal(context, type, SPR_IMAGE_FORMAT), texel)) {
        return "whose format does not suit its texel type" SPR_VUID("Image-04965");
    }
    if (!sampled) {
        return "but Vulkan must know whether it has a sampler" SPR_VUID("OpTypeImage-04657");
    }
    if (dimensions == SPR_Dim_SubpassData && is_arrayed) {
        return "but subpass data cannot be arrayed" SPR_VUID("OpTypeImage-06214");
    }
    return dimensions == SPR_Dim_Rect
               ? "but Vulkan has no Rect images" SPR_VUID("OpTypeImage-09638")
               : NULL;
}

static const char *image_type_fault(const spr_validator *validator, spr_type type)
{
    const sprig_context *context = validator->context;
    spr_type texel = spr_node_operand(context, type, SPR_IMAGE_SAMPLED_TYPE);
    uint32_t dimensions = spr_type_literal(context, type, SPR_IMAGE_DIM);
    uint32_t sampled = spr_type_literal(context, type, SPR_IMAGE_SAMPLED);
    uint32_t depth = spr_type_literal(context, type, SPR_IMAGE_DEPTH);
    uint32_t arrayed = spr_type_literal(context, type, SPR_IMAGE_ARRAYED);
    if (texel != SPR_TYPE_VOID && (!spr_type_is_scalar(context, texel) || texel == SPR_TYPE_BOOL)) {
        return "whose texel type must be a number or void";
    }
    if (depth > 2 || sampled > 2 || arrayed > 1 ||
        spr_type_literal(context, type, SPR_IMAGE_MULTISAMPLED) > 1) {
        return "but Depth and Sampled go up to 2, and Arrayed and MS up to 1";
    }
    if ((dimensions == SPR_Dim_SubpassData || dimensions == SPR_Dim_TileImageDataEXT) &&
        (sampled != 2 || spr_type_literal(context, type, SPR_IMAGE_FORMAT))) {
        return "but an attachment has no sampler and an Unknown format";
    }
    if (dimensions == SPR_Dim_TileImageDataEXT && (texel == SPR_TYPE_VOID || depth || arrayed)) {
        return "but a tile image has a texel type, and is neither of depth nor arrayed";
    }
    return validator->is_vulkan || validator->is_opencl ? client_image_fault(validator, type)
                                                        : NULL;
}

static const char *sampled_image_type_fault(const spr_validator *validator, spr_type type)
{
    const sprig_context *context = validator->context;
    spr_type image = spr_node_operand(context, type, 0);
    if (spr_kind_of(context, image) != SPR_OP_TypeImage ||
        spr_type_literal(context, image, SPR_IMAGE_SAMPLED) == 2) {
        return "which must hold an image that may have a sampler";
    }
    return validator->features.version >= 6 &&
                   spr_type_literal(context, image, SPR_IMAGE_DIM) == SPR_Dim_Buffer
               ? "but from version 1.6 on a Buffer image has no sampler"
               : NULL;
}

static bool is_constant_of_kind(const sprig_context *context, spr_ref operand, unsigned kind)
{
    return spr_is_constant_instruction(context, operand) &&
           spr_kind_of(context, spr_type_of(context, operand)) == kind;
}

static bool is_constant_word(const sprig_context *context, spr_ref operand)
{
    return is_constant_of_kind(context, operand, SPR_OP_TypeInt) &&
           spr_type_width(context, spr_type_of(context, operand)) == 32;
}

/* True also of a number that only specialization settles. */
static bool may_be_between(const sprig_context *context, spr_ref operand, uint64_t least,
                           uint64_t most)
{
    uint64_t value = 0;
    return !spr_constant_integer(context, operand, &value) || (value >= least && value <= most);
}

static const char *tensor_type_fault(const sprig_context *context, spr_type type)
{
    spr_ref rank = spr_node_operand(context, type, SPR_TENSOR_RANK);
    spr_ref shape = spr_node_operand(context, type, SPR_TENSOR_SHAPE);
    spr_type shape_type = spr_type_of(context, shape);
    if (!spr_type_is_scalar(context, spr_node_operand(context, type, SPR_TENSOR_ELEMENT))) {
        return "whose elements must be scalars";
    }
    if (rank && (!is_constant_of_kind(context, rank, SPR_OP_TypeInt) ||
                 !may_be_between(context, rank, 1, UINT64_MAX))) {
        return "whose rank must be a constant integer above 0";
    }
    if (shape &&
        (!is_constant_of_kind(context, shape, SPR_OP_TypeArray) ||
         spr_kind_of(context, spr_type_element(context, shape_type, 0)) != SPR_OP_TypeInt ||
         !spr_counts_may_agree(spr_type_element_count(context, shape_type),
                               spr_known_count(context, rank)))) {
        return "whose shape must be a constant array with an integer for each dimension";
    }
    spr_refs extents = spr_node_operands(context, spr_constant_of(context, shape));
    if (spr_kind_of(context, shape) == SPR_NODE_ARRAY &&
        !spr_counts_may_agree(extents.count, spr_type_element_count(context, shape_type))) {
        return "whose shape has another number of sizes than its type";
    }
    for (uint32_t axis = 0; axis < extents.count; axis++) {
        if (spr_type_of(context, extents.items[axis]) != spr_type_element(context, shape_type, 0)) {
            return "whose shape has a size of the wrong type";
        }
        if (!may_be_between(context, extents.items[axis], 1, UINT64_MAX)) {
            return "but a tensor has at least one element along each dimension";
        }
    }
    return NULL;
}

enum {
    MOST_TENSOR_DIMENSIONS = 5
};

static bool is_permutation(const sprig_context *context, spr_refs axes)
{
    uint32_t seen = 0;
    for (uint32_t index = 0; index < axes.count; index++) {
        uint64_t axis = 0;
        if (!is_constant_word(context, axes.items[index])) {
            return false;
        }
        if (!spr_constant_integer(context, axes.items[index], &axis)) {
            continue;
        }
        if (axis >= axes.count || axis >= MOST_TENSOR_DIMENSIONS || seen >> axis & 1) {
            return false;
        }
        seen |= 1U << axis;
    }
    return true;
}

/* OpTypeTensorLayoutNV and OpTypeTensorViewNV. */
static const char *tensor_addressing_fault(const sprig_context *context, spr_type type)
{
    spr_refs operands = spr_node_operands(context, type);
    spr_ref dimensions = spr_refs_at(operands, 0);
    spr_ref setting = spr_refs_at(operands, 1);
    if (!is_constant_word(context, dimensions) ||
        !may_be_between(context, dimensions, 1, MOST_TENSOR_DIMENSIONS)) {
        return "whose number of dimensions must be a 32-bit constant from 1 to 5";
    }
    if (spr_kind_of(context, type) == SPR_OP_TypeTensorLayoutNV) {
        return is_constant_word(context, setting) &&
                       spr_enum_is_known(SPR_KIND_TensorClampMode,
                                         (uint32_t)spr_known_count(context, setting))
                   ? NULL
                   : "whose second operand must be a constant TensorClampMode";
    }
    if (!is_constant_of_kind(context, setting, SPR_OP_TypeBool)) {
        return "whose second operand must be a constant bool";
    }
    spr_refs axes = spr_refs_after(operands, 2);
    return may_be_between(context, dimensions, axes.count, axes.count) &&
                   is_permutation(context, axes)
               ? NULL
               : "which must end in a permutation of its dimensions";
}

static const char *graph_type_fault(const sprig_context *context, spr_type type)
{
    spr_refs ports = spr_refs_after(spr_node_operands(context, type), 1);
    for (uint32_t index = 0; index < ports.count; index++) {
        if (!spr_is_graph_interface_type(context, ports.items[index])) {
            return "but a graph takes and gives tensors or arrays of them";
        }
    }
    return ports.count > spr_type_literal(context, type, 0) ? NULL
                                                            : "but a graph has at least one output";
}

static const char *opaque_type_fault(const spr_validator *validator, spr_type type)
{
    const sprig_context *context = validator->context;
    uint32_t storage = spr_type_literal(context, type, 0);
    switch (spr_kind_of(context, type)) {
    case SPR_OP_TypeImage:
        return image_type_fault(validator, type);
    case SPR_OP_TypeSampledImage:
        return sampled_image_type_fault(validator, type);
    case SPR_OP_TypeBufferEXT:
        return storage == SPR_StorageClass_Uniform || storage == SPR_StorageClass_StorageBuffer
                   ? NULL
                   : "but a buffer is in Uniform or StorageBuffer storage";
    case SPR_OP_TypeTensorARM:
        return tensor_type_fault(context, type);
    case SPR_OP_TypeTensorLayoutNV:
    case SPR_OP_TypeTensorViewNV:
        return tensor_addressing_fault(context, type);
    case SPR_OP_TypeGraphARM:
        return graph_type_fault(context, type);
    case SPR_NODE_TENSOR:
    case SPR_NODE_FOREIGN_TYPE:
        return "which is no SPIR-V type";
    case SPR_NODE_RESULTS:
        return "but a SPIR-V function has one result at most";
    default:
        return NULL;
    }
}

bool spr_validate_opaque_type(spr_validator *validator, spr_type type, uint32_t *facts)
{
    unsigned kind = spr_kind_of(validator->context, type);
    bool is_descriptor =
        kind == SPR_OP_TypeBufferEXT ||
        (spr_is_handle_type(validator->context, type) && kind != SPR_OP_TypeSampledImage);
    *facts = SPR_FACT_HOLDS_OPAQUE |
             (is_descriptor ? SPR_FACT_HOLDS_DESCRIPTOR : SPR_FACT_HOLDS_OTHER_OPAQUE);
    const char *fault = opaque_type_fault(validator, type);
    return !fault || spr_type_fault(validator, type, "%s", fault);
}
