/* Kernels of several kinds, for the built-in device. Each takes two buffers of 16,384 numbers, and
 * runs as 64 workgroups of 256. */

kernel void multiply_matrices(global float *out, global const float *in)
{
    int row = get_global_id(0) / 128, column = get_global_id(0) % 128;
    float sum = 0;
    for (int index = 0; index < 128; index++) {
        sum += in[row * 128 + index] * in[index * 128 + column];
    }
    out[row * 128 + column] = sum;
}

kernel void mandelbrot(global float *out, global const float *in)
{
    uint id = get_global_id(0), turns = 0;
    float2 start = (float2)(id % 128 / 48.0f - 2, id / 128 / 64.0f - 1), point = 0;
    for (; turns < 400 && point.x * point.x + point.y * point.y < 4; turns++) {
        point = (float2)(point.x * point.x - point.y * point.y, 2 * point.x * point.y) + start;
    }
    out[id] = turns;
}

kernel void hash(global uint *out, global const uint *in)
{
    uint state = in[get_global_id(0)] + get_global_id(0);
    for (uint round = 0; round < 200; round++) {
        state = (state ^ state >> 15) * 0x2C1B3C6Du + round;
        state ^= state << 7;
    }
    out[get_global_id(0)] = state;
}

kernel void blur_in_local_memory(global float *out, global const float *in)
{
    local float tile[256];
    int own = get_local_id(0);
    float value = in[get_global_id(0)];
    for (int round = 0; round < 64; round++) {
        tile[own] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        value = (tile[(own + 255) % 256] + value + tile[(own + 1) % 256]) / 3;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = value;
}
