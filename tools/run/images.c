/* Images and samplers as arguments. An image is an array in NumPy's order: its last coordinate
 * first, and its channels, if it has several, last. */
#include "run.h"

#include <stdlib.h>
#include <string.h>

/* The operands of an image type that are needed here. */
enum {
    IMAGE_DIM = 1,
    IMAGE_ARRAYED = 3,
};

static bool take_sampler_word(sprig_sampler *sampler, const char **data)
{
    static const char *const words[] = {
        [SPRIG_SamplerAddressingMode_None] = "nearest",
        [SPRIG_SamplerAddressingMode_ClampToEdge] = "edge",
        [SPRIG_SamplerAddressingMode_Clamp] = "border",
        [SPRIG_SamplerAddressingMode_Repeat] = "repeat",
        [SPRIG_SamplerAddressingMode_RepeatMirrored] = "mirror",
    };
    /* By sums of `sprig_comparison`. */
    static const char *const comparisons[] = {"",        "less",      "equal",        "less-equal",
                                              "greater", "not-equal", "greater-equal"};
    const char *rest = after_word(*data, "linear");
    sampler->is_linear |= rest != NULL;
    if (!rest) {
        rest = after_word(*data, "unnormalized");
        sampler->is_unnormalized |= rest != NULL;
    }
    for (unsigned mode = 0; !rest && mode < sizeof words / sizeof *words; mode++) {
        rest = after_word(*data, words[mode]);
        sampler->addressing =
            rest && mode ? (sprig_SamplerAddressingMode)mode : sampler->addressing;
    }
    for (unsigned sum = 1; !rest && sum < sizeof comparisons / sizeof *comparisons; sum++) {
        rest = after_word(*data, comparisons[sum]);
        sampler->comparison = rest ? sum : sampler->comparison;
    }
    *data = rest ? rest : *data;
    return rest != NULL;
}

const char *take_sampler(run_argument *argument, const char *data)
{
    while (take_sampler_word(&argument->sampler, &data)) {
    }
    return data;
}

const char *take_dimensions(run_argument *argument, const char *data)
{
    size_t length = strspn(data, "0123456789x");
    if (length == 0 || data[length] != ':' || length + 4 > sizeof argument->dimensions) {
        return data;
    }
    (void)snprintf(argument->dimensions, sizeof argument->dimensions, "(%.*s,)", (int)length, data);
    for (char *each = argument->dimensions; (each = strchr(each, 'x')) != NULL;) {
        *each = ',';
    }
    return data + length + 1;
}

unsigned image_coordinate_count(sprig_context *context, sprig_type type)
{
    if (sprig_type_opcode(context, type) == SPRIG_OP_TypeSampledImage) {
        type.id = sprig_type_operand(context, type, 0).id;
    }
    if (sprig_type_opcode(context, type) != SPRIG_OP_TypeImage) {
        return 0;
    }
    uint64_t dim = 0;
    uint64_t is_arrayed = 0;
    sprig_value_bits(context, sprig_type_operand(context, type, IMAGE_DIM), &dim);
    sprig_value_bits(context, sprig_type_operand(context, type, IMAGE_ARRAYED), &is_arrayed);
    if (dim == SPRIG_Dim_3D || dim == SPRIG_Dim_Cube) {
        return 3;
    }
    return (dim == SPRIG_Dim_1D || dim == SPRIG_Dim_Buffer ? 1U : 2U) + (is_arrayed != 0);
}

bool describe_image(run_argument *argument)
{
    npy_shape shape;
    unsigned axes = argument->coordinate_count;
    bool is_valid = parse_dimensions(argument->dimensions, &shape) &&
                    shape.count == argument->open_count &&
                    (shape.rank == axes || (shape.rank == axes + 1 && shape.sizes[axes] <= 4));
    if (!is_valid) {
        return RUN_ERROR(
            "'%s' is an image, and takes a .npy file or a shape and data, such as %s4:zeros; "
            "the last size counts up to 4 channels",
            argument->label, &"8x8x8x"[6 - 2 * axes]);
    }
    const sprig_shape *number = argument->shape->element;
    argument->image = (sprig_image){
        .channel_count = shape.rank > axes ? (uint32_t)shape.sizes[axes] : 1,
        .channel_size = (uint32_t)number->size,
        .kind = number->kind == SPRIG_SHAPE_FLOAT    ? SPRIG_CHANNEL_FLOAT
                : number->kind == SPRIG_SHAPE_SIGNED ? SPRIG_CHANNEL_SIGNED
                                                     : SPRIG_CHANNEL_UNSIGNED,
    };
    for (unsigned axis = 0; axis < axes; axis++) {
        argument->image.size[axis] = (uint32_t)shape.sizes[axes - 1 - axis];
    }
    return true;
}
