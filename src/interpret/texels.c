/* Reading, writing and sampling images. */
#include "interpret/texels.h"

#include <inttypes.h>
#include <math.h>

/* One lane's access to an image. */
typedef struct texel_access {
    spr_worker *worker;
    const spr_step *step;
    const uint32_t *details;
    uint64_t lane;
    uint64_t handle;
    const spr_region *region;
    bool is_real;
    bool is_undefined;
    uint64_t results[4];
} texel_access;

static uint64_t detail_value(const texel_access *access, uint32_t index)
{
    return spr_register(access->worker, access->details[index])[access->lane];
}

/* Returns false if the texel is outside the image. */
static bool find_texel(const texel_access *access, const int64_t position[3],
                       spr_memory_place *place)
{
    const sprig_image *image = access->region->image;
    uint64_t index = 0;
    for (uint32_t axis = 3; axis-- > 0;) {
        if ((uint64_t)position[axis] >= spr_image_extent(image, axis)) {
            return false;
        }
        index = index * spr_image_extent(image, axis) + (uint64_t)position[axis];
    }
    *place = (spr_memory_place){access->region, index * image->channel_count * image->channel_size};
    return true;
}

static spr_float_format channel_format(const sprig_image *image)
{
    return image->channel_size == 2   ? SPR_FLOAT_HALF
           : image->channel_size == 4 ? SPR_FLOAT_SINGLE
                                      : SPR_FLOAT_DOUBLE;
}

static uint64_t greatest_channel(const sprig_image *image)
{
    return spr_width_mask(8 * image->channel_size - (image->kind == SPRIG_CHANNEL_SIGNED));
}

static uint64_t unpacked_channel(const sprig_image *image, bool is_real, uint64_t bits)
{
    if (image->kind == SPRIG_CHANNEL_FLOAT) {
        return spr_double_bits(spr_float_value(channel_format(image), bits));
    }
    int64_t whole = image->kind == SPRIG_CHANNEL_SIGNED
                        ? spr_sign_extend(bits, 8 * image->channel_size)
                        : (int64_t)bits;
    return is_real ? spr_double_bits(fmax((double)whole / (double)greatest_channel(image), -1))
                   : (uint64_t)whole;
}

static uint64_t packed_channel(const sprig_image *image, bool is_real, uint64_t bits)
{
    double value = spr_double_of_bits(bits);
    bool is_signed = image->kind == SPRIG_CHANNEL_SIGNED;
    uint64_t most = greatest_channel(image);
    if (image->kind == SPRIG_CHANNEL_FLOAT) {
        return spr_float_round(channel_format(image), value, 0, SPR_ROUND_TO_EVEN);
    }
    if (is_real) {
        return isnan(value)
                   ? 0
                   : (uint64_t)llrint(fmin(fmax(value, is_signed ? -1 : 0), 1) * (double)most);
    }
    if (is_signed && (int64_t)bits < 0) {
        return bits < ~most ? ~most : bits;
    }
    return bits > most ? most : bits;
}

static bool record_texel(const texel_access *access, spr_memory_place place, unsigned traits)
{
    const sprig_image *image = place.region->image;
    return !place.region->history ||
           spr_record_access(access->worker, access->step, access->lane, place,
                             (uint64_t)image->channel_count * image->channel_size, traits);
}

/* Outside the image it gives transparent black. Returns false after a failure. */
static bool fetch_texel(const texel_access *access, const int64_t position[3], uint64_t channels[4])
{
    const sprig_image *image = access->region->image;
    spr_memory_place place = {0};
    bool is_inside = find_texel(access, position, &place);
    for (uint64_t index = 0; index < 4; index++) {
        channels[index] = index < 3 || image->channel_count == 4 ? 0
                          : access->is_real                      ? spr_double_bits(1)
                                                                 : 1;
        if (is_inside && index < image->channel_count) {
            uint64_t bits =
                spr_read_bits(place.region->bytes + place.offset + index * image->channel_size,
                              image->channel_size);
            channels[index] = unpacked_channel(image, access->is_real, bits);
        }
    }
    return !is_inside || record_texel(access, place, 0);
}

