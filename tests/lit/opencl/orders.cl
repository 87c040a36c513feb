// REQUIRES: spirv-tools, sprig-cl, clang-22
// RUN: sprig cl -O2 %s -o %t.spv && spirv-val %t.spv
// RUN: spirv-dis %t.spv | FileCheck %s --implicit-check-not=Import{{$}} --implicit-check-not=OpFunctionCall
// RUN: sprig cl -O0 %s -o %t.spv && spirv-val %t.spv

// A CPU gives the same values whatever the scopes and orders are, so they are checked here.
// Scopes: CrossDevice 0, Device 1, Workgroup 2, Subgroup 3, Invocation 4.
// Semantics: acquire 2, release 4, both 8, sequential 16; local 256, global 512, image 2048.

kernel void constant_orders(global atomic_int *far, local atomic_uint *near, global int *older,
                            local int *tile)
{
    // CHECK: %[[STORE_UNLESS:.+]] = OpFunction %void Inline
// CHECK-NEXT: %[[HAS_SUCCEEDED:.+]] = OpFunctionParameter %bool
// CHECK: OpBranchConditional %[[HAS_SUCCEEDED]] %{{.+}} %[[FAILURE:.+]]
// CHECK-NEXT: %[[FAILURE]] = OpLabel
// CHECK-NEXT: OpStore

// CHECK: OpAtomicIAdd %uint %{{[^ ]+}} %uint_1 %uint_528 %uint_7
    atomic_fetch_add(far, 7);
    // CHECK: OpAtomicSMin %uint %{{[^ ]+}} %uint_1 %uint_0 %uint_7
    atomic_fetch_min_explicit(far, 7, memory_order_relaxed);
    // CHECK: OpAtomicUMin %uint %{{[^ ]+}} %uint_2 %uint_264 %uint_7
    atomic_fetch_min_explicit(near, 7, memory_order_acq_rel, memory_scope_work_group);
    // CHECK: OpAtomicLoad %uint %{{[^ ]+}} %uint_0 %uint_514
    atomic_load_explicit(far, memory_order_acquire, memory_scope_all_svm_devices);
    // CHECK: OpAtomicStore %{{[^ ]+}} %uint_3 %uint_772 %uint_7
    atomic_store_explicit(*older ? (atomic_int *)far : (atomic_int *)tile, 7,
                          memory_order_release, memory_scope_sub_group);

    // CHECK: OpAtomicCompareExchange %uint %{{[^ ]+}} %uint_1 %uint_0 %uint_0 %uint_9 %uint_7
    atomic_cmpxchg(older, 7, 9);
    // CHECK: OpAtomicIIncrement %uint %{{[^ ]+}} %uint_2 %uint_0
    atomic_inc(tile);

    // CHECK: OpControlBarrier %uint_2 %uint_2 %uint_272
    barrier(CLK_LOCAL_MEM_FENCE);
    // CHECK: OpControlBarrier %uint_2 %uint_1 %uint_2576
    work_group_barrier(CLK_GLOBAL_MEM_FENCE | CLK_IMAGE_MEM_FENCE, memory_scope_device);
    // CHECK: OpControlBarrier %uint_3 %uint_3 %uint_528
    sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
    // CHECK: OpMemoryBarrier %uint_2 %uint_520
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    // CHECK: OpMemoryBarrier %uint_2 %uint_258
    read_mem_fence(CLK_LOCAL_MEM_FENCE);
    // CHECK: OpMemoryBarrier %uint_2 %uint_260
    write_mem_fence(CLK_LOCAL_MEM_FENCE);
    // CHECK: OpMemoryBarrier %uint_4 %uint_2056
    atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
}

// 196900 is 0x30124: one digit for each scope.
// CHECK: %[[BIT:.+]] = OpShiftLeftLogical %uint %uint_1 %
// CHECK: %[[ORDER:.+]] = OpShiftRightLogical %uint %[[BIT]] %uint_1
// CHECK: %[[SEMANTICS:.+]] = OpBitwiseOr %uint %[[ORDER]] %uint_512
// CHECK: %[[PLACE:.+]] = OpShiftLeftLogical %uint %{{.+}} %uint_2
// CHECK: %[[DIGITS:.+]] = OpShiftRightLogical %uint %uint_196900 %[[PLACE]]
// CHECK: %[[SCOPE:.+]] = OpBitwiseAnd %uint %[[DIGITS]] %uint_15
// CHECK: OpAtomicExchange %uint %{{.+}} %[[SCOPE]] %[[SEMANTICS]] %uint_7
kernel void run_time_orders(global atomic_int *object, int order, int scope)
{
    atomic_exchange_explicit(object, 7, (memory_order)order, (memory_scope)scope);
}

// Shared memory is written only if the exchange fails.
// CHECK: %[[EXPECTED:.+]] = OpLoad %uint %[[POINTER:[^ ]+]]
// CHECK: %[[FOUND:.+]] = OpAtomicCompareExchange %uint %{{.+}} %uint_2 %uint_520 %uint_514 %uint_7 %[[EXPECTED]]
// CHECK: %[[SAME:.+]] = OpIEqual %bool %[[FOUND]] %[[EXPECTED]]
// CHECK: OpFunctionCall %void %[[STORE_UNLESS]] %[[SAME]] %[[POINTER]] %[[FOUND]]
kernel void exchange(global atomic_int *object, global int *expected)
{
    while (!atomic_compare_exchange_weak_explicit(object, expected, 7, memory_order_acq_rel,
                                                  memory_order_acquire, memory_scope_work_group)) {
    }
}
