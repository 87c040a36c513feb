/* The language itself: what the front end translates without any builtin's help. */
#include "kernels.h"

typedef struct {
    char tag;
    float3 direction;
    short counts[3];
    long total;
} record;

typedef struct __attribute__((packed)) {
    char tag;
    int value;
    short rest;
} packed_record;

typedef struct {
    char first;
    int second __attribute__((aligned(32)));
} padded_record;

typedef struct link {
    struct link *next;
    int value;
} link;

constant record first_records[2] = {{1, {2, 3, 4}, {5, 6, 7}, 8}, {9, {10, 11, 12}, {13}, -14}};
constant char words[] = "alpha beta";
constant char *constant starts[] = {words, words + 6, "gamma"};

__attribute__((noinline)) static record advanced(record given, int step)
{
    given.tag += step & 7;
    given.counts[(uint)step % 3] = (short)step;
    given.direction.y = given.tag;
    given.total += step;
    return given;
}

KERNEL(structs)
{
    START;
    record before = first_records[item % 2];
    record after = advanced(before, IN(int, 0));
    PUT(before.tag + before.counts[0] + before.total);
    PUT(after.tag + after.counts[item % 3] + after.total);
    PUT((float4)(after.direction, 0));
    PUT(starts[item % 3][item % 4]);

    ((global packed_record *)shared)[item] = (packed_record){item, IN(int, 1), IN(short, 2)};
    padded_record padded[2] = {{1, 2}, {3, IN(int, 3)}};
    PUT(((int *)padded)[8 + item % 2 * 16]);

    link links[4];
    for (int index = 0; index < 4; index++) {
        links[index] = (link){index ? &links[index - 1] : 0, IN(short, index)};
    }
    int sum = 0;
    for (link *each = &links[item % 4]; each; each = each->next) {
        sum += each->value;
    }
    PUT(sum);

    union {
        ulong2 whole;
        uchar bytes[16];
    } both = {(ulong2)(IN(ulong, 0), IN(ulong, 1))};
    both.bytes[item % 16] ^= 0x5A;
    PUT(both.whole);
}

KERNEL(loops)
{
    START;
    /* At -O2 these sums become products of 33 and 65 bits. */
    uint small_sum = 0;
    for (uint index = 0; index < IN(ushort, 0); index++) {
        small_sum += index * index;
    }
    PUT(small_sum);
    ulong large_sum = 0;
    for (ulong index = IN(uint, 1); index < IN(uint, 1) + (ulong)IN(uchar, 2); index++) {
        large_sum += index * index;
    }
    PUT(large_sum);

    uint previous = 0;
    uint current = 1;
    for (uint step = 0; step < item; step++) {
        switch (step % 7) {
        case 1:
        case 5:
            continue;
        case 2:
            current ^= step; /* Falls through. */
        default: {
            uint next = previous + current;
            previous = current;
            current = next;
        }
        }
        if (current > 100000) {
            break;
        }
    }
    PUT((uint2)(previous, current));

    int4 lanes = IN4(int, 0);
    int4 is_less = lanes < IN4(int, 1);
    PUT((is_less.x | is_less.y | is_less.z | is_less.w) != 0);
    PUT(item & 1 ? lanes : lanes.wzyx);
}

KERNEL(bulk)
{
    START;
    uint numbers[12];
    __builtin_memset(numbers, IN(uchar, 0), sizeof numbers);
    PUT(numbers[item % 12]);
    for (int index = 0; index < 12; index++) {
        numbers[index] = IN(uint, index);
    }
    __builtin_memmove((char *)numbers + item % 5, (char *)numbers + item % 7, item % 40);
    __builtin_memmove(numbers + item % 3, numbers + 1, 32);
    __builtin_memset((char *)numbers + 41, 7, item % 6);
    PUT(vload8(0, numbers));
    PUT(vload4(2, numbers));
}

KERNEL(local_memory)
{
    START;
    local uint partial[16];
    local record kept;
    uint own = get_local_linear_id();
    partial[own] = IN(uint, 0);
    if (own == 3) {
        kept = advanced(first_records[0], item);
    }
    for (uint half_count = 8; half_count > 0; half_count /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < half_count) {
            partial[own] += partial[own + half_count];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    PUT(partial[0]);
    PUT(kept.total);
}
