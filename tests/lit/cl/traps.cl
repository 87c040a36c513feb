// Past a trap an invocation does nothing more, however deep in calls it is, and in whichever unit.
// REQUIRES: clang-22
// DEFINE: %{check} = spirv-val %t.spv && %run %t.spv --groups 4 zeros:4 2 | FileCheck %s
// RUN: sprig cl -O0 -DKERNEL -DLIBRARY %s -o %t.spv && %{check}
// RUN: sprig cl -O2 -DKERNEL -DLIBRARY %s -o %t.spv && %{check}
// RUN: sprig cl -DKERNEL %s -o %t.kernel.spv && sprig cl -DLIBRARY %s -o %t.library.spv
// RUN: sprig link %t.kernel.spv %t.library.spv -o %t.spv && %{check}
// CHECK: 8 8 1 1{{$}}

int checked(int index, int count);

#ifdef LIBRARY
__attribute__((noinline)) int checked(int index, int count)
{
    if (index >= count) {
        __builtin_trap();
    }
    return index;
}
#endif

#ifdef KERNEL
__attribute__((noinline)) static int total(int index, int count)
{
    if (count > 100) {
        __builtin_trap();
    }
    int sum = 0;
    for (int turn = 0; turn < count; turn++) {
        sum += checked(index, count) - checked(index, count + turn) + 4;
    }
    return sum;
}

kernel void guarded(volatile global int *cells, int count)
{
    int index = get_global_id(0);
    cells[index] = 1;
    cells[index] = total(index, count);
}
#endif
