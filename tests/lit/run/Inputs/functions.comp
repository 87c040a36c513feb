#version 450
layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer In { layout(row_major) mat3 rows; vec4 numbers[]; };
layout(binding = 1) writeonly buffer Out { ivec4 results[]; };

uint next;

// In 64ths, since devices may differ in the last bits.
void put(vec4 value) { results[next++] = ivec4(round(value * 64)); }
void put(uvec4 value) { results[next++] = ivec4(value); }

void main()
{
    uint own = gl_LocalInvocationIndex;
    next = own * 24;
    vec4 a = numbers[own], b = numbers[3 - own].yzwx;
    uvec4 bits = floatBitsToUint(a), carry, high, low;
    ivec4 exponent;
    vec4 whole;
    mat4 matrix = outerProduct(a, b) + mat4(3);
    put(vec4(rows * a.xyz, determinant(rows)));
    put(vec4(a.xyz * rows, rows[own % 3][1]));
    put(inverse(matrix)[own]);
    put((transpose(matrix) * matrix)[1] / 8);
    put(vec4(cross(a.xyz, b.xyz), distance(a, b)));
    put(reflect(a, normalize(b)));
    put(refract(normalize(a), normalize(b), 0.7));
    put(faceforward(a, b, a));
    put(smoothstep(-2.0, 3.0, a) + mix(a, b, 0.25) + step(a, b));
    put(mod(a, b) + fract(a) + sign(b));
    put(modf(a, whole) + whole * 2);
    put(ldexp(frexp(a, exponent), exponent - 1));
    put(atan(a, b) + exp2(a) + pow(abs(a), b / 4));
    put(uvec4(packUnorm4x8(a), packSnorm4x8(a / 4), packSnorm2x16(a.xy / 4), packHalf2x16(floor(a.xy))));
    put(unpackSnorm4x8(bits.x) + unpackUnorm4x8(bits.y));
    put(vec4(unpackHalf2x16(bits.z & 0xBFFFBFFFu), unpackUnorm2x16(bits.w)));
    put(bitfieldInsert(bits, bitfieldReverse(bits), int(own), 9));
    put(uvec4(bitfieldExtract(ivec4(bits), 20, 12)));
    put(uvec4(findMSB(ivec4(a * 9)) + 64 * findLSB(bits) + 4096 * bitCount(bits)));
    put(uaddCarry(bits, bits.yzwx, carry) + carry);
    put(usubBorrow(bits, bits.yzwx, carry) + carry);
    umulExtended(bits, bits.wxyz, high, low);
    put(high ^ low);
    put(uvec4(clamp(ivec4(a * 3), -4, 5) / 2));
    a[own] = b[3 - own];
    put(a);
}
