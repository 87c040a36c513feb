// REQUIRES: clang-22
// RUN: sprig cl -cl-std=CL1.2 --target-env opencl1.2 %s %show | FileCheck %s --implicit-check-not='Float16{{$}}'
// RUN: not sprig cl -cl-std=CL1.2 --target-env opencl1.2 -DORDERED %s -o %t.spv 2>&1 | FileCheck %s --check-prefix=ORDERED

// CHECK: OpCapability Float16Buffer
kernel void count(local int *counter, global const half *halves, global float *out)
{
    // CHECK: OpAtomicIIncrement %uint %{{.+}} %uint_1 %uint_0
    atomic_inc(counter);
    // CHECK: OpMemoryBarrier %uint_2 %uint_272
    read_mem_fence(CLK_LOCAL_MEM_FENCE);
    *out = vload_half(1, halves + *counter);
#ifdef ORDERED
    // ORDERED: error: {{.*}}orders memory, but the atomics of OpenCL 1.2 are relaxed
    __sync_fetch_and_add(counter, 1);
#endif
}
