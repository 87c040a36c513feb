// REQUIRES: clang-22
// RUN: sprig cl -O0 %s %show | FileCheck %s --implicit-check-not=Import{{$}}
// RUN: sprig cl -O2 %s %show | FileCheck %s --implicit-check-not=Import{{$}}
// RUN: sprig cl -O2 --target=spirv32 %s %show | FileCheck %s --implicit-check-not=Import{{$}}

// CHECK-DAG: OpTypePipe ReadOnly
// CHECK-DAG: OpTypeImage %void 2D 0 0 0 0 Unknown ReadOnly
// CHECK-DAG: OpConstantSampler %{{.*}} None 0 Linear
// CHECK-DAG: OpReadPipe
// CHECK-DAG: OpEnqueueKernel {{.*}} %__launch_block_invoke_2_kernel
// CHECK-DAG: OpGetKernelWorkGroupSize
// CHECK-DAG: printf

constant sampler_t linear = CLK_FILTER_LINEAR;

kernel void launch(global float *out, read_only image2d_t image, read_only pipe int input,
                   queue_t queue)
{
    int received = 0;
    read_pipe(input, &received);
    int (^plus)(int) = ^(int other) { return received + other; };
    out[0] = read_imagef(image, linear, (float2)(plus(3))).x;
    enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(4), ^{ out[1] = 1; });
    printf("%s %u\n", "size", get_kernel_work_group_size(^{ out[2] = 2; }));
}
