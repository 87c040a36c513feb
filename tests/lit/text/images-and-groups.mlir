// RUN: %reprint --binary %like-mlir

!texture = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>
!sampled = !spirv.sampled_image<!texture>
!storage = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Rgba8>
!v2 = vector<2xf32>
!v4 = vector<4xf32>
spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader], []> {
  spirv.func @images(%s: !sampled, %out: !storage, %uv: !v2, %xy: vector<2xi32>, %f: f32) "None" {
    %0 = spirv.Image %s : !sampled
    %1 = spirv.ImageSampleImplicitLod %s, %uv : !sampled, !v2 -> !v4
    %2 = spirv.ImageSampleExplicitLod %s, %uv ["Grad"], %uv, %uv : !sampled, !v2, !v2, !v2 -> !v4
    %3 = spirv.ImageDrefGather %s, %uv, %f : !sampled, !v2, f32 -> !v4
    %4 = spirv.ImageFetch %0, %xy : !texture, vector<2xi32> -> !v4
    %5 = spirv.ImageRead %out, %xy : !storage, vector<2xi32> -> !v4
    %6 = spirv.ImageQuerySize %out : !storage -> vector<2xi32>
    %7 = spirv.ImageSampleProjDrefImplicitLod %s, %3, %f : !sampled, !v4, f32 -> f32
    spirv.ImageWrite %out, %xy, %3 : !storage, vector<2xi32>, !v4
    spirv.Return
  }
  spirv.func @groups(%c: i1, %f: f32, %n: i32) "None" {
    %two = spirv.Constant 2 : i32
    %0 = spirv.KHR.SubgroupBallot %c : vector<4xi32>
    %1 = spirv.GroupNonUniformElect <Subgroup> : i1
    %2 = spirv.GroupNonUniformBallot <Subgroup> %c : vector<4xi32>
    %3 = spirv.GroupNonUniformBallotFindLSB <Subgroup> %2 : vector<4xi32>, i32
    %4 = spirv.GroupNonUniformShuffle <Subgroup> %f, %n : f32, i32
    %5 = spirv.GroupNonUniformRotateKHR <Subgroup> %f, %n, cluster_size(%two) : f32, i32, i32 -> f32
    %6 = spirv.GroupFAdd <Workgroup> <InclusiveScan> %f : f32
    %7 = spirv.GroupNonUniformBallotBitCount <Subgroup> <Reduce> %2 : vector<4xi32> -> i32
    %8 = spirv.GroupNonUniformFMax <Subgroup> <ClusteredReduce> %f cluster_size(%two) : f32, i32 -> f32
    %9 = spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %n : i32 -> i32
    %10 = spirv.GroupNonUniformQuadSwap <Subgroup> %f %two : f32, i32
    %11 = spirv.GroupNonUniformBroadcast <Subgroup> %f, %two : f32, i32
    %12 = spirv.GroupNonUniformAll <Subgroup> %c : i1
    spirv.Return
  }
  spirv.func @stages(%n: i32) "None" {
    spirv.EmitVertex
    spirv.EXT.SetMeshOutputs %n, %n : i32, i32
    spirv.EXT.EmitMeshTasks %n, %n, %n : i32, i32, i32
  }
}
