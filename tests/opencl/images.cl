#include "kernels.h"

constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
constant sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
constant sampler_t repeat = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;
constant sampler_t mirror =
    CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_NEAREST;

IMAGE_KERNEL(images)
{
    START;
    int2 place = (int2)(item % 8, item / 8);
    int4 inside = (int4)(item % 8, item % 5, item % 3, 0);
    float4 anywhere = convert_float4(IN4(char, 0)) / 16;
    PUT(read_imagef(floats, inside.xy));
    PUT(read_imagei(ints, inside.xy));
    PUT(read_imageui(uints, inside.xy));
    PUT(read_imagef(floats, nearest, place - 1));
    PUT(read_imagei(ints, nearest, place - 1));
    PUT(read_imageui(uints, mirror, anywhere.xy));
    PUT(read_imagef(floats, edge, anywhere.xy));
    PUT(read_imagef(floats, repeat, anywhere.xy));
    PUT(read_imagef(line, edge, anywhere.x));
    PUT(read_imagef(volume, repeat, anywhere));
    PUT(read_imagef(layers, inside));

    PUT(get_image_width(line));
    PUT(get_image_height(floats));
    PUT(get_image_depth(volume));
    PUT(get_image_dim(floats));
    PUT(get_image_dim(volume));
    PUT(get_image_dim(layers));
    PUT(get_image_array_size(layers));
    PUT(get_image_channel_data_type(ints));
    PUT(get_image_channel_order(floats));

    write_imagef(float_target, place, anywhere / 4);
    write_imagei(int_target, place, convert_int4(IN4(short, 0)));
    write_imageui(uint_target, place, convert_uint4(IN4(ushort, 0)));
}
