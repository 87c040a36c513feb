/* What the clients and the image-processing extensions ask of instructions on images. */
#include "verify/module/validator.h"

static uint32_t image_property(const sprig_context *context, spr_type type, spr_image_operand which)
{
    if (spr_kind_of(context, type) != SPR_OP_TypeImage) {
        type = spr_node_operand(context, type, spr_type_is_pointer(context, type));
    }
    return spr_type_literal(context, type, which);
}

static bool is_zero_constant(const sprig_context *context, spr_ref operand)
{
    spr_node constant = spr_constant_of(context, operand);
    spr_refs lanes = spr_node_operands(context, constant);
    uint64_t bits = 0;
    for (uint32_t index = 0; index < lanes.count; index++) {
        if (!spr_constant_integer(context, lanes.items[index], &bits) || bits) {
            return false;
        }
    }
    return constant != 0;
}

static bool validate_unknown_format(spr_validator *validator, spr_op op)
{
    sprig_context *context = validator->context;
    uint32_t capability = spr_opcode(context, op) == SPR_OP_ImageWrite
                              ? SPR_Capability_StorageImageWriteWithoutFormat
                              : SPR_Capability_StorageImageReadWithoutFormat;
    return image_property(context, spr_operand_type(context, op, 0), SPR_IMAGE_FORMAT) !=
               SPR_ImageFormat_Unknown ||
           spr_declares(validator, capability) ||
           spr_op_error(context, op, "needs the capability %s for an image of Unknown format",
                        spr_enumerant_string(SPR_KIND_Capability, capability));
}

static bool is_atomic_format(uint32_t format)
{
    return format == SPR_ImageFormat_R64i || format == SPR_ImageFormat_R64ui ||
           format == SPR_ImageFormat_R32f || format == SPR_ImageFormat_R32i ||
           format == SPR_ImageFormat_R32ui;
}

/* The place of the mask of image operands; 0 if the instruction takes none. */
static uint32_t image_mask_place(unsigned opcode)
{
    const spr_operand_rule *rules = spr_operand_rules + spr_instructions[opcode].operands;
    uint32_t place = 0;
    while (rules[place].kind && rules[place].kind != SPR_KIND_ImageOperands) {
        place++;
    }
    return rules[place].kind ? place : 0;
}

static uint32_t image_mask_of(const sprig_context *context, spr_op op)
{
    uint32_t place = image_mask_place(spr_opcode(context, op));
    return place ? spr_literal_value(context, spr_operand(context, op, place)) : 0;
}

/* Formats of integers end in "i", and of unsigned ones in "ui". */
static bool has_wrong_signedness(const sprig_context *context, spr_op op, spr_type image)
{
    const char *name = spr_enumerant_string(SPR_KIND_ImageFormat,
                                            image_property(context, image, SPR_IMAGE_FORMAT));
    if (name[strlen(name) - 1] != 'i' || !image_mask_place(spr_opcode(context, op))) {
        return false;
    }
    bool is_sampled = spr_kind_of(context, image) == SPR_OP_TypeSampledImage;
    spr_type texel = spr_node_operand(
        context, is_sampled ? spr_node_operand(context, image, 0) : image, SPR_IMAGE_SAMPLED_TYPE);
    uint32_t mask = image_mask_of(context, op);
    bool is_signed =
        mask & SPR_ImageOperands_SignExtend || (!(mask & SPR_ImageOperands_ZeroExtend) &&
                                                spr_type_signedness(context, texel) == SPR_SIGNED);
    return is_signed == (strstr(name, "ui") != NULL);
}