static void integer_position(const texel_access *access, int64_t position[3])
{
    for (uint32_t axis = 0; axis < 3; axis++) {
        position[axis] = (int64_t)(detail_value(access, SPR_TEXEL_COORDINATES + axis) +
                                   detail_value(access, SPR_TEXEL_OFFSETS + axis));
    }
}

static bool report_outside(const texel_access *access, const int64_t position[3])
{
    const sprig_image *image = access->region->image;
    spr_fail(access->worker, access->step, access->lane,
             "is out of bounds: the texel (%" PRId64 ", %" PRId64 ", %" PRId64
             ") of '%s', which has %u by %u by %u",
             position[0], position[1], position[2], access->region->name,
             spr_image_extent(image, 0), spr_image_extent(image, 1), spr_image_extent(image, 2));
    return false;
}

/* Vulkan lets a shader read outside an image, for an undefined value, and drops a write there. */
static bool read_texel(texel_access *access)
{
    int64_t position[3];
    integer_position(access, position);
    access->is_undefined = !find_texel(access, position, &(spr_memory_place){0}) ||
                           detail_value(access, SPR_TEXEL_VALUES) != 0;
    return access->is_undefined && access->worker->program->is_kernel
               ? report_outside(access, position)
               : fetch_texel(access, position, access->results);
}

static bool write_texel(texel_access *access)
{
    const sprig_image *image = access->region->image;
    int64_t position[3];
    spr_memory_place place;
    integer_position(access, position);
    if (!find_texel(access, position, &place)) {
        return !access->worker->program->is_kernel || report_outside(access, position);
    }
    unsigned char texel[4 * sizeof(uint64_t)];
    size_t size = 0;
    for (uint32_t index = 0; index < image->channel_count; index++, size += image->channel_size) {
        if (access->worker->wave->undefined[access->details[SPR_TEXEL_VALUES + index]] &
            spr_lane_bit(access->lane)) {
            spr_fail(access->worker, access->step, access->lane,
                     "writes an uninitialized value to the image '%s'", place.region->name);
            return false;
        }
        uint64_t bits = detail_value(access, SPR_TEXEL_VALUES + index);
        if (!access->is_real && image->kind == SPRIG_CHANNEL_SIGNED) {
            bits = (uint64_t)spr_sign_extend(bits, access->step->scalar.operand.width);
        }
        spr_write_bits(texel + size, image->channel_size,
                       packed_channel(image, access->is_real, bits));
    }
    bool is_same = memcmp(place.region->bytes + place.offset, texel, size) == 0;
    memcpy(place.region->bytes + place.offset, texel, size);
    return record_texel(access, place,
                        SPR_ACCESS_WRITES | (is_same ? SPR_ACCESS_CHANGES_NOTHING : 0));
}

static bool locate_texel(texel_access *access)
{
    int64_t position[3];
    spr_memory_place place;
    integer_position(access, position);
    if (!find_texel(access, position, &place)) {
        return report_outside(access, position);
    }
    access->results[0] = spr_region_address(access->worker->program->offset_bits,
                                            access->handle & SPR_HANDLE_REGION) +
                         place.offset;
    return true;
}

static bool query_image(texel_access *access)
{
    const sprig_image *image = access->region->image;
    for (uint32_t axis = 0; axis < 3; axis++) {
        access->results[axis] = spr_image_extent(image, axis);
    }
    static const uint8_t orders[] = {SPR_ImageChannelOrder_R, SPR_ImageChannelOrder_RG,
                                     SPR_ImageChannelOrder_RGB, SPR_ImageChannelOrder_RGBA};
    uint32_t size_step = image->channel_size < 4 ? image->channel_size - 1 : 2;
    uint32_t format =
        image->kind == SPRIG_CHANNEL_SIGNED     ? SPR_ImageChannelDataType_SignedInt8 + size_step
        : image->kind == SPRIG_CHANNEL_UNSIGNED ? SPR_ImageChannelDataType_UnsignedInt8 + size_step
        : image->channel_size == 2              ? SPR_ImageChannelDataType_HalfFloat
                                                : SPR_ImageChannelDataType_Float;
    access->results[3] =
        detail_value(access, SPR_TEXEL_VALUES) ? format : orders[image->channel_count - 1];
    return true;
}

/* Sampling. */

