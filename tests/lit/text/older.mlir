// Text in the older spelling prints back in it, unless it is upgraded.
//
// RUN: %reprint
// RUN: sprig-opt --upgrade %s -o %t && FileCheck %s --input-file %t --implicit-check-not=spv.
// RUN: sprig-opt %t | diff %t -

!i = !spv.ptr<i32, StorageBuffer>
!row = !spv.ptr<!spv.array<4 x f32>, CrossWorkgroup>
!m = !spv.matrix<2 x vector<2xf32>>
!sampled = !spv.sampled_image<!spv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>
// CHECK: spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []>
spv.module Logical GLSL450 requires #spv.vce<v1.3, [Shader], []> {
  spv.func @memory(%p: !i, %row: !row, %n: i32) "None" {
    // CHECK: spirv.AccessChain {{.*}}, i32 -> !spirv.ptr<f32, CrossWorkgroup>
    %0 = spv.AccessChain %row[%n] : !row, i32
    %1 = spv.PtrAccessChain %row[%n, %n] : !row, i32, i32
    // CHECK: spirv.INTEL.SubgroupBlockRead
    %2 = spv.SubgroupBlockReadINTEL %p : i32
    // CHECK: spirv.AtomicIIncrement <Device> <None>
    %3 = spv.AtomicIIncrement "Device" "None" %p : !i
    %4 = spv.AtomicAnd "Workgroup" "Acquire" %p, %n : !i
    %5 = spv.AtomicCompareExchange "Device" "Release" "None" %p, %n, %n : !i
    // CHECK: spirv.ControlBarrier <Workgroup>, <Device>, <Acquire>
    spv.ControlBarrier Workgroup, Device, Acquire
    spv.MemoryBarrier Device, Release
    spv.Return
  }
  spv.func @values(%c: i1, %f: f32, %n: i32, %m: !m, %s: !sampled) "None" {
    // CHECK: spirv.CompositeConstruct {{.*}} : (f32, f32) -> vector<2xf32>
    %0 = spv.CompositeConstruct %f, %f : vector<2xf32>
    %1 = spv.VectorShuffle [0 : i32, 3 : i32] %0 : vector<2xf32>, %0 : vector<2xf32> -> vector<2xf32>
    %2 = spv.MatrixTimesScalar %m, %f : !m, f32 -> !m
    %3 = spv.ImageDrefGather %s : !sampled, %0 : vector<2xf32>, %f : f32 -> vector<4xf32>
    %4 = spv.GroupNonUniformElect Subgroup : i1
    %5 = spv.GroupNonUniformBallot Subgroup %c : vector<4xi32>
    %6 = spv.GroupBroadcast Workgroup %f, %n : f32, i32
    // CHECK: spirv.GroupNonUniformFAdd <Subgroup> <Reduce> %{{.*}} : f32 -> f32
    %7 = spv.GroupNonUniformFAdd "Subgroup" "Reduce" %f : f32
    // CHECK: spirv.CL.exp
    %8 = spv.CL.exp %f : f32
    spv.Return
  }
}
