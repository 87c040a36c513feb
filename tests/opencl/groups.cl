#include "kernels.h"

#define QUERIES(dimension)                       \
    PUT(get_global_id(dimension));               \
    PUT(get_local_id(dimension));                \
    PUT(get_group_id(dimension));                \
    PUT(get_global_size(dimension));             \
    PUT(get_local_size(dimension));              \
    PUT(get_enqueued_local_size(dimension));     \
    PUT(get_num_groups(dimension));              \
    PUT(get_global_offset(dimension));

KERNEL(work_items)
{
    START;
    QUERIES(0)
    QUERIES(1)
    QUERIES(2)
    QUERIES(item % 5)
    PUT(get_work_dim());
    PUT(get_local_linear_id());
    PUT(get_sub_group_size());
    PUT(get_max_sub_group_size());
    PUT(get_num_sub_groups());
    PUT(get_sub_group_id());
    PUT(get_sub_group_local_id());

    local uint tile[16];
    tile[get_local_linear_id()] = IN(uint, 0);
    mem_fence(CLK_LOCAL_MEM_FENCE);
    barrier(CLK_LOCAL_MEM_FENCE);
    PUT(tile[15 - get_local_linear_id()]);
}

/* PoCL is slow to compile barriers, so each kernel has few. */
KERNEL(work_groups)
{
    START;
    PUT(work_group_all(item != 3) != 0);
    PUT(work_group_any(item & 32) != 0);
    PUT(work_group_broadcast(IN(int, 0), 3, 1));
    PUT(work_group_reduce_min(IN(int, 0)));
    PUT(work_group_scan_inclusive_max(IN(uint, 0)));
    PUT(work_group_scan_exclusive_add((float)IN(char, 0)));
}

KERNEL(sub_groups)
{
    START;
    PUT(sub_group_any(item == 3) != 0);
    PUT(sub_group_broadcast(IN(int, 0), 3));
    PUT(sub_group_reduce_max(IN(int, 0)));
    PUT(sub_group_scan_exclusive_add(IN(uint, 0)));
    PUT(sub_group_shuffle(IN(int, 0), item % 3));
    PUT(sub_group_shuffle_xor(IN(int, 0), 1));
    PUT(sub_group_ballot(item % 3).x & 0xFF);
}
