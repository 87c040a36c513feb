#include "kernels.h"

/* Out of range, a float converts to an undefined integer unless it saturates. */
#define FROM_FLOATS(type)                                           \
    PUT(convert_##type##_sat(IN(float, 0)));                        \
    PUT(convert_##type##_sat_rte(IN(float, 0)));                    \
    PUT(convert_##type##_sat_rtp(IN(double, 0)));                   \
    PUT(convert_##type##2##_sat_rtn(IN2(float, 0)));                \
    PUT(convert_##type##_rte(fmin(fabs(IN(float, 0)), 100)));       \
    PUT(convert_##type(fmin(fabs(IN(double, 0)), 100)));
#define TO_FLOATS(type)                    \
    PUT(convert_float(IN(type, 0)));       \
    PUT(convert_float_rtz(IN(type, 0)));   \
    PUT(convert_float2_rtp(IN2(type, 0))); \
    PUT(convert_double_rtn(IN(type, 0)));
#define BETWEEN(from, to)                   \
    PUT(convert_##to##_rtz(IN(from, 0)));   \
    PUT(convert_##to##_sat(IN(from, 0)));
#define FROM_INTEGER(from)                                                                 \
    BETWEEN(from, char) BETWEEN(from, uchar) BETWEEN(from, short) BETWEEN(from, ushort)   \
    BETWEEN(from, int) BETWEEN(from, uint) BETWEEN(from, long) BETWEEN(from, ulong)

KERNEL(conversions)
{
    START;
    FOR_INTEGERS(FROM_FLOATS)
    FOR_INTEGERS(TO_FLOATS)
    FOR_INTEGERS(FROM_INTEGER)
    PUT(convert_uchar4_sat_rte(IN4(int, 0)));
    PUT(convert_double(IN(float, 0)));
    PUT(convert_float_rtn(IN(float, 0)));
    PUT(convert_float(IN(double, 0)));
    PUT(convert_float_rtz(IN(double, 0)));
    PUT(convert_float_rtp(IN(double, 0)));
    PUT(convert_float2_rtn(IN2(double, 0)));
}
