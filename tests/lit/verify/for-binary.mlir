// Text may break these rules, but a binary may not.
// RUN: sprig-opt %s --split-input-file -o /dev/null
// RUN: sprig-translate %s --serialize-spirv --no-implicit-module --split-input-file --verify-diagnostics -o /dev/null

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  spirv.func @unsigned_division(%s: si32) "None" {
    // expected-error @+1 {{must be an unsigned integer}}
    %quotient = spirv.UDiv %s, %s : si32
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  spirv.func @every_element() "None" {
    // expected-error @+1 {{constituents do not match the length}}
    %array = spirv.Constant [1 : i32] : !spirv.array<2 x i32>
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  spirv.func @enough_coordinates(%texture: !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, %f: f32) "None" {
    // expected-error @+1 {{needs 2 coordinates}}
    %texel = spirv.ImageSampleExplicitLod %texture, %f ["Lod"], %f : !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, f32, f32 -> vector<4xf32>
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage, Float16], []> {
  spirv.func @wide_coordinates(%texture: !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, %h: vector<2xf16>) "None" {
    // expected-error @+1 {{must be a 32-bit}}
    %texel = spirv.ImageSampleImplicitLod %texture, %h : !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, vector<2xf16> -> vector<4xf32>
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  spirv.func @distinct_cases(%i: i32) "None" {
    // expected-error @+1 {{has two cases for}}
    spirv.Switch %i : i32, [default: ^end, 1: ^end, 1: ^end]
  ^end:
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader, Linkage], []> {
  spirv.func @distinct_targets(%b: i1) "None" {
    // expected-error @+1 {{two different successors}}
    spirv.BranchConditional %b, ^end, ^end
  ^end:
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage, StorageBuffer16BitAccess], []> {
  spirv.func @storage_capability_allows_no_arithmetic(%i: i32) "None" {
    %short = spirv.SConvert %i : i32 to i16
    // expected-error @+1 {{Int16}}
    %sum = spirv.IAdd %short, %short : i16
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage, Int64], []> {
  spirv.func @wide_atomics(%l: i64, %pointer: !spirv.ptr<i64, Workgroup>) "None" {
    // expected-error @+1 {{Int64Atomics}}
    %old = spirv.AtomicIAdd <Workgroup> <None> %pointer, %l : !spirv.ptr<i64, Workgroup>
    spirv.Return
  }
}