static const char *vulkan_image_fault(const spr_validator *validator, spr_op op)
{
    const sprig_context *context = validator->context;
    spr_type image = spr_operand_type(context, op, 0);
    bool has_vector_atomics = spr_declares(validator, SPR_Capability_AtomicFloat16VectorNV);
    if (has_wrong_signedness(context, op, image)) {
        return "takes texels with another signedness than their format's" SPR_VUID("Image-04965");
    }
    switch (spr_opcode(context, op)) {
    case SPR_OP_ImageTexelPointer:
        return is_atomic_format(image_property(context, image, SPR_IMAGE_FORMAT)) ||
                       has_vector_atomics
                   ? NULL
                   : "needs an image of one 32-bit or 64-bit channel" SPR_VUID(
                         "OpImageTexelPointer-04658");
    case SPR_OP_UntypedImageTexelPointerEXT:
        return is_atomic_format(
                   image_property(context, spr_operand(context, op, 0), SPR_IMAGE_FORMAT)) ||
                       has_vector_atomics
                   ? NULL
                   : "needs an image of one 32-bit or 64-bit channel" SPR_VUID(
                         "OpUntypedImageTexelPointerEXT-11416");
    case SPR_OP_ImageQuerySizeLod:
    case SPR_OP_ImageQueryLevels:
    case SPR_OP_ImageQueryLod:
        return image_property(context, image, SPR_IMAGE_SAMPLED) == 1
                   ? NULL
                   : "needs an image that has a sampler" SPR_VUID("OpImageQuerySizeLod-04659");
    case SPR_OP_ImageGather:
    case SPR_OP_ImageSparseGather:
        return spr_is_constant_instruction(context, spr_operand(context, op, SPR_GATHER_COMPONENT))
                   ? NULL
                   : "needs a constant component" SPR_VUID("OpImageGather-04664");
    case SPR_OP_ImageRead:
        return spr_counts_may_agree(spr_lanes_of(context, spr_op_type(context, op)), 4)
                   ? NULL
                   : "must give four components in Vulkan" SPR_VUID("Result-04780");
    case SPR_OP_ImageSampleDrefImplicitLod:
    case SPR_OP_ImageSampleDrefExplicitLod:
    case SPR_OP_ImageSampleProjDrefImplicitLod:
    case SPR_OP_ImageSampleProjDrefExplicitLod:
    case SPR_OP_ImageSparseSampleDrefImplicitLod:
    case SPR_OP_ImageSparseSampleDrefExplicitLod:
        return image_property(context, image, SPR_IMAGE_DIM) == SPR_Dim_3D
                   ? "cannot compare depths in a 3D image" SPR_VUID("OpImage-04777")
                   : NULL;
    default:
        return NULL;
    }
}

static const char *opencl_image_fault(const sprig_context *context, spr_op op)
{
    unsigned opcode = spr_opcode(context, op);
    uint32_t mask = image_mask_of(context, op);
    spr_type texel = spr_op_type(context, op);
    if (opcode == SPR_OP_ImageWrite && mask) {
        return "takes no image operands in OpenCL";
    }
    if (mask & SPR_ImageOperands_ConstOffset) {
        return "takes no ConstOffset in OpenCL";
    }
    if (opcode != SPR_OP_ImageRead) {
        return NULL;
    }
    if (image_property(context, spr_operand_type(context, op, 0), SPR_IMAGE_DEPTH)) {
        return spr_kind_of(context, texel) == SPR_OP_TypeFloat
                   ? NULL
                   : "must give one float from a depth image in OpenCL";
    }
    return spr_type_lane_count(context, texel) == 4 ? NULL : "must give four components in OpenCL";
}

static bool validate_texel_access(spr_validator *validator, spr_op op)
{
    sprig_context *context = validator->context;
    if (image_property(context, spr_operand_type(context, op, 0), SPR_IMAGE_DIM) !=
        SPR_Dim_SubpassData) {
        return !validator->is_vulkan || validate_unknown_format(validator, op);
    }
    spr_limit_models(validator, (spr_model_limit){op, SPR_FRAGMENT, "reads subpass data", ""});
    return is_zero_constant(context, spr_operand(context, op, SPR_TEXEL_COORDINATE)) ||
           spr_op_error(context, op, "must read subpass data at a constant (0, 0)%s",
                        validator->is_vulkan ? SPR_VUID("SubpassData-04660") : "");
}

/* Image processing */

/* The pointer that a handle is loaded from, or 0. `part` picks the image, 0, or the sampler, 1. */
static spr_ref handle_pointer(const sprig_context *context, spr_ref handle, uint32_t part)
{
    if (spr_is_value(handle) && spr_opcode(context, handle) == SPR_OP_SampledImage) {
        handle = spr_operand(context, handle, part);
    }
    bool is_loaded = spr_is_value(handle) && spr_opcode(context, handle) == SPR_OP_Load;
    return is_loaded ? spr_operand(context, handle, 0) : 0;
}

