// REQUIRES: spirv-tools, sprig-cl, clang-22
// RUN: sprig cl -O2 %s -o %t.spv && spirv-val %t.spv
// RUN: spirv-dis %t.spv | FileCheck %s --implicit-check-not=Import{{$}}
// RUN: sprig cl -O0 %s -o %t.spv && spirv-val %t.spv

// CHECK: OpCapability DeviceEnqueue
kernel void parent(global int *out, uint bytes)
{
    // CHECK: %[[QUEUE:.+]] = OpGetDefaultQueue
    queue_t queue = get_default_queue();
    // CHECK: OpBuildNDRange %{{[^ ]+}} %ulong_64 %ulong_8 %ulong_3
    ndrange_t line = ndrange_1D(3, 64, 8);
    // CHECK: %[[SIZES:.+]] = OpLoad %_arr_ulong_uint_2
    // CHECK: OpBuildNDRange %{{[^ ]+}} %[[SIZES]] %[[NONE:[^ ]+]] %[[NONE]]
    size_t sizes[2] = {bytes, 4};
    ndrange_t plane = ndrange_2D(sizes);

    // CHECK: OpEnqueueKernel %uint %[[QUEUE]] %uint_1 %{{[^ ]+}} %uint_0 %[[NULL:[^ ]+]] %[[NULL]] {{%[^ ]+ %[^ ]+ %[^ ]+ %[^ ]+$}}
    out[0] = enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, line, ^{ out[9] = bytes; });
    // CHECK: OpCreateUserEvent
    clk_event_t before = create_user_event(), after;
    // CHECK: OpEnqueueKernel %uint %[[QUEUE]] %uint_0 %{{[^ ]+}} %uint_1
    out[1] = enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, plane, 1, &before, &after, ^{ out[9] = 1; });
    // CHECK: %[[FIRST:.+]] = OpUConvert %uint
    // CHECK: %[[SECOND:.+]] = OpUConvert %uint
    // CHECK: OpEnqueueKernel {{.+}} %[[FIRST]] %[[SECOND]]{{$}}
    out[2] = enqueue_kernel(queue, 0, line, ^(local void *a, local void *b) { out[9] = 2; }, 16u, bytes);
    // CHECK: %[[ONLY:.+]] = OpUConvert %uint
    // CHECK: OpEnqueueKernel %uint %[[QUEUE]] %uint_0 %{{[^ ]+}} %uint_1 {{.+}} %[[ONLY]]{{$}}
    out[3] = enqueue_kernel(queue, 0, line, 1, &before, &after, ^(local void *a) {}, bytes);

    // CHECK: OpEnqueueMarker %uint %[[QUEUE]] %uint_1
    out[4] = enqueue_marker(queue, 1, &before, &after);
    // CHECK: OpSetUserEventStatus %{{[^ ]+}} %uint_0
    set_user_event_status(before, CL_COMPLETE);
    // CHECK: OpCaptureEventProfilingInfo %{{[^ ]+}} %uint_1
    capture_event_profiling_info(after, CLK_PROFILING_COMMAND_EXEC_TIME, out + 10);
    // CHECK: OpRetainEvent
    // CHECK: OpReleaseEvent
    retain_event(after);
    release_event(after);

    // CHECK: OpGetKernelWorkGroupSize
    out[5] = get_kernel_work_group_size(^{});
    // CHECK: OpGetKernelPreferredWorkGroupSizeMultiple
    out[6] = get_kernel_preferred_work_group_size_multiple(^{});
    // CHECK: OpGetKernelNDrangeSubGroupCount
    out[7] = get_kernel_sub_group_count_for_ndrange(line, ^{});
    // CHECK: OpGetKernelNDrangeMaxSubGroupSize
    out[8] = get_kernel_max_sub_group_size_for_ndrange(line, ^{});
}
