#include "kernels.h"

/* The bits of a NaN are not specified. */
#define PUT_FLOAT(expression)                             \
    do {                                                  \
        __typeof__(expression) value = (expression);      \
        PUT(value != value ? (__typeof__(value))7 : value); \
    } while (0)

#define INTEGERS(type)                                        \
    PUT(abs(IN(type, 0)));                                    \
    PUT(abs_diff(IN(type, 0), IN(type, 1)));                  \
    PUT(add_sat(IN2(type, 0), IN2(type, 1)));                 \
    PUT(sub_sat(IN(type, 0), IN(type, 1)));                   \
    PUT(hadd(IN(type, 0), IN(type, 1)));                      \
    PUT(rhadd(IN(type, 0), IN(type, 1)));                     \
    PUT(mul_hi(IN(type, 0), IN(type, 1)));                    \
    PUT(mad_hi(IN(type, 0), IN(type, 1), IN(type, 2)));       \
    PUT(mad_sat(IN(type, 0), IN(type, 1), IN(type, 2)));      \
    PUT(min(IN4(type, 0), IN(type, 1)));                      \
    PUT(max(IN(type, 0), IN(type, 1)));                       \
    PUT(clamp(IN2(type, 0), (type)3, (type)100));             \
    PUT(clz(IN(type, 0)));                                    \
    PUT(ctz(IN(type, 0)));                                    \
    PUT(popcount(IN(type, 0)));                               \
    PUT(rotate(IN(type, 0), IN(type, 1)));                    \
    PUT(bitselect(IN(type, 0), IN(type, 1), IN(type, 2)));    \
    PUT(select(IN(type, 0), IN(type, 1), IN(type, 2)));       \
    PUT(select(IN2(type, 0), IN2(type, 1), IN2(type, 2)));

#define SIGN_TESTS(type)        \
    PUT(any(IN(type, 0)));      \
    PUT(all(IN(type, 0)));      \
    PUT(any(IN4(type, 0)));     \
    PUT(all(IN2(type, 0)));

#define RELATIONS(left, right)          \
    PUT(isequal(left, right));          \
    PUT(isnotequal(left, right));       \
    PUT(isgreater(left, right));        \
    PUT(isgreaterequal(left, right));   \
    PUT(isless(left, right));           \
    PUT(islessequal(left, right));      \
    PUT(islessgreater(left, right));    \
    PUT(isordered(left, right));        \
    PUT(isunordered(left, right));      \
    PUT(isfinite(left));                \
    PUT(isinf(left));                   \
    PUT(isnan(left));                   \
    PUT(isnormal(left));                \
    PUT(signbit(left));

KERNEL(integers)
{
    START;
    FOR_INTEGERS(INTEGERS)
    SIGN_TESTS(char) SIGN_TESTS(short) SIGN_TESTS(int) SIGN_TESTS(long)
    PUT(upsample(IN(char, 0), IN(uchar, 1)));
    PUT(upsample(IN2(uint, 0), IN2(uint, 1)));
    PUT(mul24((int)IN(short, 0), (int)IN(short, 1)));
    PUT(mad24((uint)IN(ushort, 0), (uint)IN(ushort, 1), IN(uint, 2)));
    PUT(shuffle(IN4(short, 0), IN2(ushort, 1)));
    PUT(shuffle2(IN2(int, 0), IN2(int, 1), IN4(uint, 2)));
}

KERNEL(floats)
{
    START;
    float x = IN(float, 0);
    float y = IN(float, 1);
    float4 wide = IN4(float, 2);
    double2 precise = IN2(double, 0);
    RELATIONS(x, y)
    RELATIONS(wide, IN4(float, 3))
    RELATIONS(precise, IN2(double, 1))

    PUT_FLOAT(sin(x));
    PUT_FLOAT(exp2(wide));
    PUT_FLOAT(rint(precise));
    PUT_FLOAT(pow(x, y));
    PUT_FLOAT(atan2(x, y));
    PUT_FLOAT(fma(x, y, wide.x));
    PUT_FLOAT(native_sqrt(x));
    PUT_FLOAT(half_divide(x, y));
    PUT_FLOAT(pown(wide, (int4)(-2, 0, 1, 3)));
    PUT(ilogb(precise));
    PUT(isnan(nan(IN(uint, 0))));

    float4 tame = convert_float4(IN4(char, 0));
    float scalar = IN(char, 1);
    PUT(fmin(tame, scalar));
    PUT(max(tame, scalar));
    PUT(clamp(tame, -3.0f, fabs(scalar)));
    PUT(mix(tame, tame.yzwx, 0.25f));
    PUT(step(scalar, tame));
    PUT(smoothstep(-200.0f, scalar, tame));
    PUT(ldexp(tame, IN(char, 2) / 8));
    PUT(dot(tame, tame.yzwx));
    PUT(dot(tame.x, scalar));
    PUT(cross(tame, tame.yzwx));
    PUT(length(tame.xyz));
    PUT(distance(tame.xy, tame.zw));
    PUT(normalize(tame));

    float4 part;
    int4 exponent;
    global double2 *whole = (global double2 *)shared + item;
    PUT(fract(tame / 7, &part));
    PUT(part);
    PUT(sincos(tame, &part));
    PUT(part);
    PUT(frexp(tame, &exponent));
    PUT(exponent);
    PUT(remquo(tame, (float4)7, &exponent));
    PUT(exponent);
    PUT(lgamma_r(tame + 0.5f, &exponent));
    PUT(exponent);
    PUT(modf(convert_double2(tame.xy) / 7, whole));
}
