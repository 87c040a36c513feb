/* PoCL lacks AMD's media operations, so its build computes them the long way. */
#include "kernels.h"

#ifdef SPRIG
#define EITHER(builtin, reference) PUT(builtin)
#else
#define EITHER(builtin, reference) PUT(reference)
#endif

static uint differences(uint left, uint right, bool skips_zeros)
{
    uchar4 each = abs_diff(as_uchar4(left), as_uchar4(right));
    each = skips_zeros ? each & as_uchar4(as_uchar4(right) != (uchar)0) : each;
    return each.x + each.y + each.z + each.w;
}

static ulong windows(ulong bytes, uint reference, ulong starts, bool skips_zeros)
{
    ushort4 sums = (ushort4)(differences(bytes, reference, skips_zeros),
                             differences(bytes >> 8, reference, skips_zeros),
                             differences(bytes >> 16, reference, skips_zeros),
                             differences(bytes >> 24, reference, skips_zeros));
    return as_ulong(as_ushort4(starts) + sums);
}

#define FIELD(value, offset, width)                                                   \
    (width == 0 ? 0                                                                   \
     : offset + width < 32 ? value << (32 - offset - width) >> (32 - width) : value >> offset)

KERNEL(media)
{
    START;
    uint a = IN(uint, 0);
    uint b = IN(uint, 1);
    uint c = IN(uint, 2);
    int signed_a = a;
    ulong wide = IN(ulong, 0);
    uint offset = b % 32;
    uint width = c % 32;
    uchar4 bytes = as_uchar4(a);
    ushort2 halves = abs_diff(as_ushort2(a), as_ushort2(b));
    EITHER(amd_pack(convert_float4(bytes)), a);
    EITHER(amd_unpack0(a), (float)bytes.x);
    EITHER(amd_unpack3((uint2)(a, b)), (float2)(bytes.w, b >> 24));
    EITHER(amd_bitalign(a, b, c), (uint)(upsample(a, b) >> c % 32));
    EITHER(amd_bytealign(a, b, c), (uint)(upsample(a, b) >> c % 4 * 8));
    EITHER(amd_lerp(a, b, c),
           as_uint(select(hadd(bytes, as_uchar4(b)), rhadd(bytes, as_uchar4(b)), as_uchar4(c << 7))));
    EITHER(amd_sad(a, b, c), c + differences(a, b, false));
    EITHER(amd_msad(a, b, c), c + differences(a, b, true));
    EITHER(amd_sadhi(a, b, c), c + (differences(a, b, false) << 16));
    EITHER(amd_sad4((uint4)(a, b, c, a), (uint4)(b, c, a, 0), c),
           c + differences(a, b, false) + differences(b, c, false) + differences(c, a, false) +
               differences(a, 0, false));
    EITHER(amd_sadw(a, b, c), c + halves.x + halves.y);
    EITHER(amd_sadd(a, b, c), c + abs_diff(a, b));
    EITHER(amd_qsad(wide, b, IN(ulong, 1)), windows(wide, b, IN(ulong, 1), false));
    EITHER(amd_mqsad(wide, b, IN(ulong, 1)), windows(wide, b, IN(ulong, 1), true));
    EITHER(amd_bfm(c, b), ((1u << width) - 1) << offset);
    EITHER(amd_bfe(a, b, c), FIELD(a, offset, width));
    EITHER(amd_bfe(signed_a, b, c), FIELD(signed_a, offset, width));
    EITHER(amd_min3(a, b, c), min(a, min(b, c)));
    EITHER(amd_max3(signed_a, (int)b, (int)c), max(signed_a, max((int)b, (int)c)));
    EITHER(amd_median3(a, b, c), a ^ b ^ c ^ min(a, min(b, c)) ^ max(a, max(b, c)));
}
