#include "kernels.h"

#define STORE_HALVES(store, value)            \
    do {                                      \
        ushort8 halves = 0;                   \
        store(value, 1, (half *)&halves);     \
        PUT(halves);                          \
    } while (0)

KERNEL(vectors)
{
    START;
    global const int *ints = (global const int *)(tables + ROW_int * 8 * TABLE_LENGTH);
    PUT(vload2(item % 8, ints));
    PUT((int4)(vload3(item % 8, ints), 0));
    PUT(vload16(item % 3, tables + 1));
    vstore3(IN4(short, 0).xyz, item, (global short *)shared);

    ushort halves[16] __attribute__((aligned(16)));
    for (uint index = 0; index < 16; index++) {
        halves[index] = IN(ushort, index) & 0xBFFF; /* Never a NaN. */
    }
    PUT(vload_half(item % 16, (half *)halves));
    PUT(vload_half4(item % 4, (half *)halves));
    PUT((float4)(vload_half3(item % 4, (half *)halves), 0));
    PUT((float4)(vloada_half3(item % 4, (half *)halves), 0));

    float4 floats = IN4(float, 0);
    STORE_HALVES(vstore_half, floats.x);
    STORE_HALVES(vstore_half_rte, floats.x);
    STORE_HALVES(vstore_half_rtz, floats.x);
    STORE_HALVES(vstore_half_rtp, IN(double, 0));
    STORE_HALVES(vstore_half_rtn, floats.x);
    STORE_HALVES(vstore_half3, floats.xyz);
    STORE_HALVES(vstore_half2_rtp, floats.xy);
    STORE_HALVES(vstorea_half3, floats.xyz);
    STORE_HALVES(vstorea_half3_rtz, floats.xyz);

    local int tile[32];
    prefetch(ints, 16);
    event_t events[2] = {async_work_group_copy(tile, ints, 16, 0),
                         async_work_group_strided_copy(tile + 16, ints, 16, 3, 0)};
    wait_group_events(2, events);
    PUT(tile[item % 32]);
}

#define OLDER(prefix, type, object)                                    \
    *(object) = IN(type, 0);                                           \
    PUT(prefix##_add(object, IN(type, 1)));                            \
    PUT(prefix##_sub(object, IN(type, 2)));                            \
    PUT(prefix##_inc(object));                                         \
    PUT(prefix##_min(object, IN(type, 3)));                            \
    PUT(prefix##_xor(object, IN(type, 4)));                            \
    PUT(prefix##_max(object, IN(type, 5)));                            \
    PUT(prefix##_dec(object));                                         \
    PUT(prefix##_and(object, IN(type, 6)));                            \
    PUT(prefix##_or(object, IN(type, 7)));                             \
    PUT(prefix##_xchg(object, (type)(item % 2)));                      \
    PUT(prefix##_cmpxchg(object, (type)1, IN(type, 8)));               \
    PUT(*(object));

/* Every other work item expects the wrong value. */
#define EXCHANGE(type, object, expected)                                                      \
    atomic_store(object, (type)(item % 2));                                                   \
    *(expected) = 1;                                                                          \
    PUT(atomic_compare_exchange_strong(object, expected, (type)IN(char, 0)));                 \
    PUT(*(expected));                                                                         \
    PUT(atomic_compare_exchange_strong_explicit(object, expected, (type)5, memory_order_acq_rel, \
                                                memory_order_relaxed, memory_scope_device));  \
    PUT(*(expected));                                                                         \
    PUT(atomic_exchange(object, (type)2));

#define NEWER(type, object)                                                     \
    atomic_init(object, IN(type, 0));                                           \
    PUT(atomic_fetch_add(object, IN(type, 1)));                                 \
    PUT(atomic_fetch_sub_explicit(object, IN(type, 2), memory_order_relaxed));  \
    PUT(atomic_fetch_min_explicit(object, IN(type, 3), order, scope));          \
    PUT(atomic_fetch_xor(object, IN(type, 4)));                                 \
    PUT(atomic_fetch_max(object, IN(type, 5)));                                 \
    PUT(atomic_fetch_and(object, IN(type, 6)));                                 \
    PUT(atomic_fetch_or(object, IN(type, 7)));                                  \
    PUT(atomic_load(object));

KERNEL(atomics)
{
    START;
    local uint tile[16];
    global ulong *own = (global ulong *)shared + 2 * item;
    memory_order order = item % 2 ? memory_order_acquire : memory_order_seq_cst;
    memory_scope scope = item % 3 ? memory_scope_work_group : memory_scope_device;
    OLDER(atomic, int, (global int *)own)
    OLDER(atomic, uint, tile + get_local_linear_id())
    OLDER(atom, long, (global long *)own)
    NEWER(int, (global atomic_int *)own)
    NEWER(uint, (local atomic_uint *)tile + get_local_linear_id())
    NEWER(ulong, (global atomic_ulong *)own)

    int expected;
    float expected_float;
    EXCHANGE(int, (global atomic_int *)own, &expected)
    EXCHANGE(float, (global atomic_float *)own, &expected_float)
    EXCHANGE(long, (atomic_long *)own, (long *)(own + 1))

    global atomic_float *sum = (global atomic_float *)own;
    atomic_store(sum, 1.5f);
    PUT(atomic_fetch_add(sum, (float)IN(char, 0)));
    PUT(atomic_fetch_sub(sum, (float)IN(char, 1)));
    PUT(atomic_fetch_min(sum, (float)IN(char, 2)));
    PUT(atomic_fetch_max(sum, (float)IN(char, 3)));
    PUT(atomic_xchg((global float *)own, 3.0f));

    global atomic_flag *flag = (global atomic_flag *)(own + 1);
    atomic_flag_clear(flag);
    PUT(atomic_flag_test_and_set(flag));
    PUT(atomic_flag_test_and_set(flag));

    atomic_add((global uint *)shared + 1000, item);
}