static bool is_handle_decorated(const sprig_context *context, spr_op op, uint32_t place,
                                uint32_t decoration)
{
    spr_ref pointer = handle_pointer(context, spr_operand(context, op, place),
                                     decoration == SPR_Decoration_BlockMatchSamplerQCOM);
    /* For one element of an array, the access chain has the decoration. */
    return (spr_is_value(pointer) &&
            spr_has_decoration(context, spr_attributes(context, pointer), decoration)) ||
           (pointer &&
            spr_has_decoration(context, spr_attributes(context, spr_pointer_root(context, pointer)),
                               decoration));
}

static bool expect_handle_decoration(sprig_context *context, spr_op op, uint32_t place,
                                     uint32_t decoration)
{
    return is_handle_decorated(context, op, place, decoration) ||
           spr_op_error(context, op, "needs operand #%u to be loaded from a variable decorated %s",
                        place, spr_enumerant_string(SPR_KIND_Decoration, decoration));
}

static bool validate_weighted_sample(spr_validator *validator, spr_op op)
{
    return expect_handle_decoration(validator->context, op, 2, SPR_Decoration_WeightTextureQCOM);
}

static bool validate_block_match(spr_validator *validator, spr_op op)
{
    sprig_context *context = validator->context;
    unsigned opcode = spr_opcode(context, op);
    bool has_window = opcode == SPR_OP_ImageBlockMatchWindowSSDQCOM ||
                      opcode == SPR_OP_ImageBlockMatchWindowSADQCOM;
    bool is_valid = true;
    for (uint32_t place = 0; is_valid && place <= 2; place += 2) {
        is_valid =
            expect_handle_decoration(context, op, place, SPR_Decoration_BlockMatchTextureQCOM) &&
            (!has_window ||
             expect_handle_decoration(context, op, place, SPR_Decoration_BlockMatchSamplerQCOM));
    }
    return is_valid;
}

static bool processes_images(const spr_validator *validator)
{
    return spr_declares(validator, SPR_Capability_TextureSampleWeightedQCOM) ||
           spr_declares(validator, SPR_Capability_TextureBlockMatchQCOM) ||
           spr_declares(validator, SPR_Capability_TextureBlockMatch2QCOM);
}

static bool is_reserved_handle(const sprig_context *context, spr_op op)
{
    return is_handle_decorated(context, op, 0, SPR_Decoration_WeightTextureQCOM) ||
           is_handle_decorated(context, op, 0, SPR_Decoration_BlockMatchTextureQCOM) ||
           is_handle_decorated(context, op, 0, SPR_Decoration_BlockMatchSamplerQCOM);
}

static bool validate_image_use(spr_validator *validator, spr_op op)
{
    sprig_context *context = validator->context;
    unsigned opcode = spr_opcode(context, op);
    const char *fault = validator->is_vulkan   ? vulkan_image_fault(validator, op)
                        : validator->is_opencl ? opencl_image_fault(context, op)
                                               : NULL;
    if (processes_images(validator) && is_reserved_handle(context, op)) {
        fault = "uses a texture or sampler whose decoration reserves it for image processing";
    }
    if (fault) {
        return spr_op_error(context, op, "%s", fault);
    }
    return (opcode != SPR_OP_ImageRead && opcode != SPR_OP_ImageSparseRead &&
            opcode != SPR_OP_ImageWrite) ||
           validate_texel_access(validator, op);
}

spr_instruction_check *spr_image_check_for(const spr_validator *validator, unsigned opcode)
{
    switch (opcode) {
    case SPR_OP_ImageSampleWeightedQCOM:
        return validate_weighted_sample;
    case SPR_OP_ImageBlockMatchSSDQCOM:
    case SPR_OP_ImageBlockMatchSADQCOM:
    case SPR_OP_ImageBlockMatchWindowSSDQCOM:
    case SPR_OP_ImageBlockMatchWindowSADQCOM:
    case SPR_OP_ImageBlockMatchGatherSSDQCOM:
    case SPR_OP_ImageBlockMatchGatherSADQCOM:
        return validate_block_match;
    case SPR_OP_ImageRead:
        return validate_image_use;
    case SPR_OP_ImageTexelPointer:
    case SPR_OP_UntypedImageTexelPointerEXT:
    case SPR_OP_ImageQuerySizeLod:
    case SPR_OP_ImageQueryLevels:
    case SPR_OP_ImageQueryLod:
        return validator->is_vulkan ? validate_image_use : NULL;
    default:
        return (validator->is_vulkan || validator->is_opencl || processes_images(validator)) &&
                       spr_opcode_takes(opcode, SPR_KIND_ImageOperands)
                   ? validate_image_use
                   : NULL;
    }
}