static int64_t wrapped_index(uint32_t addressing, int64_t index, int64_t size)
{
    int64_t doubled = (index % (2 * size) + 2 * size) % (2 * size);
    switch (addressing) {
    case SPR_SamplerAddressingMode_Clamp: /* To the border. */
        return index;
    case SPR_SamplerAddressingMode_Repeat:
        return doubled % size;
    case SPR_SamplerAddressingMode_RepeatMirrored:
        return doubled < size ? doubled : 2 * size - 1 - doubled;
    default:
        return index < 0 ? 0 : index < size ? index : size - 1;
    }
}

/* From a direction and a cube's number to a place on a face, and that face's layer. */
static void project_on_cube(double point[4])
{
    double x = point[0];
    double y = point[1];
    double z = point[2];
    int axis = fabs(z) >= fabs(x) && fabs(z) >= fabs(y) ? 2 : fabs(y) >= fabs(x) ? 1 : 0;
    double major = point[axis];
    double sign = major < 0 ? -1 : 1;
    point[0] = 0.5 + (axis == 0 ? -sign * z : axis == 1 ? x : sign * x) / (2 * fabs(major));
    point[1] = 0.5 + (axis == 1 ? sign * z : -y) / (2 * fabs(major));
    point[2] = 6 * rint(point[3]) + 2 * axis + (major < 0);
}

/* The two texels that a coordinate lies between, and the weight of the second. */
typedef struct texel_span {
    int64_t indices[2];
    double weight;
} texel_span;

static texel_span span_along(const texel_access *access, uint32_t axis, double coordinate,
                             bool is_linear)
{
    uint32_t size = spr_image_extent(access->region->image, axis);
    uint32_t addressing = (uint32_t)(access->handle >> SPR_HANDLE_ADDRESSING_SHIFT) & 7;
    if (axis >= access->details[SPR_TEXEL_AXES]) {
        return (texel_span){{(int64_t)fmin(fmax(rint(coordinate), 0), size - 1)}};
    }
    /* OpenCL mirrors the coordinate and Vulkan the index, which differs just between two texels. */
    if (addressing == SPR_SamplerAddressingMode_RepeatMirrored &&
        access->worker->program->is_kernel) {
        coordinate = fabs(remainder(coordinate, 2));
        addressing = SPR_SamplerAddressingMode_ClampToEdge;
    }
    coordinate = coordinate * (access->handle & SPR_HANDLE_IS_UNNORMALIZED ? 1 : size) -
                 (is_linear ? 0.5 : 0);
    coordinate = fmin(fmax(coordinate, -0x1p40), 0x1p40) +
                 (double)(int32_t)detail_value(access, SPR_TEXEL_OFFSETS + axis);
    addressing = access->details[SPR_TEXEL_TRAITS] & SPR_TEXEL_IS_CUBE
                     ? SPR_SamplerAddressingMode_ClampToEdge
                     : addressing;
    int64_t index = (int64_t)floor(coordinate);
    return (texel_span){
        {wrapped_index(addressing, index, size), wrapped_index(addressing, index + 1, size)},
        is_linear ? coordinate - floor(coordinate) : 0};
}

/* Depths are compared before they are filtered. */
static bool fetch_sample(const texel_access *access, const int64_t position[3],
                         uint64_t channels[4])
{
    if (!fetch_texel(access, position, channels)) {
        return false;
    }
    if (access->details[SPR_TEXEL_TRAITS] & SPR_TEXEL_COMPARES) {
        double reference = spr_double_of_bits(detail_value(access, SPR_TEXEL_REFERENCE));
        double depth = spr_double_of_bits(channels[0]);
        if (access->region->image->kind == SPRIG_CHANNEL_UNSIGNED) {
            reference = fmin(fmax(reference, 0), 1);
        }
        unsigned outcome = reference < depth   ? SPRIG_COMPARISON_LESS
                           : reference > depth ? SPRIG_COMPARISON_GREATER
                                               : SPRIG_COMPARISON_EQUAL;
        channels[0] =
            spr_double_bits((access->handle >> SPR_HANDLE_COMPARISON_SHIFT & outcome) != 0);
    }
    return true;
}

