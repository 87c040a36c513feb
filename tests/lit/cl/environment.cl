// REQUIRES: clang-22
// RUN: sprig cl -cl-std=CL1.2 --target-env opencl1.2 %s %show | FileCheck %s
// RUN: spirv-val --target-env opencl1.2 %t.spv
// RUN: sprig cl --source --emit=text - < %s | FileCheck %s --check-prefix=TEXT

// OpenCL 1.2 takes only SPIR-V 1.0, which cannot say that texels are signed.
// CHECK: ; Version: 1.0
// CHECK: OpImageSampleExplicitLod {{.*}} Lod %float_0{{$}}
// TEXT: spirv.module Physical64 OpenCL requires #spirv.vce<v1.4,

kernel void fetch(global int4 *out, read_only image1d_t line)
{
    const sampler_t nearest = CLK_FILTER_NEAREST;
    *out = read_imagei(line, nearest, 0.5f);
}
