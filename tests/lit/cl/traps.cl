// Past a trap an invocation does nothing more, however deep in calls it is.
// REQUIRES: clang-22
// RUN: sprig cl -O0 %s %show > /dev/null && sprig run %t.spv --device builtin --groups 4 zeros:4 2 | FileCheck %s
// RUN: sprig cl -O2 %s %show > /dev/null && sprig run %t.spv --device builtin --groups 4 zeros:4 2 | FileCheck %s
// CHECK: 2 2 1 1{{$}}

__attribute__((noinline)) int checked(int index, int count)
{
    if (index >= count) {
        __builtin_trap();
    }
    return index;
}

__attribute__((noinline)) static void mark(volatile global int *cells, int index, int count)
{
    cells[checked(index, count)] = 5;
}

kernel void guarded(volatile global int *cells, int count)
{
    int index = get_global_id(0);
    cells[index] = 1;
    mark(cells, index, count);
    cells[index] = 2;
}