static bool gather_texels(texel_access *access, const texel_span spans[3])
{
    for (uint32_t corner = 0; corner < 4; corner++) {
        int64_t position[] = {spans[0].indices[corner == 1 || corner == 2],
                              spans[1].indices[corner < 2], spans[2].indices[0]};
        uint64_t channels[4];
        if (!fetch_sample(access, position, channels)) {
            return false;
        }
        access->results[corner] = channels[detail_value(access, SPR_TEXEL_VALUES) & 3];
    }
    return true;
}

static bool blend_texels(texel_access *access, const texel_span spans[3])
{
    double sums[4] = {0};
    for (uint32_t corner = 0; corner < 8; corner++) {
        int64_t position[3];
        double weight = 1;
        for (uint32_t axis = 0; axis < 3; axis++) {
            position[axis] = spans[axis].indices[corner >> axis & 1];
            weight *= corner >> axis & 1 ? spans[axis].weight : 1 - spans[axis].weight;
        }
        if (weight > 0 && !fetch_sample(access, position, access->results)) {
            return false;
        }
        if (weight == 1) {
            return true;
        }
        for (uint32_t index = 0; weight > 0 && index < 4; index++) {
            sums[index] += weight * spr_double_of_bits(access->results[index]);
        }
    }
    for (uint32_t index = 0; index < 4; index++) {
        access->results[index] = spr_double_bits(sums[index]);
    }
    return true;
}

static bool sample_texels(texel_access *access)
{
    uint32_t traits = access->details[SPR_TEXEL_TRAITS];
    bool is_linear =
        traits & SPR_TEXEL_GATHERS || (access->handle & SPR_HANDLE_IS_LINEAR && access->is_real);
    double point[4];
    for (uint32_t axis = 0; axis < 4; axis++) {
        point[axis] = spr_double_of_bits(detail_value(access, SPR_TEXEL_COORDINATES + axis));
    }
    if (traits & SPR_TEXEL_IS_CUBE) {
        project_on_cube(point);
    }
    texel_span spans[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        spans[axis] = span_along(access, axis, point[axis], is_linear);
    }
    return traits & SPR_TEXEL_GATHERS ? gather_texels(access, spans) : blend_texels(access, spans);
}

/* Steps. */

static const spr_step *for_each_texel(spr_worker *worker, const spr_step *step,
                                      bool (*action)(texel_access *access))
{
    const uint32_t *details = spr_details(worker, step);
    uint64_t undefined = 0;
    for (uint32_t index = SPR_TEXEL_COORDINATES; index < SPR_TEXEL_VALUES; index++) {
        if (!spr_require_defined(worker, step, details[index], "as a coordinate")) {
            return NULL;
        }
    }
    SPR_FOR_LANES(lane, worker->active)
    {
        uint64_t handle = spr_register(worker, step->operands[0])[lane];
        uint64_t number = handle & SPR_HANDLE_REGION;
        texel_access access = {
            worker,
            step,
            details,
            lane,
            handle,
            &worker->regions[number < worker->program->regions.count ? number : 0],
            details[SPR_TEXEL_TRAITS] & SPR_TEXEL_IS_REAL};
        if (!access.region->image) {
            return spr_fail(worker, step, lane, "uses an image that is null or uninitialized");
        }
        if (!action(&access)) {
            return NULL;
        }
        undefined |= access.is_undefined && worker->program->checks ? spr_lane_bit(lane) : 0;
        for (uint32_t index = 0; index < 4; index++) {
            spr_register(worker, step->result + index)[lane] = access.results[index];
        }
    }
    for (uint32_t index = 0; index < 4; index++) {
        spr_set_undefined(worker, step->result + index, undefined);
    }
    return step + 1;
}

const spr_step *spr_step_read_texel(spr_worker *worker, const spr_step *step)
{
    return for_each_texel(worker, step, read_texel);
}

const spr_step *spr_step_write_texel(spr_worker *worker, const spr_step *step)
{
    return for_each_texel(worker, step, write_texel);
}

const spr_step *spr_step_texel_address(spr_worker *worker, const spr_step *step)
{
    return for_each_texel(worker, step, locate_texel);
}

const spr_step *spr_step_sample(spr_worker *worker, const spr_step *step)
{
    return for_each_texel(worker, step, sample_texels);
}

const spr_step *spr_step_query_image(spr_worker *worker, const spr_step *step)
{
    return for_each_texel(worker, step, query_image);
}
